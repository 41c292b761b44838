"""That a formula in a scalar is convex, strongly convex or smooth, from its second derivative."""

from __future__ import annotations

from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.working import chains
from symcheck.deriving.working.inferences import Inference
from symcheck.deriving.working.passages import Chain, Line, Passage, say
from symcheck.deriving.working.relations import relation
from symcheck.deriving.working.setting import Setting
from symcheck.kernel.lemmas.class_bounds import CONVEX, SMOOTH, member
from symcheck.terms.build import ZERO, apply, bind, neg
from symcheck.terms.nodes import Bind, Term


def applies(node: Inference) -> bool:
    """Whether it is the derivative test in a scalar, which is told more briefly here."""
    return node.lemma == "class_by_derivatives" and _is_in_a_scalar(node.statement)


def _is_in_a_scalar(claim: Term) -> bool:
    is_class = isinstance(claim, Bind) and claim.op in (*CONVEX, SMOOTH)
    return is_class and not member(claim).x.shape


def argument(here: Setting, claim: Term) -> list[Passage]:
    if not _is_in_a_scalar(claim) or here.is_free((f := member(claim)).x):
        return []
    slope = bind("diff", f.x, f.at(f.x), f.x)
    first = here.value(slope)
    second = here.value(bind("diff", f.x, first, f.x))
    lines = (
        Line("eq", bind("diff", f.x, first, f.x), ("differentiating once",)),
        Line("eq", second, ("and again",)),
    )
    chain = Chain(bind("diff", f.x, slope, f.x), lines)
    if not (is_worked_out(second) and chains.holds(here, chain)):
        return []
    bounds = [apply("le" if f.op == SMOOTH else "ge", second, f.constant)]
    is_one_sided = f.op != SMOOTH or here.is_evident(apply("ge", second, ZERO))
    bounds += [apply("ge", second, neg(f.constant))] * (not is_one_sided)
    if not all(shown := [relation(here, each) for each in bounds]):
        return []
    signed = [say("This is not negative. Moreover,")] * (f.op == SMOOTH and is_one_sided)
    ending = say("Such a bound on the second derivative, everywhere, is enough.")
    return [chain, *signed, *(passage for each in shown for passage in each), ending]
