"""Finding the document that each file belongs to, and so the macros with which it starts."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from symcheck.documents.files.definitions import OFF, ON, UNTYPESET
from symcheck.documents.files.includes import MAY_INCLUDE
from symcheck.documents.files.library import Includer, Library, Visit
from symcheck.documents.files.preprocessor import Preprocessor
from symcheck.documents.files.site_macros import settings_in
from symcheck.documents.maths.macros import UNKNOWN, Macro

_NAMED_PARENT = re.compile(
    r"^%\s*!\s*TeX\s+root\s*=\s*(.+?)\s*$|\\documentclass\[([^\]]+)\]\{subfiles\}"
    r"|^%+ *TeX-master: *\"(.+)\"",
    re.IGNORECASE | re.MULTILINE,
)
_ENDS = 2000
"""How far from the start or the end of a file its parent may be named."""
_MAIN = re.compile(r"\\documentclass|\\begin\s*\{document\}")
_RMD = re.compile(r"[\w./-]{1,200}\.Rmd")
_PREAMBLE_NAME = re.compile(r"(?i).*(?:preamble|macro|command|notation|defs|header).*\.(?:tex|sty)")

Macros = Mapping[str, Macro]


def plan(library: Library) -> list[Visit]:
    """A visit for each target, and for each document that one includes and no setting excludes."""
    return list(_Planner(library).plan().values())


class _Reading(NamedTuple):
    """What came of reading one file as a whole document."""

    visit: Visit
    included: list[Visit]
    preamble: Macros
    r"""The macros at `\begin{document}`."""
    final: Macros


class _Planner:
    def __init__(self, library: Library) -> None:
        self._library, self._project = library, library.project
        self._reading, self._is_main = cache(self._read), cache(self._has_preamble)
        self._site_macros = cache(self._read_site)
        self._files = cache(self._project.entries)
        self._parents_macros = cache(self._read_parent)
        self._nearest_preamble = cache(self._preamble_above)
        self._configured = self._macros_of(self._project.macro_files, {})

    def plan(self) -> dict[Path, Visit]:
        library, targets = self._library, self._library.targets
        candidates = dict.fromkeys((*targets, *self._possible_parents(targets)))
        ways = self._ways(candidates)
        wanted = {
            path
            for path, found in ways.items()
            if path in targets
            or (
                any(parent in targets for visit in found for parent in visit.parents)
                and not self._project.excludes(path)
            )
        }
        targets.update({path: library.syntax(path) for path in ways if path in wanted})
        for path in candidates.keys() - wanted:
            library.close(path)
        chosen = {path: self._chosen(found) for path, found in ways.items()}
        return self._with_neighbours_macros(chosen, wanted)

    def _ways(self, candidates: Collection[Path]) -> dict[Path, list[Visit]]:
        """For each file, every way in which the outermost of the candidates reach it."""
        readings = [self._reading(path) for path in candidates if self._is_main(path)]
        included = {visit.path for reading in readings for visit in reading.included}
        fragments = (p for p in candidates if p not in included and not self._is_main(p))
        readings += map(self._reading, fragments)
        included |= {visit.path for reading in readings for visit in reading.included}
        readings.sort(key=lambda reading: not reading.included)
        ways: dict[Path, list[Visit]] = {}
        outermost = (r.visit.path for r in readings if r.visit.path not in included)
        in_cycles = (path for path in self._library.targets if path not in ways)
        for reading in map(self._reading, chain(outermost, in_cycles)):
            for visit in (reading.visit, *reading.included):
                ways.setdefault(visit.path, []).append(visit)
        return ways

    def _with_neighbours_macros(
        self, chosen: dict[Path, Visit], wanted: set[Path]
    ) -> dict[Path, Visit]:
        """The wanted visits. A fragment with no preamble takes that of the fragments beside it."""
        lent: defaultdict[Path, list[Macros]] = defaultdict(list)
        for path, visit in chosen.items():
            if visit.parents and self._library.syntax(path) == "latex":
                lent[path.parent].append(visit.macros)
        borrowed = cache(lambda folder: {**_agreed(lent[folder]), **self._configured})
        planned = {path: visit for path, visit in chosen.items() if path in wanted}
        for path, visit in planned.items():
            is_bare = not visit.parents and len(visit.macros) == len(self._configured)
            if is_bare and self._library.syntax(path) == "latex" and not self._is_main(path):
                planned[path] = visit._replace(macros=borrowed(path.parent))
        return planned

    def _chosen(self, ways: list[Visit]) -> Visit:
        """The way from the nearest main file. Only what every way hides stays hidden."""

        def distance(visit: Visit) -> tuple[bool, int, Path]:
            main = (*visit.parents, visit.path)[0]
            steps = Path(os.path.relpath(main.parent, visit.path.parent)).parts
            return not self._is_main(main), len(steps), main

        if len(ways) == 1:
            return ways[0]
        nearest = min(ways, key=distance)
        macros = dict(nearest.macros)
        for name, macro in nearest.macros.items():
            if _may_hide(macro):
                others = {visit.macros.get(name, macro) for visit in ways} - {macro}
                macros[name] = UNKNOWN if others else macro
        return nearest._replace(macros=macros)

    def _possible_parents(self, targets: Iterable[Path]) -> Iterator[Path]:
        """The files near the targets that may include them."""
        folders: dict[tuple[Path, str], None] = {}
        for path in targets:
            is_latex = self._library.syntax(path) == "latex"
            if is_latex and not self._is_main(path):
                yield from self._named_parent(path)
            elif is_latex or "_" not in (path.name[:1], path.parent.name[:1]):
                continue
            kind = "latex" if is_latex else path.suffix
            folders.update(dict.fromkeys((f, kind) for f in self._project.folders_above(path)))
        for folder, kind in folders:
            if kind != "latex":
                yield from (path for path in self._files(folder) if path.suffix == kind)
                continue
            yield from self._latex_in(folder)
            for beside in filter(os.path.isdir, self._files(folder)):
                yield from filter(self._is_main, self._latex_in(beside))

    def _latex_in(self, folder: Path) -> list[Path]:
        return [p for p in self._files(folder) if p.suffix.lower() in (".tex", ".ltx", ".rnw")]

    def _has_preamble(self, path: Path) -> bool:
        if self._library.syntax(path) != "latex":
            return False
        is_kept = path in self._library.targets
        if not (is_kept or any(_MAIN.search(source.text) for source in self._library.read(path))):
            return False
        texts = self._library.texts(path)
        return any(_MAIN.search(t.text) and "]{subfiles}" not in t.text for t in texts)

    def _named_parent(self, path: Path) -> Iterator[Path]:
        for text in self._library.texts(path):
            whole = text.source.text
            if named := _NAMED_PARENT.search(whole[:_ENDS] + "\n" + whole[-_ENDS:]):
                name = named[named.lastindex or 0]
                for place in (path.parent / f"{name}.tex", path.parent / name):
                    if self._project.has_file(place):
                        yield place.resolve()
                        return

    def _read(self, path: Path) -> _Reading:
        """Read a file as a whole document, with the macros that it has if nothing includes it."""
        library = self._library
        if library.syntax(path) != "latex":
            visit = Visit(path, self._site_macros(path.parent))
            if not any(MAY_INCLUDE.search(source.text) for source in library.read(path)):
                return _Reading(visit, [], {}, {})
        elif self._is_main(path):
            visit = Visit(path, self._configured)
        else:
            parent = next(filter(self._is_main, self._named_parent(path)), None)
            borrowed = (
                self._parents_macros(parent, path.parent)
                if parent
                else self._nearest_preamble(path.parent)
            )
            visit = Visit(path, {**borrowed, **self._configured})
        return self._run(visit)

    def _run(self, visit: Visit) -> _Reading:
        includer = Includer(self._library, visit)
        preprocessor = Preprocessor(dict(visit.macros), includer)
        includer.run(preprocessor)
        final = preprocessor.macros
        preamble = final if preprocessor.preamble is None else preprocessor.preamble
        return _Reading(visit, includer.reached, preamble, final)

    def _read_parent(self, parent: Path, folder: Path) -> Macros:
        """For a file that names a parent which does not include it. TeX starts in its folder."""
        reading = self._run(Visit(parent, self._configured, imported=(folder,)))
        return {**reading.final, **reading.preamble}

    def _preamble_above(self, folder: Path) -> Macros:
        """For a fragment that no file includes: what the nearest preambles agree on."""
        files = self._latex_in(folder)
        preambles = [self._reading(path).preamble for path in files if self._is_main(path)]
        if not preambles:
            named = (p for p in self._files(folder) if _PREAMBLE_NAME.fullmatch(p.name))
            preambles = [self._macros_of([path], {}) for path in named]
        if not any(preambles):
            is_root = folder == self._project.root or folder == folder.parent
            return {} if is_root else self._nearest_preamble(folder.parent)
        return _agreed(preambles)

    def _read_site(self, folder: Path) -> Macros:
        if not self._project.holds(folder):
            return self._configured
        above = {} if folder == self._project.root else self._site_macros(folder.parent)
        files = list(filter(self._project.has_file, settings_in(folder)))
        if not files and above:
            return above
        chapters = _agreed(self._macros_of([path], {}) for path in self._chapters(folder))
        return {**self._macros_of(files, {**above, **chapters}), **self._configured}

    def _chapters(self, folder: Path) -> Iterator[Path]:
        """Those of a bookdown book that define macros, which the merged text shares."""
        if not self._project.has_file(book := folder / "_bookdown.yml"):
            return
        named = (name for source in self._library.read(book) for name in _RMD.findall(source.text))
        for path in [folder / name for name in named] or self._files(folder):
            is_chapter = path.suffix == ".Rmd" and self._project.has_file(path)
            if is_chapter and any("newcommand" in s.text for s in self._library.read(path)):
                yield path

    def _macros_of(self, files: Sequence[Path], earlier: Macros) -> Macros:
        for path in files:
            earlier = self._run(Visit(path, earlier)).final
        return earlier


def _agreed(preambles: Iterable[Macros]) -> Macros:
    """Their macros. One on which they differ is unknown, as is a switch: this is only a guess."""
    agreed: dict[str, Macro] = {}
    for preamble in preambles:
        for name, macro in preamble.items():
            is_sure = agreed.get(name, macro) == macro and macro not in (ON, OFF)
            agreed[name] = macro if is_sure else UNKNOWN
    return agreed


def _may_hide(macro: Macro) -> bool:
    if macro in (ON, OFF, UNTYPESET):
        return True
    return macro.has_effects and bool(macro.parameters) and "#" not in (macro.body or "")
