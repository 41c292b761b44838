"""Bounds on the mean of any function of a few sources that are not finite.

Their ranges are cut into boxes, the least certain first, and the function is evaluated on each in
balls. The far tails, and boxes on which it has no bound, add at most √(their mass · its mean
square), by the Cauchy–Schwarz inequality.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from math import prod
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from symcheck.refute.numbers.chance import Outcome, Source
from symcheck.refute.numbers.named import Named
from symcheck.refute.numbers.surds import numeric
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluator import Budget
from symcheck.values.scalars import HALF, ONE, ZERO, Scalar

MAX_SOURCES = 3
_BOXES = (160, 240, 160)
"""For one source, two and three."""
_BOX_COST = 6
_TAIL = fmpq(1, 10**9)

Side: TypeAlias = tuple[fmpq, fmpq]
"""A part of (0, 1), which an `_Axis` stretches over a support."""


class _Axis:
    def __init__(self, source: Source) -> None:
        law = source.law or Named("Normal_var", (ZERO, numeric(source.variance)))
        self.numbers, self.is_discrete = law.numbers(), law.is_discrete
        self.below = cache(lambda u: u if u in (0, 1) else self.numbers.cdf(self._point(u)))

    def _point(self, u: fmpq) -> Scalar:
        low, high = self.numbers.support
        if low is None:
            return (u - HALF) / (u * (1 - u))
        low -= HALF * self.is_discrete
        return low + (u / (1 - u) if high is None else u * (high - low))

    def core(self) -> Side:
        """All but the far tails."""
        low, high = self.numbers.support
        edges = [fmpq(1, 4**k) for k in range(1, 16)]
        first = next((u for u in edges if low is None and self.below(u) < _TAIL), edges[-1])
        last = next((u for u in edges if high is None and 1 - self.below(1 - u) < _TAIL), edges[-1])
        return first if low is None else ZERO, 1 - last if high is None else ONE

    def mass(self, side: Side) -> arb:
        return arb(self.below(side[1]) - self.below(side[0]))

    def values(self, side: Side) -> Scalar | None:
        """A ball or a number that holds them; None if there are none."""
        low, high = map(self._point, side)
        if self.is_discrete and type(low) is fmpq and type(high) is fmpq:
            low, high = fmpq(low.floor() + 1), fmpq(high.floor())
            if low >= high:
                return low if low == high else None
        return arb(low).union(arb(high))


class _Box(NamedTuple):
    certainty: float
    number: int
    sides: tuple[Side, ...]
    mass: arb
    value: Scalar | None
    """None if the function has no bound on it."""


def enclosure(
    sources: Sequence[Source], function: Callable[[Outcome], Scalar], square: Scalar, budget: Budget
) -> arb:
    """A ball that holds the function's mean. `square` is at least the mean of its square."""
    if not 0 < len(sources) <= MAX_SOURCES or any(source.ancestors for source in sources):
        raise Undecided("a function of several random values")
    axes, order, boxes = list(map(_Axis, sources)), count(), list[_Box]()

    def add(sides: tuple[Side, ...]) -> None:
        budget.spend(_BOX_COST * len(sides))
        at = {s: axis.values(side) for s, axis, side in zip(sources, axes, sides, strict=True)}
        if any(each is None for each in at.values()):
            return
        mass = prod(map(_Axis.mass, axes, sides), start=arb(1))
        try:
            value = arb(numeric(function(at)))
            doubt = mass * value.rad()
        except (Undecided, Undefined):
            value, doubt = None, (abs(mass).upper() * square).sqrt()
        heapq.heappush(boxes, _Box(-float(doubt), next(order), sides, mass, value))

    add(tuple(axis.core() for axis in axes))
    for _ in range(_BOXES[len(sources) - 1] // 2):
        if not boxes or -boxes[0].certainty < float(_TAIL):
            break
        sides = heapq.heappop(boxes).sides
        widths = [
            float(axis.mass(side)) if type(axis.values(side)) is arb else -1
            for axis, side in zip(axes, sides, strict=True)
        ]
        a, b = sides[k := widths.index(max(widths))]
        for half in ((a, (a + b) / 2), ((a + b) / 2, b)):
            add((*sides[:k], half, *sides[k + 1 :]))
    bounded = [box for box in boxes if box.value is not None]
    reach = (abs(1 - sum((box.mass for box in bounded), arb(0))).upper() * square).sqrt()
    return sum((box.mass * box.value for box in bounded), reach.union(-reach))
