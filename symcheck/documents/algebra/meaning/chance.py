"""Means, variances and covariances, and which names are random.

A random name is an unknown function of an outcome. Means with different subscripts pass the outcome
through different unknown functions, and those that are nested have an outcome each. A mean whose
subscript names a density is the sum or integral that it stands for. A name of which the text
gives the law, or says that it is i.i.d., is a random symbol with that as a hypothesis.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from symcheck.documents.algebra.meaning import arrays, binders
from symcheck.documents.algebra.meaning.draws import DRAWS, Draws
from symcheck.documents.algebra.meaning.laws import parts_of
from symcheck.documents.algebra.syntax import (
    MEANS,
    NOTHING,
    Node,
    factors_of,
    is_bold,
    letter,
    stem,
)
from symcheck.terms import build
from symcheck.terms.build import ONE, ShapeError, apply
from symcheck.terms.nodes import Sym, Term

if TYPE_CHECKING:
    from symcheck.documents.algebra.meaning.encoder import Encoder

_USUAL_CONSTANTS = frozenset(
    (
        *"abcn",
        *(
            f"\\{word}"
            for word in ["alpha", "beta", "gamma", "lambda", "mu", "sigma", "rho", "theta"]
        ),
    )
)
_PLAIN = (NOTHING, NOTHING)
_Label = tuple[Node, Node]
"""A mean's subscript, and what is given where that is not a list of names."""


def _outcome(label: str) -> Sym:
    return Sym(f"outcome {label}", is_random=True)


