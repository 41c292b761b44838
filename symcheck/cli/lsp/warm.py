"""Importing this checks a sample, so that workers forked afterwards start with all loaded."""

import gc
from pathlib import Path

from symcheck.cli.lsp import checking  # noqa: F401
from symcheck.documents.checker import Checker
from symcheck.documents.files.document import parts_of
from symcheck.documents.files.library import Library, Visit
from symcheck.documents.files.project import Project
from symcheck.documents.files.source import Source
from symcheck.documents.words import cues, wording

_SAMPLE = r"""
Of 40, 10 (25%) agree, t(20) = 2.5, p = .021, $P(Z < 1.96) = 0.975$ and $z^* = 1.96$.
So $\sqrt{4} \pm 0.5 = (1.5, 2.5)$ and 1 + 2 = 3.

| a | 10 |
|---|---|
| b | 20 |
| Total | 30 |

$$f = (x + 1)^2 = x^2 + 2x + 1 = x^2 + 3x + 1$$
"""


def _check_sample() -> None:
    checker = Checker(Library(Project(Path()), (), None))
    list(checker.results_in(parts_of([Source("", _SAMPLE, "markdown")]), Visit(Path())))


def _compile_cues() -> None:
    for cue in (*vars(cues).values(), *vars(wording).values()):
        if isinstance(cue, cues.Cue):
            cue.occurs_in("")


_check_sample()
_compile_cues()
gc.freeze()
gc.set_threshold(5_000, 200, 10)
