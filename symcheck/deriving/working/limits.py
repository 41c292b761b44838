"""The working of a limit: the limit laws, and the standard ways out of an indeterminate form.

The kernel says where each part tends, and proves each line.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import factorial

from symcheck.deriving import algebra
from symcheck.deriving.kinds import is_worked_out
from symcheck.deriving.products import Product, factor, is_op, length, read, summands
from symcheck.deriving.rewriting import in_order, mapped, swapped, visible
from symcheck.deriving.working import identities
from symcheck.deriving.working.algebraic.polynomials import Ring
from symcheck.deriving.working.passages import Words, listed
from symcheck.deriving.working.setting import KERNEL_ALONE, QUICK, Setting
from symcheck.terms.build import (
    ONE,
    TWO,
    ZERO,
    add,
    apply,
    bind,
    div,
    infinite_side,
    mul,
    neg,
    power,
    sub,
)
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Sym, Term
from symcheck.terms.traverse import children, substitute

Step = tuple[Term, Words]
_ARITHMETIC = ("add", "neg", "mul", "div", "pow")
_CONTINUOUS = tuple(name for name, record in FUNCTIONS.items() if record.slope)
_BIG_O = Sym("O", arity=1)
_MAX_ORDER, _LONGEST_QUOTED, _WORTH_SIMPLIFYING = 6, 22, 0.8


def step(here: Setting, term: Term) -> Step | None:
    """The next form of a limit of scalars, with its reason."""
    if not (isinstance(term, Bind) and term.op == "limit") or here.is_free(term.variables[0]):
        return None
    if term.shape or not is_worked_out(term.body) or not is_worked_out(here.value(term)):
        return None
    return next(Approach(here, term).steps(), None)


class Approach:
    """A variable on its way to a point, and the term whose limit is wanted."""

    def __init__(self, here: Setting, limit: Bind) -> None:
        (self.x,), self.body, (self.point,) = limit.variables, limit.body, limit.args
        self.here, side = here, infinite_side(self.point)
        bound = apply("lt", self.x, neg(TWO)) if side < 0 else apply("gt", self.x, TWO)
        self.near = here.ranging(bound if side else apply("gt", self.x, self.point))

    def of(self, term: Term) -> Term:
        return bind("limit", self.x, term, self.point) if self.x in term.free else term

    def value(self, term: Term) -> Term | None:
        """Its limit, if that is finite."""
        found = self.here.value(self.of(term))
        return found if is_worked_out(found) else None

    def is_large(self, term: Term) -> bool:
        return self.value(term) is None and (self._rises(term) or self._rises(neg(term)))

    def _rises(self, term: Term) -> bool:
        return self.here.proves(bind("diverges", self.x, term, self.point), QUICK)

    def is_determinate(self, term: Term) -> bool:
        """Whether the limits of its parts tell its own, and so on all the way down."""
        if self.x not in term.free or term == self.x:
            return True
        if not is_op(term, *_ARITHMETIC, *_CONTINUOUS):
            return False
        return self._follows(term) and all(map(self.is_determinate, children(term)))

    def _follows(self, term: Term) -> bool:
        """Whether its own operator makes no indeterminate form."""
        parts = [each for each in children(term) if self.x in each.free]
        large = [each for each in parts if self.is_large(each)]
        small = [each for each in parts if self.value(each) == ZERO]
        if any(self.value(each) is None and each not in large for each in parts):
            return False
        if is_op(term, "add"):
            return len({*map(self._rises, large)}) < 2
        if is_op(term, "mul"):
            return not (large and small)
        if is_op(term, "div"):
            return not (large[1:] or small[1:])
        return not (is_op(term, "pow") and parts[1:] and (large or small[1:]))

    def steps(self) -> Iterator[Step]:
        body = self.body
        if self.is_determinate(body):
            yield self.here.value(self.of(body)), self._by_parts()
        yield from self._by_growth(body)
        if self._has_finite_parts(body) and (new := self._distributed(body)) != self.of(body):
            is_arithmetic = is_op(body, *_ARITHMETIC)
            yield new, ("by the limit laws" if is_arithmetic else "by continuity",)
        yield from ((self.of(new), why) for new, why in self._simplified())
        for way in (self._as_exponential, self._expanded, self._lead_taken_out, self._divided):
            yield from ((self.of(self.here.tidied(new)), why) for new, why in way())
        if length(new := self.near.value(body)) < length(body):
            yield self.of(new), ("simplifying",)
        ring = Ring(in_order(body))
        if not self._follows(body) and (fraction := ring.quotient(body)):
            yield self.of(ring.term(fraction)), ("factorising and cancelling",)

    def _by_parts(self) -> Words:
        """The reason for a determinate limit: those of the parts that settle it."""
        if not infinite_side(self.point) and self.here.proves(
            apply("defined", substitute(self.body, {self.x: self.point})), KERNEL_ALONE
        ):
            return ("by continuity",)
        settling = [
            part
            for part in dict.fromkeys(visible(self.body))
            if part != self.body and self.x in part.free and self.value(part) is not None
            if any(map(self.is_large, children(part)))
        ]
        if not settling or sum(map(length, settling)) > _LONGEST_QUOTED:
            return ("by the limit of each part",)
        return ("as ", *listed([(p, " tends to ", self.value(p) or ZERO) for p in settling]))

    def _has_finite_parts(self, term: Term) -> bool:
        return (
            is_op(term, *_ARITHMETIC, *_CONTINUOUS)
            and all(self.value(part) is not None for part in children(term))
            and self._follows(term)
        )

    def _distributed(self, term: Term) -> Term:
        """With the limit moved in as far as the indeterminate parts, and taken in the others."""
        if self.is_determinate(term):
            return self.value(term) or term
        if self._has_finite_parts(term) and not any(self._by_growth(term)):
            return mapped(term, self._distributed)
        return self.of(term)

    def _by_growth(self, term: Term) -> Iterator[Step]:
        """A product that vanishes because one kind of factor prevails over the others."""
        if not is_op(term, "mul", "div", "neg") or self.value(term) != ZERO:
            return
        moving = {
            (base, count): self._kind(base)
            for base, count in read(term).powers
            if not self.is_determinate(base) or self.value(base) in (None, ZERO)
        }

        def vanishes(*kinds: str) -> bool:
            powers = tuple(p for p, kind in moving.items() if kind in kinds)
            rest = self.here.layout.term(Product(powers=powers))
            return self.is_determinate(rest) and self.value(rest) == ZERO

        kinds = {*moving.values()}
        bounded = [b for (b, count), kind in moving.items() if kind == "bounded" and count > 0]
        if bounded and vanishes(*kinds - {"bounded"}):
            yield ZERO, ("by the squeeze theorem, as ", *listed(bounded), " stays bounded")
        elif kinds <= {"exponential", "power", "logarithm"} and vanishes("exponential"):
            yield ZERO, ("as the exponential outweighs any power",)
        elif kinds == {"power", "logarithm"} and vanishes("power"):
            yield ZERO, ("as a power outweighs any logarithm",)

    def _kind(self, term: Term) -> str:
        def is_power(part: Term) -> bool:
            moving = (p for p in visible(part) if self.x in p.free and p != self.x)
            return self.is_determinate(part) and all(
                is_op(p, *_ARITHMETIC, "sqrt") and not self._is_exponential(p) for p in moving
            )

        if is_op(term, "sin", "cos") or (is_op(term, "pow") and children(term)[0] == neg(ONE)):
            return "bounded" if self.value(term) is None else ""
        if self._is_exponential(term):
            *base, exponent = children(term)
            return "exponential" * (is_power(exponent) and self.x not in add(ZERO, *base).free)
        if is_op(term, "log"):
            return "logarithm" * is_power(children(term)[0])
        return "power" * is_power(term)

    def _is_exponential(self, term: Term) -> bool:
        return is_op(term, "exp", "pow") and self.x in children(term)[-1].free

    def _simplified(self) -> Iterator[Step]:
        """By identities or by algebra, if that makes it much shorter."""

        def collected(part: Term) -> Term:
            inner = mapped(part, collected)
            if not is_op(inner, "add", "mul"):
                return inner
            spread = algebra.expanded(self.here.layout, inner)
            sums = (algebra.collected(self.here.layout, each) for each in (inner, spread))
            return min(sums, key=length)

        options = [*identities.rewritings(self.near, self.body, ZERO)]
        options.append((self.here.tidied(collected(self.body)), ("cancelling",)))
        shorter = _WORTH_SIMPLIFYING * length(self.body)
        return (each for each in options if length(each[0]) <= shorter)

    def _as_exponential(self) -> Iterator[Step]:
        for part in visible(self.body):
            if is_op(part, "pow") and self._is_exponential(part):
                base, exponent = children(part)
                if self.x not in base.free and self.value(exponent) is None:
                    continue
                new = apply("exp", mul(exponent, apply("log", base)))
                yield swapped(self.body, part, new), ("writing the power as an exponential",)

    def _expanded(self) -> Iterator[Step]:
        """With Taylor polynomials for the functions of a small term, of the least order at which
        no remainder, whatever its coefficient, changes the limit."""
        centred = {part: found for part in visible(self.body) if (found := self._centred(part))}
        inner = {p: c for p, c in centred.items() if not any(q in centred for q in visible(c[2]))}
        if not inner or self._follows(self.body):
            return
        for order in range(1, _MAX_ORDER + 1):
            new = with_rests = self.body
            series = []
            for k, (part, (f, t, small)) in enumerate(inner.items()):
                polynomial = self._taylor(f, t, small, order)
                rest = self.here.layout.term(read(small).raised(order + 1))
                series.append(
                    apply("eq", part, add(*summands(polynomial), apply("call", _BIG_O, rest)))
                )
                new = swapped(new, part, polynomial)
                with_rests = swapped(with_rests, part, add(polynomial, mul(Sym(f"c{k}\0"), rest)))
            if self.value(with_rests) == self.value(self.body):
                yield new, ("since ", *listed(series))
                return

    def _centred(self, term: Term) -> tuple[Term, Sym, Term] | None:
        """The term as f(t) at a t that tends to 0, if it is a function or a power of one part."""
        if not (isinstance(term, App) and term.op in (*_CONTINUOUS, "pow")):
            return None
        inner, *fixed = term.args
        if self.x not in inner.free or any(self.x in each.free for each in fixed):
            return None
        if (centre := self.value(inner)) is None or read(term) != factor(term):
            return None
        t = Sym("t\0")
        f = apply(term.op, add(centre, t), *fixed)
        if not self.here.proves(apply("defined", bind("diff", t, f, ZERO)), KERNEL_ALONE):
            return None
        return f, t, algebra.collected(self.here.layout, self.here.tidied(sub(inner, centre)))

    def _taylor(self, f: Term, t: Sym, small: Term, order: int) -> Term:
        terms = []
        for k in range(order + 1):
            slope = self.here.value(substitute(f, {t: ZERO}))
            terms.append(read(slope).scaled(Fraction(1, factorial(k))).times(read(small).raised(k)))
            f = bind("diff", t, f, t)
        return self.here.tidied(add(*(self.here.layout.term(p, absorbs_sign=False) for p in terms)))

    def _lead(self, term: Term) -> Term:
        """A product whose ratio to the term has a limit that is finite and not 0, or else 1."""
        if is_op(term, "add"):
            leads = map(self._lead, summands(term))
            return next((p for p in leads if self.value(div(term, p)) not in (None, ZERO)), ONE)
        if is_op(term, "sqrt"):
            return self.near.value(apply("sqrt", self._lead(children(term)[0])))
        whole = Product()
        for base, count in read(term).powers:
            if self.x in base.free:
                lead = self._lead(base) if is_op(base, "add", "sqrt") else base
                whole = whole.times(read(lead).raised(int(count)))
        return self.here.layout.term(whole)

    def _over(self, term: Term, lead: Term) -> Term:
        """The quotient, taken into sums, roots and powers."""
        match term:
            case App("add", args):
                return add(*(self._over(each, lead) for each in args))
            case App("sqrt", (inner,)) if is_op(inner, "add"):
                return apply("sqrt", self._over(inner, power(lead, TWO)))
        whole = read(term).times(read(lead).raised(-1))
        for base, count in read(term).powers:
            if is_op(base, "add", "sqrt") and (own := self._lead(base)) != ONE and base != term:
                scaled = factor(self._over(base, own)).times(read(own)).times(factor(base, -1))
                whole = whole.times(scaled.raised(int(count)))
        plain = self.here.layout.term(whole, absorbs_sign=False)
        is_flat = not any(is_op(part, "add") for part in visible(plain))
        return min(plain, self.near.value(plain), key=length) if is_flat else plain

    def _lead_taken_out(self) -> Iterator[Step]:
        """From each root or logarithm of a large sum, where a difference of large terms has one."""
        new = self.body
        if any(is_op(part, "add") and not self._follows(part) for part in visible(new)):
            for part in visible(self.body):
                inner = children(part)[0] if is_op(part, "sqrt", "log") else ONE
                if is_op(inner, "add") and self.is_large(inner):
                    lead = self._lead(part if is_op(part, "sqrt") else inner)
                    if is_op(part, "sqrt"):
                        new = swapped(new, part, mul(lead, self._over(part, lead)))
                    else:
                        logs = (apply("log", each) for each in (lead, self._over(inner, lead)))
                        new = swapped(new, part, add(*logs))
        if new != self.body:
            yield new, ("taking out the leading terms",)

    def _divided(self) -> Iterator[Step]:
        """The innermost indeterminate quotient, over the leading term of its denominator."""
        for part in [*visible(self.body)][::-1] if infinite_side(self.point) else ():
            has_sums = is_op(part, "div") and any(is_op(each, "add") for each in visible(part))
            if has_sums and not self._follows(part) and self.value(part) is not None:
                top, bottom = children(part)
                lead = self._lead(bottom)
                sides = self._over(top, lead), self._over(bottom, lead)
                if lead not in (ONE, bottom) or is_op(top, "add"):
                    why = ("dividing above and below by ", lead)
                    yield swapped(self.body, part, div(*sides)), why
