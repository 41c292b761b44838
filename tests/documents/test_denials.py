"""No step is `ok` by a fact outside its range, or by an assumption that its text denies."""

import re

import pytest

from tests.documents.checking import check

# «true¦false» marks where a step differs from its false twin. The step follows the @.
QUALIFIED = [
    r"Let $E[X_i X_j] = 0$ for $i \ne j$. @ c + \sum_{i «\ne¦,» j} E[X_i X_j] &= c",
    r"Let $u_i^\top u_j = 0$ for $i \ne j$. @ b + c\, u_i^\top u_«k¦i» &= b",
    r"If $i \ne j$, then $E[X_i X_j] = 0$. @ \sum_{i=1}^n \sum_{j=«i+1¦1»}^n E[X_i X_j] &= 0",
    r"So \[ s_i = 0, \quad i > r. \] Then @ c + \sum_{i=«r+1¦1»}^n s_i u_i &= c",
    r"Let $x_i = c$ for «all¦some» $i$. @ \sum_{i=1}^n x_i &= n c",
    r"Let $x_i = c$ for all $i \in S$. @ \sum_{i \in «S¦T»} x_i y_i &= \sum_{i \in «S¦T»} c y_i",
    r"Let $w_i = 0$ for $i \notin S$. @ c + \sum_{i «\notin¦\in» S} w_i x_i &= c",
    r"Let $w_i = 1$« ¦ if $y_i = 1$». @ \sum_{i=1}^n w_i x_i &= \sum_{i=1}^n x_i",
    r"Let $w_i = «1/y_i¦1»$ if $y_i > 0$. @ \sum_{i=1}^n w_i &= \sum_{i=1}^n «1/y_i¦1»",
    r"Let $E[X_i] = 0$ for $i \ge «1¦r»$. @ c + \sum_i E[X_i] &= c",
    r"Let $a_i = c$ for $i \le «n¦k»$. @ \sum_{i=1}^«k¦n» a_i &= \sum_{i=1}^«k¦n» c",
    r"For $x > 0$, $g(x) = x^2$. @ \sum_{i=0}^n g(«x_i¦i») &= \sum_{i=0}^n «x_i¦i»^2",
    r"Let $X_i = 1$« ¦ if it rains». @ \sum_{i=1}^n X_i Y_i &= \sum_{i=1}^n Y_i",
    r"Let $a_n = 0$ for «all $n$¦$n$ odd». @ c + \sum_{n=1}^m a_n b_n &= c",
    r"Let $a_n = 2 b_n$ for $n \ge 2$. @ \sum_{n=«2¦1»}^m a_n &= \sum_{n=«2¦1»}^m 2 b_n",
    r"Let $f(x) = 2x$ for $0 \le x \le 1$. @ \int_0^«1¦2» f(x) dx &= \int_0^«1¦2» 2x dx",
    r"Let $f(x) = 2x$ on $[0, «3¦1»]$. @ \int_0^2 f(x) g(x) dx &= \int_0^2 2x g(x) dx",
    r"Let $f(x) = e^{-x}$ for $x > 0$. @ c f(«2¦-2») &= c e^{«-2¦2»}",
    r"Let $f(x) = 0$ «everywhere¦at the optimum». @ c + \int_0^1 f(x) g(x) dx &= c",
    r"It is «¦not »true that $g(a) = g(b)$. @ g(a) + c &= g(b) + c",
    r"Let $a_i \le c$ for $«1¦2» \le i \le n$. @ \sum_{i=1}^n a_i &\le \sum_{i=1}^n c",
    r"Let $a_i \le c$ for «all¦most» $i$. @ \sum_{i=1}^n a_i &\le \sum_{i=1}^n c",
    r"Let $g(x) \le h(x)$ for $x \in [0, «2¦1»]$. @ \int_0^2 g(x) dx &\le \int_0^2 h(x) dx",
    r"Let $g(X) \le c$ with probability $1« ¦ - \delta»$. @ E[g(X)] &\le c",
    r"«Let¦Either» $a = b$ or so. @ f(a) + d &= f(b) + d",
    r"«Let¦Is» $g(a) = g(b)$«.¦?» @ g(a) + c &= g(b) + c",
    r"We «know¦want to show» that $g(a) = g(b)$. @ g(a) + c &= g(b) + c",
    r"Let $a \equiv b«¦ \pmod n»$. @ f(a) + d &= f(b) + d",
]
DENIED = [
    r"Let $r «\ne¦=» 1$. @ \sum_{k=0}^n r^k &= \frac{1 - r^{n+1}}{1 - r}",
    r"Let $g «<¦>» 1$. @ \sum_{k=0}^\infty g^k &= \frac{1}{1 - g}",
    r"Let $x$ be «positive¦negative». @ (x^2)^a &= x^{2a}",
    r"Let $m «<¦>» n$. @ \sum_{i=1}^m a_i + \sum_{i=m+1}^n a_i &= \sum_{i=1}^n a_i",
    r"Let $«z¦x»^2 + y^2 = 1$. @ \frac{d}{dx} (x y) &= y",
    r"Let $z \in \mathbb{«R¦C»}$. @ z^2 + a &\ge a",
    r"Let $x, y \in \mathbb{«R¦C»}^n$. @ \langle x, y \rangle &= \langle y, x \rangle",
    r"@ \sum_{i \in «T¦S»} \log a_i + \sum_{i \in T} |a_i| &= \sum_{i \in «T¦S»} \log a_i"
    r" + \sum_{i \in T} a_i",
    r"@ \int_0^1 f(t) d«t¦W_t» &\le \int_0^1 |f(t)| d«t¦W_t»",
    r"@ P(«A¦t») e^{rt} &\le e^{rt}",
    r"@ \sum_{i «\in S¦> n»} a_i^2 &\le \sum_{i=1}^n a_i^2",
    r"Let $u «<¦>» 1$. @ (1 - u)^m &\le e^{-mu}",
    r"Let $a «> 1¦< -1»$. @ P(|X| \ge a) &\le \frac{E[X^2]}{a^2}",
    r"@ P(|X| \ge «s¦\hat s») &\le \frac{E[X^2]}{«s¦\hat s»^2}",
    r"Let $m = «2¦-2»$. @ \max_i m a_i &= m \max_i a_i",
    r"Let $\gamma$ be «positive¦negative». @ \max_i \gamma a_i &= \gamma \max_i a_i",
    r"Let $m «>¦<» 0$. @ \arg\max_x m f(x) &= \arg\max_x f(x)",
    r"Let $\eta «> 0¦\sim N(0, 1)»$. @ g(x) + \eta &\ge g(x)",
    r"Let $x «>¦<» 0$. @ \log(x^2) &= 2 \log x",
    r"Let $p «>¦<» 1$. @ \|x + y\|_p &\le \|x\|_p + \|y\|_p",
    r"Let $W = «E[X^2]¦X^2»$. @ E[W X] &= W E[X]",
    r"Let $N «> 1¦\sim Poisson(\lambda)»$. @ E[\sum_{i=1}^N X_i] &= \sum_{i=1}^N E[X_i]",
    r"@ E[«\bar x¦\bar X» X_i] &= «\bar x¦\bar X» E[X_i]",
    r"Let $X \mid «\mu¦Y» \sim N(«\mu¦Y», 1)$. @ Var(2 X) &= 4",
    r"Let $z \sim q«¦_a»(z)$. @ \frac{d}{da} E[f(z, a)] &= E[\frac{\partial}{\partial a} f(z, a)]",
    r"Let $S = \sum_k «y¦z»_k$. @ \frac{\partial}{\partial z_j} \frac{z_j}{S} &= \frac{1}{S}",
    r"Let $X \in \mathbb{R}^{n \times «n¦p»}$. @ (X^\top X)^{-1} X^\top &= X^{-1}",
    r"Let $X$ be an $n \times «n¦p»$ matrix. @ \det(X^\top X) &= \det(X) \det(X)",
    r"Let $X$ and $Y$ be independent«¦ given $Z$». @ E[X Y] &= E[X] E[Y]",
    r"Let $\bar x = \frac1n \sum_{i=1}^n x_i$. @ \sum_{i=1}^«n¦k» (x_i - \bar x) &= 0",
    r"@ \sum_{i=1}^n (x_i - \bar x_{«n¦n-1»}) &= 0",
    r"The $X_i$ are «¦not »i.i.d. @ \sum_{i=1}^n E[X_i] &= n E[X_1]",
    r"Let $Y_i$ be i.i.d. and $X_i = «2¦i» Y_i$. @ \sum_{i=1}^n E[X_i] &= n E[X_1]",
    r"Let $X_i$ be i.i.d. @ \sum_{i=1}^n E[X_{«i¦(i)»}] &= n E[X_{«1¦(1)»}]",
    r"@ c + «g¦O»(n) - «g¦O»(n) &= c",
    r"Let $f(n) = «h¦O»(n)$ and $g(n) = «h¦O»(n)$. @ f(n) + c &= g(n) + c",
]
NOTATION = [
    r"@ \sum_{x \in \mathcal{X}«¦_1»} p(x) &= 1",
    r"@ \int_{\mathbb{R}«¦_+»} g(x) dx &= \int_{\mathbb{R}} g(x) dx",
    r"@ \sum_{y \in \mathcal{Y}(x)} 2 g(y) &= 2 \sum_{y \in \mathcal{Y}(«x¦z»)} g(y)",
    r"@ \sum_{«0¦1» < i < j \le n} a_{ij} &= \sum_{1 \le i < j \le n} a_{ij}",
    r"@ \sum_{i \le n} a_i &= \sum_{i=«1¦2»}^n a_i",
    r"@ \lim_{x «\searrow¦\nearrow» 0} g(x) &= \lim_{x \to 0^+} g(x)",
    r"@ E[\log_{«2¦0.5»} X] &\le \log_{«2¦0.5»} E[X]",
    r"@ \arg\max_x \log_{«2¦1/2»} g(x) &= \arg\max_x g(x)",
    r"@ \|x + y\|_{«3¦-1»} &\le \|x\|_{«3¦-1»} + \|y\|_{«3¦-1»}",
    r"@ \sum_k P(X«¦_k» = k) &= 1",
    r"@ \sum_s \sum_a «q¦Q»(s, a) &= 1",
    r"@ H«¦_\alpha»(X \mid Y) &= H«¦_\alpha»(X, Y) - H«¦_\alpha»(Y)",
    r"@ I_p(X; Y) &= I_«p¦q»(Y; X)",
    r"@ c - I(X; Y«,¦;» Z) &\le c",
    r"@ \int_0^T X_«0¦u» Y_u du &= X_«0¦u» \int_0^T Y_u du",
]


def ruling(case, which):
    words, step = re.sub("«(.*?)¦(.*?)»", lambda match: match[which], case).split("@")
    rows = step.replace("&", r"\\ &", 1)
    return check(rf"{words} \begin{{align}} R &= {rows} \end{{align}}")[-1][1].ruling


@pytest.mark.parametrize("case", [*QUALIFIED, *DENIED, *NOTATION])
def test_a_step_is_proved_and_its_false_twin_is_not(case):
    assert ruling(case, 1).verdict == "ok"
    assert ruling(case, 2).verdict != "ok"


def test_a_withheld_proof_is_explained_and_raises_no_alarm():
    found = ruling(QUALIFIED[0], 2)
    assert found.code == "unjustified" and "outside its stated range" in found.message


def test_an_unusual_range_taken_from_another_sum_is_named():
    assert "i runs from 2 to n" in ruling(r"@ 2 \sum_i a_i &= \sum_{i=2}^n 2 a_i", 1).message
