"""What common notation means if the text does not say: a mean's bar, a matrix's factors."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.syntax import (
    ONE,
    Node,
    letter,
    negated,
    stem,
    walk,
)
from symcheck.documents.words.cues import Cue

_FACTORISATION = Cue(r"\bSVD\b|singular.value|eigen.?(?:value )?decomp|spectral decomp")
_BAR = r"\overline "


def conventions(left: Node, right: Node) -> Iterator[Rule]:
    nodes = list(dict.fromkeys(walk(left, right)))
    bars = (node for node in nodes if node.op == "name" and node.text.startswith(_BAR))
    if means := {bar: mean for bar in bars if (mean := _mean(bar, nodes))}:
        yield Table(
            means, " and ".join(f"{bar} as a mean" for bar in means).replace(_BAR, r"\bar ")
        )


def _mean(bar: Node, nodes: list[Node]) -> Node | None:
    """Where a sum runs over x_i, the name with a bar is the mean of its terms."""
    for node in nodes:
        if node.op != "sum" or node.text == "where":
            continue
        for item in node.args[0].free:
            others = [index for index in item.args if index != node.args[1]]
            is_item = stem(item) == stem(bar).removeprefix(_BAR) and node.args[1] in item.args
            if is_item and others in ([], list(bar.args)):
                total = node.with_args((item, *node.args[1:]))
                size = node.with_args((Node("number", "1"), *node.args[1:]))
                return Node("div", "", (total, size))
    return None


class Table(Rule):
    """Replaces each of several nodes at once."""

    def __init__(self, values: dict[Node, Node], wording: str) -> None:
        super().__init__(*next(iter(values.items())), None, wording)
        self._values, self.letters = values, frozenset()

    def replacement(self, node: Node) -> Node | None:
        return self._values.get(node)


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
