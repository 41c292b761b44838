"""Reasons, other than rounding, why a relation that fails is still no error."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from symcheck.documents.arithmetic.comparison import compare, distance
from symcheck.documents.arithmetic.quantities import Quantity, entries, significant_digits
from symcheck.documents.claims import Ruling
from symcheck.documents.maths.parser import EULER
from symcheck.documents.maths.readings import Reading
from symcheck.documents.maths.units import are_consistent, converted
from symcheck.documents.words import cues
from symcheck.documents.words.prose import Prose
from symcheck.terms import build
from symcheck.terms.nodes import App, Num, Term
from symcheck.terms.traverse import replaced, walk
from symcheck.values.digits import unit
from symcheck.values.scalars import Scalar

NOT_ASSERTED = Ruling("not-asserted", "the text denies, asks or supposes this")
EMPIRICAL_RULE = {fmpq(1): fmpq(16, 100), fmpq(2): fmpq(25, 1000), fmpq(3): fmpq(15, 10000)}
"""One tail beyond so many standard deviations, by the 68-95-99.7 rule."""

# As `comparison.distance` measures: within a factor of ten, about a half, and about a tenth.
_WITHIN_TENFOLD, _WITHIN_HALF, _NEAR = fmpq(9, 11), fmpq(1, 5), fmpq(1, 20)
_DOUBLE_DIGITS, _DOUBLE_ERROR = range(15, 24), fmpq(1, 10**14)
_IN_BASE_TWO = re.compile(r"[01]{2}_\{?2(?![0-9])")
_PADDED = re.compile("0[01]{3,}")
_ARITHMETIC = frozenset(("add", "neg", "mul", "div"))
_STATED_CONSTANT = re.compile(
    r"(?:\\|(?<![\w\\]))(e|pi|π)[\s$]*(?:=|≈|\\approx|\\simeq|as|to be|is)[\s$]*"
    r"(?:\\[td]?frac\{)?([0-9]{1,9}(?:\.[0-9]{1,20})?)(?:(?:/|\}\{)([1-9][0-9]{0,8}))?"
)


class Failure(NamedTuple):
    """A relation that is `ok` on no reading, with the reading that comes nearest."""

    ruling: Ruling
    left: Reading
    right: Reading
    relation: str
    unit: str
    """The words after the right side, inside the formula or not."""
    opens_formula: bool
    closes_formula: bool
    closes_chain: bool

    @property
    def distance(self) -> Scalar:
        return distance(self.left, self.right)


def exempted(failure: Failure, prose: Prose) -> Ruling:
    """The failure's own ruling, or a milder one if the text around it explains the failure."""
    if prose.is_denied:
        return NOT_ASSERTED
    if (failure.opens_formula and prose.runs_in) or (failure.closes_formula and prose.runs_on):
        return Ruling("incomplete", "the calculation goes on outside the formula")
    if failure.opens_formula and _is_label(failure.left) and prose.is_introduced_by(cues.LABEL):
        return Ruling("ambiguous", "the left side may be a label rather than a quantity")
    if _has_other_units(failure, prose):
        return Ruling("units", "the two sides may be in different units")
    if arithmetic := _other_arithmetic(failure, prose):
        return Ruling("other-arithmetic", f"this may be about {arithmetic}")
    if failure.relation not in ("eq", "approx"):
        return failure.ruling
    if failure.relation == "approx" and _is_estimate(failure, prose):
        return Ruling("estimate", "the text speaks of an estimate")
    if _is_order_of_magnitude(failure):
        return Ruling("estimate", "this gives the order of magnitude")
    if "Phi" in _operators(failure.left) and _holds_by_empirical_rule(failure, prose):
        return Ruling("estimate", "this is the 68-95-99.7 rule")
    if prose.mentions(cues.ROUNDING_UP) and _is_ceiling(failure):
        return Ruling("rounded", "rounded up, as the text says")
    if not failure.closes_chain and _is_running_total(failure, prose):
        message = "this = carries a running total, and its sides are not equal"
        return Ruling("running-total", message, "start a new equation here")
    if failure.distance < _NEAR and prose.mentions(cues.COARSE_ROUNDING):
        return Ruling("estimate", "the text rounds to a coarser step than the last digit")
    if _holds_with_stated_constants(failure, prose):
        return Ruling("rounded", "correct for the value that the text gives the constant")
    if _may_be_another_value(failure, prose):
        return Ruling("ambiguous", "the text may mean another sign or branch")
    if failure.ruling.verdict == "wrong" and _is_admitted_rounding(failure, prose):
        message = f"{failure.ruling.message}; the text speaks of rounding"
        return failure.ruling._replace(code="rounded-inputs", message=message)
    return failure.ruling


