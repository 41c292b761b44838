"""Numbers as they are typeset: separators, repeating digits, powers of ten, per cent, siunitx."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction

from symcheck.documents.claims import Skip, Span
from symcheck.documents.maths.cursor import END, Attempt, Cursor, Printed, argument
from symcheck.documents.maths.notation import OPERATORS
from symcheck.documents.maths.tokens import THIN_SPACE, TYPED_SPACE, Token, spelling, tokenize
from symcheck.terms.nodes import Num

MAX_DIGITS = 1_000
MAX_EXPONENT = 10_000

_MARKS = (".", ",", "{,}", "'")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:_[0-9]{3})+|[1-9][0-9]?(?:_[0-9]{2})+_[0-9]{3}")
_GROUPED_FRACTION = re.compile(r"(?:[0-9]{3}_)*[0-9]{0,4}|(?:[0-9]{5}_)*[0-9]{1,5}")
_INTEGER = re.compile(r"[-+]?[0-9]{1,9}")
_SIUNITX = re.compile(
    r"(?P<sign>[-+]?)(?P<digits>[0-9]*[.,]?[0-9]+|)(?P<error>(?:\+-|±)[0-9.,]+)?"
    r"(?:[eEdD](?P<power>[-+]?[0-9]+))?"
)


def starts_numeral(cursor: Cursor) -> bool:
    return cursor.next.is_digits or (
        cursor.next.text == "." and cursor.ahead(1).is_digits and not cursor.ahead(1).gap
    )


def read_numeral(cursor: Cursor) -> Num:
    attempt, start, divides = cursor.attempt, cursor.next.start, cursor.last.text in "/÷:"
    typed = _typed(cursor)
    if len(typed) > MAX_DIGITS:
        raise Skip("limit", f"a number has more than {MAX_DIGITS:,} digits")
    mantissa = typed if typed.isdigit() else _without_separators(typed, attempt)
    if cursor.next is not END:
        if cursor.next.text == "_":
            return _in_base(cursor, mantissa)
        if "." in mantissa and (period := _period(cursor, mantissa)):
            return _repeating(mantissa, period)
    has_comma = "." in mantissa and "." not in typed
    printed = Printed(
        Span(start, cursor.last.end), mantissa.rstrip("."), has_decimal_comma=has_comma
    )
    if cursor.next is not END:
        printed = _with_suffixes(cursor, printed, divides)
    if _is_binary(cursor, printed):
        return Num(_positional(mantissa, 2))
    return _literal(printed, attempt)


def siunitx_number(tokens: list[Token], attempt: Attempt) -> list[Token]:
    r"""The argument of `\num` in plain notation, without any uncertainty."""
    match = _SIUNITX.fullmatch(spelling(tokens).replace(" ", "").replace("{,}", ","))
    if not match or not (match["digits"] or match["power"]):
        return tokens
    if match["error"] or re.search(r"^[1-9][0-9]*,[0-9]{3}$", match["digits"]):
        attempt.caveat = "this number has an uncertainty, or a comma that siunitx prints as a point"
    digits = match["digits"].replace(",", ".") or "1"
    plain = tokenize(match["sign"] + digits + (f"e{match['power']}" if match["power"] else ""))
    for token in plain:
        token.start, token.end = tokens[0].start, tokens[-1].end
    return plain


def _literal(printed: Printed, attempt: Attempt) -> Num:
    whole, _, fraction = printed.mantissa.partition(".")
    if not fraction and not printed.shift:
        number = Num(int(whole))
    else:
        exponent, integer = printed.shift - len(fraction), int(whole + fraction)
        digits = printed.mantissa + (f"e{printed.shift}" if printed.shift else "")
        if printed.is_percent:
            digits = str(Decimal(digits))
        value = Fraction(integer, 10**-exponent) if exponent < 0 else integer * 10**exponent
        number = Num(value, digits)
    attempt.printed[id(number)] = printed._replace(number=number)
    return number


def _typed(cursor: Cursor) -> str:
    """Digits and marks, with `_` for a space and `;` for a braced comma."""
    typed = cursor.take().text
    while True:
        token = cursor.next
        if token.is_digits:
            typed += ("_" if token.gap and typed[-1].isdigit() else "") + token.text
        elif token.text in _MARKS and typed[-1].isdigit() and _goes_on(token, cursor.ahead(1)):
            if token.text != "{,}" and (token.gap or cursor.ahead(1).gap):
                cursor.attempt.caveat = "a mark between two numbers may join or part them"
            typed += {"{,}": ";", "'": "_"}.get(token.text, token.text)
        else:
            return typed
        cursor.take()


def _goes_on(mark: Token, following: Token) -> bool:
    if following.text in (r"\overline", r"\dot") or (following.text == "()" and mark.text == "."):
        return not following.gap
    return following.is_digits and (following.gap <= TYPED_SPACE or len(following.text) == 3)


def _without_separators(typed: str, attempt: Attempt) -> str:
    marked = typed.replace(";", ",")
    options = {}
    for name, point, separator in (("point", ".", ","), ("comma", ",", ".")):
        whole, found, fraction = marked.replace(separator, "_").partition(point)
        is_grouped = "_" not in whole or _GROUPED.fullmatch(whole)
        is_plain = fraction.isdigit() or _GROUPED_FRACTION.fullmatch(fraction)
        if is_grouped and is_plain and separator not in marked.partition(point)[2]:
            options[name] = (whole + found.replace(",", ".") + fraction).replace("_", "")
    if not options:
        raise Skip("unread", f"{marked.replace('_', ' ')} is not one number")
    may_be_list = "point" not in options and "," in typed and not typed.startswith("0,")
    if may_be_list and not attempt.habits.decimal_comma:
        attempt.caveat = "a comma between digits may be a decimal mark or part a list"
    if len(set(options.values())) == 1 or ("," not in marked and not attempt.habits.decimal_comma):
        return next(iter(options.values()))
    order = sorted(options, reverse=not attempt.habits.decimal_comma)
    return options[attempt.choose("decimal mark", *order)]


def _period(cursor: Cursor, mantissa: str) -> str:
    """The digits that repeat, marked by a bar, by dots above, or by brackets."""
    token, period = cursor.next, ""
    if token.text == r"\overline":
        period = spelling(argument(cursor.take()))
    elif token.text == r"\dot":
        while cursor.next.text == r"\dot" or cursor.next.is_digits:
            part = cursor.take()
            period += part.text if part.is_digits else spelling(argument(part))
    elif token.text == "()" and not token.gap and spelling(token.inner or ()).isdigit():
        if mantissa.endswith("."):
            period = spelling(cursor.take().inner or ())
        else:
            reading = cursor.attempt.choose("0.1(6)", "product", "period", "uncertainty")
            digits = "" if reading == "product" else spelling(cursor.take().inner or ())
            return digits if reading == "period" else ""
    else:
        return ""
    if not re.fullmatch(r"[0-9]{1,200}", period):
        raise Skip("unread", "what repeats in this decimal is not a few digits")
    return period


def _repeating(mantissa: str, period: str) -> Num:
    places = len(mantissa.partition(".")[2])
    tail = Fraction(int(period), (10 ** len(period) - 1) * 10**places)
    return Num(_positional(mantissa, 10) + tail)


def _positional(digits: str, base: int) -> Fraction:
    whole, _, fraction = digits.partition(".")
    try:
        return Fraction(int(whole + fraction, base), base ** len(fraction))
    except ValueError:
        raise Skip("unread", f"{digits} is not a number in base {base}") from None


def _in_base(cursor: Cursor, digits: str) -> Num:
    base = spelling(argument(cursor.take()))
    if not (re.fullmatch("[0-9]{1,2}", base) and 2 <= int(base) <= 36):
        raise Skip("symbolic", "a number has a subscript that is no base")
    return Num(_positional(digits, int(base)))


def _is_binary(cursor: Cursor, printed: Printed) -> bool:
    """Whether 1.01 in 1.01 × 2^3 is taken as binary."""
    return (
        cursor.next.text in ("×", "·")
        and (cursor.ahead(1).text, cursor.ahead(2).text) == ("2", "^")
        and re.fullmatch(r"[01]?\.[01]+", printed.mantissa) is not None
        and cursor.attempt.choose("mantissa", "decimal", "binary") == "binary"
    )


def _with_suffixes(cursor: Cursor, printed: Printed, divides: bool) -> Printed:
    attempt = cursor.attempt
    if cursor.next.text == "…" and "." in printed.mantissa:
        cursor.take()
        printed = printed._replace(is_cut=True)
    shift = _power_of_ten(cursor, divides)
    if shift is not None:
        if abs(shift) > MAX_EXPONENT:
            raise Skip("limit", f"a power of ten is beyond ±{MAX_EXPONENT:,}")
        span = Span(printed.span.start, cursor.last.end)
        return printed._replace(span=span, shift=shift)
    if cursor.next.text == "%" and percent_divides(cursor):
        return printed._replace(shift=-2, is_percent=True)
    if (
        cursor.next.text == "."
        and cursor.next.gap < THIN_SPACE
        and cursor.ahead(1).text in OPERATORS
    ):
        cursor.take()
        attempt.caveat = "a full stop may end the number or the sentence"
    return printed


def percent_divides(cursor: Cursor) -> bool:
    """Take a per cent sign, and say whether it is read as 1/100 rather than as a unit."""
    if cursor.take().gap == TYPED_SPACE and cursor.next.text in "+-":
        cursor.attempt.caveat = "the per cent sign may start a comment"
    elif cursor.next.is_digits:
        cursor.attempt.caveat = "the per cent sign may mean a remainder"
    return cursor.attempt.choose("per cent", "hundredth", "unit") == "hundredth"


def _power_of_ten(cursor: Cursor, divides: bool) -> int | None:
    """The exponent of a following `e-4` or `× 10^{-4}`, which is then taken."""
    first, second, third = cursor.next, cursor.ahead(1), cursor.ahead(2)
    if first.text in ("e", "E") and not first.gap and not second.gap:
        parts = [second] if second.is_digits else [second, third]
        exponent = spelling(parts)
        if not _INTEGER.fullmatch(exponent) or cursor.ahead(len(parts) + 1).text in (".", "^"):
            return None
        if first.text == "e" and cursor.attempt.choose("2e-1", "exponent", "Euler") == "Euler":
            return None
        count = 1 + len(parts)
    elif first.text in ("×", "·") and second.text == "10" and third.text == "^":
        exponent, count = spelling(argument(third)).replace(" ", ""), 3
        if not _INTEGER.fullmatch(exponent):
            return None
        if divides and cursor.attempt.choose("1/2 × 10^3", "one number", "two") == "two":
            return None
    else:
        return None
    for _ in range(count):
        cursor.take()
    return int(exponent)
