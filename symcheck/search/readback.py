"""From normal forms back to terms, for messages and for facts that the search proposes."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from symcheck.kernel.forms.atoms import (
    Alternating,
    Call,
    Covariance,
    Determinant,
    Element,
    Exp,
    Function,
    Guarded,
    Log,
    Moment,
    Opaque,
    Pi,
    Power,
    Ranged,
    Spectral,
    SquaredNorm,
    Step,
    Sum,
    Switch,
    Trace,
    Variable,
    placeholder,
)
from symcheck.kernel.forms.formulas import SIGNS_OF_RELATION, Has
from symcheck.kernel.forms.letters import (
    Block,
    CovarianceMatrix,
    Diagonal,
    Inverse,
    Kronecker,
    MatrixPower,
    MatrixRoot,
    MatrixSymbol,
    MeanMatrix,
    Ones,
    OpaqueMatrix,
    PseudoInverse,
    Stacked,
    Tabulated,
    Unit,
)
from symcheck.kernel.forms.poly import (
    Atom,
    Base,
    Exponent,
    Index,
    NoForm,
    Poly,
    exponent_of,
    rational,
    term_of,
)
from symcheck.kernel.forms.words import Letter, Matrix, Transposed, Word
from symcheck.terms.build import (
    ONE,
    OO,
    PI,
    ZERO,
    add,
    apply,
    bind,
    div,
    is_statement,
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
_OPERATORS: dict[type[Atom], str] = {
    Exp: "exp", Log: "log", Power: "pow",
    Determinant: "det", Covariance: "cov", SquaredNorm: "norm2",
    PseudoInverse: "pinv", MatrixRoot: "sqrtm", Kronecker: "kron", Stacked: "vec",
}  # fmt: skip
_FIRSTS: dict[tuple[str, Term], str] = {
    ("eigenvalue", ONE): "eigmax",
    ("singular", ONE): "opnorm",
    ("rank", ONE): "rank",
}


def index_symbol(index: Index) -> Sym:
    level = index.level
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
        if isinstance(atom, Exp):
            above.append(_exponential(atom.exponent.scaled(rational(exponent))))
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
    ((logarithms, count),) = exponent.collect(lambda atom: isinstance(atom, Log)).items()
    if isinstance(logarithm := term_of(logarithms).lone, Log):
        return power(term(logarithm.inner), term(count))
    return apply("exp", term(exponent))


def _ranged(op: str, indices: Iterable[Index], body: Term) -> Term:
    for index in reversed(list(indices)):
        low = neg(OO) if index.low is None else term(index.low)
        body = bind(
            op, index_symbol(index), body, low, OO if index.high is None else term(index.high)
        )
    return body


def _atom(atom: Atom) -> Term:
    match atom:
        case Variable(symbol):
            return symbol
        case Index():
            return index_symbol(atom)
        case Pi():
            return PI
        case Base(inner):
            return term(inner)
        case Element(symbol, indices) if symbol.shape:
            at = [term(index) for index in indices]
            return apply("entry", apply("item", symbol, *at[:-2]) if at[:-2] else symbol, *at[-2:])
        case Element(symbol, args) | Call(symbol, args):
            return apply("call" if symbol.arity else "item", symbol, *map(term, args))
        case Function(name, arguments):
            return apply(name, *map(term, arguments))
        case Alternating(exponent):
            return power(neg(ONE), term(exponent))
        case Switch(inner):
            return apply(
                "indicator", apply("ge" if isinstance(atom, Step) else "eq", term(inner), ZERO)
            )
        case Guarded(guard, truth):
            both = (apply("eq", term(each), ONE) for each in (guard, truth))
            return apply("indicator", apply("and", *both))
        case Ranged(bound, body):
            return _ranged("sum" if isinstance(atom, Sum) else "product", bound, term(body))
        case Moment(body, given):
            return apply("E", term(body), *given)
        case Spectral(name, matrix, position):
            short = {("eigenvalue", term(matrix.rows)): "eigmin", **_FIRSTS}.get(
                (name, term(position))
            )
            return (
                apply(short, term(matrix)) if short else apply(name, term(matrix), term(position))
            )
        case Trace(letters):
            return _trace(letters)
        case Opaque(written, values) if not is_statement(written):
            return _filled_in(written, values)
    if type(atom) not in _OPERATORS:
        raise NoForm("an exact number has no formula")
    forms = (field for field in atom.fields if isinstance(field, Poly | Matrix))
    return apply(_OPERATORS[type(atom)], *map(term, forms))


@lru_cache(maxsize=128)
def _filled_in(written: Term, values: tuple[Poly | Matrix, ...]) -> Term:
    """Kept, since each iterate of a method holds all those before it."""
    by_name = {placeholder(k).name: value for k, value in enumerate(values)}
    return substitute(
        written, {s: term(by_name[s.name]) for s in written.free if s.name in by_name}
    )


def _trace(letters: Word) -> Term:
    size = letters[0].rows
    if size.whole != 1:
        return apply("tr", word(letters, size))
    ends = (letters[0].flipped, letters[-1])
    row, column = (term(end.position) if isinstance(end, Unit) else None for end in ends)
    inner = letters[row is not None : len(letters) - (column is not None)]
    if not inner or not (row or column):
        return scalar(word(letters, size))
    return apply("entry", word(inner, size), row or ONE, column or ONE)


def _unit(position: Term, size: Poly) -> Term:
    row = Sym("i\0row", "integer")
    return bind("column", row, apply("delta", row, position), ONE, term(size))


def _letter(letter: Letter) -> Term:
    match letter:
        case Transposed(inner):
            return transpose(_letter(inner))
        case MatrixSymbol(Sym(domain="subspace", shape=(space, _)) as subspace, ()):
            return apply("project", subspace, apply("identity", space))
        case MatrixSymbol(symbol, at) if symbol.shape:
            return apply("item", symbol, *map(term, at)) if at else symbol
        case OpaqueMatrix(written, values):
            return _filled_in(written, values)
        case Inverse(matrix):
            return apply("inv", term(matrix))
        case PseudoInverse() | MatrixRoot() | Kronecker() | Stacked():
            forms = (field for field in letter.fields if isinstance(field, Matrix))
            return apply(_OPERATORS[type(letter)], *map(term, forms))
        case MatrixPower(base, count):
            return power(term(base), term(count))
        case Block(part, sizes):
            width = term(sizes[part])
            blocks = (
                apply("identity", width) if k == part else apply("zeros", term(size), width)
                for k, size in enumerate(sizes)
            )
            return apply("grid", *(apply("row", block) for block in blocks))
        case Ones():
            return apply("ones", term(letter.rows))
        case Unit(position):
            return _unit(term(position), letter.rows)
        case Tabulated(row, column, body):
            left = _unit(index_symbol(row), letter.rows)
            right = transpose(_unit(index_symbol(column), letter.columns))
            return _ranged("sum", (row, column), mul(term(body), left, right))
        case Diagonal(index, body):
            return _ranged("diag", (index,), term(body))
        case MeanMatrix(letters, given):
            return apply("E", word(letters, letter.rows), *given)
        case CovarianceMatrix(x, y):
            return apply("cov", *map(_letter, dict.fromkeys((x, y))))
    raise NoForm("a matrix has no formula")
