"""What the words of a whole document say about a relation with names."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from symcheck.documents.claims import Span
from symcheck.documents.maths.notation import DISPLAYS
from symcheck.documents.words import wording
from symcheck.documents.words.cues import Cue

MATHS, SIZE, REST = "\x04", "\x05", "\x06"
"""In masked text a formula is one `MATHS`, or `SIZE` if it is like n × p, and then `REST`s."""

_INSIDE = r"(?:[^\n]|\n(?![ \t]*\n)){1,4000}?"
_FORMULA = re.compile(
    rf"\\[$\\]|\$\${_INSIDE}\$\$|\$(?:[^$\n]|\n(?![ \t]*\n)){{1,600}}+\$|\\\({_INSIDE}\\\)"
    rf"|\\\[{_INSIDE}\\\]|\\begin\{{({'|'.join(DISPLAYS)})\*?\}}{_INSIDE}\\end\{{\1\*?\}}"
)
_SIZE = re.compile(r"\W{1,2}\s*\(?\w+\s*(?:\\times|×)\s*\w+\)?\s*\W{1,2}")
_SENTENCE_END = re.compile(r"[.!?](?<!e\.g.)(?<!i\.e.)[)\"'”*}]*\s|\n[ \t]*\n(?=\s*[^\sa-z\x04])")
_FULL_STOP = re.compile(r"\.(?:\s|\\[,;]|\\end\{\w+\*?\})*(?:\$+|\\[\])])?$")
_REACH = 400


def _masked(match: re.Match[str]) -> str:
    formula = match[0]
    if len(formula) == 2:
        return formula
    if len(formula) < 30 and _SIZE.fullmatch(formula):
        return SIZE + REST * (len(formula) - 1)
    stop = "." if "." in formula[-30:] and _FULL_STOP.search(formula[-30:]) else REST
    return MATHS + REST * (len(formula) - 2) + stop


class Context:
    """Offsets count through all of a document's parts."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def masked(self) -> str:
        return _FORMULA.sub(_masked, self.text)

    def words(self, start: int, end: int) -> str:
        return self.masked[max(start, 0) : end].replace(REST, "")

    def mentions(self, cue: Cue, start: int, end: int) -> bool:
        return cue.occurs_in(self.words(start, end))

    @cached_property
    def _sentences(self) -> list[int]:
        ends = (match.end() for match in _SENTENCE_END.finditer(self.masked))
        return [0, *ends, len(self.text) + _REACH]

    def sentence_start(self, offset: int) -> int:
        start = self._sentences[bisect_right(self._sentences, offset + 1) - 1]
        return min(max(start, offset - _REACH), offset)

    def sentence_end(self, offset: int) -> int:
        return min(self._sentences[bisect_right(self._sentences, offset)], offset + _REACH)

    def has_sentence_between(self, start: int, end: int) -> bool:
        """Whether the text says something more between the sentences at two places."""
        return len(self.words(self.sentence_end(start), self.sentence_start(end)).split()) > 3

    def sentence(self, formula: Span) -> str:
        return self.words(self.sentence_start(formula.start), self.sentence_end(formula.end))

    def lead(self, offset: int) -> str:
        """The words of a sentence up to a formula."""
        return self.words(self.sentence_start(offset), offset)

    def clause(self, offset: int) -> str:
        """The same, from the last word or comma that leads from a hypothesis to a result."""
        lead = wording.CONSEQUENCE.after_last(self.lead(offset))
        return re.split(rf"[,:;](?!\s*(?:and\b|[{MATHS}{SIZE}]\s*(?:,|and\b)))", lead)[-1]

    def is_supposed(self, offset: int) -> bool:
        """Whether the formula that starts here is given as a hypothesis."""
        lead, clause = self.lead(offset), self.clause(offset)
        if wording.ATTRIBUTE.occurs_in(lead):
            return False
        if wording.SUPPOSING_THAT.occurs_in(lead):
            return True
        # "For $x > 0$ $...$" and "with $a$ small $...$" have had their hypothesis already.
        last = re.split(rf"[{MATHS}](?!\s*(?:,|and\b|be\b|$))", clause)[-1]
        return wording.HYPOTHESIS.occurs_in(last) and not re.search(rf"{MATHS}\s*$", last)
