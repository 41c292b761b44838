"""What a proof cites: as few facts as will do, each by a name that a reader knows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from inspect import signature
from itertools import combinations, permutations

from symcheck.deriving.products import is_op, length
from symcheck.deriving.rewriting import matched, swapped, visible
from symcheck.deriving.working.inferences import Inference, recorded
from symcheck.deriving.working.likeness import shape_of
from symcheck.deriving.working.passages import (
    Chain,
    Cited,
    Line,
    Passage,
    Words,
    listed,
    references,
    relabelled,
    say,
    words_of,
)
from symcheck.deriving.working.polishing import in_authors_words, neatened
from symcheck.deriving.working.setting import (
    AT_A_GLANCE,
    KERNEL_ALONE,
    LINE,
    TURNED,
    Setting,
    bare,
    quantified,
)
from symcheck.kernel.lemmas import LEMMAS
from symcheck.prover import where_defined
from symcheck.search.strategy import Search
from symcheck.terms.build import ShapeError, apply, is_statement, neg
from symcheck.terms.events import probability
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.operators import DERIVATIVES, OPERATORS, SIDE_CONDITIONS
from symcheck.terms.traverse import Lambda, children

_LONGEST_CITED, _MAX_TESTED, _LONGEST_ARGUMENTS = 260, 24, 70
_NAMES = {
    "at_points": "the hypothesis",
    "best_bound": "the definition of the extremum",
    "extremum_at": "the definition of the extremum",
    "by_squares": "taking square roots",
    "linear": "the linearity and monotonicity of the integral or sum",
    "weyl_above": "Weyl's inequality",
    "weyl_below": "Weyl's inequality",
    "rayleigh": "the Rayleigh–Ritz bounds",
    "interlacing": "Cauchy's interlacing theorem",
    "eigenvalue_monotone": "the monotonicity of eigenvalues",
    "inverse_antitone": "the reversal of order under inversion",
    "order_kept": "the spectral mapping theorem",
    "order_reversed": "the spectral mapping theorem",
    "bilinear_bound": "the definition of the operator norm",
    "quadratic_bound": "the definition of the operator norm",
    "stretch_at_most": "the definition of the operator norm",
    "singular_of_sum": "Weyl's inequality for singular values",
    "weaker_class": "rewriting",
    "class_by_derivatives": "the second-derivative test",
    "class_of_terms": "the rule for sums",
    "class_of_sum": "the rule for sums",
    "class_of_multiple": "the rule for multiples",
    "class_of_maximum": "the rule for maxima",
    "least_constant": "comparing the constants",
    "root_squared": "the definition of the root",
    "gaussian": "the formula for a Gaussian law",
    "same_law": "comparing parameters",
    "probability": "the distribution function",
    "expectation": "the definition of the mean",
    "increasing": "the mean value theorem",
    "witness": "the range of the index",
    "subgaussian_sum": "the rule for independent sums",
    "subgaussian_affine": "the rule for affine maps",
}
"""Where a lemma's title, which says what it is trusted on, is not what a lecturer would say."""
_PREMISES = {
    "order_kept": "the function keeps the order of the eigenvalues",
    "order_reversed": "the function reverses the order of the eigenvalues",
}
"""Where words say a lemma's one premise better than its formula does."""
_JOINING = ("combination", "same_law", "weaker_class", "least_constant")
_POINTS = ("x", "y", "point", "points")
_MATRICES = ("A", "B", "U", "V", "u", "v")


def title(lemma: str) -> str:
    return _NAMES.get(lemma, LEMMAS[lemma].title)


def namesakes(lemma: str) -> list[str]:
    """The lemmas that a reader knows by the same name."""
    return [other for other in LEMMAS if title(other) == title(lemma)]


def sources(node: Inference) -> str:
    """The lemmas that it rests on, or the hypothesis of which it is an instance."""
    titles = [title(each.lemma) for each in node.below() if each.lemma not in ("", *_JOINING)]
    titles = titles[:1] if node.lemma else titles
    fallback = "the hypothesis" if node.rule == "instance" else ""
    return "".join(map(str, listed([*dict.fromkeys(titles)]))) or fallback


def in_brief(node: Inference, lead: Words) -> str:
    """For a margin: the facts that the lead refers to, and the lemma."""
    labels = [f"({number})" for number in references([say(*lead)])]
    labels += ["the hypotheses"] * (lead[:1] == ("Since ",))
    return "".join(map(str, listed([*labels, source]))) if (source := sources(node)) else ""


def method(node: Inference) -> frozenset[str]:
    """The lemmas that it rests on, with the last one marked; none if they are too few to tell.
    Two proofs that have the same are much alike."""
    lemmas = {each.lemma for each in node.below()} - {""}
    is_telling = len(lemmas) > 1
    return frozenset({*lemmas, f"last: {node.lemma}"} if is_telling else ())


def rests_on_a_result(node: Inference) -> bool:
    """On a lemma or an induction, and not only on the hypotheses."""
    return any(each.rule in ("lemma", "induction") for each in node.below())


