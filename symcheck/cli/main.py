"""The `symcheck` command. Each subcommand's module loads only when it is needed."""

from __future__ import annotations

from importlib import import_module

import click

COMMANDS = ("prove", "export", "check")


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"symcheck.cli.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symcheck")
def main() -> None:
    """Prove derivations written in SymPy, and check the mathematics in documents."""
