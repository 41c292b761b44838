"""Steps that rest on a theorem's hypotheses, on a class of functions, or on matrix theory."""

import pytest

from tests.documents.checking import check

VECTORS = r"Let $x, y \in \mathbb{R}^n$ and $A, B \in \mathbb{R}^{n \times n}$. "
TANGENT = r"f(x) + \nabla f(x)^\top (y - x)"
GAP = r"\|y - x\|^2"


def step(left, relation, right):
    return rf"\begin{{align*}} u &:= {left} \\ &{relation} {right} \end{{align*}}"


def last(text, syntax="latex"):
    rulings = [claim.ruling for _, claim in check(text, syntax)]
    assert not [each for each in rulings if each.verdict in ("wrong", "doubtful")]
    return rulings[-1]


def theorem(statement, proof):
    return rf"\begin{{theorem}} {statement} \end{{theorem}} \begin{{proof}} {proof} \end{{proof}}"


ABOVE = step("f(y)", r"\ge", TANGENT)
DESCENT = step("f(y)", r"\le", rf"{TANGENT} + \frac{{L}}{{2}} {GAP}")

# What the text says, a step that follows from it, and a twin that does not.
CASES = [
    ("Let $f$ be convex.", "f(y)", r"\ge", TANGENT, rf"{TANGENT} + {GAP}"),
    ("Let $f$ be concave.", "f(y)", r"\le", TANGENT, rf"{TANGENT} - {GAP}"),
    (
        r"Suppose that $f \colon \mathbb{R}^n \to \mathbb{R}$ is \emph{$\mu$-strongly convex}.",
        "f(y)",
        r"\ge",
        rf"{TANGENT} + \frac{{\mu}}{{2}} {GAP}",
        rf"{TANGENT} + \mu {GAP}",
    ),
    (
        r"Let $f$ be convex and $L$-smooth, and let $0 < \eta \le 1/L$.",
        r"f(x - \eta \nabla f(x))",
        r"\le",
        r"f(x) - \frac{\eta}{2} \|\nabla f(x)\|^2",
        r"f(x) - \eta \|\nabla f(x)\|^2",
    ),
    (
        "For any $G$-Lipschitz function $f$,",
        r"\|\nabla f(x)\|^2 + 1",
        r"\le",
        "G^2 + 1",
        "G + 1",
    ),
    (
        r"Let $f$ be convex and $L$-smooth, and let $x^*$ be a minimiser of $f$.",
        r"\|x - \frac{1}{L} \nabla f(x) - x^*\|^2",
        r"\le",
        r"\|x - x^*\|^2 - \frac{1}{L^2} \|\nabla f(x)\|^2",
        r"\|x - x^*\|^2 - \frac{2}{L^2} \|\nabla f(x)\|^2",
    ),
    (
        r"Let $f$ be convex, and suppose that $\nabla f(z) = 0$.",
        r"\|x\| + f(z)",
        r"\le",
        r"\|x\| + f(x)",
        r"f(x)",
    ),
    (
        "Let $f$ be a convex function.",
        r"f\left(\frac{1}{T} \sum_{t=1}^T x_t\right)",
        r"\le",
        r"\frac{1}{T} \sum_{t=1}^T f(x_t)",
        r"\frac{1}{T^2} \sum_{t=1}^T f(x_t)",
    ),
    (
        VECTORS + "Let $A$ be positive semidefinite.",
        r"x^\top (A + I) x",
        r"\ge",
        r"\|x\|^2",
        r"2 \|x\|^2",
    ),
    (
        VECTORS + r"Suppose that $A \preceq L I$, so",
        r"x^\top A x",
        r"\le",
        r"L \|x\|^2",
        r"\|x\|^2",
    ),
    (
        VECTORS + "Let $A$ be symmetric.",
        r"x^\top A x",
        r"\le",
        r"\lambda_{\max}(A) \|x\|^2",
        r"\lambda_{\min}(A) \|x\|^2",
    ),
    (
        VECTORS + "Let $P$ be an orthogonal projection.",
        r"\|P x\|^2",
        r"\le",
        r"\|x\|^2",
        r"\|x\|^2 / 2",
    ),
    (
        VECTORS,
        r"\|A x\|^2",
        r"\ge",
        r"\lambda_{\min}(A^\top A) \|x\|^2",
        r"\lambda_{\max}(A^\top A) \|x\|^2",
    ),
    (VECTORS + "Let $P$ be an orthogonal projection.", r"P^\top P x", "=", "P x", "x"),
    (
        r"Let $U$ be an $n \times p$ orthogonal matrix.",
        r"U U^\top U U^\top y",
        "=",
        r"U U^\top y",
        "y",
    ),
    (VECTORS, r"\|A x - A y\|_2", r"\le", r"\|A\|_2 \|x - y\|_2", r"\|A\|_2^2 \|x - y\|_2"),
    (VECTORS, r"\|A B\|_F", r"\le", r"\|A\|_{\mathrm{op}} \|B\|_F", r"\|A\|_{\mathrm{op}} \|B\|_2"),
    (VECTORS, r"\|A\|^2", "=", r"\operatorname{tr}(A^\top A)", r"\operatorname{tr}(A)^2"),
    (VECTORS, r"x^\top y", r"\le", r"\|x\|_1 \|y\|_\infty", r"\|x\|_2 \|y\|_\infty"),
    (VECTORS, r"\|x + A y\|", r"\le", r"\|x\| + \|A y\|", r"\|x\| + \|y\|"),
    (VECTORS, r"x^\top A y", r"\le", r"\|x\| \|A y\|", r"\|x\| \|y\|"),
    (VECTORS, r"\|x\|_A^2", "=", r"x^\top A x", r"x^\top A^2 x"),
    (VECTORS, r"A A^+ A x", "=", "A x", "x"),
    (
        VECTORS,
        r"(A \otimes B)(x \otimes y)",
        "=",
        r"A x \otimes B y",
        r"B y \otimes A x",
    ),
    (
        VECTORS,
        r"\operatorname{vec}(A X B)",
        "=",
        r"(B^\top \otimes A) \operatorname{vec}(X)",
        r"(A \otimes B) \operatorname{vec}(X)",
    ),
    (VECTORS, r"(x + y) \odot x", "=", r"x \odot x + x \odot y", r"x \odot y"),
    (
        VECTORS,
        r"\begin{pmatrix} A & 0 \\ B & I \end{pmatrix} \begin{pmatrix} x \\ y \end{pmatrix}",
        "=",
        r"\begin{pmatrix} A x \\ B x + y \end{pmatrix}",
        r"\begin{pmatrix} A x \\ B y + x \end{pmatrix}",
    ),
    (VECTORS, r"\nabla^2_x \|A x - y\|^2", "=", r"2 A^\top A", r"2 A A^\top A"),
    (VECTORS, r"\frac{\partial (A B x)}{\partial x^\top}", "=", "A B", "B A B"),
    (VECTORS, r"\left[\frac{d}{dt} \|x + t y\|^2\right]_{t=0}", "=", r"2 x^\top y", r"x^\top x"),
    (
        VECTORS,
        r"d(x^\top A x)",
        "=",
        r"(dx)^\top A x + x^\top A \, dx",
        r"2 x^\top A \, dx",
    ),
    (
        VECTORS + "Let $r > 0$.",
        r"\sup_{\|x\|_2 \le r} \langle x, y \rangle",
        "=",
        r"r \|y\|_2",
        r"\|y\|_2",
    ),
    (
        "Let $D$ be a diagonal matrix.",
        r"z^\top (D^2 + I)^{-1} z",
        "=",
        r"\sum_{j=1}^p \frac{z_j^2}{d_j^2 + 1}",
        r"\sum_{j=1}^p \frac{z_j^2}{d_j + 1}",
    ),
    (
        r"\section{One} Let $\alpha$ be the step size. \section{Two}",
        r"\alpha (\|x\|^2 - \|y\|^2)",
        r"\le",
        r"\alpha \|x\|^2",
        r"\beta^2 + \alpha \|y\|^2",
    ),
    (
        r"Let $z_1, \ldots, z_n \overset{iid}{\sim} \mathcal{N}(\mathbf{0}_k, \sigma^2 I_k)$.",
        r"A \operatorname{Cov}(z_m) A^\top",
        "=",
        r"\sigma^2 A A^\top",
        r"\sigma^4 A A^\top + I",
    ),
    (VECTORS, r"\operatorname{tr}(A^{-1} A)", "=", "n", "n^2 + m"),
    (VECTORS + r"Suppose that $A x = \mathbf{0}_n$.", "A (x + y)", "=", "A y", "B y"),
    (
        "",
        r"\begin{cases} t & \text{if } t > 0 \\ 0 & \text{otherwise} \end{cases}",
        "=",
        r"\frac{t + |t|}{2}",
        "|t|",
    ),
]


