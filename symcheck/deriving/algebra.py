"""Steps of school algebra on terms as they are written: clearing up, expanding, one denominator."""

from __future__ import annotations

from collections.abc import Container, Iterator
from fractions import Fraction
from functools import reduce
from math import lcm

from symcheck.deriving.products import Layout, Product, factor, is_op, read, summands
from symcheck.deriving.rewriting import mapped
from symcheck.terms.build import ONE, ZERO, add, apply, is_space, mul, number, scalar, transpose
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.shorthand import as_written, authors_indices, shifted

_MAX_TERMS = 12


def is_zero(term: Term) -> bool:
    return term == ZERO or is_op(term, "zeros")


def zero_like(term: Term) -> Term:
    return apply("zeros", *term.shape) if term.shape else ZERO


def _written(layout: Layout, product: Product, like: Term) -> Term:
    """A product with the shape of `like`, and no idle identity."""
    if not product.number or any(map(is_zero, product.chain)):
        return zero_like(like)
    for base, count in product.powers:
        if isinstance(base, App) and base.op == "sqrt" and count % 2 == 0:
            product = product.times(factor(base, -count)).times(
                read(base.args[0]).raised(int(count) // 2)
            )
    chain = tuple(each for each in product.chain if not is_op(each, "identity"))
    return layout.term(product._replace(chain=chain or product.chain[:1]), absorbs_sign=False)


def cleared_up(layout: Layout, term: Term, kept: Container[Term] = ()) -> Term:
    """Without zeros and ones, with scalars in front and transposes taken factor by factor.

    The parts that are `kept` stay as they are.
    """
    if term in kept:
        return term
    if is_op(term, "item") or (as_written(term) is not term and is_op(term, "add")):
        return with_numbers_added(term) if is_op(term, "item") else term
    term = mapped(term, lambda part: cleared_up(layout, part, kept))
    match term:
        case App("add", args):
            parts = [each for arg in args for each in summands(arg) if not is_zero(each)]
            return with_numbers_added(add(*parts)) if parts else zero_like(term)
        case App("pow", (App("neg", (base,)), Num(value) as count)) if value % 2 == 0:
            return apply("pow", base, count)
        case App("pow", (base, exponent)) if exponent == ONE:
            return base
        case App("cov", (z,)) if not z.shape:
            return apply("var", z)
        case App("dot", (u, v)) if u == v:
            return apply("norm2", u)
        case App("pow", (App("sqrt", (square,)), Num(2))) if not is_op(square, "norm2"):
            return square
        case App("pow", (base, Num(value))) if base == ZERO and value > 0:
            return ZERO
        case App("mul" | "neg" | "div"):
            return _written(layout, read(term), term)
        case App("transpose", (inner,)):
            whole = read(inner)
            turned = tuple(map(_transposed, whole.chain[::-1]))
            return _written(layout, whole._replace(chain=turned), term)
        case App("norm2" | "tr" | "dot" | "scalar", args) if any(map(is_zero, args)):
            return ZERO
        case App("tr", (inner,)) if (whole := read(inner))._replace(chain=()) != Product():
            trace = factor(apply("tr", mul(*whole.chain)))
            return _written(layout, whole._replace(chain=()).times(trace), term)
    return term


def with_numbers_added(term: Term) -> Term:
    """As k + 2 for (k + 1) + 1, throughout the term."""
    if (
        isinstance(term, App)
        and isinstance(head := term.args[:1] and term.args[0], Sym)
        and head.offsets
    ):
        indices = map(with_numbers_added, authors_indices(head, term.args[1:]))
        pairs = zip(indices, head.offsets, strict=False)
        return (
            apply("item", head, *(shifted(i, -by) for i, by in pairs))
            if term.op == "item"
            else term
        )
    term = mapped(term, with_numbers_added)
    parts = [each for part in summands(term) for each in summands(part)]
    numbers = [part for part in parts if read(part) == Product(read(part).number)]
    if not numbers[1:]:
        return term
    total = sum(read(each).number for each in numbers)
    return add(*(part for part in parts if part not in numbers), *[number(total)] * bool(total))


def _transposed(matrix: Term) -> Term:
    if isinstance(matrix, App) and matrix.op == "transpose":
        return matrix.args[0]
    return matrix if _is_symmetric(matrix) else transpose(matrix)


def _is_symmetric(matrix: Term) -> bool:
    """By its form alone."""
    match matrix:
        case App("inv" | "add", args):
            return all(map(_is_symmetric, args))
        case App("mul" | "neg" | "div"):
            chain = read(matrix).chain
            return chain != (matrix,) and chain == tuple(map(_transposed, chain[::-1]))
        case App("cov", (_,)):
            return True
    return is_op(matrix, "identity", "diag")


def _times(left: list[Product], right: list[Product]) -> list[Product]:
    if len(left) * len(right) > _MAX_TERMS**2:
        raise OverflowError
    return [a.times(b) for a in left for b in right]


def _like_terms_joined(parts: list[Product]) -> list[Product]:
    totals: dict[object, Product] = {}
    for part in parts:
        key = frozenset(part.powers), part.chain
        before = totals[key].number if key in totals else 0
        totals[key] = part._replace(number=before + part.number)
    return [part for part in totals.values() if part.number]


def collected(layout: Layout, term: Term) -> Term:
    """A sum with its like terms joined, if it has any, looking into brackets that are added."""

    def parts(each: Term) -> list[Product]:
        if isinstance(each, App) and each.op in ("add", "neg"):
            sign = -1 if each.op == "neg" else 1
            return [part.scaled(sign) for arg in each.args for part in parts(arg)]
        return [read(each)]

    joined = _like_terms_joined(separate := parts(term))
    if len(joined) == len(separate):
        return term
    return add(*(_written(layout, part, term) for part in joined)) if joined else zero_like(term)


def _monomials(term: Term) -> list[Product]:
    match term:
        case App("add", args):
            return [part for arg in args for part in _monomials(arg)]
        case App("neg", (inner,)):
            return [part.scaled(-1) for part in _monomials(inner)]
        case App("mul", args):
            return _like_terms_joined(reduce(_times, map(_monomials, args)))
        case App("div", (top, bottom)) if read(bottom).number:
            return _times(_monomials(top), [read(bottom).raised(-1)])
        case App("pow", (base, Num(value, None))) if value in (2, 3, 4):
            return _like_terms_joined(reduce(_times, [_monomials(base)] * int(value)))
        case App("transpose", (inner,)):
            parts = _monomials(inner)
            return [p._replace(chain=tuple(map(_transposed, p.chain[::-1]))) for p in parts]
        case App("tr" | "scalar" as op, (inner,)):
            return [_as_scalar(p, apply(op, mul(*p.chain))) for p in _monomials(inner)]
        case App("norm2" | "dot" as op, args):
            pairs = _inner_products(_monomials(args[0]), _monomials(args[-1]), op == "norm2")
            return _like_terms_joined(list(pairs))
    return [read(term)]


def _as_scalar(part: Product, value: Term) -> Product:
    return part._replace(chain=()).times(factor(value))


def _inner_products(us: list[Product], vs: list[Product], is_norm: bool) -> Iterator[Product]:
    for i, u in enumerate(us):
        for k, v in enumerate(vs):
            a, b = (mul(*each.chain) for each in ((v, u) if is_norm and k < i else (u, v)))
            yield _as_scalar(u.times(v), apply("norm2", a) if a == b else apply("dot", a, b))


def expanded(layout: Layout, term: Term) -> Term:
    """With brackets multiplied out, and nothing cancelled between its summands."""
    try:
        parts = _monomials(term)
    except OverflowError:
        return term
    if len(parts) > _MAX_TERMS or len(parts) <= len(summands(term)):
        return term
    return add(*(_written(layout, part, term) for part in parts))


def over_one_denominator(layout: Layout, term: Term) -> Term:
    parts = [read(each) for each in summands(term)]
    below: dict[Term, Fraction] = {}
    for base, count in (power for part in parts for power in part.powers if power[1] < 0):
        below[base] = max(below.get(base, Fraction(0)), -count)
    if term.shape or not parts[1:] or not below:
        return term
    common = Product(Fraction(lcm(*(p.number.denominator for p in parts))), tuple(below.items()))
    top = add(*(layout.term(part.times(common), absorbs_sign=False) for part in parts))
    return apply("div", top, layout.term(common))


def without_inverses(layout: Layout, term: Term) -> Term:
    """With each inverse cancelled against its matrix, where the two stand side by side."""
    term = mapped(term, lambda part: without_inverses(layout, part))
    if not (is_op(term, "mul") and term.shape):
        return term
    whole = read(term)
    chain = cancelled(whole.chain)
    return term if chain == whole.chain else _written(layout, whole._replace(chain=chain), term)


def cancelled(chain: tuple[Term, ...]) -> tuple[Term, ...]:
    for k, each in enumerate(chain):
        if isinstance(each, App) and each.op == "inv":
            inner = read(each.args[0])
            size = len(inner.chain)
            for start in (k + 1, k - size) if inner == Product(chain=inner.chain) else ():
                if start >= 0 and chain[start : start + size] == inner.chain:
                    low = min(k, start)
                    rest = (*chain[:low], *chain[low + size + 1 :])
                    return cancelled(rest) if rest else (apply("identity", each.shape[0]),)
    return chain


def cycled(term: Term) -> Term:
    """With each trace turned so that an inverse meets its matrix, if that can be done."""
    if isinstance(term, App) and term.op == "tr":
        whole = read(term.args[0])
        chain = whole.chain
        for turn in (chain[k:] + chain[:k] for k in range(1, len(chain))):
            if whole == Product(chain=chain) and cancelled(chain) == chain != turn != cancelled(
                turn
            ):
                return apply("tr", mul(*turn))
    return mapped(term, cycled)


def as_trace(term: Term) -> Term | None:
    """A quadratic form uᵀAv as the trace of Avuᵀ."""
    match term:
        case App("dot", (u, v)) if not is_space(u.shape[0]):
            return (
                apply("tr", mul(*read(v).chain, transpose(u)))
                if read(v) == Product(chain=read(v).chain)
                else None
            )
        case App("scalar", (inner,)):
            return as_trace(inner)
        case App("mul", (first, *rest)) if term.shape == (ONE, ONE) and first.shape:
            return scalar(apply("tr", mul(*rest, first)))
    return None
