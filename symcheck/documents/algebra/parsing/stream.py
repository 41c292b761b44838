"""The parser's place among the tokens, and what one reading of a chain decides and notices."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from symcheck.documents.algebra.parsing.lexing import LETTER, argument, lexed, word_of
from symcheck.documents.algebra.syntax import Node
from symcheck.documents.maths.cursor import END, Habits
from symcheck.documents.maths.tokens import Token

Question = tuple[str, int]
"""A kind of ambiguity, and the offset at which it arises; -1 if it is settled once for all."""


class Unreadable(Exception):
    """The tokens of one level fit no rule of the grammar."""


class Shared:
    """What the members of a chain show about how to read each other."""

    def __init__(self) -> None:
        self.integrated: set[Node] = set()
        """The variables of its integrals, which a bar may set."""
        self.brackets_summands = False
        self.measure: Node | None = None
        """The first of its measures that may be the one with respect to which p is a density."""
        self.run: tuple[Node, Node] | None = None
        """The bounds of the latest sum or product that was written with dots."""
        self.optimised: list[Node] = []
        """The variables of the latest extreme that names any."""


class Choices:
    """One way through the ambiguities of a chain: the usual one, but for those in `flipped`."""

    def __init__(
        self,
        habits: Habits,
        is_factor: Callable[[Node, bool], bool],
        flipped: Collection[Question] = (),
    ) -> None:
        self.habits, self.is_factor, self.flipped = habits, is_factor, flipped
        self.asked: dict[Question, None] = {}
        self.bare: set[str] = set()
        """The names that stand somewhere with no bracket after them."""
        self.applied: set[str] = set()
        """Those that stand before a bracket that can only hold arguments."""
        self.undecided: dict[tuple[Node, bool], bool] = {}
        """For a name before any other bracket, and whether that holds a single name or number:
        whether it was taken for a factor."""
        self.shared = Shared()
        self.unknown_commands: list[str] = []
        self.caveat = ""
        """Why the tree may not be what was meant. With one, a member is never wrong."""

    def is_unusual(self, kind: str, offset: int = -1) -> bool:
        self.asked[kind, offset] = None
        return (kind, offset) in self.flipped


class Stream:
    """The lexemes of one level."""

    def __init__(self, tokens: list[Token], is_lexed: bool = False) -> None:
        self.tokens = [*(tokens if is_lexed else lexed(tokens)), END, END, END]
        self.position = 0
        self.next = self.tokens[0]

    def ahead(self, distance: int) -> Token:
        return self.tokens[min(self.position + distance, len(self.tokens) - 1)]

    def seek(self, position: int) -> None:
        self.position, self.next = position, self.tokens[position]

    def take(self) -> Token:
        token = self.next
        if token is END:
            raise Unreadable
        self.position += 1
        self.next = self.tokens[self.position]
        return token

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.next.text in texts else None

    @property
    def rest(self) -> list[Token]:
        return self.tokens[self.position : -3]

    def node(self, op: str, text: str, args: Iterable[Node], start: int) -> Node:
        """One that reaches from `start` to the end of the last token taken."""
        return Node(op, text, tuple(args), start, max(start, self.tokens[self.position - 1].end))

    def scripts(self) -> tuple[list[Token], list[Token]]:
        """Take any subscript and superscript that come next."""
        found: dict[str, list[Token]] = {}
        while self.next.text in ("_", "^") and self.next.text not in found:
            token = self.take()
            found[token.text] = argument(token)
        return found.get("_", []), found.get("^", [])


def is_letter(token: Token, *letters: str) -> bool:
    return token.text == LETTER and word_of(token) in letters
