"""Finite sums of symbolic length, split into sums of monomials. The rules are:

- a delta [j = p] picks one term, and a step [j ≥ p] cuts the range in two;
- the index may be replaced by ±j + c, for an integer c;
- if F(j + 1) - F(j) is the term, the sum from a to b is F(b + 1) - F(a);
- the sum from a to b is S(b) - S(a - 1), for the sum S from 1, and S(n + 1) is S(n) plus a term;
- nested sums over a box may be taken in any order.

The advisor proposes the shift, F, the bound at which S is written, and the order. A range is only
extended to where the term is defined. What no rule simplifies is a `Sum` atom.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from symcheck.kernel.context import Context, guard, remembered
from symcheck.kernel.forms.atoms import Delta, Exp, Log, Power, Product, Ranged, Step, Sum, Switch
from symcheck.kernel.forms.factoring import is_zero
from symcheck.kernel.forms.formulas import NEGATIVE, NONNEGATIVE, Has
from symcheck.kernel.forms.poly import (
    ONE,
    ZERO,
    Atom,
    Base,
    Index,
    NoForm,
    Poly,
    single,
    term_of,
    total,
)
from symcheck.kernel.forms.words import direct_atoms
from symcheck.kernel.scalar import scalars

MAX_UNROLLED = 64
_MAX_UNROLLED_NUMBERS = 5000


def start_of(index: Index) -> Poly:
    if index.low is None:
        raise NoForm("a sum or product may not start at infinity")
    return index.low


def is_admissible(cx: Context, proposed: Poly, term: Poly) -> bool:
    """Whether an advisor's form is defined where `term` is, with no new index or random symbol."""
    if not (proposed.indices <= term.indices and proposed.sources <= term.sources):
        return False
    own = {factor for factors in term.terms for factor in factors}
    known: dict[Atom, Poly] = {atom: single(atom) for atom in _operands(term.atoms)}
    check = cx.substitution(known, everything=True, checked=True)
    try:
        for factor in sorted({factor for factors in proposed.terms for factor in factors} - own):
            check.poly(term_of((factor,)))
    except NoForm:
        return False
    return True


def _operands(atoms: Iterable[Atom]) -> Iterator[Atom]:
    """Atoms that are defined wherever these are, since only powers and logarithms enclose them."""
    for atom in atoms:
        is_operation = isinstance(atom, Base | Exp | Log | Power)
        yield from _operands(direct_atoms(atom.fields)) if is_operation else (atom,)


@remembered
def summed(cx: Context, body: Poly, index: Index) -> Poly:
    """The sum of a form that is defined over the index's range."""
    if not body:
        return ZERO
    if index.high is None:
        return cx.infinite_sum(body, index)
    if (values := unrolled(index, body)) is not None:
        return total(cx.replaced(body, index, value) for value in values)
    width, has_terms = index.high - start_of(index), cx.is_nonempty(index)
    if not has_terms and cx.holds(width, NEGATIVE):
        return ZERO
    groups = scalars.apart(cx, body, lambda atom: index in atom.indices).collect(
        lambda atom: index in atom.indices
    )
    # What stands outside an empty sum must be defined all the same.
    if has_terms or all(cx.is_defined(outside) for outside in groups.values()):
        return total(c * _of_monomial(cx, term_of(m), index, index.high) for m, c in groups.items())
    cx.doubt(Has(width, NONNEGATIVE))
    return as_atom(cx, Sum, body, (index,))


def unrolled(index: Index, body: Poly | None = None) -> list[Poly] | None:
    """The values of an index, if they are few enough to write out."""
    count = None if index.high is None else (index.high - start_of(index) + 1).whole
    is_numeric = body is not None and _is_rational(body, index)
    if count is None or count > (_MAX_UNROLLED_NUMBERS if is_numeric else MAX_UNROLLED):
        return None
    return [start_of(index) + k for k in range(count)]


def _is_rational(body: Poly, index: Index) -> bool:
    return all(
        exponent.denominator == 1
        and (atom == index or (isinstance(atom, Base) and _is_rational(atom.inner, index)))
        for factors in body.terms
        for atom, exponent in factors
    )


