"""Indices whose range moves with the variable of a limit or rate that holds them fixed."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from symcheck.authoring.dependence.constraints import Names, names
from symcheck.authoring.dependence.links import LIMITS
from symcheck.terms.nodes import Bind, Term
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import walk

Moved = Callable[[Bind, Names], Names]
"""The variables of a limit, and those of the given symbols that move with them."""


def moving_ranges(statement: Term, moved: Moved) -> Iterator[str]:
    """A message for each, as for j in "j/n tends to 0, for j = 1..n"."""
    for outer in walk(statement):
        if isinstance(outer, Bind) and len(outer.args) == 2 and outer.op != "diff":
            ends = names(*outer.args) - names(*outer.variables)
            for index, limit in _held_fixed(outer, ends, moved):
                yield (
                    f"the range of {plain_name(index)} moves with the variable of {limit}; "
                    "use a size that is fixed, or a maximum over the index"
                )


def _held_fixed(outer: Bind, ends: Names, moved: Moved) -> Iterator[tuple[str, Bind]]:
    """Limits that move one of the `ends`, of the binder's index or one whose range follows it."""
    (index,) = names(*outer.variables)
    for inner in walk(outer.body) if ends else ():
        if isinstance(inner, Bind):
            if inner.op in LIMITS and index in names(inner) and ends & moved(inner, ends):
                yield index, inner
            elif len(inner.args) == 2 and index in names(*inner.args):
                yield from _held_fixed(inner, ends, moved)
