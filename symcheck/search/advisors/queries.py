"""Which facts to give Z3: those that share atoms with the goal, then more about exp and log."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, islice

from symcheck.kernel.advice.arithmetic import Premises
from symcheck.kernel.arithmetic.axioms import application
from symcheck.kernel.arithmetic.logarithms import has_exp
from symcheck.kernel.forms.atoms import Exp, Log
from symcheck.kernel.forms.formulas import (
    POSITIVE,
    Formula,
    Has,
    leaves,
    unknowns,
)
from symcheck.kernel.forms.poly import Atom, Monomial, Poly, exponent_of, term_of
from symcheck.kernel.view import View

_MAX_FACTS, _MAX_PAIRS, _MAX_RATIOS = 400, 24, 10
_MAX_EXPONENTIALS = 4
"""With more, Z3 gets nowhere with their tangents."""


class Query:
    def __init__(self, view: View, premises: Premises, goal: Formula) -> None:
        self.view, self.premises, self.goal = view, premises, goal
        self.facts: dict[Formula, None] = {}
        self.atoms: dict[Atom, None] = {}
        kinds = {type(atom) for atom in unknowns(goal)}
        self.is_in_logarithms = Log in kinds and Exp not in kinds
        self._known = [(fact, parts_of(fact), unknowns(fact)) for fact in premises.known]
        everything = () if any(leaves(goal)) else premises.known
        self.add([*premises.first, *(f for each in everything for f in premises.hypothesis(each))])
        self.add(premises.instances(self.facts))
        logs = [atom for atom in self.atoms if isinstance(atom, Log)]
        self.add(fact for a, b in pairs_of_values(logs) for fact in premises.comparison(a, b))

    def run(self, is_thorough: bool, is_hasty: bool) -> None:
        is_patient = is_thorough and not is_hasty
        if self._refutes(is_patient):
            return
        stages = [self._comparisons, self._joint_tangents, self._tangents] if is_thorough else []
        if not is_patient or sum(isinstance(atom, Exp) for atom in self.atoms) > _MAX_EXPONENTIALS:
            del stages[1:]
        for stage in stages:
            if self.facts and self.add(stage()) and self._refutes(is_patient):
                return

    def add(self, formulas: Iterable[Formula]) -> bool:
        """Take in some facts and all that bears on their atoms. False if none was new."""
        queue, before, premises = list(formulas), len(self.facts), self.premises
        for fact in queue:
            if self.is_in_logarithms and isinstance(fact, Has) and has_exp(fact.poly):
                if not (same := premises.in_logarithms(fact)):
                    continue
                (fact,) = same
            if fact in self.facts or len(self.facts) >= _MAX_FACTS:
                continue
            self.facts[fact] = None
            for atom in unknowns(fact):
                if atom not in self.atoms:
                    self.atoms[atom] = None
                    queue += premises.axioms(atom)
                    for known, parts, own_unknowns in self._known:
                        is_deep = not atom.is_integer or self.is_in_logarithms
                        if atom in (parts if is_deep else own_unknowns):
                            queue += premises.hypothesis(known)
        return len(self.facts) > before

    def _refutes(self, is_patient: bool) -> bool:
        """The linear facts alone go first, since over the integers Z3 decides those exactly."""
        facts = list(self.facts)
        linear = [f for f in facts if all(leaf.poly.is_linear for leaf in leaves(f))]
        is_worthwhile = (
            0 < len(linear) < len(facts)
            and facts[0] == linear[0]
            and all(leaf.poly.is_integer for leaf in leaves(facts[0]))
        )
        subsets = [linear, facts] if is_worthwhile else [facts]
        return any(self.premises.refutes(each, is_patient=is_patient) for each in subsets)

    def _ratios(self, poly: Poly) -> list[Monomial]:
        """Quotients of two positive monomials of a form that differ in their exponentials."""
        groupings = self.view.by_positive_factors(poly)
        pairs = (p for groups in groupings for p in islice(combinations(groups, 2), _MAX_RATIOS))
        ratios = dict.fromkeys(_quotient(top, bottom) for top, bottom in pairs)
        return [ratio for ratio in ratios if any(isinstance(atom, Exp) for atom, _ in ratio)]

    def _comparisons(self) -> Iterator[Formula]:
        """Which of two exponentials is the larger; and that equal arguments give equal values."""
        polys = [fact.poly for fact in self.facts if isinstance(fact, Has) and has_exp(fact.poly)]
        ratios = dict.fromkeys(ratio for poly in polys for ratio in self._ratios(poly))
        for ratio in islice(ratios, _MAX_PAIRS):
            yield from self.premises.ratio(ratio, with_tangent=False)
        for a, b in pairs_of_values(list(self.atoms)):
            yield from () if isinstance(a, Log) else self.premises.comparison(a, b)

    def _joint_tangents(self) -> Iterator[Formula]:
        """The tangent at 1, to the logarithms or exponentials of the goal taken together."""
        for leaf in leaves(next(iter(self.facts))):
            for logs in self._combinations_of_logs(leaf.poly):
                yield from self.premises.joint_tangent(logs)
            for ratio in self._ratios(leaf.poly):
                if all(isinstance(atom, Exp) for atom, _ in ratio):
                    yield from self.premises.ratio(ratio, with_tangent=True)

    def _combinations_of_logs(self, poly: Poly) -> Iterator[Monomial]:
        """The logarithms in a form whose coefficients are small multiples of one another."""
        groups = poly.collect(lambda atom: isinstance(atom, Log)).items()
        logs = [
            (atom, c)
            for m, c in groups
            if isinstance(atom := term_of(m).lone, Log) and self.view.holds(atom.inner, POSITIVE)
        ]
        for unit in dict.fromkeys(c.scaled(1 / c.lead) for _, c in logs):
            alike = [(atom, c.lead) for atom, c in logs if c.scaled(1 / c.lead) == unit]
            least = min(abs(share) for _, share in alike)
            powers = tuple((atom, exponent_of(share / least)) for atom, share in alike)
            if len(powers) > 1 and all(-4 <= e <= 4 and e.denominator <= 2 for _, e in powers):
                yield powers

    def _tangents(self) -> Iterator[Formula]:
        atoms = list(self.atoms)
        yield from (fact for atom in atoms for fact in self.premises.convexity(atom))
        for a, b in pairs_of_values(atoms):
            if isinstance(a, Log) and isinstance(b, Log):
                yield from self.premises.concavity(a, b)


def parts_of(fact: Formula) -> frozenset[Atom]:
    if isinstance(fact, Has):
        return fact.poly.parts
    return frozenset[Atom]().union(*map(parts_of, fact.parts))


def _quotient(top: Monomial, bottom: Monomial) -> Monomial:
    powers = dict(top)
    for atom, count in bottom:
        powers[atom] = powers.get(atom, 0) - count
    return tuple(sorted((atom, exponent_of(Fraction(e))) for atom, e in powers.items() if e))


def pairs_of_values(atoms: Iterable[Atom]) -> Iterator[tuple[Atom, Atom]]:
    """Values of one function."""
    heads = [(a, Log if isinstance(a, Log) else (application(a) or [None])[0]) for a in atoms]
    applied = [pair for pair in heads if pair[1] is not None]
    return islice(((a, b) for (a, f), (b, g) in combinations(applied, 2) if f == g), _MAX_PAIRS)
