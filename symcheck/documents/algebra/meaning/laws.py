"""Probabilities and densities: each of p, q and P names one joint law.

p(a | b) is J(a, b) / J(b), with an unknown positive function J for each set of variables, so the
product rule and Bayes' rule are identities. Where the relation sums a variable out, the J without
it is that sum of the J with it, so marginals are identities too.

In the specific sense of the notation, p(x), p_X(x) and P(X = x) are one, x_{1:t} is x_{1:t−1} and
x_t, and an event is a sum of simple ones.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from symcheck.documents.algebra.meaning import binders
from symcheck.documents.algebra.meaning.events import ORDERS, Events, Indicator, TooManyCases
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.parsing.dots import DOTS
from symcheck.documents.algebra.syntax import (
    MEANS,
    ONE,
    Node,
    is_probability,
    letter,
    name,
    negated,
    stem,
    walk,
)
from symcheck.terms import build
from symcheck.terms.nodes import Term

if TYPE_CHECKING:
    from symcheck.documents.algebra.meaning.encoder import Encoder

_SETS = name("P")
_SPELLINGS_OF_P = ("P", "Pr", "Prob", r"\mathbb P", r"\bm P")
_MAX_SUMMED = 4

Nodes = tuple[Node, ...]


def parts_of(call: Node) -> tuple[list[Node], list[Node]]:
    """The variables or events, and those that are given."""
    marks = call.text.split()
    count = next((k + 1 for k, mark in enumerate(marks) if mark in "|;‖"), len(marks) + 1)
    events, given = call.args[1 : count + 1], call.args[count + 1 :]
    return [e for item in events for e in _events(item)], [
        e for item in given for e in _events(item)
    ]


def _events(item: Node) -> list[Node]:
    is_meet = item.op == "opaque" and set(item.text.split()) == {r"\cap"}
    return [event for part in item.args for event in _events(part)] if is_meet else [item]


def law_of(label: Node, calls: list[Node]) -> Node | None:
    """The density that a mean's subscript names: `q(z)`, `z ∼ q`, or `q` with `q(z)` nearby."""
    if label.op == "list" and label.args and label.args[-1].text == r"\sim":
        variables = (*label.args[:-1], label.args[-1].args[0])
        label = label.args[-1].with_args((Node("matrix", "", variables), label.args[-1].args[1]))
    if label.op == "relation" and label.text == r"\sim":
        subject, law = label.args
        variables = subject.args if subject.op == "matrix" else (subject,)
        if law.op == "call" and law.args[1].text in ("·", "…") and len(variables) == 1:
            law = law.with_args((law.args[0], subject, *law.args[2:]))
        if law.op not in ("name", "call"):
            return None
        label = (
            law
            if law.op == "call"
            else Node("call", " ".join("," * (len(variables) - 1)), (law, *variables))
        )
        if parts_of(label)[0] != list(variables):
            return None
    elif label.op == "name":
        own = [call for call in calls if call.args[0] == label and is_probability(call)]
        if len({tuple(parts_of(call)[0]) for call in own}) != 1:
            return None
        label = own[0]
    is_law = label.op == "call" and all(part.op == "name" for part in parts_of(label)[0])
    return label if is_law else None


def lowered(variable: Node) -> Node:
    """The usual name for a value of a random variable: x for X."""
    capital = letter(variable)
    if variable.op != "name" or not is_capital(variable):
        return variable
    head = stem(variable).removesuffix(capital) + capital.lower()
    return Node("name", head + variable.text[len(head) :], variable.args)


class Probability(NamedTuple):
    law: Node
    events: tuple[Node, ...]
    given: tuple[Node, ...]


def probability_of(call: Node) -> Probability | None:
    """What a call is the probability or density of, however it is spelt.

    An event is a name if it gives its variable the usual value, so f_X(x) and f(X = x) are f(x).
    """
    if call.op != "call":
        return None
    head, (events, given) = call.args[0], parts_of(call)
    variables = [
        part for index in head.args for part in (index.args if index.op == "list" else (index,))
    ]
    values = [*events, *given][: len(variables)]
    is_labelled = (
        stem(head) in ("p", "f", "P", "q")
        and head.text == stem(head) + "_#" * len(head.args)
        and len(events) <= len(variables) == len(values)
        and all(value.op != "relation" for value in values)
        and all(
            variable.op == "name" and (is_capital(variable) or variable == value)
            for variable, value in zip(variables, values, strict=True)
        )
    )
    if is_labelled:
        pairs = [Node("relation", "=", pair) for pair in zip(variables, values, strict=True)]
        head, given = name(stem(head)), [*pairs[len(events) :], *[*events, *given][len(pairs) :]]
        events = pairs[: len(events)]
    elif not (is_probability(call) or (head.text == "f" and ";" in call.text)):
        return None
    return Probability(_law(head), *map(_as_values, _placed(events, given)))


