r"""The sizes that a text gives vectors and matrices, as in `W_1 \in \mathbb{R}^{d \times h}`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from symcheck.documents.algebra.errata.manuscript import Site
from symcheck.documents.algebra.facts.declarations import UNKNOWN
from symcheck.documents.algebra.parsing.parser import Parser
from symcheck.documents.algebra.parsing.stream import Choices
from symcheck.documents.algebra.syntax import Node, is_plain, letter, stem, walk
from symcheck.documents.claims import Skip
from symcheck.documents.maths.macros import expand
from symcheck.documents.maths.structure import TEXT, structured
from symcheck.documents.maths.tokens import WIDE_SPACE, Token, tokenize

Shape = tuple[str, str]
ANY = "?"
"""A size that is more than 1."""

_MEMBERSHIP = re.compile(r"\\in(?![a-zA-Z]).*\^", re.DOTALL)
_BESIDE = 80
"""In characters: how far after a declaration words may still describe the same name."""
_BEFORE, _AFTER = 800, 400
"""In characters: how far from a formula its names may be declared."""


Size = tuple[str, ...]
"""One length for a vector, and two for a matrix."""


def may_know_matrix(site: Site) -> bool:
    """Whether a size or a slice stands near the line."""
    near = site.manuscript.text[max(site.span.start - _BEFORE, 0) : site.span.end + _AFTER]
    return any(mark in near for mark in (r"\times", "×", ":,", ",:"))


def sizes_of(site: Site, tree: Node) -> dict[Node, Size]:
    """For each of its names to which the text gives a size, and only one."""
    start = max(site.span.start - _BEFORE, site.block.statement)
    declared = [*_declared_between(site, start, site.span.end + _AFTER)]
    names = dict.fromkeys(node for node in walk(tree) if node.op == "name" and letter(node) != "I")
    return {name: size for name in names if (size := _size(site, name, declared))}


def is_declared_once(site: Site, tree: Node) -> bool:
    """Whether no name has two sizes in the whole file. If one has, it may have a third by now."""
    declared = {found[:2] for found in _declared_between(site, 0, len(site.manuscript.text))}
    counts = Counter(name for name, _ in declared)
    return all(counts[name] <= 1 for name in tree.free)


def _declared_between(site: Site, start: int, end: int) -> Iterator[tuple[Node, Size, int]]:
    """Each name with its size, and where the formula that says so ends."""
    manuscript = site.manuscript
    for formula in manuscript.between(start, end):
        if formula not in manuscript.declared:
            manuscript.declared[formula] = [*_declared(site, manuscript.text[slice(*formula)])]
        yield from ((name, size, formula.end) for name, size in manuscript.declared[formula])


def _declared(site: Site, maths: str) -> Iterator[tuple[Node, Size]]:
    if not _MEMBERSHIP.search(maths):
        return
    pieces: list[list[Token]] = [[]]
    with suppress(Skip):
        for token in structured(expand(tokenize(maths), site.manuscript.macros)):
            is_break = token.text in (TEXT, ";", "=", ":=")
            if is_break or token.gap >= WIDE_SPACE:
                pieces.append([])
            pieces[-1] += [token] * (not is_break)
    for piece in (piece for piece in pieces if any(token.text == r"\in" for token in piece)):
        tree = Parser(Choices(site.facts.usage.habits, lambda *_: True)).member(piece)
        names: list[Node] = []
        for item in tree.args if tree.op == "list" else (tree,):
            names.append(item.args[0] if item.op == "relation" else item)
            match item:
                case Node("relation", r"\in", (_, Node("pow", _, (Node("name"), size)))):
                    lengths = size.args if size.op == "mul" and size.text == "×" else (size,)
                    yield from ((name, tuple(map(repr, lengths))) for name in names)
            names = [] if item.op == "relation" else names


def _size(site: Site, name: Node, declared: list[tuple[Node, Size, int]]) -> Size:
    scripts = [_is_colon(index) for index in name.args]
    if scripts in ([False, True], [True, False]):
        return (ANY, "1") if scripts[0] else (ANY,)
    found = {size for other, size, _ in declared if other == name}
    places = [end for other, _, end in declared if other == name]
    if places and places[0] > site.context.sentence_end(site.line.formula.end):
        return ()  # What is declared after the sentence can contradict a size, but gives none.
    traits = site.traits(name) if name.text == stem(name) else UNKNOWN
    if places and traits.offset > places[-1] + _BESIDE:
        return ()  # It was introduced anew, as in "a square matrix A".
    if not found and len(traits.size) == 2 and traits.offset > site.span.start - _BEFORE:
        found = {traits.size[:1] if traits.size[1] == "1" else traits.size}
    if not found and is_plain(name) and _is_sliced(site, name):
        found = {(ANY, ANY)}
    return found.pop() if len(found) == 1 and len(min(found)) < 3 else ()


def _is_colon(index: Node) -> bool:
    return index.op == "list" and index.text == ":" and not index.free


def _is_sliced(site: Site, name: Node) -> bool:
    lines = [site.line, *site.earlier(2)]
    names = (node for line in lines for node in walk(*line.trees) if node.op == "name")
    return any(
        stem(n) == name.text and len(n.args) == 2 and any(map(_is_colon, n.args)) for n in names
    )
