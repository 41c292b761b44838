"""Terms in floating point, to choose quickly which of many readings and repairs to try to prove.

Nothing here is trusted: `ok` needs a proof, and `wrong` a proof of the repaired step.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce
from itertools import cycle, pairwise
from random import Random
from typing import Any

from symcheck.documents.algebra.judging.means import Means
from symcheck.documents.algebra.meaning.binders import POINTS
from symcheck.terms.build import infinite_side
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Sym, Term

Value = Any
"""A float, a truth value, or a NumPy matrix."""

MAX_STEPS, MAX_TOTAL_STEPS = 25_000, 80_000
"""For one term, and for all that are evaluated at one point."""
EQUAL, UNEQUAL = 2e-7, 2e-5
"""Relative differences: below the first, two values are equal, and above the second they differ."""

NEGLIGIBLE = 1e-11

_RANGES = (
    (0.15, 0.85),
    (1.15, 2.9),
    (0.1, 2.5),
    (4.0, 30.0),
    (0.02, 0.2),
    (-2.0, 2.0),
    (-2.5, -0.1),
)
SEEDS = range(len(_RANGES))
"""Each seed draws its numbers from one range."""
SIGNED_SEEDS = [seed for seed in SEEDS if _RANGES[seed][0] < 0]
_STEP, _CURVED, _TERMS, _LONGEST_SUM = 2e-3, 3e-4, 80, 300


class NoValue(Exception):
    """A term is undefined at this point."""


class Unsettled(NoValue):
    """A term may have a value, but it was not found."""


@cache
def _numpy() -> Any:
    """Loaded at the first matrix, since many documents have none."""
    import numpy

    numpy.seterr(all="ignore")
    return numpy


def _binomial(n: float, k: float) -> float:
    return float(math.comb(_whole(n), _whole(k))) if k >= 0 else 0.0


def _whole(value: float) -> int:
    if value != int(value) or abs(value) > _LONGEST_SUM:
        raise Unsettled
    return int(value)


_SCALAR: dict[str, Callable[..., Value]] = {
    **{name: getattr(math, name) for name in FUNCTIONS if hasattr(math, name)},
    "floor": lambda a: float(math.floor(a)),
    "ceil": lambda a: float(math.ceil(a)),
    "abs": abs,
    "max": max,
    "min": min,
    "factorial": lambda n: float(math.factorial(_whole(n))),
    "binomial": _binomial,
    "Phi": lambda z: math.erfc(-z / math.sqrt(2)) / 2,
    "delta": lambda a, b: float(a == b),
    "indicator": float,
    "pi": lambda: math.pi,
    "neg": lambda a: -a,
    "add": lambda first, *others: sum(others, first),
    "div": lambda a, b: a * (1 / b),
    "eq": lambda a, b: difference(a, b) < EQUAL,
    "ne": lambda a, b: difference(a, b) >= EQUAL,
    "lt": lambda a, b: a < b,
    "gt": lambda a, b: a > b,
    "le": lambda a, b: a <= b or difference(a, b) < EQUAL,
    "ge": lambda a, b: a >= b or difference(a, b) < EQUAL,
    "row": lambda *cells: cells,
    "scalar": lambda a: float(a[0, 0]),
    "transpose": lambda a: a.T,
    "tr": lambda a: float(a.trace()),
    "dot": lambda a, b: float((a * b).sum()),
    "norm2": lambda a: float((a * a).sum()),
    "entry": lambda a, i, j: float(
        a[range(a.shape[0]).index(i - 1), range(a.shape[1]).index(j - 1)]
    ),
    "identity": lambda n: _numpy().eye(_whole(n)),
    "zeros": lambda m, n: _numpy().zeros((_whole(m), _whole(n))),
    "ones": lambda n: _numpy().ones((_whole(n), 1)),
    "grid": lambda *rows: _numpy().array(rows),
    "inv": lambda a: _numpy().linalg.inv(a),
    "det": lambda a: float(_numpy().linalg.det(a)),
}


def size_of(value: Value) -> float:
    return abs(value) if isinstance(value, float | int) else float(abs(value).max())


def difference(one: Value, other: Value) -> float:
    """Relative to their size, unless both are tiny."""
    return size_of(one - other) / max(size_of(one), size_of(other), 1e-3)


@lru_cache(maxsize=4096)
def _draws(label: str, seed: int) -> list[float]:
    dice = Random(f"{seed} {label}")
    return [dice.random() for _ in range(41)]


class Point:
    """Values for all symbols and unknown functions, fixed by their names and a seed."""

    def __init__(self, seed: int, hypotheses: Iterable[Term], has_arrays: bool) -> None:
        """Where there are arrays all sizes are equal, so that every product has an inverse."""
        self.seed, self.steps, self._limit = seed, 0, 0
        self._integers = cycle((2.0, 1.0, 3.0) if seed % 2 == 0 else (3.0, 1.0, 2.0))
        self._sizes = cycle(
            (3.0,) if has_arrays else (4.0, 3.0, 5.0) if seed % 2 == 0 else (7.0, 5.0, 6.0)
        )
        self._range = _RANGES[seed % len(_RANGES)]
        self._bound: dict[Sym, Value] = {}
        self._known: dict[Term, Value] = {}
        self._inner: dict[tuple[Any, ...], Value] = {}
        self._limits: dict[Term, list[float]] = {}
        self._structure: dict[Term, set[str]] = {}
        self._means = Means(self._with, self._unknown, _tame_integral)
        for hypothesis in hypotheses:
            if self._means.heed(hypothesis):
                self._known[hypothesis] = True
            else:
                self._heed(hypothesis)

    def _heed(self, hypothesis: Term) -> None:
        """Arrange for a simple hypothesis to hold. Others hold by luck or not at all."""
        match hypothesis:
            case App("eq", (App("transpose", (matrix,)), _)):
                self._structure.setdefault(matrix, set()).add("symmetric")
            case App("eq", (App("mul", (first, matrix)), _)):
                word = "idempotent" if first == matrix else "orthogonal"
                self._structure.setdefault(matrix, set()).add(word)
            case App("lt" | "le" | "gt" | "ge" as op, (left, right)):
                for symbol, other, is_above in (
                    (left, right, op[0] == "g"),
                    (right, left, op[0] == "l"),
                ):
                    if isinstance(symbol, Sym) and not other.free:
                        limits = self._limits.setdefault(symbol, [-math.inf, math.inf])
                        limits[not is_above] = self.value(other)

    def value(self, term: Term) -> Value:
        """Raises `NoValue`."""
        self._limit = min(self.steps + MAX_STEPS, MAX_TOTAL_STEPS)
        try:
            found = self._value(term)
        except (ArithmeticError, ValueError, TypeError, IndexError):
            raise NoValue from None
        finally:
            self._bound = {}
        if not math.isfinite(size_of(found)):
            raise NoValue
        return found

    def _value(self, term: Term) -> Value:
        bound = self._bound
        if not bound or term.free.isdisjoint(bound):
            found = self._known.get(term)
            if found is None:
                found = self._known[term] = self._computed(term)
            return found
        if type(term) is Sym:
            return bound[term]
        if type(term) is App and term.op not in ("call", "E"):
            return self._computed(term)
        values = (value for symbol, value in bound.items() if symbol in term.free)
        key = (term, *(v if isinstance(v, float) else v.tobytes() for v in values))
        found = self._inner.get(key)
        if found is None:
            found = self._inner[key] = self._computed(term)
        return found

    def _computed(self, term: Term) -> Value:
        self.steps += 1
        if self.steps > self._limit:
            raise Unsettled
        if isinstance(term, Num):
            return float(term.value)
        if isinstance(term, Sym):
            return self._unknown(term, [])
        if isinstance(term, Bind):
            return self._bind(term)
        assert isinstance(term, App)
        op = term.op
        if op == "call":
            assert isinstance(term.args[0], Sym)
            return self._unknown(term.args[0], [self._value(arg) for arg in term.args[1:]])
        if op == "E":
            return self._means.mean(term, self._bound)
        if op == "item":
            return self._means.member(term.args[0], self._value(term.args[1]), self._bound)
        values = [self._value(arg) for arg in term.args]
        if op == "mul":
            return reduce(_times, values) if term.shape else math.prod(values)
        if op == "pow":
            if term.shape:
                return _numpy().linalg.matrix_power(values[0], _whole(values[1]))
            return math.pow(*values)
        if op not in _SCALAR:
            raise Unsettled
        return _SCALAR[op](*values)

    def _unknown(self, symbol: Sym, arguments: list[Value]) -> Value:
        draws, (low, high) = _draws(symbol.name, self.seed), self._range
        numbers = (x for a in arguments for x in ((a,) if isinstance(a, float) else a.flat))
        phase = sum((0.4 + draws[k % 40]) * x for k, x in enumerate(numbers))
        if symbol.shape:
            return self._matrix(symbol, draws, phase)
        unit = draws[40]
        if arguments:
            unit = (
                0.5
                + 0.3 * math.sin(phase + 6 * unit)
                + 0.2 * math.sin(0.37 * phase + 6 * draws[39])
            )
        if symbol.domain == "size":
            return (
                3.0 + (unit > 0.5) if arguments else 3.0 if symbol == POINTS else next(self._sizes)
            )
        if symbol.domain == "integer":
            return 1.0 + (unit > 0.5) if arguments else next(self._integers)
        if symbol in self._limits:
            least, most = self._limits[symbol]
            if not least <= low < high <= most:
                low = least if least > -math.inf else most - 2
                low, high = low + 0.05, min(most, low + 2) - 0.05
        value = low + (high - low) * unit
        return value if symbol.domain == "real" else abs(value)

    def _matrix(self, symbol: Sym, draws: list[float], phase: float) -> Value:
        numpy = _numpy()
        rows, columns = (_whole(self._value(size)) for size in symbol.shape)
        angles = numpy.resize(draws, (rows, columns))
        matrix = 0.25 + 0.45 * numpy.sin(40 * angles + phase * (0.5 + angles))
        if columns > 1 and rows > 1:
            matrix = 0.6 * matrix + numpy.eye(rows, columns)
        structure = self._structure.get(symbol, ())
        if "idempotent" in structure:
            other = matrix.T if "symmetric" in structure else matrix
            return matrix[:, :1] @ other[:1] / (other[:1] @ matrix[:, :1])
        if "orthogonal" in structure:
            return numpy.linalg.qr(matrix)[0]
        return (matrix + matrix.T) / 2 if structure else matrix

    def _with(self, values: dict[Sym, Value], term: Term) -> Value:
        outer = self._bound
        self._bound = {**outer, **values}
        try:
            return self._value(term)
        finally:
            self._bound = outer

    def _bind(self, term: Bind) -> Value:
        def at(value: Value) -> Value:
            return self._with({term.variables[0]: value}, term.body)

        ends = [
            infinite_side(end) * math.inf if infinite_side(end) else self._value(end)
            for end in term.args
        ]
        if term.op in ("diff", "grad"):
            return _derivative(at, ends[0])
        if term.op in ("integral", "limit"):
            try:
                return _integral(at, *ends) if term.op == "integral" else _limit(at, ends[0])
            except ArithmeticError:
                raise Unsettled from None
        last = ends[0] + _TERMS if ends[1] == math.inf else ends[1]
        values = [at(float(k)) for k in range(_whole(ends[0]), _whole(last) + 1)]
        if term.op == "forall":
            return all(values)
        if ends[1] == math.inf and size_of(values[-1]) + size_of(values[-2]) > 1e-10:
            raise Unsettled
        if term.op == "column":
            return _numpy().array([values]).T
        if not values and term.shape:
            return 0 * at(ends[0])
        return math.prod(values, start=1.0) if term.op == "product" else sum(values, 0.0)


def _times(left: Value, right: Value) -> Value:
    return left * right if isinstance(left, float) or isinstance(right, float) else left @ right


def _derivative(at: Callable[[Value], Value], point: Value) -> Value:
    def along(step: Value) -> Value:
        for scale in (1, 1 / 16, 1 / 256):  # Near a pole the step must be shorter.
            near, far = (at(point + k * step) - at(point - k * step) for k in (scale, 2 * scale))
            if difference(2 * near / scale, far / scale) < _CURVED:
                break
        return (8 * near - far) / (12 * _STEP * scale)

    if isinstance(point, float):
        return along(_STEP)
    steps = _STEP * _numpy().eye(point.size)
    return _numpy().reshape([along(step.reshape(point.shape)) for step in steps], point.shape)


def _integral(at: Callable[[float], Value], low: float, high: float) -> Value:
    """By the double-exponential rule, which bears with singularities at the ends."""

    def weighted(t: float) -> Value:
        u, slope = math.pi / 2 * math.sinh(t), math.pi / 2 * math.cosh(t)
        if math.isinf(low) and math.isinf(high):
            x, weight = math.sinh(u), math.cosh(u)
        elif math.isinf(low) or math.isinf(high):
            x, weight = (high - math.exp(u) if math.isinf(low) else low + math.exp(u)), math.exp(u)
        else:
            x = low + (high - low) / (1 + math.exp(-2 * u))
            weight = (high - low) / 2 / math.cosh(u) ** 2
        try:
            return weight * slope * at(x)
        except (ArithmeticError, ValueError):
            if abs(t) < 2:
                raise
            return 0.0

    if low == high:
        return 0.0
    if low == math.inf or high == -math.inf:
        return -_integral(at, high, low)
    step = 1 / 16 if math.isinf(high - low) else 1 / 8
    values = [weighted(k * step) for k in range(-int(3.25 / step), int(3.25 / step) + 1)]
    fine, coarse = sum(values) * step, sum(values[::2]) * 2 * step
    if difference(fine, coarse) > 1e-4 or size_of(values[0]) + size_of(values[-1]) > 1e-6:
        raise Unsettled
    return fine


def _tame_integral(at: Callable[[float], Value], low: float, high: float) -> Value:
    """For a density, which may be tamer at another point."""
    try:
        return _integral(at, low, high)
    except Unsettled:
        raise NoValue from None


def _limit(at: Callable[[float], Value], point: float) -> Value:
    """By extrapolating to a step of 0."""
    steps = [0.04 / 2**k for k in range(6)]
    values = [at(math.copysign(1 / h, point) if math.isinf(point) else point + h) for h in steps]
    if difference(values[-1], values[-2]) < EQUAL:
        return values[-1]
    for order in range(1, len(steps)):
        earlier = values[-1]
        values = [b + (b - a) / (2**order - 1) for a, b in pairwise(values)]
    if difference(values[0], earlier) > EQUAL:
        raise Unsettled
    return values[0]
