"""Python's own tests, refused where it would answer by a symbol's name and not by its value.

To Python, `k in (1, 2)` and `(x, y) == (0, 0)` are false, and `k` alone is true.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, KeysView, Mapping, ValuesView
from itertools import tee
from numbers import Number
from typing import Any

import sympy

from symcheck.authoring.convert import rational, to_term
from symcheck.authoring.formula import Formula
from symcheck.authoring.scope import AuthoringError

_Value = Formula | sympy.Expr | sympy.MatrixBase
_SETS = (set, frozenset)
_COLLECTIONS = (list, tuple, *_SETS, ValuesView)
_OTHER_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "in": lambda item, whole: item in whole,
    "not in": lambda item, whole: item not in whole,
}


def condition(value: Any) -> Any:
    """What `if`, `not`, `and` and `or` test. A formula is true or false only if it is a number."""
    return Formula(to_term(value)) if isinstance(value, sympy.Expr) else value


def python_comparison(op: str, left: Any, right: Any) -> Any:
    """Python's answer. Where it finds two things different, their values must differ too."""
    is_used_up = op in _OTHER_TESTS and isinstance(right, Iterator)
    tested, right = tee(right) if is_used_up else (right, right)
    answer = (_OTHER_TESTS.get(op) or getattr(operator, op))(left, tested)
    if answer is not (op in ("ne", "not in")) or op in ("is_", "is_not"):
        return answer
    if op in _OTHER_TESTS and not isinstance(right, str | range | Mapping | KeysView):
        right = list(right) if isinstance(right, Iterable) else right
    others = _members(right) if op in _OTHER_TESTS else [right]
    if any(_has_formula((left, other)) and _may_be_equal(left, other) for other in others):
        raise AuthoringError(
            f"Python cannot compare {left} with {right}; write out each equation, as in "
            "k == 1 or k == 2, or use `is` to ask which symbol it is"
        )
    return answer


def _members(whole: Any) -> list[Any]:
    """One member of a range stands for all. A dictionary's keys are names, and not values."""
    if isinstance(whole, range):
        return list(whole[:1])
    return list(whole) if isinstance(whole, _COLLECTIONS) else []


def _has_formula(value: Any) -> bool:
    return isinstance(value, _Value) or any(map(_has_formula, _members(value)))


def _may_be_equal(left: Any, right: Any) -> bool:
    if isinstance(left, _SETS) and isinstance(right, _SETS):
        return any(_may_be_equal(ours, theirs) for ours in left for theirs in right)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_may_be_equal, left, right))
    if not _has_formula((left, right)):
        return bool(left == right)
    if not all(isinstance(side, _Value | Number) for side in (left, right)):
        return False
    values = {rational(to_term(side)) for side in (left, right)}
    return None in values or len(values) == 1
