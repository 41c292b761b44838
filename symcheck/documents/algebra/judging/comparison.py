"""Two trees and a relation between them: screened at a point, and put to the prover."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from symcheck.documents.algebra.facts.lines import Premise
from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.facts.scope import Bound, Scope
from symcheck.documents.algebra.judging import customs, proofs
from symcheck.documents.algebra.judging.denials import is_denied, suppositions
from symcheck.documents.algebra.judging.screening import (
    EQUAL,
    NEGLIGIBLE,
    SEEDS,
    SIGNED_SEEDS,
    UNEQUAL,
    NoValue,
    Point,
    Unsettled,
    Value,
    difference,
    size_of,
)
from symcheck.documents.algebra.meaning.binders import POINTS
from symcheck.documents.algebra.meaning.encoder import Encoder
from symcheck.documents.algebra.meaning.survey import Survey
from symcheck.documents.algebra.syntax import ZERO, Node, walk
from symcheck.terms.build import ShapeError, apply, conjunction, negation
from symcheck.terms.nodes import Term
from symcheck.terms.traverse import children

MAX_SIZE = 2_500
"""Of a statement, in operations. Only repeated derivatives of unknown functions come near it."""
_PER_OPERATION = 10
_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}


class Grounds(NamedTuple):
    """What a proof rests on, in words."""

    conditions: tuple[str, ...]
    citations: tuple[str, ...]

    def __str__(self) -> str:
        where = f" where {listed(self.conditions)}" if self.conditions else ""
        return where + (f", using {listed(self.citations)}" if self.citations else "")


def listed(items: Sequence[str]) -> str:
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} and {last}" if others else last


class Encoding:
    """A comparison as terms, in the general or the specific sense of its notation."""

    def __init__(self, comparison: Comparison, is_specific: bool) -> None:
        """May raise `ShapeError`."""
        self.relation = comparison.relation
        self.encoder = encoder = Encoder(comparison.survey, is_specific, {})
        self.left, self.right = encoder.sides(*comparison.survey.sides)
        self.statement = apply(self.relation, self.left, self.right)
        self.size = _size(self.statement, {})
        self.notation = encoder.hypotheses | encoder.given
        self.bounds = dict(self.encoded(comparison.scope.bounds(comparison.sides, True)))
        self.is_unsettled, self._tried = False, list[Point]()
        if self.bounds and not any(self._meets_bounds(seed) for seed in SEEDS):
            self.bounds = {}  # They belong to different cases.

    @property
    def steps(self) -> int:
        return sum(point.steps for point in self._tried)

    @property
    def _is_abstract(self) -> bool:
        return any(symbol.arity or symbol.shape for symbol in self.statement.free)

    def _meets_bounds(self, seed: int) -> bool:
        with suppress(NoValue):
            return all(map(Point(seed, self.bounds, False).value, self.bounds))
        return False

    def encoded(self, bounds: Sequence[Bound | Premise]) -> Iterator[tuple[Term, str]]:
        for bound in bounds:
            with suppress(ShapeError):
                yield apply(bound.relation, *self.encoder.terms(bound[1:3])), bound.citation

    def points(self, seeds: Sequence[int] = SEEDS) -> Iterator[Point]:
        """Those that meet the hypotheses, and at which both sides have values."""
        hypotheses = [*self.notation, *self.bounds]
        for seed in seeds:
            try:
                point = Point(seed, hypotheses, bool(self.encoder.survey.kinds))
                self._tried.append(point)
                if all(map(point.value, hypotheses)):
                    point.value(self.left), point.value(self.right), point.value(self.statement)
                    yield point
            except Unsettled:
                self.is_unsettled = True
                is_dear = not self.bounds and self.encoder.survey.by_op["int"]
                if is_dear or self._is_abstract:
                    return
            except NoValue:
                continue

    @cached_property
    def point(self) -> Point | None:
        """The first at which an equation fails, of the first two; small integers agree by luck."""
        found = None
        has_luck = any(symbol.domain in ("size", "integer") for symbol in self.statement.free)
        for found in islice(self.points(), 1 + has_luck):
            if self.relation != "eq" or not found.value(self.statement):
                break
        return found

    @cached_property
    def values(self) -> tuple[Value, Value]:
        assert self.point is not None
        return self.point.value(self.left), self.point.value(self.right)

    @cached_property
    def holds(self) -> bool | None:
        if self.point is None:
            return None
        if self.relation != "eq":
            return all(point.value(self.statement) for point in self.points())
        gap = difference(*self.values)
        return True if gap < EQUAL else False if gap > UNEQUAL else None

    def vanishes(self, formula: Node) -> bool:
        """Whether it has names, and yet is 0 at the point."""
        with suppress(NoValue, ShapeError):
            if self.point and formula.free:
                return size_of(self.point.value(self.encoder.term(formula))) < NEGLIGIBLE
        return False

    def _possible(self, conditions: list[Term]) -> list[Term]:
        """As many of them as hold together at some point that meets the text's bounds.

        None, if they would only hide a point at which both sides have values and differ.
        """
        signed = self.points(SIGNED_SEEDS) if conditions and self.relation == "eq" else ()
        if any(difference(p.value(self.left), p.value(self.right)) > UNEQUAL for p in signed):
            return []
        best: list[Term] = []
        for point in self.points() if conditions else ():
            best = max(best, [each for each in conditions if _holds(each, point)], key=len)
            if best == conditions:
                break
        return best

    def _customary(self) -> list[Term]:
        """Nothing is assumed of an integral's points if its range may have negative ones."""
        ranges = (node.args[2:3] for node in self.encoder.survey.by_op["int"])
        may_be_negative = any(end.op != "number" for ends in ranges for end in ends)
        found = customs.customary(self.statement)
        return [each for each in found if not (may_be_negative and POINTS in each.free)]

    def _is_vacuous(self, hypotheses: list[Term]) -> bool:
        """Whether its opposite is proved too, as it is if the terms have values nowhere."""
        opposite = apply(_OPPOSITES[self.relation], self.left, self.right)
        return proofs.is_proved(opposite, hypotheses, may_search=False)

    def contradicts(self, supposed: Sequence[Bound]) -> bool:
        """Whether one of the conditions that a proof may assume fails, given these."""
        facts = [term for term, _ in self.encoded(supposed)]
        if not facts:
            return False
        known = frozenset[Term]().union(*(fact.free for fact in facts))
        assumed = [*self.notation, *self._possible(self._customary())]
        return any(
            proofs.is_proved(negation(each), facts, may_search=False)
            for each in (*assumed, *proofs.needs(self.statement))
            if each.free and each.free <= known
        )

    def proof(self, others: dict[Term, str] | None = None) -> Grounds | None:
        """With the text's hypotheses only if it needs them."""
        # What the statement needs for its terms to have values may be taken for the rest too.
        claims = [self.statement, *(conjunction([self.statement, n]) for n in self.encoder.needs)]
        may_search = bool(self.holds or others)
        assumed = self._possible(self._customary())

        def proves(used: dict[Term, str]) -> bool:
            hypotheses = [*self.notation, *used, *assumed]
            return all(proofs.is_proved(claim, hypotheses, may_search) for claim in claims)

        used = self.bounds | (others or {})
        if not proves(used):
            return None
        if self.point is None and self._is_vacuous([*self.notation, *used, *assumed]):
            return None
        if self.bounds and proves(others or {}):
            used = others or {}
        conditions = proofs.conditions(self.statement, [*self.notation, *used], assumed)
        citations = filter(None, (self.notation | used).values())
        return Grounds((*conditions, *self.encoder.conventions), tuple(citations))


