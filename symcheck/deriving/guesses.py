"""What a textbook formula would make of a term. A guess counts only once it is proved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from symcheck.deriving import algebra
from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import Layout, is_op, negated, summands
from symcheck.deriving.rewriting import in_order, mapped, swapped
from symcheck.search.attempt import leniently
from symcheck.terms.build import (
    ONE,
    ZERO,
    add,
    apply,
    conjunction,
    div,
    is_statement,
    mul,
    neg,
    sub,
)
from symcheck.terms.events import probability
from symcheck.terms.nodes import App, Term
from symcheck.terms.shorthand import as_written
from symcheck.terms.traverse import children, walk

_MAX_EVENTS = 4


def guesses(term: Term, facts: Sequence[Term]) -> Iterator[Term]:
    """With the values that the facts give put in."""
    for guess in leniently(_formulas(term, facts)):
        for fact in facts:
            is_value = is_op(fact, "eq") and _is_value(*children(fact))
            guess = swapped(guess, *children(fact)) if is_value else guess
        yield algebra.cleared_up(Layout(in_order(term)), guess)


def _is_value(left: Term, right: Term) -> bool:
    """Whether an equation gives a number, or gives a mean in letters."""
    return not right.free or (is_worked_out(right) and not is_worked_out(left))


def _formulas(term: Term, facts: Sequence[Term]) -> Iterator[Term]:
    if (turned := by_bayes(term, facts)) is not None:
        yield turned
    match as_written(term):
        case App("P", (event,)) | App("E", (App("indicator", (event,)),)):
            yield from _of_event(event)
            for known in map(as_written, walk(*facts)):
                match known:
                    case App("given", (App("P", (same,)), cause)) if same == event:
                        yield from [_in_total(event, cause)] if is_statement(cause) else ()
        case App("E", (y, x)) if not (y.shape or x.shape or is_op(x, "group")):
            slope = div(apply("cov", y, x), apply("var", x))  # if the two are jointly Gaussian
            yield add(apply("E", y), mul(slope, sub(x, apply("E", x))))


def constants(term: Term) -> Iterator[Term]:
    """0, 1, and the term without its conditions, as by the tower rule or by independence."""
    yield algebra.zero_like(term)
    yield from [ONE] * (not term.shape)
    yield from (plain for plain in [_without_conditions(term)] if plain != term)


def by_bayes(term: Term, facts: Sequence[Term]) -> Term | None:
    """P(A | B), where the facts speak of P(B | A)."""
    match as_written(term):
        case App("given", (App("P", (a,)), b)) if is_statement(b):
            known = set(walk(*facts))
            if probability(b, a) in known:
                total = probability(b) if probability(b) in known else _in_total(b, a)
                return div(mul(probability(b, a), probability(a)), total)
    return None


def _in_total(event: Term, cause: Term) -> Term:
    """The law of total probability, over a cause and its opposite."""
    return add(
        mul(probability(event, cause), probability(cause)),
        mul(probability(event, apply("not", cause)), sub(ONE, probability(cause))),
    )


def in_chances(term: Term) -> Term:
    """With the means and covariances of indicators written as probabilities."""
    match term:
        case App("E", (App("indicator", (event,)),)):
            return probability(_solved(event))
        case App("cov", (App("indicator", (a,)), App("indicator", (b,)))):
            a, b = _solved(a), _solved(b)
            return sub(probability(apply("and", a, b)), mul(probability(a), probability(b)))
    return mapped(term, in_chances)


def _solved(event: Term) -> Term:
    """As X ≤ t for t - X ≥ 0."""
    match event:
        case App("ge" | "gt" as op, (total, zero)) if zero == ZERO:
            random = add(*(each for each in summands(total) if each.is_random))
            fixed = add(*(each for each in summands(total) if not each.is_random))
            if all(is_op(each, "neg") for each in summands(random)):
                return apply("le" if op == "ge" else "lt", negated(random), fixed)
            return apply(op, random, fixed if fixed == ZERO else negated(fixed))
    return event


def inclusion_exclusion(events: Sequence[Term]) -> Term:
    """The probability that some of them occurs."""
    groups = (each for k in range(len(events)) for each in combinations(events, k + 1))
    signed = ((probability(conjunction(each)), len(each) % 2) for each in groups)
    return add(*(each if is_odd else neg(each) for each, is_odd in signed))


def _of_event(event: Term) -> Iterator[Term]:
    match event:
        case App("and", parts) if len(parts) <= _MAX_EVENTS:
            yield from map(probability, parts)  # if it implies the others
        case App("or", parts) if len(parts) <= _MAX_EVENTS:
            yield inclusion_exclusion(parts)
        case App("le" | "lt" | "ge" | "gt" as op, (left, right)):
            gap = sub(left, right) if op in ("ge", "gt") else sub(right, left)  # if it is Gaussian
            yield apply("Phi", div(apply("E", gap), apply("sqrt", apply("var", gap))))


def _without_conditions(term: Term) -> Term:
    if isinstance(term, App) and term.op == "E" and term.args[1:]:
        return _without_conditions(term.args[0])
    return mapped(term, _without_conditions)
