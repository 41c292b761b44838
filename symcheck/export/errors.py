"""Why an export cannot be made."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from symcheck.terms.derivation import Place


class ExportError(ValueError):
    """With a place, a fault in a derivation; without, one in the settings, folder or tools."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.message, self.place = message, place


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Give this place to an error that has none yet."""
    try:
        yield
    except ExportError as error:
        error.place = error.place or place
        raise
    except RecursionError:
        raise ExportError(
            "this is nested too deeply to print; name a part with let", place
        ) from None
