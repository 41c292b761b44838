"""What rewritten code calls in place of Python's operators.

Each function builds a term when an operand is mathematical, and otherwise does what Python does.
"""

from __future__ import annotations

import math
import operator
import traceback
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import partial
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import sympy
from sympy.core.function import UndefinedFunction

from symcheck.authoring.branching import condition, python_comparison
from symcheck.authoring.convert import Written, sequence, to_term
from symcheck.authoring.formula import COMPARISONS, Formula, Rounded, applied, combine, relation
from symcheck.authoring.intercepts import DECLARATIONS, INTERCEPTS, is_symbolic
from symcheck.authoring.scope import AuthoringError, here
from symcheck.authoring.symbols import read_symbol
from symcheck.terms import build
from symcheck.terms.derivation import Link, Place
from symcheck.terms.dots import dots
from symcheck.terms.nodes import Term

_LARGEST_PLAIN_POWER = 100_000  # bits; a larger power stays a term, and so costs nothing here
_TAKE_VALUES = frozenset(
    (
        sum,
        max,
        min,
        all,
        any,
        list,
        tuple,
        set,
        sorted,
        reversed,
        zip,
        enumerate,
        map,
        len,
        math.prod,
    )
) | {int, float, round}
_MATH_CONSTANTS = {"pi": sympy.pi, "e": sympy.E}


class LiteralInt(int, Written):
    """The value of arithmetic on integer literals, which remembers it: 2*3 prints as 2*3."""

    term: Term

    def as_term(self) -> Term:
        return self.term


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Fraction)


def decimal(digits: str) -> Formula:
    return Formula(build.decimal(digits))


def binary(op: str, left: Any, right: Any, literal: bool = False, bracketed: bool = False) -> Any:
    """`bracketed` says that the left operand of a sum or difference is a sum in brackets."""
    written = _after_bracket if bracketed else combine
    if _stays_written(op, left, right):
        return written(op, left, right)
    value = getattr(operator, f"__{op}__")(left, right)
    if literal:
        value = LiteralInt(value)
        value.term = written(op, left, right).term
    return value


def _after_bracket(op: str, left: Any, right: Any) -> Formula:
    return applied("add", left, applied("neg", right) if op == "sub" else right)


def in_place(op: str, left: Any, right: Any) -> Any:
    if _stays_written(op, left, right):
        return combine(op, left, right)
    return getattr(operator, f"__i{op}__")(left, right)


def _stays_written(op: str, left: Any, right: Any) -> bool:
    if isinstance(left, str | list | tuple) or isinstance(right, str | list | tuple):
        return False
    if any(is_symbolic(side) or isinstance(side, UndefinedFunction) for side in (left, right)):
        return True
    if not (_is_number(left) and _is_number(right)):
        return False
    if op == "xor" and not (isinstance(left, bool) and isinstance(right, bool)):
        return True  # to be refused: 10^3 is 9 to Python
    if op in ("floordiv", "mod") and right == 0:
        return True  # to be found undefined
    if op == "truediv" or isinstance(left, float) or isinstance(right, float):
        return True
    if op != "pow":
        return False
    if not (isinstance(left, int) and isinstance(right, int)):
        return True
    return not 0 <= right * max(left.bit_length(), 1) <= _LARGEST_PLAIN_POWER


def unary(op: str, operand: Any) -> Any:
    if op == "not":
        return applied("not", operand) if _is_statement(operand) else not condition(operand)
    if isinstance(operand, LiteralInt) and op == "neg":
        value = LiteralInt(-operand)
        value.term = build.neg(operand.term)
        return value
    return getattr(operator, op)(Formula(to_term(operand)) if is_symbolic(operand) else operand)


def compare(ops: tuple[str, ...], lines: tuple[int, ...], stated: bool, *members: Any) -> Any:
    """A chain. Between plain integers it is a `bool`, unless it is `stated` in a step."""
    for k, op in enumerate(ops):
        if members[k + 1] is ... and op == "eq" and (stated or is_symbolic(members[k])):
            members = (*members[: k + 1], Formula(dots(to_term(members[k]))), *members[k + 2 :])
    written = [is_symbolic(m) or isinstance(m, Rounded) for m in members]
    mathematical = all(own or _is_number(m) for own, m in zip(written, members, strict=True))
    pairs = list(zip(ops, pairwise(members), strict=True))
    are_relations = all(op in COMPARISONS for op in ops)
    if are_relations and mathematical and (stated or any(written)):
        path = here().path
        links = tuple(
            Link(relation(op, left, right), Place(path, line))
            for (op, (left, right)), line in zip(pairs, lines, strict=True)
        )
        return Formula(build.conjunction([link.statement for link in links]), links)
    if are_relations and stated and any(written):
        for member in members:
            to_term(member)  # raises, naming the member that is no formula
    outcome = True
    for number, (op, (left, right)) in enumerate(pairs, 1):
        outcome = python_comparison(op, left, right)
        if number < len(pairs) and not outcome:
            break
    return outcome


