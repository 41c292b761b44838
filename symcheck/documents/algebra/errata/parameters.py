"""Definitions that never use a parameter, while another letter stands in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.facts.scope import EQUALITIES
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import BINDERS, MEANS, Node, is_plain, letter, stem, walk
from symcheck.documents.claims import Ruling

_BEFORE, _AFTER = 3000, 800
"""In characters: how far from a definition a letter of it may be explained."""
_SHORTEST = 6
"""In nodes."""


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
    head = call.args[0]
    is_operator = _is_word(head) or stem(head).startswith(r"\math") or head.text.startswith("∇")
    is_operator |= bool(line.sides[0].choices.unknown_commands)
    is_short = len(added) < 2 and (is_operator or sum(1 for _ in walk(body)) < _SHORTEST)
    if body.op == "call" or is_short:
        return  # Re(z) = r + 1 and f(x) = f(y) are conditions, and g(u) = x^2 a substitution.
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
    for line in site.earlier():
        left, right = line.trees[:2]
        if name in (left, right) and left.free and right.free:
            return False
        found |= left.op == "call" and left.args[1:] == (name,)
    return found


def other_parameters(site: Site) -> Iterator[Ruling]:
    """The body has none of the parameters, but just those with which the function was announced."""
    line = site.line
    call, body = line.trees[:2]
    if call.op != "call" or line.chain.relation(0) not in EQUALITIES or not body.args:
        return
    head, *parameters = call.args
    if len(line.trees) > 2 or body.op == "call" or not all(map(is_plain, parameters)):
        return
    if any(site.is_typed_in(parameter, body) for parameter in parameters):
        return
    before = site.manuscript.text[max(site.span.start - _AFTER, 0) : site.span.start]
    for match in re.finditer(rf"(?<![a-zA-Z\\]){re.escape(line.quoted(head))}\(([^()]+)\)", before):
        announced = [part.strip() for part in match[1].split(",")]
        is_whole = len(announced) == len(parameters) and {*announced} == body.letters - {
            letter(head)
        }
        if is_whole and letter(head) not in body.letters:
            message = (
                f"{line.quoted(call)} is defined with {match[1]} and with none of its own letters"
            )
            yield finding("unused-parameter", message, call, match[0])
            return
