"""A part behind a guard, or in an empty sum, may have no value, so nothing may rest on it.

Each false claim fails only far from the refuter's usual values, and the kernel must refuse it.
"""

import pytest

from tests.authoring.support import written

UNPROVED = ("refuted", "undefined", "open")
IF_REACHED = "assume(m == 1 or x + 50 >= 0);"


def verdict(body):
    return written(body, 'i = index("i")').verdict


@pytest.mark.parametrize(
    ("guarded", "false", "true"),
    [
        ("x != 17 and exp(1 / (x - 17)**2) > 1", "y > y", "x == 17"),
        ("x != 17 and exp(1 / (x - 17)) + exp(y) + 1 > 0", "y == 0", "x == 17"),
        ("X != 17 and 2**(-1 / (X - 17)**2) < 1", "y > y", "X == 17"),
        (
            "x >= -50 and log(52 + x - sqrt(x + 50)) + log(2) + Abs(51 + x - sqrt(x + 50)) > 0",
            "x > -60",
            "x < -50",
        ),
    ],
)
def test_the_tangent_to_a_guarded_term_says_nothing_where_the_guard_fails(guarded, false, true):
    assert verdict(f"show(({guarded}) or {false})") in UNPROVED
    assert verdict(f"show(({guarded}) or {true})") == "proved"


def test_a_guarded_pole_does_not_make_a_hypothesis_contradictory():
    given = "assume(x == 17 or exp(1 / (x - 17)**2) < 1);"
    assert verdict(f"{given} show(y > y)") in UNPROVED
    assert verdict(f"{given} example({{x: 17}}); show(x == 17)") == "proved"


@pytest.mark.parametrize("binder", ["Sum", "Product"])
def test_a_range_with_no_integer_in_it_shows_no_matrix_invertible(binder):
    body = f"""M = A.T * A + {{}} * I(m);
        show(x == x or {binder}(tr(inv(j * M)), (j, 1 / 3, 2 / 3)) > 0); show(invertible(M))"""
    assert verdict(body.format("x")) in UNPROVED
    assert verdict(body.format("a")) == "proved"


def test_a_range_whose_ends_are_not_plain_integers_may_still_hold_one():
    inverted = "inv(j * I(m) + A.T * A) * (j * I(m) + A.T * A)"
    ends = "factorial(n + 1), 2 * factorial(n + 1)"
    assert (
        verdict(f"show(Sum(tr({inverted}), (j, {ends})) == m * (factorial(n + 1) + 1))") == "proved"
    )


def test_a_matrix_whose_size_may_be_negative_says_nothing_of_that_size():
    body = """side = 51 - n; flat = vec(I(side)); M = 50 * I(side * side) + flat * flat.T;
        show(Sum(det(M), (i, 1, side)) + Sum(x * x, (i, 1, m)) >= 0); show(n != {})"""
    assert verdict(body.format("101")) in UNPROVED
    assert verdict(body.format("0")) == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "limit(Sum(n**(-1 - sqrt(x + 50)), (j, 2, m)) + n**(-53 - x), n, oo) == 0",
        "converges(Sum(Sum(i**(-2 - sqrt(x + 50)), (j, 2, m)) + i**(-54 - x), (i, 1, oo)))",
        "Sum((2 + sqrt(x + 50))**j, (j, 2, m)) + x + 51 > 0",
        "Sum(delta(j, 2) * (2 + sqrt(x + 50))**j, (j, 2, m)) + x + 51 > 0",
        "E(Sum((2 + sqrt(x + 50))**j * X**2, (j, 2, m))) + x + 51 > 0",
    ],
)
def test_the_terms_of_a_sum_that_may_be_empty_say_nothing_outside_it(claim):
    assert verdict(f"{IF_REACHED} show({claim})") in UNPROVED
    assert verdict(f"assume(x + 50 >= 0); show({claim})") == "proved"
