"""What must hold for a term to be defined, by the `needs` in each operator's record.

The conditions come innermost first, so that each is defined once those before it hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from symcheck.terms import build
from symcheck.terms.build import FALSE, ONE, OO, ZERO, apply, infinite_side, is_space, unfolded
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.law_table import SPELLINGS
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.operators import Needs, record
from symcheck.terms.shorthand import is_event_value
from symcheck.terms.templates import filled, law_formula
from symcheck.terms.traverse import renamed, substitute


@lru_cache(maxsize=1 << 15)
def conditions(term: Term) -> tuple[Term, ...]:
    """Raises `UnknownOperator` if a part of the term has no record."""
    found: Iterable[Term] = ()
    if isinstance(term, Ref):
        found = conditions(term.body)
    elif isinstance(term, Sym):
        found = (*_dimensions(term.shape), *_lengths(term))
    elif isinstance(term, Bind):
        rule = _BINDER_RULES[record(term.op, is_binder=True).needs]
        found = (*sizes_of_variables(term), *rule(term))
    elif isinstance(term, App):
        needs = record(term.op, is_binder=False).needs
        if needs in _GUARDED_RULES:
            found = _GUARDED_RULES[needs](term.args)
        else:
            found = (*_of_each(term.args), *_STRICT_RULES[needs](term))
    return tuple(dict.fromkeys(found))


def sizes_of_variables(binder: Bind) -> Iterator[Term]:
    """That the matrices and sequences which it varies can exist, even if its body has none."""
    for variable in binder.variables:
        formulas = (size for size in variable.shape if not isinstance(size, Sym))
        yield from (*_dimensions(formulas), *_lengths(variable))


def in_domain(symbol: Sym, value: Term) -> list[Term]:
    """That a scalar lies in a symbol's declared domain."""
    if symbol.domain == "event":
        is_plain = is_event_value(value) or getattr(value, "op", "") == "indicator"
        return [] if is_plain else [apply("eq", build.mul(value, value), value)]
    relation = {"positive": "gt", "size": "gt", "nonnegative": "ge"}.get(symbol.domain)
    whole = [App("integer", (value,))] if symbol.domain in ("integer", "size") else []
    return [*whole, *([apply(relation, value, ZERO)] if relation else [])]


def same_sizes(left: Iterable[Term], right: Iterable[Term]) -> Iterator[Term]:
    for a, b in zip(left, right, strict=True):
        if a != b:
            yield FALSE if is_space(a) or is_space(b) or OO in (a, b) else apply("eq", a, b)


def is_plain_integer(term: Term) -> bool:
    """Whether a term is an integer by its form alone."""
    match unfolded(term):
        case Num(value):
            return value.denominator == 1
        case Sym(_, domain):
            return domain in ("integer", "size")
        case App("add" | "neg" | "mul", args):
            return all(map(is_plain_integer, args))
    return False


def _of_each(terms: Iterable[Term]) -> Iterator[Term]:
    return (condition for term in terms for condition in conditions(term))


def _suffices(condition: Term) -> Term:
    return App("suffices", (condition,))


def _dimensions(sizes: Iterable[Term]) -> Iterator[Term]:
    for size in sizes:
        if not is_space(size) and size != ONE:
            yield from conditions(size)
            yield App("within", (size, OO))


def _lengths(sequence: Sym) -> Iterator[Term]:
    """A sequence may be empty, but its length is a whole number."""
    for length in sequence.lengths:
        if length != OO and not is_plain_integer(length):
            yield from (*conditions(length), App("integer", (length,)))


def _square(matrix: Term) -> Iterator[Term]:
    return same_sizes(matrix.shape[:1], matrix.shape[1:])


def _one_shape(term: App) -> Iterator[Term]:
    return (c for arg in term.args[1:] for c in same_sizes(term.args[0].shape, arg.shape))


def _chained_shapes(term: App) -> Iterator[Term]:
    shapes = [arg.shape for arg in term.args if arg.shape]
    return same_sizes((s[1] for s in shapes[:-1]), (s[0] for s in shapes[1:]))


def _nonzero(term: Term) -> Iterator[Term]:
    match unfolded(term):
        case App("mul", factors) if not any(factor.shape for factor in factors):
            for factor in factors:
                yield from _nonzero(factor)
        case App("pow", (base, Num(value))) if value:
            yield from _nonzero(base)
        case Num(value) if value:
            return
        case _:
            yield apply("ne", term, ZERO)


def _power(term: App) -> Iterator[Term]:
    """x**y needs x > 0, or x = 0 and y >= 0, or x < 0 and an integer y."""
    base, exponent = term.args
    yield from _square(base)
    if isinstance(exponent, Num) and is_plain_integer(exponent) and exponent.value >= 0:
        return
    if base.shape:
        yield _suffices(App("integer", (exponent,)))
        yield apply("implies", apply("lt", exponent, ZERO), apply("invertible", base))
    else:
        yield App("real_power", term.args)


