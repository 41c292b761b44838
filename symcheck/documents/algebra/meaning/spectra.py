"""The prover's words for norms, eigenvalues, pseudo-inverses, tensor products and blocks.

Each function gives None where the notation is not that, or its parts have other kinds.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symcheck.documents.algebra.meaning import arrays
from symcheck.documents.algebra.syntax import INFINITY, Node, is_plain
from symcheck.documents.algebra.syntax import ONE as WRITTEN_ONE
from symcheck.terms import build
from symcheck.terms.build import ONE, ZERO, ShapeError, apply, bind, transpose
from symcheck.terms.nodes import Bind, Sym, Term
from symcheck.terms.shorthand import column_norm

if TYPE_CHECKING:
    from symcheck.documents.algebra.meaning.literal import LiteralEncoder

_OPERATOR_NORM = re.compile(r"o\*?p|spec(?:tral)?|relation\[\\to\]\(2, 2\)")
_OF_MATRIX = {
    r"\lambda_{max}": "eigmax",
    r"\lambda_{min}": "eigmin",
    r"\sigma_{max}": "opnorm",
    "rank": "rank",
    "vec": "vec",
}
_NUMBERED = {r"\lambda_#": "eigenvalue", r"\sigma_#": "singular"}
_PSEUDO_INVERSES = ("^+", r"^\dagger")
_PRODUCTS = {r"\otimes": "kron", r"\odot": "hadamard"}


def is_spectral(node: Node) -> bool:
    """Whether it may be one of these words, by its look."""
    match node.op:
        case "call":
            return node.args[0].text in (*_OF_MATRIX, *_NUMBERED, "diag")
        case "name":
            return node.text.endswith(_PSEUDO_INVERSES)
        case "opaque":
            return node.text in (*_PRODUCTS, *_PSEUDO_INVERSES)
    return node.op == "norm" and len(node.args) > 1


def term(encoder: LiteralEncoder, node: Node) -> Term | None:
    match node.op:
        case "norm":
            return _norm(encoder, node)
        case "call" if is_spectral(node) and len(node.args) == 2:
            return _of_matrix(encoder, node)
        case "opaque" if node.text in _PRODUCTS:
            return _product(encoder, node)
        case "name" | "opaque" if is_spectral(node):
            return _pseudo_inverse(encoder, node)
        case "pow":
            return _root(encoder, node)
        case "matrix":
            return _blocks(encoder, node)
    return None


def _is_matrix(value: Term) -> bool:
    return bool(value.shape) and ONE not in value.shape


def _norm(encoder: LiteralEncoder, node: Node) -> Term | None:
    operand, which = encoder.term(node.args[0]), node.args[1] if node.args[1:] else None
    if _is_matrix(operand):
        is_unmarked = which is None and not node.text
        if is_unmarked and encoder.reads_otherwise():
            encoder.conventions["the norm of a matrix is Frobenius's"] = None
            return arrays.length(operand)
        if is_unmarked:
            encoder.conventions["the norm of a matrix is the operator norm"] = None
        is_spectral_norm = _OPERATOR_NORM.fullmatch(repr(which)) if which else node.text != "F"
        if is_spectral_norm:
            return apply("opnorm", operand)
        return None if which else arrays.length(operand)
    if operand.shape[1:] != (ONE,):
        return None
    if which is None:
        has_matrix_norm = any(encoder.is_matrix(n.args[0]) for n in encoder.survey.by_op["norm"])
        return arrays.length(operand) if node.text or has_matrix_norm else None
    if which in (WRITTEN_ONE, INFINITY):
        return column_norm("maximum" if which == INFINITY else "sum", operand)
    if encoder.is_matrix(which):
        weighted = [transpose(operand), encoder.term(which), operand]
        return apply("sqrt", arrays.multiplied(encoder, weighted))
    return None


def _of_matrix(encoder: LiteralEncoder, call: Node) -> Term | None:
    head, operand = call.args[0], encoder.term(call.args[1])
    if head.text == "diag" and operand.shape[1:] == (ONE,):
        place = Sym(f"place {encoder.depth}", "integer")
        entry: Term = apply("entry", operand, place, ONE)
        if isinstance(operand, Bind) and operand.op == "column":
            place, entry = operand.variables[0], operand.body
        return bind("diag", place, entry, ONE, operand.shape[0])
    op = _OF_MATRIX.get(head.text) or _NUMBERED.get(head.text)
    if op is None or not (_is_matrix(operand) or (op == "vec" and operand.shape)):
        return None
    if op.startswith("eig"):
        encoder.needs[apply("eq", transpose(arrays.square(encoder, operand)), operand)] = None
    if head.args:
        encoder.conventions[f"{head.text[:-2]}_1 is the largest"] = None
    return apply(op, operand, *encoder.terms(head.args))


def _product(encoder: LiteralEncoder, node: Node) -> Term | None:
    parts = encoder.terms(node.args)
    if not all(part.shape for part in parts):
        return None
    op = _PRODUCTS[node.text]
    return apply(op, *(arrays.alike(encoder, parts) if op == "hadamard" else parts))


def _pseudo_inverse(encoder: LiteralEncoder, node: Node) -> Term | None:
    base = node.args[0] if node.op == "opaque" else Node("name", node.text.rpartition("^")[0])
    is_named = node.op == "opaque" or (is_plain(node) and base in encoder.survey.names)
    if not is_named or not _is_matrix(matrix := encoder.term(base)):
        return None
    encoder.conventions[f"{node.text[node.text.rindex('^') :]} is the pseudo-inverse"] = None
    return apply("pinv", matrix)


def _root(encoder: LiteralEncoder, power: Node) -> Term | None:
    base, exponent = encoder.terms(power.args)
    half = build.div(ONE, build.TWO)
    is_inverted = exponent in (build.neg(half), build.div(build.neg(ONE), build.TWO))
    if exponent != half and not is_inverted:
        return None
    if not base.shape:
        root = apply("sqrt", base)
        return build.div(ONE, root) if is_inverted else root
    if power.args[0] in encoder.survey.rooted:
        return None
    root = apply("sqrtm", arrays.square(encoder, base))
    return apply("inv", root) if is_inverted else root


def _blocks(encoder: LiteralEncoder, node: Node) -> Term | None:
    """A 0 among blocks has the size that fits, and another number is a block of one entry."""
    cells, width = encoder.terms(node.args), int(node.text or 1)
    if not any(cell.shape for cell in cells):
        return None
    cells = [c if c.shape or c == ZERO else build.mul(c, apply("identity", ONE)) for c in cells]
    rows = [cells[k : k + width] for k in range(0, len(cells), width)]
    heights = [_common(encoder, row, 0) for row in rows]
    widths = [_common(encoder, cells[k::width], 1) for k in range(width)]
    filled = (
        [c if c.shape else apply("zeros", height, w) for c, w in zip(row, widths, strict=True)]
        for row, height in zip(rows, heights, strict=True)
    )
    return apply("grid", *(apply("row", *row) for row in filled))


def _common(encoder: LiteralEncoder, cells: list[Term], axis: int) -> Term:
    sizes = [cell.shape[axis] for cell in cells if cell.shape]
    if not sizes:
        encoder.identities += 1
        return encoder.dimensions.size(f"0 {encoder.identities}")
    for size in sizes[1:]:
        encoder.dimensions.equate(sizes[0], size)
    if len({size == ONE for size in sizes}) > 1:
        raise ShapeError("the blocks do not fit")
    return sizes[0]
