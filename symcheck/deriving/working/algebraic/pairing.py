"""The SOS method for a cyclic sum of fractions in a, b and c.

Each term, less its share of the other side, is (a - b)U + (a - c)V. The two parts with a - b then
come from neighbouring terms, and together they are (a - b)² times something of plain sign.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from symcheck.deriving.products import factor, read
from symcheck.deriving.working.algebraic.differences import IDENTITY, positive_part
from symcheck.deriving.working.algebraic.labour import fractions
from symcheck.deriving.working.algebraic.polynomials import Ring, is_plainly_positive
from symcheck.deriving.working.algebraic.squares import Row, weights
from symcheck.deriving.working.instances import is_nonnegative
from symcheck.deriving.working.passages import Chain, Cited, Line, Passage, say
from symcheck.deriving.working.setting import Setting
from symcheck.kernel.polynomials.systems import UNIT, Polynomial
from symcheck.kernel.polynomials.translation import Quotient
from symcheck.terms.build import ZERO, add, apply, div, number, sub
from symcheck.terms.nodes import Term

_MAX_DEGREE = 6


def by_pairing(here: Setting, ring: Ring, gap: Term) -> Iterator[list[Passage]]:
    """That the gap is not negative."""
    total = ring.quotient(gap)
    if len(ring.symbols) != 3 or total is None or total.bottom.is_constant():
        return
    choices = [[*_shares(ring, each)] for each in _orbits(ring, gap)]
    for shares in product(*choices) if 1 < len(choices) <= 3 else ():
        share = add(*shares)
        value = ring.quotient(share)
        if (
            value
            and (parts := _split(ring, value))
            and (found := _told(here, ring, gap, share, *parts))
        ):
            yield found


def _orbits(ring: Ring, gap: Term) -> Iterator[Term]:
    """One of each three summands that are shifts of each other, and the sum of the rest."""
    rest, others = fractions(ring, gap), []
    while rest:
        turns = [*map(ring.quotient, ring.turns(rest[0]))]
        group = [each for each in rest if ring.quotient(each) in turns]
        rest = [each for each in rest if each not in group]
        yield from group[:1] if len(group) == 3 else ()
        others += group * (len(group) != 3)
    yield from [add(*others)] * bool(others)


def _shares(ring: Ring, term: Term) -> Iterator[Term]:
    """Terms whose shifts add up to those of the term; or to the term itself, if it is cyclic."""
    if ring.quotient(term) != ring.quotient(ring.turns(term)[1]):
        yield from ring.turns(term)
        return
    whole = read(term)
    yield ring.layout.term(whole.scaled(Fraction(1, 3)), absorbs_sign=False)
    for base, count in whole.powers:
        if count == 1 and len(members := fractions(ring, base)) == 3:
            rest = whole.times(factor(base, -1))
            yield from (ring.layout.term(rest.times(read(m)), absorbs_sign=False) for m in members)


def _split(ring: Ring, share: Quotient) -> tuple[Quotient, Quotient] | None:
    """U and V with few terms, such that the two parts with a - b agree where a = b."""
    a, b, c = ring.variables
    top, bottom = share
    degree = int(top.total_degree())
    if not 0 < degree <= _MAX_DEGREE or top(*[1] * len(top.degrees())):
        return None
    shifts = [ring.monomial(m) for m in product(range(degree), repeat=3) if sum(m) < degree]
    others = top.context().gens()[3:]

    def column(made: Polynomial, mismatch: Polynomial) -> Row:
        left_over = ring.coefficients(mismatch.compose(a, a, c, *others))
        return ring.coefficients(made) | {(*m, 0): value for m, value in left_over.items()}

    # The next term is (b - c)U' + (b - a)V', where a prime is the cyclic shift.
    signed = [sign * m for m in shifts for sign in (1, -1)]
    columns = [column((a - b) * m, m * ring.turned(bottom)) for m in signed]
    columns += [column((a - c) * m, -ring.turned(m) * bottom) for m in signed]
    halves = [0 * UNIT, 0 * UNIT]
    for position, weight in weights(ring.coefficients(top), columns).items():
        half, k = divmod(position, len(signed))
        halves[half] += signed[k] * weight.numerator / weight.denominator
    u, v = (Quotient(each).times(Quotient(UNIT, bottom)) for each in halves)
    return (u, v) if all(halves) else None


def _told(
    here: Setting, ring: Ring, gap: Term, share: Term, u: Quotient, v: Quotient
) -> list[Passage]:
    a, b, c = ring.symbols

    def times(left: Term, right: Term, value: Quotient) -> Term:
        scale, rest = positive_part(here, ring, *value)
        whole = scale.times(ring.factored(rest)) if scale else read(ring.term(value))
        return ring.layout.term(factor(sub(left, right)).times(whole), absorbs_sign=False)

    parts = times(a, b, u), times(a, c, v)
    pair = add(parts[0], ring.turns(parts[1])[1])
    joined = ring.quotient(div(pair, apply("pow", sub(a, b), number(2))))
    if joined is None or joined.top.is_zero():
        return []
    scale, rest = positive_part(here, ring, *joined)
    if scale is None or not is_plainly_positive(rest):
        return []
    square = ring.layout.term(
        factor(sub(a, b), 2).times(scale).times(ring.factored(rest)), absorbs_sign=False
    )
    split = apply("eq", share, add(*parts))
    claims = split, apply("eq", pair, square), apply("eq", gap, add(*ring.turns(share)))
    if not (all(here.proves(each, IDENTITY) for each in claims) and is_nonnegative(here, square)):
        return []
    lines = (
        Line("eq", square, ("over one denominator",)),
        Line("ge", ZERO, ("as no factor is negative",)),
    )
    return [
        Cited(("The difference of the sides is the sum of the three cyclic shifts of",), split),
        say("Of the six parts, the two with the factor ", sub(a, b), " add up to"),
        Chain(pair, lines),
        say("The other two pairs are cyclic shifts of this one."),
    ]
