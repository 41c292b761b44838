"""What counts as evidence of a slip where a step rests on facts, found or not."""

import pytest

from tests.documents.checking import check


def chain(*members, before=""):
    rows = r" \\ &= ".join(members)
    return rf"{before} \begin{{align}} Q &= {rows} \end{{align}}"


def slips(text):
    return [claim.ruling for _, claim in check(text) if claim.ruling.is_slip]


@pytest.mark.parametrize(
    ("members", "advice"),
    [
        ((r"(y - m)^2 + g(u)", r"(y + m)^2 + h(v)"), "write - m"),
        ((r"w e^{-a t} g(u)", r"w e^{a t} h(v)"), "write -a t"),
        ((r"s^2 g(s)", r"s^3 h(s)", r"s^2 k(s)"), "write 2"),
    ],
)
def test_a_miscopied_part_is_found_though_the_step_needs_an_unknown_fact(members, advice):
    assert [(each.code, each.advice) for each in slips(chain(*members))] == [("wrong-step", advice)]


@pytest.mark.parametrize(
    "members",
    [
        (r"g(y - m)", r"g(y + m)"),
        (r"\frac{e^{a}}{1 + e^{a}} g(u)", r"\frac{1}{1 + e^{-a}} h(v)"),
        (r"x \, x^{a - 1} g(u)", r"x^{a + 1} h(v)"),
        (r"\int_{-b}^0 (y - t) g(t) \, dt", r"\int_0^b (y + t) h(t) \, dt"),
        (r"s^2 g(s)", r"s^3 h(s)"),
        (r"(y - m) + g(m)", r"(y + m) + h(u)"),
    ],
)
def test_a_change_that_the_rest_of_the_step_may_explain_is_no_slip(members):
    assert not slips(chain(*members))


def test_a_step_is_wrong_by_a_definition_from_another_formula():
    text = chain(r"a + w^2 t", r"a - K t", before="Put $K = w^2$. Then")
    assert [(each.code, each.advice) for each in slips(text)] == [("wrong-step", "write + K t")]


def test_a_slip_in_the_range_of_a_sum_is_found():
    text = chain(r"\sum_{j=1}^{K-1} (a_j + b_j)", r"\sum_{j=1}^{K-1} a_j + \sum_{j=1}^{K+1} b_j")
    assert [each.advice for each in slips(text)] == ["write - 1"]


@pytest.mark.parametrize(
    "text",
    [
        chain(r"y^2 - 2 y t + t^2", r"1 - 2 y t + (y t)^2", before="Since $y^2 = 1$,"),
        r"For one $n$, $1 > |x_n - x| = |1 - x|$ and $1 > |x_{n+1} - x| = |-1 - x|$.",
        r"\begin{align} u &> t^2 + 1 \quad \text{whenever } |v| \\ &> t^2 + 2 \end{align}",
        r"Then $s_i f(z_i) \stackrel{d}{=} s_i (-f(z_i))$.",
        r"$$\frac{dF}{dx} = \frac{\partial F}{\partial x} + \frac{\partial F}{\partial y} y'$$",
        r"$\frac{\delta}{\delta x}(u + x) = \frac{\delta u}{\delta x} + 1$",
        chain(
            r"\mathbb{E} \sup_f \sum_i \xi_i f(z_i) + \mathbb{E} \sup_f \sum_i -\xi_i f(z_i)",
            r"2 \mathbb{E} \sup_f \sum_i \xi_i f(z_i)",
        ),
        chain(r"X' X + X' B' + B X + B B'", r"X' X + B B'", before="For matrices, $B X = 0$."),
        r"Let $L = -\log \sigma(z)$. So $\partial L / \partial z = \sigma(z) - 1$.",
    ],
)
def test_a_fact_that_may_say_more_than_was_used_raises_no_alarm(text):
    assert not slips(text)


def test_an_accent_that_a_class_restyles_in_an_unknown_way_still_marks_a_name():
    restyled = r"\ifodd\day \def\vec#1{\mathbf{#1}} \else \def\vec#1{\boldsymbol{#1}} \fi"
    text = chain(r"\vec{x}^T (\vec{u} + \vec{v})", r"\vec{x}^T \vec{u} - \vec{x}^T \vec{v}")
    assert [each.code for each in slips(restyled + text)] == ["wrong-step"]


