"""What the words around a formula say about it. They are read only if a relation fails."""

from __future__ import annotations

import re
from functools import cached_property

from symcheck.documents.cursor import Habits, Printed
from symcheck.documents.hiding import CODE, NOTHING
from symcheck.documents.scanner import Formula

_REACH = 600
_EXERCISE_REACH = 1500
_SETTING_REACH = 3000


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("\n", "").replace(" ", r"\s+"), re.IGNORECASE)


_FALSEHOOD = r"""\b(?:untrue|false(?![\s-]*(?:positive|negative|alarm|discover|position))
|wrong(?:ly)?\b(?! (?:answer|guess))|incorrect(?:ly)?\b(?! (?:answer|guess))|erroneous|mistak|fallac
|absurd|nonsens|contradict|impossib|paradox|invalid|bogus|misprint|typos?\b|blunder|flaw|miscalc
|misconception|howler|falsch|faux|fausse|fals[oa]\b|ridiculous|preposterous|errat(?:um|a)\b
|(?:find|spot|identify|correct|explain|locate|made|makes?|contains?) (?:the|an|one|each|any) 
(?:\w+ )?(?:error|slip)|(?:common|classic|typical|frequent|sign|arithmetic) (?:error|slip)s?\b
|in error)
|(?:\bnot|n't|\bnever|\bcannot|\bnor|\bneither)\W+(?:\w+ )?(?:true|the case|holds?|equals?|mean|follow
|imply|say|write|conclude|claim|satisf|correct|right|valid|met\b|the same|possible|so\b|work)"""
_DENIAL = _words(
    _FALSEHOOD
    + r"""|\b(?:tempt|naive|naïve|whether|pretend|(?:claim|think|believe|insist|argue)s? that
|(?:student|friend|classmate|pupil|someone|child|beginner|he|she)s? (?:\w+ )?(?:claim|writ|wrote
|say|said|think|thought|believ|answer|got|get)|fails\b(?! to reject)|violat
|would (?:then |also )?(?:give|get|mean|imply|have|lead|force|follow|need|require|yield|make|say))"""
)
_JUST_BEFORE = _words(
    r"""(?:\b(?:if|suppose|supposing|assume|assuming|imagine|were|unless|not|never|than|instead of
|claims?|claimed|statement|proposition|sentence|prove[sd]?\W*['"”])(?: (?:that|we ha(?:ve|d)))?\W*
|~~|\\(?:sout|xout|cancel)\{|<(?:s|del)>|[✗✘❌]\s*)$"""
)
_VERDICT_AFTER = _words(
    rf"""\W*(?:(?:this|that|it|which|but|however|of course|clearly|obviously|both|the (?:\w+ )?
(?:last|latter|above|result|equation|answer|step|calculation|line))\b.*(?:{_FALSEHOOD})
|(?:{_FALSEHOOD})|no\W|(?:is|was|are|do|does|what|where|why|can)\b.*
(?:\b(?:right|correct|true|agree|valid)\b|{_FALSEHOOD}))"""
)
_EXERCISE = _words(
    r"""true or false|true/false|which of (?:the following|these)|what(?: is|'s| went) wrong
|(?:find|spot|identify|correct|explain|locate) (?:the|each|any|all) (?:\w+ )?(?:error|mistake|flaw)
|(?:common|typical|classic) (?:errors|mistakes)|fallac|(?:decide|determine|check|say) (?:whether|if|which)
|(?:false|bogus|fake|wrong|incorrect|flawed) (?:proof|solution|argument|statements|calculation|working)
|following [^.]{0,40}\b(?:false|wrong|incorrect)|errata"""
)
_HEADING = re.compile(r"^#{1,6} |\\(?:chapter|(?:sub)*section)\b", re.MULTILINE)
_ESTIMATE = _words(
    r"""\b(?:taylor|maclaurin|tangent line|lineari[sz]|estimat|rough|crude|guess|ballpark|newton
|euler|simpson|trapez|midpoint|stirling|series|monte|simulat|iterat|rule of|first.order
|second.order|approximation|interpolat|extrapolat|differentials|back.of.the|mental)"""
)
_ROUNDING_UP = _words(
    r"round(?:s|ed|ing)? (?:\w+ )?up|ceiling|sample size|at least|next (?:whole|int)"
)
_FINITE = _words(
    r"""\bmod(?:ulo|ular|ulus)?\b|\\[pb]mod|congruen|residue|finite field|galois|\bGF\b|clock
|characteristic \W?(?:\d|two|three|p\b)|(?:\b[FZ]|[𝔽ℤ])\}*\s*(?:_|/)|boolean|\bxor\b|logic gate|tropical
|(?:max|min).plus|semiring|\bring\b|cycle notation|transposition|permutation group|symmetric group
|legendre symbol|jacobi symbol|nim.?(?:sum|add)|parity|field (?:with|of) \S+ elements|cyclic group
|wraps? around|two's complement|new operation|(?:define|denote)s? [^.]{0,40}operation|concatenat"""
)
_BASE = _words(
    r"""\bbinary\b(?! (?:out|var|class|tree|search|resp|pred|data|choice|entropy|log|oper|rel))
|\bbase[\s~$-]*(?:\d|two|three|four|five|six|seven|eight|twelve)|octal|hexadecimal|ternary"""
)
_MACHINE = _words(
    r"""floating|\bfloats?\b|machine|computer|calculator|precision|digit (?:\w+ )?arithmetic|chop
|round.?off|overflow|underflow|\bIEEE|python|significant (?:digit|figure)|\d.bit"""
)
_VECTOR = _words("vector")

