"""Differentials, as in d(XᵀX) = (dX)ᵀX + XᵀdX: the derivative along an unknown direction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from symcheck.documents.algebra.syntax import (
    NOTHING,
    ZERO,
    Node,
    combined,
    everywhere,
    name,
    substituted,
    transformed,
    walk,
)

_D, STEP = name("d"), name("t^d")


def _operands(node: Node) -> Iterator[Node]:
    """What follows each d in a product or a call."""
    if node.op == "call" and node.args[0] == _D and len(node.args) == 2:
        yield node.args[1]
    elif node.op == "mul":
        yield from (after for before, after in pairwise(node.args) if before == _D)


def _variable(operand: Node) -> Node:
    return operand.args[0] if operand.op == "transpose" else operand


def _without_differential(node: Node) -> Node | None:
    """The dx of an earlier differential is held fixed."""
    return ZERO if node.op == "mul" and len(node.args) == 2 and node.args[0] == _D else None


def with_differentials(sides: list[Node], chain: Sequence[Node]) -> list[Node]:
    """The sides with each d worked into a derivative, if the chain's d's are differentials.

    They are if each has an operand, some of these are names, and a step's side has another. The
    names are then all that varies.
    """
    if any(node.op == "opaque" and node.text == "∂" for node in walk(*chain)):
        written = [everywhere(side, _with_d) for side in sides]
        found = _worked_in(written, [everywhere(member, _with_d) for member in chain])
        return sides if found == written else found
    return _worked_in(sides, chain)


def _with_d(node: Node) -> Node | None:
    """∂X and ∂(XY), with no variable, as dX and d(XY)."""
    if node.op == "name" and node.text.startswith("∂ "):
        return Node("mul", "", (_D, Node("name", node.text[2:], node.args)))
    is_bare = (node.op, node.text, node.args[1:]) == ("opaque", "∂", (NOTHING, NOTHING))
    return Node("mul", "", (_D, node.args[0])) if is_bare else None


def _worked_in(sides: list[Node], chain: Sequence[Node]) -> list[Node]:
    operands = [operand for node in walk(*chain) for operand in _operands(node)]
    named = {each for each in map(_variable, operands) if each.op == "name"}
    inside = (
        transformed(each, _without_differential)
        for each in operands
        if _variable(each).op != "name"
    )
    variables = named & {part for each in inside for part in each.free}
    nodes = [*walk(*sides)]
    count = sum(1 for node in nodes for _ in _operands(node))
    if not variables or count != nodes.count(_D) or any(node.op == "int" for node in nodes):
        return sides

    def change_in(variable: Node) -> Node:
        return Node("name", "d " + variable.text, variable.args)

    def differential(operand: Node) -> Node:
        if _variable(operand).op == "name":
            return transformed(operand, lambda part: change_in(part) if part.op == "name" else None)
        moved = {v: Node("add", "", (v, Node("mul", "", (STEP, change_in(v))))) for v in variables}
        slope = Node("diff", "d", (substituted(transformed(operand, change), moved), STEP))
        return Node("at", "", (slope, STEP, ZERO))

    def change(node: Node) -> Node | None:
        if not any(_operands(node)):
            return None
        if node.op == "call":
            return differential(node.args[1])
        pairs = zip((None, *node.args), node.args, strict=False)
        factors = (
            differential(factor) if before == _D else transformed(factor, change)
            for before, factor in pairs
            if factor != _D
        )
        return combined("mul", factors)

    return [transformed(side, change) for side in sides]
