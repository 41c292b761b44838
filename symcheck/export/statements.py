"""Relations in symbols; predicates, connectives and quantifiers in words.

A quantifier or a condition follows the statement that it governs, and governs all of it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from symcheck.export.binders import domain
from symcheck.export.formula import (
    WIDE_SPACE,
    Formula,
    Gap,
    Piece,
    enclosed,
    listed,
    relation,
    row,
    separated,
    within,
    words,
)
from symcheck.terms.build import OO, neg
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.precedence import Level, level
from symcheck.terms.traverse import symbols

if TYPE_CHECKING:
    from symcheck.export.printer import Printer

SIGNS = {
    "eq": "=",
    "ne": r"\ne",
    "lt": "<",
    "le": r"\le",
    "gt": ">",
    "ge": r"\ge",
    "rounds": r"\approx",
    "lesssim": r"\lesssim",
    "asymp": r"\asymp",
    "member": r"\in",
}
_PROPERTIES = {
    "invertible": " is invertible",
    "psd": " is symmetric positive semidefinite",
    "pd": " is symmetric positive definite",
    "defined": " is defined",
}


def statement(printer: Printer, term: App | Bind) -> Formula:
    if isinstance(term, Bind):
        return _quantified(printer, term).at(level(term))
    match term.op, term.args:
        case op, (left, right) if op in SIGNS:
            sign = relation(SIGNS[op])
            return row(printer.print(left), sign, printer.print(right), level=level(term))
        case "and" | "or", ():
            return row(words("true" if term.op == "and" else "false", None))
        case "and" | "or", parts:
            clauses = (within(printer.print(part), Level.RELATION) for part in parts)
            return separated(_clause(printer, term.op), clauses).at(level(term))
        case "not", (denied,):
            return row(words("not ", None), enclosed(printer.print(denied)), level=Level.RELATION)
        case "implies", (condition, conclusion):
            return provided(printer, printer.print(conclusion), condition)
    return _predicate(printer, term).at(Level.RELATION)


def enumerated(parts: Sequence[Formula]) -> Formula:
    """`a`, `a and b`, `a, b and c`."""
    if len(parts) == 1:
        return parts[0]
    return row(separated(Piece(", ", True), parts[:-1]), words(" and ", Gap.TERM), parts[-1])


def index_range(printer: Printer, index: Sym, low: Term, high: Term) -> Formula:
    """What follows "for": `j = 1, ..., m`."""
    name = printer.text(index)
    if high != OO and low != neg(OO):
        return row(name, " = ", listed((printer.text(low), row(r"\ldots"), printer.text(high))))
    bounds = [
        (sign, end) for sign, end in ((r" \ge ", low), (r" \le ", high)) if end not in (OO, neg(OO))
    ]
    limits = (row(sign, printer.text(end)) for sign, end in bounds)
    return row(words("all integers ", None), name, *limits)


def provided(printer: Printer, claim: Formula, condition: Term) -> Formula:
    proviso = _inner(within(printer.text(condition), Level.CONNECTIVE))
    whenever = _clause(printer, "whenever")
    return row(within(claim, Level.CONNECTIVE), whenever, proviso, level=Level.QUANTIFIER)


def ranged(printer: Printer, body: Formula, index: Sym, low: Term, high: Term) -> Formula:
    values = index_range(printer, index, low, high)
    return row(body, _clause(printer, "for"), values, level=Level.QUANTIFIER)


def asymptotic(printer: Printer, orders: Sequence[Bind]) -> Formula:
    """The clause that says where ≲ or ≍ holds, and what its constants may depend on."""
    variables = orders[0].variables
    integers = [v for v in variables if v.domain in ("integer", "size")]
    reals = [v for v in variables if v not in integers]
    kinds = [
        row(words(noun, None), listed(map(printer.text, group)))
        for noun, group in (("large integers ", integers), ("large ", reals))
        if group
    ]
    where = row(_clause(printer, "for"), enumerated(kinds))
    depends = [printer.name(s).latex for s in symbols(*orders) if s not in variables]
    if not depends:
        return row(where, words(" (absolute constants)"))
    names = listed(map(row, depends))
    return row(where, words(" (constants may depend on "), names, words(")", None))


def _clause(printer: Printer, word: str) -> Piece:
    if printer.style != "display":
        return words(f" {word} ")
    return words(WIDE_SPACE + word + (WIDE_SPACE if word in ("and", "or") else " "))


def _inner(clause: Formula) -> Formula:
    """A subordinate clause, inside which a line breaks only as it would inside brackets."""
    return Formula(enclosed(clause).pieces[1:-1], height=clause.height)


def _quantified(printer: Printer, term: Bind) -> Formula:
    body, variable = printer.print(term.body), term.variables[0]
    match term.op, term.args:
        case "order", ():
            return row(body, asymptotic(printer, [term]))
        case "minimiser", (point,):
            over = row(words(" over "), domain(printer, variable))
            return row(printer.print(point), words(" minimises "), body, over)
    # "There is a constant" inside "for all" is not the same as outside it.
    if isinstance(term.body, Bind) and term.body.op != "forall":
        body = enclosed(body)
    if term.args:
        return ranged(printer, body, variable, *term.args)
    domains = [row(domain(printer, each)) for each in term.variables]
    return row(body, _clause(printer, "for all"), enumerated(domains))


def _predicate(printer: Printer, term: App) -> Formula:
    subjects = [printer.print(arg) for arg in term.args]
    match term.op, term.args:
        case "defined", (Bind("sum", _, _, (_, high)),) if high == OO:
            return row(subjects[0], words(" converges", Gap.TERM))
        case op, _ if op in _PROPERTIES:
            return row(subjects[0], words(_PROPERTIES[op], Gap.TERM))
        case _, (Sym() as sequence,) if sequence.lengths:
            subject = printer.elements(sequence)
        case "independent", (_,):
            subject = row(words("the entries of ", None), subjects[0])
        case "normal", (_,):
            return row(subjects[0], words(" is Gaussian", Gap.TERM))
        case "independent", (_, _):
            return row(enumerated(subjects), words(" are independent", Gap.TERM))
        case _:
            subject = enumerated(subjects)
    quality = "jointly Gaussian" if term.op == "normal" else "mutually independent"
    return row(subject, words(f" are {quality}", Gap.TERM))
