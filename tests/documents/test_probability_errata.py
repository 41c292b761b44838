"""Each slip is found with its repair, and the mended text raises no alarm."""

import re
from pathlib import Path

import pytest

from tests.documents.checking import check

DENSITY, RULE, LAW = "wrong-density", "unbalanced-probability", "suspect-law"
NORMAL = r"Let $X \sim N(m, s^2)$. "
JOINT = r"$$p(x | m, \Sigma) = (2\pi)^{-d/2} |\Sigma|^{-1/2} \exp(-\frac12 (x-m)^T @ (x-m))$$"
COIN = r"Let $p \sim Beta(a, b)$ and $y | p \sim Bin(n, p)$. "
COUNTS = r"Let $r \sim Gamma(a, b)$ and $x_i \sim Poisson(r)$. Then $r | x \sim Gamma(c, d)$, "


def findings(text):
    rulings = (claim.ruling for _, claim in check(text))
    return [ruling for ruling in rulings if ruling.verdict in ("wrong", "doubtful")]


# A text with @ for the slip, the slip, and its mending.
REPAIRED = [
    (DENSITY, r"$$p(x|s) = \frac{1}{\sqrt{2\pi @}} e^{-x^2/(2 s^2)}$$", "s", "s^2"),
    (DENSITY, r"$$p(x|m) = \frac{1}{\sqrt{2\pi}} \exp(@)$$", "(x-m)^2/2", "-(x-m)^2/2"),
    (DENSITY, r"$$N(x|m,1) = \frac{1}{\sqrt{2\pi}} e^{-(x @)^2/2}$$", "+ m", "- m"),
    (DENSITY, JOINT, r"\Sigma", r"\Sigma^{-1}"),
    (DENSITY, r"$$L = \prod_i \frac{1}{\sqrt{2\pi @}} e^{-(y_i - m)^2/(2 s^2)}$$", "s", "s^2"),
    (DENSITY, r"$$P(X = k) = \frac{r^k e^{@}}{k!}$$", "r", "-r"),
    (DENSITY, r"$$P(X = k) = \binom{n}{k} p^k (1-p)^{n @}$$", "+ k", "- k"),
    (DENSITY, r"$$f_X(x) = \frac{b^a}{\Gamma(a)} x^{@} e^{-bx}$$", "a", "a - 1"),
    ("suspect-density", r"$$p(x|a) = \frac{b^a}{\Gamma(@)} x^{a-1} e^{-bx}$$", "r", "a"),
    (DENSITY, r"It has density $@ e^{-b x}$.", r"\frac{1}{b}", "b"),
    (DENSITY, r"$$p(x | z) = N(x | m(z), v(@))$$", "x", "z"),
    (LAW, NORMAL + r"Then $Z = \frac{X - m}{@} \sim N(0, 1)$.", "s^2", "s"),
    (LAW, NORMAL + r"If $Y \sim N(0, t^2)$, $X - Y \sim N(m, s^2 @)$.", "- t^2", "+ t^2"),
    (LAW, r"If $X_i \sim N(m, s^2)$, then $\bar X \sim N(m, s^2/@)$.", r"\sqrt{n}", "n"),
    (LAW, r"Draw $z \sim N(m, s^2)$ as $z = m + @ u$ with $u \sim N(0, 1)$.", "s^2", "s"),
    (LAW, COIN + r"Then $p | y \sim Beta(a + y, b + n @)$.", "+ y", "- y"),
    (LAW, COUNTS + r"where $c = a + \sum_{i=1}^n x_i$ and $d = b @$.", "- n", "+ n"),
]
UNREPAIRED = [
    (RULE, r"$$p(a | b) = \frac{p(b | a) @}{p(b)}$$", "", "p(a)"),
    (RULE, r"$$P(A | B) = \frac{P(B | A) P(@)}{P(B)}$$", "B", "A"),
    (RULE, r"$$p(a, b, c) = p(a | b) p(b | c) @$$", "", "p(c)"),
    (RULE, r"$$p(x) = \int p(x | z) @ dz$$", "", "p(z)"),
    (RULE, r"$$\log p(w | y) = \log p(y | w) + \log p(w) @$$", "", r"- \log p(y)"),
    (RULE, r"$$p(y_{1:n} @) = \prod_{t=1}^n p(y_t | y_{1:t-1}, c)$$", "", "| c"),
    (
        DENSITY,
        r"$X \sim U(a, b)$ has density $f(x) = \begin{cases} 1/(b-a) & a < @ b \\"
        r"0 & \text{else} \end{cases}$",
        "",
        "x <",
    ),
    (
        LAW,
        r"Let $\begin{pmatrix} X \\ Y \end{pmatrix} \sim N(\begin{pmatrix} 0 \\ 0 \end{pmatrix},"
        r"\begin{pmatrix} u^2 & c \\ c & v^2 \end{pmatrix})$. So $X + Y \sim N(0, u^2 @ + v^2)$.",
        "- 2c",
        "+ 2c",
    ),
    (
        LAW,
        r"Let $X \sim N(0, v^2)$, and put $$W = c X.$$ This is normal. Indeed, "
        r"$$W \sim N(0, @).$$ Take $W = X$.",
        "c^2 + v^2",
        "c^2 v^2",
    ),
]


