"""Whether hypotheses leave a variable room to move, or are an equation in disguise.

No pattern finds every disguise: `Max(y - x, x - y) <= 0`, `y/x <= 1` with `y >= x`,
`indicator(y == x) > 0`. So the refuter looks for an instance in which the variable can move while
all else stays. If it finds instances but none of that kind, the inequalities count as equations.
So does every statement that has no rule of its own, and what a hypothesis needs to be defined.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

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
from symcheck.terms.nodes import App, Domain, Sym, Term
from symcheck.terms.traverse import children, renamed, substitute

_STRICT = {"le": "lt", "ge": "gt"}


def squeezed(known: Sequence[Constraint], x: str, held: Names) -> Iterator[Constraint]:
    """The inequalities that do not let x move while the symbols in `held` stay."""
    usable = [c for c in known if c.is_inequality or _is_bridge(c, x)]
    for cases in dict.fromkeys(each.cases for each in usable):
        group = _connected([each for each in usable if each.cases in (cases, frozenset())], x)
        if any(each.names & held for each in group) and not _has_room(tuple(group), x):
            yield from (each for each in group if each.is_inequality)


def confining(
    known: Sequence[Constraint], x: str, held: Names, limit: Term | None
) -> Iterator[Constraint]:
    """The other statements that do not let x move, or go as far as a `limit` takes it."""
    others = [each for each in known if each.op == "other" and _may_confine(each, x)]
    plain = [
        each
        for each in known
        if _is_bridge(each, x) or (each.is_inequality and not (limit and x in each.names))
    ]
    for cases in dict.fromkeys(each.cases for each in others):
        usable = [each for each in (*others, *plain) if each.cases in (cases, frozenset())]
        group = _connected(usable, x)
        if any(each.names & held for each in group) and not _has_room(tuple(group), x, limit):
            yield from (each for each in group if each.op == "other")


def _may_confine(constraint: Constraint, x: str) -> bool:
    """Not `x != m`, nor what is about a matrix or sequence that would have to change its size."""
    statement = constraint.left
    if x not in constraint.written or len(constraint.written) < 2:
        return False
    if any(x in names(*s.shape, *s.lengths) for s in statement.free | statement.bound):
        return False
    is_unequal = isinstance(statement, App) and statement.op == "ne"
    return not (is_unequal and all(isinstance(side, Sym) for side in children(statement)))


def _is_bridge(constraint: Constraint, x: str) -> bool:
    """An equation in x has its own rules, but one without x may close a ring of inequalities."""
    is_plain = not (constraint.left.shape or constraint.left.is_random)
    return constraint.op == "eq" and is_plain and x not in constraint.names


def _connected(constraints: list[Constraint], x: str) -> list[Constraint]:
    """Those that a chain of shared symbols joins to x."""
    reached, count = {x}, 0
    while count < (count := len(reached)):
        reached.update(*(each.written for each in constraints if each.written & reached))
    return [each for each in constraints if each.written & reached]


@lru_cache(maxsize=256)
def _has_room(group: tuple[Constraint, ...], x: str, limit: Term | None = None) -> bool:
    statements = [_statement(each, each.op) for each in group]
    free = frozenset[Sym]().union(*(each.free for each in statements))
    variable = min((symbol for symbol in free if symbol.name == x), key=lambda s: s.domain)
    is_whole = variable.domain in ("integer", "size")
    is_plain = all(each.op != "other" for each in group)
    if variable.lengths or (is_plain and (variable.shape or is_whole)):
        strict = [_statement(each, _STRICT.get(each.op, each.op)) for each in group]
        return _has_model(strict) or not _has_model(statements)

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
    return any(map(_has_model, ways)) or not _has_model(statements)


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
        return constraint.left
    if constraint.left.shape and op != "eq":
        return apply("psd" if op == "ge" else "pd", constraint.left)
    return apply(op, constraint.left, constraint.right)


def _has_model(statements: list[Term]) -> bool:
    from symcheck.refute.refuter import Refuter  # few theorems get this far

    return Refuter(statements).examine(TRUE, thorough=False).has_model
