"""What a name from `let` asks of its arguments, beyond what its formula needs.

The kernel sees only the formula. A reader also sees the arguments, and the range of an index.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from symcheck.terms.build import (
    ONE,
    OO,
    apply,
    bind,
    conjunction,
    infinite_side,
    is_statement,
    negation,
)
from symcheck.terms.definedness import conditions, is_plain_integer
from symcheck.terms.derivation import Let
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.operators import DERIVATIVES, OF_WHOLE_LAWS, record
from symcheck.terms.shorthand import is_notation
from symcheck.terms.traverse import Lambda, substitute


class Need(NamedTuple):
    statement: Term
    """Under the guards and binders that stand around the name."""
    failure: str
    """What is wrong if it does not hold."""


def needs(statement: Term, lets: Iterable[Let]) -> tuple[Need, ...]:
    """That each argument of a name has a value, and that each index is in its range."""
    definitions = {(let.name.name, len(let.name.args)): let for let in lets}

    @cache
    def of(term: Term) -> tuple[Need, ...]:
        return tuple(dict.fromkeys(inside(term)))

    def inside(term: Term) -> Iterator[Need]:
        if isinstance(term, Ref):
            if not is_notation(term):
                yield from (need for arg in term.args for need in of(arg))
                yield from _with_values(term)
            # A name that came in another theorem's formula may have no definition here.
            if let := definitions.get((term.name, len(term.args))):
                yield from _within_ranges(term, let)
            yield from of(term.body)
        elif isinstance(term, Bind):
            yield from (need for arg in term.args for need in of(arg))
            yield from (Need(_throughout(term, each), why) for each, why in of(term.body))
        elif isinstance(term, App):
            for k, arg in enumerate(term.args):
                for each, why in of(arg):
                    yield Need(_where_reached(term, k, each), why)

    return of(statement)


def _with_values(name: Ref) -> Iterator[Need]:
    reached = set(conditions(name.body))
    for arg in name.args:
        if not reached.issuperset(conditions(arg)):
            has_value = apply("implies" if is_statement(arg) else "eq", arg, arg)
            yield Need(has_value, f"the argument {arg} of {name} may have no value")


def _within_ranges(name: Ref, let: Let) -> Iterator[Need]:
    pairs = zip(let.name.args, name.args, strict=True)
    at = {parameter: arg for parameter, arg in pairs if isinstance(parameter, Sym)}
    for span in let.spans:
        if span.index in at or span.index in name.free:
            j, low, high = (substitute(each, at) for each in (span.index, span.low, span.high))
            inside = [apply("le", low, j), *[apply("le", j, high)] * (high != OO)]
            inside += [] if is_plain_integer(j) else [apply("eq", apply("floor", j), j)]
            yield Need(
                conjunction(inside),
                f"{name} may lie outside its definition, which is for {span.index} from "
                f"{span.low} to {span.high}; define it with an index of a wider range, or of none",
            )


def _where_reached(whole: App, k: int, statement: Term) -> Term:
    """That it holds wherever the k-th argument is reached, which a mean does at every outcome."""
    if whole.op in OF_WHOLE_LAWS and statement.is_random:
        return apply("defined", apply("piecewise", statement, ONE))
    guards = _guards(whole, k)
    return apply("implies", conjunction(guards), statement) if guards else statement


def _guards(whole: App, k: int) -> Sequence[Term]:
    """What holds wherever the k-th argument is reached."""
    before = whole.args[:k]
    if whole.op == "piecewise":
        return [negation(before[0])] if k == 2 else before
    if whole.op == "or":
        return list(map(negation, before))
    return before if whole.op in ("and", "implies") else ()


def _throughout(binder: Bind, statement: Term) -> Term:
    """That it holds wherever the binder looks at its body."""
    op, variables, args = binder.op, binder.variables, binder.args
    if record(op, is_binder=True).chance == "uncountable" and statement.free.isdisjoint(variables):
        return statement  # only a range of integers may be empty
    if op in DERIVATIVES:
        if statement.free.isdisjoint(variables) or is_plain_integer(variables[0]):
            return Lambda(variables, statement).at(args[:1])
        # This derivative exists just if the statement holds all around the point.
        around = bind(op, variables, apply("piecewise", statement, ONE), *args)
        return apply("eq", around, around)
    if op in ("limit", "diverges", "order"):
        return Bind("eventually" if op == "order" else "near", variables, statement, args)
    if op == "integral":  # it may run backwards
        ways = (ends for ends in (args, args[::-1]) if _may_rise(*ends))
        return conjunction([Bind("between", variables, statement, ends) for ends in ways])
    if op == "argmin" and args:
        return Bind("between", variables, statement, args)
    return Bind("forall", variables, statement, args if len(args) == 2 else ())


def _may_rise(low: Term, high: Term) -> bool:
    return infinite_side(low) <= 0 <= infinite_side(high)
