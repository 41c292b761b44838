"""Random variables, as polynomials in independent sources.

A source Z is a centred Gaussian, has another named law, or takes finitely many outcomes 0, 1, ... A
monomial has for a finite source the indicator of one outcome other than 0, and for any other a
factor Zᵏ exp(tZ). A source's law may depend on earlier ones, its ancestors, which are not finite.
These monomials are linearly independent, so a variable is zero almost surely only if it has none.
Functions other than polynomials are applied outcome by outcome; of a Gaussian, only exp(a + tZ).
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import Any, TypeAlias

from flint import fmpq

from symcheck.refute.numbers.named import Divergent, Named
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.functions import call, power
from symcheck.values.scalars import HALF, ONE, ZERO, Formal, Scalar, is_zero, sign

MAX_OUTCOMES = 750
MAX_PRODUCT = 30_000


class Source(int):
    """Its number identifies it. With no `weights` or `law` it is Gaussian. No weight is 0."""

    weights: tuple[Scalar, ...]
    variance: Scalar
    law: Named | None
    ancestors: frozenset[Source]
    moments: dict[tuple[int | Fraction, int | Fraction], Scalar]
    """Those of its law that have been worked out, by power and tilt."""

    def __new__(
        cls,
        number: int,
        weights: Sequence[Scalar] = (),
        variance: Scalar = ONE,
        law: Named | None = None,
    ) -> Source:
        source = super().__new__(cls, number)
        source.weights, source.variance, source.moments = tuple(weights), variance, {}
        source.law, parameters = law, (*weights, *(law.parameters if law else ()))
        source.ancestors = ancestry(p for p in parameters if type(p) is Variable)
        if any(each.weights or (weights and _has_atoms(each)) for each in source.ancestors):
            raise Undecided("a law depends on a value that has atoms")
        return source


Factor: TypeAlias = tuple[Source, Any, int | Fraction]
"""A source, its rational power k and its tilt t; or a finite source, an outcome and 0."""
Monomial: TypeAlias = tuple[Factor, ...]
Outcome: TypeAlias = dict[Source, Any]
"""A finite source's outcome, or the value of any other."""


class Variable(Formal):
    """A random scalar that is not plainly constant."""

    __slots__ = ("terms",)
    level = 3

    def __init__(self, terms: dict[Monomial, Scalar]) -> None:
        self.terms = terms

    def plus(self, other: Scalar) -> Scalar:
        terms = dict(self.terms)
        for monomial, c in monomials(other).items():
            terms[monomial] = terms[monomial] + c if monomial in terms else c
        return polynomial(terms)

    def times(self, other: Scalar) -> Scalar:
        if type(other) is not Variable:
            return polynomial({monomial: c * other for monomial, c in self.terms.items()})
        if len(self.terms) * len(other.terms) > MAX_PRODUCT:
            raise Undecided("a random variable is too long")
        terms: dict[Monomial, Scalar] = {}
        for left, c in self.terms.items():
            for right, d in other.terms.items():
                if (key := _product(left, right)) is not None:
                    terms[key] = terms[key] + c * d if key in terms else c * d
        return polynomial(terms)

    def reciprocal(self) -> Scalar:
        return _by_outcome(lambda values: _raised(values[0], -ONE), (self,))

    def sign(self) -> int:
        (only, *others) = possible_signs(self)
        if others:
            raise Undecided("the sign of a random variable may vary")
        return only

    def apply(self, name: str, args: Sequence[Scalar]) -> Scalar:
        def at_outcome(values: list[Scalar]) -> Scalar:
            if name == "exp" and type(values[0]) is Variable:
                return _exponential(values[0])
            if name in ("sqrt", "pow") and type(count := [*values, HALF][1]) is fmpq:
                return _raised(values[0], count)
            if name == "log" and type(values[0]) is Variable:
                return _logarithm(values[0])
            if name == "floor" and is_integral(values[0]):
                return values[0]
            return call(name, _settled(values))

        return _by_outcome(at_outcome, args)


def monomials(value: Scalar) -> dict[Monomial, Scalar]:
    if type(value) is Variable:
        return value.terms
    if isinstance(value, Formal) and value.level > Variable.level:
        raise Undecided("a law that varies with a limit or a derivative")
    return {} if is_zero(value) else {(): value}


