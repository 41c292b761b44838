"""What is in force at one line: declarations, hypotheses, and equations that may constrain it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from symcheck.documents.algebra.reading.sketch import (
    Use,
    binder,
    free_names,
    node,
    operators,
    uses,
)
from symcheck.documents.algebra.reading.spelling import written
from symcheck.documents.algebra.scope.adjectives import adjectives
from symcheck.documents.algebra.scope.declarations import UNKNOWN, Declarations, Traits
from symcheck.documents.algebra.scope.lines import Fact, Line
from symcheck.documents.algebra.scope.names import Names
from symcheck.documents.algebra.scope.shapes import key_of, multiplies_capitals
from symcheck.documents.algebra.scope.sorting import Sorting
from symcheck.documents.algebra.scope.unfolding import Used
from symcheck.documents.algebra.scope.variants import Variant, stems
from symcheck.documents.claims import Skip
from symcheck.documents.words import wording
from symcheck.documents.words.cues import Cue
from symcheck.terms import build
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import walk

FACT_REACH = 1200
TOPIC_REACH = 2000

ORDERS = ("lt", "le", "gt", "ge", "ne")
_LONGEST_FACT = 14


class Posed(NamedTuple):
    """A relation in the term language."""

    statement: App
    hypotheses: dict[str, Term]
    """By their wording."""
    needs: list[Term]


class Setting:
    def __init__(
        self, names: Names, declarations: Declarations, line: Line, later: Sequence[Line]
    ) -> None:
        self.names, self.context, self.line = names, names.context, line
        self._declarations, self._later = declarations, later

    @cached_property
    def traits(self) -> dict[str, Traits]:
        return self._declarations.at(self.line.formula)

    @cached_property
    def sentence_end(self) -> int:
        return self.context.sentence_end(self.line.formula.end)

    @cached_property
    def lead(self) -> str:
        return self.context.lead(self.line.formula.start)

    @cached_property
    def is_supposed(self) -> bool:
        """ "With slope f′(x) = …" draws a result, but "with f′(x) = …" does not."""
        line, head = self.line, self.line.head(0)
        is_slope = isinstance(head, Use) and head.primes > 0 and line.has_names(1)
        if (is_slope or head is None) and wording.ATTRIBUTE.occurs_in(self.lead):
            return False
        if self.is_known_value and not wording.POSITING.occurs_in(self.lead):
            return False
        return self.context.is_supposed(line.formula.start)

    @cached_property
    def is_known_value(self) -> bool:
        """Whether the line starts with a function at numbers, which its formula alone settles."""
        head = self.line.head(0)
        if not (isinstance(head, Use) and head.arguments) or uses(*head.arguments):
            return False
        formulas = (d for d in self.names.definitions(head, self.line, True) if d.has_parameters)
        latest = next(formulas, None)
        if latest is None or latest.confirmed < self.line.start - FACT_REACH // 2:
            return False
        return latest.mentions <= {u.label for u in uses(latest.head)}

    @cached_property
    def is_led_to(self) -> bool:
        """Whether the words draw the formula from what came before."""
        return wording.CONCLUSION.occurs_in(self.lead) or wording.REWRITING.occurs_in(self.lead)

    @cached_property
    def sentence(self) -> str:
        return self.context.sentence(self.line.formula)

    def has_mentioned(self, cue: Cue, reach: int) -> bool:
        start = self.line.formula.start
        return cue.occurs_in(self.context.text[max(start - reach, 0) : self.sentence_end])

    @cached_property
    def speaks_of_matrices(self) -> bool:
        return self.has_mentioned(wording.MATRICES, TOPIC_REACH)

    @cached_property
    def _neighbours(self) -> list[Line]:
        """The nearest first."""
        later = [line for line in self._later if line.start < self.sentence_end]
        earlier = self.names.recent(self.line.formula.start, FACT_REACH)
        return [*self.names.assumptions, *later, *earlier]

    @property
    def set_next(self) -> set[str]:
        """The names that get values later in the sentence, perhaps by solving this line."""
        heads = (line.head(0) for line in self._later if line.start < self.sentence_end)
        return {head.label for head in heads if isinstance(head, Use) and not head.arguments}

    def has_worked_out(self, link: int, used: Sequence[Used]) -> bool:
        """Nobody works out one formula twice from the same definitions, so they have changed."""
        formula, since = (
            written(self.line.chain.members[link]),
            [u.definition.line.start for u in used],
        )
        return bool(used) and any(
            written(earlier.chain.members[index]) == formula
            for earlier in self.names.recent(max(since), 0)
            for index in earlier.holding
            if earlier.formula != self.line.formula
            and all(earlier is not each.definition.line for each in used)
        )

    def facts(self, about: frozenset[str], *, may_be_given: bool = False) -> Iterator[Fact]:
        """Those on no other stems than these, or, if in a comment, on any of them."""
        for line in self._neighbours:
            is_short_enough = not may_be_given or line.length <= _LONGEST_FACT
            if line.is_stated or (is_short_enough and line.may_concern(about)):
                if line.facts is None:
                    line.facts = [*self._facts_of(line)]
                for fact in line.facts:
                    is_about = fact.stems <= about or (line.is_stated and fact.stems & about)
                    if is_about and not (line.start < self.line.start and _is_spent(fact)):
                        yield fact

    def _facts_of(self, line: Line) -> Iterator[Fact]:
        for link in range(len(line.chain.signs)):
            relation = line.chain.relation(link)
            if relation in ("eq", *ORDERS) and (line.has_names(link) or line.has_names(link + 1)):
                with suppress(Skip):
                    for left, right in line.sides(link):
                        sketch = node(relation, left, right)
                        is_given = line.is_stated or self._is_given(sketch, line)
                        yield Fact(sketch, line, link, stems(sketch), is_given)

    def _is_given(self, sketch: App, line: Line) -> bool:
        if line.length > _LONGEST_FACT:
            return False
        if sketch.op != "eq":
            is_lone = any(isinstance(side, Use) and side.is_plain for side in sketch.args)
            if is_lone:
                return True
        if any(use.primes for use in uses(sketch)) or "diff" in operators(sketch):
            return False
        clause = self.context.clause(line.formula.start)
        is_reason = wording.REASON.occurs_in(clause[-30:]) or wording.HYPOTHESIS.occurs_in(clause)
        return is_reason and not wording.SOLVING.occurs_in(self.context.lead(line.formula.start))

    def is_in_force(self, fact: Fact) -> bool:
        """An equation that an "if" or a "when" supposes lasts for its own sentence."""
        origin = fact.line.formula
        if not fact.is_given or fact.sketch.op != "eq" or fact.line.is_stated:
            return fact.is_given
        is_over = self.context.sentence_end(origin.end) <= self.line.formula.start
        return not (is_over and wording.LOCAL.occurs_in(self.context.lead(origin.start)))

    def givens(self, variant: Variant) -> list[Fact]:
        """Of several bounds on the same names, only those of the nearest formula."""
        found: list[Fact] = []
        nearest: dict[frozenset[str], Line] = {}
        sides = {variant.left, variant.right}
        for fact in self.facts(frozenset().union(*variant.stems), may_be_given=True):
            is_itself = set(fact.sketch.args) == sides and not fact.line.is_stated
            is_beside = fact.sketch.op == "eq" and fact.line.formula == self.line.formula
            if self.is_in_force(fact) and fact.stems and not (is_itself or is_beside):
                owner = nearest.setdefault(free_names(fact.sketch), fact.line)
                if owner is fact.line or fact.line.is_stated:
                    found.append(fact)
        return found

    def posed(
        self, variant: Variant, relation: str, facts: Sequence[Fact] = (), *, is_tame: bool = False
    ) -> Posed:
        sketch = node(relation, *_without_primitive(variant.left, variant.right))
        sketches = [sketch, *(fact.sketch for fact in facts)]
        vectors = {
            u.label for u in uses(sketch) if self.traits.get(key_of(u), UNKNOWN).kind == "vector"
        }
        if len(vectors) > 1 and "×" in self.line.symbols:
            raise Skip("unread", "cross products are not read")
        sort = partial(Sorting, sketches, self.traits, is_tame=is_tame, has_dots=self.line.has_dots)
        sorting = None
        # A counterexample in numbers is one in matrices too, but a proof is not.
        if not is_tame and multiplies_capitals(sketches, self.traits):
            with suppress(Skip):
                sorting = sort(lambda: True)
        sorting = sorting or sort(lambda: self.speaks_of_matrices)
        statement = sorting.term(sketch)
        assert isinstance(statement, App)
        hypotheses = {fact.cited: sorting.hypothesis(fact.sketch) for fact in facts}
        return Posed(
            statement, dict(adjectives(sorting.symbols, self.traits)) | hypotheses, sorting.needs
        )


def _is_spent(fact: Fact) -> bool:
    """An identity adds nothing, and a definition is put in where it is needed."""
    line, link = fact.line, fact.link
    is_definition = fact.sketch.op == "eq" and line.defines(link)
    return link in line.holding or (is_definition and not line.is_stated)


def _without_primitive(left: Term, right: Term) -> tuple[Term, Term]:
    """An equation with indefinite integrals says that its sides have the same derivative."""
    if "primitive" not in operators(left, right):
        return left, right
    integral = next(p for p in walk(left, right) if isinstance(p, Bind) and p.op == "primitive")
    variable = Use(integral.variables[0].name)
    if variable not in uses(right) or variable not in uses(left):
        raise Skip("definition", "this names an integral")
    return _slope(left, variable), _slope(right, variable)


def _slope(term: Term, variable: Use) -> Term:
    if "primitive" not in operators(term):
        return binder("diff", variable.label, term, variable)
    if isinstance(term, Bind) and term.op == "primitive" and term.args == (variable,):
        return term.body
    if isinstance(term, App) and term.op in ("add", "neg"):
        return node(term.op, *(_slope(part, variable) for part in term.args))
    if isinstance(term, App) and term.op == "mul":
        *factors, last = term.args
        if variable not in uses(*factors) and "primitive" not in operators(*factors):
            return node("mul", *factors, _slope(last, variable))
    raise Skip("unread", "indefinite integrals are read only in a sum, and by one variable")


def by_custom(posed: Posed) -> dict[str, Term]:
    """A σ is a standard deviation."""
    scales = [
        symbol
        for symbol in posed.statement.free
        if symbol.name.partition("_")[0] == r"\sigma" and symbol == Sym(symbol.name)
    ]
    return {f"{s} > 0": build.apply("gt", s, build.ZERO) for s in sorted(scales, key=str)}
