"""From a derivation and its verdicts to an outline: what is assumed, claimed and argued."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symcheck.export.blocks import (
    STANDING,
    Block,
    Caveat,
    Inline,
    Outline,
    Paragraph,
    Reference,
)
from symcheck.export.chains import claims, said, worst
from symcheck.export.errors import located
from symcheck.export.labels import slug
from symcheck.export.models import Models, opening, set_out, term_of
from symcheck.export.notation import Notation
from symcheck.export.proof import Outcomes, is_bare, proof, terms_of
from symcheck.export.prose import inlines, paragraphs, series
from symcheck.export.setting import Setting, display
from symcheck.export.values import grid, named_numbers, table
from symcheck.terms.derivation import Assume, Derivation, Example, Item, Let, Show, Use
from symcheck.terms.nodes import Term
from symcheck.verdicts import Outcome, TheoremResult

Checked = tuple[Derivation, TheoremResult]
_PROOF_TITLES = {"example": "Calculation", "exercise": "Solution"}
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

    def __init__(self, theorems: Sequence[Checked], notation: Notation) -> None:
        self._notation = notation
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
            setting = Setting(theorem, self._notation)
            models = self._models.of(theorem)
            for premises in models.values():
                set_out(setting, premises)
            shared = {model.reference.title for model in models}
            statement = [
                *opening(list(models)),
                *_statement(theorem, outcomes, setting, shared),
                *_caveat(theorem, outcome),
            ]
            brief, whole = self._proofs(theorem, outcomes, setting, stands)
        used = (self.refer(item.theorem) for item in theorem.items if isinstance(item, Use))
        return Outline(
            reference=self.refer(theorem),
            verdict=outcome.verdict,
            prose=prose,
            models=tuple(models),
            statement=tuple(statement),
            proof_title=_PROOF_TITLES.get(theorem.kind, "Proof") if stands else "Attempt",
            proof=tuple(brief),
            every_step=tuple(whole),
            uses=tuple(dict.fromkeys(used)),
            trusts=result.trusts,
            numbers=tuple(named_numbers(setting.printer, theorem)) if stands else (),
        )

    def _proofs(
        self, theorem: Derivation, outcomes: Outcomes, setting: Setting, stands: bool
    ) -> tuple[list[Block], list[Block]]:
        items = list(enumerate(theorem.items))
        argued = [(position, item) for position, item in items if not _only_repeats(setting, item)]
        has_argument = any(isinstance(item, Show | Use) for _, item in argued)
        is_worked = theorem.kind in _PROOF_TITLES
        whole = proof(items, outcomes, setting.fork(), self.refer)
        if not stands or len(argued) == len(items) or (has_argument and not is_worked):
            return whole, whole
        if not has_argument:
            return [Paragraph(("By direct calculation.",))], whole
        brief = proof(argued, outcomes, setting, self.refer)
        return [*brief, Paragraph(("The rest follows by direct calculation.",), True)], whole


def _statement(
    theorem: Derivation, outcomes: Outcomes, setting: Setting, shared: set[str]
) -> list[Block]:
    steps = [(item, outcomes[k]) for k, item in enumerate(theorem.items) if isinstance(item, Show)]
    cells = grid(theorem, [step for step, links in steps if worst(links).verdict in STANDING])
    tabled = [cell.step for cell in cells]
    claimed = [(step, links) for step, links in steps if step.is_conclusion and step not in tabled]
    given = [
        item for item in theorem.items if isinstance(item, Assume) and item.model not in shared
    ]
    ahead = [
        (step.scoped(statement), step.links[0].place)
        for step in (*tabled, *(step for step, _ in claimed))
        for statement in said(setting.printer, step)
    ]
    blocks = [*setting.introduce(given, ahead), *setting.standing(_terms(theorem.items))]
    if claimed:
        rows = [chain for step, links in claimed for chain in claims(setting.printer, step, links)]
        blocks += [Paragraph(("Then" if blocks or shared else "We have",), True), display(rows)]
    if cells:
        blocks += [Paragraph(("The values are as follows.",), True), table(setting.printer, cells)]
    return blocks


def _only_repeats(setting: Setting, item: Item) -> bool:
    if not (isinstance(item, Show) and item.is_conclusion and is_bare(item)):
        return False
    return len(said(setting.printer, item)) == len(item.links)


def _terms(items: Sequence[Item]) -> Iterator[Term]:
    for item in items:
        if isinstance(item, Assume | Let):
            yield term_of(item)
        yield from (term for term, _ in terms_of(item))


def _citations(theorem: Derivation) -> Iterator[str]:
    for item in theorem.items:
        if isinstance(item, Use):
            yield from _citations(item.theorem)
        elif isinstance(item, Show | Example) and item.admitted is not None:
            yield item.admitted


def _caveat(theorem: Derivation, outcome: Outcome) -> list[Block]:
    """Part of the statement, so that it is seen even where the proof is left out."""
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
