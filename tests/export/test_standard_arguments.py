"""Written proofs by symmetric sums and from the definitions, and what a proof leaves out."""

from runpy import run_path

import pytest
from sympy import Abs, Sum, exp, log, sqrt

from symcheck import (
    E,
    P,
    Var,
    assume,
    convex,
    forall,
    function,
    grad,
    iid,
    index,
    matrix,
    maximum,
    minimises,
    norm2,
    pd,
    positive,
    random,
    real,
    show,
    size,
    smooth,
    subgaussian,
    theorem,
    tr,
)
from symcheck.deriving.working import textbook
from symcheck.deriving.working.algebraic import symmetric
from symcheck.deriving.working.instances import hoelder
from symcheck.deriving.working.setting import Setting
from symcheck.export.formula import relation, row
from symcheck.export.formula import words as clause
from symcheck.export.line_breaks import broken
from symcheck.terms.build import ONE
from symcheck.terms.nodes import Sym
from tests.export.test_written_proofs import exported, lines, words

a, b, c, t = positive("a"), positive("b"), positive("c"), positive("t")
n, j = size("n"), index("j")
Z, Y = random(real("Z")), random(real("Y", n))
A, B, w, best = matrix("A", n, n), matrix("B", n, n), matrix("w", n, 1), matrix("u", n, 1)
f = function("f")


@theorem
def constrained():
    assume(a * b + b * c + c * a == 3)
    show(1 / (a + b) + 1 / (b + c) + 1 / (c + a) >= 1 + 3 / (2 * (a + b + c)))


def test_a_symmetric_inequality_is_told_in_the_symmetric_sums():
    said = words(constrained)
    assert "The hypothesis then reads q = 3" in said
    assert "Schur" in said
    assert ":=" not in exported(constrained)


def test_a_false_classical_fact_writes_no_proof(monkeypatch):
    p, _, r = symmetric.VARIABLES[:3]
    target = 2 * p**3 + 2 * p * r + 3 * r - 6 * p**2 - 3 * p  # true only where q = 3
    monkeypatch.setattr(symmetric, "_CLASSICAL", ((target, "wishing"),) * 4)
    assert "wishing" not in words(constrained)


def test_a_sum_of_cubes_over_squares_goes_by_hoelder():
    @theorem
    def cubes():
        assume(a * b * c == 1)
        turns = [(a, b, c), (b, c, a), (c, a, b)]
        show(sum(1 / (x**5 * (y + 2 * z) ** 2) for x, y, z in turns) >= 1 / 3)

    assert "Hölder" in words(cubes)


def test_symbols_whose_product_is_one_are_written_as_ratios():
    @theorem
    def product():
        assume(a * b * c == 1)
        show((a - 1 + 1 / b) * (b - 1 + 1 / c) * (c - 1 + 1 / a) <= 1)

    assert "write a = x/y, b = y/z and c = z/x" in words(product)


def test_hoelder_needs_its_signs():
    signed, unsigned = Sym("x", "positive"), Sym("x")
    assert hoelder(Setting(signed, ()), [signed, ONE], [ONE, signed])
    assert not hoelder(Setting(unsigned, ()), [unsigned, ONE], [ONE, ONE])


def test_squares_vanish_where_the_constraint_is_just_met():
    @theorem
    def disc():
        assume(a**2 + b**2 <= 8)
        show(a + b <= 4)

    assert "(a - 2)**2" in str(lines(disc)[0].term)


@theorem
def one_sided():
    show(P(Z - E(Z) >= t) <= Var(Z) / (Var(Z) + t**2))


@theorem
def tail():
    assume(subgaussian(Z, var=a))
    show(P(Z - E(Z) >= t) <= exp(-(t**2) / (2 * a)))


@theorem
def greatest():
    assume(forall(j, (1, n), E(Y[j]) == 0 and subgaussian(Y[j], var=a)))
    show(E(maximum(Y[j], (j, 1, n))) <= sqrt(2 * a * log(n)))


@theorem
def composed():
    assume(convex(f(best), best))
    show(convex(f(A @ w), w))


@theorem
def cyclic():
    show(tr(A @ B) == tr(B @ A))


@theorem
def scaled():
    show(Var(a * Z) == a**2 * Var(Z))


