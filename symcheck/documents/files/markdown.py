r"""The part of a Markdown file that is typeset, for CommonMark, MyST, Quarto and R Markdown.

Code and comments are overwritten. Mathematics written as a directive or role gets
delimiters in place of its backticks, so that one scanner serves every format.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from symcheck.documents.claims import Span
from symcheck.documents.files.hiding import BLOCK_CLOSE, BLOCK_OPEN, CODE, NOTHING, Finder, hidden

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAX_NESTING = 10
_BATCH_LINES = 5000

_MATH_FENCE = re.compile(r"\s*(?:math\b|\{math\})")
_PROSE_FENCE = re.compile(
    r"""\s*\{(?:prf:\w+|=(?:la)?tex|admonition|attention|caution|danger|error|hint|important|note
    |seealso|tip|warning|margin|sidebar|topic|aside|dropdown|toggle|card|grid[\w-]*|tab-\w+|div
    |epigraph|figure|(?:list-)?table|glossary|exercise[\w-]*|solution[\w-]*|theorem|lemma|corollary
    |proposition|conjecture|definition|example|hypothesis|proof|remark|block2?|asis)[\s,}]""",
    re.VERBOSE,
)
_FENCE_LINE = re.compile(r"[\s>]*(?:`{3,}|~{3,})\s*$")
_OPTION_LINE = re.compile(r"\s*:[\w-]+:")
_QUOTE_MARKS = re.compile(r"(?:\s*>)+")
_MAY_HAVE_BLOCKS = re.compile(r"```|~~~|^ *>|^    |^ *\t", re.MULTILINE)
_INLINE = re.compile(
    r"""\\[\\`]
    | (?P<label>\(\\\#eq:[\w-]+\))
    | (?P<ticks>`+)
    | (?P<comment><!--)
    | <(?P<tag>pre|code|script|style)\b
    | (?P<colons>:::+)\{(?P<directive>math|code[\w-]*|literalinclude|raw|mermaid)\}.*
    | (?P<percent>%(?:(?<![^\n]%)|(?=\s*symcheck:)).*)""",
    re.VERBOSE,
)


def visible(text: str) -> tuple[str, list[Span]]:
    """The text with all else overwritten, and where its comments are."""
    if _MAY_HAVE_BLOCKS.search(text):
        text = "\n".join(_visible_lines(text.split("\n"), 0))
    return _without_inline_code(text)


@cache
def _block_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # HTML blocks are off since a fence inside <details> or <div> is still code to most tools.
    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference", "lheading"])


def _blocks(lines: list[str]) -> Iterator[tuple[str, str, int, int]]:
    """Each block's type, fence label and lines. Batches keep memory flat on a long file."""
    start, size = 0, _BATCH_LINES
    while start < len(lines):
        tokens = _block_parser().parse("\n".join(lines[start : start + size]))
        blocks = [(t.type, t.info, t.level, t.map) for t in tokens if t.map]
        stop = size
        if start + size < len(lines):
            # The next batch starts again at the last of the outermost blocks.
            starts = ((-level, span[0]) for _, _, level, span in blocks if span[0])
            stop = max(starts, default=(0, 0 if blocks else size))[1]
            if not stop:
                size *= 2
                continue
        for kind, label, _, (first, last) in blocks:
            if first < stop:
                yield kind, label, start + first, start + last
        start, size = start + stop, _BATCH_LINES


def _visible_lines(lines: list[str], depth: int) -> list[str]:
    shown = list(lines)
    in_display, counted = False, 0
    for kind, label, first, last in _blocks(lines):
        if kind == "fence":
            shown[first:last] = _fence(label, shown[first:last], depth)
            in_display, counted = False, last
        elif kind == "code_block":
            shown[first:last] = map(hidden, shown[first:last])
        elif kind == "paragraph_open":
            in_display, counted = False, first
        elif kind == "blockquote_open":
            # Inside a display, a line that starts with > goes on with an inequality.
            in_display ^= sum(line.count("$$") for line in lines[counted:first]) % 2 == 1
            counted = max(counted, first)
            if not (in_display and lines[first - 1].strip()):
                shown[first:last] = map(_unquoted, shown[first:last])
    return shown


def _unquoted(line: str) -> str:
    marks = _QUOTE_MARKS.match(line)
    return " " * marks.end() + line[marks.end() :] if marks else line


def _fence(label: str, lines: list[str], depth: int) -> list[str]:
    closed = len(lines) > 1 and _FENCE_LINE.match(lines[-1]) is not None
    head, body, foot = lines[0], lines[1 : len(lines) - closed], lines[len(lines) - closed :]
    if _MATH_FENCE.match(label) and closed:
        return _display(head, body, foot[0])
    if _PROSE_FENCE.match(label) and depth < _MAX_NESTING:
        indent = len(head) - len(head.lstrip())
        inner = _visible_lines([line[indent:] for line in body], depth + 1)
        body = [line[:indent] + rest for line, rest in zip(body, inner, strict=True)]
        return [re.sub("[`~]", " ", head), *body, *(" " * len(line) for line in foot)]
    return [" " * len(line) for line in lines]


def _display(head: str, body: list[str], foot: str) -> list[str]:
    shown = (hidden(line) if _OPTION_LINE.match(line) else line for line in body)
    return [BLOCK_OPEN.ljust(len(head), NOTHING), *shown, BLOCK_CLOSE.ljust(len(foot))]


def _without_inline_code(text: str) -> tuple[str, list[Span]]:
    pieces: list[str] = []
    comments: list[Span] = []
    finder, done, position = Finder(text), 0, 0
    while match := _INLINE.search(text, position):
        start, position = match.span()
        if match["ticks"]:
            closer = finder.next(f"(?<!`){match['ticks'][:20]}(?!`)", position)
            if not closer or closer.start() > finder.paragraph_end(position):
                continue
            content, position = text[position : closer.start()], closer.end()
            if text.endswith("{math}", done, start):
                start -= len("{math}")
                shown = "$".rjust(match.end() - start) + content + "$".ljust(len(closer[0]))
            elif text.endswith("$", 0, start) and text.startswith("$", position):
                shown = text[start:position].replace("`", NOTHING)
                if re.match(r"\{?(?:r|python|julia)\}? ", content):
                    shown = hidden(shown, CODE)
            else:
                shown = hidden(text[start:position], CODE)
        elif match["label"]:
            shown = hidden(match[0])
        elif match["percent"]:
            comments.append(Span(start, position))
            shown = hidden(match[0])
        elif match["comment"] or match["tag"]:
            closer = finder.next(f"</{match['tag']}>" if match["tag"] else "-->", position)
            if not closer:
                continue
            if match["comment"]:
                comments.append(Span(start, closer.start()))
            position = closer.end()
            shown = hidden(text[start:position], CODE if match["tag"] else NOTHING)
        elif match["colons"] and (closer := finder.next(r"(?m)^ {0,12}:::+ *$", position)):
            position = closer.end()
            head, *body, foot = text[start:position].split("\n")
            shown = hidden(text[start:position], " ")
            if match["directive"] == "math":
                shown = "\n".join(_display(head, body, foot))
        else:
            continue
        pieces += text[done:start], shown
        done = position
    return "".join((*pieces, text[done:])), comments
