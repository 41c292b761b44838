"""Lemmas about events: implication, unions, and the logic of statements that vary with the outcome.

A lemma that bounds a probability may take the bound as a further argument, so that lemmas chain.
"""

from __future__ import annotations

from itertools import pairwise

from symcheck.kernel.lemmas.schema import Instance, binder_of, lemma, new_variable, refuse_random
from symcheck.terms.build import (
    ONE,
    OO,
    ZERO,
    ShapeError,
    add,
    apply,
    between,
    bind,
    conjunction,
    infinite_side,
    mul,
    neg,
    scalar,
    sub,
    unfolded,
)
from symcheck.terms.events import (
    as_union,
    as_value,
    checked_event,
    exists,
    in_place,
    opposite,
    probability,
    random_parts,
)
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.traverse import Lambda, renamed, symbols

_INDEX = Sym("j", "integer")


def _cases(union: Term) -> tuple[Lambda, Term, Term]:
    if (found := as_union(checked_event(union))) is None:
        raise ShapeError(f"this lemma needs a statement of the form exists(...), not {union}")
    refuse_random(*found.args)
    return Lambda(found.variables, found.body), found.args[0], found.args[1]


@lemma("the monotonicity of probability")
def implied_event(event: Term, wider: Term, *bounds: Term) -> Instance:
    """P(event) ≤ P(wider), and so at most the last of a rising chain of bounds on that."""
    chain = [probability(wider), *bounds]
    links = (apply("le", *pair) for pair in pairwise(chain))
    return Instance(
        (apply("implies", event, wider), *links), apply("le", probability(event), chain[-1])
    )


@lemma("the union bound")
def union_bound(union: Term, bound: Term | None = None, *shares: Term | Lambda) -> Instance:
    """Of `or` or `exists`. A bound comes with a share for each part, or a function for `exists`."""
    refuse_random(*shares)
    premises: list[Term] = []
    if isinstance(root := unfolded(union), App) and root.op == "or":
        terms: list[Term] = list(map(probability, root.args))
        if bound is not None:
            given = [share for share in shares if isinstance(share, Term)]
            premises = [apply("le", *pair) for pair in zip(terms, given, strict=True)]
            terms = given
        total = add(*terms)
    else:
        case, low, high = _cases(union)
        j = new_variable(case, low, high, *shares, domain=_INDEX)
        term: Term = probability(case.at([j]))
        if bound is not None:
            (share,) = shares
            each = share.at([j]) if isinstance(share, Lambda) else share
            premises, term = [bind("forall", j, apply("le", term, each), low, high)], each
        total = bind("sum", j, term, low, high)
    premises = [] if bound is None else [apply("le", total, bound), *premises]
    return Instance(tuple(premises), apply("le", probability(union), bound or total))


@lemma("the additivity of probability")
def additivity(union: Term, weight: Term = ONE) -> Instance:
    """The mean of a value on a union of disjoint events, which may be countably many."""
    case, low, high = _cases(union)
    i = new_variable(case, weight, low, high, domain=Sym("i", "integer"))
    j = new_variable(case, weight, low, high, i, domain=_INDEX)
    overlap = apply("le", probability(apply("and", case.at([i]), case.at([j]))), ZERO)
    apart = bind("forall", j, apply("implies", apply("lt", i, j), overlap), low, high)

    def mean_on(event: Term) -> Term:
        part = apply("E", mul(apply("indicator", event), scalar(weight)))
        return probability(event) if weight == ONE else part

    total = bind("sum", j, mean_on(case.at([j])), low, high)
    premises = (apply("defined", apply("E", weight)), bind("forall", i, apart, low, high))
    conclusion = apply("eq", mean_on(union), total)
    convergent = [App("converges", (total,))] if infinite_side(high) else []
    return Instance(premises, conjunction([*convergent, conclusion]))


@lemma("the definition of independence")
def independent_events(first: Term, second: Term) -> Instance:
    both = probability(apply("and", first, second))
    return Instance(
        (apply("eq", both, mul(probability(first), probability(second))),),
        apply("independent", as_value(first), as_value(second)),
    )


@lemma("reasoning outcome by outcome")
def each_outcome(statement: Term, *known: Term) -> Instance:
    """What follows from known statements at all fixed values of the random symbols."""
    claim = checked_event(apply("implies", conjunction(known), statement) if known else statement)
    parts = list(random_parts(claim))
    if any(isinstance(part, App) and part.op in MOMENTS for part in parts):
        raise ShapeError("a conditional mean is no function of the random symbols' values")
    fixed: dict[Term, Sym] = {}
    for symbol in (part for part in parts if isinstance(part, Sym) and part not in fixed):
        like = Sym(f"{symbol.name}\0fixed", symbol.domain, symbol.shape, symbol.lengths)
        fixed[symbol] = renamed(like, (*symbols(claim), *claim.bound, *fixed.values()))

    def at_values(term: Term) -> Term:
        match root := unfolded(term):
            case App(op, args) if root.is_random:
                return apply(op, *map(at_values, args))
            case Bind(op, variables, body, args) if root.is_random:
                if any(v.name == each.name for v in variables for each in fixed.values()):
                    raise ShapeError("a bound variable has the name of a fixed value")
                return bind(op, variables, at_values(body), *map(at_values, args))
        return fixed.get(root, term)

    general = at_values(claim)
    for variable in fixed.values():
        general = bind("forall", variable, general)
    return Instance((*known, general), statement)


