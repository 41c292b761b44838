"""False or undefined claims about derivatives, limits, series and orders."""

from sympy import (
    Sum,
    limit,
    oo,
)

from symcheck import (
    assume,
    converges,
    defined,
    diff,
    dot,
    grad,
    index,
    infimum,
    lesssim,
    matrix,
    nonnegative,
    positive,
    real,
    show,
    size,
    theorem,
    zeros,
)
from tests.kernel.trapping import proved, refused

n, j, k = size("n"), index("j"), index("k")
x, y, s, t, q = real("x"), real("y"), real("s"), real("t"), positive("q")
a, A, u, v = real("a", oo), matrix("A", n, n), matrix("u", n, 1), matrix("v", n, 1)


@refused
@theorem
def test_the_gradient_of_a_derivative_is_not_zero():
    show(grad(diff(t * dot(v, v), t), v) == zeros(n, 1))


@refused
@theorem
def test_the_gradient_of_a_gradient_is_not_zero():
    show(grad(dot(v, grad(dot(v, u), v)), u) == zeros(n, 1))


@proved
@theorem
def test_the_gradient_of_a_derivative():
    show(grad(diff(t * dot(v, v), t), v) == 2 * v)


@refused
@theorem
def test_a_derivative_may_exist_where_its_formula_does_not():
    assume(s > 1, defined(1 / (diff((x**2) ** s, x) + 1)))
    show(x != 0)


@refused
@theorem
def test_eventually_is_not_uniform_over_a_growing_range():
    show(limit(0 * Sum(1 / (n - 2 * k), (k, 1, n)), n, oo) == 0)


@refused
@theorem
def test_eventually_is_not_uniform_under_an_infimum():
    show(lesssim(infimum(1 - q / n, q), 1, n))


@proved
@theorem
def test_a_sum_over_a_growing_range_is_defined():
    show(limit(0 * Sum(1 / (n + k), (k, 1, n)), n, oo) == 0)


@refused
@theorem
def test_a_zero_multiple_of_a_series_says_nothing():
    c = nonnegative("c")
    assume(converges(Sum(c * a[j] ** 2, (j, 1, oo))))
    show(converges(Sum(a[j] ** 2, (j, 1, oo))))


@proved
@theorem
def test_a_positive_multiple_of_a_series_converges_with_it():
    assume(converges(Sum(q * a[j] ** 2, (j, 1, oo))))
    show(converges(Sum(a[j] ** 2, (j, 1, oo))))


@refused
@theorem
def test_a_sum_cannot_start_at_infinity():
    show(defined(Sum(1, (j, oo, 5))))
