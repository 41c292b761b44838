"""Rules of calculus that the prover cannot apply to unknown functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symcheck.documents.algebra.facts.changes_of_variable import may_have_pole
from symcheck.documents.algebra.parsing.affine import Affine
from symcheck.documents.algebra.syntax import (
    INFINITY,
    ONE,
    Change,
    Node,
    negated,
    transformed,
    walk,
)

_CONTINUOUS = ("add", "neg", "mul", "div", "pow", "exp", "log", "sqrt", "sin", "cos", "abs")
_UNIT = Affine.of(ONE)
_POLE = Node("opaque", "pole")


def calculus_rules(sides: Sequence[Node], nodes: Sequence[Node]) -> Iterator[tuple[str, Change]]:
    """Each that fits one of the parts of a step, with its wording."""
    for wording, change in (
        ("the fundamental theorem of calculus", _integrated),
        ("the definition of a derivative", _differentiated),
        ("a falling product as a ratio of factorials", _factorials),
    ):
        if any(map(change, nodes)):
            yield wording, change
    if len(binomials := [node for node in nodes if node.text == "binomial"]) > 2:
        tops = {Affine.of(each.args[0]) for each in binomials}
        larger = [each for each in binomials if Affine.of(each.args[0]) - _UNIT in tops]
        if larger:
            yield "Pascal's rule", {each: _pascal(each) for each in larger}.get
    if all(node.op not in ("sum", "prod") for node in nodes) and any(map(_as_factorials, nodes)):
        yield "binomial coefficients as factorials", _as_factorials
    if whole := {side: limit for side in sides if (limit := one_limit(side)) not in (None, side)}:
        yield "the laws of limits", whole.get


def _integrated(node: Node) -> Node | None:
    """∫ f′ = [f]."""
    if node.op != "int" or node.text != "bounds":
        return None
    body, variable, low, high = node.args
    if (
        body.op == "diff"
        and body.args[1] == variable
        and not may_have_pole(body.args[0], variable, (low, high))
    ):
        primitive = body.args[0]
    elif body.op == "call" and body.args[1:] == (variable,) and body.args[0].text[-1] == "'":
        head = body.args[0]
        primitive = body.with_args((Node("name", head.text[:-1], head.args), variable))
    else:
        return None
    first, last = (Node("at", "", (primitive, variable, end)) for end in (low, high))
    return Node("add", "", (last, negated(first)))


def _differentiated(node: Node) -> Node | None:
    """The limit of N(x)/(x − a) at a is N′(a), unless N(a) ≠ 0."""
    if node.op != "lim" or node.args[0].op != "div" or INFINITY in walk(node.args[2]):
        return None
    (top, bottom), variable, point = node.args[0].args, *node.args[1:]
    is_smooth = all(part.op != "function" or part.text in ("exp", "log") for part in walk(top))
    if Affine.of(bottom) != Affine.of(variable) - Affine.of(point) or not is_smooth:
        return None
    if not any(part.op == "call" for part in walk(top)) or any(p.op == "norm" for p in walk(top)):
        return None
    slope, value = (
        Node("at", "", (each, variable, point))
        for each in (Node("diff", "∂", (top, variable)), top)
    )
    return Node("add", "", (slope, Node("mul", "", (_POLE, value))))


def _factorials(node: Node) -> Node | None:
    if node.op != "prod" or node.text != "bounds" or INFINITY in node.args[2:]:
        return None
    body, index, *ends = node.args
    factor, position = Affine.of(body), Affine.of(index)
    step = factor.coefficient(index)
    rest = factor - position * step
    if abs(step) != 1 or index in rest.node.free or not rest.is_integral:
        return None
    least, most = [rest + Affine.of(end) * step for end in ends][:: int(step)]
    below = least - Affine.of(ONE)
    return Node("div", "", tuple(Node("function", "factorial", (e.node,)) for e in (most, below)))


def _pascal(binomial: Node) -> Node:
    fewer, smaller = ((Affine.of(part) - _UNIT).node for part in binomial.args)
    return Node(
        "add", "", tuple(binomial.with_args((fewer, k)) for k in (binomial.args[1], smaller))
    )


def _as_factorials(node: Node) -> Node | None:
    if (node.op, node.text) != ("function", "binomial") or node.args[1].op == "list":
        return None
    whole, part = node.args
    rest = Node("add", "", (whole, negated(part)))
    top, *bottom = (Node("function", "factorial", (each,)) for each in (whole, part, rest))
    return Node("div", "", (top, Node("mul", "", tuple(bottom))))


def one_limit(side: Node) -> Node | None:
    """A side that combines like limits continuously, as the limit of that combination."""
    limits = {(node.text, *node.args[1:]): node for node in walk(side) if node.op == "lim"}
    if len(limits) != 1:
        return None
    (limit,) = limits.values()

    def is_continuous(node: Node) -> bool:
        if node.op == "lim":
            return all(part.op != "lim" for part in walk(node.args[0]))
        if all(part.op != "lim" for part in walk(node)):
            return True
        is_known = node.op in _CONTINUOUS or (node.op == "function" and node.text in _CONTINUOUS)
        return is_known and all(map(is_continuous, node.args))

    body = transformed(side, lambda node: node.args[0] if node.op == "lim" else None)
    is_fitting = limit.args[1] not in side.free and is_continuous(side)
    return limit.with_args((body, *limit.args[1:])) if is_fitting else None