def _as_values(events: Sequence[Node]) -> tuple[Node, ...]:
    """With x for X = x, and x_{1:n} for x_1, …, x_n or x_{<n+1}."""
    found: list[Node] = []
    for event in events:
        if event.op == "relation" and event.text == "=" and event.args[0].op == "name":
            variable, value = lowered(event.args[0]), event.args[1]
            event = variable if variable == value else event.with_args((variable, value))
        if event.op == "name" and len(event.args) == 1 and event.args[0].text in ("< #", "≤ #"):
            (last,) = event.args[0].args
            event = _stretch(event, ONE, _before(last) if event.args[0].text[0] == "<" else last)
        if found[-1:] == [DOTS] and len(found) > 1 and _is_member(event, found[-2]):
            first = next(each for each in found if _is_member(event, each))
            run = found[found.index(first) : -1]
            if all(_is_member(event, each) and each.args[0].op == "number" for each in run):
                del found[found.index(first) :]
                event = _stretch(event, first.args[0], event.args[0])
        found.append(event)
    return tuple(found)


def _is_member(one: Node, other: Node) -> bool:
    return one.op == other.op == "name" and one.text == other.text and len(one.args) == 1


def _stretch(member: Node, first: Node, last: Node) -> Node:
    return Node("name", member.text, (Node("list", ":", (first, last)),))


def stretch_of(event: Node) -> tuple[Node, Node] | None:
    """The first and last index of x_{1:n}."""
    if event.op == "name" and len(event.args) == 1 and event.args[0].text == ":":
        first, last = event.args[0].args
        return first, last
    return None


def _before(index: Node) -> Node:
    if index.op == "add" and len(index.args) == 2:
        if index.args[1] == ONE:
            return index.args[0]
        if index.args[1] == negated(ONE):
            return index.with_args((index.args[0], negated(Node("number", "2"))))
    return Node("add", "", (index, negated(ONE)))


def split_stretches(found: Sequence[Probability]) -> list[Probability]:
    """With x_{1:t} as x_{1:t−1} and x_t, wherever the shorter stretch occurs too."""
    present = {event for each in found for event in (*each.events, *each.given)}

    def parts(event: Node) -> tuple[Node, ...]:
        ends = stretch_of(event)
        if ends and (shorter := _stretch(event, ends[0], _before(ends[1]))) in present:
            return *parts(shorter), Node("name", event.text, ends[1:])
        return (event,)

    def opened(events: Sequence[Node]) -> tuple[Node, ...]:
        return tuple(part for event in events for part in parts(event))

    return [Probability(each.law, opened(each.events), opened(each.given)) for each in found]


