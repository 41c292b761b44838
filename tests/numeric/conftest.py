from __future__ import annotations

from pathlib import Path

import numpy as np
import pytest

from symcheck.authoring.loading import load


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def theorems():
    """The chapters' theorems by name."""
    chapters = load([Path(__file__).parents[2] / "derivations"])
    return {theorem.name: theorem for chapter in chapters for theorem in chapter.theorems}
