"""A step and the premises that bear on it, as terms for the prover."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from symcheck.documents.algebra.facts.classes import Membership
from symcheck.documents.algebra.facts.lines import Premise
from symcheck.documents.algebra.facts.premises import Premises
from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.facts.scope import ORDERS
from symcheck.documents.algebra.judging.comparison import Comparison
from symcheck.documents.algebra.meaning.derivatives import differentiated
from symcheck.documents.algebra.meaning.differentials import STEP, with_differentials
from symcheck.documents.algebra.meaning.literal import LiteralEncoder, has_literal_meaning
from symcheck.documents.algebra.meaning.random_symbols import NoLiteralMeaning
from symcheck.documents.algebra.meaning.survey import Survey
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    BINDERS,
    MEANS,
    NOTHING,
    ONE,
    ZERO,
    Node,
    combined,
    letter,
    negated,
    substituted,
    transformed,
    walk,
)
from symcheck.terms.build import ShapeError, conjunction
from symcheck.terms.nodes import Term

MAX_HYPOTHESES, MAX_RESULTS = 10, 4
MAX_ROUNDS, MAX_NODES, MAX_TERMS = 6, 2_000, 5
"""Of putting definitions in; the size of what that gives; and of a sum that is written out."""

Cited = dict[Term, str]
"""Statements, each with its wording if it is cited."""


class Problem(NamedTuple):
    statement: Term
    hypotheses: Cited
    results: Cited
    """What the text has derived from them."""
    conventions: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    """The citations of those that were put in."""
    collapse: Term | None = None
    """That both sides are 0, if the chain does not say so. Then something was misread."""
    has_stand_ins: bool = False
    """Whether unknown functions stand for some of its notation."""
    has_words: bool = False
    """Whether it has notation that only `LiteralEncoder` reads."""


def problems(reading: Comparison, premises: Premises, is_step: bool) -> Iterator[Problem]:
    """With the definitions put in, then as written; each only if there is something to go on."""
    written = [reading.aspect(side) for side in reading.sides]
    sides = with_differentials(written, reading.scope.line.trees)
    unfolded = _Claim(reading, premises, sides, premises.definitions)
    for claim in (unfolded, _Claim(reading, premises, sides, []))[: 1 + bool(unfolded.used)]:
        claim.has_words |= sides != written
        if claim.may_follow() if is_step else claim.is_within_theories():
            yield from claim.problems()


class _Claim:
    def __init__(
        self, reading: Comparison, premises: Premises, sides: list[Node], definitions: list[Rule]
    ) -> None:
        self._reading, self._premises, self._definitions = reading, premises, definitions
        self._may_vanish = ZERO in (*reading.scope.line.trees, *sides)
        self._sides, self.used = _unfolded(sides, definitions)
        self._names = _names(*self._sides)
        self.has_words = any(map(has_literal_meaning, walk(*self._sides)))

    def may_follow(self) -> bool:
        """Whether the literal sense or a premise offers what the other ways have not tried."""
        survey = self._reading.survey
        if self._has_loose_end():
            return False
        has_parts = any(survey.by_op[op] for op in ("norm", "inner", "matrix", "diff"))
        has_parts |= any("diagonal" in survey.knowledge.properties(n) for n in survey.names)
        if self.has_words or (survey.kinds and has_parts) or self._memberships:
            return True
        return bool(
            self._relations or (self._premises.is_in_theorem and (self.used or survey.kinds))
        )

    def _has_loose_end(self) -> bool:
        """Whether one side adds up values of a function of which nothing else speaks."""
        spoken = _names(*(side for each in self._relations for side in (each.left, each.right)))
        spoken |= {each.function for each in self._memberships}
        return any(
            differentiated(part.args[0])[0] not in spoken | _names(other)
            for side, other in (self._sides, self._sides[::-1])
            for part in _terms_and_factors(side)
            if part.op == "call" and not has_literal_meaning(part)
        )

    def is_within_theories(self) -> bool:
        """Whether it is about functions in a class, or starts a chain about arrays, and has nothing
        else that is unknown."""
        survey, starts_chain = self._reading.survey, len(self._reading.scope.line.trees) > 2
        calls = (call for call in survey.by_op["call"] if not has_literal_meaning(call))
        functions = {differentiated(call.args[0])[0] for call in calls}
        if any(survey.by_op[op] for op in ("sum", "int", *MEANS)):
            return False
        is_known = functions <= {each.function for each in self._memberships}
        return is_known and bool(functions or (starts_chain and (self.has_words or survey.kinds)))

    @cached_property
    def _memberships(self) -> list[Membership]:
        """Those of its functions."""
        found = []
        for each in self._premises.memberships:
            (constant,), _ = _unfolded([each.constant], self._definitions)
            has_function = each.function in self._names
            if has_function and (each.kind != "minimiser" or _names(constant) <= self._names):
                found.append(each._replace(constant=constant))
        strong = {each.function for each in found if each.kind == "strongly_convex"}
        found = [each for each in found if each.kind != "convex" or each.function not in strong]
        for each in [
            each for each in found if each.kind == "lipschitz" and each.function in strong
        ]:
            # No function on the whole space is both, so only one of the two can be used.
            unused = "strongly_convex" if _names(each.constant) <= self._names else "lipschitz"
            found = [m for m in found if (m.kind, m.function) != (unused, each.function)]
        return sorted(found, key=lambda each: each.kind == "minimiser")

    @cached_property
    def _relations(self) -> list[Premise]:
        """Those among its names. A hypothesis on a formula in them may bring in one more."""
        names = self._names | _names(*(each.constant for each in self._memberships))
        variables = {node.args[1] for node in walk(*self._sides) if node.op in BINDERS}
        names |= {i for side in self._sides for i in side.free if i.text in INDEX_LETTERS}
        summed = {name for name in names if not name.free.isdisjoint(variables)}
        found = [*self._premises.relations]
        if self._reading.relation in ORDERS or self.has_words:
            found[:0] = self._premises.signs(names)
        if any(node.op in MEANS for node in walk(*self._sides)):
            found += self._premises.moments(names)
        for rule in self._premises.recurrences:
            for name in sorted(names - summed, key=repr):
                value = rule.replacement(name)
                if value and not _names(value) <= names:
                    value = rule.applied(value, frozenset(names))[0]  # It may go two steps back.
                if value and _names(value) <= names:
                    found.append(Premise("eq", name, value, rule.citation))
        hypotheses, results, sequences = list[Premise](), list[Premise](), {n.text for n in summed}
        for premise in found:
            (left, right), _ = _unfolded([premise.left, premise.right], self._definitions)
            own = _names(left, right)
            new = [name for name in own - names if name.text not in sequences]
            is_on_formula = left.op != "name" and left.free and _names(left) <= names
            allowed = 1 if is_on_formula and not premise.is_result else 0
            if left != right and own and len(new) <= allowed:
                kept = results if premise.is_result else hypotheses
                kept.append(premise._replace(left=left, right=right))
        return hypotheses[-MAX_HYPOTHESES:] + results[-MAX_RESULTS:]

    def _survey(self) -> Survey:
        """Of one node, whose form shows which of the names have the same kind."""
        parts = [_alike(self._reading.relation, *self._sides)]
        parts += (_alike(each.relation, each.left, each.right) for each in self._relations)
        calls = [node for node in walk(*parts) if node.op == "call" and len(node.args) == 2]
        for each in self._memberships:
            points = [c.args[1] for c in calls if differentiated(c.args[0])[0] == each.function]
            if each.kind == "minimiser":
                points.append(each.constant)
            elif each.constant != NOTHING:
                parts.append(_alike("le", each.constant))
            parts += [_alike("eq", *points)] if points else []
        return Survey([Node("list", "", tuple(parts))], self._reading.scope)

    def problems(self) -> Iterator[Problem]:
        survey, own = self._survey(), Survey(self._sides, self._reading.scope)
        is_demoted = any(n.text in own.kinds and n.text not in survey.kinds for n in own.names)
        if survey.is_complex or is_demoted:
            return  # What holds of real numbers need not hold of these.
        for is_unusual in (False, True):
            try:
                functions = {each.function for each in self._memberships}
                encoder = LiteralEncoder(survey, functions, is_unusual)
                problem = encoder.settled(partial(self._encoded, encoder))
            except (ShapeError, NoLiteralMeaning):
                return
            yield problem
            if not encoder.is_ambiguous:
                return

    def _encoded(self, encoder: LiteralEncoder) -> Problem:
        statement = conjunction(
            [encoder.relation(self._reading.relation, *self._sides), *encoder.needs]
        )
        has_stand_ins = encoder.has_stand_ins
        zeros = [encoder.relation("eq", side, ZERO) for side in self._sides]
        hypotheses, results = Cited(), Cited()
        for relation, left, right, citation, is_result in self._relations:
            with suppress(ShapeError):
                term = encoder.relation(relation, left, right)
                (results if is_result else hypotheses)[term] = citation
        for each in self._memberships:
            with suppress(ShapeError):
                term = encoder.membership(each.kind, each.function, each.constant)
                hypotheses[term] = each.wording
        return Problem(
            statement,
            encoder.hypotheses | encoder.given | hypotheses,
            results,
            tuple(each for each in encoder.conventions if STEP.text not in each),
            tuple(rule.citation for rule in self.used),
            None if self._may_vanish or self._memberships else conjunction(zeros),
            has_stand_ins,
            self.has_words,
        )


def _unfolded(nodes: list[Node], definitions: Sequence[Rule]) -> tuple[list[Node], list[Rule]]:
    """With the definitions put in, and those that were."""
    used: dict[Rule, None] = {}
    for _ in range(MAX_ROUNDS if definitions else 0):
        before = nodes
        for rule in reversed(definitions):
            trees, counts = zip(*map(rule.applied, nodes), strict=True)
            if any(counts) and next(islice(walk(*trees), MAX_NODES, None), None) is None:
                nodes, used[rule] = [*trees], None
        spelt = [transformed(node, _written_out) for node in nodes]
        if spelt != nodes and any(rule.applied(node)[1] for node in spelt for rule in definitions):
            nodes = spelt
        if nodes is before:
            break
    return nodes, [*used]


def _written_out(node: Node) -> Node | None:
    """A sum of a few terms, so that the definition of each can be put in."""
    if (node.op, node.text) != ("sum", "bounds") or not all(
        e.text.isdigit() for e in node.args[2:]
    ):
        return None
    body, index, low, high = node.args
    values = range(int(low.text), int(high.text) + 1)
    terms = (substituted(body, {index: Node("number", str(value))}) for value in values)
    return None if values[MAX_TERMS:] else combined("add", terms)


def _terms_and_factors(node: Node) -> Iterator[Node]:
    if node.op in ("add", "neg", "mul", "div", "sum"):
        for part in node.args[: 1 if node.op in ("div", "sum") else None]:
            yield from _terms_and_factors(part)
    else:
        yield node


def _names(*nodes: Node) -> set[Node]:
    """The free ones, with f for ∇f, and without the identity and indices."""
    found = {differentiated(name)[0] for node in nodes for name in node.free}
    indices = {index for name in found for script in name.args for index in script.free}
    return {name for name in found - indices if letter(name) != "I"}


def _alike(relation: str, *sides: Node) -> Node:
    """A sum, in which the sides have one kind; for an inequality, with a number."""
    return Node("add", "", (*sides[:-1], negated(sides[-1]), *[ONE] * (relation in ORDERS)))
