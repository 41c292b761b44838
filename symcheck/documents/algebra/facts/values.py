"""A formula with the values of its names put in, until only numbers are left."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.facts.scope import TRIED_DEFINITIONS, Scope
from symcheck.documents.algebra.syntax import (
    BINDERS,
    MEANS,
    Node,
    combined,
    is_plain,
    name,
    stem,
    substituted,
    transformed,
    walk,
)
from symcheck.documents.claims import Ruling
from symcheck.documents.maths.readings import Reading

MAX_STEPS, MAX_DEPTH, MAX_TERMS = 2_500, 70, 60


class NotKnown(Exception):
    """Some name has no value."""


class Evaluation:
    """One choice of definitions: the latest of each name, but for those `passed_over`."""

    def __init__(self, scope: Scope, passed_over: frozenset[Rule], is_single: bool) -> None:
        """If it `is_single`, a sum of unknown length has one term, whose names lack the index."""
        self._scope, self.passed_over, self.is_single = scope, passed_over, is_single
        self.has_sum = False
        self.used: dict[Rule, bool] = {}
        """With whether each was reached through a function's formula."""
        self.applications: list[tuple[Rule, Node]] = []
        self.readings: dict[Node, Reading] = {}
        """For the node that stands for each number of a definition, how that was printed."""
        self._steps, self._active = 0, list[tuple[Rule, Node]]()
        self._unknown: set[tuple[Node, frozenset[Node]]] = set()

    def closed(self, node: Node, bound: frozenset[Node] = frozenset()) -> Node:
        """Raises `NotKnown`."""
        self._steps += 1
        if self._steps > MAX_STEPS or len(self._active) > MAX_DEPTH:
            raise NotKnown
        if node.free <= bound:
            return node
        if node.op in ("name", "call"):
            node = self._with_known_indices(node, bound)
        if (node, bound) in self._unknown:
            raise NotKnown
        for rule, new in self._replacements(node, bound):
            before = dict(self.used), len(self.applications)
            self.used.setdefault(rule, any(not r.is_value for r, _ in self._active))
            self.applications.append((rule, node))
            self._active.append((rule, node))
            try:
                return self.closed(new, bound)
            except NotKnown:
                self.used, self.applications = before[0], self.applications[: before[1]]
            finally:
                self._active.pop()
        try:
            return self._by_parts(node, bound)
        except NotKnown:
            if all(node != active for _, active in self._active):
                self._unknown.add((node, bound))
            raise

    def _replacements(self, node: Node, bound: frozenset[Node]) -> Iterator[tuple[Rule, Node]]:
        head = node.args[0] if node.op == "call" else node
        if head.op == "name":
            # Values for particular indices come first, or a recurrence would never end. A
            # function's formula comes before the rounded values that were drawn from it.
            rules = sorted(
                self._scope.definitions(head),
                key=lambda rule: (
                    bool(rule.parameters and head.args) if node is head else _is_worked_out(rule)
                ),
            )
        else:
            rules = [
                rule
                for rule in self._scope.equations
                if rule.pattern == node
                and rule.index > 0
                and not (node.op not in MEANS and _is_worked_out(rule))
            ]
        # A formula that leads back to itself can come to an end only at whole numbers.
        places = node.args[node.op == "call" :] + head.args * (node is not head)
        is_numbered = bool(places) and all(not place.free for place in places)
        barred = {r for r, active in self._active if not is_numbered or active == node}
        barred |= self.passed_over
        found = ((r, r.replacement(node)) for r in rules if r not in barred)
        for rule, new in islice(
            (pair for pair in found if pair[1] and pair[0].index), TRIED_DEFINITIONS
        ):
            assert new is not None
            member = rule.line.numeric[rule.index] if rule.line and rule.index > 0 else None
            if isinstance(member, list) and new == rule.value and rule.value.op != "matrix":
                new = Node("opaque", f"value {len(self.readings)}")
                self.readings[new] = member[0]
            elif (
                isinstance(member, Ruling)
                and rule.line
                and rule.line.sides[rule.index].choices.caveat
            ):
                continue
            yield rule, new

    def _with_known_indices(self, node: Node, bound: frozenset[Node]) -> Node:
        if node.op == "call":
            return node.with_args((self._with_known_indices(node.args[0], bound), *node.args[1:]))
        return node.with_args(_whole(index) or index for index in node.args)

    def _by_parts(self, node: Node, bound: frozenset[Node]) -> Node:
        if (
            node.op == "name"
            and node.args
            and "(" not in node.text
            and all(index.op == "number" for index in node.args)
        ):
            indices = node.args
            if len(indices) == 1 and len(indices[0].text) == 2:
                indices = tuple(Node("number", digit) for digit in indices[0].text)
            array = self._array(stem(node), bound)
            return Node("entry", "_#" * len(indices), (array, *indices))
        if node.op in ("name", "call", "opaque", "relation", "list", *MEANS):
            raise NotKnown
        if node.op in ("sum", "prod") and (written := self._written_out(node, bound)):
            return self.closed(written, bound)
        if node.op == "diff" and node.args[1] not in bound:
            return self.closed(Node("at", "", (node, node.args[1], node.args[1])), bound)
        if node.op in BINDERS:
            body, variable, *others = node.args
            if node.text in ("all", "where"):
                raise NotKnown
            rest = [self.closed(other, bound) for other in others]
            return node.with_args((self.closed(body, bound | {variable}), variable, *rest))
        return node.with_args(self.closed(arg, bound) for arg in node.args)

    def _array(self, letter: str, bound: frozenset[Node]) -> Node:
        for text in (letter, rf"\bm {letter}", letter.upper()):
            try:
                array = self.closed(Node("name", text), bound)
            except NotKnown:
                continue
            if array.op == "matrix":
                return array
        raise NotKnown

    def _written_out(self, node: Node, bound: frozenset[Node]) -> Node | None:
        """A sum, term by term. Values for the indices 1 to k fix an unknown length."""
        body, variable = node.args[:2]
        if node.text == "where":
            return None
        ends = [_whole(end) or self._count(end) for end in node.args[2:]] or [
            Node("number", "1"),
            None,
        ]
        low, high = (int(end.text) if end else None for end in ends)
        if high is None and (len(node.args) == 2 or is_plain(node.args[3])):
            self.has_sum = True
            if self.is_single:
                return transformed(
                    body,
                    lambda n: name(stem(n)) if n.op == "name" and n.args == (variable,) else None,
                )
            high = self._length(body, variable)
        if low is None or high is None or high - low > MAX_TERMS:
            return None
        terms = (
            substituted(body, {variable: Node("number", str(k))}) for k in range(low, high + 1)
        )
        return combined("add" if node.op == "sum" else "mul", terms)

    def _count(self, end: Node) -> Node | None:
        def value(part: Node) -> Node | None:
            rules = self._scope.definitions(part) if is_plain(part) else ()
            rule = next((r for r in rules if r.pattern == part and r.value.op == "number"), None)
            if rule:
                self.used.setdefault(rule, False)
            return rule.value if rule else None

        return _whole(transformed(end, value))

    def _length(self, body: Node, variable: Node) -> int | None:
        for node in walk(body):
            if node.op == "name" and node.args == (variable,):
                known = {rule.pattern for rule in self._scope.definitions(node) if rule.is_value}
                count = 0
                while node.with_args((Node("number", str(count + 1)),)) in known:
                    count += 1
                if count > 1:
                    return count
        return None


def _whole(node: Node) -> Node | None:
    """The number that sums and differences of whole numbers come to, if it is not negative."""

    def value(part: Node) -> int:
        if part.op == "number":
            return int(part.text)
        if part.op not in ("add", "neg"):
            raise ValueError
        return sum(map(value, part.args)) * (-1 if part.op == "neg" else 1)

    try:
        return Node("number", str(total)) if (total := value(node)) >= 0 else None
    except ValueError:
        return None


def _is_worked_out(rule: Rule) -> bool:
    """Whether its line only drew it from other values, which may have changed since."""
    first = rule.line.verdicts.get(0) if rule.line else None
    return first is not None and first.verdict == "ok"
