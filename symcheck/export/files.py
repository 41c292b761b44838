"""All the text files of an export, in the formats that are wanted."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from symcheck.export.blocks import Book
from symcheck.export.formats import latex
from symcheck.export.notation import Notation

Files = dict[str, str]


def _html(book: Book, _: Notation) -> Files:
    from symcheck.export.formats import html

    return html.files(book)


def _markdown(book: Book, notation: Notation) -> Files:
    from symcheck.export.formats import markdown

    return markdown.files(book, notation.line_width)


class _Format(NamedTuple):
    suffix: str
    render: Callable[[Book, Notation], Files]


_OPTIONAL = {"html": _Format(".html", _html), "markdown": _Format(".md", _markdown)}


def formats_among(paths: Iterable[str]) -> set[str]:
    """The optional formats that an earlier export, with these files, was asked for."""
    return {
        name for path in paths for name, each in _OPTIONAL.items() if path.endswith(each.suffix)
    }


def text_files(book: Book, notation: Notation, formats: Collection[str]) -> dict[str, bytes]:
    files = latex.files(book, notation.line_width)
    for name in sorted(formats):
        files |= _OPTIONAL[name].render(book, notation)
    return {path: text.encode(errors="replace") for path, text in files.items()}
