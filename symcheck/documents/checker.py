"""Reading documents in the order that TeX would, and judging each formula on the way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from symcheck.documents.algebra.follower import Follower
from symcheck.documents.claims import Claim, Ruling
from symcheck.documents.definitions import Definition, Scope
from symcheck.documents.document import Part
from symcheck.documents.library import Library
from symcheck.documents.macros import Macro
from symcheck.documents.prose import habits
from symcheck.documents.queue import Explained, Queue
from symcheck.documents.scanner import Formula, Include, Scanner
from symcheck.documents.source import Source

MAX_INCLUDE_DEPTH = 40
MAX_REREADS = 20
"""How often one document may include the same file."""

_BETWEEN_PARTS = "\n\n"

Placed = tuple[Source, Claim]


class Checker:
    """Checks each of a library's targets once. Other files only lend their macros."""

    def __init__(
        self,
        library: Library,
        ignored_codes: Collection[str] = (),
        on_progress: Callable[[int], None] = lambda characters: None,
        explained: Explained | None = None,
    ) -> None:
        self._explained = explained
        self._library, self._ignored_codes, self._on_progress = library, ignored_codes, on_progress
        self.files_read = 0
        self._checked: set[Path] = set()
        self._macros: dict[str, Macro] = {}
        self._reading: list[Path] = []
        self._reads: Counter[Path] = Counter()

    def claims(self) -> Iterator[Placed]:
        for start in self._library.starting_points():
            if start not in self._checked:
                self._macros, self._reads = {}, Counter()
                yield from self._file(start)

    def claims_in(self, parts: list[Part], path: Path) -> Iterator[Placed]:
        """Those of a text that is in no file, read as if it were at `path`."""
        self._macros, self._reads = {}, Counter()
        yield from self._parts(parts, path, is_target=True)

    def _file(self, path: Path) -> Iterator[Placed]:
        self._reads[path] += 1
        is_runaway = len(self._reading) >= MAX_INCLUDE_DEPTH or self._reads[path] > MAX_REREADS
        if path in self._reading or is_runaway:
            return
        is_target = path in self._library.targets and path not in self._checked
        self._checked.add(path)
        yield from self._parts(self._library.open(path), path, is_target)
        self._library.close(path)
        if is_target and path in self._library.faults:
            self._library.project.problems.append(self._library.faults[path])

    def _parts(self, parts: list[Part], path: Path, is_target: bool) -> Iterator[Placed]:
        self._reading.append(path)
        self.files_read += is_target and path not in self._library.faults
        text = _BETWEEN_PARTS.join(part.visible for part in parts) if is_target else ""
        follower, base = Follower(text, habits(text), self._macros), 0
        for part in parts:
            scope, done = Scope(part.visible, self._macros), 0
            queue = Queue(part, base, follower, self._macros, self._explained)
            for event in Scanner(part.visible, part.source.syntax, self._macros):
                if isinstance(event, Definition):
                    scope.define(event)
                elif isinstance(event, Include):
                    scope.move_to(event.offset)
                    yield from self._placed(part, queue.drained())
                    yield from self._included(event, part.source)
                elif is_target:
                    scope.move_to(event.outer.start)
                    yield from self._placed(part, queue.add(event))
                    self._on_progress(event.outer.end - done)
                    done = event.outer.end
            if is_target:
                yield from self._placed(part, queue.finished())
                self._on_progress(len(part.visible) - done)
                self._library.project.problems += part.ignores.problems
            scope.move_to(len(part.visible))
            base += len(part.visible) + len(_BETWEEN_PARTS)
        self._reading.pop()

    def _included(self, include: Include, source: Source) -> Iterator[Placed]:
        folders = (self._reading[0].parent, self._reading[-1].parent)
        if found := self._library.find(include, folders):
            yield from self._file(found)
        else:
            self._library.report_if_outside(include, folders, source)

    def _placed(self, part: Part, claims: Iterator[tuple[Claim, Formula]]) -> Iterator[Placed]:
        for claim, formula in claims:
            yield part.source, self._unless_ignored(claim, part, formula)

    def _unless_ignored(self, claim: Claim, part: Part, formula: Formula) -> Claim:
        code = claim.ruling.code
        if claim.ruling.verdict in ("wrong", "doubtful") and (
            code in self._ignored_codes or part.ignores.covers(claim, formula)
        ):
            return claim._replace(ruling=Ruling("ignored", f"{code} is ignored here"))
        return claim
