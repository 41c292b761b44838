"""That a formula in a scalar is convex, strongly convex or smooth, from its second derivative."""

from __future__ import annotations

from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.working import chains
from symcheck.deriving.working.passages import Passage, say
from symcheck.deriving.working.relations import relation
from symcheck.deriving.working.setting import Setting
from symcheck.kernel.lemmas.class_bounds import member
from symcheck.terms.build import ShapeError, apply, bind
from symcheck.terms.nodes import Term


def argument(here: Setting, claim: Term) -> list[Passage]:
    try:
        f = member(claim)
    except ShapeError:
        return []
    if f.x.shape or "convex" not in f.op or here.is_free(f.x):
        return []
    slope = bind("diff", f.x, f.at(f.x), f.x)
    first = here.value(slope)
    if not is_worked_out(first) or not (chain := chains.equation(here, slope, first)):
        return []
    rest = relation(here, apply("ge", bind("diff", f.x, first, f.x), f.constant))
    ending = say("This bound on the second derivative holds throughout, which gives the claim.")
    return rest and [chain, say("Differentiating again,"), *rest, ending]
