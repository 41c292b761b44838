"""A formula as chains: members, and the relation between each and the next."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from symcheck.documents.claims import Skip, Span
from symcheck.documents.files.scanner import Formula
from symcheck.documents.maths.layout import NEW_ROW, Statement, has_relation, is_modulus, statements
from symcheck.documents.maths.macros import Macro, expand
from symcheck.documents.maths.notation import RELATIONS, SYNONYMS
from symcheck.documents.maths.structure import DOUBT, doubt, environment_name, structured
from symcheck.documents.maths.tokens import Token, tokenize

_SIGNS = (*RELATIONS, *(name for name, meaning in SYNONYMS.items() if meaning in RELATIONS))
_RELATION = re.compile(
    "|".join(re.escape(sign) + ("(?![a-zA-Z])" if sign[-1].isalpha() else "") for sign in _SIGNS)
    + r"|\\n[lg]eq"
)
_COMMAND = re.compile(r"\\[a-zA-Z]+|\\.")


class Chain(NamedTuple):
    members: list[list[Token]]
    signs: list[Token]
    """One fewer than the members."""
    modulus: list[Token] | None
    """What follows a closing "mod"."""
    row_starts: frozenset[int]
    """The links whose sign opens a row."""

    def relation(self, link: int) -> str:
        return RELATIONS[self.signs[link].text]

    def span(self, first: int, last: int) -> Span:
        """From the start of one member to the end of a later one."""
        opening = [t for t in self.members[first] if t.text != DOUBT] or [self.signs[first]]
        closing = [t for t in self.members[last] if t.text != DOUBT] or [self.signs[last - 1]]
        start = min(opening[0].start, self.signs[first].start)
        return Span(start, max(closing[-1].end, self.signs[last - 1].end, start))


def has_relation_sign(text: str, span: Span) -> bool:
    return _RELATION.search(text, *span) is not None


def chains(text: str, formula: Formula, macros: Mapping[str, Macro]) -> list[Chain]:
    """In the order of their first signs. Raises `Skip` if the formula is broken as a whole."""
    uses_macros = bool(macros) and not macros.keys().isdisjoint(
        _COMMAND.findall(text, *formula.inner)
    )
    if not (uses_macros or has_relation_sign(text, formula.inner)):
        return []
    found = statements(structured(tokens_of(text, formula, macros if uses_macros else {})))
    related = map(_chain, filter(has_relation, found))
    return sorted(related, key=lambda chain: chain.signs[0].start)


def expressions(text: str, formula: Formula, macros: Mapping[str, Macro]) -> list[Chain]:
    """The parts with no relation, each as a chain whose second member is missing."""
    try:
        found = list(statements(structured(tokens_of(text, formula, macros))))
    except Skip:
        return []
    return [
        Chain([part, []], [Token("=", part[-1].end, part[-1].end)], None, frozenset())
        for part in found
        if not has_relation(part) and not any(map(environment_name, part))
    ]


def tokens_of(text: str, formula: Formula, macros: Mapping[str, Macro]) -> list[Token]:
    """With the macros expanded. Raises `Skip` if the formula is broken as a whole."""
    if not formula.is_closed:
        raise Skip("malformed", "the formula is not closed within its paragraph")
    tokens: list[Token] = []
    start, end = formula.inner
    for hole in (*formula.holes, Span(end, end)):
        tokens += tokenize(text, start, max(start, hole.start))
        start = min(hole.end, end)
    return expand(tokens, macros) if macros else tokens


def _is_elided(member: list[Token], signs: list[Token]) -> bool:
    """Whether a member after a sign is nothing but dots."""
    shown = [token.text for token in member if token.text != DOUBT]
    return bool(signs) and shown in (["…"], [r"\vdots"])


def _chain(statement: Statement) -> Chain:
    members: list[list[Token]] = [[]]
    signs: list[Token] = []
    row_starts = set()
    for token in statement:
        if token.text == NEW_ROW:
            row_starts.add(len(signs) - _is_elided(members[-1], signs))
        elif token.text in RELATIONS and _is_elided(members[-1], signs):
            # In a = … = b, the link from a to b stands for steps that are not shown.
            members[-1] = [doubt(token)]
            is_weaker = token.text != "=" and signs[-1].text in ("=", "≤", "≥")
            signs[-1].text = token.text if is_weaker else signs[-1].text
        elif token.text in RELATIONS:
            members.append([])
            signs.append(token)
        else:
            members[-1].append(token)
    last = members[-1]
    for index, token in enumerate(last):
        if index and is_modulus(token):
            modulus = last[index + 1 :]
            if token.inner:
                given = token.inner[0].contents if token.text == r"\pmod" else token.inner[1:]
                modulus = given + modulus
            return Chain([*members[:-1], last[:index]], signs, modulus, frozenset(row_starts))
    return Chain(members, signs, None, frozenset(row_starts))
