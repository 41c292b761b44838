"""The strategy for an inequality between algebraic expressions in a few unknowns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.poly import NoForm
from symcheck.kernel.polynomials.translation import Translation
from symcheck.kernel.proof import STEPS, Proof
from symcheck.search.attempt import Attempt, Route
from symcheck.search.inequalities.branch import Work
from symcheck.search.inequalities.refutation import SMALLEST_SHARE, refutation
from symcheck.terms.build import ZERO, apply, negation, unfolded
from symcheck.terms.nodes import App, Sym, Term

_WORK_PER_STEP = 20
_MAX_FACTS = 12
_HIGH_DEGREE, _FIRST_STEPS = 5, 8_000


def routes(attempt: Attempt) -> Iterator[Route]:
    if attempt.is_inequality and attempt.is_outermost and attempt.depth == 1:
        yield partial(_by_certificate, attempt)


def ahead_of_z3(attempt: Attempt) -> Proof | None:
    """For a goal of high degree in several symbols, on which Z3 may overrun its budget."""
    if isinstance(attempt.root, App) and attempt.root.op in ("lt", "le", "gt", "ge"):
        with suppress(NoForm, Stuck):
            goal = Translation([attempt.root])
            degree = max(each.poly.total_degree() for each in goal.system.constraints)
            is_plain = all(isinstance(unknown, Sym) for unknown in goal.unknowns)
            if is_plain and len(goal.unknowns) > 2 and degree >= _HIGH_DEGREE:
                return _by_certificate(attempt, _FIRST_STEPS)
    return None


def _by_certificate(attempt: Attempt, most: int = STEPS) -> Proof:
    opposite = negation(attempt.statement)
    facts = _facts(attempt, Translation([opposite]))
    steps = min(attempt.search.allowance() * 2 // 3, most)
    work = Work(steps * _WORK_PER_STEP)
    certificate = refutation(Translation([*facts, opposite]).system, work)
    attempt.search.spend(used := steps - max(work.left, 0) // _WORK_PER_STEP)
    if certificate is None:
        if used * SMALLEST_SHARE >= steps:  # some part of it may have run out of work
            attempt.search.affords(2 * steps)
        raise attempt.stuck
    return attempt.scope.by_certificate(attempt.statement, facts, certificate, attempt.tactic(0))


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
