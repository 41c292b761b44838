"""Deciding the sign of a normal form, wherever it is defined: cheap tests first, then Z3."""

from __future__ import annotations

from collections.abc import Iterable

from flint import fmpq

from symcheck.kernel.arithmetic import logarithms
from symcheck.kernel.arithmetic.premises import entails
from symcheck.kernel.asymptotics import limits
from symcheck.kernel.context import Context, guard, remembered
from symcheck.kernel.forms.atoms import (
    Alternating,
    Covariance,
    Determinant,
    Exp,
    Function,
    Indicator,
    Log,
    Moment,
    Named,
    Pi,
    Power,
    Product,
    Root,
    Spectral,
    SquaredNorm,
    Sum,
    Trace,
)
from symcheck.kernel.forms.factoring import factorised
from symcheck.kernel.forms.formulas import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Formula,
    Has,
    Signs,
    is_within,
    negated,
    of_power,
    of_product,
    of_repeated_product,
    of_sum,
    of_total,
)
from symcheck.kernel.forms.poly import ONE, Atom, Base, Index, Poly, single
from symcheck.kernel.linear import definiteness, spectra
from symcheck.kernel.scalar import balls

_DOMAIN_SIGNS = {
    "positive": POSITIVE,
    "size": POSITIVE,
    "space": POSITIVE,
    "nonnegative": NONNEGATIVE,
}


def holds(cx: Context, poly: Poly, allowed: Signs) -> bool:
    possible = evident(cx, poly)
    if is_within(possible, allowed) or not possible & allowed:
        return is_within(possible, allowed)
    return _holds(cx, poly, allowed)


@remembered
def _holds(cx: Context, poly: Poly, allowed: Signs) -> bool:
    with guard(cx, "sign", poly, allowed) as is_first:
        proved = is_first and (
            is_within(_by_factors(cx, poly), allowed)
            or is_within(limits.eventual_signs(cx, poly), allowed)
            or ((same := _in_logarithms(cx, Has(poly, allowed))) is not None and holds(cx, *same))
            or entails(cx, Has(poly, allowed))
        )
    if proved:
        cx.record(poly, allowed)
    return proved


def _in_logarithms(cx: Context, claim: Has) -> Has | None:
    same = logarithms.in_logarithms(cx, claim) if logarithms.has_exp(claim.poly) else None
    return None if same is None or logarithms.has_exp(same.poly) else same


def follows(cx: Context, goal: Formula, given: Iterable[Formula] = ()) -> bool:
    """Whether a formula follows from the context and some further facts."""
    given = tuple(given)
    if isinstance(goal, Has):
        if holds(cx, *goal):
            return True
        same = _in_logarithms(cx, goal)
        if same and entails(cx, same, given, is_thorough=True):
            return True
    elif goal.needs_all:
        return all(follows(cx, part, given) for part in goal.parts)
    elif any(isinstance(part, Has) and holds(cx, *part) for part in goal.parts):
        return True
    return entails(cx, goal, given, is_thorough=True)


def evident(cx: Context, poly: Poly) -> Signs:
    """The possible signs, from those of the terms, simple bounds, and what is on record."""
    number = poly.number
    if number is not None:
        return POSITIVE if number > 0 else NEGATIVE if number < 0 else NULL
    return _evident(cx, poly) & _recorded(cx, poly) or _evident(cx, poly)


def _recorded(cx: Context, poly: Poly) -> Signs:
    if not cx.arithmetic.signs:
        return ANY
    lead = poly.lead
    signs = cx.arithmetic.signs.get(poly if lead == 1 else poly.scaled(1 / lead), ANY)
    return signs if lead > 0 else negated(signs)


