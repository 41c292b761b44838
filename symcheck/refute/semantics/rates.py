"""`order`: whether f ≲ g or f ≍ g as the variables grow.

In one variable, the leading terms of the two series decide. In several, it is false if it fails
along one of a few curves, and true if both sides are exact sums of products of growths, g has
positive coefficients, and each term of f is below one of g's in every variable.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from symcheck.refute.numbers.growth import CONSTANT, LINEAR, LOG, Growth
from symcheck.refute.numbers.series import Scale, Series, lengthening
from symcheck.refute.semantics.domains import is_discrete
from symcheck.refute.semantics.tails import LENGTH
from symcheck.terms.build import unfolded
from symcheck.terms.nodes import App, Bind
from symcheck.values.errors import Undecided
from symcheck.values.scalars import Scalar, sign

if TYPE_CHECKING:
    from symcheck.refute.semantics.interpreter import Interpreter


def _relation(term: Bind) -> App:
    body = unfolded(term.body)
    if not isinstance(body, App) or body.op not in ("lesssim", "asymp") or body.is_random:
        raise Undecided(f"{term} is no comparison of rates")
    return body


def _directions(term: Bind, f: Scalar, g: Scalar) -> list[tuple[Scalar, Scalar]]:
    return [(f, g), (g, f)] if _relation(term).op == "asymp" else [(f, g)]


def sides(at: Interpreter, term: Bind, curve: Sequence[Growth], length: int) -> list[Scalar]:
    """The two sides as series, with each variable growing as the curve says."""
    scale = at.scale(length, is_integer=all(map(is_discrete, term.variables)))
    for variable, growth in zip(term.variables, curve, strict=True):
        at = at.along(scale, variable, scale.term(growth))
    at.is_in_order = True
    return [at.value(side) for side in _relation(term).args]


def _is_bounded_by(at: Interpreter, f: Scalar, g: Scalar) -> bool:
    level = at.scale(1).level
    big, small = (x.bound if type(x) is Series and x.level == level else CONSTANT for x in (g, f))
    if (side := sign(g)) > 0:
        return small <= big or sign(f) <= 0
    return sign(f) <= 0 if side == 0 else sign(f) < 0 and small >= big


def _holds_along(at: Interpreter, term: Bind, curve: Sequence[Growth]) -> bool:
    def attempt(length: int) -> bool:
        pairs = _directions(term, *sides(at, term, curve, length))
        return all(_is_bounded_by(at, f, g) for f, g in pairs)

    return lengthening(attempt, (1, 6))


def holds_in_order(at: Interpreter, term: Bind) -> bool:
    if len(term.variables) == 1:
        return _holds_along(at, term, (LINEAR,))
    with suppress(Undecided):
        if _holds_term_by_term(at, term):
            return True
    speeds = [LINEAR, Growth(power=2), Growth(power=40)]
    if not any(map(is_discrete, term.variables)):
        speeds.append(LOG)
    for curve in itertools.islice(itertools.product(speeds, repeat=len(term.variables)), 64):
        with suppress(Undecided):
            if not _holds_along(at, term, curve):
                return False
    raise Undecided(f"cannot decide {term}")


def _holds_term_by_term(at: Interpreter, term: Bind) -> bool:
    scales: list[Scale] = []
    for variable in term.variables:
        scales.append(scale := at.scale(LENGTH, is_discrete(variable)))
        at = at.along(scale, variable, scale.term(LINEAR))
    f, g = (_flattened(scales, at.value(side)) for side in _relation(term).args)
    return all(scale.threshold < math.inf for scale in scales) and all(
        all(side > 0 for _, side in above)
        and all(
            side < 0 or any(all(map(Growth.__le__, low, high)) for high, _ in above)
            for low, side in below
        )
        for below, above in _directions(term, f, g)
    )


def _flattened(scales: Sequence[Scale], value: Scalar) -> list[tuple[tuple[Growth, ...], int]]:
    """Each term's growth in every variable, and its sign."""
    if not scales:
        return [((), sign(value))]
    terms, error = scales[-1].parts(value)
    if error is not None:
        raise Undecided("a side is no finite sum of growths")
    return [
        ((*outer, growth), side)
        for growth, c in terms.items()
        for outer, side in _flattened(scales[:-1], c)
    ]
