"""The value of a term, and the truth of a statement, at an instance.

Handles numbers, scalar functions, matrices, finite sums and products, indicators and integrals
over a finite interval. `Undefined` is raised only when certain. Everything else that yields no
value is `Undecided`: other binders, expectations, a symbol without a value, a ball that straddles
the edge of a domain, and work past `MAX_STEPS`, `MAX_BITS`, `MAX_FACTORIAL` or `MAX_DIMENSION`.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import arb_mat, ctx, fmpq, fmpz

from symcheck.terms.nodes import Term
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluator import Evaluator, Instance
from symcheck.values.matrices import Table, Value, balls, shape

__all__ = ["PRECISION", "Instance", "Undecided", "Undefined", "evaluate", "holds"]

PRECISION = 128
"""Bits."""


def evaluate(term: Term, instance: Instance | None = None, precision: int = PRECISION) -> Value:
    """An `fmpq` or `fmpq_mat` where possible, else an `arb` or `arb_mat` around the value."""
    with ctx.workprec(precision):
        value = _evaluator(instance).value(term)
        return balls(value) if type(value) is Table else value


def holds(
    statement: Term, instance: Instance | None = None, precision: int = PRECISION
) -> bool | None:
    """True or False when certain, else None. Raises `Undefined`, but never `Undecided`."""
    with ctx.workprec(precision):
        try:
            return _evaluator(instance).truth(statement)
        except Undecided:
            return None


def _evaluator(instance: Instance | None) -> Evaluator:
    return Evaluator({symbol: _native(value) for symbol, value in (instance or {}).items()})


def _native(value: Any) -> Any:
    if isinstance(value, int | Fraction | fmpz):
        return fmpq(value.numerator, value.denominator)
    if isinstance(value, arb_mat):
        return Table(*shape(value), value.entries())
    if isinstance(value, dict):
        return {place: _native(element) for place, element in value.items()}
    return value
