"""Terms as plain text for messages, close to the Python that an author writes."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symcheck.terms.law_table import SPELLINGS
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.operators import RELATIONS, SIDE_BINDERS, SIDE_CONDITIONS
from symcheck.terms.precedence import Level, level
from symcheck.terms.shorthand import as_written, authors_indices

_SPELLING = {
    "var": "Var",
    "cov": "Cov",
    "identity": "I",
    "abs": "Abs",
    "sum": "Sum",
    "product": "Product",
    "integral": "Integral",
    "inf": "infimum",
    "sup": "supremum",
    "group": "",
    "lipschitz_gradient": "smooth",
}


def text(term: Term) -> str:
    term = as_written(term)
    match term:
        case Num(value, digits):
            return digits or str(value)
        case Sym(name):
            return plain_name(name)
        case Ref():
            return _name(term)
        case Bind():
            return _binder(term)
    assert isinstance(term, App)
    return _application(term)


def plain_name(name: str) -> str:
    r"""A LaTeX name without its markup: \hat\beta gives hat_beta."""
    # The kernel's fresh symbols print as their originals.
    name = name.partition("\0")[0].replace(r"\overline", r"\bar")
    name = re.sub(r"\\(?:mathrm|text|operatorname)\{([^{}]*)\}", r"\1", name)
    name = re.sub(r"(?<=[A-Za-z])(?=\\[A-Za-z])|(?<=[A-Za-z])(?: +|\{)(?=[\\\w])", "_", name)
    return re.sub(r"[\\{} ]", "", name)


def _within(term: Term, loosest: Level) -> str:
    return text(term) if level(term) >= loosest else f"({text(term)})"


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(map(text, terms))


def _name(ref: Ref) -> str:
    if "#" in ref.name:
        stem = re.split(r"[_^(]?\{?\(?#", ref.name)[0]
        return f"{plain_name(stem)}({_listed(ref.args)})"
    below, after = ref.args[: ref.subscripts], ref.args[ref.subscripts :]
    indexed = plain_name(ref.name) + (f"[{_listed(below)}]" if below else "")
    return indexed + (f"({_listed(after)})" if after else "")


def _application(term: App) -> str:
    match term.op, term.args:
        case "add", (first, *rest):
            return _within(first, Level.SUM) + "".join(map(_signed, rest))
        case "neg", (inner,):
            return "-" + _within(inner, Level.PRODUCT)
        case "mul", (first, *rest):
            later = (_within(factor, Level.POWER) for factor in rest)
            factors = (_within(first, Level.PRODUCT), *later)
            return "*".join(f"({each})" if each.endswith("*") else each for each in factors)
        case "div", (top, bottom):
            return f"{_within(top, Level.PRODUCT)}/{_within(bottom, Level.POWER)}"
        case "pow", (base, exponent):
            # A name such as s_* would run into the sign of the power.
            lower = _within(base, Level.ATOM)
            return (
                f"{f'({lower})' if lower.endswith('*') else lower}**{_within(exponent, Level.ATOM)}"
            )
        case "transpose", (inner,):
            return _within(inner, Level.ATOM) + ".T"
        case "scalar", (inner,):
            return text(inner)
        case "item" | "entry", (head, *indices):
            return f"{_within(head, Level.ATOM)}[{_listed(indices)}]"
        case "call", (head, *arguments):
            return f"{text(head)}({_listed(arguments)})"
        case "grid" | "row", cells:
            return f"[{_listed(cells)}]"
        case "E", (inner, first, *rest):
            return f"E({text(inner)} | {_listed((first, *rest))})"
        case "given", (moment, *given):
            return f"{text(moment)[:-1]} | {_listed(given)})"
        case "independent_given", (x, y, given):
            return f"independent({text(x)}, {text(y)}, given={text(given)})"
        case "past", (Sym() as sequence, position):
            return f"past({text(sequence)}, {_listed(authors_indices(sequence, [position]))})"
        case "subgaussian", (value, proxy):
            return f"subgaussian({text(value)}, var={text(proxy)})"
        case "piecewise", (condition, then, *rest):
            last = "".join(f", ({text(otherwise)}, True)" for otherwise in rest)
            return f"Piecewise(({text(then)}, {text(condition)}){last})"
        case op, args if op in SPELLINGS:
            name, _, keyword = op.partition("_")
            named = [f"{keyword}={text(args[-1])}"] if keyword else []
            return f"{name}({', '.join([*map(text, args[: len(args) - len(named)]), *named])})"
        case "distributed", (value, law, *given):
            return f"{text(value)} ~ {text(law)}" + (f" given {_listed(given)}" if given else "")
        case "one_norm" | "max_norm" as op, (column,):
            return f"norm({text(column)}, {'1' if op == 'one_norm' else 'oo'})"
        case "where_defined", (statement,):
            return text(statement)
        case "within", (index, App("oo")):
            return f"{text(index)} is a positive integer"
        case "and" | "or", ():
            return str(term.op == "and")
        case "and" | "or" | "implies", parts:
            return f" {term.op} ".join(_within(part, Level.RELATION) for part in parts)
        case op, (left, right) if op in RELATIONS:
            return f"{text(left)} {RELATIONS[op]} {text(right)}"
        case op, args if op in SIDE_CONDITIONS:
            return SIDE_CONDITIONS[op].format(*map(text, args))
        case op, ():
            return op
    return f"{_SPELLING.get(term.op, term.op)}({_listed(term.args)})"


def _signed(term: Term) -> str:
    if isinstance(term, App) and term.op == "neg":
        return " - " + _within(term.args[0], Level.PRODUCT)
    return " + " + _within(term, Level.PRODUCT)


def _without_capture(term: Bind) -> Bind:
    """With each of the kernel's own variables renamed, if it would print as another symbol does."""
    taken = {plain_name(symbol.name) for symbol in term.free}
    variable = term.variables[0]
    if "\0" not in variable.name or plain_name(variable.name) not in taken:
        return term
    names = (*"jiklm", *(f"j{k}" for k in range(len(taken) + 1)))
    other = Sym(
        next(name for name in names if name not in taken) + "\0",
        variable.domain,
        variable.shape,
        variable.lengths,
    )
    return Bind(
        term.op,
        (other, *term.variables[1:]),
        _renamed(term.body, variable, other),
        term.args,
        term.shape,
    )


