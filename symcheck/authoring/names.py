"""`let`: names for values and for functions."""

from __future__ import annotations

import inspect
from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace
from itertools import count, takewhile
from typing import Any

import sympy

from symcheck.authoring.convert import Written, to_term, variable
from symcheck.authoring.dependence.check import varying_argument
from symcheck.authoring.formula import Formula
from symcheck.authoring.recorder import Recorder, recorder
from symcheck.authoring.scope import (
    CURRENT_TABLE,
    AuthoringError,
    author_frame,
    here,
    without_recording,
)
from symcheck.authoring.symbols import Index
from symcheck.terms.build import ShapeError, bind, scalar
from symcheck.terms.derivation import Let, Span
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import Lambda, renamed, substitute, walk

_PLACEHOLDERS = count()


def let(name: str, value: Any) -> Any:
    """Name a value, or a function given as a lambda. The name is LaTeX.

    A function is used as `R(a)`, `Y[j]` or `r[j](a)`, and prints that way. A parameter takes its
    notation, shape and range from its default, or from the symbol that has its Python name.
    """
    theorem = recorder("let")
    if not isinstance(name, str) or not name.strip():
        raise AuthoringError(f'let takes a name first, as in let("b", value), not {name!r}')
    if is_function(value):
        return Named(_Function(theorem, name, value))
    body = to_term(value)
    if isinstance(body, Sym) and (body.lengths or body.arity):
        rule = f"j: {body}[j]" if body.lengths else f"t: {body}(t)"
        raise AuthoringError(f"name the values of {body}, as in lambda {rule}")
    _check_outside_lambda(name, body.free)
    ref = Ref(name, (), body)
    if theorem.reserve(name, ref):
        theorem.items.append(Let(ref, here(), theorem.spans(body), theorem.model))
    return Formula(ref)


def _check_outside_lambda(name: str, free: frozenset[Sym]) -> None:
    if any("#" in symbol.name for symbol in free):
        raise AuthoringError(f"{name} depends on a lambda's parameter; make it a function too")


def is_function(value: object) -> bool:
    if isinstance(value, Written | sympy.Basic | sympy.FunctionClass):
        return isinstance(value, Named)
    return callable(value)


def to_lambda(function: Any) -> Lambda:
    """A Python function, or one named by `let`, as a rule for substitution."""
    return function.rule() if isinstance(function, Named) else _read(function)[0]


def _read(function: Callable[..., Any]) -> tuple[Lambda, list[Any]]:
    """The function as a `Lambda`, and the declared symbol that each parameter is modelled on."""
    if inspect.isbuiltin(function) or inspect.isclass(function):
        name = function.__name__
        raise AuthoringError(f"give {name} its arguments in a lambda, as in lambda t: {name}(t)")
    written = inspect.signature(function).parameters.values()
    declared = [_pattern(function, parameter) for parameter in written]
    with without_recording():
        patterns = [variable(pattern) for pattern in declared]
    # Placeholders keep a parameter apart from an outer symbol that has its name.
    holes = [_like(pattern, f"{pattern.name}#{next(_PLACEHOLDERS)}") for pattern in patterns]
    try:
        body = to_term(function(*map(Formula, holes)))
    finally:
        for hole in holes:
            CURRENT_TABLE.get().origins.pop(hole, None)
    _check_sizes(body, {*holes, *patterns})
    _check_names(body, {p for p, w in zip(patterns, written, strict=True) if w.default is w.empty})
    taken = set(body.free.difference(holes))
    parameters = []
    for pattern in patterns:
        parameters.append(_like(pattern, renamed(pattern, taken).name))
        taken.add(parameters[-1])
    body = _filled(body, dict(zip(holes, parameters, strict=True)))
    return Lambda(tuple(parameters), body), declared


def _check_sizes(body: Term, parameters: set[Sym]) -> None:
    """A symbol's size stays as it is declared, whatever value a parameter takes."""
    for part in walk(body):
        for symbol in (part,) if isinstance(part, Sym) else getattr(part, "variables", ()):
            for size in (*symbol.shape, *symbol.lengths):
                if varied := size.free & parameters:
                    name = min(each.name for each in varied).partition("#")[0]
                    raise AuthoringError(
                        f"{name} is a size of {symbol}, so it cannot be a lambda's parameter there"
                    )


