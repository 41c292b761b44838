"""Errata in definitions and lone formulas: each is found, and its correction is quiet."""

from tests.documents.checking import codes


def test_a_variable_is_summed_twice():
    assert codes(r"$$p(y) = \sum_{b} \sum_{b} p(y, a, b)$$") == ["repeated-index"]
    assert codes(r"$$p(y) = \sum_{a} \sum_{b} p(y, a, b)$$") == ["definition"]
