"""Running an index over a range in blocks, and looking elements up from 1.

Each new index takes a new first axis, so values from outside its loop broadcast as they are.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np

from symcheck.numeric.runtime.errors import DimensionError, UndefinedError, Value
from symcheck.numeric.runtime.scalars import serial_dot, whole

_BLOCK_ELEMENTS = 1 << 16
"""Small enough for a summand's temporaries to stay in cache."""

_PLAIN_BLOCK_ELEMENTS = 1 << 18
"""With one number for each index, a block is so little work that starting it would show."""


class Block:
    """The consecutive values `first`, ..., `last` of an index, ahead of the axes `around` it."""

    def __init__(self, first: int, last: int, around: tuple[int, ...]) -> None:
        self.first, self.last, self.around, self.outer = first, last, around, len(around)
        self.size = last - first + 1
        self.shape = (self.size,) + (1,) * self.outer
        # NumPy is quick only if the axis that is contiguous in memory is long.
        self.order: Value = "F" if self.outer == 1 and self.size > around[0] else "C"

    @functools.cached_property
    def values(self) -> Value:
        return np.arange(self.first, self.last + 1, dtype=float).reshape(self.shape)

    def shifted(self, offset: int) -> Block:
        return Block(self.first + offset, self.last + offset, self.around)

    def spread(self, value: Value, axes: int = 0) -> Value:
        """The value at each index, even if it is the same at all. `axes` is 2 for a matrix."""
        shape = np.shape(value)
        if len(shape) == 1 + self.outer + axes and shape[0] == self.size:
            return value
        shape = np.broadcast_shapes(shape, self.shape + (1,) * axes)
        return np.broadcast_to(value, shape).reshape(shape[-(1 + self.outer + axes) :])

    def sum(self, value: Value, axes: int = 0) -> Value:
        return self.spread(value, axes).sum(axis=0)

    def dot(self, weights: Value, value: Value) -> Value:
        """The sum of weights * value, where the weights depend on this index alone."""
        weights, value = self.spread(weights).reshape(-1), self.spread(value)
        if value.size == self.size:
            return serial_dot(weights, value.reshape(-1)).reshape(value.shape[1:])
        return (weights @ value.reshape(self.size, -1)).reshape(value.shape[1:])

    def sum_outer(self, columns: Value, rows: Value) -> Value:
        """The sum of column @ row, as one matrix product."""
        left = np.moveaxis(self.spread(columns, 2)[..., 0], 0, -1)
        return left @ np.moveaxis(self.spread(rows, 2)[..., 0, :], 0, -2)


def _bound(value: Value) -> int:
    return int(value if float(value).is_integer() else whole(value, "the bound of a range"))


def is_occupied(low: Value, high: Value) -> bool:
    return _bound(low) <= _bound(high)


def expect_members(low: Value, high: Value) -> None:
    if not is_occupied(low, high):
        raise UndefinedError(f"a maximum over the empty range {low:.15g}..{high:.15g} has no value")


