"""The manual's Python examples. Those of one page form one file, as a reader would type it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PROVE = ["-c", "from symcheck.cli.main import main; main()", "prove", "--format", "json"]


def examples(page):
    """The page with all else blanked, so that a failure names the page's own line."""
    text = page.read_text("utf-8")
    lines = [""] * text.count("\n")
    for found in EXAMPLE.finditer(text):
        code = [line.removeprefix(found[1]) for line in found[2].splitlines()]
        first = text.count("\n", 0, found.start(2))
        lines[first : first + len(code)] = code
    return "\n".join(lines)


PAGES = [p for p in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if examples(p).strip()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_are_proved(page, tmp_path):
    code, file = examples(page), tmp_path / f"{page.stem}_md.py"
    file.write_text(code, "utf-8")
    has_theorems = "@theorem" in code
    command = [sys.executable, *(PROVE if has_theorems else ()), file.name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    if has_theorems:
        verdicts = {each["name"]: each["verdict"] for each in json.loads(run.stdout)["theorems"]}
        assert set(verdicts.values()) == {"proved"}, verdicts
