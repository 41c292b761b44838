"""A context: what is known under some hypotheses, and the questions that every layer may ask.

A sum needs signs, and a sign may need a sum. So that the procedures can still be read from the
bottom up, a lower layer reaches a higher one only through the abstract methods of `Context`.
`reasoner.py` says which procedure answers each.

A bound variable is an `Index`, which carries its own range. Whatever is known or derived about a
form that has free indices holds for all their values, so a condition on an index is never learnt.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import wraps
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, Self, TypeAlias, TypeVar

from symcheck.kernel.advice import Advisors
from symcheck.kernel.forms.atoms import Variable
from symcheck.kernel.forms.formulas import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Formula,
    Has,
    Signs,
    negated,
)
from symcheck.kernel.forms.poly import ONE, Atom, Index, Monomial, NoForm, Poly, Scalar, single
from symcheck.kernel.forms.words import Letter, Matrix
from symcheck.kernel.knowledge import Arithmetic, Chance, Env, Growth, Knowledge, Linear, Written
from symcheck.kernel.table import AtomTable
from symcheck.terms.nodes import Sym, Term

P = ParamSpec("P")
R = TypeVar("R")

Mode: TypeAlias = Literal["usual", "entrywise", "coarse"]
"""Entrywise, small matrices are written out. Coarsely, a squared norm is one atom, and recurrences
are not unfolded."""


class Stuck(Exception):
    """No rule establishes `goal`. This never means that it is false."""

    def __init__(
        self,
        goal: Term,
        remainder: Has | Matrix | None = None,
        reason: str = "",
        *,
        is_exhausted: bool = False,
    ) -> None:
        super().__init__(reason)
        self.goal, self.remainder, self.reason = goal, remainder, reason
        self.is_exhausted = is_exhausted
        self.is_side_condition = False
        """Whether the goal is needed for the statement to be defined."""
        self.condition: Term = goal
        """For a side condition, the whole of it, with its quantifiers."""
        self.doubts: tuple[Has, ...] = ()


class Substitution(Protocol):
    def poly(self, poly: Poly) -> Poly: ...
    def matrix(self, matrix: Matrix) -> Matrix: ...


class Context(ABC):
    advisors: Advisors

    def __init__(self, table: AtomTable, mode: Mode) -> None:
        self.table, self.mode = table, mode
        self.written, self.arithmetic, self.linear = Written(), Arithmetic(), Linear()
        self.chance, self.growth = Chance(), Growth()
        self.doubts: dict[Has, None] = {}
        """Undecided conditions that held a simplification back."""
        self.is_contradictory = False
        """Whether it has been found that nothing meets the hypotheses."""
        self.is_guarded = False
        """Whether the goal need be defined only for some outcomes, or some values of an index."""
        self.memo: dict[tuple[object, ...], Any] = {}
        self.busy: set[tuple[object, ...]] = set()
        """Work in progress, by which a procedure avoids calling on itself."""

    @abstractmethod
    def evident(self, poly: Poly, /) -> Signs:
        """The signs that a form may have where it is defined, by cheap tests alone."""

    @abstractmethod
    def holds(self, poly: Poly, allowed: Signs, /) -> bool:
        """Whether a form is shown to have one of these signs wherever it is defined."""

    @abstractmethod
    def follows(self, goal: Formula, given: Iterable[Formula] = (), /) -> bool:
        """As `holds`, with more effort, for any formula and with some further facts."""

    @abstractmethod
    def atom_signs(self, atom: Atom, /) -> Signs:
        """As `evident`, for one atom."""

    @abstractmethod
    def learn(self, formula: Formula, indices: tuple[Index, ...] = (), /) -> None:
        """Take a formula to be true, for all values of these indices and of any others in it."""

    @abstractmethod
    def instances(self, polys: list[Poly], /) -> list[Formula]:
        """The quantified facts, at the arguments that occur in these forms."""

    @abstractmethod
    def value(self, atom: Atom, /) -> Poly:
        """The atom, or the value that the equations give it."""

    @abstractmethod
    def element(self, symbol: Sym, at: tuple[Poly, ...], /) -> Matrix | None:
        """What a recurrence makes an element of a sequence of matrices, if one applies."""

    @abstractmethod
    def learn_about_element(self, symbol: Sym, at: tuple[Poly, ...], /) -> None:
        """Learn what the quantified hypotheses say of an element of a sequence of matrices."""

    @abstractmethod
    def contracted(self, term: Poly, index: Index, /) -> Poly | None:
        """The sum of a monomial over a whole dimension, if that is a product of matrices."""

    @abstractmethod
    def is_invertible(self, matrix: Matrix, /) -> bool:
        """Whether a matrix is shown to be invertible wherever it is defined."""

    @abstractmethod
    def is_term_defined(self, term: Term, env: Env, /) -> bool:
        """Whether a term is shown to be defined throughout the context."""

    @abstractmethod
    def infinite_sum(self, body: Poly, index: Index, /) -> Poly:
        """The value of a series, where it converges."""

    @abstractmethod
    def mean_by_law(self, factors: Monomial, given: frozenset[Sym], /) -> Poly | None:
        """The mean of a monomial, if a stated law gives it."""

    @abstractmethod
    def column_by_law(self, x: Letter, given: frozenset[Sym], /) -> tuple[Matrix, Matrix] | None:
        """The mean and covariance of a random column, if a stated law gives them."""

    @abstractmethod
    def substitution(
        self, mapping: Mapping[Atom, Poly], /, *, everything: bool = False, checked: bool = False
    ) -> Substitution:
        """Rebuilds the atoms that the mapping touches, or `everything`.

        If `checked`, it raises `NoForm` unless each atom that it builds is shown to be defined.
        """

    def atom(self, kind: Callable[P, Scalar], /, *fields: P.args, **named: P.kwargs) -> Poly:
        return self.value(self.table.scalar(kind, *fields, **named))

    def replaced(self, poly: Poly, old: Atom, new: Poly | Atom, *, checked: bool = False) -> Poly:
        value = single(new) if isinstance(new, Atom) else new
        if value.lone == old:
            return poly
        # Over a range that may be empty, even the parts without the index may have no value.
        is_in_doubt = checked and isinstance(old, Index) and not self.is_nonempty(old)
        return self.substitution({old: value}, everything=is_in_doubt, checked=checked).poly(poly)

    def refreshed(self, poly: Poly) -> Poly:
        """The normal form under all that is known now."""
        return _refreshed(self, poly)

    def is_defined(self, form: Poly | Matrix) -> bool:
        """Whether a form is shown to be defined throughout the context."""
        check = self.substitution({}, everything=True, checked=True)
        try:
            _ = check.poly(form) if isinstance(form, Poly) else check.matrix(form)
        except NoForm:
            return False
        return True

    def record(self, poly: Poly, signs: Signs) -> None:
        """Note signs that have been shown, for `evident` to find."""
        if poly:
            lead, known = poly.lead, self.arithmetic.signs
            key = poly.scaled(1 / lead)
            known[key] = known.get(key, ANY) & (signs if lead > 0 else negated(signs))

    def best_signs(self, poly: Poly) -> Signs:
        """All that can be shown of a sign."""
        signs = self.evident(poly)
        if signs & NONZERO == NONZERO:
            signs &= next((s for s in (NONNEGATIVE, NONPOSITIVE) if self.holds(poly, s)), ANY)
        is_nonzero = signs & NULL and signs != NULL and self.holds(poly, NONZERO)
        return signs & NONZERO if is_nonzero else signs

    def is_nonempty(self, index: Index) -> bool:
        if index.low is None or index.high is None:
            return True
        return self.holds(index.high - index.low, NONNEGATIVE if index.is_integer else POSITIVE)

    def is_inhabited(self, indices: Iterable[Index]) -> bool:
        """Whether a fact for all values of these indices says anything."""
        return all(self.is_nonempty(each) and self._has_fit_ends(each) for each in sorted(indices))

    def _has_fit_ends(self, index: Index) -> bool:
        """In a part that is never reached, ends may have no value, or no integer between them."""
        ends = [end for end in (index.low, index.high) if end is not None]
        if not all(map(self.is_defined, ends)):
            return False
        if not index.is_integer or len(ends) < 2 or any(end.is_integer for end in ends):
            return True
        return self.holds(ends[1] - ends[0] - 1, NONNEGATIVE)

    def fork(self) -> Self:
        """A context that starts with this one's knowledge, and adds nothing to it."""
        child = copy(self)
        vars(child).update((k, v.copy()) for k, v in vars(self).items() if isinstance(v, Knowledge))
        child.memo, child.busy = {}, set(self.busy)
        return child

    def forget(self) -> None:
        """Drop remembered normal forms, which stay true but may now simplify further."""
        self.memo = {}

    def doubt(self, condition: Has) -> None:
        if not condition.poly.indices and not condition.poly.sources:
            self.doubts[condition] = None


