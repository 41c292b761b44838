"""The standard inequalities, each as the upper bounds that it gives for a formula."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from symcheck.documents.algebra.facts.chance_notation import call_of
from symcheck.documents.algebra.meaning.binders import is_everywhere
from symcheck.documents.algebra.meaning.laws import parts_of, probability_of, value_of
from symcheck.documents.algebra.meaning.signs import Signs, is_increasing, is_rising
from symcheck.documents.algebra.syntax import (
    NOTHING,
    ONE,
    TWO,
    Node,
    combined,
    factors_of,
    is_plain,
    is_probability,
    letter,
    negated,
    stem,
    walk,
)

_Around = Callable[[Node], Node]
"""Puts another operand into an operation."""
_ESTIMATES = (r"\hat ", r"\overline ")


class Bound(NamedTuple):
    value: Node
    wording: str
    positive: Node | None = None
    """What must be positive for it to hold."""


def upper_bounds(node: Node, signs: Signs) -> Iterator[Bound]:
    for wording, rule in (_SHARP | _OTHERS).items():
        yield from (Bound(value, wording) for value in rule(node, signs))
    yield from _tail(node, signs)


def is_sharp(wording: str) -> bool:
    """Whether the two sides of that inequality are equal only in degenerate cases."""
    return wording in _SHARP


def _operand(node: Node, place: int = 0) -> tuple[Node, _Around]:
    before, after = node.args[:place], node.args[place + 1 :]
    return node.args[place], lambda new: node.with_args((*before, new, *after))


def _total(node: Node) -> tuple[Node, _Around] | None:
    """The operand of a mean, a sum or an integral."""
    if node.op == "E":
        return _operand(node, 2)
    return _operand(node) if node.op in ("sum", "int") and is_rising(node) else None


def _average(node: Node) -> tuple[Node, _Around] | None:
    """The operand of a mean, of a sum weighted by a density, or of a sum over its length."""
    if node.op == "E":
        return _operand(node, 2)
    if node.op == "mul" and len(node.args) == 2 and node.args[1].op == "sum":
        share, total = node.args
        if total.text == "bounds" and total.args[2:] == share.args and share.op == "div":
            body, around = _operand(total)
            is_mean = share.args[0] == ONE
            return (body, lambda new: node.with_args((share, around(new)))) if is_mean else None
    if node.op not in ("sum", "int") or not is_everywhere(node):
        return None
    factors, around = factors_of(node.args[0]), _operand(node)[1]
    weights = (each for each in factors if _is_density(each, node.args[1]))
    if (weight := next(weights, None)) is None:
        return None
    rest = combined("mul", (each for each in factors if each is not weight))
    return rest, lambda new: around(Node("mul", "", (weight, new)))


def _is_density(node: Node, variable: Node) -> bool:
    found = probability_of(node)
    if found is None or any(variable in each.free for each in (found.law, *found.given)):
        return False
    return [*map(value_of, found.events)] == [variable]


def _is_size(node: Node) -> bool:
    if node.op == "norm":
        orders = walk(*node.args[1:])
        return all(part.op not in ("div", "neg") and part.text[:1] != "0" for part in orders)
    return (node.op, node.text) == ("function", "abs")


def _jensen(node: Node, signs: Signs) -> Iterator[Node]:
    if (mean := _average(node)) and is_increasing(mean[0]) and mean[0].text != "exp":
        operand, concave = _operand(mean[0])
        yield concave(mean[1](operand))
    is_square = node.op == "pow" and node.args[1] == TWO
    if is_square or (node.op, node.text) == ("function", "exp"):
        operand, convex = _operand(node)
        if mean := _average(operand):
            yield mean[1](convex(mean[0]))


def _triangle(node: Node, signs: Signs) -> Iterator[Node]:
    if not _is_size(node):
        return
    operand, size = _operand(node)

    def within(part: Node) -> Node:
        """The size moved into a sum, and past factors that are not negative."""
        if total := _total(part):
            return total[1](within(total[0]))
        unsigned = [k for k, each in enumerate(part.args) if signs.of(each) <= 0]
        if len(unsigned) == 1 and (part.op == "mul" or (part.op, unsigned) == ("div", [0])):
            inner, around = _operand(part, unsigned[0])
            return around(within(inner))
        return size(part)

    if operand.op == "add":
        terms = (term.args[0] if term.op == "neg" else term for term in operand.args)
        yield combined("add", map(size, terms))
    elif any(map(_total, factors_of(operand))):
        yield within(operand)


def _cauchy_schwarz(node: Node, signs: Signs) -> Iterator[Node]:
    mean = _average(node.args[0] if node.text == "abs" else node)
    if mean and mean[0].op == "mul" and len(mean[0].args) == 2:
        squares = (mean[1](Node("pow", "", (part, TWO))) for part in mean[0].args)
        yield combined("mul", (Node("function", "sqrt", (each,)) for each in squares))


def _is_chance(node: Node) -> bool:
    """Whether it is the probability of an event, and no density."""
    if not is_probability(node) or letter(node.args[0])[0] != "P":
        return False
    return not all(is_plain(part) and letter(part).islower() for part in node.args[1:])


def _union(node: Node, signs: Signs) -> Iterator[Node]:
    if not _is_chance(node) or len((parts := parts_of(node))[0]) != 1:
        return
    (event,), given = parts

    def chance(part: Node) -> Node:
        if part.op == "sum":
            return part.with_args((chance(part.args[0]), *part.args[1:]))
        return call_of(node.args[0], part.args if part.text == "member" else [part], given)

    if event.op == "opaque" and event.text == "bigcup" and len(event.args) == 1:
        yield chance(event.args[0])
    elif event.op == "opaque" and {*event.text.split()} in ({r"\cup"}, {r"\vee"}, {r"\lor"}):
        yield combined("add", map(chance, event.args))


def _tail(node: Node, signs: Signs) -> Iterator[Bound]:
    if not _is_chance(node) or len((parts := parts_of(node))[0]) != 1:
        return
    (event,), given = parts
    if event.op != "relation" or event.text not in ("≥", ">"):
        return
    value, level = event.args
    looks_random = (letter(n).isupper() or stem(n).startswith(_ESTIMATES) for n in level.free)
    if any(looks_random) or signs.of(level) < 0:
        return  # The level may be random.
    label = node.args[0].args[0] if node.args[0].args else NOTHING
    condition = Node("list", " ".join("," * (len(given) - 1)), tuple(given))
    moments = [("Markov's inequality", value, level)] * (signs.of(value) > 0)
    if value.text == "abs":
        squares = (Node("pow", "", (each, TWO)) for each in (value.args[0], level))
        moments.append(("Chebyshev's inequality", next(squares), next(squares)))
    for wording, operand, divisor in moments:
        mean = Node("E", "", (label, condition, operand))
        yield Bound(Node("div", "", (mean, divisor)), wording, None if signs.of(level) else level)


def _extremes(node: Node, signs: Signs) -> Iterator[Node]:
    if node.op == "max":
        body, greatest = _operand(node)
        if (total := _total(body)) and _are_apart(node, body):
            yield total[1](greatest(total[0]))
        if body.op == "min" and _are_apart(node, body):
            yield _operand(body)[1](greatest(body.args[0]))
        if body.op == "add":
            yield combined("add", map(greatest, body.args))
    if (total := _total(node)) and total[0].op == "min" and _are_apart(node, total[0]):
        yield _operand(total[0])[1](total[1](total[0].args[0]))
    gap = node.args[0] if node.text == "abs" else node
    if gap.op == "add" and len(gap.args) == 2 and gap.args[1].op == "neg":
        one, other = gap.args[0], gap.args[1].args[0]
        if one.op == other.op == "max" and (one.text, one.args[1:]) == (other.text, other.args[1:]):
            inner = gap.with_args((one.args[0], negated(other.args[0])))
            yield _operand(one)[1](inner if gap is node else node.with_args((inner,)))


def _are_apart(outer: Node, inner: Node) -> bool:
    """Whether neither operator's range or law has the other's variable."""
    ours, theirs = (n.args[:2] if n.op == "E" else n.args[1:] for n in (outer, inner))
    return not (
        ours[0].free & frozenset[Node]().union(*(part.free for part in theirs))
        or theirs[0].free & frozenset[Node]().union(*(part.free for part in ours))
    )


def _fewer_conditions(node: Node, signs: Signs) -> Iterator[Node]:
    if _is_chance(node) and len((parts := parts_of(node))[0]) > 1:
        events, given = parts
        for dropped in events:
            yield call_of(node.args[0], [each for each in events if each is not dropped], given)
    is_restricted = node.op in ("sum", "int") and node.text == "where" and len(node.args) == 3
    if is_restricted and signs.of(node.args[0]) > 0 and not _has_own_ends(node):
        yield Node(node.op, "all", node.args[:2])


def _has_own_ends(total: Node) -> bool:
    """Whether a sum's condition spells out values of its index, which another sum may lack."""
    variable, condition = total.args[1:]
    if total.op != "sum" or variable not in condition.args:
        return False
    is_listed = any(part.op in ("matrix", "list") for part in walk(condition.args[-1]))
    return condition.text in (">", "≥") or is_listed


def _certainty(node: Node, signs: Signs) -> Iterator[Node]:
    if node.text == "indicator" or (_is_chance(node) and signs.of(node) > 0):
        yield ONE


def _tangent(node: Node, signs: Signs) -> Iterator[Node]:
    if node.op == "add" and node.args[0] == ONE:
        yield Node("function", "exp", (combined("add", node.args[1:]),))
    if (node.op, node.text) == ("function", "log") and len(node.args) == 1:
        yield Node("add", "", (node.args[0], negated(ONE)))


_Rule = Callable[[Node, Signs], Iterator[Node]]
_SHARP: dict[str, _Rule] = {
    "Jensen's inequality": _jensen,
    "the Cauchy–Schwarz inequality": _cauchy_schwarz,
}
_OTHERS: dict[str, _Rule] = {
    "the triangle inequality": _triangle,
    "the union bound": _union,
    "the rules for maxima and minima": _extremes,
    "a wider event or range": _fewer_conditions,
    "a probability's bound of 1": _certainty,
    "1 + x ≤ exp(x)": _tangent,
}
