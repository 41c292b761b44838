"""Collects a theorem's items while its body runs, and refuses two symbols that print alike."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from typing import Any

from symcheck.authoring.convert import to_term
from symcheck.authoring.scope import CURRENT_TABLE, AuthoringError, SymbolTable, here
from symcheck.authoring.symbols import Index, domain_of, sign_beyond_domain
from symcheck.terms.derivation import Assume, Item, Let, Place, Show, Span, Use
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import symbols


class Recorder(SymbolTable):
    is_theorem = True

    def __init__(self, sizes: set[Any]) -> None:
        super().__init__()
        self.sizes = set(sizes)
        self.items: list[Item] = []
        self.model: str | None = None
        self.replayed: dict[object, Any] = {}
        """What each model gave back, since a model is replayed once however often it is called."""
        self.late_sizes: set[Any] = set()
        """Symbols that turned out to be sizes. The body is read again, knowing that."""
        self._meanings: dict[str, tuple[object, Place]] = {}

    def note(self, symbol: Sym, origin: Any) -> None:
        known = self.origins.get(symbol)
        if known is origin or (known is not None and isinstance(origin, Sym)):
            return
        if known is None:
            self.reserve(symbol.name, symbol)
        elif not isinstance(known, Sym) and known != origin:
            raise self._clash(symbol.name)
        self.origins[symbol] = origin

    def note_dimension(self, origin: Any) -> None:
        if domain_of(origin) != "size":
            if origin.is_positive is False:
                raise AuthoringError(f"{origin} stands as a size, but is declared not positive")
            self.late_sizes.add(origin)

    def reserve(self, name: str, meaning: object) -> bool:
        """Record what a name stands for. Returns whether it is new; raises if it means another."""
        key = _printed(name)
        if key not in self._meanings:
            self._meanings[key] = meaning, here()
            return True
        if self._meanings[key][0] != meaning:
            raise self._clash(name)
        return False

    def _clash(self, name: str) -> AuthoringError:
        first = self._meanings[_printed(name)][1]
        return AuthoringError(
            f"two different symbols print as {plain_name(name)} (the other is used on line "
            f"{first.line}); give one of them another name"
        )

    def spans(self, *terms: Term) -> tuple[Span, ...]:
        """The ranges of the indices left free in the terms, each after those that it needs."""
        found: dict[Sym, Span] = {}
        for symbol in self._indices(terms):
            bounds = self.origins[symbol].bounds
            if not bounds:
                raise AuthoringError(
                    f"the index {symbol} is not bound here; sum over it, use forall, or give it "
                    f'a range with index("{symbol.name}", m)'
                )
            low, high = map(to_term, bounds)
            found.update({span.index: span for span in self.spans(low, high)})
            found[symbol] = Span(symbol, low, high)
        return tuple(found.values())

    def _indices(self, terms: tuple[Term, ...]) -> list[Sym]:
        free = {s for term in terms for s in term.free if isinstance(self.origins.get(s), Index)}
        return sorted(free, key=lambda symbol: symbol.name)

    def finish(self, start: Place) -> tuple[Item, ...]:
        items = [self._matched(item) if isinstance(item, Use) else item for item in self.items]
        steps = [(at, item) for at, item in enumerate(items) if isinstance(item, Show)]
        if not steps:
            raise AuthoringError("this theorem shows nothing; state a result with show(...)")
        if not any(step.is_conclusion for _, step in steps):
            at, last = steps[-1]
            items[at] = replace(last, is_conclusion=True)
        signs = {s: sign for s, o in self.origins.items() if (sign := sign_beyond_domain(s, o))}
        used = free_symbols(tuple(items)) if signs else ()
        return (*(Assume(signs[s], start) for s in used if s in signs), *items)

    def _matched(self, use: Use) -> Use:
        """A symbol of the earlier theorem that is not mapped stands for its namesake here."""
        mapping = dict(use.mapping)
        for theirs in free_symbols(use.theorem.items):
            ours = self._meanings.get(_printed(theirs.name), (None,))[0]
            if isinstance(ours, Sym) and ours != theirs and _kind(ours) == _kind(theirs):
                mapping.setdefault(theirs, ours)
        return replace(use, mapping=tuple(mapping.items()))


def recorder(caller: str) -> Recorder:
    table = CURRENT_TABLE.get()
    if not isinstance(table, Recorder):
        raise AuthoringError(f"{caller} belongs inside a function marked @theorem")
    return table


def free_symbols(items: tuple[Item, ...]) -> list[Sym]:
    """The symbols that a theorem is about, in order of appearance."""
    terms: list[Term] = []
    for item in items:
        if isinstance(item, Assume):
            terms.append(item.statement)
        elif isinstance(item, Show):
            terms += [item.scoped(link.statement) for link in item.links]
        elif isinstance(item, Let) and not item.name.args and not item.spans:
            terms.append(item.name)
    return symbols(*terms)


def _kind(symbol: Sym) -> tuple[int, int, int]:
    return len(symbol.shape), len(symbol.lengths), symbol.arity


def _printed(name: str) -> str:
    r"""The same for names that a reader could not tell apart, such as alpha, \alpha and α."""
    spelt = re.sub(r"[Α-ω]", _spelt, plain_name(name))
    return re.sub(r"_(?=\d)", "", re.sub(r"(?<=[lL])am(da)?(?![a-z])", "ambda", spelt))


def _spelt(letter: re.Match[str]) -> str:
    word = unicodedata.name(letter[0], letter[0]).split()[-1]
    return word.lower() if letter[0].islower() else word.capitalize()
