"""Bound variables capture nothing, and what stands beside a binder must have a value too."""

import pytest

from tests.authoring.support import written

BEFORE = """
k0, k1, g = index("k0"), index("k1"), function("g")
Z, S, W = random(real("Z", n)), random(real("S", oo)), random(real("W", oo))
vs = matrix("s", m, 1, oo)
@theorem
def named():
    R = let("R", lambda t: 1)
    show(1 == R(log(x)), when=x > 0)
"""
UNPROVED = ("refuted", "undefined", "open")


def verdict(body):
    return written(body, BEFORE).verdict


@pytest.mark.parametrize(
    ("term", "false", "true"),
    [
        ("diff(Sum(w[1], (k0, 1, 3)), w[2])", "1", "0"),
        ("diff(Sum(u[1], (k0, 1, n)), u[1])", "1", "n"),
        ("diff(Sum(A[1, 1], (k1, 1, n)), A[1, 1])", "1", "n"),
        ("diff(tr(diag(w[1], (k0, 1, n))), w[1])", "1", "n"),
        ('diff(Sum(let("R", lambda t: w[1])(k0), (k0, 1, 3)), w[1])', "1", "3"),
        ("grad(Sum(norm2(vs[1]), (k0, 1, 3)), vs[1])", "2 * vs[1]", "6 * vs[1]"),
    ],
)
def test_an_unused_index_does_not_capture_the_element_that_varies(term, false, true):
    assert verdict(f"show({term} == {false})") in UNPROVED
    assert verdict(f"show({term} == {true})") == "proved"


@pytest.mark.parametrize(
    ("hypothesis", "function", "false"),
    [
        ("x == x", "Piecewise((t, t != 0), (0, True))", "y != 0"),
        ("forall(t, f(t) * g(t) == t)", "f(t) * g(t)", "f(y)**2 + g(y)**2 > 0"),
    ],
)
def test_a_derivative_that_exists_is_not_taken_by_a_rule_that_fails(hypothesis, function, false):
    hint = f'lemma("local_derivative", diff({function}, t, at=y), lambda t: t, -oo, oo)'
    assert verdict(f"assume({hypothesis}); show({false}, by={hint})") in UNPROVED


def test_a_derivative_with_no_rule_is_that_of_a_function_that_agrees_nearby():
    slope = "diff(f(floor(t)**2 + t), t, at=1/2)"
    hint = f'lemma("local_derivative", {slope}, lambda t: 2, 0, 1)'
    assert verdict(f"assume(forall(t, f(t) == 2)); show({slope} == 0, by={hint})") == "proved"


@pytest.mark.parametrize(("rate", "is_true"), [("m", False), ("2", True)])
def test_the_terms_of_a_sum_share_a_parameter_though_the_index_bounds_itself(rate, is_true):
    body = f"""each = forall(m, (m, n), distributed(Z[m], Gamma(1, rate={rate})));
        assume(m <= n, each, independent(Z));
        claim = distributed(Sum(Z[m], (m, m, n)), Gamma(n - m + 1, rate={rate}));
        show(claim, by=lemma("independent_sum", each))"""
    assert verdict(body) in (["proved"] if is_true else UNPROVED)


@pytest.mark.parametrize(("noise", "is_true"), [("W[2 * m{}]", False), ("W[m{}]", True)])
def test_a_recurrence_takes_its_noise_in_turn_though_the_index_bounds_itself(noise, is_true):
    body = f"""walk = forall(m, (m, m + 3), S[m + 1] == S[m] + {noise.format("")});
        assume(walk, independent(W), S[m] == 0);
        claim = independent(S[m + 2], {noise.format(" + 2")});
        show(claim, by=lemma("later_noise", walk, claim, m + 2, 0))"""
    assert verdict(body) in (["proved"] if is_true else UNPROVED)


@pytest.mark.parametrize(
    ("step", "undefined", "defined"),
    [
        ('show(forall(real("r", {}), x == x))', "1 / (n - 1)", "n - 1"),
        ('show(forall(matrix("r", {}, 1), x == x))', "n - 1", "n + 1"),
        ('show(limit(y, x, log({}), dir="-") == y)', "z", "a"),
        ("assume({}); show(named.formula() == 1)", "x == x", "x > 0"),
        ('R = let("R", 3); assume({}); show(named.formula() == 1)', "x == x", "x > 0"),
    ],
)
def test_a_part_that_the_formula_does_not_use_must_have_a_value(step, undefined, defined):
    assert verdict(step.format(undefined)) in ("undefined", "open")
    assert verdict(step.format(defined)) == "proved"
