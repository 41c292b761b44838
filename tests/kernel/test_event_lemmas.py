"""Each lemma about events, independence and concentration, against exact evaluation.

The true twin's conclusion must survive a search of random models of its hypotheses. The false twin
must be refused, and a model must show its conclusion false, unless its line starts with ~.
"""

import re

import pytest

from symcheck.kernel.context import Stuck
from symcheck.kernel.lemmas import LEMMAS
from symcheck.terms.build import ShapeError
from tests.fuzz.notation import Claim
from tests.fuzz.trial import counterexample
from tests.kernel.support import OF_EVENTS, application, rows, search, twins

SHORT = {
    "UNIT": "forall(j, (1, n), 0 <= Us[j] and Us[j] <= 1)",
    "SQUARES": "Sum(E(Us[j]**2), (j, 1, n)) <= n",
    "TOTAL": "Sum(Us[j], (j, 1, n))",
    "SOME": "exists(j, (1, n), Us[j] > 0)",
    "WALK": "forall(j, (1, n - 1), Us[j + 1] == Us[j] + Vs[j])",
    "FAIR": "forall(j, (1, n), E(Us[j], past(Us, j)) == 0)",
    "GIVEN": "independent_given(U, V, W)",
    "COINS": "distributed(U, Binomial(4, 1/2))",
}
TWINS = rows("""
implied_event(U > {1 | -1}, U > 0)
Pr(U > 0) <= a |- implied_event(U > 1, U > 0, a, {a + 1 | a/2})
union_bound(U > 0 or {V | 1/V} > 0)
Pr(U > 0) <= a, Pr(V > 0) <= a |- union_bound(U > 0 or V > 0, {2*a | a}, a, a)
forall(j, (1, n), Pr(Us[j] > 0) <= a) |- union_bound(SOME, {n*a | a}, a)
forall(j, (1, n), Pr(Us[j] > 0) <= a) |- union_bound(SOME, n*{a | a/2}, {a | a/2})
additivity(exists(j, (1, 2), U {== | >=} j), V)
{independent(U, V) | True} |- independent_events(U > 0, V > 0)
{U >= V | True} |- each_outcome(implies(V > 0, U > 0), U >= V)
~each_outcome(implies(U >= 1 and U <= 1, {U | E(U)} == 1))
contraposition(implies(U > {1 | -1}, U > 0))
witness(exists(j, (1, n), j > {n - 1 | n}), {n | n + 1})
~witness(exists(j, (1, 3), 2*j == {4 | 3}), {2 | 3/2})
exists(j, (1, n), xs[j] > 0) |- some_case(exists(j, (1, n), xs[j] > 0), n > {0 | 9})
~some_member(maximum(Us[j], (j, {1 | 2}, n)) > 0, maximum(Us[j], (j, {1 | 2}, n)))
independent(Us[1], V) |- independent_functions(independent(Us[1], V), independent(Us[1]**2, V + {1 | Us[1]}))
independent(Us[1], V) |- independent_functions(independent(Us[1], V), independent(Us[{1 | n}], V))
~k == 1, independent(Us[k], V) |- independent_functions(independent(Us[k], V), independent(Sum(Us[k], ({j | k}, 1, n)), V))
independent(Us), n >= 2 |- independent_members(independent(Us[1], Sum(Us[j], (j, {2 | 1}, n))))
independent(Us), independent(Vs), {independent(Us, Vs) | True}, n >= 2 |- independent_members(independent(Us[1]*Vs[1], Us[2] + Vs[2]))
independent(Us) |- independent_members(independent(column(Us[j]*{2 | Us[1]}, (j, 1, n))))
{iid(Us) | independent(Us)}, Us[1] > 0 |- identically_distributed(Us[1] > 0, Us, n)
iid(Us), Us[1] >= {0 | V} |- identically_distributed(Us[1] >= {0 | V}, Us, n)
{independent(U, V) | True} |- independent_product(U**2, V)
independent(Us) |- independent_factors(Product(Us[j] + {1 | V}, (j, 1, n)))
{independent(Us) | True} |- independent_factors(TOTAL)
{independent(Us) | True} |- independent_factors(forall(j, (1, n), Us[j] > 0))
independent(U, {V | W}) |- independent_condition(E(U, V**2))
tower(E(U, V**2), {V**2 | V})
tower(E(U, V + W), 1, {(V + W)**2 | V})
known_factors(E({V**2 | V}*U, V**2), {V**2 | V}, U)
{U >= 0 | E(U) > 0} |- markov(U, t)
~chebyshev(U, {t | q})
cantelli(U, {t | -t})
{U >= 0 | True}, E(U**2) > 0, E(U) >= t |- paley_zygmund(U, {t | -t})
U >= 0, E(U**2) > 0 |- paley_zygmund(U, E(U)*{1/2 | 9})
chernoff(U, a, {s | -s})
-1 <= U, U <= 1 |- hoeffding_lemma(U, {-1 | 0}, 1)
~{normal(U) | True} |- gaussian_proxy(U)
subgaussian(U, {s | 100*s}) |- subgaussian_moments(U, s)
subgaussian(U, s) |- subgaussian_tail(U, s, {t | -t})
subgaussian(U, s) |- subgaussian_affine(2*U + 1, {4 | 2}*s, U, s, 2, 1)
subgaussian(U, 1), subgaussian(V, 1), {independent(U, V) | U == V} |- subgaussian_pair(U, 1, V, 1)
subgaussian(U, 1), subgaussian(V, {1 | 100}) |- subgaussian_triangle(U, 1, V, 1)
normal(U) |- subgaussian_definition(U, Var(U)/{1 | 2})
forall(j, (1, n), subgaussian(Us[j], s)), {independent(Us) | forall(j, (1, n), Us[j] == Us[1])} |- subgaussian_sum(TOTAL, lambda j: s)
forall(j, (1, n), subgaussian(Us[j], 1) and E(Us[j]) == {0 | 9}) |- subgaussian_maximum(maximum(Us[j], (j, 1, n)), 1, 0)
forall(j, (1, n), subgaussian(Us[j], 1) and E(Us[j]) == {0 | -9}) |- subgaussian_maximum(maximum(Abs(Us[j]), (j, 1, n)), 1, 0)
{U <= 1 | True} |- bennett_moment(U, 1)
U <= 1 |- bernstein_moment(U, {1 | 4})
0 <= U, U <= {1 | 9} |- chord_moment(U, 0, 1, a)
~UNIT, SQUARES, {independent(Us) | True} |- bennett(TOTAL, 1, n, t)
UNIT, SQUARES, independent(Us) |- bernstein(TOTAL, 1, n, {2*n | 0}, n)
UNIT, independent(Us), E(TOTAL) > 0 |- count_above(TOTAL, E(TOTAL)*{2 | 1/100})
COINS |- count_below(COINS, {1 | 9})
COINS |- count_excess(COINS, 1, {1/5 | 2})
COINS |- count_shortfall(COINS, 1, {1/4 | 2})
COINS |- divergence_above(COINS, {4 | 0})
COINS |- divergence_below(COINS, {0 | 4})
~UNIT, {independent(Us) | True} |- count_proxy(TOTAL)
~UNIT, SQUARES, {independent(Us) | True} |- bernstein_deviation(TOTAL, 1, n, t)
~every_member(maximum(Us[j], (j, 1, n)) <= {a | V})
~every_member(minimum(Us[j], (j, {1 | 2}, n)) <= a)
~bonferroni(exists(j, (1, {n | oo}), xi[j] > 0))
~continuity(limit(Pr(U < {N | -N}), N, oo), exists(j, (1, oo), U < {j | -j}))
~continuity(limit(Pr(U > N), N, oo), forall(j, (1, oo), U > {j | j + 1}))
~{defined(Sum(Pr(xi[j] > 0), (j, 1, oo))) | True} |- borel_cantelli(forall(k, (1, oo), exists(j, (k, oo), xi[j] > 0)))
Pr(U == 1) == 1/3, Pr(U == 2) == {2/3 | 1/3} |- by_table(E(U**2), U == 1 or U == 2)
Pr(U == 1) == 1/2, Pr(U == {2 | 1}) == 1/2 |- by_table(E(U), U == 1 or U == {2 | 1})
Pr(U == 1) == 1 |- by_table(E(U + {1 | V}), U == 1)
~Pr(U == 0) + Pr(U == 1) == 1, Pr(V == 0) + Pr(V == 1) == 1, {independent(U, V) | True} |- by_table(E(U*V), U == 0 or U == 1, V == 0 or V == 1)
COINS |- total_mass(U, 0, {4 | 3})
Pr(U == 1) + Pr(U == 2) == {1 | 1/2} |- by_values(E(U*V), U, 1, 2)
~U >= {0 | -1} |- by_tails(E(U), Integral(Pr(U > x), (x, 0, oo)), E(U))
~U >= 0 |- by_tails(E(U**2), Integral({2*x | x}*Pr(U > x), (x, 0, oo)), E(U**2))
~COINS |- by_tails(E(U), Sum(Pr(U > j - {1 | 0}), (j, 1, oo)), E(U))
E(V) == 2, {independent(U, V) | True} |- by_stages(E(U*V), E(2*U), U, V, lambda x: True, lambda x: 2*x)
E(V) == 2, independent(U, V), U > {0 | -1} |- by_stages(E(Abs(U)*V), E(2*U), U, V, lambda x: x > 0, lambda x: 2*x)
~independent(U, V) |- by_stages(E(U*V), {E(U*E(V)) | E(E(U*V))}, U, V, lambda x: True, lambda x: {x*E(V) | E(x*V)})
distributed(U, Uniform(0, 1)) |- by_probabilities(distributed(U, Uniform(0, {1 | 2})))
{iid | independent}(Us) |- equal_shares(E(Us[1], TOTAL), 1)
iid(Us) |- equal_shares(E(Us[1], Sum({1 | j}*Us[j], (j, 1, n))), 1)
~squeezed(limit({1/N | 1}, N, oo), 0, lambda N: {1/N | 1})
~squeezed(limit({1/N | -1}, N, oo), 0, lambda N: 1/N)
local_derivative(diff(Abs(x), x, {1 | 0}), lambda x: x, 0, 2)
WALK, {independent(Vs) | True}, Us[1] == 0, n >= 2 |- later_noise(WALK, independent(Us[2], Vs[2]), 2, 0)
WALK, independent(Vs), Us[1] == 0, n >= 2 |- later_noise(WALK, independent(Us[2], Vs[{2 | 1}]), 2, 0)
~WALK, independent(Vs), {independent(Us[1], Vs) | True} |- later_noise(WALK, independent(Us[1], Vs[1]), 1, Us[1])
forall(j, (1, n), E(Us[j]{, past(Us, j)| }) == 0) |- martingale_moments(TOTAL, Us)
~FAIR, forall(j, (1, n), -1 <= Us[j] and Us[j] <= {1 | 9}) |- azuma(TOTAL, Us, lambda j: -1, lambda j: 1)
tower(E(U, past(Us, n + {1 | 0})), Us[n])
{GIVEN | Cov(U, V) == 0} |- conditional_product(GIVEN, U + W, V)
GIVEN |- conditional_product(GIVEN, U, V + {W | U})
GIVEN |- screened_off(GIVEN, E(U, V{, W | }))
independent(U, V, W) |- common_cause(independent(U, V, W), independent_given(U + W, V + W, {W | W + U}))
GIVEN |- common_cause(GIVEN, independent_given(U**2, V + {W | U}, W))
""")  # noqa: E501
MISFITS = rows("""
implied_event(forall(x, U != x), U > 0)
implied_event(independent(U, V), U > 0)
each_outcome(U != V, forall(x, U != x))
each_outcome(E(U, V) == E(U, V))
each_outcome(implies(U > 0, defined(log(U))))
union_bound(exists(j, (1, n + indicator(U > 0)), U > j))
witness(exists(j, (1, n), E(j*U) == 0), 1 + indicator(U > 0))
markov(U**2, V**2 + 1)
subgaussian_affine(U*V, 1, U, 1, V, 0)
count_above(distributed(U, Binomial(2, 1/2), V), 1)
count_above(distributed(U, Geometric_start(1/2, 0)), 1)
count_proxy(distributed(U, Poisson(1)))
independent_members(independent(U, U + V))
independent_members(independent(Us[1 + indicator(V > 0)], Us[1]))
tower(E(U))
by_table(E(indicator(independent(U, U))), U == 0 or U == 1)
martingale_moments(Sum(Us[j]*V, (j, 1, n)), Us)
conditional_product(independent(U, V), U, V)
""")


