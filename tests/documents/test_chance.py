"""Steps that rest on the rules of probability, or on a law that the text states."""

import pytest

from tests.documents.checking import check

NORMAL = r"Let $X \sim N(\mu, \sigma^2)$."
SAMPLE = r"Let $X_1, \dots, X_n$ be i.i.d."
POISSON = r"Let $X$ have the Poisson $(\mu)$ distribution."


def ruling(words, step):
    return check(rf"{words} \[ w = {step} \]")[-1][1].ruling


# The words before a step, the step, and a false twin of its right side.
STEPS = [
    (NORMAL, r"E[X^2] = \mu^2 + \sigma^2", r"\sigma^2"),
    (NORMAL, r"M_X(t) = e^{\mu t + \sigma^2 t^2/2}", r"e^{\mu t + \sigma^2 t^2}"),
    (NORMAL, r"P(X \le x) = \Phi(\frac{x-\mu}{\sigma})", r"\Phi(\frac{x-\mu}{\sigma^2})"),
    (r"Let $X \sim \mathrm{Gamma}(a,b)$.", r"E[e^{tX}] = (1 - t/b)^{-a}", r"(1 - t/a)^{-b}"),
    (r"Let $X \sim \mathrm{Bin}(n,p)$.", r"\mathrm{Var}(X) = np(1-p)", r"np"),
    (r"Let $X \sim \mathrm{Bin}(n,p)$.", r"P(X = k) = \binom{n}{k} p^k (1-p)^{n-k}", r"p^k"),
    (r"Let $X \sim \text{Exp}(\lambda)$.", r"P(X > t) = e^{-\lambda t}", r"1 - e^{-\lambda t}"),
    (
        r"Let $X \sim \text{Exp}(b)$.",
        r"\int_{-\infty}^\infty x f_X(x) dx = \int_0^\infty x b e^{-b x} dx",
        r"\int_{-\infty}^\infty x b e^{-b x} dx",
    ),
    (POISSON, r"E(X(X-1)) = \mu^2", r"\mu"),
    (POISSON, r"P(X \ge 1) = 1 - e^{-\mu}", r"1 - e^{-\mu} - \mu e^{-\mu}"),
    (
        SAMPLE + r" with mean $\mu$ and variance $\sigma^2$.",
        r"Var(\frac1n \sum_{i=1}^n X_i) = \sigma^2/n",
        r"\sigma^2",
    ),
    (SAMPLE, r"Var(\sum_{i=1}^n X_i) = n Var(X_1)", r"n^2 Var(X_1)"),
    (SAMPLE, r"p(x_1, \dots, x_n | \theta) = \prod_{i=1}^n p(x_i | \theta)", r"p(x_1 | \theta)^n"),
    (r"Let $X, Y \overset{iid}{\sim} N(0,\sigma^2)$.", r"Var(X - Y) = 2\sigma^2", "0"),
    (r"Let $x \sim N(\mu, \Sigma)$.", r"E[x x^T] = \Sigma + \mu \mu^T", r"\Sigma"),
    (r"Let $N \sim \text{Poisson}(b)$ and $Y | N \sim N(N, 1)$.", "Var(Y) = b + 1", "1"),
    (
        r"Let $y_i \sim N(x_i, \sigma^2)$.",
        r"\log p(y_i | x_i) = -\frac12 \log(2\pi\sigma^2) - \frac{(y_i - x_i)^2}{2\sigma^2}",
        r"-\frac{(y_i - x_i)^2}{2\sigma^2}",
    ),
    (r"Suppose $x \perp y \mid z$.", "p(x | y, z) = p(x | z)", "p(x)"),
    (
        "Let $X$ and $Y$ be independent.",
        r"P(X \le s, Y \le t) = P(X \le s) P(Y \le t)",
        r"P(X \le s)",
    ),
    ("Let $X$ and $Y$ be independent.", "f_{X,Y}(x,y) = f_X(x) f_Y(y)", "f_X(x) f_X(y)"),
    ("", r"E_{\epsilon \sim N(0,1)}[(\mu + \sigma\epsilon)^2] = \mu^2 + \sigma^2", r"\mu^2"),
    ("", r"P(X \le x) = P(\frac{X-\mu}{\sigma} \le \frac{x-\mu}{\sigma})", r"P(c X \le c x)"),
    (SAMPLE, r"P(\max(X_1, \dots, X_n) \le c) = P(X_1 \le c)^n", r"n P(X_1 \le c)"),
    ("For $a < 0$,", r"P(a X \le y) = P(X \ge y/a)", r"P(X \le y/a)"),
    ("", "E[XY | X = x] = x E[Y | X = x]", "x E[Y]"),
    ("", r"E[(X - \mu_X)^2] = \sigma_X^2", r"\mu_X^2"),
    ("", r"P(-X \le x) = 1 - P(X < -x)", r"1 - P(X \le -x)"),
    ("", r"P(|X - \mu| \ge c) = P((X-\mu)^2 \ge c^2)", r"P(X - \mu \ge c)"),
    ("", r"P(a < X \le b) = F_X(b) - F_X(a)", "F_X(b - a)"),
    ("", r"P(A \cup B) = P(A) + P(B) - P(A \cap B)", "P(A) + P(B)"),
    ("", "P(B) = P(B|A)P(A) + P(B|A^c)P(A^c)", "P(B|A) + P(B|A^c)"),
    ("", r"E[1\{X \le x\}] = P(X \le x)", "P(X < x)"),
    ("", r"E[g(X)] = \int_{-\infty}^\infty g(x) f_X(x) dx", r"\int_0^1 g(x) f_X(x) dx"),
    ("", r"E[Y|X=x] = \sum_y y p_{Y|X}(y|x)", r"\sum_y y p_Y(y)"),
    ("", r"\sum_y y \sum_x p_{X,Y}(x,y) = \sum_y y p_Y(y)", r"\sum_y y p_X(y)"),
    ("", r"\sum_x p(x) \log \frac{p(x)}{q(x)} = D_{KL}(p \| q)", r"D_{KL}(q \| p)"),
    ("", r"H(X) = -\sum_x p(x) \log_2 p(x)", r"-\sum_x \log_2 p(x)"),
    ("", "p(x_{1:t}, z) = p(x_t | x_{1:t-1}, z) p(x_{1:t-1}, z)", "p(x_t | z) p(x_{1:t-1}, z)"),
    ("", r"\mathrm{Gam}(x; a, b) = \frac{b^a}{\Gamma(a)} x^{a-1} e^{-bx}", "x^{a-1} e^{-bx}"),
    (
        "",
        r"\mathcal{N}(y; m, \sigma^2 I) = (2\pi\sigma^2)^{-n/2}"
        r"\exp[-\frac{1}{2\sigma^2} (y - m)^T (y - m)]",
        r"(2\pi)^{-n/2} \exp[-\frac{1}{2\sigma^2} (y - m)^T (y - m)]",
    ),
    (
        "",
        r"KL(N(\mu, \sigma^2) \| N(0, 1)) = \frac12 (\sigma^2 + \mu^2 - 1 - \log \sigma^2)",
        r"\frac12 \mu^2",
    ),
]


