"""Hypotheses as tests that rounded data can pass: U.T U = I holds only to within rounding."""

from __future__ import annotations

from fractions import Fraction

from symcheck.numeric.runtime.scalars import SLACK
from symcheck.numeric.scalar_rules import is_exact, is_integer
from symcheck.terms.build import ONE, TWO, ZERO, add, apply, bind, div, mul, power, sub, transpose
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.traverse import renamed, walk

_SLACK = Num(Fraction(SLACK))


def tolerant(statement: Term) -> Term:
    """Equations and weak inequalities may miss by a tiny part of the size of their terms."""
    match statement:
        case App("and" | "or" as op, parts):
            return apply(op, *map(tolerant, parts))
        case App("implies", (condition, conclusion)):
            return apply("implies", condition, tolerant(conclusion))
        case Bind("forall", index, body, bounds):
            return bind("forall", index, tolerant(body), *bounds)
        case App("eq", (App("identity") as identity, App("mul") as product)):
            return tolerant(apply("eq", product, identity))
        case App("eq", (App("mul", (A, B)), App("identity", (size,)))) if _are_transposes(A, B):
            # B.T B - I is symmetric, so its quadratic form will do, in one pass over B and not two.
            probe = _probe(size)
            image, length = apply("norm2", mul(B, probe)), apply("dot", probe, probe)
            return apply("le", _norm(sub(image, length)), mul(_SLACK, add(image, length)))
        case App("eq", (left, right)) if left.shape[1:] not in ((), (ONE,)) and _has_product(
            statement
        ):
            probe = _probe(left.shape[1])
            return tolerant(apply("eq", mul(left, probe), mul(right, probe)))
        case App("eq", (left, right)) if not (is_integer(left) and is_integer(right)):
            return _within_slack(_norm(sub(left, right)), left, right)
        case App("le", (left, right)) | App("ge", (right, left)):
            if not (is_exact(left) and is_exact(right)):
                return _within_slack(sub(left, right), left, right)
    return statement


def _are_transposes(A: Term, B: Term) -> bool:
    return bool(A.shape and B.shape) and (A == transpose(B) or B == transpose(A))


def _has_product(statement: Term) -> bool:
    products = (part for part in walk(statement) if isinstance(part, App) and part.op == "mul")
    return any(sum(bool(factor.shape) for factor in part.args) > 1 for part in products)


def _probe(size: Term) -> Term:
    """A column to multiply an equation by, so that checking it costs n² and not n³.

    Its entries 2 + cos(j²) are independent over the rationals: no plausible error cancels in them.
    """
    index = renamed(Sym("j", "integer"), size.free)
    return bind("column", index, add(TWO, apply("cos", power(index, TWO))), ONE, size)


def _within_slack(excess: Term, left: Term, right: Term) -> Term:
    return apply("le", excess, mul(_SLACK, add(_magnitude(left), _magnitude(right))))


def _norm(term: Term) -> Term:
    return apply("sqrt", apply("norm2", term)) if term.shape else apply("abs", term)


def _magnitude(term: Term) -> Term:
    """How large the term would be if nothing in it cancelled, which bounds its rounding error."""
    match term:
        case App("add", parts):
            return add(*map(_magnitude, parts))
        case App("mul" | "dot", parts):
            return mul(*map(_magnitude, parts))
        case App("neg" | "transpose" | "scalar" | "tr", (inner,)):
            return _magnitude(inner)
        case App("div", (top, bottom)):
            return div(_magnitude(top), _norm(bottom))
        case App("identity" | "zeros" as op):
            return ONE if op == "identity" else ZERO
        case Bind("sum", index, body, bounds):
            return bind("sum", index, _magnitude(body), *bounds)
    return _norm(term)
