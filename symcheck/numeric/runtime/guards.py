"""Stopping a formula that fails, and naming the cause."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

from symcheck.numeric.runtime.errors import HypothesisError, UndefinedError, Value, not_finite

_Parameters = ParamSpec("_Parameters")
_Returned = TypeVar("_Returned")


class _Unmet(ArithmeticError):
    """A hypothesis fails, unless the cause is an infinity or a NaN among the arguments."""


def strict(function: Callable[_Parameters, _Returned]) -> Callable[_Parameters, _Returned]:
    """Raise at the first infinity or NaN, since a later step might hide it, as in 1/(1/0)."""

    @functools.wraps(function)
    def checked(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Returned:
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise", under="ignore"):
                return function(*args, **kwargs)
        except ArithmeticError as error:
            for name, given in inspect.signature(function).bind(*args, **kwargs).arguments.items():
                if not (callable(given) or np.isfinite(np.asarray(given, dtype=float)).all()):
                    raise not_finite(name) from None
            if isinstance(error, _Unmet):
                raise HypothesisError(str(error)) from None
            if isinstance(error, OverflowError) or "overflow" in str(error):
                raise UndefinedError("a step of the formula overflows floating point") from error
            raise UndefinedError(f"the formula is undefined here: {error}") from error

    return checked


def require(holds: Value, hypothesis: str) -> None:
    if not np.all(holds):
        place = f" at position {np.argmin(holds)} of the grid" if np.ndim(holds) == 1 else ""
        raise _Unmet(f"the hypothesis {hypothesis} does not hold{place}")
