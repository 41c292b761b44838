"""Bayes' rule, the chain rule or a marginal with a factor missing.

Count how often each variable stands left of a bar above the line, less those below it, less the
sums over it. The rules of probability keep this count, and so does dropping a condition.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.meaning.laws import (
    Probability,
    parts_of,
    probability_of,
    split_stretches,
    stretch_of,
)
from symcheck.documents.algebra.syntax import (
    ONE,
    ZERO,
    Node,
    combined,
    factors_of,
    letter,
    stem,
    walk,
)
from symcheck.documents.claims import Ruling
from symcheck.documents.words.cues import Cue

_CODE = "unbalanced-probability"
_LAWS = ("p", "P", "f", r"\pi")
_EVEN_WEIGHTS = Cue(r"(?<!not.)(?<!not.be.)\b(?:uniform|flat|equal(?:ly)? (?:pri|like|prob|comm))")
_EXCUSE = Cue(r"proportional|\bup to\b|normali[sz]|\bconstant|determinis|\bsubset|\bimplies")
_NEAR, _FAR = 300, 1_500


class _NoProduct(Exception):
    """A side is more than products, quotients and sums over probabilities."""


def _probability(call: Node) -> Probability:
    found = probability_of(call)
    if found is None and call.op == "call" and call.args[0].text in _LAWS:
        found = Probability(call.args[0], *map(tuple, parts_of(call)))
    if found is None or stem(found.law) not in _LAWS:
        raise _NoProduct
    return found


def _met(events: tuple[Node, ...]) -> set[Node]:
    """Raises `_NoProduct` if one of them may be several, as AB and A ∩ (B ∪ C) are."""
    if any(event.op not in ("name", "relation", "pow") for event in events):
        raise _NoProduct
    return set(events)


class _Count:
    """Of the two sides of an equation."""

    def __init__(self, left: Node, right: Node) -> None:
        calls = [node for side in (left, right) for node in _calls(side)]
        self._known = dict(zip(calls, split_stretches([*map(_probability, calls)]), strict=True))
        self.unweighted: list[tuple[Node, Node]] = []
        """Each sum over a variable that is only ever given in it, with that variable."""

    def mentioned(self, side: Node) -> set[Node]:
        found = (self._known[call] for call in _calls(side))
        return {e for each in found for e in (*each.events, *each.given) if e.free <= side.free}

    def has_bar(self, side: Node) -> bool:
        """Whether it is given a variable that is elsewhere left of a bar."""
        events = {event for each in self._known.values() for event in each.events}
        given = (event for call in _calls(side) for event in self._known[call].given)
        return any(event in events or not event.free <= side.free for event in given)

    def of(self, node: Node, is_logarithm: bool = False) -> Counter[Node]:
        found: Counter[Node] = Counter()
        if node.op == "call" and not is_logarithm:
            each = self._known[node]
            if _met(each.events) & _met(each.given):
                raise _NoProduct  # Two fonts may tell them apart.
            found.update(each.events)
        elif node.op == ("add" if is_logarithm else "mul"):
            for part in node.args:
                found.update(self.of(part, is_logarithm))
        elif node.op == ("neg" if is_logarithm else "div"):
            found.update({} if is_logarithm else self.of(node.args[0]))
            found.subtract(self.of(node.args[-1], is_logarithm))
        elif node.text == "log" and is_logarithm:
            found = self.of(node.args[0])
        elif node.op in ("sum", "int") and not is_logarithm:
            body, variable = node.args[:2]
            found = self.of(body)
            summed = [event for event in self.mentioned(body) if variable in event.free]
            if len(summed) != 1:
                raise _NoProduct
            if (count := found.pop(summed[0], 0)) == 0:
                self.unweighted.append((node, summed[0]))
            elif count != 1:
                raise _NoProduct
        else:
            raise _NoProduct
        return found


def _calls(side: Node) -> Iterator[Node]:
    if side.op == "call":
        yield side
    elif side.op != "name":
        for part in side.args[: 1 if side.op in ("sum", "int", "prod") else None]:
            yield from _calls(part)


def _sides(site: Site) -> Iterator[tuple[Node, Node]]:
    """Of each equation with probabilities on both sides, without other factors that they share."""
    line = site.line
    for link in range(len(line.chain.signs)):
        left, right = line.trees[link : link + 2]
        is_read = not any(side.choices.caveat for side in line.sides[link : link + 2])
        verdict = line.verdicts.get(link)
        if (
            line.chain.relation(link) != "eq"
            or not is_read
            or (verdict and verdict.verdict == "ok")
        ):
            continue
        if any(_calls(left)) and any(_calls(right)):
            shared = {part for part in factors_of(left) if not any(_calls(part))}
            shared.intersection_update(factors_of(right))
            ours, theirs = ([p for p in factors_of(s) if p not in shared] for s in (left, right))
            yield combined("mul", ours), combined("mul", theirs)


def unbalanced(site: Site) -> Iterator[Ruling]:
    """A variable of both sides has another count on each, or is summed out with no weight."""
    quoted = site.line.quoted
    for left, right in _sides(site):
        calls = [*_calls(left), *_calls(right)]
        if left.op == "div" and left.args[0].text == left.args[1].text and "|" in left.args[0].text:
            continue  # Posterior odds, whose prior odds may be even.
        if len(calls) < 3 and not any(node.op in ("sum", "int") for node in walk(right)):
            continue
        try:
            count = _Count(left, right)
            is_logarithm = any(node.text == "log" for node in walk(left))
            ours, theirs = count.of(left, is_logarithm), count.of(right, is_logarithm)
        except _NoProduct:
            continue
        shared = count.mentioned(left) & count.mentioned(right)
        fewer, more = sorted((set(_calls(left)), set(_calls(right))), key=len)
        if not count.has_bar(right) or (fewer < more and not count.unweighted):
            continue  # One event may imply another, or be certain.
        if not shared.issuperset(v for c in (ours, theirs) for v in c if c[v]):
            continue
        if _may_be_uniform(site, [total for total, _ in count.unweighted]):
            continue
        for total, variable in count.unweighted[:1]:
            text = quoted(variable) or variable
            message = f"this sums over {text}, which is only given here: its probability is missing"
            yield finding(_CODE, message, total)
            return
        for variable in sorted(shared, key=repr):
            if ours[variable] != theirs[variable] and not _may_drop_constant(site):
                text = quoted(variable) or variable
                fault = "a factor" if ours[variable] > theirs[variable] else "a divisor"
                message = f"the right side lacks {fault} that is a probability of {text}"
                yield finding(_CODE, message, right)
                return


def _may_be_uniform(site: Site, totals: list[Node]) -> bool:
    """Whether a prior may be uniform: by the words, on (0, 1), or as it was just cancelled."""
    start, end = site.span
    if site.context.mentions(_EVEN_WEIGHTS, max(start - _FAR, site.block.passage), end + _NEAR):
        return True
    earlier = [t for line in site.manuscript.lines if start - line.start < _FAR for t in line.trees]
    earlier += (t for t in site.line.trees if totals and t.end < totals[0].start)
    return any(
        total.args[2:] == (ZERO, ONE)
        or any(
            other.op == total.op and {*_calls(total)} < {*_calls(other)} for other in walk(*earlier)
        )
        for total in totals
    )


def _may_drop_constant(site: Site) -> bool:
    start, end = site.span
    maths = site.context.text[max(start - _NEAR, 0) : end + _NEAR]
    has_constant = any(node.text == "const" for node in walk(*site.line.trees))
    return has_constant or r"\propto" in maths or site.mentions(_EXCUSE, _NEAR)


def lost_condition(site: Site) -> Iterator[Ruling]:
    """The chain rule, with a condition in each factor that the joint probability lacks."""
    for left, right in _sides(site):
        whole = left.args[0] if left.text == "log" else left
        is_chain = right.op == ("prod" if whole is left else "sum")
        factor = right.args[0] if is_chain else right
        factor = factor.args[0] if whole is not left and factor.text == "log" else factor
        joint, each = probability_of(whole), probability_of(factor)
        if not (is_chain and joint and each and len(joint.events) == len(each.events) == 1):
            continue
        past = [
            given for given in each.given if stretch_of(given) and given.text == each.events[0].text
        ]
        if not (past and stretch_of(joint.events[0]) and joint.events[0].text == past[0].text):
            continue
        for given in each.given:
            is_data = (
                given.op == "name" and not letter(given).startswith("\\") and ";" not in factor.text
            )
            if is_data and letter(given) not in left.letters and right.args[1] not in given.free:
                text = site.line.quoted(given)
                message = f"each factor on the right is given {text}, and the left side is not"
                yield finding(_CODE, message, whole)
