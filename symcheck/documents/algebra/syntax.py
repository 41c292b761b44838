r"""The syntax tree of a formula: what was written and where, before any kind is known.

| `op` | `text` | `args` |
|---|---|---|
| `number` | its digits | |
| `constant` | `e`, `pi`, `oo` or `const` | |
| `name` | the stem, then `_#` or `^#` for each index | the indices |
| `call` | the marks between the arguments | the function's name, the arguments |
| `add`, `neg`, `mul`, `div`, `pow`, `transpose` | of `mul`, `·` or `×` if one is written | |
| `function` | `exp`, `tr`, `abs`, `indicator`, … | |
| `norm`, `inner`, `entry` | a norm's subscript | |
| `matrix` | the number of columns | the cells, row by row |
| `sum`, `prod`, `int`, `max`, `lim`, … | how the range is given | body, variable, range |
| `column` | `bounds` | entry, index, range |
| `at` | | body, variable, the variable's value |
| `diff` | `d`, `∂` or `∇` | body, variable |
| `E`, `var`, `cov` | | the subscript, what is given, the operands |
| `relation`, `list` | the signs or marks between the parts | |
| `opaque` | its spelling | all that it depends on |
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache

BINDERS = frozenset(("sum", "prod", "int", "max", "min", "argmax", "argmin", "lim", "at", "column"))
MEANS = frozenset(("E", "var", "cov"))
BOLD = r"\bm "
_INFIX = {
    "add": (" + ", ("add",)),
    "neg": ("", ("add", "neg")),
    "mul": ("*", ("add", "neg", "mul", "div")),
    "div": ("/", ("add", "neg", "mul", "div")),
    "pow": ("^", ("add", "neg", "mul", "div", "pow")),
}
"""Each sign, and the operations that need brackets beside it."""
_LAWS = frozenset(("p", "q", "P", "Q", "Pr", "Prob"))
_NO_LAW = re.compile(r"\\tilde|\^×|'$|^[∇∂]")
"""In a function's name: it may not be normalised, or is a derivative."""
_SCRIPT = re.compile(r"[_^']")


class Node:
    """Immutable. Two nodes are equal if they read the same, wherever they stand."""

    __slots__ = ("_free", "_hash", "_letters", "_like", "args", "end", "op", "start", "text")
    __match_args__ = ("op", "text", "args")

    def __init__(
        self, op: str, text: str = "", args: tuple[Node, ...] = (), start: int = -1, end: int = -1
    ) -> None:
        self.op, self.text, self.args, self.start, self.end = op, text, args, start, end
        self._hash = hash((op, text, args))
        self._like = object()
        """Shared with each node found equal, so that no two are compared part by part twice."""
        self._free: frozenset[Node] | None = None
        self._letters: frozenset[str] | None = None

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Node) or self._hash != other._hash:
            return False
        if self._like is not other._like:
            if self.op != other.op or self.text != other.text or self.args != other.args:
                return False
            other._like = self._like
        return True

    def __repr__(self) -> str:
        """In plain text, with brackets wherever they show how the formula was read."""
        parts = [repr(arg) for arg in self.args]
        if self.op in ("number", "constant", "name"):
            scripts = iter(f"{{{part}}}" if len(part) > 1 else part for part in parts)
            return re.sub("#", lambda _: next(scripts, "#"), self.text)
        if self.op == "call":
            return f"{parts[0]}({', '.join(parts[1:])})"
        if self.op in _INFIX:
            sign, enclosed = _INFIX[self.op]
            parts = [
                f"({p})" if a.op in enclosed else p for a, p in zip(self.args, parts, strict=True)
            ]
            return sign.join(parts).replace("+ -", "- ") if self.op != "neg" else f"-{parts[0]}"
        label = self.text if self.op == "function" else self.op + f"[{self.text}]" * bool(self.text)
        return f"{label}({', '.join(parts)})"

    def with_args(self, args: Iterable[Node]) -> Node:
        return Node(self.op, self.text, tuple(args), self.start, self.end)

    @property
    def free(self) -> frozenset[Node]:
        """The names that occur unbound, those in indices too."""
        if self._free is None:
            parts = [arg.free for arg in self.args]
            if self.op in BINDERS:
                parts[1] = parts[1] - {self.args[1]}
                parts = [part - {self.args[1]} for part in parts]
            self._free = frozenset((self,) if self.op == "name" else ()).union(*parts)
        return self._free

    @property
    def letters(self) -> frozenset[str]:
        """The letters of all its names, bound or free: a quick way to tell what cannot occur."""
        if self._letters is None:
            own = frozenset((letter(self),) if self.op == "name" else ())
            self._letters = own.union(*(arg.letters for arg in self.args))
        return self._letters