def blocks(low: Value, high: Value, *outer: Value, width: Value = 1) -> Iterator[Block]:
    """Cover a range. Each index costs `width` elements at each point of the `outer` variables.

    A width of 0 gives a single block, for values that will all be kept anyway.
    """
    shape = np.broadcast_shapes(*(variable.shape for variable in outer)) if outer else ()
    low, high, cost = _bound(low), _bound(high), math.prod(shape) * int(width)
    elements = _PLAIN_BLOCK_ELEMENTS if cost == 1 else _BLOCK_ELEMENTS
    step = max(1, elements // cost if cost else high - low + 1)
    # Once it has freed a larger array, glibc keeps the blocks' memory instead of handing it back
    # to the system after each use, which would cost more than the arithmetic.
    np.empty(4 * elements)
    for first in range(low, high + 1, step):
        yield Block(first, min(first + step - 1, high), shape)


def partial_sums(summand: Callable[[Block], Value], low: Value, high: Value) -> Value:
    """Sums with one bound in common, in a single pass from that bound, so nothing cancels."""
    low, high = whole(low, "the bound of a range"), whole(high, "the bound of a range")
    counts = np.maximum(high - low + 1, 0)
    pieces = list(blocks(np.min(low), np.max(high)))
    if not np.ndim(counts):
        return sum((block.sum(summand(block)) for block in pieces), np.float64(0))
    direction = -1 if np.ndim(low) else 1
    order = np.argsort(counts, axis=None, kind="stable")
    ends = counts.ravel()[order].astype(np.intp)
    totals, carried, done = np.zeros(ends.size), 0.0, 0
    for block in pieces[::direction]:
        values = block.spread(summand(block))[::direction]
        start, stop = np.searchsorted(ends, (done, done + block.size), side="right")
        if start < stop:
            totals[order[start:stop]] = carried + np.cumsum(values)[ends[start:stop] - done - 1]
        carried, done = carried + values.sum(), done + block.size
    return totals.reshape(counts.shape)


def stacked(parts: list[Value]) -> Value:
    """The column of a body's values, from those on each block."""
    return np.moveaxis(np.concatenate(parts) if parts[1:] else parts[0], 0, -1)[..., None]


def _check_range(name: str, least: float, greatest: float, length: int) -> None:
    if least < 1 or greatest > length:
        index = least if least < 1 else greatest
        raise UndefinedError(f"the index {index:.15g} of {name} is outside 1..{length}")


def _positions(name: str, index: Value, length: int) -> Value:
    index = index.values if isinstance(index, Block) else whole(index, f"an index of {name}")
    _check_range(name, index.min(), index.max(), length)
    return index.astype(np.intp) - 1


def at(name: str, array: Value, *indices: Value) -> Value:
    """Elements, counted from 1. Blocks along different axes are sliced, which copies nothing."""
    depths = [index.outer for index in indices if isinstance(index, Block)]
    if len(set(depths)) < len(indices):
        lengths = zip(indices, array.shape, strict=False)
        return array[tuple(_positions(name, index, length) for index, length in lengths)]
    for block, length in zip(indices, array.shape, strict=False):
        _check_range(name, block.first, block.last, length)
    part = array[tuple(slice(block.first - 1, block.last) for block in indices)]
    if len(indices) == 1:
        return part.reshape(indices[0].shape + part.shape[1:])
    order = sorted(range(len(indices)), key=lambda axis: -depths[axis])
    shape = np.broadcast_shapes(*(block.shape for block in indices)) + part.shape[len(order) :]
    return np.moveaxis(part, order, range(len(order))).reshape(shape)


def entry(name: str, matrix: Value, row: Value, column: Value) -> Value:
    *leading, height, width = matrix.shape
    if not leading:
        if width == 1 and not isinstance(column, Block) and np.ndim(column) == 0 and column == 1:
            return at(name, matrix[:, 0], row)
        return at(name, matrix, row, column)
    points = np.indices(leading, sparse=True)
    return matrix[(*points, _positions(name, row, height), _positions(name, column, width))]


def pointwise(function: Callable[..., Value], *variables: Value) -> Value:
    """Evaluate at one point after another, where a shape or a range differs between them."""
    points = np.broadcast(*variables)
    values = [function(*point) for point in points]
    if len({np.shape(value) for value in values}) > 1:
        raise DimensionError("the result's shape differs between the points of the grid")
    return np.reshape(values, points.shape + np.shape(values[0]))[()]


def provided(condition: Value, function: Callable[..., Value], *variables: Value) -> Value:
    """The function's value where the condition holds. Elsewhere it is not called: 0, or false."""
    chosen, *spread = np.broadcast_arrays(condition, *variables)
    there = function(*(variable[chosen] for variable in spread)) if chosen.any() else False
    values = np.zeros(chosen.shape, dtype=np.asarray(there).dtype)
    values[chosen] = there
    return values[()]
