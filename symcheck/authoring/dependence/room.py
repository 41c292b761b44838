"""Whether hypotheses leave a variable room to move, or are an equation in disguise.

No pattern finds every disguise: `Max(y - x, x - y) <= 0`, `y/x <= 1` with `y >= x`,
`indicator(y == x) > 0`. So the refuter looks for an instance in which the variable can move while
all else stays. If it finds instances but none of that kind, the inequalities count as equations.
So does every statement that has no rule of its own, and what a hypothesis needs to be defined.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

from symcheck.authoring.dependence.constraints import Constraint, Names, names, parts_outside
from symcheck.terms.build import (
    ONE,
    TRUE,
    TWO,
    ZERO,
    ShapeError,
    add,
    apply,
    div,
    infinite_side,
    is_statement,
    mul,
    neg,
    number,
    power,
)
from symcheck.terms.nodes import App, Bind, Domain, Sym, Term
from symcheck.terms.traverse import children, renamed, substitute

_STRICT = {"le": "lt", "ge": "gt"}
Examples: TypeAlias = tuple[tuple[Term, ...], ...]
"""The equations of each `example`, which may be the only way to an instance."""


class Room(NamedTuple):
    """The room that x has to move while the symbols in `held` stay."""

    x: str
    held: Names
    examples: Examples

    def squeezed(self, known: Sequence[Constraint]) -> Iterator[Constraint]:
        """The inequalities that do not let x move, as equations."""
        usable = [c for c in known if c.is_inequality or _is_bridge(c, self.x)]
        for group in self._without_room(usable, usable, None):
            yield from (replace(each, op="eq") for each in group if each.is_inequality)

    def confining(self, known: Sequence[Constraint], limit: Term | None) -> Iterator[Constraint]:
        """The other statements that do not let x move, or go as far as a `limit` takes it."""
        x, is_finite = self.x, limit is not None and not infinite_side(limit)
        others = [
            each
            for each in known
            if (each.op == "other" or (is_finite and each.is_inequality)) and _may_confine(each, x)
        ]
        plain = [
            each
            for each in known
            if _is_bridge(each, x) or (each.is_inequality and not (limit and x in each.names))
        ]
        for group in self._without_room(others, [*others, *plain], limit):
            yield from (each for each in group if each in others)

    def _without_room(
        self, suspects: list[Constraint], usable: list[Constraint], limit: Term | None
    ) -> Iterator[tuple[Constraint, ...]]:
        """Those joined to x: each case alone, then all under their conditions and quantifiers."""
        cases = dict.fromkeys(each.cases for each in suspects)
        groups = [
            [replace(each, around=()) for each in usable if each.cases in (case, frozenset())]
            for case in cases
        ]
        groups += [usable] if any(each.around for each in suspects) else []
        for group in (_connected(each, self.x) for each in groups):
            is_relevant = any(each.names & self.held for each in group)
            if is_relevant and not _has_room(group, self.x, limit, self.examples):
                bare = {replace(each, around=()) for each in group}
                yield tuple(each for each in usable if replace(each, around=()) in bare)


def _may_confine(constraint: Constraint, x: str) -> bool:
    """Not `x != m`, nor what is about a matrix or sequence that would have to change its size."""
    statement = _statement(constraint, constraint.op)
    if x not in constraint.involved or len(constraint.involved) < 2:
        return False
    if any(x in names(*s.shape, *s.lengths) for s in statement.free | statement.bound):
        return False
    is_unequal = isinstance(statement, App) and statement.op == "ne"
    return not (is_unequal and all(isinstance(side, Sym) for side in children(statement)))


def _is_bridge(constraint: Constraint, x: str) -> bool:
    """An equation in x has its own rules, but one without x may close a ring of inequalities."""
    return constraint.op == "eq" and not constraint.left.shape and x not in constraint.names


def _connected(constraints: list[Constraint], x: str) -> tuple[Constraint, ...]:
    """Those that a chain of shared symbols joins to x."""
    reached, count = {x}, 0
    while count < (count := len(reached)):
        reached.update(*(each.involved for each in constraints if each.involved & reached))
    return tuple(each for each in constraints if each.involved & reached)


@lru_cache(maxsize=256)
def _has_room(
    group: tuple[Constraint, ...], x: str, limit: Term | None, examples: Examples
) -> bool:
    statements = [_statement(each, each.op) for each in group]
    free = frozenset[Sym]().union(*(each.free for each in statements))
    variable = min((symbol for symbol in free if symbol.name == x), key=lambda s: s.domain)
    is_whole = variable.domain in ("integer", "size")
    is_plain = all(each.op != "other" for each in group)
    is_size = any(x in names(*s.shape, *s.lengths) for s in free)
    has_model = partial(_has_model, examples=examples)
    is_by_strictness = variable.lengths or (is_plain and (variable.shape or is_size))
    if any(each.around for each in group):
        # f(z) >= f(x) for all z never holds strictly, and yet only places x.
        if is_by_strictness or is_size:
            return True
    elif is_by_strictness or (is_plain and limit is None and not is_whole):
        # What never holds strictly is an equation, even if x can move where its factor is 0.
        strict = [
            _statement(each, _STRICT.get(each.op, each.op) if x in each.names else each.op)
            for each in group
        ]
        if not (is_strict := has_model(strict)) or is_by_strictness:
            return is_strict or not has_model(statements)

    def at(*points: Term) -> list[Term]:
        return [substitute(each, {variable: point}) for point in points for each in statements]

    try:
        if limit is None:
            # Three points, since two may be the two roots of an equation.
            domain: Domain = "real" if variable.shape else "size" if is_whole else "positive"
            step = renamed(Sym("h", domain, variable.shape), free)
            moves = [apply("gt", apply("norm2", step), ZERO)] if step.shape else []
            ways = [[*at(variable, add(variable, step), add(variable, mul(TWO, step))), *moves]]
        elif side := infinite_side(limit):
            ways = [at(variable, add(variable, mul(number(side), _far(statements, variable))))]
        else:
            # A limit from the left is written with its variable mirrored.
            near = add(limit, div(ONE, _far(statements, variable)))
            ways = [at(variable, point) for point in (near, neg(near))]
    except ShapeError:
        return True
    return any(map(has_model, ways)) or not has_model(statements)


def _far(statements: Sequence[Term], variable: Sym) -> Term:
    """A whole number that is large beside their parts that stay fixed, and their reciprocals."""
    free = frozenset[Sym]().union(*(each.free for each in statements)) - {variable}

    def is_fixed(part: Term) -> bool:
        return bool(part.free) and part.free <= free and not is_statement(part)

    sizes: list[Term] = [TWO, power(variable, TWO)]
    for part in filter(is_fixed, parts_outside(is_fixed, *statements)):
        with suppress(ShapeError):  # a whole sequence or function has no size
            square = apply("norm2", part) if part.shape else power(part, TWO)
            sizes += [square, div(ONE, add(square, apply("delta", square, ZERO)))]
    return mul(TWO, apply("ceil", add(*sizes)))


def _statement(constraint: Constraint, op: str) -> Term:
    if op == "other":
        statement = constraint.left
    elif is_statement(constraint.right):  # that a point minimises
        statement = constraint.right
    elif constraint.left.shape and op != "eq":
        statement = apply("psd" if op == "ge" else "pd", constraint.left)
    else:
        statement = apply(op, constraint.left, constraint.right)
    for outer in constraint.around:
        if isinstance(outer, Bind):
            statement = Bind(outer.op, outer.variables, statement, outer.args)
        else:
            statement = apply("implies", outer, statement)
    return statement


def _has_model(statements: list[Term], examples: Examples) -> bool:
    from symcheck.refute.refuter import Refuter  # few theorems get this far

    return Refuter(statements, examples).examine(TRUE, thorough=False).has_model
