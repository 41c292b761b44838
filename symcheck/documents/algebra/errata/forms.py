"""Binomial terms, cross-entropies, divergences and variances with one part out of place.

Each has its usual form in all other parts, so the text need not name it or derive it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import flat_factors, unsigned
from symcheck.documents.algebra.facts.scope import EQUALITIES
from symcheck.documents.algebra.syntax import ONE, TWO, Node, factors_of, letter, walk
from symcheck.documents.claims import Ruling

_CODE = "broken-form"
_BINOMIAL = re.compile(r"binom|choose")
_LOGARITHM = re.compile(r"log|ln")
_DIVERGENCE = re.compile(r"K ?L")


def _difference(node: Node) -> tuple[Node, Node] | None:
    """The a and b of a − b."""
    match node:
        case Node("add", _, (first, Node("neg", _, (second,)))):
            return first, second
    return None


def binomial_term(site: Site) -> Iterator[Ruling]:
    """C(n, k) p^k (1 − p)^(n − k), with another letter for one n or k."""
    for node in site.parts("mul", _BINOMIAL):
        factors = flat_factors(node)
        counts = [each for each in factors if each.text == "binomial"]
        powers = [each for each in factors if each.op == "pow"]
        if len(counts) != 1 or len(powers) != 2 or any(n.text == "factorial" for n in walk(node)):
            continue
        (p, hits), (q, misses) = (power.args for power in powers)
        if _difference(q) != (ONE, p) or not (rest := _difference(misses)):
            continue
        (trials, chosen), (whole, taken) = counts[0].args, rest
        is_named = all(part.op == "name" for part in (trials, chosen, hits, taken))
        if is_named and (whole.op == "name" or whole == ONE):
            pairs = [(whole, trials), (hits, taken) if chosen == taken else (taken, hits)]
            for odd, due in (pair for pair in (*pairs, (chosen, hits)) if pair[0] != pair[1]):
                one, other = site.line.quoted(odd), site.line.quoted(due)
                message = f"this binomial term has {one} here, and {other} for the same count"
                yield finding(_CODE, message, odd)
                return


class _WeightedLog(NamedTuple):
    is_negative: bool
    weight: Node
    argument: Node


def _weighted_log(term: Node) -> _WeightedLog | None:
    match flat_factors(unsigned(term)):
        case [weight, Node("function", "log", (argument, *_))]:
            is_negative = (term.op == "neg") != (weight.op == "neg")
            return _WeightedLog(is_negative, unsigned(weight), argument)
    return None


def cross_entropy(site: Site) -> Iterator[Ruling]:
    """y log p + (1 − y) log(1 − p), with opposite signs, or with y for the second p."""
    for node in site.parts("add", _LOGARITHM):
        terms = [term for term in node.args if any(n.text == "log" for n in walk(term))]
        first, second = map(_weighted_log, terms) if len(terms) == 2 else (None, None)
        if not (first and second) or _difference(second.weight) != (ONE, first.weight):
            continue
        complement = _difference(second.argument)
        if complement == (ONE, first.argument) and first.is_negative != second.is_negative:
            yield finding(_CODE, "the two terms of this entropy have opposite signs", terms[1])
        elif complement and complement == (ONE, first.weight) != (ONE, first.argument):
            due = site.line.quoted(first.argument)
            message = f"the first term of this cross-entropy has {due} under its logarithm"
            yield finding(_CODE, message, complement[1], due)


def _law(density: Node) -> str:
    """The p of p(x), P(x | z) or p_i."""
    head = density.args[0] if density.op == "call" else density
    return letter(head).lower() if head.op == "name" else ""


def divergence(site: Site) -> Iterator[Ruling]:
    """KL(p ‖ q) = Σ p log(p/q), with p and q in other places."""
    line = site.line
    call, total = line.trees[0], unsigned(line.trees[1])
    if call.op != "call" or len(call.args) != 3 or total.op not in ("sum", "int"):
        return
    is_named = _DIVERGENCE.search(line.quoted(call.args[0]))
    if not is_named or line.chain.relation(0) not in EQUALITIES or line.sides[1].choices.caveat:
        return
    term = _weighted_log(total.args[0])
    if not term or term.argument.op != "div":
        return
    first, second = map(_law, call.args[1:])
    weight, above, below = map(_law, (term.weight, *term.argument.args))
    if term.is_negative != (line.trees[1].op == "neg"):
        above, below = below, above
    is_of_both = first and second and {weight, above, below} == {first, second} != {first}
    if is_of_both and (weight, above, below) != (first, first, second):
        p, q = map(line.quoted, call.args[1:])
        message = f"this divergence is the mean, under {p}, of the logarithm of {p} over {q}"
        yield finding(_CODE, message, term.weight if weight != first else term.argument)


def variance(site: Site) -> Iterator[Ruling]:
    """s² = (1/n) Σ (x_i − x̄): the deviations are not squared, so they add up to 0."""
    left, right = site.line.trees[:2]
    if not (left.op == "var" or (left.op == "pow" and left.args[1] == TWO)) or not site.is_read:
        return
    *shares, total = factors_of(right.args[0] if right.op == "div" else right)
    if total.op != "sum" or any(node.op == "sum" for node in walk(*shares)):
        return
    match _difference(total.args[0]):
        case Node("name") as item, Node("name") as mean if letter(item) == letter(mean):
            if mean.text.startswith(r"\overline "):
                place, quote = site.enclosed(total.args[0])
                yield finding(_CODE, "deviations from the mean add up to 0", place, f"{quote}^2")
