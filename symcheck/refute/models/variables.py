"""Templates for random symbols.

The main one is mean + A·(features of earlier variables) + L·(fresh noises), with L triangular, so
that equations on first and second moments can be solved one parameter at a time. The noises' shape
is chosen apart from their variance. The others are a plain table of values, and a fixed support
whose probabilities are the parameters, in which every moment is linear.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import isqrt

from flint import fmpq

from symcheck.refute.models.draws import Draws
from symcheck.refute.models.equations import has_equation
from symcheck.refute.models.templates import Template, template_of
from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Source, Variable, mean
from symcheck.refute.numbers.sequences import Copies
from symcheck.refute.numbers.surds import square_root
from symcheck.refute.numbers.unknowns import Ratio
from symcheck.refute.semantics.domains import LOWER_BOUND, cells, is_discrete
from symcheck.refute.semantics.interpreter import Interpreter, Rule
from symcheck.terms.build import OO
from symcheck.terms.nodes import App, Sym, Term
from symcheck.terms.traverse import walk
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.matrices import Value
from symcheck.values.scalars import HALF, ONE, ZERO, Scalar, divide, exact_root
from symcheck.values.statements import Condition

# A noise of variance r² takes the values -a r and b r, and 0 too if a b > 1.
_SKEWED = (HALF, fmpq(2))
_SHAPES = [_SKEWED, *((fmpq(a), fmpq(b)) for a, b in ((1, 1), (1, 3), (2, 2), (2, 1), (9, 9)))]
_SHAPES += [(fmpq(2), HALF), (fmpq(1, 10), fmpq(10))]
_SUPPORTS = (
    (0, 1),
    (-1, 1),
    (-2, -1, 0, 1, 2),
    (1, 2, 4),
    (-6, -3, -1, 0, 1, 3, 6),
    (0, 1, 2, 5, 9),
)
_MAX_FEATURES = 32


class RandomSymbol:
    """What the hypotheses say of one random symbol's dependence, given the values so far."""

    def __init__(
        self, symbol: Sym, at: Interpreter, hypotheses: Sequence[Term], numbering: Iterator[int]
    ) -> None:
        self.symbol, self.at, self.numbering = symbol, at, numbering
        self.is_endless = OO in symbol.lengths
        self.width = len(list(cells(at.element_like(symbol, iter(lambda: ZERO, None)))))
        self.count = self.width * (1 if self.is_endless else len(at.places(symbol)))
        self.is_normal = self.is_any_normal = False
        self.block = self.count
        """Coordinates may depend on each other only within runs of this length."""
        barred: set[Source] = set()
        for law in (t for t in walk(*hypotheses) if isinstance(t, App)):
            self.is_any_normal |= law.op == "normal"
            self.is_normal |= law.op == "normal" and symbol in law.free
            if law.op != "independent" or symbol not in law.free:
                continue
            others = [arg for arg in law.args if symbol not in arg.free]
            barred.update(chance.sources(self._cells_of(s for arg in others for s in arg.free)))
            if len(others) + 1 < len(law.args) or len(law.args) == 1:
                self.block = self.width if symbol.lengths else 1
        earlier = self._cells_of(s for s in at.instance if s.is_random)
        self.barred = barred
        self.features = self._features(earlier)

    def _cells_of(self, named: Iterator[Sym]) -> list[Scalar]:
        values = (self.at.instance.get(symbol, ZERO) for symbol in named if symbol.is_random)
        finite = (value for value in values if not isinstance(value, Copies | Rule))
        return [cell for value in finite for cell in cells(value)]

    def _features(self, earlier: list[Scalar]) -> list[Scalar]:
        """The centred monomials of earlier variables that this one is free to depend on."""
        found = {
            monomial
            for cell in earlier
            for monomial in chance.monomials(cell)
            if monomial and self.barred.isdisjoint(factor[0] for factor in monomial)
        }
        features = [Variable({monomial: ONE}) for monomial in sorted(found)]
        if self.is_normal:
            features = list(filter(chance.is_linear_gaussian, features))
        return [] if self.is_endless else [feature - mean(feature) for feature in features]

    def templates(self, draws: Draws, closing: Sequence[Term]) -> Iterator[Template]:
        is_bounded = self.symbol.domain in LOWER_BOUND or is_discrete(self.symbol)
        is_plain = draws.style == "generic"
        if not self.is_normal and (is_bounded or (not is_plain and draws.chance(0.35))):
            yield self._table(draws, 0)
        if not is_plain and not self.is_endless and draws.chance(0.5):
            yield self._linear(draws, closing, 1, is_twisted=True)
        for turn in range(3):
            yield self._linear(draws, closing, turn, is_twisted=False)
        if not self.is_normal:
            for turn in (1, 2, 3):
                yield self._table(draws, turn)
            yield from map(self._weighted, _SUPPORTS)

    def _assembled(self, make: Iterator[Scalar]) -> Value:
        if self.is_endless:
            return Copies(lambda: self.at.element_like(self.symbol, make))
        return self.at.filled(self.symbol, make)

    def _source(self, weights: Sequence[Scalar] = (), variance: Scalar = ONE) -> Source:
        return Source(next(self.numbering), weights, variance)

    def _table(self, draws: Draws, turn: int) -> Template:
        numbers, outcomes = draws.numbers(self.symbol, turn), draws.rng.choice((2, 3, 3, 4))
        weights = [fmpq(1, outcomes)] * outcomes
        if draws.chance(0.3):
            weights = [fmpq(11 - outcomes, 10)] + [fmpq(1, 10)] * (outcomes - 1)
        shared = chance.finite_sources(self.features) if self.block == self.count else []
        reused = draws.rng.choice(shared) if shared and draws.chance(0.7) else None
        length = len(weights if reused is None else reused.weights)
        rows = [[next(numbers) for _ in range(length)] for _ in range(self.count)]
        if self.is_endless or (self.block < self.count and draws.chance(0.6)):
            rows = rows[: self.block]

        def coordinates(table: list[list[Scalar]]) -> Iterator[Scalar]:
            start = 0
            while True:
                source = self._source(weights) if reused is None else reused
                for row in table[start : start + self.block]:
                    yield chance.taking(source, row)
                start = (start + self.block) % len(table)

        plain = template_of(dict(enumerate(dict(enumerate(row)) for row in rows)))

        def build(parameters: Sequence[Scalar]) -> Value:
            table = [list(row.values()) for row in plain.build(parameters).values()]
            return self._assembled(coordinates(table))

        return Template(plain.defaults, build)

    def _weighted(self, support: tuple[int, ...]) -> Template:
        def weights(parameters: Sequence[Scalar]) -> list[Scalar]:
            return [ONE - sum(parameters, ZERO), *parameters]

        def build(parameters: Sequence[Scalar]) -> Value:
            values = list(map(fmpq, support))
            return self._assembled(
                iter(lambda: chance.taking(self._source(weights(parameters)), values), None)
            )

        defaults = [fmpq(1, len(support) + 1)] * (len(support) - 1)
        return Template(defaults, build, lambda p: [Condition("gt", w) for w in weights(p)])

    def _linear(
        self, draws: Draws, closing: Sequence[Term], turn: int, is_twisted: bool
    ) -> Template:
        """Later turns keep the free parameters smaller, which leaves room for a given variance."""
        rng, count = draws.rng, self.count
        is_linked = any(s.is_random and s != self.symbol for h in closing for s in h.free)
        is_repeated = self.is_endless or (
            count > self.width
            and not is_linked
            and draws.chance(0.7 if self.block < count else 0.15)
        )
        size = self.width if is_repeated else count
        numbers = draws.numbers(Sym("entry"), 0)
        spreads = draws.numbers(Sym("variance", "nonnegative"), 2 * turn)
        damping = (ONE, fmpq(1, 16), ZERO)[turn] if closing else ONE
        features = (
            [] if is_repeated else self._features_for(closing) if is_linked else self.features
        )
        # Many coordinates share two noises, unless their moments are prescribed.
        noises = 2 if size > 4 and self.block >= size and turn == 0 and not is_repeated else size
        blocks = max(size // self.block, 1)
        sources = chance.sources(features)
        slopes = [
            (i, feature)
            for i in range(size)
            for feature in (features if is_linked else rng.sample(features, min(len(features), 2)))
            if blocks == 1
            or all(sources.index(s) % blocks == i // self.block for s in chance.sources((feature,)))
        ]
        mixes = [
            (i, j)
            for i in range(size)
            for j in range(min(i, noises))
            if i // self.block == j // self.block and (noises <= 6 or i - j == 1)
        ]
        # An equation that holds almost surely may have to silence a noise in some coordinates.
        gains = noises * any(h.is_random and has_equation(h) for h in closing)
        centres = draws.numbers(self.symbol, 2 * turn)
        defaults = [ONE] * gains + [
            next(centres) * (damping if turn == 2 else ONE) for _ in range(size)
        ]
        defaults += [ZERO if is_twisted else next(numbers) * damping for _ in (*slopes, *mixes)]
        defaults += [next(spreads) for _ in range(noises)]
        is_gaussian = self.is_normal or draws.chance(
            0.6 if self.is_any_normal else 0.15 * (draws.style != "generic" or turn > 0)
        )
        shape = (
            None
            if is_gaussian
            else _SKEWED
            if draws.style == "generic" and not turn
            else rng.choice(_SHAPES)
        )
        twist = rng.randrange(1 << 30) if is_twisted else None

        def coordinates(parameters: Sequence[Scalar]) -> Iterator[Scalar]:
            is_formal = any(type(p) is Ratio for p in parameters)
            pool, twists = list(self.features), Draws(twist or 0, "generic")
            while True:
                noise = []
                for variance in parameters[len(parameters) - noises :]:
                    if twist is None or is_formal or variance == 0:
                        noise.append(self._noise(variance, None if is_formal else shape))
                    else:
                        noise.append(self._twisted(variance, shape, pool, twists))
                        pool.append(noise[-1])
                supply = iter(parameters)
                own = [e * next(supply) for e in noise] if gains else noise
                values = [next(supply) + (own[i] if i < noises else ZERO) for i in range(size)]
                for i, part in (*slopes, *((i, noise[j]) for i, j in mixes)):
                    values[i] = values[i] + part * next(supply)
                yield from values

        def conditions(parameters: Sequence[Scalar]) -> list[Condition]:
            return [Condition("ge", v) for v in parameters[len(parameters) - noises :]]

        return Template(defaults, lambda p: self._assembled(coordinates(p)), conditions)

    def _features_for(self, closing: Sequence[Term]) -> list[Scalar]:
        """With the monomials of anything that a conditional mean is to equal."""
        targets: list[Scalar] = []
        for equation in (t for t in walk(*closing) if isinstance(t, App) and t.op == "eq"):
            for side in equation.args:
                if side.is_random and self.symbol not in side.free:
                    with suppress(Undecided, Undefined):
                        targets += cells(self.at.value(side))
        return self._features([*self.features, *targets])[:_MAX_FEATURES]

    def _noise(self, variance: Scalar, shape: tuple[fmpq, fmpq] | None) -> Scalar:
        """A fresh centred variable; Gaussian if it has no shape."""
        if type(variance) is fmpq and variance == 0:
            return ZERO
        if shape is None:
            return chance.gaussian(self._source(variance=variance))
        if type(variance) is not fmpq:
            raise Undecided("a variance is not rational")
        reach = exact_root(variance, 2) or fmpq(isqrt(int(variance.p * variance.q)) + 1, variance.q)
        low, high = shape[0] * reach, shape[1] * reach
        if shape[0] * shape[1] == 1 and (shape[0] != 1 or low * high == variance):
            high = variance / low
            return chance.taking(
                self._source((high / (low + high), low / (low + high))), (-low, high)
            )
        below, above = variance / (low * (low + high)), variance / (high * (low + high))
        return chance.taking(self._source((1 - below - above, below, above)), (ZERO, -low, high))

    def _twisted(
        self, variance: fmpq, shape: tuple[fmpq, fmpq] | None, pool: list[Scalar], draws: Draws
    ) -> Scalar:
        """A centred noise that depends on earlier ones without being linear in them."""
        if not pool or (len(pool) == 1 and self.count > 2 and draws.chance(0.5)):
            return self._noise(variance, shape)
        first, second = pool[-1], draws.rng.choice(pool[:-1] or pool)
        kind = "flipped" if self.is_normal else draws.rng.choice(("scaled", "product", "square"))
        if kind == "flipped":
            raw = first * self._noise(ONE, (ONE, ONE))
        elif kind == "scaled":
            raw = (first + ONE) * self._noise(ONE, shape)
        else:
            raw = first * (second if kind == "product" else first)
        raw = raw - mean(raw)
        if type(raw) is not Variable:
            return self._noise(variance, shape)
        return raw * square_root(divide(variance, mean(raw * raw)))
