"""Several roots at once: each is replaced by a rational bound that is exact at a central point."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from symcheck.kernel.polynomials.systems import UNIT, VARIABLES, Polynomial
from symcheck.search.inequalities import elimination
from symcheck.search.inequalities.branch import Branch, is_homogeneous, variables_of
from symcheck.search.inequalities.elimination import Solved


def ways(branch: Branch, closest: int) -> Iterator[Branch]:
    """The system without its roots, by bounds of each order up to the closest."""
    roots = roots_of(branch)
    if len(roots) < 2:
        return
    for root in roots:
        branch = elimination.substituted(branch, root)
    others = [each for each in branch.open if each not in [root.constraint for root in roots]]
    numbers = {root.variable for root in roots}
    rules = [each.poly for each in others if numbers.isdisjoint(variables_of(each.poly))]
    centre = centre_of(rules)
    for order in range(1, closest + 1):
        done: Branch | None = branch
        for root in roots:
            done = done and _replaced(done, root, _guess(branch, root, centre, rules), order)
        if done:
            yield done


def roots_of(branch: Branch) -> list[Solved]:
    """The equations xᵈ = …, for a variable that no other equation mentions."""
    equations = [each for each in branch.open if each.relation == "="]
    found = (next(elimination.solutions(branch, each), None) for each in equations)
    return [
        root
        for root in found
        if root
        and root.degree > 1
        and branch.is_signed(root.variable)
        and not (root.top.is_constant() and root.bottom.is_constant())
        and all(each.relation != "=" for each in elimination.mentioning(branch, root))
    ]


def _replaced(branch: Branch, root: Solved, guess: Polynomial, order: int) -> Branch | None:
    for target in elimination.mentioning(branch, root):
        if (done := elimination.approximated(branch, target, root, guess, order)) is None:
            return None
        branch = done
    return branch.without(root.constraint)


def centre_of(rules: list[Polynomial]) -> fmpq:
    """The common value of all variables at which a constraint is just met, or else 1."""
    for rule in rules:
        diagonal = rule.compose(*[VARIABLES[0]] * len(VARIABLES))
        for factor, _ in diagonal.factor()[1]:
            if factor.total_degree() == 1 and len(factor) == 2:
                slope, offset = factor.coeffs()
                if -offset / slope > 0:
                    return -offset / slope
    return fmpq(1)


def _guess(branch: Branch, root: Solved, centre: fmpq, rules: list[Polynomial]) -> Polynomial:
    """A polynomial near the root at the centre: its tangent plane, if evidently positive."""
    point = [centre] * len(VARIABLES)
    top, bottom = root.top(*point), root.bottom(*point)
    if top <= 0 or bottom <= 0:
        return UNIT
    near = Fraction(float(top / bottom) ** (1 / root.degree)).limit_denominator(500)
    value, variables = fmpq(near.numerator, near.denominator), variables_of(root.top * root.bottom)
    slopes = [
        (root.top.derivative(v)(*point) / top - root.bottom.derivative(v)(*point) / bottom)
        / root.degree
        for v in variables
    ]
    changes = (slope * (VARIABLES[v] - centre) for v, slope in zip(variables, slopes, strict=True))
    plane = value * sum(changes, UNIT)
    if branch.system.is_positive(plane):
        return plane
    degree, odd = divmod(root.top.total_degree() - root.bottom.total_degree(), root.degree)
    if degree > 0 and not odd and all(map(is_homogeneous, (root.top, root.bottom, *rules))):
        mean = sum((VARIABLES[v] for v in variables), 0 * UNIT) / (centre * len(variables))
        return value * mean**degree
    return value * UNIT
