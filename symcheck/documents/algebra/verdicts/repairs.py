"""The evidence that a false equation was meant as an identity: one small repair proves it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, combinations, islice, zip_longest

from flint import arb, fmpq

from symcheck.documents.algebra.reading.sketch import is_op
from symcheck.documents.algebra.verdicts.deciding import Trial
from symcheck.documents.arithmetic.messages import readable
from symcheck.terms import build
from symcheck.terms.build import ShapeError, apply, unfolded
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.slips import Slip, places, slips
from symcheck.terms.traverse import children, substitute, walk

MAX_REPAIRS = 400
MAX_STEPS = 12_000
"""Of evaluation, for all the candidates."""
MAX_PROOFS = 3

_LARGEST_DENOMINATOR, _LARGEST_FACTOR = 64, 1000
_SHORTEST_COPY = 5
_SYMMETRIES = ("symbol", "index", "order", "transpose", "inverse")
"""Changes under which words may well have said that a formula is invariant."""
_ON_THE_LEFT = ("sign", "factor", "coefficient")
"""Other changes to the left side are just what a rule such as P² = P would license."""


def repair(
    trial: Trial, excluded: Collection[str], sees_through: bool, is_copied: bool
) -> Slip | None:
    """The likeliest repair that is proved, of a kind not `excluded`.

    One that only makes the sides the same is no evidence; if `sees_through`, neither is one that
    only makes a side the same as a definition. But a long formula that `is_copied` from row to row
    of a derivation is meant to stay the same.
    """
    left, right = trial.statement.args
    proofs, trial.steps_spent = 0, 0
    for slip in islice(_candidates(trial, left, right), MAX_REPAIRS):
        repaired = slip.result
        assert isinstance(repaired, App)
        if trial.steps_spent > MAX_STEPS:
            break
        if slip.kind in excluded or not trial.may_hold(repaired):
            continue
        if trial.again.may_hold(repaired) is False:
            continue
        ours, theirs = (_orderless(side, sees_through) for side in repaired.args)
        is_miscopied = is_copied and slip.kind not in _SYMMETRIES and _is_long(right)
        if ours == theirs and not is_miscopied:
            return None
        if _keeps_names(slip, trial.statement):
            if Trial(repaired, trial.hypotheses).is_proved:
                return slip
            if (proofs := proofs + 1) == MAX_PROOFS:
                break
    return None


def advice(slip: Slip) -> str:
    """Of a sum or a matrix, only the term or entry that changes is shown."""
    old, new = slip.old, slip.new
    while any(is_op(old, op) and is_op(new, op) for op in ("add", "grid", "row")):
        pairs = [(a, b) for a, b in zip_longest(children(old), children(new)) if a != b]
        if len(pairs) != 1 or None in pairs[0] or isinstance(pairs[0][0], Num | Sym):
            break
        old, new = pairs[0]
    return f"it holds with {readable(new)} in place of {readable(old)}"


def _is_long(side: Term) -> bool:
    return len([*islice(walk(side), _SHORTEST_COPY)]) == _SHORTEST_COPY


def _candidates(trial: Trial, left: Term, right: Term) -> Iterator[Slip]:
    for is_right in (True, False):
        side, other = (right, left) if is_right else (left, right)
        found = chain(
            _of_whole(side), islice(slips(side, within=trial.statement), MAX_REPAIRS // 2)
        )
        summands = _summands(side)
        exponents = {id(p.args[1]) for p in walk(side) if isinstance(p, App) and p.op == "pow"}
        rarer = (_rescaled(trial, side, other), _rebracketed(side), _relettered(side, other))
        for slip in chain(found, *rarer, _with_factor(side, other)):
            if id(slip.old) in exponents and slip.kind != "sign":
                slip = slip._replace(kind="exponent")
            is_dropped = slip.new == build.ZERO and slip.old not in summands
            if not is_dropped and (is_right or slip.kind in _ON_THE_LEFT):
                with suppress(ShapeError):
                    sides = (left, slip.result) if is_right else (slip.result, right)
                    yield slip._replace(result=apply("eq", *sides))


def _of_whole(side: Term) -> Iterator[Slip]:
    if not (isinstance(side, App) and side.op == "neg"):
        yield Slip("sign", side, build.neg(side), build.neg(side))
    if side.free and not side.shape:
        yield Slip("inverse", side, flipped := build.div(build.ONE, side), flipped)
    elif is_op(side, "mul") and children(side)[-1].shape and side.shape[0] == side.shape[1]:
        scalars = [factor for factor in children(side) if not factor.shape]
        inverse = apply("inv", build.mul(*(f for f in children(side) if f.shape)))
        yield Slip("whole inverse", side, flipped := build.mul(*scalars, inverse), flipped)


def _summands(side: Term) -> set[Term]:
    return {summand for part in walk(side) if is_op(part, "add") for summand in children(part)}


def _scalable(side: Term) -> Iterator[tuple[Term, Slip]]:
    """The whole, each number and each summand, with the side in which it is doubled."""
    summands = _summands(side)
    for part, put in islice(places(side), MAX_REPAIRS // 4):
        if part is side or part in summands or isinstance(part, Num):
            with suppress(ShapeError):
                doubled = build.mul(build.TWO, part)
                yield part, Slip("coefficient", part, doubled, put(doubled))


def _rescaled(trial: Trial, side: Term, other: Term) -> Iterator[Slip]:
    """One part times the rational that would close the gap, if the side is linear in it."""
    wanted, given = number(trial, other), number(trial, side)
    if wanted is None or given is None:
        return
    parts = {id(part): put for part, put in islice(places(side), MAX_REPAIRS // 4)}
    for part, slip in reversed([*_scalable(side)]):
        if (doubled := number(trial, slip.result)) is None or doubled == given:
            continue
        exact = 1 + (wanted - given) / (doubled - given)
        is_numeral = isinstance(part, Num)
        exact *= part.value if isinstance(part, Num) else 1
        factor = exact.limit_denominator(_LARGEST_DENOMINATOR)
        if factor and abs(factor) <= _LARGEST_FACTOR and abs(factor - exact) * 10**9 < 1:
            new = build.number(factor) if is_numeral else build.mul(build.number(factor), part)
            with suppress(ShapeError):
                yield Slip("coefficient", part, new, parts[id(part)](new))


def number(trial: Trial, term: Term) -> Fraction | None:
    """About what a term, or its first entry, comes to on the trial's instance."""
    value = trial.value(apply("entry", term, build.ONE, build.ONE) if term.shape else term)
    if isinstance(value, arb) and value.is_finite() and abs(value.mid()) < 1e300:
        return Fraction(float(value.mid()))
    return Fraction(int(value.p), int(value.q)) if isinstance(value, fmpq) else None


