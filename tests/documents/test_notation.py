"""Notation as people write it: each step is proved, and its false twin is not."""

import pytest

from tests.documents.checking import check, codes
from tests.documents.test_derivations import display, last, twin

# <true|false> marks where a step differs from its false twin.
DOTS = [
    r"(1 - q)(1 + q + \dots + q^n) &= 1 - q^{<n+1|n>}",
    r"(n-1)^2 + (n-2)^2 + \cdots + 1^2 &= \sum_{r=1}^{<n-1|n>} r^2",
    r"1 + 2 + 4 + \dots + 2^n &= 2^{<n+1|n>} - 1",
    r"1 + 3 + \dots + (2n - 1) &= n^<2|3>",
    r"p(p-1) \cdots (p-k) &= \prod_{j=<0|1>}^k (p - j)",
    r"(a_0 - a_1) + (a_1 - a_2) + \dots + (a_{N-1} - a_N) &= a_0 - a_{<N|N-1>}",
    r"y - x_1 - \dots - x_n &= y <-|+> \sum_{i=1}^n x_i",
    r"Y_1 + Y_2 + \ldots Y_n &= \sum_{i=<1|2>}^n Y_i",
    r"1 + x + \frac{x^2}{2!} + \cdots &= \sum_{n=<0|1>}^\infty \frac{x^n}{n!}",
    r"x - \frac{x^2}{2} + \frac{x^3}{3} - \cdots &= \sum_{n=1}^\infty (-1)^{<n-1|n>} \frac{x^n}{n}",
    r"1 - \frac12 + \dots + (-1)^{<n-1|n>} \frac1n &= \sum_{k=1}^n \frac{(-1)^{k-1}}{k}",
    r"E[T_1] + \dots + E[T_r] = \frac1a + \dots + \frac1a &= \frac{<r|n>}{a}",
    r"1 + x + <x^2|2x^3> + \cdots &= \sum_{n=0}^\infty x^n",
    r"<a_n \cdots a_1|A_n \cdots A_1> &= \prod_{i=1}^n <a|A>_i",
    r"(a + b)^2 \\ &= \cdots \\ &= a^2 <+|-> 2ab + b^2",
    r"\sum_{i \in \{1, <2|3>, \dots, n\}} 2 x_i &= 2 \sum_{i=1}^n x_i",
    r"\sum_{i=1,\dots,n} 2 x_i &= 2 \sum_{i=<1|0>}^n x_i",
    r"c (a + b^2 + \sin a + \cdots) &= c a <+|-> c b^2 + c \sin a + \cdots",
    r"f(x + h) &= f(x) + h f'(x) + \frac{h^2}{<2|3>} f''(x) + \dots",
    r"\sqrt{1 + t} &= 1 + \frac{t}{2} <-|+> \frac{t^2}{8} + \dots",
]
SUMS_AND_INTEGRALS = [
    r"E[2 X; A] &= 2 E[X <\mathbb{1}_A|\mid A>]",
    r"2 P(X \in (a, b)) &= P(X \in (a, b)) + P(X \in <(a, b)|[a, b]>)",
    r"2 \mu([a, b]) &= \mu([a, b]) + \mu(<[a, b]|(a, b)>)",
    r"\int 2 g(x) dx &= 2 <\int g(x) dx|\sum_x g(x)>",
    r"\Sigma_{i=1}^n (x_i + c) &= \Sigma_{i=1}^n x_i + <n c|c>",
    r"\int \frac{g(s^2)}{s^2} c \, ds^2 &= c \int g(s^2) s^{-<2|1>} ds^2",
    r"\sum_{i=1}^d (\binom{m-1}{i} + \binom{m-1}{i<-|+>1}) &= \sum_{i=1}^d \binom{m}{i}",
    r"\binom{n-1}{m-1} / \binom{n}{m} &= \frac{<m|m-1>}{n}",
    r"\int c \, \mathcal{N}(w \mid <m|w>, s^2) \, dw &= c",
    r"E_{q(z \mid x) p(x)} [g(x, z)] &= \int\int p(x) q(z <\mid x|>) g(x, z) dz dx",
    r"E[\mathbb{1}_<A|B>(X)] &= P(X \in A)",
    r"\mathbb{H}(X) - \mathbb{H}(X \mid Y) &= \mathbb{H}(Y) <-|+> \mathbb{H}(Y \mid X)",
    r"P(-a \le X - m \le a) &= P(X - a \le m \le X <+|-> a)",
    r"\frac{d}{dt} \Big\vert_{t=0} e^{a t} &= <a|1>",
    r"\lim_{h \to 0} \frac{1}{(x + h) x} &= \frac{1}{x^<2|3>}",
    r"\sup_f \frac{<1|c>}{n} \sum_i s_i f(z_i) &= \frac{<1|c>}{n} \sup_f \sum_i s_i f(z_i)",
    r"\lVert u^\theta(x) - v \rVert^2 &= \lVert v <-|+> u^\theta(x) \rVert^2",
    r"\sum_{k=2}^\infty k a_k x^{k-2} &= \sum_{k=<0|1>}^\infty (k + 2) a_{k+2} x^k",
    r"a_i + \sum_{k=1}^{n-i} a_{k+i} &= \sum_{k=<0|1>}^{n-i} a_{k+i}",
    r"\sum_{y \in \{0, <1|2>\}} g(y) &= g(0) + g(1)",
    r"\sum_{i=1} 2 x_i &= 2 <\sum_{i=1}^n x_i|x_1>",
    r"\mathop{\sum_{i=1}^d}_{i \ne j} x_i &= \sum_{i=1}^d x_i <-|+> x_j",
    r"\frac{\partial}{\partial y_j} \sum_{j=1}^l y_j^2 &= <2|2 l> y_j",
    r"\frac{d}{dz} (z^3 + a z) \Big|_{z = 1} &= <3|2> + a",
    r"(x y + c) \Big|_{(x, y) = (a, b)} &= a <b|a> + c",
    r"c \left. \frac{x^2}{2} \right]_a^b &= c (b^2 <-|+> a^2) / 2",
    r"\int (f(x) + g(x)) dP(x) &= \int f(x) dP(x) + \int g(x) d<P|Q>(x)",
    r"\int <c|f> g \, d\mu &= <c|f> \int g \, d\mu",
    r"\int_0^1 (x + a) &= \frac1<2|3> + a",
    r"\int_0^1 g(t) \mathrm{d}(t/b) &= <\frac1b|b> \int_0^1 g(t) dt",
    r"\int \frac1h K(\frac{x-t}{h}) f(t) dt &= \int K(u) f(x <-|+> hu) du",
    r"\int_0^a 2 x f(x^2) dx &= \int_0^{<a^2|a>} f(u) du",
    r"\int_P^\infty f(t) dt &= \int_<0|P>^\infty f(t + P) dt",
    r"\int_0^\infty f(-x) dx &= \int_<{-\infty}^0|0^\infty> f(u) du",
    r"\int_0^a f(y) (c \, dy) &= <c|a> \int_0^a f(y) dy",
    r"\int_{<1/2|-1>}^1 f(x) dx &= -\int_{<2|-1>}^1 \frac{f(1/u)}{u^2} du",
    r"\int_0^{<\pi/4|\pi>} f(\tan t) \sec^2 t \, dt &= \int_0^<1|0> f(u) du",
]
CALCULUS = [
    r"\frac{d}{dx} \int_0^{x^2} f(t) dt &= <2x|> f(x^2)",
    r"\frac{d}{dx} \int_x^1 (x - t) f(t) dt &= <|f(x) +> \int_x^1 f(t) dt",
    r"\frac{d^2}{dx^2} \int_0^{x^2} f(t) dt &= <2 f(x^2) +|> 4 x^2 f'(x^2)",
    r"\int_a^b f'(x) dx &= f(b) <-|+> f(a)",
    r"\lim_{h \to 0} \frac{f(x + h) - f(<x|y>)}{h} &= f'(x)",
    r"\lim_{h \to 0} \frac{<f(x + h) - f(x)|\lvert f(x + h) - f(x) \rvert>}{h} &= f'(x)",
    r"\lim_{n \to \infty} (a_n b_n) &= \lim_{n \to \infty} a_n \cdot \lim_{n \to \infty} <b|a>_n",
    r"\lim_{x \to a} <\exp(f(x))|\lfloor f(x) \rfloor> "
    r"&= <\exp(|\lfloor> \lim_{x \to a} f(x) <)|\rfloor>",
    r"n (n - 1) \cdots (n - k <+ 1|>) &= \frac{n!}{(n - k)!}",
    r"\sum_{i : y_i = 1, i \ne j} 2^{i-j} "
    r"&= \sum_{i : y_i = 1, j \lt i} 2^{i-j} + \sum_{i : y_i = 1, i <\lt|\le> j} 2^{i-j}",
    r"\int f(x_1, \dots, x_t) g(<x_t|x_2>) dx_1 \dots dx_{t-1} "
    r"&= g(<x_t|x_2>) \int f(x_1, \dots, x_t) dx_1 \dots dx_{t-1}",
    r"(y - \theta)^2 &= \theta^2 <-|+> 2 y \theta + \text{terms independent of } \theta",
    r"\lim_{b \to \infty} \int_1^b \frac1x dx &= \lim_{b \to \infty} <|2> \ln |x| \Big|_1^b",
    r"\lim_{n \to \infty} \frac{c^{n+1} n!}{c^n (n+1)!} "
    r"&= \lim_{n \to \infty} \frac{c}{n+1} <|+ 1>",
]
EXTREMES = [
    r"\arg\max_b \prod_{i=1}^n \frac{1}{\sigma} \exp(-\frac{(y_i - b)^2}{2\sigma^2}) "
    r"&= \arg\<min|max>_b \sum_{i=1}^n (y_i - b)^2",
    r"\arg\max_b \sum_{i=1}^n <\sigma|w_i> f(b, x_i) &= \arg\max_b \sum_{i=1}^n f(b, x_i)",
    r"\arg\max_b \sum_{i : x_i \le <c|b>} (f(b, x_i) + 1) "
    r"&= \arg\max_b \sum_{i : x_i \le <c|b>} f(b, x_i)",
    r"\arg\max_\theta \frac{p(x \mid \theta) p(\theta)}{p(x)} "
    r"&= \arg\max_\theta \log p(x \mid \theta) <+|-> \log p(\theta)",
    r"\arg\max_h (<-|>2 f(h)) &= \arg\min f(h)",
    r"q(s, \arg\max_a q(s, a)) &= \<max|min>_a q(s, a)",
]
ORDERS = [
    r"c n^2 + 3n &= \Theta(n^<2|3>)",
    r"c n^2 + 3n &= O(n<^2|>)",
    r"n^2 - n &= \Omega(n^<2|3>)",
    r"n^2 <+|-> \Omega(n) &= \Omega(n^2)",
    r"O(2 N \log N + 1) &= O(N <\log N|>)",
    r"\frac1h (a h^2 + O(h^3)) &= a h + O(h^<2|3>)",
    r"n^2 + <\Theta|O>(n^3) &= \Theta(n^3)",
    r"n <c|H_n> + 1 &= O(n)",
    r"n <c|m> + 1 &= O(n)",
]
LAYOUT = [
    r"a(b + c) \hskip 1cm \text{since } g \text{ is increasing} \\ &= ab <+|-> ac",
    r"a(b + c) \quad \text{for } x \sim p \\ &= ab <+|-> ac",
    r"a(b + c) \; (k \ge 1) \\ &= ab <+|-> ac",
    r"a(b + c) (\text{by the lemma}) \\ &= ab <+|-> ac",
    r"\cancelto{0}{u v} + a(b + c) &= ab <+|-> ac",
    r"\sum_i \Pr\\{X = i\\} (a + b) &= (a <+|-> b) \sum_i \Pr\\{X = i\\}",
    r"P(A \text{ and } B) &= P(A \mid B) P(<B|A>)",
    r"\symbf{x}^\top (\symbf{y} + \bold{z}) &= \mathbf{x}^\top \mathbf{y} <+|-> \mathbf{x}^\top "
    r"\mathbf{z}",
    r"\varGamma(\upalpha + 1) \xlongequal{\text{parts}} \alpha \Gamma(\alpha) "
    r"&= <\alpha|2\alpha> \Gamma(\upalpha)",
    r"u.left.size + u.left.size &= 2 u.<left|right>.size",
    r"h[k] + h[k + 1] + h[k] &= <2 h[k] + h[k + 1]|h[3k + 1]>",
    r"\parbox{60pt}{$a(b + c)$} &= ab <+|-> ac",
    r"1,500 a + a &= 1,<501|500> a",
    r"P(\cup_i A_i) (a + b) &= a P(\bigcup_i A_i) <+|-> b P(\cup_i A_i)",
]
GUESSES = [
    r"k C_n^k &= \frac{n!}{(k <-|+> 1)! (n - k)!}",
    r"\left(\begin{array}{c} n \\ k \end{array}\right) p &= \frac{n!}{k! (n <-|+> k)!} p",
    r"\binom{n}{a, b, c} p &= \frac{n! p}{a! b! <c!|c>}",
    r"f(f^{-1}(y)) + g^{-1}(g(y)) &= <2|3> y",
    r"1 - \mathrm{sigmoid}(z) &= \mathrm{sigmoid}(<-|>z)",
    r"\frac{d}{dz} \sigma(z) &= \sigma(z) (1 <-|+> \sigma(z))",
    r"n \sum_{i=2}^n \frac1i &= n H_n <-|+> n",
    r"(a \wedge b) + (a \vee b) &= a <+|-> b",
    r"(a + b)^+ - (-a - b)^+ &= a <+|-> b",
    r"(x + y) \bullet z &= x \bullet z <+|-> y \bullet z",
    r"\langle a + \log \tau \rangle &= a <+|-> \langle \log \tau \rangle",
    r"\mathrm{corr}(X, Y) &= <|->\frac{Cov(X, Y)}{\sqrt{Var(X)} \sqrt{Var(Y)}}",
    r"E[(\hat\mu_n - \mu)^2] &= Var(\hat\mu_n) <+|-> \text{Bias}(\hat\mu_n)^2",
]
WORDS = "The sigmoid and the harmonic numbers occur here. "


