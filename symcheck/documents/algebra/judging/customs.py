"""The conditions that authors leave unsaid, since their terms are not meant to be used elsewhere.

A step that is proved under some of them says so.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from symcheck.terms import build
from symcheck.terms.build import ONE, ZERO, apply, bind, infinite_side
from symcheck.terms.definedness import is_plain_integer
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, substitute, walk

_OF_POSITIVES = ("gamma", "digamma", "beta")


def customary(statement: Term) -> list[Term]:
    """That x > 0 in x^a, Γ(x) and log(x y), that an integral's bounds rise, and that the powers
    or exponentials in a series, an improper integral or a limit decay."""
    return _throughout(statement, _in_domain) + _throughout(statement, _decay)


def _throughout(term: Term, of_part: Callable[[Term], Iterator[Term]]) -> list[Term]:
    found = [each for child in children(term) for each in _throughout(child, of_part)]
    if isinstance(term, Bind):
        found = [*filter(None, (_outside(term, each) for each in found))]
    return [each for each in dict.fromkeys((*found, *of_part(term))) if each.free]


def _outside(binder: Bind, condition: Term) -> Term | None:
    """A condition on a binder's body, as one on what is free in the whole."""
    variable = binder.variables[0]
    if variable not in condition.free:
        return condition
    if binder.op == "diff":
        return substitute(condition, {variable: binder.args[0]})
    is_series = binder.op in ("sum", "product")
    return bind("forall", variable, condition, *binder.args) if is_series else None


def _in_domain(part: Term) -> Iterator[Term]:
    positive: tuple[Term, ...] = ()
    match part:
        case App("pow", (base, exponent)) if exponent.free and not part.shape:
            positive = (base, *_factors(base))
        case App("pow", (base, exponent)) if not (part.shape or is_plain_integer(exponent)):
            positive = (base,) if getattr(base, "op", "") != "pow" else ()
        case App(op, args) if op in _OF_POSITIVES:
            positive = args
        case App("log", (App("mul" | "div", factors),)):
            positive = factors
        case Bind("integral") if not any(map(infinite_side, part.args)):
            yield apply("lt", *part.args)
            yield from (apply("ne", slope, ZERO) for slope in _slopes(part) if slope is not None)
    yield from (apply("gt", each, ZERO) for each in positive)


def _decay(part: Term) -> Iterator[Term]:
    if not isinstance(part, Bind) or not any(infinite_side(end) > 0 for end in part.args):
        return
    if any(getattr(each, "op", "") == "factorial" for each in walk(part.body)):
        return
    variable = part.variables[0]
    powers = {
        each
        for each in walk(part.body)
        if isinstance(each, App) and each.op in ("pow", "exp") and variable in each.args[-1].free
    }
    if powers and all(p.op == "pow" and variable not in p.args[0].free for p in powers):
        ratio = build.mul(*sorted({power.args[0] for power in powers}, key=repr))
        yield from (apply("lt", ratio, ONE), apply("gt", ratio, build.neg(ONE)))
    elif all(power.op == "exp" for power in powers) and None not in (slopes := _slopes(part)):
        for slope in filter(None, slopes):
            is_negated = isinstance(slope, App) and slope.op == "neg"
            yield apply("gt", children(slope)[0] if is_negated else build.neg(slope), ZERO)


def _slopes(binder: Bind) -> list[Term | None]:
    """The c of each e^(c x) in its body, and None for an exponential of another form."""
    variable = binder.variables[0]
    powers = (each for each in walk(binder.body) if isinstance(each, App) and each.op == "exp")
    return [_coefficient(each.args[0], variable) for each in powers if variable in each.free]


def _factors(term: Term) -> Iterator[Term]:
    """Those of a product or a quotient."""
    for part in term.args if isinstance(term, App) and term.op in ("mul", "div") else ():
        yield from [*_factors(part)] or [part]


def _coefficient(term: Term, variable: Term) -> Term | None:
    """The c of a term that is written as c times the variable."""
    match term:
        case App("neg", (inner,)) if found := _coefficient(inner, variable):
            return build.neg(found)
        case App("div", (top, bottom)) if variable not in bottom.free:
            return (found := _coefficient(top, variable)) and build.div(found, bottom)
        case App("mul", factors) if variable in factors:
            others = build.mul(*(factor for factor in factors if factor != variable))
            return others if factors.count(variable) == 1 and variable not in others.free else None
    return ONE if term == variable else None
