r"""What a text says its names are: "an $n \times n$ matrix $A$", `x \in \mathbb{R}^n`."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from symcheck.documents.algebra.facts.sentences import displayed_sentences
from symcheck.documents.algebra.facts.theorems import Theorems, is_within
from symcheck.documents.algebra.parsing.lexing import LETTER, lexed, word_of
from symcheck.documents.claims import Skip, Span
from symcheck.documents.maths.layout import split
from symcheck.documents.maths.structure import TEXT
from symcheck.documents.maths.tokens import WIDE_SPACE, Token, spelling
from symcheck.documents.words.context import MATHS, REST, SIZE, Context

REACH = 4000
PROPERTY_REACH = 1500

KINDS = {
    **dict.fromkeys(("matrix", "matrices", "projector", "operator", "operators"), "matrix"),
    **dict.fromkeys(("vector", "vectors", "eigenvector", "eigenvectors"), "vector"),
    **dict.fromkeys(("function", "functions", "density"), "function"),
    **dict.fromkeys(("scalar", "scalars", "number", "numbers", "reals", "eigenvalue"), "scalar"),
    **dict.fromkeys(("integer", "integers", "variable", "variables"), "scalar"),
}
_PROPERTIES = {
    **{word: word for word in ("random", "positive", "negative", "nonnegative", "symmetric")},
    **{word: word for word in ("orthogonal", "idempotent", "invertible", "square", "independent")},
    **{word: word for word in ("uncorrelated", "definite", "complex")},
    **dict.fromkeys(("constant", "constants", "fixed", "deterministic", "nonrandom"), "constant"),
    **dict.fromkeys(("integer", "integers", "natural", "whole"), "integer"),
    "stopping": "random",
    "non-negative": "nonnegative",
    "nonsingular": "invertible",
    "non-singular": "invertible",
    "semidefinite": "symmetric",
    "covariance": "symmetric",
    "projector": "idempotent",
    "projection": "idempotent",
    "diagonal": "symmetric",
    "orthonormal": "orthonormal columns",
    "semi-definite": "symmetric",
    "spd": "positive definite",
    "psd": "positive semidefinite",
    "gaussian": "Gaussian",
    "centred": "centred",
    "centered": "centred",
    "zero-mean": "centred",
    "mean-zero": "centred",
}
_PHRASES = {
    r"(?<!semi)(?<!semi.)definite|\bspd": ({"symmetric", "invertible"}, {"positive", "negative"}),
    r"diagonal": ({"diagonal"}, set()),
    r"positive definite": ({"positive definite"}, set()),
    r"positive semi.?definite|\bpsd": ({"positive semidefinite", "symmetric"}, {"positive"}),
    r"orthogonal (?:\w+ )?project": ({"symmetric"}, {"orthogonal"}),
    r"orthogonal (?:columns|rows)": (set(), {"orthogonal"}),
    r"orthonormal rows": ({"orthonormal rows"}, {"orthonormal columns"}),
}
"""For words that mean something else together: the properties that they add, and remove."""
_OF_MATRICES = frozenset(("symmetric", "idempotent", "invertible"))
_FILLERS = (
    "a an any two three both mutually statistically real arbitrary general given known column "
    "design nonzero and smooth rows columns"
)
_MEANT = "|".join(sorted({*KINDS, *_PROPERTIES}, key=len, reverse=True))
_WORD = rf"(?:(?:{_MEANT}|{_FILLERS.replace(' ', '|')})\b|{SIZE}{REST}*)"
_ONE = rf"{MATHS}{REST}*"
_LIST = rf"{_ONE}(?:(?:,\s+|,?\s+and\s+){_ONE})*"
_DESCRIPTION = re.compile(
    rf"(?<![\w-])(?<!not ){_WORD}(?:,?[\s~]+(?:with\s+)?{_WORD})*(?:\s+in\s+(?P<space>{_ONE}))?",
    re.IGNORECASE,
)
_NEXT_TO_FORMULA = re.compile(
    rf"(?P<subject>{_LIST})\s+(?:(?:be|is|are|denotes?|ha(?:s|ve))\s+(?:the\s+)?|(?=an?\s)"
    r"|(?P<elided>)(?=(?:(?:random|real|positive|nonnegative)\s+){0,2}"
    r"(?:vectors|matrices|numbers|integers|variables)\b))",
    re.IGNORECASE,
)
"""The verb may be left out, as in "let $n$ be an integer, and $x$ and $y$ vectors"."""
_LETTING = re.compile(r"\b[Ll]et\b.*\bbe\b", re.DOTALL)
_NOUN = re.compile(rf"\b(?i:{'|'.join(KINDS)}|constants?)[\s~]+(?P<subject>{_LIST})")
_STEP_SIZE = re.compile(
    rf"\b(?i:step[\s-]?(?:size|length)s?|learning\s+rates?)[\s~]+(?:(?:of|is)\s+)?(?P<subject>{_ONE})"
)
_MEMBERSHIP = re.compile(r"\\in(?![a-zA-Z])|∈|\\sim(?![a-zA-Z])")
_INDEPENDENT_OF = re.compile(r"independent\s+(?:of|from|given|conditional)")
_SETS = {"R": (), "C": ("complex",), "Z": ("integer",), "N": ("integer", "nonnegative")}


class Traits(NamedTuple):
    kind: str = ""
    """scalar, vector, matrix, function, or nothing if the text has not said"""
    size: tuple[str, ...] = ()
    properties: frozenset[str] = frozenset()
    peers: tuple[str, ...] = ()
    """The names that were described together with this one."""
    offset: int = 0

    def updated(self, later: Traits) -> Traits:
        if later.kind and self.kind and later.kind != self.kind:
            return later
        return Traits(
            later.kind or self.kind,
            later.size or self.size,
            later.properties | self.properties,
            later.peers if len(later.peers) > 1 else self.peers,
            later.offset,
        )


class _Place(NamedTuple):
    offset: int
    context: Context
    """The document's, or that of a sentence in a display."""
    match: re.Match[str]


