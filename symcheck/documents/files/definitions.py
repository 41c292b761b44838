r"""Reading `\newcommand` and its kin, and keeping track of which definitions are in force."""

from __future__ import annotations

import heapq
import re
from functools import cached_property
from typing import NamedTuple

from symcheck.documents.claims import Span
from symcheck.documents.files.latex import CONDITIONAL
from symcheck.documents.maths.macros import UNKNOWN, Macro

_MAX_BODY_NESTING = 20


def _balanced(depth: int) -> str:
    nested = f"|{_balanced(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\]++|\\.{nested})*+\}}"


BRACED = _balanced(_MAX_BODY_NESTING)
_BRACED = re.compile(rf"\s*({BRACED})", re.DOTALL)
_NAME = re.compile(r"\*?\s*(?:\{\s*(\\[a-zA-Z@]+|\\.)\s*\}|(\\[a-zA-Z@]+|\\.))")
_LATEX_PARAMETERS = re.compile(r"(?:\s*\[\s*([0-9])\s*\])?(?:\s*\[([^\[\]]*)\])?")
_TEX_PARAMETERS = re.compile(r"\s*([^{}\n]{0,80})")
_LET_VALUE = re.compile(r"\s*=?\s*(\\[a-zA-Z@]+|\\?.)")
_ENVIRONMENT_HEAD = re.compile(r"\*?\s*\{[^{}]*\}(?:\s*\[[^\[\]]*\]){0,2}")

_LATEX = frozenset(("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"))
_TEX = frozenset(("def", "gdef", "edef", "xdef"))
_ENVIRONMENTS = frozenset(("newenvironment", "renewenvironment"))
_COMPUTED = frozenset(
    (
        "pgfmathsetmacro",
        "pgfmathtruncatemacro",
        "FPeval",
        "foreach",
        "NewDocumentCommand",
        "RenewDocumentCommand",
        "DeclareDocumentCommand",
    )
)
_OTHERS = frozenset(("let", "DeclareMathOperator", "DeclarePairedDelimiter"))
DEFINERS = _LATEX | _TEX | _ENVIRONMENTS | _COMPUTED | _OTHERS


class Definition(NamedTuple):
    span: Span
    command: str
    name: str
    """Empty if what is defined is no macro."""
    macro: Macro


def read_definition(text: str, command: str, start: int, position: int) -> Definition | None:
    """The definition whose `command` lies at `start:position`; None if it names nothing."""
    if command in _ENVIRONMENTS:
        head = _ENVIRONMENT_HEAD.match(text, position)
        end = _bodies(text, head.end(), 2)[1] if head else position
        return Definition(Span(start, end), command, "", UNKNOWN)
    named = _NAME.match(text, position)
    if not named:
        return None
    macro, end = _meaning(text, command, named.end())
    return Definition(Span(start, end), command, named[1] or named[2], macro)


def _bodies(text: str, position: int, count: int) -> tuple[list[str], int]:
    """Exactly `count` braced arguments and their end, or else none."""
    found, end = [], position
    for _ in range(count):
        braced = _BRACED.match(text, end)
        if not braced:
            return [], position
        found.append(braced[1][1:-1])
        end = braced.end()
    return found, end


def _meaning(text: str, command: str, position: int) -> tuple[Macro, int]:
    if command in _LATEX and (head := _LATEX_PARAMETERS.match(text, position)):
        bodies, end = _bodies(text, head.end(), 1)
        return Macro(bodies[0], int(head[1] or 0), head[2]) if bodies else UNKNOWN, end
    if command in _TEX and (head := _TEX_PARAMETERS.match(text, position)):
        bodies, end = _bodies(text, head.end(), 1)
        count = head[1].count("#")
        is_plain = head[1].strip() == "#1#2#3#4#5#6#7#8#9"[: 2 * count]
        if not bodies or not is_plain or (command in ("edef", "xdef") and "\\" in bodies[0]):
            return UNKNOWN, end
        return Macro(bodies[0], count), end
    if command == "let" and (value := _LET_VALUE.match(text, position)):
        return Macro(value[1]), value.end()
    if command == "DeclareMathOperator":
        bodies, end = _bodies(text, position, 1)
        return Macro(rf"\operatorname{{{bodies[0]}}}") if bodies else UNKNOWN, end
    if command == "DeclarePairedDelimiter":
        bodies, end = _bodies(text, position, 2)
        return Macro(f"{bodies[0]} #1 {bodies[1]}", 1) if bodies else UNKNOWN, end
    return UNKNOWN, position


_SCOPING = re.compile(
    rf"\\(?:begin\b(?!\{{document)|begingroup|end\b|endgroup|else\b|fi\b)|{CONDITIONAL}"
    rf"|\\(?P<definer>{'|'.join(DEFINERS)})\b|\\.|[{{}}]"
)


class Scope:
    """Applies one file's definitions to `macros`, and undoes each where its group ends.

    Where only running TeX would tell whether a redefinition still holds (after a branch of a
    conditional, or the argument of some command), the macro becomes unknown.
    """

    def __init__(self, text: str, macros: dict[str, Macro]) -> None:
        self._text, self._macros = text, macros
        self._undo: list[tuple[int, int, str, Macro]] = []

    def define(self, definition: Definition) -> None:
        name, macro, start = definition.name, definition.macro, definition.span.start
        self.move_to(start)
        earlier = self._macros.get(name)
        if not name or (earlier and definition.command == "providecommand"):
            return
        if definition.command == "let":
            macro = self._macros.get(macro.body or "", macro)
        if earlier and earlier != macro and start in self._group_ends:
            end, is_local = self._group_ends[start]
            is_global = definition.command in ("gdef", "xdef")
            is_local &= not (is_global or self._text.endswith(r"\global", 0, start))
            heapq.heappush(self._undo, (end, -start, name, earlier if is_local else UNKNOWN))
        self._macros[name] = macro

    def move_to(self, offset: int) -> None:
        while self._undo and self._undo[0][0] <= offset:
            _, _, name, macro = heapq.heappop(self._undo)
            self._macros[name] = macro

    @cached_property
    def _group_ends(self) -> dict[int, tuple[int, bool]]:
        """For each definition in a group, where that ends and whether it is plainly a group."""
        ends: dict[int, tuple[int, bool]] = {}
        groups: list[tuple[str, bool, list[int]]] = []
        for match in _SCOPING.finditer(self._text):
            word, start = match[0], match.start()
            if match["definer"]:
                if groups:
                    groups[-1][2].append(start)
            elif word == "{":
                before = self._text[max(start - 40, 0) : start]
                groups.append(("}", not re.search(r"(?:[}\]]|\\[a-zA-Z]+)\s*$", before), []))
            elif word.startswith(r"\begin"):
                groups.append((r"\end", True, []))
            elif word.startswith(r"\if"):
                groups.append((r"\fi", False, []))
            elif groups and word.replace("else", "fi").startswith(groups[-1][0]):
                closer, is_local, inside = groups.pop()
                ends.update(dict.fromkeys(inside, (start, is_local)))
                if word == r"\else":
                    groups.append((closer, False, []))
        return ends
