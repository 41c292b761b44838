"""Inequalities in one variable, from the sign of a derivative on each side of a point."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symcheck.kernel import normalise
from symcheck.kernel.context import Context, Stuck
from symcheck.kernel.forms.factoring import factorised
from symcheck.kernel.forms.formulas import POSITIVE
from symcheck.kernel.forms.poly import Poly
from symcheck.kernel.proof import Proof, Scope
from symcheck.kernel.scalar import scalars
from symcheck.search import readback
from symcheck.search.attempt import HASTY, Attempt, Route, leniently
from symcheck.terms.build import ONE, ZERO, apply, bind, neg, unfolded
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.traverse import Lambda, substitute, symbols

_TRANSCENDENTAL = ("exp", "log", "pow", "function")


def routes(attempt: Attempt) -> Iterator[Route]:
    goal, excess = attempt.goal, attempt.excess
    if goal is None or excess is None or excess.is_random or not attempt.is_inequality:
        return
    curved = [
        atom for atom in attempt.atoms if atom.kind in _TRANSCENDENTAL and atom in goal.poly.parts
    ]
    inside = {part.args[0] for atom in curved for part in atom.parts if part.kind == "var"}
    variables = [
        s
        for s in symbols(excess)
        if s in inside and s.domain in ("real", "positive", "nonnegative")
    ]
    options = [
        (x, point) for x in variables[:4] for point in leniently(_anchors(attempt, excess, x))
    ]
    # A point at which the two sides meet is the likeliest.
    options.sort(key=lambda pair: bool(attempt.normal(substitute(excess, dict([pair])))))
    for x, point in list(dict.fromkeys(options))[:5]:
        yield partial(_from_point, attempt, excess, x, point)


def _anchors(attempt: Attempt, excess: Term, x: Sym) -> Iterator[Term]:
    assert isinstance(attempt.root, App)
    yield from (
        point
        for point in counterparts(attempt.root.args[0], attempt.root.args[1], x)
        if x not in point.free
    )
    yield from map(readback.term, attempt.look(partial(stationary, excess=excess, x=x)) or ())
    yield from (ZERO, ONE)
    yield from (
        s
        for s in symbols(excess)
        if s != x and s.domain == x.domain and not (s.shape or s.lengths or s.arity)
    )


def counterparts(left: Term, right: Term, x: Sym) -> Iterator[Term]:
    """What stands on one side where the variable stands on the other."""
    if x in (left, right):
        yield right if left == x else left
    left, right = unfolded(left), unfolded(right)
    if (
        isinstance(left, App)
        and isinstance(right, App)
        and (left.op, len(left.args)) == (right.op, len(right.args))
    ):
        for a, b in zip(left.args, right.args, strict=True):
            yield from counterparts(a, b, x)


def stationary(cx: Context, excess: Term, x: Sym) -> list[Poly]:
    atom = normalise.scalar(cx, x).lone
    slope = normalise.scalar(cx, bind("diff", x, excess, x))
    points = []
    for factor, _ in factorised(slope)[2] if atom and slope else ():
        inner = [a for a in factor.atoms if atom in a.parts]
        if len(inner) == 1 and (line := factor.linear_in(inner[0])):
            value = scalars.quotient(cx, -line[1], line[0])
            if inner[0] == atom:
                points.append(value)
            elif inner[0].kind in ("exp", "log") and inner[0].args[0].lone == atom:
                points.append((scalars.log if inner[0].kind == "exp" else scalars.exp)(cx, value))
    return points


def _from_point(attempt: Attempt, excess: Term, x: Sym, point: Term) -> Proof:
    assert attempt.goal is not None
    tactic, is_strict = attempt.tactic(), attempt.goal.signs == POSITIVE
    start = attempt.tactic(0)(attempt.scope, apply("ge", substitute(excess, {x: point}), ZERO))
    right, left = apply("gt", x, point), apply("lt", x, point)

    def case(scope: Scope, statement: Term) -> Proof:
        if scope.hypotheses[-1:] not in ((right,), (left,)):
            return attempt.tactic(0)(scope, statement)
        with suppress(Stuck):
            return attempt.tactic(HASTY)(scope, statement)
        is_right = scope.hypotheses[-1] == right
        args = (
            (Lambda((x,), excess), point, x) if is_right else (Lambda((x,), neg(excess)), x, point)
        )
        moved = scope.by_lemma("strictly_increasing" if is_strict else "increasing", args, tactic)
        return attempt.tactic(0)(scope.knowing(moved), statement)

    return attempt.scope.knowing(start).by_cases(
        attempt.statement, [apply("eq", x, point), right, left], case
    )
