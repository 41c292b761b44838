"""The mean, variance, entropy or divergence of one random value, from the density of its law."""

from __future__ import annotations

from symcheck.deriving import rules
from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import is_op, length, read
from symcheck.deriving.working import chains
from symcheck.deriving.working.inferences import SHORT, inference
from symcheck.deriving.working.integrals import evaluation
from symcheck.deriving.working.likeness import is_alike
from symcheck.deriving.working.passages import Chain, Line, Passage, say, size
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.setting import KERNEL_ALONE, TURNED, Setting
from symcheck.terms import laws
from symcheck.terms.build import (
    ONE,
    TWO,
    ZERO,
    add,
    apply,
    div,
    infinite_side,
    mul,
    neg,
    number,
    power,
    sub,
)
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


def of_information(here: Setting, claim: Term) -> list[Passage]:
    """An entropy or a divergence, or a bound on one, as the mean of a logarithm."""
    if not (isinstance(claim, App) and claim.op in TURNED):
        return []
    left, right = claim.args
    if not is_op(quantity := as_written(left), "entropy", "KL"):
        return []
    pair, letter = children(quantity), here.letter("XYZU", Sym("X"))
    if letter is None or any(laws.row(law).is_column for law in pair):
        return []
    x = Sym(letter.name, "integer" if laws.row(pair[0]).is_discrete else "real", is_random=True)
    there = here.knowing(drawn := apply("distributed", x, pair[0]))
    first, *other = (_density(here, law, x) for law in pair)
    mean = apply("E", apply("log", div(first, *other)) if other else neg(apply("log", first)))
    ratio = read(div(first, *other) if other else div(ONE, first))
    fixed = ratio._replace(powers=tuple(each for each in ratio.powers if not each[0].is_random))
    varying = here.layout.term(ratio.times(fixed.raised(-1)))
    logarithm = add(
        apply("log", here.value(here.layout.term(fixed))), laws.log_of_factors(varying, {x})
    )
    spread: Term = apply("E", neatened(here, logarithm))
    value = right if claim.op == "eq" else here.value(left)
    opening = [
        Line("eq", mean, ("by definition",)),
        Line("eq", spread, ("by the laws of logarithms",)),
    ]
    if not first.is_random and not varying.is_random:
        opening[1] = Line("eq", spread := children(mean)[0], ("as it is constant",))
    if not chains.holds(there, Chain(left, tuple(opening))):
        return []
    opening += chains.worked(there, spread, value)
    end = chains.end_of(left, opening)
    reason = opening.pop().reason if is_alike(here.layout, end, value) else "simplifying"
    if (rest := chains.line(there, chains.end_of(left, opening), "eq", (value, reason))) is None:
        return []
    last = chains.line(here, value, claim.op, (right, "")) if claim.op != "eq" else None
    return [say("With ", drawn, ","), Chain(left, (*opening, rest, *filter(None, [last])))]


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
