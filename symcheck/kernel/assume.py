"""Taking hypotheses into a context. One that no procedure can use is left out, which is safe."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from symcheck.kernel import decide, normalise, positivity, propositions, stated_laws
from symcheck.kernel.arithmetic import equations
from symcheck.kernel.asymptotics import series
from symcheck.kernel.context import Context, guard
from symcheck.kernel.forms.atoms import Opaque
from symcheck.kernel.forms.formulas import NULL, POSITIVE, SIGNS_OF_RELATION, Has
from symcheck.kernel.forms.letters import (
    Diagonal,
    MatrixSymbol,
    Ones,
    OpaqueMatrix,
    Tabulated,
    Unit,
)
from symcheck.kernel.forms.poly import ONE, Index, NoForm, Poly, single
from symcheck.kernel.forms.words import Matrix, plain
from symcheck.kernel.instances import finiteness
from symcheck.kernel.knowledge import NO_ENV, Env, env_indices, keyed, unmentioned
from symcheck.kernel.linear import definiteness, entries, inverses, matrices, rewriting
from symcheck.kernel.probability import consequences
from symcheck.terms import build, laws, ties
from symcheck.terms.build import infinite_side, is_statement, unfolded
from symcheck.terms.definedness import conditions, in_domain, same_sizes
from symcheck.terms.derivative import has_rule
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import substitute, walk


def hypotheses(cx: Context, statements: Iterable[Term], env: Env = NO_ENV) -> None:
    """Statements that are defined and true."""
    written = tuple(statements)
    statements = [written[k] for k in cx.advisors.arithmetic.order(written)]
    note_laws_and_conditionings(cx, *statements)
    cx.chance.pointwise += filter(_holds_point_by_point, walk(*statements))
    for statement in statements:
        match unfolded(statement):
            case App("invertible" | "psd" | "pd", (matrix,)) if not env:
                for is_square in same_sizes(matrix.shape[:1], matrix.shape[1:]):
                    fact(cx, is_square, env)
        if _defined(cx, statement, env):
            fact(cx, statement, env)
        cx.written.known.add(keyed(unfolded(statement), env))
    equations.settle(cx)


def _holds_point_by_point(part: Term) -> bool:
    if not (isinstance(part, Bind) and is_statement(part) and part.body.is_random):
        return False
    return not (
        part.op == "forall" and (part.args or part.variables[0].domain in ("integer", "size"))
    )


def _defined(cx: Context, term: Term, env: Env) -> bool:
    """Learn that a term is defined. False if its normal form may yet not be.

    A derivative may exist where the term for it is undefined, so that much must be proved. What
    rests on such a condition waits, since the conditions after it may help to prove it.
    """
    waiting: list[Term] = []
    for condition in conditions(term):
        if (waiting and _rests_on_a_sufficient(condition)) or not _met(cx, condition, env):
            waiting.append(condition)
    return all(_met(cx, condition, env) for condition in waiting)


def _met(cx: Context, condition: Term, env: Env) -> bool:
    if only_suffices(condition):
        return decide.can(cx, condition, env)
    if (
        isinstance(condition, App)
        and condition.op == "implies"
        and _is_scalar(condition)
        and not env
    ):
        cx.written.known.add(keyed(condition, env))  # of little use to Z3, which it would slow
    else:
        fact(cx, condition, env)
    return True


def _rests_on_a_sufficient(condition: Term) -> bool:
    return any(only_suffices(c) for part in walk(condition) for c in conditions(part))


def _is_scalar(statement: Term) -> bool:
    """Whether it ends in a statement that Z3 can take whole."""
    match unfolded(statement):
        case App("implies", (_, conclusion)):
            return _is_scalar(conclusion)
        case App(op, (left, _)):
            return op in (*SIGNS_OF_RELATION, "real_power", "within") and not left.shape
    return False


def only_suffices(condition: Term) -> bool:
    """Whether a term may be defined although this condition of it fails."""
    match condition:
        case Bind(_, _, inner) | App("implies", (_, inner)):
            return only_suffices(inner)
        case App("smooth", (Bind() as term,)):
            # With no rule to work it out, a derivative is an atom, and is right wherever it exists.
            return has_rule(term)
    return isinstance(condition, App) and condition.op == "suffices"


def note_ties(cx: Context, *statements: Term) -> None:
    """Hypotheses or conditions, which may tie a value to one that has a law."""
    for statement in statements:
        if count := sum(symbol.is_random for symbol in statement.free):
            cx.chance.relations += [statement, *ties.through_domains(statement)]
            if count > 1 and (cx.chance.normal or cx.chance.with_laws):
                _forget_means(cx)


def _forget_means(cx: Context) -> None:
    """What earlier goals took to be finite may not be so under a new law or tie."""
    written = cx.written
    found = written.known - written.assumed
    written.known -= {key for key in found if isinstance(key[0], Term) and finiteness(key[0])}
    cx.forget()


def note_laws_and_conditionings(cx: Context, *terms: Term) -> None:
    for part in walk(*terms):
        if isinstance(part, App) and part.op == "normal" and set(part.args) - set(cx.chance.normal):
            cx.chance.normal.extend(part.args)
            _forget_means(cx)
        if isinstance(part, App) and part.op in ("distributed", "iid") and len(part.args) > 1:
            subject, law, *conditions = part.args
            is_normal = laws.is_gaussian(law) and not conditions
            if subject not in (noted := cx.chance.normal if is_normal else cx.chance.with_laws):
                noted.append(subject)
                _forget_means(cx)
        if isinstance(part, App) and part.op == "E" and len(part.args) > 1:
            given = normalise.given_symbols(part.args[1:])
            if given and given not in cx.chance.conditionings:
                cx.chance.conditionings.append(given)
                cx.forget()
                equations.settle(cx)


def fact(cx: Context, statement: Term, env: Env) -> None:
    """A true statement, for all values of the indices in `env`; its conditions are known."""
    statement = unfolded(statement)
    key = keyed(statement, env)
    if key in cx.written.assumed:
        return
    indices = tuple(dict.fromkeys(env_indices(env)))
    with suppress(NoForm):
        _fact(cx, statement, env, indices)
    if cx.is_inhabited(unmentioned(statement, env)):
        cx.written.known.add(key)
        cx.written.assumed.add(key)


def _fact(cx: Context, statement: Term, env: Env, indices: tuple[Index, ...]) -> None:
    match statement:
        case App("and", parts):
            for part in parts:
                fact(cx, part, env)
        case App("defined", (term,)):
            _defined(cx, term, env)
        case App("where_defined", (inner,)) if decide.can(cx, App("defined", (inner,)), env):
            fact(cx, inner, env)
        case App("implies", (condition, conclusion)) if not (
            _is_scalar(conclusion) or _asks_for_a_mean(condition)
        ) and decide.can(cx, condition, env):
            fact(cx, conclusion, env)
        case Bind("forall" | "between"):
            _quantified(cx, statement, env)
        case Bind("minimiser", (variable,), _, (point,)):
            for condition in (
                () if variable.shape or variable.lengths else in_domain(variable, point)
            ):
                fact(cx, condition, env)
        case Bind("order") if not env:
            cx.growth.orders.append(statement)
        case App("converges", (Bind() as total,)) if not indices and not total.shape:
            index = normalise.bound_index(cx, total, env)
            body = normalise.scalar(cx, total.body, {**env, total.variables[0]: single(index)})
            series.learn_convergent(cx, body, index)
        case App("independent" | "normal" as op, args):
            _distribution(cx, op, args, env, indices)
        case App("distributed", (_, _, *given)):
            note_laws_and_conditionings(cx, App("E", (build.ZERO, *given)))
            stated_laws.learn(cx, statement, env)
            for each in consequences.of_distributed(statement):
                fact(cx, each, env)
        case App("iid", (whole, *law)):
            if not law and isinstance(whole, Sym) and cx.is_inhabited(indices):
                cx.chance.identical.add(whole)
            for each in consequences.of_iid(statement):
                fact(cx, each, env)
        case App("member" | "invertible" | "psd" | "pd") | App("eq", (Term(shape=(_, _)), _)):
            assert isinstance(statement, App)
            if indices and cx.mode == "coarse":
                return
            if len(indices) == 1 and _is_recurrence(cx, statement, env, indices[0]):
                return
            if indices:
                cx.written.families.append((indices, statement, env))
            if cx.is_inhabited(indices):
                _about_matrices(cx, statement, env)
        case _:
            claim = propositions.formula(cx, statement, env, is_goal=False)
            if isinstance(claim, Has) and claim.signs == NULL and len(indices) in (1, 2):
                _about_entries(cx, claim.poly, indices)
            cx.learn(claim, indices)


def _asks_for_a_mean(condition: Term) -> bool:
    """A mean is taken to be finite only until a law is supposed, so no lasting fact rests on it."""
    parts = (part for part in walk(condition) if isinstance(part, App) and part.op == "defined")
    return any(map(finiteness, parts))


def _quantified(cx: Context, statement: Bind, env: Env) -> None:
    variable = statement.variables[0]
    if variable.shape and not variable.lengths and not env:
        _for_every_matrix(cx, variable, unfolded(statement.body))
        return None
    if variable.domain == "nonnegative" and not statement.args and not variable.shape:
        real = cx.table.fresh(Sym(variable.name))
        body = App(
            "implies", (*in_domain(variable, real), substitute(statement.body, {variable: real}))
        )
        return fact(cx, Bind("forall", (real,), body, ()), env)
    index = normalise.bound_index(cx, statement, env)
    if index.sources or (variable in env and env[variable].indices):
        return None
    # Over a short range each instance is a plain fact, which every procedure can use.
    values = None if env_indices(env) else _few(index)
    if values and any(isinstance(p, App) and p.op == "distributed" for p in walk(statement.body)):
        values.append(single(index))
    twins = [single(other) for other in env_indices(env) if other.range == index.range]
    for value in [single(index), *twins[:1]] if values is None else values:
        fact(cx, statement.body, {**env, variable: value})
    return None


def _for_every_matrix(cx: Context, variable: Sym, body: Term) -> None:
    """Mv + c = 0 for every v gives M = 0 and c = 0."""
    if variable not in body.free:
        fact(cx, body, NO_ENV)
    elif isinstance(body, App) and body.op == "eq" and variable.domain == "real":
        fresh = cx.table.fresh(variable)
        gap = normalise.matrix(cx, substitute(build.sub(*body.args), {variable: fresh}))
        letters = normalise.matrix(cx, fresh).letters
        if (
            len(letters) != 1
            or not isinstance(letters[0], MatrixSymbol)
            or gap.columns != letters[0].columns
        ):
            return
        last = (letters[0],)
        slope = Matrix(
            gap.rows, letters[0].rows, {w[:-1]: c for w, c in gap.terms.items() if w[-1:] == last}
        )
        rest = Matrix(gap.rows, gap.columns, {w: c for w, c in gap.terms.items() if w[-1:] != last})
        parts = slope.parts | rest.parts
        if letters[0] not in parts and not any(isinstance(p, Opaque | OpaqueMatrix) for p in parts):
            rewriting.learn(cx, slope, rest)


def _few(index: Index) -> list[Poly] | None:
    low, high, sort = index.range
    if (
        low is None
        or high is None
        or sort != "integer"
        or (count := (high - low + 1).whole) is None
    ):
        return None
    return [low + k for k in range(count)] if count <= matrices.MAX_WRITTEN_OUT else None


def _distribution(
    cx: Context, op: str, args: tuple[Term, ...], env: Env, indices: tuple[Index, ...]
) -> None:
    groups = [normalise.given_symbols((arg,)) for arg in args]
    only = unfolded(args[0]) if len(args) == 1 else None
    if indices:
        match op, only:
            case "normal", App("item", (Sym(lengths=(length,)) as sequence, position)) if (
                not sequence.shape
            ):
                high = None if infinite_side(length) else normalise.scalar(cx, length)
                is_whole = len(indices) == 1 and indices[0].range == (ONE, high, "integer")
                if is_whole and normalise.scalar(cx, position, env).lone == indices[0]:
                    cx.chance.marginally_gaussian.add(sequence)
    elif op == "normal":
        cx.chance.gaussian.append(frozenset[Sym]().union(*(group for group in groups if group)))
    elif only is None:
        usable = tuple(group for group in groups if group)
        if sum(map(len, usable)) == len(frozenset[Sym]().union(*usable)):
            cx.chance.independent.append(usable)
    elif isinstance(only, Sym) and not (only.lengths and only.shape):
        cx.chance.mutual.add(only)
    cx.forget()


def _about_matrices(cx: Context, statement: App, env: Env) -> None:
    op, args = statement.op, statement.args
    first = normalise.matrix(cx, args[0], env)
    if op == "invertible":
        inverses.learn_invertible(cx, first)
    elif op in ("psd", "pd"):
        definiteness.learn_definite(cx, first, op == "pd")
    else:
        other = normalise.matrix(
            cx, build.apply("project", args[1], args[0]) if op == "member" else args[1], env
        )
        _equate(cx, first, other, statement, env)


def _equate(cx: Context, left: Matrix, right: Matrix, statement: App, env: Env) -> None:
    gap = left - right
    if cells := matrices.cells_of(cx, gap):
        for cell in (cell for row in cells for cell in row):
            cx.learn(Has(cx.refreshed(cell), NULL))
        if cx.mode == "entrywise":
            return
    sides = statement.args if statement.op == "eq" else ()
    is_definite = gap.rows == gap.columns and any(
        positivity.kernels_of(cx, side, env) is not None for side in sides
    )
    rewriting.define(cx, gap)
    if is_definite:
        definiteness.learn_definite(cx, left, False)


def _about_entries(cx: Context, poly: Poly, indices: tuple[Index, ...]) -> None:
    """An equation for every entry of a matrix is one between matrices, if there are entries."""
    units = {part.position.lone: part.rows for part in poly.parts if isinstance(part, Unit)}
    is_each = (i.range == (ONE, units.get(i, ()), "integer") and i.indices == {i} for i in indices)
    if all(is_each) and cx.is_inhabited(indices):
        row, column = (*indices, cx.table.index(ONE, ONE, indices))[:2]
        relation = entries.from_entries(cx, poly, row, column)
        kinds = {type(plain(letter)) for letter in relation.letters}
        if Tabulated not in kinds and kinds - {Diagonal, Ones}:
            rewriting.learn(cx, relation)


def _is_recurrence(cx: Context, statement: App, env: Env, index: Index) -> bool:
    """Keep x[j + c] = (a term in earlier elements) as a definition, if that is what this is."""
    element = unfolded(statement.args[0])
    if statement.op != "eq" or not (
        isinstance(element, App) and element.op == "item" and len(element.args) == 2
    ):
        return False
    value, position = statement.args[1], normalise.scalar(cx, element.args[1], env)
    others = [p for p in walk(value) if isinstance(p, App) and p.args[:1] == element.args[:1]]
    if (position - single(index)).whole is None or not all(
        other.op == "item"
        and other.free <= value.free
        and cx.holds(position - normalise.scalar(cx, other.args[1], env), POSITIVE)
        for other in others
    ):
        return False
    cx.written.recurrences.append((index, element, value, env))
    cx.forget()
    return True


def _instance(cx: Context, index: Index, value: Poly, env: Env) -> Env | None:
    """The environment with a value for its index, if that is in range."""
    change = value.is_integer and equations.instantiation(cx, [index], [value], value.indices)
    return {symbol: change.poly(each) for symbol, each in env.items()} if change else None


def by_recurrence(cx: Context, name: Sym, at: tuple[Poly, ...]) -> Matrix | None:
    for index, element, value, env in list(cx.written.recurrences):
        if element.args[0] == name:
            shift = normalise.scalar(cx, element.args[1], env) - single(index)
            if (instance := _instance(cx, index, at[0] - shift, env)) is not None:
                return normalise.matrix(cx, value, instance)
    return None


def family_members(cx: Context, name: Sym, at: tuple[Poly, ...]) -> None:
    """Instances of the quantified hypotheses about one element of a sequence of matrices."""
    with guard(cx, "families") as is_first:
        for (index, *others), statement, env in list(cx.written.families) if is_first else ():
            if others or name not in statement.free:
                continue
            for value in at:
                instance = _instance(cx, index, value, env)
                if instance is None or (key := keyed(statement, instance)) in cx.written.assumed:
                    continue
                if cx.is_inhabited(value.indices):
                    cx.written.assumed.add(key)
                    _about_matrices(cx, statement, instance)
