"""The search for a proof of one statement: the kernel's procedures, then each strategy in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from inspect import signature

from symcheck.kernel.context import Stuck
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.proof import Proof, Scope, Tactic
from symcheck.search import (
    abstraction,
    averages,
    background,
    congruence,
    convexity,
    events,
    matching,
    monotone,
    splitting,
    squares,
    termwise,
)
from symcheck.search.attempt import DEPTH, Attempt, Route, Strategy, first_of, leniently
from symcheck.search.classes import bounds, membership, rates
from symcheck.search.extrema import divergence, infima, maxima
from symcheck.search.inequalities import separable
from symcheck.search.inequalities import strategy as algebraic
from symcheck.search.laws import gibbs, outcomes
from symcheck.search.laws import goals as law_goals
from symcheck.search.spectra import identities, inequalities, quotients, reductions
from symcheck.search.turns import Budget, Pause, in_turns
from symcheck.terms.build import ONE, ZERO, ShapeError, apply, unfolded
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.traverse import Lambda, depends_on_outcome, substitute

BUDGET = 300_000
"""Steps of the kernel's work for one statement, over all attempts."""
_CALL_STEPS, _GLANCE_STEPS = 5, 200
Glance = Callable[[tuple[Term, ...], Term], bool]
"""Whether a subgoal is plainly false under some hypotheses, which saves searching for a proof."""

_FOR_ANY_GOAL: tuple[Strategy, ...] = (
    membership.routes,
    rates.routes,
    bounds.routes,
    quotients.routes,
    identities.routes,
    reductions.of_matrices,
    events.routes,
    law_goals.covariance_blocks,
    averages.routes,
    law_goals.formulas,
    gibbs.routes,
    splitting.coarsely,
    background.definitions,
    background.standard_facts,
    infima.routes,
    divergence.routes,
    congruence.part_by_part,
    matching.routes,
    outcomes.at_random_values,
    splitting.entrywise,
)
_FOR_DEFINED_GOALS: tuple[Strategy, ...] = (
    algebraic.routes,
    separable.routes,
    inequalities.routes,
    reductions.of_scalars,
    termwise.maxima,
    maxima.routes,
    congruence.linearity,
    law_goals.gaussian_tails,
    monotone.increasing_functions,
    background.restatements,
    termwise.as_written,
    termwise.in_normal_form,
    termwise.single_terms,
    convexity.routes,
    abstraction.routes,
    squares.routes,
    termwise.from_hypotheses,
    background.determinant_bounds,
    congruence.whole_sides,
    maxima.logarithms,
    splitting.induction,
    splitting.cases,
    monotone.routes,
    partial(splitting.induction, of_powers=True),
    reductions.last_resort,
)


class HintError(ValueError):
    """An author's hint does not fit."""


