r"""Bias and variance of a spectral filter

We recover $m$ numbers $\theta_j$ from noisy observations, each of which is damped by an eigenvalue
$\lambda_j$. Undoing the damping in full would magnify the noise wherever $\lambda_j$ is small, so
the Tikhonov estimate undoes only a part, set by a scale $\alpha$. This chapter finds the exact risk
of that estimate, and the scale that would be best if the target and the noise level were known.
"""

from sympy import Abs, Sum, limit, oo, sqrt

from symcheck import (
    E,
    Var,
    argmin,
    assume,
    column,
    conclude,
    definition,
    diff,
    dot,
    example,
    implements,
    index,
    instance,
    let,
    matrix,
    minimises,
    model,
    nonnegative,
    norm2,
    plot,
    positive,
    random,
    real,
    rounded,
    show,
    size,
    theorem,
    use,
)

m = size("m")
j, k = index("j", m), index("k", m)
alpha = positive(r"\alpha")  # the scale
lam = positive(r"\lambda", m)  # the eigenvalues
theta = real(r"\theta", m)  # the target
eps = random(real(r"\varepsilon", m))  # the errors
s = nonnegative("s", m)  # their standard deviations


@model
def observations():
    """The observations and their filtered estimate"""
    Y = let("Y", lambda j: sqrt(lam[j]) * theta[j] + eps[j])
    return let(r"\hat\theta", lambda alpha, j: sqrt(lam[j]) / (lam[j] + alpha) * Y[j])


@definition
def filter_factor():
    x = positive("x")
    return let("q", lambda alpha, x=x: x / (x + alpha))


@definition
def squared_bias(alpha, target):
    return Sum((alpha / (lam[j] + alpha)) ** 2 * target[j] ** 2, (j, 1, m))


@definition
def variance(alpha):
    return Sum(lam[j] * s[j] ** 2 / (lam[j] + alpha) ** 2, (j, 1, m))


# The filter and its risk


@theorem(kind="proposition")
def filtered_mean():
    r"""The estimate is a filtered target plus noise.

    On average, coordinate $j$ of the target is multiplied by the factor $q_\alpha(\lambda_j)$.
    """
    estimate = observations()
    assume(E(eps[j]) == 0)
    q = filter_factor()
    gain = sqrt(lam[j]) / (lam[j] + alpha)
    show(
        estimate[alpha, j]
        == gain * (sqrt(lam[j]) * theta[j] + eps[j])
        == q[alpha](lam[j]) * theta[j] + gain * eps[j]
    )
    conclude(E(estimate[alpha, j]) == q[alpha](lam[j]) * theta[j], name="mean")
    conclude(
        estimate[alpha, j] - theta[j]
        == (q[alpha](lam[j]) - 1) * theta[j] + gain * eps[j]
        == -alpha / (lam[j] + alpha) * theta[j] + gain * eps[j],
        name="error",
    )


@theorem(kind="proposition")
def attenuation():
    """Small eigenvalues are attenuated most.

    Every coordinate is shrunk towards zero, and of two eigenvalues the smaller keeps less.
    """
    x, y = positive("x"), positive("y")
    assume(x < y)
    q = filter_factor()
    show(q[alpha](y) - q[alpha](x) == alpha * (y - x) / ((x + alpha) * (y + alpha)) > 0)
    conclude(0 < q[alpha](x) < q[alpha](y) < 1)


@theorem(kind="lemma")
def mean_squared_error():
    """Mean squared error is spread plus offset.

    This holds for any random vector and any fixed one.
    """
    Z, t = random(matrix("Z", m, 1)), matrix("t", m, 1)
    show(
        norm2(Z - t)
        == norm2((Z - E(Z)) + (E(Z) - t))
        == norm2(Z - E(Z)) + 2 * dot(Z - E(Z), E(Z) - t) + norm2(E(Z) - t)
    )
    show(
        E(dot(Z - E(Z), E(Z) - t)) == dot(E(Z - E(Z)), E(Z) - t) == 0,
        note="The cross term has mean zero, since its second factor is not random.",
    )
    conclude(E(norm2(Z - t)) == E(norm2(Z - E(Z))) + norm2(E(Z) - t))


