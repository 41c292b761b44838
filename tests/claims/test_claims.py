"""Every labelled claim gets its verdict, through the interface that authors use."""

import tomllib
from pathlib import Path

import pytest

from symcheck.authoring.loading import load
from tests.claims.files import derivation_file

CLAIMS = [
    pytest.param(claim, id=f"{path.stem}-{claim['id']}")
    for path in sorted(Path(__file__).parent.glob("*.toml"))
    for claim in tomllib.loads(path.read_text("utf-8"))["claim"]
]


@pytest.mark.parametrize("claim", CLAIMS)
def test_the_verdict_matches_the_label(claim, tmp_path):
    path = tmp_path / f"{tmp_path.name}.py"
    path.write_text(derivation_file([claim]), "utf-8")
    (chapter,) = load([path])
    (theorem,) = chapter.theorems
    expected = {"proved"} if claim["holds"] else {"refuted", "undefined"}
    assert theorem.report.verdict in expected, theorem.report.steps
