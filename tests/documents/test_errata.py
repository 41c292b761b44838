"""Errata in definitions and lone formulas: each is found, and its repair is quiet."""

import re
from pathlib import Path

import pytest

from tests.documents.checking import check

DOCS = Path(__file__).parents[2] / "docs" / "errata.md"
SIZES = (
    r"Let $X \in \mathbb{R}^{n \times d}$, $W \in \mathbb{R}^{d \times k}$ "
    r"and $v \in \mathbb{R}^d$. "
)
LOSS = r"The loss is $L(w) = \frac12 \sum_{i=1}^n (w x_i + c - y_i)^2$. "
LOGISTIC = r"Let $L = -\sum_k [y_k \log \sigma(z_k) + (1 - y_k) \log(1 - \sigma(z_k))]$. "
AVERAGE = r"Let $v_t = \beta v_{t-1} + g_t$. "

REPAIRED = [
    ("repeated-index", r"$S = \sum_{i=1}^n \sum_{i=1}^n a_{ij}$", "j"),
    ("unused-index", r"$S = \sum_{i=1}^n a_j$", "i"),
    ("unused-index", r"$m_n = \frac1n \sum_{i=1}^n X_n$", "i"),
    ("unused-index", r"Minimise $\prod_{k=1}^K \theta_j$.", "k"),
    ("unused-index", r"$S = \sum_{i=1}^n a_i + \sum_{j=1}^n b_i = \sum_{i=1}^n c_i$", "j"),
    ("unused-index", r"$0 = \sum_{i=1}^n c_j = \sum_{j=1}^n c_j u_j$", "i"),
    ("unused-index", r"The events cover $\bigcup_{m=1}^\infty A_k$.", "m"),
    ("unused-index", r"$c = \lim_{n \to \infty} (b_k - a_k)$", "n"),
    ("unused-parameter", r"The gain is $g(t) = 3 \sin(2 u)$.", "t"),
    ("empty-range", r"$m = \int_{\infty}^{\infty} u g(u) \, du$", r"-\infty"),
    ("empty-range", r"$S = \sum_{k=-\infty}^{-\infty} c_k$", r"\infty"),
    ("miscounted-mean", r"Of $n$ items, $m = \frac{1}{N} \sum_{i=1}^n u_i$.", "n"),
    ("lost-subscript", r"$S = \sum_{i=1}{n} a_i$", "^{n}"),
    ("lost-subscript", r"$S = \sum{u \in B} c_u$", r"_{u \in B}"),
    ("lost-braces", r"$B_{1} = A^-1 C$", "{-1}"),
    ("lost-braces", r"Draw $u_{1}, \dots, u_20$.", "{20}"),
    ("lost-braces", r"Of $a_{12}$, take $2 a_12$.", "{12}"),
    ("lost-backslash", r"With $\sigma$ known, $z = \frac{u}{2 sigma}$.", r"\sigma"),
    ("lost-backslash", r"$d = \bar{u} - bar{v}$", r"\bar"),
    ("lost-transpose", r"$d = (u - m) S^{-1} (u - m)$", r"(u - m)^\top"),
    ("lost-transpose", r"$b = (Z^\top Z + c I)^{-1} Z y$", r"Z^\top"),
    ("lost-transpose", r"$H = Z' (Z' Z)^{-1} Z'$", "Z"),
    ("broken-form", r"$c = y \log q + (1 - y) \log(1 - y)$", "q"),
    ("broken-form", r"$s^2 = \frac1n \sum_{i=1}^n (u_i - \bar{u})$", r"(u_i - \bar{u})^2"),
    ("escaped-index", r"$P(T > c) = \int_c^\infty f(t) \, dt = 1 - F(t)$", "c"),
    ("lost-subscript", r"$S = \sum{i=1}^n a_i$", "_{i=1}"),
    ("lost-subscript", r"$S = \sum_i=1^n a_i$", "{i=1}"),
    ("mistyped-sign", r"$S = \sum_{k-1}^n a_k$", "="),
    ("lost-braces", r"Each $a_{ij}$ is small, so $S = 2 a_ij$.", "{ij}"),
    ("stray-index", r"$S = \sum_{i=1}^n (a_i x - b_j)^2$", "i"),
    ("broken-pattern", r"Draw $u_1, u_1, \dots, u_m$.", "2"),
    ("broken-pattern", r"$y = c_1 u_1 + c_2 u_2 + \dots + c_2 u_m$", "m"),
    ("broken-pattern", r"$y = c_1 g(u_1) + c_2 g(u_2) + \dots + c_m g(c_m)$", "u"),
    ("broken-pattern", r"$y = c_1 u_2 v_1 + c_2 u_2 v_2 + \dots + c_m u_m v_m$", "1"),
    ("broken-pattern", r"$y = c_{31} u_1 + c_{32} u_2 + \dots + c_{2m} u_m$", "3"),
    ("broken-pattern", r"$y = c_1 u_1 v_1 + c_2 u_2 v_2 + c_3 u_2 v_3$", "3"),
    (
        "broken-pattern",
        r"$B = \begin{bmatrix} b_{11} & b_{12} & b_{13} \\ b_{21} & b_{12} & b_{23} \end{bmatrix}$",
        "2",
    ),
    ("mistyped-sign", r"$(p + q) + r = p + (q = r)$", "q + r"),
    ("suspect-shape", SIZES + "Then $H = W X$.", "X W"),
    ("suspect-shape", SIZES + r"Then $u = X^\top v$.", "X"),
    ("suspect-shape", SIZES + r"Then $G = (X W) W$.", r"W^\top"),
    ("suspect-shape", r"Let $b = B_{i,:}$ and $A_{:,j} = B C_{:,j}^\top$.", "C_{:,j}"),
    (
        "wrong-gradient",
        LOSS + r"So $w \leftarrow w - \eta \sum_{i=1}^n (w x_i - y_i) x_i$.",
        "w x_i + c - y_i",
    ),
    (
        "wrong-gradient",
        LOSS + r"So $\nabla L(w) = \sum_{i=1}^n (w x_i - y_i) x_i$.",
        "w x_i + c - y_i",
    ),
    (
        "wrong-gradient",
        LOGISTIC + r"So $\partial L / \partial z_k = y_k - \sigma(z_k)$.",
        r"-(y_k - \sigma(z_k))",
    ),
    (
        "wrong-gradient",
        LOGISTIC + r"So $\frac{\partial^2 L}{\partial z_k^2} = -\sigma(z_k) (1 - \sigma(z_k))$.",
        r"\sigma(z_k) (1 - \sigma(z_k))",
    ),
    (
        "wrong-gradient",
        r"We have $\nabla g(w)$, and step by $w \leftarrow w - \eta \nabla w$.",
        r"\nabla g(w)",
    ),
    ("wrong-recurrence", AVERAGE + r"Then $v_t = \sum_{s=1}^t \beta^{t-s} g_{s-1}$.", "s"),
    (
        "wrong-recurrence",
        r"Let $V_t = \sum_{k=0}^\infty \gamma^k r_{t+k}$. Then $V_t = r_{t+1} + \gamma V_{t+1}$.",
        "t",
    ),
    (
        "wrong-logarithm",
        r"Let $L(a) = \prod_{i=1}^n f(x_i, a)$. Then $\log L(a) = \sum_{i=1}^n f(x_i, a)$.",
        r"\log f(x_i, a)",
    ),
    (
        "lost-power",
        r"Let $u = 3x + 1$. Then $$y = 5 u^3 \cdot 3 = 15 (3x + 1)$$",
        "(3x + 1)^{3}",
    ),
    (
        "lost-factor",
        r"$\frac{1}{n} \ell = \frac{1}{n} \sum_{i=1}^n a_i - \sum_{i=1}^n \log Z_i$",
        r"\frac{1}{n} \sum_{i=1}^n \log Z_i",
    ),
    (
        "misquoted",
        r"\begin{equation}\label{v} v = \frac{a - b}{2 c} + d \end{equation} "
        r"By \eqref{v}, $v = \frac{a + b}{2 c} + d$.",
        None,
    ),
]

