"""Which of the strategies for events a goal calls for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symcheck.kernel.forms.atoms import Exp, Moment
from symcheck.kernel.lemmas.events import every_member
from symcheck.kernel.proof import Proof
from symcheck.search import readback
from symcheck.search.attempt import HASTY, Attempt, Route
from symcheck.search.events import bounds, dependence, independence, logic, proxies, subgradients
from symcheck.search.events.affine import combination
from symcheck.search.events.comparison import in_logarithms
from symcheck.search.events.setting import Setting, arguments_of, event_of
from symcheck.search.events.tails import is_exponential
from symcheck.terms.build import (
    ONE,
    TWO,
    ZERO,
    ShapeError,
    apply,
    conjunction,
    div,
    power,
    sub,
    unfolded,
)
from symcheck.terms.events import as_union, exists, in_place, probability
from symcheck.terms.laws import conjuncts
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.traverse import Lambda, children, substitute, walk

_MAX_DEPTH, _MAX_FAMILIES = 2, 3


def routes(attempt: Attempt) -> Iterator[Route]:
    """The work is recursive by itself, so deeper rounds of the search would only repeat it."""
    if attempt.depth > _MAX_DEPTH:
        return
    at, root = Setting(attempt.search, attempt.scope, attempt.depth), attempt.root
    if not any(symbol.is_random for symbol in root.free):
        # Of all these strategies only those for `exists` apply where chance is absent.
        is_defined = not attempt.stuck.is_side_condition
        has_union = is_defined and logic.has_union(root, *attempt.scope.hypotheses)
        yield from logic.routes(at, attempt.statement) if has_union else ()
        return
    if attempt.stuck.is_side_condition:
        if getattr(attempt.stuck.goal, "op", "") == "converges" and attempt.is_outermost:
            yield from _with_facts(attempt, at, _unions(attempt, at))
        yield from _with_facts(attempt, at, _limits(attempt, at))
        return
    yield from _about_chance(attempt, at)
    if attempt.is_outermost or as_union(root) or not root.is_random:
        yield from logic.routes(at, attempt.statement)


def _about_chance(attempt: Attempt, at: Setting) -> Iterator[Route]:
    root = attempt.root
    if isinstance(root, App) and root.op == "subgaussian":
        yield partial(_as_written, attempt, partial(proxies.subgaussian, at, root))
        by_definition = partial(at.lemma, "subgaussian_definition", *root.args, depth=at.depth)
        yield partial(_as_written, attempt, by_definition)
    elif isinstance(root, App) and root.op == "independent":
        found = [*independence.routes_to(at, root)]
        found.append(partial(independence.by_definition, at, root))
        yield from (partial(_as_written, attempt, route) for route in found)
    elif isinstance(root, App) and root.op == "independent_given":
        yield from (
            partial(_as_written, attempt, r) for r in dependence.conditionally_apart(at, root)
        )
    elif attempt.excess is not None or getattr(root, "op", "") in ("eq", "rounds"):
        yield from _with_facts(attempt, at, equations(attempt, at))
        is_bound = attempt.is_inequality and getattr(root, "op", "") in ("le", "ge")
        if isinstance(root, App) and root.op == "eq" and root.args[1] in (ZERO, ONE):
            yield from [partial(_from_both_sides, attempt, root)] * bool(event_of(root.args[0]))
        # A probability that a law gives exactly is left to that, in the first round.
        if attempt.depth == attempt.search.reach == 1 and "distributed" in at.operators:
            is_bound = is_bound and is_exponential(root)
        for goal in bounds.readings(at, root) if is_bound else ():
            yield from (partial(_as_written, attempt, route) for route in bounds.routes(at, goal))
        if attempt.is_inequality:
            yield from _moment_bounds(attempt, at)
            yield from subgradients.routes(attempt) if "indicator" in at.operators else ()


def _from_both_sides(attempt: Attempt, equation: App) -> Proof:
    sides = ("ge", "le") if equation.args[1] == ONE else ("le", "ge")
    bounds = (attempt.have(apply(op, *equation.args), attempt.depth) for op in sides)
    return attempt.using(*(bound.prove() for bound in bounds), depth=0)


def _as_written(attempt: Attempt, route: Route) -> Proof:
    proof = route()
    return proof if proof.statement == attempt.statement else attempt.using(proof, depth=0)


def _with_facts(attempt: Attempt, at: Setting, found: Iterator[Route]) -> Iterator[Route]:
    known = set(at.givens)
    if proofs := [proof for proof in at.each(found) if proof.statement not in known]:
        yield partial(attempt.using, *proofs, depth=attempt.depth - 1)


def _moments(attempt: Attempt) -> list[App]:
    free = attempt.statement.free
    return [p for p in attempt.parts if isinstance(p, App) and p.op in MOMENTS and p.free <= free]


def equations(attempt: Attempt, at: Setting) -> Iterator[Route]:
    """What independence, conditioning and disjoint unions make of the goal's moments."""
    if not at.operators.isdisjoint(("independent", "iid")):
        for moment in _moments(attempt):
            yield from independence.facts(at, moment)
        yield from dependence.recurrence_facts(at, attempt.statement)
    yield from independence.conditional_facts(at, [attempt.statement, *at.scope.hypotheses])
    yield from dependence.conditional_facts(at, _moments(attempt))
    yield from dependence.martingale_facts(at, attempt.statement)
    yield from _unions(attempt, at)
    for event in filter(None, map(event_of, _moments(attempt))):
        yield from _of_a_maximum(at, event)
        yield from _with_values_put_in(at, event)
        if isinstance(unfolded(event), Bind) and logic.has_union(event):
            yield partial(at.lemma, "borel_cantelli", event)
        if as_union(event) and attempt.is_inequality and _has_double_sum(attempt.statement):
            yield partial(at.lemma, "bonferroni", event)
        if (
            isinstance(same := unfolded(event), App)
            and same.op in ("eq", "ne")
            and not same.args[0].shape
        ):
            gap = sub(*same.args)
            yield from (partial(_vanishing, at, same, each) for each in (gap, power(gap, TWO)))


