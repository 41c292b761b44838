"""Lemmas that work a mean out by stages: value by value, from tails, or one value at a time.

An argument `mean` is `E(Y)` for a scalar Y, with nothing given.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations, product

from symcheck.kernel.lemmas.independence import depends_on
from symcheck.kernel.lemmas.schema import (
    Instance,
    binder_of,
    lemma,
    new_variable,
    refuse_random,
    rising,
    slope,
)
from symcheck.terms import laws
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
    div,
    for_all,
    infinite_side,
    mul,
    power,
    scalar,
    sub,
    unfolded,
)
from symcheck.terms.derivative import NoDerivative, derivative
from symcheck.terms.events import checked_event, in_place, is_pointwise, probability
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import ABOUT_LAWS
from symcheck.terms.traverse import Lambda, walk

_INDEX = Sym("j", "integer")


def _averaged(mean: Term) -> Term:
    root = unfolded(mean)
    if not (isinstance(root, App) and root.op == "E" and len(root.args) == 1 and not root.shape):
        raise ShapeError(f"this lemma needs the mean of a scalar, not {mean}")
    if not is_pointwise(root.args[0]):
        raise ShapeError(f"{root.args[0]} is not settled by each outcome")
    return root.args[0]


def _with_convergence(total: Bind, equation: Term) -> Term:
    is_series = total.op == "sum" and infinite_side(total.args[1])
    return conjunction([App("converges", (total,)), equation]) if is_series else equation


@lemma("the definition of a mean")
def by_table(mean: Term, *tables: Term) -> Instance:
    """A table is an `or` of cells, such as `X == a` or `X == a and Y == b`, whose probabilities add
    up to 1. The values of different tables are independent."""
    premises, subjects, choices = [], [], []
    for table in map(unfolded, map(checked_event, tables)):
        cells = table.args if isinstance(table, App) and table.op == "or" else (table,)
        rows = [[*map(_equation, laws.conjuncts(unfolded(cell)))] for cell in cells]
        if len(named := {tuple(x for x, _ in row) for row in rows}) != 1:
            raise ShapeError("the cells of a table must give values of the same random terms")
        premises.append(apply("eq", add(*map(probability, cells)), ONE))
        premises += [
            apply("or", *(apply("ne", a, b) for (_, a), (_, b) in zip(*pair, strict=True)))
            for pair in combinations(rows, 2)
        ]
        subjects.append(apply("group", *named.pop()))
        choices.append([*zip(cells, rows, strict=True)])
    terms = []
    for choice in product(*choices):
        value = _averaged(mean)
        for x, constant in (pair for _, row in choice for pair in row):
            value = in_place(value, x, constant)
        refuse_random(value)
        terms.append(mul(value, *(probability(cell) for cell, _ in choice)))
    premises += [apply("independent", *subjects)] * (len(tables) > 1)
    return Instance(tuple(premises), apply("eq", mean, add(*terms)))


def _equation(part: Term) -> tuple[Term, Term]:
    root = unfolded(part)
    if not (isinstance(root, App) and root.op == "eq" and not root.args[0].shape):
        raise ShapeError(f"{part} gives no value of a scalar")
    refuse_random(root.args[1])
    return root.args[0], root.args[1]


def _masses(value: Term, low: Term, high: Term, *near: Term) -> tuple[Sym, Term, Bind]:
    """An index, the event that the value is that, and the sum of those events' probabilities."""
    refuse_random(low, high)
    j = new_variable(value, low, high, *near, domain=_INDEX)
    case = apply("eq", scalar(value), j)
    return j, case, bind("sum", j, probability(case), low, high)


@lemma("the additivity of probability")
def total_mass(value: Term, low: Term, high: Term) -> Instance:
    """The probabilities of an integer's values add up to 1. `high` may be infinite."""
    total = _masses(value, low, high)[2]
    premises = (App("integer", (value,)), *between(value, low, high, "le"))
    return Instance(premises, _with_convergence(total, apply("eq", total, ONE)))


