"""The terms for vectors and matrices, and for products and powers, which may be of either."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from symcheck.documents.algebra.meaning import binders
from symcheck.documents.algebra.meaning.kinds import COLUMN, MATRIX, is_capital
from symcheck.documents.algebra.syntax import BOLD, Node, is_bold, is_plain, letter, stem
from symcheck.terms import build
from symcheck.terms.build import ONE, ZERO, ShapeError, apply, transpose
from symcheck.terms.nodes import App, Num, Shape, Sym, Term

if TYPE_CHECKING:
    from symcheck.documents.algebra.meaning.encoder import Encoder

_SYMMETRIC_BY_CUSTOM = (r"\Sigma", r"\Lambda")


def alike(encoder: Encoder, parts: list[Term]) -> list[Term]:
    """The parts of a sum or a relation, with a 0 among matrices as the zero matrix."""
    shape = next((part.shape for part in parts if part.shape), ())
    if not shape:
        return parts
    parts = [apply("zeros", *shape) if part in (ZERO, build.neg(ZERO)) else part for part in parts]
    for part in parts:
        if not part.shape:
            raise ShapeError("a scalar meets a matrix")
        for one, other in zip(shape, part.shape, strict=True):
            encoder.dimensions.equate(one, other)
    return parts


def multiplied(encoder: Encoder, factors: list[Term], has_dot: bool = False) -> Term:
    """In a product, each stretch that is 1 × 1 is a scalar."""
    scalars: list[Term] = []
    word: list[Term] = []
    for factor in factors:
        if not factor.shape:
            scalars.append(factor)
            continue
        if word and has_dot and word[-1].shape[1] == factor.shape[1] == ONE:
            word = [transpose(build.mul(*word))]
        if word and (word[-1].shape[1] == ONE) == (factor.shape[0] == ONE):
            encoder.dimensions.equate(word[-1].shape[1], factor.shape[0])
        elif word and factor.shape[0] != ONE:
            raise ShapeError("the factors do not fit")
        word.append(factor)
        starts = [k for k, part in enumerate(word) if part.shape[0] == ONE]
        if starts and factor.shape[1] == ONE:
            scalars.append(_number(word[starts[-1] :]))
            del word[starts[-1] :]
    if any(a.shape[1] != ONE and b.shape[0] == ONE for a, b in itertools.pairwise(word)):
        raise ShapeError("the factors do not fit")
    return build.mul(*scalars, *word)


def _number(word: list[Term]) -> Term:
    """A product that is 1 × 1. The prover's inequalities look for uᵀv as an inner product."""
    match word:
        case [App("transpose", (left,)), right]:
            return apply("dot", left, right)
    return build.scalar(build.mul(*word))


def _product(encoder: Encoder, node: Node) -> Term:
    factors = encoder.terms(node.args)
    if node.text == "×" and sum(bool(f.shape) and f.shape[1] == ONE for f in factors) > 1:
        raise ShapeError("a cross product")
    return multiplied(encoder, factors, node.text == "·")


def square(encoder: Encoder, matrix: Term) -> Term:
    encoder.dimensions.equate(*matrix.shape)
    return matrix


def _power(encoder: Encoder, node: Node) -> Term:
    base, exponent = encoder.terms(node.args)
    match base:
        case App("sqrt", (App("norm2") as squared,)) if exponent == build.TWO:
            return squared  # It has a derivative at 0, and the root has none.
    if not base.shape:
        return build.power(base, exponent)
    square(encoder, base)
    if isinstance(exponent, App) and exponent.op == "neg":
        inverted = _power(encoder, node.with_args((node.args[0], node.args[1].args[0])))
        return apply("inv", inverted)
    if node.args[0] in encoder.survey.rooted and (halves := _halves(node.args[1])):
        root = _root(encoder, node.args[0], base.shape)
        return root if halves == 1 else build.power(root, Num(halves))
    if exponent == ONE:
        return base
    if isinstance(exponent, Num) and exponent.digits is None:
        return build.power(base, exponent)
    return encoder.unknown("power", [base, exponent], base.shape)


def _halves(exponent: Node) -> int:
    """How many halves an exponent is; 0 if it is no fraction over 2."""
    is_half = exponent.op == "div" and exponent.args[1].text == "2"
    return int(exponent.args[0].text) if is_half and exponent.args[0].text.isdigit() else 0


def _root(encoder: Encoder, name: Node, shape: Shape) -> Term:
    """The symmetric square root of a named matrix."""
    root = Sym(f"root of {name}", shape=shape)
    encoder.hypotheses[_ADJECTIVES["symmetric"](root)] = ""
    return root


def _transposed(encoder: Encoder, node: Node) -> Term:
    operand = encoder.term(node.args[0])
    if not operand.shape and node.args[0].op in ("name", "call"):
        raise ShapeError("a scalar is transposed")
    return transpose(operand) if operand.shape else operand


