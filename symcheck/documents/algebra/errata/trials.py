"""Trying an equation as written and with one change, for the checks that need a proof."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from symcheck.documents.algebra.errata.manuscript import Site
from symcheck.documents.algebra.judging import proofs
from symcheck.documents.algebra.judging.comparison import Comparison
from symcheck.documents.algebra.judging.link import Link
from symcheck.documents.algebra.judging.rewriting import rewritings
from symcheck.documents.algebra.syntax import BINDERS, Node, factors_of, transformed

_READINGS, _REWRITINGS, _PROOFS = 3, 3, 2
_FAILED = ("unjustified", "condition", "definition", "symbolic", "open", "suspect-step")


def failing_links(site: Site) -> Iterator[Link]:
    """The equations that the judge of steps could not confirm."""
    line = site.line
    for index in range(len(line.chain.signs)):
        verdict = line.verdicts.get(index)
        if line.chain.relation(index) == "eq" and (verdict is None or verdict.code in _FAILED):
            yield Link(site, index)


def holds(site: Site, left: Node, right: Node) -> bool | None:
    """At the points tried, with no facts put in. None if a side has no value there."""
    return Comparison(site, "eq", left, right).holds


def is_refuted(site: Site, left: Node, right: Node) -> bool:
    """In exact arithmetic, since a derivative of high order may fail at a point by rounding."""
    failures = Comparison(site, "eq", left, right).failures
    return any(proofs.is_refuted(each.statement, [*each.bounds]) for each in failures[:1])


def is_mended(link: Link, old: Node, new: Node) -> bool:
    """Whether an equation that holds in no way tried is provable with one part replaced."""

    def ways(reading: Comparison) -> list[Comparison]:
        return [reading, *islice(rewritings(reading), _REWRITINGS)]

    readings = [*islice(link.readings(), _READINGS)]
    edited = (each.with_sides(each.left, replaced(each.right, old, new)) for each in readings)
    hopeful = [way for reading in edited for way in ways(reading) if way.holds is not False]
    if not hopeful or any(way.holds for reading in readings for way in ways(reading)):
        return False
    return any(way.proof for way in hopeful[:_PROOFS])


def replaced(tree: Node, old: Node, new: Node) -> Node:
    """With a node replaced at its own place, and not where an equal one stands."""
    return transformed(tree, lambda node: new if (node, node.start) == (old, old.start) else None)


def unsigned(term: Node) -> Node:
    return term.args[0] if term.op == "neg" else term


def flat_factors(term: Node) -> list[Node]:
    """The factors of a product, with inner products opened."""
    parts = factors_of(term)
    return [term] if len(parts) == 1 else [each for part in parts for each in flat_factors(part)]


def operands(node: Node) -> Iterator[Node]:
    """The names and numbers that stand for values: not functions, subscripts or ranges."""
    if node.op in ("name", "number"):
        yield node
        return
    for arg in node.args[:1] if node.op in BINDERS else node.args[node.op == "call" :]:
        yield from operands(arg)


def integer(value: int) -> Node:
    digits = Node("number", str(abs(value)))
    return digits if value >= 0 else Node("neg", "", (digits,))


def as_scalars(tree: Node) -> Node:
    """The case of one dimension, in which any identity of vectors and matrices must hold too."""

    def change(node: Node) -> Node | None:
        if node.op == "transpose" or (node.op, node.text) == ("function", "tr"):
            return as_scalars(node.args[0])
        if node.op == "inner" and len(node.args) == 2:
            return Node("mul", "", tuple(map(as_scalars, node.args)), node.start, node.end)
        if node.op == "name":
            text = node.text.replace(r"\bm ", "")
            # A capital would be taken for a matrix, and so might a name that the text declares.
            text = text if text.islower() else f"{text.lower()}^{{big}}"
            indices = map(as_scalars, node.args)
            return Node("name", rf"\scalar {text}", tuple(indices), node.start, node.end)
        return None

    return transformed(tree, change)
