"""Sums and integrals in another variable: shifted indices, sets written out, and substitution."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from symcheck.documents.algebra.parsing.affine import Affine
from symcheck.documents.algebra.syntax import (
    INFINITY,
    ZERO,
    Change,
    Node,
    combined,
    everywhere,
    negated,
    substituted,
    transformed,
    walk,
)

_MAX_SUBSTITUTIONS = 2
_OPERATIONS = ("add", "neg", "mul", "div", "pow", "function", "call")
_CONTINUOUS = ("exp", "log", "sqrt", "sin", "cos", "sinh", "cosh", "tanh", "asin", "acos", "atan")
_WHOLE_LINE = (negated(INFINITY), INFINITY)


def written_out(node: Node) -> Node | None:
    """A sum or a product over a set of numbers such as {0, 1}, term by term."""
    if node.op not in ("sum", "prod") or node.text != "where" or node.args[2].text != r"\in":
        return None
    body, variable, (own, space) = *node.args[:2], node.args[2].args
    is_listed = space.text == r"\{\}" and space.args[0].op == "list" and own == variable
    items = space.args[0].args if is_listed else ()
    values = {Affine.of(item).whole for item in items}
    if not items or None in values or len(values) < len(items) or node.args[3:]:
        return None
    terms = (Node("at", "", (body, variable, item)) for item in items)
    return combined("add" if node.op == "sum" else "mul", terms)


def _subscripts(body: Node) -> Iterator[Node]:
    for node in walk(body):
        if node.op == "name" or node.text == "factorial":
            yield from node.args


def _exponents(body: Node) -> Iterator[Node]:
    return (node.args[1] for node in walk(body) if node.op == "pow")


def _shifted(anchors: Callable[[Node], Iterable[Node]], node: Node) -> Node | None:
    """A series over what its first anchor such as k + 2 counts."""
    if node.op != "sum" or node.text != "bounds" or node.args[3] != INFINITY:
        return None
    body, index, *ends = node.args
    counts = (Affine.of(anchor) for anchor in anchors(body) if index in anchor.free)
    shift = next((c - Affine.of(index) for c in counts if c.coefficient(index) == 1), None)
    bound = {part.args[1] for part in walk(body) if part.op in ("sum", "prod", "int")}
    if not shift or not shift.parts or not shift.node.free.isdisjoint((index, *bound)):
        return None
    if not shift.is_integral or (shift.whole is None and anchors is _exponents):
        return None  # The r of x^{k+r} need not be whole.
    low, high = (e if e in _WHOLE_LINE else (Affine.of(e) + shift).node for e in ends)
    body = substituted(body, {index: (Affine.of(index) - shift).node})
    return node.with_args((body, index, low, high))


def reindexed(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    """The sides with their series counted by the subscripts, and then by the exponents."""
    for anchors in (_subscripts, _exponents):
        ours, theirs = (everywhere(side, partial(_shifted, anchors)) for side in (left, right))
        if (ours, theirs) != (left, right):
            yield ours, theirs


def substitutions(
    left: Node, right: Node, formulas: Callable[[Node], Iterable[Node]]
) -> Iterator[tuple[str, Change]]:
    """Where each side has one integral of its own, the likeliest ways to put one in the other's
    variable, with their wordings. `formulas` gives those that the text has for a name."""
    ours, theirs = ({n for n in walk(side) if n.op == "int"} for side in (left, right))
    if not len(ours - theirs) == len(theirs - ours) == 1:
        return
    (one,), (other,) = ours - theirs, theirs - ours
    if one.text == "where" or one.text != other.text or one.args[1:] == other.args[1:]:
        return
    found = []
    for changed, model in ((one, other), (other, one)):
        (body, old), (kept, new) = changed.args[:2], model.args[:2]
        ends = zip(changed.args[2:], model.args[2:], strict=True)
        shown = [*formulas(old), *(transformed(e, {at: new}.get) for e, at in ends if at.free)]
        for value in dict.fromkeys((*shown, *walk(kept))):
            is_free = old == new or (old not in value.free and new not in body.free)
            if is_free and new in value.free and value.op in _OPERATIONS:
                around = set(walk(substituted(body, {old: value}))) - set(walk(value))
                likeness = sum(new in part.free for part in around.intersection(walk(kept)))
                rank = value in shown, likeness, len(set(walk(value)))
                found += [(rank, changed, model, value)] * (value in shown or likeness > 0)
    found.sort(key=lambda each: each[0], reverse=True)
    for _, changed, model, value in found[:_MAX_SUBSTITUTIONS]:
        if integral := _substituted(changed, model, value):
            is_endless = changed.text == "all" or not {*_WHOLE_LINE}.isdisjoint(model.args[2:])
            proviso = " with a positive scale" * is_endless
            yield f"the substitution of {value}{proviso}", {changed: integral}.get


def _substituted(integral: Node, model: Node, value: Node) -> Node | None:
    """The integral over the model's range, with `value` for its variable, and what that range
    misses of its own. None unless it is plain where `value` takes an endless range."""
    (body, old, *ends), (_, new, *limits) = integral.args, model.args
    inner = Node("mul", "", (substituted(body, {old: value}), Node("diff", "∂", (value, new))))
    ends, limits = ends or [*_WHOLE_LINE], limits or [*_WHOLE_LINE]
    if may_have_pole(value, new, limits):
        return None
    if not (way := _trend(value, new, limits[0] == ZERO) or {*_WHOLE_LINE}.isdisjoint(limits)):
        return None
    whole = model.with_args((inner, *model.args[1:]))
    parts = [whole if way > 0 else negated(whole)]
    for place, (end, limit) in enumerate(zip(ends, limits[::way], strict=True)):
        if limit in _WHOLE_LINE and end != (limit if way > 0 else negated(limit)):
            return None
        if limit not in _WHOLE_LINE:
            reached = substituted(value, {new: limit})
            gap = (reached, end) if place else (end, reached)
            parts.append(integral.with_args((body, old, *gap)))
    return combined("add", parts)


def may_have_pole(value: Node, variable: Node, ends: Sequence[Node]) -> bool:
    """Or a jump, strictly between the ends. A substitution across one is a classic error."""
    is_positive = all(end.op == "number" or end == INFINITY for end in ends)
    for part in (part for part in walk(value) if variable in part.free):
        is_power = part.op == "pow" and (Affine.of(part.args[1]).whole or 0) < 1
        if part.op == "div" or is_power:
            divisor = part.args[part.op == "div"]
            is_safe = variable not in divisor.free or (divisor == variable and is_positive)
        elif part.text in ("tan", "sec", "cot", "csc"):
            is_safe = part.args == (variable,) and all(map(_is_acute, ends))
        else:
            is_safe = part.op != "function" or part.text in _CONTINUOUS
            is_safe &= part.op != "opaque"
        if not is_safe:
            return True
    return False


def _is_acute(angle: Node) -> bool:
    is_share = angle.op == "div" and angle.args[0].text == "pi"
    return angle == ZERO or (is_share and (Affine.of(angle.args[1]).whole or 0) > 1)


def _trend(value: Node, variable: Node, is_positive: bool) -> int:
    """1 if it grows without bound with the variable, −1 if it falls so, and 0 if unsure."""
    if value == variable:
        return 1
    varying = [k for k, part in enumerate(value.args) if variable in part.free]
    if len(varying) != 1:
        return 0
    inner = _trend(value.args[varying[0]], variable, is_positive)
    if value.op == "pow" and is_positive and value.args == (variable, value.args[1]):
        return int((Affine.of(value.args[1]).whole or 0) > 0)
    if value.op == "neg" or value.op == "add":
        return -inner if value.op == "neg" else inner
    if value.op == "mul" or (value.op == "div" and varying == [0]):
        others = [part for part in value.args if variable not in part.free]
        return inner * all(part.op != "neg" for part in walk(*others))
    return 0
