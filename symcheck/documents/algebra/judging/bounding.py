"""An inequality as an equation, once a few parts of its sides are replaced by their bounds.

A part is replaced only where the whole side is known to move with it or against it: through sums,
means, extremes, increasing functions, and factors of known sign.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from symcheck.documents.algebra.facts.chance_notation import is_divergence
from symcheck.documents.algebra.facts.lines import Premise
from symcheck.documents.algebra.facts.standard_bounds import is_sharp, upper_bounds
from symcheck.documents.algebra.judging.comparison import Comparison, Grounds
from symcheck.documents.algebra.judging.denials import is_of_either_sign
from symcheck.documents.algebra.judging.rewriting import distance, mismatch, rewritings
from symcheck.documents.algebra.meaning.kinds import COLUMN, MATRIX, key_of
from symcheck.documents.algebra.meaning.signs import SIZES_AND_RATES, Signs, is_rising
from symcheck.documents.algebra.syntax import ONE, ZERO, Node, combined, everywhere, negated, walk

MAX_ROUNDS, MAX_TRIED, MAX_MOVES = 3, 3, 60
_MONOTONE = frozenset(("sum", "int", "max", "min", "lim"))
_Conditions = tuple[tuple[Node, str], ...]
"""Formulas, each with the sign by which it is taken to compare with 0."""


class _Move(NamedTuple):
    """A formula after one replacement."""

    node: Node
    wording: str
    conditions: _Conditions = ()

    def into(self, parent: Node, place: int, conditions: _Conditions = ()) -> _Move:
        args = (*parent.args[:place], self.node, *parent.args[place + 1 :])
        return _Move(parent.with_args(args), self.wording, (*self.conditions, *conditions))


class _State(NamedTuple):
    low: Node
    high: Node
    moves: tuple[_Move, ...] = ()


class Bounding:
    def __init__(self, written: Comparison, stated: Sequence[Premise] = ()) -> None:
        """`stated` are the text's inequalities."""
        self._scope, self._written = written.scope, written
        self._parts = {node: node for node in walk(*written.sides)}
        self._stated = [
            each if each.relation[0] == "l" else each._replace(left=each.right, right=each.left)
            for each in stated
        ]

    def proof(self) -> Grounds | None:
        """None for a strict inequality."""
        return self._search(self._written.relation, MAX_ROUNDS)

    def reverse_proof(self) -> Grounds | None:
        """Of the opposite inequality, by one bound that is seldom attained."""
        found = self._search({"le": "ge", "ge": "le"}.get(self._written.relation, ""), 1)
        return found if found and is_sharp(found.citations[0]) and not found.citations[1:] else None

    def _search(self, relation: str, rounds: int) -> Grounds | None:
        if relation not in ("le", "ge") or self._written.survey.is_complex:
            return None
        left, right = (everywhere(side, _with_sign_outside) for side in self._written.sides)
        state = _State(left, right) if relation == "le" else _State(right, left)
        for _ in range(rounds):
            following = {each[:2]: each for each in islice(self._following(state), MAX_MOVES)}
            nearest = sorted(following.values(), key=lambda each: distance(each.low, each.high))
            for each in nearest[:MAX_TRIED]:
                if grounds := self._equal(each):
                    return grounds
            if not nearest or distance(*nearest[0][:2]) >= distance(state.low, state.high):
                break
            state = nearest[0]
        return None

    def _following(self, state: _State) -> Iterator[_State]:
        for move in self._moves(state.low, 1, frozenset()):
            yield _State(move.node, state.high, (*state.moves, move))
        for move in self._moves(state.high, -1, frozenset()):
            yield _State(state.low, move.node, (*state.moves, move))

    def _equal(self, state: _State) -> Grounds | None:
        plain = Comparison(self._scope, "eq", state.low, state.high)
        with_facts = islice(rewritings(plain), 1) if plain.left != plain.right else ()
        for way in chain([plain] * (mismatch(*plain.sides) < 2), with_facts):
            if way.holds and not way.has_vanished and (grounds := way.proof):
                signs = dict.fromkeys(each for move in state.moves for each in move.conditions)
                if any(self._is_denied(*each) for each in signs):
                    return None
                conditions = (f"{self._quoted(node)} {sign} 0" for node, sign in signs)
                wordings = (move.wording for move in state.moves)
                return Grounds((*conditions, *grounds.conditions), (*wordings, *grounds.citations))
        return None

    def _is_denied(self, node: Node, sign: str) -> bool:
        """Whether the text gives a formula the other sign, or may leave its sign to chance."""
        scope = self._scope
        if any(is_of_either_sign(scope, each) for each in node.free):
            return True
        opposite = Comparison(scope, "ge" if sign == "≤" else "le", node, ZERO)
        return node.op != "call" and bool(opposite.holds and opposite.proof)

    def _is_below_one(self, order: Node) -> bool:
        bounds = self._scope.bounds((order,), is_simple=True) if order.op == "name" else ()
        return any(each[:3] in (("lt", order, ONE), ("gt", ONE, order)) for each in bounds)

    def _signs(self) -> Signs:
        def stated(name: Node) -> int:
            return self._scope.sign(name) or int("nonnegative" in self._scope.properties(name))

        return Signs(stated, SIZES_AND_RATES)

    def _sign(self, *factors: Node) -> tuple[int, _Conditions]:
        """That of their product, with the conditions on which it rests."""
        signs = self._signs()
        is_scalar = not any(self._is_array(factor) for factor in factors)
        return is_scalar * signs.of(combined("mul", factors)), _presupposed(signs)

    def _is_array(self, node: Node, kinds: tuple[str, ...] = (COLUMN, MATRIX)) -> bool:
        """Whether it may be no number, or is a determinant in bars."""
        if node.op in ("name", "call"):
            return self._written.survey.kinds.get(key_of(node)) in kinds
        if node.op in ("norm", "inner", "function"):
            return node.text == "abs" and self._is_array(node.args[0], (MATRIX,))
        return any(self._is_array(part, kinds) for part in node.args)

    def _quoted(self, node: Node) -> str:
        return self._scope.line.quoted(self._parts[node]) if node in self._parts else repr(node)

    def _moves(self, node: Node, way: int, bound: frozenset[Node]) -> Iterator[_Move]:
        """Formulas no less than the node if `way` is 1, and no greater if it is −1."""
        if node not in bound:
            yield from self._bounds(node, way)
        for place, part in enumerate(node.args):
            trend, conditions = self._trend(node, place)
            inner = bound | {node.args[1]} if node.op in _MONOTONE else bound
            for move in self._moves(part, way * trend, inner) if trend else ():
                needed = self._domain(node, place, part if way * trend > 0 else move.node)
                if needed is not None:
                    yield move.into(node, place, (*conditions, *needed))

    def _bounds(self, node: Node, way: int) -> Iterator[_Move]:
        for each in self._stated:
            old, new = (each.left, each.right)[::way]
            if old == node and old.free:
                yield _Move(new, each.citation)
        signs = self._signs()
        is_determinant = node.text == "abs" and self._is_array(node)
        orders = node.args[1:] if node.op == "norm" and way > 0 else ()
        is_size = not is_determinant and not any(map(self._is_below_one, orders))
        for found in upper_bounds(node, signs) if way > 0 and is_size else ():
            yield _Move(found.value, found.wording, _presupposed(signs, found.positive))
        size = Node("function", "abs", (node,))
        if way > 0 and size in self._parts and not self._is_array(size):
            yield _Move(size, "x ≤ |x|")
        for place, term in enumerate(node.args) if node.op == "add" else ():
            unsigned = term.args[0] if term.op == "neg" else term
            is_positive = is_divergence(unsigned) or unsigned.op == "var"
            sign, conditions = (1, ()) if is_positive else self._sign(unsigned)
            if sign * (1 if unsigned is term else -1) == -way:
                yield _Move(ZERO, "the sign of a dropped term", conditions).into(node, place)

    def _trend(self, node: Node, place: int) -> tuple[int, _Conditions]:
        """1 if a node grows with one of its parts, −1 if it falls, and 0 if that is not known."""
        others = (*node.args[:place], *node.args[place + 1 :])
        match node.op, place:
            case ("add", _) | ("E", 2):
                return 1, ()
            case "neg", _:
                return -1, ()
            case ("mul", _) | ("div", 0):
                return self._sign(*others)
            case "div", 1:
                sign, conditions = self._sign(*others)
                return -sign, conditions
            case "pow", 0:
                return self._sign(*others)
            case "function", _:
                is_natural = node.text in ("log", "exp", "sqrt") and not others
                return int(is_natural or node.text in ("max", "min")), ()
        return int(node.op in _MONOTONE and place == 0 and is_rising(node)), ()

    def _domain(self, node: Node, place: int, least: Node) -> _Conditions | None:
        """The conditions under which a trend holds from `least` upwards; None if it may not."""
        is_own = least is node.args[place]
        if node.op == "function":
            is_safe = is_own or node.text not in ("log", "sqrt")
        else:
            is_safe = (node.op, place) not in (("pow", 0), ("div", 1))
        if is_safe:
            return ()
        sign, conditions = self._sign(least)
        if sign == 0 and node.op == "pow" and node.args[1].free and is_own:
            return ((least, "≥"),)
        return conditions if sign > 0 and least != ZERO else None


def _presupposed(signs: Signs, positive: Node | None = None) -> _Conditions:
    found = {node: "≥" if sign > 0 else "≤" for node, sign in signs.presupposed.items()}
    return tuple((found | ({positive: ">"} if positive else {})).items())


def _with_sign_outside(node: Node) -> Node | None:
    places = (2,) if node.op == "E" else (0,) if node.op in ("sum", "int") else ()
    for place in range(len(node.args)) if node.op == "mul" else places:
        if node.args[place].op == "neg":
            return negated(_Move(node.args[place].args[0], "").into(node, place).node)
    return None
