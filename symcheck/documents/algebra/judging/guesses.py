"""What may have been guessed on the way to a finding: the facts put in, and the reading.

A finding is `wrong` only if nothing was. With a guess it is doubtful, and with a fact that may not
hold here there is none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest

from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.judging.comparison import Comparison
from symcheck.documents.algebra.judging.edits import Edit, Place, is_degenerate
from symcheck.documents.algebra.judging.link import Link
from symcheck.documents.algebra.judging.rewriting import mismatch
from symcheck.documents.algebra.judging.screening import NEGLIGIBLE, size_of
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.meaning.survey import marked_point
from symcheck.documents.algebra.syntax import (
    BINDERS,
    MEANS,
    ZERO,
    Node,
    factors_of,
    letter,
    terms_of,
    walk,
)
from symcheck.documents.words import wording

MAX_FACTS = 3
"""For a relation that is no step of a chain."""

_REACH = 700
"""In characters: how far back a definition may stand for a lone equation to be wrong by it."""
_OPENING = re.compile(r"(?:\\left|\\[bB]igg?l?)?[(\[]")
_VARIATIONS = (r"\delta", "D")
_NOISE = (r"\sigma", r"\epsilon", r"\xi", r"\zeta")
LOST_NAMES = ("times", "over", "drop")


def is_reliable(link: Link, way: Comparison) -> bool:
    """Whether a counterexample to the sides, with these facts put in, is one to the link."""
    if rests_on_a_guess(way):
        return False
    sides = zip(way.sides, way.failures[0].values, strict=True)
    is_fragile = way.used or any(way.survey.by_op[op] for op in ("diff", *MEANS))
    if is_fragile and any(side.free and size_of(value) < NEGLIGIBLE for side, value in sides):
        return False  # A side that comes to 0 has lost what it depends on.
    if not way.used:
        return True
    if any(not mean.args[2].free for op in MEANS for mean in way.survey.by_op[op]):
        return False  # A value that a random name took once has been put in for it.
    if _is_by_far_facts_alone(link, way):
        return False
    if link.role == "step":
        has_names = bool(way.left.free or link.right.free)
        return has_names and all(_is_in_force(link, rule) for rule in way.used)
    is_brief = len(way.used) <= MAX_FACTS and mismatch(*way.sides) <= 1
    has_names = bool(way.left.free and link.right.free)
    return is_brief and has_names and all(_is_at_hand(link, rule) for rule in way.used)


def _is_by_far_facts_alone(link: Link, way: Comparison) -> bool:
    """Whether a number is reached through another section's formula, so no name bears that out."""
    origins = (rule.line for rule in way.used if rule.line)
    return not link.right.free and not all(map(link.scope.is_near, origins))


def is_borne_out(link: Link, way: Comparison, edit: Edit) -> bool:
    """Whether facts from another case are unlikely to fit by chance after this edit. A value from
    one may well change an exponent, and equations among probabilities rearrange each other."""
    if any(rule.line and (rule.is_density or not rule.is_definition) for rule in way.used[1:]):
        return False
    if _is_by_far_facts_alone(link, way):
        return False
    return is_degenerate(edit) and (edit.kind == "sign" or all(r.value.free for r in way.used))


def rests_on_a_guess(way: Comparison) -> bool:
    """At what some notation means. Beside dF/dx, a ∂F/∂x is something else."""
    derivatives = way.survey.by_op["diff"]
    is_mixed = len({node.args for node in derivatives}) < len(derivatives)
    transposed = (node.args[0] for node in way.survey.by_op["transpose"])
    if any(part.op == "function" for node in transposed for part in _unsigned_factors(node)):
        return True  # A prime on a function's value may be a derivative.
    origins = (rule.line.verdicts.values() for rule in way.used if rule.line)
    if any(ruling.is_slip for rulings in origins for ruling in rulings):
        return True  # Which member of that chain is the right one is not known.
    return is_mixed or any(map(_is_idle, derivatives)) or any(rule.is_guess for rule in way.used)


def _is_own(link: Link, rule: Rule) -> bool:
    return rule.line is None or rule.line.is_stated or rule.line is link.line


