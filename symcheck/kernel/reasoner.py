"""The context that proofs use: which procedure answers each of its questions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Self, TypeAlias

from symcheck.kernel import assume, decide, stated_laws
from symcheck.kernel.advice import Advisors
from symcheck.kernel.arithmetic import equations, signs
from symcheck.kernel.asymptotics import series
from symcheck.kernel.context import Context, Mode
from symcheck.kernel.forms.poly import Atom, Poly
from symcheck.kernel.linear import definiteness, entries
from symcheck.kernel.rebuild import Rebuild
from symcheck.kernel.table import AtomTable
from symcheck.kernel.view import View

Advise: TypeAlias = Callable[[View], Advisors]


class Reasoner(Context):
    evident, holds, follows = signs.evident, signs.holds, signs.follows
    learn, instances, value = equations.learn, equations.instances, equations.value
    element, learn_about_element = assume.by_recurrence, assume.family_members
    atom_signs = signs.of_atom
    contracted, is_invertible = entries.contracted, definiteness.is_invertible
    infinite_sum, is_term_defined = series.summed, decide.is_term_defined
    mean_by_law, column_by_law = stated_laws.mean, stated_laws.column_moments

    def __init__(self, table: AtomTable, mode: Mode, advise: Advise) -> None:
        super().__init__(table, mode)
        self._advise, self.advisors = advise, advise(View(self))

    def fork(self) -> Self:
        child = super().fork()
        child.advisors = self._advise(View(child))
        return child

    def substitution(
        self, mapping: Mapping[Atom, Poly], /, *, everything: bool = False, checked: bool = False
    ) -> Rebuild:
        return Rebuild(self, mapping, everything=everything, checked=checked)
