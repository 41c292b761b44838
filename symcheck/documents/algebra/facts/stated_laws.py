"""Which of the text's statements about chance bear on one step."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from symcheck.documents.algebra.facts.chance_notation import call_of
from symcheck.documents.algebra.facts.distributions import (
    Distribution,
    Independence,
    is_in_force,
    placeless,
)
from symcheck.documents.algebra.facts.scope import Scope
from symcheck.documents.algebra.meaning import families
from symcheck.documents.algebra.meaning.draws import Draw, carried, index_of
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.meaning.laws import lowered, parts_of, probability_of, stretch_of
from symcheck.documents.algebra.parsing.dots import DOTS, without_dots
from symcheck.documents.algebra.parsing.stream import Choices
from symcheck.documents.algebra.syntax import (
    MEANS,
    NOTHING,
    ONE,
    Node,
    combined,
    is_probability,
    letter,
    name,
    stem,
    substituted,
    transformed,
    walk,
)
from symcheck.documents.words.cues import Cue

MAX_READINGS, _CASES = 4, 2
"""Of the laws of a step together; and how many of a name's latest laws are tried."""
_REASON = Cue(r"\b(?:where|with|since|because|as|for|if|us(?:e|ed|ing))\b")
_ARROW = re.compile(r"\\(?:(?:Longr|R)ightarrow|implies|iff|therefore)")
_MEMBER = name("k^°")


def joined(citations: Iterable[str]) -> str:
    return " and ".join(dict.fromkeys(citations))


