"""A place among tokens, and what one attempt to read a member has decided and noticed so far."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from symcheck.documents.claims import Skip, Span
from symcheck.documents.maths.structure import DOUBT
from symcheck.documents.maths.tokens import MAX_NESTING, Token, too_deep
from symcheck.terms.build import ZERO
from symcheck.terms.nodes import Num, Term

END = Token("?end", 0, 0)


class Printed(NamedTuple):
    """How a number was typed. Its value is `mantissa` times ten to the `shift`."""

    span: Span
    mantissa: str
    shift: int = 0
    is_percent: bool = False
    is_cut: bool = False
    """Whether dots follow it."""
    has_decimal_comma: bool = False
    number: Num = ZERO


class Habits(NamedTuple):
    """What a document's text shows about its notation."""

    decimal_comma: bool = False
    named_constants: frozenset[str] = frozenset()
    r"""Those of `e` and `\pi` that it also uses as names."""
    iterates: frozenset[str] = frozenset()
    """The letters whose superscript counts the steps of a recurrence, as in x^{k+1} = x^k - g."""
    logarithm_bases: tuple[str, ...] = ()
    """What a bare log may have for its base, since the text converts with ln 2 or ln 10."""
    primes_transpose: bool = False
    """Whether it writes a product such as X′X."""


class Attempt:
    """One way through a member's ambiguities: as `preset` says, and else the first option."""

    def __init__(self, preset: Mapping[str, str], habits: Habits) -> None:
        self.habits = habits
        self.choices = dict(preset)
        self.untried: list[dict[str, str]] = []
        self.printed: dict[int, Printed] = {}
        """By the identity of each `Num`, since equal terms may be typed in several places."""
        self.units: list[str] = []
        self.caveat = ""
        """Why this reading may not be what was meant; with one, the member is never wrong."""
        self.bound: dict[str, Term] = {}
        self.plus_minus = 0
        self.depth = 0

    def choose(self, question: str, *options: str) -> str:
        if question not in self.choices:
            self.untried += ({**self.choices, question: option} for option in options[1:])
            self.choices[question] = options[0]
        return self.choices[question]

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise too_deep()


class Cursor:
    def __init__(self, tokens: list[Token], attempt: Attempt) -> None:
        self.attempt = attempt
        self._pending = [END] * 4
        self.last = END
        self.insert(tokens)

    def insert(self, tokens: list[Token]) -> None:
        """Make these the next tokens."""
        for token in reversed(tokens):
            if token.text == DOUBT:
                self.attempt.caveat = "the layout leaves open what belongs to this formula"
            elif token.text not in ("&", r"\\"):
                self._pending.append(token)
        self.next = self._pending[-1]

    @property
    def remaining(self) -> list[Token]:
        return self._pending[:3:-1]

    def ahead(self, distance: int) -> Token:
        """The token so many places, up to three, after the next."""
        return self._pending[-1 - distance]

    def take(self) -> Token:
        if self.next is END:
            raise Skip("incomplete", "an operand is missing")
        self.last = self._pending.pop()
        self.next = self._pending[-1]
        return self.last

    def accept(self, text: str) -> Token | None:
        return self.take() if self.next.text == text else None


def argument(command: Token, index: int = 0) -> list[Token]:
    return (command.inner or [])[index].contents
