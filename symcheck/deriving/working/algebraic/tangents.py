"""Simple terms that touch a given one where all the symbols are equal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from symcheck.deriving.working.algebraic.sampling import Sampler
from symcheck.deriving.working.setting import Setting
from symcheck.terms.build import ONE, add, bind, div, mul, number, power, sub
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.traverse import substitute


def tangents(sampler: Sampler, xs: Sequence[Sym], term: Term) -> Iterator[Term]:
    """Homogeneous ones if the term is; then at the centre those that are affine in every x, in
    every x², or in one x."""
    here, n = Setting(term, ()), len(xs)

    def at(part: Term, point: Term) -> Term:
        return here.value(substitute(part, dict.fromkeys(xs, point)))

    def slope(x: Sym, point: Term) -> Term:
        return at(here.value(bind("diff", x, term, x)), point)

    if (degree := sampler.degree(term)) is not None:
        for p in (p for p in dict.fromkeys((degree or 1, 1, 2)) if degree % p == 0):
            # A linear form in the p-th powers, times their sum to the power that is left.
            powers = [power(x, number(p)) for x in xs]
            scale = power(add(*powers), number(degree // p - 1))
            shared = mul(at(term, ONE), number(Fraction(degree - p, n)))
            weights = (div(sub(slope(x, ONE), shared), mul(number(p), at(scale, ONE))) for x in xs)
            yield here.value(mul(add(*map(mul, weights, powers)), scale))
    if (centre := sampler.centre) is not None:
        point = number(centre)
        for p in (1, 2):
            steps = (sub(power(x, number(p)), number(centre**p)) for x in xs)
            rates = (div(slope(x, point), number(p * centre ** (p - 1))) for x in xs)
            yield here.value(add(at(term, point), *map(mul, rates, steps)))
        for x, times in product((x for x in xs if {x} < term.free), (1, 2)):
            point = number(times * centre)  # twice as far, if the others may vanish at equality
            rate = here.value(bind("diff", x, term, point))
            yield here.value(add(substitute(term, {x: point}), mul(rate, sub(x, point))))
