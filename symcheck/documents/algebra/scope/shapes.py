"""Which names of a relation are matrices or vectors, and of what sizes.

Whatever may be a matrix is taken as one, so that it is never moved past another factor. Sizes that
the text does not give are as general as the products and sums allow.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count

from symcheck.documents.algebra.reading.sketch import (
    MOMENTS,
    Use,
    is_applied,
    is_capital,
    is_op,
    letter_of,
    operators,
    uses,
)
from symcheck.documents.algebra.reading.spelling import BOLD
from symcheck.documents.algebra.scope.declarations import UNKNOWN, Traits
from symcheck.documents.claims import Skip
from symcheck.terms.build import ONE, ZERO, neg
from symcheck.terms.nodes import App, Bind, Num, Ref, Term
from symcheck.terms.traverse import children, walk

Size = tuple[str, ...]
"""Empty for a scalar, else rows and columns: a number, a name, or `?` and a serial number."""

OF_MATRICES = frozenset(
    ("transpose", "tr", "det", "norm", "frobenius", "dot", "matrix", "grid", "ones", "zeros"),
) | {"diag", "column", "primed"}
_SAME_SHAPE = frozenset(("neg", "E", "sum", "diff", "limit", "at", "difference"))


def key_of(use: Use) -> str:
    return use.stem + "_" * bool(use.below)


def key_of_label(label: str) -> str:
    return label.partition("_")[0] + "_" * ("_" in label)


def is_identity(use: Use) -> bool:
    return letter_of(use.stem) == "I" and use.is_plain and len(use.below) <= 1


class Misfit(Skip):
    """Sizes or kinds that the text gives are at odds with a product or a sum."""

    def __init__(self, reason: str = "the shapes of the terms do not fit together") -> None:
        super().__init__("unread", reason)


class _Reconsider(Exception):
    """A guess at a name's kind has been changed, so all must be worked out again."""


def has_matrices(
    terms: Sequence[Term], traits: Mapping[str, Traits], speaks_of_matrices: Callable[[], bool]
) -> bool:
    for term in walk(*terms):
        if isinstance(term, Use):
            kind = traits.get(key_of(term), UNKNOWN).kind
            if kind in ("matrix", "vector") or BOLD in term.stem or r"\vec" in term.stem:
                return True
            if not kind and is_capital(term.stem) and "#" not in term.stem and speaks_of_matrices():
                return True
        elif isinstance(term, App | Bind) and term.op in OF_MATRICES:
            return True
        elif isinstance(term, App) and term.op == "pow" and term.args[1] == neg(ONE):
            base = [use for use in uses(term.args[0]) if use.is_plain]
            if base and all(is_capital(use.stem) for use in base):
                return any(traits.get(key_of(use), UNKNOWN).kind != "scalar" for use in base)
    return False


def multiplies_capitals(terms: Sequence[Term], traits: Mapping[str, Traits]) -> bool:
    """Whether two capitals that nothing shows to be numbers meet in a product."""
    moments = (part for part in walk(*terms) if is_op(part, *MOMENTS))
    random = {use.stem for use in uses(*moments)}
    for product in (part for part in walk(*terms) if is_op(part, "mul")):
        capitals = [
            {
                use.label
                for use in uses(factor)
                if _may_be_matrix(use, traits) and use.stem not in random
            }
            for factor in children(product)
            if not is_applied(factor)
        ]
        if sum(map(bool, capitals)) > 1 and len(set[str]().union(*capitals)) > 1:
            return True
    return False


def _may_be_matrix(use: Use, traits: Mapping[str, Traits]) -> bool:
    described = traits.get(key_of(use), UNKNOWN)
    is_plain = use.is_plain and not (described.kind or "random" in described.properties)
    is_change = use.stem.startswith(r"\Delta ")
    return is_plain and is_capital(use.stem) and not (is_change or is_identity(use))


