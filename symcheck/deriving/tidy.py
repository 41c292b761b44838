"""A normal form as the shortest formula that a few ways of grouping it give.

A polynomial is factorised, collected in each of its atoms, gathered under one summation sign, or
has a square of vectors completed. A part that the author wrote is spelt as the author spelt it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce

from symcheck.deriving.products import (
    Layout,
    Product,
    factor,
    inner_product,
    is_op,
    length,
    negated,
    read,
)
from symcheck.kernel.forms import atoms, letters
from symcheck.kernel.forms.factoring import cancelled, factorised
from symcheck.kernel.forms.formulas import NEGATIVE, NONPOSITIVE
from symcheck.kernel.forms.poly import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Index,
    Monomial,
    NoForm,
    Poly,
    constant,
    exponent_of,
    rational,
    single,
    term_of,
    total,
)
from symcheck.kernel.forms.words import Letter, Matrix, Transposed, Word, flipped
from symcheck.kernel.view import View
from symcheck.search import readback
from symcheck.terms import build
from symcheck.terms.build import ShapeError, apply, bind, mul, power, transpose
from symcheck.terms.nodes import App, Num, Ref, Sym, Term

_MAX_GROUPINGS = 24
"""For one form. Past it, each polynomial is only factorised."""
_MAX_TERMS = 200
_identity = partial(apply, "identity")


class Tidier:
    def __init__(self, view: View, order: Sequence[Sym], written: Iterable[Term] = ()) -> None:
        """`written` are the author's names and formulas that an answer may contain."""
        self.view, self.layout = view, Layout(order)
        self.stand_ins: dict[Atom, Term] = {}
        self._spelt: dict[Poly | Matrix, Term] = {}
        self._done: dict[Poly, Product] = {}
        self._groupings = 0
        for term in sorted(written, key=length, reverse=True):
            with suppress(NoForm):
                self._spelt[view.form(term)] = term
        self._named_words: dict[Word, Term] = {
            next(iter(form.terms)): term
            for form, term in self._spelt.items()
            if isinstance(form, Matrix)
            and isinstance(term, Ref)
            and [*form.terms.values()] == [ONE]
            and () not in form.terms
        }
        for word, term in list(self._named_words.items()):
            self._named_words.setdefault(flipped(word), transpose(term))

    def whole(self, form: Poly | Matrix) -> Term:
        self._groupings = 0
        return self.term(form)

    def term(self, form: Poly | Matrix) -> Term:
        if isinstance(form, Matrix) and not form:
            return apply("zeros", self.term(form.rows), self.term(form.columns))
        return self.layout.term(self._poly(form) if isinstance(form, Poly) else self._matrix(form))

    # Scalars

    def _poly(self, poly: Poly) -> Product:
        if poly not in self._done:
            if len(poly.terms) > _MAX_TERMS:
                raise NoForm("the result is too long to write")
            self._done[poly] = self.layout.shortest(self._forms(poly))
        return self._done[poly]

    def _forms(self, poly: Poly) -> Iterator[Product]:
        if poly.number is not None:
            yield Product(Fraction(exponent_of(poly.number)))
            return
        for sign, form in ((1, poly), (-1, -poly)):
            if form in self._spelt:
                yield read(self._spelt[form]).scaled(sign)
        value, factors, sums = factorised(poly)
        whole = self._monomial(factors).scaled(Fraction(exponent_of(value)))
        if not value:
            yield whole
            return
        if len(poly.terms) == 1:
            yield whole
            yield from self._multiples(poly)
            return
        if factors or abs(value) != 1 or [count for _, count in sums] != [1]:
            yield reduce(Product.times, (self._signed(s).raised(k) for s, k in sums), whole)
        yield self.layout.plain_sum(map(self._poly, poly.summands()))
        for regrouped in (self._one_sum, self._squares, self._without_steps, self._one_logarithm):
            with suppress(NoForm, ShapeError):
                yield from regrouped(poly)
        yield from self._collected(poly)

    def _multiples(self, monomial: Poly) -> Iterator[Product]:
        """As a multiple of a name that is a product of some of its factors."""
        for form, name in self._spelt.items():
            if isinstance(form, Poly) and isinstance(name, Ref) and len(form.terms) == 1:
                (own,), (whole,) = form.terms, monomial.terms
                if own[1:] and set(own) < set(whole):
                    rest = term_of(tuple(each for each in whole if each not in own))
                    yield factor(name).times(self._poly(rest.scaled(monomial.lead / form.lead)))

    def _signed(self, poly: Poly) -> Product:
        """A factor, turned so that it is not plainly negative."""
        whole = self._poly(poly)
        if self.view.evident(poly) in (NEGATIVE, NONPOSITIVE) and whole.number > 0:
            return read(negated(self.layout.term(whole))).scaled(-1)
        return whole

    def _collected(self, poly: Poly) -> Iterator[Product]:
        compound = frozenset(a for a in poly.atoms if not isinstance(a, atoms.Named))
        seen = set()
        spreads = frozenset(a for a in compound if isinstance(a, atoms.Covariance))
        for chosen in (compound, spreads, *(frozenset((atom,)) for atom in poly.atoms)):
            groups = poly.collect(chosen.__contains__)
            parts = frozenset(term_of(factors) * rest for factors, rest in groups.items())
            if 1 < len(groups) < len(poly.terms) and parts not in seen:
                seen.add(parts)
                self._groupings += 1
                if self._groupings > _MAX_GROUPINGS:
                    return
                yield self.layout.plain_sum(
                    self._monomial(factors).times(self._poly(rest))
                    for factors, rest in groups.items()
                )

    def _one_sum(self, poly: Poly) -> Iterator[Product]:
        """Sums over one range under one sign, with or without the terms that have no sum."""
        groups = poly.collect(lambda atom: isinstance(atom, atoms.Sum))
        ranges: dict[tuple[Index, ...], list[tuple[atoms.Sum, Poly]]] = {}
        for factors, coefficient in groups.items():
            if isinstance(lone := term_of(factors).lone, atoms.Sum):
                ranges.setdefault(lone.bound, []).append((lone, coefficient))
        for bound, members in ranges.items():
            body = total(each.body * coefficient for each, coefficient in members)
            rest = poly - total(single(each) * coefficient for each, coefficient in members)
            if members[1:]:
                yield self.layout.plain_sum((self._summed(bound, body), self._poly(rest)))
            low, high, _ = bound[0].range
            if len(bound) == 1 and low is not None and high is not None and () in groups:
                share = cancelled(self.view.quotient(groups[()], high - low + 1))
                if all(
                    count > 1 or not is_op(b, "add") for b, count in self._poly(body + share).powers
                ):
                    merged = self._summed(bound, body + share)
                    yield self.layout.plain_sum((merged, self._poly(rest - groups[()])))

    def _summed(self, bound: tuple[Index, ...], body: Poly) -> Product:
        whole, inside = self._poly(body), set(map(readback.index_symbol, bound))
        varying = tuple(p for p in whole.powers if not inside.isdisjoint(p[0].free))
        fixed = tuple(p for p in whole.powers if p not in varying)
        summand = self.layout.term(Product(Fraction(-1 if whole.number < 0 else 1), varying))
        sign = -1 if is_op(summand, "neg") else 1
        summand = negated(summand) if sign < 0 else summand
        return Product(sign * abs(whole.number), fixed).times(
            factor(self._over("sum", bound, summand))
        )

    def _over(self, op: str, bound: Sequence[Index], body: Term) -> Term:
        for index in reversed(bound):
            low = build.neg(build.OO) if index.low is None else self.term(index.low)
            high = build.OO if index.high is None else self.term(index.high)
            body = bind(op, readback.index_symbol(index), body, low, high)
        return body

    def _squares(self, poly: Poly) -> Iterator[Product]:
        """The square that the first term of the form uᵀMu begins, and what is left."""
        squares: dict[Word, list[tuple[Atom, Word]]] = {}
        for atom in poly.atoms:
            if isinstance(atom, atoms.Trace) and not atom.indices:
                for middle, half in _halves(atom.word):
                    squares.setdefault(middle, []).append((atom, half))
        for middle, ((atom, half), *others) in squares.items():
            if not others or not (line := poly.linear_in(atom)):
                continue
            weight, first = line[0], self._chain(half)
            parts = [Product(chain=first)]
            for _, other in others:
                if (other[0].rows, other[-1].columns) != (half[0].rows, half[-1].columns):
                    continue
                product = apply("dot", mul(*first), mul(*self._chain(middle + other)))
                cross = self.view.scalar(product).lone
                if cross is not None and (share := poly.linear_in(cross)):
                    ratio = cancelled(self.view.quotient(share[0], weight.scaled(2)))
                    parts.append(self._poly(ratio).times(Product(chain=self._chain(other))))
            vector = self.layout.term(
                self.layout.matrix_sum(parts, _identity)._replace(number=Fraction(1))
            )
            square = inner_product(vector, self._chain(middle), vector)
            scale = self.view.scalar(square).linear_in(atom)
            if parts[1:] and scale and scale[0].number:
                weight = weight.scaled(1 / scale[0].number)
                rest = poly - weight * self.view.scalar(square)
                if atom not in rest.atoms and len(rest.terms) < len(poly.terms):
                    yield self.layout.plain_sum(
                        (self._poly(weight).times(factor(square)), self._poly(rest))
                    )

    def _without_steps(self, poly: Poly) -> Iterator[Product]:
        """The kernel writes |x| and max(x, 0) with the step [x ≥ 0]."""
        step = next((a for a in poly.atoms if isinstance(a, atoms.Step)), None)
        if step is None or not (line := poly.linear_in(step)):
            return
        (jump, rest), inner = line, self.term(step.inner)
        slope = cancelled(self.view.quotient(jump, step.inner))
        half = slope.scaled(rational(Fraction(1, 2)))
        for weight, bend, other in (
            (half, apply("abs", inner), rest + half * step.inner),
            (slope, apply("max", inner, build.ZERO), rest),
        ):
            yield self.layout.plain_sum((self._poly(weight).times(factor(bend)), self._poly(other)))
        has_more = any(isinstance(atom, atoms.Switch) for atom in (*jump.parts, *rest.parts))
        if not has_more and slope.number in (1, -1):
            ends = self.term(rest + jump), self.term(rest)
            yield factor(apply("max" if slope.number == 1 else "min", *ends))

    def _one_logarithm(self, poly: Poly) -> Iterator[Product]:
        """c log a - c log b as c log(a/b)."""
        groups = poly.collect(lambda atom: isinstance(atom, atoms.Log))
        logs = [(a, c) for m, c in groups.items() if isinstance(a := term_of(m).lone, atoms.Log)]
        for _, weight in logs[:2]:
            alike = [(a, 1 if c == weight else -1) for a, c in logs if c in (weight, -weight)]
            if alike[1:]:
                inner = reduce(Product.times, (self._poly(a.inner).raised(k) for a, k in alike))
                rest = poly - weight * total(single(a).scaled(k) for a, k in alike)
                joined = self._poly(weight).times(factor(apply("log", self.layout.term(inner))))
                yield self.layout.plain_sum((joined, self._poly(rest)))

    def _monomial(self, factors: Monomial) -> Product:
        exponent = total(
            a.exponent.scaled(rational(e)) for a, e in factors if isinstance(a, atoms.Exp)
        )
        parts = (self._power(a, e) for a, e in factors if not isinstance(a, atoms.Exp))
        whole = reduce(Product.times, parts, self._exponential(exponent))
        for raised, side in whole.powers:
            if isinstance(raised, App) and raised.op == "pow" and abs(side) == 1:
                base, count = raised.args
                if (more := dict(whole.powers).get(base)) and not _has_index(count):
                    count = self.term(self.view.scalar(count) + constant(more * side))
                    joined = factor(power(base, count), side).times(factor(base, -more))
                    whole = whole.times(factor(raised, -side)).times(joined)
        return whole

    def _exponential(self, exponent: Poly) -> Product:
        """Logarithms in the exponent become bases, and bases with one exponent are joined."""
        bases: dict[Poly, Product] = {}
        rest = ZERO
        for factors, count in exponent.collect(lambda atom: isinstance(atom, atoms.Log)).items():
            if isinstance(logarithm := term_of(factors).lone, atoms.Log):
                sign = -1 if count.lead < 0 else 1
                base = self._poly(logarithm.inner).raised(sign)
                bases[count.scaled(sign)] = bases.get(count.scaled(sign), Product()).times(base)
            else:
                rest += term_of(factors) * count
        whole = factor(apply("exp", self.term(rest))) if rest else Product()
        for count, base in bases.items():
            is_below = base.number.numerator == 1 and all(e < 0 for _, e in base.powers)
            sign = -1 if is_below else 1
            raised = power(self.layout.term(base.raised(sign)), self.term(count))
            whole = whole.times(factor(raised, sign))
        return whole

    def _power(self, atom: Atom, count: Exponent) -> Product:
        if isinstance(atom, Base) and isinstance(count, int):
            return self._signed(atom.inner).raised(count)
        if isinstance(atom, atoms.Sum) and isinstance(count, int):
            return self._summed(atom.bound, atom.body).raised(count)
        return factor(self._atom(atom), count)

    def _atom(self, atom: Atom) -> Term:
        if atom in self.stand_ins:
            return self.stand_ins[atom]
        if isinstance(name := self._spelt.get(single(atom)), Ref):
            return name
        match atom:
            case Base(inner):
                return self.term(inner)
            case atoms.Log(inner):
                return apply("log", self.term(inner))
            case atoms.Function(function, at):
                return apply(function, *map(self.term, at))
            case atoms.Call(symbol, values):
                return apply("call", symbol, *map(self.term, values))
            case atoms.Power(base, exponent):
                return power(self.term(base), self.term(exponent))
            case atoms.Determinant(matrix):
                return apply("det", self.term(matrix))
            case atoms.Covariance(x, y):
                return apply(
                    "var" if x == y else "cov",
                    *sorted(map(self.term, dict.fromkeys((x, y))), key=self.layout.rank),
                )
            case atoms.Ranged(bound, body):
                op = "sum" if isinstance(atom, atoms.Sum) else "product"
                return self._over(op, bound, self.term(body))
            case atoms.Trace(word):
                return self._trace(word)
        return readback.term(single(atom))

    # Matrices

    def _trace(self, word: Word) -> Term:
        if word[0].rows != ONE:
            turns = (w[k:] + w[:k] for w in (word, flipped(word)) for k in range(len(word)))
            return min((apply("tr", mul(*self._chain(turn))) for turn in turns), key=length)
        if isinstance(word[0].flipped, letters.Unit) and not isinstance(word[-1], letters.Unit):
            word = flipped(word)
        if isinstance(last := word[-1], letters.Unit) and word[1:]:
            row, inner = build.ONE, flipped(word[:-1])
            if isinstance(first := word[0].flipped, letters.Unit) and word[2:]:
                at = self.term(first.position), self.term(last.position)
                return apply("entry", mul(*self._chain(word[1:-1])), *at)
            return apply("entry", mul(*self._chain(inner)), self.term(last.position), row)
        if not word[1:]:
            return readback.term(self.view.scalar(build.scalar(self._letter(word[0]))))
        options = [
            inner_product(mul(*self._chain(half)), self._chain(middle), mul(*self._chain(half)))
            for middle, half in _halves(word)
        ]
        for turn in (word, flipped(word)):
            ends = self._letter(turn[0].flipped), self._letter(turn[-1])
            options.append(inner_product(ends[0], self._chain(turn[1:-1]), ends[1]))
        return min(options, key=length)

    def _matrix(self, matrix: Matrix) -> Product:
        unit = (_identity(self.term(matrix.rows)),)
        for form, name in self._spelt.items():
            if not (isinstance(form, Matrix) and isinstance(name, Ref) and any(form.terms)):
                continue
            for sign in (1, -1):
                if all(matrix.terms.get(w) == c.scaled(sign) for w, c in form.terms.items()):
                    rest = {w: c for w, c in matrix.terms.items() if w not in form.terms}
                    others = (
                        [self._matrix(Matrix(matrix.rows, matrix.columns, rest))] if rest else []
                    )
                    return self.layout.plain_sum((factor(name).scaled(sign), *others))
        parts = [
            self._poly(coefficient).times(Product(chain=self._chain(word) or unit))
            for word, coefficient in matrix.terms.items()
        ]
        spelt = [read(self._spelt[matrix])] if matrix in self._spelt else []
        return self.layout.shortest((*spelt, self.layout.matrix_sum(parts, _identity)))

    def _chain(self, word: Word) -> tuple[Term, ...]:
        for size in range(len(word), 0, -1):
            for start in range(len(word) - size + 1):
                if (name := self._named_words.get(word[start : start + size])) is not None:
                    return (*self._chain(word[:start]), name, *self._chain(word[start + size :]))
        if not word:
            return ()
        if (
            isinstance(word[0], letters.Diagonal)
            and word[1:2]
            and isinstance(word[1], letters.Ones)
        ):
            column = self._over("column", (word[0].index,), self.term(word[0].body))
            return column, *self._chain(word[2:])
        run = next((k for k, letter in enumerate(word) if letter != word[0]), len(word))
        first = self._letter(word[0])
        return (power(first, Num(run)) if run > 1 else first, *self._chain(word[run:]))

    def _letter(self, letter: Letter) -> Term:
        match letter:
            case Transposed(letters.CovarianceMatrix(x, y)):
                return apply("cov", self._letter(y), self._letter(x))
            case Transposed(inner):
                return transpose(self._letter(inner))
            case letters.Inverse(matrix):
                return apply("inv", self.term(matrix))
            case letters.MatrixPower(base, count):
                return power(self.term(base), self.term(count))
            case letters.Diagonal(index, body):
                return self._over("diag", (index,), self.term(body))
            case letters.Tabulated(row, column, body) if column.high == ONE:
                return self._over("column", (row,), self.term(body))
        return readback.word((letter,), letter.rows)


def _has_index(term: Term) -> bool:
    return any("\0" in symbol.name for symbol in term.free)


def _halves(word: Word) -> Iterator[tuple[Word, Word]]:
    """M and u, if the word is uᵀMu and M is at most one letter."""
    size = len(word) // 2
    if size and word[:size] == flipped(word[-size:]):
        yield word[size:-size], word[-size:]
