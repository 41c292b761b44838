"""`symcheck check`: the numbers and algebra in documents as they stand."""

from __future__ import annotations

import gc
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from symcheck.cli import report
from symcheck.cli.claim_report import ClaimReport, explanation
from symcheck.cli.settings import Settings, SettingsError, load_settings
from symcheck.documents.checker import Checker, Placed
from symcheck.documents.claims import Problem, Span
from symcheck.documents.document import read_document
from symcheck.documents.library import Library
from symcheck.documents.project import Project
from symcheck.documents.source import SUFFIXES, SYNTAXES, Source, Syntax, UnreadableFile
from symcheck.settings import project_root

_STDIN = "<stdin>"
_COLLECTOR_THRESHOLDS = (20_000, 50, 100)
"""Terms are many and small, and the collector's default would keep rescanning them."""
_SECONDS_BEFORE_PROGRESS = 0.7


class _CannotRun(click.ClickException):
    exit_code = 2


@click.command()
@click.argument(
    "paths",
    nargs=-1,
    metavar="PATH...",
    type=click.Path(allow_dash=True, exists=True, readable=False),
)
@click.option(
    "--format",
    type=click.Choice((*report.FORMATS, "json")),
    default="full",
    show_default=True,
    help="How to report.",
)
@click.option("--strict/--no-strict", default=None, help="Fail on doubtful relations too.")
@click.option(
    "--show-skipped/--no-show-skipped",
    default=None,
    help="List the relations that were skipped, with reasons.",
)
@click.option(
    "--syntax", type=click.Choice(SYNTAXES), help="Read every document as this, whatever its name."
)
@click.option(
    "--explain",
    metavar="FILE:LINE",
    help="Show how the relations on one line were read and judged. In a notebook, FILE:CELL:LINE.",
)
def check(
    paths: tuple[str, ...],
    format: str,
    strict: bool | None,
    show_skipped: bool | None,
    syntax: Syntax | None,
    explain: str | None,
) -> None:
    """Check the numbers and algebra in LaTeX, Markdown, notebooks and plain text.

    Each PATH is a file, a folder to search, or - for standard input. The exit status is 1 if a
    relation is wrong or a file cannot be read.
    """
    if explain is not None:
        sys.exit(_explain(explain, syntax))
    if not paths:
        raise click.UsageError("Missing argument 'PATH...'.")
    gc.set_threshold(*_COLLECTOR_THRESHOLDS)
    libraries = _libraries(paths, syntax)
    output, has_failed = ClaimReport(format), False
    with _progress(libraries, format) as advance:
        for library, settings in libraries:
            checker = Checker(library, settings.ignore, advance)
            is_strict = settings.strict if strict is None else strict
            shows_skipped = settings.show_skipped if show_skipped is None else show_skipped
            failing = ("wrong", "doubtful") if is_strict else ("wrong",)
            reads_stdin = "-" in paths and library.project.root == project_root(Path.cwd())
            for source, claim in _claims(checker, library.project, reads_stdin, syntax):
                output.add(source, claim, shows_skipped)
                has_failed |= claim.ruling.verdict in failing
            codes = [problem.code for problem in library.project.problems]
            has_failed |= "unreadable-file" in codes or (is_strict and "bad-comment" in codes)
            output.files += checker.files_read
            output.add_problems(library.project.problems)
    output.finish()
    sys.exit(2 if not output.files else int(has_failed))


def _explain(place: str, syntax: Syntax | None) -> int:
    parts = re.fullmatch(r"(.+?)(?::([0-9]{1,9}))?:([0-9]{1,9})", place)
    if not parts or not os.path.isfile(parts[1]):
        raise _CannotRun(f"--explain needs a file and a line, not {report.inert(place)}")
    cell, line = int(parts[2]) if parts[2] else None, int(parts[3])

    def is_there(source: Source, span: Span) -> bool:
        first, last = (source.position(offset)[0] for offset in span)
        is_in_file = os.path.realpath(source.path) == os.path.realpath(parts[1])
        return first <= line <= last and source.cell == cell and is_in_file

    ((library, settings),) = _libraries((parts[1],), syntax)
    claims = Checker(library, settings.ignore, explained=is_there).claims()
    found = [(source, claim) for source, claim in claims if is_there(source, claim.span)]
    if not found:
        raise _CannotRun(f"no relation was found at {report.inert(place)}")
    print("\n\n".join(explanation(*placed) for placed in found))
    return int(any(claim.ruling.verdict == "wrong" for _, claim in found))


def _libraries(paths: tuple[str, ...], syntax: Syntax | None) -> list[tuple[Library, Settings]]:
    """The documents to check, by project."""
    by_root: dict[Path, list[Path]] = {}
    for name in paths:
        path = Path.cwd() if name == "-" else Path(os.path.realpath(name))
        by_root.setdefault(project_root(path), []).extend(() if name == "-" else (path,))
    libraries, seen = [], set[Path]()
    for root, named in by_root.items():
        try:
            settings = load_settings(root)
        except SettingsError as error:
            raise _CannotRun(report.inert(str(error))) from None
        project = Project(root, settings.exclude)
        found = [
            document
            for path in named
            for document in (project.documents(path) if os.path.isdir(path) else (path,))
            if document not in seen
        ]
        seen.update(found)
        library = Library(project, found, syntax)
        for path in named:
            if path in library.targets:
                library.add_included(path)
        libraries.append((library, settings))
    if not (seen or "-" in paths or any(library.project.problems for library, _ in libraries)):
        where = report.inert(", ".join(paths))
        raise _CannotRun(f"no documents in {where}; looked for {', '.join(SUFFIXES)}")
    return libraries


def _claims(
    checker: Checker, project: Project, reads_stdin: bool, syntax: Syntax | None
) -> Iterator[Placed]:
    yield from checker.claims()
    if reads_stdin:
        data = sys.stdin.buffer.read()
        is_latex = b"\\documentclass" in data or b"\\begin{document}" in data
        try:
            parts = read_document(_STDIN, data, syntax or ("latex" if is_latex else "markdown"))
        except UnreadableFile as error:
            project.problems.append(Problem("unreadable-file", _STDIN, str(error), error.line))
        else:
            yield from checker.claims_in(parts, Path.cwd() / _STDIN)


@contextmanager
def _progress(
    libraries: list[tuple[Library, Settings]], format: str
) -> Iterator[Callable[[int], None]]:
    """A bar on the terminal, which appears only once the run has proved long."""
    if not sys.stderr.isatty() or (format == "json" and sys.stdout.isatty()):
        yield lambda characters: None
        return
    paths = (path for library, _ in libraries for path in library.targets)
    total = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    due, done = time.monotonic() + _SECONDS_BEFORE_PROGRESS, 0
    update: Callable[[], None] | None = None
    with ExitStack() as stack:

        def start() -> Callable[[], None]:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            task = stack.enter_context(bar).add_task("Checking", total=total)
            return lambda: bar.update(task, completed=done)

        def advance(characters: int) -> None:
            nonlocal done, update
            done += characters
            if update:
                update()
            elif time.monotonic() > due:
                update = start()

        yield advance
