"""`--explain`: how a link was read, and what was in scope."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symcheck.documents.algebra.reading.sketch import is_applied, shown, uses
from symcheck.documents.algebra.scope.setting import ORDERS, Setting
from symcheck.documents.algebra.scope.shapes import key_of
from symcheck.documents.algebra.scope.variants import Variant
from symcheck.documents.arithmetic.messages import readable
from symcheck.documents.claims import Skip
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import symbols


def notes(setting: Setting, link: int) -> Iterator[tuple[str, str]]:
    line, sides = setting.line, list[Term]()
    for label, index in (("left", link), ("right", link + 1)):
        try:
            found = line.values(index)
        except Skip as skip:
            yield label, f"not read: {skip.ruling.message}"
            continue
        sides.append(found[0].term)
        yield label, ", or ".join(dict.fromkeys(shown(reading.term) for reading in found))
    if len(sides) == 2 and (line.has_names(link) or line.has_names(link + 1)):
        yield from _scope(setting, Variant(sides[0], sides[1], ""), line.chain.relation(link))


def _scope(setting: Setting, written: Variant, relation: str) -> Iterator[tuple[str, str]]:
    with suppress(Skip):
        posed = setting.posed(written, relation if relation in ORDERS else "eq")
        yield "as a term", readable(posed.statement)
        if sorts := [f"{symbol} is {_sort(symbol)}" for symbol in symbols(posed.statement)]:
            yield "taking", ", ".join(sorts)
    for use in {use.label: use for use in uses(written.left, written.right)}.values():
        if traits := setting.traits.get(key_of(use)):
            words = (" × ".join(traits.size), *sorted(traits.properties), traits.kind)
            yield "declared", f"{shown(use)}: {' '.join(filter(None, words))}"
        for definition in setting.names.definitions(use, setting.line, is_applied(use)):
            if definition.bodies:
                body, origin = shown(definition.bodies[0].term), definition.line.cited()
                is_firm = setting.names.is_firm(definition, setting.line, False)
                remark = "" if is_firm else ", which may have changed"
                yield "defined", f"{shown(definition.head)} = {body} ({origin}){remark}"
    for fact in setting.givens(written):
        yield "given", fact.cited


def _sort(symbol: Sym) -> str:
    sort = " × ".join(map(str, symbol.shape)) if symbol.shape else symbol.domain
    sort = "a positive integer" if sort == "size" else sort
    form = " function" if symbol.arity else " sequence" if symbol.lengths else ""
    return f"{'random ' * symbol.is_random}{'a ' * bool(form)}{sort}{form}"
