"""Lemmas for values that are not independent: recurrences, martingales, and common causes."""

from __future__ import annotations

from symcheck.kernel.lemmas.independence import conditional_parts, depends_on, known_before, members
from symcheck.kernel.lemmas.schema import Instance, binder_of, lemma, new_variable, refuse_random
from symcheck.terms.build import (
    ONE,
    TWO,
    ZERO,
    ShapeError,
    add,
    apply,
    between,
    bind,
    conjunction,
    div,
    mul,
    power,
    sub,
    unfolded,
)
from symcheck.terms.events import random_parts
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.traverse import Lambda

_INDEX = Sym("j", "integer")


def _member(term: Term) -> tuple[Sym, Term]:
    match unfolded(term):
        case App("item", (Sym(is_random=True) as sequence, index)) if not index.is_random:
            return sequence, index
    raise ShapeError(f"{term} is no member of a random sequence")


@lemma("independence of the past")
def later_noise(recurrence: Term, claim: Term, step: Term, start: Term) -> Instance:
    """`independent(X[k], Z[i])`, where `recurrence` gives X[t + 1] from X[t] and Z[t] alone.

    The indices may be shifted. X[k] is what is reached before the step t = `step`, and Z[i] is not
    used before that. The first X is `start`: a fixed value, or itself if Z is independent of it.
    """
    each, (low, high) = binder_of(recurrence, "forall")
    (t,), equation, apart = each.parameters, unfolded(each.body), unfolded(claim)
    if not (isinstance(equation, App) and equation.op == "eq"):
        raise ShapeError(f"{recurrence} is no recurrence")
    if not (isinstance(apart, App) and apart.op == "independent" and len(apart.args) == 2):
        raise ShapeError(f"this lemma needs independent(X[k], Z[i]), not {claim}")
    (state, k), (noise, i), (new, after) = map(_member, (*apart.args, equation.args[0]))
    reads = {p for p in random_parts(equation.args[1]) if isinstance(p, App) and p.op == "item"}
    at = {_member(read)[0]: read for read in reads}
    if new != state or state == noise or len(reads) != 2 or at.keys() != {state, noise}:
        raise ShapeError(f"{equation} must give {state} from one member each of it and of {noise}")
    depends_on(equation.args[1], [*reads])
    refuse_random(step, low, high)
    before, used = (Lambda((t,), _member(at[symbol])[1]) for symbol in (state, noise))
    first = apply("item", state, before.at([low]))
    if start.is_random and start != first:
        raise ShapeError(f"the start must be fixed, or {first}")
    moves = [apply("eq", sub(f.body, f.at([low])), sub(t, low)) for f in (before, used)]
    moves.append(apply("eq", after, add(before.body, ONE)))
    premises = (
        recurrence,
        bind("forall", t, conjunction(moves), low, high),
        apply("independent", noise),
        apply("independent", first, noise) if start.is_random else apply("eq", first, start),
        App("integer", (step,)),
        *between(step, low, high, "le")[:1],
        *between(sub(step, ONE), low, high, "le")[1:],
        apply("eq", sub(k, before.at([low])), sub(step, low)),
        apply("ge", sub(i, used.at([low])), sub(step, low)),
    )
    return Instance(premises, claim)


def _differences(total: Term, sequence: Term, *near: Lambda) -> tuple[Sym, Term, list[Term]]:
    """An index, the sum's term there, and that the terms are martingale differences."""
    term, (low, high) = binder_of(total, "sum")
    refuse_random(low, high, *near)
    j = new_variable(total, sequence, *near, domain=_INDEX)
    is_fair = apply("eq", apply("E", term.at([j]), apply("past", sequence, j)), ZERO)
    adapted = known_before(term.at([j]), [apply("past", sequence, add(j, ONE))])
    each = (bind("forall", j, claim, low, high) for claim in (*adapted, is_fair))
    return j, term.at([j]), [App("integer", (high,)), *each]


@lemma("the orthogonality of martingale differences")
def martingale_moments(total: Term, sequence: Term) -> Instance:
    """The j-th term depends on the sequence up to j, and has mean 0 given `past(sequence, j)`."""
    j, term, premises = _differences(total, sequence)
    squares = bind("sum", j, apply("E", power(term, TWO)), *binder_of(total, "sum")[1])
    facts = (
        bind("forall", j, apply("eq", apply("E", term), ZERO), *squares.args),
        apply("eq", apply("E", power(total, TWO)), squares),
    )
    return Instance(tuple(premises), conjunction(facts))


@lemma("the Azuma–Hoeffding inequality")
def azuma(total: Term, sequence: Term, least: Lambda, greatest: Lambda) -> Instance:
    """A sum of bounded martingale differences is sub-Gaussian, as if they were independent."""
    j, term, premises = _differences(total, sequence, least, greatest)
    a, b, ends = least.at([j]), greatest.at([j]), binder_of(total, "sum")[1]
    bounded = bind("forall", j, apply("and", apply("le", a, term), apply("le", term, b)), *ends)
    proxy = bind("sum", j, power(div(sub(b, a), TWO), TWO), *ends)
    return Instance((*premises, bounded), apply("subgaussian", total, proxy))


def _triple(statement: Term) -> tuple[Term, Term, Term]:
    root = unfolded(statement)
    if not (isinstance(root, App) and root.op == "independent_given"):
        raise ShapeError(f"this lemma needs independent(X, Y, given=Z), not {statement}")
    return root.args[0], root.args[1], root.args[2]


def _sides(stated: Term, ours: Term, *theirs: Term) -> Term:
    """What is given, if with it `ours` is a function of one side and `theirs` of the other."""
    x, y, given = _triple(stated)
    try:
        _ = depends_on(ours, [given, x]), [depends_on(each, [given, y]) for each in theirs]
    except ShapeError:
        _ = depends_on(ours, [given, y]), [depends_on(each, [given, x]) for each in theirs]
    return given


@lemma("conditional independence")
def conditional_product(stated: Term, first: Term, second: Term) -> Instance:
    """E(fg | Z) = E(f | Z)·E(g | Z), for f a function of X and Z, and g of Y and Z."""
    given = members(_sides(stated, first, second))
    both, *each = (apply("E", value, *given) for value in (mul(first, second), first, second))
    return Instance((stated,), apply("eq", both, mul(*each)))


@lemma("conditional independence")
def screened_off(stated: Term, mean: Term) -> Instance:
    """E(f | Y, Z) = E(f | Z), for f a function of X and Z."""
    value, conditions = conditional_parts(mean)
    given = members(_sides(stated, value, *conditions))
    for each in given:
        depends_on(each, conditions)
    return Instance((stated,), apply("eq", mean, apply("E", value, *given)))


@lemma("conditional independence")
def common_cause(known: Term, claim: Term) -> Instance:
    """Functions of Z and of independent values of their own are independent given Z.

    `known` says that all these are independent, or that two values are independent given Z.
    """
    x, y, given = _triple(claim)
    root = unfolded(known)
    if isinstance(root, App) and root.op == "independent" and len(root.args) > 1:
        objects = [each for each in root.args if not {*members(each)} <= {*members(given)}]
        causes = [each for each in root.args if each not in objects]
        for each in members(given):
            depends_on(each, causes)
        ours, theirs = (depends_on(each, [given, *objects]) - {0} for each in (x, y))
        if ours & theirs:
            raise ShapeError("the two values depend on the same one")
    elif {*members(_sides(known, x, y))} != {*members(given)}:
        raise ShapeError("the two statements must be given the same values")
    return Instance((known,), claim)
