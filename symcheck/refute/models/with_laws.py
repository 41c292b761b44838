"""Values for a random symbol that are built to have the laws that the hypotheses state.

The symbol is first filled with marks, to see where its entries stand in each statement. They are
independent at first. In other styles a value is tied to an earlier one, which keeps its own law and
sets the traps: equal values, opposite ones, a random sign, and independence only in pairs.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flint import fmpq

from symcheck.refute.models.draws import Draws
from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Source
from symcheck.refute.numbers.named import Named
from symcheck.refute.numbers.sequences import Copies
from symcheck.refute.numbers.surds import square_root
from symcheck.refute.semantics import stated_laws
from symcheck.refute.semantics.domains import cells
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.terms import laws
from symcheck.terms.build import OO, apply, is_law, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import symbols, walk
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.functions import call
from symcheck.values.matrices import Value, entries
from symcheck.values.scalars import HALF, ONE, Scalar, divide, is_zero

_FIRST_MARK = 10**6
"""Marks are sources with negative numbers, beyond any others."""
_TIES = ("same", "opposite", "flipped", "parity")


def implied(statement: Term) -> Iterator[Term]:
    """That the parameters of a stated law are in range, which they can then be chosen to be."""
    root = unfolded(statement)
    if isinstance(root, App) and root.op in ("distributed", "iid") and len(root.args) > 1:
        yield from (need for need in laws.in_range(root.args[1]) if not need.is_random)


def parents(symbol: Sym, hypotheses: Sequence[Term]) -> list[Sym]:
    """The symbols in the laws that are stated of this one, and those that it is given."""
    apps = [part for part in walk(*hypotheses) if isinstance(part, App)] if symbol.is_random else []
    causes = (p.args[2] for p in apps if p.op == "independent_given" and symbol in p.free)
    return symbols(*causes) + [
        other
        for part in apps
        if part.op in ("distributed", "iid")
        if symbol in part.args[0].free
        for other in symbols(*part.args[1:])
        if any(other in hypothesis.free for hypothesis in hypotheses)
    ]


def moment_equations(hypotheses: Sequence[Term]) -> Iterator[Term]:
    """For the templates that are solved for, which give Gaussian values of any dependence."""
    for root in map(unfolded, hypotheses):
        if isinstance(root, App) and root.op == "distributed" and len(root.args) == 2:
            x, law = root.args
            yield apply("eq", apply("E", x), laws.mean(law))
            yield apply("eq", apply("cov", x), laws.variance(law))


def candidates(
    symbol: Sym, at: Interpreter, hypotheses: Sequence[Term], numbering: Iterator[int], draws: Draws
) -> Iterator[Value]:
    about = [h for h in hypotheses if symbol in h.free and any(map(is_law, walk(h)))]
    if not about:
        return
    is_tied = draws.style != "generic" and draws.chance(0.6)
    for tie in (*(draws.rng.sample(_TIES, 3) if is_tied else ()), None):
        with suppress(Undecided, Undefined):
            earlier = [c for s, v in at.instance.items() if s.is_random for c in cells(v)]
            builder = _Builder(numbering, tie, [c for c in earlier if chance.sources((c,))])
            if (value := builder.symbol(symbol, at, about)) is not None:
                yield value


def _statements(at: Interpreter, hypothesis: Term) -> Iterator[tuple[Interpreter, Term, Term]]:
    """Each subject and law, with an interpreter that knows the indices."""
    match unfolded(hypothesis):
        case App("distributed", (subject, law, *_)):
            yield at, subject, law
        case App("iid", (whole, law)):
            member, spans = laws.member(whole)
            yield from _statements(at, laws.for_each(spans, apply("distributed", member, law)))
        case App("and", parts):
            yield from (each for part in parts for each in _statements(at, part))
        case Bind("forall", (index,), body, (low, high)):
            for i in at.span(low, high):
                yield from _statements(at.given(index, fmpq(i)), body)


@dataclass
class _Builder:
    numbering: Iterator[int]
    tie: str | None
    earlier: list[Scalar]
    found: dict[Source, Scalar] = field(default_factory=dict)

    def symbol(self, symbol: Sym, at: Interpreter, about: Sequence[Term]) -> Value | None:
        if OO in symbol.lengths:
            return self._endless(symbol, at, about)
        marks = (chance.gaussian(Source(-number)) for number in itertools.count(_FIRST_MARK))
        unset = [s for s in symbols(*about) if s.is_random and s not in at.instance]
        marked = {s: at.filled(s, marks) for s in unset if OO not in s.lengths}
        own = [chance.sources((cell,))[0] for cell in cells(marked[symbol])]
        inner = Interpreter({**at.instance, **marked}, at.budget)
        for hypothesis in about:
            with suppress(Undecided):
                for scope, subject, law in _statements(inner, hypothesis):
                    if symbol in subject.free and law.free.isdisjoint(unset):
                        self._meet(scope, subject, law, own)
        if not self.found:
            return None
        return at.filled(symbol, (self.found.get(mark, ONE) for mark in own))

    def _endless(self, symbol: Sym, at: Interpreter, about: Sequence[Term]) -> Value | None:
        for part in walk(*about):
            match part:
                case App("iid" | "distributed", (subject, term, *_)) if symbol in subject.free:
                    law, fresh = stated_laws.named(at, term), _Builder(self.numbering, None, [])
                    break
        else:
            return None
        return Copies(lambda: at.element_like(symbol, iter(fresh.draw(law))))

    def _meet(self, at: Interpreter, subject: Term, term: Term, own: list[Source]) -> None:
        """Give values to the marks that stand alone, or in an affine function, in the subject."""
        root = unfolded(subject)
        is_log = isinstance(root, App) and root.op == "log"
        places = entries(at.value(root.args[0] if isinstance(root, App) and is_log else root))
        law = stated_laws.named(at, term)
        marks = [[s for s in chance.sources((place,)) if s <= -_FIRST_MARK] for place in places]
        values = self.draw(law, [None if m else x for x, m in zip(places, marks, strict=True)])
        for place, (mark, *others), value in (
            each for each in zip(places, marks, values, strict=False) if each[1]
        ):
            slope = chance.monomials(place).get(((mark, 1, 0),))
            if mark in own and mark not in self.found and slope is not None and not others:
                value = call("exp", (value,)) if is_log else value
                self.found[mark] = divide(value - (place - chance.gaussian(mark) * slope), slope)

    def draw(self, law: Named, set_already: Sequence[Scalar | None] = ()) -> list[Scalar]:
        """The entries of a value with the law, at each outcome of its finite sources."""
        finite = chance.finite_sources(c for p in law.parameters for c in entries(p))
        if law.name.startswith("Normal") and not chance.finite_sources(entries(law.parameters[1])):
            values = self._gaussian(law, set_already)
        else:
            table = [self._plain(stated_laws.restricted(law, o)) for o in chance.outcomes(finite)]
            values = [chance.tabulated(finite, list(column)) for column in zip(*table, strict=True)]
        self.earlier += [value for value in values if chance.sources((value,))]
        return values

    def _plain(self, law: Named) -> list[Scalar]:
        if law.name.startswith("Normal"):
            return self._gaussian(law, ())
        if law.name == "Dirichlet":
            return stated_laws.shares(
                [self._plain(each)[0] for each in stated_laws.stick_laws(law)]
            )
        if (table := law.table()) is None and law.name == "Multinomial":
            raise Undecided("a multinomial law has too many values")
        if self.tie and self.earlier and law.name != "Multinomial":
            return [self._tied(law)]
        if table is None:
            return [chance.gaussian(Source(next(self.numbering), law=law))]
        source = Source(next(self.numbering), [mass for _, mass in table])
        return [chance.taking(source, c) for c in zip(*(value for value, _ in table), strict=True)]

    def _tied(self, law: Named) -> Scalar:
        """It may not have the law, which is checked later."""
        last, is_coin = self.earlier[-1], law.name == "Bernoulli"
        if self.tie == "parity" and len(self.earlier) > 1:
            both = last * self.earlier[-2]
            return last + self.earlier[-2] - both * fmpq(2) if is_coin else both
        if self.tie == "parity":
            return _Builder(self.numbering, None, []).draw(law)[0]
        return last if self.tie == "same" else chance.mean(last) * fmpq(2) - last

    def _gaussian(self, law: Named, set_already: Sequence[Scalar | None]) -> list[Scalar]:
        """Each entry from its regression on those before it, and a noise of its own."""
        centres, flat = entries(law.parameters[0]), entries(law.parameters[1])
        n = len(centres)
        scale = _common_scale(flat)
        left = [[divide(flat[i * n + j], scale * scale) for j in range(n)] for i in range(n)]
        values = list(centres)
        order = sorted(range(n), key=lambda i: i >= len(set_already) or set_already[i] is None)
        for step, i in enumerate(order):
            if is_zero(variance := left[i][i]):
                continue
            is_set = i < len(set_already) and set_already[i] is not None
            noise = set_already[i] - values[i] if is_set else self._noise(variance, n) * scale
            slopes = {j: divide(left[j][i], variance) for j in order[step:]}
            for j, slope in slopes.items():
                values[j] = values[j] + noise * slope
            for j, k in itertools.product(order[step + 1 :], repeat=2):
                left[j][k] = left[j][k] - slopes[j] * left[i][k]
        return values

    def _noise(self, variance: Scalar, width: int) -> Scalar:
        if chance.sources((variance,)):
            raise Undecided("a random variance that is no single term")
        earlier = [value for value in self.earlier if chance.is_linear_gaussian(value)]
        if self.tie in (None, "parity") or not earlier or width > 1:
            return chance.gaussian(Source(next(self.numbering), variance=variance))
        raw = earlier[-1] - chance.mean(earlier[-1])
        signs = {"same": ONE, "opposite": -ONE}.get(self.tie or "")
        signs = signs or chance.taking(Source(next(self.numbering), (HALF, HALF)), (ONE, -ONE))
        return raw * signs * square_root(divide(variance, chance.mean(raw * raw)))


def _common_scale(covariances: list[Scalar]) -> Scalar:
    """The root of the random factor, if the variances are multiples of one."""
    monomial = next((m for cell in covariances for m in chance.monomials(cell) if m), None)
    return call("sqrt", (chance.polynomial({monomial: ONE}),)) if monomial else ONE
