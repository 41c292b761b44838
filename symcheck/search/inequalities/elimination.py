"""Ways to rid a system of its equations and roots, so that only inequalities are left."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symcheck.kernel.polynomials.systems import (
    RING,
    UNIT,
    VARIABLES,
    Constraint,
    Polynomial,
    Summand,
)
from symcheck.search.inequalities.branch import Branch, by_powers, variables_of

_MAX_FACTORED = 2_000
"""Terms times degree. Beyond it factoring costs more than it saves."""


class Solved(NamedTuple):
    """A constraint as ±(bottom·xᵈ - top), where the bottom is positive and both are free of x."""

    constraint: Constraint
    variable: int
    degree: int
    top: Polynomial
    bottom: Polynomial
    sign: int

    @property
    def poly(self) -> Polynomial:
        return self.sign * self.constraint.poly


def solutions(branch: Branch, constraint: Constraint) -> Iterator[Solved]:
    for variable in reversed(variables_of(constraint.poly)):
        rest, degree = constraint.poly.subs({variable: 0}), constraint.poly.degrees()[variable]
        factor, lower = divmod(constraint.poly - rest, VARIABLES[variable] ** degree)
        for sign in (1, -1) if lower.is_zero() else ():
            if branch.system.is_positive(sign * factor):
                yield Solved(constraint, variable, int(degree), -sign * rest, sign * factor, sign)


def factored(branch: Branch) -> Branch:
    """With each constraint divided by those of its factors that are evidently positive."""
    for each in branch.open:
        system, divisor = branch.system, UNIT
        branch.work.spend(5 * len(each.poly))
        is_safe = system.is_nonnegative if each.relation == ">" else system.is_positive
        is_small = len(each.poly) * each.poly.total_degree() <= _MAX_FACTORED
        for factor, count in (each.poly if is_small else each.poly.term_content()).factor()[1]:
            divisor *= factor**count if is_safe(factor) else UNIT
        if divisor != UNIT:
            branch = branch.combining(Summand(UNIT, (each,)), replaces=[each], divisor=divisor)
    return branch.tidied()


def with_positive_variables(branch: Branch) -> Branch:
    """From x·p - q ≥ 0, with p at least zero and q positive, that x is positive."""
    for each in branch.open:
        for sign in (1, -1) if each.relation == "=" else (1,):
            plus = RING.from_dict({m: sign * c for m, c in each.poly.terms() if sign * c > 0})
            minus, system = plus - sign * each.poly, branch.system
            if plus.is_zero() or not (system.is_nonnegative(plus) and system.is_positive(minus)):
                continue
            for x in (VARIABLES[v] for v in variables_of(plus.term_content())):
                if system.is_nonnegative(x) and not system.is_positive(x):
                    summands = Summand(sign * UNIT, (each,)), Summand(minus)
                    branch = branch.combining(*summands, divisor=plus / x)
    return branch


def reduced(branch: Branch, target: Constraint, solved: Solved) -> Branch:
    """With the target's powers of x lowered by an equation, as the newest constraint."""
    x, d = VARIABLES[solved.variable], solved.degree
    powers = by_powers(target.poly, solved.variable)
    most = max(powers, default=0) // d
    branch.work.spend(len(target.poly) * (10 + most * (len(solved.top) + len(solved.bottom))))
    parts = (
        c * x ** (k % d) * solved.top ** (k // d) * solved.bottom ** (most - k // d)
        for k, c in powers.items()
    )
    scale = solved.bottom**most
    multiple = (sum(parts, 0 * UNIT) - scale * target.poly) / solved.constraint.poly
    summands = Summand(scale, (target,)), Summand(multiple, (solved.constraint,))
    return branch.combining(*summands, replaces=[target])


def substituted(branch: Branch, solved: Solved) -> Branch:
    """With every other constraint reduced by an equation."""
    for each in branch.system.constraints:
        if each != solved.constraint and each.poly.degrees()[solved.variable] >= solved.degree:
            branch = reduced(branch, each, solved)
    return branch


def eliminated(branch: Branch, solved: Solved) -> Branch | None:
    """Without the equation and its variable, if substitution leaves no trace of that."""
    if mentioning(branch := substituted(branch, solved), solved):
        return None
    if solved.degree > 1 and branch.is_signed(solved.variable):
        power = Summand(solved.bottom * VARIABLES[solved.variable] ** solved.degree)
        branch = branch.combining(power, Summand(-solved.sign * UNIT, (solved.constraint,)))
    return branch.without(solved.constraint)


def mentioning(branch: Branch, solved: Solved) -> list[Constraint]:
    """The other constraints in which the variable occurs."""
    return [
        each
        for each in branch.open
        if each != solved.constraint and each.poly.degrees()[solved.variable] > 0
    ]


def bounded(branch: Branch, target: Constraint, bound: Solved) -> Branch | None:
    """With xᵈ replaced by its bound, if the target is a·xᵈ + b and a has the sign for that."""
    powers = by_powers(target.poly, bound.variable)
    if set(powers) - {0} != {bound.degree}:
        return None
    weight = -bound.sign * powers[bound.degree]
    if not branch.system.is_nonnegative(weight):
        return None
    summands = Summand(bound.bottom, (target,)), Summand(weight, (bound.constraint,))
    return branch.combining(*summands, replaces=[target])


def approximated(
    branch: Branch, target: Constraint, root: Solved, guess: Polynomial, order: int
) -> Branch | None:
    """With a root replaced by a rational bound that touches it where it equals the guess.

    The bounds are (x - guess)² and x·(x - guess)², or powers of them, reduced by the root's
    equation. At order 1 the first is the tangent line, or AM–GM.
    """
    x = VARIABLES[root.variable]
    # xᵈ - d·g^(d-1)·x + (d-1)·gᵈ is (x - g)² times this.
    tangent = sum(
        ((k + 1) * guess**k * x ** (root.degree - 2 - k) for k in range(root.degree - 1)), 0 * UNIT
    )
    for weight in (tangent, x * tangent):
        if not branch.system.is_nonnegative(weight):
            continue
        trial = branch.combining(Summand(weight, (), (x - guess) ** order))
        trial = reduced(trial, trial.newest, root)
        for bound in solutions(trial, trial.newest):
            if bound.variable == root.variable and (done := bounded(trial, target, bound)):
                return done.without(bound.constraint)
    return None


def squared(branch: Branch, target: Constraint, variable: int) -> Branch | Polynomial | None:
    """With a·x + b > 0 replaced by what it says of x², for x ≥ 0.

    If the signs of a and b are not known, the polynomial on whose sign to split first.
    """
    powers = by_powers(target.poly, variable)
    if max(powers) != 1 or not branch.is_signed(variable):
        return None
    x, a, b = VARIABLES[variable], powers[1], powers.get(0, 0 * UNIT)
    signs = [_sign(branch, each) for each in (a, b)]
    if signs[0] is None or signs[1] is None:
        return -b if signs[1] is None else a
    (a_sign, of_a), (b_sign, of_b) = signs[0], signs[1]
    of_a = of_a._replace(weight=of_a.weight * x)
    if a_sign == b_sign:
        if a_sign > 0:
            return branch.without(target)
        return branch.combining(Summand(UNIT, (target,)), of_a, of_b, replaces=[target])
    # With p and q at least zero, p - q > 0 gives p² - q² = (p - q)² + 2q(p - q) > 0.
    lesser = of_b if a_sign > 0 else of_a
    cross = Summand(2 * lesser.weight, (*lesser.constraints, target))
    return branch.combining(Summand(UNIT, (target, target)), cross, replaces=[target])


def raised(branch: Branch, target: Constraint, root: Solved) -> Branch | None:
    """With p - q > 0 replaced by pᵈ - qᵈ > 0, where p and q are evidently positive.

    That rids the target of a root of degree d that occurs in one power only.
    """
    powers = by_powers(target.poly, root.variable)
    if len(powers) != 2 or 0 not in powers:
        return None
    for p in (powers[0], target.poly - powers[0]):
        if all(map(branch.system.is_positive, (p, q := p - target.poly))):
            branch.work.spend(len(target.poly) ** 2 * root.degree // 10)
            weight = (p**root.degree - q**root.degree) / target.poly
            return branch.combining(Summand(weight, (target,)), replaces=[target])
    return None


def _sign(branch: Branch, poly: Polynomial) -> tuple[int, Summand] | None:
    """Its sign, and its absolute value as a summand."""
    for sign in (1, -1):
        if branch.system.is_nonnegative(sign * poly):
            return sign, Summand(sign * poly)
        for each in branch.open:
            if each.poly == sign * poly:
                return sign, Summand(UNIT, (each,))
    return None
