"""Setting aside the code and comments of Markdown, in the dialects of the usual site generators.

Mathematics written as a directive, role or tag gets LaTeX's delimiters in place of its own, so that
one scanner serves every format.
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

_MATH_FENCE = re.compile(r"\s*(?:(?:math|katex)\b|\{\.?math\})")
_PROSE_FENCE = re.compile(
    r"""\s*(?: ad-\w+ | \{(?!(?:
      code[\w-]*|sourcecode|literalinclude|parsed-literal|doctest|test\w+|ipython\w*|jupyter[\w-]*
    | toctree|bibliography|index|comment|image|plot|verbatim|embed|cat|raw|mermaid|graphviz|dot|tikz
    | r|rscript|python\d?|pyodide[\w-]*|webr[\w-]*|julia|ojs|js|node|d3|css|s[ac]ss|sql|stan
    | sas|stata|c|cc|cpp\d*|rcpp|fortran\d*|go|rust|java|scala|haskell|ruby|perl|lua
    | octave|matlab|maxima|sage
    | (?:ba|z)?sh|shell|powershell|awk|sed|asy|glue[\w:]*|yaml|json|text|tex|latex|html
    )[\s,}]) (?:=(?:la)?tex|=html|=markdown|[a-z][\w:-]*)[\s,}] )""",
    re.VERBOSE | re.IGNORECASE,
)
"""A directive's body is prose, unless it names a language or is known to hold code."""
_CONTAINER = re.compile(
    r"""^([ \t]*)(?: (?:!!!|\?\?\?\+?|===[!+]?)[ ]+["\w] | \[\^[^\]\s]+\]: | [:~][ ]
    | \(?(?:[a-zA-Z]|[ivx]+|\#|@\w*)[.)][ ] | \(\d+\)[ ]
    | <(?:div|details|center|p|li|td|figure|figcaption|section|blockquote|aside)\b[^<>]*>\s*$ )""",
    re.VERBOSE,
)
"""Admonitions, tabs, footnotes and the like, whose bodies are indented as a list item's is."""
_FENCE_LINE = re.compile(r"[\s>]*(?:`{3,}|~{3,})\s*$")
_CHUNK = re.compile(r"\s*\{(?:r|python|julia)[\s,}]")
_TEX_SPACES = re.compile(r"(?<![^\s>])~~~+(?=[^\\&~]*[\\&])")
"""Tildes that indent a row of a formula, and open no fence."""
_OPTION_LINE = re.compile(r"\s*:[\w-]+:")
_QUOTE_MARKS = re.compile(r"(?:\s*>)+")
_MAY_HAVE_BLOCKS = re.compile(r"```|~~~|^ *>|^    |^ *\t", re.MULTILINE)
_INLINE = re.compile(
    r"""(?P<doubled>\\\\[(\[])(?<!\\\\\\.)
    | \\[\\`]
    | (?P<label>latex(?<=\$latex)(?=[ ]) | \(\\\#eq:[\w-]+\)
        | \[(?<![^\n]\[)(?://|comment)\]:[ ]*(?:\#|<>).*)
    | (?P<ticks>`+)
    | (?P<comment><!--)
    | (?P<maths><script[^<>]{0,80}math/tex[^<>]{0,80}> | <d-math[^<>]{0,80}> | \[latex\]
        | \{%-?\s*(?:math|m|katex|latex)\b[^%\n]{0,80}%\}
        | \{\{<\s*(?:katex|math)\b[^>\n]{0,80}>\}\})
    | (?P<code><(?i:pre|code|script|style|samp|kbd|tt|textarea|template|d-code)\b
        | \{%-?\s*highlight\b | \{\{<\s*highlight\b)
    | (?P<remark>\{%-?\s*comment\s*-?%\} | \{::comment\} | %%(?!%|\s*symcheck:)
        | \{\{<\s*comment\s*>\}\} | \{\#[ ] | \{/\*)
    | (?P<rst>\.\.[ ]math::)(?P<rows>.*(?:\n+[ ]+\S.*)*\n)
    | (?P<colons>:::+)\{(?P<directive>math|code[\w-]*|literalinclude|raw|mermaid|comment)\}.*
    | (?P<percent>%(?:(?<![^\n]%)|(?=%?\s*symcheck:)).*)""",
    re.VERBOSE,
)
_CLOSERS = {
    "<!--": "-->",
    "%%": "%%",
    "{# ": r"#\}",
    "{/*": r"\*/\}",
    "{::comment}": r"\{:/(?:comment)?\}",
    "[latex]": r"\[/latex\]",
    r"\\(": r"\\\\\)",
    r"\\[": r"\\\\\]",
}
_HIDDEN_BLOCK = re.compile(
    r"""^[ ]*(?P<colons>:::+)[ ]*(?:hidden|\{[ ]*\.(?:content-)?hidden[ ]*\})[ ]*$
    | <(?P<tag>div|span|p)\b[^<>]{0,200}?(?:\shidden(?=[\s>])|display:\s*none)[^<>]{0,200}>""",
    re.VERBOSE | re.MULTILINE,
)


