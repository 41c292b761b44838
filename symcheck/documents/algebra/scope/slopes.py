"""Derivatives of formulas with unknown functions, which a document takes to be smooth.

A first derivative at a point sees only a function's value and slopes there. So each unknown
function is replaced by its tangent, whose slopes are further unknown functions, such as f′.
"""

from __future__ import annotations

from symcheck.terms import build
from symcheck.terms.build import apply, bind
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.traverse import renamed, substitute, walk

_PRIME = "′"


def primed(function: Sym, place: int) -> Sym:
    """The partial derivative by one argument. The order of differentiation does not matter."""
    stem, *places = function.name.split(_PRIME)
    marks = sorted([*places, str(place + 1) if function.arity > 1 else ""])
    return Sym(_PRIME.join((stem, *marks)), "real", function.shape, arity=function.arity)


def has_slopes(term: Term) -> bool:
    return any(symbol.arity and _PRIME in symbol.name for symbol in term.free)


def derivative(variable: Sym, body: Term, point: Term) -> Term:
    plain = bind("diff", variable, body, point)
    if not any(_is_call_of(variable, part) for part in walk(body)):
        return plain
    fresh = renamed(variable, (*body.free, *point.free))
    tangent = _tangent(substitute(body, {variable: fresh}), fresh, point)
    return Ref(f"d/d{variable.name}({body})", (), bind("diff", fresh, tangent, point))


def _is_call_of(variable: Sym, term: Term) -> bool:
    return isinstance(term, App) and term.op == "call" and variable in term.free


def _tangent(term: Term, variable: Sym, point: Term) -> Term:
    if variable not in term.free or isinstance(term, Sym):
        return term
    if isinstance(term, Ref):
        return _tangent(term.body, variable, point)
    assert isinstance(term, App | Bind)
    args = [_tangent(arg, variable, point) for arg in term.args]
    if isinstance(term, Bind):
        return bind(term.op, term.variables, _tangent(term.body, variable, point), *args)
    function = term.args[0]
    if not (term.op == "call" and isinstance(function, Sym)):
        return apply(term.op, *args)
    centres = [substitute(arg, {variable: point}) for arg in term.args[1:]]
    changes = (
        build.mul(build.sub(moving, centre), apply("call", primed(function, place), *centres))
        for place, (moving, centre) in enumerate(zip(args[1:], centres, strict=True))
        if variable in moving.free
    )
    return build.add(apply("call", function, *centres), *changes)
