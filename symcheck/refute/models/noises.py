"""Centred noises of a given variance: Gaussian, skewed, heavy, or dependent yet uncorrelated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isqrt
from typing import Literal, TypeAlias, get_args

from flint import fmpq

from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Source, Variable, mean
from symcheck.refute.numbers.surds import square_root
from symcheck.values.errors import Undecided
from symcheck.values.scalars import HALF, ONE, ZERO, Scalar, divide, exact_root, is_zero

Shape: TypeAlias = tuple[fmpq, fmpq] | None
"""With (a, b), a noise of variance r² takes -a r, b r and, if a b > 1, 0. None is Gaussian."""
SKEWED, SIGN = (HALF, fmpq(2)), (ONE, ONE)
SHAPES: list[Shape] = [SKEWED, SIGN, (fmpq(2), HALF), (fmpq(1, 10), fmpq(10))]
SHAPES += [(fmpq(a), fmpq(b)) for a, b in ((1, 3), (2, 2), (2, 1), (9, 9))]

Twist: TypeAlias = Literal["product", "scaled", "square", "flipped"]
TWISTS: tuple[Twist, ...] = get_args(Twist)


def _is_short(value: Variable) -> bool:
    """Each product or square of the last noises is longer, and soon too long to average."""
    terms = value.terms
    return len(terms) <= 16 and all(sum(k for _, k, _ in monomial) <= 8 for monomial in terms)


class Noises:
    """Without a twist the noises are independent. With one, each is built on the earlier ones:
    their product (so signs are independent only in pairs), a fresh noise at a common random scale,
    the last one's square, or the last one with a random sign (so Gaussians are not jointly so)."""

    def __init__(
        self,
        numbering: Iterator[int],
        shape: Shape,
        twist: Twist | None = None,
        earlier: Sequence[Scalar] = (),
    ) -> None:
        self.numbering, self.shape, self.twist, self.earlier = numbering, shape, twist, [*earlier]

    def next(self, variance: Scalar) -> Scalar:
        if is_zero(variance):
            return ZERO
        raw = self._twisted()
        if type(raw) is Variable and _is_short(raw):
            raw = raw - mean(raw)
            noise = raw * square_root(divide(variance, mean(raw * raw)))
        else:
            noise = self._fresh(variance, self.shape)
        if self.twist:
            self.earlier.append(noise)
        return noise

    def _twisted(self) -> Scalar:
        match self.twist, self.earlier:
            case "product", [*_, first, second]:
                return first * second
            case "scaled", _:
                if not self.earlier:
                    self.earlier.append(self._fresh(ONE, SIGN))
                return (self.earlier[0] + ONE) * self._fresh(ONE, self.shape)
            case "square", [*_, last]:
                return last * last
            case "flipped", [*_, last]:
                return last * self._fresh(ONE, SIGN)
        return ZERO

    def _fresh(self, variance: Scalar, shape: Shape) -> Scalar:
        number = next(self.numbering)
        if shape is None:
            return chance.gaussian(Source(number, variance=variance))
        if type(variance) is not fmpq:
            raise Undecided("a variance is not rational")
        reach = exact_root(variance, 2) or fmpq(isqrt(int(variance.p * variance.q)) + 1, variance.q)
        low, high = shape[0] * reach, shape[1] * reach
        if shape[0] * shape[1] == 1 and (shape != SIGN or low * high == variance):
            high = variance / low
            weights = (high / (low + high), low / (low + high))
            return chance.taking(Source(number, weights), (-low, high))
        below, above = variance / (low * (low + high)), variance / (high * (low + high))
        return chance.taking(Source(number, (1 - below - above, below, above)), (ZERO, -low, high))