@pytest.mark.parametrize(
    "text",
    [
        r"$Y = D Y(1) + (1 - D) Y(0) = D (Y(1) + Y(0)) + Y(0)$",
        chain(r"u + k s", r"u - k s", before="Once $w = u$. Later $w = u + n k$. Then"),
        chain(r"b + \frac{\partial}{\partial q_i} H(Q)", r"b - \frac{\partial}{\partial q_i} H(Q)"),
        chain(r"b + \frac{\partial^2 u}{\partial s^2}", r"\frac{\partial^3 u}{\partial s^2} + b"),
        chain(r"b + \underline{u}_i - u_i", r"b - \underline{u}_i + u_i"),
        chain(r"b + a_i u", r"b - a_j u", before="At times $a_k = 0$."),
        chain(r"w_t - a \nabla_w R(w_t)", r"w_t + a \nabla_w R(w_t)"),
        chain(r"\sum_x f(x) p(x)", r"\sum_x f(x) q(x)", before="So $q(x) = 0$ only if $p(x) = 0$."),
        chain(
            r"\frac{a + k \sum_{i=1}^n x_i}{a + n k}",
            r"\frac{a}{a + n k}",
            before="Use it where $c = a$. Let $C = a + n k$, and use it where $c = C$. So",
        ),
    ],
)
def test_a_step_does_not_pass_because_a_term_is_taken_to_vanish(text):
    assert [claim.ruling.verdict for _, claim in check(text)][-1] != "ok"


@pytest.mark.parametrize("extreme", [r"\arg\min_{g}", r"\min_{g}", r"\sum_{g}", r"\max_{g \in G}"])
def test_a_function_varies_with_the_operator_that_binds_it(extreme):
    text = chain(rf"{extreme} g(a)", rf"{extreme} (-g(a))")
    assert [claim.ruling.verdict for _, claim in check(text)][-1] != "ok"


def test_round_brackets_may_evaluate_an_antiderivative():
    text = chain(r"\int_1^b 2 x \, dx", r"(x^2)_1^b", "b^2 - 1")
    assert [claim.ruling.verdict for _, claim in check(text)][1:] == ["ok", "ok"]


def test_an_environment_that_only_an_option_may_hide_is_checked():
    text = r"\opt{short}{\excludecomment{answer}} \begin{answer} $2 + 2 = 5$ \end{answer}"
    assert [each.code for each in slips(text)] == ["wrong-number"]


def test_a_time_of_day_is_no_wrong_sum():
    assert not slips("A shift of six hours from nine ends at $9 + 6 = 3$ pm.")


def test_nothing_is_proved_of_terms_that_have_no_values():
    nowhere = r"\frac{1}{u - u}"
    text = chain(r"\int_0^\infty t^{a + \sum_i y_i} e^{-b t} dt + " + nowhere, "b + " + nowhere)
    assert [claim.ruling.verdict for _, claim in check(text)][-1] != "ok"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (chain(r"a t + b t + c", r"K t - c") + r" where $K = a + b$.", "write + c"),
        (chain(r"a u + a - \frac{a u v}{v} - a", r"a u + u a", "0"), "write -a u"),
        (chain(r"\frac{M(t)}{e^{t c}} + b", r"b + M(t) e^{t c}"), "write -t c"),
        (chain(r"P(Y \le y)", r"P(X - b \le y)", before="Let $Y = X + b$. Then"), "write + b"),
        (
            chain(r"w_t - a (\nabla_w R(w_t) + w_t)", r"(1 + a) w_t - a \nabla_w R(w_t)"),
            "write - a",
        ),
        (
            chain(r"\sum_{i=1}^{|D|} a_i (1 - b_i)", r"\sum_{i=1}^{|D|} (a_i + a_i b_i)"),
            "write - a_i b_i",
        ),
    ],
)
def test_one_sign_that_makes_a_step_provable_shows_a_slip(text, advice):
    assert [each.advice for each in slips(text)] == [advice]


