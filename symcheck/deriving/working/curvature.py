"""That a formula in a scalar is monotone, convex or smooth, from its derivatives."""

from __future__ import annotations

from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import is_op, length
from symcheck.deriving.working import chains
from symcheck.deriving.working.inferences import Inference
from symcheck.deriving.working.optima import Argue
from symcheck.deriving.working.passages import Chain, Line, Passage, in_range, say
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.relations import relation
from symcheck.deriving.working.setting import TURNED, Setting
from symcheck.kernel.lemmas.class_bounds import CONVEX, SMOOTH, member
from symcheck.terms.build import ONE, ZERO, apply, between, bind, mul, neg
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import Lambda, substitute

_WELL_KNOWN = 12


def applies(node: Inference) -> bool:
    """Whether it is the derivative test in a scalar, which is told more briefly here."""
    return node.lemma == "class_by_derivatives" and _is_in_a_scalar(node.statement)


def _is_in_a_scalar(claim: Term) -> bool:
    is_class = isinstance(claim, Bind) and claim.op in (*CONVEX, SMOOTH)
    return is_class and not member(claim).x.shape


def of_quadratic(here: Setting, claim: Term, argue: Argue) -> list[Passage]:
    """A function of a vector whose Hessian is constant, from the bounds on that."""
    if not (isinstance(claim, Bind) and claim.op in (*CONVEX, SMOOTH)):
        return []
    f = member(claim)
    if f.x.shape[1:] != (ONE,) or here.is_free(f.x) or not (v := here.letter("vuz", f.x)):
        return []
    matrix = here.value(hessian := bind("hessian", f.x, f.at(f.x), f.x))
    if f.x in matrix.free or not (
        first := chains.line(here, hessian, "eq", (matrix, ("differentiating twice",)))
    ):
        return []
    bend, room = (
        here.value(apply("dot", v, mul(matrix, v))),
        here.tidied(mul(f.constant, apply("norm2", v))),
    )
    if not here.proves(same := apply("eq", apply("dot", v, mul(matrix, v)), bend)):
        return []
    if f.op == SMOOTH and not here.is_evident(apply("ge", bend, ZERO)):
        return []
    shown = argue(here, apply("le" if f.op == SMOOTH else "ge", bend, room))
    return shown and [
        Chain(hessian, (first,)),
        say("For any ", v, " we have ", same, ", which is not negative" * (f.op == SMOOTH), "."),
        *shown,
        say("Such a bound on the Hessian is enough."),
    ]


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
    if len(shown) == 1 and f.op != SMOOTH and [*map(type, shown[0])] == [Chain]:
        (sign,) = shown[0]
        if isinstance(sign, Chain) and sign.start == second:
            chain, shown = Chain(chain.start, (*chain.lines, *sign.lines)), []
    signed = [say("This is not negative. Moreover,")] * (f.op == SMOOTH and is_one_sided)
    ending = say("Such a bound on the second derivative, everywhere, is enough.")
    opening = [say("For ", apply("gt", f.x, ZERO), ",")] * (f.x.domain == "positive")
    return [*opening, chain, *signed, *(passage for each in shown for passage in each), ending]


def of_lemma(here: Setting, node: Inference) -> Term | None:
    """The convexity that Jensen's inequality or a tangent bound needs, if any reader knows it."""
    if node.lemma in ("jensen", "tangent") and isinstance(f := node.args[0], Lambda):
        x = here.letter("tuxz", f.parameters[0])
        if x and length(body := here.tidied(f.at([x]))) <= _WELL_KNOWN and not is_op(body, "call"):
            stated = bind("convex", x, body)
            return stated if here.proves(stated) else None
    return None


def by_monotony(here: Setting, node: Inference) -> list[Passage]:
    """The sign of the derivative, for a lemma that compares a function at two points."""
    if node.lemma not in ("increasing", "strictly_increasing"):
        return []
    f, low, high = node.args
    assert isinstance(f, Lambda) and isinstance(low, Term) and isinstance(high, Term)
    if not (t := here.letter("tuxz", f.parameters[0])):
        return []
    low, high = neatened(here, low), neatened(here, high)
    inside = here.ranging(*between(t, low, high, "lt"))
    body, op = neatened(here, f.at([t])), "ge" if node.lemma == "increasing" else "gt"
    if isinstance(body, App) and body.op == "neg":
        body, op = body.args[0], TURNED[op]
    value = inside.value(slope := bind("diff", t, body, t))
    first = is_worked_out(value) and chains.line(inside, slope, "eq", (value, ("differentiating",)))
    sign = apply(op, value, ZERO)
    last = (
        first and inside.is_evident(sign) and chains.line(inside, value, op, (ZERO, "by the signs"))
    )
    if not (first and last):
        return []
    passages: list[Passage] = [
        say("For ", in_range(t, low, high), ","),
        Chain(slope, (first, last)),
    ]
    for end in (each for each in (low, high) if not each.free):
        if here.proves(apply("eq", substitute(body, {t: end}), ZERO)):
            return [*passages, say("The function vanishes at ", apply("eq", t, end), ".")]
    return passages
