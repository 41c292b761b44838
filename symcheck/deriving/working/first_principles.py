"""Proofs from the definitions, for a claim that is itself one of the kernel's rules or lemmas.

Citing the rule would say nothing. The kernel proves each line, as it does any other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from inspect import signature
from typing import NamedTuple

from symcheck.deriving import rules
from symcheck.deriving.products import is_op
from symcheck.deriving.rewriting import mapped, swapped, visible
from symcheck.deriving.working import chains
from symcheck.deriving.working.inferences import SHORT, Inference, inference
from symcheck.deriving.working.passages import Chain, Line, Passage, Words, listed, say
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.setting import Setting
from symcheck.kernel.lemmas import LEMMAS
from symcheck.prover import THOROUGH
from symcheck.terms.build import (
    ONE,
    OO,
    ZERO,
    ShapeError,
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
from symcheck.terms.templates import instantiated
from symcheck.terms.traverse import Lambda, children, substitute

Step = str | tuple[str, ...]
"""A sentence, with formulas between dollar signs; or a chain: its first member, and then for each
line its relation, member and reason, with a semicolon after the first two."""


class _Argument(NamedTuple):
    steps: tuple[Step, ...]
    names: Mapping[str, str] = {}
    """Letters that stand for formulas in the lemma's arguments."""
    in_each_outcome: str = ""
    """A bound on random values of which one line takes the mean."""


_MEMBER = Sym("member\0", lengths=(OO,), is_random=True)
"""Stands for the body of a lemma's first argument, as a function of its index."""
_EXPONENTIAL = "by Markov's inequality for the exponential"
_ARGUMENTS = {
    "cantelli": _Argument(
        (
            "Shift by $u$ before squaring:",
            (
                "P(X - E(X) >= t)",
                "le; P((X - E(X) + u)**2 >= (t + u)**2); by monotonicity",
                "le; E((X - E(X) + u)**2) / (t + u)**2; by Markov's inequality",
                "eq; (var(X) + u**2) / (t + u)**2; expanding the square",
                "eq; var(X) / (var(X) + t**2); cancelling",
            ),
        ),
        {"u": "var(X) / t"},
    ),
    "subgaussian_tail": _Argument(
        (
            "With the exponent $u$, which is the best,",
            (
                "P(X - E(X) >= t)",
                f"le; exp(-u * t) * E(exp(u * (X - E(X)))); {_EXPONENTIAL}",
                "le; exp(-u * t) * exp(u**2 * v / 2); by the definition of a sub-Gaussian value",
                "eq; exp(-t**2 / (2 * v)); by the laws of exponents",
            ),
        ),
        {"u": "t / v"},
    ),
    "subgaussian_maximum": _Argument(
        (
            "For any $s > 0$,",
            (
                "exp(s * E(greatest))",
                "le; E(exp(s * greatest)); by Jensen's inequality",
                "le; E(sum(exp(s * member[j]), j, low, high)); as it is one of the terms",
                "eq; sum(E(exp(s * member[j])), j, low, high); by linearity",
                "le; n * exp(s * centre + s**2 * proxy / 2); by the hypotheses",
            ),
            "Take logarithms and divide by $s$, for the bound"
            " $centre + log(n) / s + s * proxy / 2$."
            " Its infimum over $s$ is $centre + sqrt(2 * proxy * log(n))$.",
        ),
        {"n": "high - low + 1"},
        "exp(s * greatest) <= sum(exp(s * member[j]), j, low, high)",
    ),
    "gaussian": _Argument(
        (
            "Take from $x$ its regression on $y$. What is left is uncorrelated with $y$:",
            (
                "cov(x - K * y, y)",
                "eq; cov(x, y) - K * cov(y, y); by bilinearity",
                "eq; 0 * cov(x, y); cancelling",
            ),
            "The two are jointly Gaussian, and so independent. Given $y$, what is left thus "
            "keeps its law, whose mean is $E(x) - K * E(y)$ and whose covariance is",
            (
                "cov(x - K * y, x - K * y)",
                "eq; cov(x - K * y, x); as it is uncorrelated with $y$",
                "eq; cov(x, x) - K * cov(y, x); by bilinearity",
            ),
            "Adding back $K * y$, which is then fixed, gives the claim.",
        ),
        {"K": "cov(x, y) * inv(cov(y, y))"},
    ),
}


def of_lemma(here: Setting, claim: Term, node: Inference) -> list[Passage]:
    """For a claim that the kernel proves by one lemma alone."""
    if is_op(claim, "convex"):
        return _convexity(here, claim)
    if (argument := _ARGUMENTS.get(node.lemma)) is None:
        return []
    with suppress(KeyError, ShapeError):  # the lemma was taken in another of its forms
        letters, names = _letters(here, node), argument.names.items()
        letters |= {name: neatened(here, instantiated(body, letters)) for name, body in names}
        term = partial(_filled, here, letters, node.args[0])
        passages = [_passage(step, term) for step in argument.steps]
        if argument.in_each_outcome:
            bound = term(argument.in_each_outcome)
            if inference(here.known, bound, [Hint("lemma", (bound,), "each_outcome")], [THOROUGH]):
                here = here.knowing(bound)
        if all(chains.holds(here, each) for each in passages if isinstance(each, Chain)):
            return passages
    return []


def _letters(here: Setting, node: Inference) -> dict[str, Term]:
    names = signature(LEMMAS[node.lemma].state).parameters
    letters = {
        name: arg for name, arg in zip(names, node.args, strict=False) if isinstance(arg, Term)
    }
    if s := here.letter("sur", Sym("s", "positive")):
        letters["s"] = s
    match node.args:
        case (Bind(_, (j,), _, (low, high)), *_):
            letters |= {"j": j, "member": _MEMBER, "low": low, "high": high}
    return letters


def _filled(here: Setting, letters: Mapping[str, Term], subject: object, template: str) -> Term:
    term = instantiated(template, letters)
    if isinstance(subject, Bind):
        term = substitute(term, {_MEMBER: Lambda(subject.variables, subject.body)})
    return here.tidied(here.deriver.renamed(term, here.goal))


def _passage(step: Step, term: Callable[[str], Term]) -> Passage:
    def words(text: str) -> Words:
        return tuple(
            term(part) if k % 2 else part for k, part in enumerate(text.split("$")) if part
        )

    if isinstance(step, str):
        return say(*words(step))
    rows = (line.split("; ") for line in step[1:])
    return Chain(term(step[0]), tuple(Line(op, term(new), words(why)) for op, new, why in rows))


def _convexity(here: Setting, claim: Term) -> list[Passage]:
    """Of a formula in functions that are known to be convex, from the chord of each."""
    assert isinstance(claim, Bind)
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
        say("For any ", u, " and ", v, ", and any ", t, " from ", ZERO, " to ", ONE, ","),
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
