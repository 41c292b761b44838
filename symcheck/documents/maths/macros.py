"""Expanding an author's macros. What a macro produces lies where the macro was used."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from symcheck.documents.claims import Skip
from symcheck.documents.maths.notation import ARGUMENT_COUNTS
from symcheck.documents.maths.tokens import (
    GROUP,
    MAX_NESTING,
    Token,
    take_argument,
    take_option,
    tokenize,
    too_deep,
)

MAX_EXPANSIONS = 1_000
MAX_EXPANDED_TOKENS = 20_000


class Macro(NamedTuple):
    body: str | None
    """None if only running TeX would tell."""
    parameters: int = 0
    default: str | None = None
    """The value of the first parameter, if that one is optional."""


UNKNOWN = Macro(None)
UNKNOWN_VALUE = r"\?"
"""What an `UNKNOWN` macro expands to: a command that nothing reads."""


def expand(tokens: list[Token], macros: Mapping[str, Macro]) -> list[Token]:
    return _Expansion(macros).run(tokens, 0)


class _Expansion:
    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.macros = macros
        self.expansions = self.produced = 0

    def run(self, tokens: list[Token], depth: int) -> list[Token]:
        if depth > MAX_NESTING:
            raise too_deep()
        done: list[Token] = []
        pending = tokens[::-1]
        while pending:
            token = pending.pop()
            if token.inner is not None:
                token.inner = self.run(token.inner, depth + 1)
            elif token.text in self.macros:
                result = self._call(token, pending)
                if _awaits_argument(done):
                    result = [Token(GROUP, token.start, token.end, token.gap, result)]
                pending += reversed(result)
                continue
            done.append(token)
        return done

    def _call(self, name: Token, pending: list[Token]) -> list[Token]:
        macro = self.macros[name.text]
        if macro.body is None:
            return [Token(UNKNOWN_VALUE, name.start, name.end, name.gap)]
        self.expansions += 1
        if self.expansions > MAX_EXPANSIONS:
            raise Skip("limit", f"{name.text} is not expanded within {MAX_EXPANSIONS:,} steps")
        arguments: list[list[Token]] = []
        if macro.default is not None:
            option = take_option(pending)
            arguments.append(
                self._copy(tokenize(macro.default), name) if option is None else option
            )
        while len(arguments) < macro.parameters:
            argument = take_argument(pending, name)
            arguments.append(argument.contents)
            name = Token(name.text, name.start, max(name.end, argument.end), name.gap)
        values = {f"#{number}": value for number, value in enumerate(arguments, 1)}
        result = self._copy(tokenize(macro.body), name, values)
        if result:
            result[0].gap = name.gap
        return result

    def _copy(
        self,
        tokens: list[Token],
        place: Token | None = None,
        values: Mapping[str, list[Token]] | None = None,
        depth: int = 0,
    ) -> list[Token]:
        """The tokens moved to `place`, with `values` for parameters, which stay where they are."""
        self.produced += len(tokens)
        if self.produced > MAX_EXPANDED_TOKENS:
            raise Skip("limit", f"macros expand to more than {MAX_EXPANDED_TOKENS:,} tokens")
        if depth > MAX_NESTING:
            raise too_deep()
        copies: list[Token] = []
        for token in tokens:
            if values and token.text in values:
                value = self._copy(values[token.text], depth=depth)
                if value:
                    value[0].gap = token.gap
                copies += value
                continue
            inner = token.inner and self._copy(token.inner, place, values, depth + 1)
            where = place or token
            copies.append(Token(token.text, where.start, where.end, token.gap, inner))
        return copies


def _awaits_argument(done: list[Token]) -> bool:
    r"""Whether the next token is an argument, as in `\frac\a\b`, where each is taken whole."""
    return any(
        ARGUMENT_COUNTS.get(token.text, 0) >= distance
        for distance, token in enumerate(done[:-3:-1], 1)
    )
