"""The sign of a formula, from its form and from what the text says of its names."""

from __future__ import annotations

from collections.abc import Callable, Collection
from math import prod

from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import TWO, Node, is_probability, letter

_NEVER_NEGATIVE = frozenset(("sqrt", "exp", "abs", "indicator", "factorial", "Phi"))
SIZES_AND_RATES = ("n", "N", "m", "T", r"\eta", r"\gamma")
_KEEP_SIGN = frozenset(("sum", "int", "max", "min", "lim"))


class Signs:
    def __init__(self, stated: Callable[[Node], int], usual: Collection[str]) -> None:
        """`stated` gives the sign that the text has for a name, or 0. The `usual` letters are taken
        to be positive if it has none."""
        self._stated, self._usual = stated, usual
        self.presupposed: dict[Node, int] = {}
        """The names and functions' values whose signs have been used."""

    def of(self, node: Node) -> int:
        """1 if it is never negative, −1 if it is never positive, and 0 if that is not known."""
        match node.op:
            case "number" | "norm":
                return 1
            case "constant":
                return int(node.text in ("e", "pi"))
            case "function":
                return int(node.text in _NEVER_NEGATIVE)
            case "neg":
                return -self.of(node.args[0])
            case "mul" | "div":
                return prod(map(self.of, node.args))
            case "add":
                signs = {*map(self.of, node.args)}
                return signs.pop() if len(signs) == 1 else 0
            case "pow":
                return int(node.args[1] == TWO or self.of(node.args[0]) > 0)
            case "E":
                return self.of(node.args[2])
            case "name":
                return self._presupposing(node, self._stated(node) or letter(node) in self._usual)
            case "call" if letter(node.args[0])[0] == "P" and is_probability(node):
                is_event = any(part.op in ("relation", "opaque") for part in node.args[1:])
                return is_event or self._presupposing(node, 1)
            case "call":
                is_information = node.args[0].text[0] in "HI" and node.text.count(";") < 2
                is_information &= not {*";|"}.isdisjoint(node.text)
                return self._presupposing(node, is_probability(node) or is_information)
        return self.of(node.args[0]) if node.op in _KEEP_SIGN and is_rising(node) else 0

    def _presupposing(self, node: Node, sign: int) -> int:
        if sign:
            self.presupposed[node] = int(sign)
        return int(sign)


def is_increasing(node: Node) -> bool:
    """Whether it is a root, an exponential, or a logarithm to a base that is not below 1."""
    if node.op != "function" or node.text not in ("log", "exp", "sqrt"):
        return False
    return all(float(b.text) > 1 if b.op == "number" else not b.args for b in node.args[1:])


def is_stochastic_integral(node: Node) -> bool:
    """Whether it is against a process, as in dW_t, whose increments have either sign."""
    return node.op == "int" and is_capital(node.args[1]) and bool(node.args[1].args)


def is_rising(binder: Node) -> bool:
    """False for an integral whose bounds may fall, or that is stochastic."""
    if is_stochastic_integral(binder):
        return False
    if (binder.op, binder.text) != ("int", "bounds"):
        return True
    low, high = binder.args[2:]
    if low.op == high.op == "number":
        return float(low.text) <= float(high.text)
    return high.text == "oo" or (low.op == "neg" and low.args[0].text == "oo")
