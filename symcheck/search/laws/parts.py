"""The parts of a term or a hypothesis that a rule about laws may apply to."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from symcheck.kernel.lemmas.law_rules import Rule
from symcheck.terms import laws
from symcheck.terms.build import (
    ONE,
    TWO,
    add,
    apply,
    bind,
    div,
    is_statement,
    mul,
    number,
    unfolded,
)
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import children, walk

MAX_PARTS = 12
AFFINE = ("c*x + d", "x*c + d", "dot(c, x) + d", "c*x")
_SPECIAL = ("log", "floor", "tan", "min")
"""Functions that no other way of writing a term brings in."""


def has_root(term: Term, op: str) -> bool:
    root = unfolded(term)
    return isinstance(root, App) and root.op == op


def is_square(term: Term) -> bool:
    return isinstance(term, App) and term.op == "pow" and term.args[1] == TWO


def factors_of(term: Term) -> list[Term]:
    return (
        [f for arg in children(unfolded(term)) for f in factors_of(arg)]
        if has_root(term, "mul")
        else [term]
    )


def is_affine(rule: Rule) -> bool:
    return rule.value in (*AFFINE, "1 - x", "-x", "2*x - 1", "(x + 1)/2", "n - x", "x + 1 - 2*s")


def may_give(rule: Rule, term: Term) -> bool:
    """Whether the term has the special functions that the rule's value has, and no steps."""
    ours = {part.op for part in walk(term) if isinstance(part, App) and part.is_random}
    needed = {name for name in _SPECIAL if f"{name}(" in rule.value}
    return (
        rule.value not in AFFINE
        and needed <= ours
        and ("indicator" not in ours or "y" in rule.value)
    )


def constants_for(rule: Rule, term: Term) -> list[tuple[Term, ...]]:
    """Values for c, where it is an exponent or a position."""
    apps = [part for part in walk(term) if isinstance(part, App) and part.is_random]
    if rule.value == "x**c":
        roots = [(div(ONE, TWO),)] * any(part.op == "sqrt" for part in apps)
        return [*(part.args[1:] for part in apps if part.op == "pow"), *roots, (number(-1),)]
    return [part.args[1:2] for part in apps if part.op == "entry"] if rule.value == "x[c]" else [()]


def random_parts(term: Term) -> list[Term]:
    """The random parts, outer ones first, with the first terms of a sum or product as one."""
    found: list[Term] = []
    for part in children(term) if isinstance(term, App) and term.op != "item" else ():
        part = unfolded(part)
        if part.is_random and not (is_statement(part) or (isinstance(part, Sym) and part.lengths)):
            found.append(part)
    if isinstance(term, App) and term.op in ("add", "mul") and len(found) > 2:
        found.insert(0, (add if term.op == "add" else mul)(*found[:-1]))
    return list(dict.fromkeys((*found, *(inner for part in found for inner in random_parts(part)))))


def leaves(term: Term) -> set[Term]:
    """The random scalars that a term is a function of. A binder or a matrix counts as one."""
    match root := unfolded(term):
        case _ if not root.is_random:
            return set()
        case App(op, args) if op not in ("item", "entry", "E") and not any(a.shape for a in args):
            return set[Term]().union(*map(leaves, args))
    return {root}


def statements_in(given: Term) -> Iterator[Term]:
    """The `distributed` statements in a hypothesis, each under its quantifiers."""
    match root := unfolded(given):
        case App("distributed"):
            yield root
        case App("iid", (whole, law)):
            member, spans = laws.member(whole)
            yield laws.for_each(spans, apply("distributed", member, law))
        case App("and", parts):
            yield from (each for part in parts for each in statements_in(part))
        case Bind("forall", variables, body, ends):
            yield from (bind("forall", variables, each, *ends) for each in statements_in(body))


def positions(subject: Term, variables: list[Sym], term: Term) -> list[tuple[Term, ...]]:
    """Values for the variables, from the indices at which the term reads a random symbol."""
    if not variables:
        return [()]
    reads = (p for p in walk(term) if isinstance(p, App) and p.op in ("item", "entry"))
    at = [i for p in reads if p.args[0] in subject.free and p.free <= term.free for i in p.args[1:]]
    return list(product(dict.fromkeys(at), repeat=len(variables)))[:MAX_PARTS]
