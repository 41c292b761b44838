"""Which random values the hypotheses tie together, so that one's law may bear on another's means.

Only the means of a value that is tied to no stated law are taken to be finite.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from symcheck.terms.build import infinite_side, unfolded
from symcheck.terms.definedness import conditions
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS, record
from symcheck.terms.traverse import walk

_OF_LAWS = ("independent", "independent_given", "normal", "distributed", "iid")


def values(term: Term) -> Iterator[tuple[Sym, Term]]:
    """Each random symbol whose value a term reads, with the element or entry that it reads."""
    match root := unfolded(term):
        case _ if not term.is_random:
            return
        case Sym():
            yield root, root
        case App("item" | "entry", (Sym() as symbol, *at)) if not any(i.is_random for i in at):
            yield symbol, root
        case App(op, args) if op not in _OF_LAWS:
            yield from (pair for arg in args[: 1 if op == "E" else None] for pair in values(arg))
        case Bind(_, _, body, args):
            yield from (pair for part in (body, *args) for pair in values(part))


def through_laws(hypotheses: Sequence[Term]) -> list[Term]:
    """Terms whose values may be tied by what is said of means and laws, as in P(X == Y) == 1.

    A term is affine if the tie can only be so, as it is for Cov(X, Y) == 1.
    """
    parts = list(walk(*hypotheses))
    found = [tie for part in parts for tie in _ties(part)]
    for part in parts:
        match part:
            case App("distributed", (subject, law, _, *_)):
                # If its value is tied to a second law, what it is given must make the two agree.
                others = [each for each in parts if each != part]
                if _reached(others, [*hypotheses, *found]) & _symbols(subject):
                    found.append(App("group", (subject, law)))
    return [each for each in found if len(set(values(each))) > 1]


def through_domains(hypothesis: Term) -> list[Term]:
    """The ties that it makes by being defined, as Z == sqrt(X - Y) does between X and Y."""
    return [each for each in conditions(hypothesis) if len(set(values(each))) > 1]


def tied_to_laws(hypotheses: Sequence[Term]) -> set[Sym]:
    """The symbols that have a stated law, and those that a chain of ties leads to from them."""
    return _reached(walk(*hypotheses), [*hypotheses, *through_laws(hypotheses)])


def tied_to(symbols: Iterable[Sym], ties: Iterable[Term]) -> set[Sym]:
    """Those symbols, and all that a chain of these terms joins to them."""
    found = set(symbols)
    groups = list(map(_symbols, ties)) if found else []
    while reached := [group for group in groups if group & found and group - found]:
        found.update(*reached)
    return found


def suppositions(statement: Term) -> list[Term]:
    """The conditions of the implications in a statement."""
    return [
        part.args[0] for part in walk(statement) if isinstance(part, App) and part.op == "implies"
    ]


def _symbols(term: Term) -> set[Sym]:
    return {symbol for symbol, _ in values(term)}


def _reached(statements: Iterable[Term], ties: Iterable[Term]) -> set[Sym]:
    """The symbols whose laws these statements give, and all that are tied to them."""
    found = {s for each in statements for subject in _subjects(each) for s in _symbols(subject)}
    return tied_to(found, ties)


def _ties(part: Term) -> list[Term]:
    match part:
        case App(op) if op in MOMENTS:
            return [_averaged(part)]
        case App("independent" | "independent_given", objects) | App("iid", (_,) as objects):
            return [each for whole in objects for each in _members(whole)]
        case Bind(op, _, body, ends) if _is_endless(op, ends):
            # Endlessly many means can fix a law, as P(X <= x) does for all x.
            means = (each for each in walk(body) if isinstance(each, App) and each.op in MOMENTS)
            return [App("group", tuple(map(_averaged, means)))]
    return []


def _is_endless(op: str, ends: tuple[Term, ...]) -> bool:
    is_over_reals = record(op, is_binder=True).chance == "uncountable"
    return is_over_reals or not ends or any(map(infinite_side, ends))


def _subjects(statement: Term) -> tuple[Term, ...]:
    match statement:
        case App("normal", subjects):
            return subjects
        case App("distributed" | "iid", (subject, _, *_)):
            return (subject,)
    return ()


def _members(whole: Term) -> list[Term]:
    match root := unfolded(whole):
        case App("group", parts):
            return [each for part in parts for each in _members(part)]
    return [root]


def _averaged(moment: App) -> Term:
    """What it is a moment of. A mean of the second degree ties no more than its factors do."""
    match moment.op, unfolded(moment.args[0]):
        case "E", (
            App("mul" | "dot", (_, _) as parts)
            | App("abs" | "norm2" | "indicator", parts)
            | App("pow", (_, Num(2)) as parts)
        ):
            return App("group", parts)
        case "E", body:
            return body
    return App("group", moment.args)
