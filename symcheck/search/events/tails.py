"""Bounds on the probability that one random value passes a threshold, by the named inequalities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.atoms import Moment
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.proof import Proof
from symcheck.search import monotone, readback
from symcheck.search.attempt import HASTY
from symcheck.search.events import independence
from symcheck.search.events.affine import Combination, combination, minus, times
from symcheck.search.events.comparison import compared
from symcheck.search.events.logic import implication
from symcheck.search.events.proxies import ceilings, proxies, proxy_of
from symcheck.search.events.setting import DEAD_ENDS, Setting, arguments_of, event_of
from symcheck.terms import laws
from symcheck.terms.build import (
    ONE,
    TWO,
    ZERO,
    apply,
    between,
    bind,
    conjunction,
    div,
    is_law,
    mul,
    power,
    sub,
    unfolded,
)
from symcheck.terms.events import in_place
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import substitute, walk

Route = Callable[[], Proof]
_Instance = tuple[Term, Term]
"""A hypothesis for all exponents, and the sign with which to use it."""
_MAX_CANDIDATES = 3


def is_exponential(*terms: Term) -> bool:
    return any(
        isinstance(p, App)
        and (p.op in ("exp", "log", "subgaussian") or (p.op == "pow" and p.args[1].free))
        for p in walk(*terms)
    )


def _mean(value: Term) -> Term:
    return apply("E", value)


@dataclass
class Tail:
    """The goal P(event) ≤ bound, where the event implies that `value` is at least `threshold`."""

    at: Setting
    event: Term
    bound: Term
    line: Combination

    @cached_property
    def value(self) -> Term:
        return self.line.varying

    @cached_property
    def threshold(self) -> Term:
        return minus(self.line.fixed)

    @cached_property
    def deviation(self) -> Term:
        return self.at.simplified(sub(self.threshold, _mean(self.value)))

    @cached_property
    def is_exponential(self) -> bool:
        """Whether the goal looks like one that needs an exponential moment."""
        if not self.bound.free and any(isinstance(part, Bind) for part in walk(self.value)):
            return True
        return is_exponential(self.bound, self.threshold, *self.at.scope.hypotheses)

    @cached_property
    def _names_a_variance(self) -> bool:
        return any(arguments_of("var", each) for each in (self.bound, self.threshold))

    def routes(self) -> Iterator[Route]:
        if self.at.can(apply("le", self.bound, ZERO), HASTY):
            return
        exponential = (self._subgaussian, self._count, self._bounded_sum, self._chernoff)
        if self._names_a_variance:
            exponential = (self._bounded_sum, self._subgaussian, self._count, self._chernoff)
        polynomial = (self._markov, self._second_moment)
        methods = (
            (*exponential, *polynomial) if self.is_exponential else (*polynomial, *exponential)
        )
        for method in methods:
            with suppress(*DEAD_ENDS):
                yield from method()

    def by(self, name: str, *args: Term, known: tuple[Proof, ...] = (), depth: int = 0) -> Proof:
        """By a lemma whose event the goal's implies, and whose bound is at most the goal's."""
        at, conclusion = self.at, LEMMAS[name].state(*args).conclusion
        assert isinstance(conclusion, App)
        wider, bound = event_of(conclusion.args[0]), conclusion.args[1]
        assert wider is not None
        tail = at.lemma(name, *args, known=known, depth=depth)
        proofs = [tail, compared(at, bound, self.bound)]
        proofs.append(implication(at, self.event, wider, is_likely=True))
        return at.lemma("implied_event", self.event, wider, bound, self.bound, known=proofs)

    def _subgaussian(self) -> Iterator[Route]:
        if self._is_size or not self.at.can(apply("ge", self.deviation, ZERO)):
            return
        for proof in islice(proxies(self.at, self.value), _MAX_CANDIDATES):
            args = (self.value, proxy_of(proof), self.deviation)
            yield partial(self.by, "subgaussian_tail", *args, known=(proof,), depth=self.at.depth)

    @cached_property
    def _is_size(self) -> bool:
        """Whether the value is an absolute value or a maximum, which is better taken apart."""
        return any(getattr(part, "op", "") in ("abs", "maximum") for _, part in self.line.parts)

    @cached_property
    def _is_upper(self) -> bool:
        """Whether the value rises with its one random part. It is `Stuck` if that is not known."""
        (c, _), *others = self.line.parts
        for relation in ("gt", "lt") if not others else ():
            if self.at.can(apply(relation, c, ZERO)):
                return relation == "gt"
        raise Stuck(self.value)

    @cached_property
    def _exponent(self) -> Term:
        return self.at.simplified(minus(apply("log", self.bound)))

    def _count(self) -> Iterator[Route]:
        """Chernoff's bounds for a binomial or Poisson value, or a sum of terms from 0 to 1."""
        at, (c, count), is_upper = self.at, self.line.parts[0], self._is_upper
        known: tuple[Proof, ...] = ()
        if isinstance(count, Bind) and count.op == "sum":
            inside, _, term = at.at_any_index(count)
            inside.prove(conjunction(between(term, ZERO, ONE, "le")))
        elif stated := at.law_of(count):
            known = (stated,)
        else:
            return
        first, level = known[0].statement if known else count, div(self.threshold, c)
        gap, level = (
            at.simplified(div(self.deviation, c if is_upper else minus(c))),
            at.simplified(level),
        )
        side = "above" if is_upper else "below"
        yield partial(
            self.by,
            "count_excess" if is_upper else "count_shortfall",
            first,
            gap,
            self._exponent,
            known=known,
        )
        yield partial(self.by, f"count_{side}", first, level, known=known)
        yield partial(self.by, f"divergence_{side}", first, level, known=known)

    def _bounded_sum(self) -> Iterator[Route]:
        """Bernstein's and Bennett's bounds, for the terms as they are or centred."""
        at, (c, total), is_upper = self.at, self.line.parts[0], self._is_upper
        if not (isinstance(total, Bind) and total.op == "sum"):
            return
        inside, j, term = at.at_any_index(total)
        deviation = at.simplified(div(self.deviation, c if is_upper else minus(c)))
        raw = combination(term).varying
        forms, widths = (term, raw, sub(raw, _mean(raw))), []
        if self._names_a_variance:
            for high, low in zip(ceilings(inside, raw), ceilings(inside, raw, -1), strict=False):
                gaps = [apply("ge", _mean(sub(*pair)), ZERO) for pair in ((high, raw), (raw, low))]
                at = at.knowing(at.prove(bind("forall", j, conjunction(gaps), *total.args)))
                widths.append(sub(high, low))
        by = replace(self, at=at).by
        for each in dict.fromkeys(forms[:: -1 if self._names_a_variance else 1]):
            signed = each if is_upper else minus(each)
            whole = bind("sum", j, signed, *total.args)
            tops = widths if widths and each is forms[-1] else ceilings(inside, signed)
            found = (top for top in tops if j not in top.free)
            for top in islice(found, 1):
                for spread in self._spreads(inside, j, signed, total):
                    args = (whole, top, spread, deviation)
                    if arguments_of("sqrt", self.threshold):
                        yield partial(
                            by,
                            "bernstein_deviation",
                            *args[:3],
                            self._exponent,
                            depth=at.depth,
                        )
                    yield partial(by, "bernstein", *args, self._exponent, depth=at.depth)
                    yield partial(by, "bennett", *args, depth=at.depth)

    def _spreads(self, inside: Setting, j: Sym, term: Term, total: Bind) -> Iterator[Term]:
        """Bounds on the sum of second moments: those that the hypotheses state, and the sum."""
        square = _mean(power(term, TWO))
        stated = [
            side
            for fact in inside.instances(term)
            if isinstance(root := unfolded(fact.statement), App) and root.op in ("le", "ge", "lt")
            for side in root.args
            if any(s.is_random for s in root.free) and not any(s.is_random for s in side.free)
        ]
        for each in dict.fromkeys(stated):
            if inside.can(apply("le", square, each)):
                yield bind("sum", j, each, *total.args)
        whole = bind("sum", j, square, *total.args)
        for fact in self.at.instances(total):
            match unfolded(fact.statement):
                case App("le", (left, right)) | App("ge", (right, left)) if not left.is_random:
                    if any(s.is_random for s in left.free) and self.at.can(
                        apply("le", whole, left)
                    ):
                        yield right
        yield whole

    def _chernoff(self) -> Iterator[Route]:
        """At an exponent that the goal names, or at the best for a known generating function."""
        at, value = self.at, self.value
        if self._is_size or not self.is_exponential:
            return
        for inner in arguments_of("exp", self.bound):
            for slope, _ in combination(inner).parts[:1]:
                if slope.free <= self.bound.free:
                    size = at.simplified(div(slope, self.line.parts[0][0]))
                    for s in dict.fromkeys((size, slope, minus(slope))):
                        yield partial(self.by, "chernoff", value, self.threshold, s)
        if stated := [law for _, part in self.line.parts if (law := at.law_of(part))]:
            at = at.knowing(*stated)
        yield from replace(self, at=at)._best_exponents()

    def _best_exponents(self) -> Iterator[Route]:
        at = self.at
        s = at.scope.fresh(Sym("s", "positive"))
        for generating, instance in self._generating_functions(s):
            excess = at.simplified(sub(apply("log", generating), mul(s, self.threshold)))
            best = at.ask(partial(monotone.stationary, excess=excess, x=s), excess)
            for exponent in (*map(readback.term, best), *self._edges(s)):
                yield partial(self._chernoff_at, exponent, instance)

    def _generating_functions(self, s: Sym) -> Iterator[tuple[Term, _Instance | None]]:
        """E exp(s · value) or a bound on it, with the hypothesis that gives the bound."""
        at, mean = self.at, _mean(apply("exp", mul(s, self.value)))
        for given, (variable, _, claim) in _general_bounds(at):
            for side in (ONE, minus(ONE)):
                left, right = (substitute(each, {variable: times(side, s)}) for each in claim.args)
                if not _has_moments(at, ratio := at.simplified(div(mean, left)), s):
                    yield mul(ratio, right), (given, side)
        # A generating function may be finite only near zero.
        limits = (end for law in walk(*at.givens) if is_law(law) for end in rates(law))
        for limit in (None, *islice(limits, 2)):
            near = at.within(at.scope.supposing(apply("lt", s, limit))) if limit else at
            if not _has_moments(near, mean, s):
                yield near.simplified(mean), None
                return

    def _edges(self, s: Sym) -> Iterator[Term]:
        """The ends of the ranges in which the hypotheses bound a generating function."""
        for _, (variable, conditions, _) in _general_bounds(self.at):
            for part in walk(*conditions):
                if isinstance(part, App) and part.op == "le" and variable not in part.args[1].free:
                    yield part.args[1]

    def _chernoff_at(self, exponent: Term, instance: _Instance | None) -> Proof:
        at = self.at
        at.prove(apply("ge", exponent, ZERO))
        if instance is not None:
            tactic = partial(at.search.prove, depth=0)
            fact = at.scope.specialise(at.prove(instance[0]), times(instance[1], exponent), tactic)
            if isinstance(root := unfolded(fact.statement), App) and root.op == "implies":
                fact = at.knowing(fact, at.prove(root.args[0])).prove(root.args[1])
            at = at.knowing(fact)
        return replace(self, at=at).by("chernoff", self.value, self.threshold, exponent)

    def _markov(self) -> Iterator[Route]:
        """For the value itself, its square, and each function of it whose mean is mentioned."""
        at, (c, inner) = self.at, self.line.parts[0]
        if len(self.line.parts) > 1:
            c, inner = ONE, self.value
        level = self.threshold if c == ONE else at.simplified(div(self.threshold, c))
        mentioned = (fact.statement for fact in at.instances(inner))
        means = [p for p in walk(self.bound, *mentioned) if isinstance(p, App) and p.op == "E"]
        functions = [p.args[0] for p in means if not (p.shape or p.args[1:] or event_of(p))]
        bare = inner.args[0] if isinstance(inner, App) and inner.op == "abs" else inner
        if at.can(apply("gt", c, ZERO)):
            yield partial(self.by, "markov", inner, level)
            for function in dict.fromkeys((*functions, power(bare, TWO))):
                values = (in_place(function, part, level) for part in (inner, bare))
                for value in islice((v for v in values if not v.is_random), function != inner):
                    yield partial(self.by, "markov", function, value, depth=at.depth)
        for function in functions:
            value = at.simplified(div(_mean(function), self.bound))
            if function.free & inner.free and not any(s.is_random for s in value.free):
                yield partial(self.by, "markov", function, value, depth=at.depth)

    def _second_moment(self) -> Iterator[Route]:
        at, (c, inner) = self.at, self.line.parts[0]
        if len(self.line.parts) == 1 and isinstance(inner, App) and inner.op == "abs":
            reach = sub(div(self.threshold, c), apply("abs", _mean(inner.args[0])))
            yield partial(self._with_variance, "chebyshev", inner.args[0], at.simplified(reach))
        elif not self._is_size:
            yield partial(self._with_variance, "cantelli", self.value, self.deviation)
            yield partial(self._with_variance, "chebyshev", self.value, self.deviation)
        yield partial(self.by, "paley_zygmund", minus(self.value), minus(self.threshold))
        for low in ceilings(at, self.value, -1)[:1] if not self._is_size else ():
            yield partial(self.by, "markov", sub(self.value, low), sub(self.threshold, low))

    def _with_variance(self, name: str, value: Term, deviation: Term) -> Proof:
        at = self.at
        at.prove(apply("gt", deviation, ZERO))
        if not at.operators.isdisjoint(("independent", "iid")):
            at = at.knowing(*at.each(independence.facts(at, apply("var", value))))
        routes = [partial(replace(self, at=at).by, name, value, deviation)]

        def by_proxy() -> Proof:
            """Var X ≤ v, for a bounded or sub-Gaussian value."""
            proof = at.first((partial(lambda p: p, p) for p in proxies(at, value)), value)
            fact = at.lemma("subgaussian_moments", value, proxy_of(proof), known=[proof])
            return replace(self, at=at.knowing(fact)).by(name, value, deviation)

        return at.first([*routes, by_proxy], self.event)


