"""Written proofs for minimisers, solved equations and balanced rates."""

from __future__ import annotations

from collections.abc import Callable

from symcheck.deriving import solving
from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import is_op, length, summands
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working import chains
from symcheck.deriving.working.passages import Chain, Passage, say
from symcheck.deriving.working.setting import Setting
from symcheck.search.balance import balance
from symcheck.terms.build import ONE, ZERO, apply, bind, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import substitute

_ROOM = 1.2
Argue = Callable[[Setting, Term], list[Passage]]


def argument(here: Setting, claim: Term, argue: Argue) -> list[Passage]:
    match claim:
        case Bind("minimiser", _, _, (point,)):
            return _minimiser(here, claim, point, argue)
        case App("eq", (left, point)) if (
            isinstance(least := unfolded(left), Bind) and least.op == "argmin"
        ):
            return _minimiser(here, least, point, argue)
        case App("eq", (Bind("inf") as least, value)) if not least.variables[0].shape:
            return _least_value(here, least, value, argue)
        case App("eq", (Sym() as unknown, _)):
            return _solved(here, claim, unknown)
        case Bind("order", (n,), App("asymp", (Bind("inf") as least, rate))):
            return _balanced(here, least, n, rate)
    return []


def slope_in(here: Setting, fact: Term, claim: Term) -> list[Passage]:
    """The derivative in a cited equation, worked out, if the claim is about its value."""
    if not (isinstance(fact, App) and is_op(fact.args[0], "diff", "grad") and is_worked_out(claim)):
        return []
    slope, plain = fact.args[0], here.without_equations
    chain = is_worked_out(value := plain.value(slope)) and chains.equation(plain, slope, value)
    return [say("Here"), chain, say("Hence")] if chain else []


def _slope(here: Setting, objective: Term, x: Sym) -> Chain | None:
    slope = bind("grad" if x.shape else "diff", x, objective, x)
    value, lines = here.value(slope), chains.worked(here, slope, ZERO)
    if lines and is_worked_out(last := lines[-1].term) and length(last) <= _ROOM * length(value):
        return chains.shortened(here, slope, lines)
    return chains.equation(here, slope, value) if value != slope else None


def _minimiser(here: Setting, least: Bind, point: Term, argue: Argue) -> list[Passage]:
    (x,), f = least.variables, least.body
    if here.is_free(x) or x in point.free or (least.op == "argmin" and least.args):
        return []
    if (slope := _slope(here, f, x)) is None:
        return []
    value = slope.lines[-1].term
    zero = apply("zeros", *x.shape) if x.shape else ZERO
    if not here.proves(apply("eq", substitute(value, {x: point}), zero)):
        return []
    found: list[Passage] = [slope, say("This vanishes at ", apply("eq", x, point), ".")]
    if not x.shape:
        sides = (
            here.knowing(apply(op, x, point)).proves(apply(op, value, ZERO)) for op in ("lt", "gt")
        )
        if all(sides):
            return [*found, say("It is negative before that point and positive after it.")]
    elif x.shape[1] == ONE:
        curvature = bind("hessian", x, f, x)
        matrix = here.value(curvature)
        if here.proves(apply("eq", curvature, matrix)) and here.proves(apply("psd", matrix)):
            words = (
                " is positive semidefinite everywhere, so the function is convex, and least there."
            )
            return [*found, say("The Hessian ", matrix, words)]
    attained = solving.at_point(least, point)
    rest = argue(here, apply("ge", f, min(attained, here.value(attained), key=length)))
    return (rest and least.op != "argmin" and [*found, *rest]) or []


def _least_value(here: Setting, least: Bind, value: Term, argue: Argue) -> list[Passage]:
    point = here.deriver.minimiser(least)
    found = [] if point.failure else _minimiser(here, least, point.term, argue)
    attained = solving.at_point(least, point.term)
    chain = (
        found and here.proves(apply("defined", attained)) and chains.equation(here, attained, value)
    )
    return [*found, say("So the least value is"), chain] if chain else []


def _solved(here: Setting, claim: Term, unknown: Sym) -> list[Passage]:
    """The equation that gives a symbol, with its derivative worked out."""
    for fact, variables, relation in here.relations():
        left, right = relation.args
        if relation.op == "eq" and not variables and unknown in left.free and left != unknown:
            if unknown.shape and is_worked_out(left) and right in visible(claim):
                return []  # a chain puts the left side in its place, and cancels
            others = Setting(
                here.goal,
                [f for f in here.facts if f != fact],
                here.names,
                here.labels,
                here.ranges,
            )
            value = others.value(left)
            chain = (
                not is_worked_out(left) and value != left and chains.equation(others, left, value)
            )
            equation = apply("eq", value, right)
            if here.proves(equation) and others.knowing(equation).proves(claim):
                solved = say("Solving ", equation, " for ", unknown, " gives")
                last = (
                    chains.line(here, unknown, "eq", (claim.args[1], ()))
                    if isinstance(claim, App)
                    else None
                )
                return (
                    [*([chain] if chain else []), solved, Chain(unknown, (last,))] if last else []
                )
    return []


def _balanced(here: Setting, least: Bind, n: Sym, rate: Term) -> list[Passage]:
    """Two terms, of which one falls and one rises, are of one order at the balancing point."""
    (k,), terms = least.variables, summands(unfolded(least.body))
    if len(terms) != 2 or here.is_free(k):
        return []
    try:
        point = balance(least.body, k, n, here.facts).point
    except ValueError:
        return []
    if isinstance(point, App) and is_op(point, "pow"):
        point = apply("pow", point.args[0], here.value(point.args[1]))
    values = [substitute(term, {k: point}) for term in terms]
    orders = [bind("order", n, apply("asymp", value, rate)) for value in values]
    for pairs in (("le", "ge"), ("ge", "le")):
        sides = [apply(op, k, point) for op in pairs]
        bounds = [apply("ge", term, value) for term, value in zip(terms, values, strict=True)]
        checks = (
            here.knowing(side).proves(bound) for side, bound in zip(sides, bounds, strict=True)
        )
        if all(map(here.proves, orders)) and all(checks):
            both = [apply("asymp", value, rate) for value in values]
            return [
                say(
                    "The two terms balance at ",
                    apply("eq", k, point),
                    ", where ",
                    both[0],
                    " and ",
                    both[1],
                    ".",
                ),
                say(
                    "That choice gives the upper bound. For the lower bound, if ",
                    sides[0],
                    " then ",
                    bounds[0],
                    ",",
                ),
                say("and if ", sides[1], " then ", bounds[1], "."),
            ]
    return []
