"""Routes to a goal that a value has a law, and to one about its probabilities or means."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.atoms import Covariance, Function, Moment, Opaque
from symcheck.kernel.forms.letters import MeanMatrix
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.proof import Proof
from symcheck.search import integrals, readback
from symcheck.search.attempt import Attempt, Fact, Route
from symcheck.search.laws import posteriors, probabilities
from symcheck.search.laws.derivation import Laws, is_stated, residual_spread, said
from symcheck.search.laws.parts import has_root
from symcheck.terms.build import (
    ZERO,
    ShapeError,
    apply,
    infinite_side,
    is_statement,
    mul,
    negation,
    unfolded,
)
from symcheck.terms.events import in_place, random_parts
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.laws import ends, is_gaussian, standard, statement_of
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.shorthand import as_written, is_law_quantity
from symcheck.terms.traverse import Lambda, children, walk

_STEPS = ("indicator", "piecewise")
_LAWS = ("distributed", "iid", "normal")


def routes(attempt: Attempt) -> Iterator[Route]:
    if not any(s.is_random for each in (attempt.statement, *attempt.givens) for s in each.free):
        return
    parts = walk(attempt.statement, *attempt.givens)
    if not any(map(_may_give_a_law, parts)):
        return
    if is_stated(attempt.root):
        yield partial(_law, attempt)
    if not is_stated(attempt.root) or attempt.stuck.is_side_condition:
        known = set(attempt.givens)
        if proofs := [proof for proof in _facts(attempt) if proof.statement not in known]:
            yield partial(attempt.using, *proofs, depth=attempt.depth)


def _may_give_a_law(term: Term) -> bool:
    """A law, independence of what is no symbol, or an equation for a random symbol's square."""
    match term:
        case App("independent", (x, y)):
            return not all(isinstance(each, Sym) or has_root(each, "group") for each in (x, y))
        case App("eq", (App("pow", (Sym(is_random=True), Num(2))), _)):
            return True
    return isinstance(term, App) and term.op in _LAWS


def formulas(attempt: Attempt) -> Iterator[Route]:
    """What a density or an entropy in the goal calls for: the cases of its support, or a series."""
    for part in filter(is_law_quantity, attempt.parts):
        written = as_written(part)
        assert isinstance(written, App)
        name, (law, *rest) = written.op, written.args
        if not part.free <= attempt.statement.free or part.is_random:
            continue
        if name == "entropy" and standard(law).op == "Poisson" and attempt.stuck.is_side_condition:
            fact = attempt.instance("poisson_entropy", *standard(law).args)
            if fact.statement not in attempt.givens:
                yield partial(_given, attempt, fact)
        if name == "KL" and attempt.is_inequality:
            fact = attempt.instance("gibbs", law, *rest)
            if fact.statement not in attempt.givens:
                yield from attempt.with_some([fact])
        for end in ends(law) if name in ("density", "cdf") and not law.shape else ():
            if not infinite_side(end):
                cases = [apply(op, rest[0], end) for op in ("lt", "eq", "gt")]
                if not any(attempt.can(apply(op, rest[0], end)) for op in ("lt", "eq", "gt")):
                    open_cases = [case for case in cases if not attempt.can(negation(case))]
                    tactic = attempt.tactic(attempt.depth)
                    yield partial(attempt.scope.by_cases, attempt.statement, open_cases, tactic)
                    return


def covariance_blocks(attempt: Attempt) -> Iterator[Route]:
    """What is definite, where a term's definedness is at stake and a block matrix is definite."""
    roots = map(unfolded, attempt.givens if attempt.stuck.is_side_condition else ())
    grids = [children(root)[0] for root in roots if has_root(root, "pd")]
    wanted = [part for part in attempt.parts if has_root(part, "grid") and part not in grids]
    for name, matrices in (
        ("definite_blocks", grids),
        ("definite_by_blocks", wanted * bool(grids)),
    ):
        for matrix in matrices:
            with suppress(ShapeError):
                if (fact := attempt.instance(name, matrix)).statement not in attempt.givens:
                    yield partial(_given, attempt, fact)


def _given(attempt: Attempt, fact: Fact) -> Proof:
    return attempt.using(fact.prove(), depth=attempt.depth)


def gaussian_tails(attempt: Attempt) -> Iterator[Route]:
    """Mills' bounds, at each argument of Φ in an inequality."""
    atoms = sorted(attempt.goal.poly.parts) if attempt.goal and attempt.is_inequality else []
    points = [atom.at[0] for atom in atoms if isinstance(atom, Function) and atom.name == "Phi"]
    terms = (readback.term(side) for at in points if not at.indices for side in (at, -at))
    positive = [point for point in terms if attempt.can(apply("gt", point, ZERO))]
    yield from attempt.with_some(attempt.instance("gaussian_tail", point) for point in positive)


def _law(attempt: Attempt) -> Proof:
    goal = statement_of(attempt.statement)
    if (model := posteriors.model_of(attempt, goal.subject, goal.given)) and (
        proof := posteriors.posterior(attempt, model, children(attempt.root)[1])
    ):
        return attempt.using(proof, depth=0)
    if not attempt.stuck.is_side_condition:
        laws = Laws(attempt, goal.given)
        for found in laws.of(goal.subject):
            if proof := laws.restated(found, attempt.statement):
                return proof
    raise attempt.stuck


