"""One thing to tell the user about a place in a file, whichever command found it."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    path: str
    line: int
    level: Literal["error", "warning", "note"]
    code: str
    message: str
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    """The column just past the last character."""
    cell: int | None = None
    source: tuple[str, ...] = ()
    """The lines `line..end_line` as the author typed them."""
    advice: str = ""
    """A next step, shown beside the carets."""
    details: tuple[tuple[str, str], ...] = ()
    """Labelled lines, shown under the excerpt."""
