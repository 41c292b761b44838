"""Sums, integrals, derivatives, limits and the other binders that have a value.

A binder's body runs to the end of the product that it stands in, so a body that is a sum takes
brackets, and so does a binder that has a factor after it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from symcheck.export.formula import Formula, enclosed, row, within
from symcheck.terms.build import OO, neg
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.operators import DERIVATIVES
from symcheck.terms.precedence import Level
from symcheck.terms.shorthand import authors_indices
from symcheck.terms.traverse import walk

if TYPE_CHECKING:
    from symcheck.export.printer import Printer

_LARGE = {"sum": r"\sum", "product": r"\prod"}
_EXTREMA = {"inf": r"\inf", "sup": r"\sup", "argmin": r"\operatorname*{arg\,min}"}
_SELF_CONTAINED = (*DERIVATIVES, "integral")
"""By custom or by their own marks, it is plain where their bodies end."""
_SETS = {
    "real": r"\mathbb{R}",
    "positive": r"\mathbb{R}_{>0}",
    "nonnegative": r"\mathbb{R}_{\ge 0}",
    "integer": r"\mathbb{Z}",
    "size": r"\mathbb{Z}_{\ge 1}",
}
_INTEGERS = ("integer", "size")
_SIGNS = {"positive": " > 0", "nonnegative": r" \ge 0"}


def binder(printer: Printer, term: Bind) -> Formula:
    variable = term.variables[0]
    if term.op in DERIVATIVES:
        return _primed(printer, term) or _derivative(printer, term)
    name, body = printer.script(variable), printer.print(term.body)
    match term.op, term.args:
        case "sum" | "product" | "diag" | "column", (low, high):
            limits = f"_{{{name}={printer.script(low)}}}^{{{printer.script(high)}}}"
            if term.op in _LARGE:
                return printer.tall(_prefixed(_LARGE[term.op] + limits, body))
            head = [r"\operatorname{diag}"] if term.op == "diag" else []
            return row(*head, enclosed(body), limits, level=Level.POWER)
        case "integral", (low, high):
            sign = rf"\int_{{{printer.script(low)}}}^{{{printer.script(high)}}}"
            whole = row(_prefixed(sign, body), rf" \, \mathrm{{d}}{name}", level=Level.POWER)
            return printer.tall(replace(whole, is_open=True))
        case "limit", (point,):
            return _prefixed(rf"\lim_{{{_approach(printer, variable, point)}}}", body)
        case "maximum" | "minimum", (low, high):
            interval = rf"{printer.script(low)} \le {name} \le {printer.script(high)}"
            return _prefixed(rf"\{term.op[:3]}_{{{interval}}}", body)
        case "inf" | "sup", (constraint,):
            parts = (
                constraint.args
                if isinstance(constraint, App) and constraint.op == "and"
                else term.args
            )
            allowed = r",\, ".join(printer.script(part, Level.RELATION) for part in parts)
            region = rf"{domain(printer, variable)} \,:\, {allowed}"
            return _prefixed(f"{_EXTREMA[term.op]}_{{{region}}}", body)
        case _, (low, high):
            interval = f"{printer.script(low)} < {name} < {printer.script(high)}"
            return _prefixed(f"{_EXTREMA[term.op]}_{{{interval}}}", body)
    return _prefixed(f"{_EXTREMA[term.op]}_{{{domain(printer, variable)}}}", body)


def would_capture(term: Term, later: Sequence[Term]) -> bool:
    """Whether later terms of a sum would seem to be under a binder in it, as in `inf x² + x`."""
    binders = (each for each in walk(term) if isinstance(each, Bind))
    bound = {v for each in binders if each.op not in _SELF_CONTAINED for v in each.variables}
    return any(not bound.isdisjoint(each.free) for each in later)


def integer_limits(terms: Sequence[Term]) -> list[Sym]:
    """The integer variables of the limits in these terms."""
    limits = (each for each in walk(*terms) if isinstance(each, Bind) and each.op == "limit")
    variables = dict.fromkeys(each.variables[0] for each in limits)
    return [variable for variable in variables if variable.domain in _INTEGERS]


def domain(printer: Printer, variable: Sym) -> str:
    """Where a variable lies, as in `α > 0` or `v ∈ ℝ^p`."""
    if variable.domain in ("space", "subspace"):
        return printer.script(variable)
    name = printer.elements(variable).latex if variable.lengths else printer.script(variable)
    if not variable.shape:
        return name + _SIGNS.get(variable.domain, rf" \in {_SETS[variable.domain]}")
    rows, columns = variable.shape
    if isinstance(rows, Sym) and rows.domain == "space":
        return rf"{name} \in {printer.shape(rows, columns)}"
    return rf"{name} \in {_SETS[variable.domain]}^{{{printer.shape(rows, columns)}}}"


def _prefixed(sign: str, body: Formula) -> Formula:
    return replace(row(sign + " ", within(body, Level.PRODUCT)), level=Level.POWER, is_open=True)


def _approach(printer: Printer, variable: Sym, point: Term) -> str:
    name = printer.script(variable)
    if point not in (OO, neg(OO)):
        return rf"{name} \to {printer.script(point, Level.ATOM)}^{{+}}"
    is_unsaid = variable.domain in _INTEGERS and variable not in printer.integers
    through = rf",\, {name} \in \mathbb{{Z}}" if is_unsaid else ""
    return rf"{name} \to {printer.script(point)}{through}"


def _differentiated(term: Bind) -> tuple[Term, int]:
    """What a derivative is taken of, and how many times over in the same variable."""
    function, order = term.body, 1
    same = ("diff", term.variables, (*term.variables, *term.args[1:]))
    while isinstance(function, Bind) and (function.op, function.variables, function.args) == same:
        function, order = function.body, order + 1
    return function, order


def _primed(printer: Printer, term: Bind) -> Formula | None:
    """f'(a), if the variable reaches the function through its one argument and in no other way."""
    variable, point = term.variables[0], term.args[0]
    if term.op != "diff" or variable.shape or variable.lengths:
        return None
    function, order = _differentiated(term)
    match function:
        case App("call", (Sym() as head, only)) if only == variable:
            name = printer.name(head)
            if name.level == Level.ATOM:
                return row(replace(name, primes=order).latex, printer.arguments([point]))
        case Ref(_, (*others, last)) if last == variable and variable not in function.captures:
            name, placed = printer.template(function)
            scripts = placed | set(range(function.subscripts))
            is_alone = scripts == set(range(len(others)))
            if (
                is_alone
                and name.level == Level.ATOM
                and all(variable not in o.free for o in others)
            ):
                return printer.defined(function, order, point)
    return None


