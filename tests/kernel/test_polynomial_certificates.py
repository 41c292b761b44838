"""Certificates for algebraic inequalities: true ones are found, and no step can be misused."""

import ast
import random
from contextlib import suppress
from itertools import product

import pytest
from flint import fmpq

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.poly import NoForm
from symcheck.kernel.polynomials.systems import (
    UNIT,
    VARIABLES,
    BadCertificate,
    Certificate,
    Combination,
    Constraint,
    Homogenisation,
    Means,
    Shear,
    Summand,
    System,
    check,
)
from symcheck.kernel.polynomials.translation import Translation
from symcheck.search.attempt import Attempt, first_of
from symcheck.search.inequalities import gram_matrices, separable
from symcheck.search.inequalities.branch import Branch, Work
from symcheck.search.inequalities.refutation import refutation
from symcheck.search.strategy import Search
from symcheck.terms.build import negation
from tests.fuzz.notation import term, terms
from tests.kernel.support import rows, scope_of, search, twins

# t, h and s are positive; q and r at least zero; x, y and z real.
CLAIMS = """
|- t**4*h**3 + h**4*s**3 + s**4*t**3 <= t**7 + h**7 + {|99/100*}s**7
|- t/(h + s) + h/(s + t) + s/(t + h) {>= | >} 3/2
|- x**4 + y**4 + z**4 >= {|1001/1000*}x*y*z*(x + y + z)
|- x**4*y**2 + x**2*y**4 + 1 >= {3|301/100}*x**2*y**2
t*h*s == 1 |- (1 + t)*(1 + h)*(1 + s) >= {8|801/100}
x*y*z == 1 |- x**2 + y**2 + z**2 >= {3|301/100}
t**2 + h**2 + s**2 == 3 |- 1/t + 1/h + 1/s >= t + h + s + {0|1/100}
t**2 + h**2 + s**2 {<=|>=} 3 |- t*h + h*s + s*t <= 3
t + h > s, h + s > t, s + t > {h|0} |- t/(h + s) + h/(s + t) + s/(t + h) < 2
t >= h, h >= {s|0} |- t**2*h + h**2*s + s**2*t >= t*h**2 + h*s**2 + s*t**2
t + h + s == 3 |- 1/(3 - t) + 1/(3 - h) + 1/(3 - s) >= {3/2|151/100}
t + h + s == 3 |- sqrt(3*t + 1) + sqrt(3*h + 1) + sqrt(3*s + 1) <= {6|599/100}
|- sqrt(t**2 + 3*h**2) + sqrt(h**2 + 3*s**2) + sqrt(s**2 + 3*t**2) >= {2|201/100}*(t + h + s)
|- t + h + s >= {3|301/100}*(t*h*s)**(1/3)
t*h*s*q == 1 |- t**5*h + h**5*s + s**5*q + q**5*t >= {|1001/1000*}(t + h + s + q)
|- t**31 + 30*2**31 >= {31|3101/100}*2**30*t
t*h*s == 1 |- 1/(t**5*(h + 2*s)**2) + 1/(h**5*(s + 2*t)**2) + 1/(s**5*(t + 2*h)**2) >= {1/3|2/5}
|- sqrt(q*r) <= (q + r)/{2|3}
|- abs(x + y) <= abs(x) {+|-} abs(y)
|- sqrt(x**2) >= {x|-x + 1}
"""
SEPARABLE = """
t + h + s == 3 |- t*log(t) + h*log(h) + s*log(s) >= {0|1/100}
t*h*s {>=|<=} 1 |- exp(t) + exp(h) + exp(s) >= 3*exp(1)
t + h + s == {3|30} |- t/(t**3 + 8) + h/(h**3 + 8) + s/(s**3 + 8) {<= 1/3|>= 5/168}
t**2 + h**2 + s**2 {<=|>=} 3 |- 2*(1/t + 1/h + 1/s) >= 6
"""
x, y, t = VARIABLES[:3]


def certified(text):
    hypotheses, _, claim = text.partition("|-")
    facts, goal = terms(hypotheses), term(claim)
    certificate = refutation(Translation([*facts, negation(goal)]).system, Work(300_000))
    return certificate and scope_of(hypotheses).by_certificate(goal, facts, certificate, search)


