"""The claims for which a lecturer has a standard argument, whatever route the search took."""

from __future__ import annotations

from collections.abc import Callable

from symcheck.deriving.working import gradients, integrals, moments, optima
from symcheck.deriving.working.algebraic import inequalities
from symcheck.deriving.working.passages import Passage
from symcheck.deriving.working.setting import Setting
from symcheck.terms.build import unfolded
from symcheck.terms.nodes import Term

_SUBJECTS = (moments.argument, integrals.argument, gradients.argument, inequalities.argument)


def by_subject(
    here: Setting, claim: Term, argue: Callable[[Setting, Term], list[Passage]]
) -> list[Passage]:
    root = unfolded(claim)
    found = (argument(here, root) for argument in _SUBJECTS)
    return optima.argument(here, root, argue) or next(filter(None, found), [])
