"""Each lemma about laws applies where its premises hold, and is refused where one of them fails.

`U ~ law` is short for `distributed(U, law)`, and `U ~ law @ V` for the law given V. An argument
`$1` is the first hypothesis, and `"text"` is the number of the first rule that has that text.
"""

import re

import numpy as np
import pytest
from flint import arb
from scipy.integrate import quad

from symcheck.kernel.context import Stuck
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.lemmas.law_rules import FUNCTIONS, MIXTURES
from symcheck.terms.build import ShapeError
from symcheck.values.evaluate import evaluate, holds
from tests.fuzz.notation import terms
from tests.kernel.support import OF_LAWS, application, rows, search, twins

TWINS = rows("""
U ~ Gamma_rate(s, t) |- transformed("Gamma_rate(a, b/c)", $1, {h | x})
U ~ Gamma_rate(s, t) |- transformed("Gamma_rate(a, b/c)", $1, {h | exp(V)})
U ~ Normal_var({0 | x}, s) |- transformed("x**2", $1)
U ~ Poisson(s); V ~ Poisson(t); {independent(U, V) | Cov(U, V) == 0} |- transformed("Poisson(m + n)", $1, $2)
U ~ Gamma_rate(s, t); V ~ Gamma_rate(h, {t | s}); independent(U, V) |- transformed("Gamma_rate(a + f, b)", $1, $2)
U ~ Poisson(s); V ~ Binomial(U, 1/2) @ {U | W} |- mixture("Poisson(m*e)", $1, $2, 1, 0, 1/2)
U ~ Normal_var(0, 1); V ~ Normal_var({2*U | U**2}, s) @ U |- mixture(0, $1, $2, 2, 0, s)
U ~ Poisson(s) |- same_law($1, distributed({U + 0 | V}, Poisson(s)))
U ~ Exponential_scale(s) |- same_law($1, distributed(U, Gamma_rate(1, {1/s | s})))
U ~ Poisson(s) @ V |- same_law($1, distributed(U, Poisson(s), {V | W}))
U ~ Poisson(s); independent(U, {V | W}) |- conditioned($1, V)
U ~ Poisson({s | exp(V)}) @ V |- unconditioned($1)
U**2 == {U | 1} |- zero_or_one(U)
normal(U, {V | W}); normal(V); Var(V) == 1 |- gaussian(U, V)
normal(U, V); Var(V) {> | >=} 0 |- gaussian(U, V)
forall(j, (1, n), distributed(Us[j], Poisson(s))); independent({Us | Vs}) |- independent_sum($1)
forall(j, (1, n), distributed(Us[{j | 1}], Poisson(s))); independent(Us) |- independent_sum($1)
forall(j, (1, n), distributed(Us[j], Gamma_rate(s, {t | j}))); independent(Us) |- independent_sum($1)
U ~ Gamma_rate(s, t); V ~ Poisson(U) @ U |- posterior($1 and $2, distributed(U, Gamma_rate(s + V, t + {1 | 2}), V))
U ~ Uniform(0, 1); V ~ Bernoulli(1/2) @ U |- posterior($1 and $2, distributed(U, Uniform(0, {1 | 2}), V))
U ~ Uniform(1, 2); V ~ Uniform({0, 1 | U - 1, U}) @ U |- posterior($1 and $2, distributed(U, Uniform(1, 2), V))
U ~ Normal_var(0, {s | q}) |- probability($1, 0)
U ~ Binomial(n, 1/2) |- upper_tail($1, {1 | 1/2})
U ~ {Binomial(n, 1/2) | Poisson(s)} |- upper_tail($1, 1)
U ~ Poisson(s) |- mass($1, {x | V})
U ~ Normal_var(0, 1) |- probability($1, {x | V})
U ~ {Cauchy_scale(0, s) | Poisson(s)} |- no_atom($1, 1)
U ~ Uniform(0, 1) |- expectation(E({U | 1/U}), $1, lambda x: {x | 1/x})
U ~ Bernoulli(1/3) |- expectation(E(f(U)), $1, lambda x: f({x | 1 - x}))
U ~ Poisson(exp(V)) @ V |- probability($1, {1 | floor(W)})
independent(U, V) |- functions_apart($1, independent(U**2, {exp(V) | U*V}), U**2, {exp(V) | U*V})
independent(U, V) |- functions_apart($1, independent(U**2, {V | W}), U**2, V)
independent(U, {V | W}) |- uncorrelated(U, V)
True |- poisson_entropy({s | x})
True |- sum_of_integrals(Integral(x + x**2, (x, 0, 1)), Integral(x, (x, 0, 1)), Integral(x**{2 | 3}, (x, 0, 1)))
True |- sum_of_integrals(Integral(0, (x, 0, 1)), Integral(x**{1 | -1}, (x, 0, 1)), Integral(-x**{1 | -1}, (x, 0, 1)))
{pd | psd}([[A, X], [X.T, G]]) |- definite_blocks([[A, X], [X.T, G]])
pd(A); pd(G {- X.T*inv(A)*X | }) |- definite_by_blocks([[A, X], [X.T, G]])
True |- gibbs(Uniform(0, 1), Uniform(0, {2 | 1/2}))
True |- gaussian_tail({s | x})
True |- incomplete_gamma_integral(Integral(x**(s - 1)*exp(-2*x), (x, {0 | -1}, t)), 1, s, 2)
True |- incomplete_gamma_integral(Integral(x**(s - 1)*exp(-{t | q}*x), (x, h, oo)), 1, s, {t | q})
True |- incomplete_beta_integral(Integral(x**(s - 1)*(1 - x)**(t - 1), (x, 1/4, {1/2 | 2})), 1, s, t)
True |- inverse_gamma_integral(Integral(x**(-s - 1)*exp(-t/x), (x, {0 | 1}, oo)), 1, s, t)
True |- inverse_gaussian_integral(Integral(x**({3/2 | 1} - 1)*exp(-s*x - t/x), (x, 0, oo)), 1, {3/2 | 1}, s, t)
True |- gaussian_integral(Integral(exp(y*x - {s | q}*x**2), (x, -oo, oo)), 1, {s | q}, y)
""")  # noqa: E501


