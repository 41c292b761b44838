"""The facts from which Z3 may refute the negation of a goal.

The search picks the facts, but can get them only from here. Each is a hypothesis, an instance of
one, or an axiom about atoms that earlier premises mention, so that no index with an empty range and
no undefined value can slip in.
"""

from __future__ import annotations

from collections.abc import Iterable

from symcheck.kernel.arithmetic import axioms, equations, logarithms, smt
from symcheck.kernel.context import Context
from symcheck.kernel.forms.atoms import Log
from symcheck.kernel.forms.formulas import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    TRUE,
    Formula,
    Has,
    conjuncts,
    leaves,
    negation,
    unknowns,
)
from symcheck.kernel.forms.poly import (
    ONE,
    Atom,
    Monomial,
    product,
    rational,
    single,
    total,
    unwrapped,
)
from symcheck.kernel.scalar import scalars


def entails(
    cx: Context, goal: Formula, given: Iterable[Formula] = (), *, is_thorough: bool = False
) -> bool:
    """Whether the goal holds wherever its leaves' atoms are defined."""
    premises = _Premises(cx, [negation(goal), *given])
    cx.advisors.arithmetic.refute(premises, goal, is_thorough, cx.table.is_hasty)
    if premises._is_refuted and not any(leaves(goal)) and goal != TRUE and not given:
        cx.is_contradictory = True
    return premises._is_refuted


class _Premises:
    def __init__(self, cx: Context, first: list[Formula]) -> None:
        self._cx, self._is_refuted = cx, False
        self._true: set[Formula] = set()
        self._atoms: set[Atom] = set()
        self.first = self._granted(first)
        self.known = tuple(equations.current_facts(cx))
        self._known = frozenset(self.known)

    def _granted(self, formulas: Iterable[Formula]) -> tuple[Formula, ...]:
        parts = tuple(part for formula in formulas for part in conjuncts(formula))
        for part in parts:
            if part not in self._true:
                self._true.add(part)
                self._atoms.update(unknowns(part))
        return parts

    def _mentions(self, *atoms: Atom) -> bool:
        return self._atoms.issuperset(atoms)

    def hypothesis(self, fact: Formula) -> tuple[Formula, ...]:
        return self._granted([fact] if fact in self._known else ())

    def instances(self, facts: Iterable[Formula]) -> tuple[Formula, ...]:
        polys = [leaf.poly for fact in facts if fact in self._true for leaf in leaves(fact)]
        return self._granted(self._cx.instances(polys))

    def in_logarithms(self, fact: Has) -> tuple[Formula, ...]:
        same = logarithms.in_logarithms(self._cx, fact) if fact in self._true else None
        return self._granted([same] if same else ())

    def axioms(self, atom: Atom) -> tuple[Formula, ...]:
        return self._granted(axioms.of_atom(self._cx, atom) if self._mentions(atom) else ())

    def convexity(self, atom: Atom) -> tuple[Formula, ...]:
        return self._granted(axioms.convexity(self._cx, atom) if self._mentions(atom) else ())

    def concavity(self, a: Log, b: Log) -> tuple[Formula, ...]:
        is_fit = self._mentions(a, b) and isinstance(a, Log) and isinstance(b, Log)
        return self._granted([axioms.concavity(self._cx, a, b)] if is_fit else ())

    def comparison(self, a: Atom, b: Atom) -> tuple[Formula, ...]:
        return self._granted(axioms.comparison(self._cx, a, b) if self._mentions(a, b) else ())

    def ratio(self, powers: Monomial, *, with_tangent: bool) -> tuple[Formula, ...]:
        """On which side of 1 a product of positive atoms lies, or else the tangent to its log."""
        cx, atoms = self._cx, [atom for atom, _ in powers]
        if not (self._mentions(*atoms) and all(cx.holds(single(a), POSITIVE) for a in atoms)):
            return ()
        ratio = product(scalars.power(cx, unwrapped(atom), count) for atom, count in powers)
        gap, forms = scalars.log(cx, ratio), [*map(unwrapped, atoms)]
        if with_tangent:
            return self._granted([axioms.unless_undefined(cx, axioms.tangent(ratio, gap), forms)])
        has_side = cx.holds(gap, NONNEGATIVE) or cx.holds(gap, NONPOSITIVE)
        side = cx.best_signs(gap) if has_side else cx.evident(gap)
        if side == ANY:
            return ()
        return self._granted([axioms.unless_undefined(cx, Has(ratio - 1, side), forms)])

    def joint_tangent(self, logs: Monomial) -> tuple[Formula, ...]:
        """The tangent at 1, for a combination of logarithms of positive forms."""
        cx, ratio, forms = self._cx, ONE, []
        for atom, count in logs:
            if not (isinstance(atom, Log) and self._mentions(atom)):
                return ()
            if not cx.holds(atom.inner, POSITIVE):
                return ()
            ratio *= scalars.power(cx, atom.inner, count)
            forms.append(atom.inner)
        combined = total(single(atom).scaled(rational(count)) for atom, count in logs)
        return self._granted([axioms.unless_undefined(cx, axioms.tangent(ratio, combined), forms)])

    def refutes(self, facts: list[Formula], *, is_patient: bool) -> bool:
        """Asks Z3, and remembers if the facts cannot all hold."""
        cx, facts = self._cx, list(facts)
        if self._true.issuperset(facts):
            atoms = {atom for fact in facts for atom in unknowns(fact)}
            positive = {atom for atom in sorted(atoms) if cx.atom_signs(atom) == POSITIVE}
            if smt.is_unsatisfiable(cx.table, facts, positive, is_patient=is_patient):
                self._is_refuted = True
        return self._is_refuted
