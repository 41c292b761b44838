"""Whether a random value stays random. One that is sure moves with its law, so it is no datum."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.authoring.dependence.constraints import (
    Constraint,
    constraints,
    is_moment,
    is_zero,
    names,
)
from symcheck.authoring.dependence.forms import Forms, degree, is_affine
from symcheck.terms.build import ZERO, is_law
from symcheck.terms.laws import in_range
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.traverse import children, walk


def has_spread(name: str, x: str, known: Sequence[Constraint]) -> bool:
    """Whether each law of it, and each bound on a higher moment, leaves it some variance."""
    for each in (each for each in known if name in each.written):
        # A law is degenerate only at a closed end of its range, such as var = 0 or p = 1.
        ends = in_range(each.right) if is_law(each.right) else ()
        closed = (c for end in ends for c in constraints(end) if c.op in ("le", "ge"))
        if not all(_can_differ(*c.ordered, known) for c in closed):
            return False
        for small, great in _at_most(each):
            if any(_is_higher_moment(part, name) for part in walk(small)):
                terms = children(great) if getattr(great, "op", "") == "add" else (great,)
                # Of x**2 + s, a bound on the mean square, only s is left for the variance.
                taken = {name} if getattr(small, "op", "") in ("var", "cov") else {name, x}
                if not any(_can_differ(ZERO, t, known) for t in terms if not taken & names(t)):
                    return False
    return True


def _is_higher_moment(part: Term, name: str) -> bool:
    match part:
        case App("cov", (left, right)):
            return left == right and name in names(left)
        case App(op, (value, *_)) if is_moment(part) and name in names(value):
            return op == "var" or not is_affine(value, name)
    return False


def _at_most(each: Constraint) -> list[tuple[Term, Term]]:
    """The pairs (a, b) of which it says a <= b, unless it says a < b."""
    pair = each.ordered
    return {"eq": [pair, pair[::-1]], "le": [pair], "ge": [pair]}.get(each.op, [])


def _can_differ(low: Term, high: Term, known: Sequence[Constraint]) -> bool:
    """Whether `low <= high`, of which one is a number, is shown not to be an equation."""
    term, end = (high, low) if isinstance(low, Num) else (low, high)
    is_strict = any(c.op in ("lt", "gt") and c.is_plain and c.ordered == (low, high) for c in known)
    if is_strict or (end == ZERO and Forms().is_positive(term)):
        return True
    factors = children(term) if getattr(term, "op", "") == "mul" else (term,)
    if term == end or any(map(is_zero, factors)):
        return False

    def is_harmless(small: Term, great: Term) -> bool:
        """Whether it only compares the term, or its base, with a number other than the end."""
        lone, number = (small, great) if small.free else (great, small)
        if lone == term:
            return not number.free and (small, great) != (high, low)
        is_power = isinstance(lone, Sym) and end == ZERO and degree(term, names(lone)) is not None
        return is_power and not number.free and great != ZERO

    own = {symbol.name for symbol in term.free if symbol.domain != "size"}
    about = (c for c in known if own & c.written and not any(map(is_moment, walk(*c.ordered))))
    return all(is_harmless(*pair) for each in about for pair in _at_most(each))
