"""Which moments a theorem assumes finite: not those that a law or a bound shows to be."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from symcheck.terms.build import ONE, unfolded
from symcheck.terms.events import random_parts
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.ties import tied_to_laws, values

_CONTINUOUS = ("add", "neg", "mul", "abs", "exp", "max", "min", "item", "entry", "dot", "norm2")


class Finiteness:
    def __init__(self, hypotheses: Sequence[Term]) -> None:
        self._with_laws = tied_to_laws(hypotheses)
        bounds = {bound for each in hypotheses for bound in _bounds(each, {})}
        self._bounded = {symbol for symbol, is_upper in bounds if (symbol, not is_upper) in bounds}

    def is_assumed(self, term: Term) -> bool:
        """Whether the term is a moment that is only taken to be finite."""
        if not (isinstance(term, App) and term.op in MOMENTS):
            return False
        return not all(map(self._is_shown, term.args[: 1 if term.op == "E" else None]))

    def _is_shown(self, value: Term) -> bool:
        symbols = {symbol for symbol, _ in values(value)}
        if symbols <= self._with_laws or getattr(unfolded(value), "op", "") == "indicator":
            return True
        return symbols <= self._bounded and all(map(_keeps_bounded, random_parts(value)))


def _keeps_bounded(term: Term) -> bool:
    match term:
        case App("div", (_, bottom)):
            return not bottom.is_random
        case App("pow", (_, Num(count))):
            return count >= 0
        case Bind("sum" | "maximum" | "product", _, _, ends):
            return all(isinstance(end, Sym | Num) and not end.is_random for end in ends)
    return isinstance(term, Sym) or getattr(term, "op", "") in _CONTINUOUS


def _bounds(statement: Term, ranges: Mapping[Term, tuple[Term, ...]]) -> Iterator[tuple[Sym, bool]]:
    """Each symbol all of whose values it bounds, and whether from above."""
    match unfolded(statement):
        case App("and", parts):
            yield from (bound for part in parts for bound in _bounds(part, ranges))
        case Bind("forall", (index,), body, (low, high)) if low == ONE and isinstance(high, Sym):
            yield from _bounds(body, {**ranges, index: (high,)})
        case App("le" | "lt", (small, large)) | App("ge" | "gt", (large, small)):
            for value, other in ((small, large), (large, small)):
                if not other.is_random and (symbol := _whole(unfolded(value), ranges)):
                    yield symbol, value is small


def _whole(read: Term, ranges: Mapping[Term, tuple[Term, ...]]) -> Sym | None:
    """The symbol, if the term is each of its values in turn as the indices run."""
    at: list[Term] = []
    while isinstance(read, App) and read.op in ("item", "entry"):
        at[:0] = read.args[1:]
        read = unfolded(read.args[0])
    if not isinstance(read, Sym):
        return None
    spans = [(i, n) for i, n in zip(at, (*read.lengths, *read.shape), strict=False) if n != ONE]
    is_general = len(dict(spans)) == len(spans) and all(ranges.get(i) == (n,) for i, n in spans)
    return read if is_general else None