@theorem
def quadratic():
    show(convex(norm2(A @ w - best), w))


@pytest.mark.parametrize(
    ("subject", "reason"),
    [
        (one_sided, "Markov's inequality"),
        (tail, "for the exponential"),
        (greatest, "Jensen's inequality"),
        (composed, "affine"),
        (cyclic, "rearranging the sums"),
        (scaled, "by definition"),
        (quadratic, "Hessian"),
    ],
)
def test_a_rule_of_the_kernel_is_proved_and_not_cited(subject, reason):
    assert reason in words(subject)


@pytest.mark.parametrize(
    ("given", "claim", "reason"),
    [
        ((), "dot(w, u)**2 <= norm2(w) * norm2(u)", "being a square"),
        ((), "norm(w + u) <= norm(w) + norm(u)", "take square roots"),
        ((), "dot(w, u) <= norm(w, oo) * norm(u, 1)", "term by term"),
        ((), "norm(w) <= norm(w, 1)", "cross terms"),
        ((), "norm(w, 1) <= sqrt(n) * norm(w)", "vector of ones"),
        ((), "norm(w) <= sqrt(n) * norm(w, oo)", "exceeds the greatest"),
        ((), "opnorm(A + B) <= opnorm(A) + opnorm(B)", "unit vectors"),
        ((), "opnorm(A @ B) <= opnorm(A) * opnorm(B)", "unit vectors"),
        ((), "opnorm(A) <= norm(A)", "no eigenvalue is negative"),
        ((), "norm2(A) == Sum(singular(A, j)**2, (j, 1, n))", "spectral theorem"),
        (("psd(A)", "psd(B)"), "eigmax(A + B) <= eigmax(A) + eigmax(B)", "unit eigenvector"),
        (("psd(A)", "psd(B)"), "tr(A @ B) <= eigmax(A) * tr(B)", "root squares"),
    ],
)
def test_a_fact_about_norms_has_its_textbook_proof(given, claim, reason, tmp_path):
    source = tmp_path / "facts.py"
    source.write_text(
        "from sympy import Sum, oo, sqrt\nfrom symcheck import *\n"
        "n, j = size('n'), index('j')\n"
        "A, B, w, u = (matrix(s, n, n if s.isupper() else 1) for s in 'ABwu')\n"
        "@theorem\ndef fact():\n"
        + "".join(f"    assume({each})\n" for each in given)
        + f"    show({claim})\n"
    )
    assert reason in words(run_path(str(source))["fact"])


def test_a_false_line_of_a_textbook_proof_is_not_written(monkeypatch):
    wrong = [("cantelli", "|-"), ("from", "P(X - E(X) >= t)"), ("<=", "var(X) / 2 | by wishing")]
    monkeypatch.setattr(textbook, "PROOFS", [wrong])
    assert "wishing" not in words(one_sided)


def test_the_second_tail_follows_in_the_same_way():
    @theorem
    def both_tails():
        assume(iid(Y), forall(j, (1, n), 0 <= Y[j] and Y[j] <= 1))
        mean = Sum(Y[j], (j, 1, n)) / n
        show(P(Abs(mean - E(Y[1])) >= t) <= 2 * exp(-2 * n * t**2))

    said = words(both_tails)
    assert said.count("tail bound") == said.count("In the same way as") == 1


def test_a_long_boundary_case_is_only_said_to_be_verified():
    @theorem
    def gap():
        constant = real("L")
        assume(smooth(f(w), w, constant), minimises(best, f(w), w))
        show(norm2(grad(f(w), w)) <= 2 * constant * (f(w) - f(best)))

    assert "boundary case is verified" in words(gap)


def test_a_hypothesis_in_words_stays_in_the_sentence():
    @theorem
    def definite():
        assume(pd(A), pd(B), Sum(A[j, j], (j, 1, n)) == 1)
        show(tr(A + B) > 1)

    text = " ".join(exported(definite).split())
    assert "that $B$ is symmetric positive definite, and that \\begin{align*}" in text


def test_no_line_starts_with_the_relation_of_a_later_clause():
    side, above = row("x" * 12), relation(">")
    formula = row(side, above, side, clause(" whenever "), side, above, side)
    starts = [line.pieces[0].text.strip() for line in broken(formula, 8, 8)]
    assert starts.count(">") == 1
