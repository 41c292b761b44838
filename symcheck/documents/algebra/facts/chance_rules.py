"""The rules that the notation of probability gives, and those that the text's laws give."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial

from symcheck.documents.algebra.facts import chance_notation as notation
from symcheck.documents.algebra.facts.law_formulas import Formulas
from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.facts.scope import Scope
from symcheck.documents.algebra.facts.stated_laws import MAX_READINGS, StatedLaws
from symcheck.documents.algebra.meaning.draws import DRAWS
from symcheck.documents.algebra.syntax import MEANS, Change, Node, everywhere, name, walk
from symcheck.documents.words.cues import Cue

_CDF = Cue(r"distribution function|\bc\.?d\.?f\b")
_CDF_REACH = 3_000


class Restatement(Rule):
    """Gives a side in another form. No two of one `kind` are used together."""

    def __init__(self, kind: str, wording: str, restate: Callable[[Node], Node]) -> None:
        super().__init__(Node("opaque", kind), name(kind), None, wording)
        self.is_definition, self._restate = True, restate

    def applied(self, node: Node, fixed: frozenset[Node] = frozenset()) -> tuple[Node, int]:
        found = self._restate(node)
        return found, int(found != node)


def chance_rules(scope: Scope, left: Node, right: Node) -> Iterator[Rule]:
    """Those that may bear on a step with these sides."""
    nodes = list(dict.fromkeys(walk(left, right)))
    ops = {node.op for node in nodes}
    if ops.isdisjoint((*MEANS, "call")) or DRAWS in ops:
        return

    def changed(change: Change | None) -> Callable[[Node], Node] | None:
        if change is None:
            return None
        restate = cache(lambda side: everywhere(side, change))
        return restate if any(restate(side) != side for side in (left, right)) else None

    has_cdf = name("F") in nodes and scope.mentions(_CDF, _CDF_REACH)
    for wording, change in (
        ("what distribution functions are", notation.as_probabilities(left, right, has_cdf)),
        ("the definition of a generating function", notation.generating_functions),
        ("the definition of a mean", notation.means_written_out(left, right)),
        ("the definitions of KL and entropy", notation.divergences(left, right)),
        ("the definitions of entropy and information", notation.entropies(left, right)),
    ):
        if restate := changed(change):
            yield Restatement(wording, wording, restate)
    stated = StatedLaws(scope, left, right)
    for reading in range(MAX_READINGS):
        formulas = Formulas(stated, reading)
        put_into = cache(formulas.put_into)
        put_into(left), put_into(right)
        if formulas.replaced - (set() if "diff" in ops else stated.shared):
            yield Restatement("formulas", formulas.wording, put_into)
        if found := stated.draws(reading):
            yield Restatement("draws", found[1], partial(_with_term, found[0]))
        if not stated.has_more_readings(reading):
            break
    if restate := changed(stated.factorised):
        yield Restatement("independence", stated.independence_wording, restate)


def _with_term(term: Node, side: Node) -> Node:
    return Node("add", "", (side, term))
