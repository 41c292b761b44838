"""The next line of a chain: each move proposes equal terms, in the order a lecturer would try."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from symcheck.deriving import algebra, rules
from symcheck.deriving.kinds import is_basic, is_worked_out
from symcheck.deriving.products import Layout, is_op, length, summands
from symcheck.deriving.rewriting import mapped, rewritten, swapped, visible
from symcheck.deriving.working import events, limits
from symcheck.deriving.working.passages import Words, listed
from symcheck.deriving.working.setting import KERNEL_ALONE, Rule, Setting, is_series
from symcheck.terms.build import ONE, TWO, apply, div, mul, neg, transpose
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.operators import DERIVATIVES, MOMENTS
from symcheck.terms.shorthand import as_written, is_law_quantity
from symcheck.terms.traverse import children

Proposal = tuple[Term, Words | str]
"""A term, with its reason; or with what to say if the line turns out to need no hypothesis."""
_SWITCHES = ("abs", "max", "min", "piecewise", "indicator")
_QUANTITIES = {
    "density": "the density",
    "cdf": "the distribution function",
    "entropy": "the entropy",
    "KL": "the divergence",
}


def proposals(here: Setting, term: Term, target: Term) -> Iterator[Proposal]:
    """Terms that may equal `term`. What also stands in the `target` is left alone."""
    kept = set(visible(target))

    def by(rule: Rule) -> Term:
        new = here.everywhere(lambda part, at: None if part in kept else rule(part, at), term)
        return term if new == term else here.tidied(_without_cancelled(here, term, new))

    def by_law(law: Callable[[Layout, Term], Term | None]) -> Term:
        return by(lambda part, _: law(here.layout, part))

    yield from ((by(rule), (name,)) for name, rule in events.RULES.items())
    yield _given_numbers(here, term, kept), ("by the given values",)
    yield from _by_facts(here, term, kept, may_grow=False)
    yield by_law(_cancelled), ("cancelling",)
    yield from _named_sums(here, term, kept)
    yield from _definitions(here, term, kept)
    yield by(_simpler_argument), "simplifying"
    yield from _centred_squares(here, term, kept)
    means, spreads = by_law(rules.linearity_of_means), by_law(rules.scaling_of_variances)
    if means != term != spreads:
        yield by_law(_without_constants), ("taking out constants",)
    yield means, ("by linearity",)
    yield spreads, ("taking out constants",)
    if is_op(term, "var") and is_basic(term) and any(is_op(f, "distributed") for f in here.facts):
        yield by_law(rules.variance_by_moments), ("by definition",)
    yield by(_turned_number), ("transposing a number",)
    yield by(_inner_derivative), "working out the inside"
    yield by_law(rules.linearity_of_derivatives), ("term by term",)
    yield by(_known_moment), "evaluating the moments"
    wants_raw = any(
        is_op(part, "E") and is_op(children(part)[0], "mul", "pow", "norm2") for part in kept
    )
    if not (wants_raw or any(is_op(part, "var", "cov") and not is_basic(part) for part in kept)):
        yield by(_second_moment), ("squared mean plus variance",)
    yield by(_uncorrelated), ("as the terms are uncorrelated",)
    if wants_raw and not any(is_op(p, "var", "cov") for p in kept):
        yield by_law(rules.definition_of_variance), ("by definition",)
    yield by_law(rules.bilinearity), ("by bilinearity",)
    if any(is_op(fact, "independent", "iid") for fact in here.facts):
        yield by_law(rules.exponential_of_sum), ("splitting the exponential",)
        yield by_law(rules.mean_of_independent), ("by independence",)
    yield by(_expanded_argument), ("expanding",)
    yield by(_mean_of_trace), ("as a trace",)
    yield from _differentiated(here, term, by)
    if _count(term, "sum", "integral") < _count(target, "sum", "integral") or not _count(
        target, "sum", "integral"
    ):
        yield by(_expanded_summand), ("expanding",)
        yield by(_linear_sum), ("by linearity",)
    yield from _by_facts(here, term, kept, may_grow=True)
    yield from _backwards_by_facts(here, term, kept)
    yield _next_limits(by)
    yield (new := by(_evaluated)), _work_on(term, new)
    yield by(_without_switch), "simplifying"
    yield algebra.without_inverses(here.layout, term), ("cancelling the inverse",)
    yield algebra.cycled(term), ("cycling the trace",)


def _cancelled(layout: Layout, term: Term) -> Term | None:
    """A sum without two names that cancel, which spelling them out would hide."""
    names = [each for each in summands(term) if isinstance(each, Ref)]
    return algebra.collected(layout, term) if any(neg(n) in summands(term) for n in names) else None


def _without_cancelled(here: Setting, old: Term, new: Term) -> Term:
    """A sum such as m - m is shown on one line, and gone on the next."""
    for part in visible(old):
        if is_op(part, "add") and algebra.is_zero(total := algebra.collected(here.layout, part)):
            new = swapped(new, part, total)
    return new


def _without_constants(layout: Layout, term: Term) -> Term | None:
    return rules.linearity_of_means(layout, term) or rules.scaling_of_variances(layout, term)


def _inner_derivative(term: Term, here: Setting) -> Term | None:
    """With what is differentiated worked out first, if it is a derivative or has a mean."""
    if not (isinstance(term, Bind) and is_op(term, *DERIVATIVES)):
        return None
    if is_worked_out(term.body) or not is_worked_out(body := here.value(term.body)):
        return None
    return Bind(term.op, term.variables, body, term.args, term.shape)


def _count(term: Term, *ops: str) -> int:
    return sum(is_op(part, *ops) for part in visible(term))


def _work_on(term: Term, value: Term) -> str:
    bodies = (
        part.body for part in visible(term) if isinstance(part, Bind) and part.op in DERIVATIVES
    )
    if any(is_op(body, "call") and body.depth > 2 for body in bodies):
        return "by the chain rule"
    for ops, words in (
        (DERIVATIVES, "differentiating"),
        (MOMENTS, "taking the means"),
        (("limit",), "taking the limit"),
        (("integral",), "integrating"),
        (("delta",), "as only one term is not zero"),
    ):
        if _count(term, *ops):
            return words
    is_exponential = any(map(is_series, visible(term))) and _count(value, "exp") > _count(
        term, "exp"
    )
    return "by the exponential series" if is_exponential else "summing"


def _named_sums(here: Setting, term: Term, kept: set[Term]) -> Iterator[Proposal]:
    """A sum that is a multiple of a named one, which spelling the names out would hide."""
    names = [name for name in here.names if is_op(name.body, "sum") and not name.shape]
    for part in (p for p in visible(term) if is_op(p, "sum") and p not in kept and not p.shape):
        for name in (each for each in names if each not in visible(part) or each in kept):
            ratio = here.value(div(part, name))
            if not _count(ratio, "sum") and length(ratio) < length(part) / 2:
                if part != (spelt := mul(ratio, name.body)) and ratio != ONE:
                    yield here.tidied(swapped(term, part, spelt)), ("taking out a factor",)
                new = here.tidied(swapped(term, part, mul(ratio, name)))
                yield new, ("by the definition of ", name)


def _definitions(here: Setting, term: Term, kept: set[Term]) -> Iterator[Proposal]:
    opened: dict[str, Term] = {}

    def unfolded(part: Term) -> Term:
        is_own = isinstance(part, Ref) and (as_written(part) is part or is_op(part.body, "div"))
        if isinstance(part, Ref) and part not in kept and (is_own or is_law_quantity(part)):
            opened.setdefault(part.name, part)
            if is_law_quantity(part) and not _count(value := here.value(part.body), "piecewise"):
                return value
            return unfolded(part.body)
        return mapped(part, unfolded)

    new = here.everywhere(events.as_known, unfolded(term))
    names = list(opened.values())
    is_short = sum(map(length, names)) <= 12
    plural = "s" * (len(names) > 1)
    if named := [
        words for op, words in _QUANTITIES.items() if any(is_op(as_written(n), op) for n in names)
    ]:
        yield new, ("by the formula for ", *listed(named))
        return
    yield (
        new,
        (f"by the definition{plural} of ", *listed(names)) if is_short else ("by definition",),
    )


def _given_numbers(here: Setting, term: Term, kept: set[Term]) -> Term:
    """With the numbers that the hypotheses give put in at once, if there are several."""
    changed = [term]
    for _, variables, relation in here.relations():
        if relation.op == "eq" and not (variables or relation.args[1].free):
            changed.append(rewritten(changed[-1], relation.args[0], relation.args[1], (), kept))
    return changed[-1] if len(set(changed)) > 2 else term


def _by_facts(here: Setting, term: Term, kept: set[Term], *, may_grow: bool) -> Iterator[Proposal]:
    """An equation that is known, from left to right. Those of moments come with `_known_moment`,
    and one that spells out a matrix is used only where it `may_grow`."""
    cited = {part for fact in here.labels for part in visible(fact) if is_op(part, "inv")}
    for fact, variables, relation in here.relations():
        old, new = relation.args
        is_moment = is_op(old, *MOMENTS) and is_basic(old) and fact not in here.labels
        spells_out = isinstance(old, Sym) and length(new) > 3 * length(old) and bool(old.shape)
        if (
            relation.op == "eq"
            and old.free
            and old not in variables
            and not is_moment
            and spells_out == may_grow
        ):
            changed = rewritten(term, old, new, variables, kept | cited if spells_out else kept)
            if changed != term and old not in visible(new):
                yield here.tidied(changed), here.citing([fact])


def _backwards_by_facts(here: Setting, term: Term, kept: set[Term]) -> Iterator[Proposal]:
    """A known equation from right to left, if it was cited or leads to the target's symbols."""
    wanted = frozenset[Sym]().union(*(part.free for part in kept)) - term.free
    for fact, variables, relation in here.relations():
        new, old = relation.args
        is_apt = (fact in here.labels and old.depth > 1) or new.free & wanted
        if relation.op == "eq" and old.free and not variables and is_apt:
            changed = term if new in visible(term) else rewritten(term, old, new, (), kept)
            yield here.tidied(changed) if changed != term else term, here.citing([fact])


