"""Rational functions of unknowns. Evaluating a statement on them turns it into polynomials."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpq_mpoly_ctx, fmpq_poly

from symcheck.values.errors import Undecided
from symcheck.values.evaluator import Budget
from symcheck.values.scalars import HALF, ZERO, Formal, Scalar, divide, is_zero
from symcheck.values.statements import Condition

Polynomial: TypeAlias = Any
"""An `fmpq_mpoly`."""

MAX_PRODUCT = 40_000
"""The most pairs of terms in one multiplication."""


class Unknowns:
    """`count` real unknowns, and `spare` more that name square roots and absolute values."""

    def __init__(self, count: int, budget: Budget, spare: int = 0) -> None:
        self.count, self.budget = count, budget
        self.context = fmpq_mpoly_ctx.get(("u", max(count + spare, 1)), "lex")
        generators = [Ratio(self, generator) for generator in self.context.gens()]
        self.values, self._spare = generators[:count], generators[count : count + spare]
        self._roots: dict[str, Ratio] = {}
        self.obligations: list[Condition] = []
        """What must hold for everything evaluated so far to be defined."""
        self.facts: list[tuple[Ratio, Ratio]] = []
        """Each spare unknown in use, with the value whose square root it is."""

    def poles(self) -> list[fmpq_poly]:
        """For a single unknown: all is defined except at the roots of these."""
        if self.facts or any(relation != "ne" for relation, _ in self.obligations):
            raise Undecided("not a rational function of one variable")
        return [quotient(value, self)[0] for _, value in self.obligations]

    def root(self, square: Ratio) -> Ratio:
        key = f"{square.top} / {square.bottom}"
        if key not in self._roots:
            if not self._spare:
                raise Undecided("too many square roots of unknowns")
            self._roots[key] = self._spare.pop(0)
            self.facts.append((self._roots[key], square))
        return self._roots[key]


class Opaque(Formal):
    """A real number that is no rational function of the unknowns. A derivative may yet drop it."""

    __slots__ = ()
    level = 1

    def plus(self, other: Scalar) -> Scalar:
        return self

    def times(self, other: Scalar) -> Scalar:
        return ZERO if is_zero(other) else self

    def reciprocal(self) -> Scalar:
        raise Undecided("a denominator is not rational in the unknowns")

    def sign(self) -> int:
        raise Undecided("the sign of an unknown")

    def apply(self, name: str, args: Sequence[Scalar]) -> Scalar:
        raise Undecided(f"{name} of an unknown")


class Ratio(Formal):
    """`top / bottom` in lowest terms, and never a constant. No `bottom` means 1; any is monic."""

    __slots__ = ("bottom", "top", "unknowns")
    level = 1

    def __init__(self, unknowns: Unknowns, top: Polynomial, bottom: Polynomial = None) -> None:
        self.unknowns, self.top, self.bottom = unknowns, top, bottom

    def _made(self, top: Polynomial, bottom: Polynomial) -> Scalar:
        if bottom is not None:
            common = top.gcd(bottom)
            common *= bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
            if bottom.is_constant():
                bottom = None
        if bottom is None and top.is_constant():
            return constant(top)
        return Ratio(self.unknowns, top, bottom)

    def _length(self) -> int:
        return len(self.top) + (0 if self.bottom is None else 3 * len(self.bottom))

    def _parts(self, other: Scalar) -> tuple[Polynomial, Polynomial]:
        if type(other) is fmpq:
            return self.unknowns.context.constant(other), None
        if type(other) is Ratio and other.unknowns is self.unknowns:
            self.unknowns.budget.spend(1 + self._length() * other._length() // 24)
            return other.top, other.bottom
        raise Undecided("two sets of unknowns meet")

    def plus(self, other: Scalar) -> Scalar:
        if type(other) is arb or type(other) is Opaque:
            return Opaque()
        top, bottom = self._parts(other)
        if bottom is not None and self.bottom is not None and bottom == self.bottom:
            return self._made(self.top + top, bottom)
        total = _product(self.top, bottom) + _product(top, self.bottom)
        return self._made(total, _product(self.bottom, bottom))

    def times(self, other: Scalar) -> Scalar:
        if type(other) is arb or type(other) is Opaque:
            return Opaque().times(other)
        if type(other) is fmpq:
            return other if is_zero(other) else Ratio(self.unknowns, self.top * other, self.bottom)
        top, bottom = self._parts(other)
        return self._made(_product(self.top, top), _product(self.bottom, bottom))

    def reciprocal(self) -> Scalar:
        self.unknowns.obligations.append(Condition("ne", self))
        one = self.unknowns.context.constant(1)
        return self._made(one if self.bottom is None else self.bottom, self.top)

    def sign(self) -> int:
        raise Undecided("the sign of an unknown")

    def apply(self, name: str, args: Sequence[Scalar]) -> Scalar:
        exponent: Scalar = HALF if name == "sqrt" else args[-1] if name == "pow" else None
        if type(exponent) is fmpq and exponent.q == 2 and abs(exponent) < 8:
            self.unknowns.obligations.append(Condition("ge", self))
            root = self.unknowns.root(self)
            result = root
            for _ in range(abs(int(exponent.p)) // 2):
                result = result * self
            return result if exponent > 0 else divide(fmpq(1), result)
        if name == "abs":
            return self.unknowns.root(self * self)
        if name in ("max", "min") and all(type(arg) in (fmpq, Ratio) for arg in args):
            best, side = args[0], HALF if name == "max" else -HALF
            for other in args[1:]:
                gap = best - other
                size = gap.apply("abs", (gap,)) if type(gap) is Ratio else abs(gap)
                best = (best + other) * HALF + size * side
            return best
        if name == "log":
            self.unknowns.obligations.append(Condition("gt", self))
            return Opaque()
        raise Undecided(f"{name} of an unknown")

    def signed(self) -> Polynomial:
        """A polynomial with the same sign, wherever this is defined."""
        return _product(self.top, self.bottom)


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    if a is None or b is None:
        return b if a is None else a
    if len(a) * len(b) > MAX_PRODUCT:
        raise Undecided("a polynomial is too long")
    return a * b


def constant(polynomial: Polynomial) -> fmpq:
    """The value of a polynomial that is a constant."""
    return fmpq(0) if polynomial.is_zero() else polynomial.coefficient(0)


def variables(polynomial: Polynomial) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


def univariate(polynomial: Polynomial) -> fmpq_poly:
    """A polynomial in which at most one unknown occurs."""
    coefficients = [fmpq(0)] * (int(polynomial.total_degree()) + 1)
    for exponents, coefficient in polynomial.terms():
        coefficients[int(sum(exponents))] = coefficient
    return fmpq_poly(coefficients)


def quotient(value: Scalar, unknowns: Unknowns) -> tuple[fmpq_poly, fmpq_poly]:
    """The numerator and denominator of a rational function of the only unknown."""
    if type(value) is fmpq:
        return fmpq_poly([value]), fmpq_poly([1])
    if type(value) is not Ratio or value.unknowns is not unknowns or unknowns.facts:
        raise Undecided("not a rational function of one variable")
    bottom = fmpq_poly([1]) if value.bottom is None else univariate(value.bottom)
    return univariate(value.top), bottom
