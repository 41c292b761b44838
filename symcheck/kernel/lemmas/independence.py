"""Lemmas about independence and conditioning, for values that are not whole symbols.

Functions of disjoint parts of an independent family are independent. Which parts a term depends on
is read from the term as it is written.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from symcheck.kernel.lemmas.schema import Instance, binder_of, lemma, new_variable, refuse_random
from symcheck.terms.build import ONE, ShapeError, add, apply, bind, conjunction, mul, sub, unfolded
from symcheck.terms.events import checked_event, is_pointwise, probability
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.traverse import Lambda, children, substitute, walk


def members(term: Term) -> list[Term]:
    term = unfolded(term)
    if isinstance(term, App) and term.op == "group":
        return [each for arg in term.args for each in members(arg)]
    return [term]


def _arguments(term: Term) -> tuple[Term, ...]:
    """The parts that a random term is a function of. A conditional mean is one of what is given."""
    if isinstance(term, Sym) or not is_pointwise(term):
        raise ShapeError(f"{term} is no function of the values that are given")
    return term.args[1:] if isinstance(term, App) and term.op in MOMENTS else children(term)


def depends_on(term: Term, values: Sequence[Term]) -> set[int]:
    """The places of the values that the term is a function of. Else it raises `ShapeError`."""
    term = unfolded(term)
    if not term.is_random:
        return set()
    if places := [k for k, value in enumerate(values) if term in members(value)]:
        return {places[0]}
    if isinstance(term, Bind):
        values = [value if value.free.isdisjoint(term.variables) else ONE for value in values]
    return set[int]().union(*(depends_on(part, values) for part in _arguments(term)))


def _objects(statement: Term) -> tuple[Term, ...]:
    root = unfolded(statement)
    if not (isinstance(root, App) and root.op == "independent" and len(root.args) > 1):
        raise ShapeError(f"this lemma needs independent(X, Y, ...), not {statement}")
    return root.args


@lemma("the independence of functions of independent values")
def independent_functions(known: Term, claim: Term) -> Instance:
    used = [depends_on(each, _objects(known)) for each in _objects(claim)]
    if any(ours & theirs for ours, theirs in combinations(used, 2)):
        raise ShapeError("two of the values depend on the same one")
    return Instance((known,), claim)


class _Read(NamedTuple):
    """A symbol's member at some indices, or with none all of it, as the `binders` run."""

    symbol: Sym
    at: tuple[Term, ...]
    binders: tuple[Bind, ...]


def _reads(term: Term, avoid: Term, binders: tuple[Bind, ...] = ()) -> Iterator[_Read]:
    """Bound variables get names that are not free in `avoid`."""
    match root := unfolded(term):
        case _ if not root.is_random:
            return
        case Sym():
            yield _Read(root, (), binders)
        case App("item" | "entry", (Sym() as symbol, *at)) if not any(i.is_random for i in at):
            yield _Read(symbol, tuple(at), binders)
        case App("past", (Sym() as symbol, end)):
            k = new_variable(
                avoid, root, *(b.variables[0] for b in binders), domain=Sym("k", "integer")
            )
            yield _Read(symbol, (k,), (*binders, Bind("forall", (k,), ONE, (ONE, sub(end, ONE)))))
        case Bind(_, variables, body, (_, _) as ends) if _arguments(root) and root.op in _RANGED:
            refuse_random(*ends)
            outer = (binder.variables[0] for binder in binders)
            k = new_variable(avoid, root, *outer, domain=Sym("k", "integer"))
            inner = (*binders, Bind("forall", (k,), ONE, ends))
            yield from _reads(Lambda(variables, body).at([k]), avoid, inner)
        case App():
            yield from (read for part in _arguments(root) for read in _reads(part, avoid, binders))
        case _:
            raise ShapeError(f"cannot tell which values {term} depends on")


_RANGED = ("sum", "product", "maximum", "forall", "column", "diag")


def known_before(term: Term, given: Sequence[Term]) -> list[Term]:
    """Premises under which a term is a function of what is given. Else it raises `ShapeError`."""
    ends = {
        g.args[0]: g.args[1] for g in map(unfolded, given) if isinstance(g, App) and g.op == "past"
    }
    if not ends or term in given:
        depends_on(term, given)
        return []
    premises = []
    for read in dict.fromkeys(_reads(term, apply("group", term, *given))):
        if read.symbol not in given:
            if read.symbol not in ends or len(read.at) != 1:
                raise ShapeError(f"{term} is no function of the values that are given")
            premises.append(_throughout(read.binders, apply("lt", read.at[0], ends[read.symbol])))
    return premises


def _throughout(binders: Sequence[Bind], statement: Term) -> Term:
    for binder in reversed(binders):
        statement = bind("forall", binder.variables, statement, *binder.args)
    return statement


def _apart(first: Term, second: Term) -> Iterator[tuple[Sym, Term]]:
    """Each symbol that both terms read, and that they read it at different places."""
    both = apply("group", first, second)
    for ours in dict.fromkeys(_reads(first, both)):
        taken = apply("group", both, *(binder.variables[0] for binder in ours.binders))
        for theirs in dict.fromkeys(_reads(second, taken)):
            if ours.symbol == theirs.symbol:
                if not (ours.at and theirs.at):
                    raise ShapeError(f"{first} and {second} both depend on {ours.symbol}")
                pairs = zip(ours.at, theirs.at, strict=True)
                differ = apply("or", *(apply("ne", *pair) for pair in pairs))
                yield ours.symbol, _throughout((*ours.binders, *theirs.binders), differ)


