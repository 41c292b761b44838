"""What a step claims where its sides are not plainly two values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from symcheck.documents.algebra.facts.calculus_rules import one_limit
from symcheck.documents.algebra.facts.changes_of_variable import reindexed
from symcheck.documents.algebra.facts.conventions import Convention
from symcheck.documents.algebra.facts.scope import ORDERS, Scope
from symcheck.documents.algebra.judging.comparison import Application, Comparison
from symcheck.documents.algebra.parsing.dots import TAIL
from symcheck.documents.algebra.syntax import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    combined,
    is_plain,
    is_probability,
    letter,
    negated,
    stem,
    terms_of,
    transformed,
    walk,
)
from symcheck.documents.claims import Skip

_ORDER_SYMBOLS = ("O", "o", r"\mathcal O")
_ROUGH = ("abs", "max", "min", "floor", "ceil")
_SMALL = ("h", "x", "t", "z", "u", r"\epsilon", r"\delta", r"\eta")


def with_primes_as_derivatives(left: Node, right: Node) -> tuple[Node, Node]:
    """Beside d/dx, the name y′ is dy/dx. Beside d/dt, so is a dotted one."""
    variables = {
        node.args[1] for node in walk(left, right) if node.op == "diff" and node.text == "d"
    }
    if len(variables) != 1:
        return left, right
    (variable,) = variables

    def change(node: Node) -> Node | None:
        if node.op == "call":
            return node.with_args((node.args[0], *(transformed(a, change) for a in node.args[1:])))
        if node.op != "name" or node == variable:
            return None
        text = (
            node.text.removesuffix("'")
            if node.text[-1] == "'"
            else node.text.removeprefix(r"\dot ")
        )
        if text == node.text:
            return None
        inner = Node("name", text, node.args, node.start, node.end)
        return Node("diff", "d", (change(inner) or inner, variable), node.start, node.end)

    return transformed(left, change), transformed(right, change)


def _indefinite(nodes: Iterable[Node]) -> Iterator[Node]:
    return (node for node in walk(*nodes) if node.op == "int" and node.text == "all")


def antiderivative_variables(scope: Scope, link: int, sides: tuple[Node, Node]) -> list[Node]:
    """If the chain finds an antiderivative, the variables by which to differentiate this step."""
    trees = scope.line.trees
    integrals = list(_indefinite(trees[: link + 2]))
    if not integrals or any(map(is_probability, walk(*trees))):
        return []
    variables = dict.fromkeys(node.args[1] for node in integrals)
    if not any(variable in tree.free for variable in variables for tree in trees) and (
        len(variables) == 1 or not any(scope.depends(u, x) for u in variables for x in variables)
    ):
        return []
    present = sides[0].free | sides[1].free | {node.args[1] for node in _indefinite(sides)}
    candidates = [variable for variable in variables if variable in present]
    candidates += (
        other
        for other in sorted(present, key=repr)
        if is_plain(other)
        and other not in candidates
        and any(scope.depends(v, other) for v in candidates)
    )
    free = [v for v in candidates if not any(scope.depends(v, x) for x in candidates if x != v)]
    return free[:1] or candidates[:1]


def differentiated(side: Node, variable: Node) -> Node | None:
    """None unless its indefinite integrals are added up with constant coefficients."""
    if not any(_indefinite((side,))):
        side = combined("add", (t for t in terms_of(side) if t.op != "name" or letter(t) != "C"))
        return Node("diff", "d", (side, variable))
    if side.op == "int" and not any(_indefinite(side.args[:1])):
        body, own = side.args
        return (
            body if own == variable else Node("mul", "", (body, Node("diff", "d", (own, variable))))
        )
    if side.op in ("add", "neg"):
        parts = [differentiated(part, variable) for part in side.args]
        return None if None in parts else side.with_args(filter(None, parts))
    if side.op not in ("mul", "div"):
        return None
    varying = [
        k for k, part in enumerate(side.args) if any(_indefinite((part,))) or variable in part.free
    ]
    if len(varying) != 1 or (side.op == "div" and varying != [0]):
        return None
    inner = differentiated(side.args[varying[0]], variable)
    return inner and side.with_args(
        inner if k == varying[0] else p for k, p in enumerate(side.args)
    )


def with_bars_as_integrals(side: Node) -> Node:
    def change(node: Node) -> Node | None:
        if node.op != "add" or node.text != "bar":
            return None
        (body, variable, high), low = node.args[0].args, node.args[1].args[0].args[2]
        return Node("int", "bounds", (Node("diff", "∂", (body, variable)), variable, low, high))

    return transformed(side, change)


def _unsigned(term: Node) -> Node:
    return term.args[0] if term.op == "neg" else term


def is_remainder(term: Node) -> bool:
    return term.op == "call" and stem(term.args[0]) in _ORDER_SYMBOLS


def has_constant(side: Node) -> bool:
    return any(_unsigned(term).text == "const" for term in terms_of(side))


def _without_constant(side: Node) -> Node:
    return combined("add", (term for term in terms_of(side) if _unsigned(term).text != "const"))


def _copy(variable: Node) -> Node:
    return Node("name", variable.text + "^°", variable.args)


def _moved(side: Node, variable: Node) -> Node:
    return Node("at", "", (side, variable, _copy(variable)))


def up_to_constant(scope: Scope, left: Node, right: Node) -> Comparison | None:
    """For sides with `+ const`: how much each changes when the chain's variable does."""
    left, right = _without_constant(left), _without_constant(right)
    if (variable := _variable(scope, left, right, "add")) is None:
        return None

    def change(side: Node) -> Node:
        return Node("add", "", (side, negated(_moved(side, variable))))

    return Comparison(scope, "eq", left, right, change)


