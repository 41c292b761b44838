"""`symcheck check`: the numbers and algebra in documents as they stand."""

from __future__ import annotations

import gc
import os
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

import click

from symcheck.cache.documents import CachedChecker
from symcheck.cli import options, report, watching
from symcheck.cli.check_settings import Settings, SettingsError, load_settings, macro_files
from symcheck.cli.claim_report import ClaimReport, explanation
from symcheck.cli.parallel_check import file_size, results
from symcheck.cli.progress import progress
from symcheck.documents.checker import Checker
from symcheck.documents.claims import Problem, Span
from symcheck.documents.files.library import Library, Visit
from symcheck.documents.files.planning import plan
from symcheck.documents.files.project import Project
from symcheck.documents.files.site_macros import is_settings
from symcheck.documents.files.source import (
    SUFFIXES,
    SYNTAXES,
    Source,
    Syntax,
)
from symcheck.settings import project_root

_STDIN = "<stdin>"
_READ_SUFFIXES = (*SUFFIXES, ".sty", ".cls", ".def", ".tikz")
_FAILING, _FAILING_IF_STRICT = (
    ("wrong", "unreadable-file", "outside-project"),
    ("doubtful", "bad-comment"),
)


class _Planned(NamedTuple):
    """The documents to check in one project."""

    library: Library
    visits: list[Visit]
    settings: Settings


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
    type=click.Choice((*report.FORMATS, "json", "html")),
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
    "--show-unjustified/--no-show-unjustified",
    default=None,
    help="List the steps that rest on a fact not found in the text, with what each needs.",
)
@click.option(
    "--algebra/--no-algebra",
    default=None,
    help="Follow names and check algebra. Numbers alone are several times quicker.  [default: on]",
)
@click.option(
    "--syntax", type=click.Choice(SYNTAXES), help="Read every document as this, whatever its name."
)
@click.option(
    "--force-exclude",
    is_flag=True,
    help="Apply the setting exclude even to the paths that are given by name.",
)
@options.jobs
@options.no_cache
@options.watch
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
    show_unjustified: bool | None,
    algebra: bool | None,
    syntax: Syntax | None,
    force_exclude: bool,
    jobs: int | None,
    no_cache: bool,
    watch: bool,
    explain: str | None,
) -> None:
    """Check the numbers and algebra in LaTeX, Markdown, notebooks and plain text.

    Each PATH is a file, a folder to search, or - for standard input. The exit status is 1 if a
    relation is wrong or a file cannot be read.

    \b
    Examples:
      symcheck check notes/                    # every document in a folder
      symcheck check paper.tex --strict        # fail on doubtful rounding too
      symcheck check --explain paper.tex:212   # how one line was read
      symcheck check . --format github         # annotate a pull request
      symcheck check . --format html > a.html  # every step, typeset and marked
    """
    if watch:
        if "-" in paths or not paths:
            raise click.UsageError("--watch needs files or folders")
        if explain is not None or format == "html":
            raise click.UsageError("--watch cannot go with --explain or --format html")
        watching.rerun_on_changes(
            paths, lambda p: p.suffix.lower() in _READ_SUFFIXES or is_settings(p)
        )
    if explain is not None:
        sys.exit(_explain(explain, syntax))
    if not paths:
        raise click.UsageError("Missing argument 'PATH...'.")
    store = options.store(no_cache)
    gc.freeze()
    projects = _projects(paths, syntax, force_exclude)
    output, has_failed = _report(format), False
    flags: dict[str, Any] = {"strict": strict, "show_skipped": show_skipped, "algebra": algebra}
    flags["show_unjustified"] = show_unjustified
    total = sum(file_size(visit.path) for project in projects for visit in project.visits)
    is_streaming = format == "json" and sys.stdout.isatty()
    with progress("Checking", total, is_wanted=not is_streaming) as advance:
        for library, visits, settings in projects:
            settings = settings._replace(**{k: v for k, v in flags.items() if v is not None})
            failing = _FAILING + _FAILING_IF_STRICT * settings.strict
            checker = CachedChecker(library, settings.ignore, settings.algebra, store=store)
            output.files += len(visits)
            problems = library.project.problems
            for result in results(checker, visits, jobs, advance):
                if isinstance(result, Problem):
                    problems.append(result)
                    output.files -= result in library.faults.values()
                else:
                    output.add(*result, settings.show_skipped, settings.show_unjustified)
                    has_failed |= result[1].ruling.verdict in failing
            has_failed |= any(problem.code in failing for problem in problems)
            output.add_problems(problems)
            output.typeset(library, visits, settings.show_skipped)
    output.finish()
    is_all_excluded = force_exclude and not has_failed
    sys.exit(int(has_failed) if output.files or is_all_excluded else 2)


