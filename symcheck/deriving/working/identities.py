"""The named identities of the standard functions, applied one family at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import combinations

from symcheck.deriving import algebra
from symcheck.deriving.products import Product, factor, is_op, length, read, summands
from symcheck.deriving.rewriting import mapped, rewritten, visible
from symcheck.deriving.working.likeness import fingerprint
from symcheck.deriving.working.passages import Words
from symcheck.deriving.working.setting import KERNEL_ALONE, Setting
from symcheck.terms.build import ONE, ZERO, ShapeError, add, apply, mul, number, sub
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.templates import instantiated
from symcheck.terms.traverse import children

_TABLE = {
    "by the laws of logarithms": """
        log(exp(x)) = x
        log(x / y) = log(x) - log(y)
        log(x**y) = y * log(x)
        log(sqrt(x)) = log(x) / 2
        log(x * y) = log(x) + log(y)""",
    "as the exponential undoes the logarithm": """
        exp(log(x)) = x
        exp(y * log(x)) = x**y
        exp(z + log(x)) = exp(z) * x
        exp(z + y * log(x)) = exp(z) * x**y""",
    "by the addition formulas": """
        sin(-x) = -sin(x)
        cos(-x) = cos(x)
        sin(x + y) = sin(x) * cos(y) + cos(x) * sin(y)
        cos(x + y) = cos(x) * cos(y) - sin(x) * sin(y)
        sin(2 * x) = 2 * sin(x) * cos(x)
        cos(2 * x) = cos(x)**2 - sin(x)**2""",
    "by the Pythagorean identity": """
        cos(x)**2 = 1 - sin(x)**2
        cos(x)**4 = (1 - sin(x)**2)**2""",
    "by definition": """
        tan(x) = sin(x) / cos(x)
        sinh(x) = (exp(x) - exp(-x)) / 2
        cosh(x) = (exp(x) + exp(-x)) / 2
        tanh(x) = (exp(x) - exp(-x)) / (exp(x) + exp(-x))
        erf(x) = 2 * Phi(sqrt(2) * x) - 1
        beta(x, y) = gamma(x) * gamma(y) / gamma(x + y)
        binomial(x, y) = factorial(x) / (factorial(y) * factorial(x - y))""",
    "writing factorials as gamma functions": """
        factorial(x) = gamma(x + 1)""",
    "by the rules for determinants": """
        det(x * A) = x**rows(A) * det(A)
        det(A * B) = det(A) * det(B)
        det(inv(A)) = 1 / det(A)
        det(A.T) = det(A)
        det(kron(A, B)) = det(A)**rows(B) * det(B)**rows(A)""",
    "by the rules for inverses": """
        inv(inv(A)) = A
        inv(x * A) = inv(A) / x
        inv(A * B) = inv(B) * inv(A)
        inv(A.T) = inv(A).T
        inv(kron(A, B)) = kron(inv(A), inv(B))""",
    "by the mixed-product rule": """
        kron(A, B) * kron(C, D) = kron(A * C, B * D)""",
    "moving a transpose across": """
        dot(A, B.T * C) = dot(B * A, C)""",
}
"""Small letters are scalars and capitals are matrices. The kernel says where a row holds."""
_SQUARE = (Sym("n", "size"),) * 2
_LETTERS = {c: Sym(c, shape=_SQUARE * c.isupper()) for c in "xyzABCD"}
_MAX_DEPTH, _MAX_SHIFT = 6, 3

Values = dict[str, Term]
Rule = Callable[[Term], Iterator[Term]]


def rewritings(here: Setting, term: Term, other: Term) -> Iterator[tuple[Term, Words]]:
    """The term after each family or known equation that changes it, with the reason.

    What the `other` side of the equation has too is left alone.
    """
    kept = {(part.op, fingerprint(part)) for part in visible(other) if isinstance(part, App)}
    near = [*visible(term), *visible(other)]
    families: dict[str, Rule] = {name: partial(_by_table, here, name) for name in _TABLE}
    families |= {
        "evaluating": partial(_evaluated, here),
        "by the recurrence of the gamma function": partial(_stepped_down, here, "gamma", near),
        "by the recurrence of the factorial": partial(_stepped_down, here, "factorial", near),
        "simplifying the argument": partial(_simpler_argument, here),
        "cancelling the inverse": partial(_cancelled, here),
        "taking out a number": _number_taken_out,
    }

    def applied(rule: Rule, part: Term, depth: int = _MAX_DEPTH) -> Term:
        if not isinstance(part, App) or (part.op, fingerprint(part)) in kept or not depth:
            return part
        part = mapped(part, lambda inner: applied(rule, inner, depth))
        sound = (new for new in rule(part) if here.proves(apply("eq", part, new), KERNEL_ALONE))
        return applied(rule, new, depth - 1) if (new := next(sound, None)) else part

    for name, rule in families.items():
        if (new := applied(rule, term)) != term:
            yield here.tidied(new), (name,)
    for fact, variables, known in here.relations():
        if known.op == "eq" and known.args[0].depth > 1 and known.args[0].shape:
            flat = algebra.cleared_up(here.layout, term)
            new = rewritten(flat, known.args[0], known.args[1], variables, set())
            yield from [(here.tidied(new), here.citing([fact]))] * (new != flat)


def _by_table(here: Setting, family: str, term: Term) -> Iterator[Term]:
    for pattern, result in _rows(family):
        for values in _matches(here, pattern, term) if is_op(term, pattern.op) else ():
            with suppress(ShapeError):
                yield _collected(here, instantiated(result, values))


def _collected(here: Setting, term: Term) -> Term:
    """With like terms joined in each function's argument."""
    if is_op(term, *FUNCTIONS):
        return mapped(term, partial(algebra.collected, here.layout))
    return mapped(term, partial(_collected, here))


