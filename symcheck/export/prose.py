"""An author's prose: plain text, with maths between dollars and displays between double dollars."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from symcheck.export.blocks import Block, Display, Inline, Paragraph, Row
from symcheck.export.formula import Formula, row
from symcheck.export.tex import safe_maths

# As in Pandoc, a dollar with a blank inside it, or a digit after the closing one, is money.
_MATHS = re.compile(
    r"\\(?P<dollar>\$)|\$(?![\s$])(?P<maths>(?:\\.|[^$\\])+)(?<!\s)\$(?!\d)", re.DOTALL
)
_DISPLAY = re.compile(r"(?<!\\)\$\$(.+?)\$\$", re.DOTALL)


def inlines(text: str) -> tuple[Inline, ...]:
    text = re.sub(r"\s+", " ", text).strip()
    parts: list[Inline] = []
    position = 0
    for match in _MATHS.finditer(text):
        parts += [text[position : match.start()], match["dollar"] or _formula(match["maths"])]
        position = match.end()
    return tuple(part for part in (*parts, text[position:]) if part != "")


def paragraphs(text: str) -> tuple[Block, ...]:
    return tuple(block for part in re.split(r"\n\s*\n", text) for block in _paragraph(part))


def _paragraph(text: str) -> Iterator[Block]:
    for position, part in enumerate(_DISPLAY.split(text)):
        if not part.strip():
            continue
        if position % 2:
            yield Display((Row(_formula(" ".join(part.split()))),))
        else:
            yield Paragraph(inlines(part), continues=position > 0)


def _formula(latex: str) -> Formula:
    return row(safe_maths(latex))


def series(groups: Sequence[Sequence[Inline]], last: str = " and ") -> list[Inline]:
    """`a`, `a and b`, `a, b and c`."""
    parts: list[Inline] = []
    for position, group in enumerate(groups):
        if position:
            parts.append(last if position == len(groups) - 1 else ", ")
        parts += group
    return parts


def sentence(text: str, end: str) -> list[Inline]:
    """A note as a sentence, with a capital, and with `end` for its full stop."""
    text = text.strip().rstrip(".:,")
    if text.partition(" ")[0].isascii() and len(text.partition(" ")[0]) > 1:
        text = text[0].upper() + text[1:]
    return [*inlines(text), "" if text.endswith(("?", "!")) else end]
