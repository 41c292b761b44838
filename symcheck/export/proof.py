"""A theorem's steps as the sentences and displays of a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeGuard

from symcheck.deriving.working.passages import Passage, terms_in
from symcheck.export.blocks import Block, Caveat, Display, Inline, Paragraph, Reference, Row
from symcheck.export.chains import chains, mark
from symcheck.export.errors import located
from symcheck.export.formula import Formula, Height, within
from symcheck.export.name_clashes import visible_subterms
from symcheck.export.premises import WIDEST_INLINE, Placed, Premises, display
from symcheck.export.printer import Printer
from symcheck.export.prose import inlines, sentence, series
from symcheck.export.statements import index_range
from symcheck.export.working import written
from symcheck.terms.build import apply, bind
from symcheck.terms.derivation import Derivation, Hint, Item, Let, Show, Span, Use, ranging
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.precedence import Level
from symcheck.terms.traverse import Lambda, walk
from symcheck.verdicts import Outcome

Outcomes = Mapping[int, Sequence[Outcome]]
"""For the position of each step among a theorem's items, the outcome of each of its links."""
Refer = Callable[[Derivation], Reference]


def terms_of(item: Item) -> list[Placed]:
    """The terms that a step or a `use` prints, with their indices and parameters bound."""
    if isinstance(item, Use):
        return [
            (ranging(item.spans, apply("defined", _closed(value))), item.place)
            for _, value in item.mapping
        ]
    if not isinstance(item, Show):
        return []
    terms = [(item.scoped(link.statement), link.place) for link in item.links]
    # The variables of an `instance` hint are bound in its general statement.
    args = (hint.args[:: 2 if hint.kind == "instance" else 1] for hint in item.hints)
    hinted = (_within_step(item, apply("defined", _closed(arg))) for each in args for arg in each)
    return terms + [(item.scoped(term), item.links[0].place) for term in hinted]


def _within_step(step: Show, statement: Term) -> Term:
    """A hint may mention the variables of the quantifiers that its step opens with."""
    claim = step.links[0].statement
    while isinstance(claim, Bind) and claim.op == "forall":
        if claim.variables[0] in statement.free:
            statement = bind("forall", claim.variables, statement, *claim.args)
        claim = claim.body
    return statement


def _closed(value: Term | Lambda) -> Term:
    if not isinstance(value, Lambda):
        return value
    return Bind("forall", value.parameters, apply("defined", value.body), ())


def proof(
    items: Sequence[Item],
    outcomes: Outcomes,
    premises: Premises,
    refer: Refer,
    supplied: Mapping[int, Sequence[Passage]],
) -> list[Block]:
    """`supplied` are the proofs that symcheck wrote, by the positions of their steps."""
    blocks: list[Block] = []
    previous: Show | Use | None = None
    pending: list[list[Row]] = []
    for position, item in enumerate(items):
        introduction = premises.introduce([item] if isinstance(item, Let) else [], terms_of(item))
        is_break = isinstance(item, Show | Use) and not _shares_display(previous, item)
        if pending and (introduction or is_break or position in supplied):
            blocks.append(display(pending))
            pending = []
        blocks += introduction
        if isinstance(item, Use):
            with located(item.place):
                blocks.append(Paragraph(tuple(_use_sentence(premises.printer, item, refer)), True))
            previous = item
        elif isinstance(item, Show) and position in supplied:
            with located(item.links[0].place):
                blocks += _supplied(
                    premises, item, supplied[position], outcomes[position][0], previous
                )
            previous = item
        elif isinstance(item, Show):
            own = chains(premises.printer, item, outcomes[position])
            if not pending:
                with located(item.links[0].place):
                    lead = _lead(premises.printer, item, outcomes[position])
                blocks.append(
                    Paragraph(tuple(lead or [_connective(previous, item, own[0][0])]), True)
                )
            pending += own
            previous = item
    return [*blocks, display(pending)] if pending else blocks


def _supplied(
    premises: Premises,
    step: Show,
    passages: Sequence[Passage],
    outcome: Outcome,
    previous: Item | None,
) -> Iterator[Block]:
    known = frozenset(walk(step.scoped(step.links[0].statement)))
    terms = dict.fromkeys(terms_in(passages))
    shown = (part for term in terms for part in visible_subterms(term))
    names = [
        part for part in shown if isinstance(part, Ref) and not part.args and part not in known
    ]
    unsaid = (name for name in names if App("eq", (name, name.body)) not in terms)
    yield from premises.introduce([], [(name, step.links[0].place) for name in unsaid])
    opening = "We have" if previous is None else "Next," if isinstance(previous, Show) else "Then"
    yield from written(premises.printer, passages, outcome, opening)


