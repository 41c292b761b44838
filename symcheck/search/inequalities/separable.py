"""The tangent line method, for Σ fᵢ(xᵢ) ≥ 0 under a constraint on Σ gᵢ(xᵢ), or on a product.

If all xᵢ = p meets both with equality, it tries fᵢ(t) - fᵢ(p) ≥ λ·(gᵢ(t) - gᵢ(p)), each in one
variable, and adds them up. The functions may be any that the search can bound.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from symcheck.kernel.forms.poly import NoForm
from symcheck.kernel.polynomials.translation import Translation
from symcheck.kernel.proof import Proof, Scope
from symcheck.search import readback
from symcheck.search.attempt import Attempt, Route, excess_of
from symcheck.search.inequalities.tangents import centre_of
from symcheck.terms import build
from symcheck.terms.build import ZERO, apply, bind, unfolded
from symcheck.terms.nodes import App, Num, Sym, Term
from symcheck.terms.traverse import substitute, symbols

_FEWEST_VARIABLES = 3
_WEAK = ("le", "ge")
Parts = dict[Sym, Term]
"""The summands in each variable."""


def routes(attempt: Attempt) -> Iterator[Route]:
    root, variables = attempt.root, attempt.statement.free
    is_fit = isinstance(root, App) and root.op in _WEAK and len(variables) >= _FEWEST_VARIABLES
    if not (is_fit and all(map(_is_real, variables)) and (excess := attempt.excess)):
        return
    if (parts := _separated(excess)) is None:
        return
    for given in map(unfolded, attempt.givens):
        if given.free == variables and isinstance(given, App) and given.op in ("eq", *_WEAK):
            for rule in filter(None, (excess_of(given), _in_logarithms(given))):
                if (of_rule := _separated(rule)) is not None:
                    yield partial(_by_tangents, attempt, parts, given, rule, of_rule)


def _is_real(symbol: Sym) -> bool:
    is_compound = symbol.shape or symbol.lengths or symbol.arity or symbol.is_random
    return not is_compound and symbol.domain in ("real", "positive", "nonnegative")


def _separated(total: Term) -> Parts | None:
    summands = [each for each in _summands(total) if each.free]
    if any(len(each.free) > 1 for each in summands):
        return None
    return {x: build.add(*(s for s in summands if x in s.free)) for x in symbols(total)}


def _summands(term: Term) -> list[Term]:
    match unfolded(term):
        case App("add", parts):
            return [each for part in parts for each in _summands(part)]
        case App("neg", (inner,)):
            return [*map(build.neg, _summands(inner))]
        case App("mul", (factor, inner)) if not factor.free:
            return [build.mul(factor, each) for each in _summands(inner)]
        case App("div", (inner, divisor)) if not divisor.free:
            return [build.div(each, divisor) for each in _summands(inner)]
    return [term]


def _in_logarithms(relation: App) -> Term | None:
    """The excess of a relation between products, as a sum."""

    def log(term: Term) -> Term:
        match unfolded(term):
            case App("mul", factors):
                return build.add(*map(log, factors))
            case App("pow", (base, Num() as exponent)):
                return build.mul(exponent, log(base))
        return apply("log", term)

    sides = relation.args
    if sides[0].shape or any(symbol.domain != "positive" for symbol in relation.free):
        return None
    return excess_of(apply(relation.op, *map(log, sides)))


def _by_tangents(attempt: Attempt, parts: Parts, given: App, rule: Term, of_rule: Parts) -> Proof:
    point, first = _centre(attempt, given), next(iter(parts))
    slopes = (bind("diff", first, each[first], point) for each in (parts, of_rule))
    assert attempt.excess is not None
    if (ratio := attempt.normal(build.div(*slopes))) is None:
        raise attempt.stuck
    if not attempt.can(apply("ge", substitute(attempt.excess, dict.fromkeys(parts, point)), ZERO)):
        raise attempt.stuck
    slope, t = readback.term(ratio), attempt.scope.fresh(Sym("t"))
    proofs = []
    for x, part in parts.items():
        gap = build.sub(part, build.mul(slope, of_rule[x]))
        above = apply("ge", build.sub(gap, substitute(gap, {x: point})), ZERO)
        variable = Sym(t.name, x.domain)
        limits = [substitute(each, {x: variable}) for each in _limits(attempt, x, given)]
        claim = build.for_all(variable, limits, substitute(above, {x: variable}))
        instance = attempt.scope.specialise(attempt.have(claim, 1).prove(), x, attempt.tactic(0))
        proofs.append(attempt.tactic(0)(attempt.scope.knowing(instance), above))
    proofs.append(attempt.have(apply("ge", build.mul(slope, rule), ZERO)).prove())
    return attempt.using(_added(attempt, attempt.scope.knowing(*proofs), proofs), depth=0)


def _centre(attempt: Attempt, given: App) -> Term:
    with suppress(NoForm):
        diagonal = substitute(given, dict.fromkeys(given.free, Sym("t")))
        value = centre_of([Translation([diagonal]).system.constraints[-1].poly])
        return build.number(Fraction(int(value.p), int(value.q)))
    raise attempt.stuck


def _limits(attempt: Attempt, x: Sym, given: App) -> list[Term]:
    """What is known of one variable: on its own, and with the others of the constraint at 0."""
    alone = [substitute(side, dict.fromkeys(given.free - {x}, ZERO)) for side in given.args]
    bounds = (apply(op, *alone) for op in ("lt", "gt", *_WEAK))
    is_sum = _separated(build.sub(*given.args)) is not None
    own = [each for each in attempt.givens if each.free == {x}]
    return [*own, *filter(None, [next(filter(attempt.can, bounds), None) if is_sum else None])]


def _added(attempt: Attempt, scope: Scope, proofs: Sequence[Proof]) -> Proof:
    """That the left sides add up to at least 0, shown for symbols, so that Z3 sees no more."""
    names = [scope.fresh(Sym("u", "nonnegative")) for _ in proofs]
    claim: Term = apply("ge", build.add(*names), ZERO)
    for name in reversed(names):
        claim = bind("forall", name, claim)
    total = attempt.have(claim).prove()
    for proof in proofs:
        assert isinstance(proof.statement, App)
        total = scope.specialise(total, proof.statement.args[0], attempt.tactic(0))
    return total
