"""Which symbols a reader takes to move when a binder's variable does.

An equation moves the quantity that it is solved for, or else every symbol in it, unless it is a
first-order condition in x or a formula, recurrence or ODE for f(x). Any other statement moves its
symbols unless `room.py` shows that it stays true with them fixed. Beside a sum, integral or infimum
an inequality must also read as placing the point: `x > m` does, and any does if the theorem also
speaks of the point x.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from symcheck.authoring.dependence.constraints import (
    Constraint,
    Names,
    is_applied,
    is_moment,
    is_named,
    names,
    names_outside,
    parts_outside,
)
from symcheck.authoring.dependence.room import Room, described
from symcheck.terms.build import OO, is_law
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.operators import FUNCTION_CLASSES
from symcheck.terms.traverse import walk

Reading = Literal["at a point", "usual", "absent"]
DERIVATIVES, LIMITS = ("diff", "grad", "hessian"), ("limit", "diverges", "order")
OPTIMA = ("inf", "inf_where", "argmin", "minimiser", *FUNCTION_CLASSES)


@dataclass(frozen=True)
class Motion:
    """How one binder moves one variable."""

    op: str
    variable: str
    ends: tuple[Term, ...]
    """The binder's point or bounds."""
    held: Names
    """The other symbols in the binder's body."""
    reading: Reading
    """`at a point`: the theorem is plainly about one value of the variable, so only an equation
    with another quantity alone on its left counts. `absent`: the body lacks the variable, so its
    author must mean a dependence, and every relation counts."""
    is_also_free: bool
    """Whether some step speaks of the variable outside a binder."""


class Link(NamedTuple):
    """If one of `causes` moves, so do `effects`."""

    causes: Names
    effects: Names
    constraint: Constraint


class Tie(NamedTuple):
    constraint: Constraint
    is_law: bool
    """Whether only the symbol's distribution moves, as that of X does with `E(X) == c`."""


def ties(motion: Motion, known: Sequence[Constraint]) -> dict[str, Tie]:
    """The symbols that move with the variable, each with the constraint that moves it."""
    x = motion.variable
    if not any(x in each.names | each.reach for each in known):
        return {}
    links = list(_links(motion, known))
    room = Room(x, known, (*motion.ends, OO)[0] if motion.op in LIMITS else None)
    found: dict[str, Tie] = {}
    count = -1
    while count < (count := sum(2 - tie.is_law for tie in found.values())):
        moving = frozenset((x, *found))
        confining = () if motion.reading == "at a point" else room.confining(moving)
        for causes, effects, constraint in (
            *links,
            *(_confined(c, motion, known) for c in confining),
        ):
            sides = constraint.left, constraint.right
            random = {symbol.name for side in sides for symbol in side.free if symbol.is_random}
            is_of_law = constraint.op == "law"
            averaged = random if is_of_law else random - names_outside(is_moment, *sides)
            if any(_is_equation(part) and x in names(part) for part in walk(*sides)):
                averaged = set()  # P(X == x) says where X is, however it is compared
            # A law that moves its value is not moved by it in turn.
            own = {n for n in found if is_of_law and found[n].constraint == constraint}
            moved = causes & {x, *found} - own
            by_law = all(n != x and found[n].is_law and n not in averaged for n in moved)
            for name in sorted((effects & random if by_law else effects) - {x}) if moved else ():
                is_law = by_law or name in averaged
                if name not in found or found[name].is_law > is_law:
                    found[name] = Tie(constraint, is_law)
    return found


def _is_equation(term: Term) -> bool:
    return isinstance(term, App) and term.op in ("eq", "ne")


def _confined(constraint: Constraint, motion: Motion, known: Sequence[Constraint]) -> Link:
    """All its symbols move. So do those that define one, which can no longer absorb the motion."""
    x, own = motion.variable, constraint.reach
    if motion.op not in LIMITS:  # a size cannot follow a small move
        own = constraint.written | constraint.ranges | (own & {x})
    defining = (c.names for c in known if c.op == "eq" and (own - {x}) & _quantity(c.left, x))
    moved = own.union(constraint.cases - constraint.bound, *defining)
    return Link(own, moved - described(constraint, x), constraint)


