"""What a proved step gives to compute, and what it assumes."""

from __future__ import annotations

from symcheck.terms.build import OO, apply, neg, unfolded
from symcheck.terms.derivation import Derivation, Show
from symcheck.terms.nodes import App, Term
from symcheck.terms.operators import RELATIONS


def right_side(step: Show) -> Term | None:
    last = step.links[-1].statement
    return last.args[1] if isinstance(last, App) and last.op in RELATIONS else None


def hypotheses_of(theorem: Derivation, step: Show) -> tuple[Term, ...]:
    """The theorem's, the ranges of the step's free indices, and the step's own conditions."""
    ranges = [
        apply(relation, span.index, bound)
        for span in step.spans
        for relation, bound in (("ge", span.low), ("le", span.high))
        if unfolded(bound) not in (OO, neg(OO))
    ]
    return (*theorem.hypotheses, *ranges, *step.conditions)
