"""The search for one edit of the author's text that makes a failing step provable."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from symcheck.documents.algebra.facts.rules import keys_of
from symcheck.documents.algebra.judging import edits
from symcheck.documents.algebra.judging.comparison import Comparison, Encoding, Grounds
from symcheck.documents.algebra.judging.edits import FREE_CONSTANTS, Edit, Place
from symcheck.documents.algebra.judging.screening import (
    EQUAL,
    MAX_TOTAL_STEPS,
    NEGLIGIBLE,
    NoValue,
    Value,
    difference,
    size_of,
)
from symcheck.documents.algebra.meaning.draws import DRAWS
from symcheck.documents.algebra.syntax import (
    ONE,
    TWO,
    Node,
    combined,
    factors_of,
    is_bold,
    negated,
    transformed,
)
from symcheck.terms.build import ShapeError

MAX_EDITS, MAX_PROOFS, MAX_NAMES = 160, 3, 6
_MAX_REENCODED = 16_000
"""In operations: a large statement gets fewer edits."""
PLAIN_SLIPS = frozenset(("square", "letter", "inverse", "function"))
ALL_SLIPS = PLAIN_SLIPS | {"shift", "drop", "times", "over"}
_USUAL_FACTORS = (2, 4, Fraction(1, 2), Fraction(1, 4))


class Licence(NamedTuple):
    """Which edits count as evidence in a step, besides those of signs and numbers."""

    is_step: bool
    has_factors: bool = True
    scalars: frozenset[str] = frozenset()
    """The kinds of edit that count if they leave the side with the same names."""
    has_any: bool = False
    """Any at all, since something else shows that the step is a slip."""
    matrices: frozenset[Node] = frozenset()
    """Those that may have been transposed or misplaced."""


class Repair(NamedTuple):
    edit: Edit
    is_on_left: bool
    grounds: Grounds
    failing: Encoding


class Search:
    def __init__(
        self, comparison: Comparison, spans: list[range], licence: Licence, may_vanish: bool = False
    ) -> None:
        """`spans` are where the two sides stand, since only the author's own text is edited. They
        `may_vanish` if the chain ends in 0."""
        self._may_vanish = may_vanish
        self._comparison, self._spans, self._licence = comparison, spans, licence

    def repair(self, sides: tuple[int, ...]) -> Repair | None:
        """`sides` are those that may be edited: 0 for the left and 1 for the right."""
        comparison, attempts = self._comparison, 0
        for encoding in comparison.failures if comparison.holds is False else ():
            most = min(MAX_EDITS, _MAX_REENCODED // encoding.size)
            for side, edit in islice(self._edits(encoding, sides), most):
                edited = self._edited(side, edit.place, edit.new)
                gap = self._gap(encoding, edited)
                if encoding.point is not None and encoding.point.steps > MAX_TOTAL_STEPS:
                    break
                if gap is None or gap[1] > EQUAL:
                    continue
                repaired = comparison.with_sides(*edited)
                if not repaired.holds or (_has_vanished(repaired) and not self._may_vanish):
                    continue
                if (
                    comparison.survey.has_misfit
                    and edit.kind not in ("transpose", "order")
                    and not repaired.survey.has_misfit
                ):
                    return None
                if edit.kind == "transpose" and self._is_other_layout(encoding):
                    return None
                is_unlikely = _cancels(edit) and not self._licence.has_any
                if attempts == MAX_PROOFS or is_unlikely or self._is_deliberate(edit, *edited):
                    return None
                attempts += 1
                if grounds := repaired.proof:
                    return Repair(edit, side == 0, grounds, encoding)
        return None

    def _is_other_layout(self, encoding: Encoding) -> bool:
        """Whether a derivative is only laid out as the transpose of the usual one."""
        left, right = self._comparison.sides
        if not self._comparison.survey.by_op["diff"]:
            return False
        gap = self._gap(encoding, (left, Node("transpose", "", (right,))))
        return gap is not None and gap[1] <= EQUAL

    def _is_deliberate(self, edit: Edit, left: Node, right: Node) -> bool:
        """Whether the edit undoes all that the step does, so that the change was surely meant."""
        is_step = self._licence.is_step
        has_only_laws = len(self._comparison.used) == len(self._comparison.survey.by_op[DRAWS])
        if not has_only_laws or left.op == "diff":
            return False
        left, right = transformed(left, _without_unit), transformed(right, _without_unit)
        is_among_arrays = edit.kind == "sign" and self._comparison.survey.kinds
        if is_step and (edit.place.is_exponent or is_among_arrays):
            return left == right  # Only a term's sign can be the price of moving its scalars.
        return _plain(left, is_step) == _plain(right, is_step)

    def _edits(self, encoding: Encoding, sides: tuple[int, ...]) -> Iterator[tuple[int, Edit]]:
        """The surest kinds first."""
        both, licence = self._comparison.written, self._licence
        found = [
            (side, place)
            for side in sides
            for place in edits.places(both[side], both[1 - side])
            if place.node.start in self._spans[side]
        ]
        for side, place in found:
            yield from ((side, edit) for edit in edits.signs_and_numbers(place))
        found = [
            (side, place) for side, place in found if not (place.is_index or place.is_in_event)
        ]
        for side, place in found if licence.has_factors else ():
            yield from ((side, edit) for edit in self._by_multiple(encoding, side, place))
        for side, place in found if licence.matrices else ():
            yield from ((side, edit) for edit in edits.of_matrices(place, set(licence.matrices)))
        if licence.scalars or licence.has_any:
            yield from sorted(
                self._of_scalars(encoding, found), key=lambda e: e[1].kind not in PLAIN_SLIPS
            )

    def _of_scalars(
        self, encoding: Encoding, found: list[tuple[int, Place]]
    ) -> Iterator[tuple[int, Edit]]:
        both, survey = self._comparison.written, encoding.encoder.survey
        keys = keys_of(*both)
        names = [n for n in survey.names if n.text in keys or (not n.args and n in survey.free)]
        names = [
            n
            for n in names
            if n not in survey.heads and n.text not in survey.kinds and not is_bold(n)
        ]
        for side, place in found:
            node = place.node
            base = node.args[0] if node.op == "pow" else node
            for edit in edits.of_scalars(place, names[:MAX_NAMES]):
                is_array = base.op == "name" and (base.text in survey.kinds or is_bold(base))
                if edit.kind in ("square", "shift") and is_array:
                    continue  # It may be a projection.
                if edit.kind == "drop" and any(n.text in survey.kinds for n in node.free):
                    continue
                if side == 0 and edit.kind != "square":
                    continue
                is_licensed = edit.kind in self._licence.scalars and _keeps_names(both[side], edit)
                if self._licence.has_any or is_licensed:
                    yield side, edit

    def _by_multiple(self, encoding: Encoding, side: int, place: Place) -> Iterator[Edit]:
        """The simple multiple of a term or a number, if any, with which the sides agree."""
        node, licence = place.node, self._licence
        is_number = node.op == "number" and node.text.isdigit() and not place.is_exponent
        if not (place.is_term or is_number) or not self._comparison.sides[side].free:
            return
        if node.text in FREE_CONSTANTS or any(name.text in ("C", "K") for name in node.free):
            return  # Such a constant may have absorbed the factor.
        doubled = self._gap(encoding, self._edited(side, place, Node("mul", "", (TWO, node))))
        gap = encoding.values[0] - encoding.values[1]
        if doubled is None or size_of(gap - doubled[0]) < EQUAL * size_of(gap):
            return
        step = gap - doubled[0]
        scale = 1 + (
            gap / step
            if isinstance(gap, float)
            else float((gap * step).sum() / (step * step).sum())
        )
        simple = Fraction(scale).limit_denominator(100) if abs(scale) < 100 else Fraction(0)
        if abs(simple - Fraction(scale)) > 1e-6 and not place.is_outer:
            for value in (2, Fraction(1, 2)) if place.is_term and not is_number else ():
                yield Edit("factor", place, Node("mul", "", (edits.number(Fraction(value)), node)))
            for value in (int(node.text) * 2, int(node.text) // 2) if is_number else ():
                yield Edit("number", place, Node("number", str(value or 3)))
            return
        if simple in (0, 1, -1) or simple.denominator > 16 or abs(simple - Fraction(scale)) > 1e-6:
            return
        if is_number and (whole := simple * int(node.text)).denominator == 1:
            yield Edit("number", place, edits.number(whole))
        elif (
            abs(simple) in _USUAL_FACTORS
            or licence.has_any
            or ("times" in licence.scalars and place.parent)
        ):
            yield Edit("factor", place, Node("mul", "", (edits.number(simple), node)))

    def _edited(self, side: int, place: Place, new: Node) -> tuple[Node, Node]:
        left, right = self._comparison.written
        changed = place.rebuild(new)
        return self._comparison.rewritten((left, changed) if side else (changed, right))

    def _gap(self, encoding: Encoding, sides: tuple[Node, Node]) -> tuple[Value, float] | None:
        """Left less right, and their relative difference."""
        assert encoding.point is not None
        # An edit may bring in a name or a shape that the encoder has not met.
        with suppress(NoValue, ShapeError, ValueError, KeyError):
            left, right = map(
                encoding.point.value, encoding.encoder.sides(*map(self._comparison.aspect, sides))
            )
            if getattr(left, "shape", ()) == getattr(encoding.values[0], "shape", ()):
                return left - right, difference(left, right)
        return None


def _cancels(edit: Edit) -> bool:
    """Whether it turns a factor into 3/3 or 1^n, which nobody would have meant to write."""
    parent = edit.place.parent
    is_base = edit.kind == "sign" and edit.place.position == 0
    if not (edit.kind == "number" or is_base) or parent is None:
        return False
    others = [part for part in parent.args if part is not edit.place.node]
    return (parent.op == "div" and others == [edit.new]) or (parent.op == "pow" and edit.new == ONE)


def _without_unit(node: Node) -> Node | None:
    """x for x^1, and a product without a factor a/a, as an edit may leave them."""
    if node.op == "pow" and node.args[1] == ONE:
        return node.args[0]
    if node.op == "mul":
        kept = [part for part in node.args if part.op != "div" or part.args[0] != part.args[1]]
        return combined("mul", kept) if 0 < len(kept) < len(node.args) else None
    return None


def _has_vanished(repaired: Comparison) -> bool:
    """Whether the edit only makes a side with names come to 0."""
    encoding = next(each for each in repaired.encodings() if each.holds)
    return all(side.letters for side in repaired.sides) and size_of(encoding.values[0]) < NEGLIGIBLE


def _keeps_names(side: Node, edit: Edit) -> bool:
    old, new = edit.place.node, edit.new
    if edit.kind == "letter":
        # Only x_1 twice, for x_1 and x_2: another letter may be equal to this one, or irrelevant.
        is_sibling = old.text == new.text and new not in side.free
        return is_sibling and old in edit.place.rebuild(new).free
    return side.free == edit.place.rebuild(new).free


def _plain(node: Node, keeps_order: bool) -> Node:
    """With factors sorted, and terms too unless it `keeps_order`."""
    parts = [_plain(part, keeps_order) for part in node.args]
    if node.op == "mul":
        factors = [factor for part in parts for factor in factors_of(part) if factor != ONE]
        return combined("mul", sorted(factors, key=repr))
    if node.op == "pow" and node.args[1] == TWO and parts[0].op == "add":
        opposite = _plain(parts[0].with_args(map(negated, parts[0].args)), keeps_order)
        parts[0] = min(parts[0], opposite, key=repr)
    return node.with_args(
        sorted(parts, key=repr) if node.op == "add" and not keeps_order else parts
    )