def _links(motion: Motion, known: Sequence[Constraint]) -> Iterator[Link]:
    x = motion.variable
    equations = [each for each in known if each.op == "eq"]
    inequalities = [each for each in known if each.is_inequality]
    for each in (each for each in known if each.op == "law"):
        random = frozenset(symbol.name for symbol in each.left.free if symbol.is_random)
        yield Link(each.names - random, random & _effects(each, x), each)
        if is_law(each.right):  # its parameters follow whatever else is said of the value
            has_moment = any(is_moment(c.left) and random & names(c.left) for c in equations)
            yield Link(each.names if has_moment else random, _effects(each, x), each)
    if motion.reading == "at a point":
        for each in equations:
            if solved := _quantity(each.left, x) - each.bound:
                yield Link(each.names, solved, each)
        return
    if motion.reading == "usual":
        laws = [each.left for each in known if each.op == "law" and is_law(each.right)]
        if motion.op in LIMITS:  # one moment bounds how far another can go
            uses = Counter(s for each in known for s in each.left.free | each.right.free)
            laws += [s for s, count in uses.items() if count > 1 or s.domain != "real"]
        alike = [each.left for each in known if getattr(each.source, "op", "") == "iid"]
        alike += [each.left for each in equations if each.bound]
        yield from _take_definitions(equations, x, names(*laws), names(*alike))
    unknowns = frozenset[str]().union(*(described(each, x) for each in equations))
    about = [c for c in equations if described(c, x) or (c.is_endless and c.names & unknowns)]
    # Two formulas for f(x) say something of their other symbols.
    ties_all = motion.reading == "absent" or len(about) > len(unknowns) > 0
    for each in equations:
        if ties_all or not _describes_unknown(each, motion):
            yield Link(_causes(each), _effects(each, x), each)
        elif solved := _quantity(each.left, x) | _quantity(each.right, x):
            yield Link(each.names, solved - each.bound, each)
    leaves_room = motion.op in (*DERIVATIVES, *LIMITS) or motion.is_also_free
    for each in () if leaves_room and motion.reading == "usual" else inequalities:
        causes = each.names - {x} if _only_places(each, motion) else each.names
        yield Link(causes, _effects(each, x), each)


def _describes_unknown(equation: Constraint, motion: Motion) -> bool:
    """Whether it says how some f(x) varies, as a formula, a recurrence or an ODE does.

    Where x stands only once, as in `y*f(x) == 1`, f could not vary unless something else did.
    """
    x = motion.variable

    def is_unknown(part: Term) -> bool:
        if isinstance(part, Bind) and part.op in DERIVATIVES:
            return is_unknown(part.body)
        return is_applied(part, x)

    parts = list(parts_outside(is_unknown, equation.left, equation.right))
    unknowns = [part for part in parts if is_unknown(part)]
    is_about_them = is_unknown(equation.left) or not motion.held.isdisjoint(names(*unknowns))
    return is_about_them and len(unknowns) + any(is_named(part, x) for part in parts) > 1


def _take_definitions(
    equations: list[Constraint], x: str, with_laws: Names, alike: Names
) -> Iterator[Link]:
    """Remove each equation that one quantity can absorb alone, since no other equation has it.

    So `y == x + z` moves y and not z, unless y is pinned down elsewhere, as a stated law
    pins a mean. The members of those in `alike` are tied to each other.
    """
    while True:
        sides = [(each, each.left) for each in equations]
        # E(X + Y) == c defines c, but n*p == c may well hold c fixed and move p.
        sides += [(each, each.right) for each in equations if is_moment(each.left)]
        for each, side in sides:
            solved = _quantity(side, x) - each.bound
            others = (other for other in equations if other is not each)
            if is_moment(side) and solved & with_laws:
                continue
            shared = alike if each.is_plain else frozenset[str]()
            if solved and not any(_constrains(other, side, solved, x, shared) for other in others):
                equations.remove(each)
                yield Link(_causes(each), solved | (_arguments(side) - each.bound), each)
                break
        else:
            return


def _constrains(equation: Constraint, side: Term, solved: Names, x: str, alike: Names) -> bool:
    """E(X) and Var(X), or u[1] and u[t + 1], can each have an equation to itself."""
    left = equation.left
    is_part = not (isinstance(left, Sym) or isinstance(side, Sym)) and _quantity(left, x)
    alike = alike if equation.is_plain else frozenset()
    if (
        is_part
        and (_factors(left, alike) != _factors(side, alike) or is_moment(left) != is_moment(side))
        and (not is_moment(left) or solved.isdisjoint(names(equation.right)))
    ):
        return solved.isdisjoint(is_part) and not solved.isdisjoint(equation.names)
    return not solved.isdisjoint(equation.names)


