"""Which moments a theorem assumes finite: not those that a law or a bound shows to be."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache

from symcheck.terms.build import ONE, ShapeError, unfolded
from symcheck.terms.derivation import Assume, Derivation, Let, Show, Use
from symcheck.terms.events import random_parts
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.ties import tied_to, values
from symcheck.terms.traverse import Lambda, children, substitute, walk

_CONTINUOUS = ("add", "neg", "mul", "abs", "exp", "max", "min", "item", "entry", "dot", "norm2")


Ranges = Mapping[Term, tuple[Term, ...]]


class Finiteness:
    def __init__(self, hypotheses: Sequence[Term]) -> None:
        self._facts = [fact for each in hypotheses for fact in _asserted(each, {})]
        self._identical = {unfolded(fact.args[0]) for fact, _ in self._facts if fact.op == "iid"}
        self._with_laws = self._described("normal", "distributed", "iid")
        self._light = self._with_laws | self._described("subgaussian")
        bounds = {
            (symbol, is_upper)
            for fact, ranges in self._facts
            for value, is_upper in _bounds(fact)
            if (symbol := self._whole(unfolded(value), ranges))
        }
        self._bounded = {symbol for symbol, is_upper in bounds if (symbol, not is_upper) in bounds}

    def is_assumed(self, term: Term) -> bool:
        """Whether the term is a moment that is only taken to be finite."""
        return not all(self._is_shown(each, self._with_laws) for each in _averaged(term))

    def is_unfounded(self, term: Term) -> bool:
        """Whether it is assumed, and not even of values that are sub-Gaussian."""
        return not all(self._is_shown(each, self._light) for each in _averaged(term))

    def _is_shown(self, value: Term, known: Set[Term]) -> bool:
        return not _unknown(value, known) or self._is_bounded(value)

    def _described(self, *ops: str) -> set[Term]:
        """The symbols and members that such statements are about, or that equations give."""
        givens: list[tuple[Term, Term, Ranges]] = []
        for fact, ranges in self._facts:
            if fact.op in ops and (fact.op != "iid" or fact.args[1:]):
                subjects = fact.args if fact.op == "normal" else fact.args[:1]
                plain = (s for s in subjects if fact.op != "subgaussian" or _is_read(s))
                givens += [(subject, ONE, ranges) for subject in plain]
            elif fact.op == "eq":
                pairs = (fact.args, fact.args[::-1])
                givens += [(a, b, ranges) for a, b in pairs if _is_read(a)]
        known: set[Term] = set()
        for _ in givens:
            count = len(known)
            for subject, source, ranges in givens:
                reads = {(s, read) for s, read in values(subject) if known.isdisjoint((s, read))}
                symbols = {symbol for symbol, _ in reads}
                # A recurrence gives the later members, once the first is known.
                is_started = any(symbols & each.free for each in known)
                earlier = symbols if is_started and reads.isdisjoint(values(source)) else set()
                if len(symbols) == 1 and _unknown(source, known) <= earlier:
                    is_general = bool(ranges) or symbols <= self._identical
                    known.update(symbols if is_general else (read for _, read in reads))
            if len(known) == count:
                break
        return known

    def _whole(self, read: Term, ranges: Ranges) -> Sym | None:
        """The symbol, if what holds of the term holds of each of its values."""
        at: list[Term] = []
        while isinstance(read, App) and read.op in ("item", "entry"):
            at[:0] = read.args[1:]
            read = unfolded(read.args[0])
        if not isinstance(read, Sym):
            return None
        sizes = zip(at, (*read.lengths, *read.shape), strict=False)
        spans = [(i, n) for i, n in sizes if n != ONE]
        is_general = len(dict(spans)) == len(spans) and all(ranges.get(i) == (n,) for i, n in spans)
        is_typical = read in self._identical and len(spans) == 1 and not ranges
        return read if is_general or is_typical else None

    def _is_bounded(self, value: Term) -> bool:
        match unfolded(value):
            case App("indicator"):
                return True
            case Sym() as symbol if symbol.is_random:
                return symbol in self._bounded or symbol.domain == "event"
            case App("div", (top, bottom)) if not bottom.is_random:
                return self._is_bounded(top)
            case App("pow", (base, Num(count))) if count >= 0:
                return self._is_bounded(base)
            case App("E", (first, _, *_)):
                return self._is_bounded(first)
            case App(op, args) if op in _CONTINUOUS:
                return all(map(self._is_bounded, args))
            case App(op) if op in FUNCTIONS and FUNCTIONS[op].growth == "bounded":
                return True
            case Bind("sum" | "maximum" | "product", _, body, ends) if value.is_random:
                is_finite = all(isinstance(end, Sym | Num) and not end.is_random for end in ends)
                return is_finite and self._is_bounded(body)
        return not value.is_random


@lru_cache(maxsize=256)
def written_moments(theorem: Derivation) -> tuple[Term, ...]:
    """Those that its author wrote: in it, and in the theorems that it uses, at its values."""
    done: dict[Derivation, tuple[Term, ...]] = {}
    pending = [theorem]
    while pending:  # a chain of uses may be longer than Python's stack
        used = (item.theorem for item in pending[-1].items if isinstance(item, Use))
        if unseen := [each for each in dict.fromkeys(used) if each not in done]:
            pending += unseen
        else:
            done[pending[-1]] = _in_items(pending[-1], done)
            pending.pop()
    return done[theorem]


def _in_items(theorem: Derivation, used: Mapping[Derivation, Sequence[Term]]) -> tuple[Term, ...]:
    found: list[Term] = []
    for item in theorem.items:
        written: list[Term | Lambda] = []
        if isinstance(item, Assume | Let):
            written = [item.statement if isinstance(item, Assume) else item.name]
        elif isinstance(item, Show):
            written = [item.scoped(link.statement) for link in item.links]
            written += [arg for hint in item.hints for arg in hint.args]
        elif isinstance(item, Use):
            written = [value for _, value in item.mapping]
            written += [_borrowed(each, item) for each in used[item.theorem]]
        terms = (each.body if isinstance(each, Lambda) else each for each in written)
        found += filter(_averaged, walk(*terms))
    return tuple(dict.fromkeys(found))


def taken_finite(theorem: Derivation) -> set[Sym]:
    """The random symbols of the means that it writes and assumes finite, and those tied to them."""
    means = filter(Finiteness(theorem.hypotheses).is_assumed, written_moments(theorem))
    found = {symbol for mean in means for symbol in mean.free if symbol.is_random}
    conditions = (each for step in theorem.steps for each in step.conditions)
    return tied_to(found, (*theorem.hypotheses, *conditions))


def beyond(moments: Sequence[Term], stated: Sequence[Term]) -> list[Term]:
    """Those that "all moments are finite" does not suggest, beside the moments that are stated.

    It suggests the means of polynomials in the values and the functions that the stated ones have.
    """
    seen = set(walk(*stated))
    return [
        mean
        for mean in moments
        if not stated or any(_may_outgrow(value, seen) for value in _averaged(mean))
    ]


def _may_outgrow(value: Term, seen: Set[Term]) -> bool:
    """Whether it has a function with no polynomial bound, or a pole, that has not been seen."""
    for part in (part for part in random_parts(value) if part not in seen):
        match part:
            case App("div", (_, other)) | App("pow", (_, other)) if other.is_random:
                return True
            case App("pow", (_, App("neg"))):
                return True
            case App(op) if op in FUNCTIONS and FUNCTIONS[op].growth not in ("bounded", "linear"):
                return True
    return False


def _borrowed(moment: Term, use: Use) -> Term:
    try:
        return substitute(moment, dict(use.mapping))
    except ShapeError:
        return moment


def _averaged(term: Term) -> tuple[Term, ...]:
    """The values that it is a moment of; none if it is no moment."""
    is_moment = isinstance(term, App) and term.op in MOMENTS
    return children(term)[: 1 if getattr(term, "op", "") == "E" else None] if is_moment else ()


def _unknown(value: Term, known: Set[Term]) -> set[Sym]:
    return {symbol for symbol, read in values(value) if known.isdisjoint((symbol, read))}


def _is_read(term: Term) -> bool:
    """Whether it is a random symbol, or one of its members."""
    return [read for _, read in values(term)] == [unfolded(term)]


def _asserted(statement: Term, ranges: Ranges) -> Iterator[tuple[App, Ranges]]:
    """Its parts that hold unconditionally, and for each index the length that it runs through."""
    match unfolded(statement):
        case App("and", parts):
            yield from (fact for part in parts for fact in _asserted(part, ranges))
        case Bind("forall", (index,), body, (low, high)):
            yield from _asserted(body, {**ranges, index: (high,) * (low == ONE)})
        case App() as fact:
            yield fact, ranges


def _bounds(fact: App) -> Iterator[tuple[Term, bool]]:
    """Each term that it gives a fixed bound, and whether from above."""
    match fact:
        case App("le" | "lt", (small, large)) | App("ge" | "gt", (large, small)):
            if not small.is_random:
                yield large, False
            elif not large.is_random:
                is_size = isinstance(size := unfolded(small), App) and size.op == "abs"
                yield from ((children(size)[0], up) for up in (True, False) if is_size)
                yield small, True
