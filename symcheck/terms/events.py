"""Events, probabilities and conditional moments, as notation over means and indicators.

A symbol of the domain "event" takes the values 0 and 1, and the event is that it is at least 1.
"""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.terms.build import (
    ONE,
    TWO,
    ShapeError,
    apply,
    bind,
    conjunction,
    div,
    is_statement,
    mul,
    negation,
    power,
    sub,
    transpose,
    unfolded,
)
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.operators import ABOUT_LAWS, MOMENTS, record
from symcheck.terms.shorthand import is_event_value, moment_notation
from symcheck.terms.traverse import children

_ABOUT_EXISTENCE = ("defined", "suffices", "has_value", "smooth", "converges")
"""Of a random term these mean "almost surely", even under a condition on the outcome."""


def occurs(value: Term) -> Term:
    """The event whose indicator is this event symbol, or element of a sequence of events."""
    return apply("ge", value, ONE)


def as_value(term: Term) -> Term:
    """A statement as its indicator, which for a declared event is its symbol. A value stays."""
    match unfolded(term):
        case App("indicator", (inner,)) if is_event_value(value := as_value(inner)):
            return value
        case App("ge", (value, one)) if is_event_value(value) and one == ONE:
            return value
    return apply("indicator", term) if is_statement(term) else term


def exists(index: Sym, statement: Term, low: Term, high: Term) -> Term:
    return apply("not", bind("forall", index, apply("not", statement), low, high))


def as_union(statement: Term) -> Bind | None:
    """If it denies a `forall` over integers: a binder whose body holds for some index."""
    match unfolded(statement):
        case App("not", (inner,)) if isinstance(every := unfolded(inner), Bind):
            if every.op == "forall" and every.args:
                return Bind("exists", every.variables, opposite(every.body), every.args)
    return None


def opposite(statement: Term) -> Term:
    """The negation, moved inwards. It is defined just where the statement is."""
    match unfolded(statement):
        case App("and" | "or" as op, parts):
            return apply("or" if op == "and" else "and", *map(opposite, parts))
        case App("implies", (condition, conclusion)):
            return apply("and", condition, opposite(conclusion))
        case App("not") if union := as_union(statement):
            return bind("forall", union.variables, opposite(union.body), *union.args)
        case Bind("forall", (index,), body, (low, high)):
            return exists(index, opposite(body), low, high)
    return negation(statement)


def random_parts(term: Term) -> Iterator[Term]:
    """The subterms that vary with the outcome, parents first. A mean is not looked into."""
    term = unfolded(term)
    if term.is_random:
        yield term
        if not (isinstance(term, App) and term.op in MOMENTS):
            yield from (part for child in children(term) for part in random_parts(child))


def is_pointwise(term: Term) -> bool:
    """Whether a term is settled by each outcome, from countably many random values."""
    return all(
        record(part.op, is_binder=isinstance(part, Bind)).chance in ("pointwise", "moment")
        and (part.op != "forall" or bool(part.args))
        and part.op not in _ABOUT_EXISTENCE
        for part in random_parts(term)
        if isinstance(part, App | Bind)
    )


def checked_event(statement: Term) -> Term:
    if not is_statement(statement):
        raise ShapeError(f"{statement} is a value, but an event such as X > 0 is needed here")
    if not is_pointwise(statement):
        raise ShapeError(
            f"{statement} is no event: it is about a law, existence or uncountably many values"
        )
    return statement


def probability(statement: Term, *given: Term) -> Ref:
    """Given nothing, statements or random values."""
    indicator = apply("indicator", checked_event(statement))
    if _are_events(given):
        both = probability(conjunction([*given, statement]))
        body: Term = div(both, probability(conjunction(given)))
    else:
        body = apply("E", indicator, *map(as_value, given))
    return moment_notation("P", (statement, *given), body)


def conditional_mean(value: Term, *given: Term) -> Term:
    if not _are_events(given):
        return apply("E", value, *map(as_value, given))
    condition = conjunction(given)
    part = apply("E", mul(apply("indicator", condition), value))
    return moment_notation("E", (value, *given), div(part, probability(condition)))


def conditional_covariance(op: str, values: tuple[Term, ...], *given: Term) -> Ref:
    """`op` is "var", of one scalar, or "cov", of two scalars or two columns."""
    values = apply(op, *values).args
    if any(value.shape[1:] not in ((), (ONE,)) for value in values):
        raise ShapeError("a covariance needs scalars or columns")
    x, y = (sub(value, conditional_mean(value, *given)) for value in (values[0], values[-1]))
    product = mul(x, transpose(y)) if x.shape else power(x, TWO) if x == y else mul(x, y)
    return moment_notation(op, (*values, *given), conditional_mean(product, *given))


def _are_events(given: tuple[Term, ...]) -> bool:
    kinds = set(map(is_statement, given))
    if len(kinds) > 1:
        raise ShapeError(
            "condition on statements or on random values, not both; "
            "indicator(S) is the random value that says whether S holds"
        )
    return True in kinds


def in_place(term: Term, old: Term, new: Term) -> Term:
    """With one random part put for another, outside binders and what speaks of all outcomes."""
    root = unfolded(term)
    if root == unfolded(old):
        return new
    if not (term.is_random and isinstance(root, App)) or root.op in (
        *ABOUT_LAWS,
        *_ABOUT_EXISTENCE,
    ):
        return term
    return apply(root.op, *(in_place(arg, old, new) for arg in root.args))
