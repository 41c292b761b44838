r"""What a text says of its functions: "let $f$ be convex and $L$-smooth, with minimiser $x^*$"."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from symcheck.documents.algebra.facts.sentences import displayed_sentences
from symcheck.documents.algebra.facts.theorems import Theorems, is_within
from symcheck.documents.algebra.syntax import NOTHING, Node, is_plain
from symcheck.documents.claims import Span
from symcheck.documents.words.context import MATHS, REST, SIZE, Context

REACH = 8000
"""In characters, of what is said outside a theorem."""
MAX_MENTIONS = 100
"""How many sentences about classes back a constant's sign may have been said."""
STEP_SIZE = "step size"

_FIRST = 0xE000
_X = "[\ue000-\uf8ff]"
"""In a shortened sentence, each formula is one such character."""
_CONSTANT = rf"(?P<constant>{_X})"
_WITH = rf"(?: function)?,? with (?:[a-z]+ ){{0,3}}{_CONSTANT}"
_LIPSCHITZ = "lipschitz(?: continuous)?"
_HAVING = "(?:with|has|having) (?:an? )?"
_CLASSES = [
    (kind, re.compile(pattern + r"(?![a-z])"))
    for kind, *patterns in (
        ("strongly_convex", f"{_CONSTANT} strongly convex", f"strongly convex{_WITH}"),
        ("convex", "(?:strictly |strongly )?convex"),
        ("concave", "(?:strictly )?concave"),
        ("not convex", "(?:non ?|not (?:necessarily )?)convex"),
        (
            "lipschitz_gradient",
            f"{_CONSTANT} (?:lipschitz )?smooth",
            f"smooth with (?:[a-z]+ )?(?:constant|parameter) {_CONSTANT}",
            f"(?:{_HAVING})?{_CONSTANT} {_LIPSCHITZ} gradients?",
            f"(?:{_HAVING})?{_LIPSCHITZ} gradients?{_WITH}",
            f"(?:whose|its) gradient is {_CONSTANT} {_LIPSCHITZ}",
        ),
        ("lipschitz", f"{_CONSTANT} {_LIPSCHITZ}(?! hess)", f"{_LIPSCHITZ}{_WITH}"),
        (
            "minimiser",
            f"{_HAVING}(?:unique |global )*(?:minimi[sz]er|minimum (?:point|at)) {_CONSTANT}",
        ),
        (
            "",
            r"(?:an?|and|both|also|twice|continuous(?:ly)?|differentiable|closed|proper|smooth)",
            r"(?:real(?: valued)?|functions?|loss|objective|(?:which|that) is|,)",
            rf"(?:on|over|in) {_X}",
        ),
    )
    for pattern in patterns
]
"""The phrases of a description, tried in order. Those of no kind say nothing."""
_CURVATURES = frozenset(("convex", "strongly_convex", "concave", "not convex"))
_KEYWORD = re.compile(
    r"(?i:convex|concave|smooth|lipschitz|(?:min|opt)imi[sz]e[rs]\b|step.?(?:size|length)|learning.rate|global.minimum)"
)
_SUBJECTS = rf"(?P<subjects>{_X}(?:(?:,| and|, and) {_X})*)"
_BEFORE = re.compile(rf"(?P<gradient>gradient of )?(?<!of ){_SUBJECTS} (?:be|is|are|has|being) ")
_OF_GRADIENT = re.compile(rf"(?P<gradient>gradient of ){_SUBJECTS} (?:be|is) ")
_ARTICLE = r"\b(?:an?|any|the|every|for) "
_AFTER = re.compile(rf"{_ARTICLE}(?P<words>.*?(?:function|loss)s? ){_SUBJECTS}")
_BY_NAME = re.compile(rf"\b(?:by|from|using|to) (?:the )?(?P<kind>convex|concav)ity of {_SUBJECTS}")
_MINIMISER = re.compile(
    rf"{_CONSTANT} (?:minimi[sz]es|(?:be|is|denotes?) (?:an?|the|any) (?:unique |global )*"
    rf"(?:(?:min|opt)imi[sz]er|minimum(?: point)?) of) {_SUBJECTS}"
)
_STEP = "(?:step ?(?:size|length)|learning rate)"
_STEP_SIZE = re.compile(
    rf"{_STEP}s? (?:of |is )?({_X})|({_X}) (?:is|be) (?:an?|the) (?:[a-z]+ )?{_STEP}"
)
_CLAUSE_END = re.compile(r"\\(?:begin|end)\{|\b[Tt]hen\b")
_NOT_ASSERTED = re.compile(
    r"\b(?:show|prove|verify|check|whether|iff|only if|called|say|said|unless|suffices|enough)\b"
    r"|\bnorm\b"
    r"|(?:convex|concave|smooth|lipschitz|continuous)(?: on .)?,? if\b"
)
_INTRODUCING = re.compile(r"\b(?:let|consider)\b")
_MARKUP = re.compile(r"\\(?:emph|text[a-z]{2})\b|\([^()]{0,60}\)|[{}*_~:-]")
_CONSTRAINED = re.compile(r"(?i:constrain|feasib|project|domain|subject to|convex set|simplex)")
_REGION = re.compile(rf" (?:over|on|in|among) ({_X})")
_WHOLE_SPACE = re.compile(r"(?:.*\\in\s*)?(?:\\mathbb\W*R|\\R\w*|ℝ)\W*(?:\^\S+)?\W*$", re.DOTALL)