TWINS = [
    ("repeated-index", r"$p(y) = \sum_{b} \sum_{b} p(y, a, b)$", "{b} \\sum", "{a} \\sum"),
    (
        "repeated-index",
        r"$q = \sum_{u_2} \sum_{u_2} \cdots \sum_{u_n} g(u)$",
        r"2} \sum",
        r"1} \sum",
    ),
    ("escaped-index", r"$\sum_{j=0}^\infty \frac{x^j}{j!} = e^j$", "e^j", "e^x"),
    ("escaped-index", r"$m = \frac{1}{j} \sum_{j=1}^J x_j$", "{j} \\sum", "{J} \\sum"),
    (
        "wrong-recurrence",
        r"Let $S_n = S_{n-1} + u_n$. Then $S_n = u_1 + u_2 + \cdots + u_{n-1}$.",
        "u_{n-1}",
        "u_n",
    ),
    ("unused-index", r"$w_a = \frac{g(a)}{\sum_b g(a)}$", r"b g(a)", r"b g(b)"),
    ("unused-parameter", r"$g(u) = \int h(u, v) \, du$", "du", "dv"),
    (
        "unused-parameter",
        r"$g(a, b) = \begin{cases} 2 & u < v \\ 1 & u \ge v \end{cases}$",
        "a, b",
        "u, v",
    ),
    ("lost-subscript", r"$S = \sum_{n}^{i=1} a_i$", "_{n}^{i=1}", "_{i=1}^{n}"),
    ("unmatched-bracket", r"$k = \lceil \log_2 m$", "m$", r"m \rceil$"),
    ("unbalanced-derivative", r"Take $\frac{\partial^2 g}{\partial u}$.", "u}", "u^2}"),
    ("unbalanced-derivative", r"Take $\frac{d^2 y}{dt}$.", "dt", "dt^2"),
    ("unbalanced-derivative", r"$\frac{\partial g}{\partial u \partial v}$", "l g", "l^2 g"),
    ("unbalanced-derivative", r"Take $\frac{\partial L}{w_j}$.", "{w", r"{\partial w"),
    ("broken-form", r"$c = \binom{m}{k} q^k (1 - q)^{1 - k}$", "{1 -", "{m -"),
    ("broken-form", r"$c = \sum_{j=0}^k \binom{m}{k} q^j (1 - q)^{m - j}$", "{m}{k}", "{m}{j}"),
    ("broken-form", r"$c = -y \log q + (1 - y) \log(1 - q)$", "+ (", "- ("),
    ("broken-form", r"$KL(p \| q) = \sum_x p(x) \log \frac{q(x)}{p(x)}$", "= ", "= -"),
    ("broken-form", r"$KL(p \| q) = \sum_x q(x) \log \frac{p(x)}{q(x)}$", "x q(x)", "x p(x)"),
    (
        "wrong-density",
        r"$f(y) = \frac{1}{\sqrt{2 \pi}} e^{-\frac{(y - m)^2}{2 \sigma^2}}$",
        r"\pi}",
        r"\pi} \sigma",
    ),
    (
        "wrong-density",
        r"Let $U \sim Uniform(c, d)$. Its density is flat. "
        r"$$f(u) = \begin{cases} \frac{1}{d - c} & c \le d \\ 0 & \text{else} \end{cases}$$",
        r"c \le d",
        r"c \le u \le d",
    ),
    ("circular-range", r"$m = \sum_{s=1}^s x_s$", "^s", "^S"),
    ("circular-range", r"$m = \prod_{i=i}^n x_i$", "=i", "=1"),
    ("lost-braces", r"Of $u_{1}$, the draw $\theta^(s)$ is kept.", "(s)", "{(s)}"),
    ("doubled-sign", r"$y = a + + b$", "+ +", "+"),
    ("doubled-sign", r"So $p(y \mid| x)$ is known.", "|", ""),
    ("broken-pattern", r"Take $(u_1, \dots, v_m)$.", "v_m", "u_m"),
    ("broken-pattern", r"$y = c_1 u_1 + \dots + c_K u_k$", "u_k", "u_K"),
    ("unmatched-bracket", r"$R = E[f(g(x)]$", "(x)]", "(x))]"),
    ("unmatched-bracket", r"The cost is $O(n \log n))$.", "n))", "n)"),
    ("unmatched-bracket", r"$V = \min\{a_1, b_1$", "b_1", r"b_1\}"),
    ("unmatched-bracket", r"$c = \langle u_1, v_1$", "v_1", r"v_1 \rangle"),
    ("wrong-expansion", r"$f(x + h) \approx f(x) + f'(x) h + f''(x) h^2$", "h^2", "h^2/2"),
    (
        "wrong-expansion",
        r"$f(y) \approx f(x) + \nabla f(x)^\top (y - x) + (y - x)^\top \nabla^2 f(x) (y - x)$",
        "+ (y - x)^",
        r"+ \frac12 (y - x)^",
    ),
    ("wrong-expansion", r"$g(t) \approx g(0) + g'(t) t + \frac12 g''(t) t^2$", "'(t)", "'(0)"),
    ("wrong-expansion", r"$e^x = 1 + x + x^2 + x^3/6 + \cdots$", "x^2", "x^2/2"),
    (
        "wrong-logarithm",
        r"Let $J = \log a + \log b$. Then $2 J = 2 \log[\log a + \log b]$.",
        r"\log[",
        "[",
    ),
    ("lost-factor", r"$\frac{\sqrt{8} a b}{c} \approx \frac{2.83 a}{c}$", "2.83 a", "2.83 a b"),
]

