"""From a derivation to its verdicts."""

from __future__ import annotations

from symcheck.terms.derivation import Derivation
from symcheck.verdicts import Outcome, StepResult, TheoremResult


class Prover:
    """Proves theorems, each once, however many others use it."""

    def prove(self, theorem: Derivation) -> TheoremResult:
        if fault := theorem.fault:
            steps = [StepResult(fault.place, Outcome(fault.verdict, fault.message))]
        else:
            steps = [
                StepResult(link.place, Outcome("open", "no procedure applies"))
                for step in theorem.steps
                for link in step.links
            ]
        return TheoremResult(theorem.name, theorem.place, tuple(steps), 0.0)
