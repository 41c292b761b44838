"""The equations and inequalities of a document so far, and what they define."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from symcheck.documents.algebra import wording
from symcheck.documents.algebra.context import Context
from symcheck.documents.algebra.reader import Notation
from symcheck.documents.algebra.sketch import (
    MOMENTS,
    Use,
    free_names,
    is_applied,
    node,
    shown,
    uses,
)
from symcheck.documents.algebra.spelling import Usage, stem_of, written
from symcheck.documents.chains import Chain
from symcheck.documents.claims import Ruling, Skip, Span
from symcheck.documents.cursor import Habits
from symcheck.documents.judge import read_member
from symcheck.documents.layout import split
from symcheck.documents.readings import Reading, readings
from symcheck.documents.source import Source
from symcheck.documents.tokens import descend
from symcheck.terms.build import TWO
from symcheck.terms.nodes import App, Num, Term
from symcheck.terms.traverse import walk

MAX_DEFINITIONS = 5
"""How many of a name's latest definitions are tried."""
FUNCTION_REACH, VARIABLE_REACH = 12_000, 2_000
"""In characters. The values in a function's formula are followed as far as it is."""

_USUAL = {"log": "e", "angles": "radians"}
_LONGEST_HEAD, _LONGEST_FACT = 6, 30
_NUMBER = re.compile(r"\d[\d.]+")
"""One in the words that the formula itself uses is no new value of a name."""
_LEVEL = re.compile(r"\d[\d.]*\\?%(?=\s+(?:level|confidence|credible|significance|interval|CI))")
_ROOTS_OF = re.compile(r".*\b(?:roots?|zeros?|fixed.points?)\s+of\s+$", re.DOTALL)
"""What follows is a function, and no equation."""
_REMEMBERED = 40
"""How many lines are kept, and how many definitions of one stem."""
_BOUNDS = ("lt", "le", "gt", "ge")
_LIST_GOES_ON = re.compile(r"\s*,\s*(?:\\[lc]?dots|\.\.\.|…|-?\d[\d.]*\s*(?:[,$]|\\\)))")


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
        habits, reader = self._names.habits, self._notation.reader
        return [(readings(item, habits, reader)[0].term, right) for item in items]

    @cached_property
    def _letters(self) -> frozenset[str]:
        members = self.chain.members
        if self.length > _LONGEST_FACT:
            return frozenset()
        return frozenset(filter(None, map(stem_of, descend(t for m in members for t in m))))

    @cached_property
    def has_dots(self) -> bool:
        """Whether a product of two vectors can only be their inner product."""
        signs = {token.text for member in self.chain.members for token in descend(member)}
        return "·" in signs and "×" not in signs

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


def _is_alike(name: Use | None, part: Term) -> bool:
    if name is None or not isinstance(part, Use):
        return True
    return name.primes <= part.primes and (bool(part.below) or not name.below)


class Definition:
    """That `head` equals one member of a line."""

    def __init__(self, head: Term, line: Line, index: int) -> None:
        self.head, self.line, self.index = head, line, index
        self.name = subject(head)
        self.confirmed = line.formula.end
        """Where it was last seen to be in force."""

    @cached_property
    def bodies(self) -> list[Reading]:
        """Empty if it cannot be read, or is an update such as `k = k + 1`."""
        try:
            found = self.line.values(self.index)
        except Skip:
            return []
        name = self.name
        is_circular = name and any(use.label == name.label for use in uses(found[0].term))
        return [] if is_circular else found

    @cached_property
    def mentions(self) -> frozenset[str]:
        return frozenset(use.label for body in self.bodies[:1] for use in uses(body.term))

    @cached_property
    def has_parameters(self) -> bool:
        parts = self.name.args if self.name else ()
        return any(
            not isinstance(p, Num) and not self.mentions.isdisjoint(u.label for u in uses(p))
            for p in parts
        )

    @cached_property
    def is_value(self) -> bool:
        return bool(self.bodies) and not free_names(self.bodies[0].term)


