"""A written proof of one statement, told from the kernel's own proof of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symcheck.deriving.products import is_op, length
from symcheck.deriving.rewriting import visible
from symcheck.deriving.working import citations, combinations, schemes
from symcheck.deriving.working.chains import shape_of
from symcheck.deriving.working.inferences import Inference, inference
from symcheck.deriving.working.passages import (
    Chain,
    Cited,
    Passage,
    Sentence,
    Words,
    listed,
    renumbered,
    say,
)
from symcheck.deriving.working.polishing import balanced, polished
from symcheck.deriving.working.relations import relation, says_something, stated
from symcheck.deriving.working.setting import KERNEL_ALONE, TURNED, Setting, bare
from symcheck.deriving.working.subjects import by_subject
from symcheck.kernel.lemmas import LEMMAS
from symcheck.prover import Effort
from symcheck.terms import laws
from symcheck.terms.build import ZERO, apply, between, unfolded
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, substitute

_MAX_CITED, _MAX_NESTING, _LONGEST_QUOTED = 8, 5, 44
_RETRY = Effort(8_000, 2)
_OVER_ALL = {"E": "in the mean", "sum": "term by term", "integral": "under the integral"}


class Writer:
    """Writes the proofs of one theorem, whose cited facts are numbered throughout."""

    def __init__(self) -> None:
        self._last_number = self._nesting = 0
        self._last_lemma: object = None

    def proof(self, here: Setting, claim: Term, hints: Sequence[Hint] = ()) -> list[Passage]:
        """Nothing, if no proof is found that says more than the claim does."""
        before, self._nesting, self._last_lemma = self._last_number, 0, None
        node = inference(here.known, claim, hints) if hints else None
        passages = citations.in_margins(self.argument(here, claim, node))
        passages, self._last_number = renumbered(passages * says_something(passages), before)
        return passages

    def argument(self, here: Setting, claim: Term, node: Inference | None = None) -> list[Passage]:
        """`node` is the kernel's proof of the claim, or of another spelling of it, if at hand."""
        if self._nesting > _MAX_NESTING:
            return []
        self._nesting += 1
        try:
            return self._argument(here, claim, node)
        finally:
            self._nesting -= 1

    def _argument(self, here: Setting, claim: Term, node: Inference | None) -> list[Passage]:
        if node is None or node.rule == "procedures":
            node = schemes.induction(here, claim) or node
        if node is None or node.rule in ("procedures", "parts"):
            if (opened := self._opened(here, claim, node)) is not None:
                return opened
        if found := by_subject(here, claim, self.argument):
            found, self._last_number = renumbered(found, self._last_number)
            return found
        node = node or inference(here.known, claim)
        if node is None:
            return []
        node = _essence(here, claim, node)
        if self._last_lemma is None and claim in here.own and _is_only_a_citation(node):
            node = _essence(
                here,
                claim,
                inference(here.known, claim, efforts=[_RETRY], barred=LEMMAS[node.lemma].title)
                or node,
            )
        if node.rule == "induction":
            return self._induction(here, node)
        if node.rule == "cases":
            return self._cases(here, claim, node.premises)
        if node.rule in ("procedures", "parts"):
            return self._calculation(here, claim, node)
        passages, lead = self._reasons(here, claim, node)
        return [*passages, Cited(lead, claim)] if lead else passages

    def _part(self, here: Setting, claim: Term, node: Inference | None) -> list[Passage]:
        """Of a longer proof. It may be so plain that stating it will do."""
        found = self.argument(here, claim, node)
        return found or (stated(here, claim) if _is_plain(here, claim) else [])

    def _opened(self, here: Setting, claim: Term, node: Inference | None) -> list[Passage] | None:
        """The proof of a compound statement from those of its parts; None for any other."""

        def inner(statement: Term, position: int = -1) -> Inference | None:
            if node is not None and node.rule == "parts":
                return node.premises[position]
            return node and replace(node, statement=statement)

        match unfolded(claim):
            case Bind("forall", (old,), body, bounds):
                x = schemes.unused(here, old)
                body = substitute(body, {old: x})
                inside = between(x, bounds[0], bounds[1], "le") if bounds else []
                child = inner(body)
                rest = self._part(here.ranging(*inside), body, child and schemes.at(child, old, x))
                return rest and schemes.fixing(x, bounds, rest)
            case App("implies", (condition, body)) if not condition.is_random or is_op(
                condition, "independent", "distributed", "normal"
            ):
                parts = [*laws.conjuncts(condition)]
                rest = self._part(here.knowing(*parts), body, inner(body))
                return rest and [say("Suppose that ", *listed(parts), "."), *rest]
            case App("and", args):
                each = [self._part(here, part, inner(part, k)) for k, part in enumerate(args)]
                return [passage for part in each for passage in part] if all(each) else []
        return None

    def _cases(self, here: Setting, claim: Term, nodes: Sequence[Inference]) -> list[Passage]:
        passages: list[Passage] = []
        for node in nodes:
            case = polished(here, node.supposed[-1])
            part = citations.is_readable(case) and self._part(here.knowing(case), claim, node)
            if not part:
                return []
            passages += [say("Case ", case, "."), *part]
        return passages

    def _induction(self, here: Setting, node: Inference) -> list[Passage]:
        root = unfolded(node.statement)
        assert isinstance(root, Bind)
        (old,), (low, _) = root.variables, root.args
        k = schemes.unused(here, old)
        ranged, first, now, after = schemes.stages(here, root, k)
        base, step = node.premises[0], schemes.at(node.premises[1], old, k)
        at_start = "For ", apply("eq", k, low)
        start: list[Passage] = [say(*at_start, *schemes.evaluated(here, first), ".")]
        if not _is_plain(here, first):
            start = self._part(here, first, base)
            start = start and [say("The base case is ", at_start[1], "."), *start]
        rest = self._part(ranged.knowing(now, label=schemes.HYPOTHESIS), after, step)
        return (start and rest) and [
            Cited(("We prove by induction on ", k, " that"), now),
            *start,
            say("For the step, suppose that it holds for some ", apply("ge", k, low), "."),
            *rest,
        ]

    def _calculation(self, here: Setting, claim: Term, node: Inference) -> list[Passage]:
        """The claim follows from the facts at hand by algebra and signs."""
        facts = citations.needed(here, claim, node.premises)
        if facts and (jensen := citations.by_jensen(here, claim)):
            facts = [*jensen.premises]
        facts += map(Inference, commutations := here.deriver.commutations(claim))
        if not facts and (cases := self._cases(here, claim, schemes.signs(here, claim))):
            return cases
        named = [each for each in facts if citations.rests_on_a_result(each)]
        if not (named or commutations) and says_something(plain := relation(here, claim)):
            return plain
        if len(facts) > _MAX_CITED:
            return []
        if named and named != facts and not commutations:
            passages, informed = self._citing(here, named)
            if rest := relation(
                informed.ranging(*(f.statement for f in facts if f not in named)), claim
            ):
                return [*passages, *rest]
        passages, informed = self._citing(here, facts)
        rest = relation(informed, claim)
        if not rest and facts and informed.proves(claim, KERNEL_ALONE):
            rest = stated(informed, claim)
        return rest and [*passages, *rest]

    def _citing(self, here: Setting, nodes: Sequence[Inference]) -> tuple[list[Passage], Setting]:
        """The facts displayed and numbered, and the setting in which they go by those numbers."""
        passages: list[Passage] = []
        for node in nodes:
            more, here = self._cited(here, node)
            passages += more
        return passages, here

    def _cited(self, here: Setting, node: Inference) -> tuple[list[Passage], Setting]:
        if member := _member_bound(node):
            passages, inner = self._cited(here, member[0])
            label = inner.labels.get(inner.facts[-1], "the hypotheses")
            return passages, inner.knowing(node.statement, label=f"{label} {member[1]}")
        if node.lemma == "antiderivative":
            whole = children(node.statement)[0]
            node = Inference(apply("eq", whole, here.value(whole)), premises=(node,))
        fact = balanced(polished(here, node.statement))
        if citations.is_given(here, fact) or citations.is_empty(fact):
            return [], here
        if is_op(fact, "or") or not citations.is_readable(fact):
            return [], here.knowing(fact, label=citations.sources(node) or "cases")
        node = _essence(here, fact, node)
        own: list[Passage] = []
        if node.rule in ("lemma", "instance"):
            before, lead = self._reasons(here, fact, node)
        else:
            before, lead = [], ()
        if not lead:
            own = before or self.argument(here, fact, node)
            before, own, lead = _told(here, fact, node, own)
        self._last_number = number = self._last_number + 1
        is_direct = node.rule in ("lemma", "instance") and not before and not own
        source = citations.sources(node) if is_direct else ""
        cited = Cited(lead, fact, number, source)
        own += [say(f"This proves ({number}).")] * bool(own)
        return [*before, cited, *own], here.knowing(fact, label=f"({number})")

    def _reasons(self, here: Setting, fact: Term, node: Inference) -> tuple[list[Passage], Words]:
        """For a lemma's conclusion or an instance: what comes first, and the words that lead to
        it. With no such words, the passages are the whole proof."""
        if node.rule == "instance":
            general, values = schemes.generalised(node)
            passages, informed = self._citing(here, [general])
            label = informed.labels.get(informed.facts[-1]) if passages else None
            at = (" at ", *listed([citations.tidy_argument(here, each) for each in values])) * bool(
                values
            )
            return passages, ("By ", label or "the hypothesis", *at, ",")
        if node.lemma == "combination":
            return combinations.combined(here, fact, node, self._citing), ()
        if chosen := schemes.chosen(here, fact, node):
            words, inside, child = chosen
            rest = self._part(inside, fact, child)
            return rest and [say(*words), *rest], ()
        source = citations.restated(node)
        if source is not node and source.lemma == "gaussian" and not source.args[1:]:
            reason = here.reason(normal := source.premises[0].statement, "")
            opening = say(*citations.invoking_reason(reason), " ", polished(here, normal), ".")
            passages = self._premises(here, schemes.premises(node)[1:])[0]
            return [*[opening] * (normal not in here.facts), *passages], (
                "These moments determine a Gaussian law, so",
            )
        passages, labels, quoted = self._premises(here, schemes.premises(node))
        at = citations.at_arguments(here, node)
        if not passages and self._last_lemma == (node.lemma, quoted):
            return [], ("Likewise", *at, ",")
        self._last_lemma = node.lemma, quoted
        named = (citations.title(node.lemma), *at) if node.lemma != "at_points" else ()
        if not named:
            return passages, ("Since ", *listed(quoted), ",") if quoted else (
                "By the hypothesis",
                *at,
                ",",
            )
        return passages, citations.invoking(named, labels, quoted)

    def _premises(
        self, here: Setting, nodes: Sequence[Inference]
    ) -> tuple[list[Passage], list[str], list[Term]]:
        """The proofs of those that need one, their labels, and the others that are worth saying."""
        passages: list[Passage] = []
        labels: list[str] = []
        quoted: list[Term] = []
        for node in (each for each in nodes if not citations.is_technical(each.statement)):
            fact = polished(here, node.statement)
            if citations.is_empty(fact) or citations.is_obvious(here, fact):
                continue
            given = citations.is_given(here, fact)
            is_bare = node.rule == "procedures" and not citations.needed(here, fact, node.premises)
            if given in here.labels:
                labels.append(here.labels[given])
            elif not given and is_bare and is_op(fact, "eq") and not _is_symmetry(fact):
                chain = relation(here, fact)
                passages += [
                    say("Here" if not passages or isinstance(passages[-1], Cited) else "Also,"),
                    *chain,
                ] * says_something(chain)
            elif given or (is_bare and _is_quotable(here, fact)):
                quoted += [fact] * citations.is_readable(fact)
            else:
                more, informed = self._cited(here, node)
                labels += [informed.labels[informed.facts[-1]]] if informed is not here else []
                passages, here = passages + more, informed
        return passages, labels, [*dict.fromkeys(quoted)]