def visible(text: str) -> tuple[str, list[Span]]:
    """The text with all else overwritten, and where its comments are."""
    if _MAY_HAVE_BLOCKS.search(text):
        text = "\n".join(_visible_lines(text.split("\n"), 0))
    return _without_inline_code(text)


def hidden_blocks(text: str) -> Iterator[Span]:
    """The blocks that are marked as hidden. Definitions in them still count.

    One with an `id` or a `class` may be shown by a button, so it is not among them.
    """
    position = 0 if "hidden" in text or "display:" in text else len(text)
    while opener := _HIDDEN_BLOCK.search(text, position):
        position, depth = opener.end(), 1
        if re.search(r"\s(?:id|class)=", opener[0]):
            continue
        fences = r"(?m)^ *(?P<closer>:::+ *$)|^ *:::"
        tags = rf"(?P<closer></{opener['tag']}>)|<{opener['tag']}\b"
        for edge in re.compile(fences if opener["colons"] else tags).finditer(text, position):
            depth += -1 if edge["closer"] else 1
            if not depth:
                position = edge.end()
                yield Span(opener.start(), position)
                break
        else:
            return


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
    shown = [_plain_title(line) for line in lines]
    in_display, counted = False, 0
    as_lists = [_TEX_SPACES.sub("x", _CONTAINER.sub(_as_item, line)) for line in lines]
    for kind, label, first, last in _blocks(as_lists):
        if kind == "fence":
            end = _chunk_end(label, lines, first, last) if depth < _MAX_NESTING else last
            rest = _visible_lines(shown[end:last], depth + 1) if end < last else []
            shown[first:last] = *_fence(label, shown[first:end], depth), *rest
            in_display, counted = False, last
        elif kind == "paragraph_open":
            # A sign that starts a row of a display looks like the start of a list.
            if not (first and lines[first - 1].strip()):
                in_display, counted = False, first
        elif kind in ("code_block", "blockquote_open"):
            # Inside a display, a line may be indented, or go on with an inequality.
            in_display ^= sum(map(_display_edges, lines[counted:first])) % 2 == 1
            counted = max(counted, first)
            if kind == "blockquote_open":
                if not (in_display and lines[first - 1].strip()):
                    shown[first:last] = map(_unquoted, shown[first:last])
            elif not in_display:
                shown[first:last] = map(hidden, shown[first:last])
                counted = last
    return shown


def _as_item(head: re.Match[str]) -> str:
    """The body of a tag may be indented by as little as two spaces."""
    return head[1] + ("- x" if head[0].lstrip().startswith("<") else "-   x")


def _chunk_end(label: str, lines: list[str], first: int, last: int) -> int:
    """knitr lets a shorter fence close a chunk, which would else hide the rest of the file."""
    closers = (k + 1 for k in range(first + 1, last) if _FENCE_LINE.match(lines[k]))
    return next(closers, last) if _CHUNK.match(label) else last


def _plain_title(line: str) -> str:
    """The marks in the head of an admonition or a tab would read as a question or a quotation."""
    is_head = line.lstrip().startswith(("!!! ", "??? ", "???+ ", '=== "'))
    return re.sub('[!?"]', " ", line) if is_head else line


def _display_edges(line: str) -> int:
    return len(re.findall(r"\$\$|\\(?:begin|end)\{(?:align|equation|eqnarray|gather)\*?\}", line))


def _unquoted(line: str) -> str:
    marks = _QUOTE_MARKS.match(line)
    return " " * marks.end() + line[marks.end() :] if marks else line


def _fence(label: str, lines: list[str], depth: int) -> list[str]:
    closed = len(lines) > 1 and _FENCE_LINE.match(lines[-1]) is not None
    head, body, foot = lines[0], lines[1 : len(lines) - closed], lines[len(lines) - closed :]
    if _MATH_FENCE.match(label):
        return _display(head, body, foot)
    if label.strip() == "{eval-rst}":
        return [" " * len(head), *body, *(" " * len(line) for line in foot)]
    if _PROSE_FENCE.match(label) and depth < _MAX_NESTING:
        indent = len(head) - len(head.lstrip())
        inner = _visible_lines([line[indent:] for line in body], depth + 1)
        body = [line[:indent] + rest for line, rest in zip(body, inner, strict=True)]
        return [re.sub("[`~]", " ", head), *body, *(" " * len(line) for line in foot)]
    return [" " * len(line) for line in lines]


