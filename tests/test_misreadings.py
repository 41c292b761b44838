"""Theorems that would be false or undefined as a reader takes them, and their sound twins."""

import re

import pytest

from symcheck.export.book import Chapter, book
from symcheck.export.files import book_files
from symcheck.export.notation import Notation
from symcheck.kernel.instances import holds_for_outcomes
from symcheck.prover.entrance import Effort, Prover
from symcheck.refute.refuter import Refuter
from symcheck.terms.finiteness import Finiteness
from tests.authoring.support import refusal, written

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
@theorem
def ranged(): show(forall(j, (1, floor(x)), defined(1 / (x**2 + 1))))
@theorem
def tail():
    assume(X >= 0)
    goal = lesssim(P(X >= a), 1 / a, a)
    show(goal, by=lemma("bounded_by", goal, E(X) / a))
@theorem
def slope(): show(diff(E((x * X**2 + 1) ** 2), x, at=0) == 2 * E(X**2))
@theorem
def partial(): show(diff(c * u[1], u[1]) == c)
@theorem
def bounded(): assume(forall(x, f(x) <= 1)); show(f(X) <= 1)
"""


def verdict(body):
    return written(body, BEFORE).verdict


def exported(body):
    theorem, notation = written(body, BEFORE), Notation(writes_proofs=False)
    chapter = Chapter("notes.py", "Notes", "", [(theorem.derivation, theorem.report)])
    whole, faults = book([chapter], notation, "Title")
    assert not faults, faults
    return " ".join(book_files(whole, notation, ())["notes.tex"].decode().split())


def named_finite(body):
    """What the export of a proved theorem assumes finite by name."""
    text = exported(body)
    assert "Not proved" not in text
    sentence = re.search(r"Assume (?:also )?that ([^.]*) (?:is|are|has|have) finite", text)
    return sentence[1] if sentence else ""


def is_provable(body):
    """By the kernel's procedures, whether or not a model can be found."""
    theorem = written(body, BEFORE).derivation
    (step,) = theorem.steps
    claim = step.scoped(step.links[0].statement)
    return Prover(theorem.hypotheses).prove(claim, Effort(8_000, 0)) is not None


@pytest.mark.parametrize(
    "body",
    [
        "use(guarded, {x: X}); show(E(1 / X) == E(1 / X), when=X != 0)",
        "h = show(forall(x, implies(x >= 0, defined(sqrt(x)))));"
        "show(E(sqrt(X)) >= 0, when=X >= 0, by=h.at(X))",
        "show(diff(E(Sum(sin(j * x), (j, 1, N))), x) == E(Sum(j * cos(j * x), (j, 1, N))))",
        "show(E(zeros(N, 1)) == zeros(N, 1))",
        "use(at_most_one, {F: forall(x, X != x)}); show(x == x)",
        "D = lambda x: indicator(defined(1 / x)) >= indicator(x != 0); assume(forall(x, D(x)));"
        "show(D(X), by=lemma('at_points', forall(x, D(x)), X))",
        "use(ranged, {x: X}); show(x == x)",
        "use(bounded, {f: lambda x: indicator(defined(1 / x))}); show(x == x)",
        "assume(P(X == 0) == 0.5, P(X == 1) == 0.5); D = lambda x: indicator(defined(1 / x));"
        "table = lemma('by_table', E(D(X)), (X == 0) | (X == 1));"
        "show(E(D(X)) == D(0) * P(X == 0) + D(1) * P(X == 1), by=table)",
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
        ("show(infimum(x**2, x) + x == x)", r"(\inf_{x \in \mathbb{R}} x^{2}) + x"),
        ("show(infimum(x**2, x) + y == y)", r"\inf_{x \in \mathbb{R}} x^{2} + y"),
        ("show(y - limit(x, x, 0) - x == y - x)", r"y - (\lim_{x \to 0^{+}} x) - x"),
        (
            "assume(Y >= 0); use(tail, {X: Y}); show(lesssim(P(Y >= a), 1 / a, a))",
            r"Assume that $\mathbb{E}[Y]$ is finite",
        ),
        (
            "S = Sum(P(N > j), (j, 0, oo));show(converges(S), by=lemma('by_tails', E(N), S, E(N)))",
            r"Assume that $\mathbb{E}[N]$ is finite",
        ),
        ("show(F, when=F & G)", r"F \quad \text{whenever }F"),
    ],
)
def test_the_export_says_what_was_proved(body, expected):
    assert expected in exported(body)


