"""The kernel's state: the atoms of one theorem, and what is known of them under some hypotheses.

A bound variable is an atom of kind `index` that carries its own range. Whatever is known or
derived about a form that has free indices holds for all their values in range, so a condition on
an index is never put into a context.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import wraps
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Literal,
    NamedTuple,
    ParamSpec,
    TypeAlias,
    TypeVar,
)

from symcheck.kernel.forms.formulas import Formula, Has, Signs
from symcheck.kernel.forms.poly import ONE, Atom, Exhausted, Poly
from symcheck.kernel.forms.words import Matrix, Word
from symcheck.terms.nodes import App, Bind, Sym, Term

if TYPE_CHECKING:
    from symcheck.kernel.linear.rewriting import Oracle

Env: TypeAlias = Mapping[Sym, Poly]
"""What the bound variables in scope stand for."""
NO_ENV: Env = {}

Sort: TypeAlias = Literal["integer", "real", "large integer", "large real"]
"""Integer ranges are closed and real ones open. A large index is one that tends to infinity:
statements about it need only hold eventually."""

View: TypeAlias = Literal["usual", "entrywise", "coarse"]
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


class General(NamedTuple):
    """A fact for all values of some indices, with the atom that it is solved for, if any."""

    indices: tuple[Atom, ...]
    formula: Formula
    pivot: Atom | None = None


class Table:
    """What all the contexts of one theorem share."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle = oracle
        self.atoms: dict[tuple[Any, ...], Atom] = {}
        self.trusts: set[str] = set()
        self.conditions: dict[Term, tuple[Term, ...]] = {}
        self.steps_left = self.steps_spent = 0
        self.fresh_symbols = 0
        self.is_hasty = False
        """Whether to leave out the slowest procedures."""

    def spend(self, steps: int = 1) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Exhausted("the step's budget is spent")

    def intern(self, kind: str, args: tuple[Any, ...], bound: tuple[Atom, ...] = ()) -> Atom:
        key = (kind, *args)
        if (atom := self.atoms.get(key)) is not None:
            return atom
        self.spend()
        atom = self.atoms[key] = Atom(len(self.atoms) + 1)
        inner = list(direct_atoms(args))
        parts = frozenset[Atom]().union(*(each.parts for each in inner))
        if bound:
            parts = frozenset(part for part in parts if part.indices.isdisjoint(bound))
        atom.kind, atom.args, atom.parts = kind, args, parts | {atom}
        atom.indices = frozenset(part for part in atom.parts if part.kind == "index")
        atom.sources = _sources(kind, args, inner)
        atom.is_integer = _is_integer(kind, args)
        return atom

    def letter(
        self,
        kind: str,
        args: tuple[Any, ...],
        rows: Poly,
        columns: Poly,
        *,
        is_symmetric: bool = False,
        bound: tuple[Atom, ...] = (),
    ) -> Atom:
        letter = self.intern(kind, (*args, rows, columns), bound)
        if not hasattr(letter, "flipped"):
            flipped = letter if is_symmetric else self.intern("transposed", (letter,))
            flipped.rows, flipped.columns, flipped.flipped = columns, rows, letter
            letter.rows, letter.columns, letter.flipped = rows, columns, flipped
        return letter

    def index(
        self, low: Poly | None, high: Poly | None, beside: Iterable[Atom], sort: Sort = "integer"
    ) -> Atom:
        """An index that differs from all those `beside` it. A missing bound is infinite."""
        others = [*beside, *(i for end in (low, high) if end for i in end.indices)]
        level = 1 + max((other.args[0] for other in others), default=0)
        return self.intern("index", (level, low, high, sort))

    def fresh(self, like: Sym) -> Sym:
        """A symbol that no author can have written, and that prints as `like` does."""
        self.fresh_symbols += 1
        name = like.name.partition("\0")[0] + f"\0{self.fresh_symbols}"
        return Sym(name, like.domain, like.shape, like.lengths)


