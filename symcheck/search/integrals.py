"""Candidates for integrals, which the kernel then checks: standard forms and antiderivatives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from symcheck.kernel.asymptotics.expansions import exponential_part
from symcheck.kernel.forms.atoms import Log, Switch
from symcheck.kernel.forms.factoring import cancelled, factorised
from symcheck.kernel.forms.poly import (
    ONE,
    ZERO,
    Index,
    Monomial,
    NoForm,
    Poly,
    constant,
    monomial,
    single,
    term_of,
    total,
    unwrapped,
)
from symcheck.kernel.proof import Proof
from symcheck.kernel.view import View
from symcheck.search import readback
from symcheck.search.attempt import Attempt, Route, first_of
from symcheck.search.laws.integrals import standard_forms
from symcheck.terms.build import OO, apply, between, bind, conjunction, infinite_side, unfolded
from symcheck.terms.nodes import Bind, Sym, Term
from symcheck.terms.traverse import Lambda, renamed, substitute, walk

_HALF = Fraction(1, 2)

_SYMPY_STEPS = 5_000
"""SymPy has no budget, so a search with fewer steps left than this does not ask it."""


def evaluate(attempt: Attempt, integral: Bind) -> Proof:
    """An equation that gives the integral's value."""
    pending = attempt.search.pending
    if integral in pending:  # A premise of its own evaluation may mention it.
        raise attempt.stuck
    pending.add(integral)
    try:
        return first_of(attempt, _routes(attempt, integral))
    finally:
        pending.remove(integral)


def _routes(attempt: Attempt, integral: Bind) -> Iterator[Route]:
    low, high = integral.args
    if not any(map(infinite_side, integral.args)):
        yield partial(attempt.lemma, "empty_integral", integral, depth=0)
        if attempt.ask(lambda view: view.can(apply("gt", low, high))):
            turned = bind("integral", integral.variables, integral.body, high, low)
            yield partial(_through, attempt, [turned], "reversed_integral", integral)
            return
    if any(isinstance(part, Bind) and part.op == "integral" for part in walk(integral.body)):
        yield partial(_inner_first, attempt, integral)
        return
    for point in attempt.ask(partial(_kinks, integral=integral)) or ():
        pieces = [
            bind("integral", integral.variables, integral.body, *ends)
            for ends in ((low, point), (point, high))
        ]
        yield partial(_through, attempt, pieces, "split_integral", integral, point)
        return
    for name, args in attempt.ask(partial(_standard_forms, integral=integral)) or ():
        yield partial(attempt.lemma, name, integral, *args, depth=1)
    named = attempt.ask(lambda view: standard_forms(view, *_integrand(view, integral)))
    for name, args in named or ():
        yield partial(attempt.lemma, name, integral, *args, depth=1)
    if terms := attempt.ask(partial(_special_terms, integral=integral)):
        yield partial(_through, attempt, terms, "sum_of_integrals", integral, *terms)
    own = attempt.ask(partial(own_antiderivative, integral=integral))
    may_ask_sympy = not own and attempt.may_ask_sympy and attempt.search.affords(_SYMPY_STEPS)
    if primitive := own or (_from_sympy(integral) if may_ask_sympy else None):
        yield partial(attempt.lemma, "antiderivative", integral, primitive, depth=1)


def _through(
    attempt: Attempt, parts: list[Bind], name: str, integral: Bind, *args: Term | Lambda
) -> Proof:
    """The value by a lemma about other integrals, stated without them."""
    scope = attempt.scope.knowing(*(evaluate(attempt, part) for part in parts))
    inner = replace(
        attempt, scope=scope.knowing(scope.by_lemma(name, (integral, *args), attempt.tactic(1)))
    )
    return inner.have(apply("eq", integral, readback.term(inner.normal(integral) or ZERO))).prove()


def _inner_first(attempt: Attempt, integral: Bind) -> Proof:
    """The value of a repeated integral, from those of the integrals inside it."""
    t = attempt.scope.fresh(Sym(integral.variables[0].name))
    body, (low, high) = substitute(integral.body, {integral.variables[0]: t}), integral.args
    inside = [
        apply("lt", a, b)
        for a, b in ((low, t), (t, high))
        if not infinite_side(a) and not infinite_side(b)
    ]
    inner = replace(attempt, scope=attempt.scope.supposing(conjunction(inside)))
    nested = [
        p for p in walk(body) if isinstance(p, Bind) and p.op == "integral" and p.free <= body.free
    ]
    inner = replace(inner, scope=inner.scope.knowing(*(evaluate(inner, part) for part in nested)))
    plain = readback.term(inner.normal(body) or ZERO)
    return _through(
        attempt,
        [bind("integral", t, plain, low, high)],
        "same_integrand",
        integral,
        bind("integral", t, plain, low, high),
    )


def _special_terms(view: View, integral: Bind) -> list[Bind]:
    """The integrals of the integrand's terms, if there are several and each has a standard form."""
    body, x = _integrand(view, integral)
    terms = [c * term_of(m) for m, c in body.collect(lambda atom: x in atom.indices).items()]
    if len(terms) < 2 or not all(standard_forms(view, term, x) for term in terms):
        return []
    t = Sym("t\0integral")
    bodies = (substitute(readback.term(term), {readback.index_symbol(x): t}) for term in terms)
    return [bind("integral", t, each, *integral.args) for each in bodies]