@pytest.mark.parametrize(
    "tie",
    [
        "P(X == Y) == 1",
        "E(Abs(X - Y)) == 0",
        "Var(X - Y) <= 1",
        "sqrt(Y - Abs(X)) >= N",
        "N == 1 / Max(Y - Abs(X), 0)",
        "N == Y - X",
        "independent(X, Y - X)",
        "subgaussian(X - Y, var=1)",
        "forall(x, P(Y <= x) == P(X <= x))",
        "forall(j, (1, oo), P(Y >= j) >= P(X >= j))",
        "iid(block([[X], [Y]]))",
    ],
)
@pytest.mark.parametrize("form", ["assume({}); show(Var(Y) >= 0)", "show(Var(Y) >= 0, when={})"])
def test_a_mean_that_is_tied_to_a_heavy_law_is_not_taken_to_be_finite(tie, form):
    assert not is_provable("assume(distributed(X, heavy));" + form.format(tie))


@pytest.mark.parametrize(
    ("hypotheses", "claim", "is_finite"),
    [
        ("distributed(X, heavy), distributed(X, Normal(Y, var=1), given=Y)", "Y**2", False),
        ("distributed(2 * X, heavy), distributed(X, Normal(Y, var=1), given=Y)", "Y**2", False),
        ("distributed(X, standard), E((Y - exp(X**2)) ** 2) == 0", "Y**2", False),
        ("distributed(X, standard), Var(Y) == 1, Cov(X, Y) == 1", "exp(Y**2)", False),
        ("distributed(X, standard), Var(Y) == 1, Cov(X, Y) == 1", "Y**4", True),
        ("distributed(X, Normal(Y, var=1), given=Y)", "Y**2", True),
        ("distributed(X, heavy), independent(X, Y), E(Y) == P(X > 0)", "Y**2", True),
        ("distributed(X, heavy), P(X > Y) <= 1 / 2, E(Y**2) < oo", "Y**2", True),
    ],
)
def test_a_tie_through_a_mean_limits_only_what_it_can(hypotheses, claim, is_finite):
    assert is_provable(f"assume({hypotheses}); show(E({claim}) >= 0)") == is_finite


@pytest.mark.parametrize(
    "body",
    [
        "show(Var(X) >= 0); show(E(X - E(X)) == 0, when=distributed(X, heavy))",
        "use(spread); show(Var(X) >= 0, when=distributed(X, heavy))",
        "assume(distributed(X, heavy)); show(Var(Y) >= 0); show(Var(Y) >= 0, when=X == Y)",
    ],
)
def test_a_mean_of_an_earlier_step_may_be_undefined_under_a_later_condition(body):
    steps = written(body, BEFORE).report.steps
    assert [step.outcome.verdict for step in steps] == ["proved", "undefined"]


def test_no_law_is_chosen_to_make_a_mean_infinite():
    step = written("assume(P(X == 0) == 0); show(E(1 / X) == E(1 / X))").derivation
    seen = Refuter(step.hypotheses).examine(step.steps[0].links[0].statement, thorough=False)
    assert seen.has_model
    assert seen.failure is None


NAMES = 'R, Z = let("R", lambda x: Sum(x, (j, 2, n))), let("Z", lambda i: i**2);'


