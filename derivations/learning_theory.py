r"""Approximation and estimation

A learning method errs in two ways: its class of functions may miss the truth, and its data are too
few to find the best member of that class. This chapter splits the error accordingly, computes both
parts exactly for linear and series estimators, and balances them to find rates of convergence.
"""

import numpy as np
from spectral_filter import risk_decomposition
from sympy import Sum, ceiling, exp, limit, log, oo, sqrt

from symcheck import (
    Cov,
    E,
    I,
    Var,
    assume,
    asymp,
    balance,
    cases,
    conclude,
    converges,
    definition,
    diag,
    dot,
    element,
    function,
    implements,
    independent,
    index,
    indicator,
    infimum,
    inv,
    invertible,
    lemma,
    lesssim,
    let,
    matrix,
    maximum,
    member,
    minimises,
    model,
    norm2,
    normal,
    pd,
    plot,
    positive,
    project,
    random,
    rate,
    real,
    show,
    size,
    space,
    subspace,
    theorem,
    tr,
    use,
    zeros,
)

n, p, r, d, k = size("n"), size("p"), size("r"), size("d"), size("k")
sigma = positive(r"\sigma")


# Decompositions of the risk


@theorem
def noise_bias_variance():
    r"""Noise, squared bias and variance.

    The estimator $\hat m$ is trained on data $D$, and tested on a fresh pair $(X, Y)$. Its mean
    $\bar m(X)$ is taken over the training data alone, with $X$ held fixed. With the plain mean of
    $\hat m(D, X)$ in its place the formula is false: if $X$ is uniform on $\{0, 1\}$, there is no
    noise and $\hat m = m$ is the identity, then the left side is $0$ and the right side is $1/2$.
    """
    X, eps = random(matrix("X", d, 1)), random(real(r"\varepsilon"))
    D = random(matrix("D", n, d + 1))
    m, trained = function("m"), function(r"\hat m", 2)
    assume(E(eps, given=X) == 0, independent(D, (X, eps)))
    Y = let("Y", m(X) + eps)
    noise = let(r"\sigma^2(X)", E(eps**2, given=X))
    mean = let(r"\bar m(X)", E(trained(D, X), given=X))
    bias, scatter = mean - m(X), trained(D, X) - mean

    show(Y - trained(D, X) == eps - bias - scatter)
    show(
        E(eps * bias) == E(E(eps, given=X) * bias) == 0,
        note="The three cross terms vanish in turn. The noise is centred given $X$.",
    )
    show(
        E(eps * scatter) == E(E(eps, given=(X, D)) * scatter) == 0,
        note="It stays centred given the training data too, which are independent of it and $X$.",
    )
    show(
        E(bias * scatter) == E(bias * E(scatter, given=X)) == 0,
        note="The estimator is centred at its own mean.",
    )
    show(E(eps**2) == E(noise))
    conclude(E((Y - trained(D, X)) ** 2) == E(noise) + E(bias**2) + E(scatter**2))


@theorem(kind="proposition")
def excess_risk():
    r"""Excess risk is approximation error plus estimation error.

    The class of complexity $k$ has the members $f(k, w)$, and training picks the one with
    $w = \hat w$. Any risk $R$ will do, and $f^*$ is the predictor that we compare with. The
    approximation error $A$ is not random; the estimation error $\mathcal E$ is.
    """
    R, f = function("R", 1, "nonnegative"), function("f", 2)
    w, trained, target = real("w"), random(real(r"\hat w")), real("f^*")
    A = let("A", lambda k: infimum(R(f(k, w)), w) - R(target))
    estimation = let(r"\mathcal E", lambda k: R(f(k, trained)) - infimum(R(f(k, w)), w))
    least = infimum(R(f(k, w)), w)
    conclude(
        R(f(k, trained)) - R(target)
        == (least - R(target)) + (R(f(k, trained)) - least)
        == A(k) + estimation(k),
        note="Add and subtract the infimum over the class, which exists as risks are nonnegative.",
    )


@model
def projection():
    """A target and its projection onto a closed subspace"""
    H = space(r"\mathcal H")
    V, m = subspace(r"\mathcal V", H), element("m", H)
    return H, V, m, let(r"m_{\mathcal V}", project(V, m))


