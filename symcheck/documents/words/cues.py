"""English phrases that bear on how a formula is meant: patterns only, used by `prose`.

A cue can only excuse a relation that fails, so a loose one costs a missed error, never an alarm.
"""

from __future__ import annotations

import re
from functools import cached_property


class Cue:
    """Alternatives, in which a space stands for any white space. Compiled when first needed."""

    def __init__(self, *alternatives: str) -> None:
        self.pattern = "(?:{})".format("|".join(alternatives))

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern.replace(" ?", r"\s*").replace(" ", r"\s+"), re.IGNORECASE)

    def occurs_in(self, text: str) -> bool:
        return self._compiled.search(text) is not None

    def after_last(self, text: str) -> str:
        """What follows the last occurrence, or all of the text."""
        return self._compiled.split(text)[-1]

    def starts(self, text: str) -> bool:
        return self._compiled.match(text) is not None


_NOT = r"(?:\bnot|n't|\bnever|\bcannot|\bnor|\bneither)\W+(?:\w+ )?"
_FALSEHOOD = Cue(
    r"\bfalse(?![\s-]*(?:positive|negative|alarm|discover|position))",
    r"\b(?:wrong|incorrect)(?:ly)?\b(?! (?:answer|guess))",
    r"\b(?:untrue|erroneous|mistak|fallac|absurd|nonsens|contradict|impossib|paradox|invalid)",
    r"\b(?:bogus|misprint|typos?\b|blunder|flaw|miscalc|misconception|ridiculous|errat(?:um|a)\b)",
    r"\b(?:falsch|faux|fausse|fals[oa]\b|in error|extraneous|inconsistent|no solution)",
    r"\b(?:find|spot|identify|correct|explain|made|makes?) (?:the|an|any) (?:\w+ )?(?:error|slip)",
    r"\b(?:common|classic|typical|frequent|sign|arithmetic) (?:error|slip)s?\b",
    _NOT + r"(?:true|the case|holds?\b|equals?\b|mean\b|follow\b|imply|say\b|write|conclude|claim)",
    _NOT
    + r"(?:satisf|correct|right|valid|met\b|the same|possible|so\b|work\b|(?:solution|root)\b)",
    r"\bfails?\s*(?:[.,;]|to hold|here|because|since)",
).pattern

DENIAL = Cue(
    _FALSEHOOD,
    r"\b(?:tempt|na[iï]ve(?! bayes)|pretend|violat|meaningless)",
    r"\b(?:claim|think|believe|insist|argue|announce|declare)(?:s|d|ed)? that",
    r"\b(?:students?|friend|classmate|pupils?|someone|child|beginners?) (?:\w+ )?"
    r"(?:claim|writ|wrote|say|said|think|thought|believ)",
    r"\b(?:student|friend|classmate|pupil) (?:answer|got|get)",
    r"\b(?:class|people|many|most|of you) (?:\w+ )?(?:wrote|answered)|\bforg(?:ett?ing|ot)",
    r"\b(?:he|she) (?:claim|writ|wrote|say|said|think|thought|believ)",
    r"\b(?:might|may|could) (?:\w+ )?(?:expect|think|guess|hope|believe|suppose|write)",
    r"\bwould (?:then |also )?(?:give|mean|imply|lead|force|follow|require|yield)",
    r"\b(?:we|one|you)(?: would|'d) (?:then |also )?(?:get|have|need|obtain|find)",
)
"""Anywhere in the formula's sentence."""

SUPPOSITION = Cue(
    r"\b(?:(?<!only.)if|suppos(?:e|ing)|assum(?:e|ing)|imagine|whether|unless|not|never|rather than"
    r"|instead of|(?:not|n't|never) (?:have|get)|it were"
    r"|claims|claimed|(?:the|false) (?:claim|statement|proposition|sentence))"
    r"(?: (?:that|we ha(?:ve|d)))?\W*$",
    r"(?:~~|\\(?:sout|xout|cancel)\{|<(?:s|del)>|[✗✘❌]\s*)$",
)
"""Directly before the formula."""

RETRACTION = Cue(
    r"\W*(?:this|that|it|which|but|however|of course|clearly|obviously|both|so|hence|thus"
    rf"|the (?:\w+ )?(?:last|latter|above|result|equation|answer|step|line))\b.*{_FALSEHOOD}",
    rf"\W*(?:{_FALSEHOOD}|no[,.!;:]|[✗✘❌])",
    r"\W*(?:explain|find|identify|say|correct|fix)\b.*\b(?:forgot|correct (?:it|th)|error|wrong)",
    r"\W*(?:is|was|are|do|does|what|where|why|can)\b.*"
    rf"(?:\b(?:right|correct|true|agree|valid)\b|{_FALSEHOOD})",
)
"""The next sentence."""