def compact(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """The same proof, with each short step run into its sentence."""
    return tuple(_run_in(block) if _is_short(block) else block for block in blocks)


def _run_in(step: Display) -> Paragraph:
    """A display of one row as running text, with its full stop outside the maths."""
    formula = step.rows[0].formula
    return Paragraph((formula.part(0, -1), formula.pieces[-1].text), True)


def _is_short(block: Block) -> TypeGuard[Display]:
    if (
        not isinstance(block, Display)
        or len(block.rows) > 1
        or block.rows[0].mark
        or block.rows[0].tag
    ):
        return False
    formula = block.rows[0].formula
    return formula.height < Height.TALL and formula.maths().width <= WIDEST_INLINE


def is_bare(step: Show) -> bool:
    """Whether the step has no note, hint or citation."""
    return not (step.note or step.hints) and step.admitted is None


def _shares_display(previous: Item | None, item: Item) -> bool:
    """Whether a step can share the display, and so the opening words, of the one before."""
    if not (isinstance(previous, Show) and isinstance(item, Show)):
        return False
    has_same_scope = (previous.spans, previous.conditions) == (item.spans, item.conditions)
    changes_role = item.is_conclusion != previous.is_conclusion
    is_scoped = bool(item.spans or item.conditions)  # saying the scope again would be clutter
    return (
        has_same_scope and is_bare(previous) and is_bare(item) and (is_scoped or not changes_role)
    )


def _connective(previous: Item | None, step: Show, first: Row) -> str:
    if previous is None:
        return "Observe that" if first.formula.has_words else "We have"
    if not isinstance(previous, Show):
        return "Then"
    if previous.is_conclusion:
        return "Moreover," if step.is_conclusion else "Next,"
    return "Hence" if step.is_conclusion else "Also,"


def _lead(printer: Printer, step: Show, outcomes: Sequence[Outcome]) -> list[Inline]:
    scope = _scope(printer, step)
    sentences: list[list[Inline]] = [sentence(step.note, ".")] if step.note.strip() else []
    for values, hints in groupby(step.hints, _values_taken):
        if values:
            sentences.append([*_instance(printer, values, list(hints)), "."])
        else:
            sentences += [[*_hint(printer, hint), "."] for hint in hints]
    if step.admitted is not None and any(mark(step, each) == "admitted" for each in outcomes):
        sentences.append(
            [Caveat("Admitted without proof"), " (", *inlines(step.admitted), ")", "."]
        )
    if scope:
        sentences.append(scope)
    elif sentences and sentences[-1][-1] == ".":
        sentences[-1][-1] = ":"
    return [part for each in sentences for part in (" ", *each)][1:]


def _ranges(printer: Printer, spans: Sequence[Span]) -> list[list[Inline]]:
    text = replace(printer, style="text")
    return [[index_range(text, span.index, span.low, span.high)] for span in spans]


def _scope(printer: Printer, step: Show) -> list[Inline]:
    ranges = _ranges(printer, step.spans)
    parts: list[Inline] = ["For ", *series(ranges), ","] if ranges else []
    if step.conditions:
        conditions = series([[_clause(printer, condition)] for condition in step.conditions])
        parts += [" if " if ranges else "If ", *conditions, ", then"]
    return parts


def _clause(printer: Printer, statement: Term) -> Formula:
    return within(printer.text(statement), Level.RELATION)


def _values_taken(hint: Hint) -> dict[Term, Term]:
    """For an `instance`, the value of each variable; for any other hint, nothing."""
    pairs = [arg for arg in hint.args[1:] if hint.kind == "instance" and isinstance(arg, Term)]
    return dict(zip(pairs[::2], pairs[1::2], strict=True))


def _instance(printer: Printer, values: dict[Term, Term], hints: list[Hint]) -> Iterator[Inline]:
    """As in "Take x = 1 in f(x) > 0", without the quantifiers whose variables get values."""
    statements = []
    for general in (hint.args[0] for hint in hints):
        while (
            isinstance(general, Bind) and general.op == "forall" and general.variables[0] in values
        ):
            general = general.body
        assert isinstance(general, Term)
        statements.append([_clause(printer, general)])
    changed = [
        [_clause(printer, apply("eq", *pair))] for pair in values.items() if pair[0] != pair[1]
    ]
    yield from ("Take ", *series(changed), " in ") if changed else ("Use ",)
    yield from series(statements)


def _hint(printer: Printer, hint: Hint) -> Iterator[Inline]:
    terms = [[_clause(printer, a.body if isinstance(a, Lambda) else a)] for a in hint.args]
    if hint.kind == "cases":
        yield "Take in turn the cases " if len(terms) > 1 else "Take the case "
    elif hint.kind == "induction":
        yield "Use induction on "
    else:
        yield f"Use the lemma “{hint.name.replace('_', ' ')}”" + (" with " if terms else "")
    yield from series(terms)


def _use_sentence(printer: Printer, use: Use, refer: Refer) -> list[Inline]:
    changed = (pair for pair in use.mapping if not _has_same_name(*pair))
    substitutions = [_substitution(printer, symbol, value) for symbol, value in changed]
    note = [*sentence(use.note, "."), " "] if use.note.strip() else []
    mapping: list[Inline] = [" with ", *series(substitutions)] if substitutions else []
    ranges = _ranges(printer, use.spans)
    mapping += [", for ", *series(ranges)] if ranges else []
    return [*note, "Apply ", refer(use.theorem), *mapping, "."]


def _has_same_name(symbol: Sym, value: Term | Lambda) -> bool:
    return isinstance(value, Sym) and value.name == symbol.name


def _substitution(printer: Printer, symbol: Sym, value: Term | Lambda) -> list[Inline]:
    theirs: Term = symbol
    if isinstance(value, Lambda):
        theirs = apply("item" if symbol.lengths else "call", symbol, *value.parameters)
        value = value.body
    # The other theorem's symbols may well look like this one's.
    return [printer.text(value), " in place of ", replace(printer, watch=None).text(theirs)]
