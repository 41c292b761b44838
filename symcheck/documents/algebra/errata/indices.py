"""Variables of sums, products and integrals that are bound wrongly."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.documents.algebra.facts.scope import Scope
from symcheck.documents.algebra.syntax import walk
from symcheck.documents.claims import Ruling, Span


def summed_twice(scope: Scope) -> Iterator[Ruling]:
    """A sum directly inside another over the same variable."""
    line = scope.line
    for node in walk(*line.trees):
        if node.op == "sum" and (inner := node.args[0]).op == "sum":
            variable = inner.args[1]
            if variable == node.args[1] and node.start < variable.start < inner.args[0].start:
                message = f"{line.quoted(variable)} is summed over twice"
                yield Ruling("repeated-index", message, "", Span(variable.start, variable.end))