@pytest.mark.parametrize(("words", "left", "relation", "right", "twin"), CASES)
def test_a_step_is_proved_and_its_twin_is_not(words, left, relation, right, twin):
    assert last(words + step(left, relation, right)).code == "proved"
    assert last(words + step(left, relation, twin)).verdict == "skipped"


@pytest.mark.parametrize(
    "words",
    [
        r"Let $f$ be an $L$-smooth function.",
        r"Assume that $\nabla f$ is $L$-Lipschitz.",
        r"Assume that the gradient of $f$ is Lipschitz continuous with constant $L > 0$.",
        r"Let $f$ be a differentiable function with an $L$-Lipschitz gradient.",
        r"Let $g$ and $f(x)$ be convex, $L$-smooth functions.",
        r"Assume that \begin{align*} &f(z) \text{ is } L\text{-smooth in } z. \end{align*} Then",
    ],
)
def test_smoothness_in_other_words_is_cited_with_its_line(words):
    assert last(f"\n{words}\n{DESCENT}").message == "proved, using f is L-smooth (line 2)"


@pytest.mark.parametrize(
    "words",
    [
        "",
        "Let $g$ be convex.",
        "Let $f$ be a non-convex function.",
        "Suppose that $f$ is not convex.",
        "Take any quasi-convex function $f$.",
        "We ask whether $f$ is convex.",
        "We say that $f$ is convex if its epigraph is.",
        "The domain of $f$ is convex.",
        "Suppose that $f(Ax)$ is convex.",
        "Let $f$ be convex. Now let $f$ be $L$-smooth.",
        r"\section{One} Let $f$ be convex. \section{Two}",
        theorem("Let $f$ be convex. Then all is well.", "Clear."),
    ],
)
def test_no_class_is_invented(words):
    assert last(words + ABOVE).verdict == "skipped"


