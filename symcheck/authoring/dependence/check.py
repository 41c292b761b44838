"""Each binder of a theorem, against what is assumed where it stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple

from symcheck.authoring.dependence.constraints import (
    Constraint,
    Names,
    constraints,
    indicated,
    is_applied,
    is_moment,
    is_named,
    is_zero,
    names,
    names_outside,
    of_domain,
)
from symcheck.authoring.dependence.elements import between_elements
from symcheck.authoring.dependence.links import (
    DERIVATIVES,
    LIMITS,
    OPTIMA,
    Motion,
    Reading,
    Tie,
    ties,
)
from symcheck.authoring.dependence.points import is_side_constraint, through_minimisers, unsolved
from symcheck.authoring.dependence.ranges import moving_ranges
from symcheck.authoring.dependence.spread import has_spread
from symcheck.terms.build import ShapeError, apply, conjunction, unfolded
from symcheck.terms.derivation import Assume, Item, Let, Place, Show, Use
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.operators import FUNCTION_CLASSES
from symcheck.terms.text import plain_name
from symcheck.terms.traverse import Lambda, children, substitute, symbols, walk


class _Position(NamedTuple):
    """A subterm, with what surrounds it."""

    term: Term
    known: tuple[Constraint, ...]
    role: Literal["claimed", "assumed", "denied"]
    hidden: Names = frozenset()
    """Variables of outer binders, which are not the symbols that the hypotheses speak of."""


def hidden_dependences(items: Sequence[Item]) -> Iterator[tuple[str, Place]]:
    """A message and a place for each binder that holds fixed what a reader would let vary."""
    hypotheses = [item for item in items if isinstance(item, Assume)]
    steps = [item for item in items if isinstance(item, Show)]
    known = tuple(each for item in hypotheses for each in constraints(item.statement))
    known += tuple(
        each for item in hypotheses for each in of_domain(item.statement, item.statement)
    )
    checker = _Checker(steps, known)
    for item in items:
        messages: Iterator[str]
        if isinstance(item, Assume):
            assumed = _Position(item.statement, known, "assumed")
            messages = chain(checker.check_ranges(item.statement, known), checker.check(assumed))
        elif isinstance(item, Let):
            messages = checker.check_definition(item.name, known)
        elif isinstance(item, Use):
            messages = chain(_in_substitution(item), checker.check_use(item, known))
        elif isinstance(item, Show):
            supposed = constraints(conjunction(item.conditions))
            for link in item.links:
                claim = link.statement
                if item.conditions:
                    claim = apply("implies", conjunction(item.conditions), claim)
                ranges = checker.check_ranges(item.scoped(link.statement), (*known, *supposed))
                for message in chain(ranges, checker.check(_Position(claim, known, "claimed"))):
                    yield message, link.place
            continue
        else:
            continue
        yield from ((message, item.place) for message in messages)


class _Checker:
    def __init__(self, steps: Sequence[Show], known: Sequence[Constraint]) -> None:
        links = [link.statement for step in steps for link in step.links]
        self.points = names(*links)
        claims = [*links, *filter(None, (step.ends() for step in steps))]
        claims += [condition for step in steps for condition in step.conditions]
        stated = [*known, *(each for claim in claims for each in constraints(claim))]
        self.stationary = {
            _differentiated(side)
            for each in stated
            for side, other in ((each.left, each.right), (each.right, each.left))
            if each.op == "eq" and _is_derivative(side) and is_zero(other)
        }
        """Functions whose derivative the theorem says is zero: its equations find that point."""
        self.optimised = self.stationary | {
            part.body
            for part in walk(*claims)
            if isinstance(part, Bind) and part.op in OPTIMA and part.op not in FUNCTION_CLASSES
        }
        """Functions of which the theorem seeks a stationary point or an optimum."""
        self.compared = {
            (unfolded(side), unfolded(other))
            for each in stated
            for side, other in ((each.left, each.right), (each.right, each.left))
        }

    def check(self, start: _Position) -> Iterator[str]:
        seen, stack = set[_Position](), [start]
        while stack:
            if (position := stack.pop()) not in seen:
                seen.add(position)
                if isinstance(position.term, Bind):
                    yield from self._check_binder(position.term, position)
                stack += _inside(position)

    def check_ranges(self, statement: Term, known: Sequence[Constraint]) -> Iterator[str]:
        def moved(limit: Bind, ends: Names) -> Names:
            own = names(*limit.variables)
            motions = (replace(self._motion(limit, x), held=ends, reading="usual") for x in own)
            return own.union(*(ties(motion, known) for motion in motions))

        return moving_ranges(statement, moved)

    def check_definition(self, name: Ref, known: Sequence[Constraint]) -> Iterator[str]:
        """R(x) := y, where y is assumed to be a function of x."""
        for x in sorted(names(*name.args)):
            found = ties(Motion("let", x, (), names(name.body), "at a point", True), known)
            for tied in sorted(names(name.body) - names(*name.args) & found.keys()):
                yield _message(tied, x, found[tied].constraint, f"the definition of {name}")

    def check_use(self, use: Use, known: tuple[Constraint, ...]) -> Iterator[str]:
        """The binders of the used theorem, at the values given, against what is assumed here."""
        mapping = dict(use.mapping)
        for binder in _concluded_binders(use):
            varied = _varied(binder, use)
            if varied:
                try:
                    body = substitute(
                        binder.body, mapping | dict(zip(binder.variables, varied, strict=True))
                    )
                    ends = tuple(substitute(end, mapping) for end in binder.args)
                except ShapeError:
                    continue  # the prover reports it
                here = Bind(binder.op, varied, body, ends, binder.shape)
                # A point that is given a value is only placed by it.
                others = tuple(each for each in known if each.left not in varied)
                yield from self._check_binder(here, _Position(here, others, "claimed"))

    def _check_binder(self, binder: Bind, position: _Position) -> Iterator[str]:
        body = binder.body
        is_general, is_assumed = _is_general(position), position.role == "assumed"
        ends = names(*binder.args) if binder.op in ("sum", "product", "integral") else ()
        mentioned = frozenset(s.name for s in symbols(body)) - position.hidden
        averaged = names(*filter(is_moment, walk(body)))
        for x in sorted(names(*binder.variables)):
            motion = self._motion(binder, x)
            if is_assumed:
                yield from _in_hypothesis(binder, x, mentioned)
            # A derivative or an argmin takes data as given, whatever their distribution.
            takes_values = binder.op not in LIMITS and motion.reading != "absent"
            applied = names(body) - names_outside(lambda part: is_applied(part, x), body)  # noqa: B023
            found = self._ties(binder, motion, position)
            if is_general and not (is_assumed or _is_restricted(x, found, position.known)):
                continue  # what holds for every x with y fixed holds with y = y(x) too
            for name, tie in found.items():
                is_law = tie.is_law and (name in averaged or has_spread(name, x, position.known))
                is_data = is_law and takes_values and name not in averaged
                is_elsewhere = name in applied and not tie.constraint.bound
                is_held = name in mentioned or (name in ends and tie.constraint.op == "eq")
                if is_held and not (is_data or is_elsewhere):
                    yield _message(name, x, tie.constraint, str(binder), is_law=is_law)
        yield from between_elements(binder, position.known)

    def _ties(self, binder: Bind, motion: Motion, position: _Position) -> dict[str, Tie]:
        x, known = motion.variable, _relevant(binder, motion, position)
        if position.role == "assumed" and _is_general(position):
            return ties(replace(motion, reading="at a point"), known)
        is_class = binder.op in FUNCTION_CLASSES and binder.body not in self.optimised
        if motion.reading == "at a point" and (position.role == "assumed" or is_class):
            # No other equation is needed to find the point, so any is a constraint.
            others = [each for each in known if is_side_constraint(each, binder.body)]
            return ties(motion, known) | ties(replace(motion, reading="usual"), others)
        if binder.op in LIMITS:
            known = [unsolved(each, known, self.points | {x}) for each in known]
        if motion.reading == "usual" and binder.op not in OPTIMA:
            known = [*known, *through_minimisers(x, _differentiated(binder), known)]
        return ties(motion, known)

    def _motion(self, binder: Bind, x: str) -> Motion:
        body, is_free = binder.body, x in self.points
        held = frozenset(symbol.name for symbol in symbols(body)) - {x}
        if x not in names(body):
            return Motion(binder.op, x, binder.args, held, "absent", is_free)
        is_at_point = binder.op in OPTIMA and self._is_said_to_be_optimal(binder, x)
        if binder.op in DERIVATIVES:
            is_at_point = _differentiated(binder) in self.stationary
        reading: Reading = "at a point" if is_at_point else "usual"
        return Motion(binder.op, x, binder.args, held, reading, is_free)

    def _is_said_to_be_optimal(self, binder: Bind, x: str) -> bool:
        """Whether the theorem compares the optimum with the point x, or with the value there."""
        if binder.op in FUNCTION_CLASSES:
            return x in self.points
        others = (other for side, other in self.compared if side == binder)
        return (binder.op == "minimiser" and x in names(*binder.args)) or any(
            is_named(other, x) or other == unfolded(binder.body) for other in others
        )


def _is_general(position: _Position) -> bool:
    """Whether it says that something holds for every value of a variable."""
    term = position.term
    return isinstance(term, Bind) and term.op == "forall" and position.role != "denied"


def _is_restricted(x: str, found: dict[str, Tie], known: Sequence[Constraint]) -> bool:
    """Whether more is assumed of x, or of what moves with it, than the equations that move it."""
    moving = {tie.constraint for tie in found.values()}
    return any(each not in moving and each.names & {x, *found} for each in known)


def _relevant(binder: Bind, motion: Motion, position: _Position) -> Sequence[Constraint]:
    """What is known, less what only places the point.

    `x == best` does so for R'(x), the derivative of a named function at a point, and for an optimum
    in a theorem that also speaks of the point x. Under `forall` only equations can mislead.
    """
    x, function, known = motion.variable, _differentiated(binder), position.known
    if _is_general(position):
        return [each for each in known if each.op == "eq"]
    is_function = isinstance(function, Ref) and x in names(*function.args) & names(function.body)
    if is_function or (binder.op in OPTIMA and motion.is_also_free):
        return [each for each in known if not is_named(each.left, x)]
    return known


def _inside(position: _Position) -> Iterator[_Position]:
    term, known, role, hidden = position
    if isinstance(term, Bind):
        yield from (position._replace(term=end) for end in term.args)
        own = frozenset() if term.op in DERIVATIVES else names(*term.variables)
        yield position._replace(term=term.body, hidden=hidden | own)
    elif isinstance(term, App) and term.op in ("and", "or", "implies"):
        for k, part in enumerate(term.args):
            # A claim may lean on the condition before it, or on the other alternatives failing.
            others = [*term.args[:k], *term.args[k + 1 :] * (term.op != "implies")]
            others *= term.op != "and" or role != "claimed"
            local = [c for other in others for c in constraints(other, term.op != "or")]
            is_condition = term.op == "implies" and not k
            shown = hidden.difference(*(each.names for each in local))
            yield _Position(part, (*known, *local), "assumed" if is_condition else role, shown)
    elif isinstance(term, App) and term.op == "piecewise":
        yield position._replace(term=term.args[0])
        for branch, is_true in zip(term.args[1:], (True, False), strict=False):
            local = constraints(term.args[0], is_true)
            shown = hidden.difference(*(each.names for each in local))
            yield _Position(branch, (*known, *local), role, shown)
    elif isinstance(term, App) and term.op == "mul":
        local = [each for each in indicated(term) if each.op == "eq"]
        yield from (position._replace(term=part, known=(*known, *local)) for part in term.args)
    elif isinstance(term, App) and term.op in ("not", "indicator") and role == "claimed":
        yield position._replace(term=term.args[0], role="denied")
    elif isinstance(term, App) and term.op == "defined":
        yield position._replace(term=term.args[0], role="claimed")
    else:
        yield from (position._replace(term=part) for part in children(term))


def _is_derivative(term: Term) -> bool:
    term = unfolded(term)
    return isinstance(term, Bind) and term.op in DERIVATIVES


def _differentiated(term: Term) -> Term:
    """The function under one or more derivatives."""
    while _is_derivative(term):
        term = children(unfolded(term))[-1]
    return term


def _message(name: str, x: str, constraint: Constraint, where: str, is_law: bool = False) -> str:
    name, x = plain_name(name), plain_name(x)
    subject = f"the distribution of {name}" if is_law else name
    makes = "makes" if constraint.op in ("eq", "law") else "may make"
    return (
        f"{constraint.source} {makes} {subject} depend on {x}, but {where} holds it fixed. If it "
        f"is to vary with {x}, define {name} with let, or declare it as a function or sequence; "
        f"if not, bind another variable than {x}"
    )


def _in_hypothesis(binder: Bind, x: str, mentioned: Names) -> Iterator[str]:
    """`diff(y, x) == y` and `limit(p / n, n, oo) == c` only make sense if y and p vary."""
    function = _differentiated(binder)
    if binder.op in DERIVATIVES:
        is_misread = x not in names(function)
    else:
        unknowns = any(symbol.lengths or symbol.arity for symbol in binder.body.free)
        is_misread = binder.op in LIMITS and not unknowns
    constants = sorted(mentioned - names(*binder.variables))
    if is_misread and constants:
        listed, x = ", ".join(map(plain_name, constants)), plain_name(x)
        yield (
            f"{binder} holds {listed} fixed, so it cannot say how they vary with {x}. Declare what "
            f"varies as a function or sequence of {x}, or define it with let; or else state the "
            "condition on the constants directly"
        )


def _concluded_binders(use: Use) -> Iterator[Bind]:
    steps = (step for step in use.theorem.steps if step.is_conclusion)
    parts = walk(*(link.statement for step in steps for link in step.links))
    return (part for part in parts if isinstance(part, Bind))


def _varied(binder: Bind, use: Use) -> tuple[Sym, ...]:
    """The symbols of the using theorem that a reader takes a used derivative or limit to vary."""
    if binder.op in DERIVATIVES and binder.args[:1] == binder.variables:
        point = dict(use.mapping).get(binder.variables[0], binder.variables[0])
        return (point,) if isinstance(point, Sym) else ()
    return binder.variables if binder.op in LIMITS else ()


def _in_substitution(use: Use) -> Iterator[str]:
    """Nothing that varies with x may replace a constant of a derivative or a limit in x."""
    for binder in _concluded_binders(use):
        for constant, value in use.mapping:
            if constant in binder.body.free and constant not in binder.variables:
                for x in _varied(binder, use):
                    if x.name in {symbol.name for symbol in value.free}:
                        yield (
                            f"{use.theorem.name} holds {constant} fixed in {binder}, so its value "
                            f"may not depend on {x}. Write the value in another variable, or prove "
                            f"the theorem for a function of {x}, declared or defined with let"
                        )


def varying_argument(name: str, rule: Lambda, parameter: Sym, argument: Term) -> str | None:
    """With D(y) := diff(y, x), a reader takes D(x**2) for 2x. Returns the message, if it is so."""
    if argument == parameter or not argument.free:
        return None
    for binder in walk(rule.body):
        if isinstance(binder, Bind) and binder.op != "forall" and parameter in binder.body.free:
            own = names(*binder.variables) - names(*rule.parameters)
            is_in_place = binder.op in DERIVATIVES and binder.args[0] in binder.variables
            if not (is_in_place or binder.op in LIMITS):
                own -= names(binder.body)  # a variable that the body uses is plainly a dummy
            for x in map(plain_name, sorted(own & names(argument))):
                return (
                    f"{plain_name(name)} holds {parameter} fixed in {binder}, so its argument "
                    f"{argument} may not depend on {x}. Write the formula out with let, or use "
                    "another variable"
                )
    return None
