"""What must be shown before values may replace the symbols of a theorem."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from symcheck.kernel.table import AtomTable
from symcheck.terms.build import ONE, ShapeError, apply, is_space, unfolded
from symcheck.terms.definedness import conditions, in_domain, same_sizes
from symcheck.terms.derivative import has_rule
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.operators import MOMENTS, record
from symcheck.terms.traverse import Lambda, Substitution, not_by_outcome, substitute, symbols, walk


def obligations(table: AtomTable, statements: list[Term], mapping: Substitution) -> Iterator[Term]:
    """That each value is defined and is of its symbol's kind, shape and domain."""
    moved = {symbol for symbol, value in mapping.items() if value != symbol}
    bound = [v for part in walk(*statements) if isinstance(part, Bind) for v in part.variables]
    for symbol in (*(s for s in symbols(*statements) if s not in mapping), *bound):
        if not moved.isdisjoint(symbols(*symbol.shape, *symbol.lengths)):
            raise ShapeError(f"the size of {symbol} changes, so it needs a value too")
    has_matrix_calls = any(
        isinstance(part, App) and part.op == "call" and any(arg.shape for arg in part.args[1:])
        for part in walk(*statements)
    )
    is_pointwise = all(map(_is_pointwise, walk(*statements)))
    for symbol, value in mapping.items():
        may_be_random = symbol.is_random or (
            is_pointwise and symbol.domain not in ("size", "integer") and not symbol.arity
        )
        if value.is_random and not may_be_random:
            if not any(each.is_random for each in value.free):
                raise ShapeError(f"the lambda for {symbol} needs a parameter that is not random")
            raise ShapeError(f"{symbol} is not random, so a random value cannot replace it")
        if value.is_random and not symbol.is_random:
            # The theorem is applied at each outcome, with its random symbols fixed too.
            for part in (part for each in statements for part in not_by_outcome(each, each.free)):
                raise ShapeError(f"{part} holds {symbol} fixed, so nothing random can replace it")
        # The domain is shown only at scalar arguments.
        is_alike = isinstance(value, Sym) and symbol.domain in ("real", value.domain)
        if symbol.arity and isinstance(value, Lambda):
            _check_calls(symbol, value, statements, mapping)
        elif symbol.arity and has_matrix_calls and not is_alike:
            raise ShapeError(f"only an unknown function with the same domain can replace {symbol}")
        yield from _of_symbol(table, symbol, value, mapping)


@lru_cache(maxsize=1 << 12)
def finiteness(statement: Term) -> tuple[Term, ...]:
    """That its moments are finite, each under its guards and ranges where those are known."""
    if not any(symbol.is_random for symbol in statement.free):
        return ()
    root = unfolded(statement)
    if isinstance(root, App) and root.op == "defined":
        return finiteness(root.args[0])
    if is_finiteness(root):
        return (root,)
    found = [each for condition in conditions(root) for each in _finite_parts(condition)]
    for part in walk(root):
        # Being defined asks nothing of what is inside an integral or a statement of existence.
        if not any(map(is_finiteness, conditions(part))):
            for moment in _moments(part):
                bound = (s for s in moment.free - (part.free & root.free) if not s.is_random)
                generic = {s: Sym(s.name + "\0", s.domain, s.shape, s.lengths) for s in bound}
                found.append(App("finite", (substitute(moment, generic),)))
    return tuple(dict.fromkeys(found))


def finiteness_around(slope: Bind) -> list[Term]:
    """What must be finite around a derivative's point, as statements about its variable."""
    parts = (each for condition in conditions(slope.body) for each in _finite_parts(condition))
    return [each for each in parts if slope.variables[0] in each.free]


def _finite_parts(condition: Term) -> list[Term]:
    """What a condition of definedness asks of moments, under its guards and ranges."""
    match condition:
        case App("implies", (guard, inner)):
            return [App("implies", (guard, each)) for each in _finite_parts(inner)]
        case Bind(op, variables, inner, args):
            return [Bind(op, variables, each, args) for each in _finite_parts(inner)]
        case App("smooth", (Bind() as slope,)) if has_rule(slope):
            # A rule takes only means of polynomials, which are finite everywhere if on an interval.
            return [Bind("forall", slope.variables, each, ()) for each in finiteness_around(slope)]
    return [condition] if is_finiteness(condition) else []


