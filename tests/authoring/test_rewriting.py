"""A theorem's body is recorded as written, and its ordinary Python still works."""

import linecache
import math
from fractions import Fraction

import pytest
import sympy
from sympy import Abs, Eq, Matrix, Rational, Sum, oo, sqrt

import symcheck as sc
from symcheck import assume, definition, let, matrix, real, show, size, theorem
from symcheck.terms.nodes import Num
from symcheck.terms.traverse import walk
from symcheck.values.evaluate import holds

x, y, n, j = real("x"), real("y"), size("n"), sc.index("j")
A = matrix("A", n, n)


def statements(result):
    assert result.derivation.fault is None
    return [link.statement for step in result.derivation.steps for link in step.links]


def written(result):
    return list(map(str, statements(result)))


def test_nothing_is_simplified_or_reordered():
    @theorem
    def kept():
        show(x / x == y + x - y)
        show(Eq((A.T * A).I * A.T * A, A**-1 @ A))
        show(sqrt(4) == Abs(-2))
        show(Sum(j, (j, 5, 2)) == -2 * x / y)

    assert written(kept) == [
        "x/x = y + x - y",
        "inv(A.T*A)*A.T*A = inv(A)*A",
        "sqrt(4) = Abs(-2)",
        "Sum(j, (j, 5, 2)) = -2*x/y",
    ]


def test_each_link_of_a_chain_has_its_line():
    @theorem
    def chain():
        show(
            x
            == y
            <= x + 1
        )  # fmt: skip

    (step,) = chain.derivation.steps
    assert written(chain) == ["x = y", "y ≤ x + 1"]
    assert [link.place.line - chain.place.line for link in step.links] == [3, 4]


def test_numbers_are_exact_and_keep_their_digits():
    @theorem
    def numbers():
        show(0.1 + 0.2 == 0.30)
        show(1 / 3 == sc.rounded(0.33300))
        show(-1 / 2500 == sc.rounded(-0.00040))
        show(2 + 2 == 5)
        show(Rational(1, 3) * 2**-2 == 1_0.0e-1 / 12)

    assert written(numbers) == [
        "0.1 + 0.2 = 0.30",
        "1/3 ≈ 0.33300",
        "-1/2500 ≈ -0.00040",
        "2 + 2 = 5",
        "1/3*2**(-2) = 10.0e-1/12",
    ]
    assert list(map(holds, statements(numbers))) == [True, False, True, False, True]
    assert statements(numbers)[2].args[1] == Num(Fraction(-4, 10000), "-0.00040")


def test_a_huge_power_is_not_computed():
    @theorem
    def huge():
        show(10**10**10 > 1)

    assert written(huge) == ["10**(10**10) > 1"]


