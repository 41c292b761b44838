"""What a theorem's statement and proof say, in every format."""

from dataclasses import replace

import pytest
import sympy
from sympy import Sum

from symcheck import (
    E,
    I,
    Poisson,
    assume,
    conclude,
    distributed,
    invertible,
    let,
    matrix,
    model,
    norm,
    positive,
    psd,
    random,
    real,
    show,
    size,
    theorem,
)
from symcheck.export.book import Chapter, book
from symcheck.export.notation import Notation
from symcheck.export.notebook import theorem_html
from symcheck.terms.build import apply
from symcheck.terms.derivation import Derivation, Link, Place, Show, Use
from symcheck.terms.nodes import MAX_DEPTH, Num, Ref, Sym
from tests.export import samples
from tests.export.support import built, chapter, exported, judged

a, b = real("a"), positive("b")


def statement_and_proof(*theorems, **options):
    return chapter(*theorems, **options).split(r"\begin{proof}")


def test_the_statement_declares_and_assumes_everything_that_it_needs():
    @theorem
    def sample():
        n = size("n")
        X, z, t = matrix("X", n, 2), random(real("z")), real("t")
        needed, helper = let("c", a * b), let("d", t + 1)
        show(helper > t)
        conclude(E(z) == needed, when=a > 0)
        assume(X.T @ X == X.T @ X, E(z) == a * b)

    statement, proof = statement_and_proof(sample)
    for words in (
        "$n$ be a positive integer",
        r"$X$ a matrix in $\mathbb{R}^{n \times 2}$",
        "$z$ a real random variable",
        "$b$ a positive number",
        r"$\mathbb{E}[z] = a b$",
        "expectations are assumed finite",
        "$c := a b$",
        r"\text{whenever }a > 0",
    ):
        assert words in statement
    assert "$t$" not in statement
    assert "Let $t$ be a real number. Define $d := t + 1$." in proof
    assert "If $a > 0$, then" in proof


def test_a_chain_is_stated_by_its_ends_unless_its_middle_is_the_point():
    @theorem
    def sample():
        conclude(a + a == 2 * a == a * 2)
        conclude(0 < b / (b + 1) < 1)

    statement, proof = statement_and_proof(sample)
    assert r"a + a &= a \cdot 2," in statement
    assert r"0 &< \frac{b}{b + 1} < 1." in statement
    assert r"= 2 a = a \cdot 2" in proof


def test_a_long_chain_of_bounds_keeps_its_subject():
    z = random(real("z"))
    low = -((a + b + 1) ** 2) - (a - b - 1) ** 2 - (a + b + 2) ** 2

    @theorem
    def sample():
        conclude(low - b <= a * b <= a * b + b - low)
        conclude(low <= 0 <= E(z**2) / (1 + E(z**2)) <= 1 - low)
        conclude(low - 3 * b <= low - 2 * b <= low - b <= b)

    statement, _ = statement_and_proof(sample)
    assert statement.count(r"\le a b") == 2
    assert r"\mathbb{E}" in statement
    assert "3 b" in statement
    assert "2 b" not in statement


def test_the_statement_says_once_that_a_limit_is_over_the_integers():
    n, k = size("n"), size("k")

    @theorem
    def bound():
        show(sympy.limit(1 / k, k, sympy.oo) == 0)
        conclude(sympy.limit(b / n, n, sympy.oo) == 0)

    @theorem
    def declared():
        conclude(sympy.limit(b / n, n, sympy.oo) < 1 / n)

    statement, proof = statement_and_proof(bound)
    assert r"\lim_{n \to \infty} " in statement
    assert "Here $n$ runs over the integers." in statement
    assert r"\lim_{k \to \infty,\, k \in \mathbb{Z}}" in proof
    statement, _ = statement_and_proof(declared)
    assert r"\lim_{n \to \infty} " in statement
    assert "positive integer" in statement
    assert "Here" not in statement


