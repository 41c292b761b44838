"""Cutting a formula into statements, and joining those that run on over rows and columns.

Where the layout leaves open whether two pieces belong together, both get a `DOUBT`, so that
neither can be called wrong.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from symcheck.documents.maths import notation
from symcheck.documents.maths.notation import CLOSING_MARKS, OPERATORS, RELATIONS, SEPARATORS
from symcheck.documents.maths.structure import DOUBT, TEXT, doubt, environment_name
from symcheck.documents.maths.tokens import GROUP, TYPED_SPACE, WIDE_SPACE, Token, descend, spelling

Statement = list[Token]
NEW_ROW = "?row"
"""Put before a relation with which a row goes on from the one above."""

_CONNECTIVE = re.compile(
    r"[,;.(\[]|.*:$|(?:and|or|so|if|then|where|whereas|for|since|because|hence|thus|therefore|but"
    r"|while|with|when|which|giving|gives|as|using|from|i\.e|e\.g|by \w+)\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"and|or|so|then|hence|thus|therefore|whenever|iff|if and only if|implies")
"""What follows one of these is a statement in its own right, and no remark."""
_REASON = re.compile(
    r"\b(?:by|since|because|definition|theorem|lemma|rule|law|inequality|independen\w+|linearity"
    r"|substitut\w+|algebra|assumption|property|formula|eq)\b",
    re.IGNORECASE,
)
_CASE = re.compile(r"\b(?:if|iff|when|for|unless|at|not)\b", re.IGNORECASE)
_MAY_CUT = frozenset((*SEPARATORS, *CLOSING_MARKS, TEXT, ",", ":"))
_ROW_BEARING = notation.DISPLAYS | {"array", "matrix"}


class _Piece(NamedTuple):
    tokens: list[Token]
    after: Literal["space", "list", "break", "clause"]
    """What parts it from the piece before: room, a comma or a word, another mark, or ⇒ or "so"."""


def statements(tokens: list[Token], environment: str = "") -> Iterator[Statement]:
    """The statements of a formula, those of nested environments included."""
    yield from _namings(tokens)
    page = _Page(environment)
    for row in split(tokens, r"\\"):
        page.add_row(split(row, "&"))
    for statement in page.statements:
        yield statement
        for token in statement:
            if token.inner:
                yield from _nested(token, len(statement) == 1)


def _namings(tokens: list[Token]) -> Iterator[Statement]:
    r"""The equations in a display's words that name a formula: `\text{with $u = x^2$}`."""
    for token in tokens:
        words = token.note if token.text == r"\\" else token
        inner = words.inner or [] if words and words.text == TEXT else []
        parts = split(inner[0].inner or [] if inner and inner[0].text == "()" else inner, "$")
        for before, formula in zip(parts[::2], parts[1:-1:2], strict=False):
            texts = [part.text for part in formula]
            is_naming = texts[1:2] == ["="] and _has_letters(formula[2:])
            is_naming = is_naming and (texts[0].isalpha() or texts[0] in notation.LETTERS)
            is_whole = sum(text in RELATIONS or text in _MAY_CUT for text in texts) == 1
            if is_naming and is_whole and not _CASE.search(spelling(before)):
                yield formula


def _nested(token: Token, stands_alone: bool) -> Iterator[Statement]:
    inner, name = token.inner or [], environment_name(token)
    rows = [split(row, "&") for row in split(inner, r"\\")] if name == "array" else []
    if rows and all(cell and not has_relation(cell) for cell in rows[0][:2]) and rows[0][1:]:
        for cell in (cell for row in rows for cell in row):  # It is a table, with headings.
            yield from statements(cell)
    elif name in notation.DISPLAYS or (name in _ROW_BEARING and has_relation(inner)):
        yield from statements(inner, name)
    elif stands_alone and token.text in ("()", GROUP):
        yield from statements(inner)
    elif len(inner) == 1 and environment_name(inner[0]):
        yield from _nested(inner[0], False)


