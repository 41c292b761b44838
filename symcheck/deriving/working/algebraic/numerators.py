"""A long difference of fractions, told by its numerator alone."""

from __future__ import annotations

from symcheck.deriving import algebra
from symcheck.deriving.products import Product, length, read
from symcheck.deriving.working.algebraic.differences import IDENTITY
from symcheck.deriving.working.algebraic.labour import fractions
from symcheck.deriving.working.algebraic.polynomials import Ring
from symcheck.deriving.working.passages import Chain, Line, Passage, say
from symcheck.deriving.working.setting import Setting
from symcheck.terms.build import ZERO, add, apply, div
from symcheck.terms.nodes import App
from symcheck.terms.traverse import children

_LONGEST_SEEN, _LONGEST_NUMERATOR = 70, 420
_JOINING = "over one denominator"


def by_numerator(here: Setting, ring: Ring, passages: list[Passage]) -> list[Passage]:
    """If a proof ends by putting a long difference over one denominator: with that step shown,
    and the denominator written only once."""
    *before, chain = passages or [say()]
    if not isinstance(chain, Chain) or chain.lines[0].reason[0] != _JOINING:
        return passages
    gap, (*equations, sign) = chain
    joined = algebra.over_one_denominator(ring.layout, add(*fractions(ring, gap)))
    if length(gap) <= _LONGEST_SEEN or not (isinstance(joined, App) and joined.op == "div"):
        return passages
    top, bottom = children(joined)
    lines = []
    for _, term, reason in equations:
        whole = read(term)
        above = Product(powers=tuple(each for each in whole.powers if each[1] > 0))
        left_over = ring.quotient(
            ring.layout.term(whole.times(above.raised(-1)).times(read(bottom)))
        )
        if left_over is None or not left_over.bottom.is_constant():
            return passages
        new = ring.layout.term(read(ring.term(left_over)).times(above), absorbs_sign=False)
        why = tuple("multiplying out" if word == _JOINING else word for word in reason)
        lines.append(Line("eq", new, why))
    claims = [apply("gt", bottom, ZERO), apply("eq", gap, div(top, bottom))]
    claims += [apply("eq", top, each.term) for each in lines]
    if length(top) > _LONGEST_NUMERATOR or not all(here.proves(c, IDENTITY) for c in claims):
        return passages
    lead = say("Multiplied by ", bottom, ", which is positive, the difference of the sides is")
    return [*before, lead, Chain(top, (*lines, sign))]
