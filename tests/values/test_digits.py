import random
from decimal import ROUND_HALF_UP, Decimal

import pytest
from flint import arb, fmpq

from symcheck.terms.build import decimal
from symcheck.terms.nodes import Num
from symcheck.values.digits import decimal_text, rounds_to, significant_text, unit
from symcheck.values.errors import Undecided


def test_unit_is_that_of_the_last_digit_typed():
    literals = (decimal("0.120"), decimal("1.2e3"), Num(1200))
    assert list(map(unit, literals)) == [fmpq(1, 1000), 100, 1]


def test_a_tie_rounds_either_way():
    verdicts = [rounds_to(fmpq(1, 8), decimal(text)) for text in ("0.11", "0.12", "0.13", "0.120")]
    assert verdicts == [False, True, True, False]


def test_a_wide_ball_decides_nothing():
    ball = arb(0.125, 0.001)
    assert rounds_to(ball, decimal("0.12")) is None
    with pytest.raises(Undecided):
        decimal_text(ball, 2)
    with pytest.raises(Undecided):
        significant_text(arb(1, 0.003), 3)


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (fmpq(9996, 1000), 3, "10.0"),
        (fmpq(-12345), 2, "-12000"),
        (fmpq(1, 3 * 10**9), 3, "3.33e-10"),
        (fmpq(0), 4, "0"),
        (arb.pi(), 6, "3.14159"),
    ],
)
def test_significant_digits(value, digits, text):
    assert significant_text(value, digits) == text


def test_places_agree_with_the_decimal_module():
    rng = random.Random(2)
    for _ in range(300):
        whole, places = rng.randint(-(10**6), 10**6), rng.randint(0, 5)
        expected = (Decimal(whole) / 10**4).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
        assert Decimal(decimal_text(fmpq(whole, 10**4), places)) == expected
