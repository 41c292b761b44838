"""What the form of a term shows of its sign, trend and continuity. All else is unknown."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from symcheck.authoring.dependence.constraints import Names, is_nonnegative, names
from symcheck.terms.build import infinite_side, unfolded
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.nodes import App, Bind, Num, Sym, Term
from symcheck.terms.operators import MOMENTS
from symcheck.terms.traverse import children

_LINEAR = ("add", "neg", "transpose", "scalar", "tr", "grid", "row")
_CONTINUOUS = (
    *(*_LINEAR, *MOMENTS, "mul", "div", "dot", "norm2", "det", "inv", "item", "entry"),
    *("max", "min", "opnorm", "eigmax", "eigmin", "eigenvalue", "singular", "kron", "hadamard"),
    *(name for name, function in FUNCTIONS.items() if function.slope),
)
_UNBOUNDED = ("add", "sqrt", "log", "scalar")
_RISING = ("max", "min", *(name for name, each in FUNCTIONS.items() if each.increasing != "no"))


class Forms(NamedTuple):
    positive: Names = frozenset()
    """The symbols that a hypothesis makes positive."""
    tame: Names = frozenset()
    """The unknown functions that the hypotheses allow to be continuous."""
    level: Names = frozenset()
    """The unknown functions and sequences that the hypotheses allow to be constant."""

    def is_positive(self, term: Term) -> bool:
        """For a matrix, whether it is definite."""
        match unfolded(term):
            case Num(value):
                return value > 0
            case Sym(name, domain) | App("item" | "call", (Sym(name, domain), *_)):
                return not term.shape and (domain in ("positive", "size") or name in self.positive)
            case App("add", parts):
                is_signed = all(self.is_positive(p) or is_nonnegative(p) for p in parts)
                return is_signed and any(map(self.is_positive, parts))
            case App("mul" | "div" | "sqrt", parts):
                return all(map(self.is_positive, parts))
            case App("pow", (base, _)):
                return self.is_positive(base)
            case App(op):
                return op in ("exp", "pi", "identity", "factorial")
        return False

    def trend(self, term: Term, name: str, *, is_steep: bool = False) -> int | None:
        """1 if it never falls as the symbol grows, -1 if it never rises, 0 if it stays.

        If `is_steep`, it must change strictly, and without bound. A function, sequence or matrix
        grows in all its values at once.
        """
        if name not in names(term):
            return 0

        def of(*parts: Term) -> int | None:
            return common(self.trend(part, name, is_steep=is_steep) for part in parts)

        def is_signed(part: Term) -> bool:
            return self.is_positive(part) or (not is_steep and is_nonnegative(part))

        match unfolded(term):
            case Sym() as symbol:
                return None if is_steep and symbol.shape else int(symbol.name == name)
            case App("item" | "call" | "entry", (Sym() as head, *at)):
                if name not in names(*at):
                    return int(head.name == name)
                return 0 if head.name in self.level and not is_steep else None
            case App("neg", (inner,)):
                return opposite(of(inner))
            case App(op, parts) if op in _UNBOUNDED or (op in _RISING and not is_steep):
                return of(*parts)
            case App("E", (inner,)) if not is_steep:
                return of(inner)
            case App("indicator", (App("lt" | "le" | "gt" | "ge" as op, (a, b)),)) if not is_steep:
                rise = common((opposite(of(a)), of(b)))
                return rise if op in ("lt", "le") else opposite(rise)
            case App("abs", (inner,)) if is_signed(inner):
                return of(inner)
            case App("pow", (base, power)) if name not in names(power) and not base.shape:
                return of(base) if is_signed(base) and is_signed(power) else None
            case App("pow", (Num(base), power)) if base > 0 and not is_steep:
                return of(power) if base >= 1 else opposite(of(power))
            case App("mul" | "div" as op, parts):
                moving = [part for part in parts if name in names(part)]
                is_divided = op == "div" and name in names(parts[1])
                is_lone = len(moving) == 1 and not is_divided
                if not all(is_signed(p) for p in parts if not (is_lone and p in moving)):
                    return None
                if is_divided:
                    return None if is_steep else common((of(parts[0]), opposite(of(parts[1]))))
                return of(*moving)
        return None

    def is_continuous(self, term: Term, name: str) -> bool:
        """In a real symbol, among the points at which the term is defined."""
        if name not in names(term):
            return True
        match root := unfolded(term):
            case Sym():
                return True
            case App("call", (Sym() as head, *at)):
                is_listed = head.name in self.tame or name not in names(*at)
            case App("pow", (base, power)):  # 0**x jumps at 0
                is_listed = name not in names(power) or self.is_positive(base)
            case App("item" | "entry", (_, *at)):
                is_listed = name not in names(*at)
            case App(op):
                is_listed = op in _CONTINUOUS
            case Bind("sum" | "product" | "maximum" | "diag" | "column", _, _, ends):
                is_listed = name not in names(*ends) and not any(map(infinite_side, ends))
            case Bind("diff" | "grad" | "hessian"):
                is_listed = True
            case _:
                is_listed = False
        return is_listed and all(self.is_continuous(part, name) for part in children(root))


def common(trends: Iterable[int | None]) -> int | None:
    """The trend that they share, leaving out those that stay."""
    found = set(trends) - {0}
    return None if len(found) > 1 else next(iter(found), 0)


def opposite(trend: int | None) -> int | None:
    return trend and -trend


def is_affine(term: Term, name: str) -> bool:
    root = unfolded(term)
    moving = [part for part in children(root) if name in names(part)]
    if isinstance(root, Bind) and root.op in ("diff", "grad"):
        return name not in names(*root.args) and is_affine(root.body, name)
    if isinstance(root, App) and root.op in ("item", "call"):
        return name not in names(*root.args[1:])
    if isinstance(root, App) and moving:
        is_product = root.op in ("mul", "dot") and len(moving) == 1
        return (root.op in _LINEAR or is_product) and all(is_affine(p, name) for p in moving)
    return not moving


def degree(term: Term, scaled: Names) -> Fraction | None:
    """The d for which the term is multiplied by t**d when those symbols are by t > 0."""
    if scaled.isdisjoint(names(term)):
        return Fraction(0)
    root = unfolded(term)
    found = [each for part in children(root) if (each := degree(part, scaled)) is not None]
    if len(found) < len(children(root)):
        return None
    match root:
        case Sym(name):
            return Fraction(name in scaled)
        case App(op) if op in (*_LINEAR, "abs", "max", "min", "opnorm"):
            return found[0] if len(set(found)) == 1 else None
        case App("item" | "entry") if not any(found[1:]):
            return found[0]
        case Bind("sum" | "maximum") if not any(found[:-1]):
            return found[-1]
        case App("mul" | "dot"):
            return sum(found, Fraction(0))
        case App("div"):
            return found[0] - found[1]
        case App("pow", (_, Num(power))):
            return found[0] * power
        case App("sqrt" | "norm2" as op):
            return found[0] / 2 if op == "sqrt" else found[0] * 2
    return None