@pytest.mark.parametrize("row", rows(CLAIMS))
def test_a_true_inequality_has_a_certificate_and_its_twin_has_none(row):
    true, false = twins(row)
    assert certified(true)
    assert not certified(false)


def test_the_search_uses_certificates_with_the_signs_of_other_terms():
    goal = term("exp(x)**7 + h**7 + s**7 >= exp(x)**4*h**3 + h**4*s**3 + s**4*exp(x)**3")
    scope = scope_of()
    assert Search(scope).prove(scope, goal).statement == goal


@pytest.mark.parametrize(
    ("hypotheses", "facts", "claim"),
    [("", "x > 0", "x**3 > 0"), ("", "", "1/x**2 >= 0"), ("", "", "sqrt(x) >= 0")],
)
def test_the_facts_and_the_definedness_of_the_claim_must_be_proved(hypotheses, facts, claim):
    goal, facts = term(claim), terms(facts)
    certificate = refutation(Translation([*facts, negation(goal)]).system, Work(10_000))
    assert certificate
    with pytest.raises(Stuck):
        scope_of(hypotheses).by_certificate(goal, facts, certificate, search)


def test_a_denominator_of_unknown_sign_stays_in_the_constraint():
    assert Translation(terms("1/x > 0")).system.constraints == (Constraint(x, ">"),)
    assert Translation(terms("1/(-s) > 0")).system.is_evidently_false
    assert not Translation(terms("1/(-s) < 0")).system.is_evidently_false


POSITIVE, SIGNED = Constraint(x, ">"), Constraint(y, ">=")
PRODUCT = Constraint(x * y - y, ">=")


@pytest.mark.parametrize(
    "step",
    [
        Combination((Summand(-UNIT, (POSITIVE,)),)),
        Combination((Summand(t, (POSITIVE,)),)),
        Combination((Summand(UNIT, (Constraint(-x, ">"),)),)),
        Combination((Summand(UNIT, (PRODUCT,)),), divisor=y),
        Combination((Summand(UNIT, (POSITIVE,)),), divisor=-UNIT),
        Combination((Summand(UNIT, (POSITIVE,)),), divisor=x + 1),
        Combination((Summand(UNIT, (POSITIVE,)),), divisor=0 * UNIT),
        Shear(0, -x),
        Homogenisation(1),
        Means(((x**2, 1), (y**2, 1)), 2 * x * y),
        Means(((x**2, 1), (y**2, 2)), x * y),
        Means(((t, 1), (t, 1)), -t),
        Means(((-(x**2), 1), (-(y**2), 1)), x * y),
        Means(((x, 2), (x**2, -1)), UNIT),
    ],
)
def test_a_step_that_could_lose_a_solution_is_refused(step):
    with pytest.raises(BadCertificate):
        System([POSITIVE, SIGNED, PRODUCT]).after(step)


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_shear_is_a_composition(is_mirrored):
    poly, offset = (x - 2 * y + t**2) ** 4 + x * t - 3, 3 * y * t - fmpq(1, 2)
    (sheared,) = System([Constraint(poly, ">")]).after(Shear(0, offset, is_mirrored)).constraints
    assert sheared.poly == poly.compose((-x if is_mirrored else x) + offset, *VARIABLES[1:])


@pytest.mark.parametrize(
    "claim",
    [
        "t**7 + h**7 + s**7 >= t**4*h**3 + h**4*s**3 + s**4*t**3",
        "sqrt(t*h) + sqrt(s) <= t + h + s + 1",
    ],
)
def test_a_goal_on_which_z3_may_overrun_gets_its_certificate_first(claim):
    scope = scope_of()
    assert Search(scope).prove(scope, term(claim)).trusts == {"a polynomial certificate"}


def test_a_goal_of_low_degree_goes_to_the_kernel_first():
    scope = scope_of()
    proof = Search(scope).prove(scope, term("x**2 + y**2 + z**2 >= x*y + y*z + z*x"))
    assert "a polynomial certificate" not in proof.trusts


