"""The output folder: which files are the export's own, and replacing them all or none.

Each file ends in a seal, a comment with a hash of its path and its content. A file whose seal is
missing or broken is the author's, and is never overwritten or deleted. There is no separate list
that an interrupted run or a merge could leave out of step with the files.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from symcheck.export.errors import ExportError

_COMMENTS = {
    ".tex": "% {}\n",
    ".pdf": "% {}\n",
    ".py": "# {}\n",
    **dict.fromkeys((".html", ".md", ".qmd", ".svg"), "<!-- {} -->\n"),
}
BINARY = (".pdf",)
_NOTICE = "Written by symcheck export, which will not touch this file once it is edited. Seal {}"


def comment(path: str, text: str) -> bytes:
    return _COMMENTS[PurePosixPath(path).suffix].format(text).encode()


def _unsealed(path: str, data: bytes) -> bytes:
    return data[: -len(sealed(path, b""))]


def sealed(path: str, content: bytes) -> bytes:
    digest = hashlib.sha256(path.encode() + b"\0" + content).hexdigest()[:16]
    return content + comment(path, _NOTICE.format(digest))


@dataclass(frozen=True)
class Changes:
    write: dict[str, bytes]
    remove: tuple[str, ...]

    def keeping(self, kept: str) -> Changes:
        return Changes(self.write, tuple(path for path in self.remove if path != kept))


class Folder:
    def __init__(self, root: Path) -> None:
        if root.is_symlink():
            raise ExportError(f"{root} is a symbolic link; export writes only to a real folder")
        if root.exists() and not root.is_dir():
            raise ExportError(f"{root} is not a folder")
        self.root = root
        self.own = dict(self._sealed_files())
        """The files that an export wrote and that nobody has changed, with their content."""

    def contents(self) -> dict[str, bytes]:
        """The export's own files, without their seals."""
        return {path: _unsealed(path, data) for path, data in self.own.items()}

    def changes(self, files: Mapping[str, bytes]) -> Changes:
        """What would leave exactly these files as the export's own."""
        wanted = {path: sealed(path, content) for path, content in files.items()}
        write = {path: data for path, data in wanted.items() if self.own.get(path) != data}
        return Changes(write, tuple(sorted(self.own.keys() - wanted.keys())))

    def obstacles(self, changes: Changes) -> Iterator[str]:
        """Why the changes cannot be made, a sentence for each file that is in the way."""
        own = {_identity(self.root / path) for path in self.own}
        for path in changes.write:
            target = self.root / path
            parents = [self.root / parent for parent in PurePosixPath(path).parents[:-1]]
            if link := next((each for each in (*parents, target) if each.is_symlink()), None):
                yield f"{link} is a symbolic link, and export does not write through one"
            elif file := next((each for each in parents if each.is_file()), None):
                yield f"{file} is a file, where export needs a folder"
            elif target.exists() and _identity(target) not in own:
                yield f"{target} was not written by export, or was edited since; move it away"

    def apply(self, changes: Changes) -> None:
        """Stage every file, then rename each into place; on any failure put the old ones back."""
        if problems := list(dict.fromkeys(self.obstacles(changes))):
            raise ExportError("\n".join(problems))
        paths = [*changes.remove, *changes.write]
        if not paths:
            return
        self.root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".symcheck-", dir=self.root) as name:
            staging = Path(name)
            for number, path in enumerate(paths):
                if path in self.own:
                    shutil.copy2(self.root / path, staging / f"old{number}")
                if path in changes.write:
                    (staging / f"new{number}").write_bytes(changes.write[path])
            try:
                for number, path in enumerate(paths):
                    _put(staging / f"new{number}", self.root / path)
            except BaseException:
                for number, path in enumerate(paths):
                    _put(staging / f"old{number}", self.root / path)
                raise
        for folder in {(self.root / path).parent for path in changes.remove} - {self.root}:
            if not any(folder.iterdir()):
                folder.rmdir()

    def _sealed_files(self) -> Iterator[tuple[str, bytes]]:
        for file in sorted((*self.root.glob("*"), *self.root.glob("*/*"))):
            is_linked = file.is_symlink() or file.parent.is_symlink()
            if file.suffix not in _COMMENTS or is_linked or not file.is_file():
                continue
            path, data = file.relative_to(self.root).as_posix(), file.read_bytes()
            if file.suffix not in BINARY:  # Git may have changed the line endings
                data = data.replace(b"\r\n", b"\n")
            if path.isascii() and data == sealed(path, _unsealed(path, data)):
                yield path, data


def _identity(file: Path) -> tuple[int, int]:
    """The same for two spellings of a name, on a file system that ignores case."""
    status = file.stat()
    return status.st_dev, status.st_ino


def _put(source: Path, target: Path) -> None:
    """Move a file into place, or leave none there if there is none to move."""
    if source.exists():
        target.parent.mkdir(exist_ok=True)
        os.replace(source, target)
    else:
        target.unlink(missing_ok=True)
