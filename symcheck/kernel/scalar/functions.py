"""Normal forms of the named scalar functions, by parity, recurrence and addition formulas.

A function that is not listed here becomes an atom, of which only its record says anything.
"""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from math import factorial

from flint import fmpq

from symcheck.kernel.context import Context, remembered
from symcheck.kernel.forms.atoms import Function, Pi
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.formulas import NONNEGATIVE, POSITIVE
from symcheck.kernel.forms.poly import ONE, ZERO, Poly, constant, product, single, total
from symcheck.kernel.scalar import balls, scalars

_HALF = fmpq(1, 2)
_MAX_UNFOLDED = 24
"""How far a recurrence or a multiple angle is written out."""


def pi(cx: Context) -> Poly:
    return single(cx.table.scalar(Pi))


@remembered
def apply(cx: Context, name: str, *args: Poly) -> Poly:
    x = args[0]
    match name:
        case "sqrt":
            return scalars.power(cx, x, Fraction(1, 2))
        case "exp":
            return scalars.exp(cx, x)
        case "log":
            return scalars.log(cx, x)
        case "abs":
            return scalars.absolute(cx, x)
        case "delta":
            return scalars.delta(cx, x - args[1])
        case "max" | "min":
            side = 1 if name == "max" else -1
            return reduce(lambda a, b: _extreme(cx, a, b, side), args)
        case "sinh" | "cosh":
            mirror = scalars.exp(cx, -x).scaled(1 if name == "cosh" else -1)
            return (scalars.exp(cx, x) + mirror).scaled(_HALF)
        case "tanh":
            return scalars.quotient(cx, apply(cx, "sinh", x), apply(cx, "cosh", x))
        case "tan":
            return scalars.quotient(cx, apply(cx, "sin", x), apply(cx, "cos", x))
        case "sin" | "cos":
            return _circle(cx, x)[name == "cos"]
        case "erf":
            return apply(cx, "Phi", x * apply(cx, "sqrt", constant(2))).scaled(2) - 1
        case "acos":
            return pi(cx).scaled(_HALF) - apply(cx, "asin", x)
        case "Phi" | "asin" | "atan" if x and x.lead < 0:
            return (ONE if name == "Phi" else ZERO) - apply(cx, name, -x)
        case "asin" | "atan" if x == ONE:
            return pi(cx).scaled(_HALF if name == "asin" else _HALF / 2)
        case "floor" | "ceil":
            whole = Poly({m: c for m, c in x.terms.items() if Poly({m: c}).is_integer})
            return whole + _atom(cx, name, x - whole)
        case "factorial":
            return apply(cx, "gamma", x + 1)
        case "gamma":
            return _gamma(cx, x)
        case "digamma":
            return _digamma(cx, x)
        case "beta" if all(cx.holds(each, POSITIVE) for each in args):
            top = _gamma(cx, x) * _gamma(cx, args[1])
            return scalars.quotient(cx, top, _gamma(cx, x + args[1]))
        case "gammainc" | "betainc" if not x or (x == ONE and name == "betainc"):
            return x
        case "gammainc" if (count := args[1].whole) and 0 < count <= _MAX_UNFOLDED:
            head = total((x**k).scaled(fmpq(1, factorial(k))) for k in range(count))
            return ONE - scalars.exp(cx, -x) * head
        case "gammainc" if args[1].number == _HALF:
            return apply(cx, "erf", apply(cx, "sqrt", x))
        case "betainc" if args[2] == ONE and cx.holds(x, POSITIVE):
            return scalars.exp(cx, args[1] * scalars.log(cx, x))
        case "betainc" if args[1] == ONE and cx.holds(ONE - x, POSITIVE):
            return ONE - scalars.exp(cx, args[2] * scalars.log(cx, ONE - x))
        case "betainc" if x.number == _HALF and args[1] == args[2]:
            return x
        case "binomial":
            return _binomial(cx, x, args[1])
    return _atom(cx, name, *args)


def _atom(cx: Context, name: str, *args: Poly) -> Poly:
    args = tuple(map(cancelled, args))
    exact = balls.exact_value(name, args)
    return cx.atom(Function, name, args) if exact is None else constant(exact)


def _extreme(cx: Context, a: Poly, b: Poly, side: int) -> Poly:
    return (a + b + scalars.absolute(cx, a - b).scaled(side)).scaled(_HALF)


def _circle(cx: Context, angle: Poly) -> tuple[Poly, Poly]:
    """The sine and cosine, in those of the angle's summands."""
    sine, cosine = ZERO, ONE
    for factors, number in angle.terms.items():
        part, count = Poly({factors: fmpq(1, number.q)}), int(number.p)
        exact = _twelfths(cx, number * 12) if part.scaled(number.q) == pi(cx) else None
        if exact or abs(count) > _MAX_UNFOLDED or not factors:
            part, count = part.scaled(abs(count)), 1 if exact or count > 0 else -1
        s, c = exact or (_atom(cx, "sin", part), _atom(cx, "cos", part))
        s = s if count > 0 else -s
        for _ in range(abs(count)):
            cx.table.spend(len(sine.terms) + len(cosine.terms))
            sine, cosine = sine * c + cosine * s, cosine * c - sine * s
    return sine, cosine


def _twelfths(cx: Context, count: fmpq) -> tuple[Poly, Poly] | None:
    """The sine and cosine of count·π/12, if count is an integer."""
    if count.q != 1:
        return None
    root_2, root_6 = (apply(cx, "sqrt", constant(n)).scaled(_HALF / 2) for n in (2, 6))
    s, c, sine, cosine = root_6 - root_2, root_6 + root_2, ZERO, ONE
    for _ in range(int(count) % 24):
        sine, cosine = sine * c + cosine * s, cosine * c - sine * s
    return sine, cosine


def _gamma(cx: Context, x: Poly) -> Poly:
    if x.whole is not None:
        return _atom(cx, "gamma", x)
    result = ONE
    for _ in range(_MAX_UNFOLDED):
        if x.offset < -1 or not cx.holds(x - 1, POSITIVE):
            break
        x -= 1
        result *= x
    return result * (apply(cx, "sqrt", pi(cx)) if x.number == _HALF else _atom(cx, "gamma", x))


def _digamma(cx: Context, x: Poly) -> Poly:
    steps = ZERO
    for _ in range(_MAX_UNFOLDED):
        if x.offset < -1 or not cx.holds(x - 1, POSITIVE):
            break
        x -= 1
        steps += scalars.power(cx, x, -1)
    return steps + _atom(cx, "digamma", x)


def _binomial(cx: Context, n: Poly, k: Poly) -> Poly:
    """For an integer k and any real n."""
    is_natural = n.is_integer and cx.holds(n, NONNEGATIVE)
    for count in (k.whole, (n - k).whole if is_natural else None):
        if count is not None and 0 <= count <= _MAX_UNFOLDED:
            return product(n - i for i in range(count)).scaled(fmpq(1, factorial(count)))
    if cx.holds(-k, POSITIVE) or (is_natural and cx.holds(k - n, POSITIVE)):
        return ZERO
    if is_natural and cx.holds(k, NONNEGATIVE) and cx.holds(n - k, NONNEGATIVE):
        top, *below = (apply(cx, "factorial", each) for each in (n, k, n - k))
        return scalars.quotient(cx, top, product(below))
    if n.is_integer and cx.holds(-n, POSITIVE) and cx.holds(k, NONNEGATIVE):
        return scalars.general_power(cx, -ONE, k) * _binomial(cx, k - n - 1, k)
    return _atom(cx, "binomial", n, k)
