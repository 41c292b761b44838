"""The formulas of one part, each judged once the few after it are known.

A condition often follows what it governs, as in "… = 1/(s − c), provided that s > c".
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from symcheck.documents.algebra.errata.derived_laws import AHEAD
from symcheck.documents.algebra.errata.review import Review, graver
from symcheck.documents.algebra.facts.distributions import Distribution
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.follower import Follower
from symcheck.documents.algebra.judging.explanation import notes
from symcheck.documents.algebra.judging.roles import is_step
from symcheck.documents.arithmetic.judge import Judge
from symcheck.documents.claims import Claim, Ruling, Skip, Span
from symcheck.documents.files.directives import Directive
from symcheck.documents.files.document import Part
from symcheck.documents.files.scanner import Formula
from symcheck.documents.files.source import Source
from symcheck.documents.maths.chains import chains, has_relation_sign
from symcheck.documents.maths.macros import Macro
from symcheck.documents.words.prose import Prose

_NOT_NUMERIC = ("symbolic", "unread", "incomplete")

LOOK_AHEAD = 200
MAX_WAITING = 12

Explained = Callable[[Source, Span], bool]
"""Whether the claim there is to come with notes."""
Judged = Iterator[tuple[Claim, Formula]]


class _Waiting(NamedTuple):
    line: Line
    formula: Formula
    prose: Prose
    is_obligation: bool


class Queue:
    def __init__(
        self,
        part: Part,
        base: int,
        follower: Follower,
        review: Review,
        macros: Mapping[str, Macro],
        explained: Explained | None,
    ) -> None:
        self._part, self._base, self._follower = part, base, follower
        self._review, self._macros, self._explained = review, macros, explained
        self._waiting: deque[_Waiting] = deque()
        self._stated: deque[tuple[Line, Distribution, Formula]] = deque()
        """Statements with ∼, which wait for the definitions that may follow them."""
        self._comments = deque(part.on_names)
        self._demand: Directive | None = None
        """A `prove` that has not met its formula yet."""

    def add(self, formula: Formula) -> Judged:
        part, waiting = self._part, self._waiting
        if self._comments:
            yield from self._obey_until(formula.outer.end)
        while waiting and waiting[0].formula.outer.end + LOOK_AHEAD < formula.outer.start:
            yield from self._next()
        if self._follower.is_on:
            yield from self._laws_before(formula.outer.start + self._base - AHEAD - LOOK_AHEAD)
            read = self._follower.facts.distributions.read
            stated = read(part.visible, formula, self._macros, part.source, self._base)
            self._stated += ((line, said, formula) for line, said in stated)
            before = [each.line for each in waiting]
            for ruling in self._review.of_formula(part, formula, self._base, before):
                yield Claim(formula.inner, "symbolic", ruling, formula.inner.start), formula
        try:
            found = chains(part.visible, formula, self._macros)
        except Skip as skip:
            if has_relation_sign(part.visible, formula.inner):
                yield from self.drained()
                ruling = _unmet(skip.ruling) if self._demand else skip.ruling
                self._demand = None
                yield Claim(formula.inner, "symbolic", ruling, formula.inner.start), formula
            return
        if not found:
            return
        usage = self._follower.facts.usage
        lines = [Line(chain, part.source, formula.outer, self._base, usage) for chain in found]
        is_obligation = self._demand is not None and lines[0].is_display
        self._demand = None if is_obligation else self._demand
        prose = Prose(part.visible, formula)
        for line in lines:
            waiting.append(_Waiting(line, formula, prose, is_obligation))
            if len(waiting) > MAX_WAITING:
                yield from self._next()

    def drained(self) -> Judged:
        while self._waiting:
            yield from self._next()

    def finished(self) -> Judged:
        yield from self._obey_until(len(self._part.visible))
        yield from self.drained()
        yield from self._laws_before(self._base + len(self._part.visible))
        self._drop_demand()

    def _laws_before(self, offset: int) -> Judged:
        while self._stated and self._stated[0][0].start < offset:
            statement, said, formula = self._stated.popleft()
            for ruling in self._review.of_statement(statement, said):
                span = ruling.blame or formula.inner
                yield Claim(span, "symbolic", ruling, span.start), formula

    def _drop_demand(self) -> None:
        if self._demand:
            self._part.ignores.report(self._demand, "no display with a relation follows this prove")

    def _obey_until(self, offset: int) -> Judged:
        while self._comments and self._comments[0].span.start < offset:
            yield from self.drained()
            comment = self._comments.popleft()
            if comment.verb == "prove":
                self._drop_demand()
                self._demand = comment
                continue
            try:
                self._follower.obey(comment, self._part.source, self._base)
            except Skip as skip:
                reason = f"this {comment.verb} cannot be read: {skip.ruling.message}"
                self._part.ignores.report(comment, reason)

    def _next(self) -> Judged:
        line, formula, prose, is_obligation = self._waiting.popleft()
        follower = self._follower
        judge = Judge(line.chain, line.numeric, prose, follower.facts.usage.habits)
        later = [waiting.line for waiting in self._waiting]
        scope = follower.scope(line, later)
        claims = []
        for link in range(len(line.chain.signs)):
            claim = judge.claim(link)
            is_wanted = claim.ruling.code in _NOT_NUMERIC and (follower.is_on or is_obligation)
            if is_wanted and any(map(line.has_names, (link, link + 1))):
                claim = claim._replace(ruling=follower.ruling(scope, judge, link, is_obligation))
            if claim.ruling.verdict == "wrong" and scope.follows_estimate(link):
                claim = claim._replace(
                    ruling=Ruling("estimate", "this applies the estimate before it")
                )
            line.verdicts[link] = claim.ruling
            if follower.is_on and is_step(line, link):
                unknown = (
                    c for side in line.sides[link : link + 2] for c in side.choices.unknown_commands
                )
                claim = claim._replace(is_step=True, unknown_commands=frozenset(unknown))
            if is_obligation and claim.ruling.verdict not in ("ok", "wrong"):
                is_definition = line.chain.relation(link) == "defines"
                claim = claim if is_definition else claim._replace(ruling=_unmet(claim.ruling))
            if self._explained and self._explained(line.source, claim.span):
                claim = claim._replace(notes=tuple(notes(scope, link)))
            claims.append(claim)
        errata = self._review.of_line(line, later) if follower.is_on else {}
        for link, claim in enumerate(claims):
            if link in errata:
                line.verdicts[link] = graver(claim.ruling, errata[link])
                claim = claim._replace(ruling=line.verdicts[link])
            yield claim, formula
        if follower.is_on or self._part.on_names:
            follower.facts.record(line)


def _unmet(ruling: Ruling) -> Ruling:
    return Ruling("unproved", f"this was to be proved, but {ruling.message}")