@theorem
def pythagoras():
    r"""Pythagoras for the best approximation.

    The space may have infinite dimension. In regression it is $L^2(P_X)$.
    """
    H, V, m, nearest = projection()
    f = element("f", H)
    assume(member(f, V))
    show(
        dot(m - nearest, nearest - f) == 0,
        note="The residual is orthogonal to the subspace, in which the second factor lies.",
    )
    conclude(
        norm2(m - f)
        == norm2(m - nearest) + 2 * dot(m - nearest, nearest - f) + norm2(nearest - f)
        == norm2(m - nearest) + norm2(nearest - f)
    )


@theorem(kind="corollary")
def projection_risk():
    """The risk of an estimator within a subspace.

    No amount of data reduces the first term.
    """
    H, V, m, nearest = projection()
    estimate = random(element(r"\hat m", H))
    assume(member(estimate, V))
    use(pythagoras, {"f": estimate}, note="It holds for each outcome of the training data.")
    show(norm2(estimate - m) == norm2(m - nearest) + norm2(estimate - nearest))
    conclude(E(norm2(estimate - m)) == norm2(m - nearest) + E(norm2(estimate - nearest)))


# Rates


@theorem(kind="proposition")
def optimised_rate():
    """The rate at a balanced complexity.

    Richer classes approximate better and are harder to estimate. The two bounds cross at a power
    of $n$, which we round up to a whole number.
    """
    s = positive("s")
    A, estimation = function("A", 1, "nonnegative"), function(r"\mathcal E", 2, "nonnegative")
    assume(lesssim(A(k), k ** (-2 * s / d), k), lesssim(estimation(n, k), k / n, n, k))
    best = let("k^*", lambda n: ceiling(n ** (d / (2 * s + d))))
    order = n ** (-2 * s / (2 * s + d))
    show(n ** (d / (2 * s + d)) <= best[n] <= 2 * n ** (d / (2 * s + d)))
    show(best[n] ** (-2 * s / d) <= order)
    show(lesssim(A(best[n]), order, n))
    show(best[n] / n <= 2 * order)
    show(lesssim(estimation(n, best[n]), order, n))
    conclude(lesssim(A(best[n]) + estimation(n, best[n]), order, n))
    least = infimum(A(k) + estimation(n, k), k)
    show(
        least <= A(best[n]) + estimation(n, best[n]),
        note="Both errors are nonnegative, so their sum has an infimum.",
        by=lemma("infimum_bounds", least, 0, best[n]),
    )
    conclude(lesssim(least, order, n))


@model
def kernel_smoother():
    """Squared bias and variance of a kernel smoother"""
    s, h = positive("s"), positive("h")
    return s, h, let("R", lambda h: h ** (2 * s) + 1 / (n * h**d))


@theorem(kind="proposition")
def bandwidth_rate():
    """The order of the best bandwidth.

    At the bandwidth that makes the two terms equal, the risk is within a factor of two of the best
    possible: a wider kernel has more bias, and a narrower one more variance. Any bandwidth that
    does as well is within constant factors of $h_0$, so the best has the order $n^{-1/(2s+d)}$.
    """
    s, h, R = kernel_smoother()
    even = let("h_0", n ** (-1 / (2 * s + d)))
    order = n ** (-2 * s / (2 * s + d))
    show(even ** (2 * s) == 1 / (n * even**d) == order)
    conclude(R(even) == 2 * order)
    conclude(R(h) >= order, by=cases(h <= even, h >= even))
    conclude(rate(R(h), h, n, balance(R(h), h, n).rate))
    conclude(
        (h / even) ** (2 * s) <= 2 and (even / h) ** d <= 2,
        when=R(h) <= R(even),
        note="Each term of the risk is at most their sum.",
    )


