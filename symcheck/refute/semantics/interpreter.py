"""The evaluator, extended to every operator and binder of the term language."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Self

from flint import arb, fmpq

from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Outcome, Variable
from symcheck.refute.numbers.named import Divergent
from symcheck.refute.numbers.sequences import Copies, Rule, place
from symcheck.refute.numbers.series import Scale, Series, on_coefficients
from symcheck.refute.numbers.surds import square_root
from symcheck.refute.semantics import (
    calculus,
    function_classes,
    infima,
    laws,
    means,
    minima,
    probabilities,
    quantifiers,
    rates,
    stated_laws,
    tails,
)
from symcheck.refute.semantics.domains import bounds, cells, is_discrete, is_integral
from symcheck.refute.semantics.subgaussian import is_subgaussian
from symcheck.terms.build import OO, infinite_side, mul, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import ABOUT_LAWS, FUNCTION_CLASSES, MOMENTS, SPECTRAL
from symcheck.terms.traverse import children, walk
from symcheck.values import matrices, spectra
from symcheck.values.errors import NOT_FINITE, Undecided, Undefined
from symcheck.values.evaluator import Budget, Evaluator, Instance
from symcheck.values.matrices import Value, entries, entrywise
from symcheck.values.scalars import HALF, ONE, Formal, Scalar, leader, sign
from symcheck.values.statements import ATOMS, SIGNS, Truth, conditions, every, meets

MAX_CELLS = 2_000
"""The most entries in the value of one symbol."""
_QUADRATURE_COST, _OUTCOME_COST = 1_000, 4
_MULTIPLYING = frozenset(("mul", "dot", "pow", "norm2", "inv", "det", "invertible", "psd", "pd"))
_MULTIPLYING |= SPECTRAL.keys()


def surely(relation: str, value: Scalar) -> Truth:
    """Whether the value has that relation to zero, almost surely."""
    if type(value) is Variable:
        return chance.has_signs(value, SIGNS[relation])
    return meets(relation, value)


def is_admissible(symbol: Sym, value: Value) -> bool:
    """Whether the value certainly lies in the symbol's domain."""
    if is_discrete(symbol) and not is_integral(value):
        return False
    return all(surely(*condition) for condition in bounds(symbol, value))


def _length(value: Value) -> int:
    """The number of terms in a value, by which work on it is counted."""
    if type(value) is Series:
        return 2 + sum(map(_length, value.terms.values()))
    if type(value) is Variable:
        return len(value.terms)
    return sum(map(_length, value.entries())) if matrices.is_matrix(value) else 1


def _takes_moments(term: Term) -> bool:
    return any(isinstance(part, App) and part.op in ABOUT_LAWS for part in walk(term))


def _varies(statement: Term) -> bool:
    """Whether the truth of a statement can depend on the outcome."""
    statement = unfolded(statement)
    if not statement.is_random or not isinstance(statement, App | Bind):
        return False
    if statement.op in ("and", "or", "not", "implies", "forall"):
        return any(map(_varies, children(statement)))
    return statement.op not in ABOUT_LAWS


