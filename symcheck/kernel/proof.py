"""Proofs, and the only rules that make them.

A `Proof` says: wherever its hypotheses are defined and true, and each symbol is in its declared
domain, its statement is defined and true. A `Scope` holds hypotheses and what has been worked out
from them. A rule with premises asks an untrusted tactic for each, and checks what comes back.
No rule gives a fact until it is shown to be defined, since a context learns that too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from symcheck.kernel import assume, congruence, decide, instances
from symcheck.kernel.context import Context, Mode, Stuck
from symcheck.kernel.forms.poly import Exhausted, NoForm
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.polynomials.systems import BadCertificate, Certificate, check
from symcheck.kernel.polynomials.translation import Translation
from symcheck.kernel.reasoner import Advise, Reasoner
from symcheck.kernel.table import AtomTable
from symcheck.kernel.view import View
from symcheck.terms import build
from symcheck.terms.build import ShapeError, apply, infinite_side, unfolded
from symcheck.terms.definedness import conditions, in_domain, same_sizes, sizes_of_variables
from symcheck.terms.extrema import unmirrored
from symcheck.terms.nodes import App, Bind, Sym, Term, TooDeep
from symcheck.terms.operators import ABOUT_LAWS, UnknownOperator
from symcheck.terms.traverse import (
    Lambda,
    Substitution,
    depends_on_outcome,
    not_by_outcome,
    substitute,
    symbols,
    walk,
)

STEPS = 200_000
"""The budget of one call of a rule, in steps of work on normal forms."""
_KEY = object()
T = TypeVar("T")
Node = TypeVar("Node", App, Bind)


class Derived(NamedTuple):
    """A statement that a rule gave, under the hypotheses of the scope in which it did."""

    hypotheses: tuple[Term, ...]
    statement: Term


@dataclass(frozen=True)
class Proof:
    hypotheses: frozenset[Term]
    statement: Term
    trusts: frozenset[str]
    """The solver and the lemmas that it rests on."""
    admitted: frozenset[str]
    """Citations for what it takes on trust."""
    derived: frozenset[Derived]
    """The facts that entered a context on the way, and FALSE for each context found contradictory,
    so that an independent evaluator can test them."""
    moments: frozenset[Derived]
    """That the means and covariances on its way are finite, which some laws would not allow."""
    _key: object = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        if self._key is not _KEY:
            raise TypeError("only a Scope can make a Proof")
        # Or `dataclasses.replace` could pass the key on.
        object.__setattr__(self, "_key", None)


Rule: TypeAlias = Literal[
    "procedures", "congruence", "parts", "lemma", "instance", "cases", "induction"
]


class Applied(NamedTuple):
    """One use of a rule, as an observer is told of it."""

    rule: Rule
    proof: Proof
    premises: tuple[Proof, ...]
    hypotheses: tuple[Term, ...]
    facts: tuple[Proof, ...]
    lemma: str
    args: tuple[Term | Lambda, ...]
    """Of the lemma; or the value at which a general statement is taken."""


Tactic: TypeAlias = Callable[["Scope", Term], Proof]
Observer: TypeAlias = Callable[[Applied], None]
"""It sees only finished, immutable values and returns nothing, so it can add to no proof."""


class Scope:
    def __init__(
        self, hypotheses: Sequence[Term], advise: Advise, observer: Observer | None = None
    ) -> None:
        self._hypotheses, self._facts = tuple(hypotheses), tuple[Proof, ...]()
        self._table, self._advise = AtomTable(), advise
        self._table.avoid(self._hypotheses)
        self._mode: Mode = "usual"
        self._parent: Scope | None = None
        self._observer = observer

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return self._hypotheses

    @property
    def facts(self) -> tuple[Proof, ...]:
        return self._facts

    @property
    def mode(self) -> Mode:
        return self._mode

    @property
    def steps_spent(self) -> int:
        """By this scope and all those related to it."""
        return self._table.steps_spent

    def fresh(self, like: Sym) -> Sym:
        return self._table.fresh(like)

    @cached_property
    def _context(self) -> Context:
        parent = self._parent
        cx = parent._context.fork() if parent else Reasoner(self._table, self._mode, self._advise)
        hypotheses = self._hypotheses[len(parent._hypotheses) if parent else 0 :]
        facts = self._facts[len(parent._facts) if parent else 0 :]
        assume.note_ties(cx, *hypotheses)
        assume.hypotheses(cx, [*hypotheses, *(fact.statement for fact in facts)])
        return cx

    @cached_property
    def _generic(self) -> dict[Bind, tuple[Sym, Term, Term]]:
        """A quantifier is opened at one symbol each time, so that a search can recall its work."""
        return {}

    def _child(self, hypotheses: Sequence[Term], facts: Sequence[Proof], *, afresh: bool) -> Scope:
        self._table.avoid((*hypotheses, *(fact.statement for fact in facts)))
        child = object.__new__(Scope)
        child._hypotheses, child._facts = (*self._hypotheses, *hypotheses), (*self._facts, *facts)
        child._table, child._advise, child._mode = self._table, self._advise, self._mode
        child._parent, child._observer = None if afresh else self, self._observer
        return child

    def supposing(self, condition: Term) -> Scope:
        # An equation may fix a size, which changes every letter of that size.
        is_equation = isinstance(condition, App) and condition.op == "eq"
        return self._child([condition], [], afresh=is_equation)

    def knowing(self, *proofs: Proof) -> Scope:
        return self._child([], [self._accepted(p, p.statement) for p in proofs], afresh=False)

    def in_mode(self, mode: Mode) -> Scope:
        """The same hypotheses and facts, with other normal forms."""
        child = self._child([], [], afresh=True)
        child._mode = mode
        return child

    def ask(self, question: Callable[[View], T], goal: Term, steps: int = STEPS) -> T:
        """An answer from a view that cannot write; `Stuck` at `goal` if there is none."""
        with self._working(goal, steps) as cx:
            return question(View(cx))

    @contextmanager
    def _working(self, goal: Term, steps: int = STEPS) -> Iterator[Context]:
        """The context, with a budget; any way of failing becomes `Stuck`."""
        table = self._table
        table.avoid([goal])
        outer, table.steps_left = table.steps_left, steps
        try:
            yield self._context
        except (NoForm, ShapeError, UnknownOperator, BadCertificate) as cause:
            raise Stuck(goal, reason=str(cause)) from None
        except RecursionError:
            raise Stuck(goal, reason="the work is nested too deeply", is_exhausted=True) from None
        except (Exhausted, TooDeep) as cause:
            raise Stuck(goal, reason=str(cause), is_exhausted=True) from None
        finally:
            table.steps_spent += steps - max(table.steps_left, 0)
            table.steps_left = outer

    def _made(
        self,
        statement: Term,
        *premises: Proof,
        trust: str = "",
        cite: str = "",
        gave: Term | None = None,
        rule: Rule = "parts",
        lemma: str = "",
        args: Sequence[Term | Lambda] = (),
        taking: Iterable[Derived] = (),
    ) -> Proof:
        used, here = (*self._facts, *premises), frozenset(self._hypotheses)
        trusts = frozenset(self._table.trusts).union(
            *(p.trusts for p in used), filter(None, [trust])
        )
        admitted = frozenset(filter(None, [cite])).union(*(p.admitted for p in used))
        own = frozenset([Derived(self._hypotheses, gave)] if gave else [])
        derived = own.union(*(p.derived for p in used))
        finite = (Derived(self._hypotheses, each) for each in instances.finiteness(statement))
        moments = frozenset(finite).union(taking, *(p.moments for p in used))
        proof = Proof(here, statement, trusts, admitted, derived, moments, _KEY)
        if self._observer:
            self._observer(
                Applied(rule, proof, premises, self._hypotheses, self._facts, lemma, (*args,))
            )
        return proof

    def _accepted(self, proof: Proof, statement: Term) -> Proof:
        if _checked(proof).statement != statement or not proof.hypotheses <= set(self.hypotheses):
            raise ValueError(f"a proof of {proof.statement} was offered for {statement}")
        return proof

    def _ask(self, tactic: Tactic, statement: Term) -> Proof:
        return self._accepted(tactic(self, statement), statement)

    def _in_turn(self, tactic: Tactic, statements: Sequence[Term], *known: Proof) -> list[Proof]:
        """Proofs of each statement, which may use those before it and what is `known`."""
        proofs: list[Proof] = []
        for statement in statements:
            try:
                proofs.append(self._ask(tactic, statement))
            except Stuck:
                if not (proofs or known):
                    raise
                proofs.append(self.knowing(*known, *proofs)._ask(tactic, statement))
        return proofs

    def _defined(
        self, fact: Term, granted: Iterable[Term], tactic: Tactic, *premises: Proof
    ) -> list[Proof]:
        """Proofs that a fact is defined, but for the conditions that a rule itself shows."""
        granted, proofs, here = set(granted), list[Proof](), set(self._hypotheses)
        known = [proof for proof in premises if proof.hypotheses <= here]
        for condition in conditions(fact):
            if condition not in granted:
                proofs += self._in_turn(tactic, [condition], *known, *proofs)
            elif not assume.only_suffices(condition):
                known.append(self._made(condition, *premises))
        return proofs

    def _instance(
        self, statement: Term, mapping: Substitution, tactic: Tactic, *premises: Proof
    ) -> Proof:
        """A statement with values for its symbols. Its old conditions hold at those values too."""
        instance = substitute(statement, mapping)
        inherited = (substitute(condition, mapping) for condition in conditions(statement))
        defined = self._defined(instance, inherited, tactic, *premises)
        values = [*mapping.values()]
        return self._made(
            instance, *premises, *defined, gave=instance, rule="instance", args=values
        )

    def prove(self, statement: Term, steps: int = STEPS, *, is_hasty: bool = False) -> Proof:
        """By the decision procedures alone."""
        with self._working(statement, steps) as cx:
            cx.doubts.clear()
            self._table.is_hasty = is_hasty
            try:
                if not self._is_given(statement):
                    assume.note_laws_and_conditionings(cx, statement)
                    decide.establish_defined(cx, statement)
                    decide.establish(cx, statement, {})
            except Stuck as stuck:
                if not decide.is_contradictory(cx):
                    stuck.doubts = tuple(cx.doubts)
                    raise
            finally:
                self._table.is_hasty = False
        gave = build.FALSE if cx.is_contradictory else None
        return self._made(statement, gave=gave, rule="procedures")

    def _is_given(self, statement: Term) -> bool:
        return statement in self.hypotheses or any(
            fact.statement == statement for fact in self.facts
        )

    def admit(self, statement: Term, citation: str) -> Proof:
        return self._made(statement, cite=citation or "no source given", gave=statement)

    def both(self, statement: Term, tactic: Tactic) -> Proof:
        """A conjunction, part by part."""
        root = _shaped(statement, App, "and")
        return self._made(statement, *self._in_turn(tactic, root.args))

    def suppose(self, statement: Term, tactic: Tactic) -> Proof:
        """An implication, from its conclusion under its condition."""
        condition, conclusion = _shaped(statement, App, "implies").args
        _refuse_random(condition)
        defined = self._ask(tactic, apply("defined", condition))
        return self._made(statement, defined, self.supposing(condition)._ask(tactic, conclusion))

    def suppose_defined(self, statement: Term, tactic: Tactic) -> Proof:
        """That a statement holds where it is defined, from the hypothesis that it is."""
        (inner,) = _shaped(statement, App, "where_defined").args
        return self._made(statement, self.supposing(apply("defined", inner))._ask(tactic, inner))

    def by_congruence(self, statement: Term, tactic: Tactic) -> Proof:
        """An equation between two values of one operator, from equations between their parts."""
        left, right = _shaped(statement, App, "eq").args
        self._table.avoid([statement])
        if (parts := congruence.premises(unfolded(left), unfolded(right), self.fresh)) is None:
            raise Stuck(statement, reason="the two sides are not built alike")
        premises = self._in_turn(tactic, [apply("defined", statement), *parts])
        return self._made(statement, *premises, rule="congruence")

    def generalise(self, statement: Term, tactic: Tactic) -> Proof:
        """A `forall`, from its body at a fresh symbol."""
        root = _shaped(statement, Bind, "forall")
        bounds = self._bounds(root, tactic)
        if root not in self._generic:
            with self._working(statement) as cx:
                self._generic[root] = decide.generic_instance(cx, root)
        _, inside, instance = self._generic[root]
        scope = self if inside == build.TRUE else self.supposing(inside)
        return self._made(statement, *bounds, scope._ask(tactic, instance))

    def generalised(self, proof: Proof, symbol: Sym) -> Proof:
        """What holds for a symbol that no hypothesis mentions holds throughout its domain."""
        if symbol in symbols(*self.hypotheses):
            raise Stuck(proof.statement, reason=f"a hypothesis restricts {symbol}")
        statement = build.bind("forall", symbol, proof.statement)
        # So the means on its way are taken to be finite throughout that domain too.
        at_any = partial(substitute, mapping={symbol: self.fresh(symbol)})
        taking = [Derived((*map(at_any, cases),), at_any(each)) for cases, each in proof.moments]
        return self._made(statement, self._accepted(proof, proof.statement), taking=taking)

    def _bounds(self, root: Bind, tactic: Tactic) -> list[Proof]:
        _refuse_random(*root.args)
        finite = [end for k, end in enumerate(root.args) if not k or infinite_side(end) <= 0]
        needs = (*(App("integer", (end,)) for end in finite), *sizes_of_variables(root))
        return [self._ask(tactic, need) for need in needs]

    def specialise(self, proof: Proof, value: Term, tactic: Tactic) -> Proof:
        """The body of a proved `forall`, at a value in its range."""
        root = _shaped(self._accepted(proof, proof.statement).statement, Bind, "forall")
        variable = root.variables[0]
        if root.args or not instances.holds_for_outcomes(root.body):
            _refuse_random(value)
        if (
            variable.lengths
            or len(value.shape) != len(variable.shape)
            or (value.shape and variable.domain != "real")
        ):
            raise Stuck(proof.statement, reason=f"{value} cannot stand for {variable}")
        premises = [apply("defined", value), *same_sizes(variable.shape, value.shape)]
        if root.args:
            premises += [App("integer", (value,)), apply("ge", value, root.args[0])]
            premises += [apply("le", value, root.args[1])] * (infinite_side(root.args[1]) <= 0)
        else:
            premises += in_domain(variable, value)
        fitting = self._in_turn(tactic, premises)
        return self._instance(root.body, {variable: value}, tactic, proof, *fitting)

    def by_cases(self, statement: Term, cases: Sequence[Term], tactic: Tactic) -> Proof:
        _refuse_random(*cases)
        # `or` is defined only if each case is, wherever those before it fail.
        covered = self._ask(tactic, cover := apply("or", *cases))
        each = [self.supposing(case)._ask(tactic, statement) for case in cases]
        return self._made(statement, covered, *each, gave=cover, rule="cases")

    def by_induction(self, statement: Term, tactic: Tactic) -> Proof:
        """A `forall` over a range of integers, from its first case and the step to the next."""
        root = _shaped(statement, Bind, "forall")
        if not root.args:
            raise Stuck(statement, reason="induction needs a range of integers")
        (variable,), (low, high) = root.variables, root.args
        bounds = self._bounds(root, tactic)
        self._table.avoid([statement])
        t = self.fresh(Sym(variable.name, "integer"))
        first, here, after = (
            substitute(root.body, {variable: v}) for v in (low, t, build.add(t, build.ONE))
        )
        base = self._ask(tactic, first)
        inside = [apply("ge", t, low), *[apply("lt", t, high)] * (infinite_side(high) <= 0)]
        step = self.supposing(build.conjunction(inside)).supposing(here)._ask(tactic, after)
        return self._made(statement, *bounds, base, step, gave=statement, rule="induction")

    def by_lemma(self, name: str, args: Sequence[Term | Lambda], tactic: Tactic) -> Proof:
        """The conclusion of a named lemma. Arguments that do not fit it raise `ShapeError`."""
        title, state = LEMMAS[name]
        _refuse_functionals(args)
        premises, conclusion, shows_existence = state(*args)
        proofs = self._in_turn(tactic, premises)
        shown = [arg for arg in args if isinstance(arg, Term) and shows_existence]
        granted = [App(op, (unmirrored(arg),)) for arg in shown for op in ("has_value", "finite")]
        proofs += self._defined(conclusion, granted, tactic, *proofs)
        return self._made(
            conclusion, *proofs, trust=title, gave=conclusion, rule="lemma", lemma=name, args=args
        )

    def by_certificate(
        self, statement: Term, facts: Sequence[Term], certificate: Certificate, tactic: Tactic
    ) -> Proof:
        """An inequality whose opposite, with the facts, gives polynomials no real solution."""
        with self._working(statement):
            check(Translation([*facts, build.negation(statement)]).system, certificate)
        premises = self._in_turn(tactic, [*facts, apply("defined", statement)])
        return self._made(statement, *premises, trust="a polynomial certificate", rule="procedures")

    def by_theorem(
        self, proofs: Sequence[Proof], mapping: Substitution, tactic: Tactic
    ) -> list[Proof]:
        """Statements proved under other hypotheses, with values for their symbols."""
        _refuse_functionals(mapping.values())
        hypotheses = sorted({h for proof in proofs for h in _checked(proof).hypotheses}, key=repr)
        statements = [*hypotheses, *(proof.statement for proof in proofs)]
        self._table.avoid((*statements, *mapping.values()))
        needs = instances.obligations(self._table, statements, mapping)
        premises = [self._ask(tactic, need) for need in needs]
        taken = [Derived((), each) for h in hypotheses for each in instances.finiteness(h)]
        taken += [each for proof in proofs for each in proof.moments]
        own = frozenset(hypotheses)
        narrowed = {(tuple(h for h in cases if h not in own), finite) for cases, finite in taken}
        for cases, finite in sorted(narrowed, key=repr):
            within = build.conjunction(cases)
            try:
                premises.append(self._ask(tactic, substitute(finite, mapping)))
            except Stuck:
                if within == build.TRUE:
                    raise
                guarded = apply("implies", within, finite)
                premises.append(self._ask(tactic, substitute(guarded, mapping)))
        premises += [self._ask(tactic, substitute(h, mapping)) for h in hypotheses]
        # What the theorem derived on its own way was about its own symbols.
        cited = [
            replace(proof, derived=frozenset(), moments=frozenset(), _key=_KEY) for proof in proofs
        ]
        return [self._instance(each.statement, mapping, tactic, each, *premises) for each in cited]


def _checked(proof: Proof) -> Proof:
    if type(proof) is not Proof:
        raise TypeError(f"{proof!r} is no Proof")
    return proof


def _shaped(statement: Term, kind: type[Node], op: str) -> Node:
    root = unfolded(statement)
    if not (isinstance(root, kind) and root.op == op):
        raise Stuck(statement, reason=f"this rule is for a statement of the form {op}")
    return root


def _refuse_functionals(values: Iterable[Term | Lambda]) -> None:
    """X ↦ Var X is no function of the value of X, so it cannot stand for one."""
    for rule in (value for value in values if isinstance(value, Lambda)):
        random = {parameter for parameter in rule.parameters if parameter.is_random}
        parts = (part for part in walk(rule.body) if getattr(part, "op", "") in ABOUT_LAWS)
        for part in (*parts, *not_by_outcome(rule.body, random)) if random else ():
            if part.free & random:
                raise ShapeError(f"{part} depends on the law of a parameter, not on its value")


def _refuse_random(*terms: Term) -> None:
    """A condition on the outcome holds on an event, and is no hypothesis about expectations."""
    for term in terms:
        if depends_on_outcome(term):
            raise Stuck(term, reason="a case or a range may not depend on the outcome")