def test_a_class_holds_in_the_proof_and_where_its_statement_is_cited():
    assumption = r"\begin{assumption}\label{a} Suppose that $f$ is convex. \end{assumption}"
    assert last(theorem("Let $f$ be convex. Then all is well.", ABOVE)).code == "proved"
    cited = theorem(r"Under Assumption~\ref{a}, we have it.", ABOVE)
    assert last(assumption + "Words. " * 2000 + cited).code == "proved"
    assert last(assumption + theorem("Let $n > 1$. Then it holds.", ABOVE)).verdict == "skipped"
    markdown = f"**Theorem.** Let $f$ be convex. Then it holds.\n\n**Proof.** $${ABOVE}$$"
    assert last(markdown, "markdown").code == "proved"


def test_a_reason_beside_a_step_is_a_premise():
    bound = step(r"2 \|x\|^2", r"\le", r"2 R^2 %s")
    assert last(bound % r"\tag{since $\|x\| \le R$}").code == "proved"
    assert last(bound % r"\tag{since $\|y\| \le R$}").verdict == "skipped"
    assert last(step("f(y)", r"\ge", TANGENT + r"\tag{by convexity}")).code == "proved"


def test_a_minimiser_under_a_constraint_is_no_stationary_point():
    stationary = step(r"\|\nabla f(x^*) + y\|^2", "=", r"\|y\|^2")
    words = r"Let $f$ be $L$-smooth, and let $x^*$ be a minimiser of $f$%s. "
    assert last(words % r" over $\mathbb{R}^n$" + stationary).code == "proved"
    assert last(words % " over $K$" + stationary).verdict == "skipped"


SUM = step(r"a^2 + b^2 + 2 c", r"\le", r"5 + 2 c")


@pytest.mark.parametrize(
    ("statement", "before", "is_proved"),
    [
        (r"Let $a^2 \le 1$ and $b^2 \le 4$. Then it holds.", "", True),
        (r"Let $a^2 \le 1$. Then it holds.", r"First, $b^2 \le 4$.", True),
        (r"Let $a^2 \le 1$. Then $b^2 \le 4$.", "", False),
        (r"Let $a^2 \le 1$. For all $b$, $b^2 \le 4$. There is more.", "", False),
        (r"Let $a^2 \le 1$ and show that $b^2 \le 4$. Use this.", "", False),
        (r"Let $a^2 \le 1$. Then it holds.", r"Base case $b = 1$. For the step,", False),
        (r"Let $a^2 \le 1$. Then it holds.", r"For $b = 1$ it is clear. Hence", False),
        (r"Let $a^2 \le 1$. Then it holds.", r"It suffices to show $b^2 \le 4$.", False),
        (r"Let $a^2 \le 1$. Then it holds.", r"Case $b^2 \le 4$. Clear. Case $c > 0$.", False),
        (r"Let $a^2 \le 1$ and $a^2 \ge 2$. Then it holds.", "", False),
    ],
)
def test_the_premises_of_a_proof(statement, before, is_proved):
    assert (last(theorem(statement, before + SUM)).code == "proved") == is_proved


