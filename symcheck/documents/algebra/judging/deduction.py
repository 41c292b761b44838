"""The last way to an `ok`: a step with its premises, put to the prover as a theorem would be.

The refuter first builds an instance of the premises. That turns most false steps away at little
cost, and shows that the premises do not contradict each other. Nothing here raises an alarm.
"""

from __future__ import annotations

from itertools import islice

from symcheck.documents.algebra.facts.premises import Premises
from symcheck.documents.algebra.judging import proofs
from symcheck.documents.algebra.judging.comparison import Grounds
from symcheck.documents.algebra.judging.link import Link
from symcheck.documents.algebra.judging.parts import holds_by_parts
from symcheck.documents.algebra.judging.problems import Cited, Problem, problems
from symcheck.terms.build import TRUE, bind, where_defined
from symcheck.terms.extrema import INFIMA
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import walk

MAX_READINGS, MAX_SHORT = 2, 14
STEPS, SHORT_STEPS, EXTREMUM_STEPS = 9_000, 40_000, 80_000
"""For a step; for a short one; and for a short one with an extremum under a constraint."""
OTHER_STEPS, BLIND_STEPS = 4_000, 1_500
"""For any other relation, and for a step of which no instance is known."""

_BY_CASES = ("abs", "max", "min", "piecewise")


def deduced(link: Link) -> Grounds | None:
    """May raise `Skip`."""
    grounds = _deduced(link)
    written = next(link.readings()) if grounds else None
    return None if written and written.general and written.oversteps(written.general) else grounds


def _deduced(link: Link) -> Grounds | None:
    """The prover is asked once: about the first problem that holds at its instances, or else
    briefly about one that has none."""
    is_step, is_bound = link.role == "step", link.sign != "eq" and link.line.is_display
    if link.sign == "approx" or not (is_step or is_bound or link.role == "calculation"):
        return None
    premises = Premises(link.scope, link.index)
    if not is_step and premises.is_supposed:
        return None
    readings = islice(link.readings(), MAX_READINGS if is_step else 1)
    found = (each for reading in readings for each in problems(reading, premises, is_step))
    blind = None
    for variants in map(_variants, found):
        for problem in variants:
            holds = None if problem.has_stand_ins else _holds(problem, problem.hypotheses)
            if holds:
                return _searched(problem, variants[-1], is_step)
            if holds is None:
                bare = problem._replace(
                    hypotheses={h: w for h, w in problem.hypotheses.items() if not w}
                )
                is_new = bare != problem and not (
                    problem.has_stand_ins or _is_equation(bare.statement)
                )
                if is_new and _holds(bare, bare.hypotheses):
                    return _searched(bare, bare, is_step)
                blind = blind or variants[-1]
                break
    if not (is_step and blind and (blind.has_words or any(blind.hypotheses.values()))):
        return None
    # The refuter seldom works out an extremum under a constraint.
    has_extremum = any(isinstance(p, Bind) and p.op in INFIMA for p in walk(blind.statement))
    if has_extremum and _is_short(blind):
        return _proof(blind, EXTREMUM_STEPS, 1, is_strict=True)
    return _proof(blind, BLIND_STEPS, 0)


def _searched(problem: Problem, fullest: Problem, is_step: bool) -> Grounds | None:
    """An equation that holds without some premises may need them to be proved."""
    steps = OTHER_STEPS if not is_step else SHORT_STEPS if _is_short(problem) else STEPS
    if not _is_equation(problem.statement):
        problem = _with_implied_results(problem)
        return (_by_parts(problem) if steps == STEPS else None) or _proof(problem, steps, 1)
    found = _proof(problem, steps, 1)
    if not found and problem != fullest and _holds(fullest, fullest.hypotheses):
        return _proof(fullest, steps, 1)
    return found


def _by_parts(problem: Problem) -> Grounds | None:
    """For a long inequality, which the search would multiply out. It cites all its premises."""
    if not holds_by_parts(problem.statement, [*problem.hypotheses]):
        return None
    conditions = proofs.conditions(problem.statement, [*problem.hypotheses], ())
    citations = (*problem.definitions, *filter(None, problem.hypotheses.values()))
    return Grounds((*conditions, *problem.conventions), citations)


