"""Most questions about signs have the answer no. One point shows that sooner than Z3 does."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.kernel.forms.atoms import Exp
from symcheck.kernel.forms.formulas import ANY, Formula, Has, leaves
from symcheck.kernel.forms.poly import Atom, Poly, unwrapped
from symcheck.kernel.view import View
from symcheck.search.advisors import witnesses
from symcheck.search.advisors.queries import pairs_of_values, parts_of

_TERMS_PER_STEP = 8


class Screen:
    def __init__(self, view: View) -> None:
        self.view = view
        self._atoms: dict[Poly, tuple[Atom, ...]] = {}

    def can_hold(
        self, first: Sequence[Formula], known: Sequence[Formula], is_thorough: bool
    ) -> bool:
        """Whether a point meets the first formulas, and all that Z3 could be told beside them."""
        view, facts, seen = self.view, dict[Formula, Sequence[Atom]](), dict[Atom, None]()
        queue, related = [*first], [(fact, parts_of(fact)) for fact in known]

        def add() -> None:
            for fact in queue:
                if fact in facts:
                    continue
                atoms = self._atoms_of(fact)
                facts[fact] = [atom for atom in atoms if type(atom) not in witnesses.EVALUATED]
                for atom in [atom for atom in atoms if atom not in seen]:
                    seen[atom] = None
                    queue.extend(self._own_facts(atom))
                    queue.extend(
                        other
                        for other, parts in related
                        if atom in parts and (not atom.is_integer or atom in self._atoms_of(other))
                    )
            queue.clear()

        add()
        queue += view.instances([leaf.poly for fact in facts for leaf in leaves(fact)])
        add()
        free = [atom for atom in seen if type(atom) not in witnesses.EVALUATED]
        for a, b in pairs_of_values(free if is_thorough else ()):
            queue += view.comparison(a, b)
        add()
        is_found, terms = witnesses.effort_to_meet(facts)
        view.spend(10 + len(facts) + terms // _TERMS_PER_STEP)
        return is_found

    def _own_facts(self, atom: Atom) -> Sequence[Formula]:
        if type(atom) not in witnesses.EVALUATED:
            return self.view.axioms(atom)
        signs = ANY if isinstance(atom, Exp) else self.view.evident(value := unwrapped(atom))
        return () if signs == ANY else (Has(value, signs),)

    def _atoms_of(self, fact: Formula) -> Sequence[Atom]:
        if isinstance(fact, Has):
            return self._within(fact.poly)
        return [*dict.fromkeys(atom for part in fact.parts for atom in self._atoms_of(part))]

    def _within(self, poly: Poly) -> tuple[Atom, ...]:
        """Its atoms, and those in the arguments of the ones that are evaluated."""
        if (found := self._atoms.get(poly)) is None:
            evaluated = (atom for atom in poly.atoms if type(atom) in witnesses.EVALUATED)
            polys = (poly for atom in evaluated for poly in witnesses.arguments(atom))
            inner = (atom for poly in polys for atom in self._within(poly))
            found = self._atoms[poly] = tuple(dict.fromkeys((*inner, *poly.atoms)))
        return found
