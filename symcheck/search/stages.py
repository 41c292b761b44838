"""Means and probabilities that no single rule gives, worked out by stages.

A mean is *settled* in a scope where its normal form holds no other mean. The methods, in turn: the
facts of laws and independence; a table or a range of values; one independent value at a time; and
the integral of the tail.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.atoms import Covariance, Moment
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.poly import Poly
from symcheck.kernel.proof import Proof, Scope
from symcheck.search import integrals, readback
from symcheck.search.attempt import Attempt
from symcheck.search.events import goals as event_goals
from symcheck.search.events.independence import independent
from symcheck.search.events.setting import DEAD_ENDS, Setting, event_of
from symcheck.search.events.tails import rates
from symcheck.search.laws import goals as law_goals
from symcheck.search.laws import tables
from symcheck.search.laws.derivation import Laws, said
from symcheck.search.laws.parts import has_root, leaves
from symcheck.terms import laws
from symcheck.terms.build import (
    ONE,
    OO,
    ZERO,
    apply,
    between,
    bind,
    conjunction,
    infinite_side,
    is_law,
    mul,
    neg,
    power,
    sub,
    unfolded,
)
from symcheck.terms.events import in_place, probability, random_parts
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.traverse import Lambda, children, walk

_MAX_MEANS = 8


def has_chance(term: Term) -> bool:
    return any(symbol.is_random for symbol in term.free)


def _means_in(term: Term) -> list[App]:
    """The plain means of scalars that it is written in, with those of any covariance."""
    bodies: list[Term] = []
    for part in walk(term):
        if isinstance(part, App) and part.free <= term.free and not part.shape:
            if part.op == "E" and len(part.args) == 1:
                bodies += part.args
            elif part.op in ("var", "cov"):
                x, y = part.args[0], part.args[-1]
                bodies += (x, y, power(x, Num(2)) if x == y else mul(x, y))
    return [apply("E", body) for body in dict.fromkeys(bodies) if body.is_random][:_MAX_MEANS]


def _slopes_of_means(term: Term) -> list[Bind]:
    """The outermost derivatives of fixed scalars that speak of random values."""
    if isinstance(term, Bind):
        return [term] if term.op == "diff" and has_chance(term) and not term.is_random else []
    return [slope for child in children(term) for slope in _slopes_of_means(child)]


@dataclass(frozen=True)
class Stages:
    attempt: Attempt
    nesting: int = 2
    """How many more means may be worked out under a fresh variable."""
    summed: tuple[Term, ...] = ()
    """The values that an outer sum runs over."""

    def _at(self, scope: Scope, term: Term) -> Attempt:
        claim = apply("eq", term, ZERO)
        return replace(self.attempt, scope=scope, statement=claim, stuck=Stuck(claim), depth=1)

    def _plainly(self, scope: Scope, statement: Term) -> Proof:
        return self.attempt.search.prove(scope, statement, 0)

    def prove(self, scope: Scope, statement: Term) -> Proof:
        match unfolded(statement):
            case Bind("forall") if has_chance(statement):
                return scope.generalise(statement, self.prove)
            case App("implies", (condition, _)) if not condition.is_random:
                return scope.suppose(statement, self.prove)
            case App("independent") as claim:
                return independent(Setting(self.attempt.search, scope, 1), claim)
        with suppress(Stuck):
            return self._plainly(scope, statement)
        if _means_in(statement) or _slopes_of_means(statement):
            scope = self.settled(scope, statement)
            with suppress(Stuck):
                return self._plainly(scope, statement)
        return self.attempt.search.prove(scope, statement, 2 if _means_in(statement) else 1)

    def _normal(self, scope: Scope, term: Term) -> Poly | None:
        return self._at(scope, term).ask(lambda view: cancelled(view.scalar(term)))

    def _left(self, scope: Scope, mean: Term) -> list[App]:
        """The means in its normal form. It is itself one if that cannot be found."""
        form = self._normal(scope, mean)
        if form is None:
            return _means_in(mean)
        atoms = (
            a for a in sorted(form.parts) if isinstance(a, Moment | Covariance) and not a.indices
        )
        bodies = (a.body if isinstance(a, Moment) else a.x * a.y for a in atoms if not a.sources)
        return [apply("E", readback.term(body)) for body in bodies][:_MAX_MEANS]

    def _is_settled(self, scope: Scope, mean: Term) -> bool:
        return not self._left(scope, mean) and self._at(scope, mean).can(apply("defined", mean))

    def settled(self, scope: Scope, term: Term) -> Scope:
        """With what can be found of the means in a term."""
        methods = (self._by_table, self._by_values, self._by_laws, self._by_stages, self._by_tails)
        for mean in _means_in(term):
            for method in methods:
                if not self.attempt.search.allowance() or self._is_settled(scope, mean):
                    break
                with suppress(*DEAD_ENDS):
                    scope = method(scope, mean)
                    break
        for slope in _slopes_of_means(term):
            with suppress(*DEAD_ENDS):
                scope = self._differentiated(scope, slope)
        return self._under_binders(scope, term)

    def _differentiated(self, scope: Scope, slope: Bind) -> Scope:
        """From a formula for the mean on an interval in which a generating function is finite."""
        if self._at(scope, slope).can(apply("defined", slope)):
            return scope
        ends = [end for law in filter(is_law, walk(*scope.hypotheses)) for end in rates(law)][:2]
        intervals = [(neg(OO), OO), (ZERO, OO), *((a, b) for b in ends for a in (neg(OO), neg(b)))]
        for low, high in intervals:
            with suppress(*DEAD_ENDS):
                self._plainly(scope, conjunction(between(slope.args[0], low, high, "lt")))
                t = scope.fresh(Sym("t"))
                inside = scope.supposing(conjunction(between(t, low, high, "lt")))
                body = Lambda(slope.variables, slope.body).at([t])
                within, formula = replace(self, nesting=1).value(inside, body)
                self._plainly(within, apply("defined", body))
                args = (slope, Lambda((t,), formula), low, high)
                return scope.knowing(scope.by_lemma("local_derivative", args, self.prove))
        raise Stuck(slope)

    def _under_binders(self, scope: Scope, term: Term) -> Scope:
        """With the means of each term of a sum or a product, for every index."""
        for binder in (p for p in walk(term) if isinstance(p, Bind) and p.free <= term.free):
            if binder.op in ("sum", "product") and not binder.is_random and self.nesting:
                inside, j, body = Setting(self.attempt.search, scope, 1).at_any_index(binder)
                for mean in (m for m in _means_in(body) if j in m.free):
                    with suppress(*DEAD_ENDS):
                        if not self._is_settled(inside.scope, mean):
                            same = apply("eq", mean, self.value(inside.scope, mean)[1])
                            every = bind("forall", j, same, *binder.args)
                            inner = replace(self, nesting=self.nesting - 1)
                            scope = scope.knowing(inner.prove(scope, every))
        return scope

    def value(self, scope: Scope, term: Term) -> tuple[Scope, Term]:
        """A formula without means for a term, and a scope in which the two are equal."""
        scope = replace(self, nesting=self.nesting - 1).settled(scope, term)
        form = self._normal(scope, term)
        if form is None or has_chance(formula := readback.term(form)):
            raise Stuck(term)
        return scope, formula

    def _with_laws(self, scope: Scope, mean: App) -> Scope:
        at = self._at(scope, mean)
        if self._is_settled(scope, mean):
            return scope
        setting = Setting(at.search, scope, 1)
        found = [*setting.each(event_goals.equations(at, setting))]
        if not setting.operators.isdisjoint(("distributed", "iid", "normal")):
            with suppress(*DEAD_ENDS):
                found += law_goals.about_a_mean(Laws(at), mean)
        new = [proof for proof in found if proof.statement not in at.givens]
        return scope.knowing(*new) if new else scope

    def _by_laws(self, scope: Scope, mean: App) -> Scope:
        """Of the mean as written; of the gaps in its maxima; and of the means that are left."""
        pairs = (
            p for p in random_parts(mean.args[0]) if isinstance(p, App) and p.op in ("max", "min")
        )
        gaps = [apply("E", apply("abs", sub(*p.args))) for p in pairs if len(p.args) == 2]
        scope = self._with_laws(scope, mean)
        for gap in gaps[:1] if self._left(scope, mean) else ():
            scope = self._with_laws(scope, gap)
        for part in self._left(scope, mean):
            if len(leaves(part.args[0])) > 1:
                raise Stuck(mean)
            scope = self._of_one_value(scope, part)
        if (form := self._normal(scope, mean)) is not None:
            scope = self._under_binders(scope, readback.term(form))
        if not self._is_settled(scope, mean):
            raise Stuck(mean)
        return scope

    def _of_one_value(self, scope: Scope, mean: App) -> Scope:
        for method in (self._by_table, self._by_values) if self._left(scope, mean) else ():
            with suppress(*DEAD_ENDS):
                return method(scope, mean)
        return self._with_laws(scope, mean)

    def _by_table(self, scope: Scope, mean: App) -> Scope:
        scope, found = tables.covering(self._at(scope, mean), leaves(mean.args[0]))
        return scope.knowing(scope.by_lemma("by_table", (mean, *found), self._premise))

    def _premise(self, scope: Scope, statement: Term) -> Proof:
        """With no search for means."""
        tactic = self.prove if has_root(statement, "independent") else self._plainly
        return tactic(scope, statement)

    def _by_values(self, scope: Scope, mean: App) -> Scope:
        """Over a range for which the goal or a hypothesis speaks of P(X == j)."""
        for binder, x in _value_ranges(self.attempt.statement, *scope.hypotheses):
            # A probability may be a margin of a joint one that the goal sums.
            is_margin = binder in self.attempt.parts and event_of(mean) is not None
            if x not in self.summed and (is_margin or x in leaves(mean.args[0])):
                known, values = scope, (x, *binder.args)
                with suppress(*DEAD_ENDS):
                    known = scope.knowing(scope.by_lemma("total_mass", values, self._plainly))
                with suppress(*DEAD_ENDS):
                    fact = known.by_lemma("by_values", (mean, *values), self._plainly)
                    return self._over_the_rest(known.knowing(fact), fact.statement, x)
        raise Stuck(mean)

    def _over_the_rest(self, scope: Scope, equation: Term, x: Term) -> Scope:
        """With each term of a sum over the values of x as a sum over those of another."""
        total = [p for p in walk(equation) if isinstance(p, Bind) and p.op == "sum"][-1]
        inside, j, term = Setting(self.attempt.search, scope, 1).at_any_index(total)
        if not self.nesting or not isinstance(term, App) or term.op != "E":
            return scope
        inner = replace(self, nesting=0, summed=(*self.summed, x))
        with suppress(*DEAD_ENDS):
            same = inner._by_values(inside.scope, term).facts[-1].statement
            return scope.knowing(inner.prove(scope, bind("forall", j, same, *total.args)))
        return scope

    def _by_stages(self, scope: Scope, mean: App) -> Scope:
        values = sorted(leaves(mean.args[0]), key=repr)
        if not self.nesting or not 1 < len(values) <= 3 or "independent" not in _operators(scope):
            raise Stuck(mean)
        for x in (values[0], values[-1]):
            with suppress(*DEAD_ENDS):
                return self._given(scope, mean, x, apply("group", *(y for y in values if y != x)))
        raise Stuck(mean)

    def _given(self, scope: Scope, mean: App, x: Term, rest: Term) -> Scope:
        """The mean over the rest at each value of x, and then over x."""
        apart = self.prove(scope, apply("independent", x, rest))
        stated = Laws(self._at(scope, mean)).of(x)[:1]
        law = said(stated[0]).law if stated else None
        t = scope.fresh(Sym("t", "integer" if law and laws.row(law).is_discrete else "real"))
        inside = conjunction(laws.support(law, t, surely=True) if law else [])
        inner = apply("E", in_place(mean.args[0], x, t))
        within, formula = self.value(scope.supposing(inside), inner)
        same = self._plainly(within, equation := apply("eq", inner, formula))

        def at_each(here: Scope, statement: Term) -> Proof:
            return same if statement == equation else self._plainly(here, statement)

        every = scope.generalised(scope.suppose(apply("implies", inside, equation), at_each), t)
        g, scope = Lambda((t,), formula), scope.knowing(*stated)
        outer, known = apply("E", g.at([x])), {p.statement: p for p in (every, apart)}
        args = (mean, outer, x, rest, Lambda((t,), inside), g)
        fact = scope.by_lemma("by_stages", args, lambda s, c: known.get(c) or self._plainly(s, c))
        return self.value(scope.knowing(fact), outer)[0]

    def _by_tails(self, scope: Scope, mean: App) -> Scope:
        """For an integral or a series in the goal; or else for a maximum or a minimum."""
        for whole in self.attempt.parts:
            is_endless = isinstance(whole, Bind) and whole.args and infinite_side(whole.args[-1])
            if is_endless and any(map(event_of, walk(whole))):
                with suppress(*DEAD_ENDS):
                    return scope.knowing(
                        scope.by_lemma("by_tails", (mean, whole, mean), self._by_search)
                    )
        x = unfolded(mean.args[0])
        count: Term = ONE
        if isinstance(x, App) and x.op == "pow" and isinstance(x.args[1], Num):
            x, count = x.args
        is_extreme = any(isinstance(leaf, Bind) and leaf.op == "maximum" for leaf in leaves(x))
        is_extreme &= event_of(mean) is None
        if not (self.nesting and (is_extreme or _has_stated_tail(scope, x))):
            raise Stuck(mean)
        scope = scope.knowing(self._by_search(scope, apply("ge", x, ZERO)))
        t = scope.fresh(Sym("t"))
        top: Term = OO
        for end in (laws.ends(law)[1] for law in filter(is_law, walk(*scope.hypotheses))):
            with suppress(Stuck):
                if top == OO and not (infinite_side(end) or end.is_random):
                    scope, top = scope.knowing(self._by_search(scope, apply("le", x, end))), end
        inside = scope.supposing(conjunction(between(t, ZERO, top, "lt")))
        _, tail = self.value(inside, probability(apply("gt", x, t)))
        whole = bind("integral", t, mul(count, power(t, sub(count, ONE)), tail), ZERO, top)
        scope = scope.knowing(integrals.evaluate(self._quick(scope, whole), whole))
        inner = replace(self, nesting=self.nesting - 1)
        return scope.knowing(scope.by_lemma("by_tails", (mean, whole, whole), inner.prove))

    def _quick(self, scope: Scope, term: Term) -> Attempt:
        return replace(self._at(scope, term), may_ask_sympy=False)

    def _by_search(self, scope: Scope, statement: Term) -> Proof:
        return self.attempt.search.prove(scope, statement, 2)


def _value_ranges(*terms: Term) -> Iterator[tuple[Bind, Term]]:
    """Each sum or `forall` over j, with each random X for which it speaks of X == j."""
    for binder in walk(*terms):
        if isinstance(binder, Bind) and binder.op in ("sum", "forall") and binder.args:
            for x, j in (children(unfolded(p)) for p in walk(binder.body) if has_root(p, "eq")):
                if j == binder.variables[0] and x.is_random and j not in x.free:
                    yield binder, x


def _operators(scope: Scope) -> set[str]:
    found = {part.op for part in walk(*scope.hypotheses) if isinstance(part, App)}
    return found | {"independent"} if "iid" in found else found


def _has_stated_tail(scope: Scope, x: Term) -> bool:
    """Whether a hypothesis gives a probability about the value at every real number."""
    roots = map(unfolded, scope.hypotheses)
    general = (root for root in roots if isinstance(root, Bind) and not root.args)
    return any(event and x in leaves(event) for event in map(event_of, walk(*general)))
