"""Statements about named laws, end to end. `U ~ law @ V` is `distributed(U, law, V)`."""

import re
import runpy
from pathlib import Path

import pytest

from symcheck import (
    KL,
    Gamma,
    Geometric,
    Normal,
    Poisson,
    Theorem,
    cdf,
    distributed,
    iid,
    matrix,
    random,
    real,
)
from symcheck.authoring.scope import AuthoringError
from symcheck.export.printer import latex
from symcheck.terms.build import ShapeError
from tests.fuzz.notation import claim, term
from tests.fuzz.trial import counterexample, is_proved
from tests.kernel.support import rows, twins

# The first reading is proved. The second is not, and is refuted or undefined.
TWINS = rows("""
U ~ Exponential_scale(s) |- E(U) == {s | 1/s}
U ~ Exponential_rate(s); x {< | !=} s |- E(exp(x*U)) == s/(s - x)
U ~ Gamma_rate(s, t); s {> | >=} 1 |- E(1/U) >= 1/E(U)
U ~ {Laplace_scale | Cauchy_scale}(x, s) |- E(U) == x
U ~ StudentT({3 | 2}) |- Var(U) > 0
U ~ Uniform({1 | 0}, 2) |- E(1/U) > 0
U ~ LogNormal_var(x, s) |- E(U) == exp(x + {s/2 | s})
U ~ Geometric_start(1/3, {1 | 0}) |- E(U) == 3
U ~ Normal_sd(0, s) |- E(Abs(U)) == s*{sqrt(2/pi) | 1}
U ~ Normal_var(0, 1) |- E(indicator(Abs(U) > 1.645)) {> | <} 0.09
U ~ Poisson(s) |- E(indicator(U {> | >=} n)) == 1 - cdf(Poisson(s), n)
U ~ Normal_var(0, {s | q}) |- E(indicator(U > 0)) == 1/2
U ~ Gamma_rate(s, t) |- h*U ~ Gamma_rate(s, {t/h | t*h})
U ~ Uniform(0, 1) |- -log(1 - U){/ | *}s ~ Exponential_rate(s)
U ~ Normal_var(0, 1); V ~ Normal_var(0, 1); {independent(U, V) | Cov(U, V) == 0} |- U + V ~ Normal_var(0, 2)
U ~ ChiSquared(2); V ~ ChiSquared(4); independent(U, V) |- U/(U + V) ~ Beta({1, 2 | 2, 1})
iid(Us, Bernoulli(1/3)) |- Sum(Us[j], (j, 1, n)) ~ Binomial(n, {1/3 | 2/3})
iid(Us, Normal_var(x, 1)); n >= 2 |- Sum((Us[j] - Sum(Us[i], (i, 1, n))/n)**2, (j, 1, n)) ~ ChiSquared({n - 1 | n})
iid(Us) |- Cov(Sum(xs[j]*Us[j], (j, 1, n)), Sum(Us[j], (j, 1, n))) == {Sum(xs[j], (j, 1, n)) | n*xs[1]}*Var(Us[1])
U ~ Beta(s, t); V ~ Binomial(n, U) @ U |- U ~ Beta(s + V, t + n {- V | }) @ V
U ~ Gamma_rate(s, t); V ~ Poisson(2*U) @ U |- E(V) == {2 | 1}*s/t
U ~ Gamma_rate({2 | 1}, t); V ~ Normal_var(0, 1/U) @ U |- Var(V) == t
normal(U, V); Var(V) == 1 |- E(U, V) == E(U) + Cov(U, V)*(V {- E(V) | })
e ~ Normal_cov(u, A) |- B*e ~ Normal_cov(B*u, {B*A*B.T | B.T*A*B})
e ~ Multinomial(2, u) |- E(e) == {2 | 1}*u
U ~ Exponential_rate(s); V ~ Exponential_rate(t); independent(U, V) |- Pr(U < V) == {s | t}/(s + t)
U ~ Exponential_rate(s) |- diff(E(exp(x*U)), x, 0) == {1/s | s}
U ~ Gamma_rate(s, t) |- E(U*log(U)) == s/t*(digamma(s {+ 1 | }) - log(t))
U ~ Poisson(s) |- E(diff(log(density(Poisson(s), U)), s)**2) == {1/s | s}
U ~ Poisson(s) |- E(1/(U + 1)) == {(1 - exp(-s))/s | 1/(s + 1)}
U ~ Normal_var(0, 1); V ~ Normal_var(0, 1); independent(U, V) |- E(Max(U, V)) == {1 | 2}/sqrt(pi)
Pr(U == 0 and V == 0) == 1/2; Pr(U == 0 and V == 1) == 1/4; Pr(U == 1 and V == 1) == 1/4 |- Cov(U, V) == 1/{8 | 4}
iid(Us, Bernoulli(1/2)); n == 10 |- Pr(Sum(Us[j], (j, 1, n)) {< | <=} 2) == 11/1024
U ~ Poisson(s) |- E((-1)**U) == exp(-{2*s | s})
U ~ Uniform(-pi, pi) |- E(U**2) == pi**2/{3 | 2}
U ~ Gamma_rate(s, t); V ~ Poisson(2*U) @ U |- E(U, V) == (s + V)/(t + {2 | 1})
iid(Us); Pr(Us[1] == 1) == a; Pr(Us[1] == 3) == 2*a; Pr(Us[1] == 0) == 1 - 3*a |- E(Sum(Us[j], (j, 1, n))) == {7 | 3}*n*a
U ~ Binomial(n, a) |- Pr(U {>= | >} m) == Sum(binomial(n, j)*a**j*(1 - a)**(n - j), (j, m, n))
U ~ Binomial(200, 12/25) |- Pr(U {> | >=} 100) < 0.27
U ~ Poisson(625) |- Pr(U {< | <=} 600) < 0.16
U ~ Geometric_start(1/2, 1); V ~ Geometric_start(1/2, 1); independent(U, V) |- Pr(U < V) == 1/{3 | 2}
iid(Vs, Normal_var(0, 1)); n >= 3; Us[1] == 0; forall(j, (1, n - 1), Us[j + 1] == a*Us[j] + Vs[j]) |- Us[2] ~ Normal_var(0, {1 | 2})
Pr(U <= c) == {1/2 | 1/4} |- E(Abs(U - c)) <= E(Abs(U - a))
True |- KL(Uniform(0, s), Uniform(0, {s + t | t})) >= 0
True |- entropy(Bernoulli(1/(1 + {s | q}))) == log(1 + {s | q}) - {s | q}*log({s | q})/(1 + {s | q})
True |- diff(piecewise(x**2 + {s | q} > 0, x, 1), x) == 1
""")  # noqa: E501

