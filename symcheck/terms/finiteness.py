"""Which moments a theorem assumes finite: not those that a law or a bound shows to be."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache

from symcheck.terms.build import ONE, ShapeError, unfolded
from symcheck.terms.derivation import Assume, Derivation, Let, Show, Use
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.growth import exponent, form, is_linear, is_read, outgrowing, unknowns
from symcheck.terms.members import Description, asserted, described, recovered, whole
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.ties import tied_to, values
from symcheck.terms.traverse import Lambda, children, substitute, walk

_CONTINUOUS = ("add", "neg", "mul", "abs", "exp", "max", "min", "item", "entry", "dot", "norm2")


class Finiteness:
    def __init__(self, hypotheses: Sequence[Term]) -> None:
        self._facts = [fact for each in hypotheses for fact in asserted(each, {})]
        self._identical = {unfolded(fact.args[0]) for fact, _ in self._facts if fact.op == "iid"}
        bounds = {
            (symbol, is_upper)
            for fact, ranges in self._facts
            for value, is_upper in _bounds(fact)
            if (symbol := whole(unfolded(value), ranges, self._identical))
        }
        self._bounded = {symbol for symbol, is_upper in bounds if (symbol, not is_upper) in bounds}
        laws, equations = self._stated("normal", "distributed", "iid"), self._stated("eq")
        self._with_laws = described([*laws, *equations], self._identical)
        # The kernel checks the growth of a function of values that have laws, but of no others.
        light = [Description(read, ONE, {}) for read in self._with_laws]
        light += [each for each in equations if is_linear(each.source)]
        self._light = described([*light, *self._stated("subgaussian")], self._identical)

    def is_assumed(self, term: Term) -> bool:
        """Whether the term is a moment that is only taken to be finite."""
        return not all(map(self._is_shown, _averaged(term)))

    def unfounded(self, term: Term) -> list[Term]:
        """The parts of a moment that no law, bound or sub-Gaussian tail gives finite means."""
        parts = (part for value in _averaged(term) for part in unknowns(value))
        return [part for part in parts if not (self._is_shown(part) or self._is_light(part))]

    def _is_shown(self, value: Term) -> bool:
        return _is_among(value, self._with_laws) or self._is_bounded(value)

    def _is_light(self, part: Term) -> bool:
        if is_read(part):
            return _is_among(part, self._light)
        if (power := exponent(part)) is None or not is_linear(power, self._is_bounded):
            return False
        return all(self._is_bounded(v) or _is_among(v, self._light) for v in unknowns(power))

    def _stated(self, *ops: str) -> list[Description]:
        """What such statements say of random symbols and their members."""
        found: list[Description] = []
        for fact, ranges in self._facts:
            pairs: Sequence[tuple[Term, Term]] = ()
            match fact.op if fact.op in ops else None, fact.args:
                case "normal", subjects:
                    pairs = [(subject, ONE) for subject in subjects]
                case "eq", (left, right):
                    pairs = [(left, right), (right, left)]
                case "distributed" | "iid" | "subgaussian", (subject, source, *_):
                    pairs = [(subject, source)]
            found += [Description(read, b, ranges) for a, b in pairs for read in recovered(a)]
        return found

    def _is_bounded(self, value: Term) -> bool:
        match unfolded(value):
            case App("indicator"):
                return True
            case Sym() as symbol if symbol.is_random:
                return symbol in self._bounded or symbol.domain == "event"
            case App("div", (top, bottom)) if not bottom.is_random:
                return self._is_bounded(top)
            case App("pow", (base, Num(count))) if count >= 0:
                return self._is_bounded(base)
            case App("E", (first, _, *_)):
                return self._is_bounded(first)
            case App(op, args) if op in _CONTINUOUS:
                return all(map(self._is_bounded, args))
            case App(op) if op in FUNCTIONS and FUNCTIONS[op].growth == "bounded":
                return True
            case Bind("sum" | "maximum" | "product", _, body, ends) if value.is_random:
                is_finite = all(isinstance(end, Sym | Num) and not end.is_random for end in ends)
                return is_finite and self._is_bounded(body)
        return not value.is_random


@lru_cache(maxsize=256)
def written_moments(theorem: Derivation) -> tuple[Term, ...]:
    """Those that its author wrote: in it, and in the theorems that it uses, at its values."""
    done: dict[Derivation, tuple[Term, ...]] = {}
    pending = [theorem]
    while pending:  # a chain of uses may be longer than Python's stack
        used = (item.theorem for item in pending[-1].items if isinstance(item, Use))
        if unseen := [each for each in dict.fromkeys(used) if each not in done]:
            pending += unseen
        else:
            done[pending[-1]] = _in_items(pending[-1], done)
            pending.pop()
    return done[theorem]


def _in_items(theorem: Derivation, used: Mapping[Derivation, Sequence[Term]]) -> tuple[Term, ...]:
    found: list[Term] = []
    for item in theorem.items:
        written: list[Term | Lambda] = []
        if isinstance(item, Assume | Let):
            written = [item.statement if isinstance(item, Assume) else item.name]
        elif isinstance(item, Show):
            written = [item.scoped(link.statement) for link in item.links]
            written += [arg for hint in item.hints for arg in hint.args]
        elif isinstance(item, Use):
            written = [value for _, value in item.mapping]
            written += [_borrowed(each, item) for each in used[item.theorem]]
        terms = (each.body if isinstance(each, Lambda) else each for each in written)
        found += filter(_averaged, walk(*terms))
    return tuple(dict.fromkeys(found))


class TakenFinite:
    """What the export's "all moments and expectations are assumed finite" says of a theorem.

    It is said if the theorem writes a mean that is only assumed finite. It then covers polynomials:
    in the values of those means, in values tied to them, and in the functions that they have.
    """

    def __init__(self, theorem: Derivation) -> None:
        self._means = list(
            filter(Finiteness(theorem.hypotheses).is_assumed, written_moments(theorem))
        )
        self._parts = _outgrowing_in(self._means)
        conditions = (each for step in theorem.steps for each in step.conditions)
        self._ties = (*theorem.hypotheses, *conditions)
        self._at_most_quadratic = set(filter(None, map(_lipschitz_function, theorem.hypotheses)))

    def covers(self, mean: Term, part: Term) -> bool:
        """Whether it covers an unfounded part of a mean."""
        if is_read(part):
            return not self._tied(self._means).isdisjoint(mean.free)
        if isinstance(part, App) and part.op == "call" and part.args[0] in self._at_most_quadratic:
            return all(self.covers(mean, each) for arg in part.args for each in unknowns(arg))
        if (power := exponent(part)) is not None and is_linear(power):
            # A generating function is written for all values of its parameter.
            powers = filter(None, map(exponent, self._parts))
            if self._tied([each for each in powers if _has_parameter(each)]) & part.free:
                return True
        return form(part) in map(form, self._parts)

    def _tied(self, terms: Sequence[Term]) -> set[Sym]:
        return tied_to((s for term in terms for s in term.free if s.is_random), self._ties)


def beyond(moments: Sequence[Term], stated: Sequence[Term]) -> list[Term]:
    """Those that "all moments are finite" does not suggest, beside the moments that are stated.

    It suggests the means of polynomials in the values and the functions that the stated ones have.
    """
    seen = set(_outgrowing_in(stated))
    return [
        mean
        for mean in moments
        if not stated or not all(seen.issuperset(outgrowing(value)) for value in _averaged(mean))
    ]


def _lipschitz_function(hypothesis: Term) -> Term | None:
    """The unknown function, if it says that this or its gradient is Lipschitz everywhere."""
    match unfolded(hypothesis):
        case Bind(
            "lipschitz" | "lipschitz_gradient", (x,), App("call", (function, point)), (bound,)
        ):
            is_sure = point == x and x.domain == "real" and not bound.is_random
            return function if is_sure else None
    return None


def _has_parameter(term: Term) -> bool:
    return any(not s.is_random and s.domain not in ("integer", "size") for s in term.free)


def _outgrowing_in(moments: Sequence[Term]) -> list[Term]:
    return [part for mean in moments for value in _averaged(mean) for part in _nested(value)]


def _nested(value: Term) -> Iterator[Term]:
    """Its outgrowing parts, and those inside them."""
    for part in outgrowing(value):
        yield part
        yield from (each for arg in children(part) for each in _nested(arg))


def _borrowed(moment: Term, use: Use) -> Term:
    try:
        return substitute(moment, dict(use.mapping))
    except ShapeError:
        return moment


def _averaged(term: Term) -> tuple[Term, ...]:
    """The values that it is a moment of; none if it is no moment."""
    is_moment = isinstance(term, App) and term.op in MOMENTS
    return children(term)[: 1 if getattr(term, "op", "") == "E" else None] if is_moment else ()


def _is_among(value: Term, known: Set[Term]) -> bool:
    return not any(known.isdisjoint(pair) for pair in values(value))


def _bounds(fact: App) -> Iterator[tuple[Term, bool]]:
    """Each term that it gives a fixed bound, and whether from above."""
    match fact:
        case App("le" | "lt", (small, large)) | App("ge" | "gt", (large, small)):
            if not small.is_random:
                yield large, False
            elif not large.is_random:
                is_size = isinstance(size := unfolded(small), App) and size.op == "abs"
                yield from ((children(size)[0], up) for up in (True, False) if is_size)
                yield small, True
