"""What Python or SymPy would work out by itself keeps its mathematical meaning, or is refused."""

import pytest
import sympy

from tests.authoring.support import refusal, written

BEFORE = """
r, s = symbols("r s", integer=True)
def entrywise(entry): return FunctionMatrix(m, m, Lambda((r, s), entry))
same = KroneckerDelta(r, s)
hollow, correlated = entrywise(c * (1 - same)), entrywise(a ** (1 - same))
grown, scaled = entrywise(exp(same)), entrywise(c * same)
inverse, J = A**-1, ImmutableMatrix([[1, 1], [1, 1]])
tenth, apart, small = 0.1, [1.0, 1e-20], [1e-200, 1e-200]
def unmarked(value): return sympy.Abs(value)
@definition
def allowed(k): return k in (0, 1) or k > 5
"""


def verdict(body):
    return written(body, BEFORE).verdict


@pytest.mark.parametrize(
    "body",
    [
        "assume(q in (1, 2) or q == 3); show(q == 3)",
        "assume(q in (k for k in (1, 2)) or q == 3); show(q == 3)",
        "assume(q in reversed((1, 2)) or q == 3); show(q == 3)",
        "assume(q in range(3) or q > 5); show(q > 5)",
        "assume(x + 1 in {0, 1} or x > 5); show(x > 5)",
        "assume(0 in [x, y] or x > 5); show(x > 5)",
        "assume(0 in {1: x}.values() or x > 5); show(x > 5)",
        "assume(allowed(q)); show(q > 5)",
        "assume((x, y) == (0, 0) or x > 0); show(x > 0)",
        "assume((x, y) in [(0, 0), (1, 1)] or x > 5); show(x > 5)",
        "assume({x, y} <= {0, 1} or x > 5); show(x > 5)",
        "show([x, y] != [y, x] and a > 0)",
        "show(x not in (0, 1) and a > 0)",
        "show(Piecewise((1, q in (0, 1)), (0, True)) == 0)",
        "show(x * (1 if 0.5 in {1 / 2} else 0) == 0)",
    ],
)
def test_values_in_a_collection_are_not_told_apart_by_name(body):
    assert "Python cannot compare" in refusal(body, BEFORE)


@pytest.mark.parametrize(
    "body",
    [
        "show(x * (1 if q else 0) == x)",
        "show((q or 1) == q)",
        "show(x and a > 0)",
        "show((k := q) and a > 0)",
        "assume(not q or q > 5); show(q > 5)",
        "show(sum(x for k in [q] if k) == x)",
        "if q: show(a > 0)",
        "while q: break; show(a > 0)",
        "assume(not bool(q) or x == 3); show(x == 3)",
    ],
)
def test_a_symbol_is_neither_true_nor_false(body):
    assert "Python cannot branch" in refusal(body, BEFORE)


@pytest.mark.parametrize(
    "test",
    [
        "2 in (1, 2) and 3 not in range(3) and 'a' in 'cab'",
        "2 in map(int, '12') and 3 not in reversed((1, 2)) and bool(2) and not bool(0)",
        "x in (x, y) and (x, 1) == (x, 1) and A.shape == (m, m)",
        "(x, 1) != (y, 2) and [x] != [] and x not in ('a', None)",
        "x not in {y: 1} and x is not y and x is not None",
        "1 / 2 not in range(3) and 0.5 not in (0.25, 1) and 4 / 2 in range(3)",
        "pow(2, 10) == 1024 and pow(2, 10, 1000) == 24 and divmod(7, 2) == (3, 1)",
    ],
)
def test_what_no_value_of_a_symbol_changes_is_answered(test):
    assert verdict(f"holds = {test}; show(x * (1 if holds else 0) == x)") == "proved"


@pytest.mark.parametrize(
    ("left", "false", "true"),
    [
        ("pow(2, -2000)", "== 0", "> 0"),
        ("pow(tenth, 400)", "== 0", "> 0"),
        ("sum(apart)", "== 1", "> 1"),
        ("math.prod(small)", "== 0", "> 0"),
        ("divmod(1, tenth)[0]", "== 9", "== 10"),
        ("hollow[1, m]", "== 0", "== c"),
        ("correlated[1, m]", "== 0", "== a"),
        ("grown[1, m]", "== 0", "== 1"),
        ("scaled[1, m]", "== c", "== 0"),
        ("inverse * A", "== A", "== I(m)"),
    ],
)
def test_a_value_from_python_or_sympy_is_kept(left, false, true):
    given = "assume(m > 1, invertible(A))"
    assert verdict(f"{given}; show({left} {false})") == "refuted"
    assert verdict(f"{given}; show({left} {true})") == "proved"


def test_a_product_of_matrices_is_not_taken_entry_by_entry():
    assert "no counterpart" in refusal("show(unmarked(tr(Product(J, (r, 1, 2)))) == 2)", BEFORE)
    square = written("show(J * J == Product(J, (r, 1, 2)))", BEFORE)
    with pytest.raises(ValueError, match="no counterpart"):
        _ = square.result
    total = written("show(2 * J == Sum(J, (r, 1, 2)))", BEFORE).result
    assert total.as_explicit().doit() == 2 * sympy.ones(2)


def test_a_matrix_by_cases_stays_a_matrix_in_sympy():
    cases = "Piecewise((J, c > 0), (2 * J, True))"
    total = written(f"show({cases} * J + {cases} * J == 2 * {cases} * J)", BEFORE).result
    (c,) = total.free_symbols
    assert total.as_explicit().subs(c, -1).doit() == 8 * sympy.ones(2)
