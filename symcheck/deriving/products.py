"""Products and sums as a textbook prints them: signs in front, one fraction bar, nothing twice."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import NamedTuple

from symcheck.terms.build import (
    ONE,
    add,
    apply,
    div,
    is_space,
    mul,
    neg,
    number,
    power,
    scalar,
    transpose,
)
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.traverse import children

_HALF = Fraction(1, 2)
_UNSEEN = ("scalar", "item", "call", "row")
_MAX_GROUPED = 12
_NESTING = 3
"""What brackets within a sum cost, so that they must save more than one letter."""


@lru_cache(maxsize=1 << 14)
def length(term: Term) -> int:
    """About how many signs it takes to print."""
    match term:
        case Ref(_, args):
            return 2 + sum(map(length, args))
        case App("add", args):
            signs = sum(not is_op(arg, "neg") for arg in args[1:])
            return 2 * signs + sum(length(arg) + _NESTING * _has_brackets(arg) for arg in args)
        case App("mul" | "pow" | "transpose" | "neg", args):
            return sum(map(length, args)) + 2 * (term.op == "neg") + (term.op != "mul")
        case App("identity" | "zeros" | "ones"):
            return 2
        case App(op, args):
            return 2 * (op not in _UNSEEN) + sum(map(length, args))
        case Bind():
            return 4 + sum(map(length, children(term)))
    return 2


def _has_brackets(term: Term) -> bool:
    if not isinstance(term, App) or term.op not in ("mul", "neg", "div"):
        return False
    return any(
        is_op(arg, "add") or _has_brackets(arg)
        for arg in term.args[: 1 if term.op == "div" else None]
    )


def is_op(term: Term, *ops: str) -> bool:
    return isinstance(term, App | Bind) and term.op in ops


class Product(NamedTuple):
    """A rational, times powers of scalars, times matrices in their order."""

    number: Fraction = Fraction(1)
    powers: tuple[tuple[Term, Fraction], ...] = ()
    chain: tuple[Term, ...] = ()

    def times(self, other: Product) -> Product:
        powers = dict(self.powers)
        for base, count in other.powers:
            powers[base] = powers.get(base, 0) + count
        kept = tuple((base, count) for base, count in powers.items() if count)
        return Product(self.number * other.number, kept, self.chain + other.chain)

    def raised(self, count: int) -> Product:
        return Product(self.number**count, tuple((b, e * count) for b, e in self.powers))

    def scaled(self, factor: Fraction | int) -> Product:
        return self._replace(number=self.number * factor)


def factor(term: Term, count: Fraction | int = 1) -> Product:
    return Product(chain=(term,)) if term.shape else Product(powers=((term, Fraction(count)),))


def summands(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, App) and term.op == "add" else (term,)


def negated(term: Term) -> Term:
    """Minus a term or a sum, with a positive term first if there is one."""
    parts = (t.args[0] if isinstance(t, App) and t.op == "neg" else neg(t) for t in summands(term))
    return _positive_first(list(parts))


def _positive_first(parts: list[Term]) -> Term:
    first = next((k for k, part in enumerate(parts) if not is_op(part, "neg")), 0)
    return add(parts[first], *parts[:first], *parts[first + 1 :])


def _has_both_signs(term: Term) -> bool:
    return len({is_op(part, "neg") for part in summands(term)}) == 2


def _is_constant(term: Term) -> bool:
    """A number or a multiple of the identity, which goes last in a sum."""
    return not term.free or any(is_op(each, "identity") for each in read(term).chain)


def _raised(base: Term, count: Fraction) -> Term:
    if count == _HALF:
        return apply("sqrt", base)
    return base if count == 1 else power(base, number(count))


class Layout:
    """Writes products and sums, with symbols in the order in which the author first has them."""

    def __init__(self, order: Sequence[Sym]) -> None:
        self._rank = {symbol: k for k, symbol in enumerate(order)}
        self._written: dict[tuple[Product, bool], Term] = {}

    def rank(self, term: Term) -> int:
        ranks = (self._rank[s] for s in term.free if s in self._rank and s.domain != "integer")
        return min(ranks, default=len(self._rank))

    def _place(self, entry: tuple[Term, Fraction]) -> tuple[int, int]:
        """Constants, sizes and letters come before brackets, and those before functions."""
        base = entry[0]
        if not base.free and not is_op(base, "exp", "log", "add"):
            return 0, 0
        if isinstance(base, Sym):
            return 1 if base.domain == "size" else 2, self.rank(base)
        kind = 3 if isinstance(base, Ref) or is_op(base, "item") else 4 if is_op(base, "add") else 5
        return kind + isinstance(base, Bind), self.rank(base)

    def term(self, product: Product, *, absorbs_sign: bool = True) -> Term:
        key = product, absorbs_sign and product.number < 0
        if (found := self._written.get(key)) is None:
            found = self._written[key] = self._term(*key)
        return found

    def _term(self, product: Product, absorbs_sign: bool) -> Term:
        value, powers, chain = (
            product.number,
            sorted(product.powers, key=self._place),
            product.chain,
        )
        if value < 0 and absorbs_sign:
            turnable = (k for k, (b, e) in enumerate(powers) if e % 2 == 1 and _has_both_signs(b))
            if (k := next(turnable, None)) is not None:
                value, powers[k] = -value, (negated(powers[k][0]), powers[k][1])
            elif (
                k := next((k for k, m in enumerate(chain) if _has_both_signs(m)), None)
            ) is not None:
                value, chain = -value, (*chain[:k], negated(chain[k]), *chain[k + 1 :])
        above = [number(abs(value.numerator))] * (abs(value.numerator) != 1)
        below = [number(value.denominator)] * (value.denominator != 1)
        above += _under_one_root([(base, count) for base, count in powers if count > 0])
        below += _under_one_root([(base, -count) for base, count in powers if count < 0])
        after = [*chain] or [each for each in above[-1:] if is_op(each, "sum", "product")]
        above = above if chain else above[: len(above) - len(after)]
        if below and len(after) == 1 and not above and chain:
            whole: Term = div(after[0], mul(*below))
        else:
            whole = mul(*([div(mul(*above), mul(*below))] if below else above), *after)
        return neg(whole) if value < 0 else whole

    def plain_sum(self, parts: Iterable[Product]) -> Product:
        """Term by term, with those that are themselves sums opened."""
        listed = [part for part in parts if part.number]
        if len(listed) < 2:
            return listed[0] if listed else Product(Fraction(0))
        terms = [self.term(part, absorbs_sign=False) for part in listed]
        opened = [
            each
            for term in terms
            for each in summands(
                negated(term.args[0]) if isinstance(term, App) and term.op == "neg" else term
            )
        ]
        opened.sort(key=lambda term: (_is_constant(term), is_op(term, "neg"), self.rank(term)))
        if all(is_op(term, "neg") for term in opened):
            return factor(negated(add(*opened))).scaled(-1)
        return factor(_positive_first(opened))

    def shortest(self, options: Iterable[Product]) -> Product:
        return min(options, key=lambda option: length(self.term(option)))

    def matrix_sum(self, parts: Sequence[Product], identity: Callable[[Term], Term]) -> Product:
        """With shared scalars, and shared factors on the left or the right, written once."""
        plain = self.plain_sum(parts)
        if not 1 < len(parts) <= _MAX_GROUPED:
            return plain
        shared = _shared_scalar(parts)
        options = [plain]
        if shared != Product():
            rest = [part.times(shared.raised(-1)) for part in parts]
            options.insert(0, shared.times(self.matrix_sum(rest, identity)))
        else:
            options += self._grouped(parts, identity)
        return self.shortest(options)

    def _grouped(
        self, parts: Sequence[Product], identity: Callable[[Term], Term]
    ) -> Iterator[Product]:
        for end in (0, -1):
            groups: dict[Term, list[Product]] = {}
            for part in parts:
                groups.setdefault(part.chain[end], []).append(part)
            if len(groups) == len(parts) or any(
                is_op(outer, "identity") and group[1:] for outer, group in groups.items()
            ):
                continue
            joined = []
            for outer, group in groups.items():
                unit = (identity(outer.shape[1 + end]),)
                rest = [
                    p._replace(chain=(p.chain[:-1] if end else p.chain[1:]) or unit) for p in group
                ]
                inner = self.matrix_sum(rest, identity)
                both = inner.times(factor(outer)) if end else factor(outer).times(inner)
                joined.append(both if group[1:] else group[0])
            yield self.matrix_sum(joined, identity)


def _under_one_root(powers: list[tuple[Term, Fraction]]) -> list[Term]:
    """Square roots are joined, as in sqrt(2*pi)."""
    roots = [base for base, count in powers if count == _HALF]
    others = [_raised(base, count) for base, count in powers if base not in roots]
    roots.sort(key=lambda base: not isinstance(base, Num))
    if not roots:
        return others
    root = apply("sqrt", mul(*roots))
    return [*others, root] if root.free else [root, *others]


def _shared_scalar(parts: Sequence[Product]) -> Product:
    numbers = [part.number for part in parts]
    value = Fraction(gcd(*(n.numerator for n in numbers)), lcm(*(n.denominator for n in numbers)))
    powers = []
    for base, count in parts[0].powers:
        counts = [dict(part.powers).get(base, Fraction(0)) for part in parts]
        if all(each * count > 0 for each in counts):
            powers.append((base, min(counts, key=abs)))
    return Product(
        value if all(n.denominator > 1 for n in numbers) else Fraction(value.numerator),
        tuple(powers),
    )


def read(term: Term) -> Product:
    """A written product, taken apart."""
    match term:
        case Num(value, None):
            return Product(value)
        case App("neg", (inner,)):
            return read(inner).scaled(-1)
        case App("mul", args):
            whole = Product()
            for arg in args:
                whole = whole.times(read(arg))
            return whole
        case App("div", (top, bottom)) if read(bottom).number:
            return read(top).times(read(bottom).raised(-1))
        case App("pow", (base, Num(value, None))) if not base.shape and value.denominator == 1:
            return read(base).raised(int(value)) if value > 0 else factor(term)
    return Product() if term == ONE else factor(term)


def inner_product(left: Term, middle: Sequence[Term], right: Term) -> Term:
    """The trace of leftᵀ · middle · right."""
    for each in reversed(middle) if is_space(left.shape[0]) else ():
        is_projector = isinstance(each, App) and each.op == "project"
        right = (
            apply("project", *each.args[:1], right)
            if isinstance(each, App) and is_projector
            else mul(each, right)
        )
    if not middle or is_space(left.shape[0]):
        return apply("norm2", left) if left == right else apply("dot", left, right)
    whole = mul(transpose(left), *middle, right)
    return scalar(whole) if whole.shape == (ONE, ONE) else apply("tr", whole)
