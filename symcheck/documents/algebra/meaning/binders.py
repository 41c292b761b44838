"""The terms for sums, products, integrals, limits and extremes.

A sum over any set, and at first any integral, is a weighted sum over an unknown number of unknown
points: what holds of all such sums holds of every linear functional. An extreme is an unknown
function of its body at an unknown point.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from symcheck.documents.algebra.meaning.kinds import key_of
from symcheck.documents.algebra.meaning.monotone import with_same_order
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    INFINITY,
    Node,
    is_probability,
    name,
    negated,
    walk,
)
from symcheck.terms import build
from symcheck.terms.build import ONE, OO, ZERO, ShapeError, apply, bind
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.traverse import substitute

if TYPE_CHECKING:
    from symcheck.documents.algebra.meaning.encoder import Encoder

POINTS = Sym("number of points", "size")
_INDEX = "index "
_SPACE = re.compile(r"\\(?:mathcal [XYZ]|mathbb R)(?:[_^]#)*|\\Omega|\\Theta|Val")
_WHOLE_LINE = (negated(INFINITY), INFINITY)


def bound(encoder: Encoder, node: Node) -> Term:
    if node.op == "at":
        return _at(encoder, node)
    if node.op == "lim":
        return _limit(encoder, node)
    if node.op in ("sum", "prod"):
        return _series(encoder, node)
    return _integral(encoder, node) if node.op == "int" else _extreme(encoder, node)


def _at(encoder: Encoder, node: Node) -> Term:
    body, variable, value = node.args
    if INFINITY in (value, negated(value)):
        return _limit(encoder, Node("lim", "to", node.args))
    with encoder.binding({variable: encoder.term(value)}):
        return encoder.term(body)


def _end(encoder: Encoder, node: Node) -> Term:
    return (
        OO if node == INFINITY else build.neg(OO) if node == _WHOLE_LINE[0] else encoder.term(node)
    )


def index_of(encoder: Encoder) -> Sym:
    return Sym(f"{_INDEX}{encoder.depth}", "integer")


def is_space(space: Node, indices: tuple[Node, ...] = ()) -> bool:
    """Whether it is a usual name for all the values of a variable with these indices."""
    is_power = space.op == "pow" and space.args[1] != name("c")
    head = space.args[0] if space.op == "call" or is_power else space
    is_own = all(index.op == "name" or index in indices for index in head.args)
    return is_own and _SPACE.fullmatch(head.text) is not None


def is_everywhere(node: Node) -> bool:
    """Whether a sum or an integral runs over all the values of its variable."""
    if node.text == "where" and len(node.args) == 3 and node.args[2].text == r"\in":
        return is_space(node.args[2].args[1], node.args[1].args)
    return node.text == "all" or (node.op == "int" and node.args[2:] == _WHOLE_LINE)


def _is_whole(encoder: Encoder, node: Node) -> bool:
    """Of two sets that the relation names for one variable, neither is taken to be everything."""
    others = (each for each in encoder.survey.by_op[node.op] if each.text == node.text == "where")
    return is_everywhere(node) and all(
        other.args[2] == node.args[2]
        for other in others
        if other.args[1] == node.args[1] and is_everywhere(other)
    )


def over_points(
    encoder: Encoder,
    variable: Node,
    body: Callable[[], Term],
    op: str = "sum",
    counts: bool = False,
) -> Term:
    """The sum or integral of `body` over all the values of a variable. If it `counts` them, it is
    no integral even beside one."""
    index, survey = index_of(encoder), encoder.survey
    shape = encoder.shape(key_of(variable))
    is_integrated = any(node.args[1].text == variable.text for node in survey.by_op["int"])
    is_index = variable.text.rstrip("'") in INDEX_LETTERS and not (shape or is_integrated)
    point = index if is_index else encoder.unknown("point", [index], shape)
    with encoder.binding({variable: point}):
        term = body()
    if is_integrated and op == "sum" and not counts:
        term = build.mul(encoder.unknown("measure", [index], (), "positive"), term)
    return bind(op, index, term, ONE, POINTS)


def _ends(encoder: Encoder, node: Node) -> tuple[Node, ...]:
    """Those that are written, or that another sum with this index has."""
    if len(node.args) > 3:
        return node.args[-2:]
    variable, survey = node.args[1], encoder.survey
    bounded = [n for n in (*survey.by_op["sum"], *survey.by_op["prod"]) if len(n.args) > 3]
    same = [other for other in bounded if other.args[1] == variable]
    if variable.text not in INDEX_LETTERS:
        return same[0].args[-2:] if same and node.text == "all" else ()
    if same or (len({other.args[-2:] for other in bounded}) == 1 and node.text == "where"):
        return _borrowed(encoder, node, *(same or bounded)[0].args[-2:])
    count = next((name(n) for n in "nN" if name(n) in survey.free), None)
    if count and node.text == "all" and node.op == "sum" and encoder.wants_specific():
        encoder.conventions[f"the sum has {count} terms"] = None
        survey.domains[count.text] = "size"
        return Node("number", "1"), count
    return ()


def _borrowed(encoder: Encoder, node: Node, low: Node, high: Node) -> tuple[Node, ...]:
    """Another sum's ends, unless its own condition reaches past them. Unusual ones are named."""
    variable, is_usual_start = node.args[1], low.text in ("0", "1")
    for condition in (each for each in node.args[2:3] if each.text in ("<", "≤", ">", "≥")):
        lesser, greater = condition.args[:: 1 if condition.text in "<≤" else -1]
        if (greater, lesser) == (variable, high) or (lesser == variable and low.text == "2"):
            return ()
    if node.text == "all" and not (is_usual_start and high.op != "add"):
        encoder.conventions[f"{variable} runs from {low} to {high}"] = None
    return low, high


