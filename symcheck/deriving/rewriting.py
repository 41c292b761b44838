"""Rebuilding a term as it is written, part by part."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symcheck.deriving.products import Product, is_op, read
from symcheck.terms.build import apply, bind, mul
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.shorthand import as_written
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import children, substitute

_SPARE_INDICES, _SPARE_VARIABLES = "ijklmrst", "tuvzxy"


def mapped(term: Term, change: Callable[[Term], Term]) -> Term:
    """With each direct part changed. A name is not looked into."""
    if isinstance(term, App):
        args = tuple(map(change, term.args))
        return term if args == term.args else apply(term.op, *args)
    if isinstance(term, Bind):
        body, args = change(term.body), tuple(map(change, term.args))
        is_same = (body, args) == (term.body, term.args)
        return term if is_same else bind(term.op, term.variables, body, *args)
    return term


def swapped(term: Term, old: Term, new: Term) -> Term:
    """With one subterm put for another, under binders too."""
    return new if term == old else mapped(term, lambda part: swapped(part, old, new))


def visible(term: Term) -> Iterator[Term]:
    """The term and its parts as printed, parents first."""
    yield term
    if isinstance(term, App | Bind):
        for part in (term.body, *term.args) if isinstance(term, Bind) else term.args:
            yield from visible(part)


def with_indices(term: Term, indices: Sequence[Sym], taken: frozenset[str]) -> Term:
    """With the kernel's bound variables renamed: to the author's `indices`, or else to letters
    that are not `taken`."""
    spare = [Sym(name, "integer") for name in _SPARE_INDICES if name not in taken]
    spare += [Sym(f"i_{k}", "integer") for k in range(1, term.depth) if f"i_{k}" not in taken]

    def visit(part: Term, outer: frozenset[Sym]) -> Term:
        if not isinstance(part, Bind):
            return mapped(part, lambda inner: visit(inner, outer))
        old, *others = part.variables
        new, used = old, {plain_name(symbol.name) for symbol in outer | part.free}
        if "\0" in old.name or (old.shape and "'" in old.name):
            stems = (old.name.partition("\0")[0] or "t", *_SPARE_VARIABLES)
            alike = [each for each in indices if each.shape and len(each.shape) == len(old.shape)]
            whole = [each for each in indices if each.domain == "integer"]
            own = whole if old.domain == "integer" else [*alike, *map(Sym, stems)]
            new = next(s for s in (*own, *spare) if plain_name(s.name) not in used)
            new = Sym(new.name, old.domain, old.shape, old.lengths)
        body = visit(substitute(part.body, {old: new}), outer | {new})
        return bind(part.op, (new, *others), body, *(visit(arg, outer) for arg in part.args))

    return visit(term, term.free)


def in_order(*terms: Term) -> list[Sym]:
    """The symbols, in the order in which a reader meets them, names being read as they come."""
    found: dict[Term, None] = {}
    stack = [*terms[::-1]]
    while stack:
        if (term := stack.pop()) not in found:
            found[term] = None
            stack += (*term.args, term.body) if isinstance(term, Bind) else children(term)[::-1]
    return [term for term in found if isinstance(term, Sym)]


def matched(pattern: Term, term: Term, variables: tuple[Sym, ...]) -> dict[Sym, Term] | None:
    """Values of the variables at which the pattern is the term."""
    found: dict[Sym, Term] = {}

    def fits(ours: Term, theirs: Term) -> bool:
        if isinstance(ours, Sym) and ours in variables:
            return len(ours.shape) == len(theirs.shape) and found.setdefault(ours, theirs) == theirs
        if ours.free.isdisjoint(variables):
            return ours == theirs
        match as_written(ours), as_written(theirs):
            case (App(f, us), App(g, vs)) | (Ref(f, us), Ref(g, vs)):
                return f == g and len(us) == len(vs) and all(map(fits, us, vs))
            case Bind(f, xs, u, us), Bind(g, ys, v, vs):
                return (f, xs, len(us)) == (g, ys, len(vs)) and all(map(fits, (u, *us), (v, *vs)))
        return False

    return found if fits(pattern, term) and len(found) == len(variables) else None


def rewritten(
    term: Term, old: Term, new: Term, variables: tuple[Sym, ...], kept: set[Term]
) -> Term:
    """With each instance of `old` that is not `kept` replaced by that of `new`."""
    if term in kept:
        return term
    if (values := matched(old, term, variables)) is not None:
        return substitute(new, values)
    if (
        is_op(old, "mul")
        and is_op(term, "mul")
        and not variables
        and read(old) == Product(chain=read(old).chain)
    ):
        whole, part = read(term), read(old).chain
        for k in range(len(whole.chain)):
            if whole.chain[k : k + len(part)] == part:
                scalars = [arg for arg in children(term) if not arg.shape]
                shorter = mul(*scalars, *whole.chain[:k], new, *whole.chain[k + len(part) :])
                return shorter if read(mul(*scalars)) == whole._replace(chain=()) else term
    return mapped(term, lambda part: rewritten(part, old, new, variables, kept))
