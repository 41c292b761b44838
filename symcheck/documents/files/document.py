"""One file, decoded and with its comments and code set aside."""

from __future__ import annotations

import re
from typing import NamedTuple

from symcheck.documents.claims import Span
from symcheck.documents.files import latex, markdown
from symcheck.documents.files.directives import ON_NAMES, Directive, Ignores, directives
from symcheck.documents.files.hiding import hidden
from symcheck.documents.files.source import Source

_PLAIN_COMMENT = re.compile(r"%[ \t]*symcheck:.*|<!--\s*symcheck:[^\n]*?(?=-->)")


class Part(NamedTuple):
    """A whole file, or one cell of a notebook."""

    source: Source
    visible: str
    ignores: Ignores
    on_names: list[Directive]
    """Its `let`, `assume`, `forget` and `prove` comments."""


def parts_of(sources: list[Source]) -> list[Part]:
    parts = [_part(source) for source in sources]
    everywhere = set[str]().union(*(part.ignores.whole_file for part in parts))
    for part in parts:
        part.ignores.whole_file = everywhere
    return parts


def _part(source: Source) -> Part:
    if source.syntax == "text":
        visible, comments = _plain(source.text)
    else:
        visible, comments = (latex if source.syntax == "latex" else markdown).visible(source.text)
    found = list(directives(source.text, comments))
    on_names = [directive for directive in found if directive.verb in ON_NAMES]
    return Part(source, visible, Ignores(source, visible, found), on_names)


def _plain(text: str) -> tuple[str, list[Span]]:
    comments = [Span(*match.span()) for match in _PLAIN_COMMENT.finditer(text)]
    return _PLAIN_COMMENT.sub(lambda match: hidden(match[0]), text), comments
