"""Definitions whose right side does not depend on a parameter, but on another letter instead."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import operands
from symcheck.documents.algebra.facts.scope import EQUALITIES
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import MEANS, Node, letter, stem, walk
from symcheck.documents.claims import Ruling

_CODE = "unused-parameter"
_BEFORE, _AFTER = 1500, 500
"""In characters: how far from a definition a letter of it may be explained."""
_ALGEBRAIC = ("sqrt", "abs", "factorial", "binomial", "det", "tr", "floor", "ceil")


def _definition(site: Site) -> tuple[Node, Node] | None:
    """The call and the body of a line such as f(x, y) = …"""
    call, body = site.line.trees[:2]
    if call.op != "call" or site.line.chain.relation(0) not in EQUALITIES:
        return None
    is_read = not any(side.choices.caveat for side in site.line.sides[:2])
    return (call, body) if is_read and all(n.op == "name" for n in call.args[1:]) else None


def _is_word(name: Node) -> bool:
    return len(stem(name)) > 1 and not stem(name).startswith("\\")


def _is_bare(name: Node) -> bool:
    return name.text == letter(name) and not _is_word(name)


def _is_transcendental(node: Node) -> bool:
    is_named = node.op == "call" or (node.op == "function" and node.text not in _ALGEBRAIC)
    return is_named and bool(node.free)


def other_letters(site: Site) -> Iterator[Ruling]:
    """The body has none of the parameters, but as many letters that nothing ties to them.

    Only a body by cases or with a transcendental function counts: f(x) = 2n may be a condition.
    """
    if not (found := _definition(site)):
        return
    (call, body), line = found, site.line
    head, *parameters = call.args
    if _is_word(head) or body.op == "call" or any(letter(p) in body.letters for p in parameters):
        return
    nodes = list(walk(body))
    if any(n.op in (*MEANS, "diff") or (n.op == "call" and not _is_word(n.args[0])) for n in nodes):
        return  # These may depend on a parameter in a way that does not show.
    is_curve = any(map(_is_transcendental, nodes)) and not any(map(is_capital, parameters))
    names = (n for n in operands(body) if n in body.free and letter(n) not in call.letters)
    added = [*dict.fromkeys(names)]
    if not (is_curve or body.text == "cases") or not all(map(_is_bare, (*added, *parameters))):
        return
    if [*map(is_capital, added)] != [*map(is_capital, parameters)]:
        return
    is_used = any(site.is_typed_in(p, tree) for p in parameters for tree in line.trees[1:])
    if not is_used and not _are_tied(site, parameters, added):
        own, other = (", ".join(map(line.quoted, each)) for each in (parameters, added))
        message = f"{line.quoted(call)} is defined with {other} and with no {own}"
        yield finding(_CODE, message, added[0], own * (len(added) == 1))


def _are_tied(site: Site, first: list[Node], second: list[Node]) -> bool:
    """Whether any maths nearby has a letter of each kind, and so may say how they are related."""
    manuscript, (start, end) = site.manuscript, site.span
    for formula in manuscript.between(start - _BEFORE, end + _AFTER):
        letters = {
            *manuscript.letters_in(formula.start, min(formula.end, start)),
            *manuscript.letters_in(max(formula.start, end), formula.end),
        }
        is_own = formula.start <= start < formula.end
        has_first = is_own or not letters.isdisjoint(map(letter, first))
        if has_first and not letters.isdisjoint(map(letter, second)):
            return True
    return False


def summed_out(site: Site) -> Iterator[Ruling]:
    """f(x) = ∫ g(x, y) dx: the parameter is summed out, and the other variable is left."""
    if not (found := _definition(site)) or found[1].op not in ("sum", "int"):
        return
    (call, total), line = found, site.line
    body, variable = total.args[:2]
    # A condition such as x ∼ y does not say which of its letters varies.
    if call.args[1:] != (variable,) or variable in total.free or total.text == "where":
        return
    calls = (node for node in walk(body) if node.op == "call" and variable in node.args[1:])
    left = {n for node in calls for n in node.args[1:] if n in total.free and n not in call.free}
    if len(left) == 1:
        own, other = line.quoted(call.args[1]), line.quoted(*left)
        message = f"this sums out {own}, so it depends on {other} and not on {own}"
        yield finding(_CODE, message, total, other)
