"""Derivations that between them use everything that the export can set. Few are true."""

from sympy import Abs, Integral, Max, Product, Sum, binomial, factorial, floor, limit, log, oo, sqrt

from symcheck import (
    Cov,
    E,
    I,
    admit,
    argmin,
    assume,
    block,
    cases,
    conclude,
    diff,
    element,
    function,
    grad,
    independent,
    index,
    induction,
    instance,
    inv,
    lesssim,
    let,
    matrix,
    member,
    model,
    norm2,
    normal,
    pd,
    positive,
    project,
    random,
    real,
    rounded,
    show,
    size,
    space,
    subspace,
    theorem,
    use,
    zeros,
)

n, alpha, x = size("n"), positive("alpha"), real("x", size("n"))
j = index("j", n)


@model
def shrinkage():
    """Shrinking by a factor"""
    assume(x[j] != 0)
    return let("R", lambda alpha: Sum(x[j] ** 2 / (1 + alpha), (j, 1, n)))


@theorem(kind="lemma")
def positive_risk():
    """The risk of $x$ is positive [always]."""
    R = shrinkage()
    show(x[j] ** 2 > 0, note="squares are positive")
    conclude(R(alpha) > 0)


@theorem(kind="example")
def in_numbers():
    """Some values."""
    R = shrinkage()
    instance({x: [1]})
    use(positive_risk, {alpha: 2})
    show(R(1) == 0.5)
    show(R(3) == 1 / 4, name="quarter")
    show(R(4) == 0.2)
    conclude(R(2) == 1 / 3 == rounded(0.3330), name="third")


@theorem
def borrowed():
    """A cited step."""
    admit(log(alpha) <= alpha - 1, cite="Hardy & Littlewood, §4.2")
    conclude(log(2) <= 1, name="one")


@theorem(kind="exercise")
def awkward_prose():
    r"""100% of a_b & c #1 <b>.

    Is 5% < 6% & a_1 #2 {x} ~y ^z \input{secret} "so" <script>alert(1)</script> *not* `code`?
    It costs $5 or $6. Erdős, Gödel, α ≤ β², θ̂, 中文 and 🙂 — but
    $α_1 ≤ 50% \text{ of a<b}$ is maths.

    - Not a list: $$\frac{a}{b} = \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}$$ and so on.
    """
    show(alpha > 0, note="50% & _more_")


@theorem(kind="proposition")
def long_steps():
    """Steps wider than the page."""
    long = sum(k * alpha**k / (alpha + k) for k in range(2, 24))
    wide = sum(k * alpha**k for k in range(2, 24))
    show(long == (wide + 1) * (wide - 1) == wide / (wide + 1))
    conclude(Abs(alpha + wide) ** 2 < E(random(real("z")) * (wide + 2)), when=wide > 0)


@theorem(kind="corollary")
def vocabulary():
    """A little of everything."""
    A, v, z = matrix("A", n, n), matrix("v", n, 1), random(matrix("z", n, 1))
    H, f, t, k = space(r"\mathcal H"), function("f"), real("t"), size("k")
    V, h, e = subspace("V", H), element("h", H), random(real("epsilon", n))
    assume(pd(A), normal(z), independent(e), independent(z, e), member(h, V))
    show(grad(norm2(A @ v), v) == 2 * A.T @ A @ v, by=induction(n))
    show(inv(A).T @ Cov(z) == block([[A]]) @ I(n) + zeros(n, n))
    show(norm2(project(V, h)) <= norm2(h), by=cases(t < 0, t >= 0))
    show(Integral(f(t), (t, 0, oo)) == limit(diff(f(t), t), t, 0) * Product(x[j], (j, 1, n)))
    show(binomial(n, 2) * factorial(n) >= Max(floor(t), sqrt(alpha)) + A[j, 1] + (A @ v)[j])
    show(E(z, given=e) == v)
    conclude(argmin(f(t), t) == 1e-12)
    conclude(lesssim(f(k), alpha / k, k))


ALL = (positive_risk, in_numbers, borrowed, awkward_prose, long_steps, vocabulary)
