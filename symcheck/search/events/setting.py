"""A scope with a search, and the questions that the strategies for events ask of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import TypeAlias, TypeVar

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.poly import Exhausted, NoForm
from symcheck.kernel.lemmas.independence import identically_distributed
from symcheck.kernel.proof import Proof, Scope
from symcheck.kernel.view import View
from symcheck.search import readback
from symcheck.search.attempt import Attempt, Fact, Searcher
from symcheck.search.laws.derivation import Laws
from symcheck.terms.build import ONE, ShapeError, between, conjunction, unfolded
from symcheck.terms.laws import statement_of
from symcheck.terms.nodes import App, Bind, Sym, Term, TooDeep
from symcheck.terms.shorthand import shifted
from symcheck.terms.traverse import Lambda, substitute, walk

T = TypeVar("T")
DEAD_ENDS = (Stuck, NoForm, ShapeError, Exhausted, TooDeep)
Rule: TypeAlias = Callable[["Setting", App], Proof]
_MAX_INSTANCES, _SIDE_STEPS = 6, 8_000


@dataclass(frozen=True)
class Setting:
    search: Searcher
    scope: Scope
    depth: int
    """Of the search for a side goal that is not routine."""

    @cached_property
    def givens(self) -> list[Term]:
        return [*self.scope.hypotheses, *(fact.statement for fact in self.scope.facts)]

    @cached_property
    def operators(self) -> frozenset[str]:
        return frozenset(part.op for part in walk(*self.givens) if isinstance(part, App))

    def within(self, scope: Scope) -> Setting:
        return self if scope is self.scope else replace(self, scope=scope)

    def knowing(self, *proofs: Proof) -> Setting:
        return self.within(self.scope.knowing(*proofs))

    def at_any_index(self, binder: Bind) -> tuple[Setting, Sym, Term]:
        """The setting with a fresh index in the binder's range, the index, and the body there."""
        j = self.scope.fresh(Sym(binder.variables[0].name, "integer"))
        inside = conjunction(between(j, binder.args[0], binder.args[1], "le"))
        body = substitute(binder.body, {binder.variables[0]: j})
        return self.within(self.scope.supposing(inside)), j, body

    def prove(self, statement: Term, depth: int = 0) -> Proof:
        """Within a share of the budget, so that one side goal cannot starve the other routes."""
        withheld = max(0, self.search.allowance() - _SIDE_STEPS * max(1, depth) ** 2)
        self.search.spend(withheld)
        try:
            return self.search.prove(self.scope, statement, depth)
        finally:
            self.search.spend(-withheld)

    def can(self, statement: Term, depth: int = 0) -> bool:
        with suppress(*DEAD_ENDS):
            return bool(self.prove(statement, depth))
        return False

    def ask(self, question: Callable[[View], T], about: Term) -> T:
        return self.scope.ask(question, about, self.search.allowance())

    def simplified(self, term: Term) -> Term:
        """The normal form of a scalar as a term, if it has one."""
        with suppress(*DEAD_ENDS):
            return readback.term(self.ask(lambda view: cancelled(view.scalar(term)), term))
        return term

    def lemma(
        self,
        name: str,
        *args: Term | Lambda,
        known: Iterable[Proof] = (),
        rule: Rule | None = None,
        depth: int = 0,
    ) -> Proof:
        """A premise is one of the `known`, or is given to the `rule`, or else to the search.

        The rule gets a bound on a probability, or a statement about a law, without its quantifiers.
        """
        proved = {proof.statement: proof for proof in known}

        def tactic(scope: Scope, statement: Term) -> Proof:
            if statement in proved:
                return proved[statement]
            if rule is not None and is_claim(core(statement)):
                return self.within(scope).opened(statement, rule)
            return self.within(scope).prove(statement, depth)

        return self.scope.by_lemma(name, args, tactic)

    def law_of(self, value: Term) -> Proof | None:
        """That the value has a named law, if one is stated or follows."""
        if self.operators.isdisjoint(("distributed", "iid")):
            return None
        attempt = Attempt(self.search, self.scope, value, Stuck(value), 1)
        found = (p for p in Laws(attempt).of(value) if statement_of(p.statement).subject == value)
        return next(found, None)

    def opened(self, statement: Term, rule: Rule) -> Proof:
        """By the rule, under the statement's quantifiers and conditions."""

        def tactic(scope: Scope, inner: Term) -> Proof:
            here = self.within(scope)
            return here.opened(inner, rule) if is_claim(core(inner)) else here.prove(inner)

        match root := unfolded(statement):
            case Bind("forall"):
                return self.scope.generalise(statement, tactic)
            case App("implies"):
                return self.scope.suppose(statement, tactic)
        assert isinstance(root, App)
        return rule(self, root)

    def first(self, routes: Iterable[Callable[[], Proof]], goal: Term) -> Proof:
        for proof in self.each(routes):
            return proof
        raise Stuck(goal)

    def each(self, routes: Iterable[Callable[[], T]]) -> Iterator[T]:
        """What each route gives, leaving out those that lead nowhere."""
        with suppress(*DEAD_ENDS):
            for route in routes:
                if not self.search.allowance():
                    return
                try:
                    found = route()
                except DEAD_ENDS:
                    continue
                yield found

    def instances(self, near: Term) -> list[Fact]:
        """The known statements part by part, at the indices at which `near` reads their symbols."""
        reads = _reads(near)
        facts = (Fact(given, partial(self.prove, given)) for given in self.givens)
        parts = [part for fact in facts for part in self._parts(fact, near, reads)]
        return [*parts, *self._of_other_members(parts, [r for r in reads if r.free <= near.free])]

    def _of_other_members(self, facts: list[Fact], reads: list[App]) -> Iterator[Fact]:
        """What is known of the first member of an i.i.d. sequence, at the members that are read."""

        def moved(fact: Fact, read: App) -> Proof:
            args = (fact.statement, *read.args)
            return self.lemma("identically_distributed", *args, known=[fact.prove()])

        members = [read for read in reads if read.op == "item" and read.args[1:] != (ONE,)]
        for fact, read in product(facts if "iid" in self.operators else (), members):
            if (
                len(read.args) == 2
                and fact.statement.is_random
                and read.args[0] in fact.statement.free
            ):
                with suppress(ShapeError):
                    instance = identically_distributed(fact.statement, *read.args)
                    yield Fact(instance.conclusion, partial(moved, fact, read))

    def _parts(self, fact: Fact, near: Term, reads: list[App]) -> Iterator[Fact]:
        def derived(statement: Term) -> Proof:
            return self.knowing(fact.prove()).prove(statement)

        def specialised(value: Term) -> Proof:
            return self.scope.specialise(fact.prove(), value, partial(self.search.prove, depth=0))

        match unfolded(fact.statement):
            case App("and", parts):
                for part in parts:
                    yield from self._parts(Fact(part, partial(derived, part)), near, reads)
            case App("implies", (condition, part)) if not condition.is_random:
                yield from self._parts(Fact(part, partial(derived, part)), near, reads)
            case Bind("forall", (variable,), body, (_, _)):
                found = (v for v in _values(variable, body, reads) if v.free <= near.free)
                for value in list(dict.fromkeys(found))[:_MAX_INSTANCES]:
                    instance = Fact(
                        substitute(body, {variable: value}), partial(specialised, value)
                    )
                    yield from self._parts(instance, near, reads)
            case _:
                yield fact


