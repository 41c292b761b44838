"""Steps with names: identities are proved, slips are found, and all else stays quiet."""

import re

import pytest

from tests.documents.checking import check, codes, judged

MATRICES = r"Let $A$ and $B$ be $n \times n$ matrices. Then "

IDENTITIES = [
    r"$(a + b)^2 = a^2 + 2ab + b^2$",
    r"$\frac{x^2 - 1}{x - 1} = x + 1$",
    r"$\sin 2\theta = 2 \sin\theta \cos\theta$",
    r"$\sum_{k=1}^n k = \frac{n(n+1)}{2}$",
    r"$\sum_{i=1}^n (x_i - \bar x)^2 = \sum_{i=1}^n x_i^2 - n \bar{x}^2$",
    r"$\sum_{x \in S} 2 f(x) = 2 \sum_{x \in S} f(x)$",
    r"$\frac{d}{dx} x e^{2x} = (1 + 2x) e^{2x}$",
    r"$\frac{d}{dx} f(g(x)) = f'(g(x)) g'(x)$",
    r"$\frac{d}{dx} (x y) = y + x y'$",
    r"$\int x \cos x \, dx = x \sin x + \cos x + C$",
    r"$\int_0^1 x^2 \, dx = \frac13$",
    r"$\int_0^t 2 c\, g(u) \, du = 2c \int_0^t g(u) \, du$",
    r"$\left[ x^3 \right]_0^a = a^3$",
    r"$\lim_{x \to 0} \frac{\sin x}{x} = 1$",
    r"$\operatorname{Var}(aX + b) = a^2 \operatorname{Var}(X)$",
    r"$\mathbb{E}[(X - c)^2] = \mathbb{E}[X^2] - 2c\,\mathbb{E}[X] + c^2$",
    r"$\|y - X\beta\|^2 = y^\top y - 2 \beta^\top X^\top y + \beta^\top X^\top X \beta$",
    r"$x^2 + y^2 \ge 2xy$",
    r"$e^h = 1 + h + O(h^2)$",
    r"$2 \left[ x^3 \right]_0^a = 2a^3$",
    r"$\int 2 \sin x \cos x \, dx = \int \sin 2x \, dx$",
    r"$\mathbf{u} \cdot (\mathbf{v} + \mathbf{u}) = \mathbf{v}^T \mathbf{u} + \|\mathbf{u}\|^2$",
    r"Given $P(A) = 0.5$ and $P(B) = 0.4$, we get $P(A) + P(B) = 0.9$.",
    MATRICES + r"$(AB)^{-1} = B^{-1} A^{-1}$",
    MATRICES + r"$\operatorname{tr}(AB) = \operatorname{tr}(BA)$",
    r"Let $S$ be a symmetric matrix. Then $(S^T)^2 = S^T S$.",
    r"We have $\int_0^\infty e^{-at} \, dt = \frac1a$ as long as $a > 0$.",
    r"Let $X$ and $Y$ be independent random variables. Then $E[XY] = E[X] E[Y]$.",
    r"$\sum_{k=0}^\infty r^k = \frac{1}{1 - r}$",
    r"$\int_0^\infty a e^{-2at} \, dt = \frac12$",
    r"$\frac{\Gamma(a + 1) b^a}{\Gamma(a) b^{a + 1}} = \frac{a}{b}$",
]

SLIPS = [
    r"$(a + b)^2 = a^2 - 2ab + b^2$",
    r"$y = (x + 2)(x + 5) = x^2 + 9x + 10$",
    r"$\sum_{k=1}^n k = \frac{n(n-1)}{2}$",
    r"$\frac{d}{dx} \cos 3x = 3 \sin 3x$",
    r"$\int x e^x \, dx = x e^x + e^x + C$",
    r"$\operatorname{Var}(aX + b) = a \operatorname{Var}(X)$",
    MATRICES + r"$(AB)^T = A^T B^T$",
    r"Expanding, $(x + 1)^3 = x^3 + 3x^2 + x + 1$.",
]

