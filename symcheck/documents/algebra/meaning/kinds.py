"""Which names of a relation are scalars, columns, rows and matrices.

Each name has a cost for each kind, from the text's declarations and from typographical custom.
One pass finds the cheapest typing in which every occurrence chooses for itself. Where the
occurrences of one name then disagree, the pass is repeated with the name fixed at each of their
kinds, and the cheapest typing so far goes on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise

from symcheck.documents.algebra.syntax import (
    MEANS,
    ZERO,
    Node,
    is_bold,
    letter,
    negated,
    stem,
    walk,
)

SCALAR, COLUMN, ROW, MATRIX = "scalar", "vector", "row", "matrix"
KINDS = (SCALAR, COLUMN, ROW, MATRIX)

_Picks = tuple[tuple[str, str], ...]
_Options = dict[str, tuple[float, _Picks]]
"""For each kind that a node can have: the least cost, and the kinds of its leaves."""

_ARGUMENT = "(·)"
_MISFIT, _UNDECLARED, _MAX_PASSES = 12.0, 5.0, 8
_TRANSPOSED = {SCALAR: SCALAR, COLUMN: ROW, ROW: COLUMN, MATRIX: MATRIX}
_PRODUCTS = {
    **{(SCALAR, kind): (kind, 0.0) for kind in KINDS},
    **{(kind, SCALAR): (kind, 0.8) for kind in KINDS[1:]},
    (ROW, COLUMN): (SCALAR, 0.0),
    (COLUMN, ROW): (MATRIX, 0.0),
    (MATRIX, COLUMN): (COLUMN, 0.0),
    (ROW, MATRIX): (ROW, 0.0),
    (MATRIX, MATRIX): (MATRIX, 0.0),
}
_MARKED_PRODUCTS = {
    "·": {**_PRODUCTS, (COLUMN, COLUMN): (SCALAR, 0.1)},
    "×": {**_PRODUCTS, (COLUMN, COLUMN): (COLUMN, 0.1)},
    r"\otimes": {
        (one, other): (one if one == other else MATRIX, 0.0)
        for one in KINDS[1:]
        for other in KINDS[1:]
    },
}
_SIDES = {SCALAR: 0.0, COLUMN: 0.1, MATRIX: 0.3, ROW: 1.0}
_USUAL_VECTORS = frozenset((*"xyzuvwg", r"\theta", r"\beta", r"\mu", r"\phi", r"\xi"))
_USUAL_SCALARS = frozenset(
    (*"cijkmnNtT", r"\eta", r"\lambda", r"\gamma", r"\sigma", r"\rho", r"\tau", r"\pi")
)
_SIGNALS = frozenset(("transpose", "norm", "inner", "matrix", "column"))
_SIGNAL_WORDS = frozenset(
    (
        "tr",
        "det",
        "∇",
        r"\otimes",
        r"\odot",
        r"\lambda_{max}",
        r"\lambda_{min}",
        "rank",
        "vec",
        "diag",
    )
)
_OF_ARRAYS: dict[str, dict[str, tuple[str, float]]] = {
    **{
        word: {MATRIX: (SCALAR, 0.0)}
        for word in (r"\lambda_{max}", r"\lambda_{min}", r"\sigma_{max}", "rank")
    },
    "vec": {MATRIX: (COLUMN, 0), COLUMN: (COLUMN, 1)},
}
"""For a function of one array, the kind that each kind of argument gives, and its cost."""


def key_of(node: Node) -> str:
    """What all the occurrences of one name, function or unknown operator share."""
    if node.op == "call":
        return node.args[0].text + "()"
    return node.text if node.op == "name" else f"{node.op} {node.text}"


def is_capital(node: Node) -> bool:
    core = letter(node)
    is_letter = len(core) == 1 or core[:1] == "\\"
    return is_letter and core.lstrip("\\")[:1].isupper() and r"\math" not in stem(node)


def inferred(
    sides: Iterable[Node], declared: Callable[[Node], str], notation: frozenset[str]
) -> dict[str, str]:
    """The kind for each key that is no scalar."""
    if "other product" in notation:
        return {
            n.text: MATRIX
            for n in walk(*sides)
            if n.op == "name" and letter(n) not in _USUAL_SCALARS
        }
    typing = _Typing(tuple(sides), declared, "matrices" in notation)
    if not typing.may_have_arrays:
        return {}
    waiting = [(typing.cheapest({}), dict[str, str]())]
    for count in range(2 * _MAX_PASSES):
        waiting.sort(key=lambda trial: trial[0][0])
        (_, picks), fixed = waiting.pop(0)
        chosen: dict[str, dict[str, None]] = {}
        for key, kind in picks:
            chosen.setdefault(key, {})[kind] = None
        disputed = next((key for key, kinds in chosen.items() if len(kinds) > 1), None)
        if disputed is None:
            break
        trials = [fixed | {disputed: kind} for kind in chosen[disputed]]
        waiting = waiting * (count < _MAX_PASSES) + [(typing.cheapest(t), t) for t in trials]
    return {key: kind for key, kind in picks if kind != SCALAR and not key.endswith(_ARGUMENT)}


class _Typing:
    def __init__(
        self, sides: tuple[Node, ...], declared: Callable[[Node], str], is_about_matrices: bool
    ) -> None:
        self._sides, self._declared = sides, declared
        self._has_signal = False
        self._counts: set[str] = set()
        self._differentiated = {
            node.text.partition(" ")[2] for node in walk(*sides) if node.text[:1] == "∇"
        }
        """The functions whose gradient or Hessian occurs."""
        self._neighbours: set[str] = set()
        """Capitals that multiply other capitals, and so must not be taken to commute."""
        for node in walk(*sides):
            if node.op in _SIGNALS or node.text in _SIGNAL_WORDS:
                self._has_signal = True
            elif node.op == "name":
                self._has_signal |= is_about_matrices and is_capital(node)
                self._has_signal |= is_bold(node) or declared(node) in (COLUMN, MATRIX)
            elif node.op == "mul":
                for pair in pairwise(map(_base, node.args)):
                    if all(
                        part.op == "name" and is_capital(part) and part.text != "I" for part in pair
                    ):
                        self._neighbours.update(part.text for part in pair)
            elif node.op == "add" and any(part.text == "I" for part in node.args):
                self._has_signal |= sum(map(is_capital, node.free)) > 1
            elif node.text == "bounds":
                self._counts.update(part.text for end in node.args[2:] for part in end.free)
        if any(node.op in MEANS for node in walk(*sides)) and not self._has_signal:
            self._neighbours.clear()
        self.may_have_arrays = self._has_signal or bool(self._neighbours)
        self._priors: dict[str, dict[str, float]] = {}
        self._fixed: Mapping[str, str] = {}
        self._known: dict[Node, _Options] = {}

    def cheapest(self, fixed: Mapping[str, str]) -> tuple[float, _Picks]:
        self._fixed, self._known = fixed, {}
        found = self._alike(self._sides)
        if not found:
            cost, picks = self._any(self._sides)
            return cost + _MISFIT, picks
        return min((cost + _SIDES[kind], picks) for kind, (cost, picks) in found.items())

    def _prior(self, node: Node) -> dict[str, float]:
        head = node.args[0] if node.op == "call" else node
        if head.op != "name":
            is_array = head.text.startswith(("array", r"\otimes")) or head.op == "diff"
            return _costs(3 * is_array, 0.5, 1.5, 0.6 * (not is_array))
        if head.text in self._counts:
            return {SCALAR: 0}
        if (kind := self._declared(head)) in KINDS and node is head:
            return {other: _UNDECLARED * (other != kind) for other in KINDS}
        if head.text.startswith("∇"):
            return _costs(1, 3, 3, 0) if head.text[1] == "2" else _costs(0.5, 0, 2, 2)
        if head.text == "diag":
            return {MATRIX: 0}
        if is_bold(head):
            if len(head.args) > 1 and is_capital(head):
                return _costs(0.3, 1, 2, 0)
            return _costs(3, 1, 3, 0) if is_capital(head) else _costs(3, 0, 2, 2.5)
        if is_capital(head) and letter(head) not in _USUAL_SCALARS:
            is_likely = self._has_signal or head.text in self._neighbours
            if node is head and is_likely and len(head.args) < 2:
                return _costs(0.5, 0.7, 3, 0)
            return _costs(0, 1.2, 3, 1)
        if letter(head) in _USUAL_SCALARS:
            return _costs(0, 3, 4, 3)
        return _costs(0, 0.4 if letter(head) in _USUAL_VECTORS else 0.7, 3, 3)

    def _leaf(self, node: Node, parts: Iterable[Node]) -> _Options:
        key = key_of(node)
        if key not in self._priors:
            self._priors[key] = self._prior(node)
        prior, (cost, picks) = self._priors[key], self._any(parts)
        kinds = (self._fixed[key],) if key in self._fixed else prior
        return {kind: (cost + prior[kind], (*picks, (key, kind))) for kind in kinds}

    def _any(self, nodes: Iterable[Node]) -> tuple[float, _Picks]:
        """For parts that may be of any kind. A lone name there shows nothing about its kind."""
        total, picks = 0.0, _Picks()
        for node in nodes:
            options = self._options(node).items()
            cost, more = min((cost + _SIDES[kind], more) for kind, (cost, more) in options)
            total, picks = total + cost, picks + more
        return total, picks

    def _alike(self, nodes: Iterable[Node]) -> _Options:
        found: _Options = dict.fromkeys(KINDS, (0.0, ()))
        for node in nodes:
            if node not in (ZERO, negated(ZERO)):
                options = self._options(node)
                found = {
                    kind: (cost + options[kind][0], picks + options[kind][1])
                    for kind, (cost, picks) in found.items()
                    if kind in options
                }
        return found

    def _options(self, node: Node) -> _Options:
        if node not in self._known:
            found = self._fitting(node)
            if not found:
                cost, picks = self._any(node.args)
                found = dict.fromkeys(KINDS, (cost + _MISFIT, picks))
            self._known[node] = found
        return self._known[node]

    def _mapped(
        self, node: Node, results: Mapping[str, tuple[str, float]], others: Iterable[Node] = ()
    ) -> _Options:
        """From the kind of one part; the `others` are scalars."""
        extra = self._alike(others).get(SCALAR)
        found: _Options = {}
        for kind, (cost, picks) in self._options(node).items():
            if kind in results and extra:
                result, more = results[kind]
                _offer(found, result, cost + more + extra[0], picks + extra[1])
        return found

    def _with(self, options: _Options, parts: Iterable[Node]) -> _Options:
        more, others = self._any(parts)
        return {kind: (cost + more, picks + others) for kind, (cost, picks) in options.items()}

    def _fitting(self, node: Node) -> _Options:
        args, same = node.args, {kind: (kind, 0.0) for kind in KINDS}
        match node.op:
            case "number" | "constant":
                return {SCALAR: (0, ())}
            case "name":
                return self._leaf(node, ())
            case "call":
                return self._call(node)
            case "column":
                return self._mapped(args[0], {SCALAR: (COLUMN, 0)})
            case "opaque" if node.text == r"\odot":
                return {k: (c + (k == SCALAR), p) for k, (c, p) in self._alike(args).items()}
            case "opaque" if node.text == r"\otimes":
                return self._product(node)
            case "opaque" if node.text == "cases":
                return self._with(self._alike(args[::2]), args[1::2])
            case "add" | "neg":
                return self._alike(args)
            case "mul":
                return self._product(node)
            case "div":
                return self._mapped(args[0], same, args[1:])
            case "pow":
                return self._mapped(args[0], {SCALAR: (SCALAR, 0), MATRIX: (MATRIX, 0)}, args[1:])
            case "transpose":
                costs = {kind: (_TRANSPOSED[kind], 6.0 * (kind == SCALAR)) for kind in KINDS}
                return self._mapped(args[0], costs)
            case "norm":
                return self._mapped(args[0], {COLUMN: (SCALAR, 0), MATRIX: (SCALAR, 0.3)})
            case "inner":
                found = self._alike(args[:2])
                fitting = [found[kind] for kind in (COLUMN, MATRIX) if kind in found]
                return {SCALAR: min(fitting)} if fitting else {}
            case "entry":
                arrays = {COLUMN: (SCALAR, 0.0), ROW: (SCALAR, 0.5), MATRIX: (COLUMN, 2.0)}
                return self._mapped(args[0], arrays if len(args) < 3 else {MATRIX: (SCALAR, 0)})
            case "matrix":
                columns = int(node.text or 1)
                kind = COLUMN if columns == 1 else ROW if columns == len(args) else MATRIX
                cost, picks = self._any(args)
                found = {kind: (cost, picks), MATRIX: (cost + 2 * (kind != MATRIX), picks)}
                if blocks := self._alike(args).get(MATRIX):
                    _offer(found, MATRIX, blocks[0] + _SIDES[MATRIX] * len(args), blocks[1])
                    found[kind] = (
                        found[kind][0] + 2 * (kind != MATRIX and blocks[1] == picks),
                        found[kind][1],
                    )
                return found
            case "function":
                return self._function(node)
            case "sum" | "int" | "at" | "lim":
                return self._with(self._options(args[0]), args[1:2])
            case "prod" | "max" | "min":
                return self._with(
                    self._mapped(args[0], {SCALAR: (SCALAR, 0), MATRIX: (MATRIX, 2)}), args[1:2]
                )
            case "argmax" | "argmin":
                body = self._alike(args[:1]).get(SCALAR, (_MISFIT, ()))
                return {
                    k: (c + body[0], p + body[1]) for k, (c, p) in self._options(args[1]).items()
                }
            case "E":
                return self._options(args[2])
            case "var" | "cov":
                found = self._alike(args[2:])
                return {r: found[k] for k, r in ((SCALAR, SCALAR), (COLUMN, MATRIX)) if k in found}
            case "diff":
                return self._derivative(node)
            case "relation" | "list":
                return {SCALAR: self._any(args)}
        return self._leaf(node, args)

    def _call(self, node: Node) -> _Options:
        head, arguments = node.args[0].text, node.args[1:]
        if len(arguments) == 1 and head in _OF_ARRAYS:
            operand = self._mapped(arguments[0], _OF_ARRAYS[head])
            return {
                kind: (c, (*p, (key_of(node), kind))) for kind, (c, p) in operand.items()
            } or self._leaf(node, arguments)
        function = head.removeprefix("∇ ").removeprefix("∇2 ")
        if len(arguments) > 1 or function not in self._differentiated:
            return self._leaf(node, arguments)
        # The function has one kind of argument, and its gradient is of that kind.
        own, key, found = self._leaf(node, ()), function + _ARGUMENT, _Options()
        for given, (cost, picks) in self._options(arguments[0]).items():
            wanted = given if head[1:2] == " " and head != function else None
            for kind, (more, others) in own.items():
                if self._fixed.get(key, given) == given:
                    total = cost + more + _SIDES[given] + 2.0 * (wanted not in (None, kind))
                    _offer(found, kind, total, (*picks, *others, (key, given)))
        return found

    def _product(self, node: Node) -> _Options:
        table = _MARKED_PRODUCTS.get(node.text, _PRODUCTS)
        found = self._options(node.args[0])
        for factor in node.args[1:]:
            earlier, found = found, {}
            for kind, (cost, picks) in self._options(factor).items():
                for before, (so_far, others) in earlier.items():
                    if (before, kind) in table:
                        result, more = table[before, kind]
                        _offer(found, result, so_far + cost + more, others + picks)
        return found

    def _function(self, node: Node) -> _Options:
        if node.text in ("tr", "det"):
            return self._mapped(node.args[0], {MATRIX: (SCALAR, 0), SCALAR: (SCALAR, 2.5)})
        if node.text == "abs":
            return self._mapped(node.args[0], dict.fromkeys(KINDS, (SCALAR, 0.0)))
        entrywise = {kind: (kind, 3.0 * (kind != SCALAR)) for kind in KINDS}
        return self._mapped(node.args[0], entrywise, node.args[1:])

    def _derivative(self, node: Node) -> _Options:
        found: _Options = {}
        for by, (cost, picks) in self._options(node.args[1]).items():
            cost += 1.0 * (node.text == "∇" and by == SCALAR)
            for kind, (more, others) in self._options(node.args[0]).items():
                result = kind if by == SCALAR else by if kind == SCALAR else MATRIX
                _offer(
                    found,
                    result,
                    cost + more,
                    picks + others + (("∇", SCALAR),) * (result == COLUMN),
                )
                if (kind, by) == (SCALAR, COLUMN):
                    _offer(found, ROW, cost + more + 0.5, (*picks, *others, ("∇", ROW)))
        if "∇" in self._fixed:
            found.pop(COLUMN if self._fixed["∇"] == ROW else ROW, None)
        return found


def _base(node: Node) -> Node:
    return node.args[0] if node.op == "pow" else node


def _costs(*costs: float) -> dict[str, float]:
    return dict(zip(KINDS, costs, strict=True))


def _offer(options: _Options, kind: str, cost: float, picks: _Picks) -> None:
    if kind not in options or cost < options[kind][0]:
        options[kind] = cost, picks