@remembered
def _evident(cx: Context, poly: Poly) -> Signs:
    signs = NULL
    for factors, number in poly.terms.items():
        term = POSITIVE if number > 0 else NEGATIVE
        for atom, exponent in factors:
            term = of_product(term, of_power(of_atom(cx, atom), exponent))
        signs = of_sum(signs, term)
        if signs == ANY:
            break
    if signs in (POSITIVE, NEGATIVE):
        return signs
    if balls.is_closed(poly):
        return signs & balls.signs_of(poly)
    if poly.is_linear:
        signs &= _by_bounds(cx, poly) & negated(_by_bounds(cx, -poly))
    return signs or ANY


def _by_bounds(cx: Context, linear: Poly) -> Signs:
    """Whether a linear form is at least zero, by putting each index and size at its worst."""
    for atom in sorted(linear.atoms, key=lambda a: -a.level if isinstance(a, Index) else 0):
        slope = linear.terms.get(((atom, 1),), fmpq(0))
        if isinstance(atom, Index):
            bound = atom.low if slope > 0 else atom.high
        else:
            bound = ONE if slope > 0 and atom.is_integer and of_atom(cx, atom) == POSITIVE else None
        if slope and bound is not None:
            signs = evident(cx, linear + (bound - single(atom)).scaled(slope))
            if is_within(signs, NONNEGATIVE):
                is_open = isinstance(atom, Index) and atom.sort == "real"
                return POSITIVE if is_open or signs == POSITIVE else NONNEGATIVE
            break
    return ANY


def _by_factors(cx: Context, poly: Poly) -> Signs:
    if len(poly.terms) < 2 or poly.is_linear:
        return ANY
    number, factors, sums = factorised(poly)
    signs = evident(cx, Poly({factors: number})) if number else NULL
    for factor, count in sums:
        signs = of_product(signs, of_power(evident(cx, factor), count))
    return signs


@remembered
def of_atom(cx: Context, atom: Atom) -> Signs:
    with guard(cx, "atom's sign", atom) as is_first:
        own = _of_atom(cx, atom) if is_first else ANY
        return own & _recorded(cx, single(atom)) or own


def _of_atom(cx: Context, atom: Atom) -> Signs:
    match atom:
        case Named(symbol):
            return _DOMAIN_SIGNS.get(symbol.domain, ANY)
        case Index():
            return _by_bounds(cx, single(atom))
        case Base(inner):
            return evident(cx, inner)
        case Exp() | Pi():
            return POSITIVE
        case Log(inner):
            return evident(cx, inner - 1)
        case Indicator() | SquaredNorm():
            return NONNEGATIVE
        case Alternating():
            return NONZERO
        case Power(base):
            return evident(cx, base) | POSITIVE
        case Function("gamma", (inner,)) if cx.holds(inner, POSITIVE):
            return POSITIVE
        case Function(name, (inner, *_)):
            return _of_function(name, inner, evident(cx, inner))
        case Sum(bound, body):
            return of_total(cx.best_signs(body), all(map(cx.is_nonempty, bound)))
        case Product(_, body):
            return of_repeated_product(cx.best_signs(body))
        case Moment(body):
            return of_total(cx.best_signs(body), True)
        case Covariance(x, y) if x == y:
            return NONNEGATIVE
        case Trace(word):
            return definiteness.loop_signs(cx, word)
        case Determinant(matrix):
            return definiteness.determinant_signs(cx, matrix)
        case Spectral():
            return spectra.signs(cx, atom)
        case Root():
            return balls.signs_of(single(atom))
    return ANY


def _of_function(name: str, first: Poly, inner: Signs) -> Signs:
    """From the first argument and its signs."""
    if name == "Phi":
        return POSITIVE
    if name in ("asin", "atan") or (name == "ceil" and inner == POSITIVE):
        return inner
    if name in ("floor", "ceil"):
        return inner | NULL
    if name in ("gammainc", "betainc"):
        return NONNEGATIVE
    is_count = name == "binomial" and first.is_integer and is_within(inner, NONNEGATIVE)
    return NONNEGATIVE if is_count else ANY
