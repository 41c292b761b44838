"""Premises that stand only in words, under which a false equation may hold after all."""

from __future__ import annotations

from itertools import combinations, product
from math import isclose

from symcheck.documents.algebra.reading.sketch import (
    is_capital,
    operators,
    uses,
)
from symcheck.documents.algebra.reading.spelling import written
from symcheck.documents.algebra.scope.setting import FACT_REACH, Setting
from symcheck.documents.algebra.scope.shapes import key_of_label
from symcheck.documents.algebra.scope.variants import Variant
from symcheck.documents.algebra.verdicts.deciding import Trial
from symcheck.documents.algebra.verdicts.repairs import letters, number
from symcheck.documents.words import wording
from symcheck.documents.words.cues import SHAPES
from symcheck.terms.build import FALSE, ONE, ZERO, add, apply, div, neg, sub
from symcheck.terms.nodes import App, Ref, Sym, Term
from symcheck.terms.traverse import substitute, walk

_MOST_TWO_VALUED = 4
_BY_STRUCTURE = ("transpose", "order", "inverse", "exponent", "symbol")
CONSTANTS = ("C", "c", "K")


def may_explain(setting: Setting, way: Variant, trial: Trial) -> bool:
    return (
        _absorbs_constant(setting, trial)
        or _may_vanish(way, trial)
        or _is_two_valued(setting, trial)
    )


def _absorbs_constant(setting: Setting, trial: Trial) -> bool:
    """Whether it holds but for an arbitrary constant, which authors rename as they go."""
    is_mentioned = setting.has_mentioned(wording.CONSTANTS, FACT_REACH // 2)
    gap = sub(*trial.statement.args)
    return any(
        is_steady(trial, gap) or _is_rescaled(trial, symbol)
        for symbol in trial.statement.free
        if symbol.name.partition("_")[0] in (CONSTANTS if is_mentioned else "C")
        and symbol == Sym(symbol.name, "positive")
    )


def _may_vanish(way: Variant, trial: Trial) -> bool:
    """Whether it holds if something that drops out is zero, as words may have said."""
    left, right = trial.statement.args
    dropped = add(*(term for term in _summands(left) if term not in _summands(right)))
    is_plain = dropped.free <= {*letters(right.free)}
    if set(_summands(right)) < set(_summands(left)) and not is_plain:
        twins = (apply("eq", dropped, kept) for kept in _summands(right))
        return not any(trial.may_hold(twin) and trial.again.may_hold(twin) for twin in twins)
    lost = (s for s in left.free - right.free if not (s.shape or s.arity or s.lengths))
    if any(trial.may_hold(substitute(trial.statement, {s: ZERO})) for s in lost):
        return True
    means = {part for part in walk(left) if isinstance(part, Ref)} - {*walk(right)}
    return bool(way.conventions) and any(
        not Trial(trial.statement, [*trial.hypotheses, apply("eq", mean, ZERO)]).is_refuted
        for mean in means
        if not mean.shape
    )


def _is_two_valued(setting: Setting, trial: Trial) -> bool:
    """Whether it holds if a letter takes only the two values that the words suggest."""
    scalars = letters(trial.statement.free)[:_MOST_TWO_VALUED]
    groups = [group for size in range(len(scalars)) for group in combinations(scalars, size + 1)]
    return any(
        all(
            trial.may_hold(substitute(trial.statement, dict(zip(group, values, strict=True))))
            for values in product((low, ONE), repeat=len(group))
        )
        for cue, low in ((wording.ZERO_OR_ONE, ZERO), (wording.SIGN_VALUED, neg(ONE)))
        if setting.has_mentioned(cue, FACT_REACH)
        for group in groups
    )


def has_own_notation(setting: Setting, way: Variant) -> bool:
    """Whether the words say that a mark, an angle or a product is not the usual one."""
    ops, names = operators(way.left, way.right), uses(way.left, way.right)
    has_capital = any(is_capital(use.stem) and use.is_plain for use in names)
    is_applicable = {
        wording.NOTATION: True,
        wording.DEGREES: not ops.isdisjoint(("sin", "cos", "tan")),
        wording.OPERATORS: has_capital and not setting.traits,
        SHAPES: all("×" in written(member) for member in setting.line.chain.members),
    }
    cues = (cue for cue, applies in is_applicable.items() if applies)
    return any(setting.has_mentioned(cue, FACT_REACH // 2) for cue in cues)


def unread_premises(setting: Setting, trial: Trial) -> list[Term]:
    """What words nearby may have said of the random variables."""
    variables = sorted((s for s in trial.statement.free if s.is_random), key=str)
    premises: list[Term] = []
    if variables and setting.has_mentioned(wording.UNRELATED, FACT_REACH):
        sequences = [apply("independent", s) for s in variables if s.lengths]
        premises += [*sequences, *[apply("independent", *variables)] * (len(variables) > 1)]
    if variables and setting.has_mentioned(wording.CENTRED, FACT_REACH):
        is_plain = not any(s.shape or s.lengths for s in variables)
        premises += [apply("eq", apply("E", s), ZERO) for s in variables] if is_plain else [FALSE]
    return premises


def excluded_repairs(setting: Setting, trial: Trial) -> set[str]:
    """The kinds of repair that a premise in words could stand in for."""
    excluded = set[str]()
    free = trial.statement.free
    is_varying = any(s.is_random or s.lengths for s in free)
    if is_varying and setting.has_mentioned(wording.ZERO_OR_ONE, FACT_REACH // 2):
        excluded.add("exponent")
    if any(s.shape for s in free) and setting.has_mentioned(wording.STRUCTURE, FACT_REACH):
        described = frozenset().union(*(hypothesis.free for hypothesis in trial.hypotheses))
        is_read = all(s in described for s in free if ONE not in (s.shape or (ONE,)))
        excluded.update(("symbol",) if is_read and described else _BY_STRUCTURE)
    if any(s.shape for s in free) and setting.has_mentioned(wording.SKEW, FACT_REACH):
        excluded.update(("sign", "coefficient"))
    if setting.has_mentioned(wording.ALIKE, FACT_REACH // 2):
        excluded.update(("symbol", "index"))
    if any(
        s.shape and ONE not in s.shape and key_of_label(s.name) not in setting.traits for s in free
    ):
        excluded.add("order")
    if len({"abs" in operators(side) for side in trial.statement.args}) == 2:
        excluded.update(("sign", "coefficient"))
    return excluded


def is_steady(trial: Trial, term: Term) -> bool:
    """Whether it has the same value on two instances."""
    one, other = number(trial, term), number(trial.again, term)
    return not term.shape and one is not None and other is not None and isclose(one, other)


def _is_rescaled(trial: Trial, constant: Sym) -> bool:
    """Whether the sides differ only in a multiple of the constant."""
    left, right = trial.statement.args
    if not trial.may_hold(substitute(trial.statement, {constant: ZERO})):
        return False
    is_factor = not left.shape and trial.value(substitute(left, {constant: ZERO})) == 0
    return not is_factor or is_steady(trial, div(left, right))


def _summands(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, App) and term.op == "add" else (term,)
