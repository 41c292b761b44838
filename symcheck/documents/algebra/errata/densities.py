"""Densities that do not integrate to 1, or are not those of the law that the text names."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from symcheck.documents.algebra.errata import one_dimension as scalars
from symcheck.documents.algebra.errata.manuscript import Site, finding
from symcheck.documents.algebra.errata.one_dimension import Grid, NoFormula, Value
from symcheck.documents.algebra.facts.scope import EQUALITIES
from symcheck.documents.algebra.judging.edits import Edit
from symcheck.documents.algebra.meaning import families
from symcheck.documents.algebra.meaning.laws import lowered, parts_of, probability_of
from symcheck.documents.algebra.syntax import (
    ONE,
    TWO,
    Node,
    is_bold,
    letter,
    stem,
    transformed,
    walk,
)
from symcheck.documents.claims import Ruling
from symcheck.documents.words.cues import Cue

_CODE, _DOUBTED = "wrong-density", "suspect-density"
_LETTERS = ("f", "p", "q", r"\phi", r"\varphi", r"\pi")
_NORMALISERS = frozenset("AcCKZ")
_PI = Node("constant", "pi")
_DENSITY = Cue(r"densit|\bp\.?[dm]\.?f|mass function|distribut|gaussian|\bnormal\b")
_UNNORMALISED = Cue(r"un-?normali[sz]|proportional|\bup to\b|improper|\bkernel|ignor|constant fact")
_ANNOUNCEMENT = re.compile(r"(?:density(?: function)?|p\.?d\.?f\.?)(?: is)?(?: given by)?:?\s*$")
_ROUGH, _CLOSE = 5e-3, 1e-6
_TRIALS, _MOST_NODES, _NEAR = range(6), 120, 300
_INFINITY = math.inf
_USUAL_RANGES = (
    (-_INFINITY, _INFINITY, False),
    (0, _INFINITY, False),
    (0, 1, False),
    (0, _INFINITY, True),
    (1, _INFINITY, True),
    (0, 1, True),
)
_OTHER_RANGES = (
    (1, _INFINITY, False),
    (-1, 1, False),
    (-_INFINITY, 0, False),
    (2, _INFINITY, True),
)


def wrong_density(site: Site) -> Iterator[Ruling]:
    """A formula that a chain of equations gives a density, and that one edit makes a density."""
    line = site.line
    centred = _centred(line.trees[1]) if r"\pi" in line.quoted(line.trees[1]) else None
    variable = _variable(site, line.trees[0], centred)
    named = families.named_law(line.trees[0])
    for index, tree in enumerate(line.trees[1:], 1) if variable else ():
        if line.chain.relation(index - 1) not in EQUALITIES or line.sides[index].choices.caveat:
            return
        assert variable
        formula = _first_case(tree)
        named = families.named_law(formula) or named
        if _may_be_density(formula, variable) and not site.mentions(_UNNORMALISED, _NEAR):
            laws = families.readings(named[0], named[2]) if named else _stated(site, variable)
            with suppress(NoFormula):
                yield from _on_every_reading(site, index, variable, laws)


def _on_every_reading(
    site: Site, index: int, variable: Node, laws: Sequence[Node]
) -> Iterator[Ruling]:
    """A member's findings, unless it is a density when read another way, or in another name."""
    line, written = site.line, site.line.trees[index]
    for ruling in _Candidate(site, _first_case(written), variable, laws).findings():
        others = [(tree, variable) for _, tree in line.other_readings(0, index) if tree != written]
        others += ((written, name) for name in (line.trees[0].free & written.free) - {variable})
        candidates = (_Candidate(site, _first_case(tree), name, laws) for tree, name in others)
        if not any(each.is_right() for each in candidates):
            yield ruling


def is_announced(text: str, offset: int) -> bool:
    """Whether the words just before a formula call it a density."""
    return _ANNOUNCEMENT.search(text, max(offset - 40, 0), offset) is not None


def announced_density(site: Site) -> Iterator[Ruling]:
    """A formula in x that stands alone after such words."""
    formula, x = site.line.trees[0], Node("name", "x")
    is_alone = not site.line.chain.members[1] and site.is_read and _may_be_density(formula, x)
    if is_alone and is_announced(site.context.text, site.line.formula.start):
        with suppress(NoFormula):
            yield from _on_every_reading(site, 0, x, ())