def up_to_factor(scope: Scope, left: Node, right: Node) -> Comparison | None:
    """For ∝: by what factor each side changes when the chain's variable does."""
    if (variable := _variable(scope, left, right, "mul")) is None:
        return None
    return Comparison(
        scope, "eq", left, right, lambda side: Node("div", "", (side, _moved(side, variable)))
    )


def _variable(scope: Scope, left: Node, right: Node, op: str) -> Node | None:
    """What a constant does not vary with: a name in every part that the chain's last member keeps,
    and if possible an argument of the function with which it starts."""
    trees = scope.line.trees
    calls = (node for node in walk(trees[0]) if node.op == "call")
    arguments = [part for call in calls for part in call.args[1:] if part.op == "name"]
    heads = {node.args[0] for node in walk(left, right) if node.op == "call"}
    shared = sorted((left.free & right.free) - heads, key=lambda name: name.start)
    last = _without_constant(trees[-1])
    parts = last.args if last.op == op else (last,)
    lasting = [name for name in shared if all(name in part.free for part in parts)]
    candidates = [name for name in arguments if name in lasting] or [
        n for n in arguments if n in shared
    ]
    candidates += (
        lasting if len(lasting) == 1 else [n for n in lasting if letter(n) in ("x", r"\theta")]
    )
    return candidates[0] if candidates else None


def expanded(scope: Scope, left: Node, right: Node) -> Iterator[Comparison]:
    """For sides with O(h^k): what is left without it, and their Taylor polynomials at 0."""
    ours, theirs = ([n for n in walk(side) if is_remainder(n)] for side in (left, right))
    outer = [term for term in map(_unsigned, terms_of(right)) if is_remainder(term)]
    if len(outer) != 1:
        return
    sides = [
        transformed(side, lambda n: ZERO if is_remainder(n) else None) for side in (left, right)
    ]
    is_outer = len(ours) == len(theirs) == 1 and ours[0] in map(_unsigned, terms_of(left))
    if is_outer and ours == theirs:
        yield Comparison(scope, "eq", sides[0], sides[1])
    orders = [_order(remainder) for remainder in (*outer, *ours, *theirs)]
    variable, order = orders[0]
    if variable is None or any(other != variable or k < order for other, k in orders):
        return
    for node in walk(left, right):
        is_rough = node.text in _ROUGH or node.op == "norm"
        if (
            is_rough
            and variable in node.free
            and not any(node in walk(each) for each in (*ours, *theirs))
        ):
            return
    yield Comparison(scope, "eq", sides[0], sides[1], lambda side: _taylor(side, variable, order))