QUIET = [
    r"$W(u) = \sum_{u \sim v} c(u, v) W(v)$",
    r"$\text{draw}(lambda=\lambda)$ and $the\ delta\ terms\ \delta$",
    r"$g(u_k) = \frac1k \sum_{i=1}^k g(u_k)$ and $\sum_{i=1}^n u_i \le \sum_{i=1}^n u_n$",
    r"$S = \sum_{i=1}^m \sum_{j=1}^m u_i^2$ and $T = \bigcup_{j=1}^m A_i \cap B_j$",
    r"$Q_t = \frac1N \sum_{i=1}^N G_t$ and $u_t = \lim_{k \to \infty} u_t$",
    r"$c = \frac{P(X) g(X)}{\sum_x P(X) g(X)}$ and $d = \lim_{n \to \infty} P(M_k)$",
    r"$q = \prod_{j : u_j = 1} \prod_{j : u_j = 0} c_j$",
    r"$\int_0^1 g(u) e^{iu} \, du = \mu_u + 1$",
    r"With $u = \cos v$, $g(u) = \sin(3 v)$. Also $h(t) = 2 n$.",
    r"We sample $n$ units. $m = \frac1n \sum_{i=1}^N z_i u_i$",
    r"$I_{1} = \int_{-1}^10 \, du$ and $C^- 1$ and $a_{\sigma_{ij}} = a_{\sigma_ij}$",
    r"$\gamma \sim gamma(2, 1)$, $\theta = \gls{theta}$ and $\mathrm{f}_{gamma}(u)$",
    r"$\frac{\partial \ell}{\partial \sigma^2} + \frac{\partial a}{a} + \frac{\partial_t a}{b}$",
    r"$c = \binom{k + r - 1}{k} q^k (1 - q)^r + \binom{m}{k} q^k (1 - q)^{m - k}$",
    r"$c = p \log p - (1 - p) \log(1 - p) + (1 - p) \log(1 - q)$",
    r"$V = (I - H) S^{-1} (I - H)$ and $v = (u - m) S (u - m)$ and $P = Z (Z' Z)^{-1} Z'$",
    r"$g(a_1, a_2, \dots, x_i, \dots, a_m)$ and $y = b_1 x_{i1} + \dots + b_k c_k$",
    r"$I = 2 \pi i \sum_{i=1}^m r_i$",
    r"$c = \int_0^1 g(t) h(t) \, dt = \langle g(t), h(t) \rangle$",
    r"The state $\vert u_1 \rangle$ has the dual $\langle u_1 \vert$.",
    r"$f = \left[ \begin{array}{l} a_1 \\ b_1 \end{array} \right.$",
    r"Typst writes the inverse as $g^(-1)(S)$.",
    r"$P(U_1 \le u_1, \dots, U_m \le u_m)$ and $(u_1, v_1, \dots, u_m, v_m)$",
    r"$c_{11}, c_{12}, \dots, c_{mn}$ and $c_{11} = \dots = c_{mn}$ and $(v_1, v_2, \dots, v_1)$",
    r"$y = u_1 v_1 + u_1 v_2 + \dots + u_m v_m$",
    r"$y = \alpha u_1 + \beta u_2 + \dots + \zeta u_m$ and $(v_1, u_2, \dots, u_m)$",
    r"$y = c_0 + c_1 u_1 + c_2 u_2 + c_3 u_1 u_2$ and $x_{10}, x_{11}, \dots, x_{20}$",
    r"$\begin{pmatrix} s_{11} & s_{12} & s_{13} \\ s_{12} & s_{22} & s_{23} \end{pmatrix}$",
    r"$f = f_+ + f_-$ on $\mathbb{R}_{++}$, and $\ce{p+ + e-}$",
    r"With $a_{ij}$, $S = a_ij^2 + \text{f_(x)}$",
    r"$S = \sum_{m+1}^n a_i$",
    r"For each $j$, $S = \sum_{i=1}^n (a_i - b_j)^2$",
    r"$S_j = \sum_{i=1}^n (a_i - b_j)^2$ and $T = \sum_{i=1}^n (Y_i - Y_{jm})$",
    r"$U = \sum_c \sum_c h(X_{i_1}, \dots, X_{i_m})$ and $V = \sum_c h(X_{i_1}, \dots, X_{i_m})$",
    r"$p = \frac{\Pi_{i=1}^n g(x_i)}{\sum_{i=0}^n c^i}$",
    r"Let $L(v) = c - v (w^2 - 1)$. Then $\partial L(v) / \partial v = w^2 - 1 = 0$.",
    r"$\sum_{p=1}^P x_p = \underset{p=1}{\overset{P}{\sum}} x_p$",
    r"So $H = W X$. Now let $X \in \mathbb{R}^{n \times d}$ and $W \in \mathbb{R}^{d \times k}$.",
    r"\[ I = \int_0^1 g(t) \, dt = g(t) \quad \text{for some $t$} \\ = 2 g(t) / 2 \]",
    r"$\sum_{i=1}^n \sigma^2 = n \sigma^2$",
    r"$\sum_{i=1}^n \bar{X}_n = n \bar{X}_n$",
    r"$y_j = \sum_{i=1}^n c_j$",
    r"$S = \sum_{t = s + h} x_s$",
    r"For the weights $\theta$, $J = \sum_{i=1}^N G_\theta$",
    r"$\sum_{i=1}^n E[X_i] = n E[X_i]$",
    r"$p_i = e^{z_i} / \sum_{i=1}^n e^{z_i}$",
    r"$\sum_{i=1}^m b_{ij} = \sum_{j=1}^m b_{ij}$",
    r"$\int_0^x e^x \, dx = e^x - 1$",
    r"$\int_0^1 g(t) \, dt = g(t)$ for some $t$",
    r"Take $t \in [0, 1)$ or $t_1 \in [a_1, b_1[$ or $t_2 \in ]a_2, b_2]$.",
    r"(for all $x_1 > 0)$",
    r"$P(X = x_1$ or more$)$",
    r"$I = \left. x^2 \right]_a^b$",
    r"$f = \left\{ \begin{array}{l} a_1 \\ b_1 \end{array} \right.$",
    r"$\langle \psi_1 | = c$",
    r"$$a) \; x_1 = y$$",
    r"\newcommand{\lp}{\left(} $y = \lp x_1 + 1 \right)$",
    SIZES + r"Then $H = X W + b$, $u = v W$ and $s = v v$.",
    SIZES + "Then $H = W X$. " + "Words. " * 99 + r"Let $W \in \mathbb{R}^{k \times n}$.",
    r"Let $A \in \mathbb{R}^{m \times n}$ and $B \in \mathbb{R}^{n \times m}$. If $AB = BA$, stop.",
    r"Let $X \in \mathbb{R}^{n \times d}$. Then $G = X' X$ and $P = X X^+$.",
    LOSS + r"So $w \leftarrow w - \eta \sum_{i=1}^n (y_i - c - w x_i) x_i$.",
    r"Let $L(w) = \frac{-1}{n} \sum_{i=1}^n w x_i$. So $\nabla L(w) = -\frac1n \sum_{i=1}^n x_i$.",
    r"$f(x + h) = f(x) + f'(x) h + \frac12 f''(\xi) h^2$",
    r"$u(t_1) \approx u(t_0) + k u'(t_0) + \frac{k^2}{2} u''(t_0)$",
    r"$\frac{e^z - e^{-z}}{2} = z + \frac{z^3}{3!} + \frac{z^5}{5!} + \cdots$",
    AVERAGE + r"Then $v_t = \beta^t v_0 + \sum_{s=0}^{t-1} \beta^s g_{t-s}$.",
    AVERAGE + r"Then $v_t = \sum_{s=0}^\infty \beta^s g_{t-s}$.",
    r"$\frac{\sqrt{8} a b}{c} \approx \frac{28.3 a}{c}$",
]


