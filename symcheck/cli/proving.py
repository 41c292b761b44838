"""Proves the theorems under some paths, on all cores. `prove` and `export` share it."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial

from symcheck.authoring.loading import Chapter, authors_code, load
from symcheck.authoring.theorems import Theorem, shared_prover
from symcheck.cli.workers import Crash, cores, run_all
from symcheck.terms.derivation import Derivation, Fault
from symcheck.verdicts import Outcome, StepResult, TheoremResult

DEFAULT_PATHS = ("derivations",)
_QUIET_SECONDS = 1.0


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

    @cached_property
    def theorems(self) -> tuple[tuple[Derivation, TheoremResult], ...]:
        """Read on demand: the workers keep their derivations, and `prove` needs none."""
        with authors_code():
            read = [s.derivation if isinstance(s, Theorem) else s for s in self._sources]
        return tuple(zip(read, self.results, strict=True))


def prove_paths(
    paths: Iterable[str | os.PathLike[str]], select: Sequence[str] = (), jobs: int | None = None
) -> list[ProvedChapter]:
    """Prove every theorem, or those whose names match a pattern in `select`, in file order."""
    chapters = [_selected(chapter, select) for chapter in load(list(paths) or DEFAULT_PATHS)]
    theorems = [theorem for chapter in chapters for theorem in chapter.theorems]
    answers = dict(zip(theorems, _prove_all(theorems, jobs or cores()), strict=True))
    return [_proved(chapter, answers) for chapter in chapters]


def _selected(chapter: Chapter, patterns: Sequence[str]) -> Chapter:
    def matches(theorem: Theorem) -> bool:
        return any(fnmatchcase(theorem.name.lower(), f"*{p.lower()}*") for p in patterns)

    return (
        replace(chapter, theorems=tuple(filter(matches, chapter.theorems))) if patterns else chapter
    )


def _prove_all(theorems: list[Theorem], jobs: int) -> list[TheoremResult | Crash]:
    def prove(number: int) -> TheoremResult:
        theorem = theorems[number]
        try:
            return theorem.report
        except Exception as error:
            return _failed(theorem, f"internal error in symcheck: {type(error).__name__}: {error}")

    shared_prover()  # imported once, before the fork
    answers: dict[int, TheoremResult | Crash] = {}
    with authors_code(), _progress(len(theorems)) as advance:
        for number, answer in run_all(prove, len(theorems), jobs):
            answers[number] = answer
            advance(len(answers))
    return [answers[number] for number in range(len(theorems))]


def _failed(theorem: Theorem, message: str) -> TheoremResult:
    step = StepResult(theorem.place, Outcome("error", message))
    return TheoremResult(theorem.name, theorem.place, (step,), 0.0)


def _proved(chapter: Chapter, answers: dict[Theorem, TheoremResult | Crash]) -> ProvedChapter:
    results: list[TheoremResult] = []
    sources: list[Theorem | Derivation] = []
    for theorem in chapter.theorems:
        answer = answers[theorem]
        if isinstance(answer, Crash):  # its body must not be run again in this process
            message = f"the process that was proving this theorem died ({answer.reason})"
            results.append(_failed(theorem, message))
            sources.append(theorem.described((), Fault("error", message, theorem.place)))
        else:
            results.append(answer)
            sources.append(theorem)
    heading = chapter.path, chapter.title, chapter.prose
    return ProvedChapter(*heading, tuple(results), chapter.faults, chapter.is_missing, (*sources,))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, once a run has proved to be long."""
    began = time.monotonic()
    with ExitStack() as stack:

        @cache
        def bar() -> Callable[..., None]:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            # No refresh thread, since workers may yet be forked.
            progress = Progress(
                *Progress.get_default_columns(),
                MofNCompleteColumn(),
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            task = stack.enter_context(progress).add_task("Proving", total=total)
            return partial(progress.update, task, refresh=True)

        def advance(done: int) -> None:
            is_due = done % (total // 200 + 1) == 0
            if is_due and time.monotonic() - began > _QUIET_SECONDS and sys.stderr.isatty():
                bar()(completed=done)

        yield advance
