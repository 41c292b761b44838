"""Sums and products with terms left out, such as `x_1 + x_2 + … + x_n` or `1 + q + q^2 + …`.

The terms around the dots are matched with the fullest of them. Wherever they differ, they must
count in equal steps, and all these counters must agree on the number of terms.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from symcheck.documents.algebra.parsing.affine import Affine, is_affine
from symcheck.documents.algebra.parsing.stream import Choices
from symcheck.documents.algebra.syntax import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    combined,
    factors_of,
    is_bold,
    letter,
    name,
    negated,
    walk,
)

DOTS = Node("opaque", "…")
TAIL = Node("opaque", "… tail")

_LEFT_OUT = "terms are left out"
_MAX_RUNS, _MAX_SHOWN, _MAX_FACTORS = 12, 6, 6
_MINUS_ONE = negated(ONE)
_LENGTHS = frozenset("nNTmMKdp")

_Path = tuple[int, ...]
_Differences = dict[_Path, Node | None]
"""What a term has at each place where it differs from the template. None is 0 or 1, as in 1!."""


class _Counter(NamedTuple):
    first: Affine
    step: int
    is_subscript: bool


def without_dots(op: str, parts: list[Node], choices: Choices) -> list[Node]:
    """The parts of an `add` or a `mul`, with each run around dots as one big operator.

    Where no pattern shows, the dots are an unknown function of all the parts, or at the end of a
    sum an unknown multiple of the last term.
    """
    if sum(_unsigned(part) == DOTS for part in parts) > _MAX_RUNS:
        choices.caveat = _LEFT_OUT
        return [Node("opaque", f"… {op}", tuple(parts), parts[0].start, parts[-1].end)]
    while places := [k for k, part in enumerate(parts) if _unsigned(part) == DOTS]:
        place = places[0]
        before = parts[max(place - _MAX_SHOWN, 0) : place]
        after = parts[place + 1 : places[1] if places[1:] else None][:_MAX_SHOWN]
        is_tail = op == "add" and 1 < place == len(parts) - 1
        is_left_unknown = is_tail and choices.is_unusual("tail")
        for shown, ending in () if is_left_unknown else _extents(len(before), len(after)):
            if run := _run(op, before[-shown:], after[:ending], choices):
                start, end = before[-shown].start, parts[place + ending].end
                parts[place - shown : place + ending + 1] = [Node(*run, start, end)]
                break
        else:
            choices.caveat = _LEFT_OUT
            others = tuple(part for part in parts if _unsigned(part) != DOTS)
            kind = ("mul", "…", (TAIL, before[-1])) if is_tail else ("opaque", f"… {op}", others)
            parts[place] = Node(*kind, parts[place].start, parts[place].end)
    return parts


def _extents(before: int, after: int) -> Iterator[tuple[int, int]]:
    """How many parts on each side of the dots may belong to the run, the most first."""
    for shown in range(before, 0, -1):
        for ending in range(min(after, 3), 0, -1) if after else (0,):
            yield shown, ending


def _unsigned(node: Node) -> Node:
    return node.args[0] if node.op == "neg" else node


def _run(
    op: str, before: list[Node], after: list[Node], choices: Choices
) -> tuple[str, str, tuple[Node, ...]] | None:
    """The operator, its kind and its arguments, if these terms follow one pattern."""
    terms = [*map(_unsigned, before + after)]
    signs = [part.op == "neg" for part in before + after]
    parity = None
    if after and (parity := _parity(terms[-1])) is not None:
        terms[-1] = _without_parity(terms[-1])
    alternates = len(before) > 1 and all(a != b for a, b in pairwise(signs[: len(before)]))
    if (alternates or parity) and not (alternates and len(after) == bool(parity)):
        return None
    if not alternates and len(set(signs)) > 1:
        return None
    template = max(terms, key=lambda term: (sum(1 for _ in walk(term)), term.start))
    found = _counters(template, terms[: len(before)], terms[len(before) :])
    if found is None:
        return None
    counters, steps = found
    are_subscripts = bool(counters) and all(each.is_subscript for each in counters.values())
    if not (after or are_subscripts or len(before) > 2) or not (counters or after):
        return None
    if parity and steps is not None:
        excess = (Affine.of(parity) - steps).whole
        if excess is None or (excess + signs[-1]) % 2 != signs[0]:
            return None
    index = name("k^…" + "'" * sum(part.text.startswith("k^…") for part in walk(template)))
    if counters:
        is_ordered = alternates or (op == "mul" and _may_be_matrix(template))
        low, direction = _start(list(counters.values()), steps, is_ordered)
        high = INFINITY if steps is None else (low + steps).node
        ends = choices.shared.run = low.node, high
        position = Affine.of(index) - low
        position = position if direction > 0 or steps is None else steps - position
        values = {p: (c.first + position * c.step).node for p, c in counters.items()}
        template = _filled(template, values)
        if alternates:
            template = Node("mul", "", (Node("pow", "", (_MINUS_ONE, position.node)), template))
    elif choices.shared.run and not alternates:
        ends = choices.shared.run  # Equal terms are as many as those of the run before.
    else:
        return None
    if not (counters and after and (are_subscripts or len(before) > 1)):
        choices.caveat = _LEFT_OUT
    body = negated(template) if signs[0] else template
    return "sum" if op == "add" else "prod", "bounds", (body, index, *ends)


def _parity(term: Node) -> Node | None:
    """The exponent of a leading (-1)^n."""
    first = factors_of(term.args[0] if term.op == "div" else term)[0]
    return first.args[1] if first.op == "pow" and first.args[0] == _MINUS_ONE else None


def _without_parity(term: Node) -> Node:
    if term.op == "div":
        return term.with_args((_without_parity(term.args[0]), term.args[1]))
    return combined("mul", factors_of(term)[1:])


def _may_be_matrix(node: Node) -> bool:
    if node.op == "call":
        return _may_be_matrix(node.args[0]) and letter(node.args[0]) not in ("P", r"\Gamma")
    if node.op == "name":
        return is_bold(node) or letter(node).lstrip("\\")[:1].isupper()
    return node.op != "function" and any(map(_may_be_matrix, node.args))


def _start(counters: list[_Counter], steps: Affine | None, is_ordered: bool) -> tuple[Affine, int]:
    """The index's least value, chosen to make it one of the counters, and which way it runs."""
    for first, step, _ in sorted(counters, key=lambda counter: not counter.is_subscript):
        if step == 1 and first.whole is not None:
            return first, 1
        if step == -1 and steps and not is_ordered and (first - steps).whole is not None:
            return first - steps, -1
    rising = (each.first for each in counters if each.step == 1 and each.is_subscript)
    return next(rising, Affine.of(ZERO)), 1


