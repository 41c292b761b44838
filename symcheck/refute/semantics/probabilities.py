"""The probability of a statement about one source with infinitely many values.

A linear combination of Gaussians counts as one. At each outcome of the finite sources, the sides of
each comparison are piecewise polynomials of degree at most 2 in it. Their roots cut the line into
intervals, on each of which one point settles the statement.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cmp_to_key, reduce
from itertools import pairwise, product
from math import prod
from operator import add, mul
from typing import TYPE_CHECKING

from flint import arb, fmpq

from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Outcome, Source
from symcheck.refute.numbers.named import Named
from symcheck.refute.numbers.surds import numeric, square_root
from symcheck.refute.semantics import means
from symcheck.terms.build import apply, unfolded
from symcheck.terms.nodes import App, Bind, Term
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.functions import power
from symcheck.values.scalars import ONE, ZERO, Scalar, divide, endpoints, is_zero, sign
from symcheck.values.statements import SIGNS

if TYPE_CHECKING:
    from symcheck.refute.semantics.interpreter import Interpreter

_MAX_PIECES, _MAX_LISTED = 16, 64


def probability(at: Interpreter, event: Term, finite: list[Source]) -> Scalar:
    try:
        cases = _cases(at, event, finite)
        return sum((mass * _given(at, event, outcome) for outcome, mass in cases), ZERO)
    except Undefined as error:
        raise Undecided(error.reason) from None
    except Undecided:
        if len(finite) > 1:
            raise
    ball = means.enclosed(at, apply("indicator", event), ONE)
    if ball.rad() > 0.4:
        raise Undecided(f"cannot find the probability of {event}")
    return ball


def _cases(at: Interpreter, event: Term, finite: list[Source]) -> list[tuple[Outcome, Scalar]]:
    """Outcomes and their masses. If there are many, one stands for all with the same sums."""
    if prod(len(source.weights) for source in finite) <= _MAX_LISTED:
        return [(outcome, chance.probability(outcome)) for outcome in chance.outcomes(finite)]
    edges = [chance.monomials(edge) for edge in _edges(at, event)]
    terms = [(m, c) for edge in edges for m, c in edge.items() if any(f[0].weights for f in m)]
    if any(len(m) > 1 or type(c) is not fmpq for m, c in terms):
        return [(outcome, chance.probability(outcome)) for outcome in chance.outcomes(finite)]
    cases: dict[tuple[Scalar, ...], tuple[Outcome, Scalar]] = {(ZERO,) * len(edges): ({}, ONE)}
    for source in finite:
        at.budget.spend(len(cases) * len(source.weights) * len(edges))
        before, cases = cases, {}
        for (sums, (outcome, mass)), k in product(before.items(), range(len(source.weights))):
            key = tuple(map(add, sums, (edge.get(((source, k, 0),), ZERO) for edge in edges)))
            first, total = cases.get(key) or ({**outcome, source: k}, ZERO)
            cases[key] = first, total + mass * chance.probability({source: k})
    return list(cases.values())


def _given(at: Interpreter, event: Term, outcome: Outcome) -> Scalar:
    def holds(point: Outcome) -> Scalar:
        if (verdict := at.at_outcome({**outcome, **point}).truth(event)) is None:
            raise Undecided(f"cannot decide {event}")
        return fmpq(int(verdict))

    edges = [edge for edge in _edges(at.at_outcome(outcome), event) if chance.sources((edge,))]
    if not edges:
        return holds({})
    source, *others = chance.sources(edges)
    if source.ancestors:
        raise Undecided("a law with random parameters")
    spread = numeric(means.spread_along(edges, source))
    law = (source.law or Named("Normal_var", (ZERO, spread))).numbers()
    rest: Outcome = dict.fromkeys(others, 0)
    roots = _in_order([r for edge in edges for r in _roots(chance.restricted(edge, rest), source)])
    total, below = ZERO, ZERO
    for low, high in pairwise((None, *roots, None)):
        up_to = ONE if high is None else law.cdf(numeric(high))
        atom = law.density(numeric(high)) if high is not None and law.law.is_discrete else ZERO
        if not is_zero(mass := up_to - atom - below):
            total = total + mass * holds({**rest, source: _between(low, high)})
        if not is_zero(atom):
            total = total + atom * holds({**rest, source: high})
        below = up_to
    return total


def _roots(edge: Scalar, source: Source) -> list[Scalar]:
    terms = dict(chance.monomials(edge))
    c, b, a = (terms.pop(((source, k, 0),) if k else (), ZERO) for k in range(3))
    if terms:
        raise Undecided("an event that is not quadratic")
    if is_zero(a):
        return [divide(-c, b)]
    if sign(spread := b * b - 4 * a * c) < 0:
        return []
    return [divide(-b + side * square_root(spread), 2 * a) for side in (ONE, -ONE)]


def _in_order(points: list[Scalar]) -> list[Scalar]:
    def order(a: Scalar, b: Scalar) -> int:
        return sign(a - b)

    points.sort(key=cmp_to_key(order))
    return points[:1] + [b for a, b in pairwise(points) if sign(a - b)]


def _between(low: Scalar | None, high: Scalar | None) -> Scalar:
    if low is None and high is None:
        return ONE
    if low is None or high is None:
        return (
            endpoints(arb(numeric(high)))[0] - 1
            if low is None
            else endpoints(arb(numeric(low)))[1] + 1
        )
    left, right = endpoints(arb(numeric(low)))[1], endpoints(arb(numeric(high)))[0]
    if not left < right:
        raise Undecided("two points are too close")
    return (left + right) / 2


def _edges(at: Interpreter, statement: Term) -> Iterator[Scalar]:
    """Polynomials whose signs settle the statement."""
    match unfolded(statement):
        case _ if not statement.is_random:
            return
        case App("and" | "or" | "not" | "implies", parts):
            yield from (edge for part in parts for edge in _edges(at, part))
        case Bind("forall", (index,), body, (low, high)):
            for i in at.span(low, high):
                yield from _edges(at.given(index, fmpq(i)), body)
        case App(op, (left, right)) if op in SIGNS and not left.shape:
            kinks: list[Scalar] = []
            sides = product(_pieces(at, left, kinks), _pieces(at, right, kinks))
            yield from (*(a - b for a, b in sides), *kinks)
        case _:
            raise Undecided(f"cannot find the probability of {statement}")


def _pieces(at: Interpreter, term: Term, kinks: list[Scalar]) -> list[Scalar]:
    """The polynomials of which a term is one; `kinks` gets those whose signs say which."""
    root = unfolded(term)
    try:
        return [at.value(term)]
    except Undecided:
        if not isinstance(root, App) or any(arg.shape for arg in root.args):
            raise
    if root.op not in ("abs", "max", "min", "add", "mul", "neg", "div", "pow"):
        raise Undecided(f"{term} is no piecewise polynomial")
    parts = [_pieces(at, arg, kinks) for arg in root.args]
    if root.op in ("abs", "max", "min"):
        found = [x for part in parts for x in part] + [-x for x in parts[0] if root.op == "abs"]
        kinks += parts[0] if root.op == "abs" else [a - b for a, b in product(found, repeat=2)]
    else:
        found = [_combined(root.op, values) for values in product(*parts)]
    if len(found) > _MAX_PIECES:
        raise Undecided(f"{term} has too many pieces")
    return found


def _combined(op: str, values: tuple[Scalar, ...]) -> Scalar:
    if op in ("add", "mul"):
        return reduce(add if op == "add" else mul, values)
    return -values[0] if op == "neg" else (divide if op == "div" else power)(*values)
