"""The mean of a function that is no polynomial in the sources of chance.

Of one scalar symbol it is an integral or a series. Otherwise it is enclosed by boxes.
"""

from __future__ import annotations

from contextlib import suppress
from math import prod
from typing import TYPE_CHECKING

from flint import fmpq

from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Source
from symcheck.refute.numbers.named import Divergent, Named
from symcheck.refute.numbers.surds import numeric
from symcheck.refute.semantics import boxes
from symcheck.terms import laws
from symcheck.terms.build import OO, add, apply, bind, is_statement, mul, sub, unfolded
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.law_table import LAWS
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.operators import ABOUT_LAWS
from symcheck.terms.shorthand import as_written, is_law_quantity
from symcheck.terms.traverse import substitute, walk
from symcheck.values.errors import NOT_FINITE, Undecided, Undefined
from symcheck.values.functions import call, power
from symcheck.values.matrices import entries
from symcheck.values.scalars import HALF, ONE, ZERO, Scalar, divide, is_zero
from symcheck.values.statements import meets

if TYPE_CHECKING:
    from symcheck.refute.semantics.interpreter import Interpreter

_COST = 4_000
_AT_MOST_TWO = ("Phi", "erf", "sin", "cos", "tanh", "atan", "sign")
_VALUE, _SHIFT, _SLOPE = (Sym(f"{name}\0quadrature") for name in ("x", "d", "c"))


def mean(at: Interpreter, body: Term) -> Scalar:
    """Raises `Undefined` only if the integral certainly diverges."""
    if body.shape or at.depth or not body.is_random:
        raise Undecided(f"cannot find the mean of {body}")
    with suppress(Undecided):
        return _by_density(at, body)
    match unfolded(body):
        case App("max" | "min" as op, (a, b)):
            parts = (add(a, b), apply("abs", sub(a, b)))
            total, gap = (at.value(apply("E", part)) for part in parts)
            return (total + gap if op == "max" else total - gap) * HALF
    try:
        square = numeric(chance.mean(_square_bound(at, body)))
    except (Divergent, Undefined):
        raise Undecided(f"the square of {body} has no known mean") from None
    return enclosed(at, body, square)


def enclosed(at: Interpreter, body: Term, square: Scalar) -> Scalar:
    """A ball that holds the mean. `square` is at least the mean of the body's square."""
    if any(isinstance(p, App) and p.op in ABOUT_LAWS and p.is_random for p in walk(body)):
        raise Undecided(f"cannot find the mean of {body}")
    cells = at.joint(
        *(
            symbol
            for symbol in body.free
            if (not symbol.arity and OO not in symbol.lengths) or symbol.is_random
        )
    )
    for cell in cells:
        _ = [numeric(c) for c in chance.monomials(cell).values()]  # an unknown is refused
    sources = chance.sources(cells)
    endless, total = [source for source in sources if not source.weights], ZERO
    finite, zeros = [source for source in sources if source.weights], dict[Source, int]()
    if len(endless) > 1 and not finite:
        with suppress(Undecided):
            values = _polynomials(at, body)
            if values and all(map(chance.is_linear_gaussian, values)):
                first = chance.sources(values)[0]
                line = Source(first, variance=spread_along(values, first))
                endless, zeros = [line], dict.fromkeys(endless, 0)
    for outcome in chance.outcomes(finite):
        share = numeric(chance.probability(outcome))
        total = total + share * boxes.enclosure(
            endless,
            lambda box: at.at_outcome({**zeros, **outcome, **box}).value(body),  # noqa: B023
            square / share,
            at.budget,
        )
    return total


def _polynomials(at: Interpreter, term: Term) -> list[Scalar]:
    """The values of the largest random parts that have any."""
    if not (root := unfolded(term)).is_random:
        return []
    if not is_statement(root):
        with suppress(Undecided):
            return [value for value in entries(at.value(root)) if chance.sources((value,))]
    if not isinstance(root, App):
        raise Undecided(f"cannot take {root} apart")
    return [value for arg in root.args for value in _polynomials(at, arg)]


def spread_along(values: list[Scalar], source: Source) -> Scalar:
    """The variance that the source must have, to stand for the one combination in the values."""
    if len(chance.sources(values)) == 1:
        return source.variance
    key, lines = ((source, 1, 0),), []
    for value in values:
        if not chance.is_linear_gaussian(value) or key not in chance.monomials(value):
            raise Undecided("a function of several random values")
        lines.append(divide(value - chance.mean(value), chance.monomials(value)[key]))
    if not all(is_zero(line - lines[0]) for line in lines[1:]):
        raise Undecided("a function of several random values")
    return chance.mean(lines[0] * lines[0])


