"""A derivative in u[1] holds u[2] fixed, which `u[1] + u[2] == 1` does not allow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symcheck.authoring.dependence.constraints import Constraint, is_named, names
from symcheck.authoring.dependence.links import Motion, ties
from symcheck.authoring.dependence.points import is_side_constraint
from symcheck.terms.nodes import Bind, Sym, Term
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import children, replaced, walk


def between_elements(binder: Bind, known: Sequence[Constraint]) -> Iterator[str]:
    """A message for each other element that moves, if each is taken for a symbol of its own."""
    if binder.op != "diff" or len(binder.args) == 1:
        return
    (whole,), at, body = binder.variables, binder.args[1:], binder.body
    x = whole.name

    def is_element(part: Term) -> bool:
        return getattr(part, "op", "") in ("item", "entry") and is_named(children(part)[0], x)

    def symbol(indices: Sequence[Term]) -> Sym:
        return Sym(f"{x}{list(indices)}", whole.domain)

    def apart(side: Term) -> Term:
        for part in (part for part in walk(side) if is_element(part) and not part.shape):
            side = replaced(side, part, symbol(children(part)[1:]))
        return side

    def has_several(each: Constraint) -> bool:
        """Whether it is an equation between elements that it does not list, as for their sum."""
        is_one = isinstance(each.left, Sym) or is_element(each.left)
        is_solved = is_one and x not in names(each.left) & names(each.right)
        return each.op == "eq" and not is_solved and x in each.written

    known = [each for each in known if each.op != "eq" or is_side_constraint(each, body)]
    listed = [
        replace(c, left=apart(c.left), right=apart(c.right)) if c.is_plain else c for c in known
    ]
    found = ties(Motion("diff", symbol(at).name, (), names(apart(body)), "usual", True), listed)
    general = next(filter(has_several, listed), None)
    for other in (part for part in filter(is_element, walk(body)) if part.free <= body.free):
        indices = children(other)[1:]
        cause = tie.constraint if (tie := found.get(symbol(indices).name)) else general
        if cause and indices != at:
            yield (
                f"{cause.source} ties the elements of {plain_name(x)} together, but {binder} "
                f"holds {other} fixed. If it is to vary, define the elements with let; if "
                "not, differentiate in another variable"
            )