def remembered(
    function: Callable[Concatenate[Context, P], R],
) -> Callable[Concatenate[Context, P], R]:
    """Cache a function of hashable, positional arguments until the context learns more."""

    @wraps(function)
    def wrapper(cx: Context, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key, memo = (function, *args), cx.memo
        if key not in memo:
            first = args[0] if args else None
            cx.table.spend(1 + len(first.terms) // 8 if isinstance(first, Poly) else 1)
            memo[key] = function(cx, *args, **kwargs)
        result: R = memo[key]
        return result

    return wrapper


class guard:
    """`with guard(cx, key) as is_first`: false if the same work is already under way."""

    def __init__(self, cx: Context, *key: object) -> None:
        self.busy, self.key = cx.busy, key

    def __enter__(self) -> bool:
        self.is_first = self.key not in self.busy
        self.busy.add(self.key)
        return self.is_first

    def __exit__(self, *_: object) -> None:
        if self.is_first:
            self.busy.remove(self.key)


@remembered
def _refreshed(cx: Context, poly: Poly) -> Poly:
    return cx.substitution({}, everything=True).poly(poly)


class Questions:
    """The base of the search's view of a context. It can ask, and cannot write."""

    __slots__ = ("_cx",)

    def __init__(self, cx: Context) -> None:
        self._cx = cx


def question(
    procedure: Callable[Concatenate[Context, P], R],
) -> Callable[Concatenate[Questions, P], R]:
    """A method of a view. The procedure must teach the context nothing false, whatever it is given,
    and must hand back no part of the context."""
    return lambda view, /, *args, **named: procedure(view._cx, *args, **named)


def is_finite_dimension(dimension: Poly) -> bool:
    return not any(isinstance(a, Variable) and a.symbol.domain == "space" for a in dimension.parts)


def is_square(rows: Poly, columns: Poly) -> bool:
    """Equal and finite, which is what the rules that count dimensions need."""
    return rows == columns and (rows == ONE or is_finite_dimension(rows))
