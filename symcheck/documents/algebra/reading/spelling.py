"""Which tokens are names, and one spelling for each name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from symcheck.documents.maths.notation import DECORATIONS, FONTS, LETTERS, OPERATORS, RELATIONS
from symcheck.documents.maths.structure import DOUBT, TEXT
from symcheck.documents.maths.tokens import GROUP, Token

BOLD = r"\mathbf"
_BOLD = frozenset((BOLD, r"\boldsymbol", r"\bm", r"\pmb"))
_WORDS = re.compile(r"[^\W\d][\w' -]*")
_JOINING_WORDS = re.compile(
    r"\b(?:and|or|if|for|where|with|when|is|are|as|so|then|otherwise|else|at|on|by|to|since|not"
    r"|const|constant|terms|times|plus|minus|in|all|a\.s|some\w*|any\w*|stuff|of$)\b"
)
_WITH_BOUNDS = (r"\sum", r"\prod", r"\int")
_FUNCTION_LETTERS = frozenset((*"fgh", r"\phi", r"\varphi", r"\psi", r"\ell"))


def written(tokens: Iterable[Token]) -> str:
    """Tokens as LaTeX again, without spaces."""
    return "".join(map(_written, tokens))


def _written(token: Token) -> str:
    if token.inner is None:
        return "" if token.text == DOUBT else token.text
    inside = written(token.inner)
    if token.text in (GROUP, TEXT):
        return inside
    if token.text in ("()", "[]", "(]", "[)"):
        return token.text[0] + inside + token.text[1]
    if token.text in FONTS and token.text not in _BOLD:
        return inside
    parts = "".join(f"{{{_written(part)}}}" for part in token.inner)
    return (BOLD if token.text in _BOLD else token.text) + parts


def stem_of(token: Token) -> str:
    """The name that a token spells, or nothing."""
    text = token.text
    if token.inner is None:
        return text if (len(text) == 1 and text.isalpha()) or text in LETTERS else ""
    if text == TEXT:
        words = "".join(" " * bool(part.gap) + _written(part) for part in token.inner).strip()
        if words in LETTERS or (len(words) == 1 and words.isalpha()):
            return words
        is_name = _WORDS.fullmatch(words) and not _JOINING_WORDS.search(words)
        return rf"\mathrm{{{words}}}" if is_name else ""
    return _written(token) if text in DECORATIONS or text in FONTS else ""


def is_function_letter(stem: str) -> bool:
    return stem in _FUNCTION_LETTERS


class Usage(NamedTuple):
    """How one chain uses its names, which tells `a(b + c)` from `f(x + h)`.

    A name with a subscript is listed with `_` after it.
    """

    bare: set[str]
    """Those that stand somewhere without a bracket after them."""
    applied: set[str]
    """Those before a bracket that only a function would have, as in `f(x)` or `f(1, 2)`."""

    @classmethod
    def of(cls, members: Iterable[list[Token]]) -> Usage:
        usage = cls(set(), set())
        for tokens in members:
            usage._scan(tokens)
        return usage

    def _scan(self, tokens: list[Token]) -> None:
        for index, token in enumerate(tokens):
            if stem := stem_of(token):
                self._note(stem, tokens[index + 1 : index + 5])
            elif token.inner and token.text != "_":
                is_bound = any(t.text in _WITH_BOUNDS for t in tokens[max(index - 2, 0) : index])
                if is_bound or not _is_transpose(token):
                    self._scan(token.inner)

    def _note(self, stem: str, following: list[Token]) -> None:
        while following and following[0].text in ("_", "'"):
            stem += "_" * (following.pop(0).text == "_")
        if not following or following[0].text not in ("()", "[]"):
            self.bare.add(stem)
        elif is_argument_list(following[0].inner or []):
            self.applied.add(stem)


def _is_transpose(token: Token) -> bool:
    return token.text == "^" and written(token.inner or ()) in ("T", "-T")


def is_argument_list(tokens: list[Token]) -> bool:
    """Whether brackets around these would be needless in a product."""
    texts = [token.text for token in tokens]
    if not {",", ";", r"\mid", *RELATIONS}.isdisjoint(texts) or texts.count("|") == 1:
        return True
    return OPERATORS.isdisjoint(texts[1:]) and r"\frac" not in texts
