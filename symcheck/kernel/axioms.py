"""What Z3 is told about atoms. Each fact is true, or harmless, where its atom is undefined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from flint import fmpq

from symcheck.kernel import balls, determinants, functions, matrices, scalars, signs
from symcheck.kernel.context import Context, remembered
from symcheck.kernel.formulas import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Formula,
    Has,
    all_of,
    any_of,
    implication,
)
from symcheck.kernel.poly import Atom, Monomial, Poly, constant, single
from symcheck.values.scalars import endpoints

_MAX_PAIRS = 24
_GRAIN = 2**24
"""Constants are given to Z3 between neighbouring multiples of 1/_GRAIN."""
_INCREASING = ("Phi", "asin", "atan")


@remembered
def of_atom(cx: Context, atom: Atom) -> tuple[Formula, ...]:
    known = signs.of_atom(cx, atom)
    if atom.kind == "base":
        is_idle = known == ANY or atom.args[0].number is not None
        return () if is_idle else (any_of((*_gaps(atom.args[0]), Has(atom.args[0], known))),)
    own: list[Formula] = [Has(single(atom), known)] if known != ANY else []
    if balls.is_closed(single(atom)) and (value := balls.enclosure(single(atom))) is not None:
        low, high = (end * _GRAIN for end in endpoints(value))
        own += _between(single(atom).scaled(_GRAIN), int(low.floor()), int(high.ceil()))
    undefined = [each for arg in atom.args if isinstance(arg, Poly) for each in _gaps(arg)]
    return (*own, *(any_of((*undefined, fact)) for fact in _particular(cx, atom, single(atom))))


def _gaps(poly: Poly) -> Iterator[Formula]:
    """The ways in which a form may be undefined although its atoms are."""
    for atom, exponent in dict.fromkeys(factor for factors in poly.terms for factor in factors):
        inner = atom.args[0] if atom.kind == "base" else single(atom)
        yield from _gaps(inner) if atom.kind == "base" else ()
        if exponent < 0:
            yield Has(inner, NULL)
        if exponent.denominator != 1:
            yield Has(inner, NEGATIVE)


def _between(value: Poly, low: int, high: int) -> list[Formula]:
    return [Has(value - low, NONNEGATIVE), Has(value - high, NONPOSITIVE)]


def _same_sign(a: Poly, b: Poly) -> Formula:
    return any_of(all_of((Has(a, sign), Has(b, sign))) for sign in (NEGATIVE, NULL, POSITIVE))


def _tangent(ratio: Poly, logarithm: Poly) -> Formula:
    """log ρ ≤ ρ - 1 and -log ρ ≤ 1/ρ - 1, with equality only at 1; and log increases."""
    above = (Has(ratio - 1 - logarithm, POSITIVE), Has(ratio * logarithm - ratio + 1, POSITIVE))
    return any_of((all_of((Has(ratio - 1, NULL), Has(logarithm, NULL))), all_of(above)))


def _particular(cx: Context, atom: Atom, value: Poly) -> Iterator[Formula]:
    match atom.kind, atom.args:
        case "index", (_, low, high, _):
            yield from signs.range_of(atom, value, low, high)
        case "exp", (exponent,):
            yield _tangent(value, exponent)
        case "log", (inner,):
            yield implication(Has(inner, POSITIVE), _tangent(inner, value))
        case "step" | "delta", (inner,):
            on = NONNEGATIVE if atom.kind == "step" else NULL
            is_on = all_of((Has(inner, on), Has(value - 1, NULL)))
            yield any_of((is_on, all_of((Has(inner, ANY ^ on), Has(value, NULL)))))
        case "alternating", _:
            yield any_of((Has(value - 1, NULL), Has(value + 1, NULL)))
        case "pow", (base, exponent):
            is_small = all_of((*_between(base, -1, 1), Has(exponent, NONNEGATIVE)))
            yield implication(is_small, all_of(_between(value, -1, 1)))
            yield implication(Has(base, NONNEGATIVE), Has(value, NONNEGATIVE))
            yield implication(Has(base, NONZERO), Has(value, NONZERO))
        case "function", ("floor" | "ceil" as name, inner):
            gap = inner - value if name == "floor" else value - inner
            yield all_of((Has(gap, NONNEGATIVE), Has(gap - 1, NEGATIVE)))
        case "function", ("sin" | "cos", inner):
            sine, cosine = (functions.apply(cx, name, inner) for name in ("sin", "cos"))
            yield all_of((Has(sine**2 + cosine**2 - 1, NULL), Has(inner**2 - sine**2, NONNEGATIVE)))
        case "function", ("Phi", inner):
            yield all_of((Has(value - 1, NEGATIVE), _same_sign(value.scaled(2) - 1, inner)))
        case "root", (coefficients, _):
            terms = (value**k * constant(c) for k, c in enumerate(coefficients))
            yield Has(sum(terms, start=constant(0)), NULL)
        case "loop", (word,):
            yield from (
                Has(value - other, NULL) for other in matrices.readings(cx, word) if other != value
            )
        case "det", _:
            yield from (Has(relation, NULL) for relation in determinants.relations(cx))


def relating(cx: Context, facts: Iterable[Formula], atoms: list[Atom]) -> list[Formula]:
    """Facts about pairs: equal arguments give equal values, and exp and log are monotone and convex."""
    found: list[Formula] = []
    alike = (
        (a, b) for a, b in combinations(atoms, 2) if _head(a) is not None and _head(a) == _head(b)
    )
    for a, b in islice(alike, _MAX_PAIRS):
        undefined = [g for arg in (*a.args, *b.args) if isinstance(arg, Poly) for g in _gaps(arg)]
        found.extend(any_of((*undefined, fact)) for fact in _of_pair(a, b))
    if any(atom.kind in ("exp", "log") for atom in atoms):
        ratios = dict.fromkeys(r for f in facts if isinstance(f, Has) for r in _ratios(cx, f.poly))
        for ratio in islice(ratios, _MAX_PAIRS):
            found.append(_same_sign(ratio - 1, logarithm := scalars.log(cx, ratio)))
            if all(atom.kind == "exp" for atom in ratio.atoms):
                found.append(_tangent(ratio, logarithm))
    return found


def _head(atom: Atom) -> object:
    if atom.kind in ("item", "call", "function", "opaque"):
        return atom.args[0] if all(isinstance(arg, Poly) for arg in atom.args[1:]) else None
    return atom.kind if atom.kind == "log" else None


def _of_pair(a: Atom, b: Atom) -> Iterator[Formula]:
    gap = single(a) - single(b)
    if a.kind == "log":
        p, q = a.args[0], b.args[0]
        concave = (Has(p - q - q * gap, POSITIVE), Has(p * gap - p + q, POSITIVE))
        is_equal = all_of((Has(p - q, NULL), Has(gap, NULL)))
        yield any_of((Has(p, NONPOSITIVE), Has(q, NONPOSITIVE), is_equal, all_of(concave)))
        return
    gaps = [p - q for p, q in zip(a.args[1:], b.args[1:], strict=True)]
    if a.args[0] in _INCREASING:
        yield _same_sign(gap, gaps[0])
    elif not any(each.number for each in gaps):
        yield any_of((*(Has(each, NONZERO) for each in gaps), Has(gap, NULL)))


def _ratios(cx: Context, poly: Poly) -> Iterator[Poly]:
    """Quotients of two positive monomials of a form, which their logarithms may compare."""

    def is_positive(atom: Atom) -> bool:
        return signs.of_atom(cx, atom) == POSITIVE

    def over(m: Monomial, n: Monomial) -> Poly:
        return scalars.quotient(cx, Poly({m: fmpq(1)}), Poly({n: fmpq(1)}))

    by_exp = poly.collect(lambda atom: atom.kind == "exp")
    yield from (over(m, n) for m, n in islice(combinations(by_exp, 2), 10))
    for groups in (by_exp, poly.collect(is_positive)):
        if len(groups) == 2:
            (m, c), (n, d) = groups.items()
            if signs.evident(cx, c * d) == NEGATIVE:
                yield over(m, n) * scalars.quotient(cx, -c, d)
