"""What all the contexts of one theorem share: its atoms, and its budget of work."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, ParamSpec, TypeVar

from symcheck.kernel.forms.poly import Atom, Exhausted, Index, Poly, Scalar, Sort
from symcheck.kernel.forms.words import Letter, Transposed, direct_atoms
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import Lambda

P = ParamSpec("P")
S = TypeVar("S", bound=Scalar)
L = TypeVar("L", bound=Letter)
_TABLES = count()


class AtomTable:
    def __init__(self) -> None:
        self._atoms: dict[tuple[object, ...], Atom] = {}
        # So atoms hash and sort alike in every table, and yet equal none of another.
        self._first = next(_TABLES) * sys.hash_info.modulus
        self._fresh_symbols = 0
        self.trusts: set[str] = set()
        self.solver_memory: dict[tuple[str, int], str] = {}
        self.steps_left = self.steps_spent = 0
        self.is_hasty = False
        """Whether to leave out the slowest procedures."""

    def spend(self, steps: int = 1) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Exhausted("the step's budget is spent")

    def scalar(self, kind: Callable[P, S], /, *fields: P.args, **_: P.kwargs) -> S:
        """The one atom of this kind with these fields."""
        atom: S = self._interned(kind, fields)
        return atom

    def letter(
        self, rows: Poly, columns: Poly, kind: Callable[P, L], /, *fields: P.args, **_: P.kwargs
    ) -> L:
        """The one letter of this shape and kind with these fields."""
        letter: L = self._interned(kind, fields, (rows, columns))
        if not hasattr(letter, "flipped"):
            flipped = letter if letter.is_symmetric() else self._interned(Transposed, (letter,))
            flipped.rows, flipped.columns, flipped.flipped = columns, rows, letter
            letter.rows, letter.columns, letter.flipped = rows, columns, flipped
        return letter

    def _interned(self, kind: Any, fields: tuple[object, ...], shape: tuple[Poly, ...] = ()) -> Any:
        key = (kind, fields, shape)
        if (known := self._atoms.get(key)) is not None:
            return known
        self.spend()
        atom: Atom = int.__new__(kind, self._first + len(self._atoms) + 1)
        vars(atom).update(zip(kind.__match_args__ if fields else (), fields, strict=True))
        atom.fields = (*fields, *shape)
        inner = list(direct_atoms(atom.fields))
        parts = frozenset[Atom]().union(*(each.parts for each in inner))
        if bound := atom.binds():
            parts = frozenset(part for part in parts if part.indices.isdisjoint(bound))
        atom.parts = parts | {atom}
        atom.indices = frozenset(part for part in atom.parts if isinstance(part, Index))
        atom.sources = atom.own_sources(frozenset[Sym]().union(*(each.sources for each in inner)))
        atom.is_integer = atom.takes_whole_values()
        self._atoms[key] = atom
        return atom

    def index(
        self, low: Poly | None, high: Poly | None, beside: Iterable[Index], sort: Sort = "integer"
    ) -> Index:
        """An index that differs from all those `beside` it. A missing bound is infinite."""
        others = [*beside, *(i for end in (low, high) if end for i in end.indices)]
        return self.scalar(Index, 1 + max((i.level for i in others), default=0), low, high, sort)

    def avoid(self, terms: Iterable[Term | Lambda]) -> None:
        """Make no fresh symbol that is free in these, which may come from another table."""
        for symbol in (symbol for term in terms for symbol in term.free if "\0" in symbol.name):
            if (serial := symbol.name.partition("\0")[2]).isdecimal():
                self._fresh_symbols = max(self._fresh_symbols, int(serial))

    def fresh(self, like: Sym) -> Sym:
        """A symbol that no author can have written, and that prints as `like` does."""
        self._fresh_symbols += 1
        name = like.name.partition("\0")[0] + f"\0{self._fresh_symbols}"
        return Sym(name, like.domain, like.shape, like.lengths)
