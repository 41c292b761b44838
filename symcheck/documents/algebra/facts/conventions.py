"""What common notation means if the text does not say: a mean's bar, a matrix's factors."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from symcheck.documents.algebra.facts.calculus_rules import calculus_rules
from symcheck.documents.algebra.facts.changes_of_variable import substitutions, written_out
from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.facts.special_functions import guesses
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.meaning.signs import SIZES_AND_RATES, Signs
from symcheck.documents.algebra.syntax import (
    ONE,
    Change,
    Node,
    combined,
    everywhere,
    letter,
    name,
    negated,
    stem,
    substituted,
    walk,
)
from symcheck.documents.words.cues import Cue

if TYPE_CHECKING:
    from symcheck.documents.algebra.facts.scope import Scope

_FACTORISATION = Cue(r"\bSVD\b|singular.value|eigen.?(?:value )?decomp|spectral decomp")
_CUE_REACH = 6_000
_BAR = r"\overline "


class Convention(Rule):
    """Makes one change wherever it fits. No two with the same wording are used together."""

    def __init__(self, wording: str, change: Change, is_guess: bool = False) -> None:
        super().__init__(Node("opaque", wording), name(wording), None, wording)
        self.is_definition, self.is_guess, self._change = True, is_guess, change

    def applied(self, node: Node, fixed: frozenset[Node] = frozenset()) -> tuple[Node, int]:
        found = everywhere(node, self._change)
        return found, int(found != node)


def conventions(scope: Scope, left: Node, right: Node) -> Iterator[Rule]:
    """Those that may bear on a step with these sides."""
    nodes = list(dict.fromkeys(walk(left, right)))
    heads = {node.args[0] for node in nodes if node.op == "call"}
    bars = (n for n in nodes if n.op == "name" and n.text.startswith(_BAR) and n not in heads)
    means = {bar: mean for bar in bars if (mean := _mean(bar, nodes))}
    if means := {bar: mean for bar, mean in means.items() if _agrees(scope, bar, mean.args[0])}:
        wording = " and ".join(f"{bar} as a mean" for bar in means).replace(_BAR, r"\bar ")
        yield Convention(wording, means.get)
    for wording, change in guesses(nodes, lambda cue: scope.mentions(cue, _CUE_REACH)):
        yield Convention(wording, change, is_guess=True)
    for wording, change in calculus_rules((left, right), nodes):
        yield Convention(wording, change)
    if greatest := dict(filter(None, map(_attained, nodes))):
        yield Convention("what argmax and argmin are", greatest.get)
    signs = Signs(scope.sign, SIZES_AND_RATES)
    if [node for node in nodes if _factor_outside(signs, node)]:
        positive = "".join(f", with {each} positive" for each in signs.presupposed)
        yield Convention(
            "a factor taken out of an extreme" + positive, partial(_factor_outside, signs)
        )
    if any(map(written_out, nodes)):
        yield Convention("the sum written out", written_out)

    def formulas(variable: Node) -> list[Node]:
        rules = islice(scope.definitions(variable), 1)
        return [rule.value for rule in rules if rule.pattern == variable]

    for wording, change in substitutions(left, right, formulas):
        yield Convention(wording, change, is_guess=True)


def _attained(node: Node) -> tuple[Node, Node] | None:
    """For the argmax of f, the value of f there and the maximum."""
    if node.op not in ("argmax", "argmin") or node.args[0].op == node.op:
        return None
    is_function = any(part.op == "call" and part.args[0] == node.args[1] for part in walk(node))
    if is_function or node.args[1] not in node.args[0].free:
        return None
    value = substituted(node.args[0], {node.args[1]: node})
    return value, Node(node.op.removeprefix("arg"), node.text, node.args)


def _factor_outside(signs: Signs, node: Node) -> Node | None:
    """The greatest of c f is c times the greatest of f, for a constant c that is not negative."""
    if node.op not in ("max", "min") or node.args[0].op not in ("mul", "div"):
        return None
    body, variable = node.args[:2]
    varying = [k for k, part in enumerate(body.args) if not _is_scale(part, variable, signs)]
    if not varying or len(varying) == len(body.args) or (body.op == "div" and varying != [0]):
        return None
    extreme = node.with_args((combined("mul", (body.args[k] for k in varying)), *node.args[1:]))
    scales = [part for k, part in enumerate(body.args) if k not in varying]
    return Node(body.op, "", (extreme, *scales))


def _is_scale(factor: Node, variable: Node, signs: Signs) -> bool:
    is_plain = all(part.op in ("number", "name", "mul", "div") for part in walk(factor))
    return is_plain and letter(variable) not in factor.letters and signs.of(factor) > 0


def _mean(bar: Node, nodes: list[Node]) -> Node | None:
    """Where a sum runs over x_i, the name with a bar is the mean of its terms."""
    for node in nodes:
        if node.op != "sum" or node.text == "where":
            continue
        for item in node.args[0].free:
            others = [index for index in item.args if index != node.args[1]]
            is_item = stem(item) == stem(bar).removeprefix(_BAR) and node.args[1] in item.args
            is_size = all(_may_count(index, node) for index in bar.args)
            if is_item and (others == [*bar.args] or (is_size and not others)):
                total = node.with_args((item, *node.args[1:]))
                size = node.with_args((Node("number", "1"), *node.args[1:]))
                return Node("div", "", (total, size))
    return None


def _may_count(index: Node, total: Node) -> bool:
    """Whether a bar's subscript may tell how many terms of a sum it is the mean of."""
    if not index.free:
        return True
    if total.text == "all":
        return index.op == "name" and index != total.args[1]
    return index in (total.args[-1], *total.args[-1].args[: total.args[-1].op == "name"])


