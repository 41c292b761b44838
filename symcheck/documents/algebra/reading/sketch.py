"""A formula as read, before it is known what its names stand for.

A sketch is a term in which everything is shaped like a scalar and each name is a `Use`. Beside the
operators of the term language it has `bars` (of a number or a matrix), `norm`, `matrix` (a grid),
and the binders `difference` (of two values), `at` (one value), `primitive` (an indefinite
integral), `limit-left` and `limit-both`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.text import text
from symcheck.terms.traverse import walk

MOMENTS = frozenset(("E", "var", "cov"))
INDEX_LETTERS = frozenset("ijklmn")


class Use(App):
    r"""A name with its subscripts, primes and arguments, such as `r'_j(\alpha)`."""

    __slots__ = ("arguments", "below", "label", "primes", "stem")

    def __init__(
        self, stem: str, below: Sequence[Term] = (), primes: int = 0, arguments: Sequence[Term] = ()
    ) -> None:
        self.stem, self.primes = stem, primes
        self.below, self.arguments = tuple(below), tuple(arguments)
        self.label = f"{stem}_{{{','.join(map(spelled, below))}}}" if below else stem
        """Without primes and arguments."""
        self.op, self.args = "name", (*below, *arguments)
        self._seal((stem, self.below, primes, self.arguments), (), self.args)

    @property
    def is_plain(self) -> bool:
        return not (self.primes or self.arguments)


def node(op: str, *args: Term) -> App:
    return App(op, args)


def binder(op: str, variable: str, body: Term, *args: Term) -> Bind:
    """`variable` is the label of the name that it binds."""
    return Bind(op, (Sym(variable),), body, args)


def spelled(term: Term) -> str:
    """A sketch in one line, with its names in LaTeX."""
    return text(_as_symbols(term)) if not isinstance(term, Use) else _spelled_use(term)


def shown(term: Term) -> str:
    """The same for a message, with its names in plain letters."""
    return text(_as_symbols(term)).replace("**", "^")


def _spelled_use(use: Use) -> str:
    arguments = list(map(spelled, use.arguments))
    if "#" in use.stem:
        pieces = use.label.split("#")
        return "".join(
            a + b for a, b in zip(pieces, (*arguments, *[""] * len(pieces)), strict=False)
        )
    return use.label + "'" * use.primes + (f"({', '.join(arguments)})" if arguments else "")


def _as_symbols(term: Term) -> Term:
    if isinstance(term, Use):
        return Sym(_spelled_use(term))
    if isinstance(term, App):
        return App(term.op, tuple(map(_as_symbols, term.args)))
    if isinstance(term, Bind):
        return Bind(term.op, term.variables, *_parts_as_symbols(term))
    return term


def _parts_as_symbols(term: Bind) -> tuple[Term, tuple[Term, ...]]:
    return _as_symbols(term.body), tuple(map(_as_symbols, term.args))


@lru_cache(maxsize=512)
def uses(*terms: Term) -> tuple[Use, ...]:
    return tuple(part for part in walk(*terms) if isinstance(part, Use))


@lru_cache(maxsize=512)
def operators(*terms: Term) -> frozenset[str]:
    return frozenset(part.op for part in walk(*terms) if isinstance(part, App | Bind))


@lru_cache(maxsize=512)
def free_names(term: Term) -> frozenset[str]:
    """The labels of the names that a value depends on. Of `x_i` under a sum over i, `x_`."""
    found: set[str] = set()
    _collect(term, frozenset(), found)
    return frozenset(found)


def _collect(term: Term, bound: frozenset[str], found: set[str]) -> None:
    if isinstance(term, Use):
        if term.label not in bound:
            is_indexed = bound and any(use.label in bound for use in uses(*term.below))
            found.add(f"{term.stem}_" if is_indexed else term.label)
        for argument in term.arguments:
            _collect(argument, bound, found)
    elif isinstance(term, App):
        for argument in term.args:
            _collect(argument, bound, found)
    elif isinstance(term, Bind):
        _collect(term.body, bound | {term.variables[0].name}, found)
        for argument in term.args:
            _collect(argument, bound, found)
    elif isinstance(term, Ref):
        _collect(term.body, bound, found)


def is_applied(term: Term) -> bool:
    return isinstance(term, Use) and bool(term.arguments)


def is_number(term: Term) -> bool:
    """Whether it is one numeral, with or without a sign."""
    return isinstance(term.args[0] if is_op(term, "neg") and isinstance(term, App) else term, Num)


def is_op(term: Term, *ops: str) -> bool:
    return isinstance(term, App | Bind) and term.op in ops


def letter_of(stem: str) -> str:
    r"""The letter under any accents and fonts: `\beta` of `\hat{\beta}^*`."""
    return stem.partition("^")[0].rpartition("{")[2].rstrip("}")


def is_capital(stem: str) -> bool:
    letter = letter_of(stem)
    return letter.lstrip("\\")[:1].isupper() and (len(letter) == 1 or letter[0] == "\\")