def _kinks(view: View, integral: Bind) -> list[Term]:
    """The points at which a step in the integrand may change; first those plainly in its range."""
    body, x = _integrand(view, integral)
    low, high = integral.args
    edges = [a.inner for a in sorted(body.parts) if isinstance(a, Switch) and x in a.indices]
    for edge in [each for each in edges if not each.linear_in(x)]:
        _, factors, sums = factorised(edge)
        edges += [*(unwrapped(atom) for atom, _ in factors), *(factor for factor, _ in sums)]
    lines = (edge.linear_in(x) for edge in edges if x in edge.indices)
    points = [readback.term(view.quotient(-line[1], line[0])) for line in lines if line]
    inside = (p for p in points if view.can(conjunction(between(p, low, high, "lt"))))
    return [*islice(inside, 1), *points]


def _integrand(view: View, integral: Bind) -> tuple[Poly, Index]:
    low, high = (None if infinite_side(end) else view.scalar(end) for end in integral.args)
    x = view.index(low, high, (), "real")
    return view.scalar(integral.body, {integral.variables[0]: single(x)}), x


def _logarithm(view: View, factors: Monomial) -> Poly:
    return view.log(view.absolute(term_of(factors)))


def _standard_forms(view: View, integral: Bind) -> list[tuple[str, list[Term]]]:
    """c·x^(a-1)·exp(-bx) on (0, ∞), or c·x^(a-1)·(1 - x)^(b-1) on (0, 1)."""
    body, x = _integrand(view, integral)
    is_gamma = unfolded(integral.args[1]) == OO
    if x.low != ZERO or not (is_gamma or x.high == ONE) or not body:
        return []
    number, factors, sums = factorised(body)
    logs = _logarithm(view, tuple(f for f in factors if x in f[0].indices))
    logs += total(view.log(view.absolute(f)).scaled(k) for f, k in sums if x in f.indices)
    groups = {term_of(m): c for m, c in logs.collect(lambda a: x in a.indices).items()}
    first, second = (
        view.log(single(x)),
        single(x) if is_gamma else view.log(ONE - single(x)),
    )
    a, b = groups.pop(first, ZERO), groups.pop(second, ZERO)
    if any(x in key.indices for key in groups) or (
        a.whole is not None and (is_gamma or b.whole is not None)
    ):
        return []
    scale = cancelled(body * view.exp(-(a * first + b * second)))
    args = [readback.term(each) for each in (scale, a + 1, -b if is_gamma else b + 1)]
    return [("gamma_integral" if is_gamma else "beta_integral", args)] if number else []


def own_antiderivative(view: View, integral: Bind) -> Lambda:
    """An antiderivative by partial fractions and by parts, without SymPy; or `NoForm`."""
    body, x = _integrand(view, integral)
    groups = view.apart(body, lambda a: x in a.indices).collect(lambda a: x in a.indices)
    primitive = total(c * _of_monomial(view, factors, x) for factors, c in groups.items())
    t = Sym("t\0integral")
    return Lambda((t,), substitute(readback.term(primitive), {readback.index_symbol(x): t}))


def _of_monomial(view: View, factors: Monomial, x: Index) -> Poly:
    """Powers of x or of a linear form, and x^k times the exponential of a quadratic."""
    exponent, others = exponential_part(factors)
    term, by_power = term_of(factors), exponent.collect(lambda a: x in a.indices)
    if (
        set(by_power) <= {((x, 1),), ((x, 2),)}
        and by_power
        and all(a == x and e == int(e) > 0 for a, e in others)
    ):
        linear, square = (by_power.get(((x, k),), ZERO) for k in (1, 2))
        return _times_exponential(view, int(others[0][1]) if others else 0, linear, square, x)
    if not factors:
        return single(x)
    logs = _logarithm(view, factors) if exponent else None
    if logs is not None and len(groups := logs.collect(lambda a: x in a.indices)) == 1:
        ((varying, count),) = groups.items()
        lone = term_of(varying).lone
        base = lone.inner if isinstance(lone, Log) else None
    elif len(others) == 1 and not exponent:
        base, count = unwrapped(others[0][0]), constant(others[0][1])
    else:
        base = None
    line = base.linear_in(x) if base else None
    if base is None or line is None:
        raise NoForm("no antiderivative by these rules")
    if count.whole == -1:
        return view.quotient(view.log(view.absolute(base)), line[0])
    return view.quotient(term * base, line[0] * (count + 1))


def _times_exponential(view: View, degree: int, linear: Poly, square: Poly, x: Index) -> Poly:
    """Of x^degree·exp(linear·x + square·x²), by parts."""
    curve = view.exp(linear * single(x) + square * single(x) ** 2)

    def lower(by: int) -> Poly:
        return _times_exponential(view, degree - by, linear, square, x) if degree >= by else ZERO

    if not square:
        return view.quotient(monomial(((x, degree),)) * curve - lower(1).scaled(degree), linear)
    if degree:
        rest = lower(2).scaled(degree - 1) + linear * lower(1)
        return view.quotient(monomial(((x, degree - 1),)) * curve - rest, square.scaled(2))
    centre = view.quotient(-linear, square.scaled(2))
    steepness = view.power(square.scaled(-2), _HALF)
    height = view.exp(-square * centre**2) * view.power(view.pi().scaled(2), _HALF)
    return view.quotient(height * view.function("Phi", steepness * (single(x) - centre)), steepness)


def _from_sympy(integral: Bind) -> Lambda | None:
    from sympy.integrals.manualintegrate import manualintegrate

    from symcheck.authoring.convert import to_sympy, to_term

    t = Sym("t")
    t = renamed(t, integral.free)
    try:
        body = to_sympy(substitute(integral.body, {integral.variables[0]: t}))
        return Lambda((t,), to_term(manualintegrate(body, to_sympy(t))))
    except Exception:  # SymPy fails in many ways, and nothing that it says is trusted
        return None