class Interpreter(Evaluator):
    """With an `outcome`, random symbols have the values that they take there."""

    def __init__(
        self, instance: Instance, budget: Budget | None = None, outcome: Outcome | None = None
    ) -> None:
        super().__init__(instance, budget)
        self.outcome = outcome
        self.depth = 0
        """How many series variables are in scope."""
        self.endless_indices = 0
        """How many of those are integers."""
        self.is_in_order = False
        """Whether a value is wanted only up to a constant factor."""

    def scale(self, length: int, is_integer: bool = False) -> Scale:
        return Scale(self.depth, length, is_integer)

    def along(self, scale: Scale, variable: Sym, value: Value) -> Self:
        """As `given`, for a value that is a series on `scale`."""
        inner = self.given(variable, value)
        inner.depth, inner.is_in_order = scale.level - Variable.level, False
        inner.endless_indices += scale.is_integer
        return inner

    def dimension(self, term: Term) -> int:
        if (size := super().dimension(term)) == 0:
            raise Undecided("a matrix is empty")
        return size

    def past(self, scale: Scale) -> int:
        """An integer beyond the threshold of the scale, where its series are valid."""
        copies = (value for value in self.instance.values() if isinstance(value, Copies))
        start = scale.threshold + max((sequence.reach for sequence in copies), default=0)
        if start > tails.MAX_HEAD:
            raise Undecided("a series is not known to hold from any early point on")
        return math.floor(start) + 1

    def cases(self, term: Bind) -> range:
        """The indices that settle a `forall` over a range."""
        if infinite_side(term.args[1]) > 0:
            return quantifiers.telling_cases(self, term)
        return self.span(*term.args)

    def places(self, symbol: Sym) -> list[tuple[int, ...]]:
        lengths = [self.integer(length, "a length") for length in symbol.lengths]
        if math.prod(lengths) * math.prod(map(self.dimension, symbol.shape)) > MAX_CELLS:
            raise Undecided(f"{symbol} has too many entries")
        return list(itertools.product(*(range(1, length + 1) for length in lengths)))

    def element_like(self, symbol: Sym, entries: Iterator[Scalar]) -> Value:
        if not symbol.shape:
            return next(entries)
        rows, columns = map(self.dimension, symbol.shape)
        return matrices.matrix(rows, columns, list(itertools.islice(entries, rows * columns)))

    def filled(self, symbol: Sym, entries: Iterator[Scalar]) -> Value:
        """A value of the symbol's shape and finite lengths, with entries taken from `entries`."""
        elements = {key: self.element_like(symbol, entries) for key in self.places(symbol)}
        return elements if symbol.lengths else elements[()]

    def refuse_random_point(self, point: Term, body: Term) -> None:
        if point.is_random and _takes_moments(body):
            raise Undecided("a constant under an expectation is given a random value")

    def _anew(self, outcome: Outcome | None) -> Interpreter:
        bound: dict[Sym, Value] = {}
        scope: Interpreter | None = self
        while scope is not None and scope.variable is not None:
            bound.setdefault(scope.variable, scope.known[scope.variable])
            scope = scope.outer
        root = scope or self
        self.budget.spend(_OUTCOME_COST)
        fresh = Interpreter(root.instance, self.budget, outcome)
        for variable, value in bound.items():
            fresh = fresh.given(variable, value)
        fresh.depth, fresh.endless_indices = self.depth, self.endless_indices
        return fresh

    def at_outcome(self, outcome: Outcome) -> Interpreter:
        return self._anew(outcome)

    def _seen(self, value: Value) -> Value:
        if self.outcome is None or isinstance(value, dict | Rule) or callable(value):
            return value
        self.budget.spend(1 + _length(value) // 2)
        restrict = partial(chance.restricted, outcome=self.outcome)
        return entrywise(partial(on_coefficients, restrict), value)

    def _compute(self, term: Term) -> Value:
        if type(term) is App:
            if term.is_random and term.op in _MULTIPLYING:
                self._charge_in_advance(term)
            if term.op == "sqrt" and self.depth == 0:
                return square_root(self.value(term.args[0]))
            if term.op == "sqrtm" and self.depth == 0:
                return self._charged(spectra.sqrtm(self.value(term.args[0]), square_root))
            if self.outcome is not None and term.op in MOMENTS:
                return self._seen(self._anew(None).value(term))
            if term.op in MOMENTS:
                try:
                    return super()._compute(term)
                except Divergent:
                    raise Undefined(NOT_FINITE) from None
        elif type(term) is Sym and term.is_random:
            return self._seen(super()._compute(term))
        return super()._compute(term)

    def _charge_in_advance(self, term: App) -> None:
        """Products of random variables grow so fast that one of them can outlast any budget."""
        values = [self.value(arg) for arg in term.args]
        side = max(max(matrices.shape(v)) if matrices.is_matrix(v) else 1 for v in values)
        *_, second, longest = sorted([1, *(max(map(_length, entries(v))) for v in values)])
        if term.op in ("mul", "dot"):
            self.budget.spend(side**2 * second * longest // 4)
        elif term.op in ("pow", "norm2"):
            self.budget.spend(side * longest**2 // 4)
        else:
            self.budget.spend(side**3 * longest ** min(side, 4) // 8)

    def _charged(self, value: Value) -> Value:
        if type(value) is matrices.Table or isinstance(value, Formal):
            self.budget.spend(2 * _length(value))
        return super()._charged(value)

    def element(self, sequence: Term, indices: list[Scalar]) -> Value:
        value = self.value(sequence)
        if isinstance(value, dict):
            return self._seen(super().element(sequence, indices))
        if isinstance(value, Rule):
            return self._applied(value, indices)
        if isinstance(value, Copies) and self.endless_indices > 1:
            raise Undecided("a random sequence is read at two infinite indices")
        assert isinstance(sequence, Sym)
        index = indices[0] if len(indices) == 1 else self._folded(sequence, indices)
        return self._seen(value(index))

    def _folded(self, sequence: Sym, indices: list[Scalar]) -> Scalar:
        """Several indices as one: by diagonals, or one to one if the elements are random."""
        total = ONE
        for index, length in zip(indices, sequence.lengths, strict=True):
            place(index)
            if length != OO and sign(index - self.value(length)) > 0:
                raise Undefined("an index is out of range")
            total = total + index - ONE
            if sequence.is_random:
                total = total * (total - ONE) * HALF + index
        return total

    def _call(self, term: App) -> Value:
        function, args = self.value(term.args[0]), list(map(self.value, term.args[1:]))
        if not isinstance(function, Rule):
            return function(*args)
        for arg in term.args[1:]:
            self.refuse_random_point(arg, function.formula.body)
        return self._applied(function, args)

    def _applied(self, rule: Rule, args: list[Value]) -> Value:
        scope = Interpreter(self.instance, self.budget, self.outcome)
        scope.depth, scope.endless_indices = self.depth, self.endless_indices
        for parameter, arg in zip(rule.formula.parameters, args, strict=True):
            scope = scope.given(parameter, arg)
            if rule.symbol.lengths:
                place(arg)
            elif bool(parameter.shape) != matrices.is_matrix(arg):
                raise Undecided("a function is called with two sorts of argument")
        # Where the formula gives no value in the domain, the symbol has some other one.
        try:
            value = scope.value(rule.formula.body)
        except Undefined as error:
            raise Undecided(error.reason) from None
        if not is_admissible(rule.symbol, value):
            raise Undecided(f"the formula for {rule.symbol} may leave its domain")
        return value

    def area(self, term: Bind, low: Scalar, high: Scalar) -> Scalar:
        self.budget.spend(_QUADRATURE_COST)
        return super().area(term, low, high)

    def _sum(self, term: Bind) -> Value:
        if infinite_side(term.args[1]) > 0 and not infinite_side(term.args[0]):
            return tails.infinite_sum(self, term)
        if self.depth and type(leader(ends := list(map(self.value, term.args)))) is Series:
            return tails.growing_sum(self, term, *ends)
        return super()._sum(term)

    def _diff(self, term: Bind) -> Value:
        try:
            return calculus.derivative(self, term)
        except Undecided:
            if not term.is_random:
                raise
        try:
            return self.value(means.without_constant_factors(self, term))
        except Undefined as error:
            raise Undecided(error.reason) from None

    _grad, _hessian, _limit = calculus.gradient, calculus.hessian, calculus.limit
    _integral, _argmin = tails.integral, minima.argmin
    _inf = _inf_where = infima.infimum

    def _E(self, term: App) -> Value:
        try:
            value = self.value(term.args[0])
            if len(term.args) == 1:
                return entrywise(laws.expectation, value)
        except Divergent:
            raise
        except Undecided:
            match [*map(unfolded, term.args)]:
                case [App("indicator", (event,))]:
                    return probabilities.probability(self, event, self._finite_sources(event))
                case [body]:
                    return means.mean(self, body)
            raise
        given = self.joint(*term.args[1:])
        outcomes = math.prod(len(source.weights) for source in chance.finite_sources(given))
        self.budget.spend(outcomes * (len(given) + 2 * len(entries(value))))
        return self._charged(entrywise(laws.conditioning(given), value))

    def product(self, x: Scalar, y: Scalar) -> Scalar:
        self.budget.spend(_length(x) * _length(y) // 2)
        return x * y

    def _cov(self, term: App) -> Value:
        try:
            x, y = self.value(term.args[0]), self.value(term.args[-1])
        except Undecided:
            if term.shape:
                raise
            parts = (term.args[0], term.args[-1], mul(term.args[0], term.args[-1]))
            first, second, both = (self.value(App("E", (part,))) for part in parts)
            return both - first * second
        if not matrices.is_matrix(x):
            self.budget.spend(_length(x) * _length(y) // 2)
            return laws.covariance(x, y)
        if x.ncols() != 1 or y.ncols() != 1:
            raise Undefined("a covariance needs columns")
        pairs = itertools.product(x.entries(), y.entries())
        self.budget.spend(_length(x) * _length(y) // 2)
        table = list(itertools.starmap(laws.covariance, pairs))
        return self._charged(matrices.matrix(x.nrows(), y.nrows(), table))

    _var = _cov

    def joint(self, *terms: Term) -> list[Scalar]:
        """All the scalars in some random objects."""
        found: list[Scalar] = []
        for term in map(unfolded, terms):
            if isinstance(term, App) and term.op == "group":
                found += self.joint(*term.args)
            elif isinstance(term, App) and term.op == "past":
                sequence, end = term.args
                count = self.integer(App("ceil", (end,)), "an index") - 1
                count = (
                    min(count, len(whole))
                    if isinstance(whole := self.value(sequence), dict)
                    else count
                )
                self.budget.spend(max(count, 0))
                found += [
                    x for k in range(count) for x in entries(self.element(sequence, [fmpq(k + 1)]))
                ]
            elif isinstance(value := self.value(term), Rule | Copies):
                raise Undecided("an infinite random sequence is taken whole")
            else:
                found += cells(value)
        return found

    def _law(self, statement: App) -> Truth:
        first, *rest = map(unfolded, statement.args)
        if isinstance(first, Sym) and isinstance(copies := self.value(first), Copies) and not rest:
            return statement.op == "independent" or laws.are_normal(list(cells(copies)))
        if statement.op == "normal":
            return laws.are_normal(self.joint(first, *rest))
        if rest:
            # Infinite sequences come last, once the rest have asked for their elements.
            args = sorted((first, *rest), key=lambda arg: isinstance(arg, Sym))
            return laws.are_independent(list(map(self._apart, args)))
        if isinstance(first, Sym) and isinstance(elements := self.value(first), dict):
            return laws.are_independent(list(map(entries, elements.values())))
        if isinstance(first, App) and first.op == "group":
            raise Undecided("independence of one group")
        return laws.are_independent([[cell] for cell in self.joint(first)])

    def _apart(self, term: Term) -> list[Scalar]:
        """As `joint`, but an infinite sequence counts as its elements that anything can share."""
        if isinstance(term, Sym) and isinstance(copies := self.value(term), Copies):
            copies(fmpq(1))
            return [cell for element in list(copies.made.values()) for cell in entries(element)]
        return self.joint(term)

    def _finite_sources(self, term: Term) -> list[chance.Source]:
        random = [self.value(symbol) for symbol in term.free if symbol.is_random]
        if any(isinstance(value, Rule | Copies) for value in random):
            raise Undecided("an event about an infinite random sequence")
        return chance.finite_sources(cell for value in random for cell in cells(value))

    def _by_outcome(self, statement: Term) -> tuple[list[chance.Source], list[Truth]]:
        """The truth at each outcome of the finite sources. Gaussians must leave it constant."""
        finite = self._finite_sources(statement)
        self.budget.spend(len(finite) * math.prod(len(source.weights) for source in finite) // 2)
        return finite, [self._anew(o).truth(statement) for o in chance.outcomes(finite)]

    def _indicator(self, term: App) -> Scalar:
        if self.outcome is not None:
            verdict = self.truth(term.args[0])
            return arb(0).union(arb(1)) if verdict is None else fmpq(int(verdict))
        if not _varies(term.args[0]):
            return super()._indicator(term)
        finite, verdicts = self._by_outcome(term.args[0])
        if None in verdicts:
            raise Undecided(f"cannot decide {term.args[0]}")
        return chance.tabulated(finite, [fmpq(int(bool(verdict))) for verdict in verdicts])

    def _piecewise(self, term: App) -> Value:
        condition, *branches = term.args
        if self.outcome is not None or not _varies(condition):
            return super()._piecewise(term)
        weight = self.value(App("indicator", (condition,)))
        with suppress(Undefined):
            if len(branches) == 2:
                then, otherwise = map(self.value, branches)
                gap = matrices.subtract(then, otherwise)
                return matrices.add(otherwise, matrices.multiply(weight, gap))
        # A branch lacks a value somewhere, which matters only at the outcomes that take it.
        finite = self._finite_sources(term)
        values = [self._anew(outcome).value(term) for outcome in chance.outcomes(finite)]
        if term.shape or any(isinstance(value, Variable) for value in values):
            raise Undecided(f"cannot tabulate {term}")
        return chance.tabulated(finite, values)

    def truth(self, statement: Term) -> Truth:
        statement = unfolded(statement)
        try:
            return self._truth(statement)
        except Undefined as error:
            if error.term is None:
                error.term = statement
            raise

    def _truth(self, statement: Term) -> Truth:
        match statement:
            case App("independent" | "normal"):
                return (self if self.outcome is None else self._anew(None))._law(statement)
            case App("independent_given", parts):
                at = self if self.outcome is None else self._anew(None)
                x, y, given = map(at.joint, parts)
                self.budget.spend(20 + sum(map(_length, x)) * sum(map(_length, y)))
                return laws.are_independent_given(x, y, given)
            case App("subgaussian", (value, proxy)):
                at = self if self.outcome is None else self._anew(None)
                self.budget.spend(20 + _length(at.value(value)) ** 2)
                return is_subgaussian(at.value(value), at.value(proxy))
            case App("distributed" | "iid" as op):
                decide = stated_laws.is_iid if op == "iid" else stated_laws.is_distributed
                return decide(self if self.outcome is None else self._anew(None), statement)
            case Bind("forall", _, _, ()):
                return quantifiers.over_domain(self, statement)
            case Bind("forall", _, _, ends) if any(map(infinite_side, ends)):
                return quantifiers.over_infinite_range(self, statement)
            case Bind("diverges"):
                return calculus.diverges(self, statement)
            case Bind("minimiser"):
                return minima.is_minimiser(self, statement)
            case Bind(op) if op in FUNCTION_CLASSES:
                return function_classes.is_member(self, statement)
            case Bind("order"):
                return rates.holds_in_order(self, statement)
            case App(op, args) if statement.is_random and self.outcome is None:
                if op in _MULTIPLYING:
                    self._charge_in_advance(statement)
                if op == "eq" and means.misses_on_average(self, statement):
                    return False
                if op in ATOMS and (op != "ne" or not args[0].shape):
                    return every(surely(*condition) for condition in conditions(self, statement))
                if op in ("ne", "or") and _varies(statement):
                    return every(self._by_outcome(statement)[1])
                if op in ("not", "implies") and _varies(args[0]):
                    return self._on_both_readings(statement)
        return super().truth(statement)

    def _on_both_readings(self, statement: Term) -> Truth:
        """It fails only if it does with "almost surely" around the whole, and around each part."""
        try:
            verdict = every(self._by_outcome(statement)[1])
        except Undefined as error:
            if super().truth(statement) is False:
                raise
            raise Undecided(error.reason) from None
        return verdict if verdict or super().truth(statement) is False else None
