"""The prover's verdicts as findings, as JSON and as a summary."""

from __future__ import annotations

import linecache
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from symcheck.cli.finding import Finding
from symcheck.terms.derivation import Fault, Place
from symcheck.verdicts import WORST_FIRST, Outcome, StepResult, TheoremResult

if TYPE_CHECKING:
    from symcheck.cli.theorem_runner import ProvedChapter


def findings(chapters: Sequence[ProvedChapter], strict: bool = False) -> Iterator[Finding]:
    """One finding for each fault and each step that is not proved."""
    for chapter in chapters:
        for theorem in chapter.results:
            for step in theorem.steps:
                if (verdict := step.outcome.verdict) != "proved":
                    is_tolerated = verdict == "conditional" and not strict
                    level: Literal["warning", "error"] = "warning" if is_tolerated else "error"
                    message = f"{theorem.name}: {step.outcome.message}"
                    found = _finding(step.place, level, verdict, message)
                    yield found._replace(details=step.outcome.details)
        # After the theorems, since one that fails may be why the rest of its file did.
        for fault in chapter.faults:
            yield _finding(fault.place, "error", fault.verdict, fault.message)


def _finding(place: Place, level: Literal["warning", "error"], code: str, message: str) -> Finding:
    is_source = place.path.endswith(".py")
    line = linecache.getline(os.path.abspath(place.path), place.line) if is_source else ""
    return Finding(place.path, place.line, level, code, message, source=(line,) if line else ())


def exit_status(chapters: Sequence[ProvedChapter], strict: bool = False) -> int:
    """0 if all is well, 1 for findings, 2 if a path gave nothing to prove."""
    if any(chapter.is_missing for chapter in chapters):
        return 2
    passing = ("proved",) if strict else ("proved", "conditional")
    verdicts = (theorem.verdict for chapter in chapters for theorem in chapter.results)
    return int(any(c.faults for c in chapters) or any(v not in passing for v in verdicts))


def answers(chapters: Sequence[ProvedChapter]) -> Iterator[str]:
    """One line for each answer that was worked out."""
    for theorem in (theorem for chapter in chapters for theorem in chapter.results):
        for step in theorem.steps:
            if _is_answered(step):
                where = f"{step.place.path}:{step.place.line}"
                yield f"{where}: derived  {theorem.name}: {step.derived}"


def _is_answered(step: StepResult) -> bool:
    return bool(step.derived) and step.outcome.verdict in ("proved", "conditional")


def summary(chapters: Sequence[ProvedChapter]) -> str:
    theorems = [theorem for chapter in chapters for theorem in chapter.results]
    counts = Counter(theorem.verdict for theorem in theorems)
    parts = [f"{counts[verdict]} {verdict}" for verdict in WORST_FIRST[::-1] if counts[verdict]]
    text = _counted(len(theorems), "theorem") + (f": {', '.join(parts)}" if parts else "")
    if faulty := sum(1 for chapter in chapters if chapter.faults):
        text += f"; {_counted(faulty, 'path')} with errors"
    return text


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def as_json(chapters: Sequence[ProvedChapter]) -> dict[str, Any]:
    """A file's fault is listed as a theorem in error, so that no reader of the list misses it."""
    theorems: list[dict[str, Any]] = []
    for chapter in chapters:
        theorems += map(_theorem, chapter.results)
        theorems += (_theorem(_as_result(fault)) for fault in chapter.faults)
    return {"version": 1, "theorems": theorems}


def _as_result(fault: Fault) -> TheoremResult:
    step = StepResult(fault.place, Outcome(fault.verdict, fault.message))
    return TheoremResult("<module>", fault.place, (step,), 0.0)


def _theorem(theorem: TheoremResult) -> dict[str, Any]:
    steps = [
        {
            "path": step.place.path,
            "line": step.place.line,
            "verdict": step.outcome.verdict,
            "message": step.outcome.message,
            "details": [{"label": label, "text": text} for label, text in step.outcome.details],
        }
        | ({"derived": step.derived} if _is_answered(step) else {})
        for step in theorem.steps
    ]
    return {
        "name": theorem.name,
        "path": theorem.place.path,
        "line": theorem.place.line,
        "verdict": theorem.verdict,
        "seconds": round(theorem.seconds, 4),
        "trusts": list(theorem.trusts),
        "steps": steps,
    }
