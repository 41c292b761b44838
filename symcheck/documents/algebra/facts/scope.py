"""The facts of one document, and those of them that are in force at one line."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from symcheck.documents.algebra.facts.blocks import Block, Blocks
from symcheck.documents.algebra.facts.classes import Classes
from symcheck.documents.algebra.facts.conventions import matrix_structure
from symcheck.documents.algebra.facts.declarations import UNKNOWN, Declarations, Traits
from symcheck.documents.algebra.facts.distributions import Distributions
from symcheck.documents.algebra.facts.equations import consequences, rules_of
from symcheck.documents.algebra.facts.lines import Line, Usage
from symcheck.documents.algebra.facts.qualifiers import Qualifiers, qualifiers_of
from symcheck.documents.algebra.facts.rules import Rule, family, keys_of
from symcheck.documents.algebra.facts.theorems import Theorems
from symcheck.documents.algebra.meaning.kinds import COLUMN, MATRIX, SCALAR
from symcheck.documents.algebra.parsing.parser import Parser
from symcheck.documents.algebra.parsing.stream import Choices
from symcheck.documents.algebra.syntax import MEANS, NOTHING, ZERO, Node, is_plain, stem, walk
from symcheck.documents.claims import Skip
from symcheck.documents.maths.cursor import Habits
from symcheck.documents.maths.tokens import Token
from symcheck.documents.words import wording
from symcheck.documents.words.context import Context
from symcheck.documents.words.cues import Cue

RECENT_LINES, KEPT_DEFINITIONS, TRIED_DEFINITIONS = 30, 24, 4
NEAREST_LINES = 12
JUST_BEFORE, VALUE_REACH = 400, 4_000
"""In characters. The second is how far a section's values reach into its examples."""
ORDERS = ("lt", "le", "gt", "ge")
EQUALITIES = ("eq", "defines", "equiv")

_LABEL = re.compile(r"\\(?:label|tag)\{([^{}]+)\}")
_REFERENCE = re.compile(r"\\(?:eq|c|C|auto)?ref\{([^{}]+)\}|\((\d[\d.]*)\)")
_LIST_GOES_ON = re.compile(r"\s*,\s*(?:\\[lc]?dots|\.\.\.|…|-?\d[\d.]*\s*(?:[,$]|\\\)))")
_COMPLEX = re.compile(r"[+-] ?(?:i[yb]|[yb]i)\b|\\mathbb\W?C")
_BY_CASES = re.compile(
    r"(?<![\\\w])(\\?[A-Za-z]+) ?(?:\([^()]{1,20}\))?[\s&]{0,9}(?::?=|\\coloneqq)[\s&]{0,20}"
    r"(?:\\begin\{d?cases|\\left\\\{\s{0,9}\\begin)"
)
_SIGN_WORDS = {"positive": 1, "negative": -1}
_KINDS = {"scalar": SCALAR, "vector": COLUMN, "matrix": MATRIX}


class Bound(NamedTuple):
    """An inequality of the text."""

    relation: str
    left: Node
    right: Node
    line: Line

    @property
    def citation(self) -> str:
        whole = Node("list", "", (), self.left.start, self.right.end)
        return f"{self.line.quoted(whole)} ({self.line.cited()})"


