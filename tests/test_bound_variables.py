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


@pytest.mark.parametrize("end", ["-(-{})", '-let("E_0", -{})'])
def test_a_series_is_not_differentiated_term_by_term_however_its_end_is_spelt(end):
    step = f"show(diff(Sum(x**2 / (1 + x**2)**j, (j, 0, {end})), x, at=0) == 0)"
    assert verdict(step.format("oo")) in ("undefined", "open")
    assert verdict(step.format("n")) == "proved"


@pytest.mark.parametrize(
    "step",
    [
        'show(limit(1 / x, x, -(-oo), dir="-") == 0)',
        "h = assume(forall(j, (1, -(-oo)), f(j) > 0)); show(f(n) > 0, by=h.at(n))",
    ],
)
def test_minus_minus_infinity_is_infinity(step):
    assert verdict(step) == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "diff(tr((sqrt(t) * A)**(n - n)), t, at=x) == 0",
        "grad(tr((sqrt(v[1]) * A)**(n - n)), v, at=x * ones(m)) == zeros(m, 1)",
    ],
)
def test_a_matrix_to_the_power_zero_has_a_derivative_only_if_its_base_has(claim):
    assert verdict(f"assume(x >= 0); show({claim})") in ("undefined", "open")
    assert verdict(f"assume(x > 0); show({claim})") == "proved"


@pytest.mark.parametrize("start", ["k0", 'let("Q", lambda k1: k1)[k0]'])
def test_the_events_that_occur_often_do_not_move_with_their_start(start):
    body = f"""often = forall(k0, (1, oo), exists(j, ({start}, oo), j == {{}}));
        show(P(often) == 0, by=lemma("borel_cantelli", often))"""
    assert verdict(body.format("k0")) == "error"
    assert verdict(body.format("3")) == "proved"


@pytest.mark.parametrize(
    ("step", "undefined"),
    [
        ("show(density(LogNormal(y, var=1), -1).subs(y, {}) == 0)", "1 / x"),
        ("show(cdf(LogNormal(y, var=1), -1).subs(y, {}) == 0)", "log(-1)"),
        ("show(entropy(Normal({}, var=1)) == entropy(Normal(0, var=1)))", "oo"),
    ],
)
def test_a_parameter_that_the_formula_of_a_law_does_not_reach_must_have_a_value(step, undefined):
    assert verdict(step.format(undefined)) == ("error" if undefined == "oo" else "undefined")
    assert verdict(step.format("x")) == "proved"


@pytest.mark.parametrize(
    ("member", "expected"), [("indicator(defined(1 / (j - 1)))", "error"), ("j**2", "proved")]
)
def test_a_lambda_may_not_ask_whether_its_random_parameter_almost_surely_fits(member, expected):
    before = """
N, S = random(size("N")), random(real("S", oo))
@theorem
def at_two():
    show(S[N] == S[2], when=N == 2)
"""
    body = f"use(at_two, {{S: lambda j=N: {member}}}); show(x == x)"
    assert written(body, before).verdict == expected
