"""Relations in which every name has a value: they are judged by their digits, like any others.

A value is the part of a text most apt to change without a new equation ("now double the dose"). So
a failure is `wrong` only if the values are at hand and no words in between suggest a change.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from flint import fmpq

from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.facts.scope import JUST_BEFORE, ORDERS, VALUE_REACH, Scope
from symcheck.documents.algebra.facts.values import Evaluation, NotKnown
from symcheck.documents.algebra.judging import proofs
from symcheck.documents.algebra.judging.comparison import Comparison, Grounds
from symcheck.documents.algebra.meaning.encoder import Encoder
from symcheck.documents.algebra.meaning.survey import Survey
from symcheck.documents.algebra.syntax import ZERO, Node, letter, substituted, walk
from symcheck.documents.arithmetic.comparison import distance, rank
from symcheck.documents.arithmetic.judge import Judge
from symcheck.documents.arithmetic.quantities import Quantity, significant_digits
from symcheck.documents.claims import Ruling, Skip, Span
from symcheck.documents.maths.cursor import Printed
from symcheck.documents.maths.readings import Reading
from symcheck.documents.words import wording
from symcheck.terms import build
from symcheck.terms.nodes import App, Num

MAX_CHOICES = 12

CHANGED = Ruling("may-have-changed", "this fails, but a name may have changed since it was set")
_CONDITION = Ruling(
    "condition", "this fails with the values so far, and may be meant to set new ones"
)
_NEAR, _GROSS = fmpq(1, 200), fmpq(1, 20)
_NUMBER = re.compile(r"\d[\d.]+")
_LEVEL = re.compile(r"\d[\d.]*\\?%(?=\s+(?:level|confidence|credible|significance|interval))")


class _Outcome(NamedTuple):
    ruling: Ruling
    left: Reading
    right: Reading
    evaluation: Evaluation


class Calculation:
    def __init__(self, scope: Scope, judge: Judge, link: int) -> None:
        self._scope, self._judge, self._link = scope, judge, link
        self._line, self._context = scope.line, scope.context
        self._sides = scope.line.trees[link], scope.line.trees[link + 1]

    def ruling(self) -> Ruling | None:
        """None if it is no calculation, or some name has no value."""
        if not self._is_calculation():
            return None
        outcomes = []
        for outcome in self._outcomes():
            if outcome.ruling.verdict == "ok":
                for rule in filter(self._is_within_reach, outcome.evaluation.used):
                    rule.confirmed = self._line.formula.end
                return _citing(outcome)
            outcomes.append(
                outcome._replace(ruling=self._judge.reconsidered(*outcome[:3], self._link))
            )
        if not outcomes:
            return None
        best = min(rank(outcome.ruling) for outcome in outcomes)
        tied = [outcome for outcome in outcomes if rank(outcome.ruling) == best]
        if tied[0].ruling.verdict in ("ok", "skipped"):
            return tied[0].ruling
        nearest = min(tied, key=lambda outcome: distance(outcome.left, outcome.right))
        if nearest.ruling.code == "running-total" or self._is_condition(nearest):
            return _CONDITION
        if self._line.chain.relation(self._link) == "approx" and self._has_calculus():
            return Ruling("estimate", "this may be an estimate, by a numerical method")
        if self._transposes_numbers(nearest.evaluation):
            return Ruling("symbolic", "a superscript T on a number may be a label")
        if self._is_ambiguous() or any(map(self._is_restated, nearest.evaluation.used)):
            return CHANGED
        if any(map(self._is_reported, nearest.evaluation.used)):
            return Ruling("may-have-changed", "this rests on a formula that is already reported")
        if self._is_misprint(nearest):
            return _citing(nearest)
        candidates = [nearest] if nearest.ruling.verdict == "doubtful" else outcomes
        is_firm = any(
            all(self._is_firm(*used) for used in each.evaluation.used.items())
            for each in candidates
        )
        return _citing(nearest) if is_firm and not self._may_be_explained(nearest) else CHANGED

    def _transposes_numbers(self, evaluation: Evaluation) -> bool:
        ops = {node.op for node in walk(*self._sides, *(rule.value for rule in evaluation.used))}
        return "transpose" in ops and ops.isdisjoint(("matrix", "list"))

    def _is_calculation(self) -> bool:
        """Whether one side is a number, or has other names than the other."""
        (left, right), line, link = self._sides, self._line, self._link
        if any(
            side.choices.caveat and not side.choices.unknown_commands
            for side in line.sides[link : link + 2]
        ):
            return False
        if link == 0 and left.op == "matrix" and all(part.op == "name" for part in left.args):
            return False
        if left.op in ("name", "call") and link == 0:
            head = left.args[0] if left.op == "call" else left
            known = [rule for rule in self._scope.definitions(head) if rule.index > 0]
            if right.free and line.chain.relation(link) != "approx":
                return False
            is_new = all(rule.is_value and rule.pattern == left for rule in known)
            return not is_new
        if link and left.op == "name" and line.trees[link - 1].op in ("name", "opaque"):
            return False
        return right.op != "name" and (
            left.free.isdisjoint(right.free) or line.chain.relation(link) == "approx"
        )

    def _outcomes(self) -> Iterator[_Outcome]:
        """With the latest definitions, and then with each one that was used passed over."""
        choices = [frozenset[Rule]()]
        evaluations = (
            Evaluation(self._scope, each, False) for each in islice(choices, MAX_CHOICES)
        )
        for evaluation in chain(evaluations, [Evaluation(self._scope, choices[0], True)]):
            try:
                closed = [evaluation.closed(side) for side in self._sides]
            except NotKnown:
                if not (evaluation.passed_over or evaluation.has_sum):
                    return
                continue
            if evaluation.is_single and not evaluation.has_sum:
                return
            doubted = (rule for rule in evaluation.used if not self._has_just_set(rule))
            choices += (
                more for r in doubted if (more := evaluation.passed_over | {r}) not in choices
            )
            with suppress(Skip, build.ShapeError):
                is_beyond = any(self._scope.facts.forbids(r, *self._sides) for r in evaluation.used)
                if not is_beyond and all(map(self._is_in_range, evaluation.applications)):
                    yield from self._compared(evaluation, closed)

    def _has_just_set(self, rule: Rule) -> bool:
        """Whether it gives the only value that this sentence has for the name."""
        start = self._context.sentence_start(self._line.formula.start)
        here = {
            r.line
            for r in self._scope.definitions(rule.head)
            if r.line and r.line.start > start and r.pattern == rule.pattern
        }
        return (
            rule.is_value
            and rule.pattern.op == "name"
            and here == {rule.line}
            and len(rule.line.trees if rule.line else ()) == 2
        )

    def _compared(self, evaluation: Evaluation, closed: list[Node]) -> Iterator[_Outcome]:
        members = [self._line.numeric[self._link + k] for k in (0, 1)]
        is_rounded = any(isinstance(m, list) and _is_decimal(m[0]) for m in members)
        for base in (None, 10, 2) if any(n.text == "log" for n in walk(*closed)) else (None,):
            lefts, rights = (
                member
                if isinstance(member, list)
                else [self._reading(side, evaluation, is_rounded, base)]
                for member, side in zip(members, closed, strict=True)
            )
            for left in lefts[:3]:
                for right in rights[:3]:
                    yield _Outcome(
                        self._judge.compared(left, right, self._link), left, right, evaluation
                    )

    def _reading(
        self, side: Node, evaluation: Evaluation, is_rounded: bool, base: int | None
    ) -> Reading:
        """A definition's decimals may be rounded too, and its units count."""
        values = {
            node: evaluation.readings[node] for node in walk(side) if node in evaluation.readings
        }
        survey = Survey([side], self._scope)
        encoder = Encoder(survey, True, {node: reading.term for node, reading in values.items()})
        encoder.base = Num(base) if base else None
        term = encoder.term(side)
        if term.free or (encoder.needs and not is_rounded):
            raise Skip("open", "part of the formula has no value")
        printed = {
            id(number): Printed(Span(node.start, node.end), node.text, number=number)
            for node, number in encoder.numerals.items()
        }
        for reading in values.values():
            printed |= reading.printed
        units = tuple(unit for reading in values.values() for unit in reading.units)
        caveat = next((reading.caveat for reading in values.values() if reading.caveat), "")
        term = proofs.evaluable(term, is_rounded)
        if isinstance(term.args[0] if isinstance(term, App) and term.op == "neg" else term, Num):
            term = build.mul(build.ONE, term)
        return Reading(term, {}, printed, units, caveat)

    def _is_in_range(self, application: tuple[Rule, Node]) -> bool:
        """Whether a function's argument meets the bounds in the sentence of its formula."""
        rule, call = application
        if call.op != "call" or rule.line is None or rule.pattern.op != "call":
            return True
        values = dict(zip(rule.pattern.args[1:], call.args[1:], strict=False))
        start, end = (
            self._context.sentence_start(rule.line.formula.start),
            self._context.sentence_end(rule.line.formula.end),
        )
        for line in self._scope.facts.recent:
            for k in range(len(line.chain.signs)) if start <= line.start < end else ():
                sides = [substituted(tree, values) for tree in line.trees[k : k + 2]]
                if (
                    line.chain.relation(k) in ORDERS
                    and not (sides[0].free or sides[1].free)
                    and Comparison(self._scope, line.chain.relation(k), sides[0], sides[1]).holds
                    is False
                ):
                    return False
        return True

    def _is_condition(self, outcome: _Outcome) -> bool:
        """Whether it is to be solved or supposed, rather than drawn from the values."""
        line, context, used = self._line, self._context, outcome.evaluation.used
        if not used:
            return False
        lead, left = context.lead(line.formula.start), self._sides[0]
        is_fixed = not any(rule.is_value for rule in used)
        if line.chain.relation(self._link) in ORDERS:
            return not (left.op == "call" and wording.CONCLUSION.occurs_in(lead))
        is_posited = not is_fixed or wording.POSITING.occurs_in(
            wording.CONSEQUENCE.after_last(lead)
        )
        if self._link == 0 and is_posited and context.is_supposed(line.formula.start):
            return True
        if not is_fixed and wording.SOLVING.occurs_in(context.sentence(line.formula)):
            return True
        if any(left == rule.pattern for rule in used) and left.op != "call":
            return not wording.CONCLUSION.occurs_in(lead)
        if self._sides[1] == ZERO and len(line.trees) == 2 and not (left.op == "call" and is_fixed):
            return True
        since = context.words(
            max(rule.line.formula.end for rule in used if rule.line), line.formula.start
        )
        is_drawn = len(line.trees) > 2 or not wording.LISTING.starts(since + "$")
        is_drawn |= left.op in ("call", "norm", "function", "inner") or bool(
            outcome.right.term.shape
        )
        return not (
            is_drawn or any(printed.number.digits for printed in outcome.right.printed.values())
        )

    def _is_within_reach(self, rule: Rule) -> bool:
        """Whether agreement confirms it. A far one may agree by chance, as in f(0) = 0."""
        is_near = rule.line is not None and self._scope.is_near(rule.line)
        return is_near or self._line.start - rule.confirmed <= VALUE_REACH

    def _is_firm(self, rule: Rule, is_parameter: bool) -> bool:
        """Whether nothing suggests that the name has changed its meaning since the rule's line."""
        assert rule.line is not None
        context, origin, here = self._context, rule.line.formula, self._line.formula.start
        if rule.line.is_stated:
            return True
        if rule.is_value and not self._scope.is_near(rule.line) and not is_parameter:
            return False
        clause = context.clause(origin.start)
        if rule.confirmed == origin.end and wording.SOLVING.occurs_in(clause):
            return False
        if _is_reassigned(rule.head, context.text[origin.end : here]):
            return False
        words = _LEVEL.sub("", context.words(rule.confirmed, here))
        for number in _NUMBER.findall(self._line.quoted(self._sides[0])):
            words = words.replace(number, "")
        if not rule.is_value:
            is_near = len(words) < (1000 if rule.pattern.op == "name" else 2500)
            return is_near and not wording.REDEFINITION.occurs_in(words)
        if wording.SCALE.starts(context.text[origin.end : origin.end + 20]):
            return False
        if origin.end > context.sentence_start(here):
            return not wording.CHANGE.occurs_in(words)
        if wording.LOCAL.occurs_in(" ".join(clause.split()[-2:])) and not is_parameter:
            return False
        cue, reach = (wording.CHANGE, 1500) if is_parameter else (wording.ANY_CHANGE, 300)
        return len(words) < reach and not cue.occurs_in(words)

    def _may_be_explained(self, outcome: _Outcome) -> bool:
        """Whether it is far off, and a whole sentence since the definitions may say why."""
        context, left = self._context, self._sides[0]
        rules = [rule for rule in outcome.evaluation.used if rule.line and not rule.line.is_stated]
        if not rules:
            return False
        latest = max(rule.line.start for rule in rules if rule.line)
        if any(
            left == tree
            for line in self._scope.facts.recent
            if self._scope.is_near(line) and line.start >= latest
            for tree in line.trees
        ) and left.op not in ("name", "call"):
            return True
        ends = [rule.confirmed for rule in rules]
        is_apart = context.has_sentence_between(max(ends), self._line.formula.start)
        is_apart |= self._line.formula.start - min(ends) > JUST_BEFORE * 2
        origins = (rule.line.formula for rule in rules if rule.line and rule.pattern.op == "call")
        is_apart |= any(wording.RANGE.occurs_in(context.sentence(origin)) for origin in origins)
        return is_apart and distance(outcome.left, outcome.right) > _GROSS

    def _is_ambiguous(self) -> bool:
        """Whether the reach of some operator is open to another reading."""
        sides = self._line.sides[self._link : self._link + 2]
        is_unknown = any(side.choices.caveat for side in sides)
        return is_unknown or any(offset >= 0 for side in sides for _, offset in side.choices.asked)

    def _is_restated(self, rule: Rule) -> bool:
        """Whether what the rule gave a value, or a name in it, has a new one; or it comes later."""
        assert rule.line is not None
        is_first = all(tree.op in ("name", "call") for tree in self._line.trees[: self._link])
        is_again = rule.is_value and is_first and rule.replacement(self._sides[0]) is not None
        is_again |= rule.is_value and bool(rule.parameters) and rule.pattern.op == "name"
        parts = () if rule.is_definition else rule.pattern.free
        later = (each.line for part in parts for each in self._scope.definitions(part))
        is_again |= any(line and line.start > rule.line.start for line in later)
        return is_again or rule.line.start > self._line.start

    def _is_reported(self, rule: Rule) -> bool:
        """Whether it comes from another line, which has a slip."""
        verdicts = rule.line.verdicts if rule.line and rule.line is not self._line else {}
        return any(ruling.is_slip for ruling in verdicts.values())

    def _has_calculus(self) -> bool:
        nodes = walk(self._sides[0])
        return any(
            node.op in ("int", "diff", "lim", "sum") or node.text.endswith("'") for node in nodes
        )

    def _is_misprint(self, outcome: _Outcome) -> bool:
        """A function's value that is right to all but its last digits was found as defined."""
        stated = Quantity(outcome.right.term, outcome.right).printed
        is_applied = any(node.op == "call" for _, node in outcome.evaluation.applications)
        if not (stated and is_applied and significant_digits(stated) >= 3):
            return False
        is_changed_here = wording.CHANGE.occurs_in(self._context.lead(self._line.formula.start))
        return not is_changed_here and distance(outcome.left, outcome.right) < _NEAR


def _is_reassigned(name: Node, text: str) -> bool:
    """As in `x ← x − m`, which gives a value without an equals sign."""
    return (
        re.search(re.escape(letter(name)) + r"\}?\s*(?:\\(?:leftarrow|gets|mapsto)|←)", text)
        is not None
    )


def _is_decimal(reading: Reading) -> bool:
    printed = Quantity(reading.term, reading).printed
    return printed is not None and printed.number.digits is not None and len(printed.mantissa) < 13


def _citing(outcome: _Outcome) -> Ruling:
    grounds = Grounds((), tuple(rule.citation for rule in outcome.evaluation.used))
    return outcome.ruling._replace(message=f"{outcome.ruling.message}{grounds}")
