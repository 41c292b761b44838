"""A symmetric inequality in three symbols, in terms of p = a + b + c, q = ab + bc + ca, r = abc.

There it is much shorter, and an equation among the hypotheses removes one of the three. A linear
program then writes it as multiples of the classical inequalities between p, q and r.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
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
    ugliness,
)
from symcheck.deriving.working.algebraic.elementary import (
    ELEMENTARY,
    P,
    Q,
    R,
    Rewriter,
    in_sums,
    in_symbols,
)
from symcheck.deriving.working.algebraic.extremes import at_extremes
from symcheck.deriving.working.algebraic.labour import PUT_IN
from symcheck.deriving.working.algebraic.polynomials import Ring, is_plainly_positive
from symcheck.deriving.working.algebraic.sampling import Sampler
from symcheck.deriving.working.algebraic.squares import weights
from symcheck.deriving.working.instances import is_nonnegative
from symcheck.deriving.working.likeness import is_alike
from symcheck.deriving.working.passages import Chain, Cited, Line, Passage, Words, listed, say
from symcheck.deriving.working.setting import KERNEL_ALONE, Setting
from symcheck.kernel.polynomials.systems import UNIT, VARIABLES, Polynomial
from symcheck.prover import Prover, where_defined
from symcheck.search.inequalities.tangents import centre_of
from symcheck.terms.build import ONE, TWO, ZERO, add, apply, mul, sub
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import substitute

_CLASSICAL = (
    (P**2 - 3 * Q, MEANS),
    (Q**2 - 3 * P * R, MEANS),
    (P * Q - 9 * R, MEANS),
    (P**3 - 27 * R, MEANS),
    (P**3 - 4 * P * Q + 9 * R, SCHUR),
    (P**4 - 5 * P**2 * Q + 4 * Q**2 + 6 * P * R, f"{SCHUR} of degree four"),
    (Q**3 - 4 * P * Q * R + 9 * R**2, f"{SCHUR} for the products in pairs"),
)
"""None is negative where no symbol is. The first `_MILDEST` serve to bound p, q or r alone.
The last two and the discriminant are `_RARE`."""
_DISCRIMINANT = P**2 * Q**2 - 4 * Q**3 - 4 * P**3 * R + 18 * P * Q * R - 27 * R**2
_MILDEST, _RARE, _MAX_DEGREE, _MAX_FACTS, _LONGEST = 4, 3, 16, 4, 190
_SAME = ("Likewise", ",")


class _Fact(NamedTuple):
    """A polynomial in p, q and r that is not negative."""

    poly: Polynomial
    source: str = ""
    is_bound: bool = False
    """Whether it bounds one of the three, as the hypotheses and the classical facts imply."""


class _Reduction(NamedTuple):
    """The chain leads to the `scale`, which is not negative, times the `numerator`."""

    opening: list[Passage]
    chain: Chain
    scale: Product
    numerator: Polynomial


Parts = dict[tuple[int, ...], Polynomial]
"""For a product of facts, given by their positions, its multiplier."""


def by_symmetric_sums(
    here: Setting, sampler: Sampler, ring: Ring, gap: Term
) -> Iterator[list[Passage]]:
    """Proofs that the gap is not negative."""
    is_signed = all(s.domain in ("positive", "nonnegative") for s in ring.symbols)
    if len(ring.symbols) != 3 or not is_signed or (value := ring.quotient(gap)) is None:
        return
    if value.top.total_degree() > _MAX_DEGREE or not all(map(in_sums, value)):
        return
    method = _Method(here, sampler, ring)
    if len(method.sums.symbols) == 3 and (reduction := method.reduction(gap)):
        options = [*method.decompositions(reduction.numerator)]
        options.sort(key=lambda parts: ugliness(method.total(parts)) + 12 * len(_used(parts)))
        yield next(filter(None, (method.told(reduction, each) for each in options)), [])
        freer = Setting(here.goal, [*constraints(here, ring).equations])
        sign = apply("gt", method.scaled(reduction.scale, ONE), ZERO)
        if all(s.domain == "positive" for s in ring.symbols) and freer.proves(sign):
            above = Product(powers=tuple(p for p in reduction.scale.powers if p[1] > 0))
            value = method.sums.quotient(method.sums.layout.term(above))
            assert value is not None
            ending = at_extremes(
                freer,
                ring,
                gap,
                method.sums,
                value.top * reduction.numerator * abs(reduction.scale.number.numerator),
                method.named,
            )
            yield ending and [*reduction.opening, reduction.chain, *ending]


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
        self.equations = [e for e in map(in_sums, known.equations.values()) if e]
        self.bounds = [b for b in map(in_sums, known.bounds.values()) if b]
        self.given = [_comparison(self.sums, "eq", each) for each in self.equations]
        self.given += [_comparison(self.sums, "ge", each) for each in self.bounds]
        self.values = self._solved()
        """Of p, q and r, once an equation has removed one."""
        self.facts = [_Fact(each) for each in self.bounds]
        centre = centre_of([*known.equations.values(), *known.bounds.values()])
        for x, sum_ in zip((P, Q, R), ELEMENTARY, strict=True):
            middle = sum_(*[centre] * len(VARIABLES))
            for bound in (sign * (x - middle) * middle.q for sign in (1, -1)):
                is_new = x in self.values and bound not in self.bounds
                if is_new and sampler.hold("ge", (ring.expanded(in_symbols(bound)), ZERO)):
                    self.facts.append(_Fact(bound, is_bound=True))
        self.facts += [*(_Fact(*row) for row in _CLASSICAL), _Fact(_DISCRIMINANT)]

    @cached_property
    def rewriter(self) -> Rewriter:
        return Rewriter(self.here, self.ring, self.sums)

    def named(self, term: Term) -> Term:
        return self.rewriter.named(term)

    def _solved(self) -> list[Polynomial]:
        for zero, k in product(self.equations, (1, 2, 0)):
            if (slope := zero.derivative(k)).is_constant() and slope:
                return [x - zero / slope * (j == k) for j, x in enumerate((P, Q, R))]
        return [P, Q, R]

    def reduced(self, poly: Polynomial) -> Polynomial:
        return poly.compose(*self.values, *VARIABLES[3:])

    def decompositions(self, target: Polynomial) -> Iterator[Parts]:
        """Each later one may draw on facts that are less well known, or on more at once."""
        sums = self.sums
        grades = [k + 1 if x in self.values else 0 for k, x in enumerate((P, Q, R))]

        def degree(poly: Polynomial) -> int:
            return max((sum(map(times, grades, m)) for m in sums.coefficients(poly)), default=0)

        most = degree(wanted := self.reduced(target))
        shifts = [*product(*(range(most // grade + 1 if grade else 1) for grade in grades))]
        polys = [self.reduced(each.poly) for each in self.facts]
        is_homogeneous = not (self.equations or self.bounds) and all(
            sum(map(times, grades, m)) == most for m in sums.coefficients(wanted)
        )
        common, every = range(len(polys) - _RARE), range(len(polys))
        few = [(each, 2) for size in (1, 2) for each in combinations(common, size)]
        is_done = False
        for usable, count in (*few, (common, 1), (common, 2), (every, 2), (every, 3)):
            if is_done and len(usable) > 2:
                return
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
                is_done = count > 1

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

    def reduction(self, gap: Term) -> _Reduction | None:
        """None, unless the kernel proves each line."""
        here, sums, rewriter = self.here, self.sums, self.rewriter
        spread = sums.layout.term(rewriter.rewritten(gap), absorbs_sign=False)
        wider = Ring([*sums.symbols, *rewriter.denominators])
        value = wider.quotient(spread)
        top = value and sums.quotient(substitute(wider.expanded(value.top), rewriter.denominators))
        if not (value and top and (numerator := self.reduced(top.top / top.bottom))):
            return None
        is_reduced = (numerator, self.reduced(value.bottom)) != (top.top / top.bottom, value.bottom)
        scale = wider.factored(self.reduced(value.bottom)).raised(-1)
        number, factors = numerator.factor()
        plain = prod((f**k for f, k in factors if is_plainly_positive(f)), start=UNIT * abs(number))
        plain = plain if (numerator / plain).total_degree() else UNIT * abs(number)
        sign = 1 if scale.number > 0 else -1
        numerator, scale = sign * numerator / plain, scale.times(sums.factored(plain)).scaled(sign)
        joined = self.scaled(scale, short := sums.expanded(numerator))
        given = [self.named(each) for each in self.given]
        identities = [*rewriter.identities, apply("eq", gap, self.named(spread))]
        letters = substitute(
            apply("eq", spread, sums.layout.term(scale.times(read(short)))), rewriter.denominators
        )
        if length(short) > _LONGEST or not (
            all(here.without_equations.proves(where_defined(each), IDENTITY) for each in identities)
            and all(map(here.proves, given))
            and Setting(letters, self.given).proves(where_defined(letters), IDENTITY)
            and is_nonnegative(here, self.named(sums.layout.term(scale)))
        ):
            return None
        names = [apply("eq", rewriter.names[s], rewriter.names[s].body) for s in sums.symbols]
        opening: list[Passage] = [say("Put ", *listed(names), "."), *rewriter.passages()]
        opening += [say("The hypothesis then reads ", *listed(given), ".")] * bool(given)
        since: Words = (", since ", given[0]) if is_reduced else ()
        why = "over one denominator" if any(count < 0 for _, count in scale.powers) else "expanding"
        lines = [Line("eq", self.named(spread), PUT_IN)]
        if not is_alike(sums.layout, joined, lines[0].term):
            lines.append(Line("eq", joined, (why, *since)))
        return _Reduction(opening, Chain(gap, tuple(lines)), scale, numerator)

    def scaled(self, scale: Product, term: Term) -> Term:
        return self.named(self.sums.layout.term(scale.times(read(term)), absorbs_sign=False))

    def told(self, reduction: _Reduction, parts: Parts) -> list[Passage]:
        """Nothing, unless the kernel proves each line: for any p, q and r that meet the facts."""
        short, total = self.sums.expanded(reduction.numerator), self.total(parts)
        if length(total) > _LONGEST or not (facts := self._cited(self.given, parts)):
            return []
        general = Setting(total, [*self.given, *(each.statement for each in facts[0])])
        if not (
            general.proves(apply("eq", short, total), IDENTITY) and is_nonnegative(general, total)
        ):
            return []
        labels = [f"({n})" for n in facts[1]] + ["the hypotheses"] * any(
            k < len(self.bounds) for k in _used(parts)
        )
        is_regrouped = any(parts) and (len(parts) > 1 or length(total) != length(short))
        lines = [Line("eq", self.scaled(reduction.scale, total), ("regrouping",))] * is_regrouped
        reason = ("by ", *listed(labels)) if labels else ("as no term is negative",)
        gap, before = reduction.chain
        return [
            *reduction.opening,
            *(each._replace(statement=self.named(each.statement)) for each in facts[0]),
            Chain(gap, (*before, *lines, Line("ge", ZERO, reason))),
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
            if not _is_classical(self.ring.expanded(in_symbols(fact.poly))):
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
                own, short = classical(fact), _Fact(self.reduced(fact.poly))
                general, reduced = (_comparison(self.sums, "ge", f.poly) for f in (fact, short))
                is_recast = short.poly != fact.poly and not all(
                    value in (P, Q, R) or value.is_constant() for value in self.values
                )
                if own and is_recast and Setting(reduced, [*given, general]).proves(reduced):
                    own = number((f"By ({own}) and the hypothesis,",), short)
                numbers.append(own)
            elif (grounds := self._grounds(given, fact)) is None or not all(
                cited_for := [*map(classical, grounds)]
            ):
                return None
            else:
                labels = [*(f"({n})" for n in cited_for), "the hypothesis"]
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