NO_IDENTITIES = [
    MATRICES + "$AB = BA$",
    MATRICES + "$(A + B)^2 = A^2 + 2AB + B^2$",
    r"The matrices obey $PQ + Q = QP + Q$.",
    r"$\mathbf{u} \times \mathbf{v} = \mathbf{v} \times \mathbf{u}$",
    r"$f(a + b) = f(a) + f(b)$",
    r"$(AB)^2 = A^2 B^2$",
    r"$|h| + h^2 = h + h^2 + O(h^3)$",
    r"$e^h = 1 + h + o(h^2)$",
    r"$\int x^2 \, dx = x \int x \, dx$",
    r"$\int x \, dx + \int y \, dy = \int (x + y) \, dx$",
    r"Let $f(x, y) = x^2 y$. Then $f_{xy} = 2xy$.",
    r"$\nabla_x (x^T A x) = 2 A x$",
    r"$IY = Y$, where $I$ is 0 or 1.",
    r"$W_1 W_2 x = W_2 W_1 x$",
    r"$\Sigma \Lambda = \Lambda \Sigma$",
    r"Let $p$ and $q$ be quaternions. Then $pq = qp$.",
    r"For vectors $u, v$ we have $u \times v = v \times u$.",
    r"$\vec u \cdot \vec v \cdot \vec w = \vec w \cdot \vec v \cdot \vec u$",
    r"$|z|^2 = z^2$ where $z = x + iy$.",
    r"$\|x\|^2 = x^T x$ in any norm.",
    r"$|2A| = 2|A|$ for the determinant.",
    r"$\mathbb{E}_q X^2 = X \mathbb{E}_q X$",
    r"$E X^2 = (E X) X$",
    r"$\operatorname{sgn}(a + b) = \operatorname{sgn} a + \operatorname{sgn} b$",
    r"$\operatorname{rank} 2A = 2 \operatorname{rank} A$",
    r"$\mathbf{u} \mathbf{v} = \mathbf{v}^T \mathbf{u}$",
    r"$e^h = 1 + h + O(h^3)$",
    r"$\int x \, dx = \int x^2 \, dx$",
    r"$E[XY] = E[X] E[Y]$",
    r"$E[\theta] = \theta$",
    r"$\sqrt{x^2} = x$",
    r"$|x| \Gamma(x) = \Gamma(x + 1)$",
    r"$\lim_{x \to 0} \frac{|x|}{x} = 1$",
    r"$\frac{dy}{dx} = \frac{y}{x}$",
    r"$\sum_{i=1}^n x_{i1} = n x_{i1}$",
    r"$\frac{x}{x - x} = \frac{2x}{x - x}$",
    r"For $a < 0$ we have $\int_0^\infty e^{-at} \, dt = \frac1a$.",
]

TRUE_IN_CONTEXT = [
    r"Solve $(x + 1)^2 = x^2 + 3x + 1$.",
    r"If $(a + b)^2 = a^2 - 2ab + b^2$, one of them vanishes.",
    r"$3(x + 1) = 2x + 3$",
    r"$(a + bi)(a - bi) = a^2 + b^2$",
    r"For a projection matrix, $(I - P)^2 = I - P$.",
    r"$2(x + C) = 2x + C$",
    r"With $u = x^2$ we get $du = 2x \, dx$.",
    r"$h \cdot O(h) - O(h^2) = O(h^2)$",
    r"A student claims that $(a + b)^2 = a^2 + ab + b^2$.",
    r"$|x - 1| = 1 - x$",
    r"The Hessian is called $H$. We have $\nabla_x (x^T H x) = 2 H x$.",
    MATRICES + r"$\operatorname{rank} A = \operatorname{rank} A^T$",
    r"One has $r = 1$, so $y = m + e_1$. The next has $r = m$, so $y = m(1 + e_1)$.",
    r"$(n + 1)^2 = 2 + 3n + O(n^2)$",
    r"$\mathrm{Var}(p) = p - p^2$, so $\frac{d \mathrm{Var}(p)}{dp} = 1 - 2p$.",
    r"$f(x) = c \times (\text{some function of } x)$. Then $f(1) = c$.",
    r"$x(t) = A \cos t + B \sin t$. So $A = 0.5$. Then $x'(t) = -0.5 \sin t + B \cos t$.",
    r"$p(x) = x$. Here $p(s)$ is $4s$: $y = \int_1^x p(s) \, ds = \int_1^x 4s \, ds$.",
]


@pytest.mark.parametrize("text", IDENTITIES)
def test_an_identity_is_proved(text):
    assert judged(text) == ["ok"]


@pytest.mark.parametrize("text", SLIPS)
def test_a_slip_is_reported(text):
    assert "wrong-step" in codes(text)


@pytest.mark.parametrize("text", NO_IDENTITIES)
def test_what_does_not_always_hold_is_not_ok(text):
    assert "ok" not in judged(text)


@pytest.mark.parametrize("text", TRUE_IN_CONTEXT)
def test_a_condition_or_a_convention_is_not_wrong(text):
    assert "wrong" not in judged(text)


def messages(text):
    return [claim.ruling.message for _, claim in check(text) if claim.ruling.verdict != "skipped"]


def test_a_proof_names_its_side_condition():
    assert messages(r"$\frac{x^2 - 1}{x - 1} = x + 1$") == ["proved where x - 1 ≠ 0"]


def test_a_finding_has_a_counterexample_and_the_repair():
    (message,) = messages(r"$(a + b)^2 = a^2 - 2ab + b^2$")
    a, b, left, right = map(float, re.findall(r"-?\d*\.\d+", message))
    assert (left, right) == pytest.approx(((a + b) ** 2, (a - b) ** 2), abs=1e-3)
    assert message.endswith("it holds with the sign of 2ab changed")


def test_one_slip_gives_one_finding():
    rows = r"(a + b)(a - b) &= a^2 - ab + ab + b^2 \\ &= a^2 - b^2"
    assert judged(rf"\begin{{align}} {rows} \end{{align}}") == ["wrong", "ok"]


def test_a_proof_names_the_letters_that_it_held_fixed():
    assert messages(r"$E[NX] = N E[X]$") == ["proved where N is not random"]
    assert messages(r"$\int u \, dv = uv$") == ["proved where u does not vary with v"]


def test_a_proof_says_that_it_took_the_bounds_of_an_integral_to_rise():
    assert messages(r"$\int_b^a 1 \, dx = |a - b|$") == ["proved where b < a"]
