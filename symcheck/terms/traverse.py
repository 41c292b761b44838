"""Walking terms, and substitution that never captures a variable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from symcheck.terms.build import ONE, ShapeError, apply, bind, infinite_side, scalar, unfolded
from symcheck.terms.nodes import App, Bind, Domain, Ref, Sym, Term
from symcheck.terms.operators import ABOUT_LAWS, MOMENTS, OF_WHOLE_LAWS


class Lambda(NamedTuple):
    """What may replace a sequence or an unknown function."""

    parameters: tuple[Sym, ...]
    body: Term

    @property
    def free(self) -> frozenset[Sym]:
        return self.body.free.difference(self.parameters)

    @property
    def is_random(self) -> bool:
        return self.body.is_random

    def at(self, arguments: Iterable[Term]) -> Term:
        pairs = zip(self.parameters, arguments, strict=True)
        return substitute(
            self.body, {p: a if p.shape or p.lengths else scalar(a) for p, a in pairs}
        )


Substitution = Mapping[Sym, Term | Lambda]


def children(term: Term) -> tuple[Term, ...]:
    """The parts that give a term its meaning; of a name, only its body."""
    if isinstance(term, App):
        return term.args
    if isinstance(term, Bind):
        return (*term.args, term.body)
    return (term.body,) if isinstance(term, Ref) else ()


def walk(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first, left to right, seeing through names."""
    seen: set[Term] = set()
    stack = [*terms[::-1]]
    while stack:
        term, count = stack.pop(), len(seen)
        seen.add(term)
        if len(seen) > count:
            yield term
            stack += (term.args if isinstance(term, App) else children(term))[::-1]


def depends_on_outcome(statement: Term) -> bool:
    """Whether it is random, and more than a statement about laws, such as independence."""
    if isinstance(statement, App) and statement.op in ABOUT_LAWS - MOMENTS - {"where_defined"}:
        return False
    is_joined = isinstance(statement, App | Bind) and statement.op in ("and", "forall")
    if is_joined or isinstance(statement, Ref):
        return statement.is_random and any(map(depends_on_outcome, children(statement)))
    return statement.is_random


def not_by_outcome(term: Term, fixed: Set[Sym], *, is_guarded: bool = False) -> Iterator[Term]:
    """The parts that may make it false if random values replace the `fixed` symbols.

    `defined` comes to mean "almost surely", which is too much under a condition. A `forall` over
    the reals comes to mean "for each value in turn", which is too little where it is denied.
    """
    match root := unfolded(term):
        case _ if root.free.isdisjoint(fixed):
            return
        case App("defined"):
            yield from [root] * is_guarded
        case App("and" | "or" as op, parts):
            for part in parts:
                yield from not_by_outcome(part, fixed, is_guarded=is_guarded or op == "or")
        case Bind("forall", _, body, ends):
            is_guarded = is_guarded or any(not end.free.isdisjoint(fixed) for end in ends)
            yield from not_by_outcome(body, fixed, is_guarded=is_guarded)
        case App("implies", (condition, conclusion)):
            yield from not_by_outcome(App("not", (condition,)), fixed)
            yield from not_by_outcome(conclusion, fixed, is_guarded=True)
        case _:
            yield from (p for p in walk(root) if _is_almost_sure(p) and p.free & fixed)


def _is_almost_sure(part: Term) -> bool:
    match part:
        case Bind("forall", (variable,), _, ()):
            return variable.domain not in ("integer", "size")
    return isinstance(part, App) and part.op == "defined"


def symbols(*terms: Term) -> list[Sym]:
    """The free symbols in order of appearance, each after the sizes that its dimensions need."""
    free = frozenset[Sym]().union(*(term.free for term in terms))
    found: dict[Sym, None] = {}
    for term in walk(*terms):
        if isinstance(term, Sym) and term in free:
            found.update(dict.fromkeys(symbols(*term.lengths, *term.shape)))
            found[term] = None
        elif isinstance(term, Bind):
            sizes = (size for v in term.variables for size in (*v.lengths, *v.shape))
            found.update(dict.fromkeys(symbols(*sizes)))
    return list(found)


