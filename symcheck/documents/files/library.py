"""Opening a project's documents, and finding which of them include which."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from symcheck.documents.claims import Problem
from symcheck.documents.files.document import Part, parts_of
from symcheck.documents.files.project import Project, shown
from symcheck.documents.files.scanner import Include, includes
from symcheck.documents.files.source import SUFFIXES, Source, Syntax, UnreadableFile, sources

MAX_FILE_BYTES = 200_000_000

_NAMED_PARENT = re.compile(
    r"^%\s*!\s*TeX\s+root\s*=\s*(.+?)\s*$|\\documentclass\[([^\]]+)\]\{subfiles\}",
    re.IGNORECASE | re.MULTILINE,
)
_HEAD = 2000


class Library:
    def __init__(self, project: Project, targets: Iterable[Path], syntax: Syntax | None) -> None:
        """`syntax` is that of every target, if their names are not to decide."""
        self.project = project
        self.targets: dict[Path, Syntax] = {
            path: syntax or SUFFIXES.get(path.suffix.lower(), "text") for path in targets
        }
        self._opened: dict[Path, list[Part]] = {}
        self.faults: dict[Path, Problem] = {}
        self._reported: set[Problem] = set()

    def syntax(self, path: Path) -> Syntax:
        return self.targets.get(path) or SUFFIXES.get(path.suffix.lower(), "latex")

    def open(self, path: Path) -> list[Part]:
        """A file's parts; none if it cannot be read, and then `faults` says why."""
        if path not in self._opened:
            self._opened[path] = parts_of(self._read(path))
        return self._opened[path]

    def close(self, path: Path) -> None:
        if self._opened.get(path):
            del self._opened[path]

    def may_include(self, path: Path) -> bool:
        """Told without setting comments and code aside, which costs far more."""
        opened = self._opened.get(path)
        found = self._read(path) if opened is None else [part.source for part in opened]
        return any(any(includes(source.text)) for source in found)

    def _read(self, path: Path) -> list[Source]:
        try:
            if not path.is_file():
                raise UnreadableFile("this is not an ordinary file")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise UnreadableFile(f"this file is over {MAX_FILE_BYTES // 10**6} MB")
            return sources(shown(path), path.read_bytes(), self.syntax(path))
        except (OSError, UnreadableFile) as error:
            reason = error.strerror if isinstance(error, OSError) else None
            line = error.line if isinstance(error, UnreadableFile) else 1
            self.faults[path] = Problem("unreadable-file", shown(path), reason or str(error), line)
            return []

    def find(self, include: Include, folders: Iterable[Path]) -> Path | None:
        """The file that a document names, if the project holds one."""
        for folder in folders:
            for name in include.names:
                path = Path(os.path.realpath(folder / name))
                if self.project.holds(path) and os.path.isfile(path):
                    return path
        return None

    def report_if_outside(self, include: Include, folders: Iterable[Path], source: Source) -> None:
        name = include.names[-1]
        if not any(all(self.project.holds(f / n) for n in include.names) for f in folders):
            message = f"{name} lies outside the project, so it is not read"
            line, _ = source.position(include.offset)
            problem = Problem("outside-project", source.path, message, line, source.cell)
            if problem not in self._reported:
                self._reported.add(problem)
                self.project.problems.append(problem)

    def add_included(self, path: Path) -> None:
        """Make targets of the documents that this one includes, unless settings exclude them."""
        for found in sorted(self._reach(path)):
            if found.suffix not in (".sty", ".cls") and not self.project.excludes(found):
                self.targets[found] = self.syntax(found)

    def starting_points(self) -> list[Path]:
        """Main files first, so that each target is reached with its parent's macros in force."""
        latex = [path for path in self.targets if self.syntax(path) == "latex"]
        fragments = [path for path in latex if not self._is_main(path)]
        candidates = dict.fromkeys(latex)
        folders: dict[Path, None] = {}
        for fragment in fragments:
            candidates.update(dict.fromkeys(self._named_parent(fragment)))
            folders.update(dict.fromkeys(self.project.folders_above(fragment)))
        for folder in folders:
            beside = sorted(folder.glob("*.tex"))
            candidates.update({path.resolve(): None for path in beside if self.project.holds(path)})
        reach = {path: self._reach(path) for path in candidates}
        included = {child for path, children in reach.items() for child in children - {path}}
        parents = [
            path
            for path in candidates
            if path not in included and len(reach[path]) > 1 and reach[path] & self.targets.keys()
        ]
        parents.sort(key=lambda path: not self._is_main(path))
        for path in candidates.keys() - self.targets.keys():
            self.close(path)
        return list(dict.fromkeys((*parents, *self.targets)))

    def _is_main(self, path: Path) -> bool:
        return any(
            r"\documentclass" in part.visible and "{subfiles}" not in part.visible
            for part in self.open(path)
        )

    def _named_parent(self, path: Path) -> Iterator[Path]:
        for part in self.open(path):
            if named := _NAMED_PARENT.search(part.source.text, 0, _HEAD):
                name = named[1] or named[2]
                if parent := self.find(Include(0, (name, f"{name}.tex")), [path.parent]):
                    yield parent

    def _reach(self, start: Path) -> set[Path]:
        """The file, and all that it reads at any depth."""
        seen, pending = {start}, [start]
        while pending:
            path = pending.pop()
            for part in self.open(path):
                for include in includes(part.visible):
                    found = self.find(include, (start.parent, path.parent))
                    if found and found not in seen:
                        seen.add(found)
                        pending.append(found)
        return seen