@pytest.mark.parametrize(("words", "step", "twin"), STEPS)
def test_a_step_is_proved_and_its_false_twin_is_not(words, step, twin):
    assert ruling(words, step).code == "proved"
    left = step[: step.rindex(" = ")]
    assert ruling(words, f"{left} = {twin}").verdict != "ok"


@pytest.mark.parametrize(
    ("law", "means"),
    [
        (r"\mathrm{Exp}(b)", ("1/b", "b")),
        (r"\mathrm{Gamma}(a, b)", ("a/b", "a b")),
        (r"\mathrm{Geom}(p)", ("1/p", "(1-p)/p")),
    ],
)
def test_a_parameter_on_which_books_disagree_is_tried_both_ways(law, means):
    for mean in means:
        assert ruling(rf"Let $X \sim {law}$.", f"E[X] = {mean}").code == "proved"


def test_the_text_can_settle_a_parameter():
    words = r"Let $X \sim \mathrm{Exp}(b)$, with rate $b$."
    assert ruling(words, "E[X] = 1/b").code == "proved"
    assert ruling(words, "E[X] = b").verdict != "ok"
    assert ruling(r"Let $X \sim N(0, s)$.", "Var(X) = s^2").code == "proved"
    assert ruling(r"Let $X \sim N(0, s^2)$.", "Var(X) = s^4").verdict != "ok"


