"""The search for the few facts that make two sides agree."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, islice

from symcheck.documents.algebra.facts.chance_rules import chance_rules
from symcheck.documents.algebra.facts.conventions import Convention, conventions
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.facts.rules import Rule, keys_of
from symcheck.documents.algebra.facts.scope import TRIED_DEFINITIONS
from symcheck.documents.algebra.judging.comparison import Application, Comparison
from symcheck.documents.algebra.syntax import MEANS, Node, walk

MAX_REWRITINGS, MAX_RULES, MAX_NODES = 9, 5, 400
_DETOUR = 4
"""How much less alike the sides may become on the way."""
_CANCELLING = 2
"""How many names may stand on one side only, for them to cancel."""

_Rewriting = tuple[Application, Node, Node]
"""With the two sides that it gives."""
_keys = lru_cache(maxsize=256)(keys_of)


def mismatch(left: Node, right: Node) -> int:
    """How many free names only one side has."""
    free = {name.text for name in left.free | right.free}
    return len(free & (_keys(left).keys() ^ _keys(right).keys()))


def distance(left: Node, right: Node) -> float:
    """The mismatch, plus the share of parts that only one side has."""
    ours, theirs = set(walk(left)), set(walk(right))
    size = len(ours | theirs)
    return mismatch(left, right) + len(ours ^ theirs) / size if size <= MAX_NODES else math.inf


def rewritings(written: Comparison) -> Iterator[Comparison]:
    """The comparison with facts put in, those whose sides look most alike first.

    An earlier statement of the very equation that the chain derives is not used.
    """
    order, seen = count(), {written.sides}
    waiting: list[tuple[float, int, Comparison]] = []
    current, allowed = written, min(max(mismatch(*written.sides) - 1, 1), _CANCELLING)
    worst = mismatch(*written.sides) + _DETOUR
    for _ in range(MAX_REWRITINGS):
        for step, left, right in _applications(current) if len(current.used) < MAX_RULES else ():
            rule = step.rule
            if (left, right) in seen or _is_circular(rule, written.scope.line):
                continue
            seen.add((left, right))
            cost = (
                distance(left, right)
                + 0.3 * len(current.used)
                + 0.2 * rule.is_derived
                - (rule.line is None)
            )
            if cost <= worst:
                heapq.heappush(waiting, (cost, next(order), current.with_sides(left, right, step)))
        if not waiting:
            return
        current = heapq.heappop(waiting)[2]
        if mismatch(*current.sides) <= allowed + isinstance(current.used[-1], Convention):
            yield current


def _applications(comparison: Comparison) -> Iterator[_Rewriting]:
    """Each rule that changes the two sides differently, with the sides that it gives."""
    scope, (left, right) = comparison.scope, comparison.sides
    ours, theirs = _keys(left), _keys(right)
    keys, nodes = ours + theirs, set(walk(left, right))
    is_calculus = any(node.op == "diff" for node in nodes)
    shared = left.free & right.free
    uses = [{part for part in walk(side) if part.op in ("name", "call")} for side in (left, right)]
    unmatched = {(use.args[0] if use.op == "call" else use).text for use in uses[0] ^ uses[1]}
    changed = {
        node.text: node
        for node in walk(left, right)
        if node.op == "name"
        and node.text in keys
        and (is_calculus or ours[node.text] != theirs[node.text] or node.text in unmatched)
    }

    def applications(rules: Iterable[Rule]) -> Iterator[_Rewriting]:
        for rule in rules:
            if _conflicts(rule, comparison.used) or not (
                found := _applied(rule, left, right, shared)
            ):
                continue
            # A value that has gone stale must not prove an identity.
            if (
                rule.is_value
                and rule.is_definition
                and not rule.is_derived
                and all(rule.applied(side)[1] for side in (left, right))
            ):
                continue
            is_far = rule.line is not None and not scope.is_near(rule.line)
            if not is_far or mismatch(*found[1:]) < mismatch(left, right):
                yield found

    varied = {node.args[1] for node in nodes if node.op == "diff"}
    for name in (name for name in changed.values() if name not in varied):
        distinct = {
            (rule.pattern, rule.value): rule for rule in reversed([*scope.definitions(name)])
        }
        yield from islice(applications(reversed(distinct.values())), TRIED_DEFINITIONS)
    yield from applications(r for r in scope.equations if r.is_definition or r.keys <= keys.keys())
    yield from applications(conventions(scope, left, right))
    yield from applications(chance_rules(scope, left, right))
    is_moment = any(node.op in MEANS or node.op == "sum" for node in nodes)
    for rule in scope.consequences:
        is_whole = rule.head in rule.value.free or any(
            p.text == rule.head.text for p in walk(rule.value)
        )
        is_wanted = rule.head.text in keys and is_moment if is_whole else rule.head.text in changed
        if is_wanted and (is_whole or keys_of(rule.value).keys() <= keys.keys()):
            yield from applications((rule,))


def _applied(rule: Rule, left: Node, right: Node, shared: frozenset[Node]) -> _Rewriting | None:
    """A recurrence leaves alone the terms that both sides have."""
    is_recurrence = (
        rule.pattern.op == "name" and rule.head.text in _keys(rule.value) and not rule.is_derived
    )
    kept = frozenset(name for name in shared if name.text == rule.head.text and is_recurrence)
    (ours, one), (theirs, other) = rule.applied(left, kept), rule.applied(right, kept)
    if not (one or other) or (one == other and not rule.is_definition):
        return None
    if not (is_recurrence and one and other):
        return Application(rule, kept), ours, theirs
    if distance(ours, right) <= distance(left, theirs):
        return Application(rule, kept, (True, False)), ours, right
    return Application(rule, kept, (False, True)), left, theirs


def _conflicts(rule: Rule, used: list[Rule]) -> bool:
    """Two meanings of one name may contradict each other, and would then prove anything."""
    for other in used:
        if other.pattern == rule.pattern or (
            other.line is rule.line and other.value == rule.pattern
        ):
            return True
        if other.is_derived and rule.is_derived and rule.pattern not in rule.value.free:
            return True
    return False


def _is_circular(rule: Rule, line: Line) -> bool:
    if rule.line is None or rule.line is line or rule.line.is_stated:
        return False
    ends = {line.trees[0], line.trees[-1]}
    return ends in ({rule.pattern, rule.value}, {rule.line.trees[0], rule.line.trees[-1]})
