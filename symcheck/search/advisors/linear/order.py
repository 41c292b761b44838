"""The order on words, and the rules and traces that it makes simplest.

A word weighs the sum of its letters' weights. Multiplication keeps the order, so rewriting ends.
"""

from __future__ import annotations

from collections.abc import Iterable

from symcheck.kernel.advice.linear import Multiplier
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.formulas import NONZERO
from symcheck.kernel.forms.letters import (
    Block,
    CovarianceMatrix,
    Diagonal,
    Inverse,
    MatrixRoot,
    MatrixSymbol,
    MeanMatrix,
    Ones,
    OpaqueMatrix,
    PseudoInverse,
    Unit,
)
from symcheck.kernel.forms.poly import ZERO
from symcheck.kernel.forms.words import Letter, Matrix, Word, plain
from symcheck.kernel.linear.matrices import turns
from symcheck.kernel.view import View

_WEIGHTS = {
    Diagonal: 1,
    Unit: 1,
    Ones: 2,
    Block: 2,
    Inverse: 5,
    MeanMatrix: 60,
    CovarianceMatrix: 90,
}
_PLAIN_WEIGHT, _DEFINED_WEIGHT = 4, 1000


class Order:
    def __init__(self, view: View) -> None:
        self.view = view

    def weight(self, word: Word) -> tuple[int, int, Word]:
        """A letter that a hypothesis defines outweighs the others, and those defined later."""
        defined, heft = self.view.defined_letters(), 0
        for letter in map(plain, word):
            if letter in defined:
                heft += _DEFINED_WEIGHT * 20 ** (len(defined) - defined.index(letter))
            elif isinstance(letter, OpaqueMatrix) and getattr(letter.term, "op", "") == "E":
                # A conditional mean gives way to what it is said to equal, such as a gradient.
                heft += _WEIGHTS.get(OpaqueMatrix, _PLAIN_WEIGHT) + 1
            elif isinstance(letter, MatrixRoot | PseudoInverse):
                # A root's square outweighs its matrix, and a pseudo-inverse any formula for it.
                inner = max(_PLAIN_WEIGHT, *(self.weight(w)[0] for w in letter.matrix.terms))
                heft += inner // 2 + 2 if isinstance(letter, MatrixRoot) else inner**2 + 1
            else:
                heft += _WEIGHTS.get(type(letter), _PLAIN_WEIGHT)
        return heft, len(word), word

    def weights(self, words: Iterable[Word]) -> list[tuple[int, int, Word]]:
        """Heaviest first, which orders matrices."""
        return sorted(map(self.weight, words), reverse=True)

    def leading_word(self, relation: Matrix) -> Word:
        words = list(relation.terms)
        return words[0] if len(words) == 1 else max(words, key=self.weight)

    def eliminated(self, relation: Matrix) -> Letter | None:
        """The one symbol that stands alone in a relation, if the rest does not depend on it."""
        lone = [w[0] for w, c in relation.terms.items() if len(w) == 1 and c.number is not None]
        symbols = [letter for letter in lone if isinstance(letter, MatrixSymbol)]
        if len(symbols) != 1 or not all(
            isinstance(plain(x), MatrixSymbol | Diagonal) for x in lone
        ):
            return None
        (symbol,) = symbols
        rest = Matrix(ZERO, ZERO, {w: c for w, c in relation.terms.items() if w != (symbol,)}).parts
        is_circular = symbol in rest or any(
            isinstance(x, MeanMatrix | CovarianceMatrix) for x in rest
        )
        return None if is_circular or symbol in self.view.defined_letters() else symbol

    def divisor(self, relation: Matrix) -> Multiplier | None:
        """If the heaviest word ends in a diagonal matrix, divide by all diagonals on that stem."""
        left = self.leading_word(relation)
        for side in (1, -1):
            stem, end = left[::side][:-1], left[::side][-1]
            if not isinstance(end, Diagonal) or not stem or isinstance(stem[-1], Diagonal):
                continue
            ends = {
                word[::side][len(stem) :]: c
                for word, c in relation.terms.items()
                if word[::side][: len(stem)] == stem
                and all(isinstance(x, Diagonal) for x in word[::side][len(stem) :])
            }
            found = self.view.as_diagonal(Matrix(end.rows, end.rows, ends))
            if found and self.view.holds(entries := cancelled(found[0]), NONZERO):
                divisor = self.view.diagonal(self.view.power(entries, -1), found[1])
                return Multiplier(divisor, is_left=side == -1)
        return None

    def turn(self, word: Word) -> Word | None:
        """The turn whose heaviest word is the lightest after rewriting, if that is progress."""
        self.view.spend(len(word) ** 2 // 16)  # each turn is scanned letter by letter
        own = self.weight(word)
        least, best = own, None
        for turn in list(turns(word))[1:]:
            terms = dict(self.view.rewritten(turn))
            if word in terms and terms[word].number not in (None, 1):
                del terms[word]  # the kernel solves for it
            if len(terms) == 1 and turn in terms:
                weight = (*own[:2], turn)
            else:
                weight = max(map(self.weight, terms or [()]))
            if weight < least:
                least, best = weight, turn
        return best
