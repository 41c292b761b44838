"""A printed term: pieces of LaTeX, the places where a line may break, and what its edges are.

Brackets have fixed sizes, not \\left and \\right, so that a line can break inside them.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from symcheck.export.widths import width
from symcheck.terms.precedence import Level


class Height(IntEnum):
    FLAT = 0
    NESTED = 1  # has brackets of its own
    TALL = 2  # has a built-up fraction or a large operator
    MATRIX = 3


class Gap(IntEnum):
    """Where a line may break, best first. Each enclosing bracket adds `BRACKET`."""

    CLAUSE = 0
    RELATION = 1
    TERM = 2
    BRACKET = 4
    FACTOR = 5


class Piece(NamedTuple):
    text: str
    is_words: bool = False
    gap: int | None = None
    """The cost of breaking the line before this piece, if it may be broken there."""
    at_line_start: str | None = None
    """What is printed instead after such a break."""


WIDE_SPACE = "\N{EM SPACE}"
Edge = Literal["letter", "digit", "fraction", "bracket"]
_SIZES = {
    Height.FLAT: ("", ""),
    Height.NESTED: (r"\bigl", r"\bigr"),
    Height.TALL: (r"\biggl", r"\biggr"),
    Height.MATRIX: (r"\left", r"\right"),
}


@dataclass(frozen=True)
class Formula:
    pieces: tuple[Piece, ...] = ()
    level: Level = Level.ATOM
    height: Height = Height.FLAT
    start: Edge = "letter"
    is_open: bool = False
    """Whether a factor written after it would seem to be part of it, as after a sum's body."""

    @cached_property
    def latex(self) -> str:
        return "".join(_as_text(text) if is_words else text for is_words, text in self.runs())

    @cached_property
    def width(self) -> float:
        return width(self.latex)

    def runs(self) -> list[tuple[bool, str]]:
        """Alternating maths and words, each with whether it is words."""
        groups = groupby(self.pieces, key=lambda piece: piece.is_words)
        return [(words, "".join(piece.text for piece in group)) for words, group in groups]

    @property
    def has_words(self) -> bool:
        return any(piece.is_words for piece in self.pieces)

    def maths(self) -> Formula:
        """Without its words."""
        return replace(self, pieces=tuple(piece for piece in self.pieces if not piece.is_words))

    def at(self, level: Level) -> Formula:
        return replace(self, level=level)

    def part(self, start: int, end: int | None = None) -> Formula:
        return Formula(self.pieces[start:end], height=self.height)

    def sides(self) -> tuple[Formula, Formula]:
        """What stands before the first relation sign, and the rest; without one, all is rest."""
        for position, piece in enumerate(self.pieces):
            if piece.is_words:
                break
            if piece.gap == Gap.RELATION:
                return self.part(0, position), self.part(position)
        return Formula(), self


def _as_text(text: str) -> str:
    return r" \quad ".join(part and rf"\text{{{part}}}" for part in text.split(WIDE_SPACE))


def row(*parts: Formula | Piece | str, level: Level = Level.ATOM) -> Formula:
    """Parts side by side, with the edges of the first and the last."""
    formulas = [_formula(part) for part in parts]
    pieces = tuple(piece for formula in formulas for piece in formula.pieces)
    height = max(formula.height for formula in formulas)
    return Formula(pieces, level, height, formulas[0].start, formulas[-1].is_open)


def _formula(part: Formula | Piece | str) -> Formula:
    if isinstance(part, Formula):
        return part
    return Formula((Piece(part) if isinstance(part, str) else part,))


def words(text: str, gap: int | None = Gap.CLAUSE) -> Piece:
    return Piece(text, True, gap, text.lstrip())


def relation(sign: str) -> Piece:
    return Piece(f" {sign} ", gap=Gap.RELATION)


def separated(separator: Piece | str, parts: Iterable[Formula]) -> Formula:
    spaced = [each for part in parts for each in (separator, part)]
    return row(*spaced[1:])


def listed(parts: Iterable[Formula]) -> Formula:
    return separated(Piece(", "), parts)


def enclosed(inner: Formula, left: str = "(", right: str = ")") -> Formula:
    """Between delimiters of a size to match."""
    before, after = _SIZES[inner.height]
    breakable = inner.height < Height.MATRIX
    pieces = (
        piece._replace(gap=piece.gap + Gap.BRACKET if breakable and piece.gap is not None else None)
        for piece in inner.pieces
    )
    opening = Piece(before + left + (" " if left[-1].isalpha() else ""))
    closing = Piece((" " if right[-1].isalpha() else "") + after + right)
    is_round = left in ("(", "[")
    return Formula(
        (opening, *pieces, closing),
        height=max(inner.height, Height.NESTED if is_round else Height.FLAT),
        start="bracket" if is_round else "letter",
    )


def within(inner: Formula, loosest: Level) -> Formula:
    return inner if inner.level >= loosest else enclosed(inner)


def closed(inner: Formula, loosest: Level) -> Formula:
    """As `within`, for a place where something follows."""
    return enclosed(inner) if inner.is_open else within(inner, loosest)


def middle_bar(*sides: Formula) -> Piece:
    """The bar of a conditioning, as tall as the brackets around it will be."""
    bars = (r" \mid ", r" \bigm| ", r" \biggm| ", r" \biggm| ")
    return Piece(bars[max(side.height for side in sides)])
