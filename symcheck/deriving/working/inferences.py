"""The kernel's proof of a statement as a tree: which rule gave each statement, and from what.

A `Proof` keeps no such record, so that proving costs nothing extra. The statement is proved again
with an observer that takes notes.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

from symcheck.kernel.context import Stuck
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.proof import Applied, Proof, Rule
from symcheck.prover import THOROUGH, Effort, Prover
from symcheck.search.strategy import HintError
from symcheck.terms.build import FALSE
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import Lambda, substitute

SHORT = Effort(40_000)
_WORKING = {
    "parts": slice(None),
    "congruence": slice(1, None),
    "instance": slice(1),
    "cases": slice(1, None),
    "induction": slice(-2, None),
}
"""The premises of a rule that do more than say that terms have values."""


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


class _Notes:
    """An observer of the kernel. It stops any proof that uses one of the `barred` lemmas."""

    def __init__(self, barred: Collection[str]) -> None:
        self._barred = barred
        self._notes: dict[int, tuple[Proof, Inference]] = {}
        """By a proof's identity. The proof is kept, so that its identity is not used again."""

    def of(self, proof: Proof) -> Inference:
        noted = self._notes.get(id(proof))
        return noted[1] if noted else Inference(proof.statement)

    def __call__(self, step: Applied) -> None:
        if step.lemma in self._barred:
            raise Stuck(FALSE, reason="the lemma may not be used")
        self._notes[id(step.proof)] = step.proof, self._inference(step)

    def _inference(self, step: Applied) -> Inference:
        statement = step.proof.statement
        if step.rule == "procedures":
            premises = tuple(map(self.of, step.facts))
            if given := [each for each in premises if each.statement == statement]:
                return given[0]
        elif step.lemma:
            count = len(LEMMAS[step.lemma].state(*step.args).premises)
            premises = tuple(map(self.of, step.premises[:count]))
        else:
            premises = tuple(map(self.of, step.premises[_WORKING[step.rule]]))
        rule = "procedures" if step.rule == "congruence" else step.rule
        return Inference(statement, rule, premises, step.hypotheses, step.lemma, step.args)


def recorded(
    facts: Sequence[Term], prove: Callable[[Prover], Proof], barred: Collection[str] = ()
) -> Inference | None:
    """The tree of the proof that `prove` finds with a prover for these facts, if it finds one."""
    notes = _Notes(barred)
    with suppress(Stuck, HintError):
        return notes.of(prove(Prover(facts, observer=notes)))
    return None


def inference(
    facts: Sequence[Term],
    statement: Term,
    hints: Sequence[Hint] = (),
    efforts: Sequence[Effort] = (SHORT, THOROUGH),
    barred: Collection[str] = (),
) -> Inference | None:
    """The search's proof, which uses none of the `barred` lemmas."""
    tries = (partial(Prover.find, statement=statement, effort=e, hints=hints) for e in efforts)
    return next(filter(None, (recorded(facts, each, barred) for each in tries)), None)