@theorem
def risk_decomposition():
    """Squared bias, variance and risk.

    Only the mean and variance of each error enter. The errors need not be independent, nor even
    uncorrelated. From here on, $B$, $V$ and $R$ stand for the sums that this theorem finds.
    """
    estimate = observations()
    assume(E(eps[j]) == 0, Var(eps[j]) == s[j] ** 2)
    B = let("B", lambda alpha: Sum((E(estimate[alpha, j]) - theta[j]) ** 2, (j, 1, m)))
    V = let("V", lambda alpha: Sum(Var(estimate[alpha, j]), (j, 1, m)))
    R = let("R", lambda alpha: E(Sum((estimate[alpha, j] - theta[j]) ** 2, (j, 1, m))))

    use(filtered_mean)
    show(E(estimate[alpha, j]) - theta[j] == -alpha / (lam[j] + alpha) * theta[j])
    conclude(B(alpha) == squared_bias(alpha, theta), name="bias")
    show(
        Var(estimate[alpha, j])
        == lam[j] / (lam[j] + alpha) ** 2 * Var(eps[j])
        == lam[j] * s[j] ** 2 / (lam[j] + alpha) ** 2
    )
    conclude(V(alpha) == variance(alpha), name="variance")

    use(mean_squared_error, {"Z": column(estimate[alpha, j], j), "t": column(theta[j], j)})
    conclude(R(alpha) == B(alpha) + V(alpha), name="risk")


@model
def risk():
    """The risk in closed form"""
    B = let("B", lambda alpha: squared_bias(alpha, theta))
    V = let("V", variance)
    R = let("R", lambda alpha: B(alpha) + V(alpha))
    return B, V, R


# Choosing the scale


@theorem
def risk_derivative():
    r"""The slope of the risk.

    Coordinate $j$ pulls the scale up while $\alpha\theta_j^2 < s_j^2$, and down after that.
    """
    _, _, R = risk()
    r = let(
        "r",
        lambda j, alpha: (alpha**2 * theta[j] ** 2 + lam[j] * s[j] ** 2) / (lam[j] + alpha) ** 2,
    )
    slope = (alpha * lam[j] * theta[j] ** 2 - lam[j] * s[j] ** 2) / (lam[j] + alpha) ** 3
    show(R(alpha) == Sum(r[j](alpha), (j, 1, m)))
    conclude(
        r[j].prime(alpha)
        == 2 * alpha * theta[j] ** 2 / (lam[j] + alpha) ** 2
        - 2 * (alpha**2 * theta[j] ** 2 + lam[j] * s[j] ** 2) / (lam[j] + alpha) ** 3
        == 2 * slope
    )
    conclude(
        R.prime(alpha) == Sum(r[j].prime(alpha), (j, 1, m)) == 2 * Sum(slope, (j, 1, m)),
        name="slope",
    )


@implements(risk_derivative, step="slope")
def risk_slope(lam: list[float], theta: list[float], s: list[float], alpha: float, m: int):
    return 2 * sum(
        lam[j] * (alpha * theta[j] ** 2 - s[j] ** 2) / (lam[j] + alpha) ** 3 for j in range(m)
    )


@theorem(kind="corollary")
def stationarity():
    """The condition at an interior minimiser.

    It is necessary only: a scale that meets it may be a local minimum, or a maximum.
    """
    _, _, R = risk()
    best = positive(r"\alpha_*")
    assume(minimises(best, R(alpha), alpha))
    example({lam: [1], theta: [1], s: [1], best: 1})
    use(risk_derivative, {alpha: best})
    show(R.prime(best) == 0, note="The risk is differentiable, and least at an interior point.")
    conclude(
        Sum((best * lam[j] * theta[j] ** 2 - lam[j] * s[j] ** 2) / (lam[j] + best) ** 3, (j, 1, m))
        == R.prime(best) / 2
        == 0
    )


