"""Breaking displays into lines that fit the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from symcheck.export.blocks import Display, Row
from symcheck.export.formula import Formula, Gap, Piece
from symcheck.export.statements import SIGNS

_SIGNS = frozenset(sign.strip() for sign in SIGNS.values())
_QUAD = 1.0
_MARK_WIDTH = 6.0
_LINE_COST = 6
_OVERFLOW_COST = 100
_SHORT_CHAIN = 0.7  # of the line
_WIDEST_LEFT = 0.4  # of the line, when right sides have to break beside it


class Line(NamedTuple):
    left: Formula
    right: Formula
    """Aligned with the other lines' right parts, after `indent` quads."""
    indent: int = 0
    mark: str = ""
    tag: Formula | None = None


def lines(display: Display, width: float) -> list[Line]:
    """The display's lines: aligned at relation signs, or flush left if that breaks less."""
    if any(row.mark for row in display.rows):
        width -= _MARK_WIDTH
    rows = list(_compact(display.rows, width))
    sides = [row.formula.sides() for row in rows]
    layout = _flush(sides, width)
    left = max(before.width for before, _ in sides)
    if left < width - 2 * _QUAD and all(_goes_on(after) for _, after in sides):
        aligned = [list(_aligned(before, after, width - left)) for before, after in sides]
        fits = all(
            left + line.indent + line.right.width <= width for row in aligned for line in row
        )
        if (
            fits
            and _breaks(aligned) <= _breaks(layout)
            and (left <= _WIDEST_LEFT * width or not _breaks(aligned))
        ):
            layout = aligned
    return [
        line._replace(mark=row.mark, tag=row.tag) if line is broken_row[-1] else line
        for row, broken_row in zip(rows, layout, strict=True)
        for line in broken_row
    ]


def _breaks(layout: list[list[Line]]) -> int:
    """How many lines begin in the middle of a side."""
    return sum(not _goes_on(line.right) for row in layout for line in row[1:])


def _goes_on(formula: Formula) -> bool:
    return formula.pieces[0].gap == Gap.RELATION


def _compact(rows: Sequence[Row], width: float) -> Iterator[Row]:
    """The rows, with each short chain that has no mark joined into one."""
    starts = [k for k, each in enumerate(rows) if not (k and _goes_on(each.formula))]
    for start, end in pairwise([*starts, len(rows)]):
        chain = rows[start:end]
        whole = Formula(tuple(piece for each in chain for piece in each.formula.pieces))
        is_short = whole.width <= _SHORT_CHAIN * width and not any(
            each.mark or each.tag for each in chain
        )
        yield from [Row(whole)] if is_short else chain


def _aligned(left: Formula, right: Formula, width: float) -> Iterator[Line]:
    first, *rest = broken(right, width, width - _QUAD)
    yield Line(left, first)
    yield from (Line(Formula(), part, 1) for part in rest)


def _flush(sides: list[tuple[Formula, Formula]], width: float) -> list[list[Line]]:
    goes_on = [not left.pieces and _goes_on(right) for left, right in sides]
    rows = []
    for k, (left, right) in enumerate(sides):
        whole = Formula(left.pieces + right.pieces)
        heads_chain = goes_on[k + 1 : k + 2] == [True] and not goes_on[k]
        parts = [left, right] if heads_chain and left.pieces else [whole]
        row: list[Line] = []
        for part in parts:
            indent = int(goes_on[k] or bool(row))
            for each in broken(part, width - indent * _QUAD, width - 2 * _QUAD):
                row.append(Line(Formula(), each, 1 if _goes_on(each) else 2 if row else 0))
        rows.append(row)
    return rows


def broken(formula: Formula, first: float, later: float) -> list[Formula]:
    """The cheapest breaks that leave lines no wider than `first`, then `later`, if any do."""
    if formula.width <= first:
        return [formula]
    pieces = formula.pieces
    cuts = [0, *_cuts(pieces), len(pieces)]
    widths = [formula.part(start, end).width for start, end in pairwise(cuts)]
    best: list[tuple[float, list[int]]] = [(0.0, [0])]
    for end in range(1, len(cuts)):
        options: list[tuple[float, int]] = []
        used = 0.0
        for start in reversed(range(end)):
            used += widths[start]
            room = later - _QUAD / 2 if start else first
            if used > room and options:
                break
            gap = (pieces[cuts[start]].gap or 0) if start else 0
            fit = _OVERFLOW_COST * (used - room) if used > room else ((room - used) / room) ** 2
            options.append((best[start][0] + _LINE_COST + 2 * gap + fit, start))
        cost, start = min(options)
        best.append((cost, [*best[start][1], cuts[end]]))
    return [_line(formula, start, end) for start, end in pairwise(best[-1][1])]


def _cuts(pieces: Sequence[Piece]) -> Iterator[int]:
    """Where a line may start. A relation of a later clause would seem to go on with the first."""
    is_later = False
    for position, piece in enumerate(pieces):
        is_later = is_later or (piece.is_words and piece.gap == Gap.CLAUSE)
        if position and piece.gap is not None and not (is_later and piece.text.strip() in _SIGNS):
            yield position


def _line(formula: Formula, start: int, end: int) -> Formula:
    first, *rest = formula.pieces[start:end]
    if start and first.at_line_start is not None:
        first = first._replace(text=first.at_line_start)
    return Formula((first, *rest), height=formula.height)
