"""The standard arguments about events, tails and posteriors."""

from __future__ import annotations

from symcheck.deriving import solving
from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import is_op
from symcheck.deriving.rewriting import mapped, visible
from symcheck.deriving.working import chains
from symcheck.deriving.working.inferences import SHORT, inference
from symcheck.deriving.working.passages import Chain, Cited, Line, Passage, say
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.relations import relation
from symcheck.deriving.working.setting import Setting
from symcheck.terms import laws
from symcheck.terms.build import ONE, ZERO, add, apply, bind, mul, neg, sub
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.shorthand import as_written
from symcheck.terms.traverse import substitute


def of_events(here: Setting, claim: Term) -> list[Passage]:
    """An identity between probabilities, as the mean of one between indicators."""
    if not (isinstance(claim, App) and claim.op == "eq"):
        return []
    match as_written(claim.args[0]):
        case App("P", (event,)) if is_op(event, "or", "not"):
            product, other = _as_product(event), _with_indicators(claim.args[1])
            lines = (
                Line("eq", product, ("by De Morgan's law",)),
                Line("eq", other, ("expanding",)),
            )
            chain = Chain(apply("indicator", event), lines)
            if not any(
                is_op(p, "E") or isinstance(p, Ref) for p in visible(other)
            ) and chains.holds(here, chain):
                return [say("In each outcome,"), chain, say("Now take the mean of both sides.")]
    return []


def of_union(here: Setting, claim: Term) -> list[Passage]:
    """A bound on a probability by a sum of them, as the mean of one between indicators."""
    if not (is_op(claim, "le") and any(is_op(part, "sum") for part in visible(claim))):
        return []
    match mapped(claim, _with_indicators):
        case App("le", (App("indicator"), Bind("sum", _, App("indicator")))) as bound if inference(
            here.known, bound, [Hint("lemma", (bound,), "each_outcome")], [SHORT]
        ):
            lead = "In an outcome where the left side is 1, so is some term on the right. Hence"
            return [Cited((lead,), bound), say("Now take the mean of both sides.")]
    return []


def _as_product(event: Term) -> Term:
    match event:
        case App("or", parts):
            return sub(ONE, mul(*(sub(ONE, _as_product(part)) for part in parts)))
        case App("and", parts):
            return mul(*map(_as_product, parts))
        case App("not", (part,)):
            return sub(ONE, _as_product(part))
    return apply("indicator", event)


def _with_indicators(term: Term) -> Term:
    """For each probability in a linear combination of them."""
    match as_written(term):
        case App("P", (event,)):
            return apply("indicator", event)
        case App("add" | "neg") | Bind("sum"):
            return mapped(term, _with_indicators)
    return term


def by_generating_function(here: Setting, claim: Term) -> list[Passage]:
    """Chernoff's method, for the upper tail of a value whose generating function is known."""
    if not (isinstance(claim, App) and claim.op == "le"):
        return []
    match as_written(claim.args[0]):
        case App("P", (App("ge", (x, t)),)) if not t.is_random and any(
            is_op(p, "exp") for p in visible(claim.args[1])
        ):
            s = here.letter("su", Sym("s", "positive"))
            if s is None or not is_worked_out(
                moment := here.value(mean := apply("E", apply("exp", mul(s, x))))
            ):
                return []
            factor = apply("exp", neg(mul(s, t)))
            first = Line("le", mul(factor, mean), ("by Markov's inequality",))
            second = Line("eq", mul(factor, moment), ("by the generating function",))
            hint = Hint("lemma", (x, t, s), "chernoff")
            bound = apply("le", claim.args[0], first.term)
            if inference(here.known, bound, [hint], [SHORT]) and here.proves(
                apply("eq", first.term, second.term)
            ):
                rest = _at_best(here, second.term, s, claim.args[1])
                return rest and [
                    say("For any ", apply("gt", s, ZERO), ","),
                    Chain(claim.args[0], (first, second)),
                    *rest,
                ]
    return []


def _at_best(here: Setting, bound: Term, s: Sym, target: Term) -> list[Passage]:
    for point in here.deriver.roots(solving.stationarity(apply("log", bound), s), s):
        last = apply("le", neatened(here, substitute(bound, {s: point})), target)
        if here.proves(apply("gt", point, ZERO)) and (rest := relation(here, last)):
            return [
                say("This is least at ", apply("eq", s, point), ", which is positive. There"),
                *rest,
            ]
    return []


def of_posterior(here: Setting, claim: Term) -> list[Passage]:
    """Prior times likelihood has the logarithmic derivative of the claimed density."""
    if not is_op(claim, "distributed") or not (posterior := laws.statement_of(claim)).given:
        return []
    unknown, stated = (
        posterior.subject,
        [laws.statement_of(f) for f in here.facts if is_op(f, "distributed")],
    )
    model = [
        each
        for each in stated
        if each.subject == unknown or (each.subject in posterior.given and unknown in each.given)
    ]
    if len(model) != 2 or not isinstance(unknown, Sym) or laws.row(posterior.law).is_discrete:
        return []
    if not all(isinstance(each.subject, Sym) for each in model):
        return []
    plain = {s: Sym(s.name, s.domain, s.shape) for each in model for s in each.subject.free}
    inside = [
        substitute(c, plain)
        for each in model
        for c in laws.support(each.law, each.subject, surely=True)
    ]
    fixed = Setting(
        here.goal, [f for f in here.facts if not any(s.is_random for s in f.free)], ranges=inside
    )
    x = plain[unknown]

    def density(each: laws.Statement) -> Term:
        return substitute(laws.density(each.law, each.subject), plain)

    def slope(body: Term) -> Term:
        return bind("grad" if x.shape else "diff", x, apply("log", body), x)

    joint = slope(mul(*map(density, model)))
    parts = add(*(fixed.value(slope(density(each))) for each in model))
    last = slope(density(posterior))
    lines = (
        Line("eq", parts, ("differentiating each",)),
        Line("eq", last, ("as differentiating shows",)),
    )
    if not chains.holds(fixed, chain := Chain(joint, lines)):
        return []
    return [
        say("By Bayes' theorem the posterior is proportional to prior times likelihood. Now"),
        chain,
        say(
            "So that product is a multiple of the last density, by a factor that is free of ",
            x,
            ".",
        ),
    ]