def _is_in_force(link: Link, rule: Rule) -> bool:
    """Whether it is the latest word on its subject, and no mere case."""
    line, origin = link.line, rule.line
    if origin is None or _is_own(link, rule):
        return True
    if origin.start > line.start and origin.formula != line.formula:
        return False
    if not rule.is_definition:  # It may hold for one value of an index only.
        return rule.parameters <= {n.args[1] for n in walk(rule.pattern) if n.op in BINDERS}
    alike = (each for each in link.scope.definitions(rule.head) if each.pattern == rule.pattern)
    is_latest = rule.is_derived or next(alike, rule).line is origin
    return is_latest and rule.value.op != "name"


def _is_at_hand(link: Link, rule: Rule) -> bool:
    """Whether it is a definition, given shortly before and for this very use."""
    scope, line, origin = link.scope, link.line, rule.line
    if origin is None or _is_own(link, rule):
        return True
    if not rule.is_definition or rule.is_derived or rule.is_value or rule.index <= 0:
        return False
    if link.role == "calculation" and not rule.applied(link.left)[1]:
        return False
    if rule.pattern in (link.left, link.right) and not link.is_announced:
        return False  # A formula said again may be for another case.
    words = scope.context.words(origin.formula.end, line.formula.start)
    is_near = scope.is_near(origin) and 0 <= line.start - origin.start <= _REACH
    return is_near and _is_in_force(link, rule) and not wording.REDEFINITION.occurs_in(words)


def may_break_its_facts(way: Comparison, edit: Edit) -> bool:
    """Whether an equation that was put in once may also excuse the edit, as y² = 1 does a y²."""
    return edit.kind != "sign" and any(rule.line and not rule.is_definition for rule in way.used)


def may_be_unsigned(way: Comparison, edit: Edit) -> bool:
    """Whether it turns a sign that may not matter: of noise under a mean, whose law may be
    symmetric, or of a determinant, whose bars may also mean its absolute value."""
    if edit.kind == "sign" and edit.place.up is None:
        return any(side.text == "abs" and side.args[0].op == "matrix" for side in way.sides)
    is_averaged = any(node.op in MEANS for node, _ in edit.place.ancestors())
    if is_averaged and any(node.op == "name" for node, _ in edit.place.ancestors()):
        return True  # A process may be stationary.
    if edit.kind != "sign" or not is_averaged or edit.place.is_outer:
        return False
    factors = _unsigned_factors(edit.place.node)
    return any(part.op == "name" and letter(part) in _NOISE for part in factors)


def _unsigned_factors(node: Node) -> Iterator[Node]:
    for part in factors_of(node):
        yield from _unsigned_factors(part.args[0]) if part.op in ("neg", "sum") else (part,)


def is_guessed(link: Link, way: Comparison, edit: Edit, is_evident: bool) -> bool:
    """It `is_evident` that there is a slip if more than the repair shows it."""
    if may_be_misread(link):
        return True
    if is_evident and way.survey.by_op["diff"]:
        return False
    if edit.kind in LOST_NAMES:
        return True  # The letter may be 1.
    if _may_be_zero(link, way, edit) and not is_evident:
        return True
    if edit.kind in ("number", "factor") and any(map(_has_unknown_scale, walk(*way.written))):
        return True
    if edit.kind == "square" and not is_evident and _may_be_idempotent(edit.place):
        return True
    origins = (rule.line for rule in way.used if rule.line and not rule.line.is_stated)
    if all(each.formula == link.line.formula for each in origins):
        return False
    # A fact from another formula may be about another case, or fit by chance after a bold edit.
    is_bold = edit.kind == "factor" or (edit.kind == "number" and not edit.place.is_exponent)
    is_safe = is_evident or (link.role == "step" and not is_bold)
    return edit.kind == "letter" or link.caveat is not None or not is_safe


