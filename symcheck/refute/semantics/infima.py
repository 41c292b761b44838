"""Infima under a constraint, over a column, or of a function that is not rational.

A quadratic without a constraint is solved exactly. Otherwise the value is enclosed between one that
is taken at a feasible point and a level that is certified to lie below all: by Z3 for polynomials,
roots and absolute values, or on a line by balls, with a series for each tail. An infimum is
undefined if no point is feasible, or if the objective tends to -oo along a feasible ray.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from flint import arb, fmpq, fmpq_mat

from symcheck.refute.numbers.growth import CONSTANT, LINEAR, RECIPROCAL, Growth
from symcheck.refute.numbers.surds import numeric
from symcheck.refute.numbers.unknowns import Ratio, Unknowns, univariate
from symcheck.refute.semantics import formulas, minima, smt
from symcheck.refute.semantics.domains import LOWER_BOUND, bounds, is_discrete
from symcheck.refute.semantics.quantifiers import BoundVariables, is_within
from symcheck.refute.semantics.roots import real_roots
from symcheck.terms.build import TRUE, bind
from symcheck.terms.extrema import problem
from symcheck.terms.nodes import Bind
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.scalars import ONE, ZERO, Scalar, endpoints, sign
from symcheck.values.statements import meets

if TYPE_CHECKING:
    from symcheck.refute.semantics.interpreter import Interpreter

_UNBOUNDED = "the objective is not bounded"
_QUESTIONS, _SPARE, _RAYS, _BALLS, _LENGTH = 7, 8, 8, 160, 4
_TOLERANCE = fmpq(1, 64)


def infimum(at: Interpreter, term: Bind) -> Scalar:
    (variable,) = term.variables
    if term.op == "inf" and not variable.shape:
        with suppress(Undecided):
            return minima.infimum(at, term)
    if term.is_random or at.depth:
        raise Undecided(f"{term} varies")
    task = _Task(at, term)
    with suppress(Undecided):
        return task.of_quadratic()
    known = [*task.ends(), *task.taken()]
    try:
        return task.by_z3(known)
    except Undecided:
        if task.count > 1 or is_discrete(variable):
            raise
    with suppress(Undecided):
        if type(best := task.by_balls(known, ZERO)) is fmpq:
            return best
    return task.by_balls(known, _TOLERANCE)


class _Task:
    def __init__(self, at: Interpreter, term: Bind) -> None:
        self.at, (self.variable, self.objective, self.constraint) = at, problem(term)
        self.bound = BoundVariables(at, bind("forall", self.variable, TRUE))
        self.count = len(self.bound.owners)

    def value_at(self, row: list[Scalar]) -> Scalar | None:
        """The objective, if the point is certainly feasible."""
        if not is_within(self.variable, self.bound.values(row)[0]):
            return None
        inner = self.bound.interpreter(row)
        with suppress(Undecided):
            return inner.value(self.objective) if inner.truth(self.constraint) else None
        return None

    def of_quadratic(self) -> Scalar:
        if self.constraint != TRUE or self.variable.domain != "real":
            raise Undecided("there is a constraint")
        n, unknowns = self.count, Unknowns(self.count, self.at.budget)
        value = self.bound.interpreter(unknowns.values).value(self.objective)
        if type(value) is fmpq and not unknowns.obligations:
            return value
        if type(value) is not Ratio or unknowns.obligations or value.top.total_degree() > 2:
            raise Undecided("the objective is no quadratic")
        if value.unknowns is not unknowns:
            raise Undecided("the objective varies with an outer variable alone")
        # It is y'Fy for y = (x, 1), and completing each square leaves the least value.
        form = fmpq_mat(n + 1, n + 1)
        for powers, c in value.top.terms():
            i, j = (*(index for index, k in enumerate(powers) for _ in range(k)), n, n)[:2]
            form[i, j] += c / 2
            form[j, i] += c / 2
        for k in range(n):
            row = fmpq_mat(1, n + 1, [form[k, j] for j in range(n + 1)])
            if form[k, k] > 0:
                form -= row.transpose() * row / form[k, k]
            elif any(row.entries()):
                raise Undefined(_UNBOUNDED)
        return form[n, n]

    def _end(self, ray: list[Scalar], start: list[Scalar], growth: Growth) -> Scalar | None:
        """The limit along start + growth · ray, if that is feasible in the end and has one."""
        scale = self.at.scale(_LENGTH, is_discrete(self.variable))
        row = [scale.term(growth, d) + x for d, x in zip(ray, start, strict=True)]
        (point,) = self.bound.values(row)
        inner = self.at.along(scale, self.variable, point)
        is_inside = all(meets(*each) for each in bounds(self.variable, point))
        if not (is_inside and inner.truth(self.constraint)):
            return None
        terms, error = scale.parts(inner.value(self.objective))
        for order, c in terms.items():
            if order > CONSTANT and (side := sign(numeric(c))):
                if side < 0:
                    raise Undefined(_UNBOUNDED)
                return None
        return terms.get(CONSTANT, ZERO) if error is None or error < CONSTANT else None

    def ends(self) -> list[Scalar]:
        """The finite limits along some rays. Raises `Undefined` if one is -oo."""
        n, found = self.count, []
        units = ([fmpq(int(i == k)) for i in range(n)] for k in range(n))
        for ray in [*itertools.islice(units, _RAYS), *[[ONE] * n] * (n > 1)]:
            for side, growth in itertools.product((ONE, -ONE), (LINEAR, RECIPROCAL)):
                with suppress(Undecided):
                    if growth == LINEAR or (n == 1 and not is_discrete(self.variable)):
                        found.append(self._end([side * d for d in ray], [ZERO] * n, growth))
        return [each for each in found if each is not None]

    def taken(self) -> list[Scalar]:
        """The values at some feasible points."""
        rows = [[ZERO] * self.count, *itertools.islice(self.bound.trials(), 7)]
        return [value for row in rows if (value := self.value_at(row)) is not None]

    def by_z3(self, known: list[Scalar]) -> Scalar:
        unknowns = Unknowns(self.count, self.at.budget, _SPARE)
        inner = self.bound.interpreter(unknowns.values)
        try:
            allowed = formulas.formula_of(inner, unknowns, self.constraint)
            always = formulas.all_of(unknowns, unknowns.obligations)
            value = inner.value(self.objective)
        except Undefined as error:
            raise Undecided(error.reason) from None
        inside = formulas.all_of(
            unknowns, bounds(self.variable, *self.bound.values(unknowns.values))
        )
        setting = formulas.join("and", (inside, formulas.facts(unknowns)))
        integers = range(self.count * is_discrete(self.variable))

        def find(*parts: formulas.Formula) -> list[Scalar] | None:
            found = smt.satisfy(formulas.join("and", (setting, *parts)), integers, self.at.budget)
            return None if found is None else [found.get(i, ZERO) for i in range(self.count)]

        def is_reached(level: fmpq) -> bool:
            return find(allowed, formulas.stating(unknowns, "le", value - level)) is not None

        formulas.stating(unknowns, "le", value)  # it is polynomial, or no question is asked
        needs = formulas.all_of(unknowns, unknowns.obligations)
        lacking = formulas.join("and", (allowed, formulas.negation(needs)))
        lacking = formulas.join("or", (formulas.negation(always), lacking))
        if lacking != formulas.FALSE and (row := find(lacking)) is not None:
            self.value_at(row)
            raise Undecided("the objective may not be defined everywhere")
        if not known and find(allowed) is None:
            raise Undefined("no point meets the constraint")
        if self.count == 1 and not unknowns.facts and not is_discrete(self.variable):
            known = [*known, *self._at_edges(allowed)]
        best = _least(known) if known else None
        is_exact = best is not None and _is_among(best, known)
        if is_exact and find(allowed, formulas.stating(unknowns, "lt", value - best)) is None:
            return best
        return _bisected(is_reached, best)

    def _at_edges(self, allowed: formulas.Formula) -> Iterator[Scalar]:
        """On a line, the limits from inside at the rational ends of the feasible set."""
        edges = real_roots(univariate(atom.polynomial) for atom in formulas.atoms(allowed))
        for edge, side in itertools.product(edges, (ONE, -ONE)):
            with suppress(Undecided):
                end = self._end([side], [edge.value], RECIPROCAL) if edge.factor is None else None
                yield from () if end is None else (end,)

    def by_balls(self, known: list[Scalar], tolerance: fmpq) -> Scalar:
        """On a line: the interval with the lowest ball is halved, until the balls are tight."""
        if not known:
            raise Undecided("no feasible point was found")
        best, domain = _least(known), self.variable.domain
        level = best - tolerance * max(abs(best), ONE)
        high = self._beyond(level, LINEAR, ONE)
        if domain == "positive":
            low = 1 / self._beyond(level, RECIPROCAL, ONE)
        else:
            low = ZERO if domain in LOWER_BOUND else -self._beyond(level, LINEAR, -ONE)
        heap = [self._ball(low, high)]
        for _ in range(_BALLS // 3):
            if heap[0][:2] >= (1, best - tolerance * max(abs(best), ONE)):
                break
            *_, a, b = heapq.heappop(heap)
            if (value := self.value_at([middle := (a + b) / 2])) is not None:
                best = min(best, _least([value]))
            for piece in (self._ball(a, middle), self._ball(middle, b)):
                heapq.heappush(heap, piece)
        if not heap[0][0]:
            raise Undecided("the objective was not bounded on some interval")
        lowest = min(heap[0][1], level) if heap[0][0] == 1 else level
        return best if lowest == best and _is_among(best, known) else arb(lowest).union(arb(best))

    def _beyond(self, level: fmpq, growth: Growth, side: fmpq) -> fmpq:
        """A t beyond which each feasible point side · growth(t) has a value above the level."""
        scale = self.at.scale(_LENGTH)
        inner = self.at.along(scale, self.variable, *self.bound.values([scale.term(growth, side)]))
        is_allowed = inner.truth(self.constraint)
        if is_allowed is None or (is_allowed and sign(inner.value(self.objective) - level) <= 0):
            raise Undecided("a tail may be lower")
        return fmpq(self.at.past(scale))

    def _ball(self, low: fmpq, high: fmpq) -> tuple[int, fmpq, fmpq, fmpq]:
        """0 if nothing is known of an interval, 2 if it is infeasible, or 1 and a lower bound."""
        inner = self.bound.interpreter([arb(low).union(arb(high))])
        with suppress(Undecided, Undefined):
            if inner.truth(self.constraint) is False:
                return 2, ZERO, low, high
            return 1, endpoints(numeric(inner.value(self.objective)))[0], low, high
        return 0, low - high, low, high


def _is_among(value: fmpq, values: list[Scalar]) -> bool:
    return any(type(each) is fmpq and each == value for each in values)


def _least(values: list[Scalar]) -> fmpq:
    """A rational that is at least the least of the values."""
    return min(endpoints(numeric(value))[1] for value in values)


def _bisected(is_reached: Callable[[fmpq], bool], high: fmpq | None) -> Scalar:
    """A ball between a level that is reached and one that is not."""
    low: fmpq | None = None
    step = max(abs(high or ZERO), ONE)
    for k in range(_QUESTIONS):
        if high is None:
            level = ZERO if low is None else low + step * 4**k
        elif low is None:
            # The best point known is often the best of all.
            level = high - step * (_TOLERANCE / 16 if k == 0 else 4 ** (k - 1))
        else:
            level = (low + high) / 2
        low, high = (low, level) if is_reached(level) else (level, high)
        if low is not None and high is not None and high - low <= step * _TOLERANCE:
            break
    if low is None or high is None:
        raise Undecided("no level was found below all values")
    return arb(low).union(arb(high))
