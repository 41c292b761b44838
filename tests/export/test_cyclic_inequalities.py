"""Written proofs of inequalities in three symbols take the way that is easiest to check by hand."""

from sympy import Rational, sqrt

from symcheck import assume, positive, show, theorem
from symcheck.deriving.working.algebraic.elementary import P, Q, R, Rewriter
from symcheck.deriving.working.algebraic.extremes import at_extremes
from symcheck.deriving.working.algebraic.pairing import by_pairing
from symcheck.deriving.working.algebraic.polynomials import Ring
from symcheck.deriving.working.setting import Setting
from symcheck.terms.nodes import Sym
from symcheck.terms.templates import instantiated
from tests.export.test_written_proofs import words

a, b, c = positive("a"), positive("b"), positive("c")
TURNS = (a, b, c), (b, c, a), (c, a, b)
RING, SUMS = (Ring([Sym(name, "positive") for name in names]) for names in ("abc", "pqr"))


def term(template):
    return instantiated(template, {each.name: each for each in RING.symbols})


def test_the_parts_of_neighbouring_terms_pair_up_into_squares():
    @theorem
    def nesbitt():
        show(sum(x**2 * (y + z) / (y**2 + z**2) for x, y, z in TURNS) >= a + b + c)

    assert "the two with the factor a - b add up to" in words(nesbitt)


def test_pairs_of_the_wrong_sign_prove_nothing():
    gap = "a/(b + c) + b/(c + a) + c/(a + b) - 3/2"
    true, false = term(gap), term(f"-({gap})")
    assert any(by_pairing(Setting(true, ()), RING, true))
    assert not any(by_pairing(Setting(false, ()), RING, false))


def test_what_is_concave_in_the_product_is_checked_at_its_extremes():
    @theorem
    def concave():
        q, squares = a * b + b * c + c * a, a**2 + b**2 + c**2
        show(sum(5 / (4 * x**2 + y * z) for x, y, z in TURNS) >= 6 / q + 3 / squares)

    said = words(concave)
    assert "the numerator is concave in r" in said
    assert "Where c = b" in said
    assert "Where c = 0" in said


def test_the_extremes_settle_nothing_that_is_convex_in_the_product():
    def told(numerator, gap):
        return at_extremes(Setting(gap, ()), RING, gap, SUMS, numerator, lambda each: each)

    assert told(P * Q - 9 * R, term("(a + b + c)*(a*b + b*c + c*a) - 9*a*b*c"))
    # It is 0 at both extremes and negative between them.
    square = (P * Q) ** 2 - 4 * Q**3 - 4 * P**3 * R + 18 * P * Q * R - 27 * R**2
    assert not told(-square * R, term("-a*b*c*((a - b)*(b - c)*(c - a))**2"))
    assert not told(9 * R - P * Q, term("9*a*b*c - (a + b + c)*(a*b + b*c + c*a)"))


def test_a_square_is_symmetric_though_its_root_is_not():
    root = term("(a - b)*(b - c)*(c - a)")
    square = term("((a - b)*(b - c)*(c - a))**2")
    rewriter = Rewriter(Setting(root, ()), RING, SUMS)
    assert "27*r**2" in str(SUMS.layout.term(rewriter.rewritten(square)))


def test_roots_go_by_the_classical_means():
    @theorem
    def geometric():
        show(sqrt(a * b) + sqrt(b * c) <= a + b + c)

    @theorem
    def cubic():
        assume(a + b + c == 3)
        show(sum((x + 7 * y) ** Rational(1, 3) for x, y, _ in TURNS) <= 6)

    assert "sqrt(a*b) ≤ (a + b)/2" in words(geometric)
    assert "by the power mean inequality" in words(cubic)
