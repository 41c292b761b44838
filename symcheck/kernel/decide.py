"""Establishing statements: true wherever defined, for all values of the indices in scope."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from symcheck.kernel import assume, normalise, positivity, propositions, rebuild
from symcheck.kernel.arithmetic import signs, smt
from symcheck.kernel.asymptotics import limits, orders
from symcheck.kernel.conditions import conditions
from symcheck.kernel.context import (
    NO_ENV,
    Context,
    Env,
    Stuck,
    env_indices,
    is_finite_dimension,
    keyed,
)
from symcheck.kernel.derivative import NoDerivative, derivative
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.formulas import (
    FALSE,
    NONPOSITIVE,
    NULL,
    SIGNS_OF_RELATION,
    Has,
    is_within,
    leaves,
)
from symcheck.kernel.forms.poly import ONE, Atom, NoForm, Poly, single
from symcheck.kernel.forms.words import Matrix, plain
from symcheck.kernel.linear import definiteness, entries, matrices, rewriting
from symcheck.kernel.probability import gaussians, independence, moments
from symcheck.kernel.summation import series
from symcheck.terms import build
from symcheck.terms.build import infinite_side, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import substitute

_CANCELLATIONS = 24


def can(cx: Context, statement: Term, env: Env) -> bool:
    try:
        establish(cx, statement, env)
    except Stuck:
        return False
    return True


def establish_defined(cx: Context, term: Term, env: Env = NO_ENV) -> None:
    for condition in conditions(cx.table, term):
        try:
            establish(cx, condition, env)
        except Stuck as stuck:
            stuck.is_side_condition, stuck.condition = True, condition
            raise


def is_contradictory(cx: Context) -> bool:
    return bool(cx.facts) and smt.entails(cx, FALSE, is_thorough=True)


def establish(cx: Context, statement: Term, env: Env) -> None:
    statement = unfolded(statement)
    key = keyed(statement, env)
    if key in cx.known:
        return
    try:
        if isinstance(statement, Bind):
            _quantified(cx, statement, env)
        else:
            assert isinstance(statement, App)
            _plain(cx, statement, env)
    except (NoForm, NoDerivative) as cause:
        raise Stuck(statement, reason=str(cause)) from None
    # Under an index that it does not mention, it may hold only because the range is empty.
    if set(env_indices(env)) <= {i for _, value in key[1:] for i in value.indices}:
        cx.known.add(key)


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
        case "smooth", (Bind() as term,):
            establish_defined(cx, derivative(term), env)
        case "finite", (App(op, args),):
            for arg in args[: 1 if op == "E" else 2] if cx.near_gaussian else ():
                _require(gaussians.is_tame(cx, _entry(cx, arg, env)), statement)
        case "has_value", (Bind("inf", variables, body),):
            establish(cx, Bind("forall", variables, build.apply("ge", body, build.ZERO), ()), env)
        case "has_value", (Bind() as term,):
            _has_value(cx, term, env)
        case "converges", (Bind(_, (variable,), body) as term,):
            index = normalise.bound_index(cx, term, env)
            _require(
                series.converges(cx, _entry(cx, body, {**env, variable: single(index)}), index),
                statement,
            )
        case "invertible" | "psd" | "pd", (term,):
            _definite(cx, statement, term, env)
        case "independent" | "normal", args:
            _require(_is_distributed(cx, statement.op, args, env), statement)
        case "member", (element, subspace):
            establish(
                cx, build.apply("eq", build.apply("project", subspace, element), element), env
            )
        case "eq", (left, right) if left.shape:
            _equal_matrices(
                cx,
                statement,
                lambda: normalise.matrix(cx, left, env) - normalise.matrix(cx, right, env),
            )
        case _:
            _about_signs(cx, statement, env)


def _has_value(cx: Context, term: Bind, env: Env) -> None:
    for _ in _rounds(cx, lambda: True):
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
        # What is found of the conclusion holds only where it is defined, so it is not kept.
        if not can(cx.fork(), conclusion, env):
            _about_signs(cx.fork(), statement, env)
        return
    inner = cx.fork()
    assume.hypotheses(
        inner, [condition], {s: value for s, value in env.items() if s in condition.free}
    )
    try:
        establish(inner, conclusion, env)
    except Stuck:
        if not is_contradictory(inner):
            raise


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
    elif op == "near":
        inner, inner_env, _ = normalise.approaching(cx, statement, env)
        establish(cx, inner, inner_env)
    else:
        # What is found there may hold only past a later threshold, so it is not kept.
        cx, inner_env = cx.fork() if len(variables) > 1 else cx, _large(cx, variables, env)
        if op == "eventually":
            establish(cx, body, inner_env)
            return
        relation = unfolded(body)
        growths = {v: {(v, False): ONE} for v in variables}
        _require(
            isinstance(relation, App) and orders.Orders(cx, inner_env, growths).holds(relation),
            statement,
        )


def _uniformly(cx: Context, env: Env) -> Env:
    """With each large index made a plain one, since a fresh symbol may not move the threshold."""
    indices = env_indices(env)
    plain_indices: dict[Atom, Poly] = {}
    for index in sorted(set(indices)):
        change, sort = rebuild.Rebuild(cx, plain_indices), index.args[3].removeprefix("large ")
        low, high = (end and change.poly(end) for end in index.args[1:3])
        if (low, high, sort) != index.args[1:]:
            beside = [*indices, *(i for value in plain_indices.values() for i in value.indices)]
            plain_indices[index] = single(cx.table.index(low, high, beside, sort))
    return {s: rebuild.Rebuild(cx, plain_indices).poly(value) for s, value in env.items()}


def _is_conditional(statement: Term) -> bool:
    """A condition is best used as a hypothesis, and none may mention an index."""
    return (
        isinstance(statement, App) and statement.op == "implies" and not statement.args[0].is_random
    )


def _large(cx: Context, variables: tuple[Sym, ...], env: Env) -> Env:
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


def _rounds(cx: Context, is_relevant: Callable[[], bool]) -> Iterator[None]:
    """Once, and again after each round of completion that finds new rules."""
    yield
    for _ in range(rewriting.MAX_ROUNDS):
        if not (cx.rules and is_relevant() and rewriting.complete(cx)):
            return
        yield


def _about_signs(cx: Context, statement: App, env: Env) -> None:
    def has_words() -> bool:
        return any(
            p.kind in ("loop", "det", "sum") for leaf in leaves(goal) for p in leaf.poly.parts
        )

    for _ in _rounds(cx, has_words):
        goal = propositions.formula(cx, statement, env, is_goal=True)
        if isinstance(goal, Has) and goal.signs == NULL:
            goal = Has(cancelled(goal.poly), NULL)
        if all(
            is_within(signs.evident(cx, leaf.poly), leaf.signs) for leaf in leaves(goal)
        ) and isinstance(goal, Has):
            return
        if signs.follows(
            cx,
            goal,
            _written(cx, statement, env)
            if not isinstance(goal, Has) or not signs.holds(cx, *goal)
            else (),
        ):
            if isinstance(goal, Has) and goal.poly.indices >= set(env_indices(env)):
                signs.record(cx, *goal)
            return
    raise Stuck(statement, goal if isinstance(goal, Has) else None)


def _written(cx: Context, statement: App, env: Env) -> list[Has]:
    if statement.op not in (*SIGNS_OF_RELATION, "real_power"):
        return []
    sides = statement.args
    if sides[0].shape:
        sides = (build.apply("norm2", build.sub(*sides)),)
    return [fact for side in sides for fact in positivity.written_facts(cx, side, env)]


def _equal_matrices(cx: Context, statement: Term, difference: Callable[[], Matrix]) -> None:
    for _ in _rounds(cx, lambda: True):
        gap = difference()
        if any(not each for each in _cancelled(cx, gap)) or _has_no_coefficients(cx, gap):
            return
    if not _has_zero_entries(cx, gap) and not _has_zero_gram(cx, gap):
        raise Stuck(statement, gap)


def _cancelled(cx: Context, gap: Matrix) -> Iterator[Matrix]:
    """The matrix, and its products with matrices whose inverses begin or end its words."""
    queue = [gap]
    for each in queue:
        yield each
        for side in (1, -1):
            for letter in sorted({word[::side][0] for word in each.terms if word}):
                if plain(letter).kind == "inverse" and len(queue) < _CANCELLATIONS:
                    factor = plain(letter).args[0]
                    if factor in cx.invertible:
                        factor = (
                            factor if letter.kind == "inverse" else matrices.transpose(cx, factor)
                        )
                        queue.append(matrices.product(cx, *(factor, each)[::side]))


def _has_no_coefficients(cx: Context, gap: Matrix) -> bool:
    return all(c.number is None and signs.follows(cx, Has(c, NULL)) for c in gap.terms.values())


def _has_zero_entries(cx: Context, gap: Matrix) -> bool:
    if matrices.is_written_out(cx, gap):
        cells = [cell for row in matrices.cells_of(cx, gap) or () for cell in row]
    elif is_finite_dimension(gap.rows) and is_finite_dimension(gap.columns):
        cells = [entries.general_entry(cx, gap)[0]]
    else:
        return False
    return all(signs.follows(cx, Has(cancelled(cell), NULL)) for cell in cells)


def _has_zero_gram(cx: Context, gap: Matrix) -> bool:
    """AᵀCA = 0 gives A = 0, if C is the identity or definite."""
    if not cx.rules and not cx.facts and not cx.values:
        return False
    times = partial(matrices.product, cx)
    for side in (gap, matrices.transpose(cx, gap)):
        mirrored = matrices.transpose(cx, side)
        weights = [
            m
            for m, is_strict in cx.definite.items()
            if is_strict and m.rows == side.rows and not m.indices
        ]
        weights += [matrices.inverse(cx, m) for m in weights if m in cx.invertible]
        for gram in (times(mirrored, side), *(times(mirrored, weight, side) for weight in weights)):
            if not gram or (
                is_finite_dimension(gram.rows)
                and signs.follows(cx, Has(matrices.trace(cx, gram), NONPOSITIVE))
            ):
                return True
    return False


def _definite(cx: Context, statement: App, term: Term, env: Env) -> None:
    def is_so() -> bool:
        matrix = normalise.matrix(cx, term, env)
        if statement.op == "invertible" and definiteness.is_plainly_invertible(cx, matrix):
            return definiteness.is_invertible(cx, matrix)
        kernels = positivity.kernels_of(cx, term, env)
        if statement.op == "psd" or (kernels is None and statement.op == "pd"):
            return kernels is not None
        is_definite = kernels is not None and (
            any(definiteness.is_plainly_invertible(cx, kernel) for kernel in kernels)
            or (
                definiteness.is_usable(cx, matrix, *kernels)
                and definiteness.is_injective(cx, kernels)
            )
        )
        if (
            is_definite
            and definiteness.is_usable(cx, matrix)
            and definiteness.is_inhabited(cx, env_indices(env))
        ):
            definiteness.learn_definite(cx, matrix, True)
        if is_definite and (statement.op == "pd" or is_finite_dimension(matrix.rows)):
            return True
        return definiteness.is_invertible(cx, matrix)

    if not any(is_so() for _ in _rounds(cx, lambda: statement.op != "invertible")):
        raise Stuck(statement, normalise.matrix(cx, term, env))


def _is_distributed(cx: Context, op: str, args: tuple[Term, ...], env: Env) -> bool:
    objects = [_members(arg) for arg in args]
    sources = [
        frozenset(s for each in parts for s in each.free if s.is_random) for parts in objects
    ]
    if any(value.sources for value in env.values()):
        return False
    if op == "independent" and len(args) == 1:
        return unfolded(args[0]) in cx.mutual
    pairs = [(k, frozenset[Sym]().union(*sources[:k])) for k in range(1, len(args))]
    if op == "independent" and all(
        independence.are_independent(cx, sources[k], rest) for k, rest in pairs
    ):
        return True
    members = [each for parts in objects for each in parts]
    if any(isinstance(each, Sym) and each.lengths for each in members):
        return (
            op == "normal"
            and all(isinstance(each, Sym) for each in members)
            and gaussians.is_group(cx, frozenset[Sym]().union(*sources))
        )
    beside: frozenset[Atom] = frozenset(env_indices(env))
    cells = []
    for each in members:
        cell, row, column = entries.general_entry(cx, normalise.matrix(cx, each, env), beside)
        cells.append(cell)
        beside |= {row, column}
    is_one = len(members) == 1 and not members[0].shape
    is_gaussian = (
        gaussians.is_jointly(cx, cells)
        if is_one
        else all(map(gaussians.is_linear, cells))
        and gaussians.is_group(cx, frozenset[Sym]().union(*(c.sources for c in cells)))
    )
    if op == "normal" or not is_gaussian:
        return is_gaussian
    # Jointly Gaussian values are independent if they are uncorrelated.
    owners = [k for k, parts in enumerate(objects) for _ in parts]
    return all(
        signs.follows(cx, Has(cancelled(moments.covariance(cx, x, y)), NULL))
        for i, x in zip(owners, cells, strict=True)
        for j, y in zip(owners, cells, strict=True)
        if i < j
    )


def _members(term: Term) -> list[Term]:
    term = unfolded(term)
    if isinstance(term, App) and term.op == "group":
        return [each for arg in term.args for each in _members(arg)]
    return [term]
