"""The `symcheck` command. Each subcommand's module loads only when it is needed."""

from __future__ import annotations

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

# Without commas, at which fish would cut a summary short.
COMMANDS = {
    "init": "Start a project with a derivation and a document.",
    "prove": "Prove derivations written in SymPy for every dimension.",
    "export": "Prove them and write LaTeX with figures and NumPy code.",
    "check": "Check the numbers and algebra in documents as they stand.",
    "server": "Check documents in your editor as you type.",
}

_CANNOT_RUN = 2
_SIGNALLED = 128
"""Plus the signal's number, as shells report it."""

_OBJECTS_PER_COLLECTION = 250_000
"""Most objects are small and live long, so at Python's 700 collecting takes a fifth of a run."""

_EPILOG = """\b
Examples:
  symcheck init           # write derivations/first.py and notes.tex
  symcheck prove          # prove derivations/
  symcheck export --pdf   # write output/, with main.pdf
  symcheck check notes/   # check LaTeX, Markdown and notebooks
  symcheck prove --help   # a command's options

\b
Shell completion, as a line in the shell's start-up file:
  bash   eval "$(_SYMCHECK_COMPLETE=bash_source symcheck)"
  zsh    eval "$(_SYMCHECK_COMPLETE=zsh_source symcheck)"
  fish   _SYMCHECK_COMPLETE=fish_source symcheck | source
"""


class _Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, with its number. It unwinds as Ctrl-C does, so the same is cleaned up."""


@contextmanager
def _termination_as_exception() -> Iterator[None]:
    def terminate(number: int, _: object) -> None:
        raise _Terminated(number)

    is_allowed = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays ignored.
    numbers = [n for n in numbers if is_allowed and signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, terminate)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _say_failure(error: OSError) -> None:
    from symcheck.cli.report import inert

    subject = f"{error.filename}: " if error.filename else ""
    with suppress(OSError):
        click.echo(inert(f"Error: {subject}{error.strerror or error}"), err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _LazyGroup(click.Group):
    """Holds each command by its name and summary alone, which is all that a listing needs."""

    def main(self, *args: Any, **options: Any) -> Any:
        """Whatever the system refuses, such as a write to a full disk, is a one-line message."""
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)  # the system frees memory sooner than a last collection does
        try:
            sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115 - it was closed
            if sys.stdout is None:
                raise OSError("standard output is closed")
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(errors="backslashreplace")  # for encodings such as cp1252
            try:
                return super().main(*args, **options)
            finally:
                sys.stdout.flush()
        except OSError as error:
            _say_failure(error)
            sys.exit(_CANNOT_RUN)

    def invoke(self, ctx: click.Context) -> object:
        try:
            with _termination_as_exception():
                return super().invoke(ctx)
        except _Terminated as stop:
            ctx.exit(_SIGNALLED + stop.args[0])
        except KeyboardInterrupt:  # Click would exit with 1, which here means findings.
            click.echo("Interrupted.", err=True)
            ctx.exit(_SIGNALLED + signal.SIGINT)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        ctx.meta["symcheck.arguments"] = [*args]  # for --watch to run again
        return name, getattr(import_module(f"symcheck.cli.{name}"), name) if name else None, rest


@click.group(
    cls=_LazyGroup,
    commands=[click.Command(name, short_help=summary) for name, summary in COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=_EPILOG,
)
@click.version_option(package_name="symcheck", message="%(package)s %(version)s")
def main() -> None:
    """A test suite for the mathematics in notes, textbooks and papers."""
