"""Scalar functions that NumPy lacks, or would extend beyond where they are defined."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import scipy

from symcheck.numeric.runtime.errors import Imprecise, UndefinedError, Value
from symcheck.numeric.runtime.wide import (
    EPSILON,
    IS_WIDE,
    Wide,
    lifted,
    to_floats,
    to_units,
    wide_ball,
    with_tail,
)

_TIE = 8 * EPSILON
"""Computed numbers this close, relatively, are taken to differ by rounding alone."""

_WIDEST_TIE = 1e-6
"""Nor may they differ by more than this, or large whole numbers would tie."""

SLACK = 1e-10
"""How far, relative to its terms, data may miss a hypothesis such as U.T U = I."""


def matmul(left: Value, right: Value) -> Value:
    """left @ right, in which terms may underflow as long as no whole entry is near to it."""
    try:
        return left @ right
    except FloatingPointError:
        with np.errstate(under="ignore"):
            entries = left @ right
        report_underflow(np.abs(entries).min() < 1e-290)
        return entries


def serial_dot(left: Value, right: Value) -> Value:
    """Of two 1-D arrays, in runs too short for BLAS to wake its threads, which may take longer."""
    run = 8192
    if len(left) <= run:
        return left @ right
    cut = len(left) - len(left) % run
    total = (left[:cut].reshape(-1, 1, run) @ right[:cut].reshape(-1, run, 1)).sum()
    return total + left[cut:] @ right[cut:] if cut < len(left) else total


def expect_unrounded(integers: Value) -> None:
    """Leave floating point where it can no longer tell an integer from the next."""
    if not IS_WIDE.get() and np.abs(integers).max() >= 2**53:
        raise Imprecise("an integer is too large for floating point to keep all its digits")


def report_underflow(has_underflowed: Value) -> None:
    """For routines that do not heed NumPy's error state."""
    if has_underflowed and np.geterr()["under"] == "raise":
        raise FloatingPointError("underflow")


def far_constant(fraction: float, exponent: int) -> Value:
    """fraction * 2**exponent, which may lie outside the range of floating point."""
    if IS_WIDE.get():
        return wide_ball(fraction, EPSILON * abs(fraction), exponent)
    return np.ldexp(fraction, exponent)


def _is_tie(difference: Value, size: Value) -> Value:
    with np.errstate(under="ignore"):
        return np.abs(difference) <= np.minimum(_TIE * np.abs(size), _WIDEST_TIE)


def snapped(value: Value) -> Value:
    """Undo rounding next to an integer, so that floor(1000**(1/3)) is 10."""
    nearest = np.rint(value := to_units(value))
    return np.asarray(np.where(_is_tie(value - nearest, value), nearest, value))[()]


def gap(left: Value, right: Value) -> Value:
    """left - right, but 0 where they differ by rounding alone, as 3 * 0.1 and 0.3 do."""
    difference = left - right
    return np.where(_is_tie(difference, left), 0.0, difference)[()]


def negligible(excess: Value, magnitude: Value) -> Value:
    return np.less_equal(excess, SLACK * magnitude)


def whole(value: Value, what: str, least: float = -np.inf) -> Value:
    nearest = np.rint(value := to_units(value))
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


def expect_finite(value: Value) -> Value:
    """The value of a routine that does not heed NumPy's error state, unless it overflowed."""
    if not np.isfinite(value).all():
        raise OverflowError
    return value


def normal_cdf(value: Value) -> Value:
    special, is_far = scipy.special, to_floats(value) < -37
    if isinstance(value, Wide):
        return with_tail(special.ndtr, value, is_far, lambda x: np.exp(special.log_ndtr(x)))
    report_underflow(np.any(is_far))
    return special.ndtr(value)


def gamma_function(value: Value) -> Value:
    special, plain = scipy.special, to_units(value)
    if np.any((plain <= 0) & (snapped(plain) == np.rint(plain))):
        raise UndefinedError("gamma has no value at 0 or at a negative integer")
    if isinstance(value, Wide):
        sizes = with_tail(
            special.gamma, value, np.abs(plain) > 170, lambda x: np.exp(special.gammaln(x))
        )
        return special.gammasgn(plain) * np.abs(sizes)
    report_underflow(np.any(plain < -170))
    return expect_finite(special.gamma(value))


def log_gamma(value: Value) -> Value:
    if isinstance(value, Wide) or not np.all(value > 0):
        return np.log(gamma_function(value))
    return expect_finite(scipy.special.gammaln(value))


def digamma(value: Value) -> Value:
    plain = to_floats(value)
    if np.any((plain <= 0) & (snapped(plain) == np.rint(plain))):
        raise UndefinedError("digamma has no value at 0 or at a negative integer")
    return lifted(expect_finite(scipy.special.digamma(plain)))


def beta_function(a: Value, b: Value) -> Value:
    a, b = to_floats(a), to_floats(b)
    if np.any(a <= 0) or np.any(b <= 0):
        raise UndefinedError("beta needs positive arguments")
    return np.exp(lifted(scipy.special.betaln(a, b)))


def incomplete_gamma(x: Value, shape: Value, is_upper: bool = False) -> Value:
    x, shape = to_floats(x), to_floats(shape)
    if np.any(x < 0) or np.any(shape <= 0):
        raise UndefinedError("the incomplete gamma function is taken outside its domain")
    return lifted((scipy.special.gammaincc if is_upper else scipy.special.gammainc)(shape, x))


def incomplete_beta(x: Value, a: Value, b: Value, is_upper: bool = False) -> Value:
    x, a, b = to_floats(x), to_floats(a), to_floats(b)
    if np.any(x < 0) or np.any(x > 1) or np.any(a <= 0) or np.any(b <= 0):
        raise UndefinedError("the incomplete beta function is taken outside its domain")
    return lifted((scipy.special.betaincc if is_upper else scipy.special.betainc)(a, b, x))


def factorial(value: Value) -> Value:
    # SciPy's gamma is exact at the integers whose factorials a float can hold exactly.
    return gamma_function(lifted(whole(value, "the argument of factorial", 0) + 1))


def binomial(top: Value, bottom: Value) -> Value:
    """top (top - 1) ... (top - k + 1) / k! for an integer k, and 0 if that is negative."""
    n, k = snapped(top), whole(bottom, "the second argument of binomial")
    sign, n = np.where(n < 0, 1 - 2 * (k % 2), 1.0), np.where(n < 0, k - n - 1, n)
    is_whole = n == np.rint(n)
    count = np.where((k < 0) | (is_whole & (k > n)), 0.0, scipy.special.binom(n, k))
    count = np.where(is_whole, np.rint(count), count)
    if not IS_WIDE.get():
        return sign * expect_finite(count)
    is_large = count >= 1e9
    n, k = (lifted(np.where(is_large, each, 0.0)) for each in (n, k))
    ratio = gamma_function(n + 1) / gamma_function(k + 1) / gamma_function(n - k + 1)
    return sign * np.where(is_large, ratio, count)


def called(name: str, shape: Value, function: Callable[..., Value], *arguments: Value) -> Value:
    """The value of a function that the caller supplied."""
    points, shape = map(expect_finite, map(to_floats, arguments)), tuple(map(dimension, shape))
    with np.errstate(under="ignore"):
        value = np.asarray(function(*points))
    if value.shape != shape or value.dtype.kind not in "biuf" or not np.isfinite(value).all():
        raise UndefinedError(f"{name} must give finite real values of shape {shape}, not {value}")
    return lifted(value.astype(float)[()])
