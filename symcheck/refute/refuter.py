"""Evaluates a claim, as written, on small models of its hypotheses.

A failure is reported only when certain: each hypothesis was checked on the instance, exactly or by
a ball that decides it, and the claim is false or undefined there. Finding none proves nothing.
Budgets count steps and all chance is seeded, so an answer is the same on every run.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from flint import ctx

from symcheck.refute.describe import details
from symcheck.refute.goal import Counterexample, Goal
from symcheck.refute.models.cache import (
    ATTEMPT_STEPS,
    ModelCache,
    generic_sizes,
    style_of,
    varied_sizes,
)
from symcheck.refute.models.draws import Draws
from symcheck.refute.models.model import Model
from symcheck.refute.models.search import Search
from symcheck.refute.neighbours import Neighbours
from symcheck.refute.shrink import shrink
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import symbols
from symcheck.values.evaluate import PRECISION
from symcheck.values.evaluator import Budget

THOROUGH_STEPS = 90_000
THOROUGH_ATTEMPTS = 240
_ATTEMPT_COST = 60
_Z3_QUESTIONS = 5


@dataclass(frozen=True)
class Failure:
    verdict: Literal["refuted", "undefined"]
    message: str
    details: tuple[tuple[str, str], ...]
    """Labelled lines, such as "where", "left" and "right"."""


@dataclass(frozen=True)
class Examination:
    has_model: bool
    """Some instance certainly meets every hypothesis."""
    is_exercised: bool
    """On one of those, the claim's outer ranges are not empty and its conditions hold."""
    failure: Failure | None
    remarks: tuple[str, ...]


class Refuter:
    """For one theorem. Each example is a list of equations that may lead to a model."""

    def __init__(
        self,
        hypotheses: Sequence[Term],
        examples: Sequence[Sequence[Term]] = (),
        *,
        is_hasty: bool = False,
    ) -> None:
        """One that `is_hasty` soon gives up the search for a first model."""
        self._hypotheses, self._examples = tuple(hypotheses), examples
        self._is_hasty = is_hasty
        self._caches: dict[tuple[Term, ...], ModelCache] = {}
        self._runs: dict[Term, _Run] = {}

    def _models(self, guards: Sequence[Term] = ()) -> ModelCache:
        if (key := tuple(guards)) not in self._caches:
            self._caches[key] = ModelCache(
                (*self._hypotheses, *guards), self._examples, self._is_hasty
            )
        return self._caches[key]

    @cached_property
    def _remarks(self) -> tuple[str, ...]:
        return tuple(f"every model found has {a} = {b}" for a, b in self._models().equal_sizes())

    def _run(self, statement: Term) -> _Run:
        if statement not in self._runs:
            goal = Goal(statement, self._named, self._hypotheses)
            self._runs[statement] = _Run(goal, self._models(), self._models(goal.guards))
        return self._runs[statement]

    @cached_property
    def _named(self) -> list[Sym]:
        return symbols(*self._hypotheses, *(v for values in self._examples for v in values))

    def fails(self, statement: Term, steps: int = 0) -> bool:
        """On one generic instance, or on others within so many steps, earlier calls included."""
        with ctx.workprec(PRECISION):
            return self._models().first() is not None and bool(self._run(statement).until(steps))

    def examine(self, statement: Term, *, thorough: bool) -> Examination:
        """Try one generic instance; if `thorough`, many, and shrink any counterexample."""
        with ctx.workprec(PRECISION):
            if self._models().first() is None:
                return Examination(False, False, None, ())
            run = self._run(statement)
            if (found := run.until(THOROUGH_STEPS if thorough else 0)) is None:
                return Examination(True, run.is_exercised, None, self._remarks)
            if thorough:
                found = shrink(found, run.goal, self._hypotheses)
            return Examination(True, True, self._failure(found, run.goal), ())

    def evaluate(self, statement: Term) -> Failure | None:
        """In the first model alone, whether or not that meets the statement's conditions."""
        with ctx.workprec(PRECISION):
            goal = Goal(statement, self._named, self._hypotheses)
            found = _Run(goal, self._models(), self._models()).quick()
            return self._failure(found, goal) if found else None

    def _failure(self, found: Counterexample, goal: Goal) -> Failure:
        lines = details(found, symbols(*self._hypotheses, goal.statement))
        if found.undefined is not None:
            return Failure("undefined", str(found.undefined), lines)
        return Failure("refuted", f"{found.statement} is false", lines)


class _Run:
    """One examination. `guarded` supplies models on which the goal's core is reached."""

    def __init__(self, goal: Goal, plain: ModelCache, guarded: ModelCache) -> None:
        self.goal, self.plain, self.guarded = goal, plain, guarded
        self.completion = Search((), [goal.statement])
        self.is_exercised = False
        self._asked: set[tuple[object, ...]] = set()
        self._found: Counterexample | None = None
        self._spent, self._attempts = 0, self._in_turn()

    def until(self, steps: int) -> Counterexample | None:
        """Goes on from where it stopped, until it has spent so many steps in all."""
        while self._found is None and self._spent <= min(steps, THOROUGH_STEPS):
            self._found, cost = next(self._attempts, (None, THOROUGH_STEPS + 1))
            self._spent += cost
        return self._found

    def _probe(self, model: Model | None, budget: Budget) -> Counterexample | None:
        is_reached, found = self.goal.probe(model, budget) if model else (False, None)
        self.is_exercised |= is_reached
        return found

    def quick(self) -> Counterexample | None:
        for models in dict.fromkeys((self.plain, self.guarded)):
            if self.is_exercised or (model := models.first()) is None:
                break
            sizes = [*dict.fromkeys((*models.search.sizes, *self.completion.sizes))]
            for number in range(3):
                draws, budget = Draws(100 + number, "generic"), Budget(ATTEMPT_STEPS)
                plan = generic_sizes(sizes, number)
                if complete := self.completion.attempt(draws, plan, budget, model):
                    if found := self._probe(complete, budget):
                        return found
                    break
            self.is_exercised |= models is self.guarded
        return None

    def _in_turn(self) -> Iterator[tuple[Counterexample | None, int]]:
        """What each attempt finds, and the steps that it counts for."""
        yield self.quick(), 1
        for number in range(THOROUGH_ATTEMPTS):
            models = self.guarded if number % 3 and self.guarded.first() else self.plain
            model, cost = models.varied(number)
            if model is None and (number < 8 or number % 4 == 1):
                model = models.first()
            budget = Budget(ATTEMPT_STEPS)
            if model is not None:
                draws = Draws(5000 + number, style_of(number))
                sizes = varied_sizes(self.completion, number)
                model = self.completion.attempt(draws, sizes, budget, model)
            if model is not None:
                for instance in self._around(model, models, number, budget):
                    if found := self._probe(instance, budget):
                        yield found, 0
                if not model.values:
                    break
            yield None, cost + ATTEMPT_STEPS - budget.left + _ATTEMPT_COST

    def _around(
        self, model: Model, models: ModelCache, number: int, budget: Budget
    ) -> Iterator[Model]:
        """The model, and now and then the worst of its neighbours. Z3 is asked once per shape."""
        yield model
        if number >= 12 and number % 5:
            return
        near, rng = Neighbours(model, models.search.hypotheses, budget), random.Random(number)
        yield from near.along_lines(self.goal, rng, 4 if number < 12 else 2)
        shape = (models, *(model.values[size] for size in self.completion.sizes))
        if number >= 25 and shape not in self._asked and len(self._asked) < _Z3_QUESTIONS:
            self._asked.add(shape)
            yield from near.by_z3(self.goal, rng)
