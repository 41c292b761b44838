"""A statement, hypotheses and a budget in; a verdict out. The kernel proves, the refuter checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from symcheck.kernel.arithmetic.smt import TRUST as SOLVER
from symcheck.kernel.context import Stuck
from symcheck.kernel.proof import Derived, Observer, Proof, Scope
from symcheck.prover.explain import explain
from symcheck.prover.hypotheses import likely_hypotheses
from symcheck.prover.samples import Sample, draw, varied
from symcheck.refute.refuter import THOROUGH_STEPS, Examination, Failure, Refuter
from symcheck.search.advisors import advise
from symcheck.search.attempt import DEPTH, HASTY
from symcheck.search.strategy import BUDGET, HintError, Search
from symcheck.search.turns import Pause
from symcheck.terms.build import FALSE, TRUE, apply, conjunction, is_law, unfolded
from symcheck.terms.derivation import Example, Hint
from symcheck.terms.nodes import App, Term
from symcheck.terms.slips import Slip, slips
from symcheck.terms.ties import suppositions, tied_to_laws
from symcheck.terms.traverse import children, walk
from symcheck.verdicts import Outcome

ADMITTED = "admitted: "


class Effort(NamedTuple):
    steps: int
    """Of the kernel's work, over all attempts. A verdict is so the same on every machine."""
    depth: int = DEPTH
    """How many strategies may be stacked: at 0 none, and at -1 not even the slow procedures."""


THOROUGH = Effort(BUDGET)
_HEAD_START, _SHORT_STEPS = 6_000, 40_000
"""How long a search runs before the refuter joins in, and before the refuter does all it can."""
_CHANCE_STEPS = 120_000
"""For a step about laws or events, whose proof is found soon or not at all."""
_GUESS_STEPS = 500
_SIDE_QUESTION = Effort(8_000, 1)
_MAX_REFUTERS = 5
"""For the subgoals of one step. Each must first search for a model."""
_FURTHER_SEEDS = (0, 1)
_MAX_REPAIRS, _MAX_HYPOTHESES = 120, 16


@dataclass(frozen=True)
class Decision(Outcome):
    proof: Proof | None = field(default=None, compare=False)
    """Of that very statement, if the kernel found one and the refuter has no objection."""

    @property
    def outcome(self) -> Outcome:
        """As plain data, which can cross processes."""
        return Outcome(self.verdict, self.message, self.details, self.trusts)


