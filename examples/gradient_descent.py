"""Gradient descent converges linearly on a strongly convex quadratic."""

from sympy import Abs

from symcheck import (
    I,
    assume,
    conclude,
    grad,
    index,
    induction,
    inv,
    let,
    matrix,
    minimises,
    model,
    nonnegative,
    norm2,
    positive,
    psd,
    show,
    size,
    theorem,
    use,
)

n, T = size("n"), size("T")
mu, L, eta, rho = positive("mu"), positive("L"), positive("eta"), nonnegative("rho")
A, b, v = matrix("A", n, n), matrix("b", n, 1), matrix("v", n, 1)
x, t = matrix("x", n, 1, T + 1), index("t", T)
e, r = matrix("e", n, 1, T), nonnegative("r", T + 1)


@model
def quadratic():
    r"""A strongly convex quadratic

    The eigenvalues of $A$ lie between $\mu$ and $L$.
    """
    assume(mu <= L, psd(A - mu * I(n)), psd(L * I(n) - A))
    f = let("f", lambda v: v.T @ A @ v / 2 - b.T @ v)
    gradient = let(r"\nabla f", lambda v: grad(f(v), v))
    best = let("x_star", inv(A) @ b)
    return f, gradient, best


@theorem(kind="lemma")
def minimiser():
    """The minimiser and the gradient."""
    f, gradient, best = quadratic()
    show(f(v) - f(best) == (v - best).T @ A @ (v - best) / 2 >= 0, note="Complete the square.")
    conclude(minimises(best, f(v), v))
    conclude(gradient(v) == A @ v - b == A @ (v - best))


@theorem(kind="lemma")
def contraction():
    r"""One step contracts.

    The eigenvalues of $I - \eta A$ lie between $1 - \eta L$ and $1 - \eta\mu$.
    """
    quadratic()
    assume(Abs(1 - eta * mu) <= rho, Abs(1 - eta * L) <= rho)
    show(norm2((I(n) - eta * A) @ e[t]) <= rho**2 * norm2(e[t]))


@theorem(kind="lemma")
def geometric_decay():
    """Contractions compound."""
    k = size("k")
    assume(r[t + 1] <= rho**2 * r[t])
    show(r[k + 1] <= rho ** (2 * k) * r[1], when=k <= T, by=induction(k))
    conclude(r[T + 1] <= rho ** (2 * T) * r[1])


@theorem
def linear_convergence():
    r"""Linear convergence.

    The descent starts at $x_1$ and takes $T$ steps. The bound is useful when $\rho < 1$, which can
    be had for any step size below $2/L$.
    """
    _, gradient, best = quadratic()
    assume(x[t + 1] == x[t] - eta * gradient(x[t]))
    assume(Abs(1 - eta * mu) <= rho, Abs(1 - eta * L) <= rho)
    show(
        x[t + 1] - best
        == x[t] - best - eta * A @ (x[t] - best)
        == (I(n) - eta * A) @ (x[t] - best),
        note="The error follows a linear recursion.",
    )
    use(contraction, {e: lambda t: x[t] - best})
    show(
        norm2(x[t + 1] - best)
        == norm2((I(n) - eta * A) @ (x[t] - best))
        <= rho**2 * norm2(x[t] - best)
    )
    use(geometric_decay, {r: lambda t: norm2(x[t] - best)})
    conclude(norm2(x[T + 1] - best) <= rho ** (2 * T) * norm2(x[1] - best))


@theorem(kind="corollary")
def safe_step():
    r"""The step size $1/L$.

    It needs no knowledge of $\mu$, and removes at least a fraction $\mu/L$ of the error each time.
    """
    _, gradient, best = quadratic()
    assume(x[t + 1] == x[t] - gradient(x[t]) / L)
    use(linear_convergence, {eta: 1 / L, rho: 1 - mu / L})
    conclude(norm2(x[T + 1] - best) <= (1 - mu / L) ** (2 * T) * norm2(x[1] - best))


@theorem(kind="corollary")
def balanced_step():
    r"""The step size $2/(\mu + L)$.

    It treats the flattest and the steepest direction alike. When $L/\mu$ is large, this bound
    reaches a given accuracy in about half as many steps.
    """
    _, gradient, best = quadratic()
    assume(x[t + 1] == x[t] - 2 / (mu + L) * gradient(x[t]))
    use(linear_convergence, {eta: 2 / (mu + L), rho: (L - mu) / (L + mu)})
    conclude(norm2(x[T + 1] - best) <= ((L - mu) / (L + mu)) ** (2 * T) * norm2(x[1] - best))
