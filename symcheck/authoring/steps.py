"""What a theorem's body says: hypotheses, steps and hints."""

from __future__ import annotations

from typing import Any

from symcheck.authoring.convert import to_term, variable
from symcheck.authoring.formula import Formula
from symcheck.authoring.names import is_function, to_lambda
from symcheck.authoring.recorder import recorder
from symcheck.authoring.scope import AuthoringError, here
from symcheck.terms.build import is_statement
from symcheck.terms.derivation import Assume, Hint, Link, Show, ranging


def assume(*statements: Any) -> None:
    """Add hypotheses to the whole theorem. A free index runs over its range."""
    theorem = recorder("assume")
    for statement in statements:
        for link in _links(statement, "assume"):
            term = ranging(theorem.spans(link.statement), link.statement)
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
    _step("admit", chain, when, note, (), name, citation(cite))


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


def citation(text: object) -> str:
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