@pytest.mark.parametrize(
    ("unfit", "fit"),
    [
        ("show(R(1 / (n - 1)) >= 0)", "show(R(1 / (n - 1)) >= 0, when=n > 1)"),
        ("show(Z[m + 1] > 0)", "show(Z[m] > 0)"),
        ("show(Z[(m + 1) / 2] > 0)", "show(Z[ceiling(m / 2)] > 0)"),
        ("show(Z[i + 1] > Z[i])", "show(i == m or Z[i + 1] > Z[i])"),
        ("show(Z[i - 1] >= 0)", "show(Piecewise((0, i == 1), (Z[i - 1], True)) >= 0)"),
        ("show(Sum(Z[j], (j, 0, m)) >= 0)", "show(Sum(Z[j], (j, 1, m)) >= 0)"),
        ("show(diff(x * Z[0], x) == 0)", "show(diff(x * Z[1], x) == 1)"),
        ("show(limit(Z[0] / n, n, oo) == 0)", "show(limit(Z[m] / n, n, oo) == 0)"),
        ("show(Integral(Z[0], (x, 1, 0)) == 0)", "show(Integral(Z[1], (x, 1, 0)) == -1)"),
        ("assume(y == Z[m + 1]); show(y > 0)", "assume(y == Z[m]); show(y > 0)"),
    ],
)
def test_a_name_needs_arguments_that_have_values_and_are_in_range(unfit, fit):
    assert (verdict(NAMES + unfit), verdict(NAMES + fit)) == ("undefined", "proved")


@pytest.mark.parametrize(
    ("claim", "is_kept"),
    [
        ("not forall(y, y != x)", False),
        ("implies(forall(y, y != x), c > 0)", False),
        ("implies(c > 0, forall(y, y**2 + x**2 >= 0))", True),
        ("not forall(q, q != x)", True),
    ],
)
def test_a_random_value_does_not_enter_a_denied_forall_over_the_reals(claim, is_kept):
    (hypothesis,) = written(f"assume({claim}); show(x == x)").derivation.hypotheses
    assert holds_for_outcomes(hypothesis) == is_kept


def test_a_parameter_may_not_seem_to_reach_into_an_earlier_name():
    body = 'R = let("R", x**2); S = let("S", lambda {}: R + {}); show(S.prime(x) == 1)'
    assert "R holds x fixed" in refusal(body.format("x", "x"))
    assert verdict(body.format("t=x", "t")) == "proved"


@pytest.mark.parametrize(
    ("unfit", "fit"),
    [
        ("show(diff(C(sqrt(x)), x, at=0) == 0)", "show(diff(C(sqrt(x)), x, at=1) == 0)"),
        ("show(E(C(1 / X)) == 1, when=X != 0)", "assume(X != 0); show(E(C(1 / X)) == 1)"),
        (
            "show(E(X, given=past(Z, n + 2)) == E(X, given=past(Z, n + 2)))",
            "show(E(X, given=past(Z, n + 1)) == E(X, given=past(Z, n + 1)))",
        ),
        (
            "assume(distributed(X, StudentT(3))); use(slope); show(x == x)",
            "assume(distributed(X, standard)); use(slope); show(x == x)",
        ),
    ],
)
def test_a_value_is_needed_wherever_a_derivative_or_a_mean_looks(unfit, fit):
    names = 'C, Z = let("C", lambda x: 1), random(real("Z", n));'
    assert verdict(names + unfit) in ("undefined", "open")
    assert verdict(names + fit) == "proved"


@pytest.mark.parametrize(("law", "is_finite"), [("heavy", False), ("standard", True)])
def test_a_mixed_derivative_needs_a_mean_that_is_finite_off_the_axes(law, is_finite):
    mixed = "diff(diff(E(x * y**2 * X), x, at=0), y, at=0)"
    assert is_provable(f"assume(distributed(X, {law})); show({mixed} == 0)") == is_finite


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("assume(P(X == x) == 1); show(diff(X * x, x) == X)", "makes X depend on x"),
        ("assume(P(X == x) >= 1); show(diff(X * x, x) == X)", "makes X depend on x"),
        ("show(diff(X * x, x) == X, when=P(X != x) == 0)", "makes X depend on x"),
        ("assume(E((X - x) ** 2) == 0); show(diff(X * x, x) == X)", "makes X depend on x"),
        ("show(P(diff(X * x, x) == X, given=X == x) == 1)", "makes X depend on x"),
        ("assume(defined(sqrt(q - n))); show(limit(q / n, n, oo) == 0)", "make q depend on n"),
        ("show(forall(j, (n, 2 * n), limit(j / n, n, oo) == 0))", "the range of j moves"),
        ("show(Sum(limit(j / n, n, oo), (j, 1, n)) == 0)", "the range of j moves"),
        ("k = index('k', i); show(lesssim(k, 1, m))", "the range of k moves"),
        ("use(partial, {c: u[1]}); show(x == x)", "may not depend on u"),
        ("R = let('R', lambda y: limit(y / n, n, oo)); show(R(n) == 0)", "may not depend on n"),
    ],
)
def test_what_is_sure_to_move_with_a_variable_is_not_held_fixed(body, message):
    assert message in refusal(body, BEFORE)