class Shapes:
    def __init__(
        self, statements: Sequence[Term], traits: Mapping[str, Traits], has_dots: bool
    ) -> None:
        """If `has_dots`, a product of two vectors is their inner product."""
        self._traits, self._has_dots = traits, has_dots
        self._is_transposing = not operators(*statements).isdisjoint(OF_MATRICES)
        try:
            self._infer(statements, ())
        except Misfit:
            # A capital that fits nowhere as a matrix is a number, such as a Lipschitz constant.
            for key in dict.fromkeys(map(key_of, uses(*statements) * self._is_transposing)):
                if is_capital(key) and BOLD not in key and not traits.get(key, UNKNOWN).kind:
                    with suppress(Misfit):
                        return self._infer(statements, (key,))
            raise

    def _infer(self, statements: Sequence[Term], scalars: Sequence[str]) -> None:
        self._kinds = dict.fromkeys(scalars, "scalar")
        self._settled = set(scalars)
        while True:
            self._parent: dict[str, str] = {}
            self._of_name: dict[str, Size] = {}
            self._of_term: dict[int, Size] = {}
            self._serial = count()
            with suppress(_Reconsider):
                for statement in statements:
                    self._shape(statement)
                return

    def of(self, term: Term) -> Size:
        """Of this very occurrence of a name or a zero."""
        return tuple(map(self._root, self._of_term.get(id(term), ())))

    def _root(self, size: str) -> str:
        while size in self._parent:
            size = self._parent[size]
        return size

    def _unify(self, one: str, other: str) -> None:
        one, other = sorted((self._root(one), self._root(other)), key=lambda size: size[0] != "?")
        if one != other:
            if one[0] != "?":
                raise Misfit(f"the sizes {one} and {other} would have to be equal")
            self._parent[one] = other

    def _fresh(self) -> str:
        return f"?{next(self._serial)}"

    def _is_one(self, size: str) -> bool:
        return self._root(size) == "1"

    def _is_number(self, shape: Size) -> bool:
        return all(map(self._is_one, shape))

    def _kind(self, use: Use) -> str:
        key = key_of(use)
        if key not in self._kinds:
            declared = self._traits.get(key, UNKNOWN).kind
            is_marked = BOLD in use.stem or r"\vec" in use.stem
            if declared in ("matrix", "vector", "scalar"):
                self._kinds[key] = declared
            elif is_capital(use.stem) and "#" not in use.stem and r"\vec" not in use.stem:
                is_entry = len(use.below) == 2 or (
                    bool(use.below) and self._traits.get(use.stem, UNKNOWN).kind == "vector"
                )
                self._kinds[key] = "scalar" if is_entry else "matrix"
            else:
                self._kinds[key] = "vector" if is_marked else "scalar"
            if is_marked or declared == "scalar" or (declared == "matrix" and is_capital(use.stem)):
                self._settled.add(key)
        return self._kinds[key]

    def _reconsider(self, term: Term, kind: str) -> None:
        """Change the last guess that makes this term a scalar, or that keeps it from being one."""
        if isinstance(term, Use):
            key = key_of(term)
            is_scalar = self._kind(term) == "scalar"
            if key not in self._settled and is_scalar != (kind == "scalar"):
                self._kinds[key] = kind
                self._settled.add(key)
                raise _Reconsider
        elif isinstance(term, App) and term.op in ("add", "mul"):
            for part in reversed(term.args):
                self._reconsider(part, kind)
        elif isinstance(term, App) and (term.op in ("neg", "div", "E") or kind == "scalar"):
            for part in term.args[:1]:
                self._reconsider(part, kind)
        elif isinstance(term, Bind | Ref):
            self._reconsider(term.body, kind)

    def _scalar(self, term: Term) -> Size:
        if not self._is_number(self._shape(term)):
            self._reconsider(term, "scalar")
            raise Misfit()
        return ()

    def _array(self, term: Term) -> Size:
        if not (shape := self._shape(term)):
            self._reconsider(term, "vector")
            raise Misfit()
        return shape

    def _square(self, term: Term, shape: Size) -> Size:
        if self._is_one(shape[0]) != self._is_one(shape[1]):
            self._reconsider(term, "scalar")
        self._unify(*shape)
        return shape

    def _name(self, use: Use) -> Size:
        for argument in use.arguments:
            self._shape(argument)
        kind = self._kind(use)
        if kind == "scalar":
            return ()
        if is_identity(use):
            size = use.label[len(use.stem) + 2 : -1] or self._fresh()
            return size, size
        if use.label not in self._of_name:
            traits = self._traits.get(key_of(use), UNKNOWN)
            rows = self._fresh()
            is_square = traits.properties & {"square", "symmetric", "invertible", "idempotent"}
            columns = "1" if kind == "vector" else rows if is_square else self._fresh()
            self._of_name[use.label] = traits.size or (rows, columns)
        shape = self._of_name[use.label]
        return shape[::-1] if use.primes % 2 and not use.arguments else shape

    def _shape(self, term: Term) -> Size:
        if isinstance(term, Use):
            shape = self._of_term[id(term)] = self._name(term)
            return shape
        if isinstance(term, Ref):
            return self._shape(term.body)
        if isinstance(term, Bind):
            return self._binder(term)
        return self._application(term) if isinstance(term, App) else ()

    def _binder(self, term: Bind) -> Size:
        if term.op == "diff":
            if self._shape(term.args[0]):
                self._scalar(term.body)
                return self._shape(term.args[0])
        else:
            for bound in term.args:
                self._scalar(bound)
        if term.op in _SAME_SHAPE:
            return self._shape(term.body)
        self._scalar(term.body)
        if term.op in ("diag", "column"):
            size = self._size(term.args[1])
            return size, size if term.op == "diag" else "1"
        return ()

    def _size(self, term: Term) -> str:
        if isinstance(term, Use | Num):
            return term.label if isinstance(term, Use) else str(term.value)
        raise Skip("unread", "a size is not one name or number")

    def _application(self, term: App) -> Size:
        match term.op, term.args:
            case (("add" | "eq" | "ne" | "approx"), parts):
                return self._alike(parts)
            case "mul", factors:
                return self._product(factors)
            case (("neg" | "E"), (inner, *given)):
                for part in given:
                    self._shape(part)
                return self._shape(inner)
            case "div", (top, bottom):
                self._scalar(bottom)
                return self._shape(top)
            case "pow", (base, exponent):
                self._scalar(exponent)
                shape = self._shape(base)
                return () if self._is_number(shape) else self._square(base, shape)
            case (("transpose" | "primed"), (inner,)):
                return self._array(inner)[::-1]
            case (("tr" | "det" | "inv"), (inner,)):
                shape = self._square(inner, self._array(inner))
                return shape if term.op == "inv" else ()
            case "bars", (inner,):
                if not self._is_number(shape := self._shape(inner)):
                    self._square(inner, shape)
                return ()
            case (("norm" | "frobenius" | "dot"), parts):
                shapes = [self._array(part) for part in parts]
                for one, other in zip(shapes[0], shapes[-1], strict=True):
                    self._unify(one, other)
                columns = shapes[0][1]
                if term.op == "norm" and not any(map(self._is_one, shapes[0])):
                    if self._root(columns)[0] != "?":
                        raise Skip("unread", "it is not said which norm of a matrix this is")
                    self._unify(columns, "1")
                return ()
            case (("var" | "cov"), parts):
                shapes = [self._shape(part) for part in parts]
                if all(map(self._is_number, shapes)):
                    return ()
                for part in parts:
                    self._unify(self._array(part)[1], "1")
                return shapes[0][0], shapes[-1][0]
            case "ones", (size,):
                return self._size(size), "1"
            case "zeros", sizes:
                return tuple(map(self._size, sizes))
            case (("matrix" | "grid"), rows):
                cells = [row.args for row in rows if isinstance(row, App)]
                if any(not self._is_number(self._shape(cell)) for row in cells for cell in row):
                    raise Skip("unread", "matrices of blocks are not read")
                return str(len(cells)), str(len(cells[0]) if cells else 0)
            case (("exp" | "log" | "sin" | "cos"), (inner,)) if self._is_transposing is False:
                if not self._is_number(self._shape(inner)):
                    raise Skip("unread", "functions of a matrix are not read")
                return ()
        for part in term.args:
            self._scalar(part)
        return ()

    def _alike(self, parts: Sequence[Term]) -> Size:
        shapes = [(part, self._shape(part)) for part in parts if part != ZERO]
        arrays = [(part, shape) for part, shape in shapes if not self._is_number(shape)]
        if not arrays:
            return ()
        common = arrays[0][1]
        if any(shape and self._is_number(shape) for _, shape in shapes):
            for part, _ in arrays:
                self._reconsider(part, "scalar")
        for part, shape in shapes:
            if not shape:
                self._reconsider(part, "vector")
                for array, _ in arrays:
                    self._reconsider(array, "scalar")
                raise Misfit()
            self._unify(shape[0], common[0])
            self._unify(shape[1], common[1])
        self._of_term.update({id(part): common for part in parts if part == ZERO})
        return common

    def _product(self, factors: Sequence[Term]) -> Size:
        shape: Size = ()
        for factor in factors:
            own = self._shape(factor)
            is_open = bool(shape) and not self._is_one(shape[1])
            if not own and is_open and factor is factors[-1] and not is_op(factor, "div", "mul"):
                self._reconsider(factor, "vector")
            if self._is_number(own):
                continue
            if self._is_number(shape):
                shape = own
                continue
            if self._has_dots and any(self._is_number((shape[k], own[k])) for k in (0, 1)):
                self._unify(shape[0], own[0])
                self._unify(shape[1], own[1])
                shape = ()
                continue
            if self._is_one(shape[1]) and not self._is_one(own[0]):
                self._reconsider(factors[0], "scalar")
                raise Misfit()
            self._unify(shape[1], own[0])
            shape = (shape[0], own[1])
        return shape
