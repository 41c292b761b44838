"""Reasons, other than rounding, why a relation that fails is still no error."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq

from symcheck.documents.claims import Ruling
from symcheck.documents.comparison import compare, distance
from symcheck.documents.prose import Prose
from symcheck.documents.quantities import Quantity
from symcheck.documents.readings import Reading
from symcheck.documents.units import converted
from symcheck.terms import build
from symcheck.terms.nodes import App, Term
from symcheck.terms.traverse import walk
from symcheck.values.digits import rational

# As `comparison.distance` measures: within about a half, and within about a tenth.
_ESTIMATE_DISTANCE, _MACHINE_DISTANCE = fmpq(1, 5), fmpq(1, 20)


class Failure(NamedTuple):
    """The kindest reading of a relation that is not `ok` on any."""

    ruling: Ruling
    left: Reading
    right: Reading
    relation: str
    unit: str
    """The words after the right side, inside the formula or not."""
    opens_formula: bool
    closes_formula: bool
    closes_chain: bool


def excused(failure: Failure, prose: Prose) -> Ruling:
    """A kinder ruling if there is cause for one, else the failure's own."""
    if prose.is_denied:
        return Ruling("not-asserted", "the text denies, asks or supposes this")
    if (failure.opens_formula and prose.runs_in) or (failure.closes_formula and prose.runs_on):
        return Ruling("incomplete", "the calculation goes on outside the formula")
    if _has_other_units(failure, prose):
        return Ruling("units", "the two sides may be in different units")
    if failure.ruling.verdict == "wrong" and (arithmetic := _other_arithmetic(failure, prose)):
        return Ruling("other-arithmetic", f"the text speaks of {arithmetic}")
    is_estimate = failure.relation == "approx" and prose.is_estimate
    if is_estimate and distance(failure.left, failure.right) < _ESTIMATE_DISTANCE:
        return Ruling("estimate", "the text speaks of an estimate")
    if failure.relation in ("eq", "approx"):
        if prose.rounds_up and _is_ceiling(failure):
            return Ruling("rounded", "rounded up, as the text says")
        if not failure.closes_chain and _is_running_total(failure, prose):
            message = "this = carries a running total, and its sides are not equal"
            return Ruling("running-total", message, "start a new equation here")
    return failure.ruling


def _has_other_units(failure: Failure, prose: Prose) -> bool:
    left, right = failure.left, failure.right
    if left.units:
        return len({*left.units, *(right.units or (failure.unit,))}) > 1
    if len(set(right.units)) > 1:
        return True
    return failure.relation in ("eq", "approx") and any(
        compare(left._replace(term=term), right, failure.relation, prose.sets).code
        in ("exact", "rounded")
        for term in converted(left.term, failure.unit)
    )


def _other_arithmetic(failure: Failure, prose: Prose) -> str:
    left, right = failure.left, failure.right
    literals = [*left.printed.values(), *right.printed.values()]
    operators = {term.op for term in walk(left.term, right.term) if isinstance(term, App)}
    if not any(printed.number.digits for printed in literals) and prose.has_other_operations:
        return "arithmetic with other rules"
    has_digits = any(len(printed.mantissa) > 1 for printed in literals)
    if has_digits and operators <= {"add", "neg", "mul", "div", "pow"} and prose.has_other_base:
        longer = [printed.mantissa for printed in literals if len(printed.mantissa) > 1]
        if not all(set(mantissa) & set("89") for mantissa in longer):
            return "numbers in another base"
    if prose.has_machine_arithmetic and (
        "add" in operators or distance(left, right) < _MACHINE_DISTANCE
    ):
        return "a machine's arithmetic"
    return "vectors" if "binomial" in operators and prose.has_vectors else ""


def _is_ceiling(failure: Failure) -> bool:
    printed = Quantity(failure.right.term, failure.right).printed
    if not printed or printed.number.digits:
        return False
    ceiling = Quantity(build.apply("ceil", failure.left.term), failure.left)
    return bool(ceiling.value.low == rational(printed.number))


def _is_running_total(failure: Failure, prose: Prose) -> bool:
    """Whether the right side starts with the left side's result, as in 6 × 4 = 24 + 5 = 29."""
    first: Term = failure.right.term
    while isinstance(first, App) and first.op in ("add", "mul", "div"):
        first = first.args[0]
    if first is failure.right.term or first.shape:
        return False
    return (
        compare(failure.left, failure.right._replace(term=first), "eq", prose.sets).verdict == "ok"
    )
