"""A syntax tree as a term.

The encoding is general enough that a proof about the terms is a proof about the formula: a name
with indices is an unknown function of them, and what has no term is an unknown function of its
parts. The converse fails, so a counterexample to the terms is no evidence of an error by itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import cast

from symcheck.documents.algebra.meaning import arrays, binders, derivatives
from symcheck.documents.algebra.meaning.chance import Chance
from symcheck.documents.algebra.meaning.dimensions import Dimensions
from symcheck.documents.algebra.meaning.kinds import SCALAR, key_of
from symcheck.documents.algebra.meaning.laws import Laws
from symcheck.documents.algebra.meaning.survey import Survey
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import BINDERS, MEANS, Node, is_plain, letter
from symcheck.terms import build
from symcheck.terms.build import ONE, TWO, ShapeError, apply
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import Domain, Num, Shape, Sym, Term

_RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin", "coth": "tanh", "sech": "cosh"}
_INVERSE_RECIPROCALS = {"asec": "acos", "acsc": "asin", "acot": "atan"}
_ORDERS = {"=": "eq", "≠": "ne", "<": "lt", "≤": "le", ">": "gt", "≥": "ge"}
_COMPLEMENTS = {"≠": "=", ">": "≤", "≥": "<", r"\notin": r"\in"}


def _area(x: Term, sign: Callable[[Term, Term], Term]) -> Term:
    return apply("log", build.add(x, apply("sqrt", sign(build.mul(x, x), ONE))))


_AREA_FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    "asinh": lambda x: _area(x, build.add),
    "acosh": lambda x: _area(x, build.sub),
    "atanh": lambda x: build.div(
        apply("log", build.div(build.add(ONE, x), build.sub(ONE, x))), TWO
    ),
}


class Encoder:
    """For one relation. With `is_specific`, more of the notation gets its usual meaning: an
    integral is the integral and no mere linear functional, and x_i is an entry of the vector x."""

    def __init__(self, survey: Survey, is_specific: bool, values: Mapping[Node, Term]) -> None:
        self.survey, self.is_specific = survey, is_specific
        self.could_be_specific = False
        """Whether `is_specific` made a difference, or would have."""
        self.dimensions = Dimensions()
        self.bound: dict[Node, Term] = dict(values)
        self.varied: list[tuple[Node, Sym, Term]] = []
        """For each derivative around this part: its variable, that as bound, and the point."""
        self.ranges: dict[Term, tuple[Term, Term]] = {}
        self.depth = 0
        self.hypotheses: dict[Term, str] = {}
        """What the notation presupposes or the text says, each with its wording if it is cited."""
        self.conventions: dict[str, None] = {}
        self.identities = 0
        """How many I have been met. Each may have a size of its own."""
        self._known: dict[Node, Term] = {}
        self._caches: dict[tuple[object, ...], dict[Node, Term]] = {}
        self.given: dict[Term, str] = {}
        """Hypotheses that hold no sizes, and so outlast a change of them."""
        self.needs: dict[Term, None] = {}
        """What must be proved besides, such as that a limit is the same from both sides."""
        self.base: Term | None = None
        """Of a logarithm that names none, unless it is e."""
        self.numerals: dict[Node, Num] = {}
        self.laws = Laws(self)
        self.chance = Chance(self)

    def wants_specific(self) -> bool:
        self.could_be_specific = True
        return self.is_specific

    def sides(self, left: Node, right: Node) -> tuple[Term, Term]:
        """May raise `ShapeError`."""
        while True:
            self.dimensions.has_changed, self.identities = False, 0
            ours, theirs = arrays.alike(self, [self.term(left), self.term(right)])
            if not self.dimensions.has_changed:
                return ours, theirs
            self._known.clear()
            self._caches.clear()
            self.hypotheses.clear()

    @contextmanager
    def binding(self, values: Mapping[Node, Term], outcome: Term = ONE) -> Iterator[None]:
        """For the body of a binder, or of a mean over an `outcome`."""
        outer = self.bound, self._known
        self._known = self._caches.setdefault((id(self._known), outcome, *values.items()), {})
        self.bound, self.depth = {**self.bound, **values}, self.depth + 1
        try:
            yield
        finally:
            (self.bound, self._known), self.depth = outer, self.depth - 1

    def term(self, node: Node) -> Term:
        found = self.bound.get(node) or self._known.get(node)
        if found is None:
            identities = self.identities
            try:
                found = self._term(node)
            except ShapeError:
                found = self._misfit(node)
            if identities == self.identities:
                self._known[node] = found
        return found

    def terms(self, nodes: Iterable[Node]) -> list[Term]:
        return [self.term(node) for node in nodes]

    def shape(self, key: str) -> Shape:
        return self.dimensions.shape(key, self.survey.kinds.get(key, SCALAR))

    def unknown(
        self, label: str, arguments: Sequence[Term], shape: Shape = (), domain: str = "real"
    ) -> Term:
        """A symbol, or the value of an unknown function."""
        symbol = Sym(label, "real" if shape else cast(Domain, domain), shape, arity=len(arguments))
        return apply("call", symbol, *arguments) if arguments else symbol

    def opaque(self, node: Node, shape: Shape | None = None) -> Term:
        key = key_of(node)
        parts = (self.unknown("∞", ()) if p == build.OO else p for p in self.terms(node.args))
        if node.text.startswith("?"):
            return self.unknown(key, self._surroundings(), self.shape(key))
        return self.unknown(key, [*parts], self.shape(key) if shape is None else shape)

    def _surroundings(self) -> list[Term]:
        """All that words or an undefined command may depend on here."""
        return [*self.bound.values(), *self.chance.current.values()]

    def _misfit(self, node: Node) -> Term:
        """Parts whose shapes do not fit have some meaning, such as an entrywise one."""
        self.survey.has_misfit = True
        if node.op in BINDERS or node.op in MEANS or node.op == "diff":
            return self.unknown(repr(node), self.terms(sorted(node.free, key=repr)))
        shapes = [part.shape for part in self.terms(node.args) if part.shape]
        return self.opaque(node, shapes[0] if shapes and node.op != "inner" else ())

    def _term(self, node: Node) -> Term:
        match node.op:
            case "name":
                return self._name(node)
            case "number":
                digits = node.text if "." in node.text else None
                return self.numerals.setdefault(node, Num(Fraction(node.text), digits))
            case "constant":
                known = {"e": apply("exp", ONE), "pi": build.PI}
                return known.get(node.text) or self.opaque(node, ())
            case "call":
                return self._call(node)
            case "add":
                return build.add(*arrays.alike(self, self.terms(node.args)))
            case "neg":
                return build.neg(self.term(node.args[0]))
            case "div":
                return build.div(*self.terms(node.args))
            case "function":
                return self._function(node)
            case "diff":
                return derivatives.derivative(self, node)
            case "relation":
                return self.opaque(node, ())
            case "draws":
                return self.chance.draws.supposed()
        if node.op in MEANS:
            return self.chance.mean(node)
        handler: Callable[[Encoder, Node], Term] | None
        handler = arrays.OPERATIONS.get(node.op, binders.bound if node.op in BINDERS else None)
        return handler(self, node) if handler else self.opaque(node)

    def signature(self, name: Node, is_fixed: bool = False) -> tuple[str, list[Term]]:
        """A name's label, and the indices, variables and chance that it depends on.

        A letter in a subscript that is no index is part of the label, as in σ_x.
        """
        pieces, arguments = name.text.split("#"), []
        label = pieces[0]
        for index, piece in zip(name.args, pieces[1:], strict=True):
            is_numbered = index.op == "number" and name.text not in self.survey.indexed
            if is_numbered or (is_plain(index) and not self._is_index(index, name)):
                label += f"{{{index.text}}}{piece}"
            else:
                label += "#" + piece
                arguments.append(self.term(index))
        arguments += self.terms(self.survey.dependence.get(name, ()))
        if name in self.bound:  # A function over which an extreme or a sum runs.
            arguments.append(self.bound[name])
        return label, arguments if is_fixed else arguments + self.chance.outcomes(name)

    def _is_index(self, index: Node, name: Node) -> bool:
        survey = self.survey
        if index.text in INDEX_LETTERS or index.text in survey.domains:
            return True
        is_parameter = letter(index)[0] == "\\" or name in survey.heads or index.text[0] == "\\"
        is_parameter |= index.text in ("u", "v") and letter(name) in ("X", "Y", "Z", "W", "B")
        varied = survey.binders + survey.by_op["diff"]
        return any(
            n.args[1] == index and (is_parameter or n.op not in ("diff", "int")) for n in varied
        )

    def _name(self, node: Node) -> Term:
        if special := self.chance.draws.symbol(node) or arrays.special(self, node):
            return special
        label, arguments = self.signature(node)
        domain = self.survey.domains.get(node.text, "real")
        if letter(node) == r"\sigma" and domain == "real" and not node.args[1:]:
            domain = "positive" if self.chance.is_deviation(node) else domain
        found = self.unknown(label, arguments, self.shape(node.text), domain)
        return derivatives.with_shared_index(self, node, arrays.described(self, node, found))

    def _call(self, node: Node) -> Term:
        head = node.args[0]
        if special := self.laws.probability(node) or derivatives.of_function(self, node):
            return special
        label, arguments = self.signature(head)
        domain = self.survey.domains.get(head.text, "real")
        arguments = [*self.terms(node.args[1:]), *arguments]
        # The marks between the arguments count: I(X; Y, Z) is not I(X, Y; Z).
        marks = "" if {*node.text} <= {*", "} else node.text.replace(" ", "")
        marks = marks if letter(head) == "I" else marks.replace(";", "|")
        return self.unknown(f"{label}(){marks}", arguments, self.shape(key_of(node)), domain)

    def _function(self, node: Node) -> Term:
        word = node.text
        if word == "indicator":
            return self.indicator(node.args[0])
        if self.survey.is_complex and word in ("abs", "sqrt", "log"):
            return self.opaque(node, ())
        if word == "abs" and (size := binders.cardinality(self, node.args[0])):
            return size
        if node in self.survey.counts:
            return Sym(repr(node), "size")
        first, *others = self.terms(node.args)
        if word in ("tr", "det", "abs"):
            return arrays.magnitude(self, word, first)
        if first.shape:
            return self.opaque(node, first.shape)
        if word == "log" and (base := others[0] if others else self.base):
            return build.div(apply("log", first), apply("log", base))
        if word in _RECIPROCALS:
            return build.div(ONE, apply(_RECIPROCALS[word], first))
        if word in _AREA_FUNCTIONS:
            return _AREA_FUNCTIONS[word](first)
        if word in _INVERSE_RECIPROCALS:
            return apply(_INVERSE_RECIPROCALS[word], build.div(ONE, first))
        is_known = word in FUNCTIONS and FUNCTIONS[word].arity in (len(node.args), None)
        return apply(word, first, *others) if is_known else self.opaque(node, ())

    def indicator(self, condition: Node) -> Term:
        """Exact between indices. Otherwise an unknown function, but its complement is known."""
        if condition.op == "list":
            return build.mul(*map(self.indicator, condition.args))
        if condition.op != "relation":
            return self.unknown("indicator", [self.term(condition)])
        parts = self.terms(condition.args)
        is_whole = all(
            isinstance(p, Num) or (isinstance(p, Sym) and p.domain in ("integer", "size"))
            for p in parts
        )
        if is_whole and condition.text in _ORDERS:
            binders.presuppose_in_range(self, parts)
            return apply("indicator", apply(_ORDERS[condition.text], *parts))
        sign = _COMPLEMENTS.get(condition.text, condition.text)
        held = self.unknown("indicator " + sign, parts)
        return held if sign == condition.text else build.sub(ONE, held)
