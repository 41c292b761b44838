"""The terms for derivatives.

A derivative at a point depends only on the first-order Taylor polynomial there. So each unknown
function under one is replaced by that polynomial, whose coefficients are further unknown functions.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from symcheck.documents.algebra.meaning import arrays, binders
from symcheck.documents.algebra.meaning.survey import marked_point
from symcheck.documents.algebra.syntax import Node, is_plain
from symcheck.terms import build
from symcheck.terms.build import ONE, ShapeError, apply, bind
from symcheck.terms.nodes import App, Bind, Shape, Sym, Term
from symcheck.terms.traverse import substitute

if TYPE_CHECKING:
    from symcheck.documents.algebra.meaning.encoder import Encoder
    from symcheck.documents.algebra.meaning.literal import LiteralEncoder

_PARTIAL = " ∂"
_GRADIENT = re.compile(r"∇(2?) (.*)")


def derivative(encoder: Encoder, node: Node) -> Term:
    body, variable = node.args[0], marked_point(*node.args) or node.args[1]
    point = encoder.term(variable)
    near = Sym(f"variable {encoder.depth}", shape=point.shape)
    encoder.varied.append((variable, near, point))
    try:
        with encoder.binding({variable: near}):
            term = encoder.term(body)
    finally:
        encoder.varied.pop()
    survey = encoder.survey
    for name in sorted(body.free - survey.heads, key=repr):
        is_other = is_plain(name) and name not in variable.free and name.text not in survey.domains
        if is_other and name not in survey.dependence and name not in encoder.bound:
            encoder.conventions[f"{name} does not vary with {variable}"] = None
    if point.shape and term.shape:
        sizes = [next(size for size in each.shape if size != ONE) for each in (term, point)]
        if ONE not in term.shape or ONE not in point.shape:
            raise ShapeError("the derivative of a matrix by a matrix")
        return encoder.unknown("Jacobian", [substitute(term, {near: point}), point], tuple(sizes))
    found = bind("grad" if point.shape else "diff", near, _linearised(term, near, point), point)
    is_row = survey.kinds.get("∇") and point.shape[1:] == (ONE,)
    return build.transpose(found) if is_row else found


@lru_cache(maxsize=2048)
def _linearised(term: Term, near: Sym, point: Term) -> Term:
    if near not in term.free or not isinstance(term, App | Bind):
        return term
    parts = [_linearised(arg, near, point) for arg in term.args]
    if isinstance(term, Bind):
        return bind(term.op, term.variables, _linearised(term.body, near, point), *parts)
    if term.op != "call":
        return apply(term.op, *parts)
    head, arguments = term.args[0], [substitute(arg, {near: point}) for arg in term.args[1:]]
    assert isinstance(head, Sym)
    terms: list[Term] = [apply("call", head, *arguments)]
    for place, (moved, fixed) in enumerate(zip(parts[1:], arguments, strict=True)):
        if near in moved.free:
            slope, step = _partial(head, arguments, place), build.sub(moved, fixed)
            terms.append(
                apply("dot", slope, step)
                if step.shape and not head.shape
                else build.mul(slope, step)
            )
    return build.add(*terms)


def _partial(head: Sym, arguments: list[Term], place: int) -> Term:
    """The unknown function that is the derivative of another by one argument."""
    by: Shape = arguments[place].shape
    if head.shape and by and not head.shape[1] == by[1] == ONE:
        raise ShapeError("the derivative of a matrix by a matrix")
    shape = (head.shape[0], by[0]) if head.shape and by else head.shape or by
    label, *places = head.name.split(_PARTIAL)
    label = _PARTIAL.join((label, *sorted((*places, str(place)))))
    return apply("call", Sym(label, shape=shape, arity=head.arity), *arguments)


def differentiated(head: Node) -> tuple[Node, int]:
    """The f of a name such as f″ or ∇f, and the order of the derivative."""
    text, order = head.text.rstrip("'"), len(head.text) - len(head.text.rstrip("'"))
    if gradient := _GRADIENT.fullmatch(head.text):
        text, order = gradient[2], 2 if gradient[1] else 1
    return Node("name", text, head.args), order


def of_column(encoder: LiteralEncoder, node: Node) -> Term | None:
    """The Hessian or the Jacobian of a formula in a column. None for any other derivative."""
    body, by = node.args
    variable = by.args[0] if by.op == "transpose" else by
    is_second = body.op == "diff" and variable in (
        body.args[1],
        *body.args[1].args[:1] * (body.args[1].op == "transpose"),
    )
    point = encoder.term(variable)
    if variable.op != "name" or point.shape[1:] != (ONE,):
        return None
    near = Sym(f"variable {encoder.depth}", shape=point.shape)
    with encoder.binding({variable: near}):
        term = encoder.term(body.args[0] if is_second else body)
    if _linearised(term, near, point) != term or (is_second and term.shape):
        return None
    if is_second:
        return bind("hessian", near, term, point)
    if not term.shape:
        return None if by is variable else build.transpose(bind("grad", near, term, point))
    if ONE not in term.shape:
        return None
    column = term if term.shape[1] == ONE else build.transpose(term)
    row, place = Sym("row", "integer"), Sym("place", "integer")
    unit = bind("column", place, apply("delta", place, row), ONE, column.shape[0])
    slope = bind("grad", near, apply("entry", column, row, ONE), point)
    jacobian = bind("sum", row, build.mul(unit, build.transpose(slope)), ONE, column.shape[0])
    is_transposed = column is not term or (by is variable and encoder.reads_otherwise())
    encoder.conventions[
        f"each {'column' if is_transposed else 'row'} of a Jacobian is a gradient"
    ] = None
    return build.transpose(jacobian) if is_transposed else jacobian


def of_function(encoder: Encoder, call: Node) -> Term | None:
    """f′(u), ∇f(x) and ∇²f(x), as the derivatives by the first argument."""
    function, order = differentiated(call.args[0])
    if not order or len(call.args) > 2:
        return None
    argument = encoder.term(call.args[1])
    if argument.shape and not call.args[0].text.startswith("∇"):
        return None
    label, others = encoder.signature(function)
    term = encoder.unknown(label + "()", [argument, *others], encoder.shape(function.text + "()"))
    for _ in range(order):
        assert isinstance(term, App) and isinstance(term.args[0], Sym)
        term = _partial(term.args[0], [argument, *others], 0)
    return term


def with_shared_index(encoder: Encoder, name: Node, term: Term) -> Term:
    """Under a derivative by x_i, the name x_j varies too where j = i."""
    for variable, near, point in encoder.varied:
        if variable.text == name.text and name.args and variable.op == "name":
            pairs = [encoder.terms(pair) for pair in zip(name.args, variable.args, strict=True)]
            if any(index.shape for pair in pairs for index in pair):
                continue
            for pair in pairs:
                binders.presuppose_in_range(encoder, pair)
            is_summed = any(index in encoder.bound for index in name.args)
            if is_summed:
                deltas = [apply("delta", *pair) for pair in pairs]
                step = arrays.multiplied(encoder, [*deltas, build.sub(near, point)])
                term = build.add(term, step)
    return term