def _is_symmetry(fact: Term) -> bool:
    return any(is_op(side, "transpose") for side in children(fact))


def _is_quotable(here: Setting, fact: Term) -> bool:
    is_calculus = any(is_op(part, "diff") for part in visible(fact))
    return length(fact) <= 2 * _LONGEST_QUOTED and not is_calculus and _is_plain(here, fact)


def _essence(here: Setting, claim: Term, node: Inference) -> Inference:
    """The inference that does the work, past those that only restate its conclusion."""
    if node.rule == "parts" and is_op(node.statement, "where_defined"):
        return _essence(here, claim, node.premises[0])
    if node.lemma == "implied_event" and node.args:
        node = citations.through_events(node)
    if node.rule in ("procedures", "lemma", "instance"):
        for premise in node.premises:
            if node.rule == "instance" and premise.rule == "induction":
                return premise if schemes.is_claim_at_end(here, claim, premise) else node
            is_comparable = is_op(premise.statement, getattr(unfolded(claim), "op", ""), *TURNED)
            if is_comparable and _sides(polished(here, premise.statement)) == _sides(claim):
                return _essence(here, claim, premise)
    return node


def _is_only_a_citation(node: Inference) -> bool:
    """Whether the claim is a lemma itself, so that a proof without that lemma would say more."""
    return (
        bool(node.lemma)
        and sum(bool(each.lemma) for each in node.below()) == 1
        and node.lemma not in ("combination", "same_law")
    )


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
        case App("ge", (App("E" as op) | Bind("sum" | "integral" as op), zero)) if zero == ZERO:
            inner = [each for each in node.premises if is_op(bare(each.statement), "ge", "le")]
            if node.rule == "procedures" and inner:
                return inner[-1], _OVER_ALL[op]
    return None


