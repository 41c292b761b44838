"""Products that lack a transpose whatever their sizes, so that none need be declared."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.trials import flat_factors, unsigned
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import ONE, Node, factors_of, is_bold, negated, terms_of
from symcheck.documents.claims import Ruling

_CODE = "lost-transpose"
_TWO_BRACKETS = re.compile(r"[)\]].*[(\[]", re.DOTALL)
_INVERSE = re.compile(r"-\s*1|inv")


def _is_vector(node: Node) -> bool:
    """Whether it is a sum of which each term ends in a small letter, as x − Aμ is."""
    ends = (flat_factors(unsigned(term))[-1] for term in terms_of(node))
    return node.op == "add" and all(end.op == "name" and not is_capital(end) for end in ends)


def _inverted(node: Node) -> Node | None:
    return node.args[0] if node.op == "pow" and node.args[1] == negated(ONE) else None


def in_quadratic_form(site: Site) -> Iterator[Ruling]:
    """(x − m) S⁻¹ (x − m). A capital is taken for a matrix if it is inverted or bold."""
    for node in (node for node in site.parts("mul", _TWO_BRACKETS) if not node.text):
        for left, middle, right in zip(node.args, node.args[1:], node.args[2:], strict=False):
            matrix = _inverted(middle) or middle
            if left != right or matrix.op != "name" or not is_capital(matrix):
                continue
            if _is_vector(left) and (matrix is not middle or is_bold(matrix)):
                place, quote = site.enclosed(left)
                message = "a vector stands on both sides of a matrix, and neither is transposed"
                yield finding(_CODE, message, place, quote + r"^\top")


def _transposed(node: Node) -> Node:
    return node.args[0] if node.op == "transpose" else Node("transpose", "", (node,))


def beside_gram_inverse(site: Site) -> Iterator[Ruling]:
    """(XᵀX)⁻¹ X or Xᵀ (XᵀX)⁻¹, which fit only if X is square, and then XᵀX has no use."""
    for node in site.parts("mul", _INVERSE):
        for place, factor in enumerate(node.args):
            products = map(factors_of, terms_of(_inverted(factor) or ONE))
            gram = next((p for p in products if p[1:] and p[0] == _transposed(p[-1])), None)
            if gram is None or not (is_capital(gram[0]) or is_capital(gram[-1])):
                continue
            neighbours = (
                (node.args[place + 1 : place + 2], gram[-1], gram[0]),
                (node.args[:place][-1:], gram[0], gram[-1]),
            )
            for neighbour, odd, due in neighbours:
                if neighbour == (odd,):
                    message = f"this fits {site.line.quoted(factor)} only if it is square"
                    yield finding(_CODE, message, neighbour[0], site.line.quoted(due))
                    return
