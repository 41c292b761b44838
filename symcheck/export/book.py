"""Chapters of theorems, with their verdicts, as one book."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from symcheck.deriving.working.theorems import WriteProofs, written_proofs
from symcheck.export.blocks import STANDING, Block, Book, Model, Outline, Paragraph, Section
from symcheck.export.errors import ExportError, located
from symcheck.export.labels import slug
from symcheck.export.name_clashes import visible_subterms
from symcheck.export.notation import Notation
from symcheck.export.outline import Checked, Outliner
from symcheck.export.printer import Printer
from symcheck.export.proof import terms_of
from symcheck.export.prose import inlines, paragraphs
from symcheck.export.statements import loewner_sides
from symcheck.export.tested_code import Tested, tested
from symcheck.terms.derivation import Derivation, Place, Use
from symcheck.terms.nodes import App, Bind, Ref
from symcheck.terms.shorthand import as_written
from symcheck.terms.traverse import walk

RESERVED = ("main", "preamble", "numbers", "trust")
"""Names of the export's own files, which no chapter may take."""

_ALWAYS = (
    "Symbols are real and not random unless they are declared otherwise. A hypothesis includes "
    "that its terms are defined."
)
_CONVENTIONS = {
    "rounds": r"The sign $\approx$ means “rounds to”: the error is at most half a unit of the last "
    "digit shown.",
    "order": r"The relation $f \lesssim g$ means that $f \le C g$ for some constant $C > 0$ once "
    r"the named variables are large enough, and $f \asymp g$ that this holds both ways.",
    "column": "The column with entries $a_1, \\ldots, a_n$ is written $(a_j)_{j=1}^{n}$.",
    "indicator": r"The indicator $\mathbf{1}\{\cdot\}$ is 1 if its statement holds, and else 0.",
    "loewner": r"The relation $A \succeq B$ means that $A - B$ is symmetric positive semidefinite, "
    r"and $A \succ B$ that it is also definite.",
    "matrix product": r"In a product of matrices the index rises from left to right: "
    r"$\prod_{j=1}^{n} A_j = A_1 \cdots A_n$.",
    "argmin": r"The notation $\operatorname{arg\,min}$ asserts that the minimiser is unique.",
}


class Chapter(NamedTuple):
    path: str
    title: str
    prose: str
    theorems: Sequence[Checked]


def book(
    chapters: Sequence[Chapter],
    notation: Notation,
    title: str,
    functions: Sequence[Tested] = (),
    write: WriteProofs = written_proofs,
) -> tuple[Book, list[ExportError]]:
    """The book, and every fault that was met. It is fit to export only if there are none."""
    chapters = _in_reading_order(chapters)
    theorems = [pair for chapter in chapters for pair in chapter.theorems]
    outliner = Outliner(theorems, notation, write)
    faults = list(_name_collisions(chapters))
    sections, set_out = [], set[Model]()
    for chapter in chapters:
        entries: list[Model | Outline] = []
        for theorem, result in chapter.theorems:
            try:
                outline = outliner.outline(theorem, result)
                code = tuple(_tested_code(theorem, functions, notation))
                outline = replace(outline, exhibits=outline.exhibits + code)
            except ExportError as error:
                faults.append(error)
                continue
            if result.verdict in STANDING and not outline.stands:
                faults.append(ExportError("internal error: a step has no verdict", theorem.place))
            entries += [*(model for model in outline.models if model not in set_out), outline]
            set_out.update(outline.models)
        try:
            sections.append(_section(chapter, entries))
        except ExportError as error:
            faults.append(error)
    conventions = _conventions([theorem for theorem, _ in theorems])
    unique = {(fault.message, fault.place): fault for fault in faults}
    return Book(inlines(title), conventions, tuple(sections)), list(unique.values())


def _tested_code(
    theorem: Derivation, functions: Sequence[Tested], notation: Notation
) -> Iterator[Block]:
    with located(theorem.place):
        for function, trial in functions:
            if (function.theorem.place, function.theorem.name) == (theorem.place, theorem.name):
                yield from tested(function, trial, Printer(notation))


def _in_reading_order(chapters: Sequence[Chapter]) -> list[Chapter]:
    """As given, except that a chapter comes after those whose theorems it uses."""

    def needs(chapter: Chapter) -> set[str]:
        items = (item for theorem, _ in chapter.theorems for item in theorem.items)
        return {item.theorem.place.path for item in items if isinstance(item, Use)} - {chapter.path}

    waiting, ordered = list(chapters), []
    while waiting:
        paths = {chapter.path for chapter in waiting}
        ready = next((k for k, each in enumerate(waiting) if paths.isdisjoint(needs(each))), 0)
        ordered.append(waiting.pop(ready))
    return ordered


def chapter_name(source: str) -> str:
    """The stem of the LaTeX file that a file of derivations becomes."""
    name = slug(PurePath(source).stem)
    return f"{name}-chapter" if name.casefold() in RESERVED else name


def _section(chapter: Chapter, entries: list[Model | Outline]) -> Section:
    title = chapter.title or PurePath(chapter.path).stem.replace("_", " ").capitalize()
    with located(Place(chapter.path, 1)):
        return Section(
            chapter_name(chapter.path), inlines(title), paragraphs(chapter.prose), tuple(entries)
        )


def _name_collisions(chapters: Sequence[Chapter]) -> Iterator[ExportError]:
    """An error for each chapter or theorem whose name, ignoring case, is already taken."""
    named = [
        ("chapter", chapter_name(chapter.path), Place(chapter.path, 1)) for chapter in chapters
    ]
    named += [("theorem", slug(t.name), t.place) for c in chapters for t, _ in c.theorems]
    first: dict[tuple[str, str], Place] = {}
    for what, name, place in named:
        if other := first.get((what, name.casefold())):
            message = f"another {what} is named {name}, at {other.path}:{other.line}; rename one"
            yield ExportError(message, place)
        first.setdefault((what, name.casefold()), place)


def _conventions(theorems: Sequence[Derivation]) -> tuple[Block, ...]:
    terms = [term for theorem in theorems for item in theorem.items for term, _ in terms_of(item)]
    terms += [hypothesis for theorem in theorems for hypothesis in theorem.hypotheses]
    # An indicator inside sign(z) is never seen. A name's body is, in its definition.
    terms += [
        part.body for part in walk(*terms) if isinstance(part, Ref) and as_written(part) == part
    ]
    seen = (part for term in dict.fromkeys(terms) for part in visible_subterms(term))
    parts = (part for part in seen if isinstance(part, App | Bind))
    used = set(map(_convention, parts))
    notes = [_ALWAYS, *(note for op, note in _CONVENTIONS.items() if op in used)]
    return (Paragraph(inlines(" ".join(notes))),)


def _convention(term: App | Bind) -> str:
    """The key in `_CONVENTIONS` that the term would need."""
    if term.op == "product" and term.shape:
        return "matrix product"
    return "loewner" if loewner_sides(term) else term.op
