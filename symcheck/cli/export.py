"""`symcheck export`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from symcheck.cli import options, report, watching

if TYPE_CHECKING:
    from symcheck.cache.store import Store
    from symcheck.cli.theorem_runner import ProvedChapter
    from symcheck.export.blocks import Book
    from symcheck.export.folder import Folder
    from symcheck.export.settings import Settings


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="output",
    show_default=True,
    help="The folder to write to.",
)
@click.option("--check", is_flag=True, help="Write nothing; fail if a file is stale.")
@click.option("--pdf", is_flag=True, help="Also compile main.pdf, with latexmk.")
@click.option("--html/--no-html", default=None, help="Also write index.html, or remove it.")
@click.option(
    "--markdown/--no-markdown",
    default=None,
    help="Also write fragments for Quarto and MyST, or remove them.",
)
@click.option("--draft", is_flag=True, help="Export unproved theorems too, marked as such.")
@click.option("--strict", is_flag=True, help="Fail on theorems that rest on an admitted step.")
@options.jobs
@options.no_cache
@options.watch
def export(
    paths: tuple[str, ...],
    output: Path,
    check: bool,
    pdf: bool,
    html: bool | None,
    markdown: bool | None,
    draft: bool,
    strict: bool,
    jobs: int | None,
    no_cache: bool,
    watch: bool,
) -> None:
    """Prove the derivations (default: derivations/), then write LaTeX, figures and NumPy code.

    Other chapters, a web page or Markdown that the folder holds are kept up to date as well.
    Exits with 1 after findings or stale files, and with 2 if it could not run.

    \b
    Examples:
      symcheck export                     # derivations/ into output/
      symcheck export --pdf --html        # also main.pdf and index.html
      symcheck export ridge.py -o paper   # one file, into a folder of its own
      symcheck export --check             # in CI: fail if output/ is stale
    """
    from symcheck.export import earlier
    from symcheck.export.errors import ExportError
    from symcheck.export.files import book_files, module_file
    from symcheck.export.folder import Folder
    from symcheck.export.settings import load_settings
    from symcheck.settings import project_root

    if check and pdf:
        raise click.UsageError("--check writes nothing, so it cannot go with --pdf")
    if watch:
        watching.rerun_on_changes((*paths, "."), watching.is_python, written=output)
    try:
        root = project_root(Path.cwd())
        settings = load_settings(root)
        store = options.store(no_cache)
        proved = _prove(paths, Folder(output), root, jobs, store)
        book, status = _book(proved, settings, draft, strict, store)
        if book is None:
            report.write("Nothing was written.")
            sys.exit(status)
        folder = Folder(output)  # as it is now: a file may have been edited during the proofs
        kept, asked = earlier.formats_in(folder), {"html": html, "markdown": markdown}
        formats = [name for name, on in asked.items() if on or (on is None and name in kept)]
        files = book_files(book, settings.notation, formats, folder.own, _from_root(output, root))
        files |= module_file([pair for chapter in proved for pair in chapter.theorems])
        files |= _pdf(files, folder, pdf)
        sources = [chapter.path for chapter in proved if chapter.results]
        files = earlier.with_records(files, sources, formats, root)
        if check:
            sys.exit(max(status, _check(folder, files)))
        _write(folder, files)
    except ExportError as error:
        for line in str(error).splitlines():
            click.echo(f"Error: {report.inert(line)}", err=True)
        sys.exit(2)
    sys.exit(status)


def _prove(
    paths: Sequence[str], folder: Folder, root: Path, jobs: int | None, store: Store | None
) -> list[ProvedChapter]:
    """The chapters that were asked for, and any others that the folder holds, in its order."""
    from symcheck.cli.theorem_runner import DEFAULT_PATH, prove_paths
    from symcheck.export.book import chapter_name
    from symcheck.export.earlier import chapters_in, other_sources

    others = other_sources(folder, paths, DEFAULT_PATH, root)
    proved = prove_paths([*(paths or [DEFAULT_PATH]), *others], jobs=jobs, store=store)
    if not others:
        return proved
    names = [chapter_name(source) for source in others]
    report.write(report.inert(f"{folder.root} also holds, and so proves: {', '.join(names)}"))
    order = {name: position for position, name in enumerate(chapters_in(folder))}
    # One that has no theorems any more is no longer a chapter.
    proved = [c for c in proved if not (c.is_missing and chapter_name(c.path) in names)]
    return sorted(proved, key=lambda chapter: order.get(chapter_name(chapter.path), len(order)))


def _from_root(output: Path, root: Path) -> str:
    """The folder's path from the project's root; only its name, if it lies outside the project."""
    full, root = output.resolve(), root.resolve()
    return full.relative_to(root).as_posix() if full.is_relative_to(root) else full.name


def _book(
    proved: Sequence[ProvedChapter],
    settings: Settings,
    draft: bool,
    strict: bool,
    store: Store | None,
) -> tuple[Book | None, int]:
    """Report on the proofs, and give the book if it may be written, with the exit status."""
    from dataclasses import replace
    from functools import partial

    from symcheck.cache.written_proofs import cached_proofs
    from symcheck.cli import trial_report, verdict_report
    from symcheck.cli.theorem_runner import trials_of
    from symcheck.deriving.working.theorems import written_proofs
    from symcheck.export.book import Chapter, book
    from symcheck.terms.derivation import Fault

    chapters = [Chapter(c.path, c.title, c.prose, c.theorems) for c in proved if c.results]
    functions, trials = [pair for c in proved for pair in c.tested], trials_of(proved)
    write = partial(cached_proofs, store) if store else written_proofs
    whole, errors = book(chapters, settings.notation, settings.title, functions, write)
    faults = tuple(Fault("error", error.message, error.place) for error in errors if error.place)
    reported = [*proved, replace(proved[0], results=(), faults=faults)]
    report.emit(
        (*verdict_report.findings(reported, strict), *trial_report.findings(trials)), "full"
    )
    report.write(verdict_report.summary(proved) + trial_report.summary(trials))
    status = max(verdict_report.exit_status(reported, strict), trial_report.exit_status(trials))
    is_broken = any(chapter.faults for chapter in reported)
    return None if is_broken or (status and not draft) else whole, status


def _pdf(files: dict[str, bytes], folder: Folder, is_wanted: bool) -> dict[str, bytes]:
    """A new main.pdf if one is wanted; else the old one, if it was made from these very files."""
    from symcheck.export.formats.latex import MAIN
    from symcheck.export.pdf import PDF, compile_pdf, sources_fingerprint

    ending = sources_fingerprint(files)
    if not is_wanted:
        return {PDF: folder.own[PDF]} if folder.own.get(PDF, b"").endswith(ending) else {}
    compiled = compile_pdf(files, MAIN)
    for warning in compiled.warnings:
        click.echo(f"LaTeX: {report.inert(warning)}", err=True)
    return {PDF: compiled.pdf + ending}


def _check(folder: Folder, files: dict[str, bytes]) -> int:
    from symcheck.export.pdf import PDF

    differences = folder.differences(folder.changes(files))
    for path, why in sorted(differences.items()):
        is_old_pdf = path == PDF and path in folder.own
        report.write(report.inert(f"{folder.root / path} {'is stale' if is_old_pdf else why}"))
    verdict = "Run symcheck export." if differences else f"{folder.root} is up to date."
    report.write(report.inert(verdict))
    return int(bool(differences))


def _write(folder: Folder, files: dict[str, bytes]) -> None:
    changes = folder.changes(files)
    folder.apply(changes)
    for path in changes.left_behind:
        report.write(report.inert(f"{folder.root / path} is no longer exported, but was edited"))
    removed = f", {len(changes.remove)} removed" if changes.remove else ""
    counts = f"{len(changes.write)} written, {len(files) - len(changes.write)} unchanged{removed}"
    report.write(report.inert(f"{folder.root}: {counts}"))