def tidy_argument(here: Setting, value: Term) -> Term:
    return in_authors_words(here, neatened(here, here.deriver.renamed(value, here.goal)))


def at_arguments(here: Setting, node: Inference) -> Words:
    """The points at which a lemma about a function is taken, or else what it is applied to."""
    if not is_op(node.statement, *TURNED, "and", "implies", "psd"):
        return ()  # the conclusion names its subject
    names = [*signature(LEMMAS[node.lemma].state).parameters]
    named = [(names[min(k, len(names) - 1)], arg) for k, arg in enumerate(node.args)]
    values = [(name, a) for name, a in named if isinstance(a, Term) and not is_statement(a)]
    points = [a for name, a in values if name in _POINTS and values[0][1] is not node.args[0]]
    points = points or [a for name, a in values if name == "point"]
    subjects = [a for name, a in values if a.shape and name in _MATRICES]
    subjects = subjects or [
        a for name, a in values[:1] if a.is_random and len(name) == 1 and a.depth > 1
    ]
    args = [*dict.fromkeys(tidy_argument(here, each) for each in points or subjects)]
    if args and sum(map(length, args)) <= _LONGEST_ARGUMENTS and all(map(is_readable, args)):
        return (" at " if points else ", applied to ", *listed(args))
    return ()


def invoking(grounds: Sequence[str | Words], quoted: Sequence[Term]) -> Words:
    """As in "Since X ≥ 0, by (1) and Markov's inequality,"."""
    since: Words = ("Since ", *listed(quoted), ", by ") if quoted else ("By ",)
    return (*since, *listed(grounds), ",")


def as_named_theorem(
    here: Setting, passages: list[Passage], lemma: str, premises: Sequence[Term], at: Words
) -> list[Passage]:
    """If a proof only cites a lemma: that the claim is that lemma, and how its premises are met."""
    *before, last = passages or [say()]
    if not isinstance(last, Cited) or any(words_of(p)[:1] != ("Fix any ",) for p in before):
        return passages
    if lemma in ("at_points", *_JOINING) or title(lemma) not in last.lead:
        return passages
    said: list[Passage] = [say("This is a case of ", title(lemma), *at, ".")]
    grounds: dict[Words, list[Term]] = {}
    for premise in premises:
        why = () if is_assumed(here, premise) else here.reason(premise, "as is plain")
        grounds.setdefault(why, []).append(premise)
    for position, (why, facts) in enumerate(grounds.items()):
        holds = ", which holds " if len(facts) == 1 else ", which hold "
        opening = "It also needs that " if position else "It needs that "
        named = (_PREMISES[lemma],) if lemma in _PREMISES else listed(facts)
        said.append(say(opening, *named, holds, *why or ("by hypothesis",), "."))
    return [*before, *said]


def invoking_reason(reason: Words) -> Words:
    """A reason from the margin, as the opening of a sentence."""
    first = reason[0]
    return (
        (first[0].upper() + first[1:], *reason[1:], ",")
        if first and isinstance(first, str)
        else ("We have",)
    )


def is_readable(fact: Term) -> bool:
    parts = list(visible(fact))
    is_internal = any(isinstance(p, App) and "{0}" in OPERATORS[p.op].meaning for p in parts)
    return (
        length(fact) <= _LONGEST_CITED
        and not is_internal
        and not any("\0" in s.name for s in fact.free)
    )


def is_empty(fact: Term) -> bool:
    """Whether it only compares a term with itself."""
    sides = children(bare(fact))
    return is_op(bare(fact), "eq", "le", "ge", "implies") and len({*map(shape_of, sides)}) == 1


def is_technical(statement: Term) -> bool:
    """Whether it only says that terms have values."""
    inner = bare(statement)
    if isinstance(inner, App) and inner.op in ("implies", "and"):
        return all(map(is_technical, inner.args[inner.op == "implies" :]))
    return is_op(inner, "defined", *SIDE_CONDITIONS)


def is_obvious(here: Setting, fact: Term) -> bool:
    """Whether it holds at a glance whatever the hypotheses are, with nothing to work out."""
    alone = Setting(fact, here.ranges)
    is_plain = not any(is_op(part, *DERIVATIVES) for part in visible(fact))
    return is_plain and alone.proves(where_defined(fact), AT_A_GLANCE)


def is_given(here: Setting, fact: Term) -> Term | None:
    """The known fact that says the same, up to the names of bound variables."""
    return next((each for each in here.facts if shape_of(each) == shape_of(fact)), None)


def is_assumed(here: Setting, fact: Term) -> bool:
    """Whether it is a hypothesis, which may be turned round, or taken at some index."""
    forms = [fact]
    if isinstance(fact, App) and fact.op in TURNED:
        forms.append(apply(TURNED[fact.op], *fact.args[::-1]))
    return bool(is_given(here, fact)) or any(
        matched(bare(known), form, quantified(known)) is not None
        for known in here.facts
        for form in forms
        if known not in here.labels
    )


