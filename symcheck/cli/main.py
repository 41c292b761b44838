"""The `symcheck` command. Each subcommand's module loads only when it is needed."""

from __future__ import annotations

from importlib import import_module

import click

# Without commas, at which fish would cut a summary short.
COMMANDS = {
    "init": "Start a project with a derivation and a document.",
    "prove": "Prove derivations written in SymPy for every dimension.",
    "export": "Prove them and write LaTeX with figures and NumPy code.",
    "check": "Check the numbers and algebra in documents as they stand.",
}

_INTERRUPTED = 130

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


class _LazyGroup(click.Group):
    """Holds each command by its name and summary alone, which is all that a listing needs."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which here means findings.
            click.echo("Interrupted.", err=True)
            ctx.exit(_INTERRUPTED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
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