@pytest.mark.parametrize("row", rows(SEPARABLE))
def test_tangent_lines_bound_each_summand(row):
    def routes(text):
        hypotheses, _, claim = text.partition("|-")
        scope, goal = scope_of(hypotheses), term(claim)
        attempt = Attempt(Search(scope, 20_000), scope, goal, Stuck(goal), 1)
        with suppress(Stuck):
            return first_of(attempt, separable.routes(attempt))

    true, false = twins(row)
    assert routes(true)
    assert not routes(false)


def test_each_case_must_be_refuted():
    with pytest.raises(BadCertificate):
        check(System([POSITIVE]), Certificate((), (x, Certificate(), Certificate())))


def _holds(system, point):
    values = [(poly(*point, *[0] * 7), relation) for poly, relation in system.constraints]
    return all({">": v > 0, ">=": v >= 0, "=": v == 0}[relation] for v, relation in values)


def test_random_combinations_keep_every_solution():
    rng, accepted = random.Random(0), 0
    polys = [UNIT, -UNIT, x, y, t, -x, x - y, x * y, t * t, x + 1, y + t * t, x * y - t, 0 * UNIT]
    points = list(product(map(fmpq, (-1, 0, 1, 2)), repeat=3))
    for _ in range(1500):
        given = [Constraint(rng.choice(polys), rng.choice((">", ">=", "="))) for _ in range(3)]
        summands = tuple(
            Summand(rng.choice(polys), tuple(rng.sample(given, rng.randint(0, 2))), root)
            for root in rng.choices([UNIT, UNIT, y, x - 1], k=rng.randint(1, 2))
        )
        before = System(given)
        try:
            after = before.after(Combination(summands, (), rng.choice([UNIT, UNIT, x, y])))
        except BadCertificate:
            continue
        for point in (point for point in points if _holds(before, point)):
            accepted += 1
            assert _holds(after, point)
            assert not after.is_evidently_false
    assert accepted > 500


@pytest.mark.parametrize(
    ("form", "is_sum_of_squares"),
    [
        (2 * x**4 + 2 * x**3 * y - x**2 * y**2 + 5 * y**4, True),
        ((x - 2 * y) ** 2 * (x**2 + t**2) + (3 * x * t - y**2) ** 2, True),
        (x**4 - 2 * x**2 * y**2 + fmpq(999_999, 1_000_000) * y**4, False),
    ],
)
def test_squares_are_exact_even_where_the_form_has_zeros(form, is_sum_of_squares):
    target = Constraint(-form, ">")
    branch = Branch(System([target]), Work(100_000))
    found = gram_matrices.certificate(branch, target, branch.variables)
    assert (found is not None) == is_sum_of_squares
    assert not found or sum(each.weight * each.root**2 for each in found) == form


def _formula(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "s", "q", "1", "2", "(x - 1)", "(s - q)"])
    left, right = _formula(rng, depth - 1), _formula(rng, rng.randrange(depth))
    forms = "{} + {}", "{} - {}", "{} * {}", "{} / {}", "sqrt({})", "abs({})", "-{}", "{}**2"
    return f"({rng.choice([*forms, '{}**(-1)', '{}**(3/2)', '{}**(-1/3)']).format(left, right)})"


def test_no_random_relation_that_can_hold_is_refuted():
    rng, refuted = random.Random(0), 0
    grid = product((-2.5, -0.7, 0.4, 3.1), (-1.3, 0.6), (0.3, 2.2), (0.0, 0.9, 5.0))
    points = [dict(zip("xysq", point, strict=True), sqrt=lambda v: v**0.5) for point in grid]
    for _ in range(150):
        text = f"{_formula(rng, 2)} - {_formula(rng, rng.randint(0, 2))}"
        with suppress(NoForm):
            system = Translation(terms(f"{text} > 0")).system
            if certificate := refutation(system, Work(8_000)):
                check(system, certificate)
                refuted += 1
                assert all(_real_value(ast.parse(text).body[0].value, p) < 1e-9 for p in points)
    assert refuted > 8


def _real_value(tree, point):
    """In floating point; 0 where some part has no real value."""
    parts = [part for part in ast.walk(tree) if isinstance(part, ast.BinOp | ast.Call)]
    with suppress(ZeroDivisionError):
        values = [eval(ast.unparse(part), dict(point)) for part in parts]
        if not any(isinstance(value, complex) for value in values):
            return values[0]
    return 0
