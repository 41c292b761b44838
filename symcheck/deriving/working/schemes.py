"""The frames of a proof: a fixed variable, an induction, a split into cases, a chosen index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symcheck.deriving import algebra
from symcheck.deriving.kinds import has_no_data
from symcheck.deriving.products import is_op
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working.citations import restated
from symcheck.deriving.working.inferences import SHORT, Inference, inference
from symcheck.deriving.working.likeness import shape_of
from symcheck.deriving.working.passages import (
    Passage,
    Sentence,
    Words,
    in_range,
    reworded,
    say,
)
from symcheck.deriving.working.polishing import neatened, polished
from symcheck.deriving.working.setting import AT_A_GLANCE, KERNEL_ALONE, TURNED, Setting
from symcheck.terms import laws
from symcheck.terms.build import ONE, ZERO, add, apply, between, bind, unfolded
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.traverse import children, substitute

HYPOTHESIS = "the induction hypothesis"
_CLOSURE_RULES = (
    "subgaussian_affine", "subgaussian_sum", "subgaussian_pair",
    "class_of_sum", "class_of_terms", "class_of_multiple", "weaker_class",
)  # fmt: skip


def unused(here: Setting, variable: Sym) -> Sym:
    """The variable itself if the setting does not speak of it, and else another letter."""
    is_taken = here.is_free(variable) or variable in here.goal.free or "\0" in variable.name
    choices = "kmlrq" if variable.domain in ("integer", "size") else "uvzxyts"
    return (here.letter(choices, variable) or variable) if is_taken else variable


def at(node: Inference, new: Sym) -> Inference:
    """With a plain letter for the kernel's arbitrary value, the only one that has none yet."""
    free = node.statement.free.union(*(each.free for each in node.supposed))
    arbitrary = sorted((s for s in free if "\0" in s.name), key=repr)
    return node.renamed(arbitrary[0], new) if arbitrary else node


def fixing(x: Sym, bounds: Sequence[Term], rest: list[Passage]) -> list[Passage]:
    ends = (" with ", in_range(x, *bounds)) if bounds else ()
    first = rest[0]
    if isinstance(first, Sentence) and first.words[0] == "Fix any ":
        return [say("Fix any ", x, *ends, " and any ", *first.words[1:]), *rest[1:]]
    return [say("Fix any ", x, *ends, "."), *rest]


def stages(here: Setting, whole: Bind, k: Sym) -> tuple[Setting, Term, Term, Term]:
    """The setting of an induction's step, and its statement at the start, at k and at k + 1."""
    (old,), (low, high) = whole.variables, whole.args
    ranged = here.ranging(apply("ge", k, low), *between(add(k, ONE), low, high, "le")[1:])
    body = polished(ranged, substitute(whole.body, {old: k}))
    first, after = (
        algebra.with_numbers_added(substitute(body, {k: value})) for value in (low, add(k, ONE))
    )
    return ranged, first, body, after


def naming_hypothesis(passage: Passage, number: int) -> Passage:
    """With the induction hypothesis's number, wherever it is used."""
    return reworded(passage, lambda word: f"{word} ({number})" if word == HYPOTHESIS else word)


def evaluated(here: Setting, base: Term) -> Words:
    """What a plain base case comes to."""
    if not (isinstance(base, App) and base.op in TURNED):
        return " it reads ", base, ", which holds"
    left, right = (here.without_equations.value(neatened(here, side)) for side in base.args)
    if here.without_equations.proves(apply("eq", left, right), KERNEL_ALONE):
        return ", the base case, both sides are ", left
    reason = here.reason(base, "")
    because = (" ", *reason) if reason != ("",) else ()
    return ", the base case, it reads ", apply(base.op, left, right), ", which holds", *because


def induction(here: Setting, claim: Term) -> Inference | None:
    """A proof by induction, for a recurrence or a sum that the kernel may know outright."""
    root = unfolded(claim)
    if HYPOTHESIS in here.labels.values():
        return None
    if isinstance(root, Bind) and root.op == "forall":
        is_inductive = root.args and _is_recursive(here, root.body)
        return _by_induction(here, root) if is_inductive else None
    for size in _summed_sizes(claim):
        k = here.letter("kmlrq", Sym("k", "integer"))
        for low in map(Num, (1, 2)) if k else ():
            assert k is not None
            whole = bind("forall", k, substitute(claim, {size: k}), low, size)
            if here.proves(apply("ge", size, low)) and (found := _by_induction(here, whole)):
                return Inference(claim, "instance", (found,), args=(size,))
    return None


