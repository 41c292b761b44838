"""From one product of matrices to another, by the known equations and their transposes."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.deriving import algebra
from symcheck.deriving.products import Product, is_op, read
from symcheck.deriving.working.passages import Words
from symcheck.deriving.working.setting import Setting
from symcheck.terms.build import mul, transpose
from symcheck.terms.nodes import Term

Word = tuple[Term, ...]
Path = list[tuple[Word, Words]]
_MAX_STEPS, _MAX_FACTORS, _MAX_WORDS = 3, 8, 2_000


def path(here: Setting, start: Term, end: Term) -> list[tuple[Term, Words]]:
    """The products after `start`, each with its reason, on a shortest way if one is found."""
    rules, first, last = [*_rules(here)], _word(here, start), _word(here, end)
    if not (rules and first and last) or first == last:
        return []
    ahead, behind = (_reached(word, rules) for word in (first, last))
    meeting = min(
        (word for word in ahead if word in behind),
        key=lambda word: len(ahead[word]) + len(behind[word]),
        default=None,
    )
    if meeting is None:
        return []
    earlier = [last, *(word for word, _ in behind[meeting])]
    back = [(word, why) for word, (_, why) in zip(earlier, behind[meeting], strict=False)]
    steps = [*ahead[meeting], *back[::-1]]
    return [(end if word == last else mul(*word), why) for word, why in steps]


def _word(here: Setting, term: Term) -> Word | None:
    whole = read(algebra.cleared_up(here.layout, term))
    is_plain = whole == Product(chain=whole.chain) and not is_op(term, "add", "zeros")
    return tuple(each for each in whole.chain if not is_op(each, "identity")) if is_plain else None


def _rules(here: Setting) -> Iterator[tuple[Word, Word, Words]]:
    for fact, variables, known in here.relations():
        if known.op == "eq" and known.args[0].shape and not variables:
            reason = here.citing([fact])
            turned = [transpose(side) for side in known.args]
            for sides, why in ((known.args, reason), (turned, (*reason, ", transposed"))):
                left, right = (_word(here, side) for side in sides)
                if left is not None and right is not None:
                    yield from ((a, b, why) for a, b in ((left, right), (right, left)) if a)


def _reached(start: Word, rules: list[tuple[Word, Word, Words]]) -> dict[Word, Path]:
    paths: dict[Word, Path] = {start: []}
    frontier = [start]
    for _ in range(_MAX_STEPS):
        found = [(word, *step) for word in frontier for step in _neighbours(word, rules)]
        frontier = []
        for word, new, why in found:
            if new and new not in paths and len(new) <= _MAX_FACTORS and len(paths) < _MAX_WORDS:
                paths[new] = [*paths[word], (new, why)]
                frontier.append(new)
    return paths


def _neighbours(word: Word, rules: list[tuple[Word, Word, Words]]) -> Iterator[tuple[Word, Words]]:
    yield algebra.cancelled(word), ("cancelling the inverse",)
    for old, new, why in rules:
        for k in range(len(word) - len(old) + 1):
            if word[k : k + len(old)] == old:
                yield (*word[:k], *new, *word[k + len(old) :]), why
