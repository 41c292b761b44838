"""Templates for random symbols.

The main one is mean + A·(features of earlier variables) + L·(fresh noises), with L triangular, so
that equations on first and second moments can be solved one parameter at a time. The others are a
plain table of values, a mean and variance for each earlier outcome, and a fixed support whose
probabilities are the parameters, in which every moment is linear.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from symcheck.refute.models import tables
from symcheck.refute.models.draws import Draws
from symcheck.refute.models.equations import has_equation
from symcheck.refute.models.events import RandomEvents
from symcheck.refute.models.noises import SHAPES, SIGN, SKEWED, TWISTS, Noises, Shape, Twist
from symcheck.refute.models.templates import Template
from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Source, Variable, mean
from symcheck.refute.numbers.sequences import Copies, Decaying, Rule
from symcheck.refute.numbers.unknowns import Ratio
from symcheck.refute.semantics.domains import LOWER_BOUND, cells, is_discrete
from symcheck.refute.semantics.interpreter import Interpreter
from symcheck.terms.build import OO
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.traverse import walk
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.matrices import Value
from symcheck.values.scalars import ONE, ZERO, Scalar, is_zero
from symcheck.values.statements import Condition

_SUPPORTS = ((0, 1), (-1, 1), (-2, -1, 0, 1, 2), (1, 2, 4), (-6, -3, -1, 0, 1, 3, 6), range(6))
_MAX_FEATURES = 32


def _is_formal(parameters: Sequence[Scalar]) -> bool:
    """While they are unknown, noises are Gaussian: only their first two moments are solved for."""
    return any(type(parameter) is Ratio for parameter in parameters)


class RandomSymbol:
    """What the hypotheses say of one random symbol's dependence, given the values so far."""

    def __init__(
        self,
        symbol: Sym,
        at: Interpreter,
        context: Sequence[Term],
        closing: Sequence[Term],
        numbering: Iterator[int],
        draws: Draws,
    ) -> None:
        self.symbol, self.at, self.closing = symbol, at, closing
        self.numbering, self.draws = numbering, draws
        self.is_endless = OO in symbol.lengths
        self.width = len(list(cells(at.element_like(symbol, itertools.repeat(ZERO)))))
        self.count = self.width * (1 if self.is_endless else len(at.places(symbol)))
        self.is_normal = self.is_any_normal = self.is_iid = False
        self.block = self.count
        """Coordinates may depend on each other only within runs of this length."""
        self.barred: set[Source] = set()
        self.has_tails = self.count > 1 and any(
            isinstance(part, App) and part.op in ("le", "subgaussian") and part.is_random
            for part in walk(*closing)
        )
        for law in (term for term in walk(*context) if isinstance(term, App)):
            is_gaussian = any(getattr(arg, "op", "").startswith("Normal") for arg in law.args)
            is_normal = law.op == "normal" or (law.op == "distributed" and is_gaussian)
            self.is_any_normal |= is_normal
            self.is_normal |= is_normal and symbol in law.free
            if law.op == "iid" and symbol in law.free:
                self.is_iid, self.block = True, self.width if symbol.lengths else 1
            if law.op == "independent_given" and symbol in law.free - law.args[2].free:
                other, cause = law.args[symbol in law.args[0].free], law.args[2]
                theirs, shared = (chance.sources(self._cells_of(t.free)) for t in (other, cause))
                self.barred.update({*theirs} - {*shared})
            if law.op == "independent" and symbol in law.free:
                others = [arg for arg in law.args if symbol not in arg.free]
                apart = (other for arg in others for other in arg.free)
                self.barred.update(chance.sources(self._cells_of(apart)))
                if len(law.args) == 1 or len(law.args) > len(others) + 1:
                    self.block = self.width if symbol.lengths else 1
        self.earlier = [] if self.is_endless else self._cells_of(at.instance)
        self.features = self._features(self.earlier, self.barred)

    def _cells_of(self, named: Iterable[Sym]) -> list[Scalar]:
        values = (self.at.instance.get(symbol, ZERO) for symbol in named if symbol.is_random)
        finite = (value for value in values if not isinstance(value, Copies | Rule))
        return [cell for value in finite for cell in cells(value)]

    def _features(self, variables: list[Scalar], barred: set[Source]) -> list[Scalar]:
        """The earlier variables' centred monomials, apart from those in sources it must not use."""
        found = {
            monomial
            for cell in variables
            for monomial in chance.monomials(cell)
            if monomial and barred.isdisjoint(factor[0] for factor in monomial)
        }
        features = [Variable({monomial: ONE}) for monomial in sorted(found)[:_MAX_FEATURES]]
        if self.is_normal:
            features = list(filter(chance.is_linear_gaussian, features))
        return [feature - mean(feature) for feature in features]

    def templates(self) -> Iterator[Template]:
        draws = self.draws
        if self.symbol.domain == "event":
            yield from self._events()
            return
        is_bounded = self.symbol.domain in LOWER_BOUND or is_discrete(self.symbol)
        is_varied, is_signs = draws.style != "generic", draws.style == "equal"
        support = tables.mentioned_values(self.at, self.symbol, self.closing)
        if len(support) > 1 and not self.is_normal:
            yield self._weighted(support, self._only_source())
        if self.has_tails and draws.style in ("unit", "close") and not self.is_normal:
            yield self._fair_coins()
        if not self.is_normal and (
            is_bounded or (is_varied and not is_signs and draws.chance(0.3))
        ):
            yield self._table(0)
        if is_varied and not self.is_endless and (is_signs or draws.chance(0.4)):
            twist = "product" if is_signs and draws.chance(0.7) else draws.rng.choice(TWISTS)
            yield self._linear(1, "flipped" if self.is_normal else twist)
        for turn in range(3):
            yield self._linear(turn, None)
        if 0 < len(finite := chance.finite_sources(self.features)) <= 2 and self.count == 1:
            yield self._by_outcome(finite)
        if not self.is_normal:
            yield from map(self._table, (1, 2, 3))
            yield from map(self._weighted, _SUPPORTS)

    def _events(self) -> Iterator[Template]:
        """An infinite sequence has a few events, and then only impossible or only certain ones."""
        free = [cell for cell in self.earlier if self.barred.isdisjoint(chance.sources((cell,)))]
        free = self.earlier if self.draws.style == "equal" else free  # for independence in pairs
        count, tail = 3 if self.is_endless else self.count, fmpq(self.draws.chance(0.2))

        def assembled(scalars: Iterator[Scalar]) -> Value:
            return (
                Decaying(tuple(scalars), tail, ONE) if self.is_endless else self._assembled(scalars)
            )

        is_apart = self.block < self.count
        return RandomEvents(
            count, free, self.numbering, self.draws, assembled, are_apart=is_apart
        ).templates()

    def _fair_coins(self) -> Template:
        """Two equally likely values, shared as far as may be: the worst case of a tail bound."""
        values = [fmpq(self.draws.rng.choice((0, -1))), ONE]

        def coordinates(parameters: Sequence[Scalar]) -> Iterator[Scalar]:
            while True:
                coin = chance.taking(Source(next(self.numbering), [fmpq(1, 2)] * 2), parameters)
                yield from itertools.repeat(coin, self.block)

        return Template(values, lambda parameters: self._assembled(coordinates(parameters)))

    def _assembled(self, scalars: Iterator[Scalar]) -> Value:
        if self.is_endless:
            return Copies(lambda: self.at.element_like(self.symbol, scalars))
        return self.at.filled(self.symbol, scalars)

    def _table(self, turn: int) -> Template:
        draws = self.draws
        outcomes = draws.rng.choice((2, 3, 3, 4))
        weights: Sequence[Scalar] = [fmpq(1, outcomes)] * outcomes
        if draws.chance(0.3):
            weights = [fmpq(11 - outcomes, 10)] + [fmpq(1, 10)] * (outcomes - 1)
        shared = chance.finite_sources(self.features) if self.block == self.count else []
        reused = [draws.rng.choice(shared)] if shared and draws.chance(0.7) else []
        length = len(reused[0].weights if reused else weights)
        rows = self.block if draws.chance(0.6) or self.is_iid else self.count

        def coordinates(parameters: Sequence[Scalar]) -> Iterator[Scalar]:
            table = itertools.cycle(parameters[i * length : (i + 1) * length] for i in range(rows))
            while True:
                source = reused[0] if reused else Source(next(self.numbering), weights)
                for row in itertools.islice(table, self.block):
                    yield chance.taking(source, row)

        defaults = list(itertools.islice(draws.numbers(self.symbol, turn), rows * length))
        return Template(defaults, lambda parameters: self._assembled(coordinates(parameters)))

    def _by_outcome(self, finite: list[Source]) -> Template:
        """A mean and a variance for each outcome, in which conditional moments are easily met."""
        count, shape = len(list(chance.outcomes(finite))), self._shape(1)

        def build(parameters: Sequence[Scalar]) -> Value:
            noises = Noises(self.numbering, None if _is_formal(parameters) else shape)
            pairs = zip(parameters[:count], parameters[count:], strict=True)
            table = [centre + noises.next(variance) for centre, variance in pairs]
            return self._assembled(iter([chance.tabulated(finite, table)]))

        return Template(
            [*itertools.islice(self.draws.numbers(self.symbol), count), *[ONE] * count],
            build,
            lambda parameters: [Condition("ge", variance) for variance in parameters[count:]],
        )

    def _only_source(self) -> list[Source]:
        """The one finite source that its probabilities may depend on, if there is just one."""
        finite = chance.finite_sources(self.features)
        return finite if len(finite) == 1 == self.count else []

    def _weighted(self, support: Sequence[int | fmpq], given: Sequence[Source] = ()) -> Template:
        """The parameters are the probabilities of the values, at each outcome of `given`."""
        width, count = len(support) - 1, len(list(chance.outcomes(given)))

        def rows(parameters: Sequence[Scalar]) -> Iterator[list[Scalar]]:
            for k in range(count):
                row = parameters[k * width : (k + 1) * width]
                yield [ONE - sum(row, ZERO), *row]

        def drawn(weights: list[Scalar]) -> Scalar:
            kept = [k for k, weight in enumerate(weights) if not is_zero(weight)]
            source = Source(next(self.numbering), [weights[k] for k in kept])
            return chance.taking(source, [fmpq(support[k]) for k in kept])

        def build(parameters: Sequence[Scalar]) -> Value:
            cases = ([*map(drawn, rows(parameters))] for _ in itertools.count())
            return self._assembled(chance.tabulated(given, table) for table in cases)

        return Template(
            [fmpq(1, width + 2)] * width * count,
            build,
            lambda parameters: [Condition("ge", w) for row in rows(parameters) for w in row],
        )

    def _shape(self, turn: int) -> Shape:
        if self.is_normal or (self.is_any_normal and self.draws.chance(0.6)):
            return None
        if self.draws.style == "generic" and turn == 0:
            return SKEWED
        return SIGN if self.draws.style == "equal" else self.draws.rng.choice((*SHAPES, None))

    def _slopes(self, size: int, is_linked: bool) -> list[tuple[int, Scalar]]:
        """Each coordinate with each feature that it may depend on."""
        targets: list[Scalar] = []
        # A conditional mean can only equal something whose monomials are among the features.
        for equation in (t for t in walk(*self.closing) if isinstance(t, App) and t.op == "eq"):
            for side in equation.args:
                if side.is_random and self.symbol not in side.free:
                    with suppress(Undecided, Undefined):
                        targets += cells(self.at.value(side))
        features = (
            self._features([*self.earlier, *targets], self.barred) if targets else self.features
        )
        blocks, sources = max(size // self.block, 1), chance.sources(features)
        taken = len(features) if is_linked else min(len(features), 2)
        return [
            (i, feature)
            for i in range(size)
            for feature in (features if is_linked else self.draws.rng.sample(features, taken))
            if all(sources.index(s) % blocks == i // self.block for s in chance.sources((feature,)))
        ]

    def _linear(self, turn: int, twist: Twist | None) -> Template:
        """Later turns keep the free parameters smaller, which leaves room for a given variance."""
        draws = self.draws
        is_linked = any(s.is_random and s != self.symbol for h in self.closing for s in h.free)
        may_repeat = self.count > self.width and not is_linked
        is_repeated = self.is_endless or (
            may_repeat and draws.chance(0.7 if self.block < self.count or twist else 0.15)
        )
        is_repeated |= self.is_iid
        size = self.block if self.is_iid else self.width if is_repeated else self.count
        if size > 6 and turn == 1:
            size, is_repeated = 1, True
        # Many coordinates share two noises at first, which keeps the probability space small.
        noises = 2 if 4 < size <= self.block and turn == 0 and not is_repeated else size
        slopes = [] if is_repeated else self._slopes(size, is_linked)
        mixes = [
            (i, j)
            for i in range(size)
            for j in range(min(i, noises))
            if i // self.block == j // self.block and (noises <= 6 or i - j == 1)
        ]
        # An equation that holds almost surely may have to silence a noise in some coordinates.
        gains = noises * any(h.is_random and has_equation(h) for h in self.closing)
        damping = ZERO if twist else (ONE, fmpq(1, 16), ZERO)[turn] if self.closing else ONE
        centres, numbers = draws.numbers(self.symbol, 2 * turn), draws.numbers(Sym("slope"))
        spreads = draws.numbers(Sym("variance", "nonnegative"), 2 * turn)
        defaults = [ONE] * gains + [next(centres) if turn < 2 else ZERO for _ in range(size)]
        defaults += [next(numbers) * damping for _ in (*slopes, *mixes)]
        defaults += [next(spreads) ** (2 if twist else 1) for _ in range(noises)]
        shape = self._shape(turn)
        earlier = self._features(self.earlier, set()) if twist == "product" else self.features

        def coordinates(parameters: Sequence[Scalar]) -> Iterator[Scalar]:
            maker = (
                Noises(self.numbering, None)
                if _is_formal(parameters)
                else Noises(self.numbering, shape, twist, earlier)
            )
            while True:
                noise = [maker.next(variance) for variance in parameters[-noises:]]
                scalars = iter(parameters)
                own = [e * next(scalars) for e in noise] if gains else noise
                values = [next(scalars) + (own[i] if i < noises else ZERO) for i in range(size)]
                for i, part in (*slopes, *((i, noise[j]) for i, j in mixes)):
                    values[i] = values[i] + part * next(scalars)
                yield from values

        return Template(
            defaults,
            lambda parameters: self._assembled(coordinates(parameters)),
            lambda parameters: [Condition("ge", variance) for variance in parameters[-noises:]],
        )
