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


@pytest.mark.parametrize(
    "count", ["indicator({})", "Piecewise((1, {}), (0, True))", "indicator(forall(i, (1, 1), {}))"]
)
def test_an_indicator_keeps_its_guard_under_a_sum(count):
    # The order of the hypotheses makes the kernel cut the two sums from opposite sides.
    given = "assume(p <= n); assume(Sum(w[j], (j, 1, n)) <= m); assume(m <= p); assume(p <= m);"
    first, second = (count.format(f"{guard} or 1 / (j - m) > 0") for guard in ("j <= m", "j >= p"))
    claim = f"Sum({first}, (j, 1, n)) - Sum({second}, (j, 1, n)) == {{}} or n < 10**6"
    assert verdict(f"{given} show({claim.format('m')})") in UNPROVED
    assert verdict(f"{given} show({claim.format('m - 1')})") == "proved"


@pytest.mark.parametrize(
    ("claim", "false", "true"),
    [
        ("P(X > 0 and log(X) < 1) {} P(X > 0)", "<", "<="),
        ("P(X > 0 and log(X) < 1) + P(X > 0 and log(X) >= 1) == P(X {} 0)", ">=", ">"),
        ("indicator(x != 17 and 1 / (x - 17) > 0) == indicator(x {} 17)", ">=", ">"),
        ("P(X > 0 and binomial(Y, n) > 1) {} P(binomial(Y, n) > 1 and X > 0)", "<", "=="),
    ],
)
def test_a_guarded_indicator_is_still_the_product_of_its_parts(claim, false, true):
    assert verdict(f"show({claim.format(false)})") in UNPROVED
    assert verdict(f"show({claim.format(true)})") == "proved"


def test_an_equation_for_each_entry_says_nothing_if_there_are_none():
    body = """side = (n - 977)**2; Q = pinv(diag(w[i], (i, 1, side))); example({{n: 976}});
        assume(forall(i, (1, side), forall(j, (1, side), (Q * Q)[i, j] == x * delta(i, j))));
        assume(forall(i, (1, side), forall(j, (1, side), Q[i, j] == delta(i, j))));
        {} show(x == 1)"""
    assert verdict(body.format("")) in UNPROVED
    assert verdict(body.format("assume(n < 977);")) == "proved"


def test_a_matrix_whose_size_may_be_a_fraction_says_nothing_of_that_size():
    body = """squares = column(j**2, (j, 1, {0})); M = b * I({0}) + squares * squares.T;
        assume(Sum(det(M), (i, 1, q)) > -5);
        show(Sum(det(M), (i, 1, q)) + Sum((u[j] - x)**2, (j, 1, m)) >= 0);
        show(30 * b + {0} * ({0} + 1) * (2 * {0} + 1) * (3 * {0}**2 + 3 * {0} - 1) != 0)"""
    assert verdict(body.format("a")) in UNPROVED
    assert verdict(body.format("n")) == "proved"


@pytest.mark.parametrize(
    ("guarded", "rules"),
    [
        ("trace(A * A * B * B) >= m", "A * A == I(m) and B * B == I(p)"),
        ("norm2(A - B) >= 0", "A == I(m) and B == I(p)"),
        ("A == B", "A == I(m) and B == 2 * I(p)"),
    ],
)
def test_a_trace_whose_shapes_may_not_fit_says_nothing_of_its_sizes(guarded, rules):
    body = f"""B = matrix("B", p, p); assume(m != p or {guarded});
        show(implies({rules}, {{}}))"""
    assert verdict(body.format("m >= p")) in UNPROVED
    assert verdict(body.format("trace(A * A) == m")) == "proved"