@lemma("the law of total expectation")
def by_values(mean: Term, value: Term, low: Term, high: Term) -> Instance:
    """The mean as a sum over the integers that a value takes."""
    j, case, masses = _masses(value, low, high, mean)
    at = in_place(_averaged(mean), value, j)
    part = apply("E", mul(at, apply("indicator", case)))
    total = bind("sum", j, part if at.is_random else mul(at, probability(case)), low, high)
    premises = (apply("defined", mean), apply("eq", masses, ONE))
    return Instance(premises, _with_convergence(total, apply("eq", mean, total)))


@lemma("the tail formula for a mean")
def by_tails(mean: Term, whole: Term, existing: Term) -> Instance:
    """E Xᵏ = ∫ k·tᵏ⁻¹·P(X > t) dt from 0 for X ≥ 0, and E X = Σ P(X > j) if X is an integer too.

    `whole` is that integral, which may end at a bound on X, or that series, which may start
    anywhere. `existing` is it or the mean: if one is finite, so is the other.
    """
    x, total = _averaged(mean), unfolded(whole)
    if not isinstance(total, Bind) or existing not in (mean, whole) or total.is_random:
        raise ShapeError("this lemma needs a fixed integral or series, and then it or the mean")
    term, (low, high) = binder_of(whole, "sum" if total.op == "sum" else "integral")
    if (unfolded(high) != OO) if total.op == "sum" else (unfolded(low) != ZERO):
        raise ShapeError(f"{whole} must be an infinite series, or an integral from 0")
    if total.op == "sum":
        j = new_variable(mean, whole, domain=_INDEX)
        same = apply("eq", term.at([j]), probability(apply("gt", x, sub(j, low))))
        premises = [App("integer", (x,)), bind("forall", j, same, low, high)]
    else:
        t = new_variable(mean, whole)
        weight: Term = ONE
        match unfolded(x):
            case App("pow", (base, Num(k) as count)) if k >= 1:
                x, weight = base, mul(count, power(t, sub(count, ONE)))
        same = apply("eq", term.at([t]), mul(weight, probability(apply("gt", x, t))))
        premises = [
            *between(x, ZERO, high, "le")[1:],
            for_all(t, between(t, ZERO, high, "lt"), same),
        ]
        premises += rising(low, high, "lt")
    return Instance(
        (apply("ge", x, ZERO), *premises, apply("defined", existing)),
        _with_convergence(total, apply("eq", mean, whole)),
        shows_existence=True,
    )


@lemma("Fubini's theorem")
def by_stages(
    mean: Term, outer: Term, value: Term, rest: Term, inside: Lambda, g: Lambda
) -> Instance:
    """E f(X, R) = E g(X), if X is independent of R and E f(t, R) = g(t) wherever `inside(t)`.

    X is `value`, of which `inside` holds; R is `rest`; and `outer` is E g(X).
    """
    (t,), body = g.parameters, _averaged(mean)
    refuse_random(g, inside, t)
    if t in mean.free | value.free | rest.free | inside.free or t.shape or t.lengths or t.arity:
        raise ShapeError(f"{t} must be a new scalar")
    frozen, condition = in_place(body, scalar(value), t), inside.at([t])
    depends_on(frozen, [rest])
    if any(
        isinstance(part, App) and part.op in ABOUT_LAWS and t in part.free
        for part in walk(frozen, g.body, condition)
    ):
        raise ShapeError(f"no mean may depend on {t}")
    if outer != apply("E", g.at([value])) or t.domain not in ("real", "integer"):
        raise ShapeError(f"{outer} must be the mean of the function at {value}")
    premises = (
        apply("independent", value, rest),
        *[App("integer", (value,))] * (t.domain == "integer"),
        inside.at([value]),
        for_all(t, [condition], apply("eq", apply("E", frozen), g.body)),
        *(apply("defined", each) for each in (mean, value)),
    )
    return Instance(premises, apply("eq", mean, outer), shows_existence=True)


