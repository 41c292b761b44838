"""The appendix: what each theorem rests on, apart from its hypotheses."""

from __future__ import annotations

from symcheck.export.blocks import Block, Book, Caveat, Inline, Outline, Paragraph
from symcheck.export.prose import inlines

TITLE = "What each result trusts"
_INTRODUCTION = (
    "A step shown as proved holds in every dimension, whenever its theorem’s hypotheses do. Each "
    "proof trusts symcheck’s kernel, and also what is listed here, which includes all that is "
    "trusted by the results that it uses. The prose around the results is not checked."
)


def appendix(book: Book) -> list[Block]:
    return [Paragraph((_INTRODUCTION,)), *(Paragraph(_entry(each)) for each in book.theorems)]


def trusted(theorem: Outline) -> tuple[Inline, ...]:
    if not theorem.stands:
        return (Caveat(f"not proved ({theorem.verdict})"), ".")
    listed = "; ".join(theorem.trusts) or "the kernel alone"
    is_conditional = theorem.verdict == "conditional"
    return (Caveat("conditional"), f"; {listed}.") if is_conditional else (listed + ".",)


def _entry(theorem: Outline) -> tuple[Inline, ...]:
    return (theorem.reference, " (", *inlines(theorem.reference.title), "): ", *trusted(theorem))
