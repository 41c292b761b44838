"""Learning from a finite class.

From Hoeffding's lemma to the number of examples that are needed.
"""

from sympy import Abs, Sum, exp, log, sqrt

from symcheck import (
    E,
    P,
    assume,
    conclude,
    exists,
    forall,
    iid,
    implies,
    independent,
    index,
    instance,
    let,
    matrix,
    model,
    plot,
    positive,
    random,
    real,
    rounded,
    show,
    size,
    subgaussian,
    theorem,
    use,
)

n, m = size("n"), size("m")
i, j, k = index("i", n), index("j", m), index("k", m)
a, b, s = real("a"), real("b"), real("s")
t, delta = positive("t"), positive("delta")
Q, q = random(real("Q", m)), real("q", m)
Y, X = random(real("Y")), random(real("X", n))
loss = random(matrix(r"\ell", m, 1, n))


@theorem(kind="lemma")
def hoeffding_lemma():
    """Hoeffding's lemma.

    A bounded value has a generating function like that of a Gaussian.
    """
    assume(a <= Y <= b)
    show(subgaussian(Y, var=(b - a) ** 2 / 4))
    conclude(E(exp(s * (Y - E(Y)))) <= exp(s**2 * (b - a) ** 2 / 8))


@theorem
def hoeffding_inequality():
    """Hoeffding's inequality.

    The average of independent values in the unit interval stays close to its mean.
    """
    assume(independent(X), 0 <= X[i] <= 1)
    mean = let(r"\bar X", Sum(X[i], i) / n)
    show(
        subgaussian(mean, var=1 / (4 * n)),
        note="Each term has the proxy $1/4$, and the proxies of independent terms add.",
    )
    show(
        P(mean - E(mean) >= t) <= exp(-2 * n * t**2),
        note="Chernoff's bound is least at the exponent $4nt$.",
    )
    conclude(P(Abs(mean - E(mean)) >= t) <= 2 * exp(-2 * n * t**2), note="Add the two tails.")


@model
def finite_class():
    r"""A finite class of predictors

    The entry $j$ of $\ell_i$ is the loss of predictor $j$ on example $i$. A predictor has the
    risk $R_j$, and the empirical risk $\hat R_j$.
    """
    assume(iid(loss), 0 <= loss[i][j] <= 1, delta < 1)
    risk = let("R", lambda j: E(loss[1][j]))
    fit = let(r"\hat R", lambda j: Sum(loss[i][j], i) / n)
    return risk, fit


@model
def confidence_radius():
    """The radius at which all the estimates hold together"""
    return let("r", lambda n: sqrt(log(2 * m / delta) / (2 * n)))


@theorem
def uniform_deviation():
    r"""The bound for a finite class.

    With probability at least $1 - \delta$, every empirical risk is near its risk.
    """
    risk, fit = finite_class()
    r = confidence_radius()
    show(
        P(Abs(fit[j] - risk[j]) > r(n)) <= 2 * exp(-2 * n * r(n) ** 2) == delta / m,
        note="Apply Hoeffding's inequality to one predictor.",
    )
    show(P(exists(j, Abs(fit[j] - risk[j]) > r(n))) <= delta, note="Take a union bound.")
    conclude(P(forall(j, Abs(fit[j] - risk[j]) <= r(n))) >= 1 - delta)


@theorem(kind="lemma")
def close_estimates():
    r"""Choosing by estimates.

    Where every estimate $Q_j$ is within $t$ of $q_j$, what looks no worse is at most $2t$ worse.
    """
    assume(P(forall(j, Abs(Q[j] - q[j]) <= t)) >= 1 - delta)
    conclude(
        P(forall(j, forall(k, implies(Q[j] <= Q[k], q[j] <= q[k] + 2 * t)))) >= 1 - delta,
        note=r"On the assumed event, $q_j \le Q_j + t \le Q_k + t \le q_k + 2t$.",
    )


@theorem
def excess_risk():
    """The excess risk of empirical risk minimisation.

    This holds for all pairs at once, and so for the one that looks best against the one that is.
    """
    risk, fit = finite_class()
    r = confidence_radius()
    use(uniform_deviation)
    use(close_estimates, {Q: fit, q: risk, t: r(n)})
    close = forall(j, forall(k, implies(fit[j] <= fit[k], risk[j] <= risk[k] + 2 * r(n))))
    conclude(P(close) >= 1 - delta)


@theorem(kind="corollary")
def sample_size():
    r"""The sample size.

    The number of examples that an excess risk of $2t$ needs grows only as $\log m$.
    """
    risk, fit = finite_class()
    assume(n >= log(2 * m / delta) / (2 * t**2))
    show(
        P(forall(j, Abs(fit[j] - risk[j]) <= t)) >= 1 - delta,
        note=r"Hoeffding's inequality gives each predictor a share $\delta/m$.",
    )
    use(close_estimates, {Q: fit, q: risk})
    close = forall(j, forall(k, implies(fit[j] <= fit[k], risk[j] <= risk[k] + 2 * t)))
    conclude(P(close) >= 1 - delta)


@theorem(kind="example")
def thousand_predictors():
    """A thousand predictors, at 95 per cent confidence."""
    r = confidence_radius()
    instance({m: 1000, delta: 0.05})
    conclude(r(10000) == rounded(0.023))
    plot(
        r(n),
        over=(n, 100, 100000),
        log="xy",
        mark=r(10000),
        caption="Four times as many examples halve the radius.",
    )