class Facts:
    """All that the lines read so far have said."""

    def __init__(self, text: str, habits: Habits, tokens: Callable[[str], list[Token]]) -> None:
        self.context, self.usage = Context(text), Usage(habits)
        self.theorems, self._tokens = Theorems(self.context), tokens
        self.declarations = Declarations(self.context, tokens, self.theorems)
        self.classes = Classes(self.context, self.theorems, self.read)
        self._in_theorems: list[Line] = []
        self._qualifiers: dict[Line, Qualifiers] = {}
        self.distributions = Distributions(self.context, habits, tokens)
        self.recent: deque[Line] = deque(maxlen=RECENT_LINES)
        self.stated: list[Line] = []
        """The lines of `symcheck:` comments."""
        self._definitions: defaultdict[str, deque[Rule]] = defaultdict(
            lambda: deque(maxlen=KEPT_DEFINITIONS)
        )
        self._labelled: defaultdict[str, list[Line]] = defaultdict(list)

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.context.text)

    @cached_property
    def by_cases(self) -> dict[str, list[int]]:
        """Where each name is defined by cases, which gives no rule but ends the earlier ones."""
        found = defaultdict(list)
        for match in _BY_CASES.finditer(self.context.text):
            found[match[1]].append(match.start())
        return found

    def read(self, maths: str) -> Node:
        """The tree of maths that is no line's; `NOTHING` if it is not understood."""
        choices = Choices(self.usage.habits, self.usage.is_factor)
        with suppress(Skip, RecursionError):
            tree = Parser(choices).level(self._tokens(maths))
            return NOTHING if choices.caveat else tree
        return NOTHING

    def qualifiers(self, line: Line) -> Qualifiers:
        if line not in self._qualifiers:
            self._qualifiers[line] = qualifiers_of(line, self.context, self.read)
        return self._qualifiers[line]

    def forbids(self, rule: Rule, *sides: Node) -> bool:
        """Whether an equation would be used for values that its text leaves out."""
        return rule.line is not None and self.qualifiers(rule.line).exclude(rule, *sides)

    def between(self, start: int, end: int) -> list[Line]:
        """The lines so far in a part of a theorem or a proof."""
        lines = self._in_theorems
        first, last = (bisect_left(lines, at, key=lambda line: line.start) for at in (start, end))
        return lines[first:last]

    def forget(self) -> None:
        self._in_theorems.clear()
        for table in (self.recent, self.stated, self._definitions, self._labelled):
            table.clear()
        self.declarations.stated.clear()
        self.distributions.clear()

    def record(self, line: Line) -> None:
        if not any(map(line.has_names, range(len(line.chain.members)))):
            return
        (self.stated if line.is_stated else self.recent).append(line)
        if not line.is_stated and self.theorems.passage_at(line.start):
            self._in_theorems.append(line)
        for rule in reversed(self.rules(line)):
            if rule.is_definition:
                self._definitions[family(rule.head)].append(rule)
        for label in _LABEL.findall(self.context.text, *line.formula):
            self._labelled[label].append(line)

    def rules(self, line: Line) -> list[Rule]:
        """Those that a line's equations give, the likeliest to be used first."""
        if line.rules is None:
            line.rules = [rule for pair in line.remarks for rule in rules_of(*pair, line)]
            end = line.chain.span(0, len(line.chain.signs)).end + line.base
            if line.chain.modulus is None and not _LIST_GOES_ON.match(self.context.text, end):
                for first, second in _equal_members(line):
                    trees = line.trees[first], line.trees[second]
                    line.rules += rules_of(*trees, line, (first, second))
        return line.rules

    def consequences(self, line: Line) -> list[Rule]:
        if line.consequences is None:
            line.consequences = [each for rule in self.rules(line) for each in consequences(rule)]
        return line.consequences

    def definitions(self, name: Node) -> Iterable[Rule]:
        return reversed(self._definitions.get(family(name), ()))

    def labelled(self, label: str) -> Iterable[Line]:
        return self._labelled.get(label, ())


def _equal_members(line: Line) -> Iterator[tuple[int, int]]:
    """Of each run of equal members: the first with the last and the second, and a name with any."""
    first, count = 0, len(line.chain.signs)
    for last in range(count + 1):
        is_sound = last < count and not (last in line.verdicts and line.verdicts[last].is_slip)
        is_rounded = (
            is_sound and line.chain.relation(last) == "approx" and not line.has_names(last + 1)
        )
        if is_sound and (line.chain.relation(last) in EQUALITIES or is_rounded):
            continue
        pairs = [(first, last), (first, first + 1), (last - 1, last), (first, last - 1)]
        pairs += ((k, last) for k in range(first, last) if line.trees[k].op in ("name", "call"))
        for one, other in dict.fromkeys(pairs):
            if (
                first <= one < other <= last
                and line.chain.members[one]
                and line.chain.members[other]
            ):
                yield one, other
        first = last + 1


def _is_negative(node: Node) -> bool:
    return node.op == "neg" and node.args[0].op == "number"