def _size(term: Term, known: dict[Term, int]) -> int:
    """With a shared part counted wherever it occurs, as the kernel meets it."""
    if term not in known:
        known[term] = 1 + sum(_size(child, known) for child in children(term))
    return known[term]


def _holds(condition: Term, point: Point) -> bool:
    with suppress(NoValue):
        return bool(point.value(condition))
    return False


Aspect = Callable[[Node], Node]
"""What is compared of each side, where that is not its value: under ∝, only how it varies."""


def _whole(side: Node) -> Node:
    return side


class Application(NamedTuple):
    """A fact put into the two sides, but not into the nodes that are `kept`."""

    rule: Rule
    kept: frozenset[Node] = frozenset()
    reaches: tuple[bool, bool] = (True, True)

    def to(self, sides: tuple[Node, Node]) -> tuple[Node, Node]:
        left, right = (
            self.rule.applied(side, self.kept)[0] if is_reached else side
            for side, is_reached in zip(sides, self.reaches, strict=True)
        )
        return left, right


class Comparison:
    def __init__(
        self, scope: Scope, relation: str, left: Node, right: Node, aspect: Aspect = _whole
    ) -> None:
        self.scope, self.relation, self.aspect = scope, relation, aspect
        self.left, self.right = self.sides = left, right
        self.written = self.sides
        self.applications: tuple[Application, ...] = ()
        """By which the `written` sides became these."""
        self.is_against_text = False
        """Whether `proof` has found one, and withheld it."""

    @property
    def used(self) -> list[Rule]:
        return [application.rule for application in self.applications]

    def with_sides(self, left: Node, right: Node, *more: Application) -> Comparison:
        changed = Comparison(self.scope, self.relation, left, right, self.aspect)
        changed.written, changed.applications = self.written, (*self.applications, *more)
        return changed

    def rewritten(self, sides: tuple[Node, Node]) -> tuple[Node, Node]:
        """Other written sides, with the same facts put in."""
        for application in self.applications:
            sides = application.to(sides)
        return sides

    @cached_property
    def survey(self) -> Survey:
        return Survey([*map(self.aspect, self.sides)], self.scope)

    @cached_property
    def general(self) -> Encoding | None:
        return self._encoding(is_specific=False)

    @cached_property
    def specific(self) -> Encoding | None:
        """None if it is no different."""
        is_different = self.general is None or self.general.encoder.could_be_specific
        return self._encoding(is_specific=True) if is_different else None

    def _encoding(self, is_specific: bool) -> Encoding | None:
        try:
            encoding = Encoding(self, is_specific)
        except ShapeError:
            return None
        return encoding if encoding.size <= MAX_SIZE else None

    def encodings(self) -> Iterator[Encoding]:
        if self.general:
            yield self.general
        if self.specific:
            yield self.specific

    @cached_property
    def holds(self) -> bool | None:
        """At the points tried. False if it fails there in each sense that could be evaluated."""
        found = []
        for encoding in self.encodings():
            if encoding.holds:
                return True
            found.append(encoding.holds)
        is_analytic = self.survey.has_series or (self.survey.by_op["int"] and not self.survey.heads)
        if is_analytic and found[-1:] != [False]:
            return None  # Under a limit or an integral, unequal parts refute nothing.
        return False if False in found else None

    @property
    def has_vanished(self) -> bool:
        """Whether sides that hold and are not alike both come to 0, as misread ones may."""
        encoding = next(each for each in self.encodings() if each.holds)
        is_spelt_out = self.left == self.right and (not self.used or ZERO in walk(*self.written))
        if ZERO in (self.scope.line.trees[-1], *self.sides) or is_spelt_out:
            return False
        return max(map(size_of, encoding.values)) < NEGLIGIBLE

    @property
    def cost(self) -> int:
        """About how much work it took to see whether it holds, in steps of screening."""
        made = (self.__dict__.get(sense) for sense in ("general", "specific"))
        return sum(_PER_OPERATION * each.size + each.steps for each in made if each)

    @property
    def failures(self) -> list[Encoding]:
        """Those in which a repair may be sought, the most specific first."""
        return [each for each in self.encodings() if each.holds is False][::-1]

    @cached_property
    def proof(self) -> Grounds | None:
        is_explicit = self.survey.by_op["int"] and not self.survey.by_op["call"]
        if is_explicit and self.specific and self.specific.holds is False:
            return None  # Over the true range, a side may have values that the general form lacks.
        is_alike = not self.used or (len(self.used) < 3 and self.left.free == self.right.free)
        for encoding in self.encodings():
            is_unknown = encoding.holds is None and (encoding.is_unsettled or encoding.point)
            if (encoding.holds or (is_unknown and is_alike)) and (grounds := encoding.proof()):
                self.is_against_text = self.oversteps(encoding)
                return None if self.is_against_text else self.citing(grounds)
        return None

    def oversteps(self, encoding: Encoding) -> bool:
        """Whether a proof uses a fact beyond its range, or assumes what the text denies."""
        sides = self.written
        for application in self.applications:
            if self.scope.facts.forbids(application.rule, *sides):
                return True
            sides = application.to(sides)
        if encoding.contradicts([*suppositions(self.scope, self.sides)]):
            return True
        return is_denied(self.scope, self.relation, self.written, self.used, encoding.encoder)

    def citing(self, grounds: Grounds) -> Grounds:
        return grounds._replace(citations=(*(r.citation for r in self.used), *grounds.citations))
