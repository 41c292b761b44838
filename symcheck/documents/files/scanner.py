"""Finding formulas, definitions and included files in a document's visible text.

No opening delimiter is matched beyond its paragraph, so a stray one costs only that.
"""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator, Mapping
from typing import NamedTuple

from symcheck.documents.claims import Span
from symcheck.documents.files.definitions import BRACED, DEFINERS, Definition, read_definition
from symcheck.documents.files.hiding import BLOCK_CLOSE, BLOCK_OPEN, Finder
from symcheck.documents.files.source import Syntax
from symcheck.documents.maths.macros import Macro
from symcheck.documents.maths.notation import DISPLAYS


class Formula(NamedTuple):
    outer: Span
    """With its delimiters."""
    inner: Span
    holes: tuple[Span, ...] = ()
    """The definitions inside it."""
    is_closed: bool = True


class Include(NamedTuple):
    offset: int
    names: tuple[str, ...]
    """What the file may be called, likeliest first."""


Event = Formula | Definition | Include

_OPENERS = rf"\$\$?|\\(?P<word>[a-zA-Z]+)|\\.|{BLOCK_OPEN}"
_QUARTO_INCLUDE = r"\{\{<\s*include\s+(?P<quarto>[^\s>]+)\s*>\}\}"
_UNDELIMITED = (
    r"(?<![^\n])(?<![^\n]\n)(?=[^\n\\]*\\)(?P<bare>(?:[^\n$a-zA-Z\\]|\\[a-zA-Z]++|\\[^\[(\n]"
    r"|[a-zA-Z]{1,2}+(?![a-zA-Z]))++)(?=\n\n|\n?\Z)"
)
_STARTS = {
    "latex": re.compile(_OPENERS),
    "markdown": re.compile(f"{_OPENERS}|{_QUARTO_INCLUDE}"),
    "text": re.compile(f"{_UNDELIMITED}|{_OPENERS}"),
}
_INLINE = re.compile(
    r"(?:[^$\\\n]++|\\(?:text[a-z]*|[mh]box)\{[^{}\n]*\}|\\[^\n]|\\?\n(?![ \t\xa0]*\n))*+\$"
)
_PRICE_THEN_PROSE = re.compile(r"[0-9][^\\]*\s[a-zA-Z]{2,}[^\\]*$|[0-9][0-9.,]*\s*[-–/|,;(]\s*$")
_CLOSERS = {"$$": r"\$\$", r"\[": r"(?<!\\)\\\]|(?<=\\\\)\\\]", r"\(": r"\\\)"}
_ENVIRONMENT = re.compile(r"\s*\{([a-zA-Z]+)(\*?)\}")
_ALIAS = re.compile(r"\s*(?:\\begin\s*\{([a-zA-Z]+)(\*?)\}|\\\[)\s*")
_ARGUMENT = re.compile(rf"\s*({BRACED})", re.DOTALL)
_DEFINER = re.compile(rf"\\({'|'.join(DEFINERS)})(?![a-zA-Z])")
_INCLUDE = re.compile(
    r"""\\(?: (?:input|include|subfile)\s*\{(?P<file>[^{}\n]+)\}
    | input[ ]+(?P<unbraced>[\w./-]+)
    | (?:sub)?import\s*\{(?P<folder>[^{}\n]*)\}\s*\{(?P<imported>[^{}\n]+)\}
    | (?:usepackage|RequirePackage)\s*(?:\[[^\[\]]*\]\s*)?\{(?P<packages>[^{}]+)\}
    | (?:documentclass|LoadClass)\s*(?:\[[^\[\]]*\]\s*)?\{(?P<class>[^{}]+)\} )""",
    re.VERBOSE,
)


def includes(text: str) -> Iterator[Include]:
    """The files that a text reads."""
    for match in _INCLUDE.finditer(text):
        yield from _included(match)
    for match in re.finditer(_QUARTO_INCLUDE, text):
        yield Include(match.start(), (match["quarto"],))


def _included(match: re.Match[str]) -> Iterator[Include]:
    if match["packages"]:
        for package in match["packages"].split(","):
            yield Include(match.start(), (f"{package.strip()}.sty",))
    elif match["class"]:
        yield Include(match.start(), (f"{match['class'].strip()}.cls",))
    else:
        folder = match["folder"].rstrip("/") + "/" if match["folder"] else ""
        name = folder + (match["file"] or match["unbraced"] or match["imported"]).strip()
        yield Include(match.start(), (f"{name}.tex", name))


