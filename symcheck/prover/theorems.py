"""From a derivation to its verdicts, step by step."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from symcheck.kernel.context import Stuck
from symcheck.kernel.proof import Proof, Scope
from symcheck.prover.answers import of_answer
from symcheck.prover.entrance import THOROUGH, Effort, Prover
from symcheck.prover.explain import explain
from symcheck.prover.finite_means import unstated
from symcheck.search.strategy import Search, in_scope
from symcheck.terms.arguments import needs
from symcheck.terms.build import FALSE, ShapeError, apply
from symcheck.terms.definedness import conditions
from symcheck.terms.derivation import Assume, Derivation, Example, Let, Show, Use, ranging
from symcheck.terms.finiteness import Finiteness
from symcheck.terms.nodes import App, Term
from symcheck.terms.ties import suppositions, tied_to_laws
from symcheck.terms.traverse import substitute, walk
from symcheck.verdicts import Outcome, StepResult, TheoremResult

_CONSISTENCY = Effort(4_000, -1)


@dataclass
class _Proved:
    result: TheoremResult
    conclusions: list[Proof]


class TheoremProver:
    """Proves theorems, each once, however many others use it."""

    def __init__(self) -> None:
        self._done: dict[Derivation, _Proved] = {}

    def prove(self, theorem: Derivation) -> TheoremResult:
        if theorem not in self._done:
            for item in theorem.items:
                if isinstance(item, Use):
                    self.prove(item.theorem)
            began, conclusions = time.perf_counter(), list[Proof]()
            steps = tuple(self._steps(theorem, conclusions))
            result = TheoremResult(theorem.name, theorem.place, steps, time.perf_counter() - began)
            self._done[theorem] = _Proved(result, conclusions)
        return self._done[theorem].result

    def _steps(self, theorem: Derivation, conclusions: list[Proof]) -> Iterator[StepResult]:
        if fault := theorem.fault:
            yield StepResult(fault.place, Outcome(fault.verdict, fault.message))
            return
        examples = [item for item in theorem.items if isinstance(item, Example)]
        prover = Prover(theorem.hypotheses, examples)
        lets = [item for item in theorem.items if isinstance(item, Let)]
        yield from _undefined_values(theorem)
        for number, item in enumerate(theorem.items):
            if isinstance(item, Assume):
                if misfit := _misfit(prover, item.statement, lets):
                    yield StepResult(item.place, misfit)
            elif isinstance(item, Use):
                outcome, proofs = self._use(prover, item)
                yield _with_means(theorem, StepResult(item.place, outcome, (number, 0)), proofs)
            elif isinstance(item, Show):
                for position, link in enumerate(item.links):
                    outcome, proofs = _link(prover, item, link.statement)
                    if link.derived:
                        outcome = of_answer(prover, item, link.statement, link.derived, outcome)
                        proofs = [] if link.derived.failure else proofs
                    answer = link.derived.source if link.derived and proofs else None
                    prover.remember(*proofs)
                    if outcome.verdict in ("proved", "conditional"):
                        outcome = _misfit(prover, item.scoped(link.statement), lets) or outcome
                    conclusions += proofs if item.is_conclusion else []
                    step = StepResult(link.place, outcome, (number, position), answer)
                    yield _with_means(theorem, step, proofs)

    def _use(self, prover: Prover, use: Use) -> tuple[Outcome, list[Proof]]:
        earlier, name = self._done[use.theorem], use.theorem.name
        if (verdict := earlier.result.verdict) not in ("proved", "conditional"):
            return Outcome("open", f"{name} cannot be used, since its verdict is {verdict}"), []
        try:
            proofs = applied(prover, earlier.conclusions, use)
        except ShapeError as error:
            return Outcome("error", f"{name} cannot be used so: {error}"), []
        except Stuck as stuck:
            message, details = explain(stuck, prover.hypotheses)
            return Outcome("open", f"a hypothesis of {name} is not met: {message}", details), []
        if (decision := prover.accepted(proofs)).proof is None:
            return decision.outcome, []
        prover.remember(*proofs)
        # The refuter cannot evaluate every fact, but it knows that the hypotheses can be met.
        if decision.verdict != "open" and (absurd := prover.prove(FALSE, _CONSISTENCY)):
            return prover.accepted([absurd]).outcome, []
        outcome = decision.outcome
        if outcome.verdict == "proved":
            outcome = replace(outcome, message=f"by {name}")
        return outcome, proofs


def applied(
    prover: Prover, conclusions: list[Proof], use: Use, effort: Effort = THOROUGH
) -> list[Proof]:
    """Another theorem's conclusions at the given values, for each value of any free indices."""
    mapping, search = dict(use.mapping), Search(prover.scope, effort.steps)

    def need(scope: Scope, statement: Term) -> Proof:
        if scope is prover.scope:
            return prover.find(statement, effort)
        return search.prove(scope.knowing(*prover.informed().facts), statement)

    def at_each(scope: Scope, statement: Term, conclusion: Proof, left: int) -> Proof:
        if isinstance(statement, App) and statement.op == "integer":
            return search.prove(scope, statement)
        if left:
            return scope.generalise(
                statement, partial(at_each, conclusion=conclusion, left=left - 1)
            )
        values = {symbol: in_scope(value, scope, statement) for symbol, value in mapping.items()}
        return scope.knowing(*scope.by_theorem([conclusion], values, search.prove)).prove(statement)

    if not use.spans:
        return prover.scope.by_theorem(conclusions, mapping, need)
    return [
        at_each(
            prover.informed(),
            ranging(use.spans, substitute(each.statement, mapping)),
            each,
            len(use.spans),
        )
        for each in conclusions
    ]