@pytest.mark.parametrize(
    ("left", "right", "false"),
    [
        (
            r"\binom{n}{k} \frac{a^k b^{n-k}}{c^n}",
            r"\binom{n}{k} (a/c)^k (b/c)^{n-k}",
            ("-k", "+k"),
        ),
        (r"\sum_{k=0}^\infty \frac{r^k e^{-r}}{k!}", "1", ("1", "r")),
        (r"\int_0^\infty (e^{-a y} - e^{-b y}) dy", r"\frac1a - \frac1b", ("-", "+")),
    ],
)
def test_a_step_is_proved_within_the_usual_ranges_of_its_powers(left, right, false):
    twins = chain(left, right), chain(left, right.replace(*false))
    assert [check(text)[-1][1].ruling.verdict == "ok" for text in twins] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        r"For a standard normal $Z$, $\mathbb P(Z < 1) - \mathbb P(Z < -0.5) = 0.5328$.",
        r"The chance is $\frac{1}{\binom{59}{6}} = \frac{1}{45 \text{ million}}$.",
        r"There are $n! = n^{\underline{n}} = n (n - 1) \cdots 2 \cdot 1$ ways.",
        r"So $F(x) = P(X \le x) = 0$ for $x < 0$, and $F(x) = P(X \le x) = 1$ for $x > 1$.",
        r"Let $g = (1 - m)^2$. So $g = 0.25$ when $m = 0.5$, and $g = 0.04$ when $m = 0.8$.",
        r"As $dW = 5 x \, dx$, $\int_0^4 dW = \int_0^4 5 x \, dx$.",
        chain(r"\int_0^1 u e^{-u} du", r"\int_0^1 u (-e^{-u})' du"),
        chain(r"\sum_x p(x \mid m)", r"p(x = -1 \mid m) + p(x = 1 \mid m)", "1"),
        r"So $(a + b)^n = \sum_{k=0}^n {}_nP_k a^k b^{n-k} / k!$.",
        r"$$F(x) = \bigg\{ \begin{gathered} 1, x > 1 \\ 0, x \le 1 \end{gathered}$$",
        r"$$J = \left| \begin{array}{cc} 0 & 1 \\ 1/v & u \end{array} \right| = 1/v$$",
        r"$$x \log(x) - x \big|_1^2 = 2 \log 2 - 1$$",
        chain(r"(A + B)^2", "A^2 + 2 A B + B^2", "(B + A)^2"),
        r"Long division is set out as $x - 1)\overline{x^{3} + x}$.",
        r"By heart, $\Phi(-2) \approx 0.025$ and $1 - \Phi(3) \approx 0.0015$.",
        r"So $30 \cdot 0.1(6) + 3 \cdot 0.0(3) = 5.1$.",
        r"$$R = \frac{P(X > 6, X > 5)}{P(X > 5)} = \frac{P(X > 6)}{P(X > 5)}$$",
        r"$$V = E(u^2 - 2 t u + t^2) \stackrel{u^2 = u}{=} E(u - 2 t u + t^2)$$",
        r"At a right angle, $$x'x + y'y = x'x + y'y + x'y + y'x.$$",
        r"At a whole number, $\lim_{x \to a^-} [x] = a - 1$.",
        chain(
            r"e^{-b \underbrace{y h}_{=1}} u + e^{-b \underbrace{y h}_{=-1}} v", "e^{-b} u + e^b v"
        ),
        r"The area is $k x \Big]^4_{-4} = 1$.",
        r"""Note that $P(A) = P(A, B) + P(A, C)$. So $P(B, A) = P(A) - P(A, C) = 0 - P(A, C)$.
        Since none is negative, $P(B, A) = P(A, C) = 0$.""",
    ],
)
def test_notation_that_changes_what_a_member_is_raises_no_alarm(text):
    assert "wrong" not in [claim.ruling.verdict for _, claim in check(text)]


@pytest.mark.parametrize(
    "text",
    [
        chain(r"p(0, 1 \mid w) + a", r"a + p(1, 0 \mid w)"),
        chain(r"p(x, x \mid w) + a", r"a + p(x \mid w)"),
        chain(r"a G(x, u, v)", r"G(x, v, u) a", before=r"Let $h(x) = G(x, m, s)$."),
    ],
)
def test_no_argument_of_a_function_is_lost(text):
    assert check(text)[-1][1].ruling.verdict != "ok"


@pytest.mark.parametrize("choose", [r"{}_nC_k", r"{}^{n}C_{k}"])
def test_a_prescript_may_write_a_binomial_coefficient(choose):
    twins = (chain(rf"a \, {choose}", rf"a \binom{{n}}{{{k}}}") for k in ("k", "k - 1"))
    assert [check(text)[-1][1].ruling.verdict == "ok" for text in twins] == [True, False]


def test_a_loop_variable_called_end_leaves_environments_alone():
    text = r"\foreach \end in {1, 2} {} " + chain("a (b + c)", "a b - a c")
    assert [each.code for each in slips(text)] == ["wrong-step"]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (r"u (a + b) \displaybreak[0]", r"u a <+|-> u b"),
        (r"\int_{\sqrt{8}}^4 dx", r"- \sqrt{8} <+|-> 4"),
        (r"logp(x, z)", r"logp(x \mid z) <+|-> logp(z)"),
        (r"\partial(X^T X)", r"\partial X^T X <+|-> X^T \partial X"),
    ],
)
def test_a_step_in_loose_notation_is_proved_and_its_twin_is_not(left, right):
    twins = (chain(left, right.replace("<+|->", sign)) for sign in "+-")
    assert [check(text)[-1][1].ruling.verdict == "ok" for text in twins] == [True, False]


