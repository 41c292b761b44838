"""Each format turns a `Book` into files: a dictionary from relative paths to their text."""

from __future__ import annotations

from importlib.resources import files


def template(name: str) -> str:
    return files(__name__).joinpath("templates", name).read_text(encoding="utf-8")
