"""Formulas about chance in floating point, with each vector and matrix as one number.

What holds of laws in any dimension holds in one. A value may be a NumPy array, with an element for
each outcome or each point of a grid.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from operator import mul
from random import Random
from typing import Any

from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.judging import edits
from symcheck.documents.algebra.judging.edits import Edit, Place
from symcheck.documents.algebra.judging.messages import replacement
from symcheck.documents.algebra.meaning import families
from symcheck.documents.algebra.syntax import (
    NOTHING,
    ONE,
    TWO,
    Node,
    is_bold,
    letter,
    negated,
    substituted,
    walk,
)
from symcheck.documents.claims import Ruling

Value = Any
Grid = tuple[Value, Value]
"""Points, and their weights."""
Names = Callable[[Node], Value]
"""The value of a name whose indices are numbers where they were summed over."""

MAX_EDITS = 240
_KINDS = (
    "sign",
    "square",
    "inverse",
    "factor",
    "divisor",
    "number",
    "operation",
    "shift",
    "over",
    "times",
    "stray",
)
_TERMS, _STEPS = 130, 32
_LEFT_ALONE = ("det", "tr")


class NoFormula(Exception):
    """Something in a tree has no value here, such as an unknown function."""


@cache
def numpy() -> Any:
    import numpy

    numpy.seterr(all="ignore")
    return numpy


def _gamma(x: Value) -> Value:
    def one(x: float) -> float:
        return math.inf if x > 170 or (x <= 0 and x == int(x)) else math.gamma(max(x, -170.5))

    return numpy().vectorize(one, otypes=[float])(numpy().nan_to_num(x))


def _binomial(n: Value, k: Value) -> Value:
    return _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1)


_SPECIAL: dict[str, Callable[..., Value]] = {
    "gamma": _gamma,
    "factorial": lambda n: _gamma(n + 1),
    "binomial": _binomial,
    "B": lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    **dict.fromkeys((*_LEFT_ALONE, "diag"), lambda x: x),
}
_ORDINARY = frozenset(("exp", "log", "sqrt", "abs", "cosh", "tanh"))


def value(node: Node, names: Names) -> Value:
    """Raises `NoFormula`."""
    np, op = numpy(), node.op
    if op == "name":
        is_identity = letter(node) == "I" and len(node.args) < 2
        return np.float64(1.0) if is_identity else names(node)
    if op == "number" or (op == "constant" and node.text in ("pi", "e")):
        return np.float64({"pi": math.pi, "e": math.e}.get(node.text) or node.text)
    if op in ("sum", "prod") and node.text in ("bounds", "all"):
        low, high = node.args[2:] or (ONE, Node("name", "n"))
        first, last = (float(np.max(value(end, names))) for end in (low, high))
        if not (first.is_integer() and last.is_integer() and 0 <= first <= last <= 4):
            raise NoFormula
        indices = (Node("number", str(k)) for k in range(int(first), int(last) + 1))
        terms = [value(substituted(node.args[0], {node.args[1]: k}), names) for k in indices]
        return sum(terms) if op == "sum" else reduce(mul, terms)
    word = node.args[0].text if op == "call" else node.text if op == "function" else ""
    parts = [value(part, names) for part in node.args[op == "call" :]]
    match op, parts:
        case "add", _:
            return sum(parts)
        case ("mul", _) | ("inner", [_, _]):
            return reduce(mul, parts)
        case "opaque", [a, b] if node.text in (r"\odot", r"\circ"):
            return a * b
        case "neg", [a]:
            return -a
        case "div", [a, b]:
            return a / b
        case "pow", [a, b]:
            return a**b
        case "transpose", [a]:
            return a
        case "norm", [a]:
            return abs(a)
        case "function", [a] if word in _ORDINARY:
            return getattr(np, word)(a)
    if word in _SPECIAL and len(parts) == 1 + (word in ("B", "binomial")):
        return _SPECIAL[word](*parts)
    raise NoFormula


def generic(name: Node, trial: int, low: float = 1.3, high: float = 2.7) -> Value:
    """A value that depends only on the name, whether it is bold, and the trial."""
    label = repr(name).replace(r"\bm ", "")
    return numpy().float64(Random(f"{trial} {label}").uniform(low, high))


def shares(*trees: Node) -> set[Node]:
    """The names that are taken from 1, and so lie between 0 and 1."""
    sums = (node for node in walk(*trees) if node.op == "add" and node.args[0] == ONE)
    taken = (part.args[0] for node in sums for part in node.args[1:] if part.op == "neg")
    return {name for part in taken for name in part.free}


def grid(low: float, high: float, is_discrete: bool) -> Grid:
    """For summing or integrating between two ends, by the double-exponential rule."""
    np = numpy()
    if is_discrete:
        points = np.arange(low, min(high, low + _TERMS) + 1)
        return points, np.ones(len(points))
    t = np.arange(-3.4 * _STEPS, 3.4 * _STEPS) / _STEPS
    u, slope = math.pi / 2 * np.sinh(t), math.pi / 2 * np.cosh(t) / _STEPS
    if low == -math.inf:
        return (
            (np.sinh(u), np.cosh(u) * slope)
            if high == math.inf
            else (high - np.exp(u), np.exp(u) * slope)
        )
    if high == math.inf:
        return low + np.exp(u), np.exp(u) * slope
    return low + (high - low) / (1 + np.exp(-2 * u)), (high - low) / 2 / np.cosh(u) ** 2 * slope


def masses(density: Value, points: Grid) -> Value:
    """The mass at each point. Far out, an overflow inside a formula stands for a mass of 0."""
    np, (x, weights) = numpy(), points
    found = density * weights
    is_far = (abs(x) > 40) | (weights < 1e-6)
    return np.where(is_far & ~np.isfinite(found), 0.0, found)


def density_at(law: Node, point: Value, names: Names) -> Value:
    """Raises `NoFormula`."""
    x = Node("name", "x^°")
    if (formula := families.density(law, x)) is None:
        raise NoFormula
    return value(formula, lambda name: point if name == x else names(name))


def slips(tree: Node, names: Sequence[Node]) -> Iterator[Edit]:
    """The edits that undo a slip in a density or a parameter, the commonest kinds first.

    `names` are those that may have been lost as a factor.
    """
    places = [place for place in edits.places(tree, NOTHING) if place.node.start >= 0]
    found = [edit for place in places for edit in _edits(place, list(names))]
    return iter(sorted((edit for edit in found if edit.kind in _KINDS), key=_rank)[:MAX_EDITS])


def _rank(edit: Edit) -> tuple[int, int]:
    """Of two edits that mend a formula, the one that its author more likely had in mind is less."""
    node, parent = edit.place.node, edit.place.parent
    is_odd = edit.kind == "sign" and (
        not node.free or bool(parent and parent.op == "add" and parent.args[0] is node)
    )
    return len(_KINDS) if is_odd else _KINDS.index(edit.kind), -node.start * (edit.kind == "sign")


def _edits(place: Place, names: list[Node]) -> Iterator[Edit]:
    node, parent = place.node, place.parent
    yield from edits.signs_and_numbers(place)
    if node.op == "div" and node.args[0] == ONE:
        yield Edit("inverse", place, node.args[1])
    if parent and parent.op == "div" and parent.args[1] is node:
        yield Edit("factor", place, Node("mul", "", (TWO, node)))
        yield from (Edit("divisor", place, Node("mul", "", (node, each))) for each in names)
    yield from edits.of_scalars(place, names)
    if node.op == "name" and sum(part == node for part in walk(place.rebuild(node))) == 1:
        yield from (Edit("stray", place, other) for other in names if other.op == "name")
    if node.op == "name" and parent and parent.op == "call":
        yield Edit("square", place, Node("pow", "", (node, TWO)))
    if parent and parent.text == "exp":
        inner = node.args[0] if node.op == "neg" else node
        for new in (Node("div", "", (inner, TWO)), Node("mul", "", (TWO, inner))):
            yield Edit("number", place, negated(new) if node.op == "neg" else new)
    if parent and parent.op == "add" and node.op != "neg" and node.free:
        yield Edit("number", place, Node("div", "", (node, TWO)))
    if node.op == "constant" and node.text == "pi":
        yield Edit("factor", place, Node("mul", "", (TWO, node)))
    if node.text in ("det", "abs") or (node.op == "mul" and Node("constant", "pi") in node.args):
        yield Edit("square", place, Node("function", "sqrt", (node,)))
    if node.op == "pow" and node.args[1] == negated(ONE):
        yield Edit("inverse", place, node.args[0])
    if node.op == "name" and (is_bold(node) or letter(node) in (r"\Sigma", r"\Lambda")):
        yield Edit("inverse", place, Node("pow", "", (node, edits.number(Fraction(-1)))))
    for k in range(len(node.args) - 1) if node.op == "add" else ():
        product = Node("mul", "", node.args[k : k + 2])
        if "neg" not in (part.op for part in product.args):
            rest = (*node.args[:k], product, *node.args[k + 2 :])
            yield Edit("operation", place, Node("add", "", rest) if rest[1:] else product)


def repaired(code: str, fault: str, line: Line, edit: Edit) -> Ruling:
    """A finding that points at the part which an edit changes, with the text to put there."""
    blame, pasted = replacement(line, edit)
    return Ruling(code, fault, f"write {pasted}" if pasted else "", blame)


def with_values(values: Mapping[Node, Value], others: Names) -> Names:
    return lambda name: values[name] if name in values else others(name)