def _reads(term: Term) -> list[App]:
    return [p for p in walk(term) if isinstance(p, App) and p.op in ("item", "entry")]


def _place(read: Term) -> tuple[Term, tuple[Term, ...]]:
    """The symbol that an element or an entry belongs to, and all its indices."""
    if isinstance(read, App) and read.op in ("item", "entry"):
        symbol, outer = _place(unfolded(read.args[0]))
        return symbol, (*outer, *read.args[1:])
    return read, ()


def _values(variable: Sym, body: Term, reads: list[App]) -> Iterator[Term]:
    for (ours, pattern), (theirs, at) in product(map(_place, _reads(body)), map(_place, reads)):
        if ours == theirs:
            for p, q in zip(pattern, at, strict=False):
                if p == variable:
                    yield q
                elif isinstance(p, App) and p.op == "add" and p.args == (variable, ONE):
                    yield shifted(q, -1)


def core(statement: Term) -> Term:
    """What a statement says under its quantifiers over integers and its fixed conditions."""
    match root := unfolded(statement):
        case Bind("forall", _, body, (_, _)):
            return core(body)
        case App("implies", (condition, conclusion)) if not condition.is_random:
            return core(conclusion)
    return root


def arguments_of(op: str, term: Term) -> list[Term]:
    """The first argument of each use of an operator in the term."""
    return [part.args[0] for part in walk(term) if isinstance(part, App) and part.op == op]


def event_of(term: Term) -> Term | None:
    """S, if the term is P(S)."""
    match unfolded(term):
        case App("E", (inner,)) if isinstance(root := unfolded(inner), App):
            return root.args[0] if root.op == "indicator" else None
    return None


def is_claim(statement: Term) -> bool:
    """Whether it is of a kind that these strategies prove by rules of their own."""
    match statement:
        case App("le", (left, _)):
            return event_of(left) is not None
    return isinstance(statement, App) and statement.op in ("subgaussian", "independent")
