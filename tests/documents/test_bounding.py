"""Inequalities proved by bounding a part: each step is proved, and its false twin is not."""

import pytest

from tests.documents.checking import check
from tests.documents.test_derivations import twin


def ruling(step, words=""):
    return check(rf"{words} \begin{{align}} R &= {step} \end{{align}}")[-1][1].ruling


def broken(step):
    return step.replace("&", r"\\ &", 1)


# <true|false> marks where a step differs from its false twin.
STANDARD = [
    (r"\log E_q[w(Z)] &<\ge|\le> E_q[\log w(Z)]", "Jensen"),
    (
        r"\log \sum_z p(x, z) &\ge \sum_z <q|w>(z) \log \frac{p(x, z)}{<q|w>(z)}",
        "Jensen",
    ),
    (r"\int q(z) \cdot -\log g(z) dz &<\ge|\le> -\log \int q(z) g(z) dz", "Jensen"),
    (r"c + \exp(E[g(X)]) &\le c + E[\exp(<g|h>(X))]", "Jensen"),
    (r"\frac1n \sum_{i=1}^<n|m> \log g(x_i) &\le \log(\frac1n \sum_{i=1}^<n|m> g(x_i))", "Jensen"),
    (r"\max_a \lvert E[g(a, S)] \rvert &<\le|\ge> \max_a E[\lvert g(a, S) \rvert]", "triangle"),
    (
        r"\lVert \int <p|w>(x) g(x) dx \rVert &\le \int <p|w>(x) \lVert g(x) \rVert dx",
        "triangle",
    ),
    (
        r"E[\lVert g(X) - h(X) \rVert] &\le E[\lVert g(X) \rVert <+|-> \lVert h(X) \rVert]",
        "triangle",
    ),
    (r"E[g(X) h(X)] &\le \sqrt{E[g(X)^2]} \sqrt{E[h(X)^<2|4>]}", "Cauchy"),
    (r"1 - P(\bigcup_{i=1}^k A_i) &<\ge|\le> 1 - \sum_{i=1}^k P(A_i)", "union"),
    (r"P(A <\cup|\setminus> B) &\le P(A) <+|-> P(B)", ""),
    (r"P(<e^{tX}|X> \ge e^{ta}) &\le \frac{E[<e^{tX}|X>]}{e^{ta}}", "Markov"),
    (r"P(\lvert X - E[X] \rvert \ge a) &\le \frac{Var(X)}{a^<2|3>}", "Chebyshev"),
    (r"\sup_f E[g(f, Z)] &<\le|\ge> E[\sup_f g(f, Z)]", "maxima"),
    (r"\sup_f E_{z \sim <p|p_f>}[g(f, z)] &\le E_{z \sim <p|p_f>}[\sup_f g(f, z)]", "maxima"),
    (r"\max_a \min_b g(a, b) &<\le|\ge> \min_b \max_a g(a, b)", "maxima"),
    (r"\max_a g(a) - \max_a h(a) &<\le|\ge> \max_a (g(a) - h(a))", "maxima"),
    (r"\sum_t P(A_t = 1, B_t = 2) &<\le|\ge> \sum_t P(A_t = 1)", "wider"),
    (r"\int_S g(x)^<2|3> dx &\le \int g(x)^<2|3> dx", "wider"),
    (r"\sum_t P(A_t = 1) g(t)^<2|3> &\le \sum_t g(t)^<2|3>", "bound of 1"),
    (r"\lvert H \rvert (1 - u)^m &\le \lvert H \rvert e^{<-|-2> m u}", "exp(x)"),
    (r"L(q) <+|-> KL(q \Vert p) &\ge L(q)", "dropped term"),
    (r"\sum_t <\eta|c> (g(t) - h(t)^2) &\le \sum_t <\eta|c> g(t)", "dropped term"),
]
STATED = [
    ("We know $g(x) \\le h(x)$ everywhere.", r"E[e^{<|->g(x)}] &\le E[e^{<|->h(x)}]"),
    ("We know $g(x) \\le h(x)$ everywhere.", r"\int_<0^1|1^0> g(x) dx &\le \int_<0^1|1^0> h(x) dx"),
    ("We know $g(x) \\le h(x)$ everywhere.", r"<\log g(x)|g(x)^2> &\le <\log h(x)|h(x)^2>"),
    ("We know $g(x) \\ge 2 e^b$.", r"\frac{<1|a>}{g(x)} &\le \frac{<1|a>}{2 e^b}"),
    ("Suppose $a_k \\le 2^k$.", r"\sum_j e^j a_{<k|k+1>} &\le \sum_j e^j 2^{<k|k+1>}"),
    ("Let $<c|d> > 0$ and $g(x) \\le h(x)$.", r"\sup_x c g(x) &\le \sup_x c h(x)"),
    ("Let $\\eta <\\gt|\\lt> 0$ and $g(x) \\le h(x)$.", r"\sup_x \eta g(x) &\le \sup_x \eta h(x)"),
    ("", r"\sum_k \underbrace{g(k)}_{<\le|\ge> 1} h(k)^2 &\le \sum_k h(k)^2"),
]


@pytest.mark.parametrize(("step", "cited"), STANDARD)
def test_a_standard_bound_proves_a_step_and_refuses_its_false_twin(step, cited):
    found = ruling(broken(twin(step, 1)))
    assert found.code == "proved" and (cited in found.message or "using" not in found.message)
    assert ruling(broken(twin(step, 2))).verdict != "ok"


@pytest.mark.parametrize(("words", "step"), STATED)
def test_a_stated_bound_is_put_in_only_where_the_side_moves_with_it(words, step):
    assert ruling(broken(twin(step, 1)), twin(words, 1)).code == "proved"
    assert ruling(broken(twin(step, 2)), twin(words, 2)).verdict != "ok"


def test_a_determinant_obeys_no_triangle_inequality():
    step = r"\log \lvert A + B \rvert &\le \log(\lvert A \rvert + \lvert B \rvert)"
    assert ruling(broken(step), r"Let $A, B \in \mathbb{R}^{n \times n}$.").verdict != "ok"


def test_a_weak_bound_proves_no_strict_step():
    assert ruling(broken(r"E[\log g(X)] &< \log E[g(X)]")).verdict != "ok"


def test_jensen_the_wrong_way_round_is_reported():
    found = ruling(broken(r"\log E_q[w(Z)] &\le E_q[\log w(Z)]"))
    assert (found.code, found.advice) == ("wrong-step", r"write \ge")


def test_a_union_may_be_of_disjoint_events():
    assert not ruling(broken(r"P(\bigcup_i A_i) &\ge \sum_i P(A_i)")).is_slip
