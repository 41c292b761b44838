"""Tables of the few values that a random term takes, for the lemma `by_table`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from math import prod

from symcheck.kernel.context import Stuck
from symcheck.kernel.proof import Proof, Scope
from symcheck.search.attempt import Attempt
from symcheck.search.laws.derivation import Laws, said
from symcheck.search.laws.parts import has_root
from symcheck.terms import laws
from symcheck.terms.build import ONE, apply, infinite_side, number, unfolded
from symcheck.terms.events import in_place
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, walk

_MAX_VALUES, _MAX_CELLS = 12, 250


def covering(attempt: Attempt, values: set[Term]) -> tuple[Scope, list[Term]]:
    """Tables that hold all these values, and a scope that knows their masses; or `Stuck`."""
    stated, found, masses = _stated(attempt), list[list[Term]](), list[Proof]()
    whole = [cells for subjects, cells in stated.items() if values <= {*subjects}]
    for x in sorted(values, key=repr) if not whole else ():
        first = apply("item", children(x)[0], ONE) if _is_member(x) else x
        if cells := stated.get((x,)) or [in_place(c, first, x) for c in stated.get((first,), ())]:
            found.append(cells)
        elif points := next(_ranges(attempt, (x, first)), None):
            found.append([apply("eq", x, point) for point in points])
        elif len(values) > 1 and (own := _of_a_law(attempt, x)):
            found.append([apply("eq", x, point) for point, _ in own])
            masses += [proof for _, proof in own]
        else:
            raise Stuck(x)
    if not (found := found or whole[:1]) or prod(map(len, found)) > _MAX_CELLS:
        raise Stuck(attempt.statement)
    scope = attempt.scope.knowing(*masses) if masses else attempt.scope
    return scope, [apply("or", *cells) for cells in found]


def _is_member(term: Term) -> bool:
    return has_root(term, "item") and len(children(term)) == 2


def _stated(attempt: Attempt) -> dict[tuple[Term, ...], list[Term]]:
    """The cells whose probabilities the hypotheses mention, by the terms that they give values."""
    found: dict[tuple[Term, ...], list[Term]] = defaultdict(list)
    for hypothesis in attempt.scope.hypotheses:
        for part in walk(hypothesis):
            if has_root(part, "indicator") and part.free <= hypothesis.free:
                (cell,) = children(unfolded(part))
                equations = [*map(unfolded, laws.conjuncts(unfolded(cell)))]
                if all(has_root(each, "eq") for each in equations):
                    cells = found[tuple(children(each)[0] for each in equations)]
                    cells += [cell] * (cell not in cells)
    return found


def _integers(attempt: Attempt, low: Term, high: Term) -> list[Term]:
    """None unless they are few."""
    ends = [None if infinite_side(end) else attempt.normal(end) for end in (low, high)]
    first, last = (None if end is None else end.whole for end in ends)
    if first is None or last is None or last - first >= _MAX_VALUES:
        return []
    return [number(k) for k in range(first, last + 1)]


def _ranges(attempt: Attempt, names: tuple[Term, ...]) -> Iterator[list[Term]]:
    """Each range of j for which a hypothesis speaks of `x == j`."""
    for binder in walk(*attempt.scope.hypotheses):
        if isinstance(binder, Bind) and binder.op == "forall" and binder.args:
            cases = {App("eq", (name, binder.variables[0])) for name in names}
            if not cases.isdisjoint(walk(binder.body)):
                yield _integers(attempt, binder.args[0], binder.args[1])


def _of_a_law(attempt: Attempt, x: Term) -> list[tuple[Term, Proof]]:
    """Each value, with the proof of its mass."""
    known = Laws(attempt)
    for stated in known.of(x)[:1]:
        if laws.row(law := said(stated).law).is_discrete:
            points = _integers(attempt, *laws.ends(law))
            return [(k, mass) for k in points if (mass := known.lemma("mass", stated, k))]
    return []