def _operators(*readings: Reading) -> set[str]:
    terms = walk(*(reading.term for reading in readings))
    return {term.op for term in terms if isinstance(term, App)}


def _has_no_decimals(reading: Reading) -> bool:
    return not any("." in printed.mantissa for printed in reading.printed.values())


def _is_label(reading: Reading) -> bool:
    """Whether it is a whole number, or a range such as 18-24."""
    is_range = _operators(reading) == {"add", "neg"} and len(reading.printed) == 2
    return _has_no_decimals(reading) and (is_range or not _operators(reading))


def _is_negative(reading: Reading) -> bool:
    return bool(entries(reading)[0].value.middle < 0)


def _is_estimate(failure: Failure, prose: Prose) -> bool:
    """Whether the text calls it an estimate. Plain arithmetic to several digits is never one."""
    is_hard = not _operators(failure.left) <= _ARITHMETIC
    is_rough = all(significant_digits(p) < 2 for p in failure.right.printed.values())
    return (
        (is_hard or is_rough or _has_no_decimals(failure.right))
        and _operators(failure.right) <= {"neg", "pow"}
        and failure.distance < _WITHIN_HALF
        and _is_negative(failure.left) == _is_negative(failure.right)
        and prose.mentions(cues.ESTIMATE)
    )


def _is_order_of_magnitude(failure: Failure) -> bool:
    """As in e^{-1000} = 10^{-435}, where the exponent is what was rounded."""
    mantissas = [printed.mantissa for printed in failure.right.printed.values()]
    is_power = _operators(failure.right) - {"neg"} == {"pow"} and mantissas[:1] == ["10"]
    is_hard = not _operators(failure.left) <= _ARITHMETIC | {"pow"}
    return is_power and is_hard and len(mantissas[-1]) > 1 and failure.distance < _WITHIN_TENFOLD


def _is_admitted_rounding(failure: Failure, prose: Prose) -> bool:
    """Where the text speaks of rounding, even whole numbers and short decimals may be rounded."""
    if failure.left.term.shape or not prose.mentions(cues.ROUNDING_ERROR):
        return False
    left, right = (Quantity(reading.term, reading) for reading in (failure.left, failure.right))
    inputs = [
        printed
        for printed in left.literals()
        if not prose.sets(printed) and (printed.number.digits or len(printed.mantissa) > 1)
    ]
    return left.spread(inputs).meets(right.spread([right.printed] if right.printed else []))


def _holds_with_stated_constants(failure: Failure, prose: Prose) -> bool:
    """Whether it holds with the value that the paragraph gives e or π, as in "take π ≈ 3"."""
    for name, numerator, denominator in _STATED_CONSTANT.findall(prose.paragraph):
        value = build.div(build.decimal(numerator), Num(int(denominator or 1)))
        left, right = (
            side._replace(term=_with_constant(side.term, name, value))
            for side in (failure.left, failure.right)
        )
        # The relation that states the value must not vouch for itself.
        is_other = failure.left.term not in (build.PI, EULER)
        if is_other and compare(left, right, failure.relation, prose.sets).verdict == "ok":
            return True
    return False


def _with_constant(term: Term, name: str, value: Term) -> Term:
    if not isinstance(term, App):
        return term
    args = tuple(_with_constant(arg, name, value) for arg in term.args)
    if term.op == ("exp" if name == "e" else "pi"):
        return build.power(value, *args) if args else value
    return App(term.op, args, term.shape)


