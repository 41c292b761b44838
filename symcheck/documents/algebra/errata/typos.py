"""Slips of typing that change what a formula shows: a lone bracket, a lost underscore."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Written, finding
from symcheck.documents.claims import Ruling, Span

_REACH = 600
"""In characters: how far from a formula the partner of one of its brackets may stand."""
_BRACKET = re.compile(r"\\(?:label|tag)\{[^{}]*\}|\\[^a-zA-Z]|([()\[\]（）])")
_OPENERS = "([（"
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_SURELY_MATHS = re.compile(r"(?=.*[\\_^=])\s*\S.{5,}\S", re.DOTALL)
_HIDDEN = re.compile(
    r"\\(?:[hv]?phantom|[lr]brack|[lr]paren|only|alt|if)|\\left\s*\[[^]]*\\right\s*(?:\||\\r?vert)"
)
"""What keeps a bracket from showing, or stands for one."""
_ITEM_LABEL = re.compile(r"(?:^|[&{$~]|\\\\|\\q?quad|\\[ ,;])\s*(?:\w|[ivx]+|\d+)\.?\}?\s*$")
_RANGE_AS_FACTOR = re.compile(
    r"\\(?:sum|prod|lim)(?:\\limits)?\s*(\{\s*\\?[a-zA-Z]+\s*(?:=|\\to\b|\\rightarrow)[^{}]*\})"
)


def _unpaired(text: str, start: int, end: int) -> tuple[list[int], list[int]]:
    """Where the closers and openers without a partner are. Any two pair up, as in [0, 1)."""
    closers: list[int] = []
    openers: list[int] = []
    for offset in _brackets(text, start, end):
        if text[offset] in _OPENERS:
            openers.append(offset)
        elif openers:
            openers.pop()
        else:
            closers.append(offset)
    return closers, openers


def _brackets(text: str, start: int, end: int) -> Iterator[int]:
    return (match.start() for match in _BRACKET.finditer(text, max(start, 0), end) if match[1])


def _odd_one(text: str, span: Span, usual: int) -> int:
    """Of the brackets that could be the extra one, the first in a pair of unlike brackets."""
    openers: list[int] = []
    for offset in _brackets(text, *span):
        if text[offset] in _OPENERS:
            openers.append(offset)
        elif openers:
            opener = openers.pop()
            if text[opener] + text[offset] in ("(]", "[)") and text.count(",", opener, offset) != 1:
                return opener if text[usual] in _OPENERS else offset
    return usual


def unmatched_bracket(written: Written) -> Iterator[Ruling]:
    """One bracket too many, whose partner is not in the text around the formula either."""
    text, formula = written.text, written.formula
    typed = text[slice(*formula.inner)]
    if typed.count("(") + typed.count("[") == typed.count(")") + typed.count("]"):
        return
    if formula.holes or not formula.is_closed or not _SURELY_MATHS.match(typed):
        return
    if not any(written.manuscript.letters_in(*(end + written.base for end in formula.inner))):
        return  # The reader of arithmetic says what it cannot parse.
    closers, openers = _unpaired(text, *formula.inner)
    if len(closers + openers) != 1 or _may_hide_bracket(written, typed):
        return
    (place,), (start, end) = closers + openers, formula.outer
    if closers:
        before = _unpaired(text, start - _REACH, start)[1]
        if before or _ITEM_LABEL.search(text[formula.inner.start : place]):
            return
    elif _unpaired(text, end, end + _REACH)[0]:
        return
    place = _odd_one(text, formula.inner, place)
    fault = "closes one bracket more than it opens" if closers else "leaves a bracket open"
    yield finding("unmatched-bracket", f"this formula {fault}", Span(place, place + 1))


def _may_hide_bracket(written: Written, typed: str) -> bool:
    macros = (written.manuscript.macros.get(command) for command in _COMMAND.findall(typed))
    bodies = [macro.body or "(" for macro in macros if macro and macro.body != ""]
    return bool(_HIDDEN.search(typed)) or any(any(_unpaired(body, 0, len(body))) for body in bodies)


def lost_subscript(written: Written) -> Iterator[Ruling]:
    r"""`\sum{i=1}^n`, which prints the range as a factor."""
    for match in _RANGE_AS_FACTOR.finditer(written.text, *written.formula.inner):
        message = f"{match[1]} is printed beside the sign, not below it"
        yield finding("lost-subscript", message, Span(*match.span(1)), f"_{match[1]}")
        return
