"""Independence of values that are not whole symbols, and what it says about their means."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from symcheck.kernel.lemmas.independence import known_before
from symcheck.kernel.normalise import given_symbols
from symcheck.kernel.proof import Proof
from symcheck.search.attempt import HASTY
from symcheck.search.events import dependence
from symcheck.search.events.affine import combination, times
from symcheck.search.events.setting import Setting, event_of
from symcheck.terms.build import ONE, ShapeError, apply, conjunction, mul, transpose, unfolded
from symcheck.terms.events import as_union, occurs, opposite, random_parts
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.shorthand import is_event_value
from symcheck.terms.traverse import walk

Route = Callable[[], Proof]
_MAX_PAIRS = 12


def independent(at: Setting, claim: App) -> Proof:
    return at.first([partial(at.prove, claim), *routes_to(at, claim)], claim)


def routes_to(at: Setting, claim: App) -> Iterator[Route]:
    for fact in at.instances(claim):
        if isinstance(known := unfolded(fact.statement), App) and known.op == "independent":
            yield partial(_from_known, at, fact.statement, fact.prove, claim)
    yield partial(at.lemma, "independent_members", claim)
    for proof in at.each(dependence.of_the_past(at, claim)):
        yield partial(at.lemma, "independent_functions", proof.statement, claim, known=[proof])


def _from_known(at: Setting, known: Term, prove: Route, claim: App) -> Proof:
    def rule(_: Setting, premise: App) -> Proof:
        return prove()

    return at.lemma("independent_functions", known, claim, rule=rule)


def by_definition(at: Setting, claim: App) -> Proof:
    """Of two events."""
    events = [_as_event(unfolded(arg)) for arg in claim.args]
    if len(events) != 2:
        raise ShapeError("it is not about two events")
    return at.knowing(at.lemma("independent_events", *events, depth=at.depth)).prove(claim)


def _as_event(value: Term) -> Term:
    if isinstance(value, App) and value.op == "indicator":
        return value.args[0]
    if not is_event_value(value) or (isinstance(value, Sym) and value.lengths):
        raise ShapeError(f"{value} is no event")
    return occurs(value)


def facts(at: Setting, part: Term) -> Iterator[Route]:
    """Equations that independence gives for a moment."""
    factorised = partial(at.lemma, "independent_product", rule=independent)
    if (event := event_of(part)) is not None:
        every = unfolded(opposite(event) if as_union(event) else event)
        if isinstance(every, Bind) and _is_indexed(every):
            yield partial(at.lemma, "independent_factors", every, depth=HASTY)
        elif isinstance(every, App) and every.op in ("and", "or") and len(every.args) > 1:
            parts = every.args if every.op == "and" else tuple(map(opposite, every.args))
            for k in range(1, len(parts)):
                sides = conjunction(parts[:k]), parts[k]
                yield partial(factorised, *(apply("indicator", side) for side in sides))
        return
    match part:
        case App("E", (inner,)):
            for _, term in combination(inner).parts if not inner.shape else [(ONE, inner)]:
                if isinstance(term, Bind) and term.op == "product":
                    yield partial(at.lemma, "independent_factors", term, depth=HASTY)
                yield from (partial(factorised, *pair) for pair in _halves(unfolded(term)))
        case App("cov", (x, y)) if x.shape:
            yield partial(factorised, x, transpose(y))
        case App("var" | "cov", args) if not args[0].shape:
            ours, theirs = ([x for _, x in combination(a).parts] for a in (args[0], args[-1]))
            pairs = [(x, y) for x, y in product(ours, theirs) if x != y]
            for pair in [(x, y) for k, (x, y) in enumerate(pairs) if (y, x) not in pairs[:k]][
                :_MAX_PAIRS
            ]:
                yield partial(factorised, *pair)
            for total in (x for x in ours if x in theirs and getattr(x, "op", "") == "sum"):
                yield partial(at.lemma, "independent_factors", total, depth=HASTY)


def _is_indexed(binder: Bind) -> bool:
    """Whether each random element that the body reads varies with the binder's index."""
    reads = (p for p in random_parts(binder.body) if isinstance(p, App) and p.op == "item")
    return all(binder.variables[0] in read.free for read in reads)


