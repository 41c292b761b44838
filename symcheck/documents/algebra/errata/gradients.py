"""Gradients and update rules, against the loss that was defined before them.

Sums over examples and constant factors in front are set aside, and all is compared in one
dimension. So only what is left can be at fault: a bracket copied from the loss, or the sign.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import (
    as_scalars,
    failing_links,
    flat_factors,
    holds,
    integer,
    replaced,
    unsigned,
)
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.syntax import (
    ONE,
    ZERO,
    Node,
    combined,
    name,
    negated,
    terms_of,
    transformed,
    walk,
)
from symcheck.documents.claims import Ruling

_LATEST_LINES = 12
_FACTORS = (ONE, integer(2), Node("div", "", (ONE, integer(2))))
"""By which a gradient and the step along it may differ."""


class _Loss(NamedTuple):
    formula: Node
    home: Line
    variables: tuple[Node, ...]
    """Those by which it is differentiated: one for a gradient, and two for a Hessian."""


def _differentiated(site: Site, node: Node) -> _Loss | None:
    """For ∂L/∂w, ∇L(w) and their second derivatives, the L that this section has defined."""
    variables: tuple[Node, ...] = ()
    while node.op == "diff":
        node, variables = node.args[0], (*variables, node.args[1])
    if node.op == "call" and len(node.args) == 2 and node.args[0].text.startswith("∇"):
        nabla, text = node.args[0].text.split(" ", 1)
        variables += node.args[1:] * (2 if nabla == "∇2" else 1)
        node = node.with_args((Node("name", text, node.args[0].args), node.args[1]))
    head = node.args[0] if node.op == "call" else node
    if not variables or any(each.op != "name" for each in (head, *variables)):
        return None
    for rule in islice(site.definitions(head), 1):
        if rule.line and site.is_near(rule.line) and rule.pattern == node and rule.index > 0:
            return _Loss(rule.value, rule.line, variables)
    return None


def _summand(node: Node, variables: tuple[Node, ...]) -> Node:
    """With the sums in front left out, and the constant factors before them that have no sign."""
    if node.op == "neg":
        return negated(_summand(node.args[0], variables))
    if node.op == "sum":
        return _summand(node.args[0], variables)
    is_scaled = node.op == "mul" and node.args[-1].op == "sum"
    if is_scaled and not any(n in variables or n.op == "neg" for n in walk(*node.args[:-1])):
        return _summand(node.args[-1], variables)
    return node


def _with_sigmoid(tree: Node) -> Node:
    def change(node: Node) -> Node | None:
        if node.op != "call" or node.args[0] != name(r"\sigma") or len(node.args) != 2:
            return None
        power = Node("function", "exp", (negated(_with_sigmoid(node.args[1])),))
        return Node("div", "", (ONE, Node("add", "", (ONE, power))))

    return transformed(tree, change)


def _is_slope(site: Site, loss: _Loss, claimed: Node) -> bool | None:
    slope = _summand(loss.formula, loss.variables)
    if not slope.free >= set(loss.variables):
        return None
    for variable in loss.variables:
        slope = Node("diff", "∂", (slope, variable))
    return holds(site, *(as_scalars(_with_sigmoid(side)) for side in (slope, claimed)))


def _miscopied(site: Site, loss: _Loss, gradient: Node) -> Iterator[Ruling]:
    """A bracket of the gradient that is one of the loss but for a term, which is all its fault."""
    gradient = _summand(gradient, loss.variables)

    def fits(claimed: Node) -> bool:
        factors = (*_FACTORS, *map(negated, _FACTORS))
        return any(_is_slope(site, loss, Node("mul", "", (c, claimed))) for c in factors)

    originals = [node for node in walk(loss.formula) if node.op == "add"]
    for copy in (node for node in walk(gradient) if node.op == "add" and node not in originals):
        for original in originals:
            lacking = set(original.args) - set(copy.args)
            if len(lacking) != 1 or not set(copy.args) <= {*original.args, *map(negated, lacking)}:
                continue
            if fits(replaced(gradient, copy, original)) and not fits(gradient):
                quote = loss.home.quoted(original)
                message = f"this does not fit the loss ({loss.home.cited()}), which has {quote}"
                yield finding("wrong-gradient", message, copy, quote)
                return


def of_derivative(site: Site) -> Iterator[Ruling]:
    """The left side differentiates a loss, and the right side has that worked out."""
    for link in failing_links(site):
        left, right = link.left, link.right
        parts = (node for node in walk(left) if node.op in ("diff", "call"))
        slope = next((node for node in parts if _differentiated(site, node)), None)
        loss = _differentiated(site, slope) if slope else None
        if loss is None or any(node.op == "diff" for node in walk(right)):
            continue
        yield from _miscopied(site, loss, right if left is slope else terms_of(right)[-1])
        summand = _summand(right, loss.variables)
        is_set_to_zero = site.line.trees[-1] == ZERO
        is_opposite = (
            left is slope and not is_set_to_zero and _is_slope(site, loss, negated(summand))
        )
        if is_opposite and _is_slope(site, loss, summand) is False:
            message = f"this has the wrong sign for the loss ({loss.home.cited()})"
            repair = site.line.quoted(unsigned(right))
            repair = f"-({repair})" if right.op == "add" else "-" * (right.op != "neg") + repair
            yield finding("wrong-gradient", message, right, repair)


def _updates(line: Line) -> Iterator[tuple[Node, Node]]:
    """For each member like θ − η g, the θ and the g."""
    for tree in line.trees:
        if tree.op == "add" and len(tree.args) == 2 and tree.args[0].op == "name":
            variable, step = tree.args[0], unsigned(tree.args[1])
            if step.op == "mul":
                yield variable, combined("mul", step.args[1:])


def of_update(site: Site) -> Iterator[Ruling]:
    """θ − η g, where g is the gradient of the latest function of θ."""
    for variable, step in _updates(site.line):
        for line in site.earlier(_LATEST_LINES):
            named, loss = line.trees[0], line.trees[-1]
            if named.op == "call" and variable in named.args[1:] and site.is_near(line):
                yield from _miscopied(site, _Loss(loss, line, (variable,)), step)
                break


def of_variable(site: Site) -> Iterator[Ruling]:
    """x − η ∇x, where the file has ∇f(x) before."""
    for variable, step in _updates(site.line):
        for factor in flat_factors(step):
            if factor.op == "name" and factor.text == f"∇ {variable.text}":
                point, before = site.line.quoted(variable), site.manuscript.text[: site.span.start]
                if earlier := re.findall(rf"\\nabla\s*\w\s*\({re.escape(point)}\)", before):
                    message = f"this is the gradient of {point} itself"
                    yield finding("wrong-gradient", message, factor, earlier[-1])
