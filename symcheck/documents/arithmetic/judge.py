"""A verdict for each link of a chain.

A link is `ok` if it holds on any standard reading, and `wrong` only if it fails on all of them
and the text does not explain why.
A member that follows from an earlier one is not blamed for a slip in between.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from symcheck.documents.arithmetic.comparison import compare, congruence, distance, rank
from symcheck.documents.arithmetic.exemptions import NOT_ASSERTED, Failure, exempted
from symcheck.documents.arithmetic.quantities import Quantity, entries
from symcheck.documents.claims import Claim, Kind, Ruling, Skip
from symcheck.documents.maths.chains import Chain
from symcheck.documents.maths.cursor import Habits
from symcheck.documents.maths.readings import Reading, readings
from symcheck.documents.maths.structure import DOUBT, TEXT
from symcheck.documents.maths.tokens import THIN_SPACE, Token
from symcheck.documents.maths.units import DEGREE, DEGREES, scaled
from symcheck.documents.words.prose import Prose
from symcheck.terms import build
from symcheck.terms.nodes import Num

MAX_LOOK_BACK = 8

_EQUALITIES = ("eq", "approx")
_UNJUDGED = {
    "defines": Ruling("definition", "this is a definition"),
    "in_law": Ruling("symbolic", "this compares distributions, not values"),
    "asks": Ruling("not-asserted", "the relation is in question"),
    "proportional": Ruling("bare-numbers", "any two numbers are proportional"),
    "denies": Ruling("unread", "this negated relation is not judged"),
}
_BARE = Ruling("bare-numbers", "there is nothing to calculate, so this may be false on purpose")
_CONSTANTS = ("e", r"\pi")
_CONVENTIONS = {
    "angles": {
        "radians": ("radians", re.compile(r"\bradian", re.I)),
        "degrees": ("degrees", re.compile(r"\bdegree(?!s? of)|°|\\circ\b", re.I)),
    },
    "log": {
        "e": ("base e", re.compile(r"natural log|base[\s$-]*e\b|\bnats\b", re.I)),
        "10": ("base 10", re.compile(r"common log|base[\s$-]*(?:10|ten)\b", re.I)),
        "2": ("base 2", re.compile(r"binary log|base[\s$-]*(?:2|two)\b|\bbits\b", re.I)),
    },
}
"""For a question that the parser leaves open: each answer, its name, and the words that give it."""


class _Outcome(NamedTuple):
    ruling: Ruling
    left: Reading
    right: Reading


Member = list[Reading] | Ruling
"""Its readings as a number, or why it has none."""


def read_member(tokens: list[Token], habits: Habits) -> Member:
    try:
        return readings(tokens, habits)
    except Skip as skip:
        return skip.ruling


class Judge:
    def __init__(self, chain: Chain, members: list[Member], prose: Prose, habits: Habits) -> None:
        self.chain, self.members, self.prose, self.habits = chain, members, prose, habits

    def claim(self, link: int) -> Claim:
        """By arithmetic alone: a link with names in it is skipped as `symbolic`."""
        first = self._left_member(link)
        try:
            ruling = self._link(first, link)
        except Skip as skip:
            ruling = skip.ruling
        kind: Kind = "symbolic" if ruling.code in ("symbolic", "definition") else "numeric"
        return Claim(self.chain.span(first, link + 1), kind, ruling, self.chain.signs[link].start)

    def compared(self, left: Reading, right: Reading, link: int) -> Ruling:
        """For a link whose names have been replaced by their values: by the numbers alone."""
        return self._best_outcome([left], [right], link).ruling

    def reconsidered(self, ruling: Ruling, left: Reading, right: Reading, link: int) -> Ruling:
        """A ruling from `compared`, made milder if the words around the link explain it."""
        if ruling.verdict in ("ok", "skipped"):
            return ruling
        if caveat := left.caveat or right.caveat:
            return Ruling("ambiguous", caveat)
        ruling, span = (
            self._failed(_Outcome(ruling, left, right), link, link),
            self.chain.span(link, link + 1),
        )
        is_here = ruling.blame and span.start <= ruling.blame.start < span.end
        return ruling if is_here else ruling._replace(blame=None, advice="")

    def _left_member(self, link: int) -> int:
        """The member to compare with: the last numeric one, across any symbolic equals."""
        if isinstance(self.members[link + 1], Ruling) or not self._is_single_quantity(link):
            return link
        for index in range(link - 1, max(link - MAX_LOOK_BACK, -1), -1):
            if self.chain.relation(index) != "eq":
                break
            if not isinstance(self.members[index], Ruling):
                return index
            if not self._is_single_quantity(index):
                break
        return link

    def _is_single_quantity(self, index: int) -> bool:
        """Whether a member is surely one quantity, not the end of one equation and a new start."""
        member, tokens = self.members[index], self.chain.members[index]
        return (
            isinstance(member, Ruling)
            and member.code == "symbolic"
            and not any(token.text in (TEXT, DOUBT, ",", ".", ":") for token in tokens[1:])
            and not any(token.gap >= THIN_SPACE for token in tokens[1:])
            and not (tokens[0].is_digits or tokens[0].text in (r"\frac", "-", "."))
        )

    def _link(self, first: int, link: int) -> Ruling:
        relation = self.chain.relation(link)
        lefts, rights = self.members[first], self.members[link + 1]
        if isinstance(lefts, Ruling) or isinstance(rights, Ruling):
            if relation == "defines":
                return _UNJUDGED[relation]
            skips = [member for member in (lefts, rights) if isinstance(member, Ruling)]
            return max(skips, key=lambda skip: skip.code == "symbolic")
        if relation in _UNJUDGED:
            return _UNJUDGED[relation]
        if self.chain.modulus is not None and relation in ("eq", "equiv", "ne"):
            return self._congruence(lefts, rights, relation)
        if relation == "equiv":
            return Ruling("other-arithmetic", "≡ comes without a modulus")
        outcome = self._best_outcome(lefts, rights, link)
        if outcome.ruling.verdict == "ok":
            return self._with_stated_convention(outcome, lefts, rights, link)
        for earlier in self._earlier_members(first, link):
            if self._best_outcome(earlier, rights, link).ruling.verdict == "ok":
                return Ruling("rounded", "follows from an earlier member of the chain")
        if outcome.ruling.verdict == "skipped":
            return outcome.ruling
        return self._failed(outcome, first, link)

    def _with_stated_convention(
        self, outcome: _Outcome, lefts: list[Reading], rights: list[Reading], link: int
    ) -> Ruling:
        """An `ok` ruling, unless it needs an angle unit or a base that its sentence rules out."""
        for question, taken in (outcome.left.choices | outcome.right.choices).items():
            options = _CONVENTIONS.get(question, {})
            named = [key for key, (_, cue) in options.items() if cue.search(self.prose.sentence)]
            if len(named) != 1 or taken in named:
                continue
            ours, theirs = (
                [reading for reading in side if reading.choices.get(question, named[0]) in named]
                for side in (lefts, rights)
            )
            if ours and theirs and self._best_outcome(ours, theirs, link).ruling.verdict != "ok":
                held, said = options[taken][0], options[named[0]][0]
                return Ruling("other-convention", f"this holds in {held}, but the text says {said}")
        return outcome.ruling

    def _earlier_members(self, first: int, link: int) -> Iterator[list[Reading]]:
        """The members said to equal the left one, and the chain's first if a new row starts."""
        for index in range(first - 1, max(first - 1 - MAX_LOOK_BACK, -1), -1):
            member = self.members[index]
            if self.chain.relation(index) not in _EQUALITIES:
                break
            if not isinstance(member, Ruling):
                yield member
        head = self.members[0]
        if first and link in self.chain.row_starts and not isinstance(head, Ruling):
            yield head

    def _congruence(self, lefts: list[Reading], rights: list[Reading], relation: str) -> Ruling:
        modulus = readings(self.chain.modulus or [], self.habits)[0]
        rulings = (congruence(a, b, modulus, relation) for a in lefts for b in rights)
        ruling = min(rulings, key=rank)
        if ruling.verdict == "wrong" and self.prose.is_denied:
            return NOT_ASSERTED
        return ruling

    def _unit(self, right: Reading, link: int) -> str:
        if right.units:
            return right.units[-1]
        return self.prose.next_words if self._closes_formula(link) else ""

    def _closes_formula(self, link: int) -> bool:
        return self.prose.ends_at(self.chain.span(link, link + 1).end)

    def _best_outcome(self, lefts: list[Reading], rights: list[Reading], link: int) -> _Outcome:
        pairs = [(left, right) for left in lefts for right in rights if left.agrees_with(right)]
        outcomes = []
        for left, right in pairs or [(lefts[0], rights[0])]:
            for outcome in self._outcomes(left, right, link):
                if outcome.ruling.verdict == "ok":
                    return outcome
                outcomes.append(outcome)
        if not outcomes:
            raise Skip("ambiguous", "a per cent sign may be a unit here")
        best = min(rank(outcome.ruling) for outcome in outcomes)
        tied = [outcome for outcome in outcomes if rank(outcome.ruling) == best]
        if len(tied) == 1 or tied[0].ruling.verdict == "skipped":
            return tied[0]
        return min(tied, key=lambda outcome: distance(outcome.left, outcome.right))

    def _outcomes(self, left: Reading, right: Reading, link: int) -> Iterator[_Outcome]:
        relation = self.chain.relation(link)
        ruling = compare(left, right, relation, self.prose.sets)
        if "unit" in (left.choices.get("per cent"), right.choices.get("per cent")):
            yield from _percent_as_unit(_Outcome(ruling, left, right))
            return
        yield _Outcome(ruling, left, right)
        if set(left.units) == {DEGREES} and not right.units:
            left = left._replace(term=build.mul(left.term, DEGREE))
            yield _Outcome(compare(left, right, relation, self.prose.sets), left, right)
        elif term := scaled(left.term, self._unit(right, link)):
            left = left._replace(term=term)
            yield _Outcome(compare(left, right, relation, self.prose.sets), left, right)

    def _failed(self, outcome: _Outcome, first: int, link: int) -> Ruling:
        ruling, left, right = outcome
        relation, tokens = self.chain.relation(link), self.chain.members
        if _is_bare(left, right, relation):
            return _BARE
        if any(_is_lone_constant(tokens[index]) for index in (first, link + 1)):
            is_near = not (left.term.shape or distance(left, right) > fmpq(1, 50))
            if not is_near or _is_whole_number(left) or _is_whole_number(right):
                return Ruling("symbolic", "a letter that stands alone may be a name")
        for index in (first, link + 1):
            member = self.members[index]
            for reading in () if isinstance(member, Ruling) else member:
                if reading.caveat:
                    return Ruling("ambiguous", reading.caveat)
        if ruling.verdict == "wrong" and self._holds_with_points_for_thousands(first, link):
            return Ruling("ambiguous", "this holds if points part the thousands")
        failure = Failure(
            ruling,
            left,
            right,
            relation,
            self._unit(right, link),
            opens_formula=self.prose.starts_at(self.chain.span(first, link + 1).start),
            closes_formula=self._closes_formula(link),
            closes_chain=link + 1 == len(self.chain.signs),
        )
        return exempted(failure, self.prose)

    def _holds_with_points_for_thousands(self, first: int, link: int) -> bool:
        if any(isinstance(self.members[index], Ruling) for index in (first, link + 1)):
            return False
        habits = self.habits._replace(decimal_comma=True)
        lefts, rights = (readings(self.chain.members[index], habits) for index in (first, link + 1))
        is_new = any("decimal mark" in reading.choices for reading in (*lefts, *rights))
        return is_new and self._best_outcome(lefts, rights, link).ruling.verdict == "ok"


