"""`instance` and `example`: values for symbols, as equations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from symcheck.authoring.convert import grid, to_term
from symcheck.authoring.recorder import recorder
from symcheck.authoring.scope import AuthoringError, ShapeClash, here
from symcheck.authoring.steps import citation
from symcheck.terms.build import OO, apply
from symcheck.terms.derivation import Assume, Example
from symcheck.terms.nodes import App, Num, Sym, Term


def instance(values: Mapping[Any, Any]) -> None:
    """Pin symbols to numbers throughout the theorem. A list also fixes its sequence's length."""
    theorem = recorder("instance")
    for equation in value_equations(values):
        known = (item.statement for item in theorem.items if isinstance(item, Assume))
        if equation not in known:
            theorem.items.append(Assume(equation, here(), theorem.model, _is_value(equation)))


def example(values: Mapping[Any, Any] | None = None, *, admit: str | None = None) -> None:
    """Give values that meet the hypotheses, or admit, with a citation, that some do."""
    theorem = recorder("example")
    if values is None and admit is None:
        raise AuthoringError('example takes values, or admit="citation"')
    equations = tuple(filter(_is_value, value_equations({} if values is None else values)))
    theorem.items.append(Example(equations, here(), None if admit is None else citation(admit)))


def _is_value(equation: App) -> bool:
    target = equation.args[0]
    return isinstance(target, Sym) or (isinstance(target, App) and target.op in ("item", "entry"))


def value_equations(values: Mapping[Any, Any]) -> list[App]:
    if not isinstance(values, Mapping):
        raise AuthoringError("values are given as a dictionary, as in {m: 2, x: [1, 0.25]}")
    sizes: dict[Term, Term] = {}
    pairs = [pair for key, value in values.items() for pair in _pairs(to_term(key), value, sizes)]
    for target, value in pairs:
        if target in sizes and sizes.pop(target) != value:
            raise AuthoringError(f"{target} is given as {value}, but a list has another length")
    equations = [apply("eq", target, value) for target, value in pairs]
    for equation in equations:
        if not _is_value(equation) or recorder("instance").spans(equation):
            raise AuthoringError(f"{equation.args[0]} is no symbol or single element; use assume")
        if equation.args[1].is_random and not equation.args[0].is_random:
            raise AuthoringError(f"{equation.args[0]} is not random, and {equation.args[1]} is")
    return [*(apply("eq", size, value) for size, value in sizes.items()), *equations]


def _pairs(
    target: Term, value: Any, sizes: dict[Term, Term], at: tuple[Term, ...] = ()
) -> Iterator[tuple[Term, Term]]:
    lengths = target.lengths if isinstance(target, Sym) else ()
    if len(at) < len(lengths):
        if not isinstance(value, list | tuple) or not value:
            raise AuthoringError(f"{target} is a sequence, so its value is a list")
        _fix(lengths[len(at)], Num(len(value)), target, sizes)
        for number, part in enumerate(value, 1):
            yield from _pairs(target, part, sizes, (*at, Num(number)))
        return
    term = grid(value) if target.shape and isinstance(value, list | tuple) else to_term(value)
    for size, actual in zip(target.shape, term.shape, strict=False):
        if isinstance(actual, Num):
            _fix(size, actual, target, sizes)
    yield (apply("item", target, *at) if at else target), term


def _fix(size: Term, actual: Term, target: Term, sizes: dict[Term, Term]) -> None:
    expected = size if isinstance(size, Num) or size == OO else sizes.setdefault(size, actual)
    if expected != actual:
        raise ShapeClash(
            f"the value of {target} has a size of {actual}, where {expected} is needed"
        )
