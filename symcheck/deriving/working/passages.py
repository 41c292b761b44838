"""What a written proof is made of."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from symcheck.deriving.products import length
from symcheck.terms.build import between, conjunction
from symcheck.terms.nodes import Term

Words: TypeAlias = tuple[str | Term, ...]
_LABEL = re.compile(r"\((\d+)\)")


class Line(NamedTuple):
    """The next member of a chain, and why the one before stands in that relation to it."""

    relation: str
    term: Term
    reason: Words


class Chain(NamedTuple):
    start: Term
    lines: tuple[Line, ...]


class Sentence(NamedTuple):
    """It ends in a full stop, unless a display goes on with it."""

    words: Words


class Cited(NamedTuple):
    """A displayed fact, with the words that lead into it."""

    lead: Words
    statement: Term
    number: int = 0
    """By which later lines refer to it, if any do."""
    source: str = ""
    """What a margin may say in its place, if it needs no more explanation than that."""
    supposing: frozenset[Term] = frozenset()
    """It holds wherever these do."""


Passage: TypeAlias = Chain | Sentence | Cited


def say(*words: str | Term) -> Sentence:
    return Sentence(words)


def in_range(x: Term, low: Term, high: Term) -> Term:
    return conjunction(between(x, low, high, "le"))


def listed(items: Sequence[str | Term | Words]) -> Words:
    """`a`, `a and b`, `a, b and c`."""
    words: list[str | Term] = []
    for position, item in enumerate(items):
        words += [" and " if position == len(items) - 1 else ", "] * bool(position)
        words += item if isinstance(item, tuple) else [item]
    return tuple(words)


def words_of(passage: Passage) -> Words:
    if isinstance(passage, Chain):
        return tuple(word for line in passage.lines for word in line.reason)
    return passage.lead if isinstance(passage, Cited) else passage.words


def terms_in(passages: Sequence[Passage]) -> Iterator[Term]:
    for passage in passages:
        if isinstance(passage, Chain):
            yield from (passage.start, *(line.term for line in passage.lines))
        elif isinstance(passage, Cited):
            yield passage.statement
        yield from (word for word in words_of(passage) if isinstance(word, Term))


def size(passages: Sequence[Passage]) -> int:
    """About how many signs its formulas take."""
    return sum(map(length, terms_in(passages)))


def references(passages: Sequence[Passage]) -> Iterator[int]:
    """The number of a cited fact, each time that a passage refers to it."""
    said = (word for passage in passages for word in words_of(passage) if isinstance(word, str))
    return (int(number) for word in said for number in _LABEL.findall(word))


def relabelled(passage: Passage, labels: dict[int, str]) -> Passage:
    """With other words for some of its references."""
    return reworded(passage, partial(_LABEL.sub, lambda m: labels.get(int(m[1]), m[0])))


def reworded(passage: Passage, change: Callable[[str], str]) -> Passage:
    def words(said: Words) -> Words:
        return tuple(change(word) if isinstance(word, str) else word for word in said)

    if isinstance(passage, Chain):
        lines = (line._replace(reason=words(line.reason)) for line in passage.lines)
        return Chain(passage.start, tuple(lines))
    if isinstance(passage, Cited):
        return passage._replace(lead=words(passage.lead))
    return Sentence(words(passage.words))


def renumbered(passages: Sequence[Passage], last: int) -> tuple[list[Passage], int]:
    """With the facts that are referred to numbered on from `last`; and the new last number."""
    used = set(references(passages))
    cited = [p.number for p in passages if isinstance(p, Cited) and p.number in used]
    numbers = {old: new for new, old in enumerate(cited, last + 1)}
    labels = {old: f"({new})" for old, new in numbers.items()}
    changed = (relabelled(passage, labels) for passage in passages)
    return [
        p._replace(number=numbers.get(p.number, 0)) if isinstance(p, Cited) else p for p in changed
    ], last + len(cited)
