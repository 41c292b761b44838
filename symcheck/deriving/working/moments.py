"""The mean or variance of a function of one random value, from the density of its law."""

from __future__ import annotations

from symcheck.deriving import rules
from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import is_op, length, read
from symcheck.deriving.working import chains
from symcheck.deriving.working.inferences import SHORT, inference
from symcheck.deriving.working.integrals import evaluation
from symcheck.deriving.working.passages import Chain, Line, Passage, say, size
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.setting import KERNEL_ALONE, TURNED, Setting
from symcheck.terms import laws
from symcheck.terms.build import TWO, ZERO, add, apply, infinite_side, mul, neg, number, power, sub
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.shorthand import as_written
from symcheck.terms.traverse import Lambda, children, substitute

_MAX_VALUES = 6


def argument(here: Setting, claim: Term) -> list[Passage]:
    match claim:
        case App("eq", (App("E" | "var" as op, (inner,)) as moment, value)) if is_worked_out(value):
            random = [symbol for symbol in inner.free if symbol.is_random]
            if len(random) == 1 and not inner.shape and (law := _law_of(here, random[0], claim)):
                if op == "E" and rules.linearity_of_means(here.layout, moment) == moment:
                    return _mean(here, law, moment, value)
                if op == "var" and inner == random[0]:
                    return _variance(here, law, inner, value)
    return []


def of_entropy(here: Setting, claim: Term) -> list[Passage]:
    """A continuous law's entropy, or a bound on it, from the integral that defines it."""
    if not is_op(claim, *TURNED) or not is_op(as_written(left := children(claim)[0]), "entropy"):
        return []
    (law,), x = children(as_written(left)), here.letter("xyuz", Sym("x"))
    if x is None or laws.row(law).is_discrete or laws.row(law).is_column:
        return []
    weight = _density(here, law, x)
    whole = neg(laws.over_support(law, x, mul(weight, apply("log", weight))))
    assert isinstance(claim, App)
    value = claim.args[1] if claim.op == "eq" else here.value(left)
    lines = evaluation(here, whole, value) if here.proves(apply("eq", left, value)) else []
    last = chains.line(here, value, claim.op, (claim.args[1], "")) if claim.op != "eq" else None
    opening = Line("eq", whole, ("by the definition of entropy",))
    return [Chain(left, (opening, *lines, *filter(None, [last])))] if lines else []


def _density(here: Setting, law: Term, x: Sym) -> Term:
    """On the support."""
    formula = neatened(here, laws.formula(laws.row(law).density, law, x=x))
    inside = Setting(formula, (), ranges=laws.support(law, x, surely=True))
    return min(formula, inside.value(formula), key=length)


def _law_of(here: Setting, x: Sym, claim: Term) -> Term | None:
    """A hypothesis that gives it; or else the law from which the search takes the mean."""
    for fact in here.facts:
        if is_op(fact, "distributed"):
            stated = laws.statement_of(fact)
            if stated.subject == x and not (stated.given or x.shape):
                return fact
    found = (
        None if here.proves(claim, KERNEL_ALONE) else inference(here.known, claim, efforts=[SHORT])
    )
    used = (
        node.args[1] for node in (found.below() if found else ()) if node.lemma == "expectation"
    )
    return next((law for law in used if isinstance(law, Term)), None)


def _variance(here: Setting, law: Term, x: Term, value: Term) -> list[Passage]:
    means = [apply("E", x), apply("E", power(x, TWO))]
    first, second = (_mean(here, law, each, here.value(each)) for each in means)
    if not (first and second):
        return []
    spread = rules.variance_by_moments(here.layout, apply("var", x))
    assert spread is not None
    put = apply("add", here.value(means[1]), apply("neg", power(here.value(means[0]), TWO)))
    lines = [Line("eq", spread, ("expanding the square",)), Line("eq", put, ("by the above",))]
    lines += [Line("eq", value, ("simplifying",))] * (put != value)
    whole = Chain(apply("var", x), tuple(lines))
    raw = [*first, say("Likewise,"), second[-1], say("Hence"), whole] * chains.holds(here, whole)
    central = apply("E", power(here.tidied(sub(x, here.value(means[0]))), TWO))
    direct = isinstance(central, App) and _mean(here, law, central, value)
    if (
        direct
        and isinstance(last := direct[-1], Chain)
        and here.proves(apply("eq", whole.start, central))
    ):
        last = Chain(whole.start, (Line("eq", central, ("by definition",)), *last.lines))
        return min(filter(None, (raw, [*first, say("Hence"), last])), key=size)
    return raw


def _mean(here: Setting, law: Term, mean: App, value: Term) -> list[Passage]:
    stated = laws.statement_of(law)
    kind = laws.row(stated.law)
    x = here.letter(
        "kj" if kind.is_discrete else "xyuz", Sym("x", "integer" if kind.is_discrete else "real")
    )
    if x is None or not isinstance(stated.subject, Sym):
        return []
    f = Lambda((x,), substitute(mean.args[0], {stated.subject: x}))
    weight = _density(here, stated.law, x)
    low, high = laws.ends(stated.law)
    whole: Term = laws.over_support(stated.law, x, mul(f.body, weight))
    if kind.is_discrete and not (low.free or high.free or infinite_side(high)):
        whole = _table(here, stated.law, f) or whole
    link, hint = apply("eq", mean, whole), Hint("lemma", (mean, law, f), "expectation")
    if not (
        here.proves(link, KERNEL_ALONE) or inference((*here.known, law), link, [hint], [SHORT])
    ):
        return []
    source = "mass function" if kind.is_discrete else "density"
    rest = evaluation(here, whole, value)
    opening = Line("eq", whole, (f"by the {source}",))
    lead = say(f"The {source} of ", stated.subject, " is ", weight, " on its support, so")
    known = [say("By the hypotheses, ", law, ".")] * (law not in here.facts)
    return [*known, lead, Chain(mean, (opening, *rest))] if rest else []


def _table(here: Setting, law: Term, f: Lambda) -> Term | None:
    """Each of a few values times its probability."""
    low, high = (int(read(here.value(end)).number) for end in laws.ends(law))
    if high - low >= _MAX_VALUES:
        return None
    masses = ((k, here.value(laws.density(law, k))) for k in map(number, range(low, high + 1)))
    return add(*(mul(f.at([k]), mass) for k, mass in masses if mass != ZERO))
