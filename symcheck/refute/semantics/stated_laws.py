"""Whether a value has a named law, and whether the members of a sequence have one law.

It is true only of a value that is plainly built to have it. It is false if a mass, a moment or a
probability certainly differs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING

from flint import ctx, fmpq

from symcheck.refute.numbers import chance
from symcheck.refute.numbers.chance import Source, mean
from symcheck.refute.numbers.named import Divergent, Named
from symcheck.refute.numbers.sequences import Copies
from symcheck.refute.semantics import laws as joint
from symcheck.terms import laws
from symcheck.terms.build import apply, number, unfolded
from symcheck.terms.nodes import App, Term
from symcheck.terms.traverse import symbols
from symcheck.values import matrices
from symcheck.values.errors import Undecided, Undefined
from symcheck.values.functions import power
from symcheck.values.matrices import entries, entrywise
from symcheck.values.scalars import ONE, ZERO, Scalar, endpoints, is_zero, sign
from symcheck.values.statements import Truth, every, meets

if TYPE_CHECKING:
    from symcheck.refute.semantics.interpreter import Interpreter

_MAX_WEIGHTS = 4


def named(at: Interpreter, law: Term) -> Named:
    values = [at.value(symbol) for symbol in symbols(law)]
    origin = (law, *values) if all(type(value) is fmpq for value in values) else ()
    return Named(laws.standard(law).op, tuple(at.parameters(law)), origin)


def restricted(law: Named, outcome: chance.Outcome) -> Named:
    fixed = (entrywise(lambda cell: chance.restricted(cell, outcome), p) for p in law.parameters)
    return law._replace(parameters=tuple(fixed))


def is_iid(at: Interpreter, statement: App) -> Truth:
    whole, *law = statement.args
    value = at.value(unfolded(whole))
    if isinstance(value, Copies):
        members = [value(ONE)]
    elif isinstance(value, dict) or matrices.is_matrix(value):
        members = list(value.values()) if isinstance(value, dict) else entries(value)
    else:
        raise Undecided("a sequence that a formula gives is taken whole")
    cells = list(map(entries, members))
    if law:
        alike = (_has_law(at, each, law[0], ()) for each in cells)
    else:
        alike = (_are_alike(cells[0], each) for each in cells[1:])
    return every((every(alike), joint.are_independent(cells)))


def _are_alike(ours: list[Scalar], theirs: list[Scalar]) -> Truth:
    """True if they differ only in the names of their sources."""
    old, new = chance.sources(ours), chance.sources(theirs)
    if len(old) == len(new) and all(map(_have_one_law, old, new)):
        names = dict(zip(old, new, strict=True))
        renamed = (
            {tuple((names[s], k, t) for s, k, t in m): c for m, c in chance.monomials(x).items()}
            for x in ours
        )
        if _equal(list(map(chance.polynomial, renamed)), theirs):
            return True
    pairs = product(zip(ours, theirs, strict=True), (ONE, fmpq(2)))
    gaps = (mean(power(x, k)) - mean(power(y, k)) for (x, y), k in pairs)
    return False if any(meets("ne", gap) for gap in gaps) else None


def _have_one_law(a: Source, b: Source) -> bool:
    ours, theirs = ([s.variance, *s.weights, *(s.law.parameters if s.law else ())] for s in (a, b))
    is_named_alike = (a.law and a.law.name) == (b.law and b.law.name)
    return is_named_alike and not a.ancestors and _equal(ours, theirs)


def _equal(ours: Sequence[Scalar], theirs: Sequence[Scalar]) -> bool:
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(a is b or is_zero(a - b) for a, b in pairs)


def is_distributed(at: Interpreter, statement: App) -> Truth:
    subject, law, *given = statement.args
    try:
        verdict = _has_law(at, entries(at.value(subject)), law, given)
    except Undecided:
        verdict = None
    if verdict is None and not (given or subject.shape):
        verdict = False if any(meets("ne", gap) for gap in _cdf_gaps(at, subject, law)) else None
    return verdict


def _has_law(at: Interpreter, cells: list[Scalar], term: Term, given: Sequence[Term]) -> Truth:
    law, known = named(at, term), at.joint(*given)
    if len(cells) != (at.dimension(term.shape[0]) if term.shape else 1):
        raise Undefined("a value and its law have different sizes")
    kept = chance.ancestry(known)
    parameters = [cell for each in law.parameters for cell in entries(each)]
    if laws.ungiven(term, given) and chance.sources(parameters):
        return None  # nothing says that the parameters are functions of what is given
    terms = sum(len(chance.monomials(cell)) for cell in cells)
    at.budget.spend(terms * (8 + len(law.table() or ()) ** 2 // 4))
    with suppress(Undecided):
        verdict = every(
            _is_built_so([chance.restricted(x, o) for x in cells], restricted(law, o), kept)
            for o in chance.outcomes([source for source in sorted(kept) if source.weights])
        )
        if verdict or (verdict is False and not kept):
            return verdict
    if laws.is_gaussian(term) and all(map(chance.is_linear_gaussian, (*cells, *known))):
        with suppress(Undecided):
            gaps = list(_moment_gaps(at, cells, term, known))
            if all(map(chance.is_linear_gaussian, parameters)) and all(map(is_zero, gaps)):
                return None if chance.sources(entries(law.parameters[1])) else True
    with suppress(Undecided):
        if any(meets("ne", gap) for gap in _moment_gaps(at, cells, term, known)):
            return False
    return None


def _is_built_so(cells: list[Scalar], law: Named, kept: frozenset[Source]) -> Truth:
    """Whether they have the law given the sources `kept`. False holds only of that conditioning."""
    sources = chance.sources(cells)
    if (table := law.table()) is not None:
        if not all(source.weights for source in sources):
            return None
        seen = [[chance.restricted(x, o) for x in cells] for o in chance.outcomes(sources)]
        hits = (
            chance.tabulated(sources, [fmpq(int(_is_value(each, value))) for each in seen])
            for value, _ in table
        )
        gaps = [mean(hit, kept) - mass for hit, (_, mass) in zip(hits, table, strict=True)]
        return all(map(is_zero, gaps)) or every(meets("eq", gap) for gap in gaps)
    if law.name.startswith("Normal"):
        noises = [x - m for x, m in zip(cells, entries(law.parameters[0]), strict=True)]
        if not kept and not (verdict := joint.are_normal(noises)):
            return verdict
        if kept and not all(_is_noise(m, kept) for x in noises for m in chance.monomials(x)):
            return None
        spread = [mean(x * y, kept) for x, y in product(noises, repeat=2)]
        is_centred = all(is_zero(mean(x, kept)) for x in noises)
        return (is_centred and _equal(spread, entries(law.parameters[1]))) or None
    wanted = stick_laws(law) if law.name == "Dirichlet" else [law]
    is_own = len(sources) == len(wanted) and all(
        source not in kept
        and source.law is not None
        and source.law.name == each.name
        and (
            _equal(source.law.parameters, each.parameters) or source.law.origin == each.origin != ()
        )
        for source, each in zip(sources, wanted, strict=True)
    )
    plain = [chance.gaussian(source) for source in sources] if is_own else []
    return (is_own and _equal(cells, shares(plain) if law.name == "Dirichlet" else plain)) or None


def _is_value(seen: list[Scalar], value: list[Scalar]) -> bool:
    return all(sign(a - b) == 0 for a, b in zip(seen, value, strict=True))


def _is_noise(monomial: chance.Monomial, kept: frozenset[Source]) -> bool:
    """Whether it is one Gaussian that is not kept, times a function of what is."""
    rest = tuple(factor for factor in monomial if factor[0] not in kept)
    return bool(rest) and chance.is_linear_gaussian(chance.polynomial({rest: ONE}))


def stick_laws(dirichlet: Named) -> list[Named]:
    """Of the share that each entry but the last takes of what the earlier ones leave."""
    a = entries(dirichlet.parameters[0])
    return [Named("Beta", (a[j], sum(a[j + 1 :], ZERO))) for j in range(len(a) - 1)]


def shares(sticks: Sequence[Scalar]) -> list[Scalar]:
    found, left = [], ONE
    for stick in sticks:
        found.append(left * stick)
        left = left - found[-1]
    return [*found, left]


def _moment_gaps(
    at: Interpreter, cells: list[Scalar], term: Term, known: list[Scalar]
) -> Iterator[Scalar]:
    """Means that are 0 if the law holds. Of Gaussians, these being 0 shows that it does."""
    weights, gaps = [ONE, *known], cells
    for order, formula in enumerate((laws.mean(term), laws.variance(term))):
        try:
            claimed = entries(at.value(formula))
        except Undefined:
            return
        if order:
            gaps, weights = [x * y for x, y in product(gaps, repeat=2)], weights[:_MAX_WEIGHTS]
        gaps = [x - c for x, c in zip(gaps, claimed, strict=True)]
        at.budget.spend(len(weights) * sum(len(chance.monomials(gap)) for gap in gaps))
        try:
            yield from (mean(gap * weight) for weight in weights for gap in gaps)
        except Divergent:
            if known:
                raise
            yield ONE
    if not known and not term.shape and not laws.is_gaussian(term):
        law = named(at, term)
        for k in () if law.table() else (3, 4):
            yield mean(power(cells[0], fmpq(k))) - law.moment(k, 0)


def _cdf_gaps(at: Interpreter, subject: Term, law: Term) -> Iterator[Scalar]:
    """Between the two distribution functions, near two of the law's quantiles."""
    numbers = named(at, law).numbers()
    for share in (fmpq(1, 3), fmpq(4, 5)):
        with ctx.workprec(12):
            near = endpoints(numbers.quantile(share))[0]
        point = number(Fraction(int(near.p), int(near.q)))
        with suppress(Undefined):
            chance_below = apply("E", apply("indicator", apply("le", subject, point)))
            yield at.value(chance_below) - at.value(laws.cdf(law, point))
