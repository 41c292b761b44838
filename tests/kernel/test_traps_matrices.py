"""False claims about matrices, and lemmas whose arguments do not fit."""

from sympy import (
    Sum,
    binomial,
)

from symcheck import (
    E,
    I,
    assume,
    det,
    dot,
    forall,
    index,
    infimum,
    invertible,
    lemma,
    matrix,
    psd,
    random,
    real,
    show,
    size,
    theorem,
    tr,
)
from tests.kernel.trapping import proved, refused

n, m, p, j, k = size("n"), size("m"), size("p"), index("j"), index("k")
x, y, t = real("x"), real("y"), real("t")
A, B, u, v = matrix("A", n, n), matrix("B", n, n), matrix("u", n, 1), matrix("v", n, 1)


@refused
@theorem
def test_a_null_vector_depends_on_the_index():
    w = matrix("w", n, 1, m)
    assume(B.T == B)
    M = I(n) - v @ w[1].T
    show(forall(j, (1, m), invertible(w[j] @ w[j].T + M.T @ M)))


@refused
@theorem
def test_a_size_that_is_one_only_by_an_inequality():
    assume(n <= 1)
    show(tr(u) >= 0)


@refused
@theorem
def test_cauchy_schwarz_takes_one_weight():
    show(
        dot(u, A @ v) ** 2 <= dot(u, A @ u) * dot(v, A @ v),
        by=lemma("cauchy_schwarz", u, v, A, I(n), I(n)),
    )


@refused
@theorem
def test_cauchy_schwarz_over_a_range_takes_functions():
    show(x <= y, by=lemma("cauchy_schwarz", x, y, 1, n))


@proved
@theorem
def test_cauchy_schwarz_with_a_semidefinite_weight():
    assume(psd(A))
    show(dot(u, A @ v) ** 2 <= dot(u, A @ u) * dot(v, A @ v), by=lemma("cauchy_schwarz", u, v, A))


@refused
@theorem
def test_the_binomial_theorem_is_about_scalars():
    show(
        Sum(binomial(2, k) * A**k * B ** (2 - k), (k, 0, 2)) == (A + B) ** 2,
        by=lemma("binomial_theorem", A, B, 2),
    )


@refused
@theorem
def test_a_determinant_is_multiplicative_for_one_size_only():
    c = matrix("c", 1, 1)
    show(det(c * A) == det(c) * det(A), by=lemma("determinant_product", c, A))


@refused
@theorem
def test_jensen_takes_no_matrix_for_a_number():
    W = random(matrix("W", n, n))
    show(tr(E(W) @ E(W)) <= E(tr(W @ W)), by=lemma("jensen", lambda t: tr(t * t * I(n)), W))


@refused
@theorem
def test_an_infimum_takes_no_matrix_for_a_number():
    show(tr(A @ A) >= 0, by=lemma("infimum_bounds", infimum(tr(t * t * I(n)), t), 0, A))
