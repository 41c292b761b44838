"""Theorems that would be false or undefined as a reader takes them, and their sound twins."""

import pytest

from tests.authoring.support import refusal, written
from tests.export.support import chapter

BEFORE = """
N, F, G, i = random(size("N")), event("F"), event("G"), index("i", m)
heavy, standard = Cauchy(0, scale=1), Normal(0, var=1)
@theorem
def guarded(): show(defined(1 / x), when=x != 0)
@theorem
def plain(): assume(x > 0); show(defined(log(x)))
@theorem
def at_most_one(): show(P(F) <= 1)
@theorem
def spread(): show(Var(X) >= 0)
"""


def verdict(body):
    return written(body, BEFORE).verdict


@pytest.mark.parametrize(
    "body",
    [
        "use(guarded, {x: X}); show(E(1 / X) == E(1 / X), when=X != 0)",
        "h = show(forall(x, implies(x >= 0, defined(sqrt(x)))));"
        "show(E(sqrt(X)) >= 0, when=X >= 0, by=h.at(X))",
        "show(diff(E(Sum(sin(j * x), (j, 1, N))), x) == E(Sum(j * cos(j * x), (j, 1, N))))",
        "show(E(zeros(N, 1)) == zeros(N, 1))",
        "use(at_most_one, {F: forall(x, X != x)}); show(x == x)",
    ],
)
def test_what_holds_outcome_by_outcome_does_not_pass_into_a_mean(body):
    assert verdict(body) in ("error", "undefined", "open")


@pytest.mark.parametrize(
    "body",
    [
        "assume(X > 0); use(plain, {x: X}); show(defined(log(X)))",
        "show(diff(E(Sum(j * x * X, (j, 1, n))), x) == E(Sum(j * X, (j, 1, n))))",
        "assume(distributed(X, standard, given=indicator(F))); show(E(X) == 0)",
    ],
)
def test_the_sound_twins_are_proved(body):
    assert verdict(body) == "proved"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("assume(implies(X > 0, defined(log(X)))); show(x == x)", "only almost surely"),
        ("assume(distributed(X, standard, given=F)); show(E(X) == 0)", "F is a statement"),
        ("assume(distributed(X, standard, given=Y > 0)); show(E(X) == 0)", "is a statement"),
        ("instance({y: X}); show(Var(X) == 0)", "y is not random"),
    ],
)
def test_what_has_two_readings_is_refused(body, message):
    assert message in refusal(body, BEFORE)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("assume(E(X, given=indicator(F)) == 1); show(E(X) == 1)", r"[X \mid \mathbf{1}\{F\}] = 1"),
        ("assume(distributed(X, standard)); show(forall(x, X != x))", "real variable in turn"),
        ("show(F, when=F & G)", r"F \quad \text{whenever }F"),
    ],
)
def test_the_export_says_what_was_proved(body, expected):
    assert expected in " ".join(chapter(written(body, BEFORE)).split())
