"""The tests of authors' functions as findings, as JSON and as a summary."""

from __future__ import annotations

import linecache
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from symcheck.cli.finding import Finding
from symcheck.trials.outcome import Trial


def findings(trials: Iterable[Trial]) -> Iterator[Finding]:
    for trial in trials:
        if trial.verdict != "tested":
            path, line = trial.place.path, trial.place.line
            source = (linecache.getline(os.path.abspath(path), line),)
            found = Finding(path, line, "error", trial.verdict, f"{trial.name}: {trial.message}")
            yield found._replace(source=source, details=trial.details)


def exit_status(trials: Iterable[Trial]) -> int:
    return int(any(trial.verdict != "tested" for trial in trials))


def summary(trials: Sequence[Trial]) -> str:
    """A clause to follow the summary of the theorems."""
    counts = sorted(Counter(trial.verdict for trial in trials).items())
    listed = ", ".join(f"{count} {verdict}" for verdict, count in counts)
    return f"; {len(trials)} function{'s' * (len(trials) != 1)}: {listed}" if trials else ""


def as_json(trials: Iterable[Trial]) -> list[dict[str, Any]]:
    return [
        {
            "name": trial.name,
            "path": trial.place.path,
            "line": trial.place.line,
            "verdict": trial.verdict,
            "message": trial.message,
            "details": [{"label": label, "text": text} for label, text in trial.details],
        }
        for trial in trials
    ]
