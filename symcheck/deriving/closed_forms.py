"""Closed forms of terms, and solutions of equations, under hypotheses. None is proved here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import NamedTuple, TypeVar

from symcheck.deriving import algebra, guesses, rules, solving
from symcheck.deriving.kinds import TO_WORK_OUT, has_no_data, is_basic, is_marginal, is_worked_out
from symcheck.deriving.probing import informed_scopes, unanswerable
from symcheck.deriving.products import is_op, length, negated, summands
from symcheck.deriving.rewriting import in_order, mapped, swapped, visible, with_indices
from symcheck.deriving.tidy import Tidier
from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.factoring import cancelled, cleared, is_zero
from symcheck.kernel.forms.formulas import ANY, NULL, Has
from symcheck.kernel.forms.letters import Diagonal
from symcheck.kernel.forms.poly import NoForm, Poly, single
from symcheck.kernel.forms.words import Matrix
from symcheck.kernel.proof import Scope
from symcheck.kernel.view import View
from symcheck.prover import Effort, Prover
from symcheck.search import background, readback
from symcheck.search.attempt import Attempt
from symcheck.search.strategy import Search
from symcheck.terms.build import (
    ShapeError,
    add,
    apply,
    is_law,
    is_statement,
    mul,
    neg,
    transpose,
    unfolded,
)
from symcheck.terms.events import occurs, probability
from symcheck.terms.extrema import unmirrored
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.operators import FUNCTION_CLASSES, MOMENTS
from symcheck.terms.shorthand import as_written, is_event_value, is_mirror_image
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import walk

T = TypeVar("T")
_STEPS = 100_000
_MAX_DOUBTS, _MAX_CHANCES = 3, 6
_GUESS, _FORMULA = Effort(3_000, 1), Effort(20_000, 2)
_LAWS = ("distributed", "iid", "normal", "indicator")


class Answer(NamedTuple):
    term: Term
    failure: str = ""
    """Why it is no closed form, if it is only how far the work got."""
    condition: Term | None = None
    """One more hypothesis, with which there would be a closed form."""


class Deriver:
    """Finds answers under one set of facts, in the notation of the terms that the author wrote."""

    def __init__(
        self, facts: Sequence[Term], names: Sequence[Ref] = (), indices: Sequence[Sym] = ()
    ) -> None:
        self.facts, self._names, self._indices = tuple(facts), names, indices
        self.prover = Prover(self.facts)

    def ask(self, question: Callable[[View], T], about: Term) -> T:
        return self._informed(about).ask(question, about, _STEPS)

    def _informed(self, term: Term) -> Scope:
        """The scope, with the values of any integrals and block determinants in the term."""
        scope = self.prover.scope
        for fact in self.commutations(term):
            scope = scope.supposing(fact)
        if not any(is_op(part, "integral", "grid") for part in walk(term)):
            return scope
        goal = apply("defined", term)
        proofs = []
        for route in background.called_for(
            Attempt(Search(scope, _STEPS), scope, goal, Stuck(goal), 2)
        ):
            with suppress(Stuck, ShapeError):
                proofs.append(route())
        return scope.knowing(*proofs)

    def commutations(self, term: Term) -> list[Term]:
        """M⁻¹V = VD⁻¹, for each inverse in the term and orthonormal V with MV = VD, D diagonal."""
        inverses = [
            p for p in walk(term) if isinstance(p, App) and p.op == "inv" and p.free <= term.free
        ]
        found: list[Term] = []
        for inverse, fact in product(inverses, self.facts):
            match fact:
                case App("eq", (App("mul", (App("transpose", (u,)), v)), App("identity"))) if (
                    u == v and v.shape[0] == inverse.shape[0]
                ):
                    with suppress(Stuck):
                        ask = partial(self._commuted, inverse, v)
                        found += self.prover.scope.ask(ask, inverse, _STEPS)
        return found

    def _commuted(self, inverse: App, v: Term, view: View) -> list[Term]:
        core = view.matrix(mul(transpose(v), inverse.args[0], v))
        if not all(isinstance(letter, Diagonal) for letter in core.letters):
            return []
        undone = apply("inv", readback.term(core))
        fact = apply("eq", mul(inverse, v), mul(v, self.tidier(view, v).whole(view.form(undone))))
        return [self.renamed(fact, inverse)] if view.can(fact) else []

    def answer(self, term: Term) -> Answer:
        """The closed form; or else how far it got, with any condition that held it back."""
        found = self.closed_form(term)
        if (found.failure or not is_worked_out(found.term)) and not is_worked_out(term):

            def is_closed(value: Term) -> bool:
                is_new = (
                    bool(found.failure)
                    and term not in walk(value)
                    and unfolded(term) not in walk(value)
                )
                return is_worked_out(value) or (is_new and all(map(is_basic, walk(value))))

            options = self._by_search(term, is_stuck=bool(found.failure))
            better = next(filter(is_closed, options), None)
            found = Answer(better) if better is not None else self._by_chances(term, found)
        for condition in self._doubts(term) if found.failure else ():
            if not Deriver([*self.facts, condition]).closed_form(term).failure:
                return found._replace(condition=condition)
        return found

    def _by_chances(self, term: Term, stuck: Answer) -> Answer:
        """From the value of each probability that is left, if it comes to several."""
        if not stuck.failure or any(is_op(part, "indicator") for part in visible(term)):
            return stuck
        reached = guesses.in_chances(stuck.term)
        chances = [*dict.fromkeys(p for p in visible(reached) if is_op(as_written(p), "P"))]
        for chance in chances if 1 < len(chances) <= _MAX_CHANCES else ():
            values = (each for each in self._values(chance) if is_worked_out(each))
            reached = swapped(reached, chance, next(values, chance))
        if is_worked_out(reached):
            return Answer(self.closed_form(reached).term)
        left = (
            p for p in visible(reached) if is_op(as_written(p), "P") and not is_basic(unfolded(p))
        )
        unknown = next(left, None)
        return Answer(reached, f"nothing is known that gives {unknown}") if unknown else stuck

    def _values(self, chance: Term) -> Iterator[Term]:
        """Its own, or that of a simpler event which has the same probability."""
        yield from self._by_search(chance, is_stuck=True)
        for guess in guesses.guesses(chance, self.facts):
            if is_op(as_written(guess), "P") and self.prover.prove(
                apply("eq", chance, guess), _GUESS
            ):
                yield from self._by_search(guess, is_stuck=True)

    def _by_search(self, term: Term, *, is_stuck: bool) -> Iterator[Term]:
        """Values that take more than normal forms, and last of all guesses."""
        with suppress(Stuck):
            yield from self.ask(partial(self._solved_back, term), term)
        has_laws = any(is_op(part, *_LAWS) for part in walk(*self.facts))
        for scope in informed_scopes(self.prover.scope, term) if is_stuck or has_laws else ():
            found = self._read_back(scope, term).term
            is_integral = any(is_op(part, "integral") for part in walk(found))
            yield self.closed_form(found).term if is_integral else found
        for guess in guesses.guesses(term, self.facts):
            for form in dict.fromkeys((self.closed_form(guess).term, guess)):
                if all(map(is_basic, walk(form))) and self.prover.prove(
                    apply("eq", term, form), _FORMULA
                ):
                    yield form
        for guess in guesses.constants(term):
            if self.prover.prove(apply("eq", term, guess), _GUESS):
                yield guess

    def _solved_back(self, term: Term, view: View) -> list[Term]:
        """For an atom that the kernel kept, and solved a hypothesis for another one."""
        atom = None if term.shape else view.scalar(term).lone
        lines = (
            (other, atom and value.linear_in(atom)) for other, value in view.solutions().items()
        )
        values = (view.quotient(single(other) - line[1], line[0]) for other, line in lines if line)
        return [
            self.renamed(Tidier(view, in_order(term, *self.facts)).whole(cancelled(v)), term)
            for v in values
        ]

    def _doubts(self, term: Term) -> Iterator[Term]:
        try:
            Prover(self.facts).scope.prove(unanswerable(term), _STEPS)
        except Stuck as stuck:
            nonzero = (Has(doubt.poly, ANY ^ NULL) for doubt in stuck.doubts)
            for doubt in [*dict.fromkeys(nonzero)][:_MAX_DOUBTS]:
                with suppress(NoForm):
                    condition = readback.statement(doubt)
                    assert isinstance(condition, App)
                    parts = summands(condition.args[0])
                    left = [part for part in parts if not is_op(part, "neg")]
                    right = [negated(part) for part in parts if part not in left]
                    yield apply(condition.op, add(*left), add(*right))

    def closed_form(self, term: Term, *, solves: bool = True) -> Answer:
        """With `solves`, a symbol is solved for."""
        root = unfolded(term)
        if solves and isinstance(term, Sym) and (solution := self.solution(term, self.facts)):
            return solution
        if isinstance(root, Bind) and root.op in ("argmin", "inf"):
            return self._optimum(term, root)
        if is_mirror_image(term) and is_op(least := unmirrored(term), "inf"):
            found = self.closed_form(least)
            greatest = self.closed_form(neg(found.term)).term
            return Answer(term, found.failure) if found.failure else Answer(greatest)
        return self._read_back(self._informed(term), term)

    def _read_back(self, scope: Scope, term: Term) -> Answer:
        root = unfolded(term)
        try:
            found = self.renamed(scope.ask(partial(self._simplest, term=term), term, _STEPS), term)
        except Stuck as stuck:
            return Answer(term, stuck.reason or "it has no normal form")
        wanted_sum = any(map(has_no_data, walk(term)))
        for part in walk(found):
            if not (is_basic(part) or is_marginal(part, term)) or (
                wanted_sum and has_no_data(part)
            ):
                return Answer(found, f"nothing is known that gives {part}")
        is_circular = is_basic(root) and not is_worked_out(root) and not is_worked_out(found)
        if found == term or (is_circular and is_op(root, *TO_WORK_OUT) and root in walk(found)):
            return Answer(found, "nothing is known that simplifies it")
        return Answer(found)

    def solution(self, unknown: Sym, equations: Sequence[Term]) -> Answer | None:
        """The unknown's value, from the last of the equations that can be solved for it."""
        for equation in reversed(equations):
            if is_op(unfolded(equation), "eq") and unknown in equation.free:
                others = [fact for fact in self.facts if fact != equation]
                if points := Deriver(others, self._names, self._indices).roots(equation, unknown):
                    if not points[1:]:
                        return Answer(points[0])
                    listed = " and ".join(map(str, points))
                    return Answer(unknown, f"there are several solutions, {listed}")
        return None

    def roots(self, equation: Term, unknown: Sym) -> list[Term]:
        def solve(view: View) -> list[Term]:
            tidier = self.tidier(view, equation, without=unknown)
            return solving.roots(view, tidier, equation, unknown)

        with suppress(Stuck):
            return [self.renamed(point, equation) for point in self.ask(solve, equation)]
        return []

    def minimiser(self, term: Bind) -> Answer:
        """The stationary point of a binder's body. Of several, the first that is a minimiser."""
        x = term.variables[0]
        points = self.roots(solving.stationarity(term.body, x), x)
        if not points:
            return Answer(x, "no stationary point was found")
        return Answer(next((p for p in points[:-1] if self._is_least(term, p)), points[-1]))

    def _is_least(self, term: Bind, point: Term) -> bool:
        claim = Bind("minimiser", term.variables, term.body, (point,))
        if term.op == "argmin":
            return self.prover.decide(apply("eq", term, point)).proof is not None
        return self.prover.decide(claim).proof is not None

    def _optimum(self, term: Term, root: Bind) -> Answer:
        point = self.minimiser(root)
        if point.failure:
            return Answer(term, point.failure)
        if root.op == "argmin":
            return point
        value = solving.at_point(root, point.term)
        found = self.closed_form(value)
        return Answer(value) if found.term == value else found

    def tidier(self, view: View, term: Term, without: Term | None = None) -> Tidier:
        """One that spells things as the term and the facts do, but never gives back `without`."""
        parts = dict.fromkeys((*walk(term, *self.facts), *self._names))
        free = term.free.union(*(fact.free for fact in self.facts), *(n.free for n in self._names))
        barred = {without, unfolded(without)} if without is not None else set()
        written = [
            part
            for part in parts
            if (isinstance(part, Ref) or is_op(part, "add"))
            and part.free <= free
            and not (is_statement(part) or is_law(part) or barred.intersection(walk(part)))
            and all(map(is_basic, walk(part)))
            and not (isinstance(part, Ref) and "\0" in part.name)
        ]
        events = (part for part in parts if is_event_value(part) and part.free <= free)
        written += [
            probability(occurs(each)) for each in events if not getattr(each, "lengths", ())
        ]
        return Tidier(view, in_order(term, *self.facts), written)

    def _simplest(self, view: View, term: Term) -> Term:
        form = view.form(term)
        tidier = self.tidier(view, term, without=term)
        options = sorted(self._options(view, tidier, term, form), key=length)
        fitting = (each for each in options if is_same(view, each, form))
        return next((each for each in fitting if view.can(apply("defined", each))), options[0])

    def _options(
        self, view: View, tidier: Tidier, term: Term, form: Poly | Matrix
    ) -> Iterator[Term]:
        yield (best := tidier.whole(form))
        for name in reversed(self._names) if isinstance(form, Poly) else ():
            if (
                name.shape
                or term in walk(name)
                or is_statement(name)
                or not all(map(is_basic, walk(name)))
            ):
                continue
            with suppress(NoForm):
                assert isinstance(form, Poly)
                for named in _in_terms_of(view, tidier, form, name):
                    if length(option := tidier.whole(named)) < length(best):
                        best, form = option, named
                        yield best
        if not is_worked_out(term) and not is_op(unfolded(term), *TO_WORK_OUT):
            with suppress(NoForm, ShapeError):
                yield _in_place(view, tidier, term)
        if term.shape and is_op(unfolded(term), *MOMENTS):
            with suppress(NoForm, ShapeError):
                yield _by_linearity(view, tidier, term)
        with suppress(NoForm):
            if len(form.terms) > 1 and not tidier.stand_ins:
                yield readback.term(form)

    def renamed(self, answer: Term, question: Term) -> Term:
        """With the author's indices for the kernel's."""
        everything = list(walk(question, *self.facts, *self._names))
        bound = (
            v
            for part in everything
            if is_op(part, "sum", "product", "diag", "column", "forall", "grad", *FUNCTION_CLASSES)
            and isinstance(part, Bind)
            for v in part.variables
        )
        own = [
            v
            for v in dict.fromkeys((*bound, *self._indices))
            if (v.domain == "integer" or v.shape) and "'" not in v.name
        ]
        taken = (part.name for part in everything if isinstance(part, Sym | Ref))
        return with_indices(
            answer, [v for v in own if v not in question.free], frozenset(map(plain_name, taken))
        )


