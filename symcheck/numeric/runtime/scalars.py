"""Scalar functions that NumPy lacks, or would extend beyond where they are defined."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import scipy

from symcheck.numeric.runtime.errors import UndefinedError, Value

EPSILON = float(np.finfo(float).eps)

_TIE = 8 * EPSILON
"""Computed numbers this close, relatively, are taken to differ by rounding alone."""

SLACK = 1e-10
"""How far, relative to its terms, data may miss a hypothesis such as U.T U = I."""


def serial_dot(left: Value, right: Value) -> Value:
    """Of two 1-D arrays, in runs too short for BLAS to wake its threads, which may take longer."""
    run = 8192
    if len(left) <= run:
        return left @ right
    cut = len(left) - len(left) % run
    total = (left[:cut].reshape(-1, 1, run) @ right[:cut].reshape(-1, run, 1)).sum()
    return total + left[cut:] @ right[cut:] if cut < len(left) else total


def snapped(value: Value) -> Value:
    """Undo rounding next to an integer, so that floor(1000**(1/3)) is 10."""
    nearest = np.rint(value)
    is_tie = np.abs(value - nearest) <= np.minimum(_TIE * np.abs(value), 1e-6)
    return np.asarray(np.where(is_tie, nearest, value))[()]


def gap(left: Value, right: Value) -> Value:
    """left - right, but 0 where they differ by rounding alone, as 3 * 0.1 and 0.3 do."""
    difference = left - right
    return np.where(np.abs(difference) <= _TIE * np.abs(left), 0.0, difference)[()]


def negligible(excess: Value, magnitude: Value) -> Value:
    return np.less_equal(excess, SLACK * magnitude)


def whole(value: Value, what: str, least: float = -np.inf) -> Value:
    nearest = np.rint(value)
    if np.any(nearest != value) or np.any(nearest < least):
        broken = np.extract((nearest != snapped(value)) | (nearest < least), value)
        if broken.size:
            bound = f" of at least {least:g}" if least > -np.inf else ""
            raise UndefinedError(f"{what} must be an integer{bound}, not {broken[0]:g}")
    return nearest


def dimension(value: Value) -> int:
    return int(whole(value, "a dimension", 1))


def over(top: Value, temporary: Value) -> Value:
    """top / temporary, written over the temporary if it fits."""
    if temporary.ndim and np.shape(top) in ((), temporary.shape):
        return np.divide(top, temporary, out=temporary)
    return top / temporary


def reciprocal_power(base: Value, exponent: int) -> Value:
    """base**-exponent for a small exponent, by products, which are far quicker than pow."""
    inverse = 1.0 / base
    if exponent == 1:
        return inverse
    if exponent == 2:
        inverse *= inverse
        return inverse
    return inverse * inverse * inverse if exponent == 3 else inverse**exponent


def _finite(value: Value) -> Value:
    # SciPy's special functions do not heed NumPy's error state.
    if not np.isfinite(value).all():
        raise OverflowError
    return value


def gamma_function(value: Value) -> Value:
    if np.any((value <= 0) & (snapped(value) == np.rint(value))):
        raise UndefinedError("gamma has no value at 0 or at a negative integer")
    return _finite(scipy.special.gamma(value))


def factorial(value: Value) -> Value:
    return np.rint(gamma_function(whole(value, "the argument of factorial", 0) + 1))


def binomial(top: Value, bottom: Value) -> Value:
    top = whole(top, "the first argument of binomial", 0)
    bottom = whole(bottom, "the second argument of binomial")
    return np.rint(_finite(scipy.special.comb(top, bottom)))


def called(name: str, shape: Value, function: Callable[..., Value], *arguments: Value) -> Value:
    """The value of a function that the caller supplied."""
    value = np.asarray(function(*arguments))
    if value.shape != shape or value.dtype.kind not in "biuf" or not np.isfinite(value).all():
        raise UndefinedError(f"{name} must give finite real values of shape {shape}, not {value}")
    return value.astype(float)[()]
