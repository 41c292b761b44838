"""False claims about scalars, and facts that must not escape from a condition or an index."""

from sympy import (
    Sum,
    gamma,
    sqrt,
)

from symcheck import (
    assume,
    defined,
    forall,
    function,
    implies,
    index,
    integer,
    random,
    real,
    show,
    size,
    theorem,
)
from tests.kernel.trapping import proved, refused

n, m = size("n"), size("m")
j, k = index("j"), index("k")
x, y, s, t, q = real("x"), real("y"), real("s"), real("t"), integer("q")
a, X, f = real("a", n), random(real("X")), function("f")


@refused
@theorem
def test_a_sign_does_not_escape_from_a_random_condition():
    show(implies(X > 0, sqrt(X) ** 2 >= 0))
    show(X >= 0)


@proved
@theorem
def test_a_sign_holds_under_a_random_condition():
    show(implies(X > 0, sqrt(X) ** 2 >= 0))


@refused
@theorem
def test_a_sign_does_not_escape_from_a_condition_on_an_index():
    show(forall(j, (1, n), (j >= 1) & implies(a[j] > 0, sqrt(a[j]) ** 2 >= 0)))
    show(Sum(a[j], (j, 1, n)) >= 0)


@refused
@theorem
def test_a_sign_does_not_escape_from_a_shadowed_empty_range():
    assume(forall(k, (2, m), forall(j, (1, n), a[j] >= 0)))
    show(
        forall(j, (2, m), forall(j, (1, n), sqrt(a[j]) ** 2 >= 0))
        & forall(k, (1, n), forall(j, (1, n), a[j] >= 0))
    )


@refused
@theorem
def test_an_instance_does_not_make_a_root_real():
    assume(forall(t, f(t) >= t), implies(x > 0, f(sqrt(x)) < x))
    show(x >= 0)


@refused
@theorem
def test_an_instance_does_not_make_a_divisor_nonzero():
    assume(forall(t, f(t) >= t), implies(x != 0, f(1 / x) < x))
    show(x != 0)


@proved
@theorem
def test_an_instance_at_a_real_root():
    assume(forall(t, f(t) >= t), x > 0, f(sqrt(x)) < x)
    show(x > 1)


@refused
@theorem
def test_zero_to_a_negated_exponent_may_vanish():
    assume(q <= 0)
    show(x ** (-q) != 0)


@proved
@theorem
def test_a_nonzero_base_to_a_negated_exponent_does_not_vanish():
    assume(x != 0)
    show(x ** (-q) != 0)


@refused
@theorem
def test_gamma_is_defined_below_zero():
    assume(gamma(x) > 1)
    show(x > 0)


@refused
@theorem
def test_a_cancelled_divisor_may_vanish():
    show(x / x == 1)


@refused
@theorem
def test_zero_times_nothing_is_nothing():
    show(0 * (1 / x) == 0)


@refused
@theorem
def test_a_root_does_not_split_over_negative_factors():
    assume(x * y > 0)
    show(sqrt(x * y) == sqrt(x) * sqrt(y))


@refused
@theorem
def test_a_power_of_a_power_keeps_the_sign():
    show((x**2) ** (1 / 2) == x)


@refused
@theorem
def test_a_vanishing_factor_hides_a_negative_radicand():
    assume(defined(sqrt(x**2 * y)))
    show(y >= 0)


@refused
@theorem
def test_a_reversed_sum_is_empty():
    show(Sum(1, (j, m, n)) == n - m + 1)


@proved
@theorem
def test_a_sum_that_ends_just_before_it_starts():
    assume(m <= n + 1)
    show(Sum(1, (j, m, n)) == n - m + 1)


@refused
@theorem
def test_an_empty_range_says_nothing():
    assume(forall(j, (2, n), x > 0))
    show(x > 0)


@refused
@theorem
def test_an_empty_sum_does_not_define_its_terms():
    assume(Sum(1 / x, (j, 2, n)) >= 0)
    show(x != 0)


@refused
@theorem
def test_a_geometric_sum_at_one():
    show(Sum(x**j, (j, 0, n)) * (1 - x) / (1 - x) == (1 - x ** (n + 1)) / (1 - x))


@refused
@theorem
def test_a_real_number_has_no_next():
    assume(x > 0)
    show(x >= 1)
