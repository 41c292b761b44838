"""What Z3 is told about atoms. Each fact is true, or harmless, where its atom is undefined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symcheck.kernel.context import Context, guard, remembered
from symcheck.kernel.forms.atoms import (
    Alternating,
    Call,
    Determinant,
    Element,
    Exp,
    Function,
    Guarded,
    Log,
    Opaque,
    Power,
    Root,
    Step,
    Switch,
    Trace,
)
from symcheck.kernel.forms.formulas import (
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
    in_range,
)
from symcheck.kernel.forms.poly import Atom, Base, Index, Poly, constant, single, total, unwrapped
from symcheck.kernel.linear import determinants, matrices
from symcheck.kernel.scalar import balls, functions
from symcheck.terms.functions import FUNCTIONS
from symcheck.values.scalars import endpoints

_GRAIN = 2**24
"""Constants are given to Z3 between neighbouring multiples of 1/_GRAIN."""


@remembered
def of_atom(cx: Context, atom: Atom) -> tuple[Formula, ...]:
    known = cx.atom_signs(atom)
    if isinstance(atom, Base):
        is_idle = known == ANY or atom.inner.number is not None
        return () if is_idle else (_where_defined(cx, Has(atom.inner, known), atom),)
    own: list[Formula] = [Has(single(atom), known)] if known != ANY else []
    if balls.is_closed(single(atom)) and (value := balls.enclosure(single(atom))) is not None:
        low, high = (end * _GRAIN for end in endpoints(value))
        own += _between(single(atom).scaled(_GRAIN), int(low.floor()), int(high.ceil()))
    return (*own, *(_where_defined(cx, fact, atom) for fact in _particular(cx, atom, single(atom))))


def _where_defined(cx: Context, fact: Formula, *atoms: Atom) -> Formula:
    fields = (field if isinstance(field, tuple) else (field,) for a in atoms for field in a.fields)
    return unless_undefined(cx, fact, (p for each in fields for p in each if isinstance(p, Poly)))


def unless_undefined(cx: Context, fact: Formula, forms: Iterable[Poly]) -> Formula:
    """The fact, or else that one of the forms is undefined, as it may be behind a guard."""
    gaps = dict.fromkeys(gap for form in forms for gap in _gaps(form))
    return any_of((*(gap for gap in gaps if cx.evident(gap.poly) & gap.signs), fact))


def _gaps(poly: Poly) -> Iterator[Has]:
    """The ways in which a form may be undefined although its atoms are.

    Those of exponents count too, since a sign may have been shown by taking logarithms.
    """
    for atom, exponent in dict.fromkeys(factor for factors in poly.terms for factor in factors):
        yield from _gaps(atom.inner) if isinstance(atom, Base) else ()
        yield from _gaps(atom.exponent) if isinstance(atom, Exp) else ()
        if exponent < 0:
            yield Has(unwrapped(atom), NULL)
        if exponent.denominator != 1:
            yield Has(unwrapped(atom), NEGATIVE)


def _between(value: Poly, low: int, high: int) -> list[Formula]:
    return [Has(value - low, NONNEGATIVE), Has(value - high, NONPOSITIVE)]


def _same_sign(a: Poly, b: Poly) -> Formula:
    return any_of(all_of((Has(a, sign), Has(b, sign))) for sign in (NEGATIVE, NULL, POSITIVE))


def tangent(ratio: Poly, logarithm: Poly) -> Formula:
    """log ρ ≤ ρ - 1 and -log ρ ≤ 1/ρ - 1, with equality only at 1; and log increases."""
    above = (Has(ratio - 1 - logarithm, POSITIVE), Has(ratio * logarithm - ratio + 1, POSITIVE))
    return any_of((all_of((Has(ratio - 1, NULL), Has(logarithm, NULL))), all_of(above)))


def _particular(cx: Context, atom: Atom, value: Poly) -> Iterator[Formula]:
    match atom:
        case Index():
            yield from in_range(value, *atom.range)
        case Exp(exponent) if (side := cx.evident(exponent)) != ANY:
            yield Has(value - 1, side)
        case Log(inner) if inner.number is None:
            yield any_of((*_no_logarithm(cx, inner), _same_sign(inner - 1, value)))
        case Switch(inner):
            on = NONNEGATIVE if isinstance(atom, Step) else NULL
            is_on = all_of((Has(inner, on), Has(value - 1, NULL)))
            yield any_of((is_on, all_of((Has(inner, ANY ^ on), Has(value, NULL)))))
        case Guarded(reached, truth):
            yield all_of((Has(value - reached * truth, NULL), *_between(truth, 0, 1)))
        case Alternating():
            yield any_of((Has(value - 1, NULL), Has(value + 1, NULL)))
        case Power(base, exponent):
            is_small = all_of((*_between(base, -1, 1), Has(exponent, NONNEGATIVE)))
            yield implication(is_small, all_of(_between(value, -1, 1)))
            yield implication(Has(base, NONNEGATIVE), Has(value, NONNEGATIVE))
            yield implication(Has(base, NONZERO), Has(value, NONZERO))
        case Function("floor" | "ceil" as name, (inner,)):
            gap = inner - value if name == "floor" else value - inner
            yield all_of((Has(gap, NONNEGATIVE), Has(gap - 1, NEGATIVE)))
        case Function("sin" | "cos", (inner,)):
            sine, cosine = (functions.apply(cx, name, inner) for name in ("sin", "cos"))
            yield all_of((Has(sine**2 + cosine**2 - 1, NULL), Has(inner**2 - sine**2, NONNEGATIVE)))
        case Function("Phi", (inner,)):
            yield all_of((Has(value - 1, NEGATIVE), _same_sign(value.scaled(2) - 1, inner)))
        case Root(coefficients):
            yield Has(total(value**k * constant(c) for k, c in enumerate(coefficients)), NULL)
        case Trace():
            yield from _rotations(cx, atom)
        case Determinant():
            yield from (Has(relation, NULL) for relation in determinants.relations(cx))


def _rotations(cx: Context, atom: Trace) -> list[Formula]:
    """That a trace has one value, from wherever it is read, if it is defined throughout.

    Behind a guard its shapes may not fit, and then I(m)·I(n) would be read as both m and n.
    """
    value = single(atom)
    others = [each for each in matrices.readings(cx, atom.word) if each != value]
    with guard(cx, "rotations", atom) as is_first:
        is_usable = others and is_first and cx.is_defined(value)
    return [Has(value - each, NULL) for each in others] if is_usable else []


def convexity(cx: Context, atom: Atom) -> Iterator[Formula]:
    """That exp lies above its tangent at 0, and log below its tangent at 1."""
    if isinstance(atom, Exp):
        yield _where_defined(cx, tangent(single(atom), atom.exponent), atom)
    elif isinstance(atom, Log) and not balls.is_closed(inner := atom.inner):
        bound = implication(Has(inner, POSITIVE), tangent(inner, single(atom)))
        yield _where_defined(cx, bound, atom)


def concavity(cx: Context, a: Log, b: Log) -> Formula:
    """That log lies below its tangent at each of two points."""
    p, q, gap = a.inner, b.inner, single(a) - single(b)
    concave = all_of((Has(p - q - q * gap, POSITIVE), Has(p * gap - p + q, POSITIVE)))
    return _where_defined(cx, any_of((*_no_logarithm(cx, p, q), Has(p - q, NULL), concave)), a, b)


def comparison(cx: Context, a: Atom, b: Atom) -> Iterator[Formula]:
    """That one function has equal values at equal arguments, and may be increasing."""
    gap = single(a) - single(b)
    if isinstance(a, Log) and isinstance(b, Log):
        if not balls.is_closed(a.inner - b.inner):
            rising = _same_sign(a.inner - b.inner, gap)
            yield _where_defined(cx, any_of((*_no_logarithm(cx, a.inner, b.inner), rising)), a, b)
    elif (ours := application(a)) and (theirs := application(b)) and ours[0] == theirs[0]:
        gaps = [p - q for p, q in zip(ours[1], theirs[1], strict=True)]
        if isinstance(a, Function) and _is_increasing(a.name):
            yield _where_defined(cx, _same_sign(gap, gaps[0]), a, b)
        elif not any(each.number for each in gaps):
            same = any_of((*(Has(each, NONZERO) for each in gaps), Has(gap, NULL)))
            yield _where_defined(cx, same, a, b)


def application(atom: Atom) -> tuple[object, list[Poly]] | None:
    """What is applied and to what, if the atom is a function of scalars."""
    if isinstance(atom, Element | Call | Function | Opaque):
        args = [arg for arg in atom.at if isinstance(arg, Poly)]
        return (atom.fields[0], args) if len(args) == len(atom.at) else None
    return None


def _is_increasing(name: str) -> bool:
    """On the whole line, if need be once extended. One with a pole cannot be extended so."""
    record = FUNCTIONS[name]
    return record.increasing == "strictly" and (not record.defined or record.growth == "bounded")


def _no_logarithm(cx: Context, *arguments: Poly) -> list[Formula]:
    return [Has(each, NONPOSITIVE) for each in arguments if cx.evident(each) != POSITIVE]
