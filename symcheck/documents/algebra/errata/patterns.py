"""Runs such as x_1, x_2, …, x_n, and matrices of indexed entries, with one member out of pattern.

Members are compared as printed, so they need not be understood.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from symcheck.documents.algebra.errata.manuscript import Written, finding, letter_of
from symcheck.documents.algebra.parsing.vocabulary import COMPARISONS, MARKS, MATRICES
from symcheck.documents.claims import Ruling
from symcheck.documents.maths.chains import tokens_of
from symcheck.documents.maths.structure import TEXT, environment_name, structured
from symcheck.documents.maths.tokens import GROUP, Token, descend, spelling

_ROW, _CELL = r"\\", "&"
_DOTS = ({"…"}, {r"\vdots"})
_SEPARATORS = (
    *(",", ";", "+", "×", "·", "=", "<", "≤", ">", "≥", _ROW, _CELL),
    *(r"\cup", r"\cap", r"\otimes", r"\oplus", r"\to", r"\subset", r"\subseteq"),
)
_ENDS = COMPARISONS | MARKS | {_ROW, _CELL, ".", r"\mid"}
"""What parts the first or the last member of a run from the rest of the formula."""
_MAY_HAVE_RUN = re.compile(r"dots|\.\.\.|…|⋯|_\{?[23]")
_FEWEST_CELLS = 6
_NEAR = 8
"""How many members on either side of the dots show whether a run has several letters."""


class _Piece(NamedTuple):
    """A symbol on the line, or a whole subscript or superscript."""

    symbol: Token
    script: Sequence[Token] = ()


_Member = list[_Piece]
_Slot = Sequence[Token]
"""What each member of a run has at one place."""


class _Slip(NamedTuple):
    odd: Token
    due: Token
    is_outvoted: bool = True
    """If not, the slip may as well be in `due`."""


def broken_pattern(written: Written) -> Iterator[Ruling]:
    """One letter or index differs from what the rest of its run, row or column calls for."""
    if not _MAY_HAVE_RUN.search(written.text, *written.formula.inner):
        return
    top = structured(tokens_of(written.text, written.formula, written.manuscript.macros))
    groups = [token for token in descend(top) if token.inner and len(token.inner) > 4]
    matrices = (each.inner or [] for each in groups if environment_name(each) in MATRICES)
    slips = [slip for matrix in matrices for slip in _in_matrix(matrix)]
    for level in (top, *(each.inner or [] for each in groups)):
        slips += (slip for run in _runs(level) for slip in _in_run(*run))
    for odd, due, is_outvoted in slips[:1]:
        message = f"this has {odd.text} where the pattern around it has {due.text}"
        is_typed = written.text[odd.start : odd.end] == odd.text
        yield finding("broken-pattern", message, odd, due.text * (is_typed and is_outvoted))


def _split(tokens: Sequence[Token], separators: Collection[str]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _pieces(tokens: Sequence[Token]) -> _Member:
    found: _Member = []
    for token in tokens:
        if token.text in ("_", "^"):
            found.append(_Piece(token, [*_symbols(token.inner or [])]))
        elif token.text == TEXT:
            found.append(_Piece(Token(f"'{spelling([token])}'", token.start, token.end)))
        elif token.text != _CELL:
            found += [_Piece(token)] * (token.text != GROUP) + _pieces(token.inner or [])
    return found


def _symbols(script: Sequence[Token]) -> Iterator[Token]:
    """Digit by digit, since the 21 of a_{21} is two indices."""
    for token in script:
        if token.is_digits:
            yield from (Token(d, k, k + 1) for k, d in enumerate(token.text, token.start))
        else:
            yield from [token] * (token.text != GROUP)
            yield from _symbols(token.inner or [])


def _shape(member: _Member) -> list[str]:
    return [piece.symbol.text for piece in member]


def _texts(slot: _Slot) -> list[str]:
    return [token.text for token in slot]


def _slots(members: Sequence[_Member]) -> Iterator[_Slot]:
    """The places in the scripts of members of one shape."""
    for pieces in zip(*members, strict=True):
        scripts = [piece.script for piece in pieces]
        indices = [_split(script, ",") for script in scripts]
        is_listed = len({*map(len, indices)}) == 1
        for index in zip(*indices, strict=True) if is_listed else [scripts]:
            if len({*map(len, index)}) == 1:
                yield from zip(*index, strict=True)
            elif all(index):
                yield [Token("".join(_texts(each)), each[0].start, each[-1].end) for each in index]


def _runs(level: list[Token]) -> Iterator[tuple[list[_Member], list[_Member], bool]]:
    """Three neighbours, or two and the members around them; and whether dots precede the last."""
    present = {token.text for token in level}
    for separator in (each for each in _SEPARATORS if each in present):
        parts = _split(level, [separator])
        if len(parts) < 3:
            continue
        dots = {k for k, part in enumerate(parts) if {*_texts(part)} - {_CELL} in _DOTS}
        whole = [*map(_pieces, parts)]
        for k in sorted(dots) or range(1, len(parts) - 1):
            # In a_1, …, x_i, …, a_n, the member between the dots is meant to stand out.
            if not 0 < k < len(parts) - 1 or k + 2 in dots:
                continue
            middle = k - bool(dots)
            ends = _ENDS.difference(_texts(parts[middle]))
            first = _pieces(_split(parts[middle - 1], ends)[-1]) if middle else []
            last = _pieces(_split(parts[k + 1], ends)[0])
            if _shape(first) == _shape(whole[middle]):
                yield [first, whole[middle], last], [], bool(dots)
            elif dots and len(first) != len(whole[middle]):
                ends = _ENDS - ({*_texts(parts[middle])} & {*_texts(parts[k + 1])})
                pair = _split(parts[middle], ends)[-1], _split(parts[k + 1], ends)[0]
                others = whole[max(middle - _NEAR, 0) : middle] + whole[k + 2 : k + 2 + _NEAR]
                yield [*map(_pieces, pair)], others, True


def _counts(slot: _Slot, has_dots: bool) -> bool:
    """Whether it goes 1, 2, 3 or, with dots, 1, 2, …, n."""
    texts = _texts(slot)
    if has_dots and texts.pop().isdecimal():
        return False
    is_numbered = all(text.isdecimal() and len(text) < 5 for text in texts)
    return is_numbered and all(int(b) == int(a) + 1 for a, b in pairwise(texts))


def _in_run(members: list[_Member], others: list[_Member], has_dots: bool) -> Iterator[_Slip]:
    if len({*map(len, members)}) != 1:
        return
    symbols = zip(*([piece.symbol for piece in member] for member in members), strict=True)
    unlike = [slot for slot in symbols if len({*_texts(slot)}) > 1]
    if len(unlike) > 1 or not all(letter_of(token.text) for slot in unlike for token in slot):
        return
    moving = [slot for slot in _slots(members) if len({*_texts(slot)}) > 1]
    counters = [slot for slot in moving if _counts(slot, has_dots)]
    if unlike:
        due, *_, odd = unlike[0]
        # In x_1, y_1, …, x_n, y_n the members next to the dots differ by right.
        is_cyclic = any(odd.text in _shape(other) or due.text in _shape(other) for other in others)
        if has_dots and counters and moving == counters and not is_cyclic:
            yield _Slip(odd, due, len(members) == 3)
    elif counters:
        yield from _out_of_step(moving, counters, has_dots)
    elif has_dots and len(members) == 3 and len(moving) == 1:
        first, second, last = moving[0]
        if first.text == second.text and first.text.isdecimal() and not last.text.isdecimal():
            yield _Slip(second, Token(str(int(first.text[-4:]) + 1), 0, 0))


def _out_of_step(moving: list[_Slot], counters: list[_Slot], has_dots: bool) -> Iterator[_Slip]:
    """The one index that keeps step with the others, or stays as it is, in all members but one."""
    votes = Counter(tuple(_texts(slot)) for slot in counters)
    counter = max(counters, key=lambda slot: votes[tuple(_texts(slot))])
    strays = [slot for slot in moving if _texts(slot) != _texts(counter)]
    if len(strays) != 1:
        return
    stray, texts = strays[0], _texts(strays[0])
    # Pairs are also listed as (1, 1), (1, 2), …, (n, m), so one other index is no majority.
    is_outvoted, is_long = len(moving) > 2, len(stray) == 3
    if is_outvoted and has_dots and texts.count(texts[0]) == 2 and "".join(texts).isdecimal():
        yield _Slip(stray[2 if texts[1] == texts[0] else 1], stray[0])
        return
    slips = [_Slip(a, b) for a, b in zip(stray, counter, strict=True) if a.text != b.text]
    if len(slips) == 1 and len(slips[0].odd.text) == len(slips[0].due.text) == 1:
        odd, due, _ = slips[0]
        is_last = odd is stray[-1]
        is_clear = is_outvoted or odd.text == due.text.swapcase()
        if (is_clear and (is_long or is_last)) or (has_dots and is_long and is_last):
            yield _Slip(odd, due, is_outvoted or odd.text.isdecimal())


def _in_matrix(tokens: list[Token]) -> Iterator[_Slip]:
    """Each index of the entries is the same along the rows, or down the columns, but for one."""
    cells = {
        (row, column): member
        for row, cells_of_row in enumerate(_split(tokens, [_ROW]))
        for column, member in enumerate(map(_pieces, _split(cells_of_row, [_CELL])))
        if any(piece.script for piece in member)
    }
    if len(cells) < _FEWEST_CELLS or len({tuple(_shape(each)) for each in cells.values()}) > 1:
        return
    slips: list[_Slip] = []
    for slot in _slots([*cells.values()]):
        by_rows, by_columns = (_outvoted(slot, [place[k] for place in cells]) for k in (0, 1))
        slips += by_rows if len(by_rows) <= len(by_columns) else by_columns
    if len(slips) == 1:
        yield slips[0]


def _outvoted(slot: _Slot, lines: list[int]) -> list[_Slip]:
    """What differs from the rest of its line. Where that is a tie, both do."""
    found, by_line = [], defaultdict(list)
    for token, line in zip(slot, lines, strict=True):
        by_line[line].append(token)
    for own in by_line.values():
        usual, votes = Counter(_texts(own)).most_common(1)[0]
        odd = [token for token in own if token.text != usual or votes == 1 < len(own)]
        found += [_Slip(token, Token(usual, 0, 0)) for token in odd]
    return found
