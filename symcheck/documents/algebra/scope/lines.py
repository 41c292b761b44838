"""One chain of relations, with its members read as sketches."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from symcheck.documents.algebra.reading.reader import Notation
from symcheck.documents.algebra.reading.sketch import (
    MOMENTS,
    Use,
    shown,
)
from symcheck.documents.algebra.reading.spelling import Usage, stem_of
from symcheck.documents.arithmetic.judge import read_member
from symcheck.documents.claims import Ruling, Skip, Span
from symcheck.documents.files.source import Source
from symcheck.documents.maths.chains import Chain
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.readings import Reading, readings
from symcheck.documents.maths.tokens import Token, descend
from symcheck.terms.build import TWO
from symcheck.terms.nodes import App, Term

if TYPE_CHECKING:
    from symcheck.documents.algebra.scope.names import Names

_USUAL = {"log": "e", "angles": "radians"}
_LONGEST_HEAD, _LONGEST_FACT = 6, 30


class Fact(NamedTuple):
    """One link of a line, as something that may bear on others."""

    sketch: App
    line: Line
    link: int
    stems: frozenset[str]
    is_given: bool
    """Whether it may be assumed: a bound on a name, or a relation that the text supposes."""

    @property
    def cited(self) -> str:
        return f"{shown(self.sketch)} ({self.line.cited()})"


class Line:
    """A chain where it stands. Its members are read when first needed."""

    def __init__(
        self,
        chain: Chain,
        source: Source,
        formula: Span,
        base: int,
        names: Names,
        *,
        is_stated: bool = False,
    ) -> None:
        self.chain, self.source, self.base = chain, source, base
        self.numeric = [read_member(tokens, names.habits) for tokens in chain.members]
        self.formula = Span(formula.start + base, formula.end + base)
        self.start = chain.signs[0].start + base
        self.length = sum(map(len, chain.members))
        self.is_stated = is_stated
        """Whether it is a `symcheck:` comment."""
        self.holding: set[int] = set()
        """The links that were found to be `ok`."""
        self.facts: list[Fact] | None = None
        self._names = names
        self._heads: dict[int, Term | None] = {}
        self._read: dict[tuple[int, bool], list[Reading] | Ruling] = {}

    @cached_property
    def _notation(self) -> Notation:
        return Notation(Usage.of(self.chain.members), self._names.is_function)

    def readings(self, index: int, *, is_usual: bool = True) -> list[Reading]:
        """Sketches; if `is_usual`, only those in natural logarithms and radians."""
        if (index, is_usual) not in self._read:
            tokens, settled = self.chain.members[index], _USUAL if is_usual else None
            try:
                found = readings(tokens, self._names.habits, self._notation.reader, settled)
                self._read[index, is_usual] = found
            except Skip as skip:
                self._read[index, is_usual] = skip.ruling
        result = self._read[index, is_usual]
        if isinstance(result, Ruling):
            raise Skip(result.code, result.message)
        return result

    def read(self, tokens: list[Token]) -> list[Reading]:
        """Sketches of part of a member."""
        return readings(tokens, self._names.habits, self._notation.reader, _USUAL)

    def values(self, index: int) -> list[Reading]:
        """Readings for a calculation, in which a number may have units or be a list."""
        numeric = self.numeric[index]
        return self.readings(index, is_usual=False) if isinstance(numeric, Ruling) else numeric

    def sides(self, link: int) -> list[tuple[Term, Term]]:
        """The likeliest reading of a link; of `a, b > 0`, one for each name."""
        items = split(self.chain.members[link], ",")
        right = self.readings(link + 1)[0].term
        if len(items) == 1 or any(len(item) > 2 for item in items):
            return [(self.readings(link)[0].term, right)]
        return [(self.read(item)[0].term, right) for item in items]

    @cached_property
    def _letters(self) -> frozenset[str]:
        members = self.chain.members
        if self.length > _LONGEST_FACT:
            return frozenset()
        return frozenset(filter(None, map(stem_of, descend(t for m in members for t in m))))

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(token.text for member in self.chain.members for token in descend(member))

    @property
    def has_dots(self) -> bool:
        """Whether a product of two vectors can only be their inner product."""
        return "·" in self.symbols and "×" not in self.symbols

    def may_concern(self, stems: frozenset[str]) -> bool:
        """Whether it is short and has one of these stems, which is quick to tell."""
        return not self._letters.isdisjoint(stems)

    def has_names(self, index: int) -> bool:
        return isinstance(self.numeric[index], Ruling)

    def head(self, index: int) -> Term | None:
        """The member, if it is something that an equation can define."""
        if index not in self._heads:
            self._heads[index] = self._head(index)
        return self._heads[index]

    def _head(self, index: int) -> Term | None:
        if self.has_names(index) and len(tokens := self.chain.members[index]) <= _LONGEST_HEAD:
            with suppress(Skip):
                term = self.readings(index)[0].term
                is_word = len(tokens) > 1 and all(t.text.isupper() for t in tokens[:2])
                if subject(term) or _is_moment(term) or (is_word and _is_initials(term)):
                    return term
        return None

    def defines(self, link: int) -> bool:
        """Whether a link gives a name a meaning, unlike `P^2 = P` or `A = A^T`."""
        head = self.head(link)
        if not isinstance(head, Use):
            return False
        stems = map(stem_of, descend(self.chain.members[link + 1]))
        return bool(head.args) or head.stem not in stems

    def cited(self) -> str:
        line, _ = self.source.position(self.start - self.base)
        return f"line {line}" if self.source.cell is None else f"cell {self.source.cell}:{line}"


def subject(head: Term) -> Use | None:
    """The name that is defined by an equation for `head`: itself, or the s of s²."""
    if isinstance(head, App) and head.op == "pow" and head.args[1] == TWO:
        head = head.args[0]
        return head if isinstance(head, Use) and head.is_plain else None
    return head if isinstance(head, Use) else None


def _is_moment(term: Term) -> bool:
    if isinstance(term, App) and term.op == "sqrt":
        term = term.args[0]
    return isinstance(term, App) and term.op in MOMENTS


def _is_initials(term: Term) -> bool:
    return (
        isinstance(term, App)
        and term.op == "mul"
        and all(isinstance(factor, Use) and factor.is_plain for factor in term.args)
    )
