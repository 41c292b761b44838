"""One record for each operator and binder of the term language. What has no record is refused.

Everything is real. A term is *undefined* if a part of it does not meet its record's `needs`, which
`definedness.py` spells out. Statements about random values hold almost surely (under `forall`, for
each value in turn), and every expectation that is written is taken to be finite.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.law_table import SPELLINGS

Needs: TypeAlias = Literal[
    # Of an operator. Unless said otherwise, its arguments must be defined too.
    "arguments",
    "nothing",  # not even that
    "never",
    "domain",  # as the scalar function's record says
    "parameters",  # as the law's row says
    "value of the law",
    "one shape",
    "chained shapes",
    "nonzero divisor",
    "power",
    "position",
    "up to the end",
    "one by one",
    "square",
    "square, or false",
    "invertible",
    "symmetric",
    "semidefinite",
    "smaller dimension",
    "dimensions",
    "one space",
    "fitting blocks",
    "finite moment",
    "almost surely",
    "while true",  # each argument only where those before it hold
    "while false",
    "chosen branch",
    "first argument",
    # Of a binder. Its bounds or point must be defined too, and its body throughout the range.
    "range",
    "convergent range",
    "square factors",
    "nonempty range",
    "dimension",
    "integrable",
    "differentiable",
    "limit",
    "near the point",
    "extremum",
    "constrained extremum",
    "interval",
    "point of the domain",
    "eventually",
    "whole domain",
    "modulus",
]
Chance: TypeAlias = Literal["pointwise", "moment", "law", "uncountable"]
"""How an operator bears on chance. It works outcome by outcome; or it averages over outcomes; or it
speaks of them all at once; or it joins so many values that "almost surely" may not pass through."""


class Operator(NamedTuple):
    needs: Needs
    chance: Chance
    meaning: str
    """For a relation its sign, and for a side condition the words that messages use."""


class UnknownOperator(ValueError):
    """An operator has no record, so nothing is known of where it is defined."""


_VALUES = {
    "pi": Operator("arguments", "pointwise", "the constant"),
    "oo": Operator("never", "pointwise", "only as a bound, a length or a limit's point"),
    "add": Operator("one shape", "pointwise", "two or more terms; a - b is add(a, neg(b))"),
    "neg": Operator("arguments", "pointwise", "minus"),
    "mul": Operator("chained shapes", "pointwise", "two or more scalars or matrices, in order"),
    "div": Operator("nonzero divisor", "pointwise", "a scalar or matrix over a scalar"),
    "pow": Operator("power", "pointwise", "0**0 is 1; A**-k is a power of the inverse"),
    "indicator": Operator("arguments", "pointwise", "1 if a statement holds, else 0"),
    "piecewise": Operator("chosen branch", "pointwise", "(condition, then), and any `otherwise`"),
    "item": Operator("position", "pointwise", "(sequence, *indices), from 1"),
    "call": Operator("arguments", "pointwise", "(unknown function, *arguments)"),
    "entry": Operator("position", "pointwise", "(matrix, row, column), from 1"),
    "scalar": Operator("one by one", "pointwise", "the only entry; prints as its argument"),
    "transpose": Operator("arguments", "pointwise", "of a matrix"),
    "inv": Operator("invertible", "pointwise", "the inverse"),
    "tr": Operator("square", "pointwise", "the trace"),
    "det": Operator("square", "pointwise", "the determinant"),
    "identity": Operator("dimensions", "pointwise", "(n,)"),
    "zeros": Operator("dimensions", "pointwise", "(rows, columns)"),
    "ones": Operator("dimensions", "pointwise", "(n,): a column"),
    "dot": Operator("one shape", "pointwise", "tr(u.T v); the inner product, in a space"),
    "norm2": Operator("arguments", "pointwise", "dot(v, v)"),
    "grid": Operator("fitting blocks", "pointwise", "`row`s, of scalars only or of blocks only"),
    "row": Operator("arguments", "pointwise", "one row of a grid"),
    "project": Operator("one space", "pointwise", "(subspace, element): orthogonally"),
    "E": Operator("finite moment", "moment", "(z, *given): the mean, conditional on `given`"),
    "var": Operator("finite moment", "moment", "of a scalar"),
    "cov": Operator("finite moment", "moment", "(x,) or (x, y): of scalars or of columns"),
    "past": Operator("up to the end", "pointwise", "(sequence, i): its members before i, jointly"),
    "group": Operator("arguments", "pointwise", "random objects taken jointly, in `independent`"),
}

# All are of matrices with finite dimensions.
SPECTRAL = {
    "eigenvalue": Operator("symmetric", "pointwise", "(matrix, j): the j-th largest"),
    "eigmax": Operator("symmetric", "pointwise", "the largest eigenvalue"),
    "eigmin": Operator("symmetric", "pointwise", "the least eigenvalue"),
    "singular": Operator("smaller dimension", "pointwise", "(matrix, j): the j-th largest"),
    "opnorm": Operator("arguments", "pointwise", "the largest singular value"),
    "rank": Operator("arguments", "pointwise", "the number of independent columns"),
    "pinv": Operator("arguments", "pointwise", "the Moore-Penrose pseudo-inverse"),
    "sqrtm": Operator("semidefinite", "pointwise", "the semidefinite square root"),
    "kron": Operator("arguments", "pointwise", "(A, B): the blocks A[i, j] B"),
    "vec": Operator("arguments", "pointwise", "the columns, stacked"),
    "hadamard": Operator("one shape", "pointwise", "(A, B): the product entry by entry"),
}

_RELATIONS = {
    "eq": Operator("one shape", "pointwise", "="),
    "ne": Operator("one shape", "pointwise", "≠"),
    "lt": Operator("arguments", "pointwise", "<"),
    "le": Operator("arguments", "pointwise", "≤"),
    "gt": Operator("arguments", "pointwise", ">"),
    "ge": Operator("arguments", "pointwise", "≥"),
    # (x, Num): x is within half a unit of the last digit typed.
    "rounds": Operator("arguments", "pointwise", "≈"),
    # Only as the body of `order`: f <= C g; and both that and g <= C f.
    "lesssim": Operator("arguments", "pointwise", "≲"),
    "asymp": Operator("arguments", "pointwise", "≍"),
}

_PREDICATES = {
    "and": Operator("while true", "pointwise", "all of them; with no arguments, true"),
    "or": Operator("while false", "pointwise", "any of them; with no arguments, false"),
    "not": Operator("arguments", "pointwise", "the opposite"),
    "implies": Operator("while true", "pointwise", "(condition, conclusion)"),
    "defined": Operator("nothing", "pointwise", "the term has a value; a series converges"),
    "where_defined": Operator("nothing", "law", "if it is defined, almost surely, it holds"),
    "invertible": Operator("square, or false", "pointwise", "square and invertible"),
    "psd": Operator("square, or false", "pointwise", "symmetric and positive semidefinite"),
    "pd": Operator("square, or false", "pointwise", "symmetric and positive definite"),
    "member": Operator("one space", "pointwise", "(element, subspace)"),
    "independent": Operator("almost surely", "law", "several objects, or the elements of one"),
    "independent_given": Operator("almost surely", "law", "(X, Y, Z): X and Y are, given Z"),
    "normal": Operator("almost surely", "law", "jointly Gaussian, possibly degenerate"),
    "subgaussian": Operator("almost surely", "law", "(scalar, variance proxy), about its mean"),
    "distributed": Operator("value of the law", "law", "(value, law, *given)"),
    "iid": Operator("value of the law", "law", "(sequence or column,), and any common law"),
}

# Where a binder has bounds or a point, these alone say where its variable lies: the variable's
# declared domain counts only for a `forall`, `inf`, `argmin` or `minimiser` without bounds, and to
# say that the variable of an `order`, or of a limit at infinity, is an integer.
_BINDERS = {
    "sum": Operator("convergent range", "pointwise", "(low, high): inclusive; high may be oo"),
    "product": Operator("square factors", "pointwise", "(low, high): from left to right"),
    "maximum": Operator("nonempty range", "pointwise", "(low, high)"),
    "diag": Operator("dimension", "pointwise", "(1, n): the diagonal matrix of the values"),
    "column": Operator("dimension", "pointwise", "(1, n): the column of the values"),
    "integral": Operator("integrable", "uncountable", "(low, high): oriented, and absolute"),
    # With indices the variable is a sequence or a matrix, and only that element varies.
    "diff": Operator("differentiable", "pointwise", "(point, *indices): two-sided"),
    "grad": Operator("differentiable", "pointwise", "(point,): the total derivative, as a column"),
    "hessian": Operator("differentiable", "pointwise", "(point,): the derivative of the gradient"),
    "limit": Operator("limit", "uncountable", "(point,): from the right, or at either infinity"),
    "inf": Operator("extremum", "uncountable", "(): finite, over the variable's domain"),
    "inf_where": Operator("constrained extremum", "uncountable", "(): of a one-branch piecewise"),
    "argmin": Operator("extremum", "uncountable", "() or an open (low, high): it must be unique"),
}
# That the body, as a function on the variable's declared domain, is in a class. Any constant is the
# one argument. At the edge of a domain a derivative may be one-sided.
_FUNCTION_CLASSES = {
    "differentiable": Operator("whole domain", "uncountable", "continuously differentiable"),
    "twice_differentiable": Operator(
        "whole domain", "uncountable", "twice continuously differentiable"
    ),
    "convex": Operator("whole domain", "uncountable", "convex"),
    "strongly_convex": Operator("modulus", "uncountable", "strongly convex"),
    "lipschitz": Operator("whole domain", "uncountable", "Lipschitz"),
    "lipschitz_gradient": Operator("whole domain", "uncountable", "smooth"),
}
FUNCTION_CLASSES = {name: each.meaning for name, each in _FUNCTION_CLASSES.items()}
DERIVATIVES = ("diff", "grad", "hessian")
_QUANTIFIERS = {
    **_FUNCTION_CLASSES,
    # Over integers from low to high, which may be oo; without bounds, over the domain.
    "forall": Operator("range", "pointwise", "(low, high) or ()"),
    "diverges": Operator("near the point", "uncountable", "(point,): to +oo, as a limit goes"),
    "minimiser": Operator("point of the domain", "uncountable", "(point,): nowhere less"),
    # There are C > 0 and N, which may depend on every free symbol, such that the body is defined
    # and holds whenever all the variables are at least N.
    "order": Operator("eventually", "uncountable", "(): of `lesssim` or `asymp`"),
}

# What `definedness.py` asks. Authors never write these.
_SIDE_CONDITIONS = {
    "integer": Operator("arguments", "pointwise", "{0} is an integer"),
    "within": Operator("first argument", "pointwise", "{0} is an integer from 1 to {1}"),
    "real_power": Operator("arguments", "pointwise", "{0} to the power {1} is real"),
    "converges": Operator("nothing", "pointwise", "{0} converges"),
    "has_value": Operator("nothing", "pointwise", "{0} exists"),
    "finite": Operator("nothing", "law", "{0} is finite"),
    "smooth": Operator("nothing", "pointwise", "{0} exists"),
    # Enough for a term to be defined, but not implied by it.
    "suffices": Operator("nothing", "pointwise", "{0}"),
}
_SIDE_BINDERS = {
    "near": Operator("near the point", "uncountable", "as {0} approaches {1}"),
    "between": Operator("interval", "uncountable", "for {1} < {0} < {2}"),
    "eventually": Operator("eventually", "uncountable", "for large {0}"),
}

OPERATORS: dict[str, Operator] = {
    **{name: Operator("domain", "pointwise", name) for name in FUNCTIONS},
    **{name: Operator("parameters", "pointwise", "a law") for name in SPELLINGS},
    **_VALUES,
    **SPECTRAL,
    **_RELATIONS,
    **_PREDICATES,
    **_SIDE_CONDITIONS,
}
BINDERS: dict[str, Operator] = {**_BINDERS, **_QUANTIFIERS, **_SIDE_BINDERS}

RELATIONS, SIDE_CONDITIONS, SIDE_BINDERS = (
    {name: each.meaning for name, each in table.items()}
    for table in (_RELATIONS, _SIDE_CONDITIONS, _SIDE_BINDERS)
)
STATEMENTS = frozenset((*RELATIONS, *_PREDICATES, *_QUANTIFIERS, *SIDE_CONDITIONS, *SIDE_BINDERS))
MOMENTS = frozenset(name for name, each in OPERATORS.items() if each.chance == "moment")
ABOUT_LAWS = MOMENTS.union(name for name, each in OPERATORS.items() if each.chance == "law")
"""The operators that look at all outcomes at once."""
OF_WHOLE_LAWS = ABOUT_LAWS - {"where_defined", "finite"}
"""Those that mean something else of a random value than of each value that it takes."""


def record(op: str, *, is_binder: bool) -> Operator:
    table = BINDERS if is_binder else OPERATORS
    if op not in table:
        raise UnknownOperator(f"unknown {'binder' if is_binder else 'operator'} {op!r}")
    return table[op]
