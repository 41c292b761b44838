"""Hypotheses that give a value's probabilities one by one, as in P(X == 2) == 1/3."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.terms.build import ONE, ZERO, add, apply, between, unfolded
from symcheck.terms.events import probability
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.scalars import Scalar

_MAX_VALUES = 12


def mentioned_values(at: Interpreter, symbol: Sym, hypotheses: Sequence[Term]) -> list[fmpq]:
    """The numbers that the symbol, or an element of it, is said to equal with some probability."""
    found = (c for h in hypotheses if not h.is_random for c in _compared_with(at, symbol, h))
    with suppress(Undecided, Undefined):
        return sorted({value for value in found if type(value) is fmpq})[:_MAX_VALUES]
    return []


def _compared_with(at: Interpreter, symbol: Sym, term: Term) -> Iterator[Scalar]:
    match root := unfolded(term):
        case _ if symbol not in root.free:
            return
        case App("eq", (Sym() | App("item"), other)) if root.is_random and not other.is_random:
            yield at.value(other)
        case Bind("forall", (index,), body, (low, high)):
            for i in at.span(low, high):
                yield from _compared_with(at.given(index, fmpq(i)), symbol, body)
        case App(_, args):
            yield from (value for arg in args for value in _compared_with(at, symbol, arg))


def in_range(hypotheses: Sequence[Term]) -> Iterator[Term]:
    """That what a probability is said to equal lies from 0 to 1, so that it can be chosen first."""
    for hypothesis in map(unfolded, hypotheses):
        if isinstance(hypothesis, App) and hypothesis.op == "eq":
            left, mass = map(unfolded, hypothesis.args)
            is_fixed = mass.free and not any(symbol.is_random for symbol in mass.free)
            match left:
                case App("E", (App("indicator"),)) if is_fixed:
                    yield from between(mass, ZERO, ONE, "le")


def margins(hypotheses: Sequence[Term]) -> Iterator[Term]:
    """Those of a joint table of numbers that add up to 1, so each symbol can be chosen in turn."""
    cells: dict[Term, list[Term]] = defaultdict(list)
    masses = []
    for hypothesis in map(unfolded, hypotheses):
        match hypothesis:
            case App("eq", (left, mass)) if not mass.free:
                match unfolded(left):
                    case App("E", (App("indicator", (App("and", parts),)),)):
                        masses.append(mass)
                        for part in parts:
                            cells[part].append(mass)
    with suppress(Undecided, Undefined):
        if masses and Interpreter({}).value(add(*masses)) == 1:
            yield from (apply("eq", probability(part), add(*row)) for part, row in cells.items())
