"""Inequalities that hold part by part, bounds for each index, and names defined in a list."""

import pytest

from symcheck.documents.algebra.judging.parts import holds_by_parts
from symcheck.terms.nodes import Sym
from symcheck.terms.templates import instantiated
from tests.documents.test_hypotheses import last, step, theorem

LETTERS = {name: Sym(name) for name in "xyz"}


@pytest.mark.parametrize(
    ("premise", "true", "false"),
    [
        ("x >= y", "(x - y)*z**2/(1 + y**2) + x**2 >= 0", "(x - y)*z/(1 + y**2) + x**2 >= 0"),
        ("x >= y", "(x - y)/(1 + z**2) >= 0", "(x - y)/(z**2 - 1) >= 0"),
        ("x >= y", "exp(y) + 2*z <= exp(x) + (z**2 + 1)", "exp(x) + 2*z <= exp(y) + (z**2 + 1)"),
        ("x >= y", "max(y, z) <= max(x, z)", "max(-y, z) <= max(-x, z)"),
    ],
)
def test_each_part_must_hold(premise, true, false):
    given, true, false = (instantiated(each, LETTERS) for each in (premise, true, false))
    assert holds_by_parts(true, [given])
    assert not holds_by_parts(false, [given])
    assert not holds_by_parts(true, [])


SUMS = step(r"\sum_{i=1}^n e^{a_i}", r"\le", r"\sum_{i=1}^n e^{c}")


def test_a_bound_for_each_index_holds_under_a_sum():
    said = r"Assume that $a_i \le c$ for $i = 1, \ldots, n$. Then the sum is small."
    assert last(theorem(said, SUMS)).verdict == "ok"


@pytest.mark.parametrize(
    "said",
    [
        r"Assume that $a_i \le c$ for some $i = 1, \ldots, n$.",
        r"Assume that $a_i \le c$ for $i = 1, \ldots, m$.",
        r"Assume that $a_i \le c$ for $i = 1, \ldots, n - 1$.",
        r"Assume that $a_i \le c$ for $i = 1, \ldots, n$ with $i \ne k$.",
        r"Assume that $a_i \le c$ for one $i$, and $b_i \le c$ for $i = 1, \ldots, n$.",
        r"Assume that $a_i \ge c$ for $i = 1, \ldots, n$.",
    ],
)
def test_a_bound_for_only_some_indices_does_not(said):
    assert last(theorem(said + " Then the sum is small.", SUMS)).verdict != "ok"


@pytest.mark.parametrize(("where", "verdict"), [(r"1 \le j \le n", "ok"), (r"1 \le j", "skipped")])
def test_a_member_is_below_the_maximum_only_within_its_range(where, verdict):
    proof = f"Fix any $j$ with ${where}$. Then" + step("a_j", r"\le", r"\max_{1 \le i \le n} a_i")
    assert last(theorem("Let $n$ be given. Then all is well.", proof)).verdict == verdict


def test_each_name_in_a_list_is_defined():
    names = "Put $p = a + b$, $q = a b$ and $r = a - b$. Then"
    said = "Assume that $a + b = 1$. Then all is well."
    assert last(theorem(said, names + step("r^2 + 4 q", r"\ge", "p"))).verdict == "ok"
    assert last(theorem(said, names + step("r^2 + 3 q", r"\ge", "p"))).verdict != "ok"


@pytest.mark.parametrize(("reason", "verdict"), [("by (1)", "ok"), ("plainly", "skipped")])
def test_an_induction_step_may_cite_the_claim_before_its_base_case(reason, verdict):
    claim = r"We prove by induction that \begin{align*} r_k &\le c^k. \tag*{(1)} \end{align*}"
    cases = "For $k = 0$, the base case, it is plain. For the step, "
    bound = step("2 r_k + 1", r"\le", rf"2 c^k + 1 \tag*{{{reason}}}")
    assert last(theorem("Let $c$ be real. Then so.", claim + cases + bound)).verdict == verdict
