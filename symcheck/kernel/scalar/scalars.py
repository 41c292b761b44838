"""Powers, exponentials, logarithms and steps of normal forms.

Each result equals the operation wherever that is defined. A product is split under a root or a
logarithm only as far as the signs of its factors are known. For x > 0, x**s is exp(s·log x), and
exp of a sum is a product. |x|, max and min are written with the step [x ≥ 0].
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import floor, gcd, lcm

from flint import fmpq, fmpz

from symcheck.kernel.context import Context, remembered
from symcheck.kernel.forms.atoms import (
    Alternating,
    Delta,
    Exp,
    Guarded,
    Indicator,
    Log,
    Power,
    Step,
)
from symcheck.kernel.forms.factoring import cancelled, factorised, is_zero
from symcheck.kernel.forms.formulas import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Has,
)
from symcheck.kernel.forms.poly import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exhausted,
    Exponent,
    Monomial,
    NoForm,
    Poly,
    constant,
    exponent_of,
    monomial,
    product,
    rational,
    single,
    term_of,
    total,
    unwrapped,
)

_MAX_EXPONENT = 100_000


def power(cx: Context, base: Poly, exponent: Exponent) -> Poly:
    if isinstance(exponent, int) and exponent >= 0:
        return base**exponent
    return _power(cx, base, exponent)


def quotient(cx: Context, top: Poly, bottom: Poly) -> Poly:
    return top * power(cx, bottom, -1)


@remembered
def _power(cx: Context, base: Poly, exponent: Exponent) -> Poly:
    if not -_MAX_EXPONENT <= exponent <= _MAX_EXPONENT:
        raise Exhausted("an exponent is too large")
    number, pieces = _pieces(base)
    if not number:
        if exponent < 0:
            raise NoForm("division by zero")
        return ZERO
    if isinstance(exponent, int):
        powers = (_atomic_power(cx, piece, count * exponent) for piece, count in pieces)
        return product(powers) * constant(1 / number) ** -exponent
    result, sign = _number_power(cx, abs(number), exponent), 1 if number > 0 else -1
    weak, unknown = [], ONE
    for piece, count in pieces:
        side = 1 if count.denominator != 1 else _side(cx, piece)
        is_nonzero = count < 0 or exponent < 0 or cx.holds(piece, NONZERO)
        if side:
            sign *= side if count % 2 else 1
            size = (piece.scaled(side), count)
        elif count % 2 and not (is_nonzero and count != 1):
            unknown *= piece**count if isinstance(count, int) else ONE
            continue
        else:
            unknown *= piece if count % 2 else ONE
            size = (absolute(cx, piece), count - count % 2)
        if is_nonzero:
            result *= _atomic_power(cx, size[0], size[1] * exponent)
        else:
            weak.append(size)
    if unknown == ONE and sign > 0:
        return result * product(_atomic_power(cx, f, count * exponent) for f, count in weak)
    # A factor that may vanish can hide a negative radicand, so it stays under the root.
    radicand = product(_atomic_power(cx, f, count) for f, count in weak) * unknown.scaled(sign)
    if radicand.number is not None:
        raise NoForm("a root of a negative number")
    return result * _atomic_power(cx, radicand, exponent)


def _pieces(poly: Poly) -> tuple[fmpq, list[tuple[Poly, Exponent]]]:
    """A number times powers of atoms and irreducible sums."""
    number, factors, sums = factorised(poly)
    atoms = [(unwrapped(a), e) for a, e in factors]
    return number, [*atoms, *sums]


def _side(cx: Context, poly: Poly) -> int:
    return 1 if cx.holds(poly, NONNEGATIVE) else -cx.holds(poly, NONPOSITIVE)


def _atomic_power(cx: Context, piece: Poly, exponent: Exponent) -> Poly:
    exponent = exponent_of(Fraction(exponent))
    if isinstance(exponent, int) and exponent >= 0:
        return piece**exponent
    return monomial(((piece.lone or cx.table.scalar(Base, piece), exponent),))


def _primes(number: fmpq) -> Iterator[tuple[Poly, int]]:
    """Of a positive rational; a large cofactor is left whole."""
    for whole, side in ((number.p, 1), (number.q, -1)):
        found = whole.factor() if whole.bit_length() <= 64 else fmpz(whole).factor_smooth(12)
        yield from ((constant(int(prime)), side * int(count)) for prime, count in found)


def _number_power(cx: Context, number: fmpq, exponent: Exponent) -> Poly:
    if number.height_bits() * abs(exponent) > 2**22:
        raise Exhausted("a power is too large")
    return monomial((cx.table.scalar(Base, p), k * exponent) for p, k in _primes(number))


@remembered
def exp(cx: Context, exponent: Poly) -> Poly:
    result = ONE
    for factors, number in apart(cx, cancelled(exponent), lambda _: True).terms.items():
        part = term_of(factors)
        if isinstance(atom := part.lone, Log):
            result *= power(cx, atom.inner, exponent_of(number))
        else:
            result *= power(cx, cx.atom(Exp, part), exponent_of(number))
    return result


@remembered
def log(cx: Context, argument: Poly) -> Poly:
    number, pieces = _pieces(argument)
    if not number:
        raise NoForm("the logarithm of zero")
    parts = [cx.atom(Log, p).scaled(k) for p, k in _primes(abs(number))]
    unknown = constant(1 if number > 0 else -1)
    for piece, count in pieces:
        side = 1 if count.denominator != 1 else _side(cx, piece)
        if side:
            size = piece.scaled(side)
            unknown = unknown.scaled(side if count % 2 else 1)
        else:
            size = absolute(cx, piece)
            if count % 2:
                unknown, count = unknown * piece, count - 1
        logarithm = atom.exponent if isinstance(atom := size.lone, Exp) else cx.atom(Log, size)
        parts.append(logarithm.scaled(rational(count)))
    if unknown == -ONE:
        raise NoForm("the logarithm of a negative number")
    return total(parts) + (ZERO if unknown == ONE else cx.atom(Log, unknown))


@remembered
def general_power(cx: Context, base: Poly, exponent: Poly) -> Poly:
    exponent = cancelled(exponent)
    if exponent.number is not None:
        return power(cx, base, exponent_of(exponent.number))
    if is_zero(base):
        return delta(cx, exponent)
    if cx.holds(base, POSITIVE):
        return exp(cx, exponent * log(cx, base))
    can_split = exponent.is_integer and (
        cx.holds(base, NONZERO)
        or all(part.lead > 0 and cx.holds(part, NONNEGATIVE) for part in exponent.summands())
    )
    if not can_split and exponent.is_integer and exponent.offset > 0:
        lowest = exponent - constant(exponent.offset)
        if cx.holds(lowest, NONNEGATIVE):
            return general_power(cx, base, lowest) * base ** int(exponent.offset)
    if not can_split:
        cx.doubt(Has(base, NULL))
        return cx.atom(Power, base, exponent)
    number, pieces = _pieces(base)
    result = general_power(cx, constant(abs(number)), exponent)
    flips = int(number < 0)
    for piece, count in pieces:
        if count.denominator != 1:
            piece, count = _atomic_power(cx, piece, count), 1
        if cx.holds(piece, NEGATIVE):
            piece, flips = -piece, flips + int(count)
        result *= _integer_power(cx, piece, exponent.scaled(rational(count)))
    return result * _integer_power(cx, -ONE, exponent.scaled(flips % 2))


def _integer_power(cx: Context, piece: Poly, exponent: Poly) -> Poly:
    if cx.holds(piece, POSITIVE):
        return exp(cx, exponent * log(cx, piece))
    result = ONE
    for factors, number in exponent.terms.items():
        part = term_of(factors)
        if not factors:
            value = piece
        elif piece == -ONE:
            value = cx.atom(Alternating, part)
        else:
            cx.doubt(Has(piece, POSITIVE))
            cx.doubt(Has(piece, NULL))
            value = cx.atom(Power, piece, part)
        result *= power(cx, value, int(number))
    return result


def primitive(poly: Poly) -> tuple[Poly, int]:
    """The multiple with coprime integer coefficients and a positive lead; and the factor's sign."""
    numbers = poly.terms.values()
    scale = fmpq(lcm(*(int(c.q) for c in numbers)), gcd(*(int(c.p) for c in numbers)))
    side = 1 if poly.lead > 0 else -1
    return poly.scaled(scale * side), side


