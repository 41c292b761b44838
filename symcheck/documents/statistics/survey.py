"""Finding the tables and paragraphs of one part that may hold computed numbers, and judging them.

Quick searches pick the paragraphs, and a reader is imported only when one needs it, so a document
without statistics costs almost nothing.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import ChainMap, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from itertools import accumulate

from flint import ctx

from symcheck.documents.claims import Claim, Ruling, Span
from symcheck.documents.files.document import Part
from symcheck.documents.files.scanner import Formula
from symcheck.documents.maths.macros import Macro
from symcheck.documents.statistics.document import Document
from symcheck.documents.statistics.tables.layouts import Layout, layouts
from symcheck.values.errors import Undecided

Judged = tuple[Claim, Formula]

_PRECISION = 96
_ALONE = r"(?<![a-zA-Z\\].)"
"""After a letter: it starts a word. Patterns that start with a literal are searched much faster."""
_GAP = r"(?:[\s$*_{}~&]|\\[,; ]|</[ie]m?>){0,6}"
_SIGN = r"(?:[=<>≤≥≈]|\\(?:[lg](?:t|eq?(?:slant)?)|approx|text(?:less|greater)|[<>])|&[lg]t)"
_MACRO = r"\\[a-zA-Z]{2,}\{\}"
_DECIMAL = rf"[^.]{{0,24}}?(?:\.[0-9]|[0-9] ?(?:[eE×]|\\times)|{_MACRO}|\\[a-zA-Z]{{2,}}\$)"
_RESULT = rf"(?:=|≈|\\approx)(?:[\s$&-]|\\pm|\\ ){{0,9}}(?:[0-9]*\.[0-9]|[0-9]+\\?%|{_MACRO})"
_NUMBER = rf"[\s\\,$~(]{{0,8}}(?:[0-9.]|{_MACRO})(?=(?s:.){{0,150}}?[0-9]\.?[0-9])"
_TRIGGERS = {
    "reports": (
        rf"[pP]{_ALONE}(?:{_GAP}-?{_GAP}[vV]al|(?:[_~<][^=<>\n]{{3,16}})?{_GAP}{_SIGN}{_DECIMAL})",
        rf"[zZT]{_ALONE}{_GAP}(?:-score|(?:_\S{{1,20}} ?)?=[^$]{{0,200}}?[0-9]\.[0-9])",
        r"n(?<=[ *_{$]n)\.?s\b",
        r"s(?<=[Dnr]s) (?:above|below) ",
        r"square(?<=chi.square)d? (?:test )?(?:stat|value)",
    ),
    "probabilities": (
        rf"P(?:r|rob)?\}}?\s?(?:\\left|\\big\w?)?[(\[][^()\n]{{0,80}}?{_SIGN}[^a-z$]{{0,9}}[0-9]"
        rf"(?=(?s:.){{0,400}}?{_RESULT})",
    ),
    "quantiles": (
        rf"[zZtTFi](?:{_ALONE}|(?<=hi)){_GAP}(?:\^\{{?(?:\*|\\star|\\ast|-1)|\\?\*"
        rf"|(?:\^\S{{1,3}})?[_(]\S{{0,12}}? ?(?:\.[0-9]|\\alpha|crit))(?=.{{0,90}}?{_RESULT})",
    ),
    "intervals": (rf"\\pm{_NUMBER}", f"±{_NUMBER}", rf"\+/-{_NUMBER}", "&plusmn"),
    "proportions": (
        r"%(?<=[0-9 \\$}]%)(?! confiden)",
        r"per ?cent\b",
        r"or\W{1,4}0?\.[0-9]",
        r" \((?<=[0-9] \()[0-9]+/",
    ),
    "sums": (r"[=≈](?<=[0-9)%$ *].)[ $*]{0,3}[-(\\]?\$?[0-9.]", r"\$ ?\\approx ?\$"),
}
"""For each reader, what a paragraph must hold to be worth its while."""
_OPEN_ENDED = re.compile(r"\$ ?(?:=|\\approx)|(?:=|\\approx) ?\$")
"""A formula that starts or ends with its sign has a side in the prose."""
_HAS_NUMBERS = re.compile(rf"[0-9](?:[0-9]|[.,/][0-9]|\}}\{{[0-9])|{_MACRO}|(?i:total|sum\b)")
"""A table of symbols, or a matrix of single digits, has nothing to judge."""


def with_statistics(
    part: Part, macros: Mapping[str, Macro], formulas: Iterable[Judged]
) -> Iterator[Judged]:
    """The claims of a part's formulas, then its own. `macros` are those at the part's start.

    A skipped relation is left out where a statistical claim covers it, unless it is a step.
    """
    with ctx.workprec(_PRECISION):
        own = sorted(_surveyed(part, macros), key=lambda judged: judged[0].span)
    spans = [claim.span for claim, _ in own if claim.ruling.verdict != "skipped"]
    starts, ends = [span.start for span in spans], list(accumulate((s.end for s in spans), max))
    settled: dict[int, str] = {}
    for claim, formula in formulas:
        index = bisect_right(starts, claim.sign) - 1
        if index >= 0 and claim.sign < ends[index]:
            if claim.ruling.verdict != "skipped":
                settled[claim.span.end] = claim.ruling.verdict
            elif not claim.is_step:
                continue
        yield claim, formula
    for claim, formula in own:
        verdict = settled.get(claim.span.end)
        if not verdict or (verdict == "ok" and claim.ruling.verdict == "wrong"):
            yield claim, formula


def _surveyed(part: Part, first_macros: Mapping[str, Macro]) -> Iterator[Judged]:
    macros = ChainMap({}, dict(first_macros)) if part.changes else first_macros
    document = Document(part.visible, part.source.syntax, macros, part.formulas)
    tables = layouts(part.visible, part.source.syntax == "latex")
    jobs: list[tuple[Span, Layout | list[str]]] = [
        (table.span, table) for table in tables if _HAS_NUMBERS.search(part.visible, *table.span)
    ]
    jobs += _triggered(document).items()
    jobs = [job for job in jobs if part.is_in_focus(job[0])]
    changes = deque(part.changes)
    for span, job in sorted(jobs, key=lambda job: job[0].end):
        while changes and changes[0].offset < span.end and isinstance(macros, ChainMap):
            change = changes.popleft()
            macros[change.name] = change.macro
        try:
            if isinstance(job, Layout):
                found = import_module(f"{__package__}.tables.judge").claims(document, job)
                yield from ((claim, Formula(span, span)) for claim in found)
            else:
                yield from _in_paragraph(document, span, job)
        except Exception as error:  # One passage must not cost the rest of the file.
            ruling = Ruling("internal-error", f"{type(error).__name__}: {error}")
            ruling = Ruling("limit", error.reason) if isinstance(error, Undecided) else ruling
            yield Claim(span, "numeric", ruling, span.start), Formula(span, span)


def _triggered(document: Document) -> dict[Span, list[str]]:
    """The paragraphs that may hold a statement, each with the readers that it needs."""
    readers: defaultdict[Span, list[str]] = defaultdict(list)
    for reader, triggers in _TRIGGERS.items():
        for trigger in map(re.compile, triggers):
            position = 0
            while match := trigger.search(document.text, position):
                position, paragraph = match.end(), document.paragraph_at(match.start())
                formula = reader == "sums" and document.formula_at(match.start())
                if formula and not _OPEN_ENDED.search(document.text, *formula):
                    position = max(position, formula.end)
                    continue
                position = max(position, paragraph.end)
                if reader not in readers[paragraph]:
                    readers[paragraph].append(reader)
    return readers


def _in_paragraph(document: Document, span: Span, readers: list[str]) -> Iterator[Judged]:
    from symcheck.documents.statistics.passage import Passage

    passage, taken = Passage(document, span), set[int]()
    for reader in readers:
        for claim in import_module(f"{__package__}.{reader}").claims(passage):
            # Two readers may come to the same number.
            if claim.span.end not in taken:
                taken.add(claim.span.end)
                yield claim, Formula(claim.span, claim.span)