@pytest.mark.parametrize(
    "body",
    [
        "assume(P(X <= x) == 0.5); show(diff((X - x) ** 2, x) == 2 * (x - X))",
        "assume(P(X > 0) == 1, defined(log(x - y))); show(diff(X * y * x, x) == X * y)",
        "show(limit(Sum(j, (j, 1, n)) / n**2, n, oo) == 1 / 2)",
        "show(forall(j, (1, m), limit(j / n, n, oo) == 0))",
        "use(partial, {c: w[1]}); show(x == x)",
    ],
)
def test_what_leaves_a_variable_room_is_held_fixed(body):
    assert verdict(body) == "proved"


def test_a_supremum_of_null_events_is_not_taken_for_zero():
    body = "assume(distributed(X, standard)); show(supremum(indicator(X == x), x) == 0)"
    assert verdict(body) in ("open", "refuted")


@pytest.mark.parametrize(
    ("hypothesis", "step", "is_sound"),
    [
        ("X >= x", "show(defined(1 / X), when=x > 0)", False),
        ("X >= x", "show(forall(j, (1, floor(x)), defined(1 / X)))", False),
        ("X >= x > 0", "show(defined(1 / X))", True),
    ],
)
def test_no_guard_of_defined_becomes_random(hypothesis, step, is_sound):
    before = f"{BEFORE}@theorem\ndef above(): assume({hypothesis}); {step}\n"
    result = written("assume(X > 0); use(above, {x: X}); show(x == x)", before)
    assert result.verdict == ("proved" if is_sound else "error")


def test_a_value_is_not_fixed_inside_what_speaks_of_all_outcomes():
    top = "supremum(indicator(defined(1 / {0})) - x**2, x), indicator({0} != 0)"
    body = (
        f"assume(forall(y, Eq({top.format('y')})))\n"
        f"show(Eq({top.format('X')}), by=lemma('at_each_outcome', {top.format('X')}))"
    )
    (step,) = written(body.replace("\n", "; "), BEFORE).report.steps
    assert "nothing random can replace it" in step.outcome.message


@pytest.mark.parametrize(
    ("hypothesis", "is_said"),
    [
        ("x > 0", False),
        ("E(sin(S[1])) == 0", False),
        ("implies(x > 0, normal(S[1]))", False),
        ("normal(X), S[1] >= X", False),
        ("S[1] == Abs(S[1])", False),
        ("forall(j, (2, m), Abs(S[j]) <= 1)", False),
        ("E(X) == 0", False),
        ("E(S[1] ** 2) < oo", True),
        ("Abs(S[1]) <= 1", True),
        ("iid(S, standard)", True),
    ],
)
def test_a_mean_that_only_the_search_writes_is_named(hypothesis, is_said):
    """The limit is not 0 under a heavy enough tail."""
    named = named_finite(
        f"S = random(real('S', oo)); assume(iid(S), {hypothesis}); "
        "show(limit(P(Abs(Sum(S[j], (j, 1, n)) / n**2) >= 1), n, oo) == 0)"
    )
    assert ("S_" in named) != is_said


def test_a_subgaussian_value_has_a_mean():
    body = (
        "S = random(real('S', oo)); assume(iid(S), forall(j, (1, oo), subgaussian(S[j], var=1))); "
        "show(P(S[1] - S[2] >= a) <= exp(-(a**2) / 4))"
    )
    assert verdict(body) == "proved"