# None of these is true, or else it is undefined somewhere. The refuter is not asked.
TRAPS = rows("""
U ~ Cauchy_scale(0, 1); V == U |- defined(E(V))
U ~ Uniform(0, 1); U*V == 1 |- defined(E(V))
U + V ~ Cauchy_scale(0, 1) |- defined(E(U) + E(V))
U ~ StudentT(3); V ~ StudentT(3); W ~ StudentT(3) |- defined(E(U*V*W))
U ~ Exponential_rate(1); V ~ Exponential_rate(1) |- defined(E(exp(U/2)*exp(V/2)))
U ~ Exponential_rate(1); V ~ Exponential_rate(1); independent(U, V) |- defined(E(exp(U*V/9)))
U ~ Poisson(1) |- defined(E(exp(U**2)))
U ~ Poisson(1) |- defined(E(factorial(U)))
U ~ LogNormal_var(0, 1) |- defined(E(exp(U/9)))
U ~ Exponential_rate(1); V ~ Exponential_rate(U) @ U |- defined(E(V))
U ~ Exponential_rate(1); V ~ Poisson(U) @ U |- defined(E(exp(V)))
U ~ Normal_var(0, 1); V ~ Normal_var(0, U**2) @ U |- defined(E(exp(2*V)))
U ~ Normal_var(0, 1); W == 1/U; V ~ Normal_var(W, 1) @ W |- defined(E(V))
U ~ Normal_var(0, 1); W == 1/U; V ~ Normal_var(W, 1) @ W |- defined(E(V**2))
iid(Us); Us[1] ~ Cauchy_scale(0, 1) |- defined(E(Us[n]))
iid(Us, FisherF(2, 2)) |- defined(E(Sum(Us[j], (j, 1, n))))
iid(Us, StudentT(3)) |- defined(E(Sum(Us[j], (j, 1, n))**2*Us[1]))
Us[1] ~ Poisson(1) |- E(Us[n]) == 1
forall(j, (2, n), distributed(Us[j], Poisson(1))) |- E(Us[1]) == 1
forall(j, (2, n), distributed(U, Poisson(1))) |- E(U) == 1
forall(j, (2, n), distributed(e, Normal_cov(u, I(n)))) |- E(e) == u
forall(j, (2, n), iid(Us)) |- E(Us[n]*U) == E(Us[1]*U)
implies(x > 0, distributed(U, Poisson(1))) |- E(U) == 1
iid(Us) |- E(Us[n]*V) == E(Us[1]*V)
iid(Us) |- E(Us[n], V) == E(Us[1], V)
iid(Us) |- E(exp(Us[n]*E(Us[n]*V))) == E(exp(Us[1]*E(Us[1]*V)))
U ~ Poisson(s) |- E(U, V) == s
U ~ Poisson(s) @ V |- E(U, V, W) == s
U ~ Normal_var(V, 1) @ V |- U ~ Normal_var(E(V), 1 + Var(V))
U ~ Poisson(s) @ W; V ~ Poisson(t) @ W |- U + V ~ Poisson(s + t) @ W
U ~ Poisson(s) |- U + U ~ Poisson(2*s)
U ~ Poisson(s) |- U > 0
U ~ Normal_var(0, q) |- U != 0
U ~ Uniform(0, 1) |- E(exp(x*U)) == (exp(x) - 1)/x
U ~ Normal_var(0, 1) |- E(indicator(U <= V)) == Phi(E(V))
U ~ Normal_var(0, 1) |- E(indicator(U**2 <= x)) == 2*Phi(sqrt(Abs(x))) - 1
U ~ Normal_var(0, 1) |- E(indicator(x < U and U < y)) == Phi(y) - Phi(x)
U ~ Normal_var(0, 1); V ~ Normal_var(0, 1) |- independent(U + V, U - V)
iid(Us, Normal_var(0, 1)); n >= 2 |- independent(Us[1], Sum(Us[j]**2, (j, 1, n)))
iid(Us, Poisson(1)) |- Sum(Us[j], (j, 2, n)) ~ Poisson(n - 1)
iid(Us, Poisson(1)) |- Sum(Us[1], (j, 1, n)) ~ Poisson(n)
e ~ Normal_cov(u, I(n)) |- norm2(e) ~ ChiSquared(n)
e ~ Normal_cov(0*u, A) |- norm2(e) ~ ChiSquared(n)
U ~ Beta(s, t); V ~ Bernoulli(U) @ U; W ~ Bernoulli(U) @ U |- U ~ Beta(s + V + W, t + 2 - V - W) @ V, W
U ~ Beta(s, t); V ~ Bernoulli(U) @ U |- U ~ Beta(s + V, t + 1 - V) @ V, W
forall(x, E(indicator(U == x)) == 0) |- E(indicator(U == U)) == 0
True |- implies(independent(U, V) or W > 0, Cov(U, V) == 0)
True |- diff(density(Exponential_rate(1), q), q) == -exp(-q)
True |- defined(diff(cdf(Poisson(1), x), x))
True |- defined(entropy(Normal_var(1/x, 1)))
True |- defined(KL(Poisson(1), Binomial(n, 1/2)))
""")  # noqa: E501