def split(tokens: list[Token], separator: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def has_relation(tokens: list[Token]) -> bool:
    return any(token.text in RELATIONS for token in tokens)


def is_modulus(token: Token) -> bool:
    inner = token.inner if token.text == "()" else None
    return (inner[0] if inner else token).text in (r"\mod", r"\pmod")


def _dangles(statement: Statement) -> bool:
    return statement[-1].text in RELATIONS or statement[-1].text in OPERATORS


def _has_letters(*statements: Statement) -> bool:
    return all(any(token.text.isalpha() for token in descend(each)) for each in statements)


def _is_label(statement: Statement) -> bool:
    """Whether this may be a few words, or the number of an item, rather than an operand."""
    last = statement[-1]
    return last.text in (TEXT, ".", ")", ":") or (last.text == "()" and len(last.inner or ()) < 2)


def _pieces(cell: list[Token], in_statement: bool) -> Iterator[_Piece]:
    piece = _Piece([], "space")
    for index, token in enumerate(cell):
        if token.text in _MAY_CUT and (cut := _cut_at(cell, index, piece.tokens, in_statement)):
            yield piece
            piece, in_statement = _Piece([], cut), False
            continue
        if token.gap >= WIDE_SPACE and piece.tokens:
            yield piece
            piece = _Piece([], "space")
        in_statement = in_statement or token.text in RELATIONS
        piece.tokens.append(token)
    yield piece


def _cut_at(
    cell: list[Token], index: int, before: list[Token], in_statement: bool
) -> Literal["list", "break", "clause"] | None:
    token = cell[index]
    following = cell[index + 1] if index + 1 < len(cell) else None
    is_last = following is None or following.gap >= WIDE_SPACE
    if token.text in CLOSING_MARKS:
        return "break" if is_last or (following and following.text == TEXT) else None
    match token.text:
        case ":":
            return "break" if is_last or not any(part.is_digits for part in before[-1:]) else None
        case ",":
            if before and before[-1].is_digits and following and following.is_digits:
                is_group = len(following.text) == 3 and following.gap <= TYPED_SPACE
                if is_group or not following.gap:
                    return None
            return "list" if in_statement or is_last else None
        case ";":
            return "list"
        case r"\text":
            is_operand = following is not None and following.text in RELATIONS and not before
            is_free = (in_statement or not before) and not is_operand
            words = spelling(token.inner or ())
            is_reason = token.gap and before and not _dangles(before) and _REASON.search(words)
            is_aside = is_reason or _CONNECTIVE.match(words)
            if is_free and _CLAUSE.fullmatch(words) and not (following and following.is_digits):
                return "clause"
            return "list" if is_free and is_aside and "mod" not in words else None
    return "clause" if token.text in notation.INFERENCES else "break"


class _Page:
    def __init__(self, environment: str) -> None:
        self.is_paired = environment in notation.ALIGNED
        self.is_one_line = environment in notation.ONE_LONG_LINE
        self.statements: list[Statement] = []
        self.above: dict[int, Statement] = {}
        """For each pair of columns, the statement that a later row may continue."""
        self.related: set[int] = set()
        """The identities of the statements that hold a relation."""
        self.aligned: dict[int, Statement] = {}
        """For each pair of columns, the statement whose relation opens a cell of this row."""
        self.blank: Token | None = None
        """The latest aligned relation, if its right side is left for the reader to fill in."""

    def add_row(self, cells: list[list[Token]]) -> None:
        cells = [cell if not cell or cell[0].text != r"\vdots" else [] for cell in cells]
        current: Statement | None = None
        seen: set[int] = set()
        self.aligned.clear()
        for index, cell in enumerate(cells):
            column = index // 2 if self.is_paired else 0
            following = cells[index + 1] if index + 1 < len(cells) else []
            is_left_side = bool(following) and following[0].text in RELATIONS
            for tokens, after in _pieces(cell, id(current) in self.related):
                if after == "clause":
                    self.aligned.pop(column, None)
                if after != "space":
                    if after == "list" and current and not is_left_side:
                        self._doubt_if_listed(current, tokens)
                    current = None
                    seen.add(column)
                if not tokens:
                    continue
                if column in seen or (current and self._runs_on(current, tokens, column)):
                    current = self._beside(current, tokens, column)
                else:
                    is_indented = index > 0 or tokens[0].gap >= WIDE_SPACE
                    current = self._below(column, tokens, is_indented, is_left_side)
                seen.add(column)
                if tokens[0] is cell[0] and tokens[0].text in RELATIONS:
                    self.aligned[column] = current
                    self.blank = tokens[0] if len(cell) == 1 else None

    def _runs_on(self, current: Statement, tokens: list[Token], column: int) -> bool:
        """Whether the first piece in a pair of columns goes with the pair on its left."""
        first = tokens[0]
        if first.text in RELATIONS:
            return column not in self.above
        return _dangles(current) or is_modulus(first) or first.text in OPERATORS

    def _doubt_if_listed(self, current: Statement, tokens: list[Token]) -> None:
        """In `1/2, 1/3 = 0.5, 0.33` each side is a list."""
        if tokens and not has_relation(tokens) and (tokens[0].is_digits or tokens[0].text in "+-."):
            current.append(doubt(current[-1]))

    def _start(self, tokens: list[Token]) -> Statement:
        self.statements.append([])
        return self._join(self.statements[-1], tokens)

    def _join(self, statement: Statement, tokens: list[Token]) -> Statement:
        if statement and statement[-1].text == tokens[0].text and _dangles(statement):
            # A sign may be repeated after a line break.
            tokens = tokens[1:] if tokens[0].text != "-" else [doubt(tokens[0]), *tokens]
        statement += tokens
        if has_relation(tokens):
            self.related.add(id(statement))
        return statement

    def _start_in_doubt(self, earlier: Statement, tokens: list[Token]) -> Statement:
        earlier.append(doubt(earlier[-1]))
        return self._start([Token(DOUBT, tokens[0].start, tokens[0].start), *tokens])

    def _beside(self, current: Statement | None, tokens: list[Token], column: int) -> Statement:
        first = tokens[0].text
        if current and (_dangles(current) or first in RELATIONS or is_modulus(tokens[0])):
            statement = self._join(current, tokens)
        elif current and first in OPERATORS and first != "-":
            # What follows a gap may be a note on the step, such as "× 2".
            statement = self._join(current, [doubt(current[-1]), *tokens])
        elif current and (first == "-" or not (id(current) in self.related or _is_label(current))):
            statement = self._start_in_doubt(current, tokens)
        else:
            statement = self._start(tokens)
        if statement is not current or column in self.above:
            self._offer(statement, column)
        return statement

    def _offer(self, statement: Statement, column: int) -> None:
        """Let later rows continue this statement, unless it is a remark beside another."""
        earlier = self.above.get(column)
        is_remark = statement[0].text in (TEXT, "()") and id(statement) not in self.related
        is_remark |= column in self.aligned and not _dangles(statement)
        if not (is_remark and id(earlier) in self.related):
            self.above[column] = statement

    def _below(
        self, column: int, tokens: list[Token], is_indented: bool, is_left_side: bool
    ) -> Statement:
        earlier, first = self.above.get(column), tokens[0].text
        is_whole = is_left_side or has_relation(tokens)
        is_after_blank = is_left_side and earlier is not None and earlier[-1] is self.blank
        if earlier is None or is_after_blank or (first == TEXT and not is_whole):
            statement = self._start(tokens)
        elif _dangles(earlier) or is_modulus(tokens[0]):
            statement = self._join(earlier, tokens)
        elif first in RELATIONS:
            statement = self._join(earlier, [Token(NEW_ROW, 0, 0), *tokens])
        elif first in OPERATORS:
            is_separate = first == "-" and is_whole and not self.is_one_line
            if not is_separate and (is_indented or self.is_one_line or first != "-"):
                is_sure = is_indented or self.is_one_line
                statement = self._join(
                    earlier, tokens if is_sure else [doubt(earlier[-1]), *tokens]
                )
            elif is_left_side and not is_indented and id(earlier) in self.related:
                statement = self._start(tokens)
            else:
                statement = self._start_in_doubt(earlier, tokens)
        elif not is_whole and (is_indented or self.is_one_line) and _has_letters(tokens, earlier):
            # A product may run on with no sign.
            statement = self._join(earlier, [doubt(earlier[-1]), *tokens])
        elif self.is_one_line or not (
            is_whole and (id(earlier) in self.related or _is_label(earlier))
        ):
            statement = self._start_in_doubt(earlier, tokens)
        else:
            statement = self._start(tokens)
        self._offer(statement, column)
        return statement