def renamed(variable: Sym, avoid: Iterable[Sym], domain: Domain | None = None) -> Sym:
    """A symbol like `variable`, with primes added until no symbol in `avoid` has its name."""
    taken, name = {symbol.name for symbol in avoid}, variable.name
    while name in taken:
        name += "'"
    return Sym(
        name, domain or variable.domain, variable.shape, variable.lengths, offsets=variable.offsets
    )


def substitute(term: Term, mapping: Substitution) -> Term:
    """Replace free symbols, all at once. The dimensions of other symbols stay as they are.

    A name whose body changes other than through its arguments is unfolded, since it would
    otherwise print as something that it no longer is.
    """
    done: dict[Term, Term] = {}
    random_values = {s for s, value in mapping.items() if value.is_random and not s.is_random}
    for part in not_by_outcome(term, random_values):
        name = min(symbol.name for symbol in part.free & random_values)
        raise ShapeError(f"{part} holds {name} fixed, so nothing random can replace it")

    def visit(node: Term) -> Term:
        if node.free.isdisjoint(mapping):
            return node
        if node not in done:
            done[node] = rebuild(node)
        return done[node]

    def rebuild(node: Term) -> Term:
        match node:
            case Sym():
                return _whole(node, mapping)
            case App("item" | "call", (Sym() as head, *args)) if isinstance(
                rule := mapping.get(head), Lambda
            ):
                return rule.at(map(visit, args))
            case App(op) if op in OF_WHOLE_LAWS and (randomised := node.free & random_values):
                name = min(symbol.name for symbol in randomised)
                raise ShapeError(f"{node} holds {name} fixed, so nothing random can replace it")
            case App(op, args):
                return apply(op, *map(visit, args))
            case Bind(_, _, _, (Sym() as point, *_)) if isinstance(mapping.get(point), Lambda):
                raise ShapeError(f"{node} varies {point}, so only a symbol can replace it")
            case Bind(op, variables, body, args):
                variables, body = _under_binder(variables, body, mapping)
                return bind(op, variables, body, *map(visit, args))
        assert isinstance(node, Ref)
        if node.captures.isdisjoint(mapping):
            arguments = tuple(map(visit, node.args))
            return Ref(node.name, arguments, visit(node.body), node.subscripts, node.captures)
        return visit(node.body)

    return visit(term)


def at_one_outcome(term: Term, twins: Mapping[Sym, Sym]) -> Term:
    """With fixed symbols for random ones. It is refused wherever the way back would be."""
    fixed = substitute(term, twins)
    substitute(fixed, {twin: symbol for symbol, twin in twins.items()})
    return fixed


def replaced(term: Term, old: Term, new: Term) -> Term:
    """With one subterm put for another, outside binders. A name around it is unfolded."""
    if term == old:
        return new
    if isinstance(term, Ref):
        return term if (body := replaced(term.body, old, new)) == term.body else body
    if isinstance(term, App) and term.args:
        return apply(term.op, *(replaced(arg, old, new) for arg in term.args))
    return term


def _whole(symbol: Sym, mapping: Substitution) -> Term:
    """What replaces a symbol that stands whole. For a finite sequence, that may be a column."""
    replacement = mapping[symbol]
    if not isinstance(replacement, Lambda):
        return replacement
    lengths = [substitute(length, mapping) for length in symbol.lengths]
    if len(lengths) != 1 or symbol.shape or infinite_side(lengths[0]):
        raise ShapeError(f"{symbol} stands whole here, so only a symbol can replace it")
    return bind("column", replacement.parameters, replacement.body, ONE, lengths[0])


def _under_binder(
    variables: tuple[Sym, ...], body: Term, mapping: Substitution
) -> tuple[tuple[Sym, ...], Term]:
    inner = {s: value for s, value in mapping.items() if s in body.free and s not in variables}
    incoming = frozenset[Sym]().union(*(value.free for value in inner.values()))
    kept: list[Sym] = []
    for variable in variables:
        if any(symbol.name == variable.name for symbol in incoming):
            fresh = renamed(variable, (*incoming, *body.free, *variables, *kept))
            inner[variable] = fresh
            variable = fresh
        kept.append(variable)
    return tuple(kept), substitute(body, inner)
