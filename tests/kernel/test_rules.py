"""Each rule of `Scope` proves a true claim, and refuses its false twin."""

import pytest

from symcheck.kernel.context import Stuck
from symcheck.terms.build import ShapeError
from tests.fuzz.notation import SYMBOLS, term, terms
from tests.kernel.support import rows, scope_of, search, twins

STRUCTURAL = rows("""
suppose_defined: where_defined(sqrt(x)**2 == {x | -x})
suppose_defined: where_defined(diff(f(x)*g(x), x) == diff(f(x), x)*g(x) {+ | -} f(x)*diff(g(x), x))
by_congruence: maximum(Abs(j), (j, {0 | -5}, n)) == maximum(j, (j, {0 | -5}, n))
by_congruence: maximum(xs[j], (j, 1, n)) == maximum(xs[i], (i, 1, {n | 1}))
by_congruence: j == 1 |- Product(As[j], (j, 1, m)) == Product(As[{j | 1}].T.T, (j, 1, m))
by_congruence: f(x + y) == {f | f}(y + {x | y})
by_congruence: x == 0 |- diff(x**2, x) == diff({x*x | 0*x + 0}, x)
by_congruence: E(U, V) == E(U + 0, {V | W})
by_congruence: indicator(x > 0) == indicator(2*x {> | >=} 0)
by_congruence: piecewise(x > 0, log(x**2), 0) == piecewise(x > 0, 2*log(x), {0 | x})
by_congruence: piecewise(x > 0, Abs(x), 0) == piecewise(x {> | <} 0, x, 0)
by_congruence: infimum(s**2 + 2*s, s) == infimum({s*(s + 2), s | x*(x + 2), x})
both: x > 1 |- x > 0 and x**2 > {1 | 4}
both: x > 1 |- x > {0 | 2} and x**2 > 1
both: x**2 >= 0 {and | or} x**2 + 1 > 0
suppose: implies(x {> | >=} 0, 1/x > 0)
suppose: implies(1/{s | x} > 1, {s | x} < 1)
suppose: implies({x | U} > 0, E({x | U}) > 0)
generalise: forall(j, ({1 | 0}, n), j > 0)
generalise: forall(j, (1, oo), j {>= | >} 1)
generalise: x > 0 |- forall(x, x**2 {>= | >} 0)
generalise: forall(j, (1, {n | s}), j > 0)
generalise: forall(j, (1, floor({x | U})), E(j) <= E({x | U}))
by_induction: forall(j, ({0 | -1}, oo), 2**j >= 1)
by_induction: forall(j, (1, n), j <= {n | 1})
by_induction: forall(j, (1, n), f(j + 1) == f(j)) |- forall(j, (1, n + {1 | 2}), f(j) == f(1))
by_induction: forall({j, (1, n) | m}, {j | m} > 0)
""")
CASES = rows("""
x >= 0, x < 0 ; x**3 == {Abs(x)**2*x | Abs(x)**3}
x {>= | >} 0, x < 0 ; x**2 {>= | >} 0
{x | 1/x} >= 0, x <= 0 ; {x**2 >= 0 | x != 0}
{x | U} >= 0, {x | U} < 0 ; Abs(E({x | U})) == E(Abs({x | U}))
""")
SPECIAL = rows("""
forall(j, (1, n), f(j) > 0) ; {n | n + 1} ; f(n) > 0
forall(j, (1, oo), f(j) > 0) ; {m | m - 1} ; f(m) > 0
forall(j, (1, 3), f(j) > 0) ; {2 | 3/2} ; f(2) > 0
forall(s, f(s) > 0) ; {t | q} ; f(t) > 0
forall(x, f(x) > 0) ; 1/{s | y} ; f(1/s) > 0
forall(x, E(U*x) == x) ; {y | V} ; E(U*y) == y
forall(x, f(x) > 0) ; {y | u} ; f(y) > 0
forall(u, A*u == u) ; {v | beta} ; A*v == v
""")
"""A proved statement; a value for its variable; and the result."""
INSTANCES = rows("""
x > 1 |- x**2 > 1 ; x ; {2 + q | 1 + q}
1/s > 0 ; s ; {t**2 | x**2}
x - x == 0 ; x ; 1/{s | y}
n**2 >= n ; n ; {m + 1 | s}
tr(A.T*A) >= 0 ; A ; {B*C | X}
Sum(ws[j], (j, 1, n)) > 0 ; ws ; {ps | qs}
Sum(ws[j], (j, 1, n)) > 0 ; ws ; lambda j: j - {0 | 1}
Sum(xs[j]**2, (j, 1, n)) >= 0 ; xs ; {ys | zs}
F(x) >= 0 ; F ; lambda y: y**{2 | 3}
f(x)**2 >= 0 ; f ; lambda y: 1/(y**2 + {1 | 0})
Sum(x**2, (j, 1, n)) >= 0 ; x ; {U | 1/U}
forall(j, (1, n), xs[j] > 0) |- xs[1] > 0 ; xs ; {ws | qs}
normal(V), Var(V) == 1 |- E(exp(U)) > 0 ; U ; {V | V**2}
""")
"""A theorem; one of its symbols; and a value for that."""
MISFITS = rows("""
E(x*U) == x*E(U) ; x ; V
forall(y, (x - y)**2 >= 0) ; x ; U
n > 0 ; n ; ceil(U**2) + 1
tr(A*A.T) >= 0 ; n ; m
x == x ; x ; u
x == x ; x ; xs
x == x ; x ; y > 0
x == x ; x ; lambda y: y
f(x) == f(x) ; f ; f2
f(u) == f(u) ; f ; lambda y: y
member(project(S, h1), S) ; S ; T1
""")