@theorem
def one_coordinate():
    r"""The best scale for one coordinate.

    The risk falls until $\alpha$ reaches the ratio of noise to signal, and rises from there on.
    The eigenvalue changes the risk, but not the place of its minimum.
    """
    _, _, R = risk()
    instance({m: 1})
    assume(theta[1] != 0, s[1] > 0)
    best = let(r"\alpha_*", s[1] ** 2 / theta[1] ** 2)
    excess = alpha * theta[1] ** 2 - s[1] ** 2
    show(R(alpha) == (alpha**2 * theta[1] ** 2 + lam[1] * s[1] ** 2) / (lam[1] + alpha) ** 2)
    show(R.prime(alpha) == 2 * lam[1] * excess / (lam[1] + alpha) ** 3)
    conclude(best > 0)
    conclude(R.prime(alpha) < 0, when=alpha < best)
    conclude(R.prime(alpha) > 0, when=alpha > best)
    show(
        R(alpha) - R(best)
        == lam[1] * excess**2 / ((lam[1] + alpha) ** 2 * (lam[1] * theta[1] ** 2 + s[1] ** 2))
    )
    conclude(R(alpha) > R(best), when=alpha != best)


@theorem(kind="corollary")
def noise_and_signal():
    """More noise asks for a larger scale, and more signal for a smaller one.

    Here the best scale for one coordinate is read as a function of its noise and its target.
    """
    s, louder = positive("s"), positive(r"\tilde s")
    theta, stronger = real(r"\theta"), real(r"\tilde\theta")
    assume(theta != 0)
    best = let(r"\alpha_*", lambda s, theta: s**2 / theta**2)
    show(best(louder, theta) - best(s, theta) == (louder**2 - s**2) / theta**2)
    conclude(best(louder, theta) > best(s, theta), when=louder > s)
    show(stronger**2 > theta**2 > 0, when=Abs(stronger) > Abs(theta))
    conclude(best(s, stronger) < best(s, theta), when=Abs(stronger) > Abs(theta))


@theorem(kind="proposition")
def trade_off():
    """A larger scale trades variance for bias.

    The squared bias never falls. The variance never rises, and it falls as soon as one coordinate
    has any noise.
    """
    B, V, _ = risk()
    larger = positive(r"\tilde\alpha")
    assume(alpha < larger)
    show(alpha / (lam[j] + alpha) < larger / (lam[j] + larger))
    conclude(B(alpha) <= B(larger))
    show(lam[j] / (lam[j] + larger) ** 2 < lam[j] / (lam[j] + alpha) ** 2)
    conclude(V(larger) <= V(alpha))
    conclude(V(larger) < V(alpha), when=s[k] > 0)


@theorem(kind="proposition")
def variance_ignores_target():
    """The variance does not depend on the target.

    The target only shifts the observations, whatever the errors' distribution.
    """
    estimate = observations()
    V = let("V", lambda alpha: Sum(Var(estimate[alpha, j]), (j, 1, m)))
    show(V(alpha) == Sum(lam[j] / (lam[j] + alpha) ** 2 * Var(eps[j]), (j, 1, m)))
    conclude(diff(V(alpha), theta[k]) == 0)


@theorem(kind="proposition")
def risk_at_the_ends():
    """No filter, and all filter.

    At one end the risk is all variance, that of plain inversion. At the other the estimate is
    zero, and the risk is all bias.
    """
    B, V, R = risk()
    show(limit(B(alpha), alpha, 0) == 0)
    conclude(
        limit(R(alpha), alpha, 0) == limit(V(alpha), alpha, 0) == Sum(s[j] ** 2 / lam[j], (j, 1, m))
    )
    show(limit(V(alpha), alpha, oo) == 0)
    conclude(
        limit(R(alpha), alpha, oo) == limit(B(alpha), alpha, oo) == Sum(theta[j] ** 2, (j, 1, m))
    )


# Worked examples


@model
def single_coordinate():
    """One coordinate, with noise variance 0.16"""
    instance({lam: [1], theta: [2], s: [0.4]})
    return risk()


@theorem(kind="example")
def one_coordinate_example():
    """One coordinate in numbers."""
    B, V, R = single_coordinate()
    show(R(alpha) == (4 * alpha**2 + 0.16) / (1 + alpha) ** 2)
    show(R.prime(alpha) == 2 * (4 * alpha - 0.16) / (1 + alpha) ** 3)
    conclude(argmin(R(alpha), alpha) == 0.04, name="best scale")
    show(B(0.04) == 4 * 0.04**2 / 1.04**2 == 0.0064 / 1.0816 == rounded(0.00592), name="bias")
    show(V(0.04) == 0.16 / 1.04**2 == 0.16 / 1.0816 == rounded(0.14793), name="variance")
    conclude(R(0.04) == rounded(0.15385), name="risk")


