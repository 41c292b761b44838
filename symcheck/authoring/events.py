"""Unions of events, probabilities, and sub-Gaussian values."""

from __future__ import annotations

from typing import Any

from symcheck.authoring.convert import to_term
from symcheck.authoring.formula import Formula, applied
from symcheck.authoring.scope import AuthoringError
from symcheck.authoring.symbols import Index, as_index
from symcheck.authoring.vocabulary import conditioning, ranged
from symcheck.terms.events import probability
from symcheck.terms.shorthand import shifted


def exists(name: Any, *rest: Any) -> Formula:
    """`exists(j, (a, b), S)`: S holds for some integer j from a to b. Of events, their union."""
    name = as_index(name)
    match rest:
        case ((low, high), statement):
            limits: tuple[Any, ...] = (name, low, high)
        case (statement,) if isinstance(name, Index) and name.bounds:
            limits = (name, *name.bounds)
        case _:
            raise AuthoringError("write exists(j, (low, high), statement); j runs over integers")
    return applied("not", ranged("forall", applied("not", statement), limits))


def P(statement: Any, given: Any = ()) -> Formula:
    """The probability of a statement; conditional on statements, or on random values."""
    return Formula(probability(to_term(statement), *conditioning(given)))


def subgaussian(value: Any, *, var: Any) -> Formula:
    """E exp(λ(X − EX)) ≤ exp(λ²·var/2) for every real λ."""
    return applied("subgaussian", value, var)


def past(sequence: Any, index: Any) -> Formula:
    """The members of a random sequence before an index, to condition on: `given=past(X, i)`."""
    whole = to_term(sequence)
    offset = (*getattr(whole, "offsets", ()), 0)[0]
    return applied("past", whole, shifted(to_term(index), -offset))
