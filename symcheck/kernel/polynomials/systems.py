"""Systems of polynomial constraints over the reals, and the steps that keep them solvable.

If a system has a solution then so has the system after any step, or one of the two after `cases`.
So a system has none if every branch ends in a constraint that is evidently false.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from math import prod
from typing import Any, Literal, NamedTuple, TypeAlias

from flint import fmpq_mpoly_ctx

Polynomial: TypeAlias = Any
"""FLINT's `fmpq_mpoly`, in `RING`."""
Relation: TypeAlias = Literal[">", ">=", "="]
RING = fmpq_mpoly_ctx.get(("x", 10), "lex")
VARIABLES: tuple[Polynomial, ...] = RING.gens()
UNIT: Polynomial = RING.constant(1)
_MAX_WEIGHT = 100_000


class BadCertificate(ValueError):
    """A step does not apply to the system."""


class Constraint(NamedTuple):
    """A polynomial's relation to zero."""

    poly: Polynomial
    relation: Relation


class Summand(NamedTuple):
    """weight · root² · the constraints. The weight is evidently ≥ 0, unless one is an equation."""

    weight: Polynomial
    constraints: tuple[Constraint, ...] = ()
    root: Polynomial = UNIT


class Combination(NamedTuple):
    """The sum of the summands, divided by something evidently ≥ 0, as a new constraint."""

    summands: tuple[Summand, ...]
    replaces: tuple[Constraint, ...] = ()
    divisor: Polynomial = UNIT


class Shear(NamedTuple):
    """The change of variable x ← ±x + offset, where the offset is free of x."""

    variable: int
    offset: Polynomial
    is_mirrored: bool = False


class Homogenisation(NamedTuple):
    """Each constraint made homogeneous with an unused variable, for which 1 will do."""

    variable: int


class Means(NamedTuple):
    """Weighted AM–GM, Σ nᵢ·tᵢ ≥ N·mean, for monomials tᵢ ≥ 0 with Π tᵢ^nᵢ = mean^N and N = Σ nᵢ."""

    terms: tuple[tuple[Polynomial, int], ...]
    mean: Polynomial


Step: TypeAlias = Combination | Shear | Homogenisation | Means


class Certificate(NamedTuple):
    """Steps, and then perhaps the cases p ≥ 0 and p < 0, with a certificate for each."""

    steps: tuple[Step, ...] = ()
    split: tuple[Polynomial, Certificate, Certificate] | None = None


class System:
    def __init__(self, constraints: Iterable[Constraint]) -> None:
        self._constraints = tuple(constraints)
        self._signs: dict[int, bool] = {}
        """The variables that are at least zero, each with whether it is positive."""
        for poly, relation in self._constraints:
            if len(poly) == 1 and poly.total_degree() == 1 and poly.coeffs()[0] > 0:
                variable = poly.degrees().index(1)
                self._signs[variable] = self._signs.get(variable, False) or relation == ">"

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return self._constraints

    def is_nonnegative(self, poly: Polynomial) -> bool:
        """Whether each term is, by the signs of the variables."""
        if not all(poly.coefficient(k) > 0 for k in range(len(poly))):
            return False
        free = [v for v, degree in enumerate(poly.degrees()) if degree > 0 and v not in self._signs]
        return not free or all(m[v] % 2 == 0 for m in poly.monoms() for v in free)

    def is_positive(self, poly: Polynomial) -> bool:
        """Whether each term is at least zero, and one has only positive variables."""
        others = {v: 0 for v in range(len(VARIABLES)) if not self._signs.get(v)}
        return self.is_nonnegative(poly) and not poly.subs(others).is_zero()

    @cached_property
    def is_evidently_false(self) -> bool:
        return any(
            (self.is_nonnegative if relation == ">" else self.is_positive)(-poly)
            or (relation == "=" and self.is_positive(poly))
            for poly, relation in self._constraints
        )

    def cases(self, poly: Polynomial) -> tuple[System, System]:
        at_least, below = Constraint(poly, ">="), Constraint(-poly, ">")
        return System((*self._constraints, at_least)), System((*self._constraints, below))

    def after(self, step: Step) -> System:
        if isinstance(step, Combination):
            kept = [each for each in self._constraints if each not in step.replaces]
            return System((*kept, self._combined(step)) if step.summands else kept)
        if isinstance(step, Means):
            return System((*self._constraints, self._between_means(step)))
        if isinstance(step, Shear):
            _require(step.offset.degrees()[step.variable] <= 0, "an offset mentions its variable")
            return System(Constraint(_sheared(poly, step), r) for poly, r in self._constraints)
        is_unused = all(poly.degrees()[step.variable] <= 0 for poly, _ in self._constraints)
        _require(is_unused, "the homogenising variable is in use")
        one = VARIABLES[step.variable]
        made = (Constraint(_homogeneous(poly, step.variable), r) for poly, r in self._constraints)
        return System((*made, Constraint(one, ">")))

    def _between_means(self, step: Means) -> Constraint:
        for term, weight in step.terms:
            _require(len(term) == 1 and self.is_nonnegative(term), "a term may be negative")
            _require(0 < weight <= _MAX_WEIGHT, "a weight is out of range")
        count = sum(weight for _, weight in step.terms)
        product = prod((term**weight for term, weight in step.terms), start=UNIT)
        _require(len(step.mean) == 1 and step.mean**count == product, "it is not their mean")
        total = sum((weight * term for term, weight in step.terms), 0 * UNIT)
        return Constraint(total - count * step.mean, ">=")

    def _combined(self, step: Combination) -> Constraint:
        total, is_strict, is_equation = 0 * UNIT, False, True
        for weight, constraints, root in step.summands:
            _require(all(each in self._constraints for each in constraints), "an unknown fact")
            relations = {each.relation for each in constraints}
            if "=" not in relations:
                _require(self.is_nonnegative(weight), "a weight may be negative")
                is_equation = False
                is_strict |= relations <= {">"} and root == UNIT and self.is_positive(weight)
            total += prod((each.poly for each in constraints), start=weight * root * root)
        # A product that is positive has no factor that is zero.
        is_safe = self.is_nonnegative if is_strict else self.is_positive
        _require(not step.divisor.is_zero() and is_safe(step.divisor), "a divisor may vanish")
        quotient, remainder = divmod(total, step.divisor)
        _require(remainder.is_zero(), "a divisor does not divide")
        return Constraint(quotient, ">" if is_strict else "=" if is_equation else ">=")


def check(system: System, certificate: Certificate) -> None:
    """Returns only if the system has no solution."""
    for step in certificate.steps:
        system = system.after(step)
    if certificate.split is None:
        _require(system.is_evidently_false, "a branch does not end in a contradiction")
    else:
        poly, *branches = certificate.split
        for case, branch in zip(system.cases(poly), branches, strict=True):
            check(case, branch)


def _sheared(poly: Polynomial, step: Shear) -> Polynomial:
    """By Taylor's formula, which is several times as fast as FLINT's composition."""
    result, power, order = poly, UNIT, 0
    while not (poly := poly.derivative(step.variable)).is_zero():
        order += 1
        power = power * step.offset / order
        result = result + poly * power
    if not step.is_mirrored:
        return result
    return result.compose(*(-x if v == step.variable else x for v, x in enumerate(VARIABLES)))


def _homogeneous(poly: Polynomial, unused: int) -> Polynomial:
    degree = poly.total_degree()
    return RING.from_dict(
        {(*m[:unused], degree - sum(m), *m[unused + 1 :]): c for m, c in poly.terms()}
    )


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise BadCertificate(fault)