def _series(encoder: Encoder, node: Node) -> Term:
    body, variable = node.args[:2]
    op = "sum" if node.op == "sum" else "product"

    def summand() -> Term:
        term = encoder.term(body)
        if node.text != "where" or _is_whole(encoder, node):
            return term
        weight = encoder.indicator(node.args[2])
        if op == "sum":
            return build.mul(weight, term)
        return apply("exp", build.mul(weight, apply("log", term)))

    ends, index = _ends(encoder, node), index_of(encoder)
    if not ends:
        counts = node.start >= 0 and not any(map(is_probability, walk(body)))
        return over_points(encoder, variable, summand, op, counts)
    low, high = (_end(encoder, end) for end in ends)
    if high == OO and not (op == "sum" and encoder.wants_specific()):
        high = build.add(POINTS, build.TWO)
        encoder.survey.has_series = True
    if build.infinite_side(low):
        return over_points(encoder, variable, summand, op)
    is_open = low.free or (isinstance(high, App) and POINTS not in high.free)
    if is_open and high != OO and _is_outermost(low, high):
        encoder.hypotheses[apply("le", low, build.add(high, ONE))] = ""
        encoder.hypotheses |= {apply("ge", low, ZERO): ""} if low.free else {}
    encoder.ranges[index] = low, high
    with encoder.binding({variable: index}):
        return bind(op, index, summand(), low, high)


def _is_outermost(*terms: Term) -> bool:
    return not any(s.name.startswith(_INDEX) or s.is_random for term in terms for s in term.free)


def presuppose_in_range(encoder: Encoder, indices: Iterable[Term]) -> None:
    """A free index that is compared with a sum's own is one of its values."""
    indices = list(indices)
    for own in indices:
        if isinstance(own, Sym) and own.name.startswith(_INDEX):
            low, high = encoder.ranges.get(own, (ONE, POINTS))
            for other in indices:
                if other.free and _is_outermost(other, low, high) and high != OO:
                    encoder.hypotheses[apply("ge", other, low)] = ""
                    encoder.hypotheses[apply("le", other, high)] = ""


def presuppose_within(encoder: Encoder, index: Term, size: Term) -> None:
    """An index of an array runs over its size."""
    if isinstance(index, Sym) and index.name.startswith(_INDEX):
        high = encoder.ranges.get(index, (ONE, POINTS))[1]
        if not isinstance(high, Sym | Num) or not _is_outermost(high):
            raise ShapeError("the index does not run over the array")
        encoder.dimensions.equate(size, high)


def cardinality(encoder: Encoder, collection: Node) -> Term | None:
    """The size of a set over which the relation sums."""
    for node in encoder.survey.by_op["sum"]:
        if node.text == "where" and node.args[2].args[1:] == (collection,):
            return _series(encoder, node.with_args((Node("number", "1"), *node.args[1:])))
    return None