def _facts(attempt: Attempt) -> Iterator[Proof]:
    laws, free = Laws(attempt), attempt.statement.free
    if attempt.stuck.is_side_condition:
        # A law may show that a random denominator is not 0.
        needs = [
            p for p in walk(attempt.stuck.condition) if has_root(p, "sqrt") or has_root(p, "ne")
        ]
        for x in dict.fromkeys(children(need)[0] for need in needs if need.is_random):
            for proof in laws.of(x)[:1] if x.free <= free and not x.shape else ():
                yield from filter(None, (proof, laws.lemma("no_atom", proof, ZERO)))
    if attempt.stuck.is_side_condition and is_stated(attempt.root):
        yield from _residual_spread(attempt)
    for given in map(unfolded, attempt.givens):
        if (
            has_root(given, "independent")
            and _may_give_a_law(given)
            and any(has_root(p, "cov") for p in attempt.parts)
        ):
            yield from filter(None, [laws.lemma("uncorrelated", *children(given))])
    is_fixed = not any(symbol.is_random for symbol in free)  # then the hypotheses' means may bear
    statements = [attempt.statement, *(attempt.scope.hypotheses if is_fixed else ())]
    free = free.union(*(each.free for each in statements))
    for part in walk(*statements):
        if not (isinstance(part, App) and part.free <= free):
            continue
        with suppress(Stuck, ShapeError):
            if part.op in MOMENTS and (is_fixed or _is_unknown(attempt, part)):
                yield from about_a_mean(laws, part)
            elif part.op == "ne" and part == attempt.root and not part.args[1].is_random:
                found = (laws.lemma("no_atom", p, part.args[1]) for p in laws.of(part.args[0])[:1])
                yield from filter(None, found)
            elif part.op == "independent" and part == attempt.root:
                fixed = (
                    p for p in laws.stated(part) if said(p).given and not said(p).law.is_random
                )
                yield from filter(None, (laws.lemma("unconditioned", proof) for proof in fixed))
                yield from filter(None, [laws.apart(part)])
            elif part.op == "normal" and part == attempt.root and len(part.args) == 1:
                yield from laws.of(part.args[0])[:1]


def _residual_spread(attempt: Attempt) -> Iterator[Proof]:
    """A conditional covariance is semidefinite, since it is that of the residual."""
    x = statement_of(attempt.statement)
    if is_gaussian(x.law) and len(x.given) == 1:
        with suppress(Stuck, ShapeError):
            yield residual_spread(attempt, x.subject, x.law)


def _is_unknown(attempt: Attempt, moment: App) -> bool:
    """Whether normal forms leave a mean in it, or it is not shown to be finite."""
    form = attempt.ask(lambda view: view.form(moment))
    is_left = form is None or any(
        isinstance(part, Moment | Covariance | Opaque | MeanMatrix) for part in form.parts
    )
    return is_left or not attempt.can(App("finite", (moment,)))


def about_a_mean(laws: Laws, moment: App) -> Iterator[Proof]:
    body, *given = moment.args if moment.op == "E" else moment.args[:1]
    root = unfolded(body)
    if given:
        inner = Laws(laws.attempt, given)
        if has_root(root, "indicator"):
            yield from probabilities.facts(inner, moment, children(root)[0])
        values = [root, *(s for s in sorted(root.free, key=repr) if s.is_random and not s.lengths)]
        for x in (value for value in dict.fromkeys(values) if value not in given):
            model = posteriors.model_of(laws.attempt, x, given)
            found = [posteriors.posterior(laws.attempt, model)] if model else inner.of(x)[:1]
            yield from filter(None, found)
    elif moment.op == "E" and isinstance(root, App) and root.op == "indicator":
        yield from probabilities.facts(laws, moment, root.args[0]) or _by_density(laws, moment)
    elif body.is_random and not _is_gaussian_polynomial(laws.attempt, moment):
        has_steps = any(getattr(part, "op", "") in _STEPS for part in random_parts(root))
        is_plain = not has_steps or any(
            isinstance(part, Bind) for part in [*random_parts(root)][1:]
        )
        if is_plain and (own := laws.of(root)[:1]) and own[0].statement not in laws.attempt.givens:
            yield from own
        elif not body.shape:
            other = moment.args[-1]
            parts = (body,) if moment.op == "E" else (body, other, mul(body, other))
            means = [apply("E", part) for part in dict.fromkeys(parts)]
            yield from (proof for mean in means for proof in _by_density(laws, mean))


def _is_gaussian_polynomial(attempt: Attempt, moment: App) -> bool:
    """Of such a mean normal forms know all that a law would tell."""
    random = [p for p in walk(*moment.args) if p.is_random and isinstance(p, App | Bind)]
    is_polynomial = all(p.op not in FUNCTIONS and p.op not in _STEPS for p in random)
    return is_polynomial and not any(
        has_root(part, "distributed") or has_root(part, "iid")
        for part in walk(*attempt.scope.hypotheses)
    )


def _by_density(laws: Laws, mean: App) -> Iterator[Proof]:
    """As a sum or an integral, if what is averaged is a function of one value with a law."""
    t, body = Sym("x\0value"), mean.args[0]
    for x in (part for part in walk(body) if part.is_random and part != body and not part.shape):
        if getattr(x, "lengths", ()) or is_statement(x) or (f := in_place(body, x, t)).is_random:
            continue
        for stated in laws.of(x)[:1]:
            scope = laws.attempt.scope.knowing(stated)
            with suppress(Stuck):
                args = (mean, stated.statement, Lambda((t,), f))
                whole = children(LEMMAS["expectation"].state(*args).conclusion)[1]
                if isinstance(whole, Bind) and whole.op == "integral":
                    has_waves = any(
                        has_root(part, "sin") or has_root(part, "cos") for part in walk(f)
                    )
                    quick = replace(laws.attempt, may_ask_sympy=has_waves)
                    yield (value := integrals.evaluate(quick, whole))
                    scope = scope.knowing(value)
                yield scope.by_lemma("expectation", args, laws.attempt.tactic(1))
                return
            if stated.statement not in laws.attempt.givens:
                yield stated
