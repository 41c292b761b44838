"""Lemmas that give a probability or a mean from a law."""

from __future__ import annotations

from symcheck.kernel.lemmas.schema import Instance, lemma, new_variable, refuse_random
from symcheck.terms import laws
from symcheck.terms.build import ZERO, ShapeError, apply, bind, infinite_side, mul, unfolded
from symcheck.terms.laws import Statement, statement_of
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import Lambda, children


def _of_a_scalar(stated: Term, *fixed: Term | Lambda) -> Statement:
    x = statement_of(stated)
    if x.given or x.subject.shape:
        raise ShapeError("this lemma needs the law of a scalar, with nothing given")
    refuse_random(x.law, *fixed)
    return x


def _has_density(law: App) -> list[Term]:
    return [apply("gt", law.args[1], ZERO)] if law.op == "Normal_var" else []


@lemma("the definition of a distribution function")
def probability(stated: Term, point: Term) -> Instance:
    """The probabilities, given what the law is, that the value is at most the point and at it."""
    x = statement_of(stated)
    if laws.ungiven(x.law, x.given) or laws.ungiven(point, x.given):
        raise ShapeError("the law and the point must be fixed")
    at_most, at = (
        apply("E", apply("indicator", apply(op, x.subject, point)), *x.given) for op in ("le", "eq")
    )
    facts = (
        apply("eq", at_most, laws.cdf(x.law, point)),
        apply("eq", at, laws.density(x.law, point) if laws.row(x.law).is_discrete else ZERO),
    )
    return Instance((stated, *_has_density(x.law)), apply("and", *facts))


@lemma("the definition of a discrete law")
def mass(stated: Term, point: Term) -> Instance:
    """The probability, given what the law is, that the value is the point."""
    premises, both, _ = probability(stated, point)
    return Instance(premises, children(both)[1])


@lemma("the definition of a discrete law")
def upper_tail(stated: Term, first: Term) -> Instance:
    """P(X ≥ first) as the sum of the masses from there on, for a binomial or categorical law."""
    x = _of_a_scalar(stated, first)
    masses, (low, high) = laws.formula(laws.row(x.law).cdf, x.law, x=first), laws.ends(x.law)
    if not isinstance(masses, Bind):
        raise ShapeError(f"the distribution function of {x.law} is no sum")
    total = bind("sum", masses.variables, masses.body, first, high)
    tail = apply("E", apply("indicator", apply("ge", x.subject, first)))
    return Instance((stated, apply("ge", first, low)), apply("eq", tail, total))


@lemma("Gibbs' inequality")
def gibbs(law: Term, other: Term) -> Instance:
    return Instance((), apply("ge", laws.divergence(law, other), ZERO))


@lemma("the entropy of a Poisson law")
def poisson_entropy(mean: Term) -> Instance:
    """Its series converges."""
    return Instance(
        (apply("gt", mean, ZERO),), apply("defined", laws.entropy(apply("Poisson", mean)))
    )


@lemma("the definition of a density")
def no_atom(stated: Term, point: Term) -> Instance:
    x = _of_a_scalar(stated, point)
    if laws.row(x.law).is_discrete:
        raise ShapeError(f"{x.law} has atoms")
    return Instance((stated, *_has_density(x.law)), apply("ne", x.subject, point))


def _absolute(term: Term) -> Term:
    match unfolded(term):
        case App("pow", (base, exponent)):
            return apply("pow", apply("abs", base), exponent)
        case App("mul", factors) if not any(factor.shape for factor in factors):
            return mul(*map(_absolute, factors))
    return apply("abs", term)


@lemma("the mean of a function of a random value")
def expectation(mean: Term, stated: Term, f: Lambda) -> Instance:
    """E f(X) is the sum or integral of f times the density, if that converges absolutely."""
    x, root = _of_a_scalar(stated, f), unfolded(mean)
    if not (isinstance(root, App) and root.op == "E" and len(root.args) == 1 and not root.shape):
        raise ShapeError(f"this lemma needs the mean of a scalar, not {mean}")
    is_discrete = laws.row(x.law).is_discrete
    t = new_variable(f, x.law, domain=Sym("x", "integer" if is_discrete else "real"))
    weight = laws.formula(laws.row(x.law).density, x.law, x=t)
    weight = laws.density(x.law, t) if is_discrete and laws.row(x.law).constraint else weight
    whole = laws.over_support(x.law, t, mul(f.at([t]), weight))
    premises = [stated, *_has_density(x.law), apply("eq", root.args[0], f.at([x.subject]))]
    premises.append(apply("defined", whole))
    if is_discrete and infinite_side(whole.args[1]):
        size = mul(_absolute(f.at([t])), weight)
        premises.append(apply("defined", laws.over_support(x.law, t, size)))
    return Instance(tuple(premises), apply("eq", mean, whole), shows_existence=True)
