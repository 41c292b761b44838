"""Indices whose range moves with the variable of a limit or rate that holds them fixed."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.authoring.dependence.constraints import Names, names
from symcheck.authoring.dependence.links import LIMITS
from symcheck.terms.nodes import Bind, Term
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import walk


def moving_ranges(statement: Term) -> Iterator[str]:
    """A message for each, as for j in "j/n tends to 0, for j = 1..n"."""
    for outer in walk(statement):
        if isinstance(outer, Bind) and len(outer.args) == 2 and outer.op != "diff":
            for index, limit in _held_fixed(outer, names(*outer.args) - names(*outer.variables)):
                yield (
                    f"the range of {plain_name(index)} moves with the variable of {limit}; "
                    "use a size that is fixed, or a maximum over the index"
                )


def _held_fixed(outer: Bind, moving: Names) -> Iterator[tuple[str, Bind]]:
    """Limits in a `moving` variable, of the binder's index or of one whose range follows it."""
    (index,) = names(*outer.variables)
    for inner in walk(outer.body) if moving else ():
        if isinstance(inner, Bind):
            if inner.op in LIMITS and moving & names(*inner.variables) and index in names(inner):
                yield index, inner
            elif len(inner.args) == 2 and index in names(*inner.args):
                yield from _held_fixed(inner, moving)
