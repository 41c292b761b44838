"""What a theorem's body says: hypotheses, steps, hints and values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from symcheck.authoring.convert import grid, to_term, variable
from symcheck.authoring.formula import Formula
from symcheck.authoring.names import is_function, to_lambda
from symcheck.authoring.recorder import recorder
from symcheck.authoring.scope import SCOPE, AuthoringError, here
from symcheck.terms.build import OO, ShapeError, apply, bind, is_statement
from symcheck.terms.derivation import Assume, Example, Hint, Link, Show
from symcheck.terms.nodes import App, Num, Sym, Term


def assume(*statements: Any) -> None:
    """Add hypotheses to the whole theorem. A free index runs over its range."""
    theorem = recorder("assume")
    for statement in statements:
        for link in _links(statement, "assume"):
            term = link.statement
            for span in reversed(theorem.spans(term)):
                term = bind("forall", span.index, term, span.low, span.high)
            theorem.items.append(Assume(term, link.place, theorem.model))


def show(
    chain: Any, *, when: Any = (), note: str = "", by: Any = (), name: str | None = None
) -> None:
    """State a step: a chain of relations, or any statement. Each link is proved.

    `when` gives conditions for this step alone, `by` gives hints, and `name` names its result.
    """
    _step("show", chain, when, note, by, name)


def conclude(
    chain: Any, *, when: Any = (), note: str = "", by: Any = (), name: str | None = None
) -> None:
    """A step that belongs in the theorem's statement. Without one, the last step does."""
    _step("conclude", chain, when, note, by, name)


def admit(
    chain: Any, *, cite: str, when: Any = (), note: str = "", name: str | None = None
) -> None:
    """Take a step on trust, from the source that `cite` names. The theorem is then conditional."""
    _step("admit", chain, when, note, (), name, _citation(cite))


def _step(
    verb: str, chain: Any, when: Any, note: str, by: Any, name: str | None, cite: str | None = None
) -> None:
    theorem = recorder(verb)
    links = _links(chain, verb)
    conditions = tuple(link.statement for part in _several(when) for link in _links(part, "when"))
    hints = _several(by)
    if not all(isinstance(hint, Hint) for hint in hints):
        raise AuthoringError("by= takes cases(...), induction(...) or lemma(...)")
    if not isinstance(note, str) or not isinstance(name, str | None):
        raise AuthoringError("a step's note and name are strings")
    if name and any(isinstance(item, Show) and item.name == name for item in theorem.items):
        raise AuthoringError(f"two steps are named {name!r}")
    spans = theorem.spans(*(link.statement for link in links), *conditions)
    theorem.items.append(
        Show(links, spans, conditions, hints, note, cite, verb == "conclude", name)
    )


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, tuple | list) else (value,)


def _links(statement: Any, verb: str) -> tuple[Link, ...]:
    term = to_term(statement)
    if not is_statement(term):
        raise AuthoringError(f"{verb} needs a statement such as a == b, and {term} is a value")
    return (statement.links if isinstance(statement, Formula) else ()) or (Link(term, here()),)


