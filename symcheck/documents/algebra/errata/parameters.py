"""Definitions that never use a parameter, while another letter stands in its place."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.facts.scope import EQUALITIES
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import BINDERS, MEANS, Node, is_plain, letter, stem, walk
from symcheck.documents.claims import Ruling

_BEFORE, _AFTER = 3000, 800
"""In characters: how far from a definition a letter of it may be explained."""


def unused_parameter(site: Site) -> Iterator[Ruling]:
    """The body has the left side's letters, but for one that it lacks and one that it adds."""
    line = site.line
    left, body = line.trees[:2]
    call = left.args[0] if left.op == "entry" else left
    if call.op != "call" or line.chain.relation(0) not in EQUALITIES or not body.args:
        return
    parameters = filter(_is_variable, call.args[1:])
    unused = [p for p in parameters if not any(site.is_typed_in(p, t) for t in line.trees[1:])]
    if len(unused) != 1 or line.sides[1].choices.caveat:
        return
    if any(
        node.op in MEANS or (node.op == "call" and not _is_word(node.args[0]))
        for node in walk(body)
    ):
        return  # These may depend on the parameter in a way that does not show.
    added = [n for n in _operands(body) if n in body.free and letter(n) not in left.letters]
    if len(set(added)) != 1 or not _is_variable(stray := added[0]):
        return
    is_alike = stray.text.startswith("\\") == unused[0].text.startswith("\\")
    is_unexplained = is_alike and not site.is_mentioned(stray, _BEFORE, _AFTER)
    if is_unexplained or (len(call.args) == 2 and _is_parameter_nearby(site, stray)):
        own, other = line.quoted(unused[0]), line.quoted(stray)
        message = f"{line.quoted(call)} is defined with {other} and with no {own}"
        yield finding("unused-parameter", message, stray, own)


def _is_variable(node: Node) -> bool:
    """Whether it is a small letter with no accent or script."""
    is_bare = is_plain(node) and node.text.removeprefix(r"\bm ") == letter(node)
    return is_bare and not (is_capital(node) or _is_word(node))


def _is_word(name: Node) -> bool:
    return len(stem(name)) > 1 and not stem(name).startswith("\\")


def _operands(node: Node) -> Iterator[Node]:
    """The names that stand for values: not those of functions, in subscripts or in ranges."""
    if node.op == "name":
        yield node
        return
    for arg in node.args[:1] if node.op in BINDERS else node.args[node.op == "call" :]:
        yield from _operands(arg)


def _is_parameter_nearby(site: Site, name: Node) -> bool:
    """Whether the text has defined functions of this letter, and has given it no formula."""
    found = False
    for line in site.manuscript.lines:
        left, right = line.trees[:2]
        if name in (left, right):
            return False
        found |= left.op == "call" and left.args[1:] == (name,)
    return found
