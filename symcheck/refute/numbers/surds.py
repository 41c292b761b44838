"""Sums of square roots of integers, held exactly, so that an equation between them is decided."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd

from flint import arb, fmpq, fmpz

from symcheck.values.errors import Undecided
from symcheck.values.functions import call
from symcheck.values.scalars import ONE, ZERO, Formal, Scalar, is_zero, leader, reciprocal, sign

MAX_RADICAND_BITS = 48
MAX_TERMS = 8


def square_root(value: Scalar) -> Scalar:
    """Exact for a rational of at most `MAX_RADICAND_BITS`."""
    result = call("sqrt", (value,))
    if type(value) is not fmpq or type(result) is fmpq:
        return result
    whole = value.p * value.q
    if whole.bit_length() > MAX_RADICAND_BITS:
        return result
    outside, inside = fmpz(1), 1
    for prime, count in whole.factor():
        outside *= prime ** (count // 2)
        inside *= int(prime) ** (count % 2)
    return Surd({inside: fmpq(outside, value.q)})


def numeric(value: Scalar) -> Scalar:
    """A rational or a ball; `Undecided` for a value that is no number."""
    return value.ball() if isinstance(value, Formal) else value


class Surd(Formal):
    """The sum of c √k over `terms`, with each k squarefree. Such roots are independent over ℚ."""

    __slots__ = ("terms",)
    level = 2

    def __init__(self, terms: dict[int, Scalar]) -> None:
        self.terms = terms

    def ball(self) -> arb:
        return sum(numeric(c) * arb(k).sqrt() for k, c in self.terms.items())

    def plus(self, other: Scalar) -> Scalar:
        if type(other) is arb:
            return self.ball() + other
        terms = dict(self.terms)
        for k, c in _terms(other).items():
            terms[k] = terms[k] + c if k in terms else c
        return _made(terms)

    def times(self, other: Scalar) -> Scalar:
        if type(other) is arb:
            return self.ball() * other
        terms: dict[int, Scalar] = {}
        for k, c in self.terms.items():
            for l, d in _terms(other).items():
                common = gcd(k, l)
                key, value = k * l // common**2, c * d * fmpq(common)
                terms[key] = terms[key] + value if key in terms else value
        return _made(terms)

    def reciprocal(self) -> Scalar:
        if leader(list(self.terms.values())) is not None:
            raise Undecided("an unknown meets a square root in a denominator")
        if len(self.terms) > 2:
            return reciprocal(self.ball())
        first = max(self.terms)
        conjugate = Surd({k: c if k == first else -c for k, c in self.terms.items()})
        return conjugate * reciprocal(self * conjugate)

    def sign(self) -> int:
        return sign(self.ball())

    def apply(self, name: str, args: Sequence[Scalar]) -> Scalar:
        if name in ("abs", "max", "min", "delta"):
            return by_signs(name, args)
        return call(name, [numeric(arg) for arg in args])


def by_signs(name: str, args: Sequence[Scalar]) -> Scalar:
    """abs, max, min or delta, of any values whose signs can be told."""
    if name == "abs":
        return args[0] * fmpq(sign(args[0]))
    if name == "delta":
        return ZERO if sign(args[0] - args[1]) else ONE
    best = args[0]
    for other in args[1:]:
        if sign(other - best) == (1 if name == "max" else -1):
            best = other
    return best


def _terms(value: Scalar) -> dict[int, Scalar]:
    return value.terms if type(value) is Surd else {1: value}


def _made(terms: dict[int, Scalar]) -> Scalar:
    terms = {k: c for k, c in terms.items() if not is_zero(c)}
    if terms.keys() <= {1}:
        return terms.get(1, ZERO)
    return Surd(terms) if len(terms) <= MAX_TERMS else Surd(terms).ball()
