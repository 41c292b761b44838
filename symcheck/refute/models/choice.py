"""Chooses one symbol's value, to meet the hypotheses whose other symbols already have theirs.

It tries, in turn: a definition; a draw; the draw with its equations solved; structured matrices or
other laws; Z3, if the search has been failing; and bisection.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq, fmpq_mat

from symcheck.refute.models import class_members, equations, recurrences, with_laws
from symcheck.refute.models import draws as constructors
from symcheck.refute.models.bisection import bracketed_roots
from symcheck.refute.models.draws import Constructor, Draws
from symcheck.refute.models.model import Definition, Model
from symcheck.refute.models.templates import Template, template_of
from symcheck.refute.models.variables import RandomSymbol
from symcheck.refute.numbers.unknowns import Unknowns
from symcheck.refute.semantics import formulas
from symcheck.refute.semantics.domains import LOWER_BOUND, bounds, is_discrete
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.terms.build import OO
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.traverse import walk
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluator import Budget
from symcheck.values.matrices import Value
from symcheck.values.scalars import Scalar
from symcheck.values.statements import meets

MAX_UNKNOWNS = 120
_CANDIDATE_COST = 15


@dataclass
class Choice:
    symbol: Sym
    model: Model
    closing: Sequence[Term]
    context: Sequence[Term]
    """All the hypotheses and the claim, for hints."""
    draws: Draws
    budget: Budget
    failures: int
    """Attempts that have failed in a row."""
    hypotheses: Sequence[Term] = ()
    blamed: Term | None = None
    """The hypothesis that the most promising candidate did not meet."""

    def make(self, offers: Sequence[Definition], planned: int | None) -> Model | None:
        """`planned` is a size to try first."""
        for definition in offers:
            with suppress(Undecided, Undefined):
                value = definition.value(self.at)
                if found := self._accepted(value, definition):
                    return found
                if not (self.symbol.arity or OO in self.symbol.lengths):
                    self.blamed = self.blamed or definition.hypothesis
                    return None
        with suppress(Undecided, Undefined):
            for value in self._candidates(planned):
                self.budget.spend(_CANDIDATE_COST)
                if found := self._accepted(value):
                    return found
        for root in (c for h in self.closing for c in bracketed_roots(self.symbol, h)):
            with suppress(Undecided):
                if found := self._accepted(root.value(self.at), root):
                    return found
        return None

    @cached_property
    def at(self) -> Interpreter:
        return Interpreter(self.model.values, self.budget)

    @property
    def may_ask_z3(self) -> bool:
        return self.failures >= 6 and self.failures % 4 == 2

    @cached_property
    def _has_equation(self) -> bool:
        return any(map(equations.has_equation, self.closing))

    def _accepted(self, value: Value, definition: Definition | None = None) -> Model | None:
        model = self.model.plus(self.symbol, value, definition)
        if not model.is_admissible((self.symbol,)):
            return None
        followed = recurrences.followed(model, self.closing, self.hypotheses, self.budget)
        if followed is None:
            return None
        model = followed
        if (unmet := model.unmet(self.closing, self.budget)) is None:
            return model
        if self.blamed is None or self.closing.index(unmet) > self.closing.index(self.blamed):
            self.blamed = unmet
        return None

    def _candidates(self, planned: int | None) -> Iterator[Value]:
        symbol = self.symbol
        if planned is not None:
            yield fmpq(planned)
        if symbol.domain == "subspace":
            side = self.at.dimension(symbol.shape[0])
            yield from (constructors.projector(self.draws, fmpq_mat(side, side)) for _ in range(6))
        elif symbol.is_random:
            yield from with_laws.candidates(
                symbol, self.at, self.hypotheses, self.model.numbering, self.draws
            )
            random = RandomSymbol(
                symbol, self.at, self.context, self.closing, self.model.numbering, self.draws
            )
            for template in random.templates():
                if self._has_equation:
                    yield from self._solutions(template, is_patient=True)
                with suppress(Undecided):
                    yield template.build(template.defaults)
        elif symbol.shape and not symbol.arity and OO not in symbol.lengths:
            yield from self._matrices()
        else:
            if symbol.arity:
                yield from class_members.candidates(symbol, self.at, self.hypotheses, self.draws)
            for turn in range(12):
                yield (drawn := self._plain(turn, planned))
                if turn == 3 or (self._has_equation and turn in (0, 1, 2, 5)):
                    yield from self._solutions(template_of(drawn), is_patient=True)

    def _plain(self, turn: int, planned: int | None = None) -> Value:
        symbol, draws = self.symbol, self.draws
        if planned is not None:
            return fmpq(draws.rng.randint(1, max(planned, 3) + turn // 2) * 10 ** max(turn - 6, 0))
        numbers = draws.numbers(symbol, turn)

        def element() -> Value:
            return self.at.element_like(symbol, numbers)

        if symbol.arity:
            calls = (t for t in walk(*self.context) if isinstance(t, App) and t.op == "call")
            is_wide = any(arg.shape for t in calls if t.args[0] == symbol for arg in t.args[1:])
            return draws.function(symbol, 3 if is_wide else min(symbol.arity, 3), element, turn)
        if OO not in symbol.lengths:
            return self.at.filled(symbol, numbers)
        may_end = LOWER_BOUND.get(symbol.domain) != "gt"
        is_usual = turn % 2 == 0 and (draws.style == "generic" or draws.chance(0.5))
        return draws.decaying(element, may_end and is_usual)

    def _structured(self, constructor: Constructor, turn: int) -> Value:
        plain = self._plain(turn)
        if isinstance(plain, dict):
            return {place: constructor(self.draws, element) for place, element in plain.items()}
        return constructor(self.draws, plain)

    def _matrices(self) -> Iterator[Value]:
        draws, (rows, columns) = self.draws, map(self.at.dimension, self.symbol.shape)
        is_plain = draws.style == "generic"
        kinds = [*constructors.ANY_SHAPE, *(constructors.SQUARE if rows == columns else ())]
        if not is_plain:
            draws.rng.shuffle(kinds)
        # A matrix may have to be definite for the sake of one that comes later.
        hints = self.context if self.failures and draws.chance(0.5) else self.closing
        is_definite = rows == columns and any(
            isinstance(part, App) and part.op in ("psd", "pd") and self.symbol in part.free
            for part in walk(*hints)
        )
        if is_definite:
            for kind in (
                constructors.DEFINITE if is_plain else draws.rng.sample(constructors.DEFINITE, 4)
            ):
                yield (drawn := self._structured(kind, 0))
                if self._has_equation:
                    yield from self._solutions(template_of(drawn), is_patient=False)
        elif not is_plain and draws.chance(0.25):
            yield self._structured(kinds[0], 0)
        yield (drawn := self._plain(0))
        is_linear = False
        if self._has_equation:
            for solution in self._solutions(template_of(drawn), is_patient=False):
                is_linear = True
                yield solution
        for kind in kinds:
            yield self._structured(kind, 0)
        for turn in range(2, 10):
            drawn = (
                self._structured(constructors.definite, turn) if is_definite else self._plain(turn)
            )
            scale = fmpq(10) ** draws.rng.randint(-3, 3)
            template = template_of(drawn)
            yield template.build([x * scale for x in template.defaults])
            if self._has_equation and (is_linear or turn < 4):
                yield from self._solutions(template, is_patient=True)
        if self.may_ask_z3 or not is_plain:
            yield self._structured(constructors.zero, 0)
            yield from self._solutions(template_of(self._plain(0)), is_patient=True)

    def _solutions(self, template: Template, is_patient: bool) -> Iterator[Value]:
        """Values from the template, with its parameters solved for where the hypotheses allow."""
        if not 0 < len(template.defaults) <= MAX_UNKNOWNS:
            return
        with suppress(Undecided, Undefined):
            for parameters in self._parameters(template, is_patient):
                if all(meets(*condition) for condition in template.conditions(parameters)):
                    yield template.build(parameters)

    def _formula(self, template: Template, unknowns: Unknowns) -> formulas.Formula:
        self.budget.spend(_CANDIDATE_COST + 4 * unknowns.count)
        value = template.build(unknowns.values)
        at = Interpreter({**self.model.values, self.symbol: value}, self.budget)
        moments = with_laws.moment_equations(self.closing)
        parts = [equations.demands(at, unknowns, (*self.closing, *moments))]
        for condition in (*template.conditions(unknowns.values), *bounds(self.symbol, value)):
            with suppress(Undecided):
                parts.append(formulas.stating(unknowns, *condition))
        return formulas.join("and", parts)

    def _parameters(self, template: Template, is_patient: bool) -> Iterator[list[Scalar]]:
        defaults, rng = template.defaults, self.draws.rng
        # The parameters of a discrete random value may be its chances.
        is_whole = is_discrete(self.symbol) and all(default.q == 1 for default in defaults)
        formula = self._formula(template, Unknowns(len(defaults), self.budget))
        if formula == formulas.FALSE:
            return
        if len(defaults) == 1:
            points = equations.on_a_line(formula, is_whole)
            if self.draws.style != "generic":
                rng.shuffle(points)
            yield from ([point] for point in points[:4])
            return
        if pending := equations.equations(formula):
            solution = equations.eliminate(
                pending, defaults, rng if is_patient else None, self.budget
            )
            if solution is not None:
                yield solution
        is_easy = all(atom.polynomial.total_degree() <= 2 for atom in formulas.atoms(formula))
        if self.may_ask_z3 and is_patient and (is_easy or len(defaults) <= 6):
            unknowns = Unknowns(len(defaults), self.budget, spare=4)
            integers = set(range(len(defaults) * is_whole))
            formula = self._formula(template, unknowns)
            if solution := equations.by_z3(formula, unknowns, defaults, integers):
                yield solution
