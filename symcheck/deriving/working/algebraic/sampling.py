"""Floating-point trials, which say what is worth trying to prove."""

from __future__ import annotations

from fractions import Fraction
from math import isclose, log2, prod
from random import Random

from symcheck.deriving.working.algebraic.differences import Constraints
from symcheck.deriving.working.algebraic.polynomials import Ring
from symcheck.terms.nodes import App, Num, Term

Point = dict[Term, float]
_POINTS, _HALVINGS, _TOLERANCE = 150, 60, 1e-9


def evaluated(term: Term, point: Point) -> float:
    """Raises `ArithmeticError` where it has no real value."""
    if not isinstance(term, App):
        return float(term.value) if isinstance(term, Num) else point[term]
    args = [evaluated(arg, point) for arg in term.args]
    match term.op:
        case "add" | "mul":
            return sum(args) if term.op == "add" else prod(args)
        case "neg" | "div":
            return -args[0] if term.op == "neg" else args[0] / args[1]
        case "pow" | "sqrt" if isinstance(value := args[0] ** (*args, 0.5)[1], float):
            return value
    raise ArithmeticError


class Sampler:
    """Positive points that meet the constraints, each scaled to meet the first equation."""

    def __init__(self, ring: Ring, known: Constraints) -> None:
        self._ring, draw = ring, Random(0)
        self._zero = next(map(ring.expanded, known.equations.values()), None)
        raw = (
            self._scaled([2 ** draw.gauss(0, (0.3, 1.5, 4)[k % 3]) for _ in ring.symbols])
            for k in range(_POINTS)
        )
        bounds = [*map(ring.expanded, known.bounds.values())]
        self._points = [p for p in raw if p and all(evaluated(b, p) >= 0 for b in bounds)]
        middle = self._zero and self._scaled([1.0] * len(ring.symbols))
        centre = Fraction(middle[ring.symbols[0]]).limit_denominator(20) if middle else None
        is_exact = middle and centre and isclose(centre, middle[ring.symbols[0]])
        self.centre = centre if is_exact else None
        """The value at which equal symbols meet the equation, if it is a simple fraction."""

    def _scaled(self, values: list[float]) -> Point | None:
        def at(scale: float) -> Point:
            return {s: v * scale for s, v in zip(self._ring.symbols, values, strict=True)}

        if (zero := self._zero) is None:
            return at(1)
        low, high = 2.0**-20, 2.0**20
        if (is_positive := evaluated(zero, at(low)) > 0) == (evaluated(zero, at(high)) > 0):
            return None
        for _ in range(_HALVINGS):
            middle = (low * high) ** 0.5
            low, high = (
                (middle, high)
                if (evaluated(zero, at(middle)) > 0) == is_positive
                else (low, middle)
            )
        return at(low)

    def hold(self, op: str, *pairs: tuple[Term, Term]) -> bool:
        """Whether each pair is in the relation "le" or "ge" at every point."""
        try:
            values = ((evaluated(a, p), evaluated(b, p)) for p in self._points for a, b in pairs)
            return all(
                (a >= b) == (op == "ge") or isclose(a, b, rel_tol=_TOLERANCE, abs_tol=1e-12)
                for a, b in values
            )
        except ArithmeticError:
            return False

    def agree(self, a: Term, b: Term) -> bool:
        return self.hold("le", (a, b), (b, a))

    def degree(self, term: Term) -> int | None:
        """Of a homogeneous term, if it is whole."""
        try:
            point = self._points[0]
            ratio = evaluated(term, {s: 2 * v for s, v in point.items()}) / evaluated(term, point)
            return (
                round(log2(ratio))
                if isclose(log2(ratio), round(log2(ratio)), abs_tol=1e-9)
                else None
            )
        except (ArithmeticError, ValueError, IndexError):
            return None
