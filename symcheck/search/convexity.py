"""Jensen's inequality and its kin, by summing or averaging a bound by a tangent."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symcheck.kernel.proof import Proof
from symcheck.search.attempt import Attempt, Fact, Route, first_of
from symcheck.search.termwise import J, at_index, signed
from symcheck.terms.build import ONE, ZERO, add, apply, bind, div, mul, neg, sub, unfolded
from symcheck.terms.nodes import App, Bind, Domain, Sym, Term
from symcheck.terms.traverse import Lambda, replaced, substitute, walk

T = Sym("t\0tangent")
_CURVED = ("log", "exp", "sqrt", "pow")


def _readings(body: Term, varies: Callable[[Term], bool]) -> Iterator[tuple[Term, Term, Term]]:
    """The ways to read a body as weight · g(x), with g a function of `T` alone."""
    body = unfolded(body)
    factors = body.args if isinstance(body, App) and body.op == "mul" else (body,)
    splits = [
        (ONE, body),
        *(
            (mul(*factors[:k], *factors[k + 1 :]), f)
            for k, f in enumerate(factors)
            if len(factors) > 1
        ),
    ]
    for weight, curve in splits:
        apps = [part for part in walk(curve) if isinstance(part, App) and not part.shape]
        inners = [a.args[a.op == "div"] for a in apps if a.op in (*_CURVED, "div")]
        leaves = [
            part
            for part in walk(curve)
            if isinstance(part, Sym) or (isinstance(part, App) and part.op == "item")
        ]
        for inner in dict.fromkeys(
            x for x in (*inners, *leaves) if varies(x) and x != J and not x.shape
        ):
            if (
                not (isinstance(inner, Sym) and inner.lengths)
                and not varies(g := replaced(curve, inner, T))
                and g != T
            ):
                yield weight, g, inner
                if g == apply("log", T):
                    yield weight, neg(g), div(ONE, inner)


def _above_tangent(g: Term, x: Term, point: Term) -> Term:
    line = add(substitute(g, {T: point}), mul(bind("diff", T, g, point), sub(x, point)))
    return sub(substitute(g, {T: x}), line)


def routes(attempt: Attempt) -> Iterator[Route]:
    if attempt.is_inequality:
        yield from attempt.with_some(_absolute_bounds(attempt))
        for fact in _tangent_bounds(attempt):
            yield from attempt.with_some([fact])


def _absolute_bounds(attempt: Attempt) -> Iterator[Fact]:
    """|x| lies above both x and -x."""
    for part in attempt.parts:
        match part:
            case App("E", (App("abs", (x,)) as size, *given)):
                wholes: list[Term] = [apply("E", join(size, x), *given) for join in (add, sub)]
            case Bind("sum", variables, App("abs", (x,)) as size, bounds):
                wholes = [bind("sum", variables, join(size, x), *bounds) for join in (add, sub)]
            case _:
                continue
        yield from (attempt.have(apply("ge", whole, ZERO)) for whole in wholes)


def _tangent_bounds(attempt: Attempt) -> Iterator[Fact]:
    for part in attempt.parts:
        if part.shape or not part.free <= attempt.statement.free:
            continue
        if isinstance(part, App) and part.op == "E":
            for weight, g, x in _readings(part.args[0], lambda term: term.is_random):
                given = part.args[1:]
                centre = div(apply("E", mul(weight, x), *given), apply("E", weight, *given))
                for curve in (g, neg(g)):
                    claim = apply(
                        "ge",
                        apply("E", mul(weight, _above_tangent(curve, x, centre)), *given),
                        ZERO,
                    )
                    yield attempt.have(claim)
                    if weight == ONE and not given:
                        yield Fact(claim, partial(_by_jensen, attempt, curve, x))
        elif isinstance(part, Bind) and part.op in ("sum", "product"):
            body = at_index(part) if part.op == "sum" else apply("log", at_index(part))
            for weight, g, x in _readings(body, lambda term: J in term.free):
                centre = div(
                    bind("sum", J, mul(weight, x), *part.args), bind("sum", J, weight, *part.args)
                )
                for point, curve in ((p, c) for p in (centre, ONE) for c in (g, neg(g))):
                    whole = bind("sum", J, mul(weight, _above_tangent(curve, x, point)), *part.args)
                    yield Fact(apply("ge", whole, ZERO), partial(signed, attempt, whole))


def _by_jensen(attempt: Attempt, g: Term, x: Term) -> Proof:
    def on(domain: Domain) -> Proof:
        t = Sym(T.name, domain)
        return attempt.lemma("jensen", Lambda((t,), substitute(g, {T: t})), x, depth=0)

    return first_of(attempt, (partial(on, "real"), partial(on, "positive")))
