"""Models of one set of hypotheses, in a fixed sequence of sizes and styles, each found once."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from symcheck.refute.models.draws import STYLES, Draws, Style
from symcheck.refute.models.equations import by_z3, demands
from symcheck.refute.models.model import Model
from symcheck.refute.models.search import Search
from symcheck.refute.numbers.unknowns import Unknowns
from symcheck.refute.semantics import formulas
from symcheck.refute.semantics.domains import bounds, cells, is_discrete
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.terms.nodes import Sym, Term
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluator import Budget

ATTEMPT_STEPS = 25_000
"""For one attempt at an instance, or one evaluation of a claim."""
FIRST_MODEL_STEPS, HASTY_STEPS = 250_000, 8_000
FIRST_MODEL_ATTEMPTS = 80
_REAL = ("real", "positive", "nonnegative")


def style_of(number: int) -> Style:
    return STYLES[number % len(STYLES)]


def generic_sizes(sizes: Sequence[Sym], number: int) -> dict[Sym, int]:
    """Sizes for attempt `number`: falling, so matrices are tall; then rising, mixed, equal."""
    falling = [max(min(len(sizes) + 1, 4), 3) - i % 3 for i in range(len(sizes))]
    rng = random.Random(number)
    if number < 2:
        return dict(zip(sizes, falling[:: -1 if number else 1], strict=True))
    if number == 2 or number % 6 == 4:
        # One size with room for all the others side by side.
        plan = {size: rng.randint(1, 2) for size in sizes}
        return plan | dict.fromkeys(rng.sample(sizes, 1) if number > 2 and sizes else sizes[:1], 5)
    if number < 5 or number % 3 == 0:
        rng.shuffle(falling)
        return dict(zip(sizes, falling, strict=True))
    if number % 3 == 2:
        return dict.fromkeys(sizes, rng.choice((1, 2, 2, 3)))
    return {size: rng.randint(1, 4) for size in sizes}


def varied_sizes(search: Search, number: int) -> dict[Sym, int]:
    """Sizes for attempt `number`, mostly small. One that no matrix or sequence has may be large."""
    rng = random.Random(-number)
    reach = (1, 2, 2, 3, 2, 3, 3, 4, 2, 3, 5)[number % 11] if number > 5 else 1 + number // 3
    plan = {}
    for size in search.sizes:
        users = [symbol for symbol in search.symbols if size in search.dimensions[symbol]]
        plan[size] = reach if rng.random() < 0.5 else rng.randint(1, reach)
        if number % 7 == 6 and len(search.sizes) > 2:
            plan[size] = 4 if size == search.sizes[0] else rng.randint(1, 2)
        if number > 20 and rng.random() < 0.2 and not any(symbol.is_random for symbol in users):
            larger = (6,) if any(s.shape for s in users) else (6, 7, 9, 12, 17, 30)
            plan[size] = rng.choice(larger if users else (*larger, 45, 100, 1000))
    return plan


class ModelCache:
    def __init__(
        self,
        hypotheses: Sequence[Term],
        examples: Sequence[Sequence[Term]] = (),
        is_hasty: bool = False,
    ) -> None:
        """One that `is_hasty` soon gives up the search for a first model."""
        self.hypotheses, self.examples = hypotheses, examples
        self.steps = HASTY_STEPS if is_hasty else FIRST_MODEL_STEPS
        self.search = Search(hypotheses)
        self._first: list[Model | None] = []
        self._varied: list[tuple[Model | None, int]] = []

    def first(self) -> Model | None:
        """The most generic model that can be found, with the author's examples as a fallback."""
        if not self._first:
            self._first.append(next(filter(None, self._attempts()), None))
        return self._first[0]

    def _attempts(self) -> Iterator[Model | None]:
        helped = [Search([*values, *self.hypotheses]) for values in self.examples]
        spent = 0
        for number in range(FIRST_MODEL_ATTEMPTS):
            style = "generic" if number < 6 or number % 3 == 0 else style_of(number)
            for search in (self.search, *(helped if number else ())):
                budget = Budget(ATTEMPT_STEPS * (4 if number % 10 == 3 else 1))
                spent += budget.left
                sizes = generic_sizes(search.sizes, number)
                if spent > self.steps // 2 + budget.left and number % 2:
                    sizes = dict.fromkeys(sizes, 1)  # what is left buys more of the smallest
                yield search.attempt(Draws(number, style), sizes, budget)
                if number in (11, 23, 35):
                    yield _all_at_once(search, (number + 1) // 12, budget)
                spent -= budget.left
            if spent > self.steps:
                break
        # Many numbers with a given sum or product are seldom drawn, and are often all 1.
        numbers = (s for s in self.search.symbols if not (s.shape or s.lengths or s.arity))
        ones = Model({s: fmpq(1) for s in numbers if s.domain in _REAL and not s.is_random})
        sizes = generic_sizes(self.search.sizes, 0)
        yield self.search.attempt(Draws(0, "generic"), sizes, Budget(ATTEMPT_STEPS), ones)

    def varied(self, number: int) -> tuple[Model | None, int]:
        """The attempt with this number, and the steps that it took."""
        self.first()
        while len(self._varied) <= number:
            count, budget = len(self._varied), Budget(ATTEMPT_STEPS)
            draws = Draws(1000 + count, style_of(count))
            model = self.search.attempt(draws, varied_sizes(self.search, count), budget)
            self._varied.append((model, ATTEMPT_STEPS - budget.left))
        return self._varied[number]

    def equal_sizes(self) -> list[tuple[Sym, Sym]]:
        """Pairs of dimensions that are equal in the first model, and could not be set apart."""
        if (model := self.first()) is None:
            return []
        used = {size for dimensions in self.search.dimensions.values() for size in dimensions}
        dimensions = [size for size in self.search.sizes if size in used]
        pairs = [
            (a, b)
            for a, b in itertools.combinations(dimensions, 2)
            if model.values[a] == model.values[b]
            and not any(not d.formula.free for size in (a, b) for d in self.search.offers[size])
        ]
        return [pair for pair in pairs if not self._can_differ(*pair, model)]

    def _can_differ(self, a: Sym, b: Sym, model: Model) -> bool:
        search = Search(self.hypotheses)
        for number, (moved, step) in enumerate(3 * [*itertools.product((a, b), (1, -1))]):
            sizes = {size: int(model.values[size].p) for size in search.sizes}
            sizes[moved] = max(sizes[moved] + step, 1)
            found = search.attempt(Draws(number, "generic"), sizes, Budget(ATTEMPT_STEPS))
            if found is not None and found.values[a] != found.values[b]:
                return True
        return False


def _all_at_once(search: Search, size: int, budget: Budget) -> Model | None:
    """A model with equal sizes, whose non-random values all come from one Z3 query."""
    start = Model({symbol: fmpq(size) for symbol in search.sizes})
    constants = [
        s
        for s in search.symbols
        if not (s in start.values or s.is_random or s.arity or s.domain == "subspace")
    ]
    with suppress(Undecided, Undefined):
        at = Interpreter(start.values, budget)
        tally = itertools.count()
        places = {s: at.filled(s, map(fmpq, tally)) for s in constants}
        unknowns = Unknowns(next(tally), budget, spare=4)

        def instance(row: Sequence[fmpq]) -> Model:
            scalars = iter(row)
            return Model({**start.values, **{s: at.filled(s, scalars) for s in constants}})

        formal = instance(unknowns.values).values
        limits = formulas.all_of(unknowns, (c for s in constants for c in bounds(s, formal[s])))
        wanted = demands(Interpreter(formal, budget), unknowns, search.hypotheses)
        whole = {int(i.p) for s in filter(is_discrete, constants) for i in cells(places[s])}
        defaults = [fmpq(1)] * unknowns.count
        row = by_z3(formulas.join("and", (limits, wanted)), unknowns, defaults, whole)
        if row is not None and (found := instance(row)).is_admissible(constants):
            return search.attempt(Draws(size, "generic"), {}, budget, found)
    return None
