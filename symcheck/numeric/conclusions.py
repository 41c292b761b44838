"""What a proved step gives to compute, and what it assumes."""

from __future__ import annotations

from collections.abc import Container, Iterable

from symcheck.numeric.finite import is_finite
from symcheck.terms.build import ONE, OO, apply, bind, neg, unfolded
from symcheck.terms.derivation import Derivation, Show, Span
from symcheck.terms.nodes import App, Sym, Term


def closed_form(theorem: Derivation, term: Term) -> Term:
    """The term, with what cannot be computed replaced by what the theorem shows it to equal.

    If B and V are means with closed forms, a conclusion that ends in B + V has one too.
    """
    equals = {}
    for step in theorem.steps:
        match step.ends():
            case App("eq", (left, right)) if is_finite(right):
                if not (step.spans or step.conditions):
                    equals[unfolded(left)] = right

    def replaced(part: Term) -> Term:
        if is_finite(part):
            return part
        if (part := unfolded(part)) in equals:
            return equals[part]
        return apply(part.op, *map(replaced, part.args)) if isinstance(part, App) else part

    return replaced(term)


def whole_ranges(step: Show) -> tuple[Span, ...]:
    """The free indices for which the step holds at all of 1..n."""
    return tuple(
        span
        for span in step.spans
        if span.low == ONE and unfolded(span.high) != OO
        if not any(span.index in condition.free for condition in step.conditions)
    )


def hypotheses_of(theorem: Derivation, step: Show) -> tuple[Term, ...]:
    """The theorem's, the ranges of the step's free indices, and the step's own conditions."""
    ranges = [
        apply(relation, span.index, bound)
        for span in step.spans
        for relation, bound in (("ge", span.low), ("le", span.high))
        if unfolded(bound) not in (OO, neg(OO))
    ]
    return (*theorem.hypotheses, *ranges, *step.conditions)


def running_span(result: Term, spans: Iterable[Span], arguments: Container[Sym]) -> Span | None:
    """The free index at all of whose values a scalar result is given, since it is no argument."""
    free = (span for span in spans if span.index in result.free and span.index not in arguments)
    return None if result.shape else next(free, None)


def tabulated(result: Term, span: Span | None) -> Term:
    return bind("column", span.index, result, span.low, span.high) if span else result
