"""The variables of a sum, an extreme or a limit and their ranges, from its scripts."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from symcheck.documents.algebra.parsing import arrays, calculus
from symcheck.documents.algebra.parsing.affine import Affine
from symcheck.documents.algebra.parsing.dots import DOTS
from symcheck.documents.algebra.parsing.lexing import (
    argument,
    lexed,
)
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    INFINITY,
    NOTHING,
    ONE,
    ZERO,
    Node,
    is_plain,
    letter,
)
from symcheck.documents.maths.tokens import Token

if TYPE_CHECKING:
    from symcheck.documents.algebra.parsing.parser import Parser

_Range = tuple[Node, str, tuple[Node, ...]]
"""A variable; `bounds`, `all`, `where` or a limit's arrow; and the nodes that these need."""
_SIDES = {r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}


def ranges_of(parser: Parser, below: list[Token], high: Node, word: str) -> list[_Range]:
    if len(below) == 1 and below[0].text == r"\{\}":
        below = below[0].inner or []
    if word == "lim":
        return _approach(parser, lexed(below))
    whole = parser.level(below)
    items = whole.args if whole.op == "list" else (whole,)
    if DOTS in items and items[0].op == items[-1].op == "name" and items[0].args:
        return [(calculus.spanning(list(items)), "all", ())]
    if DOTS in items and items[0].op == "relation" and items[0].text == "=":
        variable, first = items[0].args
        if listed := _consecutive((first, *items[1:])):
            return [(variable, "bounds", listed)] if variable.op == "name" else []
    ranges: dict[Node, tuple[str, tuple[Node, ...]]] = {}
    waiting: list[Node] = []
    conditions: list[Node] = []
    marks = whole.text.split() if whole.op == "list" else []
    for place, item in enumerate(items):
        is_condition = bool(conditions) and not _new_variables(item, ranges)
        is_condition |= not {":", "|"}.isdisjoint(marks[:place])
        if item.op != "relation" and not is_condition:
            waiting += _variables(item)
            ranges |= dict.fromkeys(waiting, ("all", ()))
            continue
        new = [] if is_condition else _new_variables(item, ranges)
        limits = _bounds(item, high) if new else None
        if item.text in ("≠", "<", ">") and new and is_plain(other := item.args[1]):
            is_free = other.text in INDEX_LETTERS and other not in parser.bound
            new += [other] * (is_free and parser.choices.is_unusual("pair"))
        elif item.text.count(" ") == 2 and all(map(is_plain, item.args[1:3])):
            lower, between, upper = item.text.split()
            low = Affine.of(item.args[0]) + Affine.constant(lower == "<")
            top = Affine.of(item.args[3]) - Affine.constant(upper == "<")
            new, limits = list(item.args[1:3]), (low.node, top.node)
            conditions.append(Node("relation", between, item.args[1:3]))
        if limits:
            ranges |= dict.fromkeys((*waiting, *new), ("bounds", limits))
        elif item.text == r"\in" and new and item.args[0].op != "matrix":
            for variable in (*waiting, *new):
                ranges[variable] = ("where", (item.with_args((variable, item.args[1])),))
        else:
            ranges |= dict.fromkeys(new, ("all", ()))
            conditions.append(item)
        waiting = []
    is_start = whole.text == "=" and whole.args[0].text in INDEX_LETTERS and high == NOTHING
    if is_start and whole.args[1] in (ZERO, ONE):  # The upper bound was left off.
        if whole.args[1] == ONE:
            return [(whole.args[0], "all", ())]
        return [(whole.args[0], "bounds", (ZERO, INFINITY))]
    if high != NOTHING:
        ranges |= dict.fromkeys(waiting, ("bounds", (ONE, high)))
    if not all(variable.op == "name" for variable in ranges):
        return []
    found = [(variable, kind, limits) for variable, (kind, limits) in ranges.items()]
    if conditions and found:
        variable, kind, limits = found.pop()
        kept = (*limits, *conditions) if kind == "where" else tuple(conditions)
        condition = kept[0] if len(kept) == 1 else Node("list", ",", kept)
        ends = limits if kind == "bounds" else (ONE, high) if high != NOTHING else ()
        found.append((variable, "where", (condition, *ends)))
    return found


def _variables(item: Node) -> list[Node]:
    if item.op == "matrix" or (item.op == "mul" and all(map(is_plain, item.args))):
        return list(item.args)
    letters = {Node("constant", "e"): "e", Node("constant", "pi"): r"\pi"}
    return [Node("name", letters[item])] if item in letters else [item]


def _new_variables(item: Node, known: dict[Node, tuple[str, tuple[Node, ...]]]) -> list[Node]:
    if item.op != "relation":
        return []
    place = 1 if len(item.args) == 3 or item.args[0].op == "number" else 0
    found = _variables(arrays.measured(item.args[place]))
    return [variable for variable in found if variable not in known]


def _bounds(item: Node, high: Node) -> tuple[Node, ...] | None:
    if item.text == "=" and high != NOTHING:
        return item.args[1], high
    if item.text == r"\in" and item.args[1].text == r"\{\}":
        return _consecutive(item.args[1].args[0].args)
    if item.text == "≤ ≤":
        return item.args[0], item.args[2]
    if item.text == "≥" and item.args[1].op == "number" and letter(item.args[0]) in INDEX_LETTERS:
        return item.args[1], INFINITY
    is_segment = item.text == r"\in" and item.args[1].op == "name" and item.args[1].end < item.end
    return (ONE, item.args[1]) if is_segment else None


def _consecutive(items: tuple[Node, ...]) -> tuple[Node, Node] | None:
    """The ends of `1, 2, …, n` or `0, 1, …`."""
    if DOTS not in items[1:] or len(items) - items.index(DOTS) > 2:
        return None
    shown = [Affine.of(item) for item in items[: items.index(DOTS)]]
    if shown[0].whole is None or any((b - a).whole != 1 for a, b in pairwise(shown)):
        return None
    return items[0], INFINITY if items[-1] == DOTS else items[-1]


def _approach(parser: Parser, below: list[Token]) -> list[_Range]:
    side = ""
    if below and below[-1].text == "^" and argument(below[-1])[0].text in "+-":
        side, below = argument(below[-1])[0].text, below[:-1]
    elif below and below[-1].text in ("+", "-"):
        side, below = below[-1].text, below[:-1]
    whole = parser.level(below, is_lexed=True)
    side = _SIDES.get(whole.text, side)
    if whole.op != "relation" or len(whole.args) != 2 or whole.args[0].op != "name":
        return []
    return [(whole.args[0], "to" + side, whole.args[1:])]