def length(vector: Term) -> Term:
    return apply("sqrt", apply("norm2", vector))


def _norm(encoder: Encoder, node: Node) -> Term:
    operand = encoder.term(node.args[0])
    is_euclidean = operand.shape and (operand.shape[1] == ONE or node.text == "F")
    if is_euclidean and len(node.args) == 1 and "other norm" not in encoder.survey.notation:
        return length(operand)
    return encoder.unknown(f"norm {node.text}", encoder.terms(node.args), (), "nonnegative")


def _inner(encoder: Encoder, node: Node) -> Term:
    """Another inner product is uᵀAᵀAv, for some A."""
    left, right = alike(encoder, encoder.terms(node.args[:2]))
    if node.args[2:] and left.shape:
        root = encoder.unknown("metric", encoder.terms(node.args[2:]), (left.shape[0],) * 2)
        left, right = build.mul(root, left), build.mul(root, right)
    return apply("dot", left, right)


def magnitude(encoder: Encoder, word: str, operand: Term) -> Term:
    """A trace, a determinant, or what bars mean for the operand's kind."""
    if not operand.shape:
        return apply(word, operand) if word == "abs" else operand
    if word == "abs" and ONE in operand.shape:
        return length(operand)
    return apply("det" if word == "abs" else word, square(encoder, operand))


def _matrix(encoder: Encoder, node: Node) -> Term:
    cells, width = encoder.terms(node.args), int(node.text or 1)
    if any(cell.shape for cell in cells):
        key = f"blocks {width} {len(cells)}"
        is_column = width == 1 and all(cell.shape[1:] in ((), (ONE,)) for cell in cells)
        encoder.survey.has_misfit = True
        return encoder.unknown(
            key, cells, encoder.dimensions.shape(key, COLUMN if is_column else MATRIX)
        )
    if len(cells) == 1:
        return cells[0]
    rows = (apply("row", *cells[k : k + width]) for k in range(0, len(cells), width))
    return apply("grid", *rows)


def _unknown_operator(encoder: Encoder, node: Node) -> Term:
    if node.text == r"\odot" and all(part.op == "matrix" for part in node.args):
        left, right = node.args
        if (left.text, len(left.args)) == (right.text, len(right.args)):
            cells = (Node("mul", "", pair) for pair in zip(left.args, right.args, strict=True))
            return encoder.term(left.with_args(cells))
    return encoder.opaque(node)


def _entry_of(encoder: Encoder, array: Term, indices: list[Term]) -> Term:
    sizes = [size for size in array.shape if size != ONE]
    if len(sizes) != len(indices) or any(index.shape for index in indices):
        raise ShapeError("the indices do not fit")
    for index, size in zip(indices, sizes, strict=True):
        binders.presuppose_within(encoder, index, size)
    places = iter(indices)
    return apply("entry", array, *(ONE if size == ONE else next(places) for size in array.shape))


def _entry(encoder: Encoder, node: Node) -> Term:
    array, *indices = encoder.terms(node.args)
    is_indexed = all(
        isinstance(i, Num) or getattr(i, "domain", "") in ("integer", "size") for i in indices
    )
    if array.shape and indices and is_indexed and encoder.wants_specific():
        return _entry_of(encoder, array, indices)
    return encoder.opaque(node, ())


def _column(encoder: Encoder, node: Node) -> Term:
    index, (low, high) = binders.index_of(encoder), encoder.terms(node.args[2:])
    encoder.ranges[index] = low, high
    with encoder.binding({node.args[1]: index}):
        return build.bind("column", index, encoder.term(node.args[0]), low, high)


def _sized(encoder: Encoder, size: Term, node: Node) -> Term:
    """The size of an I or a 1, which is its subscript if the relation can depend on that."""
    survey = encoder.survey
    if len(node.args) == 1 and survey.domains.get(node.args[0].text) and _depends_on_sizes(encoder):
        encoder.dimensions.equate(size, encoder.term(node.args[0]))
    return size


def _depends_on_sizes(encoder: Encoder) -> bool:
    """Whether sizes keep the names that the text gives them: if the values can depend on them."""
    survey = encoder.survey
    has_totals = any(node.text in ("tr", "det") for node in survey.by_op["function"])
    has_totals |= any(letter(each) == "1" for each in survey.names)
    return (
        has_totals or any(map(survey.by_op.get, ("sum", "column")))
    ) and encoder.wants_specific()


def _with_declared_size(encoder: Encoder, node: Node, term: Term) -> None:
    """Where the relation has the letter that the text gave as a size, the array has that size."""
    survey = encoder.survey
    for size, written in zip(term.shape, survey.knowledge.size(node), strict=False):
        name = Node("name", written)
        is_fixed = survey.domains.get(written) == "size" and name not in survey.dependence
        if size != ONE and is_fixed and _depends_on_sizes(encoder):
            encoder.dimensions.equate(size, encoder.term(name))


