"""A name from `let` is a result, for SymPy, `lambdify` and `@implements` alike."""

import pytest

from symcheck import (
    E,
    NotProved,
    Var,
    assume,
    index,
    lambdify,
    let,
    positive,
    random,
    real,
    show,
    size,
    theorem,
)
from symcheck.authoring.implementations import Implementation
from symcheck.numeric.lambdify import HypothesisError
from symcheck.trials.compare import trial

a, b, w, n = positive("a"), positive("b"), real("w"), size("n")
x, j, Z = real("x", n), index("j", n), random(real("Z"))


@theorem
def named():
    assume(a < b, E(Z) == 0, Var(Z) == a)
    best = let(r"\hat w", b / (a + b))
    risk = let("R", lambda w: E((w * Z) ** 2))
    let("y", lambda j: a * x[j])
    let("both", a)
    show(risk(w) == w**2 * a)
    show(best < 1, name="both")


def test_a_name_is_found_as_typed_or_in_plain_letters_and_after_any_step():
    assert named[r"\hat w"] == named["hat_w"] == b / (a + b)
    assert named["both"] == 1
    with pytest.raises(KeyError, match="defines hat_w, R, y, both"):
        named["w"]


def test_it_is_computed_under_the_hypotheses():
    weight = lambdify([a, b], named["hat_w"])
    assert weight(1, 3) == 0.75
    with pytest.raises(HypothesisError):
        weight(3, 1)
    assert lambdify([w, a], named, step="R")(3, 2) == 18
    assert lambdify([x, a], named, step="y")([1, 2], 2).tolist() == [2, 4]


def test_code_is_tested_against_it():
    def right(a, b):
        return 1 - a / (a + b)

    def wrong(a, b):
        return a / (a + b)

    verdicts = [trial(Implementation(each, named, "hat_w")).verdict for each in (right, wrong)]
    assert verdicts == ["tested", "disagrees"]


def test_a_theorem_that_fails_gives_no_name():
    @theorem
    def false():
        show(let("c", a + 1) < 1)

    with pytest.raises(NotProved):
        false["c"]
