"""Every standard way to read one member of a chain."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from symcheck.documents.claims import Ruling, Skip
from symcheck.documents.maths.cursor import Attempt, Habits, Printed
from symcheck.documents.maths.parser import Parser
from symcheck.documents.maths.tokens import Token
from symcheck.terms import build
from symcheck.terms.nodes import Term, TooDeep

MAX_READINGS = 48


class Reading(NamedTuple):
    term: Term
    """With ±, a row of the two values."""
    choices: dict[str, str]
    printed: dict[int, Printed]
    units: tuple[str, ...]
    caveat: str

    @property
    def has_percent(self) -> bool:
        return "per cent" in self.choices

    def agrees_with(self, other: Reading) -> bool:
        """Whether both settle each ambiguity that they share in the same way."""
        return all(other.choices.get(name, taken) == taken for name, taken in self.choices.items())


MakeParser = Callable[[list[Token], Attempt], Parser]


def readings(
    tokens: list[Token],
    habits: Habits,
    parser: MakeParser = Parser,
    settled: Mapping[str, str] | None = None,
) -> list[Reading]:
    """At least one reading, the likeliest first; else raises `Skip`."""
    if not tokens:
        raise Skip("incomplete", "one side of the relation is missing")
    found: list[Reading] = []
    failures: list[Ruling] = []
    presets: list[dict[str, str]] = [dict(settled or {})]
    for preset in presets:
        if len(presets) > MAX_READINGS:
            raise Skip("limit", f"the formula has more than {MAX_READINGS} readings")
        attempt = Attempt(preset, habits)
        try:
            found.append(_reading(tokens, attempt, parser))
        except Skip as failure:
            if failure.ruling.code in ("symbolic", "limit") and not found:
                raise
            failures.append(failure.ruling)
        presets += (choices for choices in attempt.untried if choices.get("±") != "upper")
    if not found:
        raise Skip(failures[0].code, failures[0].message)
    return found


def _reading(tokens: list[Token], attempt: Attempt, parser: MakeParser) -> Reading:
    try:
        term = parser(tokens, attempt).whole()
        if attempt.plus_minus:
            upper = Attempt({**attempt.choices, "±": "upper"}, attempt.habits)
            term = build.apply("grid", build.apply("row", term, parser(tokens, upper).whole()))
            attempt.printed.update(upper.printed)
            if attempt.plus_minus > 1:
                attempt.caveat = "several ± may be uncertainties, or independent signs"
    except build.ShapeError:
        raise Skip("unread", "numbers, lists and matrices do not fit together here") from None
    except TooDeep as error:
        raise Skip("limit", str(error)) from None
    return Reading(term, attempt.choices, attempt.printed, tuple(attempt.units), attempt.caveat)
