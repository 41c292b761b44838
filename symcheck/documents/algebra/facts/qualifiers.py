r"""The words and formulas that keep a fact to some values: "for $i \ne j$", "for some $i$".

A fact may be used unless a step is seen to take it beyond those values. A free variable is taken
to be among them.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.meaning.binders import is_space
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.parsing.affine import Affine
from symcheck.documents.algebra.parsing.dots import DOTS
from symcheck.documents.algebra.syntax import (
    BINDERS,
    INFINITY,
    MEANS,
    ONE,
    ZERO,
    Node,
    is_plain,
    negated,
    substituted,
    walk,
)
from symcheck.documents.words.context import Context
from symcheck.documents.words.cues import Cue

_GAP = r"(?:[\s$,~&{}]|\\q?quad\b|\\[ ,;:()\[\]]|\\(?:text\w*|mbox)\b|\\(?:begin|end)\{\w+\*?\})*+"
_MATHS = r"(?P<maths>(?:(?!\\(?:text|mbox|q?quad|label|tag|end|\\|[)\]]))[^$]){1,80})"
_SOME = "some|most|one|even|odd|large|small|many"
_KEYWORD = (
    rf"(?P<keyword>[Ff]or\b|[Ii]f\b|[Ww]hen(?:ever)?\b|on\b|\\forall\b){_GAP}"
    rf"(?P<words>(?:(?:all|any|each|every|at|least|but|\w+ly|distinct|{_SOME})\s+)*)"
)
_AFTER = re.compile(
    rf"{_GAP}(?:\(?{_KEYWORD})?{_GAP}{_MATHS}(?P<after>\$\s+(?:is\s+)?(?:\w+ly\s+)?(?:{_SOME})\b)?"
)
_BEFORE = re.compile(rf"{_KEYWORD}{_GAP}{_MATHS}{_GAP}(?:(?:we\s+have|let|that|then){_GAP})*$")
_WITNESS = re.compile(
    r"(?:[Tt]here\s+(?:is|exists)(?:\s+an?|\s+some)?|[Ll]et)\s+\$(?P<maths>[^$]{1,20})\$\s+"
    r"(?:be\s+an?\s+\w+\s+)?(?:with|such\s+that)\s*\$*$"
)
_CASE = re.compile(rf"{_GAP}(?:if|when|unless|otherwise)\b")
_LOCAL = re.compile(rf"{_GAP}(?:eventually|near)\b")
_DENIED = Cue(
    r"(?:(?:false|not|not true|not the case) that|(?:not|n't) have|mistake is to \w+)\W*$",
    r"\b(?:whether|either|equality (?:\w+ )?(?:iff|if and only if|only if))\W*$",
    r"\b(?:want|wish|need|have|like|remains|suffices) to (?:show|prove)(?: that)?\W*$",
)
_QUESTION = re.compile(rf"{_GAP}\?")
_AT_ROOT = Cue(r"\bsetting\b|\bat (?:the|an?) (?:\w+ )?(?:optim|m[ai][xn]im|critical|stationary)")
_LIKELY = Cue(
    r"with (?:high|overwhelming) probability|\bw\.h\.p|on the (?:\w+ )?event",
    r"with probability (?:at least|(?!\W*(?:1|one)\s*[$,.a-z]))",
)
_REACH_BEFORE, _REACH_AFTER = 160, 40
_REVERSED = {"≥": "≤", ">": "<"}
_SERIES = ("sum", "prod")
_TOTALS = ("n", "N", "m", "M", "T")
"""A sum up to another letter is taken for a partial one."""


class Qualifiers(NamedTuple):
    conditions: tuple[Node, ...]
    """Relations of two parts each, and none with ≥ or >."""
    particulars: frozenset[Node]
    """The names for only some of whose values it holds."""
    is_on_event: bool
    is_denied: bool
    is_zero: bool
    """Whether it says that something is 0. Its range is then no support for an integral."""

    def are_exceeded(self, values: Mapping[Node, Node], around: Sequence[Node]) -> bool:
        """By a use with these `values` for its names, inside the operations `around`."""
        if self.is_denied or (self.is_on_event and any(node.op in MEANS for node in around)):
            return True
        binders = {n.args[1]: n for n in around if n.op in BINDERS and n.op != "at"}
        varied = {*binders, *(node.args[1] for node in around if node.op == "diff")}
        if any(not varied.isdisjoint(values.get(n, n).free) for n in self.particulars):
            return True
        # Data, such as the x_i in g(x_i), are taken to be where the function is defined.
        data = {old for old, new in values.items() if any(name.args for name in new.free)}
        conditions = (substituted(c, values) for c in self.conditions if data.isdisjoint(c.free))
        return any(self._may_fail(each, binders) for each in conditions)

    def exclude(self, rule: Rule, *sides: Node) -> bool:
        """Whether they keep an equation from a place where it fits."""

        def visit(node: Node, around: tuple[Node, ...]) -> bool:
            if not rule.letters <= node.letters:
                return False
            if (values := rule.binding(node)) is not None:
                return self.are_exceeded(values, around)
            return any(visit(part, (*around, node)) for part in node.args)

        return any(visit(side, ()) for side in sides)

    def _may_fail(self, condition: Node, binders: Mapping[Node, Node]) -> bool:
        """Whether it fails as it stands, or is seen not to hold throughout a binder's range."""
        (left, right), sign = condition.args, condition.text
        own = [binder for variable, binder in binders.items() if variable in condition.free]
        if not own:
            gap = _excess(left, right) if sign in ("≤", "<") else None
            return (sign == "≠" and left == right) or (gap is not None and gap > 0)
        binder = own[-1]
        variable, ranges = binder.args[1], [*walk(*binder.args[2:])]
        if sign == r"\in":
            is_set = right.op == "name" and not (is_space(right) or "mathbb" in right.text)
            return left == variable and is_set and bool(ranges) and right not in ranges
        if binder.text == "where":
            return sign == r"\notin" and condition not in ranges and right in ranges
        is_order = sign in ("≤", "<")
        if is_order and variable in condition.args and binder.text == "bounds":
            return _passes_end(condition, binder)
        if is_order and variable in condition.args and binder.op in _SERIES:
            return right == variable and left not in (ZERO, ONE)
        if sign == "≠" and not condition.free.isdisjoint(ranges):
            return False  # As j from i + 1 does.
        return self.is_zero or (binder.op in _SERIES and not is_order)


