"""Limits and eventual signs, as one large index tends to infinity.

A limit from the right at a is the limit at infinity of x = a + 1/n. A form is estimated as
(c + o(1))·exp(g), where g is a sum of powers of n and of its logarithms, from its series if it has
one and otherwise from its dominant term. Finite sums commute with limits. Random values and
infinite sums are refused, since "eventually" would have to hold for infinitely many at once.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from symcheck.kernel.asymptotics.expansions import (
    NO_ESTIMATE,
    expand,
    exponential_part,
    has_fixed_range,
)
from symcheck.kernel.context import Context, is_finite_dimension, remembered
from symcheck.kernel.forms.atoms import (
    Alternating,
    Call,
    Determinant,
    Element,
    Exp,
    Function,
    Indicator,
    Log,
    Power,
    Sum,
    Trace,
)
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.formulas import (
    ANY,
    NEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Has,
    Signs,
    is_within,
)
from symcheck.kernel.forms.letters import Inverse
from symcheck.kernel.forms.poly import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Index,
    Monomial,
    NoForm,
    Poly,
    Sort,
    constant,
    rational,
    single,
    term_of,
    total,
)
from symcheck.kernel.forms.words import Matrix, combination, identity, of_word, plain
from symcheck.kernel.linear import determinants, inverses, matrices
from symcheck.kernel.scalar import functions, scalars
from symcheck.kernel.summation import sums

THRESHOLD = constant(16)
"""A large index is at least this, so that log log n > 1."""
_DEPTHS = (2, 4, 8)
"""How many terms of each Taylor series to take, until one survives cancellation."""


class Estimate(NamedTuple):
    """(lead + o(1))·exp(growth). The lead may be zero."""

    lead: Poly
    growth: Poly


def large_index(cx: Context, beside: Iterable[Index], *, is_integer: bool = False) -> Index:
    sort: Sort = "large integer" if is_integer else "large real"
    return cx.table.index(THRESHOLD, None, beside, sort)


def _is_large(index: Index) -> bool:
    return index.sort.startswith("large")


def _is_uniform(poly: Poly, n: Index) -> bool:
    """Whether the other free indices take finitely many values, or were fixed before n."""
    return not poly.sources and all(
        other.level < n.level
        if _is_large(other)
        else other.sort == "integer" and other.high is not None and n not in other.indices
        for other in poly.indices - {n}
    )


def eventual_signs(cx: Context, poly: Poly) -> Signs:
    n = max(filter(_is_large, poly.indices), key=lambda index: index.level, default=None)
    if n is not None and _is_uniform(poly, n):
        with suppress(NoForm):
            lead = cx.best_signs(_estimate(cx, poly, n).lead)
            return ANY if lead & NULL else lead
    return ANY


def limit(cx: Context, poly: Poly, n: Index) -> Poly:
    """The finite limit of a form that is eventually defined, or `NoForm`."""
    if n not in poly.indices:
        return poly
    if poly.sources:
        raise NoForm("limits of random values are not supported")
    with suppress(NoForm):
        lead, growth = _estimate(cx, poly, n)
        if not growth or _direction(cx, growth, n) == NEGATIVE:
            return ZERO if growth else lead
    groups = poly.collect(lambda atom: n in atom.indices)
    for factors, coefficient in groups.items():
        if isinstance(atom := term_of(factors).lone, Log) and atom.inner.lone is None:
            # log((c + o(1))·exp(g)) is g + log c + o(1).
            lead, growth = _estimate(cx, atom.inner, n)
            if cx.holds(lead, POSITIVE):
                change = growth + scalars.log(cx, lead) - single(atom)
                return limit(cx, poly + coefficient * change, n)
    if len(groups) > 1:
        return total(c * limit(cx, term_of(m), n) for m, c in groups.items())
    ((factors, coefficient),) = groups.items()
    if isinstance(atom := term_of(factors).lone, Sum) and has_fixed_range(atom, n):
        return coefficient * sums.over_all(cx, limit(cx, atom.body, n), atom.bound)
    raise NoForm("no finite limit was found")


def is_bounded(cx: Context, poly: Poly, index: Index) -> bool:
    return is_within(_against(cx, poly, index, 0), NONPOSITIVE)


def falls_faster_than_harmonic(cx: Context, poly: Poly, index: Index) -> bool:
    """Whether the form is O(j^-p) for some p > 1."""
    return _against(cx, poly, index, 1) == NEGATIVE


def _against(cx: Context, poly: Poly, index: Index, power: int) -> Signs:
    """Where log|poly·j^power| heads. Logarithms count for nothing against a power."""
    if poly.sources or any(
        isinstance(part, Element | Call) and index in part.indices for part in poly.parts
    ):
        return ANY
    try:
        # Past both the threshold and the start of the range, the index may be taken as large.
        n = large_index(cx, poly.indices, is_integer=True)
        growth = _estimate(cx, cx.replaced(poly, index, n), n).growth
    except NoForm:
        return ANY
    log_n, log_log_n = _logarithms(cx, n)
    if power:
        growth = growth.collect(lambda atom: single(atom) == log_log_n).get((), ZERO)
    return _direction(cx, growth + log_n.scaled(power), n)


def _logarithms(cx: Context, n: Index) -> tuple[Poly, Poly]:
    log_n = scalars.log(cx, single(n))
    return log_n, scalars.log(cx, log_n)


def _ranked(cx: Context, poly: Poly, n: Index) -> list[tuple[tuple[Exponent, ...], Poly]]:
    """The powers of n, log n and log log n in a form, greatest first, with their coefficients."""
    scales = [n, *(each.lone for each in _logarithms(cx, n))]
    groups = poly.collect(lambda atom: n in atom.indices)
    if any(atom not in scales for factors in groups for atom, _ in factors):
        raise NoForm(NO_ESTIMATE)
    ranks = [(tuple(dict(m).get(s, 0) if s else 0 for s in scales), c) for m, c in groups.items()]
    return sorted(ranks, key=lambda pair: pair[0], reverse=True)


def _direction(cx: Context, growth: Poly, n: Index) -> Signs:
    """Whether a growth tends to -∞, is zero, or tends to +∞."""
    result = 0
    for _, coefficient in _ranked(cx, growth, n):
        own = cx.best_signs(cancelled(coefficient))
        result |= own & NONZERO
        if own not in (POSITIVE, NEGATIVE):
            cx.doubt(Has(coefficient, NULL))
            cx.doubt(Has(coefficient, POSITIVE))
        if not own & NULL:
            return result
    return result | NULL


@remembered
def _estimate(cx: Context, poly: Poly, n: Index) -> Estimate:
    log_n, log_log_n = _logarithms(cx, n)
    vanishing = None
    for depth in _DEPTHS:
        try:
            series = expand(cx, poly, n, depth)
        except NoForm:
            continue
        if series.terms:
            (power, log_power, _), lead = _ranked(cx, series.as_poly(n), n)[0]
            return Estimate(
                lead, log_n.scaled(rational(power)) + log_log_n.scaled(rational(log_power))
            )
        vanishing = Estimate(ZERO, -log_log_n) if series.error > 0 else None
    if vanishing:
        return vanishing
    groups = poly.collect(lambda atom: n in atom.indices).items()
    terms = [(c, _of_monomial(cx, factors, n)) for factors, c in groups]
    growth, ties = _dominant(cx, [term.growth for _, term in terms], n)
    return Estimate(cancelled(total(terms[k][0] * terms[k][1].lead for k in ties)), growth)


def _dominant(cx: Context, growths: list[Poly], n: Index) -> tuple[Poly, list[int]]:
    """The greatest growth, and where it occurs."""
    for growth in growths:
        gaps = [cancelled(other - growth) for other in growths]
        if all(not gap or _direction(cx, gap, n) == NEGATIVE for gap in gaps):
            return growth, [k for k, gap in enumerate(gaps) if not gap]
    raise NoForm("no term is shown to outgrow the others near the limit")


def _of_matrix(cx: Context, matrix: Matrix, n: Index) -> tuple[Matrix, Poly]:
    """The lead and growth of a matrix of fixed size. An inverse needs an invertible lead."""
    leads, growths = [], []
    for word, coefficient in matrix.terms.items():
        factor, growth = _estimate(cx, coefficient, n)
        chain = [identity(matrix.rows).scaled(factor)]
        for letter in word:
            sizes = letter.rows.indices | letter.columns.indices
            if n in sizes or not is_finite_dimension(letter.rows):
                raise NoForm(NO_ESTIMATE)
            if n not in letter.indices:
                chain.append(of_word((letter,)))
                continue
            if not isinstance(source := plain(letter), Inverse):
                raise NoForm(NO_ESTIMATE)
            lead, inner_growth = _of_matrix(cx, source.matrix, n)
            if not cx.is_invertible(lead):
                raise NoForm("a leading matrix may be singular")
            lead, growth = inverses.inverse(cx, lead), growth - inner_growth
            chain.append(lead if letter == source else matrices.transpose(cx, lead))
        leads.append(matrices.product(cx, *chain))
        growths.append(growth)
    growth, ties = _dominant(cx, growths, n)
    return combination(matrix.rows, matrix.columns, ((ONE, leads[k]) for k in ties)), growth


def _is_geometric(atom: Atom, index: Index) -> bool:
    if not isinstance(atom, Exp | Power | Alternating):
        return False
    line, base = atom.exponent.linear_in(index), atom.base if isinstance(atom, Power) else ONE
    return line is not None and not line[1] and index not in base.indices


def common_ratio(cx: Context, factors: Monomial, index: Index) -> Poly | None:
    """The r, free of the index, for which a monomial is r**index. May raise `NoForm`."""
    if all(_is_geometric(atom, index) for atom, _ in factors):
        return cx.replaced(term_of(factors), index, ONE, checked=True)
    return None


def _of_monomial(cx: Context, factors: Monomial, n: Index) -> Estimate:
    # For |r| < 1 of either sign, r^n is o(exp(-log² n)).
    geometric = tuple(factor for factor in factors if _is_geometric(factor[0], n))
    for part in (geometric, *((factor,) for factor in geometric)):
        r = common_ratio(cx, part, n) if any(isinstance(a, Power) for a, _ in part) else None
        if r is not None and cx.holds(r**2 - 1, NEGATIVE):
            rest = _of_monomial(cx, tuple(f for f in factors if f not in part), n)
            return Estimate(ZERO, rest.growth - _logarithms(cx, n)[0] ** 2)
    exponent, others = exponential_part(factors)
    lead, growth = _of_exp(cx, exponent, n)
    for atom, count in others:
        own = _of_atom(cx, atom, n)
        needed = NONZERO if count < 0 else ANY
        if not cx.holds(own.lead, needed if count.denominator == 1 else needed & ~NEGATIVE):
            raise NoForm("a leading term may vanish")
        lead *= scalars.power(cx, own.lead, count)
        growth += own.growth.scaled(rational(count))
    return Estimate(lead, growth)


def _of_exp(cx: Context, exponent: Poly, n: Index) -> Estimate:
    for depth in _DEPTHS:
        with suppress(NoForm):
            if (series := expand(cx, exponent, n, depth)).error > 0:
                head = series.part(lambda order: order <= 0).as_poly(n)
                fixed = head.collect(lambda atom: n in atom.indices).get((), ZERO)
                return Estimate(scalars.exp(cx, fixed), head - fixed)
    # A power of log n is the exponential of a multiple of log log n, which has no series.
    log_log_n = _logarithms(cx, n)[1]
    line = exponent.linear_in(log_log_n.lone) if log_log_n.lone else None
    if line and n not in line[0].indices:
        lead, growth = _of_exp(cx, line[1], n)
        return Estimate(lead, growth + line[0] * log_log_n)
    return Estimate(scalars.exp(cx, limit(cx, exponent, n)), ZERO)


def _of_atom(cx: Context, atom: Atom, n: Index) -> Estimate:
    log_n, log_log_n = _logarithms(cx, n)
    bounded = Estimate(ZERO, log_log_n)
    match atom:
        case Index() if atom == n:
            return Estimate(ONE, log_n)
        case Base(inner):
            return _estimate(cx, inner, n)
        case Log(inner) if inner.lone == n:
            return Estimate(ONE, log_log_n)
        case Log(inner) if inner == log_n:
            return Estimate(ZERO, log_log_n.scaled(fmpq(1, 64)))
        case Log(inner) if cx.holds((own := _estimate(cx, inner, n)).lead, POSITIVE):
            if not own.growth:
                return Estimate(scalars.log(cx, own.lead), ZERO)
            if own.growth != single(atom) and not _direction(cx, own.growth, n) & NULL:
                return _estimate(cx, own.growth, n)
        case Function("floor" | "ceil", (inner,)) if heading(cx, inner, n):
            return _estimate(cx, inner, n)
        case Function("Phi", (inner,)) if side := heading(cx, inner, n):
            return Estimate(ONE if side > 0 else ZERO, ZERO)
        case Function("atan", (inner,)) if side := heading(cx, inner, n):
            return Estimate(functions.pi(cx).scaled(fmpq(side, 2)), ZERO)
        case Function("Phi" | "atan" | "asin" | "sin" | "cos" as name, (inner,)):
            with suppress(NoForm):
                return Estimate(functions.apply(cx, name, limit(cx, inner, n)), ZERO)
            return bounded
        case Trace(word):
            matrix, growth = _of_matrix(cx, of_word(word), n)
            return Estimate(matrices.trace(cx, matrix), growth)
        case Determinant(square) if n not in square.rows.indices:
            matrix, growth = _of_matrix(cx, square, n)
            return Estimate(determinants.determinant(cx, matrix), growth * matrix.rows)
        case Alternating() | Indicator():
            return bounded
        case Sum(indices, body) if has_fixed_range(atom, n):
            lead, growth = _estimate(cx, body, n)
            # The terms of an empty sum, and so their growth, may have no value.
            has_growth = all(map(cx.is_nonempty, indices)) or cx.is_defined(growth)
            if has_growth and growth.indices.isdisjoint(indices):
                return Estimate(sums.over_all(cx, lead, indices), growth)
    raise NoForm(NO_ESTIMATE)


def heading(cx: Context, poly: Poly, n: Index) -> int:
    """1 or -1 if the form tends to plus or minus infinity, else 0."""
    with suppress(NoForm):
        lead, growth = _estimate(cx, poly, n)
        if _direction(cx, growth, n) == POSITIVE:
            return {POSITIVE: 1, NEGATIVE: -1}.get(cx.best_signs(lead), 0)
    return 0
