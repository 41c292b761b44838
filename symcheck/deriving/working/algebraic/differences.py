"""An inequality between rational functions: the difference of its sides, over one denominator, as
a sum of terms that are plainly not negative."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import prod
from typing import NamedTuple

from symcheck.deriving.products import Product, factor, is_op, length, read, summands
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working.algebraic import squares
from symcheck.deriving.working.algebraic.polynomials import Ring, is_plainly_positive
from symcheck.deriving.working.algebraic.squares import Block, Problem
from symcheck.deriving.working.instances import is_nonnegative
from symcheck.deriving.working.passages import (
    Chain,
    Cited,
    Line,
    Passage,
    Sentence,
    Words,
    listed,
    say,
)
from symcheck.deriving.working.setting import Setting
from symcheck.kernel.polynomials.systems import UNIT, Polynomial
from symcheck.prover import Effort
from symcheck.search.inequalities.tangents import centre_of
from symcheck.terms.build import ZERO, add, apply, mul, sub
from symcheck.terms.nodes import Num, Ref, Sym, Term

_LONGEST_SPELT_OUT, _LONGEST_NAMED = 80, 230
_COST_OF_A_NAME, _MAX_TERMS_OF_A_FACTOR, _MAX_CLASSICAL = 20, 6, 3
IDENTITY = Effort(60_000, 0)
MEANS, SCHUR = "the inequality of arithmetic and geometric means", "Schur's inequality"


class Constraints(NamedTuple):
    equations: dict[Term, Polynomial]
    """Each is zero."""
    bounds: dict[Term, Polynomial]
    """Each is at least zero, and not plainly so."""


def constraints(here: Setting, ring: Ring) -> Constraints:
    found = Constraints({}, {})
    for fact, variables, known in here.relations():
        gap = sub(*known.args[:: -1 if known.op in ("le", "lt") else 1])
        if not (variables or gap.shape) and (value := ring.quotient(gap)):
            if known.op == "eq":
                found.equations[fact] = value.top
            elif is_plainly_positive(value.bottom) and not is_plainly_positive(value.top):
                found.bounds[fact] = value.top
    return found


def by_difference(here: Setting, ring: Ring, small: Term, large: Term) -> list[Passage]:
    gap = large if small == ZERO else sub(large, small)
    if (value := ring.quotient(gap)) is None or value.top.is_zero():
        return []
    known = constraints(here, ring)
    for top, used, problem in _problems(ring, value.top, known):
        scale, rest = positive_part(here, ring, top, value.bottom)
        is_cyclic = len(ring.symbols) > 2 and rest == ring.turned(rest) and len(rest) > 1
        problem = problem._replace(target=rest, is_cyclic=is_cyclic)
        options = [[(rest, Block())]] if _is_plain(problem) else squares.decompositions(problem)
        parts = scale and min(options, key=partial(_cost, ring), default=None)
        if scale is not None and parts and (found := _told(here, problem, gap, scale, parts, used)):
            return found
    return []


def _is_plain(problem: Problem) -> bool:
    return problem.target == UNIT or (problem.is_signed and is_plainly_positive(problem.target))


def ugliness(term: Term) -> int:
    """Its length, with every digit counted."""
    digits = sum(len(str(part.value)) for part in visible(term) if isinstance(part, Num))
    return length(term) + 2 * digits


def _cost(ring: Ring, parts: list[tuple[Polynomial, Block]]) -> int:
    shown = add(*(_block(ring, *part) for part in parts))
    return ugliness(shown) + sum(_COST_OF_A_NAME for _, block in parts if _source(block))


def _problems(
    ring: Ring, top: Polynomial, known: Constraints
) -> Iterator[tuple[Polynomial, list[Term], Problem]]:
    """The numerator, the equations that it relies on, and what else may be used."""
    is_signed = all(s.domain in ("positive", "nonnegative", "size") for s in ring.symbols)
    centre = centre_of([*known.equations.values(), *known.bounds.values()])
    plain = Problem(
        ring, top, False, [*known.bounds.values()], False, is_signed, Fraction(str(centre))
    )
    yield top, [], plain
    for fact, zero in known.equations.items():
        if zero / zero.leading_coefficient() == prod(ring.variables) - 1:
            yield top, [fact], plain._replace(has_unit_product=True)
        elif (uniform := _homogenised(ring, top, zero)) is not None:
            yield uniform, [fact], plain
        else:
            yield top, [fact], plain._replace(given=[*plain.given, zero, -zero])


def _homogenised(ring: Ring, poly: Polynomial, zero: Polynomial) -> Polynomial | None:
    """Equal to the polynomial where `zero`, a homogeneous polynomial less a number, vanishes."""
    constant = ring.polynomial({m: c for m, c in ring.coefficients(zero).items() if not any(m)})
    if constant.is_zero() or len({sum(m) for m in (zero - constant).monoms()}) != 1:
        return None
    one, step, top = (
        (constant - zero) / constant,
        int(zero.total_degree()),
        int(poly.total_degree()),
    )
    rows = ring.coefficients(poly).items()
    if any((top - sum(m)) % step for m, _ in rows):
        return None
    parts = (ring.polynomial({m: c}) * one ** ((top - sum(m)) // step) for m, c in rows)
    return total if not (total := sum(parts, 0 * UNIT)).is_zero() else None


def positive_part(
    here: Setting, ring: Ring, top: Polynomial, bottom: Polynomial
) -> tuple[Product | None, Polynomial]:
    """The quotient as factors whose sign is plain, times a polynomial with whole coefficients."""
    scale, rest = Product(), UNIT
    known = (poly for each in constraints(here, ring) for poly in each.values())
    is_linear = all(poly.total_degree() == 1 for poly in known)  # else a sign may be hard to see
    for poly, side in ((top, 1), (bottom, -1)):
        number, factors = poly.factor()
        scale = scale.scaled(Fraction(int(number.p), int(number.q)) ** side)
        for base, count in factors:
            is_small = len(base) <= _MAX_TERMS_OF_A_FACTOR or base != ring.turned(base)
            is_plain = (is_plainly_positive(base) and is_small) or (
                is_linear and base.total_degree() == 1
            )
            signs = (1, -1) if side < 0 or is_plain else ()
            sign = next((s for s in signs if is_nonnegative(here, ring.expanded(s * base))), 0)
            if sign or count % 2 == 0:
                whole = factor(ring.expanded((sign or 1) * base), int(count) * side)
                scale = scale.times(whole).scaled((sign or 1) ** int(count))
            elif side < 0:
                return None, UNIT
            else:
                rest *= base**count
    return (scale, rest) if scale.number > 0 else (scale.scaled(-1), -rest)


def _told(
    here: Setting,
    problem: Problem,
    gap: Term,
    scale: Product,
    parts: list[tuple[Polynomial, Block]],
    used: list[Term],
) -> list[Passage]:
    ring, layout, passages = problem.ring, problem.ring.layout, list[Passage]()

    def scaled(total: Term) -> Term:
        return layout.term(scale.times(read(total)), absorbs_sign=False)

    def over_all_turns(name: str, members: list[Term]) -> list[Term]:
        if not (problem.is_cyclic and members):
            return members
        every = [turn for turns in zip(*map(ring.turns, members), strict=True) for turn in turns]
        if length(add(*every)) <= _LONGEST_SPELT_OUT:
            return every
        named = Ref((here.letter(name, Sym(name)) or Sym(name)).name, ring.symbols, add(*members))
        passages.append(
            Cited(("Put also",) if passages else ("Put",), apply("eq", named, named.body))
        )
        return ring.turns(named)

    first = _one_of_each_orbit(ring, problem.target) if problem.is_cyclic else problem.target
    classical = [part for part in parts if _source(part[1])]
    plain = [_block(ring, *part) for part in parts if not _source(part[1])]
    if (
        len(classical) > _MAX_CLASSICAL
        or max(length(ring.expanded(first)), length(add(*plain)) * (not _is_plain(problem)))
        > _LONGEST_NAMED
    ):
        return []
    spread = scaled(add(*over_all_turns("FPN", [*summands(ring.expanded(first))])))
    total = [] if _is_plain(problem) else over_all_turns("GQR", plain)
    total += [_classical(ring, multiplier, block, passages) for multiplier, block in classical]
    regrouped = scaled(add(*total)) if total else spread
    since: Words = (", since ", *listed(used)) if used else ()
    early = problem.has_unit_product or len(problem.given) > len(constraints(here, ring).bounds)
    is_fraction = scale.number.denominator > 1 or any(count < 0 for _, count in scale.powers)
    opening = (
        "over one denominator" if is_fraction else "factorising" if scale.powers else "expanding"
    )
    lines = [Line("eq", spread, (opening, *since * (not early)))]
    lines += [Line("eq", regrouped, ("regrouping", *since * early))] * (regrouped != spread)
    if lines[1:] and not scale.powers and not used and length(spread) <= length(gap) + 4:
        lines = lines[1:]
    is_proved = all(here.proves(apply("eq", gap, each.term), IDENTITY) for each in lines)
    if not (is_proved and is_nonnegative(here, regrouped)):
        return []
    why = "as no term is negative"
    why = "as no factor is negative" if problem.target == UNIT else why
    signed = [
        base
        for base, count in scale.powers
        if count % 2 and any(is_op(p, "neg") for p in summands(base))
    ]
    if here.facts and (signed or any(block.given is not None for _, block in parts)):
        why += ", given the hypotheses"
    return [*passages, Chain(gap, (*lines, Line("ge", ZERO, (why,))))]


def _source(block: Block) -> str:
    if block.mean is not None:
        return MEANS
    return "" if block.schur is None else SCHUR


def _classical(ring: Ring, multiplier: Polynomial, block: Block, passages: list[Passage]) -> Term:
    """The multiple of a classical form. The passages gain the words that name it."""
    if block.schur is None:
        form = ring.expanded(squares.value(ring, block))
    else:
        a, b, c = ring.symbols
        form = add(*ring.turns(mul(ring.expanded(block.schur), sub(a, b), sub(a, c))))
    count = sum(isinstance(each, Sentence) for each in passages)
    named = Ref("STUVW"[count], ring.symbols, form)
    passages.append(Cited(("Put also",) if passages else ("Put",), apply("eq", named, form)))
    passages.append(say(f"By {_source(block)}, ", apply("ge", named, ZERO), "."))
    return ring.layout.term(ring.factored(ring.over_turns(multiplier)).times(factor(named)))


def _one_of_each_orbit(ring: Ring, poly: Polynomial) -> Polynomial:
    """The polynomial whose turns add up to a cyclic one."""
    kept, count = {}, len(ring.symbols)
    for m, c in ring.coefficients(poly).items():
        if m == max(orbit := {m[k:] + m[:k] for k in range(count)}):
            kept[m] = c * len(orbit) / count
    return ring.polynomial(kept)


def _block(ring: Ring, multiplier: Polynomial, block: Block) -> Term:
    whole = ring.factored(multiplier)
    if not all(is_plainly_positive(base) for base, _ in multiplier.factor()[1]):
        whole = read(ring.expanded(multiplier))
    for root in block.roots:
        whole = whole.times(factor(ring.expanded(root), 2))
    if block.given is not None:
        whole = whole.times(factor(ring.expanded(block.given)))
    return ring.layout.term(whole, absorbs_sign=False)