def wrong_likelihood(site: Site) -> Iterator[Ruling]:
    """A normal density that is all of a factor ∏ or of a logarithm, with its scale miswritten."""
    line = site.line
    if any(line.chain.relation(k) not in EQUALITIES for k in range(len(line.chain.signs))):
        return
    for side in (side for side in line.sides if r"\pi" in line.quoted(side.tree)):
        for node in walk(side.tree) if not side.choices.caveat else ():
            formula = node.args[0] if node.op == "prod" or node.text == "log" else node
            if formula is node or formula.op not in ("mul", "div") or not (x := _centred(formula)):
                continue
            with suppress(NoFormula):
                yield from _Candidate(site, formula, x, ()).findings(("sign", "square"))


def _centred(formula: Node) -> Node | None:
    """The x of c·exp(…(x − m)²…), if c has π and no names that the exponent lacks."""
    powers = [node for node in walk(formula) if node.text == "exp"]
    outer = transformed(formula, lambda node: ONE if node.text == "exp" else None)
    if len(powers) != 1 or _PI not in walk(outer) or not outer.free <= powers[0].free:
        return None
    squares = (n.args[0] for n in walk(powers[0]) if n.op == "pow" and n.args[1] == TWO)
    gaps = (node for base in squares for node in walk(base) if node.op == "add")
    first = next((gap.args[0] for gap in gaps), None)
    return first if first and first.op == "name" and first not in outer.free else None


def own_parameter(site: Site) -> Iterator[Ruling]:
    """p(x | z) = N(x; m(z), v(x)): the parameters of a law vary with its own variable."""
    left, right = site.line.trees[:2]
    density, named = probability_of(left), families.named_law(right)
    if not (density and named and site.line.chain.relation(0) in EQUALITIES):
        return
    point, parameters = named[1:]
    if density.events != (point,) or len(density.given) == 0:
        return
    calls = [part for part in walk(*parameters) if part.op == "call"]
    usual = [call for call in calls if point not in call.free and call.args[1] in density.given]
    for call in calls:
        if usual and point in call.args[1:]:
            own, other = site.line.quoted(point), site.line.quoted(usual[0].args[1])
            message = f"a parameter of the law of {own} depends on {own} itself"
            yield finding(_CODE, message, call.args[call.args.index(point, 1)], other)


def endless_constant(site: Site) -> Iterator[Ruling]:
    """A density by cases in which neither a value nor a condition has its variable."""
    left, right = site.line.trees[:2]
    if right.op != "opaque" or "cases" not in right.text or not right.free:
        return
    variable = _variable(site, left)
    if variable and _stated(site, variable, _NEAR) and not site.is_typed_in(variable, right):
        message = f"no case depends on {site.line.quoted(variable)}, so this cannot integrate to 1"
        yield finding(_CODE, message, right)


def _variable(site: Site, call: Node, centred: Node | None = None) -> Node | None:
    """Of a call that is a density or a mass function of one variable.

    The `centred` variable of a formula in the shape of a normal density needs no words to say so.
    """
    if call.op != "call" or len(call.args) < 2:
        return None
    if named := families.named_law(call):
        return named[1] if named[1] and named[1].op == "name" else None
    if len(events := parts_of(call)[0]) != 1:
        return None
    head, density = call.args[0], probability_of(call)
    point = events[0].args[1] if events[0].op == "relation" and events[0].text == "=" else events[0]
    is_labelled = lowered(point) in map(lowered, head.free)
    is_sure = density and (
        density.given or events[0] is not point or (is_labelled and stem(head) != "P")
    )
    is_usual = stem(head) in _LETTERS and not set(head.text) & set("'^")
    if not (is_sure or (is_usual and (point == centred or site.mentions(_DENSITY, _NEAR)))):
        return None
    return point if point.op == "name" else None


def _first_case(tree: Node) -> Node:
    """Of a formula by cases that is 0 elsewhere, the value on its support."""
    is_two = tree.op == "opaque" and tree.text == "cases" and len(tree.args) == 4
    values = [part for part in tree.args[::2] if part.text != "0"] if is_two else []
    return values[0] if len(values) == 1 else tree