def _is_short(problem: Problem) -> bool:
    """A short statement with no unknown function or sequence is likely to be a known one."""
    parts = [part for part in walk(problem.statement) if isinstance(part, App | Bind)]
    return len(parts) <= MAX_SHORT and not any(s.arity or s.lengths for s in problem.statement.free)


def _is_equation(statement: Term) -> bool:
    return isinstance(statement, App) and statement.op == "eq"


def _variants(problem: Problem) -> list[Problem]:
    """With more and more premises. An equation mostly needs only equations."""
    choices = [problem.hypotheses, problem.hypotheses | problem.results]
    if _is_equation(problem.statement):
        equations = [
            {p: w for p, w in each.items() if not w or _is_equation(p)} for each in choices
        ]
        choices = equations + choices
    distinct = (premises for k, premises in enumerate(choices) if premises not in choices[:k])
    return [problem._replace(hypotheses=premises) for premises in distinct]


def _with_implied_results(problem: Problem) -> Problem:
    """Inequalities that the hypotheses seem to imply may spare the search much work."""
    if _is_equation(problem.statement):
        return problem
    known = problem.hypotheses
    new = ((result, words) for result, words in problem.results.items() if result not in known)
    implied = {result: words for result, words in new if _holds(Problem(result, {}, {}), known)}
    return problem._replace(hypotheses=known | implied)


def _holds(problem: Problem, premises: Cited) -> bool | None:
    """At a few instances of the premises. None if the first could not be built or evaluated."""
    from symcheck.prover import Prover

    prover, statement = Prover([*map(_easier_to_meet, premises)]), problem.statement
    sample = prover.sample(statement)
    if sample is None and any(isinstance(each, Bind) for each in premises):
        sample = prover.sample(statement, 1)  # A class's constants may meet the rest only by luck.
    truth = sample.may_hold(statement) if sample else None
    if sample is None or not truth:
        return truth
    if problem.collapse and sample.truth(problem.collapse):
        return False
    has_cases = any(isinstance(part, App) and part.op in _BY_CASES for part in walk(statement))
    if has_cases or not _is_equation(statement):
        return not prover.fails_somewhere(statement)
    other = prover.sample(statement, 1)
    return other is None or other.truth(statement) is not False


def _easier_to_meet(premise: Term) -> Term:
    """The refuter can make a point a minimiser, and so stationary, but cannot solve ∇f = 0."""
    match premise:
        case App("eq", (Bind("grad", variables, body, (point,)), App("zeros"))):
            return bind("minimiser", variables, body, point)
    return premise


def _steps(claim: Term, premises: Cited, budget: int, depth: int) -> int | None:
    """How many a proof takes, if one is found."""
    from symcheck.prover import Effort, Prover

    prover = Prover([*premises])
    return prover.scope.steps_spent if prover.prove(claim, Effort(budget, depth)) else None


def _is_met(problem: Problem, premises: Cited, is_defined: bool) -> bool:
    """A proof may be of nothing, unless the premises can be met where the terms have values."""
    from symcheck.prover import Prover

    if (holds := _holds(problem, premises)) is not None:
        return holds
    prover = Prover([*map(_easier_to_meet, premises)])
    if prover.may_hold_somewhere(problem.statement):
        return True
    return prover.may_hold_somewhere(TRUE) and (
        is_defined or _steps(problem.statement, premises, BLIND_STEPS, 0) is not None
    )


def _proof(problem: Problem, budget: int, depth: int, is_strict: bool = False) -> Grounds | None:
    """From only the premises that it needs. If it `is_strict`, that its terms have values too."""
    statement, used = problem.statement, problem.hypotheses
    claim = statement if is_strict else where_defined(statement)
    steps = _steps(claim, used, budget, depth)
    if steps is None:
        return None
    for premise in [each for each in reversed(used) if used[each]] if steps < STEPS else ():
        fewer = {each: words for each, words in used.items() if each != premise}
        is_hopeful = _holds(problem, fewer) is not False
        if is_hopeful and _steps(claim, fewer, steps + steps // 2 + 200, depth) is not None:
            used = fewer
    if not (_is_met(problem, used, is_strict) or _holds(problem, problem.hypotheses)):
        return None
    conditions = proofs.conditions(statement, [*used], ())
    citations = (*problem.definitions, *filter(None, used.values()))
    return Grounds((*conditions, *problem.conventions), citations)
