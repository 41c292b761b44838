"""Advice on scalar facts: their order, the atoms to solve for, and the values to instantiate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from flint import fmpq

from symcheck.kernel.advice.arithmetic import Premises
from symcheck.kernel.forms.atoms import (
    Call,
    Covariance,
    Determinant,
    Element,
    Moment,
    Opaque,
    Ranged,
    Spectral,
    Sum,
    Switch,
    Trace,
    Variable,
)
from symcheck.kernel.forms.formulas import Formula, leaves
from symcheck.kernel.forms.letters import MatrixPower, MatrixSymbol, OpaqueMatrix, Unit
from symcheck.kernel.forms.poly import ONE, ZERO, Atom, Index, Poly, total
from symcheck.kernel.forms.words import plain
from symcheck.kernel.knowledge import Quantified
from symcheck.kernel.view import View
from symcheck.search.advisors import queries
from symcheck.search.advisors.screen import Screen
from symcheck.terms.build import unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.traverse import walk

_PIVOTS = (Variable, Element, Call, Opaque, Determinant, Sum, Trace, Covariance, Moment)
"""The kinds of atom that are solved for, the last most readily."""
_MAX_INSTANCES = 36


class Arithmetic:
    def __init__(self, view: View) -> None:
        self.view, self._screen = view, Screen(view)

    def order(self, hypotheses: Sequence[Term]) -> list[int]:
        """Those that the normal forms of others need go first."""
        if len(hypotheses) == 1:
            return [0]
        return sorted(range(len(hypotheses)), key=lambda k: _lateness(hypotheses[k]))

    def pivots(self, poly: Poly) -> list[Atom]:
        def preference(atom: Atom) -> tuple[bool, int, float, bool, fmpq, Atom]:
            slope, _ = poly.linear_in(atom) or (ONE, ONE)
            reach = total(arg for _, args in _applications(atom) for arg in args).offset
            rank = _PIVOTS.index(type(atom))
            return bool(atom.sources), rank, _degree(atom), slope.number is not None, reach, atom

        return sorted((a for a in poly.atoms if type(a) in _PIVOTS), key=preference, reverse=True)

    def matches(self, fact: Quantified, atom: Atom) -> Iterable[Sequence[Poly]]:
        if fact.pivot is None or _outline(fact.pivot) != _outline(atom):
            return ()
        return _assignments(fact.indices, [fact.pivot], [atom])

    def instances(self, fact: Quantified, atoms: Sequence[Atom]) -> Iterable[Sequence[Poly]]:
        return _assignments(fact.indices, [leaf.poly for leaf in leaves(fact.formula)], atoms)

    def refute(self, premises: Premises, goal: Formula, is_thorough: bool, is_hasty: bool) -> None:
        first = premises.first if any(leaves(goal)) else (*premises.first, *premises.known)
        if not self._screen.can_hold(first, premises.known, is_thorough):
            queries.Query(self.view, premises, goal).run(is_thorough, is_hasty)


def _lateness(statement: Term) -> tuple[bool, ...]:
    root, parts = unfolded(statement), list(walk(statement))
    ops = {part.op for part in parts if isinstance(part, App | Bind)}
    is_law = isinstance(root, App) and root.op in ("independent", "normal", "distributed", "iid")
    is_definition = (
        isinstance(root, App) and root.op == "eq" and any(isinstance(a, Sym) for a in root.args)
    )
    is_hard = not ops.isdisjoint(("diff", "grad", "limit", "argmin"))
    has_matrices = any(part.shape for part in parts)
    return not is_law, is_hard, not ops.isdisjoint(MOMENTS), has_matrices, not is_definition


def _degree(atom: Atom) -> float:
    if isinstance(atom, Trace):
        return len(atom.word)
    if isinstance(atom, Moment | Sum):
        return sum(abs(float(e)) for factors in atom.body.terms for _, e in factors)
    return 0


def _applications(whole: Atom | Poly) -> Iterator[tuple[object, tuple[Poly, ...]]]:
    """The elements of sequences, functions and matrices that occur, each with its arguments."""
    for part in sorted(whole.parts):
        if isinstance(part, Element | Call | MatrixSymbol | Opaque | OpaqueMatrix):
            yield part.fields[0], tuple(arg for arg in part.at if isinstance(arg, Poly))
        elif isinstance(part, MatrixPower):
            yield part.base, (part.count,)
        elif isinstance(part, Spectral):
            yield part.fields[:2], (part.position,)
        elif isinstance(part, Unit):
            yield part.rows, (part.position,)
        elif isinstance(part, Switch) and part.sources:  # as in P(X == k), at the value k
            fixed = part.inner.collect(lambda atom: bool(atom.sources)).get((), ZERO)
            lead = (part.inner - fixed).lead
            yield (part.inner - fixed).scaled(1 / lead), (fixed.scaled(-1 / lead),)


def _under_sums(whole: Atom | Poly) -> Iterator[tuple[object, tuple[Poly, ...]]]:
    """The same inside sums, as in Σ_i P[t, i], where only an argument like t can be matched."""
    for part in sorted(whole.parts):
        if isinstance(part, Ranged):
            for head, args in (*_applications(part.body), *_under_sums(part.body)):
                for position, arg in enumerate(args):
                    if arg.indices.isdisjoint(part.bound):
                        yield (Ranged, head, position), (arg,)


def _outline(atom: Atom) -> tuple[object, ...]:
    """What an atom has in common with all its instances."""
    heads = frozenset(p.symbol for p in atom.parts if isinstance(p, Element | Call | MatrixSymbol))
    letters = frozenset(type(plain(x)) for x in atom.word) if isinstance(atom, Trace) else None
    return type(atom), heads, atom.sources, _degree(atom), letters


def _assignments(
    indices: Sequence[Index], patterns: Iterable[Atom | Poly], targets: Iterable[Atom | Poly]
) -> Iterator[tuple[Poly, ...]]:
    """Values for the indices, which make some argument in a pattern one in a target."""
    wanted = [use for each in targets for use in (*_applications(each), *_under_sums(each))]
    options: dict[Index, dict[Poly, None]] = {index: {} for index in indices}
    for head, args in (
        use for each in patterns for use in (*_applications(each), *_under_sums(each))
    ):
        for position, arg in enumerate(args):
            for index in indices:
                if (line := arg.linear_in(index)) and line[0] == ONE and not line[1].indices:
                    fitting = (
                        found[position] - line[1]
                        for other, found in wanted
                        if other == head and len(found) == len(args)
                    )
                    options[index].update(dict.fromkeys(fitting))
    return islice(product(*options.values()), _MAX_INSTANCES)