def _counters(
    template: Node, before: Sequence[Node], after: Sequence[Node]
) -> tuple[dict[_Path, _Counter], Affine | None] | None:
    """The counter at each place that varies, and the steps from the first term to any last one."""
    matches = [_differences(template, term, ()) for term in (*before, *after)]
    differences = [match for match in matches if match is not None]
    paths = sorted({path for match in differences for path in match})
    if None in matches or any(b[: len(a)] == a for a, b in pairwise(paths)):
        return None
    counters: dict[_Path, _Counter] = {}
    lengths: set[Affine] = set()
    for path in paths:
        own, is_subscript = _at(template, path)
        nodes = [match.get(path, own) for match in differences]
        values = [None if node is None else Affine.of(node) for node in nodes]
        early = [(k, v) for k, v in enumerate(values[: len(before)]) if v is not None]
        late = [(k, v) for k, v in enumerate(values[len(before) :][::-1]) if v is not None]
        step = _step(early, late)
        if not step or not early:
            return None
        firsts = {value - Affine.constant(step * k) for k, value in early}
        lasts = {value + Affine.constant(step * k) for k, value in late}
        if len(firsts) > 1 or len(lasts) > 1:
            return None
        (first,) = firsts
        for k in (k for k, value in enumerate(values) if value is None):
            ends = [(first, k)] if k < len(before) else [(v, k + 1 - len(values)) for v in lasts]
            if any((end + Affine.constant(step * at)).whole not in (0, 1) for end, at in ends):
                return None
        counters[path] = _Counter(first, step, is_subscript)
        lengths |= {(last - first) / step for last in lasts}
    if not (after and counters):
        return counters, None
    steps = lengths.pop() if len(lengths) == 1 else None
    if steps is None or not steps.is_integral or _direction(steps) < 0:
        return None
    is_short = steps.whole is not None and steps.whole < len(before) + len(after) - 1
    return None if is_short else (counters, steps)


