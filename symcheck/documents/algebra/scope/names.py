"""What the lines of a document define so far, and for how long."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from symcheck.documents.algebra.reading.sketch import (
    Use,
    free_names,
    is_applied,
    node,
    uses,
)
from symcheck.documents.algebra.reading.spelling import written
from symcheck.documents.algebra.scope.lines import Line, subject
from symcheck.documents.claims import Skip
from symcheck.documents.maths.cursor import Habits
from symcheck.documents.maths.readings import Reading
from symcheck.documents.words import wording
from symcheck.documents.words.context import Context
from symcheck.terms.nodes import Num, Term
from symcheck.terms.traverse import walk

MAX_DEFINITIONS = 5
"""How many of a name's latest definitions are tried."""
FUNCTION_REACH, VARIABLE_REACH = 12_000, 2_000
"""In characters. The values in a function's formula are followed as far as it is."""

_NUMBER = re.compile(r"\d[\d.]+")
"""One in the words that the formula itself uses is no new value of a name."""
_LEVEL = re.compile(
    r"\d[\d.]*\\?%(?=\s+(?:level|confidence|credible|significance|interval|limit|CI))"
)
_ROOTS_OF = re.compile(r".*\b(?:roots?|zeros?|fixed.points?)\s+of\s+$", re.DOTALL)
"""What follows is a function, and no equation."""
_GETS = r"\s*(?:\\(?:leftarrow|gets|mapsto|to)\b|←)"
_IS_FORMULA = r"(?:\$|\\\))[^$.,]{0,50}\b(?:is|be|becomes|equals)\s+(?:now\s+)?(?:\$|\\\()"
_REMEMBERED = 40
"""How many lines are kept, and how many definitions of one stem."""
_BOUNDS = ("lt", "le", "gt", "ge")
_LIST_GOES_ON = re.compile(r"\s*,\s*(?:\\[lc]?dots|\.\.\.|…|-?\d[\d.]*\s*(?:[,$]|\\\)))")


def _is_alike(name: Use | None, part: Term) -> bool:
    if name is None or not isinstance(part, Use):
        return True
    return name.primes <= part.primes and (bool(part.below) or not name.below)


def _is_told_anew(name: Use, text: str) -> bool:
    """As in "here $p(s)$ is $2/s$", which defines without an equals sign."""
    told = rf"(?:\$|\\\(){re.escape(name.stem)}(?:[_(][^$=\n]{{0,9}})?(?:{_IS_FORMULA}|{_GETS})"
    return re.search(told, text) is not None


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
        if definition.name and _is_told_anew(definition.name, context.text[origin.end : here]):
            return False
        words = context.words(definition.confirmed, here)
        words = _LEVEL.sub("", words)
        for number in _NUMBER.findall(written(line.chain.members[0])):
            words = re.sub(rf"(?<![\d.]){re.escape(number)}(?![.,]?\d)", "", words)
        if not definition.is_value:
            is_function = definition.name is not None and not definition.name.is_plain
            is_near = len(words) < (2500 if is_function else 1000)
            return is_near and not wording.REDEFINITION.occurs_in(words)
        if wording.SCALE.starts(context.text[origin.end : origin.end + 20]):
            return False
        if origin.end > context.sentence_start(here):
            return not wording.CHANGE.occurs_in(words)
        if (
            wording.LOCAL.occurs_in(" ".join(context.clause(origin.start).split()[-2:]))
            and not is_parameter
        ):
            return False
        cue, reach = (wording.CHANGE, 1500) if is_parameter else (wording.ANY_CHANGE, 300)
        return len(words) < reach and not cue.occurs_in(words)
