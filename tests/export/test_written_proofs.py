"""The proofs that the export writes where the author gave no steps."""

import pytest
from sympy import Abs, Sum, exp, log

from symcheck import (
    Cov,
    E,
    Exponential,
    Gamma,
    I,
    P,
    Poisson,
    Var,
    assume,
    convex,
    diag,
    differentiable,
    distributed,
    dot,
    event,
    forall,
    function,
    grad,
    independent,
    index,
    inv,
    invertible,
    let,
    matrix,
    minimises,
    norm2,
    pinv,
    positive,
    random,
    rate,
    real,
    rounded,
    show,
    size,
    smooth,
    subgaussian,
    supremum,
    theorem,
    tr,
    zeros,
)
from symcheck.deriving import rules
from symcheck.deriving.working import theorems
from symcheck.deriving.working.algebraic import squares
from symcheck.deriving.working.passages import Chain, Cited, words_of
from symcheck.export.book import Chapter, book
from symcheck.export.errors import ExportError
from symcheck.export.formats import latex
from symcheck.export.notation import Notation
from symcheck.export.settings import parse_settings
from symcheck.prover import Prover
from symcheck.terms.build import TWO, apply, mul

n, p, j = size("n"), size("p"), index("j")
a, b, sigma = real("a"), real("b"), positive(r"\sigma")
X, w, v = matrix("X", n, p), matrix("w", p, 1), matrix("v", p, 1)
eps, Z = random(matrix(r"\varepsilon", n, 1)), random(real("Z"))


def passages(subject):
    assert subject.verdict == "proved"
    return [p for each in theorems.written_proofs(subject.derivation).values() for p in each]


def lines(subject):
    return [line for p in passages(subject) if isinstance(p, Chain) for line in p.lines]


def words(subject):
    said = [words_of(p) for p in passages(subject) if not isinstance(p, Chain)]
    return " ".join(
        "".join(map(str, each)) for each in (*said, *(k.reason for k in lines(subject)))
    )


def exported(subject, **settings):
    pairs = [(subject.derivation, subject.report)]
    whole, faults = book([Chapter("notes.py", "", "", pairs)], Notation(**settings), "")
    assert not faults
    return latex.files(whole, 32)["notes.tex"]


@theorem
def least_squares():
    assume(E(eps) == zeros(n, 1), Cov(eps) == sigma**2 * I(n), invertible(X.T @ X))
    estimate = let("b", inv(X.T @ X) @ X.T @ (X @ w + eps))
    show(E(norm2(estimate - w)) == ...)


def test_each_line_has_a_reason_and_is_proved():
    (chain,) = passages(least_squares)
    assert 3 <= len(chain.lines) <= 8
    prover, before = Prover(least_squares.derivation.hypotheses), chain.start
    for line in chain.lines:
        assert line.reason
        assert prover.decide(apply(line.relation, before, line.term)).verdict == "proved"
        before = line.term
    assert apply("eq", chain.start, before) == least_squares.step(None).links[0].statement
    assert "Cov(varepsilon) = sigma**2*I(n)" in words(least_squares)


def test_a_wrong_rule_writes_no_line(monkeypatch):
    honest = lines(least_squares)
    monkeypatch.setattr(rules, "bilinearity", lambda layout, term: mul(TWO, term))
    assert lines(least_squares) == honest


def test_a_chain_does_not_go_round_in_circles():
    @theorem
    def shortcut():
        show(Var(Z) == E(Z**2) - E(Z) ** 2)

    assert words(shortcut).startswith("by definition expanding by linearity")


def test_a_setting_turns_it_off():
    assert r"\symcheckreason{cancelling the inverse}" in exported(least_squares)
    assert "with no intermediate steps" in exported(least_squares, writes_proofs=False)
    assert not parse_settings({"write-proofs": False}).notation.writes_proofs
    with pytest.raises(ExportError, match="true or false"):
        parse_settings({"write-proofs": "no"})


def test_the_authors_steps_stay_as_they_are():
    @theorem
    def by_hand():
        show((a + b) ** 2 == a**2 + 2 * a * b + b**2)
        show((a + b) ** 2 - (a - b) ** 2 == 4 * a * b)

    assert exported(by_hand) == exported(by_hand, writes_proofs=False)


