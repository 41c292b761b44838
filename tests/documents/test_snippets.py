"""Labelled documents: errors must be caught, and correct ones must never be called wrong."""

import tomllib

import pytest

from symcheck.documents.source import SUFFIXES
from tests.documents.checking import HERE, judged

SNIPPETS = [
    snippet
    for name in ("snippets.toml", "more_snippets.toml")
    for snippet in tomllib.loads((HERE / name).read_text("utf-8"))["snippet"]
]


def labelled(keep):
    kept = [snippet for snippet in SNIPPETS if keep(snippet["kind"], snippet["expect"])]
    return pytest.mark.parametrize("snippet", kept, ids=[snippet["id"] for snippet in kept])


def verdicts(snippet):
    return set(judged(snippet["text"], SUFFIXES[snippet["suffix"]]))


@labelled(lambda kind, expect: kind == "number" and expect == "wrong")
def test_an_arithmetic_error_is_caught(snippet):
    assert "wrong" in verdicts(snippet)


@labelled(lambda kind, expect: kind == "number" and expect == "right")
def test_correct_arithmetic_is_checked_and_passes(snippet):
    assert verdicts(snippet) == {"ok"}


@labelled(lambda kind, expect: expect == "quiet" or (expect == "right" and kind != "number"))
def test_nothing_correct_is_called_wrong(snippet):
    assert "wrong" not in verdicts(snippet)
