"""Which members of random symbols the hypotheses describe: give a law, a bound or a formula.

A statement about some members, or over a range that may be empty, describes no others.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple, TypeAlias

from symcheck.terms.build import ONE, OO, sub, unfolded
from symcheck.terms.growth import is_read
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.ties import values

Ranges: TypeAlias = Mapping[Term, tuple[Term, ...]]
"""The bounds of each index that a statement holds for."""


class Description(NamedTuple):
    read: Term
    """A random symbol or a member of one."""
    source: Term
    """The law or formula. It describes the member once its own values are described."""
    ranges: Ranges


def asserted(statement: Term, ranges: Ranges) -> Iterator[tuple[App, Ranges]]:
    """Its parts that hold unconditionally, each with the ranges around it."""
    match unfolded(statement):
        case App("and", parts):
            yield from (fact for part in parts for fact in asserted(part, ranges))
        case Bind("forall", (index,), body, (low, high)) if index not in ranges:
            yield from asserted(body, {**ranges, index: (low, high)})
        case App() as fact:
            yield fact, ranges


def recovered(subject: Term) -> Iterator[Term]:
    """The members that can be got back from a value by undoing a fixed shift or scale."""
    match root := unfolded(subject):
        case _ if is_read(root):
            yield root
        case App("grid" | "row" | "vec" | "transpose" | "scalar" | "neg", parts):
            yield from (read for part in parts for read in recovered(part))
        case App("add" | "mul" | "div" as op, parts):
            random = [part for part in parts if part.is_random]
            is_undone = {
                "add": True,
                "mul": all(_is_nonzero(part) for part in parts if not part.is_random),
                "div": parts[0].is_random,
            }
            yield from recovered(random[0]) if len(random) == 1 and is_undone[op] else ()


def described(descriptions: Iterable[Description], identical: Set[Term]) -> set[Term]:
    """The symbols and members that they reach. Those in `identical` have members of one law."""
    known: set[Term] = set()
    reach: dict[Sym, Term] = {}  # how far from its start each sequence is described
    waiting, count = list(descriptions), -1
    while count != (count := len(waiting)):
        for each in list(waiting):
            (symbol, _), *_ = values(each.read)
            missing = {read for s, read in values(each.source) if known.isdisjoint((s, read))}
            last = _continued(each, missing, reach.get(symbol, Num(0)))
            if last is not None:
                reach[symbol] = last
            is_complete = last is not None and _is_at_most(symbol.lengths[0], last)
            if is_complete or (not missing and whole(each.read, each.ranges, identical)):
                known.add(symbol)
            elif not missing and _hold_somewhere(each.ranges) and _is_one(each.read, symbol):
                known.add(each.read)
                if last is None and symbol.lengths:
                    continue  # the members before it may yet be described
            elif last is None:
                continue
            waiting.remove(each)
    return known


def whole(read: Term, ranges: Ranges, identical: Set[Term]) -> Sym | None:
    """The symbol, if what holds of the term throughout the ranges holds of each of its values."""
    at: list[Term] = []
    while isinstance(read, App) and read.op in ("item", "entry"):
        at[:0] = read.args[1:]
        read = unfolded(read.args[0])
    if not (isinstance(read, Sym) and _hold_somewhere(ranges)):
        return None
    sizes = list(zip(at, (*read.lengths, *read.shape), strict=False))
    spans = [(i, n) for i, n in (sizes[1:] if read in identical else sizes) if n != ONE]
    is_general = len(dict(spans)) == len(spans) and all(ranges.get(i) == (ONE, n) for i, n in spans)
    return read if is_general else None


def _continued(description: Description, missing: Set[Term], reach: Term) -> Term | None:
    """The last index described, if it goes on from `reach` and misses only earlier members."""
    read, _, ranges = description
    if not (isinstance(read, App) and read.op == "item" and len(read.args) == 2) or len(ranges) > 1:
        return None
    sequence, index = read.args
    first = last = index
    for variable, (low, high) in ranges.items():
        if (shift := _constant(sub(index, variable))) is None:
            return None
        first, last = (end if end == OO else App("add", (end, shift)) for end in (low, high))
    is_recurrence = all(
        isinstance(other, App) and other.args[0] == sequence and _is_before(other.args[1], index)
        for other in missing
    )
    return last if is_recurrence and _is_at_most(sub(first, ONE), reach) else None


def _is_one(read: Term, symbol: Sym) -> bool:
    """Whether it is the same member everywhere, as no binder can vary a symbol in its index."""
    sizes = {each for size in (*symbol.lengths, *symbol.shape) for each in size.free}
    return read.free <= {symbol, *sizes}


def _hold_somewhere(ranges: Ranges) -> bool:
    """Whether no range can be empty. A declared length is at least 1."""
    return all(
        _is_at_most(low, high) or (_is_at_most(low, ONE) and _is_size(high))
        for low, high in ranges.values()
    )


def _is_size(term: Term) -> bool:
    match unfolded(term):
        case App("add" | "mul", parts):
            return all(map(_is_size, parts))
        case Sym(_, domain):
            return domain == "size"
    return _is_at_most(ONE, term)


def _is_nonzero(factor: Term) -> bool:
    match unfolded(factor):
        case Num(value):
            return value != 0
        case App("sqrt" | "neg" | "mul" | "div", parts):
            return all(map(_is_nonzero, parts))
        case Sym(_, "positive" | "size"):
            return not factor.shape
    return False


def _is_before(index: Term, other: Term) -> bool:
    return _is_at_most(index, sub(other, ONE))


def _is_at_most(small: Term, large: Term) -> bool:
    if OO in (small, large):
        return large == OO
    return (gap := _constant(sub(large, small))) is not None and gap.value >= 0


def _constant(term: Term) -> Num | None:
    """Its value, if all but the numbers cancel in the sum."""
    counts = Counter[Term]()

    def collect(part: Term, sign: int) -> None:
        match root := unfolded(part):
            case App("add" | "neg" as op, parts):
                for each in parts:
                    collect(each, -sign if op == "neg" else sign)
            case _:
                counts[root] += sign

    collect(term, 1)
    if any(count for part, count in counts.items() if not isinstance(part, Num)):
        return None
    return Num(sum(part.value * count for part, count in counts.items() if isinstance(part, Num)))
