"""A written proof of one statement, told from the kernel's own proof of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symcheck.deriving.products import is_op
from symcheck.deriving.working import (
    citations,
    events,
    first_principles,
    integrals,
    schemes,
    textbook,
)
from symcheck.deriving.working.facts import Facts, essence
from symcheck.deriving.working.inferences import Inference, inference
from symcheck.deriving.working.optima import slope_in
from symcheck.deriving.working.passages import (
    Chain,
    Cited,
    Passage,
    Sentence,
    listed,
    renumbered,
    say,
    size,
    words_of,
)
from symcheck.deriving.working.polishing import polished
from symcheck.deriving.working.relations import is_plain, relation, says_something, stated
from symcheck.deriving.working.setting import AT_A_GLANCE, KERNEL_ALONE, Setting
from symcheck.deriving.working.subjects import by_subject
from symcheck.prover import Effort
from symcheck.terms import laws
from symcheck.terms.build import ZERO, apply, between, negation, unfolded
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, substitute

_MAX_CITED, _MAX_NESTING, _BRIEF = 8, 8, 3
_METHODS = ("combination", "same_law", "class_by_derivatives", "class_by_definition")
"""Lemmas whose premises hold the real work."""
_RETRY = Effort(20_000, 2)
_A_PAGE = 1_250


class Writer:
    """Writes the proofs of one theorem, whose cited facts are numbered throughout."""

    def __init__(self) -> None:
        self._pending: list[Term] = []
        """The claims whose proofs are under way."""
        self._facts = Facts(self.argument, self._part, self._pending)

    def proof(
        self, here: Setting, claim: Term, hints: Sequence[Hint] = (), *, is_whole: bool = True
    ) -> list[Passage]:
        """Nothing, unless a proof is found that says more than the claim, in about a page.

        The claim `is_whole` unless it is one link of a chain.
        """
        before, self._facts.last_lemma = self._facts.last_number, None
        node = inference(here.known, claim, hints) if hints else None
        passages = citations.in_margins(citations.without_repeats(self.argument(here, claim, node)))
        facts = {each.number: each for each in passages if isinstance(each, Cited)}
        passages = [events.with_union_bound(here, each, facts) for each in passages]
        if _is_one_rule(passages):
            passages = first_principles.of_identity(here, claim) or passages
        if is_whole and isinstance(cited := self._facts.last_lemma, tuple) and cited:
            passages = citations.as_named_theorem(here, passages, *cited)
        is_readable = says_something(passages) and size(passages) <= _A_PAGE
        passages, self._facts.last_number = renumbered(passages * is_readable, before)
        return [*integrals.notation(here, passages), *passages]

    def argument(self, here: Setting, claim: Term, node: Inference | None = None) -> list[Passage]:
        """`node` is the kernel's proof of the claim, or of another spelling of it, if at hand."""
        if len(self._pending) > _MAX_NESTING:
            return []
        self._pending.append(claim)
        try:
            return self._argument(here, claim, node)
        finally:
            self._pending.pop()

    def _argument(self, here: Setting, claim: Term, node: Inference | None) -> list[Passage]:
        if node is None or node.rule == "procedures":
            node = schemes.induction(here, claim) or node
        is_openable = node is None or node.rule in ("procedures", "parts")
        if is_openable and (opened := self._opened(here, claim, node)) is not None:
            return opened
        if found := by_subject(here, claim, self.argument):
            found, self._facts.last_number = renumbered(found, self._facts.last_number)
            return found
        if (node := node or inference(here.known, claim)) is None:
            return []
        node = essence(here, claim, node)
        is_own = self._facts.last_lemma is None and claim in here.own
        if is_own and (found := textbook.argument(here, claim, node)):
            return found
        if is_own and _is_only_a_citation(node):
            if found := first_principles.of_convexity(here, claim):
                return found
            other = inference(
                here.known, claim, efforts=[_RETRY], barred=citations.namesakes(node.lemma)
            )
            other = other and essence(here, claim, other)
            if other and (found := self._by_rule(here, claim, other)):
                return found
        return self._by_rule(here, claim, node)

    def _by_rule(self, here: Setting, claim: Term, node: Inference) -> list[Passage]:
        if node.rule == "induction":
            return self._induction(here, node)
        if node.rule == "cases":
            return self._cases(here, claim, node.premises)
        if node.rule in ("procedures", "parts"):
            return self._calculation(here, claim, node)
        passages, lead = self._facts.reasons(here, claim, node)
        return [*passages, Cited(lead, claim)] if lead else passages

    def _part(self, here: Setting, claim: Term, node: Inference | None) -> list[Passage]:
        """Of a longer proof. It may be so plain that stating it will do."""
        found = self.argument(here, claim, node)
        return found or (stated(here, claim) if is_plain(here, claim) else [])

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
                rest = self._part(here.ranging(*inside), body, child and schemes.at(child, x))
                return rest and schemes.fixing(x, bounds, rest)
            case App("implies", (condition, body)) if not condition.is_random or is_op(
                condition, "independent", "distributed", "normal"
            ):
                parts = [*laws.conjuncts(condition)]
                rest = self._part(here.knowing(*parts), body, inner(body))
                return rest and [say("Suppose that ", *listed(parts), "."), *rest]
            case App("or", (first, second)) if not first.is_random:
                rest = self._part(here.knowing(opposite := negation(first)), second, None)
                return rest and [
                    say("If ", first, " we are done, so suppose that ", opposite, "."),
                    *rest,
                ]
            case App("and", args):
                each = [self._part(here, part, inner(part, k)) for k, part in enumerate(args)]
                return [passage for part in each for passage in part] if all(each) else []
        return None

    def _cases(self, here: Setting, claim: Term, nodes: Sequence[Inference]) -> list[Passage]:
        """A long case is left out if it only sits on a boundary, or repeats the one before."""
        cases = [polished(here, node.supposed[-1]) for node in nodes]
        boundary = _boundary(cases)
        passages: list[Passage] = []
        before, count = frozenset[str](), 0
        for case, node in zip(cases, nodes, strict=True):
            self._facts.last_lemma = ()
            if here.proves(negation(case), AT_A_GLANCE):
                continue
            if not citations.is_readable(case):
                return []
            method = citations.method(node)
            if method and method == before and count > _BRIEF and case != boundary:
                passages.append(say("Case ", case, ". This goes the same way."))
                continue
            part = self._part(here.knowing(case), claim, node)
            if case == boundary and not 0 < len(part) <= _BRIEF:
                passages.append(say("Case ", case, ". This boundary case is verified by symcheck."))
                continue
            if not part:
                return []
            passages += [say("Case ", case, "."), *map(_nested, part)]
            before, count = method, len(part)
        return passages

    def _induction(self, here: Setting, node: Inference) -> list[Passage]:
        root = unfolded(node.statement)
        assert isinstance(root, Bind)
        k, low = schemes.unused(here, root.variables[0]), root.args[0]
        ranged, first, now, after = schemes.stages(here, root, k)
        base, step = node.premises[0], schemes.at(node.premises[1], k)
        at_start = apply("eq", k, low)
        start: list[Passage]
        if is_plain(here, first):
            start = [say("For ", at_start, *schemes.evaluated(here, first), ".")]
        else:
            start = self._part(here, first, base)
            start = start and [say("The base case is ", at_start, "."), *start]
        rest = self._part(ranged.knowing(now, label=schemes.HYPOTHESIS), after, step)
        self._facts.last_number = number = self._facts.last_number + 1
        rest = [schemes.naming_hypothesis(each, number) for each in rest]
        return (start and rest) and [
            Cited(("We prove by induction on ", k, " that"), now, number),
            *start,
            say("For the step, suppose that it holds for some ", apply("ge", k, low), "."),
            *rest,
        ]

    def _calculation(self, here: Setting, claim: Term, node: Inference) -> list[Passage]:
        """The claim follows from the facts at hand by algebra and signs."""
        facts = citations.needed(here, claim, node.premises)
        if len(facts) == 1 and _is_restatement(here, claim, only := facts[0]):
            facts = citations.needed(here, only.statement, only.premises) or facts
        facts = (facts and citations.by_jensen(here, claim)) or facts
        named = [each for each in facts if citations.rests_on_a_result(each)]
        helpful = [Inference(each) for each in here.deriver.commutations(claim) if each != claim]
        named, facts = named + helpful, facts + helpful
        if not facts and (cases := self._cases(here, claim, schemes.signs(here, claim))):
            return cases
        if not named and says_something(plain := relation(here, claim)):
            return plain
        if len(facts) > _MAX_CITED:
            return []
        if named and named != facts:  # a chain may bound term by term without saying so first
            passages, informed = self._facts.cite(here, named)
            unsaid = (each.statement for each in facts if each not in named)
            if rest := relation(informed.ranging(*unsaid), claim):
                return [*passages, *rest]
        passages, informed = self._facts.cite(here, facts)
        aside = [p for new in informed.facts[len(here.facts) :] for p in slope_in(here, new, claim)]
        rest = [] if aside else relation(informed, claim)
        if not rest and facts and informed.proves(claim, KERNEL_ALONE):
            rest = stated(informed, claim)
        return rest and [*passages, *aside, *rest]