def is_same(view: View, term: Term, form: Poly | Matrix) -> bool:
    """Whether the term has that normal form."""
    with suppress(NoForm):
        own = view.form(term)
        if isinstance(own, Poly) and isinstance(form, Poly):
            return is_zero(own - form)
        return isinstance(own, Matrix) and isinstance(form, Matrix) and not own - form
    return False


def _in_terms_of(view: View, tidier: Tidier, form: Poly, name: Ref) -> Iterator[Poly]:
    """The form with one atom eliminated in favour of a name."""
    value = view.scalar(name)
    if value.number is not None or not set(value.unknowns) <= form.parts:
        return
    stand_in = view.scalar(Sym(f"{name}\0name", "positive"))
    assert stand_in.lone is not None
    tidier.stand_ins[stand_in.lone] = name
    yield stand_in * cancelled(view.quotient(form, value))
    gap = cleared(value - stand_in)[0]
    for atom in gap.atoms:
        if atom != stand_in.lone and not atom.is_integer and (line := gap.linear_in(atom)):
            yield cancelled(view.replaced(form, atom, view.quotient(-line[1], line[0])))


def _in_place(view: View, tidier: Tidier, term: Term) -> Term:
    """With each mean or derivative worked out where it stands."""
    if is_worked_out(term) or isinstance(term, Num | Sym):
        return term
    if isinstance(term, Ref):
        return _in_place(view, tidier, term.body)
    if isinstance(term, Bind) or is_op(term, *MOMENTS):
        return tidier.whole(view.form(term))
    return mapped(term, lambda part: _in_place(view, tidier, part))


def _by_linearity(view: View, tidier: Tidier, term: Term) -> Term:
    """A mean or covariance with its fixed matrices left as the author wrote them."""
    layout = tidier.layout

    def opened(part: Term) -> Term:
        is_open = isinstance(part, Ref) and (part.is_random or not is_worked_out(part))
        return opened(part.body) if isinstance(part, Ref) and is_open else mapped(part, opened)

    term = opened(term)
    term = (
        rules.linearity_of_means(layout, term) or rules.scaling_of_variances(layout, term) or term
    )
    return algebra.without_inverses(
        layout, algebra.cleared_up(layout, _in_place(view, tidier, term))
    )
