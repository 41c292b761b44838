"""How a proof brings in a fact: its own proof or its lemma, its display, and its number."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import is_op, length
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working import citations, combinations, curvature, schemes
from symcheck.deriving.working.inferences import Inference
from symcheck.deriving.working.likeness import shape_of
from symcheck.deriving.working.passages import (
    Chain,
    Cited,
    Passage,
    Sentence,
    Words,
    listed,
    say,
    terms_in,
    words_of,
)
from symcheck.deriving.working.polishing import polished
from symcheck.deriving.working.relations import is_plain, relation, says_something
from symcheck.deriving.working.setting import TURNED, Setting, bare
from symcheck.terms.build import ZERO, apply, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import children, substitute

Argue = Callable[[Setting, Term, Inference | None], list[Passage]]
Told = dict[frozenset[str], int]
"""For each method that a list of facts has shown at length, the number of the fact."""
_LONGEST_QUOTED, _LONGEST_SIGNED, _WORTH_SPARING = 88, 44, 2
_SCOPES = ("Suppose that ", "Case ", "If ", "Choose ")
_OVER_ALL = {"E": "in the mean", "sum": "term by term", "integral": "under the integral"}


class Facts:
    def __init__(self, argue: Argue, argue_or_state: Argue, pending: Sequence[Term]) -> None:
        """`pending` are the claims whose proofs are under way, and so may not be cited."""
        self._argue, self._argue_or_state, self._pending = argue, argue_or_state, pending
        self.last_number = 0
        self.last_lemma: object = None
        """What the last citation said, so that the next may say "Likewise"; None before any."""

    def cite(self, here: Setting, nodes: Sequence[Inference]) -> tuple[list[Passage], Setting]:
        """The facts displayed and numbered, and the setting in which they go by those numbers."""
        passages: list[Passage] = []
        told: Told = {}
        for node in nodes:
            more, here = self._cite_one(here, node, told)
            passages += more
        return passages, here

    def _cite_one(
        self, here: Setting, node: Inference, told: Told
    ) -> tuple[list[Passage], Setting]:
        if member := _member_bound(node):
            passages, inner = self._cite_one(here, member[0], told)
            label = _label_gained(here, inner) or "the hypotheses"
            return passages, inner.knowing(node.statement, label=f"{label} {member[1]}")
        if node.lemma == "antiderivative":
            whole = children(node.statement)[0]
            if here.knowing(node.statement).proves(value := apply("eq", whole, here.value(whole))):
                node = Inference(value, premises=(node,))
        fact = polished(here, node.statement)
        if citations.is_given(here, fact) or citations.is_empty(fact):
            return [], here
        if node.rule == "procedures" and not fact.is_random and citations.is_obvious(here, fact):
            return [], here.knowing(fact)
        if fact in self._pending or is_op(fact, "or") or not citations.is_readable(fact):
            return [], here.knowing(fact, label=citations.sources(node) or "cases")
        node = essence(here, fact, node)
        if model := told.get(method := citations.method(node)):
            self.last_number = number = self.last_number + 1
            cited = Cited((f"In the same way as ({model}),",), fact, number, "", here.suppositions)
            return [cited], here.knowing(fact, label=f"({number})")
        is_direct = node.rule in ("lemma", "instance") and not curvature.applies(node)
        before, lead = self.reasons(here, fact, node) if is_direct else ([], ())
        after: list[Passage] = []
        if not lead and any(is_op(part, "indicator") for part in visible(fact)) and fact.is_random:
            before, informed = self.cite(here, citations.needed(here, fact, node.premises))
            labels = [label for new, label in informed.labels.items() if new not in here.labels]
            lead = ("In each outcome, by ", *listed([*labels, "the cases of the indicators"]), ",")
        elif not lead:
            before, lead, after = _told(here, fact, node, before or self._argue(here, fact, node))
        self.last_number = number = self.last_number + 1
        if method and len(before) + len(after) >= _WORTH_SPARING:
            told[method] = number
        source = citations.in_brief(node, lead) if is_direct and not after else ""
        after += [say(f"This proves ({number}).")] * bool(after)
        cited = Cited(lead, fact, number, source, here.suppositions)
        return [*before, cited, *after], here.knowing(fact, label=f"({number})")

    def reasons(self, here: Setting, fact: Term, node: Inference) -> tuple[list[Passage], Words]:
        """For a lemma's conclusion or an instance: what comes first, and the words that lead to
        it. With no such words, the passages are the whole proof."""
        if node.rule == "instance":
            general, values = schemes.generalised(node)
            passages, informed = self.cite(here, [general])
            points = listed([citations.tidy_argument(here, each) for each in values])
            label = _label_gained(here, informed) or "the hypothesis"
            return passages, ("By ", label, *(" at ", *points) * bool(points), ",")
        if node.lemma == "combination":
            return combinations.combined(here, fact, node, self.cite), ()
        if chosen := schemes.chosen(here, fact, node):
            words, inside, child = chosen
            rest = self._argue_or_state(inside, fact, child)
            is_used = any(words[1] in term.free for term in terms_in(rest))
            return [say(*words), *rest] if is_used else rest, ()
        source = citations.restated(node)
        if source is not node and source.lemma == "gaussian" and not source.args[1:]:
            return self._gaussian(here, node), ("These moments determine a Gaussian law, so",)
        if node.lemma == "additivity":
            return [], ("As no two of the events occur together,",)
        if slope := curvature.by_monotony(here, node):
            return slope, ("So, by the mean value theorem,",)
        if bend := curvature.of_lemma(here, node):
            return [], citations.invoking([citations.title(node.lemma)], [bend])
        premises, lemmas = schemes.routine(node)
        passages, labels, quoted = self._premises(here, premises)
        if node.lemma == "same_law":  # the parameters are the point, however plain
            equal = (
                polished(here, each.statement) for each in premises if is_op(each.statement, "eq")
            )
            quoted += [e for e in equal if not (passages or e in quoted or citations.is_empty(e))]
        at, was_last = citations.at_arguments(here, node), self.last_lemma
        self.last_lemma = node.lemma, quoted, at
        if not passages and isinstance(was_last, tuple) and was_last[:2] == (node.lemma, quoted):
            return [], ("Likewise", *at * (at != was_last[2]), ",")
        *earlier, last = dict.fromkeys(map(citations.title, lemmas))
        if node.lemma == "at_points" and quoted:
            return passages, ("Since ", *listed(quoted), ",")
        return passages, citations.invoking([*labels, *earlier, (last, *at)], quoted)

    def _gaussian(self, here: Setting, node: Inference) -> list[Passage]:
        """That a value is Gaussian, and its mean and variance."""
        source, *moments = schemes.premises(node)
        normal = source.premises[0].statement
        lead = citations.invoking_reason(here.reason(normal, ""))
        opening = [] if normal in here.facts else [say(*lead, " ", polished(here, normal), ".")]
        return [*opening, *self._premises(here, moments)[0]]

    def _premises(
        self, here: Setting, nodes: Sequence[Inference]
    ) -> tuple[list[Passage], list[str], list[Term]]:
        """The proofs of those that need one, their labels, and the others that are worth saying."""
        passages: list[Passage] = []
        labels: list[str] = []
        quoted: list[Term] = []
        told: Told = {}
        for node in (each for each in nodes if not citations.is_technical(each.statement)):
            fact = polished(here, node.statement)
            if citations.is_empty(fact) or citations.is_obvious(here, fact):
                continue
            given = citations.is_given(here, fact)
            used = (
                citations.needed(here, fact, node.premises) if node.rule == "procedures" else [node]
            )
            is_bare = not any(map(citations.rests_on_a_result, used))
            if given in here.labels:
                labels.append(here.labels[given])
            elif not given and is_bare and is_op(fact, "eq") and not _is_symmetry(fact):
                if says_something(chain := relation(here, fact)):
                    is_first = not passages or isinstance(passages[-1], Cited)
                    passages += [say("Here" if is_first else "Also,"), *chain]
                else:
                    quoted += [fact] * _is_quotable(here, fact)
            elif node.lemma == "some_member" and any(is_op(p, "abs") for p in visible(fact)):
                continue  # |x| > t means that x > t or -x > t
            elif (
                given
                or _is_sign(fact)
                or (is_bare and (_is_quotable(here, fact) or citations.is_assumed(here, fact)))
            ):
                quoted += [fact] * citations.is_readable(fact)
            else:
                more, informed = self._cite_one(here, node, told)
                labels += filter(None, [_label_gained(here, informed)])
                passages, here = passages + more, informed
        return passages, labels, [*dict.fromkeys(quoted)]


def _label_gained(before: Setting, after: Setting) -> str | None:
    return None if after is before else after.labels.get(after.facts[-1])


def _is_symmetry(fact: Term) -> bool:
    return any(is_op(side, "transpose") for side in children(fact))


def _is_sign(fact: Term) -> bool:
    """Whether it is a short side condition: the sign of a product or a sum, or an entry's range."""
    match fact:
        case App("ge" | "gt" | "le" | "lt", (App("entry" | "item"), bound)) if not bound.free:
            return True
        case App("ge" | "gt", (term, bound)) if bound == ZERO and is_worked_out(term):
            return is_op(term, "mul", "div", "sum") and length(term) <= _LONGEST_SIGNED
    return False