def polynomial(terms: dict[Monomial, Scalar]) -> Scalar:
    terms = {monomial: c for monomial, c in terms.items() if not is_zero(c)}
    if not terms or (len(terms) == 1 and () in terms):
        return terms.get((), ZERO)
    return Variable(terms)


def gaussian(source: Source) -> Scalar:
    return Variable({((source, 1, 0),): ONE})


def taking(source: Source, values: Sequence[Scalar]) -> Scalar:
    """The variable with these values at the source's outcomes."""
    return tabulated([source], list(values))


def _product(left: Monomial, right: Monomial) -> Monomial | None:
    if not left or not right or left[-1][0] < right[0][0]:
        return left + right
    merged: list[Factor] = []
    for factor in sorted(left + right):
        if not merged or merged[-1][0] != factor[0]:
            merged.append(factor)
            continue
        source, k, tilt = merged.pop()
        if source.weights:
            if k != factor[1]:
                return None
            merged.append(factor)
        elif k + factor[1] or tilt + factor[2]:
            merged.append((source, k + factor[1], tilt + factor[2]))
    return tuple(merged)


def sources(values: Iterable[Scalar]) -> list[Source]:
    return sorted({f[0] for value in values for monomial in monomials(value) for f in monomial})


def ancestry(values: Iterable[Scalar]) -> frozenset[Source]:
    """Their sources, and all that those depend on."""
    found = sources(values)
    return frozenset(found).union(*(source.ancestors for source in found))


def _has_atoms(source: Source) -> bool:
    return bool(source.weights or (source.law and source.law.is_discrete))


def is_integral(value: Scalar) -> bool:
    """Whether every value that it takes is certainly an integer."""
    return all(
        type(c) is fmpq and c.q == 1 and all(_has_atoms(s) and not t for s, _, t in monomial)
        for monomial, c in monomials(value).items()
    )


def finite_sources(values: Iterable[Scalar]) -> list[Source]:
    return [source for source in sources(values) if source.weights]


def outcomes(finite: Sequence[Source]) -> Iterator[Outcome]:
    if prod(len(source.weights) for source in finite) > MAX_OUTCOMES:
        raise Undecided("a probability space has too many outcomes")
    for choice in itertools.product(*(range(len(source.weights)) for source in finite)):
        yield dict(zip(finite, choice, strict=True))


def probability(outcome: Outcome) -> Scalar:
    if any(source.ancestors for source in outcome):
        raise Undecided("the chance of an outcome depends on another source")
    return prod((source.weights[k] for source, k in outcome.items()), start=ONE)


def restricted(value: Scalar, outcome: Outcome) -> Scalar:
    """The value, with each source in `outcome` fixed at the outcome given there."""
    terms: dict[Monomial, Scalar] = {}
    for monomial, c in monomials(value).items():
        if all(not source.weights or outcome.get(source, k) == k for source, k, _ in monomial):
            if placed := tuple(f for f in monomial if f[0] in outcome and not f[0].weights):
                c = c * _at(placed, outcome)
            key = tuple([factor for factor in monomial if factor[0] not in outcome])
            terms[key] = terms[key] + c if key in terms else c
    return polynomial(terms)


def tabulated(finite: Sequence[Source], table: list[Scalar]) -> Scalar:
    """The variable with these values, in the order of `outcomes(finite)`."""
    if not finite:
        return table[0]
    first, step = finite[0], len(table) // len(finite[0].weights)
    base, *others = (tabulated(finite[1:], table[i : i + step]) for i in range(0, len(table), step))
    total = base
    for k, part in enumerate(others, 1):
        total = total + Variable({((first, k, 0),): ONE}) * (part - base)
    return total


def _by_outcome(function: Callable[[list[Scalar]], Scalar], args: Sequence[Scalar]) -> Scalar:
    finite = finite_sources(args)
    table = [function([restricted(arg, outcome) for arg in args]) for outcome in outcomes(finite)]
    return tabulated(finite, table)


