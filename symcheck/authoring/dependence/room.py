"""Whether hypotheses are shown to leave a variable room to move while other symbols stay.

No search finds every equation in disguise, such as `Max(y - x, x - y) <= 0`. So a relation counts
as an equation unless one of the following arguments covers it. Nothing is sampled. A hypothesis is
built from its relations by `and`, `or` and quantifiers, so it stays true if each of them does.

Near a point, for a derivative, sum, integral or extremum:

1. Finitely many strict inequalities, or `!=`, between continuous terms hold on an open set.
2. An inequality can be made strict, by 1, if another symbol loosens it and breaks nothing that is
   not open: `c` in `norm(v) <= c`. So can `x**2 + y**2 <= 1`, by scaling.
3. The variable can move one way if that loosens all that is left, or one affine inequality is.
4. `f(x) <= f(z)` for all z says that x minimises, which only places it.

An integer moves in whole steps, so for it nothing is open, and the slack of 2 must have no bound.

On the way to a limit:

5. A relation stays true if the motion loosens it, and `!=` fails at most once if it is strictly
   monotone. A finite point must be known to lie on the side that the motion is towards.

As a size grows:

6. What is said alike of each member of a sequence holds of a repeated one, and a sequence with one
   bound can go on within it. Sums of products of matrices keep their values when zeros are added,
   and a square matrix stays invertible or definite when small entries extend its diagonal.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from symcheck.authoring.dependence.constraints import (
    Constraint,
    Names,
    is_applied,
    is_named,
    is_nonnegative,
    names,
    names_outside,
    optima,
    parts_outside,
    relations,
    with_definitions,
)
from symcheck.authoring.dependence.forms import Forms, common, degree, is_affine, opposite
from symcheck.terms.build import ZERO, infinite_side, unfolded
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.traverse import children, walk

_WHOLE = ("integer", "size", "event")
_PRODUCTS = ("mul", "div", "dot", "norm2")
_KEEP_ZEROS = (*_PRODUCTS, "add", "neg", "transpose", "tr", "opnorm", "entry", "E")


class Room:
    """The room that x has near a point, or, if there is a `limit`, all the way to that."""

    def __init__(self, x: str, known: Sequence[Constraint], limit: Term | None) -> None:
        self._x, self._limit = x, limit
        split = [relation for each in known for relation in relations(each)]
        self._known = [_unscaled(each) for each in with_definitions(split, x)]
        sides = [side for each in self._known for side in (each.left, each.right)]
        self._symbols = {s.name: s for side in sides for s in sorted(side.free, key=repr)}
        unknown = {name for name, s in self._symbols.items() if s.arity or s.lengths}
        self._forms = Forms(
            frozenset(name for each in self._known for name in _made_positive(each)),
            frozenset(f for f in unknown if all(_is_tame(c, f) for c in self._about(f))),
            frozenset(f for f in unknown if len(self._about(f)) == 1),
        )
        self._known = [each for each in self._known if not self._is_evident(each)]

    def confining(self, moving: Names) -> list[Constraint]:
        """What is not shown to stay true as x moves, and with it the others in `moving`.

        Laws, and most equations, have their own rules.
        """
        x, slack = self._x, self._slack(moving) if self._limit is None else set()
        own = [
            each
            for each in self._pending(x, slack)
            if each.op not in ("eq", "law") and not self._only_places(each)
        ]
        if self._limit is not None:
            own = [each for each in own if not self._lasts(each, self._limit)]
        elif common(self._loosening(each, x) for each in own) is not None or self._is_half(own):
            own = []
        others = (each for name in sorted(moving - {x}) for each in self._pending(name, slack))
        own += filter(self._is_implicit, self._about(x))
        return [*own, *(each for each in others if each.op not in ("eq", "law"))]

    def _about(self, name: str) -> list[Constraint]:
        return [each for each in self._known if name in each.reach]

    def _is_implicit(self, each: Constraint) -> bool:
        """Whether it is an equation that bears on x through a range, a size or an unknown."""
        x, is_solved = self._x, _op(each.left) in ("item", "entry", "call", *MOMENTS)
        if each.op != "eq":
            return False
        if x in each.ranges:
            return not (is_solved or _is_uniform(each))
        if x in (sizes := self._sizes(each)):
            return sizes != {x} and not _takes_zeros(each, x)
        unknowns = described(each, x)
        if not unknowns or any(_op(side) in ("diff", "grad") for side in each.ordered):
            return False
        is_linear = all(is_affine(side, f) for f in unknowns for side in each.ordered)
        others = (c for f in unknowns for c in self._about(f) if c != each)
        is_free = not any(c.op == "eq" and c.is_endless for c in others)
        return not (is_free and (is_solved or (is_linear and self._limit is None)))

    def _is_evident(self, each: Constraint) -> bool:
        """Whether it holds, or never applies, by the signs of its symbols."""
        small, great = each.ordered
        guards = (outer for outer in each.around if _op(outer) == "and")
        for condition in (part for guard in guards for part in children(guard)):
            match condition:
                case App("lt", (term, Num(0))) | App("not", (App("ge", (term, Num(0))),)):
                    if self._forms.is_positive(term):
                        return True
        if each.op == "ne":
            return great == ZERO and self._forms.is_positive(small)
        forms = Forms() if isinstance(great, Sym) else self._forms  # or y > 0 would show itself
        is_weak = each.op in ("le", "ge") and is_nonnegative(great)
        return each.is_inequality and small == ZERO and (is_weak or forms.is_positive(great))

    def _only_places(self, each: Constraint) -> bool:
        """Whether it has no other symbol, excludes one value, says that x minimises, or extends."""
        x, sides = self._x, (each.left, each.right)
        if each.reach == {x} and not (each.bound and each.cases - each.bound - {x}):
            return True
        if x in each.ranges or x not in each.written:
            return x not in each.written and self._extends(each)
        if each.op == "ne" and not each.bound:
            return any(is_named(a, x) and x not in names(b) for a, b in (sides, sides[::-1]))
        return any(point.name == x for point, _ in optima(each))

    # Near a point

    @cached_property
    def _is_stepping(self) -> bool:
        """Whether x is an integer, or what is said of it alone may make it one."""
        x = self._x
        alone = (c for c in self._about(x) if all(map(self._is_whole, c.written - {x})))
        return self._is_whole(x) or any(
            not (
                each.is_inequality
                or each.op in ("ne", "law")
                or (isinstance(each.right, Num) and is_named(each.left, x))
            )
            or not self._is_continuous(each, x)
            for each in alone
        )

    def _is_endless(self, each: Constraint) -> bool:
        """Also over outcomes: on an event, or if a law may take it near to tying two symbols."""
        random = {name for name in each.written if self._symbols[name].is_random}
        is_spread = any(c.op == "law" or c.is_endless for name in random for c in self._about(name))
        is_on_event = bool(random and each.cases)
        return each.is_endless or is_on_event or (is_spread and len(each.written - random) > 1)

    def _is_whole(self, name: str) -> bool:
        return name not in self._symbols or self._symbols[name].domain in _WHOLE

    def _is_continuous(self, each: Constraint, name: str) -> bool:
        return all(self._forms.is_continuous(side, name) for side in (each.left, each.right))

    def _pending(self, name: str, slack: set[Constraint]) -> list[Constraint]:
        """The relations that a small move of the symbol may break."""
        return [each for each in self._about(name) if not self._is_open(each, name, each in slack)]

    def _is_open(self, each: Constraint, name: str, has_slack: bool) -> bool:
        if self._limit is not None or self._is_endless(each) or name in each.ranges:
            return False
        if self._is_stepping or self._is_whole(name):
            return has_slack and self._is_stepping
        if each.left.shape and each.is_inequality and self._loosening(each, name) is None:
            # To be definite it must stay symmetric, which is an equation.
            parts = list(walk(each.left))
            matrices = [m for p in parts for m in children(p) if isinstance(m, Sym) and m.shape]
            if len(set(matrices)) < len(matrices) or any(_op(part) == "grid" for part in parts):
                return False
        return (has_slack or each.op in ("lt", "gt", "ne")) and self._is_continuous(each, name)

    def _is_half(self, left: Sequence[Constraint]) -> bool:
        """Whether all that is left is one inequality that is affine in x."""
        (each, *more), x = left, self._x
        is_one = each.is_inequality and not (more or each.bound or each.left.shape)
        is_one &= not self._is_endless(each)
        return is_one and x not in each.summed_sizes and all(is_affine(s, x) for s in each.ordered)

    def _loosening(self, each: Constraint, name: str, *, is_steep: bool = False) -> int | None:
        """The way in which the symbol can move and leave the inequality true; 0 for either."""
        if not (each.is_inequality and name in each.written - each.ranges - each.summed_sizes):
            return None
        if _is_of_a_function(each) and name in names(each.left):
            return None
        return self._trend(each, name, is_steep)

    def _trend(self, each: Constraint, name: str, is_steep: bool) -> int | None:
        small, great = (self._forms.trend(side, name, is_steep=is_steep) for side in each.ordered)
        return common((opposite(small), great))

    def _slack(self, moving: Names) -> set[Constraint]:
        """The inequalities that argument 2 makes strict."""
        slack, count = set[Constraint](), -1
        while count < (count := len(slack)):
            for name in sorted(self._symbols.keys() - moving):
                pending, domain = self._pending(name, slack), self._symbols[name].domain
                way = common(self._loosening(each, name, is_steep=True) for each in pending)
                can_fall = domain in ("real", "integer") or (
                    domain == "positive" and not self._is_stepping
                )
                if domain != "event" and (way == 1 or (way == -1 and can_fall)):
                    slack.update(pending)
            for each in self._known if moving == {self._x} and not self._is_stepping else ():
                if any(self._scales(each, s, slack) for s in (each.written, each.written - moving)):
                    slack.add(each)
        return slack

    def _scales(self, each: Constraint, symbols: Names, slack: set[Constraint]) -> bool:
        """Whether scaling the real symbols moves one side of it past a number, and breaks none."""
        scaled = frozenset(name for name in symbols if not self._is_whole(name))

        def is_kept(other: Constraint) -> bool:
            left, right = degree(other.left, scaled), degree(other.right, scaled)
            is_alike = left == right or ZERO in (other.left, other.right)
            return other.op != "other" and is_alike and None not in (left, right)

        return (
            each.is_inequality
            and any(
                isinstance(number, Num) and number != ZERO and degree(side, scaled)
                for side, number in (each.ordered, each.ordered[::-1])
            )
            and all(c == each or is_kept(c) for s in scaled for c in self._pending(s, slack))
        )

    # Towards a limit

    def _lasts(self, each: Constraint, point: Term) -> bool:
        x, (small, great) = self._x, each.ordered
        if each.op == "ne":
            is_one = not each.bound and x in each.written - each.summed_sizes
            return is_one and bool(self._trend(each, x, is_steep=True))
        way = self._loosening(each, x)
        if side := infinite_side(point):
            return way in (0, side)
        if each.is_inequality and small == point and is_named(great, x):
            return True
        is_above = point == ZERO and self._forms.is_positive(self._symbols.get(x, ZERO))
        is_above |= point == ZERO and is_named(small, x) and self._forms.is_positive(great)
        is_above |= any(
            c.op in ("lt", "gt") and c.is_plain and c.ordered == (point, self._symbols.get(x))
            for c in self._known
        )
        return way == 0 or (way == -1 and is_above)

    # As a size grows

    def _arrays(self, each: Constraint) -> set[Sym]:
        symbols = map(self._symbols.__getitem__, each.written)
        return {s for s in symbols if s.shape or s.lengths or s.arity}

    def _sizes(self, each: Constraint) -> Names:
        return names(*(size for array in self._arrays(each) for size in array.shape))

    def _extends(self, each: Constraint) -> bool:
        x, arrays, beside = self._x, self._arrays(each), set[Constraint]()
        while more := {c for array in arrays for c in self._about(array.name)} - beside:
            beside |= more
            arrays = arrays.union(*map(self._arrays, more))
        if x not in each.ranges:
            is_square = all(self._sizes(other) <= {x} for other in beside)
            is_padded = all(
                (other.op == "law" and not other.right.shape)
                or _takes_zeros(other, x)
                or (is_square and _is_regular(other, x))
                for other in beside
            )
            is_padded &= all(array.domain in ("real", "nonnegative") for array in arrays)
            # `y >= norm2(u)` reads as a bound that grows with the length of u.
            return is_padded and bool(each.left.shape or not isinstance(each.left, Sym))
        if not arrays and len(each.bound) == len(each.around) == 1:
            (index,), (low, *_) = each.bound, children(each.around[0])
            return (
                each.is_inequality
                and x not in names(low)
                and self._trend(each, index, is_steep=False) in (0, 1)
            )
        ranged = [other for other in beside if other.bound and other.op != "law"]
        is_alone = ranged == [each] and each.is_inequality and self._can_go_on(each)
        return is_alone or (bool(arrays) and all(map(_is_uniform, ranged)))

    def _can_go_on(self, each: Constraint) -> bool:
        """Whether a member can be chosen to meet its bound, whatever the earlier ones are."""
        small, great = each.ordered
        has_floor = self._forms.is_positive(great)
        if has_floor and _op(small) == "abs":
            (small,) = children(small)
        return any(
            isinstance(member, App)
            and member.op == "item"
            and isinstance(head := member.args[0], Sym)
            and (head.domain == "real" or (is_bounded and head.domain not in _WHOLE))
            and not each.bound.isdisjoint(names(member))
            and member not in walk(bound)
            for member, bound, is_bounded in ((small, great, has_floor), (great, small, True))
        )


def _op(term: Term) -> str:
    return term.op if isinstance(term, App | Bind) else ""


def _unscaled(each: Constraint) -> Constraint:
    """`a*x > 0` as `x > 0`, for a positive a."""
    if each.is_inequality and each.right == ZERO and _op(each.left) == "mul":
        kept = [p for p in children(each.left) if not Forms().is_positive(p)]
        return replace(each, left=kept[0]) if len(kept) == 1 else each
    return each


def _made_positive(each: Constraint) -> Iterator[str]:
    if each.is_inequality and each.is_plain:
        small, great = each.ordered
        is_strict = each.op in ("lt", "gt") or (isinstance(small, Num) and small != ZERO)
        if is_strict and isinstance(great, Sym) and is_nonnegative(small):
            yield great.name


def _is_of_a_function(each: Constraint) -> bool:
    """Whether it bounds the slope, curvature or growth of its left side, and not the value."""
    return bool(each.bound) and not any(isinstance(outer, Bind) for outer in each.around)


def _is_tame(each: Constraint, function: str) -> bool:
    """Whether it is about finitely many values of the function, or plainly bounds each one."""
    if not each.is_endless or _is_of_a_function(each):
        return True
    return not each.cases and any(
        _op(unfolded(one)) in ("call", "diff")
        and all(Forms().is_continuous(other, index) for index in each.bound)
        and function in names(one)
        for one, other in (each.ordered, each.ordered[::-1])
    )


def _takes_zeros(each: Constraint, size: str) -> bool:
    """Whether it stays true when the size grows and each new entry is 0."""
    if size in each.written | each.ranges or (each.op == "gt" and size in names(*each.left.shape)):
        return False
    return all(
        _op(part) in _KEEP_ZEROS or size not in names(*(n for c in children(part) for n in c.shape))
        for part in map(unfolded, walk(each.left, each.right))
    )


def _is_regular(each: Constraint, size: str) -> bool:
    """Whether it only says that a matrix is invertible or definite."""
    (matrix,) = children(each.left) if _op(each.left) == "det" else (each.left,)
    is_strict = each.op in ("ne", "gt") and each.right == ZERO and bool(matrix.shape)
    return is_strict and _takes_zeros(replace(each, op="ge", left=matrix), size)


def _is_uniform(each: Constraint) -> bool:
    """Whether its indices stand only as plain subscripts, so that it says the same of each."""

    def is_member(part: Term) -> bool:
        at = children(part)[1:]
        return _op(part) in ("item", "entry") and all(isinstance(i, Sym | Num) for i in at)

    is_plain = each.bound.isdisjoint(names_outside(is_member, each.left, each.right))
    return is_plain and len(each.bound) == 1 and each.bound.isdisjoint(each.cases)


def described(each: Constraint, x: str) -> Names:
    """The unknown functions and sequences that it has only at x, or at an index that runs to x."""
    variables = {x, *(each.bound if x in each.ranges else ())}

    def is_closed(part: Term) -> bool:
        return any(is_applied(part, variable) for variable in variables)

    closed = filter(is_closed, parts_outside(is_closed, each.left, each.right))
    heads = names(*(children(part)[0] for part in closed))
    return heads - names_outside(is_closed, each.left, each.right)
