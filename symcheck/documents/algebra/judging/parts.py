"""An inequality that holds part by part: a sum term by term, or a product by its factors' signs.

The prover is asked about each part, and then about the whole with a letter for each part.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from symcheck.terms.build import ZERO, apply, where_defined
from symcheck.terms.nodes import App, Num, Sym, Term

T = TypeVar("T")
QUICK_STEPS, PART_STEPS, MAX_PARTS = 1_500, 5_000, 24

_RISING = ("add", "max", "min", "exp")


class _Parts:
    """Stands letters for parts, with what the prover has shown of each."""

    def __init__(self, premises: Sequence[Term]) -> None:
        from symcheck.prover import Prover

        self._prover, self._asked = Prover(premises), dict[Term, bool]()
        self.facts: list[Term] = []

    def _proves(self, statement: Term, depth: int) -> bool:
        from symcheck.prover import Effort

        if statement not in self._asked and len(self._asked) < MAX_PARTS:
            effort = Effort(PART_STEPS if depth else QUICK_STEPS, depth)
            self._asked[statement] = bool(self._prover.prove(where_defined(statement), effort))
        return self._asked.get(statement, False)

    def _letter(self) -> Sym:
        return Sym(f"part {len(self.facts)}")

    def signed(self, term: Term) -> Term | None:
        """The term, with a letter that is at least 0 for each part that is."""
        match term:
            case Num():
                return term
            case App("add" | "mul" | "div" as op, args) if not any(arg.shape for arg in args):
                is_compound = op != "add" or not any(getattr(a, "op", "") == "neg" for a in args)
                if is_compound and (parts := _all(map(self.signed, args))):
                    return apply(op, *parts)
        if term.shape or not self._proves(apply("ge", term, ZERO), 0):
            return None
        self.facts.append(apply("ge", letter := self._letter(), ZERO))
        return letter

    def ordered(self, small: Term, large: Term, is_whole: bool = False) -> tuple[Term, Term] | None:
        """The two terms, with letters for the parts that are compared."""
        match small, large:
            case App(op, ours), App(other, theirs) if (
                op == other and op in _RISING and len(ours) == len(theirs) and not small.shape
            ):
                if pairs := _all(map(self.ordered, ours, theirs)):
                    lows, highs = zip(*pairs, strict=True)
                    return apply(op, *lows), apply(op, *highs)
        if is_whole or small.shape or large.shape:
            return None
        if small != large and not self._proves(apply("le", small, large), 1):
            return None
        low = self._letter()
        self.facts.append(apply("le", low, high := Sym(f"bound of {low.name}")))
        return low, high


def _all(found: Iterable[T | None]) -> list[T]:
    """Nothing, if one is missing. Those after it are not worked out."""
    kept = []
    for each in found:
        if each is None:
            return []
        kept.append(each)
    return kept


def holds_by_parts(statement: Term, premises: Sequence[Term]) -> bool:
    """Wherever its terms have values."""
    from symcheck.prover import Effort, Prover

    if not (isinstance(statement, App) and statement.op in ("le", "ge")):
        return False
    small, large = statement.args[:: 1 if statement.op == "le" else -1]
    parts = _Parts(premises)
    if small == ZERO:
        signed = parts.signed(large) if getattr(large, "op", "") in ("add", "mul", "div") else None
        sides: tuple[Term, Term] | None = (ZERO, signed) if signed else None
    else:
        sides = parts.ordered(small, large, is_whole=True)
    if not sides:
        return False
    return bool(
        Prover(parts.facts).prove(where_defined(apply("le", *sides)), Effort(PART_STEPS, 0))
    )
