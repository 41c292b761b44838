"""Establishing statements: true wherever defined, for all values of the indices in scope."""

from __future__ import annotations

from contextlib import suppress

from symcheck.kernel import (
    assume,
    chance_goals,
    function_classes,
    matrix_goals,
    normalise,
    order_goals,
    positivity,
    propositions,
)
from symcheck.kernel.asymptotics import limits, series
from symcheck.kernel.context import Context, Stuck
from symcheck.kernel.forms.atoms import Determinant, Sum, Trace
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.formulas import FALSE, NULL, SIGNS_OF_RELATION, Has, is_within, leaves
from symcheck.kernel.forms.poly import Atom, NoForm, Poly, Sort, single
from symcheck.kernel.forms.words import Matrix
from symcheck.kernel.instances import finiteness_around
from symcheck.kernel.knowledge import NO_ENV, Env, env_indices, keyed, unmentioned
from symcheck.kernel.linear import entries, rewriting
from symcheck.terms import build
from symcheck.terms.build import infinite_side, unfolded
from symcheck.terms.definedness import conditions
from symcheck.terms.derivative import NoDerivative, as_partial, derivative
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import FUNCTION_CLASSES
from symcheck.terms.traverse import substitute, walk


def can(cx: Context, statement: Term, env: Env) -> bool:
    try:
        establish(cx, statement, env)
    except Stuck:
        return False
    return True


def is_term_defined(cx: Context, term: Term, env: Env) -> bool:
    # In a fork, since the term may stand in a part that is never reached.
    return can(cx.fork(), App("defined", (term,)), env)


def establish_defined(cx: Context, term: Term, env: Env = NO_ENV) -> None:
    try:
        for part in walk(term) if cx.chance.pointwise else ():
            normalise.check_countable(cx, part)
    except NoForm as cause:
        raise Stuck(term, reason=str(cause)) from None
    for condition in conditions(term):
        try:
            establish(cx, condition, env)
        except Stuck as stuck:
            stuck.is_side_condition, stuck.condition = True, condition
            raise


def is_contradictory(cx: Context) -> bool:
    return cx.is_contradictory or (bool(cx.arithmetic.facts) and cx.follows(FALSE))


def establish(cx: Context, statement: Term, env: Env) -> None:
    statement = unfolded(statement)
    key = keyed(statement, env)
    if key in cx.written.known:
        return
    if cx.is_guarded:
        # What is found of a goal holds only where it is defined, so no other goal may use it.
        cx = cx.fork()
    try:
        if isinstance(statement, Bind) and statement.op in FUNCTION_CLASSES:
            claim = function_classes.membership(cx, statement, env, is_goal=True)
            _require(isinstance(claim, Has) and cx.holds(*claim), statement)
        elif isinstance(statement, Bind):
            _quantified(cx, statement, env)
        else:
            assert isinstance(statement, App)
            _plain(cx, statement, env)
    except (NoForm, NoDerivative) as cause:
        raise Stuck(statement, reason=str(cause)) from None
    # Under an index that it does not mention, it may hold only because the range is empty.
    if not unmentioned(statement, env):
        cx.written.known.add(key)


def _require(is_so: bool, statement: Term, remainder: Has | Matrix | None = None) -> None:
    if not is_so:
        raise Stuck(statement, remainder)


def _plain(cx: Context, statement: App, env: Env) -> None:
    match statement.op, statement.args:
        case "and", parts:
            for part in parts:
                establish(cx, part, env)
        case "implies", (condition, conclusion):
            _conditional(cx, statement, condition, conclusion, env)
        case "defined", (term,):
            establish_defined(cx, term, env)
        case "suffices", (condition,):
            establish(cx, condition, env)
        case "smooth", (Bind() as term,) if not as_partial(term):
            establish_defined(cx, derivative(term), env)
            _finite_nearby(cx, term, env)
        case "smooth", (term,) if function_classes.gives_derivative(cx, term, env):
            return
        case "finite", (App(op, args),):
            has_laws = cx.chance.normal or cx.chance.with_laws
            _require(not has_laws or chance_goals.is_finite(cx, op, args, env), statement)
        case "has_value", (Bind("inf", variables, body),):
            above = Bind("forall", variables, build.apply("ge", body, build.ZERO), ())
            _require(can(cx, above, env), statement)
        case "has_value", (Bind() as term,):
            _has_value(cx, term, env)
        case "converges", (Bind(_, (variable,), body) as term,):
            index = normalise.bound_index(cx, term, env)
            _require(
                series.converges(cx, _entry(cx, body, {**env, variable: single(index)}), index),
                statement,
            )
        case "invertible" | "psd" | "pd", (term,):
            matrix_goals.establish_definite(cx, statement, term, env)
        case "independent" | "normal", args:
            _require(chance_goals.is_distributed(cx, statement.op, args, env), statement)
        case "member", (element, subspace):
            establish(
                cx, build.apply("eq", build.apply("project", subspace, element), element), env
            )
        case "eq", (left, right) if left.shape:
            matrix_goals.establish_equal(
                cx,
                statement,
                lambda: normalise.matrix(cx, left, env) - normalise.matrix(cx, right, env),
            )
        case _:
            _about_signs(cx, statement, env)


