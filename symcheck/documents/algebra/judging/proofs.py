"""The one place where a document's steps meet the prover, which is loaded at the first of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction

from flint import ctx

from symcheck.documents.arithmetic.messages import readable
from symcheck.documents.claims import Skip
from symcheck.terms import build
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import walk
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.evaluate import PRECISION
from symcheck.values.evaluator import Budget
from symcheck.values.scalars import Formal, endpoints
from symcheck.verdicts import Outcome

QUICK_STEPS, SEARCH_STEPS, BOUND_STEPS = 3_000, 4_000, 12_000
"""The last is for a short inequality. Below 5,000 the search does not ask SymPy for an integral."""
DEMANDED_STEPS, VALUE_STEPS = 100_000, 20_000

_LONGEST_SEARCHED, _LONGEST_EQUATION, _MOST_CONDITIONS, _PLACES = 90, 150, 3, 10**14
_BOUNDS = frozenset(("le", "ge", "lt", "gt"))
_NEED_SEARCH = _BOUNDS | {"integral", "limit", "sum", "product", "grid"}
_INNER_NAME = re.compile(r"index|variable|argument|place|\(\)|#")
"""In a condition: a name that the author did not write."""


def is_proved(statement: Term, hypotheses: Sequence[Term], may_search: bool) -> bool:
    """Wherever its terms have values. The caller has seen a point at which they do."""
    from symcheck.prover import Effort, Prover

    prover, claim = Prover(hypotheses), build.where_defined(statement)
    if prover.prove(claim, Effort(QUICK_STEPS, -1)):
        return True
    parts = [part for part in walk(statement) if isinstance(part, App | Bind)]
    ops, is_abstract = {part.op for part in parts}, any(symbol.arity for symbol in statement.free)
    is_bound = not ops.isdisjoint(_BOUNDS)
    longest = _LONGEST_SEARCHED / (4 if is_abstract else 2) if is_bound else _LONGEST_EQUATION
    if not may_search or len(parts) > longest or ops.isdisjoint(_NEED_SEARCH):
        return False
    is_short = is_bound and len(parts) < _LONGEST_SEARCHED / 6 and "integral" not in ops
    return prover.prove(claim, Effort(BOUND_STEPS if is_short else SEARCH_STEPS, 1)) is not None


def is_refuted(statement: Term, hypotheses: Sequence[Term]) -> bool:
    """In exact arithmetic, at one instance of the hypotheses."""
    from symcheck.prover import Prover

    sample = Prover(hypotheses).sample(statement)
    return sample is not None and sample.truth(statement) is False


def decided(statement: Term, hypotheses: Sequence[Term]) -> Outcome:
    """As strictly as a theorem: that its terms have values must be proved too."""
    from symcheck.prover import Effort, Prover

    return Prover(hypotheses).decide(statement, Effort(DEMANDED_STEPS))


def needs(statement: Term) -> list[Term]:
    """What must hold for its terms to have values."""
    from symcheck.prover import side_conditions

    return [*side_conditions(statement)]


def conditions(statement: Term, hypotheses: Sequence[Term], assumed: Sequence[Term]) -> list[str]:
    """What a proved statement needs for its terms to have values, in few words."""
    found = [
        each for each in dict.fromkeys((*needs(statement), *assumed)) if each not in hypotheses
    ]
    signs = (each for each in found if isinstance(each, App) and each.args[1:] == (build.ZERO,))
    positive = {each.args[0] for each in signs if each.op == "gt"}
    implied = {build.apply(op, each, build.ZERO) for each in positive for op in ("ne", "ge")}
    found = [each for each in found if not (each in implied or _is_evident(each))]
    is_plain = all(
        not s.arity and " " not in s.name.replace("\\bm ", "") for c in found for s in c.free
    )
    if is_plain and len(found) <= _MOST_CONDITIONS:
        worded = [*map(readable, found)]
        if not any(map(_INNER_NAME.search, worded)):
            return worded
    return ["its terms have values" + " within their usual ranges" * bool(assumed)]


def evaluable(term: Term, may_round: bool) -> Term:
    """A term without names, with its integrals, derivatives, limits and series worked out.

    An irrational value is rounded to 14 places if that is allowed. Otherwise raises `Skip`.
    """
    binders = [part for part in walk(term) if isinstance(part, Bind)]
    if all(b.op in ("sum", "product") and not build.infinite_side(b.args[1]) for b in binders):
        return term
    from symcheck.refute.numbers.surds import Surd
    from symcheck.refute.semantics.interpreter import Interpreter

    failure = Skip("open", "no value was found for an integral, a limit or a derivative")
    if term.shape or any(b.op == "integral" and b.free for b in binders):
        raise failure
    try:
        with ctx.workprec(PRECISION):
            found = Interpreter({}, Budget(VALUE_STEPS)).value(term)
            found = found.ball() if isinstance(found, Surd) else found
            if isinstance(found, Formal):
                raise failure
            low, high = endpoints(found)
    except (Undecided, Undefined):
        raise failure from None
    if (high - low) * _PLACES > 1 or (high != low and not may_round):
        raise failure
    value = Fraction(int(low.p), int(low.q))
    return build.number(value if low == high else Fraction(round(value * _PLACES), _PLACES))


def _is_evident(condition: Term) -> bool:
    """That a squared norm is not negative, or that two sizes agree."""
    match condition:
        case App("ge", (App("norm2"), _)):
            return True
        case App("eq", (Sym(domain="size"), _)):
            return True
    return False
