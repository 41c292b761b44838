r"""Running the little of TeX that decides which text is typeset, and with which macros.

That is definitions and their groups, includes, conditionals whose outcome the text fixes, and
macros that stand for any of these. Where only TeX could tell, both branches count as typeset, and
a macro that they may have changed becomes unknown.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Protocol

from symcheck.documents.claims import Span
from symcheck.documents.files import calls, conditionals
from symcheck.documents.files.arguments import COMMAND, read_arguments, signature
from symcheck.documents.files.definitions import DEFINERS, OFF, ON, UNTYPESET, read_definition
from symcheck.documents.files.effects import EFFECTS, commands_in, has_effects, resolved
from symcheck.documents.files.groups import BEGINGROUP, BRACES, BRANCH, Group
from symcheck.documents.files.hiding import Finder
from symcheck.documents.files.includes import INCLUDERS, Reference, expanded, read_references
from symcheck.documents.files.outline import Change, Fault, FaultCode, Outline
from symcheck.documents.files.packages import PACKAGES
from symcheck.documents.maths.macros import UNKNOWN, Macro

MAX_CALL_DEPTH = 12
MAX_CALLED_CHARACTERS = 5_000_000
"""For the macros that one document runs outside formulas, beside twenty times its own length."""
_CALL_COST = 100

_TOKEN = re.compile(
    r"(?:[^\\{}]++|\{[^{}\\]*+\})*+"
    r"(?:(\\(?:begin|end))\s*\{([^{}\\]*)\}|(\\[a-zA-Z@]+|[{}])|\\.?)",
    re.DOTALL,
)
_PHANTOMS = frozenset((r"\phantom", r"\hphantom", r"\vphantom", r"\invisible", r"\detokenize"))
_QUOTERS = frozenset((r"\string", r"\meaning", r"\noexpand"))
_CHOOSERS = conditionals.CHOOSERS | conditionals.ARGUMENT_TESTS.keys()
_STRUCTURE = frozenset((r"\else", r"\fi", r"\begingroup", r"\endgroup", r"\csname", r"\only"))
_WORDS = EFFECTS | _CHOOSERS | _PHANTOMS | _QUOTERS | _STRUCTURE
_RESTYLED = frozenset((r"\left", r"\right", r"\label", r"\\", r"\input", r"\include", r"\fi"))
"""Redefining these changes spacing or bookkeeping, and never what a formula says."""
_STARTS_UNTYPESET = re.compile(r"\\(?:comment|verbatim|Verbatim|VerbatimEnvironment)(?![a-zA-Z])")
_SPELT_OUT = re.compile(r"([\w@ ]{1,80})\\endcsname")
_MAY_DEFINE = re.compile(rf"\\(?:{'|'.join(DEFINERS | INCLUDERS)})(?![a-zA-Z])")
_ON_NO_SLIDE = re.compile(r"\s*<0>")
_COMMAND = re.compile(COMMAND)
_MATH_DELIMITER = re.compile(r"\$|\\[(\[]")

_read_shared_definition = lru_cache(maxsize=8192)(read_definition)
"""For a preamble, which is read again for each document that includes it."""


class Files(Protocol):
    """The files that a document may include."""

    def exists(self, reference: Reference) -> bool: ...

    def include(self, reference: Reference, preprocessor: Preprocessor) -> bool:
        """Run the file through the preprocessor, and say whether it was found."""


class Preprocessor:
    """Holds the macros in force. Its outline describes the outermost text that it is running."""

    def __init__(self, macros: dict[str, Macro], files: Files | None = None) -> None:
        self.macros, self.files = macros, files
        self.preamble: dict[str, Macro] | None = None
        r"""The macros at `\begin{document}`."""
        self.outline = Outline()
        self.offset = 0
        """In the outermost text."""
        self.runs: list[_Run] = []
        self.calls: list[str] = []
        self._users: defaultdict[str, list[str]] = defaultdict(list)
        self.characters_left = MAX_CALLED_CHARACTERS

    def run(
        self,
        text: str,
        is_tex: bool = True,
        references: Iterable[tuple[int, Reference]] = (),
        header: Mapping[str, Macro] | None = None,
    ) -> Outline:
        """`references` and `header` are the includes and macros that are not written in TeX."""
        run = _Run(self, text, is_tex)
        if not self.runs:
            self.outline, self.offset = run.outline, 0
        if not self.calls and self.characters_left >= 0:
            self.characters_left += 20 * len(text)
        self.runs.append(run)
        for name, macro in (header or {}).items():
            self.define(name, macro)
        position = 0
        for offset, reference in sorted(references, key=lambda placed: placed[0]):
            if offset >= (position := run.advance(position, offset)):
                run.include(reference, offset)
        run.advance(position, len(text))
        run.close_all()
        self.runs.pop()
        return run.outline

    def call(self, name: str, text: str) -> Outline | None:
        """Run what a macro stands for, unless it is calling itself or a limit is reached."""
        if name in self.calls or len(self.calls) >= MAX_CALL_DEPTH or self.characters_left < 0:
            return None
        self.characters_left -= len(text) + _CALL_COST
        if self.characters_left < 0:
            reason = "macros expand to too much text, so from here on what they include is not read"
            self.outline.faults.append(Fault(self.offset, "unreadable-file", reason))
            return None
        self.calls.append(name)
        outline = self.run(text)
        self.calls.pop()
        return outline

    def report(self, code: FaultCode, message: str) -> None:
        """A fault in an included file is left for when that file is checked."""
        if len(self.runs) - len(self.calls) == 1:
            is_sure = all(run.is_surely_reached() for run in self.runs[1:])
            self.outline.faults.append(Fault(self.offset, code, message, is_sure))

    def define(self, name: str, macro: Macro, is_global: bool = False) -> None:
        earlier = self.macros.get(name)
        if earlier == macro or name in _RESTYLED:
            return
        if earlier or macro == UNTYPESET:  # Text is hidden only by what is surely run.
            for group in self._affected():
                group.remember(name, earlier if earlier and not is_global else UNKNOWN)
        self.assign(name, macro)
        if macro.has_effects:
            self._pass_on_effects(name)
        elif macro.body and "\\" in macro.body:
            for command in commands_in(macro.body):
                self._users[command].append(name)

    def _pass_on_effects(self, name: str) -> None:
        """To the macros that were defined in terms of this one before it had any."""
        pending = self._users.pop(name, [])
        while pending:
            user = pending.pop()
            self.assign(user, self.macros[user]._replace(has_effects=True))
            pending += self._users.pop(user, ())

    def _affected(self) -> Iterable[Group]:
        """The innermost group and the innermost branch that may not be taken."""
        groups = (g for run in reversed(self.runs) for g in reversed(run.groups) if run.limits(g))
        branches = (b for run in reversed(self.runs) for b in reversed(run.branches) if b)
        return filter(None, (next(groups, None), next(branches, None)))

    def assign(self, name: str, macro: Macro, is_undoing: bool = False) -> None:
        self.macros[name] = macro
        self.outline.changes.append(Change(self.offset, name, macro, is_undoing))


class _Run:
    """One pass through a file, or through the body of a macro."""

    def __init__(self, state: Preprocessor, text: str, is_tex: bool) -> None:
        self.state, self.macros, self.text, self.is_tex = state, state.macros, text, is_tex
        self.is_outermost = not state.runs
        self.outline = Outline()
        self.groups: list[Group] = []
        self.branches: list[Group | None] = []
        """The open conditionals: None for one whose outcome is known."""
        self._finder = Finder(text)
        self._chosen: set[int] = set()
        """Where the braces open around a branch that is known to be taken."""
        self._skips: dict[int, int] = {}
        """From the opening brace of each dropped argument to its end."""
        self._has_unclosed_branch = False
        self._end = len(text)

    def advance(self, position: int, end: int) -> int:
        text, macros, groups, match_at = self.text, self.macros, self.groups, _TOKEN.match
        if not self.is_tex and not _MAY_DEFINE.search(text, position, end):
            return end
        while match := match_at(text, position, min(end, self._end)):
            position, word = match.end(), match[3]
            if word == "{":
                if position - 1 in self._skips:
                    position = self._skips[position - 1]
                else:
                    groups.append(Group(BRACES, position - 1))
            elif word == "}":
                if groups and groups[-1].name == BRACES:
                    self._close(groups.pop(), position)
            elif word:
                macro = macros.get(word)
                if word in _WORDS or (macro and macro.has_effects) or word.startswith(r"\if"):
                    position = self._command(word, match.start(3), position)
            elif match[1]:
                position = self._environment(match[1], match[2], match.start(1), position)
        return position if self._end >= end else len(text)

    def close_all(self) -> None:
        for branch in filter(None, self.branches):
            self._close(branch, len(self.text))

    def limits(self, group: Group) -> bool:
        """Whether a definition may end with the group. In MathJax none does."""
        return self.is_tex and group.start not in self._chosen and not group.is_hook(self.text)

    def _at(self, offset: int) -> None:
        if self.is_outermost:
            self.state.offset = offset

    def _close(self, group: Group, offset: int) -> None:
        if group.earlier:
            self._at(offset)
            for name, macro in group.restored(self.text).items():
                self.state.assign(name, macro, is_undoing=True)

    def _drop(self, start: int, end: int) -> int:
        if self.is_tex:
            self.outline.dropped.append(Span(start, end))
        return end

    def _command(self, word: str, start: int, end: int) -> int:
        """Obey the command at `start:end`, and say where to go on."""
        self._at(start)
        macro = self.macros.get(word)
        if conditionals.is_conditional(word, self.text, end, self.macros):
            return self._conditional(word, start, end)
        if macro and macro.body is not None:
            return self._call(word, macro, end) if macro.has_effects and self.is_tex else end
        if word in calls.LOOPS:
            return self._loop(word, start, end)
        if word == r"\csname" and (spelt := _SPELT_OUT.match(self.text, end)):
            name = "\\" + spelt[1].replace(" ", "")
            named = self.macros.get(name, UNKNOWN)
            return self._call(name, named, spelt.end()) if named.has_effects else end
        if word in _QUOTERS:
            return quoted.end() if (quoted := _COMMAND.match(self.text, end)) else end
        if word[1:] in DEFINERS:
            return self._definition(word[1:], start, end)
        if word[1:] in INCLUDERS:
            for reference in read_references(self.text, word[1:], end, self.macros):
                is_required = reference.is_required and self.is_tex
                self.include(reference._replace(is_required=is_required), start)
        elif word in (r"\else", r"\fi"):
            return self._branch_end(word, start, end)
        elif word in _CHOOSERS:
            self._choose(word, end)
        elif word in _PHANTOMS or (word == r"\only" and self.text.startswith("<0>", end)):
            read = read_arguments(self.text, end + 3 * (word == r"\only"), signature("m"))
            if read and (inside := read[0][0]) and _MATH_DELIMITER.search(self.text, *inside):
                self._drop_argument(inside)
        elif word == r"\begingroup":
            self.groups.append(Group(BEGINGROUP, start))
        elif word == r"\endgroup" and self.groups and self.groups[-1].name == BEGINGROUP:
            self._close(self.groups.pop(), start)
        elif word == r"\endinput" and self.is_surely_reached():
            self._stop(self._finder.offset("\n", end))
        return end

    def include(self, reference: Reference, offset: int) -> None:
        self._at(offset)
        state, files = self.state, self.state.files
        if reference.name in PACKAGES and not (files and files.exists(reference)):
            state.call(reference.name, PACKAGES[reference.name])
        elif files and files.include(reference, state):
            state.outline.includes.append(state.offset)

    def is_surely_reached(self) -> bool:
        in_braces = any(g.name == BRACES and g.start not in self._chosen for g in self.groups[-20:])
        return self.is_tex and not in_braces and not any(self.branches[-20:])

    def _stop(self, offset: int) -> None:
        self._end = min(self._end, offset)
        self._drop(offset, len(self.text))

    def _environment(self, side: str, name: str, start: int, end: int) -> int:
        self._at(start)
        if name == "document":
            if side == r"\begin":
                if self.state.preamble is None:
                    self.state.preamble = dict(self.macros)
            elif self.is_surely_reached() or self._is_last_command(start):
                self._stop(start)
            return end
        if not self.is_tex:
            return end
        key = f"{side}{{{name}}}"
        macro = self.macros.get(key, UNTYPESET if key == r"\begin{comment}" else UNKNOWN)
        if side == r"\begin":
            if self.macros.get("\\" + name) == UNTYPESET._replace(is_alias=True):
                macro = UNTYPESET
            self.groups.append(Group(name, start))
            if self._hides(key, macro, end) or (
                name == "frame" and _ON_NO_SLIDE.match(self.text, end)
            ):
                closer = self._finder.next(rf"\\end\s*\{{{re.escape(name)}\}}", end)
                if closer:
                    self._close(self.groups.pop(), start)
                    return self._drop(start, closer.end())
        else:
            if macro.has_effects:
                self._call(key, macro, end)
            if self.groups and self.groups[-1].name == name:
                self._close(self.groups.pop(), start)
        return end

    def _is_last_command(self, start: int) -> bool:
        r"""Whether it starts a line with no `\fi` to come, whatever seems to be still open."""
        starts_line = self.is_tex and self.text.endswith("\n", 0, start)
        return starts_line and not self._finder.next(r"\\fi(?![a-zA-Z])", start)

    def _hides(self, name: str, opening: Macro, end: int) -> bool:
        """Run the start of an environment, and say whether its contents are left untypeset."""
        if opening == UNTYPESET:
            return True
        if not opening.has_effects and not _STARTS_UNTYPESET.search(opening.body or ""):
            return False
        if not (read := read_arguments(self.text, end, opening.parameters)):
            return False
        text, _ = calls.substituted(opening, read[0], self.text)
        if not (outline := self.state.call(name, text)):
            return False
        if bodies := [Span(*use.span()) for use in re.finditer(r"\\BODY", text)]:
            return all(map(outline.drops, bodies))
        starts = (use for use in _STARTS_UNTYPESET.finditer(text) if use[0] not in self.macros)
        return outline.is_certain and not all(outline.drops(Span(*use.span())) for use in starts)

    def _definition(self, command: str, start: int, end: int) -> int:
        read = read_definition if self.is_outermost else _read_shared_definition
        if not (definition := read(self.text, command, end)):
            return end
        is_global = command in ("gdef", "xdef") or self.text.endswith(r"\global", 0, start)
        for name, macro in definition.macros.items():
            if "\\" in name[1:]:
                name = "\\" + expanded(name[1:], self.macros)
            if not (command.lower().startswith("provide") and name in self.macros):
                self.state.define(name, resolved(command, name, macro, self.macros), is_global)
        self.outline.definitions.append(Span(start, definition.end))
        return definition.end

    def _call(self, name: str, macro: Macro, end: int) -> int:
        """Run a macro's body for its effects, and drop each argument that it does not typeset."""
        if macro.is_alias and macro.body:
            return end if macro.body in self.macros else self._command(macro.body, end, end)
        position, changes = end, self.state.outline.changes
        for _ in range(calls.MAX_ROUNDS if calls.repeats(name, macro) else 1):
            if not (read := read_arguments(self.text, position, macro.parameters)):
                break
            (arguments, position), known = read, len(changes)
            text, copies = calls.substituted(macro, arguments, self.text)
            if not arguments and self.text.endswith(rf"\global{name}", 0, end):
                text = rf"\global{text}"
            if not (outline := self.state.call(name, text)):
                break
            for argument, places in zip(arguments, copies, strict=True):
                if argument and all(map(outline.drops, places)):
                    self._drop_argument(argument)
                    if macro.parameters[-1].kind == "until" and len(arguments) == 1:
                        return self._drop(*argument)
            if self.text.find(r"\if", end, position) >= 0:
                # The arguments are read next, but were typeset while these switches were set.
                for switch in {c.name for c in changes[known:] if c.macro in (ON, OFF)}:
                    self.state.define(switch, UNKNOWN)
            if arguments and arguments[0] and self.text.startswith("\\", arguments[0].start):
                break
        return end

    def _loop(self, word: str, start: int, end: int) -> int:
        """Run each round of a loop that defines macros or includes files."""
        bodies, after = calls.unrolled(self.text, word, end, self.macros) or ([], end)
        if not bodies or not has_effects(bodies[0], self.macros):
            bodies, after = [], end
        for body in bodies:
            self.state.call(f"{word} {start}", body)
        if word == r"\foreach":
            self._definition("foreach", start, end)
        return after

    def _drop_argument(self, inside: Span) -> None:
        if self.text[inside.start - 1] == "{":
            self._skips[inside.start - 1] = self._drop(*inside) + 1

    def _choose(self, word: str, end: int) -> None:
        """Obey a conditional that takes its test and both branches as arguments."""
        read = read_arguments(self.text, end, signature("mmm"))
        if not read:
            return
        test, first, second = (span or Span(end, end) for span in read[0])
        tested = self.text[test.start : test.end]
        holds = None
        if word != r"\IfFileExists":
            holds = conditionals.choice(word, tested, self.macros)
        elif self.state.files and self.state.files.exists(
            Reference(expanded(tested, self.macros), ".tex")
        ):
            holds = True
        elif re.search(r"\\(?:input|include)", self.text[first.start : first.end]):
            holds = False  # Otherwise the file may be a package that comes with TeX.
        if holds is None:
            self.outline.is_certain = False
            return
        self._chosen.add((first if holds else second).start - 1)
        self._drop_argument(second if holds else first)

    def _conditional(self, word: str, start: int, end: int) -> int:
        holds = conditionals.outcome(word, self.text, end, self.macros)
        if holds is not None and self.text.endswith(r"\unless", 0, start):
            holds = not holds
        if holds is False and (closer := self._skip_branch(end)):
            if closer[0] == r"\else":
                self.branches.append(None)
            return self._drop(start, closer.end())
        self.branches.append(None if holds else Group(BRANCH, start))
        if holds and word not in (r"\if", r"\ifx", r"\ifnum", r"\ifdefined"):
            self._drop(start, end)
        self.outline.is_certain &= holds is not None
        return conditionals.operands_end(word, self.text, end)

    def _branch_end(self, word: str, start: int, end: int) -> int:
        if not self.branches:
            return end
        if branch := self.branches.pop():
            self._close(branch, start)
            if word == r"\else":
                self.branches.append(Group(BRANCH, start))
            return end
        closer = self._skip_branch(end) if word == r"\else" else None
        return self._drop(start, closer.end() if closer else end)

    def _skip_branch(self, start: int) -> re.Match[str] | None:
        """Its end. TeX refuses a branch that has none, and then nothing is taken to be hidden."""
        if self._has_unclosed_branch:
            return None
        closer = conditionals.branch_end(self.text, start, self.macros)
        self._has_unclosed_branch = closer is None
        return closer