def _has_double_sum(term: Term) -> bool:
    sums = [part for part in walk(term) if isinstance(part, Bind) and part.op == "sum"]
    return any(inner in walk(outer.body) for outer in sums for inner in sums)


def _limits(attempt: Attempt, at: Setting) -> Iterator[Route]:
    """The probability of a union or an intersection, as a limit that the goal has."""
    limits = [part for part in attempt.parts if isinstance(part, Bind) and part.op == "limit"]
    for event in filter(None, map(event_of, _moments(attempt) if limits else ())):
        yield from (partial(at.lemma, "continuity", each, event, depth=1) for each in limits)
    for each in limits if attempt.is_outermost and attempt.depth == 1 else ():
        yield partial(_in_mean_square, at, each)


def _in_mean_square(at: Setting, limit: Bind) -> Proof:
    """The limit of the probability that |V| passes a bound, or does not, if E V² tends to 0."""
    n = at.scope.fresh(Sym("n", "size"))
    match unfolded(event_of(substitute(limit.body, {limit.variables[0]: n})) or limit):
        case App("le" | "lt" | "ge" | "gt" as op, (size, bound)) if not bound.is_random:
            (value, *_) = (*arguments_of("abs", size), size)
            reach = at.simplified(div(apply("E", power(value, TWO)), power(bound, TWO)))
            args = (limit, ONE if op[0] == "l" else ZERO, Lambda((n,), reach))
            return at.lemma("squeezed", *args, depth=1)
    raise ShapeError(f"{limit} is no limit of the probability of a tail")


def _vanishing(at: Setting, relation: App, gap: Term) -> Proof:
    """That the two sides are equal, since a gap between them is never negative and has mean 0."""
    at.prove(apply("le", apply("E", gap), ZERO), HASTY)
    return at.knowing(at.lemma("zero_mean", gap)).prove(apply("eq", *relation.args))