class Scanner:
    """Reads `macros` as it goes, since some of them may open and close displays."""

    def __init__(self, text: str, syntax: Syntax, macros: Mapping[str, Macro]) -> None:
        self.text, self.syntax, self.macros = text, syntax, macros
        self.finder = Finder(text)

    def __iter__(self) -> Iterator[Event]:
        text, search, position = self.text, _STARTS[self.syntax].search, 0
        while match := search(text, position):
            start, position = match.span()
            formula = None
            if word := match["word"]:
                if word in DEFINERS:
                    if definition := read_definition(text, word, start, position):
                        position = definition.span.end
                        yield definition
                elif included := _INCLUDE.match(text, start):
                    yield from _included(included)
                else:
                    formula = self._after_command(word, start, position)
            elif match[0] == "$":
                formula = self._inline(start)
            elif match[0] in _CLOSERS:
                formula = self._delimited(start, position, _CLOSERS[match[0]])
            elif match[0] == BLOCK_OPEN:
                position = yield from self._block(position)
            elif match.lastgroup == "bare":
                formula = Formula(Span(start, position), Span(start, position))
            elif match.lastgroup == "quarto":
                yield Include(start, (match["quarto"],))
            if formula:
                position = formula.outer.end if formula.is_closed else position
                yield from self._with_definitions(formula)

    def _with_definitions(self, formula: Formula) -> Iterator[Event]:
        holes = []
        position, end = formula.inner
        while formula.is_closed and (match := _DEFINER.search(self.text, position, end)):
            position = match.end()
            if definition := read_definition(self.text, match[1], *match.span()):
                position = definition.span.end
                holes.append(definition.span)
                yield definition
        yield formula._replace(holes=tuple(holes)) if holes else formula

    def _after_command(self, word: str, start: int, position: int) -> Formula | None:
        if word == "begin":
            named = _ENVIRONMENT.match(self.text, position)
            if named and named[1] in DISPLAYS:
                return self._environment(start, named)
        elif word == "ensuremath":
            if argument := _ARGUMENT.match(self.text, position):
                return Formula(Span(start, argument.end()), Span(*argument.span(1)))
        elif (macro := self.macros.get("\\" + word)) and (
            alias := _ALIAS.fullmatch(macro.body or "")
        ):
            closer = rf"\end{{{alias[1]}{alias[2]}}}" if alias[1] else r"\]"
            names = [n for n, m in self.macros.items() if (m.body or "").strip() == closer]
            pattern = "|".join((re.escape(closer), *(re.escape(name) + r"\b" for name in names)))
            formula = self._delimited(start, position, pattern)
            return formula._replace(inner=formula.outer) if alias[1] else formula
        return None

    def _environment(self, start: int, named: re.Match[str]) -> Formula:
        name = re.escape(named[1] + named[2])
        boundary = self.finder.next(rf"\\(begin|end)\s*\{{{name}\}}", named.end())
        if not boundary or boundary[1] == "begin":
            return self._unclosed(start, named.end())
        return Formula(Span(start, boundary.end()), Span(start, boundary.end()))

    def _delimited(self, start: int, position: int, closer: str) -> Formula:
        end = self.finder.next(closer, position)
        if not end or end.start() > self.finder.paragraph_end(position):
            return self._unclosed(start, position)
        return Formula(Span(start, end.end()), Span(position, end.start()))

    def _unclosed(self, start: int, position: int) -> Formula:
        end = min(
            self.finder.paragraph_end(position),
            self.finder.offset(r"\$|\\[\[(]|\\begin", position),
        )
        return Formula(Span(start, end), Span(position, end), is_closed=False)

    def _inline(self, start: int) -> Formula | None:
        match = _INLINE.match(self.text, start + 1)
        if not match:
            return self._unclosed(start, start + 1) if self.syntax == "latex" else None
        end = match.end()
        if self.syntax != "latex" and (
            self.text[end : end + 1].isdigit()
            or (self.text[end - 2] in " \n(" and _PRICE_THEN_PROSE.match(match[0][:-1][:300]))
        ):
            return None
        return Formula(Span(start, end), Span(start + 1, end - 1))

    def _block(self, position: int) -> Generator[Event, None, int]:
        end = self.finder.offset(BLOCK_CLOSE, position)
        while position < end:
            part = Span(position, min(self.finder.paragraph_end(position), end))
            yield from self._with_definitions(Formula(part, part))
            position = part.end + 1
        return end