class StatedLaws:
    def __init__(self, scope: Scope, left: Node, right: Node) -> None:
        self.scope, self.sides = scope, (left, right)
        ours, theirs = dict.fromkeys(walk(left)), dict.fromkeys(walk(right))
        self.nodes = [*ours | theirs]
        self.shared = ours.keys() & theirs.keys()
        """The parts that both sides have."""
        self._most_readings = 1
        self._independences_used: list[str] = []

    @property
    def has_statements(self) -> bool:
        distributions = self.scope.facts.distributions
        return bool(distributions.of_names or distributions.independences)

    def _is_in_force(self, start: int) -> bool:
        """A statement after the step counts if its sentence gives it as a reason."""
        line = self.scope.line
        if start > line.start:
            context = self.scope.context
            is_reason = start < line.formula.end or _REASON.occurs_in(
                context.words(line.formula.end, start)
            )
            is_result = _ARROW.search(context.text, line.start, start)
            return is_reason and not is_result and start < context.sentence_end(line.formula.end)
        return is_in_force(start, line.start, self.scope.block)

    def about(self, subject: Node) -> list[Distribution]:
        """What is said of a name or of its whole sequence, the latest first.

        A statement lapses when words introduce the name anew.
        """
        said = self.scope.facts.distributions.of_names.get(subject.text, ())
        found = [
            each
            for each in reversed(said)
            if (each.subject == subject or index_of(each.subject)) and self._is_in_force(each.start)
        ]
        traits = self.scope.traits(subject) if found else None
        if traits and traits.kind and "random" in traits.properties:
            anew = self.scope.context.sentence_start(traits.offset)
            found = [each for each in found if each.start >= min(anew, found[0].start + 1)]
        return found

    def chosen(self, laws: Sequence[tuple[Node, str]], reading: int) -> tuple[Node, str]:
        """The law for a reading, of several that may be meant, each with its citation."""
        self._most_readings = max(self._most_readings, len(laws))
        return laws[min(reading, len(laws) - 1)]

    def has_more_readings(self, reading: int) -> bool:
        return reading + 1 < self._most_readings

    def law(
        self, said: Sequence[Distribution], subject: Node, reading: int
    ) -> tuple[Node, str] | None:
        """The law of a subject by the latest of some statements, with their citation."""
        with_laws = [each for each in said if each.laws or not (each.properties or each.mean)]
        cases = [*{each.laws: each for each in reversed(with_laws)}.values()][::-1]
        if not cases or not with_laws[0].laws:
            return None
        laws = []
        for each in cases[:_CASES]:
            index = index_of(each.subject)
            own = {index: subject.args[0]} if index and subject.args else {}
            laws += [(placeless(substituted(law, own)), each.citation) for law in each.laws]
        return self.chosen(laws, reading)

    def draws(self, reading: int) -> tuple[Node, str] | None:
        """The statements about the names under the step's means, and their citations."""
        means = [node for node in self.nodes if node.op in MEANS]
        labels = {mean.args[0] for mean in means}
        if len(labels) != 1:
            return None
        free = self.sides[0].free | self.sides[1].free
        changed = (mean for mean in means if mean not in self.shared)
        if not any(
            self.about(n) or _in_subscript(m.args[0], n) for m in changed for n in m.free & free
        ):
            return None
        waiting = [n for mean in means for n in walk(*mean.args[2:]) if n in free]
        found: dict[Node, tuple[Draw, str]] = {}
        citations: list[str] = []
        (label,) = labels
        for subject in waiting:
            said = [*_in_subscript(label, subject), *self.about(subject)]
            said = [each for each in said if DOTS not in each.given and not each.head]
            if said and said[0].subject not in found:
                draw, tie, cited = self._draw(said, reading)
                if tie or any(part != NOTHING for part in draw[1:]):
                    found[draw.subject] = draw, tie
                    waiting += sorted(draw.parameters, key=repr)
                    citations += cited
        named = {n for draw, _ in found.values() for n in draw.parameters | draw.subject.free}
        strangers = {
            n for n in label.free - named if letter(n) != "D" and not families.family_of(stem(n))
        }
        if not found or strangers:
            return None
        return carried(found.values()), joined(citations)

    def _draw(self, said: Sequence[Distribution], reading: int) -> tuple[Draw, str, list[str]]:
        subject = said[0].subject
        said = [each for each in said if each.subject.text == subject.text]
        tied = next((each for each in said if "independent" in each.properties), None)
        draw, citations = Draw(subject), [tied.citation] if tied else []
        if tied and len(tied.peers) > 1:
            draw = draw._replace(among=Node("list", "", tied.peers))
        law = self.law(said, subject, reading)
        if law and not (tied and self._is_about_independence(law[0])):
            draw = draw._replace(law=law[0], given=Node("list", "", said[0].given))
            citations.append(law[1])
        elif moments := next((each for each in said if each.mean or each.variance), None):
            draw = draw._replace(mean=moments.mean or NOTHING, variance=moments.variance or NOTHING)
            citations.append(moments.citation)
        index, tie = index_of(subject), ""
        if tied and index and not tied.given:
            is_alike = "iid" in tied.properties and index not in draw.parameters
            tie = "iid" if is_alike else "independent"
        return Draw(*map(placeless, draw)), tie, citations

    def _is_about_independence(self, law: Node) -> bool:
        """Whether the step only rearranges means, and names no parameter of the law."""
        has_means = all(any(node.op in MEANS for node in walk(side)) for side in self.sides)
        return has_means and bool(law.free) and law.free.isdisjoint(self.nodes)

    @cached_property
    def _independences(self) -> list[Independence]:
        found = [
            each
            for each in self.scope.facts.distributions.independences
            if self._is_in_force(each.start)
        ]
        events = (e for call in filter(None, map(probability_of, self.nodes)) for e in call.events)
        written = (n for call in self.nodes if call.op == "call" for n in call.free)
        for variable in dict.fromkeys((*written, *events)):
            for said in self.about(variable):
                if "independent" in said.properties and not said.given:
                    found += (
                        Independence(
                            frozenset((one,)),
                            frozenset(said.peers) - {one},
                            frozenset(),
                            said.start,
                            said.citation,
                        )
                        for one in said.peers
                    )
        return [
            each._replace(
                first=_values(each.first), second=_values(each.second), given=_values(each.given)
            )
            for each in dict.fromkeys(found)
            if each.second
        ]

    @property
    def independence_wording(self) -> str:
        return joined(self._independences_used)

    def factorised(self, call: Node) -> Node | None:
        """A probability as a product, as far as the text's independences allow."""
        found = probability_of(call)
        if found is None:
            return None
        head = call.args[0]
        events, given = parts_of(call)
        if not is_probability(call) or found.law != head:
            head, events, given = found.law, list(found.events), list(found.given)
        if product := self._of_sample(head, found.events, found.given):
            return product
        if not given and (product := self._of_members(call, events)):
            return product
        top, bottom = self._factors([*events, *given]), self._factors(given)
        if top == [([*events, *given], 1)] and len(bottom) < 2:
            return None

        def joint(parts: list[tuple[list[Node], int]], sign: int) -> list[Node]:
            return [_joint(call, head, part) for part, power in parts if power == sign and part]

        above, below = joint(top, 1) + joint(bottom, -1), joint(top, -1) + joint(bottom, 1)
        return Node("div", "", (combined("mul", above), combined("mul", below)))

    def _factors(self, events: list[Node]) -> list[tuple[list[Node], int]]:
        """A joint probability as others, each to the power 1 or −1."""
        for each in self._independences if len(events) > 1 else ():
            about = [self._variables(event, each) for event in events]
            first, second, given = (
                [e for e, names in zip(events, about, strict=True) if names and names <= group]
                for group in each[:3]
            )
            is_given = {_valued(event) for event in given} == each.given
            if first and second and is_given and len(first + second + given) == len(events):
                self._independences_used.append(each.citation)
                return [*self._factors(first + given), *self._factors(second + given), (given, -1)]
        return [(events, 1)]

    def _variables(self, event: Node, among: Independence) -> frozenset[Node]:
        """The names on which an event may depend: those that look random, or are known to be."""
        known = among.first | among.second | among.given
        if variable := _valued(event):
            is_fixed = event.op == "name" or not any(map(is_capital, event.args[1].free))
            return frozenset((variable,) if is_fixed else ())
        return _values(n for n in event.free if is_capital(n) or n in known)

    def _of_members(self, call: Node, events: list[Node]) -> Node | None:
        """Of one event about each member of a sample, a product; about one member, the first's."""
        head = call.args[0]
        if len(events) == 1:
            events = _for_each(events[0])
        members = {n for event in events for n in event.free if n.args and is_capital(n)}
        others = {n for event in events for n in event.free if is_capital(n)} - members
        if others or len({n.text for n in members}) != 1 or events[0].op != "relation":
            return None
        tied = (s for s in self.about(next(iter(members))) if "independent" in s.properties)
        said = next((each for each in tied if not each.given and index_of(each.subject)), None)
        if said is None or any(sum(n in members for n in event.free) > 1 for event in events):
            return None
        factors = [event if event == DOTS else call_of(head, [event]) for event in events]
        if DOTS in events:
            factors = without_dots(
                "mul", factors, Choices(self.scope.facts.usage.habits, lambda *_: True)
            )
            if len(factors) > 1 or factors[0].op != "prod":
                return None
        elif len(events) > 1:
            return None
        is_alike = "iid" in said.properties and not any(
            said.subject.args[0] in law.free for law in said.laws
        )
        first = Node("name", said.subject.text, (ONE,))
        found = transformed(
            factors[0],
            lambda n: first if is_alike and n.op == "name" and n.text == first.text else None,
        )
        if found == call:
            return None
        self._independences_used.append(said.citation)
        return found

    def _of_sample(self, head: Node, events: Sequence[Node], given: Sequence[Node]) -> Node | None:
        """p(x_1, …, x_n | θ) as a product, if the members are independent."""
        ends = stretch_of(events[0]) if len(events) == 1 else None
        if ends is None or any(each.text.lower() == events[0].text.lower() for each in given):
            return None
        member = Node("name", events[0].text, (_MEMBER,))
        for text in (member.text, member.text.upper()):
            for said in self.about(Node("name", text, member.args)):
                parameters = {n for law in said.laws for n in law.free} | set(said.given)
                is_marginal = any(self.about(n) for n in parameters - set(given))
                is_known = parameters.issuperset(given) or not said.laws
                if "independent" in said.properties and is_known and not is_marginal:
                    self._independences_used.append(said.citation)
                    return Node("prod", "bounds", (call_of(head, [member], given), _MEMBER, *ends))
        return None