def spelt_out(line):
    hypotheses, _, call = line.partition("|-")
    stated = [
        re.sub(r"^(.+) ~ ([^@]+)@?(.*)$", r"distributed(\1, \2, \3)", each.strip())
        for each in hypotheses.split(";")
    ]
    table = MIXTURES if "mixture" in call else FUNCTIONS
    call = re.sub(r'"(.*)"', lambda m: str([m[1] in rule for rule in table].index(True)), call)
    call = re.sub(r"\$(\d)", lambda m: stated[int(m[1]) - 1], call)
    return application(", ".join(stated) + " |- " + call)


def test_every_lemma_has_twins():
    assert {spelt_out(twins(line)[0])[1] for line in TWINS} == OF_LAWS


@pytest.mark.parametrize("line", TWINS)
def test_a_lemma_applies_only_where_its_premises_hold(line):
    (scope, name, args), (other, _, wrong) = map(spelt_out, twins(line))
    assert scope.by_lemma(name, args, search).trusts
    with pytest.raises((Stuck, ShapeError)):
        other.by_lemma(name, wrong, search)


@pytest.mark.parametrize(
    ("name", "integrand", "ends", "arguments"),
    [
        ("incomplete_gamma", "c*x**(a - 1)*exp(-b*x)", "1/2, 3", "c, a, b"),
        ("incomplete_gamma", "c*x**(a - 1)*exp(-b*x)", "2, oo", "c, a, b"),
        ("incomplete_beta", "c*x**(a - 1)*(1 - x)**(b - 1)", "1/4, 2/3", "c, a, b"),
        ("inverse_gamma", "c*x**(-a - 1)*exp(-b/x)", "0, oo", "c, a, b"),
        ("gaussian", "c*exp(b*x - a*x**2)", "-oo, oo", "c, a, b"),
        *(
            ("inverse_gaussian", f"c*x**({p}/2 - 1)*exp(-a*x - b/x)", "0, oo", f"c, {p}/2, a, b")
            for p in (-5, -1, 1, 3, 7)
        ),
    ],
)
def test_an_integral_agrees_with_quadrature(name, integrand, ends, arguments):
    for values in np.random.default_rng(0).integers(3, 20, (4, 3)):
        text = f"Integral({integrand}, (x, {ends})), {arguments}"
        numbers = dict(zip("abc", (f"({k}/7)" for k in values), strict=True))
        text = re.sub(r"\b[abc]\b", lambda m, numbers=numbers: numbers[m[0]], text)
        found = evaluate(LEMMAS[f"{name}_integral"].state(*terms(text)).conclusion.args[1])
        scope = {**dict(zip("abc", values / 7, strict=True)), "exp": np.exp, "oo": np.inf}
        area = quad(eval(f"lambda x: {integrand}", scope), *eval(ends, scope))[0]
        assert float(arb(found)) == pytest.approx(area, rel=1e-7)


@pytest.mark.parametrize("point", ["1/1000", "1/2", "1", "3", "7"])
def test_the_bounds_on_the_gaussian_tail_hold(point):
    assert holds(LEMMAS["gaussian_tail"].state(*terms(point)).conclusion)
