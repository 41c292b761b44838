"""What the words around a formula say about it. They are read only if a relation fails."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache

from symcheck.documents.files.hiding import CODE, NOTHING
from symcheck.documents.files.scanner import Formula
from symcheck.documents.maths.cursor import Habits, Printed
from symcheck.documents.words import cues
from symcheck.documents.words.cues import Cue

_REACH = 600
_EXERCISE_REACH = 1500
_SETTING_REACH = 3000


_HEADING = re.compile(r"^#{1,6} |\\(?:chapter|(?:sub)*section)\b", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?][)\"'”*}$]*(?=\s)")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
_MARKUP = re.compile(r"\\(?:text[a-z]{2}|emph|underline|mbox)\b|[{}*_]")
_ONLY_MARKUP = re.compile(r"(?:\\(?:begin|end|label)\{[^{}]*\}|\\[a-zA-Z]+|\\.|[\s{}&~])*+")
_OPERATOR = rf"[+×·÷/^−{CODE}]|\\(?:times|cdot|div|pm)\b"
_CLOSER, _OPENER = r"(?:\$|\\[)\]])", r"(?:\$|\\[(\[])"
_RUNS_IN = (
    rf"(?:[0-9]|[0-9)$] ?(?:{_OPERATOR}|[-x*]) ?|(?:{_OPERATOR}|-)\s*{_CLOSER}+\s*"
    r"|(?:[0-9)$] (?:times|plus|minus|over|divided by)|twice|(?:%|percent|half|root) of) )$"
)
_AFTER_OPERAND = rf"(?:[0-9]|{_CLOSER})[ &]*\n?$"
_CONTINUATION = r"[\s&{}]*(?:[-+]|\\[td]?frac)"
_RUNS_ON = (
    rf"[0-9{CODE}]|[.,][0-9]| ?(?:{_OPERATOR}|[-x*] |times|plus|minus|divided by) ?[0-9$(]"
    rf"|\s*{_OPENER}+[\s&{{}}]*(?:{_OPERATOR}|-)"
    r"|,? ?(?:with (?:a )?)?(?:remainder|rem\b|R ?[0-9$])| (?:in|out of|to) [0-9$]"
)
_SETTING = re.compile(
    r"\b(?:[Ll]et|[Ss]et|[Tt]ake|[Ff]ix|[Cc]hoose|[Aa]t)\s+"
    r"((?:(?:\$|\\\()[^$\n]{1,80}?(?:\$|\\\))[\s,]*(?:and\s+)?)+)"
)
_SET_VALUE = re.compile(r"=\s*-?([0-9]*\.[0-9]+)\s*(?:[$,]|\\\))")

_DECIMAL_COMMA = re.compile(
    r"\{,\}(?<=[0-9]...)(?:[0-9]{1,2}|[0-9]{4,})(?![0-9])|0(?<![0-9.,}]0)\{,\}[0-9]|icomma"
)
_NAMED = {
    "e": re.compile(r"\$e(?:\s*=(?!\s*2[.{,]+7|\s*\\(?:lim|sum))|_)|eccentricity"),
    r"\pi": re.compile(r"\\(?:pi(?:_|(?<=[$(\s]...)\s*=(?!\s*3[.{,]+1))|hat\W?\\pi)"),
}
_ITERATE = re.compile(
    r"(\\?[A-Za-z]{1,7})(?<!\be)\^\{([kt]) ?\+ ?1\}[\s&]{0,4}"
    r"(?::?=|\\leftarrow|\\gets)[\s&]{0,4}\1\^\{?\2\}?\s?[-+]"
)
_CHANGE_OF_BASE = re.compile(r"\\ln[\s({]*(2|10)(?![0-9]|\.[0-9]|\s*\\pi)")
_PRIMED_GRAM = re.compile(
    r"([A-Z])\}{0,2}(?:'|\^\{?\\prime\}?)\s?\{?(?:\\[a-z]{1,10}[ {]?)?\1(?![A-Za-z(])"
)
_ABSTRACT_ALGEBRA = re.compile(
    r"coset|omomorphism|uotient (?:space|group|ring)|disjoint cycles|integral domain|\\aleph"
    r"|[aA]belian|identity element|is a (?:sub)?group"
)
_LONE_PI = re.compile(r"\$\\pi\$")


def habits(text: str) -> Habits:
    named = {name for name, pattern in _NAMED.items() if pattern.search(text)}
    around = (text[max(pi.start() - 40, 0) : pi.end() + 40] for pi in _LONE_PI.finditer(text))
    if any(map(cues.NAMING.occurs_in, around)):
        named.add(r"\pi")
    return Habits(
        _DECIMAL_COMMA.search(text) is not None,
        frozenset(named),
        frozenset(match[1] for match in _ITERATE.finditer(text)),
        tuple(sorted(set(_CHANGE_OF_BASE.findall(text)))),
        _PRIMED_GRAM.search(text) is not None,
    )


@lru_cache(maxsize=4)
def _is_abstract_algebra(text: str) -> bool:
    return len(_ABSTRACT_ALGEBRA.findall(text)) > 1


class Prose:
    """The surroundings of one formula in a document's visible text."""

    def __init__(self, text: str, formula: Formula) -> None:
        self._text, self._formula = text, formula

    def _between(self, start: int, end: int) -> str:
        return self._text[max(start, 0) : end].replace(NOTHING, "")

    @cached_property
    def _before(self) -> str:
        return self._between(self._formula.outer.start - _REACH, self._formula.outer.start)

    @cached_property
    def _after(self) -> str:
        return self._between(self._formula.outer.end, self._formula.outer.end + _REACH)

    @cached_property
    def _inside(self) -> str:
        return self._between(*self._formula.inner)

    @cached_property
    def paragraph(self) -> str:
        """A display set off by blank lines belongs to the paragraphs on both sides of it."""
        before = _PARAGRAPH_END.split(self._before.rstrip())[-1]
        after = _PARAGRAPH_END.split(self._after.lstrip())[0]
        if self._after[:1] in ".\n" and not after[:1].islower() and self._after[:2] != ". ":
            after = ""
        return f"{before} {self._inside} {after}"

    @cached_property
    def _sentences(self) -> tuple[str, str, str]:
        """Its sentence up to the formula, the rest of that sentence, and the next."""
        start = _SENTENCE_END.split(self._before)[-1]
        start = _PARAGRAPH_END.split(start.rstrip())[-1]
        after = self._after
        if re.search(r"\.(?:\s|\\[,;]|\\end\{\w+\*?\})*$", self._inside):
            after = ". " + after
        ends = [match.end() for match in _SENTENCE_END.finditer(after + " ")] + [len(after)] * 2
        rest, following = after[: ends[0]], after[ends[0] : ends[1]]
        if (gap := _PARAGRAPH_END.search(rest)) and not rest[gap.end() :].lstrip()[:1].islower():
            rest, following = rest[: gap.start()], rest[gap.end() :]
        return start, _MARKUP.sub("", rest), _MARKUP.sub("", " ".join(following.split()))

    @cached_property
    def is_denied(self) -> bool:
        """Whether the text denies, asks, supposes or quotes the formula, rather than asserts it."""
        start, rest, following = self._sentences
        sentence = f"{_MARKUP.sub('', start)} {_MARKUP.sub(' ', self._inside)} {rest}"
        offset = self._formula.outer.start
        earlier = self._between(offset - _EXERCISE_REACH, offset)
        return (
            cues.DENIAL.occurs_in(sentence)
            or rest.rstrip(")\"'”$").endswith("?")
            or re.search(r"(?:``|[\"“‘«])$", start) is not None
            or cues.SUPPOSITION.occurs_in(start[-40:])
            or cues.RETRACTION.starts(following)
            or cues.EXERCISE.occurs_in(_HEADING.split(earlier)[-1])
        )

    @property
    def sentence(self) -> str:
        """The words before and after the formula."""
        return " ".join(self._sentences[:2])

    def mentions(self, cue: Cue) -> bool:
        """Within the formula's paragraph."""
        return cue.occurs_in(self.paragraph)

    @property
    def has_other_operations(self) -> bool:
        """Whether + and × may not be those of ℝ, as in a document about groups or rings."""
        return self.has_mentioned(cues.OTHER_OPERATIONS) or _is_abstract_algebra(self._text)

    def has_mentioned(self, cue: Cue) -> bool:
        """Within the formula's paragraph, or in the last few lines before it."""
        return cue.occurs_in(self._before) or self.mentions(cue)

    def is_introduced_by(self, cue: Cue) -> bool:
        return cue.occurs_in(self._before[-40:])

    def starts_at(self, offset: int) -> bool:
        """Whether only markup lies between the formula's start and this offset."""
        return _ONLY_MARKUP.fullmatch(self._text, self._formula.inner.start, offset) is not None

    def ends_at(self, offset: int) -> bool:
        return _ONLY_MARKUP.fullmatch(self._text, offset, self._formula.inner.end) is not None

    @property
    def runs_in(self) -> bool:
        """Whether the formula goes on from something before its opening delimiter."""
        before = self._before[-40:]
        goes_on = re.search(_AFTER_OPERAND, before) and re.match(_CONTINUATION, self._inside)
        # A fraction goes on from a whole number, but not from another formula.
        is_fresh = "frac" in self._inside[:10] and not before.rstrip(" ")[-1:].isdigit()
        return bool(re.search(_RUNS_IN, before) or (goes_on and not is_fresh))

    @property
    def runs_on(self) -> bool:
        return re.match(_RUNS_ON, self._after) is not None

    @property
    def next_words(self) -> str:
        return re.sub(r"^(?:[ ~\xa0]|\n(?!\n)|\\[, ]|\\(?=%))+", "", self._after[:40])

    def sets(self, printed: Printed) -> bool:
        """Whether the text has just set some name to this number, as in "let $h = 0.25$"."""
        return printed.mantissa in self._set_values

    @cached_property
    def _set_values(self) -> frozenset[str]:
        offset = self._formula.outer.start
        settings = _SETTING.findall(self._between(offset - _SETTING_REACH, offset))
        return frozenset(value for setting in settings for value in _SET_VALUE.findall(setting))
