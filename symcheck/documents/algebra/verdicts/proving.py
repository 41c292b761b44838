"""Whether a relation with names is proved, and from what."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from symcheck.documents.algebra.reading.sketch import MOMENTS, Use, is_op, operators, shown, uses
from symcheck.documents.algebra.scope.setting import TOPIC_REACH, Posed, Setting, by_custom
from symcheck.documents.algebra.scope.unfolding import Used
from symcheck.documents.algebra.scope.variants import Variant
from symcheck.documents.algebra.verdicts.cores import cores, has_hard_parts, is_simple
from symcheck.documents.algebra.verdicts.deciding import Trial, trial
from symcheck.documents.arithmetic.messages import readable
from symcheck.documents.claims import Ruling, Skip
from symcheck.documents.words import wording
from symcheck.terms.build import ZERO
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import children, symbols, walk

_REAL_ONLY = frozenset(("bars", "norm", "dot", "sqrt", "log"))
_ON_BOUNDS = _REAL_ONLY | {"integral", "limit", "difference", "sum", "max", "min", "indicator"}
"""Operators with which a step may hold only within bounds on its names."""
_LOSSY = ("E", "var", "cov", "tr", "det", "bars", "sin", "cos", "binomial", "matrix")
"""Operators whose value may not depend on their operands."""
_VARIABLES = frozenset("fguvwxyz")
_VARYING = (*MOMENTS, "diff", "integral")
_NEARBY = 150
_MOST_CONDITIONS, _MOST_EQUATIONS = 4, 2


def is_comparable(variant: Variant, slips: int = 0) -> bool:
    """In an identity, few names cancel: those of one side are among the other's.

    `slips` names may stand where another was meant.
    """
    ours, theirs = variant.stems
    if isinstance(variant.left, Use) and not ours <= theirs:
        return False
    if isinstance(variant.right, Use) and not theirs <= ours:
        return False
    return (ours <= theirs or theirs <= ours) and _lonely(variant.left, variant.right) <= slips


@lru_cache(maxsize=64)
def _lonely(*sides: Term) -> int:
    """How many names occur just once, and where nothing can make them vanish."""
    if "primitive" in operators(*sides):
        return 0
    pending, counts = [*sides], Counter[str]()
    while pending:
        part = pending.pop()
        is_zeroed = isinstance(part, App) and part.op in ("mul", "pow", "div") and ZERO in part.args
        if isinstance(part, Bind) or is_zeroed or is_op(part, *_LOSSY):
            for use in uses(part):
                counts[use.label] += 2
                counts[use.stem] += 2
        elif isinstance(part, Use):
            counts[part.label] += 1
            pending += part.arguments
        else:
            pending += children(part)
    is_summed = not operators(*sides).isdisjoint(("sum", "product", "diff"))
    return sum(
        count == 1 and label[0] != "I" and not (is_summed and "_" in label)
        for label, count in counts.items()
    )


def trials(posed: Posed, hypotheses: Sequence[Term]) -> Iterator[Trial]:
    """Each of these is enough for the statement."""
    statement = posed.statement
    if statement.op == "eq" and has_hard_parts(statement):
        for core in cores(*statement.args):
            yield trial(core, tuple(hypotheses))
        if not is_simple(statement):
            return
    yield trial(statement, tuple(hypotheses))


def _proof(posed: Posed, hypotheses: dict[str, Term]) -> list[str] | None:
    """The wording of all that a proof assumes."""
    assumed = [*hypotheses.values()]
    for each in trials(posed, assumed):
        is_whole = each.statement == posed.statement
        needs = (Trial(need, assumed) for need in posed.needs if isinstance(need, App))
        if each.is_proved and (not is_whole or all(need.is_proved for need in needs)):
            conditions = [readable(condition) for condition in each.conditions]
            if not is_whole or len(conditions) > _MOST_CONDITIONS:
                conditions = [*conditions[:_MOST_CONDITIONS], "both sides have values"]
            return [*hypotheses, *conditions]
    return None


def proved(setting: Setting, variant: Variant, relation: str) -> Ruling | None:
    """May raise `Skip`, if the sides make no term."""
    for posed, hypotheses in _attempts(setting, variant, relation):
        if (assumed := _proof(posed, hypotheses)) is not None:
            break
    else:
        return None
    ops = operators(variant.left, variant.right)
    if not _REAL_ONLY.isdisjoint(ops) and setting.has_mentioned(wording.COMPLEX, TOPIC_REACH // 4):
        raise Skip("other-arithmetic", "this may be about complex numbers")
    if ops & {"norm", "bars"} and setting.has_mentioned(wording.OTHER_NORM, _NEARBY):
        raise Skip("other-arithmetic", "this may be about another norm or size")
    is_scalar = not any(symbol.shape for symbol in posed.statement.free)
    if is_scalar and "mul" in ops and setting.has_mentioned(wording.OTHER_PRODUCT, _NEARBY):
        raise Skip("other-arithmetic", "these products may not commute")
    assumed += dict.fromkeys(_held_fixed(posed.statement))
    where = f" where {_listed(assumed)}" if assumed else ""
    return Ruling("proved", f"proved{where}{grounds(variant.used, variant.conventions)}")


def _held_fixed(statement: Term) -> Iterator[str]:
    """The letters that were taken as constants, of those that an author may well let vary."""
    for part in walk(statement):
        fixed = [s for s in symbols(part) if s in statement.free] if is_op(part, *_VARYING) else []
        for letter in (s for s in fixed if not (s.is_random or s.arity or s.domain == "size")):
            if not isinstance(part, Bind):
                yield f"{letter} is not random"
            elif letter.name in _VARIABLES and letter not in symbols(*part.args):
                variable = str(part.variables[0]).rstrip("'")
                yield f"{letter} does not vary with {variable}"


def _attempts(
    setting: Setting, variant: Variant, relation: str
) -> Iterator[tuple[Posed, dict[str, Term]]]:
    """With no hypotheses, then with the text's adjectives, then with its relations too."""
    is_near = is_comparable(variant)
    if is_near:
        posed = setting.posed(variant, relation)
        yield posed, {}
        if hypotheses := posed.hypotheses | _customs(posed, variant):
            yield posed, hypotheses
    needs_bounds = is_near and (
        relation != "eq" or not _ON_BOUNDS.isdisjoint(operators(variant.left, variant.right))
    )
    is_lone = isinstance(variant.left, Use) or isinstance(variant.right, Use)
    if (is_near or not (variant.used or is_lone)) or setting.names.assumptions:
        facts = setting.givens(variant)
        equations = sum(fact.sketch.op == "eq" and not fact.line.is_stated for fact in facts)
        is_wanted = any(needs_bounds or fact.sketch.op == "eq" for fact in facts)
        if is_wanted and equations <= _MOST_EQUATIONS:
            with suppress(Skip):
                posed = setting.posed(variant, relation, facts)
                yield posed, posed.hypotheses | _customs(posed, variant)


def _customs(posed: Posed, variant: Variant) -> dict[str, Term]:
    needs_sign = not operators(variant.left, variant.right).isdisjoint(("sqrt", "bars", "log"))
    return by_custom(posed) if needs_sign else {}


def _listed(items: Sequence[str]) -> str:
    return ", ".join(items[:-1]) + " and " * (len(items) > 1) + items[-1]


def grounds(used: Iterable[Used], conventions: Iterable[str] = ()) -> str:
    """The definitions that a verdict rests on, as the end of its message."""
    cited = [f"{shown(each.definition.head)} ({each.definition.line.cited()})" for each in used]
    listed = [*dict.fromkeys((*cited, *conventions))]
    return f", using {_listed(listed)}" if listed else ""