def _may_be_zero(link: Link, way: Comparison, edit: Edit) -> bool:
    """Whether it turns or scales a whole side, in an equation that may be there to show that the
    side is 0: as E[u] = −E[u] and B(0) = B(0) + B(0) are."""
    if edit.place.up is not None or edit.kind not in ("sign", "factor"):
        return False
    ours, theirs = ({n.args[0] if n.op == "neg" else n for n in terms_of(s)} for s in way.written)
    is_alike = {(n.op, n.text) for n in ours} == {(n.op, n.text) for n in theirs}
    is_unknown = all(node.op in ("call", "lim", "function", "name", *MEANS) for node in ours)
    return is_alike and is_unknown and (link.role != "step" or bool(way.survey.by_op["lim"]))


def may_be_orthogonal(way: Comparison, edit: Edit) -> bool:
    """Whether it makes two cross terms cancel, which the step may have dropped as 0. Beside a
    power of both names, as in (A − B)², they belong to its expansion instead."""
    place = edit.place
    if edit.kind != "sign" or place.parent is None or place.parent.op != "add":
        return False
    names, kinds = place.node.free, way.survey.kinds
    is_product = any(n.op in ("inner", *MEANS) or n.text in kinds for n in walk(place.node))
    alike = [term for side in walk(*way.written) if side.op == "add" for term in side.args]
    twins = [term for term in alike if term.free == names]
    is_pair = len(twins) == 2 and {*twins} <= {*place.parent.args}
    powers = (node for node in walk(*way.written) if node.op == "pow")
    return is_product and len(names) > 1 and is_pair and all(p.free != names for p in powers)


def _has_unknown_scale(node: Node) -> bool:
    """A pair with names may be an inner product, and Σ over n ≠ 0 has negative n too."""
    if node.op == "mul":
        return node.args[0].text == r"\delta" and node.args[1].op == "mul"  # A variation
    if node.op == "matrix":
        return not node.text and len(node.args) == 2 and bool(node.free)
    return node.op == "sum" and node.text == "where" and node.args[2].args[1:] == (ZERO,)


def _may_be_idempotent(place: Place) -> bool:
    """Whether it is a projection or an indicator, for all that the form shows."""
    base = place.node.args[0] if place.node.op == "pow" else place.node
    is_random = place.parent is not None and place.parent.op in MEANS
    if any(part.op == "name" and letter(part) == "I" for part in terms_of(base)):
        return True
    is_operator = is_capital(base) and (not base.args or letter(base) == "E")
    return base.op == "name" and (is_random or is_operator)


def may_be_misread(link: Link) -> bool:
    """Whether the sides may be equal by what the notation means, and not by algebra."""
    sides = link.left, link.right
    if link.role == "lone" and (link.caveat or all(map(_is_one_term, sides))):
        return True
    leading = (node.args[0] for node in walk(*sides) if node.op == "mul")
    if link.role == "lone" and any(node.text in _VARIATIONS for node in leading):
        return True
    ours, theirs = ({n.args[1] for n in walk(side) if _is_unbounded(n)} for side in sides)
    if ours and theirs and ours != theirs:
        return True  # The differentials may be measures.
    before, after = (_bracketed_factors(link, side) for side in sides)
    return any(name in after and after[name] != held for name, held in before.items())


def _bracketed_factors(link: Link, side: Node) -> dict[Node, set[Node | None]]:
    """The factors that may be functions, since they always open a bracket, and what that holds."""
    text, usage = link.line.source.text, link.scope.facts.usage
    found: dict[Node, set[Node | None]] = {}
    for parent in walk(side):
        for node, after in zip_longest(parent.args, parent.args[1:]):
            if node.op == "name" and usage.is_function.get(node.text, True):
                is_applied = parent.op == "mul" and _OPENING.match(text, node.end)
                found.setdefault(node, set()).add(after if is_applied else None)
    return {name: held for name, held in found.items() if None not in held}


def _is_one_term(node: Node) -> bool:
    return _is_one_term(node.args[0]) if node.op == "pow" else node.op in ("name", "call", "entry")


def _is_unbounded(node: Node) -> bool:
    return node.op == "int" and node.text != "bounds"


def _is_idle(derivative: Node) -> bool:
    """Whether it is of an unknown function that does not show the variable, and may yet vary."""
    body, variable = derivative.args
    is_shown = variable in body.free or marked_point(body, variable)
    return not is_shown and any(node.op in ("call", *MEANS) for node in walk(body))