def over(
    cx: Context, body: Poly, index: Index, low: Poly, high: Poly | None, *, checked: bool = False
) -> Poly:
    """The sum over another range, which must lie within the index's own unless `checked`."""
    other = cx.table.index(low, high, body.indices - {index})
    return summed(cx, cx.replaced(body, index, other, checked=checked), other)


def over_all(cx: Context, body: Poly, indices: Iterable[Index]) -> Poly:
    for index in indices:
        body = summed(cx, body, index)
    return body


@remembered
def _of_monomial(cx: Context, term: Poly, index: Index, high: Poly) -> Poly:
    if (result := sifted(cx, term, index)) is not None:
        return result
    # The formulas below give nothing for a range that ends just before it starts, but no earlier.
    low = start_of(index)
    is_ordered = scalars.step(cx, high - low + 1)
    if term == ONE:
        return is_ordered * (high - low + 1)
    for rule in (cut, shifted):
        if (result := rule(cx, term, index)) is not None:
            return result
    with suppress(NoForm):
        if (primitive := antidifference(cx, term, index)) is not None:
            last, first = (cx.replaced(primitive, index, p, checked=True) for p in (high + 1, low))
            if cx.is_nonempty(index) or cx.is_defined(last - first):
                return is_ordered * (last - first)
        elif low != ONE or cx.advisors.sums.overhang(term, index, high):
            return is_ordered * (prefix(cx, term, index, high) - prefix(cx, term, index, low - 1))
    return _nested(cx, term, index)


def switch(atom: Atom, index: Index) -> tuple[Poly, int] | None:
    """For a step or delta in ±index + c: the point where that is zero, and the sign."""
    if not isinstance(atom, Switch) or atom.sources or not atom.inner.is_integer:
        return None
    line = atom.inner.linear_in(index)
    side = line[0].whole if line else None
    return (line[1].scaled(-side), side) if line and side in (1, -1) else None


def cut(cx: Context, body: Poly, index: Index) -> Poly | None:
    """The sum in two parts, if a step in it changes at a point known to be within the range."""
    low, high = start_of(index), index.high
    for atom in sorted(body.parts):
        if isinstance(atom, Step) and (found := switch(atom, index)):
            point, side = found
            if atom not in body.atoms and not cx.is_defined(point):  # it may stand behind a guard
                continue
            start = point if side > 0 else point + 1
            gaps = [start - low] if high is None else [start - low, high + 1 - start]
            undecided = [gap for gap in gaps if not cx.holds(gap, NONNEGATIVE)]
            if not undecided:
                before, after = (ZERO, ONE)[::side]
                first = over(cx, cx.replaced(body, atom, before), index, low, start - 1)
                return first + over(cx, cx.replaced(body, atom, after), index, start, high)
            cx.doubt(Has(undecided[0], NONNEGATIVE))
    return None


def sifted(cx: Context, term: Poly, index: Index) -> Poly | None:
    """The sum of a monomial that has a delta in the index as a factor."""
    for atom in term.atoms:
        if isinstance(atom, Delta) and (found := switch(atom, index)):
            point = found[0]
            inside = scalars.step(cx, point - start_of(index))
            inside *= ONE if index.high is None else scalars.step(cx, index.high - point)
            with suppress(NoForm):
                return inside and inside * cx.replaced(term, index, point, checked=inside != ONE)
    return None


def shifted(cx: Context, term: Poly, index: Index) -> Poly | None:
    """The sum over the index that the advisor proposes. Only a finite range can be reversed."""
    if (shift := cx.advisors.sums.shift(term, index)) is None:
        return None
    side, offset = shift
    is_fixed = offset.is_integer and offset.indices <= term.indices - {index} and not offset.sources
    can_turn = side == 1 or (side == -1 and index.high is not None)
    with guard(cx, "shifting", term) as is_first:
        if not (is_first and is_fixed and can_turn and cx.is_defined(offset)):
            return None
        ends = [e if e is None else e.scaled(side) + offset for e in (index.low, index.high)]
        other = cx.table.index(ends[::side][0], ends[::side][1], term.indices - {index})
        return summed(cx, cx.replaced(term, index, (single(other) - offset).scaled(side)), other)


def antidifference(cx: Context, term: Poly, index: Index) -> Poly | None:
    """The advisor's F, if F(j + 1) - F(j) is the term throughout the range. May raise `NoForm`."""
    primitive = cx.advisors.sums.antidifference(term, index)
    if primitive is None or not is_admissible(cx, primitive, term):
        return None
    following = cx.replaced(primitive, index, single(index) + 1, checked=True)
    return primitive if is_zero(following - primitive - term) else None


