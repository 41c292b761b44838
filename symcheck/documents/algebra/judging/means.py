"""Means in floating point, over values that have the laws and moments of the hypotheses.

Each random value takes three values with the right mean and variance. That is exact for the usual
second moments. For any other function of one value with a law, its density is summed or integrated;
one of several such values gets no mean.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from symcheck.terms import laws
from symcheck.terms.build import infinite_side
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.traverse import children, walk

Value = Any
Outcomes = Sequence[tuple[Value, float]]
"""Values, each with its probability."""

MAX_MEMBERS, _TERMS, _TOLERANCE = 5, 90, 1e-9
_ANY: Outcomes = ((0.3, 0.2), (1.4, 0.45), (2.9, 0.35))
_STANDARD: Outcomes = ((-1.0, 1 / 3), (0.0, 1 / 2), (2.0, 1 / 6))
_NORMAL: Outcomes = ((-math.sqrt(3), 1 / 6), (0.0, 2 / 3), (math.sqrt(3), 1 / 6))
_POINT = Sym("point of a law")


class _Members(dict[float, Value]):
    """Those of a sequence that have been drawn."""

    def tobytes(self) -> bytes:
        return repr(self).encode()


class _Undrawn(Exception):
    """A member of a sequence is needed. Its arguments are the sequence and the index."""


class Means:
    """Its methods raise `ArithmeticError` where they find no value."""

    def __init__(
        self,
        evaluate: Callable[[dict[Sym, Value], Term], Value],
        generic: Callable[[Sym, list[Value]], Value],
        integrate: Callable[[Callable[[float], Value], float, float], Value],
    ) -> None:
        """`evaluate` a term with more symbols bound; a `generic` value for a symbol at some
        arguments; and `integrate` a function."""
        self._evaluate, self._generic, self._integrate = evaluate, generic, integrate
        self._said: dict[Sym, dict[str, Term]] = {}
        """For a symbol, its law (`distributed`), mean (`E`) and `var`, and whether it is `iid`."""
        self._indices: dict[Sym, Sym] = {}
        """For a sequence, the index in which those are written."""
        self._plans: dict[Term, tuple[list[Sym], bool]] = {}
        self._known: dict[tuple[Any, ...], Value] = {}

    def heed(self, hypothesis: Term) -> bool:
        """Whether this is a statement about a law, which then holds by construction."""
        is_general = isinstance(hypothesis, Bind) and hypothesis.op == "forall"
        match hypothesis.body if is_general and isinstance(hypothesis, Bind) else hypothesis:
            case App("distributed" as op, (subject, said, *_)) | App(
                "eq", (App("E" | "var" as op, (subject,)), said)
            ) if isinstance(subject, Sym) or getattr(subject, "op", "") == "item":
                symbol, *index = children(subject) or (subject,)
                assert isinstance(symbol, Sym)
                self._said.setdefault(symbol, {})[op] = said
                if index and isinstance(index[0], Sym):
                    self._indices[symbol] = index[0]
            case App("iid", (Sym() as symbol,)):
                self._said.setdefault(symbol, {})["iid"] = symbol
            case App("independent"):
                pass
            case _:
                return False
        return True

    def member(self, sequence: Term, index: float, bound: Mapping[Sym, Value]) -> Value:
        assert isinstance(sequence, Sym)
        if index < 1:
            raise ArithmeticError
        if sequence not in bound:
            return self._generic(sequence, [index])
        if index not in bound[sequence]:
            raise _Undrawn(sequence, index)
        return bound[sequence][index]

    def mean(self, term: App, bound: Mapping[Sym, Value]) -> Value:
        body, *given = term.args
        if term not in self._plans:
            self._plans[term] = self._plan(body, given)
        symbols, is_exact = self._plans[term]
        held = (v for s, v in bound.items() if s in term.free and s not in symbols)
        key = (term, *(v if isinstance(v, float) else v.tobytes() for v in held))
        if self._known.get(key, 0) is None:
            raise ArithmeticError  # A law's parameter is given through this very mean.
        if key not in self._known:
            sequences: dict[Sym, Value] = {s: _Members() for s in symbols if s.lengths}
            singles = [symbol for symbol in symbols if not symbol.lengths]
            self._known[key] = None
            try:
                value = self._average(body, singles, sequences, is_exact)
            finally:
                del self._known[key]
            self._known[key] = value
        return self._known[key]

    def _plan(self, body: Term, given: Sequence[Term]) -> tuple[list[Sym], bool]:
        """The symbols to draw, and whether three values of each would not do."""
        symbols = self._ordered([s for s in body.free if s.is_random], given)
        drawn = [s for s in symbols if "distributed" in self._said.get(s, ())]
        if all(_degree(body, each) <= self._exact_degree(each) for each in drawn):
            return symbols, False
        members = {part for part in walk(body) if getattr(part, "op", "") == "item"}
        is_summed = any(isinstance(part, Bind) for part in walk(body))
        if len(drawn) > 1 or drawn[0].shape or len(members) > 1 or is_summed:
            raise ArithmeticError  # A rough value could pass for a counterexample.
        return symbols, True

    def _exact_degree(self, symbol: Sym) -> float:
        """Up to which its few outcomes have the moments of its law."""
        law = self._said[symbol]["distributed"]
        if laws.standard(law).op == "Bernoulli":
            return math.inf
        return 3 if symbol.shape else 5 if laws.is_gaussian(law) else 2

    def _ordered(self, symbols: Sequence[Sym], given: Sequence[Term]) -> list[Sym]:
        """These, each after those on which its law depends."""
        found: list[Sym] = []
        for symbol in sorted(set(symbols).difference(given), key=lambda each: each.name):
            law = self._said.get(symbol, {}).get("distributed")
            parents = [s for s in law.free if s.is_random] if law else []
            found += [*self._ordered(parents, [*given, symbol]), symbol]
        return list(dict.fromkeys(found))

    def _average(
        self, body: Term, waiting: Sequence[Sym], values: dict[Sym, Value], is_exact: bool
    ) -> Value:
        index = 0.0
        if waiting:
            symbol = waiting[0]
        else:
            try:
                return self._evaluate(values, body)
            except _Undrawn as undrawn:
                symbol, index = undrawn.args
                if symbol not in values:
                    raise
            if sum(len(v) for s, v in values.items() if s.lengths) == MAX_MEMBERS:
                raise OverflowError

        def at(value: Value) -> Value:
            drawn = _Members({**values[symbol], index: value}) if symbol.lengths else value
            return self._average(body, waiting[1:], {**values, symbol: drawn}, is_exact)

        said = self._said.get(symbol, {})
        known = {**values, self._indices[symbol]: index} if symbol in self._indices else values
        if is_exact and "distributed" in said:
            return self._exactly(at, said["distributed"], known)
        return sum(weight * at(value) for value, weight in self._outcomes(symbol, index, known))

    def _outcomes(self, symbol: Sym, index: float, known: dict[Sym, Value]) -> Outcomes:
        said = self._said.get(symbol, {})
        if not (said or symbol.lengths or symbol.shape):
            return _ANY
        law, place = said.get("distributed"), 0.0 if "iid" in said else index
        if symbol.shape and not law:
            return [(self._generic(symbol, [value, place]), weight) for value, weight in _ANY]
        moments = (laws.mean(law), laws.variance(law)) if law else (said.get("E"), said.get("var"))
        mean, variance = (
            self._evaluate(known, moment) if moment else abs(self._generic(symbol, [place, k]))
            for k, moment in zip((1.0, 2.0), moments, strict=True)
        )
        if symbol.shape:
            return _sigma_points(mean, variance)
        shape = _NORMAL if law and laws.is_gaussian(law) else _STANDARD
        if getattr(law, "op", "") == "Bernoulli":
            return ((0.0, 1 - mean), (1.0, mean))
        return [(mean + math.sqrt(variance) * value, weight) for value, weight in shape]

    def _exactly(self, at: Callable[[float], Value], law: Term, known: dict[Sym, Value]) -> Value:
        density = laws.formula(laws.row(law).density, law, x=_POINT)
        low, high = (
            infinite_side(end) * math.inf if infinite_side(end) else self._evaluate(known, end)
            for end in laws.ends(law)
        )

        def weighted(x: float) -> Value:
            weight = self._evaluate({**known, _POINT: x}, density)
            return weight and weight * at(x)

        if laws.row(law).is_discrete:
            terms = [weighted(low + k) for k in range(int(min(high - low, _TERMS)) + 1)]
            if high == math.inf and abs(terms[-1]) > _TOLERANCE:
                raise OverflowError
            return sum(terms)
        if high < math.inf:
            middle = (low + high) / 2
            return self._integrate(weighted, low, middle) + self._integrate(weighted, middle, high)
        scale = math.sqrt(self._evaluate(known, laws.variance(law)))
        centre = low if low > -math.inf else self._evaluate(known, laws.mean(law))
        return scale * self._integrate(lambda u: weighted(centre + scale * u), low - centre, high)


def _sigma_points(mean: Value, covariance: Value) -> Outcomes:
    import numpy

    size = len(mean)
    root = numpy.linalg.cholesky((covariance + covariance.T) / 2 * size)
    return [(mean + sign * root[:, [k]], 0.5 / size) for k in range(size) for sign in (1, -1)]


def _degree(term: Term, symbol: Sym) -> float:
    """As a polynomial in the symbol; infinite if it is none."""
    if symbol not in term.free:
        return 0
    match term:
        case Sym() | App("item"):
            return 1
        case App("E"):
            return 0
        case App("add" | "neg" | "transpose" | "scalar" | "tr" | "entry", parts):
            return max(_degree(part, symbol) for part in parts)
        case App("mul" | "dot", parts):
            return sum(_degree(part, symbol) for part in parts)
        case App("norm2", (vector,)):
            return 2 * _degree(vector, symbol)
        case Bind(op="sum") if not any(symbol in end.free for end in term.args):
            return _degree(term.body, symbol)
        case App("div", (top, bottom)) if symbol not in bottom.free:
            return _degree(top, symbol)
        case App("pow", (base, Num(value))) if value == int(value) >= 0:
            return int(value) * _degree(base, symbol)
    return math.inf
