"""Kernel proofs of lines that are large, but are instances of something small."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from symcheck.deriving.working.likeness import shape_of
from symcheck.deriving.working.setting import LINE, Setting
from symcheck.kernel.context import Stuck
from symcheck.kernel.proof import Proof, Scope
from symcheck.prover import Prover
from symcheck.search.strategy import Search
from symcheck.terms.build import ZERO, add, apply, div, unfolded
from symcheck.terms.nodes import App, Domain, Num, Sym, Term
from symcheck.terms.templates import instantiated
from symcheck.terms.traverse import children, substitute


@cache
def _general(given: tuple[Term, ...], statement: Term) -> Proof | None:
    return Prover(given).prove(statement)


def instance(
    here: Setting, given: Sequence[Term], statement: Term, values: Mapping[Sym, Term]
) -> Term | None:
    """The statement at the values, if it follows from what is `given`, and that holds there."""
    with suppress(Stuck):
        if general := _general(tuple(given), statement):
            used = {s: v for s, v in values.items() if s in statement.free}
            return here.deriver.prover.scope.by_theorem([general], used, _signed)[0].statement
    return None


def adds_up(here: Setting, facts: Sequence[App], claim: App, rest: Sequence[Term]) -> bool:
    """Whether the claim is the sum of established inequalities, with the `rest` on both sides."""
    lefts, rights = ([Sym(f"{c}{k}") for k in range(len(facts))] for c in "uv")
    given = [apply(claim.op, *pair) for pair in zip(lefts, rights, strict=True)]
    shared = [Sym(f"w{k}") for k in range(len(rest))]
    values = [*(f.args[0] for f in facts), *(f.args[1] for f in facts), *rest]
    general = apply(claim.op, add(*lefts, *shared), add(*rights, *shared))
    mapping = dict(zip((*lefts, *rights, *shared), values, strict=True))
    found = instance(here.knowing(*facts), given, general, mapping)
    return found is not None and shape_of(found) == shape_of(claim)


def hoelder(here: Setting, tops: Sequence[Term], bottoms: Sequence[Term]) -> bool:
    """Whether Σ x³/y² ≥ (Σ x)³/(Σ y)² at these values, from a tangent to each term."""
    x, y, t = Sym("x", "nonnegative"), Sym("y", "positive"), Sym("t", "nonnegative")
    tangent = instantiated("x**3 / y**2 >= 3 * t**2 * x - 2 * t**3 * y", {"x": x, "y": y, "t": t})
    xs, ys = ([Sym(f"{s.name}{k}", s.domain) for k in range(len(tops))] for s in (x, y))
    values = dict(zip((*xs, *ys), (*tops, *bottoms), strict=True))
    points = [{x: u, y: v, t: div(add(*xs), add(*ys))} for u, v in zip(xs, ys, strict=True)]
    given = [substitute(tangent, point) for point in points]
    actual = ({s: substitute(v, values) for s, v in point.items()} for point in points)
    if not all(instance(here, [], tangent, point) for point in actual):
        return False
    total = instantiated("x**3 / y**2", {"x": add(*xs), "y": add(*ys)})
    return _general((), apply("eq", add(*(children(each)[1] for each in given)), total)) is not None


def is_nonnegative(here: Setting, term: Term) -> bool:
    with suppress(Stuck):
        return bool(_signed(here.deriver.prover.scope, apply("ge", term, ZERO)))
    return False


def _signed(scope: Scope, statement: Term) -> Proof:
    """A sign from those of the parts as they are written, which multiplying out would hide."""
    if isinstance(statement, App) and statement.op in ("ge", "gt") and statement.args[1] == ZERO:
        term = unfolded(statement.args[0])
        if isinstance(term, App) and (domains := _domains(term, statement.op)):
            parts = [
                Sym(f"u{k}", d) if d else arg
                for k, (d, arg) in enumerate(zip(domains, term.args, strict=True))
            ]
            values = {p: arg for p, arg in zip(parts, term.args, strict=True) if isinstance(p, Sym)}
            with suppress(Stuck):
                if general := _general((), apply(statement.op, apply(term.op, *parts), ZERO)):
                    (proof,) = scope.by_theorem([general], values, _signed)
                    return (
                        proof
                        if proof.statement == statement
                        else scope.knowing(proof).prove(statement)
                    )
    return Search(scope, LINE.steps).prove(scope, statement, LINE.depth)


def _domains(term: App, relation: str) -> list[Domain | None]:
    """Where each argument must lie for the term to have that sign; None for one that is kept."""
    own: Domain = "nonnegative" if relation == "ge" else "positive"
    match term:
        case App("add" | "mul" | "sqrt", args) if not any(arg.shape for arg in args):
            return [own] * len(args)
        case App("div"):
            return [own, "positive"]
        case App("pow", (_, Num(count))):
            return ["real" if count % 2 == 0 and relation == "ge" else own, None]
    return []
