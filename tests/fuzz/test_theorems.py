"""A short campaign of whole theorems finds no fault, and would find one if there were."""

import random
from unittest.mock import patch

import pytest

from symcheck.authoring import theorems
from symcheck.kernel import instances
from tests.fuzz.theorems import oracle, scripts
from tests.fuzz.theorems.campaign import campaign
from tests.fuzz.theorems.scripts import LAWS, script
from tests.fuzz.theorems.source import parsed, substituted


def test_nothing_false_is_proved_and_nothing_true_is_refuted():
    tally = campaign(250, seed=0)
    assert not tally.findings, "\n".join(tally.findings)
    assert tally.total("proved") > 80
    assert tally.total("refuted") > 30


def test_nothing_rests_on_a_part_that_is_never_reached():
    with patch.object(scripts, "_CONSTRUCTS", (scripts._unreached,)):
        tally = campaign(100, seed=0)
    assert not tally.findings, "\n".join(tally.findings)
    assert tally.total("proved") > 10


def test_a_prover_that_holds_tied_symbols_fixed_is_caught():
    with patch.object(theorems, "hidden_dependences", lambda _: ()):
        assert campaign(50, seed=0).counts["dependence", "false proofs"] > 0


def test_a_kernel_that_takes_any_value_for_a_symbol_is_caught():
    with patch.object(instances, "obligations", lambda *_: ()):
        counts = campaign(100, seed=0).counts
    assert counts["use", "false proofs"] + counts["use", "errors"] > 0


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.claim)
def test_the_oracle_meets_each_laws_hypotheses_and_finds_it_true(law):
    values = oracle.model(
        [*map(parsed, law.hypotheses)], random.Random(0), 100, [parsed(law.claim)]
    )
    assert oracle.holds(parsed(law.claim), values)
    assert not oracle.holds(parsed(f"not ({law.claim})"), values)


def test_a_value_is_never_captured():
    text = substituted("Sum(x * u[j], (j, 1, n))", {"x": "w[j]", "u": "lambda j: v[j + 1]"})
    assert text == "Sum(w[j] * v[r2 + 1], (r2, 1, n))"


def test_the_seed_fixes_the_theorems():
    assert script(7, 0) == script(7, 0) != script(8, 0)
