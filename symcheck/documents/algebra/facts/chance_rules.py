"""The rules that the notation of probability gives, and those that the text's laws give."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice

from symcheck.documents.algebra.facts import chance_notation as notation
from symcheck.documents.algebra.facts.law_formulas import Formulas
from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.facts.scope import Scope
from symcheck.documents.algebra.facts.stated_laws import MAX_READINGS, StatedLaws
from symcheck.documents.algebra.meaning.draws import DRAWS, index_of
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import (
    MEANS,
    ONE,
    Change,
    Node,
    everywhere,
    name,
    stem,
    substituted,
)
from symcheck.documents.words.cues import Cue

_CDF = Cue(r"distribution function|\bc\.?d\.?f\b")
_ALIKE = Cue(r"(?<!not\s)(?<!non.)(?:\bi\.? ?i\.? ?d\b|identically|random sample)")
_CUE_REACH = 3_000
_NOTATIONS = frozenset((*MEANS, "call", "int", "name"))
_SAME_LAW = "that the sample is identically distributed"
_NAMED_MOMENTS = "μ, σ and ρ as moments"


class Restatement(Rule):
    """Gives a side in another form. No two of one `kind` are used together."""

    def __init__(self, kind: str, wording: str, restate: Callable[[Node], Node]) -> None:
        super().__init__(Node("opaque", kind), name(kind), None, wording)
        self.is_definition, self._restate = True, restate
        self.is_guess = kind in (_NAMED_MOMENTS, _SAME_LAW)

    def applied(self, node: Node, fixed: frozenset[Node] = frozenset()) -> tuple[Node, int]:
        found = self._restate(node)
        return found, int(found != node)


def chance_rules(scope: Scope, left: Node, right: Node) -> Iterator[Rule]:
    """Those that may bear on a step with these sides."""
    stated = StatedLaws(scope, left, right)
    nodes, ops = stated.nodes, {node.op for node in stated.nodes}
    if ops.isdisjoint((*MEANS, "call")) or DRAWS in ops:
        return

    # A part that both sides have needs no other form, unless another part is rewritten too.
    parts = [node for node in nodes if node.op in _NOTATIONS and node not in stated.shared]
    parts += (node for node in stated.shared if node.op == "name" and node.args)

    def changed(change: Change | None) -> Callable[[Node], Node] | None:
        if change is None or all(change(part) in (None, part) for part in parts):
            return None
        return cache(lambda side: everywhere(side, change))

    has_cdf = name("F") in nodes and scope.mentions(_CDF, _CUE_REACH)
    for wording, change in (
        ("what distribution functions are", notation.as_probabilities(nodes, has_cdf)),
        ("the definition of a generating function", notation.generating_functions),
        ("the values that are given", notation.given_values),
        ("that a density has mass 1", notation.total_mass),
        (_SAME_LAW, _one_member(stated)),
        (_NAMED_MOMENTS, notation.named_moments(nodes)),
        ("the definition of a mean", notation.means_written_out(nodes)),
        ("the definitions of KL and entropy", notation.divergences(nodes)),
        ("the definitions of entropy and information", notation.entropies(nodes)),
    ):
        if restate := changed(change):
            yield Restatement(wording, wording, restate)
    for reading in range(MAX_READINGS):
        formulas = Formulas(stated, reading)
        if any(map(formulas.has_formula, nodes if "diff" in ops else parts)):
            put_into = cache(formulas.put_into)
            put_into(left), put_into(right)
            yield Restatement("formulas", formulas.wording, put_into)
        if found := not ops.isdisjoint(MEANS) and stated.draws(reading):
            yield Restatement("draws", found[1], partial(_with_term, found[0]))
        if not stated.has_more_readings(reading):
            break
    if stated.has_statements and (restate := changed(stated.factorised)):
        yield Restatement("independence", stated.independence_wording, restate)


def _one_member(stated: StatedLaws) -> Change | None:
    """A moment of one member of a sample, as that of the X or X₁ which the step has for all."""
    means = [node for node in stated.nodes if node.op in MEANS and not node.args[1].args]
    drawn = {mean: {n for n in mean.free if is_capital(n)} for mean in means}
    members = {mean: next(iter(names)) for mean, names in drawn.items() if len(names) == 1}
    typical = {
        stem(each): each
        for each in members.values()
        if each.args in ((), (ONE,))
        and all(rule.pattern != each for rule in stated.scope.definitions(each))
    }
    found = {
        mean: substituted(mean, {each: typical[stem(each)]})
        for mean, each in members.items()
        if stem(each) in typical
        and index_of(each) in mean.free - _beside(mean, each)
        and _may_be_member(stated.scope, each)
    }
    return found.get if found and stated.scope.mentions(_ALIKE, _CUE_REACH) else None


def _may_be_member(scope: Scope, value: Node) -> bool:
    """Not so an order statistic, a running mean or sum, or a formula in the index itself."""
    if "(#)" in value.text.partition("^")[0] or value.text.startswith(r"\overline"):
        return False
    for rule in islice(scope.definitions(value), 1):
        members = {n: ONE for n in rule.value.free if n.args and n.args == rule.pattern.args}
        return substituted(rule.value, members).free.isdisjoint(rule.pattern.args)
    return stem(value) != "S"


def _beside(mean: Node, member: Node) -> frozenset[Node]:
    """The names in a mean, apart from one member."""
    return substituted(mean, {member: ONE}).free


def _with_term(term: Node, side: Node) -> Node:
    return Node("add", "", (side, term))
