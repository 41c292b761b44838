"""A polynomial as few multiples of simple squares, of Schur's forms and of the hypotheses.

A linear program picks them from a list. If the polynomial is cyclic, one of each orbit is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product
from math import prod
from operator import add, mul
from typing import NamedTuple

from symcheck.deriving.working.algebraic.polynomials import Exponents, Ring
from symcheck.kernel.polynomials.systems import UNIT, Polynomial

Row = dict[Exponents, Fraction]
_MAX_DEGREE, _MAX_MONOMIALS, _MAX_COLUMNS, _ROUNDS = 10, 300, 6_000, 3
_TIERS = range(5)


class Block(NamedTuple):
    """A polynomial that is not negative: the product of the squares of the `roots`, times Schur's
    form with that `schur` weight for the first symbol, times the hypothesis that is `given`."""

    roots: tuple[Polynomial, ...] = ()
    schur: Polynomial | None = None
    given: Polynomial | None = None
    mean: Polynomial | None = None
    """Instead of all that: the turns of this monomial, whose product is 1, less their number."""


class Problem(NamedTuple):
    ring: Ring
    target: Polynomial
    is_cyclic: bool
    given: Sequence[Polynomial] = ()
    """Each is at least zero."""
    has_unit_product: bool = False
    """Whether the product of the symbols is 1."""
    is_signed: bool = True
    """Whether no symbol is negative."""
    centre: Fraction = Fraction(1)
    """The common value of the symbols at which each square is to vanish."""


def value(ring: Ring, block: Block) -> Polynomial:
    whole = prod((root**2 for root in block.roots), start=UNIT)
    if block.schur is not None:
        a, b, c = ring.variables
        whole *= ring.over_turns(block.schur * (a - b) * (a - c))
    if block.mean is not None:
        return ring.over_turns(block.mean) - len(ring.symbols)
    return whole if block.given is None else whole * block.given


def decompositions(problem: Problem) -> Iterator[list[tuple[Polynomial, Block]]]:
    """Blocks with their multipliers, whose sum, over all turns if it is cyclic, is the target.

    Each later one may draw on blocks that are harder to check by hand.
    """
    ring, count = problem.ring, len(problem.ring.symbols)

    @cache
    def key(m: Exponents) -> Exponents:
        m = tuple(e - min(m) for e in m) if problem.has_unit_product else m
        return max(m[k:] + m[:k] for k in range(count)) if problem.is_cyclic else m

    def gathered(row: Row, shift: Exponents) -> Row:
        totals: Row = {}
        for m, c in row.items():
            at = key(tuple(map(add, m, shift)))
            totals[at] = totals.get(at, Fraction(0)) + c
        return {m: c for m, c in totals.items() if c}

    support = ring.coefficients(problem.target)
    is_low = problem.target.total_degree() < 2  # and so may need the squares in a hypothesis
    reach = [*support, *(m for each in problem.given if is_low for m in ring.coefficients(each))]
    degree, is_inside = max(map(sum, reach)), _hull(problem, reach)
    box = (
        [m for m in product(range(degree + 1), repeat=count) if sum(m) <= degree]
        if degree <= _MAX_DEGREE
        else []
    )
    if not box or sum(map(is_inside, box)) > _MAX_MONOMIALS:
        return
    shifts = [m for m in box if problem.is_signed or not any(e % 2 for e in m)]
    shifts = [m for m in shifts if not (problem.has_unit_product and min(m))]
    columns: dict[object, tuple[Row, Exponents, Block]] = {}
    for block in _blocks(problem, box, degree):
        row = ring.coefficients(value(ring, block))
        for shift in shifts:
            if all(is_inside(tuple(map(add, m, shift))) for m in row) and (
                column := gathered(row, shift)
            ):
                columns.setdefault(frozenset(column.items()), (column, shift, block))
    target, turns = gathered(support, (0,) * count), count if problem.is_cyclic else 1
    for most in _TIERS:
        listed = [each for each in columns.values() if _difficulty(each[2]) <= most]
        if 0 < len(listed) <= _MAX_COLUMNS:
            chosen: dict[str, tuple[Polynomial, Block]] = {}
            for position, weight in weights(target, [each[0] for each in listed]).items():
                _, shift, block = listed[position]
                part = ring.polynomial({shift: weight / turns})
                chosen[str(block)] = chosen.get(str(block), (0, block))[0] + part, block
            yield from [[*chosen.values()]] * bool(chosen)


def _hull(problem: Problem, support: list[Exponents]) -> Callable[[Exponents], bool]:
    """A test for the exponents that a summand may have, from a few of the support's bounds."""
    count = len(support[0])
    directions = [*product((-1, 0, 1), repeat=count)]
    if problem.has_unit_product:
        directions = [tuple(count * e - sum(d) for e in d) for d in directions]
    elif problem.given and len({*map(sum, support)}) > 1:
        directions = [(1,) * count]
    bounds = [(d, max(sum(map(mul, d, m)) for m in support)) for d in set(directions)]
    return cache(lambda m: all(sum(map(mul, d, m)) <= most for d, most in bounds))