@lemma("logic")
def contraposition(implication: Term) -> Instance:
    root = unfolded(checked_event(implication))
    if not (isinstance(root, App) and root.op == "implies"):
        raise ShapeError(f"this lemma needs an implication, not {implication}")
    return Instance((apply("implies", *map(opposite, root.args[::-1])),), implication)


@lemma("logic")
def witness(union: Term, index: Term) -> Instance:
    case, low, high = _cases(union)
    inside = (App("integer", (index,)), *between(index, low, high, "le"))
    return Instance((apply("defined", index), *inside, case.at([index])), union)


@lemma("logic")
def some_case(union: Term, statement: Term) -> Instance:
    """What follows from each case of a true `exists`."""
    case, low, high = _cases(union)
    j = new_variable(case, statement, low, high, domain=_INDEX)
    each = apply("implies", case.at([j]), checked_event(statement))
    return Instance((union, bind("forall", j, each, low, high)), statement)


@lemma("the definition of a maximum")
def some_member(event: Term, extreme: Term) -> Instance:
    """What holds of a maximum, a minimum or an absolute value holds of one of its members."""
    match unfolded(extreme):
        case App("abs", (inner,)):
            some: Term = apply("or", *(in_place(event, extreme, x) for x in (inner, neg(inner))))
        case App("max" | "min", members):
            some = apply("or", *(in_place(event, extreme, x) for x in members))
        case Bind("maximum", variables, body, (low, high)):
            j = new_variable(event, extreme, domain=_INDEX)
            some = exists(j, in_place(event, extreme, Lambda(variables, body).at([j])), low, high)
        case _:
            raise ShapeError(f"{extreme} is no maximum, minimum or absolute value")
    premise = apply("defined", extreme)
    return Instance((premise,), apply("implies", checked_event(event), checked_event(some)))


@lemma("the definition of a maximum")
def every_member(event: Term) -> Instance:
    """Of a maximum or minimum compared with a bound: it is within it just if every member is."""
    root = unfolded(checked_event(event))
    if not (isinstance(root, App) and root.op in ("le", "lt", "ge", "gt")):
        raise ShapeError(f"{event} is no inequality")
    refuse_random(root.args[1])
    greatest, is_below = unfolded(root.args[0]), root.op in ("le", "lt")
    if isinstance(greatest, App) and greatest.op == "neg":  # as a minimum is
        greatest, is_below = unfolded(greatest.args[0]), not is_below
    member, (low, high) = binder_of(greatest, "maximum")
    refuse_random(low, high)
    j, within = new_variable(event, domain=_INDEX), root if is_below else opposite(root)
    every = bind("forall", j, in_place(within, greatest, member.at([j])), low, high)
    return Instance((), apply("eq", probability(within), probability(every)))


@lemma("Bonferroni's inequality")
def bonferroni(union: Term) -> Instance:
    """A finite union has at least the sum of its probabilities, less those of its pairs."""
    case, low, high = _cases(union)
    i = new_variable(case, low, high, domain=Sym("i", "integer"))
    j = new_variable(case, low, high, i, domain=_INDEX)
    both = probability(apply("and", case.at([i]), case.at([j])))
    pairs = bind("sum", j, bind("sum", i, both, low, sub(j, ONE)), low, high)
    least = sub(bind("sum", j, probability(case.at([j])), low, high), pairs)
    return Instance((App("integer", (high,)),), apply("ge", probability(union), least))


@lemma("the continuity of probability")
def continuity(limit: Term, events: Term) -> Instance:
    """`limit` is that of the probabilities of the cases of an infinite `exists`, which must grow,
    or of an infinite `forall`, which must shrink."""
    is_union = as_union(events) is not None
    case, low, high = _cases(events if is_union else opposite(events))
    term, ends = binder_of(limit, "limit")
    if unfolded(high) != OO or [*map(unfolded, ends)] != [OO]:
        raise ShapeError("this lemma needs infinitely many events, and a limit at infinity")
    if term.parameters[0].domain not in ("integer", "size"):
        raise ShapeError(f"{term.parameters[0]} must be an integer")
    j = new_variable(case, term, low, domain=_INDEX)
    own = probability(case.at([j]) if is_union else opposite(case.at([j])))
    each = (apply("implies", case.at([j]), case.at([add(j, ONE)])), apply("eq", term.at([j]), own))
    premises = tuple(bind("forall", j, claim, low, high) for claim in each)
    return Instance(premises, apply("eq", limit, probability(events)), shows_existence=True)


@lemma("the Borel–Cantelli lemma")
def borel_cantelli(often: Term) -> Instance:
    """Of `forall(k, (a, oo), exists(j, (k, oo), A))`, if the probabilities have a finite sum."""
    later, (low, high) = binder_of(checked_event(often), "forall")
    case, start, end = _cases(later.body)
    (k,) = later.parameters
    if [*map(unfolded, (start, end, high))] != [k, OO, OO] or k in case.free:
        raise ShapeError(f"{often} does not say that events occur infinitely often")
    j = new_variable(case, low, domain=_INDEX)
    total = bind("sum", j, probability(case.at([j])), low, OO)
    return Instance((apply("defined", total),), apply("eq", probability(often), ZERO))
