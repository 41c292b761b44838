"""The laws of a term, from those that are stated, by the rules of `lemmas/law_rules.py`.

The laws of the parts come first. Then each rule is tried on them, and its value is kept if the term
is an affine function of it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations, product

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.poly import Poly
from symcheck.kernel.forms.words import Matrix
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.lemmas.law_rules import ADDITIVE, FUNCTIONS, MIXTURES
from symcheck.kernel.proof import Proof, Scope
from symcheck.kernel.view import View
from symcheck.search import matching, readback
from symcheck.search.attempt import Attempt
from symcheck.search.laws.affine import coefficients, gradient
from symcheck.search.laws.parts import (
    MAX_PARTS,
    constants_for,
    factors_of,
    has_root,
    is_affine,
    is_square,
    may_give,
    positions,
    random_parts,
    statements_in,
)
from symcheck.search.laws.recurrences import one_step_back
from symcheck.terms.build import (
    ONE,
    TWO,
    ZERO,
    ShapeError,
    add,
    apply,
    bind,
    div,
    mul,
    unfolded,
)
from symcheck.terms.laws import Statement, statement_of
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.templates import signatures
from symcheck.terms.traverse import children, substitute, walk

_NAMES = [[name for name, _ in signatures(rule.laws)] for rule in FUNCTIONS]


def is_stated(term: Term) -> bool:
    root = unfolded(term)
    return isinstance(root, App) and root.op == "distributed"


def said(proof: Proof) -> Statement:
    return statement_of(proof.statement)


def residual_spread(attempt: Attempt, x: Term, law: App) -> Proof:
    """That the covariance of x less the law's mean is semidefinite."""
    spread = apply("cov", add(x, apply("neg", law.args[0])))
    return attempt.have(
        apply("psd", spread) if spread.shape else apply("ge", spread, ZERO), 1
    ).prove()