@remembered
def step(cx: Context, poly: Poly) -> Poly:
    """[poly ≥ 0]"""
    if cx.holds(poly, NONNEGATIVE):
        return ONE
    if cx.holds(poly, NEGATIVE):
        return ZERO
    if cx.holds(poly, NONPOSITIVE):
        return delta(cx, poly)
    oriented, side = primitive(poly)
    if side > 0:
        return cx.atom(Step, oriented)
    if oriented.is_integer:
        return ONE - step(cx, oriented - 1)
    return ONE - step(cx, oriented) + delta(cx, oriented)


@remembered
def delta(cx: Context, poly: Poly) -> Poly:
    """[poly = 0]"""
    if is_zero(poly):
        return ONE
    if cx.holds(poly, NONZERO):
        return ZERO
    return cx.atom(Delta, primitive(poly)[0])


@remembered
def guarded(cx: Context, guard: Poly, truth: Poly) -> Poly:
    """The product of two forms that are 1 or 0, of which the second needs the first to be 1."""
    if guard in (ZERO, ONE):
        return guard * truth
    partial = {atom for atom in truth.atoms if not cx.is_defined(single(atom))}
    return total(
        rest * (cx.atom(Guarded, guard, term_of(factors)) if factors else guard)
        for factors, rest in truth.collect(partial.__contains__).items()
    )


