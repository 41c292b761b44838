"""Checking a text, as the tests here do."""

from __future__ import annotations

from pathlib import Path

from symcheck.documents.checker import Checker, Placed
from symcheck.documents.document import read_document
from symcheck.documents.library import Library
from symcheck.documents.project import Project
from symcheck.documents.source import Syntax

HERE = Path(__file__).parent


def check(text: str | bytes, syntax: Syntax = "latex") -> list[Placed]:
    data = text.encode() if isinstance(text, str) else text
    checker = Checker(Library(Project(HERE), [], None))
    return list(checker.claims_in(read_document("notes", data, syntax), HERE / "notes"))


def codes(text: str | bytes, syntax: Syntax = "latex") -> list[str]:
    return [claim.ruling.code for _, claim in check(text, syntax)]


def judged(text: str, syntax: Syntax = "latex") -> list[str]:
    """The verdicts on the relations that were not skipped."""
    verdicts = (claim.ruling.verdict for _, claim in check(text, syntax))
    return [verdict for verdict in verdicts if verdict != "skipped"]
