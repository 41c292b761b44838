"""A statement that the search made, as a person would write it: no idle factors, no mirrored
extrema, and each part spelt as the author spelt it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symcheck.deriving import algebra
from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import Product, is_op, length, negated, read, summands
from symcheck.deriving.rewriting import mapped, matched, visible
from symcheck.deriving.working.setting import (
    AT_A_GLANCE,
    KERNEL_ALONE,
    QUICK,
    TURNED,
    Setting,
    bare,
)
from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.poly import NoForm
from symcheck.kernel.view import View
from symcheck.prover import where_defined
from symcheck.terms import laws
from symcheck.terms.build import (
    ONE,
    TRUE,
    ZERO,
    ShapeError,
    add,
    apply,
    between,
    bind,
    is_law,
    is_statement,
    neg,
    negation,
    number,
    unfolded,
)
from symcheck.terms.events import probability
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.shorthand import as_written, is_law_quantity, is_mirror_image, mirror_image
from symcheck.terms.traverse import children, substitute, walk

_WORTH_SHORTENING = 0.7
_LONGER_BY = 4
"""How much longer the author's spelling of a part may be."""


def polished(here: Setting, statement: Term) -> Term:
    """The neatest form of a statement that the kernel gets from it."""
    if statement not in here.polished:
        here.polished[statement] = _polished(here, statement)
    return here.polished[statement]


def _polished(here: Setting, statement: Term) -> Term:
    named = here.deriver.renamed(statement, here.goal)
    if isinstance(named, Bind) and named.op == "forall" and not here.is_free(named.variables[0]):
        (old,), bounds = named.variables, named.args
        near = Setting(named, here.known, here.names)
        x = (near.letter("uvstxyz", old) or old) if "'" in old.name else old
        named = bind("forall", x, substitute(named.body, {old: x}), *bounds)
        inside = here.ranging(*between(x, bounds[0], bounds[1], "le")) if bounds else here
        return bind("forall", x, polished(inside, named.body), *bounds)
    for new in _forms(here, named):
        effort = KERNEL_ALONE if is_op(new, *TURNED) else QUICK
        if new == named or here.unnumbered.knowing(named).proves(where_defined(new), effort):
            return new
    return named


def _forms(here: Setting, statement: Term) -> Iterator[Term]:
    with suppress(ShapeError):
        neat = _unmirrored(neatened(here, statement))
        shorter = here.without_equations.everywhere(partial(_shortened, here), neat)
        for each in dict.fromkeys((neatened(here, shorter), neat)):
            yield _balanced(in_authors_words(here, each))
        yield neat


def _shortened(here: Setting, part: Term, at: Setting) -> Term | None:
    """A formula in plain scalars, if it comes to something much shorter."""
    if part in here.own or not _is_value(part):
        return None
    if (
        part.shape
        or part.is_random
        or not is_worked_out(part)
        or any(s.shape or s.arity for s in part.free)
    ):
        return None
    value = at.value(part)
    return value if length(value) <= _WORTH_SHORTENING * length(part) else None


def neatened(here: Setting, term: Term) -> Term:
    """An equal term, without what is idle in it. Nothing is proved."""

    def visit(part: Term) -> Term:
        if part in here.own:
            return part
        match as_written(part):
            case App("P", (event,)):
                mean = probability(neatened(here, event))
                return mean if _speaks_of_events(here) else mean.body
            case App("item" | "sign" | "one_norm" | "max_norm"):
                return part
            case App("cdf", (law, point)):
                value = here.unnumbered.value(part)
                is_plain = not any(
                    is_op(p, "piecewise", "sum") or p == part for p in visible(value)
                )
                return (
                    value if is_plain else laws.quantity("cdf", unfolded(part), visit(law), point)
                )
        return _simpler(here, mapped(part, visit))

    return here.tidied(visit(here.tidied(term)))


def _simpler(here: Setting, term: Term) -> Term:
    match term:
        case App("add"):
            return algebra.collected(here.layout, term)
        case App("sqrt" | "pow" | "abs", (base, *_)) if base == ONE:
            return ONE
        case App("sqrt" | "abs" | "norm2", (base,)) if algebra.is_zero(base):
            return ZERO
        case App("abs", (inner,)) if not inner.is_random and here.unnumbered.proves(
            apply("ge", inner, ZERO), AT_A_GLANCE
        ):
            return inner
        case App("norm2", (App("neg", (inner,)),)):
            return apply("norm2", inner)
        case App("piecewise", (condition, value, other)):
            is_met = here.unnumbered.proves(condition, AT_A_GLANCE)
            is_settled = is_met or here.unnumbered.proves(negation(condition), AT_A_GLANCE)
            return (value if is_met else other) if is_settled else term
        case App("pow", (base, exponent)) if exponent == ZERO and not base.shape:
            return ONE
        case App("exp" | "log" as op, (at,)) if at == (ZERO if op == "exp" else ONE):
            return ONE if op == "exp" else ZERO
        case App("div" | "pow" | "mul") if read(term) == Product(read(term).number):
            return number(read(term).number)
        case App("gamma", (App("add", (count, one)),)) if one == ONE and _is_count(count):
            is_authors = any(is_op(part, "gamma") for part in visible(here.goal))
            return term if is_authors else apply("factorial", count)
        case App() if is_law(term):
            own = (p for each in (here.goal, *here.facts) for p in walk(each) if is_law(p))
            return next(filter(None, (_respelt(term, each) for each in own)), term)
        case App("cov", (x, y)) if x == y:
            return apply("cov" if x.shape else "var", x)
        case App("where_defined", (statement,)):
            return statement
        case App("implies", (condition, conclusion)) if condition == TRUE or here.unnumbered.proves(
            condition, AT_A_GLANCE
        ):
            return conclusion
        case App("E", (App("indicator", (event,)),)) if _speaks_of_events(here):
            return probability(event)
        case Bind("inf" | "maximum", _, App("neg")) | Bind(
            "inf_where", _, App(_, (_, App("neg")))
        ) if _speaks_of_mirror_images(here):
            return neg(mirror_image(term))
    return term


