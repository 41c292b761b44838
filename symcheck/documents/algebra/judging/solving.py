"""One equation as a consequence of the one before: after an arrow, or row by row in a display."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.facts.rules import keys_of
from symcheck.documents.algebra.facts.scope import Bound, Scope
from symcheck.documents.algebra.judging import messages
from symcheck.documents.algebra.judging.comparison import Comparison, Grounds
from symcheck.documents.algebra.judging.guesses import LOST_NAMES
from symcheck.documents.algebra.judging.repairs import ALL_SLIPS, Licence, Search
from symcheck.documents.algebra.syntax import Node, negated, substituted, walk
from symcheck.documents.claims import Ruling
from symcheck.documents.words import wording

MAX_UNKNOWNS = 3
_ANNOUNCED_WITHIN = 120
_IMPLICATION = re.compile(r"\\(?:(?:Long|Longleft|Left|R)r?ightarrow|implies|iff)\b|[⇒⟹⇔⟺]")
_POINTS = Node("number", "0.4"), Node("number", "0.7")

Sides = tuple[Node, Node]


def consequence(scope: Scope) -> Ruling | None:
    """None unless the line, a single equation, is seen to follow or to be a slip."""
    line, recent = scope.line, scope.facts.recent
    if not recent or recent[-1].chain.relation(-1) != "eq":
        return None
    before = recent[-1]
    is_announced = (
        line.formula.start - before.formula.end < _ANNOUNCED_WITHIN
        and scope.context.mentions(wording.REARRANGING, before.formula.end, line.formula.start)
    )
    if before.formula != line.formula and not is_announced:
        return None
    premise, sides = (before.trees[-2], before.trees[-1]), (line.trees[0], line.trees[1])
    if not keys_of(*sides).keys() <= keys_of(*premise).keys() or sides == premise:
        return None
    forward = next(_on_solutions(scope, premise, sides), None)
    backward = next(_on_solutions(scope, sides, premise), None)
    if any(way and way.holds for way in (forward, backward)):
        grounds = _proof(scope, sides, Bound("eq", *premise, before))
        return (
            Ruling("proved", f"follows from the equation before it{grounds}") if grounds else None
        )
    if forward is None or forward.holds is not False:
        return None
    is_drawn = _has_arrow(before, line) or (is_announced and sides[0] != premise[0])
    is_read = not any(side.choices.caveat for side in (*before.sides, *line.sides))
    if not (is_drawn and is_read) or keys_of(*sides).keys() != keys_of(*premise).keys():
        return None
    search = Search(forward, line.spans(0), Licence(is_step=True, scalars=ALL_SLIPS))
    if not (repair := search.repair((1, 0))):
        return None
    ruling = messages.wrong_step(line, repair, "this does not follow from the equation before it")
    return messages.doubted(ruling) if repair.edit.kind in LOST_NAMES else ruling


def _has_arrow(before: Line, line: Line) -> bool:
    start, end = before.chain.span(0, len(before.chain.signs)).end, line.chain.span(0, 1).start
    return _IMPLICATION.search(line.source.text, start, end) is not None


def _on_solutions(scope: Scope, equation: Sides, sides: Sides) -> Iterator[Comparison]:
    """The `sides` at the solution of an equation, for each name in which that is linear."""
    heads = {node.args[0] for node in walk(*equation) if node.op == "call"}
    shared = (equation[0].free | equation[1].free) & (sides[0].free | sides[1].free) - heads
    keys = keys_of(*equation)
    unknowns = sorted((n for n in shared if n.text in keys), key=lambda n: (keys[n.text], repr(n)))
    residual = Node("add", "", (equation[0], negated(equation[1])))
    for unknown in islice(unknowns, MAX_UNKNOWNS):
        first, second = (Node("at", "", (residual, unknown, point)) for point in _POINTS)
        crossed = (
            Node("mul", "", (first, _POINTS[1])),
            negated(Node("mul", "", (second, _POINTS[0]))),
        )
        root = Node(
            "div", "", (Node("add", "", crossed), Node("add", "", (first, negated(second))))
        )

        def at_root(pair: Sides, unknown: Node = unknown, root: Node = root) -> Comparison:
            left, right = (Node("at", "", (side, unknown, root)) for side in pair)
            return Comparison(scope, "eq", left, right)

        if at_root(equation).holds:
            yield at_root(sides)


def _proof(scope: Scope, sides: Sides, premise: Bound) -> Grounds | None:
    for name, value in (premise[1:3], premise[2:0:-1]):
        if name.op == "name" and name not in value.free:
            left, right = (substituted(side, {name: value}) for side in sides)
            return Comparison(scope, "eq", left, right).proof
    encoding = Comparison(scope, "eq", *sides).general
    hypotheses = dict(encoding.encoded([premise])) if encoding else {}
    return encoding.proof(dict.fromkeys(hypotheses, "")) if encoding and hypotheses else None
