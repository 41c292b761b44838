"""What the prover says of steps and theorems. Plain data, so that it can cross processes."""

from __future__ import annotations

from dataclasses import dataclass
from textwrap import indent
from typing import Literal, get_args

from symcheck.terms.derivation import Place
from symcheck.terms.finiteness import FiniteMean

Verdict = Literal["error", "vacuous", "undefined", "refuted", "open", "conditional", "proved"]
WORST_FIRST: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class Outcome:
    """The verdict on one statement."""

    verdict: Verdict
    message: str
    """One line: why it holds, or what is wrong."""
    details: tuple[tuple[str, str], ...] = ()
    """Labelled lines for a failure: the two sides, an instance, what remains, what would help."""
    trusts: tuple[str, ...] = ()


@dataclass(frozen=True)
class StepResult:
    place: Place
    outcome: Outcome
    position: tuple[int, int] | None = None
    """The index in `Derivation.items` and of the link within it; None for the whole theorem."""
    derived: str | None = None
    """The answer that was found and proved for the step's dots, as Python source."""
    finite: tuple[FiniteMean, ...] = ()
    """The means that its proof takes to be finite, and that the theorem's statement lacks."""

    def __str__(self) -> str:
        outcome = self.outcome
        details = (*([("derived", self.derived)] if self.derived else []), *outcome.details)
        head = f"line {self.place.line}: {outcome.verdict}  {outcome.message}"
        return "\n".join((head, *(f"  {label}: {text}" for label, text in details)))


@dataclass(frozen=True)
class TheoremResult:
    name: str
    place: Place
    steps: tuple[StepResult, ...]
    seconds: float

    def __repr__(self) -> str:
        steps = (indent(str(step), "  ") for step in self.steps)
        return "\n".join((f"{self.name} ({self.place.path}): {self.verdict}", *steps))

    @property
    def verdict(self) -> Verdict:
        return min((step.outcome.verdict for step in self.steps), key=WORST_FIRST.index)

    @property
    def trusts(self) -> tuple[str, ...]:
        return tuple(sorted({name for step in self.steps for name in step.outcome.trusts}))
