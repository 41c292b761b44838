"""Answers in place of dots, in theorems and at the prompt."""

import json
import re
import runpy
from pathlib import Path

import pytest
import sympy
from click.testing import CliRunner
from sympy import Eq, Integral, Sum, exp, limit, log, oo, sqrt

from symcheck import (
    Cov,
    E,
    Exponential,
    I,
    Normal,
    P,
    Uniform,
    Var,
    argmin,
    assume,
    conclude,
    derive,
    diff,
    distributed,
    event,
    grad,
    independent,
    index,
    inv,
    invertible,
    lambdify,
    let,
    matrix,
    minimises,
    norm2,
    normal,
    positive,
    random,
    rate,
    real,
    show,
    size,
    supremum,
    theorem,
    use,
    zeros,
)
from symcheck.authoring.scope import AuthoringError
from symcheck.cli.main import main
from symcheck.deriving.closed_forms import Answer, Deriver
from symcheck.terms.build import TWO

n, p, j = size("n"), size("p"), index("j")
a, t, x = real("a"), real("t"), real("x", n)
noise, lam = positive(r"\sigma"), positive(r"\lambda")
X, y, w = matrix("X", n, p), matrix("y", n, 1), matrix("w", p, 1)
eps, Z = random(matrix(r"\varepsilon", n, 1)), random(real("Z"))


def answers(subject):
    assert subject.verdict == "proved", subject.report
    return [step.derived for step in subject.report.steps if step.derived]


def details(subject):
    return dict(subject.report.steps[-1].outcome.details)


def test_a_mean_is_found_in_the_authors_variables():
    @theorem
    def risk():
        b = let("b", inv(X.T @ X) @ X.T @ (X @ w + eps))
        show(E(norm2(b - w)) == ...)
        assume(E(eps) == zeros(n, 1), Cov(eps) == noise**2 * I(n), invertible(X.T @ X))

    assert answers(risk) == ["noise**2*tr(inv(X.T @ X))"]


def test_answers_are_factored_and_named():
    @theorem
    def several():
        s = let("s", 1 / (1 + exp(-t)))
        show(diff(s, t) == ...)
        show(Sum(j**2, (j, 1, n)) == ...)
        show(diff(Sum((x[j] - t) ** 2 / (lam + x[j] ** 2), (j, 1, n)), t) == ...)
        show(grad(norm2(y - X @ w), w) == ...)
        show(Integral(t**2 * exp(-lam * t), (t, 0, oo)) == ...)
        show(limit((1 + a / n) ** n, n, oo) == ...)
        show(Eq(sqrt(a**2 * lam**2), ...))
        show(Sum(t**j, (j, 0, n)) == ..., when=t != 1)
        show(rate(lam**-2 + lam / n, lam, n, ...))

    assert answers(several) == [
        "s*(1 - s)",
        "n*(n + 1)*(2*n + 1)/6",
        "2*Sum((t - x[j])/(x[j]**2 + lam), (j, 1, n))",
        "2*X.T @ (X @ w - y)",
        "2/lam**3",
        "exp(a)",
        "lam*sympy.Abs(a)",
        "(t**(n + 1) - 1)/(t - 1)",
        "n**(-2/3)",
    ]


def test_probabilities_and_what_takes_a_search():
    def answer(asked, *given):
        return repr(derive(asked, given))

    A, B, U = event("A"), event("B"), random(real("U"))
    assert answer(P(Z > lam), distributed(Z, Exponential(rate=noise))) == "exp(-lam*noise)"
    assert answer(E(1 / (1 + Z)), distributed(Z, Uniform(0, 1))) == "log(2)"
    assert repr(derive(P(A & B), independent(A, B))) == "P(A)*P(B)"
    assert repr(derive(Cov(Z, E(U, given=Z)))) == "Cov(Z, U)"


def test_an_answer_is_a_result_like_any_other():
    @theorem
    def spread():
        assume(Var(Z) == noise**2)
        conclude(Var(a * Z + 1) == ... >= 0)
        conclude(Var(Z / 2) == ..., name="half")

    @theorem
    def later():
        assume(Var(Z) == noise**2)
        use(spread, {a: 3})
        show(Var(3 * Z + 1) == 9 * noise**2)

    assert sympy.simplify(spread.result - noise**2 / 4) == 0
    assert lambdify([noise], spread, step="half")(4) == 4
    assert later.verdict == "proved"
    assert "derived: noise**2/4" in repr(spread.report)


def test_solving():
    @theorem
    def solutions():
        show(minimises(..., norm2(y - X @ w) + lam * norm2(w), w))
        show(argmin(Sum((x[j] - t) ** 2, (j, 1, n)), t) == ...)
        show(lam == ..., when=diff(n * log(lam) - lam * noise, lam) == 0)

    assert answers(solutions) == [
        "inv(X.T @ X + lam*I(p)) @ X.T @ y",
        "Sum(x[j], (j, 1, n))/n",
        "n/noise",
    ]


def test_a_solution_says_what_it_needs():
    @theorem
    def normal_equations():
        show(w == ..., when=grad(norm2(y - X @ w), w) == zeros(p, 1))

    assert normal_equations.verdict == "open"
    assert details(normal_equations)["needs"] == "invertible(X.T*X)"


def test_a_maximum_is_not_called_a_minimiser():
    @theorem
    def upside_down():
        show(minimises(..., -((t - a) ** 2), t))

    assert upside_down.verdict == "open"
    assert upside_down.report.steps[0].derived is None