class Membership(NamedTuple):
    """That a function is in a class, or has a minimiser."""

    kind: str
    """A class of `terms.operators`, `minimiser`, `concave`, `not convex` or `step size`."""
    function: Node
    constant: Node
    """The class's constant or the minimiser, if any."""
    wording: str
    offset: int = 0
    is_introduced: bool = False
    """Whether the sentence starts afresh with the function's name."""


Reader = Callable[[str], Node]
"""The tree of some maths, or `NOTHING` if it cannot be read."""


class Classes:
    def __init__(self, context: Context, theorems: Theorems, read: Reader) -> None:
        self._context, self._theorems, self._read = context, theorems, read
        self._found: dict[int, list[Membership]] = {}

    @cached_property
    def _sentences(self) -> list[tuple[int, Context, Span]]:
        """The clauses with a word for a class, each with the offset of its first such word."""
        context, found, end = self._context, [], 0
        for match in _KEYWORD.finditer(context.masked):
            if match.start() >= end:
                at = match.start()
                start, end = context.sentence_start(at), context.sentence_end(at)
                for cut in _CLAUSE_END.finditer(context.masked, start, end):
                    start, end = (
                        (cut.end(), end)
                        if cut.end() <= at
                        else (start, min(end, max(cut.start(), at + 1)))
                    )
                found.append((at, context, Span(start, end)))
        rows = (row for row in displayed_sentences(context.text) if _KEYWORD.search(row[1].masked))
        found += ((offset, row, Span(0, len(row.text))) for offset, row in rows)
        return sorted(found, key=lambda each: each[0])

    def at(self, formula: Span) -> list[Membership]:
        """What holds for a formula: in its theorem and proof, its section, or its sentence."""
        if not self._sentences:
            return []
        theorems, start = self._theorems, formula.start
        own = Span(self._context.sentence_start(start), self._context.sentence_end(formula.end))
        spans = [*theorems.hypotheses(start), *theorems.argument(start)]
        if (passage := theorems.passage_at(start)) is None or passage.kind == "proof":
            spans.append(own)
        ends = min(start - REACH, *(span.start for span in spans), start), own.end
        first, last = (bisect_left(self._sentences, end, key=lambda s: s[0]) for end in ends)
        found: list[Membership] = []
        for place in range(first, last):
            offset = self._sentences[place][0]
            is_standing = start - REACH < offset < start and theorems.is_standing(offset, start)
            if is_standing or is_within(offset, spans):
                new = self._memberships(place)
                found = [old for old in found if not any(_ends(old, each) for each in new)] + new
        is_constrained = any(
            _CONSTRAINED.search(self._context.masked, each.offset - 400, max(own.end, each.offset))
            for each in found
            if each.kind == "minimiser"
        )
        unused = ("not convex", STEP_SIZE, *["minimiser"] * is_constrained)
        return [each for each in found if each.kind not in unused]

    def constants(self, offset: int) -> dict[Node, Membership]:
        """For each constant of a class and each step size, the last mention before a place."""
        last = bisect_left(self._sentences, offset, key=lambda each: each[0])
        said = (
            each
            for place in range(max(last - MAX_MENTIONS, 0), last)
            for each in self._memberships(place)
        )
        return {
            each.constant: each
            for each in said
            if each.kind != "minimiser" and each.constant.op == "name"
        }

    def _memberships(self, place: int) -> list[Membership]:
        if place not in self._found:
            offset, context, span = self._sentences[place]
            sentence = _Sentence(context, span, self._read)
            is_introduced = _INTRODUCING.search(sentence.words) is not None
            self._found[place] = [
                each._replace(offset=offset, is_introduced=is_introduced)
                for each in sentence.memberships()
            ]
        return self._found[place]


