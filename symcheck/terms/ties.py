"""Which random values the hypotheses tie together, so that one's law may bear on another's means.

Only the means of a value that is tied to no stated law are taken to be finite.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from symcheck.terms.build import unfolded
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.traverse import walk


def values(term: Term) -> Iterator[tuple[Sym, Term]]:
    """Each random symbol whose value a term reads, with the element or entry that it reads."""
    match root := unfolded(term):
        case _ if not term.is_random:
            return
        case Sym():
            yield root, root
        case App("item" | "entry", (Sym() as symbol, *at)) if not any(i.is_random for i in at):
            yield symbol, root
        case App(op, args) if op not in ("independent", "normal", "distributed", "iid"):
            yield from (pair for arg in args[: 1 if op == "E" else None] for pair in values(arg))
        case Bind(_, _, body, args):
            yield from (pair for part in (body, *args) for pair in values(part))


def through_laws(hypotheses: Sequence[Term]) -> list[Term]:
    """Terms whose values may be tied by what is said of means and laws, as in P(X == Y) == 1.

    A term is affine if the tie can only be so, as it is for Cov(X, Y) == 1.
    """
    found: list[Term] = []
    parts = list(walk(*hypotheses))
    subjects = Counter(each for part in parts for each in _subjects(part))
    for part in parts:
        match part:
            case App(op) if op in MOMENTS:
                found.append(_averaged(part))
            case App("independent", objects):
                found += [each for whole in objects for each in _members(whole)]
            case App("distributed", (subject, law, _, *_)) if subjects[subject] > 1:
                # What it is given must make its two laws agree.
                found.append(App("group", (subject, law)))
            case Bind("forall", (Sym(_, domain),), body, ()) if domain not in ("integer", "size"):
                means = (each for each in walk(body) if isinstance(each, App))
                found.append(App("group", tuple(_averaged(m) for m in means if m.op in MOMENTS)))
    return [each for each in found if len(set(values(each))) > 1]


def tied_to_laws(hypotheses: Sequence[Term]) -> set[Sym]:
    """The symbols that have a stated law, and those that a chain of ties leads to from them."""
    subjects = (each for part in walk(*hypotheses) for each in _subjects(part))
    found = {symbol for each in subjects for symbol, _ in values(each)}
    ties = [*hypotheses, *through_laws(hypotheses)] if found else []
    groups = [{symbol for symbol, _ in values(tie)} for tie in ties]
    while reached := [group for group in groups if group & found and group - found]:
        found.update(*reached)
    return found


def suppositions(statement: Term) -> list[Term]:
    """The conditions of the implications in a statement."""
    return [
        part.args[0] for part in walk(statement) if isinstance(part, App) and part.op == "implies"
    ]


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
