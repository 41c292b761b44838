"""SymPy objects and Python numbers as terms. An expression means exactly what it prints as.

SymPy counts a matrix's entries from 0 and takes a reversed sum to be negative. Terms count from 1
and take it to be empty. Both are converted, here and in `sympy_form.py`.
"""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from types import FunctionType
from typing import Any

import sympy
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from symcheck.authoring import symbols
from symcheck.authoring.floats import decimal_term
from symcheck.authoring.ranges import bind_within_domain
from symcheck.authoring.scope import CURRENT_TABLE, AuthoringError
from symcheck.authoring.symbols import Index, as_index, read_symbol
from symcheck.authoring.sympy_form import to_sympy
from symcheck.terms import build
from symcheck.terms.build import ONE, OO, apply, bind
from symcheck.terms.dots import MISPLACED
from symcheck.terms.extrema import infinite_limit
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.shorthand import finiteness, sign
from symcheck.terms.traverse import renamed, substitute

__all__ = ["to_sympy", "to_term"]

SYMBOLIC_ORDER = "the order of a derivative must be a number, as in diff(f, x, 2)"
_OPERATORS = {
    kind: op
    for table in (symbols.FUNCTIONS, symbols.RELATIONS, symbols.CONNECTIVES)
    for op, kind in table.items()
} | {kind: op for op, kind in symbols.MATRIX_OPERATORS.items()}
_CONSTANTS: dict[Any, Term] = {sympy.pi: build.PI, sympy.E: apply("exp", ONE), sympy.oo: OO}
_CONSTANTS[-sympy.oo] = build.neg(OO)


class Written:
    """Base of the objects that wrap a term as the author wrote it, such as `Formula`."""

    def as_term(self) -> Term:
        raise NotImplementedError


def to_term(obj: Any) -> Term:
    """A SymPy object, a number or a formula as a term."""
    if isinstance(obj, Written):
        return obj.as_term()
    if isinstance(obj, Term):
        return obj
    if isinstance(obj, bool | sympy.logic.boolalg.BooleanAtom):
        raise AuthoringError(
            f"this statement was already evaluated to {obj} by Python or SymPy; write it in the "
            "step itself, or in a helper marked @definition"
        )
    if isinstance(obj, sympy.MatrixBase):
        return grid(obj.tolist())
    if isinstance(obj, UndefinedFunction):
        return read_symbol(obj, arity=int(min(obj.nargs)) if obj.nargs.is_FiniteSet else 1)
    if isinstance(obj, sympy.Basic):
        return _atom(obj) or _compound(obj)
    if isinstance(obj, numbers.Rational):
        return build.number(Fraction(int(obj.numerator), int(obj.denominator)))
    if isinstance(obj, float | Decimal):
        return decimal_term(obj)
    if isinstance(obj, list) and obj and all(isinstance(row, list) for row in obj):
        return grid(obj)
    if isinstance(obj, FunctionType | sympy.FunctionClass):
        raise AuthoringError(f"{obj.__name__} is a function: give it its arguments")
    if obj is ...:
        raise AuthoringError(MISPLACED)
    raise AuthoringError(f"a number, symbol or formula is needed here, not {obj!r:.60}")


def variable(obj: Any) -> Sym:
    term = to_term(obj)
    if not isinstance(term, Sym):
        raise AuthoringError(f"a symbol is needed here, not {term}")
    return term


def extent(obj: Any) -> Term:
    """The size of a constant matrix. A declared symbol keeps its domain, as under a guard."""
    may_be_size = isinstance(obj, sympy.Symbol) and obj.is_real and obj.is_positive is not False
    return to_term(obj) if may_be_size else dimension(obj)


def dimension(obj: Any) -> Term:
    if isinstance(obj, sympy.Symbol) and not isinstance(obj, Index):
        CURRENT_TABLE.get().note_dimension(obj)
    return to_term(int(obj) if isinstance(obj, int) else obj)


def comparison(op: str, *sides: Term) -> Term:
    """A relation. `x < oo`, `x > -oo` and `x != oo` say that x is finite: that it is defined."""
    relation = apply(op, *sides)
    if op == "eq":
        return infinite_limit(relation)
    left, right = map(build.infinite_side, relation.args)
    is_strict = op in ("ne", "lt" if left < right else "gt")
    if bool(left) == bool(right) or not is_strict:
        return relation
    return finiteness(relation, relation.args[1 if left else 0])


def grid(rows: Sequence[Any]) -> Term:
    """A matrix written out. A flat list is a column."""
    rows = [row if isinstance(row, list | tuple) else [row] for row in rows]
    return apply("grid", *(apply("row", *map(to_term, row)) for row in rows))


