"""Substitution in normal forms, which runs every atom touched through its constructor again.

A kind of atom that is not listed here cannot be rebuilt, and is never taken to be defined.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import pairwise

from symcheck.kernel import differentiability
from symcheck.kernel.context import Context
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
    Product,
    Ranged,
    Root,
    Spectral,
    SquaredNorm,
    Step,
    Sum,
    Switch,
    Trace,
    Variable,
)
from symcheck.kernel.forms.formulas import NONNEGATIVE, NONZERO, POSITIVE, Signs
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
    ONE,
    Atom,
    Base,
    Exponent,
    Index,
    NoForm,
    Poly,
    rational,
    single,
    total,
)
from symcheck.kernel.forms.words import (
    Letter,
    Matrix,
    Transposed,
    Word,
    combination,
    identity,
    of_word,
)
from symcheck.kernel.linear import (
    definiteness,
    determinants,
    entries,
    generators,
    inverses,
    matrices,
    spectra,
    tensors,
)
from symcheck.kernel.probability import moments
from symcheck.kernel.scalar import functions, scalars
from symcheck.kernel.summation import products, sums
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App

_AVERAGES = frozenset((Moment, Covariance, Opaque, MeanMatrix, CovarianceMatrix, OpaqueMatrix))
_JOINS = {Sum: sums.summed, Product: products.multiplied}


class Rebuild:
    """If `checked`, raises `NoForm` unless each atom that it builds is defined."""

    def __init__(
        self,
        cx: Context,
        mapping: Mapping[Atom, Poly],
        *,
        everything: bool = False,
        checked: bool = False,
    ) -> None:
        self.cx, self.mapping, self.everything, self.checked = cx, mapping, everything, checked
        self.done: dict[tuple[Atom, Exponent], Poly] = {}
        self.letters: dict[Letter, Matrix] = {}

    def touches(self, atom: Atom) -> bool:
        return self.everything or not atom.parts.isdisjoint(self.mapping)

    def poly(self, poly: Poly) -> Poly:
        if not self.everything and poly.parts.isdisjoint(self.mapping):
            return poly
        pieces = []
        for factors, coefficient in poly.collect(self.touches).items():
            self.cx.table.spend()
            for factor in factors:
                if factor not in self.done:
                    self.done[factor] = self._power(*factor)
                self.cx.table.spend(len(coefficient.terms) * len(self.done[factor].terms) // 4)
                coefficient *= self.done[factor]
            pieces.append(coefficient)
        return total(pieces)

    def matrix(self, matrix: Matrix) -> Matrix:
        rows, columns = self._sizes(matrix)
        parts = [(self.poly(c), self.word(word, rows)) for word, c in matrix.terms.items()]
        self._refuse_if(any((part.rows, part.columns) != (rows, columns) for _, part in parts))
        return combination(rows, columns, parts)

    def word(self, word: Word, rows: Poly = ONE) -> Matrix:
        for letter in word:
            if letter not in self.letters:
                self.letters[letter] = self._letter(letter)
        factors = [self.letters[letter] for letter in word]
        self._refuse_if(any(left.columns != right.rows for left, right in pairwise(factors)))
        return matrices.product(self.cx, *factors) if word else identity(rows)

    def _sizes(self, matrix: Matrix | Letter) -> tuple[Poly, Poly]:
        rows, columns = self._whole(matrix.rows), self._whole(matrix.columns)
        self._need(rows, POSITIVE)
        self._need(columns, POSITIVE)
        return rows, columns

    def _whole(self, count: Poly) -> Poly:
        """A size, a position or an end of a range, which may be anything in an unreached part."""
        count = self.poly(count)
        self._refuse_if(not count.is_integer)
        return count

    def _square(self, matrix: Matrix) -> Matrix:
        self._refuse_if(matrix.rows != matrix.columns)
        return matrix

    def _need(self, poly: Poly, allowed: Signs) -> None:
        if self.checked and not self.cx.holds(poly, allowed):
            raise NoForm("a term may be undefined")

    def _refuse_if(self, may_be_undefined: bool) -> None:
        if self.checked and may_be_undefined:
            raise NoForm("a term may be undefined")

    def _power(self, atom: Atom, exponent: Exponent) -> Poly:
        if isinstance(atom, Exp) and atom not in self.mapping:
            return scalars.exp(self.cx, self.poly(atom.exponent).scaled(rational(exponent)))
        value = self.mapping[atom] if atom in self.mapping else self._scalar(atom)
        if exponent < 0:
            self._need(value, NONZERO)
        if exponent.denominator != 1:
            self._need(value, NONNEGATIVE)
        return scalars.power(self.cx, value, exponent)

    def _forms(self, forms: Iterable[Poly | Matrix]) -> tuple[Poly | Matrix, ...]:
        return tuple(self.poly(f) if isinstance(f, Poly) else self.matrix(f) for f in forms)

    def _inside(self, whole: Atom) -> tuple[list[Index], Rebuild]:
        """New indices for those that `whole` binds, and the substitution for its body."""
        bound = whole.binds()
        mapping = {k: v for k, v in self.mapping.items() if k.indices.isdisjoint(bound)}
        beside = [*whole.indices, *(i for value in mapping.values() for i in value.indices)]
        fresh: list[Index] = []
        for index in bound:
            low, high = (end and self._whole(end) for end in (index.low, index.high))
            fresh.append(self.cx.table.index(low, high, [*beside, *fresh]))
            mapping[index] = single(fresh[-1])
        return fresh, Rebuild(self.cx, mapping, everything=self.everything, checked=self.checked)

    def _check_averages(self, atom: Atom) -> None:
        """A mean would average over a random value put in the place of an index."""
        if type(atom) in _AVERAGES and any(self.mapping.get(i, ONE).sources for i in atom.indices):
            raise NoForm("the index of a mean is itself random")

    def _scalar(self, atom: Atom) -> Poly:
        cx, poly = self.cx, self.poly
        self._check_averages(atom)
        match atom:
            case Index() | Pi() | Root():
                return single(atom)
            case Variable():
                return cx.value(atom)
            case Element(symbol, at):
                return cx.atom(Element, symbol, tuple(map(poly, at)))
            case Base(inner):
                return poly(inner)
            case Trace(word):
                return matrices.trace(cx, self._square(self.word(word)))
            case Ranged(_, body):
                fresh, inside = self._inside(atom)
                result, join = inside.poly(body), _JOINS[type(atom)]
                for index in reversed(fresh):
                    self._refuse_if(index.high is None)
                    result = join(cx, result, index)
                return result
            case Log(inner):
                self._need(inner := poly(inner), POSITIVE)
                return scalars.log(cx, inner)
            case Power(base, exponent):
                base, exponent = poly(base), poly(exponent)
                if not (self.checked and cx.holds(base, POSITIVE)):
                    self._need(exponent, NONNEGATIVE)
                    self._need(ONE if exponent.is_integer else base, NONNEGATIVE)
                return scalars.general_power(cx, base, exponent)
            case Alternating(exponent):
                return scalars.general_power(cx, -ONE, poly(exponent))
            case Switch(inner):
                return (scalars.step if isinstance(atom, Step) else scalars.delta)(cx, poly(inner))
            case Guarded(guard, truth):
                guard = poly(guard)
                return guard and scalars.guarded(cx, guard, poly(truth))
            case Function(name, at):
                at = tuple(map(poly, at))
                self._need(at[0] if name in ("gamma", "digamma") else ONE, POSITIVE)
                self._refuse_if(name not in ("gamma", "digamma") and bool(FUNCTIONS[name].defined))
                return functions.apply(cx, name, *at)
            case Moment(body, given):
                return moments.mean(cx, poly(body), frozenset(given))
            case Covariance(x, y):
                return moments.covariance(cx, poly(x), poly(y))
            case Determinant(matrix):
                return determinants.determinant(cx, self._square(self.matrix(matrix)))
            case Spectral(name, matrix, position):
                fields = name, self.matrix(matrix), poly(position)
                self._refuse_if(self.checked and not spectra.is_defined(cx, *fields))
                return spectra.value(cx, *fields)
            case SquaredNorm(matrix):
                return cx.atom(SquaredNorm, self.matrix(matrix))
            case Call(symbol, at):
                return cx.atom(Call, symbol, self._forms(at))
            case Opaque(term, at):
                self._refuse_if(
                    self.checked and not differentiability.exists(cx, term, self._forms(at))
                )
                return cx.atom(Opaque, term, self._forms(at))
        raise NoForm("a term cannot be substituted into")

    def _letter(self, letter: Letter) -> Matrix:
        cx, poly = self.cx, self.poly
        if not self.touches(letter):
            return of_word((letter,))
        self._check_averages(letter)
        rows, columns = self._sizes(letter)
        match letter:
            case Transposed(inner):
                return matrices.transpose(cx, self._letter(inner))
            case Diagonal(_, body):
                (index,), inside = self._inside(letter)
                return matrices.diagonal(cx, inside.poly(body), index)
            case Tabulated(_, _, body):
                (row, column), inside = self._inside(letter)
                return entries.from_entries(cx, inside.poly(body), row, column)
            case MeanMatrix(word, given):
                return moments.mean_matrix(cx, self.word(word), frozenset(given))
            case CovarianceMatrix(x, y):
                return moments.covariance_matrix(cx, self._letter(x), self._letter(y))
            case Unit(position):
                position = self._whole(position)
                self._need(position - 1, NONNEGATIVE)
                self._need(rows - position, NONNEGATIVE)
                return matrices.unit(cx, position, rows)
            case Ones():
                return matrices.ones(cx, rows)
            case Inverse(matrix):
                matrix = self.matrix(matrix)
                self._refuse_if(self.checked and not cx.is_invertible(matrix))
                return inverses.inverse(cx, matrix)
            case MatrixPower(base, count):
                base, count = self._square(self.matrix(base)), self._whole(count)
                if self.checked and not inverses.is_plainly_invertible(cx, base):
                    self._need(count, NONNEGATIVE)
                return generators.power(cx, base, count)
            case PseudoInverse(matrix) | Stacked(matrix):
                op = "vec" if isinstance(letter, Stacked) else "pinv"
                return spectra.of_matrix(cx, op, self.matrix(matrix))
            case MatrixRoot(matrix):
                matrix = self.matrix(matrix)
                self._refuse_if(self.checked and definiteness.semidefinite(cx, matrix) is None)
                return spectra.of_matrix(cx, "sqrtm", matrix)
            case Kronecker(left, right):
                return tensors.kronecker(cx, self.matrix(left), self.matrix(right))
            case Block(part, sizes):
                return generators.injection(cx, part, tuple(map(poly, sizes)))
            case MatrixSymbol(symbol, at):
                # A mapping that names such a letter gives its new position.
                at = tuple(self.mapping.get(letter) or poly(each) for each in at)
                return generators.symbol(cx, symbol, at, rows, columns)
            case OpaqueMatrix(term, at):
                is_call = isinstance(term, App) and term.op == "call"
                if self.checked and not is_call:
                    self._refuse_if(not differentiability.exists(cx, term, self._forms(at)))
                made = cx.table.letter(rows, columns, OpaqueMatrix, term, self._forms(at))
                return matrices.letter_matrix(cx, made)
        raise NoForm("a matrix cannot be substituted into")
