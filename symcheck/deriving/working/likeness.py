"""When two terms look alike, and when school algebra alone takes one to the other."""

from __future__ import annotations

from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np

from symcheck.deriving import algebra
from symcheck.deriving.products import Layout
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.traverse import substitute

_SIZE, _DIGITS = 3, 9
_ALGEBRA: dict[str, Any] = {
    "add": lambda *parts: sum(parts),
    "mul": lambda first, *rest: np.dot(first, _ALGEBRA["mul"](*rest)) if rest else first,
    "neg": np.negative,
    "div": np.divide,
    "exp": np.exp,
    "abs": np.abs,
    "sqrt": lambda x: np.sqrt(np.abs(x)),
    "transpose": np.transpose,
    "tr": np.trace,
    "scalar": np.trace,
    "dot": np.vdot,
    "norm2": lambda x: np.vdot(x, x),
    "identity": lambda _: np.eye(_SIZE),
    "zeros": lambda *_: np.zeros((_SIZE, _SIZE)),
}


def shape_of(term: Term) -> object:
    """Equal for terms that differ only in the order of summands and factors, and in bound names."""
    match term:
        case App("scalar", (inner,)):
            return shape_of(inner)
        case App("add", args):
            return frozenset((shape_of(arg), args.count(arg)) for arg in args)
        case App("mul", args):
            scalars = frozenset((shape_of(a), args.count(a)) for a in args if not a.shape)
            return scalars, tuple(shape_of(arg) for arg in args if arg.shape)
        case App("dot", args):
            return "dot", frozenset(map(shape_of, args))
        case App(op, args):
            return op, *map(shape_of, args)
        case Ref(name, args) if args and "\0" in name:
            return name, *map(shape_of, args)
        case Bind(op, (x,), body, args) if not x.lengths:
            own = Sym(f"\0{term.depth}", x.domain, x.shape)
            return op, shape_of(substitute(body, {x: own})), *map(shape_of, args)
    return term


def is_alike(layout: Layout, a: Term, b: Term) -> bool:
    return shape_of(algebra.cleared_up(layout, a)) == shape_of(algebra.cleared_up(layout, b))


def fingerprint(term: Term) -> float:
    """Equal for terms that are equal by the laws of sums, products, powers and traces alone.

    It is the value at a fixed point, where every other operator is some arbitrary function.
    It only chooses what to try.
    """
    with np.errstate(all="ignore"):
        return round(_number(_value(term)), _DIGITS)


@lru_cache(maxsize=1 << 12)
def _value(term: Term) -> Any:
    match term:
        case Num(value):
            return np.float64(value)
        case App("pow", (base, Num(count))) if count.denominator == 1 and base.shape and count > 0:
            return np.linalg.matrix_power(_value(base), int(count))
        case App("pow", (base, count)) if not base.shape:
            x, power = _value(base), _value(count)
            return np.power(x if power.is_integer() else abs(x), power)
        case App(op, args) if op in _ALGEBRA:
            return _ALGEBRA[op](*map(_value, args))
        case App(name, args) | Ref(name, args):
            return _arbitrary(name, args, term)
        case Bind(op, variables, body, args):
            own = {x: Sym(f"\0{term.depth}", x.domain, x.shape, x.lengths) for x in variables[:1]}
            return _arbitrary(op, (substitute(body, own), *args), term)
    return _arbitrary(str(term), (), term)


def _arbitrary(name: str, args: tuple[Term, ...], like: Term) -> Any:
    shape = (_SIZE, _SIZE) if like.shape else ()
    phase, *weights = np.random.default_rng(crc32(name.encode())).random((1 + len(args), *shape))
    mixed = sum(weight * _number(_value(arg)) for weight, arg in zip(weights, args, strict=True))
    return np.sin(7 * phase + mixed) / 2 + (not like.shape)


def _number(value: Any) -> float:
    return float(np.vdot(value, np.cos(np.arange(np.size(value)))))
