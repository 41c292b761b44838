"""A recurrence against the closed form of its sequence, or of that sequence's derivative.

The closed form must obey the recurrence whatever the start. That is tried at one index, in one
dimension, with an infinite sum cut off. A slip is an index that is out by one.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import as_scalars, holds, integer, replaced
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.facts.scope import EQUALITIES
from symcheck.documents.algebra.syntax import (
    INFINITY,
    ONE,
    Node,
    combined,
    is_plain,
    negated,
    substituted,
    terms_of,
    transformed,
    walk,
)
from symcheck.documents.claims import Ruling

_LATEST_LINES, _MOST_EDITS = 12, 12
_TRIED, _HORIZON = 3, 7
_PLAIN = (
    "name",
    "number",
    "constant",
    "add",
    "neg",
    "mul",
    "div",
    "pow",
    "sum",
    "prod",
    "transpose",
)


class _Equation(NamedTuple):
    left: Node
    right: Node
    line: Line

    @property
    def term(self) -> Node:
        return self.left.args[0] if self.left.op == "diff" else self.left

    @property
    def counter(self) -> Node:
        return terms_of(self.term.args[0])[0]

    @property
    def is_recurrence(self) -> bool:
        return self.left is self.term and any(n.text == self.term.text for n in self.right.free)


def _equation(line: Line) -> _Equation | None:
    """The line as a formula for a term x_t or its derivative, if it is one."""
    found = _Equation(line.trees[0], line.trees[-1], line)
    if found.term.op != "name" or len(found.term.args) != 1 or not is_plain(found.counter):
        return None
    if any(line.chain.relation(k) not in EQUALITIES for k in range(len(line.chain.signs))):
        return None
    is_plain_formula = all(node.op in _PLAIN for node in walk(found.right))
    if found.right.op == "name":
        return None  # x_t = x_{t+1} is a condition.
    if (
        line.sides[-1].choices.caveat
        or not is_plain_formula
        or found.counter not in found.right.free
    ):
        return None
    has_sum = any(node.op in ("sum", "prod") for node in walk(found.right))
    has_power = any(
        node.op == "pow" and found.counter in node.args[1].free for node in walk(found.right)
    )
    is_fit = not has_sum if found.is_recurrence else has_sum or has_power
    return found if is_fit else None


def _obeys(site: Site, recurrence: _Equation, closed: _Equation) -> bool | None:
    index, term = closed.counter, closed.term
    shift = combined("add", terms_of(term.args[0])[1:])

    def at(other: Node, formula: Node) -> Node:
        return substituted(formula, {index: Node("add", "", (other.args[0], negated(shift)))})

    def put_in(side: Node, formula: Node) -> Node:
        return transformed(
            side, lambda n: at(n, formula) if n.op == "name" and n.text == term.text else None
        )

    if closed.left.op == "diff":
        return holds(site, *_differentiated(recurrence, closed))
    results = []
    for formula in _cut_off(closed.right, index):
        sides = (put_in(side, formula) for side in (recurrence.left, recurrence.right))
        results.append(holds(site, *(as_scalars(_numbered(s, recurrence.counter)) for s in sides)))
    return True if True in results else None if None in results else False


def _differentiated(recurrence: _Equation, closed: _Equation) -> Iterator[Node]:
    """Both sides of the derivative's closed form, with every term taken back to the first."""
    sides = [_numbered(side, closed.counter) for side in (closed.left.args[0], closed.right)]
    offset = _value(substituted(recurrence.term.args[0], {recurrence.counter: integer(0)}))
    for count in range(_TRIED + 1, 0, -1):
        old = recurrence.term.with_args((integer(count),))
        new = _numbered(recurrence.right, recurrence.counter, count - offset)
        sides = [transformed(side, {old: new}.get) for side in sides]
    yield as_scalars(closed.left.with_args((sides[0], closed.left.args[1])))
    yield as_scalars(sides[1])


def _cut_off(formula: Node, index: Node) -> Iterator[Node]:
    """With each infinite sum ended in each way by which its last term stays the same."""
    if all(node != INFINITY for node in walk(formula)):
        yield formula
        return
    for moving in ((), (index,), (negated(index),)):
        end = combined("add", (integer(_HORIZON), *moving))
        yield transformed(formula, {INFINITY: end}.get)


def _value(node: Node) -> int:
    """Of a sum of whole numbers. Raises `ValueError` for anything else."""
    if node.op in ("add", "neg"):
        return sum(map(_value, node.args)) * (-1 if node.op == "neg" else 1)
    return int(node.text)


def _numbered(tree: Node, index: Node, value: int = _TRIED) -> Node:
    """With a number for the index, the sums written out and the subscripts worked out."""

    def change(node: Node) -> Node | None:
        if node.op == "name":
            return node.with_args(a if a.free else integer(_value(a)) for a in node.args)
        if node.op not in ("sum", "prod"):
            return None
        body, variable, low, high = node.args
        counts = range(_value(low), _value(high) + 1)
        if len(counts) > 2 * _HORIZON:
            raise ValueError
        parts = (_numbered(body, variable, count) for count in counts)
        return combined("add" if node.op == "sum" else "mul", parts)

    return transformed(substituted(tree, {index: integer(value)}), change)


def _shifts(equation: _Equation) -> Iterator[tuple[Node, int]]:
    """Each subscript, exponent and bound that moves with the index, and each way to move it."""
    moving = {
        equation.counter,
        *(n.args[1] for n in walk(equation.right) if n.op in ("sum", "prod")),
    }
    for node in walk(equation.right):
        places = {"name": node.args, "pow": node.args[1:], "sum": node.args[2:]}.get(node.op, ())
        for place in places:
            if place.free & moving or (node.op == "sum" and place != INFINITY):
                yield from ((place, 1), (place, -1))


def against_closed_form(site: Site) -> Iterator[Ruling]:
    if (later := _equation(site.line)) is None:
        return
    lines = filter(site.is_near, site.earlier(_LATEST_LINES))
    earlier = (each for each in map(_equation, lines) if each and each.term.text == later.term.text)
    others = [each for each in earlier if each.is_recurrence != later.is_recurrence]
    if not others:
        return

    def agrees(equation: _Equation, other: _Equation) -> bool | None:
        try:
            return _obeys(site, *sorted((equation, other), key=lambda e: not e.is_recurrence))
        except ValueError:
            return None

    if any(agrees(later, other) is not False for other in others):
        return
    for place, by in islice(_shifts(later), _MOST_EDITS):
        moved = Node("add", "", (place, ONE if by > 0 else negated(ONE)))
        if agrees(later._replace(right=replaced(later.right, place, moved)), others[0]):
            kind = "closed form" if later.is_recurrence else "recurrence"
            message = f"this does not agree with the {kind} ({others[0].line.cited()})"
            if place.start < 0:  # Dots stand for the range, so it was never typed.
                yield finding("wrong-recurrence", message, later.right)
                return
            repair = _moved(site.line, place, by)
            message += f"; it does with {repair} in place of {site.line.quoted(place)}"
            is_bare = site.line.source.text[place.start - 1] in "_^"
            yield finding(
                "wrong-recurrence", message, place, f"{{{repair}}}" if is_bare else repair
            )
            return


def _moved(line: Line, index: Node, by: int) -> str:
    terms = terms_of(index)
    by += sum(_value(term) for term in terms if not term.free and repr(term).lstrip("-").isdigit())
    kept = [line.quoted(term) for term in terms if not repr(term).lstrip("-").isdigit()]
    return "+".join(kept + [str(by)] * (by != 0 or not kept)).replace("+-", "-")
