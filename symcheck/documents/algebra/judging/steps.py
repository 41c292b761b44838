"""The verdict on one link with names in it: `ok` by a proof, `wrong` by evidence, or skipped."""

from __future__ import annotations

from itertools import islice

from symcheck.documents.algebra.facts.scope import ORDERS
from symcheck.documents.algebra.judging import messages, preparing, proofs
from symcheck.documents.algebra.judging.calculation import Calculation
from symcheck.documents.algebra.judging.comparison import Comparison, Grounds
from symcheck.documents.algebra.judging.copies import miscopy
from symcheck.documents.algebra.judging.deduction import deduced
from symcheck.documents.algebra.judging.evidence import Evidence
from symcheck.documents.algebra.judging.inequalities import inequality
from symcheck.documents.algebra.judging.link import Link
from symcheck.documents.algebra.judging.orders import by_growth
from symcheck.documents.algebra.judging.solving import consequence
from symcheck.documents.algebra.syntax import NOTHING
from symcheck.documents.arithmetic.exemptions import NOT_ASSERTED
from symcheck.documents.arithmetic.judge import Judge
from symcheck.documents.claims import Ruling, Skip
from symcheck.terms.build import conjunction

MAX_UNPROVED, MAX_BRIDGES, MAX_DEMANDED = 2, 4, 3

_MAY_BE_DEDUCED = ("unjustified", "open", "condition", "definition", "unread")
_DEFINITION = Ruling("definition", "this gives a name its meaning")
_CONDITION = Ruling("condition", "this is no identity, and nothing shows that it was meant as one")
_UNPROVED = Ruling("open", "this holds at the points tried, but no proof was found")
_UNSETTLED = Ruling("open", "neither a proof nor a counterexample was found")
_AGAINST_TEXT = Ruling(
    "unjustified", "this needs a fact outside its stated range, or a condition that the text denies"
)
_APPROXIMATION = Ruling("estimate", "≈ between formulas marks an estimate of no stated accuracy")


def ruling(link: Link, judge: Judge) -> Ruling:
    """May raise `Skip`."""
    is_judged = link.sign in ("eq", "approx", "proportional", *ORDERS)
    if not is_judged or link.line.chain.modulus is not None:
        raise Skip("symbolic", "this relation is judged only between numbers")
    if NOTHING in (link.left, link.right):
        raise Skip("incomplete", "one side of the relation is missing")
    calculation = Calculation(link.scope, judge, link.index)
    calculated = None if link.sign == "proportional" else calculation.ruling()
    if calculated and calculated.verdict != "skipped":
        return calculated
    found = _by_algebra(link)
    is_equation = link.sign == "eq" and len(link.line.trees) == 2
    if is_equation and found in (_DEFINITION, _CONDITION):
        found = consequence(link.scope) or found
    if found.code in _MAY_BE_DEDUCED and (grounds := deduced(link)):
        return Ruling("proved", f"proved{grounds}")
    if found.is_slip and judge.prose.is_denied:
        return NOT_ASSERTED
    if found.is_slip and judge.prose.has_other_operations:
        return Ruling("other-arithmetic", "the text speaks of another kind of arithmetic")
    return found if found.verdict != "skipped" else calculated or found


def _by_algebra(link: Link) -> Ruling:
    if link.sign == "approx":
        return _APPROXIMATION
    if link.role in ("definition", "condition"):
        return _DEFINITION if link.role == "definition" else _CONDITION
    return by_growth(link) or (inequality(link) if link.sign in ORDERS else _equation(link))


def _equation(link: Link) -> Ruling:
    for way in islice(link.ways(before=1), MAX_BRIDGES) if link.follows_slip else ():
        if way.proof:
            return Ruling("proved", f"follows from the member before the last{way.proof}")
    failing, unproved, is_against_text = [], 0, False
    for way in link.ways():
        if way.holds and _has_collapsed(way):
            continue
        if grounds := _by_antiderivative(way) or way.proof:
            return Ruling("proved", f"proved{grounds}")
        unproved += bool(way.holds)
        is_against_text |= way.is_against_text
        if unproved == MAX_UNPROVED:
            break
        if way.holds is False:
            failing.append(way)
    if unproved:
        return _AGAINST_TEXT if is_against_text and link.role == "step" else _UNPROVED
    if failing and (found := Evidence(link, failing).ruling()):
        return found
    if found := _miscopied(link):
        return found
    if link.caveat or not failing:
        return link.caveat or _UNSETTLED
    if link.role != "step":
        return _CONDITION
    is_naming = link.right.op == "name" and not any(link.scope.definitions(link.right))
    return _DEFINITION if is_naming else messages.unjustified(link.line, link.left, link.right)


def _miscopied(link: Link) -> Ruling | None:
    line, following = link.line, link.index + 1
    if link.role != "step" or link.sign != "eq" or link.follows_slip:
        return None
    if next(link.readings()).survey.is_complex:
        return None  # A conjugate has the other sign.
    goes_on = following < len(line.chain.signs) and line.chain.relation(following) == "eq"
    slip = miscopy(link.left, link.right, line.trees[following + 1] if goes_on else NOTHING)
    return slip and messages.miscopied(line, slip)


def _has_collapsed(way: Comparison) -> bool:
    """Whether a name came to 0 through several facts, which then belong to different cases; or
    both sides did in a chain that does not, so that something was misread."""
    encoding = next(each for each in way.encodings() if each.holds)
    shared = way.written[0].free & way.written[1].free if len(way.used) > 1 else ()
    values = (way.rewritten((name, name))[0] for name in shared)
    compounds = (value for value in values if value.op in ("add", "mul", "div"))
    return any(map(encoding.vanishes, compounds)) or way.has_vanished


def _by_antiderivative(way: Comparison) -> Grounds | None:
    """∫ f = [F], as ∫ f = ∫ F′. Known functions must have been seen to give equal values."""
    by_op = way.survey.by_op
    has_bar = any(node.text == "bar" for node in by_op["add"])
    if not (by_op["int"] and has_bar and (way.holds or by_op["call"])):
        return None
    left, right = map(preparing.with_bars_as_integrals, way.sides)
    general = way.with_sides(left, right).general
    grounds = general.proof() if general and general.holds else None
    return grounds and way.citing(grounds)


def demanded(link: Link) -> Ruling:
    """The ruling under a `prove` comment. May raise `Skip`."""
    if link.sign not in ("eq", *ORDERS):
        raise Skip("symbolic", "only equations and inequalities can be proved")
    if link.caveat:
        return link.caveat
    failures = []
    for way in sorted(link.ways(), key=lambda way: not way.holds)[:MAX_DEMANDED]:
        for encoding in way.encodings():
            hypotheses = encoding.notation | encoding.bounds
            hypotheses |= dict(encoding.encoded(link.scope.bounds(way.sides, is_simple=False)))
            claim = conjunction([encoding.statement, *encoding.encoder.needs])
            outcome = proofs.decided(claim, [*hypotheses])
            citations = tuple(filter(None, hypotheses.values()))
            grounds = way.citing(Grounds(tuple(encoding.encoder.conventions), citations))
            if outcome.verdict == "proved":
                return Ruling("proved", f"proved {outcome.message}{grounds}")
            details = "".join(f"; {label}: {text}" for label, text in outcome.details)
            failures.append(f"{outcome.verdict}: {outcome.message}{details}{grounds}")
    return Ruling("unproved", failures[0] if failures else "the shapes of its sides do not fit")
