"""Whether a definition is of a name as it is used, and what its parameters then stand for."""

from __future__ import annotations

import re
from collections.abc import Mapping

from symcheck.documents.algebra.reading.sketch import (
    Use,
    is_op,
    spelled,
    uses,
)
from symcheck.documents.algebra.scope.names import Definition
from symcheck.terms import build
from symcheck.terms.nodes import App, Num, Term

Env = Mapping[str, Term]

_AXES = ("x", "y", "z")
"""As subscripts, these name components or partial derivatives."""


def matched(definition: Definition, use: Use, env: Env) -> Env | None:
    """What the definition's parameters stand for, if it is of this name."""
    name = definition.name
    if name is None or name.primes > use.primes:
        return None
    if partials(name, use):
        return {p.label: a for p, a in zip(uses(*name.arguments), use.arguments, strict=False)}
    if len(name.below) != len(use.below):
        return {} if name.label == name.stem and _has_element(definition, use) else None
    if (use.primes > name.primes or len(use.arguments) > len(name.arguments)) and not (
        (variable := variable_of(definition)) and len(use.arguments) <= 1 >= len(name.arguments)
    ):
        return None
    if not (definition.has_parameters or env) and len(name.arguments) == len(use.arguments):
        return {} if name.args == use.args else None
    pairs = list(zip(name.below, use.below, strict=True))
    if any(spelled(ours) in _AXES and ours != theirs and uses(theirs) for ours, theirs in pairs):
        return None
    bound: dict[str, Term] = {}
    if len(name.arguments) == len(use.arguments):
        pairs += zip(name.arguments, use.arguments, strict=True)
    elif use.arguments and not name.arguments and (variable := variable_of(definition)):
        bound[variable] = use.arguments[0]
    elif use.arguments or not variable_of(definition):
        return None
    for pattern, given in pairs:
        if isinstance(pattern, Use) and pattern.is_plain and pattern.label in definition.mentions:
            is_function = any(
                u.label == pattern.label and not u.is_plain for u in uses(definition.bodies[0].term)
            )
            if bound.setdefault(pattern.label, given) != given or (
                is_function and given != pattern
            ):
                return None
        elif (shift := _shift(pattern)) and (value := whole(given)) is not None and value > 0:
            bound[shift[0]] = build.number(value - shift[1])
        elif pattern != (instantiated(given, env) if env else given):
            return None
    return bound


def whole(term: Term) -> int | None:
    """The value of a sum of whole numbers."""
    if isinstance(term, Num):
        return int(term.value) if term.value.denominator == 1 else None
    if not (isinstance(term, App) and term.op in ("add", "neg")):
        return None
    parts = [part for part in map(whole, term.args) if part is not None]
    if len(parts) < len(term.args):
        return None
    return -parts[0] if term.op == "neg" else sum(parts)


def instantiated(term: Term, env: Env) -> Term:
    """With parameters and bound variables put in, but no definitions."""
    if isinstance(term, Use):
        if term.label in env and term.is_plain:
            return env[term.label]
        below, arguments = (
            [instantiated(t, env) for t in part] for part in (term.below, term.arguments)
        )
        return Use(term.stem, below, term.primes, arguments)
    if isinstance(term, App):
        term = App(term.op, tuple(instantiated(arg, env) for arg in term.args))
        return term if (value := whole(term)) is None else build.number(value)
    return term


def variable_of(definition: Definition) -> str | None:
    """What a prime differentiates by, and what the argument of `y(2)` is after `y = x^2`."""
    arguments = definition.name.arguments if definition.name else ()
    if arguments:
        only = arguments[0]
        is_variable = isinstance(only, Use) and only.label in definition.mentions
        return only.label if isinstance(only, Use) and is_variable else None
    usual = definition.mentions & {"x", "t"}
    return next(iter(usual)) if len(usual) == 1 else None


def partials(name: Use, use: Use) -> list[str]:
    """The variables by which `f_x` or `f_{xy}` differentiates `f(x, y)`."""
    if len(name.arguments) < 2 or name.below or len(use.below) != 1 or use.primes:
        return []
    labels = [argument.label for argument in name.arguments if isinstance(argument, Use)]
    script = spelled(use.below[0]).removeprefix(r"\mathrm{").removesuffix("}")
    letters = re.findall(r"\\[a-zA-Z]+|.", script)
    is_alike = len(labels) == len(name.arguments) and len(use.arguments) in (0, len(labels))
    return letters if is_alike and set(letters) <= set(labels) else []


def element(body: Term, use: Use, name: Use) -> Term:
    if use.below and not name.below and isinstance(body, App):
        cells = [cell for row in body.args if isinstance(row, App) for cell in row.args]
        return cells[(whole(use.below[0]) or 0) - 1]
    return body


def _has_element(definition: Definition, use: Use) -> bool:
    """Whether `use` is x_2, and the definition is like x = (3, 1, 4)."""
    index = whole(use.below[0]) if len(use.below) == 1 and use.is_plain else None
    if not index or not definition.is_value or not is_op(body := definition.bodies[0].term, "grid"):
        return False
    sizes = sorted(whole(size) or 0 for size in body.shape)
    return sizes[0] == 1 and 0 < index <= sizes[1]


def _shift(pattern: Term) -> tuple[str, int] | None:
    """The n and the 1 of a subscript n + 1."""
    match pattern:
        case App("add", (Use() as index, step)) if (size := whole(step)) is not None:
            return index.label, size
    return None