EXERCISE = Cue(
    r"true or false|true/false|which of (?:the following|these)|what(?: is|'s| went) wrong",
    r"(?:find|spot|identify|correct|explain) (?:the|each|any|all) (?:\w+ )?(?:error|mistake|flaw)",
    r"(?:common|typical|classic) (?:errors|mistakes)|fallac|errata",
    r"(?:decide|determine|check|say) (?:whether|if|which) (?:each|the following|these)",
    r"(?:false|bogus|fake|wrong|incorrect|flawed) (?:proof|solution|argument|calculation|working)",
    r"(?:student|pupil|classmate)(?:'s)? (?:\w+ )?(?:(?:hand|turn)\w+ in|submit|work\b)",
    r"following [^.]{0,40}\b(?:false|wrong|incorrect)",
    r"\\(?:wrong)?choice\b(?:(?!\\(?:correctchoice|end\{\w*(?:choice|box)))(?s:.))*\Z",
)
"""Earlier under the same heading."""

ESTIMATE = Cue(
    r"\b(?:taylor|maclaurin|tangent line|lineari[sz]|estimat|rough|crude|guess|ballpark|newton)",
    r"\b(?:euler|simpson|trapez|midpoint|stirling|series|monte|simulat|iterat|rule of)",
    r"\b(?:(?:first|second|leading).order|approximation|interpolat|extrapolat|differentials)",
    r"\b(?:back.of.the|mental|expansion|polynomial|(?:is|are|for|very) small|small.angle)",
)
ROUNDING_UP = Cue(
    r"round(?:s|ed|ing)? (?:\w+ )?up|ceiling|sample size|at least|at most|next (?:whole|int)",
    r"\bbound\b",
)
ROUNDING_ERROR = Cue(
    r"(?:up to|due to|because of|after|owing to|apart from|except for|within) rounding",
    r"rounding (?:error|differ|discrep)|unrounded|not rounded|more (?:digits|decimal)",
)
TIME_OF_DAY = Cue(r"\W{0,4}(?:[ap]\.?m\b|o'clock)")
"""Directly after a formula."""
OTHER_OPERATIONS = Cue(
    r"\bmod(?:ulo|ular)?\b|\bmodulus \W?\d|\\[pb]mod|congruen(?:ce|t mod)|residue class|galois",
    r"finite field|\bGF\b|clock arithmetic|(?:on an?|hour) clock|wraps? around",
    r"characteristic \W?(?:\d|two|three|p\b)|[𝔽ℤ]\s*[_/]",
    r"(?:\\(?:mathbb|mathbf|Bbb)?\W?|\b(?:in|over) \W+)(?-i:[FZ]{1,2})\}*\s*[_/]",
    r"boolean|\bxor\b|logic gate|tropical|(?:max|min).plus|semiring|nim.?(?:sum|add)",
    r"\bin (?:the|this|a) (?:ring|field|group) \W|field (?:with|of) \S+ elements|cyclic group",
    r"cycle notation|transposition|(?:permutation|symmetric) group|(?:legendre|jacobi) symbol",
    r"two's complement|new operation|define[sd]? [^.]{0,40}operation|concatenat",
    r"\b[a-z]\s*(?:\*|\\ast)\s*[a-z]\s*:?=",
)
BINARY = Cue(
    r"\bbinary\b(?! (?:out|var|class|tree|search|resp|pred|data|string|seq|word|choice))",
    r"\bbase[\s~$-]*(?:2|two)|\bbin[aáä]i?r(?:i|e\b|\b)",
)
OTHER_BASE = Cue(
    r"\bbase[\s~$-]*(?:[3-9]|1[1-9]|60|three|four|five|six|seven|eight|twelve)",
    r"octal|hexadecimal|ternary",
)
MACHINE = Cue(
    r"floating.point|\bfloat(?:s|\d+)?\b|(?:\x1a|digit) (?:\w+ )?arithmetic|\bchop|round.?off",
    r"overflow|underflow|\bIEEE",
    r"\b(?:single|double|half|finite|limited|machine|working|digits? of).precision|\d.bit\b",
    r"\b(?:on|in) (?:an?|the|this|our|your|most) (?:\S+ )?(?:machine|computer|calculator)",
    r"(?:machine|computer|calculator) (?:arithmetic|number|epsilon|gives|returns|keeps|stores)",
)
VECTORS = Cue("vector")
SHAPES = Cue(r"matri(?:x|ces)|dimension|\bshape")
COARSE_ROUNDING = Cue(
    r"nearest (?:half|quarter|eighth|five|ten|hundred|thousand|multiple|\W{0,3}\d+)\b"
)
SIGN_ASIDE = Cue(
    r"absolute (?:value|terms)|in magnitude|(?:ignoring|up to|apart from) (?:the )?sign"
)
OTHER_BRANCH = Cue(
    r"quadrant|branch|multi.?valued|\banother\b|(?:other|second) (?:root|solution|angle)"
)
NAMING = Cue(r"\b(?:let|denot|call|writ|proportion|probabilit|prior|profit|inflation|parameter)")
"""Near a lone π."""
LABEL = Cue(
    r"\b(?:group|day|week|month|year|step|stage|case|row|column|line|level|item|trial|sample|type"
    r"|class|grade|ages?|aged|option|question|problem|test|exam|player|team|bin|node|model|period"
    r"|part|phase|category|state|equation|score|number|no\.|quartile|percentile)[\s~]*$"
)
"""Directly before a formula whose first number then names something, as in "Group 2"."""
