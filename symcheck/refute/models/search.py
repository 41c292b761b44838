"""The search for models: symbols get their values one at a time, in an order that is learnt.

Each hypothesis is met by the last of its symbols. Constants that stand alone on one side of an
equation start out last, to be read off the rest. When a symbol finds no value, another symbol of
the hypothesis to blame is chosen after it instead: at once if nothing rests on that one yet, and
otherwise in a later attempt.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from symcheck.refute.models import tables, with_laws
from symcheck.refute.models.blocks import block_by_block
from symcheck.refute.models.choice import Choice
from symcheck.refute.models.class_members import classes_of
from symcheck.refute.models.draws import Draws
from symcheck.refute.models.equations import has_equation
from symcheck.refute.models.model import Definition, Model, definitions
from symcheck.terms.build import bind, unfolded
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import symbols
from symcheck.values.evaluator import Budget

_MAX_RETAKEN = 3


def separated(statements: Iterable[Term]) -> Iterator[Term]:
    """The statements split into simpler ones that together say the same."""
    for statement in statements:
        match unfolded(statement):
            case App("and", parts):
                yield from separated(parts)
            case Bind("forall", variables, body, ends) if len(split := [*separated([body])]) > 1:
                yield from (bind("forall", variables, part, *ends) for part in split)
            case App("eq", sides) if cells := block_by_block(*sides):
                yield from cells
            case _:
                yield from separated(with_laws.implied(statement))
                yield statement


def _read_off(hypothesis: Term) -> Iterator[Sym]:
    """A constant c in a hypothesis such as E(x[j]**4) = c for all j."""
    core = unfolded(hypothesis)
    while isinstance(core, Bind) and core.op == "forall":
        core = unfolded(core.body)
    if isinstance(core, App) and core.op == "eq" and any(s.is_random for s in core.free):
        yield from (side for side in core.args if isinstance(side, Sym) and side in hypothesis.free)


class Search:
    """Gives values to the symbols of `hypotheses` and of `others`, so that the hypotheses hold."""

    def __init__(self, hypotheses: Sequence[Term], others: Sequence[Term] = ()) -> None:
        implied = (*tables.in_range(hypotheses), *tables.margins(hypotheses))
        self.hypotheses = list(dict.fromkeys(separated((*hypotheses, *implied))))
        self.context = (*self.hypotheses, *others)
        self.symbols = symbols(*self.context)
        self.needs = {h: symbols(h) for h in self.hypotheses}
        self.dimensions = {s: symbols(*s.lengths, *s.shape) for s in self.symbols}
        self.sizes = [s for s in self.symbols if _is_size(s)]
        self.offers: dict[Sym, list[Definition]] = {symbol: [] for symbol in self.symbols}
        for hypothesis in self.hypotheses:
            for definition in definitions(hypothesis):
                self.offers[definition.symbol].append(definition)
        self._trusted = self._first_order()
        self._working = list(self._trusted)
        self.failures = 0
        """Since the last success."""

    def _first_order(self) -> list[Sym]:
        late = {symbol for hypothesis in self.hypotheses for symbol in _read_off(hypothesis)}
        chosen: dict[Sym, Definition] = {}
        offered = (d for offers in self.offers.values() for d in offers)
        for definition in sorted(offered, key=self._is_about_chance):
            if all(definition.hypothesis != other.hypothesis for other in chosen.values()):
                chosen.setdefault(definition.symbol, definition)
        order: dict[Sym, None] = {}

        def place(symbol: Sym, waiting: frozenset[Sym]) -> None:
            if symbol not in order and symbol not in waiting:
                needs = self.needs[chosen[symbol].hypothesis] if symbol in chosen else ()
                parents = with_laws.parents(symbol, self.hypotheses)
                for earlier in (*self.dimensions[symbol], *needs, *parents):
                    place(earlier, waiting | {symbol})
                order[symbol] = None

        def rank(symbol: Sym) -> float:
            if symbol not in chosen and classes_of(symbol, self.hypotheses):
                return 1.5  # after the constants of its classes
            if symbol in chosen:
                return 3 if self._is_about_chance(chosen[symbol]) else 0
            return 3 if symbol in late else 2 if symbol.is_random else 0 if _is_size(symbol) else 1

        for symbol in sorted(self.symbols, key=rank):
            place(symbol, frozenset())
        return list(order)

    def _is_about_chance(self, definition: Definition) -> bool:
        return any(symbol.is_random for symbol in definition.hypothesis.free)

    def _ordered(self, order: Iterable[Sym]) -> Iterator[Sym]:
        for symbol in order:
            yield from self.dimensions[symbol]
            yield symbol

    def attempt(
        self, draws: Draws, sizes: Mapping[Sym, int], budget: Budget, start: Model | None = None
    ) -> Model | None:
        """One try, with these sizes if the hypotheses allow. Values in `start` are kept."""
        model = start or Model()
        order = self._working if self.failures % 3 else self._trusted
        if self.hypotheses and draws.style != "generic" and draws.chance(0.3):
            moved = draws.rng.choice(self.symbols or [None])
            order = sorted(order, key=lambda symbol: symbol == moved)
        closed = [h for h in self.hypotheses if all(s in model.values for s in self.needs[h])]
        if model.unmet(closed, budget) is not None:
            return None
        kept, retaken = set(model.values), set[Sym]()
        queue = list(self._ordered(order))[::-1]
        while queue:
            if (symbol := queue.pop()) in model.values:
                continue
            closing = self._closed(model.values.keys() | {symbol}, symbol)
            choice = Choice(
                symbol, model, closing, self.context, draws, budget, self.failures, self.hypotheses
            )
            offers = [d for d in self.offers[symbol] if d.hypothesis in closing]
            if draws.style != "generic" and draws.chance(0.5):
                # A function need not equal its bound.
                offers = [d for d in offers if has_equation(d.hypothesis)]
            if (extended := choice.make(offers, sizes.get(symbol))) is not None:
                model = extended
            elif len(retaken) < _MAX_RETAKEN and (loose := self._loose(choice, kept | retaken)):
                retaken.add(loose)
                values = {s: value for s, value in model.values.items() if s != loose}
                model = Model(values, model.defined, model.numbering)
                queue += (loose, symbol)
            else:
                self._learn(order, choice)
                return None
        if retaken:
            order = [symbol for symbol in model.values if symbol in self.dimensions]
        self._trusted, self._working, self.failures = list(order), list(order), 0
        return model

    def _closed(self, assigned: Set[Sym], symbol: Sym) -> list[Term]:
        """The hypotheses on a symbol that can be evaluated once these symbols have values."""
        return [h for h, needs in self.needs.items() if symbol in needs and assigned >= {*needs}]

    def _loose(self, failed: Choice, fixed: Set[Sym]) -> Sym | None:
        """A symbol of the failed hypotheses that no other value depends on yet."""
        assigned = failed.model.values.keys()
        candidates = (s for h in failed.closing for s in self.needs[h] if s in assigned)
        loose = [
            s
            for s in dict.fromkeys(candidates)
            if not (s in fixed or s.is_random or self._closed(assigned, s))
            and not any(s in dimensions for dimensions in self.dimensions.values())
        ]
        return failed.draws.rng.choice(loose) if loose else None

    def _learn(self, order: Sequence[Sym], failed: Choice) -> None:
        self.failures += 1
        rng = failed.draws.rng
        if not failed.closing:
            return
        blamed = (
            failed.blamed if failed.blamed and rng.random() < 0.7 else rng.choice(failed.closing)
        )
        dimensions = {d for symbol in self.needs[blamed] for d in self.dimensions[symbol]}
        movable = [s for s in self.needs[blamed] if s != failed.symbol and s not in dimensions]
        if self.failures % 3 == 1 and self.failures % 9 != 1:
            order = self._working
        self._working = list(order)
        if self.failures % 12 == 0:
            rng.shuffle(self._working)
        elif movable:
            # A symbol that few hypotheses mention is the freest to meet this one.
            weights = [sum(s in needs for needs in self.needs.values()) ** -3 for s in movable]
            self._working.remove(moved := rng.choices(movable, weights)[0])
            self._working.append(moved)


def _is_size(symbol: Sym) -> bool:
    is_plain = not (symbol.shape or symbol.lengths or symbol.arity or symbol.is_random)
    return is_plain and symbol.domain in ("size", "space")
