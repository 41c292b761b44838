"""The scalar functions of an asymptotic series."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from flint import arb, arb_series, fmpq

from symcheck.refute.numbers.growth import (
    CONSTANT,
    LINEAR,
    LOG,
    LOGLOG,
    SQUARE,
    Growth,
    exponent,
    rate,
    rational,
)
from symcheck.refute.numbers.series import Scale, Series, taylor
from symcheck.refute.numbers.surds import by_signs, numeric
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.functions import call, power
from symcheck.values.scalars import (
    HALF,
    ONE,
    ZERO,
    Scalar,
    checked,
    divide,
    integer,
    reciprocal,
    sign,
)


def expand(scale: Scale, name: str, args: Sequence[Scalar]) -> Scalar:
    if name in ("abs", "max", "min", "delta"):
        return by_signs(name, args)
    if name not in _FUNCTIONS:
        raise Undecided(f"{name} of a variable that tends to a limit")
    return _FUNCTIONS[name](scale, *args)


def is_whole(scale: Scale, value: Scalar) -> bool:
    """Whether the value is certainly an integer at every t."""
    terms, error = scale.parts(value)
    return (
        scale.is_integer
        and error is None
        and all(g.is_monomial and type(c) is fmpq and c.q == 1 for g, c in terms.items())
    )


def _split(scale: Scale, x: Scalar) -> tuple[dict[Growth, Scalar], Scalar, Scalar]:
    """The terms that grow, the constant, and the part that tends to 0."""
    terms, error = scale.parts(x)
    if error is not None and error >= CONSTANT:
        raise Undecided("too few terms of a series are known")
    large = {g: c for g, c in terms.items() if g > CONSTANT}
    scale.is_analytic &= not large
    small = scale.series({g: c for g, c in terms.items() if g < CONSTANT}, error)
    return large, terms.get(CONSTANT, ZERO), small


def _exp(scale: Scale, x: Scalar) -> Scalar:
    try:
        large, centre, small = _split(scale, x)
        square, linear, log, loglog = (large.pop(g, ZERO) for g in (SQUARE, LINEAR, LOG, LOGLOG))
        if large:
            raise Undecided("exp of an unusual order of growth")
        growth = Growth(0, exponent(square), rate(linear), exponent(log), exponent(loglog))
    except Undecided:
        if type(x) is Series and x.bound > LOG and sign(x) < 0:
            return scale.series({}, Growth(power=-20))  # smaller than any power
        raise
    front = scale.term(growth, call("exp", (centre,)))
    return front * taylor(scale, small, lambda k: fmpq(1, math.factorial(k)))


def _log(scale: Scale, x: Series) -> Scalar:
    growth, coefficient, small = x.factored()
    centre = call("log", (coefficient,))
    if growth.factorial or growth.loglog:
        raise Undecided("log of an unusual order of growth")
    terms = {
        SQUARE: rational(growth.square),
        LINEAR: growth.rate.value() if growth.rate else ZERO,
        LOG: rational(growth.power),
        LOGLOG: rational(growth.log),
        CONSTANT: centre,
    }
    rest = taylor(scale, small, lambda k: fmpq((-1) ** (k + 1), k) if k else ZERO)
    return scale.series(terms, None) + rest


def _power(scale: Scale, base: Scalar, by: Scalar) -> Scalar:
    if type(by) is fmpq:
        assert isinstance(base, Series)
        return base.raised(by)
    side = sign(base)
    if side == 0:
        return power(ZERO, fmpq(sign(by)))
    if side < 0:
        terms = scale.parts(by)[0]
        if not is_whole(scale, by) or any(c.p % 2 for g, c in terms.items() if g != CONSTANT):
            raise Undecided("a varying power of a negative number")
        return _power(scale, -base, by) * power(-ONE, terms.get(CONSTANT, ZERO))
    # c**(a t + b) is kept apart, since log c would be known only as a ball.
    first, terms = next(iter(scale.parts(base)[0].values())), scale.parts(by)[0]
    slope, shift = terms.get(LINEAR, ZERO), terms.get(CONSTANT, ZERO)
    if type(first) is not fmpq or type(slope) is not fmpq or slope == 0:
        return call("exp", (by * call("log", (base,)),))
    scale.is_analytic = False
    front = scale.term(Growth(rate=rate(ZERO, power(first, slope))), power(first, shift))
    rest = (by - scale.term(LINEAR, slope) - shift) * call("log", (first,))
    return front * call("exp", (rest + by * call("log", (divide(base, first),)),))


def _factorial(scale: Scale, x: Series) -> Scalar:
    if not is_whole(scale, x):
        raise Undecided("the factorial of a variable that may be no integer")
    shift = integer(x - scale.term(LINEAR), "the shift in a factorial")
    if abs(shift) > 6:
        raise Undecided("a factorial is shifted too far")
    scale.is_analytic = False
    scale.beyond(-shift)
    t, result = scale.term(LINEAR), scale.term(Growth(factorial=1))
    for k in range(min(shift, 0) + 1, max(shift, 0) + 1):
        result = result * (t + fmpq(k) if shift > 0 else reciprocal(t + fmpq(k)))
    return result


def _wave(turns: int) -> Callable[[Scale, Scalar], Scalar]:
    """sin, differentiated so many times."""

    def function(scale: Scale, x: Series) -> Scalar:
        if x.bound > CONSTANT:
            scale.is_analytic = False
            return scale.series({}, CONSTANT)
        _, centre, small = _split(scale, x)
        sin, cos = call("sin", (centre,)), call("cos", (centre,))
        cycle = (sin, cos, -sin, -cos)
        return taylor(scale, small, lambda k: cycle[(k + turns) % 4] * fmpq(1, math.factorial(k)))

    return function


def _floor(scale: Scale, x: Scalar) -> Scalar:
    if is_whole(scale, x):
        return x
    if x.bound > CONSTANT:
        scale.is_analytic = False
        return x + scale.series({}, CONSTANT)
    below = call("floor", (_split(scale, x)[1],))
    scale.beyond(math.inf)
    # A constant that is a ball, or an outer series, must lie certainly short of the next integer.
    sign(below + ONE - x)
    return below - ONE if sign(x - below) < 0 else below


def _integrated(name: str, slope: Callable[[Scalar], Scalar]) -> Callable[[Scale, Scalar], Scalar]:
    """A function that is analytic wherever its derivative, `slope`, is defined."""

    def function(scale: Scale, x: Scalar) -> Scalar:
        large, centre, small = _split(scale, x)
        if large:
            return _at_infinity(scale, name, x)
        scale.beyond(math.inf)
        value = call(name, (centre,))
        if name in ("asin", "acos") and sign(ONE - centre * centre) == 0:
            if sign(ONE - x * x) < 0:
                raise Undefined(f"{name} of a number outside [-1, 1]")
            raise Undecided(f"{name} at the edge of its domain")
        step = Scale(0, 6)
        step.level = scale.level
        terms, error = step.parts(slope(centre + step.term(Growth(power=-1))))

        def coefficient(k: int) -> Scalar:
            if error is not None and error >= Growth(power=1 - k):
                raise Undecided("too few terms of a series are known")
            return terms.get(Growth(power=1 - k), ZERO) * fmpq(1, k) if k else value

        return taylor(scale, small, coefficient)

    return function


def _at_infinity(scale: Scale, name: str, x: Scalar) -> Scalar:
    side = fmpq(sign(x))
    if name == "atan":
        return side * arb.pi() / 2 - call("atan", (reciprocal(x),))
    if name in ("asin", "acos"):
        raise Undefined(f"{name} of a number outside [-1, 1]")
    return (side if name == "erf" else (side + 1) / 2) + scale.series({}, x.bound.raised(-20))


def _gamma(scale: Scale, x: Scalar) -> Scalar:
    large, centre, small = _split(scale, x)
    if large or sign(numeric(centre)) <= 0:
        raise Undecided("the gamma function at infinity or near a pole")
    scale.beyond(math.inf)
    known = arb_series([arb(numeric(centre)), 1], prec=6).gamma().coeffs()
    if len(known) < 6:
        raise Undecided("too few terms of a series are known")
    return taylor(scale, small, lambda k: checked(known[k]))


def _bell(x: Scalar, width: fmpq) -> Scalar:
    return call("exp", (-x * x * reciprocal(width),)) * reciprocal((arb.pi() * width).sqrt())


def _hyperbolic(side: fmpq) -> Callable[[Scale, Scalar], Scalar]:
    return lambda scale, x: (_exp(scale, x) + _exp(scale, -x) * side) * HALF


_FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    "exp": _exp,
    "log": _log,
    "pow": _power,
    "sqrt": lambda scale, x: x.raised(HALF),
    "factorial": _factorial,
    "gamma": _gamma,
    "floor": _floor,
    "ceil": lambda scale, x: -_floor(scale, -x),
    "sin": _wave(0),
    "cos": _wave(1),
    "tan": lambda scale, x: divide(call("sin", (x,)), call("cos", (x,))),
    "sinh": _hyperbolic(-ONE),
    "cosh": _hyperbolic(ONE),
    "tanh": lambda scale, x: ONE - divide(fmpq(2), _exp(scale, x + x) + ONE),
    "atan": _integrated("atan", lambda x: reciprocal(ONE + x * x)),
    "asin": _integrated("asin", lambda x: power(ONE - x * x, -HALF)),
    "acos": _integrated("acos", lambda x: -power(ONE - x * x, -HALF)),
    "erf": _integrated("erf", lambda x: _bell(x, ONE) * fmpq(2)),
    "Phi": _integrated("Phi", lambda x: _bell(x, fmpq(2))),
}
