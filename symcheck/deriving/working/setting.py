"""The facts at one place in a proof: what follows from them, and which of them a line needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from symcheck.deriving import algebra
from symcheck.deriving.closed_forms import Deriver
from symcheck.deriving.products import Layout, is_op, length
from symcheck.deriving.rewriting import in_order, mapped
from symcheck.deriving.working.passages import Words, listed
from symcheck.kernel.context import Stuck
from symcheck.kernel.lemmas import LEMMAS
from symcheck.prover import Effort, Prover, where_defined
from symcheck.terms.build import OO, TRUE, ShapeError, between, bind
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.operators import FUNCTION_CLASSES
from symcheck.terms.shorthand import is_mirror_image
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import children, walk

LINE, KERNEL_ALONE = Effort(12_000, 2), Effort(12_000, 0)
AT_A_GLANCE = Effort(700, -1)
QUICK, _WITH_INSTANCES = Effort(5_000, 1), Effort(1_500, 0)
TURNED = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt", "eq": "eq"}
_MAX_FACTS, _LONGEST_QUOTED, _LONGEST_SOLVED = 12, 44, 40
_MAX_TITLES = 2
_TITLES = frozenset(lemma.title for lemma in LEMMAS.values())
_LAWS = ("distributed", "iid", "independent", "minimiser")
_OVER_INDICES = ("sum", "product", "diag", "column", "maximum")

Rule = Callable[[Term, "Setting"], Term | None]


class Setting:
    def __init__(
        self,
        goal: Term,
        facts: Sequence[Term],
        names: Sequence[Ref] = (),
        labels: dict[Term, str] | None = None,
        ranges: Sequence[Term] = (),
    ) -> None:
        """`labels` are what a line calls some of the facts. The `ranges` of indices go unsaid."""
        self.goal, self.facts, self.names, self.ranges = goal, tuple(facts), names, tuple(ranges)
        self.labels = labels or {}
        self.layout = Layout(in_order(goal, *facts))
        self._inner: dict[tuple[Term, ...], Setting] = {}
        self._values: dict[Term, Term] = {}
        self.polished: dict[Term, Term] = {}
        self._proved: dict[tuple[Term, Effort], bool] = {}

    @cached_property
    def deriver(self) -> Deriver:
        bound = (v for part in walk(self.goal) if isinstance(part, Bind) for v in part.variables)
        return Deriver(self.known, self.names, list(bound))

    @cached_property
    def own(self) -> frozenset[Term]:
        """The parts of the goal, as its author wrote them."""
        mirrored = {p for part in walk(self.goal) if is_mirror_image(part) for p in children(part)}
        return frozenset(walk(self.goal)).difference(mirrored, *map(children, mirrored))

    @cached_property
    def _prover(self) -> Prover:
        return _ready(self.deriver.prover)

    @cached_property
    def unnumbered(self) -> Setting:
        """Without the facts that the proof has displayed, which makes each question cheaper."""
        kept = [fact for fact in self.facts if fact in self.suppositions]
        if len(kept) == len(self.facts):
            return self
        return Setting(self.goal, kept, self.names, self.labels, self.ranges)

    def tidied(self, term: Term) -> Term:
        return algebra.cleared_up(self.layout, term, self.own)

    @property
    def known(self) -> tuple[Term, ...]:
        return *self.ranges, *self.facts

    @cached_property
    def suppositions(self) -> frozenset[Term]:
        """What holds only at this place, or is a hypothesis: all but the numbered facts."""
        return frozenset(f for f in self.known if not self.labels.get(f, "").startswith("("))

    @cached_property
    def without_equations(self) -> Setting:
        """Where normal forms are equal only by algebra, and not by a hypothesis."""
        kept = [
            f for f in self.unnumbered.facts if not any(is_op(p, "eq", *_LAWS) for p in walk(f))
        ]
        return Setting(self.goal, kept, self.names, ranges=self.ranges)

    def knowing(self, *facts: Term, label: str = "") -> Setting:
        labels = self.labels | dict.fromkeys(facts if label else (), label)
        return Setting(self.goal, (*self.facts, *facts), self.names, labels, self.ranges)

    def ranging(self, *ranges: Term) -> Setting:
        if ranges not in self._inner:
            more = (*self.ranges, *ranges)
            self._inner[ranges] = Setting(self.goal, self.facts, self.names, self.labels, more)
        return self._inner[ranges]

    def proves(self, statement: Term, effort: Effort = LINE) -> bool:
        if (key := (statement, effort)) not in self._proved:
            self._proved[key] = self._prover.try_guess(statement, effort) is not None
        return self._proved[key]

    def value(self, term: Term) -> Term:
        """Its closed form, or the term itself if it has none."""
        if term not in self._values:
            found = self.deriver.closed_form(term, solves=False)
            self._values[term] = term if found.failure else found.term
        return self._values[term]

    def speaks_of(self, term: Term) -> bool:
        return any(term in walk(fact) for fact in self.facts)

    def is_free(self, symbol: Sym) -> bool:
        return any(symbol in fact.free for fact in self.known)

    def letter(self, choices: str, like: Sym) -> Sym | None:
        """A symbol whose name is not in use."""
        parts = walk(self.goal, *self.facts, *self.ranges, *self.names)
        taken = {plain_name(part.name) for part in parts if isinstance(part, Sym | Ref)}
        free = (c for c in choices if c not in taken)
        return next((Sym(c, like.domain, like.shape, like.lengths) for c in free), None)

    def everywhere(self, rule: Rule, term: Term) -> Term:
        """With a rule applied at each outermost place where it changes something."""
        with suppress(ShapeError):
            if (new := rule(term, self)) is not None and new != term:
                return new
        inner = self
        if isinstance(term, Bind) and term.op in _OVER_INDICES:
            if self.is_free(term.variables[0]):
                return term
            inner = self.ranging(*between(term.variables[0], term.args[0], term.args[1], "le"))
        elif is_op(term, *FUNCTION_CLASSES):
            assert isinstance(term, Bind)
            return bind(
                term.op, term.variables, term.body, *(self.everywhere(rule, a) for a in term.args)
            )
        elif isinstance(term, Bind):
            return term
        return mapped(term, lambda part: inner.everywhere(rule, part))

    def reason(self, statement: Term, otherwise: str) -> Words:
        """The facts and lemmas that a proved statement needs, or `otherwise` if it needs none."""
        needed = self.needed(statement)
        lemmas = sorted((self._trusts(statement, needed, QUICK) or frozenset()) & _TITLES)
        return self.citing(needed, lemmas[:_MAX_TITLES]) or (otherwise,)

    def _trusts(
        self, statement: Term, facts: Sequence[Term], effort: Effort
    ) -> frozenset[str] | None:
        """What a proof from these facts alone rests on; None if there is no proof."""
        proof = _ready(Prover((*self.ranges, *facts))).prove(where_defined(statement), effort)
        return proof.trusts if proof else None

    def is_evident(self, statement: Term) -> bool:
        """Whether a reader may be left to see it: the quick procedures do, and if it takes the
        solver, it is short and has few symbols."""
        trusts = self._trusts(statement, self.facts, AT_A_GLANCE)
        if trusts is None and any(variables for _, variables, _ in self.relations()):
            trusts = self._trusts(statement, self.facts, _WITH_INSTANCES)
        return (
            trusts is not None
            and (not trusts or (length(statement) * len(statement.free) <= _LONGEST_SOLVED))
            and self.proves(statement)
        )

    def citing(self, needed: Sequence[Term], lemmas: Sequence[str] = ()) -> Words:
        labels = [*dict.fromkeys(self.labels[fact] for fact in needed if fact in self.labels)]
        labels += lemmas
        quoted = [bare(fact) for fact in needed if fact not in self.labels]
        quoted = [] if lemmas[1:] else quoted  # the margin has no room for both
        if sum(map(length, quoted)) > _LONGEST_QUOTED or any(
            is_op(q, "forall", "implies") for q in quoted
        ):
            labels, quoted = [*labels, "the hypotheses"], []
        cited: Words = ("by ", *listed(labels)) if labels else ()
        since: Words = (", since " if labels else "since ", *listed(quoted)) if quoted else ()
        return (*cited, *since)

    def needed(self, statement: Term) -> list[Term]:
        """Few facts from which it follows. Those that only make it defined are left out."""

        kept = list(dict.fromkeys(self.facts))
        effort = QUICK if self._trusts(statement, kept, KERNEL_ALONE) is None else KERNEL_ALONE

        def suffice(facts: Sequence[Term]) -> bool:
            return self._trusts(statement, facts, effort) is not None

        if suffice([]):
            return []
        for fact in kept[:] if len(kept) <= _MAX_FACTS else ():
            if len(kept) > 1 and suffice(fewer := [other for other in kept if other != fact]):
                kept = fewer
        return kept

    def relations(self) -> Iterator[tuple[Term, tuple[Sym, ...], App]]:
        """Each fact that is a relation, with the variables for all of which it holds."""
        for fact in reversed(self.facts):
            if isinstance(inner := bare(fact), App) and inner.op in TURNED:
                yield fact, quantified(fact), inner


def _ready(prover: Prover) -> Prover:
    """With its hypotheses read, so that a small effort is all spent on the question."""
    with suppress(Stuck):
        prover.scope.ask(lambda view: None, TRUE)
    return prover


def bare(fact: Term) -> Term:
    """Without its quantifiers."""
    while isinstance(fact, Bind) and fact.op == "forall":
        fact = fact.body
    return fact


def quantified(fact: Term) -> tuple[Sym, ...]:
    """The variables for all of which it holds."""
    if isinstance(fact, Bind) and fact.op == "forall":
        return *fact.variables, *quantified(fact.body)
    return ()


def separated(fact: Term) -> Iterator[Term]:
    """Its conjuncts, each under the quantifiers."""
    if isinstance(fact, App) and fact.op == "and":
        yield from (part for each in fact.args for part in separated(each))
    elif isinstance(fact, Bind) and fact.op == "forall":
        yield from (bind("forall", fact.variables, p, *fact.args) for p in separated(fact.body))
    else:
        yield fact


def is_series(term: Term) -> bool:
    return isinstance(term, Bind) and term.op == "sum" and OO in term.args
