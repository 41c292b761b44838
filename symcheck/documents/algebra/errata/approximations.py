"""A factor that is lost where a product is rounded, or where a sum is averaged."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import failing_links, unsigned
from symcheck.documents.algebra.syntax import ONE, Node, factors_of, terms_of, walk
from symcheck.documents.claims import Ruling

_CLOSE = 0.01
"""Numbers that agree this well were rounded one from the other."""


class _Monomial(NamedTuple):
    number: float
    powers: dict[Node, float]


def _monomial(node: Node, power: float = 1.0) -> _Monomial:
    """A power of a product of positive numbers and of other parts, which are left whole."""
    match node:
        case Node("number") if float(node.text) > 0:
            return _Monomial(float(node.text) ** power, {})
        case Node("constant", "pi"):
            return _Monomial(math.pi**power, {})
        case Node("function", "sqrt", (base,)):
            return _monomial(base, power / 2)
        case Node("pow", _, (base, Node("number", digits))) if float(digits) < 10:
            return _monomial(base, power * float(digits))
        case Node("mul" | "div"):
            number, powers = 1.0, dict[Node, float]()
            for place, part in enumerate(node.args):
                found = _monomial(part, -power if place and node.op == "div" else power)
                number *= found.number
                for name, exponent in found.powers.items():
                    powers[name] = powers.get(name, 0) + exponent
            return _Monomial(number, {name: k for name, k in powers.items() if k})
    return _Monomial(1.0, {node: power})


def lost_in_rounding(site: Site) -> Iterator[Ruling]:
    """The number on the right is that on the left rounded, but one letter has gone."""
    line = site.line
    for link in range(len(line.chain.signs)):
        left, right = line.trees[link : link + 2]
        if line.chain.relation(link) not in ("approx", "eq") or right.op not in ("mul", "div"):
            continue
        if not any(node.op == "number" and "." in node.text for node in walk(right)):
            continue
        try:
            exact, rounded = _monomial(left), _monomial(right)
        except (ValueError, OverflowError):
            continue
        names = exact.powers.keys() | rounded.powers.keys()
        changed = [name for name in names if exact.powers.get(name) != rounded.powers.get(name)]
        if len(changed) != 1 or len(names) < 2 or any(name.op != "name" for name in names):
            continue
        is_rounded = exact.number != rounded.number and not math.isclose(
            exact.number, 1, rel_tol=0.1
        )
        if not (is_rounded and math.isclose(exact.number, rounded.number, rel_tol=_CLOSE)):
            continue
        (lost,) = changed
        if lost in exact.powers and site.is_read and not any(site.definitions(lost)):
            quote = line.quoted(lost)
            fault = "has another power" if lost in rounded.powers else "is lost"
            yield finding(
                "lost-factor", f"the numbers agree, but the factor {quote} {fault}", right
            )


def lost_in_averaging(site: Site) -> Iterator[Ruling]:
    """The left side is divided by the count, and so is only one of two sums on the right."""
    for link in failing_links(site):
        left, right = link.left, link.right
        share, terms = factors_of(unsigned(left))[0], [*map(unsigned, terms_of(right))]
        if share.op != "div" or share.args[0] != ONE or share is left or len(terms) != 2:
            continue
        first, second = terms
        if len(first.args) != 2 or first.args[0] != share or second.op != "sum":
            continue
        total = first.args[1]
        is_same_range = total.op == "sum" and total.args[1:] == second.args[1:]
        ranges = (node.args[2:] for node in walk(total) if node.op == "sum")
        is_count = any(share.args[1].free & end.free for ends in ranges for end in ends)
        is_weighted = any(node.op in ("div", "mul") for node in walk(second))
        if is_same_range and is_count and not is_weighted:
            quote, sum_ = site.line.quoted(share), site.line.quoted(second)
            message = (
                f"the left side and the first sum have the factor {quote}, and this sum has not"
            )
            yield finding("lost-factor", message, second, f"{quote} {sum_}")
