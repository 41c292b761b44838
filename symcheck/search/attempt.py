"""What the strategies share: the goal at hand, and the ways to ask the kernel about it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.formulas import (
    NEGATIVE,
    NONPOSITIVE,
    NULL,
    Formula,
    Has,
    leaves,
    negated,
)
from symcheck.kernel.forms.poly import Atom, Exhausted, NoForm, Poly
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.proof import Proof, Scope, Tactic
from symcheck.kernel.view import View
from symcheck.terms.build import ShapeError, sub, unfolded
from symcheck.terms.nodes import App, Bind, Term, TooDeep
from symcheck.terms.traverse import Lambda, walk

T = TypeVar("T")
HASTY, DEPTH = -1, 3
"""The least depth of search, and that at which it starts."""
UNBUILDABLE = (NoForm, ShapeError, Exhausted, TooDeep)
_ORDERS = {"lt": -1, "le": -1, "gt": 1, "ge": 1, "eq": 1, "ne": 1}


class Searcher(Protocol):
    reach: int
    pending: set[Term]
    glance: Callable[[tuple[Term, ...], Term], bool] | None

    def prove(self, scope: Scope, statement: Term, depth: int) -> Proof: ...
    @property
    def left(self) -> int: ...
    def turn(self, share: int) -> AbstractContextManager[None]: ...
    def allowance(self) -> int: ...
    def affords(self, steps: int) -> bool: ...
    def spend(self, steps: int) -> None: ...


class Fact(NamedTuple):
    """Something that may help, and that is proved only once it is seen to."""

    statement: Term
    prove: Callable[[], Proof]


Route: TypeAlias = Callable[[], Proof]
"""One way to go on; it raises `Stuck` if it leads nowhere."""


@dataclass
class Attempt:
    search: Searcher
    scope: Scope
    statement: Term
    stuck: Stuck
    depth: int
    """How many more strategies may be stacked on this one."""
    may_ask_sympy: bool = True
    """For an antiderivative, which can take it many seconds."""

    @cached_property
    def root(self) -> Term:
        return unfolded(self.statement)

    @cached_property
    def parts(self) -> list[Term]:
        return list(walk(self.statement))

    @cached_property
    def givens(self) -> list[Term]:
        hypotheses = (part for each in self.scope.hypotheses for part in _conjuncts(each))
        return [*hypotheses, *(fact.statement for fact in self.scope.facts)]

    @cached_property
    def goal(self) -> Has | None:
        """What remains of a scalar relation, turned so that it is not asked to be negative."""
        remainder = self.stuck.remainder
        if self.stuck.is_side_condition or not isinstance(remainder, Has) or self.excess is None:
            return None
        is_turned = remainder.signs in (NEGATIVE, NONPOSITIVE)
        return Has(-remainder.poly, negated(remainder.signs)) if is_turned else remainder

    @cached_property
    def excess(self) -> Term | None:
        return excess_of(self.root)

    @property
    def is_outermost(self) -> bool:
        return self.depth == self.search.reach

    @property
    def is_inequality(self) -> bool:
        return self.goal is not None and self.goal.signs != NULL

    @cached_property
    def facts(self) -> list[Has]:
        """The scalar facts of the context."""
        known = self.ask(View.facts) or ()
        return [fact for fact in known if isinstance(fact, Has)]

    @cached_property
    def atoms(self) -> list[Atom]:
        """Those of the goal, deep ones too, and then those of the facts."""
        polys = [*([self.goal.poly] if self.goal else []), *(fact.poly for fact in self.facts)]
        found = (atom for poly in polys for atom in sorted(poly.parts))
        return list(dict.fromkeys(atom for atom in found if not atom.indices))

    def ask(self, question: Callable[[View], T]) -> T | None:
        """The kernel's answer under the attempt's hypotheses, or None if it has none."""
        with suppress(Stuck):
            return self.scope.ask(question, self.statement, self.search.allowance())
        return None

    def normal(self, term: Term) -> Poly | None:
        return self.ask(lambda view: view.scalar(term))

    def can(self, statement: Term) -> bool:
        return bool(self.ask(lambda view: view.can(statement)))

    def tactic(self, depth: int | None = None) -> Tactic:
        return partial(self.search.prove, depth=self.depth - 1 if depth is None else depth)

    def have(self, statement: Term, depth: int = 0) -> Fact:
        return Fact(statement, lambda: self.tactic(depth)(self.scope, statement))

    def lemma(self, name: str, *args: Term | Lambda, depth: int | None = None) -> Proof:
        return self.scope.by_lemma(name, args, self.tactic(depth))

    def instance(self, name: str, *args: Term | Lambda) -> Fact:
        return Fact(LEMMAS[name].state(*args).conclusion, partial(self.lemma, name, *args))

    def using(self, *proofs: Proof, depth: int | None = None) -> Proof:
        """The goal, given some more facts."""
        return self.tactic(depth)(self.scope.knowing(*proofs), self.statement)

    def with_some(self, candidates: Iterable[Fact]) -> Iterator[Route]:
        """A route through as few of the candidates as will do, if they would do at all."""
        forms: dict[Formula, Fact] = {}
        for candidate in candidates:
            form = self.ask(partial(View.formula, statement=candidate.statement))
            if form is not None and any(leaf.poly for leaf in leaves(form)):
                forms.setdefault(form, candidate)
        needed = list(forms)
        if not needed or not self._would_do(needed):
            return
        width = len(needed) // 2
        while width:
            for start in reversed(range(0, len(needed), width)):
                fewer = needed[:start] + needed[start + width :]
                needed = fewer if fewer and self._would_do(fewer) else needed
            width //= 2
        yield lambda: self.using(*(forms[form].prove() for form in needed), depth=0)

    def _would_do(self, extra: list[Formula]) -> bool:
        def follows(view: View) -> bool:
            assert self.goal is not None and isinstance(self.root, App)
            written = [fact for side in self.root.args for fact in view.written_facts(side)]
            return view.follows(self.goal, [*extra, *written])

        return bool(self.ask(follows))


Strategy: TypeAlias = Callable[[Attempt], Iterator[Route]]


def _conjuncts(statement: Term) -> tuple[Term, ...]:
    """Taken apart only if it hides a quantifier, which the kernel alone may not use."""
    match statement:
        case App("and", parts) if any(isinstance(part, Bind) for part in parts):
            return parts
    return (statement,)


def excess_of(relation: Term) -> Term | None:
    """The larger side less the smaller, as written."""
    if isinstance(relation, App) and relation.op in _ORDERS and not relation.args[0].shape:
        return sub(*relation.args[:: _ORDERS[relation.op]])
    return None


def leniently(items: Iterable[T]) -> Iterator[T]:
    """The items, up to the first that cannot be built."""
    with suppress(*UNBUILDABLE):
        yield from items


def first_of(attempt: Attempt, routes: Iterable[Route]) -> Proof:
    """The first route that leads to a proof; otherwise the attempt is as stuck as it was."""
    for route in leniently(routes):
        if not attempt.search.allowance():
            break
        with suppress(Stuck, *UNBUILDABLE):
            return route()
    raise attempt.stuck
