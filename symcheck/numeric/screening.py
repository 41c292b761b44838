"""Which arrays must be searched for infinities and NaNs before they are used.

Sums and products carry such a value into the result, which is checked anyway. So a pass over a
large array is spent only where a step could hide one, as 1/x, exp(-x) or a comparison can.
"""

from __future__ import annotations

from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.traverse import children, walk

_CARRIERS = frozenset(
    ("add", "neg", "mul", "transpose", "scalar", "resized", "grid", "row", "dot", "norm2", "tr")
) | {"sum", "product", "column", "diag"}


def hiding_places_in_test(hypothesis: Term, test: Term) -> set[Sym]:
    """An equation that is tested to a tolerance fails if either side is not finite."""
    match hypothesis, test:
        case App("eq", sides), App("le"):
            return hiding_places(*sides)
    return hiding_places(test)


def hiding_places(*terms: Term) -> set[Sym]:
    """The symbols under an operator that may give a finite value for one that is not."""
    found: set[Sym] = set()
    for part in walk(*terms):
        match part:
            case App("div", (top, bottom)) if not top.shape:
                # x/(x + 1) hides nothing: what is infinite below the line is infinite above it too.
                exposed = list(_operands(bottom) - _operands(top))
            case App("div" | "item" | "entry", (_, *others)):
                exposed = others
            case App("pow", (_, Num(exponent))) if exponent > 0:
                continue
            case Bind(op, _, _, bounds) if op in _CARRIERS:
                exposed = list(bounds)
            case App(op) if op in _CARRIERS:
                continue
            case _:
                exposed = list(children(part))
        found.update(*(each.free for each in exposed))
    return found


def _operands(scalar: Term) -> set[Term]:
    """What a scalar is a polynomial in. It is finite if and only if they all are."""
    match scalar:
        case App("add" | "neg" | "mul", parts):
            return set().union(*map(_operands, parts))
        case App("pow", (base, Num(exponent))) if exponent > 0:
            return _operands(base)
    return {scalar}
