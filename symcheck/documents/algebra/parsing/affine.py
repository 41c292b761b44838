"""Arithmetic on indices such as `2n - 1`: sums of parts with rational coefficients."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from symcheck.documents.algebra.syntax import ONE, Node, combined, is_plain, negated


def is_affine(node: Node) -> bool:
    """Whether it only adds up whole multiples of letters and numbers."""
    if node.op in ("add", "neg"):
        return all(map(is_affine, node.args))
    if node.op == "mul":
        return len(node.args) == 2 and node.args[0].text.isdigit() and is_affine(node.args[1])
    return is_plain(node) or (node.op == "number" and node.text.isdigit())


@dataclass(frozen=True)
class Affine:
    parts: frozenset[tuple[Node, Fraction]]
    """Each with its coefficient, which is not 0. The constant is a multiple of the part 1."""

    @staticmethod
    def _total(parts: Iterable[tuple[Node, Fraction]]) -> Affine:
        totals: defaultdict[Node, Fraction] = defaultdict(Fraction)
        for part, factor in parts:
            totals[part] += factor
        return Affine(frozenset(item for item in totals.items() if item[1]))

    @staticmethod
    def constant(value: int | Fraction) -> Affine:
        return Affine._total([(ONE, Fraction(value))])

    @staticmethod
    def of(node: Node) -> Affine:
        """Whatever is not a sum or a multiple is one part."""
        if node.op == "number":
            return Affine.constant(Fraction(node.text))
        if node.op == "add":
            return Affine._total(part for term in node.args for part in Affine.of(term).parts)
        if node.op == "neg":
            return Affine.of(node.args[0]) * -1
        if node.op == "mul" and node.args[0].op == "number":
            return Affine.of(combined("mul", node.args[1:])) * Fraction(node.args[0].text)
        return Affine._total([(node, Fraction(1))])

    def __add__(self, other: Affine) -> Affine:
        return Affine._total((*self.parts, *other.parts))

    def __sub__(self, other: Affine) -> Affine:
        return self + other * -1

    def __mul__(self, scale: int | Fraction) -> Affine:
        return Affine._total((part, factor * scale) for part, factor in self.parts)

    def __truediv__(self, divisor: int) -> Affine:
        return self * Fraction(1, divisor)

    def coefficient(self, part: Node) -> Fraction:
        return dict(self.parts).get(part, Fraction(0))

    @property
    def is_integral(self) -> bool:
        return all(factor.denominator == 1 for _, factor in self.parts)

    @property
    def whole(self) -> int | None:
        """Its value, if that is a whole number."""
        is_whole = self.is_integral and all(part == ONE for part, _ in self.parts)
        return int(self.coefficient(ONE)) if is_whole else None

    @property
    def node(self) -> Node:
        """As authors write it: what is added first, and the number last."""
        terms = []
        for part, factor in sorted(self.parts, key=lambda p: (p[0] == ONE, p[1] < 0, repr(p[0]))):
            size = Node("number", str(abs(factor.numerator)))
            term = combined("mul", (each for each in (size, part) if each != ONE))
            if factor.denominator > 1:
                term = Node("div", "", (term, Node("number", str(factor.denominator))))
            terms.append(term if factor > 0 else negated(term))
        return combined("add", terms)