class Context:
    """What follows from some hypotheses. It only ever grows."""

    def __init__(self, table: Table, view: View = "usual") -> None:
        self.table = table
        self.view = view
        self.known: set[tuple[Any, ...]] = set()
        """Statements as they were written, by `keyed`."""
        self.assumed: set[tuple[Any, ...]] = set()
        """Those that have also been taken apart into the fields below."""
        self.values: dict[Atom, Poly] = {}
        self.equations: list[General] = []
        self.facts: list[Formula] = []
        self.generals: list[General] = []
        self.signs: dict[Poly, Signs] = {}
        self.rules: dict[Word, Matrix] = {}
        self.defined_letters: list[Atom] = []
        """Letters that a hypothesis expresses by others, and that rewriting eliminates."""
        self.invertible: dict[Matrix, None] = {}
        self.definite: dict[Matrix, bool] = {}
        """Symmetric positive semidefinite matrices, and whether each is known to be definite."""
        self.families: list[tuple[tuple[Atom, ...], App, Env]] = []
        """Quantified hypotheses about sequences of matrices."""
        self.recurrences: list[tuple[Atom, App, Term, Env]] = []
        """Those that give an element by earlier ones: the index, the element and its value."""
        self.independent: list[tuple[frozenset[Sym], ...]] = []
        self.mutual: set[Sym] = set()
        self.gaussian: list[frozenset[Sym]] = []
        self.marginally_gaussian: set[Sym] = set()
        self.near_gaussian: set[Sym] = set()
        """The symbols in any hypothesis of normality, usable or not."""
        self.conditionings: list[frozenset[Sym]] = []
        self.convergent: list[tuple[Atom, Poly]] = []
        self.orders: list[Bind] = []
        self.doubts: dict[Has, None] = {}
        """Undecided conditions that held a simplification back."""
        self.memo: dict[tuple[Any, ...], Any] = {}
        self.busy: set[tuple[Any, ...]] = set()
        """Work in progress, by which a procedure avoids calling on itself."""

    def fork(self) -> Context:
        child = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | list | set):
                setattr(child, name, value.copy())
        child.doubts = self.doubts
        child.forget()
        return child

    def forget(self) -> None:
        """Drop remembered normal forms, which stay true but may now simplify further."""
        self.memo = {}

    def doubt(self, condition: Has) -> None:
        if not condition.poly.indices and not condition.poly.sources:
            self.doubts[condition] = None


P = ParamSpec("P")
R = TypeVar("R")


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

    def __init__(self, cx: Context, *key: Any) -> None:
        self.busy, self.key = cx.busy, key

    def __enter__(self) -> bool:
        self.is_first = self.key not in self.busy
        self.busy.add(self.key)
        return self.is_first

    def __exit__(self, *_: object) -> None:
        if self.is_first:
            self.busy.remove(self.key)


def keyed(term: Term, env: Env) -> tuple[Any, ...]:
    return (term, *(pair for pair in env.items() if pair[0] in term.free)) if env else (term,)


def env_indices(env: Env) -> list[Atom]:
    return [index for value in env.values() for index in value.indices]


def is_finite_dimension(dimension: Poly) -> bool:
    return not any(a.kind == "var" and a.args[0].domain == "space" for a in dimension.parts)


def is_square(rows: Poly, columns: Poly) -> bool:
    """Equal and finite, which is what the rules that count dimensions need."""
    return rows == columns and (rows == ONE or is_finite_dimension(rows))


def direct_atoms(args: Iterable[Any]) -> Iterator[Atom]:
    """The atoms that stand directly in an atom's arguments."""
    for arg in args:
        if isinstance(arg, Atom):
            yield arg
        elif isinstance(arg, Poly):
            yield from (atom for factors in arg.terms for atom, _ in factors)
        elif isinstance(arg, Matrix):
            yield from direct_atoms((arg.rows, arg.columns, *arg.terms, *arg.terms.values()))
        elif isinstance(arg, tuple):
            yield from direct_atoms(arg)


def _sources(kind: str, args: tuple[Any, ...], inner: list[Atom]) -> frozenset[Sym]:
    if kind in ("moment", "mean"):
        return frozenset(args[1])
    if kind in ("cov", "covariance"):
        return frozenset()
    own = args[0].free if args and isinstance(args[0], Term) and args[0].is_random else ()
    return frozenset(s for s in own if s.is_random).union(*(atom.sources for atom in inner))


def _is_integer(kind: str, args: tuple[Any, ...]) -> bool:
    if kind in ("var", "item", "call"):
        return args[0].domain in ("integer", "size", "space")
    if kind == "index":
        return args[3] in ("integer", "large integer")
    if kind == "sum":
        return bool(args[1].is_integer) and all(i.args[2] is not None for i in args[0])
    return kind in ("step", "delta", "alternating") or (
        kind == "function" and args[0] in ("floor", "ceil")
    )
