"""Comparing products of positive powers by their logarithms, which makes it polynomial."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.kernel.context import Context, remembered
from symcheck.kernel.forms.atoms import Exp
from symcheck.kernel.forms.factoring import cleared
from symcheck.kernel.forms.formulas import NEGATIVE, POSITIVE, Has, negated
from symcheck.kernel.forms.poly import Base, Monomial, Poly, single, term_of
from symcheck.kernel.scalar import scalars


def has_exp(poly: Poly) -> bool:
    return any(isinstance(atom, Exp) for atom in poly.atoms)


def by_positive_factors(cx: Context, poly: Poly) -> Iterator[dict[Monomial, Poly]]:
    """The form grouped by its exponentials, and then by all its positive atoms."""
    yield poly.collect(lambda atom: isinstance(atom, Exp))
    yield poly.collect(lambda atom: cx.holds(single(atom), POSITIVE))


@remembered
def in_logarithms(cx: Context, claim: Has) -> Has | None:
    """The same claim of log A - log B, if it is about A - B for positive products A and B.

    That may stand over a positive denominator, as in the logistic function.
    """
    poly = claim.poly
    if any(isinstance(atom, Base) and has_exp(atom.inner) for atom in poly.atoms):
        top, below = cleared(poly)
        poly = top if all(cx.atom_signs(atom) == POSITIVE for atom, _ in below) else poly
    for groups in by_positive_factors(cx, poly):
        if len(groups) == 2:
            (m, c), (n, d) = groups.items()
            sides = (cx.evident(c), cx.evident(d))
            if sides in ((POSITIVE, NEGATIVE), (NEGATIVE, POSITIVE)):
                ratio = scalars.quotient(cx, term_of(m), term_of(n)) * scalars.quotient(cx, -c, d)
                gap = scalars.log(cx, ratio)
                return Has(gap, claim.signs if sides[0] == POSITIVE else negated(claim.signs))
    return None
