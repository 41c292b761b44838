"""The kinds of scalar atom, besides `Index` and `Base`."""

from __future__ import annotations

from symcheck.kernel.forms.poly import Exponent, Index, Poly, Scalar
from symcheck.kernel.forms.words import Matrix, Word
from symcheck.terms.nodes import Shape, Sym, Term


class Named(Scalar):
    """The value of a declared symbol."""

    symbol: Sym

    def own_sources(self, inside: frozenset[Sym]) -> frozenset[Sym]:
        return inside | {self.symbol} if self.symbol.is_random else inside

    def takes_whole_values(self) -> bool:
        return self.symbol.domain in ("integer", "size", "space")


class Variable(Named):
    symbol: Sym


class Element(Named):
    """An element of a sequence. Of a matrix that is written out, the last indices pick an entry."""

    symbol: Sym
    at: tuple[Poly, ...]


class Call(Named):
    """The value of an unknown function."""

    symbol: Sym
    at: tuple[Poly | Matrix, ...]


class Opaque(Scalar):
    """A term that no procedure takes apart, with the values of its `placeholder`s in `at`."""

    term: Term
    at: tuple[Poly | Matrix, ...]

    def own_sources(self, inside: frozenset[Sym]) -> frozenset[Sym]:
        return inside.union(s for s in self.term.free if s.is_random and self.term.is_random)


def placeholder(position: int, shape: Shape = ()) -> Sym:
    return Sym(f"\0argument {position}", shape=shape)


class Pi(Scalar):
    """π"""


class Root(Scalar):
    """A real root of an irreducible polynomial, counted from the left."""

    coefficients: tuple[int, ...]
    position: int


class Exp(Scalar):
    exponent: Poly


class Log(Scalar):
    inner: Poly


class Power(Scalar):
    """A power with a symbolic exponent, of a base that may not be positive."""

    base: Poly
    exponent: Poly


class Alternating(Scalar):
    """(-1) to an integer power."""

    exponent: Poly
    has_power_rule = True

    def takes_whole_values(self) -> bool:
        return True

    def lowest_power(self, exponent: Exponent) -> Exponent:
        return exponent % 2


class Indicator(Scalar):
    """1 or 0."""

    has_power_rule = True

    def takes_whole_values(self) -> bool:
        return True

    def lowest_power(self, exponent: Exponent) -> Exponent:
        return 1 if exponent else 0


class Switch(Indicator):
    """1 or 0, by the sign of `inner`."""

    inner: Poly


class Step(Switch):
    """[inner ≥ 0]"""


class Delta(Switch):
    """[inner = 0]"""


class Guarded(Indicator):
    """`truth` where `guard` is 1, and 0 elsewhere, where `truth` may have no value.

    Both are 1 or 0. As a product they would be multiplied out, and `truth` would lose its guard.
    """

    guard: Poly
    truth: Poly


class Function(Scalar):
    """A scalar function of `terms/functions.py`, at arguments where no identity simplifies it."""

    name: str
    at: tuple[Poly, ...]

    def takes_whole_values(self) -> bool:
        return self.name in ("floor", "ceil")


class Ranged(Scalar):
    bound: tuple[Index, ...]
    body: Poly

    def binds(self) -> tuple[Index, ...]:
        return self.bound


class Sum(Ranged):
    def takes_whole_values(self) -> bool:
        return self.body.is_integer and all(index.high is not None for index in self.bound)


class Product(Ranged):
    """Over a finite range."""


class Moment(Scalar):
    """The mean of a monomial, conditional on the symbols `given`."""

    body: Poly
    given: tuple[Sym, ...]

    def own_sources(self, inside: frozenset[Sym]) -> frozenset[Sym]:
        return frozenset(self.given)


class Covariance(Scalar):
    x: Poly
    y: Poly

    def own_sources(self, inside: frozenset[Sym]) -> frozenset[Sym]:
        return frozenset()


class Trace(Scalar):
    """The trace of a word. An entry and an inner product are traces of words that are 1 × 1."""

    word: Word


class Determinant(Scalar):
    matrix: Matrix


class Spectral(Scalar):
    """An "eigenvalue" or a "singular" value, counted from the largest; or the "rank", at 1."""

    name: str
    matrix: Matrix
    position: Poly

    def takes_whole_values(self) -> bool:
        return self.name == "rank"


class SquaredNorm(Scalar):
    """Only in the coarse mode, which does not multiply a norm out."""

    matrix: Matrix
