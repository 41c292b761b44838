"""Mending tokens before they are parsed: remarks, commas in numbers, lone brackets."""

from __future__ import annotations

from symcheck.documents.algebra.parsing.lexing import (
    LETTER,
    PHRASE,
    WORD,
    lexed,
    word_of,
)
from symcheck.documents.algebra.parsing.vocabulary import COMPARISONS
from symcheck.documents.maths.notation import PRODUCTS, SIGNS
from symcheck.documents.maths.tokens import TYPED_SPACE, Token

_OPENERS = {"(": "()", "[": "[]", r"\{": r"\{\}"}
BRACKET_HALVES = frozenset((*_OPENERS, ")", "]", r"\}"))
_REMARKS = ("(", "by ", "since ", "using ", "because ", "from ")


def trimmed(tokens: list[Token]) -> list[Token]:
    """The lexemes of a member, without closing marks and remarks, and with 12,500 as one number."""
    found: list[Token] = []
    for token in lexed(tokens):
        is_group = token.is_digits and len(token.text) == 3 and not token.gap
        if is_group and len(found) > 1 and found[-1].text == "," and found[-2].is_digits:
            found[-1] = Token("{,}", found[-1].start, found[-1].end)
        found.append(token)
    while found and (found[-1].text in (".", ",", ";") or _is_remark(found)):
        found.pop()
    return found


def _is_remark(tokens: list[Token]) -> bool:
    """Whether the last token is a reason in words, such as "(by linearity)"."""
    last = tokens[-1]
    inner = lexed(last.inner or []) if last.text in ("()", "[]") else []
    is_words = any(t.text == PHRASE and word_of(t).startswith(_REMARKS) for t in (last, *inner[:1]))
    is_apart = last.gap > TYPED_SPACE and last.text == "()"
    is_proviso = is_apart and any(t.text in COMPARISONS or t.text == PHRASE for t in inner)
    is_proviso &= len(tokens) > 1 and (tokens[-2].text not in (LETTER, WORD, "_") or last.gap > 3)
    return (is_words or is_proviso) and len(tokens) > 1 and tokens[-2].text not in SIGNS | PRODUCTS


def balanced(tokens: list[Token]) -> list[Token]:
    """With each bracket that is left open closed at the end, and each stray closer dropped."""
    found: list[Token] = []
    for token in reversed(tokens):
        if token.text in _OPENERS:
            end = found[0].end if found else token.end
            found = [Token(_OPENERS[token.text], token.start, end, token.gap, found[::-1])]
        elif token.text not in BRACKET_HALVES:
            found.append(token)
    return found[::-1]
