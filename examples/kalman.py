"""The measurement update of the Kalman filter."""

from sympy import Matrix

from symcheck import (
    Cov,
    E,
    I,
    assume,
    conclude,
    independent,
    instance,
    inv,
    let,
    matrix,
    model,
    pd,
    psd,
    random,
    show,
    size,
    theorem,
    tr,
    use,
    zeros,
)

n, m = size("n"), size("m")
P, H, R = matrix("P", n, n), matrix("H", m, n), matrix("R", m, m)
G = matrix("G", n, m)


@model
def update():
    """One measurement

    A state with covariance $P$ is observed through $H$, in noise with covariance $R$.
    """
    assume(pd(P), pd(R))
    S = let("S", H @ P @ H.T + R)
    K = let("K", P @ H.T @ inv(S))
    P_new = let("P_+", (I(n) - K @ H) @ P)
    C = let("C", lambda G: (I(n) - G @ H) @ P @ (I(n) - G @ H).T + G @ R @ G.T)
    return S, K, P_new, C


@theorem(kind="lemma")
def error_covariance():
    """The error of a linear update.

    Correct the prior mean by some gain $G$ times the surprise in the measurement. Whatever the
    gain, the estimate is unbiased, so gains differ only in the covariance of the error. Nothing
    here needs to be Gaussian.
    """
    *_, C = update()
    x, v, mu = random(matrix("x", n, 1)), random(matrix("v", m, 1)), matrix("mu", n, 1)
    assume(E(x) == mu, Cov(x) == P, E(v) == zeros(m, 1), Cov(v) == R, independent(x, v))
    y = let("y", H @ x + v)
    estimate = let("x_hat", mu + G @ (y - H @ mu))
    show(
        x - estimate == (I(n) - G @ H) @ (x - mu) - G @ v,
        note="The error has two independent parts, each with mean zero.",
    )
    conclude(E(x - estimate) == zeros(n, 1))
    conclude(
        Cov(x - estimate) == Cov((I(n) - G @ H) @ (x - mu)) + Cov(G @ v) == C(G),
        note="Their covariances add.",
    )


@theorem
def optimal_gain():
    """The Kalman gain is best in the Loewner order.

    One gain minimises the error variance in every direction at once, and so the mean squared error.
    """
    S, K, _, C = update()
    show(K @ S == P @ H.T)
    show(
        C(G)
        == P - G @ H @ P - P @ H.T @ G.T + G @ S @ G.T
        == P - K @ S @ K.T + (G - K) @ S @ (G - K).T,
        note="Expand, and complete the square in $G$.",
    )
    show(C(G) - C(K) == (G - K) @ S @ (G - K).T, note="The square vanishes at $G = K$.")
    show(pd(S))
    conclude(psd(C(G) - C(K)))
    conclude(tr(C(K)) <= tr(C(G)))


@theorem
def joseph_form():
    """Joseph form.

    The short formula for $P_+$ is right only at the optimal gain. The long one is a sum of two
    semidefinite terms for any gain, so an error in $K$ cannot make it indefinite.
    """
    S, K, P_new, _ = update()
    show(P_new @ H.T == K @ (S - H @ P @ H.T) == K @ R)
    conclude(
        P_new
        == P_new - P_new @ H.T @ K.T + K @ R @ K.T
        == (I(n) - K @ H) @ P @ (I(n) - K @ H).T + K @ R @ K.T,
        note="So the two terms that are added here cancel.",
        name="covariance",
    )


@theorem
def information_form():
    """Information form.

    Precisions add: that of the prior, and that which the measurement brings.
    """
    S, K, P_new, _ = update()
    J = let("J", inv(P) + H.T @ inv(R) @ H)
    show(P_new @ H.T == K @ (S - H @ P @ H.T) == K @ R)
    conclude(K == P_new @ H.T @ inv(R))
    show(P_new @ J == (I(n) - K @ H) + K @ H == I(n), note="Multiply out.")
    conclude(inv(P_new) == inv(P) + H.T @ inv(R) @ H)


@theorem(kind="corollary")
def covariance_shrinks():
    """A measurement never adds uncertainty, and a noisy one never removes it all."""
    S, K, P_new, _ = update()
    show(P - P_new == K @ H @ P == K @ S @ K.T)
    conclude(psd(P - P_new))
    use(information_form)
    J = let("J", inv(P) + H.T @ inv(R) @ H)
    show(P_new == inv(J))
    show(pd(J), note="A definite matrix plus a semidefinite one is definite, as is its inverse.")
    show(pd(inv(J)))
    conclude(pd(P_new))


@theorem(kind="example")
def position_and_velocity():
    """Measuring position teaches velocity.

    Only the first coordinate is measured. The prior ties it to the second, whose variance falls
    too, from 3 to 2.2.
    """
    S, K, P_new, _ = update()
    instance({P: [[4, 2], [2, 3]], H: [[1, 0]], R: [[1]]})
    show(S == Matrix([[5]]))
    conclude(K == Matrix([0.8, 0.4]))
    conclude(P_new == Matrix([[0.8, 0.4], [0.4, 2.2]]))
