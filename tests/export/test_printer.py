"""Terms as LaTeX: textbook notation, and only one way to read it."""

from fractions import Fraction
from random import Random

import pytest

from symcheck.export.errors import ExportError
from symcheck.export.formats.mathml import mathml
from symcheck.export.notation import Notation
from symcheck.export.printer import latex
from symcheck.export.tex import appearance, tokens
from symcheck.terms import extrema, operators
from symcheck.terms.build import ONE, OO, TWO, ZERO, add, decimal, div, mul, neg, power, sub
from symcheck.terms.build import apply as ap
from symcheck.terms.build import bind as bd
from symcheck.terms.functions import FUNCTIONS
from symcheck.terms.law_table import SPELLINGS
from symcheck.terms.nodes import App, Bind, Num, Ref, Sym
from symcheck.terms.traverse import walk
from symcheck.values.evaluate import Undecided, Undefined, evaluate

a, b, h, n, j = Sym("a"), Sym("b"), Sym("h", "positive"), Sym("n", "size"), Sym("j", "integer")
x, f, z = Sym("x", lengths=(n,)), Sym("f", arity=1), Sym("z", is_random=True)
A, v, H = Sym("A", shape=(n, n)), Sym("v", shape=(n, ONE)), Sym("H", "space")
V, g = Sym("V", "subspace", (H, H)), Sym("g", shape=(H, ONE))
xj = ap("item", x, j)
total, small, big = bd("sum", j, xj, ONE, n), ap("lt", a, b), ap("gt", xj, ZERO)
star = Sym("a^*")
R = Ref("R", (a,), mul(a, b))
either = App("piecewise", (small, a, b))
EITHER = r"\begin{cases} a & \text{if } a < b \\ b & \text{otherwise} \end{cases}"
matrices = Bind("product", (j,), A, (ONE, n), A.shape)

