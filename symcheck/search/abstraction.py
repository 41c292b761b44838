"""An inequality about a compound vector may be easier for any vector in its place."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symcheck.kernel.proof import Proof
from symcheck.search.attempt import Attempt, Route
from symcheck.terms.build import ONE, apply, bind, unfolded
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.traverse import replaced, substitute, symbols, walk


def routes(attempt: Attempt) -> Iterator[Route]:
    if not attempt.is_inequality or not attempt.is_outermost:
        return
    for statement in _restatements(attempt):
        assert isinstance(statement, App)
        left, right = (dict.fromkeys(walk(side)) for side in statement.args)
        for vector in left:
            is_sum = isinstance(inner := unfolded(vector), App) and inner.op == "add"
            if is_sum and vector in right and vector.shape[1:] == (ONE,) and not vector.is_random:
                yield partial(_for_any, attempt, statement, vector)
                break


def _restatements(attempt: Attempt) -> Iterator[Term]:
    """The goal, and the goal with one side of a matrix equation put for the other."""
    yield attempt.root
    counters = [symbol for symbol in symbols(attempt.root) if symbol.domain in ("integer", "size")]
    ranged = [given for given in attempt.givens if isinstance(given, Bind) and given.op == "forall"]
    instances = (
        substitute(g.body, {g.variables[0]: k}) for g in ranged if g.args for k in counters
    )
    for given in (*reversed(attempt.givens), *instances):
        if isinstance(given, App) and given.op == "eq" and given.args[0].shape:
            changed = replaced(attempt.root, given.args[0], given.args[1])
            yield from [changed] if changed != attempt.root else []


def _put(term: Term, old: Term, new: Term) -> Term:
    """As `replaced`, and also in the points at which derivatives are taken."""
    if term == old:
        return new
    if term.depth <= old.depth:
        return term
    if isinstance(term, Bind):
        return bind(term.op, term.variables, term.body, *(_put(a, old, new) for a in term.args))
    if isinstance(term, App):
        return apply(term.op, *(_put(arg, old, new) for arg in term.args))
    return _put(term.body, old, new) if isinstance(term, Ref) else term


def _for_any(attempt: Attempt, statement: Term, vector: Term) -> Proof:
    scope, symbol = attempt.scope, attempt.scope.fresh(Sym("w", shape=vector.shape))
    claim = bind("forall", symbol, _put(statement, vector, symbol))
    general = attempt.have(claim, attempt.depth).prove()  # it is only shorter, so costs no depth
    return attempt.using(scope.specialise(general, vector, attempt.tactic(0)), depth=0)
