"""The probability of a statement about one value with a law, by its distribution function.

The statement's indicator is written as a combination of those of half-lines.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from itertools import product
from typing import TypeAlias

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.poly import NoForm
from symcheck.kernel.proof import Proof
from symcheck.search import readback
from symcheck.search.laws.affine import coefficients
from symcheck.search.laws.derivation import Laws, said
from symcheck.terms.build import ONE, TWO, ZERO, add, apply, div, mul, neg, number, sub, unfolded
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, walk

HalfLine: TypeAlias = tuple[str, Term] | None
"""The values that are "le" or "lt" a point; None for all values."""
Region: TypeAlias = dict[HalfLine, int]

_MAX_VALUES = 4
_MIRRORED = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt", "eq": "eq", "ne": "ne"}


def facts(laws: Laws, mean: App, event: Term) -> list[Proof]:
    """Equations that give `mean`, which is E(indicator(event)); none if no way is found."""
    for x in _values(event)[:_MAX_VALUES]:
        with suppress(NoForm, Stuck):
            region = _Reader(laws, x).region(event)
            # A conditional law gives the plain probability too, by the tower rule.
            for stated in laws.of(x)[:1] or [p for p in laws.stated(x) if said(p).subject == x]:
                if tail := _as_a_sum(laws, mean, stated):
                    return [tail]
                points = dict.fromkeys(line[1] for line in region if line)
                is_atom = {p: region.get(("le", p), 0) == -region.get(("lt", p), 0) for p in points}
                found = [
                    laws.lemma("mass" if is_atom[p] else "probability", stated, p) for p in points
                ]
                if all(found):
                    return [*filter(None, found), *_rewritten(laws, mean, x, region)]
    return []


def _as_a_sum(laws: Laws, mean: App, stated: Proof) -> Proof | None:
    """The upper tail, if it is this mean and starts where a sum in the goal does."""
    for total in laws.attempt.parts:
        if isinstance(total, Bind) and total.op == "sum" and not total.is_random:
            tail = laws.lemma("upper_tail", stated, total.args[0])
            if tail and laws.attempt.can(apply("eq", mean, children(tail.statement)[0])):
                return tail
    return None


def _rewritten(laws: Laws, mean: App, x: Term, region: Region) -> list[Proof]:
    def indicator(line: HalfLine) -> Term:
        return ONE if line is None else apply("indicator", apply(line[0], x, line[1]))

    parts = (mul(number(count), indicator(line)) for line, count in region.items())
    same, attempt = apply("eq", mean, apply("E", add(*parts), *mean.args[1:])), laws.attempt
    return [] if attempt.can(same) else [attempt.scope.by_congruence(same, attempt.tactic(1))]


def _values(event: Term) -> list[Term]:
    """What the statement may be about: each random side, and what lies inside it."""
    found: list[Term] = []
    for part in walk(event):
        if isinstance(part, App) and part.op in _MIRRORED and part.is_random:
            random = [side for side in part.args if side.is_random]
            found.append(random[0] if len(random) == 1 else sub(*part.args))
    for value in found:
        root = unfolded(value)
        inner = [arg for arg in root.args if arg.is_random] if isinstance(root, App) else []
        found += inner if len(inner) == 1 and not getattr(inner[0], "lengths", ()) else []
    return [each for each in dict.fromkeys(found) if not each.shape]


def _sum(*weighted: tuple[int, Region]) -> Region:
    total = Counter[HalfLine]()
    for weight, region in weighted:
        total.update({line: weight * count for line, count in region.items()})
    return {line: count for line, count in total.items() if count}


def _outside(region: Region) -> Region:
    return _sum((1, {None: 1}), (-1, region))


class _Reader:
    """Reads statements as regions of the values of x, or raises `NoForm`."""

    def __init__(self, laws: Laws, x: Term) -> None:
        self.attempt, self.x = laws.attempt, x

    def region(self, statement: Term) -> Region:
        match unfolded(statement):
            case App("not", (inner,)):
                return _outside(self.region(inner))
            case App("and" | "or" as op, parts):
                flip = _outside if op == "or" else dict
                common: Region = {None: 1}
                for part in parts:
                    common = self._both(common, flip(self.region(part)))
                return flip(common)
            case App(op, (left, right)) if op in _MIRRORED and not left.shape:
                if not left.is_random:
                    op, left, right = _MIRRORED[op], right, left
                left, right = (sub(left, right), ZERO) if right.is_random else (left, right)
                at_most, below = (self._up_to(each, left, right) for each in ("le", "lt"))
                at = _sum((1, at_most), (-1, below))
                regions = {"le": at_most, "lt": below, "eq": at}
                opposites = {"gt": at_most, "ge": below, "ne": at}
                return regions[op] if op in regions else _outside(opposites[op])
        raise NoForm("it is no comparison")

    def _up_to(self, op: str, value: Term, bound: Term) -> Region:
        """Where the value is "le" or "lt" the bound."""
        if unfolded(value) == unfolded(self.x):
            return {(op, self._plain(bound)): 1}
        other = "lt" if op == "le" else "le"
        match root := unfolded(value):
            case App("abs", (inner,)) if self.attempt.can(apply("gt", bound, ZERO)):
                return _sum(
                    (1, self._up_to(op, inner, bound)), (-1, self._up_to(other, inner, neg(bound)))
                )
            case App("pow", (inner, count)) if count == TWO:
                return self._up_to(op, apply("abs", inner), apply("sqrt", bound))
            case App("exp" | "log" as name, (inner,)):
                return self._up_to(op, inner, apply("log" if name == "exp" else "exp", bound))
        random = [arg for arg in getattr(root, "args", ()) if arg.is_random and not arg.shape]
        for part in (self.x, *(each for each in random if not getattr(each, "lengths", ()))):
            if line := self.attempt.ask(lambda view: coefficients(view, value, part)):  # noqa: B023
                point = div(sub(bound, line[1]), line[0])
                if self.attempt.can(apply("gt", line[0], ZERO)):
                    return self._up_to(op, part, point)
                if self.attempt.can(apply("lt", line[0], ZERO)):
                    return _outside(self._up_to(other, part, point))
        raise NoForm("it is not monotone")

    def _plain(self, point: Term) -> Term:
        return self.attempt.ask(lambda view: readback.term(view.scalar(point))) or point

    def _both(self, ours: Region, theirs: Region) -> Region:
        pairs = product(ours.items(), theirs.items())
        return _sum(*((j * k, {self._shorter(a, b): 1}) for (a, j), (b, k) in pairs))

    def _shorter(self, a: HalfLine, b: HalfLine) -> HalfLine:
        if a is None or b is None:
            return a or b
        for short, long in ((a, b), (b, a)):
            relation = "lt" if (short[0], long[0]) == ("le", "lt") else "le"
            if self.attempt.can(apply(relation, short[1], long[1])):
                return short
        raise NoForm("the order of two points is not known")
