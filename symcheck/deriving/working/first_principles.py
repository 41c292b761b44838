"""Proofs from the definitions, for a claim that is itself one of the kernel's rules.

Citing the rule would say nothing. The kernel proves each line, as it does any other.
"""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.deriving import rules
from symcheck.deriving.products import is_op
from symcheck.deriving.rewriting import mapped, swapped, visible
from symcheck.deriving.working import chains
from symcheck.deriving.working.inferences import SHORT, inference
from symcheck.deriving.working.passages import Chain, Line, Passage, in_range, listed, say
from symcheck.deriving.working.setting import Setting
from symcheck.terms.build import (
    ONE,
    ZERO,
    add,
    apply,
    between,
    bind,
    mul,
    sub,
    unfolded,
)
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import children, substitute


def of_convexity(here: Setting, claim: Term) -> list[Passage]:
    """Of a formula in functions that are known to be convex, from the chord of each."""
    if not (isinstance(claim, Bind) and claim.op == "convex"):
        return []
    (x,), body = claim.variables, claim.body
    u, v, t = here.letter("uyz", x), here.letter("vwq", x), here.letter("ts", Sym("t"))
    if not (u and v and t):
        return []

    def mixed(term: Term) -> Term:
        return add(mul(t, substitute(term, {x: u})), mul(sub(ONE, t), substitute(term, {x: v})))

    inner, chords, hints, used = body, body, list[Hint](), list[Term]()
    for call in dict.fromkeys(p for p in visible(body) if is_op(p, "call") and x in p.free):
        f, point, *others = children(call)
        known = (k for k in here.facts if is_op(k, "convex") and f in k.free)
        if others or (fact := next(known, None)) is None:
            return []
        inner = swapped(inner, call, apply("call", f, mixed(point)))
        chords, used = swapped(chords, call, mixed(call)), [*used, fact]
        ends = (substitute(point, {x: end}) for end in (u, v))
        hints.append(Hint("lemma", (fact, *ends, t), "below_chord"))
    inside, start = here.ranging(*between(t, ZERO, ONE, "le")), substitute(body, {x: mixed(x)})
    if (
        not used
        or x in chords.free
        or not inference(inside.known, apply("le", inner, chords), hints, [SHORT])
    ):
        return []
    is_equal = inside.proves(apply("eq", chords, mixed(body)))
    first = Line("eq", inner, ("as the inner map is affine",))
    last = Line(
        "eq" if is_equal else "le",
        mixed(body),
        ("regrouping" if is_equal else "bounding each value",),
    )
    if not (
        chains.holds(inside, Chain(start, (first,)))
        and chains.holds(inside, Chain(chords, (last,)))
    ):
        return []
    lines = [*[first] * (inner != start), Line("le", chords, ("since ", *listed(used)))]
    lines += [last] * (chords != last.term)
    return [
        say("For any ", u, " and ", v, ", and any ", t, " with ", in_range(t, ZERO, ONE), ","),
        Chain(start, tuple(lines)),
    ]


def of_identity(here: Setting, claim: Term) -> list[Passage]:
    """For an equation that is one rule of calculation: through the entries, or the moments."""
    if not is_op(root := unfolded(claim), "eq"):
        return []
    left, right = children(root)
    i, j, k = (here.letter(choices, Sym("i", "integer")) for choices in ("ir", "js", "kl"))
    if not (i and j and k):
        return []
    lead: list[Passage] = []
    if any(is_op(side, "var", "cov") for side in (left, right)):
        first, second = (_by_means(here, side) for side in (left, right))
        definition, why = "by definition", "by linearity"
    elif left.shape and ONE not in left.shape:
        here = here.ranging(
            *between(i, ONE, left.shape[0], "le"), *between(j, ONE, left.shape[1], "le")
        )
        first, second = (_entry(side, i, j, iter([k])) for side in (left, right))
        left, right = (apply("entry", side, i, j) for side in (left, right))
        lead, definition, why = [say("Entry by entry,")], "by definition", "reordering"
    else:
        first, second = (_by_entries(side, i, [j, k]) for side in (left, right))
        definition, why = "by the definition of the trace", "rearranging the sums"
    if first == left or any(
        is_op(p, "entry") and children(p)[0].depth > 1 for s in (first, second) for p in visible(s)
    ):
        return []
    lines = [Line("eq", first, (definition,)), *[Line("eq", second, (why,))] * (first != second)]
    chain = Chain(left, (*lines, *[Line("eq", right, (definition,))] * (second != right)))
    return [*lead, chain] if chains.holds(here, chain) else []


def _by_means(here: Setting, term: Term) -> Term:
    if is_op(term, "var", "cov"):
        return rules.definition_of_variance(here.layout, term) or term
    return mapped(term, lambda part: _by_means(here, part))


def _by_entries(term: Term, i: Sym, spare: list[Sym]) -> Term:
    """With each trace as a sum of entries."""
    match term:
        case App("tr", (matrix,)):
            return bind("sum", i, _entry(matrix, i, i, iter(spare)), ONE, matrix.shape[0])
    return mapped(term, lambda part: _by_entries(part, i, spare))


def _entry(matrix: Term, i: Term, j: Term, spare: Iterator[Sym]) -> Term:
    match matrix:
        case App("transpose", (inner,)):
            return _entry(inner, j, i, spare)
        case App("add" | "neg"):
            return apply(matrix.op, *(_entry(part, i, j, spare) for part in matrix.args))
        case App("mul", (first, *rest)) if not first.shape:
            return mul(first, _entry(mul(*rest), i, j, spare))
        case App("mul", (first, *rest)) if mul(*rest).shape and (k := next(spare, None)):
            both = mul(_entry(first, i, k, spare), _entry(mul(*rest), k, j, spare))
            return bind("sum", k, both, ONE, first.shape[1])
    return apply("entry", matrix, i, j)