def test_an_induction_shows_its_base_and_its_step():
    @theorem
    def squares():
        show(Sum(j**2, (j, 1, n)) == ...)

    @theorem
    def contraction():
        r = real("r", (0, n))
        assume(forall(j, (0, n - 1), r[j + 1] <= sigma * r[j]))
        show(r[n] <= sigma**n * r[0])

    for each in (squares, contraction):
        assert "base case" in words(each)
        assert "by the induction hypothesis" in words(each)


def test_a_split_shows_its_cases():
    @theorem
    def above():
        show(Abs(a) + a**2 >= a)

    assert "Case a ≥ 0." in words(above)
    assert "Case a < 0." in words(above)


def test_a_certificate_shows_its_squares_and_numbers_what_it_cites():
    @theorem
    def means():
        show(2 * a * b <= a**2 + b**2)

    @theorem
    def quartic():
        c = real("c")
        show(a * b * c * (a + b + c) <= a**4 + b**4 + c**4)

    @theorem
    def cocoercive():
        f, z = function("f"), matrix("z", p, 1)
        assume(convex(f(z), z), smooth(f(z), z, sigma))
        change = grad(f(z), z, at=w) - grad(f(z), z, at=v)
        show(norm2(change) <= sigma * (change.T @ (w - v)))

    assert [str(line.term) for line in lines(means)] in (["(a - b)**2", "0"], ["(b - a)**2", "0"])
    assert str(passages(quartic)[0].statement).count(")**2") == 2
    assert [p.number for p in passages(cocoercive) if isinstance(p, Cited)] == [1, 2, 0]
    assert "at v and w" in words(cocoercive)
    assert "Add (1) times 1/2 and (2) times 1/2" in words(cocoercive)


def test_a_lemma_is_cited_at_its_arguments():
    @theorem
    def jensen():
        show(exp(E(Z)) + 1 <= E(exp(Z) + 2))

    assert "Jensen" in words(jensen)


def test_minimisers_and_rates():
    @theorem
    def ridge():
        show(minimises(..., norm2(v - w) + sigma * norm2(w), w))

    @theorem
    def balanced():
        show(rate(sigma**-2 + sigma / n, sigma, n, ...))

    assert "Hessian" in words(ridge)
    assert "balance at sigma = n**(1/3)" in words(balanced)


def test_what_only_the_solver_sees_is_not_passed_off_as_a_proof():
    @theorem
    def hard():
        x, y, z = positive("x"), positive("y"), positive("z")
        assume(x + y + z == 1)
        show((x**2 + y**2) * (y**2 + z**2) * (z**2 + x**2) <= 1 / 2)

    assert len(lines(hard)) != 1


def test_proving_writes_nothing(monkeypatch):
    asked = []
    monkeypatch.setattr(theorems.Writer, "proof", lambda *args: asked.append(args))

    @theorem
    def quiet():
        show(Sum(j, (j, 1, n)) == ...)

    assert (quiet.verdict, asked) == ("proved", [])


def test_a_fault_in_writing_is_reported_and_stops_no_export(monkeypatch):
    monkeypatch.setattr(theorems.Writer, "proof", lambda *args, **options: 1 / 0)
    with pytest.warns(theorems.ProofNotWritten, match="least_squares.*ZeroDivisionError") as seen:
        assert "with no intermediate steps" in exported(least_squares)
    assert seen[0].lineno == least_squares.step(None).links[0].place.line


def test_a_moment_comes_from_the_density():
    @theorem
    def waiting():
        assume(distributed(Z, Exponential(rate=sigma)))
        show(E(Z) == ...)

    assert str(lines(waiting)[0].term).startswith("Integral(")
    assert "by the density" in words(waiting)


def test_a_tail_bound_chooses_its_exponent():
    @theorem
    def counts():
        assume(distributed(Z, Poisson(sigma)))
        show(P(Z >= 2 * sigma) <= exp(sigma - 2 * sigma * log(2)))

    assert "least at s = log(2)" in words(counts)


