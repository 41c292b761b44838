"""Wrong parameters in the law of a sum, a standardised value or a posterior.

The law that a statement claims is compared with what the text's other statements give: by its mean
and variance, or for a posterior by prior times likelihood. It is reported only if no reading of the
parameters fits, and one edit makes one fit exactly.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import product

from symcheck.documents.algebra.errata import one_dimension as scalars
from symcheck.documents.algebra.errata.manuscript import Site
from symcheck.documents.algebra.errata.one_dimension import Grid, NoFormula, Value
from symcheck.documents.algebra.facts.distributions import Distribution, is_in_force
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.facts.scope import EQUALITIES
from symcheck.documents.algebra.meaning import families
from symcheck.documents.algebra.meaning.draws import index_of
from symcheck.documents.algebra.meaning.laws import lowered
from symcheck.documents.algebra.syntax import (
    ONE,
    Node,
    letter,
    name,
    substituted,
    walk,
)
from symcheck.documents.claims import Ruling

AHEAD, _BEHIND = 500, 1_500
"""In characters: how far from a statement the definitions and laws that it rests on may stand."""

_CODE = "suspect-law"
_SIZE, _MOST_VALUES, _TRIALS, _DEEPEST = 3, 7, (0, 1), 4
_BAR = r"\overline "
_COUNTS = ("n", "N")
_THREE = ((-math.sqrt(3), 0.0, math.sqrt(3)), (1 / 6, 2 / 3, 1 / 6))
"""Standard values and their weights, with the normal law's moments up to the fifth."""
_DATA = frozenset("xy")
"""The letters of the observations that a D stands for."""
_LAW, _SUBJECT = Node("opaque", "law"), Node("opaque", "subject")
"""Keys for the two sides of a statement, beside the names that have definitions."""


def suspect_law(site: Site, claim: Distribution) -> Iterator[Ruling]:
    """The finding points into the statement, or into a definition that it rests on."""
    if not claim.laws or claim.partner or claim.subject in site.line.trees[:-2]:
        return
    lines = _definitions(site)
    if (own := lines.get(claim.subject)) and not _is_beside(site, own):
        del lines[claim.subject]  # The statement introduces the name anew.
    text = _Text(site, claim)
    parts = {_LAW: site.line.trees[-1], _SUBJECT: claim.subject}
    parts |= {key: line.trees[-1] for key, line in lines.items()}
    used: set[Node] = set()
    try:
        if text.fits(parts, used) or not text.is_about_others:
            return
    except NoFormula:
        return
    lost = [n for n in text.names if letter(n) in (*_COUNTS, r"\sigma")]
    for is_usual, key in product((True, False), (_LAW, _SUBJECT, *sorted(used, key=repr))):
        line = lines.get(key, site.line)
        is_editable = line.source is site.line.source and (
            key != _SUBJECT or claim.subject.op != "name"
        )
        for edit in scalars.slips(parts[key], lost) if is_editable else ():
            if edit.kind == "stray":
                continue
            try:
                if text.fits(parts | {key: edit.place.rebuild(edit.new)}, set(), is_usual):
                    cited = " and ".join(dict.fromkeys(text.citations))
                    message = f"{claim.citation} does not follow from {cited}"
                    yield scalars.repaired(_CODE, message, line, edit)
                    return
            except NoFormula:
                continue


def _is_beside(site: Site, line: Line) -> bool:
    """Whether a line is in the statement's sentence, or in the display just before it."""
    start, end = site.line.formula
    if line.is_display and line.formula.end <= start:
        between = site.manuscript.between(line.formula.end, start)
        if not between and site.line.is_display:
            return True
    return site.context.sentence_start(start) <= line.start < site.context.sentence_end(end)


def _definitions(site: Site) -> dict[Node, Line]:
    """For each name or its square, the equation beside or nearest that gives it a formula."""
    start = site.line.start
    near = [
        line
        for line in site.manuscript.lines
        if max(start - _BEHIND, site.block.passage) <= line.start <= start + AHEAD
        and site.facts.blocks.at(line.start).passage == site.block.passage
        and all(line.chain.relation(k) in EQUALITIES for k in range(len(line.chain.signs)))
        and not line.sides[-1].choices.caveat
        and line.trees[-1].free
        and (line.trees[0].args[0] if line.trees[0].op == "pow" else line.trees[0]).op == "name"
        and line.trees[0] not in walk(line.trees[-1])
    ]
    near.sort(key=lambda line: (_is_beside(site, line), -abs(line.start - start)))
    return {line.trees[0]: line for line in near}