def alarms(text):
    rulings = (claim.ruling for _, claim in check(text))
    return [ruling for ruling in rulings if ruling.verdict in ("wrong", "doubtful")]


@pytest.mark.parametrize(("code", "text", "repair"), REPAIRED)
def test_an_erratum_is_found_and_its_repair_raises_no_alarm(code, text, repair):
    (ruling,) = alarms(text)
    assert ruling.code == code
    if repair:
        assert ruling.advice == f"write {repair}"
        assert alarms(text[: ruling.blame.start] + repair + text[ruling.blame.end :]) == []


@pytest.mark.parametrize(("code", "text", "old", "new"), TWINS)
def test_an_erratum_is_found_and_its_true_twin_is_not(code, text, old, new):
    assert [ruling.code for ruling in alarms(text)] == [code]
    assert alarms(text.replace(old, new)) == []


@pytest.mark.parametrize("text", QUIET)
def test_usual_notation_raises_no_alarm(text):
    assert alarms(text) == []


def test_the_odd_bracket_is_blamed():
    text = r"$R = E[f(g(x)]$"
    assert alarms(text)[0].blame.start == text.index("(g")


def test_a_comment_silences_an_erratum():
    assert alarms("$R = E[f(g(x)]$ % symcheck: ignore[unmatched-bracket]\n") == []


def test_the_examples_of_the_manual_give_their_codes():
    page = DOCS.read_text("utf-8").split("## Probability")[0]
    rows = re.findall(r"^\| `([a-z-]+)` \| (`.*?`) \|", page, re.MULTILINE)
    assert len(rows) > 15
    for code, example in rows:
        assert [r.code for r in alarms(example.replace("`", "$"))] == [code], example
