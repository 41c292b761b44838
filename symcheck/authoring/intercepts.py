"""What SymPy's functions and Python's built-ins stand for inside a theorem."""

from __future__ import annotations

import math
import operator
import time
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import sympy

from symcheck.authoring import symbols, vocabulary
from symcheck.authoring.branching import condition
from symcheck.authoring.convert import Written, piecewise, rational, to_term, variable
from symcheck.authoring.formula import Formula, applied, combine, relation
from symcheck.authoring.ranges import bind_within_domain, check_domain
from symcheck.authoring.scope import AuthoringError
from symcheck.terms import build
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import Sym
from symcheck.terms.shorthand import sign
from symcheck.terms.traverse import renamed, substitute

DECLARATIONS = (
    sympy.Symbol,
    sympy.symbols,
    sympy.Dummy,
    sympy.MatrixSymbol,
    sympy.IndexedBase,
    sympy.Idx,
    sympy.Function,
)


def is_symbolic(value: object) -> bool:
    if isinstance(value, int):  # even one that remembers how it was written
        return False
    return isinstance(value, Written | sympy.Basic | sympy.MatrixBase)


def _nested(op: str, body: Any, *ranges: Any) -> Formula:
    if not ranges:
        raise AuthoringError(f"{op} needs a range (variable, low, high)")
    result: Formula = reduce(partial(vocabulary.ranged, op), ranges, body)
    return result


def _limit(f: Any, x: Any, point: Any, dir: str = "+") -> Formula:
    name, body, at = variable(x), to_term(f), to_term(point)
    if dir == "+" or build.infinite_side(at):
        return Formula(bind_within_domain("limit", name, body, at))
    if dir != "-":
        raise AuthoringError('a limit is one-sided: show dir="+" and dir="-" in turn')
    check_domain("left limit", name, at)
    # A lambda's parameter has a mark in its name until the lambda has been read.
    gap = renamed(Sym(name.name.partition("#")[0]), (body.free - {name}) | at.free)
    if name not in body.free:  # mirroring would drop the point, which must still have a value
        return Formula(build.bind("limit", gap, body, at))
    mirrored = substitute(body, {name: build.sub(at, gap)})
    return Formula(build.bind("limit", gap, mirrored, build.ZERO))


def _log(x: Any, base: Any = None) -> Formula:
    return applied("log", x) if base is None else applied("log", x) / applied("log", base)


def _number(value: Any, denominator: Any = None) -> Formula:
    if denominator is not None:
        return combine("truediv", value, denominator)
    if not isinstance(value, str):
        return Formula(to_term(value))
    try:
        exact = Fraction(value)
    except (ValueError, ZeroDivisionError):
        raise AuthoringError(f"write {value!r} as a formula, without quotes") from None
    if "/" in value or exact.denominator == 1:
        return Formula(build.number(exact))
    digits = Formula(build.decimal(value.strip().lstrip("+-")))
    return -digits if exact < 0 else digits


def _integer(value: Any) -> Formula:
    number = _number(value)
    if (exact := rational(number.term)) is None or exact.denominator != 1:
        raise AuthoringError(f"Integer needs a whole number, not {number}; to round, write floor")
    return number


def _matrix(*args: Any) -> Formula:
    match args:
        case (int(rows), int(columns), list(flat)) if len(flat) == rows * columns:
            return vocabulary.block([flat[i * columns : (i + 1) * columns] for i in range(rows)])
        case (int(rows), int(columns), entry) if callable(entry):
            return vocabulary.block([[entry(i, k) for k in range(columns)] for i in range(rows)])
        case (whole,):
            return Formula(to_term(whole)) if is_symbolic(whole) else vocabulary.block(whole)
    raise AuthoringError("a matrix is written as a list of rows, as in [[a, b], [c, d]]")


def _ones(rows: Any, columns: Any = None) -> Formula:
    left, right = vocabulary.ones(rows), vocabulary.ones(rows if columns is None else columns)
    return left if right.term.shape[0] == build.ONE else left * right.T


def _diagonal(*entries: Any) -> Formula:
    count = range(len(entries))
    return vocabulary.block([[entries[i] if i == k else 0 for k in count] for i in count])


def _folded(op: str, empty: int, *parts: Any) -> Any:
    return reduce(partial(combine, op), parts) if parts else empty


def _extreme(op: str, *values: Any) -> Any:
    return values[0] if len(values) == 1 else applied(op, *values)


def _of_one(op: str, argument: Any) -> Formula:
    return applied(op, argument)


def _related(op: str, left: Any, right: Any) -> Formula:
    return Formula(relation(op, left, right))