def _turned_number(term: Term, here: Setting) -> Term | None:
    """E[xᵀa …] as E[aᵀx …], so that the fixed factor can be taken out."""
    match term:
        case App("E", (App("mul", (App("transpose", (x,)), a, *rest)),)) if (
            x.is_random and not a.is_random and x.shape[1:] == a.shape[1:] == (ONE,) and rest
        ):
            return apply("E", mul(transpose(a), x, *rest))
    return None


def _simpler_argument(term: Term, here: Setting) -> Term | None:
    """What a mean, a norm or a square is taken of, if it has a shorter form."""
    if not (is_op(term, "add", "mul", "log") and term.is_random and is_worked_out(term)):
        return None
    value = here.value(term)
    if any(isinstance(part, Ref) and part not in visible(term) for part in visible(value)):
        return None
    return value if length(value) < 0.8 * length(term) else None


def _known_moment(term: Term, here: Setting) -> Term | None:
    if not (is_op(term, *MOMENTS) and is_basic(term)):
        return None
    return value if is_worked_out(value := here.value(term)) else None


def _second_moment(term: Term, here: Setting) -> Term | None:
    new = rules.second_moment(here.layout, term)
    if not isinstance(new, App) or any(
        is_op(p, *MOMENTS) for p in [*visible(term)][1:] if p.is_random
    ):
        return None
    spread = new.args[-1]
    is_linear = all(not is_op(p, "pow", "norm2") or not p.is_random for p in [*visible(spread)])
    return new if is_linear and (not is_basic(term) or is_worked_out(here.value(spread))) else None


