"""Why a step is open, in words: the goal that the kernel was left with, and what remains of it."""

from __future__ import annotations

from contextlib import suppress

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.formulas import Has
from symcheck.kernel.forms.poly import Exhausted, NoForm
from symcheck.search import readback
from symcheck.terms.nodes import App, TooDeep

_MAX_TERMS, _MAX_CHARACTERS = 60, 400


def explain(stuck: Stuck) -> tuple[str, tuple[tuple[str, str], ...]]:
    goal = _short(str(stuck.goal))
    if stuck.is_exhausted:
        return f"gave up, since {stuck.reason}", (("help", "put in an intermediate step"),)
    details = (
        [("remains", remainder)] if (remainder := _remainder(stuck)) and remainder != goal else []
    )
    details += [("because", stuck.reason)] if stuck.reason else []
    if stuck.is_side_condition:
        return f"may be undefined: cannot show that {goal}", (
            *details,
            ("help", "assume it, or show it first"),
        )
    return f"cannot show that {goal}", tuple(details)


def _remainder(stuck: Stuck) -> str:
    remainder = stuck.remainder
    with suppress(NoForm, TooDeep, Exhausted):
        if isinstance(remainder, Has) and len(remainder.poly.terms) <= _MAX_TERMS:
            return _short(str(readback.statement(Has(cancelled(remainder.poly), remainder.signs))))
        is_equation = isinstance(stuck.goal, App) and stuck.goal.op == "eq"
        if (
            is_equation
            and remainder
            and not isinstance(remainder, Has)
            and len(remainder.terms) <= _MAX_TERMS
        ):
            return _short(f"{readback.term(remainder)} = 0")
    return ""


def _short(text: str) -> str:
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + " …"