UNKNOWN = Traits()
Tokens = Callable[[str], list[Token]]
"""The token tree of some maths. May raise `Skip`."""


class Declarations:
    """Names are keyed by their stem, with `_` after it if they have a subscript."""

    def __init__(self, context: Context, tokens: Tokens, theorems: Theorems) -> None:
        self._context, self._tokens, self._theorems = context, tokens, theorems
        self._read: dict[int, list[tuple[str, Traits]]] = {}
        self.stated: dict[str, Traits] = {}
        """By comments, which outrank the text and do not expire."""

    @cached_property
    def _places(self) -> list[_Place]:
        context = self._context
        patterns = (_NEXT_TO_FORMULA, _NOUN, _STEP_SIZE)
        matches = [match for pattern in patterns for match in pattern.finditer(context.masked)]
        found = [
            _Place(match.end(), context, match)
            for match in (*matches, *_MEMBERSHIP.finditer(context.text))
        ]
        for offset, row in displayed_sentences(context.text):
            found += (_Place(offset, row, match) for match in _NEXT_TO_FORMULA.finditer(row.masked))
        return sorted(found, key=lambda place: place.offset)

    def at(self, span: Span) -> dict[str, Traits]:
        """What holds for a formula: all said shortly before it or in the rest of its sentence, and
        in its theorem's hypotheses. The adjectives of another theorem do not hold."""
        theorems, known = self._theorems, dict[str, Traits]()
        lasting = [*theorems.hypotheses(span.start), *theorems.argument(span.start)]
        near = Span(span.start - REACH, self._context.sentence_end(span.end))
        own = theorems.passage_at(span.start)
        for index in sorted({k for each in (*lasting, near) for k in self._between(*each)}):
            offset = self._places[index].offset
            is_lasting = is_within(offset, lasting)
            is_foreign = own and not is_lasting and theorems.passage_at(offset) not in (None, own)
            is_stale = is_foreign or (not is_lasting and offset < span.start - PROPERTY_REACH)
            for key, traits in self._declared_at(index):
                if is_stale:
                    traits = traits._replace(properties=traits.properties & {"random"})
                earlier = known.get(key)
                is_new = (
                    is_lasting
                    and traits.kind
                    and earlier
                    and not is_within(earlier.offset, lasting)
                )
                known[key] = earlier.updated(traits) if earlier and not is_new else traits
        return known | self.stated

    def _between(self, start: int, end: int) -> range:
        return range(
            *(bisect_left(self._places, at, key=lambda p: p.offset) for at in (start, end))
        )

    def _declared_at(self, index: int) -> list[tuple[str, Traits]]:
        if index not in self._read:
            self._read[index] = []
            with suppress(Skip):
                self._read[index] += self._declared(*self._places[index])
        return self._read[index]

    def _declared(
        self, offset: int, context: Context, match: re.Match[str]
    ) -> Iterator[tuple[str, Traits]]:
        masked, text = context.masked, context.text

        def maths(start: int, end: int) -> list[Token]:
            return self._tokens(re.sub(r"^(?:\$+|\\[(\[])|(?:\$+|\\[)\]]?)$", "", text[start:end]))

        if match.re is _MEMBERSHIP:
            start = masked.rfind(MATHS, max(match.start() - 200, 0), match.start())
            formula = re.compile(_ONE + r"\.?").match(masked, start) if start >= 0 else None
            if formula and formula.end() > match.start():
                yield from memberships(maths(*formula.span()), offset)
            return
        formulas = re.compile(_ONE + r"\.?").finditer(masked, *match.span("subject"))
        inline = (f for f in formulas if not text.startswith(("$$", r"\[", r"\begin"), f.start()))
        names = [name for formula in inline for name in leading_names(maths(*formula.span()))]
        if match.re is _STEP_SIZE:
            yield from described(names, "positive number", offset)
            return
        if match.re is _NEXT_TO_FORMULA:
            is_list = names[1:] or "dots" in text[slice(*match.span("subject"))]
            is_let = _LETTING.search(context.lead(match.start()))
            if match["elided"] == "" and not (is_list and is_let):
                return  # It counts them, as in "$n$ vectors".
            description = _DESCRIPTION.match(masked, match.end())
        else:
            noun_end = match.start("subject")
            before = _DESCRIPTION.finditer(masked, max(match.start() - 80, 0), noun_end)
            description = next((m for m in before if m.end() > match.start()), None)
        if description and not _INDEPENDENT_OF.search(
            masked, description.start(), description.end() + len(" conditional")
        ):
            space = _of_set(maths(*description.span("space"))[:3]) if description["space"] else None
            words = text[
                description.start() : description.start("space")
                if description["space"]
                else description.end()
            ]
            for name, traits in described(names, words, offset):
                yield (
                    name,
                    traits._replace(size=space.size) if space and space.size else traits,
                )


