"""A system on its way to a contradiction, with the steps that led to it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import prod

from symcheck.kernel.polynomials.systems import (
    UNIT,
    VARIABLES,
    BadCertificate,
    Certificate,
    Combination,
    Constraint,
    Polynomial,
    Shear,
    Step,
    Summand,
    System,
)


class GaveUp(Exception):
    """This way leads to no certificate within the work allowed."""


class Solvable(GaveUp):
    """This way leads to constraints that can be met, so more work would not help."""


@dataclass
class Work:
    """What may still be spent, in terms of polynomials handled, so that no clock decides."""

    left: int
    fell_short: bool = False

    def spend(self, amount: int) -> None:
        """Before the work is done. What is too dear is refused, and leaves room for other ways."""
        if amount > self.left:
            self.fell_short = True
            raise GaveUp
        self.left -= amount


@dataclass(frozen=True)
class Branch:
    system: System
    work: Work
    steps: tuple[Step, ...] = ()

    def after(self, step: Step) -> Branch:
        polys = [each.poly for each in self.system.constraints]
        if isinstance(step, Shear):
            self.work.spend(sum(len(p) * (4 + int(p.total_degree())) for p in polys) // 12)
        if isinstance(step, Combination):
            sizes = ([s.weight, *(c.poly for c in s.constraints)] for s in step.summands)
            self.work.spend(sum(prod(map(len, each)) for each in sizes) // 50)
        self.work.spend(50 + sum(map(len, polys)) // 4)
        try:
            return Branch(self.system.after(step), self.work, (*self.steps, step))
        except BadCertificate:
            raise GaveUp from None

    def combining(
        self, *summands: Summand, replaces: Iterable[Constraint] = (), divisor: Polynomial = UNIT
    ) -> Branch:
        return self.after(Combination(summands, tuple(replaces), divisor))

    def without(self, *constraints: Constraint) -> Branch:
        return self.combining(replaces=constraints) if constraints else self

    def cases(self, poly: Polynomial) -> list[Branch]:
        """Where it is at least zero, and where it is negative. Each starts a new certificate."""
        return [Branch(case, self.work) for case in self.system.cases(poly)]

    def ending(self, rest: Certificate) -> Certificate:
        return Certificate((*self.steps, *rest.steps), rest.split)

    @property
    def newest(self) -> Constraint:
        return self.system.constraints[-1]

    @cached_property
    def open(self) -> list[Constraint]:
        """The constraints that the signs of the variables do not already make true."""
        constraints = self.system.constraints
        return [
            each
            for k, each in enumerate(constraints)
            if each not in constraints[:k]
            and not (
                each.poly.is_zero()
                if each.relation == "="
                else self.system.is_nonnegative(each.poly)
            )
        ]

    @cached_property
    def variables(self) -> list[int]:
        return sorted({v for each in self.open for v in variables_of(each.poly)})

    def is_signed(self, variable: int) -> bool:
        return self.system.is_nonnegative(VARIABLES[variable])

    def tidied(self) -> Branch:
        """Without what is evidently true, except for the signs of the variables."""
        idle = [
            each
            for each in self.system.constraints
            if each not in self.open and (len(each.poly), each.poly.total_degree()) != (1, 1)
        ]
        return self.without(*idle)


def variables_of(poly: Polynomial) -> list[int]:
    return [v for v, degree in enumerate(poly.degrees()) if degree > 0]


def by_powers(poly: Polynomial, variable: int) -> dict[int, Polynomial]:
    """The coefficient of each power of a variable."""
    groups = {}
    for power in range(poly.degrees()[variable] + 1):
        poly, coefficient = divmod(poly, VARIABLES[variable])
        if not coefficient.is_zero():
            groups[power] = coefficient
    return groups


def is_homogeneous(poly: Polynomial) -> bool:
    return len({sum(m) for m in poly.monoms()}) <= 1
