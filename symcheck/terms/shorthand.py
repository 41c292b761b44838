"""Notation that stands for a longer term: `norm(v)`, `sign(z)`, `x < oo`, `density(law, x)`.

Everything that reasons sees the longer term. Printers ask `as_written` for the short one.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term

_FINITE = "\0finite "
_OF_A_LAW = "\0of a law "
_MOMENT = "\0moment "
_MIRRORED, _DIVERGENCE = "\0mirrored", "\0divergence"
_ZERO = Num(0)
_COORDINATE = Sym("j\0coordinate", "integer")
_COLUMN_NORMS = {"sum": "one_norm", "maximum": "max_norm"}


def is_notation(name: Ref) -> bool:
    """Whether it is one of the names made here, and not an author's."""
    return name.name.startswith("\0")


def sign(value: Term) -> Term:
    """1, 0 or -1, for a scalar."""
    above, below = (App("indicator", (App(op, (value, _ZERO)),)) for op in ("gt", "lt"))
    return App("add", (above, App("neg", (below,))))


def column_norm(op: str, column: Term) -> Bind:
    """The "sum" or the "maximum" of the absolute values of a column's entries."""
    size = App("abs", (App("entry", (column, _COORDINATE, Num(1))),))
    return Bind(op, (_COORDINATE,), size, (Num(1), column.shape[0]))


def finiteness(relation: App, value: Term) -> Ref:
    """A comparison of `value` with infinity, such as `value < oo`. It means that it is defined."""
    return Ref(_FINITE + relation.op, relation.args, App("defined", (value,)))


def is_finiteness(term: Term) -> bool:
    return isinstance(term, Ref) and term.name.startswith(_FINITE)


def mirror_image(extremum: Bind) -> Ref:
    """Minus the infimum or maximum of -f, which is written as the supremum or minimum of f."""
    return Ref(_MIRRORED, (), App("neg", (extremum,)), captures=frozenset())


def is_mirror_image(term: Term) -> bool:
    return isinstance(term, Ref) and term.name == _MIRRORED


def _is_negated(infimum: Bind) -> bool:
    shown = _extremum(infimum, is_mirrored=False).body
    return isinstance(shown, App) and shown.op == "neg"


def divergence(equation: App, meaning: Bind) -> Ref:
    """An equation between a limit and an infinity."""
    return Ref(_DIVERGENCE, equation.args, meaning, captures=frozenset())


def _extremum(term: Bind, *, is_mirrored: bool) -> Bind:
    """With any constraint as its only argument."""
    body: Term = term.body
    args = term.args
    if term.op == "inf_where" and isinstance(body, App):
        args, body = body.args[:1], body.args[1]
    if not is_mirrored:
        return Bind("inf", term.variables, body, args)
    assert isinstance(body, App)
    return Bind("minimum" if term.op == "maximum" else "sup", term.variables, body.args[0], args)


def law_quantity(name: str, args: tuple[Term, ...], formula: Term) -> Ref:
    """A density, distribution function, entropy or divergence, which means its formula."""
    return Ref(_OF_A_LAW + name, args, formula, captures=frozenset())


def is_law_quantity(term: Term) -> bool:
    return isinstance(term, Ref) and term.name.startswith(_OF_A_LAW)


def shifted(index: Term, by: int) -> Term:
    """`index + by`, in such a form that shifting it back gives `index` as it was."""
    match index:
        case _ if not by:
            return index
        case App("add", (inner, last)) if last == _whole(-by):
            return inner
        case Num(value, None) if value.denominator == 1:
            return _whole(int(value) + by)
    return App("add", (index, _whole(by)))


def _whole(value: int) -> Term:
    return Num(value) if value >= 0 else App("neg", (Num(-value),))


def authors_indices(sequence: Sym, positions: Sequence[Term]) -> list[Term]:
    """Positions from 1, as the indices of a sequence that has a first index of its own."""
    pairs = zip_longest(positions, sequence.offsets[: len(positions)])
    return [shifted(position, offset or 0) for position, offset in pairs]


def moment_notation(name: str, args: tuple[Term, ...], meaning: Term) -> Ref:
    """A probability or a conditional moment: its one value, or two for "cov", and what is given."""
    return Ref(_MOMENT + name, args, meaning, captures=frozenset())


def is_event_value(term: Term) -> bool:
    """Whether it is the symbol of a declared event, or an element of a sequence of them."""
    head = term.args[0] if isinstance(term, App) and term.op == "item" else term
    return isinstance(head, Sym) and head.domain == "event"


def _as_indicator(value: Term) -> Term:
    is_one_event = is_event_value(value) and not getattr(value, "lengths", ())
    return App("indicator", (App("ge", (value, Num(1))),)) if is_one_event else value


def as_written(term: Term) -> Term:
    """The short form of the term's root, if it has one. It is for printing only."""
    match term:
        case App("sqrt", (App("norm2", (vector,)),)):
            return App("norm", (vector,))
        case App("add", (App("indicator", (App("gt", (value, _)),)), _)) if term == sign(value):
            return App("sign", (value,))
        case Bind("sum" | "maximum" as binder, _, App("abs", (App("entry", (column, _, _)),))) if (
            term == column_norm(binder, column) and _COORDINATE not in column.free
        ):
            return App(_COLUMN_NORMS[binder], (column,))
        case Ref(name, args) if is_law_quantity(term):
            return App(name.removeprefix(_OF_A_LAW), args)
        case App("item", (Sym() as sequence, *positions)) if sequence.offsets:
            return App("item", (sequence, *authors_indices(sequence, positions)), term.shape)
        case Ref(name, args) if name.startswith(_MOMENT):
            op = name.removeprefix(_MOMENT)
            count = 2 if op == "cov" else 1
            return (
                App("given", (App(op, args[:count]), *args[count:]))
                if args[count:]
                else App(op, args)
            )
        case App("E", (value, *given)) if any(map(is_event_value, given)):
            # E(X | A) would be read as the mean on the event A.
            return App("E", (value, *map(_as_indicator, given)), term.shape)
        case App("ge", (value, Num(1))) if is_event_value(value):
            return value
        case App("ge", (App("indicator", (statement,)), Num(1))):
            return as_written(statement)
        case App("lt", (value, Num(1) as one)) if is_event_value(value):
            return App("not", (App("ge", (value, one)),))
        case App("not", (Bind("forall", index, App("not", (body,)), ends),)) if ends:
            return Bind("exists", index, body, ends)
        case Ref(name, _, App(_, (Bind() as inner,))) if name == _MIRRORED:
            return _extremum(inner, is_mirrored=True)
        case App("has_value", (Bind("inf" | "inf_where") as inner,)) if _is_negated(inner):
            return App("has_value", (mirror_image(inner),))
        case Bind("inf_where"):
            return _extremum(term, is_mirrored=False)
        case Ref(name, sides) if name == _DIVERGENCE:
            return App("eq", sides)
        case Bind("diverges", variables, body, point):
            return App("eq", (Bind("limit", variables, body, point), App("oo", ())))
        case Ref(name, sides) if is_finiteness(term):
            return App(name.removeprefix(_FINITE), sides)
    return term