@pytest.mark.parametrize(
    ("hypothesis", "step", "is_tie"),
    [
        ("S[m - n] > 0", "limit(m / n, n, oo) == 0", True),
        ("S[n - m] > 0", "limit(m / n, n, oo) == 0", False),
        ("sqrt(q - n) != -1", "limit(q / n, n, oo) == 0", True),
        ("Max(q - n, 0) != 0", "limit(q / n, n, oo) == 0", True),
        ("n - m != 1", "limit(m / n, n, oo) == 0", False),
        ("distributed(X, Bernoulli(n * a))", "limit(n * a, n, oo) == oo", True),
        ("distributed(X, Binomial(n, a / n))", "limit(a / n, n, oo) == 0", False),
        ("tr(matrix('C', n, m)) > 0", "limit(m / n, n, oo) == 0", True),
        ("indicator(y == x) != 0", "diff(y * x, x) == y", True),
        ("not defined(1 / (y - x))", "diff(y * x, x) == y", True),
        ("S[2**m - n] > 0", "limit(2**m / n, n, oo) == 0", True),
        ("defined(log(f(0) - n))", "limit(f(0) / n, n, oo) == 0", True),
        ("S[m - n] > 0, y == m", "lesssim(y, 1, n)", True),
        ("defined(asin(y / a)), y > 0", "limit(y / a, a, 0) == oo", True),
        ("defined(log(a * x))", "limit(a * x, x, 1, dir='-') == a", False),
        ("sqrt(y - x) != -1, x >= y", "diff(y * x, x) == y", True),
        ("indicator(p == r) != 0", "grad(dot(p, r), p) == r", True),
        ("dot(p, r) != 0", "grad(dot(p, r), p) == r", False),
        ("x * y != 1", "diff(y * x, x) == y", False),
        ("x > 0", "supremum(limit(y / n, n, oo), y, where=y == n) == 0", True),
    ],
)
def test_any_statement_or_domain_that_leaves_no_room_is_a_tie(hypothesis, step, is_tie):
    declared = "S, p, r = real('S', oo), matrix('p', m, 1), matrix('r', m, 1)"
    body = f"{declared}; assume({hypothesis}); show({step})"
    assert "depend on" in refusal(body, BEFORE) if is_tie else verdict(body) == "proved"


@pytest.mark.parametrize(("mean", "is_named"), [("E(exp(X**2))", True), ("E(X**4)", False)])
def test_the_export_names_a_mean_that_outgrows_those_of_the_statement(mean, is_named):
    body = f"assume(E(X) == 1); show({mean} >= 0); conclude(P(X > 0) <= 1)"
    assert bool(named_finite(body)) == is_named


def test_the_export_assumes_finite_the_means_of_what_is_only_tied_to_a_law():
    assert "assumed finite" in exported("assume(normal(X), Y >= X); show(E(Y) >= E(X))")


TAIL = (
    "goal = lesssim(P(Abs({0}) >= a), 1 / a, a); "
    "show(goal, by=lemma('bounded_by', goal, E(Abs({0})) / a))"
)
RANDOM = "S, e = random(real('S', oo)), random(matrix('e', m, 1))"


@pytest.mark.parametrize(
    ("hypothesis", "value", "is_described"),
    [
        ("forall(j, (2, oo), normal(S[j]))", "S[1]", False),
        ("forall(j, (1, oo), normal(S[j]))", "S[1]", True),
        ("forall(j, (2, m), Abs(X) <= 1)", "X", False),
        ("forall(j, (1, m), Abs(X) <= 1)", "X", True),
        ("normal(x * X)", "X", False),
        ("normal((X - x) / a)", "X", True),
        ("normal(matrix('C', n, m) @ e)", "e[1]", False),
        ("normal(2 * e)", "e[1]", True),
        ("distributed(X, Normal(Y, var=1), given=Y)", "X", False),
        ("distributed(X, Normal(Y, var=1), given=Y), distributed(Y, standard)", "X", True),
        ("normal(S[2]), S[1] == 2 * S[3]", "S[1]", False),
        ("S[1] == 0, forall(j, (1, oo), S[2 * j] == S[j])", "S[3]", False),
        ("S[1] == 0, forall(j, (2, oo), S[j + 1] == S[j])", "S[3]", False),
        ("S[1] == 0, forall(j, (1, oo), S[j + 1] == S[j] + X), normal(X)", "S[3]", True),
    ],
)
def test_a_law_or_bound_describes_only_what_it_names(hypothesis, value, is_described):
    theorem = written(f"{RANDOM}; assume({hypothesis}); show(E({value}) <= x)", BEFORE).derivation
    mean, _ = theorem.steps[0].links[0].statement.args
    assert Finiteness(theorem.hypotheses).is_assumed(mean) != is_described


