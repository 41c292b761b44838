"""The sizes of vectors and matrices: equal only where the relation needs them to be."""

from __future__ import annotations

from typing import TypeGuard

from symcheck.documents.algebra.meaning.kinds import COLUMN, ROW, SCALAR
from symcheck.terms.build import ONE, ShapeError, apply
from symcheck.terms.nodes import App, Num, Shape, Sym, Term

ANONYMOUS = "size of "


class Dimensions:
    def __init__(self) -> None:
        self._same: dict[Term, Term] = {}
        self.has_changed = False
        """Whether two sizes were found equal, so that the terms built before are out of date."""

    def _resolved(self, size: Term) -> Term:
        while size in self._same:
            size = self._same[size]
        return apply(size.op, *map(self._resolved, size.args)) if _is_compound(size) else size

    def size(self, key: str) -> Term:
        return self._resolved(Sym(ANONYMOUS + key, "size"))

    def shape(self, key: str, kind: str) -> Shape:
        if kind == SCALAR:
            return ()
        rows = ONE if kind == ROW else self.size(key + " rows")
        return rows, ONE if kind == COLUMN else self.size(key + " columns")

    def equate(self, one: Term, other: Term) -> None:
        """Raises `ShapeError` if they cannot be equal."""
        one, other = self._resolved(one), self._resolved(other)
        if one == other:
            return
        if ONE in (one, other) or (isinstance(one, Num) and isinstance(other, Num)):
            raise ShapeError("the sizes differ")
        for old, new in ((one, other), (other, one)):
            if isinstance(old, Sym) and old.name.startswith(ANONYMOUS) and old not in new.free:
                self._same[old], self.has_changed = new, True
                return
        if _is_compound(one) and _is_compound(other) and one.op == other.op:
            for pair in zip(one.args, other.args, strict=False):
                self.equate(*pair)


def _is_compound(size: Term) -> TypeGuard[App]:
    """Whether it is that of blocks or of a Kronecker product, which fit part by part."""
    return isinstance(size, App) and size.op in ("add", "mul")
