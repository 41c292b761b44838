"""Derivatives, from term to term, before any hypothesis can be used on them.

The rules are written so that wherever a term and its derivative's term are both defined, the term
is differentiable there: √u gives u′/(2√u), and |u| gives u′u/|u|. A gradient is the transpose of
the linear map that the same rules give. An unknown function gives its own derivative, by the chain
rule. Infinite sums, integrals and steps are refused, as is a mean that is no polynomial in what
varies.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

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
    number,
    power,
    scalar,
    sub,
    transpose,
    unfolded,
)
from symcheck.terms.definedness import is_plain_integer
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym, Term
from symcheck.terms.operators import DERIVATIVES
from symcheck.terms.templates import filled
from symcheck.terms.traverse import children, renamed, substitute, walk


class NoDerivative(ValueError):
    """No rule differentiates this term."""


_LINEAR = ("neg", "transpose", "tr", "scalar", "vec")
_POLYNOMIAL = (*_LINEAR, "add", "mul", "dot", "norm2", "entry", "sum", "column", "diag", "E")


def derivative(term: Bind) -> Term:
    """What a `diff`, `grad` or `hessian` equals, written without that binder."""
    variable, body = term.variables[0], term.body
    point, *indices = term.args
    if variable not in body.free:
        return _zero(term)
    if as_partial(term):
        raise NoDerivative("nothing says that the unknown function is differentiable there")
    # Stand-ins go under the body's binders, so they have names that no author can write.
    marks = [Sym(f"k\0element {n}", "integer") for n in range(len(indices))]
    if len(marks) != len(variable.lengths) + len(variable.shape) * (term.op == "diff"):
        raise NoDerivative(f"say which element of {variable} varies")
    direction = Sym(f"{variable.name}\0direction", shape=variable.shape)

    def seed(at: tuple[Term, ...]) -> Term:
        deltas = [apply("delta", here, mark) for here, mark in zip(at, marks, strict=False)]
        if term.op != "diff":
            return mul(*deltas, direction)
        return mul(*deltas, *([_unit(variable, *marks[-2:])] if variable.shape else []))

    if term.op == "hessian":
        change = _Tangent(variable, seed).of(bind("grad", variable, body, variable))
        k = renamed(Sym("k", "integer"), (part for part in walk(term) if isinstance(part, Sym)))
        unit = _basis(variable.shape[0], k)
        row = transpose(_transposed(change, direction, unit))
        change = bind("sum", k, mul(unit, row), ONE, variable.shape[0])
    else:
        change = _Tangent(variable, seed).of(body)
        change = _transposed(change, direction, ONE) if term.op == "grad" else change
    return substitute(change, {variable: point, **dict(zip(marks, indices, strict=True))})


def has_rule(term: Bind) -> bool:
    """Whether `derivative` can work it out."""
    try:
        derivative(term)
    except NoDerivative:
        return False
    return True


class Partial(NamedTuple):
    """An unknown function at `args`, differentiated in each argument that `path` lists in turn."""

    function: Term
    path: tuple[int, ...]
    args: tuple[Term, ...]

    def term(self) -> Term:
        if not self.path:
            return apply("call", self.function, *self.args)
        *path, k = self.path
        taken = self.function.free.union(*(arg.free for arg in self.args))
        t = renamed(Sym("t", shape=self.args[k].shape), taken)
        op = "diff" if not t.shape else "hessian" if path[-1:] == [k] else "grad"
        path = path[:-1] if op == "hessian" else path
        body = Partial(self.function, tuple(path), (*self.args[:k], t, *self.args[k + 1 :])).term()
        return bind(op, t, body, self.args[k])


def as_partial(term: Term) -> Partial | None:
    """If the term is a value of an unknown function, or of one of its derivatives."""
    match unfolded(term):
        case App("call", (function, *args)):
            return Partial(function, (), tuple(args))
        case Bind(op, (t,), body, (point,)) if op in DERIVATIVES and (inner := as_partial(body)):
            places = [k for k, arg in enumerate(inner.args) if t in arg.free]
            is_whole = bool(t.shape) == (op != "diff") and not t.lengths
            if is_whole and len(places) == 1 and inner.args[places[0]] == t:
                args = [point if arg == t else arg for arg in inner.args]
                places *= 2 if op == "hessian" else 1
                return Partial(inner.function, (*inner.path, *places), tuple(args))
    return None


def _zero(like: Term) -> Term:
    return apply("zeros", *like.shape) if like.shape else ZERO


def _basis(size: Term, position: Term) -> Term:
    index = renamed(Sym("i", "integer"), position.free | size.free)
    return bind("column", index, apply("delta", index, position), ONE, size)


def _unit(like: Term, row: Term, column: Term) -> Term:
    left = _basis(like.shape[0], row)
    return left if like.shape[1] == ONE else mul(left, transpose(_basis(like.shape[1], column)))


def _marker(*changes: Term) -> Term:
    """A scalar that is defined where these are, and linear in them."""
    return add(*(apply("entry", each, ONE, ONE) if each.shape else each for each in changes))


def _times(*factors: Term) -> Term:
    return mul(*(factor for factor in factors if factor != ONE))


class _Tangent:
    """The change in a term when `variable` moves as `seed` says, given an element's indices."""

    def __init__(self, variable: Sym, seed: Callable[[tuple[Term, ...]], Term]) -> None:
        self.variable, self.seed = variable, seed
        self.done: dict[Term, Term] = {}

    def varies(self, *terms: Term) -> bool:
        return any(self.variable in term.free for term in terms)

    def of(self, term: Term) -> Term:
        if not self.varies(term):
            return _zero(term)
        if term not in self.done:
            if isinstance(term, Ref):
                self.done[term] = self.of(term.body)
            elif partial := as_partial(term):
                self.done[term] = self._chain_rule(term, partial)
            elif isinstance(term, App):
                self.done[term] = self._application(term)
            else:
                self.done[term] = self._binder(term) if isinstance(term, Bind) else self.seed(())
        return self.done[term]

    def _chain_rule(self, term: Term, partial: Partial) -> Term:
        # Partial derivatives in several arguments do not make a function differentiable.
        k, *others = [k for k, arg in enumerate(partial.args) if self.varies(arg)]
        is_gradient = partial.path == (k,) and term.shape[1:] == (ONE,)
        if others or (term.shape and partial.args[k].shape and not is_gradient):
            raise NoDerivative(f"no rule differentiates {term} in {self.variable}")
        slope, change = partial._replace(path=(*partial.path, k)).term(), self.of(partial.args[k])
        return (
            apply("dot", slope, change)
            if change.shape and not term.shape
            else _times(slope, change)
        )

    def _each(self, args: tuple[Term, ...], build: Callable[..., Term]) -> Term:
        """The product rule, for an operator that is linear in each argument."""
        moving = [k for k, arg in enumerate(args) if self.varies(arg)]
        return add(*(build(*args[:k], self.of(args[k]), *args[k + 1 :]) for k in moving))

    def _application(self, term: App) -> Term:
        op, args = term.op, term.args
        first, rest = args[0], args[1:]
        if op in FUNCTIONS and FUNCTIONS[op].slope and not self.varies(*rest):
            return _times(filled(FUNCTIONS[op].slope, args), self.of(first))
        match op:
            case "add":
                return add(*(self.of(arg) for arg in args if self.varies(arg)))
            case _ if op in _LINEAR:
                return apply(op, self.of(first))
            case "row" | "grid":
                return apply(op, *(self._cell(arg) for arg in args))
            case "mul":
                return self._each(args, _times)
            case "dot" | "kron" | "hadamard":
                return self._each(args, lambda u, v: apply(op, u, v))
            case "norm2":
                return mul(TWO, apply("dot", first, self.of(first)))
            case "div":
                changes = [div(self.of(first), rest[0])] if self.varies(first) else []
                if self.varies(*rest):
                    changes.append(neg(div(_times(self.of(rest[0]), first), power(rest[0], TWO))))
                return add(*changes)
            case "pow":
                return self._power(term, *args)
            case "max" | "min":
                other = rest[0] if len(rest) == 1 else apply(op, *rest)
                gap = apply("abs", sub(first, other))
                return self.of(div(add(first, other, gap if op == "max" else neg(gap)), TWO))
            case "beta":
                gammas = [apply("gamma", each) for each in (*args, add(*args))]
                return self.of(div(mul(*gammas[:2]), gammas[2]))
            case "piecewise":
                change = apply(op, first, *map(self.of, rest))
                steady = self._steady(first)
                return add(change, mul(add(*steady), _zero(change))) if steady else change
            case "inv":
                return neg(mul(term, self.of(first), term))
            case "det":
                return mul(term, apply("tr", mul(apply("inv", first), self.of(first))))
            case "project" if not self.varies(first):
                return apply(op, first, self.of(rest[0]))
            case "item" if not self.varies(*rest):
                return self.seed(rest)
            case "entry" if not self.varies(*rest):
                return apply(op, self.of(first), *rest)
            case "E" if not self.varies(*rest) and self._is_polynomial(first):
                return apply(op, self.of(first), *rest)
            case "var" | "cov" if all(map(self._is_polynomial, args)):
                return self._each((first, args[-1]), lambda x, y: apply("cov", x, y))
        raise NoDerivative(f"no rule differentiates {term} in {self.variable}")

    def _steady(self, condition: Term) -> list[Term]:
        """Scalars that are defined only if the condition keeps its truth value nearby."""
        match unfolded(condition):
            case _ if not self.varies(condition):
                return []
            case App("and" | "or" | "not", parts):
                return [each for part in parts for each in self._steady(part)]
            case App("eq", (left, right)) if left == right:
                return [_marker(self.of(left))]
            case App("eq" | "ne" | "lt" | "le" | "gt" | "ge", (left, right)) if not left.shape:
                return [div(self.of(sub(left, right)), sub(left, right))]
        raise NoDerivative(f"{condition} may change as {self.variable} does")

    def _cell(self, cell: Term) -> Term:
        return (
            self._application(cell) if isinstance(cell, App) and cell.op == "row" else self.of(cell)
        )

    def _power(self, term: Term, base: Term, exponent: Term) -> Term:
        count = unfolded(exponent)
        if base.shape and isinstance(count, App) and count.op == "neg" and count.args[0] != ZERO:
            return self.of(power(apply("inv", base), count.args[0]))
        if isinstance(count, Num) and count.value.denominator == 1 and count.value >= 1:
            if base.shape and count.value <= 16:
                return self.of(mul(*[base] * int(count.value)))
            lower = base if count.value == 2 else power(base, number(count.value - 1))
        else:
            lower = power(base, sub(exponent, ONE)) if is_plain_integer(count) else div(term, base)
        if base.shape and not self.varies(count):
            change = self.of(base)
            r, last = renamed(Sym("r", "integer"), term.free | change.free), sub(count, ONE)
            summand = mul(power(base, r), change, power(base, sub(last, r)))
            unless_negative = apply("piecewise", apply("ge", count, ZERO), ONE)
            total = mul(unless_negative, bind("sum", r, summand, ZERO, last))
            # The sum is empty for the power 0, and the base must have values nearby all the same.
            return add(total, mul(change, _zero(term)))
        if base.shape:
            raise NoDerivative(f"no rule differentiates the matrix power {term}")
        if self.varies(exponent):
            return mul(term, self.of(mul(exponent, apply("log", base))))
        return _times(exponent, lower, self.of(base))

    def _binder(self, term: Bind) -> Term:
        if term.op in DERIVATIVES:
            if self.varies(*term.args[1:]):
                raise NoDerivative(f"the element that {term} varies depends on {self.variable}")
            change = self.of(derivative(term))
            if term.args[0] == self.variable == term.variables[0]:
                return change
            # The inner derivative may have dropped a part that is not smooth in this variable.
            whole = self.of(substitute(term.body, {term.variables[0]: term.args[0]}))
            if self.varies(term.args[0]) and not term.variables[0].lengths:
                whole = _marker(whole, self.of(term.args[0]))
            return add(change, mul(_marker(whole), _zero(change)))
        is_finite = not self.varies(*term.args) and not any(map(infinite_side, term.args))
        if is_finite and term.op in ("sum", "diag", "column"):
            return bind(term.op, term.variables, self.of(term.body), *term.args)
        if is_finite and term.op == "product" and not term.shape:
            relative = div(self.of(term.body), term.body)
            return mul(term, bind("sum", term.variables, relative, *term.args))
        raise NoDerivative(f"no rule differentiates {term} in {self.variable}")

    def _is_polynomial(self, term: Term) -> bool:
        """Whether what varies enters only through the coefficients of a random polynomial."""
        if not (term.is_random and self.varies(term)):
            return True
        match unfolded(term):
            case App("pow", (base, exponent)):
                count = unfolded(exponent)
                is_whole = isinstance(count, Num) and is_plain_integer(count) and count.value >= 0
                return is_whole and self._is_polynomial(base)
            case App("div", (top, bottom)):
                is_mixed = bottom.is_random and self.varies(bottom)
                return not is_mixed and self._is_polynomial(top)
            case Bind(_, _, _, ends) if any(end.is_random for end in ends):
                return False  # the mean of such a sum is a series
            case App(op) | Bind(op) as inner if op in _POLYNOMIAL:
                return all(map(self._is_polynomial, children(inner)))
        return False


