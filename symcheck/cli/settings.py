"""A project's root, and its settings from symcheck.toml or `[tool.symcheck]` in pyproject.toml."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

from symcheck.documents.claims import CODES
from symcheck.documents.project import patterns, shown

_FILES = ("symcheck.toml", "pyproject.toml")
_MARKERS = (*_FILES, ".git")


class SettingsError(Exception):
    """A settings file cannot be used; the message names the file and the cause."""


class Settings(NamedTuple):
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool = False
    show_skipped: bool = False


def project_root(path: Path) -> Path:
    """The nearest folder with settings or a repository; else the working folder, or the path's."""
    folder = path if os.path.isdir(path) else path.parent
    for candidate in (folder, *folder.parents):
        if any(os.path.exists(candidate / marker) for marker in _MARKERS):
            return candidate
    return Path.cwd() if folder.is_relative_to(Path.cwd()) else folder


def load_settings(root: Path) -> Settings:
    file = next((root / name for name in _FILES if os.path.isfile(root / name)), None)
    if file is None:
        return Settings()
    import tomllib

    try:
        if not file.resolve().is_relative_to(root):
            raise ValueError("this link leads outside the project")
        table = tomllib.loads(file.read_text("utf-8-sig"))
        match table:
            case {"tool": {"symcheck": section}}:
                return _validated(section)
        return _validated(table) if file.name == "symcheck.toml" else Settings()
    except (OSError, ValueError) as error:
        raise SettingsError(f"{shown(file)}: {error}") from None


def _validated(table: object) -> Settings:
    if not isinstance(table, dict):
        raise ValueError("tool.symcheck must be a table")
    defaults = {name.replace("_", "-"): value for name, value in Settings()._asdict().items()}
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key == "export":  # That command reads its own table.
            continue
        if key not in defaults:
            raise ValueError(f"'{key}' is not a setting; they are {', '.join(defaults)}")
        if isinstance(defaults[key], bool):
            if not isinstance(value, bool):
                raise ValueError(f"{key} must be true or false")
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = tuple(value)
        else:
            raise ValueError(f"{key} must be a list of strings")
        values[key.replace("-", "_")] = value
    settings = Settings(**values)
    if unknown := [code for code in settings.ignore if code not in CODES]:
        raise ValueError(f"'{unknown[0]}' in ignore is not a finding's code")
    if settings.exclude:
        patterns(settings.exclude)
    return settings