class _Text:
    """What the text says around one statement."""

    def __init__(self, site: Site, claim: Distribution) -> None:
        self._site, self._claim = site, claim
        self.citations: list[str] = []
        self.names: dict[Node, None] = {}
        """Those that were given a value of their own."""
        self.is_about_others = False
        """Whether the statement could be compared with what other ones give."""

    def statement(self, subject: Node, role: str = "") -> Distribution | None:
        """The latest one about a name before the claim, or else one later in its sentence.

        With the `role` of a `prior` it has no conditions. A `datum` may be written in either case.
        """
        claim, site = self._claim, self._site
        end = site.context.sentence_end(site.line.formula.end)
        said = [
            each
            for text in dict.fromkeys((subject.text, subject.text.upper(), subject.text.lower()))
            for each in site.facts.distributions.of_names.get(text, ())
            if (text == subject.text or role == "datum") and each.start != claim.start
            if each.subject.args == subject.args or index_of(each.subject)
            if is_in_force(each.start, claim.start, site.block) and each.start < end
            if not (role == "prior" and each.given)
        ]
        before = [each for each in said if each.start < claim.start]
        return before[-1] if before else next(iter(said), None)

    def fits(self, parts: Mapping[Node, Node], used: set[Node], is_usual: bool = False) -> bool:
        """On any reading of the parameters, or on the usual one.

        `parts` are the written law, the subject and the definitions. Adds those that are `used`.
        """
        named = families.named_law(parts[_LAW])
        if named is None:
            raise NoFormula
        laws = families.readings(named[0], named[2])
        for law, reading in product(laws[:1], (0,)) if is_usual else product(laws, range(3)):
            trials = (_Trial(self, parts, used, reading, trial) for trial in _TRIALS)
            is_posterior = (
                self._claim.given and parts[_SUBJECT].op == "name" and parts[_SUBJECT] not in parts
            )
            if all(
                trial.is_posterior(law, self._claim) if is_posterior else trial.has_moments(law)
                for trial in trials
            ):
                return True
        return False