@pytest.mark.parametrize("base", [2, 10])
def test_a_bare_logarithm_may_have_the_base_that_the_text_converts_from(base):
    def derivative(sign):
        return chain(r"\frac{d}{dx} \log x", rf"{sign}\frac{{1}}{{x \ln {base}}}")

    assert not slips(derivative(""))
    assert check(derivative("-"))[-1][1].ruling.verdict != "ok"


@pytest.mark.parametrize(
    "text",
    [
        r"For the matrix $\mathbf{B}$ and a vector $\mathbf{u}$ we have $$"
        r"\frac{\partial \mathbf{u}^T \mathbf{B} \mathbf{u}}{\partial \mathbf{B}}"
        r" = \mathbf{u} \mathbf{u}^T \qquad \text{and} \qquad"
        r" \frac{\partial \ln (\det \mathbf{B})}{\partial \mathbf{B}} = \mathbf{B}^{-1}$$",
        r"$$(J K J)^{-1} = J^{-1} K^{-1} J = J K^{-1} J$$",
    ],
)
def test_another_layout_or_a_dropped_inverse_may_be_meant(text):
    assert not slips(text)


def test_a_matrix_defined_as_diagonal_needs_no_transpose():
    def text(definition):
        step = chain(r"\text{tr}((A W)^T B^T C)", r"\text{tr}(W A^T B^T C)")
        return f"Let ${definition}$. " + "We go on. " * 200 + step

    assert check(text(r"W = \text{diag}(w_1, \ldots, w_m)"))[-1][1].ruling.verdict == "ok"
    assert check(text(r"W = U V"))[-1][1].ruling.verdict != "ok"


def test_an_abbreviation_in_a_subscript_is_no_index():
    assert not slips(r"$$T c \le \sum_{a \in A} c \, d_{TV}(p, q)$$")


def test_an_equation_lapses_when_a_name_in_it_is_defined_again():
    first = r"We find $\log_{10} K = 0.3744$. Then $K = 0.9564$, so "
    assert not slips(first + r"$$u = -\log_{10} K = 0.0194$$")


@pytest.mark.parametrize(
    "text",
    [
        r"The remainder: $47 \ \% \ 10 = 7$.",
        r"Let $g(x) = x^2 y$. \begin{align} \partial_y g(x) &= \\ \partial_x g(x) &= \end{align}",
        r"$$\begin{array}{c|c} t & g(t) \\ 0.1 & \approx 2.59 \\ 0.01 & \approx 2.70 \end{array}$$",
        r"\begin{tabular}{ccc} $a$ & $b$ & $f(a)$ \\ 0 & 0 & 0 \\ 2 & -5 & -9 \\ 1 & -9 & -18 \\ "
        r"3 & -4 & -7 \end{tabular}",
        chain(r"\frac{\blank{0}}{-1}", r"\blank{0}"),
        chain(r"\lVert (I - P) w \rVert^2", r"w^\top (I - P)^\top w"),
        "Let $g(x) = x^2 + 1$. " + chain(r"(g^{-1})'(5) g'(g^{-1}(5))", r"(g^{-1})'(5) g'(2)"),
    ],
)
def test_a_blank_a_table_or_an_inverse_is_not_misread(text):
    assert all(each.verdict != "wrong" for each in slips(text))


@pytest.mark.parametrize(
    "text",
    [
        chain(r"\overline{e^{i w t} - 1} \, g(u)", r"(e^{-i w t} - 1) h(v)"),
        r"Hence $E[\sin(t X)] = E[\sin(-t X)]$ and $B(u, 0 + 0) = B(u, 0) + B(u, 0)$.",
        chain(r"\lim_{x \to 0} -c x^a", r"\lim_{x \to 0} c x^a"),
        chain(r"Cov(X_t, X_{t+h})", r"Cov(X_{t-h}, X_{t-h+h})"),
        r"Cosets add, coset by coset. " + "We go on. " * 60 + "$(a + U) + (b + U) = a + b + U$.",
        r"$(u \times v) \cdot (u \times w) = (u \cdot u)(v \cdot w) - (u \cdot v)(u \cdot w)$",
        chain(r"c \delta_{jj}", "3 c"),
        chain(r"[z^k] z (1 + z)^m", r"[z^{k-1}] (1 + z)^m"),
        chain(r"\frac{d}{dy} 1 - e^{-y}", "e^{-y}"),
        chain(r"e^{2 \ln x}", r"e^{\ln(x)^2}"),
        r"\begin{align} u &< \frac{a}{3} + \frac{2a}{3} \\ &< a \end{align}",
        r"So $0101 + 0011 = 1000$, $e^{-500} = 10^{-218}$ and $1/3 = 0.3333333333333333148296$.",
    ],
)
def test_other_conventions_raise_no_alarm(text):
    assert all(each.verdict != "wrong" for each in slips(text))


