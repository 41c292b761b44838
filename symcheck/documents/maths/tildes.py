"""Finding the statements with ∼ or ⊥ among the tokens of a formula."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from symcheck.documents.maths.layout import split
from symcheck.documents.maths.macros import Macro
from symcheck.documents.maths.notation import RELATIONS, SEPARATORS
from symcheck.documents.maths.structure import TEXT, environment_name
from symcheck.documents.maths.tokens import GROUP, WIDE_SPACE, Token, descend, spelling

_TILDES = (r"\sim", "∼")
APART = (r"\perp", r"\bot", r"\Perp", r"\indep", r"\independent", r"\ci", r"\upmodels", "⊥", "⫫")
_SIGN = re.compile("|".join(re.escape(sign) + "(?![a-zA-Z])" for sign in (*_TILDES, *APART)))
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_STACKS = (r"\overset", r"\stackrel", r"\underset")
_BARS = ("|", r"\mid")


def has_sign(maths: str, macros: Mapping[str, Macro]) -> bool:
    used = (
        (macros[word].body for word in _COMMAND.findall(maths) if word in macros) if macros else ()
    )
    return any(_SIGN.search(text) for text in (maths, *used) if text)


def _sign(token: Token) -> tuple[Token, str] | None:
    """A ∼ or a ⊥, with what is written over or under it."""
    if token.text in (*_TILDES, *APART):
        return token, ""
    inner = token.inner or []
    if token.text == GROUP and len(inner) == 1:
        return _sign(inner[0])
    base = inner[1].contents if token.text in _STACKS and inner else []
    if not (found := base and _sign(base[0])):
        return None
    plain = Token(found[0].text, token.start, token.end, token.gap)
    return plain, spelling(inner[0].contents) or found[1]


def statements(tokens: list[Token]) -> Iterator[tuple[list[list[Token]], Token, str]]:
    """Of each: the members, which are equal but for the last; the sign; and the note on it."""
    for token in tokens:
        if environment_name(token) and any(map(_sign, descend(token.inner or []))):
            yield from statements(token.inner or [])
    for cells in split(tokens, r"\\"):
        row, start = [token for token in cells if token.text != "&"], 0
        for place, token in enumerate(row):
            if place < start:
                continue
            if not (found := _sign(token)):
                if token.text in SEPARATORS or token.text in (TEXT, ":", r"\forall"):
                    start = place + 1
                elif token.gap >= WIDE_SPACE:
                    start = place
                continue
            (sign, note), first = found, place + 1
            while first < len(row) and (row[first].text in ("_", "^") or _sign(row[first])):
                note += spelling(row[first].inner or ())
                first += 1
            end = _end(row, first, is_law=sign.text in _TILDES)
            members = _subjects(row[start:place])
            if members and first < end:
                yield [*members, row[first:end]], sign, note
            start = end + (end < len(row) and row[end].text == ",")


def _subjects(tokens: list[Token]) -> list[list[Token]]:
    """What stands before a sign, from the last comma that ends another statement."""
    relations = [k for k, token in enumerate(tokens) if token.text in RELATIONS]
    bars = [k for k, token in enumerate(tokens) if token.text in _BARS]
    if relations and not (bars and bars[0] < relations[0]):
        commas = [k for k, token in enumerate(tokens) if token.text == "," and k > relations[0]]
        if commas:
            return _subjects(tokens[commas[0] + 1 :])
        is_equal = all(RELATIONS[tokens[k].text] in ("eq", "defines") for k in relations)
        cuts = zip([-1, *relations], [*relations, len(tokens)], strict=True)
        return [tokens[low + 1 : high] for low, high in cuts if low + 1 < high and is_equal]
    return [tokens] if tokens and all(token.text != r"\not" for token in tokens) else []


def _end(row: list[Token], first: int, is_law: bool) -> int:
    """Where what follows a sign ends."""
    for place in range(first + 1, len(row)):
        token = row[place]
        stops = (".", ",", TEXT) if is_law else (".", TEXT)
        if token.text in (*stops, *SEPARATORS, *RELATIONS) or token.gap >= WIDE_SPACE:
            return place
    return len(row)
