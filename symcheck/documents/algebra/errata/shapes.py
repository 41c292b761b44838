"""Products, sums and equations whose declared sizes do not fit, but would with one change.

A vector may be a column or a row, anything may be added to each row or column, and a derivative
may have either layout. So none of these is ever at fault.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice, pairwise, product

from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.sizes import (
    ANY,
    Shape,
    is_declared_once,
    may_know_matrix,
    sizes_of,
)
from symcheck.documents.algebra.errata.trials import replaced
from symcheck.documents.algebra.facts.scope import EQUALITIES
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import ONE, Node, is_bold, negated, walk
from symcheck.documents.claims import Ruling

_SCALAR = ("1", "1")
_MOST_VECTORS, _MOST_EDITS = 4, 24


class _Misfit(Exception):
    def __init__(self, node: Node, reason: str) -> None:
        self.node, self.reason = node, reason


def _differ(one: str, other: str) -> bool:
    return one != other and (ANY not in (one, other) or "1" in (one, other))


def _spelt(shape: Shape) -> str:
    words = {(ANY, "1"): "a column", ("1", ANY): "a row"}
    return words.get(shape, "a matrix") if ANY in shape else " × ".join(shape)


def _shape(node: Node, known: Mapping[Node, Shape]) -> Shape | None:
    """None if it is not known. Raises `_Misfit`."""
    if node.op == "name":
        return known.get(node)
    if node.op in ("opaque", "diff", "entry"):
        return None
    parts = [_shape(arg, known) for arg in node.args]
    if node.op in ("number", "constant", "norm") or node.text in ("tr", "det"):
        return _SCALAR
    if node.op == "transpose":
        return parts[0] and parts[0][::-1]
    if node.op in ("neg", "sum") or (node.op == "div" and parts[1] == _SCALAR):
        return parts[0]
    if node.op == "pow" and node.args[1] == negated(ONE):
        return parts[0] if parts[0] and not _differ(*parts[0]) else None
    if node.op == "mul" and not node.text:
        return _product(node, parts)
    return _common(node, parts) if node.op in ("add", "relation") else None


def _product(node: Node, parts: list[Shape | None]) -> Shape | None:
    found: Shape | None = _SCALAR
    is_whole = True
    for factor, shape in zip(node.args, parts, strict=True):
        if shape is None:
            is_whole &= _looks_scalar(factor)
            found = found if _looks_scalar(factor) else _SCALAR
        elif found is None or found == _SCALAR:
            found = shape
        elif shape != _SCALAR and not _differ(found[1], shape[0]):
            found = found[0], shape[1]
        elif shape == found and "1" in shape and ANY not in shape:
            return None  # Two vectors side by side: a dot product, or one entry by entry.
        elif shape != _SCALAR:
            raise _Misfit(node, f"{_spelt(found)} cannot multiply {_spelt(shape)}")
    return found if (is_whole and found != _SCALAR) or None not in parts else None


def _looks_scalar(node: Node) -> bool:
    """Whether it is made of numbers and of letters that are seldom anything else."""
    return all(
        n.text in (r"\alpha", r"\eta", r"\gamma", r"\lambda", "n", "N", "m") for n in node.free
    )


def _common(node: Node, parts: list[Shape | None]) -> Shape | None:
    verb = "be added to" if node.op == "add" else "equal"
    shapes = [shape for shape in parts if shape and "1" not in shape]
    for one, other in pairwise(shapes):
        if any(map(_differ, one, other)):
            raise _Misfit(node, f"{_spelt(one)} cannot {verb} {_spelt(other)}")
    if shapes:
        return shapes[0]
    vectors = [shape for shape in parts if shape and shape != _SCALAR and ANY not in shape]
    for one, other in pairwise(vectors):
        # A row and a column of unlike lengths may be broadcast, and of one length may be equated.
        is_crossed, is_turned = one.index("1") != other.index("1"), one == other[::-1]
        is_excused = is_crossed and is_turned != (node.op == "add")
        if one != other and not is_excused:
            raise _Misfit(node, f"{_spelt(one)} cannot {verb} {_spelt(other)}")
    return parts[0] if len(set(parts)) == 1 else None


def _misfit(tree: Node, sizes: Mapping[Node, tuple[str, ...]]) -> _Misfit | None:
    """The fault with every vector a column, if there is one however the vectors lie."""
    vectors = [name for name, size in sizes.items() if len(size) == 1][:_MOST_VECTORS]
    known = {name: (size[0], size[1]) for name, size in sizes.items() if len(size) == 2}
    first = None
    for lying in product((1, -1), repeat=len(vectors)):
        for vector, way in zip(vectors, lying, strict=True):
            known[vector] = (sizes[vector][0], "1") if way == 1 else ("1", sizes[vector][0])
        try:
            _shape(tree, known)
        except _Misfit as misfit:
            first = first or misfit
        else:
            return None
    return first


def _edits(site: Site, tree: Node) -> Iterator[tuple[Node, Node, str]]:
    """Each change of order or transpose: the part, what it becomes, and that in LaTeX."""
    for node in (node for node in walk(tree) if node.op == "mul"):
        arrays = [part for part in node.args if not _looks_scalar(part)]
        for part in (part for part in arrays if part.op == "transpose"):
            yield part, part.args[0], site.enclosed(part.args[0])[1]
        if len(node.args) == 2:
            swapped = node.args[::-1]
            yield node, node.with_args(swapped), " ".join(site.enclosed(a)[1] for a in swapped)
        for part in (part for part in arrays if part.op != "transpose"):
            quote = site.enclosed(part)[1]
            quote = f"({quote})" if part.op == "pow" or "^" in part.text else quote
            yield part, Node("transpose", "", (part,)), quote + r"^\top"


def _may_be_matrix(node: Node) -> bool:
    if node.op in ("transpose", "pow"):
        return node.op == "transpose" or _may_be_matrix(node.args[0])
    return node.op == "name" and (is_capital(node) or is_bold(node))


def misfit(site: Site) -> Iterator[Ruling]:
    """A line whose sizes fit in no way, and fit with vectors as columns after one change."""
    line = site.line
    if not may_know_matrix(site):
        return
    products = [n for n in walk(*line.trees) if n.op == "mul" and any(map(_may_be_matrix, n.args))]
    if not products or any(
        each.with_args(each.args[::-1]) in products[k + 1 :] for k, each in enumerate(products)
    ):
        return  # AB beside BA speaks of square matrices.
    is_equation = all(line.chain.relation(k) in EQUALITIES for k in range(len(line.chain.signs)))
    whole = Node("relation" if is_equation else "list", "", tuple(line.trees))
    sizes = sizes_of(site, whole)
    if len(sizes) < 2 or not site.is_read or (fault := _misfit(whole, sizes)) is None:
        return
    columns = {name: (*size, "1")[:2] for name, size in sizes.items()}
    for old, new, repair in islice(_edits(site, fault.node), _MOST_EDITS):
        if _misfit(replaced(whole, old, new), columns) is None:
            if not is_declared_once(site, fault.node):
                return
            place = old if old.op == new.op else site.enclosed(old)[0]
            message = f"by the sizes declared, {fault.reason}; they fit with {repair}"
            yield finding("suspect-shape", message, place, repair)
            return