def _may_be_density(formula: Node, variable: Node) -> bool:
    """Whether it has the variable in an exponent, a factorial, or the base of a symbolic power."""
    nodes = list(walk(formula))
    shaped = (
        node
        for node in nodes
        if node.text in ("exp", "factorial", "binomial") or (node.op == "pow" and node.args[1].free)
    )
    return len(nodes) < _MOST_NODES and any(letter(variable) in node.letters for node in shaped)


def _stated(site: Site, variable: Node, reach: int = 0) -> list[Node]:
    """The laws given to a variable in the line's own sentence, or so many characters before it."""
    start, end = site.line.formula
    start, end = site.context.sentence_start(start), site.context.sentence_end(end)
    return [
        law
        for statements in site.facts.distributions.of_names.values()
        for said in statements
        if start - reach <= said.start < end and lowered(said.subject) == lowered(variable)
        for law in said.laws
    ]


class _Candidate:
    """A formula that should be a density, taken for one observation in one dimension."""

    def __init__(self, site: Site, formula: Node, variable: Node, laws: Sequence[Node]) -> None:
        self._site, self._formula, self._variable, self._laws = site, formula, variable, laws
        nodes = list(walk(formula))
        self._is_gaussian = _PI in nodes and any(node.text == "exp" for node in nodes)
        self._is_joint = any(
            node.op in ("sum", "prod", "transpose", "norm", "inner") or node.text == "det"
            for node in nodes
        )
        ends = (end for node in nodes if node.op in ("sum", "prod") for end in node.args[3:])
        powers = [n.args[1] for n in nodes if n.op == "pow" and _PI in walk(n.args[0])]
        outer = transformed(formula, lambda node: ONE if node.text == "exp" else None)
        self._is_unclear = any(node.op == "sum" for node in walk(outer)) or any(
            node.op == "add" for node in walk(*powers)
        )
        """Whether it is a mixture, or its dimension is no single name."""
        self._sizes = {name for part in (*ends, *powers) for name in part.free}
        counted = (node for node in nodes if node.text in ("factorial", "binomial"))
        self._counts = {name for node in counted for name in node.free}
        self._shares = scalars.shares(formula)
        members = {n for n in formula.free if letter(n) == letter(variable) and n.args}
        self._own = {variable.text} | ({n.text for n in members} if self._is_joint else set())
        self._parameters = sorted(
            (n for n in formula.free - self._sizes if not self._is_own(n) and n in nodes),
            key=lambda name: name.start,
        )

    def _is_own(self, name: Node) -> bool:
        is_member = self._is_joint and not self._variable.args and name.text in self._own
        return name == self._variable or is_member

    def _names(self, x: Value, trial: int) -> scalars.Names:
        def named(name: Node) -> Value:
            if self._is_own(name):
                return x
            if name in self._sizes:
                return scalars.numpy().float64(1)
            if name in self._counts:
                return scalars.numpy().float64(4 + trial)
            return scalars.generic(name, trial, *(0.25, 0.7) * (name in self._shares))

        return named

    def _mass(self, formula: Node, points: Grid, trial: int) -> float:
        density = scalars.value(formula, self._names(points[0], trial))
        found = scalars.masses(density, points)
        return float(found.sum()) if (found >= 0).all() else math.nan

    def _is_density(self, formula: Node, points: Grid) -> bool:
        has_kink = any(node.text == "abs" for node in walk(formula)) and not self._is_gaussian
        tolerance = _ROUGH if has_kink else _CLOSE
        return all(abs(self._mass(formula, points, trial) - 1) < tolerance for trial in _TRIALS)

    @cached_property
    def _grids(self) -> list[Grid]:
        """Those on which a repair may give a density."""
        if self._is_gaussian:
            is_positive = any(node.text == "log" for node in walk(self._formula))
            return [scalars.grid(*_USUAL_RANGES[is_positive])]
        return [scalars.grid(*each) for each in _USUAL_RANGES]

    @cached_property
    def _has_unit_mass(self) -> bool:
        """On any range that the text may have in mind, or for some values of its parameters."""
        first, *others = (self._ranges(trial) for trial in _TRIALS[:2])
        exact = (self._mass(self._formula, each, k) for k in _TRIALS for each in self._grids)
        return any(abs(mass - 1) < _CLOSE for mass in exact) or any(
            all(
                abs(self._mass(self._formula, scalars.grid(*ends), trial) - 1) < 2 * _ROUGH
                for trial, ends in enumerate(ranges)
            )
            for ranges in zip(first, *others, strict=True)
        )

    def _ranges(self, trial: int) -> Iterator[tuple[float, float, bool]]:
        yield from (*_USUAL_RANGES, *_OTHER_RANGES)
        for name in self._parameters:
            end = float(self._names(0.0, trial)(name))
            yield from ((end, _INFINITY, False), (0, end, False))
            if name in self._counts:
                yield from ((end, _INFINITY, True), (0, end, True), (1, end, True))

    def _is_named_law(self, formula: Node) -> bool:
        for law in self._laws:
            is_discrete = families.row(law).is_discrete
            x = scalars.numpy().array((0.0, 1.0) if is_discrete else (0.2, 0.45, 0.9))
            pairs = (
                (scalars.value(formula, names), scalars.density_at(law, x, names))
                for names in (self._names(x, trial) for trial in _TRIALS)
            )
            if all(scalars.numpy().allclose(*pair, rtol=1e-7, atol=0) for pair in pairs):
                return True
        return False

    def is_right(self) -> bool:
        """Whether it is a density, and the named law's if it has only that law's parameters."""
        names = {n for law in self._laws for n in law.free}
        is_named = self._variable in names or (bool(self._laws) and names >= {*self._parameters})
        return self._has_unit_mass and (not is_named or self._is_named_law(self._formula))

    def _may_normalise(self, name: Node) -> bool:
        """Whether a name may stand for the constant that makes the mass 1."""
        is_single = sum(node == name for node in walk(self._formula)) == 1
        return is_single and (letter(name) in _NORMALISERS or name.text == r"\mathcal N")

    def _is_likely(self, edit: Edit) -> bool:
        """Whether an edit undoes a slip, rather than scales some other function to a mass of 1."""
        place = edit.place
        if edit.kind == "stray":
            return not self._is_own(place.node)
        if edit.kind == "shift":
            return place.is_exponent
        if edit.kind in ("divisor", "times", "over"):
            return self._is_gaussian or bool(self._laws)
        # Without a size, the power of 2π may be that of two dimensions.
        is_vector = self._is_joint or is_bold(self._variable)
        return not (is_vector and not self._sizes and _PI in place.node.args)

    def _is_sure(self, edit: Edit) -> bool:
        """Whether no other reading of the text excuses what an edit changes.

        Another letter may be equal to this one, and another factor may be that of a part of a law.
        """
        if edit.kind in ("factor", "number"):
            return self._is_gaussian
        if edit.kind == "divisor":
            return self._is_gaussian and r"\sigma" in edit.new.args[1].letters
        return edit.kind not in ("stray", "times", "over")

    def _is_checkable(self) -> bool:
        if self._is_unclear or not (self._is_gaussian or (self._parameters and not self._is_joint)):
            return False
        has_variable = any(map(self._is_own, self._formula.free))
        is_kernel = self._formula.op == "pow" or any(map(self._may_normalise, self._parameters))
        return has_variable and not is_kernel

    def findings(self, kinds: Sequence[str] = ()) -> Iterator[Ruling]:
        """With `kinds`, only edits of those count."""
        if not self._is_checkable() or self.is_right():
            return
        line, formula = self._site.line, self._formula
        absent = (n for law in self._laws[:1] for n in sorted(law.free - formula.free, key=repr))
        lost = [*self._parameters, *absent]
        lost += [Node("pow", "", (n, TWO)) for n in lost if letter(n) == r"\sigma"]
        for edit in scalars.slips(formula, lost):
            if (kinds and edit.kind not in kinds) or not self._is_likely(edit):
                continue
            edited = edit.place.rebuild(edit.new)
            if self._has_unit_mass:
                is_mended = self._is_named_law(edited)
                message = "this is not the density of the law named"
            else:
                is_mended = any(self._is_density(edited, each) for each in self._grids)
                message = f"this does not have a total mass of 1 over {line.quoted(self._variable)}"
            if is_mended:
                code = _CODE if self._is_sure(edit) else _DOUBTED
                yield scalars.repaired(code, message, line, edit)
                return
