"""TeX that compiles but prints something else: a lost script sign, brace or backslash."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symcheck.documents.algebra.errata.manuscript import Written, finding
from symcheck.documents.claims import Ruling, Span


class _Misplacement(NamedTuple):
    pattern: re.Pattern[str]
    """Its group `range` is the part at fault."""
    fault: str
    repair: str
    """A format for the group."""


_HAS_RANGE = re.compile(r"\\(?:sum|prod|lim)")
_SIGN = r"\\(?:sum|prod)(?:\s*\\limits)?\s*"
_START, _END = r"\^\{\s*[a-z]\s*=\s*[01]\}", r"_(?:\{[^{}=]*\}|\w)"
_MISPLACEMENTS = (
    _Misplacement(
        re.compile(
            rf"(?:{_SIGN}|\\lim(?:\\limits)?\s*)"
            r"(?P<range>\{\s*\\?[a-zA-Z]+\s*(?:=|\\to\b|\\rightarrow|\\in\b)[^{}]*\})"
        ),
        "this range is printed beside the sign, not below it",
        "_{}",
    ),
    _Misplacement(
        re.compile(rf"{_SIGN}_(?P<range>[a-z]=\d)(?=\^)"),
        "only the letter of this range is printed below the sign",
        "{{{}}}",
    ),
    _Misplacement(
        re.compile(
            _SIGN + r"_\{\s*(?P<index>[a-z])\s*=[^{},]*\}"
            r"(?P<range>\{(?!(?P=index))(?:[a-zA-Z](?:\s*-\s*1)?|\\infty)\})(?!\s*(?:[_^=]|$))"
        ),
        "this bound is printed beside the sign, not above it",
        "^{}",
    ),
    _Misplacement(
        re.compile(rf"{_SIGN}(?P<range>{_END}\s*{_START}|{_START}\s*{_END})"),
        "this range has its start above the sign, and its end below it",
        "",
    ),
)

_BRACKET_AS_SCRIPT = re.compile(r"[_^](?<![\\_^].)[(\[]")
_NUMBER_AS_SCRIPT = re.compile(r"(\^(?=-)|[_^](?=[1-9]0))(?<=[\w})].)(-?\d+)(?![\d_^]|\.\d)")
_PAIR_AS_SUBSCRIPT = re.compile(r"_([a-z]{2}|\d\d)(?![a-zA-Z\d_^({'])")
_OWNER = re.compile(r"([a-zA-Z])\}?$")
_LOWER_LIMIT = re.compile(r"\\i+nt\S*_\S+$")
_OPEN_SUBSCRIPT = re.compile(r"_\{[^{}]*$")

_TAKE_ARGUMENTS = r"d?frac|sqrt|hat|bar|tilde|vec|overline|math(?:bf|bb|cal|rm)|boldsymbol"
_SYMBOLS = r"alpha|(?:var)?epsilon|[dD]elta|[tT]heta|[lL]ambda|[sS]igma|[oO]mega|infty|nabla"
_LAWS = r"(?<!_\{)(?:beta|gamma)(?!\s*(?:\(|\\left))"
"""Before a bracket or as a label, these two name laws."""
_BARE_COMMAND = re.compile(
    r"(?<![\\a-zA-Z_:/-])"
    rf"(?:(?:{_TAKE_ARGUMENTS})(?=\{{)|(?:sum|prod)(?=_\{{)|{_SYMBOLS}|{_LAWS}|[lc]dots|[lg]eq)"
    r"(?![a-zA-Z]|\s[a-zA-Z]{2}|\\?_[a-zA-Z]{3}|=\\)"
)
_WORD_OR_KEY = re.compile(
    rf"(?<![\\a-zA-Z])[a-zA-Z]{{2,}} $|\\(?!(?:{_TAKE_ARGUMENTS}|widehat|bm)\{{)[a-zA-Z]+\{{$"
)
"""What makes the next word one of a phrase, or the key of a macro such as `\\gls`."""
_NOT_ONLY_MATHS = re.compile(r"\\(?:node|draw|(?:text)?backslash|tt\b)|tikz|[a-zA-Z]\\ [a-z]{2}")
"""A picture, code, or words that are spaced by hand."""


def misplaced_range(written: Written) -> Iterator[Ruling]:
    r"""`\sum{i=1}^n`, `\sum_i=1^n`, `\sum_{i=1}{n}` or `\sum_n^{i=1}`."""
    for pattern, fault, repair in _MISPLACEMENTS if _HAS_RANGE.search(written.typed) else ():
        for match in written.in_maths(pattern):
            place = Span(*match.span("range"))
            yield finding("lost-subscript", fault, place, repair.format(match["range"]))
            return


def _before(match: re.Match[str], pattern: re.Pattern[str]) -> re.Match[str] | None:
    return pattern.search(match.string, max(match.start() - 30, 0), match.start())


def _moved(sign: str) -> str:
    return "raised" if sign == "^" else "lowered"


def lost_braces(written: Written) -> Iterator[Ruling]:
    """`x^(i)`, `A^-1`, `x_10`, or `a_ij` in a file that has `a_{ij}`: one character is moved."""
    braced = written.manuscript.braced_scripts
    if not braced:
        return  # Typst and AsciiMath need no braces.
    for match in written.in_maths(_BRACKET_AS_SCRIPT):
        message = f"only the bracket is {_moved(match[0][0])}"
        yield finding("lost-braces", message, Span(*match.span()))
        return
    for match in written.in_maths(_NUMBER_AS_SCRIPT):
        if not _before(match, _LOWER_LIMIT):  # The 0 of ∫_{-1}^10 is the integrand.
            message = f"only {match[2][0]} is {_moved(match[1])}"
            yield finding("lost-braces", message, Span(*match.span(2)), f"{{{match[2]}}}")
            return
    for match in written.in_maths(_PAIR_AS_SUBSCRIPT):
        owner, repair = _before(match, _OWNER), f"{{{match[1]}}}"
        # In a_{σ_ij}, the j is the second index of a.
        if owner and f"{owner[1]}_{repair}" in braced and not _before(match, _OPEN_SUBSCRIPT):
            yield finding(
                "lost-braces", f"only {match[1][0]} is lowered", Span(*match.span(1)), repair
            )
            return


def lost_backslash(written: Written) -> Iterator[Ruling]:
    r"""`bar{x}` or `alpha` beside other commands, in a file that has `\bar` or `\alpha`."""
    if "\\" not in written.typed or _NOT_ONLY_MATHS.search(written.typed):
        return
    for match in written.in_maths(_BARE_COMMAND):
        command = f"\\{match[0]}"
        if command in written.manuscript.commands and not _before(match, _WORD_OR_KEY):
            message = f"this prints the letters {match[0]}"
            yield finding("lost-backslash", message, Span(*match.span()), command)
            return
