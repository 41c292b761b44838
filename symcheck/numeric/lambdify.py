"""Formulas as NumPy functions. NumPy loads on the first call, since proving needs none of it."""

from __future__ import annotations

import hashlib
import linecache
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from sympy import Dummy, Symbol

from symcheck.authoring.convert import to_term
from symcheck.authoring.recorder import free_symbols
from symcheck.authoring.scope import SymbolTable, within
from symcheck.authoring.symbols import sign_beyond_domain
from symcheck.authoring.theorems import origin_of
from symcheck.numeric.conclusions import closed_form, hypotheses_of, whole_ranges
from symcheck.numeric.finite import UnsupportedFormula
from symcheck.numeric.runtime.errors import DimensionError, HypothesisError, UndefinedError
from symcheck.terms.derivation import Span
from symcheck.terms.events import as_value
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import symbols
from symcheck.theorems import Theorem

if TYPE_CHECKING:
    from symcheck.numeric.function import Function

__all__ = ["DimensionError", "HypothesisError", "UndefinedError", "UnsupportedFormula", "lambdify"]

_Origin = tuple[Theorem, str | None]
"""A theorem, and the name of one of its steps or else None for its last conclusion."""


class _Result(NamedTuple):
    term: Term
    hypotheses: tuple[Term, ...] = ()
    spans: tuple[Span, ...] = ()


def lambdify(
    args: Any, expr: Any, *, step: str | None = None, given: Any = None
) -> Callable[..., Any]:
    """A NumPy function of `args` (symbols, or their names) that computes `expr`.

    `expr` is a formula, a SymPy expression, a list or tuple of them, or a proved theorem. A
    theorem stands for its last conclusion, or for the step or `let` that `step` names, and brings
    its hypotheses, which are checked on each call. So does a result that a theorem gave back.
    `given` is a theorem, a statement or a list of them to check instead; `given=()` checks none.

    Dimensions are read off the arrays, and any other size is passed by keyword. Formulas count
    from 1, so their `x[1]` is Python's `x[0]`. Pass many values for a scalar to get a result for
    each, stacked along a leading axis.
    """
    from symcheck.numeric.function import Function

    if step is not None and not any(isinstance(each, Theorem) for each in _listed(expr)):
        raise TypeError("step names a step of a theorem, so expr must be a theorem")
    origins = [_origin(each, step) for each in _listed(expr)]
    theorems = [origin[0] for origin in origins if origin]
    theorems += [each for each in _listed(given) if isinstance(each, Theorem)]
    declared = [(each, s) for each in theorems for s in free_symbols(each.derivation.items)]
    scope = SymbolTable()
    # A plain SymPy symbol that a theorem took for a size is one in that theorem's results too.
    scope.sizes = {t.symbols.get(plain_name(s.name)) for t, s in declared if s.domain == "size"}
    with within(scope):
        found = list(map(_result, _listed(expr), origins))
        results = tuple(each.term for each in found)
        hypotheses = [statement for each in found for statement in each.hypotheses]
        if given is not None:
            hypotheses = [statement for each in _listed(given) for statement in _statements(each)]
        known = symbols(*results, *hypotheses, *(symbol for _, symbol in declared))
        _expect_told_apart(_listed(expr))
        arguments = _arguments(_listed(args), known)
    signs = (sign_beyond_domain(symbol, origin) for symbol, origin in scope.origins.items())
    function = Function(
        name="formula",
        summary=(f"Computes {', '.join(map(str, results))}.",),
        arguments=arguments,
        results=results,
        hypotheses=(*hypotheses, *filter(None, signs)),
        spans=tuple(span for each in found for span in each.spans),
        container=next((kind for kind in (list, tuple) if isinstance(expr, kind)), None),
    )
    return _compiled(function)


def _listed(obj: Any) -> list[Any]:
    if isinstance(obj, set | frozenset):
        raise TypeError("a set has no order; give a list")
    return list(obj) if isinstance(obj, list | tuple) else [obj]