@remembered
def absolute(cx: Context, poly: Poly) -> Poly:
    if side := _side(cx, poly):
        return poly.scaled(side)
    number, pieces = _pieces(poly)
    result = poly.scaled(1 if number > 0 else -1)
    for piece, count in pieces:
        if count.denominator == 1 and count % 2:
            side = _side(cx, piece)
            result *= constant(side) if side else step(cx, piece).scaled(2) - 1
    return result


def apart(cx: Context, poly: Poly, varies: Callable[[Atom], bool]) -> Poly:
    """Partial fractions in the atoms that vary, never dividing by what may be zero.

    With u = 1/P and P = c·M + r, M·u is (1 - r·u)/c. This is what makes λ/(λ + α) and
    1 - α/(λ + α) the same under a sum.
    """
    if not any(isinstance(a, Base) and e < 0 and varies(a) for m in poly.terms for a, e in m):
        return poly
    done = []
    while poly:
        pending = []
        for factors, coefficient in poly.collect(varies).items():
            cx.table.spend()
            if is_zero(coefficient):
                continue
            one = next(_partitions_of_one(cx, factors, varies), None)
            term = coefficient * term_of(factors)
            if one is None:
                done.append(term)
            else:
                pending.append(term * one)
        poly = total(pending)
    return total(done)


def _partitions_of_one(
    cx: Context, factors: Monomial, varies: Callable[[Atom], bool]
) -> Iterator[Poly]:
    """Forms equal to 1, whose product with the monomial is a sum of simpler ones."""

    def inverse(divisor: Poly) -> Poly | None:
        if cx.holds(divisor, NONZERO):
            return power(cx, divisor, -1)
        cx.doubt(Has(divisor, NULL))
        return None

    def lowered(atom: Atom, times: Poly) -> Poly:
        # The base as an atom, so that it cancels against its negative power.
        return single(atom) * times

    powers = dict(factors)
    bases = [
        (a, a.inner.collect(varies)) for a, e in factors if isinstance(a, Base) and floor(e) < 0
    ]
    for position, (atom, groups) in enumerate(bases):
        top = max(groups, key=lambda m: m[::-1])
        if not top or any(isinstance(a, Base | Indicator) for m in groups for a, _ in m):
            continue
        is_multiple = all(powers.get(a, 0) >= e for a, e in top)
        if is_multiple and (scale := inverse(groups[top])):
            rest = atom.inner - groups[top] * term_of(top)
            over_top = scale * term_of(tuple((a, -e) for a, e in top))
            yield lowered(atom, over_top) - rest * over_top
        if len(groups) != 2 or () not in groups:
            continue
        is_pole = len(top) == 1 and powers.get(top[0][0], 0) < 0
        if is_pole and (scale := inverse(groups[()])):
            yield lowered(atom, scale) - (atom.inner - groups[()]) * scale
        for other, others in bases[position + 1 :]:
            if others.keys() == groups.keys():
                gap = others[top] * groups[()] - groups[top] * others[()]
                if scale := inverse(gap):
                    yield lowered(atom, others[top] * scale) - lowered(other, groups[top] * scale)