def _of_a_maximum(at: Setting, event: Term) -> Iterator[Route]:
    """Under independence, the probability that every member is within a bound, as a product."""
    if not at.operators.isdisjoint(("independent", "iid")):
        with suppress(ShapeError):
            every = event_of(children(every_member(event).conclusion)[1])
            assert every is not None
            yield partial(at.lemma, "every_member", event)
            yield partial(at.lemma, "independent_factors", every, depth=HASTY)


def _with_values_put_in(at: Setting, event: Term) -> Iterator[Route]:
    """`X == c and S(X)` is `X == c and S(c)`, whose parts may be independent."""
    parts = [unfolded(part) for part in conjuncts(unfolded(event))]
    for case in (part for part in parts if isinstance(part, App) and part.op == "eq"):
        (x, c), others = case.args, [part for part in parts if part != case]
        plain = [in_place(part, x, c) for part in others if not (c.is_random or x.shape)]
        if plain and plain != others:
            yield partial(_same_event, at, event, other := conjunction([case, *plain]))
            yield from independence.facts(at, probability(other))
            return


def _same_event(at: Setting, event: Term, other: Term) -> Proof:
    both = _implied(at, event, other), _implied(at, other, event)
    return at.knowing(*both).prove(apply("eq", probability(event), probability(other)))


def _implied(at: Setting, event: Term, wider: Term) -> Proof:
    return at.lemma("implied_event", event, wider, known=[logic.implication(at, event, wider)])


def _unions(attempt: Attempt, at: Setting) -> Iterator[Route]:
    """Additivity over disjoint events, on its own and for the goal's other means."""
    stated = (p for g in at.scope.hypotheses for p in walk(g) if event_of(p) and p.free <= g.free)
    written = dict.fromkeys((*_moments(attempt), *map(unfolded, stated)))
    means = [
        m for m in written if isinstance(m, App) and m.op == "E" and not (m.args[1:] or m.shape)
    ]
    for union in _families(attempt, at):
        for whole in at.each([partial(at.lemma, "additivity", union, rule=bounds.impossible)]):
            yield partial(lambda proof: proof, whole)
            yield partial(_certain, at.knowing(whole), union)
            for mean in [each for each in means if event_of(each) != union][:_MAX_FAMILIES]:
                yield partial(at.lemma, "additivity", union, mean.args[0], rule=bounds.impossible)
            return


def _families(attempt: Attempt, at: Setting) -> list[Term]:
    """The unions of those events whose probabilities are summed, or given for each index."""
    terms = (attempt.statement, *at.scope.hypotheses)
    free, found = frozenset[Sym]().union(*(term.free for term in terms)), list[Term]()
    for binder in (p for p in walk(*terms) if isinstance(p, Bind) and p.free <= free):
        (j, *_), body = binder.variables, unfolded(binder.body)
        if binder.op == "sum" or (binder.op == "forall" and getattr(body, "op", "") == "eq"):
            inside = arguments_of("indicator", body)
            cases = [each for each in inside if j in each.free <= free | {j} and each.is_random]
            cases.sort(key=lambda case: case.depth)
            found += [exists(j, case, *binder.args) for case in cases[:1] if binder.args]
    written = [p for p in walk(*terms) if p.is_random and p.free <= free and as_union(p)]
    return list(dict.fromkeys((*found, *written)))[:_MAX_FAMILIES] if found else []


def _certain(at: Setting, union: Term) -> Proof:
    """That some case holds: by logic, or because the probabilities add up to 1."""

    def by_probability() -> Proof:
        return at.knowing(at.lemma("zero_mean", sub(ONE, apply("indicator", union)))).prove(union)

    return at.first((partial(at.prove, union), by_probability, *logic.routes(at, union)), union)


