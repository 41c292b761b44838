"""A short search for a point at which a goal fails and the facts hold, which spares Z3 its work.

Roots, exp, log and the other named functions have their true values there, as rationals or balls,
so no further fact about them could prove the goal. Every other atom is a free unknown.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from flint import arb, ctx, fmpq

from symcheck.kernel.forms.atoms import (
    Alternating,
    Delta,
    Exp,
    Function,
    Guarded,
    Log,
    Pi,
    Power,
    Step,
)
from symcheck.kernel.forms.formulas import NEGATIVE, NULL, POSITIVE, Formula, Has
from symcheck.kernel.forms.poly import Atom, Base, Index, Poly, rational
from symcheck.values import functions
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.scalars import ONE, ZERO, Scalar, sign

EVALUATED = frozenset((Base, Exp, Log, Power, Alternating, Step, Delta, Guarded, Function, Pi))
"""The kinds of atom whose values follow from those of their arguments."""

_WHOLE = tuple(map(fmpq, (1, 4, 0, -1, 2, 16)))
_REAL = (*_WHOLE, fmpq(1, 4), fmpq(-9))
_LARGE = (fmpq(2**480), fmpq(2**480 + 1))
"""For an index that tends to infinity."""
_MAX_TERMS, _MAX_ROUNDS = 500, 4
"""How many terms may be evaluated: so many, and all the facts so many times."""
_MAX_DEGREE, _PRECISION, _GRAIN = 64, 64, 256


def arguments(atom: Atom) -> Sequence[Poly]:
    """Of an atom that is evaluated."""
    return atom.at if isinstance(atom, Function) else atom.fields  # type: ignore[return-value]


def effort_to_meet(facts: dict[Formula, Sequence[Atom]]) -> tuple[bool, int]:
    """Whether values were found for facts, each given with its free atoms; and the terms tried."""
    search = _Search(facts)
    with ctx.workprec(_PRECISION):
        return search.succeeds(), search.terms


class _Search:
    """Gives the atoms values in turn. A fact is tested once its last atom has a value."""

    def __init__(self, facts: dict[Formula, Sequence[Atom]]) -> None:
        self.levels: dict[Atom, int] = {}
        self.tests: list[list[tuple[Formula, int]]] = [[]]
        self.terms, self.limit = 0, _MAX_TERMS
        for fact, atoms in facts.items():
            involved = 0
            for atom in atoms:
                if atom not in self.levels:
                    self.levels[atom] = len(self.tests)
                    self.tests.append([])
                involved |= 1 << self.levels[atom]
            tests = self.tests[max(involved.bit_length() - 1, 0)]
            tests.insert(0 if len(atoms) == 1 else len(tests), (fact, involved))
            self.limit += _MAX_ROUNDS * (len(fact.poly.terms) if isinstance(fact, Has) else 2)
        self.values: dict[Atom, Scalar] = {}
        self.evaluated: dict[Atom, Scalar] = {}
        self.missed: Scalar | None = None
        """The value of the last form whose sign was wrong."""

    def succeeds(self) -> bool:
        if not all(self._holds(fact) for fact, _ in self.tests[0]):
            return False
        atoms = list(self.levels)
        blames = [0] * (len(atoms) + 1)  # for each level, as bits, those in the tests it failed
        stack = list[Iterator[bool]]()
        while len(stack) < len(atoms):
            level = len(stack) + 1
            blames[level] = 0
            stack.append(self._choices(atoms[level - 1], level, blames))
            while not next(stack[-1], False):
                # Back to the last atom that had a part in the failure.
                blame = blames[level] & ~(1 << level)
                if not blame or self.terms > self.limit:
                    return False
                level = blame.bit_length() - 1
                blames[level] |= blame
                del stack[level:]
        return True

    def _choices(self, atom: Atom, level: int, blames: list[int]) -> Iterator[bool]:
        """Stops at each value of the atom that passes its tests."""
        is_large = isinstance(atom, Index) and atom.sort.startswith("large")
        queue = list(_LARGE if is_large else _WHOLE if atom.is_integer else _REAL)
        misses: dict[int, list[tuple[fmpq, Scalar]]] = {}
        for place, value in enumerate(queue):
            if self.terms > self.limit:
                return
            self.values[atom] = value
            if self.evaluated:
                self.evaluated = {a: v for a, v in self.evaluated.items() if atom not in a.parts}
            for number, (fact, involved) in enumerate(self.tests[level]):
                if not self._holds(fact):
                    blames[level] |= involved
                    if self.missed is not None and not is_large:
                        (own := misses.setdefault(number, [])).append((value, self.missed))
                        if len(own) == 2:
                            near = _around_root(*own, is_whole=atom.is_integer)
                            queue[place + 1 : place + 1] = [v for v in near if v not in queue]
                    break
            else:
                yield True

    def _holds(self, fact: Formula) -> bool:
        if not isinstance(fact, Has):
            return (all if fact.needs_all else any)(map(self._holds, fact.parts))
        try:
            self.missed = value = self._value(fact.poly)
        except (Undecided, Undefined, ZeroDivisionError):
            self.missed = None
            return False
        signs = POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL if value == 0 else 0
        return bool(fact.signs & signs)

    def _value(self, poly: Poly) -> Scalar:
        self.terms += len(poly.terms)
        result, values = ZERO, self.values
        for factors, term in poly.terms.items():
            for atom, power in factors:
                base = self._evaluate(atom) if type(atom) in EVALUATED else values[atom]
                if type(power) is not int or not -_MAX_DEGREE <= power <= _MAX_DEGREE:
                    term = term * functions.power(base, rational(power))
                elif power == 1:
                    term = term * base
                else:
                    term = term * base**power if power > 0 else term / base**-power
            result = result + term
        return result

    def _evaluate(self, atom: Atom) -> Scalar:
        if (known := self.evaluated.get(atom)) is None:
            self.terms += 2
            known = self.evaluated[atom] = _at(atom, [*map(self._value, arguments(atom))])
        return known


def _at(atom: Atom, args: list[Scalar]) -> Scalar:
    match atom:
        case Base():
            return args[0]
        case Exp() | Log():
            return functions.call("exp" if isinstance(atom, Exp) else "log", args)
        case Function(name):
            if any(abs(arg) > _GRAIN for arg in args) and name not in ("floor", "ceil"):
                raise Undecided("it may be dear")
            return functions.call(name, args)
        case Power():
            return functions.power(*args)
        case Alternating():
            return functions.power(-ONE, *args)
        case Step():
            return ONE if sign(*args) >= 0 else ZERO
        case Delta():
            return ZERO if sign(*args) else ONE
        case Guarded():
            return args[0] * args[1]
    return arb.pi()


def _around_root(*points: tuple[fmpq, Scalar], is_whole: bool) -> Iterable[fmpq]:
    """Where the line through two points meets zero, and a value on each side of that."""
    (a, p), (b, q) = points
    if not (p > q or p < q):
        return ()
    root = a - p * (b - a) / (q - p)
    if isinstance(root, arb):
        if not abs(root) < 2**_PRECISION:
            return ()
        root = fmpq(round(float(root) * _GRAIN), _GRAIN)
    if root.height_bits() > _PRECISION:
        return ()
    if is_whole:
        return [fmpq(root.floor() + k) for k in (0, 1, -1)]
    return [root, *((root * 2, root / 2) if root else ())]