def _told(
    here: Setting, fact: Term, node: Inference, own: list[Passage]
) -> tuple[list[Passage], list[Passage], Words]:
    """What goes before the display of a fact that has a proof of its own, what after, and the
    words that lead into it."""
    rest = [p for p in own if not (isinstance(p, Sentence) and p.words[0] == "Fix any ")]
    if len(rest) == 1 and isinstance(rest[0], Cited):
        return [], [], rest[0].lead
    if rest and isinstance(last := rest[-1], Cited) and last.statement == fact:
        return own[:-1], [], last.lead
    if len(rest) == 1 and isinstance(rest[0], Chain) and len(rest[0].lines) == 1:
        own = []
    if says_something(own) and node.rule == "induction":
        return own, [], ("So",)
    if says_something(own):
        return [], [*[say("Indeed,")] * isinstance(own[0], Chain), *own], ("We claim that",)
    if any(is_op(part, "indicator") and part.is_random for part in visible(fact)):
        return [], [], ("In each outcome, as the cases of the indicators show,")
    reason = ("by ", source) if (source := citations.sources(node)) else here.reason(fact, "")
    return [], [], citations.invoking_reason(reason)


def _is_plain(here: Setting, claim: Term) -> bool:
    """Whether it may be stated with its hypotheses alone, as an inequality seldom may."""
    if is_op(bare(claim), "le", "lt", "ge", "gt"):
        return here.is_evident(claim)
    return here.proves(claim, KERNEL_ALONE)
