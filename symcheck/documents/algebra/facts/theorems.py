"""The theorems and proofs of a document, and which passages hold at a place in one of them."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from symcheck.documents.claims import Span
from symcheck.documents.words.context import MATHS, Context

REACH = 20_000
"""In characters: how much of a proof before a step counts."""

_RESULTS = "theorem|thm|lemma|lem|proposition|prop|corollary|cor|claim|example|exercise|problem"
_SETTINGS = "assumptions?|hypothesis|model|setting|condition"
_ENVIRONMENT = re.compile(rf"\\(begin|end)\{{\w*?({_RESULTS}|{_SETTINGS}|proof|solution)\*?\}}")
_MARKDOWN = re.compile(
    rf"^(?:#+ |\*\*?|_|[:`]{{3,}} ?\{{(?:prf:|\.callout-|[.#]))"
    rf"({_RESULTS}|{_SETTINGS}|proof|solution)\b|^#+ ",
    re.MULTILINE | re.IGNORECASE,
)
_LABEL = re.compile(r"\\[a-zA-Z]*label\{([^{}]+)\}")
_REFERENCE = re.compile(r"\\[a-zA-Z]*ref\{([^{}]+)\}")
_CONCLUDING = re.compile(
    r"\b(?:then|we (?:\w+ )?(?:have|get|obtain)|it holds|the following|there (?:is|are|exists?)"
    r"|(?<!that )(?<!which )(?:satisfies|achieves|converges|yields|guarantees)"
    r"|show|prove|verify|derive|deduce)\b",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(r"\b(?:let|assume|suppose|consider|fix|define|take)\b", re.IGNORECASE)
_TITLE = re.compile(r"\\begin\S*?\}\[.{0,300}?\](?!\S)", re.DOTALL)
_CASE = re.compile(
    r"\\item\b|(?P<inner>\bSubcase)\b"
    r"|\b(?:Case|In (?:the )?(?:\w+ )?case|Otherwise|Conversely)\b"
    r"|\b(?:Now|Next),? (?:suppose|assume)\b"
    r"|\b(?:Suppose|Assume|For the step)\b|\b(?i:base case|inducti(?:on|ve) (?:step|case))"
)
_HEADING = re.compile(r"\\((?:sub)*)section\b|\\chapter\b|^(#+) ", re.MULTILINE)


class Passage(NamedTuple):
    kind: str
    """`result`, `setting` or `proof`"""
    start: int
    end: int


class Theorems:
    """Offsets count through all of a document's parts."""

    def __init__(self, context: Context) -> None:
        self._context, self._text = context, context.text
        self._conclusions: dict[Passage, int] = {}

    @cached_property
    def _passages(self) -> list[Passage]:
        """In order. One inside another is part of that."""
        found, depth = list[Passage](), 0
        for match in _ENVIRONMENT.finditer(self._text):
            depth = max(depth + (1 if match[1] == "begin" else -1), 0)
            if match[1] == "begin" and depth == 1:
                found.append(Passage(_kind(match[2]), match.start(), match.end()))
            elif found and not depth:
                found[-1] = found[-1]._replace(end=match.end())
        if found:
            return found
        marks = list(_MARKDOWN.finditer(self._text))
        ends = [*(mark.start() for mark in marks[1:]), len(self._text)]
        pairs = zip(marks, ends, strict=False)
        return [
            Passage(_kind(mark[1].lower()), mark.start(), end) for mark, end in pairs if mark[1]
        ]

    @cached_property
    def _labelled(self) -> dict[str, Passage]:
        statements = (each for each in self._passages if each.kind != "proof")
        return {
            match[1]: each
            for each in statements
            if (match := _LABEL.search(self._text, each.start, each.end))
        }

    def passage_at(self, offset: int) -> Passage | None:
        place = bisect_right(self._passages, offset, key=lambda each: each.start) - 1
        return self._passages[place] if place >= 0 and offset < self._passages[place].end else None

    def _cited(self, start: int, end: int) -> Iterator[Passage]:
        for label in _REFERENCE.findall(self._text, start, end):
            if (found := self._labelled.get(label)) and found.end <= start:
                yield found

    def _conclusion(self, statement: Passage) -> int:
        """Where its hypotheses end: at a word such as "then", or else before the first sentence
        that has a formula and supposes nothing."""
        if statement not in self._conclusions:
            masked, end = self._context.masked, statement.end
            title = _TITLE.match(masked, statement.start, end)
            start = (
                end if statement.kind == "setting" else title.end() if title else statement.start
            )
            while start < end:
                stop = min(max(self._context.sentence_end(start), start + 1), end)
                if concluding := _CONCLUDING.search(masked, start, stop):
                    start = concluding.start()
                    break
                if MATHS in masked[start:stop] and not _SUPPOSING.search(masked, start, stop):
                    break
                start = stop
            self._conclusions[statement] = start
        return self._conclusions[statement]

    def _statement_of(self, passage: Passage) -> Passage | None:
        """Itself; or for a proof, the result that its title cites, or else the one just before."""
        if passage.kind != "proof":
            return passage
        title = re.compile(r"\S*?\}\s*\[.*").match(self._text, passage.start)
        if title and _REFERENCE.search(title[0]):
            return next(self._cited(*title.span()), None)
        place = bisect_left(self._passages, passage.start, key=lambda each: each.start)
        before = self._passages[place - 1] if place else None
        return before if before and before.kind == "result" else None

    def hypotheses(self, offset: int) -> list[Span]:
        """Those of the theorem at a place, with those of the statements that they cite."""
        passage = self.passage_at(offset)
        waiting = [*filter(None, [passage and self._statement_of(passage)])]
        for statement in waiting:
            cited = self._cited(statement.start, self._conclusion(statement))
            waiting += (each for each in cited if each not in waiting)
        return sorted(Span(each.start, self._conclusion(each)) for each in waiting)

    def argument(self, offset: int) -> list[Span]:
        """The proof up to a place, without the cases that are over."""
        proof = self.passage_at(offset)
        if proof is None or proof.kind != "proof":
            return []
        first, sentence_start = max(proof.start, offset - REACH), self._context.sentence_start
        marks = list(_CASE.finditer(self._context.masked, first, offset))
        starts = [first, *(max(sentence_start(mark.start()), first) for mark in marks), offset]
        outer = max((k for k, mark in enumerate(marks, 1) if not mark["inner"]), default=0)
        return [Span(*starts[k : k + 2]) for k in sorted({0, outer, len(marks)})]

    def lemmas(self, offset: int) -> list[Span]:
        """The conclusions of the other results that the proof has cited so far."""
        proof = self.passage_at(offset)
        own = proof and self._statement_of(proof)
        cited = {each for span in self.argument(offset) for each in self._cited(*span)}
        return sorted(Span(self._conclusion(each), each.end) for each in cited - {own})

    @cached_property
    def _headings(self) -> list[tuple[int, int]]:
        """Each with its depth."""
        return [
            (match.start(), len(match[2] or "") + (match[1] is not None) + match[0].count("sub"))
            for match in _HEADING.finditer(self._text)
        ]

    def is_standing(self, said: int, offset: int) -> bool:
        """Whether what is said outside all theorems, in the section of a place, still holds."""
        first, last = (bisect_right(self._headings, (each, 0)) for each in (said, offset))
        depth = self._headings[first - 1][1] if first else 0
        is_inside = all(later > depth > 0 for _, later in self._headings[first:last])
        return is_inside and self.passage_at(said) is None


def _kind(word: str) -> str:
    if word in ("proof", "solution"):
        return "proof"
    return "setting" if re.fullmatch(_SETTINGS, word) else "result"


def is_within(offset: int, spans: list[Span]) -> bool:
    return any(start <= offset < end for start, end in spans)
