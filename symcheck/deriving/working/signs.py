"""Writing a term so that its sign is plain to see: as a product, or as a sum of squares."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symcheck.deriving.products import Product, is_op, length, read, summands
from symcheck.deriving.tidy import Tidier
from symcheck.deriving.working.setting import KERNEL_ALONE, Setting
from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.factoring import cancelled, cleared
from symcheck.kernel.forms.formulas import POSITIVE
from symcheck.kernel.forms.poly import ONE, NoForm, Poly, monomial, single
from symcheck.kernel.view import View
from symcheck.terms.build import ZERO, apply
from symcheck.terms.nodes import App, Bind, Term

_SHORT, _MAX_SQUARES = 16, 6


def plainly_nonnegative(here: Setting, term: Term, known: list[Term]) -> Term | None:
    """An equal term whose factors each have a sign that is plain, or that is `known`."""

    def forms(view: View) -> list[Term]:
        tidier, form = here.deriver.tidier(view, term, without=term), view.scalar(term)
        return [tidier.whole(form), *_sums_of_squares(view, tidier, form)]

    def options() -> Iterator[Term]:
        yield term
        squares = (each for each in known if is_op(each, "norm2", "pow"))
        yield from (each for each in squares if here.proves(apply("eq", term, each), KERNEL_ALONE))
        with suppress(Stuck):
            yield from (here.deriver.renamed(each, term) for each in here.deriver.ask(forms, term))

    return next((each for each in options() if _is_plain(here, each, known)), None)


def _is_plain(here: Setting, term: Term, known: list[Term]) -> bool:
    for whole in map(read, summands(term)):
        odd = [base for base, count in whole.powers if count % 2 == 1]
        if whole.number < 0 or not all(_has_plain_sign(here, base, known) for base in odd):
            return False
    return True


def _has_plain_sign(here: Setting, base: Term, known: list[Term]) -> bool:
    match base:
        case App("norm2" | "exp" | "abs" | "sqrt" | "var" | "indicator"):
            return True
        case Bind("sum" | "integral", _, inner) | App("E", (inner, *_)) if not inner.shape:
            return _is_plain(here, inner, known) or here.proves(apply("ge", base, ZERO))
    if is_op(base, "add") and _is_plain(here, base, known):
        return True
    is_simple = not is_op(base, "add") or (
        length(base) <= _SHORT and bool(here.needed(apply("ge", base, ZERO)))
    )
    is_known = any(here.proves(apply("eq", base, each)) for each in known)
    return (is_simple or is_known) and here.proves(apply("ge", base, ZERO))


def _sums_of_squares(view: View, tidier: Tidier, form: Poly) -> Iterator[Term]:
    """By completing the square in one atom after another."""
    rest, below = cleared(form)
    parts: list[Product] = []
    with suppress(NoForm):
        while len(parts) < _MAX_SQUARES and (square := _completed(view, rest)):
            weight, base = square
            parts.append(read(tidier.whole(weight)).times(read(tidier.whole(base)).raised(2)))
            rest = cancelled(rest - weight * base * base)
            whole = tidier.layout.plain_sum((*parts, read(tidier.whole(rest))))
            yield tidier.layout.term(whole.times(read(tidier.whole(monomial(below))).raised(-1)))


def _completed(view: View, poly: Poly) -> tuple[Poly, Poly] | None:
    """The weight and base of a square that takes in all terms with some atom."""
    for atom in poly.atoms:
        groups = poly.collect({other for other in poly.atoms if atom in other.parts}.__contains__)
        square, linear = groups.get(((atom, 2),)), groups.get(((atom, 1),))
        if square and linear and len(groups) == 2 + (() in groups) and view.holds(square, POSITIVE):
            return square, single(atom) + cancelled(view.quotient(linear, square * (ONE + ONE)))
    return None
