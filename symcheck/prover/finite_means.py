"""The means that a proof takes to be finite, beyond those that its theorem's statement covers.

The kernel records every mean in a proof, whichever rule brought it in. The export names each one,
unless a law or bound shows that it is finite, or the statement's "all moments and expectations are
assumed finite" says so: of the very means that it writes, and of polynomials in their symbols.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from itertools import product

from symcheck.kernel.instances import finiteness
from symcheck.kernel.proof import Proof
from symcheck.terms.build import ONE, TRUE, ShapeError, apply, between, unfolded
from symcheck.terms.derivation import Derivation
from symcheck.terms.finiteness import FiniteMean, Finiteness, averaged
from symcheck.terms.growth import is_read
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.ties import suppositions, values
from symcheck.terms.traverse import depends_on_outcome, renamed, substitute, symbols, walk


def unstated(theorem: Derivation, proofs: Iterable[Proof]) -> list[FiniteMean]:
    if not (taken := {each for proof in proofs for each in proof.moments}):
        return []
    statement = [*theorem.hypotheses, *_conclusions(theorem)]
    links = (step.scoped(link.statement) for step in theorem.steps for link in step.links)
    own = frozenset(symbols(*statement, *links))
    written = {each for term in statement for each in finiteness(term)}
    is_assumed = Finiteness(theorem.hypotheses).is_assumed
    opened = [
        (mean, mean.free <= own or (each.free <= own and not guards))
        for each in written
        for mean, guards in _opened(each, own, ())
        if is_assumed(mean)
    ]
    with_moments = {s for mean, _ in opened for value in averaged(mean) for s, _ in values(value)}
    families = {_family(mean, own) for mean, is_whole in opened if is_whole}
    found: list[FiniteMean] = []
    for hypotheses, finite in sorted(taken, key=repr):
        sure = [each for each in suppositions(finite) if not depends_on_outcome(each)]
        known = Finiteness([*hypotheses, *sure])
        pending = [] if finite in written else list(_opened(finite, own, hypotheses))
        for mean, guards in pending:
            parts = known.unfounded(mean)
            if all(is_read(part) and next(values(part))[0] in with_moments for part in parts):
                continue
            if any(_is_member(_family(mean, own), family) for family in families):
                continue
            if simpler := _summands(mean):
                pending += [(each, guards) for each in simpler]
            else:
                found.append(_readable(mean, guards, parts, own))
    return list(dict.fromkeys(found))


def _summands(mean: Term) -> list[Term]:
    """Simpler means that make it finite if they are, by linearity; none if there are none."""
    match mean:
        case App("cov", (left, right)) if left == right and not left.shape:
            return [apply("var", left)]
        case App("E", (App(op, parts),)) if not any(part.shape for part in parts):
            random = [part for part in parts if part.is_random]
            is_scaled = (op == "mul" and len(random) == 1) or (
                op == "div" and not parts[1].is_random
            )
            if op in ("add", "neg") or is_scaled:
                return [apply("E", part) for part in random]
    return []


def _is_member(mean: Term, family: Term) -> bool:
    """Whether it is the written mean, or that at values of up to two variables which take any."""
    free = [s for s in family.free if s.name.startswith("\0")]
    if len(free) > 2 or any(s.shape or s.lengths for s in free):
        return mean == family

    def points(variable: Sym) -> list[Term]:
        if variable in {index for _, _, index, _ in _spans(family)}:
            found = {index for _, _, index, _ in _spans(mean)}
        else:
            found = {part for part in walk(mean) if variable.domain == "real" and not part.shape}
        return [variable, *(p for p in found if not p.is_random and p.free <= mean.free)]

    for point in product(*map(points, free)):
        with suppress(ShapeError):
            if substitute(family, dict(zip(free, point, strict=True))) == mean:
                return True
    return False


def _conclusions(theorem: Derivation) -> Iterator[Term]:
    for step in (step for step in theorem.steps if step.is_conclusion):
        ends = step.ends()
        yield from map(step.scoped, [ends] if ends else [link.statement for link in step.links])


def _opened(
    finite: Term, own: Set[Sym], guards: tuple[Term, ...]
) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The means in a statement of finiteness, with their guards. Its variables get new names."""
    match finite:
        case App("implies", (guard, inner)):
            yield from _opened(inner, own, (*guards, guard))
        case Bind(op, variables, inner, ends):
            names = {v: renamed(v, {*own, *finite.free}) for v in variables}
            (variable, *_), inner = names.values(), substitute(inner, names)
            if ends and (op, ends[0], variable, ends[-1]) not in _spans(inner):
                is_range = op in ("forall", "between")
                guards += tuple(between(variable, ends[0], ends[-1], "le")) if is_range else (TRUE,)
            yield from _opened(inner, own, guards)
        case App(_, (mean,)):
            yield unfolded(mean), guards


def _spans(term: Term) -> set[tuple[str, Term, Term, Term]]:
    """Each subscript in the term, with the range over which it takes all values that it can."""
    found: set[tuple[str, Term, Term, Term]] = set()
    for part in walk(term):
        if isinstance(part, App) and part.op == "item" and isinstance(head := part.args[0], Sym):
            found |= {
                ("forall", ONE, *pair) for pair in zip(part.args[1:], head.lengths, strict=True)
            }
    return found


def _family(mean: Term, own: Set[Sym]) -> Term:
    """The same for two means that differ only in the names of symbols that are their own."""
    subscripts = {index for _, _, index, _ in _spans(mean)}
    local = (s for s in symbols(mean) if s in mean.free - own and not (s.is_random or s.arity))
    names = {
        s: Sym(f"\0{k}", "integer" if s in subscripts else s.domain, s.shape, s.lengths)
        for k, s in enumerate(local)
    }
    return substitute(mean, names)


def _readable(
    mean: Term, guards: Iterable[Term], parts: Iterable[Term], own: Set[Sym]
) -> FiniteMean:
    """With the kernel's symbols named as an author would, and the plain bounds on real ones."""
    names: dict[Sym, Term] = {}
    for symbol in sorted((s for s in mean.free if "\0" in s.name), key=lambda s: s.name):
        plain = Sym(symbol.name.partition("\0")[0], symbol.domain, symbol.shape, symbol.lengths)
        bound = (v for part in walk(mean) if isinstance(part, Bind) for v in part.variables)
        taken = (s for each in names.values() for s in each.free)
        names[symbol] = renamed(plain, (*own, *mean.free, *bound, *taken))
    reals = {s for s in mean.free - own if s.domain not in ("integer", "size")}
    bounds = [
        each
        for guard in guards
        for each in (guard.args if isinstance(guard, App) and guard.op == "and" else (guard,))
        if isinstance(each, App) and each.op in ("lt", "le", "gt", "ge") and not each.is_random
        if each.free & reals and each.free <= mean.free | own
    ]
    return FiniteMean(
        substitute(mean, names),
        tuple(substitute(each, names) for each in dict.fromkeys(bounds)),
        tuple(substitute(each, names) for each in dict.fromkeys(parts)),
    )
