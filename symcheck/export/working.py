"""A proof that symcheck wrote, as sentences and displays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symcheck.deriving.working.passages import Chain, Cited, Passage, Sentence, Words
from symcheck.export.blocks import Block, Display, Paragraph, Row
from symcheck.export.formula import Formula, relation, row, within
from symcheck.export.formula import words as in_words
from symcheck.export.line_breaks import lines
from symcheck.export.premises import display
from symcheck.export.printer import Printer
from symcheck.export.statements import SIGNS
from symcheck.terms.build import apply
from symcheck.terms.nodes import App, Term
from symcheck.terms.precedence import Level
from symcheck.verdicts import Outcome

_OVERHANG = 1.15  # of the line, which the margin takes
_ROW = 0.8  # of the line, which leaves room for a number
_MORE = (("Likewise", ","), ("Put also",))


def written(
    printer: Printer, passages: Sequence[Passage], outcome: Outcome, opening: str
) -> Iterator[Block]:
    """`opening` leads into a first display, and `outcome` is that of the step which is proved."""
    printer, outcome = replace(printer, watch=None), replace(outcome, message="", details=())
    is_led = False
    for position, run in _runs(printer, passages):
        passage = run[0]
        if isinstance(passage, Sentence):
            starts_case = position > 0 and passage.words[0] == "Case "
            yield Paragraph(tuple(_inline(printer, passage.words)), not starts_case)
            is_led = not str(passage.words[-1]).endswith(".")
            continue
        if isinstance(passage, Cited):
            facts = (each for each in run if isinstance(each, Cited))
            rows = (
                Row(printer.print(f.statement), outcome, number=f.number or None) for f in facts
            )
            yield Paragraph(tuple(_inline(printer, passage.lead)), True)
            yield display([[each] for each in rows])
        else:
            if not is_led:
                before = passages[position - 1]
                follows = position and isinstance(before, Cited) and before.number
                yield Paragraph(("Hence" if follows else "Then" if position else opening,), True)
            yield Display(tuple(_rows(printer, passage, outcome)))
        is_led = False


def _runs(printer: Printer, passages: Sequence[Passage]) -> list[tuple[int, list[Passage]]]:
    """The passages by their positions. Facts of one line that need no words share a display."""

    def is_short_fact(passage: Passage) -> bool:
        width = printer.notation.line_width
        return isinstance(passage, Cited) and printer.print(passage.statement).width <= _ROW * width

    runs: list[tuple[int, list[Passage]]] = []
    for position, passage in enumerate(passages):
        is_more = isinstance(passage, Cited) and passage.lead in _MORE
        if is_more and runs and is_short_fact(passage) and is_short_fact(runs[-1][1][0]):
            runs[-1][1].append(passage)
        else:
            runs.append((position, [passage]))
    return runs


def fits(printer: Printer, passages: Sequence[Passage], outcome: Outcome) -> bool:
    """Whether each of its displays can be broken so that it stays on the page."""
    width = printer.notation.line_width
    displays = (b for b in written(printer, passages, outcome, "") if isinstance(b, Display))
    broken = (line for display in displays for line in lines(display, width))
    return all(line.left.width + line.right.width <= _OVERHANG * width for line in broken)


def _rows(printer: Printer, chain: Chain, outcome: Outcome) -> Iterator[Row]:
    for position, line in enumerate(chain.lines, 1):
        formula = row(relation(SIGNS[line.relation]), printer.print(line.term))
        if position == 1:
            formula = printer.print(apply(line.relation, chain.start, line.term))
        if position == len(chain.lines):
            formula = row(formula, ".")
        parts = [
            in_words(p, None) if isinstance(p, str) else p for p in _inline(printer, line.reason)
        ]
        yield Row(formula, outcome, reason=row(*parts) if parts else None)


def _inline(printer: Printer, words: Words) -> Iterator[str | Formula]:
    for word in words:
        if isinstance(word, Term):
            is_compound = isinstance(word, App) and word.op in ("and", "or", "implies")
            yield within(printer.text(word), Level.RELATION) if is_compound else printer.text(word)
        elif word:
            yield word
