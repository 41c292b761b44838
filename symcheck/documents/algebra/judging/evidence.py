"""Whether the form of a failing equation shows that it is a slip.

Most equations that are no identity are definitions, conditions, or rest on a fact that the author
takes for granted. So a counterexample is never enough. Words can only take evidence away, except
where they announce a rewriting.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import filterfalse, islice, pairwise

from symcheck.documents.algebra.facts.rules import family
from symcheck.documents.algebra.facts.scope import JUST_BEFORE
from symcheck.documents.algebra.judging import guesses, messages, proofs
from symcheck.documents.algebra.judging.comparison import Comparison, Grounds
from symcheck.documents.algebra.judging.link import Link
from symcheck.documents.algebra.judging.repairs import (
    ALL_SLIPS,
    PLAIN_SLIPS,
    Licence,
    Repair,
    Search,
)
from symcheck.documents.algebra.judging.rewriting import mismatch
from symcheck.documents.algebra.meaning.kinds import MATRIX
from symcheck.documents.algebra.syntax import (
    MEANS,
    NOTHING,
    ZERO,
    Node,
    factors_of,
    is_plain,
    letter,
    name,
    terms_of,
    walk,
)
from symcheck.documents.claims import Ruling
from symcheck.documents.words import wording

MAX_REPAIRED = 3

_GENERAL = frozenset(("square", "invertible"))
_ORDERS_OF_GROWTH = ("O", "o", r"\Theta", r"\Omega", r"\omega")


class Evidence:
    def __init__(self, link: Link, failing: Sequence[Comparison]) -> None:
        """`failing` are the ways to take the link, the written one first."""
        self._link, self._failing, self._written = link, failing, failing[0]
        self._scope, self._line, self._is_step = link.scope, link.line, link.role == "step"

    def ruling(self) -> Ruling | None:
        """`wrong-step`, `suspect-step` if a guess went into it, or None without evidence."""
        if not (self._has_plain_sides() and (self._is_step or self._is_meant_as_identity())):
            return None
        firm = [] if self._may_be_dropped(self._link.left) else self._firm_ways()
        return self._by_firm_facts(firm) or self._by_any_facts(firm)

    def _firm_ways(self) -> list[Comparison]:
        """The likeliest whose facts surely hold here, the written one first."""
        reliable = (way for way in self._failing if guesses.is_reliable(self._link, way))
        firm = sorted(reliable, key=lambda way: mismatch(*way.sides))
        written = [self._written] * (self._written in firm)
        return [*dict.fromkeys((*written, *firm[: MAX_REPAIRED - 1]))]

    def _by_any_facts(self, tried: list[Comparison]) -> Ruling | None:
        """Facts that may not hold here are borne out if, with them, a step fails by just one sign
        or exponent."""
        link = self._link
        if link.caveat or not self._is_step or guesses.may_be_misread(link):
            return None
        ways = (way for way in self._failing if not (way in tried or mismatch(*way.sides)))
        for way in islice(filterfalse(guesses.rests_on_a_guess, ways), MAX_REPAIRED):
            repair = self._repair(way, Licence(is_step=True, has_factors=False))
            if repair and guesses.is_borne_out(link, way, repair.edit):
                is_excused = self._may_be_dropped(repair.edit.place.node)
                return None if is_excused else messages.wrong_step(self._line, repair)
        return None

    def _repair(self, way: Comparison, licence: Licence) -> Repair | None:
        may_vanish = self._is_step and self._line.trees[-1] == ZERO
        search = Search(way, self._line.spans(self._link.index), licence, may_vanish)
        repair = search.repair((1,) if self._is_left_side_right else (1, 0))
        if repair and self._link.caveat and not repair.edit.place.node.free:
            return None  # What was not read may be 0.
        return None if repair and guesses.may_be_unsigned(way, repair.edit) else repair

    def _by_firm_facts(self, firm: list[Comparison]) -> Ruling | None:
        for way in firm:
            licence = self._licence(way)
            if repair := self._repair(way, licence):
                edit, ruling = repair.edit, messages.wrong_step(self._line, repair)
                if name("I") in edit.new.free ^ edit.place.node.free:
                    return None  # It is the identity.
                if guesses.may_break_its_facts(way, edit) or guesses.may_be_orthogonal(way, edit):
                    return None
                is_guessed = guesses.is_guessed(self._link, way, edit, licence.has_any)
                return messages.doubted(ruling) if is_guessed else ruling
        if not firm:
            return None
        closest = min(firm, key=lambda way: mismatch(*way.sides))
        return self._wrong_derivative(closest) or self._odd_member()

    def _has_plain_sides(self) -> bool:
        """Whether both are values in ordinary real algebra."""
        written, left = self._written, self._link.left
        if written.survey.is_complex or any(map(_is_vague, walk(*written.sides))):
            return False
        if written.survey.by_op["inner"] and any(map(_has_conjugates, walk(*written.sides))):
            return False
        is_trivial = written.right.op == "name" and len(written.survey.free) == 1
        if (
            written.survey.kinds
            and name("I") in written.survey.free
            and "I" not in written.survey.kinds
        ):
            return False
        is_other = self._scope.mentions(wording.OTHER_ALGEBRA, 300)
        return not (left.op == "number" or is_trivial or is_other)

    def _may_be_dropped(self, part: Node) -> bool:
        """Whether a product of its names, such as BX, was said to be 0."""
        products = (
            rule.pattern
            for rule in self._scope.equations
            if rule.value == ZERO and rule.pattern.op == "mul" and rule.line is not self._line
        )
        return any(len(each.free) > 1 and each.free <= part.free for each in products)

    def _is_meant_as_identity(self) -> bool:
        """Of the first link of a chain, or a lone equation."""
        link, context, formula = self._link, self._scope.context, self._line.formula
        is_alone, sentence = len(self._line.trees) == 2, context.sentence(formula)
        if _is_differential_equation(link.left, self._written):
            return False
        if context.is_supposed(formula.start) or wording.EQUATING.occurs_in(sentence):
            return False
        if link.role == "calculation":
            return not (is_alone and link.right.op == "diff")
        ours, theirs = ({*terms_of(side)} for side in (link.left, link.right))
        if is_alone and (ours < theirs or theirs < ours):
            return False  # It says that the other terms come to 0.
        if not is_alone or self._link.is_announced:
            return True
        return len(self._written.survey.free) > 1 and not wording.SOLVING.occurs_in(sentence)

    @cached_property
    def _is_sandwich(self) -> bool:
        """Whether the members before and after the right side are provably equal."""
        link, line, after = self._link, self._line, self._link.index + 1
        if after == len(line.chain.signs) or line.chain.relation(after) != "eq":
            return False
        if line.trees[after + 1] in (link.left, NOTHING):
            return False
        following = next(Link(self._scope, after).readings())
        return following.holds is False and next(link.readings(after=1)).proof is not None

    @property
    def _is_left_side_right(self) -> bool:
        """Whether the slip, if there is one, can only be on the right."""
        link = self._link
        return not (self._is_step and link.right.free) or link.follows_slip or self._is_sandwich

    def _licence(self, way: Comparison) -> Licence:
        scope, survey, is_step = self._scope, way.survey, self._is_step
        if self._link.caveat:
            return Licence(is_step, has_factors=False)
        matrices = {each for each in survey.names if survey.kinds.get(each.text) == MATRIX}
        if self._is_sandwich and not way.used:
            return Licence(is_step, has_any=True, matrices=frozenset(matrices))
        transposed = {node.args[0] for node in walk(way.written[1]) if node.op == "transpose"}
        if matrices and not scope.mentions(wording.STRUCTURE, 1500):
            transposed |= {each for each in matrices if scope.kind(each) == MATRIX}
        general = {each for each in matrices & transposed if scope.properties(each) <= _GENERAL}
        starts = (rule.line.start for rule in way.used if rule.line)
        is_indirect = is_step and any(
            self._line.start - start > JUST_BEFORE / 2 for start in starts
        )
        is_explicit = not any(
            survey.by_op[op] for op in ("call", "opaque", "argmax", "argmin", *MEANS)
        )
        is_explicit &= all(
            node.text == "bounds" for node in (*survey.by_op["sum"], *survey.by_op["prod"])
        )
        is_meant = self._link.role != "lone" or self._link.is_announced
        scalars = ALL_SLIPS if is_meant and is_explicit else PLAIN_SLIPS
        has_new_names = not way.right.free <= way.left.free
        has_reason = self._line.chain.signs[self._link.index].note and self._line.remarks
        if is_indirect or has_new_names or has_reason or scope.mentions(wording.TWO_VALUED, 600):
            scalars = frozenset()
        return Licence(is_step, True, scalars, self._is_worked_out(way), frozenset(general))

    def _is_worked_out(self, way: Comparison) -> bool:
        """Whether a known function is differentiated or integrated, which no fact can change."""
        survey = way.survey
        if survey.by_op["call"] or survey.by_op["opaque"] or survey.dependence or survey.has_misfit:
            return False
        if self._is_step and any(rule.pattern.op != "call" for rule in way.used):
            return False
        is_asked = any(survey.by_op[op] for op in ("diff", "int", "lim"))
        return (is_asked or self._link.is_announced) and way.right.free <= way.left.free

    def _wrong_derivative(self, way: Comparison) -> Ruling | None:
        """The derivative of a known function needs no repair to be wrong."""
        link, survey, encoding = self._link, way.survey, way.general
        is_derivative = any(side.op in ("diff", "at") for side in way.sides)
        is_scalar = not (survey.dependence or survey.kinds)
        is_explicit = not any(survey.by_op[op] for op in ("int", "opaque", *MEANS))
        if link.caveat or encoding is None or not (is_derivative and is_scalar and is_explicit):
            return None
        ours, theirs = ({family(each) for each in side.free} for side in way.sides)
        functions = {
            symbol.name.split("()")[0] for symbol in encoding.statement.free if symbol.arity
        }
        # A function whose derivative stands in the result is meant to be any function.
        known = {rule.head.text for rule in way.used}
        known |= {name.text.rstrip("'") for name in link.right.free if name.text.endswith("'")}
        if (
            ours != theirs
            or not functions <= known
            or (way.used and not self._is_just_defined(way))
        ):
            return None
        if not proofs.is_refuted(encoding.statement, [*encoding.bounds]):
            return None
        values = messages.counterexample(self._line, encoding)
        return Ruling("wrong-step", f"this step is false{values}{way.citing(Grounds((), ()))}")

    def _is_just_defined(self, way: Comparison) -> bool:
        """Whether the facts put in only say, just before, what the left side differentiates."""
        link = self._link
        is_guessed = any(rule.pattern.op == "name" for rule in way.used) and "'" in repr(link.left)
        is_on_right = any(rule.applied(link.right)[1] for rule in way.used)
        is_recent = link.role == "calculation" and self._scope.has_just_defined(link.left)
        return is_recent and not (is_guessed or is_on_right)

    def _odd_member(self) -> Ruling | None:
        link, survey = self._link, self._written.survey
        is_explicit = not (link.caveat or survey.by_op["opaque"] or survey.has_misfit)
        is_explicit &= bool(survey.by_op["transpose"] or not survey.kinds)  # They may commute.
        ours, theirs = ({n for n in walk(s) if n.op == "call"} for s in (link.left, link.right))
        is_alike = link.right.free and theirs <= ours and not mismatch(link.left, link.right)
        if is_explicit and is_alike and self._is_sandwich:
            message = "this member differs from the two around it, which are equal"
            # With no repair to bear it out, any richer notation may have been misread.
            is_elementary = not (survey.kinds or ours or any(survey.by_op[op] for op in MEANS))
            is_elementary &= all(len(each.args) < 2 for each in survey.names)
            return Ruling("wrong-step" if is_elementary else "suspect-step", message)
        return None


def _is_vague(node: Node) -> bool:
    """Whether it stands for no one value, as ±, O(·) and the differential in 2x dx do."""
    if node.op == "name":
        return letter(node) == r"\delta" and len(set(node.args)) < len(node.args)  # Einstein's sum
    if node.text == "·" and any(p.text == "×" and all(map(is_plain, p.args)) for p in node.args):
        return True  # A dot product with a cross product
    if node.op == "mul":
        return any(a.text == "d" and b.op in ("name", "add") for a, b in pairwise(node.args))
    if node.op == "call":
        return letter(node.args[0]) in _ORDERS_OF_GROWTH
    return node.op == "opaque" and node.text in ("±", "∓", r"^\circ", r"\circ")


def _has_conjugates(node: Node) -> bool:
    """Whether it multiplies a letter by the same letter under a bar."""
    names = {part.text for part in factors_of(node) if is_plain(part)}
    return any(rf"\overline {text}" in names for text in names)


def _is_differential_equation(left: Node, written: Comparison) -> bool:
    derived = (left, *(node.args[0] for node in walk(written.left) if node.op == "diff"))
    unknowns = {family(node) for node in derived if node.op == "name"}
    return any(family(each) in unknowns for each in written.right.free)