class Prover:
    """Decides statements under one set of hypotheses. Nothing passes from one prover to another."""

    def __init__(
        self,
        hypotheses: Sequence[Term] = (),
        examples: Sequence[Example] = (),
        observer: Observer | None = None,
    ) -> None:
        self.hypotheses, self._examples = tuple(hypotheses), examples
        self.scope = self._informed = Scope(self.hypotheses, advise, observer)
        self._admitted_model = next((e.admitted for e in examples if e.admitted is not None), None)
        self._proofs: list[Proof] = []
        self._refuters: dict[tuple[Term, ...], Refuter] = {}
        self._tested: set[Derived] = set()

    @cached_property
    def _refuter(self) -> Refuter:
        return Refuter(self.hypotheses, [each.values for each in self._examples if each.values])

    def remember(self, *proofs: Proof) -> None:
        """Let later statements use these."""
        self._proofs += proofs

    def informed(self) -> Scope:
        """The scope that also knows all that is remembered."""
        if unseen := self._proofs[len(self._informed.facts) :]:
            self._informed = self._informed.knowing(*unseen)
        return self._informed

    def _informed_for(self, statement: Term) -> Scope:
        """A step that took a mean to be finite is no guide under a law that it did not suppose."""
        if not (laws := self._supposed_laws(statement)):
            return self.informed()
        safe = (
            p for p in self._proofs if not p.moments or laws <= self._supposed_laws(p.statement)
        )
        return self.scope.knowing(*safe)

    def _supposed_laws(self, statement: Term) -> set[Term]:
        """The laws in its conditions, and the symbols that only those conditions tie to a law."""
        if not (supposed := suppositions(statement)):
            return set()
        laws = (
            p for p in walk(*supposed) if getattr(p, "op", "") in ("distributed", "iid", "normal")
        )
        tied = tied_to_laws([*self.hypotheses, *supposed]) - tied_to_laws(self.hypotheses)
        return {*laws, *tied}

    def sample(self, statement: Term, seed: int = 0) -> Sample | None:
        """One cheap instance of the hypotheses on which the statement is not undefined."""
        return draw(self.hypotheses, statement, seed)

    def fails_somewhere(self, statement: Term) -> bool:
        """At one of a few cheap instances that are less tame than a `sample`."""
        return any(each.truth(statement) is False for each in varied(self.hypotheses, statement))

    def may_hold_somewhere(self, statement: Term) -> bool:
        """At one of the same instances, so that the hypotheses can be met and it has a value."""
        return any(each.may_hold(statement) for each in varied(self.hypotheses, statement))

    def prove(self, statement: Term, effort: Effort = THOROUGH) -> Proof | None:
        """Without the refuter, so the hypotheses may be such that nothing meets them."""
        with suppress(Stuck):
            return Search(self.scope, effort.steps).prove(self.informed(), statement, effort.depth)
        return None

    def try_guess(self, statement: Term, effort: Effort) -> Proof | None:
        """As `prove`, for a guess: the search ends early if a model shows that it is false."""

        def is_false(spent: int) -> bool:
            return spent > _GUESS_STEPS and self._refuter.fails(statement, spent // 2)

        with suppress(Stuck):
            search = Search(self.scope, effort.steps, pause=is_false)
            return search.prove(self.informed(), statement, effort.depth)
        return None

    def find(
        self,
        statement: Term,
        effort: Effort = THOROUGH,
        hints: Sequence[Hint] = (),
        pause: Pause | None = None,
    ) -> Proof:
        """Without the earlier steps if it can be, so that none is relied on needlessly."""
        search = Search(self.scope, effort.steps, self._is_plainly_false, effort.depth, pause)
        self._refuters = {}
        if not self._proofs:
            return search.follow(self.scope, statement, hints)
        with suppress(Stuck):
            return search.prove(self.scope, statement, HASTY)
        try:
            return search.follow(self._informed_for(statement), statement, hints)
        except Stuck as stuck:
            with suppress(Stuck):
                return search.follow(self.scope, statement, hints)
            raise stuck from None

    def _is_plainly_false(self, hypotheses: tuple[Term, ...], statement: Term) -> bool:
        is_new = hypotheses != self.hypotheses and hypotheses not in self._refuters
        if is_new and len(self._refuters) + 1 < _MAX_REFUTERS:
            self._refuters[hypotheses] = Refuter(hypotheses, is_hasty=True)
        refuter = self._refuter if hypotheses == self.hypotheses else self._refuters.get(hypotheses)
        return refuter is not None and refuter.fails(statement)

    def decide(
        self,
        statement: Term,
        effort: Effort = THOROUGH,
        hints: Sequence[Hint] = (),
        citation: str | None = None,
    ) -> Decision:
        """The refuter tries one model, and more between the turns of the search."""
        seen = self._refuter.examine(statement, thorough=False)
        if not seen.has_model and self._proves(FALSE):
            return Decision("vacuous", "the hypotheses contradict each other")
        if seen.failure or citation is not None:
            effort = effort._replace(steps=min(effort.steps, _SHORT_STEPS))
        elif any(map(_is_law_or_event, walk(statement, *self.hypotheses))):
            effort = effort._replace(steps=min(effort.steps, _CHANCE_STEPS))

        def is_refuted(spent: int) -> bool:
            steps = THOROUGH_STEPS if spent > _SHORT_STEPS else (spent - _HEAD_START) // 2
            return self._refuter.fails(statement, steps)

        try:
            try:
                if seen.failure:  # only to see that the kernel agrees
                    proof = Search(self.scope, effort.steps).prove(self.scope, statement, HASTY)
                else:
                    proof = self.find(statement, effort, hints, is_refuted)
            except Stuck:
                if failure := (seen := self._refuter.examine(statement, thorough=True)).failure:
                    return Decision(failure.verdict, failure.message, failure.details)
                if citation is None:
                    raise
                proof = self.scope.admit(statement, citation)
        except HintError as error:
            return Decision("error", str(error))
        except Stuck as stuck:
            message, details = explain(stuck, self.hypotheses)
            return Decision("open", message, (*details, *(("note", r) for r in seen.remarks)))
        return _disputed(seen.failure) if seen.failure else self.accepted([proof], seen)

    def accepted(self, proofs: Sequence[Proof], seen: Examination | None = None) -> Decision:
        """The verdict on what the kernel proved, once the refuter has tested each fact in it."""
        seen = seen or self._refuter.examine(TRUE, thorough=False)
        if seen.has_model and (objection := self._objection(proofs)):
            return objection
        trusts = {name for proof in proofs for name in proof.trusts}
        admitted = {citation for proof in proofs for citation in proof.admitted}
        if not seen.has_model and self._admitted_model is None:
            advice = "give values that meet them with example({...}), or example(admit=...)"
            message = "it follows, but nothing was found that meets the hypotheses"
            return Decision("open", message, (("help", advice),), proof=proofs[0])
        root = unfolded(proofs[0].statement)
        if isinstance(root, App) and root.op == "where_defined" and not self.sample(root.args[0]):
            return Decision("open", "nothing was found at which its terms have values")
        if not seen.has_model:
            admitted.add(f"the hypotheses can be met ({self._admitted_model})")
        listed = tuple(sorted((*trusts, *(ADMITTED + citation for citation in admitted))))
        if admitted:
            message = "rests on what was admitted: " + "; ".join(sorted(admitted))
            return Decision("conditional", message, (), listed, proofs[0])
        plainly = "normal forms and signs" if trusts else "normal forms"
        message = "by " + ", ".join(sorted(trusts - {SOLVER}) or [plainly])
        return Decision(
            "proved", message, tuple(("note", r) for r in seen.remarks), listed, proofs[0]
        )

    def _objection(self, proofs: Iterable[Proof]) -> Decision | None:
        """Tests each fact that entered a context, and each contradiction, in the model."""
        for proof in proofs:
            for fact in sorted(proof.derived - self._tested, key=lambda fact: repr(fact.statement)):
                cases = fact.hypotheses[len(self.hypotheses) :]
                claim = (
                    apply("implies", conjunction(cases), fact.statement)
                    if cases
                    else fact.statement
                )
                if failure := self._refuter.evaluate(claim):
                    return _disputed(failure, fact.statement, is_admitted=bool(proof.admitted))
                self._tested.add(fact)
        return None

    def _proves(self, statement: Term) -> bool:
        with suppress(Stuck):
            steps, depth = _SIDE_QUESTION
            return bool(Search(self.scope, steps).prove(self.scope, statement, depth))
        return False

    def without_a_case(self, never: Term) -> Decision | None:
        """The verdict on a step with no case to apply to. `never` states that it has none."""
        if self._admitted_model is not None:
            return None
        if self._refuter.fails(never, THOROUGH_STEPS):
            return None
        if self._proves(never):
            return Decision("vacuous", "the step's conditions contradict the hypotheses")
        return Decision(
            "open", "it follows, but nothing was found that meets the step's conditions"
        )

    def repairs(
        self,
        statement: Term,
        effort: Effort = _SIDE_QUESTION,
        *,
        scoped: Callable[[Term], Term] = lambda statement: statement,
        candidates: Iterable[Slip] | None = None,
        sample: Sample | None = None,
    ) -> Iterator[Slip]:
        """Each small change after which a statement is proved, the likeliest first.

        `scoped` puts it under its conditions, or `where_defined`. A change is first tried on the
        `sample`, or else in the refuter's model. By default the candidates are its `slips`.
        """
        if candidates is None:
            candidates = sorted(
                islice(slips(statement), _MAX_REPAIRS), key=partial(_unlikeliness, statement)
            )
        search = Search(self.scope, effort.steps)
        for slip in candidates:
            if not search.allowance():
                return
            if len(sides := children(slip.result)) == 2 and sides[0] == sides[1]:
                continue
            repaired = scoped(slip.result)
            if sample.truth(slip.result) is False if sample else self._refuter.fails(repaired):
                continue
            # A false inequality often passes one instance, and would then use up the budget.
            others = () if sample or _is_equation(slip.result) else _FURTHER_SEEDS
            if any((s := self.sample(repaired, k)) and s.truth(repaired) is False for k in others):
                continue
            with suppress(Stuck):
                search.prove(self.scope, repaired, effort.depth)
                yield slip

    def missing_hypothesis(self, statement: Term, scoped: Term) -> str | None:
        """The wording of one more hypothesis, with which a statement under its ranges is proved."""
        search = Search(self.scope, _SIDE_QUESTION.steps)
        for wording, hypothesis in islice(likely_hypotheses(statement), _MAX_HYPOTHESES):
            with suppress(Stuck):
                search.prove(self.scope.supposing(hypothesis), scoped, HASTY)
                refuter = Refuter([*self.hypotheses, hypothesis], is_hasty=True)
                if refuter.examine(TRUE, thorough=False).has_model:
                    return wording
        return None


def _disputed(failure: Failure, fact: Term | None = None, *, is_admitted: bool = False) -> Decision:
    if is_admitted:
        message = "what was admitted contradicts the hypotheses"
    elif fact == FALSE:
        message = "internal error: the kernel found a contradiction in hypotheses that can be met"
    elif fact is not None:
        message = f"internal error: the kernel derived {fact}, and the refuter disagrees"
    else:
        message = "internal error: the kernel and the refuter disagree"
    return Decision("error", message, failure.details)


def _is_law_or_event(term: Term) -> bool:
    return is_law(term) or (isinstance(term, App) and term.op == "indicator" and term.is_random)


def _is_equation(statement: Term) -> bool:
    return isinstance(statement, App) and statement.op == "eq"


def _unlikeliness(statement: Term, repair: Slip) -> tuple[bool, bool]:
    """The left side of a link is the right side of the one before, and so is better left alone."""
    changes_left = children(repair.result)[:1] != children(statement)[:1]
    return changes_left, repair.kind not in ("sign", "transpose")
