"""Written proofs about laws and events are in the words of a first course."""

from symcheck import (
    KL,
    E,
    Exponential,
    P,
    Poisson,
    assume,
    distributed,
    event,
    forall,
    independent,
    index,
    positive,
    random,
    real,
    show,
    size,
    subgaussian,
    theorem,
)
from symcheck.deriving.working.passages import terms_in
from tests.export.test_written_proofs import exported, passages, words

a, b, t = positive("a"), positive("b"), positive("t")
S, T = random(real("S")), random(real("T"))


def formulas(subject):
    return " ".join(map(str, terms_in(passages(subject))))


@theorem
def series_system():
    assume(distributed(S, Exponential(rate=a)), distributed(T, Exponential(rate=b)))
    assume(independent(S, T))
    show(P(S > t and T > t) == ...)


def test_a_joint_tail_is_derived_and_told_by_independence():
    assert series_system.report.steps[0].derived == "exp(-t*(a + b))"
    assert "by independence" in words(series_system)
    assert "Gamma" not in formulas(series_system)


def test_a_joint_tail_of_dependent_values_is_open_and_named_as_a_probability():
    @theorem
    def dependent():
        assume(distributed(S, Exponential(rate=a)), distributed(T, Exponential(rate=b)))
        show(P(S > t and T > t) == ...)

    assert dependent.verdict == "open"
    assert "gives P(S ≤ t and T ≤ t)" in str(dependent.report)
    assert "indicator" not in str(dependent.report)


def test_a_conditional_chance_comes_from_joint_ones():
    @theorem
    def table():
        ill, flagged = event("D"), event("F")
        assume(P(ill and flagged) == 0.2, P(not ill and flagged) == 0.1)
        show(P(ill, given=flagged) == ...)

    assert table.report.steps[0].derived == "2/3"
    assert "by the law of total probability" in words(table)


def test_a_mass_function_has_factorials():
    @theorem
    def count():
        assume(distributed(S, Poisson(a)))
        show(E(S) == a)

    assert "factorial(k)" in formulas(count)
    assert "gamma" not in formulas(count)


def test_a_divergence_is_worked_out_as_a_mean():
    @theorem
    def divergence():
        show(KL(Exponential(rate=a), Exponential(rate=b)) == ...)

    assert "E(log(a*exp(-a*X)/(b*exp(-b*X))))" in formulas(divergence)
    assert "by linearity" in words(divergence)


def test_almost_surely_is_said_only_of_what_depends_on_the_outcome():
    @theorem
    def bounded():
        assume(a <= S <= b, a < b)
        show(subgaussian(S, var=(b - a) ** 2 / 4))

    assert "almost surely" in exported(bounded)
    assert "below its chord" in words(bounded)
    assert "almost surely" not in exported(series_system)


def test_a_union_bound_shows_its_sum():
    @theorem
    def all_good():
        n = size("n")
        good, i = event("A", n), index("i", n)
        assume(P(not good[i]) <= t / n)
        show(P(forall(i, good[i])) >= 1 - t)

    assert "1 - Sum(P(not(A[i])), (i, 1, n))" in formulas(all_good)