def test_a_posterior_is_prior_times_likelihood():
    @theorem
    def conjugate():
        T, r = random(positive("T")), positive("r")
        assume(distributed(T, Gamma(r, rate=sigma)), distributed(Z, Exponential(rate=T), given=T))
        show(distributed(T, Gamma(r + 1, rate=sigma + Z), given=Z))

    assert "prior times likelihood" in words(conjugate)


def test_events_go_by_indicators_and_by_bayes():
    A, B = event("A"), event("B")

    @theorem
    def union():
        show(P(A or B) == P(A) + P(B) - P(A and B))

    @theorem
    def diagnosis():
        assume(P(A) == 0.1, P(B, given=A) == 0.9, P(B, given=not A) == 0.2)
        show(P(A, given=B) == rounded(0.333))

    assert "De Morgan" in words(union)
    assert "Bayes' theorem" in words(diagnosis)


def test_a_supremum_is_not_shown_as_an_infimum():
    @theorem
    def conjugate():
        f = function("f")
        assume(convex(f(v), v), differentiable(f(v), v))
        slope = grad(f(w), w)
        show(supremum(dot(slope, v) - f(v), v) == dot(slope, w) - f(w))

    assert r"\inf" not in exported(conjugate)
    assert len(passages(conjugate)) > 3


def test_products_of_matrices_are_rewritten_one_equation_at_a_time():
    @theorem
    def full_rank():
        assume(invertible(X.T @ X))
        show(pinv(X) == inv(X.T @ X) @ X.T)

    assert len(lines(full_rank)) >= 2


def test_a_gradient_is_read_off_from_a_direction():
    @theorem
    def quadratic():
        show(grad(tr(X.T @ X), X) == ...)

    assert "Along any direction H" in words(quadratic)


def test_cyclic_inequalities_by_tangent_cauchy_schwarz_and_schur():
    x, y, z = positive("x"), positive("y"), positive("z")

    @theorem
    def tangent():
        pairs = (x, y), (y, z), (z, x)
        show(sum(s**3 / (s**2 + s * t + t**2) for s, t in pairs) >= (x + y + z) / 3)

    @theorem
    def fractions():
        assume(x * y * z == 1)
        show(x**2 / (y + z) + y**2 / (z + x) + z**2 / (x + y) >= 3 / 2)

    @theorem
    def schur():
        show((x + y + z) ** 3 + 9 * x * y * z >= 4 * (x + y + z) * (x * y + y * z + z * x))

    assert "cyclic shifts" in words(tangent)
    assert "arithmetic and geometric means" in words(fractions)
    assert "Schur" in words(schur)


def test_wrong_weights_write_no_line(monkeypatch):
    @theorem
    def cubes():
        x, y, z = positive("x"), positive("y"), positive("z")
        show(x**3 + y**3 + z**3 >= x**2 * y + y**2 * z + z**2 * x)

    assert "regrouping" in words(cubes)
    right = squares.weights
    monkeypatch.setattr(squares, "weights", lambda *a: {k: 2 * c for k, c in right(*a).items()})
    assert "regrouping" not in words(cubes)


def test_ridge_moments_pass_the_inverse_through_the_singular_vectors():
    @theorem
    def ridge():
        r = size("r")
        U, V, s, i = matrix("U", n, r), matrix("V", p, r), positive("s", r), index("i", r)
        assume(E(eps) == zeros(n, 1), U.T @ U == I(r), V.T @ V == I(r))
        assume(X == U @ diag(s[i], i) @ V.T)
        estimate = let("b", inv(X.T @ X + sigma * I(p)) @ X.T @ (X @ w + eps))
        show(E((V.T @ estimate)[i]) == ...)

    assert [p.number for p in passages(ridge) if isinstance(p, Cited)] == [1]
    assert "multiply by the inverses" in words(ridge)


def test_a_sum_of_bounded_values_is_sub_gaussian_in_two_steps():
    @theorem
    def average():
        Y = random(real("Y", n))
        assume(independent(Y), forall(j, (1, n), 0 <= Y[j] and Y[j] <= 1))
        show(subgaussian(Sum(Y[j], (j, 1, n)) / n, var=1 / (4 * n)))

    first, last = (p.statement for p in passages(average) if isinstance(p, Cited))
    assert "var=1/4" in str(first)
    assert "Hoeffding's lemma" in words(average)
    assert last == average.step(None).links[0].statement
