"""One cheap instance of some hypotheses, for screening statements before any search for a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from textwrap import shorten
from typing import TypeVar

from flint import ctx, fmpq

from symcheck.refute.describe import details
from symcheck.refute.goal import Counterexample
from symcheck.refute.models.cache import generic_sizes
from symcheck.refute.models.draws import Draws, Style, rationals
from symcheck.refute.models.model import Model
from symcheck.refute.models.search import Search as ModelSearch
from symcheck.refute.semantics.domains import is_discrete
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.terms.build import ONE, OO, ZERO, apply, bind, unfolded
from symcheck.terms.definedness import conditions, is_plain_integer
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import symbols
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluator import Budget
from symcheck.values.matrices import Value

Result = TypeVar("Result")

STEPS = 3_000
PRECISION = 64
"""Bits. A sample only has to tell unequal sides apart, and quadrature is dear."""

_STYLES: tuple[Style, ...] = ("generic", "fraction", "generic")
_VARIED: tuple[Style, ...] = ("wide", "fraction", "generic", "wide", "small", "wide")
_UNRELATED = rationals("3 5 2 7/2 11 13/3 7/5 17/2 19/4 23/7 29/5 5/3 31/9 37/6 41/8 9/7 43/10")
_LONGEST_LINE = 200


def _unrelated(seed: int) -> Iterator[fmpq]:
    return islice(cycle(_UNRELATED), 3 * seed, None)


def _is_plain_number(symbol: Sym) -> bool:
    is_compound = symbol.shape or symbol.lengths or symbol.arity or symbol.is_random
    return not (is_compound or is_discrete(symbol))


class _Distinct(Draws):
    """Small positive numbers that do not repeat, so that nothing holds by coincidence."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, "generic")
        self._pool = _unrelated(seed)

    def numbers(self, symbol: Sym, turn: int = 0) -> Iterator[fmpq]:
        is_plain = not (turn or is_discrete(symbol) or symbol.shape or symbol.is_random)
        return self._pool if is_plain else super().numbers(symbol, turn)


class Sample:
    """An instance that meets the hypotheses, on which `statement` is not known to be undefined."""

    def __init__(self, at: Interpreter, statement: Term) -> None:
        self.at, self.statement = at, statement
        self.steps_spent = 0

    def _found(self, evaluate: Callable[[Term], Result], term: Term) -> Result | None:
        self.at.budget.left = STEPS
        try:
            with ctx.workprec(PRECISION):
                return evaluate(term)
        except (Undecided, Undefined):
            return None
        finally:
            self.steps_spent += STEPS - self.at.budget.left

    def value(self, term: Term) -> Value | None:
        """None if it is undefined here, or could not be found."""
        return self._found(self.at.value, term)

    def truth(self, statement: Term) -> bool | None:
        """None also if it is too close to call, as a true equation between irrationals is."""
        return self._found(self.at.truth, statement)

    def may_hold(self, statement: Term) -> bool | None:
        """False if it fails here, and None if it cannot be evaluated."""
        return self._found(lambda each: self.at.truth(each) is not False, statement)

    def counterexample(self) -> str:
        """The instance and both sides in words, for a statement that fails here."""
        with ctx.workprec(PRECISION):
            found = Counterexample(Model(self.at.instance), (), self.statement, None)
            lines = {
                label: shorten(line, _LONGEST_LINE, placeholder=" …")
                for label, line in details(found, symbols(self.statement))
            }
        where = f"with {lines['where']} " if lines.get("where") else ""
        if "left" not in lines:
            return f"{where}it is false"
        return f"{where}the left side is {lines['left']} and the right {lines['right']}"


def draw(hypotheses: Sequence[Term], statement: Term, seed: int) -> Sample | None:
    with ctx.workprec(PRECISION):
        for model in filter(None, _models(hypotheses, statement, seed)):
            at = Interpreter(model.values, Budget(STEPS))
            with suppress(Undefined):
                with suppress(Undecided):
                    at.truth(statement)
                return Sample(at, statement)
    return None


def varied(hypotheses: Sequence[Term], statement: Term) -> Iterator[Sample]:
    """A few with numbers that are tiny, huge, negative or 0, at which an inequality may fail."""
    search = ModelSearch(hypotheses, [statement])
    for number, style in enumerate(_VARIED):
        with ctx.workprec(PRECISION):
            sizes = generic_sizes(search.sizes, number % 3)
            model = search.attempt(Draws(number, style), sizes, Budget(STEPS))
        if model:
            yield Sample(Interpreter(model.values, Budget(STEPS)), statement)


def _models(hypotheses: Sequence[Term], statement: Term, seed: int) -> Iterator[Model | None]:
    """Most formulas are defined at the first point tried, and need no conditions met."""
    first: Model | None
    if not hypotheses and all(map(_is_plain_number, statement.free)):
        first = Model(dict(zip(symbols(statement), _unrelated(seed), strict=False)))
    else:
        search = ModelSearch(hypotheses, [statement])
        sizes = {size: n + seed for size, n in generic_sizes(search.sizes, 0).items()}
        first = search.attempt(_Distinct(seed), sizes, Budget(STEPS))
    yield first
    needed = [each for each in side_conditions(statement) if each not in hypotheses]
    if first is None or needed:
        search = ModelSearch([*hypotheses, *needed], [statement])
        for number, style in enumerate(_STYLES if first else _STYLES[:1]):
            sizes = generic_sizes(search.sizes, number)
            yield search.attempt(Draws(number + 10 * seed, style), sizes, Budget(STEPS))


def side_conditions(statement: Term) -> list[Term]:
    """What the terms need in order to have values, as an author would state it.

    That an integral, a limit or a series exists is not among them.
    """
    return [*filter(None, dict.fromkeys(map(_plainly, conditions(statement))))]


def _plainly(condition: Term) -> Term | None:
    """The condition as an author would state it, or None if it is not one to assume."""
    if not condition.free:
        return None
    match condition:
        case Bind("forall", variables, body, ends):
            inner = _plainly(body)
            if inner is None or inner.free.isdisjoint(variables):
                return inner
            return bind("forall", variables, inner, *ends)
        case App("real_power", (base, exponent)) if base.free:
            return apply("ne" if is_plain_integer(exponent) else "gt", base, ZERO)
        case App("within", (index, length)) if not isinstance(index, Sym) or length != OO:
            bounds = [apply("ge", index, ONE), *([apply("le", index, length)] * (length != OO))]
            return apply("and", *bounds) if len(bounds) > 1 else bounds[0]
        case App("suffices", (inner,)):
            return _plainly(inner)
        case App("eq", sizes) if ONE in sizes:
            return None
        case App("ne" | "gt" | "ge" | "le" | "eq" | "invertible"):
            return None if _is_evident(condition) else condition
    return None


def _is_evident(condition: App) -> bool:
    subject = unfolded(condition.args[0])
    is_positive = isinstance(subject, Sym) and subject.domain in ("size", "positive")
    is_positive |= isinstance(subject, App) and subject.op == "exp"
    return is_positive and condition.op in ("ne", "gt", "ge") and condition.args[1] == ZERO
