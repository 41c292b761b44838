"""The table of checks, and running them on one line."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from symcheck.documents.algebra.errata import indices
from symcheck.documents.algebra.facts.scope import Scope
from symcheck.documents.claims import Ruling, Skip
from symcheck.terms.nodes import TooDeep

Check = Callable[[Scope], Iterable[Ruling]]
"""The errata in a scope's line, each with its `blame`. It runs on every line, so it should turn
most away at a glance. It may raise `Skip`."""

CHECKS: tuple[Check, ...] = (indices.summed_twice,)


def errata(scope: Scope) -> dict[int, Ruling]:
    """For each link of the line, the gravest erratum in its members, if there is one."""
    found: dict[int, Ruling] = {}
    signs = scope.line.chain.signs
    if not any(map(scope.line.has_names, range(len(signs) + 1))):
        return found
    for check in CHECKS:
        try:
            for ruling in check(scope):
                start = ruling.blame.start if ruling.blame else 0
                link = max(sum(sign.start < start for sign in signs) - 1, 0)
                found[link] = graver(found.get(link, ruling), ruling)
        except (Skip, TooDeep, RecursionError):
            continue
        except Exception as error:  # A fault of ours must not cost the author the other findings.
            message = f"symcheck failed here: {type(error).__name__}: {error}"
            found.setdefault(0, Ruling("internal-error", message))
    return found


def graver(first: Ruling, second: Ruling) -> Ruling:
    """The first, unless the second is more of an alarm."""
    ranks = {"wrong": 3, "doubtful": 2}
    return max(first, second, key=lambda r: ranks.get(r.verdict, r.code == "internal-error"))
