"""Steps that end in O(·), Θ(·) or Ω(·) of one variable, which grows or tends to 0.

Each remainder on the left is its size times a constant of its own. The left side is a polynomial
in these constants, so what holds for all of them holds for all bounded factors.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from symcheck.documents.algebra.judging import proofs
from symcheck.documents.algebra.judging.comparison import Comparison, Grounds
from symcheck.documents.algebra.judging.link import Link
from symcheck.documents.algebra.parsing.affine import Affine
from symcheck.documents.algebra.syntax import (
    ONE,
    ZERO,
    Node,
    combined,
    is_plain,
    letter,
    name,
    negated,
    stem,
    substituted,
    terms_of,
    transformed,
    walk,
)
from symcheck.documents.claims import Ruling
from symcheck.terms import build
from symcheck.terms.nodes import Sym

_KINDS = {"O": "O", r"\mathcal O": "O", "o": "o", r"\Theta": "Θ", r"\Omega": "Ω"}
_SIGNS = {"O": ("eq", "le", "lt"), "Θ": ("eq",), "Ω": ("eq", "ge", "gt")}
_LARGE = frozenset("nNmMTk")
_SMALL = frozenset(("h", r"\epsilon", r"\delta", r"\eta", r"\alpha"))
_CONSTANTS = frozenset("abcdCK")
_RECIPROCAL = name("n^°")
_MAX_TERMS = 60

_Powers = frozenset[tuple[Node, int]]


def _kind(node: Node) -> str:
    is_call = node.op == "call" and len(node.args) == 2 and is_plain(node.args[0])
    return _KINDS.get(node.args[0].text, "") if is_call else ""


def _remainders(side: Node) -> Iterator[Node]:
    """Those in which the side is a polynomial."""
    if _kind(side):
        yield side
    elif side.op in ("add", "neg", "mul", "div"):
        for part in side.args[:1] if side.op == "div" else side.args:
            yield from _remainders(part)


def _is_small(node: Node) -> bool:
    return node.text in _SMALL or stem(node).startswith(r"\Delta ")


def _may_vary(other: Node, variable: Node) -> bool:
    """Whether a name may be a function of the variable, or a second size that grows with it."""
    if other == variable or variable in other.free:
        return other != variable
    is_constant = letter(other) in _CONSTANTS or letter(other).startswith("\\")
    return not (is_constant or _is_small(variable))


def by_growth(link: Link) -> Ruling | None:
    """`proved`, or None. The size of each remainder on the right is tried as the bound."""
    left, right = link.left, link.right
    ours, theirs = [*_remainders(left)], [*_remainders(right)]
    if not theirs or len(ours + theirs) != sum(bool(_kind(part)) for part in walk(left, right)):
        return None
    sizes = {part for each in ours + theirs for part in each.args[1].free}
    variables = [
        part for part in sizes if is_plain(part) and (part.text in _LARGE or _is_small(part))
    ]
    kinds = {*map(_kind, theirs)}
    is_one_sided = kinds == {"O"} or len(theirs) == 1
    if len(variables) != 1 or not is_one_sided or link.sign not in _SIGNS.get(kinds.pop(), ()):
        return None
    added = sum(_kind(term) == "Ω" for term in terms_of(left)) if _kind(theirs[0]) == "Ω" else 0
    if sum(_kind(each) == "Ω" for each in ours) > added:
        return None  # It has no upper bound, so it can only add to another Ω.
    for remainder in theirs:
        if grounds := _bounded(link, remainder, variables[0]):
            return Ruling("proved", f"proved{grounds}")
    return None


def _bounded(link: Link, remainder: Node, variable: Node) -> Grounds | None:
    constants: list[tuple[Node, str]] = []

    def scaled(node: Node) -> Node | None:
        if not _kind(node):
            return None
        constants.append((name(f"K^{len(constants)}"), _kind(node)))
        return Node("mul", "", (constants[-1][0], node.args[1]))

    def rest(kept: Node | None) -> Node:
        return transformed(
            link.right, lambda n: None if not _kind(n) else n.args[1] if n is kept else ZERO
        )

    growing, kind = _RECIPROCAL if _is_small(variable) else variable, _kind(remainder)
    values = {variable: Node("div", "", (ONE, growing))} if growing != variable else {}
    encodings = []
    for side in (transformed(link.left, scaled), rest(remainder)):
        written = Node("add", "", (side, negated(rest(None))))
        collected = _multiplied_out(written)
        if any(_may_vary(part, variable) for part in collected.free):
            return None
        before, after = (substituted(each, values) for each in (written, collected))
        encoding = Comparison(link.scope, "eq", before, after).general
        if encoding is None or encoding.left.shape or not (encoding.holds and encoding.proof()):
            return None
        encodings.append(encoding)
    gap, size = (each.encoder.survey.sides[1] for each in encodings)
    named = [each for each in sorted(gap.free, key=repr) if letter(each) in "cC" and kind != "O"]
    positive = [*named, *(constant for constant, own in constants if own in "ΘΩ")]
    if (encoding := Comparison(link.scope, "eq", gap, size).general) is None:
        return None
    symbol, *factors = encoding.encoder.terms((growing, *positive))
    if not isinstance(symbol, Sym) or any(each.shape for each in (symbol, *factors)):
        return None
    pair = [build.apply("abs", t) if kind == "O" else t for t in (encoding.left, encoding.right)]
    order = build.apply("asymp" if kind == "Θ" else "lesssim", *pair[:: -1 if kind == "Ω" else 1])
    hypotheses = [build.apply("gt", factor, build.ZERO) for factor in factors]
    claim = build.bind("order", symbol, order)
    if not proofs.is_proved(claim, [*encoding.notation, *hypotheses], may_search=False):
        return None
    limit = f"{variable} falls to 0" if values else f"{variable} grows"
    return Grounds((f"{limit} with all else fixed", *(f"{each} > 0" for each in named)), ())


def _multiplied_out(side: Node) -> Node:
    """With like terms collected, as the prover bounds a sum term by term. It is not trusted."""
    terms = []
    for powers, coefficient in _monomials(side).items():
        ordered = sorted(powers, key=repr)
        factors = (Node("pow", "", (base, Affine.constant(k).node)) for base, k in ordered)
        terms += [combined("mul", (Affine.constant(coefficient).node, *factors))] * bool(
            coefficient
        )
    return combined("add", terms)


def _monomials(node: Node) -> dict[_Powers, Fraction]:
    found: defaultdict[_Powers, Fraction] = defaultdict(Fraction)
    if node.op == "number":
        return {frozenset(): Fraction(node.text)}
    if node.op in ("add", "neg"):
        for powers, coefficient in (
            item for part in node.args for item in _monomials(part).items()
        ):
            found[powers] += coefficient if node.op == "add" else -coefficient
        return found
    exponent = Affine.of(node.args[1]).whole if node.op == "pow" else None
    exponents = {"mul": [1] * len(node.args), "div": [1, -1], "pow": [exponent or 0]}.get(node.op)
    if not exponents or not 0 < abs(exponents[0]) < _MAX_TERMS:
        return {frozenset({(node, 1)}): Fraction(1)}
    found[frozenset()] = Fraction(1)
    for part, k in zip(node.args, exponents, strict=False):
        factor = {powers: value for powers, value in _monomials(part).items() if value}
        if (len(factor) != 1 and k != 1) or len(factor) * len(found) > _MAX_TERMS:
            factor = {frozenset({(part, 1)}): Fraction(1)}
        earlier, found = found, defaultdict(Fraction)
        for (ours, one), (theirs, other) in product(earlier.items(), factor.items()):
            totals = Counter(dict(ours))
            totals.update({base: k * times for base, times in theirs})
            found[frozenset(item for item in totals.items() if item[1])] += one * other**k
    return found
