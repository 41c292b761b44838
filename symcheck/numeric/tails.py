"""Densities, distribution functions and entropies, in forms that keep their digits in floats."""

from __future__ import annotations

from fractions import Fraction

from symcheck.terms import laws
from symcheck.terms.build import ONE, ZERO, apply, conjunction, number, sub
from symcheck.terms.nodes import App, Num, Term
from symcheck.terms.shorthand import as_written, is_law_quantity

_CAUCHY = "(atan(s/({0}))/pi() if {0} > s else 1/2 - atan(({0})/s)/pi())"
_TAILS = {
    "Normal_var": ("", "Phi((m - x)/sqrt(v)) if v > 0 else indicator(x < m)"),
    "LogNormal_var": ("", "Phi((m - log(x))/sqrt(v))"),
    "Uniform": ("", "(b - x)/(b - a)"),
    "Laplace_scale": ("", "exp((m - x)/s)/2 if x >= m else 1 - exp((x - m)/s)/2"),
    "Cauchy_scale": (_CAUCHY.format("m - x"), _CAUCHY.format("x - m")),
    "StudentT": (
        "",
        "betainc(k/(k + x**2), k/2, 1/2)/2 if x >= 0 else 1 - betainc(k/(k + x**2), k/2, 1/2)/2",
    ),
    "FisherF": ("", "betainc(l/(k*x + l), l/2, k/2)"),
    "Bernoulli": ("", "p"),
    "Binomial": (
        "1 - betainc(p, floor(x) + 1, n - floor(x))",
        "betainc(p, floor(x) + 1, n - floor(x))",
    ),
    "Poisson": ("1 - gammainc(m, floor(x) + 1)", "gammainc(m, floor(x) + 1)"),
    "Geometric_start": ("betainc(p, 1, floor(x) - s + 1)", "1 - betainc(p, 1, floor(x) - s + 1)"),
    "Categorical": ("", "sum(p[j], j, floor(x) + 1, rows(p))"),
}
"""P(X ≤ x) and P(X > x) within the support, where the row's own formula would lose digits.
The compiler computes 1 - gammainc and 1 - betainc directly."""


_BINOMIAL = (
    "log(gamma(n + 1)) - log(gamma({k} + 1)) - log(gamma(n - {k} + 1))"
    " + {k}*log({p}) + (n - {k})*log(1 - {p})"
)
_TRIALS, _CELL = _BINOMIAL.format(k="j", p="p"), _BINOMIAL.format(k="i", p="p[j]")
_COUNT = "j*log(m) - m - log(gamma(j + 1))"
_LOG_DENSITIES = {
    "Binomial": ("0 < p < 1", _BINOMIAL.format(k="x", p="p")),
    "Geometric_start": ("p < 1", "log(p) + (x - s)*log(1 - p)"),
    "Multinomial": (
        "forall(p[j] > 0 or x[j] == 0, j, 1, rows(p))",
        "log(gamma(n + 1)) + sum(xlog(x[j], p[j]) - log(gamma(x[j] + 1)), j, 1, rows(p))",
    ),
    "Dirichlet": (
        "forall(x[j] > 0, j, 1, rows(a))",
        "log(gamma(sum(a[j], j, 1, rows(a))))"
        " + sum((a[j] - 1)*log(x[j]) - log(gamma(a[j])), j, 1, rows(a))",
    ),
}
"""Where each logarithm is finite, and its formula. The factors of these densities overflow."""
_ENTROPIES = {
    "Binomial": f"-sum(exp({_TRIALS})*({_TRIALS}), j, 0, floor(n)) if 0 < p < 1 else 0",
    "Multinomial": f"sum(sum(exp({_CELL})*log(gamma(i + 1)), i, 0, floor(n)) if 0 < p[j] < 1"
    " else p[j]*log(gamma(n + 1)), j, 1, rows(p))"
    " - log(gamma(n + 1)) - n*sum(xlog(p[j], p[j]), j, 1, rows(p))",
    # The terms beyond are too small to change a float.
    "Poisson": f"-sum(exp({_COUNT})*({_COUNT}), j, 0, floor(m + 12*sqrt(m) + 40))",
}
_ROUNDING = number(Fraction(1, 10**12))
"""How far from their total the entries of a point may add up to."""


def accurate(term: Term) -> Term | None:
    """An equal term, if this is a density, its logarithm, an entropy, a `cdf` or 1 minus that."""
    match term:
        case App("add", (Num(1), App("neg", (inner,)))) | App("log", (inner,)):
            outer = term.op
        case _:
            inner, outer = term, ""
    written = as_written(inner)
    if not (is_law_quantity(inner) and isinstance(written, App)):
        return None
    law, *rest = written.args
    kind = laws.standard(law).op
    match written.op, outer:
        case "cdf", "" | "add":
            return _tail(law, rest[0], is_upper=bool(outer))
        case "density", "" | "log" if kind in _LOG_DENSITIES:
            return _density(law, rest[0], is_log=bool(outer))
        case "entropy", "" if kind in _ENTROPIES:
            return laws.quantity("entropy", laws.formula(_ENTROPIES[kind], law), law).body
    return None


def _tail(law: Term, x: Term, *, is_upper: bool) -> Term:
    plain = laws.row(law).cdf
    formula = _TAILS.get(laws.standard(law).op, ("", ""))[is_upper]
    formula = formula or (f"1 - ({plain})" if is_upper else plain)
    return laws.cdf(law, x, formula, (ONE, ZERO) if is_upper else (ZERO, ONE)).body


def _density(law: Term, x: Term, *, is_log: bool) -> Term:
    where, logarithm = _LOG_DENSITIES[laws.standard(law).op]
    plain = laws.row(law).density
    forms = (logarithm, f"log({plain})") if is_log else (f"exp({logarithm})", plain)
    value = laws.formula(f"({forms[0]}) if {where} else ({forms[1]})", law, x=x)
    inside = [
        apply("le", apply("abs", sub(*each.args)), _ROUNDING)
        if isinstance(each, App) and each.op == "eq"
        else each
        for each in laws.support(law, x)
    ]
    value = apply("piecewise", conjunction(inside), value, *[ZERO] * (not is_log))
    return laws.quantity("density", value, law, x).body
