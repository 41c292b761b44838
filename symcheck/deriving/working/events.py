"""The rules of probability, as moves in a chain. The kernel says where one holds."""

from __future__ import annotations

from collections.abc import Mapping

from symcheck.deriving import guesses
from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import is_op
from symcheck.deriving.rewriting import swapped, visible
from symcheck.deriving.working.inferences import SHORT, inference
from symcheck.deriving.working.likeness import shape_of
from symcheck.deriving.working.passages import Chain, Cited, Line, Passage, listed, references, say
from symcheck.deriving.working.setting import KERNEL_ALONE, Rule, Setting
from symcheck.terms.build import ONE, add, apply, bind, mul, sub
from symcheck.terms.events import as_union, opposite, probability
from symcheck.terms.nodes import App, Term
from symcheck.terms.shorthand import as_written
from symcheck.terms.traverse import children

_UNION, _WIDENING = "the union bound", "by the monotonicity of probability"


def _event(term: Term, here: Setting) -> Term | None:
    """Of a probability of which no fact speaks."""
    match as_written(term):
        case App("P", (event,)) if not here.speaks_of(term):
            return event
    return None


def _joint(event: Term) -> set[Term]:
    return {*children(event)} if is_op(event, "and") else {event}


def _known(here: Setting) -> dict[Term, set[Term]]:
    """The probabilities in the facts, each with the events that it says all occur."""
    parts = ((part, as_written(part)) for fact in here.facts for part in visible(fact))
    return {part: _joint(children(short)[0]) for part, short in parts if is_op(short, "P")}


def as_known(term: Term, here: Setting) -> Term:
    """With joint events in the order in which a fact has them."""
    event = _event(term, here)
    same = (known for known, joint in _known(here).items() if event and joint == _joint(event))
    return next(same, term)


def _complement(term: Term, here: Setting) -> Term | None:
    other = (event := _event(term, here)) and probability(opposite(event))
    return sub(ONE, other) if other and here.speaks_of(other) else None


def _in_total(term: Term, here: Setting) -> Term | None:
    event = _event(term, here)
    parts = [known for known, joint in _known(here).items() if event and joint > _joint(event)]
    return add(*parts) if parts[1:] else None


def _narrowest(term: Term, here: Setting) -> Term | None:
    event = _event(term, here)
    if event is None or not is_op(event, "and"):
        return None
    enough = (e for e in children(event) if here.proves(apply("implies", e, event), KERNEL_ALONE))
    return next(map(probability, enough), None)


def _independent(term: Term, here: Setting) -> Term | None:
    event = _event(term, here)
    if event and is_op(event, "and") and any(is_op(f, "independent", "iid") for f in here.facts):
        return mul(*map(probability, children(event)))
    return None


def _either(term: Term, here: Setting) -> Term | None:
    event = _event(term, here)
    if event is None or not is_op(event, "or") or not is_worked_out(here.deriver.answer(term).term):
        return None
    return guesses.inclusion_exclusion(children(event))


def with_union_bound(here: Setting, passage: Passage, facts: Mapping[int, Cited]) -> Passage:
    """With the sum of the probabilities shown, where a line goes straight on to a bound on it.

    A line before that only writes the event as a union is left out.
    """
    if not isinstance(passage, Chain):
        return passage
    members = [passage.start, *(each.term for each in passage.lines)]
    for k, (before, line) in enumerate(zip(members, passage.lines, strict=False)):
        sums = ((part, _summed(part)) for part in visible(before))
        found = next(((union, total) for union, total in sums if total), None)
        if found and any(isinstance(word, str) and _UNION in word for word in line.reason):
            middle = swapped(before, *found)
            start = k - (k > 0 and "".join(map(str, passage.lines[k - 1].reason)) == _WIDENING)
            used = [facts[number] for number in references([say(*line.reason)]) if number in facts]
            cited = [f"({each.number})" for each in used]
            known = [
                f for each in used for f in (*sorted(each.supposing, key=repr), each.statement)
            ]
            first = Line(line.relation, middle, ("by ", _UNION))
            last = line._replace(reason=("by ", *listed(cited or ["the hypotheses"])))
            steps = (members[start], middle), (middle, line.term)
            if shape_of(middle) != shape_of(line.term) and all(
                inference(
                    [*dict.fromkeys((*known, *here.known))],
                    apply(line.relation, *each),
                    efforts=[SHORT],
                )
                for each in steps
            ):
                lines = (*passage.lines[:start], first, last, *passage.lines[k + 1 :])
                return Chain(passage.start, lines)
    return passage


def _summed(term: Term) -> Term | None:
    """For the probability of a union, the sum of those of its events."""
    match as_written(term):
        case App("P", (App("or", events),)):
            return add(*map(probability, events))
        case App("P", (event,)) if union := as_union(event):
            return bind("sum", union.variables, probability(union.body), *union.args)
    return None


RULES: dict[str, Rule] = {
    "by complement": _complement,
    "by the law of total probability": _in_total,
    "as one event implies the other": _narrowest,
    "by independence": _independent,
    "by inclusion and exclusion": _either,
    "by Bayes' theorem": lambda term, here: guesses.by_bayes(term, here.facts),
}
