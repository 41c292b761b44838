"""Derivatives in Leibniz's notation that have one order above the line and another below it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from symcheck.documents.algebra.errata.manuscript import Written, finding, letter_of
from symcheck.documents.claims import Ruling
from symcheck.documents.maths.chains import tokens_of
from symcheck.documents.maths.notation import DECORATIONS, FONTS
from symcheck.documents.maths.structure import TEXT, structured
from symcheck.documents.maths.tokens import Token, descend, spelling

_MAY_DIFFERENTIATE = re.compile(r"\\partial|∂|d\}?\^")
_FAULTS = {
    r"∂2[^∂/]*/∂x_?|d2x[_(]*/dx": "is a second derivative above the line, and a first below it",
    r"∂(?:[x(][x_(]*)?/(?:∂x[_^]*){2}": "is a first derivative above the line, and a second below",
    r"∂(?:[x(][x_(^]*)?/x[_^]*": "has ∂ above the line, and none below it",
}
"""By the outlines of a numerator and a denominator. ∂f/∂x² is none: x² may be the variable."""


def unbalanced_order(written: Written) -> Iterator[Ruling]:
    """∂²f/∂x, ∂f/∂x∂y or ∂f/x."""
    if not _MAY_DIFFERENTIATE.search(written.typed):
        return
    tokens = structured(tokens_of(written.text, written.formula, written.manuscript.macros))
    fractions = [token for token in descend(tokens) if token.text == r"\frac" and token.inner]
    for fraction in sorted(fractions, key=lambda token: token.start):
        above, below = (part.contents for part in fraction.inner or ())
        outline = f"{_outline(above)}/{_outline(below)}"
        faults = [fault for pattern, fault in _FAULTS.items() if re.fullmatch(pattern, outline)]
        if faults and spelling(above[1:]) != spelling(below):  # ∂a/a is a derivative of log a.
            yield finding("unbalanced-derivative", f"this {faults[0]}", fraction)
            return


def _outline(tokens: Sequence[Token]) -> str:
    """∂, d, _, ^ and ( as such, 2 for a square, x for a letter, and ? for anything else."""
    marks = []
    for token in tokens:
        word = spelling(token.inner or ()) if token.text in (TEXT, "^") else token.text
        if token.text == "^":
            marks.append("2" if word == "2" else "^")
        elif word in (r"\partial", "∂", "d"):
            marks.append("d" if word == "d" else "∂")
        elif token.text in ("_", "()"):
            marks.append(token.text[0])
        else:
            is_name = letter_of(token.text) or token.text in DECORATIONS or token.text in FONTS
            marks.append("x" if is_name else "?")
    return "".join(marks)