PRINTED = [
    (ap("eq", a, either), f"a = {EITHER}"),
    (ap("le", either, a), rf"\left({EITHER}\right) \le a"),
    (App("piecewise", (small, a)), r"\begin{cases} a & \text{if } a < b \end{cases}"),
    (ap("inv", power(A, TWO)), "A^{-2}"),
    (add(either, a), rf"\left({EITHER}\right) + a"),
    (
        App("piecewise", (ap("gt", a, ONE), div(a, TWO), either)),
        r"\begin{cases} a/2 & \text{if } a > 1 \\ a & \text{else if } a < b \\ "
        r"b & \text{otherwise} \end{cases}",
    ),
    (ap("transpose", matrices), r"\biggl(\prod_{j=1}^{n} A\biggr)^{\top}"),
    (App("pow", (ap("transpose", A), neg(n)), A.shape), r"(A^{\top})^{-n}"),
    (sub(b, sub(a, b)), "b - (a - b)"),
    (add(add(a, b), a), "(a + b) + a"),
    (add(a, mul(neg(TWO), b)), "a + (-2 b)"),
    (neg(neg(a)), "-(-a)"),
    (mul(TWO, Num(3)), r"2 \cdot 3"),
    (mul(TWO, div(ONE, TWO)), r"2 \cdot \frac{1}{2}"),
    (mul(a, add(a, b)), r"a \cdot (a + b)"),
    (mul(a, neg(b)), r"a \cdot (-b)"),
    (mul(total, a), r"\biggl(\sum_{j=1}^{n} x_{j}\biggr) a"),
    (mul(mul(a, total), a), r"\biggl(a \sum_{j=1}^{n} x_{j}\biggr) a"),
    (bd("product", j, add(xj, a), ONE, n), r"\prod_{j=1}^{n} (x_{j} + a)"),
    (power(xj, TWO), "x_{j}^{2}"),
    (power(power(a, b), TWO), "(a^{b})^{2}"),
    (power(Sym("f^*"), TWO), "(f^{*})^{2}"),
    (power(Sym("j'"), TWO), "(j')^{2}"),
    (power(Sym(r"\Delta x"), TWO), r"(\Delta x)^{2}"),
    (power(Num(-2), TWO), "(-2)^{2}"),
    (power(a, mul(div(a, b), h)), "a^{(a/b) h}"),
    (power(n, div(mul(neg(TWO), a), add(a, b))), "n^{-2 a/(a + b)}"),
    (power(ap("log", n), TWO), r"\bigl(\log(n)\bigr)^{2}"),
    (power(ap("E", z), TWO), r"\bigl(\mathbb{E}[z]\bigr)^{2}"),
    (ap("E", power(z, TWO), z), r"\mathbb{E}[z^{2} \mid z]"),
    (mul(ap("var", z), ap("cov", z, z)), r"\operatorname{Var}(z) \operatorname{Cov}(z, z)"),
    (ap("factorial", mul(TWO, n)), "(2 n)!"),
    (mul(ap("pi"), decimal("0.11700")), r"\pi \cdot 0.11700"),
    (power(decimal("1.5e-3"), a), r"(1.5 \times 10^{-3})^{a}"),
    (Num(Fraction(1, 3)), r"\frac{1}{3}"),
    (ap("transpose", ap("inv", A)), r"(A^{-1})^{\top}"),
    (power(mul(ap("transpose", v), v), TWO), r"(v^{\top} v)^{2}"),
    (sub(ap("eigmax", A), ap("eigmin", A)), r"\lambda_{\max}(A) - \lambda_{\min}(A)"),
    (mul(ap("eigenvalue", A, TWO), ap("singular", A, ONE)), r"\lambda_{2}(A) \sigma_{1}(A)"),
    (power(ap("opnorm", ap("pinv", A)), TWO), r"\lVert A^{+} \rVert_{\mathrm{op}}^{2}"),
    (ap("rank", ap("inv", ap("sqrtm", A))), r"\operatorname{rank}\bigl((A^{1/2})^{-1}\bigr)"),
    (
        mul(ap("kron", mul(A, A), A), ap("vec", A)),
        r"\bigl((A A) \otimes A\bigr) \operatorname{vec}(A)",
    ),
    (ap("hadamard", A, add(A, A)), r"A \odot (A + A)"),
    (add(ap("tr", A), ap("det", A)), r"\operatorname{tr}(A) + \det(A)"),
    (add(ap("identity", n), ap("zeros", n, n)), r"I_{n} + \mathbf{0}_{n \times n}"),
    (ap("dot", v, ap("ones", n)), r"\langle v, \mathbf{1}_{n} \rangle"),
    (ap("norm2", v), r"\lVert v \rVert^{2}"),
    (ap("norm2", A), r"\lVert A \rVert_{\mathrm{F}}^{2}"),
    (ap("entry", A, j, ONE), "A_{j,1}"),
    (ap("entry", mul(A, v), j, ONE), "[A v]_{j}"),
    (ap("grid", ap("row", a, b)), r"\begin{pmatrix} a & b \end{pmatrix}"),
    (ap("member", ap("project", V, g), V), r"\operatorname{proj}_{V}(g) \in V"),
    (ap("indicator", small), r"\mathbf{1}\{a < b\}"),
    (bd("diag", j, xj, ONE, n), r"\operatorname{diag}(x_{j})_{j=1}^{n}"),
    (bd("column", j, xj, ONE, n), "(x_{j})_{j=1}^{n}"),
    (bd("integral", a, ap("call", f, a), ZERO, OO), r"\int_{0}^{\infty} f(a) \, \mathrm{d}a"),
    (bd("limit", h, h, ZERO), r"\lim_{h \to 0^{+}} h"),
    (bd("limit", n, n, OO), r"\lim_{n \to \infty,\, n \in \mathbb{Z}} n"),
    (bd("inf", h, add(h, a)), r"\inf_{h > 0} (h + a)"),
    (bd("argmin", h, h, a, b), r"\operatorname*{arg\,min}_{a < h < b} h"),
    (bd("grad", v, ap("norm2", v), v), r"\nabla_{v} \lVert v \rVert^{2}"),
    (bd("diff", a, R, TWO), "R'(2)"),
    (bd("diff", a, bd("diff", a, ap("call", f, a), a), b), "f''(b)"),
    (
        bd("diff", a, bd("diff", a, mul(a, b), a), a),
        r"\frac{\mathrm{d}^{2}}{\mathrm{d} a^{2}} (a b)",
    ),
    (
        bd("diff", a, bd("diff", b, mul(a, b), b), a),
        r"\frac{\mathrm{d}}{\mathrm{d} a} \frac{\mathrm{d}}{\mathrm{d} b} (a b)",
    ),
    (
        bd("diff", star, bd("diff", star, mul(star, b), star), star),
        r"\frac{\mathrm{d}^{2}}{\mathrm{d} (a^{*})^{2}} (a^{*} b)",
    ),
    (bd("diff", b, R, b), r"\frac{\mathrm{d}}{\mathrm{d} b} R(a)"),
    (
        bd("diff", a, Ref("R", (a,), mul(a, a), 0, frozenset({a})), a),
        r"\frac{\mathrm{d}}{\mathrm{d} a} R(a)",
    ),
    (
        bd("diff", a, mul(a, b), ONE),
        r"\biggl[\frac{\mathrm{d}}{\mathrm{d} a} (a b)\biggr]_{a = 1}",
    ),
    (bd("diff", x, R, x, j), r"\frac{\partial}{\partial x_{j}} R(a)"),
    (Ref("q_{#1}(#2)", (add(a, b), h), a), "q_{a + b}(h)"),
    (Ref("#1^*", (add(a, b),), a), "{(a + b)}^*"),
    (Ref("r", (j, a), a, 1), "r_{j}(a)"),
    (bd("forall", j, big, ONE, n), r"x_{j} > 0 \quad \text{for }j = 1, \ldots, n"),
    (bd("forall", j, big, ONE, OO), r"x_{j} > 0 \quad \text{for all integers }j \ge 1"),
    (
        bd("forall", j, ap("implies", big, small), ONE, n),
        r"\text{for }j = 1, \ldots, n\text{:} \quad a < b \quad \text{whenever }x_{j} > 0",
    ),
    (
        ap("implies", bd("forall", j, big, ONE, n), small),
        r"a < b \quad \text{whenever }(x_{j} > 0\text{ for }j = 1, \ldots, n)",
    ),
    (bd("forall", v, ap("ne", v, v)), r"v \ne v \quad \text{for all }v \in \mathbb{R}^{n}"),
    (
        ap("and", ap("or", small, small), ap("not", small)),
        r"(a < b \quad \text{or} \quad a < b) \quad \text{and} \quad \text{not }(a < b)",
    ),
    (bd("grad", v, ap("call", f, v), neg(v)), r"\nabla f(-v)"),
    (bd("hessian", v, ap("norm2", v), v), r"\nabla^{2}_{v} \lVert v \rVert^{2}"),
    (ap("item", Sym("y", lengths=(n,), offsets=(-1,)), add(j, ONE)), "y_{j}"),
    (bd("convex", h, h), r"h\text{ is convex in }h > 0"),
    (bd("strongly_convex", h, h, a), r"h\text{ is }a\text{-strongly convex in }h > 0"),
    (bd("lipschitz", h, h, add(a, b)), r"h\text{ is }(a + b)\text{-Lipschitz in }h > 0"),
    (bd("lipschitz_gradient", h, h, a), r"h\text{ is }a\text{-smooth in }h > 0"),
    (bd("differentiable", h, h), r"h\text{ is continuously differentiable in }h > 0"),
    (bd("twice_differentiable", h, h), r"h\text{ is twice continuously differentiable in }h > 0"),
    (bd("minimiser", h, h, a), r"a\text{ minimises }h\text{ over }h > 0"),
    (
        bd("order", n, ap("lesssim", n, mul(b, a))),
        r"n \lesssim b a \quad \text{for large integers }n\text{ (constants may depend on }a, b"
        r"\text{)}",
    ),
    (
        bd("order", h, ap("asymp", h, h)),
        r"h \asymp h \quad \text{for large }h\text{ (absolute constants)}",
    ),
    (ap("defined", bd("sum", j, a, ONE, OO)), r"\sum_{j=1}^{\infty} a\text{ converges}"),
    (extrema.minimum(j, a, ONE, n), r"\min_{1 \le j \le n} a"),
    (add(a, extrema.supremum(h, h)), r"a + \sup_{h > 0} h"),
    (extrema.supremum(h, h, ap("le", h, a)), r"\sup_{h > 0 \,:\, h \le a} h"),
    (
        extrema.infinite_limit(ap("eq", bd("limit", a, a, neg(OO)), neg(OO))),
        r"\lim_{a \to -\infty} a = -\infty",
    ),
    (bd("maximum", j, a, ONE, n), r"\max_{1 \le j \le n} a"),
    (ap("independent", x), r"x_{1}, \ldots, x_{n}\text{ are mutually independent}"),
    (ap("independent", v), r"\text{the entries of }v\text{ are mutually independent}"),
    (ap("independent", z, ap("group", a, b)), r"z\text{ and }(a, b)\text{ are independent}"),
    (
        ap("distributed", z, ap("Normal_sd", a, b), z),
        r"z \mid z \sim \mathcal{N}(a, b^{2})",
    ),
    (ap("subgaussian", z, h), r"z\text{ is sub-Gaussian with variance proxy }h"),
    (ap("independent_given", z, a, b), r"z\text{ and }a\text{ are independent given }b"),
    (
        ap("E", z, ap("past", Sym("w", lengths=(n,), is_random=True), j)),
        r"\mathbb{E}[z \mid w_{1}, \ldots, w_{j - 1}]",
    ),
    (ap("iid", x), r"x_{1}, \ldots, x_{n}\text{ are i.i.d.}"),
    (ap("normal", z, v), r"z\text{ and }v\text{ are jointly Gaussian}"),
    (ap("invertible", A), r"A\text{ is invertible}"),
    (ap("psd", A), r"A\text{ is symmetric positive semidefinite}"),
    (ap("pd", A), r"A\text{ is symmetric positive definite}"),
    (ap("psd", sub(A, mul(a, A))), r"A \succeq a A"),
    (ap("pd", add(A, A, neg(add(A, A)))), r"A + A \succ A + A"),
    (ap("psd", add(A, neg(A), neg(A))), r"A - A - A\text{ is symmetric positive semidefinite}"),
    (ap("rounds", a, decimal("-0.0040")), r"a \approx -0.0040"),
    (ap("eq", a, b), "a = b"),
    (ap("le", a, b), r"a \le b"),
    (ap("ge", a, b), r"a \ge b"),
]