class Search(Budget):
    def __init__(
        self,
        scope: Scope,
        budget: int = BUDGET,
        glance: Glance | None = None,
        depth: int = DEPTH,
        pause: Pause | None = None,
    ) -> None:
        super().__init__(scope, budget)
        self.glance, self._depth, self._pause = glance, depth, pause
        self.reach = 0
        """The depth at which the current turn started."""
        self.pending: set[Term] = set()
        """The terms whose values are being worked out."""
        # Later turns and deeper ones ask much the same again, so all answers are kept.
        self._scopes: dict[object, Scope] = {}
        self._glanced: dict[tuple[tuple[Term, ...], Term], bool] = {}
        self._proved: dict[tuple[Scope, Term], Proof] = {}
        self._failed: dict[tuple[Scope, Term, bool], Stuck] = {}

    def prove(self, scope: Scope, statement: Term, depth: int = DEPTH) -> Proof:
        """At depth 0 by the kernel's procedures alone, and at `HASTY` by the quick ones."""
        scope = self._scopes.setdefault((scope.hypotheses, scope.facts, scope.mode), scope)
        if (scope, statement) not in self._proved:
            self._proved[scope, statement] = self._find(scope, statement, depth)
        return self._proved[scope, statement]

    def _find(self, scope: Scope, statement: Term, depth: int) -> Proof:
        root = unfolded(statement)
        again = partial(self.prove, depth=depth)
        if _ends_where_defined(root) and (opened := _opened(scope, statement, again)):
            return opened
        if depth > 0 and not self.reach:
            unasked = Attempt(self, scope, statement, Stuck(statement), depth)
            if (certified := algebraic.ahead_of_z3(unasked)) is not None:
                return certified
        if depth > 0 and _only_adds_hypotheses(root):
            try:
                if opened := _opened(scope, statement, again):
                    return opened
            except Stuck:
                if isinstance(whole := self._by_kernel(scope, statement, True), Proof):
                    return whole
                raise
        before = scope.steps_spent
        is_compound = isinstance(root, App | Bind) and root.op in ("forall", "implies", "and")
        stuck = self._by_kernel(scope, statement, depth < 0 or (depth > 0 and is_compound))
        if not isinstance(stuck, Stuck):
            return stuck
        if depth <= 0 or stuck.is_exhausted or (self.reach and self._is_false(scope, statement)):
            raise stuck.with_traceback(None)
        if (opened := _opened(scope, statement, again)) is not None:
            return opened
        strategies = _strategies(stuck)
        if self.reach:
            attempt = Attempt(self, scope, statement, stuck, depth)
            return first_of(attempt, (r for each in strategies for r in leniently(each(attempt))))

        def attempt_at(reach: int) -> Attempt:
            self.reach = reach
            return Attempt(self, scope, statement, stuck, reach)

        cost = scope.steps_spent - before
        try:
            if proof := in_turns(strategies, attempt_at, depth, self, cost, self._pause):
                return proof
        finally:
            self.reach = 0
        raise stuck

    def _by_kernel(self, scope: Scope, statement: Term, is_hasty: bool) -> Proof | Stuck:
        self.spend(_CALL_STEPS)
        if (key := (scope, statement, is_hasty)) in self._failed:
            return self._failed[key]
        try:
            return scope.prove(statement, self.allowance(), is_hasty=is_hasty)
        except Stuck as stuck:
            if self.allowance():
                self._failed[key] = stuck
            return stuck

    def _is_false(self, scope: Scope, statement: Term) -> bool:
        if (key := (scope.hypotheses, statement)) not in self._glanced:
            self.spend(_GLANCE_STEPS)
            self._glanced[key] = self.glance is not None and self.glance(*key)
        return self._glanced[key]

    def follow(self, scope: Scope, statement: Term, hints: Sequence[Hint]) -> Proof:
        """A proof that takes the author's hints in order, inside the statement's quantifiers."""
        if not hints:
            return self.prove(scope, statement, self._depth)
        hint, rest = hints[0], partial(self.follow, hints=hints[1:])
        root = unfolded(statement)
        if (
            hint.kind == "induction"
            and isinstance(root, Bind)
            and root.op == "forall"
            and root.variables == hint.args
            and root.args
        ):
            return scope.by_induction(statement, rest)
        if (opened := _opened(scope, statement, partial(self.follow, hints=hints))) is not None:
            return opened
        if hint.kind == "instance":
            return rest(scope.knowing(*self._instances(scope, statement, hint)), statement)
        args = [in_scope(arg, scope, statement) for arg in hint.args]
        terms = [arg for arg in args if isinstance(arg, Term)]
        if hint.kind == "cases":
            return scope.by_cases(statement, terms, rest)
        if hint.kind == "induction":
            return self._induction(scope, statement, terms[0], rest)
        if hint.name not in LEMMAS:
            raise HintError(
                f"there is no lemma {hint.name!r}; there are {', '.join(sorted(LEMMAS))}"
            )
        try:
            fact = scope.by_lemma(hint.name, args, self.prove)
        except (ShapeError, TypeError, AttributeError, AssertionError, ValueError) as cause:
            reason = cause if isinstance(cause, ShapeError) else f"it takes {_signature(hint.name)}"
            raise HintError(f"the lemma {hint.name!r} does not fit: {reason}") from None
        return rest(scope.knowing(fact), statement)

    def _instances(self, scope: Scope, statement: Term, hint: Hint) -> list[Proof]:
        """A known statement at the author's values. Those left out are found by matching."""
        general, *pairs = (arg for arg in hint.args if isinstance(arg, Term))
        moved = (in_scope(value, scope, statement) for value in pairs[1::2])
        fixed = {
            variable: value
            for variable, value in zip(pairs[::2], moved, strict=True)
            if isinstance(variable, Sym) and isinstance(value, Term)
        }
        attempt = Attempt(self, scope, statement, Stuck(statement), 0)
        known, tactic = scope.prove(general, self.allowance()), partial(self.prove, depth=1)
        proofs, stuck = [], attempt.stuck
        for values in matching.assignments(attempt, general, matching.parts_of([statement]), fixed):
            try:
                proofs.append(matching.at_values(scope, known, values, tactic))
            except Stuck as error:
                stuck = error
        if not proofs:
            raise stuck
        return proofs

    def _induction(self, scope: Scope, statement: Term, size: Term, tactic: Tactic) -> Proof:
        if not (isinstance(size, Sym) and size.domain in ("size", "integer")):
            raise HintError(f"induction needs a size or an integer, and {size} is neither")
        least = ZERO if size.domain == "integer" else ONE
        for start in map(Num, range(2, 6)):
            with suppress(Stuck):
                least = start if scope.prove(apply("ge", size, start), self.allowance()) else least
        return splitting.by_induction(scope, statement, size, least, tactic)