def read(line):
    def spelt(part):
        return re.sub(r"^(.+) ~ ([^@]+)@?(.*)$", r"distributed(\1, \2, \3)", part.strip())

    hypotheses, _, statement = line.partition("|-")
    return claim(", ".join(map(spelt, hypotheses.split(";"))) + " |- " + spelt(statement))


@pytest.mark.parametrize("line", TWINS)
def test_a_statement_is_proved_and_its_twin_refuted(line):
    true, false = map(read, twins(line))
    assert is_proved(true)
    assert not counterexample(true, steps=0)
    assert not is_proved(false, budget=3000)
    assert counterexample(false, steps=30_000)


@pytest.mark.parametrize("line", TRAPS)
def test_a_trap_is_not_proved(line):
    assert not is_proved(read(line), budget=3000)


def test_an_event_about_two_counts_is_not_taken_for_one():
    both = "U ~ Poisson(1); V ~ Poisson(1); independent(U, V)"
    assert not counterexample(read(f"{both} |- E(indicator(U + V == 1)) == 2*exp(-2)"), steps=0)


def test_the_bayesian_example_is_proved():
    found = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "bayes.py")).values()
    assert {each.verdict for each in found if isinstance(each, Theorem)} == {"proved"}


X, Y, COLUMN = random(real("X")), random(real("Y")), matrix("v", 2, 1)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Normal(0, 1), r"Normal\(m, var=v\) or .*sd=s"),
        (lambda: Gamma(1, 2), r"Gamma\(a, rate=b\) or Gamma\(a, scale=s\)"),
        (lambda: Geometric(0.5, start=2), "start=0"),
        (lambda: Normal(COLUMN, var=1), "cov=S"),
        (lambda: Poisson(1) + 1, "is a law"),
        (lambda: distributed(X, Poisson(Y)), "given=Y"),
        (lambda: distributed(X, 1), "a law such as"),
        (lambda: iid(X), "a sequence or a column"),
        (lambda: cdf(Normal(COLUMN, cov=COLUMN @ COLUMN.T), 0), "law of a scalar"),
        (lambda: KL(Poisson(1), Normal(COLUMN, cov=COLUMN @ COLUMN.T)), "one sort"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises((AuthoringError, ShapeError), match=message):
        misuse()


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("density(Gamma_scale(s, t), x)", r"x;\, \operatorname{Gamma}(s, \mathrm{scale}\;t)"),
        (
            "KL(StudentT(s), Normal_sd(0, t))",
            r"t(s) \,\|\, \mathcal{N}(0, t^{2})",
        ),
        ("iid(xi, Rademacher())", r"\overset{\mathrm{iid}}{\sim} \operatorname{Rademacher}"),
    ],
)
def test_it_is_printed_as_written(text, printed):
    assert printed in latex(term(text))