@pytest.mark.parametrize(("term", "expected"), PRINTED, ids=[text for _, text in PRINTED])
def test_prints_as_a_textbook_would(term, expected):
    assert latex(term) == expected
    assert "\\" not in mathml(expected)


def test_the_table_has_every_operator():
    parts = walk(*(term for term, _ in PRINTED))
    used = {part.op for part in parts if isinstance(part, App | Bind)}
    unwritten = {*operators.SIDE_CONDITIONS, *operators.SIDE_BINDERS, "where_defined"}
    assert {*operators.OPERATORS, *operators.BINDERS} - {*FUNCTIONS, *SPELLINGS} - unwritten <= used


def test_scalar_functions_all_look_different():
    functions = {name: function.arity for name, function in FUNCTIONS.items()}
    printed = {latex(ap(op, *(a, b, a)[: arity or 2])) for op, arity in functions.items()}
    assert len(printed) == len(functions)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sigma", r"\sigma"),
        ("σ", r"\sigma"),
        ("lambda_", r"\lambda"),
        ("lam", r"\mathrm{lam}"),
        ("theta_1", r"\theta_{1}"),
        ("x12", "x_{12}"),
        ("xbar", r"\bar{x}"),
        ("beta_hat", r"\hat{\beta}"),
        ("beta_min", r"\beta_{\mathrm{min}}"),
        ("alpha_star", r"\alpha_{*}"),
        (r"\hat\beta_\lambda", r"\hat\beta_{\lambda}"),
        ("s^2_0", "s_{0}^{2}"),
        ("f^*'", r"f^{*\prime}"),
    ],
)
def test_names(name, expected):
    assert latex(Sym(name)) == expected


