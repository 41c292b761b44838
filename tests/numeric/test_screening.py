"""An infinity or a NaN in an array is an error, whether or not a pass is spent looking for it."""

import inspect

import numpy as np
import pytest
from sympy import Sum, exp

from symcheck import column, index, lambdify, positive, size
from symcheck.numeric.lambdify import HypothesisError

n, j, a = size("n"), index("j"), positive("a")
x = positive("x", n)


@pytest.mark.parametrize(
    ("element", "needs_a_pass"),
    [
        (x[j] / (x[j] + a), False),
        (a * x[j] ** 2 / (x[j] + a) ** 3, False),
        (a / (x[j] + a), True),
        (x[1] / (x[j] + a), True),
        (exp(-x[j]) / (x[j] + a), True),
        (exp(-x[j] / (x[j] + a)), True),
    ],
)
@pytest.mark.parametrize("over", [Sum, column])
def test_a_quotient_hides_only_what_is_not_above_its_line_too(element, needs_a_pass, over):
    computed = lambdify([x, a], over(element, (j, 1, n)))
    assert ("screen=False" not in inspect.getsource(computed)) == needs_a_pass
    for bad in (np.inf, np.nan):
        for scale in (1, [1, 2]):
            with pytest.raises(HypothesisError, match="x must be"):
                computed([1, bad, 2], scale)