def qualifiers_of(line: Line, context: Context, read: Callable[[str], Node]) -> Qualifiers:
    """Those directly before and after a line. `read` gives the tree of some maths."""
    text, span = context.text, line.chain.span(0, len(line.chain.signs))
    start, end = span.start + line.base, span.end + line.base
    last = context.sentence_end(line.formula.end)
    lead = text[max(context.sentence_start(line.formula.start), start - _REACH_BEFORE) : start]
    rest = text[end : min(last, end + _REACH_AFTER)]
    subject, value = line.trees[0], line.trees[-1]
    variables = _variables(subject)
    conditions, particulars = list[Node](), set[Node]()
    for match in filter(None, (_AFTER.match(text, end, last), _BEFORE.search(lead))):
        if not (match["keyword"] or re.search(r"[<>]|\\[lgn]eq?\b", match["maths"])):
            continue
        tree = read(match["maths"].rstrip(".,; \n"))
        tree = tree.args[0] if (tree.op, tree.text) == ("opaque", "()") else tree
        if match["keyword"] == "on" and len(variables) == 1:
            tree = _relation(r"\in", *variables, tree)
        elif "distinct" in (match["words"] or "") and len(variables) == 2:
            tree = _relation("≠", *sorted(variables, key=repr))
        if re.search(_SOME, match["words"] or "") or match.groupdict().get("after"):
            particulars |= (tree.args[0] if tree.op == "relation" else tree).free
        conditions += (
            each
            for each in _conditions(tree)
            if match["keyword"] or (each.text != "=" and not variables.isdisjoint(each.args))
        )
    if witness := _WITNESS.search(lead):
        particulars |= read(witness["maths"]).free
    has_range = any(not variables.isdisjoint(each.args) for each in conditions)
    is_case = subject.op == "name" and value.op == "number" and not has_range and _CASE.match(rest)
    is_root = value == ZERO and _AT_ROOT.occurs_in(lead + rest)
    if is_case or is_root or _LOCAL.match(rest):
        particulars |= variables
    names = frozenset[Node]().union(*(tree.free for tree in line.trees))
    return Qualifiers(
        tuple(each for each in conditions if each.free & names),
        frozenset(particulars & _variables(*line.trees)),
        bool(is_case and is_capital(subject)) or _LIKELY.occurs_in(lead + rest),
        _DENIED.occurs_in(lead) or _QUESTION.match(text, end) is not None,
        value == ZERO and line.chain.relation(0) == "eq",
    )