@theorem(kind="example")
def balance_is_not_necessary():
    """The best scale need not equate bias and variance.

    Here the variance at the optimum is twenty-five times the squared bias.
    """
    B, V, R = single_coordinate()
    use(one_coordinate_example)
    conclude(argmin(R(alpha), alpha) == 0.04)
    show(B(0.04) == 0.0064 / 1.0816, note="At that scale both parts have the same denominator.")
    show(V(0.04) == 0.16 / 1.0816 == 25 * 0.0064 / 1.0816)
    conclude(V(0.04) == 25 * B(0.04) > B(0.04))


@theorem(kind="example")
def balance_is_not_sufficient():
    """A scale that equates bias and variance need not be best."""
    B, V, R = single_coordinate()
    conclude(B(0.2) == 1 / 9 == V(0.2))
    conclude(R(0.2) == 2 / 9 > 2 / 13 == R(0.04))


@model
def two_coordinates():
    """A strong and a weak direction, each with noise variance 0.04"""
    instance({lam: [1, 0.25], s: [0.2, 0.2]})
    return risk()


@theorem(kind="example")
def smooth_target():
    """The risk of a smooth target at one scale.

    Little of this target lies in the weak direction. The rounded subtotals add up to one unit less
    in the last place than the risk itself rounds to.
    """
    B, V, R = two_coordinates()
    instance({theta: [1, 0.25]})

    show(0.184**2 / 1.184**2 == 0.033856 / 1.401856 == rounded(0.02415))
    show(0.184**2 / 16 == 0.002116)
    show(
        0.184**2 * 0.25**2 / (0.25 + 0.184) ** 2
        == 0.033856 * (1 / 16) / 0.434**2
        == 0.002116 / 0.188356
        == rounded(0.01123)
    )
    show(0.02415 + 0.01123 == 0.03538)
    conclude(B(0.184) == 0.033856 / 1.401856 + 0.002116 / 0.188356 == rounded(0.03538), name="bias")

    show(lam[1] * s[1] ** 2 / 1.184**2 == 0.04 / 1.401856 == rounded(0.02853))
    show(lam[2] * s[2] ** 2 / 0.434**2 == 0.01 / 0.188356 == rounded(0.05309))
    show(0.02853 + 0.05309 == 0.08162)
    conclude(V(0.184) == 0.04 / 1.401856 + 0.01 / 0.188356 == rounded(0.08162), name="variance")

    show(0.03538 + 0.08162 == 0.11700, note="This is the sum of the rounded subtotals.")
    conclude(
        R(0.184) == B(0.184) + V(0.184) == rounded(0.11701),
        name="risk",
        note="Adding first and rounding afterwards changes the last digit.",
    )


@theorem(kind="example")
def three_scales():
    """A smaller and a larger scale both do worse.

    Three values say nothing of the scales between and beyond them.
    """
    B, V, R = two_coordinates()
    instance({theta: [1, 0.25]})
    show(B(0.1) == 0.01 / 1.21 + 0.000625 / 0.1225 == rounded(0.01337))
    show(V(0.1) == 0.04 / 1.21 + 0.01 / 0.1225 == rounded(0.11469))
    show(R(0.1) == rounded(0.12806), name="risk at the smaller scale")
    show(B(0.184) == 0.033856 / 1.401856 + 0.002116 / 0.188356 == rounded(0.03538))
    show(V(0.184) == 0.04 / 1.401856 + 0.01 / 0.188356 == rounded(0.08162))
    show(R(0.184) == rounded(0.11701))
    show(B(0.3) == 0.09 / 1.69 + 0.005625 / 0.3025 == rounded(0.07185))
    show(V(0.3) == 0.04 / 1.69 + 0.01 / 0.3025 == rounded(0.05673))
    show(R(0.3) == rounded(0.12858), name="risk at the larger scale")
    conclude(R(0.184) < R(0.1) < R(0.3))


