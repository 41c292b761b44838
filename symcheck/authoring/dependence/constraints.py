"""Hypotheses as single equations and inequalities. Symbols go by name, as they do for a reader."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from symcheck.terms.build import (
    ONE,
    ZERO,
    between,
    conjunction,
    infinite_side,
    is_statement,
    negation,
    power,
    unfolded,
)
from symcheck.terms.definedness import conditions, in_domain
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
_INCREASING = ("add", "max", "min", "sqrt", "exp", "log", "floor", "ceil", "factorial", "scalar")


@dataclass(frozen=True)
class Constraint:
    """`left op right`, where `op` is a relation or one of the following.

    `law`: the law of the random value `left` has a property, which `right` may describe.
    `other`: any other statement `left`, such as `x != m`. It ties if it leaves no room.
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

    @property
    def written(self) -> Names:
        return names(self.left, self.right) - self.bound

    @property
    def involved(self) -> Names:
        """With the symbols of the ranges and conditions around it."""
        ends = (
            children(outer)[:-1] if isinstance(outer, Bind) else (outer,) for outer in self.around
        )
        return self.written | names(*chain(*ends)) - self.bound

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
        case App("psd" | "pd" as op, (matrix,)):
            yield Constraint("ge" if op == "psd" else "gt", matrix, ZERO, source)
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
            yield Constraint("other", statement, ZERO, source)
            yield from of_domain(term, source)
        case _:
            yield Constraint("other", statement if is_true else negation(statement), ZERO, source)


def of_domain(term: Term, source: Term) -> Iterator[Constraint]:
    """What a hypothesis asserts by saying that a term is defined, as x[k - n] does of k > n."""
    for condition in filter(None, map(_as_authors_write, conditions(term))):
        yield Constraint("other", condition, ZERO, source)


def through_definitions(known: Sequence[Constraint]) -> Iterator[Constraint]:
    """What is asked of a defined quantity, said of its formula: y > 0 is m > n, if y == m - n."""
    plain = [each for each in known if not (each.around or each.left.shape or each.op == "law")]
    equations = (each for each in plain if each.op == "eq" and not is_statement(each.right))
    definitions = {each: symbol for each in equations if (symbol := _head(each.left))}
    asked = [
        App(each.op, (each.left, each.right)) if each.is_inequality else each.left
        for each in plain
        if each.op != "eq"
    ]
    for each, symbol in definitions.items():
        for need in in_domain(symbol, each.left):
            is_whole = isinstance(need, App) and need.op == "integer"
            asked.append(App("eq", (App("floor", (each.left,)), each.left)) if is_whole else need)
    for statement in asked:
        unused = list(definitions)
        while definition := next((each for each in unused if each.left in walk(statement)), None):
            unused.remove(definition)
            statement = replaced(statement, definition.left, definition.right)
            yield Constraint("other", statement, ZERO, definition.source)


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
            return conjunction(between(index, ONE, length, "le"))
        case App("real_power", (base, exponent)):
            return App("defined", (power(base, exponent),))
        case App("converges" | "has_value", whole):
            return App("defined", whole)
        case App("implies", (guard, inner)):
            return (plain := _as_authors_write(inner)) and App("implies", (guard, plain))
        case Bind("forall", variables, inner, ends):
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


def is_nonnegative(term: Term, variable: str = "") -> bool:
    """By its form alone, taking the variable to be positive."""
    match unfolded(term):
        case Num(value):
            return value >= 0
        case Sym(name, domain) | App("item" | "call", (Sym(name, domain), *_)):
            return name == variable or domain in ("positive", "nonnegative", "size")
        case App("pow", (base, exponent)):
            is_even = isinstance(exponent, Num) and exponent.value % 2 == 0
            return is_even or is_nonnegative(base, variable)
        case App("add" | "mul" | "div", parts):
            return all(is_nonnegative(part, variable) for part in parts)
        case App(op):
            return op in ("abs", "sqrt", "exp", "norm2", "var", "pi")
    return False


def never_falls(term: Term, variable: str, direction: int = 1) -> bool:
    """Whether, by its form, `direction * term` never decreases as the positive variable grows."""
    if variable not in names(term):
        return True
    match unfolded(term):
        case Sym():
            return direction > 0
        case App("neg", (inner,)):
            return never_falls(inner, variable, -direction)
        case App(op, parts) if op in _INCREASING:
            return all(never_falls(part, variable, direction) for part in parts)
        case App("pow", (base, exponent)) if variable not in names(exponent):
            is_monotone = is_nonnegative(base, variable) and is_nonnegative(exponent)
            return is_monotone and never_falls(base, variable, direction)
        case App("mul" | "div" as op, parts) if all(is_nonnegative(p, variable) for p in parts):
            return all(
                never_falls(part, variable, -direction if op == "div" and k else direction)
                for k, part in enumerate(parts)
            )
    return False