def _strategies(stuck: Stuck) -> tuple[Strategy, ...]:
    if stuck.is_side_condition:
        return (*_FOR_ANY_GOAL, _condition_first, splitting.cases)
    return _FOR_ANY_GOAL + _FOR_DEFINED_GOALS


def _condition_first(attempt: Attempt) -> Iterator[Route]:
    """The side condition at which the kernel stuck, and then the goal."""
    condition, depth = attempt.stuck.condition, attempt.depth
    if condition not in (attempt.statement, *attempt.givens) and not _is_existence(condition):
        yield lambda: attempt.using(attempt.have(condition, depth).prove(), depth=depth)


def _is_existence(condition: Term) -> bool:
    """Such a condition is met along with the value, by the strategies for the whole goal."""
    return isinstance(condition, App) and condition.op == "has_value"


def _ends_where_defined(statement: Term) -> bool:
    """Only the rules of `Scope` can suppose that a statement is defined."""
    match statement:
        case Bind("forall", _, inner) | App("implies", (_, inner)):
            return _ends_where_defined(inner)
    return isinstance(statement, App) and statement.op == "where_defined"


def _only_adds_hypotheses(root: Term) -> bool:
    """The kernel would open it as the search does, so to ask it first would double the work."""
    is_unranged = isinstance(root, Bind) and root.op == "forall" and not root.args
    return is_unranged or (isinstance(root, App) and root.op == "implies")


def _opened(scope: Scope, statement: Term, tactic: Tactic) -> Proof | None:
    match unfolded(statement):
        case Bind("forall"):
            return scope.generalise(statement, tactic)
        case App("implies", (condition, _)) if not depends_on_outcome(condition):
            return scope.suppose(statement, tactic)
        case App("and"):
            return scope.both(statement, tactic)
        case App("where_defined"):
            return scope.suppose_defined(statement, tactic)
    return None


def in_scope(arg: Term | Lambda, scope: Scope, statement: Term) -> Term | Lambda:
    """A hint's argument, with each quantified index replaced by the fresh symbol in its place."""
    present = statement.free.union(*(hypothesis.free for hypothesis in scope.hypotheses))
    fresh = {symbol.name.partition("\0")[0]: symbol for symbol in present if "\0" in symbol.name}
    names = {s: fresh[s.name] for s in arg.free if s.name in fresh and s not in present}
    return (
        Lambda(arg.parameters, substitute(arg.body, names))
        if isinstance(arg, Lambda)
        else substitute(arg, names)
    )


def _signature(name: str) -> str:
    return ", ".join(signature(LEMMAS[name].state).parameters)
