"""Comparing sums term by term, and means outcome by outcome."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cmp_to_key, partial
from itertools import pairwise

from flint import fmpq

from symcheck.kernel import expansions, rebuild, scalars, signs, sums
from symcheck.kernel.context import Context, Stuck
from symcheck.kernel.factoring import cancelled
from symcheck.kernel.formulas import NONNEGATIVE, NULL, POSITIVE
from symcheck.kernel.poly import ONE, ZERO, Atom, Poly, single, total
from symcheck.kernel.proof import Proof
from symcheck.search import readback
from symcheck.search.attempt import Attempt, Route, first_of
from symcheck.terms import build
from symcheck.terms.build import OO, apply, bind, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import substitute, walk

J = Sym("j\0term", "integer")


def summands(term: Term, factor: Term = build.ONE) -> Iterator[tuple[Term, Term]]:
    """A term as a linear combination: each coefficient, with a sum, a mean or anything else."""
    term = unfolded(term)

    def is_total(part: Term) -> bool:
        return any(isinstance(p, App | Bind) and p.op in ("sum", "E") for p in walk(part))

    match term:
        case App("add", args):
            for arg in args:
                yield from summands(arg, factor)
        case App("neg", (inner,)):
            yield from summands(inner, build.neg(factor))
        case App("div", (top, bottom)):
            yield from summands(top, build.div(factor, bottom))
        case App("mul", args) if any(map(is_total, args)) and not any(arg.shape for arg in args):
            place = max(k for k, arg in enumerate(args) if is_total(arg))
            yield from summands(args[place], build.mul(factor, *args[:place], *args[place + 1 :]))
        case _:
            yield factor, term


def at_index(total_term: Bind) -> Term:
    return substitute(total_term.body, {total_term.variables[0]: J})


def as_written(attempt: Attempt) -> Iterator[Route]:
    """The written sums of one range, or the written means, merged into one."""
    if attempt.goal is None or attempt.excess is None:
        return
    parts = list(summands(attempt.excess))
    sums = [(c, t) for c, t in parts if isinstance(t, Bind) and t.op == "sum"]
    for bounds in dict.fromkeys(t.args for _, t in sums):
        body = build.add(*(build.mul(c, at_index(t)) for c, t in sums if t.args == bounds))
        others = [
            build.mul(c, t)
            for c, t in parts
            if not (isinstance(t, Bind) and t.op == "sum" and t.args == bounds)
        ]
        if others and bounds[1] != OO:
            count = build.add(build.sub(bounds[1], bounds[0]), build.ONE)
            spread = build.add(body, build.div(build.add(*others), count))
            yield partial(_through, attempt, [bind("sum", J, spread, *bounds)])
        yield partial(_through, attempt, [bind("sum", J, body, *bounds)])
    means = [t for _, t in parts if isinstance(t, App) and t.op == "E"]
    for given in dict.fromkeys(t.args[1:] for t in means):
        inside = (
            build.mul(
                c, t.args[0] if isinstance(t, App) and t.op == "E" and t.args[1:] == given else t
            )
            for c, t in parts
        )
        yield partial(_pointwise, attempt, build.add(*inside), given)


def _relation(attempt: Attempt) -> str:
    assert attempt.goal is not None
    return {NULL: "eq", POSITIVE: "gt"}.get(attempt.goal.signs, "ge")


def _pointwise(attempt: Attempt, inside: Term, given: tuple[Term, ...]) -> Proof:
    bound = apply(_relation(attempt), apply("E", inside, *given), build.ZERO)
    return attempt.using(attempt.have(bound).prove(), depth=0)


def signed(attempt: Attempt, whole: Bind, relation: str = "ge") -> Proof:
    """That a sum has a sign because each of its terms has."""
    claim = apply(relation, whole, build.ZERO)
    each = bind("forall", whole.variables, apply(relation, whole.body, build.ZERO), *whole.args)
    return attempt.tactic(0)(attempt.scope.knowing(attempt.tactic()(attempt.scope, each)), claim)


def _through(attempt: Attempt, wholes: list[Bind]) -> Proof:
    relation = _relation(attempt)
    proofs = [signed(attempt, whole, "eq" if relation == "eq" else "ge") for whole in wholes]
    try:
        return attempt.using(*proofs, depth=0)
    except Stuck:
        if relation != "gt":
            raise
    stricter = (route for whole in wholes for route in _strictly(attempt, whole))
    return first_of(
        attempt, (lambda r=route: attempt.using(*proofs, *r(), depth=0) for route in stricter)
    )


def _strictly(attempt: Attempt, whole: Bind) -> Iterator[Callable[[], list[Proof]]]:
    """Ways in which a sum of nonnegative terms may be positive."""
    yield lambda: [signed(attempt, whole, "gt")]
    for position in positions(attempt):
        term = apply("gt", substitute(whole.body, {J: position}), build.ZERO)
        yield lambda p=position, t=term: [
            attempt.tactic()(attempt.scope, t),
            attempt.lemma("one_term", whole, p),
        ]
    for part in walk(*attempt.givens):
        if (
            isinstance(part, Bind)
            and part.op == "sum"
            and part.args == whole.args
            and not part.shape
        ):
            yield lambda p=part: [attempt.lemma("same_zeros", p, whole)]


def positions(attempt: Attempt) -> list[Term]:
    """The subscripts that occur free in the goal or a hypothesis."""
    found = (
        arg
        for atom in attempt.atoms
        if atom.kind in ("item", "unit")
        for arg in atom.args[atom.kind == "item" :][:2]
        if isinstance(arg, Poly)
    )
    return [readback.term(position) for position in dict.fromkeys(found)][:4]


def single_terms(attempt: Attempt) -> Iterator[Route]:
    """A sum of nonnegative terms is at least each of them."""
    if attempt.goal is None:
        return
    written = walk(attempt.statement, *attempt.givens)
    free = attempt.statement.free.union(*(given.free for given in attempt.givens))
    wholes = [
        p
        for p in written
        if isinstance(p, Bind) and p.op == "sum" and not p.shape and p.free <= free
    ]
    for whole in wholes[:4]:
        for position in positions(attempt):
            yield lambda w=whole, p=position: attempt.using(
                attempt.lemma("one_term", w, p, depth=0), depth=0
            )


def in_normal_form(attempt: Attempt) -> Iterator[Route]:
    """The sums of the normal form, merged over each stretch between their upper bounds.

    A multiple of one hypothesis about sums may first be taken away, to cancel what is no sum.
    """
    goal = attempt.goal
    if goal is None:
        return
    for poly in attempt.look(partial(_variants, attempt=attempt, goal=goal.poly)) or ():
        for is_spread in (True, False):
            if wholes := attempt.look(partial(_stretches, poly=poly, is_spread=is_spread)):
                yield partial(_through, attempt, wholes)


def _is_plain_sum(atom: Atom) -> bool:
    return atom.kind == "sum" and atom.args[0][0].args[1] == ONE


def _variants(cx: Context, attempt: Attempt, goal: Poly) -> list[Poly]:
    solved = [single(atom) - value for atom, value in cx.values.items() if _is_plain_sum(atom)]
    variants, rest = [goal], goal.collect(_is_plain_sum).get((), ZERO)
    for known in (*solved, *(fact.poly for fact in attempt.facts)):
        groups = known.collect(_is_plain_sum)
        if rest and len(groups) > 1 and () in groups:
            variants.append(goal - known * cancelled(scalars.quotient(cx, rest, groups[()])))
    return variants[:5]


def _stretches(cx: Context, poly: Poly, is_spread: bool) -> list[Bind]:
    pieces, rest = [], ZERO
    for factors, coefficient in poly.collect(_is_plain_sum).items():
        linear = [atom for atom, exponent in factors if exponent == 1]
        if linear:
            others = Poly({tuple(f for f in factors if f[0] != linear[-1]): fmpq(1)})
            pieces.append((linear[-1], coefficient * others))
        else:
            rest += coefficient * Poly({factors: fmpq(1)})

    def compare(a: Poly | None, b: Poly | None) -> int:
        return 1 if a is None or (b is not None and signs.holds(cx, a - b, NONNEGATIVE)) else -1

    ends = sorted(
        dict.fromkeys(atom.args[0][0].args[2] for atom, _ in pieces), key=cmp_to_key(compare)
    )
    if not ends or (is_spread and (not rest or len(ends) > 1 or ends[0] is None)):
        return []
    wholes = []
    for start, end in pairwise((ZERO, *ends)):
        index = cx.table.index(start + 1, end, ())
        reaching = [
            (a, c) for a, c in pieces if ends.index(a.args[0][0].args[2]) >= ends.index(end)
        ]
        body = total(c * _summand(cx, atom, index) for atom, c in reaching)
        body += scalars.quotient(cx, rest, end) if is_spread else ZERO
        term = substitute(readback.term(cancelled(body)), {readback.index_symbol(index): J})
        wholes.append(
            bind(
                "sum", J, term, readback.term(start + 1), OO if end is None else readback.term(end)
            )
        )
    return wholes


def _summand(cx: Context, atom: Atom, index: Atom) -> Poly:
    body, (outer, *inner) = sums.opened(cx, atom, frozenset((index,)))
    return rebuild.replaced(cx, expansions.summed_over(cx, body, tuple(inner)), outer, index)