@cache
def _rows(family: str) -> list[tuple[App, str]]:
    sides = (row.strip().split(" = ") for row in _TABLE[family].strip().split("\n"))
    rows = ((instantiated(old, _LETTERS), new) for old, new in sides)
    return [(old, new) for old, new in rows if isinstance(old, App)]


def _matches(here: Setting, pattern: Term, term: Term) -> Iterator[Values]:
    """The values of its letters, of which none occurs twice, at which a pattern is the term."""
    if bool(pattern.shape) != bool(term.shape):
        return
    if isinstance(pattern, Sym):
        yield {pattern.name: term}
    elif not isinstance(pattern, App):
        yield from [{}] * (pattern == term)
    else:
        for first, *rest in _operands(here, pattern.op, term):
            for values in _matches(here, pattern.args[0], first):
                more = _matches(here, pattern.args[1], rest[0]) if rest else [{}]
                yield from (values | each for each in more)


def _operands(here: Setting, op: str, term: Term) -> Iterator[Sequence[Term]]:
    """The ways to read a term as this operator, with sums and products split in two."""
    if op == "add":
        parts = summands(algebra.collected(here.layout, algebra.expanded(here.layout, term)))
        for k in reversed(range(len(parts))) if parts[1:] else ():
            yield add(*parts[:k], *parts[k + 1 :]), parts[k]
        if not parts[1:] and (whole := read(term)).number in (3, 5):
            unit = whole.scaled(1 / whole.number)
            yield here.layout.term(unit.scaled(whole.number - 1)), here.layout.term(unit)
    elif op == "mul" and (whole := read(term)).chain:
        if (scale := whole._replace(chain=())) != Product():
            yield here.layout.term(scale), mul(*whole.chain)
        else:
            cuts = range(1, len(whole.chain))
            yield from ((mul(*whole.chain[:k]), mul(*whole.chain[k:])) for k in cuts)
    elif op == "mul":
        factors = [factor(*power) for power in whole.powers]
        if whole.number.numerator % 2 == 0 and whole != Product(whole.number):
            yield number(2), here.layout.term(whole._replace(number=whole.number / 2))
        for each in factors[::-1]:
            if (rest := whole.times(each.raised(-1))) != Product():
                yield here.layout.term(rest), here.layout.term(each)
    elif is_op(term, op):
        yield children(term)


def _evaluated(here: Setting, term: Term) -> Iterator[Term]:
    """A function at a number or at the identity, if that is shorter."""
    if is_op(term, *FUNCTIONS, "det", "inv", "kron", "tr") and all(
        not arg.free or is_op(arg, "identity") for arg in children(term)
    ):
        value = here.value(term)
        yield from [value] * (length(value) < length(term))


def _stepped_down(here: Setting, op: str, near: list[Term], term: Term) -> Iterator[Term]:
    """As x·Γ(x) for Γ(x + 1), or the same for a factorial: down to an argument that is `near`,
    or else to one without a number."""
    if is_op(term, op):
        (top,) = children(term)
        bare = add(ZERO, *(part for part in summands(top) if part.free))
        for x in (*(children(each)[0] for each in near if is_op(each, op)), here.tidied(bare)):
            if x.free and (shift := fingerprint(sub(top, x))) in range(1, _MAX_SHIFT + 1):
                steps = (add(x, number(k + (op == "factorial"))) for k in range(int(shift)))
                yield mul(*map(here.tidied, steps), apply(op, x))


def _simpler_argument(here: Setting, term: Term) -> Iterator[Term]:
    is_plain = all(isinstance(part, App | Num | Sym) and not part.shape for part in visible(term))
    if is_op(term, *FUNCTIONS) and is_plain and not term.is_random:
        new = mapped(term, here.without_equations.value)
        yield from [new] * (length(new) <= length(term) / 2)


def _cancelled(here: Setting, term: Term) -> Iterator[Term]:
    """An inverse against its matrix, which may first be multiplied into a bracket."""
    if not (is_op(term, "mul") and term.shape):
        return
    if (new := algebra.without_inverses(here.layout, term)) != term:
        yield new
    factors = children(term)
    for k in range(len(factors) - 1):
        spread = algebra.expanded(here.layout, mul(*factors[k : k + 2]))
        if (new := algebra.without_inverses(here.layout, spread)) != spread:
            yield mul(*factors[:k], new, *factors[k + 2 :])


def _number_taken_out(term: Term) -> Iterator[Term]:
    """As ⟨v, Au⟩·xyᵀ for x·vᵀAu·yᵀ."""
    factors = children(term) if is_op(term, "mul") else ()
    for k, end in combinations(range(len(factors)), 2):
        row, rest = factors[k], (*factors[:k], *factors[end + 1 :])
        is_number = row.shape[:1] == factors[end].shape[1:] == (ONE,) and is_op(row, "transpose")
        if is_number and any(each.shape for each in rest):
            yield mul(apply("dot", *children(row), mul(*factors[k + 1 : end + 1])), *rest)
