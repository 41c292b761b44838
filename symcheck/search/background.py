"""Facts that the form of a goal or a hypothesis calls for, each from a named lemma."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symcheck.kernel.context import Stuck
from symcheck.kernel.proof import Proof, Scope
from symcheck.search import integrals, matching, readback
from symcheck.search.attempt import Attempt, Route
from symcheck.terms.build import ONE, TWO, ShapeError, apply, unfolded
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import walk

_MAX_FORMS = 2


def _sides(statement: Term) -> list[tuple[Term, Term]]:
    if isinstance(statement, App) and statement.op == "eq":
        left, right = statement.args
        return [(unfolded(left), right), (unfolded(right), left)]
    return []


def restatements(attempt: Attempt) -> Iterator[Route]:
    """An inequality with one side in another form that a chain gave it, where signs may show."""
    root = attempt.root
    if not (attempt.is_inequality and attempt.is_outermost and isinstance(root, App)):
        return
    equations = [given for given in attempt.givens if _sides(given)]
    for place, side in enumerate(root.args):
        forms = [side]
        for form in forms:
            others = (b for each in equations for a, b in _sides(each) if a == unfolded(form))
            forms += [other for other in dict.fromkeys(others) if other not in forms]
        for form in forms[:0:-1][:_MAX_FORMS]:
            restated = apply(root.op, *root.args[:place], form, *root.args[place + 1 :])
            yield partial(_by_way_of, attempt, restated)


def _by_way_of(attempt: Attempt, statement: Term) -> Proof:
    return attempt.using(attempt.have(statement).prove(), depth=0)


def definitions(attempt: Attempt) -> Iterator[Route]:
    """Goals that are proved by unfolding what they mean."""
    root = attempt.root
    for side, other in _sides(root):
        if isinstance(side, App) and side.op == "inv" and attempt.stuck.is_side_condition:
            yield partial(_then, attempt, "right_inverse", side.args[0], other)
        if isinstance(side, Bind) and side.op == "argmin":
            yield partial(_then, attempt, "unique_minimiser", side, other)
        if side.is_random and not side.shape and attempt.is_outermost:
            yield partial(
                _then,
                attempt,
                "zero_mean",
                apply("pow", apply("add", side, apply("neg", other)), TWO),
            )
    if isinstance(root, App) and root.op in ("psd", "pd") and not attempt.stuck.is_side_condition:
        if root.op == "pd":
            weak = apply("psd", root.args[0])
            yield lambda: attempt.using(attempt.have(weak, attempt.depth).prove(), depth=0)
        yield partial(
            _then, attempt, "semidefinite" if root.op == "psd" else "definite", root.args[0]
        )
    if isinstance(root, App) and root.op == "invertible" and not attempt.stuck.is_side_condition:
        yield partial(_then, attempt, "definite", root.args[0])
    if isinstance(root, Bind) and root.op == "minimiser":
        yield partial(_then, attempt, "global_minimum", root)
    if (
        isinstance(root, Bind)
        and root.op == "order"
        and isinstance(relation := unfolded(root.body), App)
    ):
        for bound in _upper_bounds(attempt, relation.args[0]):
            yield partial(_through_bound, attempt, bound)


def _upper_bounds(attempt: Attempt, small: Term) -> Iterator[Term]:
    """The members of earlier chains from this term, the last first; then its normal form."""
    reached = [small]
    for fact in attempt.scope.facts:
        match fact.statement:
            case App("eq" | "le" | "lt", (left, right)) | App("ge" | "gt", (right, left)) if (
                left in reached
            ):
                reached.append(right)
    yield from reversed(reached[1:])
    if (normal := attempt.normal(small)) is not None and (bound := readback.term(normal)) != small:
        yield bound


def _through_bound(attempt: Attempt, bound: Term) -> Proof:
    def premise(scope: Scope, statement: Term) -> Proof:
        if not (isinstance(statement, Bind) and statement.op == "forall"):
            return attempt.tactic(0 if isinstance(statement, Bind) else None)(scope, statement)
        with suppress(Stuck, ShapeError):
            # The earlier steps are about the variable itself, and not about a fresh one.
            return scope.generalised(premise(scope, statement.body), statement.variables[0])
        return attempt.tactic()(scope, statement)

    return attempt.scope.by_lemma("bounded_by", (attempt.statement, bound), premise)


def _then(attempt: Attempt, name: str, *args: Term) -> Proof:
    depth = attempt.depth - (name == "zero_mean")
    return attempt.using(attempt.lemma(name, *args, depth=depth), depth=0)


def determinant_bounds(attempt: Attempt) -> Iterator[Route]:
    """Between the written determinants, and between their logarithms and traces."""
    inside = [
        p.args[0]
        for p in attempt.parts
        if isinstance(p, App) and p.op == "det" and p.free <= attempt.statement.free
    ]
    instances: list[tuple[str, Term, Term]] = []
    for a in inside[:3] if attempt.is_inequality else ():
        others = [b for b in inside[:3] if b != a and b.shape == a.shape]
        instances += [
            ("larger_determinant", b, a) for b in (*others, apply("identity", a.shape[0]))
        ]
        instances += [
            ("log_determinant", a, b)
            for b in (apply("identity", a.shape[0]), *(apply("inv", b) for b in others))
        ]
    for name, a, b in instances:
        yield from attempt.with_some([attempt.instance(name, a, b)])


def standard_facts(attempt: Attempt) -> Iterator[Route]:
    """All that the hypotheses and the goal's own terms call for, at once."""
    known = {fact.statement for fact in attempt.scope.facts}
    proofs = []
    for route in called_for(attempt):
        with suppress(Stuck, ShapeError):
            if (proof := route()).statement not in known:
                proofs.append(proof)
    if proofs:
        yield partial(attempt.using, *proofs, depth=attempt.depth)


