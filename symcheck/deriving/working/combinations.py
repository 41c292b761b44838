"""A certificate that an inequality is a sum of multiples of known ones, and of squares."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from symcheck.deriving.products import is_op, length
from symcheck.deriving.working import citations
from symcheck.deriving.working.inferences import Inference
from symcheck.deriving.working.passages import Cited, Passage, Words, listed, say
from symcheck.deriving.working.polishing import in_authors_words, neatened, polished
from symcheck.deriving.working.setting import AT_A_GLANCE, KERNEL_ALONE, Setting, bare
from symcheck.kernel.lemmas.class_bounds import slack
from symcheck.terms.build import (
    ONE,
    ZERO,
    ShapeError,
    add,
    apply,
    conjunction,
    div,
    mul,
    sub,
    unfolded,
)
from symcheck.terms.nodes import App, Term
from symcheck.terms.traverse import children

Cite = Callable[[Setting, Sequence[Inference]], tuple[list[Passage], Setting]]
_ORDERS = ("le", "ge", "lt", "gt")
_LONGEST_WEIGHT = 60


def combined(here: Setting, claim: Term, node: Inference, cite: Cite) -> list[Passage]:
    """The inequalities with their multipliers, and what their sum comes to."""
    parts = [arg for arg in node.args[1:] if isinstance(arg, Term)]
    count = len(parts) // 2
    at_hand = [
        fact for each in node.premises if each.rule == "procedures" for fact in each.premises
    ]
    equations = [each.statement for each in at_hand if is_op(each.statement, "eq", "and")]
    passages: list[Passage] = []
    multiples: list[tuple[Term, Term]] = []
    squares: list[Term] = []
    for weight, fact in zip(parts[::2], node.premises[count : 2 * count], strict=True):
        if fact.rule == "procedures" and is_op(children(slack(fact.statement))[0], "norm2", "pow"):
            squares.append(mul(here.value(weight), slack(fact.statement)))
            continue
        factor, source = _recognised(here.knowing(*equations), fact, at_hand)
        more, informed = cite(here, [source])
        if informed is not here and not more:  # it is too long to be shown
            return []
        known = informed.facts[-1] if informed != here else source.statement
        passages, here = passages + more, informed
        multiples.append(
            (here.value(mul(weight, factor)) if factor != ONE else here.value(weight), known)
        )
    solved = here.knowing(*equations)
    squares = [_tidy_square(solved, each) for each in squares]
    root = unfolded(claim)
    assert isinstance(root, App)
    small, large = root.args if root.op == "le" else root.args[::-1]
    total = add(*(mul(c, slack(fact)) for c, fact in multiples), *squares)
    signs = [apply("ge", each, ZERO) for each in (*(c for c, _ in multiples), *squares)]
    informed = here.knowing(*(each.statement for each in at_hand))
    identity = apply("eq", sub(large, small), total)
    if not (informed.proves(identity, KERNEL_ALONE) and all(map(informed.proves, signs))):
        return []
    using = citations.needed(here, identity, at_hand)
    more, here = cite(here, [each for each in using if each.rule == "lemma"])
    used = [polished(here, each.statement) for each in using if each.rule != "lemma"]
    used += [
        f for f in here.knowing(*used).needed(identity) if is_op(bare(f), "eq") and f not in used
    ]
    lead = _adding(here, multiples, used)
    if not squares:
        return [*passages, *more, Cited(lead, claim)]
    sharper = apply("le", add(*[small] * (small != ZERO), *squares), large)
    reason = here.reason(conjunction(signs[len(multiples) :]), "")
    added = "added terms are" if squares[1:] else "added term is"
    because = (", ", *reason) if reason != ("",) else ()
    ending = say(f"The {added} not negative", *because, ", and may be dropped.")
    return [*passages, *more, Cited(lead, sharper), ending]


def _tidy_square(here: Setting, square: Term) -> Term:
    neat = neatened(here, here.deriver.renamed(square, here.goal))
    return here.tidied(in_authors_words(here, neat, solves=True))


def _recognised(here: Setting, fact: Inference, at_hand: list[Inference]) -> tuple[Term, Inference]:
    """A known inequality of which the fact is the normal form, up to a factor; or the fact."""
    if fact.rule == "procedures":
        given = (Inference(each) for each in here.facts[::-1])
        for known in (each for each in (*given, *at_hand) if is_op(each.statement, *_ORDERS)):
            ours, theirs = slack(fact.statement), slack(known.statement)
            if here.proves(apply("eq", ours, theirs), AT_A_GLANCE):
                return ONE, known
            with suppress(ShapeError):
                ratio = here.value(div(ours, theirs)) if length(theirs) > _LONGEST_WEIGHT else ours
                if (
                    length(ratio) <= _LONGEST_WEIGHT
                    and not any(s.shape for s in ratio.free)
                    and ratio != ours
                ):
                    return ratio, known
    return ONE, fact


def _adding(here: Setting, multiples: list[tuple[Term, Term]], equations: list[Term]) -> Words:
    """As in "Add (1) and (2) times 2, and expand, to get"."""
    named: list[Words] = [
        (here.labels.get(fact, fact), *(" times ", weight) * (weight != ONE))
        for weight, fact in sorted(multiples, key=lambda pair: pair[0] != ONE)
    ]
    put = [here.labels.get(each, bare(each)) for each in equations]
    using: Words = (", using ", *listed(put)) if put else ()
    if not named:
        return ("Expanding both sides", *using, ",")
    if len(named) == len(named[0]) == 1:
        return ("Rearranging ", *named[0], *using, ",")
    return (
        "Add " if named[1:] else "Take ",
        *listed(named),
        ", and expand",
        *using,
        ". This gives",
    )