def spelt_out(line):
    return application(re.sub("|".join(SHORT), lambda name: SHORT[name[0]], line.lstrip("~")))


def test_every_lemma_has_twins():
    assert {spelt_out(twins(line)[0])[1] for line in TWINS} == OF_EVENTS


@pytest.mark.parametrize("line", TWINS)
def test_a_lemma_applies_where_its_premises_hold(line):
    scope, name, args = spelt_out(twins(line)[0])
    proof = scope.by_lemma(name, args, search)
    assert not counterexample(Claim(scope.hypotheses, proof.statement), steps=2000)


@pytest.mark.parametrize("line", TWINS)
def test_a_lemma_is_refused_where_a_premise_fails(line):
    scope, name, args = spelt_out(twins(line)[1])
    try:
        conclusion = LEMMAS[name].state(*args).conclusion
    except ShapeError:
        return
    with pytest.raises(Stuck):
        scope.by_lemma(name, args, search)
    assert line.startswith("~") or counterexample(Claim(scope.hypotheses, conclusion))


@pytest.mark.parametrize("line", MISFITS)
def test_a_lemma_is_refused_arguments_of_the_wrong_kind(line):
    scope, name, args = spelt_out(line)
    with pytest.raises(ShapeError):
        scope.by_lemma(name, args, search)
