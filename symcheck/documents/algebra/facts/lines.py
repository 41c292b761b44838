"""One chain of relations at its place in the document, with the trees of its members."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from symcheck.documents.algebra.parsing.lexing import argument
from symcheck.documents.algebra.parsing.parser import Parser
from symcheck.documents.algebra.parsing.stream import Choices, Question, Shared
from symcheck.documents.algebra.syntax import Node, letter, stem
from symcheck.documents.arithmetic.judge import Member, read_member
from symcheck.documents.claims import Ruling, Span
from symcheck.documents.files.source import Source
from symcheck.documents.maths.chains import Chain
from symcheck.documents.maths.cursor import Habits
from symcheck.documents.maths.notation import LETTERS, RELATIONS
from symcheck.documents.maths.tokens import Token, descend

if TYPE_CHECKING:
    from symcheck.documents.algebra.facts.rules import Rule

MAX_READINGS = 9
_CONTINUED_WITHIN = 300

_INLINE = re.compile(r"\$[^$]|\\\(")
_USUAL_FUNCTIONS = frozenset(
    (
        *"fghFGJ",
        *(
            f"\\{word}"
            for word in ["phi", "varphi", "psi", "Phi", "Psi", "Gamma", "ell", "Theta", "Omega"]
        ),
    )
)
_ORDER_SYMBOLS = ("O", "o", r"\mathcal O", r"\tilde O", r"\tilde \mathcal O")


class Usage:
    """How a document has used its names so far."""

    def __init__(self, habits: Habits) -> None:
        self.habits = habits
        self.is_function: dict[str, bool] = {}

    def is_factor(self, name: Node, is_before_atom: bool) -> bool:
        """Whether a name multiplies the bracket after it, by its use so far or by custom."""
        is_word = re.fullmatch(r"\w\w+|\\mathcal .*", stem(name)) is not None
        is_usual = is_word or letter(name) in _USUAL_FUNCTIONS
        return not (is_before_atom or self.is_function.get(name.text, is_usual))


class Side(NamedTuple):
    tree: Node
    choices: Choices


class Premise(NamedTuple):
    relation: str
    """As in `terms.operators`. `psd` and `pd` are of the left side less the right."""
    left: Node
    right: Node
    citation: str
    is_result: bool = False
    """Whether the text derives it, rather than supposes it."""


class Line:
    def __init__(
        self,
        chain: Chain,
        source: Source,
        formula: Span,
        base: int,
        usage: Usage,
        is_stated: bool = False,
    ) -> None:
        """`base` is the offset of the source among a notebook's cells. A line that `is_stated`
        comes from a `symcheck:` comment."""
        self.chain, self.source, self.base, self.is_stated = chain, source, base, is_stated
        self.formula = Span(formula.start + base, formula.end + base)
        self.start = chain.signs[0].start + base
        self.is_display = not _INLINE.match(source.text, formula.start)
        self.numeric: list[Member] = [read_member(m, usage.habits) for m in chain.members]
        self.verdicts: dict[int, Ruling] = {}
        self.rules: list[Rule] | None = None
        self.consequences: list[Rule] | None = None
        """What `Facts` has made of its equations."""
        self._usage = usage
        self._bare: set[str] = set()
        self._applied: set[str] = set()
        self._shared = Shared()

    def has_names(self, index: int) -> bool:
        member = self.numeric[index]
        if not isinstance(member, Ruling) or member.code not in (
            "symbolic",
            "unread",
            "incomplete",
        ):
            return False
        tokens = descend(self.chain.members[index])
        return member.code == "symbolic" or any(
            t.text.isalpha() or t.text in LETTERS for t in tokens
        )

    def cited(self, offset: int | None = None) -> str:
        line = self.source.position(self.start - self.base if offset is None else offset)[0]
        return (
            f"line {line}" if self.source.cell is None else f"cell {self.source.cell}, line {line}"
        )

    def spans(self, link: int) -> list[range]:
        """Where the two sides of a link stand."""
        whole, sign = self.chain.span(link, link + 1), self.chain.signs[link].start
        return [range(whole.start, sign), range(sign, whole.end)]

    def quoted(self, node: Node) -> str:
        """The author's own LaTeX for a node of this line."""
        return " ".join(self.source.text[max(node.start, 0) : max(node.end, 0)].split())

    @cached_property
    def sides(self) -> list[Side]:
        """The usual reading of each member."""
        found = [self._parsed(index) for index in range(len(self.chain.members))]
        for side in found:
            self._bare |= side.choices.bare
            self._applied |= side.choices.applied
        for index, side in enumerate(found):
            decided = side.choices.undecided.items()
            if any(self._is_factor(*question) != answer for question, answer in decided):
                found[index] = self._parsed(index)
        self._usage.is_function |= dict.fromkeys(self._bare, False)
        self._usage.is_function |= dict.fromkeys(self._applied, True)
        return found

    @cached_property
    def trees(self) -> list[Node]:
        return [side.tree for side in self.sides]

    def go_on_from(self, earlier: Line) -> None:
        """Take the missing first member from the end of a display just before, if there is one."""
        is_close = self.formula.start - earlier.formula.end < _CONTINUED_WITHIN
        if is_close and earlier.is_display and earlier.source is self.source:
            self.trees[0] = earlier.trees[-1]
            self.sides[0].choices.caveat = "this goes on from another display"

    def _parsed(self, index: int, flipped: tuple[Question, ...] = ()) -> Side:
        choices = Choices(self._usage.habits, self._is_factor, flipped)
        choices.shared = self._shared
        try:
            return Side(Parser(choices).member(self.chain.members[index]), choices)
        except RecursionError:
            choices.caveat = "the formula is nested too deeply"
            return Side(Node("opaque", f"?{self.start} {index}"), choices)

    def _is_factor(self, name: Node, is_before_atom: bool) -> bool:
        """Whether a name multiplies the bracket after it, rather than takes it as its argument."""
        if stem(name) in _ORDER_SYMBOLS or name.text + "'" in self._applied:
            return False
        if name.text in self._applied or name.text in self._bare:
            return name.text not in self._applied
        if name.text in (r"\Phi", r"\Gamma"):
            return False
        return self._usage.is_factor(name, is_before_atom)

    def other_readings(self, first: int, second: int) -> Iterator[tuple[Node, Node]]:
        """The two members with one kind of ambiguity, or one place, read the less usual way."""
        asked = {**self.sides[first].choices.asked, **self.sides[second].choices.asked}
        kinds = dict.fromkeys(kind for kind, _ in asked)
        flips = [tuple(question for question in asked if question[0] == kind) for kind in kinds]
        flips += [(question,) for question in asked if (question,) not in flips]
        for flipped in flips[:MAX_READINGS]:
            left, right = (
                self.trees[index]
                if self.sides[index].choices.asked.keys().isdisjoint(flipped)
                else self._parsed(index, flipped).tree
                for index in (first, second)
            )
            yield left, right

    @cached_property
    def _notes(self) -> list[Token]:
        members = (*self.chain.members, self.chain.signs)
        tokens = descend(token for member in members for token in member)
        return [token.note for token in tokens if token.note and token.note.inner]

    def _braced(self, note: Token, label: list[Token]) -> tuple[Node, Node] | None:
        """What a brace spans, and a part of its label."""
        parser = Parser(Choices(self._usage.habits, self._is_factor))
        pair = parser.member(argument(note)), parser.level(label)
        return pair if label and not parser.choices.caveat else None

    @cached_property
    def remarks(self) -> list[tuple[Node, Node]]:
        """The equations under the line's braces and over its signs."""
        found = []
        for note in self._notes:
            if note.text == r"\underbrace":
                label = [token for token in argument(note, 1) if token.text != ":"]
                label = label[1:] if label and label[0].text in ("=", ":=") else label
                label = label[:-1] if label and label[-1].text in ("=", ":=") else label
                if (pair := self._braced(note, label)) and label[0].text != "()":
                    found.append((pair[0], pair[1].args[0] if pair[1].text == "=" else pair[1]))
            elif note.text == "{}":
                reason = Parser(Choices(self._usage.habits, self._is_factor)).level(note.contents)
                found += [(reason.args[0], reason.args[1])] if reason.text == "=" else []
        # The same part with two values stands for two cases.
        found = [(a, b) for a, b in found if all(a != part or b == value for part, value in found)]
        return sorted(found, key=lambda pair: pair[0].start)

    @cached_property
    def braced_bounds(self) -> list[Premise]:
        """The inequalities under its braces."""
        found = []
        for note in self._notes:
            sign, *label = argument(note, 1) or [note] if note.text == r"\underbrace" else [note]
            if sign.text in ("≤", "<", "≥", ">") and (pair := self._braced(note, label)):
                found.append(Premise(RELATIONS[sign.text], *pair, "the bound under a brace"))
        return found