def test_a_shared_model_is_set_out_once_and_a_lone_one_in_place():
    both = chapter(samples.positive_risk, samples.in_numbers)
    assert both.count(r"x_{j} \ne 0") == 1
    assert both.count(r"\symcheckref{model-shrinking-by-a-factor}") == 2
    assert r"Apply \symcheckref{positive_risk}{Lemma}" in both
    assert r"with $2$ in place of $\alpha$" in both
    alone = chapter(samples.positive_risk)
    assert "symcheckmodel" not in alone
    assert r"x_{j} \ne 0" in alone


def test_numbers_keep_their_digits_and_values_make_a_table():
    files = exported(samples.in_numbers)
    assert r"\symcheckdefine{in_numbers.third}{0.3330}" in files["numbers.tex"]
    assert r"\symcheckdefine{quarter}{1/4}" in files["numbers.tex"]
    assert r"$2$ & $\approx 0.3330$ \\" in files["notes.tex"]
    assert "| $1$ | $0.5$ |" in files["myst/thm-in_numbers.md"]


def test_an_admitted_step_is_marked_even_without_the_proof():
    statement, proof = statement_and_proof(samples.borrowed)
    assert r"\symcheckcaveat{Conditional:}" in statement
    assert r"Hardy \& Littlewood" in statement
    assert r"\tag*{\symcheckcaveat{[admitted]}}" in proof
    files = exported(samples.borrowed)
    for path in ("trust.tex", "index.html", "quarto/_thm-borrowed.qmd", "myst/thm-borrowed.md"):
        assert "Littlewood" in files[path]
        assert "onditional" in files[path]


@pytest.mark.parametrize("verdict", ["open", "refuted", "undefined", "vacuous", "error"])
def test_what_is_not_proved_is_never_set_as_proved(verdict):
    files = exported(samples.in_numbers, verdict=verdict)
    body = files["index.html"].partition("</style>")[2]
    pages = (
        files["notes.tex"],
        body,
        files["quarto/_chapter-notes.qmd"],
        files["myst/chapter-notes.md"],
    )
    for page in pages:
        assert f"Not proved ({verdict})" in page
        for sign in (
            r"\begin{example}",
            r"\begin{proof}",
            "{.proof}",
            "prf:proof",
            "verdict proved",
        ):
            assert sign not in page
    assert "0.3330" not in files["numbers.tex"]


def test_a_link_without_a_verdict_counts_as_open():
    derivation, result = judged(samples.positive_risk.derivation)
    partial = replace(result, steps=result.steps[:-1])
    whole, (fault,) = book([Chapter("notes.py", "", "", [(derivation, partial)])], Notation(), "")
    assert "no verdict" in fault.message
    assert whole.theorems[0].verdict == "open"


def test_prose_stays_text():
    files = exported(samples.awkward_prose)
    assert r"5\% \textless{} 6\% \& a\_1 \#2" in files["notes.tex"]
    assert r"\textbackslash{}input\{secret\}" in files["notes.tex"]
    assert r"\$5 or \$6" in " ".join(files["notes.tex"].split())
    assert "<script" not in files["index.html"]
    assert "&lt;script&gt;" in files["index.html"]
    assert r"\<script\>alert(1)\</script\> \*not\*" in files["myst/chapter-notes.md"]
    assert "\n\\- Not a list" in files["myst/chapter-notes.md"]


@pytest.mark.parametrize(
    "maths",
    [
        r"\input{secret}",
        r"\immediate\write18{ls}",
        r"\text{\input{secret}}",
        r"^^5cinput{secret}",
        r"\csname input\endcsname",
        r"\begin{input}{secret}\end{input}",
        r"\href{javascript:0}{x}",
        r"x}\fi{",
    ],
)
def test_maths_in_prose_can_only_be_maths(maths):
    derivation = replace(samples.borrowed.derivation, prose=f"See ${maths}$.")
    _, faults = book([Chapter("notes.py", "", "", [judged(derivation)])], Notation(), "")
    assert [fault.place for fault in faults] == [derivation.place]


@theorem
def two_spellings():
    show(real("xbar") + real(r"\bar x") > 0)


@theorem
def element_and_symbol():
    show(real("y", 3)[1] == real("y_1"))


