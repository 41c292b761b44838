"""What a context knows, by subject. Whatever has free indices holds for all their values."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeAlias

from symcheck.kernel.forms.formulas import Formula, Signs
from symcheck.kernel.forms.poly import Atom, Index, Poly
from symcheck.kernel.forms.words import Letter, Matrix, Word
from symcheck.terms.nodes import App, Bind, Sym, Term

Env: TypeAlias = Mapping[Sym, Poly]
"""What the bound variables in scope stand for."""
NO_ENV: Env = {}


def env_indices(env: Env) -> list[Index]:
    return [index for value in env.values() for index in value.indices]


def keyed(term: Term, env: Env) -> tuple[object, ...]:
    """A term with the values of its bound variables, as a key."""
    return (term, *(pair for pair in env.items() if pair[0] in term.free)) if env else (term,)


def unmentioned(term: Term, env: Env) -> set[Index]:
    """The indices in scope that a term does not depend on. Their ranges may still be empty."""
    mentioned = (i for symbol, value in env.items() if symbol in term.free for i in value.indices)
    return set(env_indices(env)).difference(mentioned)


class Quantified(NamedTuple):
    """A fact for all values of some indices, with the atom that it is solved for, if any."""

    indices: tuple[Index, ...]
    formula: Formula
    pivot: Atom | None = None


class Stated(NamedTuple):
    """That a value has a law, given some symbols, for all values of the indices in `env`."""

    subject: Term
    law: App
    given: frozenset[Sym]
    env: Env
    whole: Sym | None
    """The symbol, if this speaks of all its values."""


class Knowledge:
    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update((name, value.copy()) for name, value in vars(self).items())
        return twin


@dataclass
class Written(Knowledge):
    known: set[tuple[object, ...]] = field(default_factory=set)
    """True statements as they were written, by `keyed`."""
    assumed: set[tuple[object, ...]] = field(default_factory=set)
    """Those that have also been taken apart into the other kinds of knowledge."""
    families: list[tuple[tuple[Index, ...], App, Env]] = field(default_factory=list)
    """Quantified hypotheses about sequences of matrices."""
    recurrences: list[tuple[Index, App, Term, Env]] = field(default_factory=list)
    """Those that give an element by earlier ones: the index, the element and its value."""


@dataclass
class Arithmetic(Knowledge):
    facts: list[Formula] = field(default_factory=list)
    quantified: list[Quantified] = field(default_factory=list)
    equations: list[Quantified] = field(default_factory=list)
    values: dict[Atom, Poly] = field(default_factory=dict)
    """The solutions of those equations that have no index."""
    signs: dict[Poly, Signs] = field(default_factory=dict)


@dataclass
class Linear(Knowledge):
    rules: dict[Word, Matrix] = field(default_factory=dict)
    defined_letters: list[Letter] = field(default_factory=list)
    """Letters that a hypothesis expresses by others, and that rewriting eliminates."""
    invertible: dict[Matrix, None] = field(default_factory=dict)
    definite: dict[Matrix, bool] = field(default_factory=dict)
    """Symmetric positive semidefinite matrices, and whether each is known to be definite."""
    done: set[object] = field(default_factory=set)
    """Marks for the rules that have been worked out, so that none is worked out twice."""


@dataclass
class Chance(Knowledge):
    independent: list[tuple[frozenset[Sym], ...]] = field(default_factory=list)
    mutual: set[Sym] = field(default_factory=set)
    """Sequences and matrices whose elements are independent."""
    gaussian: list[frozenset[Sym]] = field(default_factory=list)
    marginally_gaussian: set[Sym] = field(default_factory=set)
    normal: list[Term] = field(default_factory=list)
    """The arguments of every mention of normality, even under a condition."""
    with_laws: list[Term] = field(default_factory=list)
    """The subject of every mention of any other law, or of a conditional one."""
    laws: list[Stated] = field(default_factory=list)
    identical: set[Sym] = field(default_factory=set)
    """Sequences whose members have one law."""
    relations: list[Term] = field(default_factory=list)
    """The hypotheses and conditions on random symbols, without what is proved from them."""
    pointwise: list[Term] = field(default_factory=list)
    """Facts that hold almost surely at each real point, and yet maybe never at all of them."""
    conditionings: list[frozenset[Sym]] = field(default_factory=list)


@dataclass
class Growth(Knowledge):
    convergent: list[tuple[Index, Poly]] = field(default_factory=list)
    orders: list[Bind] = field(default_factory=list)