def needed(here: Setting, claim: Term, facts: Sequence[Inference]) -> list[Inference]:
    """Of the facts at hand in a calculation, few that will do, with conjunctions taken apart."""
    kept: dict[Term, Inference] = {}
    for node in facts:
        for part in _unpacked(node):
            if not is_technical(part.statement) and part.statement not in here.facts:
                kept.setdefault(part.statement, part)
    technical = [node.statement for node in facts if is_technical(node.statement)]

    def suffice(statements: Iterable[Term]) -> bool:
        return here.knowing(*technical, *statements).proves(where_defined(claim), KERNEL_ALONE)

    if kept and suffice([]):
        return []
    for fact in [*kept][::-1] if 1 < len(kept) <= _MAX_TESTED and suffice(kept) else ():
        if len(kept) > 1 and suffice(f for f in kept if f != fact):
            del kept[fact]
    for fact, node in kept.items():
        source = restated(node)
        if source is not node and suffice([*(f for f in kept if f != fact), source.statement]):
            kept[fact] = source
    return [*kept.values()]


def restated(node: Inference) -> Inference:
    """The law from which this one comes by rewriting its parameters."""
    return restated(node.premises[0]) if node.lemma == "same_law" else node


def _unpacked(node: Inference) -> Iterator[Inference]:
    """Its conjuncts, or the links by which it bounds a probability."""
    if node.lemma == "implied_event" and node.args:
        yield from (part for each in through_events(node).premises for part in _unpacked(each))
    elif not is_op(node.statement, "and"):
        yield node
    elif node.rule == "parts":
        yield from (part for each in node.premises for part in _unpacked(each))
    else:
        yield from (replace(node, statement=part) for part in children(node.statement))


def through_events(node: Inference) -> Inference:
    """A bound on a probability by that of a wider event, as a calculation from its links."""
    implication, *links = node.premises
    event, wider = children(implication.statement)
    first = apply("le", probability(event), probability(wider))
    facts = [replace(node, statement=first, premises=(implication,), args=())]
    for link in links:
        facts += link.premises if link.rule == "procedures" else [link]
    return Inference(node.statement, "procedures", tuple(facts), node.supposed)


def by_jensen(here: Setting, claim: Term) -> list[Inference]:
    """Jensen's inequality, if it will do. The search goes by a tangent, which reads badly."""
    means = [part.args[0] for part in visible(claim) if isinstance(part, App) and part.op == "E"]
    t = Sym("t\0")
    for whole, x in permutations(dict.fromkeys(means), 2):
        f = swapped(whole, x, Sym(t.name, x.domain) if isinstance(x, Sym) else t)
        for curve in () if f.is_random or f.shape or x.shape else (f, neg(f)):
            args = Lambda(tuple(s for s in f.free if s.name == t.name), curve), x
            with suppress(ShapeError):
                found = recorded(
                    here.known,
                    lambda p: p.scope.by_lemma("jensen", args, Search(p.scope, LINE.steps).prove),  # noqa: B023
                )
                if found and here.knowing(found.statement).proves(claim, KERNEL_ALONE):
                    return [replace(found, premises=())]
    return []


def without_repeats(passages: Sequence[Passage]) -> list[Passage]:
    """With a fact that is established twice, in two branches of the proof, given only once."""
    numbered = [(k, p) for k, p in enumerate(passages) if isinstance(p, Cited) and p.number]
    for (start, later), (_, earlier) in ((b, a) for a, b in combinations(numbered, 2)):
        if later.statement == earlier.statement and earlier.supposing <= later.supposing:
            closing = say(f"This proves ({later.number}).")
            end = passages.index(closing) if closing in passages else start
            start -= start > 0 and words_of(passages[start - 1])[:1] == ("Take any ",)
            rest = [*passages[:start], *passages[end + 1 :]]
            return without_repeats(
                [relabelled(p, {later.number: f"({earlier.number})"}) for p in rest]
            )
    return [*passages]


def in_margins(passages: Sequence[Passage]) -> list[Passage]:
    """Without the display of a fact that is used once, by a line of a chain that shows it whole."""
    uses = [*references(passages)]
    facts = {p.number: p for p in passages[:-1] if isinstance(p, Cited) and p.source}
    moved = {
        number: facts[number].source
        for chain in passages
        if isinstance(chain, Chain)
        for before, line in zip(
            (chain.start, *(k.term for k in chain.lines)), chain.lines, strict=False
        )
        for number in references([say(*line.reason)])
        if number in facts and uses.count(number) == 1
        if _is_shown(facts[number].statement, before, line)
    }
    kept = (p for p in passages if not (isinstance(p, Cited) and p.number in moved))
    return [relabelled(passage, moved) for passage in kept]


def _is_shown(fact: Term, before: Term, line: Line) -> bool:
    """Whether the line puts one side of the fact for the other, and does nothing else."""
    if not is_op(fact, *TURNED) or is_op(fact, "eq") != (line.relation == "eq"):
        return False
    sides = children(fact)
    return {*map(shape_of, sides)} == {shape_of(before), shape_of(line.term)} or any(
        shape_of(swapped(before, old, new)) == shape_of(line.term)
        for old, new in permutations(sides)
    )
