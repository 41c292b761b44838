"""A project's root, and its settings from symcheck.toml or `[tool.symcheck]` in pyproject.toml."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

_FILES = ("symcheck.toml", "pyproject.toml")
_MARKERS = (*_FILES, ".git")


def project_root(path: Path) -> Path:
    """The nearest folder with settings or a repository; else the working folder, or the path's."""
    folder = path if os.path.isdir(path) else path.parent
    for candidate in (folder, *folder.parents):
        if any(os.path.exists(candidate / marker) for marker in _MARKERS):
            return candidate
    return Path.cwd() if folder.is_relative_to(Path.cwd()) else folder


def settings_file(root: Path) -> Path | None:
    return next((root / name for name in _FILES if os.path.isfile(root / name)), None)


def read_table(file: Path) -> dict[str, Any]:
    """Raises `OSError` or `ValueError`."""
    import tomllib

    if not file.resolve().is_relative_to(file.parent.resolve()):
        raise ValueError("this link leads outside the project")
    table = tomllib.loads(file.read_text("utf-8-sig"))
    match table:
        case {"tool": {"symcheck": dict() as section}}:
            return section
        case {"tool": {"symcheck": _}}:
            raise ValueError("tool.symcheck must be a table")
    return table if file.name == "symcheck.toml" else {}
