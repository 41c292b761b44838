"""What a lemma is, and the pieces from which lemmas are stated."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symcheck.terms.build import ShapeError, apply, bind, infinite_side, unfolded
from symcheck.terms.nodes import Bind, Sym, Term
from symcheck.terms.traverse import Lambda, renamed


class Instance(NamedTuple):
    premises: tuple[Term, ...]
    conclusion: Term
    shows_existence: bool = False
    """Whether the premises show that the lemma's arguments, such as an integral, have values."""


class Lemma(NamedTuple):
    title: str
    state: Callable[..., Instance]


LEMMAS: dict[str, Lemma] = {}


def add_lemma(name: str, entry: Lemma) -> None:
    if LEMMAS.setdefault(name, entry) is not entry:
        raise ValueError(f"two lemmas are named {name}")


def lemma(title: str) -> Callable[[Callable[..., Instance]], Callable[..., Instance]]:
    def register(state: Callable[..., Instance]) -> Callable[..., Instance]:
        add_lemma(state.__name__, Lemma(title, state))
        return state

    return register


def binder_of(term: Term, op: str) -> tuple[Lambda, tuple[Term, ...]]:
    """A binder's body as a function, and its bounds or point.

    The variable of a `forall` is not free in the bounds, so a premise may put them under it.
    """
    term = unfolded(term)
    if not (isinstance(term, Bind) and term.op == op):
        raise ShapeError(f"this lemma needs a {op}, not {term}")
    body, variable = Lambda(term.variables, term.body), term.variables[0]
    if op == "forall" and variable in term.free:
        other = new_variable(term, domain=variable)
        body = Lambda((other,), body.at([other]))
    return body, term.args


def new_variable(*near: Term | Lambda, domain: Sym | None = None) -> Sym:
    """A real variable, or one like `domain`, that is free in nothing near it."""
    return renamed(domain or Sym("t"), frozenset[Sym]().union(*(each.free for each in near)))


def slope(f: Lambda, at: Term) -> Term:
    t = new_variable(f)
    return bind("diff", t, f.at([t]), at)


def refuse_random(*terms: Term | Lambda) -> None:
    if any(term.is_random for term in terms):
        raise ShapeError("this lemma is about functions and points that are not random")


def rising(low: Term, high: Term, relation: str) -> list[Term]:
    """That an integral runs from left to right."""
    sides = infinite_side(low), infinite_side(high)
    if sides[0] > 0 or sides[1] < 0:
        raise ShapeError("an integral must run from left to right")
    return [] if any(sides) else [apply(relation, low, high)]