def _rebracketed(side: Term) -> Iterator[Slip]:
    """A power of a sum taken for the sum of the powers, or the reverse; a product for a sum."""
    for part, put in islice(places(side), MAX_REPAIRS // 4):
        match part:
            case App("pow", (App("add", (_, _) as summands), Num() as power)) if not part.shape:
                new = build.add(
                    *(_signed(s, partial(build.power, exponent=power)) for s in summands)
                )
            case App("add", (_, _) as summands) if all(_root(_unsigned(s)) for s in summands):
                roots = (_signed(s, lambda t: _root(t) or t) for s in summands)
                new = build.power(build.add(*roots), build.TWO)
            case App("mul", (Sym(shape=()) as one, Sym(shape=()) as two, *rest)):
                new = build.mul(build.add(one, two), *rest)
            case _:
                continue
        yield Slip("bracket", part, new, put(new))


def _unsigned(term: Term) -> Term:
    return children(term)[0] if is_op(term, "neg") else term


def _signed(term: Term, change: Callable[[Term], Term]) -> Term:
    if _unsigned(term) == build.ONE:
        return term
    return build.neg(change(_unsigned(term))) if is_op(term, "neg") else change(term)


def _root(term: Term) -> Term | None:
    is_square = is_op(term, "pow") and children(term)[1] == build.TWO and not term.shape
    return children(term)[0] if is_square else term if term == build.ONE else None


def _relettered(side: Term, other: Term) -> Iterator[Slip]:
    """A letter or number that only the other side has, or two letters of a sum exchanged."""
    lacking, own = letters(other.free - side.free), {*walk(side)}
    numerals = [part for part in walk(other) if isinstance(part, Num) and part not in own]
    for part, put in islice(places(side), MAX_REPAIRS // 8):
        if isinstance(part, Num):
            yield from (Slip("coefficient", part, new, put(new)) for new in numerals[:3])
        elif part in letters(side.free):
            yield from (Slip("symbol", part, new, put(new)) for new in lacking[:2])
        elif (root := _root(part)) in letters(side.free) and root is not None:
            products = (build.mul(root, new) for new in letters(other.free - {root})[:2])
            yield from (Slip("symbol", part, new, put(new)) for new in products)
        elif is_op(part, "add") and part is not side and len(part.free) <= 3:
            for one, two in combinations(letters(part.free), 2):
                with suppress(ShapeError):
                    new = substitute(part, {one: two, two: one})
                    yield Slip("symbol", part, new, put(new))


def letters(symbols: Iterable[Sym]) -> list[Sym]:
    plain = (s for s in symbols if not (s.shape or s.lengths or s.arity or s.is_random))
    return sorted(plain, key=str)


def _with_factor(side: Term, other: Term) -> Iterator[Slip]:
    """A letter that was lost as a factor or a divisor of one term, or a count as a power."""
    summands, factors = _summands(side), children(side) if is_op(side, "mul", "div") else ()
    for part, put in islice(places(side), MAX_REPAIRS // 16):
        if part is side or part in summands:
            for letter in letters(other.free)[:4]:
                for new in (build.mul(letter, part), build.div(part, letter)):
                    yield Slip("lost factor", part, new, put(new))
        elif part.free and not part.shape and part in factors:
            for count in (letter for letter in letters(other.free) if letter.domain == "size"):
                yield Slip("exponent", part, new := build.power(part, count), put(new))


def _keeps_names(slip: Slip, statement: App) -> bool:
    """A name that comes or goes may have been given a value, or set equal to another."""
    assert isinstance(slip.result, App)
    is_right = slip.result.args[0] is statement.args[0]
    before, after = statement.args[is_right].free, slip.result.args[is_right].free
    other = statement.args[not is_right].free
    if slip.kind in ("symbol", "index"):
        return before <= other and after <= other
    added = {symbol for symbol in after - before if symbol.domain != "size"}
    return not added and before - after <= other


def _orderless(term: Term, sees_through: bool) -> object:
    """The same for terms that differ only in the order of their terms and numeric factors."""
    if isinstance(term, Ref) and (sees_through or isinstance(unfolded(term), Sym | Num)):
        return _orderless(term.body, sees_through)
    if not isinstance(term, App | Bind):
        return str(term)
    parts = list(children(term))
    if term.op in ("add", "mul"):
        parts = [p for arg in parts for p in (children(arg) if is_op(arg, term.op) else (arg,))]
    if term.op in ("mul", "pow", "div"):
        start = 0 if term.op == "mul" else 1
        parts[start:] = [part for part in parts[start:] if part != build.ONE]
    forms = [_orderless(part, sees_through) for part in parts]
    if len(forms) == 1 and term.op in ("mul", "pow", "div"):
        return forms[0]
    commutes = term.op == "add" or (term.op == "mul" and sum(bool(p.shape) for p in parts) < 2)
    return (term.op, *(sorted(forms, key=repr) if commutes else forms))