@theorem(kind="proposition")
def exact_bandwidth():
    """The best bandwidth itself.

    It differs from the balancing one by a factor that depends only on $s$ and $d$.
    """
    s, h, R = kernel_smoother()
    best = let("h_*", (d / (2 * s * n)) ** (1 / (2 * s + d)))
    show(R.prime(h) == (2 * s * h ** (2 * s + d) - d / n) / h ** (d + 1))
    show(R.prime(h) < 0, when=h < best)
    show(R.prime(h) > 0, when=h > best)
    conclude(minimises(best, R(h), h))
    conclude(R(best) == (1 + 2 * s / d) * (d / (2 * s * n)) ** (2 * s / (2 * s + d)), name="risk")
    conclude(asymp(best, n ** (-1 / (2 * s + d)), n))
    conclude(asymp(R(best), n ** (-2 * s / (2 * s + d)), n))


# Least squares

X, beta, y = matrix("X", n, p), matrix(r"\beta", p, 1), matrix("y", n, 1)
eps = random(matrix(r"\varepsilon", n, 1))


@model
def linear_model():
    """A fixed design with centred, uncorrelated noise"""
    assume(E(eps) == zeros(n, 1), Cov(eps) == sigma**2 * I(n))
    return let("Y", X @ beta + eps)


@model
def least_squares():
    """Least squares at full column rank"""
    Y = linear_model()
    assume(invertible(X.T @ X))
    return let(r"\hat\beta", inv(X.T @ X) @ X.T @ Y)


@theorem
def least_squares_risk():
    """The risk of least squares."""
    b = least_squares()
    show(b - beta == inv(X.T @ X) @ X.T @ eps)
    show(E(b) == beta)
    conclude(
        Cov(b) == inv(X.T @ X) @ X.T @ Cov(eps) @ X @ inv(X.T @ X) == sigma**2 * inv(X.T @ X),
        name="covariance",
    )
    conclude(E(norm2(b - beta)) == tr(Cov(b)) == sigma**2 * tr(inv(X.T @ X)), name="risk")


@theorem(kind="lemma")
def hat_matrix():
    """The hat matrix is an orthogonal projector of trace $p$.

    It projects onto the span of the design's columns.
    """
    assume(invertible(X.T @ X))
    H = let("H", X @ inv(X.T @ X) @ X.T)
    conclude(H.T == X @ inv(X.T @ X).T @ X.T == H)
    conclude(H @ H == X @ inv(X.T @ X) @ (X.T @ X) @ inv(X.T @ X) @ X.T == H)
    conclude(H @ X == X @ inv(X.T @ X) @ (X.T @ X) == X)
    conclude(tr(H) == tr(inv(X.T @ X) @ X.T @ X) == tr(I(p)) == p)


@theorem
def prediction_risk():
    """In-sample prediction risk.

    Each parameter costs the same, however badly the design is conditioned.
    """
    b = least_squares()
    H = let("H", X @ inv(X.T @ X) @ X.T)
    use(hat_matrix)
    show(X @ b - X @ beta == H @ eps)
    show(E(norm2(H @ eps)) == tr(H @ Cov(eps) @ H.T) == sigma**2 * tr(H))
    conclude(E(norm2(X @ b - X @ beta)) / n == sigma**2 * p / n, name="risk")


# Ridge regression

lam = positive(r"\lambda")
U, V, s = matrix("U", n, r), matrix("V", p, r), positive("s", r)
i, j = index("i", r), index("j", r)


@model
def singular_basis():
    """A thin singular value decomposition of the design"""
    assume(X == U @ diag(s[j], (j, 1, r)) @ V.T, U.T @ U == I(r), V.T @ V == I(r))


@definition
def ridge(response):
    singular_basis()
    return let(r"\hat\beta_\lambda", inv(X.T @ X + lam * I(p)) @ X.T @ response)


@theorem(kind="lemma")
def ridge_exists():
    """The ridge estimator exists for every design."""
    v = matrix("v", p, 1)
    show(dot(v, (X.T @ X + lam * I(p)) @ v) == norm2(X @ v) + lam * norm2(v))
    show(pd(X.T @ X + lam * I(p)))
    conclude(invertible(X.T @ X + lam * I(p)))


