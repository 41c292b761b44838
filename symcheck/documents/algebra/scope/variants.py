"""The ways to take one relation: each reading of its sides, with or without definitions put in."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from symcheck.documents.algebra.reading.sketch import (
    MOMENTS,
    Use,
    binder,
    free_names,
    is_applied,
    is_op,
    letter_of,
    node,
    uses,
)
from symcheck.documents.algebra.scope.lines import Line
from symcheck.documents.algebra.scope.names import Names
from symcheck.documents.algebra.scope.unfolding import Unfolding, Used, unfoldings
from symcheck.terms.build import ONE, ZERO
from symcheck.terms.nodes import App, Bind, Ref, Term
from symcheck.terms.traverse import walk

MAX_READINGS = 6
MAX_UNFOLDINGS = 6

_BAR = r"\overline{"


class Variant(NamedTuple):
    left: Term
    right: Term
    caveat: str
    used: tuple[Used, ...] = ()
    conventions: tuple[str, ...] = ()
    is_stale: bool = False
    """Whether a definition that may have lapsed could make a false step hold, as 0 and 1 do."""

    @property
    def stems(self) -> tuple[frozenset[str], frozenset[str]]:
        return stems(self.left), stems(self.right)


@lru_cache(maxsize=512)
def stems(term: Term) -> frozenset[str]:
    found = (name.partition("_")[0] for name in free_names(term))
    return frozenset(stem for stem in found if letter_of(stem) != "I")


def variants(
    names: Names, line: Line, first: int, second: int, most_unfoldings: int = MAX_UNFOLDINGS
) -> Iterator[Variant]:
    """As written first."""
    pairs = islice(product(line.readings(first), line.readings(second)), MAX_READINGS)
    plain = [Variant(left.term, right.term, left.caveat or right.caveat) for left, right in pairs]
    yield from plain
    for variant in plain[:2]:
        if with_means := _with_means(variant):
            yield with_means
    for variant in plain[:2] if most_unfoldings else ():
        if names.may_define(line, *_one_sided(variant)):
            yield from _unfolded(names, line, variant, most_unfoldings)


def _one_sided(variant: Variant) -> list[Term]:
    """The names and moments of one side only; failing those, all."""
    ours, theirs = (
        {part for part in walk(side) if isinstance(part, Use) or is_op(part, "mul", *MOMENTS)}
        for side in (variant.left, variant.right)
    )
    return [*ours ^ theirs] or [*ours]


def _unfolded(names: Names, line: Line, variant: Variant, limit: int) -> Iterator[Variant]:
    sides = variant.left, variant.right
    ours, theirs = ({*uses(side)} for side in sides)
    shared = frozenset(ours & theirs), free_names(variant.left) | free_names(variant.right)
    found = unfoldings(
        lambda attempt: Unfolding(names, line, attempt, shared),
        names,
        sides,
        limit // 2 if isinstance(variant.left, Use) else limit,
    )
    for unfolding, left, right in found:
        if unfolding.used:
            risky = (u for u in unfolding.used if _may_trivialise(u, shared[0]))
            is_stale = not all(names.is_firm(u.definition, line, False) for u in risky)
            caveats = (used.reading.caveat for used in unfolding.used)
            caveat = variant.caveat or next(filter(None, caveats), "")
            yield Variant(left, right, caveat, tuple(unfolding.used), (), is_stale)


def _may_trivialise(used: Used, on_both_sides: frozenset[Term]) -> bool:
    definition = used.definition
    is_variable = definition.head in on_both_sides and not is_applied(definition.head)
    is_special = used.is_parameter and used.reading.term in (ZERO, ONE)
    return is_variable or is_special or (definition.is_value and definition.head in on_both_sides)


def _with_means(variant: Variant) -> Variant | None:
    """With x̄ as the mean of the x_i that are summed."""
    barred = [use for use in uses(variant.left, variant.right) if use.stem.startswith(_BAR)]
    means: dict[Term, Term] = {}
    for part in walk(variant.left, variant.right) if barred else ():
        if isinstance(part, Bind) and part.op == "sum" and part.args[0] == ONE:
            index = part.variables[0].name
            for bar in barred:
                element = Use(bar.stem[len(_BAR) : -1], [Use(index)])
                if bar == Use(bar.stem) and element in uses(part.body):
                    mean = node("div", binder("sum", index, element, *part.args), part.args[1])
                    means.setdefault(bar, Ref(bar.stem, (), mean))
    if not means:
        return None
    conventions = tuple(f"{mean} as a mean" for mean in means.values())
    left, right = (_replaced(side, means) for side in (variant.left, variant.right))
    return Variant(left, right, variant.caveat, (), conventions)


def _replaced(term: Term, values: dict[Term, Term]) -> Term:
    if isinstance(term, Use):
        arguments = [_replaced(argument, values) for argument in term.arguments]
        return values.get(term) or Use(term.stem, term.below, term.primes, arguments)
    if isinstance(term, App):
        return App(term.op, tuple(_replaced(arg, values) for arg in term.args))
    if isinstance(term, Bind):
        return Bind(term.op, term.variables, _replaced(term.body, values), term.args)
    return term
