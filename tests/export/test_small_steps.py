"""Written proofs split a large step, work a limit out, and name a theorem that is the claim."""

import pytest
from sympy import Limit, Sum, beta, binomial, cos, cosh, exp, limit, log, oo, sin, sinh, sqrt

from symcheck import (
    I,
    assume,
    det,
    dot,
    hadamard,
    index,
    inv,
    invertible,
    let,
    matrix,
    pd,
    positive,
    psd,
    real,
    show,
    size,
    theorem,
)
from symcheck.deriving.working import identities
from symcheck.deriving.working.passages import Chain, words_of
from symcheck.deriving.working.theorems import written_proofs
from symcheck.prover import Prover
from symcheck.terms.build import apply

x, y, a, b, n = real("x"), real("y"), positive("a"), positive("b"), size("n")
A, B, v = matrix("A", n, n), matrix("B", n, n), matrix("v", n, 1)


def told(subject):
    """The sentences and reasons of its proof, each of whose lines must hold."""
    assert subject.verdict == "proved"
    (passages,) = written_proofs(subject.derivation).values()
    prover, said = Prover(subject.derivation.hypotheses), []
    for passage in passages:
        if not isinstance(passage, Chain):
            said.append(words_of(passage))
            continue
        before = passage.start
        for line in passage.lines:
            assert prover.decide(apply(line.relation, before, line.term)).verdict == "proved"
            before = line.term
            said.append(line.reason)
    return ["".join(map(str, words)) for words in said]


def equation(left, right):
    @theorem
    def claim():
        show(left == right)

    return claim


@pytest.mark.parametrize(
    ("left", "right", "reasons"),
    [
        (
            sin(3 * x),
            3 * sin(x) - 4 * sin(x) ** 3,
            ["by the addition formulas", "by the Pythagorean identity", "expanding"],
        ),
        (cosh(x) ** 2 - sinh(x) ** 2, 1, ["by definition", "expanding"]),
        (beta(a + 1, b), beta(a, b) * a / (a + b), ["by definition", "by the recurrence"]),
        (binomial(n + 2, n), (n + 1) * (n + 2) / 2, ["by definition", "evaluating", "by the rec"]),
        (1 / (1 + 1 / (1 + 1 / a)), (a + 1) / (2 * a + 1), ["joining the inner fractions"]),
        (Limit((3 * x**2 + x) / (x**2 + 5), x, oo), 3, ["dividing above and below by x**2", "as"]),
        (Limit((1 - cos(x)) / x**2 * 2, x, 0), 1, ["since cos(x) = 1 - x**2/2 + O(x**3)"]),
        (Limit(sqrt(x**2 + 2 * x) - x, x, oo), 1, ["taking out the leading terms", "since sqrt("]),
        (Limit((1 + a / n) ** n, n, oo), exp(a), ["writing the power", "by continuity", "since"]),
        (Limit(sin(x) / x, x, oo), 0, ["by the squeeze theorem"]),
        (Limit(x * log(x), x, 0), 0, ["as a power outweighs"]),
        (Limit(x**3 * exp(-x), x, oo), 0, ["as the exponential outweighs"]),
        (Limit((x**2 - 1) / (x - 1), x, 1), 2, ["factorising and cancelling", "by continuity"]),
    ],
)
def test_the_working_names_each_step(left, right, reasons):
    said = told(equation(left, right))
    assert len(said) >= len(reasons)
    assert [words[: len(start)] for words, start in zip(said, reasons, strict=False)] == reasons


def test_a_difference_of_large_terms_is_not_taken_part_by_part():
    @theorem
    def grows():
        show(limit(x**2 - x, x, oo) == oo)

    assert told(grows)[0] == "simplifying"
    assert told(grows)[-1].endswith("it tends to oo.")


def test_matrix_identities_come_one_family_at_a_time():
    @theorem
    def similar():
        assume(invertible(A), invertible(B))
        show(det(inv(A @ B) @ A) * det(B) == 1)

    assert "by the rules for determinants" in told(similar)


def test_an_identity_is_used_only_where_it_holds():
    @theorem
    def of_negatives():
        assume(x < 0, y < 0)
        show(log(x * y) - log(-x) == log(-y))

    written = written_proofs(of_negatives.derivation).values()
    terms = [str(k.term) for each in written for p in each for k in getattr(p, "lines", ())]
    assert not any("log(x)" in term for term in terms)


def test_a_false_identity_writes_no_line(monkeypatch):
    subject = equation(log(a * b) - log(b), log(a))
    honest, rows = told(subject), identities._rows

    def with_false_twins(family):
        return [(old, wrong) for old, new in rows(family) for wrong in (f"2 * ({new})", new)]

    monkeypatch.setattr(identities, "_rows", with_false_twins)
    assert told(subject) == honest == ["by the laws of logarithms", "collecting terms"]


def test_a_part_that_is_not_negative_is_dropped():
    @theorem
    def peak():
        assume(pd(A))
        show(exp(-dot(v, inv(A) @ v) / 2) / (a**n * det(A)) <= 1 / (a**n * det(A)))

    assert told(peak)[0] == "as dot(v, inv(A)*v) ≥ 0, since pd(A)"


def test_a_named_theorem_is_called_so_with_its_premises():
    @theorem
    def entrywise():
        assume(psd(A), pd(B))
        show(psd(hadamard(A, B)))

    assert told(entrywise) == [
        "This is a case of the Schur product theorem, applied to A and B.",
        "It needs that psd(A), which holds by hypothesis.",
        "It also needs that psd(B), which holds since pd(B).",
    ]


def test_a_long_difference_of_fractions_shows_its_numerator():
    @theorem
    def cyclic():
        c = positive("c")
        mean = 3 * (a**2 + b**2 + c**2) / (a + b + c) ** 2
        show(a / (a + 2 * b) + b / (b + 2 * c) + c / (c + 2 * a) <= mean)

    *_, lead, first, second, _ = told(cyclic)
    assert lead.startswith("Multiplied by (a + b + c)**2")
    assert (first, second) == ("multiplying out", "regrouping")


def test_a_known_equation_takes_its_turn_among_the_identities():
    @theorem
    def reflection():
        assume(dot(v, v) > 0)
        mirror = I(n) - 2 * v @ v.T / dot(v, v)
        show(mirror @ mirror == I(n))

    @theorem
    def triangular():
        Q = matrix("Q", size("m"), n)
        assume(Q.T @ Q == I(n), invertible(A))
        show(inv((Q @ A).T @ (Q @ A)) @ (Q @ A).T == inv(A) @ Q.T)

    assert "taking out a number" in told(reflection)
    assert told(triangular)[-2:] == ["since Q.T*Q = I(n)", "cancelling the inverse"]


def test_an_induction_on_a_power_takes_its_last_factor_apart():
    @theorem
    def bernoulli():
        assume(x >= -1)
        show((1 + x) ** n >= 1 + n * x)

    (passages,) = written_proofs(bernoulli.derivation).values()
    reasons = [line.reason for p in passages if isinstance(p, Chain) for line in p.lines]
    assert reasons[:2] == [("taking the last term apart",), ("by ", "the induction hypothesis (1)")]


def test_a_multiple_of_a_named_sum_is_not_spelt_out():
    @theorem
    def scaled_spread():
        z, j = real("z", n), index("j")
        spread = let("S", Sum((z[j] - x) ** 2, (j, 1, n)))
        show(Sum((a * z[j] - a * x) ** 2, (j, 1, n)) + b == a**2 * spread + b)

    assert told(scaled_spread) == ["taking out a factor", "by the definition of S"]
