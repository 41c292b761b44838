"""Routes to a goal about laws or means: by the laws' own rules, and then by `stages.py`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symcheck.kernel.context import Stuck
from symcheck.kernel.proof import Proof
from symcheck.search.attempt import Attempt, Route
from symcheck.search.events.setting import event_of
from symcheck.search.laws import goals as law_goals
from symcheck.search.laws.derivation import is_stated
from symcheck.search.laws.parts import has_root
from symcheck.search.stages import Stages, has_chance
from symcheck.terms.build import (
    is_law,
    unfolded,
)
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, walk


def routes(attempt: Attempt) -> Iterator[Route]:
    """Those of the laws' own rules first. The rest are recursive, and are tried in one round."""
    found = list(law_goals.routes(attempt))
    yield from found
    if not (attempt.depth == attempt.search.reach == 1 and has_chance(attempt.statement)):
        return
    if is_stated(attempt.root) and not attempt.stuck.is_side_condition:
        yield partial(
            attempt.scope.by_lemma, "by_probabilities", [attempt.statement], Stages(attempt).prove
        )
    elif not (found or attempt.statement.is_random) and _may_settle(attempt):
        yield partial(_settled_goal, attempt)
    for mean in filter(_is_given_a_sum, attempt.parts):
        reads = (p for p in walk(children(mean)[0]) if has_root(p, "item") and p.is_random)
        for index in [children(unfolded(read))[1] for read in reads][:1]:
            yield partial(_after, attempt, partial(attempt.lemma, "equal_shares", mean, index))


def _may_settle(attempt: Attempt) -> bool:
    """Whether a law is stated, or a probability that a mean may be put in terms of."""
    parts = [*walk(*attempt.scope.hypotheses)]
    if any((isinstance(p, App) and p.op in ("distributed", "normal")) or is_law(p) for p in parts):
        return True
    is_equation = has_root(attempt.root, "eq") or has_root(attempt.root, "rounds")
    return any(map(event_of, (*parts, *attempt.parts * is_equation)))


def _is_given_a_sum(term: Term) -> bool:
    return (
        isinstance(term, App)
        and term.op == "E"
        and any(isinstance(unfolded(g), Bind) for g in term.args[1:])
    )


def _after(attempt: Attempt, route: Route) -> Proof:
    return attempt.using(route(), depth=0)


def _settled_goal(attempt: Attempt) -> Proof:
    scope = Stages(attempt).settled(attempt.scope, attempt.statement)
    if not (new := scope.facts[len(attempt.scope.facts) :]):
        raise attempt.stuck
    with suppress(Stuck):
        return attempt.using(*new, depth=0)
    # At depth 1 the search would come back here.
    return attempt.search.prove(scope, attempt.statement, 2)
