"""One row for each named law. `laws.py` makes terms of the formulas, which `templates.py` reads.

A formula is written in the law's parameters and the point x. Its `piecewise(P, value)` has no value
unless P holds, and every such P is necessary as well as sufficient.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Spelling:
    """How a law is written. Its operator is its name, then `_` and any keyword."""

    parameters: str
    range: str
    latex: str
    """Its name, which is followed by its parameters in brackets."""
    columns: str = ""
    """The parameter that is a column, if any. A value that is a column has its shape."""


@dataclass(frozen=True, kw_only=True)
class Alias(Spelling):
    means: str
    """The same law, as one that has a row of its own."""


@dataclass(frozen=True, kw_only=True)
class Law(Spelling):
    tails: Literal["light", "moments", "heavy"]
    """Whether every exponential moment is finite; or only every power; or not even that."""
    density: str
    """On the support. For a discrete law it is the mass."""
    mean: str
    variance: str
    """Of a column, the covariance matrix."""
    ends: tuple[str, str] = ("-oo()", "oo()")
    """Of the support, or of that of each entry."""
    constraint: str = ""
    """What else a point of the support meets."""
    is_discrete: bool = False
    """Whether every value, or entry, is an integer."""
    is_column: bool = False
    cdf: str = ""
    """From the lower end of the support to the upper."""
    long_cdf: str = ""
    """The same without a sum, for numbers at which that would have many terms."""
    entropy: str = ""
    """By default, the sum or integral that defines it."""
    divergence: str = ""
    """KL from this law to another of its kind, whose parameters end in 2."""
    surprise: str = ""
    """The mean of -log density under another continuous law, from its `mean` and `variance`."""
    statistics: tuple[str, ...] = ()
    generating: str = ""
    """E exp(t·first statistic + u·second), where `converges` holds."""
    power: str = ""
    """E x**t for a whole number t, where `converges` holds, if `generating` does not give it."""
    converges: str = "True"
    """Strict, so that a slightly higher moment is finite too."""
    sizes: tuple[str, ...] = ()
    """Each moment of |x| is at most a constant times that power of the sum of their sizes."""


_GAUSSIAN = "exp((t*m + t**2*v/2 + u*m**2)/(1 - 2*u*v))/sqrt(1 - 2*u*v)"
_GAUSSIAN_KL = "(log(v2/v) + (v + (m - m2)**2)/v2 - 1)/2"
_COIN = "-xlog(p, p) - xlog(1 - p, 1 - p)"
_COIN_KL = "xlog(p, p) - xlog(p, p2) + xlog(1 - p, 1 - p) - xlog(1 - p, 1 - p2)"
_SHARES = "forall(p[j] >= 0, j, 1, rows(p)) and sum(p[j], j, 1, rows(p)) == 1"
_SHARES_KL = "sum(xlog(p[j], p[j]) - xlog(p[j], p2[j]), j, 1, rows(p))"
_TOTAL = "sum(a[i], i, 1, rows(a))"
_LOG_BETA = "(sum(log(gamma({a}[j])), j, 1, rows(a)) - log(gamma(sum({a}[j], j, 1, rows(a)))))"
_MEAN_LOG = f"(digamma(a[j]) - digamma({_TOTAL}))"

LAWS: dict[str, Law] = {
    "Normal_var": Law(
        parameters="m v", range="v >= 0", latex=r"\mathcal{N}", tails="light",
        density="exp(-((x - m)**2/(2*v)))/sqrt(2*pi()*v)",
        cdf="Phi((x - m)/sqrt(v)) if v > 0 else indicator(x >= m)",
        mean="m", variance="v", sizes=("m", "sqrt(v)"),
        entropy="(log(2*pi()*v) + 1)/2", divergence=_GAUSSIAN_KL,
        surprise="log(2*pi()*v)/2 + (variance + (mean - m)**2)/(2*v)",
        statistics=("x", "x**2"), generating=_GAUSSIAN, converges="2*u*v < 1",
    ),
    "Normal_cov": Law(
        parameters="m S", range="rows(S) == rows(m) and psd(S)", latex=r"\mathcal{N}",
        tails="light", columns="m", is_column=True,
        density="exp(-(dot(x - m, inv(S)*(x - m))/2))/sqrt((2*pi())**rows(m)*det(S))",
        mean="m", variance="S", sizes=("m", "sqrt(tr(S))"),
        entropy="(rows(m)*(log(2*pi()) + 1) + log(det(S)))/2",
        divergence="(tr(inv(S2)*S) + dot(m2 - m, inv(S2)*(m2 - m)) - rows(m)"
        " + log(det(S2)/det(S)))/2",
    ),
    "LogNormal_var": Law(
        parameters="m v", range="v > 0", latex=r"\operatorname{LogNormal}", tails="moments",
        ends=("0", "oo()"), constraint="x > 0",
        density="exp(-((log(x) - m)**2/(2*v)))/(x*sqrt(2*pi()*v))",
        cdf="Phi((log(x) - m)/sqrt(v))",
        mean="exp(m + v/2)", variance="(exp(v) - 1)*exp(2*m + v)",
        entropy="m + (log(2*pi()*v) + 1)/2", divergence=_GAUSSIAN_KL,
        statistics=("log(x)", "log(x)**2"), generating=_GAUSSIAN, converges="2*u*v < 1",
    ),
    "Uniform": Law(
        parameters="a b", range="a < b", latex=r"\mathcal{U}", tails="light", ends=("a", "b"),
        density="1/(b - a)", cdf="(x - a)/(b - a)",
        mean="(a + b)/2", variance="(b - a)**2/12", sizes=("a", "b"),
        entropy="log(b - a)", divergence="piecewise(a2 <= a and b <= b2, log((b2 - a2)/(b - a)))",
        surprise="log(b - a)",
        statistics=("x",), generating="(exp(t*b) - exp(t*a))/(t*(b - a))",
        power="(b**(t + 1) - a**(t + 1))/((t + 1)*(b - a))",
    ),
    "Beta": Law(
        parameters="a b", range="a > 0 and b > 0", latex=r"\operatorname{Beta}", tails="light",
        ends=("0", "1"), density="x**(a - 1)*(1 - x)**(b - 1)/beta(a, b)", cdf="betainc(x, a, b)",
        mean="a/(a + b)", variance="a*b/((a + b)**2*(a + b + 1))", sizes=("1",),
        entropy="log(beta(a, b)) - (a - 1)*digamma(a) - (b - 1)*digamma(b)"
        " + (a + b - 2)*digamma(a + b)",
        divergence="log(beta(a2, b2)/beta(a, b)) + (a - a2)*digamma(a) + (b - b2)*digamma(b)"
        " + (a2 - a + b2 - b)*digamma(a + b)",
        statistics=("log(x)", "log(1 - x)"), converges="a + t > 0 and b + u > 0",
        generating="gamma(a + t)*gamma(b + u)/(gamma(a + b + t + u)*beta(a, b))",
    ),
    "Gamma_rate": Law(
        parameters="a b", range="a > 0 and b > 0", latex=r"\operatorname{Gamma}", tails="moments",
        ends=("0", "oo()"), density="b**a*x**(a - 1)*exp(-(b*x))/gamma(a)", cdf="gammainc(b*x, a)",
        mean="a/b", variance="a/b**2", sizes=("a/b", "1/b"),
        entropy="a - log(b) + log(gamma(a)) + (1 - a)*digamma(a)",
        divergence="(a - a2)*digamma(a) - log(gamma(a)) + log(gamma(a2)) + a2*log(b/b2)"
        " + a*(b2 - b)/b",
        statistics=("x", "log(x)"), converges="t < b and a + u > 0",
        generating="gamma(a + u)*b**a/(gamma(a)*(b - t)**(a + u))",
    ),
    "Laplace_scale": Law(
        parameters="m s", range="s > 0", latex=r"\operatorname{Laplace}", tails="moments",
        density="exp(-(abs(x - m)/s))/(2*s)",
        cdf="exp((x - m)/s)/2 if x <= m else 1 - exp((m - x)/s)/2",
        mean="m", variance="2*s**2", sizes=("m", "s"), entropy="1 + log(2*s)",
        divergence="log(s2/s) + (abs(m - m2) + s*exp(-(abs(m - m2)/s)))/s2 - 1",
        statistics=("x",), generating="exp(t*m)/(1 - s**2*t**2)",
        converges="s*t < 1 and -1 < s*t",
    ),
    "Cauchy_scale": Law(
        parameters="m s", range="s > 0", latex=r"\operatorname{Cauchy}", tails="heavy",
        density="s/(pi()*(s**2 + (x - m)**2))", cdf="1/2 + atan((x - m)/s)/pi()",
        mean="piecewise(False, m)", variance="piecewise(False, s)", entropy="log(4*pi()*s)",
        divergence="log(((s + s2)**2 + (m - m2)**2)/(4*s*s2))", power="1", converges="t < 1",
    ),
    "StudentT": Law(
        parameters="k", range="k > 0", latex="t", tails="heavy",
        density="gamma((k + 1)/2)/(gamma(k/2)*sqrt(k*pi()))*(1 + x**2/k)**(-((k + 1)/2))",
        cdf="betainc(k/(k + x**2), k/2, 1/2)/2 if x <= 0"
        " else 1 - betainc(k/(k + x**2), k/2, 1/2)/2",
        mean="piecewise(k > 1, 0)", variance="piecewise(k > 2, k/(k - 2))",
        entropy="(k + 1)/2*(digamma((k + 1)/2) - digamma(k/2)) + log(sqrt(k)*beta(k/2, 1/2))",
        power="(1 + (-1)**t)/2*product((2*j - 1)*k/(k - 2*j), j, 1, floor(t/2))",
        converges="t < k",
    ),
    "FisherF": Law(
        parameters="k l", range="k > 0 and l > 0", latex="F", tails="heavy", ends=("0", "oo()"),
        density="(k/l)**(k/2)*x**(k/2 - 1)*(1 + k*x/l)**(-((k + l)/2))/beta(k/2, l/2)",
        cdf="betainc(k*x/(k*x + l), k/2, l/2)", mean="piecewise(l > 2, l/(l - 2))",
        variance="piecewise(l > 4, 2*l**2*(k + l - 2)/(k*(l - 2)**2*(l - 4)))",
        entropy="log(l/k*beta(k/2, l/2)) + (1 - k/2)*digamma(k/2) - (1 + l/2)*digamma(l/2)"
        " + (k + l)/2*digamma((k + l)/2)",
        statistics=("log(x)",), converges="k + 2*t > 0 and 2*t < l",
        generating="(l/k)**t*gamma(k/2 + t)*gamma(l/2 - t)/(gamma(k/2)*gamma(l/2))",
    ),
    "Bernoulli": Law(
        parameters="p", range="0 <= p and p <= 1", latex=r"\operatorname{Bernoulli}",
        tails="light", ends=("0", "1"), constraint="x**2 == x", is_discrete=True,
        density="p**x*(1 - p)**(1 - x)", cdf="1 - p", mean="p", variance="p*(1 - p)", sizes=("1",),
        entropy=_COIN, divergence=_COIN_KL, statistics=("x",), generating="1 - p + p*exp(t)",
    ),
    "Rademacher": Law(
        parameters="", range="True", latex=r"\operatorname{Rademacher}", tails="light",
        ends=("-1", "1"), constraint="x**2 == 1", is_discrete=True,
        density="1/2", cdf="1/2", mean="0", variance="1", sizes=("1",),
        entropy="log(2)", divergence="0", statistics=("x",), generating="cosh(t)",
    ),
    "Binomial": Law(
        parameters="n p", range="floor(n) == n and n >= 0 and 0 <= p and p <= 1",
        latex=r"\operatorname{Binomial}", tails="light", ends=("0", "n"), is_discrete=True,
        density="gamma(n + 1)/(gamma(x + 1)*gamma(n - x + 1))*p**x*(1 - p)**(n - x)",
        cdf="sum(binomial(n, j)*p**j*(1 - p)**(n - j), j, 0, floor(x))",
        long_cdf="betainc(1 - p, n - floor(x), floor(x) + 1)",
        mean="n*p", variance="n*p*(1 - p)", sizes=("n",),
        entropy=f"n*({_COIN})"
        " - sum(binomial(n, j)*p**j*(1 - p)**(n - j)*log(binomial(n, j)), j, 0, floor(n))",
        divergence=f"n*({_COIN_KL}) if n > 0 else 0",
        statistics=("x",), generating="(1 - p + p*exp(t))**n",
    ),
    "Poisson": Law(
        parameters="m", range="m > 0", latex=r"\operatorname{Poisson}", tails="light",
        ends=("0", "oo()"), is_discrete=True, density="m**x*exp(-m)/gamma(x + 1)",
        cdf="exp(-m)*sum(m**j/factorial(j), j, 0, floor(x))",
        long_cdf="1 - gammainc(m, floor(x) + 1)",
        mean="m", variance="m", sizes=("m", "1"),
        entropy="m*(1 - log(m)) + exp(-m)*sum(m**j*log(factorial(j))/factorial(j), j, 0, oo())",
        divergence="m*log(m/m2) + m2 - m", statistics=("x",), generating="exp(m*(exp(t) - 1))",
    ),
    "Geometric_start": Law(
        parameters="p s", range="0 < p and p <= 1 and (s == 0 or s == 1)",
        latex=r"\operatorname{Geometric}", tails="moments", ends=("s", "oo()"), is_discrete=True,
        density="p*(1 - p)**(x - s)", cdf="1 - (1 - p)**(floor(x) - s + 1)",
        mean="s + (1 - p)/p", variance="(1 - p)/p**2", sizes=("1/p",),
        entropy=f"({_COIN})/p", divergence=f"({_COIN_KL})/p",
        statistics=("x",), generating="p*exp(t*s)/(1 - (1 - p)*exp(t))",
        converges="(1 - p)*exp(t) < 1",
    ),
    "Categorical": Law(
        parameters="p", range=_SHARES, latex=r"\operatorname{Categorical}", tails="light",
        columns="p", ends=("1", "rows(p)"), is_discrete=True,
        density="p[floor(x)]", cdf="sum(p[j], j, 1, floor(x))", mean="sum(j*p[j], j, 1, rows(p))",
        variance="sum(j**2*p[j], j, 1, rows(p)) - sum(j*p[j], j, 1, rows(p))**2", sizes=("1",),
        entropy="-sum(xlog(p[j], p[j]), j, 1, rows(p))", divergence=_SHARES_KL,
        statistics=("x",), generating="sum(p[j]*exp(t*j), j, 1, rows(p))",
    ),
    "Multinomial": Law(
        parameters="n p", range=f"floor(n) == n and n >= 0 and {_SHARES}",
        latex=r"\operatorname{Multinomial}", tails="light", columns="p", is_column=True,
        ends=("0", "oo()"), constraint="sum(x[j], j, 1, rows(p)) == n", is_discrete=True,
        density="gamma(n + 1)*product(p[j]**x[j]/gamma(x[j] + 1), j, 1, rows(p))",
        mean="n*p", variance="n*(diag(p[j], j, 1, rows(p)) - p*transpose(p))", sizes=("n",),
        entropy="-log(gamma(n + 1)) - n*sum(xlog(p[j], p[j]), j, 1, rows(p)) + sum(sum("
        "binomial(n, i)*p[j]**i*(1 - p[j])**(n - i)*log(factorial(i)), i, 0, floor(n)),"
        " j, 1, rows(p))",
        divergence=f"piecewise(n == n2, n*{_SHARES_KL} if n > 0 else 0)",
    ),
    "Dirichlet": Law(
        parameters="a", range="forall(a[j] > 0, j, 1, rows(a))", latex=r"\operatorname{Dirichlet}",
        tails="light", columns="a", is_column=True, ends=("0", "oo()"),
        constraint="sum(x[j], j, 1, rows(a)) == 1",
        density=f"gamma({_TOTAL})*product(x[j]**(a[j] - 1)/gamma(a[j]), j, 1, rows(a))",
        mean=f"a/{_TOTAL}", sizes=("1",),
        variance=f"({_TOTAL}*diag(a[j], j, 1, rows(a)) - a*transpose(a))"
        f"/({_TOTAL}**2*({_TOTAL} + 1))",
        entropy=f"{_LOG_BETA.format(a='a')} - sum((a[j] - 1)*{_MEAN_LOG}, j, 1, rows(a))",
        divergence=f"{_LOG_BETA.format(a='a2')} - {_LOG_BETA.format(a='a')}"
        f" + sum((a[j] - a2[j])*{_MEAN_LOG}, j, 1, rows(a))",
    ),
}  # fmt: skip

ALIASES: dict[str, Alias] = {
    "Normal_sd": Alias(
        parameters="m s", range="s >= 0", latex=r"\mathcal{N}", means="Normal_var(m, s**2)"
    ),
    "Gamma_scale": Alias(
        parameters="a s", range="a > 0 and s > 0", latex=r"\operatorname{Gamma}",
        means="Gamma_rate(a, 1/s)",
    ),
    "Exponential_rate": Alias(
        parameters="b", range="b > 0", latex=r"\operatorname{Exp}", means="Gamma_rate(1, b)"
    ),
    "Exponential_scale": Alias(
        parameters="s", range="s > 0", latex=r"\operatorname{Exp}", means="Gamma_rate(1, 1/s)"
    ),
    "ChiSquared": Alias(
        parameters="k", range="k > 0", latex=r"\chi^{2}", means="Gamma_rate(k/2, 1/2)"
    ),
}  # fmt: skip

SPELLINGS: dict[str, Spelling] = {**LAWS, **ALIASES}