def _renamed(term: Term, old: Sym, new: Sym) -> Term:
    if old not in term.free:
        return term
    if isinstance(term, Sym):
        return new
    assert isinstance(term, App | Bind | Ref)
    args = tuple(_renamed(arg, old, new) for arg in term.args)
    if isinstance(term, App):
        return App(term.op, args, term.shape)
    if isinstance(term, Ref):
        return Ref(term.name, args, _renamed(term.body, old, new), term.subscripts)
    body = term.body if old in term.variables else _renamed(term.body, old, new)
    return Bind(term.op, term.variables, body, args, term.shape)


def _binder(term: Bind) -> str:
    term = _without_capture(term)
    name, body, variables = (
        _SPELLING.get(term.op, term.op),
        text(term.body),
        _listed(term.variables),
    )
    match term.op, term.args:
        case "forall", (low, high):
            return f"{body} for {variables} = {text(low)}..{text(high)}"
        case "exists", (low, high):
            return f"{body} for some {variables} = {text(low)}..{text(high)}"
        case "forall", ():
            return f"{body} for all {variables}"
        case op, args if op in SIDE_BINDERS:
            return f"{body} {SIDE_BINDERS[op].format(variables, *map(text, args))}"
        case "order", ():
            return f"{body} for large {variables}"
        case "minimiser", (point,):
            return f"{variables} = {text(point)} minimises {body}"
        case "inf" | "sup", (constraint,):
            return f"{name}({body}, {variables}, where={text(constraint)})"
        case "twice_differentiable", ():
            return f"differentiable({body}, {variables}, 2)"
        case "diff" | "grad" | "hessian", (point, *indices):
            element = f"[{_listed(authors_indices(term.variables[0], indices))}]" if indices else ""
            where = "" if point == term.variables[0] else f", at={text(point)}"
            return f"{name}({body}, {variables}{element}{where})"
        case _, (low, high):
            return f"{name}({body}, ({variables}, {text(low)}, {text(high)}))"
    return f"{name}({_listed((term.body, *term.variables, *term.args))})"
