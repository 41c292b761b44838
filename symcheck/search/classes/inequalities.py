"""The points at which a goal looks at a function, and what its classes say about them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import methodcaller
from typing import NamedTuple

from symcheck.kernel.context import Stuck
from symcheck.kernel.forms.atoms import Call, Opaque
from symcheck.kernel.forms.factoring import cancelled
from symcheck.kernel.forms.letters import OpaqueMatrix
from symcheck.kernel.forms.poly import NoForm, Poly, single
from symcheck.kernel.forms.words import of_word
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.lemmas.class_bounds import LIPSCHITZ, SMOOTH, member
from symcheck.kernel.proof import Proof
from symcheck.search import matching, readback
from symcheck.search.attempt import Attempt, Fact
from symcheck.terms.build import ONE, ZERO, ShapeError, add, apply, div, mul, sub, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import DERIVATIVES, FUNCTION_CLASSES
from symcheck.terms.traverse import Lambda, replaced, substitute, symbols

MAX_POINTS = 5


def conjuncts(statements: Sequence[Term]) -> list[Term]:
    roots = map(unfolded, statements)
    return [
        part
        for root in roots
        for part in (conjuncts(root.args) if isinstance(root, App) and root.op == "and" else [root])
    ]


def binders(statements: Sequence[Term], *ops: str) -> list[Bind]:
    return [each for each in conjuncts(statements) if isinstance(each, Bind) and each.op in ops]


def written(statements: Sequence[Term], *ops: str) -> list[App]:
    """The parts with one of these operators that have a meaning outside the binders around them."""
    return [p for p in matching.parts_of(statements) if isinstance(p, App) and p.op in ops]


def consequence(attempt: Attempt, known: Fact, claim: Term) -> Fact:
    return Fact(claim, lambda: attempt.tactic(0)(attempt.scope.knowing(known.prove()), claim))


def fact(attempt: Attempt, name: str, *args: Term | Lambda) -> Fact:
    return Fact(LEMMAS[name].state(*args).conclusion, partial(attempt.lemma, name, *args, depth=0))


def proved(facts: Iterator[Fact]) -> list[Proof]:
    proofs = []
    for each in facts:
        with suppress(Stuck, ShapeError):
            proofs.append(each.prove())
    return proofs


def at_indices(attempt: Attempt) -> Iterator[Fact]:
    """The statements about every step, at the steps that the goal may be about."""
    free = (s for s in symbols(attempt.statement) if s in attempt.statement.free and not s.lengths)
    indices = [symbol for symbol in free if symbol.domain in ("integer", "size")]
    for given in binders(attempt.givens, "forall"):
        # In an induction, the vectors of the step before would only crowd out this one's.
        is_scalar = not any(symbol.shape for symbol in given.free)
        earlier = [sub(s, ONE) for s in indices if is_scalar or "\0" not in s.name]
        values = [*indices, *earlier] or given.args[:1]
        if not given.args:
            is_definite = getattr(unfolded(given.body), "op", "") in ("psd", "pd")
            values = matching.candidates(attempt, given.variables[0])[:3] * is_definite
        for value in values:
            instance = substitute(given.body, {given.variables[0]: value})
            yield Fact(instance, partial(_specialised, attempt, given, value))


def unbiased(attempt: Attempt) -> Iterator[Fact]:
    """Noise with mean zero given a point is orthogonal to that point and to the gradient there."""
    for given in conjuncts(attempt.givens):
        for side in given.args if isinstance(given, App) and given.op == "eq" else ():
            match unfolded(side):
                case App("E", (noisy, point, *_)) if noisy.shape == point.shape and not getattr(
                    point, "lengths", ()
                ):
                    z = Sym("z\0given", shape=point.shape)
                    slopes = (each.f.gradient(z) for each in functions(attempt))
                    for h in (z, *(slope for slope in slopes if slope.shape == z.shape)):
                        yield fact(attempt, "orthogonal_noise", side, Lambda((z,), h))


def _specialised(attempt: Attempt, given: Term, value: Term) -> Proof:
    return attempt.scope.specialise(attempt.scope.prove(given), value, attempt.tactic(0))


class Minimiser(NamedTuple):
    """A statement that a point minimises weight · (f + rest)."""

    statement: Bind
    weight: Term
    rest: Lambda


class Function:
    """One function, with the statements that put it in classes."""

    def __init__(self, attempt: Attempt, statements: Sequence[Bind]) -> None:
        self.attempt, self.f = attempt, member(statements[0])
        self.statements = statements
        by_op = {statement.op: statement for statement in statements}
        self.convex = by_op.get("strongly_convex", by_op.get("convex"))
        self.smooth, self.lipschitz = by_op.get(SMOOTH), by_op.get(LIPSCHITZ)
        self.minimisers = list(filter(None, map(self._split, binders(attempt.givens, "minimiser"))))

    def _split(self, minimiser: Bind) -> Minimiser | None:
        (z,), whole = minimiser.variables, minimiser.body
        if (z.shape, z.domain) != (self.f.x.shape, self.f.x.domain):
            return None
        own = unfolded(self.f.at(z))
        without, once = (replaced(whole, own, value) for value in (ZERO, ONE))
        weight = None if without == whole else self.attempt.normal(sub(once, without))
        if not weight or z in (c := readback.term(weight)).free:
            return None
        return Minimiser(minimiser, c, Lambda((z,), div(without, c)))

    def background(self) -> Iterator[Fact]:
        """What holds at no point in particular."""
        for each in filter(None, (self.smooth, self.lipschitz)):
            yield fact(self.attempt, "least_constant", each)
        if self.smooth and self.convex and self.convex.args:
            yield fact(self.attempt, "least_constant", self.smooth, self.convex)
        for part in self.attempt.parts:
            if is_second_derivative(part):
                forms = [] if part.shape else [*filter(None, [self.attempt.normal(part)])]
                points = self.distinct(self.points([part], forms))
                for x, each in itertools.product(points, self.statements):
                    if each.op not in (LIPSCHITZ, "differentiable"):
                        yield fact(self.attempt, "hessian_bounds", each, x)
        for minimiser in self.minimisers:
            yield fact(self.attempt, "fermat", minimiser.statement)

    def points(self, statements: Sequence[Term], polys: Sequence[Poly]) -> list[Term]:
        """Those in the statements as written, and those that their normal forms reach."""
        terms = list(statements)
        for atom in sorted(part for poly in polys for part in poly.parts):
            if isinstance(atom, Call | Opaque | OpaqueMatrix) and not atom.indices:
                with suppress(NoForm):
                    terms.append(
                        readback.term(
                            of_word((atom,)) if isinstance(atom, OpaqueMatrix) else single(atom)
                        )
                    )
        x, found = self.f.x, list[Term]()
        for part in _outside_binders(terms):
            while isinstance(part, Bind) and part.op in DERIVATIVES and len(part.args) == 1:
                part = substitute(part.body, {part.variables[0]: part.args[0]})
            values = next(matching.unified(self.f.body, part, frozenset((x,)), {}), {})
            found += values.values()
        return found

    def distinct(self, points: Sequence[Term]) -> list[Term]:
        forms: dict[object, Term] = {}
        for point in dict.fromkeys(p for p in points if p.shape == self.f.x.shape):
            form = self.attempt.ask(methodcaller("form", point))
            if (
                form is not None
                and form not in forms
                and all(map(self.attempt.can, self.f.fits(point)))
            ):
                forms[form] = point
        return list(forms.values())[:MAX_POINTS]

    def has_gradient(self, point: Term) -> bool:
        return self.attempt.can(apply("defined", self.f.gradient(point)))

    def descended(self, points: Sequence[Term]) -> list[Term]:
        """A step of 1/L from each point, where a lower bound on f says most about its gradient."""
        if self.smooth is None or (self.convex and points[1:]):
            return []
        return [sub(x, div(self.f.gradient(x), self.smooth.args[0])) for x in points]

    @property
    def lower(self) -> Bind | None:
        """The statement that bounds the curvature from below, if one bounds it from above."""
        return self.smooth and (self.convex or self.smooth) if self.f.x.domain == "real" else None

    def affine_gradient(self, points: Sequence[Term]) -> Iterator[Fact]:
        """If μ = L the gradient is affine, which no finite multiplier can bring out."""
        if self.smooth is None or self.lower is None:
            return
        L, mu = self.smooth.args[0], member(self.convex).constant if self.convex else ZERO
        for y in points[1:] if self.attempt.can(apply("eq", L, mu)) else ():
            line = add(self.f.gradient(points[0]), mul(L, sub(y, points[0])))
            if (claim := apply("eq", self.f.gradient(y), line)) not in self.attempt.givens:
                bound = fact(self.attempt, "interpolation", self.smooth, self.lower, points[0], y)
                yield consequence(self.attempt, bound, claim)

    def facts(self, points: Sequence[Term], *, is_sharp: bool) -> Iterator[Fact]:
        """The sharp ones say all that the classes do. The others have simpler multipliers."""
        new = partial(fact, self.attempt)
        sloped = [x for x in points if self.has_gradient(x)]
        for x, y in itertools.permutations(points, 2):
            is_once = points.index(x) < points.index(y)
            if self.smooth and self.lower and is_sharp:
                yield new("interpolation", self.smooth, self.lower, x, y)
                continue
            if self.smooth and is_once:
                yield new("lipschitz_bound", self.smooth, x, y)
            if self.smooth:
                yield new("descent", self.smooth, x, y)
            if self.convex and x in sloped:
                yield new("above_tangent", self.convex, x, y)
            elif self.smooth:
                yield new("ascent", self.smooth, x, y)
        for x, y in itertools.combinations(points, 2):
            for middle in points:
                if self.convex and middle not in (x, y) and (t := self._share(middle, x, y)):
                    yield new("below_chord", self.convex, x, y, t)
            if self.lipschitz:
                yield from (
                    new("lipschitz_rise", self.lipschitz, *pair) for pair in ((x, y), (y, x))
                )
                yield new("lipschitz_bound", self.lipschitz, x, y)
        if self.lipschitz:
            yield from (new("gradient_bound", self.lipschitz, x) for x in sloped)
        for minimiser, weight, rest in self.minimisers:
            p, h = minimiser.args[0], self.f._replace(x=rest.parameters[0], body=rest.body)
            if (
                self.convex
                and p not in sloped
                and self.attempt.can(apply("defined", h.gradient(p)))
            ):
                yield from (
                    new("optimality", minimiser, self.convex, rest, y, weight) for y in points
                )

    def least_points(self) -> list[Term]:
        """The minimisers that involve the function, and the points at which others read it."""
        others = [each.body for each in binders(self.attempt.givens, "minimiser")]
        free = frozenset[Sym]().union(*(given.free for given in self.attempt.givens))
        bound = {v for each in binders(self.attempt.givens, "minimiser") for v in each.variables}
        read = [point for point in self.points(others, []) if point.free <= free - bound]
        return [*(each.statement.args[0] for each in self.minimisers), *read]

    def _share(self, middle: Term, x: Term, y: Term) -> Term | None:
        """The t in [0, 1] with middle = tx + (1 - t)y."""
        part, whole = (self.attempt.ask(methodcaller("matrix", sub(p, y))) for p in (middle, x))
        if not part or not whole or part.terms.keys() != whole.terms.keys():
            return None
        word = next(iter(whole.terms))
        t = self.attempt.ask(methodcaller("quotient", part.terms[word], whole.terms[word]))
        if t is None or part - whole.scaled(t := cancelled(t)):
            return None
        share = readback.term(t)
        return (
            share
            if self.attempt.can(apply("and", apply("ge", share, ZERO), apply("le", share, ONE)))
            else None
        )


def is_second_derivative(term: Term) -> bool:
    match term:
        case Bind("hessian") | Bind("diff", _, Bind("diff")):
            return True
    return False


def _outside_binders(terms: Sequence[Term]) -> Iterator[Term]:
    """Each part once, parents first."""
    seen, stack = set[Term](), [*terms[::-1]]
    while stack:
        if (term := stack.pop()) not in seen:
            seen.add(term)
            yield term
            stack += root.args[::-1] if isinstance(root := unfolded(term), App | Bind) else ()


def functions(attempt: Attempt) -> list[Function]:
    """Those that the givens put in a class."""
    groups: dict[Term, list[Bind]] = {}
    for each in binders(attempt.givens, *FUNCTION_CLASSES):
        (x,) = each.variables
        same = unfolded(substitute(each.body, {x: Sym("x\0same", x.domain, x.shape)}))
        groups.setdefault(same, []).append(each)
    return [Function(attempt, statements) for statements in groups.values()]


def assumed(attempt: Attempt, points: Sequence[Term]) -> Iterator[Fact]:
    """The inequalities that are given for all vectors, and the minimisers, at these points."""
    for given in binders(attempt.givens, "forall", "minimiser"):
        variables = matching.opened(given)[0] or given.variables
        if len(variables) > 2:
            continue
        fitting = ([p for p in points if p.shape == v.shape][:MAX_POINTS] for v in variables)
        for values in itertools.product(*fitting):
            with suppress(ShapeError):
                yield fact(attempt, "at_points", given, *values)
