"""Hypotheses as single equations and inequalities. Symbols go by name, as they do for a reader."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from symcheck.terms.build import (
    ONE,
    ZERO,
    ShapeError,
    between,
    conjunction,
    infinite_side,
    is_statement,
    negation,
    unfolded,
)
from symcheck.terms.definedness import conditions, in_domain, is_plain_integer, same_sizes
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import ABOUT_LAWS, MOMENTS, SIDE_CONDITIONS
from symcheck.terms.traverse import children, replaced, substitute, walk

Names = frozenset[str]
_OPPOSITE = {"ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_BOUNDS_ON_FUNCTIONS = {
    "convex": "ge",
    "strongly_convex": "ge",
    "lipschitz": "le",
    "lipschitz_gradient": "le",
}
"""How each class compares a function's slope or curvature with its constant."""


@dataclass(frozen=True)
class Constraint:
    """`left op right`, where `op` is a relation or one of the following.

    `law`: the law of the random value `left` has a property, which `right` may describe.
    `other`: any other statement `left`, such as `x != m`. It ties unless it is shown to leave room.
    """

    op: str
    left: Term
    right: Term
    source: Term
    """The hypothesis that it is part of."""
    bound: Names = frozenset()
    """The variables of the quantifiers around it."""
    cases: Names = frozenset()
    """The symbols that decide whether it applies, under `or` and `implies`."""
    around: tuple[Term, ...] = ()
    """Each `forall` that it stands in, and each condition for it to apply, innermost first."""

    @property
    def is_inequality(self) -> bool:
        return self.op in ("lt", "le", "gt", "ge")

    @cached_property
    def written(self) -> Names:
        return names(self.left, self.right) - self.bound

    @property
    def is_plain(self) -> bool:
        """Whether it is under no quantifier or condition."""
        return not (self.bound or self.around)

    @cached_property
    def ranges(self) -> Names:
        """The symbols in the bounds of the quantifiers around it."""
        outer = (each for each in self.around if isinstance(each, Bind))
        return names(*(end for each in outer for end in each.args)) - self.bound

    @cached_property
    def is_endless(self) -> bool:
        """Whether it stands for infinitely many relations."""
        outer = (each for each in self.around if isinstance(each, Bind) and each.args)
        finite = (each for each in outer if not any(map(infinite_side, each.args)))
        return bool(self.bound - names(*(v for each in finite for v in each.variables)))

    @cached_property
    def reach(self) -> Names:
        """The symbols on which the relation itself depends, whatever decides if it applies."""
        return self.written | self.ranges | self.summed_sizes | names(*self.left.shape)

    @cached_property
    def summed_sizes(self) -> Names:
        """The sizes that it sums over without naming them, as `norm2(u)` does the length of u."""
        if self.op == "law":
            return frozenset()
        parts = parts_outside(_is_one_entry, self.left, self.right)
        sizes = (size for part in parts if isinstance(part, Sym) for size in part.shape)
        return names(*sizes) - names(*self.left.shape)

    @cached_property
    def names(self) -> Names:
        return self.written | (self.summed_sizes | self.cases) - self.bound

    @property
    def ordered(self) -> tuple[Term, Term]:
        """The smaller side, then the greater."""
        return (self.right, self.left) if self.op in ("gt", "ge") else (self.left, self.right)


def names(*terms: Term) -> Names:
    return frozenset(symbol.name for term in terms for symbol in term.free)


def is_named(term: Term, name: str) -> bool:
    return isinstance(term, Sym) and term.name == name


def parts_outside(is_closed: Callable[[Term], bool], *terms: Term) -> Iterator[Term]:
    """Like `walk`, but it does not look inside the parts for which `is_closed` holds."""
    seen, stack = set[Term](), list(terms)
    while stack:
        if (term := stack.pop()) not in seen:
            seen.add(term)
            yield term
            stack += () if is_closed(term) else children(term)


def names_outside(is_closed: Callable[[Term], bool], *terms: Term) -> Names:
    found = {part.name for part in parts_outside(is_closed, *terms) if isinstance(part, Sym)}
    return names(*terms) & found


def _is_one_entry(term: Term) -> bool:
    return isinstance(term, App) and term.op == "entry" and isinstance(term.args[0], Sym)


def is_zero(term: Term) -> bool:
    return term == ZERO or (isinstance(term, App) and term.op == "zeros")


def is_moment(term: Term) -> bool:
    return isinstance(term, App) and term.op in MOMENTS


def is_applied(term: Term, variable: str) -> bool:
    """Whether it is an unknown function or sequence at the variable, such as f(x) or u[n + 1]."""
    return (
        isinstance(term, App) and term.op in ("item", "call") and variable in names(*term.args[1:])
    )


def constraints(statement: Term, is_true: bool = True) -> list[Constraint]:
    """What a statement, or its negation, asserts."""
    return list(_split(statement, is_true, statement))


