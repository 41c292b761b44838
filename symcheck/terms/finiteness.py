"""Which moments a theorem assumes finite: not those that a law or a bound shows to be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from symcheck.terms.build import ONE, unfolded
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.growth import exponent, is_linear, is_read, unknowns
from symcheck.terms.members import Description, asserted, described, recovered, whole
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.ties import values
from symcheck.terms.traverse import children

_CONTINUOUS = ("add", "neg", "mul", "abs", "exp", "max", "min", "item", "entry", "dot", "norm2")


class FiniteMean(NamedTuple):
    """A mean that a proof takes to be finite, for all values of the symbols that are its own."""

    mean: Term
    bounds: tuple[Term, ...]
    """On those symbols."""
    parts: tuple[Term, ...]
    """It is finite if these have moments of every order, by Hölder's inequality."""


class Finiteness:
    def __init__(self, hypotheses: Sequence[Term]) -> None:
        self._facts = [fact for each in hypotheses for fact in asserted(each, {})]
        self._identical = {unfolded(fact.args[0]) for fact, _ in self._facts if fact.op == "iid"}
        bounds = {
            (symbol, is_upper)
            for fact, ranges in self._facts
            for value, is_upper in _bounds(fact)
            if (symbol := whole(unfolded(value), ranges, self._identical))
        }
        self._bounded = {symbol for symbol, is_upper in bounds if (symbol, not is_upper) in bounds}
        laws, equations = self._stated("normal", "distributed", "iid"), self._stated("eq")
        self._with_laws = described([*laws, *equations], self._identical)
        # The kernel checks the growth of a function of values that have laws, but of no others.
        light = [Description(read, ONE, {}) for read in self._with_laws]
        light += [each for each in equations if is_linear(each.source)]
        self._light = described([*light, *self._stated("subgaussian")], self._identical)

    def is_assumed(self, term: Term) -> bool:
        """Whether the term is a moment that is only taken to be finite."""
        return not all(map(self._is_shown, averaged(term)))

    def unfounded(self, term: Term) -> list[Term]:
        """The parts of a moment that no law, bound or sub-Gaussian tail gives finite means."""
        parts = (part for value in averaged(term) for part in unknowns(value))
        return [part for part in parts if not (self._is_shown(part) or self._is_light(part))]

    def _is_shown(self, value: Term) -> bool:
        return _is_among(value, self._with_laws) or self._is_bounded(value)

    def _is_light(self, part: Term) -> bool:
        if is_read(part):
            return _is_among(part, self._light)
        if (power := exponent(part)) is None or not is_linear(power, self._is_bounded):
            return False
        return all(self._is_bounded(v) or _is_among(v, self._light) for v in unknowns(power))

    def _stated(self, *ops: str) -> list[Description]:
        """What such statements say of random symbols and their members."""
        found: list[Description] = []
        for fact, ranges in self._facts:
            pairs: Sequence[tuple[Term, Term]] = ()
            match fact.op if fact.op in ops else None, fact.args:
                case "normal", subjects:
                    pairs = [(subject, ONE) for subject in subjects]
                case "eq", (left, right):
                    pairs = [(left, right), (right, left)]
                case "distributed" | "iid" | "subgaussian", (subject, source, *_):
                    pairs = [(subject, source)]
            found += [Description(read, b, ranges) for a, b in pairs for read in recovered(a)]
        return found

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


def averaged(term: Term) -> tuple[Term, ...]:
    """The values that it is a moment of; none if it is no moment."""
    is_moment = isinstance(term, App) and term.op in MOMENTS
    return children(term)[: 1 if getattr(term, "op", "") == "E" else None] if is_moment else ()


def _is_among(value: Term, known: Set[Term]) -> bool:
    return not any(known.isdisjoint(pair) for pair in values(value))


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
