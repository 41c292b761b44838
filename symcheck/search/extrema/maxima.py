"""Finite maxima: each bounds its members, and equals one of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from symcheck.kernel.proof import Proof, Scope
from symcheck.search.attempt import Attempt, Route
from symcheck.search.extrema.goals import closed, demand, positions, those_proved
from symcheck.terms.build import ONE, apply, bind, mul, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import replaced, walk

_MAX_WITNESSES, _MAX_POSITIONS, _MAX_INSTANCES = 4, 6, 24
_MAXIMA = ("maximum",)
_ROW = Sym("j\0row", "integer")


def routes(attempt: Attempt) -> Iterator[Route]:
    if attempt.stuck.is_side_condition or not closed(_statements(attempt), _MAXIMA):
        return
    if unattained(attempt):
        yield partial(with_witnesses, attempt, attempt.depth - 1)
    yield partial(_with_members, attempt, attempt.depth - 1)
    if (restated := _as_sums(attempt)) != attempt.statement:
        yield lambda: attempt.using(attempt.have(restated, attempt.depth).prove(), depth=0)


def logarithms(attempt: Attempt) -> Iterator[Route]:
    """For a maximum against the logarithm of a sum."""
    for part in attempt.parts if closed(_statements(attempt), _MAXIMA) else ():
        match part:
            case App("log") if part.free <= attempt.statement.free and closed([part], ("sum",)):
                yield partial(_exponentiated, attempt, part)


def _statements(attempt: Attempt) -> list[Term]:
    return [attempt.statement, *attempt.scope.hypotheses]


def unattained(attempt: Attempt) -> Bind | None:
    """The next maximum to be given an index at which it is attained."""
    equations = (each for each in attempt.scope.hypotheses if isinstance(each, App))
    done = {each.args[1] for each in equations if each.op == "eq" and _is_witnessed(*each.args)}
    left = (m for m in closed(_statements(attempt), _MAXIMA) if not (m.is_random or m in done))
    return next(left, None) if len(done) < _MAX_WITNESSES else None


def _is_witnessed(member: Term, whole: Term) -> bool:
    """Whether an equation between these is one that `attained` supposes."""
    if not (isinstance(whole, Bind) and whole.op == "maximum"):
        return False
    is_new = any("\0" in symbol.name for symbol in member.free - whole.free)
    return is_new or whole.variables[0] not in whole.body.free


def with_witnesses(attempt: Attempt, depth: int) -> Proof:
    """The goal, with each maximum equal to its member at a new index."""
    greatest = unattained(attempt)
    if greatest is None:
        return _with_members(attempt, depth)

    def premise(scope: Scope, statement: Term) -> Proof:
        if statement == attempt.statement:
            return with_witnesses(replace(attempt, scope=scope), depth)
        match statement:
            case Bind("forall", _, App("implies", (_, goal))) if goal == attempt.statement:
                return scope.generalise(statement, premise)
            case App("implies", (_, goal)) if goal == attempt.statement:
                return scope.suppose(statement, premise)
        return attempt.tactic(0)(scope, statement)

    return attempt.scope.by_lemma("attained", (greatest, attempt.statement), premise)


def _with_members(attempt: Attempt, depth: int) -> Proof:
    """The goal, with each maximum at least its members: all of them, and those at known places."""
    statements, known = _statements(attempt), set(attempt.givens)
    places = positions(statements)[:_MAX_POSITIONS]
    maxima, proofs = closed(statements, _MAXIMA), list[Proof]()
    for greatest in islice(maxima, _MAX_INSTANCES):
        own = dict.fromkeys((*places, *greatest.args))
        found = those_proved(
            partial(attempt.lemma, "maximum_at_least", greatest, place, depth=0) for place in own
        )
        proofs += found
        maxima += [m for m in closed((p.statement for p in found), _MAXIMA) if m not in maxima]
    if any(isinstance(part, Bind) and part.op != "maximum" for part in walk(*statements)):
        proofs += those_proved(
            partial(attempt.lemma, "bounds_members", greatest, depth=0)
            for greatest in closed(statements, _MAXIMA)
        )
    new = [proof for proof in proofs if proof.statement not in known]
    if not new:
        raise attempt.stuck
    return attempt.using(*new, depth=depth)


def _as_sums(attempt: Attempt) -> Term:
    """The goal with each inner product of columns as a sum, whose terms a maximum can bound."""
    statement = attempt.statement
    for part in attempt.parts:
        match part:
            case App("dot", (u, v)) | App("scalar", (App("mul", (App("transpose", (u,)), v)),)):
                sides = u, v
            case App("norm2", (u,)):
                sides = u, u
            case _:
                continue
        if u.shape[1] == ONE:
            product = mul(*(apply("entry", side, _ROW, ONE) for side in sides))
            statement = replaced(statement, part, bind("sum", _ROW, product, ONE, u.shape[0]))
    return statement


def _exponentiated(attempt: Attempt, logarithm: App) -> Proof:
    """A bound on the logarithm of a sum, from one on the sum, which can go term by term."""
    wanted = demand(attempt, logarithm)
    if wanted is None or wanted.at_least == wanted.at_most:
        raise attempt.stuck
    level = apply("exp", wanted.bound)
    claim = apply("ge" if wanted.at_least else "le", unfolded(logarithm.args[0]), level)
    bounded = attempt.have(claim, attempt.depth).prove()
    order = attempt.lemma("monotone", logarithm, apply("log", level), depth=0)
    return attempt.using(bounded, order, depth=0)