class Chance:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, survey = encoder, encoder.survey
        self._levels: dict[_Label, int] = {}
        """How many other means each kind of mean is nested in."""
        self._random: dict[str, frozenset[int]] = {}
        """For the key of each random name, the levels whose outcomes it depends on."""
        self._own: dict[Node, Sym] = {}
        """A name that is given, or independent of others, has an outcome of its own."""
        self.current: dict[int, Term] = {}
        """For each level, the outcome of the mean whose operand is being encoded."""
        self.held: list[Node] = []
        """The names under means that are taken not to be random."""
        self._means = [node for op in sorted(MEANS) for node in survey.by_op[op]]
        self._variables = {node.args[1] for node in (*survey.binders, *survey.by_op["diff"])}
        self._means = [node for node in self._means if node.args[0] not in encoder.laws.of_means]
        self.draws = Draws(encoder, self._has_one_law())
        if self._means:
            self._find_random_names()

    def _has_one_law(self) -> bool:
        """Whether all the means are over one law, and given at most some names."""
        labels = {self._label(mean) for mean in self._means}
        return len(labels) == 1 and not any(given.args or "|" in s.text for s, given in labels)

    def _label(self, mean: Node) -> _Label:
        subscript, given = mean.args[:2]
        is_plain = all(g.op == "name" and g.free.isdisjoint(self._variables) for g in given.args)
        return subscript, NOTHING if is_plain else given

    def _find_random_names(self) -> None:
        survey = self._encoder.survey
        places: defaultdict[Node, list[tuple[_Label, ...]]] = defaultdict(list)

        def visit(node: Node, around: tuple[_Label, ...]) -> None:
            if node.op == DRAWS:
                return
            if node in self._means:
                label = self._label(node)
                around = around if label in around else (*around, label)
                self._levels[label] = max(self._levels.get(label, 0), around.index(label))
                parts = node.args[2:]
            else:
                parts = node.args[1:] if node.op == "call" else node.args
                if node.op in ("name", "call"):
                    places[node.args[0] if node.op == "call" else node].append(around)
                    parts = parts if node.op == "call" else ()
            for part in parts:
                visit(part, around)

        for side in survey.sides:
            visit(side, ())
        candidates = [
            n for n in places if n not in self._variables and n.text not in survey.domains
        ]
        candidates = [n for n in candidates if "constant" not in survey.knowledge.properties(n)]
        every = frozenset(self._levels.values())
        given = [name for mean in self._means for name in mean.args[1].args]
        fixed_by_law = self.draws.settle(
            lambda n: n in given or (any(places[n]) and self._is_surely_random(n))
        )
        if any(map(self.draws.has, candidates)):
            fixed_by_law |= {head for head in survey.heads if stem(head) == letter(head)}
        self._own |= self.draws.symbols
        for name in candidates:
            levels = every.intersection(*({self._levels[k] for k in at} for at in places[name]))
            if name in fixed_by_law:
                continue
            if self._is_surely_random(name) or self.draws.has(name):
                levels = levels or every
            elif self._is_usual_constant(name):
                continue
            if levels:
                self._random[name.text] = levels & self._random.get(name.text, levels) or levels
        if not self._random and not fixed_by_law:
            self._random = {name.text: every for name in candidates if any(places[name])}
        self.held = [n for n in places if n.text not in self._random and any(places[n])]
        if fixed := ", ".join(dict.fromkeys(repr(n) for n in self.held if n in candidates)):
            self._encoder.conventions[f"{fixed} {'are' if ', ' in fixed else 'is'} not random"] = (
                None
            )
        for mean in self._means:
            self._own_outcomes(() if self._label(mean)[1].args else mean.args[1].args)
        self._own_outcomes(self.draws.conditions)
        self._separate(
            [name for name in candidates if name.text in self._random and not name.args[1:]]
        )

    def _own_outcomes(self, names: Iterable[Node]) -> None:
        self._own |= {name: _outcome(repr(name)) for name in names if name not in self._own}

    def _separate(self, names: list[Node]) -> None:
        """Give outcomes of their own to names that the text calls independent."""
        encoder, knowledge = self._encoder, self._encoder.survey.knowledge
        names = [name for name in names if name.free.isdisjoint(self._variables)]
        names = [name for name in names if name in self._own or not self.draws.has(name)]
        for name in names:
            group = [other for other in names if other.text in knowledge.peers(name)]
            is_distinct = all(index.op == "number" for other in group for index in other.args)
            if (
                len(group) > 1
                and is_distinct
                and len(self._levels) == 1
                and encoder.wants_specific()
            ):
                self._own_outcomes(group)
                wording = f"{' and '.join(map(repr, group))} are independent"
                encoder.given[apply("independent", *(self._own[n] for n in group))] = wording

    def _is_surely_random(self, name: Node) -> bool:
        if "random" in self._encoder.survey.knowledge.properties(name):
            return True
        is_operand = any(name in mean.args[2:] for mean in self._means)
        is_named = any(name in (mean.args[0], *mean.args[0].args[:1]) for mean in self._means)
        return (
            is_operand or (is_named and letter(name)[0] != "\\")
        ) and not self._is_usual_constant(name)

    def _is_usual_constant(self, name: Node) -> bool:
        is_bare = stem(name) == letter(name) or (is_bold(name) and stem(name).count(" ") == 1)
        if name.text in ("s", "t"):  # As in a generating function.
            powers = (f for f in self._encoder.survey.by_op["function"] if f.text == "exp")
            return any(name in factors_of(power.args[0]) for power in powers)
        return is_bare and letter(name) in _USUAL_CONSTANTS

    def is_deviation(self, name: Node) -> bool:
        """Whether a σ is squared somewhere in the relation, as a standard deviation is."""
        powers = self._encoder.survey.by_op["pow"]
        return any(power.args[0] == name and power.args[1].text == "2" for power in powers)

    def outcomes(self, name: Node) -> list[Term]:
        if name in self._own:
            return [self._own[name]]
        levels = sorted(self._random.get(name.text, ()))
        found = [self.current.get(level) or _outcome(str(level)) for level in levels]
        return [*found, *self._own.values()] if found else []

    def mean(self, node: Node) -> Term:
        encoder = self._encoder

        def of(operand: Node) -> Callable[[], Term]:
            return lambda: encoder.term(operand)

        if node.op == "E":
            return self._averaged(node, of(node.args[2]))
        first, second = node.args[2], node.args[-1]

        def product() -> Term:
            left, right = encoder.terms((first, second))
            if left.shape[1:] not in ((), (ONE,)):
                raise ShapeError("the covariance of a matrix")
            return arrays.multiplied(
                encoder, [left, build.transpose(right) if right.shape else right]
            )

        left, right = self._averaged(node, of(first)), self._averaged(node, of(second))
        means = arrays.multiplied(encoder, [left, build.transpose(right) if right.shape else right])
        return build.sub(self._averaged(node, product), means)

    def _averaged(self, node: Node, body: Callable[[], Term]) -> Term:
        encoder = self._encoder
        if law := encoder.laws.of_means.get(node.args[0]):
            return self._weighted(law, parts_of(law)[0], body)
        if self._label(node) not in self._levels:
            raise ShapeError("this mean was not surveyed")
        label = self._label(node)
        level = self._levels[label]
        others = [_outcome(str(k)) for k in sorted(set(self._levels.values()) - {level})]
        outcome: Term = _outcome(str(level))
        if len(self._levels) > 1 or label != _PLAIN:
            parameters = sorted((label[0].free | label[1].free) & self._variables, key=repr)
            is_conditional = bool(label[1].args) or "|" in label[0].text
            outer = [self.current[k] for k in sorted(self.current) if k < level and is_conditional]
            arguments = [outcome, *outer, *encoder.terms(parameters)]
            outcome = encoder.unknown(f"law {label}", arguments)
        before, self.current = self.current, {**self.current, level: outcome}
        try:
            with encoder.binding({}, outcome):
                term = body()
        finally:
            self.current = before
        given = [self._own[name] for name in node.args[1].args if not label[1].args]
        return apply("E", term, *given, *others)

    def _weighted(self, law: Node, variables: list[Node], body: Callable[[], Term]) -> Term:
        encoder = self._encoder
        if not variables:
            return build.mul(encoder.term(law), body())
        return binders.over_points(
            encoder, variables[0], lambda: self._weighted(law, variables[1:], body)
        )
