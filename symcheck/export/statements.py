"""Relations in symbols; predicates, connectives and quantifiers in words.

A quantifier follows a simple statement, and stands before a compound one with a colon.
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
from symcheck.terms.build import OO, add, neg
from symcheck.terms.derivation import Span
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import FUNCTION_CLASSES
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
_LOEWNER = {"psd": r"\succeq", "pd": r"\succ"}
_PROPERTIES = {
    "invertible": " is invertible",
    "psd": " is symmetric positive semidefinite",
    "pd": " is symmetric positive definite",
    "defined": " is defined",
}


def statement(printer: Printer, term: App | Bind) -> Formula:
    if isinstance(term, Bind):
        return _quantified(printer, term).at(level(term))
    if sides := loewner_sides(term):
        greater, lesser = map(printer.print, sides)
        return row(greater, relation(_LOEWNER[term.op]), lesser, level=Level.RELATION)
    match term.op, term.args:
        case op, (left, right) if op in SIGNS:
            sign = relation(SIGNS[op])
            first = within(printer.print(left), Level.SUM)  # cases have no closing brace
            return row(first, sign, printer.print(right), level=level(term))
        case "and", (App() as lower, App() as upper) if is_range(lower, upper):
            sign, last = relation(SIGNS[upper.op]), printer.print(upper.args[1])
            return row(printer.print(lower), sign, last, level=Level.RELATION)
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


def is_range(lower: Term, upper: Term) -> bool:
    """Whether they are a ≤ X and X ≤ b, and so are written a ≤ X ≤ b."""
    match lower, upper:
        case App("le" | "lt", (_, value)), App("le" | "lt", (same, _)):
            return value == same and bool(value.free)
    return False


def loewner_sides(term: Term) -> tuple[Term, Term] | None:
    """A and B, if the statement is that A - B is semidefinite or definite."""
    match term:
        case App(op, (App("add", (*others, App("neg", (last,)))),)) if op in _LOEWNER:
            if not any(isinstance(part, App) and part.op == "neg" for part in others):
                return add(*others), last
    return None


def enumerated(parts: Sequence[Formula]) -> Formula:
    """`a`, `a and b`, `a, b and c`."""
    if len(parts) == 1:
        return parts[0]
    return row(separated(Piece(", ", True), parts[:-1]), words(" and ", Gap.TERM), parts[-1])


def index_range(
    printer: Printer, index: Sym, low: Term, high: Term, noun: str = "all integers"
) -> Formula:
    """What follows "for": `j = 1, ..., m`."""
    name = printer.text(index)
    if high != OO and low != neg(OO):
        return row(name, " = ", listed((printer.text(low), row(r"\ldots"), printer.text(high))))
    bounds = [
        (sign, end) for sign, end in ((r" \ge ", low), (r" \le ", high)) if end not in (OO, neg(OO))
    ]
    limits = (row(sign, printer.text(end)) for sign, end in bounds)
    return row(words(f"{noun} ", None), name, *limits)


def provided(printer: Printer, claim: Formula, condition: Term) -> Formula:
    proviso = _inner(within(printer.text(condition), Level.CONNECTIVE))
    whenever = _clause(printer, "whenever")
    return row(within(claim, Level.CONNECTIVE), whenever, proviso, level=Level.QUANTIFIER)


def ranged(printer: Printer, body: Formula, spans: Sequence[Span]) -> Formula:
    if not spans:
        return body
    ranges = [index_range(printer, span.index, span.low, span.high) for span in spans]
    return _governed(printer, body, "for", enumerated(ranges))


def _governed(printer: Printer, body: Formula, word: str, values: Formula) -> Formula:
    """After a simple statement; before any other, whose last part it would seem to belong to."""
    if body.level >= Level.RELATION:
        return row(body, _clause(printer, word), _inner(values), level=Level.QUANTIFIER)
    colon = (words(":", None), words(WIDE_SPACE if printer.style == "display" else " "))
    return row(words(word + " ", None), _inner(values), *colon, body, level=Level.QUANTIFIER)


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
    depends = [
        printer.name(s).latex for s in sorted(symbols(*orders), key=repr) if s not in variables
    ]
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
    spans: list[Span] = []
    inner: Term = term
    while isinstance(inner, Bind) and inner.op == "forall" and inner.args:
        spans.append(Span(inner.variables[0], *inner.args))
        inner = inner.body
    if spans:
        return ranged(printer, printer.print(inner), spans)
    body = printer.print(term.body)
    if term.op == "exists":
        span = index_range(printer, term.variables[0], term.args[0], term.args[1], "integer")
        return _governed(printer, body, "for some", span)
    if term.op == "order":
        return row(body, asymptotic(printer, [term]))
    domains = enumerated([row(domain(printer, each)) for each in term.variables])
    if term.op in FUNCTION_CLASSES:
        modulus = [within(printer.text(each), Level.ATOM) for each in term.args]
        quality = words("-" * len(modulus) + FUNCTION_CLASSES[term.op] + " in ", None)
        return row(body, words(" is ", Gap.TERM), *modulus, quality, domains, level=Level.RELATION)
    if term.op == "minimiser":
        point = printer.print(term.args[0])
        return row(point, words(" minimises "), body, words(" over "), domains)
    return _governed(printer, body, "for all", domains)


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