def _factors(part: Term, alike: Names) -> Counter[Term]:
    """The same for Var(X), Cov(X, X) and E(X**2), and for the members of a symbol in `alike`."""
    match part:
        case App("var", (value,)) | App("pow", (value, Num(2))):
            return _factors(App("mul", (value, value)), alike)
        case App("E" | "cov" | "mul", parts):
            return sum((_factors(each, alike) for each in parts), Counter())
        case App("item" | "call" | "entry", (Sym(name) as head, *_)) if name in alike:
            return Counter([head])
    return Counter([part])


def _quantity(term: Term, x: str) -> Names:
    """The symbols behind a symbol, an element or a plain moment such as E(X*Y); else none."""
    match term:
        case Sym(name) if name != x:
            return frozenset((name,))
        case App("item" | "call" | "entry", (head, *_)) if not is_applied(term, x):
            return _quantity(head, x)
        case App(_, args) if is_moment(term):
            factors = parts_outside(lambda t: getattr(t, "op", "") != "mul", *args)
            bases = [f.args[0] if isinstance(f, App) and f.op == "pow" else f for f in factors]
            bases = [base for base in bases if getattr(base, "op", "") != "mul"]
            found = [_quantity(b, x) if b.is_random else frozenset() for b in bases]
            return frozenset[str]().union(*found) if all(found) else frozenset()
    return frozenset()


def _arguments(term: Term) -> Names:
    """The plain symbols at which an unknown function or sequence is taken, as y in f(x, y) == 0."""
    if not (isinstance(term, App) and term.op in ("item", "call")):
        return frozenset()
    sizes = names(*(size for symbol in term.free for size in (*symbol.shape, *symbol.lengths)))
    free = (symbol for arg in term.args[1:] for symbol in arg.free)
    return names(*(symbol for symbol in free if not (symbol.lengths or symbol.arity))) - sizes


def _is_size_only(term: Term) -> bool:
    return isinstance(term, App) and term.op in ("identity", "zeros", "ones")


def _causes(equation: Constraint) -> Names:
    """The n of I(n) in a matrix equation only gives its shape."""
    if not equation.left.shape:
        return equation.names
    shown = names_outside(_is_size_only, equation.left, equation.right)
    return equation.names & (shown | equation.cases | equation.summed_sizes)


def _effects(constraint: Constraint, x: str) -> Names:
    def is_closed(part: Term) -> bool:
        if isinstance(part, Bind) and part.op in (*DERIVATIVES, *OPTIMA):
            (own,) = part.variables
            is_in_x = own.name == x or any(is_named(point, x) for point in part.args[:1])
            return is_in_x and own in part.body.free
        return is_applied(part, x)

    shown = names_outside(is_closed, constraint.left, constraint.right)
    for part in parts_outside(is_closed, constraint.left, constraint.right):
        shown |= _arguments(part) if constraint.op == "eq" else frozenset()
    free = constraint.left.free | constraint.right.free
    sizes = names(*(size for symbol in free for size in (*symbol.shape, *symbol.lengths)))
    is_set = isinstance(constraint.left, Sym) and constraint.left.name in sizes
    return _causes(constraint) & (shown | constraint.cases) - (frozenset() if is_set else sizes)


def _only_places(inequality: Constraint, motion: Motion) -> bool:
    x, (small, great) = motion.variable, inequality.ordered
    if x in inequality.cases:
        return False
    if x not in inequality.written:
        # `y >= norm2(u)` grows with the length of u, and `norm2(u) <= y` bounds u at any length.
        return not isinstance(inequality.left, Sym)
    is_below, is_above = (
        is_named(a, x) and x not in names(b) for a, b in ((small, great), (great, small))
    )
    if motion.op in LIMITS:
        return True
    # The variable is the subject of "x > m" and of "a < x", and y is that of "y >= x".
    is_chained = inequality.op in ("lt", "le") and (
        isinstance(small, Sym | Ref) or small in motion.ends
    )
    is_subject = is_named(inequality.left, x) or is_chained
    return (is_below or is_above) and (is_subject or motion.op in DERIVATIVES)
