"""The decorators `@theorem`, `@model` and `@definition`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache, cached_property, partial, wraps
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar, overload

from sympy.core.cache import clear_cache

from symcheck.authoring.convert import to_sympy
from symcheck.authoring.faults import fault
from symcheck.authoring.formula import Formula
from symcheck.authoring.recorder import Recorder, recorder
from symcheck.authoring.results import right_side, step_named
from symcheck.authoring.rewrite import Body
from symcheck.authoring.scope import AuthoringError, Scope, within
from symcheck.terms.derivation import Derivation, Fault, Item, Place, Show
from symcheck.terms.nodes import Sym, Term
from symcheck.terms.text import plain_name

if TYPE_CHECKING:
    from symcheck.prover import Prover
    from symcheck.verdicts import TheoremResult, Verdict

KINDS = ("theorem", "proposition", "lemma", "corollary", "example", "exercise")
REGISTRY = "__symcheck_theorems__"
"""The global in which a module lists the theorems that it defines, in order."""
_Result = TypeVar("_Result")
_NUMBERS = count()
_RESULTS: dict[int, tuple[object, Theorem, str | None]] = {}
"""Where each result came from, by identity, since a SymPy expression can carry nothing extra."""


class NotProved(RuntimeError):
    """A result was asked of a theorem that is not proved."""


@cache
def shared_prover() -> Prover:
    from symcheck.prover import Prover

    return Prover()


def origin_of(result: object) -> tuple[Theorem, str | None] | None:
    """The theorem and the step that last gave back this very object."""
    return _RESULTS[id(result)][1:] if id(result) in _RESULTS else None


def title_and_prose(docstring: str | None) -> tuple[str, str]:
    title, _, prose = inspect.cleandoc(docstring or "").partition("\n")
    return title.strip().removesuffix("."), prose.strip()


class Theorem:
    """A derivation. Its body is run, and then proved, only when something is asked of it."""

    def __init__(self, function: Callable[[], object], kind: str, name: str | None) -> None:
        self._body = Body(function, frozen=True)
        self.name, self.kind, self.__doc__ = name or function.__name__, kind, function.__doc__
        self._scope = Scope()
        self._running, self._number = False, next(_NUMBERS)
        self._body.function.__globals__.setdefault(REGISTRY, []).append(self)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"

    def _repr_html_(self) -> str:
        from symcheck.export.notebook import theorem_html

        return theorem_html(self.derivation, self.report)

    @cached_property
    def place(self) -> Place:
        """The line of its `def`."""
        return self._body.source.place_of(self._body.function.__code__)

    @cached_property
    def derivation(self) -> Derivation:
        if self._running:
            raise AuthoringError(f"{self.name} is used in its own proof")
        self._read_earlier()
        self._running = True
        try:
            return self.described(self._read())
        except (Exception, SystemExit) as error:
            filename = self._body.function.__code__.co_filename
            return self.described((), fault(error, filename, self.place.line))
        finally:
            self._running = False

    def _read_earlier(self) -> None:
        """Read the theorems that this one names, oldest first, so that a long line of theorems
        that each use the last does not overflow the stack."""
        unread: dict[Theorem, None] = {}
        stack = [self]
        while stack:
            for other in stack.pop()._body.mentioned():
                if isinstance(other, Theorem) and other not in unread and other._is_unread():
                    unread[other] = None
                    stack.append(other)
        for other in sorted(unread, key=lambda other: other._number):
            _ = other.derivation

    def _is_unread(self) -> bool:
        return "derivation" not in vars(self) and not self._running

    def described(self, items: tuple[Item, ...], fault: Fault | None = None) -> Derivation:
        title, prose = title_and_prose(self.__doc__)
        return Derivation(self.name, self.place, items, title, prose, self.kind, fault)

    def _read(self) -> tuple[Item, ...]:
        if self.kind not in KINDS:
            raise AuthoringError(f"kind must be one of {', '.join(KINDS)}, not {self.kind!r}")
        function = self._body.function
        if function.__code__.co_argcount > len(function.__defaults__ or ()):
            raise AuthoringError('a theorem takes no arguments; declare symbols as x = real("x")')
        theorem = self._run(set())
        if theorem.late_sizes:
            theorem = self._run(theorem.late_sizes)
        self._scope = theorem
        return theorem.finish(self.place)

    def _run(self, sizes: set[Any]) -> Recorder:
        theorem = Recorder(sizes)
        with within(theorem):
            self._body()
        return theorem

    @cached_property
    def report(self) -> TheoremResult:
        """The verdict on each step."""
        return shared_prover().prove(self.derivation)

    @property
    def verdict(self) -> Verdict:
        return self.report.verdict

    @property
    def symbols(self) -> dict[str, Any]:
        r"""Its symbols by plain name ("alpha" for \alpha), as they were declared."""
        self._raise_if_unread()
        return {
            plain_name(symbol.name): Formula(origin) if isinstance(origin, Sym) else origin
            for symbol, origin in self._scope.origins.items()
        }

    @property
    def result(self) -> Any:
        """What its last conclusion ends in, as a SymPy expression."""
        return self._in_sympy(None)

    def __getitem__(self, name: str) -> Any:
        """What the step of that name ends in, or what `let` gave that name, in SymPy."""
        return self._in_sympy(name)

    def formula(self, name: str | None = None) -> Formula:
        """A result as it was written, for `lambdify` or another theorem."""
        with within(self._scope):
            return self._given(Formula(self._proved(name)), name)

    def _in_sympy(self, name: str | None) -> Any:
        term = self._proved(name)
        # SymPy's cache would hand the same object to whoever builds an equal expression.
        clear_cache()
        result = to_sympy(term, self._scope.origins)
        clear_cache()
        return self._given(result, name)

    def _given(self, result: _Result, name: str | None) -> _Result:
        _RESULTS[id(result)] = result, self, name
        return result

    def _raise_if_unread(self) -> None:
        if problem := self.derivation.fault:
            raise NotProved(f"{problem.place.path}:{problem.place.line}: {problem.message}")

    def _proved(self, name: str | None) -> Term:
        self._raise_if_unread()
        step = self.step(name)
        if self.verdict != "proved":
            worst = next(s for s in self.report.steps if s.outcome.verdict == self.verdict)
            raise NotProved(
                f"{self.name} is {self.verdict}, so it has no result to give: "
                f"{worst.place.path}:{worst.place.line}: {worst.outcome.message}"
            )
        return right_side(step) or step.links[-1].statement

    def step(self, name: str | None) -> Show:
        """A step or a definition by name, or else the last conclusion; proved or not."""
        return step_named(self.derivation, name)


@overload
def theorem(function: Callable[[], object], /) -> Theorem: ...
@overload
def theorem(
    *, kind: str = ..., name: str | None = ...
) -> Callable[[Callable[[], object]], Theorem]: ...
def theorem(function: Any = None, /, *, kind: str = "theorem", name: str | None = None) -> Any:
    """Mark a derivation. Its docstring's first line is the title, and the rest is prose."""
    if function is None:
        return partial(Theorem, kind=kind, name=name)
    return Theorem(function, kind, name)


def definition(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a helper, so that its formulas are kept as written, like a theorem's."""
    body = Body(function, frozen=False)

    @wraps(function)
    def defined(*args: Any, **options: Any) -> Any:
        return body(*args, **options)

    return defined


def model(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark symbols, hypotheses and names that several theorems share.

    Calling it in a theorem replays them. It gives back what it returns, or else its variables as
    attributes.
    """
    body = Body(function, frozen=True, returns_names=True)
    title, prose = title_and_prose(function.__doc__)
    heading = f"{title or function.__name__.replace('_', ' ')}\n{prose}".strip()

    @wraps(function)
    def replay(*args: Any, **options: Any) -> Any:
        theorem = recorder(f"the model {function.__name__}")
        if not (args or options) and body in theorem.replayed:
            return theorem.replayed[body]
        outer, theorem.model = theorem.model, heading
        try:
            names = body(*args, **options)
        finally:
            theorem.model = outer
        if not (args or options):
            theorem.replayed[body] = names
        return names

    return replay
