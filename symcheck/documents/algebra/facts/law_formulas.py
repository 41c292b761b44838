"""Densities, distribution functions, entropies and divergences of named laws, written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from symcheck.documents.algebra.facts.chance_notation import is_divergence, variable_of
from symcheck.documents.algebra.facts.distributions import Distribution, placeless
from symcheck.documents.algebra.facts.stated_laws import StatedLaws, joined
from symcheck.documents.algebra.meaning import families
from symcheck.documents.algebra.meaning.binders import is_everywhere
from symcheck.documents.algebra.meaning.events import Events, TooManyCases
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.meaning.laws import Probability, lowered, probability_of
from symcheck.documents.algebra.syntax import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    combined,
    letter,
    name,
    negated,
    stem,
    substituted,
    walk,
)
from symcheck.documents.words.cues import Cue

_Found = tuple[Node, str]
"""A law or a formula, and what is cited for it."""
_BETA, _BETA_REACH = Cue(r"\bbeta\b"), 3_000
_ENDLESS = (negated(INFINITY), INFINITY)


def _number(node: Node) -> float | None:
    if node.op == "neg" and (value := _number(node.args[0])) is not None:
        return -value
    return float(node.text) if node.op == "number" else float("inf") if node == INFINITY else None


def _is_outside(law: Node, point: Node) -> bool:
    """Whether a point is plainly not in the support."""
    value, (low, high) = _number(point), map(_number, families.ends(law))
    if value is None:
        return False
    is_between = families.row(law).is_discrete and not value.is_integer()
    return is_between or (low is not None and value < low) or (high is not None and value > high)


class Formulas:
    def __init__(self, stated: StatedLaws, reading: int) -> None:
        self._stated, self._scope, self._reading = stated, stated.scope, reading
        self.citations: list[str] = []
        self.provisos: list[str] = []
        self._laws: dict[Node, Node] = {}
        """For each point at which a density was taken, its law."""
        self._columns: list[Node] = []

    @property
    def wording(self) -> str:
        return joined(self.citations) + f" (where {joined(self.provisos)})" * bool(self.provisos)

    def has_formula(self, node: Node) -> bool:
        """Asked of another instance, so that this one cites only what it puts in."""
        return node.op == "call" and bool(Formulas(self._stated, self._reading)._formula(node))

    def put_into(self, node: Node) -> Node:
        if node.op == "name":
            return node
        if found := self._formula(node):
            self.citations.append(found[1])
            return Node(found[0].op, found[0].text, found[0].args)
        first = 2 if node.op in ("E", "var", "cov") else 0
        if node.op in ("sum", "int"):
            self._laws.pop(node.args[1], None)
        parts = [*node.args[:first], *map(self.put_into, node.args[first:])]
        if all(new is old for new, old in zip(parts, node.args, strict=True)):
            return node
        return self._on_support(node, node.with_args(parts))

    def _on_support(self, old: Node, new: Node) -> Node:
        """A sum or integral of a density's formula, over no more than its support."""
        if new.op not in ("sum", "int") or not (law := self._laws.get(new.args[1])):
            return new
        if (ends := families.ends(law)) == _ENDLESS:
            return new
        if families.row(law).is_discrete != (new.op == "sum") and new.start >= 0:
            return old
        if is_everywhere(new):
            op = "sum" if families.row(law).is_discrete else "int"
            return Node(op, "bounds", (*new.args[:2], *ends), new.start, new.end)
        if new.text != "bounds" or new.args[2] == ends[1] or new.args[3] == ends[0]:
            return old
        low, high = (
            own if end == far else end
            for end, own, far in zip(new.args[2:], ends, _ENDLESS, strict=True)
        )
        least, start, stop, most = map(_number, (ends[0], low, high, ends[1]))
        if any(
            a is not None and b is not None and a > b for a, b in ((least, start), (stop, most))
        ):
            return old
        return new.with_args((*new.args[:2], low, high))

    def _named(self, node: Node) -> tuple[Node, Node | None] | None:
        """The law and the point of `N(x | m, v)`."""
        named = families.named_law(node) if node.op == "call" else None
        if named is None or (
            named[1] is None and len(stem(node.args[0])) == 1 != len(node.args) - 2
        ):
            return None
        laws = families.readings(named[0], named[2])
        return (
            (self._stated.chosen([(law, "") for law in laws], self._reading)[0], named[1])
            if laws
            else None
        )

    def _formula(self, node: Node) -> _Found | None:
        if node.op != "call":
            return None
        if named := self._named(node):
            point = named[1] or self._implicit_point
            return (
                self._density(named[0], point, f"the density of {node.args[0]}") if point else None
            )
        if node.text == ";" and len(node.args) == 3 and (law_given := self._at_a_point(*node.args)):
            return law_given
        if node.args[0] == name("B") and node.text == "," and self._has_gammas:
            return families.beta_function(*node.args[1:]), "B as the beta function"
        if is_divergence(node):
            return self._divergence(node)
        if stem(node.args[0]) in ("H", "h") and len(node.args) == 2:
            law = self._law_in(node.args[1])
            value = law and families.formula(law[0], families.row(law[0]).entropy)
            return (value, law[1]) if law and value else None
        if variable := variable_of(node, "F"):
            return self._probability([Node("relation", "≤", (variable, node.args[1]))])
        found = probability_of(node)
        if found is None and node.args[0] == name("f") and not node.text:
            found = Probability(node.args[0], node.args[1:], ())
        if found is None or len(found.events) != 1:
            return None
        (event,) = found.events
        if event.op == "name" or (event.text == "=" and event.args[0].op == "name"):
            law = self._defined(node) or self._law_of(
                event.args[0] if event.text == "=" else event, found
            )
            return law and self._density(
                law[0], event.args[1] if event.text == "=" else event, law[1]
            )
        return None if found.given or node.args[0].args else self._probability([event])

    def _at_a_point(self, head: Node, point: Node, law: Node) -> _Found | None:
        """The density `p(x; N(m, v))`, or the distribution function `F(x; N(m, v))`."""
        named = self._named(law)
        if not named or named[1] is not None:
            return None
        if head == name("F"):
            value = _cdf(named[0], point, "≤")
            return (value, f"the distribution function of {law.args[0]}") if value else None
        is_density = head in (name("p"), name("f"))
        return (
            self._density(named[0], point, f"the density of {law.args[0]}") if is_density else None
        )

    @cached_property
    def _implicit_point(self) -> Node | None:
        """The x of `p(x) = N(m, v) = …`, where the law stands for its density."""
        first = probability_of(self._scope.line.trees[0])
        bare = [n for n in self._stated.nodes if (law := families.named_law(n)) and law[1] is None]
        is_plain = first and len(first.events) == 1 and first.events[0].op == "name"
        return first.events[0] if first and is_plain and len(bare) == 1 else None

    @cached_property
    def _has_gammas(self) -> bool:
        is_written = any(node.text == "gamma" for node in self._stated.nodes)
        return is_written or self._scope.mentions(_BETA, _BETA_REACH)

    def _defined(self, call: Node) -> _Found | None:
        """The law that an equation such as `q(z) = N(m, v)` gives this very density."""
        for rule in self._scope.definitions(call.args[0]):
            if rule.pattern == call:
                named = self._named(placeless(rule.value))
                return (named[0], rule.citation) if named and named[1] is None else None
        return None

    def _law_of(self, variable: Node, density: Probability) -> _Found | None:
        """The stated law that a density with these conditions has."""
        capital = Node(
            "name",
            variable.text.replace(letter(variable), letter(variable).upper(), 1),
            variable.args,
        )
        given = {lowered(n) for each in density.given for n in each.free} | {*density.law.free} - {
            density.law
        }
        for subject in dict.fromkeys((variable, capital)):
            said = [
                each
                for each in self._stated.about(subject)
                if self._fits(each, density.law, given, subject)
            ]
            if said and (law := self._stated.law(said, subject, self._reading)):
                return law
        return None

    def _fits(self, said: Distribution, head: Node, given: set[Node], subject: Node) -> bool:
        """Whether a statement is of the law given just these names."""
        if stem(said.head or name("p")) != (stem(head) if said.head or stem(head) in "qQ" else "p"):
            return False
        own = dict(zip(said.subject.args, subject.args, strict=True))
        conditions = {lowered(n) for each in said.given for n in substituted(each, own).free}
        parameters = {lowered(n) for law in said.laws for n in substituted(law, own).free}
        random = {lowered(n) for law in said.laws for n in law.free if self._stated.about(n)}
        allowed = conditions | parameters | {head, name("m"), *subject.args, *head.free}
        return conditions | random <= given <= allowed and all(each.free for each in said.given)

    def _law_in(self, node: Node) -> _Found | None:
        """That of a random name, or the one that `N(m, v)` names."""
        if named := self._named(node):
            return named[0], f"the formulas for {node.args[0]}"
        said = (
            [each for each in self._stated.about(node) if not each.given]
            if node.op == "name"
            else []
        )
        if node == name("Z") and not said and any(n.text == "Phi" for n in self._stated.nodes):
            return Node("law", "Normal_var", (ZERO, ONE)), "Z as standard normal"
        law = self._stated.law(said, node, self._reading)
        return law if law and not any(map(self._stated.about, law[0].free)) else None

    def _density(self, law: Node, point: Node, citation: str) -> _Found | None:
        if _is_outside(law, point):
            return None
        size = self._size(point) if law.text == families.JOINT_NORMAL else None
        if size:
            identities = (n for n in law.free if letter(n) == "I" and not n.args)
            law = substituted(law, {n: Node("name", n.text + "_#", (size,)) for n in identities})
        ends, self._laws[point] = families.ends(law), law
        value = families.density(law, point, size)
        where = f" with {size} entries" if size else " on its support" * (ends != _ENDLESS)
        return (value, citation + where) if value else None

    def _size(self, point: Node) -> Node | None:
        """The number of entries of a column: the name in the step's own power of 2π."""
        powers = (
            n
            for n in self._stated.nodes
            if n.op == "pow" and Node("constant", "pi") in walk(n.args[0])
        )
        sizes = [
            *dict.fromkeys(n for power in powers for n in walk(power.args[1]) if n.op == "name")
        ]
        self._columns += [point] * (point not in self._columns)
        declared = self._scope.traits(point).size[:1] if point.op == "name" else ()
        if declared and sizes:
            return next((size for size in sizes if size.text == declared[0]), None)
        return sizes[min(self._columns.index(point), len(sizes) - 1)] if sizes else None

    def _divergence(self, call: Node) -> _Found | None:
        ours, theirs = (self._named(law) for law in call.args[1:])
        if not (ours and theirs) or ours[0].text != theirs[0].text:
            return None
        row = families.row(ours[0])
        others = {f"{k}2": v for k, v in zip(row.parameters.split(), theirs[0].args, strict=True)}
        value = families.formula(ours[0], row.divergence, **others)
        return (value, f"the divergence between two {call.args[1].args[0]}") if value else None

    def _probability(self, events: Sequence[Node]) -> _Found | None:
        """Of an event that compares one random name with fixed values."""
        names = {n for event in events for n in event.free}
        laws = {n: found for n in names if (found := self._law_in(n))}
        if len(laws) != 1 or any(
            is_capital(n) or stem(n) != letter(n)
            for n in names - laws.keys() - {n for law in laws.values() for n in law[0].free}
        ):
            return None
        ((variable, (law, citation)),) = laws.items()
        algebra = Events(self._scope.sign, variable)
        try:
            terms = [*self._terms(algebra.indicator(events, False).items(), variable, law)]
        except (TooManyCases, LookupError):
            return None

        is_bounded = families.ends(law) != _ENDLESS and any(term.free - law.free for term in terms)
        self.provisos += algebra.provisos
        return combined("add", terms), citation + " on its support" * is_bounded

    def _terms(
        self, cases: Iterable[tuple[frozenset[Node], int]], variable: Node, law: Node
    ) -> Iterator[Node]:
        """Raises `LookupError` if a case has no formula."""
        for case, count in cases:
            value: Node | None = ONE
            if case:
                event = next(iter(case))
                is_simple = (
                    len(case) == 1 and event.text in ("≤", "<") and event.args[0] == variable
                )
                value = (
                    _cdf(law, event.args[1], event.text)
                    if is_simple and variable not in event.args[1].free
                    else None
                )
            if value is None or abs(count) != 1:
                raise LookupError
            yield value if count > 0 else negated(value)


def _cdf(law: Node, bound: Node, sign: str) -> Node | None:
    row, (low, high) = families.row(law), families.ends(law)
    value, least, most = _number(bound), _number(low), _number(high)
    if row.is_discrete and sign == "<":
        if value is None or not value.is_integer():
            return None
        value -= 1
        bound = Node("add", "", (bound, negated(ONE)))
    if value is not None and least is not None and value < least:
        return ZERO
    if bound == high or (value is not None and most is not None and value >= most):
        return ONE
    return families.formula(law, row.cdf, x=bound)