def _check_names(body: Term, shadowed: set[Sym]) -> None:
    """With R := x², a reader takes S(x) := R + x for x² + x, but R keeps the outer x."""
    for part in walk(body):
        if isinstance(part, Ref) and (held := part.captures & shadowed & body.free):
            x = plain_name(min(symbol.name for symbol in held))
            raise AuthoringError(
                f"{plain_name(part.name)} holds {x} fixed, so the lambda's parameter {x} does not "
                f"reach into it. Make it a function of {x}, or give the parameter another name"
            )


def _filled(body: Term, parameters: dict[Sym, Sym]) -> Term:
    """Replace placeholders by parameters, also where one is bound, as in diff(f(a), a)."""
    done: dict[Term, Term] = {}
    body = substitute(body, parameters)
    if not any(hole in getattr(t, "variables", ()) for t in walk(body) for hole in parameters):
        return body

    def visit(term: Term) -> Term:
        if term not in done:
            done[term] = rebuild(term)
        return done[term]

    def rebuild(term: Term) -> Term:
        match term:
            case App(op, args):
                return App(op, tuple(map(visit, args)), term.shape)
            case Ref(name, args, inner, subscripts, captures):
                return Ref(name, tuple(map(visit, args)), visit(inner), subscripts, captures)
            case Bind(op, variables, inner, args):
                names = {
                    v: renamed(parameters[v], inner.free) for v in variables if v in parameters
                }
                bound = tuple(names.get(v, v) for v in variables)
                return bind(op, bound, visit(substitute(inner, names)), *map(visit, args))
        return term

    return visit(body)


def _like(pattern: Sym, name: str) -> Sym:
    return Sym(name, pattern.domain, pattern.shape, is_random=pattern.is_random)