def _order(remainder: Node) -> tuple[Node | None, int]:
    """The small variable, and how many Taylor coefficients the remainder leaves alone."""
    size = remainder.args[1]
    base, exponent = size.args if size.op == "pow" else (size, ONE)
    is_small = is_plain(base) and letter(base) in _SMALL and exponent.text in ("1", "2", "3", "4")
    if not is_small or len(remainder.args) > 2 or remainder.args[0].args:
        return None, 0
    return base, int(exponent.text) + (remainder.args[0].text == "o")


def _taylor(side: Node, variable: Node, order: int) -> Node:
    terms = []
    for k in range(order):
        power = Node("pow", "", (_copy(variable), Node("number", str(k))))
        terms.append(Node("mul", "", (power, Node("at", "", (side, variable, ZERO)))))
        side = Node("diff", "∂", (side, variable))
    return combined("add", terms)


def claims(scope: Scope, link: int, left: Node, right: Node) -> list[Comparison]:
    """What a link with these sides may claim, the strongest first. May raise `Skip`."""
    sign = scope.line.chain.relation(link)
    if sign in ORDERS:
        return [Comparison(scope, sign, left, right)]
    written = Comparison(scope, "eq", *with_primes_as_derivatives(left, right))
    if sign == "proportional":
        return [up_to_factor(scope, left, right) or written]
    if has_constant(left) or has_constant(right):
        exact = Comparison(scope, "eq", _without_constant(left), _without_constant(right))
        return [exact if exact.holds else up_to_constant(scope, left, right) or written]
    for variable in antiderivative_variables(scope, link, (left, right)):
        ours, theirs = (differentiated(side, variable) for side in (left, right))
        if ours is None or theirs is None:
            raise Skip("open", "indefinite integrals are compared only where they are added up")
        return [Comparison(scope, "eq", ours, theirs)]
    if INFINITY in walk(left, right) and not (written.general and written.general.holds):
        shifted = (Comparison(scope, "eq", *sides) for sides in reindexed(left, right))
        written = next((each for each in shifted if each.general and each.general.holds), written)
    sufficient = (each for each in _sufficient(scope, left, right) if each.holds)
    return [*expanded(scope, left, right)] or [written, *sufficient]


def _sufficient(scope: Scope, left: Node, right: Node) -> Iterator[Comparison]:
    """What would carry an equation, though its failure shows nothing: that the bodies of two like
    limits are equal, or that the terms before closing dots are a Taylor polynomial."""
    ours, theirs = one_limit(left), one_limit(right)
    if ours and theirs and (ours.text, ours.args[1:]) == (theirs.text, theirs.args[1:]):
        yield Comparison(scope, "eq", ours.args[0], theirs.args[0])
    tail = terms_of(right)[-1]
    if TAIL not in tail.args or _is_rough(left, right) or TAIL in walk(left):
        return
    shown = combined("add", terms_of(right)[:-1])
    for power in walk(tail):
        if power.op == "pow" and is_plain(power.args[0]) and power.args[1].text in ("2", "3"):
            variable, degree = power.args[0], int(power.args[1].text)
            taylor = partial(_taylor, variable=variable, order=degree + 1)
            wording = f"the terms shown as an expansion in {variable}"
            stated = Application(Convention(wording, lambda _: None, is_guess=True))
            yield Comparison(scope, "eq", left, shown, taylor).with_sides(left, shown, stated)


def _is_rough(*sides: Node) -> bool:
    return any(node.text in _ROUGH or node.op == "norm" for node in walk(*sides))