def _integral(encoder: Encoder, node: Node) -> Term:
    body, variable = node.args[:2]
    is_whole = _is_whole(encoder, node)
    if (
        node.text == "bounds"
        and not (is_whole and encoder.laws.has(variable))
        and encoder.wants_specific()
    ):
        low, high = (_end(encoder, end) for end in node.args[2:])
        point = Sym(f"variable {encoder.depth}")
        with encoder.binding({variable: point}):
            return bind("integral", point, encoder.term(body), low, high)

    def integrand() -> Term:
        if is_whole:
            return encoder.term(body)
        if node.text == "where":
            return build.mul(encoder.indicator(node.args[2]), encoder.term(body))
        # The weight of (a, b) is that below b less that below a, so that intervals add up.
        point = encoder.term(variable)
        low, high = (
            ONE
            if end == INFINITY
            else ZERO
            if end == _WHOLE_LINE[0]
            else encoder.unknown("below", [point, limit])
            for end, limit in zip(node.args[2:], limits, strict=True)
        )
        return build.mul(build.sub(high, low), encoder.term(body))

    limits = encoder.terms(node.args[2:]) if node.text == "bounds" and not is_whole else []
    # Under a derivative, a bound that moves adds the integrand there times the distance moved.
    gained = []
    for _, near, origin in reversed(encoder.varied):
        for place, limit in enumerate(limits):
            if near in limit.free:
                limits[place] = fixed = substitute(limit, {near: origin})
                distance = build.sub(limit, fixed) if place else build.sub(fixed, limit)
                with encoder.binding({variable: fixed}):
                    gained.append(build.mul(distance, encoder.term(body)))
    return build.add(over_points(encoder, variable, integrand), *gained)


def _generic(encoder: Encoder, body: Node, binders: list[Node], which: str) -> list[Term]:
    """The body at an unknown point, then that point and what the ranges are there."""
    points = {
        node.args[1]: encoder.unknown(
            f"{which} point {encoder.depth} {k}", (), encoder.shape(key_of(node.args[1]))
        )
        for k, node in enumerate(binders)
    }
    with encoder.binding(points):
        ranges = encoder.terms(part for node in binders for part in node.args[2:])
        return [encoder.term(body), *points.values(), *ranges]


def _limit(encoder: Encoder, node: Node) -> Term:
    body, variable, target = node.args
    if not encoder.wants_specific():
        value, *others = _generic(encoder, body, [node], "any")
        encoder.survey.has_series = True
        return encoder.unknown("limit " + node.text, [value, *others], value.shape)
    point, end = Sym(f"variable {encoder.depth}"), _end(encoder, target)
    with encoder.binding({variable: point}):
        term = encoder.term(body)
    right = bind("limit", point, term, end)
    if build.infinite_side(end) or node.text == "to+":
        return right
    left = bind(
        "limit", point, substitute(term, {point: build.sub(build.mul(build.TWO, end), point)}), end
    )
    if node.text == "to":
        encoder.needs[apply("eq", left, right)] = None
    return left if node.text == "to-" else right


def _extreme(encoder: Encoder, node: Node) -> Term:
    """The body counts only through its differences, so a constant added to it comes out."""
    is_place, joint = node.op.startswith("arg"), [node]
    while is_place and joint[-1].args[0].op == node.op:
        joint.append(joint[-1].args[0])
    body = negated(joint[-1].args[0]) if node.op.endswith("min") else joint[-1].args[0]
    is_shown = node.args[1] in body.free and not any(
        node.args[1] in each for each in encoder.survey.dependence.values()
    )
    is_simple = is_place and is_shown and len(joint) == 1
    if is_simple and (simpler := with_same_order(body, node.args[1])) != body:
        dropped = body.free - simpler.free
        is_kept = any(encoder.survey.knowledge.sign(each) < 0 for each in dropped)
        body = simpler if not is_kept and encoder.wants_specific() else body
    value, *others = _generic(encoder, body, joint, "any")
    base = _generic(encoder, body, joint, "other")[0]
    arguments = [build.sub(value, base), *others]
    if is_place:
        return encoder.unknown("argmax", arguments, others[0].shape)
    greatest = build.add(base, encoder.unknown("max", arguments, base.shape))
    return build.neg(greatest) if node.op == "min" else greatest
