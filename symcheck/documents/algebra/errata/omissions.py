"""A logarithm or a power that is lost in copying a formula, or a logarithm taken twice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import failing_links, is_mended, unsigned
from symcheck.documents.algebra.syntax import BINDERS, Node, letter, terms_of, walk
from symcheck.documents.claims import Ruling

_MOST_TRIED, _REACH = 2, 500
_LOGARITHM = re.compile(r"log|ln")


def _is_log(node: Node) -> bool:
    return node.op == "function" and node.text == "log"


def _addends(node: Node) -> Iterator[Node]:
    """The terms of a side, also those inside its sums and maxima."""
    for term in map(unsigned, terms_of(node)):
        yield term
        if term.op in BINDERS and term.op != "prod":
            yield from _addends(term.args[0])


def _with_definitions(site: Site, side: Node) -> Node:
    """With the latest formula put in for each of its names, and for the side as a whole."""
    rules = [rule for name in side.free for rule in islice(site.definitions(name), 1)]
    for rule in (*(rule for rule in site.equations if rule.pattern == side), *rules):
        side = rule.applied(side)[0]
    return side


def _outside_logs(node: Node) -> Iterator[str]:
    if node.op == "name":
        yield letter(node)
    elif not _is_log(node):
        for arg in node.args[:1] if node.op in BINDERS or node.op == "call" else node.args:
            yield from _outside_logs(arg)


def lost_logarithm(site: Site) -> Iterator[Ruling]:
    """A term of the right side has, under no logarithm, what the left side has only under one."""
    if not _LOGARITHM.search(site.manuscript.text, max(site.span.start - _REACH, 0), site.span.end):
        return
    for link in failing_links(site):
        left, right = link.left, link.right
        if link.index == 0 and left.op in ("name", "call"):
            continue  # This may define it anew.
        terms = [t for t in _addends(right) if t.op in ("call", "sum", "prod")]
        terms = [term for term in terms if not any(map(_is_log, walk(term)))]
        if not terms or not any(map(_is_log, walk(known := _with_definitions(site, left)))):
            continue
        inside = known.letters - {*_outside_logs(known)}
        suspects = [term for term in terms if {*_outside_logs(term)} <= inside]
        for term in suspects[::-1][:_MOST_TRIED]:
            if is_mended(link, term, Node("function", "log", (term,))):
                quote = site.line.quoted(term)
                message = f"this is false; it holds with the logarithm of {quote}"
                yield finding("wrong-logarithm", message, term, rf"\log {quote}")
                return


def extra_logarithm(site: Site) -> Iterator[Ruling]:
    """The logarithm of a sum of logarithms, where the sum itself is due."""
    for link in failing_links(site):
        for node in filter(_is_log, walk(link.right)):
            inner = node.args[0]
            is_twice = inner.op == "add" and all(_is_log(unsigned(term)) for term in inner.args)
            if is_twice and is_mended(link, node, inner):
                message = "this is false; it holds without the outer logarithm"
                yield finding("wrong-logarithm", message, node, f"[{site.line.quoted(inner)}]")


def lost_power(site: Site) -> Iterator[Ruling]:
    """A bracket that has a power on the left has none on the right."""
    for link in failing_links(site):
        left, right = link.left, link.right
        powers = [node for node in walk(left) if node.op == "pow" and node.args[1].op == "number"]
        if any(node.op in ("int", "at", "lim") for node in walk(right)):
            continue  # A boundary term may vanish with any power.
        products = (node for node in walk(right) if node.op == "mul") if powers else ()
        for bracket in (part for node in products for part in node.args if part.op == "add"):
            for base, exponent in (power.args for power in powers):
                latest = islice(site.definitions(base), 1) if base.op == "name" else ()
                if bracket not in (base, *(rule.value for rule in latest)):
                    continue
                if is_mended(link, bracket, Node("pow", "", (bracket, exponent))):
                    place, quote = site.enclosed(bracket)
                    repair = f"{quote}^{{{exponent.text}}}"
                    message = f"this is false; it holds with {repair}"
                    yield finding("lost-power", message, place, repair)
                    return