def _undefined_values(theorem: Derivation) -> Iterator[StepResult]:
    """A hypothesis asserts that it is defined, but a value from `instance` must be shown to be."""
    given = [item for item in theorem.items if isinstance(item, Assume)]
    doubtful = [each for each in given if each.is_value and conditions(each.statement)]
    safe = [each for each in given if each not in doubtful]
    quick = Prover([each.statement for each in safe if each.is_value])
    for each in doubtful:
        claim = apply("defined", each.statement)
        if quick.prove(claim, _CONSISTENCY) is None:
            others = Prover([other.statement for other in safe])
            if (decision := others.decide(claim)).proof is None:
                verdict = "undefined" if decision.verdict == "refuted" else decision.verdict
                message = f"{each.statement} may be undefined at the other values and hypotheses"
                yield StepResult(each.place, Outcome(verdict, message, decision.details))


def _with_means(theorem: Derivation, step: StepResult, proofs: list[Proof]) -> StepResult:
    """With the finite means that the proofs need and the statement lacks, for the export to say."""
    outcome = step.outcome
    if outcome.verdict not in ("proved", "conditional") or not (means := unstated(theorem, proofs)):
        return step
    listed = ", ".join(dict.fromkeys(str(each.mean) for each in means))
    details = (*outcome.details, ("assumed finite", listed))
    return replace(step, outcome=replace(outcome, details=details), finite=tuple(means))


def _misfit(prover: Prover, statement: Term, lets: list[Let]) -> Outcome | None:
    """The verdict on a statement that may give a name an argument which it cannot take."""
    for need, failure in needs(statement, lets):
        if not prover.prove(need, _CONSISTENCY) and not (decision := prover.decide(need)).proof:
            verdict = "undefined" if decision.verdict == "refuted" else decision.verdict
            return Outcome(verdict, failure, decision.details)
    return None


def _in_doubt(prover: Prover, statement: Term) -> Term | None:
    """A mean that a hypothesis asks about, of a value that only the statement ties to a law."""
    given = prover.hypotheses
    tied = tied_to_laws([*given, *suppositions(statement)]) - tied_to_laws(given)
    asked = (part for part in walk(*given) if isinstance(part, App) and part.op == "defined")
    means = filter(Finiteness(given).is_assumed, walk(*asked)) if tied else ()
    return next((mean for mean in means if mean.free & tied), None)


def _link(prover: Prover, step: Show, statement: Term) -> tuple[Outcome, list[Proof]]:
    scoped = step.scoped(statement)
    decision = prover.decide(scoped, THOROUGH, step.hints, step.admitted)
    outcome, proofs = decision.outcome, [decision.proof] if decision.proof else []
    if outcome.verdict in ("proved", "conditional") and (step.conditions or step.spans):
        outcome = (prover.without_a_case(step.scoped(FALSE)) or decision).outcome
    elif outcome.verdict in ("refuted", "undefined") and (mean := _in_doubt(prover, scoped)):
        message = f"the theorem takes {mean} to be finite, and this step's conditions may not"
        outcome = Outcome("open", message)
    elif outcome.verdict in ("refuted", "undefined", "open"):
        repairs = prover.repairs(statement, scoped=step.scoped)
        if outcome.verdict != "open" and (slip := next(repairs, None)):
            advice = [("help", f"it holds with {slip.new} in place of {slip.old}")]
        else:
            missing = prover.missing_hypothesis(statement, scoped)
            advice = [("help", f"it holds if {missing}")] if missing else []
        outcome = replace(outcome, details=(*outcome.details, *advice))
    return outcome, proofs
