"""Checking what goes into a formula, and shaping what comes out."""

from __future__ import annotations

from typing import TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symcheck.numeric.runtime.errors import DimensionError, HypothesisError, Value, not_finite
from symcheck.numeric.runtime.scalars import expect_unrounded, serial_dot
from symcheck.numeric.runtime.wide import EPSILON, IS_WIDE, Wide, lifted, to_units, wide_ball

Result: TypeAlias = np.float64 | NDArray[np.float64]


def _is_finite(array: Value) -> bool:
    # A sum of squares is the quickest pass over a large array; it is finite only if all terms are.
    if array.size > 1000 and array.flags.forc:
        flat = array.ravel(order="K")
        with np.errstate(all="ignore"):
            if np.isfinite(serial_dot(flat, flat)):
                return True
    return bool(np.isfinite(array).all())


def numbers(name: str, given: ArrayLike, domain: str = "real", screen: bool = True) -> Value:
    """An argument in floating point, each of whose elements lies in the declared domain.

    `screen` is false where any infinity or NaN that is used would show in the result.
    """
    try:
        array = np.asarray(given)
        if array.dtype.kind not in "biufO" or given is None or np.ma.is_masked(given):
            raise TypeError
        is_integral = array.dtype.kind in "biu"
        may_be_rounded = array.dtype.kind != "f" or domain in ("integer", "size")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"{name} must be a real number or a full array of them") from None
    if not array.size:
        raise DimensionError(f"{name} is empty")
    is_signed = domain in ("positive", "nonnegative", "size")
    # The test of the sign, below, leaves only the greatest element in doubt.
    if (
        screen
        and not is_integral
        and not (array.max() < np.inf if is_signed else _is_finite(array))
    ):
        raise not_finite(name)
    if domain in ("integer", "size") and not is_integral:
        broken = array[array != np.rint(array)]
        if broken.size:
            raise HypothesisError(f"{name} must be an integer, not {broken[0]}")
    if domain == "event" and (broken := array[(array != 0) & (array != 1)]).size:
        raise HypothesisError(f"{name} is an event, so it must be true or false, not {broken[0]}")
    if is_signed:
        least = array.min()
        if not (least >= 0 if domain == "nonnegative" else least > 0):
            wanted = "at least 1" if domain == "size" else domain
            raise HypothesisError(f"{name} must be {wanted}, not {least:g}")
    if may_be_rounded:
        expect_unrounded(array)
        if IS_WIDE.get():
            return wide_ball(array, EPSILON * np.abs(array) * (np.abs(array) >= 2**53))
    return lifted(array[()])


def array_of(
    name: str, given: ArrayLike, axes: int, domain: str = "real", screen: bool = True
) -> Value:
    array = numbers(name, given, domain, screen)
    if array.ndim != axes:
        raise DimensionError(f"{name} must be a {axes}-D array, but has shape {array.shape}")
    return array


def column_of(
    name: str, given: ArrayLike, axes: int, domain: str = "real", screen: bool = True
) -> Value:
    """An array whose last axis has length 1, and so may be left out."""
    array = numbers(name, given, domain, screen)
    if array.ndim not in (axes - 1, axes):
        raise DimensionError(f"{name} must be a column, but has shape {array.shape}")
    return array if array.ndim == axes else array[..., None]


def size_of(name: str, value: Value) -> Value:
    """A size that an array's shape depends on, and which therefore cannot be a grid."""
    value = to_units(value)
    if np.ndim(value) or value < 1 or value != int(value):
        raise DimensionError(f"the size {name} must be one integer of at least 1, not {value}")
    return lifted(np.float64(value))


def axis_length(array: Value, axis: int) -> Value:
    return lifted(np.float64(array.shape[axis]))


def expect_shape(name: str, array: Value, declared: str, *shape: Value) -> None:
    """An axis whose size is None may have any length."""
    pairs = zip(map(to_units, shape), array.shape, strict=True)
    shape = tuple(found if n is None else n for n, found in pairs)
    if array.shape != shape:
        wanted, found = (" × ".join(f"{n:.15g}" for n in s) for s in (shape, array.shape))
        raise DimensionError(f"{name} must have size {declared}, here {wanted}, but has {found}")


def same_size(first: Value, second: Value, names: str) -> None:
    if np.any(first != second):
        raise DimensionError(f"the sizes {names} must be equal, but are {first} and {second}")


def grid_of(*scalars: Value) -> tuple[int, ...]:
    """The shape of the grid that the scalar arguments make together."""
    shapes = [scalar.shape for scalar in scalars]
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise DimensionError(f"grids of shapes {shapes} do not broadcast together") from None


def result(value: Value, grid: tuple[int, ...], axes: int = 0, flat: bool = False) -> Result:
    """The value, with the grid's axes first. A `flat` column loses its last axis."""
    array: Value = value if isinstance(value, Wide) else np.asarray(value)
    shape = grid + array.shape[array.ndim - axes :]
    if isinstance(value, Wide):
        array = np.broadcast_to(array, shape)
    elif not _is_finite(array):
        raise OverflowError
    elif array.shape != shape or not array.flags.writeable:
        array = np.broadcast_to(array, shape).copy()
    return cast("Result", array[..., 0] if flat else array[()])
