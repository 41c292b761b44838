"""Routes for values that are not independent: recurrences, martingales, and common causes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from symcheck.kernel.lemmas.independence import members
from symcheck.kernel.proof import Proof
from symcheck.search.events.setting import Setting
from symcheck.terms.build import add, apply, conjunction, mul, sub, transpose, unfolded
from symcheck.terms.events import random_parts
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, substitute, walk

Route = Callable[[], Proof]


def _stated(at: Setting, op: str) -> list[App]:
    return [root for root in map(unfolded, at.givens) if isinstance(root, App) and root.op == op]


def _members_read(term: Term) -> list[App]:
    found = (p for p in random_parts(term) if isinstance(p, App) and p.op == "item")
    return [read for read in dict.fromkeys(found) if read.free <= term.free]


def of_the_past(at: Setting, term: Term) -> Iterator[Route]:
    """That each state in the term is independent of each noise in it that is still to come."""
    for recurrence in map(unfolded, at.scope.hypotheses):
        match recurrence:
            case Bind("forall", (t,), App("eq", (App("item", (state, _)), formula)), (low, _)):
                earlier = [read for read in _members_read(formula) if read.args[0] == state]
            case _:
                continue
        reads = _members_read(term)
        for before, x, z in product(earlier, reads, reads):
            if x.args[0] == state != z.args[0] and z.args[0] in formula.free:
                first = substitute(before, {t: low})
                step = add(sub(x.args[1], first.args[1]), low) if isinstance(first, App) else low
                fixed = [
                    each.args[1]
                    for each in _stated(at, "eq")
                    if state in each.args[0].free and not each.args[1].is_random
                ]
                args = (recurrence, apply("independent", x, z), step, (*fixed, first)[0])
                yield partial(at.lemma, "later_noise", *args)


def recurrence_facts(at: Setting, goal: Term) -> Iterator[Route]:
    """That the goal's states, and those one step back, are uncorrelated with later noise."""
    steps = [f.statement for f in at.instances(goal) if getattr(f.statement, "op", "") == "eq"]
    for apart in at.each(of_the_past(at, apply("group", goal, *steps))):
        x, z = children(apart.statement)
        yield partial(
            at.lemma,
            "independent_product",
            x,
            transpose(z) if z.shape and x.shape else z,
            rule=partial(_through, apart),
        )


def _through(apart: Proof, at: Setting, claim: App) -> Proof:
    return at.lemma("independent_functions", apart.statement, claim, known=[apart])


def filtrations(at: Setting) -> list[Term]:
    """The sequences whose past the hypotheses condition on."""
    parts = walk(*at.scope.hypotheses) if "past" in at.operators else ()
    return [*dict.fromkeys(p.args[0] for p in parts if isinstance(p, App) and p.op == "past")]


def martingale_facts(at: Setting, goal: Term) -> Iterator[Route]:
    """The moments of each sum in the goal."""
    for sequence in filtrations(at):
        for total in walk(goal):
            if isinstance(total, Bind) and total.op == "sum" and total.is_random:
                yield partial(at.lemma, "martingale_moments", total, sequence, depth=at.depth)


def conditionally_apart(at: Setting, claim: App) -> Iterator[Route]:
    for known in (*_stated(at, "independent_given"), *_stated(at, "independent")):
        yield partial(at.lemma, "common_cause", known, claim)


def conditional_facts(at: Setting, means: list[App]) -> Iterator[Route]:
    """What conditional independence makes of these means, which may be conditional themselves."""
    for stated, mean in product(_stated(at, "independent_given"), means):
        if mean.op == "E" and len(mean.args) > len(members(stated.args[2])) + 1:
            yield partial(at.lemma, "screened_off", stated, mean)
        for pair in _factor_pairs(mean):
            yield partial(at.lemma, "conditional_product", stated, *pair)


def _factor_pairs(mean: App) -> Iterator[tuple[Term, Term]]:
    match mean.op, unfolded(mean.args[0]):
        case "cov", _:
            yield mean.args[0], mean.args[-1]
        case "E", App("mul", (*others, last)):
            yield mul(*others), last
        case "E", App("indicator", (App("and", (*others, last)),)):
            yield apply("indicator", conjunction(others)), apply("indicator", last)