def _report(format: str) -> ClaimReport:
    if format != "html":
        return ClaimReport(format)
    from symcheck.cli.page.report import PageReport

    return PageReport()


def _explain(place: str, syntax: Syntax | None) -> int:
    parts = re.fullmatch(r"(.+?)(?::([0-9]{1,9}))?:([0-9]{1,9})", place)
    if not parts or not os.path.isfile(parts[1]):
        raise _CannotRun(f"--explain needs a file and a line, not {report.inert(place)}")
    cell, line = int(parts[2]) if parts[2] else None, int(parts[3])

    def is_there(source: Source, span: Span) -> bool:
        first, last = (source.position(offset)[0] for offset in span)
        return first <= line <= last and source.cell == cell

    ((library, visits, settings),) = _projects((parts[1],), syntax)
    checker, path = Checker(library, settings.ignore, explained=is_there), Path(parts[1]).resolve()
    own = (visit for visit in visits if visit.path == path)
    claims = (r for visit in own for r in checker.results(visit) if not isinstance(r, Problem))
    found = [(source, claim) for source, claim in claims if is_there(source, claim.span)]
    if not found:
        raise _CannotRun(f"no relation was found at {report.inert(place)}")
    print("\n\n".join(explanation(*placed) for placed in found))
    return int(any(claim.ruling.verdict == "wrong" for _, claim in found))


def _projects(
    paths: tuple[str, ...], syntax: Syntax | None, force_exclude: bool = False
) -> list[_Planned]:
    by_root: dict[Path, list[Path]] = {}
    for name in paths:
        path = Path.cwd() if name == "-" else Path(os.path.realpath(name))
        by_root.setdefault(project_root(path), []).extend(() if name == "-" else (path,))
    projects, seen = [], set[Path]()
    for root, named in by_root.items():
        try:
            settings = load_settings(root)
        except SettingsError as error:
            raise _CannotRun(report.inert(str(error))) from None
        project = Project(root, settings.exclude, macro_files(root, settings))
        found = [
            document
            for path in named
            if not (force_exclude and project.excludes(path))
            for document in (project.documents(path) if os.path.isdir(path) else (path,))
            if document not in seen
        ]
        seen.update(found)
        library = Library(project, found, syntax)
        if "-" in paths and root == project_root(Path.cwd()):
            _add_stdin(library, syntax)
        projects.append(_Planned(library, plan(library), settings))
    has_problems = any(planned.library.project.problems for planned in projects)
    if not (seen or "-" in paths or force_exclude or has_problems):
        where = report.inert(", ".join(paths))
        raise _CannotRun(f"no documents in {where}; looked for {', '.join(SUFFIXES)}")
    return projects


def _add_stdin(library: Library, syntax: Syntax | None) -> None:
    path, data = Path.cwd() / _STDIN, sys.stdin.buffer.read()
    is_latex = b"\\documentclass" in data or b"\\begin{document}" in data
    library.targets[path] = syntax or ("latex" if is_latex else "markdown")
    library.piped[path] = data
