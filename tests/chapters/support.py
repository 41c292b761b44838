"""The two chapters, and their steps replayed by the kernel with the refuter off."""

from functools import cache
from pathlib import Path

from symcheck.authoring.loading import load
from symcheck.prover import Effort, Prover
from symcheck.prover.theorems import applied
from symcheck.refute.refuter import Refuter
from symcheck.terms.derivation import Example, Show, Use

CHAPTERS = load([Path(__file__).parents[2] / "derivations"])
THEOREMS = {theorem.name: theorem for chapter in CHAPTERS for theorem in chapter.theorems}
BUDGET = 12_000
"""Enough for every step as it is written, and little enough that a false one soon gives up."""


def statements(derivation):
    return [step.scoped(link.statement) for step in derivation.steps for link in step.links]


def refuter_of(derivation):
    examples = [item.values for item in derivation.items if isinstance(item, Example)]
    return Refuter(derivation.hypotheses, list(filter(None, examples)))


@cache
def replayed(derivation):
    """Proofs of the conclusions; or `Stuck`, at the first step that is not proved."""
    prover, conclusions = Prover(derivation.hypotheses), []
    for item in derivation.items:
        if isinstance(item, Use):
            prover.remember(*applied(prover, replayed(item.theorem), item, Effort(BUDGET)))
        for link in item.links if isinstance(item, Show) else ():
            proof = prover.find(item.scoped(link.statement), Effort(BUDGET), item.hints)
            prover.remember(proof)
            conclusions += [proof] if item.is_conclusion else []
    return conclusions