def _citation(text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise AuthoringError("what is admitted needs a citation")
    return text


def cases(first: Any, *others: Any) -> Hint:
    """Prove a step in each of the cases, which must cover everything."""
    statements = tuple(map(to_term, (first, *others)))
    if not all(map(is_statement, statements)):
        raise AuthoringError("each case is a statement, as in cases(x < 0, x >= 0)")
    return Hint("cases", statements)


def induction(size: Any) -> Hint:
    """Prove a step by induction on a size."""
    symbol = variable(size)
    if symbol.domain not in ("size", "integer") or symbol.lengths:
        raise AuthoringError(f"induction needs a size, and {symbol} is not one")
    return Hint("induction", (symbol,))


def lemma(name: str, *args: Any) -> Hint:
    """Apply one of the named lemmas by hand."""
    if not isinstance(name, str):
        raise AuthoringError("lemma takes a lemma's name; for a theorem of your own, see use")
    terms = tuple(to_lambda(arg) if is_function(arg) else to_term(arg) for arg in args)
    return Hint("lemma", terms, name)


def instance(values: Mapping[Any, Any]) -> None:
    """Fix symbols' values for a worked example. A list also fixes its sequence's length."""
    theorem = recorder("instance")
    for equation in value_equations(values):
        known = (item.statement for item in theorem.items if isinstance(item, Assume))
        if equation not in known:
            theorem.items.append(Assume(equation, here(), theorem.model, _is_value(equation)))


def example(values: Mapping[Any, Any] | None = None, *, admit: str | None = None) -> None:
    """Give values that meet the hypotheses, or admit, with a citation, that some do."""
    theorem = recorder("example")
    if values is None and admit is None:
        raise AuthoringError('example takes values, or admit="citation"')
    equations = tuple(filter(_is_value, value_equations({} if values is None else values)))
    theorem.items.append(Example(equations, here(), None if admit is None else _citation(admit)))


def _is_value(equation: App) -> bool:
    target = equation.args[0]
    return isinstance(target, Sym) or (isinstance(target, App) and target.op in ("item", "entry"))


def value_equations(values: Mapping[Any, Any]) -> list[App]:
    if not isinstance(values, Mapping):
        raise AuthoringError("values are given as a dictionary, as in {m: 2, x: [1, 0.25]}")
    sizes: dict[Term, Term] = {}
    pairs = [pair for key, value in values.items() for pair in _pairs(to_term(key), value, sizes)]
    for target, value in pairs:
        if target in sizes and sizes.pop(target) != value:
            raise AuthoringError(f"{target} is given as {value}, but a list has another length")
    equations = [apply("eq", target, value) for target, value in pairs]
    for equation in equations:
        if not _is_value(equation) or recorder("instance").spans(equation):
            raise AuthoringError(f"{equation.args[0]} is no symbol or single element; use assume")
    return [*(apply("eq", size, value) for size, value in sizes.items()), *equations]


def _pairs(
    target: Term, value: Any, sizes: dict[Term, Term], at: tuple[Term, ...] = ()
) -> Iterator[tuple[Term, Term]]:
    lengths = target.lengths if isinstance(target, Sym) else ()
    if len(at) < len(lengths):
        if not isinstance(value, list | tuple) or not value:
            raise AuthoringError(f"{target} is a sequence, so its value is a list")
        _fix(lengths[len(at)], Num(len(value)), target, sizes)
        for number, part in enumerate(value, 1):
            yield from _pairs(target, part, sizes, (*at, Num(number)))
        return
    term = grid(value) if target.shape and isinstance(value, list | tuple) else to_term(value)
    for size, actual in zip(target.shape, term.shape, strict=False):
        if isinstance(actual, Num):
            _fix(size, actual, target, sizes)
    yield (apply("item", target, *at) if at else target), term


def _fix(size: Term, actual: Term, target: Term, sizes: dict[Term, Term]) -> None:
    expected = size if isinstance(size, Num) or size == OO else sizes.setdefault(size, actual)
    if expected != actual:
        raise ShapeError(
            f"the value of {target} has a size of {actual}, where {expected} is needed"
        )


@dataclass(frozen=True)
class Balanced:
    """The optimal order of a tuning parameter and the rate there. Unpacks as those two."""

    point: Formula
    rate: Formula
    depends_on: tuple[Formula, ...]
    """The symbols that the hidden constants may depend on."""

    def __iter__(self) -> Iterator[Formula]:
        return iter((self.point, self.rate))


def balance(f: Any, k: Any, n: Any) -> Balanced:
    """Find the order of k that minimises a sum of powers as n grows. A step must still prove it."""
    from symcheck.search.balance import balance as search

    items = getattr(SCOPE.get(), "items", ())
    hypotheses = [item.statement for item in items if isinstance(item, Assume)]
    try:
        found = search(to_term(f), variable(k), variable(n), hypotheses)
    except ShapeError:
        raise
    except ValueError as error:
        raise AuthoringError(str(error)) from error
    depends_on = tuple(map(Formula, found.depends_on))
    return Balanced(Formula(found.point), Formula(found.rate), depends_on)