def _is_definite_form(here: Setting, fact: Term) -> bool:
    """Whether it is the sign of a quadratic form, which one hypothesis gives."""
    is_sign = is_op(fact, "ge") and is_op(children(fact)[0], "dot") and children(fact)[1] == ZERO
    return is_sign and [is_op(each, "psd", "pd") for each in here.needed(fact)] == [True]


def _is_quotable(here: Setting, fact: Term) -> bool:
    is_calculus = any(is_op(part, "diff") for part in visible(fact))
    return length(fact) <= _LONGEST_QUOTED and not is_calculus and is_plain(here, fact)


def essence(here: Setting, claim: Term, node: Inference) -> Inference:
    """The inference that does the work, past those that only restate its conclusion."""
    if node.rule == "parts" and is_op(node.statement, "where_defined"):
        return essence(here, claim, node.premises[0])
    if node.lemma == "implied_event" and node.args:
        node = citations.through_events(node)
    if node.rule in ("procedures", "lemma", "instance"):
        for premise in node.premises:
            if node.rule == "instance" and premise.rule == "induction":
                return premise if schemes.is_claim_at_end(here, claim, premise) else node
            is_comparable = is_op(premise.statement, getattr(unfolded(claim), "op", ""), *TURNED)
            if is_comparable and _sides(polished(here, premise.statement)) == _sides(claim):
                return essence(here, claim, premise)
    return node


