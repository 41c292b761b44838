"""The strategy for an inequality between algebraic expressions in a few unknowns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms import formulas
from symcheck.kernel.forms.formulas import Has
from symcheck.kernel.forms.poly import NoForm
from symcheck.kernel.polynomials.translation import Translation
from symcheck.kernel.proof import Proof
from symcheck.kernel.view import View
from symcheck.search.advisors.screen import Screen
from symcheck.search.attempt import Attempt, Route, first_of
from symcheck.search.inequalities import separable
from symcheck.search.inequalities.branch import Work
from symcheck.search.inequalities.refutation import refutation
from symcheck.terms.build import ZERO, apply, negation, unfolded
from symcheck.terms.nodes import App, Sym, Term

_WORK_PER_STEP = 40
_MAX_FACTS = 12
_MANY_SYMBOLS, _HIGH_DEGREE = 3, 5
_FIRST_STEPS, _MOST_STEPS = 30_000, 75_000
_ORDERS = ("lt", "le", "gt", "ge")


def routes(attempt: Attempt) -> Iterator[Route]:
    if not (attempt.is_inequality and attempt.is_outermost and attempt.depth == 1):
        return
    if not _is_hard_for_z3(attempt.root) or attempt.search.affords(2 * _FIRST_STEPS):
        yield partial(_by_certificate, attempt)


def ahead_of_z3(attempt: Attempt) -> Proof | None:
    """For a goal in several symbols on which Z3 may overrun its budget, a short try without it."""
    if not _is_hard_for_z3(attempt.root):
        return None
    for ways in ([partial(_by_certificate, attempt)], separable.routes(attempt)):
        with suppress(Stuck), attempt.search.turn(min(_FIRST_STEPS, attempt.search.left * 2 // 3)):
            return first_of(attempt, ways)
    return None


def _is_hard_for_z3(relation: Term) -> bool:
    """Whether it has a high degree or several roots."""
    if len(relation.free) < _MANY_SYMBOLS or getattr(relation, "op", "") not in _ORDERS:
        return False
    try:
        goal = Translation([relation])
    except NoForm:
        return False
    roots = sum(each.relation == "=" for each in goal.system.constraints)
    degree = max(each.poly.total_degree() for each in goal.system.constraints)
    return goal.unknowns.keys() == relation.free and (roots > 1 or degree >= _HIGH_DEGREE)


def _by_certificate(attempt: Attempt) -> Proof:
    opposite = negation(attempt.statement)
    facts = _facts(attempt, Translation([opposite]))
    if attempt.goal and attempt.ask(partial(_has_witness, goal=attempt.goal, facts=facts)):
        raise attempt.stuck
    steps = min(attempt.search.allowance() * 5 // 6, _MOST_STEPS)
    work = Work(steps * _WORK_PER_STEP)
    certificate = refutation(Translation([*facts, opposite]).system, work)
    attempt.search.spend(steps - work.left // _WORK_PER_STEP)
    if certificate is None:
        if work.fell_short:
            attempt.search.affords(2 * steps)
        raise attempt.stuck
    return attempt.scope.by_certificate(attempt.statement, facts, certificate, attempt.tactic(0))


def _has_witness(view: View, goal: Has, facts: list[Term]) -> bool:
    """Whether the goal fails at a point, when terms that are not arithmetic take any values."""
    first = [formulas.negation(goal), *map(view.formula, facts)]
    return Screen(view).can_hold(first, view.facts(), is_thorough=False)


def _facts(attempt: Attempt, goal: Translation) -> list[Term]:
    """The signs of the goal's unknowns, and what is given about those unknowns alone."""
    facts: list[Term] = []
    for unknown in goal.unknowns:
        if not isinstance(unknown, Sym):
            signs = (apply(op, unknown, ZERO) for op in ("gt", "ge"))
            facts += [sign for sign in signs if attempt.can(sign)][:1]
    for given in _conjuncts(attempt.givens):
        with suppress(NoForm):
            unknowns = Translation([given]).unknowns.keys()
            facts += [given] if unknowns and unknowns <= goal.unknowns.keys() else []
    return facts[:_MAX_FACTS]


def _conjuncts(statements: list[Term]) -> Iterator[Term]:
    for each in map(unfolded, statements):
        if isinstance(each, App) and each.op == "and":
            yield from _conjuncts(list(each.args))
        else:
            yield each