def _pattern(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    if parameter.kind not in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
        raise AuthoringError(f"a function here takes plain parameters, and {parameter} is not one")
    if parameter.default is not parameter.empty:
        if not _is_plain_symbol(parameter.default):
            raise AuthoringError(f"the default of {parameter.name} must be a declared symbol")
        return parameter.default
    frame = author_frame()
    home = getattr(inspect.unwrap(function), "__globals__", {})
    outer = ChainMap(frame.f_locals, frame.f_globals, home).get(parameter.name)
    return outer if _is_plain_symbol(outer) else Sym(parameter.name)


def _is_plain_symbol(value: object) -> bool:
    if isinstance(value, Formula) and isinstance(symbol := value.term, Sym):
        return not (symbol.lengths or symbol.arity or symbol.domain in ("space", "subspace"))
    return isinstance(value, sympy.Symbol | sympy.MatrixSymbol)


class _Function:
    """A definition with parameters, and its entry in the theorem."""

    def __init__(self, theorem: Recorder, name: str, function: Any) -> None:
        self.theorem, self.name = theorem, name
        self.rule, declared = (
            (function.rule(), []) if isinstance(function, Named) else _read(function)
        )
        if not self.rule.parameters:
            raise AuthoringError(f"{name} has no parameters, so give let its value, not a lambda")
        _check_outside_lambda(name, self.rule.free)
        self.position: int | None = None
        if theorem.reserve(name, self.rule):
            own = [
                Span(parameter, *map(to_term, origin.bounds))
                for parameter, origin in zip(self.rule.parameters, declared, strict=False)
                if isinstance(origin, Index) and origin.bounds
            ]
            spans = (*theorem.spans(*self.rule.free), *own)
            subscripts = len(list(takewhile(lambda origin: isinstance(origin, Index), declared)))
            self.position = len(theorem.items)
            theorem.items.append(Let(self._shown(subscripts), here(), spans, theorem.model))

    def _shown(self, subscripts: int) -> Ref:
        return Ref(self.name, self.rule.parameters, self.rule.body, subscripts, self.rule.free)

    def at(self, arguments: tuple[Term, ...], subscripts: int) -> Ref:
        parameters = self.rule.parameters
        if len(arguments) != len(parameters):
            raise AuthoringError(
                f"{plain_name(self.name)} takes {len(parameters)} argument(s), not {len(arguments)}"
            )
        arguments = tuple(map(self._fitted, parameters, arguments))
        if self.position is not None:  # the definition is shown the way that it is first used
            entry = self.theorem.items[self.position]
            assert isinstance(entry, Let)
            self.theorem.items[self.position] = replace(entry, name=self._shown(subscripts))
            self.position = None
        return Ref(self.name, arguments, self.rule.at(arguments), subscripts, self.rule.free)

    def _averages_over(self, parameter: Sym) -> bool:
        parts = (part for part in walk(self.rule.body) if parameter in part.free)
        return any(isinstance(part, App) and part.op in MOMENTS for part in parts)

    def _fitted(self, parameter: Sym, argument: Term) -> Term:
        if argument.is_random and not parameter.is_random and self._averages_over(parameter):
            # With f(a) = E(aX), f(X) could be read as X E(X) or as E(X X).
            raise AuthoringError(
                f"{plain_name(self.name)} takes a mean with {parameter} held fixed, and {argument} "
                "is random; give the parameter a random symbol as its default"
            )
        if message := varying_argument(self.name, self.rule, parameter, argument):
            raise AuthoringError(message)
        if bool(parameter.shape) == bool(argument.shape):
            return argument
        if parameter.shape:
            raise ShapeError(f"{plain_name(self.name)} takes a matrix, and {argument} is a scalar")
        try:
            return scalar(argument)
        except ShapeError:
            raise AuthoringError(
                f"{plain_name(self.name)} takes a scalar {parameter}; for a matrix, give the "
                "parameter a declared matrix as its default, as in lambda v=beta: ..."
            ) from None


class Named(Written):
    """A function named by `let`, with the subscripts that it has been given so far."""

    def __init__(self, function: _Function, subscripts: tuple[Term, ...] = ()) -> None:
        self._function, self._subscripts = function, subscripts

    def __repr__(self) -> str:
        return plain_name(self._function.name)

    @property
    def latex(self) -> str:
        """Its name, or nothing if it has been given subscripts."""
        return "" if self._subscripts else self._function.name

    def as_term(self) -> Term:
        raise AuthoringError(f"{self} is a function: give it its arguments")

    def __getitem__(self, key: Any) -> Any:
        more = map(to_term, key if isinstance(key, tuple) else (key,))
        given = Named(self._function, (*self._subscripts, *more))
        return given if given._remaining() else given()

    def __iter__(self) -> Any:
        raise AuthoringError(f"Python cannot loop over {self}; use Sum, Product or forall")

    def __call__(self, *arguments: Any) -> Formula:
        given = (*self._subscripts, *map(to_term, arguments))
        return Formula(self._function.at(given, len(self._subscripts)))

    def prime(self, point: Any) -> Formula:
        """The derivative of a function of one remaining argument, or its gradient, at a point."""
        rule = self.rule()
        if len(rule.parameters) != 1:
            raise AuthoringError(f"{self}.prime needs a function of one argument")
        op = "grad" if rule.parameters[0].shape else "diff"
        return Formula(bind(op, rule.parameters, rule.body, to_term(point)))

    def rule(self) -> Lambda:
        """The function of its remaining parameters, still under its name."""
        taken = set(self._function.rule.free).union(*(term.free for term in self._subscripts))
        parameters = []
        for parameter in self._remaining():
            parameters.append(renamed(parameter, taken))
            taken.add(parameters[-1])
        indices = takewhile(lambda parameter: parameter.domain == "integer", parameters)
        subscripts = len(self._subscripts) + len(list(indices))
        body = self._function.at((*self._subscripts, *parameters), subscripts)
        return Lambda(tuple(parameters), body)

    def _remaining(self) -> tuple[Sym, ...]:
        return self._function.rule.parameters[len(self._subscripts) :]
