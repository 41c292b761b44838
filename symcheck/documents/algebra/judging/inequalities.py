"""Steps that bound one formula by another."""

from __future__ import annotations

from itertools import chain, islice

from symcheck.documents.algebra.facts.lines import Premise
from symcheck.documents.algebra.facts.premises import Premises
from symcheck.documents.algebra.judging.bounding import Bounding
from symcheck.documents.algebra.judging.comparison import Comparison, Grounds
from symcheck.documents.algebra.judging.link import Link
from symcheck.documents.algebra.judging.rewriting import rewritings
from symcheck.documents.algebra.syntax import walk
from symcheck.documents.claims import Ruling

MAX_WAYS, MAX_BOUNDS = 2, 3
_REVERSE = {"lt": "ge", "le": "ge", "gt": "le", "ge": "le"}
_SIGNS = {"le": r"\le", "ge": r"\ge"}


def inequality(link: Link) -> Ruling:
    scope, role, caveat, readings = link.scope, link.role, link.caveat, [*link.readings()]
    written, is_open = readings[0], False
    rewritten = islice(rewritings(written), 3 if role == "step" else 0)
    for way in islice(
        (way for way in chain(readings, rewritten) if way.holds is not False), MAX_WAYS
    ):
        if grounds := way.proof:
            return Ruling("proved", f"proved{grounds}")
        is_open = True
    if role != "step":
        return Ruling("condition", "this does not always hold, so it is taken for a condition")
    stated = Premises(scope, link.index).inequalities
    if grounds := Bounding(written, stated).proof() or _by_one_premise(written, stated):
        return Ruling("proved", f"proved{grounds}")
    if caveat:
        return caveat
    reverse = Comparison(scope, _REVERSE[written.relation], *written.sides)
    is_plain = len(readings) == 1 and bool(written.left.free and written.right.free)
    is_plain = is_plain and not Comparison(scope, "eq", *written.sides).holds
    if is_plain and (
        grounds := Bounding(written).reverse_proof() or (None if is_open else reverse.proof)
    ):
        sign = _SIGNS[reverse.relation]
        message = f"this inequality points the wrong way: with {sign} it is proved{grounds}"
        return Ruling("wrong-step", message, f"write {sign}")
    if is_open:
        return Ruling("open", "neither a proof nor a counterexample was found")
    return Ruling("unjustified", "this needs a bound that no fact at hand gives")


def _by_one_premise(written: Comparison, stated: list[Premise]) -> Grounds | None:
    """By the prover, from an inequality about a part that only one side has."""
    encoding = written.general
    ours, theirs = (set(walk(side)) for side in written.sides)
    names = written.left.free | written.right.free
    bounds = [
        each
        for each in stated
        if any(side.free and side in ours ^ theirs for side in (each.left, each.right))
        and each.left.free | each.right.free <= names
    ][:MAX_BOUNDS]
    if encoding is None or encoding.point is None:
        return None
    for hypothesis, citation in encoding.encoded(bounds):
        if grounds := encoding.proof({hypothesis: citation}):
            return grounds
    return None
