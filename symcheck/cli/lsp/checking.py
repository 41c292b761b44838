"""Checking one open document, in a worker."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from symcheck.cli.check_settings import Settings, load_settings, macro_files
from symcheck.cli.claim_report import LEVELS
from symcheck.cli.lsp.fixes import fixes
from symcheck.cli.lsp.marks import Mark, numbered_line
from symcheck.documents.checker import Checker
from symcheck.documents.claims import Claim, Problem, Span
from symcheck.documents.files.document import Part
from symcheck.documents.files.library import Library, Visit
from symcheck.documents.files.planning import plan
from symcheck.documents.files.project import Project
from symcheck.documents.files.source import Syntax
from symcheck.settings import project_root

_SECONDS_PER_UPDATE = 0.1
_NEAR, _BACKGROUND = 500, 1_500
"""In characters: what is judged first, and how much text above that gives it facts."""


class Job(NamedTuple):
    path: Path
    syntax: Syntax
    texts: Mapping[Path, str]
    """Every open document, which stands in for its file."""
    workspace: Path
    visit: Visit | None
    """How the document was reached at its last check."""
    last_edit: Span


class Update(NamedTuple):
    marks: list[Mark]
    """Verdicts so far; in the last update, all of them."""
    is_last: bool = False
    visit: Visit | None = None


def updates(job: Job) -> Iterator[Update]:
    """First what is near the last edit, with the macros of the last check; then the whole."""
    os.chdir(job.workspace)
    root = project_root(job.path)
    settings = load_settings(root)
    project = Project(root, settings.exclude, macro_files(root, settings))
    if project.excludes(job.path):
        yield Update([], is_last=True)
        return
    library = Library(project, [job.path], job.syntax)
    library.piped.update({path: text.encode(errors="replace") for path, text in job.texts.items()})
    if job.visit:
        yield from _near_the_edit(library, job.visit, job.last_edit, settings)
    visit = next(visit for visit in plan(library) if visit.path == job.path)
    yield Update([], visit=visit)
    marks, sent, due = list[Mark](), 0, time.monotonic() + _SECONDS_PER_UPDATE
    for mark in _marks(library, library.open(visit), visit, settings):
        marks.append(mark)
        if (now := time.monotonic()) > due:
            yield Update(marks[sent:])
            sent, due = len(marks), now + _SECONDS_PER_UPDATE
    if fault := library.faults.get(job.path):
        marks.append(_problem(job.texts[job.path], fault))
    yield Update(marks, is_last=True)


def _near_the_edit(
    library: Library, visit: Visit, edit: Span, settings: Settings
) -> Iterator[Update]:
    """The numbers, and then the algebra. The check of the whole may overrule the latter."""
    parts, start = library.open(visit), edit.start - _NEAR
    for has_algebra in dict.fromkeys((False, settings.algebra)):
        focus = Span(start - _BACKGROUND * has_algebra, edit.end + _NEAR)
        near = [
            part._replace(focus=focus, on_names=[c for c in part.on_names if c.verb != "prove"])
            for part in parts
        ]
        marks = _marks(library, near, visit, settings._replace(algebra=has_algebra))
        judged = (m for m in marks if m.verdict != "skipped" or m.code == "ignored")
        yield Update([mark for mark in judged if mark.span.end >= start])


def _marks(library: Library, parts: list[Part], visit: Visit, settings: Settings) -> Iterator[Mark]:
    for result in Checker(library, settings.ignore, settings.algebra).results_in(parts, visit):
        if isinstance(result, Problem):
            yield _problem(parts[0].source.text, result)
        else:
            yield _mark(parts[0], result[1], settings)


def _mark(part: Part, claim: Claim, settings: Settings) -> Mark:
    ruling = claim.ruling
    is_finding = ruling.verdict in ("wrong", "doubtful")
    is_shown = is_finding or (ruling.verdict == "skipped" and settings.show_skipped)
    return Mark(
        claim.span,
        ruling.blame or claim.span,
        claim.sign,
        LEVELS[ruling.verdict] if is_shown else None,
        ruling.verdict,
        ruling.code,
        "; ".join(filter(None, (ruling.message, ruling.advice))),
        tuple(fixes(part, claim)) if is_finding else (),
    )


def _problem(text: str, problem: Problem) -> Mark:
    span = numbered_line(text, problem.line)
    level = LEVELS[problem.code]
    return Mark(span, span, span.start, level, level, problem.code, problem.message)