def _sides(statement: Term) -> object:
    match unfolded(statement):
        case App("eq", sides):
            return frozenset(map(shape_of, sides))
        case App("ge" | "gt" as op, (left, right)):
            return shape_of(apply(TURNED[op], right, left))
    return shape_of(statement)


def _member_bound(node: Inference) -> tuple[Inference, str] | None:
    """If a mean or a sum is nonnegative because what is inside is: that, and the step's name."""
    match node.statement:
        case App("ge" | "eq", (App("E" as op) | Bind("sum" | "integral" as op), zero)) if (
            zero == ZERO
        ):
            inner = [
                each for each in node.premises if is_op(bare(each.statement), "ge", "le", "eq")
            ]
            if node.rule == "procedures" and inner:
                return inner[-1], _OVER_ALL[op]
    return None


def _is_body(fixing: Passage, statement: Term, fact: Term) -> bool:
    """Whether the statement is the fact at the one variable that was fixed."""
    x = next(word for word in words_of(fixing) if isinstance(word, Sym))
    return isinstance(fact, Bind) and substitute(fact.body, {fact.variables[0]: x}) == statement


def _grounds(proof: list[Passage]) -> Words:
    """For cited facts and then a chain of one or two citations: those, to lead into the result."""
    *facts, last = proof or [say()]
    scopes = (p for p in facts if isinstance(p, Sentence) and p.words[0] in _SCOPES)
    if not (facts and isinstance(last, Chain) and len(last.lines) <= 2) or any(scopes):
        return ()
    reasons = sorted((line.reason for line in last.lines), key=lambda words: str(words[:1]))
    if not all(str(each[0]).startswith(("by ", "since ")) for each in reasons if each):
        return ()
    return tuple(word for each in filter(None, reasons) for word in (", ", *each))[1:]


def _told(
    here: Setting, fact: Term, node: Inference, own: list[Passage]
) -> tuple[list[Passage], Words, list[Passage]]:
    """For a fact with a proof of its own: what goes before it, the words that lead into it, and
    what goes after."""
    core = [p for p in own if not (isinstance(p, Sentence) and p.words[0] == "Fix any ")]
    last = core[-1] if core else None
    if isinstance(last, Cited):
        ends_in_it = own == core and node.rule != "cases" and last.statement == fact
        if ends_in_it or len(core) == 1:
            return core[:-1], last.lead, []
        if is_op(fact, "forall") and own[1:] == core and _is_body(own[0], last.statement, fact):
            return [say("Take any ", *words_of(own[0])[1:]), *own[1:-1]], last.lead, []
    if own == core and node.rule == "procedures" and (grounds := _grounds(core)):
        return core[:-1], citations.invoking_reason(grounds), []
    is_one_line = len(core) == 1 and isinstance(last, Chain) and len(last.lines) == 1
    if says_something(own) and not is_one_line:
        if node.rule == "induction":
            return own, ("So",), []
        proof: list[Passage] = [say("Indeed,"), *own] if isinstance(own[0], Chain) else own
        return [], ("We claim that",), proof
    if any(each.rule == "induction" for each in node.below()):
        return [], ("By an induction, which symcheck has verified,",), []
    if citations.is_assumed(here, fact):
        return [], ("By hypothesis,",), []
    if source := citations.sources(node):
        return [], ("By ", source, ","), []
    if not (
        is_plain(here, bare(fact)) or _is_definite_form(here, fact)
    ):  # and so no reason would be the whole of it
        return [], ("It is verified by symcheck that",), []
    return [], citations.invoking_reason(here.reason(fact, "")), []
