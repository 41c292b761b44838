"""The real roots of polynomials in one variable, and a point in each cell that they mark off."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from symcheck.refute.numbers.surds import square_root
from symcheck.values.errors import Undecided
from symcheck.values.scalars import ZERO, Scalar, endpoints, sign

MAX_DEGREE = 80


class Point(NamedTuple):
    """A rational, or a ball around one root of the irreducible `factor`."""

    value: Scalar
    factor: fmpq_poly | None = None

    def sign_of(self, polynomial: fmpq_poly) -> int:
        if self.factor is not None:
            polynomial = polynomial % self.factor
        return sign(horner(polynomial, self.value))

    def exact(self) -> Scalar:
        """A surd in place of the ball, where there is one."""
        if self.factor is None or self.factor.degree() > 2:
            return self.value
        c, b, a = self.factor.coeffs()
        centre = -b / (2 * a)
        return square_root(centre * centre - c / a) * fmpq(sign(self.value - centre)) + centre


def horner(polynomial: fmpq_poly, x: Scalar) -> Scalar:
    total = ZERO
    for coefficient in reversed(polynomial.coeffs()):
        total = total * x + coefficient
    return total


def real_roots(polynomials: Iterable[fmpq_poly]) -> list[Point]:
    """Each distinct root of those that are not zero, in increasing order."""
    factors: list[fmpq_poly] = []
    for polynomial in polynomials:
        if polynomial.degree() > MAX_DEGREE:
            raise Undecided("a polynomial has too high a degree")
        if polynomial.degree() > 0:
            monic = (factor / factor.leading_coefficient() for factor, _ in polynomial.factor()[1])
            factors += [factor for factor in monic if factor not in factors]
    roots = []
    for factor in factors:
        if factor.degree() == 1:
            roots.append(Point(-factor.coeffs()[0]))
        else:
            # FLINT gives a real root an imaginary part of exactly zero.
            roots += [Point(z.real, factor) for z, _ in factor.complex_roots() if z.imag == 0]
    roots.sort(key=lambda root: endpoints(root.value)[0])
    if not all(a.value < b.value for a, b in pairwise(roots)):
        raise Undecided("two roots are too close to tell apart")
    return roots


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """A rational of least denominator strictly between the two."""
    if low < 0 < high:
        return ZERO
    if high <= 0:
        return -simplest_between(-high, -low)
    wholes = []
    while (whole := low.floor()) + 1 >= high and low != whole:
        wholes.append(whole)
        low, high = 1 / (high - whole), 1 / (low - whole)
    result = (
        fmpq(whole + 1) if whole + 1 < high else whole + fmpq(1, (1 / (high - low)).floor() + 1)
    )
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result


def samples(roots: list[Point], is_discrete: bool) -> list[Point]:
    """Points on which the polynomials take every pattern of signs that they ever take."""
    spans = [endpoints(root.value) for root in roots]
    if not spans:
        return [Point(ZERO)]
    if is_discrete:
        near = {int(low.floor()) + step for low, _ in spans for step in (-1, 0, 1, 2)}
        return [Point(fmpq(k)) for k in sorted(near)]
    outer = [fmpq(spans[0][0].ceil() - 1), fmpq(spans[-1][1].floor() + 1)]
    inner = [simplest_between(a[1], b[0]) for a, b in pairwise(spans)]
    return [*map(Point, inner + outer), *roots]
