"""Conditional expectation, independence and normality of `chance` variables.

What is conditioned on must be finite-valued, or linear in Gaussians, entry by entry. Independence
is decided for disjoint sources, for finite-valued variables and for linear ones; normality for
variables that are linear in Gaussians at each outcome of the other sources.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from math import prod

from flint import fmpq

from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Outcome, Source, Variable, is_linear_gaussian, mean
from symcheck.refute.numbers.series import on_coefficients
from symcheck.refute.numbers.surds import Surd
from symcheck.values.errors import Undecided
from symcheck.values.functions import call, power
from symcheck.values.scalars import ONE, ZERO, Scalar, divide, is_zero, sign
from symcheck.values.statements import Truth, every, meets


def expectation(value: Scalar) -> Scalar:
    return on_coefficients(mean, value)


def covariance(x: Scalar, y: Scalar) -> Scalar:
    return expectation(x * y) - expectation(x) * expectation(y)


def _label(values: Sequence[Scalar], outcome: Outcome) -> Hashable:
    """A key that is equal at two outcomes exactly when the values are."""
    labels: list[Hashable] = []
    for value in values:
        seen = chance.restricted(value, outcome)
        if type(seen) is not fmpq and type(seen) is not Surd:
            raise Undecided("cannot tell a variable's values apart")
        labels.append(frozenset(seen.terms.items()) if type(seen) is Surd else seen)
    return tuple(labels)


def conditioning(given: Sequence[Scalar]) -> Callable[[Scalar], Scalar]:
    """The map z ↦ E(z | given)."""
    given = [value for value in given if chance.sources((value,))]
    linear = [value for value in given if is_linear_gaussian(value)]
    others = [value for value in given if not is_linear_gaussian(value)]
    finite = [v for v in others if not chance.is_linear(v) or len(chance.sources((v,))) > 1]
    named = chance.sources(value for value in others if value not in finite)
    kept = chance.sources(finite)
    if not all(source.weights for source in kept):
        raise Undecided("conditioning on a function of Gaussians that is not linear")
    outcomes = list(chance.outcomes(kept))
    labels = [_label(finite, outcome) for outcome in outcomes]
    regression = _regression(linear)

    def conditional(value: Scalar) -> Scalar:
        known = frozenset((*kept, *named, *regression))
        value = mean(_substituted(mean(value, known), regression), known)
        if len(set(labels)) == len(labels):
            return value
        totals: dict[Hashable, Scalar] = defaultdict(fmpq)
        masses: dict[Hashable, Scalar] = defaultdict(fmpq)
        for outcome, label in zip(outcomes, labels, strict=True):
            mass = chance.probability(outcome)
            totals[label] = totals[label] + chance.restricted(value, outcome) * mass
            masses[label] = masses[label] + mass
        return chance.tabulated(kept, [divide(totals[label], masses[label]) for label in labels])

    return lambda value: on_coefficients(conditional, value)


def _regression(linear: Sequence[Scalar]) -> dict[Source, Scalar]:
    """Each Gaussian as its projection on `linear`, plus a fresh copy of its residual."""
    basis: list[tuple[Scalar, Scalar]] = []

    def projection(value: Scalar) -> Scalar:
        return sum((b * divide(mean(value * b), size) for b, size in basis), ZERO)

    for value in linear:
        residual = value - mean(value) - projection(value)
        if sign(size := mean(residual * residual)):
            basis.append((residual, size))
    gaussians = chance.sources(linear)
    twins = {z: chance.gaussian(Source(-1 - z, variance=z.variance)) for z in gaussians}
    fits = {z: projection(chance.gaussian(z)) for z in gaussians}
    return {z: fit + _substituted(chance.gaussian(z) - fit, twins) for z, fit in fits.items()}


def _substituted(value: Scalar, replacements: dict[Source, Scalar]) -> Scalar:
    if not replacements:
        return value
    total = ZERO
    for monomial, term in chance.monomials(value).items():
        for source, k, tilt in monomial:
            if source not in replacements:
                term = term * Variable({((source, k, tilt),): ONE})
                continue
            z, t = replacements[source], fmpq(tilt.numerator, tilt.denominator)
            term = term * power(z, fmpq(k)) * call("exp", (z * t,))
        total = total + term
    return total


def are_independent(groups: Sequence[Sequence[Scalar]]) -> Truth:
    """Whether the groups are mutually independent."""
    drawn = [chance.ancestry(group) for group in groups]
    tangled = [
        group
        for i, group in enumerate(groups)
        if any(drawn[i] & other for j, other in enumerate(drawn) if j != i)
    ]
    cells = [cell for group in tangled for cell in group]
    pairs = [
        pair for a, b in itertools.combinations(tangled, 2) for pair in itertools.product(a, b)
    ]
    uncorrelated = every(meets("eq", covariance(x, y)) for x, y in pairs)
    if uncorrelated is False or all(map(is_linear_gaussian, cells)):
        return uncorrelated
    finite = chance.sources(cells)
    if not all(source.weights for source in finite):
        squares = every(meets("eq", covariance(x * x, y * y)) for x, y in pairs)
        return False if squares is False else None
    joint: dict[tuple[Hashable, ...], Scalar] = defaultdict(fmpq)
    margins: list[dict[Hashable, Scalar]] = [defaultdict(fmpq) for _ in tangled]
    for outcome in chance.outcomes(finite):
        labels, mass = tuple(_label(g, outcome) for g in tangled), chance.probability(outcome)
        joint[labels] = joint[labels] + mass
        for margin, label in zip(margins, labels, strict=True):
            margin[label] = margin[label] + mass
    # These masses add up to 1, so if all match then no other combination has any.
    return every(
        meets("eq", mass - prod(margin[l] for margin, l in zip(margins, labels, strict=True)))
        for labels, mass in joint.items()
    )


def are_independent_given(ours: list[Scalar], theirs: list[Scalar], given: list[Scalar]) -> Truth:
    """True if they share only sources that are given, or are Gaussian and uncorrelated given it."""
    known = conditioning(given)
    gaps = [known(x * y) - known(x) * known(y) for x, y in itertools.product(ours, theirs)]
    if any(meets("gt", mean(gap * gap)) for gap in gaps):
        return False
    if all(map(is_linear_gaussian, (*ours, *theirs, *given))):
        return all(map(is_zero, gaps)) or None
    first, second, cause = map(chance.ancestry, (ours, theirs, given))
    if not (first & (second | cause) and second & (first | cause)):
        return True
    shared = (first | second) & cause | first & second
    values = (
        chance.taking(s, list(map(fmpq, range(len(s.weights)))))
        if s.weights
        else chance.gaussian(s)
        for s in shared
    )
    return all(is_zero(known(value) - value) for value in values) or None


def are_normal(cells: Sequence[Scalar]) -> Truth:
    """A finite mixture of Gaussian laws is Gaussian only if they are all the same law."""
    if all(map(is_linear_gaussian, cells)):
        return True
    laws = []
    if any(source.ancestors for source in chance.sources(cells)):
        return None
    for outcome in chance.outcomes(chance.finite_sources(cells)):
        values = [chance.restricted(cell, outcome) for cell in cells]
        if not all(map(is_linear_gaussian, values)):
            return None
        squares = (x * y for x, y in itertools.combinations_with_replacement(values, 2))
        laws.append([mean(value) for value in (*values, *squares)])
    return every(meets("eq", a - b) for law in laws[1:] for a, b in zip(law, laws[0], strict=True))