@theorem(kind="example")
def smooth_optimum():
    """The best scale for the smooth target.

    The slope at 0.184 is only just negative. To be sure of the global minimiser, all roots of the
    slope are enclosed, and the risk at each is set against its limits at both ends.
    """
    B, V, R = two_coordinates()
    instance({theta: [1, 0.25]})
    show(1.184**3 == rounded(1.65980))
    show(0.434**3 == rounded(0.08175))
    show(0.144 / 1.65980 == rounded(0.08676))
    show(-0.007125 / 0.08175 == rounded(-0.08716))
    show(0.08676 - 0.08716 == -0.00040)
    conclude(
        R.prime(0.184) / 2
        == (0.184 - 0.04) / 1.184**3 + (0.184 * 0.25 * 0.0625 - 0.01) / 0.434**3
        == 0.144 / 1.184**3 - 0.007125 / 0.434**3
        == rounded(-0.00040),
        name="half slope",
    )
    best = let(r"\alpha_*", argmin(R(alpha), alpha))
    conclude(best == rounded(0.184342379), name="best scale")
    conclude(R(best) == rounded(0.117009305), name="least risk")
    plot(
        R(alpha),
        B(alpha),
        V(alpha),
        over=(alpha, 0.001, 0.6),
        mark=R(best),
        caption="The risk, squared bias and variance for the smooth target, and the best scale.",
    )


@theorem(kind="example")
def rough_target():
    """The risk of a rougher target.

    Doubling the weak coordinate puts four times the energy there. The variance stays as it was,
    and the squared bias nearly doubles.
    """
    B, V, R = two_coordinates()
    instance({theta: [1, 0.5]})
    show(theta[2] ** 2 == 0.25 == 4 * 0.0625)
    show(0.033856 * 0.25 / 0.188356 == rounded(0.04494))
    show(0.02415 + 0.04494 == 0.06909)
    conclude(
        B(0.184) == 0.033856 / 1.401856 + 0.033856 * 0.25 / 0.188356 == rounded(0.06909),
        name="bias",
    )
    conclude(V(0.184) == rounded(0.08162), name="variance")
    show(0.06909 + 0.08162 == 0.15071)
    conclude(R(0.184) == rounded(0.15071), name="risk")


@theorem(kind="example")
def rough_optimum():
    """The best scale for the rougher target.

    The risk is now rising at 0.184, and its minimum lies well to the left.
    """
    _, _, R = two_coordinates()
    instance({theta: [1, 0.5]})
    show(0.08676 + 0.00150 / 0.08175 == rounded(0.10511))
    conclude(
        R.prime(0.184) / 2
        == 0.144 / 1.184**3 + (0.184 * 0.25 * 0.25 - 0.01) / 0.434**3
        == 0.144 / 1.184**3 + 0.00150 / 0.434**3
        == rounded(0.10511),
        name="half slope",
    )
    best = let(r"\alpha_*", argmin(R(alpha), alpha))
    conclude(best == rounded(0.116614197), name="best scale")
    conclude(R(best) == rounded(0.142684062), name="least risk")


@theorem(kind="example")
def two_targets():
    """The two targets side by side.

    They share their variance, so the gap between their risks is all bias.
    """
    _, V, R = two_coordinates()
    rougher = real(r"\tilde\theta", m)
    instance({theta: [1, 0.25], rougher: [1, 0.5]})
    rough = let(r"\tilde R", lambda alpha: squared_bias(alpha, rougher) + V(alpha))
    best = let(r"\alpha_*", argmin(R(alpha), alpha))
    rough_best = let(r"\tilde\alpha_*", argmin(rough(alpha), alpha))
    conclude(rough(alpha) - R(alpha) == (alpha / (0.25 + alpha)) ** 2 * (0.5**2 - 0.25**2) > 0)
    conclude(rough_best < best, note="Both minimisers are isolated exactly, and compared.")
    conclude(rough(rough_best) > R(best))
    plot(
        R(alpha),
        rough(alpha),
        over=(alpha, 0.001, 0.6),
        mark=(R(best), rough(rough_best)),
        caption=r"The rougher target, with risk $\tilde R$, is best served by a smaller scale.",
    )


