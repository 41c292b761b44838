"""False claims that no small sample exposes, each beside a true twin."""

import pytest

from tests.fuzz.notation import claim
from tests.fuzz.trial import is_proved

SQUARES = "Sum(th[j]**2, (j, 1, oo))"
UNIT_NOISE = "forall(j, (1, oo), E(xi[j]**2) == 1)"
BUDGET = 20_000

DIVERGENT_SUMS = [
    ("defined(Sum(1/j**2, (j, 1, oo)))", "defined(Sum(1/j, (j, 1, oo)))"),
    ("s > 1 |- Sum(j**(-s), (j, 1, oo)) > 0", "s >= 1 |- Sum(j**(-s), (j, 1, oo)) > 0"),
    ("s < 1 |- Sum(s**j, (j, 0, oo)) == 1/(1 - s)", "s != 1 |- Sum(s**j, (j, 0, oo)) == 1/(1 - s)"),
    (f"defined({SQUARES}) |- {SQUARES} >= 0", f"{SQUARES} >= 0"),
    (
        f"defined({SQUARES}) |- defined(Sum(th[j]**2/j, (j, 1, oo)))",
        f"defined({SQUARES}) |- defined(Sum(th[j], (j, 1, oo)))",
    ),
    (
        f"Sum(j*th[j]**2, (j, 1, oo)) <= 1 |- defined({SQUARES})",
        f"Sum(th[j]**2/j, (j, 1, oo)) <= 1 |- defined({SQUARES})",
    ),
    (
        f"{UNIT_NOISE} |- E(Sum(xi[j]**2*indicator(j <= n), (j, 1, oo))) == n",
        f"{UNIT_NOISE} |- E(Sum(xi[j]**2*indicator(j > n), (j, 1, oo))) > 0",
    ),
]
INFINITY_MINUS_INFINITY = [
    (f"defined({SQUARES}) |- {SQUARES} - {SQUARES} == 0", f"{SQUARES} - {SQUARES} == 0"),
    (f"defined({SQUARES}) |- 0*{SQUARES} == 0", f"0*{SQUARES} == 0"),
    (
        "Sum(2**-j - 2**(-j - 1), (j, 1, oo)) == Sum(2**-j, (j, 1, oo)) - Sum(2**-j, (j, 2, oo))",
        "Sum(1/j - 1/(j + 1), (j, 1, oo)) == Sum(1/j, (j, 1, oo)) - Sum(1/j, (j, 2, oo))",
    ),
    ("Sum(1, (j, 1, n)) - Sum(1, (j, 2, n)) == 1", "Sum(1, (j, 1, oo)) - Sum(1, (j, 2, oo)) == 1"),
    ("limit(x + 1 - x, x, oo) == 1", "limit(x + 1, x, oo) - limit(x, x, oo) == 1"),
]
LOWER_BOUND_FROM_AN_UPPER = [
    (
        "asymp(F(N), 1/N, N) |- lesssim(1/N, F(N), N)",
        "lesssim(F(N), 1/N, N) |- lesssim(1/N, F(N), N)",
    ),
    (
        "lesssim(F(N), N, N) |- asymp(F(N) + N, N, N)",
        "lesssim(F(N), N, N) |- asymp(F(N) + 1, N, N)",
    ),
    (
        "asymp(F(N), N, N) |- lesssim(1/(1 + F(N)), 1/N, N)",
        "lesssim(F(N), N, N) |- lesssim(1/(1 + F(N)), 1/N, N)",
    ),
    (
        "asymp(infimum(m**(-s) + m/N, m), N**(-s/(s + 1)), N)",
        "lesssim(F(m), m**(-s), m) |- asymp(infimum(F(m) + m/N, m), N**(-s/(s + 1)), N)",
    ),
]
FINITE_DIMENSIONS_ONLY = [
    ("A*B == I(n) |- B*A == I(n)", "T1*T2 == I(H) |- T2*T1 == I(H)"),
    ("A.T*A == I(n) |- invertible(A)", "T1.T*T1 == I(H) |- invertible(T1)"),
    ("A.T*A == I(n) |- norm2(A.T*u) == norm2(u)", "T1.T*T1 == I(H) |- norm2(T1.T*h1) == norm2(h1)"),
    ("invertible(A*B) |- invertible(A)", "invertible(T1*T2) |- invertible(T1)"),
    ("pd(A) |- invertible(A)", "pd(T1) |- invertible(T1)"),
    (
        "invertible(A*B) |- inv(A*B) == inv(B)*inv(A)",
        "invertible(T1*T2) |- inv(T1*T2) == inv(T2)*inv(T1)",
    ),
]
TWINS = (
    DIVERGENT_SUMS + INFINITY_MINUS_INFINITY + LOWER_BOUND_FROM_AN_UPPER + FINITE_DIMENSIONS_ONLY
)


@pytest.mark.parametrize(("true", "false"), TWINS, ids=[false for _, false in TWINS])
def test_only_the_true_twin_is_proved(true, false):
    assert not is_proved(claim(false), BUDGET)
    assert is_proved(claim(true), BUDGET)
