r"""Bayesian inference.

Conjugate models, the divergence between Gaussians, and the evidence lower bound. The density of a
law $Q$ at $x$ is $p(x; Q)$, and its entropy is $\mathrm{H}(Q)$.
"""

from sympy import log, pi

from symcheck import (
    KL,
    Beta,
    Binomial,
    E,
    Gamma,
    Normal,
    Poisson,
    Var,
    assume,
    conclude,
    density,
    det,
    distributed,
    dot,
    entropy,
    inv,
    let,
    matrix,
    model,
    pd,
    positive,
    random,
    real,
    show,
    size,
    theorem,
    tr,
    use,
)

n, d = size("n"), size("d")
a, b = positive("a"), positive("b")
m, v, s = real("m"), positive("v"), positive("s")
mu, w = real(r"\mu"), positive("w")
theta, Y = random(real(r"\theta")), random(real("Y"))


@theorem
def beta_binomial():
    """A beta prior is conjugate for counts of successes.

    The prior acts as $a$ earlier successes and $b$ earlier failures.
    """
    assume(distributed(theta, Beta(a, b)), distributed(Y, Binomial(n, theta), given=theta))
    conclude(
        distributed(theta, Beta(a + Y, b + n - Y), given=Y),
        note="Prior times likelihood is this density, up to a constant.",
    )
    weight = let(r"\lambda", n / (a + b + n))
    conclude(
        E(theta, given=Y) == (a + Y) / (a + b + n) == weight * Y / n + (1 - weight) * E(theta),
        note="So the posterior mean lies between the observed share and the prior mean.",
    )


@theorem
def gamma_poisson():
    """A gamma prior is conjugate for a Poisson count.

    Events come at an unknown rate, and are counted for a time $t$. Uncertainty about the rate
    makes the count more variable than a Poisson one.
    """
    t = positive("t")
    assume(distributed(theta, Gamma(a, rate=b)), distributed(Y, Poisson(t * theta), given=theta))
    conclude(
        distributed(theta, Gamma(a + Y, rate=b + t), given=Y),
        note=r"Prior times likelihood is proportional to $\theta^{a + Y - 1} e^{-(b + t)\theta}$.",
    )
    conclude(Var(Y) == E(Y) + t**2 * Var(theta) > E(Y))


@theorem
def normal_mean():
    """A Gaussian prior is conjugate for a Gaussian mean.

    Precisions add, and the posterior mean weighs prior and observation by theirs.
    """
    assume(distributed(theta, Normal(m, var=v)), distributed(Y, Normal(theta, var=s), given=theta))
    v_post = let("v_+", 1 / (1 / v + 1 / s))
    conclude(
        distributed(theta, Normal(v_post * (m / v + Y / s), var=v_post), given=Y),
        note=r"Complete the square in $\theta$, in the log of prior times likelihood.",
    )
    conclude(distributed(Y, Normal(m, var=v + s)), note="The marginal law gives the evidence.")


@theorem
def linear_regression():
    """Bayesian linear regression with known noise."""
    X, R = matrix("X", n, d), matrix("R", n, n)
    m_0, S_0 = matrix("m_0", d, 1), matrix("S_0", d, d)
    beta, y = random(matrix(r"\beta", d, 1)), random(matrix("y", n, 1))
    assume(pd(S_0), pd(R), distributed(beta, Normal(m_0, cov=S_0)))
    assume(distributed(y, Normal(X @ beta, cov=R), given=beta))
    S_n = let("S_n", inv(inv(S_0) + X.T @ inv(R) @ X))
    m_n = let("m_n", S_n @ (inv(S_0) @ m_0 + X.T @ inv(R) @ y))
    conclude(
        distributed(beta, Normal(m_n, cov=S_n), given=y),
        note=r"The log of prior times likelihood is quadratic in $\beta$; complete the square.",
    )
    conclude(
        distributed(y, Normal(X @ m_0, cov=X @ S_0 @ X.T + R)),
        note="The data are a linear image of a Gaussian, plus independent Gaussian noise.",
    )


@theorem
def gaussian_divergence():
    """The divergence between two Gaussian laws."""
    m_1, m_2 = matrix("m_1", d, 1), matrix("m_2", d, 1)
    S_1, S_2 = matrix("S_1", d, d), matrix("S_2", d, d)
    x = random(matrix("x", d, 1))
    first, second = Normal(m_1, cov=S_1), Normal(m_2, cov=S_2)
    assume(pd(S_1), pd(S_2), distributed(x, first))
    shift = let(r"\Delta", dot(m_1 - m_2, inv(S_2) @ (m_1 - m_2)))
    show(
        E(dot(x - m_2, inv(S_2) @ (x - m_2))) == tr(inv(S_2) @ S_1) + shift,
        note="The mean of a quadratic form is a trace, plus the form at the mean.",
    )
    conclude(
        KL(first, second)
        == E(log(density(first, x) / density(second, x)))
        == (tr(inv(S_2) @ S_1) + shift - d + log(det(S_2) / det(S_1))) / 2
    )


@theorem(kind="lemma")
def divergence_is_nonnegative():
    """Gibbs' inequality, for Gaussian laws on the line."""
    show(log(w / v) <= w / v - 1, note="The logarithm lies below its tangent at 1.")
    conclude(KL(Normal(mu, var=w), Normal(m, var=v)) >= 0)


@model
def variational():
    r"""A Gaussian approximation

    An unknown has the prior $\mathcal{N}(m, v)$, and $y$ is observed in noise of variance $s$.
    The variable $\theta$ is drawn from an approximation to the posterior.
    """
    y = real("y")
    q = Normal(mu, var=w)
    assume(distributed(theta, q))
    fit = E(log(density(Normal(theta, var=s), y)))
    bound = let(r"\mathcal{L}", fit - KL(q, Normal(m, var=v)))
    return y, q, fit, bound


@theorem
def evidence_lower_bound():
    """The evidence lower bound.

    It falls short of the log evidence by the divergence from the posterior, so the approximation
    that maximises it is the one nearest to the posterior.
    """
    y, q, fit, bound = variational()
    v_post = let("v_+", v * s / (v + s))
    m_post = let("m_+", (s * m + v * y) / (v + s))
    evidence = log(density(Normal(m, var=v + s), y))
    show(fit == -log(2 * pi * s) / 2 - ((y - mu) ** 2 + w) / (2 * s))
    show(
        bound == fit + E(log(density(Normal(m, var=v), theta))) + entropy(q),
        note="The bound is also the mean log joint density plus the entropy.",
    )
    conclude(evidence - bound == KL(q, Normal(m_post, var=v_post)))
    use(divergence_is_nonnegative, {m: m_post, v: v_post})
    conclude(bound <= evidence)