class Scope:
    """What is in force at one line. `later` are the lines that follow it closely."""

    def __init__(self, facts: Facts, line: Line, later: Sequence[Line]) -> None:
        self.facts, self.line, self.context, self._later = facts, line, facts.context, later
        self._depends: dict[tuple[Node, Node], bool] = {}
        self._in_force: dict[str, list[Rule]] = {}

    @cached_property
    def _traits(self) -> dict[str, Traits]:
        return self.facts.declarations.at(self.line.formula)

    def traits(self, name: Node) -> Traits:
        key = stem(name) + "_" * ("_" in name.text)
        return self._traits.get(key, UNKNOWN) if not name.args[1:] else UNKNOWN

    def kind(self, name: Node) -> str:
        return _KINDS.get(self.traits(name).kind, "")

    def is_declared(self, name: Node) -> bool:
        return bool(self.traits(name).kind)

    def size(self, name: Node) -> tuple[str, ...]:
        return self.traits(name).size

    def properties(self, name: Node) -> frozenset[str]:
        return self.traits(name).properties | self._structure.get(name.text, frozenset())

    @cached_property
    def _structure(self) -> dict[str, frozenset[str]]:
        """What nearby equations say of matrices, as adjectives: UᵀU = I, Aᵀ = A, P² = P, an SVD."""
        found: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        for line in self._nearby:
            for rule in self.facts.rules(line):
                for name, word in matrix_structure(rule, partial(self._words_around, line)):
                    found[name.text] |= {word}
        return found

    def _words_around(self, line: Line) -> str:
        return self.context.words(line.formula.start - 200, line.formula.end + 200)

    def sign(self, name: Node) -> int:
        signs = {sign for word, sign in _SIGN_WORDS.items() if word in self.properties(name)}
        for bound in self.bounds((name,), is_simple=True):
            low, high = bound[1:3] if bound.relation[0] == "l" else bound[2:0:-1]
            if (low, high) == (ZERO, name) and bound.relation in ("gt", "lt"):
                signs.add(1)
            elif low == name and bound.relation != "ne" and (high == ZERO or _is_negative(high)):
                signs.add(-1)
        if not signs and any(_is_negative(r.value) for r in islice(self.definitions(name), 1)):
            return -1
        return signs.pop() if len(signs) == 1 else 0

    def peers(self, name: Node) -> tuple[str, ...]:
        traits = self.traits(name)
        keys = traits.peers if "independent" in traits.properties else ()
        return tuple(key + "#" * key.endswith("_") for key in keys)

    def depends(self, name: Node, variable: Node) -> bool:
        """Whether the text makes a name a function of a variable, in words or by a formula."""
        if (name, variable) not in self._depends:
            self._depends[name, variable] = False
            self._depends[name, variable] = self._is_function_of(name, variable)
        return self._depends[name, variable]

    def _is_function_of(self, name: Node, variable: Node) -> bool:
        is_argument = is_plain(variable) and variable.text not in ("i", "j", "k")
        if is_plain(name) and is_argument and self.traits(name).kind == "function":
            return not any(p.op == "call" and p.args[0] == name for p in walk(*self.line.trees))
        for part in walk(*self.line.trees):
            if part.op == "diff" and part.args == (name, variable):
                return True
        if self.facts.distributions.has_parameter(name, variable, self.line.start, self.block):
            return any(n.op in MEANS and name in n.free for n in walk(*self.line.trees))
        for rule in islice(self.definitions(name), 1):
            is_own = rule.pattern.text == name.text and rule.line and self.is_near(rule.line)
            if is_own and rule.index > 0 and variable not in rule.parameters:
                return any(p == variable or self.depends(p, variable) for p in rule.value.free)
        return False

    def mentions(self, cue: Cue, reach: int) -> bool:
        """Whether the cue occurs in the words shortly before the line, or in its sentence."""
        start = max(self.line.formula.start - reach, self.block.passage)
        return self.context.mentions(cue, start, self.context.sentence_end(self.line.formula.end))

    @cached_property
    def notation(self) -> frozenset[str]:
        cues = {
            "other norm": wording.OTHER_NORM,
            "other product": wording.OTHER_PRODUCT,
            "matrices": wording.MATRICES,
            "complex": wording.COMPLEX,
            "real i": wording.REAL_I,
        }
        start, end = self.line.formula
        text = self.context.text[
            max(start - 300, self.block.passage) : self.context.sentence_end(end)
        ]
        found = frozenset(word for word, cue in cues.items() if self.mentions(cue, 300))
        return found | {"complex"} if _COMPLEX.search(text) else found

    @cached_property
    def block(self) -> Block:
        return self.facts.blocks.at(self.line.start)

    def follows_estimate(self, link: int) -> bool:
        """Whether a link is an ≈ in a display whose line before is one between formulas."""
        before = self.facts.recent[-1] if self.facts.recent else None
        if before is None or before.formula != self.line.formula:
            return False
        is_estimate = any(ruling.code == "estimate" for ruling in before.verdicts.values())
        return is_estimate and self.line.chain.relation(link) == "approx"

    def has_just_defined(self, *sides: Node) -> bool:
        """Whether a comment, or a formula shortly before, gives a meaning to one of their names."""
        rules = (next(self.definitions(name), None) for side in sides for name in side.free)
        starts = (rule.line.start for rule in rules if rule and rule.line and not rule.is_value)
        return bool(self.facts.stated) or any(
            self.line.start - start < JUST_BEFORE for start in starts
        )

    def is_near(self, line: Line) -> bool:
        """Whether a line is in the same section, example or exercise."""
        return line.is_stated or line.start >= self.block.passage

    @cached_property
    def explanations(self) -> list[Line]:
        """The later lines that say what this one rests on: in its display, or after a "where"."""
        found, end = [], self.line.formula.end
        for line in self._later:
            is_beside = line.formula == self.line.formula
            is_aside = is_beside and line.start < self.line.chain.signs[-1].start + self.line.base
            is_naming = line.trees[0].op == "name" and len(line.trees) == 2
            words = self.context.words(end, line.formula.start)
            if is_aside or (is_naming if is_beside else wording.EXPLANATION.starts(words)):
                found.append(line)
        return found

    def definitions(self, name: Node) -> Iterator[Rule]:
        """Those that may be of this name, the latest first. Only a formula outlasts its section."""
        if name.text not in self._in_force:
            self._in_force[name.text] = [*self._definitions(name)]
        return iter(self._in_force[name.text])

    def _definitions(self, name: Node) -> Iterator[Rule]:
        for line in self.explanations:
            rules = self.facts.rules(line)
            yield from (r for r in rules if r.is_definition and family(r.head) == family(name))
        endings = self.facts.by_cases.get(name.text, ())
        for rule in self.facts.definitions(name):
            assert rule.line is not None
            if any(rule.line.formula.end <= ending < self.line.start for ending in endings):
                return
            is_stale = rule.is_value and self.line.start - rule.confirmed > VALUE_REACH
            is_lasting = not (is_stale or self.facts.blocks.at(rule.line.start).is_local)
            is_lasting &= self.block.is_local or not rule.is_value
            if self.is_near(rule.line) or (is_lasting and rule.index > 0):
                yield rule

    @cached_property
    def _nearby(self) -> list[Line]:
        """The lines whose every relation may be used, the likeliest first."""
        text, formula = self.context.text, self.line.formula
        start = self.context.sentence_start(formula.start) - 200
        references = _REFERENCE.findall(text, max(start, 0), self.context.sentence_end(formula.end))
        cited = (line for pair in references for line in self.facts.labelled("".join(pair)))
        earlier = filter(self.is_near, reversed(self.facts.recent))
        return [*dict.fromkeys((*self.facts.stated, *self.explanations, *cited, *earlier))]

    @cached_property
    def equations(self) -> list[Rule]:
        """The rules that replace more than a name."""
        own = [rule for pair in self.line.remarks for rule in rules_of(*pair, self.line)]
        others = (rule for line in self._nearby for rule in self.facts.rules(line))
        return own + [rule for rule in others if not rule.is_definition]

    @cached_property
    def consequences(self) -> list[Rule]:
        """The rules that follow from the nearest equations, and from declared distributions."""
        lines = self._nearby[: NEAREST_LINES + len(self.facts.stated)]
        return [rule for line in lines for rule in self.facts.consequences(line)]

    def bounds(self, sides: Sequence[Node], is_simple: bool) -> list[Bound]:
        """The text's inequalities among the names of two sides.

        A simple one compares a name with a number. It counts if it is in the line's own sentence,
        or is the latest on that name among the hypotheses of its theorem or section.
        """
        keys, found, seen = (
            keys_of(*sides).keys() | {n.text for s in sides for n in s.free},
            [],
            set[str](),
        )
        for line, bounds in self._bounds:
            fitting = [
                bound
                for bound in bounds
                if keys_of(bound.left, bound.right).keys()
                <= keys - (set() if line.is_stated else seen)
                and is_simple == all(not side.free or side.op == "name" for side in bound[1:3])
            ]
            found += fitting
            if is_simple and not self._shares_sentence(line):
                seen.update(key for bound in fitting for key in keys_of(bound.left, bound.right))
        return found

    def _shares_sentence(self, line: Line) -> bool:
        return line.start >= self.context.sentence_start(self.line.formula.start)

    @cached_property
    def _bounds(self) -> list[tuple[Line, list[Bound]]]:
        found = []
        end = self.context.sentence_end(self.line.formula.end)
        after = [line for line in self._later if line.start < end and line not in self._nearby]
        for line in (*after, *self._nearby):
            links = [
                k for k in range(len(line.chain.signs)) if line.chain.relation(k) in (*ORDERS, "ne")
            ]
            if not links or not self._is_asserted(line, line in after):
                continue
            sides = [(line.chain.relation(k), line.trees[k], line.trees[k + 1]) for k in links]
            found.append(
                (line, [Bound(*side, line) for side in sides if side[1].free or side[2].free])
            )
        return found

    def _is_asserted(self, line: Line, is_later: bool) -> bool:
        if line.is_stated:
            return True
        clause = self.context.clause(line.formula.start)
        if wording.NEGATION.occurs_in(clause):
            return False
        if is_later:
            is_beside = line.formula == self.line.formula and len(line.trees[0].args) < 2
            return is_beside or wording.PROVISO.occurs_in(clause)
        if self._shares_sentence(line):
            return True
        is_case = wording.CASE_OF.occurs_in(clause)
        return line.start >= self.block.statement and not is_case