def called_for(attempt: Attempt) -> Iterator[Route]:
    free = attempt.statement.free.union(*(given.free for given in attempt.givens))
    for given in attempt.scope.hypotheses:
        root = unfolded(given)
        if isinstance(root, Bind) and root.op == "minimiser":
            yield partial(attempt.lemma, "fermat", given, depth=0)
            for value in matching.candidates(attempt, root.variables[0]):
                yield partial(attempt.lemma, "least_at", given, value, depth=0)
    settled = {
        fact.statement.args[0]
        for fact in attempt.scope.facts
        if isinstance(fact.statement, App) and fact.statement.op == "eq"
    }
    for part in walk(attempt.statement, *attempt.scope.hypotheses):
        match part:
            case _ if not part.free <= free or part in settled:
                continue
            case App("det", (inner,)) if (
                isinstance(grid := unfolded(inner), App) and grid.op == "grid"
            ):
                yield partial(attempt.lemma, "triangular_determinant", inner, depth=0)
                for corner in (ONE, TWO):
                    yield partial(attempt.lemma, "schur_determinant", inner, corner, depth=0)
            case Bind("integral"):
                yield partial(integrals.evaluate, attempt, part)
            case Bind("sum"):
                yield from (
                    partial(attempt.lemma, "binomial_theorem", *args, depth=0)
                    for args in _binomials(part)
                )


def _binomials(total: Bind) -> Iterator[tuple[Term, Term, Term]]:
    """Arguments for the binomial theorem: the bases of the rising and the falling power."""
    (k,), parts = total.variables, [part for part in walk(total.body) if isinstance(part, App)]
    powers = [part.args for part in parts if part.op == "pow" and k in part.args[1].free]
    rising = next((base for base, exponent in powers if exponent == k), ONE)
    falling = next((base for base, exponent in powers if exponent != k), ONE)
    for part in parts:
        if part.op == "binomial" and k not in part.args[0].free | rising.free | falling.free:
            for lower in (ONE, TWO)[: 1 + any(p.op == "pow" and p.args[0] == k for p in parts)]:
                yield rising, falling, apply("add", part.args[0], apply("neg", lower))
            yield rising, falling, part.args[0]