def _family(values: Sequence[Term]) -> tuple[list[Term], list[Term]]:
    """That the symbols' members are independent, and that each value has members of its own."""
    found = [pair for ours, theirs in combinations(values, 2) for pair in _apart(ours, theirs)]
    every = list(dict.fromkeys(read.symbol for value in values for read in _reads(value, value)))
    families = [apply("independent", symbol) for symbol in dict.fromkeys(s for s, _ in found)]
    families += [apply("independent", *every)] * (len(every) > 1)
    return list(families), [differ for _, differ in found]


def independent_terms(term: Lambda, low: Term, high: Term) -> list[Term]:
    """Premises under which the values of a term over a range are mutually independent."""
    refuse_random(low, high)
    i = new_variable(term, low, high, domain=Sym("i", "integer"))
    j = new_variable(term, low, high, i, domain=Sym("j", "integer"))
    families, differ = _family([term.at([i]), term.at([j])])
    apart = apply("implies", apply("lt", i, j), conjunction(differ))
    return [*families, bind("forall", i, bind("forall", j, apart, low, high), low, high)]


@lemma("the independence of functions of independent values")
def independent_members(claim: Term) -> Instance:
    """Of values that read different members of independent sequences, or of a column's entries."""
    match unfolded(claim):
        case App("independent", (only,)):
            term, (low, high) = binder_of(only, "column")
            return Instance(tuple(independent_terms(term, low, high)), claim)
    families, differ = _family(_objects(claim))
    return Instance((*families, *differ), claim)


@lemma("identical distribution")
def identically_distributed(known: Term, sequence: Term, index: Term) -> Instance:
    """What holds of the first member of an i.i.d. sequence, and of no other, holds of each."""
    refuse_random(index)
    first = apply("item", sequence, ONE)
    for part in walk(known):
        inner = [child for child in children(part) if isinstance(child, Sym) and child.is_random]
        if inner and part != first:
            raise ShapeError(f"{known} speaks of more than {first}")
    assert isinstance(sequence, Sym)
    moved = Lambda((new_variable(index),), apply("item", sequence, index))
    premises = (known, apply("iid", sequence), apply("defined", moved.body))
    return Instance(premises, substitute(known, {sequence: moved}))


@lemma("the mean of a product of independent values")
def independent_product(first: Term, second: Term) -> Instance:
    means = mul(apply("E", first), apply("E", second))
    return Instance(
        (apply("independent", first, second),), apply("eq", apply("E", mul(first, second)), means)
    )


@lemma("the mean of a product of independent values")
def independent_factors(whole: Term) -> Instance:
    """The mean of a finite `Product`, the variance of a `Sum`, or the probability of a `forall`."""
    root = unfolded(whole)
    if not (isinstance(root, Bind) and root.op in _OF_EACH and root.args and not root.shape):
        raise ShapeError(
            f"this lemma needs a product, a sum or a forall over integers, not {whole}"
        )
    moment, join = _OF_EACH[root.op]
    of = [
        probability(checked_event(each)) if moment == "P" else apply(moment, each)
        for each in (whole, root.body)
    ]
    premises = independent_terms(Lambda(root.variables, root.body), *root.args)
    finite = App("integer", root.args[1:])
    joined = bind(join, root.variables, of[1], *root.args)
    return Instance((finite, *premises), apply("eq", of[0], joined))


_OF_EACH = {"product": ("E", "product"), "sum": ("var", "sum"), "forall": ("P", "product")}


def conditional_parts(mean: Term) -> tuple[Term, list[Term]]:
    root = unfolded(mean)
    if not (isinstance(root, App) and root.op == "E" and len(root.args) > 1):
        raise ShapeError(f"this lemma needs a mean that is conditional on values, not {mean}")
    return root.args[0], list(root.args[1:])


@lemma("conditioning on what is independent")
def independent_condition(mean: Term) -> Instance:
    value, given = conditional_parts(mean)
    apart = apply("independent", value, apply("group", *given) if given[1:] else given[0])
    return Instance((apart,), apply("eq", mean, apply("E", value)))


@lemma("the tower rule")
def tower(mean: Term, factor: Term = ONE, *coarser: Term) -> Instance:
    """E(H·E(Y | G) | C) = E(H·Y | C), where H and C are functions of G."""
    value, given = conditional_parts(mean)
    known = [premise for each in (factor, *coarser) for premise in known_before(each, given)]
    sides = (apply("E", mul(factor, each), *coarser) for each in (mean, value))
    return Instance((*known, apply("defined", mean)), apply("eq", *sides))


@lemma("the linearity of conditional means")
def known_factors(mean: Term, *parts: Term) -> Instance:
    """E(H₁Y₁ + H₂Y₂ + … | G) = H₁E(Y₁ | G) + …, for functions H of G. It takes H₁, Y₁, H₂, …"""
    value, given = conditional_parts(mean)
    pairs = list(zip(parts[::2], parts[1::2], strict=True))
    known = [premise for factor, _ in pairs for premise in known_before(factor, given)]
    means = (mul(h, apply("E", y, *given) if y.is_random else y) for h, y in pairs)
    same = apply("eq", value, add(*(mul(*pair) for pair in pairs)))
    return Instance((*known, same), apply("eq", mean, add(*means)))