def test_an_index_joins_the_scripts_that_a_name_has():
    assert latex(ap("item", Sym("s_0^2", lengths=(n,)), j)) == "s_{0,j}^{2}"


@pytest.mark.parametrize(
    "name", [r"\input{x}", "^^5cinput", "x^", "{x", "x^a^b", r"\hat", "x_{#1}", "\beta", "中", "_"]
)
def test_a_name_that_cannot_be_set_is_refused(name):
    with pytest.raises(ExportError):
        latex(Sym(name))


def test_notation():
    term = ap("E", mul(a, ap("transpose", A), v))
    chosen = Notation("prime", "roman", "bold", {"a": r"\kappa"})
    assert latex(term, chosen) == r"\operatorname{E}[\kappa {\boldsymbol{A}}' {\boldsymbol{v}}]"
    assert latex(term, Notation("T", vectors="arrow")) == r"\mathbb{E}[a A^{\mathsf{T}} {\vec{v}}]"


class Reader:
    """Reads arithmetic by the usual conventions, with no knowledge of the printer."""

    def __init__(self, text):
        self.rest = [t for t in tokens(text) if t not in (" ", r"\,") and not t.startswith(r"\big")]

    def takes(self, *wanted):
        return self.rest.pop(0) if self.rest and self.rest[0] in wanted else None

    def until(self, closer):
        inside = self.sum()
        assert self.takes(closer)
        return inside

    def sum(self):
        terms = [neg(self.product()) if self.takes("-") else self.product()]
        while sign := self.takes("+", "-"):
            terms.append(self.product() if sign == "+" else neg(self.product()))
        return add(*terms)

    def product(self):
        factors = [self.factor()]
        while self.rest and self.rest[0] not in ("+", "-", ")", "}", r"\rvert"):
            if self.takes("/"):  # the reading least kind to the printer: a/bc is a/(bc)
                return div(mul(*factors), self.product())
            self.takes(r"\cdot")
            factors.append(self.factor())
        return mul(*factors)

    def factor(self):
        base = self.atom()
        return power(base, self.atom()) if self.takes("^") else base

    def atom(self):
        token = self.rest.pop(0)
        if token in "({":
            return self.until(")" if token == "(" else "}")
        if token == r"\lvert":
            return ap("abs", self.until(r"\rvert"))
        if token == r"\frac":
            return div(self.atom(), self.atom())
        if token == r"\sum":
            assert "".join(self.rest[:10]) == "_{j=1}^{2}"
            del self.rest[:10]
            return bd("sum", j, self.product(), ONE, TWO)
        while token.isdigit() and (digit := self.takes(*"0123456789")):
            token += digit
        return Num(int(token)) if token.isdigit() else {"a": a, "b": b, "j": j}[token]


