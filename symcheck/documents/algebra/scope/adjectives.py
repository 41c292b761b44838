"""What "symmetric", "independent" and the like say of a symbol, as hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from symcheck.documents.algebra.scope.declarations import UNKNOWN, Traits
from symcheck.documents.algebra.scope.shapes import (
    key_of_label,
)
from symcheck.terms import build
from symcheck.terms.build import ZERO, apply
from symcheck.terms.nodes import Sym, Term

_SYMMETRIC = (r"\Sigma", r"\Lambda")
"""By custom, if square."""
_RULES = {
    "symmetric": lambda a: apply("eq", build.transpose(a), a),
    "idempotent": lambda a: apply("eq", build.mul(a, a), a),
    "invertible": lambda a: apply("invertible", a),
    "orthogonal": lambda a: apply(
        "eq", build.mul(build.transpose(a), a), apply("identity", a.shape[0])
    ),
}


def adjectives(
    symbols: Mapping[str, Sym], described: Mapping[str, Traits]
) -> Iterator[tuple[str, Term]]:
    """Each hypothesis comes with its wording."""
    for label, symbol in symbols.items():
        key = key_of_label(label)
        traits = described.get(key, UNKNOWN)
        properties, is_single = traits.properties, not (symbol.lengths or symbol.arity)
        if symbol.shape and is_single and symbol.shape[0] == symbol.shape[1]:
            if key.rstrip("_") in _SYMMETRIC:
                properties |= {"symmetric"}
            for word in sorted(properties & _RULES.keys()):
                yield f"{symbol} is {word}", _RULES[word](symbol)
        if "negative" in properties and is_single and not symbol.shape:
            yield f"{symbol} < 0", apply("lt", symbol, ZERO)
        if symbol.is_random and properties & {"independent", "uncorrelated"}:
            yield from _unrelated(symbols, symbol, key, traits)


def _unrelated(
    symbols: Mapping[str, Sym], symbol: Sym, key: str, traits: Traits
) -> Iterator[tuple[str, Term]]:
    if symbol.lengths and "independent" in traits.properties:
        yield f"the {symbol} are independent", apply("independent", symbol)
    for label, other in symbols.items():
        is_peer = key_of_label(label) in (*traits.peers, key)
        is_single = not (symbol.lengths or other.lengths)
        if is_peer and is_single and other.is_random and symbol.name < other.name:
            if "independent" in traits.properties:
                yield (
                    f"{symbol} and {other} are independent",
                    apply("independent", symbol, other),
                )
            elif not (symbol.shape or other.shape):
                zero = apply("eq", apply("cov", symbol, other), ZERO)
                yield f"{symbol} and {other} are uncorrelated", zero
