"""Written proofs for the conclusions of a theorem whose author gave no steps."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from symcheck.deriving.questions import facts_of
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working.arguments import Writer
from symcheck.deriving.working.passages import Passage, words_of
from symcheck.deriving.working.relations import is_plain, stated
from symcheck.deriving.working.setting import Setting, separated
from symcheck.terms.derivation import Derivation, Let, Show, Use
from symcheck.terms.nodes import Term

WriteProofs = Callable[[Derivation, Callable[[Show], bool]], dict[int, list[Passage]]]
"""`written_proofs`, or a cache in front of it."""


class ProofNotWritten(RuntimeWarning):
    """Writing a proof ended in an internal error. The theorem stands without it."""


def written_proofs(
    theorem: Derivation, is_bare_claim: Callable[[Show], bool] = lambda step: not step.links[1:]
) -> dict[int, list[Passage]]:
    """By the position of a step among the items. The theorem must have been proved.

    A step that is no bare claim is its author's own working, and gets none.
    """
    if not all(step.is_conclusion for step in theorem.steps):
        return {}
    lets = [item for item in theorem.items if isinstance(item, Let)]
    names = [let.name for let in lets if not let.name.args and not let.spans]
    hypotheses = [part for each in theorem.hypotheses for part in separated(each)]
    writer, proofs = Writer(), {}
    applied: list[Term] = []
    shown: list[Term] = []

    def proof(step: Show, statement: Term) -> list[Passage]:
        claim = step.scoped(statement)
        here = Setting(claim, hypotheses, [n for n in names if n in visible(claim)])
        here = here.knowing(*applied, label="the result applied")
        if shown and not here.proves(claim):
            here = here.knowing(*shown, label="the above")
        found = writer.proof(here, claim, step.hints, is_whole=not step.links[1:])
        return found or (stated(here, claim) if step.links[1:] and is_plain(here, claim) else [])

    for position, item in enumerate(theorem.items):
        if (
            isinstance(item, Show)
            and not item.note
            and item.admitted is None
            and is_bare_claim(item)
        ):
            try:
                if all(each := [proof(item, link.statement) for link in item.links]):
                    proofs[position] = _joined(each)
            except Exception as error:  # the theorem stands, so no fault here may stop an export
                place = item.links[0].place
                message = f"no proof was written for {theorem.name}: internal error: {error!r}"
                warnings.warn_explicit(message, ProofNotWritten, place.path, place.line)
        (applied if isinstance(item, Use) else shown).extend(facts_of(item))
    return proofs


def _joined(parts: list[list[Passage]]) -> list[Passage]:
    """The proofs of a chain's links, with a variable that they share fixed only once."""
    first, *others = parts
    is_fixing = words_of(first[0])[:1] == ("Fix any ",)
    return [*first, *(p for part in others for p in part[is_fixing and part[0] == first[0] :])]
