"""Printed digits: what a literal claims, and how to print a value correctly."""

from __future__ import annotations

from decimal import Decimal

from flint import fmpq

from symcheck.terms.nodes import Num
from symcheck.values.errors import Undecided
from symcheck.values.scalars import HALF, ONE, Scalar, endpoints

_TEN = fmpq(10)


def rational(literal: Num) -> fmpq:
    return fmpq(literal.value.numerator, literal.value.denominator)


def unit(literal: Num) -> fmpq:
    """The worth of the last digit typed: 1/1000 for 0.120, 100 for 1.2e3, and 1 for 1200."""
    if literal.digits is None:
        return ONE
    return _TEN ** int(Decimal(literal.digits).as_tuple().exponent)


def rounds_to(value: Scalar, literal: Num) -> bool | None:
    """Whether the value is within half a unit of the literal, so that a tie may go either way."""
    low, high = endpoints(value)
    centre, reach = rational(literal), unit(literal) * HALF
    if centre - reach <= low and high <= centre + reach:
        return True
    return False if high < centre - reach or centre + reach < low else None


def decimal_text(value: Scalar, places: int) -> str:
    """Rounded to `places` decimals (tens if -1), ties away from zero; `Undecided` if too wide."""
    low, high = (_nearest(end * _TEN**places) for end in endpoints(value))
    if low != high:
        raise Undecided(f"a value is not known to {places} places")
    minus, digits = "-" if low < 0 else "", str(abs(low))
    if places <= 0:
        return minus + digits + "0" * (-places if low else 0)
    digits = digits.rjust(places + 1, "0")
    return f"{minus}{digits[:-places]}.{digits[-places:]}"


def significant_text(value: Scalar, digits: int) -> str:
    """Rounded to so many significant digits; as 1.23e-7 below 1e-6 and from 1e16 on."""
    low, high = endpoints(value)
    if low == high == 0:
        return "0"
    if low <= 0 <= high:
        raise Undecided("a value is too close to zero to tell its sign")
    size = max(abs(low), abs(high))
    exponent = _exponent(size)
    if _nearest(size * _TEN ** (digits - 1 - exponent)) == 10**digits:
        exponent += 1
    # The end nearer zero has finer digits if it lies below a power of ten.
    least = min(abs(low), abs(high))
    if _nearest(least * _TEN ** (digits - exponent)) < 10**digits:
        raise Undecided(f"a value is not known to {digits} digits")
    if -6 <= exponent < 16:
        return decimal_text(value, digits - 1 - exponent)
    (mantissa, *others) = {decimal_text(end / _TEN**exponent, digits - 1) for end in (low, high)}
    if others:
        raise Undecided(f"a value is not known to {digits} digits")
    return f"{mantissa}e{exponent}"


def _nearest(x: fmpq) -> Scalar:
    whole = (abs(x) + HALF).floor()
    return -whole if x < 0 else whole


def _exponent(size: fmpq) -> int:
    """The e with 10**e <= size < 10**(e + 1)."""
    exponent = int((size.p.bit_length() - size.q.bit_length()) * 0.30103) - 2
    while _TEN ** (exponent + 1) <= size:
        exponent += 1
    return exponent
