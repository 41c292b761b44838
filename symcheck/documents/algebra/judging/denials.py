"""What a proof may take for granted only as long as the text does not say the opposite.

These checks come after a proof is found. They can withhold an `ok`, and never raise an alarm.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from symcheck.documents.algebra.facts.declarations import UNKNOWN
from symcheck.documents.algebra.facts.distributions import Distribution, is_in_force
from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.facts.rules import Rule
from symcheck.documents.algebra.facts.scope import ORDERS, Bound, Scope
from symcheck.documents.algebra.meaning.encoder import Encoder
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.meaning.signs import is_stochastic_integral
from symcheck.documents.algebra.syntax import (
    INFINITY,
    MEANS,
    NOTHING,
    ONE,
    ZERO,
    Node,
    is_plain,
    negated,
    stem,
    transformed,
    walk,
)
from symcheck.documents.words import wording

_BAR = r"\overline "
_ORDER_SYMBOLS = ("O", "o", r"\mathcal O")
_SIGNED_LAWS = ("Normal", "Laplace", "Cauchy", "Student")
_PARTIAL, _PIECEWISE = ("sqrt", "log"), ("abs", "sign", "max", "min")
_ALGEBRAIC = ("number", "name", "add", "neg", "mul", "div", "pow", "call", "function")
_SUPPOSITION_REACH = 200
"""In characters."""
_SIZE_REACH = 600
"""In characters. A letter is often used again for a matrix of another shape."""


def is_denied(
    scope: Scope, relation: str, sides: Sequence[Node], used: Sequence[Rule], encoder: Encoder
) -> bool:
    """Whether a proof, by the facts `used`, rests on what the text or the notation denies."""
    return (
        _holds_chance_fixed(scope, sides, encoder)
        or _differentiates_under_law(scope, sides)
        or _holds_total_fixed(scope, encoder)
        or any(_is_undefined(scope, node) for node in walk(*sides))
        or _cancels_indefinite(sides, used)
        or _holds_tied_name_fixed(scope, encoder)
        or _takes_complex_as_real(scope, relation, sides)
        or _shares_domain_between_ranges(sides)
        or (relation in ORDERS and any(map(is_stochastic_integral, walk(*sides))))
    )


def suppositions(scope: Scope, sides: Sequence[Node]) -> Iterator[Bound]:
    """The values and the plain bounds that the text has just supposed for names of the sides."""
    names = frozenset[Node]().union(*(side.free for side in sides))
    for name in sorted(names, key=repr):
        if "negative" in scope.properties(name):
            yield Bound("lt", name, ZERO, scope.line)
    for line in _just_supposed(scope):
        is_simple = all(is_plain(tree) or not tree.free for tree in line.trees)
        said = frozenset[Node]().union(*(tree.free for tree in line.trees if is_simple))
        for k in range(len(line.chain.signs)) if said and said <= names else ():
            if line.chain.relation(k) in ("eq", *ORDERS):
                yield Bound(line.chain.relation(k), line.trees[k], line.trees[k + 1], line)
        names -= said


def _just_supposed(scope: Scope) -> Iterator[Line]:
    """The latest first."""
    context = scope.context
    for line in reversed(scope.facts.recent):
        if scope.line.start - line.start > _SUPPOSITION_REACH or not scope.is_near(line):
            return
        start = line.formula.start
        if context.is_supposed(start) and wording.POSITING.occurs_in(context.clause(start)):
            yield line


def is_of_either_sign(scope: Scope, name: Node) -> bool:
    """Whether the text makes a name Gaussian, or gives it another law on the whole line."""
    laws = (law for said in islice(_statements(scope, name), 1) for law in said.laws)
    return "Gaussian" in scope.properties(name) or any(
        n.text.startswith(_SIGNED_LAWS) for n in laws
    )


def _statements(scope: Scope, name: Node) -> Iterator[Distribution]:
    """Those in force about its law, the latest first."""
    for said in reversed(scope.facts.distributions.of_names.get(name.text, ())):
        if said.start < scope.line.start and is_in_force(said.start, scope.line.start, scope.block):
            yield said


def _is_said_random(scope: Scope, name: Node) -> bool:
    return "random" in scope.properties(name) or any(_statements(scope, name))


def _formula(scope: Scope, name: Node) -> Node:
    """The latest that its section gives a name, or `NOTHING`."""
    for rule in islice(scope.definitions(name), 1):
        if rule.pattern == name and rule.index > 0 and rule.line and scope.is_near(rule.line):
            return rule.value
    return NOTHING


def _holds_total_fixed(scope: Scope, encoder: Encoder) -> bool:
    """Whether Z = Σ exp(z_k), or the like, is taken not to vary with a z_j."""
    return any(
        part.text == variable.text and not part.free <= formula.free
        for body, variable in (node.args for node in encoder.survey.by_op["diff"])
        for name in (body.free - {variable} if variable.args else ())
        if variable not in encoder.survey.dependence.get(name, ())
        for formula in [_formula(scope, name)]
        for part in walk(formula)
    )


def _holds_tied_name_fixed(scope: Scope, encoder: Encoder) -> bool:
    """Whether y is taken not to vary with x, just after y = y(x) or x² + y² = 1 was supposed."""
    held = {
        frozenset((name, node.args[1]))
        for node in encoder.survey.by_op["diff"]
        for name in node.args[0].free - {node.args[1]}
        if node.text == "d"
        and node.args[1] not in encoder.survey.dependence.get(name, ())
        and name not in encoder.survey.heads
    }
    return bool(held) and any(
        len(line.trees) == 2
        and line.chain.relation(0) == "eq"
        and line.trees[0].free | line.trees[1].free in held
        and all(part.op in _ALGEBRAIC for part in walk(*line.trees))
        for line in _just_supposed(scope)
    )


def _takes_complex_as_real(scope: Scope, relation: str, sides: Sequence[Node]) -> bool:
    """Whether a complex name is ordered, or stands in an inner product that may conjugate it."""
    if relation in ORDERS:
        sized = (transformed(side, lambda part: ONE if _is_size(part) else None) for side in sides)
        names = [name for side in sized for name in side.free]
    else:
        products = (node for node in walk(*sides) if node.op in ("inner", "norm"))
        names = [name for node in products for name in node.free]
    return any("complex" in scope.properties(name) for name in names)


def _is_size(node: Node) -> bool:
    return node.op == "norm" or (node.op, node.text) == ("function", "abs")


def _shares_domain_between_ranges(sides: Sequence[Node]) -> bool:
    """Whether a root or a logarithm in one range may have lent its sign to another.

    All ranges are encoded over the same points, and a proof may assume that every term has a value.
    """
    operations: defaultdict[tuple[object, ...], set[Node]] = defaultdict(set)
    for binder in (n for n in walk(*sides) if n.op in ("sum", "prod", "int", "max", "min")):
        body, variable, *ends = binder.args
        key = (variable, *ends, body if binder.op in ("max", "min") and not ends else None)
        operations[key] |= {n for n in walk(body) if n.op == "function" and variable in n.free}
    if len(operations) < 2:
        return False
    partial = [{n.args[0] for n in each if n.text in _PARTIAL} for each in operations.values()]
    return any(
        node.text in _PIECEWISE and node.args[0] in theirs - ours
        for ours, nodes in zip(partial, operations.values(), strict=True)
        for theirs in partial
        for node in nodes
    )


def _holds_chance_fixed(scope: Scope, sides: Sequence[Node], encoder: Encoder) -> bool:
    """Whether a random value is taken out of a mean that is given nothing."""
    means = [node for node in walk(*sides) if node.op in MEANS]
    if not means or any(mean.args[:2] != (NOTHING, NOTHING) for mean in means):
        return False
    inside = {name for mean in means for name in mean.free}
    held = inside.intersection(encoder.chance.held)
    random = {name.text for name in inside if encoder.chance.outcomes(name)}
    outside = {name for side in sides for name in _outside_means(side)}

    def is_random(name: Node) -> bool:
        is_averaged = is_capital(name) and any(name in mean.args[2:] for mean in means)
        if is_averaged or any(_is_said_random(scope, each) for each in name.free):
            return True
        if name.text.startswith(_BAR) and is_capital(name):
            return stem(name).removeprefix(_BAR) + "_#" in random
        parts = {part.text for part in _outside_means(_formula(scope, name))}
        # "n = Σ Y_t" says what the counts add up to, and a recurrence is read given the past.
        return name.text not in (*parts, "n") and not random.isdisjoint(parts)

    drawn = filter(encoder.chance.draws.has, inside)
    laws = (said for name in drawn for said in islice(_statements(scope, name), 1))
    given = {name for said in laws for name in said.parameters.intersection(said.given)} - inside
    return any(map(is_random, held & outside)) or any(
        is_plain(name) and is_capital(name) and not any(_statements(scope, name)) for name in given
    )


def _outside_means(node: Node) -> Iterator[Node]:
    """The names that stand under no mean."""
    kept = transformed(node, lambda part: ONE if part.op in MEANS else None)
    return (part for part in walk(kept) if part.op == "name")


def _differentiates_under_law(scope: Scope, sides: Sequence[Node]) -> bool:
    """Whether a derivative is moved into a mean whose law has its variable as a parameter."""
    outer = {
        node.args[1]
        for node in walk(*sides)
        if node.op == "diff" and node.args[0].op == "E" and node.args[0].args[0] == NOTHING
    }
    inner = (
        part
        for mean in (walk(*sides) if outer else ())
        if mean.op == "E"
        for part in walk(mean)
        if part.op == "diff" and part.args[1] in outer
    )
    return any(
        part.args[1] in said.parameters
        for part in inner
        for name in part.args[0].free
        for said in islice(_statements(scope, name), 1)
    )


def _is_undefined(scope: Scope, node: Node) -> bool:
    """Whether it is the root or logarithm of a name said to be negative, or the inverse or
    determinant of a matrix just said to be n × p."""
    if node.op == "function" and node.text in ("log", "sqrt"):
        return node.args[0].op == "name" and scope.sign(node.args[0]) < 0
    is_inverse = node.op == "pow" and node.args[1] == negated(ONE)
    if not is_inverse and (node.op, node.text) != ("function", "det"):
        return False
    matrix = node.args[0].args[0] if node.args[0].op in ("transpose", "pow") else node.args[0]
    said = scope.traits(matrix) if is_plain(matrix) else UNKNOWN
    is_square = len({*said.size}) < 2 or not said.properties.isdisjoint(("square", "invertible"))
    return said.kind == "matrix" and not is_square and scope.line.start - said.offset < _SIZE_REACH


def _indefinite(node: Node) -> Iterator[Node]:
    """Its terms and factors that stand for no one value: O(n), ∞, "const" and ±a."""
    is_order = node.op == "call" and node.args[0].text in _ORDER_SYMBOLS
    if is_order or node == INFINITY or node.text in ("const", "±"):
        yield node
    elif node.op in ("add", "neg", "mul", "div"):
        yield from (each for part in node.args for each in _indefinite(part))


def _cancels_indefinite(sides: Sequence[Node], used: Sequence[Rule]) -> bool:
    """Whether two such terms, of one side or of two facts, are taken for the same."""
    ours, theirs = ([*_indefinite(side)] for side in sides)
    if ours or theirs:
        terms = [term for term in ours + theirs if term.op == "call" or term == INFINITY]
        return not (ours and theirs) and len({*terms}) < len(terms)
    return (
        len({r.line for r in used if any(_indefinite(r.pattern)) or any(_indefinite(r.value))}) > 1
    )