def prefix(cx: Context, term: Poly, index: Index, end: Poly) -> Poly:
    """S(end), for the S with S(0) = 0 and S(k) - S(k - 1) = the term at k; or `NoForm`."""
    distance = cx.advisors.sums.overhang(term, index, end)
    anchor = end - distance
    if abs(distance) > MAX_UNROLLED or not cx.holds(anchor, NONNEGATIVE):
        raise NoForm("a sum's bound may be negative")
    points = range(1, distance + 1) if distance > 0 else range(distance + 1, 1)
    extra = total(cx.replaced(term, index, anchor + k, checked=True) for k in points)
    start = over(cx, term, index, ONE, anchor, checked=True) if anchor else ZERO
    return start + (extra if distance > 0 else -extra)


def is_finite(atom: Ranged) -> bool:
    """Whether the range is finite and not random."""
    return all(index.high is not None and not index.sources for index in atom.bound)


def _renamed(
    cx: Context, body: Poly, indices: Iterable[Index], beside: Iterable[Index]
) -> tuple[Poly, tuple[Index, ...]]:
    names: dict[Index, Index] = {}
    for index in indices:
        names[index] = cx.table.index(index.low, index.high, [*beside, *names.values()])
    renaming = cx.substitution({old: single(new) for old, new in names.items() if old != new})
    return renaming.poly(body), tuple(names.values())


def opened(cx: Context, atom: Sum, beside: frozenset[Index]) -> tuple[Poly, tuple[Index, ...]]:
    """A sum's body and indices, renamed to differ from those `beside` it."""
    return _renamed(cx, atom.body, atom.bound, beside | atom.indices)


def _nested(cx: Context, term: Poly, index: Index) -> Poly:
    """The sum of a monomial, as one sum over a box if its factors are sums too."""
    ((factors, _),) = term.terms.items()
    body, inner = ONE, tuple[Index, ...]()
    for atom, exponent in factors:
        if (
            isinstance(atom, Sum)
            and is_finite(atom)
            and all(index not in each.indices for each in atom.bound)
            and isinstance(exponent, int)
            and exponent > 0
        ):
            for _ in range(exponent):
                piece, names = opened(cx, atom, term.indices.union(inner, [index]))
                body, inner = body * piece, inner + names
        else:
            body *= term_of(((atom, exponent),))
    has_delta = any(switch(atom, index) for atom in body.atoms if isinstance(atom, Delta))
    if inner and (len(body.terms) > 1 or has_delta):
        with guard(cx, "exchanging", body) as is_first:
            if is_first:
                return over_all(cx, body, (index, *inner))
    if inner and any(isinstance(fact.pivot, Sum) for fact in cx.arithmetic.quantified):
        # A hypothesis may give the sum over the outer index.
        with guard(cx, "exchanging") as is_first:
            partial = summed(cx, body, index) if is_first else body
            left = (a for a in partial.atoms if isinstance(a, Sum) and a.indices & set(inner))
            if is_first and not any(left):
                return over_all(cx, partial, inner)
    if len(body.terms) == 1 and (joined := cx.contracted(body, index)) is not None:
        return over_all(cx, joined, inner)
    return as_atom(cx, Sum, body, (index, *inner))


def as_atom(cx: Context, kind: type[Sum | Product], body: Poly, box: tuple[Index, ...]) -> Poly:
    """A sum or product as one atom, under the least of the proposed ways to name its indices."""
    beside = body.indices.union(*(index.indices for index in box)).difference(box)
    proposed = map(tuple, cx.advisors.sums.orderings(body, box) if len(box) > 1 else ())
    orderings = [each for each in proposed if sorted(each) == sorted(box)] or [box]
    namings = [_renamed(cx, body, ordering, beside) for ordering in orderings]
    least, bound = min(namings, key=lambda naming: (naming[1], sorted(naming[0].terms)))
    if kind is Product:
        return cx.atom(Product, bound, least)
    if not least or (-least, bound) in namings:
        return ZERO
    return cx.atom(Sum, bound, least.scaled(1 / least.lead)).scaled(least.lead)