def piecewise(*pieces: Any) -> Term:
    """The value of the first (value, condition) pair whose condition holds; undefined if none."""
    cases = []
    for piece in pieces:
        if not isinstance(piece, tuple | list) or len(piece) != 2:
            raise AuthoringError("each case of Piecewise is a pair (value, condition)")
        value, condition = piece
        if condition is True or condition is sympy.true:
            otherwise = [to_term(value)]
            break
        if condition is not False and condition is not sympy.false:
            cases.append((to_term(condition), to_term(value)))
    else:
        otherwise = []
    for case in reversed(cases):
        otherwise = [apply("piecewise", *case, *otherwise)]
    if not otherwise:
        raise AuthoringError("Piecewise needs a case that can hold")
    return otherwise[0]


def _atom(obj: Any) -> Term | None:
    if isinstance(obj, sympy.Symbol):
        return read_symbol(obj)
    if isinstance(obj, sympy.MatrixSymbol):
        return read_symbol(obj, shape=[dimension(size) for size in obj.shape])
    if isinstance(obj, sympy.IndexedBase):
        return sequence(obj, 1)
    if isinstance(obj, sympy.Idx):
        return read_symbol(as_index(obj))
    if isinstance(obj, sympy.Rational):
        return build.number(Fraction(obj.p, obj.q))
    if isinstance(obj, sympy.Float):
        return decimal_term(obj)
    return _CONSTANTS.get(obj)


def sequence(base: Any, indices: int) -> Sym:
    """An `IndexedBase` without a shape has no last element."""
    lengths = [dimension(length) for length in base.shape] if base.shape else [OO] * indices
    return read_symbol(base, lengths=lengths)


def _compound(obj: Any) -> Term:
    if isinstance(obj, sympy.Inverse):  # its second argument is the exponent, -1
        return apply("inv", to_term(obj.arg))
    if op := _OPERATORS.get(type(obj)):
        return (comparison if op in symbols.RELATIONS else apply)(op, *map(to_term, obj.args))
    match obj:
        case sympy.sign():
            return sign(to_term(obj.args[0]))
        case sympy.polygamma() if obj.args[0] == 0:
            return apply("digamma", to_term(obj.args[1]))
        case sympy.MatAdd():
            return build.add(*map(to_term, obj.args))
        case sympy.Add():
            return build.add(*map(to_term, obj.as_ordered_terms()))
        case sympy.Mul() | sympy.MatMul():
            return _product(obj)
        case sympy.Pow() | sympy.MatPow():
            return _power(*obj.args)
        case sympy.Indexed():
            return apply("item", sequence(obj.base, obj.rank), *map(to_term, obj.indices))
        case MatrixElement():
            return apply("entry", to_term(obj.parent), to_term(obj.i + 1), to_term(obj.j + 1))
        case AppliedUndef():
            head = read_symbol(obj.func, arity=len(obj.args))
            return apply("call", head, *map(to_term, obj.args))
        case sympy.Piecewise():
            return piecewise(*(piece.args for piece in obj.args))
        case sympy.MatrixExpr():
            return _matrix(obj)
    return _binder(obj)


def _product(obj: Any) -> Term:
    factors = list(obj.args if obj.is_Matrix else obj.as_ordered_factors())
    if factors[0].is_Number and factors[0].is_negative:
        rest = [-factors[0], *factors[1:]]
        return build.neg(_quotient(rest))
    return _quotient(factors)


def _quotient(factors: list[Any]) -> Term:
    above: list[Term] = []
    below: list[Term] = []
    for factor in factors:
        if factor.is_Rational:
            above += [to_term(factor.p)] * (factor.p != 1)
            below += [to_term(factor.q)] * (factor.q != 1)
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp.is_negative:
            below.append(_power(factor.base, -factor.exp))
        else:
            above.append(to_term(factor))
    return build.div(build.mul(*above), build.mul(*below)) if below else build.mul(*above)


def _power(base: Any, exponent: Any) -> Term:
    if exponent.is_Rational and exponent.is_negative:
        whole = _power(base, -exponent)
        return apply("inv", whole) if whole.shape else build.div(ONE, whole)
    if exponent == sympy.S.Half:
        return apply("sqrt", to_term(base))
    return to_term(base) if exponent == 1 else build.power(to_term(base), to_term(exponent))


