"""Terms in a few symbols as quotients of FLINT polynomials, and back."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import prod

from flint.utils.flint_exceptions import DomainError

from symcheck.deriving.products import Layout, Product, factor
from symcheck.kernel.forms.poly import NoForm
from symcheck.kernel.polynomials.systems import UNIT, VARIABLES, Polynomial
from symcheck.kernel.polynomials.translation import Quotient, Translation
from symcheck.terms.build import add
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import substitute

Exponents = tuple[int, ...]


class Ring(Translation):
    def __init__(self, symbols: Sequence[Sym]) -> None:
        super().__init__([])
        self.symbols, self.layout = tuple(symbols), Layout(symbols)
        self.variables = [self._value(symbol).top for symbol in symbols]

    def quotient(self, term: Term) -> Quotient | None:
        """None if the term has a root, or anything else that is not arithmetic."""
        own = Ring(self.symbols)
        try:
            value = own._value(term)
        except NoForm:
            return None
        extra = (any(p.degrees()[len(self.symbols) :]) for p in value if not p.is_zero())
        return None if any(extra) else value

    def coefficients(self, poly: Polynomial) -> dict[Exponents, Fraction]:
        count = len(self.symbols)
        return {tuple(map(int, m[:count])): Fraction(int(c.p), int(c.q)) for m, c in poly.terms()}

    def polynomial(self, coefficients: dict[Exponents, Fraction]) -> Polynomial:
        terms = (self.monomial(m) * c.numerator / c.denominator for m, c in coefficients.items())
        return sum(terms, 0 * UNIT)

    def monomial(self, exponents: Exponents) -> Polynomial:
        return prod((x**e for x, e in zip(self.variables, exponents, strict=True)), start=UNIT)

    def expanded(self, poly: Polynomial) -> Term:
        """With the positive terms first, each in falling order."""
        rows = sorted(self.coefficients(poly).items(), key=lambda row: (row[1] < 0, -sum(row[0])))
        parts = (
            Product(c, tuple((s, Fraction(e)) for s, e in zip(self.symbols, m, strict=True) if e))
            for m, c in rows
        )
        return add(*map(self.layout.term, parts))

    def factored(self, poly: Polynomial) -> Product:
        number, factors = poly.factor()
        whole = Product(Fraction(int(number.p), int(number.q)))
        for base, count in factors:
            whole = whole.times(factor(self.expanded(base), int(count)))
        return whole

    def root(self, value: Quotient) -> Quotient | None:
        """Its square root, if that is a quotient of polynomials."""
        try:
            return Quotient((value.top * value.bottom).sqrt(), UNIT).times(
                Quotient(UNIT, value.bottom)
            )
        except (ValueError, DomainError):
            return None

    def term(self, value: Quotient) -> Term:
        return self.layout.term(
            self.factored(value.top).times(self.factored(value.bottom).raised(-1))
        )

    def turns(self, term: Term) -> list[Term]:
        """The term under each cyclic shift of the symbols."""
        shifts = (self.symbols[k:] + self.symbols[:k] for k in range(len(self.symbols)))
        return [substitute(term, dict(zip(self.symbols, each, strict=True))) for each in shifts]

    def over_turns(self, poly: Polynomial) -> Polynomial:
        total = poly
        for _ in self.symbols[1:]:
            total = poly + self.turned(total)
        return total

    def turned(self, poly: Polynomial) -> Polynomial:
        count = len(self.symbols)
        return poly.compose(*VARIABLES[1:count], VARIABLES[0], *VARIABLES[count:])


def is_plainly_positive(poly: Polynomial) -> bool:
    return all(coefficient > 0 for coefficient in poly.coeffs())
