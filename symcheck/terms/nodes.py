"""The written tree: five kinds of immutable node. Nothing is simplified on construction.

`operators.py` says what each operator means. Build nodes through `build.py`, which checks sorts.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, ClassVar, Literal, TypeAlias

from symcheck.terms.operators import MOMENTS

Shape: TypeAlias = "tuple[Term, ...]"
"""`()` for a scalar or a statement, `(rows, columns)` for a matrix."""

Domain: TypeAlias = Literal[
    "real",
    "positive",
    "nonnegative",
    "integer",
    "size",  # an integer >= 1
    "event",  # 0 or 1, and random: the indicator of a declared event
    "space",  # a real Hilbert space other than {0}, of any dimension; stands only as a size
    "subspace",  # a closed subspace of a space H; its shape is (H, H), its value its projector
]

MAX_DEPTH = 200
_NO_SYMBOLS: frozenset[Sym] = frozenset()


class TooDeep(ValueError):
    """A term is nested more than `MAX_DEPTH` levels."""


class Term:
    """A formula or a statement. Equality is structural, and bound names count."""

    __slots__ = ("_fields", "_hash", "bound", "depth", "free", "is_random", "shape")

    shape: Shape
    free: frozenset[Sym]
    """Symbols that occur unbound. Those that only give a symbol's dimensions are left out."""
    bound: frozenset[Sym]
    """The matrices and sequences that a binder inside it varies."""
    is_random: bool
    depth: int
    printer: ClassVar[Callable[[Term], str]]
    """Set by the package, since the printer is built on these classes."""

    def _seal(self, fields: tuple[Any, ...], shape: Shape, parts: tuple[Term, ...]) -> None:
        free, depth, is_random = _NO_SYMBOLS, 0, False
        self.bound = _NO_SYMBOLS
        for part in parts:
            if part.bound:
                self.bound |= part.bound
            if part.free:
                free = free | part.free if free else part.free
            if part.depth > depth:
                depth = part.depth
            is_random = is_random or part.is_random
        if depth >= MAX_DEPTH:
            raise TooDeep(f"a formula is nested more than {MAX_DEPTH} levels deep")
        self._fields, self._hash = fields, hash(fields)
        self.shape, self.free, self.depth, self.is_random = shape, free, depth + 1, is_random

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if type(other) is not type(self) or self._hash != other._hash:
            return False
        if is_equal := self._fields == other._fields:
            # Or parts that occur twice at each level would be compared exponentially often.
            self._fields = other._fields
        return is_equal

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._fields

    def __repr__(self) -> str:
        return Term.printer(self)


class Num(Term):
    """An exact rational. `digits` keeps a decimal literal as it was typed, such as "0.11700"."""

    __slots__ = __match_args__ = ("value", "digits")

    def __init__(self, value: Fraction | int, digits: str | None = None) -> None:
        self.value, self.digits = Fraction(value), digits
        # Equal terms have the very same fields, since a comparison may swap them.
        self._seal((value.numerator if value.denominator == 1 else value, digits), (), ())


class Sym(Term):
    """A declared symbol. Its `domain` holds for each element, entry or value.

    With `lengths` it is a sequence, indexed from 1 (a length may be infinite), and occurs under
    `item`, or whole in `independent`, `normal` and a conditioning. With an `arity` it is an
    unknown, total, non-random function, and occurs under `call`. `offsets`, if any, say how much
    higher its author's indices are; only authoring and printing know of them.
    """

    __slots__ = ("arity", "domain", "lengths", "name", "offsets")
    __match_args__ = ("name", "domain")

    def __init__(
        self,
        name: str,
        domain: Domain = "real",
        shape: Shape = (),
        lengths: tuple[Term, ...] = (),
        is_random: bool = False,
        arity: int = 0,
        offsets: tuple[int, ...] = (),
    ) -> None:
        self.name, self.domain, self.lengths, self.arity = name, domain, lengths, arity
        self.offsets = offsets
        self._seal((name, domain, shape, lengths, is_random, arity, offsets), shape, ())
        self.free, self.is_random = frozenset((self,)), is_random


class App(Term):
    """An operator applied to arguments."""

    __slots__ = __match_args__ = ("op", "args")

    def __init__(self, op: str, args: tuple[Term, ...], shape: Shape = ()) -> None:
        self.op, self.args = op, args
        self._seal((op, args, shape), shape, args)
        if op in MOMENTS:
            self.is_random = op == "E" and any(given.is_random for given in args[1:])


class Bind(Term):
    """A binder: `variables` are bound in `body`, and not in `args` (bounds, or a point)."""

    __slots__ = __match_args__ = ("op", "variables", "body", "args")

    def __init__(
        self,
        op: str,
        variables: tuple[Sym, ...],
        body: Term,
        args: tuple[Term, ...],
        shape: Shape = (),
    ) -> None:
        self.op, self.variables, self.body, self.args = op, variables, body, args
        self._seal((op, variables, body, args, shape), shape, (body, *args))
        self.bound = self.bound.union(v for v in variables if v.shape or v.lengths)
        self.free = body.free.difference(variables).union(*(arg.free for arg in args))


class Ref(Term):
    """A name given by `let`, as in R(α) or Y_j. It means `body`, in which `args` already stand.

    The first `subscripts` arguments print as subscripts and the rest in brackets, unless `name`
    places them itself with #1, #2, ... `captures` are the symbols that the definition uses apart
    from its parameters.
    """

    __slots__ = __match_args__ = ("name", "args", "body", "subscripts", "captures")

    def __init__(
        self,
        name: str,
        args: tuple[Term, ...],
        body: Term,
        subscripts: int = 0,
        captures: frozenset[Sym] | None = None,
    ) -> None:
        self.name, self.args, self.body, self.subscripts = name, args, body, subscripts
        self.captures = (
            body.free.difference(*(a.free for a in args)) if captures is None else captures
        )
        self._seal((name, args, body, subscripts, self.captures), body.shape, (body, *args))
        self.is_random = body.is_random
