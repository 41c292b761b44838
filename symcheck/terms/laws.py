"""Terms about a named law, from its row in `law_table.py`.

A density, distribution function, entropy or divergence is notation: a name whose body is its
formula, and which has no value unless the law's parameters are in range.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symcheck.terms.build import (
    FALSE,
    ONE,
    ZERO,
    ShapeError,
    add,
    apply,
    between,
    bind,
    conjunction,
    infinite_side,
    is_law,
    mul,
    scalar,
    sub,
    unfolded,
)
from symcheck.terms.definedness import same_sizes
from symcheck.terms.derivative import derivative
from symcheck.terms.law_table import ALIASES, LAWS, SPELLINGS, Law
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.shorthand import law_quantity
from symcheck.terms.templates import filled, law_formula
from symcheck.terms.traverse import children, renamed, walk

_MAX_TERMS = 30


def standard(law: Term) -> App:
    """The same law, spelt as one that has a row."""
    law = unfolded(law)
    if not (isinstance(law, App) and is_law(law)):
        raise ShapeError(f"a law such as Normal(0, var=1) is needed here, not {law}")
    return standard(law_formula(ALIASES[law.op].means, law)) if law.op in ALIASES else law


class Statement(NamedTuple):
    """The parts of a `distributed`, with the law spelt as one that has a row."""

    subject: Term
    law: App
    given: tuple[Term, ...]


def statement_of(term: Term) -> Statement:
    root = unfolded(term)
    if not (isinstance(root, App) and root.op == "distributed"):
        raise ShapeError(f"a statement distributed(X, law) is needed here, not {term}")
    return Statement(root.args[0], standard(root.args[1]), root.args[2:])


def ungiven(term: Term, given: Sequence[Term]) -> list[Sym]:
    """The random symbols whose values a term reads, other than those that are given."""
    if not term.is_random or term in given:
        return []
    if isinstance(term, Sym):
        return [term]
    if isinstance(term, Bind):
        given = [each for each in given if each.free.isdisjoint(term.variables)]
    is_mean = isinstance(term, App) and term.op == "E"
    return [symbol for part in children(term)[is_mean:] for symbol in ungiven(part, given)]


def row(law: Term) -> Law:
    return LAWS[standard(law).op]


def is_gaussian(law: Term) -> bool:
    return standard(law).op in ("Normal_var", "Normal_cov")


def formula(template: str, law: Term, **others: Term) -> Term:
    """A formula of the law's row, at its parameters and at values for any other letters."""
    return law_formula(template, standard(law), **others)


def mean(law: Term) -> Term:
    return formula(row(law).mean, law)


def variance(law: Term) -> Term:
    return formula(row(law).variance, law)


def ends(law: Term) -> tuple[Term, Term]:
    low, high = (formula(end, law) for end in row(law).ends)
    return low, high


def support(law: Term, x: Term, *, surely: bool = False) -> list[Term]:
    """That x is in the support; if `surely`, without the ends that have probability 0."""
    kind, j = row(law), renamed(Sym("j", "integer"), x.free | law.free)
    cell = apply("entry", x, j, ONE) if kind.is_column else x
    found = between(cell, *ends(law), "lt" if surely and not kind.is_discrete else "le")
    # As an equation this would be solved for x, and put floor(x) in its place.
    found += [apply("ge", apply("floor", cell), cell)] * kind.is_discrete
    if kind.is_column:
        found = [bind("forall", j, each, ONE, x.shape[0]) for each in found]
    return [*found, *([formula(kind.constraint, law, x=x)] if kind.constraint else [])]


def density(law: Term, x: Term) -> Ref:
    if row(law).is_column and not x.shape:
        raise ShapeError(f"{law} is the law of a column, and {x} is a scalar")
    x = x if row(law).is_column else scalar(x)
    value, inside = formula(row(law).density, law, x=x), support(law, x)
    if inside:
        value = apply("piecewise", conjunction(inside), value, ZERO)
    return quantity("density", value, law, x)


def cdf(law: Term, x: Term, inside: str = "", beyond: tuple[Term, Term] = (ZERO, ONE)) -> Ref:
    """By default the row's formula inside the support, with 0 below it and 1 above."""
    kind, x, (low, high) = row(law), scalar(x), ends(law)
    if kind.is_column:
        raise ShapeError(f"cdf is for the law of a scalar, and {law} is that of a column")
    sizes = (part.value for part in walk(x, *standard(law).args[:1]) if isinstance(part, Num))
    is_long = kind.long_cdf and not (x.free or law.free) and max(sizes, default=0) > _MAX_TERMS
    value = formula(inside or (kind.long_cdf if is_long else kind.cdf), law, x=x)
    if not infinite_side(high):
        value = apply("piecewise", apply("lt", x, high), value, beyond[1])
    if not infinite_side(low):
        value = apply(
            "piecewise", apply("ge" if kind.is_discrete else "gt", x, low), value, beyond[0]
        )
    return quantity("cdf", value, law, x)


def log_of_factors(product: Term, unknowns: set[Sym]) -> Term:
    """The logarithm of the factors that mention an unknown, where those are positive."""
    match product:
        case _ if product.free.isdisjoint(unknowns):
            return ZERO
        case App("mul", factors):
            return add(*(log_of_factors(factor, unknowns) for factor in factors))
        case App("div", (top, bottom)):
            return sub(log_of_factors(top, unknowns), log_of_factors(bottom, unknowns))
        case App("exp", (exponent,)):
            return exponent
        case App("pow", (base, exponent)):
            return mul(exponent, apply("log", base))
        case Bind("product", variables, body, ends):
            return bind("sum", variables, log_of_factors(body, unknowns), *ends)
    return apply("log", product)


