"""Putting definitions in place of names. Each way of choosing among them is one `Unfolding`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from operator import is_
from typing import NamedTuple

from symcheck.documents.algebra.reading.sketch import (
    MOMENTS,
    Use,
    binder,
    free_names,
    is_applied,
    is_capital,
    is_number,
    letter_of,
    node,
    spelled,
    uses,
)
from symcheck.documents.algebra.scope.lines import Line
from symcheck.documents.algebra.scope.matching import (
    Env,
    element,
    instantiated,
    matched,
    partials,
    variable_of,
    whole,
)
from symcheck.documents.algebra.scope.names import MAX_DEFINITIONS, Definition, Names
from symcheck.documents.claims import Skip
from symcheck.documents.maths.cursor import Attempt
from symcheck.documents.maths.readings import Reading
from symcheck.terms import build
from symcheck.terms.nodes import App, Bind, Num, Ref, Term

MAX_STEPS, MAX_SYMBOLIC_STEPS = 2_500, 400
"""For all the ways to unfold one relation: towards a number, and towards an identity."""
MAX_LENGTH = 60
"""Of a sum that is written out, and of a recurrence."""
MAX_DEPTH = 4
"""Of definitions within definitions."""

Shared = tuple[frozenset[Term], frozenset[str]]
"""The names that stand on both sides, and the labels of all on either."""
Option = tuple[Definition, Env]
"""A definition, with what its parameters stand for."""
_KEEP, _COORDINATES = "keep", "coordinates"
_SCALES = ("s", r"\sigma")
"""Those that are surely the positive root of their square."""


class Used(NamedTuple):
    definition: Definition
    reading: Reading
    is_parameter: bool
    """Whether it was reached through the definition of a function."""
    arguments: Env


class NoValue(Skip):
    def __init__(self) -> None:
        super().__init__("symbolic", "a name has no known value")


class Unfolding:
    """Towards a number if `shared` is None: every name must go.

    Otherwise towards an identity, and the names in `shared` are kept at first.
    """

    def __init__(self, names: Names, line: Line, attempt: Attempt, shared: Shared | None) -> None:
        self._names, self._line, self.attempt, self._shared = names, line, attempt, shared
        self.used: list[Used] = []
        self.used_on_left = 0
        self._side: Term | None = None
        """A whole side, which must not be justified by its own earlier statement."""
        self.steps, self.max_steps = 0, MAX_STEPS if shared is None else MAX_SYMBOLIC_STEPS
        self._squared: Term | None = None
        self._active: list[Term] = []
        self._in_moment = self._is_one_coordinate = False
        self.known_options: dict[object, list[Option]] = {}
        """Shared by all the ways to unfold one relation."""

    def side(self, term: Term) -> Term:
        self._side, self.used_on_left = term, len(self.used)
        return self.term(term, {})

    def ways_round(self) -> list[dict[str, str]]:
        """After a failure, the other answers to the questions that led to it."""
        leading = {_COORDINATES, *map(_question, self._active), *map(spelled, self._active)}
        return [way for way in self.attempt.untried if self._changed(way) in leading]

    def _changed(self, way: dict[str, str]) -> str:
        return next(key for key, answer in way.items() if self.attempt.choices[key] != answer)

    def term(self, term: Term, env: Env) -> Term:
        self.steps += 1
        if self.steps > self.max_steps:
            raise Skip("limit", "the definitions take too many steps to put in")
        if isinstance(term, Use):
            return self._use(term, env)
        if isinstance(term, Bind):
            return self._binder(term, env)
        if not isinstance(term, App) or not term.args or term.shape:
            return term
        if term.op in ("mul", "sqrt", *MOMENTS) and not env:
            found = self._names.definitions(term, self._line, False)
            options = [
                (d, env) for d in found if d.bodies and not (term is self._side and d.is_value)
            ]
            if body := self._chosen(term, options):
                return body
            if term.op in MOMENTS and self._shared is None:
                raise NoValue
        self._squared = term.args[0] if term.op == "pow" and term.args[1] == build.TWO else None
        outer, self._in_moment = self._in_moment, self._in_moment or term.op in MOMENTS
        args = tuple([self.term(arg, env) for arg in term.args])
        self._in_moment = outer
        if term.op == "pow" and args[1] == build.TWO and (square := _square_under(args[0])):
            return square
        return term if all(map(is_, args, term.args)) else App(term.op, args)

    def _binder(self, term: Bind, env: Env) -> Term:
        label = term.variables[0].name
        if self._shared is None and term.op == "sum" and (total := self._written_out(term, env)):
            return total
        fresh = label
        taken = {use.label for key, value in env.items() if key != label for use in uses(value)}
        while fresh in taken:
            fresh += "'"
        args = [self.term(arg, env) for arg in term.args]
        return binder(term.op, fresh, self.term(term.body, {**env, label: Use(fresh)}), *args)

    def _written_out(self, term: Bind, env: Env) -> Term | None:
        """A short sum, term by term. Values given for indices 1 to k fix an unknown length."""
        label, low = term.variables[0].name, whole(self.term(term.args[0], env))
        try:
            high = whole(self.term(term.args[1], env))
        except NoValue:
            if low != 1:
                raise
            return build.add(*self._while_given(term.body, label, env))
        if low is None or high is None or not 0 <= high - low < MAX_LENGTH:
            return None
        indices = map(build.number, range(low, high + 1))
        return build.add(*(self.term(term.body, {**env, label: index}) for index in indices))

    def _while_given(self, body: Term, label: str, env: Env) -> Iterator[Term]:
        if self.attempt.choose(_COORDINATES, "several", "one") == "one":
            self._is_one_coordinate = True
            yield self.term(body, {**env, label: build.ONE})
            self._is_one_coordinate = False
            return
        for index in count(1):
            used, active = len(self.used), len(self._active)
            try:
                yield self.term(body, {**env, label: Num(index)})
            except NoValue:
                if index <= 2:
                    raise
                del self.used[used:], self._active[active:]
                return

    def _use(self, use: Use, env: Env) -> Term:
        if use.label in env and use.is_plain:
            return env[use.label]
        is_squared = use is self._squared
        if env and use.below:
            use = Use(
                use.stem, [instantiated(i, env) for i in use.below], use.primes, use.arguments
            )
        options: list[Option] = []
        if self._names.has_stem(use.stem) and use.label not in env:
            sought = Use(use.stem, (), use.primes, use.arguments) if self._drops(use) else use
            options = self._options(sought, env)
            if not is_squared and letter_of(use.stem) not in _SCALES:
                options = [option for option in options if option[0].name is option[0].head]
            if body := self._chosen(sought, options, env):
                return body
        if self._shared is None:
            raise NoValue
        is_event = "#" in use.stem
        arguments = [instantiated(a, env) if is_event else self.term(a, env) for a in use.arguments]
        if all(map(is_, arguments, use.arguments)):
            return use
        return Use(use.stem, use.below, use.primes, arguments)

    def _drops(self, use: Use) -> bool:
        """With one coordinate, λ_1 is written λ."""
        return self._is_one_coordinate and use.below == (build.ONE,)

    def _options(self, use: Use, env: Env) -> list[Option]:
        is_lasting = is_applied(use) or any(map(is_applied, self._active))
        key = (use, is_lasting, not self._active and self._side, self._in_moment, *env.items())
        if (options := self.known_options.get(key)) is None:
            options = self.known_options[key] = self._find_options(use, env, is_lasting)
        return options

    def _find_options(self, use: Use, env: Env, is_lasting: bool) -> list[Option]:
        options: list[Option] = []
        sentence = None
        for definition in self._names.definitions(use, self._line, is_lasting):
            bound = matched(definition, use, env)
            if bound is None or not definition.bodies:
                continue
            is_restated = not self._active and definition.head == self._side
            if is_restated and (definition.is_value or use.primes):
                continue
            if definition.is_value and self._in_moment and is_capital(use.stem):
                continue
            if definition.is_value and options:
                # A value set in this very sentence outranks those of earlier ones.
                sentence = sentence or self._names.context.sentence_start(self._line.formula.start)
                latest = options[0][0]
                if latest.is_value and definition.line.start < sentence <= latest.line.start:
                    continue
            options.append((definition, bound))
            if len(options) == (MAX_DEFINITIONS if is_lasting else 2) or definition.line.is_stated:
                break
        return options

    def _chosen(self, term: Term, options: list[Option], env: Env | None = None) -> Term | None:
        is_recurrence = isinstance(term, Use) and any(map(is_number, term.below))
        is_too_deep = len(self._active) >= (MAX_LENGTH if is_recurrence else MAX_DEPTH)
        if not options or is_too_deep or term in self._active:
            return None
        answers = [str(id(definition)) for definition, _ in options]
        question = _question(term)
        if self.attempt.choices.get(question, _KEEP) not in (_KEEP, *answers):
            question = spelled(term)  # f(1) and f(2) were given one by one.
        if self._shared is None:
            answer = self.attempt.choose(question, *answers)
        elif self._is_kept_at_first(term, options[0][0]):
            answer = self.attempt.choose(question, _KEEP, answers[0])
        else:
            answer = self.attempt.choose(question, answers[0], _KEEP, *answers[1:2])
        if answer not in answers:
            return None
        definition, bound = options[answers.index(answer)]
        return self._instance(term, definition, bound, env or {})

    def _is_kept_at_first(self, term: Term, definition: Definition) -> bool:
        assert self._shared is not None
        on_both, on_either = self._shared
        if self._active:
            return definition.is_value or free_names(term) <= on_either
        return term in on_both

    def _instance(self, term: Term, definition: Definition, bound: Env, env: Env) -> Term:
        bodies = definition.bodies
        numbers = [str(number) for number in range(len(bodies))]
        reading = bodies[int(self.attempt.choose(f"reading {id(definition)}", *numbers))]
        name, is_parameter = definition.name, any(map(is_applied, self._active))
        below = {free for index in (name.below if name else ()) for free in free_names(index)}
        values = {k: v if k in below else self.term(v, env) for k, v in bound.items()}
        body = reading.term
        if isinstance(term, Use) and name:
            body = body if name.arguments else element(body, term, name)
            primed = [variable_of(definition) or ""] * (term.primes - name.primes)
            for variable in (*partials(name, term), *primed):
                body = binder("diff", variable, body, Use(variable))
        self.used.append(Used(definition, reading, is_parameter, values))
        self._active.append(term)
        body = self.term(body, {**env, **values})
        self._active.pop()
        if name and name is not definition.head:
            body = node("sqrt", body)
        return body if self._shared is None else Ref(spelled(term), (), body)


def unfoldings(
    make: Callable[[Attempt], Unfolding], names: Names, sides: tuple[Term, Term], limit: int
) -> Iterator[tuple[Unfolding, Term, Term]]:
    """Those that succeed, the likeliest first."""
    presets: list[dict[str, str]] = [{}]
    steps, known_options = 0, dict[object, list[Option]]()
    for number, preset in enumerate(presets):
        unfolding = make(Attempt(preset, names.habits))
        if number == limit or steps > unfolding.max_steps:
            return
        unfolding.steps, unfolding.known_options = steps, known_options
        try:
            yield unfolding, unfolding.side(sides[0]), unfolding.side(sides[1])
            presets += unfolding.attempt.untried
        except Skip:
            presets += unfolding.ways_round()
        steps = unfolding.steps


def _question(term: Term) -> str:
    return term.label + "'" * term.primes if isinstance(term, Use) else spelled(term)


def _square_under(term: Term) -> Term | None:
    """The value of s², where s has become the root of that."""
    root = build.unfolded(term)
    if not (isinstance(root, App) and root.op == "sqrt"):
        return None
    if isinstance(term, Ref):
        return Ref(f"{term.name}^2", (), root.args[0])
    return root.args[0] if isinstance(root.args[0], Num) else None