@theorem
def name_and_power():
    show(real("a^2") == a**2)


@theorem
def name_and_symbol():
    show(let(r"\hat\beta", 2 * a) == real("beta_hat"))


@theorem
def captured_by_a_binder():
    j = size("tbar")
    show(Sum(j * real(r"\bar t"), (j, 1, 3)) == 0)


@theorem
def bound_like_an_element():
    j = size("y_1")
    show(Sum(j * real("y", 3)[1], (j, 1, 3)) == 0)


@theorem
def like_the_identity():
    show(matrix("I_2", 2, 2) == I(2))


@pytest.mark.parametrize(
    "sample",
    [
        two_spellings,
        element_and_symbol,
        name_and_power,
        name_and_symbol,
        captured_by_a_binder,
        bound_like_an_element,
        like_the_identity,
    ],
    ids=lambda sample: sample.name,
)
def test_different_things_that_print_alike_are_an_error_at_their_line(sample):
    _, (fault,) = built(sample)
    assert "print alike" in fault.message
    assert fault.place == sample.derivation.steps[0].links[0].place


def test_chosen_notation_cannot_merge_two_symbols():
    @theorem
    def sample():
        show(a < a + b)

    assert not built(sample)[1]
    assert built(sample, notation=Notation(symbols={"a": "b"}))[1]


def from_elsewhere(*statements):
    place = Place("notes.py", 1)
    steps = tuple(Show((Link(each, place),), is_conclusion=True) for each in statements)
    pair = judged(Derivation("sample", place, steps))
    return book([Chapter("notes.py", "", "", [pair])], Notation(), "")


def test_a_name_from_another_theorem_is_defined_and_must_mean_one_thing():
    t = Sym("t")
    double, other = Ref("R", (t,), apply("add", t, t)), Ref("R", (Num(1),), Num(5))
    whole, faults = from_elsewhere(apply("eq", double, double))
    assert not faults
    assert "R(t) := t + t" in [getattr(p, "latex", p) for p in whole.theorems[0].statement[1].parts]
    for first, second in ((double, other), (other, double)):
        (fault,) = from_elsewhere(apply("eq", first, second))[1]
        assert "stands both for" in fault.message


def test_names_built_on_names_stay_cheap_and_too_deep_a_term_is_a_plain_error():
    named = deep = Sym("t")
    for count in range(60):
        named = Ref(f"c_{count}", (), apply("add", named, named))
    assert not from_elsewhere(apply("eq", named, named))[1]
    for _ in range(MAX_DEPTH - 3):
        deep = apply("mul", Num(2), deep)
    (fault,) = from_elsewhere(apply("eq", deep, deep))[1]
    assert "too deeply" in fault.message


def test_chapters_follow_those_that_they_use_and_names_are_unique():
    used = samples.positive_risk.place.path
    first = Chapter("a.py", "", "", [judged(samples.in_numbers.derivation)])
    second = Chapter(used, "", "", [judged(samples.positive_risk.derivation)])
    whole, faults = book([first, second], Notation(), "")
    assert ([section.name for section in whole.sections], faults) == (["samples", "a"], [])
    _, (fault,) = book([first, first._replace(path="main.py")], Notation(), "")
    assert "another theorem is named in_numbers" in fault.message


def test_markdown_is_labelled_and_cross_referenced():
    files = exported(samples.positive_risk, samples.in_numbers)
    assert "\n\n::: {#lem-positive-risk}\n## The risk" in files["quarto/_thm-positive_risk.qmd"]
    assert "Apply @lem-positive-risk" in files["quarto/_thm-in_numbers.qmd"]
    assert ":label: thm-positive_risk" in files["myst/thm-positive_risk.md"]
    assert "Apply {prf:ref}`thm-positive_risk`" in files["myst/thm-in_numbers.md"]