@pytest.mark.parametrize("step", DOTS + SUMS_AND_INTEGRALS + CALCULUS + EXTREMES + ORDERS + LAYOUT)
def test_a_step_is_proved_and_its_false_twin_is_not(step):
    assert last(display(twin(step, 1))).code == "proved"
    assert last(display(twin(step, 2))).verdict != "ok"


@pytest.mark.parametrize("step", GUESSES)
def test_a_guess_proves_a_step_but_raises_no_alarm(step):
    ruling = last(WORDS + display(twin(step, 1)))
    assert ruling.code == "proved" and "using" in ruling.message
    assert last(WORDS + display(twin(step, 2))).verdict == "skipped"


def test_sigma_is_logistic_only_where_the_text_says_so():
    assert last(display(r"1 - \sigma(z) &= \sigma(-z)")).verdict == "skipped"


def test_a_row_goes_on_from_the_aligned_relation_unless_an_arrow_follows_that():
    assert codes(display(r"a(b + c), \quad x = 5 \\ &= ab + ac")).count("proved") == 1
    text = r"\begin{align} x &= y \Rightarrow z = a(b + c) \\ &= ab + ac \end{align}"
    assert codes(text)[-1] == "proved"


@pytest.mark.parametrize("words", [r"\quad \text{(# $u = x^2$)}", r"\intertext{# $u = x^2$,}"])
def test_a_formula_is_named_in_the_words_of_a_display_unless_that_is_a_case(words):
    for word, count in (("with", 1), ("if", 0)):
        row = rf"\cos u {words.replace('#', word)} &= \cos(x^2)"
        assert codes(display(row)).count("proved") == count