def test_the_statement_is_cited():
    assert r"using X \sim N(\mu, \sigma^2) (line 1)" in ruling(NORMAL, r"E[X] = \mu").message


def test_a_slip_in_a_moment_is_repaired():
    found = ruling(NORMAL, r"E[X^2] = \mu + \sigma^2")
    assert (found.code, found.advice) == ("wrong-step", r"write \mu^2")


@pytest.mark.parametrize(
    ("words", "step"),
    [
        (NORMAL + r" \section{Next}", r"E[X] = \mu"),
        (NORMAL + r" Now let $X \sim F$.", r"E[X] = \mu"),
        (NORMAL + r" Now let $X$ be any random variable.", r"E[X] = \mu"),
        (r"Approximately, $X \sim N(\mu, 1)$.", r"E[X] = \mu"),
        (r"Let $X \overset{a}{\sim} N(\mu, 1)$.", r"E[X] = \mu"),
        (NORMAL, r"E[X | X > 0] = \mu"),
        (NORMAL, r"E_{\theta_0}[X] = \mu"),
        (NORMAL, r"\frac{d}{d\mu} E[X] = 0"),
        (r"Let $Y \sim N(X, 1)$.", "E[Y^2] = E[X]^2 + 1"),
        (r"Let $X \sim N(0, 1)$ and $Y \sim N(0, 1)$.", "E[XY] = 0"),
        (r"Let $X \sim \mathrm{Cauchy}(m, s)$.", "E[X] = m"),
        (r"Let $x \sim N(0, 1)$.", r"p(x | y) = \frac{1}{\sqrt{2\pi}} e^{-x^2/2}"),
        (r"Let $X \sim \mathrm{Exp}(b)$.", "f_X(-1) = b e^b"),
        (r"Let $X_1, \dots, X_n$ be independent.", r"\sum_{i=1}^n Var(X_i) = n Var(X_1)"),
        (r"Let $X_1, \dots, X_n$ be not independent.", r"E[X_1 X_2] = E[X_1] E[X_2]"),
        (r"Suppose $x \perp y$.", "p(x | y, z) = p(x | z)"),
        (r"Suppose $x \not\perp y$.", "p(x | y) = p(x)"),
    ],
)
def test_no_hypothesis_is_invented(words, step):
    assert ruling(words, step).verdict == "skipped"


def test_an_observed_value_raises_no_alarm_about_a_moment():
    words = r"Let $M \sim N(640, 80)$. If $R = 700$, it is high."
    assert ruling(words, r"Var(M) + Var(R) = 80^2 + 70^2").verdict == "skipped"


def test_a_conclusion_does_not_justify_the_step_before_it():
    text = r"\[ w = p(a) p(c) = p(a) p(c | a) \Rightarrow c \perp a \]"
    assert check(text)[-1][1].ruling.verdict == "skipped"


def test_the_search_for_a_law_ends_where_a_premise_cannot_be_proved():
    step = r"E(e^{tX}) = \int_0^\infty e^{-x} e^{tx} dx"
    assert not ruling(r"Let $X \sim \text{Exp}(1)$.", step).is_slip


@pytest.mark.parametrize(
    ("words", "step"),
    [
        (r"Let $u \sim U[-\pi, \pi]$.", r"E(\cos^2 u) = E(\sin^2 u)"),
        (r"Let $X, Y \overset{iid}{\sim} U(0, 1)$.", "E[X^4 Y] = 1/10"),
        ("", r"\mu_N(t) = E[N(t)]"),
    ],
)
def test_a_true_step_raises_no_alarm(words, step):
    assert not ruling(words, step).is_slip
