"""The claims for which a lecturer has a standard argument, whatever route the search took."""

from __future__ import annotations

from collections.abc import Callable

from symcheck.deriving.working import (
    chains,
    chance,
    curvature,
    gradients,
    integrals,
    moments,
    optima,
)
from symcheck.deriving.working.algebraic import inequalities
from symcheck.deriving.working.passages import Passage, say
from symcheck.deriving.working.setting import Setting
from symcheck.terms.build import apply, mul, unfolded
from symcheck.terms.nodes import App, Term


def _past_an_inverse(here: Setting, claim: Term) -> list[Passage]:
    """M⁻¹ = N, from MN = I; and M⁻¹V = VD⁻¹, from MV = VD."""
    match claim:
        case App("eq", (App("inv", (matrix,)), other)) if here.proves(claim):
            chain = chains.equation(here, mul(matrix, other), apply("identity", matrix.shape[0]))
            return (
                [chain, say("A right inverse of a square matrix is its inverse.")] if chain else []
            )
        case App("eq", (App("mul", (App("inv", (matrix,)), v)), App("mul", (same, undone)))) if (
            v == same
        ):
            chain = chains.equation(here, mul(matrix, v), mul(v, here.value(apply("inv", undone))))
            ending = say("Now multiply by the inverses, on the left and on the right.")
            return [chain, ending] if chain and here.proves(claim) else []
    return []


_SUBJECTS = (
    _past_an_inverse,
    moments.argument,
    moments.of_information,
    chance.of_events,
    chance.of_union,
    chance.by_generating_function,
    chance.of_posterior,
    integrals.argument,
    gradients.argument,
    curvature.argument,
    inequalities.argument,
)


def by_subject(
    here: Setting, claim: Term, argue: Callable[[Setting, Term], list[Passage]]
) -> list[Passage]:
    root = unfolded(claim)
    found = (argument(here, root) for argument in _SUBJECTS)
    return (
        optima.argument(here, root, argue)
        or curvature.of_quadratic(here, root, argue)
        or next(filter(None, found), [])
    )