@lemma("the definition of a law")
def by_probabilities(claim: Term) -> Instance:
    """A law, from its distribution function or its masses throughout its support."""
    x, law, given = laws.statement_of(claim)
    if given or x.shape or law.is_random:
        raise ShapeError("this lemma needs a fixed law of a scalar, with nothing given")
    if laws.row(law).is_discrete:
        j = new_variable(claim, domain=_INDEX)
        same = apply("eq", probability(apply("eq", x, j)), laws.density(law, j))
        return Instance((bind("forall", j, same, *laws.ends(law)),), claim)
    t = new_variable(claim)
    same = apply("eq", probability(apply("le", x, t)), laws.cdf(law, t))
    return Instance((for_all(t, between(t, *laws.ends(law), "lt"), same),), claim)


@lemma("symmetry")
def equal_shares(mean: Term, index: Term) -> Instance:
    """E(h(X[k]) | S) = S/n, where S is the sum of h(X[j]) over n members of an i.i.d. sequence."""
    root = unfolded(mean)
    if not (isinstance(root, App) and root.op == "E" and len(root.args) == 2):
        raise ShapeError(f"this lemma needs a mean given a sum, not {mean}")
    term, (low, high) = binder_of(root.args[1], "sum")
    refuse_random(index, low, high)
    (j,), random = term.parameters, [symbol for symbol in term.free if symbol.is_random]
    if len(random) != 1 or len((sequence := random[0]).lengths) != 1 or term.body.shape:
        raise ShapeError(f"{term.body} must be a function of one member of one sequence")
    member = apply("item", sequence, j)
    stand_in = new_variable(term.body, domain=Sym("x", shape=member.shape))
    if (function := in_place(term.body, member, stand_in)).is_random or j in function.free:
        raise ShapeError(f"{term.body} must be a function of {member} alone")
    premises = (
        apply("iid", sequence),
        App("integer", (index,)),
        App("integer", (high,)),
        *between(index, low, high, "le"),
        apply("eq", root.args[0], term.at([index])),
    )
    return Instance(premises, apply("eq", mean, div(root.args[1], add(sub(high, low), ONE))))


@lemma("the definition of a derivative")
def local_derivative(whole: Term, g: Lambda, low: Term, high: Term) -> Instance:
    """That of g, if the function equals g between `low` and `high`, around the point."""
    f, (point, *indices) = binder_of(whole, "diff")
    refuse_random(f, g, point, low, high)
    if indices or point.shape or f.body.shape or f.parameters[0].lengths:
        raise ShapeError("this lemma needs the derivative of a scalar in a scalar")
    t, value = new_variable(f, g, low, high), slope(g, point)
    same = for_all(t, between(t, low, high, "lt"), apply("eq", f.at([t]), g.at([t])))
    premises = [*between(point, low, high, "lt"), same, apply("defined", value)]
    root = unfolded(whole)
    assert isinstance(root, Bind)
    with suppress(NoDerivative):
        # From now on the kernel takes it by its rule, which is right only where that has a value.
        premises.append(apply("defined", derivative(root)))
    conclusion = conjunction([App("smooth", (root,)), apply("eq", whole, value)])
    return Instance(tuple(premises), conclusion)


@lemma("the squeeze theorem")
def squeezed(limit: Term, value: Term, reach: Lambda) -> Instance:
    """A sequence tends to a value if it is within a `reach` of it that tends to 0."""
    term, ends = binder_of(limit, "limit")
    refuse_random(term, value, reach)
    if [*map(unfolded, ends)] != [OO] or term.parameters[0].domain not in ("integer", "size"):
        raise ShapeError("this lemma needs a limit of a sequence, at infinity")
    n = new_variable(term, value, reach, domain=Sym("n", "size"))
    near = between(term.at([n]), sub(value, reach.at([n])), add(value, reach.at([n])), "le")
    vanishes = apply("eq", bind("limit", n, reach.at([n]), OO), ZERO)
    premises = (vanishes, *(bind("forall", n, claim) for claim in near))
    return Instance(
        (apply("defined", value), *premises), apply("eq", limit, value), shows_existence=True
    )