def _display(head: str, body: list[str], foot: list[str]) -> list[str]:
    rules = [number for number, line in enumerate(body, 1) if line.strip() == "---"]
    options = rules[1] if len(rules) > 1 and rules[0] == 1 else 0
    shown = (
        hidden(line) if number < options or _OPTION_LINE.match(line) else line
        for number, line in enumerate(body)
    )
    closer = (BLOCK_CLOSE.ljust(len(line)) for line in foot)
    return [BLOCK_OPEN.ljust(len(head), NOTHING), *shown, *closer]


def _without_inline_code(text: str) -> tuple[str, list[Span]]:
    pieces: list[str] = []
    comments: list[Span] = []
    finder, done, position = Finder(text), 0, 0
    while match := _INLINE.search(text, position):
        start, position = match.span()
        if match["ticks"] and text.endswith(("{math}", ":math:"), done, start):
            start -= len("{math}")
        if (shown := _replacement(match, start, finder)) is None:
            continue
        position = start + len(shown)
        if match["percent"] or match["comment"]:
            comments.append(Span(start, position - len("-->") * bool(match["comment"])))
        pieces += text[done:start], shown
        done = position
    return "".join((*pieces, text[done:])), comments


def _replacement(match: re.Match[str], start: int, finder: Finder) -> str | None:
    """What overwrites the text from `start` on; None if the match opens nothing."""
    text, opener, kind = match.string, match[0], match.lastgroup
    if kind in ("label", "percent"):
        return hidden(opener)
    if kind == "rows":
        head, *rows = _display(match["rst"], match["rows"][:-1].split("\n"), [])
        return head + "\n".join(rows) + BLOCK_CLOSE
    if kind is None:
        return None
    closer = finder.next(_closer(opener, kind), match.end())
    if kind in ("ticks", "doubled") or opener == "%%":
        limit = finder.paragraph_end(match.end())
        if opener == "%%" and text[start - 1 : start] in ("", "\n"):
            # Obsidian's comment may be a block, and MyST's is the line.
            if not closer:
                return hidden(text[start : finder.offset("\n", start)])
        elif closer and closer.start() > limit:
            return None
    if not closer:
        return None
    whole, inside = text[start : closer.end()], text[match.end() : closer.start()]
    if kind == "directive":
        head, *body, foot = whole.split("\n")
        is_maths = match["directive"] == "math"
        return "\n".join(_display(head, body, [foot])) if is_maths else hidden(whole, " ")
    if kind == "doubled":
        if "$" in inside or opener in inside.replace("\\\\" * 2, ""):
            return None
        return f" {opener[1:]}{_unescaped(inside)}{closer[0][1:]} "
    if kind == "maths":
        is_delimited = re.match(r"\s*(?:\$|\\[(\[])", inside)
        left, right = (" ", " ") if is_delimited else (r"\(", r"\)")
        return left.rjust(len(opener)) + inside + right.ljust(len(closer[0]))
    if kind == "ticks" and start < match.start():
        return "$".rjust(match.end() - start) + inside + "$".ljust(len(closer[0]))
    is_github_maths = text.endswith("$", 0, start) and text.startswith("$", closer.end())
    if kind == "ticks" and is_github_maths and not re.match(r"\{?(?:r|python|julia)\}? ", inside):
        return whole.replace("`", NOTHING)
    return hidden(whole, CODE if kind in ("ticks", "code") else NOTHING)


def _closer(opener: str, kind: str) -> str:
    """The pattern that ends what `opener` starts."""
    if kind == "ticks":
        return f"(?<!`){opener[:20]}(?!`)"
    if kind == "directive":
        return r"(?m)^ {0,12}:::+ *$"
    if opener in _CLOSERS:
        return _CLOSERS[opener]
    name = re.findall(r"[a-zA-Z][a-zA-Z-]*", opener)[0]
    if opener.startswith("{%"):
        return rf"\{{%-?\s*{'em' if name == 'm' else 'end' + name}\s*-?%\}}"
    return rf"\{{\{{<\s*/\s*{name}\s*>\}}\}}" if opener.startswith("{") else f"</{name}>"


def _unescaped(maths: str) -> str:
    """What Markdown passes on to MathJax, where a backslash before punctuation is dropped."""
    return re.sub(
        r"\\\\\\\\|\\\\(?=[^\s\\])|\\[_*]",
        lambda escape: escape[0][len(escape[0]) // 2 :].rjust(len(escape[0]), NOTHING),
        maths,
    )