def _step(early: list[tuple[int, Affine]], late: list[tuple[int, Affine]]) -> int | None:
    """From two neighbours, or else 1 towards the last term. `late` counts from the end."""
    for shown, way in ((early, 1), (late, -1)):
        if len(shown) > 1:
            (k, one), (j, other) = shown[:2]
            return ((other - one) / (way * (j - k))).whole
    if not early:
        return None
    return _direction(late[0][1] - early[0][1]) if late else 1 if early[0][0] else None


def _direction(distance: Affine) -> int:
    """Its sign if the usual letters for a length, or else all its names, are large; 0 if unsure."""
    named = [(part, factor) for part, factor in distance.parts if part != ONE]
    lengths = [(part, factor) for part, factor in named if part.text in _LENGTHS]
    signs = {factor > 0 for _, factor in lengths or named or distance.parts}
    return 0 if len(signs) != 1 else 1 if signs.pop() else -1


def _at(node: Node, path: _Path) -> tuple[Node, bool]:
    """The part at a place, and whether that is within the index of a name."""
    is_subscript = False
    for place in path:
        node, is_subscript = node.args[place], is_subscript or node.op == "name"
    return node, is_subscript


def _filled(node: Node, values: dict[_Path, Node], path: _Path = ()) -> Node:
    if path in values:
        return values[path]
    return node.with_args(_filled(arg, values, (*path, k)) for k, arg in enumerate(node.args))


@lru_cache(maxsize=4096)
def _differences(template: Node, term: Node, path: _Path) -> _Differences | None:
    """None if the term has another form. It may leave out what is trivial: x is 1 x^1 / 1!."""
    if template == term:
        return {}
    if is_affine(template) and is_affine(term):
        return {path: term}
    for parts in _forms(template, term):
        pairs = enumerate(zip(template.args, parts, strict=True))
        found = [_differences(own, part, (*path, k)) for k, (own, part) in pairs]
        if None not in found:
            return {place: value for each in found for place, value in (each or {}).items()}
    if template.text == "factorial" and term == ONE:
        return {(*path, 0): None}
    is_count = path and template.op == "add" and term.op == "number"
    return {path: term} if is_count else None


def _forms(template: Node, term: Node) -> Iterator[Sequence[Node]]:
    """The ways to write a term with the template's outermost operation."""
    op, args = template.op, template.args
    is_alike = template.text == term.text or op == "mul"
    if op == term.op and is_alike and len(args) == len(term.args):
        yield term.args
    if op == "pow" and term.op != "pow":
        base = Affine.of(args[0]).whole
        for exponent in range(2, _MAX_SHOWN) if base else ():
            if Affine.of(term).whole == (base or 0) ** exponent:
                yield args[0], Node("number", str(exponent))
        yield (args[0], ZERO) if term == ONE else (term, ONE)
    elif op == "div" and term.op != "div":
        yield term, ONE
    elif op == "mul" and len(factors_of(term)) < len(args) <= _MAX_FACTORS:
        yield from _padded(() if term == ONE else factors_of(term), len(args))


def _padded(factors: Sequence[Node], length: int) -> Iterator[tuple[Node, ...]]:
    """With ones put among them in every way."""
    if len(factors) in (0, length):
        yield (*factors, *(ONE,) * (length - len(factors)))
        return
    yield from ((factors[0], *rest) for rest in _padded(factors[1:], length - 1))
    yield from ((ONE, *rest) for rest in _padded(factors, length - 1))
