"""Probabilities, conditional moments and sub-Gaussian values in LaTeX.

Inside a probability, declared events are joined as sets, and other statements by words.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from symcheck.export.formula import (
    Formula,
    Gap,
    Piece,
    closed,
    enclosed,
    listed,
    middle_bar,
    row,
    separated,
    within,
    words,
)
from symcheck.export.notation import EXPECTATIONS
from symcheck.export.statements import is_range
from symcheck.terms.build import ONE, OO, apply, is_statement
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.precedence import Level
from symcheck.terms.shorthand import as_written, is_event_value, shifted

if TYPE_CHECKING:
    from symcheck.export.printer import Printer

ABOUT_EVENTS = frozenset(("P", "given", "subgaussian", "independent_given", "past"))
_JOINS = {"and": r" \cap ", "or": r" \cup ", "forall": r"\bigcap", "exists": r"\bigcup"}


def about_events(printer: Printer, term: App) -> Formula:
    if term.op == "subgaussian":
        value, proxy = map(printer.print, term.args)
        claim = words(" is sub-Gaussian with variance proxy ", Gap.TERM)
        return row(value, claim, proxy, level=Level.RELATION)
    if term.op == "independent_given":
        x, y, known = map(printer.print, term.args)
        claim = words(" are independent given ", Gap.TERM)
        return row(x, words(" and "), y, claim, known, level=Level.RELATION)
    if term.op == "past":
        sequence, index = term.args
        first, last = (printer.print(apply("item", sequence, k)) for k in (ONE, shifted(index, -1)))
        return listed((first, row(r"\ldots"), last))
    moment, *given = term.args if term.op == "given" else (term,)
    assert isinstance(moment, App)
    content = listed(event(printer, arg) for arg in moment.args)
    if given:
        conditions = listed(event(printer, each) for each in given)
        content = row(content, middle_bar(content, conditions), conditions)
    sign = EXPECTATIONS[printer.notation.expectation]
    if moment.op == "E":
        return row(sign, enclosed(content, "[", "]"), level=Level.POWER)
    name = sign.replace("{E}", "{P}") if moment.op == "P" else ""
    name = name or rf"\operatorname{{{moment.op.capitalize()}}}"
    return row(name, enclosed(content), level=Level.POWER)


def event(printer: Printer, term: Term) -> Formula:
    if not is_statement(term):
        return printer.print(term)
    if (as_set := _as_set(printer, term)) is not None:
        return as_set
    match as_written(term):
        case Bind("forall" | "exists" as op, (index,), body, (low, high)):
            indices = [index]
            while isinstance(inner := as_written(body), Bind) and (inner.op, inner.args) == (
                op,
                (low, high),
            ):
                indices, body = [*indices, *inner.variables], inner.body
            names = ", ".join(printer.text(each).latex for each in indices)
            span = rf"{printer.text(low).latex} \le {names}"
            span += "" if high == OO else rf" \le {printer.text(high).latex}"
            return row(rf"\{op}\, {span} \colon ", event(printer, body), level=Level.QUANTIFIER)
        case App("and", (lower, upper)) if is_range(lower, upper):
            pass
        case App("and" | "or" as op, parts) if parts:
            clauses = (within(event(printer, part), Level.RELATION) for part in parts)
            return separated(words(f" {op} "), clauses).at(Level.CONNECTIVE)
        case App("implies", parts):
            clauses = (within(event(printer, part), Level.RELATION) for part in parts)
            return separated(Piece(r" \Rightarrow ", gap=Gap.TERM), clauses).at(Level.CONNECTIVE)
    return printer.print(term)


def _as_set(printer: Printer, term: Term) -> Formula | None:
    """None unless the statement is made of declared events alone."""
    match written := as_written(term):
        case App("not", (inner,)) if part := _as_set(printer, inner):
            return row(closed(part, Level.ATOM), r"^{\mathsf{c}}", level=Level.POWER)
        case App("and" | "or" as op, args) if args:
            parts = [part for arg in args if (part := _as_set(printer, arg))]
            if len(parts) == len(args):
                sets = (closed(part, Level.POWER) for part in parts)
                return separated(Piece(_JOINS[op], gap=Gap.TERM), sets).at(Level.SUM)
        case Bind("forall" | "exists" as op, (j,), body, (low, high)) if part := _as_set(
            printer, body
        ):
            limits = f"_{{{printer.script(j)}={printer.script(low)}}}^{{{printer.script(high)}}} "
            whole = row(_JOINS[op] + limits, within(part, Level.POWER), level=Level.POWER)
            return printer.tall(replace(whole, is_open=True))
    return printer.print(written) if is_event_value(written) else None