def test_a_notebook_shows_the_proof_or_the_failing_step():
    derivation = samples.positive_risk.derivation
    proved = theorem_html(*judged(derivation)).partition("</style>")[2]
    assert "<math" in proved
    assert "<summary>Proof" in proved
    assert "≠" in proved  # the model's hypothesis is in it
    refuted = theorem_html(*judged(derivation, "refuted")).partition("</style>")[2]
    assert f"samples.py:{derivation.steps[0].links[0].place.line}" in refuted
    assert "x &lt; 1" in refuted
    assert "<summary>Proof" not in refuted
    assert "print alike" in theorem_html(*judged(two_spellings.derivation))


def test_the_loewner_order_is_explained_where_it_is_used():
    @theorem
    def sample():
        A = matrix("A", size("n"), size("n"))
        assume(psd(A))
        conclude(psd(2 * A - A))

    files = exported(sample)
    assert r"2 A &\succeq A" in files["notes.tex"]
    assert r"$A \succeq B$" in files["main.tex"]
    assert r"\succeq" not in exported(*samples.ALL)["main.tex"]


def test_hypotheses_in_words_run_into_the_sentence():
    A = matrix("A", size("n"), size("n"))

    @theorem
    def one():
        assume(psd(A))
        show(psd(2 * A))
        conclude(A.T == A)

    @theorem
    def several():
        assume(a > 0, invertible(A), b < 1)
        conclude(A == A)

    assert "Assume that $A$ is symmetric positive semidefinite." in chapter(one)
    assert "Observe that $2 A$ is symmetric positive semidefinite." in chapter(one)
    assert "that $a > 0$, that $A$ is invertible, and that $b < 1$." in chapter(several)


def test_a_citation_is_found_once_however_many_routes_lead_to_it():
    place = Place("notes.py", 1)
    step = Show((Link(apply("eq", Num(1), Num(1)), place),), is_conclusion=True)
    last = Derivation("base", place, (replace(step, admitted="Euclid"),))
    for number in range(1500):
        last = Derivation(f"t{number}", place, (*[Use(last, (), place)] * 2, step))
    chapters = [Chapter("notes.py", "Notes", "", [judged(last, "conditional")])]
    whole, faults = book(chapters, Notation(), "Title")
    assert not faults
    assert whole.theorems[0].statement[-1].parts.count("Euclid") == 1


def test_a_shared_model_with_prose_states_its_hypotheses_once():
    def signed(prose, bound):
        def setting():
            assume(a > bound)

        setting.__doc__ = f"A bound\n\n{prose}"
        return model(setting)

    shared, namesake = signed("Some prose.", 7), signed("Other prose.", 8)

    @theorem
    def first():
        shared()
        show(a > 1)

    @theorem
    def second():
        shared()
        namesake()
        show(a > 2)

    text = chapter(first, second)
    assert (text.count("a > 7"), text.count("a > 8")) == (1, 1)


def test_norm_and_sign_are_printed_as_such_in_every_format():
    @theorem
    def sample():
        z, v = real("z"), matrix("v", size("n"), 1)
        conclude(abs(z) * norm(v) == z * sympy.sign(z) * norm(v))

    files = exported(sample)
    formula = r"\lvert z \rvert \, \lVert v \rVert = z \operatorname{sign}(z) \lVert v \rVert"
    for path in ("notes.tex", "myst/thm-sample.md", "quarto/_thm-sample.qmd"):
        assert formula in files[path].replace("&", "")
    assert ">sign<" in files["index.html"] and "‖" in files["index.html"]
    assert not any(word in text for text in files.values() for word in ("sqrt", "indicator"))


def test_moments_are_not_assumed_finite_where_a_law_or_a_range_shows_it():
    z = random(real("z"))

    @theorem
    def with_a_law():
        assume(distributed(z, Poisson(2)))
        conclude(E(z) == 2)

    @theorem
    def in_a_range():
        assume(0 <= z <= 1)
        conclude(E(z**2) <= 1)

    @theorem
    def with_a_pole():
        assume(0 < z <= 1)
        conclude(E(1 / z) >= 1)

    first, second, third = (
        statement_and_proof(t)[0] for t in (with_a_law, in_a_range, with_a_pole)
    )
    assert ["assumed finite" in text for text in (first, second, third)] == [False, False, True]
    assert r"0 \le z \le 1" in second
