r"""LaTeX, Markdown or HTML as the one line of text that a reader sees, with a map back.

Delimiters of mathematics and emphasis go, macros are expanded, and signs become Unicode, so that
`$\chi^2_{3}$ = 6.2` and `*χ*<sup>2</sup>~3~ = 6.2` both give `χ^2_3=6.2`. No space stands beside
a relation. What is left of a formula can still be read by `maths.parser`.
"""

from __future__ import annotations

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Mapping
from typing import NamedTuple

from symcheck.documents.claims import Span
from symcheck.documents.files.arguments import read_arguments, signature
from symcheck.documents.files.calls import substituted
from symcheck.documents.files.hiding import CODE, NOTHING
from symcheck.documents.maths import notation
from symcheck.documents.maths.macros import Macro

BREAK = "¦"
"""Stands for the end of a cell, a row or an item, or for a wide space."""
NOTE = "†"
"""Stands for the mark of a footnote."""

MAX_DEPTH = 12
MAX_ARGUMENT = 1_000
MAX_EXPANSIONS = 50
"""For one use of a macro."""
_LONGEST_EXPANDED_CALL = 80
"""A macro with longer arguments only wraps text, which is read where it stands."""

_TIGHT = frozenset("=≈≠<>≤≥→±×·∼")
_MARKUP = re.compile(
    rf"""(?P<bullet>\n[ \t]{{0,12}}(?:[-+*]|[0-9]{{1,2}}\.)[ ]+(?=[$*]|[a-zA-Z]{{2}}))
    | (?P<space>\n?[ \t{NOTHING}]{{2,}}|[^\S ]) | (?P<command>\\(?:[a-zA-Z]+|(?s:.)))
    | (?P<script>[\^_]) | ~(?P<low>[\w,.]{{1,12}})~ | (?P<entity>&\#?\w{{2,8}};)
    | <(?P<tag>/?(?:su[bp]|[biup]|em|strong|span|br|div|font|small|center|a|t[dhr]|li))
        (?:\s[^<>=]{{1,20}}=[^<>]{{0,300}}|\s?/?)>
    | (?P<note>\[\^[^\]\s]{{1,60}}\]) | (?P<stars>\*+) | (?P<raised>[⁺⁻]?[⁰¹²³⁴-⁹]+)
    | (?P<sign>\$\$(?=\s)|(?<=\s)\$\$|<=|>=|[-=]+>
        |-{{2,}}|\+/-|[{{}}$&~=<>]|[^\x00-\x7f\w]|[₀-₉])""",
    re.VERBOSE,
)
_ONE_ARGUMENT = signature("m")
_OPTIONS = re.compile(r"\*?(?:\[[^\[\]\n]{0,80}\])*")
_PANDOC_SUPERSCRIPT = re.compile(r"([-\w*]{1,4})\^(?![{\w])")
_ATOM = re.compile(r"[\w.,]+")
_THOUSANDS = re.compile(r"(?<=[0-9])(?:\\[,;]|[~\u2009\u202f])[0-9]{3}(?![0-9])")

