"""Strategies take turns, so that a dear one that fails cannot keep a cheap one waiting.

Each turn has a share of the budget. A strategy that ends within its share goes one level deeper in
its next turn, and one that is cut short goes on at the route where it stopped. So cheap proofs are
found first, wherever their strategy is listed, and the list decides only among those of like cost.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

from symcheck.kernel.context import Stuck
from symcheck.kernel.proof import STEPS, Proof, Scope
from symcheck.search.attempt import UNBUILDABLE, Attempt, Strategy, leniently

_SMALL, _MEDIUM, _LARGE = range(3)
_ROUNDS = (
    (1, _SMALL), (1, _MEDIUM), (2, _SMALL), (3, _SMALL), (1, _LARGE), (2, _MEDIUM), (3, _MEDIUM),
    (2, _LARGE), (3, _LARGE),
)  # fmt: skip
"""The greatest depth and the size of share in each round."""
_SMALL_STEPS, _MEDIUM_STEPS, _CALLS_PER_SMALL = 3_000, 30_000, 2
"""A small share is at least what so many calls of the kernel take on the goal."""

Pause = Callable[[int], bool]
"""Called before a turn, with the steps spent or soon to be. True ends the search."""


class Budget:
    """Steps of the kernel's work, in all the scopes that are related to one."""

    def __init__(self, scope: Scope, steps: int) -> None:
        self._scope, self._steps = scope, steps
        self._limit, self._withheld = scope.steps_spent + steps, 0
        self._wants_more = False

    @property
    def left(self) -> int:
        return max(0, self._limit - self._scope.steps_spent)

    @property
    def spent(self) -> int:
        return self._steps - self.left

    def allowance(self) -> int:
        """For the next call of the kernel."""
        return max(0, min(STEPS, self._limit - self._withheld - self._scope.steps_spent))

    def spend(self, steps: int) -> None:
        """Count work that is done outside the kernel."""
        self._limit -= steps

    def affords(self, steps: int) -> bool:
        """For work that cannot be cut short. If only the turn is too small, another will come."""
        self._wants_more |= self.allowance() < steps <= self.left
        return self.allowance() >= steps

    @contextmanager
    def turn(self, share: int) -> Iterator[None]:
        """Within another turn too, whose share it cannot exceed."""
        outer = self._withheld, self._wants_more
        self._withheld, self._wants_more = max(self._withheld, self.left - share), False
        try:
            yield
        finally:
            self._withheld, self._wants_more = outer

    @property
    def is_cut_short(self) -> bool:
        return self._wants_more or not self.allowance()


@dataclass
class _Progress:
    strategy: Strategy
    depth: int = 1
    routes_failed: int = 0
    size: int = _SMALL
    """The least share that may take it further at this depth."""
    has_much_to_try: bool = False
    """Whether it outgrew a medium share at the first level."""

    def advance(self, attempt: Attempt, budget: Budget, size: int) -> Proof | None:
        for route in islice(leniently(self.strategy(attempt)), self.routes_failed, None):
            if budget.allowance():
                with suppress(Stuck, *UNBUILDABLE):
                    return route()
            if not budget.allowance():
                break
            self.routes_failed += not budget.is_cut_short
        if budget.is_cut_short and (size < _LARGE or not budget.allowance()):
            self.size = size + 1
            self.has_much_to_try |= self.depth == 1 and size == _MEDIUM
        else:
            self.depth, self.routes_failed, self.size = self.depth + 1, 0, _SMALL
        return None


def _stands_out(one: _Progress, everyone: Sequence[_Progress], depth: int) -> bool:
    """Whether it is worth a long search below the first level, where most only branch out."""
    return one.has_much_to_try or all(other is one or other.depth > depth for other in everyone)


def in_turns(
    strategies: Sequence[Strategy],
    attempt_at: Callable[[int], Attempt],
    depth: int,
    budget: Budget,
    cost: int,
    pause: Pause | None,
) -> Proof | None:
    """`attempt_at` starts an attempt at a depth, and `cost` is that of the kernel on its goal."""
    everyone, attempt = [*map(_Progress, strategies)], None
    small = max(_SMALL_STEPS, _CALLS_PER_SMALL * cost)
    for deepest, size in _ROUNDS:
        for each in everyone:
            while each.depth <= min(deepest, depth) and each.size <= size:
                is_long_shot = size == _LARGE and each.depth > 1
                if not budget.left or (is_long_shot and not _stands_out(each, everyone, depth)):
                    break
                share = (small, max(_MEDIUM_STEPS, 2 * small), budget.left * 7 // 8)[size]
                if pause and pause(budget.spent + share * (each.size == _LARGE)):
                    return None
                if attempt is None or attempt.depth != each.depth:
                    attempt = attempt_at(each.depth)
                with budget.turn(share):
                    if proof := each.advance(attempt, budget, size):
                        return proof
                    # What it worked out with no steps left would mislead the next strategy.
                    attempt = attempt if budget.allowance() else None
    return None