def _for_each(event: Node) -> list[Node]:
    """max(X_1, …, X_n) ≤ c as one event for each member, and likewise a minimum above c."""
    extreme = "max" if event.text in ("≤", "<") else "min" if event.text in ("≥", ">") else None
    if event.op != "relation" or (event.args[0].op, event.args[0].text) != ("function", extreme):
        return [event]
    return [n if n == DOTS else event.with_args((n, event.args[1])) for n in event.args[0].args]


def _values(variables: Iterable[Node]) -> frozenset[Node]:
    return frozenset(map(lowered, variables))


def _valued(event: Node) -> Node | None:
    """The variable to which an event such as `x` or `X = 1` gives a value."""
    subject = event.args[0] if event.op == "relation" and event.text == "=" else event
    return lowered(subject) if subject.op == "name" else None


def _joint(call: Node, head: Node, events: list[Node]) -> Node:
    """The probability of some of a call's events, spelt as the call is."""
    if stem(head) != "f" or head == call.args[0]:
        return call_of(head, events)
    capitals = [
        Node("name", e.text.upper(), e.args)
        if e.op == "name"
        else Node("name", e.args[0].text.upper(), e.args[0].args)
        for e in events
    ]
    values = [event if event.op == "name" else event.args[1] for event in events]
    return call_of(Node("name", "f" + "_#" * len(events), tuple(capitals)), values)


def _in_subscript(label: Node, subject: Node) -> list[Distribution]:
    """What the subscript of a mean says, as in E_{z ∼ N(0, 1)}."""
    is_own = label.op == "relation" and label.text == r"\sim" and label.args[0] == subject
    if not (named := is_own and families.named_law(label.args[1])):
        return []
    laws = tuple(families.readings(named[0], named[2]))
    return [Distribution(subject, laws, 0, "the law in the subscript")]