def _moment_bounds(attempt: Attempt, at: Setting) -> Iterator[Route]:
    """For exponential moments, variances and the means of maxima."""

    def using(route: Route) -> Proof:
        return attempt.using(route(), depth=attempt.depth - 1)

    for moment in _moments(attempt):
        inner = unfolded(moment.args[0])
        if moment.op == "var":
            yield from (partial(using, route) for route in _by_proxy(at, inner))
        elif moment.op != "E" or moment.args[1:]:
            continue
        elif isinstance(inner, App) and inner.op == "exp":
            yield from (partial(using, route) for route in _exponential(at, inner.args[0]))
            yield from _by_jensen(attempt)
            if isinstance(root := attempt.root, App) and root.op in ("le", "ge"):
                sides = root.args[:: 1 if root.op == "le" else -1]
                yield partial(_as_written, attempt, partial(in_logarithms, at, *sides))
        for _, part in combination(inner).parts if moment.op == "E" and not inner.shape else ():
            if isinstance(part, Bind) and part.op == "maximum":
                yield from (partial(using, route) for route in _maximum(at, part))


def _by_proxy(at: Setting, value: Term) -> Iterator[Route]:
    for proof in islice(proxies.proxies(at, value), 2):
        args = (value, proxies.proxy_of(proof))
        yield partial(at.lemma, "subgaussian_moments", *args, known=[proof])


def _exponential(at: Setting, exponent: Term) -> Iterator[Route]:
    yield from _by_proxy(at, exponent)
    for top in proxies.ceilings(at, exponent)[:1]:
        yield partial(at.lemma, "bennett_moment", exponent, top)
        yield partial(at.lemma, "bernstein_moment", exponent, top)
    if len((line := combination(exponent)).parts) == 1:
        ((slope, value),) = line.parts
        for high, low in zip(
            *(proxies.ceilings(at, value, side)[:1] for side in (1, -1)), strict=False
        ):
            yield partial(at.lemma, "chord_moment", value, low, high, slope)


def _by_jensen(attempt: Attempt) -> Iterator[Route]:
    """exp E X ≤ E exp X, for the exponential moments that independence has factored out."""
    t = Sym("t")
    means = [a.body for a in attempt.atoms if isinstance(a, Moment) and not a.given]
    bodies = [body for body in means if all(isinstance(atom, Exp) for atom in body.atoms)]
    exponents = [attempt.normal(apply("log", readback.term(body))) for body in bodies]
    exp = Lambda((t,), apply("exp", t))
    yield from attempt.with_some(
        attempt.instance("jensen", exp, readback.term(each)) for each in exponents if each
    )


def _maximum(at: Setting, greatest: Bind) -> Iterator[Route]:
    inside, j, member = at.at_any_index(greatest)
    root = unfolded(member)
    value = root.args[0] if isinstance(root, App) and root.op == "abs" else member
    mean = inside.simplified(apply("E", value))
    stated = _stated_bounds(inside, greatest, member)
    centres = [
        ZERO,
        *(c for c in (mean if value is member else apply("abs", mean), *stated) if j not in c.free),
    ]
    for proof in islice(proxies.proxies(inside, value), 2):
        own = proxies.proxy_of(proof)
        is_enough = partial(_is_above, inside, own)
        common = [own] if j not in inside.simplified(own).free else filter(is_enough, stated)
        for proxy in islice(common, 1):
            plain = inside.simplified(proxy)
            for centre in dict.fromkeys(centres):
                args = (greatest, plain, centre)
                yield partial(at.lemma, "subgaussian_maximum", *args, rule=proxies.subgaussian)


def _is_above(at: Setting, small: Term, large: Term) -> bool:
    return at.can(apply("le", small, large), at.depth - 1)


def _stated_bounds(inside: Setting, greatest: Bind, member: Term) -> list[Term]:
    """The fixed sides of the comparisons in the hypotheses, which may bound every member."""
    free = frozenset[Sym]().union(*(given.free for given in inside.scope.hypotheses[:-1]))
    relations = (p for p in walk(*inside.scope.hypotheses[:-1]) if isinstance(p, App))
    sides = (side for p in relations if p.op in ("le", "ge", "eq") for side in p.args)
    return [
        side
        for side in dict.fromkeys(sides)
        if side.free <= free and not side.shape and not any(s.is_random for s in side.free)
    ]