def special(encoder: Encoder, node: Node) -> Term | None:
    """The identity, the vector of ones, Kronecker's delta, or a part of another array."""
    kinds, kind = encoder.survey.kinds, encoder.survey.kinds.get(node.text)
    if stem(node) in ("I", BOLD + "I", r"\mathbb I", "Id") and kind == MATRIX:
        encoder.identities += 1
        size = encoder.dimensions.size(f"I {encoder.identities}")
        return apply("identity", _sized(encoder, size, node))
    if stem(node) == BOLD + "1" and kind == COLUMN:
        return apply("ones", _sized(encoder, encoder.dimensions.size(f"ones {node}"), node))
    if node.text == r"\delta_#_#" and not kind and encoder.wants_specific():
        indices = encoder.terms(node.args)
        binders.presuppose_in_range(encoder, indices)
        return apply("delta", *indices)
    if not (node.args and kinds) or node.text.replace("_#", "") not in (
        stem(node),
        stem(node) + "^#",
    ):
        return None
    bare = stem(node).replace(BOLD, "")
    for whole in encoder.survey.names:
        if not is_plain(whole) or whole.text != stem(whole) or whole.text not in kinds:
            continue
        if whole in encoder.survey.dependence or any(
            node in v for v in encoder.survey.dependence.values()
        ):
            continue
        is_same = whole.text.replace(BOLD, "") == bare
        is_capitalised = whole.text.replace(BOLD, "") == bare.upper() and is_capital(whole)
        rank = 2 if kinds[whole.text] == MATRIX else 1
        if not kind and len(node.args) == rank and (is_same or (is_capitalised and rank == 2)):
            if encoder.wants_specific():
                encoder.conventions[f"{_shown(node)} is an entry of {_shown(whole)}"] = None
                return _entry_of(encoder, encoder.term(whole), encoder.terms(node.args))
        elif (
            kind == COLUMN
            and len(node.args) == 1
            and rank == 2
            and is_capitalised
            and letter(node) == "x"
            and encoder.wants_specific()
        ):
            return _row(encoder, node, whole)
    return None


def _row(encoder: Encoder, node: Node, whole: Node) -> Term:
    matrix, index = encoder.term(whole), encoder.term(node.args[0])
    binders.presuppose_within(encoder, index, matrix.shape[0])
    encoder.conventions[f"{_shown(node)} is a row of {_shown(whole)}"] = None
    place = Sym("place", "integer")
    return build.bind("column", place, apply("entry", matrix, index, place), ONE, matrix.shape[1])


def _shown(name: Node) -> str:
    return repr(name).replace(BOLD, "") if is_bold(name) else repr(name)


def described(encoder: Encoder, node: Node, term: Term) -> Term:
    """The term, after noting what the text's adjectives say of it."""
    _with_declared_size(encoder, node, term)
    if not term.shape or ONE in term.shape or not isinstance(term, Sym):
        return term
    if node in encoder.survey.rooted:
        root = _root(encoder, node, square(encoder, term).shape)
        return build.mul(root, root)
    said = encoder.survey.knowledge.properties(node)
    if letter(node) in _SYMMETRIC_BY_CUSTOM and term.shape[0] == term.shape[1]:
        said |= {"symmetric"}
    if "orthogonal" in said and len(set(encoder.survey.knowledge.size(node))) > 1:
        said = said - {"orthogonal"} | {_COLUMNS}  # It is not square.
    for word in sorted(said & _ADJECTIVES.keys()):
        if encoder.wants_specific():
            matrix = term if word in (_COLUMNS, _ROWS) else square(encoder, term)
            verb = "has" if word in (_COLUMNS, _ROWS) else "is"
            encoder.hypotheses[_ADJECTIVES[word](matrix)] = f"{_shown(node)} {verb} {word}"
    return term


def _has_orthonormal_columns(matrix: Term) -> Term:
    return apply("eq", build.mul(transpose(matrix), matrix), apply("identity", matrix.shape[1]))


_COLUMNS, _ROWS = "orthonormal columns", "orthonormal rows"
_ADJECTIVES: dict[str, Callable[[Term], Term]] = {
    "symmetric": lambda a: apply("eq", transpose(a), a),
    "idempotent": lambda a: apply("eq", build.mul(a, a), a),
    "orthogonal": _has_orthonormal_columns,
    _COLUMNS: _has_orthonormal_columns,
    _ROWS: lambda a: _has_orthonormal_columns(transpose(a)),
}

OPERATIONS: dict[str, Callable[[Encoder, Node], Term]] = {
    "mul": _product,
    "pow": _power,
    "transpose": _transposed,
    "norm": _norm,
    "inner": _inner,
    "matrix": _matrix,
    "entry": _entry,
    "column": _column,
    "opaque": _unknown_operator,
}