def _position(term: App) -> Iterator[Term]:
    whole, *indices = term.args
    lengths = whole.lengths if isinstance(whole, Sym) and whole.lengths else whole.shape
    pairs = zip(indices, lengths, strict=True)
    return (App("within", pair) for pair in pairs if pair != (ONE, ONE))


def _up_to_the_end(term: App) -> Iterator[Term]:
    """The members before an index are all in the sequence."""
    sequence, index = term.args
    assert isinstance(sequence, Sym)
    yield App("integer", (index,))
    if not infinite_side(length := sequence.lengths[0]):
        yield apply("le", index, build.add(length, ONE))


def _symmetric(term: App) -> Iterator[Term]:
    matrix, *position = term.args
    yield from _square(matrix)
    yield apply("eq", build.transpose(matrix), matrix)
    yield from (App("within", (j, matrix.shape[0])) for j in position)


def _fitting_blocks(term: App) -> Iterator[Term]:
    cells = [row.args for row in term.args if isinstance(row, App)]
    for row in cells:
        for top, cell in zip(cells[0], row, strict=True):
            yield from same_sizes(cell.shape, (*row[0].shape[:1], *top.shape[1:]))


def _almost_surely(term: App) -> Iterator[Term]:
    """The arguments again as wholes, since a condition on the outcome must not help to show it."""
    return (App("defined", (arg,)) for arg in term.args if arg.is_random and conditions(arg))


def _parameters(term: App) -> Iterator[Term]:
    needs = law_formula(SPELLINGS[term.op].range, term)
    for need in needs.args if isinstance(needs, App) and needs.op == "and" else (needs,):
        yield from (*conditions(need), need)


def _value_of_the_law(term: App) -> Iterator[Term]:
    subject, *rest = term.args
    yield from _almost_surely(term)
    is_sequence = isinstance(whole := unfolded(subject), Sym) and bool(whole.lengths)
    if rest and (term.op == "distributed" or is_sequence):
        is_alike = len(subject.shape) == len(rest[0].shape)
        yield from same_sizes(subject.shape, rest[0].shape) if is_alike else [FALSE]
    elif rest and rest[0].shape:
        yield FALSE


def _finite_moment(term: App) -> Iterator[Term]:
    for arg in term.args if term.op == "cov" and term.shape else ():
        yield from same_sizes(arg.shape[1:], (ONE,))
    yield from _almost_surely(term)
    yield App("finite", (term,))


_STRICT_RULES: dict[Needs, Callable[[App], Iterable[Term]]] = {
    "arguments": lambda term: (),
    "never": lambda term: [App("has_value", (term,))],
    "domain": lambda term: (filled(each, term.args) for each in FUNCTIONS[term.op].defined),
    "parameters": _parameters,
    "value of the law": _value_of_the_law,
    "one shape": _one_shape,
    "chained shapes": _chained_shapes,
    "nonzero divisor": lambda term: _nonzero(term.args[1]),
    "power": _power,
    "position": _position,
    "up to the end": _up_to_the_end,
    "one by one": lambda term: same_sizes(term.args[0].shape, (ONE, ONE)),
    "square": lambda term: _square(term.args[0]),
    "square, or false": lambda term: map(_suffices, _square(term.args[0])),
    "invertible": lambda term: (*_square(term.args[0]), apply("invertible", term.args[0])),
    "symmetric": _symmetric,
    "semidefinite": lambda term: (*_square(term.args[0]), apply("psd", term.args[0])),
    "smaller dimension": lambda term: (
        App("within", (term.args[1], n)) for n in term.args[0].shape
    ),
    "dimensions": lambda term: _dimensions(term.args),
    "one space": lambda term: same_sizes(*(arg.shape[:1] for arg in term.args)),
    "fitting blocks": _fitting_blocks,
    "finite moment": _finite_moment,
    "almost surely": _almost_surely,
}


def _under(guards: Sequence[Term], term: Term) -> Iterator[Term]:
    for condition in conditions(term):
        yield App("implies", (build.conjunction(guards), condition)) if guards else condition


def _while_true(parts: tuple[Term, ...]) -> Iterator[Term]:
    return (c for k, part in enumerate(parts) for c in _under(parts[:k], part))


def _while_false(parts: tuple[Term, ...]) -> Iterator[Term]:
    opposites = [build.negation(part) for part in parts]
    return (c for k, part in enumerate(parts) for c in _under(opposites[:k], part))


def _chosen_branch(args: tuple[Term, ...]) -> Iterator[Term]:
    condition, then, *rest = args
    yield from conditions(condition)
    yield from () if rest else [condition]
    yield from _under([condition], then)
    for otherwise in rest:
        yield from same_sizes(then.shape, otherwise.shape)
        yield from _under([build.negation(condition)], otherwise)


