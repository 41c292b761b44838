"""The uvw method: a symmetric inequality is checked where two symbols are equal or one is 0.

That is enough if, in terms of p = a + b + c, q = ab + bc + ca and r = abc, it is concave in r: for
given p and q, those are the places at which r is least and greatest.
"""

from __future__ import annotations

from collections.abc import Callable

from symcheck.deriving.working.algebraic.differences import by_difference, constraints
from symcheck.deriving.working.algebraic.elementary import P, Q, R, in_sums
from symcheck.deriving.working.algebraic.polynomials import Ring, is_plainly_positive
from symcheck.deriving.working.passages import Passage, Words, say
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.setting import KERNEL_ALONE, Setting
from symcheck.kernel.polynomials.systems import Polynomial
from symcheck.terms.build import ZERO, add, apply, mul
from symcheck.terms.nodes import Term
from symcheck.terms.traverse import substitute

Named = Callable[[Term], Term]


def at_extremes(
    here: Setting, ring: Ring, gap: Term, sums: Ring, numerator: Polynomial, named: Named
) -> list[Passage]:
    """That the gap is not negative. It is a positive multiple of the numerator, which is a
    polynomial in the `sums`. The setting has no facts but equations."""
    given = [in_sums(each) for each in constraints(here, ring).equations.values()]
    shape = _concavity(sums, numerator, named)
    if shape is None or any(each is None or each.degrees()[2] for each in given):
        return []
    (a, b, c), (p, q, r) = ring.symbols, sums.symbols
    passages: list[Passage] = [
        say("For given ", named(p), " and ", named(q), " the numerator is ", *shape, "."),
        say("So it is least where ", named(r), " is least or greatest."),
        say("By the uvw lemma, two of the symbols are then equal, or one is ", ZERO, "."),
    ]
    on_edge = substitute(sums.expanded(numerator % R), {p: add(a, b), q: mul(a, b)})
    for value, name, term in (
        (b, "difference", substitute(gap, {c: b})),
        (ZERO, "numerator", on_edge),
    ):
        plain = Setting(here.goal, ())
        facts = [neatened(plain, substitute(each, {c: value})) for each in here.facts]
        there, start = Setting(here.goal, facts), neatened(plain, term)
        lead = "Where ", apply("eq", c, value), f" the {name} is"
        if there.proves(apply("eq", start, ZERO), KERNEL_ALONE):
            passages.append(say(*lead, " ", ZERO, "."))
        elif found := by_difference(there, Ring((a, b)), ZERO, start):
            passages += [say(*lead), *found]
        else:
            return []
    return passages


def _concavity(sums: Ring, poly: Polynomial, named: Named) -> Words | None:
    r, bend = named(sums.symbols[2]), poly.derivative(2).derivative(2)
    if bend.is_zero():
        return "linear in ", r
    if is_plainly_positive(-bend):
        return "concave in ", r
    classical = apply("ge", *map(sums.expanded, (P**2, 3 * Q)))
    sign = apply("le", sums.layout.term(sums.factored(bend)), ZERO)
    if Setting(sign, [classical]).proves(sign, KERNEL_ALONE):
        return "concave in ", r, ", as ", named(classical), " and so ", named(sign)
    return None
