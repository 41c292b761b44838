"""Terms that have values in only some places, and points that mention their own variable."""

import pytest

from tests.authoring.support import written

BEFORE = """
Z, i = random(real("Z", m)), index("i", m)
@theorem
def at_one(): show(implies(X == 1, f(X) == f(1)))
"""
ROOT, MATRIX = "sqrt(X)**2 >= 0", "sqrt(X)**2 * A * A.T + I(m)"


def verdict(body):
    return written(body, BEFORE).verdict


@pytest.mark.parametrize(
    ("step", "false", "true"),
    [
        (f"show({ROOT} and {{}} >= 0, when=X > 0)", "E(X)", "X"),
        (f"show({ROOT} and implies(x > 0, {{}} >= 0), when=X > 0)", "E(X, given=Y)", "X"),
        (f"show(pd({MATRIX}) and psd(E({{}} * A * A.T + I(m))), when=X > 0)", "X", "X**2"),
        ("show(sqrt(Z[i])**2 >= 0 and {} >= 0, when=Z[i] > 0)", "Sum(Z[j], (j, 1, m))", "Z[i]"),
        (
            "show(m > 0 and implies(u[i] > 0, sqrt(u[i])**2 >= 0 and {} >= 0))",
            "Sum(u[j], (j, 1, m))",
            "u[i]",
        ),
    ],
)
def test_what_is_shown_under_a_guard_does_not_hold_beyond_it(step, false, true):
    assert verdict(step.format(false)) in ("refuted", "open")
    assert verdict(step.format(true)) == "proved"


@pytest.mark.parametrize(
    ("step", "undefined", "defined"),
    [
        ("show(Integral(R(log({})), (t, -1, -2)) == -1)", "t", "-t"),
        ("show(Integral(R(sqrt(t)), (t, 0, {0})) == {0})", "x", "a"),
        ("show(Integral(R(sqrt({})) * exp(-t), (t, 0, oo)) == 1)", "-t", "t"),
    ],
)
def test_a_name_needs_its_arguments_whichever_way_an_integral_runs(step, undefined, defined):
    name = 'R = let("R", lambda t: 1);'
    assert verdict(name + step.format(undefined)) in ("undefined", "open")
    assert verdict(name + step.format(defined)) == "proved"


@pytest.mark.parametrize("length", ["1 + 1 / (n - 2)**2", "sqrt(q) + 1", "n / 2 + 1", "1 + 2**q"])
def test_a_length_must_be_a_whole_number(length):
    assert verdict(f'show(real("r", {length})[1]**2 >= 0)') in ("undefined", "open")


@pytest.mark.parametrize("length", ["n * m", "2**n", "factorial(n)", "binomial(n + 1, 2)"])
def test_a_length_may_be_any_formula_that_is_whole(length):
    assert verdict(f'show(real("r", {length})[1]**2 >= 0)') == "proved"


@pytest.mark.parametrize("end", ["2**(n - 2)", "a**n", "binomial(a, 2)", "factorial(a)"])
def test_a_power_or_a_count_is_whole_only_if_its_arguments_make_it_so(end):
    assert verdict(f"show(Sum(1, (j, 1, {end})) >= 0)") in ("undefined", "open")


@pytest.mark.parametrize(
    ("term", "false", "true"),
    [
        ('limit(x**2, x, x, dir="-")', "0", "x**2"),
        ('limit(x * y, x, x + y, dir="-")', "y**2", "(x + y) * y"),
        ('let("R", lambda t: limit(t**2, t, t, dir="-"))(3)', "0", "9"),
        ("diff(Sum(j * x, (j, 1, 3)), x, 0, at=2)", "5 * x", "12"),
        ("diff(x * y**2, y, x, 0, at=2)", "4 * x", "4 * y"),
        ("diff(x * y**2, (x, 0), at=2)", "x * y**2", "2 * y**2"),
    ],
)
def test_a_point_is_put_where_it_was_meant(term, false, true):
    assert verdict(f"show({term} == {false})") == "refuted"
    assert verdict(f"show({term} == {true})") == "proved"


def test_a_random_parameter_is_named_as_the_cause():
    used, _ = written("use(at_one, {f: lambda X: X**2}); show(x == x)", BEFORE).report.steps
    assert "needs a parameter that is not random" in used.outcome.message