_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?][)\"'”*}$]*(?=\s)")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
_MARKUP = re.compile(r"\\(?:text[a-z]{2}|emph|underline|mbox)\b|[{}*_]")
_ONLY_MARKUP = re.compile(r"(?:\\(?:begin|end|label)\{[^{}]*\}|\\[a-zA-Z]+|\\.|[\s{}&~])*+")
_OPERATOR = rf"[+×·÷/^−{CODE}]|\\(?:times|cdot|div|pm)\b"
_CLOSER, _OPENER = r"(?:\$|\\[)\]])", r"(?:\$|\\[(\[])"
_RUNS_IN = re.compile(
    rf"(?:[0-9]|[0-9)$] ?(?:{_OPERATOR}|[-x*])|(?:{_OPERATOR}|-)\s*{_CLOSER}+\s*"
    rf"|[0-9)$] (?:times|plus|minus|over|divided by)|(?:%|percent|half|third|twice|root)(?: of)?) ?$"
)
_RUNS_ON = re.compile(
    rf"[0-9{CODE}]|[.,][0-9]| ?(?:{_OPERATOR}|[-x*] |times|plus|minus|divided by) ?[0-9$(]"
    rf"|\s*{_OPENER}+[\s&]*(?:{_OPERATOR}|-)|,? ?(?:with (?:a )?)?(?:remainder|rem\b|R ?[0-9$])"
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
    "e": re.compile(
        r"\$e(?:\s*=(?!\s*2[.{,]+7|\s*\\(?:lim|sum))|_)|eccentricity|elementary charge"
    ),
    r"\pi": re.compile(
        r"\\pi(?:_|(?:(?<=[$(\s]...)\s*=(?!\s*3[.{,]+1)|(?<=\$...)\$))|\\hat\W?\\pi"
    ),
}


def habits(text: str) -> Habits:
    named = frozenset(name for name, pattern in _NAMED.items() if pattern.search(text))
    return Habits(_DECIMAL_COMMA.search(text) is not None, named)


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
    def _paragraph(self) -> str:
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
        return bool(
            _DENIAL.search(sentence)
            or rest.rstrip(")\"'”$").endswith("?")
            or _JUST_BEFORE.search(start[-40:])
            or _VERDICT_AFTER.match(following)
            or _EXERCISE.search(_HEADING.split(earlier)[-1])
        )

    @cached_property
    def is_estimate(self) -> bool:
        return _ESTIMATE.search(self._paragraph) is not None

    @cached_property
    def rounds_up(self) -> bool:
        return _ROUNDING_UP.search(self._paragraph) is not None

    @cached_property
    def has_other_operations(self) -> bool:
        """Whether + and × may be those of a finite field, a Boolean algebra or the like."""
        return _FINITE.search(f"{self._before} {self._paragraph}") is not None

    @cached_property
    def has_other_base(self) -> bool:
        return _BASE.search(f"{self._before} {self._paragraph}") is not None

    @cached_property
    def has_machine_arithmetic(self) -> bool:
        return _MACHINE.search(f"{self._before} {self._paragraph}") is not None

    @cached_property
    def has_vectors(self) -> bool:
        return _VECTOR.search(self._paragraph) is not None

    def starts_at(self, offset: int) -> bool:
        """Whether only markup lies between the formula's start and this offset."""
        return _ONLY_MARKUP.fullmatch(self._text, self._formula.inner.start, offset) is not None

    def ends_at(self, offset: int) -> bool:
        return _ONLY_MARKUP.fullmatch(self._text, offset, self._formula.inner.end) is not None

    @property
    def runs_in(self) -> bool:
        """Whether the formula goes on from something before its opening delimiter."""
        return _RUNS_IN.search(self._before[-40:]) is not None

    @property
    def runs_on(self) -> bool:
        return _RUNS_ON.match(self._after) is not None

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
