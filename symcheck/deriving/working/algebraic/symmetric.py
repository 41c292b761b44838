"""A symmetric inequality in three symbols, in terms of p = a + b + c, q = ab + bc + ca, r = abc.

There it is much shorter, and an equation among the hypotheses removes one of the three. A linear
program then writes it as multiples of the classical inequalities between p, q and r.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from math import gcd, lcm, prod
from operator import mul as times
from typing import NamedTuple

from symcheck.deriving.products import Product, factor, length, read, summands
from symcheck.deriving.working.algebraic.differences import (
    IDENTITY,
    MEANS,
    SCHUR,
    constraints,
    positive_part,
    ugliness,
)
from symcheck.deriving.working.algebraic.polynomials import Ring, is_plainly_positive
from symcheck.deriving.working.algebraic.sampling import Sampler
from symcheck.deriving.working.algebraic.squares import weights
from symcheck.deriving.working.instances import is_nonnegative
from symcheck.deriving.working.passages import Chain, Cited, Line, Passage, Words, listed, say
from symcheck.deriving.working.setting import KERNEL_ALONE, Setting
from symcheck.kernel.polynomials.systems import UNIT, VARIABLES, Polynomial
from symcheck.prover import Prover
from symcheck.search.inequalities.tangents import centre_of
from symcheck.terms.build import TWO, ZERO, add, apply, mul, sub
from symcheck.terms.nodes import Ref, Sym, Term
from symcheck.terms.traverse import substitute

_P, _Q, _R = _X, _Y, _Z = VARIABLES[:3]
_ELEMENTARY = (_X + _Y + _Z, _X * _Y + _Y * _Z + _Z * _X, _X * _Y * _Z)
_CLASSICAL = (
    (_P**2 - 3 * _Q, MEANS),
    (_Q**2 - 3 * _P * _R, MEANS),
    (_P * _Q - 9 * _R, MEANS),
    (_P**3 - 27 * _R, MEANS),
    (_P**3 - 4 * _P * _Q + 9 * _R, SCHUR),
    (_P**4 - 5 * _P**2 * _Q + 4 * _Q**2 + 6 * _P * _R, f"{SCHUR} of degree four"),
    (_Q**3 - 4 * _P * _Q * _R + 9 * _R**2, f"{SCHUR} for the products in pairs"),
)
"""None is negative where no symbol is. The first `_MILDEST` serve to bound p, q or r alone."""
_DISCRIMINANT = _P**2 * _Q**2 - 4 * _Q**3 - 4 * _P**3 * _R + 18 * _P * _Q * _R - 27 * _R**2
_MILDEST, _MAX_DEGREE, _MAX_FACTS, _LONGEST = 4, 16, 4, 190
_SAME = ("Likewise", ",")


class _Fact(NamedTuple):
    """A polynomial in p, q and r that is not negative."""

    poly: Polynomial
    source: str = ""
    is_bound: bool = False
    """Whether it bounds one of the three, as the hypotheses and the classical facts imply."""


Parts = dict[tuple[int, ...], Polynomial]
"""For a product of facts, given by their positions, its multiplier."""


def by_symmetric_sums(
    here: Setting, sampler: Sampler, ring: Ring, small: Term, large: Term
) -> list[Passage]:
    gap = large if small == ZERO else sub(large, small)
    is_signed = all(s.domain in ("positive", "nonnegative") for s in ring.symbols)
    if len(ring.symbols) != 3 or not is_signed or (value := ring.quotient(gap)) is None:
        return []
    if value.top.is_zero() or value.top.total_degree() > _MAX_DEGREE or not _in_sums(value.top):
        return []
    scale, rest = positive_part(here, ring, *value)
    if scale is None or not (target := _in_sums(rest)) or target.is_constant():
        return []
    method = _Method(here, sampler, ring)
    options = [*method.decompositions(target)] if len(method.sums.symbols) == 3 else []
    options.sort(key=lambda parts: ugliness(method.total(parts)) + 12 * len(_used(parts)))
    return next(filter(None, (method.told(gap, scale, target, each) for each in options)), [])


def _in_sums(poly: Polynomial) -> Polynomial | None:
    """The polynomial in p, q and r; None unless it is symmetric."""
    found = 0 * UNIT
    while not poly.is_zero():
        (i, j, k, *_), number = max(poly.terms())
        if not i >= j >= k:
            return None
        part = number * _P ** (i - j) * _Q ** (j - k) * _R**k
        found, poly = found + part, poly - _in_symbols(part)
    return found


def _in_symbols(poly: Polynomial) -> Polynomial:
    return poly.compose(*_ELEMENTARY, *VARIABLES[3:])


def _used(parts: Parts) -> list[int]:
    """The facts whose sign matters."""
    return sorted({k for key in parts for k in key if key.count(k) % 2})


def _comparison(ring: Ring, op: str, poly: Polynomial) -> Term:
    """That the polynomial is zero, or at least zero, with no minus sign on either side."""
    above = ring.polynomial({m: c for m, c in ring.coefficients(poly).items() if c > 0})
    sides = [ring.expanded(each) if each else ZERO for each in (above, above - poly)]
    is_turned = not sides[0].free
    return apply(op if op == "eq" or not is_turned else "le", *sides[:: -1 if is_turned else 1])


class _Method:
    def __init__(self, here: Setting, sampler: Sampler, ring: Ring) -> None:
        self.here, self.ring = here, ring
        is_positive = all(s.domain == "positive" for s in ring.symbols)
        like = Sym("p", "positive" if is_positive else "nonnegative")
        letters = (here.letter(choices, like) for choices in ("pusP", "qvtQ", "rwzR"))
        self.sums = Ring([each for each in letters if each])
        known = constraints(here, ring)
        self.equations = [e for e in map(_in_sums, known.equations.values()) if e]
        self.bounds = [b for b in map(_in_sums, known.bounds.values()) if b]
        self.values = self._solved()
        """Of p, q and r, once an equation has removed one."""
        self.facts = [_Fact(each) for each in self.bounds]
        centre = centre_of([*known.equations.values(), *known.bounds.values()])
        for x, sum_ in zip((_P, _Q, _R), _ELEMENTARY, strict=True):
            middle = sum_(*[centre] * len(VARIABLES))
            for bound in (sign * (x - middle) * middle.q for sign in (1, -1)):
                is_new = x in self.values and bound not in self.bounds
                if is_new and sampler.hold("ge", (ring.expanded(_in_symbols(bound)), ZERO)):
                    self.facts.append(_Fact(bound, is_bound=True))
        self.facts += [*(_Fact(*row) for row in _CLASSICAL), _Fact(_DISCRIMINANT)]

    def _solved(self) -> list[Polynomial]:
        for zero, k in product(self.equations, (1, 2, 0)):
            if (slope := zero.derivative(k)).is_constant() and slope:
                return [x - zero / slope * (j == k) for j, x in enumerate((_P, _Q, _R))]
        return [_P, _Q, _R]

    def reduced(self, poly: Polynomial) -> Polynomial:
        return poly.compose(*self.values, *VARIABLES[3:])

    def decompositions(self, target: Polynomial) -> Iterator[Parts]:
        """Each later one may draw on facts that are less well known, or on more at once."""
        sums = self.sums
        grades = [k + 1 if x in self.values else 0 for k, x in enumerate((_P, _Q, _R))]

        def degree(poly: Polynomial) -> int:
            return max((sum(map(times, grades, m)) for m in sums.coefficients(poly)), default=0)

        most = degree(wanted := self.reduced(target))
        shifts = [*product(*(range(most // grade + 1 if grade else 1) for grade in grades))]
        polys = [self.reduced(each.poly) for each in self.facts]
        is_homogeneous = not (self.equations or self.bounds) and all(
            sum(map(times, grades, m)) == most for m in sums.coefficients(wanted)
        )
        for left_out, count in ((3, 1), (3, 2), (0, 2), (0, 3)):
            usable = range(len(polys) - left_out)
            columns = []
            for key in (
                k for n in range(count + 1) for k in combinations_with_replacement(usable, n)
            ):
                room = most - sum(degree(polys[k]) for k in key)
                whole = prod((polys[k] for k in key), start=UNIT) if room >= 0 else 0
                for m in shifts if whole else ():
                    if (own := sum(map(times, grades, m))) == room or (
                        own < room and not is_homogeneous
                    ):
                        columns.append((key, sums.monomial(m), whole))
            rows = [sums.coefficients(m * whole) for _, m, whole in columns]
            parts: Parts = {}
            for position, weight in weights(sums.coefficients(wanted), rows).items():
                key, m, _ = columns[position]
                parts[key] = parts.get(key, 0) + m * weight.numerator / weight.denominator
            if parts and len(_used(parts)) <= _MAX_FACTS:
                yield parts
                if count > 1:
                    return

    def total(self, parts: Parts) -> Term:
        sums, terms = self.sums, list[Term]()
        for key, multiplier in parts.items():
            is_plain = all(is_plainly_positive(base) for base, _ in multiplier.factor()[1])
            whole = sums.factored(multiplier) if is_plain else read(sums.expanded(multiplier))
            for k in key:
                poly = self.reduced(self.facts[k].poly)
                tops, bottoms = zip(
                    *(c.as_integer_ratio() for c in sums.coefficients(poly).values()), strict=True
                )
                top, bottom = gcd(*tops), lcm(*bottoms)
                primitive = factor(sums.expanded(poly * bottom / top))
                whole = whole.times(primitive).scaled(Fraction(top, bottom))
            term = sums.layout.term(whole, absorbs_sign=False)
            terms += [term] if key else summands(term)
        return add(*terms)

    def told(self, gap: Term, scale: Product, target: Polynomial, parts: Parts) -> list[Passage]:
        """Nothing, unless the kernel proves each line: for any p, q and r that meet the facts."""
        here, ring, sums = self.here, self.ring, self.sums
        a, b, c = ring.symbols
        bodies = add(a, b, c), add(mul(a, b), mul(b, c), mul(c, a)), mul(a, b, c)
        names = {s: Ref(s.name, (), body) for s, body in zip(sums.symbols, bodies, strict=True)}

        def named(term: Term) -> Term:
            return substitute(term, names)

        def scaled(term: Term) -> Term:
            return ring.layout.term(scale.times(read(named(term))), absorbs_sign=False)

        given = [_comparison(sums, "eq", each) for each in self.equations]
        given += [_comparison(sums, "ge", each) for each in self.bounds]
        whole, short = sums.expanded(target), sums.expanded(self.reduced(target))
        total = self.total(parts)
        if max(length(short), length(total)) > _LONGEST or not (facts := self._cited(given, parts)):
            return []
        general = Setting(total, [*given, *(each.statement for each in facts[0])])
        if not (
            here.without_equations.proves(apply("eq", gap, scaled(whole)), IDENTITY)
            and all(here.proves(named(each)) for each in given)
            and all(general.proves(apply("eq", whole, each), IDENTITY) for each in (short, total))
            and is_nonnegative(general, total)
        ):
            return []
        opening = "over one denominator" if scale.powers else "expanding"
        since: Words = (", since ", named(given[0])) if short != whole else ()
        labels = [f"({n})" for n in facts[1]] + ["the hypotheses"] * any(
            k < len(self.bounds) for k in _used(parts)
        )
        lines = [Line("eq", scaled(short), (opening, *since))]
        is_regrouped = any(parts) and (len(parts) > 1 or length(total) != length(short))
        lines += [Line("eq", scaled(total), ("regrouping",))] * is_regrouped
        reason = ("by ", *listed(labels)) if labels else ("as no term is negative",)
        return [
            say("Put ", *listed([apply("eq", each, each.body) for each in names.values()]), "."),
            *[say("By hypothesis, ", *listed([*map(named, given)]), ".")] * bool(given),
            *(each._replace(statement=named(each.statement)) for each in facts[0]),
            Chain(gap, (*lines, Line("ge", ZERO, reason))),
        ]

    def _cited(self, given: Sequence[Term], parts: Parts) -> tuple[list[Cited], list[int]] | None:
        """The facts that need saying, numbered; and the numbers of those that the parts use."""
        cited: dict[Term, Cited] = {}

        def number(lead: Words, fact: _Fact) -> int:
            statement = _comparison(self.sums, "ge", fact.poly)
            if cited and lead == next(c.lead for c in [*cited.values()][::-1] if c.lead != _SAME):
                lead = _SAME
            return cited.setdefault(statement, Cited(lead, statement, len(cited) + 1)).number

        def classical(fact: _Fact) -> int:
            a, b, c = self.ring.symbols
            square = apply("pow", mul(sub(a, b), sub(b, c), sub(c, a)), TWO)
            if not _is_classical(self.ring.expanded(_in_symbols(fact.poly))):
                return 0
            return number(
                ("By ", fact.source, ",")
                if fact.source
                else ("Expanding ", apply("ge", square, ZERO), " gives"),
                fact,
            )

        numbers = []
        for fact in (self.facts[k] for k in _used(parts) if k >= len(self.bounds)):
            if not fact.is_bound:
                numbers.append(classical(fact))
            elif (grounds := self._grounds(given, fact)) is None or not all(
                own := [*map(classical, grounds)]
            ):
                return None
            else:
                labels = [*(f"({n})" for n in own), "the hypothesis"]
                numbers.append(number(("By ", *listed(labels), ","), fact))
        return ([*cited.values()], sorted(numbers)) if all(numbers) else None

    def _grounds(self, given: Sequence[Term], bound: _Fact) -> Sequence[_Fact] | None:
        """The fewest classical facts from which, with the hypotheses, a bound follows."""
        claim = _comparison(self.sums, "ge", bound.poly)
        mild = [_Fact(*row) for row in _CLASSICAL[:_MILDEST]]
        for facts in (each for count in range(3) for each in combinations(mild, count)):
            known = [*given, *(_comparison(self.sums, "ge", each.poly) for each in facts)]
            if Setting(claim, known).proves(claim, KERNEL_ALONE):
                return facts
        return None


@cache
def _is_classical(form: Term) -> bool:
    return Prover().prove(apply("ge", form, ZERO)) is not None
