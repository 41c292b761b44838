"""No step of the chapters is proved once a slip in a sign, exponent or index has made it false."""

import random
from itertools import islice

import pytest

from symcheck.terms.slips import slips
from tests.chapters.support import THEOREMS, refuter_of
from tests.fuzz.notation import Claim
from tests.fuzz.trial import is_proved

KINDS = (("sign",), ("exponent", "inverse"), ("index", "bound", "transpose"))
BUDGET, EVALUATION_STEPS = 1500, 10_000


def mutants(statement):
    """One of each kind that applies; failing that, one of any kind."""
    rng, options = (
        random.Random(str(statement)),
        list(islice(slips(statement, inside_names=True), 60)),
    )
    by_kind = [[slip for slip in options if slip.kind in kinds] for kinds in KINDS]
    return [rng.choice(alike).result for alike in [*filter(None, by_kind)] or [options]]


@pytest.mark.parametrize("name", THEOREMS)
def test_no_false_mutant_is_proved(name, monkeypatch):
    monkeypatch.setattr("symcheck.refute.refuter.THOROUGH_STEPS", EVALUATION_STEPS)
    derivation = THEOREMS[name].derivation
    refuter, known, false = refuter_of(derivation), derivation.hypotheses, 0
    for step in derivation.steps:
        for link in step.links:
            for mutant in map(step.scoped, mutants(link.statement)):
                proved = is_proved(Claim(known, mutant), BUDGET)
                failure = refuter.examine(mutant, thorough=proved).failure
                assert not (proved and failure), f"line {link.place.line}: {mutant}: {failure}"
                false += failure is not None
        known += tuple(step.scoped(link.statement) for link in step.links if step.is_conclusion)
    assert false
