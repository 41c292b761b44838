"""The value of an integral, by an antiderivative or as one of the standard integrals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import is_op, length
from symcheck.deriving.rewriting import swapped, visible
from symcheck.deriving.working import chains, citations
from symcheck.deriving.working.inferences import SHORT, Inference, inference
from symcheck.deriving.working.likeness import shape_of
from symcheck.deriving.working.passages import Chain, Line, Passage, Words, say, terms_in
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.setting import Setting
from symcheck.terms.build import ZERO, apply, between, bind, div, infinite_side, sub
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.templates import instantiated
from symcheck.terms.traverse import Lambda, children, substitute

_LONGEST_FORMULA = 120
_INCOMPLETE = {
    "gammainc": ("t**(a - 1) * exp(-t)", "gamma(a)"),
    "betainc": ("t**(a - 1) * (1 - t)**(b - 1)", "beta(a, b)"),
}


def argument(here: Setting, claim: Term) -> list[Passage]:
    match claim:
        case App("eq", (Bind("integral") as whole, value)) if is_worked_out(value):
            return [Chain(whole, tuple(lines))] if (lines := evaluation(here, whole, value)) else []
    return []


def notation(here: Setting, passages: Sequence[Passage]) -> Iterator[Passage]:
    """The meaning of each incomplete integral that the passages name, where it first occurs."""
    parts = [part for term in terms_in(passages) for part in visible(term)]
    t = here.letter("tuv", Sym("t"))
    for op, (integrand, whole) in _INCOMPLETE.items():
        if t and (named := next((part for part in parts if is_op(part, op)), None)):
            end, *shapes = children(named)
            letters = dict(zip("tab", (t, *shapes), strict=False))
            integral = bind("integral", t, instantiated(integrand, letters), ZERO, end)
            yield say(
                "Write ", apply("eq", named, div(integral, instantiated(whole, letters))), "."
            )


def evaluation(here: Setting, start: Term, value: Term) -> list[Line]:
    """From a term to its value, with a line for each lemma by which the search integrates."""
    found = inference(here.known, apply("eq", start, value), efforts=[SHORT])
    facts = [node for node in found.below() if node.lemma] if found else []
    lines: list[Line] = []
    for _ in facts:
        term = chains.end_of(start, lines)
        fitting = ((n, i) for n in facts for i in visible(term) if _is_about(here, n, i))
        if (pair := next(fitting, None)) is None:
            break
        node, integral = pair
        result, reason = _result(here, node)
        link = apply("eq", integral, result)
        if not here.knowing(node.statement).proves(link):
            return []
        here = here.ranging(node.statement)
        lines.append(Line("eq", here.tidied(swapped(term, integral, result)), reason))
    end = chains.end_of(start, lines)
    rest = chains.equation(here, end, value)
    whole = chains.shortened(here, start, [*lines, *(rest.lines if rest else ())])
    return [*whole.lines] if whole and (rest or end == value) else []


def _is_about(here: Setting, node: Inference, integral: Term) -> bool:
    left = children(node.statement)[0]
    is_fit = is_op(node.statement, "eq") and is_op(left, "integral") and is_op(integral, "integral")
    return is_fit and shape_of(neatened(here, left)) == shape_of(neatened(here, integral))


def _result(here: Setting, node: Inference) -> tuple[Term, Words]:
    """What the lemma gives for its integral, tidied, and the reason."""
    assert isinstance(node.statement, App)
    whole, result = node.statement.args
    assert isinstance(whole, Bind)
    if node.lemma == "antiderivative" and isinstance(rule := node.args[1], Lambda):
        (x,), (low, high) = whole.variables, whole.args
        primitive = here.ranging(*between(x, low, high, "lt")).value(rule.at([x]))
        a, b = (
            ZERO
            if primitive == ZERO
            else bind("limit", x, primitive, end)
            if infinite_side(end)
            or not here.proves(apply("defined", substitute(primitive, {x: end})))
            else here.value(substitute(primitive, {x: end}))
            for end in (low, high)
        )
        return sub(b, a), ("by an antiderivative",)
    if not any(is_op(part, "integral") for part in visible(result)):
        result = neatened(here, here.deriver.renamed(result, here.goal))
        result = result if length(result) <= _LONGEST_FORMULA else here.value(result)
    reason = (
        "splitting the range"
        if node.lemma == "split_integral"
        else f"by {citations.title(node.lemma)}"
    )
    return result, (reason,)
