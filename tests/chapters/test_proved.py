"""Both chapters are proved in full, with nothing admitted."""

import pytest

from tests.chapters.support import CHAPTERS, THEOREMS


def test_both_chapters_load():
    assert [(bool(c.theorems), c.faults) for c in CHAPTERS] == [(True, ())] * 2


@pytest.mark.parametrize("name", THEOREMS)
def test_every_step_is_proved(name):
    steps = THEOREMS[name].report.steps
    assert steps
    assert [step for step in steps if step.outcome.verdict != "proved"] == []
