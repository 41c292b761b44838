"""The lines of a chain that put a known bound in place of a part of a term."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from symcheck.deriving import algebra
from symcheck.deriving.products import is_op, length
from symcheck.deriving.rewriting import rewritten, visible
from symcheck.deriving.working.chains import LONGEST_LINE, MAX_MOVES, end_of, equation, worked
from symcheck.deriving.working.passages import Line
from symcheck.deriving.working.setting import AT_A_GLANCE, KERNEL_ALONE, QUICK, Setting
from symcheck.terms.build import ZERO, ShapeError, add, apply, sub
from symcheck.terms.nodes import Sym, Term

WEAK = {"lt": "le", "gt": "ge"}


class _Bound(NamedTuple):
    """A known inequality, read from its side `old` to its side `new`."""

    fact: Term
    variables: tuple[Sym, ...]
    is_strict: bool
    old: Term
    new: Term


def bounded(here: Setting, relation: str, start: Term, target: Term) -> list[Line]:
    """As long as the target stays in reach. The term is worked on where no cited fact fits it."""
    lines: list[Line] = []
    unused = [
        _Bound(fact, variables, known.op in WEAK, old, new)
        for fact, variables, known in here.relations()
        for old, new in (known.args, known.args[::-1])
        if known.op != "eq" and old.free and old not in variables
    ]
    is_worked = False
    while len(lines) < MAX_MOVES:
        term = end_of(start, lines)
        if lines and here.proves(apply("eq", term, target), KERNEL_ALONE):
            break
        fitting = [each for each in unused if is_worked or each.fact in here.labels]
        for bound, rewriting, new in _uses(here, term, target, fitting):
            before, own = end_of(term, rewriting), WEAK.get(relation, relation)
            if bound.is_strict and here.proves(apply(relation, before, new), QUICK):
                own = relation
            rest = WEAK.get(own, relation)
            steps = apply(own, before, new), apply(rest, new, target)
            if all(here.proves(each, QUICK) for each in steps):
                lines += [*rewriting, Line(own, new, here.citing([bound.fact]))]
                relation, is_worked = rest, False
                unused = [each for each in unused if each.fact != bound.fact]
                break
        else:
            if is_worked:
                break
            lines, is_worked = lines + worked(here, term, target), True
    return lines


def signs_of_parts(here: Setting, term: Term) -> Iterator[Term]:
    """That a square, a variance or a quadratic form in the term is not negative."""
    for part in dict.fromkeys(visible(term)):
        is_apt = is_op(part, "norm2", "dot", "scalar", "pow", "abs", "var") and not part.shape
        if is_apt and here.proves(sign := apply("ge", part, ZERO), KERNEL_ALONE):
            yield sign


def _uses(
    here: Setting, term: Term, target: Term, bounds: list[_Bound]
) -> Iterator[tuple[_Bound, list[Line], Term]]:
    """A bound, any lines that bring out its one side in the term, and the term with the other."""
    for bound in () if is_op(term, "abs") else bounds:
        with suppress(ShapeError):
            changed = rewritten(
                term, bound.old, bound.new, bound.variables, {*visible(target), bound.new}
            )
            is_apt = bound.new.free or bound.fact in here.labels
            if changed != term and is_apt and length(changed) <= LONGEST_LINE:
                yield bound, [], here.tidied(changed)
    for bound in bounds:
        is_hidden = not (bound.variables or bound.old.shape or bound.old in visible(term))
        if is_hidden and bound.fact in here.labels and bound.new != ZERO and here.value(term).free:
            yield from _brought_out(here, term, bound)


def _brought_out(
    here: Setting, term: Term, bound: _Bound
) -> Iterator[tuple[_Bound, list[Line], Term]]:
    """If the term equals the bound's side, or a number less that side."""
    old, new = bound.old, bound.new
    if not here.proves(apply("eq", term, old), AT_A_GLANCE):
        if (total := here.value(add(term, old))).free:
            return
        old, new = (algebra.collected(here.layout, sub(total, side)) for side in (old, new))
    if chain := equation(here, term, old):
        yield bound, [*chain.lines], new
