"""Lemmas about infima, maxima and infinite limits. Each takes a supremum or a minimum too."""

from __future__ import annotations

from symcheck.kernel.lemmas.schema import Instance, binder_of, lemma, new_variable, refuse_random
from symcheck.terms.build import (
    OO,
    TRUE,
    ZERO,
    ShapeError,
    apply,
    bind,
    conjunction,
    for_all,
    neg,
    unfolded,
)
from symcheck.terms.definedness import in_domain, same_sizes
from symcheck.terms.extrema import Problem, problem, unmirrored
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import ABOUT_LAWS
from symcheck.terms.traverse import Lambda, at_one_outcome, renamed, replaced, symbols, walk

_INFIMUM, _MAXIMUM = "the definition of an infimum or supremum", "the definition of a maximum"
_DIVERGENCE = "the rules for infinite limits"


def _fits(task: Problem, point: Term) -> tuple[Term, ...]:
    """That a point has a value, of the variable's shape."""
    if len(point.shape) != len(task.variable.shape):
        raise ShapeError(f"{point} cannot stand for {task.variable}")
    return (apply("defined", apply("neg", point)), *same_sizes(task.variable.shape, point.shape))


def feasible(task: Problem, point: Term) -> list[Term]:
    """That a point is in the variable's domain and meets the constraint."""
    return [*in_domain(task.variable, point), *[task.allows(point)] * (task.constraint != TRUE)]


def _below(extremum: Term, bound: Term) -> Instance:
    """A bound on each value bounds the infimum, if there is one."""
    least = unmirrored(extremum)
    refuse_random(extremum, bound)
    task, bound = problem(least), bound if least == unfolded(extremum) else neg(bound)
    x = new_variable(least, bound, domain=task.variable)
    constraints = [task.allows(x)] * (task.constraint != TRUE)
    each = for_all(x, constraints, apply("le", bound, task.value(x)))
    return Instance((apply("defined", bound), each), apply("le", bound, least))


@lemma(_INFIMUM)
def infimum_bounds(extremum: Term, bound: Term, point: Term) -> Instance:
    """It exists, and lies between a bound on each value and the value at a feasible point."""
    (premises, lower, _), least = _below(extremum, bound), unmirrored(extremum)
    refuse_random(point)
    task = problem(least)
    conclusion = apply("and", lower, apply("le", least, task.value(point)))
    return Instance(
        (*_fits(task, point), *feasible(task, point), *premises), conclusion, shows_existence=True
    )


@lemma(_INFIMUM)
def best_bound(extremum: Term, bound: Term, other: Term | None = None) -> Instance:
    """A bound on each value bounds it. Some point is feasible, since it has a value itself, or
    since another extremum has one, over points that are all feasible here."""
    premises, conclusion, _ = _below(extremum, bound)
    ours, theirs = (problem(unmirrored(each)) for each in (extremum, other or extremum))
    refuse_random(other or extremum)
    x = new_variable(extremum, other or extremum, domain=theirs.variable)
    inside = conjunction([*_fits(ours, x), *feasible(ours, x)])
    shared = [for_all(x, [theirs.allows(x)], inside)] if other else []
    defined = apply("defined", other or extremum)
    return Instance((defined, *shared, *premises), conclusion, shows_existence=True)


@lemma(_INFIMUM)
def extremum_at(extremum: Term, point: Term) -> Instance:
    """It bounds the value at a point, if that is feasible."""
    least = unmirrored(extremum)
    refuse_random(point)
    task = problem(least)
    claim, needs = apply("le", least, task.value(point)), feasible(task, point)
    conclusion = apply("implies", conjunction(needs), claim) if needs else claim
    return Instance((apply("defined", extremum), *_fits(task, point)), conclusion)


@lemma(_INFIMUM)
def approached(extremum: Term, path: Lambda) -> Instance:
    """It bounds the limit along a path that is feasible for all large values of its parameter."""
    least = unmirrored(extremum)
    refuse_random(extremum, path)
    t, task = new_variable(least, path, domain=Sym("t", "positive")), problem(least)
    point = path.at([t])
    inside = (bind("near", t, each, OO) for each in (*_fits(task, point), *feasible(task, point)))
    conclusion = apply("le", least, bind("limit", t, task.value(point), OO))
    return Instance((apply("defined", extremum), *inside), conclusion)


def without_chance(*terms: Term) -> dict[Sym, Sym]:
    """For each random symbol of the terms, a new one that is not random."""
    if any(isinstance(part, App) and part.op in ABOUT_LAWS for part in walk(*terms)):
        raise ShapeError("a mean does not go outcome by outcome")
    present = symbols(*terms)
    twins: dict[Sym, Sym] = {}
    for symbol in (each for each in present if each.is_random):
        twins[symbol] = renamed(symbol, [*present, *twins.values()])
    return twins


