"""The range of a random value, and variance proxies with which it is sub-Gaussian."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.poly import NoForm, Poly
from symcheck.kernel.proof import Proof
from symcheck.kernel.view import View
from symcheck.search import readback
from symcheck.search.attempt import Fact
from symcheck.search.events.affine import Combination, combination, minus, times
from symcheck.search.events.dependence import filtrations
from symcheck.search.events.independence import independent
from symcheck.search.events.setting import Setting, arguments_of
from symcheck.terms import laws
from symcheck.terms.build import (
    ONE,
    TWO,
    ZERO,
    add,
    apply,
    div,
    infinite_side,
    is_law,
    mul,
    power,
    sub,
    unfolded,
)
from symcheck.terms.events import random_parts
from symcheck.terms.nodes import App, Bind, Term
from symcheck.terms.traverse import Lambda, walk

_ORDERS = ("le", "lt", "ge", "gt", "eq")


def ceilings(at: Setting, value: Term, side: int = 1) -> list[Term]:
    """Upper bounds that the hypotheses suggest and the kernel confirms; lower ones for `side` -1.

    The best comes first, where they can be compared.
    """
    relation, line = "le" if side > 0 else "ge", combination(value)
    suggested = _suggestions(at, value)
    if len(line.parts) == 1:
        (c, inner), own = line.parts[0], suggested
        if inner != unfolded(value):
            suggested = [*(add(times(c, each), *line.rest) for each in own), *own]
    # The kernel does not find the instances of a bound on an absolute value by itself.
    sizes = (
        f for f in at.instances(value) if f.statement.is_random and arguments_of("abs", f.statement)
    )
    at = at.knowing(*at.each(f.prove for f in sizes if f.statement not in at.givens))
    found: list[Term] = []
    for bound in dict.fromkeys(map(at.simplified, suggested)):
        if not (found and at.can(apply(relation, found[0], bound))):
            found[:0] = [bound] * at.can(apply(relation, value, bound))
    return found


def _suggestions(at: Setting, value: Term) -> list[Term]:
    sources, found = {s for s in value.free if s.is_random}, [ZERO, ONE, minus(ONE)]
    for fact in at.instances(value):
        for part in random_parts(fact.statement) if sources & fact.statement.free else ():
            if isinstance(part, App) and part.op in _ORDERS and not part.args[0].shape:
                found += _ends(part)
        for law in filter(is_law, walk(fact.statement)) if sources & fact.statement.free else ():
            found += [end for end in laws.ends(law) if not (infinite_side(end) or end.is_random)]
    return list(dict.fromkeys(found))


def _ends(relation: App) -> Iterator[Term]:
    """The bounds in a comparison such as X <= b, |X - m| <= c or X**2 <= c."""
    for side, bound in (relation.args, relation.args[::-1]):
        if side.is_random and not bound.is_random:
            match unfolded(side):
                case App("abs", (inner,)):
                    ends = [bound, minus(bound)]
                case App("pow", (inner, count)) if count == TWO:
                    ends = [apply("sqrt", bound), minus(apply("sqrt", bound))]
                case _:
                    inner, ends = side, [bound]
            yield from ends
            if len((line := combination(inner)).parts) == 1 and line.varying != unfolded(inner):
                yield from (div(sub(end, line.fixed), line.parts[0][0]) for end in ends)


def proxy_of(proof: Proof) -> Term:
    root = unfolded(proof.statement)
    assert isinstance(root, App)
    return root.args[1]


def subgaussian(at: Setting, claim: App) -> Proof:
    """A proof of `subgaussian(X, v)`. Any `independent(...)` is passed on."""
    if claim.op == "independent":
        return independent(at, claim)
    value, proxy = claim.args
    routes = (partial(_restated, at, value, proxy, proof) for proof in proxies(at, value))
    return at.first(routes, claim)


def _restated(
    at: Setting,
    value: Term,
    proxy: Term | None,
    proof: Proof,
    slope: Term = ONE,
    shift: Term = ZERO,
) -> Proof:
    """For slope · X + shift, from the proof for X; by default with the least proxy that follows."""
    root = unfolded(proof.statement)
    assert isinstance(root, App)
    if proxy is None:
        proxy = root.args[1] if slope == ONE else mul(power(slope, TWO), root.args[1])
    if proof.statement == apply("subgaussian", value, proxy):
        return proof
    args = (value, proxy, *root.args, slope, shift)
    return at.lemma("subgaussian_affine", *args, known=[proof], depth=at.depth)


def proxies(at: Setting, value: Term) -> Iterator[Proof]:
    """Proofs that the value is sub-Gaussian, the likeliest to be sharp first."""
    return at.each(_routes(at, value))


def _routes(at: Setting, value: Term) -> Iterator[Callable[[], Proof]]:
    for fact in at.instances(value) if "subgaussian" in at.operators else ():
        if getattr(unfolded(fact.statement), "op", "") == "subgaussian":
            yield partial(_from_stated, at, value, fact)
    if not at.operators.isdisjoint(("normal", "Normal_var", "Normal_sd", "Normal_cov")):
        yield partial(at.lemma, "gaussian_proxy", value)
    if "Binomial" in at.operators and (stated := at.law_of(value)):
        yield partial(at.lemma, "count_proxy", stated.statement, known=[stated])
    line = combination(value)
    if len(line.parts) > 1:
        yield from _of_two(at, value, line)
    elif line.parts and (inner := line.parts[0][1]) != unfolded(value):
        for proof in proxies(at, inner):
            yield partial(_restated, at, value, None, proof, line.parts[0][0], line.fixed)
        return
    elif isinstance(total := unfolded(value), Bind) and total.op == "sum":
        inside, j, term = at.at_any_index(total)
        for sequence in filtrations(at):
            for ends in zip(ceilings(inside, term, -1), ceilings(inside, term), strict=False):
                bounds = (Lambda((j,), end) for end in ends)
                yield partial(at.lemma, "azuma", value, sequence, *bounds, depth=at.depth)
        for proof in proxies(inside, term):
            each = Lambda((j,), proxy_of(proof))
            yield partial(at.lemma, "subgaussian_sum", value, each, rule=subgaussian)
    for high in ceilings(at, value)[:2]:
        for low in ceilings(at, value, -1)[:2]:
            yield partial(at.lemma, "hoeffding_lemma", value, low, high)


def _from_stated(at: Setting, value: Term, fact: Fact) -> Proof:
    root = unfolded(fact.statement)
    assert isinstance(root, App)
    if unfolded(root.args[0]) == unfolded(value):
        return _restated(at, value, None, fact.prove())
    slope, shift = at.ask(partial(_line, value=value, other=root.args[0]), value)
    return _restated(at, value, None, fact.prove(), readback.term(slope), readback.term(shift))


def _line(view: View, value: Term, other: Term) -> tuple[Poly, Poly]:
    """Fixed a and b, such that the value is a · other + b."""
    ours, theirs = view.scalar(value), view.scalar(other)
    groups = [form.collect(lambda atom: bool(atom.sources)) for form in (ours, theirs)]
    for factors in (each for each in groups[1] if each and each in groups[0]):
        slope = cancelled(view.quotient(groups[0][factors], groups[1][factors]))
        if not (shift := cancelled(ours - slope * theirs)).sources:
            return slope, shift
    raise NoForm("one value is no affine function of the other")


def _of_two(at: Setting, value: Term, line: Combination) -> Iterator[Callable[[], Proof]]:
    first, last = Combination(line.parts[:-1], []).varying, times(*line.parts[-1])

    def joined(name: str, ours: Proof, theirs: Proof) -> Proof:
        args = (first, proxy_of(ours), last, proxy_of(theirs))
        both = at.lemma(name, *args, known=[ours, theirs], rule=subgaussian)
        return _restated(at, value, None, both, ONE, line.fixed)

    ours, theirs = next(proxies(at, first), None), next(proxies(at, last), None)
    for name in ("subgaussian_pair", "subgaussian_triangle"):
        yield from [partial(joined, name, ours, theirs)] if ours and theirs else []
