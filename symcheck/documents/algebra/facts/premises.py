"""The relations that a step may take for granted.

In a proof these are the theorem's hypotheses, the lines before the step and the lemmas cited, but
never the theorem's conclusion. Anywhere, they are the reasons written beside the step, the displays
that it cites, and what the lines just before it suppose.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from copy import copy
from functools import cached_property

from symcheck.documents.algebra.facts.classes import STEP_SIZE, Membership
from symcheck.documents.algebra.facts.distributions import is_in_force
from symcheck.documents.algebra.facts.lines import Line, Premise
from symcheck.documents.algebra.facts.rules import Rule, family
from symcheck.documents.algebra.facts.scope import EQUALITIES, ORDERS, Scope
from symcheck.documents.algebra.facts.theorems import is_within
from symcheck.documents.algebra.meaning.families import JOINT_NORMAL
from symcheck.documents.algebra.syntax import BINDERS, MEANS, NOTHING, ZERO, Node, walk
from symcheck.documents.claims import Span
from symcheck.documents.maths.notation import RELATIONS
from symcheck.documents.words import wording
from symcheck.documents.words.context import MATHS

_JUST_BEFORE = 600
_SIGNS = {
    **{sign: word for sign, word in RELATIONS.items() if word in ("eq", "ne", *ORDERS)},
    r"\succeq": "psd",
    r"\succ": "pd",
    r"\preceq": "nsd",
    r"\prec": "nd",
}
_LOEWNER = re.compile(r"(?<!\$)\$([^$]{0,80}\\(?:succ|prec)(?:eq)?(?![a-z])[^$]{1,80})\$")
_ROW_END = re.compile(r"\\\\|\\end\{(?!\w*matrix)|\$\$|\\\]")
_REASON = re.compile(
    r"\\(?:tag|text|mbox)\*?\{.*?\b(?:since|because|as|using|by|for)\b", re.I | re.S
)
_INLINE = re.compile(r"\$([^$]+)\$")
_REFERENCE = re.compile(r"\\[a-zA-Z]*ref\{([^{}]+)\}|\((\d[\d.]*)\)")
_TAG = re.compile(r"\\tag\*?\{(?:\\\w+\{)?\(?([\w.]+)\)?\}")
_CASE = re.compile(r"[Cc]ase\W*$")
_LISTING = re.compile(rf"\b(?:put|let|set|define)(?:\s*[{MATHS}]\s*,)+\s*$", re.IGNORECASE)
_LIST_GOES_ON = re.compile(r"\s*(?:,|,?\s*and)\s*\$")
_RANGE = re.compile(r"\b([a-z]) ?= ?(\d), ?(?:\d, ?)?\\[lc]?dots ?, ?([\w +-]*\w)")
_FOR_SOME = re.compile(r"\bfor (?:some|one)\b|\b(?:exists?|except)\b|\\exists|\\neq?\b")
_CHANCE = re.compile(
    r"probab|densit|distribut|random|likelihood|prior|\\sim\b|\\mid\b|\\mathbb\W?[EP]"
)
_CURVATURE = re.compile(r"\b(convex|concav)ity\b(?! of)", re.IGNORECASE)
_CONDITIONAL = re.compile(r"\b(?:if|iff|when(?:ever)?|unless|otherwise|or|provided)\b", re.I)
_PASSING = re.compile(r"\b(?:for|at)\b", re.IGNORECASE)
_GOAL = re.compile(
    r"\b(?:show|prove|claim|suffices|enough|want|need|remains|goal|would|contradiction)\b", re.I
)


class Premises:
    def __init__(self, scope: Scope, link: int) -> None:
        self._scope, self._line, self._facts = scope, scope.line, scope.facts
        self._text, line = scope.context.text, scope.line
        sign = line.chain.signs[link].start + line.base
        end = _ROW_END.search(self._text, sign, line.formula.end)
        self._row = Span(sign, end.start() if end else line.formula.end)
        self._sides = line.trees[link : link + 2]
        theorems = scope.facts.theorems
        self._hypotheses = theorems.hypotheses(line.formula.start)
        self._argument = theorems.argument(line.formula.start)

    @cached_property
    def _lines(self) -> dict[Line, bool]:
        """In order, each with whether it is a result."""
        scope, facts, own = self._scope, self._facts, self._line
        found = {line: False for span in self._hypotheses for line in facts.between(*span)}
        derived = [*facts.theorems.lemmas(own.formula.start), *self._argument]
        earlier = dict.fromkeys(line for span in derived for line in facts.between(*span))
        for line in (*earlier, *filter(scope.is_near, facts.recent)):
            is_supposed = self._is_supposed(line)
            is_standing = is_supposed and facts.theorems.is_standing(line.start, own.start)
            is_in_proof = bool(self._argument) and line.start >= self._argument[0].start
            is_cited = (line in earlier or is_in_proof) and self._tag(line) in self._references
            if is_cited or (
                (line in earlier or is_standing) and self._is_asserted(line.formula.start)
            ):
                found.setdefault(line, not is_supposed)
        for label in self._references:
            lines = [*facts.labelled(label)]
            found |= {line: True for line in lines if line.formula == lines[-1].formula}
        found |= dict.fromkeys((*scope.explanations, *facts.stated), False)
        kept = {line: kind for line, kind in found.items() if not self._is_conditional(line)}
        # Two meanings of one name belong to different uses of it. Together they would prove much.
        namings = [line for line, is_result in kept.items() if not is_result and _is_naming(line)]
        latest = {line.trees[0]: line for line in sorted(namings, key=lambda line: line.start)}
        outdated = set(namings) - set(latest.values())
        return {line: kind for line, kind in kept.items() if line not in outdated}

    def _is_supposed(self, line: Line) -> bool:
        context, start = self._scope.context, line.formula.start
        is_case = _CASE.search(context.lead(start)) is not None
        is_listed = _is_naming(line) and _LISTING.search(context.lead(start)) is not None
        is_listed = is_listed and _LIST_GOES_ON.match(self._text, line.formula.end) is not None
        return (
            is_case
            or is_listed
            or line.chain.relation(0) == "defines"
            or context.is_supposed(start)
        )

    @cached_property
    def _references(self) -> list[str]:
        """The labels that the step cites, in its row or in the words that lead to its display."""
        start = self._line.formula.start
        lead = Span(self._scope.context.sentence_start(start), start)
        found = (_REFERENCE.findall(self._text, *span) for span in (lead, self._row))
        own = self._tag(self._line)
        return [label for pairs in found for label in map("".join, pairs) if label != own]

    def _tag(self, line: Line) -> str:
        match = _TAG.search(self._text, line.start, line.formula.end)
        return match[1] if match else ""

    def _is_asserted(self, offset: int) -> bool:
        """Whether its sentence leaves a formula standing: it is no goal, denial or passing case."""
        context = self._scope.context
        lead = context.lead(offset)
        is_own = offset >= context.sentence_start(self._line.formula.start)
        is_passing = not is_own and _CONDITIONAL.search(lead)
        return not (is_passing or _GOAL.search(lead) or wording.NEGATION.occurs_in(lead))

    def _is_conditional(self, line: Line) -> bool:
        """Whether its row of a display says `if` or the like."""
        if line.is_stated or not line.is_display:
            return False
        return _CONDITIONAL.search(self._row_of(line)) is not None

    def _row_of(self, line: Line) -> str:
        """Without its tag."""
        start = max(self._text.rfind(r"\\", line.formula.start, line.start), line.formula.start)
        end = _ROW_END.search(self._text, line.chain.signs[-1].start + line.base, line.formula.end)
        return self._text[start : end.start() if end else line.formula.end].partition(r"\tag")[0]

    def _covers_ranges(self, line: Line, *sides: Node) -> bool:
        """Whether nothing in a bound's row or sentence keeps it from some values of an index that
        the step runs over."""
        context, free = self._scope.context, frozenset().union(*(side.free for side in sides))
        binders = [n for n in walk(*self._sides) if n.op in BINDERS and n.args[1] in free]
        means = [n for n in walk(*self._sides) if n.op in MEANS and not free.isdisjoint(n.free)]
        if any(self._facts.qualifiers(line).are_exceeded({}, [n]) for n in (*binders, *means)):
            return False
        if not binders:
            return True
        sentence = (
            context.sentence_start(line.formula.start),
            context.sentence_end(line.formula.end),
        )
        said = self._row_of(line) if line.is_display else self._text[slice(*sentence)]
        ranges = [tuple(map(self._facts.read, each)) for each in _RANGE.findall(said)]
        return not _FOR_SOME.search(said) and all(
            binder.args[1:] == each
            for binder in binders
            for each in ranges
            if binder.text == "bounds" and binder.args[1] == each[0]
        )

    @cached_property
    def definitions(self) -> list[Rule]:
        """For each name, the first formula that a premise gives it. A recurrence is none."""
        found: dict[Node, Rule] = {}
        for line in self._lines:
            for rule in self._facts.rules(line):
                is_formula = _gives_meaning(rule) and rule.index > 0 and not is_recurrence(rule)
                if (
                    is_formula
                    and rule.pattern == line.trees[0]
                    and not self._lines[line]
                    and self._is_current(rule)
                    and not self._facts.forbids(rule, *self._sides)
                ):
                    found.setdefault(rule.pattern, rule)
        rules = [*found.values()]
        spans = [*self._hypotheses, *self._argument]
        if self._argument and not any(_CHANCE.search(self._text, *span) for span in spans):
            rules = [_as_function(rule) if rule.is_density else rule for rule in rules]
        return rules

    def _is_current(self, rule: Rule) -> bool:
        """A value in "for k = 0" holds for its sentence. A formula from outside the theorem, for a
        name that the step keeps, may be an example's."""
        assert rule.line is not None
        is_own = rule.line.is_stated or is_within(
            rule.line.start, [*self._hypotheses, *self._argument]
        )
        is_kept = all(
            any(family(n) == family(rule.head) for n in side.free) for side in self._sides
        )
        if rule.is_value and is_within(rule.line.start, self._argument):
            context, start = self._scope.context, rule.line.formula.start
            is_over = context.sentence_end(start) < self._line.formula.start
            if is_over and _PASSING.search(context.lead(start)):
                return False
        return is_own or not (_gives_meaning(rule) and is_kept)

    @cached_property
    def recurrences(self) -> list[Rule]:
        rules = (rule for line in self._lines for rule in self._facts.rules(line))
        return [rule for rule in rules if is_recurrence(rule) and rule.index > 0]

    @cached_property
    def relations(self) -> list[Premise]:
        """In the order of the text, with the step's own reasons last."""
        found = [
            each._replace(is_result=is_result)
            for line, is_result in self._lines.items()
            for each in self._of_line(line)
        ]
        context, start = self._scope.context, self._line.formula.start
        for span in (*self._hypotheses, Span(max(start - _JUST_BEFORE, 0), start)):
            for match in _LOEWNER.finditer(self._text, *span):
                is_standing = self._facts.theorems.is_standing(match.start(), start)
                is_standing &= context.is_supposed(match.start()) and self._is_asserted(
                    match.start()
                )
                if is_standing or is_within(match.start(), self._hypotheses):
                    found += self._of_maths(match[1])
        if reason := _REASON.search(self._text, *self._row):
            for maths in _INLINE.findall(self._text, reason.end(), self._row.end):
                found += self._of_maths(maths)
        ends = {self._line.trees[0], self._line.trees[-1]}
        unique = {frozenset((each.relation, each.left, each.right)): each for each in found}
        return [each for each in unique.values() if {each.left, each.right} != ends]

    @cached_property
    def inequalities(self) -> list[Premise]:
        """Those among its relations and under its braces, and nearby ones of no theorem."""
        line, found = self._line, [*self._line.braced_bounds, *self.relations]
        for each in self._scope.bounds(self._sides, is_simple=False):
            is_standing = self._is_asserted(each.line.formula.start) or each.line.start > line.start
            is_free = self._facts.theorems.passage_at(each.line.start) is None
            is_own = {each.left, each.right} == {line.trees[0], line.trees[-1]}
            is_free &= self._covers_ranges(each.line, each.left, each.right)
            if is_standing and is_free and not (is_own or self._is_conditional(each.line)):
                found.append(Premise(each.relation, each.left, each.right, each.citation))
        return [each for each in found if each.relation in ORDERS]

    def _of_line(self, line: Line) -> Iterator[Premise]:
        is_defining = any(each.line is line for each in self.definitions)
        for rule in self._facts.rules(line)[:1]:
            is_usable = self._is_current(rule) and not self._facts.forbids(rule, *self._sides)
            if not is_defining and not is_recurrence(rule) and is_usable:
                yield Premise("eq", rule.pattern, rule.value, rule.citation)
        signs = [line.chain.relation(k) for k in range(len(line.chain.signs))]
        if any(ruling.is_slip for ruling in line.verdicts.values()):
            return
        links = [(k, k + 1, sign) for k, sign in enumerate(signs) if sign in (*ORDERS, "ne")]
        for way in ("le", "ge"):
            if links and len(signs) > 1 and set(signs) <= {"eq", way, way[0] + "t"}:
                links = [*links * (not self._lines[line]), (0, len(signs), way)]
        for first, last, sign in links:
            left, right = line.trees[first], line.trees[last]
            if NOTHING not in (left, right) and self._covers_ranges(line, left, right):
                whole = line.quoted(Node("list", "", (), left.start, right.end))
                words = whole if len(whole) < 60 else "the inequality"
                yield Premise(sign, left, right, f"{words} ({line.cited()})")

    def _of_maths(self, maths: str) -> Iterator[Premise]:
        tree = self._facts.read(maths.rstrip(".,"))
        for sign, left, right in zip(tree.text.split(), tree.args, tree.args[1:], strict=False):
            if tree.op == "relation" and (word := _SIGNS.get(sign)):
                is_reversed = word in ("nsd", "nd")
                sides = (right, left) if is_reversed else (left, right)
                word = word.replace("n", "p") if is_reversed else word
                yield Premise(word, *sides, " ".join(maths.split()))

    def _cited(self, said: Membership) -> str:
        """With its line, unless that is in another cell."""
        line, offset = self._line, said.offset - self._line.base
        is_here = 0 <= offset < len(line.source.text)
        return f"{said.wording} ({line.cited(offset)})" if is_here else said.wording

    def signs(self, names: Collection[Node]) -> Iterator[Premise]:
        """For each name that the text has so far called nonnegative, a step size or a class's
        constant."""
        for name in sorted(names, key=repr):
            traits = self._scope.traits(name)
            if "nonnegative" in traits.properties and traits.kind in ("", "scalar"):
                yield Premise("ge", name, ZERO, "")
        for constant, said in self._facts.classes.constants(self._line.formula.end).items():
            if constant in names:
                sign = "gt" if said.kind == STEP_SIZE else "ge"
                yield Premise(sign, constant, ZERO, self._cited(said))

    def moments(self, names: Collection[Node]) -> Iterator[Premise]:
        """The mean and the covariance of each name that was last said to be a normal column."""
        start, block = self._line.start, self._scope.block
        for name in sorted(names, key=repr):
            said = self._facts.distributions.of_names.get(name.text, ())
            last = next((s for s in reversed(said) if is_in_force(s.start, start, block)), None)
            if last is None or last.given or last.head or not last.laws:
                continue
            law, indices = last.laws[0], last.subject.args
            is_general = all(index.op == "name" and index not in law.free for index in indices)
            if law.text == JOINT_NORMAL and (last.subject == name or is_general):
                for op, value in zip(("E", "var"), law.args, strict=True):
                    moment = Node(op, "", (NOTHING, NOTHING, name))
                    yield Premise("eq", moment, value, last.citation)

    @cached_property
    def memberships(self) -> list[Membership]:
        """With a curvature that the step's reason names, if it has only one function."""
        line = self._line
        found = [m._replace(wording=self._cited(m)) for m in self._facts.classes.at(line.formula)]
        calls = (node for node in walk(*line.trees) if node.op == "call")
        heads = {Node("name", c.args[0].text.removeprefix("∇ "), c.args[0].args) for c in calls}
        named = _CURVATURE.search(self._text, *self._row)
        is_known = any("con" in each.kind and each.function in heads for each in found)
        if named and len(heads) == 1 and not is_known:
            kind, (head,) = "convex" if named[1].lower() == "convex" else "concave", heads
            found.append(Membership(kind, head, NOTHING, f"{head} is {kind}, as the step says"))
        return found

    @property
    def is_supposed(self) -> bool:
        """Whether the line is itself a hypothesis."""
        start = self._line.formula.start
        return is_within(start, self._hypotheses) or self._scope.context.is_supposed(start)

    @property
    def is_in_theorem(self) -> bool:
        return bool(self._argument or self._hypotheses)


def _is_naming(line: Line) -> bool:
    return line.trees[0].op == "name" and line.chain.relation(0) in EQUALITIES


def _gives_meaning(rule: Rule) -> bool:
    """To a name or a function; one value of a function, as in ∇f(z) = 0, does not."""
    return rule.is_definition and not (rule.pattern.op == "call" and rule.is_value)


def _as_function(rule: Rule) -> Rule:
    """Where nothing is random, a p(a, b) is a function like any other."""
    plain = copy(rule)
    plain.is_density = False
    return plain


def is_recurrence(rule: Rule) -> bool:
    is_own = (
        family(each) == family(rule.head) and each.text == rule.head.text
        for each in rule.value.free
    )
    return rule.is_definition and any(is_own)