class Laws:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, survey = encoder, encoder.survey
        calls = survey.by_op["call"]
        self.of_means = {
            node.args[0]: law
            for op in MEANS
            for node in survey.by_op[op]
            if (law := law_of(node.args[0], calls))
            and not node.args[1].args
            and any(not part.free.isdisjoint(parts_of(law)[0]) for part in node.args[2:])
        }
        """For the subscript of a mean, the density that it names."""
        ranges = (*survey.by_op["sum"], *survey.by_op["int"])
        self._whole = {node.args[1] for node in ranges if binders.is_everywhere(node)}
        summed = self._whole | {node.args[1] for node in ranges if node.args[1].text not in "ijnt"}
        self._whole.update(v for law in self.of_means.values() for v in parts_of(law)[0])
        self._events = Events(survey.knowledge.sign)
        self._known = self._probabilities([*calls, *self.of_means.values()])
        self._joints: defaultdict[Node, list[frozenset[Node]]] = defaultdict(list)
        for each in self._known.values():
            self._joints[each.law].append(frozenset((*each.events, *each.given)))
        for law, joints in list(self._joints.items()):
            is_used_so = law == _SETS or any(
                each.given
                or not summed.isdisjoint(each.events)
                or call in self.of_means.values()
                or call.args[0] != law
                or any(event.op == "relation" for event in each.events)
                for call, each in self._known.items()
                if each.law == law
            )
            if not is_used_so:
                del self._joints[law]
            joints.append(frozenset(e for joint in joints for e in joint if self._summed(e)))

    def _probabilities(self, calls: list[Node]) -> dict[Node, Probability]:
        heads = {c.args[0] for c in calls if is_probability(c) or c in self.of_means.values()}
        written = {call: _as_written(call) for call in calls if call.args[0] in heads}
        found = {
            call: each for call in calls if (each := probability_of(call) or written.get(call))
        }
        found = dict(zip(found, split_stretches([*found.values()]), strict=True))
        is_mass = any(
            event.op == "relation" and event.text == "="
            for each in written.values()
            if each.law == _SETS
            for event in each.events
        )
        others = {each.law for each in found.values()} - {_SETS}
        is_shared = is_mass and others in ({name("p")}, {name("f")})
        if is_shared:
            found = {call: each._replace(law=_SETS) for call, each in found.items()}
        if found == written or not self._encoder.wants_specific():
            return written
        if is_shared:
            self._encoder.conventions[f"{others.pop()} is the mass function"] = None
        return found

    def _summed(self, event: Node) -> Node | None:
        """The variable of an event such as `x` or `X = x`, if the relation sums over it."""
        return value if (value := value_of(event)) in self._whole else None

    def has(self, variable: Node) -> bool:
        return any(variable in joint for joints in self._joints.values() for joint in joints)

    def probability(self, call: Node) -> Term | None:
        """None if the call is no probability. One that an edit has made is looked at anew."""
        law, events, given = self._known.get(call) or _as_written(call)
        if law not in self._joints:
            return None
        return build.div(self._measure(law, (*events, *given)), self._measure(law, given))

    def _measure(self, law: Node, events: Sequence[Node]) -> Term:
        if law != _SETS and all(event.op == "name" for event in events):
            return self._joint(law, frozenset(events))
        whole: Indicator = {frozenset(events): 1}
        try:
            cases = self._events.indicator(events, law == _SETS)
        except TooManyCases:
            cases = whole
        if cases == whole or DOTS in events or not self._encoder.wants_specific():
            return self._joint(law, frozenset(events))
        self._presuppose()
        terms = [build.mul(build.number(n), self._joint(law, case)) for case, n in cases.items()]
        return build.add(*terms)

    def _presuppose(self) -> None:
        encoder = self._encoder
        encoder.conventions |= dict.fromkeys(self._events.provisos)
        for low, sign, high in self._events.presupposed:
            if not encoder.depth or not (low.free or high.free):
                order = build.apply("le" if sign == "≤" else "lt", *encoder.terms((low, high)))
                encoder.hypotheses[order] = ""
        self._events.presupposed.clear()

    def _joint(self, law: Node, events: frozenset[Node]) -> Term:
        encoder = self._encoder
        taken = {self._summed(event) for event in events}
        larger = [
            joint
            for joint in self._joints[law]
            if events < joint
            and len(joint - events) <= _MAX_SUMMED
            and len({self._summed(e) for e in joint - events} - taken - {None})
            == len(joint - events)
            and len({(_slot(e), _variable(e).args) for e in joint}) == len(joint)
        ]
        if larger:
            event = min(max(larger, key=len) - events, key=repr)
            variable = self._summed(event)
            assert variable is not None
            return binders.over_points(
                encoder, variable, lambda: self._joint(law, events | {event})
            )
        if not events:
            return build.ONE
        label, arguments = encoder.signature(law, is_fixed=True)
        ordered = sorted(
            events, key=lambda event: (_slot(event), repr(_variable(event)), repr(event))
        )
        for event in ordered:
            arguments += encoder.terms(_arguments(event))
        return encoder.unknown(
            f"{label}[{', '.join(map(_slot, ordered))}]", arguments, (), "positive"
        )


def _as_written(call: Node) -> Probability:
    return Probability(_law(call.args[0]), *_placed(*parts_of(call)))


def _placed(events: Sequence[Node], given: Sequence[Node]) -> tuple[Nodes, Nodes]:
    """In p(0, 1) and p(x, x), only its place says whose value an argument is."""
    placed = tuple(
        Node("relation", "=", (name(f"argument {k}"), each))
        if each.op == "number" or (each.op == "name" and k < len(events) and each in events[:k])
        else each
        for k, each in enumerate((*events, *given))
    )
    return placed[: len(events)], placed[len(events) :]


def _law(head: Node) -> Node:
    return (
        Node("name", "P" + head.text[len(stem(head)) :], head.args)
        if stem(head) in _SPELLINGS_OF_P
        else head
    )


def value_of(event: Node) -> Node:
    """The x of `X = x`. In `X_i = i` each value has another variable, so that stays whole."""
    is_value = event.op == "relation" and event.text == "="
    is_own = is_value and event.args[0] != event.args[1] and event.args[1] in event.args[0].free
    return event.args[1] if is_value and not is_own else event


def _variable(event: Node) -> Node:
    """The name to which an event such as `X = 1` gives a value, or else the event."""
    is_value = event.op == "relation" and event.text == "=" and event.args[0].op == "name"
    return event.args[0] if is_value else event


def _arguments(event: Node) -> tuple[Node, ...]:
    """What the probability of a simple event depends on."""
    if event.op == "relation" and event.text in ORDERS:
        return (Node("add", "", (event.args[0], negated(event.args[1]))),)
    variable = _variable(event)
    if variable.op != "name":
        return (event,)
    return *variable.args, event if event is variable else event.args[1]


def _slot(event: Node) -> str:
    """Which variable of the law an argument gives a value to. A prime only renames it."""
    variable = _variable(event)
    if variable.op == "name":
        text = variable.text.rstrip("'") if variable is event else variable.text
        return text + "".join(i.text for i in variable.args if i.op == "number")
    first = next((part for part in walk(event) if part.op == "name"), event)
    return f"{first.text} {event.op} {event.text}"
