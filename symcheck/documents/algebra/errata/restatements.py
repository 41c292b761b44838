"""A result that is said again with one slip, with nothing in between to change it."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import holds
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.syntax import Node, negated, walk
from symcheck.documents.claims import Ruling

_SMALLEST = 7
"""In nodes. Shorter formulas differ by one slip by chance."""


def _difference(one: Node, other: Node) -> tuple[Node, Node]:
    """The smallest parts outside which two trees are the same."""
    while (one.op, one.text, len(one.args)) == (other.op, other.text, len(other.args)):
        pairs = [(a, b) for a, b in zip(one.args, other.args, strict=True) if a != b]
        if len(pairs) != 1:
            break
        one, other = pairs[0]
    return one, other


def _is_slip(one: Node, other: Node) -> bool:
    """A sign, a number, or a power, root or transpose that only one of them has."""
    if one == negated(other) or one.op == other.op == "number":
        return True
    return any(
        (outer.op in ("pow", "transpose") or outer.text == "sqrt") and outer.args[0] == inner
        for outer, inner in ((one, other), (other, one))
    )


def _is_equation(line: Line) -> bool:
    return all(line.chain.relation(link) == "eq" for link in range(len(line.chain.signs)))


def _is_transposed(one: str, other: str) -> bool:
    """Whether two numbers differ by the order of two neighbouring digits, and by no rounding."""
    places = [k for k, (a, b) in enumerate(zip(one, other, strict=False)) if a != b]
    is_swap = len(places) == 2 and places[1] - places[0] == 1 and sorted(one) == sorted(other)
    return is_swap and len(one.replace(".", "").strip("0")) >= 3


def restated(site: Site) -> Iterator[Ruling]:
    """The latest equation with the same left side has a result that differs by one slip."""
    line = site.line
    left, result = line.trees[0], line.trees[-1]
    earlier = (each for each in reversed(site.manuscript.lines) if each.trees[0] == left)
    first = next(earlier, None) if left.free else None
    if first is None or first.formula == line.formula or not site.is_near(first):
        return
    if result in first.trees or first.trees[-1] in line.trees:
        return
    if not (_is_equation(first) and _is_equation(line)):
        return
    old, new = _difference(first.trees[-1], result)
    if result.op == old.op == "number":
        is_slip = _is_transposed(old.text, new.text)
    else:
        is_derived = (len(first.trees) > 2) != (len(line.trees) > 2)
        is_long = sum(1 for _ in walk(result)) >= _SMALLEST and result.free == first.trees[-1].free
        is_slip = is_derived and is_long and bool(result.free) and _is_slip(old, new)
        is_slip = is_slip and holds(site, first.trees[-1], result) is False
    if is_slip:
        message = f"{line.quoted(left)} has {first.quoted(old)} here in {first.cited()}"
        yield finding("misquoted", message, new, first.quoted(old))