def _is_restatement(here: Setting, claim: Term, node: Inference) -> bool:
    """Whether a calculation gives the claim in other words, and so may as well give the claim."""
    is_calculated = node.rule == "procedures" and ZERO not in children(node.statement)
    return is_calculated and here.knowing(claim).proves(node.statement, AT_A_GLANCE)


def _is_one_rule(passages: Sequence[Passage]) -> bool:
    """Whether a proof is no more than one line, which uses no hypothesis."""
    match passages:
        case [Chain(_, (line,))]:
            return not any(isinstance(word, Term) for word in line.reason)
    return not passages


def _boundary(cases: Sequence[Term]) -> Term | None:
    """Of two cases, the one that is an equation if the other is not."""
    equations = [case for case in cases if is_op(case, "eq")]
    return equations[0] if len(cases) == 2 and len(equations) == 1 else None


def _nested(passage: Passage) -> Passage:
    is_case = isinstance(passage, Sentence) and passage.words[0] == "Case "
    return say("Subcase ", *words_of(passage)[1:]) if is_case else passage


def _is_only_a_citation(node: Inference) -> bool:
    """Whether the claim is a lemma itself, so that a proof without that lemma would say more."""
    return (
        bool(node.lemma)
        and sum(bool(each.lemma) for each in node.below()) == 1
        and node.lemma not in _METHODS
    )
