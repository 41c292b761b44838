"""How named laws pass to functions, sums and mixtures of values: the tables of `laws.py`.

A law on the left names its parameters, and a number or a repeated letter there is a premise. The
values are x and y. The letters c, d and e stand for anything that is fixed.
"""

from __future__ import annotations

from typing import NamedTuple


class Rule(NamedTuple):
    laws: str
    value: str
    law: str
    needs: str = "True"


def _rules(table: str) -> tuple[Rule, ...]:
    lines = (line for line in table.strip().splitlines() if not line.startswith("#"))
    return tuple(Rule(*(cell.strip() for cell in line.split("|"))) for line in lines)


# The law of a function of one value, or of two independent ones.
FUNCTIONS = _rules("""
# Two names for one law
Bernoulli(p)        | x | Binomial(1, p)
Binomial(1, p)      | x | Bernoulli(p)
Uniform(0, 1)       | x | Beta(1, 1)
Beta(1, 1)          | x | Uniform(0, 1)
StudentT(1)         | x | Cauchy_scale(0, 1)
Cauchy_scale(0, 1)  | x | StudentT(1)
# Affine maps
Normal_var(m, v)      | c*x + d   | Normal_var(c*m + d, c**2*v)
Normal_var(m, v)      | x*c + d   | Normal_cov(m*c + d, v*c*transpose(c))
Normal_cov(m, S)      | c*x + d   | Normal_cov(c*m + d, c*S*transpose(c))
Normal_cov(m, S)      | dot(c, x) + d | Normal_var(dot(c, m) + d, dot(c, S*c))
Uniform(a, b)         | c*x + d   | Uniform(c*a + d, c*b + d)        | c > 0
Uniform(a, b)         | c*x + d   | Uniform(c*b + d, c*a + d)        | c < 0
Laplace_scale(m, s)   | c*x + d   | Laplace_scale(c*m + d, abs(c)*s) | c != 0
Cauchy_scale(m, s)    | c*x + d   | Cauchy_scale(c*m + d, abs(c)*s)  | c != 0
Gamma_rate(a, b)      | c*x       | Gamma_rate(a, b/c)               | c > 0
LogNormal_var(m, v)   | c*x       | LogNormal_var(m + log(c), v)     | c > 0
Beta(a, b)            | 1 - x     | Beta(b, a)
StudentT(k)           | -x        | StudentT(k)
Bernoulli(p)          | 1 - x     | Bernoulli(1 - p)
Bernoulli(1/2)        | 2*x - 1   | Rademacher()
Rademacher()          | (x + 1)/2 | Bernoulli(1/2)
Rademacher()          | -x        | Rademacher()
Binomial(n, p)        | n - x     | Binomial(n, 1 - p)
Geometric_start(p, s) | x + 1 - 2*s | Geometric_start(p, 1 - s)
# Other functions of one value
Normal_var(m, v)    | exp(x)           | LogNormal_var(m, v)      | v > 0
Normal_var(0, v)    | x**2             | Gamma_rate(1/2, 1/(2*v)) | v > 0
Normal_var(m, v)    | Phi((x - m)/sqrt(v)) | Uniform(0, 1)        | v > 0
LogNormal_var(m, v) | log(x)           | Normal_var(m, v)
LogNormal_var(m, v) | x**c             | LogNormal_var(c*m, c**2*v) | c != 0
Uniform(0, 1)       | -log(x)          | Gamma_rate(1, 1)
Uniform(0, 1)       | x**c             | Beta(1/c, 1)             | c > 0
Uniform(0, 1)       | tan(pi()*(x - 1/2)) | Cauchy_scale(0, 1)
Beta(a, 1)          | -log(x)          | Gamma_rate(1, a)
Beta(a, b)          | b*x/(a*(1 - x))  | FisherF(2*a, 2*b)
Gamma_rate(a, b)    | gammainc(b*x, a) | Uniform(0, 1)
Gamma_rate(1, b)    | floor(x)         | Geometric_start(1 - exp(-b), 0)
Laplace_scale(m, s) | abs(x - m)       | Gamma_rate(1, 1/s)
Cauchy_scale(0, s)  | 1/x              | Cauchy_scale(0, 1/s)
StudentT(k)         | x**2             | FisherF(1, k)
FisherF(k, l)       | 1/x              | FisherF(l, k)
FisherF(k, l)       | k*x/(k*x + l)    | Beta(k/2, l/2)
Multinomial(n, p)   | x[c]             | Binomial(n, p[c])
Dirichlet(a)        | x[c]             | Beta(a[c], sum(a[j], j, 1, rows(a)) - a[c]) | rows(a) > 1
Normal_cov(m, S)    | dot(x, c*x)      | Gamma_rate(tr(c*S)/(2*d), 1/(2*d)) | transpose(c) == c and c*m == 0*m and S*c*S*c*S == d*S*c*S and d > 0 and tr(c*S) > 0
# Functions of two
Normal_var(m, v), Normal_var(n, w)       | x + y | Normal_var(m + n, v + w)
Normal_cov(m, S), Normal_cov(n, T)       | x + y | Normal_cov(m + n, S + T)
Gamma_rate(a, b), Gamma_rate(f, b)       | x + y | Gamma_rate(a + f, b)
Cauchy_scale(m, s), Cauchy_scale(n, r)   | x + y | Cauchy_scale(m + n, s + r)
Poisson(m), Poisson(n)                   | x + y | Poisson(m + n)
Binomial(m, p), Binomial(n, p)           | x + y | Binomial(m + n, p)
Multinomial(m, p), Multinomial(n, p)     | x + y | Multinomial(m + n, p)
LogNormal_var(m, v), LogNormal_var(n, w) | x*y   | LogNormal_var(m + n, v + w)
LogNormal_var(m, v), LogNormal_var(n, w) | x/y   | LogNormal_var(m - n, v + w)
Rademacher(), Rademacher()               | x*y   | Rademacher()
Rademacher(), Normal_var(0, v)           | x*y   | Normal_var(0, v)
Bernoulli(p), Bernoulli(q)               | x*y   | Bernoulli(p*q)
Gamma_rate(1, a), Gamma_rate(1, b)       | min(x, y)           | Gamma_rate(1, a + b)
Gamma_rate(1, b), Gamma_rate(1, b)       | x - y               | Laplace_scale(0, 1/b)
Gamma_rate(a, b), Gamma_rate(f, b)       | x/(x + y)           | Beta(a, f)
Gamma_rate(a, b), Gamma_rate(f, g)       | (x*b/a)/(y*g/f)     | FisherF(2*a, 2*f)
Normal_var(0, v), Gamma_rate(a, b)       | x/sqrt(v*y*b/a)     | StudentT(2*a)              | v > 0
Normal_var(0, v), Normal_var(0, w)       | x/y                 | Cauchy_scale(0, sqrt(v/w)) | v > 0 and w > 0
""")  # noqa: E501

