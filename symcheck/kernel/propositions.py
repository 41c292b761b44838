"""From statements to formulas about signs."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.kernel import function_classes, normalise
from symcheck.kernel.context import Context
from symcheck.kernel.forms.formulas import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    SIGNS_OF_RELATION,
    Formula,
    Has,
    Junction,
    all_of,
    any_of,
    negation,
)
from symcheck.kernel.forms.poly import ONE, NoForm, Poly, constant, product
from symcheck.kernel.knowledge import Env, keyed
from symcheck.kernel.scalar import scalars
from symcheck.kernel.summation import sums
from symcheck.terms.build import TWO, apply, bind, div, infinite_side, power, unfolded
from symcheck.terms.derivative import as_partial
from symcheck.terms.nodes import App, Bind, Num, Term
from symcheck.terms.operators import FUNCTION_CLASSES
from symcheck.values import digits

_MAX_CASES = 5
_KEEP_INTEGERS = ("add", "neg", "mul", "pow", "factorial", "binomial")


def formula(cx: Context, statement: Term, env: Env, *, is_goal: bool | None) -> Formula:
    """One that implies a goal, or that a hypothesis implies; with None, an equivalent one."""
    statement = unfolded(statement)
    opposite = None if is_goal is None else not is_goal
    match statement:
        case App("and" | "or" as op, parts):
            return (all_of if op == "and" else any_of)(
                formula(cx, p, env, is_goal=is_goal) for p in parts
            )
        case App("not", (inner,)):
            return negation(formula(cx, inner, env, is_goal=opposite))
        case App("implies", (condition, conclusion)):
            unmet = negation(formula(cx, condition, env, is_goal=opposite))
            return any_of((unmet, formula(cx, conclusion, env, is_goal=is_goal)))
    try:
        return _atomic(cx, statement, env, is_goal)
    except NoForm:
        if is_goal is None:
            raise
        return Junction(not is_goal, ())


def _atomic(cx: Context, statement: Term, env: Env, is_goal: bool | None) -> Formula:
    def of(term: Term) -> Poly:
        return normalise.scalar(cx, term, env)

    def is_whole(term: Term) -> bool:
        """By its form, or because a law or a hypothesis says so."""
        root = unfolded(term)
        if of(term).is_integer or keyed(App("integer", (root,)), env) in cx.written.known:
            return True
        if not (isinstance(root, App) and root.op in _KEEP_INTEGERS):
            return False
        are_whole = all(not arg.shape and is_whole(arg) for arg in root.args)
        return are_whole and (root.op != "pow" or cx.holds(of(root.args[1]), NONNEGATIVE))

    match statement:
        case App("eq" | "ne" as op, (left, right)) if left.shape:
            gap = normalise.matrix(cx, left, env) - normalise.matrix(cx, right, env)
            size = normalise.inner_product(cx, gap, gap)
            is_plain = (op == "eq") == is_goal or (op == "ne" and is_goal is False)
            return Has(
                size,
                (NONPOSITIVE if is_plain else NULL)
                if op == "eq"
                else (POSITIVE if is_plain else NONZERO),
            )
        case App(op, (left, right)) if op in SIGNS_OF_RELATION:
            return Has(of(left) - of(right), SIGNS_OF_RELATION[op])
        case App("rounds", (value, printed)):
            literal = unfolded(printed)
            literal = (
                unfolded(literal.args[0])
                if isinstance(literal, App) and literal.op == "neg"
                else literal
            )
            if isinstance(literal, Num):
                error, reach = of(value) - of(printed), constant(digits.unit(literal) / 2)
                return all_of((Has(reach - error, NONNEGATIVE), Has(reach + error, NONNEGATIVE)))
        case App("smooth", (term,)) if as_partial(term) and is_goal is not None:
            return Has(normalise.differentiability(cx, term, env), POSITIVE)
        case Bind(op) if op in FUNCTION_CLASSES:
            return function_classes.membership(cx, statement, env, is_goal)
        case Bind("forall", _, _, (_, _)) if statement.is_random or is_goal is None:
            return _for_each(cx, statement, env)
        case App("integer", (value,)) if is_whole(value):
            return all_of(())
        case App("within", (value, length)) if of(value).is_integer or is_goal is False:
            below = [] if infinite_side(length) > 0 else [Has(of(length) - of(value), NONNEGATIVE)]
            return all_of((Has(of(value) - 1, NONNEGATIVE), *below))
        case App("real_power", (base, exponent)) if is_goal is not None:
            b, e = of(base), of(exponent)
            if is_whole(exponent) or (not is_goal and e.number is None):
                return any_of((Has(e, NONNEGATIVE), Has(b, NONZERO)))
            return any_of((Has(b, POSITIVE), all_of((Has(b, NONNEGATIVE), Has(e, NONNEGATIVE)))))
    raise NoForm(f"{statement} is no statement about signs")


def _for_each(cx: Context, statement: Bind, env: Env) -> Formula:
    """Over a short range, each case. Otherwise, that the cases which fail have no weight."""
    (variable,), body = statement.variables, statement.body
    if (cases := _few_cases(cx, statement, env)) is not None:
        return all_of(formula(cx, body, case, is_goal=None) for case in cases)
    failure: Term = apply("indicator", apply("not", body))
    if infinite_side(statement.args[1]):
        failure = div(failure, power(TWO, variable))
    return Has(
        normalise.scalar(cx, bind("sum", variable, failure, *statement.args), env), NONPOSITIVE
    )


def _few_cases(cx: Context, statement: Bind, env: Env) -> list[Env] | None:
    """An environment for each value in a quantifier's range, if that is short."""
    index = normalise.bound_index(cx, statement, env)
    if index.sources:
        raise NoForm("a range that depends on the outcome")
    if (values := sums.unrolled(index)) is None or len(values) > _MAX_CASES:
        return None
    return [{**env, statement.variables[0]: value} for value in values]


def indicator(cx: Context, statement: Term, env: Env) -> Poly:
    """1 or 0. Each atom has a value wherever the statement has, though a part may have none."""
    match statement := unfolded(statement):
        case App("not", (inner,)):
            return ONE - indicator(cx, inner, env)
        case App("and", parts):
            return _in_turn(cx, parts, env)
        case App("or", parts):
            return ONE - _in_turn(cx, [App("not", (part,)) for part in parts], env)
        case App("implies", (condition, conclusion)):
            return ONE - _in_turn(cx, [condition, App("not", (conclusion,))], env)
        case Bind("forall", _, body, (_, _)) if cases := _few_cases(cx, statement, env):
            return product(indicator(cx, body, case) for case in cases)
    return _truth(cx, formula(cx, statement, env, is_goal=None))


def _in_turn(cx: Context, parts: Sequence[Term], env: Env) -> Poly:
    """That all the parts hold, where each is reached only if those before it do."""
    result = ONE
    for part in parts:
        if not result:
            break
        truth = indicator(cx, part, env)
        is_total = result == ONE or cx.is_defined(truth) or cx.is_term_defined(part, env)
        result = result * truth if is_total else scalars.guarded(cx, result, truth)
    return result


def _truth(cx: Context, claim: Formula) -> Poly:
    if not isinstance(claim, Has):
        if claim.needs_all:
            return product(_truth(cx, part) for part in claim.parts)
        return ONE - _truth(cx, negation(claim))
    poly, signs = claim
    if signs in (NULL, NONNEGATIVE, NONPOSITIVE):
        return (
            scalars.delta(cx, poly)
            if signs == NULL
            else scalars.step(cx, poly if signs == NONNEGATIVE else -poly)
        )
    return ONE - _truth(cx, Has(poly, ANY ^ signs))
