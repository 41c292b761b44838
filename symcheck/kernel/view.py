"""All that the search may ask of a context."""

from __future__ import annotations

from collections.abc import Iterable

from symcheck.kernel import decide, normalise, positivity, propositions
from symcheck.kernel.arithmetic import axioms, equations, logarithms
from symcheck.kernel.asymptotics.questions import SumQuestions
from symcheck.kernel.context import Context, question
from symcheck.kernel.forms.atoms import Sum
from symcheck.kernel.forms.formulas import Formula, Has, Signs
from symcheck.kernel.forms.poly import Atom, Index, Monomial, Poly, Sort
from symcheck.kernel.knowledge import Quantified
from symcheck.kernel.linear.questions import LinearQuestions
from symcheck.kernel.order_goals import Orders
from symcheck.kernel.scalar import functions, scalars
from symcheck.kernel.summation import sums
from symcheck.terms.build import apply
from symcheck.terms.nodes import Sym, Term


class View(LinearQuestions, SumQuestions):
    __slots__ = ()

    def holds(self, poly: Poly, allowed: Signs) -> bool:
        return self._cx.holds(poly, allowed)

    def evident(self, poly: Poly) -> Signs:
        return self._cx.evident(poly)

    def follows(self, goal: Formula, given: Iterable[Formula] = ()) -> bool:
        """With `given` taken as true for this question alone."""
        return self._cx.follows(goal, tuple(given))

    def spend(self, steps: int) -> None:
        """Count an advisor's own work against the budget."""
        self._cx.table.spend(abs(steps))

    def facts(self) -> tuple[Formula, ...]:
        return tuple(equations.current_facts(self._cx))

    def solutions(self) -> dict[Atom, Poly]:
        return dict(self._cx.arithmetic.values)

    def quantified(self) -> tuple[Quantified, ...]:
        return tuple(self._cx.arithmetic.quantified)

    def instances(self, polys: list[Poly]) -> tuple[Formula, ...]:
        return tuple(self._cx.instances(polys))

    def index(
        self,
        low: Poly | None,
        high: Poly | None,
        beside: Iterable[Index] = (),
        sort: Sort = "integer",
    ) -> Index:
        return self._cx.table.index(low, high, beside, sort)

    def can(self, statement: Term) -> bool:
        """Whether the procedures show that a statement is defined and true."""
        return all(
            decide.can(self._cx, each, {}) for each in (apply("defined", statement), statement)
        )

    def orders(self, variable: Sym) -> Orders:
        """Bounds on terms as the variable tends to infinity."""
        env = decide.large_indices(self._cx, (variable,), {})
        # In a fork, since the terms that it is asked about may have no value.
        return Orders(self._cx.fork(), decide.can, env, (variable,))

    def formula(self, statement: Term) -> Formula:
        """What a statement would add as a hypothesis."""
        return propositions.formula(self._cx, statement, {}, is_goal=False)

    def by_positive_factors(self, poly: Poly) -> list[dict[Monomial, Poly]]:
        return list(logarithms.by_positive_factors(self._cx, poly))

    def summand(self, atom: Sum, index: Index) -> Poly:
        """The term of a sum at an index, with any inner sums done."""
        body, (outer, *inner) = sums.opened(self._cx, atom, frozenset((index,)))
        return self._cx.replaced(sums.over_all(self._cx, body, inner), outer, index)

    def written_facts(self, term: Term) -> list[Has]:
        return list(positivity.written_facts(self._cx, term, {}))

    form, scalar, matrix = (
        question(normalise.form),
        question(normalise.scalar),
        question(normalise.matrix),
    )
    best_signs, is_defined = question(Context.best_signs), question(Context.is_defined)
    replaced, apart = question(Context.replaced), question(scalars.apart)
    power, quotient = question(scalars.power), question(scalars.quotient)
    exp, log, absolute = question(scalars.exp), question(scalars.log), question(scalars.absolute)
    axioms, comparison = question(axioms.of_atom), question(axioms.comparison)
    function, pi = question(functions.apply), question(functions.pi)