def _blocks(problem: Problem, box: list[Exponents], degree: int) -> Iterator[Block]:
    """The simplest first."""
    ring, xs = problem.ring, problem.ring.variables
    is_homogeneous = (
        len({sum(m) for m in problem.target.monoms()}) == 1 and not problem.has_unit_product
    )
    halves = sorted(
        (m for m in box if 2 * sum(m) <= degree + 2 * problem.has_unit_product),
        key=lambda m: (sum(m), [-e for e in m]),
    )

    def difference(high: Exponents, low: Exponents) -> Polynomial:
        ratio = problem.centre ** (sum(high) - sum(low))
        return ring.monomial(high) * ratio.denominator - ring.monomial(low) * ratio.numerator

    differences = [
        difference(p, q) if sum(p) == sum(q) else difference(q, p)
        for p, q in combinations(halves, 2)
        if not any(map(min, p, q)) and (sum(p) == sum(q) or not is_homogeneous)
    ]
    differences.sort(key=lambda each: each.total_degree())
    linear = [x - y for x, y in combinations(xs, 2)]
    yield Block()
    yield from (Block((each,)) for each in differences)
    yield from (Block(given=each) for each in problem.given)
    yield from (Block((root,), given=each) for each in problem.given for root in linear)
    if len(xs) == 3 and problem.is_cyclic and problem.is_signed:
        a, b, c = xs
        yield from (Block(schur=x**r) for r in range(1, degree - 1) for x in (a, b * c))
    if problem.has_unit_product and problem.is_cyclic and problem.is_signed:
        yield from (Block(mean=ring.monomial(m)) for m in box if any(m) and not min(m))
    for x, y, z in permutations(xs, 3):
        yield from (Block((x + y - 2 * z,)), Block((x - y, x + y - z)), Block((x - y, x - z)))
        yield from (Block((x - y, x + y - 2 * z)), Block((x - y, y - z, z - x)))
    if len(xs) == 4:
        yield Block((xs[0] - xs[1] + xs[2] - xs[3],))


def _difficulty(block: Block) -> int:
    """0 for a multiple of (a - b)², 1 for Schur's form, 2 for the square of any binomial."""
    if block.roots[1:] or any(len(root) > 2 for root in block.roots):
        return 3 if len(block.roots) != 1 or len(block.roots[0]) == 4 else 4
    return 2 if any(r.total_degree() > 1 for r in block.roots) else int(block.schur is not None)


def weights(target: Row, columns: list[Row]) -> dict[int, Fraction]:
    """Few positive weights, by a column's position, with which they add up to the target."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    if not columns:
        return {}
    places = {m: k for k, m in enumerate(sorted({*target, *(m for c in columns for m in c)}))}
    cells = [
        (float(c), places[m], k) for k, column in enumerate(columns) for m, c in column.items()
    ]
    values, *at = zip(*cells, strict=True)
    matrix = coo_array((values, at), shape=(len(places), len(columns)))
    costs = [float(sum(map(abs, column.values()))) for column in columns]
    wanted, prices = [float(target.get(m, 0)) for m in places], costs
    best: dict[int, Fraction] = {}
    for _ in range(_ROUNDS):  # each round makes what the last one left out dearer
        found = linprog(prices, A_eq=matrix, b_eq=wanted, method="highs-ds")
        if not found.success:
            break
        exact = {k: Fraction(x).limit_denominator(1000) for k, x in enumerate(found.x) if x > 1e-9}
        is_exact = all(
            sum(w * columns[k].get(m, 0) for k, w in exact.items()) == target.get(m, 0)
            for m in places
        )
        best = exact if is_exact and (not best or len(exact) < len(best)) else best
        prices = [cost / (cost * x + 1) for cost, x in zip(costs, found.x, strict=True)]
    return best