NOTHING = Node("list")
ZERO, ONE, TWO = (Node("number", digit) for digit in "012")
INFINITY = Node("constant", "oo")


def name(text: str) -> Node:
    return Node("name", text)


@lru_cache(maxsize=4096)
def _stem(text: str) -> str:
    return _SCRIPT.split(text, 1)[0]


def stem(node: Node) -> str:
    """A name's letter with its accents and font, but with no scripts or primes."""
    return _stem(node.text)


def letter(node: Node) -> str:
    """A name's letter alone."""
    return _stem(node.text).rpartition(" ")[2]


def is_bold(node: Node) -> bool:
    return BOLD in stem(node)


def is_plain(node: Node) -> bool:
    """Whether this is a name with no index."""
    return node.op == "name" and not node.args


def is_probability(node: Node) -> bool:
    """Whether this is a call such as P(A), q(z) or f(x | θ)."""
    if node.op != "call":
        return False
    head = node.args[0]
    is_action_value = node.text == "," and [*map(letter, node.args)] == ["Q", "s", "a"]
    if is_action_value or _NO_LAW.search(head.text):
        return False
    return letter(head) in _LAWS or (head.text in ("f", r"\pi") and "|" in node.text)


def combined(op: str, parts: Iterable[Node]) -> Node:
    """The sum (`add`) or product (`mul`) of any number of parts."""
    args = tuple(parts)
    if len(args) < 2:
        return args[0] if args else ZERO if op == "add" else ONE
    return Node(op, "", args, args[0].start, args[-1].end)


def negated(node: Node) -> Node:
    return node.args[0] if node.op == "neg" else Node("neg", "", (node,), node.start, node.end)


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "add" else (node,)


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "mul" else (node,)


def walk(*nodes: Node) -> Iterator[Node]:
    """Every node, parents first, from left to right."""
    stack = [*nodes[::-1]]
    while stack:
        node = stack.pop()
        yield node
        stack += node.args[::-1]


Change = Callable[[Node], Node | None]
"""Gives what replaces a node, or None to leave it."""


def everywhere(node: Node, change: Change) -> Node:
    """With the change made in every part, the innermost first."""
    parts = [everywhere(part, change) for part in node.args] if node.op != "name" else [*node.args]
    if node.op == "call" and parts[0].op != "name":
        parts[0] = node.args[0]  # Only a name can be applied.
    node = (
        node
        if all(a is b for a, b in zip(parts, node.args, strict=True))
        else node.with_args(parts)
    )
    return change(node) or node


def transformed(node: Node, change: Change) -> Node:
    """With each outermost part replaced for which `change` gives a node."""
    if (new := change(node)) is not None:
        return new
    args = [transformed(arg, change) for arg in node.args]
    is_same = all(new is old for new, old in zip(args, node.args, strict=True))
    return node if is_same else node.with_args(args)


def substituted(node: Node, values: Mapping[Node, Node]) -> Node:
    """With values for free names. A bound variable is renamed where it would capture one."""

    def change(part: Node) -> Node | None:
        if part in values:
            return values[part]
        if part.free.isdisjoint(values):
            return part
        if part.op == "call" and part.args[0] in values and values[part.args[0]].op != "name":
            return part.with_args((part.args[0], *(substituted(a, values) for a in part.args[1:])))
        if part.op == "diff" and part.args[1] in values:
            variable = part.args[1]
            if values[variable].op != "name" or values[variable] in part.free:
                return change(Node("at", "", (part, variable, variable)))
        if part.op not in BINDERS:
            return None
        variable = part.args[1]
        inner = {old: new for old, new in values.items() if old != variable and old in part.free}
        if any(variable in new.free for new in inner.values()):
            inner[variable] = Node("name", variable.text + "^°", variable.args)
        count = 2 if part.text != "where" else 3
        return part.with_args(
            substituted(arg, inner if k < count else values) for k, arg in enumerate(part.args)
        )

    return transformed(node, change) if values else node
