"""The small edits of a formula that undo an author's slips.

An edit is evidence of a slip only if the premise that would save the step is degenerate. To excuse
a wrong sign, some u must equal −u. A lost factor σ could be excused by σ = 1, but not if σ is still
there: so most edits count only if they leave the side with the same names.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from symcheck.documents.algebra.syntax import (
    BINDERS,
    MEANS,
    ONE,
    TWO,
    Node,
    combined,
    negated,
    walk,
)

_PARTNERS = {"sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh", "sec": "csc", "csc": "sec"}
_LINEAR = ("add", "neg", "mul", "sum", "int", "E", "matrix", "transpose")
_WHOLES = ("call", "function", "pow", "div")
FREE_CONSTANTS = ("C", "c", "K", "const")


class Place(NamedTuple):
    """A part of a side, and the way up to the whole."""

    node: Node
    up: Place | None = None
    position: int = 0
    """Among the parent's arguments."""

    @property
    def parent(self) -> Node | None:
        return self.up.node if self.up else None

    @property
    def is_term(self) -> bool:
        return self.parent is None or self.parent.op in ("add", "matrix")

    @property
    def is_exponent(self) -> bool:
        parent = self.parent
        if parent is None:
            return False
        return parent.text == "exp" or (parent.op == "pow" and self.position == 1)

    @property
    def is_outer(self) -> bool:
        """Whether the side is linear in it."""
        return all(_is_linear(parent, position) for parent, position in self.ancestors())

    @property
    def is_index(self) -> bool:
        """Whether it is in a subscript, or in the range of a sum or a product."""
        return any(
            parent.op == "name" or (parent.op in ("sum", "prod") and position > 0)
            for parent, position in self.ancestors()
        )

    @property
    def is_in_event(self) -> bool:
        """Whether it is in a relation, as in P(X > 5). Other bounds may give the same event."""
        return any(parent.op == "relation" for parent, _ in self.ancestors())

    def ancestors(self) -> Iterator[tuple[Node, int]]:
        """From the parent up, each with the position of the way down."""
        place = self
        while place.up:
            yield place.up.node, place.position
            place = place.up

    def rebuild(self, new: Node) -> Node:
        """The whole side with another node here."""
        for parent, position in self.ancestors():
            new = parent.with_args((*parent.args[:position], new, *parent.args[position + 1 :]))
        return new


class Edit(NamedTuple):
    kind: str
    """sign, number, factor, shift, square, function, inverse, times, over, drop, letter, transpose
    or order"""
    place: Place
    new: Node


def places(side: Node, other: Node) -> Iterator[Place]:
    """Each part of a side, outermost first, but for the insides of what the `other` has too."""
    here, there = Counter(walk(side)), Counter(walk(other))
    if any(node.op in ("diff", "int") for node in (*here, *there)):
        there.clear()
    level = [Place(side)]
    while level:
        yield from level
        level = [
            Place(place.node.args[k], place, k)
            for place in level
            for k in _editable(place.node)
            if place.node.op not in _WHOLES
            or here[place.node] != there[place.node]
            or Place(place.node.args[k], place, k).is_exponent
        ]


def _is_linear(node: Node, place: int) -> bool:
    return node.op in _LINEAR or (place == 0 and node.op in ("div", "at", "diff"))


def _editable(node: Node) -> Iterable[int]:
    if node.op in BINDERS or node.op == "diff":
        has_ends = node.op == "at" or (node.text == "bounds" and node.op != "int")
        return (0, *range(2, len(node.args) if has_ends else 0))
    if node.op in ("opaque", "list", "entry"):
        return ()
    first = 2 if node.op in MEANS else int(node.op == "call")
    return range(first, 1 if node.op == "norm" else len(node.args))


def number(value: Fraction) -> Node:
    top, bottom = (Node("number", str(abs(part))) for part in value.as_integer_ratio())
    found = top if value.denominator == 1 else Node("div", "", (top, bottom))
    return negated(found) if value < 0 else found


