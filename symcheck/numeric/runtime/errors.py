"""The ways in which a formula refuses to give a number."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Value: TypeAlias = Any
"""A number or an array. Axes of indices come first, then the grid's, then a matrix's two."""

Result: TypeAlias = np.float64 | NDArray[np.float64]

_Parameters = ParamSpec("_Parameters")
_Returned = TypeVar("_Returned")


class DimensionError(ValueError):
    """An array has the wrong shape."""


class HypothesisError(ValueError):
    """An argument breaks its declaration, or a hypothesis of the theorem."""


class UndefinedError(ValueError):
    """The formula has no value at these arguments, or none that floating point can reach."""


def not_finite(name: str) -> HypothesisError:
    return HypothesisError(f"{name} must be finite, but holds an infinity or a NaN")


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
            if isinstance(error, OverflowError) or "overflow" in str(error):
                raise UndefinedError("a step of the formula overflows floating point") from error
            raise UndefinedError(f"the formula is undefined here: {error}") from error

    return checked


def require(holds: Value, hypothesis: str) -> None:
    if not np.all(holds):
        place = f" at position {np.argmin(holds)} of the grid" if np.ndim(holds) == 1 else ""
        raise HypothesisError(f"the hypothesis {hypothesis} does not hold{place}")
