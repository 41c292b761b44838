"""Each row of the table of laws, and each rule about them, against SciPy."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from scipy import special, stats

from symcheck import lambdify
from symcheck.authoring.formula import Formula
from symcheck.kernel.lemmas.law_rules import ADDITIVE, FUNCTIONS, MIXTURES
from symcheck.terms import laws
from symcheck.terms.build import number
from symcheck.terms.law_table import LAWS, SPELLINGS
from symcheck.terms.nodes import Num, Sym
from symcheck.terms.templates import signatures
from symcheck.terms.traverse import substitute
from symcheck.values.evaluate import Undefined, evaluate, holds
from tests.fuzz.notation import term

PEERS = {
    "Normal_var": lambda m, v: stats.norm(m, np.sqrt(v)),
    "Normal_sd": stats.norm,
    "LogNormal_var": lambda m, v: stats.lognorm(np.sqrt(v), scale=np.exp(m)),
    "Uniform": lambda a, b: stats.uniform(a, b - a),
    "Beta": stats.beta,
    "Gamma_rate": lambda a, b: stats.gamma(a, scale=1 / b),
    "Gamma_scale": lambda a, s: stats.gamma(a, scale=s),
    "Exponential_rate": lambda b: stats.expon(scale=1 / b),
    "Exponential_scale": lambda s: stats.expon(scale=s),
    "ChiSquared": stats.chi2,
    "Laplace_scale": stats.laplace,
    "Cauchy_scale": stats.cauchy,
    "StudentT": stats.t,
    "FisherF": stats.f,
    "Bernoulli": stats.bernoulli,
    "Rademacher": lambda: stats.rv_discrete(values=([-1, 1], [0.5, 0.5])),
    "Binomial": stats.binom,
    "Poisson": stats.poisson,
    "Geometric_start": lambda p, s: stats.geom(p, loc=s - 1),
    "Categorical": lambda p: stats.rv_discrete(values=(range(1, len(p) + 1), p)),
    "Normal_cov": stats.multivariate_normal,
    "Multinomial": lambda n, p: stats.multinomial(int(n), p),
    "Dirichlet": stats.dirichlet,
}
# Two laws of each kind: the first is tested, and the second is the other side of a divergence.
SCALARS = """
Normal_var(1, 3), Normal_var(-1/2, 2); Normal_sd(1, 3), Normal_var(0, 5)
LogNormal_var(1/2, 1/4), LogNormal_var(0, 2); Uniform(-1, 2), Uniform(-2, 3)
Beta(5/2, 3), Beta(2, 3/2); Gamma_rate(5/2, 2), Gamma_rate(3, 1/2); Gamma_scale(2, 3), ChiSquared(3)
Exponential_rate(3), Exponential_scale(2); Exponential_scale(1/2), Normal_var(1, 2)
ChiSquared(5), Gamma_rate(2, 1); Laplace_scale(1, 2), Laplace_scale(-1, 3)
Cauchy_scale(1, 2), Cauchy_scale(0, 3); StudentT(11/2), Normal_sd(1, 2); FisherF(5, 12), Normal_var(0, 1)
Bernoulli(1/3), Bernoulli(3/4); Rademacher(), Rademacher(); Binomial(6, 1/3), Binomial(6, 1/2)
Binomial(3, 1/4), Poisson(2); Poisson(5/2), Poisson(1); Geometric_start(2/3, 1), Geometric_start(3/4, 1)
Geometric_start(3/4, 0), Geometric_start(1/2, 0); Beta(2, 2), Uniform(0, 2)
Categorical([[1/4], [1/8], [5/8]]), Categorical([[1/2], [1/4], [1/4]])
"""  # noqa: E501
COLUMNS = """
Normal_cov([[1], [2]], [[2, 1], [1, 3]]), Normal_cov([[0], [1]], [[4, -1], [-1, 2]]), [[0], [3]]
Multinomial(4, [[1/4], [1/8], [5/8]]), Multinomial(4, [[1/2], [1/4], [1/4]]), [[1], [1], [2]]
Dirichlet([[2], [3/2], [4]]), Dirichlet([[3], [1], [2]]), [[1/4], [1/4], [1/2]]
"""
PAIRS = [term(f"({x})").args for line in SCALARS.strip().splitlines() for x in line.split(";")]
TRIPLES = [term(f"({line})").args for line in COLUMNS.strip().splitlines()]
POINTS = [Fraction(k, 2) for k in (-6, -2, 1, 2, 3, 4, 6, 14)]
each_law = pytest.mark.parametrize(("law", "other"), PAIRS, ids=str)


def value(formula):
    found = evaluate(formula)
    if not formula.shape:
        return float(arb(found))
    cells = np.array([float(arb(cell)) for cell in found.entries()])
    return cells.reshape(found.nrows(), -1).squeeze()


def peer(law):
    return PEERS[law.op](*map(value, law.args))


def log_density(law, x):
    frozen = peer(law)
    return frozen.logpmf(x) if laws.row(law).is_discrete else frozen.logpdf(x)


def average(law, function):
    """By a sum, or by double-exponential quadrature over the quantiles."""
    frozen = peer(law)
    if laws.row(law).is_discrete:
        points = np.arange(-1.0, 120)
        points = points[frozen.pmf(points) > 0]
        return frozen.pmf(points) @ function(points)
    t = np.arange(-2.9, 2.9, 1 / 200)
    u = special.expit(np.pi * np.sinh(t))
    return (u * (1 - u) * np.pi * np.cosh(t) / 200) @ function(frozen.ppf(u))


def close(expected):
    return pytest.approx(expected, rel=2e-4, abs=1e-5)


def test_every_spelling_has_a_case():
    assert {law.op for law, *_ in (*PAIRS, *TRIPLES)} == SPELLINGS.keys()


@each_law
def test_the_density_and_distribution_function(law, other):
    x = Sym("x")
    density, cdf = (lambdify([Formula(x)], Formula(f(law, x))) for f in (laws.density, laws.cdf))
    for point in POINTS:
        height, below = np.exp(log_density(law, float(point))), peer(law).cdf(float(point))
        assert value(laws.density(law, number(point))) == pytest.approx(height, rel=1e-9)
        assert value(laws.cdf(law, number(point))) == pytest.approx(below, rel=1e-9)
        assert (density(float(point)), cdf(float(point))) == pytest.approx(
            (height, below), rel=1e-9
        )


@each_law
def test_the_mean_and_variance(law, other):
    for formula, expected in zip((laws.mean, laws.variance), peer(law).stats(), strict=True):
        if np.isfinite(expected):
            assert value(formula(law)) == pytest.approx(expected)
        else:
            with pytest.raises(Undefined):
                value(formula(law))


@each_law
def test_entropy_and_divergence(law, other):
    gain = average(law, lambda x: log_density(law, x) - log_density(other, x))
    assert value(laws.divergence(law, other)) == close(gain)
    entropy = laws.entropy(law)
    if law.op == "Poisson":  # the evaluator sums no series
        entropy = term(str(entropy.body.args[1]).replace("oo", "60"))
    assert value(entropy) == close(average(law, lambda x: -log_density(law, x)))


@each_law
def test_the_generating_function_and_its_derivatives(law, other):
    kind, t, u = laws.row(law), Sym("t"), Sym("u")
    at = {t: number(Fraction(1, 20)), u: number(Fraction(-1, 10))}

    def weight(x, orders):
        statistics = [eval(each, {"x": x, "log": np.log}) for each in kind.statistics]
        parts = zip(statistics, (0.05, -0.1), orders, strict=False)
        return math.prod(np.exp(tilt * s) * s**k for s, tilt, k in parts)

    for orders in ((0, 0), (1, 0)) if kind.statistics else ():
        finite, formula = (substitute(each, at) for each in laws.moment(law, orders, t, u))
        assert holds(finite)
        assert value(formula) == close(average(law, lambda x, orders=orders: weight(x, orders)))
    for k in (1, 2, 3, 4) if kind.power else ():
        finite, formula = (laws.formula(f, law, t=Num(k)) for f in (kind.converges, kind.power))
        assert holds(finite) == (law.op != "Cauchy_scale")
        assert not holds(finite) or value(formula) == close(peer(law).moment(k))


@pytest.mark.parametrize(("law", "other", "x"), TRIPLES, ids=str)
def test_the_law_of_a_column(law, other, x):
    frozen = peer(law)
    centre, spread = (f() if callable(f) else f for f in (frozen.mean, frozen.cov))
    assert value(laws.density(law, x)) == pytest.approx(np.exp(log_density(law, value(x))))
    assert value(laws.mean(law)) == pytest.approx(centre)
    assert value(laws.variance(law)) == pytest.approx(spread)
    assert value(laws.entropy(law)) == pytest.approx(frozen.entropy())
    draws = frozen.rvs(40_000, random_state=0)
    draws = draws.T if law.op == "Dirichlet" else draws
    gain = np.mean(log_density(law, draws) - log_density(other, draws))
    assert value(laws.divergence(law, other)) == pytest.approx(gain, rel=0.04)


@pytest.mark.parametrize(
    "text",
    [
        "Normal_sd(0, -1)", "Uniform(1, 1)", "Bernoulli(3/2)", "Binomial(1/2, 1/2)", "Poisson(0)",
        "Gamma_scale(1, 0)", "Geometric_start(0, 1)", "Categorical([[1/2], [1/4]])",
        "Normal_cov([[0], [0]], [[1, 2], [2, 1]])", "Dirichlet([[1], [0]])", "Normal_var(1/0, 1)",
    ],
)  # fmt: skip
def test_a_law_out_of_range_is_undefined(text):
    with pytest.raises(Undefined):
        evaluate(laws.entropy(term(text)))


def test_numpy_keeps_its_digits_in_the_tails():
    x = Sym("x")
    for text, point in (
        ("Normal_sd(0, 1)", 30), ("ChiSquared(5)", 900), ("StudentT(7)", 1e6),
        ("Beta(3, 200)", 0.8),
        ("FisherF(4, 30)", 1e4), ("Exponential_rate(2)", 200), ("Poisson(3)", 60),
        ("Binomial(2000, 1/100)", 150), ("Cauchy_scale(0, 1)", 1e14), ("Laplace_scale(0, 1)", 300),
        ("LogNormal_var(0, 1)", 1e9), ("Geometric_start(1/2, 1)", 400),
    ):  # fmt: skip
        law, frozen = term(text), peer(term(text))
        upper = lambdify([Formula(x)], 1 - Formula(laws.cdf(law, x)))
        lower = lambdify([Formula(x)], Formula(laws.cdf(law, x)))
        height = lambdify([Formula(x)], Formula(laws.density(law, x)))
        assert upper(point) == pytest.approx(frozen.sf(point), rel=1e-9, abs=0), text
        assert height(point) == pytest.approx(np.exp(log_density(law, point)), rel=1e-9, abs=0), (
            text
        )
        low = -point if frozen.support()[0] < 0 else 1e-12
        assert lower(low) == pytest.approx(frozen.cdf(low), rel=1e-9, abs=0), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("entropy(Poisson(3))", stats.poisson(3).entropy()),
        ("entropy(Binomial(5000, 3/10))", stats.binom(5000, 0.3).entropy()),
        ("entropy(Multinomial(300, [[7/10], [3/10], [0]]))", stats.binom(300, 0.3).entropy()),
        ("density(Binomial(10**9, 1/10**9), 1)", stats.binom(10**9, 1e-9).pmf(1)),
        ("density(Binomial(5, 1), 5)", 1),
        (
            "density(Multinomial(600, [[1/2], [1/2]]), [[100], [500]])",
            stats.binom(600, 0.5).pmf(100),
        ),
        (
            "density(Dirichlet([[2], [3], [9]]), [[0.7], [0.2], [0.1]])",
            stats.dirichlet([2, 3, 9]).pdf([0.7, 0.2, 0.1]),
        ),
    ],
)
def test_numpy_computes_with_large_parameters(text, expected):
    assert lambdify([], Formula(term(text)))() == pytest.approx(expected, rel=1e-5, abs=0)


# The rules, by simulation. Those about Gaussian columns are held to the refuter by their theorems.

DRAWS = 20_000
LETTERS = {
    "a": 1.5,
    "b": 2.5,
    "f": 2.0,
    "g": 0.7,
    "k": 3.0,
    "l": 5.0,
    "m": 0.6,
    "n": 4,
    "p": 0.3,
    "q": 0.6,
    "r": 0.5,
    "s": 2.0,
}
LETTERS |= {"v": 1.7, "w": 0.4, "c": 1.3, "d": 0.8, "e": 0.5}
COLUMN = np.array([0.4, 0.6])
SPECIAL = {
    "Geometric_start": {"s": 1},
    "Binomial": {"m": 3},
    "Multinomial": {"m": 3, "p": COLUMN, "c": 1},
    "Dirichlet": {"a": COLUMN * 3, "c": 1},
}
WORDS = dict(
    exp=np.exp, log=np.log, sqrt=np.sqrt, floor=np.floor, tan=np.tan, min=np.minimum,
    pi=lambda: np.pi, Phi=special.ndtr, gammainc=lambda x, a: special.gammainc(a, x), **PEERS,
)  # fmt: skip
SCALAR_RULES = [rule for rule in (*FUNCTIONS, *MIXTURES) if "_cov" not in "".join(rule)]


def is_drawn_from(draws, frozen):
    points = np.quantile(draws, [0.1, 0.3, 0.5, 0.7, 0.9], method="lower")
    return all(abs(np.mean(draws <= x) - frozen.cdf(x)) < 0.015 for x in points)


@pytest.mark.parametrize("rule", SCALAR_RULES, ids=lambda rule: f"{rule.laws}: {rule.value}")
def test_a_rule_agrees_with_simulation(rule):
    rng, names = np.random.default_rng(1), signatures(rule.laws)
    scope = {**WORDS, **LETTERS, **SPECIAL.get(names[0][0], {})}
    scope["c"] *= -1 if rule.needs in ("c < 0", "c != 0") else 1
    for letter, (name, parameters) in zip("xy", names, strict=False):
        frozen = PEERS[name](*(eval(each, scope) for each in parameters))
        scope[letter] = frozen.rvs(size=DRAWS, random_state=rng)
    law = rule.law.replace("sum(a[j], j, 1, rows(a))", "sum(a)")
    draws = eval(rule.value.replace("x[c]", "x[:, c]"), scope)
    if draws.ndim > 1:
        assert draws.mean(axis=0) == pytest.approx(eval(law, scope).mean(), rel=0.02)
    else:
        assert is_drawn_from(draws, eval(law, scope))


@pytest.mark.parametrize("name", sorted(ADDITIVE))
def test_what_adds_over_many_values_adds_over_two(name):
    op, adding = ADDITIVE[name]
    sign = "x + y" if op == "sum" else "x*y"
    (rule,) = (r for r in FUNCTIONS if r.value == sign and r.laws.count(name) == 2)
    parameters = zip(LAWS[name].parameters.split(), signatures(rule.law)[0][1], strict=True)
    assert [letter for letter, formula in parameters if "+" in formula] == adding.split()
