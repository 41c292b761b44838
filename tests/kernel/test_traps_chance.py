"""False claims about expectations."""

from sympy import (
    Sum,
    exp,
    limit,
    oo,
)

from symcheck import (
    E,
    Var,
    assume,
    function,
    index,
    lemma,
    let,
    random,
    real,
    show,
    size,
    theorem,
    use,
)
from tests.kernel.trapping import proved, refused

n, j, t = size("n"), index("j"), real("t")
X, Y, Z, N = random(real("X")), random(real("Y")), random(real("Z")), random(size("N"))
a, g = random(real("a", oo)), function("g", 1, "positive")


@refused
@theorem
def test_a_mean_does_not_capture_the_value_in_jensen():
    show(Var(Y) <= 0, by=lemma("jensen", lambda t: E((t - Y) ** 2), Y))


@refused
@theorem
def test_a_mean_does_not_capture_the_point_of_a_tangent():
    show(Var(Y) <= 0, by=lemma("tangent", lambda t: -Var(t), 0, Y))


@refused
@theorem
def test_a_mean_does_not_capture_the_position_of_a_term():
    assume(N <= n)
    show(Var(N) <= 0, by=lemma("one_term", Sum(Var(j), (j, 1, n)), N))


@proved
@theorem
def test_jensen():
    show(exp(E(Y)) <= E(exp(Y)), by=lemma("jensen", lambda t: exp(t), Y))


@theorem
def positive_values():
    show(g(X) > 0)


@refused
@theorem
def test_a_mean_does_not_capture_the_argument_of_a_replaced_function():
    use(positive_values, {g: lambda t: 1 - Var(t)})
    show(Var(X) < 1)


@refused
@theorem
def test_a_mean_does_not_capture_a_random_bound():
    show(Sum(E(a[j]), (j, 1, N + 1)) == Sum(E(a[j]), (j, 1, N)) + E(a[N + 1]))


@refused
@theorem
def test_a_mean_does_not_capture_the_point_of_a_limit():
    show(limit(E(t), t, X) == E(X))


@refused
@theorem
def test_a_mean_does_not_capture_the_point_of_a_derivative():
    risk = let("R", lambda t: E((t - Y) ** 2))
    show(risk.prime(Y) == 0)
