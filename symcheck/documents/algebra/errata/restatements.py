"""An equation that is cited and given again, with one slip."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import holds
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.syntax import Node, negated, walk
from symcheck.documents.claims import Ruling

_SMALLEST = 7
"""In nodes. Shorter formulas differ by one slip by chance."""
_REACH = 250
_REFERENCE = re.compile(r"\\(?:eq|c|C|auto)?ref\{([^{}]+)\}")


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


def restated_formula(site: Site) -> Iterator[Ruling]:
    """An equation that the sentence cites is given again, with one slip."""
    line = site.line
    start = line.formula.start
    labels = _REFERENCE.findall(site.context.text, max(start - _REACH, 0), start)
    left, result = line.trees[0], line.trees[-1]
    for first in (cited for label in labels for cited in site.facts.labelled(label)):
        original = first.trees[-1]
        if first.trees[0] != left or len(line.trees) > 2 or result in first.trees:
            continue
        if not (_is_equation(first) and _is_equation(line)) or original.free != result.free:
            continue
        old, new = _difference(original, result)
        is_long = sum(1 for _ in walk(result)) >= _SMALLEST
        if is_long and _is_slip(old, new) and holds(site, original, result) is False:
            quote = first.quoted(old)
            message = f"{line.quoted(left)} was given with {quote} ({first.cited()})"
            yield finding("misquoted", message, new, quote)
