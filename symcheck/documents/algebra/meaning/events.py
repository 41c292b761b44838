"""An event as a sum of intersections of simple events, so that equal events look alike.

Complements, unions and intervals become sums and differences, by the algebra of their indicators.
A comparison is solved for one of its names, as far as the signs of its factors are known.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import reduce

from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.meaning.signs import Signs
from symcheck.documents.algebra.syntax import (
    TWO,
    ZERO,
    Node,
    combined,
    letter,
    name,
    negated,
    stem,
)

Indicator = dict[frozenset[Node], int]
"""For each intersection of simple events, its coefficient. The empty one is certain."""

ORDERS = frozenset("≤<≥>")
MEETS = frozenset((r"\cap", r"\wedge", r"\land"))
_JOINS = frozenset((r"\cup", r"\vee", r"\lor"))
_DENIALS = {"≠": "=", r"\notin": r"\in"}
_SCALES = frozenset((r"\sigma", "s", "S", "se", "SE", "sd", "SD", "n", "N"))
_CERTAIN: Indicator = {frozenset(): 1}
_REVERSED = {"≤": "≥", "<": ">"}
_BAR = r"\overline "
MAX_INTERSECTIONS = 64


class TooManyCases(Exception):
    """An event has more intersections than `MAX_INTERSECTIONS`."""


def _difference(one: Indicator, other: Indicator) -> Indicator:
    found = Counter(one)
    found.subtract(other)
    return {events: count for events, count in found.items() if count}


def _both(one: Indicator, other: Indicator) -> Indicator:
    if len(one) * len(other) > MAX_INTERSECTIONS:
        raise TooManyCases
    found: Counter[frozenset[Node]] = Counter()
    for ours, count in one.items():
        for theirs, times in other.items():
            found[ours | theirs] += count * times
    return {events: count for events, count in found.items() if count}


def _not(event: Indicator) -> Indicator:
    return _difference(_CERTAIN, event)


class Events:
    def __init__(self, sign: Callable[[Node], int], pivot: Node | None = None) -> None:
        """`sign` is the one that the text gives a name, or 0. A `pivot` is to be solved for."""
        self._sign, self._pivot = sign, pivot
        self.presupposed: dict[tuple[Node, str, Node], None] = {}
        """Inequalities taken for granted: a scale is positive, and an interval not empty."""

    @property
    def provisos(self) -> list[str]:
        """The same in words, but for those that are plain to see."""
        return [
            "its intervals are not empty"
            if sign == "≤" and (low.args or high.args)
            else f"{high} {_REVERSED[sign]} {low}"
            for low, sign, high in self.presupposed
            if low.free | high.free and high.text != "sqrt"
        ]

    def indicator(self, events: Iterable[Node], are_sets: bool) -> Indicator:
        """That of all the events together. If they `are_sets`, AB is a meet and Ā a complement."""
        return reduce(_both, (self._of(event, are_sets) for event in events), _CERTAIN)

    def _of(self, event: Node, are_sets: bool) -> Indicator:
        marks, args = set(event.text.split()), event.args
        match event.op:
            case "opaque" if marks == {r"\{\}"} and args and args[0].op == "relation":
                return self._of(args[0], are_sets)
            case "opaque" if marks and marks <= MEETS:
                return self.indicator(args, are_sets)
            case "opaque" if marks and marks <= _JOINS:
                return _not(reduce(_both, (_not(self._of(part, are_sets)) for part in args)))
            case "opaque" if event.text in (r"\setminus", r"\backslash") and len(args) == 2:
                return _both(self._of(args[0], are_sets), _not(self._of(args[1], are_sets)))
            case "pow" if are_sets and args[1] in (name("c"), name("C")):
                return _not(self._of(args[0], are_sets))
            case "name" if are_sets and event.text.startswith(_BAR) and is_capital(event):
                return _not({frozenset((Node("name", event.text.removeprefix(_BAR), args),)): 1})
            case "mul" if are_sets and all(map(_may_be_set, args)):
                return self.indicator(args, are_sets)
            case "relation" if event.text in _DENIALS:
                return _not({frozenset((Node("relation", _DENIALS[event.text], args),)): 1})
            case "relation" if len(args) == 2 and marks <= ORDERS:
                return self._compared(args[0], event.text, args[1])
            case "relation" if len(args) == 3 and marks <= {"≤", "<"}:
                lower, upper = event.text.split()
                self.presupposed[args[0], "≤", args[2]] = None
                below = self._compared(args[1], _other_strictness(lower), args[0])
                return _difference(self._compared(args[1], upper, args[2]), below)
        return {frozenset((event,)): 1}

    def _compared(self, left: Node, sign: str, right: Node) -> Indicator:
        if sign in "≥>":
            left, sign, right = right, "≤" if sign == "≥" else "<", left
        pivot = self._pivot or _pivot(left, right)
        if pivot in left.free and pivot in right.free:
            return self._below(Node("add", "", (left, negated(right))), sign, ZERO, pivot)
        if pivot in right.free:
            return _not(self._below(right, _other_strictness(sign), left, pivot))
        return self._below(left, sign, right, pivot)

    def _below(self, subject: Node, sign: str, bound: Node, pivot: Node | None) -> Indicator:
        """The event `subject sign bound`, where the sign is ≤ or <."""
        inner = [part for part in subject.args if pivot in part.free]
        if len(inner) != 1 or subject == pivot:
            return {frozenset((Node("relation", sign, (subject, bound)),)): 1}
        (part,), other = inner, _other_strictness(sign)
        rest = [each for each in subject.args if each is not part]
        kind = subject.text if subject.op == "function" and not rest else subject.op
        if kind == "neg":
            return _not(self._below(part, other, negated(bound), pivot))
        if kind == "add":
            return self._below(part, sign, Node("add", "", (bound, *map(negated, rest))), pivot)
        is_scaled = kind == "mul" or (kind == "div" and part is subject.args[0])
        if is_scaled and (direction := self._sign_of(factor := combined("mul", rest))):
            bound = Node("div" if kind == "mul" else "mul", "", (bound, factor))
            if direction < 0:
                return _not(self._below(part, other, bound, pivot))
            return self._below(part, sign, bound, pivot)
        if kind in ("log", "exp"):
            inverse = Node("function", "exp" if kind == "log" else "log", (bound,))
            return self._below(part, sign, inverse, pivot)
        if kind in ("sqrt", "abs") or (kind == "pow" and subject.args[1] == TWO):
            self.presupposed[ZERO, "≤", bound] = None
            if kind == "sqrt":
                return self._below(part, sign, Node("pow", "", (bound, TWO)), pivot)
            radius = bound if kind == "abs" else Node("function", "sqrt", (bound,))
            low = self._below(part, other, negated(radius), pivot)
            return _difference(self._below(part, sign, radius, pivot), low)
        return {frozenset((Node("relation", sign, (subject, bound)),)): 1}

    def _sign_of(self, node: Node) -> int:
        """1 or −1, wherever the node is not 0; or 0 if that is not known."""
        signs = Signs(self._sign, _SCALES)
        found = signs.of(node) if node != ZERO else 0
        for part, sign in signs.presupposed.items():
            self.presupposed[ZERO, "<", part if sign > 0 else negated(part)] = None
        return found


def _other_strictness(sign: str) -> str:
    return "<" if sign == "≤" else "≤"


def _may_be_set(node: Node) -> bool:
    base = node.args[0] if node.op == "pow" and node.args[1].op == "name" else node
    return base.op == "name" and is_capital(base)


def _pivot(*sides: Node) -> Node | None:
    """The name that looks most like the random one. Any choice gives the same event."""

    def rank(node: Node) -> tuple[int, str]:
        is_marked = stem(node).startswith((r"\hat", _BAR))
        looks = 2 * (letter(node) in "XYZ") + is_capital(node) + is_marked
        return -looks + 4 * (letter(node) in _SCALES) - (node in sides[0].free and not looks), repr(
            node
        )

    indices = {index for side in sides for node in side.free for index in node.args}
    return min({node for side in sides for node in side.free} - indices, key=rank, default=None)
