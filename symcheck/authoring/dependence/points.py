"""Hypotheses that have the form of a definition, or of placing the point, and yet are ties."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symcheck.authoring.dependence.constraints import (
    Constraint,
    Names,
    is_zero,
    optima,
    parts_outside,
)
from symcheck.authoring.dependence.forms import Forms
from symcheck.authoring.dependence.links import DERIVATIVES, OPTIMA
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import substitute, symbols, walk


def is_side_constraint(each: Constraint, function: Term) -> bool:
    """An equation that is no condition for an optimum, nor in the function as in a Lagrangian."""
    binders = {part.op for part in walk(each.left, each.right) if isinstance(part, Bind)}
    if each.op != "eq" or binders & {*DERIVATIVES, *OPTIMA}:
        return False
    return _summands(each.left, each.right) not in map(_summands, walk(function))


def _summands(*terms: Term) -> set[Term]:
    def is_whole(part: Term) -> bool:
        return not (isinstance(part, App) and part.op in ("add", "neg"))

    return {p for p in parts_outside(is_whole, *terms) if is_whole(p) and not is_zero(p)}


def unsolved(each: Constraint, known: Sequence[Constraint], used: Names) -> Constraint:
    """`c == n*p` as `n*p == c`, if nothing uses c. It can then only be meant as a tie."""
    if each.op != "eq" or not isinstance(c := each.left, Sym) or c.is_random or c.name in used:
        return each
    is_used = any(other != each and {c.name} < other.names for other in known)
    is_used |= c.domain != "real" and not Forms().is_positive(each.right)  # it gives a sign
    return each if is_used else replace(each, left=each.right, right=c)


def through_minimisers(x: str, function: Term, known: Sequence[Constraint]) -> Iterator[Constraint]:
    """That x minimises a function only places it for that one.

    For any other `function`, x is tied to the parameters of the first, and to its other minimisers.
    """
    stated = [(each, point, least) for each in known for point, least in optima(each)]
    for each, point, least in stated:
        if point.name == x and function not in walk(least):
            tied = [symbol for symbol in symbols(least) if not symbol.arity]
            alike = ((y, other) for _, y, other in stated if y.shape == point.shape)
            tied += [y for y, other in alike if substitute(other, {y: point}) == least]
            yield Constraint("eq", point, App("group", tuple(tied)), each.source)
