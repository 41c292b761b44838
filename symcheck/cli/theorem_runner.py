"""Proves the theorems under some paths, on all cores. `prove` and `export` share it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from symcheck.authoring.implementations import Implementation
from symcheck.authoring.loading import Chapter, authors_code, load
from symcheck.cache.store import Store
from symcheck.cache.theorems import cached_report
from symcheck.cli.progress import progress
from symcheck.cli.workers import Crash, cores, run_all
from symcheck.terms.derivation import Derivation, Fault
from symcheck.theorems import Theorem, shared_prover
from symcheck.trials.outcome import Trial
from symcheck.verdicts import Outcome, StepResult, TheoremResult, Verdict

DEFAULT_PATH = "derivations"
_TIME_LIMIT = 300
"""Seconds for one theorem. Budgets count steps, so this is only a backstop."""


@dataclass(frozen=True)
class ProvedChapter:
    """One file's theorems with their verdicts, or the faults that kept it from loading."""

    path: str
    title: str
    prose: str
    results: tuple[TheoremResult, ...]
    faults: tuple[Fault, ...]
    is_missing: bool
    """Whether there was nothing to prove at a path that was asked for."""
    _sources: tuple[Theorem | Derivation, ...]
    tested: tuple[tuple[Implementation, Trial], ...] = ()
    _environment: Callable[[], AbstractContextManager[None]] = nullcontext

    @cached_property
    def theorems(self) -> tuple[tuple[Derivation, TheoremResult], ...]:
        """Read on demand: the workers keep their derivations, and `prove` needs none."""
        with authors_code(), self._environment():
            read = [s.derivation if isinstance(s, Theorem) else s for s in self._sources]
        return tuple(zip(read, self.results, strict=True))


def prove_paths(
    paths: Iterable[str | os.PathLike[str]],
    select: Sequence[str] = (),
    jobs: int | None = None,
    store: Store | None = None,
) -> list[ProvedChapter]:
    """Prove every theorem, or those whose names match a pattern in `select`, in file order."""
    work = _Work(list(paths) or [DEFAULT_PATH], select, store)
    answers = _run(work, jobs or cores())
    return [_proved(chapter, answers) for chapter in work.chapters]


class _Work:
    """The theorems to prove and the functions to test. Called with a number, it does that one."""

    def __init__(
        self, paths: Sequence[str | os.PathLike[str]], select: Sequence[str], store: Store | None
    ) -> None:
        self._arguments, self._store = (paths, select, store), store
        self.chapters = [_selected(chapter, select) for chapter in load(paths)]
        homes: dict[Theorem | Implementation, Chapter] = {
            theorem: chapter for chapter in self.chapters for theorem in chapter.theorems
        }
        for chapter in self.chapters:
            for function in chapter.implementations:
                homes.setdefault(function.theorem, chapter)
                homes[function] = chapter
        self.items = list(homes.items())

    def __reduce__(self) -> tuple[type[_Work], tuple[object, ...]]:
        """A worker that is not forked loads the files for itself."""
        return _Work, self._arguments

    def __call__(self, number: int) -> object:
        subject, chapter = self.items[number]
        with authors_code(), chapter.environment():
            if isinstance(subject, Implementation):
                return _test(subject)
            return _prove(subject, self._store)


def trials_of(chapters: Iterable[ProvedChapter]) -> list[Trial]:
    return [trial for chapter in chapters for _, trial in chapter.tested]


def _selected(chapter: Chapter, patterns: Sequence[str]) -> Chapter:
    def matches(named: Theorem | Implementation) -> bool:
        return any(fnmatchcase(named.name.lower(), f"*{p.lower()}*") for p in patterns or [""])

    functions = tuple(f for f in chapter.implementations if matches(f) or matches(f.theorem))
    theorems = tuple(filter(matches, chapter.theorems))
    return replace(chapter, theorems=theorems, implementations=functions)


def _prove(theorem: Theorem, store: Store | None) -> TheoremResult:
    try:
        return cached_report(theorem, store) if store else theorem.report
    except Exception as error:
        return _failed(theorem, _internal(error))


def _test(function: Implementation) -> Trial:
    from symcheck.trials.compare import trial

    try:
        return trial(function)
    except Exception as error:
        return Trial(function.name, function.place, "untested", _internal(error))


def _internal(error: Exception) -> str:
    return f"internal error in symcheck: {type(error).__name__}: {error}"


def _run(work: _Work, jobs: int) -> dict[object, object]:
    shared_prover()  # imported once, before the fork
    answers: dict[object, object] = {}
    with progress("Proving", len(work.items)) as advance:
        done = run_all(work, len(work.items), jobs, _TIME_LIMIT, in_stretches=True)
        for number, answer in done:
            answers[work.items[number][0]] = answer
            advance(1)
    return answers


def _failed(theorem: Theorem, message: str, verdict: Verdict = "error") -> TheoremResult:
    step = StepResult(theorem.place, Outcome(verdict, message))
    return TheoremResult(theorem.name, theorem.place, (step,), 0.0)


def _proved(chapter: Chapter, answers: Mapping[object, Any]) -> ProvedChapter:
    results: list[TheoremResult] = []
    sources: list[Theorem | Derivation] = []
    for theorem in chapter.theorems:
        answer = answers[theorem]
        if isinstance(answer, Crash):  # its body must not be run again in this process
            message = f"the process that was proving this theorem died ({answer.reason})"
            results.append(
                _failed(theorem, f"gave up, since {answer.reason}", "open")
                if answer.is_late
                else _failed(theorem, message)
            )
            sources.append(theorem.described((), Fault("error", message, theorem.place)))
        else:
            results.append(answer)
            sources.append(theorem)
    heading = chapter.path, chapter.title, chapter.prose
    tested = tuple((function, _tested(function, answers)) for function in chapter.implementations)
    outcome = tuple(results), chapter.faults, chapter.is_missing
    return ProvedChapter(*heading, *outcome, tuple(sources), tested, chapter.environment)


def _tested(function: Implementation, answers: Mapping[object, Any]) -> Trial:
    trial: Trial | Crash = answers[function]
    if isinstance(trial, Crash):
        message = f"the process that was testing this function died ({trial.reason})"
        return Trial(function.name, function.place, "untested", message)
    proof = answers[function.theorem]
    return trial.given(
        function.theorem.name, "error" if isinstance(proof, Crash) else proof.verdict
    )
