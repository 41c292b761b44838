"""A large step between two equal terms, split into small ones.

Named identities are applied from both ends until only algebra is left between them. That is then
opened up where the terms differ, innermost first, until a reader can see what remains. Places that
differ by more than algebra change one at a time.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symcheck.deriving import algebra
from symcheck.deriving.products import factor, is_op, length, read, summands
from symcheck.deriving.rewriting import mapped, swapped, visible
from symcheck.deriving.working import identities
from symcheck.deriving.working.likeness import fingerprint, is_alike
from symcheck.deriving.working.passages import Words
from symcheck.deriving.working.setting import AT_A_GLANCE, Setting
from symcheck.terms.build import apply, div, is_law, is_statement, number
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Ref, Term
from symcheck.terms.shorthand import as_written
from symcheck.terms.traverse import children

Step = tuple[Term, Words | str]
_SMALL = 24
"""How many signs may differ, on both sides together, in a step that a reader is left to see."""
_WORTH_SHORTENING = 0.9
_MAX_IDENTITIES, _MAX_FORMS, _MAX_OPENINGS, _LONGEST_FORM = 4, 24, 4, 220
_PRODUCTS = ("mul", "div", "neg", "pow", "transpose", "tr", "scalar", "dot", "norm2")
_RULES_OF = {
    "det": ("by the rules for determinants", "expanding the determinant"),
    "tr": ("turning and transposing within the trace", "by the definition of the trace"),
    "binomial": ("by the definition of binomial coefficients",) * 2,
    "log": ("by the laws of logarithms",) * 2,
    "dot": ("by the rules for inner products", "by the definition of the inner product"),
    "norm2": ("simplifying", "by the definition of the norm"),
}
"""The reason for a step that changes only this operator: if it is on both sides, or on one."""


class _Gap(NamedTuple):
    """Equal parts of the two sides, and the length of what differs in them."""

    size: int
    left: Term
    right: Term


def halves(here: Setting, a: Term, b: Term, room: int) -> tuple[list[Step], list[Step]]:
    """Steps from `a` and steps from `b`, whose ends are close. None is proved yet.

    Algebra is opened up only while there is `room` for more lines.
    """
    sides = _by_identities(here, a, b)
    for _ in range(min(_MAX_OPENINGS, room - 1 - sum(map(len, sides)))):
        ends = _end(a, sides[0]), _end(b, sides[1])
        large = (each for each in _gaps(here, *ends) if _is_large(here, each))
        if (gap := max(large, key=lambda each: each.size, default=None)) is None:
            break
        options = (
            (rank, -length(part), side, swapped(ends[side], part, new), why)
            for side, (part, other) in enumerate((gap[1:], gap[:0:-1]))
            for rank, new, why in _openings(here, part, other)
        )
        if (best := min(options, key=lambda each: each[:3], default=None)) is None:
            break
        sides[best[2]].append((here.tidied(best[3]), (best[4],)))
    gaps = _gaps(here, _end(a, sides[0]), _end(b, sides[1]))
    apart = [gap for gap in gaps if fingerprint(gap.left) != fingerprint(gap.right)]
    for _, old, new in apart[:-1]:
        sides[0].append((swapped(_end(a, sides[0]), old, new), reason(here, old, new)))
    return sides


def _end(start: Term, steps: list[Step]) -> Term:
    return steps[-1][0] if steps else start


def _by_identities(here: Setting, a: Term, b: Term) -> tuple[list[Step], list[Step]]:
    """The fewest and shortest steps after which algebra will do. If there is no such way, those
    that make each side shortest."""
    if fingerprint(a) == fingerprint(b):
        return [], []
    ahead, behind = _forms(here, a, b), _forms(here, b, a)
    ways = (
        (first, second)
        for x, first in ahead.items()
        for y, second in behind.items()
        if fingerprint(x) == fingerprint(y)
    )
    return min(
        ways,
        key=lambda way: sum(_SMALL + length(term) for side in way for term, _ in side),
        default=(_shortening(a, ahead), _shortening(b, behind)),
    )


def _shortening(start: Term, forms: dict[Term, list[Step]]) -> list[Step]:
    shortest = min(forms, key=length)
    return forms[shortest] * (length(shortest) <= _WORTH_SHORTENING * length(start))


def _forms(here: Setting, start: Term, other: Term) -> dict[Term, list[Step]]:
    """Each term that identities lead to, with the steps."""
    paths: dict[Term, list[Step]] = {start: []}
    for term in (queue := [start]):
        if len(paths[term]) == _MAX_IDENTITIES or len(paths) >= _MAX_FORMS:
            break
        spread = algebra.expanded(here.layout, term), ("expanding",)
        for new, why in (*identities.rewritings(here, term, other), spread):
            if new not in paths and length(new) <= _LONGEST_FORM:
                paths[new] = [*paths[term], (new, why)]
                queue.append(new)
    return paths


def _gaps(here: Setting, a: Term, b: Term) -> Iterator[_Gap]:
    """The innermost places at which two equal terms differ."""
    if is_alike(here.layout, a, b):
        return
    ours, theirs = [a], [b]
    if isinstance(a, App) and isinstance(b, App) and a.op == b.op:
        ours, theirs = [*a.args], [*b.args]
        for part in a.args:
            if (same := next((p for p in theirs if _are_equal(here, part, p)), None)) is not None:
                ours.remove(part)
                theirs.remove(same)
                yield from _gaps(here, part, same)
    if ours or theirs:
        yield _Gap(sum(map(length, (*ours, *theirs))), a, b)


def _is_large(here: Setting, gap: _Gap) -> bool:
    """Whether brackets are opened in it, and it is long or takes more than algebra."""
    is_algebra = fingerprint(gap.left) == fingerprint(gap.right)
    is_opened = _brackets(here, gap.left) != _brackets(here, gap.right) or any(
        map(_has_fractions, gap[1:])
    )
    return is_opened and gap.size > (_SMALL if is_algebra else _SMALL // 3)


def _brackets(here: Setting, term: Term) -> set[float]:
    """The sums within its products, each up to a multiple and a transposition."""
    if not is_op(term, *_PRODUCTS, "add"):
        return set()
    found = set[float]().union(*(_brackets(here, part) for part in children(term)))
    for part in children(term) if is_op(term, *_PRODUCTS) else ():
        if is_op(part, "add"):
            flat = algebra.collected(here.layout, algebra.expanded(here.layout, part))
            scale = max(abs(read(each).number) for each in summands(flat)) or 1
            unit = div(part, number(scale))
            found.add(abs(fingerprint(apply("norm2", unit) if part.shape else unit)))
    return found


def _are_equal(here: Setting, a: Term, b: Term) -> bool:
    if a == b or a.shape != b.shape or is_op(a, "row") or is_op(b, "row"):
        return a == b
    if is_statement(a) or is_law(a) or is_op(a, "group"):
        return False
    return fingerprint(a) == fingerprint(b) or (
        a.depth > 1 and here.proves(apply("eq", a, b), AT_A_GLANCE)
    )


def _openings(here: Setting, term: Term, other: Term) -> Iterator[tuple[int, Term, str]]:
    """One step of algebra on a term, with its rank: the lowest is taken first."""
    layout = here.layout

    def joined(part: Term) -> Term:
        """With its innermost sums of fractions each over one denominator."""
        inner = mapped(part, joined) if is_op(part, "add", "mul", "neg", "div", "pow") else part
        if inner != part or part == term or part.shape or not _has_fractions(part):
            return inner
        top, bottom = children(algebra.over_one_denominator(layout, part))
        return div(min(top, algebra.collected(layout, spread(top)), key=length), bottom)

    def spread(part: Term) -> Term:
        return algebra.expanded(layout, part)

    is_compound = any(map(_divides_by_a_sum, visible(term)))
    inner = algebra.cleared_up(layout, joined(term)) if is_compound else term
    options = [(inner, "joining the inner fractions")]
    if is_op(term, "div") and _divides_by_a_sum(term):
        top, bottom = children(term)
        options.append((div(spread(top), bottom), "expanding the numerator"))
    elif any(map(_divides_by_a_sum, summands(term))):
        options.append((algebra.over_one_denominator(layout, term), "over one denominator"))
    else:
        options.append((spread(term), "expanding"))
    for rank, (new, why) in enumerate(options):
        if length(new) <= _LONGEST_FORM and not is_alike(layout, new, term):
            yield rank + (why.startswith("expanding")), new, why


def _has_fractions(term: Term) -> bool:
    parts = summands(term)
    return bool(parts[1:]) and any(count < 0 for each in parts for _, count in read(each).powers)


def _divides_by_a_sum(term: Term) -> bool:
    return any(count < 0 and is_op(base, "add") for base, count in read(term).powers)


def reason(here: Setting, before: Term, after: Term) -> Words | str:
    """What to call one step. Plain words give way to the hypotheses that the step needs."""
    changed = {*visible(before)} ^ {*visible(after)}
    if names := [part for part in changed if isinstance(part, Ref)]:
        is_about_events = all(is_op(as_written(name), "P") for name in names)
        return "expanding the indicators" if is_about_events else "by definition"
    is_algebra = fingerprint(before) == fingerprint(after)
    ops = [op for op in _RULES_OF if any(is_op(part, op) for part in changed)]
    keeps_products = any(is_op(part, "tr", "dot", "norm2", "transpose") for part in visible(after))
    is_collected = not keeps_products or (after.shape and summands(before)[1:])
    if ops := [op for op in ops if not is_algebra or (op in _PRODUCTS and not is_collected)]:
        sides = [any(is_op(part, ops[0]) for part in visible(side)) for side in (before, after)]
        is_alone = ops[1:] in ([], ["dot"]) and not any(
            is_op(p, "product", "inv", "row") or (is_op(p, "pow") and p.shape) for p in changed
        )
        return _RULES_OF[ops[0]][not all(sides)] if is_alone or is_algebra else "simplifying"
    if summands(before)[1:] and is_alike(
        here.layout, algebra.collected(here.layout, before), after
    ):
        return "collecting terms"
    if _powers(before) != _powers(after):
        return "by the laws of exponents"
    if not is_algebra and any(is_op(part, *FUNCTIONS) for part in changed):
        return "simplifying"
    if _divides_by_a_sum(after) and summands(before)[1:]:
        return "over one denominator"
    gaps = [*_gaps(here, before, after)]
    if (
        is_algebra
        and gaps
        and all(len(summands(each.right)) < len(summands(each.left)) for each in gaps)
    ):
        return "collecting terms"
    return "regrouping" if is_algebra and summands(before)[1:] else "simplifying"


def _powers(term: Term) -> set[tuple[float, ...]]:
    """Its exponentials, roots, and powers that are no plain products."""
    powers = (p for p in visible(term) if is_op(p, "exp", "pow", "sqrt"))
    return {tuple(map(fingerprint, children(p))) for p in powers if p.free and read(p) == factor(p)}