def discarded(value: Any) -> None:
    if isinstance(value, Formula):
        raise AuthoringError("this statement is never used; put it in show(...) or assume(...)")


def _is_statement(value: object) -> bool:
    if isinstance(value, Formula):
        return build.is_statement(value.term)
    return isinstance(value, sympy.Rel | sympy.logic.boolalg.BooleanFunction)


def connect(op: str, *operands: Callable[[], Any]) -> Any:
    """`and` or `or`: it joins statements, and short-circuits on anything that comes before one."""
    for number, operand in enumerate(operands, 1):
        value = operand()
        if number == len(operands):
            break
        if _is_statement(value):
            return applied(op, value, *(later() for later in operands[number:]))
        if bool(condition(value)) == (op == "or"):
            break
    return value


def attribute(owner: Any, name: str) -> Any:
    if owner is math and name in _MATH_CONSTANTS:
        return _MATH_CONSTANTS[name]
    if isinstance(owner, sympy.Basic | sympy.MatrixBase):
        if name in ("name", "lhs", "rhs") or name.startswith("is_"):
            return getattr(owner, name)
        owner = Formula(to_term(owner))
    if isinstance(owner, Formula) and not hasattr(owner, name):
        raise AuthoringError(f".{name} is not supported in a theorem; show the result as a step")
    return getattr(owner, name)


def item(owner: Any, key: Any) -> Any:
    if isinstance(owner, sympy.IndexedBase):
        return Formula(sequence(owner, len(key) if isinstance(key, tuple) else 1)).at_index(key)
    if isinstance(owner, UndefinedFunction):
        raise AuthoringError(f"{owner} is a function: write {owner}({key})")
    if isinstance(owner, sympy.Basic | sympy.MatrixBase | Formula):
        return Formula(to_term(owner)).at_index(key)
    return owner[key]


def iterated(values: Any) -> Any:
    """What a loop runs over. Python would go through a SymPy sequence or matrix for ever."""
    is_endless = isinstance(values, sympy.IndexedBase | sympy.MatrixSymbol | sympy.Symbol)
    return Formula(to_term(values)) if is_endless else values


def callee(function: Any, name: str) -> Any:
    """What to call in place of `function`, which the author calls by `name`."""
    chosen = _replacement(function)
    if isinstance(function, Hashable) and not is_symbolic(function) and function in _TAKE_VALUES:
        return lambda *args, **options: chosen(*map(iterated, args), **options)
    home = getattr(getattr(chosen, "func", chosen), "__module__", None) or ""
    is_ours = callable(chosen) and home.startswith("symcheck.")
    return partial(_checked_call, chosen, name) if is_ours else chosen


def _checked_call(function: Any, name: str, /, *args: Any, **options: Any) -> Any:
    """Call a function of ours. If its arguments do not fit, say so in the author's words."""
    try:
        return function(*args, **options)
    except (TypeError, IndexError) as error:
        frames = traceback.walk_tb(error.__traceback__)
        if not all(frame.f_globals["__name__"].startswith("symcheck.") for frame, _ in frames):
            raise  # from the author's own code, which the function called
        given = [*map(str, args), *(f"{key}={value}" for key, value in options.items())]
        raise AuthoringError(
            f"{name} does not take the arguments ({', '.join(given)}); see docs/vocabulary.md"
        ) from error


def _replacement(function: Any) -> Any:
    if isinstance(function, Written) or not isinstance(function, Hashable):
        return function
    if isinstance(function, UndefinedFunction):
        return lambda *args: applied("call", read_symbol(function, arity=len(args)), *args)
    if isinstance(function, sympy.Lambda):
        names, body = function.variables, Formula(to_term(function.expr))
        return lambda *args: body.subs(dict(zip(names, args, strict=True)))
    if function is sympy.I or function is sympy.E:
        raise AuthoringError(f"this {function} is SymPy's constant; import it from symcheck")
    if isinstance(function, sympy.Basic):
        return Formula(to_term(function))
    if function in INTERCEPTS:
        return INTERCEPTS[function]
    package = (getattr(function, "__module__", None) or "").partition(".")[0]
    if isinstance(function, sympy.FunctionClass) or package in ("sympy", "math"):
        if function in DECLARATIONS or function in (math.gcd, math.lcm, math.isqrt, math.perm):
            return function
        name = getattr(function, "__name__", function)
        raise AuthoringError(f"the function {name} is not supported in a theorem")
    return function


class Names(SimpleNamespace):
    """A model's local variables, as attributes. It gives them back if it has no `return`."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the model has no {name}; it has {', '.join(vars(self))}")


def names(variables: dict[str, Any]) -> Names:
    return Names(**{k: v for k, v in variables.items() if not k.startswith("_")})