def _finite_nearby(cx: Context, slope: Bind, env: Env) -> None:
    """A mean has no derivative at a point unless it is finite around it."""
    (variable,), has_laws = slope.variables, cx.chance.normal or cx.chance.with_laws
    for condition in finiteness_around(slope) if has_laws else ():
        everywhere = Bind("forall", (variable,), condition, ())
        near = Bind("near", (variable,), condition, slope.args)
        is_scalar = not (variable.shape or variable.lengths)
        _require(can(cx, everywhere, env) or (is_scalar and can(cx, near, env)), everywhere)


def _has_value(cx: Context, term: Bind, env: Env) -> None:
    for _ in rewriting.rounds(cx, lambda: True):
        with suppress(NoForm):
            normalise.evaluated(cx, term, env)
            return
    normalise.evaluated(cx, term, env)


def _entry(cx: Context, term: Term, env: Env) -> Poly:
    return entries.general_entry(cx, normalise.matrix(cx, term, env), frozenset(env_indices(env)))[
        0
    ]


def _conditional(cx: Context, statement: App, condition: Term, conclusion: Term, env: Env) -> None:
    # A random condition holds on an event, and must not be used inside an expectation.
    if condition.is_random or any(
        env[s].indices or env[s].sources for s in condition.free if s in env
    ):
        guarded = _beside(cx, condition)
        guarded.is_guarded = True
        if not can(guarded, conclusion, env):
            _about_signs(cx.fork(), statement, env)
        return
    if _is_evidently_false(cx, condition, env):
        return
    inner = _beside(cx, condition)
    assume.hypotheses(
        inner, [condition], {s: value for s, value in env.items() if s in condition.free}
    )
    try:
        establish(inner, conclusion, env)
    except Stuck:
        if not is_contradictory(inner):
            raise


def _beside(cx: Context, condition: Term) -> Context:
    """A fork that does not assume the condition, but knows which random values it ties."""
    inner = cx.fork()
    assume.note_ties(inner, condition)
    return inner


def _is_evidently_false(cx: Context, condition: Term, env: Env) -> bool:
    claim = propositions.formula(cx, condition, env, is_goal=False)
    return isinstance(claim, Has) and not cx.evident(claim.poly) & claim.signs


def generic_instance(cx: Context, statement: Bind) -> tuple[Sym, Term, Term]:
    """A fresh variable, the condition that it is in a quantifier's range, and the body at it."""
    variable, bounds = statement.variables[0], statement.args
    is_real = statement.op == "between"
    fresh = cx.table.fresh(
        Sym(variable.name, "real" if is_real else "integer") if bounds else variable
    )
    relations = ("gt", "lt") if is_real else ("ge", "le")
    sides = [infinite_side(end) for end in bounds]
    inside = [
        build.apply(relation, fresh, end)
        for relation, end, side, harmless in zip(relations, bounds, sides, (-1, 1), strict=False)
        if side != harmless
    ]
    return fresh, build.conjunction(inside), substitute(statement.body, {variable: fresh})


