"""E f(X, c) ≤ E f(X, a) for a loss with kinks, as for a median or a quantile.

Each absolute value and maximum at a is at least the branch that it takes at c. The mean of those
branches is in terms of probabilities, which the hypotheses may give.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symcheck.kernel.proof import Proof
from symcheck.search.attempt import Attempt, Route
from symcheck.terms.build import ZERO, apply, neg, sub, unfolded
from symcheck.terms.nodes import App, Term


def routes(attempt: Attempt) -> Iterator[Route]:
    match attempt.root:
        case App("le", (small, large)) | App("ge", (large, small)):
            match unfolded(small), unfolded(large):
                case App("E", (best,)), App("E", (other,)):
                    for is_first in (True, False):
                        if (minorant := _branches(best, other, is_first)) != other:
                            yield partial(_through, attempt, apply("E", sub(other, minorant)))


def _through(attempt: Attempt, gap: Term) -> Proof:
    return attempt.using(attempt.have(apply("ge", gap, ZERO)).prove(), depth=0)


def _branches(best: Term, other: Term, is_first: bool) -> Term:
    """`other`, on the branches of `best`. Where those tie it takes the first, or the second."""
    ours, theirs = unfolded(best), unfolded(other)
    if not (isinstance(ours, App) and isinstance(theirs, App) and ours.is_random):
        return other
    if (ours.op, len(ours.args)) != (theirs.op, len(theirs.args)):
        return other
    if ours.op == "abs" or (ours.op == "max" and len(ours.args) == 2):
        sides, choices = ((*each.args, neg(each.args[0]))[:2] for each in (ours, theirs))
        return apply("piecewise", apply("ge" if is_first else "gt", *sides), *choices)
    if ours.op not in ("add", "mul"):
        return other
    pairs = zip(ours.args, theirs.args, strict=True)
    return apply(ours.op, *(_branches(*pair, is_first) for pair in pairs))