def _derivative(printer: Printer, term: Bind) -> Formula:
    variable, (point, *indices) = term.variables[0], term.args
    function, order = _differentiated(term) if term.op == "diff" else (term.body, 1)
    name, body = printer.script(variable), printer.print(function)
    element = printer.name(variable).indexed(
        list(map(printer.script, authors_indices(variable, indices)))
    )
    if term.op != "diff":
        nabla = r"\nabla" if term.op == "grad" else r"\nabla^{2}"
        match term.body:
            case App("call", (Sym() as head, only)) if only == variable:
                return row(
                    f"{nabla} {printer.name(head).whole().latex}", printer.arguments([point])
                )
        subscript = element.whole().latex if indices else name
        whole = _prefixed(f"{nabla}_{{{subscript}}}", within(body, Level.POWER))
    else:
        letter = r"\partial" if indices else r"\mathrm{d}"
        power = f"^{{{order}}}" if order > 1 else ""
        is_raised = power and element.level != Level.ATOM
        below = f"({element.latex})" if is_raised else element.whole().latex
        sign = rf"\frac{{{letter}{power}}}{{{letter} {below}{power}}}"
        whole = printer.tall(replace(_prefixed(sign, within(body, Level.POWER)), start="fraction"))
    if point == variable:
        return whole
    return row(
        enclosed(whole, "[", "]"), f"_{{{name} = {printer.script(point)}}}", level=Level.POWER
    )