def test_ordinary_python_still_works():
    seen = {}

    @theorem
    def plain():
        total, names, counts = 0, ["a"], {"k": 1}
        for k in range(3 + 1):
            if k == 2 or (k > 2 and not names):
                names += ["b" * k + f"{0.5:.2f}"]
            elif 0 < k < 2:
                continue
            counts["k"] += k % 2
            total += x**k
        match len(names):
            case 2:
                seen["matched"] = names[-1:]
        seen.update(counts, flag=len(names) == 2, top=max(1 + 1, 7 // 2), half=float(1 / 2))
        seen["small"] = [a for a in (0.1, 0.3) if a < 0.2]
        show(total == sum(x**k for k in (0, 2, 3) if k != 1))

    assert written(plain) == ["0 + x**0 + x**2 + x**3 = x**0 + x**2 + x**3"]
    assert seen.pop("flag") is True
    assert str(seen.pop("small")) == "[0.1]"
    assert seen == {"matched": ["bb0.50"], "k": 2, "top": 3, "half": 0.5}


def test_connectives_join_statements():
    @theorem
    def logic():
        show((x > 0 and y > 0) or not x < y)
        show((x > 0) & (y > 0) | ~(x < y))

    first, second = statements(logic)
    assert first == second
    assert str(first) == "(x > 0 and y > 0) or not(x < y)"


def test_sympys_own_objects_build_terms():
    @theorem
    def native():
        k, t = sympy.symbols("k t")
        B, v = sympy.MatrixSymbol("B", k, k), sympy.IndexedBase("v")
        f = sympy.Function("f")
        show(sympy.Trace(B.inv() * sympy.Identity(k)) == v[1] + f(t, 2))
        show(sympy.integrate(t, (t, 0, 1)) == sympy.limit(sympy.diff(t**2, t, 2), t, oo))
        show(Matrix([[1, t], [0, 1]])[1, 2] == sympy.Max(t, sympy.S(1) / 2))
        show(math.sqrt(2) ** 2 == sympy.log(4, 2) * sympy.E**t)

    assert written(native) == [
        "tr(inv(B)*I(k)) = v[1] + f(t, 2)",
        "Integral(t, (t, 0, 1)) = limit(diff(diff(t**2, t), t), t, oo)",
        "[[1, t], [0, 1]][1, 2] = max(t, 1/2)",
        "sqrt(2)**2 = log(4)/log(2)*exp(t)",
    ]
    domains = {symbol.name: symbol.domain for symbol in statements(native)[0].free}
    assert (domains["k"], domains["t"]) == ("size", "real")


def test_subs_captures_no_index():
    @theorem
    def capture():
        t, i = real("t", n), sc.index("i", n)
        show(Sum(x * t[i], (i, 1, n)).subs(x, t[i]) == 0)

    assert written(capture) == ["Sum(t[i]*t[i'], (i', 1, n)) = 0"]


@definition
def ratio(a, times=1):
    return a / a if times == 1 else ratio(a, times - 1) * ratio(a)


def test_a_definition_is_kept_and_a_plain_helper_means_what_it_prints():
    def plain(a):
        return a / a

    @theorem
    def helpers():
        show(ratio(x, 2) == plain(x))

    assert written(helpers) == ["x/x*(x/x) = 1"]


def test_a_body_is_run_late_but_sees_names_as_they_were():
    runs, made = [], []
    for power in (1, 2):

        @theorem
        def each():
            runs.append(power)  # noqa: B023
            show(x**power >= 0)  # noqa: B023

        made.append(each)
    assert runs == []
    assert [written(result) for result in made] == [["x**1 ≥ 0"], ["x**2 ≥ 0"]]


def test_a_notebook_cell_is_read_from_the_line_cache(monkeypatch):
    cell = "@theorem\ndef cell():\n    show('é' and 1/3 < 0.50)\n"
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, cell.splitlines(True), "<cell>"))
    names = {"theorem": theorem, "show": show}
    exec(compile(cell, "<cell>", "exec"), names)
    assert written(names["cell"]) == ["1/3 < 0.50"]


def test_a_function_without_source_is_a_fault():
    names = {"theorem": theorem}
    exec("@theorem\ndef lost(): pass", names)
    assert "source of lost cannot be read" in names["lost"].derivation.fault.message


def test_sympys_signs_become_hypotheses():
    @theorem
    def signs():
        a, k = sympy.Symbol("a", negative=True), sympy.Symbol("k", integer=True, nonnegative=True)
        show(a < k)

    assert list(map(str, signs.derivation.hypotheses)) == ["a < 0", "k ≥ 0"]


def test_a_long_sum_is_wide_rather_than_deep():
    @theorem
    def long():
        total = x
        for k in range(300):
            total = total + k
        assume(y == let("c", 3))
        show(total > 0)

    assert max(term.depth for term in walk(*statements(long))) == 3


def test_vocabulary_mixes_with_sympy_outside_a_theorem():
    v = matrix("v", n, 1)
    assert str(A @ sc.inv(A.T @ A) @ v) == "A*inv(A.T*A)*v"
    assert str(x + sc.tr(A)) == "x + tr(A)"
    assert sqrt(sc.norm2(v)) == sqrt(sympy.Trace(v.T * v))
    with pytest.raises(ValueError, match="belongs inside"):
        show(sc.tr(A) > 0)


def test_a_leading_bracket_in_a_sum_is_kept():
    @theorem
    def regrouped():
        u, v = real("u"), real("v")
        show((u - v) + (v - 1) == u - v + v - 1)

    bracketed, flat = regrouped.derivation.steps[0].links[0].statement.args
    assert [str(part) for part in bracketed.args] == ["u - v", "v - 1"]
    assert len(flat.args) == 4