def described(names: list[str], description: str, offset: int) -> Iterator[tuple[str, Traits]]:
    words = re.findall(r"[a-z-]+", re.sub(r"\$.*?\$|\\\(.*?\\\)", "", description).lower())
    kind = next((KINDS[word] for word in reversed(words) if word in KINDS), "")
    properties = {_PROPERTIES[word] for word in words if word in _PROPERTIES}
    if words in (["variable"], ["variables"], ["a", "variable"]):
        return  # It may be of any kind.
    for phrase, (new, old) in _PHRASES.items():
        if re.search(phrase, " ".join(words)):
            properties = properties - old | new
    if not kind and not properties.isdisjoint(_OF_MATRICES):
        kind = "matrix" if all(name[:1].isupper() or name[1:2].isupper() for name in names) else ""
    sizes = re.search(r"(\w+)\s*(?:\\times|×)\s*(\w+)", description)
    size = sizes.groups() if sizes and kind in ("matrix", "vector") else ()
    if kind or properties:
        traits = Traits(kind, size, frozenset(properties), tuple(names), offset)
        yield from ((name, traits) for name in names)


def _stem_of(token: Token) -> str:
    found = lexed([token])
    return word_of(found[0]) if len(found) == 1 and found[0].text == LETTER else ""


def _written(tokens: list[Token]) -> str:
    return "".join(word_of(token) or spelling([token]) for token in lexed(tokens))


def leading_names(tokens: list[Token]) -> list[str]:
    """Those of a list such as `x_1, …, x_n, y`, up to any relation. A tuple is one key."""
    names = []
    for item in split(tokens, ","):
        rest = [token.text for token in item[1:]]
        has_subscript = rest[:1] == ["_"]
        if item and _stem_of(item[0]) and rest[has_subscript:][:1] in ([], ["="], [r"\in"], ["()"]):
            names.append(_stem_of(item[0]) + "_" * has_subscript)
        elif [token.text for token in item] == ["()"] and (
            group := leading_names(item[0].inner or [])
        ):
            names.append(f"({','.join(group)})")
        if "=" in rest or r"\in" in rest:
            break
    return list(dict.fromkeys(names))


def memberships(tokens: list[Token], offset: int) -> Iterator[tuple[str, Traits]]:
    start = 0
    for index, token in enumerate(tokens):
        if token.text in (r"\in", "∈", r"\sim"):
            names, following = leading_names(tokens[start:index]), tokens[index + 1 : index + 4]
            is_law = token.text == r"\sim" and "()" in (part.text for part in following)
            traits = Traits(properties=frozenset(("random",))) if is_law else _of_set(following)
            if traits:
                yield from ((name, traits._replace(offset=offset)) for name in names)
            start = index + 2
        elif token.gap >= WIDE_SPACE:
            start = index
        if token.text in (TEXT, ";", r"\forall", "&", r"\\") and not _stem_of(token):
            start = index + 1
        elif token.text in (",", "^", "_") and index == start:
            start += 1


def _of_set(tokens: list[Token]) -> Traits | None:
    name = re.fullmatch(r"\\(?:mathbb |bm )?([RCZN])|([ℝ])", _written(tokens[:1]))
    if not name:
        return None
    properties = frozenset(_SETS[name[1] or "R"])
    scripts = {
        token.text: (token.inner or [])[0].contents for token in tokens[1:] if token.text in "^_"
    }
    signs = {_written(script) for script in scripts.values()}
    if signs & {"+", ">0", "≥1", "≥0"}:
        properties |= {"positive" if signs & {">0", "≥1"} else "nonnegative"}
    size = tuple(map(_written, split(scripts["^"], "×"))) if "^" in scripts else ()
    if size in ((), ("+",)):
        return Traits("scalar", (), properties)
    return (
        Traits("vector", (*size, "1"), properties)
        if len(size) == 1
        else Traits("matrix", size[:2], properties)
    )
