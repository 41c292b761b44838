"""What the form of a whole relation shows about its names, before any part is encoded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from symcheck.documents.algebra.meaning.kinds import inferred
from symcheck.documents.algebra.parsing.affine import Affine
from symcheck.documents.algebra.syntax import (
    BINDERS,
    Node,
    is_bold,
    is_plain,
    letter,
    stem,
    walk,
)

_SIZE_LETTERS = frozenset("nNmMTKdp")


class Knowledge(Protocol):
    """What the text around a relation says of names."""

    @property
    def notation(self) -> frozenset[str]:
        """What the words nearby suggest: `other norm`, `other product`, `matrices`, `complex`,
        `real i`."""

    def kind(self, name: Node) -> str: ...

    def is_declared(self, name: Node) -> bool:
        """Whether the text says what kind of thing it is."""

    def size(self, name: Node) -> tuple[str, ...]:
        """The rows and columns that the text gives an array, as written."""

    def properties(self, name: Node) -> frozenset[str]: ...

    def sign(self, name: Node) -> int:
        """1 or −1 if the text makes it positive or negative, and otherwise 0."""

    def peers(self, name: Node) -> tuple[str, ...]:
        """The keys of the names that are said to be independent of this one."""

    def depends(self, name: Node, variable: Node) -> bool: ...


class Survey:
    def __init__(self, sides: Sequence[Node], knowledge: Knowledge) -> None:
        self.sides, self.knowledge = sides, knowledge
        self.notation = knowledge.notation
        self.has_misfit = False
        """Whether the encoding met parts whose shapes do not fit."""
        self.has_series = False
        """Whether it took a limit or an infinite series for something more general."""
        self.by_op: defaultdict[str, list[Node]] = defaultdict(list)
        for node in dict.fromkeys(walk(*sides)):
            self.by_op[node.op].append(node)
        self.names = self.by_op["name"]
        self.indexed = {
            n.text.rstrip("'") for n in self.names if any(i.op != "number" for i in n.args)
        }
        self.indexed |= {text + "'" * k for text in self.indexed for k in (1, 2)}
        """The names that have an index other than a number somewhere."""
        self.heads = {call.args[0] for call in self.by_op["call"]}
        self.free = frozenset[Node]().union(*(side.free for side in sides))
        self.kinds = inferred(sides, knowledge.kind, self.notation)
        self.binders = [node for op in sorted(BINDERS) for node in self.by_op[op]]
        self.counts = {
            end
            for node in (*self.by_op["sum"], *self.by_op["prod"])
            for end in node.args[3:][-1:]
            if end.text == "abs" and is_plain(end.args[0])
        }
        """The sizes of sets, such as |D|, up to which an index runs."""
        self.rooted = {
            power.args[0]
            for power in self.by_op["pow"]
            if is_plain(power.args[0]) and any(p.op == "div" for p in walk(power.args[1]))
        }
        """The names that are raised to a fractional power."""
        self.domains = self._domains()
        self.is_complex = (
            any(name.text in ("i", "j") and name.text not in self.domains for name in self.free)
            and "real i" not in self.notation
        ) or "complex" in self.notation
        """Whether an i or a j that is no index may be the imaginary unit."""
        self.dependence = self._dependence()
        """For a name, the variables of the relation that it is an unwritten function of."""

    def _domains(self) -> dict[str, str]:
        whole: list[Node] = []
        sizes: set[str] = set()
        for node in (*self.by_op["sum"], *self.by_op["prod"], *self.by_op["column"]):
            ends = node.args[-2:] if len(node.args) > 3 else ()
            whole += (part for end in ends for part in _outermost_names(end))
            sizes.update(part.text for end in ends[1:] for part in _outermost_names(end))
            for part in walk(*node.args[2:3]):
                if part.text in ("<", ">", "≤", "≥", "≠") and node.args[1] in part.args:
                    whole += (index for index in part.args if index.text in ("i", "j", "k"))
        for name in (each for each in self.names if each.text in self.kinds):
            own = [size.text for size in name.args] if letter(name) in ("I", "1") else []
            written = (*own, *self.knowledge.size(name))
            lengths = [size for size in self.names if is_plain(size) and size.text in written]
            whole += (size for size in lengths if size.text not in self.kinds)
            sizes.update(size.text for size in lengths)
        for node in self.by_op["function"]:
            if node.text in ("factorial", "binomial"):
                whole += (part for arg in node.args for part in _outermost_names(arg))
        for node in self.by_op["pow"]:
            whole += _outermost_names(node.args[1]) if node.args[0].op == "neg" else ()
        indices = tuple(part for name in self.names for index in name.args for part in index.free)
        indices = (*indices, *(p for e in self.by_op["entry"] for i in e.args[1:] for p in i.free))
        whole += (part for part in indices if part.text in ("i", "j", "k", "n", "m", "l"))
        domains = {
            name.text: "size" if name.text in sizes or letter(name) in _SIZE_LETTERS else "integer"
            for name in whole
        }
        for name in self.names:
            said = self.knowledge.properties(name)
            if "integer" in said:
                domains.setdefault(name.text, "size" if "positive" in said else "integer")
            elif "positive" in said:
                domains.setdefault(name.text, "positive")
        return domains

    def _dependence(self) -> dict[Node, list[Node]]:
        derivatives = self.by_op["diff"]
        variables = dict.fromkeys(node.args[1] for node in (*derivatives, *self.binders))
        found: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in derivatives:
            operand = node.args[0]
            while operand.op == "diff":
                operand = operand.args[0]
            is_itself = operand.text == node.args[1].text
            if operand.op == "name" and not is_itself and node.args[1] not in found[operand]:
                found[operand].append(node.args[1])
        # A derivative that the step keeps is not meant to be 0, though it shows no variable.
        for body, variable in (node.args for node in walk(self.sides[-1]) if node.op == "diff"):
            is_idle = variable not in body.free and not marked_point(body, variable)
            for head in self.heads & body.free if is_idle and self.sides[1:] else ():
                found[head] += [variable] * (variable not in found[head])
        for node in self.binders:
            body, variable = node.args[:2]
            if node.op.endswith(("max", "min")) and variable not in body.free:
                for name in body.free - {index for each in body.free for index in each.args}:
                    found[name] += [variable] * (variable not in found[name])
        for variable in variables:
            for name in self.names:
                if name == variable or variable in name.free or variable in found.get(name, ()):
                    continue
                if name in self.heads:
                    calls = (call for call in self.by_op["call"] if call.args[0] == name)
                    if any(variable in call.free for call in calls):
                        continue
                if self._overlaps(name, variable) or self.knowledge.depends(name, variable):
                    found[name].append(variable)
        kept: dict[Node, list[Node]] = {}
        for name, direct in found.items():
            kept[name] = [v for v in direct if name not in _reached(v, kept)]
        # The chain rule takes L to vary with w through z alone, if z varies with w.
        return {
            name: sorted(
                set(direct) - {v for between in direct for v in kept.get(between, ())}, key=repr
            )
            for name, direct in kept.items()
            if direct
        }

    def _overlaps(self, name: Node, variable: Node) -> bool:
        """Whether one of the two may be a component of the other."""
        if variable.op != "name" or name.text == variable.text:
            is_range = any(index.op == "list" for index in (*name.args, *variable.args))
            return is_range and name.text == variable.text and not _are_apart(name, variable)
        if stem(name).replace(r"\bm ", "") != stem(variable).replace(r"\bm ", ""):
            return False
        whole, part = (name, variable) if is_plain(name) else (variable, name)
        is_array = is_bold(whole) or whole.text in self.kinds or whole is name
        return whole.text == stem(whole) and bool(part.args) and is_array and not is_bold(part)


def marked_point(body: Node, variable: Node) -> Node | None:
    """The θ₀ of ∇_θ f(θ₀), which means the gradient there and not that of a constant."""
    if not is_plain(variable) or variable in body.free:
        return None
    arguments = (arg for part in walk(body) if part.op == "call" for arg in part.args[1:])
    points = {name for arg in arguments for name in arg.free if letter(name) == letter(variable)}
    return min(points & body.free, key=repr, default=None)


def _are_apart(one: Node, other: Node) -> bool:
    """Whether the indices of two names such as x_{1:t-1} and x_t plainly have none in common."""
    if len(one.args) != 1 or len(other.args) != 1:
        return False
    ours, theirs = (i.args if i.text == ":" else (i,) for i in (*one.args, *other.args))
    gaps = (Affine.of(a[0]) - Affine.of(b[-1]) for a, b in ((ours, theirs), (theirs, ours)))
    return any((gap.whole or 0) > 0 for gap in gaps)


def _outermost_names(node: Node) -> list[Node]:
    if node.op in ("name", "call"):
        return [node.args[0] if node.op == "call" else node]
    is_arithmetic = node.op in ("add", "neg", "mul", "div", "pow")
    return [name for arg in node.args for name in _outermost_names(arg)] if is_arithmetic else []


def _reached(variable: Node, dependence: dict[Node, list[Node]]) -> set[Node]:
    """The names in a variable, and all that these vary with."""
    found, waiting = set[Node](), [variable]
    while waiting:
        new = waiting.pop().free - found
        found |= new
        waiting += (other for name in new for other in dependence.get(name, ()))
    return found