def _is_count(term: Term) -> bool:
    head = children(term)[0] if is_op(term, "item") else term
    return isinstance(head, Sym) and head.domain in ("integer", "size")


def _respelt(law: Term, model: Term) -> Term | None:
    """As a member of the model's family, if it is one: Exp(b) for Gamma(1, b)."""
    family = unfolded(model)
    assert isinstance(family, App)
    letters = tuple(Sym(f"\0{k}", shape=arg.shape) for k, arg in enumerate(family.args))
    values = matched(laws.standard(apply(family.op, *letters)), law, letters)
    return apply(family.op, *(values[each] for each in letters)) if values else None


def _speaks_of_events(here: Setting) -> bool:
    return not any(is_op(part, "indicator") for part in visible(here.goal))


def _speaks_of_mirror_images(here: Setting) -> bool:
    return any(is_mirror_image(part) for each in (here.goal, *here.facts) for part in visible(each))


def _unmirrored(statement: Term) -> Term:
    """As a ≤ b for -b ≤ -a."""
    match statement:
        case App(op, (left, right)) if op in TURNED:
            if left == ZERO != right and op != "eq":
                return _unmirrored(apply(TURNED[op], right, left))
            opposite = [is_op(side, "neg") or side == ZERO for side in (left, right)]
            is_mirrored = any(
                is_mirror_image(negated(side)) and is_op(side, "neg") for side in (left, right)
            )
            if (all(opposite) and left != right) or is_mirrored:
                sides = (each if each == ZERO else negated(each) for each in (left, right))
                return apply(TURNED[op], *sides)
        case App("and" | "implies") | Bind("forall"):
            return mapped(statement, _unmirrored)
    return statement


def in_authors_words(here: Setting, term: Term, *, solves: bool = False) -> Term:
    """With each part that is equal to one of the theorem's own spelt alike: equal by algebra
    alone, or with `solves` by the known equations too."""
    plain = here if solves else here.without_equations
    events = (as_written(p) for p in visible(here.goal) if is_op(as_written(p), "P"))
    own = [
        p
        for each in (here.goal, *events)
        for p in visible(each)
        if _is_value(p) and not is_op(p, "P")
    ]
    own = [*dict.fromkeys(own), *here.names]
    own += [p for fact in here.facts for p in visible(fact) if _is_value(p) and p not in own]

    def visit(view: View, part: Term) -> Term:
        if part in own:
            return part
        if _is_value(part) and (form := _form(view, part)) is not None:
            for each in own:
                is_fit = each.free and length(each) <= length(part) + _LONGER_BY
                is_fit = is_fit and (solves or _binders(part) <= _binders(each))
                if is_fit and len(each.shape) == len(part.shape) and _form(view, each) == form:
                    return each
        if isinstance(written := as_written(part), App) and written.op == "P":
            return probability(visit(view, written.args[0]))
        if isinstance(part, Bind) and not is_op(part, "forall"):
            return part
        return mapped(part, partial(visit, view))

    def whole(view: View) -> Term:
        new = visit(view, term)
        sides = children(bare(new))
        return term if is_op(bare(new), *TURNED) and sides[0] == sides[1] else new

    with suppress(Stuck):
        return plain.deriver.prover.scope.ask(whole, term, KERNEL_ALONE.steps)
    return term


def _is_value(part: Term) -> bool:
    is_compound = part.depth > 1 and not is_op(part, "item", "group", "row")
    is_named_law = isinstance(part, Ref) and is_law_quantity(part)
    return is_compound and not (is_statement(part) or is_law(part) or is_named_law)


def _binders(term: Term) -> set[str]:
    """Another spelling may not work one of these out in passing."""
    return {part.op for part in walk(term) if isinstance(part, Bind)}


def _form(view: View, part: Term) -> object:
    with suppress(NoForm, Stuck, ShapeError):
        return frozenset(view.form(part).terms.items()) or None
    return None


def _balanced(inequality: Term) -> Term:
    """As a + b ≥ c for a + b - c ≥ 0."""
    match inequality:
        case App("ge" | "gt" as op, (total, zero)) if zero == ZERO:
            below = [negated(each) for each in summands(total) if is_op(each, "neg")]
            above = [each for each in summands(total) if not is_op(each, "neg")]
            return apply(op, add(*above), add(*below)) if above and below else inequality
    return inequality