def test_tildes_that_indent_a_row_open_no_fence():
    text = "$$\n\\begin{aligned}\n~~~x &= 1\n\\end{aligned}\n$$\n\nSo $2 + 2 = 5$.\n"
    assert check(text, "markdown")[-1][1].ruling.verdict == "wrong"


def test_a_row_goes_on_from_a_clause_that_the_row_above_began():
    rows = r"a &> \sqrt{t} \quad \text{or} \quad -a \\ &> \sqrt{t} \text{ whenever } |a| \\ &> t"
    text = rf"\begin{{align}} {rows} \end{{align}}"
    sides = [text[slice(*claim.span)].split("&")[0].strip("\\ ") for _, claim in check(text)]
    assert sides == ["a", "-a", "|a|"]


def test_primes_transpose_in_a_text_that_writes_a_gram_matrix_so():
    step = display(r"H y &= X (X'X)^{-1} X' y")
    assert last(r"Put $H = X (X'X)^{-1} X'$. " + display(r"X' H y &= X' y")).code == "proved"
    assert last(r"Put $H = X (X'X)^{-1}$. " + step).verdict != "ok"
    derivative = display(r"M'(t) &= t^2")
    assert last(r"Let $X'X$ be regular and $M(t) = t^2$. " + derivative).verdict != "ok"


def test_z_is_standard_normal_beside_phi_unless_the_text_says_otherwise():
    step = display(r"P(Z > a) &= 1 - \Phi(a)")
    assert "standard normal" in last(step).message
    assert last(r"Let $Z \sim N(1, 4)$. " + step).verdict != "ok"


@pytest.mark.parametrize(
    ("words", "is_proved"),
    [("The sample is iid.", True), ("", False), (r"They are iid, and $Y = \sum_j Y_j$.", False)],
)
def test_one_name_stands_for_each_member_of_a_sample(words, is_proved):
    step = display(r"\sum_{i=1}^n Var(Y_i) &= n Var(Y)")
    assert (last(words + step).verdict == "ok") == is_proved


def test_a_guess_at_a_name_leaves_alone_a_function_so_called():
    step = display(r"g(t) &= \sum_{n=0}^\infty H_n(x) t^n")
    assert last("For the harmonic oscillator, " + step).code == "open"