def _by_induction(here: Setting, whole: Bind) -> Inference | None:
    return inference(here.known, whole, [Hint("induction", whole.variables)], [SHORT])


def _is_recursive(here: Setting, claim: Term) -> bool:
    """Whether a fact gives an element of one of the claim's sequences by an earlier one."""
    sequences = {symbol for symbol in claim.free if symbol.lengths}
    sides = (known.args for _, variables, known in here.relations() if variables)
    is_linked = any(sequences & left.free & right.free for left, right in sides)
    return is_linked and not here.proves(claim, AT_A_GLANCE)


def _summed_sizes(claim: Term) -> Iterator[Sym]:
    """The sizes up to which a formula is summed or multiplied."""
    sums = [part for part in visible(claim) if isinstance(part, Bind) and has_no_data(part)]
    for symbol in sorted(claim.free, key=repr):
        if symbol.domain == "size" and any(
            part.args[1] == symbol and symbol not in part.body.free for part in sums
        ):
            yield symbol


def is_claim_at_end(here: Setting, claim: Term, node: Inference) -> bool:
    """Whether the last case of an induction is the claim."""
    whole = unfolded(node.statement)
    assert isinstance(whole, Bind)
    last = substitute(whole.body, {whole.variables[0]: whole.args[1]})
    return shape_of(claim) in (shape_of(last), shape_of(polished(here, last)))


def signs(here: Setting, claim: Term) -> list[Inference]:
    """The two cases of the first absolute value, maximum or minimum that is not settled."""
    for part in visible(children(claim)[0] if is_op(claim, "eq") else claim):
        if isinstance(part, App) and part.op in ("abs", "max", "min") and len(part.args) <= 2:
            a, b = (*part.args, ZERO)[:2]
            cases = apply("ge", a, b), apply("lt", a, b)
            if part.free <= claim.free and not part.is_random and not any(map(here.proves, cases)):
                return [Inference(claim, supposed=(case,)) for case in cases]
    return []


def generalised(node: Inference) -> tuple[Inference, list[Term]]:
    """The general statement of which it is an instance, and the values that are put in."""
    values: list[Term] = []
    while node.rule == "instance":
        (value,), node = node.args, node.premises[0]
        general = unfolded(node.statement)
        if isinstance(general, Bind) and isinstance(value, Term) and value not in general.variables:
            values.insert(0, value)
    return node, values


def chosen(here: Setting, claim: Term, node: Inference) -> tuple[Words, Setting, Inference] | None:
    """For a lemma that asks for its own conclusion at an index with some property: the words
    that choose the index, the setting there, and the proof."""
    for premise in node.premises:
        match premise.statement:
            case Bind("forall", (old,), App("implies", (condition, goal)), (low, high)) if (
                goal == node.statement
            ):
                j, inner = unused(here, old), premise
                while inner.rule == "parts":
                    inner = inner.premises[-1]
                condition = substitute(condition, {old: j})
                inside = here.ranging(*between(j, low, high, "le")).knowing(condition)
                words = "Choose ", j, " with ", in_range(j, low, high), " and ", condition, "."
                return words, inside, replace(at(inner, j), statement=claim)
    return None


def premises(node: Inference) -> Sequence[Inference]:
    """Those of a lemma. A law that is restated several times is restated once."""
    if node.lemma != "same_law":
        return node.premises
    source = restated(node)
    ours, theirs = (laws.statement_of(each.statement) for each in (source, node))
    pairs = zip((ours.subject, *ours.law.args), (theirs.subject, *theirs.law.args), strict=True)
    facts = tuple(fact for each in node.premises[1:] for fact in each.premises)
    return [source, *(Inference(apply("eq", a, b), premises=facts) for a, b in pairs if a != b)]


def routine(node: Inference) -> tuple[list[Inference], list[str]]:
    """The premises and the lemmas of a run of closure rules, which is told as one step."""
    found: list[Inference] = []
    lemmas: list[str] = []
    for premise in premises(node):
        if node.lemma in _CLOSURE_RULES and premise.lemma in _CLOSURE_RULES:
            inner, used = routine(premise)
            found, lemmas = found + inner, lemmas + used
        else:
            found.append(premise)
    return found, lemmas if lemmas and node.lemma == "weaker_class" else [*lemmas, node.lemma]
