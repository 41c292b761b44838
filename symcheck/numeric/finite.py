"""From a formula as written to a finite one: no names, derivatives, means or infinite sums."""

from __future__ import annotations

from symcheck.numeric.tails import accurate
from symcheck.terms.build import ONE, OO, ZERO, add, apply, bind, mul, neg, unfolded
from symcheck.terms.derivative import NoDerivative, derivative
from symcheck.terms.nodes import App, Bind, Domain, Num, Ref, Sym, Term
from symcheck.terms.operators import FUNCTION_CLASSES
from symcheck.terms.traverse import substitute

_REASONS = {
    **dict.fromkeys(
        ("E", "var", "cov", "independent", "normal", "group", "past"),
        "it depends on a distribution",
    ),
    **dict.fromkeys(
        ("distributed", "iid", "subgaussian", "independent_given"), "it is about a distribution"
    ),
    "integral": "it is an integral",
    **dict.fromkeys(("limit", "diverges"), "it is a limit"),
    **dict.fromkeys(("inf", "inf_where", "argmin", "minimiser"), "it is an optimisation"),
    **dict.fromkeys(("order", "lesssim", "asymp"), "it is an order of growth"),
    **dict.fromkeys(("defined", "rounds"), "it is a statement for the prover"),
    **dict.fromkeys(FUNCTION_CLASSES, "it is a statement about a whole function"),
    "oo": "it is infinite",
}

_DOMAINS_IN_COORDINATES: dict[Domain, Domain] = {"space": "size", "subspace": "real"}


class UnsupportedFormula(ValueError):
    """A formula cannot be computed in finitely many steps from the arguments given."""


def _refusal(term: Term, reason: str) -> UnsupportedFormula:
    return UnsupportedFormula(
        f"cannot compute {term}: {reason}. Prove a closed form for it, and use that"
    )


def in_coordinates(symbol: Sym) -> Sym:
    """A space as its dimension, a subspace as its projector, and an element as a column."""
    domain = _DOMAINS_IN_COORDINATES.get(symbol.domain, symbol.domain)
    shape = tuple(in_coordinates(n) if isinstance(n, Sym) else n for n in symbol.shape)
    return Sym(
        symbol.name, domain, shape, symbol.lengths, symbol.is_random, symbol.arity, symbol.offsets
    )


def length(sequence: Sym) -> Sym:
    """How many terms of an infinite sequence its array holds."""
    return Sym(f"length of {sequence.name}", "size")


def finite(term: Term) -> Term:
    """An equal term that is computed in finitely many steps, or `UnsupportedFormula`."""
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = rebuild(node)
        return done[node]

    def rebuild(node: Term) -> Term:
        if (tail := accurate(node)) is not None:
            return visit(tail)
        match node:
            case Sym():
                return in_coordinates(node)
            case Ref():
                return visit(node.body)
            case App("E", (inner, *_)) if not inner.is_random:
                return visit(inner)
            case App("project", (subspace, element)):
                return mul(visit(subspace), visit(element))
            case App("member", (element, subspace)):
                return visit(apply("eq", apply("project", subspace, element), element))
            case App(op) | Bind(op) if op in _REASONS:
                raise _refusal(node, _REASONS[op])
            case App(op, args):
                return apply(op, *map(visit, args))
            case Bind("diff" | "grad" | "hessian"):
                return visit(_derivative(node))
            case Bind("sum", (index,), body, (low, high)) if unfolded(high) == OO:
                last = _last_nonzero(visit(body), index)
                if last is None:
                    raise _refusal(node, "it has infinitely many terms")
                return bind("sum", index, visit(body), visit(low), last)
            case Bind(op, variables, body, args):
                if not args or any(unfolded(bound) in (OO, neg(OO)) for bound in args):
                    raise _refusal(node, "its range is infinite")
                return bind(op, variables, visit(body), *map(visit, args))
        return node

    return visit(term)


def is_finite(term: Term) -> bool:
    try:
        finite(term)
    except UnsupportedFormula:
        return False
    return True


def _derivative(term: Bind) -> Term:
    """The derivative's term holds only where the function has a value, so both are computed."""
    try:
        slope = derivative(term)
    except NoDerivative as error:
        raise _refusal(term, str(error)) from None
    value = substitute(term.body, {term.variables[0]: term.args[0]})
    return mul(add(ONE, mul(ZERO, apply("norm2", value) if value.shape else value)), slope)


def _last_nonzero(term: Term, index: Sym) -> Term | None:
    """An index after which a summand is 0. An array is an infinite sequence with zeros after it."""
    match term:
        case App("item", (Sym(_, "real" | "nonnegative") as head, at)) if at == index:
            return length(head) if head.lengths == (OO,) else None
        case (
            App("indicator", (App("le" | "lt" | "eq", (at, bound)),))
            | App("indicator", (App("ge" | "gt", (bound, at)),))
            | App("delta", (at, bound))
        ) if at == index and index not in bound.free:
            return apply("floor", bound)
        case App("piecewise", (condition, then, otherwise)):
            return _last_nonzero(add(mul(apply("indicator", condition), then), otherwise), index)
        case App("neg" | "div" | "abs" | "sqrt", (inner, *_)):
            return _last_nonzero(inner, index)
        case App("pow", (base, Num(exponent))) if exponent > 0:
            return _last_nonzero(base, index)
        case App("add" | "mul" as op, parts):
            found = [_last_nonzero(part, index) for part in parts]
            known = list(dict.fromkeys(last for last in found if last is not None))
            if not known or (op == "add" and None in found):
                return None
            return known[0] if len(known) == 1 else apply("max" if op == "add" else "min", *known)
    return ZERO if term == ZERO else None
