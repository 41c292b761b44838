"""A chain from one side of a relation to the other, worked from both ends."""

from __future__ import annotations

from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import length
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working import splitting, words
from symcheck.deriving.working.likeness import is_alike
from symcheck.deriving.working.moves import Proposal, proposals
from symcheck.deriving.working.passages import Chain, Line, Words
from symcheck.deriving.working.setting import TURNED, Setting
from symcheck.search.attempt import leniently
from symcheck.terms.build import apply
from symcheck.terms.nodes import Term

MAX_MOVES, _OPENING, _MAX_LINES = 14, 2, 9
LONGEST_LINE = 220
_BACKWARDS = {
    "expanding": "factorising",
    "expanding the numerator": "factorising the numerator",
    "collecting terms": "splitting terms",
    "over one denominator": "splitting the fraction",
    "joining the inner fractions": "splitting the inner fractions",
}
_LEVEL_BY_LEVEL = (("joining the inner fractions",), ("splitting the inner fractions",))


def line(here: Setting, before: Term, relation: str, proposal: Proposal) -> Line | None:
    """The line, if the kernel proves it."""
    new, reason = proposal
    if length(new) > LONGEST_LINE or len(new.shape) != len(before.shape):
        return None
    statement = apply(relation, before, new)
    if not here.proves(statement):
        return None
    return Line(
        relation, new, here.reason(statement, reason) if isinstance(reason, str) else reason
    )


def holds(here: Setting, chain: Chain) -> bool:
    """Whether the kernel proves each of its lines."""
    members = (chain.start, *(each.term for each in chain.lines))
    links = zip(members, chain.lines, strict=False)
    return all(here.proves(apply(each.relation, before, each.term)) for before, each in links)


def worked(here: Setting, start: Term, target: Term) -> list[Line]:
    """Equal terms, as long as some rule applies. A mean or a derivative that has gone stays so."""
    lines: list[Line] = []
    term, seen = start, [start]
    while len(lines) < MAX_MOVES and not is_alike(here.layout, term, target):
        gone = {part for old in seen for part in visible(old) if not is_worked_out(part)}
        gone = gone.difference(visible(term), visible(target))
        fresh = (
            line(here, term, "eq", each)
            for each in leniently(proposals(here, term, target))
            if each[0] not in seen
            and gone.isdisjoint(visible(each[0]))
            and not any(is_alike(here.layout, each[0], old) for old in seen)
        )
        if (found := next(filter(None, fresh), None)) is None:
            break
        lines.append(found)
        seen.append(term := found.term)
    return lines[:_OPENING] if len(lines) == MAX_MOVES else lines  # it went round in circles


def end_of(start: Term, lines: list[Line]) -> Term:
    return lines[-1].term if lines else start


def backwards(start: Term, lines: list[Line]) -> list[Line]:
    """The same chain from its last member to its first."""
    members = [start, *(each.term for each in lines)]
    turned = (
        Line(TURNED[each.relation], member, _turned(each.reason))
        for member, each in zip(members, lines, strict=False)
    )
    return [*turned][::-1]


def _turned(reason: Words) -> Words:
    return tuple(_BACKWARDS.get(word, word) if isinstance(word, str) else word for word in reason)


def equation(here: Setting, left: Term, right: Term) -> Chain | None:
    if left == right:
        return None
    if left.shape and (steps := words.path(here, left, right)):
        chain = Chain(left, tuple(Line("eq", *step) for step in steps))
        if holds(here, chain):
            return chain
    forward = worked(here, left, right)
    back = worked(here, right, a := end_of(left, forward))
    ahead, behind = splitting.halves(here, a, end_of(right, back), _MAX_LINES - len(forward + back))
    forward += _proved(here, a, ahead)
    back += _proved(here, end_of(right, back), behind)
    a, b = end_of(left, forward), end_of(right, back)
    if forward and is_alike(here.layout, a, b):
        last = forward.pop()
        joint = line(here, end_of(left, forward), "eq", (b, last.reason))
    elif back and is_alike(here.layout, a, b):
        last = back.pop()
        joint = line(here, a, "eq", (end_of(right, back), _turned(last.reason)))
    else:
        joint = line(here, a, "eq", (b, splitting.reason(here, a, b)))
    return joint and shortened(here, left, [*forward, joint, *backwards(right, back)])


def _proved(here: Setting, start: Term, steps: list[splitting.Step]) -> list[Line]:
    """The lines up to the first that the kernel does not prove."""
    lines: list[Line] = []
    for step in steps:
        if (found := line(here, end_of(start, lines), "eq", step)) is None:
            break
        lines.append(found)
    return lines


def _kind(reason: Words) -> Words:
    is_definition = reason[:1] in (("by the definition of ",), ("by the definitions of ",))
    return ("by definition",) if is_definition else reason


def shortened(here: Setting, start: Term, lines: list[Line]) -> Chain | None:
    """Without detours, and with neighbours joined that have one reason, or are too many."""
    members = [start, *(each.term for each in lines)]
    for k, member in enumerate(members[:-1]):
        last = len(members) - 1 - members[::-1].index(member)
        if (
            last > k
            and all(each.relation == "eq" for each in lines[k:last])
            and last - k < len(lines)
        ):
            return shortened(here, start, lines[:k] + lines[last:])
    pairs = [k for k in range(len(lines) - 1) if lines[k].relation == lines[k + 1].relation == "eq"]
    alike = [k for k in pairs if _kind(lines[k].reason) == _kind(lines[k + 1].reason)]
    alike = [k for k in alike if lines[k].reason not in _LEVEL_BY_LEVEL]
    single = [k for k in pairs if "; " not in (*lines[k].reason, *lines[k + 1].reason)]
    crowded = sorted(single, key=lambda k: -length(lines[k].term)) * (len(lines) > _MAX_LINES)
    for k in (*alike, *crowded):
        first, second = lines[k : k + 2]
        reason = (*first.reason, "; ", *second.reason)
        if k in alike:
            reason = first.reason if first.reason == second.reason else _kind(first.reason)
        if joined := line(here, members[k], "eq", (second.term, reason)):
            return shortened(here, start, [*lines[:k], joined, *lines[k + 2 :]])
    return Chain(start, tuple(lines))
