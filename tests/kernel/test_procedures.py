"""Each procedure of the kernel proves a true claim of claims/, and refuses its false twin.

Exact evaluation confirms that the twin is false, unless its line starts with ~ to say that no
small instance can show so.
"""

from pathlib import Path

import pytest

from tests.fuzz.notation import claim
from tests.fuzz.trial import counterexample, is_proved
from tests.kernel.support import BUDGET, rows, twins

LINES = [
    pytest.param(line, id=f"{path.stem}: {line}")
    for path in sorted(Path(__file__).with_name("claims").glob("*.txt"))
    for line in rows(path.read_text("utf-8"))
]


@pytest.mark.parametrize("line", LINES)
def test_only_the_true_twin_is_proved(line):
    true, false = map(claim, twins(line.removeprefix("~")))
    assert not is_proved(false, BUDGET), "the false twin is proved"
    assert line.startswith("~") or counterexample(false), "the twin may not be false"
    assert not counterexample(true, steps=0), "the true claim is refuted"
    assert is_proved(true, BUDGET), "the true claim is left open"
