from __future__ import annotations

from pathlib import Path

import numpy as np
import pytest

from symcheck import Theorem
from symcheck.authoring.loading import load


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def theorems():
    """The chapters' theorems by name. These tests check their results without the prover."""
    chapters = load([Path(__file__).parents[2] / "derivations"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Theorem, "verdict", "proved")
        yield {theorem.name: theorem for chapter in chapters for theorem in chapter.theorems}