def _ends(old: Membership, new: Membership) -> bool:
    """Whether a later statement takes the place of an earlier one."""
    if old.function != new.function:
        return False
    kinds = {old.kind, new.kind}
    is_opposed = kinds <= _CURVATURES and kinds != {"convex", "strongly_convex"}
    return is_opposed or old.kind == new.kind or (new.is_introduced and new.kind != "minimiser")


class _Sentence:
    """In lower case and without markup, with one character for each formula."""

    def __init__(self, context: Context, span: Span, read: Reader) -> None:
        self._read = read
        self._formulas: dict[str, str] = {}

        def shortened(match: re.Match[str]) -> str:
            mark = chr(_FIRST + len(self._formulas))
            written = context.text[span.start + match.start() : span.start + match.end()]
            self._formulas[mark] = re.sub(r"^(?:\$+|\\\()|(?:\$+|\\\))$", "", written).strip()
            return mark

        words = re.sub(f"[{MATHS}{SIZE}]{REST}*", shortened, context.masked[slice(*span)])
        self.words = " ".join(_MARKUP.sub(" ", words).lower().split()).replace(" ,", ",")

    def memberships(self) -> Iterator[Membership]:
        words = self.words
        for marks in _STEP_SIZE.findall(words):
            size = _named(self._read(self._formulas["".join(marks)]))
            yield Membership(STEP_SIZE, NOTHING, size, f"{size} is a step size")
        if _NOT_ASSERTED.search(words):
            return
        for match in (*_BEFORE.finditer(words), *_OF_GRADIENT.finditer(words)):
            for kind, constant in _phrases(words[match.end() :])[0]:
                yield from self._about(match["subjects"], kind, constant, bool(match["gradient"]))
        for match in _AFTER.finditer(words):
            phrases, rest = _phrases(re.split(_ARTICLE, match["words"])[-1])
            for kind, constant in () if rest else phrases:
                yield from self._about(match["subjects"], kind, constant)
        for match in _BY_NAME.finditer(words):
            kind = "convex" if match["kind"] == "convex" else "concave"
            yield from self._about(match["subjects"], kind, "")
        for match in _MINIMISER.finditer(words):
            yield from self._about(match["subjects"], "minimiser", match["constant"])

    def _about(
        self, subjects: str, kind: str, mark: str, is_gradient: bool = False
    ) -> Iterator[Membership]:
        constant = _named(self._read(self._formulas[mark])) if mark else NOTHING
        regions = [self._formulas[each] for each in _REGION.findall(self.words)]
        if kind == "minimiser" and not all(map(_WHOLE_SPACE.match, regions)):
            return
        for subject in re.findall(_X, subjects):
            function = _function(self._read(self._formulas[subject]))
            if function is None or (mark and constant == NOTHING):
                continue
            own = kind
            if is_gradient or function.text.startswith("∇"):
                if kind != "lipschitz" or function.text.startswith("∇2"):
                    continue
                own = "lipschitz_gradient"
                function = Node("name", function.text.removeprefix("∇ "), function.args)
            written = self._formulas.get(mark, "")
            written = repr(constant) if re.search(r"[<>=]|\\[gl]eq?\b|\\in\b", written) else written
            yield Membership(own, function, constant, _WORDINGS[own].format(function, written))


_WORDINGS = {
    "convex": "{} is convex",
    "concave": "{} is concave",
    "not convex": "",
    "strongly_convex": "{} is {}-strongly convex",
    "lipschitz_gradient": "{} is {}-smooth",
    "lipschitz": "{} is {}-Lipschitz",
    "minimiser": "{1} minimises {0}",
}


def _phrases(words: str) -> tuple[list[tuple[str, str]], str]:
    """The kinds and constants of the description with which the words start, and what is left."""
    found = []
    while words := words.lstrip():
        matches = ((kind, match) for kind, phrase in _CLASSES if (match := phrase.match(words)))
        kind, match = next(matches, ("", None))
        if match is None:
            break
        found += [(kind, match.groupdict().get("constant", ""))] * bool(kind)
        words = words[match.end() :]
    return found, words


def _named(constant: Node) -> Node:
    """L, of `L > 0`."""
    if constant.op != "relation":
        return constant
    return next((side for side in constant.args[:2] if side.op == "name"), NOTHING)


def _function(subject: Node) -> Node | None:
    r"""The name in `f`, `f(x)` or `f \colon A \to B`."""
    if subject.op == "list" and subject.text == ":":
        subject = subject.args[0]
    if subject.op == "call" and len(subject.args) == 2:
        variable = subject.args[1]
        return subject.args[0] if is_plain(variable) or variable.text == "·" else None
    return subject if subject.op == "name" else None
