"""The part of a LaTeX file that is typeset: not comments, verbatim text or code."""

from __future__ import annotations

import re

from symcheck.documents.claims import Span
from symcheck.documents.files.hiding import CODE, NOTHING, Finder, hidden

_VERBATIM = (
    r"[BL]?[vV]erbatim|lstlisting|minted|comment|alltt|filecontents|pycode|sageblock|"
    r"sagesilent|Sinput|Soutput|luacode|asy"
)
_UNTYPESET = re.compile(
    rf"""(?P<comment>%.*)
    | \\(?: [\\%]
        | begin\s*\{{(?P<environment>(?:{_VERBATIM})\*?)\}}
        | (?P<inline>(?:[vV]erb\*?|lstinline(?:\[[^\]\n]{{0,200}}\])?|mintinline\{{\w+\}})
            (?P<mark>[^a-zA-Z\s]))
        | (?P<code>(?:url|href|path|Sexpr)\{{[^{{}}\n]*\}})
        | (?P<switched_off>iffalse\b)
        | (?P<end>end\{{document\}}) )
    | <(?<![^\n]<)(?P<chunk><.*>>=[ \t]*$)""",
    re.VERBOSE | re.MULTILINE,
)
CONDITIONAL = r"(?<!\\newif)\\if(?!f\b|thenelse|toggle|bool)[a-zA-Z@]*"
_BRANCHING = re.compile(rf"%.*|\\[\\%]|{CONDITIONAL}|\\(?:else|fi)\b")


def visible(text: str) -> tuple[str, list[Span]]:
    """The text with all else overwritten, and where its comments are."""
    pieces: list[str] = []
    comments: list[Span] = []
    finder, done, position = Finder(text), 0, 0
    while match := _UNTYPESET.search(text, position):
        start, position = match.span()
        filler = NOTHING
        match match.lastgroup:
            case None:
                continue
            case "comment":
                comments.append(Span(start, position))
            case "environment":
                closer = finder.next(rf"\\end\s*\{{{re.escape(match['environment'])}\}}", position)
                position = closer.end() if closer else finder.paragraph_end(position)
            case "inline":
                mark = "}" if match["mark"] == "{" else match["mark"]
                position = min(finder.offset(rf"{re.escape(mark)}|\n", position) + 1, len(text))
                filler = CODE
            case "code":
                filler = CODE
            case "switched_off":
                if text[max(start - 80, 0) : start].rpartition("\n")[2].count("\\let"):
                    continue
                position = _branch_end(text, position)
            case "end":
                if text[start - 1 : start] not in ("", "\n"):
                    continue
                position = len(text)
            case "chunk":
                position = finder.offset(r"\n@", position)
        pieces += text[done:start], hidden(text[start:position], filler)
        done = position
    return "".join((*pieces, text[done:])), comments


def _branch_end(text: str, start: int) -> int:
    depth = 0
    for match in _BRANCHING.finditer(text, start):
        word = match[0]
        if word in (r"\else", r"\fi") and not depth:
            return match.end()
        depth += word.startswith(r"\if") - (word == r"\fi")
    return len(text)