def _transposed(change: Term, direction: Sym, weight: Term) -> Term:
    """The G with <weight, change> = <G, direction>, for a `change` linear in `direction`."""

    def back(inner: Term, inner_weight: Term) -> Term:
        return _transposed(inner, direction, inner_weight)

    def pairing(u: Term, v: Term) -> Term:
        return apply("dot", u, v) if u.shape else _times(u, v)

    if direction not in change.free:
        return _zero(direction)
    args = change.args if isinstance(change, App) else ()
    at, *others = [k for k, arg in enumerate(args) if direction in arg.free] or [0]
    match change:
        case App("piecewise", (condition, *branches)) if direction not in condition.free:
            return apply("piecewise", condition, *(back(branch, weight) for branch in branches))
        case App(op) if others and op != "add":
            pass
        case Sym():
            return weight
        case App("add"):
            return add(*(back(arg, weight) for arg in args))
        case App("neg" | "transpose" as op, (inner,)):
            return back(inner, apply(op, weight))
        case App("div", (top, bottom)):
            return back(top, div(weight, bottom))
        case App("tr" | "scalar", (inner,)):
            return back(inner, _times(weight, apply("identity", inner.shape[0])))
        case App("dot"):
            return back(args[at], _times(weight, args[1 - at]))
        case App("kron" | "vec"):
            return _entry_by_entry(pairing(weight, change), direction)
        case App("hadamard"):
            return back(args[at], apply("hadamard", weight, args[1 - at]))
        case App("entry", (inner, row, column)):
            return back(inner, _times(weight, _unit(inner, row, column)))
        case App("project", (subspace, inner)):
            return back(inner, apply("project", subspace, weight))
        case App("mul") if not args[at].shape:
            return back(args[at], pairing(weight, mul(*args[:at], *args[at + 1 :])))
        case App("mul"):
            before = [transpose(f) if f.shape else f for f in reversed(args[:at])]
            after = [transpose(f) if f.shape else f for f in reversed(args[at + 1 :])]
            return back(args[at], _times(*before, weight, *after))
        case App("E", (inner,)) if not weight.is_random:
            return apply("E", back(inner, weight))
        case App("cov", (x, y)) if not weight.is_random:
            product = mul(x, transpose(y)) if x.shape else mul(x, y)
            mean = apply("E", y if at == 0 else x)
            centring = (x, mean) if at == 0 else (mean, y)
            centred = mul(centring[0], transpose(centring[1]) if x.shape else centring[1])
            return back(apply("E", sub(product, centred)), weight)
        case Bind("sum" | "diag" | "column" as op, (bound,), body, bounds):
            index = renamed(bound, weight.free | change.free, "integer")
            if op != "sum":
                weight = scalar(apply("entry", weight, index, index if op == "diag" else ONE))
            return bind("sum", index, back(substitute(body, {bound: index}), weight), *bounds)
    raise NoDerivative(f"no rule takes the gradient through {change}")


def _entry_by_entry(change: Term, direction: Sym) -> Term:
    """The matrix whose entries are the values of a linear scalar at each unit direction."""
    i, j = (renamed(Sym(name, "integer"), change.free) for name in "ij")
    unit = _unit(direction, i, j)
    row = bind("sum", j, mul(substitute(change, {direction: unit}), unit), ONE, direction.shape[1])
    return bind("sum", i, row, ONE, direction.shape[0])