_SIGNS = {
    **notation.SYNONYMS,
    **{rf"\{name}": "→" for name in ("to", "rightarrow", "longrightarrow", "Rightarrow")},
    **{rf"\{name}": "→" for name in ("Longrightarrow", "implies", "leadsto")},
    **dict.fromkeys(("->", "-->", "=>", "==>", "⇒", "⟹", "⟶"), "→"),
    **dict.fromkeys((r"\star", r"\ast", r"\*", "⋆"), "*"),
    **dict.fromkeys((r"\vdots", r"\ddots", "⋮"), "…"),
    **dict.fromkeys(("&", r"\\", r"\item", r"\par", r"\quad", r"\qquad", r"\newline"), BREAK),
    **dict.fromkeys((r"\(", r"\)", "$", "{", "}", r"\!", r"\/", r"\-"), ""),
    **dict.fromkeys(("---", "—"), " "),
    **dict.fromkeys((r"\[", r"\]", "$$"), BREAK),
    **dict.fromkeys((r"\dagger", r"\ddagger", r"\footnotemark", "‡"), NOTE),
    **{"\\" + mark: mark for mark in "_#&<>{}"},
    **{chr(ord("₀") + digit): f"_{digit}" for digit in range(10)},
    r"\sim": "∼",
    r"\mid": "|",
    r"\sum": "Σ",
    r"\sqrt": "√",
    "√": "√",
    "Φ": "Φ",
    "+/-": "±",
    "--": "-",
}
_SCRIPTS = {r"\textsuperscript": "^", r"\textsubscript": "_"}
_ACCENTS = {r"\hat": "ˆ", r"\widehat": "ˆ", r"\bar": "¯", r"\overline": "¯", r"\tilde": "˜"}
_UNSEEN_ARGUMENTS = {
    **notation.INVISIBLE,
    **notation.WRAPPERS,
    **dict.fromkeys(notation.SIZES, 0),
    **dict.fromkeys((r"\toprule", r"\midrule", r"\bottomrule", r"\centering", r"\bfseries"), 0),
    **dict.fromkeys((r"\addlinespace", r"\endhead", r"\endfirsthead", r"\noindent", r"\em"), 0),
    **dict.fromkeys((r"\raggedright", r"\raggedleft", r"\arraybackslash", r"\itshape"), 0),
    **dict.fromkeys((r"\hspace", r"\cellcolor", r"\rowcolor", r"\rotatebox", r"\raisebox"), 1),
    **dict.fromkeys((r"\parbox", r"\hhline", r"\includegraphics"), 1),
    **dict.fromkeys((r"\multirow", r"\multicolumn", r"\rule"), 2),
}
"""Commands that show nothing themselves, with the number of arguments that vanish with them."""
_REFERENCES = re.compile(r"\\(?:[a-zA-Z]*ref|[a-z]*cite[a-z]*)")
_KEPT = notation.FUNCTIONS | {r"\binom", r"\infty", r"\choose", r"\over"}


