"""One link of a chain, and the ways in which it can be taken."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from symcheck.documents.algebra.facts.scope import Scope
from symcheck.documents.algebra.judging import preparing
from symcheck.documents.algebra.judging.comparison import Comparison
from symcheck.documents.algebra.judging.rewriting import rewritings
from symcheck.documents.algebra.judging.roles import Role, role_of
from symcheck.documents.claims import Ruling
from symcheck.documents.words import wording

_WORK = {"step": 30_000, "calculation": 12_000, "lone": 4_000}
"""In steps of screening: once the ways tried have cost this much, no more facts are put in."""
_SUBSCRIPT = re.compile(r"_\{[^{}]*\}")
_OPEN_CLAUSE = re.compile(
    r"\\text\{\s*(?:if|when|whenever|where|for|since|and|or)\s*\}(?!.*(?:[=<>]|\\(?:[lgn]eq?|in)\b))",
    re.DOTALL,
)
"""Words after a member, with mathematics that still lacks its relation."""


class Link:
    def __init__(self, scope: Scope, index: int) -> None:
        """It joins the members `index` and `index + 1` of the scope's line."""
        self.scope, self.line, self.index = scope, scope.line, index
        self.sign = scope.line.chain.relation(index)
        self.left, self.right = scope.line.trees[index : index + 2]

    @cached_property
    def role(self) -> Role:
        return role_of(self.scope, self.index)

    @cached_property
    def caveat(self) -> Ruling | None:
        """Why the sides may not have been read as they were meant."""
        choices = [side.choices for side in self.line.sides[self.index : self.index + 2]]
        if unknown := [command for each in choices for command in each.unknown_commands]:
            return Ruling("symbolic", f"{unknown[0]} is not defined")
        between = self.line.source.text[self.left.end : self.line.chain.signs[self.index].start]
        if self.left.end > 0 and _OPEN_CLAUSE.search(_SUBSCRIPT.sub("", between)):
            return Ruling("unread", "the sign may belong to the clause before it")
        reason = next((each.caveat for each in choices if each.caveat), "")
        code = "symbolic" if "macro" in reason or "words" in reason else "unread"
        return Ruling(code, reason) if reason else None

    @cached_property
    def is_announced(self) -> bool:
        """Whether its sentence says that something is rewritten."""
        return wording.REWRITING.occurs_in(self.scope.context.sentence(self.line.formula))

    @property
    def follows_slip(self) -> bool:
        earlier = self.line.verdicts.get(self.index - 1)
        return earlier is not None and earlier.code in ("wrong-step", "suspect-step")

    def readings(self, before: int = 0, after: int = 0) -> Iterator[Comparison]:
        """Of its own members, or of those so many places `before` the left and `after` the right.

        May raise `Skip`.
        """
        first, second = self.index - before, self.index + 1 + after
        usual, seen = (self.line.trees[first], self.line.trees[second]), set()
        for sides in chain([usual], self.line.other_readings(first, second)):
            if sides not in seen:
                seen.add(sides)
                yield from preparing.claims(self.scope, self.index, *sides)

    def ways(self, before: int = 0) -> Iterator[Comparison]:
        """Each reading, and then the likeliest with facts put in."""
        readings = []
        for reading in self.readings(before):
            readings.append(reading)
            yield reading
        is_passing = self.role == "lone" and len(self.line.trees) == 2 and not self.line.is_display
        if is_passing and not self.scope.has_just_defined(*readings[0].sides):
            return
        allowed = _WORK.get(self.role, 0) - readings[0].cost
        others = (way for reading in readings[1:3] for way in islice(rewritings(reading), 2))
        for way in chain(rewritings(readings[0]), others) if allowed > 0 else ():
            yield way
            if (allowed := allowed - way.cost) <= 0:
                return