def test_the_export_assumes_finite_the_means_of_members_with_no_law():
    body = f"{RANDOM}; assume(forall(j, (2, oo), normal(S[j]))); {TAIL.format('S[1]')}"
    assert "S_{1}" in named_finite(body)


@pytest.mark.parametrize(
    ("hypothesis", "term", "is_said"),
    [
        ("forall(j, (2, m), S[j] == 0)", "S[j]", False),
        ("normal(x * S[1])", "S[j]", False),
        ("E(S[1]) == 0", "f(S[j])", False),
        ("E(f(S[1])) == 0", "f(S[j])", False),
        ("E(f(S[1])) == 0", "f(-S[j])", False),
        ("E(exp(S[1])) == 1", "exp(-S[j])", False),
        ("E(S[1]) == 0, lipschitz(f(x), x, 1)", "f(S[j])", False),
        ("E(S[1]) == 0", "S[j] ** 2", True),
        ("forall(j, (1, oo), S[j] > 0 and subgaussian(S[j], var=1))", "1 / S[j] ** 4", False),
    ],
)
def test_no_written_mean_stands_in_for_one_that_may_grow_faster(hypothesis, term, is_said):
    step = f"show(limit(P(Abs(Sum({term}, (j, 1, n)) / n**2) >= 1), n, oo) == 0)"
    assert ("S_" in named_finite(f"{RANDOM}; assume(iid(S), {hypothesis}); {step}")) != is_said


@pytest.mark.parametrize("value", ["f(X)", "Abs(X) ** x", "Product(j, (j, 1, N))", "exp(e[1])"])
def test_the_export_names_a_mean_that_is_not_known_to_be_a_polynomial(value):
    body = f"{RANDOM}; assume(X > 0, E(X * N * e[1]) == 1); {TAIL.format(value)}"
    assert named_finite(body)


@pytest.mark.parametrize(
    ("hypothesis", "value", "is_named"),
    [
        ("E(exp(x * X)) <= 2", "exp(-X)", True),
        ("E(Abs(exp(-X))) <= 2", "exp(-X)", False),
        ("forall(x, E(Abs(exp(x * X))) <= exp(x**2))", "exp(c * X)", False),
        ("forall(x, implies(x < 1, E(Abs(exp(x * X))) <= 2))", "exp(c * X)", True),
        ("Integral(E(Abs(exp(x * X))), (x, 0, 1)) <= 2, x > 5", "exp(x * X)", True),
        ("forall(x, forall(j, (1, oo), E(Abs(exp(x * S[j]))) <= 2))", "exp(c * S[2])", False),
        ("forall(x, forall(j, (1, m), E(Abs(exp(x * S[j]))) <= 2))", "exp(c * S[m + 1])", True),
        ("forall(a, forall(j, (1, oo), E(Abs(exp(a * S[j]))) <= 2))", "exp(c * S[2])", True),
        ("subgaussian(X, var=1)", "exp(X**2)", True),
        ("subgaussian(X, var=1)", "exp(X)", False),
    ],
)
def test_a_generating_function_covers_only_what_it_bounds(hypothesis, value, is_named):
    body = f"assume({hypothesis}); example(admit='a constant'); {TAIL.format(value)}"
    assert bool(named_finite(f"{RANDOM}; {body}")) == is_named


def test_a_step_that_is_generalised_takes_its_means_to_be_finite_at_every_value():
    step = "show(lesssim(P(Abs(S[1]) >= a), 1 / a, a) & (n >= 1), by=induction(n))"
    named = named_finite(f"{RANDOM}; {TAIL.format('S[n]')}; {step}")
    assert named == r"$\mathbb{E}[\lvert S_{n'} \rvert]$ (for all $n'$)"


