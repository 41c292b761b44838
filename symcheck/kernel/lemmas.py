"""Named lemmas: textbook facts that normal forms cannot supply.

Each takes terms and gives premises, which must be proved in order, and a conclusion. Unless a lemma
says that its conclusion is defined, that must be proved too. A function's parameter ranges over its
declared domain, which is an interval.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symcheck.kernel.conditions import in_domain, same_sizes
from symcheck.terms.build import (
    ONE,
    OO,
    TWO,
    ZERO,
    ShapeError,
    add,
    apply,
    bind,
    conjunction,
    div,
    infinite_side,
    is_space,
    mul,
    neg,
    power,
    scalar,
    sub,
    transpose,
    unfolded,
)
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import Lambda, renamed, walk


class Instance(NamedTuple):
    premises: tuple[Term, ...]
    conclusion: Term
    is_defined: bool = False


class Lemma(NamedTuple):
    title: str
    state: Callable[..., Instance]


LEMMAS: dict[str, Lemma] = {}


def _lemma(title: str) -> Callable[[Callable[..., Instance]], Callable[..., Instance]]:
    def register(state: Callable[..., Instance]) -> Callable[..., Instance]:
        LEMMAS[state.__name__] = Lemma(title, state)
        return state

    return register


def _binder(term: Term, op: str) -> tuple[Lambda, tuple[Term, ...]]:
    term = unfolded(term)
    if not (isinstance(term, Bind) and term.op == op):
        raise ShapeError(f"this lemma needs a {op}, not {term}")
    return Lambda(term.variables, term.body), term.args


def _variable(*near: Term | Lambda, domain: Sym | None = None) -> Sym:
    """A real variable, or one like `domain`, that is free in nothing near it."""
    return renamed(domain or Sym("t"), frozenset[Sym]().union(*(each.free for each in near)))


def _slope(f: Lambda, at: Term) -> Term:
    t = _variable(f)
    return bind("diff", t, f.at([t]), at)


def _on(t: Sym, conditions: list[Term], statement: Term) -> Term:
    return bind(
        "forall",
        t,
        apply("implies", conjunction(conditions), statement) if conditions else statement,
    )


def _between(t: Term, low: Term, high: Term, relation: str) -> list[Term]:
    pairs = ((low, t, infinite_side(low) < 0), (t, high, infinite_side(high) > 0))
    return [apply(relation, a, b) for a, b, is_idle in pairs if not is_idle]


def _fixed(*terms: Term | Lambda) -> None:
    if any(term.is_random for term in terms):
        raise ShapeError("this lemma is about functions and points that are not random")


@_lemma("the Cauchy–Schwarz inequality")
def cauchy_schwarz(u: Term | Lambda, v: Term | Lambda, *more: Term) -> Instance:
    """Of two random scalars; two matrices, and perhaps a weight; or two functions and a range."""
    if isinstance(u, Lambda) and isinstance(v, Lambda) and len(more) == 2:
        j = _variable(u, v, *more, domain=Sym("j", "integer"))
        u, v = scalar(u.at([j])), scalar(v.at([j]))
    elif (
        isinstance(u, Lambda)
        or isinstance(v, Lambda)
        or len(more) > bool(u.shape)
        or bool(u.shape) != bool(v.shape)
    ):
        raise ShapeError(
            "it takes two scalars, two matrices and perhaps a weight, or two functions and a range"
        )
    premises: tuple[Term, ...] = ()

    def inner(x: Term, y: Term) -> Term:
        if len(more) == 2:
            return bind("sum", j, mul(x, y), *more)
        return apply("dot", x, mul(*more, y)) if x.shape else apply("E", mul(x, y))

    if len(more) == 1:
        premises = (apply("psd", more[0]), *same_sizes(more[0].shape, (u.shape[0],) * 2))
    return Instance(premises, apply("le", power(inner(u, v), TWO), mul(inner(u, u), inner(v, v))))


@_lemma("the bound of a sum by one of its terms")
def one_term(total: Term, position: Term) -> Instance:
    f, (low, high) = _binder(total, "sum")
    premises = (
        bind("forall", f.parameters, apply("ge", f.body, ZERO), low, high),
        App("integer", (position,)),
        *_between(position, low, high, "le"),
    )
    return Instance(premises, apply("le", f.at([position]), total))


@_lemma("the definition of a maximum")
def maximum_at_most(greatest: Term, bound: Term) -> Instance:
    f, bounds = _binder(greatest, "maximum")
    j = _variable(f, bound, *bounds, domain=Sym("j", "integer"))
    return Instance(
        (bind("forall", j, apply("le", f.at([j]), bound), *bounds),), apply("le", greatest, bound)
    )


@_lemma("the definition of a maximum")
def maximum_at_least(greatest: Term, position: Term) -> Instance:
    f, (low, high) = _binder(greatest, "maximum")
    premises = (App("integer", (position,)), *_between(position, low, high, "le"))
    return Instance(premises, apply("le", f.at([position]), greatest))


@_lemma("the positivity of a sum with a positive term")
def same_zeros(positive: Term, total: Term) -> Instance:
    (f, bounds), (g, others) = _binder(positive, "sum"), _binder(total, "sum")
    if bounds != others:
        raise ShapeError("the two sums need one range")
    j = _variable(f, g, *bounds, domain=Sym("j", "integer"))
    a, b = f.at([j]), g.at([j])
    termwise = apply(
        "and", apply("ge", b, ZERO), apply("or", apply("le", a, ZERO), apply("gt", b, ZERO))
    )
    return Instance(
        (apply("gt", positive, ZERO), bind("forall", j, termwise, *bounds)),
        apply("gt", total, ZERO),
    )


@_lemma("the vanishing of a nonnegative value with mean zero")
def zero_mean(value: Term) -> Instance:
    premises = (apply("ge", value, ZERO), apply("le", apply("E", value), ZERO))
    return Instance(premises, apply("eq", value, ZERO))


def _monotone(f: Lambda, low: Term, high: Term, weak_or_strict: str) -> Instance:
    _fixed(f, low, high)
    t = _variable(f, low, high)
    premises = (
        apply(weak_or_strict, low, high),
        _on(t, _between(t, low, high, "le"), apply("defined", _slope(f, t))),
        _on(t, _between(t, low, high, "lt"), apply(weak_or_strict, ZERO, _slope(f, t))),
    )
    return Instance(premises, apply(weak_or_strict, f.at([low]), f.at([high])))


@_lemma("the mean value theorem")
def increasing(f: Lambda, low: Term, high: Term) -> Instance:
    return _monotone(f, low, high, "le")


@_lemma("the mean value theorem")
def strictly_increasing(f: Lambda, low: Term, high: Term) -> Instance:
    return _monotone(f, low, high, "lt")


def _convex(f: Lambda, *points: Term) -> tuple[Term, ...]:
    _fixed(f)
    (parameter,) = f.parameters
    if parameter.domain not in ("real", "positive", "nonnegative") or parameter.shape:
        raise ShapeError("a convex function needs a real parameter")
    t = _variable(f, domain=parameter)
    curvature = _slope(Lambda((t,), _slope(f, t)), t)
    inside = (condition for point in points for condition in in_domain(parameter, point))
    return (bind("forall", t, apply("ge", curvature, ZERO)), *inside)


@_lemma("the tangent bound for a convex function")
def tangent(f: Lambda, touching: Term, point: Term) -> Instance:
    line = add(f.at([touching]), mul(_slope(f, touching), sub(point, touching)))
    return Instance(_convex(f, touching, point), apply("le", line, f.at([point])))


@_lemma("Jensen's inequality")
def jensen(f: Lambda, value: Term) -> Instance:
    return Instance(
        _convex(f, value), apply("le", f.at([apply("E", value)]), apply("E", f.at([value])))
    )


@_lemma("Fermat's condition")
def fermat(minimiser: Term) -> Instance:
    f, (point,) = _binder(minimiser, "minimiser")
    (variable,) = f.parameters
    is_open = variable.domain == "real" or (
        variable.domain in ("positive", "nonnegative") and not variable.shape
    )
    if not is_open or variable.lengths:
        raise ShapeError("Fermat's condition needs a real variable")
    inside = [] if variable.domain == "real" else [apply("gt", point, ZERO)]
    slope = bind("grad" if variable.shape else "diff", variable, f.body, point)
    return Instance(
        (minimiser, *inside),
        apply("eq", slope, apply("zeros", *point.shape) if point.shape else ZERO),
    )


def _least(minimiser: Term, value: Term) -> Term:
    f, (point,) = _binder(minimiser, "minimiser")
    _fixed(f, point, value)
    (variable,) = f.parameters
    if variable.lengths or (variable.shape and variable.domain != "real"):
        raise ShapeError("this lemma needs a scalar or a real matrix as the variable")
    return apply("le", f.at([point]), f.at([value]))


@_lemma("the definition of a minimiser")
def least_at(minimiser: Term, value: Term) -> Instance:
    (variable,) = _binder(minimiser, "minimiser")[0].parameters
    fits = (
        apply("defined", value),
        *in_domain(variable, value),
        *same_sizes(variable.shape, value.shape),
    )
    return Instance((minimiser, *fits), _least(minimiser, value))


@_lemma("the definition of a minimiser")
def global_minimum(minimiser: Term) -> Instance:
    f, (point,) = _binder(minimiser, "minimiser")
    t = _variable(f, point, domain=f.parameters[0])
    return Instance((*in_domain(t, point), bind("forall", t, _least(minimiser, t))), minimiser)


@_lemma("the definition of a minimiser")
def unique_minimiser(least: Term, point: Term) -> Instance:
    f, bounds = _binder(least, "argmin")
    _fixed(f, point, *bounds)
    (variable,) = f.parameters
    t = _variable(f, point, *bounds, domain=None if bounds else variable)
    inside = _between(point, bounds[0], bounds[1], "lt") if bounds else in_domain(variable, point)
    elsewhere = [
        *(_between(t, bounds[0], bounds[1], "lt") if bounds else []),
        apply("ne", t, point),
    ]
    premises = (
        apply("defined", f.at([point])),
        *inside,
        _on(t, elsewhere, apply("lt", f.at([point]), f.at([t]))),
    )
    return Instance(premises, apply("eq", least, point), is_defined=True)


@_lemma("the definition of an infimum")
def infimum_bounds(infimum: Term, bound: Term, point: Term) -> Instance:
    f, _ = _binder(infimum, "inf")
    _fixed(f, bound, point)
    t = _variable(f, bound, domain=f.parameters[0])
    premises = (
        bind("forall", t, apply("le", bound, f.at([t]))),
        apply("defined", point),
        *in_domain(t, point),
    )
    conclusion = apply("and", apply("le", bound, infimum), apply("le", infimum, f.at([point])))
    return Instance(premises, conclusion, is_defined=True)


@_lemma("the definition of ≲")
def bounded_by(order: Term, bound: Term) -> Instance:
    f, _ = _binder(order, "order")
    relation = unfolded(f.body)
    assert isinstance(relation, App)
    small, large = relation.args
    _fixed(small, bound)
    throughout: Term = apply("le" if relation.op == "lesssim" else "eq", small, bound)
    for variable in f.parameters:
        throughout = bind("forall", variable, throughout)
    rest = bind("order", f.parameters, apply(relation.op, bound, large))
    return Instance((throughout, rest), order, is_defined=True)


@_lemma("the invertibility of a square matrix with a right inverse")
def right_inverse(matrix: Term, inverse: Term) -> Instance:
    rows, columns = matrix.shape
    if is_space(rows) or is_space(columns):
        raise ShapeError("a right inverse is an inverse only in finite dimensions")
    premises = (
        apply("eq", rows, columns),
        apply("eq", mul(matrix, inverse), apply("identity", rows)),
    )
    return Instance(premises, apply("invertible", matrix), is_defined=True)


def _quadratic_form(matrix: Term, predicate: str) -> Instance:
    if predicate == "pd":
        _fixed(matrix)
    z = _variable(matrix, domain=Sym("z", shape=(matrix.shape[0], ONE)))
    form = apply("dot", z, mul(matrix, z))
    is_strict = predicate == "pd"
    bound = _on(
        z,
        [apply("gt", apply("norm2", z), ZERO)] * is_strict,
        apply("gt" if is_strict else "ge", form, ZERO),
    )
    return Instance((apply("eq", transpose(matrix), matrix), bound), apply(predicate, matrix))


@_lemma("the definition of definiteness")
def semidefinite(matrix: Term) -> Instance:
    return _quadratic_form(matrix, "psd")


@_lemma("the definition of definiteness")
def definite(matrix: Term) -> Instance:
    return _quadratic_form(matrix, "pd")


@_lemma("the determinant of a block matrix")
def schur_determinant(whole: Term, corner: Term = ONE) -> Instance:
    """Through the first diagonal block, or the second if `corner` is 2."""
    match unfolded(whole):
        case App("grid", (App(_, (a, b)), App(_, (c, d)))) if a.shape:
            if corner != ONE:
                a, b, c, d = d, c, b, a
            parts = mul(apply("det", a), apply("det", sub(d, mul(c, apply("inv", a), b))))
            return Instance((apply("invertible", a),), apply("eq", apply("det", whole), parts))
    raise ShapeError("this lemma needs a 2 x 2 block matrix")


@_lemma("the determinant of a block matrix")
def triangular_determinant(whole: Term) -> Instance:
    match unfolded(whole):
        case App("grid", (App(_, (a, b)), App(_, (c, d)))) if a.shape:
            is_triangular = apply("eq", mul(apply("norm2", b), apply("norm2", c)), ZERO)
            parts = mul(apply("det", a), apply("det", d))
            return Instance((is_triangular,), apply("eq", apply("det", whole), parts))
    raise ShapeError("this lemma needs a 2 x 2 block matrix")


@_lemma("the spectral theorem")
def commuting_product(a: Term, b: Term) -> Instance:
    premises = (
        apply("psd", a),
        apply("psd", b),
        *same_sizes(a.shape, b.shape),
        apply("eq", mul(a, b), mul(b, a)),
    )
    return Instance(premises, apply("psd", mul(a, b)))


@_lemma("the spectral theorem")
def below_trace(a: Term) -> Instance:
    ceiling = mul(apply("tr", a), apply("identity", a.shape[0]))
    return Instance((apply("psd", a),), apply("psd", sub(ceiling, a)))


@_lemma("the spectral theorem")
def larger_determinant(small: Term, large: Term) -> Instance:
    premises = (apply("psd", small), apply("psd", sub(large, small)))
    return Instance(premises, apply("le", apply("det", small), apply("det", large)))


@_lemma("the spectral theorem")
def log_determinant(a: Term, b: Term) -> Instance:
    logs = add(apply("log", apply("det", a)), apply("log", apply("det", b)))
    bound = sub(apply("tr", mul(a, b)), a.shape[0])
    return Instance(
        (apply("pd", a), apply("pd", b), *same_sizes(a.shape, b.shape)), apply("le", logs, bound)
    )


@_lemma("the determinant of a product")
def determinant_product(left: Term, right: Term) -> Instance:
    both = mul(apply("det", left), apply("det", right))
    return Instance(
        (*same_sizes(left.shape, right.shape),), apply("eq", apply("det", mul(left, right)), both)
    )


@_lemma("the binomial theorem")
def binomial_theorem(x: Term, y: Term, n: Term) -> Instance:
    x, y = scalar(x), scalar(y)
    k = _variable(x, y, n, domain=Sym("k", "integer"))
    term = mul(apply("binomial", n, k), power(x, k), power(y, sub(n, k)))
    premises = (App("integer", (n,)), apply("ge", n, ZERO))
    return Instance(premises, apply("eq", bind("sum", k, term, ZERO, n), power(add(x, y), n)))


_OSCILLATING = ("sin", "cos", "tan")


@_lemma("the fundamental theorem of calculus")
def antiderivative(integral: Term, primitive: Lambda) -> Instance:
    """Near an end where it is not continuous, an integrand without waves keeps one sign."""
    f, (low, high) = _binder(integral, "integral")
    _fixed(f, primitive, low, high)
    t = _variable(f, primitive, low, high)
    premises = _ordered(low, high)
    parts = [part for part in walk(f.at([t]), primitive.at([t])) if t in part.free]
    if any(
        isinstance(part, Bind) or (isinstance(part, App) and part.op in (*_OSCILLATING, "call"))
        for part in parts
    ):
        premises.append(
            _on(t, [apply("le", low, t), apply("le", t, high)], apply("defined", _slope(f, t)))
        )
    premises.append(
        _on(t, _between(t, low, high, "lt"), apply("eq", _slope(primitive, t), f.at([t])))
    )
    upper = bind("limit", t, primitive.at([neg(t)]), neg(high))
    value = sub(upper, bind("limit", t, primitive.at([t]), low))
    return Instance(
        (*premises, apply("defined", value)), apply("eq", integral, value), is_defined=True
    )


@_lemma("the definition of an integral")
def empty_integral(integral: Term) -> Instance:
    f, (low, high) = _binder(integral, "integral")
    premises = (apply("eq", low, high), apply("defined", f.at([low])))
    return Instance(premises, apply("eq", integral, ZERO), is_defined=True)


def _in_terms_of(integral: Term, premises: list[Term], value: Term) -> Instance:
    _fixed(integral, value)
    return Instance(
        (*premises, apply("defined", value)), apply("eq", integral, value), is_defined=True
    )


@_lemma("the definition of an integral")
def reversed_integral(integral: Term) -> Instance:
    f, (low, high) = _binder(integral, "integral")
    return _in_terms_of(integral, [], neg(bind("integral", f.parameters, f.body, high, low)))


@_lemma("the definition of an integral")
def split_integral(integral: Term, point: Term) -> Instance:
    f, (low, high) = _binder(integral, "integral")
    pieces = (
        bind("integral", f.parameters, f.body, *ends) for ends in ((low, point), (point, high))
    )
    return _in_terms_of(integral, _between(point, low, high, "lt"), add(*pieces))


@_lemma("the definition of an integral")
def same_integrand(integral: Term, other: Term) -> Instance:
    (f, (low, high)), (g, bounds) = _binder(integral, "integral"), _binder(other, "integral")
    if bounds != (low, high):
        raise ShapeError("the two integrals need one range")
    t = _variable(f, g, low, high)
    is_same = _on(t, _between(t, low, high, "lt"), apply("eq", f.at([t]), g.at([t])))
    return _in_terms_of(integral, [*_ordered(low, high), is_same], other)


def _ordered(low: Term, high: Term) -> list[Term]:
    sides = infinite_side(low), infinite_side(high)
    if sides[0] > 0 or sides[1] < 0:
        raise ShapeError("an integral must run from left to right")
    return [] if any(sides) else [apply("lt", low, high)]


def _standard_integral(
    integral: Term, high: Term, integrand: Callable[[Term], Term], value: Term, *positive: Term
) -> Instance:
    f, bounds = _binder(integral, "integral")
    _fixed(f, value)
    if tuple(map(unfolded, bounds)) != (ZERO, high):
        raise ShapeError(f"this lemma needs an integral from 0 to {high}")
    t = _variable(f, value)
    is_same = _on(t, _between(t, ZERO, high, "lt"), apply("eq", f.at([t]), integrand(t)))
    premises = (*(apply("gt", each, ZERO) for each in positive), is_same, apply("defined", value))
    return Instance(premises, apply("eq", integral, value), is_defined=True)


@_lemma("the gamma integral")
def gamma_integral(integral: Term, scale: Term, shape: Term, rate: Term) -> Instance:
    def integrand(t: Term) -> Term:
        return mul(scale, power(t, sub(shape, ONE)), apply("exp", neg(mul(rate, t))))

    value = div(mul(scale, apply("gamma", shape)), power(rate, shape))
    return _standard_integral(integral, OO, integrand, value, shape, rate)


@_lemma("the beta integral")
def beta_integral(integral: Term, scale: Term, a: Term, b: Term) -> Instance:
    def integrand(t: Term) -> Term:
        return mul(scale, power(t, sub(a, ONE)), power(sub(ONE, t), sub(b, ONE)))

    value = div(mul(scale, apply("gamma", a), apply("gamma", b)), apply("gamma", add(a, b)))
    return _standard_integral(integral, ONE, integrand, value, a, b)