def arithmetic(random, depth):
    if depth == 0 or random.random() < 0.15:
        return random.choice([a, b, j, TWO, Num(3), Num(-2), Num(Fraction(2, 3))])
    first, second, third = (arithmetic(random, depth - 1) for _ in range(3))
    return random.choice(
        [
            *(add(first, second), sub(first, second), neg(first), ap("abs", first)),
            *(mul(first, second), mul(first, second, third), div(first, second)),
            *(power(first, TWO), power(first, j), bd("sum", j, first, ONE, TWO)),
        ]
    )


@pytest.mark.parametrize("line_width", [32, 0], ids=["fractions", "slashes"])
def test_what_is_printed_reads_back_with_the_same_value(line_width):
    random, values, compared = Random(0), {a: Fraction(5, 7), b: Fraction(-11, 3), j: 3}, 0
    for _ in range(500):
        term = arithmetic(random, 3)
        try:
            expected = evaluate(term, values)
        except (Undefined, Undecided):
            continue
        text = latex(term, Notation(line_width=line_width))
        assert evaluate(Reader(text + ")").until(")"), values) == expected, text
        compared += 1
    assert compared > 400


def test_appearance_ignores_only_what_cannot_be_seen():
    assert appearance(r"\hat\beta_j \, x") == appearance(r"\hat{\beta}_{j} x")
    assert appearance("x_{j+1}") != appearance("x_{j}+1")


@pytest.mark.parametrize("sign", [r"\succeq", r"\succ", r"\preceq", r"\otimes"])
def test_a_sign_is_spaced_as_an_operator_in_a_browser(sign):
    assert mathml(f"A {sign} B").count("<mo") == 1
