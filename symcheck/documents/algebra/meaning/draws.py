"""Names whose law, moments or independence the text gives, as the prover's hypotheses.

The statements travel in a `draws` node that is added to each side and is worth 0. So their names
count as present on both sides, and get their kinds together with those of the relation.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from symcheck.documents.algebra.meaning import families
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import NOTHING, Node, negated
from symcheck.terms import build, laws
from symcheck.terms.build import ONE, OO, ShapeError, apply, bind
from symcheck.terms.nodes import App, Sym, Term

if TYPE_CHECKING:
    from symcheck.documents.algebra.meaning.encoder import Encoder

DRAWS = "draws"
_MEMBER = Sym("index of a member", "integer")


class Draw(NamedTuple):
    """What is supposed of a name, or of each member of a sequence. The rest is `NOTHING`."""

    subject: Node
    law: Node = NOTHING
    mean: Node = NOTHING
    variance: Node = NOTHING
    given: Node = NOTHING
    """A list of names."""
    among: Node = NOTHING
    """A list of the names that are independent, this one with them."""

    @property
    def parameters(self) -> frozenset[Node]:
        return self.law.free | self.mean.free | self.variance.free


def index_of(subject: Node) -> Node | None:
    """The i of X_i, which makes it stand for each member of a sequence."""
    is_member = len(subject.args) == 1 and subject.args[0].text in INDEX_LETTERS
    return subject.args[0] if is_member else None


def carried(draws: Iterable[tuple[Draw, str]]) -> Node:
    """The node for some draws. With each comes `iid`, `independent` or nothing, for a sequence."""
    parts = []
    for draw, tie in draws:
        parts.append(Node("draw", tie, tuple(draw)))
        if draw.law.text == families.JOINT_NORMAL:
            gap = Node("add", "", (draw.subject, negated(draw.law.args[0])))
            parts.append(Node("mul", "", (Node("transpose", "", (gap,)), draw.law.args[1], gap)))
    return Node(DRAWS, "", tuple(parts))


class Draws:
    def __init__(self, encoder: Encoder, are_usable: bool) -> None:
        """They are not usable where the means are over several laws, or given an event."""
        self._encoder, survey = encoder, encoder.survey
        bound = {node.args[1] for node in (*survey.binders, *survey.by_op["diff"])}
        self._ties = {Draw(*node.args): node.text for node in survey.by_op["draw"] if are_usable}
        self._draws = {
            draw.subject.text if index_of(draw.subject) else draw.subject: draw
            for draw in self._ties
            if draw.subject.op == "name"
            and bound.isdisjoint((draw.parameters | {draw.subject}) - {index_of(draw.subject)})
        }
        self.conditions: list[Node] = []
        """The random names on which laws depend."""
        for draw in self._draws.values():
            if draw.law.text == "Binomial" and draw.law.args[0].op == "name":
                survey.domains[draw.law.args[0].text] = "size"

    def _draw(self, name: Node) -> Draw | None:
        return self._draws.get(name) or self._draws.get(name.text)

    def has(self, name: Node) -> bool:
        return self._draw(name) is not None

    def settle(self, is_random: Callable[[Node], bool]) -> set[Node]:
        """Decide which parameters are random, and return the others."""
        names = {n for draw in self._draws.values() for n in draw.parameters | draw.given.free}
        random = {name for name in names if self.has(name) or is_random(name)}
        self.conditions = sorted(random, key=repr)
        return names - random

    @property
    def symbols(self) -> dict[Node, Sym]:
        """Those of the names that are no members of a sequence."""
        return {key: self._symbol(d) for key, d in self._draws.items() if isinstance(key, Node)}

    def _symbol(self, draw: Draw) -> Sym:
        subject = draw.subject
        lengths = (OO,) if index_of(subject) else ()
        label = subject.text if lengths else repr(subject)
        return Sym(label, "real", self._encoder.shape(subject.text), lengths, is_random=True)

    def symbol(self, name: Node) -> Term | None:
        if (draw := self._draw(name)) is None:
            return None
        symbol = self._symbol(draw)
        return apply("item", symbol, self._encoder.term(name.args[0])) if symbol.lengths else symbol

    def supposed(self) -> Term:
        """Add the hypotheses to the encoder's. The term is 0."""
        for draw in self._draws.values():
            index = index_of(draw.subject)
            try:
                with self._encoder.binding({index: _MEMBER} if index else {}):
                    statements = self._statements(draw)
            except ShapeError:
                continue
            statements = [
                bind("forall", _MEMBER, each, ONE, OO) if _MEMBER in each.free else each
                for each in statements
            ]
            if index and self._ties[draw]:
                statements.append(apply(self._ties[draw], self._symbol(draw)))
            among = [self._symbol(other) for n in draw.among.args if (other := self._draw(n))]
            statements += [apply("independent", *among)] if len(among) > 1 else []
            self._encoder.hypotheses |= dict.fromkeys(statements, "")
        return build.ZERO

    def _statements(self, draw: Draw) -> list[Term]:
        encoder = self._encoder
        value = encoder.term(draw.subject)
        parents = [n for n in self.conditions if n in draw.parameters | draw.given.free]
        if parents and (index_of(draw.subject) or draw.law == NOTHING):
            return []
        if draw.law == NOTHING:
            moments = (("E", draw.mean), ("var", draw.variance))
            stated = [(op, encoder.term(node)) for op, node in moments if node != NOTHING]
            return [] if value.shape else [apply("eq", apply(op, value), m) for op, m in stated]
        parameters = encoder.terms(draw.law.args)
        if draw.law.text == families.JOINT_NORMAL and value.shape and parameters[1].shape:
            if parameters[0] == build.ZERO:
                parameters[0] = apply("zeros", *value.shape)
            for size in (*parameters[0].shape[:1], *parameters[1].shape):
                encoder.dimensions.equate(value.shape[0], size)
        law = apply(draw.law.text, *parameters)
        given = [encoder.chance.outcomes(name)[0] for name in parents]
        stated_law = apply("distributed", value, law, *given)
        if laws.ungiven(law, given):
            return []
        return [stated_law, *(each for each in laws.in_range(law) if _is_bound(each))]


def _is_bound(condition: Term) -> bool:
    """Whether it is a plain inequality between fixed values, which a trial point has to meet."""
    is_order = isinstance(condition, App) and condition.op in ("lt", "le", "gt", "ge")
    return is_order and not condition.is_random and _MEMBER not in condition.free
