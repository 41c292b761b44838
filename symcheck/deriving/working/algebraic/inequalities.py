"""The standard ways to an inequality in a few symbols, of which the easiest is told.

A cyclic sum is bounded term by term by a tangent, or as a whole by the Cauchy–Schwarz or
Hölder inequality; roots are bounded by means or removed by squaring; and what is left is a
difference of plain sign. Floats only choose what to try: every line is proved.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, product
from math import gcd, inf
from operator import mul as times

from symcheck.deriving.products import Product, factor, is_op, length, read, summands
from symcheck.deriving.rewriting import swapped, visible
from symcheck.deriving.working.algebraic.differences import MEANS, by_difference, constraints
from symcheck.deriving.working.algebraic.labour import cost
from symcheck.deriving.working.algebraic.numerators import by_numerator
from symcheck.deriving.working.algebraic.pairing import by_pairing
from symcheck.deriving.working.algebraic.polynomials import Ring, is_plainly_positive
from symcheck.deriving.working.algebraic.sampling import Sampler
from symcheck.deriving.working.algebraic.symmetric import by_symmetric_sums
from symcheck.deriving.working.algebraic.tangents import tangents
from symcheck.deriving.working.instances import adds_up, hoelder, instance, is_nonnegative
from symcheck.deriving.working.passages import (
    Chain,
    Cited,
    Line,
    Passage,
    listed,
    renumbered,
    say,
)
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.setting import KERNEL_ALONE, Setting
from symcheck.terms.build import ONE, TWO, ZERO, add, apply, div, mul, number, power, sub
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.traverse import children, substitute

_ALGEBRAIC = ("add", "mul", "div", "neg", "pow", "sqrt")
_THREE, _MAX_TRIES = number(3), 3
_POWER_MEANS = (
    (2, "squares", "the Cauchy–Schwarz inequality"),
    (3, "cubes", "the power mean inequality"),
)
_SHORT = 350
"""The cost of a proof that is kept at once."""


def argument(here: Setting, claim: Term) -> list[Passage]:
    if not (isinstance(claim, App) and claim.op in ("le", "ge")):
        return []
    parts = [part for side in claim.args for part in visible(side)]
    is_algebraic = all(
        isinstance(p, Num) or is_op(p, *_ALGEBRAIC) or (isinstance(p, Sym) and not p.shape)
        for p in parts
    )
    has_fixed_powers = not any(
        p.args[1].free for p in parts if isinstance(p, App) and p.op == "pow"
    )
    if not (is_algebraic and has_fixed_powers and 1 <= len(claim.free) <= 4) or claim.is_random:
        return []
    ring = Ring(sorted(claim.free, key=lambda symbol: symbol.name))
    small, large = claim.args if claim.op == "le" else claim.args[::-1]
    best: list[Passage] = []
    least = inf
    for found in _Ways(here, ring).all(small, large):
        if found and (own := cost(ring, found)) < least:
            best, least = found, own
        if least <= _SHORT:
            break
    return best


class _Ways:
    def __init__(self, here: Setting, ring: Ring) -> None:
        self.here, self.ring = here, ring
        self.sampler = Sampler(ring, constraints(here, ring))

    def all(self, small: Term, large: Term) -> Iterator[list[Passage]]:
        yield self.directly(small, large)
        yield self._by_means(small, large, False) or self._by_means(large, small, True)
        if len(self.ring.symbols) > 2:
            for is_large in (True, False):
                whole, other = (large, small) if is_large else (small, large)
                if split := self._cyclic_sum(whole):
                    yield next(filter(None, self._termwise(*split, whole, other, is_large)), [])
                    ways = self._over_fractions if is_large else self._over_roots
                    if not split[1]:
                        tries = islice(ways(split[0], whole, other), 2 * _MAX_TRIES)
                        yield next(filter(None, tries), [])
                    if is_large and not split[1]:
                        tries = islice(self._by_hoelder(split[0], whole, other), _MAX_TRIES)
                        yield next(filter(None, tries), [])
            yield self._by_ratios(small, large)

    def _by_ratios(self, small: Term, large: Term) -> list[Passage]:
        """Positive symbols whose product is 1 are the ratios of neighbours among free ones."""
        here, old = self.here, self.ring.symbols
        new = [each for letter in "xyzwuv" if (each := here.letter(letter, old[0]))][: len(old)]
        if len(new) < len(old) or any(each.domain != "positive" for each in old):
            return []
        if not (here.facts and here.proves(unit := apply("eq", mul(*old), ONE), KERNEL_ALONE)):
            return []
        ratios = dict(zip(old, map(div, new, (*new[1:], new[0])), strict=True))
        sides = [substitute(side, ratios) for side in (small, large)]
        found = _Ways(Setting(apply("and", apply("le", *sides), unit), ()), Ring(new)).directly(
            *sides
        )
        written = listed([apply("eq", *pair) for pair in ratios.items()])
        return found and [
            say(
                "Since ",
                unit,
                ", write ",
                *written,
                ", where ",
                *listed(new),
                " are positive numbers.",
            ),
            *found,
        ]

    def directly(self, small: Term, large: Term) -> list[Passage]:
        """By the difference of the sides, or of their squares."""
        here, ring = self.here, self.ring
        if ring.quotient(sub(large, small)):
            return self._rational(small, large)
        low, high = (self._raised(side) for side in (small, large))
        if low is None or high is None or not is_nonnegative(here, large):
            return []
        found = self._rational(low, high)
        is_root = any(is_op(part, "sqrt") for part in visible(large))
        lead = ("The greater side is not negative",) if is_root else (large, " is not negative")
        return found and [
            say(*(lead if is_root else ("Now ", *lead)), ", so it is enough to compare squares."),
            *found,
        ]

    def _rational(self, small: Term, large: Term) -> list[Passage]:
        found = by_numerator(
            self.here, self.ring, by_difference(self.here, self.ring, small, large)
        )
        if (
            found
            and not any(isinstance(each, Cited) for each in found)
            and cost(self.ring, found) <= _SHORT
        ):
            return found
        gap = large if small == ZERO else sub(large, small)
        others = (
            *by_pairing(self.here, self.ring, gap),
            *by_symmetric_sums(self.here, self.sampler, self.ring, gap),
        )
        return min(filter(None, (found, *others)), key=partial(cost, self.ring), default=[])

    def _raised(self, term: Term, count: int = 2) -> Term | None:
        """A power of a product of rational factors and roots, if that has no roots."""
        whole = read(term).raised(count)
        for base, own in whole.powers:
            if is_op(base, "pow") and read(children(base)[1]) == Product(Fraction(1, count)):
                whole = whole.times(factor(base, -own)).times(
                    factor(children(base)[0], own / count)
                )
        raised = neatened(self.here, self.ring.layout.term(whole))
        return raised if self.ring.quotient(raised) else None

    def _cyclic_sum(self, side: Term) -> tuple[list[Term], list[Term]] | None:
        """The summands that are the turns of the first, in that order, and the other summands."""
        rest, members = [*summands(side)], []
        for turn in self.ring.turns(rest[0]):
            same = next((each for each in rest if self.sampler.agree(each, turn)), None)
            if same is None:
                return None
            members.append(same)
            rest.remove(same)
        return members, rest

    def _finish(self, bound: Term, other: Term, is_large: bool) -> list[Passage] | None:
        """That the bound will do; no passages if it equals the other side."""
        if self.here.proves(apply("eq", bound, other), KERNEL_ALONE):
            return []
        last = apply("ge" if is_large else "le", bound, other)
        if not last.free and self.here.proves(last):
            return [say("Finally, ", last, ".")]
        found = self.directly(*((other, bound) if is_large else (bound, other)))
        return (
            [say("It remains to compare the last member with ", other, "."), *found]
            if found
            else None
        )

    def _termwise(
        self, members: list[Term], rest: list[Term], whole: Term, other: Term, is_large: bool
    ) -> Iterator[list[Passage]]:
        here, op = self.here, "ge" if is_large else "le"
        share = [] if other.free or rest else [here.value(div(other, number(len(members))))]
        for tangent in (*share, *tangents(self.sampler, self.ring.symbols, members[0])):
            bounds = self.ring.turns(tangent)
            total = add(*bounds, *rest)
            if not self.sampler.hold(op, (members[0], tangent), (total, other)):
                continue
            pairs = [(t, m) if is_large else (m, t) for m, t in zip(members, bounds, strict=True)]
            value = self._added_up(total, other)
            first = self.directly(*pairs[0])
            ending = self._finish(value, other, is_large) if first else None
            if ending is None or not all(self.directly(*pair) for pair in pairs[1:]):
                continue
            facts = [apply(op, *pair) for pair in zip(members, bounds, strict=True)]
            if not adds_up(here, facts, apply(op, whole, total), rest):
                continue
            lines = (
                Line(op, total, ("by (1) and its cyclic shifts",)),
                Line("eq", value, here.reason(apply("eq", total, value), "adding")),
            )
            first = [say("Indeed,"), *first] if isinstance(first[0], Chain) else first
            claimed = Cited(("We claim that",), facts[0], 1)
            first, last = renumbered(first, 1)
            ending = renumbered(ending, last)[0]
            yield [claimed, *first, say("Hence"), Chain(whole, lines), *ending]

    def _added_up(self, total: Term, other: Term) -> Term:
        if self.here.proves(apply("eq", total, other), KERNEL_ALONE):
            return other
        value = self.here.value(total)
        return self.here.without_equations.value(total) if value.free else value

    def _over_fractions(
        self, members: list[Term], whole: Term, other: Term
    ) -> Iterator[list[Passage]]:
        """Σ x²/y ≥ (Σ x)² / Σ y."""
        ring = self.ring
        for x in self._weights():
            y = ring.quotient(div(power(x, TWO), members[0]))
            if y is None or len(y.bottom) > 1 or not self.sampler.hold("ge", (ring.term(y), ZERO)):
                continue
            tops, bottoms = ring.turns(x), ring.turns(ring.term(y))
            below = ring.quotient(add(*bottoms))
            assert below is not None
            bound = div(neatened(self.here, power(add(*tops), TWO)), ring.term(below))
            if self.sampler.hold("ge", (bound, other)):
                yield self._by_cauchy_schwarz(tops, bottoms, whole, bound, other)

    def _by_cauchy_schwarz(
        self, tops: list[Term], bottoms: list[Term], whole: Term, bound: Term, other: Term
    ) -> list[Passage]:
        us = [Sym(f"u{k}") for k in range(len(tops))]
        vs = [Sym(f"v{k}", "positive") for k in range(len(tops))]
        fractions = add(*(div(power(u, TWO), v) for u, v in zip(us, vs, strict=True)))
        general = apply("ge", fractions, div(power(add(*us), TWO), add(*vs)))
        fact = instance(
            self.here, [], general, dict(zip((*us, *vs), (*tops, *bottoms), strict=True))
        )
        ending = self._finish(bound, other, True) if fact else None
        if not isinstance(fact, App) or ending is None:
            return []
        spread = fact.args[0]
        links = apply("eq", whole, spread), apply("eq", fact.args[1], bound)
        is_extended = tops[0] != ONE and length(spread) != length(whole)
        lines = [Line("eq", spread, ("extending each fraction",))] * is_extended
        lines.append(Line("ge", bound, ("by the Cauchy–Schwarz inequality",)))
        return [Chain(whole, tuple(lines)), *ending] * all(map(self.here.proves, links))

    def _by_hoelder(self, members: list[Term], whole: Term, other: Term) -> Iterator[list[Passage]]:
        """(Σ u)(Σ y)² ≥ (Σ x)³ where u y² = x³; or for roots, (Σ u)² (Σ y) ≥ (Σ x)³."""
        here, ring = self.here, self.ring
        has_roots = ring.quotient(members[0]) is None
        member, limit = map(self._raised, (members[0], other)) if has_roots else (members[0], other)
        if member is None or limit is None or not is_nonnegative(here, other):
            return
        for x in self._weights():
            ratio = ring.quotient(div(power(x, _THREE), member))
            y = ratio if has_roots else ratio and ring.root(ratio)
            if y is None or len(y.bottom) > 1 or not is_plainly_positive(y.top * y.bottom):
                continue
            tops, bottoms = ring.turns(x), ring.turns(ring.term(y))
            u = power(whole, TWO) if has_roots else whole
            weight = add(*bottoms) if has_roots else power(add(*bottoms), TWO)
            cube = neatened(here, power(add(*tops), _THREE))
            value = ring.quotient(div(cube, weight))
            if value is None or not self.sampler.hold("ge", (bound := ring.term(value), limit)):
                continue
            cubes = (
                apply("eq", mul(m, m, v) if has_roots else mul(m, v, v), power(t, _THREE))
                for m, v, t in zip(members, bottoms, tops, strict=True)
            )
            if (
                (ending := self._finish(bound, limit, True)) is not None
                and all(map(here.proves, (*cubes, apply("eq", div(cube, weight), bound))))
                and hoelder(here, tops, members if has_roots else bottoms)
            ):
                fact = Cited(("By Hölder's inequality,",), apply("ge", mul(u, weight), cube))
                line = Line("ge", bound, ("dividing",))
                squares = [say("We compare squares.")] * has_roots
                yield [*squares, fact, Chain(u, (line,)), *ending]
            else:
                yield []

    def _weights(self) -> Iterator[Term]:
        """Simple terms whose turns may weight those of a cyclic sum, the simplest first."""
        xs = self.ring.symbols
        yield from (*xs, ONE, *(power(x, TWO) for x in xs), *(div(ONE, x) for x in xs))
        yield from (join(*pair) for join in (mul, add) for pair in combinations(xs, 2))
        for counts in sorted(product(range(4), repeat=3), key=sum) if len(xs) == 3 else ():
            if max(counts) > 1 and gcd(*counts) == 1:
                yield self.ring.expanded(sum(map(times, counts, self.ring.variables)))

    def _over_roots(self, members: list[Term], whole: Term, other: Term) -> Iterator[list[Passage]]:
        """(Σ x)² ≤ n Σ x², or (Σ x)³ ≤ n² Σ x³."""
        for k, powers, name in _POWER_MEANS:
            *raised, limit = (self._raised(each, k) for each in (*members, other))
            if limit is None or self.ring.quotient(whole) or not all(raised):
                continue
            count, exponent = number(len(members) ** (k - 1)), number(k)
            bound = mul(count, add(*filter(None, raised)))
            us = [Sym(f"u{j}", "nonnegative") for j in range(len(members))]
            sides = power(add(*us), exponent), mul(count, add(*(power(u, exponent) for u in us)))
            if self.sampler.hold("le", (bound, limit)) and is_nonnegative(self.here, other):
                fact = instance(
                    self.here, [], apply("le", *sides), dict(zip(us, members, strict=True))
                )
                ending = self._finish(bound, limit, False)
                if (
                    isinstance(fact, App)
                    and ending is not None
                    and self.here.proves(apply("eq", fact.args[1], bound))
                ):
                    chain = Chain(power(whole, exponent), (Line("le", bound, (f"by {name}",)),))
                    yield [say(f"We compare {powers}. First,"), chain, *ending]

    def _by_means(self, whole: Term, other: Term, is_large: bool) -> list[Passage]:
        """With each root of a product of two factors replaced by their arithmetic mean."""
        facts, general = [], whole
        for root in dict.fromkeys(part for part in visible(whole) if is_op(part, "sqrt")):
            factors = [base for base, count in read(children(root)[0]).powers if count == 1]
            if len(factors) != 2 or not self.sampler.agree(mul(*factors), children(root)[0]):
                return []
            facts.append(apply("le", root, mean := div(add(*factors), TWO)))
            general = swapped(general, root, mean)
        op = "ge" if is_large else "le"
        if not facts or not self.sampler.hold(op, (whole, general), (general, other)):
            return []
        values = [self.ring.quotient(each) for each in summands(general)]
        bound = add(*(self.ring.term(each) for each in values if each))
        links = [apply(op, *pair) for pair in zip(summands(whole), summands(bound), strict=False)]
        is_proved = all(map(self.here.proves, facts)) and all(
            map(self.here.knowing(*facts).proves, links)
        )
        ending = (
            self._finish(bound, other, is_large)
            if is_proved and adds_up(self.here, links, apply(op, whole, bound), [])
            else None
        )
        lead = say("By ", MEANS, ", ", *listed(facts), ". So")
        return [] if ending is None else [lead, Chain(whole, (Line(op, bound, ()),)), *ending]