def _origin(expression: Any, step: str | None) -> _Origin | None:
    if isinstance(expression, Theorem):
        return expression, step
    # SymPy has one 0 and one x for everyone, so those say nothing of where they came from.
    return None if getattr(expression, "is_Atom", False) else origin_of(expression)


def _result(expression: Any, origin: _Origin | None) -> _Result:
    if origin is None:
        return _Result(to_term(expression))
    source, name = origin
    term = to_term(source.formula(name) if expression is source else expression)
    theorem, step = source.derivation, source.step(name)
    return _Result(closed_form(theorem, term), hypotheses_of(theorem, step), whole_ranges(step))


def _statements(given: Any) -> Sequence[Term]:
    if not isinstance(given, Theorem):
        return [to_term(given)]
    if fault := given.derivation.fault:
        raise ValueError(f"{given.name} cannot be read: {fault.message}")
    return given.derivation.hypotheses


def _expect_told_apart(expressions: list[Any]) -> None:
    """Symbol("x") and Symbol("x", real=True) differ in SymPy, but would be read as one."""
    found: dict[Term, Any] = {}
    for expression in expressions:
        for symbol in getattr(expression, "free_symbols", ()):
            if (
                type(symbol) in (Symbol, Dummy)
                and found.setdefault(to_term(symbol), symbol) != symbol
            ):
                raise _two_symbols(symbol)


def _two_symbols(name: object) -> UnsupportedFormula:
    return UnsupportedFormula(f"{name} is the name of two symbols; give one of them another name")


def _arguments(listed: list[Any], known: Sequence[Sym]) -> tuple[Sym, ...]:
    """Symbols of one name are told apart by their declarations, if all of them are listed."""
    terms = [None if isinstance(given, str) else _as_symbol(given) for given in listed]
    unlisted = {symbol.name for symbol in known if symbol not in terms}
    return tuple(
        term if isinstance(term, Sym) and term.name not in unlisted else _argument(given, known)
        for given, term in zip(listed, terms, strict=True)
    )


def _as_symbol(given: Any) -> Term:
    """An event stands for its symbol, which is 1 where it occurs and 0 elsewhere."""
    term = to_term(given)
    return symbol if isinstance(symbol := as_value(term), Sym) else term


def _argument(given: Any, known: Sequence[Sym]) -> Sym:
    """As in SymPy, an argument stands for the symbol of its name."""
    from symcheck.numeric.names import identifier

    symbol = Sym(given) if isinstance(given, str) else _as_symbol(given)
    if not isinstance(symbol, Sym):
        raise TypeError(f"an argument must be a whole symbol, not {symbol}")
    namesakes = [other for other in known if other.name == symbol.name] or [
        other
        for other in known
        if isinstance(given, str) and given in (plain_name(other.name), identifier(other.name))
    ]
    if len(namesakes) > 1:
        raise _two_symbols(symbol)
    if isinstance(given, str) and not namesakes:
        raise ValueError(f"no symbol is named {given!r}; there are {', '.join(map(str, known))}")
    return namesakes[0] if namesakes else symbol


def _compiled(function: Function) -> Callable[..., Any]:
    from symcheck.numeric.exact import exact_results
    from symcheck.numeric.function import Prepared, function_source
    from symcheck.numeric.runtime.guards import strict
    from symcheck.numeric.support import namespace

    def exactly(arguments: list[Any], is_needed: bool) -> Any:
        return exact_results(Prepared(function), arguments, is_needed)

    source = function_source(function)
    # Registered so that tracebacks and inspect.getsource show the code.
    filename = f"<symcheck-{hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    scope = {**namespace(), "__name__": __name__, "strict": partial(strict, exactly=exactly)}
    exec(compile(source, filename, "exec"), scope)
    compiled: Callable[..., Any] = scope[function.name]
    return compiled
