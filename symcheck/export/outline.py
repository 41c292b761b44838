"""From a derivation and its verdicts to an outline: what is assumed, claimed and argued."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from symcheck.deriving.working.theorems import WriteProofs, written_proofs
from symcheck.export.binders import integer_limits
from symcheck.export.blocks import (
    STANDING,
    Block,
    Caveat,
    Inline,
    Outline,
    Paragraph,
    Reference,
)
from symcheck.export.chains import claims, stated, worst
from symcheck.export.errors import located
from symcheck.export.figures import figures
from symcheck.export.labels import slug
from symcheck.export.models import Models, opening
from symcheck.export.notation import Notation
from symcheck.export.premises import Premises, display, term_of
from symcheck.export.printer import Printer
from symcheck.export.proof import Outcomes, compact, is_bare, proof, terms_of
from symcheck.export.prose import inlines, paragraphs, series
from symcheck.export.values import grid, named_numbers, table
from symcheck.export.working import fits
from symcheck.terms.derivation import Assume, Derivation, Example, Item, Let, Show, Use
from symcheck.terms.nodes import Term
from symcheck.terms.traverse import symbols
from symcheck.verdicts import Outcome, TheoremResult

Checked = tuple[Derivation, TheoremResult]
_PROOF_TITLES = {"example": "Calculation", "exercise": "Solution"}
_NO_STEPS = "Verified by symcheck as stated, with no intermediate steps."
_UNCHECKED = Outcome("open", "this step was not checked")


def link_outcomes(theorem: Derivation, result: TheoremResult) -> Outcomes:
    """Each link's worst outcome. A link that the result does not mention counts as open."""
    found: dict[tuple[int, int] | None, list[Outcome]] = {}
    for step in result.steps:
        found.setdefault(step.position, []).append(step.outcome)
    return {
        position: [worst(found.get((position, k), [_UNCHECKED])) for k in range(len(item.links))]
        for position, item in enumerate(theorem.items)
        if isinstance(item, Show)
    }


def overall(theorem: Derivation, result: TheoremResult) -> Outcome:
    """The outcome that decides how a theorem is set."""
    links = [each for step in link_outcomes(theorem, result).values() for each in step]
    return worst([*(step.outcome for step in result.steps), *(links or [_UNCHECKED])])


class Outliner:
    """Outlines the theorems of one document, which share models and refer to each other."""

    def __init__(
        self, theorems: Sequence[Checked], notation: Notation, write: WriteProofs = written_proofs
    ) -> None:
        self._notation, self._write = notation, write
        self._models = Models((theorem for theorem, _ in theorems), notation)
        self._verdicts = {theorem: overall(theorem, result).verdict for theorem, result in theorems}

    def refer(self, theorem: Derivation) -> Reference:
        stands = self._verdicts.get(theorem, "proved") in STANDING
        title = theorem.title or theorem.name.replace("_", " ").capitalize()
        with located(theorem.place):
            inlines(title)
        return Reference(slug(theorem.name), theorem.kind if stands else "claim", title)

    def outline(self, theorem: Derivation, result: TheoremResult) -> Outline:
        outcome, outcomes = overall(theorem, result), link_outcomes(theorem, result)
        stands = outcome.verdict in STANDING
        with located(theorem.place):
            prose = paragraphs(theorem.prose)
            premises = Premises(theorem, self._notation, result)
            models = self._models.of(theorem)
            for items in models.values():
                premises.introduce(items)
            shared = {item for items in models.values() for item in items}
            statement = [
                *opening(list(models)),
                *_statement(theorem, outcomes, premises, shared),
                *_caveat(theorem, outcome),
            ]
            is_bare_claim = partial(_is_only_claimed, premises)
            writes = stands and self._notation.writes_proofs
            supplied = self._write(theorem, is_bare_claim) if writes else {}
            supplied = {
                k: each for k, each in supplied.items() if fits(premises.printer, each, outcome)
            }
            steps = proof(theorem.items, outcomes, premises, self.refer, supplied)
            adds_nothing = (
                stands
                and not supplied
                and all(_adds_nothing(premises, item) for item in theorem.items)
            )
            printer = Printer(self._notation)
            exhibits = list(figures(theorem, outcome.verdict, self.refer(theorem), printer))
        return Outline(
            reference=self.refer(theorem),
            verdict=outcome.verdict,
            prose=prose,
            models=tuple(models),
            statement=tuple(statement),
            proof_title=_PROOF_TITLES.get(theorem.kind, "Proof") if stands else "Attempt",
            proof=(Paragraph((_NO_STEPS,)),) if adds_nothing else compact(steps),
            every_step=tuple(steps),
            trusts=result.trusts,
            numbers=tuple(named_numbers(premises.printer, theorem)) if stands else (),
            exhibits=tuple(exhibits),
        )