# The law of y, or of a function of it, from that of x and that of y given x.
MIXTURES = _rules("""
Normal_var(m, v), Normal_var(c*x + d, e)       | y | Normal_var(c*m + d, c**2*v + e)
Normal_var(m, v), Normal_cov(x*c + d, e)       | y | Normal_cov(m*c + d, v*c*transpose(c) + e)
Normal_cov(m, S), Normal_cov(c*x + d, e)       | y | Normal_cov(c*m + d, c*S*transpose(c) + e)
Normal_cov(m, S), Normal_var(dot(c, x) + d, e) | y | Normal_var(dot(c, m) + d, dot(c, S*c) + e)
Binomial(n, p), Binomial(x, e)                 | y | Binomial(n, p*e)
Poisson(m), Binomial(x, e)                     | y | Poisson(m*e)                  | e > 0
Beta(a, b), Bernoulli(x)                       | y | Bernoulli(a/(a + b))
Gamma_rate(1, b), Poisson(c*x)                 | y | Geometric_start(b/(b + c), 0)
Gamma_rate(a, b), Normal_var(d, c/x)           | (y - d)/sqrt(c*b/a) | StudentT(2*a) | c > 0
""")

# A sum or product of independent values with one kind of law: the parameters that add up. The
# others must be the same throughout.
ADDITIVE: dict[str, tuple[str, str]] = {
    "Normal_var": ("sum", "m v"),
    "Normal_cov": ("sum", "m S"),
    "Gamma_rate": ("sum", "a"),
    "Cauchy_scale": ("sum", "m s"),
    "Poisson": ("sum", "m"),
    "Binomial": ("sum", "n"),
    "Multinomial": ("sum", "n"),
    "LogNormal_var": ("product", "m v"),
}