def _centred_squares(here: Setting, term: Term, kept: set[Term]) -> Iterator[Proposal]:
    """E[(Z - m)²] as Var Z, where m is the mean of Z."""
    for part in (each for each in visible(term) if each not in kept):
        match part:
            case App("E", (App("pow", (App("add", (z, App("neg", (m,)))), count)),)) if (
                count == TWO and not (m.is_random or is_op(m, "E") or z.shape)
            ):
                if here.proves(mean := apply("eq", apply("E", z), m), KERNEL_ALONE):
                    yield swapped(term, part, apply("var", z)), ("since ", mean)


def _uncorrelated(term: Term, here: Setting) -> Term | None:
    new = rules.variance_of_uncorrelated(here.layout, term)
    return new if new is not None and here.proves(apply("eq", term, new)) else None


def _expanded_argument(term: Term, here: Setting) -> Term | None:
    if isinstance(term, App) and term.op == "E":
        return apply("E", algebra.expanded(here.layout, term.args[0]), *term.args[1:])
    if isinstance(term, Bind) and term.op in ("grad", "hessian"):
        body = algebra.expanded(here.layout, term.body)
        return Bind(term.op, term.variables, body, term.args, term.shape)
    return None


def _mean_of_trace(term: Term, here: Setting) -> Term | None:
    match term:
        case App("E", (inner,)) if not term.shape and (trace := algebra.as_trace(inner)):
            return apply("E", trace)
    return None