def _settled(values: list[Scalar]) -> list[Scalar]:
    if any(type(value) is Variable for value in values):
        raise Undecided("a function of a Gaussian that is no polynomial")
    return values


def _raised(value: Scalar, count: fmpq) -> Scalar:
    """A power of a number, or of one monomial in sources that are never 0."""
    if type(value) is not Variable:
        return power(value, count)
    ((monomial, c), *others), q = value.terms.items(), Fraction(int(count.p), int(count.q))
    if others or not all(
        not k or (s.law and s.law.is_positive) or (q.denominator == 1 and not _has_atoms(s))
        for s, k, _ in monomial
    ):
        raise Undecided("a power of a random value that is no single term")
    factors = tuple((s, k * q if (k * q) % 1 else int(k * q), t * q) for s, k, t in monomial)
    return Variable({factors: power(c, count)})


def _logarithm(value: Variable) -> Scalar:
    (monomial, c), *others = value.terms.items()
    if others or any(k for _, k, _ in monomial):
        raise Undecided("the logarithm of a random value that is no exponential")
    return sum((gaussian(s) * _rational(t) for s, _, t in monomial), call("log", (c,)))


def _rational(value: int | Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def is_linear_gaussian(value: Scalar) -> bool:
    return is_linear(value) and not any(m[0][0].law for m in monomials(value) if m)


def is_linear(value: Scalar) -> bool:
    """In sources that are not finite."""
    return all(
        not monomial or (len(monomial) == 1 and not monomial[0][0].weights and _is_plain(monomial))
        for monomial in monomials(value)
    )


def _is_plain(monomial: Monomial) -> bool:
    return monomial[0][1:] == (1, 0)


def _exponential(value: Variable) -> Scalar:
    slopes = sorted((m[0][0], c) for m, c in value.terms.items() if m and type(c) is fmpq)
    if not is_linear(value) or len(slopes) + (() in value.terms) < len(value.terms):
        raise Undecided("exp of something other than a rational multiple of a Gaussian")
    tilted = tuple((source, 0, Fraction(int(c.p), int(c.q))) for source, c in slopes)
    return Variable({tilted: call("exp", (value.terms.get((), ZERO),))})


def _factor_mean(source: Source, k: int, tilt: int | Fraction) -> Scalar:
    if source.weights:
        return source.weights[k]
    if source.law:
        if (k, tilt) not in source.moments:
            source.moments[k, tilt] = source.law.moment(k, tilt)
        return source.moments[k, tilt]
    if k < 0:
        raise Divergent("a Gaussian comes near to zero")
    # Under the tilt, Z is N(t v, v); its moments obey m[k] = t v m[k-1] + (k-1) v m[k-2].
    t, v = fmpq(tilt.numerator, tilt.denominator), source.variance
    before, moment = ZERO, ONE
    for done in range(k):
        before, moment = moment, v * (t * moment + fmpq(done) * before)
    return moment * call("exp", (v * (t * t / 2),)) if tilt else moment


def mean(value: Scalar, kept: frozenset[Source] = frozenset()) -> Scalar:
    """The expectation, given the sources in `kept`."""
    if any(not source.ancestors <= kept for source in kept):
        raise Undecided("conditioning on a source without those that it depends on")
    terms: dict[Monomial, Scalar] = {}
    try:
        for monomial, c in monomials(value).items():
            for key, part in monomials(_monomial_mean(monomial, c, kept)).items():
                terms[key] = terms[key] + part if key in terms else part
    except Divergent:
        if kept or not _cannot_cancel(value):
            raise Undecided("a term has no mean") from None
        raise
    return polynomial(terms)


def _monomial_mean(monomial: Monomial, c: Scalar, kept: frozenset[Source]) -> Scalar:
    if dependent := [f for f in monomial if f[0].ancestors and f[0] not in kept]:
        source, k, tilt = last = dependent[-1]
        rest = polynomial({tuple(f for f in monomial if f != last): c})
        try:
            if source.law and not (source.law.is_positive or source.law.is_discrete or k % 2 == 0):
                # A conditional mean may be small only because large values cancel.
                mean(
                    rest * (_factor_mean(source, k + 1, tilt) + _factor_mean(source, k - 1, tilt)),
                    kept,
                )
            return mean(rest * _factor_mean(*last), kept)
        except Divergent:
            raise Undecided("a mean may not be finite") from None
    for factor in monomial:
        if factor[0] not in kept:
            c = c * _factor_mean(*factor)
    return polynomial({tuple([f for f in monomial if f[0] in kept]): c})


def _cannot_cancel(value: Scalar) -> bool:
    """Whether a sum diverges if a term does: just one does, or each grows at a rate of its own."""
    wild = set()
    for monomial, c in monomials(value).items():
        try:
            _monomial_mean(monomial, c, frozenset())
        except Divergent:
            sign(c)
            wild.add(tuple(factor for factor in monomial if not factor[0].weights))
    factors = [factor for monomial in wild for factor in monomial]
    return len(wild) == 1 or all(k >= 0 and not t for _, k, t in factors)


def _signs(value: Scalar) -> tuple[set[int], set[int]]:
    """The signs that a function of endless sources certainly takes, and those that it may."""
    try:
        if type(value) is not Variable:
            return {sign(value)}, {sign(value)}
        found = sources((value,))
        atoms = [source for source in found if _has_atoms(source)]
        possible = _sides(value) - (set() if atoms else {0})
    except Undecided:
        return set(), {-1, 0, 1}
    if len(possible) == 1 or any(source.ancestors for source in found):
        return possible if len(possible) == 1 else set(), possible
    # It is continuous and not zero, so a sign at one point is a sign with positive probability.
    seen = set()
    for reach, turn in itertools.product((0, 1, -1, 3, -3, 100, -100), (1, -2)):
        steps = ((source, reach * turn**i) for i, source in enumerate(found))
        point = {source: source.law.point(k) if source.law else fmpq(k) for source, k in steps}
        with suppress(Undecided, Undefined):
            seen.add(sign(restricted(value, point)))
    return seen if atoms == found else seen - {0}, possible


def _sides(value: Scalar) -> set[int]:
    """The signs that it may take: by its terms, or by the ends of a support."""
    terms = monomials(value)
    signs = {sign(c) for c in terms.values()}
    factors = {factor for monomial in terms for factor in monomial}
    if len(signs) < 2 and all(k % 2 == 0 or _is_never_negative(s) for s, k, _ in factors):
        may_vanish = all(any(k and _has_atoms(s) for s, k, _ in monomial) for monomial in terms)
        return signs | {0} if may_vanish else signs
    for source in reversed(sources((value,))):
        low, high = source.law.ends() if source.law else (None, None)
        if low is not None and all(f[1:] == (1, 0) for f in factors if f[0] == source):
            start = restricted(value, {source: ZERO})
            slope = restricted(value, {source: ONE}) - start
            far = slope if high is None else start + slope * high
            near, away = _sides(start + slope * low), _sides(far)
            if _has_atoms(source):
                return near | (away - {0} if high is None else away)
            return (near | away) - {0} | (near & away)
    return {-1, 0, 1}


def _is_never_negative(source: Source) -> bool:
    return source.law is not None and (source.law.is_positive or source.law.is_discrete)


def _at(monomial: Monomial, point: Outcome) -> Scalar:
    factors = (
        power(fmpq(x) if type(x := point[z]) is int else x, _rational(k))
        * call("exp", (x * _rational(t),))
        for z, k, t in monomial
    )
    return prod(factors, start=ONE)


def _signs_by_outcome(value: Scalar) -> Iterator[tuple[set[int], set[int]]]:
    return (_signs(restricted(value, o)) for o in outcomes(finite_sources((value,))))


def possible_signs(value: Scalar) -> set[int]:
    return set().union(*(possible for _, possible in _signs_by_outcome(value)))


def has_signs(value: Variable, allowed: tuple[int, ...]) -> bool | None:
    """Whether the sign is one of these almost surely."""
    if allowed == (0,) and not any(s.law and s.law.is_discrete for s in sources((value,))):
        return False if any(_signs(c)[0] for c in value.terms.values()) else None
    verdict: bool | None = True
    for certain, possible in _signs_by_outcome(value):
        if not certain.issubset(allowed):
            return False
        if not possible.issubset(allowed):
            verdict = None
    return verdict
