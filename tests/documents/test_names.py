"""Values, sequences and functions that a document defines, and comments about them."""

import pytest

from tests.documents.checking import check, codes, judged

STUDY = r"""
A gauge has $k$ channels. Its drift and its jitter at gain $g$ are
\[ D(g) = \sum_{i=1}^k \frac{g^2 u_i^2}{(w_i + g)^2}, \qquad J(g) = \sum_{i=1}^k
\frac{w_i t_i^2}{(w_i + g)^2}, \qquad L(g) = D(g) + J(g). \]
Channel $i$ contributes $c_i(g) = \frac{g^2 u_i^2 + w_i t_i^2}{(w_i + g)^2}$, and so
\[ c_i'(g) = \frac{<2|3> g u_i^2 (w_i + g) - 2 (g^2 u_i^2 + w_i t_i^2)}{(w_i + g)^3}
= 2 \frac{g w_i u_i^2 <-|+> w_i t_i^2}{(w_i + g)^3}. \]

A single channel with $w = 1$ has
\[ L(g) = \frac{g^2 u^2 + t^2}{(1 + g)^2}, \qquad L'(g) = \frac{2 (g u^2 - t^2)}{(1 + g)^<3|2>}. \]
Let $u = 3$ and $t^2 = 0.45$. Thus $L(0.05) \approx <0.42857|0.42875>$.

Set $w_1 = 2$, $w_2 = 0.5$, $u_1 = 1$, $u_2 = 0.5$ and $t_1^2 = t_2^2 = 0.09$.
At $g = 0.2$ the drift is $D(0.2) \approx <0.02867|0.03867>$. Therefore
$L(0.2) \approx <0.15770|0.15773>$, while $L(0.5) \approx <0.1763|0.2763>$.

The single channel had $J(0.05) \approx <0.40816|0.40819>$.
"""
PIECES = STUDY.replace(">", "<").split("<")


def study(planted=None):
    chosen = (p.split("|")[k == planted] if k % 2 else p for k, p in enumerate(PIECES))
    return "".join(chosen)


def test_a_worked_study_is_followed_through_its_redefinitions():
    assert judged(study()) == ["ok"] * (len(PIECES) // 2)


@pytest.mark.parametrize("planted", range(1, len(PIECES), 2))
def test_an_error_planted_in_the_study_is_reported_once(planted):
    assert judged(study(planted)).count("wrong") == 1


def test_a_finding_cites_the_definitions_by_line():
    *_, (_, claim) = check("Let $a = 3$ and\n$f(x) = a x^2$.\nThen $f(2) = 14$.")
    assert claim.ruling.message.endswith("is 12, not 14, using f(x) (line 2) and a (line 1)")


@pytest.mark.parametrize(
    "text",
    [
        r"Let $f(x) = x^3$. Then $f'(0.5) = 0.75$.",
        r"Let $x_0 = 1$ and $x_{n+1} = x_n/2 + 1/x_n$. Then $x_2 \approx 1.41667$.",
        r"Let $v = (3, 4)$. Then $v_1^2 + v_2^2 = 25$.",
        r"Let $A = \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}$. Then $\det A = -2$.",
    ],
)
def test_values_are_followed(text):
    assert judged(text) == ["ok"]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $r = 2$. After the radius is doubled, $r^2 = 16$.",
        r"Let $x = 3$. Solve $x^2 = 16$.",
        r"We have $x^2 = 4$, and the negative root gives $x + 1 = -1$.",
        r"Let $f(x) = 2x$ for $x > 0$, and zero elsewhere. Then $f(-1) = 0$.",
        r"Let $y = e^{2x}$. \section{Next} Then $y' = 3 e^{3x}$.",
        r"For $j = 1, \ldots, m$ we have $j^2 = 4$ once.",
    ],
)
def test_a_name_that_may_have_changed_is_not_wrong(text):
    assert "wrong" not in judged(text)


def test_an_old_value_does_not_prove_an_identity():
    assert judged(r"Let $x = 1$. In another case $x^3 + x = x^5 + x^2$.") == []


def test_definitions_that_refer_to_each_other_stay_bounded():
    names = "abcfghpqrs"
    text = " ".join(
        f"${a}(x) = {b}(x) + {b}(2x)$." for a, b in zip(names, names[1:] + "a", strict=True)
    )
    assert judged(text + " So $a(1) = 3$.") == []


def test_comments_declare_and_assume():
    step = r"\[ (Ux)^\top U x = x^\top x \]"
    comments = (
        "% symcheck: let U \\in \\mathbb{R}^{n \\times p}\n% symcheck: assume U^\\top U = I\n"
    )
    assert judged(step) == []
    assert judged(comments + step) == ["ok"]
    assert judged(comments + "% symcheck: forget\n" + step) == []


def test_a_comment_can_forbid_commuting():
    assert judged("$ab = ba$") == ["ok"]
    assert judged("<!-- symcheck: let a, b be square matrices -->\n$ab = ba$", "markdown") == []


def test_prove_demands_a_proof_of_the_next_display_only():
    display = r"\[ \frac{x}{x} = 1 \]"
    assert codes(f"% symcheck: prove\n{display} {display}") == ["unproved", "proved"]
    assert codes(f"% symcheck: assume x > 0\n% symcheck: prove\n{display}") == ["proved"]
    assert codes("% symcheck: prove\n\\[ a + \\dots = b \\]") == ["unproved"]
