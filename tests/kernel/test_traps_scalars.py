"""False claims about scalars, and facts that must not escape from a condition or an index."""

from sympy import (
    Sum,
    sqrt,
)

from symcheck import (
    assume,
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
    assume(implies(m > 1, forall(j, (1, n), a[j] >= 0)))
    show(forall(j, (2, m), forall(j, (1, n), sqrt(a[j]) ** 2 >= 0)))
    show(Sum(a[j], (j, 1, n)) >= 0)


@refused
@theorem
def test_an_instance_does_not_make_a_root_real():
    assume(forall(t, f(t) >= t), implies(x > 0, f(sqrt(x)) < 5))
    show(x >= 0)


@refused
@theorem
def test_an_instance_does_not_make_a_divisor_nonzero():
    assume(forall(t, f(t) >= t), implies(x != 0, f(1 / x) < 5))
    show(x != 0)


@proved
@theorem
def test_an_instance_at_a_real_root():
    assume(forall(t, f(t) >= t), x > 0, f(sqrt(x)) < 5)
    show(x < 25)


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
