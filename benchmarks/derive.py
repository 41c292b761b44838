"""Answers from the left side alone: how many, how long, and the time beside proving the same step.

Run `python benchmarks/derive.py`.
"""

from __future__ import annotations

import ast
import re
import runpy
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

from tests.claims.files import derivation_file  # noqa: E402

ASKED = re.compile(r"\b(E|Var|Cov|diff|grad|limit)\(")


def equations(file: str) -> list[tuple[dict[str, Any], str, str]]:
    """The true equations whose left side has a mean, a variance, a derivative or a limit."""
    found = []
    for claim in tomllib.loads((ROOT / "tests" / "claims" / file).read_text("utf-8"))["claim"]:
        match ast.parse(claim["claim"], mode="eval").body:
            case ast.Call(ast.Name("Eq"), [left, right]) if claim["holds"]:
                found.append((claim, ast.unparse(left), ast.unparse(right)))
    return [each for each in found if ASKED.search(each[1])]


def timed(claims: list[dict[str, Any]]) -> tuple[list[str | None], list[float]]:
    """Each claim's answer, and the CPU seconds that reading, deriving and proving it took."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "claims.py")
        path.write_text(derivation_file(claims), "utf-8")
        answers, seconds = [], []
        for theorem in runpy.run_path(str(path))["__symcheck_theorems__"]:
            began = time.process_time()
            answers.append(theorem.report.steps[-1].derived)
            seconds.append(time.process_time() - began)
    return answers, seconds


def fastest(claims: list[dict[str, Any]]) -> tuple[list[str | None], list[float]]:
    """Each claim's best of three runs, so that no step pays for imports or for the collector."""
    runs = [timed(claims) for _ in range(3)]
    return runs[0][0], [min(each) for each in zip(*(seconds for _, seconds in runs), strict=True)]


def main() -> None:
    for file in ("textbook.toml", "further.toml"):
        cases = equations(file)
        asked = [claim | {"claim": f"{left} == ..."} for claim, left, _ in cases]
        answers, deriving = fastest(asked)
        _, proving = fastest([claim for claim, _, _ in cases])
        short = sum(
            len(answer.replace(" ", "")) <= 2 * len(right.replace(" ", ""))
            for answer, (_, _, right) in zip(answers, cases, strict=True)
            if answer
        )
        ratios = [a / b for a, b in zip(deriving, proving, strict=True)]
        print(
            f"{file}: {short} of {len(cases)} derived at most twice as long as the book's answer; "
            f"{sum(deriving):.2f} s against {sum(proving):.2f} s, and over three times as long "
            f"for {sum(ratio > 3 for ratio in ratios)}"
        )


if __name__ == "__main__":
    main()
