"""Relations in which every name has a value: they are judged by their digits, like any others."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from flint import ctx, fmpq

from symcheck.documents.algebra.reading.sketch import Use, is_op, operators, uses
from symcheck.documents.algebra.scope.setting import Setting
from symcheck.documents.algebra.scope.sorting import Sorting
from symcheck.documents.algebra.scope.unfolding import Unfolding, Used, unfoldings
from symcheck.documents.algebra.verdicts.cores import is_tractable
from symcheck.documents.algebra.verdicts.evidence import CONDITION, is_condition
from symcheck.documents.algebra.verdicts.proving import grounds
from symcheck.documents.arithmetic.comparison import distance, rank
from symcheck.documents.arithmetic.judge import Judge
from symcheck.documents.arithmetic.quantities import Quantity, significant_digits
from symcheck.documents.claims import Ruling, Skip
from symcheck.documents.maths.readings import Reading
from symcheck.documents.words import wording
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.terms import build
from symcheck.terms.nodes import App, Bind, Num, Term
from symcheck.terms.traverse import substitute, walk
from symcheck.values.digits import unit
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluate import PRECISION, holds
from symcheck.values.evaluator import Budget
from symcheck.values.scalars import endpoints

MAX_READINGS = 6
MAX_UNFOLDINGS = 40
STEPS = 20_000

_PLACES, _MOST_DECIMALS = 10**14, 11
_EVALUATIONS = ("norm", "det", "tr", "dot")
_NEAR, _GROSS = fmpq(1, 200), fmpq(1, 20)
CHANGED = Ruling("may-have-changed", "this fails, but a name may have changed since it was set")


class _Outcome(NamedTuple):
    ruling: Ruling
    left: Reading
    right: Reading
    used: list[Used]


class Calculation:
    def __init__(self, setting: Setting, judge: Judge, link: int) -> None:
        self._setting, self._judge, self._link = setting, judge, link
        self._line, self._names = setting.line, setting.names

    def ruling(self) -> Ruling | None:
        """None if some name has no value."""
        outcomes = []
        for outcome in self._outcomes():
            if outcome.ruling.verdict == "ok":
                for used in outcome.used:
                    used.definition.confirmed = self._line.formula.end
                return _citing(outcome)
            outcomes.append(outcome)
        outcomes = [
            each._replace(ruling=self._judge.reconsidered(*each[:3], self._link))
            for each in outcomes
        ]
        if not outcomes:
            return None
        best = min(rank(outcome.ruling) for outcome in outcomes)
        tied = [outcome for outcome in outcomes if rank(outcome.ruling) == best]
        if tied[0].ruling.verdict in ("ok", "skipped"):
            return tied[0].ruling
        nearest = min(tied, key=lambda outcome: distance(outcome.left, outcome.right))
        if self._is_condition(nearest):
            return CONDITION
        if nearest.ruling.code == "running-total":
            return CONDITION
        if self._is_estimated_slope:
            return Ruling("estimate", "the text speaks of an estimate")
        if self._is_said_again(nearest) or self._may_be_explained(nearest):
            return CHANGED
        candidates = [nearest] if nearest.ruling.verdict == "doubtful" else outcomes
        if not (any(map(self._is_firm, candidates)) or self._is_misprint(nearest)):
            return CHANGED
        return _citing(nearest)

    def _outcomes(self) -> Iterator[_Outcome]:
        line, link, names = self._line, self._link, self._names
        pairs = product(line.values(link), line.values(link + 1))
        for left, right in islice(pairs, MAX_READINGS):
            sides, is_closed = (left.term, right.term), False
            for result in unfoldings(
                lambda attempt: Unfolding(names, line, attempt, None), names, sides, MAX_UNFOLDINGS
            ):
                try:
                    outcome = self._outcome(left, right, *result)
                except Skip:
                    continue
                is_closed = True
                yield outcome
            if not is_closed:
                return

    def _outcome(
        self, left: Reading, right: Reading, unfolding: Unfolding, *sides: Term
    ) -> _Outcome:
        used = unfolding.used
        if not all(map(self._applies, used)):
            raise Skip("symbolic", "the argument lies outside the range that was defined")
        sorting = Sorting(sides, {}, lambda: False, has_dots=self._line.has_dots)
        ours, theirs = (sorting.term(side) for side in sides)
        if not is_tractable(ours) or not is_tractable(theirs):
            raise Skip("limit", "an integral within an integral is not evaluated")
        is_decimal = not sorting.needs and (_is_numeral(left) or _is_numeral(right))
        if not is_decimal and any(
            _needs_series(p) and not is_op(p, "diff") for p in walk(ours, theirs)
        ):
            raise Skip("open", "an integral or a limit is rounded only to a decimal")
        count = unfolding.used_on_left
        one = _with_definitions(left, _evaluable(ours, is_decimal), used[:count])
        other = _with_definitions(right, _evaluable(theirs, is_decimal), used[count:])
        return _Outcome(self._judge.compared(one, other, self._link), one, other, used)

    def _applies(self, used: Used) -> bool:
        """Whether the arguments meet the bounds that were given with a function's formula."""
        if not used.arguments:
            return True
        origin = used.definition.line
        for fact in self._names.bounds_near(origin):
            if any(use.label in used.arguments for use in uses(fact)):
                with suppress(Skip, Undefined):
                    sorting = Sorting([fact], {}, lambda: False)
                    values = {
                        label: Sorting([], {}, lambda: False).term(value)
                        for label, value in used.arguments.items()
                    }
                    bound = sorting.term(fact)
                    known = {s: values[s.name] for s in bound.free if s.name in values}
                    if holds(substitute(bound, known)) is False:
                        return False
        return True

    def _is_firm(self, outcome: _Outcome) -> bool:
        return all(
            self._names.is_firm(used.definition, self._line, used.is_parameter)
            for used in outcome.used
        )

    @property
    def _is_estimated_slope(self) -> bool:
        left = self._line.values(self._link)[0].term
        is_slope = "diff" in operators(left) or any(use.primes for use in uses(left))
        is_rough = self._line.chain.relation(self._link) == "approx"
        return is_slope and is_rough and self._setting.has_mentioned(wording.DIFFERENCING, 400)

    def _is_said_again(self, outcome: _Outcome) -> bool:
        is_applied = any(used.arguments for used in outcome.used)
        return not is_applied and self._setting.has_worked_out(self._link, outcome.used)

    def _may_be_explained(self, outcome: _Outcome) -> bool:
        """Whether it is far off, and words in between or on a function's range may say why."""
        ends = [
            used.definition.confirmed for used in outcome.used if not used.definition.line.is_stated
        ]
        context = self._setting.context
        is_apart = bool(ends) and context.has_sentence_between(max(ends), self._line.formula.start)
        origins = (used.definition.line.formula for used in outcome.used if used.arguments)
        is_apart |= any(wording.RANGE.occurs_in(context.sentence(origin)) for origin in origins)
        return is_apart and distance(outcome.left, outcome.right) > _GROSS

    def _is_misprint(self, outcome: _Outcome) -> bool:
        """A function's value that is right to all but its last digits was found as defined."""
        stated = Quantity(outcome.right.term, outcome.right).printed
        is_applied = any(used.arguments for used in outcome.used)
        if not (stated and is_applied and significant_digits(stated) >= 3):
            return False
        is_changed_here = wording.CHANGE.occurs_in(self._setting.lead)
        return not is_changed_here and distance(outcome.left, outcome.right) < _NEAR

    def _is_condition(self, outcome: _Outcome) -> bool:
        line, link, setting = self._line, self._link, self._setting
        if not outcome.used:
            return False
        # With no values of parameters, a function at a number leaves nothing to solve for.
        is_fixed = not any(used.definition.is_value for used in outcome.used)
        is_cited = is_fixed and wording.CAUSE.occurs_in(setting.context.clause(line.formula.start))
        is_cited |= is_fixed and setting.is_known_value and wording.WORKING.occurs_in(setting.lead)
        if is_cited and line.chain.relation(link) in ("eq", "approx"):
            return False
        if is_condition(setting, link) or not _heads(outcome.used).isdisjoint(setting.set_next):
            return True
        left = line.values(link)[0].term
        is_applied = any(used.arguments for used in outcome.used)
        is_drawn = link > 0 or wording.CONSEQUENCE.occurs_in(setting.lead[-60:])
        is_drawn |= wording.CAUSE.occurs_in(setting.context.clause(line.formula.start))
        is_drawn |= setting.is_known_value or not operators(left).isdisjoint(_EVALUATIONS)
        is_drawn |= bool(outcome.right.term.shape) or wording.CONCLUSION.occurs_in(setting.lead)
        if line.chain.relation(link) not in ("eq", "approx"):
            return not (is_applied and wording.CONCLUSION.occurs_in(setting.lead))
        if isinstance(left, Use) and not left.arguments and left.label in _heads(outcome.used):
            return not wording.CONCLUSION.occurs_in(setting.lead)
        is_decimal = any(p.number.digits for p in outcome.right.printed.values())
        is_chain = len(line.chain.signs) > 1
        starts = (used.definition.line.formula.end for used in outcome.used)
        is_same_sentence = max(starts) > setting.context.sentence_start(line.formula.start)
        return not (is_drawn or is_decimal or is_chain or is_same_sentence)