def entropy(law: Term) -> Ref:
    return quantity("entropy", formula(row(law).entropy, law), law)


def divergence(law: Term, other: Term) -> Ref:
    ours, theirs, second = row(law), row(other), standard(other)
    if ours is not theirs and (ours.is_column or theirs.is_column):
        raise ShapeError(f"KL needs two laws of one sort of value, not {law} and {other}")
    named = {f"{k}2": v for k, v in zip(theirs.parameters.split(), second.args, strict=True)}
    is_alike = ours.is_column or ours.ends == ("a", "b") or ends(law) == ends(other)
    if ours is theirs and ours.divergence and is_alike:
        value = formula(ours.divergence, law, **named)
    elif ours.is_discrete != theirs.is_discrete:
        value = apply("piecewise", FALSE, ZERO)
    elif theirs.surprise:
        surprise = formula(theirs.surprise, other, mean=mean(law), variance=variance(law))
        value = sub(surprise, entropy(law))
        pairs = (ends(other)[0], ends(law)[0]), (ends(law)[1], ends(other)[1])
        for (low, high), outer in zip(pairs, ends(other), strict=True):
            if not infinite_side(outer):
                is_endless = infinite_side(low) or infinite_side(high)
                value = apply("piecewise", FALSE if is_endless else apply("le", low, high), value)
    else:
        x = renamed(Sym("x", "integer" if ours.is_discrete else "real"), law.free | other.free)
        gain = filled("xlog(x, x) - xlog(x, y)", (density(law, x), density(other, x)))
        value = over_support(law, x, gain)
    return quantity("KL", value, law, other)


def over_support(law: Term, x: Sym, body: Term) -> Bind:
    """The sum or integral of the body, as x runs over the support of a scalar's law."""
    return bind("sum" if row(law).is_discrete else "integral", x, body, *ends(law))


def quantity(name: str, value: Term, *args: Term) -> Ref:
    """The value under that name, where the arguments are defined and each law is in range."""
    laws = [unfolded(arg) for arg in args if is_law(arg)]
    parts = [p for arg in args for p in (_parameters(arg) if is_law(arg) else (arg,))]
    ranges = [each for law in laws for each in in_range(law)]
    # Every argument must be defined, even one that the formula leaves out or may not reach.
    read = {symbol for each in (value, *ranges) for symbol in _always_read(each)}
    kept = [part for part in parts if not isinstance(part, Num) and part not in read]
    needs: list[Term] = [*(apply("eq", part, part) for part in kept), *ranges]
    needs += same_sizes(args[0].shape, args[-1].shape)
    body = apply("piecewise", conjunction(needs), value) if needs else value
    return law_quantity(name, args, body)


def _always_read(term: Term) -> Iterator[Sym]:
    """Symbols that stand under no guard or binder, so that what replaces one must have a value."""
    match unfolded(term):
        case Sym() as symbol:
            yield symbol
        case App(op, args):
            is_guarded = op in ("piecewise", "and", "or", "implies")
            for arg in args[:1] if is_guarded else args:
                yield from _always_read(arg)


def _parameters(law: Term) -> tuple[Term, ...]:
    return getattr(unfolded(law), "args", ())


def in_range(law: Term) -> list[Term]:
    """What the parameters must meet, in order."""
    law = unfolded(law)
    assert isinstance(law, App)
    return list(conjuncts(law_formula(SPELLINGS[law.op].range, law)))


def conjuncts(statement: Term) -> Iterator[Term]:
    if isinstance(statement, App) and statement.op == "and":
        yield from (part for each in statement.args for part in conjuncts(each))
    else:
        yield statement


TILTS = (Sym("t\0tilt"), Sym("u\0tilt"))


def moment(law: Term, orders: tuple[int, ...], t: Sym, u: Sym) -> tuple[Term, Term]:
    """Where a moment is finite, and its value there. The parameters may not mention t or u.

    It is the mean of exp(t·first statistic + u·second) times these powers of the statistics.
    """
    kind = row(law)
    value = formula(kind.generating, law, t=t, u=u)
    for tilt, order in zip((t, u), orders, strict=False):
        for _ in range(order):
            value = derivative(bind("diff", tilt, value, tilt))
    return formula(kind.converges, law, t=t, u=u), value


def member(sequence: Term) -> tuple[Term, list[tuple[Sym, Term]]]:
    """The general member of a sequence or a column, and each of its indices with its last value."""
    whole = unfolded(sequence)
    is_sequence = isinstance(whole, Sym) and bool(whole.lengths)
    if not is_sequence and whole.shape[1:] != (ONE,):
        raise ShapeError(f"iid needs a sequence or a column, not {sequence}")
    lengths = whole.lengths if isinstance(whole, Sym) and is_sequence else whole.shape[:1]
    spans = [(Sym(f"{'ijk'[k % 3]}\0member {k}", "integer"), n) for k, n in enumerate(lengths)]
    at = [index for index, _ in spans]
    return apply("item", whole, *at) if is_sequence else apply("entry", whole, *at, ONE), spans


def for_each(spans: list[tuple[Sym, Term]], statement: Term) -> Term:
    for index, last in reversed(spans):
        statement = bind("forall", index, statement, ONE, last)
    return statement