def test_a_value_that_its_own_sentence_sets_replaces_an_earlier_one():
    assert slips(r"With $k = 9$ we have $\sqrt{k} = 3$. Another has $k = 25$, so $\sqrt{k} = 3$.")


def test_a_statistic_with_three_digits_may_be_rounded():
    assert not slips(r"We get $2P(t_{23} \ge 17.3) \approx 1.2 \times 10^{-14}$.")


@pytest.mark.parametrize(
    "text",
    [
        r"$$\left(\begin{array}{cc|c} 1 & 1 & 2 \\ 0 & 2 & 4 \end{array}\right)"
        r"= \left(\begin{array}{cc|c} 1 & 1 & 2 \\ 0 & 1 & 2 \end{array}\right)$$",
        r"So $1011_2 = -5_{10}$ and $\frac{d}{dt} t^3 + 5t = 3t^2 + 5$.",
        r"Thus $\delta [A^{-1}] = -A^{-1} [\delta A] A^{-1}$ and $\even(-x) = \even x$.",
        chain("(u + v, u + v)", "(u, u) + (v, v) + (u, v) + (v, u)"),
        r"Hence $\sum_{n \ne 0} n^{-k} = 2 \sum_{n=1}^\infty n^{-k}$.",
        chain("H(a, b) - H(a | b) + c", "H(a, b) + c"),
        "A homomorphism keeps products. " * 2 + "We go on. " * 200 + "So $(12)(13) = (132)$.",
    ],
)
def test_notation_with_a_second_meaning_raises_no_alarm(text):
    assert all(each.verdict != "wrong" for each in slips(text))


@pytest.mark.parametrize("members", [("I(X; Y, Z)", "I(X, Y; Z)"), ("2 g(a | b)", "2 g(a, b)")])
def test_the_marks_between_arguments_count(members):
    assert check(chain(*members))[-1][1].ruling.verdict != "ok"


@pytest.mark.parametrize(
    "text",
    [
        chain(r"\int_0^1\int_0^1 2 x y dy dx", r"\int_0^1 x y^2 \Big|_0^1 dx", r"\int_0^1 x dx"),
        r"So $\int_{-1}^12t \, dt = 0$, and $(f \circ g)(-2) = (f \circ g)(2)$.",
        r"Put $a = 2$ and $b = 3$. Then $(a, b) = 2 (4, 5)$.",
        chain(r"\int_{-1}^1 t U V dt", r"\int_{-1}^1 t^2 dt"),
        chain(r"c + \langle u, v \rangle + \langle v, u \rangle + d", "c + d"),
        r"It is even, so $\sum_{n=0}^\infty c_n t^n = \sum_{n=0}^\infty (-1)^n c_n t^n$.",
        r"For $f$, $\partial_u f = \left. \frac{d}{ds} \right|_{s=0} f(x + s u) = f'(x) u$.",
        "Expanding: "
        + chain(r"\langle u, u \rangle + \langle u, v \rangle + \langle v, u \rangle", r"\|u\|^2"),
        chain(
            r"\langle c u, c u \rangle",
            r"c \bar{c} \langle u, u \rangle",
            r"c^2 \langle u, u \rangle",
        ),
        "Nearly 27 of every 100 trees (26.7%) are oaks.",
    ],
)
def test_what_the_author_may_take_for_granted_raises_no_alarm(text):
    assert all(each.verdict != "wrong" for each in slips(text))


def test_the_last_of_several_suppositions_is_no_claim():
    known = "We found $g(s) = 3s$. "
    assert not slips(known + "Suppose that $g(1) = 3$, $g(0) = 0$, $g'(0) = 0$, and go on.")
    assert slips(known + "Suppose that $g(1) = 3$. Then $g'(0) = 0$.")


def test_one_slip_is_not_reported_again_where_its_line_is_used():
    text = r"Here $a = 1$ and $b = 1$. Thus $v = a - b^2 = 2 - 1^2 = 1$ and $\sqrt{v} = 1$."
    assert len(slips(text)) == 1