@theorem(kind="proposition")
def ridge_in_singular_basis():
    r"""Ridge regression in the singular basis.

    The rank $r$ may be less than both $n$ and $p$, so $VV^\top$ need not be the identity.
    """
    b = ridge(y)
    use(ridge_exists)
    show(X.T @ X == V @ diag(s[j] ** 2, (j, 1, r)) @ V.T)
    show((X.T @ X + lam * I(p)) @ V == V @ diag(s[j] ** 2 + lam, (j, 1, r)))
    show(inv(X.T @ X + lam * I(p)) @ V == V @ diag(1 / (s[j] ** 2 + lam), (j, 1, r)))
    conclude(b == V @ diag(s[j] / (s[j] ** 2 + lam), (j, 1, r)) @ U.T @ y, name="estimator")


@implements(ridge_in_singular_basis, step="estimator")
def ridge_fit(X, y, lam):
    gram = X.T @ X + lam * np.eye(X.shape[1])
    return np.linalg.solve(gram, X.T @ y)


@theorem(kind="proposition")
def ridge_moments():
    """Mean and variance of each singular coordinate."""
    Y = linear_model()
    b = ridge(Y)
    use(ridge_in_singular_basis, {y: Y})
    show(
        (V.T @ b)[j]
        == s[j] / (s[j] ** 2 + lam) * (U.T @ Y)[j]
        == s[j] ** 2 / (s[j] ** 2 + lam) * (V.T @ beta)[j]
        + s[j] / (s[j] ** 2 + lam) * (U.T @ eps)[j]
    )
    show(Cov(U.T @ eps) == U.T @ Cov(eps) @ U == sigma**2 * I(r))
    conclude(E((V.T @ b)[j]) == s[j] ** 2 / (s[j] ** 2 + lam) * (V.T @ beta)[j], name="mean")
    conclude(Var((V.T @ b)[j]) == sigma**2 * s[j] ** 2 / (s[j] ** 2 + lam) ** 2, name="variance")


@theorem(kind="proposition")
def ridge_limit():
    r"""Ridge tends to minimum-norm least squares.

    The limit $\hat\beta_0$ solves the normal equations and lies in the design's row space, and so
    is their shortest solution.
    """
    b = ridge(y)
    shortest = let(r"\hat\beta_0", V @ diag(1 / s[j], (j, 1, r)) @ U.T @ y)
    conclude(X.T @ X @ shortest == X.T @ y)
    conclude(V @ V.T @ shortest == shortest)
    use(ridge_in_singular_basis)
    conclude(
        limit((V.T @ b)[j], lam, 0)
        == limit(s[j] / (s[j] ** 2 + lam) * (U.T @ y)[j], lam, 0)
        == (U.T @ y)[j] / s[j]
        == (V.T @ shortest)[j]
    )


@theorem(kind="corollary")
def ridge_shrinkage():
    r"""Ridge removes most variance where least squares has most.

    Each coordinate varies less than under minimum-norm least squares. The factor $q_\lambda(s_j)$
    that shrinks it is smallest at the smallest singular value.
    """
    assume(Cov(eps) == sigma**2 * I(n))
    Y = let("Y", X @ beta + eps)
    b = ridge(Y)
    shortest = let(r"\hat\beta_0", V @ diag(1 / s[j], (j, 1, r)) @ U.T @ Y)
    x = positive("x")
    factor = let("q", lambda lam, x=x: x**2 / (x**2 + lam))
    q, other = factor[lam](s[j]), factor[lam](s[i])
    use(ridge_in_singular_basis, {y: Y})
    show((V.T @ b)[j] == q * (V.T @ shortest)[j])
    conclude(Var((V.T @ shortest)[j]) == sigma**2 / s[j] ** 2)
    conclude(Var((V.T @ b)[j]) == q**2 * sigma**2 / s[j] ** 2 < sigma**2 / s[j] ** 2)
    conclude(other < q, when=s[i] < s[j])
    plot(
        factor[0.1](x),
        factor[1](x),
        factor[10](x),
        over=(x, 0.03, 30),
        log="x",
        caption=r"Ridge keeps the share $q_\lambda(x)$ of a coordinate with singular value $x$.",
    )


