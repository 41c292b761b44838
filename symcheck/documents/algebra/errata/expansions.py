"""Taylor expansions, of an unknown function by their form and of a known one by its derivatives."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import (
    as_scalars,
    flat_factors,
    holds,
    integer,
    is_refuted,
    replaced,
    unsigned,
)
from symcheck.documents.algebra.judging.preparing import is_remainder
from symcheck.documents.algebra.syntax import (
    ONE,
    ZERO,
    Node,
    combined,
    name,
    negated,
    transformed,
    walk,
)
from symcheck.documents.claims import Ruling

_HIGHEST_ORDER = 5
_EXPLICIT = ("name", "number", "constant", "add", "neg", "mul", "div", "pow", "function")


def _expansions(site: Site) -> Iterator[tuple[Node, list[Node], bool]]:
    """Each left side with the terms of its right, and whether a remainder or dots follow them."""
    line = site.line
    for link, (left, right) in enumerate(pairwise(line.trees)):
        verdict = line.verdicts.get(link)
        if right.op != "add" or (verdict and verdict.verdict == "ok"):
            continue
        if line.chain.relation(link) in ("eq", "approx"):
            last = unsigned(right.args[-1])
            is_cut = is_remainder(last) or last.text in ("… add", "…")
            is_open = is_cut or line.chain.relation(link) == "approx"
            yield left, [*right.args[: -1 if is_cut else None]], is_open


class _Term(NamedTuple):
    whole: Node
    derivative: Node
    order: int

    @property
    def point(self) -> Node:
        return self.derivative.args[1]

    @property
    def rest(self) -> Node:
        """What multiplies the derivative."""
        return as_scalars(replaced(self.whole, self.derivative, ONE))


def _order(head: Node, function: Node) -> int:
    """Of the derivative of a function that a name stands for; 0 if it is none."""
    marks = head.text.replace(function.text, "", 1) if function.text in head.text else ""
    if marks == "^#" and head.args[:-1] == function.args and head.args[-1].text.isdigit():
        return int(head.args[-1].text)
    if head.args != function.args:
        return 0
    return len(marks) if set(marks) == {"'"} else {"∇ ": 1, "∇2 ": 2}.get(marks, 0)


def of_unknown_function(site: Site) -> Iterator[Ruling]:
    """f(b) = f(a) + f′(a) d + …: each term is taken at a and has the factor d^k / k!."""
    line = site.line
    for left, (first, *others), _ in _expansions(site):
        if not (left.op == first.op == "call" and len(left.args) == len(first.args) == 2):
            continue
        terms = []
        for order, whole in enumerate(others[:_HIGHEST_ORDER], 1):
            calls = [node for node in walk(whole) if node.op == "call"]
            if len(calls) != 1 or len(calls[0].args) != 2:
                break
            if _order(calls[0].args[0], left.args[0]) != order:
                break
            terms.append(_Term(whole, calls[0], order))
        if len(terms) < 2 or left.args[0] != first.args[0]:
            continue
        end, start = left.args[1], first.args[1]
        if terms[0].point == terms[1].point == end:
            step = Node("add", "", (end, negated(start)))
            if holds(site, terms[0].rest, as_scalars(step)) and holds(
                site, terms[1].rest, _due(terms[0].rest, 2)
            ):
                message = (
                    f"this expands about {line.quoted(start)}, so each derivative is taken there"
                )
                yield finding("wrong-expansion", message, terms[0].point, line.quoted(start))
        elif terms[0].point == start:
            yield from _wrong_factors(
                site, terms, as_scalars(Node("add", "", (end, negated(start))))
            )


def _due(step: Node, order: int) -> Node:
    power = Node("pow", "", (step, integer(order)))
    return Node("div", "", (power, integer(math.factorial(order))))


def _wrong_factors(site: Site, terms: list[_Term], step: Node) -> Iterator[Ruling]:
    """The step may have a name of its own, so the term of first order has the last word on it."""
    first = terms[0].rest
    if not (holds(site, first, step) or holds(site, first, negated(step))):
        factors = [factor for factor in flat_factors(unsigned(first)) if factor != ONE]
        if len(factors) != 1 or factors[0].op != "name":
            return
        step = first
    for term in terms:
        is_plain = all(node.op in _EXPLICIT for node in walk(term.rest))
        if (
            is_plain
            and term.rest.free == first.free
            and holds(site, term.rest, _due(step, term.order)) is False
        ):
            k = term.order
            due = "the step" if k == 1 else f"the step to the power {k}, over {math.factorial(k)}"
            message = (
                f"in a Taylor expansion, {site.line.quoted(term.derivative)} is multiplied by {due}"
            )
            yield finding("wrong-expansion", message, term.whole)
            return


def _degree(term: Node, variable: Node) -> int:
    """The power to which a variable is a factor of a term."""
    term = unsigned(term)
    if term.op in ("mul", "div"):
        parts = flat_factors(term) if term.op == "mul" else term.args[:1]
        return sum(_degree(part, variable) for part in parts)
    if term.op == "pow" and term.args[1].text.isdigit():
        return _degree(term.args[0], variable) * int(term.args[1].text)
    return int(term == variable)


def _with_powers(tree: Node) -> Node:
    """Among scalars that have a T, a superscript T is a power."""
    return transformed(
        tree,
        lambda n: (
            Node("pow", "", (n.args[0], name("T")), n.start, n.end) if n.op == "transpose" else None
        ),
    )


def of_known_function(site: Site) -> Iterator[Ruling]:
    """Rising powers of one letter, two or more with the right coefficient and one without."""
    for left, terms, is_open in _expansions(site):
        if not is_open or len(terms) < 3 or left.op in ("name", "add"):
            continue
        if name("T") in left.free:
            left, terms = _with_powers(left), [*map(_with_powers, terms)]
        right = combined("add", terms)
        if left.free != right.free or any(
            node.op not in _EXPLICIT or "." in node.text for node in walk(left, right)
        ):
            continue
        for variable in sorted(left.free, key=repr):
            degrees = [_degree(term, variable) for term in terms]
            if any(a >= b for a, b in pairwise(degrees)):
                continue
            pairs = [
                [_derivative_at_zero(side, variable, k) for side in (left, right)]
                for k in degrees
                if k <= _HIGHEST_ORDER
            ]
            results = [holds(site, *pair) for pair in pairs]
            if results.count(True) < 2 or False not in results or None in results:
                continue
            if is_refuted(site, *pairs[place := results.index(False)]):
                power = f"{site.line.quoted(variable)}^{degrees[place]}"
                message = f"the coefficient of {power} is not that of {site.line.quoted(left)}"
                yield finding("wrong-expansion", message, terms[place])


def _derivative_at_zero(side: Node, variable: Node, order: int) -> Node:
    for _ in range(order):
        side = Node("diff", "∂", (side, variable))
    return Node("at", "", (side, variable, ZERO))
