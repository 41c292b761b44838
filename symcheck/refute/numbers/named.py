"""A named law at some parameters, as a source of chance has it."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from itertools import product
from math import factorial, prod
from typing import NamedTuple

from flint import fmpq

from symcheck.refute.numbers.surds import numeric
from symcheck.terms import laws
from symcheck.terms.build import apply
from symcheck.terms.law_table import LAWS
from symcheck.terms.nodes import Num, Sym, Term
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluator import Evaluator
from symcheck.values.functions import power
from symcheck.values.laws import Distribution, distribution
from symcheck.values.matrices import Value, entries
from symcheck.values.scalars import HALF, ONE, ZERO, Scalar, is_zero

MAX_TRIALS = 12
"""With more, a binomial law is not written out as a table."""
_T, _U = Sym("t\0tilt"), Sym("u\0tilt")


class Divergent(Undecided):
    """A mean is certainly not finite."""


class Named(NamedTuple):
    name: str
    """That of its row."""
    parameters: tuple[Value, ...]
    origin: tuple[Term | fmpq, ...] = ()
    """The law as written and its symbols' rational values, which say when two balls are equal."""

    @property
    def is_discrete(self) -> bool:
        return LAWS[self.name].is_discrete

    @property
    def is_positive(self) -> bool:
        """Whether every value is, whatever the parameters."""
        return LAWS[self.name].ends[0] == "0" and not self.is_discrete

    def ends(self) -> list[Scalar | None]:
        """Of the support; None where it has none."""
        kind = LAWS[self.name]
        known = {
            "0": ZERO,
            "1": ONE,
            **dict(zip(kind.parameters.split(), self.parameters, strict=True)),
        }
        return [known.get(end) for end in kind.ends]

    def point(self, reach: int) -> Scalar:
        """One of the support, which moves along it with `reach`."""
        low, high = self.ends()
        step = (
            fmpq(abs(reach))
            if self.is_discrete
            else fmpq(reach + 1)
            if reach >= 0
            else fmpq(-1, 2 * reach)
        )
        if low is None:
            return fmpq(reach)
        if high is None:
            return low + step
        return min(step, high) if self.is_discrete else low + (high - low) * (step / (step + 1))

    def numbers(self) -> Distribution:
        """Its probabilities. The parameters must be numbers."""
        name, _, keyword = self.name.partition("_")
        values = [numeric(cell) for each in self.parameters for cell in entries(each)]
        if keyword:
            return distribution(name, *values[:-1], **{keyword: values[-1]})
        return distribution(name, *values)

    def moment(self, k: int | Fraction, tilt: int | Fraction) -> Scalar:
        """E Zᵏ exp(tilt·Z); or `Divergent`."""
        kind, power_ = LAWS[self.name], fmpq(k.numerator, k.denominator)
        statistics = {"x": fmpq(tilt.numerator, tilt.denominator), "log(x)": power_}
        if tilt and "x" not in kind.statistics:
            is_heavy = kind.tails != "light" and (tilt > 0 or not self.is_positive)
            raise (Divergent if is_heavy else Undecided)("an exponential moment")
        if k < 0 and "log(x)" not in kind.statistics:
            raise Undecided("a negative moment")
        order = 0 if "log(x)" in kind.statistics else int(k)
        symbols, finite, value = _moment(self.name, order, bool(kind.power and not tilt))
        tilts = [statistics.get(each, ZERO) for each in (*kind.statistics, "", "")]
        at = Evaluator(dict(zip((*symbols, _T, _U), (*self.parameters, *tilts), strict=False)))
        if (verdict := at.truth(finite)) is not True:
            raise (Divergent if verdict is False else Undecided)("a moment is not finite")
        try:
            return at.value(value)
        except Undefined as error:
            raise Undecided(error.reason) from None

    def table(self) -> list[tuple[list[Scalar], Scalar]] | None:
        """The entries of each value that has any mass, and that mass; None if there are many."""
        first, last = (self.parameters[k] if self.parameters else ONE for k in (0, -1))
        is_few = type(first) is fmpq and first <= MAX_TRIALS
        rows: list[tuple[list[Scalar], Scalar]]
        match self.name:
            case "Rademacher":
                rows = [([-ONE], HALF), ([ONE], HALF)]
            case "Bernoulli":
                rows = [([ZERO], ONE - last), ([ONE], last)]
            case "Geometric_start" if type(first) is fmpq and first == 1:
                rows = [([last], ONE)]
            case "Categorical":
                rows = [([fmpq(j)], p) for j, p in enumerate(entries(last), 1)]
            case "Binomial" if is_few:
                rows = [(k[:1], mass) for k, mass in _counts(int(first), [last, ONE - last])]
            case "Binomial" if is_zero(last) or is_zero(ONE - last):
                rows = [([first * last], ONE)]
            case "Multinomial" if is_few and (int(first) + 1) ** len(entries(last)) <= 5000:
                rows = _counts(int(first), entries(last))
            case _:
                return None
        return [(value, mass) for value, mass in rows if not is_zero(mass)]


def _counts(n: int, chances: list[Scalar]) -> list[tuple[list[Scalar], Scalar]]:
    found = []
    for counts in product(range(n + 1), repeat=len(chances)):
        if sum(counts) == n:
            ways = fmpq(factorial(n), prod(map(factorial, counts)))
            factors = (power(p, fmpq(k)) for p, k in zip(chances, counts, strict=True))
            found.append(([*map(fmpq, counts)], prod(factors, start=ways)))
    return found


@cache
def _moment(name: str, order: int, is_power: bool) -> tuple[tuple[Sym, ...], Term, Term]:
    """Symbols for the parameters; where the moment is finite; and its value."""
    kind = LAWS[name]
    symbols = tuple(Sym(each) for each in kind.parameters.split())
    law = apply(name, *symbols)
    if not is_power:
        return symbols, *laws.moment(law, (order, 0), _T, _U)
    finite, value = (laws.formula(each, law, t=Num(order)) for each in (kind.converges, kind.power))
    return symbols, finite, value