class _Trial:
    """Values for the fixed names, and outcomes for the random ones."""

    def __init__(
        self, text: _Text, parts: Mapping[Node, Node], used: set[Node], reading: int, trial: int
    ) -> None:
        self._text, self._parts, self._used = text, parts, used
        self._reading, self._trial = reading, trial
        self._outcomes: dict[Node, Grid] = {}
        """For each random name its values and their weights, along an axis of its own."""
        self._given: dict[Node, Value] = {}
        self._depth = 0
        self._fixed: set[Node] = set()
        self._shares: set[Node] = set()

    def _law(self, said: Distribution, subject: Node) -> Node:
        if not said.laws:
            raise NoFormula
        self._text.citations.append(said.citation)
        law = said.laws[min(self._reading, len(said.laws) - 1)]
        if law.text in ("Bernoulli", "Binomial", "Geometric_start"):
            self._shares |= law.args[law.text == "Binomial"].free
        index = index_of(said.subject)
        return substituted(law, {index: subject.args[0]}) if index and subject.args else law

    def _defined(self, node: Node) -> Value | None:
        """The value that a definition gives a name, or the bar that makes it a mean."""
        powers = {
            key: key.args[1] for key in self._parts if key.op == "pow" and key.args[0] == node
        }
        general = (k for k in self._parts if k.op == "name" and k.text == node.text and index_of(k))
        key = node if node in self._parts else next(iter(powers), None) or next(general, None)
        if key is not None:
            self._used.add(key)
            tree = substituted(
                self._parts[key],
                dict(zip(key.args, node.args, strict=True)) if key.op == "name" else {},
            )
        elif node.text.startswith(_BAR):
            member = Node("name", letter(node) + "_#", (name("i"),))
            total = Node("sum", "bounds", (member, name("i"), ONE, Node("number", str(_SIZE))))
            tree = Node("div", "", (total, total.args[3]))
        else:
            return None
        if self._depth == _DEEPEST:
            raise NoFormula
        self._depth += 1
        found = scalars.value(tree, self._value)
        self._depth -= 1
        return found ** (1 / scalars.value(powers[key], self._value)) if key in powers else found

    def _value(self, node: Node) -> Value:
        if node in self._given or lowered(node) in self._given:
            return self._given.get(node, self._given.get(lowered(node)))
        if node in self._outcomes:
            return self._outcomes[node][0]
        is_claimed = node == self._parts[_SUBJECT] or (
            index_of(self._parts[_SUBJECT]) and node.text == self._parts[_SUBJECT].text
        )
        if not (is_claimed or self._given) and (said := self._text.statement(node)):
            return self._drawn(node, said)
        if (found := self._defined(node)) is not None:
            return found
        if is_claimed:
            raise NoFormula
        self._text.names[node] = None
        self._fixed.add(node)
        if letter(node) in _COUNTS or self._is_bound(node):
            return scalars.numpy().float64(_SIZE)
        return scalars.generic(node, self._trial, *(0.25, 0.7) * (node in self._shares))

    def _is_bound(self, node: Node) -> bool:
        sums = (part for part in walk(*self._parts.values()) if part.op == "sum")
        return any(node in part.args[2:] for part in sums)

    def _moments(self, law: Node) -> tuple[Value, Value]:
        mean, variance = (
            families.formula(law, f) for f in (families.row(law).mean, families.row(law).variance)
        )
        if not (mean and variance):
            raise NoFormula
        return scalars.value(mean, self._value), scalars.value(variance, self._value)

    def _drawn(self, node: Node, said: Distribution) -> Value:
        np, law = scalars.numpy(), self._law(said, node)
        self._outcomes[node] = (np.nan, 1.0)
        mean, variance = self._moments(law)
        if len(self._outcomes) > _MOST_VALUES or np.ndim(mean) or np.ndim(variance):
            raise NoFormula
        if said.partner and said.partner[0] in self._outcomes:
            other, weights = self._outcomes[said.partner[0]]
            self._shares |= said.partner[1].free - self._fixed
            covariance = scalars.value(said.partner[1], self._value)
            centred = other - (weights * other).sum()
            slope = covariance / (weights * centred**2).sum()
            mean, variance = mean + slope * centred, variance - slope * covariance
        shape = (-1, *(1,) * (len(self._outcomes) - 1))
        standard, weights = (np.reshape(each, shape) for each in _THREE)
        self._outcomes[node] = mean + np.sqrt(variance) * standard, weights
        return self._outcomes[node][0]

    def has_moments(self, law: Node) -> bool:
        """Whether the subject has the mean and the variance of a law."""
        np = scalars.numpy()
        values = scalars.value(self._parts[_SUBJECT], self._value)
        if not self._outcomes:
            raise NoFormula
        weights = math.prod(weight for _, weight in self._outcomes.values())
        mean = (weights * values).sum()
        variance = (weights * (values - mean) ** 2).sum()
        claimed = self._moments(law)
        if any(map(np.ndim, claimed)) or not np.isfinite(variance):
            raise NoFormula
        self._text.is_about_others = True
        return bool(
            variance > 1e-9 and np.allclose((mean, variance), claimed, rtol=1e-8, atol=1e-10)
        )

    def is_posterior(self, law: Node, claim: Distribution) -> bool:
        """Whether a law's density is in proportion to the subject's prior times a likelihood."""
        np, subject = scalars.numpy(), self._parts[_SUBJECT]
        prior, likelihoods = self._text.statement(subject, "prior"), [*self._likelihoods(claim)]
        if prior is None or len({said for said, _ in likelihoods}) != 1:
            raise NoFormula
        points = self._given[subject] = np.array((0.2, 0.35, 0.5, 0.8))
        laws = [(self._law(said, datum), datum) for said, datum in likelihoods]
        for k, (each, datum) in enumerate(laws):
            is_discrete = families.row(each).is_discrete
            drawn = (
                (k + self._trial) % 2 + (each.text != "Bernoulli")
                if is_discrete
                else scalars.generic(datum, self._trial, 0.2, 0.9)
            )
            self._given[lowered(datum)] = np.float64(drawn)
        joint = scalars.density_at(self._law(prior, subject), points, self._value)
        for each, datum in laws:
            joint = joint * scalars.density_at(each, self._given[lowered(datum)], self._value)
        ratios = scalars.density_at(law, points, self._value) / joint
        self._text.is_about_others = bool(np.isfinite(joint).all())
        return bool(
            np.isfinite(ratios).all()
            and ratios[0] > 0
            and np.allclose(ratios / ratios[0], 1, rtol=1e-8)
        )

    def _likelihoods(self, claim: Distribution) -> Iterator[tuple[Distribution, Node]]:
        """Each observation that the claim is given, with the statement of its law."""
        written = [n for each in claim.given for n in walk(each) if n.op == "name"]
        letters = {letter(n).lower() for n in written}
        letters |= _DATA if "d" in letters else set()
        is_single = len(written) == 2 and bool(index_of(written[0]))
        for each in sorted(letters):
            member = Node("name", each + "_#", (name("i"),))
            for datum in (member, name(each)):
                said = self._text.statement(datum, "datum")
                if not (said and any(self._parts[_SUBJECT] in law.free for law in said.laws)):
                    continue
                if datum is member and not is_single:
                    numbers = (Node("number", str(k + 1)) for k in range(_SIZE))
                    yield from ((said, member.with_args((number,))) for number in numbers)
                else:
                    yield said, written[0] if is_single else datum
                break