def _moments(term: Term) -> list[Term]:
    means = (part for part in walk(term) if isinstance(part, App) and part.op in MOMENTS)
    return [mean for mean in means if any(symbol.is_random for symbol in mean.free)]


def _check_calls(
    function: Sym, value: Lambda, statements: list[Term], mapping: Substitution
) -> None:
    """A formula stands for a function only at arguments of its parameters' shapes."""
    shapes = [parameter.shape for parameter in value.parameters]
    for call in (part for part in walk(*statements) if isinstance(part, App) and part.op == "call"):
        sizes = [tuple(substitute(n, mapping) for n in arg.shape) for arg in call.args[1:]]
        if call.args[0] == function and sizes != shapes:
            raise ShapeError(f"the formula for {function} has parameters that do not fit {call}")


def is_finiteness(condition: Term) -> bool:
    """Whether it says that a moment is finite, perhaps under guards and ranges."""
    match condition:
        case App("implies", (_, inner)) | Bind(_, _, inner):
            return is_finiteness(inner)
    return isinstance(condition, App) and condition.op == "finite"


def holds_for_outcomes(statement: Term) -> bool:
    """Whether it knows nothing of chance, so that a random value may replace a real variable."""
    free = statement.free
    if any(symbol.is_random for symbol in free) or any(not_by_outcome(statement, free)):
        return False
    return all(
        _is_pointwise(part) or getattr(part, "op", "") == "forall" for part in walk(statement)
    )


def _is_pointwise(part: Term) -> bool:
    """A theorem made of such parts knows nothing of chance, and so holds for each outcome."""
    if not isinstance(part, App | Bind):
        return True
    is_over_a_domain = part.op == "forall" and not part.args
    return (
        record(part.op, is_binder=isinstance(part, Bind)).chance == "pointwise"
        and not is_over_a_domain
    )


def _of_symbol(
    table: AtomTable, symbol: Sym, value: Term | Lambda, mapping: Substitution
) -> Iterator[Term]:
    shape, lengths = (
        [substitute(size, mapping) for size in sizes] for sizes in (symbol.shape, symbol.lengths)
    )
    count = len(lengths) or symbol.arity
    if symbol.domain in ("space", "subspace"):
        if not isinstance(value, Sym) or value.domain != symbol.domain:
            raise ShapeError(f"{symbol} is a {symbol.domain}, and so must its value be")
        yield from same_sizes(shape, value.shape)
        return
    points = [table.fresh(Sym("i", "integer" if lengths else "real")) for _ in range(count)]
    if isinstance(value, Lambda):
        if len(value.parameters) != count:
            raise ShapeError(f"{symbol} takes {count} argument(s)")
        if symbol.arity:
            points = [table.fresh(Sym("i", shape=each.shape)) for each in value.parameters]
        element = value.at(points)
    elif count:
        if not isinstance(value, Sym) or (len(value.lengths), value.arity) != (
            len(lengths),
            symbol.arity,
        ):
            raise ShapeError(f"{value} is not of the same kind as {symbol}")
        yield from same_sizes(lengths, value.lengths)
        element = apply("item" if lengths else "call", value, *points)
    else:
        element = value
    if len(element.shape) != len(shape) or is_space(element):
        raise ShapeError(f"{element} does not have the shape of {symbol}")
    apply("neg", element)  # refuses a statement, or a whole sequence
    if shape and symbol.domain != "real":
        raise ShapeError(f"{symbol} has constrained entries")
    yield from same_sizes(shape, element.shape)
    for claim in (apply("defined", element), *in_domain(symbol, element)):
        for k, point in reversed(list(enumerate(points))):
            claim = Bind("forall", (point,), claim, (ONE, lengths[k]) if lengths else ())
        yield claim
