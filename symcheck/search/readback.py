"""From normal forms back to terms, for messages and for facts that the search proposes."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from symcheck.kernel.forms.formulas import SIGNS_OF_RELATION, Has
from symcheck.kernel.forms.poly import Atom, Exponent, NoForm, Poly, exponent_of, rational
from symcheck.kernel.forms.words import Matrix, Word
from symcheck.terms.build import (
    ONE,
    OO,
    PI,
    ZERO,
    add,
    apply,
    bind,
    div,
    mul,
    neg,
    number,
    power,
    scalar,
    transpose,
)
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import substitute

_RELATIONS = {signs: op for op, signs in SIGNS_OF_RELATION.items()}
_INDEX_NAMES = "jikl"


def index_symbol(index: Atom) -> Sym:
    level = index.args[0]
    return Sym(
        f"{_INDEX_NAMES[(level - 1) % 4]}\0index {level}", "integer" if index.is_integer else "real"
    )


def statement(claim: Has) -> Term:
    return apply(_RELATIONS[claim.signs], term(claim.poly), ZERO)


def term(form: Poly | Matrix) -> Term:
    """Raises `NoForm` for the few atoms that no term stands for."""
    if isinstance(form, Poly):
        return _signed_sum(_monomial(Fraction(exponent_of(c)), m) for m, c in form.terms.items())
    if not form:
        return apply("zeros", term(form.rows), term(form.columns))
    return _signed_sum(_multiple(c, word(w, form.rows)) for w, c in form.terms.items())


def word(letters: Word, size: Poly) -> Term:
    return mul(*map(_letter, letters)) if letters else apply("identity", term(size))


def _signed_sum(parts: Iterable[tuple[bool, Term]]) -> Term:
    return add(
        *(
            neg(part) if is_negative else part
            for is_negative, part in sorted(parts, key=lambda p: p[0])
        )
    )


def _multiple(coefficient: Poly, matrix: Term) -> tuple[bool, Term]:
    is_negative = len(coefficient.terms) == 1 and coefficient.lead < 0
    factor = term(-coefficient if is_negative else coefficient)
    return is_negative, matrix if factor == ONE else mul(factor, matrix)


def _monomial(value: Fraction, factors: Iterable[tuple[Atom, Exponent]]) -> tuple[bool, Term]:
    above = [number(abs(value.numerator))] * (abs(value.numerator) != 1)
    below = [number(value.denominator)] * (value.denominator != 1)
    for atom, exponent in factors:
        base, size = _atom(atom), max(exponent, -exponent)
        if atom.kind == "exp":
            above.append(_exponential(atom.args[0].scaled(rational(exponent))))
            continue
        raised = (
            apply("sqrt", base)
            if size == Fraction(1, 2)
            else base
            if size == 1
            else power(base, number(size))
        )
        (above if exponent > 0 else below).append(raised)
    return value < 0, div(mul(*above), mul(*below)) if below else mul(*above)


def _exponential(exponent: Poly) -> Term:
    ((logarithms, count),) = exponent.collect(lambda atom: atom.kind == "log").items()
    if len(logarithms) == 1 and logarithms[0][1] == 1:
        return power(term(logarithms[0][0].args[0]), term(count))
    return apply("exp", term(exponent))


def _ranged(op: str, indices: Iterable[Atom], body: Term) -> Term:
    for index in reversed(list(indices)):
        _, low, high, _ = index.args
        body = bind(op, index_symbol(index), body, term(low), OO if high is None else term(high))
    return body


def _atom(atom: Atom) -> Term:
    match atom.kind, atom.args:
        case "var", (Sym() as symbol,):
            return symbol
        case "index", _:
            return index_symbol(atom)
        case "pi", _:
            return PI
        case "base", (inner,):
            return term(inner)
        case "item", (symbol, *indices) if symbol.shape:
            at = [term(index) for index in indices]
            return apply("entry", apply("item", symbol, *at[:-2]) if at[:-2] else symbol, *at[-2:])
        case "item" | "call" as op, (symbol, *args):
            return apply(op, symbol, *map(term, args))
        case "exp" | "log" | "pow" | "det" | "cov" | "norm2" as op, args:
            return apply(op, *map(term, args))
        case "function", (name, *args):
            return apply(name, *map(term, args))
        case "alternating", (exponent,):
            return power(neg(ONE), term(exponent))
        case "step" | "delta" as kind, (inner,):
            return apply("indicator", apply("ge" if kind == "step" else "eq", term(inner), ZERO))
        case "sum" | "product" as op, (indices, body):
            return _ranged(op, indices, term(body))
        case "moment", (body, given):
            return apply("E", term(body), *given)
        case "loop", (letters,):
            return _loop(letters)
        case "opaque", (Term() as written, *args):
            return substitute(
                written, {Sym(f"\0argument {k}"): term(a) for k, a in enumerate(args)}
            )
    raise NoForm(f"no term stands for a {atom.kind}")


def _loop(letters: Word) -> Term:
    size = letters[0].rows
    if size.whole != 1:
        return apply("tr", word(letters, size))
    has_row, has_column = letters[0].flipped.kind == "unit", letters[-1].kind == "unit"
    inner = letters[has_row : len(letters) - has_column]
    if not inner or not (has_row or has_column):
        return scalar(word(letters, size))
    row = term(letters[0].flipped.args[0]) if has_row else ONE
    return apply("entry", word(inner, size), row, term(letters[-1].args[0]) if has_column else ONE)


def _letter(letter: Atom) -> Term:
    match letter.kind, letter.args[:-2]:
        case "transposed", _:
            return transpose(_letter(letter.flipped))
        case "matrix", (Sym(domain="subspace", shape=(space, _)) as subspace,):
            return apply("project", subspace, apply("identity", space))
        case "matrix", (Sym() as symbol, *at):
            if not symbol.shape:
                raise NoForm("a vector of the kernel's own")
            return apply("item", symbol, *map(term, at)) if at else symbol
        case "inverse", (inner,):
            return apply("inv", term(inner))
        case "power", (base, count):
            return power(term(base), term(count))
        case "block", (position, *sizes):
            width = term(sizes[position])
            blocks = (
                apply("identity", width) if k == position else apply("zeros", term(size), width)
                for k, size in enumerate(sizes)
            )
            return apply("grid", *(apply("row", block) for block in blocks))
        case "ones", _:
            return apply("ones", term(letter.rows))
        case "unit", (position,):
            row = Sym("i\0row", "integer")
            return bind("column", row, apply("delta", row, term(position)), ONE, term(letter.rows))
        case "diag", (index, body):
            return _ranged("diag", (index,), term(body))
        case "mean", (letters, given):
            return apply("E", word(letters, letter.rows), *given)
        case "covariance", (x, y):
            return apply("cov", *map(_letter, dict.fromkeys((x, y))))
    raise NoForm(f"no term stands for a {letter.kind}")