def test_a_random_symbol_that_only_the_proof_has_is_declared_and_not_quantified():
    text = exported("show(E(X * Y) == E(Y * X)); show(P(X > 0) <= 1)")
    assert "Let $Y$ be a real random variable. Assume that" in text and "for all" not in text


def test_the_verdict_lists_the_means_that_the_export_names():
    (step,) = written(TAIL.format("X"), BEFORE).report.steps
    assert ("assumed finite", "E(Abs(X))") in step.outcome.details


@pytest.mark.parametrize("claim", ["psd(M)", "det(M) > 0"])
def test_a_hypothesis_about_a_finite_mean_gives_nothing_under_a_heavy_tail(claim):
    body = (
        "M = matrix('M', m, m); assume(implies(defined(E(X)), pd(M))); "
        f"show({claim}, when=distributed(X, heavy))"
    )
    assert verdict(body) == "open"


@pytest.mark.parametrize(
    ("hypothesis", "step", "is_tie"),
    [
        ("function('g', 2)(x, y) == 0", "diff(y, x) == 0", True),
        ("f(y) == x", "diff(y**2 + x, x) == 1", True),
        ("f(y) == 0", "diff(y**2 + x, x) == 1", False),
        ("a == m - n", "limit(m / n, n, oo) == 0", True),
        ("minimises(a, f(y), y), a < x", "diff(a * x, x) == a", False),
        ("a == n - m", "limit(m / n, n, oo) == 0", False),
        ("f(0) == m - n, y == f(0), y > 0", "limit(m / n, n, oo) == 0", True),
        ("0 <= function('g', 2)(x, y) <= 0", "diff(y, x) == 0", True),
        ("y == m - n, y > 0", "limit(m / n, n, oo) == 0", True),
        ("distributed(X, Normal(x, var=1)), E(X) == y", "diff(y * x, x) == y", True),
        ("y <= f(x), y >= f(x)", "diff(y * x, x) == y", True),
        ("norm(p - x * r) <= 0", "diff(x * p, x) == p", True),
        ("norm(p - x * r) <= 1", "diff(x * p, x) == p", False),
        ("n - 1 < m < n + 1", "diff(m * n, n) == m", True),
        ("m <= n", "diff(m * n, n) == m", False),
        ("p[i] <= x, p[1] >= x", "diff(p[1] * x, x) == p[1]", True),
        ("p[i] <= x", "diff(p[1] * x, x) == p[1]", False),
        ("forall(y, f(y) >= f(x))", "diff(f(0) * x, x) == f(0)", False),
        ("forall(j, (1, n), j != m)", "limit(m / n, n, oo) == 0", True),
        ("implies(a > 0, y <= x), implies(m > 0, y >= x)", "diff(y * x, x) == y", True),
        ("X <= x, Y >= x, X == Y", "diff(X * x, x) == X", True),
        ("x < y < 0", "limit(y / x, x, 0) == -oo", True),
        ("0 < x < y", "limit(y / x, x, 0) == oo", False),
    ],
)
def test_no_tie_hides_in_an_argument_a_definition_or_a_quantifier(hypothesis, step, is_tie):
    body = f"p, r = matrix('p', m, 1), matrix('r', m, 1); assume({hypothesis}); show({step})"
    assert "depend on" in refusal(body, BEFORE) if is_tie else verdict(body) == "proved"


def test_room_is_sought_from_the_theorems_example():
    body = (
        "assume(sqrt(m - n) != -1, Abs(sin(m)) < 0.0001); example({m: 355, n: 1}); "
        "show(limit(m / n, n, oo) == 0)"
    )
    assert "depend on" in refusal(body, BEFORE)


@pytest.mark.parametrize(("hypothesis", "is_tie"), [("m == n", True), ("m < n", False)])
def test_a_range_may_move_through_a_hypothesis(hypothesis, is_tie):
    body = f"assume({hypothesis}); show(forall(j, (m, 2 * m), limit(j / n, n, oo) == 0))"
    assert "moves with" in refusal(body, BEFORE) if is_tie else verdict(body) == "proved"
