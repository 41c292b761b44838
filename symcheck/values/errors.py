"""The two ways in which a term yields no value. Only the first says anything about the term."""

from __future__ import annotations

from symcheck.terms.nodes import Term

NOT_FINITE = "its law gives it no finite value"
"""The reason for which a mean has no value."""


class Undefined(Exception):
    """The term certainly has no value. `term` is the smallest part of it that has none."""

    def __init__(self, reason: str, term: Term | None = None) -> None:
        super().__init__(reason)
        self.reason, self.term = reason, term

    def __str__(self) -> str:
        return self.reason if self.term is None else f"{self.term} is undefined: {self.reason}"


class Undecided(Exception):
    """The term may well have a value, but it was not found within the stated limits."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