def test_a_wrong_answer_is_neither_proved_nor_refuted(monkeypatch):
    monkeypatch.setattr(Deriver, "closed_form", lambda self, term: Answer(TWO))

    @theorem
    def slope():
        show(diff(t**2, t) == ...)

    assert slope.verdict == "open"


def test_without_a_closed_form_it_shows_how_far_it_got():
    @theorem
    def unknown_law():
        assume(E(Z) == a)
        show(E(exp(Z) + 2 * Z) == ...)

    @theorem
    def geometric():
        show(Sum(t**j, (j, 1, n)) == ...)

    @theorem
    def pole():
        show(diff(1 / t, t) == ...)

    assert (unknown_law.verdict, details(unknown_law)["reached"]) == ("open", "E(exp(Z)) + 2*a")
    assert details(geometric)["help"] == "there is one if t ≠ 1"
    assert pole.verdict == "undefined"


def test_dots_stand_only_for_an_answer():
    @theorem
    def bound():
        show(t <= ...)

    @theorem
    def assumed():
        assume(t == ...)
        show(t == t)

    @theorem
    def denied():
        show(not (t == ...))  # noqa: SIM201

    for each in (bound, assumed, denied):
        assert each.verdict == "error"
        assert "stands for an answer" in each.report.steps[0].outcome.message


SOURCE = """
import sympy
from symcheck import E, Var, assume, index, model, positive, random, real, show, size, theorem

@model
def sample():
    count = size("n")
    data, k = random(real("X", count)), index("k", count)
    assume(E(data[k]) == real("m", count)[k], Var(data[k]) == positive(r"\\\\sigma") ** 2)

@theorem
def squares():
    s = sample()
    show(E(sympy.Sum(s.data[s.k] ** 2, (s.k, 1, s.count))) == ...)
""".replace("\\\\", "\\")


def test_the_reported_source_is_proved_when_pasted(tmp_path):
    def run(source, name, *options):
        (tmp_path / name).write_text(source)
        return CliRunner().invoke(main, ["prove", str(tmp_path / name), "-j1", *options])

    (step,) = json.loads(run(SOURCE, "asked.py", "--format=json").output)["theorems"][0]["steps"]
    assert run(SOURCE.replace("...", step["derived"]), "pasted.py").exit_code == 0
    assert re.search(r"derived  squares: .*sympy\.Sum", run(SOURCE, "shown.py").output)


def test_the_scratchpad():
    risk = derive(E((Z - a) ** 2), given=[E(Z) == t, Var(Z) == noise**2])
    assert repr(risk) == "(a - t)**2 + noise**2"
    assert lambdify([a, t, noise], risk)(1, 2, 3) == 10
    assert "<math" in risk._repr_html_()
    b = real("b")
    root = derive(t, given=Eq(a * t, b))
    assert (root.result, repr(root)) == (b / a, "b/a, provided that a ≠ 0")
    assert derive(E(exp(Z))).verdict == "open"
    with pytest.raises(AuthoringError, match="write Eq"):
        derive(t, given=t == 1)


def test_the_page_on_deriving_runs(tmp_path):
    page = (Path(__file__).parents[1] / "docs" / "deriving.md").read_text("utf-8")
    (tmp_path / "page.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)))
    assert runpy.run_path(str(tmp_path / "page.py"))["estimators"].verdict == "proved"


def test_textbook_formulas_are_tried_and_proved():
    U, V, t = random(real("U")), random(real("V")), real("t")
    A, B = event("A"), event("B")

    @theorem
    def diagnosis():
        assume(P(A) == 1 / 10, P(B, given=A) == 9 / 10, P(B, given=not A) == 1 / 5)
        show(P(A, given=B) == ...)

    @theorem
    def union():
        show(P(A or B) == ...)

    @theorem
    def tail():
        assume(
            independent(U, V), distributed(U, Normal(0, var=2)), distributed(V, Normal(1, var=2))
        )
        show(P(U + V > 5) == ...)

    @theorem
    def regression():
        assume(normal(U, V), E(U) == 0, E(V) == 0, Var(U) == 1)
        show(E(V, given=U) == ...)

    @theorem
    def conjugate():
        u = real("u")
        show(supremum(t * u - u**2 / 2, u) == ...)

    @theorem
    def not_gaussian():
        assume(E(U) == 0, Var(U) == 1)
        show(P(U > 1) == ...)

    answers = [each.report.steps[0].derived for each in (diagnosis, union, tail, conjugate)]
    assert answers == ["1/3", "P(A) + P(B) - P(A and B)", "1 - Phi(2)", "t**2/2"]
    assert regression.report.steps[0].derived == "U*Cov(V, U)"
    assert not_gaussian.verdict == "open"


def test_a_mean_given_a_sequence_is_derived():
    @theorem
    def known_factor():
        U, history = random(real("U")), random(real("H", size("n")))
        show(E(history[1] * U, given=history) == ...)

    assert known_factor.verdict == "proved"


def test_bayes_rule_is_worked_out_from_any_numbers_or_letters():
    A, B = event("A"), event("B")

    def posterior(prior, hit, false_alarm):
        given = [P(A) == prior, P(B, given=A) == hit, P(B, given=~A) == false_alarm]
        return repr(derive(P(A, given=B), given))

    assert posterior(0.3, 0.8, 0.1) == "24/31"
    p, s, f = map(positive, "psf")
    assert posterior(p, s, f) == "hit*prior/(hit*prior + false_alarm*(1 - prior))"
    total = derive(P(B), [P(A) == p, P(B, given=A) == s, P(B, given=~A) == f])
    assert repr(total) == "s*p + f*(1 - p)"