def _square_bound(at: Interpreter, term: Term) -> Scalar:
    """A polynomial that is at least the square of the term, which is then surely defined."""
    try:
        value = at.value(term)
        return at.product(value, value)
    except Undecided:
        root = unfolded(term)

    def each(parts: tuple[Term, ...]) -> list[Scalar]:
        return [_square_bound(at, part) for part in parts]

    match root:
        case App(_, parts) if any(part.shape for part in parts):
            pass
        case App("indicator"):
            return ONE
        case App("add" | "neg" | "abs" | "max" | "min", parts):
            return sum(each(parts), ZERO) * fmpq(len(parts))
        case App("piecewise", (_, *branches)) if len(branches) == 2:
            return sum(each((*branches,)), ZERO)
        case Bind("sum" | "maximum", (index,), body, ends) if span := at.span(*ends):
            terms = (_square_bound(at.given(index, fmpq(i)), body) for i in span)
            return sum(terms, ZERO) * fmpq(len(span))
        case App("mul", parts):
            return prod(each(parts), start=ONE)
        case App("div", (top, bottom)):
            value = at.value(bottom)
            least = chance.monomials(value).get((), ZERO)
            if type(least) is fmpq and least > 0 and chance.possible_signs(value - least) <= {0, 1}:
                value = least
            return _square_bound(at, top) * power(value, fmpq(-2))
        case App("pow", (base, Num(count))) if count in (1, 2, 3, 4):
            return power(_square_bound(at, base), fmpq(int(count)))
        case App("pow", (base, count)) if not base.is_random and _is_count(at, count):
            steepness = call("ceil", (call("log", (2 + abs(numeric(at.value(base))),)),))
            return call("exp", (at.value(count) * (2 * steepness),))
        case App("log", (inner,)) if at.truth(apply("ge", inner, Num(1))):
            return at.value(inner)
        case App("log", (inner,)) if at.truth(apply("gt", inner, Num(0))):
            # log(u)**2 <= u + 1/u, at a root of u that has a mean near 0 too
            return sum(power(at.value(inner), fmpq(side, 16)) for side in (1, -1)) * fmpq(256)
        case App("sqrt", (inner,)) if at.truth(apply("ge", inner, Num(0))):
            return at.value(inner)
        case App(op, (inner,)) if op in FUNCTIONS and not FUNCTIONS[op].defined:
            if op in _AT_MOST_TWO or op in ("floor", "ceil"):
                return _square_bound(at, inner) * fmpq(2 * (op not in _AT_MOST_TWO)) + fmpq(4)
    raise Undecided(f"no bound on {term} is known")


def _is_count(at: Interpreter, term: Term) -> bool:
    return chance.is_integral(at.value(term)) and bool(at.truth(apply("ge", term, Num(0))))


def misses_on_average(at: Interpreter, equation: App) -> bool:
    """Whether E(Y | G) == h fails, where E(Y | G) is not known, as Y - h correlates with G."""
    mean, other = unfolded(equation.args[0]), equation.args[1]
    if isinstance(mean, App) and mean.op == "E" and mean.args[1:] and not mean.shape:
        try:
            at.value(mean)
        except Undecided:
            with suppress(Divergent):
                gap, weights = at.value(sub(mean.args[0], other)), (ONE, *at.joint(*mean.args[1:]))
                return any(meets("ne", chance.mean(at.product(gap, w))) for w in weights)
    return False


def without_constant_factors(at: Interpreter, slope: Bind) -> Term:
    """A derivative of log density(law, X), less the factors that the variable is not in."""
    (x,) = slope.variables
    match unfolded(slope.body):
        case Bind("sum", (j,), body, ends) if x not in add(j, *ends).free and not any(
            j in arg.free for arg in slope.args
        ):
            return bind("sum", j, bind(slope.op, x, body, *slope.args), *ends)
        case App("log", (Ref() as quantity,)) if is_law_quantity(quantity):
            written = as_written(quantity)
            if isinstance(written, App) and written.op == "density":
                law, point = written.args
                inside = laws.support(law, point, surely=True)
                at.parameters(substitute(law, {x: slope.args[0]}))
                if all(x not in each.free and at.truth(each) for each in inside):
                    formula = laws.formula(laws.row(law).density, law, x=point)
                    return bind(slope.op, x, laws.log_of_factors(formula, {x}), *slope.args)
    raise Undecided(f"cannot find {slope}")


def _by_density(at: Interpreter, body: Term) -> Scalar:
    symbol, *others = [each for each in body.free if each.is_random]
    has_moments = any(isinstance(part, App) and part.op in ABOUT_LAWS for part in walk(body))
    if others or symbol.shape or symbol.lengths or has_moments:
        raise Undecided(f"cannot find the mean of {body}")
    value = at.value(symbol)
    if len(sources := chance.sources((value,))) != 1 or not chance.is_linear(value):
        raise Undecided(f"{symbol} has no density that is known")
    (source,), terms = sources, chance.monomials(value)
    law = source.law or Named("Normal_var", (ZERO, source.variance))
    if source.ancestors:
        raise Undecided(f"{symbol} has no density that is known")
    letters = [Sym(f"{name}\0parameter") for name in LAWS[law.name].parameters.split()]
    numbers = (terms.get((), ZERO), terms[((source, 1, 0),)], *law.parameters)
    for letter, number in zip((_SHIFT, _SLOPE, *letters), numbers, strict=True):
        at = at.given(letter, number)
    at.budget.spend(_COST)
    term = apply(law.name, *letters)
    height = substitute(body, {symbol: add(_SHIFT, mul(_SLOPE, _VALUE))})
    weight = laws.formula(LAWS[law.name].density, term, x=_VALUE)
    try:
        if law.is_discrete:  # a series may converge although the mean is not finite
            at.value(laws.over_support(term, _VALUE, mul(apply("abs", height), weight)))
        return at.value(laws.over_support(term, _VALUE, mul(height, weight)))
    except Undefined as error:
        if "diverges" not in error.reason:
            raise Undecided(error.reason) from None
        raise Undefined(NOT_FINITE) from None