def _differentiated(here: Setting, term: Term, by: Callable[[Rule], Term]) -> Iterator[Proposal]:
    used: dict[str, None] = {}

    def rule(part: Term, at: Setting) -> Term | None:
        if not (isinstance(part, Bind) and is_worked_out(part.body)):
            return None
        if (found := rules.rule_of_differentiation(part, at.value)) is None:
            return None
        used[found[1]] = None
        return found[0]

    new = by(rule)
    yield new, ("by ", *listed(list(used)))


def _next_limits(by: Callable[[Rule], Term]) -> Proposal:
    """The next step of the first limit, and of any other whose step has the same reason."""
    reasons: list[Words] = []

    def rule(part: Term, at: Setting) -> Term | None:
        if (found := limits.step(at, part)) is None:
            return None
        reasons.append(found[1])
        return found[0] if found[1] == reasons[0] else None

    return by(rule), reasons[0] if reasons else ()


def _expanded_summand(term: Term, here: Setting) -> Term | None:
    if not (isinstance(term, Bind) and term.op in ("sum", "integral")) or is_series(term):
        return None
    return Bind(
        term.op, term.variables, algebra.expanded(here.layout, term.body), term.args, term.shape
    )


def _linear_sum(term: Term, here: Setting) -> Term | None:
    is_varying = isinstance(term, Bind) and term.variables[0] in term.body.free
    is_linear = is_varying and is_op(term, "sum", "integral")
    return rules.linearity_of_sums(here.layout, term) if is_linear else None


def _evaluated(term: Term, here: Setting) -> Term | None:
    """The innermost operators that have a closed form."""
    if not is_op(term, *MOMENTS, *DERIVATIVES, "limit", "integral", "sum", "product"):
        return None
    assert isinstance(term, App | Bind)
    if is_op(term, "sum", "product"):
        value = here.value(term) if is_worked_out(term) else term
        return value if _count(value, "sum", "product") < _count(term, "sum", "product") else None
    value = here.value(term)
    return value if is_worked_out(value) or not is_basic(term) else None


def _without_switch(term: Term, here: Setting) -> Term | None:
    if not is_op(term, *_SWITCHES):
        return None
    return None if _count(value := here.value(term), *_SWITCHES) else value