@theorem
def ridge_is_a_spectral_filter():
    r"""Ridge regression is a spectral filter.

    In the singular basis it is the filter of the chapter on spectral risk, with eigenvalues $s_j^2$
    and scale $\lambda$. The rotated errors are uncorrelated but need not be independent. The part
    of $\beta$ outside the row space is never seen, and adds to the risk in full.
    """
    Y = linear_model()
    b = ridge(Y)
    theta = let(r"\theta", lambda j: (V.T @ beta)[j])
    R = let(
        "R",
        lambda lam: Sum(
            (lam**2 * theta[j] ** 2 + s[j] ** 2 * sigma**2) / (s[j] ** 2 + lam) ** 2, (j, 1, r)
        ),
    )
    unseen = (I(p) - V @ V.T) @ beta
    use(ridge_in_singular_basis, {y: Y})
    show((U.T @ Y)[j] == sqrt(s[j] ** 2) * theta[j] + (U.T @ eps)[j])
    conclude((V.T @ b)[j] == sqrt(s[j] ** 2) / (s[j] ** 2 + lam) * (U.T @ Y)[j])
    use(
        risk_decomposition,
        {
            "m": r,
            "alpha": lam,
            "lambda": lambda j: s[j] ** 2,
            "theta": theta,
            "varepsilon": lambda j: (U.T @ eps)[j],
            "s": lambda j: sigma,
        },
    )
    show(E(Sum(((V.T @ b)[j] - theta[j]) ** 2, (j, 1, r))) == R(lam))
    show(
        norm2(b - beta) == norm2(V.T @ (b - beta)) + norm2(unseen),
        note="The estimate lies in the span of $V$.",
    )
    conclude(E(norm2(b - beta)) == R(lam) + norm2(unseen), name="risk")


# Series estimators

theta = real(r"\theta", oo)


@model
def truncation():
    """White noise, and the estimator that keeps the first coefficients"""
    j, xi = index("j", oo), random(real(r"\xi", oo))
    assume(E(xi[j]) == 0, Var(xi[j]) == 1)
    Y = let("Y", lambda j: theta[j] + sigma / sqrt(n) * xi[j])
    estimate = let(r"\hat\theta", lambda k, j: Y[j] * indicator(j <= k))
    return j, estimate, let("R", lambda k: E(Sum((estimate[k, j] - theta[j]) ** 2, (j, 1, oo))))


@theorem
def truncation_risk():
    """Exact risk of truncation.

    A coefficient that is kept costs its noise, and one that is dropped costs its square. The noise
    is usually taken to be independent and Gaussian, but only its first two moments matter.
    """
    j, estimate, R = truncation()
    assume(converges(Sum(theta[j] ** 2, (j, 1, oo))))
    show(E((estimate[k, j] - theta[j]) ** 2) == sigma**2 / n, when=j <= k)
    show(E((estimate[k, j] - theta[j]) ** 2) == theta[j] ** 2, when=j > k)
    bias, variance = Sum(theta[j] ** 2, (j, k + 1, oo)), sigma**2 * k / n
    conclude(R(k) == bias + variance, name="risk")
    plot(
        R(k),
        bias,
        variance,
        over=(k, 1, 30),
        at={theta: lambda j: 1 / j, sigma: 1, n: 100},
        caption="Each coefficient that is kept removes some bias and adds the same variance.",
    )


@model
def sobolev_ellipsoid():
    """A target of smoothness $s$"""
    j, s, L = index("j", oo), positive("s"), positive("L")
    assume(Sum(j ** (2 * s) * theta[j] ** 2, (j, 1, oo)) <= L**2)
    return j, s, L


@theorem(kind="lemma")
def sobolev_bias():
    """A smooth target has a small tail."""
    j, s, L = sobolev_ellipsoid()
    conclude(
        converges(Sum(theta[j] ** 2, (j, 1, oo))),
        note="No weight $j^{2s}$ is less than 1, so the series can be compared term by term.",
    )
    show(1 <= k ** (-2 * s) * j ** (2 * s), when=j > k)
    conclude(
        Sum(theta[j] ** 2, (j, k + 1, oo))
        <= k ** (-2 * s) * Sum(j ** (2 * s) * theta[j] ** 2, (j, k + 1, oo))
        <= k ** (-2 * s) * Sum(j ** (2 * s) * theta[j] ** 2, (j, 1, oo))
        <= L**2 * k ** (-2 * s)
    )