_GUARDED_RULES: dict[Needs, Callable[[tuple[Term, ...]], Iterable[Term]]] = {
    "nothing": lambda args: (),
    "first argument": lambda args: conditions(args[0]),
    "while true": _while_true,
    "while false": _while_false,
    "chosen branch": _chosen_branch,
}


def _ends(term: Bind) -> Iterator[Term]:
    """Of bounds or a point that may be infinite."""
    return _of_each(end for end in term.args if not infinite_side(end))


def _throughout(op: str, term: Bind, args: tuple[Term, ...]) -> Iterator[Term]:
    return (Bind(op, term.variables, condition, args) for condition in conditions(term.body))


def _range(term: Bind, *before_body: Term, may_be_endless: bool = False) -> Iterator[Term]:
    variable, ends = term.variables[0], term.args
    is_endless = may_be_endless and bool(ends) and infinite_side(ends[1]) > 0
    finite = ends[:1] if is_endless else ends
    if any(map(infinite_side, finite)):
        # It may well have a value, but nothing can show that.
        yield App("has_value", (term,))
        return
    yield from _of_each(finite)
    yield from (App("integer", (end,)) for end in finite)
    yield from before_body
    is_own = ends[:1] == (ONE,) and variable not in ends[1].free
    evident = App("within", (variable, ends[1])) if is_own else None
    for condition in conditions(term.body):
        if condition != evident:
            yield Bind("forall", term.variables, condition, ends)


def _convergent_range(term: Bind) -> Iterator[Term]:
    # An empty sum is a zero matrix, whose shape must make sense too.
    yield from _dimensions(term.shape)
    yield from _range(term, may_be_endless=True)
    if infinite_side(term.args[1]):
        yield App("converges", (term,))


def _square_factors(term: Bind) -> Iterator[Term]:
    yield from _dimensions(term.shape)
    yield from _range(term, *_square(term))


def _same_kind(variable: Sym, point: Term) -> Iterator[Term]:
    lengths = point.lengths if isinstance(point, Sym) else ()
    if (len(variable.shape), len(variable.lengths)) != (len(point.shape), len(lengths)):
        yield FALSE
    else:
        yield from same_sizes((*variable.shape, *variable.lengths), (*point.shape, *lengths))


def _differentiable(term: Bind) -> Iterator[Term]:
    (variable,), (point, *indices) = term.variables, term.args
    yield from _of_each(term.args)
    yield from _same_kind(variable, point)
    lengths = (*variable.lengths, *variable.shape)
    yield from (App("within", pair) for pair in zip(indices, lengths, strict=False))
    if term.op == "hessian":
        yield from conditions(build.bind("grad", variable, term.body, point))
    yield from conditions(substitute(term.body, {variable: point}))
    yield App("smooth", (term,))


def _near(term: Bind) -> Iterator[Term]:
    yield from _ends(term)
    yield from _throughout("near", term, term.args)


def _interval(term: Bind) -> Iterator[Term]:
    yield from _ends(term)
    if term.args and is_plain_integer(variable := term.variables[0]):
        real = renamed(variable, (*term.body.free, variable), "real")
        term = Bind(term.op, (real,), substitute(term.body, {variable: real}), term.args)
    yield from _throughout("between" if term.args else "forall", term, term.args)


def _constrained_extremum(term: Bind) -> Iterator[Term]:
    """The constraint is defined on the whole domain, and the objective wherever that holds."""
    assert isinstance(term.body, App)
    for condition in _while_true(term.body.args):
        yield Bind("forall", term.variables, condition, ())
    yield App("has_value", (term,))


def _point_of_the_domain(term: Bind) -> Iterator[Term]:
    yield from _of_each(term.args)
    yield from _same_kind(term.variables[0], term.args[0])
    yield from _throughout("forall", term, ())


def _whole_domain(term: Bind) -> Iterator[Term]:
    yield from _of_each((*term.variables, *term.args))
    yield from _throughout("forall", term, ())


_BINDER_RULES: dict[Needs, Callable[[Bind], Iterable[Term]]] = {
    "range": lambda term: _range(term, may_be_endless=True),
    "convergent range": _convergent_range,
    "square factors": _square_factors,
    "nonempty range": lambda term: _range(term, apply("le", *term.args)),
    "dimension": lambda term: _range(term, *_dimensions(term.args[1:])),
    # The integrand may lack a value at some points, so only the whole is asked about.
    "integrable": lambda term: (*_ends(term), App("has_value", (term,))),
    "differentiable": _differentiable,
    "limit": lambda term: (*_near(term), App("has_value", (term,))),
    "near the point": _near,
    "extremum": lambda term: (*_interval(term), App("has_value", (term,))),
    "constrained extremum": _constrained_extremum,
    "interval": _interval,
    "whole domain": _whole_domain,
    "modulus": lambda term: (*_whole_domain(term), apply("ge", term.args[0], ZERO)),
    "point of the domain": _point_of_the_domain,
    "eventually": lambda term: _throughout("eventually", term, ()),
}
