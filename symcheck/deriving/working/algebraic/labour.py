"""How much a reader must multiply out to check a proof, by which the easiest one is chosen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import mul

from symcheck.deriving.products import is_op, read
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working.algebraic.polynomials import Ring
from symcheck.deriving.working.passages import Chain, Cited, Passage, size
from symcheck.kernel.polynomials.systems import UNIT, Polynomial
from symcheck.terms.nodes import App, Ref, Sym, Term
from symcheck.terms.traverse import children

PUT_IN = ("by the above",)
"""The reason for a line that only puts in what has been worked out."""
_FREE, _SIGNS_PER_PRODUCT = 15, 12
"""How many products of two terms a line may ask for; and what each further one costs."""


def cost(ring: Ring, passages: Sequence[Passage]) -> int:
    """The length of a proof, with a charge for each identity that is laborious."""
    extra = (max(_products(ring, *pair) - _FREE, 0) for pair in _identities(passages))
    return size(passages) + _SIGNS_PER_PRODUCT * sum(extra)


def fractions(ring: Ring, term: Term) -> list[Term]:
    """Its summands, with the signs and numbers in front of a bracket taken into it."""
    whole = read(term)
    match whole.powers:
        case [(App("add", parts), 1)]:
            scaled = (
                ring.layout.term(read(p).scaled(whole.number), absorbs_sign=False) for p in parts
            )
            return [each for part in scaled for each in fractions(ring, part)]
    return [term]


def _identities(passages: Sequence[Passage]) -> Iterator[tuple[Term, ...]]:
    """Those between the symbols. One that only puts in or works with names is not among them."""
    for passage in passages:
        if isinstance(passage, Cited) and is_op(passage.statement, "eq"):
            yield children(passage.statement)
        elif isinstance(passage, Chain):
            members = (passage.start, *(line.term for line in passage.lines))
            for pair, line in zip(pairwise(members), passage.lines, strict=True):
                if line.relation == "eq" and line.reason != PUT_IN and _has_symbols(pair[0]):
                    yield pair


def _has_symbols(term: Term) -> bool:
    return any(isinstance(p, Sym) or (isinstance(p, Ref) and p.args) for p in visible(term))


def _products(ring: Ring, *sides: Term) -> int:
    """Over the common denominator. What follows by a cyclic shift is not counted again."""
    values = [[ring.quotient(part) for part in fractions(ring, side)] for side in sides]
    known = [each for side in values for each in side if each and each.top]
    if len(known) < 2 or None in (*values[0], *values[1]):
        return 0
    below = reduce(lambda a, b: a * b / a.gcd(b), (each.bottom for each in known))
    left, right = ([v.top * (below / v.bottom) for v in side if v and v.top] for side in values)
    shared = reduce(lambda a, b: a.gcd(b), (*left, *right))
    polys = [each / shared for each in (*left, *right)]
    if sum(left, 0 * UNIT) != sum(right, 0 * UNIT):  # a hypothesis brings them to one degree
        polys.append(sum(ring.variables) ** max(each.total_degree() for each in polys))
    total, seen = 0, list[Polynomial]()
    for poly in polys:
        if poly not in seen:
            turns = [*accumulate(ring.symbols[1:], lambda p, _: ring.turned(p), initial=poly)]
            total += _multiplying(poly) // turns.count(poly)
            seen += turns
    return total


def _multiplying(poly: Polynomial) -> int:
    factors = sorted(
        (f for f, count in poly.factor()[1] for _ in range(count) if len(f) > 1), key=len
    )
    partial = accumulate(factors, mul)
    return sum(len(a) * len(b) for a, b in zip(partial, factors[1:], strict=False)) or len(poly)
