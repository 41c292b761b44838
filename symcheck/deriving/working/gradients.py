"""A gradient, read off from the derivative along an arbitrary direction."""

from __future__ import annotations

from symcheck.deriving.products import is_op
from symcheck.deriving.working import chains
from symcheck.deriving.working.passages import Chain, Passage, say
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.setting import Setting
from symcheck.terms.build import ONE, ZERO, add, apply, bind, mul, transpose
from symcheck.terms.derivative import NoDerivative, derivative
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import substitute


def argument(here: Setting, claim: Term) -> list[Passage]:
    match claim:
        case App("eq", (Bind("grad", (x,), body, (point,)), value)) if not (
            is_op(value, "grad") or point != x
        ):
            is_column = x.shape[1] == ONE
            h = here.letter("hvu" if is_column else "HVU", Sym("h", shape=x.shape))
            t = here.letter("ts", Sym("t"))
            if h is None or t is None:
                return []
            slope = bind("diff", t, substitute(body, {x: add(x, mul(t, h))}), ZERO)
            paired = apply("dot", value, h) if is_column else apply("tr", mul(transpose(value), h))
            if chain := _chain(here, slope, paired):
                ending = say("This holds for every ", h, ", so ", value, " is the gradient.")
                return [say("Along any direction ", h, ","), chain, ending]
    return []


def _chain(here: Setting, slope: Bind, paired: Term) -> Chain | None:
    try:
        change = neatened(here, here.deriver.renamed(derivative(slope), slope))
    except NoDerivative:
        return None
    first = chains.line(here, slope, "eq", (change, ("by the product and chain rules",)))
    if first is None:
        return None
    rest = chains.equation(here, change, paired)
    if rest is None:
        return Chain(slope, (first,)) if change == paired else None
    return Chain(slope, (first, *rest.lines))
