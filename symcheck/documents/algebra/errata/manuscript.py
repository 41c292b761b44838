"""What the checks see of a whole file: where each letter is mentioned, and the lines so far."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.facts.scope import Facts, Scope
from symcheck.documents.algebra.parsing.lexing import LETTER, lexed, word_of
from symcheck.documents.algebra.syntax import Node, letter, walk
from symcheck.documents.claims import Ruling, Span
from symcheck.documents.files.scanner import Formula
from symcheck.documents.maths.macros import Macro
from symcheck.documents.maths.tokens import Token

KEPT_LINES = 40

_SYMBOL = re.compile(
    r"\\(?:begin|end|label|tag|\w*ref|text(?!bf)\w*|mbox|operatorname|math(?:rm|sf))\*?\s*"
    r"\{[^{}$]{2,}\}|(\\[a-zA-Z]+|[^\W\d_])|\\."
)
_BRACED_SCRIPT = re.compile(r"(\S)\}??([_^]\{[^{}]{0,8}\}?)")
_WORDS = re.compile(
    r"\\(?:text\w*|mbox|ce|label|tag|\w*ref|cite\w*|math(?:rm|tt|it|sf)|operatorname)\*?\{[^{}]*$"
)
_LONGEST_WORDS = 600
_OPENER = re.compile(r"(?:\\left|\\[bB]igg?l?)?[(\[]\s*$")
_CLOSER = re.compile(r"\s*(?:\\right|\\[bB]igg?r?)?\s*[)\]]")


@lru_cache(maxsize=4096)
def letter_of(symbol: str) -> str:
    """The letter that a character or a command prints, if it prints one."""
    (token,) = lexed([Token(symbol, 0, 0)]) or [Token("", 0, 0)]
    return word_of(token) if token.text == LETTER else ""


class Manuscript:
    """Offsets count through all of a file's parts."""

    def __init__(self, text: str, formulas: Sequence[Span], macros: Mapping[str, Macro]) -> None:
        self.text, self.formulas, self.macros = text, formulas, macros
        self.lines: deque[Line] = deque(maxlen=KEPT_LINES)
        """The latest lines with names before the one being checked."""
        self.declared: dict[Span, list[tuple[Node, tuple[str, ...]]]] = {}
        """For each formula that was searched for them, the sizes that it declares."""
        self._in_macros: dict[str, frozenset[str]] = {}

    @cached_property
    def braced_scripts(self) -> frozenset[str]:
        """Each script in braces, if short, with the character that it is attached to: `a_{ij}`."""
        return frozenset(map("".join, _BRACED_SCRIPT.findall(self.text)))

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(re.findall(r"\\[a-zA-Z]+", self.text))

    def between(self, start: int, end: int) -> Sequence[Span]:
        """The formulas that lie between two offsets, or reach in."""
        first = bisect_left(self.formulas, start, key=lambda formula: formula.end)
        last = bisect_left(self.formulas, end, key=lambda formula: formula.start)
        return self.formulas[first:last]

    def letters_in(self, start: int, end: int) -> Iterator[str]:
        """Those typed in the formulas between two offsets, or hidden in their macros."""
        for formula in self.between(start, end):
            span = max(formula.start, start), min(formula.end, end)
            for symbol in _SYMBOL.findall(self.text, *span):
                yield from self.letters_of(symbol) if symbol else ()

    def letters_of(self, symbol: str) -> frozenset[str]:
        if symbol not in self._in_macros:
            self._in_macros[symbol] = frozenset(filter(None, [letter_of(symbol)]))
            if (macro := self.macros.get(symbol)) and macro.body:
                inner = filter(None, _SYMBOL.findall(macro.body))
                self._in_macros[symbol] = frozenset().union(*map(self.letters_of, inner))
        return self._in_macros[symbol]


class Written(NamedTuple):
    """A formula as it was typed. Its offsets, unlike the manuscript's, count from `base`."""

    text: str
    formula: Formula
    base: int
    manuscript: Manuscript

    @property
    def typed(self) -> str:
        return self.text[slice(*self.formula.inner)]

    def in_maths(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """The matches that are in no words, label or comment."""
        text, formula = self.text, self.formula
        for match in pattern.finditer(text, *formula.inner) if not formula.holes else ():
            start = max(formula.inner.start, match.start() - _LONGEST_WORDS)
            if formula.is_closed and not _WORDS.search(text, start, match.start()):
                yield match


class Site(Scope):
    """The scope of a line, with the file around it."""

    def __init__(
        self, facts: Facts, line: Line, beside: Sequence[Line], manuscript: Manuscript
    ) -> None:
        """`beside` are the lines close to this one that have not been reviewed yet."""
        super().__init__(facts, line, [each for each in beside if each.start > line.start])
        self.manuscript, self._beside = manuscript, beside

    def earlier(self, count: int = KEPT_LINES) -> Iterator[Line]:
        """So many of the lines before this one, the latest first."""
        waiting = (each for each in reversed(self._beside) if each.start < self.line.start)
        return islice(chain(waiting, reversed(self.manuscript.lines)), count)

    @cached_property
    def is_read(self) -> bool:
        """Whether the line was understood in full."""
        return not any(side.choices.caveat for side in self.line.sides)

    @cached_property
    def span(self) -> Span:
        """The line's place in the manuscript."""
        start, end = self.line.chain.span(0, len(self.line.chain.signs))
        return Span(start + self.line.base, end + self.line.base)

    def parts(self, op: str, sign: re.Pattern[str]) -> Iterator[Node]:
        """The nodes of one kind, in the members that were understood and have a sign of them."""
        for tree, choices in self.line.sides:
            if tree.args and not choices.caveat and sign.search(self.line.quoted(tree)):
                yield from (node for node in walk(tree) if node.op == op)

    def enclosed(self, factor: Node) -> tuple[Span, str]:
        """The place and the LaTeX of a factor, with the brackets around it if it has any."""
        text, (start, end) = self.line.source.text, (factor.start, factor.end)
        opener, closer = _OPENER.search(text, max(start - 20, 0), start), _CLOSER.match(text, end)
        if factor.op in ("add", "neg", "mul") and opener and closer:
            start, end = opener.start(), closer.end()
        return Span(start, end), " ".join(text[start:end].split())

    def is_typed_in(self, name: Node, part: Node | Span) -> bool:
        """Whether a name's letter is anywhere in a part, be it in a label or a word."""
        start, end = part.start + self.line.base, part.end + self.line.base
        is_parsed = isinstance(part, Node) and letter(name) in part.letters
        return is_parsed or letter(name) in self.manuscript.letters_in(start, end)

    def is_mentioned(self, name: Node, before: int, after: int) -> bool:
        """Whether a name's letter is in any maths so many characters before or after the line."""
        start, end = self.span
        spans = (start - before, start), (end, end + after)
        return any(letter(name) in self.manuscript.letters_in(*span) for span in spans)


def finding(code: str, message: str, place: Node | Token | Span, repair: str = "") -> Ruling:
    return Ruling(code, message, repair and f"write {repair}", Span(place.start, place.end))