def _quantified(cx: Context, statement: Bind, env: Env) -> None:
    op, variables, body = statement.op, statement.variables, statement.body
    # An index that is shadowed stays in scope, since its range may be empty.
    env = {**env, **{cx.table.fresh(v): env[v] for v in variables if v in env}}
    if op in ("forall", "between"):
        with suppress(NoForm):
            index = normalise.bound_index(cx, statement, env)
            inner_env: Env = {**env, variables[0]: single(index)}
            if cx.table.is_hasty and not index.sources and not _is_conditional(body):
                establish(cx, body, inner_env)
                return
            if not index.sources and not _is_conditional(body) and can(cx, body, inner_env):
                return
        _, inside, instance = generic_instance(cx, statement)
        if (uniform := _uniformly(cx, env)) != env:
            cx, env = cx.fork(), uniform
        establish(cx, instance if inside == build.TRUE else App("implies", (inside, instance)), env)
    elif op == "minimiser":
        raise Stuck(statement)
    elif op == "diverges":
        inner, inner_env, n = normalise.approaching(cx, statement, env)
        value = normalise.scalar(cx, inner, inner_env)
        _require(not value.sources and limits.heading(cx, value, n) > 0, statement)
    elif op == "near":
        inner, inner_env, _ = normalise.approaching(cx, statement, env)
        establish(cx, inner, inner_env)
    else:
        # What is found there may hold only past a later threshold, so it is not kept.
        cx, inner_env = cx.fork() if len(variables) > 1 else cx, large_indices(cx, variables, env)
        if op == "eventually":
            establish(cx, body, inner_env)
            return
        relation = unfolded(body)
        orders = order_goals.Orders(cx, can, inner_env, variables)
        _require(isinstance(relation, App) and orders.holds(relation), statement)


def _uniformly(cx: Context, env: Env) -> Env:
    """With each large index made a plain one, since a fresh symbol may not move the threshold."""
    indices = env_indices(env)
    plain: dict[Atom, Poly] = {}
    for index in sorted(set(indices)):
        change = cx.substitution(plain)
        low, high = (end and change.poly(end) for end in (index.low, index.high))
        sort: Sort = "integer" if index.is_integer else "real"
        if (low, high, sort) != index.range:
            beside = [*indices, *(i for value in plain.values() for i in value.indices)]
            plain[index] = single(cx.table.index(low, high, beside, sort))
    return {symbol: cx.substitution(plain).poly(value) for symbol, value in env.items()}


def _is_conditional(statement: Term) -> bool:
    """A condition is best used as a hypothesis, and none may mention an index."""
    return (
        isinstance(statement, App) and statement.op == "implies" and not statement.args[0].is_random
    )


def large_indices(cx: Context, variables: tuple[Sym, ...], env: Env) -> Env:
    """With several variables no one is the larger, so only the common threshold is used."""
    for variable in variables:
        is_integer, beside = variable.domain in ("integer", "size"), env_indices(env)
        if len(variables) == 1:
            index = limits.large_index(cx, beside, is_integer=is_integer)
        else:
            index = cx.table.index(
                limits.THRESHOLD, None, beside, "integer" if is_integer else "real"
            )
        env = {**env, variable: single(index)}
    return env


def _about_signs(cx: Context, statement: App, env: Env) -> None:
    def has_words() -> bool:
        return any(
            isinstance(p, Trace | Determinant | Sum)
            for leaf in leaves(goal)
            for p in leaf.poly.parts
        )

    for _ in rewriting.rounds(cx, has_words):
        goal = propositions.formula(cx, statement, env, is_goal=True)
        if isinstance(goal, Has) and goal.signs == NULL:
            goal = Has(cancelled(goal.poly), NULL)
        if all(
            is_within(cx.evident(leaf.poly), leaf.signs) for leaf in leaves(goal)
        ) and isinstance(goal, Has):
            return
        if cx.follows(
            goal,
            _written(cx, statement, env)
            if not isinstance(goal, Has) or not cx.holds(*goal)
            else (),
        ):
            if isinstance(goal, Has) and goal.poly.indices >= set(env_indices(env)):
                cx.record(*goal)
            return
    raise Stuck(statement, goal if isinstance(goal, Has) else None)


def _written(cx: Context, statement: App, env: Env) -> list[Has]:
    if statement.op not in (*SIGNS_OF_RELATION, "real_power"):
        return []
    sides = statement.args
    if sides[0].shape:
        sides = (build.apply("norm2", build.sub(*sides)),)
    return [fact for side in sides for fact in positivity.written_facts(cx, side, env)]
