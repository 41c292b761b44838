"""The kernel's proof of a statement as a tree: which rule gave each statement, and from what.

A `Proof` keeps no such record, so that proving costs nothing extra. The statement is proved again
in a scope that takes notes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Literal

from symcheck.kernel.context import Stuck
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.proof import Proof, Scope, Tactic
from symcheck.prover import THOROUGH, Effort, Prover
from symcheck.search.advisors import advise
from symcheck.search.strategy import HintError
from symcheck.terms.build import FALSE
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import Lambda, substitute

Rule = Literal["procedures", "parts", "lemma", "instance", "cases", "induction"]
SHORT = Effort(40_000)


@dataclass(frozen=True, eq=False)
class Inference:
    """By "procedures" it follows from the hypotheses and its `premises` by calculation. By
    "parts", its premises are its conjuncts, or its body under the quantifier or the condition."""

    statement: Term
    rule: Rule = "procedures"
    premises: tuple[Inference, ...] = ()
    supposed: tuple[Term, ...] = ()
    """The hypotheses under which it holds."""
    lemma: str = ""
    args: tuple[Term | Lambda, ...] = ()
    """Of the lemma; or the value at which a general statement is taken."""

    def below(self) -> Iterator[Inference]:
        """Itself and all that it rests on, each once."""
        seen, pending = {self}, [self]
        while pending:
            yield (current := pending.pop())
            pending += (new := [each for each in current.premises if each not in seen])
            seen.update(new)

    def renamed(self, old: Sym, new: Sym) -> Inference:
        def term(part: Term) -> Term:
            return substitute(part, {old: new})

        @cache
        def visit(node: Inference) -> Inference:
            return replace(
                node,
                statement=term(node.statement),
                premises=tuple(map(visit, node.premises)),
                supposed=tuple(map(term, node.supposed)),
                args=tuple(
                    Lambda(a.parameters, term(a.body)) if isinstance(a, Lambda) else term(a)
                    for a in node.args
                ),
            )

        return visit(self)


class _NotingScope(Scope):
    notes: dict[int, tuple[Proof, Inference]]
    """By a proof's identity. The proof is kept, so that its identity is not used again."""
    barred: str

    def noted(self, proof: Proof) -> Inference:
        return self.notes[id(proof)][1] if id(proof) in self.notes else Inference(proof.statement)

    def _child(self, *args: Any, **options: Any) -> Scope:
        child = super()._child(*args, **options)
        child.__class__ = _NotingScope
        vars(child).update(notes=self.notes, barred=self.barred)
        return child

    def _made(self, statement: Term, *premises: Proof, **options: Any) -> Proof:
        proof = super()._made(statement, *premises, **options)
        used = tuple(map(self.noted, premises))
        self.notes[id(proof)] = proof, Inference(statement, "parts", used, self.hypotheses)
        return proof

    def _as(self, proof: Proof, rule: Rule, kept: slice, **fields: Any) -> Proof:
        """Names the rule, and drops the premises that only say that terms have values."""
        node = self.noted(proof)
        fields.setdefault("premises", node.premises[kept])
        self.notes[id(proof)] = proof, replace(node, rule=rule, **fields)
        return proof

    def _calculated(self, proof: Proof) -> Proof:
        facts = tuple(map(self.noted, self.facts))
        if given := [each for each in facts if each.statement == proof.statement]:
            self.notes[id(proof)] = proof, given[0]
            return proof
        return self._as(proof, "procedures", slice(0), premises=facts)

    def prove(self, *args: Any, **options: Any) -> Proof:
        return self._calculated(super().prove(*args, **options))

    def by_certificate(self, *args: Any) -> Proof:
        return self._calculated(super().by_certificate(*args))

    def by_congruence(self, statement: Term, tactic: Tactic) -> Proof:
        return self._as(super().by_congruence(statement, tactic), "procedures", slice(1, None))

    def specialise(self, proof: Proof, value: Term, tactic: Tactic) -> Proof:
        made = super().specialise(proof, value, tactic)
        return self._as(made, "instance", slice(1), args=(value,))

    def by_cases(self, statement: Term, cases: Sequence[Term], tactic: Tactic) -> Proof:
        return self._as(super().by_cases(statement, cases, tactic), "cases", slice(1, None))

    def by_induction(self, statement: Term, tactic: Tactic) -> Proof:
        return self._as(super().by_induction(statement, tactic), "induction", slice(-2, None))

    def by_lemma(self, name: str, args: Sequence[Term | Lambda], tactic: Tactic) -> Proof:
        if LEMMAS[name].title == self.barred:
            raise Stuck(FALSE, reason="the lemma may not be used")
        proof, count = super().by_lemma(name, args, tactic), len(LEMMAS[name].state(*args).premises)
        return self._as(proof, "lemma", slice(count), lemma=name, args=tuple(args))


def recorded(
    facts: Sequence[Term], prove: Callable[[Prover], Proof], barred: str = ""
) -> Inference | None:
    """The tree of the proof that `prove` finds with a prover for these facts, if it finds one."""
    scope, prover = _NotingScope(facts, advise), Prover(facts)
    scope.notes, scope.barred = {}, barred
    prover.scope = prover._informed = scope
    with suppress(Stuck, HintError):
        return scope.noted(prove(prover))
    return None


def inference(
    facts: Sequence[Term],
    statement: Term,
    hints: Sequence[Hint] = (),
    efforts: Sequence[Effort] = (SHORT, THOROUGH),
    barred: str = "",
) -> Inference | None:
    """The search's proof, which does not use the lemmas whose title is `barred`."""
    tries = (partial(Prover.find, statement=statement, effort=e, hints=hints) for e in efforts)
    return next(filter(None, (recorded(facts, each, barred) for each in tries)), None)