def _statement(
    theorem: Derivation, outcomes: Outcomes, premises: Premises, shared: set[Assume | Let]
) -> list[Block]:
    steps = [(item, outcomes[k]) for k, item in enumerate(theorem.items) if isinstance(item, Show)]
    cells = grid(theorem, [step for step, links in steps if worst(links).verdict in STANDING])
    tabled = [cell.step for cell in cells]
    claimed = [(step, links) for step, links in steps if step.is_conclusion and step not in tabled]
    given = [item for item in theorem.items if isinstance(item, Assume) and item not in shared]
    ahead = [
        (step.scoped(statement), step.links[0].place)
        for step in (*tabled, *(step for step, _ in claimed))
        for statement in stated(premises.printer, step)
    ]
    terms = [*theorem.hypotheses, *(term for term, _ in ahead)]
    integers, declared = integer_limits(terms), symbols(*terms)
    premises.printer = replace(premises.printer, integers=frozenset((*integers, *declared)))
    blocks = premises.introduce(given, ahead, _terms(theorem.items)) + premises.further_means()
    if claimed:
        rows = [chain for step, links in claimed for chain in claims(premises.printer, step, links)]
        blocks += [Paragraph(("Then" if blocks or shared else "We have",), True), display(rows)]
    if cells:
        blocks += [Paragraph(("The values are as follows.",), True), table(premises.printer, cells)]
    if bound := [[premises.printer.text(each)] for each in integers if each not in declared]:
        verb = " run" if bound[1:] else " runs"
        blocks.append(Paragraph(("Here ", *series(bound), verb + " over the integers.")))
    return blocks


def _adds_nothing(premises: Premises, item: Item) -> bool:
    """Whether a proof could only repeat what the statement says of this item."""
    if not isinstance(item, Show):
        return not isinstance(item, Use)
    return item.is_conclusion and is_bare(item) and _is_stated_whole(premises, item)


def _is_only_claimed(premises: Premises, step: Show) -> bool:
    """Whether it has no working of its author's: one link, or bounds on both sides of a term."""
    has_equation = any(getattr(link.statement, "op", "") == "eq" for link in step.links)
    return not step.links[1:] or (not has_equation and _is_stated_whole(premises, step))


def _is_stated_whole(premises: Premises, step: Show) -> bool:
    return len(stated(premises.printer, step)) == len(step.links)


def _terms(items: Iterable[Item]) -> Iterator[Term]:
    for item in items:
        if isinstance(item, Assume | Let):
            yield term_of(item)
        yield from (term for term, _ in terms_of(item))


def _all_items(theorem: Derivation) -> Iterator[Item]:
    """Its own, and those of the theorems used, each visited once."""
    seen, pending = {theorem}, list(reversed(theorem.items))
    while pending:
        yield (item := pending.pop())
        if isinstance(item, Use) and item.theorem not in seen:
            seen.add(item.theorem)
            pending += reversed(item.theorem.items)


def _citations(theorem: Derivation) -> Iterator[str]:
    for item in _all_items(theorem):
        if isinstance(item, Show | Example) and item.admitted is not None:
            yield item.admitted


def _caveat(theorem: Derivation, outcome: Outcome) -> list[Block]:
    """The "Conditional" or "Not proved" line, which ends the statement; none if it is proved."""
    parts: list[Inline] = []
    if outcome.verdict == "conditional":
        cited = series([inlines(citation) for citation in dict.fromkeys(_citations(theorem))])
        source: list[Inline] = [" (", *cited, ")"] if cited else []
        parts = [
            Caveat("Conditional:"),
            " this rests on what is admitted without proof",
            *source,
            ".",
        ]
    elif outcome.verdict != "proved":
        parts = [Caveat(f"Not proved ({outcome.verdict}):"), " " + outcome.message]
    return [Paragraph(tuple(parts))] if parts else []
