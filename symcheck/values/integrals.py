"""Integrals over a finite interval, enclosed by Arb's rigorous quadrature.

The integrand must be bounded, and certainly defined on a neighbourhood of the interval. Kinks and
jumps are allowed but cost accuracy. No integral is ever called undefined here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import acb, arb, ctx, fmpq

from symcheck.values.errors import Undecided, Undefined
from symcheck.values.scalars import Formal, Scalar, checked, leader

MAX_EVALUATIONS = 3_000
ACCURACY_BITS, JUMP_BITS = 64, 16
_MEROMORPHIC = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "gamma")


class _Holomorphic(Formal):
    """A complex ball, on all of which the integrand is so far known to be holomorphic."""

    __slots__ = ("disc",)
    level = 1_000

    def __init__(self, ball: acb) -> None:
        if not ball.is_finite():
            raise Undecided("the integrand may have a singularity")
        self.disc = ball

    def plus(self, other: Scalar) -> Scalar:
        return _Holomorphic(self.disc + _ball(other))

    def times(self, other: Scalar) -> Scalar:
        return _Holomorphic(self.disc * _ball(other))

    def reciprocal(self) -> Scalar:
        return _Holomorphic(1 / self.disc)

    def sign(self) -> int:
        # The ball covers a piece of the real axis, so this is the sign on that piece.
        if self.disc.real.contains(0):
            raise Undecided("the integrand may have a kink")
        return 1 if self.disc.real > 0 else -1

    def apply(self, name: str, args: Sequence[Scalar]) -> Scalar:
        z = _ball(args[0])
        if name in _MEROMORPHIC:
            return _Holomorphic(getattr(z, name)())
        match name:
            case "sqrt" | "log":
                return _Holomorphic(getattr(z, name)(analytic=True))
            case "pow":
                return _Holomorphic((z.log(analytic=True) * _ball(args[1])).exp())
            case "Phi":
                return _Holomorphic((-z / arb(2).sqrt()).erfc() / 2)
            case "atan" if abs(z.imag) < 1:
                return _Holomorphic(z.atan())
            case "asin" | "acos" if abs(z.real) < 1:
                return _Holomorphic(getattr(z, name)())
            case "abs":
                return self if self.sign() > 0 else -self
            case "max" | "min":
                best = z
                for other in map(_ball, args[1:]):
                    if (_Holomorphic(other - best).sign() > 0) == (name == "max"):
                        best = other
                return _Holomorphic(best)
        raise Undecided(f"{name} may not be holomorphic")


def _ball(value: Scalar) -> acb:
    if isinstance(value, _Holomorphic):
        return value.disc
    if isinstance(value, Formal):
        return acb(value.ball())
    return acb(arb(value))


def integrate(
    function: Callable[[Scalar], Scalar], low: Scalar, high: Scalar, *, has_jumps: bool = False
) -> Scalar:
    """At a jump each bit of accuracy costs more evaluations, so fewer bits are asked for."""
    if leader((low, high)) is not None:
        raise Undecided("a bound of an integral is no number")
    # An exception must not cross Arb's C frames, so it waits here.
    escaped: list[BaseException] = []

    def integrand(z: acb, must_be_holomorphic: bool) -> acb:
        try:
            if not escaped:
                return _ball(function(_Holomorphic(z) if must_be_holomorphic else z.real))
        except (Undecided, Undefined):
            pass
        except BaseException as error:
            escaped.append(error)
        return acb(arb.nan(), arb.nan())

    tolerance = arb(fmpq(1, 2 ** min(JUMP_BITS if has_jumps else ACCURACY_BITS, ctx.prec)))
    result = acb.integral(
        integrand,
        _ball(low),
        _ball(high),
        rel_tol=tolerance,
        abs_tol=tolerance,
        eval_limit=MAX_EVALUATIONS,
    )
    if escaped:
        raise escaped[0]
    if not result.is_finite():
        raise Undecided("an integrand is not certainly defined and bounded")
    return checked(result.real)
