"""A symmetric expression in a, b and c, rewritten piece by piece in p = a + b + c,
q = ab + bc + ca and r = abc."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from symcheck.deriving.products import Product, factor, is_op, read, summands
from symcheck.deriving.working.algebraic.labour import fractions
from symcheck.deriving.working.algebraic.polynomials import Ring
from symcheck.deriving.working.passages import Cited, Passage
from symcheck.deriving.working.setting import Setting
from symcheck.kernel.polynomials.systems import UNIT, VARIABLES, Polynomial
from symcheck.terms.build import add, apply, mul
from symcheck.terms.nodes import Ref, Sym, Term
from symcheck.terms.traverse import substitute

T = TypeVar("T")
P, Q, R = VARIABLES[:3]
ELEMENTARY = (P + Q + R, P * Q + Q * R + R * P, P * Q * R)
"""In the first three variables, which there stand for a, b and c."""


def in_sums(poly: Polynomial) -> Polynomial | None:
    """The polynomial in p, q and r; None unless it is symmetric."""
    found = 0 * UNIT
    while not poly.is_zero():
        (i, j, k, *_), number = max(poly.terms())
        if not i >= j >= k:
            return None
        part = number * P ** (i - j) * Q ** (j - k) * R**k
        found, poly = found + part, poly - in_symbols(part)
    return found


def in_symbols(poly: Polynomial) -> Polynomial:
    return poly.compose(*ELEMENTARY, *VARIABLES[3:])


def is_symmetric(ring: Ring, term: Term) -> bool:
    value = ring.quotient(term)
    return value is not None and all(in_sums(poly) is not None for poly in value)


class Rewriter:
    """Keeps the identities that it uses. A denominator whose sign would not show gets a name."""

    def __init__(self, here: Setting, ring: Ring, sums: Ring) -> None:
        self._here, self._ring, self._sums = here, ring, sums
        a, b, c = ring.symbols
        bodies = add(a, b, c), add(mul(a, b), mul(b, c), mul(c, a)), mul(a, b, c)
        self.names = {
            s: Ref(s.name, (), body) for s, body in zip(sums.symbols, bodies, strict=True)
        }
        self.denominators: dict[Sym, Term] = {}
        """Each in terms of p, q and r."""
        self._pieces: dict[Term, Term] = {}

    def named(self, term: Term) -> Term:
        """With the names for the letters that stand for them."""
        return substitute(term, self.names)

    @property
    def identities(self) -> list[Term]:
        pairs = [
            *self._pieces.items(),
            *((self.names[s].body, v) for s, v in self.denominators.items()),
        ]
        return [apply("eq", old, self.named(new)) for old, new in pairs]

    def passages(self) -> list[Passage]:
        told: list[Passage] = []
        for name in (self.names[letter] for letter in self.denominators):
            told.append(Cited(("Put also",), apply("eq", name, name.body)))
        rows = [*((self.names[s], v) for s, v in self.denominators.items()), *self._pieces.items()]
        for position, (old, new) in enumerate(rows):
            lead = ("Likewise", ",") if position else ("Multiplying out gives",)
            told.append(Cited(lead, apply("eq", old, self.named(new))))
        return told

    def rewritten(self, term: Term, is_below: bool = False) -> Product:
        """The term must be a symmetric quotient of polynomials."""
        layout, whole = self._ring.layout, read(term)
        groups = self._orbits(whole.powers, lambda powers: layout.term(Product(powers=(*powers,))))
        if not term.free:
            return whole
        if not is_op(term, "add"):
            found = Product(whole.number)
            for group in groups:
                count, part = group[0][1], mul(*(base for base, _ in group))
                if any(e != count for _, e in group) or not is_symmetric(self._ring, part):
                    count, part = Fraction(1), layout.term(Product(powers=(*group,)))
                convert = self.rewritten if is_op(part, "add") else self._piece
                found = found.times(convert(part, is_below != (count < 0)).raised(int(count)))
            return found
        parts = [
            add(*each) for each in self._orbits(fractions(self._ring, term), lambda ps: add(*ps))
        ]
        if is_below or not parts[1:]:
            return self._piece(term, is_below)
        sums = self._sums.layout
        return factor(add(*(sums.term(self.rewritten(p), absorbs_sign=False) for p in parts)))

    def _orbits(self, parts: Sequence[T], joined: Callable[[Sequence[T]], Term]) -> list[list[T]]:
        """Into groups that are symmetric: each part alone, or with its cyclic shifts."""
        ring, groups, rest, others = self._ring, [], [*parts], list[T]()
        while rest:
            turns = [ring.quotient(turn) for turn in ring.turns(joined(rest[:1]))]
            group = [each for each in rest if ring.quotient(joined([each])) in turns]
            rest = [each for each in rest if each not in group]
            if is_symmetric(ring, joined(group)):
                groups.append(group)
            else:
                others += group
        return [*groups, *[others] * bool(others)]

    def _piece(self, term: Term, is_below: bool) -> Product:
        if all(read(each).number < 0 for each in summands(term)):
            opposite = (self._ring.layout.term(read(p).scaled(-1)) for p in summands(term))
            return self._piece(add(*opposite), is_below).scaled(-1)
        value = self._ring.quotient(term)
        assert value is not None
        if is_below and value.bottom.is_constant():
            found = self._denominator(term)
        else:
            below = Product(
                powers=(
                    *{b: -e for p in summands(term) for b, e in read(p).powers if e < 0}.items(),
                )
            )
            bottom = self._ring.layout.term(below)
            if self._in_sums(bottom) is None or self._in_sums(mul(term, bottom)) is None:
                bottom = self._ring.layout.term(self._ring.factored(value.bottom))
            found = self._polynomial(mul(term, bottom)).times(self._denominator(bottom).raised(-1))
        new = self._sums.layout.term(found)
        is_name = len(found.powers) == 1 and isinstance(found.powers[0][0], Sym)
        if not (is_name and abs(found.powers[0][1]) == 1 and value.bottom.is_constant()):
            self._pieces[term] = new
        return found

    def _in_sums(self, term: Term) -> Polynomial | None:
        value = self._ring.quotient(term)
        return in_sums(value.top / value.bottom) if value and value.bottom.is_constant() else None

    def _polynomial(self, term: Term) -> Product:
        poly = self._in_sums(term)
        assert poly is not None
        return self._sums.factored(poly)

    def _denominator(self, term: Term) -> Product:
        found = self._polynomial(term)
        value = self._sums.layout.term(found)
        if not any(is_op(part, "neg") for base, _ in found.powers for part in summands(base)):
            return found
        spare = "".join(c for c in "DGHKM" if c not in (s.name for s in self.names))
        letter = next((s for s, old in self.denominators.items() if old == value), None)
        if letter is None and (letter := self._here.letter(spare, Sym("D", "positive"))):
            self.names[letter], self.denominators[letter] = Ref(letter.name, (), term), value
        return factor(letter) if letter else found
