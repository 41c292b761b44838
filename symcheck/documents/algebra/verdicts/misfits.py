"""An equation whose shapes do not fit, but which one more or one fewer transpose proves."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symcheck.documents.algebra.reading.sketch import Use, is_op, node, operators, shown
from symcheck.documents.algebra.scope.setting import Setting
from symcheck.documents.algebra.scope.shapes import Misfit
from symcheck.documents.algebra.scope.variants import Variant, variants
from symcheck.documents.algebra.verdicts.evidence import is_condition
from symcheck.documents.algebra.verdicts.proving import is_comparable, proved
from symcheck.documents.claims import Ruling, Skip
from symcheck.documents.words.prose import Prose
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children

MAX_REPAIRS = 40


def dropped_transpose(setting: Setting, prose: Prose, link: int) -> Ruling | None:
    way = next(variants(setting.names, setting.line, link, link + 1, 0))
    # An author who writes no transpose at all may mean products of vectors as inner ones.
    is_explicit = "transpose" in operators(way.left, way.right)
    if not is_explicit or way.caveat or not is_comparable(way) or not _is_misfit(setting, way):
        return None
    if is_condition(setting, link) or prose.is_denied or prose.runs_on or prose.runs_in:
        return None
    for _, (old, new, right) in zip(range(MAX_REPAIRS), _toggled(way.right), strict=False):
        with suppress(Skip):
            if right != way.left and proved(setting, way._replace(right=right), "eq"):
                advice = f"it holds with {shown(new)} in place of {shown(old)}"
                return Ruling("wrong-step", f"the shapes here do not fit; {advice}", advice)
    return None


def _is_misfit(setting: Setting, way: Variant) -> bool:
    try:
        setting.posed(way, "eq")
    except Skip as skip:
        return isinstance(skip, Misfit)
    return False


def _toggled(term: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each product with one factor transposed: as it was, as it is then, and the whole term."""
    if isinstance(term, Use) or not isinstance(term, App | Bind):
        return
    parts = children(term)
    for place, part in enumerate(parts):
        if term.op == "mul" and isinstance(part, App):
            flipped = part.args[0] if is_op(part, "transpose") else node("transpose", part)
            product = _with(term, place, flipped)
            yield term, product, product
        for old, new, whole in _toggled(part):
            yield old, new, _with(term, place, whole)


def _with(term: App | Bind, place: int, part: Term) -> Term:
    parts = [*children(term)]
    parts[place] = part
    if isinstance(term, App):
        return node(term.op, *parts)
    return Bind(term.op, term.variables, parts[-1], tuple(parts[:-1]))
