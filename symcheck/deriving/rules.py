"""The textbook's rules for means, variances, derivatives and sums, one step at a time.

A rule takes a term to an equal one, or to None where it does not apply. One that needs more, as
independence, is only a proposal.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations

from symcheck.deriving.algebra import zero_like
from symcheck.deriving.products import Layout, Product, factor, is_op, read, summands
from symcheck.terms.build import ONE, TWO, add, apply, bind, div, mul, neg, power, sub, transpose
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.operators import DERIVATIVES
from symcheck.terms.templates import filled
from symcheck.terms.traverse import substitute

Varies = Callable[[Term], bool]


def _split(whole: Product, varies: Varies) -> tuple[Product, Product, Product]:
    """The fixed factors on the left, those that vary, and the fixed matrices on the right."""
    moving = [k for k, each in enumerate(whole.chain) if varies(each)]
    start, end = (moving[0], moving[-1] + 1) if moving else (len(whole.chain),) * 2
    inside = tuple(p for p in whole.powers if varies(p[0]))
    outside = tuple(p for p in whole.powers if p not in inside)
    left = Product(whole.number, outside, whole.chain[:start])
    return (
        left,
        Product(Fraction(1), inside, whole.chain[start:end]),
        Product(chain=whole.chain[end:]),
    )


def _linear(
    layout: Layout,
    inner: Term,
    varies: Varies,
    of: Callable[[Term], Term],
    fixed: Callable[[Term], Term],
) -> Term:
    """A linear operator `of`, taken through sums and factors. `fixed` is its value on constants."""

    def through(term: Term) -> Term:
        if not varies(term):
            return fixed(term)
        match term:
            case App("add", args):
                return add(*map(through, args))
            case App("tr" | "transpose" as op, (matrix,)):
                return apply(op, through(matrix))
            case App("entry", (matrix, *at)) if not is_op(matrix, "item") and matrix.depth > 1:
                return apply("entry", through(matrix), *at)
            case App("dot", (u, v)) if not (varies(u) and varies(v)):
                return apply("dot", *(through(each) if varies(each) else each for each in (u, v)))
            case Bind("sum", variables, body, bounds) if not any(map(varies, bounds)):
                return bind("sum", variables, through(body), *bounds)
            case App("mul" | "neg" | "div"):
                left, middle, right = _split(read(term), varies)
                if (left, right) != (Product(), Product()):
                    value = through(layout.term(middle))
                    return layout.term(left.times(read(value)).times(right), absorbs_sign=False)
        return of(term)

    return through(inner)


def linearity_of_means(layout: Layout, term: Term) -> Term | None:
    if not (isinstance(term, App) and term.op == "E"):
        return None
    inner, *given = term.args
    known = frozenset().union(
        *(each.free for each in given if each.depth == 1 or is_op(each, "group"))
    )

    def varies(part: Term) -> bool:
        return part.is_random and any(s.is_random and s not in known for s in part.free)

    return _linear(layout, inner, varies, lambda z: apply("E", z, *given), lambda c: c)


def second_moment(layout: Layout, term: Term) -> Term | None:
    match term:
        case App("E", (App("norm2", (z,)),)) if z.shape[1] == ONE:
            return add(apply("norm2", apply("E", z)), apply("tr", apply("cov", z)))
        case App("E", (App("pow", (z, count)),)) if count == TWO and not z.shape:
            return add(power(apply("E", z), TWO), apply("var", z))
        case App("E", (App("mul", (z, App("transpose", (same,)))),)) if (
            z == same and z.shape[1] == ONE
        ):
            return add(mul(apply("E", z), transpose(apply("E", z))), apply("cov", z))
    return None


def definition_of_variance(layout: Layout, term: Term) -> Term | None:
    if not (isinstance(term, App) and term.op in ("var", "cov")):
        return None
    x, y = (sub(z, apply("E", z)) for z in (term.args[0], term.args[-1]))
    return apply("E", mul(x, transpose(y)) if x.shape else power(x, TWO) if x == y else mul(x, y))


def variance_by_moments(layout: Layout, term: Term) -> Term | None:
    if not (isinstance(term, App) and term.op == "var"):
        return None
    return sub(apply("E", power(term.args[0], TWO)), power(apply("E", term.args[0]), TWO))


def _random_parts(layout: Layout, z: Term) -> list[tuple[Product, Term]]:
    """A random value as a sum of fixed factors times random terms, without its constant."""
    parts = []
    for each in summands(z):
        left, middle, right = _split(read(each), lambda part: part.is_random)
        if not each.is_random:
            continue
        if right.chain or (left.chain and not middle.chain):
            parts.append((Product(), each))
        elif is_op(inner := layout.term(middle), "add"):
            parts += [(left.times(a), b) for a, b in _random_parts(layout, inner)]
        else:
            parts.append((left, inner))
    return parts


def _covariance(layout: Layout, x: tuple[Product, Term], y: tuple[Product, Term]) -> Product:
    (a, u), (b, v) = x, y
    core = apply("cov", u, v) if u != v else apply("cov" if u.shape else "var", u)
    turned = b._replace(chain=(transpose(mul(*b.chain)),) if b.chain else ())
    return a.times(factor(core)).times(turned)


def scaling_of_variances(layout: Layout, term: Term) -> Term | None:
    """Var(aZ + b) = a² Var Z, and the same for a covariance."""
    if not (isinstance(term, App) and term.op in ("var", "cov")):
        return None
    match term:
        case App("var", (App("entry", (column, row, _)),)) if (
            is_op(column, "mul", "add") and column.shape[1] == ONE
        ):
            whole = apply("cov", column)
            return apply("entry", scaling_of_variances(layout, whole) or whole, row, row)
    xs, ys = (_random_parts(layout, z) for z in (term.args[0], term.args[-1]))
    return layout.term(_covariance(layout, xs[0], ys[0])) if len(xs) == len(ys) == 1 else None


def variance_of_uncorrelated(layout: Layout, term: Term) -> Term | None:
    if not (isinstance(term, App) and term.op in ("var", "cov") and len(term.args) == 1):
        return None
    match term.args[0]:
        case Bind("sum", variables, body, bounds):
            return bind("sum", variables, apply(term.op, body), *bounds)
        case App("add", args):
            return add(*(apply(term.op, each) for each in args if each.is_random))
    return None


def bilinearity(layout: Layout, term: Term) -> Term | None:
    if not (isinstance(term, App) and term.op in ("var", "cov")):
        return None
    xs, ys = (_random_parts(layout, z) for z in (term.args[0], term.args[-1]))
    if not 1 < len(xs) * len(ys) <= 9:
        return None
    if xs == ys and not term.shape:
        parts = [_covariance(layout, x, x) for x in xs]
        parts += [_covariance(layout, x, y).scaled(2) for x, y in combinations(xs, 2)]
    else:
        parts = [_covariance(layout, x, y) for x in xs for y in ys]
    return add(*(layout.term(part, absorbs_sign=False) for part in parts))


def exponential_of_sum(layout: Layout, term: Term) -> Term | None:
    """Of random values, as a product."""
    if not (isinstance(term, App) and term.op == "exp" and term.is_random):
        return None
    scale, middle, _ = _split(read(term.args[0]), lambda part: part.is_random)

    def raised(part: Term) -> Term:
        return apply("exp", layout.term(scale.times(read(part)), absorbs_sign=False))

    match layout.term(middle):
        case App("add", args):
            return mul(*map(raised, args))
        case Bind("sum", variables, body, bounds):
            return bind("product", variables, raised(body), *bounds)
    return None


def mean_of_independent(layout: Layout, term: Term) -> Term | None:
    match term:
        case App("E", (App("mul", args),)) if len({arg.free for arg in args}) == len(args):
            return mul(*(apply("E", arg) for arg in args))
        case App("E", (Bind("product", variables, body, bounds),)):
            return bind("product", variables, apply("E", body), *bounds)
    return None


def _same_binder(term: Bind) -> Callable[[Term], Term]:
    return lambda part: bind(term.op, term.variables, part, *term.args)


def linearity_of_derivatives(layout: Layout, term: Term) -> Term | None:
    if not (isinstance(term, Bind) and term.op in DERIVATIVES and len(term.args) == 1):
        return None
    (x,), of, body = term.variables, _same_binder(term), term.body
    if term.op == "diff":
        return _linear(
            layout,
            body,
            lambda part: x in part.free,
            lambda part: ONE if part == x != body else of(part),
            zero_like,
        )
    if isinstance(body, Bind) and body.op == "sum" and x not in add(*body.args).free:
        return bind("sum", body.variables, of(body.body), *body.args)
    parts = []
    for each in (each for each in summands(body) if x in each.free):
        left, middle, _ = _split(read(each), lambda part: x in part.free)
        parts.append(layout.term(left.times(factor(of(layout.term(middle)))), absorbs_sign=False))
    return add(*parts) if parts else None


def rule_of_differentiation(term: Bind, value: Callable[[Term], Term]) -> tuple[Term, str] | None:
    """The outermost rule with its name. `value` works out the derivatives of the parts."""
    if term.op != "diff" or len(term.args) > 1:
        return None
    (x,), of = term.variables, _same_binder(term)

    def slope(part: Term) -> Term:
        return value(of(part))

    def here(part: Term) -> Term:
        return substitute(part, {x: term.args[0]})

    match term.body:
        case App("mul", args):
            terms = (
                mul(*map(here, args[:k]), slope(each), *map(here, args[k + 1 :]))
                for k, each in enumerate(args)
                if x in each.free
            )
            return add(*terms), "the product rule"
        case App("div", (u, v)) if x in u.free:
            top = sub(mul(slope(u), here(v)), mul(here(u), slope(v)))
            return div(top, power(here(v), TWO)), "the quotient rule"
        case App("div", (u, v)):
            return neg(div(mul(u, slope(v)), power(here(v), TWO))), "the chain rule"
        case App("inv", (matrix,)):
            inverse = here(term.body)
            return neg(mul(inverse, slope(matrix), inverse)), "the derivative of an inverse"
        case App("pow", (u, count)) if u != x and x not in count.free and not u.shape:
            return mul(count, power(here(u), value(sub(count, ONE))), slope(u)), "the chain rule"
        case App(op, (u,)) if u != x and op in FUNCTIONS and (outer := FUNCTIONS[op].slope):
            return mul(filled(outer, [here(u)]), slope(u)), "the chain rule"
    return None


def linearity_of_sums(layout: Layout, term: Term) -> Term | None:
    """For a finite sum, a limit or an integral."""
    if not (isinstance(term, Bind) and term.op in ("sum", "integral", "limit")):
        return None
    of, (index,) = _same_binder(term), term.variables
    parts = []
    for each in summands(term.body):
        left, middle, right = _split(read(each), lambda part: index in part.free)
        whole = left.times(factor(of(layout.term(middle)))).times(right)
        if index not in each.free:
            whole = read(each).times(factor(of(ONE)))
        parts.append(layout.term(whole, absorbs_sign=False))
    return add(*parts)


def last_term_apart(term: Term, before: Term) -> Term | None:
    """A sum, product or power up to `before + 1`, as one up to `before` and its last member."""
    match term:
        case App("pow", (base, count)) if count == add(before, ONE):
            return mul(power(base, before), base)
        case Bind("sum" | "product" as op, (index,), body, (low, high)) if high == add(before, ONE):
            parts = bind(op, index, body, low, before), substitute(body, {index: high})
            return add(*parts) if op == "sum" else mul(*parts)
    return None