@pytest.mark.parametrize(("code", "text", "slip", "mending"), REPAIRED + UNREPAIRED)
def test_a_slip_is_found_and_its_mending_is_quiet(code, text, slip, mending):
    (found,) = findings(text.replace("@", slip))
    assert found.code == code
    if (code, text, slip, mending) in REPAIRED:
        assert found.advice == f"write {mending}"
    assert not findings(text.replace("@", mending))


@pytest.mark.parametrize(
    "text",
    [
        r"$$p(x | s) = \frac{2}{s \sqrt{2\pi}} e^{-x^2/(2 s^2)}$$",
        r"$$f_X(x) = b e^{-b (x - a)}$$",
        r"$$P(X = k) = \binom{k-1}{r-1} p^r (1-p)^{k-r}$$",
        r"$$p(x | s) = \frac{1}{C s \sqrt{2\pi}} e^{-x^2/(2 s^2)}$$",
        r"$$p(x | s) = \frac{1}{s \sqrt{2\pi}} e^{-x^2 / 2 s^2}$$",
        r"$$p(w | a) = (\frac{a}{2\pi})^{(M+1)/2} \exp(-\frac{a}{2} w^T w)$$",
        r"$$p(x | g) = \sum_{k=1}^K g_k \frac{1}{\sqrt{2\pi}} e^{-(x - m_k)^2/2}$$",
        r"The unnormalised density is $p(x | b) = \frac{1}{b} e^{-b x}$.",
        r"The distribution has the generating function $P_N(z) = (1 + q(z - 1))^m$.",
        r"The distribution is $p(m) = m^{-a}$, and $P(\{\}) = 0$.",
        r"$$P(A | B) = \frac{P(A)}{P(B)}$$",
        r"$$p(t | x, \mathsf{t}) = \int p(t | x, w) p(w | \mathsf{t}) dw$$",
        r"Under a uniform prior, $p(a | b) = \frac{p(b | a)}{\sum_{a'} p(b | a')}$.",
        r"$$\frac{p(a | y)}{p(b | y)} = \frac{p(y | a)}{p(y | b)}$$",
        r"$$p(y) = \int_0^1 p(y | t) dt$$",
        r"Up to a constant, $\log p(w | y) = \log p(y | w) + \log p(w)$.",
        r"If $X_i \sim N(m, s^2)$, then $\bar X \sim N(m, s/\sqrt{n})$.",
        r"If $X \sim Exp(b)$, then $c X \sim Exp(c b)$.",
        r"If $X \sim \Gamma(a, b)$, then $1/X \sim \Gamma^{-1}(a, b)$.",
        r"If $Y \sim Exp(b)$, put $X = b Y$. It has no memory. Let $X \sim Exp(b)$.",
    ],
)
def test_a_true_text_raises_no_alarm(text):
    assert not findings(text)


def test_the_examples_of_the_manual_give_their_codes():
    page = (Path(__file__).parents[2] / "docs" / "errata.md").read_text("utf-8")
    rows = re.findall(r"^\| `([a-z-]+)` \| (`.*?`) \|", page.split("## Probability")[1], re.M)
    assert len(rows) > 5
    for code, example in rows:
        assert [each.code for each in findings(example.replace("`", "$"))] == [code], example