@theorem
def truncation_rate():
    """The rate of truncation on a Sobolev ellipsoid.

    The bound's constant is the same for every target in the ellipsoid.
    """
    j, _, R = truncation()
    _, s, L = sobolev_ellipsoid()
    best = let("k^*", lambda n: ceiling(n ** (1 / (2 * s + 1))))
    order = n ** (-2 * s / (2 * s + 1))
    use(sobolev_bias, {k: best[n]})
    use(truncation_risk, {k: best[n]})
    show(n ** (1 / (2 * s + 1)) <= best[n] <= 2 * n ** (1 / (2 * s + 1)))
    show(R(best[n]) == Sum(theta[j] ** 2, (j, best[n] + 1, oo)) + sigma**2 * best[n] / n)
    bound = (L**2 + 2 * sigma**2) * order
    conclude(
        R(best[n]) <= L**2 * best[n] ** (-2 * s) + sigma**2 * best[n] / n <= bound, name="bound"
    )
    conclude(lesssim(R(best[n]), order, n))
    plot(
        R(best[n]),
        bound,
        over=(n, 1, 10**6),
        log="xy",
        at={theta: lambda j: 1 / j**2, s: 1, L: 1.3, sigma: 1},
        caption="On logarithmic axes the risk runs parallel to its bound.",
    )


# Model selection


@theorem
def price_of_search():
    r"""The price of searching many models.

    Let $Z_j$ be the error with which the score of model $j$ is estimated. Picking the model that
    looks best flatters it by at most the largest error, whose mean grows only with $\log M$. The
    errors need not be independent.
    """
    M = size("M")
    j, Z = index("j", M), random(real("Z", M))
    assume(normal(Z[j]), E(Z[j]) == 0, Var(Z[j]) == sigma**2)
    largest = maximum(Z[j], (j, 1, M))
    t = let("t", sqrt(2 * log(M)) / sigma)
    total = Sum(exp(t * Z[j]), (j, 1, M))
    show(E(largest) == 0, when=M == 1)
    show(largest <= log(total) / t, when=M > 1, note="A sum of positive terms exceeds each one.")
    show(E(log(total)) <= log(E(total)), note="The logarithm is concave.")
    show(E(total) == M * exp(t**2 * sigma**2 / 2) == M**2)
    show(
        E(largest) <= E(log(total)) / t <= 2 * log(M) / t == sigma * sqrt(2 * log(M)),
        when=M > 1,
    )
    conclude(E(largest) <= sigma * sqrt(2 * log(M)), by=cases(M == 1, M > 1))


# Interpolation


@model
def interpolation():
    """The minimum-norm interpolator at full row rank"""
    assume(invertible(X @ X.T))
    return let(r"\hat\beta_{\min}", X.T @ inv(X @ X.T) @ y)


@theorem(kind="proposition")
def interpolates():
    """The minimum-norm solution fits the data exactly.

    So does its sum with any vector that the design maps to zero.
    """
    b = interpolation()
    v = matrix("v", p, 1)
    conclude(X @ b == X @ X.T @ inv(X @ X.T) @ y == y)
    conclude(X @ (b + v) == y, when=X @ v == zeros(n, 1))


@theorem
def least_norm():
    """Every other interpolator is longer.

    Each is the shortest plus a vector in the design's kernel, and those two are orthogonal.
    """
    b = interpolation()
    assume(X @ beta == y)
    v = let("v", beta - b)
    conclude(X @ v == X @ beta - X @ b == zeros(n, 1))
    show(dot(b, v) == dot(inv(X @ X.T) @ y, X @ v) == 0)
    conclude(norm2(beta) == norm2(b + v) == norm2(b) + norm2(v))
    conclude(norm2(beta) > norm2(b), when=beta != b)


@theorem(kind="proposition")
def prediction_in_row_space():
    """A prediction sees only the part of an input that lies in the row space.

    Here $P$ is the orthogonal projector onto the span of the design's rows.
    """
    b = interpolation()
    x = matrix("x", p, 1)
    P = let("P", X.T @ inv(X @ X.T) @ X)
    show(P @ P == P == P.T)
    show(P @ X.T == X.T)
    show(P @ b == b)
    conclude(dot(x, b) == dot(x, P @ b) == dot(P @ x, b))