@theorem(kind="example")
def two_local_minima():
    """The first local minimum need not be the best.

    With eigenvalues far apart, each coordinate makes a dip of its own in the risk. A search that
    starts from a small scale and walks downhill stops in the wrong one.
    """
    _, _, R = risk()
    instance({lam: [1, 0.01], theta: [1, 0.8], s: [1, 0.08]})
    first = let(r"\alpha_1", argmin(R(alpha), (alpha, 0, 0.04)))
    best = let(r"\alpha_*", argmin(R(alpha), alpha))
    conclude(
        first == rounded(0.011479),
        name="first scale",
        note="The roots of the slope can be isolated exactly. The first is a local minimum.",
    )
    conclude(
        best == rounded(0.949569),
        name="best scale",
        note="Comparing the risk at every root with its two limits gives the global one.",
    )
    show(R(first) == rounded(1.299077), name="first risk")
    show(R(best) == rounded(1.127134), name="least risk")
    conclude(R(best) < R(first))
    plot(
        R(alpha),
        over=(alpha, 0.0005, 10),
        log="x",
        mark=(R(first), R(best)),
        caption="A risk with two dips, of which the second is the deeper.",
    )


# Exercises


@theorem(kind="exercise")
def exercise_best_scale():
    """Find the best scale for a target of 3 and a noise variance of 0.09.

    The slope changes sign once, from negative to positive.
    """
    _, _, R = risk()
    instance({lam: [1], theta: [3], s: [0.3]})
    show(R.prime(alpha) == 2 * (9 * alpha - 0.09) / (1 + alpha) ** 3)
    show(R.prime(alpha) < 0, when=alpha < 0.01)
    show(R.prime(alpha) > 0, when=alpha > 0.01)
    conclude(argmin(R(alpha), alpha) == 0.09 / 3**2 == 0.01, name="best scale")


@theorem(kind="exercise")
def exercise_variance_numerator():
    r"""Account for the numerator 0.01 in the variance.

    The estimate multiplies an error by $\sqrt{\lambda_j}$ before it divides, and so multiplies
    that error's variance by $\lambda_j$.
    """
    _, V, _ = two_coordinates()
    conclude(lam[2] * s[2] ** 2 == 0.25 * 0.04 == 0.01)
    conclude(V(alpha) == 0.04 / (1 + alpha) ** 2 + 0.01 / (0.25 + alpha) ** 2)


@theorem(kind="exercise")
def exercise_target_matters():
    """Explain how the target alone can move the best scale.

    The slope of the risk grows with the size of each coordinate of the target. So a scale that is
    stationary for one target is already too large for a target with one larger coordinate.
    """
    _, _, R = risk()
    show(diff(R.prime(alpha), theta[k]) == 4 * alpha * lam[k] * theta[k] / (lam[k] + alpha) ** 3)
    conclude(theta[k] * diff(R.prime(alpha), theta[k]) > 0, when=theta[k] != 0)


@theorem(kind="exercise")
def exercise_stationary_point():
    """Decide whether a stationary scale must be the best.

    It must be compared with every other stationary point, and with both limits. In this model it
    loses to both limits.
    """
    _, _, R = risk()
    instance({lam: [9, 1 / 9], theta: [0, 1], s: [3, 0]})
    show(
        R(alpha) == 81 / (9 + alpha) ** 2 + (alpha / (1 / 9 + alpha)) ** 2,
        note="The first coordinate has only variance, and the second only bias.",
    )
    conclude(R.prime(1) == -162 / 10**3 + (2 / 9) / (10 / 9) ** 3 == 0)
    conclude(R(1) == 1.62 > 1 == limit(R(alpha), alpha, 0) == limit(R(alpha), alpha, oo))


@theorem(kind="exercise")
def exercise_equal_shares():
    """Explain why equating bias and variance is no rule for the best scale.

    At a stationary scale it is their slopes that cancel. With one coordinate their ratio there is
    the scale over the eigenvalue, which is 1 only by coincidence.
    """
    B, V, _ = risk()
    instance({m: 1})
    assume(theta[1] != 0, s[1] > 0)
    best = let(r"\alpha_*", s[1] ** 2 / theta[1] ** 2)
    show(B.prime(alpha) == 2 * lam[1] * alpha * theta[1] ** 2 / (lam[1] + alpha) ** 3)
    show(V.prime(alpha) == -2 * lam[1] * s[1] ** 2 / (lam[1] + alpha) ** 3)
    conclude(B.prime(best) == -V.prime(best))
    conclude(B(best) / V(best) == best**2 * theta[1] ** 2 / (lam[1] * s[1] ** 2) == best / lam[1])
