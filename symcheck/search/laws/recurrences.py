"""A member of a random sequence, as a recurrence gives it from the one before."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.search import readback
from symcheck.search.attempt import Attempt
from symcheck.search.laws.parts import has_root
from symcheck.terms.build import apply, sub, unfolded
from symcheck.terms.events import in_place
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, substitute, walk


def one_step_back(attempt: Attempt, member: Term) -> Iterator[Term]:
    sequence, index, *others = children(member)
    for root in map(unfolded, () if others else attempt.scope.hypotheses):
        match root:
            case Bind("forall", (t,), App("eq", (App("item", (x, after)), formula)), (_, _)):
                step = attempt.normal(sub(index, sub(after, t))) if x == sequence else None
                if step is not None:
                    value = substitute(formula, {t: readback.term(step)})
                    if attempt.can(apply("eq", member, value)):
                        yield _with_start(attempt, value)


def _with_start(attempt: Attempt, formula: Term) -> Term:
    """With a fixed value for each member that a hypothesis gives one."""
    for root in map(unfolded, attempt.scope.hypotheses):
        if has_root(root, "eq") and not (sides := children(root))[1].is_random:
            for read in (part for part in walk(formula) if has_root(part, "item")):
                is_alike = read.is_random and read.shape == sides[0].shape
                if is_alike and attempt.can(apply("eq", read, sides[0])):
                    formula = in_place(formula, read, sides[1])
    return formula