def _agrees(scope: Scope, bar: Node, total: Node) -> bool:
    """Whether the text's own formula for a bar, if it has one nearby, is of that sum."""
    for rule in islice(scope.definitions(bar), 1):
        is_own = rule.pattern == bar and rule.line and scope.is_near(rule.line)
        sums = [part for part in walk(rule.value) if part.op == "sum"] if is_own else []
        if len(sums) == 1:
            is_weighted = sum(sums[0].args[1] in n.args for n in sums[0].args[0].free) > 1
            is_bounded = sums[0].text == total.text == "bounds"
            return not is_weighted and not (is_bounded and sums[0].args[2:] != total.args[2:])
    return True


def matrix_structure(rule: Rule, words: Callable[[], str]) -> Iterator[tuple[Node, str]]:
    """The matrices of which an equation says something, each with the adjective for that."""
    pattern, value = rule.pattern, rule.value
    is_identity = value.op == "name" and letter(value) == "I"
    match pattern:
        case Node("mul", _, (Node("transpose", _, (one,)), other)) if one == other and is_identity:
            yield one, "orthonormal columns"
        case Node("transpose", _, (matrix,)) if value == matrix:
            yield matrix, "symmetric"
        case Node("transpose", _, (matrix,)) if value == Node("pow", "", (matrix, negated(ONE))):
            yield matrix, "orthogonal"
        case Node("name") if (
            is_capital(pattern)
            and value.op == "call"
            and value.args[0].text == "diag"
            and not any(map(is_capital, value.args[1:]))
        ):
            yield from ((pattern, "symmetric"), (pattern, "diagonal"))
        case Node("name") if (
            value.op == "mul" and len(value.args) == 3 and value.args[2].op == "transpose"
        ):
            left, middle, (right,) = *value.args[:2], value.args[2].args
            if _FACTORISATION.occurs_in(words()):
                yield from (
                    (left, "orthonormal columns"),
                    (middle, "symmetric"),
                    (middle, "diagonal"),
                    (right, "orthogonal"),
                )
