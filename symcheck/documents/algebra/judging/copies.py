"""Slips made in copying a part from one member of a chain to the next.

These show even where the rest of the step rests on a fact that was not found. Such a step would
need two premises: one for what it sets out to change, and one that makes t equal to −t.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from symcheck.documents.algebra.judging.edits import (
    Edit,
    Place,
    is_degenerate,
    places,
    signs_and_numbers,
)
from symcheck.documents.algebra.syntax import BINDERS, Node, letter, name, walk

_Context = tuple[tuple[str, str, int, tuple[Node, ...]], ...]


class Miscopy(NamedTuple):
    edit: Edit
    is_restored: bool
    """Whether the next member has the part as the one before had it."""


def miscopy(before: Node, member: Node, after: Node) -> Miscopy | None:
    """The edit of a sign or an exponent that gives a part of `member` the form it had `before`."""
    earlier, present, later = (Counter(walk(each)) for each in (before, member, after))
    for place in places(member, before):
        if place.up is None or earlier[part := place.up.node]:
            continue
        for edit in filter(is_degenerate, signs_and_numbers(place)):
            original = Place(place.node, Place(part), place.position).rebuild(edit.new)
            if present[original] >= earlier[original]:
                continue
            if later[original] and not later[part]:
                return Miscopy(edit, is_restored=True)
            sources = (each for each in places(before, member) if each.node == original)
            is_in_place = _context(place.up) in map(_context, sources)
            if edit.kind == "sign" and is_in_place and _is_untouched(edit, before):
                return Miscopy(edit, is_restored=False)
    return None


def _context(place: Place) -> _Context:
    """The operations around a part, but for those through which a term may be moved freely."""
    return tuple(
        (node.op, node.text, position, node.args[1:] if node.op in (*BINDERS, "diff") else ())
        for node, position in place.ancestors()
        if node.op not in ("add", "neg", "mul", "transpose", "E")
        and (node.op, position) != ("div", 0)
    )


def _is_untouched(edit: Edit, before: Node) -> bool:
    """Whether the step changes something else, and the part has a name that is not in that."""
    place = edit.place
    sides = _, repaired = before, place.rebuild(edit.new)
    changed = [*_unshared(before, repaired), *_unshared(repaired, before)]
    own = _letters(place.node) or _letters(place.parent or place.node)
    ours, theirs = (Counter(n.text for n in walk(side) if n.op == "name") for side in sides)
    recounted = {letter(name(text)) for text in ours.keys() | theirs if ours[text] != theirs[text]}
    return before != repaired and not own <= recounted.union(*map(_letters, changed))


def _unshared(side: Node, other: Node) -> Iterator[Node]:
    """The names that are not within an operation which the other side has too."""
    unused, stack = Counter(walk(other)), [side]
    while stack:
        node = stack.pop()
        if node.op == "name":
            yield node
        elif unused[node] > 0:
            unused.subtract(walk(node))
        else:
            stack += node.args[::-1]


def _letters(node: Node) -> set[str]:
    """Those of its names, leaving out indices."""
    return {letter(node)} if node.op == "name" else set[str]().union(*map(_letters, node.args))