def _variables(*formulas: Node) -> set[Node]:
    """The free letters that are indices or whole arguments."""
    uses = (part for part in walk(*formulas) if part.op in ("name", "call"))
    parts = (part for use in uses for part in use.args[use.op == "call" :])
    return {part for part in parts if is_plain(part) and any(part in f.free for f in formulas)}


def _relation(sign: str, *parts: Node) -> Node:
    return Node("relation", sign, parts)


def _conditions(tree: Node) -> Iterator[Node]:
    if tree.op == "list" and DOTS in tree.args[1:-1] and tree.args[0].text == "=":
        variable, low = tree.args[0].args
        yield from _conditions(_relation("≤ ≤", low, variable, tree.args[-1]))
    elif tree.op == "list":
        yield from (each for item in tree.args if item.text != "=" for each in _conditions(item))
    elif tree.op == "relation" and DOTS not in walk(tree.args[-1]):
        for sign, left, right in zip(tree.text.split(), tree.args, tree.args[1:], strict=False):
            if sign in _REVERSED:
                yield _relation(_REVERSED[sign], right, left)
            elif sign == r"\in" and (ends := _interval(right)):
                yield from _conditions(_relation("≤ ≤", ends[0], left, ends[1]))
            elif sign in ("≤", "<", "=", "≠", r"\in", r"\notin"):
                yield _relation(sign, left, right)


def _interval(space: Node) -> tuple[Node, ...]:
    """Its two ends, or nothing if it is none."""
    is_enclosed = space.op == "opaque" and len(space.args) == 1 and space.text != r"\{\}"
    items = space.args[0] if is_enclosed else space
    return items.args if items.op in ("list", "matrix") and len(items.args) == 2 else ()


def _passes_end(condition: Node, binder: Node) -> bool:
    """Whether a binder's bounds reach past the one that a condition gives its variable."""
    is_low = condition.args[1] == binder.args[1]
    limit, end = condition.args[not is_low], binder.args[2 if is_low else 3]
    gap = _excess(limit, end) if is_low else _excess(end, limit)
    if gap is None:
        is_unrelated = bool(limit.free) and limit.free.isdisjoint(end.free)
        return binder.op in _SERIES and is_unrelated and (is_low or end.text in _TOTALS)
    return gap > 0 or (gap == 0 and condition.text == "<" and binder.op in _SERIES)


def _excess(one: Node, other: Node) -> float | None:
    """By how much the first is greater, if that is a number."""
    if one != other and (one == INFINITY or other == negated(INFINITY)):
        return math.inf
    gap = Affine.of(one) - Affine.of(other)
    return float(gap.coefficient(ONE)) if all(part == ONE for part, _ in gap.parts) else None