def _general_bounds(at: Setting) -> Iterator[tuple[Term, tuple[Sym, list[Term], App]]]:
    """Each known bound on a mean for all values of a real variable, with its conditions."""
    for given in at.givens:
        if isinstance(root := unfolded(given), Bind) and root.op == "forall" and not root.args:
            conditions, claim = [], unfolded(root.body)
            if isinstance(claim, App) and claim.op == "implies":
                conditions, claim = [claim.args[0]], unfolded(claim.args[1])
            is_bound = isinstance(claim, App) and claim.op in ("le", "eq")
            if isinstance(claim, App) and is_bound and not root.variables[0].shape:
                yield given, (root.variables[0], conditions, claim)


def _has_moments(at: Setting, term: Term, s: Sym) -> bool:
    """Whether the normal form has a mean in it that varies with the exponent."""
    form, exponent = at.ask(lambda view: (view.scalar(term), view.scalar(s).lone), term)
    return any(isinstance(part, Moment) and exponent in part.parts for part in form.parts)


def rates(law: Term) -> Iterator[Term]:
    """Bounds on s under which the law's generating function may be finite."""
    t = Sym("t\0tilt")
    with suppress(*DEAD_ENDS, KeyError):
        for part in walk(laws.formula(laws.row(law).converges, law, t=t, u=ZERO)):
            if isinstance(part, App) and part.op in ("lt", "gt"):
                line = combination(sub(*part.args), lambda each: t in each.free)
                yield from (div(minus(line.fixed), c) for c, x in line.parts if x == t)
    yield div(ONE, TWO)