class Names:
    def __init__(self, context: Context, habits: Habits) -> None:
        self.context, self.habits = context, habits
        self.lines: deque[Line] = deque(maxlen=_REMEMBERED)
        self.assumptions: list[Line] = []
        """Those of `symcheck:` comments."""
        self._by_stem: defaultdict[str, list[Definition]] = defaultdict(list)
        self._by_head: defaultdict[Term, list[Definition]] = defaultdict(list)
        self._is_function: dict[str, bool] = {}
        self._next_sweep = FUNCTION_REACH

    def is_function(self, key: str) -> bool | None:
        return self._is_function.get(key)

    def forget(self) -> None:
        for table in (
            self.lines,
            self.assumptions,
            self._by_stem,
            self._by_head,
            self._is_function,
        ):
            table.clear()

    def record(self, line: Line) -> None:
        if len(self.lines) == _REMEMBERED:
            self.lines[0].facts = None  # They refer to their line, which only a collection frees.
        self.lines.append(line)
        if line.start > self._next_sweep:
            self._sweep(line.start)
        chain = line.chain
        count = 0
        while count < len(chain.signs) and chain.relation(count) in ("eq", "approx", "defines"):
            count += 1
        end = chain.span(0, len(chain.signs)).end + line.base
        if not count or (count == 1 and _LIST_GOES_ON.match(self.context.text, end)):
            return
        heads: list[Term] = []
        while len(heads) < count and (head := line.head(len(heads))) is not None:
            heads.append(head)
        for head in heads:
            # The last is tried first: a formula rather than its rounded value.
            for index in dict.fromkeys((count, len(heads))):
                self._define(Definition(head, line, index))

    def _sweep(self, offset: int) -> None:
        """Drop the definitions that are out of reach, so that a long file takes little memory."""
        self._next_sweep = offset + FUNCTION_REACH
        for found in (*self._by_stem.values(), *self._by_head.values()):
            found[:] = [
                d for d in found if d.line.is_stated or d.confirmed > offset - FUNCTION_REACH
            ]
        for stem in [stem for stem, found in self._by_stem.items() if not found]:
            del self._by_stem[stem]
            self._is_function.pop(stem, None)
            self._is_function.pop(f"{stem}_", None)
        for head in [head for head, found in self._by_head.items() if not found]:
            del self._by_head[head]

    def _define(self, definition: Definition) -> None:
        name = definition.name
        if name is None:
            found = self._by_head[definition.head]
            found[:] = [*found[-1:], definition]
            return
        found = self._by_stem[name.stem]
        found.append(definition)
        if len(found) > _REMEMBERED and not found[0].line.is_stated:
            del found[0]
        key = name.stem + "_" * bool(name.below)
        if name.arguments:
            self._is_function[key] = True
        elif not name.primes and not definition.line.has_names(definition.index):
            self._is_function[key] = False
        elif not name.primes:
            self._is_function.pop(key, None)

    def has_stem(self, stem: str) -> bool:
        return stem in self._by_stem

    def may_define(self, line: Line, *terms: Term) -> bool:
        """Whether any part of the terms has a definition within reach."""
        parts = walk(*terms) if self._by_head else uses(*terms)
        return any(
            _is_alike(definition.name, part) and definition.bodies
            for part in parts
            for definition in self.definitions(part, line, is_applied(part))
        )

    def bounds_near(self, origin: Line) -> Iterator[Term]:
        """The inequalities in the sentence of a definition."""
        start = self.context.sentence_start(origin.formula.start)
        end = self.context.sentence_end(origin.formula.end)
        for line in self.recent(start, 0):
            for link in range(len(line.chain.signs)) if line.start < end else ():
                if (relation := line.chain.relation(link)) in _BOUNDS:
                    with suppress(Skip):
                        yield from (node(relation, *sides) for sides in line.sides(link))

    def definitions(self, term: Term, line: Line, is_lasting: bool) -> Iterator[Definition]:
        """Those within reach that may be of this term, the latest first.

        A function lasts; a variable is forgotten at the next section, example or exercise.
        """
        found = self._by_stem.get(term.stem) if isinstance(term, Use) else self._by_head.get(term)
        if not found:
            return
        horizon = line.start - (FUNCTION_REACH if is_lasting else VARIABLE_REACH)
        if not is_lasting:
            horizon = max(horizon, self.context.passage_start(line.start))
        for definition in reversed(found):
            is_near = definition.confirmed > line.start - VARIABLE_REACH
            lasts = (
                is_near
                or definition.head.depth > 1
                or not definition.line.has_names(definition.index)
            )
            if (definition.confirmed > horizon and lasts) or definition.line.is_stated:
                yield definition

    def recent(self, offset: int, reach: int) -> Iterator[Line]:
        for line in reversed(self.lines):
            if line.formula.end < offset - reach:
                return
            yield line

    def is_firm(self, definition: Definition, line: Line, is_parameter: bool) -> bool:
        """Whether nothing suggests that the name has changed its meaning before `line`.

        A value is a parameter if it is reached through a function's definition.
        """
        context, origin, here = self.context, definition.line.formula, line.formula.start
        if definition.line.is_stated:
            return True
        clause = _ROOTS_OF.sub("", context.clause(origin.start))
        if definition.confirmed == origin.end and wording.SOLVING.occurs_in(clause):
            return False
        words = context.words(definition.confirmed, here)
        words = _LEVEL.sub("", words)
        for number in _NUMBER.findall(written(line.chain.members[0])):
            words = re.sub(rf"(?<![\d.]){re.escape(number)}(?![.,]?\d)", "", words)
        if not definition.is_value:
            is_function = definition.name is not None and not definition.name.is_plain
            is_near = len(words) < (2500 if is_function else 1000)
            return is_near and not wording.REDEFINITION.occurs_in(words)
        if origin.end > context.sentence_start(here):
            return not wording.CHANGE.occurs_in(words)
        if wording.LOCAL.occurs_in(context.clause(origin.start)[-12:]) and not is_parameter:
            return False
        cue, reach = (wording.CHANGE, 1500) if is_parameter else (wording.ANY_CHANGE, 300)
        return len(words) < reach and not cue.occurs_in(words)
