"""The walk over a term that finds its value. `evaluate.py` is the usual way in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, Self, TypeAlias

from flint import arb, fmpq, fmpq_mat

from symcheck.terms import laws
from symcheck.terms.build import OO, infinite_side, is_law
from symcheck.terms.extrema import unmirrored
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.shorthand import is_law_quantity, is_mirror_image
from symcheck.terms.traverse import walk
from symcheck.values import matrices, spectra
from symcheck.values.digits import rational
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.functions import call, power
from symcheck.values.integrals import integrate
from symcheck.values.matrices import MAX_DIMENSION, Matrix, Value
from symcheck.values.scalars import ONE, ZERO, Scalar, checked, integer, reciprocal, whole
from symcheck.values.statements import truth

Instance: TypeAlias = Mapping[Sym, Any]
"""Each symbol's value. A sequence is a mapping from tuples of indices (from 1), an unknown function
is a callable on values, a space is its dimension, and a subspace is its projector."""

MAX_STEPS = 300_000


class Budget:
    """Counts the operators applied, with a large operand counting for more."""

    __slots__ = ("left",)

    def __init__(self, steps: int = MAX_STEPS) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        if steps > self.left:
            raise Undecided("it takes too many steps to evaluate")
        self.left -= steps


class Evaluator:
    """Values at one instance, each found once, at FLINT's working precision.

    The operator or binder `op` is the method `_op`; a subclass may add more.
    """

    def __init__(self, instance: Instance, budget: Budget | None = None) -> None:
        self.instance, self.budget = instance, budget or Budget()
        self.outer: Self | None = None
        self.variable: Sym | None = None
        self.known: dict[Term, Value] = {}

    def given(self, variable: Sym, value: Value) -> Self:
        """An evaluator with one more symbol bound, which shares all that does not mention it."""
        inner = object.__new__(type(self))
        inner.__dict__.update(self.__dict__)
        inner.outer, inner.variable, inner.known = self, variable, {variable: value}
        return inner

    def value(self, term: Term) -> Value:
        while self.outer is not None and self.variable not in term.free:
            self = self.outer
        result = self.known.get(term)
        if result is None:
            try:
                result = self.known[term] = self._compute(term)
            except Undefined as error:
                if error.term is None:
                    error.term = term
                raise
        return result

    def truth(self, statement: Term) -> bool | None:
        """None if the statement is defined but too close to call; else as `value`."""
        return truth(self, statement)

    def integer(self, term: Term, what: str) -> int:
        return integer(self.value(term), what)

    def dimension(self, term: Term) -> int:
        size = self.integer(term, "a dimension")
        if size < 1:
            raise Undefined("a dimension is less than 1")
        if size > MAX_DIMENSION:
            raise Undecided(f"a dimension is beyond {MAX_DIMENSION}")
        return size

    def span(self, low: Term, high: Term) -> range:
        if infinite_side(low) or infinite_side(high):
            raise Undecided("a range is infinite")
        first, last = self.integer(low, "a bound"), self.integer(high, "a bound")
        self.budget.spend(max(last - first + 1, 0))
        return range(first, last + 1)

    def over(self, term: Bind, indices: range) -> list[Value]:
        (index,) = term.variables
        return [self.given(index, fmpq(i)).value(term.body) for i in indices]

    def total(self, term: Bind, indices: range) -> Value:
        if not indices:
            return self._zeros_like(term) if term.shape else ZERO
        return reduce(lambda a, b: self._charged(matrices.add(a, b)), self.over(term, indices))

    def _compute(self, term: Term) -> Value:
        if type(term) is App or type(term) is Bind:
            self.budget.spend(1)
            if term.op in FUNCTIONS:
                return self._charged(call(term.op, [self.value(arg) for arg in term.args]))
            if (function := _STRICT.get(term.op)) is not None:
                return self._charged(function(*[self.value(arg) for arg in term.args]))
            if (method := getattr(self, "_" + term.op, None)) is None:
                raise Undecided(f"{term.op} is not evaluated")
            return method(term)
        if type(term) is Num:
            return rational(term)
        if type(term) is Ref and is_mirror_image(term):
            return self._mirrored(term)
        if type(term) is Ref:
            return self._of_a_law(term) if is_law_quantity(term) else self.value(term.body)
        assert isinstance(term, Sym)
        if term not in self.instance:
            raise Undecided(f"{term} has no value")
        return self.instance[term]

    def parameters(self, law: Term) -> list[Value]:
        """Those of a law as its row names them; `Undefined` if they are out of range."""
        values = [self.value(parameter) for parameter in laws.standard(law).args]
        for need in laws.in_range(law):
            if (verdict := self.truth(need)) is None:
                raise Undecided(f"cannot decide {need}")
            if not verdict:
                error = Undefined(f"it needs that {need}")
                error.term = law
                raise error
        return values

    def _mirrored(self, extremum: Ref) -> Value:
        """With a failure laid to the supremum or minimum that the author wrote."""
        try:
            return self.value(extremum.body)
        except Undefined as error:
            error.term = extremum if error.term == unmirrored(extremum) else error.term
            raise

    def _of_a_law(self, quantity: Ref) -> Value:
        """With a failure laid to what the author wrote, and not to a part of its formula."""
        for arg in quantity.args:
            _ = self.parameters(arg) if is_law(arg) else self.value(arg)
        try:
            return self.value(quantity.body)
        except Undefined:
            raise Undefined("it is infinite, or a law has no density") from None

    def _charged(self, value: Value) -> Value:
        if type(value) is fmpq:
            if (bits := value.height_bits()) > 1024:
                self.budget.spend(checked(value).height_bits() // 256 + (bits // 8192) ** 2)
        elif matrices.is_matrix(value):
            self.budget.spend(value.nrows() * value.ncols())
            if value.nrows() and value.ncols():
                self._charged(value[0, 0])
        return value

    def _zeros_like(self, term: Term) -> Matrix:
        return fmpq_mat(*map(self.dimension, term.shape))

    _zeros = _zeros_like

    def _identity(self, term: App) -> Matrix:
        return matrices.identity(self.dimension(term.args[0]))

    def _ones(self, term: App) -> Matrix:
        n = self.dimension(term.args[0])
        return fmpq_mat(n, 1, [1] * n)

    def _indicator(self, term: App) -> Scalar:
        verdict = self.truth(term.args[0])
        if verdict is None:
            raise Undecided(f"cannot decide {term.args[0]}")
        return fmpq(int(verdict))

    def _piecewise(self, term: App) -> Value:
        condition, *branches = term.args
        verdict = self.truth(condition)
        if verdict is None:
            raise Undecided(f"cannot decide {condition}")
        if not verdict and len(branches) == 1:
            raise Undefined("none of its cases applies")
        return self.value(branches[not verdict])

    def _item(self, term: App) -> Value:
        return self.element(term.args[0], [self.value(index) for index in term.args[1:]])

    def element(self, sequence: Term, indices: list[Scalar]) -> Value:
        assert isinstance(sequence, Sym)
        place = tuple([integer(index, "an index") for index in indices])
        try:
            return self.value(sequence)[place]
        except KeyError:
            for index, length in zip(place, sequence.lengths, strict=True):
                if index < 1 or (length != OO and index > self.integer(length, "a length")):
                    raise Undefined(f"the index {index} is out of range") from None
            raise Undecided(f"an element of {sequence} has no value") from None

    def _call(self, term: App) -> Value:
        return self.value(term.args[0])(*map(self.value, term.args[1:]))

    def _grid(self, term: App) -> Matrix:
        rows = [list(map(self.value, row.args)) for row in term.args if isinstance(row, App)]
        if matrices.is_matrix(rows[0][0]):
            return matrices.blocks(rows)
        return matrices.matrix(len(rows), len(rows[0]), [cell for row in rows for cell in row])

    def _sum(self, term: Bind) -> Value:
        return self.total(term, self.span(*term.args))

    def _product(self, term: Bind) -> Value:
        unit = matrices.matrix_power(self._zeros_like(term), 0) if term.shape else ONE
        factors = self.over(term, self.span(*term.args))
        return reduce(lambda a, b: self._charged(matrices.multiply(a, b)), factors, unit)

    def _maximum(self, term: Bind) -> Scalar:
        if not (members := self.over(term, self.span(*term.args))):
            raise Undefined("a maximum over an empty range")
        return call("max", members)

    def _column(self, term: Bind) -> Matrix:
        n = self.dimension(term.args[1])
        return matrices.matrix(n, 1, self.over(term, range(1, n + 1)))

    def _diag(self, term: Bind) -> Matrix:
        return matrices.diagonal(self._column(term).entries())

    def _integral(self, term: Bind) -> Scalar:
        return self.area(term, *map(self.value, term.args))

    def area(self, term: Bind, low: Scalar, high: Scalar) -> Scalar:
        (variable,) = term.variables
        has_jumps = any(isinstance(p, App) and p.op == "indicator" for p in walk(term.body))
        return integrate(
            lambda x: self.given(variable, x).value(term.body), low, high, has_jumps=has_jumps
        )


def _power(base: Value, exponent: Scalar) -> Value:
    if matrices.is_matrix(base):
        return matrices.matrix_power(base, whole(exponent, "the exponent of a matrix"))
    return power(base, exponent)


def _entry(value: Matrix, row: Scalar, column: Scalar) -> Scalar:
    i, j = integer(row, "an index"), integer(column, "an index")
    if not (1 <= i <= value.nrows() and 1 <= j <= value.ncols()):
        raise Undefined(f"a {value.nrows()} × {value.ncols()} matrix has no entry [{i}, {j}]")
    return value[i - 1, j - 1]


def _only_entry(value: Matrix) -> Scalar:
    if matrices.shape(value) != (1, 1):
        raise Undefined(f"a {value.nrows()} × {value.ncols()} matrix is no scalar")
    return value[0, 0]


_STRICT: dict[str, Callable[..., Value]] = {
    "pi": arb.pi,
    "add": lambda *values: reduce(matrices.add, values),
    "neg": matrices.negate,
    "mul": lambda *values: reduce(matrices.multiply, values),
    "div": lambda top, bottom: matrices.multiply(top, reciprocal(bottom)),
    "pow": _power,
    "entry": _entry,
    "scalar": _only_entry,
    "transpose": lambda value: value.transpose(),
    "inv": matrices.inverse,
    "tr": matrices.trace,
    "det": matrices.determinant,
    "dot": matrices.dot,
    "norm2": lambda value: matrices.dot(value, value),
    "project": matrices.multiply,
    **spectra.VALUES,
}
