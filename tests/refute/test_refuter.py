"""What an examination reports, and what it must not."""

import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from flint import ctx

from symcheck.refute.refuter import Refuter
from symcheck.terms.build import (
    ONE,
    OO,
    PI,
    TRUE,
    TWO,
    ZERO,
    add,
    apply,
    bind,
    div,
    mul,
    number,
    power,
    sub,
    transpose,
)
from symcheck.terms.nodes import Sym

x, y, s = Sym("x"), Sym("y"), Sym("s", "positive")
j, n, p = Sym("j", "integer"), Sym("n", "size"), Sym("p", "size")
A, X = Sym("A", shape=(n, n)), Sym("X", shape=(n, p))
t = Sym("t", lengths=(n,))
U, V = Sym("U", is_random=True), Sym("V", is_random=True)
xi = Sym("xi", lengths=(OO,), is_random=True)


def eq(left, right):
    return apply("eq", left, right)


def examine(statement, *hypotheses, thorough=True):
    return Refuter(hypotheses).examine(statement, thorough=thorough)


def test_a_counterexample_is_shrunk_and_shows_both_sides():
    failure = examine(eq(power(add(x, y), TWO), add(power(x, TWO), power(y, TWO)))).failure
    assert failure.verdict == "refuted"
    assert failure.details == (("where", "x = 1, y = 1"), ("left", "4"), ("right", "2"))


def test_sizes_shrink_to_the_least_that_fails():
    failure = examine(eq(transpose(A), A)).failure
    assert dict(failure.details)["where"].startswith("n = 2, ")


def test_an_undefined_part_is_named():
    failure = examine(eq(mul(ZERO, div(ONE, sub(x, number(37)))), ZERO)).failure
    assert failure.verdict == "undefined"
    assert failure.message == "1/(x - 37) is undefined: division by zero"
    assert failure.details == (("where", "x = 37"),)


def test_the_failing_index_is_shown():
    failure = examine(bind("forall", j, apply("lt", j, TWO), ONE, n)).failure
    assert dict(failure.details)["where"] == "n = 2, j = 2"


def test_a_random_counterexample_shows_its_law():
    failure = examine(eq(apply("E", mul(U, U)), power(apply("E", U), TWO))).failure
    assert "probability" in dict(failure.details)["chance"]


@pytest.mark.parametrize(
    "hypotheses",
    [
        (apply("lt", s, ZERO),),
        (eq(div(x, x), ONE), eq(x, ZERO)),
        (apply("lt", apply("var", U), ZERO),),
        (apply("le", PI, PI), apply("lt", PI, PI)),
        (eq(x, apply("exp", y)), eq(x, add(apply("exp", y), number(Fraction(1, 10**60))))),
        (eq(apply("floor", x), number(Fraction(1, 2))),),
        (eq(div(ONE, sub(mul(x, x), TWO)), ZERO),),
        (bind("forall", j, apply("lt", j, number(1000)), ONE, OO),),
        (bind("forall", x, apply("ne", mul(x, x), TWO)),),
        (apply("independent", U, U), apply("gt", apply("var", U), ZERO)),
        (apply("normal", U), eq(mul(U, U), ONE), eq(apply("E", U), ZERO)),
        (
            eq(V, apply("item", xi, number(7))),
            apply("gt", apply("var", V), ZERO),
            bind("forall", j, eq(apply("cov", apply("item", xi, j), V), ZERO), ONE, OO),
        ),
    ],
)
def test_contradictory_hypotheses_have_no_model(hypotheses):
    seen = examine(eq(ONE, ZERO), *hypotheses)
    assert (seen.has_model, seen.failure) == (False, None)


def test_an_example_leads_to_a_model():
    hypothesis = eq(apply("floor", x), number(12345))
    assert not examine(TRUE, hypothesis, thorough=False).has_model
    refuter = Refuter([hypothesis], [[eq(x, number(12345))]])
    assert refuter.examine(apply("gt", x, ZERO), thorough=False).has_model


def test_an_example_that_breaks_a_hypothesis_is_no_model():
    refuter = Refuter([apply("lt", mul(x, x), ZERO)], [[eq(x, ONE)]])
    assert not refuter.examine(TRUE, thorough=False).has_model


def test_a_condition_is_exercised_only_if_it_can_hold():
    thin = apply("implies", eq(add(x, y), number(100)), apply("gt", apply("max", x, y), ZERO))
    assert examine(thin, thorough=False).is_exercised
    never = bind("forall", j, eq(apply("item", t, j), ZERO), add(n, ONE), n)
    seen = examine(never)
    assert (seen.has_model, seen.is_exercised, seen.failure) == (True, False, None)


def test_sizes_that_are_forced_equal_are_remarked_on():
    tall, wide = (apply("invertible", mul(*f)) for f in ((transpose(X), X), (X, transpose(X))))
    assert examine(TRUE, tall, wide, thorough=False).remarks == ("every model found has n = p",)
    assert examine(TRUE, tall, thorough=False).remarks == ()


def test_a_random_condition_is_not_read_against_the_author():
    claim = apply("implies", apply("gt", U, ZERO), apply("gt", apply("E", U), ZERO))
    assert examine(claim).failure is None


def test_precision_is_restored():
    before = ctx.prec
    examine(eq(apply("exp", x), ONE))
    assert ctx.prec == before


def report():
    claim = eq(apply("var", add(U, mul(apply("tr", A), V))), apply("var", U))
    return repr(examine(claim, apply("psd", A), eq(apply("E", U), x), eq(apply("E", V, U), y)))


def test_the_answer_does_not_depend_on_the_hash_seed():
    script = f"import runpy; print(ascii(runpy.run_path({str(Path(__file__))!r})['report']()))"
    for seed in ("1", "2"):
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        assert output.strip() == ascii(report())
    assert "refuted" in report()
