"""A syntax tree as the term that an author of a theorem would write, for the prover's theories.

`Encoder` keeps clear of what it need not know. Here a norm is the norm that it names, a supremum is
one, ∇f is the gradient of f, and a random name is a random symbol.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TypeVar

from symcheck.documents.algebra.meaning import arrays, binders, derivatives, random_symbols, spectra
from symcheck.documents.algebra.meaning.encoder import Encoder
from symcheck.documents.algebra.meaning.kinds import MATRIX, key_of
from symcheck.documents.algebra.meaning.random_symbols import NoLiteralMeaning
from symcheck.documents.algebra.meaning.survey import Survey
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    INFINITY,
    MEANS,
    NOTHING,
    Node,
    is_plain,
    is_probability,
    letter,
)
from symcheck.documents.algebra.syntax import ONE as WRITTEN_ONE
from symcheck.terms import build, extrema
from symcheck.terms.build import ONE, ShapeError, apply, bind
from symcheck.terms.nodes import App, Shape, Sym, Term

Result = TypeVar("Result")

_ORDERS = {"=": "eq", "≠": "ne", "<": "lt", "≤": "le", ">": "gt", "≥": "ge"}
_WITH_STAND_INS = MEANS | {"max", "min", "argmax", "argmin", "relation"}
_OUTCOME = Sym("outcome", is_random=True)
_DEFINITE = {"positive definite": "pd", "positive semidefinite": "psd"}


def has_literal_meaning(node: Node) -> bool:
    """Whether `LiteralEncoder` may make more of a node than `Encoder` does, by its look."""
    return spectra.is_spectral(node) or node.op in ("max", "min") or node.text == "cases"


class LiteralEncoder(Encoder):
    def __init__(self, survey: Survey, functions: Collection[Node], is_unusual: bool) -> None:
        """`functions` are those in a class. What is ambiguous is read the less usual way if it
        `is_unusual`: an unmarked norm as Frobenius's, and a Jacobian as its transpose."""
        super().__init__(survey, True, {})
        self._functions, self._is_unusual = functions, is_unusual
        self.is_ambiguous = False
        self.has_stand_ins = False
        """Whether unknown functions have stood for some notation, or a series has no end."""
        self._shapes: dict[Node, Shape] = {}
        """Of the argument of each of the functions."""
        variables = {node.args[1] for node in (*survey.binders, *survey.by_op["diff"])}
        self._varying = {
            name.text.removeprefix("∇ ")
            for name in survey.names
            if name.args and not (name.free - {name}).isdisjoint(variables)
        }
        """The names that have a bound index somewhere. Any other is one symbol for each index."""
        self._random = random_symbols.random_names(self)

    def reads_otherwise(self) -> bool:
        self.is_ambiguous = True
        return self._is_unusual

    def settled(self, encode: Callable[[], Result]) -> Result:
        """What `encode` gives once no more sizes turn out to be equal."""
        while True:
            self.dimensions.has_changed, self.identities, self.has_stand_ins = False, 0, False
            for table in (self._known, self._caches, self.hypotheses, self.needs, self._shapes):
                table.clear()
            found = encode()
            if not self.dimensions.has_changed:
                return found

    def relation(self, op: str, left: Node, right: Node) -> Term:
        """May raise `ShapeError`."""
        ours, theirs = arrays.alike(self, self.terms((left, right)))
        if op not in _DEFINITE.values():
            return apply(op, ours, theirs)
        if not ours.shape:
            return apply("gt" if op == "pd" else "ge", ours, theirs)
        is_zero = isinstance(theirs, App) and theirs.op == "zeros"
        return apply(op, arrays.square(self, ours if is_zero else build.sub(ours, theirs)))

    def membership(self, kind: str, function: Node, constant: Node) -> Term:
        """After the relations, which show the shape of the argument. May raise `ShapeError`."""
        constants = [] if constant == NOTHING else [self.term(constant)]
        if function not in self._shapes:
            raise ShapeError("the function does not occur")
        variable, value = self._function_of(function)
        if kind == "minimiser":
            constants = arrays.alike(self, [variable, *constants])[1:]
        if kind == "concave":
            kind, value = "convex", build.neg(value)
        return bind(kind, variable, value, *constants)

    def is_matrix(self, node: Node) -> bool:
        return is_plain(node) and self.survey.kinds.get(node.text) == MATRIX

    def _term(self, node: Node) -> Term:
        if node.op in MEANS and self._random is not None:
            return self._moment(node)
        handlers: dict[str, Callable[[Node], Term | None]] = {
            "call": self._of_class,
            "max": self._extremum,
            "min": self._extremum,
            "diff": lambda derivative: derivatives.of_column(self, derivative),
            "opaque": self._cases,
        }
        found = handlers[node.op](node) if node.op in handlers else None
        if found := found or spectra.term(self, node):
            return found
        self.has_stand_ins |= node.op in _WITH_STAND_INS or is_probability(node)
        self.has_stand_ins |= node.op == "sum" and INFINITY in node.args[2:]
        return super()._term(node)

    def signature(self, name: Node, is_fixed: bool = False) -> tuple[str, list[Term]]:
        is_labelled = all(index.op == "opaque" and not index.free for index in name.args)
        if name.args and (is_labelled or name.text not in self._varying):
            indices = ", ".join(map(repr, name.args))
            label, arguments = super().signature(name, is_fixed)
            count = label.count("#")
            label, arguments = f"{label}[{indices}]" if count else label, arguments[count:]
        else:
            label, arguments = super().signature(name, is_fixed)
        if self._random is None or is_fixed:
            return label, arguments
        arguments = arguments[: len(arguments) - len(self.chance.outcomes(name))]
        return label, [*arguments, _OUTCOME] if name.text in self._random else arguments

    def unknown(
        self, label: str, arguments: Sequence[Term], shape: Shape = (), domain: str = "real"
    ) -> Term:
        if [*arguments] != [_OUTCOME]:
            return super().unknown(label, arguments, shape, domain)
        plain = super().unknown(label, (), shape, domain)
        assert isinstance(plain, Sym)
        return Sym(label, plain.domain, shape, is_random=True)

    def _name(self, node: Node) -> Term:
        found = self._diagonal(node) or self._element(node) or super()._name(node)
        said = self.survey.knowledge.properties(node)
        if isinstance(found, Sym) and self.is_matrix(node):
            for words in said & _DEFINITE.keys():
                statement = apply(_DEFINITE[words], arrays.square(self, found))
                self.hypotheses[statement] = f"{node} is {words}"
        if isinstance(found, Sym) and found.is_random:
            if "Gaussian" in said:
                self.hypotheses[apply("normal", found)] = f"{node} is Gaussian"
            self.hypotheses |= random_symbols.independence(
                self, node, self._random or set(), super()._name
            )
        return found

    def _diagonal(self, matrix: Node) -> Term | None:
        """A diagonal D, whose entries are the d_j if the relation has those."""
        if not self.is_matrix(matrix) or "diagonal" not in self.survey.knowledge.properties(matrix):
            return None
        if self.signature(matrix)[1]:
            return None  # It is random, or varies.
        rows, columns = self.shape(matrix.text)
        self.dimensions.equate(rows, columns)
        text, place = letter(matrix).lower() + "_#", Sym("place", "integer")
        entry = next(
            (n for n in self.survey.names if n.text == text and n.args[0].op == "name"), None
        )
        entry = entry if text in self._varying and text not in self.survey.kinds else None
        self.conventions[f"{matrix} is diagonal" + f" with entries {entry}" * bool(entry)] = None
        if entry is None:
            values = Sym(f"diagonal of {matrix}", lengths=(rows,))
            return bind("diag", place, apply("item", values, place), ONE, rows)
        if text in self._lengths:
            self.dimensions.equate(rows, self.term(self._lengths[text]))
        with self.binding({entry.args[0]: place}):
            return bind("diag", place, self.term(entry), ONE, rows)

    @cached_property
    def _lengths(self) -> dict[str, Node]:
        """For each name whose one index always runs from 1 to the same end, that end."""
        ends: defaultdict[Node, set[tuple[Node, ...]]] = defaultdict(set)
        for node in self.survey.binders:
            ends[node.args[1]].add(
                node.args[2:] if node.text == "bounds" and node.op != "int" else ()
            )
        ranges: defaultdict[str, set[tuple[Node, ...]]] = defaultdict(set)
        for name in self.survey.names:
            is_bound = len(name.args) == 1 and name.args[0] not in self.survey.free
            is_bound &= name not in self.survey.dependence and name not in self.survey.heads
            ranges[name.text] |= ends[name.args[0]] or {()} if is_bound else {()}
        single = {text: found.pop() for text, found in ranges.items() if len(found) == 1}
        return {
            text: pair[1]
            for text, pair in single.items()
            if pair[:1] == (WRITTEN_ONE,) and is_plain(pair[1])
        }

    def _element(self, node: Node) -> Term | None:
        """The prover knows more of a sequence than of an unknown function of the index."""
        if node.text not in self._lengths or (self._random is None and self.chance.outcomes(node)):
            return None
        general = super()._name(node)
        match general:
            case App("call", (Sym() as head, index, *others)) if others in ([], [_OUTCOME]):
                length = self.term(self._lengths[node.text])
                sequence = Sym(head.name, head.domain, head.shape, (length,), bool(others))
                return apply("item", sequence, index)
        return general

    def _moment(self, node: Node) -> Term:
        given, operands = self.terms(node.args[1].args), self.terms(node.args[2:])
        if node.op != "E" and given:
            raise NoLiteralMeaning
        is_variance = node.op == "var" and not operands[0].shape
        if node.op != "E" and any(each.shape[1:] not in ((), (ONE,)) for each in operands):
            raise NoLiteralMeaning
        return apply("var" if is_variance else "E" if node.op == "E" else "cov", *operands, *given)

    def _function_of(self, function: Node) -> tuple[Sym, Term]:
        variable = Sym("argument", shape=self._shapes[function])
        label, others = self.signature(function)
        if others:
            raise ShapeError("the function has further arguments")
        return variable, self.unknown(label + "()", [variable])

    def _of_class(self, call: Node) -> Term | None:
        """The value or a derivative of a function that is in a class."""
        function, order = derivatives.differentiated(call.args[0])
        if function not in self._functions or len(call.args) != 2 or order > 2:
            return None
        if self.signature(function)[1] or self.shape(function.text + "()"):
            return None
        point = self.term(call.args[1])
        first = self._shapes.setdefault(function, point.shape)
        if len(first) != len(point.shape):
            raise NoLiteralMeaning
        for one, other in zip(first, point.shape, strict=True):
            self.dimensions.equate(one, other)
        variable, value = self._function_of(function)
        if not order:
            return self.unknown(self.signature(function)[0] + "()", [point])
        if point.shape:
            return bind("grad" if order == 1 else "hessian", variable, value, point)
        inner = value if order == 1 else bind("diff", variable, value, variable)
        return bind("diff", variable, inner, point)

    def _extremum(self, node: Node) -> Term | None:
        body, variable = node.args[:2]
        is_index = variable.text in INDEX_LETTERS and variable.text in self.survey.domains
        if node.text == "bounds" or (is_index and node.text == "all"):
            if not is_index:
                return None
            index, (low, high) = (
                binders.index_of(self),
                self.terms(node.args[2:]) or (ONE, binders.POINTS),
            )
            self.ranges[index] = low, high
            with self.binding({variable: index}):
                member = self.term(body)
            if node.op == "min":
                return extrema.minimum(index, member, low, high)
            return bind("maximum", index, member, low, high)
        if variable not in body.free or variable in self.survey.heads or is_index:
            return None
        point = Sym(f"variable {self.depth}", shape=self.shape(key_of(variable)))
        with self.binding({variable: point}):
            constraint = self._statement(node.args[2]) if node.text == "where" else build.TRUE
            if constraint is None:
                return None
            value = self.term(body)
        if node.text == "all":
            self.conventions[f"{variable} takes all real values"] = None
        extremum = extrema.supremum if node.op == "max" else extrema.infimum
        return extremum(point, value, constraint)

    def _statement(self, condition: Node) -> Term | None:
        """None unless it is made of comparisons, and of membership in the whole space."""
        if condition.op == "list" and set(condition.text.split()) == {","}:
            parts = [self._statement(part) for part in condition.args]
            kept = [part for part in parts if part and part != build.TRUE]
            return None if None in parts else build.conjunction(kept)
        signs = condition.text.split() if condition.op == "relation" else ["?"]
        if signs == [r"\in"]:
            space = condition.args[1]
            space = space.args[0] if space.op == "pow" else space
            return build.TRUE if space.text == r"\mathbb R" and letter(space) == "R" else None
        if not all(sign in _ORDERS for sign in signs):
            return None
        pairs = zip(signs, condition.args, condition.args[1:], strict=False)
        return build.conjunction([self.relation(_ORDERS[sign], a, b) for sign, a, b in pairs])

    def _cases(self, node: Node) -> Term | None:
        """From the values and conditions in turn. The last condition is empty for `otherwise`."""
        if node.text != "cases":
            return None
        values = arrays.alike(self, self.terms(node.args[::2]))
        found = [values.pop()] if node.args[-1] == NOTHING else []
        for value, condition in reversed([*zip(values, node.args[1::2], strict=False)]):
            if (statement := self._statement(condition)) is None:
                return None
            found = [apply("piecewise", statement, value, *found)]
        return found[0]