class Laws:
    """Proofs of `distributed` under one attempt's hypotheses, conditional on `given`."""

    def __init__(self, attempt: Attempt, given: Sequence[Term] = ()) -> None:
        self.attempt, self.given = attempt, tuple(given)
        self._found: dict[Term, list[Proof]] = {}

    def lemma(self, name: str, *args: Term | Proof, known: Sequence[Proof] = ()) -> Proof | None:
        """An argument that is a proof stands for its statement."""
        proofs = {each.statement: each for each in (*args, *known) if isinstance(each, Proof)}
        terms = [each.statement if isinstance(each, Proof) else each for each in args]

        def tactic(scope: Scope, statement: Term) -> Proof:
            if statement in proofs:
                return proofs[statement]
            try:
                return self.attempt.tactic(0)(scope, statement)
            except Stuck:
                if name == "transformed" and (apart := self.apart(statement)):
                    return apart
                pending = self.attempt.search.pending
                if statement in pending:
                    raise  # The search for this premise has come back to the same lemma.
                pending.add(statement)
                try:
                    return self.attempt.tactic(1)(scope.knowing(*proofs.values()), statement)
                finally:
                    pending.discard(statement)

        with suppress(Stuck, ShapeError):
            return self.attempt.scope.by_lemma(name, terms, tactic)
        return None

    def apart(self, claim: Term) -> Proof | None:
        """That two values are independent, where either may be a Gaussian quadratic form."""
        if not has_root(claim, "independent") or len(values := children(unfolded(claim))) != 2:
            return None
        for (u, f), (v, g) in product(*map(self._bases, values)):
            if (u, v) != values and self.attempt.can(apart := apply("independent", u, v)):
                return self.lemma("functions_apart", apart, claim, f, g)
        return None

    def _bases(self, term: Term) -> list[tuple[Term, Term]]:
        """Values of which the term is a function, each with that function written out."""
        found = [(term, term)]
        for part in (unfolded(term), *random_parts(unfolded(term))[:MAX_PARTS]):
            for x, weight in self._as_quadratic(part):
                with suppress(ShapeError):
                    square = apply("dot", x, mul(weight, x))
                    if line := self._coefficients(term, square):
                        found.append((x, add(mul(line[0], square), line[1])))
        return found

    def stated(self, term: Term) -> list[Proof]:
        """What the hypotheses and facts say of the values in a term, under any conditioning."""
        found: dict[Term, Proof] = {}
        for general in (each for given in self.attempt.givens for each in statements_in(given)):
            variables, core = matching.opened(general)
            subject = statement_of(core).subject
            if not any(s.is_random for s in subject.free & term.free):
                continue
            for values in positions(subject, variables, term):
                with suppress(Stuck, ShapeError):
                    scope, tactic = self.attempt.scope, self.attempt.tactic(0)
                    proof = matching.at_values(scope, tactic(scope, general), values, tactic)
                    if is_stated(proof.statement):
                        found[proof.statement] = proof
        return list(found.values())

    def of(self, term: Term) -> list[Proof]:
        """Laws whose subject is equal to the term: the first found, and its other names."""
        term = unfolded(term)
        if has_root(term, "piecewise") and (plain := self.attempt.ask(partial(_plain, term=term))):
            term = plain
        if term not in self._found:
            self._found[term] = []
            if proof := next(filter(None, self._derived(term)), None):
                names = (
                    self._applied(k, (proof,))
                    for k, rule in enumerate(FUNCTIONS)
                    if rule.value == "x" and _NAMES[k] == [said(proof).law.op]
                )
                self._found[term] = [proof, *filter(None, names)]
        return self._found[term]

    def restated(self, proof: Proof, claim: Term) -> Proof | None:
        return proof if proof.statement == claim else self.lemma("same_law", proof, claim)

    def _derived(self, term: Term) -> Iterator[Proof | None]:
        stated = self.stated(term)
        sources = [proof for proof in stated if set(said(proof).given) == set(self.given)]
        yield from (proof for proof in sources if unfolded(said(proof).subject) == term)
        if len(self.given) <= 1 and self.attempt.can(apply("normal", term, *self.given)):
            yield self._tidied(self._gaussian(term))
        for proof in stated:
            sources += filter(None, self._reconditioned(proof))
        yield from (self._affine(term, proof) for proof in sources)
        for other in self._equal_terms(term):
            yield from (self._affine(term, proof) for proof in self.of(other)[:1])
        if isinstance(term, Bind) and term.op in ("sum", "product") and not self.given:
            yield self._summed(term)
        for proof, constants in self._quadratic_forms(term):
            k = next(k for k, rule in enumerate(FUNCTIONS) if rule.value == "dot(x, c*x)")
            if found := self._applied(k, (proof,), *constants):
                yield self._affine(term, found)
        parts = [proof for part in random_parts(term)[:MAX_PARTS] for proof in self.of(part)]
        yield from (self._affine(term, proof) for proof in parts)
        parts = list({proof.statement: proof for proof in (*parts, *sources)}.values())
        for k, rule in enumerate(FUNCTIONS):
            if may_give(rule, term) and not (self.given and len(_NAMES[k]) > 1):
                yield from self._by_function(term, k, parts)
        if isinstance(term, Sym) and not (term.shape or term.lengths or self.given):
            for coin in (term, div(add(term, ONE), TWO)):
                if self.attempt.can(apply("eq", mul(coin, coin), coin)):
                    found = self._tidied(self.lemma("zero_or_one", coin))
                    yield found and self._affine(term, found)
        if (
            not (term.shape or self.given or isinstance(term, Bind))
            and any(has_root(part, "indicator") for part in walk(term))
            and self.attempt.can(apply("eq", mul(term, term), term))
        ):
            yield self.lemma("zero_or_one", term)

    def _gaussian(self, term: Term) -> Proof | None:
        """A conditional covariance is in range, since it is that of the residual."""
        known = []
        with suppress(Stuck, ShapeError):
            if self.given:
                law = statement_of(LEMMAS["gaussian"].state(term, *self.given).conclusion).law
                known.append(residual_spread(self.attempt, term, law))
        return self.lemma("gaussian", term, *self.given, known=known)

    def _equal_terms(self, term: Term) -> Iterator[Term]:
        for given in self.attempt.scope.hypotheses if isinstance(term, Sym) else ():
            root = unfolded(given)
            if isinstance(root, App) and root.op == "eq" and term in root.args:
                yield from (side for side in root.args if side != term)
        # A recurrence is followed one step back.
        states = [each for each in self._found if has_root(each, "item")]
        if term in states and sum(children(each)[0] == children(term)[0] for each in states) == 1:
            yield from one_step_back(self.attempt, term)

    def _tidied(self, proof: Proof | None) -> Proof | None:
        """With its parameters worked out, so that they hold no moments."""
        if proof is None:
            return None
        x = said(proof)
        plain = self.attempt.ask(lambda view: [readback.term(view.form(p)) for p in x.law.args])
        if plain is None:
            return proof
        claim = apply("distributed", x.subject, apply(x.law.op, *plain), *x.given)
        return self.restated(proof, claim) or proof

    def _reconditioned(self, proof: Proof) -> Iterator[Proof | None]:
        """The same value's law under this conditioning, from one under another."""
        x = said(proof)
        extra = [each for each in x.given if each not in self.given]
        if not x.given and self.given:
            yield self.lemma("conditioned", proof, *self.given)
        elif x.given and not self.given and not x.law.is_random:
            if both := self.lemma("unconditioned", proof):
                claim = apply("distributed", x.subject, x.law)
                yield self.attempt.tactic(0)(self.attempt.scope.knowing(both), claim)
        elif extra and set(self.given) <= set(x.given):
            for latent in extra:
                others = Laws(self.attempt, [each for each in x.given if each != latent])
                mixed = (others._mixed(prior, proof) for prior in others.of(latent))
                if found := next(filter(None, mixed), None):
                    yield from [found] if len(extra) == 1 else self._reconditioned(found)

    def _mixed(self, prior: Proof, conditional: Proof) -> Proof | None:
        x, y = said(prior), said(conditional)
        for k, rule in enumerate(MIXTURES):
            (first, _), (second, pattern) = signatures(rule.laws)
            if (first, second) != (x.law.op, y.law.op):
                continue
            head, last = y.law.args[0], y.law.args[-1]
            constants: tuple[Term, ...] | None
            if pattern[-1].endswith("/ x"):
                scale = self.attempt.ask(partial(_plain, term=mul(last, x.subject)))
                constants = (scale, head) if scale else None
            else:
                constants = self._coefficients(head, x.subject)
                constants = constants and (*constants, last if len(pattern) > 1 else ZERO)
            if constants and (
                proof := self.lemma("mixture", Num(k), prior, conditional, *constants)
            ):
                return proof
        return None

    def _coefficients(self, term: Term, x: Term) -> tuple[Term, Term] | None:
        if unfolded(term) == unfolded(x):
            return (apply("identity", x.shape[0]), _like(x)) if x.shape else (ONE, ZERO)
        if has_root(term, "add") and term.shape == x.shape:
            parts = children(unfolded(term))
            if [unfolded(part) for part in parts if part.is_random] == [unfolded(x)]:
                unit = apply("identity", x.shape[0]) if x.shape else ONE
                return unit, add(*(part for part in parts if not part.is_random))
        return self.attempt.ask(lambda view: coefficients(view, term, x, self.given))

    def _applied(self, k: int, proofs: Sequence[Proof], *constants: Term) -> Proof | None:
        args = (Num(k), *(proof.statement for proof in proofs), *constants)
        with suppress(ShapeError):
            needs = LEMMAS["transformed"].state(*args).premises[len(proofs) :]
            # A rule that does not fit is mostly seen at once, by its plainest needs.
            if all(
                self.attempt.can(need) for need in needs if need.depth <= 4 and has_root(need, "eq")
            ):
                return self.lemma("transformed", Num(k), *proofs, *constants)
        return None

    def _affine(self, term: Term, proof: Proof) -> Proof | None:
        """The term's law, if it is an affine function of a value with a law."""
        x = said(proof)
        if len(term.shape) == len(x.subject.shape) and (same := self._as(term, proof)):
            return same
        if (constants := self._coefficients(term, x.subject)) is None:
            return None
        for k, rule in enumerate(FUNCTIONS):
            if _NAMES[k] == [x.law.op] and is_affine(rule):
                found = self._applied(k, (proof,), *constants)
                if found and (same := self._as(term, found)):
                    return same
        return None

    def _as(self, term: Term, proof: Proof) -> Proof | None:
        x = said(proof)
        with suppress(ShapeError):
            gap = apply("add", term, apply("neg", x.subject))
            if self.attempt.ask(lambda view: not _cancelled(view.form(gap))):
                return self.restated(proof, apply("distributed", term, x.law, *x.given))
        return None

    def _by_function(self, term: Term, k: int, parts: list[Proof]) -> Iterator[Proof | None]:
        rule = FUNCTIONS[k]
        for proofs in permutations(parts, len(_NAMES[k])):
            if [said(proof).law.op for proof in proofs] != _NAMES[k] or is_affine(rule):
                continue
            if len(proofs) == 2 and self._coefficients(
                said(proofs[0]).subject, said(proofs[1]).subject
            ):
                continue  # they cannot be independent
            for constants in constants_for(rule, term):
                with suppress(ShapeError):
                    args = (Num(k), *(proof.statement for proof in proofs), *constants)
                    value = statement_of(LEMMAS["transformed"].state(*args).conclusion).subject
                    if self._is_affine_in(term, value) and (
                        found := self._applied(k, proofs, *constants)
                    ):
                        yield self._affine(term, found)

    def _is_affine_in(self, term: Term, value: Term) -> bool:
        if term.shape and value.shape:
            gap = apply("add", term, apply("neg", value))
            return bool(self.attempt.ask(lambda view: not view.form(gap)))
        return self._coefficients(term, value) is not None

    def _summed(self, total: Bind) -> Proof | None:
        """From the law of the general term, found at a fresh index."""
        scope, (low, high) = self.attempt.scope, total.args
        j = scope.fresh(Sym(total.variables[0].name, "integer"))
        inside = apply("and", apply("ge", j, low), apply("le", j, high))
        body = substitute(total.body, {total.variables[0]: j})
        for proof in Laws(replace(self.attempt, scope=scope.supposing(inside))).of(body):
            if ADDITIVE.get((law := said(proof).law).op, ("",))[0] != total.op:
                continue
            each = bind("forall", j, apply("distributed", body, law), low, high)
            with suppress(Stuck):
                general = scope.generalise(each, self._member)
                if found := self.lemma("independent_sum", general):
                    return self._as(total, self._tidied(found) or found)
        return None

    def _member(self, scope: Scope, statement: Term) -> Proof:
        if not is_stated(statement):
            return self.attempt.tactic(0)(scope, statement)
        inner = Laws(replace(self.attempt, scope=scope))
        found = (inner.restated(p, statement) for p in inner.of(statement_of(statement).subject))
        if (proof := next(filter(None, found), None)) is None:
            raise Stuck(statement)
        return proof

    def _as_quadratic(self, term: Term) -> Iterator[tuple[Term, Term]]:
        """A column x and a matrix c, if the term is written as xᵀcx, or is a sum that may be."""
        symbols = [s for s in term.free if s.is_random]
        match term:
            case App("norm2", (x,)):
                weight: Term = apply("identity", x.shape[0])
            case Bind("sum", (j,), body, (Num(1), n)) if is_square(square := unfolded(body)):
                x, weight = bind("column", j, children(square)[0], ONE, n), apply("identity", n)
            case App("dot", (x, other)) if found := self._coefficients(other, x):
                weight = found[0]
            case App("scalar", (inner,)) if len(factors := factors_of(inner)) >= 2:
                x, middle = factors[-1], factors[1:-1]
                weight = mul(*middle) if middle else apply("identity", (*x.shape, ONE)[0])
            case _:
                x = weight = ONE
        if weight.shape and x.shape[1:] == (ONE,):
            yield x, weight
        is_form = isinstance(term, App) and term.op in ("add", "dot", "scalar") and not term.shape
        if is_form and len(symbols) == 1 and symbols[0].shape[1:] == (ONE,):
            slope = self.attempt.ask(lambda view: gradient(view, term, symbols[0]))
            if slope is not None and slope.is_random:
                yield slope, apply("identity", slope.shape[0])

    def _quadratic_forms(self, term: Term) -> Iterator[tuple[Proof, tuple[Term, Term]]]:
        """The law of a Gaussian column x, a matrix c, and the scale of xᵀcx."""
        for x, weight in self._as_quadratic(term):
            for proof in self.of(x)[:1]:
                if said(proof).law.op == "Normal_cov":
                    spread = mul(weight, said(proof).law.args[1])
                    scale = div(apply("tr", mul(spread, spread)), apply("tr", spread))
                    if plain := self.attempt.ask(partial(_plain, term=scale)):
                        yield proof, (weight, plain)


def _plain(view: View, term: Term) -> Term:
    return readback.term(_cancelled(view.form(term)))


def _cancelled(form: Poly | Matrix) -> Poly | Matrix:
    return cancelled(form) if isinstance(form, Poly) else form


def _like(x: Term) -> Term:
    return apply("zeros", *x.shape)
