"""Solves the polynomial part of some hypotheses for parameters. The caller checks the rest."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from flint import fmpq, fmpq_mat

from symcheck.refute.numbers.unknowns import Polynomial, Unknowns, constant, univariate, variables
from symcheck.refute.semantics import formulas, smt
from symcheck.refute.semantics.calculus import gradient
from symcheck.refute.semantics.formulas import Atom, Formula, formula_of, join, stating
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.refute.semantics.quantifiers import BoundVariables, is_within
from symcheck.refute.semantics.roots import real_roots
from symcheck.terms.build import bind, unfolded
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import walk
from symcheck.values import matrices
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluator import Budget
from symcheck.values.scalars import Scalar


def has_equation(hypothesis: Term) -> bool:
    """Whether it holds an equation, which a random draw is unlikely to meet."""
    thin = ("eq", "member", "minimiser", "rounds")
    return any(isinstance(part, App | Bind) and part.op in thin for part in walk(hypothesis))


def demands(at: Interpreter, unknowns: Unknowns, hypotheses: Iterable[Term]) -> Formula:
    """The part of the hypotheses that can be stated as polynomial conditions on the unknowns."""
    parts: list[Formula] = []
    for hypothesis in hypotheses:
        try:
            parts.extend(_demands(at, unknowns, unfolded(hypothesis)))
        except Undecided:
            continue
        except Undefined:
            return formulas.FALSE
    return join("and", (*parts, formulas.all_of(unknowns, unknowns.obligations)))


def _demands(at: Interpreter, unknowns: Unknowns, statement: Term) -> Iterator[Formula]:
    match statement:
        case App("independent" | "independent_given" | "normal" | "distributed" | "iid") | Bind(
            "order"
        ):
            return
        case Bind("minimiser", (variable,), body, (point,)):
            slope = gradient(at, bind("grad", variable, body, point))
            yield from (stating(unknowns, "eq", cell) for cell in matrices.entries(slope))
        case Bind("forall", _, _, ()):
            bound = BoundVariables(at, statement)
            for row in itertools.islice(bound.trials(), 12):
                if all(map(is_within, bound.variables, bound.values(row))):
                    yield from _demands(bound.interpreter(row), unknowns, bound.body)
        case Bind("forall", (index,), body, _):
            try:
                cases = at.cases(statement)
            except Undecided:
                first = at.integer(statement.args[0], "a bound")
                cases = range(first, first + 6)
            for i in cases:
                yield from _demands(at.given(index, fmpq(i)), unknowns, unfolded(body))
        case _:
            yield formula_of(at, unknowns, statement)


def equations(formula: Formula) -> list[Polynomial]:
    parts = formulas.conjuncts(formula)
    return [part.polynomial for part in parts if isinstance(part, Atom) and part.relation == "eq"]


def on_a_line(formula: Formula, is_discrete: bool) -> list[Scalar]:
    """For a formula in one unknown, a solution in each cell; those inside cells come first."""
    points = formulas.test_points(formula, is_discrete)
    return [point.exact() for point in points if formulas.is_met_at(formula, point)]


def by_z3(
    formula: Formula, unknowns: Unknowns, defaults: Sequence[fmpq], integers: set[int]
) -> list[Scalar] | None:
    with suppress(Undecided):
        found = smt.satisfy(
            join("and", (formula, formulas.facts(unknowns))), integers, unknowns.budget
        )
        if found is not None:
            return [found.get(index, default) for index, default in enumerate(defaults)]
    return None


def eliminate(
    pending: list[Polynomial], defaults: Sequence[fmpq], rng: random.Random | None, budget: Budget
) -> list[Scalar] | None:
    """Solve what is linear and substitute, again and again.

    Where nothing is linear it gives up without `rng`. With one, it takes a root of an equation in
    one unknown, or else fixes the first unknown that stands in a product at its default.
    """
    steps: list[dict[int, Polynomial]] = []
    surds: dict[int, Scalar] = {}
    while pending := [equation for equation in pending if not equation.is_zero()]:
        context = pending[0].context()
        budget.spend(sum(map(len, pending)) * (8 + context.nvars()) // 32)
        linear = [equation for equation in pending if equation.total_degree() <= 1]
        if linear:
            if (step := _pivots(linear)) is None:
                return None
            pending = [equation for equation in pending if equation.total_degree() > 1]
        elif rng is None:
            return None
        elif lone := [equation for equation in pending if len(variables(equation)) == 1]:
            (index,), roots = variables(lone[0]), real_roots([univariate(lone[0])])
            rational = [root.value for root in roots if root.factor is None]
            if not rational:
                pending = [equation for equation in pending if equation != lone[0]]
                if not roots or any(index in variables(other) for other in pending):
                    return None
                surds[index] = (roots[-1] if rng.random() < 0.7 else roots[0]).exact()
                continue
            # The largest root is the likeliest to be positive.
            root = rational[-1] if rng.random() < 0.7 else rng.choice(rational)
            step = {index: context.constant(root)}
        else:
            products = (m for equation in pending for m in equation.monoms() if sum(m) > 1)
            index = min(next(i for i, k in enumerate(powers) if k) for powers in products)
            step = {index: context.constant(defaults[index])}
        steps.append(step)
        pending = _substituted(pending, step)
    values = [surds.get(index, default) for index, default in enumerate(defaults)]
    for step in reversed(steps):
        for index, value in step.items():
            values[index] = _linear_value(value, values)
    return values


def _linear_value(polynomial: Polynomial, values: Sequence[Scalar]) -> Scalar:
    terms = polynomial.terms()
    return sum((values[powers.index(1)] * c if 1 in powers else c for powers, c in terms), fmpq(0))


def _substituted(polynomials: list[Polynomial], step: dict[int, Polynomial]) -> list[Polynomial]:
    if not polynomials or all(value.is_constant() for value in step.values()):
        numbers = {index: constant(value) for index, value in step.items()} if polynomials else {}
        return [polynomial.subs(numbers) for polynomial in polynomials]
    if max(p.total_degree() for p in polynomials) > 6 and max(map(len, step.values())) > 2:
        raise Undecided("a substitution would be too long")
    images = [step.get(i, unknown) for i, unknown in enumerate(polynomials[0].context().gens())]
    return [polynomial.compose(*images) for polynomial in polynomials]


def _pivots(linear: list[Polynomial]) -> dict[int, Polynomial] | None:
    """The last unknowns in terms of the first; None if the equations contradict each other."""
    context = linear[0].context()
    rows = [
        {powers.index(1) if 1 in powers else -1: c for powers, c in equation.terms()}
        for equation in linear
    ]
    columns = sorted({-1}.union(*rows), reverse=True)
    system = fmpq_mat(len(rows), len(columns), [row.get(j, 0) for row in rows for j in columns])
    reduced, rank = system.rref()
    step = {}
    for row in reduced.tolist()[:rank]:
        (pivot, _), *rest = ((j, c) for j, c in zip(columns, row, strict=True) if c)
        if pivot < 0:
            return None
        parts = (context.gen(j) * -c if j >= 0 else -c for j, c in rest)
        step[pivot] = sum(parts, context.constant(0))
    return step