def indicated(factor: Term) -> Iterator[Constraint]:
    """What holds wherever a factor such as `indicator(y == x)` or `delta(y, x)` is not 0."""
    match unfolded(factor):
        case App("indicator", (statement,)):
            yield from constraints(statement)
        case App("delta", sides):
            yield from constraints(App("eq", sides))
        case App("mul", factors) | App("neg", factors):
            yield from (each for part in factors for each in indicated(part))


def _split(statement: Term, is_true: bool, source: Term) -> Iterator[Constraint]:
    match unfolded(statement):
        case App("not", (inner,)):
            yield from _split(inner, not is_true, source)
        case App("and" | "or" | "implies" as op, parts):
            is_choice = (op != "and") == is_true
            senses = [is_true != (op == "implies" and not k) for k in range(len(parts))]
            for k, part in enumerate(parts):
                cases = names(*parts[:k], *parts[k + 1 :]) if is_choice else frozenset()
                failing = [
                    negation(other) if sense else other
                    for i, (other, sense) in enumerate(zip(parts, senses, strict=True))
                    if is_choice and i != k
                ]
                around = (App("and", tuple(failing)),) if failing else ()
                for each in _split(part, senses[k], source):
                    yield replace(each, cases=each.cases | cases, around=(*each.around, *around))
        case Bind("forall" | "order" as op, variables, body, ends) as whole:
            quantifier = (whole,) if is_true and op == "forall" else ()
            for each in _split(body, is_true, source):
                indices = each.bound | names(*variables)
                yield replace(each, bound=indices, around=(*each.around, *quantifier))
            # "j <= c for j = 1..n" bounds c by n. "u[j] <= c" only bounds u.
            index = variables[0]
            is_joined = is_true and isinstance(body, App) and body.op == "and"
            for part in children(body) if is_joined else (body,):
                is_explicit = not any(is_applied(inner, index.name) for inner in walk(part))
                for end in ends if is_explicit else ():
                    if end.free and not infinite_side(end):
                        yield from _split(substitute(part, {index: end}), is_true, source)
        case Bind("minimiser", _, _, (point,)) as whole if is_true:
            yield Constraint("eq", point, whole, source)
        case App("psd" | "pd" as op, (matrix,)) if is_true:
            yield Constraint("ge" if op == "psd" else "gt", matrix, ZERO, source)
            for square in same_sizes(matrix.shape[:1], matrix.shape[1:]) if is_true else ():
                yield Constraint("other", square, ZERO, source)
        case App("distributed" | "iid", (subject, law, *_)) if is_true:
            yield Constraint("law", subject, law, source)
        case App("subgaussian", (subject, proxy)) if is_true:
            yield Constraint("law", subject, ZERO, source)
            yield Constraint("le", App("var", (subject,)), proxy, source)
        case Bind(op, variables, body, constant) if is_true and op in _BOUNDS_ON_FUNCTIONS:
            bound = constant[0] if constant else ZERO
            yield Constraint(_BOUNDS_ON_FUNCTIONS[op], body, bound, source, names(*variables))
        case App(op, subjects) if is_true and op in ABOUT_LAWS:
            yield from (Constraint("law", subject, ZERO, source) for subject in subjects)
        case App(op, (left, right)) if _relation(op, is_true) not in ("ne", ""):
            yield (relation := Constraint(_relation(op, is_true), left, right, source))
            for sure in _almost_sure(relation):
                yield from _split(sure, True, source)
        case App("defined", (term,)) if is_true:
            yield from of_domain(term, source)
        case _:
            yield Constraint("other", statement if is_true else negation(statement), ZERO, source)


def of_domain(term: Term, source: Term) -> Iterator[Constraint]:
    """What a hypothesis asserts by saying that a term is defined, as x[k - n] does of k > n."""
    for condition in filter(None, map(_as_authors_write, conditions(term))):
        yield Constraint("other", condition, ZERO, source)


def relations(constraint: Constraint) -> Iterator[Constraint]:
    """The constraint; or, of an `other`, the inequalities and `ne` that it consists of."""
    if constraint.op != "other":
        yield constraint
        return
    for each in _split(constraint.left, True, constraint.source):
        match each.op, unfolded(each.left):
            case "other", App("ne", (left, right)) | App("not", (App("eq", (left, right)),)):
                each = replace(each, op="ne", left=left, right=right)
            case "other", App("invertible", (matrix,)):
                each = replace(each, op="ne", left=App("det", (matrix,)))
            case "eq", _:  # one that only a domain asserts is no definition
                each = replace(each, op="other", left=App("eq", (each.left, each.right)))
        yield replace(
            each,
            bound=each.bound | constraint.bound,
            cases=each.cases | constraint.cases,
            around=(*each.around, *constraint.around),
        )


def optima(each: Constraint) -> Iterator[tuple[Sym, Term]]:
    """Each symbol that it says is optimal, with the function there: `f(x) <= f(z)` for all z."""
    sides = each.left, each.right
    match sides:
        case Sym() as x, Bind("minimiser", (z,), body):
            with suppress(ShapeError):
                yield x, substitute(body, {z: x})
    is_general = each.is_inequality and each.is_endless and each.cases <= each.bound
    for one, other in (sides, sides[::-1]) if is_general else ():
        for x, z in product(one.free - other.free, other.free - one.free):
            with suppress(ShapeError):
                if z.name in each.bound and substitute(other, {z: x}) == one:
                    yield x, one