def _heads(used: list[Used]) -> set[str]:
    return {each.definition.name.label for each in used if each.definition.name}


def _citing(outcome: _Outcome) -> Ruling:
    ruling = outcome.ruling
    return ruling._replace(message=ruling.message + grounds(outcome.used))


def _is_numeral(reading: Reading) -> bool:
    printed = Quantity(reading.term, reading).printed
    if printed is None or printed.number.digits is None:
        return False
    return bool(unit(printed.number) * 10**_MOST_DECIMALS >= 1)


def _with_definitions(reading: Reading, term: Term, used: list[Used]) -> Reading:
    """A definition's decimals may be rounded too, and its units count."""
    printed, units, caveat = dict(reading.printed), reading.units, reading.caveat
    for each in used:
        printed |= each.reading.printed
        units += each.reading.units
        caveat = caveat or each.reading.caveat
    if used and isinstance(
        term.args[0] if is_op(term, "neg") and isinstance(term, App) else term, Num
    ):
        term = build.mul(build.ONE, term) if reading.printed else term
    return Reading(term, reading.choices, printed, units, caveat)


def _needs_series(term: Term) -> bool:
    is_endless = isinstance(term, Bind) and any(map(build.infinite_side, term.args))
    return is_endless or is_op(term, "diff", "limit", "integral")


def _evaluable(term: Term, may_round: bool) -> Term:
    """With each integral, derivative, limit and series as its value, to 14 places."""
    if not any(map(_needs_series, walk(term))):
        return term
    try:
        with ctx.workprec(PRECISION):
            low, high = endpoints(Interpreter({}, Budget(STEPS)).value(term))
    except (Undecided, Undefined, TypeError, AttributeError):
        raise Skip("open", "no value was found for an integral, a limit or a derivative") from None
    if (high - low) * _PLACES > 1 or (high != low and not may_round):
        raise Skip("open", "no value was found for an integral, a limit or a derivative")
    value = Fraction(int(low.p), int(low.q))
    return build.number(value if low == high else Fraction(round(value * _PLACES), _PLACES))