def test_the_adjectives_of_another_theorem_do_not_hold():
    square = step(r"A^\top A", "=", "A^2")
    first = theorem("Let $A$ be a symmetric matrix. Then it holds.", square)
    assert last(first).code == "proved"
    assert last(first + theorem("Let $A$ be a matrix. Then it holds.", square)).code != "proved"
    assert last("Take a skew-symmetric matrix $A$." + square).code != "proved"


def test_conditional_means_under_hypotheses_in_words():
    words = (
        r"Let $X$, $Z$ and $\varepsilon$ be random variables, and $g$ a function. Assume that "
        r"$\mathbb{E}[\varepsilon \mid X] = 0$%s. Then it holds."
    )
    mean = step(r"\mathbb{E}[\varepsilon \, g(X, Z)]", "=", "0")
    independent = r", and that $Z$ and $(X, \varepsilon)$ are independent"
    assert last(theorem(words % independent, mean)).code == "proved"
    assert last(theorem(words % "", mean)).verdict == "skipped"


def test_a_superscript_that_counts_steps_is_an_index():
    update = r"Gradient descent sets $x^{k+1} = x^k - \eta \nabla f(x^k)$. "
    inner = step(r"\langle \nabla f(x^k), x^{k+1} - x^k \rangle", "=", r"-\eta \|\nabla f(x^k)\|^2")
    assert last(update + inner).code == "proved"


def test_a_count_of_vectors_is_no_vector():
    words = r"Let $A$ be a matrix, and $x$ and $y$ vectors. Take $n$ vectors. "
    assert last(words + step("n x^T A y", "=", "y^T A^T x n")).code == "proved"
    assert last(words + step("x y^T A", "=", "A x y^T")).code != "proved"


def test_a_function_named_p_is_no_density_where_nothing_is_random():
    proof = "Put $p(a, b) = a^2 - a b$. " + step("(a - b)^2", "=", "p(a, b) + p(b, a)")
    assert last(theorem("Let $a$ and $b$ be numbers. Then it holds.", proof)).code == "proved"
    assert last(theorem("Let $p$ be a density. Then it holds.", proof)).code != "proved"


def test_a_claim_is_a_premise_only_where_it_is_cited():
    claim = r"We claim that \[ b^2 \le 4 \tag{7} \] That is clear. "
    assert last(theorem(r"Let $a^2 \le 1$. Then it holds.", claim + SUM)).code != "proved"
    assert (
        last(theorem(r"Let $a^2 \le 1$. Then it holds.", f"{claim} By (7), {SUM}")).code == "proved"
    )


def test_the_case_of_equality_is_no_premise():
    bound = step(r"\|x - z\|_1", r"\le", r"\|x - y\|_1")
    text = bound + " with equality if and only if $y = z$."
    assert "proved" not in [claim.ruling.code for _, claim in check(text)]


def test_a_size_inside_a_maximum_over_its_matrix():
    total = r"\max_U \sum_{j=1}^m \|%s\|"
    words = r"Let $U \in \mathbb{R}^{m \times d}$. "
    assert last(words + step(total % "U x", "=", total % "u_j")).code == "unjustified"


@pytest.mark.parametrize(("adjective", "verdict"), [("nonnegative", "ok"), ("real", "skipped")])
def test_a_declared_sign_is_a_premise(adjective, verdict):
    statement = f"Let $a$ and $b$ be {adjective} numbers."
    proof = "Put $G(a, b) = a (a - b)^2$. " + step("G(a, b) + G(b, a)", r"\ge", "0")
    assert last(theorem(statement, proof)).verdict == verdict


@pytest.mark.parametrize(("rate", "is_proved"), [("2", True), ("3", False)])
def test_a_density_may_name_its_law(rate, is_proved):
    formula = rf"\frac{{\exp(-x^2/{rate})}}{{\sqrt{{2 \pi}}}}"
    text = step(r"p(x;\, \mathcal{N}(0, 1))", "=", formula)
    assert (check(text, "latex")[-1][1].ruling.verdict == "ok") == is_proved
