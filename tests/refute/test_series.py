"""Derivatives and limits of random formulas, against plain evaluation at nearby points."""

import random
from contextlib import suppress

import pytest
from flint import arb, ctx, fmpq

from symcheck.refute.numbers.surds import numeric
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.refute.semantics.roots import simplest_between
from symcheck.terms.build import ONE, OO, TWO, ZERO, add, apply, bind, div, mul, number, power, sub
from symcheck.terms.nodes import Sym
from symcheck.values.evaluate import Undecided, Undefined, evaluate

x = Sym("x")
UNARY = ("exp", "log", "sqrt", "abs", "sin", "cos", "atan", "tanh", "Phi", "floor", "asin", "gamma")
FAR = 10**40


def formula(rng, depth):
    if depth == 0:
        return rng.choice((x, x, x, ONE, TWO))
    left, right = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    if rng.random() < 0.35:
        return apply(rng.choice(UNARY), left)
    join = rng.choice((add, sub, mul, mul, div, div, power, lambda a, b: apply("max", a, b)))
    return join(left, right)


def interpreted(term):
    """A ball, or None if the term is undefined."""
    try:
        return arb(numeric(Interpreter({}).value(term)))
    except Undefined:
        return None


def at(body, point):
    try:
        return arb(evaluate(body, {x: point}, precision=1500))
    except Undefined:
        return None


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(1500):
        yield


def derivative_agrees(rng):
    body, point = formula(rng, 3), rng.choice((0, 0, 1, -1, 2))
    slope = interpreted(bind("diff", x, body, number(point)))
    left, centre, right = (at(body, point + fmpq(k, FAR)) for k in (-1, 0, 1))
    if None in (left, centre, right):
        assert slope is None, (body, point)
        return
    sides = ((right - centre) * FAR, (centre - left) * FAR)
    if slope is None:
        assert not (abs(sides[0] - sides[1]) < 1e-9 and abs(sides[0]) < 20), (body, point)
    else:
        assert not any(abs(side - slope) > 0.02 * (1 + abs(slope)) for side in sides), (body, point)


def limit_agrees(rng):
    body, is_infinite = formula(rng, 3), rng.random() < 0.5
    value = interpreted(bind("limit", x, body, OO if is_infinite else ZERO))
    near, nearer = (at(body, fmpq(t) if is_infinite else fmpq(1, t)) for t in (FAR, FAR**3))
    if value is None:
        assert nearer is None or not abs(nearer - near) < 1e-4, body
    else:
        assert nearer is not None, body
        assert not abs(nearer - value) > 0.25 * (1 + abs(value)), body


@pytest.mark.parametrize("check", [derivative_agrees, limit_agrees])
def test_series_agree_with_nearby_values(check):
    rng, decided = random.Random(3), 0
    for _ in range(400):
        with suppress(Undecided):
            check(rng)
            decided += 1
    assert decided > 250


def test_the_simplest_rational_between_two():
    rng = random.Random(4)
    for _ in range(200):
        low = fmpq(rng.randint(-40, 40), rng.randint(1, 12))
        high = low + fmpq(rng.randint(1, 9), rng.randint(1, 40))
        found = simplest_between(low, high)
        assert low < found < high
        assert all(fmpq((low * q).floor() + 1, q) >= high for q in range(1, int(found.q)))
