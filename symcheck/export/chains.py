"""A step's links as the rows of a display, each with its verdict."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

from symcheck.export.blocks import STANDING, Row
from symcheck.export.errors import located
from symcheck.export.formula import Formula, relation, row
from symcheck.export.printer import Printer
from symcheck.export.statements import SIGNS, asymptotic, provided, ranged
from symcheck.terms.build import conjunction
from symcheck.terms.derivation import Show
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.precedence import Level
from symcheck.terms.shorthand import as_written
from symcheck.verdicts import WORST_FIRST, Outcome

_SHORT = 0.75  # of a line


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=lambda outcome: WORST_FIRST.index(outcome.verdict))


def mark(step: Show, outcome: Outcome) -> str:
    if outcome.verdict not in STANDING:
        return outcome.verdict
    return "admitted" if step.admitted is not None and outcome.verdict != "proved" else ""


def stated(printer: Printer, step: Show) -> list[Term]:
    """The relations that stand for a step in the theorem's statement: usually its two ends.

    A chain of inequalities is kept whole if it is short, or if its middle is its subject: a term
    between two bounds, as in 0 < q < 1, or one with symbols or chance where the ends have none.
    """
    statements = _statements(step)
    ends = step.ends() if _is_chain(statements) else None
    if not isinstance(ends, App):
        return statements
    if ends.op in ("eq", "rounds"):
        return [ends]
    with located(step.links[0].place):
        is_short = _on_one_line(printer, statements).width <= _SHORT * printer.notation.line_width
    is_sandwich = len(statements) == 2 and all(getattr(s, "op", "") != "eq" for s in statements)
    loses_chance = _has_chance(*statements) and not _has_chance(ends)
    return statements if is_short or is_sandwich or loses_chance or not ends.free else [ends]


def _has_chance(*terms: Term) -> bool:
    return any(symbol.is_random for term in terms for symbol in term.free)


def claims(printer: Printer, step: Show, outcomes: Sequence[Outcome]) -> list[list[Row]]:
    statements = stated(printer, step)
    with located(step.links[0].place):
        if len(statements) > 1 and _is_chain(statements):
            formulas = [_scoped(printer, step, _on_one_line(printer, statements))]
        else:
            formulas = [printer.print(step.scoped(statement)) for statement in statements]
    return [[Row(formula, mark=mark(step, worst(outcomes)))] for formula in formulas]


def _on_one_line(printer: Printer, chain: Sequence[Term]) -> Formula:
    later = (_continuation(printer, related) for related in chain[1:])
    return row(printer.print(chain[0]), *later, level=Level.RELATION)


def _continuation(printer: Printer, related: Term) -> Formula:
    assert isinstance(related, App)
    return row(relation(SIGNS[related.op]), printer.print(related.args[1]))


def _scoped(printer: Printer, step: Show, formula: Formula) -> Formula:
    if step.conditions:
        formula = provided(printer, formula, conjunction(step.conditions))
    return ranged(printer, formula, step.spans)


def chains(printer: Printer, step: Show, outcomes: Sequence[Outcome]) -> list[list[Row]]:
    """The whole step: one chain if its links join up, and else each link on its own."""
    statements = _statements(step)
    orders = [s for s in statements if isinstance(s, Bind) and s.op == "order"]
    is_asymptotic = len(orders) == len(statements) and len({o.variables for o in orders}) == 1
    relations = [order.body for order in orders] if is_asymptotic else statements
    is_chain = len(relations) > 1 and _is_chain(relations)
    formulas: list[Formula] = []
    for link, related in zip(step.links, relations, strict=True):
        with located(link.place):
            whole = printer.print(link.statement)
            if is_chain:
                whole = _continuation(printer, related) if formulas else printer.print(related)
            formulas.append(whole)
    if is_chain and is_asymptotic:
        formulas[-1] = row(formulas[-1], asymptotic(printer, orders))
    rows = [Row(f, o, mark(step, o)) for f, o in zip(formulas, outcomes, strict=True)]
    return [rows] if is_chain else [[each] for each in rows]


def _statements(step: Show) -> list[Term]:
    """In their short forms, if those are relations that could join a chain."""
    pairs = ((link.statement, as_written(link.statement)) for link in step.links)
    return [short if getattr(short, "op", "") in SIGNS else whole for whole, short in pairs]


def _is_chain(statements: Sequence[Term]) -> bool:
    sides = [s.args for s in statements if isinstance(s, App) and s.op in SIGNS]
    joins = (_bare(before[1]) == _bare(after[0]) for before, after in pairwise(sides))
    return len(sides) == len(statements) and all(joins)


def _bare(term: Term) -> Term:
    return term.args[0] if isinstance(term, App) and term.op == "scalar" else term