def _matrix(obj: Any) -> Term:
    match obj:
        case sympy.Identity():
            return apply("identity", extent(obj.rows))
        case sympy.ZeroMatrix():
            return apply("zeros", *map(extent, obj.shape))
        case sympy.OneMatrix():
            left, right = (apply("ones", extent(size)) for size in obj.shape)
            return left if obj.cols == 1 else build.mul(left, build.transpose(right))
        case sympy.BlockMatrix():
            return grid(obj.blocks.tolist())
        case sympy.Adjoint():
            return build.transpose(to_term(obj.arg))
        case sympy.FunctionMatrix():
            return _entrywise(obj)
    raise _unsupported(obj)


def _entrywise(obj: Any) -> Term:
    taken = {symbol.name for symbol in obj.atoms(sympy.Symbol)}
    i, k = (
        Index(renamed(Sym(name), map(Sym, taken)).name, (sympy.S.One, size))
        for name, size in zip("ik", obj.shape, strict=True)
    )
    row, col, (rows, cols) = variable(i), variable(k), map(dimension, obj.shape)
    if cols == ONE:
        return bind("column", row, to_term(obj.lamda(i - 1, 0)), ONE, rows)
    off_diagonal = obj.lamda.expr.subs(sympy.KroneckerDelta(*obj.lamda.variables), 0)
    if rows == cols and off_diagonal == 0:
        return bind("diag", row, to_term(obj.lamda(i - 1, i - 1)), ONE, rows)
    column = bind("column", row, to_term(obj.lamda(i - 1, k - 1)), ONE, rows)
    unit = bind("column", row, apply("delta", row, col), ONE, cols)
    return bind("sum", col, build.mul(column, build.transpose(unit)), ONE, cols)


def _binder(obj: Any) -> Term:
    match obj:
        case sympy.Sum() | sympy.Product() | sympy.Integral():
            return _ranged(obj)
        case sympy.Derivative():
            if not all(count.is_Integer for _, count in obj.variable_count):
                raise AuthoringError(SYMBOLIC_ORDER)
            body = to_term(obj.expr)
            for target in obj.variables:
                body = derivative(body, to_term(target))
            return body
        case sympy.Subs():
            points = zip(map(variable, obj.variables), map(to_term, obj.point), strict=True)
            return substitute(to_term(obj.expr), dict(points))
        case sympy.Limit():
            body, name, point, side = obj.args
            if str(side) == "+" or point.is_infinite:
                return bind_within_domain("limit", variable(name), to_term(body), to_term(point))
            raise AuthoringError("a limit is taken from the right or at infinity")
    raise _unsupported(obj)


def derivative(body: Term, target: Term) -> Term:
    """The derivative in a symbol, or in one element of a sequence or matrix."""
    match target:
        case Sym() if not target.lengths:
            return bind("grad" if target.shape else "diff", target, body, target)
        case App("item" | "entry", (Sym() as whole, *indices)):
            return bind("grad" if target.shape else "diff", whole, body, whole, *indices)
    raise AuthoringError(f"a derivative is taken in one symbol or element, not in {target}")


def _ranged(obj: Any) -> Term:
    *inner, outer = obj.limits
    if len(outer) != 3:
        raise AuthoringError(f"{type(obj).__name__} needs a range, as in (x, low, high)")
    name, low, high = outer
    summand = obj.func(obj.function, *inner) if inner else obj.function
    if isinstance(name, sympy.Dummy):  # dummies of one name differ, and Syms of one name do not
        others = (Sym(symbol.name) for symbol in summand.atoms(sympy.Symbol) - {name})
        fresh = sympy.Symbol(renamed(Sym(name.name), others).name, **name.assumptions0)
        name, summand = fresh, summand.xreplace({name: fresh})
    index, body = variable(name), to_term(summand)
    op = {sympy.Sum: "sum", sympy.Product: "product"}.get(obj.func, "integral")
    forwards = bind_within_domain(op, index, body, to_term(low), to_term(high))
    if op == "integral" or (high - low + 1).is_extended_nonnegative or high == sympy.oo:
        return forwards
    backwards = bind(op, index, body, to_term(high + 1), to_term(low - 1))
    return (build.sub if op == "sum" else build.div)(forwards, backwards)


def _unsupported(obj: Any) -> AuthoringError:
    if obj is sympy.I:
        return AuthoringError("complex numbers are not supported; the identity is symcheck.I")
    return AuthoringError(f"SymPy's {type(obj).__name__} is not supported, in {obj!s:.60}")


def rational(term: Term) -> Fraction | None:
    """The value of plain arithmetic on numbers, for Python's own `if`, `range` and `float`."""
    term = build.unfolded(term)
    if isinstance(term, Num):
        return term.value
    if term.free or term.shape or build.is_statement(term):
        return None
    value = to_sympy(term)
    return Fraction(value.p, value.q) if value.is_Rational else None
