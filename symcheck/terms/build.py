"""Constructors that work out a term's shape and refuse a clash of sorts.

A scalar where a matrix must stand is refused here. Whether two dimensions are equal may depend on
the hypotheses, so that is a condition of definedness, left to the kernel and the evaluator.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction

from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.law_table import LAWS, SPELLINGS
from symcheck.terms.nodes import App, Bind, Num, Ref, Shape, Sym, Term
from symcheck.terms.operators import (
    BINDERS,
    DERIVATIVES,
    FUNCTION_CLASSES,
    RELATIONS,
    SIDE_BINDERS,
    SIDE_CONDITIONS,
    SPECTRAL,
    STATEMENTS,
    UnknownOperator,
)

ZERO, ONE, TWO = Num(0), Num(1), Num(2)
PI, OO = App("pi", ()), App("oo", ())
TRUE, FALSE = App("and", ()), App("or", ())
_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}


class ShapeError(ValueError):
    """Terms were put together in a way that has no value, whatever the sizes."""


def number(value: Fraction | int) -> Term:
    """A rational as one would write it: with any minus sign and fraction bar as operators."""
    if value < 0:
        return neg(number(-value))
    whole = Num(value.numerator)
    return whole if value.denominator == 1 else div(whole, Num(value.denominator))


def decimal(digits: str) -> Num:
    return Num(Fraction(digits), digits)


def unfolded(term: Term) -> Term:
    """The term without any names at its root."""
    while isinstance(term, Ref):
        term = term.body
    return term


def infinite_side(term: Term) -> int:
    """1 for infinity, -1 for minus infinity, and 0 for anything else."""
    term = unfolded(term)
    if isinstance(term, App) and term.op == "neg":
        return -infinite_side(term.args[0])
    return int(term == OO)


def is_statement(term: Term) -> bool:
    term = unfolded(term)
    return isinstance(term, App | Bind) and term.op in STATEMENTS


def is_law(term: Term) -> bool:
    term = unfolded(term)
    return isinstance(term, App) and term.op in SPELLINGS


def is_space(dimension: Term) -> bool:
    return isinstance(dimension, Sym) and dimension.domain == "space"


def scalar(term: Term) -> Term:
    """The term as a scalar, for which a 1 x 1 matrix may stand."""
    if not _value(term).shape:
        return term
    if term.shape != (ONE, ONE):
        raise ShapeError(f"{term} is {_sort(term)}, but a scalar is needed here")
    return App("scalar", (term,))


def add(*terms: Term) -> Term:
    return apply("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def mul(*terms: Term) -> Term:
    return apply("mul", *terms) if len(terms) > 1 else terms[0] if terms else ONE


def neg(term: Term) -> Term:
    return apply("neg", term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(numerator: Term, denominator: Term) -> Term:
    return apply("div", numerator, denominator)


def power(base: Term, exponent: Term) -> Term:
    return apply("pow", base, exponent)


def transpose(matrix: Term) -> Term:
    return apply("transpose", matrix)


def conjunction(statements: Sequence[Term]) -> Term:
    return statements[0] if len(statements) == 1 else apply("and", *statements)


def negation(statement: Term) -> Term:
    """The opposite statement, as the opposite relation where there is one."""
    match unfolded(statement):
        case App("not", (inner,)):
            return inner
        case App(op, args) if op in _OPPOSITES:
            return App(_OPPOSITES[op], args)
    return apply("not", statement)


def for_all(variable: Sym, conditions: Sequence[Term], statement: Term) -> Term:
    guarded = apply("implies", conjunction(conditions), statement) if conditions else statement
    return bind("forall", variable, guarded)


def between(value: Term, low: Term, high: Term, relation: str) -> list[Term]:
    """That a value lies between two ends, of which an infinite one asks nothing."""
    pairs = ((low, value, infinite_side(low) < 0), (value, high, infinite_side(high) > 0))
    return [apply(relation, a, b) for a, b, is_idle in pairs if not is_idle]


def where_defined(statement: Term) -> Term:
    """That the statement holds wherever its terms have values, which is what a text claims."""
    return apply("where_defined", statement)


def apply(op: str, *args: Term) -> App:
    """Apply an operator, function, relation or predicate of `operators.py`."""
    if op in FUNCTIONS:
        wanted = FUNCTIONS[op].arity
        if len(args) < 2 if wanted is None else len(args) != wanted:
            raise TypeError(f"{op} takes {wanted or 'two or more'} argument(s), not {len(args)}")
        return App(op, _scalars(args))
    match op:
        case _ if op in SIDE_CONDITIONS:
            return App(op, args)
        case "pi" | "oo" | "group" | "independent" | "normal" | "row" | "defined":
            return App(op, args)
        case "independent_given":
            return App(op, args)
        case "past":
            if not (isinstance(args[0], Sym) and args[0].is_random and len(args[0].lengths) == 1):
                raise ShapeError(f"past needs a random sequence with one index, not {args[0]}")
            if args[1].is_random:
                raise ShapeError(f"past needs an index that is not random, and {args[1]} is")
            return App(op, (args[0], scalar(args[1])))
        case _ if op in SPELLINGS:
            return _law(op, args)
        case "distributed" | "iid":
            return _stated_law(op, args)
        case "add":
            args = _alike(args, "add")
            return App(op, args, args[0].shape)
        case "neg":
            return App(op, args, _value(args[0]).shape)
        case "mul":
            return _product(args)
        case "div" | "pow":
            first = _value(args[0])
            if op == "pow" and first.shape == (ONE, ONE):
                first = scalar(first)
            return App(op, (first, scalar(args[1])), first.shape)
        case "eq" | "ne":
            return App(op, _alike(args, "compare"))
        case "lt" | "le" | "gt" | "ge" if all(arg.shape not in ((), (ONE, ONE)) for arg in args):
            raise ShapeError(
                f"{RELATIONS[op]} is for scalars; for the Loewner order write psd(A - B)"
            )
        case _ if op in RELATIONS:
            return App(op, _scalars(args))
        case "piecewise":
            branches = _alike(args[1:], "choose between")
            return App(op, (_statement(args[0]), *branches), branches[0].shape)
        case "and" | "or" | "not" | "implies" | "indicator" | "where_defined":
            return App(op, tuple(map(_statement, args)))
        case "item" | "call":
            return _element(op, args[0], args[1:])
        case "E" if any(size.is_random for size in args[0].shape):
            raise ShapeError(f"{args[0]} has a random size, and so no mean")
        case "E":
            return App(op, args, _value(args[0]).shape)
        case "subgaussian" if args[1].is_random:
            raise ShapeError(f"a variance proxy is not random, and {args[1]} is")
        case "var" | "subgaussian":
            return App(op, _scalars(args))
        case "cov":
            return _covariance(args)
        case "grid":
            return _grid(args)
    return _matrix_operator(op, args)


def bind(op: str, variables: Sym | tuple[Sym, ...], body: Term, *args: Term) -> Bind:
    """Apply a binder of `operators.py`."""
    if op not in BINDERS:
        raise UnknownOperator(f"unknown binder {op!r}")
    variables = variables if isinstance(variables, tuple) else (variables,)
    _check_bindable(op, variables, body)
    shape: Shape = ()
    if op not in (*DERIVATIVES, "minimiser"):
        args = _scalars(args)
    if op in FUNCTION_CLASSES:
        _check_function(FUNCTION_CLASSES[op], variables[0], body, *args)
    if op in ("forall", "order", *SIDE_BINDERS):
        body = _statement(body)
    elif op in ("sum", "diff", "limit") or (op == "product" and body.shape != (ONE, ONE)):
        shape = _value(body).shape
    else:
        body = scalar(body)
    if op in ("diag", "column"):
        if args[0] != ONE:
            raise ShapeError(f"the index of {op} starts at 1, not at {args[0]}")
        shape = (args[1], args[1] if op == "diag" else ONE)
    elif op == "grad":
        shape = variables[0].shape
    elif op == "hessian":
        if variables[0].shape[1:] != (ONE,) or variables[0].lengths:
            raise ShapeError(f"a Hessian is taken in a column, and {variables[0]} is not one")
        shape = (variables[0].shape[0],) * 2
        _finite(op, *shape)
    return Bind(op, variables, body, args, shape)


def _check_bindable(op: str, variables: tuple[Sym, ...], body: Term) -> None:
    for variable in variables:
        if not isinstance(variable, Sym) or variable.arity or variable.is_random:
            raise ShapeError(f"{op} needs a non-random symbol as its variable, not {variable}")
        compound = variable.shape or variable.lengths
        if op in ("inf", "inf_where"):
            if variable.lengths or (variable.shape and variable.domain != "real"):
                raise ShapeError(f"an extremum is over a scalar or a real matrix, not {variable}")
        elif compound and op not in (*DERIVATIVES, *FUNCTION_CLASSES, "forall", "minimiser"):
            raise ShapeError(f"{op} needs a scalar variable, and {variable} is not one")
        present = body.free | body.bound
        sized = [s for s in present if any(variable in d.free for d in (*s.shape, *s.lengths))]
        if sized or any(variable in dimension.free for dimension in body.shape):
            what = min(s.name for s in sized) if sized else body
            raise ShapeError(f"{op} cannot vary {variable}, which is a size of {what}")


def _check_function(quality: str, variable: Sym, *terms: Term) -> None:
    domains = ("real",) if variable.shape else ("real", "positive", "nonnegative")
    if variable.lengths or variable.domain not in domains:
        raise ShapeError(f"a function is {quality} in a real number or matrix, not in {variable}")
    for term in terms:
        if term.is_random:
            raise ShapeError(f"{term} is random; only a fixed function can be called {quality}")


def _sort(term: Term) -> str:
    return f"a matrix ({term.shape[0]} × {term.shape[1]})" if term.shape else "a scalar"


def _value(term: Term) -> Term:
    if is_law(term):
        raise ShapeError(f"{term} is a law, but a value is needed here")
    if isinstance(term, App) and term.op == "past":
        raise ShapeError(f"{term} is something to condition on, but a value is needed here")
    if isinstance(term, App) and term.op not in STATEMENTS:
        return term
    if isinstance(term, Sym):
        if term.lengths:
            raise ShapeError(f"{term} is a sequence: write one of its elements, such as {term}[1]")
        if term.arity:
            raise ShapeError(f"{term} is a function: give it its arguments")
        if term.domain in ("space", "subspace"):
            raise ShapeError(f"{term} is a {term.domain}, not a number or a matrix")
    elif not isinstance(term, Num) and is_statement(term):
        raise ShapeError(f"{term} is a statement, but a value is needed here")
    return term


def _statement(term: Term) -> Term:
    if not is_statement(term):
        raise ShapeError(f"{term} is a value, but a statement is needed here")
    return term


def _scalars(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(map(scalar, terms))


def _matrix(term: Term, op: str) -> Shape:
    if not _value(term).shape:
        raise ShapeError(f"{op} needs a matrix, and {term} is a scalar")
    return term.shape


def _alike(terms: tuple[Term, ...], verb: str) -> tuple[Term, ...]:
    matrices = [term for term in terms if _value(term).shape]
    if len(matrices) in (0, len(terms)):
        return terms
    for matrix in matrices:
        if matrix.shape != (ONE, ONE):
            lone = next(term for term in terms if not term.shape)
            rows, columns = matrix.shape
            meant = f"zeros({rows}, {columns})" if lone == ZERO else f"({lone})*I({rows})"
            hint = f"; did you mean {meant}?" if lone == ZERO or rows == columns else ""
            raise ShapeError(f"cannot {verb} the scalar {lone} and {matrix}, {_sort(matrix)}{hint}")
    return _scalars(terms)


def _product(factors: tuple[Term, ...]) -> App:
    done: list[Term] = []
    shape: Shape = ()
    for factor in factors:
        if shape and _value(factor).shape and shape[1] != factor.shape[0]:
            if factor.shape == (ONE, ONE):
                factor = scalar(factor)
            elif shape == (ONE, ONE):
                done, shape = [scalar(mul(*done))], ()
        if _value(factor).shape:
            shape = (shape[0], factor.shape[1]) if shape else factor.shape
        done.append(factor)
    return App("mul", tuple(done), shape)


def _element(op: str, head: Term, args: tuple[Term, ...]) -> App:
    wanted = (len(head.lengths) if op == "item" else head.arity) if isinstance(head, Sym) else 0
    if len(args) != wanted or not wanted:
        what = "indices" if op == "item" else "arguments"
        raise ShapeError(f"{head} takes {wanted} {what}, not {len(args)}")
    args = _scalars(args) if op == "item" else tuple(map(_value, args))
    return App(op, (head, *args), head.shape)


def _law(op: str, args: tuple[Term, ...]) -> App:
    """A law has the shape of its values."""
    spelling, done = SPELLINGS[op], []
    shape: Shape = ()
    for name, arg in zip(spelling.parameters.split(), args, strict=True):
        if name == spelling.columns and _value(arg).shape[1:] != (ONE,):
            raise ShapeError(f"{App(op, args)} needs a column, and {arg} is not one")
        if name == spelling.columns or name.isupper():
            _finite(op, *_matrix(arg, str(App(op, args))))
        elif arg.shape not in ((), (ONE, ONE)) and op.startswith("Normal"):
            raise ShapeError(f"{arg} is no scalar; the law of a column is Normal(m, cov=S)")
        done.append(arg if name == spelling.columns or name.isupper() else scalar(arg))
        shape = shape or (arg.shape if name == spelling.columns and LAWS[op].is_column else ())
    return App(op, tuple(done), shape)


def _stated_law(op: str, args: tuple[Term, ...]) -> App:
    subject, *rest = args
    if rest and not is_law(rest[0]):
        raise ShapeError(f"a law such as Normal(0, var=1) is needed here, not {rest[0]}")
    if op == "iid":
        if not getattr(unfolded(subject), "lengths", ()) and subject.shape[1:] != (ONE,):
            raise ShapeError(f"iid needs a sequence or a column, not {subject}")
    elif not rest[0].shape:
        subject = scalar(subject)
    elif not _value(subject).shape:
        raise ShapeError(f"{rest[0]} is the law of a column, and {subject} is a scalar")
    return App(op, (subject, *rest))


def _covariance(args: tuple[Term, ...]) -> App:
    args = _alike(args, "take the covariance of")
    return App("cov", args, (args[0].shape[0], args[-1].shape[0]) if args[0].shape else ())


def _grid(rows: tuple[Term, ...]) -> App:
    cells = [row.args for row in rows if isinstance(row, App)]
    if not cells or not cells[0] or any(len(row) != len(cells[0]) for row in cells):
        raise ShapeError("the rows of a matrix must have one length, and not be empty")
    flat = [_value(cell) for row in cells for cell in row]
    if all(cell.shape for cell in flat):
        height, width = (
            add(*(row[0].shape[0] for row in cells)),
            add(*(c.shape[1] for c in cells[0])),
        )
        if any(is_space(dimension) for cell in flat for dimension in cell.shape):
            raise ShapeError("a block matrix needs finite dimensions")
        return App("grid", rows, (height, width))
    rows = tuple(App("row", _scalars(row)) for row in cells)
    return App("grid", rows, (Num(len(cells)), Num(len(cells[0]))))


def _finite(op: str, *dimensions: Term) -> None:
    for dimension in dimensions:
        if is_space(dimension):
            raise ShapeError(f"{op} needs finite dimensions, and {dimension} may be infinite")


def _spectral(op: str, args: tuple[Term, ...]) -> App:
    def times(*sizes: Term) -> Term:
        return mul(*(size for size in sizes if size != ONE))

    count = 2 if op in ("kron", "hadamard") else 1
    shapes = [_matrix(arg, op) for arg in args[:count]]
    _finite(op, *shapes[0], *shapes[-1])
    match op:
        case "kron":
            return App(op, args, tuple(map(times, *shapes)))
        case "vec":
            return App(op, args, (times(*shapes[0]), ONE))
        case "pinv":
            return App(op, args, shapes[0][::-1])
        case "sqrtm" | "hadamard":
            return App(op, args, shapes[0])
    return App(op, (args[0], *_scalars(args[1:])))


def _matrix_operator(op: str, args: tuple[Term, ...]) -> App:
    match op:
        case _ if op in SPECTRAL:
            return _spectral(op, args)
        case "identity" | "zeros" | "ones":
            args = tuple(arg if is_space(arg) else scalar(arg) for arg in args)
            if op == "ones":
                _finite(op, *args)
            return App(op, args, (args[0], ONE if op == "ones" else args[-1]))
        case "transpose" | "inv":
            return App(op, args, _matrix(args[0], op)[::-1])
        case "scalar":
            _matrix(args[0], op)
            return App(op, args)
        case "invertible" | "psd" | "pd":
            _matrix(args[0], op)
            return App(op, args)
        case "tr" | "det" | "entry":
            _finite(op, *_matrix(args[0], op))
            return App(op, (args[0], *_scalars(args[1:])))
        case "dot" | "norm2":
            for arg in args:
                _finite(op, _matrix(arg, op)[1])
            return App(op, args)
        case "project" | "member":
            subspace, element = args if op == "project" else args[::-1]
            if not (isinstance(subspace, Sym) and subspace.domain == "subspace"):
                raise ShapeError(f"{subspace} is not a subspace")
            shape = _matrix(element, op)
            return App(op, args, shape if op == "project" else ())
    raise UnknownOperator(f"unknown operator {op!r}")