def _percent_as_unit(outcome: _Outcome) -> Iterator[_Outcome]:
    """The sign may only label a result that is already times 100, or a sum of percentages."""
    ruling, left, right = outcome
    if any(
        printed.number == Num(100) for printed in (*left.printed.values(), *right.printed.values())
    ):
        yield outcome
    elif ruling.verdict == "ok" and all(abs(entry.value.middle) >= 1 for entry in entries(right)):
        message = "this holds only if % is a label on one side, not a hundredth"
        yield outcome._replace(ruling=Ruling("percent-as-unit", message))


def _is_lone_constant(tokens: list[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].text in _CONSTANTS


def _is_whole_number(reading: Reading) -> bool:
    printed = Quantity(reading.term, reading).printed
    return printed is not None and printed.number.digits is None


def _is_bare(left: Reading, right: Reading, relation: str) -> bool:
    """Whether the relation only sets numbers side by side, with no change of form to check."""
    printed = [entry.printed for reading in (left, right) for entry in entries(reading)]
    if not all(printed):
        return False
    if all(number and number.number.digits is None for number in printed):
        return relation != "approx" or bool(left.term.shape)
    forms = {(number.is_percent, bool(number.shift)) for number in printed if number}
    return relation in ("eq", "ne") and len(forms) == 1 and forms != {(False, True)}
