"""The functions and predicates that formulas are written with, inside a theorem or outside."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from symcheck.authoring.convert import derivative, extent, grid, to_term, variable
from symcheck.authoring.formula import Formula, Rounded, applied
from symcheck.authoring.ranges import bind_within_domain, check_domain
from symcheck.authoring.scope import CURRENT_TABLE, AuthoringError
from symcheck.authoring.symbols import Index, as_index, sign_beyond_domain
from symcheck.terms.build import OO, ShapeError, apply, bind, is_statement, scalar
from symcheck.terms.dots import dots
from symcheck.terms.events import as_value, conditional_covariance, conditional_mean, probability
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.shorthand import column_norm
from symcheck.terms.traverse import substitute


def inv(matrix: Any) -> Formula:
    """The inverse of a square matrix."""
    return applied("inv", matrix)


def tr(matrix: Any) -> Formula:
    """The trace."""
    return applied("tr", matrix)


def det(matrix: Any) -> Formula:
    """The determinant."""
    return applied("det", matrix)


def I(size: Any) -> Formula:  # noqa: E743
    """The identity matrix."""
    return applied("identity", extent(size))


def zeros(rows: Any, columns: Any) -> Formula:
    """The zero matrix."""
    return applied("zeros", extent(rows), extent(columns))


def ones(rows: Any) -> Formula:
    """A column of ones."""
    return applied("ones", extent(rows))


def diag(entry: Any, limits: Any) -> Formula:
    """The diagonal matrix `diag(d[j], (j, 1, m))`."""
    return ranged("diag", entry, limits)


def column(entry: Any, limits: Any) -> Formula:
    """The column `column(x[j], (j, 1, m))`."""
    return ranged("column", entry, limits)


def maximum(member: Any, limits: Any) -> Formula:
    """The greatest of finitely many values, `maximum(x[j], (j, 1, m))`."""
    return ranged("maximum", member, limits)


def block(rows: Any) -> Formula:
    """A matrix written out, of scalars or of blocks: `block([[A, B], [C, D]])`."""
    if not isinstance(rows, list | tuple):
        raise AuthoringError("a matrix is written as a list of rows, as in [[a, b], [c, d]]")
    return Formula(grid(rows))


def dot(u: Any, v: Any) -> Formula:
    """The inner product tr(uᵀv)."""
    return applied("dot", u, v)


def norm(v: Any, order: Any = None) -> Formula:
    """The Euclidean norm, or of a matrix the Frobenius norm. A column has orders 1, 2, oo."""
    euclidean = applied("sqrt", norm2(v))
    if order is None:
        return euclidean
    vector, p = to_term(v), to_term(order)
    if vector.shape[1] != Num(1):
        raise AuthoringError(
            f"norm(v, {p}) is for a column, and {vector} is not one; a matrix has norm and opnorm"
        )
    if p == Num(2):
        return euclidean
    if p not in (Num(1), OO):
        raise AuthoringError(f"the order of a norm is 1, 2 or oo, not {p}")
    apply("entry", vector, Num(1), Num(1))  # refuses an element of a space
    return Formula(column_norm("maximum" if p == OO else "sum", vector))


def norm2(v: Any) -> Formula:
    """The squared norm tr(vᵀv)."""
    return applied("norm2", v)


def project(subspace: Any, element: Any) -> Formula:
    """The orthogonal projection of an element onto a closed subspace."""
    return applied("project", subspace, element)


def delta(i: Any, j: Any) -> Formula:
    """1 if i = j, else 0."""
    return applied("delta", i, j)


def indicator(statement: Any) -> Formula:
    """1 if the statement holds, else 0."""
    return applied("indicator", statement)


def Phi(x: Any) -> Formula:
    """The standard normal distribution function."""
    return applied("Phi", x)


def diff(f: Any, *targets: Any, at: Any = None) -> Formula:
    """A derivative: `diff(f, x)`, `diff(f, x, 2)`, `diff(f, x[k])` or `diff(f, A[i, j])`."""
    whole = Formula(to_term(f)).diff(*targets)
    last = targets[-1] if isinstance(targets[-1], tuple) else targets[-2:]
    if at is not None and isinstance(last[-1], int) and last[-1] == 0:
        return whole.subs(last[0], at)  # of order 0, so there is no derivative to take the point
    return _at(whole, at)


def grad(f: Any, v: Any, at: Any = None) -> Formula:
    """The gradient of a scalar, shaped like `v`, whose entries vary independently."""
    target = to_term(v)
    if isinstance(target, Sym) and target.lengths:
        raise AuthoringError(f"{target} is a sequence; write diff(f, {target}[k])")
    return _at(Formula(derivative(to_term(f), target)), at)


def hessian(f: Any, x: Any, at: Any = None) -> Formula:
    """The matrix of second derivatives in a column x; in a scalar, the second derivative."""
    if not (target := variable(x)).shape:
        return diff(f, x, 2, at=at)
    return _at(Formula(bind("hessian", target, to_term(f), target)), at)


def _at(whole: Formula, point: Any) -> Formula:
    """A derivative at a point other than its own variable."""
    if point is None:
        return whole
    term, value = whole.term, to_term(point)
    if not isinstance(term, Bind) or term.variables[0].lengths:
        raise AuthoringError("at= goes with a derivative in a scalar or a matrix")
    (x,) = term.variables
    if x.shape and not value.shape:
        raise ShapeError(f"{x} is a matrix, so the scalar {value} cannot be a value of it")
    value = value if x.shape else scalar(value)
    return Formula(bind(term.op, x, term.body, value, *term.args[1:]))


def E(value: Any, given: Any = ()) -> Formula:
    """The mean, entry by entry; conditional on `given`, random objects or else statements."""
    return Formula(conditional_mean(to_term(value), *conditioning(given)))


def conditioning(given: Any) -> list[Term]:
    return list(map(to_term, given if isinstance(given, tuple | list) else (given,)))


def Var(value: Any, given: Any = ()) -> Formula:
    """The variance of a scalar; conditional on `given`, as for `E`."""
    if known := conditioning(given):
        return Formula(conditional_covariance("var", (to_term(value),), *known))
    return applied("var", value)


def Cov(x: Any, y: Any = None, given: Any = ()) -> Formula:
    """The covariance of two scalars or two columns. `Cov(x)` is `Cov(x, x)`."""
    if known := conditioning(given):
        pair = to_term(x), to_term(x if y is None else y)
        return Formula(conditional_covariance("cov", pair, *known))
    return applied("cov", x) if y is None else applied("cov", x, y)


def independent(first: Any, *others: Any, given: Any = ()) -> Formula:
    """Mutual independence of the arguments (a tuple is taken jointly), or of one's elements.

    Two arguments may be independent `given` random values; two events also given a statement.
    """
    if not others and is_statement(conditioning(first)[0]):
        raise AuthoringError("independent takes several events, or one sequence of them")
    values = [(x, list(map(as_value, conditioning(x)))) for x in (first, *others)]
    groups = (apply("group", *v) if isinstance(x, tuple | list) else v[0] for x, v in values)
    if not (known := conditioning(given)):
        return applied("independent", *groups)
    if len(others) != 1:
        raise AuthoringError("independent takes two arguments with given=; a tuple counts as one")
    if not any(map(is_statement, known)):
        return applied(
            "independent_given", *groups, apply("group", *known) if known[1:] else known[0]
        )
    events = [*conditioning(first), *conditioning(others[0])]
    if len(events) != 2 or not all(map(is_statement, events)):
        raise AuthoringError("only two events can be independent given a statement; give values")
    both, *each = (probability(event, *known) for event in (apply("and", *events), *events))
    return applied("eq", both, apply("mul", *each))


def normal(first: Any, *others: Any) -> Formula:
    """All entries of all arguments are jointly Gaussian, possibly degenerate."""
    return applied("normal", first, *others)


def invertible(matrix: Any) -> Formula:
    """The matrix is square and invertible."""
    return applied("invertible", matrix)


def psd(matrix: Any) -> Formula:
    """The matrix is symmetric and positive semidefinite."""
    return applied("psd", matrix)


def pd(matrix: Any) -> Formula:
    """The matrix is symmetric and positive definite."""
    return applied("pd", matrix)


def member(element: Any, subspace: Any) -> Formula:
    """The element lies in the subspace."""
    return applied("member", element, subspace)


def defined(term: Any) -> Formula:
    """The term has a value."""
    return applied("defined", term)


def converges(series: Any) -> Formula:
    """The series has a finite sum."""
    return defined(series)


def implies(condition: Any, conclusion: Any) -> Formula:
    """The conclusion is defined and true wherever the condition holds."""
    return applied("implies", condition, conclusion)


def forall(name: Any, *rest: Any) -> Formula:
    """`forall(j, (a, b), P)` over integers, or `forall(x, P)` over the declared domain of x."""
    name = as_index(name)
    match rest:
        case ((low, high), statement):
            return ranged("forall", statement, (name, low, high))
        case (statement,) if isinstance(name, Index) and name.bounds:
            return ranged("forall", statement, (name, *name.bounds))
        case (statement,):
            return Formula(bind("forall", over_domain(name), to_term(statement)))
    raise AuthoringError("write forall(j, (low, high), statement) or forall(x, statement)")


def minimises(point: Any, f: Any, x: Any) -> Formula:
    """`point` lies in the domain of x, and f is nowhere less than there."""
    over = over_domain(x)
    at = dots(over) if point is ... else to_term(point)
    return Formula(bind("minimiser", over, to_term(f), at))


def argmin(f: Any, x: Any) -> Formula:
    """The one point at which f is least: in the domain of x, or within `(x, low, high)`."""
    if isinstance(x, tuple):
        return ranged("argmin", f, x)
    return Formula(bind("argmin", over_domain(x), to_term(f)))


def lesssim(f: Any, g: Any, n: Any, *others: Any) -> Formula:
    """f ≲ g: for some constant C, f <= C g once n and the other variables are large."""
    return _order("lesssim", f, g, (n, *others))


def asymp(f: Any, g: Any, n: Any, *others: Any) -> Formula:
    """f ≍ g: both f ≲ g and g ≲ f."""
    return _order("asymp", f, g, (n, *others))


def rate(f: Any, k: Any, n: Any, order: Any) -> Formula:
    """The infimum of f over real k > 0 is ≍ `order` as n grows."""
    declared = variable(k)
    check_domain("limit", declared, OO)
    knob = Sym(declared.name, "positive", declared.shape, declared.lengths)
    body = to_term(f) if knob == declared else substitute(to_term(f), {declared: knob})
    least = bind("inf", knob, body)
    return asymp(least, dots(least) if order is ... else order, n)


def rounded(digits: Any) -> Rounded:
    """Printed digits: `x == rounded(0.117)` says that x is within half a unit of the last."""
    text = digits.strip() if isinstance(digits, str) else _digits(to_term(digits))
    try:
        if "/" not in text:
            return Rounded(Num(Fraction(text), text))
    except ValueError:
        pass
    raise AuthoringError(f"rounded takes digits such as 0.117, not {digits}")


def _digits(term: Term) -> str:
    match term:
        case App("neg", (Num() as number,)):
            return f"-{number}"
        case Num():
            return repr(term)
    return ""


def ranged(op: str, body: Any, limits: Any) -> Formula:
    """A binder over `(variable, low, high)`. An index with a range may stand alone."""
    if isinstance(limits := as_index(limits), Index) and limits.bounds:
        limits = (limits, *limits.bounds)
    if not isinstance(limits, tuple | list) or len(limits) != 3:
        raise AuthoringError(f"{op} needs a range (variable, low, high), not {limits}")
    name, low, high = limits
    return Formula(bind_within_domain(op, variable(name), *map(to_term, (body, low, high))))


def _order(op: str, f: Any, g: Any, names: tuple[Any, ...]) -> Formula:
    body = apply(op, to_term(f), to_term(g))
    variables = tuple(map(variable, names))
    for each in variables:
        check_domain("limit", each, OO)
    return Formula(bind("order", variables, body))


def over_domain(name: Any) -> Sym:
    symbol = variable(name)
    origin = CURRENT_TABLE.get().origins.get(symbol)
    if sign_beyond_domain(symbol, origin) or (isinstance(origin, Index) and origin.bounds):
        raise AuthoringError(f"{symbol} must be declared real, positive, nonnegative or an integer")
    return symbol
