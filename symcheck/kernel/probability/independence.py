"""What declared independence says about means.

A cell is one element of a sequence or one entry of a matrix. If the cells of a symbol are
independent, E ∏ f(x_j) = ∏ E f(x_j); and the mean of a product of functions of single cells is a
sum over partitions of joint cumulants, each of which vanishes unless its cells coincide.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from symcheck.kernel.advice.means import Sources
from symcheck.kernel.context import Context, Substitution
from symcheck.kernel.forms.atoms import (
    Call,
    Element,
    Exp,
    Function,
    Indicator,
    Log,
    Moment,
    Power,
    Ranged,
    Trace,
    Variable,
)
from symcheck.kernel.forms.letters import MatrixSymbol, MeanMatrix, Unit
from symcheck.kernel.forms.poly import (
    ONE,
    Atom,
    Base,
    Exhausted,
    Monomial,
    Poly,
    product,
    single,
    term_of,
    total,
)
from symcheck.kernel.forms.words import direct_atoms, flipped, plain
from symcheck.kernel.probability import moments
from symcheck.kernel.scalar import scalars
from symcheck.kernel.summation import products, sums
from symcheck.terms.nodes import Sym

_MAX_CELLS = 6


class Cell(NamedTuple):
    atom: Atom
    symbol: Sym
    at: tuple[Poly, ...]


def are_independent(cx: Context, left: Sources, right: Sources) -> bool:
    return (
        not left
        or not right
        or any(
            left | right <= frozenset[Sym]().union(*groups)
            and not any(group & left and group & right for group in groups)
            for groups in cx.chance.independent
        )
    )


def relevant(cx: Context, sources: Sources, given: Sources) -> Sources:
    """The part of a conditioning that bears on a function of `sources`."""
    if are_independent(cx, sources - given, given):
        return given & sources
    for group in (group for groups in cx.chance.independent for group in groups):
        idle = group & given - sources
        if idle and are_independent(cx, idle, sources | given - idle):
            return relevant(cx, sources, given - idle)
    return given


def cell(atom: Atom) -> Cell | None:
    """The atom as a cell of a symbol, if it is one."""
    if isinstance(atom, Variable | Element):
        return Cell(atom, atom.symbol, atom.at if isinstance(atom, Element) else ())
    if isinstance(atom, Trace) and atom.word[0].rows == ONE:
        for word in (atom.word, flipped(atom.word)):
            rest = [letter for letter in word if not isinstance(plain(letter), Unit)]
            if len(rest) == 1 and isinstance(rest[0], MatrixSymbol) and not rest[0].at:
                at = (
                    x.position if isinstance(x, Unit) else ONE for x in (word[0].flipped, word[-1])
                )
                return Cell(atom, rest[0].symbol, tuple(at))
    return None


def _cells(atom: Atom) -> Iterator[Cell | None]:
    """The random cells that an atom is a function of, and None for anything else that is random."""
    if not atom.sources:
        return
    if found := cell(atom):
        yield None if any(index.sources for index in found.at) else found
    elif isinstance(atom, Base | Exp | Log | Power | Indicator | Function) or (
        isinstance(atom, Call) and not atom.symbol.is_random
    ):
        yield from (each for inner in direct_atoms(atom.fields) for each in _cells(inner))
    else:
        yield None


def later_member(cx: Context, atoms: Iterable[Atom]) -> Element | MatrixSymbol | None:
    """The one member, not the first, of a sequence with one law that these are functions of."""
    if not cx.chance.identical:
        return None
    atoms = list(atoms)
    first, *others = {each for atom in atoms for each in _members(atom)} or [None]
    if others or first is None or first.symbol not in cx.chance.identical:
        return None
    parts = frozenset[Atom]().union(*(atom.parts for atom in atoms))
    is_fixed = first in parts and not any(first in p.parts and not p.sources for p in parts)
    is_plain = len(first.at) == len(first.symbol.lengths) and not any(p.sources for p in first.at)
    return first if is_fixed and is_plain and set(first.at) - {ONE} else None


def _members(atom: Atom) -> Iterator[Element | MatrixSymbol | None]:
    """The random elements that an atom is a function of, and None for any other chance in it."""
    if isinstance(atom, Element | MatrixSymbol) and atom.symbol.is_random:
        yield atom
    elif isinstance(atom, Moment | MeanMatrix) or atom.own_sources(frozenset()):
        yield from [None] if atom.sources else []
    elif atom.sources:
        found = (each for inner in direct_atoms(atom.fields) for each in _members(inner))
        # A bound index may be the same atom as a free one.
        yield from (x if x and x.indices.isdisjoint(atom.binds()) else None for x in found)


def as_first(cx: Context, member: Element | MatrixSymbol) -> Substitution:
    if isinstance(member, MatrixSymbol):
        return cx.substitution({member: ONE})
    return cx.substitution({member: cx.atom(Element, member.symbol, (ONE,) * len(member.at))})


def _only_cell(form: Poly) -> Cell | None:
    found = {each for atom in form.atoms for each in _cells(atom)}
    return found.pop() if len(found) == 1 else None


def separated(cx: Context, factors: Monomial) -> Poly | None:
    """The mean of a product of functions of single cells of one symbol, if they are independent."""
    term = term_of(factors)
    if len(term.sources) != 1 or not term.sources <= cx.chance.mutual:
        return None
    if (advice := cx.advisors.means.as_product(factors)) is not None:
        body, index = advice
        only = _only_cell(body)
        if (
            any(
                isinstance(p, Ranged) and p.bound == (index,) and sums.is_finite(p)
                for p in term.parts
            )
            and index not in term.indices
            and only is not None
            and single(index) in only.at
            and sums.is_admissible(cx, body, term * single(index))
            and products.multiplied(cx, body, index) == term
        ):
            return products.multiplied(cx, moments.mean(cx, body), index)
    by_cell: dict[Cell, Poly] = {}
    for factor in factors:
        if (only := _only_cell(term_of((factor,)))) is None:
            return None
        by_cell[only] = by_cell.get(only, ONE) * term_of((factor,))
    if len(by_cell) > 1 and all(
        any((p - q).number for p, q in zip(a.at, b.at, strict=True))
        for a, b in combinations(by_cell, 2)
    ):
        return product(moments.mean(cx, each) for each in by_cell.values())
    if len(by_cell) > _MAX_CELLS:
        raise Exhausted("a moment involves too many independent terms")
    return _by_cumulants(cx, by_cell) if len(by_cell) > 1 else None


def _by_cumulants(cx: Context, by_cell: dict[Cell, Poly]) -> Poly:
    def moment_at(place: Cell, cells: tuple[Cell, ...]) -> Poly:
        moved = (cx.replaced(by_cell[c], c.atom, place.atom, checked=True) for c in cells)
        return moments.mean(cx, product(moved))

    @cache
    def cumulant(place: Cell, cells: tuple[Cell, ...]) -> Poly:
        lower = (cumulant(place, b) * moment_at(place, rest) for b, rest in _splits(cells) if rest)
        return moment_at(place, cells) - total(lower)

    def moment(cells: tuple[Cell, ...]) -> Poly:
        terms = []
        for block, rest in _splits(cells):
            gaps = (p - q for c in block[1:] for p, q in zip(block[0].at, c.at, strict=True))
            if coincide := product(scalars.delta(cx, gap) for gap in gaps):
                terms.append(coincide * cumulant(block[0], block) * (moment(rest) if rest else ONE))
        return total(terms)

    return moment(tuple(by_cell))


def _splits(cells: tuple[Cell, ...]) -> Iterator[tuple[tuple[Cell, ...], tuple[Cell, ...]]]:
    """Each block that holds the first cell, and the cells outside it."""
    for size in range(len(cells)):
        for others in combinations(cells[1:], size):
            yield (cells[0], *others), tuple(c for c in cells[1:] if c not in others)
