"""`symcheck init`."""

from __future__ import annotations

import shlex
import sys
from importlib.resources import files
from pathlib import Path

import click

from symcheck.cli import report

_STARTERS = (Path("derivations", "first.py"), Path("notes.tex"))
_NEXT = ("symcheck prove", "symcheck export", "symcheck check notes.tex")


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Write derivations/first.py and notes.tex into FOLDER (default: the working folder).

    A file that is already there is kept as it is. Exits with 2 if one cannot be written.

    \b
    Examples:
      symcheck init            # start here
      symcheck init lectures   # start in a new folder
    """
    for starter in _STARTERS:
        path = folder / starter
        content = files("symcheck.cli").joinpath("templates", starter.name).read_bytes()
        try:
            is_new = _create(path, content)
        except OSError as error:
            click.echo(report.inert(f"Error: cannot write {path}: {error.strerror}"), err=True)
            sys.exit(2)
        report.write(report.inert(f"Wrote {path}" if is_new else f"Kept {path}, which exists"))
    move = () if folder.samefile(".") else (report.inert(f"cd {shlex.quote(str(folder))}"),)
    report.write("\n  ".join(("\nNext:", *move, *_NEXT)))


def _create(path: Path, content: bytes) -> bool:
    """False if the name is taken, even by a link that leads nowhere."""
    if not path.parent.exists():
        path.parent.mkdir(parents=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