def parts(line):
    return [tuple(map(str.strip, twin.split(";"))) for twin in twins(line)]


def assumed(text):
    hypotheses, _, statement = text.rpartition("|-")
    return scope_of(hypotheses), term(statement)


@pytest.mark.parametrize("line", STRUCTURAL)
def test_a_rule_for_a_connective(line):
    rule, _, text = line.partition(": ")
    (scope, true), (other, false) = map(assumed, twins(text))
    assert getattr(scope, rule)(true, search).statement == true
    with pytest.raises(Stuck):
        getattr(other, rule)(false, search)


@pytest.mark.parametrize("line", CASES)
def test_cases_must_cover_everything_and_be_fixed(line):
    (cases, true), (others, false) = parts(line)
    assert scope_of().by_cases(term(true), terms(cases), search).statement == term(true)
    with pytest.raises(Stuck):
        scope_of().by_cases(term(false), terms(others), search)


@pytest.mark.parametrize("line", SPECIAL)
def test_a_variable_takes_only_values_in_its_range(line):
    (general, value, result), (_, outside, _) = parts(line)
    scope = scope_of(general)
    proof = scope.prove(term(general))
    assert scope.specialise(proof, term(value), search).statement == term(result)
    with pytest.raises(Stuck):
        scope.specialise(proof, term(outside), search)


def test_a_symbol_is_generalised_only_if_no_hypothesis_restricts_it():
    scope = scope_of("y > 0, tr(A) > 0")
    proof = scope.prove(term("x**2 + y + n > 0"))
    assert scope.generalised(proof, SYMBOLS["x"]).statement == term("forall(x, x**2 + y + n > 0)")
    for restricted in "yn":
        with pytest.raises(Stuck):
            scope.generalised(proof, SYMBOLS[restricted])


def used(theorem, symbol, value):
    scope, statement = assumed(theorem)
    here = scope_of("normal(V), Var(V) == 1")
    return here.by_theorem([search(scope, statement)], {term(symbol): term(value)}, search)


@pytest.mark.parametrize("line", INSTANCES)
def test_a_theorem_takes_only_values_that_meet_its_domains_and_hypotheses(line):
    good, bad = parts(line)
    (proof,) = used(*good)
    assert term(good[1]) not in proof.statement.free
    with pytest.raises(Stuck):
        used(*bad)


@pytest.mark.parametrize("line", MISFITS)
def test_a_theorem_takes_only_values_of_the_right_kind(line):
    with pytest.raises(ShapeError):
        used(*map(str.strip, line.split(";")))


def test_a_subspace_may_replace_a_subspace():
    (proof,) = used("member(project(S, h1), S)", "S", "S")
    assert proof.statement == term("member(project(S, h1), S)")


def test_entrywise_work_holds_only_for_the_fixed_size():
    identity = "{0}*{0} == tr({0})*{0} - det({0})*I({1})"
    assert (
        scope_of().in_mode("entrywise").prove(term(identity.format("K", 2))).hypotheses
        == frozenset()
    )
    with pytest.raises(Stuck):
        scope_of().in_mode("entrywise").prove(term(identity.format("A", "n")))


def test_a_condition_does_not_outlive_its_scope():
    scope, claim = scope_of(), term("sqrt(x**2) == x")
    assert scope.supposing(term("x > 0")).prove(claim).hypotheses == {term("x > 0")}
    with pytest.raises(Stuck):
        scope.prove(claim)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("(x + y + z)**9 == (z + y + x)**9", 2),
        ("(x + y + z + a + b + c)**90 > -1", 6000),
        ("(10**400)**90000 > 0", 6000),
        ("1/(x**3000 + 1 + x**2 + y**2) > 0", 6000),
        ("s**(-10**6) > 0", 6000),
        ("(10**400)**(20001/2) > 0", 6000),
        ("(A**100)**2 == A**100*A**100", 6000),
        ("independent(Us), n > 7 |- E(Us[1]*Us[2]*Us[3]*Us[4]*Us[5]*Us[6]*Us[n]) == 0", 6000),
    ],
)
def test_work_that_is_too_large_is_stuck_and_says_so(text, steps):
    scope, statement = assumed(text)
    with pytest.raises(Stuck) as stuck:
        scope.prove(statement, steps)
    assert stuck.value.is_exhausted
