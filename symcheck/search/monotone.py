"""Inequalities from monotonicity: of a named function, or by the sign of a derivative."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, permutations, product

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.atoms import Exp, Function, Log, Power, Variable
from symcheck.kernel.forms.factoring import factorised
from symcheck.kernel.forms.formulas import POSITIVE
from symcheck.kernel.forms.poly import Poly
from symcheck.kernel.proof import Proof, Scope
from symcheck.kernel.view import View
from symcheck.search import readback
from symcheck.search.attempt import HASTY, Attempt, Fact, Route, excess_of, leniently
from symcheck.terms.build import ONE, ZERO, apply, bind, neg, negation, unfolded
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.traverse import Lambda, children, replaced, substitute, symbols, walk

_MAX_COMPARISONS = 12


def routes(attempt: Attempt) -> Iterator[Route]:
    goal, excess = attempt.goal, attempt.excess
    if goal is None or excess is None or excess.is_random or not attempt.is_inequality:
        return
    curved = [
        atom
        for atom in attempt.atoms
        if isinstance(atom, Exp | Log | Power | Function) and atom in goal.poly.parts
    ]
    inside = {part.symbol for atom in curved for part in atom.parts if isinstance(part, Variable)}
    variables = [
        s
        for s in symbols(excess)
        if s in inside and s.domain in ("real", "positive", "nonnegative")
    ]
    options = [
        (x, point) for x in variables[:4] for point in leniently(_anchors(attempt, excess, x))
    ]
    # A point at which the two sides meet is the likeliest.
    options.sort(key=lambda pair: bool(attempt.normal(substitute(excess, dict([pair])))))
    for x, point in list(dict.fromkeys(options))[:5]:
        yield partial(_from_point, attempt, excess, x, point)


def _anchors(attempt: Attempt, excess: Term, x: Sym) -> Iterator[Term]:
    assert isinstance(attempt.root, App)
    yield from (
        point
        for point in counterparts(attempt.root.args[0], attempt.root.args[1], x)
        if x not in point.free
    )
    yield from map(readback.term, attempt.ask(partial(stationary, excess=excess, x=x)) or ())
    yield from (ZERO, ONE)
    yield from (
        s
        for s in symbols(excess)
        if s != x and s.domain == x.domain and not (s.shape or s.lengths or s.arity)
    )


def counterparts(left: Term, right: Term, x: Sym) -> Iterator[Term]:
    """What stands on one side where the variable stands on the other."""
    if x in (left, right):
        yield right if left == x else left
    left, right = unfolded(left), unfolded(right)
    if (
        isinstance(left, App)
        and isinstance(right, App)
        and (left.op, len(left.args)) == (right.op, len(right.args))
    ):
        for a, b in zip(left.args, right.args, strict=True):
            yield from counterparts(a, b, x)


def stationary(view: View, excess: Term, x: Sym) -> list[Poly]:
    atom, slope = view.scalar(x).lone, view.scalar(bind("diff", x, excess, x))
    points = []
    for factor, _ in factorised(slope)[2] if atom and slope else ():
        inner = [a for a in factor.atoms if atom in a.parts]
        if len(inner) == 1 and (line := factor.linear_in(inner[0])):
            value = view.quotient(-line[1], line[0])
            match inner[0]:
                case same if same == atom:
                    points.append(value)
                case Exp(argument) | Log(argument) if argument.lone == atom:
                    points.append((view.log if isinstance(inner[0], Exp) else view.exp)(value))
    return points


def _from_point(attempt: Attempt, excess: Term, x: Sym, point: Term) -> Proof:
    assert attempt.goal is not None
    tactic, is_strict = attempt.tactic(), attempt.goal.signs == POSITIVE
    start = attempt.tactic(0)(attempt.scope, apply("ge", substitute(excess, {x: point}), ZERO))
    right, left = apply("gt", x, point), apply("lt", x, point)

    def case(scope: Scope, statement: Term) -> Proof:
        if scope.hypotheses[-1:] not in ((right,), (left,)):
            return attempt.tactic(0)(scope, statement)
        if not attempt.can(negation(scope.hypotheses[-1])):
            with suppress(Stuck):
                return by_slope(scope, statement)
        return attempt.tactic(HASTY)(scope, statement)

    def by_slope(scope: Scope, statement: Term) -> Proof:
        is_right = scope.hypotheses[-1] == right
        args = (
            (Lambda((x,), excess), point, x) if is_right else (Lambda((x,), neg(excess)), x, point)
        )
        moved = scope.by_lemma("strictly_increasing" if is_strict else "increasing", args, tactic)
        return attempt.tactic(0)(scope.knowing(moved), statement)

    return attempt.scope.knowing(start).by_cases(
        attempt.statement, [apply("eq", x, point), right, left], case
    )


def increasing_functions(attempt: Attempt) -> Iterator[Route]:
    """f(u) against f(v), for an increasing f that is written at u, and a v that is written too or
    that a known inequality compares with u."""
    if not attempt.is_inequality:
        return
    known = [g for g in map(unfolded, attempt.givens) if isinstance(g, App) and excess_of(g)]
    free = attempt.statement.free.union(*(given.free for given in known))
    applied = [p for p in walk(attempt.statement, *known) if p.free <= free and _moving(p)]
    pairs = [(a, b) for a, b in combinations(applied, 2) if _frame(a) & _frame(b)]
    for given, part in product(known, applied):
        for ours, theirs in permutations(given.args):
            if ours in _moving(part) and part in attempt.parts:
                pairs.append((part, replaced(unfolded(part), ours, theirs)))
    facts = (attempt.instance("monotone", *pair) for pair in dict.fromkeys(pairs))
    for fact in islice(leniently(facts), _MAX_COMPARISONS):
        yield from attempt.with_some([fact])
        yield from _from_the_inside(attempt, fact)


def _from_the_inside(attempt: Attempt, fact: Fact) -> Iterator[Route]:
    """If the goal compares the two values themselves, compare their arguments."""
    assert isinstance(fact.statement, App) and isinstance(attempt.root, App)
    inner, outer = children(fact.statement.args[1])
    for order in (1, -1):
        if tuple(map(unfolded, children(outer)))[::order] == tuple(
            map(unfolded, attempt.root.args)
        ):
            simpler = attempt.have(
                apply(attempt.root.op, *children(inner)[::order]), attempt.depth - 1
            )
            yield partial(lambda each: attempt.using(fact.prove(), each.prove(), depth=0), simpler)


def _moving(term: Term) -> tuple[Term, ...]:
    """The arguments in which a term may be increasing."""
    if not isinstance(term, App) or term.shape:
        return ()
    is_increasing = term.op in FUNCTIONS and FUNCTIONS[term.op].increasing != "no"
    is_curved = term.op == "pow" and not isinstance(term.args[1], Num)
    return term.args if is_increasing or is_curved else ()


def _frame(term: Term) -> set[object]:
    """What another value of the same function must share."""
    assert isinstance(term, App)
    return set(enumerate(term.args)) if term.op == "pow" else {term.op}
