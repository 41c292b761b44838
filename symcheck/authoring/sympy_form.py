"""Terms as SymPy expressions with the same value wherever the term is defined."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy

from symcheck.authoring import symbols
from symcheck.authoring.scope import CURRENT_TABLE, AuthoringError
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.shorthand import as_written
from symcheck.terms.traverse import renamed


def _grid(*rows: list[Any]) -> Any:
    return (sympy.BlockMatrix if rows[0][0].is_Matrix else sympy.ImmutableMatrix)(rows)


_BUILDERS: dict[str, Callable[..., Any]] = {
    **symbols.FUNCTIONS,
    **symbols.CONNECTIVES,
    **symbols.MATRIX_OPERATORS,
    **symbols.RELATIONS,
    "pi": lambda: sympy.pi,
    "oo": lambda: sympy.oo,
    "sqrt": sympy.sqrt,
    "Phi": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    "gammainc": lambda x, a: sympy.lowergamma(a, x) / sympy.gamma(a),
    "betainc": lambda x, a, b: sympy.betainc(a, b, 0, x) / sympy.beta(a, b),
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": operator.pow,
    "indicator": lambda statement: sympy.Piecewise((1, statement), (0, True)),
    "piecewise": lambda condition, then, *rest: sympy.Piecewise(
        (then, condition), *((otherwise, True) for otherwise in rest)
    ),
    "item": lambda base, *indices: base[indices],
    "call": lambda function, *arguments: function(*arguments),
    "entry": lambda matrix, row, column: matrix[row - 1, column - 1],
    "scalar": sympy.Trace,
    "transpose": lambda matrix: matrix.T,
    "identity": sympy.Identity,
    "zeros": sympy.ZeroMatrix,
    "ones": lambda rows: sympy.OneMatrix(rows, 1),
    "dot": lambda u, v: sympy.Trace(u.T * v),
    "norm2": lambda v: sympy.Trace(v.T * v),
    "row": lambda *cells: list(cells),
    "grid": _grid,
    "kron": sympy.KroneckerProduct,
    "hadamard": sympy.HadamardProduct,
    "sqrtm": lambda matrix: sympy.MatPow(matrix, sympy.S.Half),
    "invertible": lambda matrix: sympy.Ne(sympy.Determinant(matrix), 0),
}


def to_sympy(term: Term, origins: Mapping[Sym, Any] | None = None) -> Any:
    """The term in SymPy, with names unfolded. `origins` gives the author's own symbols."""
    return _Writer(CURRENT_TABLE.get().origins if origins is None else origins).write(term)


class _Writer:
    def __init__(self, origins: Mapping[Sym, Any]) -> None:
        self.origins = origins
        self.done: dict[Term, Any] = {}

    def write(self, term: Term) -> Any:
        if term not in self.done:
            self.done[term] = self._node(term)
        return self.done[term]

    def _node(self, term: Term) -> Any:
        match as_written(term):
            case App("sign", (argument,)):
                return sympy.sign(self.write(argument))
        match term:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Sym():
                origin = self.origins.get(term, term)
                if origin is not None and not isinstance(origin, Sym):
                    return origin
                shape, lengths = ([*map(self.write, part)] for part in (term.shape, term.lengths))
                return symbols.write_symbol(term, shape, lengths)
            case Ref():
                return self.write(term.body)
            case App("piecewise", (condition, *cases)) if term.shape:
                return self._matrix_by_cases(term, condition, cases)
            case App(op, args) if op in _BUILDERS:
                return _BUILDERS[op](*map(self.write, args))
            case Bind("sum" | "diag" | "column" | "integral" | "limit"):
                return self._ranged(term)
            case Bind("product") if not term.shape:  # matrices do not multiply entry by entry
                return self._ranged(term)
            case Bind("diff" | "grad", (variable,), body, (point, *indices)):
                return self._derivative(variable, body, point, indices)
        raise AuthoringError(f"SymPy has no counterpart of {term}")

    def _body(self, variable: Sym, body: Term, **facts: bool) -> tuple[Any, Any]:
        """A bound variable loses its declared sign, or SymPy would simplify with it."""
        plain = Sym(variable.name.partition("\0")[0])
        name = sympy.Symbol(renamed(plain, body.free - {variable}).name, **facts)
        return name, _Writer({**self.origins, variable: name}).write(body)

    def _ranged(self, term: Bind) -> Any:
        (variable,), bounds = term.variables, [*map(self.write, term.args)]
        if term.op in ("integral", "limit"):
            discrete = term.op == "limit" and variable.domain in ("size", "integer")
            discrete = discrete and bounds[0].is_infinite
            name, body = self._body(
                variable, term.body, **{"integer" if discrete else "real": True}
            )
            if term.op == "limit":
                return self._entrywise(term, body, lambda f: sympy.Limit(f, name, *bounds))
            return sympy.Integral(body, (name, *bounds))
        name, body = self._body(variable, term.body, integer=True)
        low, high = bounds
        if term.op in ("diag", "column"):
            i, k = sympy.Dummy("i", integer=True), sympy.Dummy("k", integer=True)
            entry = body.subs(name, i + 1) * (
                sympy.KroneckerDelta(i, k) if term.op == "diag" else 1
            )
            return sympy.FunctionMatrix(*map(self.write, term.shape), sympy.Lambda((i, k), entry))
        limits = (name, low, high if high == sympy.oo else sympy.Max(high, low - 1))
        kind = sympy.Sum if term.op == "sum" else sympy.Product
        return self._entrywise(term, body, lambda f: kind(f, limits))

    def _entrywise(self, term: Term, body: Any, operation: Callable[[Any], Any]) -> Any:
        """SymPy takes a sum, limit or derivative of a matrix for a scalar."""
        if not term.shape:
            return operation(body)
        i, k = sympy.Dummy("i", integer=True), sympy.Dummy("k", integer=True)
        entry = sympy.Lambda((i, k), operation(body[i, k]))
        return sympy.FunctionMatrix(*map(self.write, term.shape), entry)

    def _matrix_by_cases(self, term: Term, condition: Term, cases: list[Term]) -> Any:
        """SymPy takes a `Piecewise` of matrices for a scalar too."""
        i, k = sympy.Dummy("i", integer=True), sympy.Dummy("k", integer=True)
        entry = _BUILDERS["piecewise"](self.write(condition), *(self.write(c)[i, k] for c in cases))
        return sympy.FunctionMatrix(*map(self.write, term.shape), sympy.Lambda((i, k), entry))

    def _derivative(self, variable: Sym, body: Term, point: Term, indices: list[Term]) -> Any:
        if variable.shape or indices:
            raise AuthoringError(f"SymPy has no faithful form of a derivative in {variable}")
        # SymPy would simplify sin(pi*n) to 0 for an integer n before it differentiates.
        if point == variable and variable.domain not in ("integer", "size"):
            name = self.write(variable)
            return self._entrywise(body, self.write(body), lambda f: sympy.Derivative(f, name))
        name, inner = self._body(variable, body, real=True)
        at = self.write(point)
        return self._entrywise(
            body, inner, lambda f: sympy.Subs(sympy.Derivative(f, name), name, at)
        )
