"""`use`: applies an earlier theorem, with values for its symbols."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from symcheck.authoring.convert import to_term, variable
from symcheck.authoring.names import is_function, to_lambda
from symcheck.authoring.recorder import free_symbols, recorder
from symcheck.authoring.scope import AuthoringError, here, without_recording
from symcheck.authoring.theorems import WrittenTheorem
from symcheck.terms.build import is_statement
from symcheck.terms.derivation import Use
from symcheck.terms.events import as_value, checked_event
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.shorthand import authors_indices
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import Lambda


def use(
    earlier: WrittenTheorem, mapping: Mapping[Any, Any] | None = None, *, note: str = ""
) -> None:
    """Apply a theorem, whose hypotheses must then be proved here.

    `mapping` gives a term, or for a sequence or function a lambda, for any of its symbols. The
    others stand for the symbols here that have their names.
    """
    current = recorder("use")
    if not isinstance(earlier, WrittenTheorem):
        raise AuthoringError(f"use takes a function marked @theorem, not {earlier!r}")
    if not isinstance(mapping, Mapping | None):
        raise AuthoringError("use takes a dictionary from the theorem's symbols to their values")
    derivation = earlier.derivation
    if problem := derivation.fault:
        raise AuthoringError(f"{earlier.name} cannot be used: {problem.message}")
    theirs = {plain_name(symbol.name): symbol for symbol in free_symbols(derivation.items)}
    pairs = []
    for key, value in (mapping or {}).items():
        with without_recording():
            name = plain_name(
                key if isinstance(key, str) else variable(as_value(to_term(key))).name
            )
        if name not in theirs:
            raise AuthoringError(f"{earlier.name} has no symbol {name}; it has {', '.join(theirs)}")
        pairs.append((theirs[name], _replacement(theirs[name], value)))
    spans = current.spans(*(s for _, value in pairs for s in sorted(value.free, key=repr)))
    current.items.append(Use(derivation, tuple(pairs), here(), note, spans))


def _as_event(term: Term) -> Term:
    return as_value(checked_event(term) if is_statement(term) else term)


def _replacement(symbol: Sym, value: Any) -> Term | Lambda:
    wanted = len(symbol.lengths) or symbol.arity
    replacement = to_lambda(value) if is_function(value) else to_term(value)
    if symbol.domain == "event" and isinstance(replacement, Lambda):
        replacement = replacement._replace(body=_as_event(replacement.body))
    elif symbol.domain == "event" and isinstance(replacement, Term):
        replacement = _as_event(replacement)
    if isinstance(replacement, Lambda):
        given = len(replacement.parameters)
    else:
        given = len(replacement.lengths) or replacement.arity if isinstance(replacement, Sym) else 0
    if given != wanted:
        needs = f"a lambda of {wanted} argument(s), or a symbol like it" if wanted else "a value"
        raise AuthoringError(f"{symbol} must be replaced by {needs}")
    if isinstance(replacement, Sym) and replacement.offsets != symbol.offsets:
        raise AuthoringError(f"{symbol} and {replacement} start at different indices; use a lambda")
    if isinstance(replacement, Lambda) and symbol.offsets:
        indices = authors_indices(symbol, replacement.parameters)
        return Lambda(replacement.parameters, replacement.at(indices))
    return replacement