class Plain:
    """`text` is what a span of a document shows."""

    def __init__(self, source: str, span: Span, macros: Mapping[str, Macro]) -> None:
        self._macros = macros
        self._pieces: list[str] = []
        self._origins: list[Span] = []
        self._use: Span | None = None
        """Where the macro stands that is being expanded."""
        self._expansions = 0
        self._scan(source, *span, 0)
        self._starts, length = [], 0
        for piece in self._pieces:
            self._starts.append(length)
            length += len(piece)
        self.text = "".join(self._pieces)

    def origin(self, start: int, end: int) -> Span:
        """Where a stretch of the text, not empty, stands in the document."""
        return Span(self._origin(start).start, self._origin(end - 1).end)

    def _origin(self, index: int) -> Span:
        piece = bisect_right(self._starts, index) - 1
        start, end = origin = self._origins[piece]
        if end - start != len(self._pieces[piece]):
            return origin
        start += index - self._starts[piece]
        return Span(start, start + 1)

    def _emit(self, piece: str, start: int, end: int) -> None:
        last = self._pieces[-1][-1] if self._pieces else " "
        if piece[:1] == " " and (last in _TIGHT or last in (" ", BREAK)):
            piece, start = piece[1:], start + 1
        if not piece or (piece == BREAK and (last in _TIGHT or last == BREAK)):
            return
        if piece in _TIGHT or piece == BREAK:
            self._trim(" " if piece in "<>" + BREAK else " " + BREAK)
        self._pieces.append(piece)
        self._origins.append(self._use or Span(start, end))

    def _trim(self, characters: str) -> None:
        while self._pieces and self._pieces[-1][-1] in characters:
            piece, (start, end) = self._pieces.pop(), self._origins.pop()
            if len(piece) > 1:
                self._pieces.append(piece[:-1])
                self._origins.append(Span(start, end - (end - start == len(piece))))

    def _scan(self, text: str, position: int, end: int, depth: int) -> None:
        if depth > MAX_DEPTH:
            self._emit(CODE, position, end)
            return
        while match := _MARKUP.search(text, position, end):
            start = match.start()
            if start > position:
                self._emit(text[position:start], position, start)
            position = self._markup(text, match, end, depth)
        self._emit(text[position:end], position, end)

    def _markup(self, text: str, match: re.Match[str], end: int, depth: int) -> int:
        """Emit what one piece of markup shows, and return where the text goes on."""
        (start, after), written = match.span(), match[0]
        shown = _SIGNS.get(written, written)
        if _THOUSANDS.match(text, start, end):
            return after
        match match.lastgroup:
            case "command":
                return self._command(text, match, end, depth)
            case "script":
                return self._script(text, match, end, depth)
            case "space":
                shown = " " if written.strip(NOTHING) else ""
            case "low":
                shown = f"_{{{match['low']}}}" if "," in written else "_" + match["low"]
            case "entity":
                shown = html.unescape(written).replace("\xa0", " ")
                shown = _SIGNS.get(shown, shown)
            case "tag":
                shown = {"sup": "^", "sub": "_{", "/sub": "}", "br": " "}.get(match["tag"], "")
                shown = BREAK if match["tag"] in ("td", "th", "tr", "li", "p") else shown
            case "bullet":
                shown = BREAK
            case "note":
                shown = NOTE
            case "stars":
                shown = "*" if _is_star(text, start, after) else ""
            case "raised":
                digits = unicodedata.normalize("NFKC", written).replace("−", "-")
                shown = "^" + digits if len(digits) == 1 else f"^{{{digits}}}"
            case _ if written == "~":
                shown = " "
        self._emit(shown, start, after)
        return after

    def _script(self, text: str, match: re.Match[str], end: int, depth: int) -> int:
        (start, after), mark = match.span(), match[0]
        before, following = text[start - 1 : start], text[after : after + 1]
        if mark == "_" and not (before.strip(" \n(_|") and following.strip(" \n).,;:_|=<(")):
            return after
        self._emit(mark, start, after)
        if mark == "^" and (raised := _PANDOC_SUPERSCRIPT.match(text, after, end)):
            self._emit(raised[1], *raised.span(1))
            return raised.end()
        argument = following == "{" and _argument(text, after, end)
        if not argument:
            return after
        self._enclosed(text, argument, depth, "{}", is_atom=lambda shown: len(shown) == 1)
        return argument.end

    def _enclosed(
        self,
        text: str,
        argument: _Argument,
        depth: int,
        brackets: str,
        is_atom: Callable[[str], object] = _ATOM.fullmatch,
    ) -> None:
        """Emit an argument, in brackets unless it is a single thing."""
        opener = len(self._pieces)
        self._emit(brackets[0], argument.inside.start, argument.inside.start)
        self._scan(text, *argument.inside, depth + 1)
        self._trim(" ")
        if is_atom("".join(self._pieces[opener + 1 :])):
            del self._pieces[opener], self._origins[opener]
        else:
            self._emit(brackets[1], argument.inside.end, argument.end)

    def _command(self, text: str, match: re.Match[str], end: int, depth: int) -> int:
        (start, after), name = match.span(), match[0]
        if macro := self._macros.get(name):
            if not (macro.is_alias and macro.body):
                return self._expanded(text, match, end, depth)
            name = macro.body
        shown = _SIGNS.get(name, name)
        if shown == r"\frac":
            return self._fraction(text, match, end, depth)
        if name in notation.LETTERS and name != r"\pi":
            shown = _greek(name[1:])
        elif name in _ACCENTS:
            shown = _ACCENTS[name]
        elif name in _UNSEEN_ARGUMENTS:
            count = _UNSEEN_ARGUMENTS[name]
            return _past_arguments(text, after, end, count) if count else after
        elif name in (r"\begin", r"\end") or _REFERENCES.fullmatch(name):
            shown = BREAK if name in (r"\begin", r"\end") else CODE
            has_layout = name == r"\begin" and text.startswith(("{minipage", "{tabular"), after)
            after = _past_arguments(text, after, end, 1 + has_layout)
        elif name in _SCRIPTS and (argument := _argument(text, after, end)):
            self._emit(_SCRIPTS[name], start, after)
            self._enclosed(text, argument, depth, "{}", is_atom=lambda shown: len(shown) == 1)
            return argument.end
        elif name in (r"\footnote", r"\tnote"):
            shown = NOTE + " " * (name == r"\footnote")
        elif shown == "√" or shown == r"\binom":
            self._emit(shown, start, after)
            for _ in range(1 if shown == "√" else 2):
                if argument := _argument(text, after, end):
                    self._enclosed(text, argument, depth, "()" if shown == "√" else "{}", _never)
                    after = argument.end
            return after
        elif name in notation.SPACES and name not in _SIGNS:
            shown = " " if notation.SPACES[name] else ""
        elif shown in _KEPT or shown == r"\pi":
            shown += " " * text[after : after + 1].isalpha()
        elif name.startswith(r"\math") and text.startswith(" ", after):
            return after + 1  # A font on one letter, with no braces.
        elif shown[:1] == "\\" and text.startswith("{", after) and not text.startswith("{}", after):
            shown = ""
        self._emit(shown, start, after)
        return after

    def _fraction(self, text: str, match: re.Match[str], end: int, depth: int) -> int:
        top = _argument(text, match.end(), end)
        bottom = top and _argument(text, top.end, end)
        if not (top and bottom):
            self._emit(CODE, *match.span())
            return match.end()
        # After a digit it may be a mixed number, which the brackets would turn into a product.
        if self._pieces and self._pieces[-1][-1].isdigit() and text[slice(*top.inside)].isdigit():
            self._emit(CODE, *match.span())
        self._emit("(", *match.span())
        self._enclosed(text, top, depth, "()")
        self._emit("/", top.end, top.end)
        self._enclosed(text, bottom, depth, "()")
        self._emit(")", bottom.inside.end, bottom.end)
        return bottom.end

    def _expanded(self, text: str, match: re.Match[str], end: int, depth: int) -> int:
        (start, after), macro = match.span(), self._macros[match[0]]
        call = text[after : min(end, after + _LONGEST_EXPANDED_CALL)]
        if not (read := read_arguments(call, 0, macro.parameters)):
            self._emit(BREAK, start, after)
            return after
        outer, after = self._use, after + read[1]
        self._expansions = self._expansions + 1 if outer else 0
        body = substituted(macro, read[0], call)[0]
        if macro.body is None or len(body) > MAX_ARGUMENT or self._expansions > MAX_EXPANSIONS:
            self._emit(CODE, start, after)
            return after
        self._use = outer or Span(start, after)
        self._scan(body, 0, len(body), depth + 1)
        self._use = outer
        return after


class _Argument(NamedTuple):
    inside: Span
    end: int


def _argument(text: str, start: int, end: int) -> _Argument | None:
    read = read_arguments(text[start : min(end, start + MAX_ARGUMENT)], 0, _ONE_ARGUMENT)
    if not (read and (inside := read[0][0])):
        return None
    return _Argument(Span(start + inside.start, start + inside.end), start + read[1])


def _past_arguments(text: str, position: int, end: int, count: int) -> int:
    for _ in range(count):
        options = _OPTIONS.match(text, position, end)
        argument = _argument(text, options.end() if options else position, end)
        position = argument.end if argument else position
    return position


def _never(shown: str) -> bool:
    return False


def _greek(name: str) -> str:
    letter = name.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return name if name in ("ell", "hbar") else unicodedata.lookup(f"GREEK {case} LETTER {letter}")


def _is_star(text: str, start: int, end: int) -> bool:
    """Whether an asterisk multiplies or marks a critical value, rather than emphasises."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 1]
    return end - start == 1 and bool(
        re.search(r"\^\{?$|(?<![\w*])[zZt]$", before)
        or (re.search(r"[0-9)]$", before) and re.match(r"[0-9(.]", after))
        or (before[-1:] == " " == after)
    )
