"""Reading documents in the order that TeX would, so that each has the macros of its place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from symcheck.documents.files.definitions import Definition, Scope
from symcheck.documents.files.document import Part
from symcheck.documents.files.library import Library
from symcheck.documents.files.scanner import Formula, Include, Scanner
from symcheck.documents.maths.macros import Macro

MAX_INCLUDE_DEPTH = 40
MAX_REREADS = 20
"""How often one document may include the same file."""


class Visit(NamedTuple):
    """How a file is first reached, which is all that is needed to check it by itself."""

    path: Path
    macros: Mapping[str, Macro] = {}
    parents: tuple[Path, ...] = ()


def visits(library: Library) -> list[Visit]:
    """One for each of the library's targets."""
    found: dict[Path, Visit] = {}
    for start in library.starting_points():
        if start not in found:
            found[start] = Visit(start)
            if library.may_include(start):
                walk = Walk(library, found[start])
                walk.skim(start)
                found |= {path: visit for path, visit in walk.visits.items() if path not in found}
    return [visit for path, visit in found.items() if path in library.targets]


class Walk:
    """Through one file. Those that it includes only lend their macros."""

    def __init__(self, library: Library, visit: Visit) -> None:
        self._library = library
        self.macros = dict(visit.macros)
        self.visits: dict[Path, Visit] = {}
        self._reading = [*visit.parents, visit.path]
        self._reads: Counter[Path] = Counter()

    def through(self, part: Part) -> Iterator[Formula | Include]:
        """Each while the macros of its place are in force."""
        scope = Scope(part.visible, self.macros)
        for event in Scanner(part.visible, part.source.syntax, self.macros):
            if isinstance(event, Definition):
                scope.define(event)
                continue
            scope.move_to(event.offset if isinstance(event, Include) else event.outer.start)
            yield event
            if isinstance(event, Include):
                self._include(event, part)
        scope.move_to(len(part.visible))

    def skim(self, path: Path) -> None:
        for part in self._library.open(path):
            for _ in self.through(part):
                pass

    def _include(self, include: Include, part: Part) -> None:
        folders = (self._reading[0].parent, self._reading[-1].parent)
        path = self._library.find(include, folders)
        if path is None:
            self._library.report_if_outside(include, folders, part.source)
            return
        self._reads[path] += 1
        is_runaway = len(self._reading) >= MAX_INCLUDE_DEPTH or self._reads[path] > MAX_REREADS
        if path not in self._reading and not is_runaway:
            if path not in self.visits:
                self.visits[path] = Visit(path, dict(self.macros), tuple(self._reading))
            self._reading.append(path)
            self.skim(path)
            self._reading.pop()