def _ignoring_evaluate(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, evaluate=None, **options: function(*args, **options)


_SYMPY: dict[Any, Callable[..., Any]] = {
    **{
        kind: partial(applied, op)
        for table in (symbols.FUNCTIONS, symbols.CONNECTIVES)
        for op, kind in table.items()
    },
    **{kind: partial(_of_one, op) for op, kind in symbols.MATRIX_OPERATORS.items()},
    sympy.Not: partial(_of_one, "not"),
    sympy.Implies: vocabulary.implies,
    **{kind: partial(_related, op) for op, kind in symbols.RELATIONS.items()},
    **dict.fromkeys((sympy.Sum, sympy.summation), partial(_nested, "sum")),
    **dict.fromkeys((sympy.Product, sympy.product), partial(_nested, "product")),
    **dict.fromkeys((sympy.Integral, sympy.integrate), partial(_nested, "integral")),
    **dict.fromkeys((sympy.Derivative, sympy.diff), vocabulary.diff),
    **dict.fromkeys((sympy.Limit, sympy.limit), _limit),
    **dict.fromkeys((sympy.Rational, sympy.S, sympy.sympify), _number),
    sympy.Integer: _integer,
    sympy.Float: lambda value, dps=None, precision=None: _number(value),
    **dict.fromkeys((sympy.Matrix, sympy.ImmutableMatrix, sympy.BlockMatrix), _matrix),
    **dict.fromkeys((sympy.Identity, sympy.eye), vocabulary.I),
    **dict.fromkeys((sympy.OneMatrix, sympy.ones), _ones),
    **dict.fromkeys((sympy.Add, sympy.MatAdd), partial(_folded, "add", 0)),
    **dict.fromkeys((sympy.Mul, sympy.MatMul), partial(_folded, "mul", 1)),
    **dict.fromkeys((sympy.Pow, sympy.MatPow), partial(combine, "pow")),
    sympy.ZeroMatrix: vocabulary.zeros,
    sympy.zeros: lambda rows, cols=None: vocabulary.zeros(rows, rows if cols is None else cols),
    sympy.diag: _diagonal,
    sympy.trace: vocabulary.tr,
    sympy.det: vocabulary.det,
    sympy.transpose: partial(_of_one, "transpose"),
    sympy.sqrt: partial(applied, "sqrt"),
    sympy.root: lambda x, degree: combine("pow", x, combine("truediv", 1, degree)),
    sympy.cbrt: lambda x: combine("pow", x, Fraction(1, 3)),
    sympy.log: _log,
    sympy.erfc: lambda x: 1 - applied("erf", x),
    sympy.sign: lambda x: Formula(sign(build.scalar(to_term(x)))),
    sympy.Max: partial(_extreme, "max"),
    sympy.Min: partial(_extreme, "min"),
    sympy.Mod: partial(combine, "mod"),
    sympy.Piecewise: lambda *pieces: Formula(piecewise(*pieces)),
    sympy.Subs: lambda f, x, point: Formula(to_term(f)).subs(x, point),
}


def _is_kept(value: object) -> bool:
    """Whether arithmetic on it stays as written, which for a float keeps it from being rounded."""
    return is_symbolic(value) or isinstance(value, float)


def _power(base: Any, exponent: Any, modulus: Any = None) -> Any:
    if modulus is not None:
        return pow(*map(operator.index, (base, exponent, modulus)))
    is_exact = isinstance(exponent, int) and exponent >= 0 and not _is_kept(base)
    return pow(base, exponent) if is_exact else combine("pow", base, exponent)


def _divmod(left: Any, right: Any) -> Any:
    if not (_is_kept(left) or _is_kept(right)):
        return divmod(left, right)
    return combine("floordiv", left, right), combine("mod", left, right)


def _total(op: str, plain: Callable[..., Any], unit: int) -> Callable[..., Any]:
    def total(values: Iterable[Any], start: Any = unit) -> Any:
        parts = list(values)
        if not any(map(_is_kept, (start, *parts))):
            return plain(parts, start=start)
        if not (isinstance(start, int) and start == unit):
            parts.insert(0, start)
        return Formula((build.add if op == "add" else build.mul)(*map(to_term, parts)))

    return total


def _choice(op: str, plain: Callable[..., Any]) -> Callable[..., Any]:
    def choice(*args: Any, **options: Any) -> Any:
        values = list(args[0] if len(args) == 1 else args)
        if options or not any(map(is_symbolic, values)):
            return plain(values, **options)
        return _extreme(op, *values)

    return choice


def _quantified(op: str, plain: Callable[..., bool]) -> Callable[..., Any]:
    def quantified(values: Iterable[Any]) -> Any:
        parts = list(values)
        return applied(op, *parts) if any(map(is_symbolic, parts)) else plain(parts)

    return quantified


def _or_plain(plain: Callable[..., Any], written: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: (written if any(map(is_symbolic, args)) else plain)(*args)


INTERCEPTS: dict[Any, Callable[..., Any]] = {
    **{kind: _ignoring_evaluate(builder) for kind, builder in _SYMPY.items()},
    # Floating point would turn a true statement into a false one.
    **{
        getattr(math, name): _SYMPY[getattr(sympy, name)]
        for name, function in FUNCTIONS.items()
        if (function.slope or name == "gamma") and hasattr(math, name)
    },
    time.sleep: lambda seconds: time.sleep(float(seconds)),
    sum: _total("add", sum, 0),
    math.prod: _total("mul", math.prod, 1),
    max: _choice("max", max),
    min: _choice("min", min),
    all: _quantified("and", all),
    any: _quantified("or", any),
    abs: _or_plain(abs, partial(applied, "abs")),
    bool: lambda value=False: bool(condition(value)),
    pow: _power,
    divmod: _divmod,
    math.floor: _or_plain(math.floor, partial(applied, "floor")),
    math.ceil: _or_plain(math.ceil, partial(applied, "ceil")),
    math.factorial: _or_plain(math.factorial, partial(applied, "factorial")),
    math.comb: _or_plain(math.comb, partial(applied, "binomial")),
}
