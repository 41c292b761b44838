"""Judging each formula of one file."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate

from symcheck.documents.algebra.errata.manuscript import Manuscript
from symcheck.documents.algebra.errata.review import Review
from symcheck.documents.algebra.follower import Follower
from symcheck.documents.claims import Claim, Problem, Ruling, Span
from symcheck.documents.files.document import Part
from symcheck.documents.files.library import Library, Visit
from symcheck.documents.files.scanner import Include
from symcheck.documents.files.source import Source
from symcheck.documents.files.walk import Walk
from symcheck.documents.queue import Explained, Judged, Queue
from symcheck.documents.statistics.survey import with_statistics
from symcheck.documents.words.prose import habits

_BETWEEN_PARTS = "\n\n"

Placed = tuple[Source, Claim]
Results = Iterator[Placed | Problem]


def _unwatched(characters: int) -> None:
    pass


def _judged(part: Part, walk: Walk, queue: Queue, on_progress: Callable[[int], None]) -> Judged:
    done = 0
    for event in walk.through(part):
        if isinstance(event, Include):
            yield from queue.drained()
        else:
            yield from queue.add(event)
            on_progress(event.outer.end - done)
            done = event.outer.end
    yield from queue.finished()
    on_progress(len(part.visible) - done)


@dataclass(frozen=True)
class Checker:
    library: Library
    ignored_codes: Collection[str] = ()
    has_algebra: bool = True
    explained: Explained | None = None

    def results(self, visit: Visit, on_progress: Callable[[int], None] = _unwatched) -> Results:
        yield from self.results_in(self.library.open(visit), visit, on_progress)
        self.library.close(visit.path)
        if visit.path in self.library.faults:
            yield self.library.faults[visit.path]

    def results_in(
        self, parts: list[Part], visit: Visit, on_progress: Callable[[int], None] = _unwatched
    ) -> Results:
        """Those of a text that need be in no file."""
        walk = Walk(visit.macros)
        text = _BETWEEN_PARTS.join(part.visible for part in parts)
        follower = Follower(text, habits(text), walk.macros, self.has_algebra)
        lengths = (len(part.visible) + len(_BETWEEN_PARTS) for part in parts)
        placed = list(zip(parts, accumulate(lengths, initial=0), strict=False))
        spans = [Span(f.inner.start + at, f.inner.end + at) for p, at in placed for f in p.formulas]
        review = Review(follower.facts, Manuscript(text, spans, walk.macros))
        for part, base in placed:
            queue = Queue(part, base, follower, review, walk.macros, self.explained)
            formulas = _judged(part, walk, queue, on_progress)
            yield from self._placed(part, with_statistics(part, walk.macros, formulas))
            yield from part.ignores.problems

    def _placed(self, part: Part, claims: Judged) -> Iterator[Placed]:
        for claim, formula in claims:
            code = claim.ruling.code
            if claim.ruling.verdict in ("wrong", "doubtful") and (
                code in self.ignored_codes or part.ignores.covers(claim, formula)
            ):
                claim = claim._replace(ruling=Ruling("ignored", f"{code} is ignored here"))
            yield part.source, claim
