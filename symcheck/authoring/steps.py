"""What a theorem's body says: hypotheses, steps and hints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from symcheck.authoring.convert import to_term, variable
from symcheck.authoring.formula import Formula
from symcheck.authoring.names import is_function, to_lambda
from symcheck.authoring.questions import has_dots
from symcheck.authoring.recorder import Recorder, recorder
from symcheck.authoring.scope import AuthoringError, author_frame, here, without_recording
from symcheck.authoring.symbols import Index
from symcheck.terms.build import is_statement, unfolded
from symcheck.terms.derivation import Assume, Hint, Link, Show, ranging
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import depends_on_outcome, walk


class Fact:
    """A hypothesis or a step, as `assume` and `show` return it."""

    def __init__(self, statements: Sequence[Term]) -> None:
        self._statements = statements  # one for each link of a chain

    def __repr__(self) -> str:
        return " and ".join(map(str, self._statements))

    def at(self, *values: Any) -> tuple[Hint, ...]:
        """A hint that applies it at values of its `forall` variables and free indices.

        Give the values in order, outermost first, or as a dictionary from variable to value.
        """
        general = {each: _quantified(each) for each in self._statements}
        order = list(dict.fromkeys(name for variables in general.values() for name in variables))
        if not order:
            raise AuthoringError(f"{self} has no forall and no free index to give a value to")
        if len(values) == 1 and isinstance(values[0], Mapping):
            with without_recording():
                names = [
                    plain_name(k if isinstance(k, str) else variable(k).name) for k in values[0]
                ]
            values = tuple(values[0].values())
        else:
            names = order[: len(values)]
        if not 0 < len(values) == len(names) or not set(names) <= set(order):
            raise AuthoringError(f"at takes values for {', '.join(order)}, the variables of {self}")
        given = dict(zip(names, map(to_term, values), strict=True))
        hints = []
        for statement, variables in general.items():
            pairs = [(symbol, given[name]) for name, symbol in variables.items() if name in given]
            if pairs:
                hints.append(Hint("instance", (statement, *(t for pair in pairs for t in pair))))
        return tuple(hints)


def _quantified(statement: Term) -> dict[str, Sym]:
    """The variables of the quantifiers that a statement opens with, by plain name."""
    match unfolded(statement):
        case Bind("forall", (symbol,), body):
            return {plain_name(symbol.name): symbol} | _quantified(body)
        case App("implies", (_, conclusion)):
            return _quantified(conclusion)
    return {}


def assume(*statements: Any) -> Any:
    """Add hypotheses to the whole theorem. A free index runs over its range.

    Returns a `Fact`, or for several statements a tuple of them.
    """
    theorem = recorder("assume")
    facts = []
    for statement in statements:
        links = _links(statement, "assume")
        terms = [ranging(theorem.spans(link.statement), link.statement) for link in links]
        for term, link in zip(terms, links, strict=True):
            _refuse_existence_on_an_event(term)
            theorem.items.append(Assume(term, link.place, theorem.model))
        facts.append(Fact(terms))
    return facts[0] if len(facts) == 1 else tuple(facts)


def _refuse_existence_on_an_event(hypothesis: Term) -> None:
    """`implies(X > 0, defined(log(X)))` looks idle, but would say that X > 0 almost surely."""
    for part in walk(hypothesis):
        if isinstance(part, App) and part.op == "implies" and depends_on_outcome(part.args[0]):
            for claim in walk(part.args[1]):
                if isinstance(claim, App) and claim.op == "defined" and claim.is_random:
                    raise AuthoringError(
                        f"{claim.args[0]} can be assumed to be defined only almost surely, and not "
                        f"just where {part.args[0]}; assume the condition that it needs instead"
                    )


def show(
    chain: Any, *, when: Any = (), note: str = "", by: Any = (), name: str | None = None
) -> Fact:
    """State a step: a chain of relations, or any statement. Each link is proved.

    `when` gives conditions for this step alone, `by` gives hints, and `name` names its result.
    """
    return _step("show", chain, when, note, by, name)


def conclude(
    chain: Any, *, when: Any = (), note: str = "", by: Any = (), name: str | None = None
) -> Fact:
    """A step that belongs in the theorem's statement. Without one, the last step does."""
    return _step("conclude", chain, when, note, by, name)


def admit(
    chain: Any, *, cite: str, when: Any = (), note: str = "", name: str | None = None
) -> Fact:
    """Take a step on trust, from the source that `cite` names. The theorem is then conditional."""
    return _step("admit", chain, when, note, (), name, citation(cite))


def _step(
    verb: str, chain: Any, when: Any, note: str, by: Any, name: str | None, cite: str | None = None
) -> Fact:
    theorem = recorder(verb)
    links = _links(chain, verb)
    conditions = tuple(link.statement for part in _several(when) for link in _links(part, "when"))
    hints = tuple(hint for part in _several(by) for hint in _several(part))
    if any(isinstance(hint, Fact) for hint in hints):
        raise AuthoringError("by= needs the values to apply it at, as in by=h.at(1)")
    if not all(isinstance(hint, Hint) for hint in hints):
        raise AuthoringError("by= takes cases(...), induction(...), lemma(...) or h.at(...)")
    if not isinstance(note, str) or not isinstance(name, str | None):
        raise AuthoringError("a step's note and name are strings")
    if name and any(isinstance(item, Show) and item.name == name for item in theorem.items):
        raise AuthoringError(f"two steps are named {name!r}")
    spans = theorem.spans(*(link.statement for link in links), *conditions)
    step = Show(links, spans, conditions, hints, note, cite, verb == "conclude", name)
    statements = [step.scoped(link.statement) for link in links]
    _check_indices(theorem, statements, hints)
    if has_dots(*statements):
        frame = author_frame()
        theorem.variables[links[0].place] = {**frame.f_locals, **frame.f_globals, **frame.f_locals}
    theorem.items.append(step)
    return Fact(statements)


def _check_indices(theorem: Recorder, statements: list[Term], hints: tuple[Hint, ...]) -> None:
    """An index in a value of `at` must be one that the step runs over."""
    bound = {v for part in walk(*statements) if isinstance(part, Bind) for v in part.variables}
    values = (value for hint in hints if hint.kind == "instance" for value in hint.args[2::2])
    for symbol in sorted({symbol for value in values for symbol in value.free} - bound, key=repr):
        if isinstance(theorem.origins.get(symbol), Index):
            raise AuthoringError(f"the hint has the index {symbol}, which the step does not")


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
