"""Every operator and binder of the term language, with its meaning.

A term is *undefined* if any part of it divides by zero, inverts a matrix that has no inverse,
leaves the reals, joins unequal dimensions or has an empty one, reads at anything but an integer in
range, or asks for a derivative, finite limit or series that does not exist.
`and` and `implies` are the
exceptions: a later part need only be defined where the earlier ones hold. Statements about random
values hold almost surely (under `forall`, for each value in turn), and every expectation that is
written is taken to be finite.
"""

# Scalars to a scalar, with the number of arguments (None: two or more).
SCALAR_FUNCTIONS: dict[str, int | None] = {
    "sqrt": 1,
    "exp": 1,
    "log": 1,  # natural
    "abs": 1,
    "floor": 1,
    "ceil": 1,
    "max": None,
    "min": None,
    "factorial": 1,  # of an integer >= 0
    "binomial": 2,  # of integers, the first >= 0; zero outside 0 <= k <= n
    "gamma": 1,
    "sin": 1,
    "cos": 1,
    "tan": 1,
    "asin": 1,
    "acos": 1,
    "atan": 1,
    "sinh": 1,
    "cosh": 1,
    "tanh": 1,
    "erf": 1,
    "Phi": 1,  # the standard normal distribution function
    "delta": 2,  # 1 if the arguments are equal, else 0
}

OPERATORS: dict[str, str] = {
    "pi": "the constant",
    "oo": "infinity; only as a bound, a length or the point of a limit, perhaps under neg",
    "add": "two or more terms, in order; a - b is add(a, neg(b))",
    "neg": "minus",
    "mul": "two or more scalar or matrix factors, in order",
    "div": "a scalar or matrix over a scalar",
    "pow": "x**y needs x > 0, or x = 0 and y >= 0, or x < 0 and an integer y; 0**0 is 1. "
    "A**k needs a square A and an integer k >= 0",
    "indicator": "1 if a statement holds, else 0",
    "item": "(sequence, *indices), from 1",
    "call": "(unknown function, *arguments)",
    "entry": "(matrix, row, column), from 1",
    "scalar": "the only entry of a 1 x 1 matrix; prints as its argument",
    "transpose": "of a matrix",
    "inv": "of a square matrix",
    "tr": "of a square matrix",
    "det": "of a square matrix",
    "identity": "(n,)",
    "zeros": "(rows, columns)",
    "ones": "(n,): a column",
    "dot": "tr(u.T v); the inner product, in a space",
    "norm2": "dot(v, v)",
    "grid": "a matrix written out as `row`s, of scalars only or of blocks only",
    "row": "one row of a grid",
    "project": "(subspace, element): the orthogonal projection",
    "E": "(z, *given): the entrywise mean, conditional on all of `given`",
    "var": "of a scalar",
    "cov": "(x,) or (x, y), both scalars or both columns: E(x y.T) - E(x) E(y).T",
    "group": "several random objects taken jointly, as an argument of `independent`",
}

RELATIONS: dict[str, str] = {
    "eq": "=",
    "ne": "≠",
    "lt": "<",
    "le": "≤",
    "gt": ">",
    "ge": "≥",
    "rounds": "≈",  # (x, Num): x is within half a unit of the last digit typed
    "lesssim": "≲",  # only as the body of `order`: f <= C g
    "asymp": "≍",  # only as the body of `order`: f <= C g and g <= C f
}

PREDICATES: dict[str, str] = {
    "and": "all of them; with no arguments, true",
    "or": "any of them; with no arguments, false",
    "not": "the opposite",
    "implies": "(condition, conclusion)",
    "defined": "the term has a value; of a series, that it converges",
    "invertible": "square and invertible",
    "psd": "symmetric and positive semidefinite",
    "pd": "symmetric and positive definite",
    "member": "(element, subspace)",
    "independent": "several objects, mutually; or the elements of one sequence or matrix, mutually",
    "normal": "all entries of all arguments are jointly Gaussian, possibly degenerate",
}

# Where a binder has bounds or a point, these alone say where its variable lies: the variable's
# declared domain counts only for a `forall`, `inf`, `argmin` or `minimiser` without bounds, and to
# say that the variable of an `order`, or of a limit at infinity, is an integer.
BINDERS: dict[str, str] = {
    "sum": "(low, high): integers, inclusive; 0 if high < low; high may be oo; of matrices too",
    "product": "(low, high): 1 if high < low",
    "maximum": "(low, high): the greatest of the body's values; needs low <= high",
    "diag": "(1, n): the diagonal matrix of the body's values",
    "column": "(1, n): the column of the body's values",
    "integral": "(low, high): oriented; a bound may be infinite; it must converge absolutely",
    "diff": "(point, *indices): the two-sided derivative of a scalar or matrix at the point. With "
    "indices the variable is a sequence or matrix, and only that element varies",
    "grad": "(point,): shaped like the variable, whose entries vary independently",
    "limit": "(point,): from the right, or at plus or minus infinity",
    "inf": "(): the infimum over the variable's domain, which must be finite",
    "argmin": "() or (low, high): the one point of the domain, or of the open real interval, at "
    "which the body is least; undefined if there is none or several",
    "forall": "(low, high): integers, inclusive, high may be oo; or (): the variable's domain",
    "minimiser": "(point,): the point lies in the domain, and the body is nowhere less than there",
    "order": "(): there are C > 0 and N, which may depend on every free symbol, such that the body "
    "(`lesssim` or `asymp`) is defined and holds whenever all the variables are at least N",
}

# What the kernel asks when it checks that a term is defined. Authors never write these.
SIDE_CONDITIONS: dict[str, str] = {
    "integer": "{0} is an integer",
    "within": "{0} is an integer from 1 to {1}",
    "real_power": "{0} to the power {1} is real",
    "converges": "{0} converges",
    "has_value": "{0} exists",
    "finite": "{0} is finite",
    "smooth": "{0} exists",
    "suffices": "{0}",  # enough for a term to be defined, but not implied by it
}
SIDE_BINDERS: dict[str, str] = {
    "near": "as {0} approaches {1}",
    "between": "for {1} < {0} < {2}",
    "eventually": "for large {0}",
}

STATEMENTS = frozenset(
    (*RELATIONS, *PREDICATES, *SIDE_CONDITIONS, *SIDE_BINDERS, "forall", "minimiser", "order")
)