def _halves(term: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to read a term as the product of two random ones."""
    match term:
        case App("mul", factors):
            for k in range(1, len(factors)):
                if (first := mul(*factors[:k])).is_random and factors[k].is_random:
                    yield from [(first, mul(*factors[k:]))]
                    yield from [(first, factors[k])] * (k + 1 < len(factors))
        case App("dot", (u, v)) if u.is_random and v.is_random and u.shape[1] == ONE:
            yield transpose(u), v
        case App("exp", (inner,)) if len(parts := combination(inner).parts) == 2:
            first, second = (apply("exp", times(*part)) for part in parts)
            yield first, second


def conditional_facts(at: Setting, terms: list[Term]) -> Iterator[Route]:
    """For means that are conditional on more than whole symbols, which normal forms leave alone."""
    general = [
        g for g in at.scope.hypotheses if isinstance(unfolded(g), Bind) and _has_hard_mean(g)
    ]
    stated = [f for f in (at.instances(terms[0]) if general else ()) if _has_hard_mean(f.statement)]
    yield from (fact.prove for fact in stated)
    terms = [*terms, *(fact.statement for fact in stated)]
    free = frozenset().union(*(term.free for term in terms))
    means = [p for p in walk(*terms) if isinstance(p, App) and p.op == "E" and p.free <= free]
    pending = [mean for mean in means if mean.args[1:] and _is_hard(at, mean)]
    for mean in pending[:_MAX_PAIRS]:
        value, *given = mean.args
        yield partial(at.lemma, "independent_condition", mean, rule=independent)
        yield partial(at.lemma, "tower", mean)
        for outer in (each for each in means if each != mean and not each.shape):
            for factor, rest in _expanded(at, outer.args[0], given):
                if rest in (unfolded(value), ONE) and outer.args[1:] != mean.args[1:]:
                    own = ONE if rest == ONE else factor
                    yield partial(at.lemma, "tower", mean, own, *outer.args[1:])
        parts = _expanded(at, value, given) if not value.shape else []
        if parts and parts != [(ONE, unfolded(value))]:
            yield partial(
                at.lemma, "known_factors", mean, *(each for pair in parts for each in pair)
            )
            for inner in dict.fromkeys(apply("E", y, *given) for _, y in parts if y.is_random):
                if inner not in pending:
                    yield partial(at.lemma, "independent_condition", inner, rule=independent)
                    yield partial(at.lemma, "tower", inner)


def _has_hard_mean(term: Term) -> bool:
    means = (part for part in walk(term) if isinstance(part, App) and part.op == "E")
    return any(given_symbols(mean.args[1:]) is None for mean in means)


def _is_hard(at: Setting, mean: App) -> bool:
    stated = (p for p in walk(*at.givens) if isinstance(p, App) and p.op == "independent")
    is_partial = any(given_symbols(each.args) is None for each in stated)
    return is_partial or given_symbols(mean.args[1:]) is None


def _expanded(at: Setting, term: Term, given: list[Term]) -> list[tuple[Term, Term]]:
    """A scalar multiplied out: each function of what is given, with what it multiplies."""

    def varies(part: Term) -> bool:
        try:
            return not all(map(at.can, known_before(part, given)))
        except ShapeError:
            return True

    line, found = combination(term, varies), list[tuple[Term, Term]]()
    for c, part in line.parts:
        match part:
            case App("pow", (base, Num(2))):
                factors = [base, base]
            case App("mul", args) if not any(arg.shape for arg in args):
                factors = list(args)
            case _:
                found.append((c, part))
                continue
        for choice in product(*(_expanded(at, factor, given) for factor in factors)):
            unknown = sorted((y for _, y in choice if y != ONE), key=repr)
            is_square = len(unknown) == 2 and unknown[0] == unknown[1]
            rest = apply("pow", unknown[0], Num(2)) if is_square else mul(*unknown)
            found.append((mul(*(h for h in (c, *(h for h, _ in choice)) if h != ONE)), rest))
    return [*found, *((each, ONE) for each in line.rest)]