def signs_and_numbers(place: Place) -> Iterator[Edit]:
    node = place.node
    if place.is_index:  # Authors shift indices freely, but do not turn their offsets round.
        yield from [Edit("sign", place, negated(node))] * (place.is_term and place.position > 0)
        return
    is_signed = (place.is_term or place.is_exponent) and node.text not in (*FREE_CONSTANTS, "0")
    is_argument = place.parent is not None and place.parent.op == "call"
    if (node.op == "neg" and not is_argument) or is_signed:  # A function may be even.
        yield Edit("sign", place, negated(node))
    if (
        node.op == "add"
        and len(node.args) == 2
        and node.args[1] == negated(ONE)
        and place.is_exponent
    ):
        yield Edit("shift", place, node.args[0])
    is_number = node.op == "number" and node.text.isdigit() and node.text != "0"
    if is_number and place.parent and not place.is_in_event:
        for value in (int(node.text) - 1, int(node.text) + 1):
            if value > 1 or (value == 1 and not place.is_exponent):
                yield Edit("number", place, Node("number", str(value)))


def is_degenerate(edit: Edit) -> bool:
    """Whether it is of a sign or an exponent. A shift of an index can change any other number."""
    place = edit.place
    if place.is_exponent:
        return edit.kind in ("sign", "number")
    return edit.kind == "sign" and place.is_term and bool(place.node.free)


def of_scalars(place: Place, names: list[Node]) -> Iterator[Edit]:
    """`names` are those that may have been meant, or lost as a factor."""
    node, parent = place.node, place.parent
    is_square = node.op == "pow" and node.args[1] == TWO and node.args[0].text != "indicator"
    if is_square or node.text == "sqrt":
        yield Edit("square", place, node.args[0])
    elif (
        node.op in ("name", "add", "norm")
        and (parent or node.op != "add")
        and not (parent and parent.op in ("pow", "call"))
    ):
        yield Edit("square", place, Node("pow", "", (node, TWO)))
        if node.op == "name":
            yield Edit("square", place, Node("function", "sqrt", (node,)))
    if node.op == "function" and node.text in _PARTNERS:
        yield Edit("function", place, Node("function", _PARTNERS[node.text], node.args))
    if node.op == "div":
        yield Edit("inverse", place, node.with_args(node.args[::-1]))
    if node.op == "mul":
        # An indicator may only spell out a range that the other side takes for granted.
        for k in (k for k, part in enumerate(node.args) if not _has_relation(part)):
            yield Edit("drop", place, combined("mul", (*node.args[:k], *node.args[k + 1 :])))
    is_count = place.is_exponent or (parent is not None and parent.text == "binomial")
    if node.free and (is_count or (node.op == "name" and parent and parent.op != "call")):
        yield from (Edit("shift", place, Node("add", "", (node, by))) for by in (ONE, negated(ONE)))
    if node.op == "name":
        yield from (Edit("letter", place, other) for other in names if other != node)
    for factor in names if place.is_term and node.text not in FREE_CONSTANTS else ():
        if any(index.free for index in factor.args):
            continue  # Such weights may add up to 1.
        yield Edit("times", place, Node("mul", "", (factor, node)))
        yield Edit("over", place, Node("div", "", (node, factor)))


def _has_relation(node: Node) -> bool:
    return any(part.op == "relation" for part in walk(node))


def of_matrices(place: Place, matrices: set[Node]) -> Iterator[Edit]:
    """`matrices` are those that the author does not take to be symmetric."""
    node = place.node
    if node.op == "transpose" and node.args[0] in matrices:
        yield Edit("transpose", place, node.args[0])
    elif node in matrices and not (place.parent and place.parent.op == "transpose"):
        yield Edit("transpose", place, Node("transpose", "", (node,)))
    for k in range(len(node.args) - 1) if node.op == "mul" else ():
        first, second = node.args[k : k + 2]
        if all(part.op in ("transpose", "pow", "name") for part in (first, second)):
            is_marked = "name" not in (first.op, second.op) or first.free == second.free
            if is_marked and first.free | second.free <= matrices:
                swapped = (*node.args[:k], second, first, *node.args[k + 2 :])
                yield Edit("order", place, node.with_args(swapped))
