r"""Sentences that are set as a row of a display, such as `A \text{ is symmetric}`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.words.context import Context

_VERB = re.compile(r"\\(?:text|mbox|textrm)\{\s*(?:is|are|has|minimi[sz]es)\b")
_BREAK = re.compile(r"\\\\|\\(?:begin|end)\{[^{}]*\}|\$|\\[\[\]]|\\q?quad\b|\\tag\b")
_WORDS = re.compile(r"\\(?:text|mbox|textrm)\{([^{}]*)\}")
_LONGEST = 300


def displayed_sentences(text: str) -> Iterator[tuple[int, Context]]:
    """Each with its offset, and rewritten as prose with its formulas between dollars."""
    end = 0
    for verb in _VERB.finditer(text):
        before = [*_BREAK.finditer(text, max(verb.start() - _LONGEST, 0), verb.start())]
        after = _BREAK.search(text, verb.end(), verb.end() + _LONGEST)
        if before and after and verb.start() >= end:
            start, end = before[-1].end(), after.start()
            pieces = _WORDS.split(text[start:end].replace("&", " "))
            pieces[::2] = (f"${m}$" if (m := each.strip(" \n,.")) else "" for each in pieces[::2])
            yield start, Context("".join(pieces))