def _holds_by_empirical_rule(failure: Failure, prose: Prose) -> bool:
    term = failure.left.term
    for score, tail in EMPIRICAL_RULE.items():
        above, below = Num(int(score)), Num(Fraction(int(tail.p), int(tail.q)))
        term = replaced(term, build.apply("Phi", above), build.sub(build.ONE, below))
        term = replaced(term, build.apply("Phi", build.neg(above)), below)
    left = failure.left._replace(term=term)
    return compare(left, failure.right, failure.relation, prose.sets).verdict == "ok"


def _may_be_another_value(failure: Failure, prose: Prose) -> bool:
    operators, differs_in_sign = _operators(failure.left), failure.distance < _NEAR
    is_multivalued = not operators.isdisjoint(("asin", "acos", "atan")) or (
        differs_in_sign and not operators.isdisjoint(("pow", "sqrt"))
    )
    return (is_multivalued and prose.mentions(cues.OTHER_BRANCH)) or (
        differs_in_sign and prose.mentions(cues.SIGN_ASIDE)
    )


def _has_other_units(failure: Failure, prose: Prose) -> bool:
    left, right = failure.left, failure.right
    if left.units:
        return not are_consistent(left.units, right.units or (failure.unit,))
    if len(set(right.units)) > 1:
        return True
    if failure.relation not in ("eq", "approx") or left.term.shape:
        return False
    return any(
        compare(left._replace(term=term), right, failure.relation, prose.sets).verdict == "ok"
        for term in converted(left.term, failure.unit, "" if right.has_percent else prose.sentence)
    )


def _other_arithmetic(failure: Failure, prose: Prose) -> str:
    left, right = failure.left, failure.right
    literals = [*left.printed.values(), *right.printed.values()]
    is_double = any(significant_digits(p) in _DOUBLE_DIGITS and p.number.digits for p in literals)
    if is_double and failure.distance < _DOUBLE_ERROR:
        return "a machine's arithmetic"
    if failure.ruling.verdict != "wrong":
        return ""
    operators = _operators(left, right)
    is_whole = not any(printed.number.digits for printed in literals)
    if is_whole and "floor" not in operators and prose.has_other_operations:
        return "arithmetic with other rules"
    if cues.TIME_OF_DAY.starts(prose.next_words):
        return "times of day"
    if _is_negative(left) != _is_negative(right) and _IN_BASE_TWO.search(prose.paragraph):
        return "two's complement"
    longer = [printed.mantissa for printed in literals if len(printed.mantissa) > 1]
    if operators <= _ARITHMETIC | {"pow"} and (
        (any(not digits.strip("01.") for digits in longer) and prose.has_mentioned(cues.BINARY))
        or (any(map(_PADDED.fullmatch, longer)) and not "".join(longer).strip("01"))
        or (longer and prose.has_mentioned(cues.OTHER_BASE))
    ):
        return "numbers in another base"
    if ("add" in operators or failure.distance < _NEAR) and prose.has_mentioned(cues.MACHINE):
        return "a machine's arithmetic"
    if is_whole and _operators(right) == operators == {"mul"} and prose.mentions(cues.SHAPES):
        return "the shapes of matrices"
    return "vectors" if "binomial" in operators and prose.mentions(cues.VECTORS) else ""


def _is_ceiling(failure: Failure) -> bool:
    stated = Quantity(failure.right.term, failure.right)
    if not stated.printed:
        return False
    shortfall = stated.value.low - Quantity(failure.left.term, failure.left).value.middle
    return bool(0 < shortfall < unit(stated.printed.number))


def _is_running_total(failure: Failure, prose: Prose) -> bool:
    """Whether the right side starts with the left side's result, as in 6 × 4 = 24 + 5 = 29."""
    first: Term = failure.right.term
    while isinstance(first, App) and first.op in ("add", "mul", "div") and not first.shape:
        first = first.args[0]
        start = failure.right._replace(term=first)
        if compare(failure.left, start, "eq", prose.sets).verdict == "ok":
            return True
    return False
