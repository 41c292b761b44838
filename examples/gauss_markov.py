"""Least squares is the best linear unbiased estimator."""

from symcheck import (
    Cov,
    E,
    I,
    Var,
    assume,
    conclude,
    inv,
    invertible,
    let,
    matrix,
    model,
    norm2,
    positive,
    psd,
    random,
    show,
    size,
    theorem,
    tr,
    use,
    zeros,
)

n, p, sigma = size("n"), size("p"), positive("sigma")
X, beta, eps = matrix("X", n, p), matrix("beta", p, 1), random(matrix("varepsilon", n, 1))
A, c = matrix("A", p, n), matrix("c", p, 1)


@model
def linear_model():
    """The linear model

    The errors are uncorrelated and have equal variances. They need not be Gaussian or independent.
    """
    assume(invertible(X.T @ X), E(eps) == zeros(n, 1), Cov(eps) == sigma**2 * I(n))
    y = let("y", X @ beta + eps)
    ols = let("beta_hat", inv(X.T @ X) @ X.T @ y)
    return y, ols


@theorem(kind="lemma")
def linear_estimators():
    r"""Moments of a linear estimator.

    So $Ay$ is unbiased, whatever $\beta$ may be, when $AX$ is the identity.
    """
    y, _ = linear_model()
    conclude(E(A @ y) == A @ X @ beta + A @ E(eps) == A @ X @ beta)
    conclude(Cov(A @ y) == A @ Cov(eps) @ A.T == sigma**2 * A @ A.T)


@theorem(kind="lemma")
def least_squares_moments():
    """Moments of least squares."""
    _, ols = linear_model()
    use(linear_estimators, {A: inv(X.T @ X) @ X.T})
    conclude(E(ols) == inv(X.T @ X) @ X.T @ X @ beta == beta)
    conclude(
        Cov(ols) == sigma**2 * inv(X.T @ X) @ X.T @ X @ inv(X.T @ X) == sigma**2 * inv(X.T @ X),
        name="covariance",
    )


@theorem
def gauss_markov():
    """Gauss–Markov.

    Any other linear unbiased estimator is least squares plus uncorrelated noise. Its covariance is
    therefore larger in the Loewner order, and only least squares attains the bound.
    """
    y, ols = linear_model()
    assume(A @ X == I(p))
    rival = let("beta_tilde", A @ y)
    D = let("D", A - inv(X.T @ X) @ X.T)
    use(linear_estimators)
    use(least_squares_moments)
    show(D @ X == A @ X - I(p) == zeros(p, p), note="Both estimators are unbiased.")
    show(
        Cov(rival)
        == sigma**2 * (inv(X.T @ X) @ X.T + D) @ (inv(X.T @ X) @ X.T + D).T
        == Cov(ols) + sigma**2 * D @ D.T,
        note="So the cross terms vanish.",
    )
    conclude(psd(Cov(rival) - Cov(ols)))
    conclude(
        A == inv(X.T @ X) @ X.T,
        when=Cov(rival) == Cov(ols),
        note=r"If $DD^\top$ is zero, so is $D$.",
    )


@theorem(kind="corollary")
def best_in_every_direction():
    """Least squares is best for every linear combination, and in mean squared error."""
    y, ols = linear_model()
    assume(A @ X == I(p))
    rival = let("beta_tilde", A @ y)
    use(gauss_markov)
    conclude(Var(c.T @ ols) == c.T @ Cov(ols) @ c <= c.T @ Cov(rival) @ c == Var(c.T @ rival))
    conclude(E(norm2(ols - beta)) == tr(Cov(ols)) <= tr(Cov(rival)) == E(norm2(rival - beta)))