def with_definitions(known: Sequence[Constraint], x: str) -> list[Constraint]:
    """With each quantity that is defined by a formula in x replaced by that formula.

    So y > 0 becomes m > x, if y == m - x; and so does the declaration of y as positive.
    """
    found, done = list(known), list[Constraint]()
    while definition := next((each for each in found if _defines(each, x)), None):
        found.remove(definition)
        old, new = definition.left, definition.right
        if definition.is_plain:
            found = [
                replace(c, left=replaced(c.left, old, new), right=replaced(c.right, old, new))
                if c.bound.isdisjoint(names(old, new))
                else c
                for c in found
            ]
        for need in _in_range(old, new):
            found += relations(replace(definition, op="other", left=need, right=ZERO))
        done += [] if definition.is_plain and isinstance(old, Sym) else [definition]
    return [*found, *done]


def _defines(equation: Constraint, x: str) -> bool:
    left, right = equation.left, equation.right
    if equation.op != "eq" or is_statement(right) or left in walk(right):
        return False
    head = _head(left)
    return x in names(right) | equation.ranges and (head.name != x if head else is_moment(left))


def _in_range(quantity: Term, formula: Term) -> list[Term]:
    if head := _head(quantity):
        needs = [] if formula.shape else in_domain(head, formula)
        return list(filter(None, map(_as_authors_write, needs)))
    is_signed = is_nonnegative(quantity) or is_nonnegative(children(quantity)[0])
    return [App("ge", (formula, ZERO))] if is_signed and not formula.shape else []


def _head(quantity: Term) -> Sym | None:
    """The symbol, if the term is one or a value of one."""
    match quantity:
        case (Sym() as symbol) | App("item" | "call" | "entry", (Sym() as symbol, *_)):
            return symbol
    return None


def _as_authors_write(condition: Term) -> Term | None:
    """A condition of definedness as a plain statement, or None if it sets no bound on a symbol."""
    match condition:
        case App("within", (index, length)):
            whole = [] if is_plain_integer(index) else [App("integer", (index,))]
            return conjunction([*between(index, ONE, length, "le"), *whole])
        case App("real_power", (base, exponent)):
            if is_plain_integer(exponent):
                return None if is_nonnegative(exponent) else App("ne", (base, ZERO))
            is_root = isinstance(exponent, Num) or is_nonnegative(base)
            signed = App("ge", (base, ZERO))
            return signed if is_root else App("or", (signed, App("integer", (exponent,))))
        case App("integer", (value,)):
            return None if is_plain_integer(value) else condition
        case App("suffices", (inner,)):
            return _as_authors_write(inner)
        case App("converges" | "has_value" | "invertible"):
            return condition
        case App("implies", (guard, inner)):
            return (plain := _as_authors_write(inner)) and App("implies", (guard, plain))
        case Bind(op, variables, inner, ends):
            ends = ends if op == "forall" else ()
            return (plain := _as_authors_write(inner)) and Bind("forall", variables, plain, ends)
        case App(op) if op not in SIDE_CONDITIONS:
            return condition
    return None


def _almost_sure(relation: Constraint) -> Iterator[Term]:
    """What a mean at the end of its range says of every outcome: P(S) == 1 says S."""
    pair = relation.ordered
    for small, great in {"eq": (pair, pair[::-1]), "le": (pair,), "ge": (pair,)}.get(
        relation.op, ()
    ):
        match unfolded(small), unfolded(great):
            case Num(1), App("E", (App("indicator", (event,)), *_)):
                yield event
            case App("E", (App("indicator", (event,)), *_)), Num(0):
                yield negation(event)
            case App("E", (value, *_)), Num(0) if is_nonnegative(value):
                yield App("eq", (value, ZERO))


def _relation(op: str, is_true: bool) -> str:
    op = {"rounds": "eq", "member": "eq", "lesssim": "lt", "asymp": "lt"}.get(op, op)
    return _OPPOSITE.get(op, "") if not is_true else op if op in (*_OPPOSITE, "eq") else ""


def is_nonnegative(term: Term) -> bool:
    """Whether a scalar is so by its form alone."""
    match unfolded(term):
        case _ if term.shape:
            return False
        case Num(value):
            return value >= 0
        case Sym(_, domain) | App("item" | "call", (Sym(_, domain), *_)):
            return domain in ("positive", "nonnegative", "size")
        case App("pow", (base, exponent)):
            return (isinstance(exponent, Num) and exponent.value % 2 == 0) or is_nonnegative(base)
        case App("add" | "mul" | "div", parts):
            return all(map(is_nonnegative, parts))
        case App(op):
            return op in ("abs", "sqrt", "exp", "norm2", "var", "pi")
    return False
