"""How a random value grows with the values that it reads. What is not listed may grow at will."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from symcheck.terms.build import ONE, div, infinite_side, unfolded
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Sym, Term

_ADDITIVE = (
    *("add", "neg", "transpose", "scalar", "tr", "grid", "row", "vec"),
    *("opnorm", "eigenvalue", "eigmax", "eigmin", "singular", "sqrtm"),
    *(name for name, function in FUNCTIONS.items() if function.growth == "linear"),
)
_PRODUCTS = ("mul", "dot", "project", "kron", "hadamard")
_BOUNDED = ("indicator", "rank", *(n for n, f in FUNCTIONS.items() if f.growth == "bounded"))


def is_read(term: Term) -> bool:
    """Whether it is a random symbol, or one of its members at a fixed index."""
    match root := unfolded(term):
        case App("item" | "entry", (Sym() as symbol, *at)):
            return symbol.is_random and not any(index.is_random for index in at)
    return isinstance(root, Sym) and root.is_random


def unknowns(value: Term) -> Iterator[Term]:
    """The random parts in which it is at most a polynomial."""
    if (root := unfolded(value)).is_random:
        parts = _polynomial_in(root)
        yield from [root] if parts is None else (each for part in parts for each in unknowns(part))


def is_linear(value: Term, is_bounded: Callable[[Term], bool] = lambda _: False) -> bool:
    """Whether it grows at most linearly in the values that it reads."""
    root = unfolded(value)
    if not root.is_random or is_read(root) or is_bounded(root):
        return True
    if (parts := _polynomial_in(root)) is None:
        return False
    unbounded = [part for part in parts if part.is_random and not is_bounded(part)]
    most = {**dict.fromkeys(_PRODUCTS, 1), "pow": 0, "norm2": 0, "det": 0, "product": 0, "div": 1}
    is_low = len(unbounded) <= most.get(getattr(root, "op", ""), len(parts))
    return is_low and all(is_linear(part, is_bounded) for part in unbounded)


def exponent(part: Term) -> Term | None:
    """The argument, if the part grows exponentially in it."""
    match part:
        case App("pow", (base, power)) if not base.is_random:
            return power
        case App(op, (argument,)) if op in FUNCTIONS and FUNCTIONS[op].growth == "exponential":
            return argument
    return None


def _polynomial_in(root: Term) -> tuple[Term, ...] | None:
    """The arguments in which it is at most a polynomial, or None if it is not known to be one."""
    match root:
        case _ if is_read(root):
            return None
        case App(op) if op in _BOUNDED:
            return ()
        case App(op, args) if op in (*_ADDITIVE, *_PRODUCTS, "norm2", "det"):
            return args
        case App("entry" | "div", (first, *rest)) if not any(each.is_random for each in rest):
            return (first,)
        case App("div", (top, bottom)) if top != ONE:
            return top, div(ONE, bottom)
        case App("div", (_, App("pow", (base, power)))) if _is_fixed_and_nonnegative(power):
            return (div(ONE, base),)
        case App("pow", (base, power)) if _is_fixed_and_nonnegative(power):
            return (base,)
        case App("E", (first, *_)):
            return (first,)
        case App("piecewise", (_, *branches)):
            return tuple(branches)
        case Bind("sum" | "product" | "maximum" | "diag" | "column", _, body, ends):
            return None if any(end.is_random or infinite_side(end) for end in ends) else (body,)
    return None


def _is_fixed_and_nonnegative(term: Term) -> bool:
    match unfolded(term):
        case Num(value):
            return value >= 0
        case Sym(_, "size" | "positive" | "nonnegative"):
            return not term.is_random
        case App("add" | "mul" | "div", parts):
            return all(map(_is_fixed_and_nonnegative, parts))
    return False
