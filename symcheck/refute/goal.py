"""Splits a claim into ranges, conditions and a core, and evaluates it on one instance."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq

from symcheck.refute.models.model import Model
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.terms.build import apply, bind, infinite_side, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.ties import suppositions, tied_to_laws
from symcheck.terms.traverse import renamed, substitute, symbols
from symcheck.values.errors import NOT_FINITE, Undecided, Undefined
from symcheck.values.evaluator import Budget
from symcheck.values.scalars import is_zero

_ENDLESS_CASES = 8


@dataclass(frozen=True)
class Counterexample:
    model: Model
    indices: tuple[tuple[Sym, fmpq], ...]
    statement: Term
    """The part of the claim that fails."""
    undefined: Undefined | None
    """None if that part is false."""


class Goal:
    """A claim, whose unbounded quantifiers are replaced by free symbols in `statement`."""

    def __init__(self, claim: Term, taken: Iterable[Sym], hypotheses: Sequence[Term]) -> None:
        self._hypotheses = hypotheses
        self.guards: list[Term] = []
        """What must hold for `core` to be reached, with the outer indices free."""
        self._taken = [*taken, *symbols(claim)]
        self.statement = self._opened(claim)

    def _opened(self, claim: Term) -> Term:
        match unfolded(claim):
            case App("implies", (condition, conclusion)):
                self.guards.append(condition)
                return apply("implies", condition, self._opened(conclusion))
            case Bind("forall", (variable,), body, ends) if variable.domain not in (
                "space",
                "subspace",
            ):
                fresh = renamed(variable, self._taken, "integer" if ends else None)
                self._taken.append(fresh)
                if fresh != variable:
                    body = substitute(body, {variable: fresh})
                for end, relation in zip(ends, ("ge", "le"), strict=False):
                    if not infinite_side(end):
                        self.guards.append(apply(relation, fresh, end))
                body = self._opened(body)
                return bind("forall", fresh, body, *ends) if ends else body
        self.core = claim
        return claim

    def probe(self, model: Model, budget: Budget) -> tuple[bool, Counterexample | None]:
        """Whether the core is reached, and a certain failure if there is one."""
        is_reached = False
        with suppress(Undecided):
            for outcome in self._visit(
                model, Interpreter(model.values, budget), self.statement, ()
            ):
                if outcome is not None:
                    return True, outcome
                is_reached = True
        return is_reached, None

    def _visit(
        self, model: Model, at: Interpreter, statement: Term, indices: tuple[tuple[Sym, fmpq], ...]
    ) -> Iterator[Counterexample | None]:
        """Yields each failure, and None each time that the core is evaluated."""
        try:
            match unfolded(statement):
                case Bind("forall", (index,), body, (low, high)) if not infinite_side(low):
                    for i in _cases(at, index, low, high):
                        yield from self._visit(
                            model, at.given(index, i), body, (*indices, (index, i))
                        )
                    return
                case App("implies", (condition, conclusion)):
                    if not condition.is_random or at.truth(condition):
                        if at.truth(condition):
                            yield from self._visit(model, at, conclusion, indices)
                        return
                    if is_zero(at.value(apply("indicator", condition))):
                        return
                case App("and", parts) if parts:
                    for part in parts:
                        yield from self._visit(model, at, part, indices)
                    return
            yield None
            if at.truth(statement) is False:
                yield Counterexample(model, indices, statement, None)
        except Undefined as error:
            if not self._is_taken_to_be_finite(error):
                yield Counterexample(model, indices, statement, error)
        except Undecided:
            if at.budget.left < 50:
                raise

    def _is_taken_to_be_finite(self, error: Undefined) -> bool:
        """Whether a mean is infinite only for a law that the model chose, and nothing states."""
        if error.reason != NOT_FINITE or error.term is None:
            return False
        tied = tied_to_laws([*self._hypotheses, *suppositions(self.statement)])
        return tied.isdisjoint(error.term.free)


def _cases(at: Interpreter, index: Sym, low: Term, high: Term) -> list[fmpq]:
    """The indices to try: a whole finite range, or else the first few and any in the instance."""
    if not infinite_side(high):
        return list(map(fmpq, at.span(low, high)))
    if infinite_side(high) < 0:
        raise Undecided("a range is infinite below")
    first = at.integer(low, "a bound")
    cases = [fmpq(first + i) for i in range(_ENDLESS_CASES)]
    named = at.instance.get(index, cases[0])
    return [*cases, named] if named > cases[-1] else cases