@lemma(_INFIMUM)
def at_each_outcome(extremum: Term, value: Term) -> Instance:
    """A random extremum has a value if it has that whatever values its random symbols take."""
    problem(unmirrored(extremum))
    claim, twins = apply("eq", extremum, value), without_chance(extremum, value)
    general = at_one_outcome(claim, twins)
    for twin in twins.values():
        general = bind("forall", twin, general)
    return Instance((general,), claim, shows_existence=True)


@lemma(_MAXIMUM)
def attained(extremum: Term, goal: Term) -> Instance:
    """What follows wherever a maximum may be attained is true."""
    greatest = unmirrored(extremum)
    f, bounds = binder_of(greatest, "maximum")
    refuse_random(greatest)
    j = new_variable(greatest, goal, domain=Sym("j", "integer"))
    each = apply("implies", apply("eq", f.at([j]), greatest), goal)
    return Instance((apply("defined", greatest), bind("forall", j, each, *bounds)), goal)


@lemma(_MAXIMUM)
def bounds_members(extremum: Term) -> Instance:
    greatest = unmirrored(extremum)
    f, bounds = binder_of(greatest, "maximum")
    refuse_random(*bounds)
    j = new_variable(greatest, domain=Sym("j", "integer"))
    each = bind("forall", j, apply("le", f.at([j]), greatest), *bounds)
    return Instance((apply("defined", greatest),), each)


def _alongside(divergence: Term, other: Term, *ops: str) -> tuple[Term, Bind]:
    """The body of a divergence, in the variable of another binder that approaches the same way."""
    (f, point), root = binder_of(divergence, "diverges"), unfolded(other)
    refuse_random(divergence, other)
    if not (isinstance(root, Bind) and root.op in ops and not root.shape):
        raise ShapeError(f"{other} is no statement about a limit")
    (x,), (y,) = root.variables, f.parameters
    if root.args != point or x.domain != y.domain or x in f.free:
        raise ShapeError("the two limits need one point, and one kind of variable")
    return f.at([x]), root


@lemma(_DIVERGENCE)
def outgrows(goal: Term, divergence: Term, *start: Term) -> Instance:
    """One function is at least another that tends to oo: eventually, or beyond `start`."""
    smaller, root = _alongside(divergence, goal, "diverges")
    refuse_random(*start)
    (x,), above = root.variables, apply("le", smaller, root.body)
    if not start:
        return Instance((divergence, bind("near", x, above, *root.args)), goal)
    if root.args != (OO,) or x in start[0].free:
        raise ShapeError("a start is a constant, for a limit at oo")
    return Instance((divergence, for_all(x, [apply("gt", x, start[0])], above)), goal)


@lemma(_DIVERGENCE)
def composed(outer: Term, divergence: Term) -> Instance:
    """A limit, a divergence or what holds eventually, with a diverging part as the variable."""
    inner, root = _alongside(divergence, outer, "limit", "diverges", "near")
    end: Term = OO
    if isinstance(inner, App) and inner.op == "neg":
        inner, end = inner.args[0], neg(OO)
    s = renamed(Sym("s"), root.body.free | root.free)
    plain = bind(root.op, s, replaced(root.body, inner, s), end)
    if root.variables[0] in plain.body.free:
        raise ShapeError(f"{root.variables[0]} occurs outside {inner}")
    if root.op != "limit":
        return Instance((divergence, plain), outer)
    premises = (divergence, apply("defined", plain))
    return Instance(premises, apply("eq", outer, plain), shows_existence=True)


def _joined(op: str, divergence: Term, other: Term) -> Instance:
    f, root = _alongside(divergence, other, "limit", "diverges")
    has_limit = apply("gt", other, ZERO) if op == "mul" and root.op == "limit" else None
    second = other if root.op == "diverges" else has_limit or apply("defined", other)
    whole = bind("diverges", root.variables, apply(op, f, root.body), *root.args)
    return Instance((divergence, second), whole)


@lemma(_DIVERGENCE)
def diverging_sum(divergence: Term, other: Term) -> Instance:
    """`other` is a finite limit, or the statement that a limit is oo."""
    return _joined("add", divergence, other)


@lemma(_DIVERGENCE)
def diverging_product(divergence: Term, other: Term) -> Instance:
    """`other` is a positive limit, or the statement that a limit is oo."""
    return _joined("mul", divergence, other)
