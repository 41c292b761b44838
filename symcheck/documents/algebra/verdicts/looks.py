"""What kind of equation one looks like by its form alone."""

from __future__ import annotations

from symcheck.documents.algebra.reading.sketch import (
    free_names,
    is_applied,
    is_op,
    operators,
    uses,
)
from symcheck.documents.algebra.verdicts.deciding import Trial
from symcheck.documents.algebra.verdicts.repairs import number
from symcheck.terms.build import OO, ZERO
from symcheck.terms.nodes import App, Bind, Num, Term
from symcheck.terms.traverse import children, walk

OPERATIONS = (
    "diff",
    "primitive",
    "integral",
    "sum",
    "product",
    "limit",
    "limit-both",
    "difference",
)


def is_closed_form(left: Term, right: Term) -> bool:
    """Whether a definite integral or a series is given a value in all the same letters."""
    last = children(left)[-1] if is_op(left, "mul") else left
    is_series = is_op(last, "sum") and children(last)[1] == OO
    is_plain = not any(use.below or is_applied(use) for use in uses(left))
    is_evaluated = operators(right).isdisjoint(OPERATIONS) and free_names(right) == free_names(left)
    return (is_series or is_op(last, "integral")) and is_plain and is_evaluated


def varies_unseen(term: Term) -> bool:
    """Whether it is the derivative of a function in which the variable does not show."""
    if not (isinstance(term, Bind) and term.op == "diff"):
        return False
    names = uses(term.body)
    return any(map(is_applied, names)) and all(u.label != term.variables[0].name for u in names)


def has_zero_factor(term: Term) -> bool:
    """Such a zero is the value of something, known from elsewhere."""
    return any(isinstance(p, App) and p.op == "mul" and ZERO in p.args for p in walk(term))


def is_rounding(trial: Trial) -> bool:
    """Whether it has decimals, and sides that are near enough for those to be rounded."""
    decimals = [p for p in walk(trial.statement) if isinstance(p, Num) and p.digits]
    if not decimals or any(side in decimals for side in trial.statement.args):
        return bool(decimals)
    if all(len(str(p.digits).replace(".", "").strip("0")) == 1 for p in decimals):
        return False
    return not is_far(trial, 10)


def is_far(trial: Trial, parts: int) -> bool:
    """Whether the sides differ by one part in so many of their sum."""
    left, right = (number(trial, side) for side in trial.statement.args)
    return not (left is None or right is None or abs(left - right) * parts < abs(left) + abs(right))


def is_linear_equation(statement: App) -> bool:
    """One unknown, and neither a power nor a product of it: the commonest equation to solve."""
    if len(statement.free) != 1:
        return False
    return all(_is_linear(part) for part in walk(*statement.args))


def _is_linear(part: Term) -> bool:
    if not part.free or not isinstance(part, App | Bind):
        return True
    varying = [arg for arg in part.args if arg.free]
    is_scaling = part.op == "mul" or (part.op == "div" and not part.args[1].free)
    return part.op in ("add", "neg") or (is_scaling and len(varying) == 1)
