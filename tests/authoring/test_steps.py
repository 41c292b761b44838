"""Hypotheses, names, models, instances and results."""

import pytest
import sympy
from sympy import Sum

import symcheck as sc
from symcheck import assume, conclude, index, let, model, real, show, size, theorem, use
from symcheck.terms.derivation import Example, Let, Use
from symcheck.terms.traverse import Lambda

m, x, alpha = size("m"), real("x"), sc.positive(r"\alpha")
j, t = index("j", m), real("t", m)


def items(result, kind):
    assert result.derivation.fault is None
    return [item for item in result.derivation.items if isinstance(item, kind)]


def texts(terms):
    return list(map(str, terms))


def sides(result):
    assert result.derivation.fault is None
    return result.derivation.steps[-1].links[0].statement.args


def test_declarations_are_sympy_symbols():
    assert size("n") == sympy.Symbol("n", integer=True, positive=True)
    assert sc.matrix("A", m, 2) == sympy.MatrixSymbol("A", m, 2)
    assert isinstance(j, sympy.Symbol)
    assert isinstance(t, sympy.IndexedBase)
    assert sc.random(x) != x


def test_free_indices_run_over_their_ranges_outermost_first():
    @theorem
    def ranges():
        i = index("i", 0, j - 1)
        assume(0 < t[j] < 1)
        show(i >= 0, when=t[1] > 0)

    assert texts(ranges.derivation.hypotheses) == ["0 < t[j] for j = 1..m", "t[j] < 1 for j = 1..m"]
    (step,) = ranges.derivation.steps
    scoped = step.scoped(step.links[0].statement)
    assert str(scoped) == "t[1] > 0 implies i ≥ 0 for i = 0..j - 1 for j = 1..m"


def test_a_function_is_shown_as_it_is_used_and_captures_nothing():
    @theorem
    def functions():
        r = let("r", lambda j, alpha: t[j] * alpha)
        total = let("S", lambda a: Sum(a * t[j], (j, 1, m)))
        show(r[j].prime(2) == total(t[j]))

    r, total = items(functions, Let)
    assert texts((r.name, total.name)) == ["r[j](alpha)", "S(a)"]
    assert [span.index.name for span in r.spans] == ["j"]
    assert {symbol.name for symbol in r.name.captures} == {"t"}
    slope, applied = sides(functions)
    assert str(slope) == "diff(r[j](alpha), alpha, at=2)"
    assert str(applied.body) == "Sum(t[j]*t[j'], (j', 1, m))"


def test_a_parameter_is_not_the_outer_symbol_of_its_name():
    @theorem
    def shadow():
        outer = x
        f = let("f", lambda x: sc.diff(x**2, x) + outer)
        show(f(3) == 0)

    assert str(items(shadow, Let)[0].name) == "f(x')"
    assert str(sides(shadow)[0].body) == "diff(x'**2, x', at=3) + x"


@model
def sample():
    """A positive sample."""
    assume(t[j] > 0)
    total = let("T", Sum(t[j], (j, 1, m)))  # noqa: F841


def test_a_model_is_replayed_once_and_gives_back_its_names():
    @theorem
    def modelled():
        sample()
        show(sample().total > 0)

    assert [item.model for item in modelled.derivation.items[:-1]] == ["A positive sample"] * 2
    assert str(sides(modelled)[0]) == "T"


def test_the_last_step_concludes_unless_another_does():
    @theorem(kind="lemma")
    def implicit():
        """A title.

        Some prose.
        """
        show(x == x)
        sc.admit(x > 0, cite="A book")

    @theorem
    def explicit():
        conclude(x == x, by=[sc.cases(x < 0, x >= 0), sc.lemma("jensen", lambda u: u**2)])
        show(x == x, by=sc.induction(m))

    read = implicit.derivation
    assert (read.kind, read.title, read.prose) == ("lemma", "A title", "Some prose.")
    assert [(s.is_conclusion, s.admitted) for s in read.steps] == [(False, None), (True, "A book")]
    first, second = explicit.derivation.steps
    assert (first.is_conclusion, second.is_conclusion) == (True, False)
    assert [hint.kind for hint in first.hints + second.hints] == ["cases", "lemma", "induction"]
    assert isinstance(first.hints[1].args[0], Lambda)


def test_an_instance_fixes_values_and_sizes():
    @theorem
    def worked():
        sc.instance({t: [1, 0.250], sc.matrix("X", m, size("p")): [[1], [2]]})
        sc.example({x: -1 / 2})
        show(x < 0)

    expected = ["m = 2", "p = 1", "t[1] = 1", "t[2] = 0.250", "X = [[1], [2]]"]
    assert texts(worked.derivation.hypotheses) == expected
    assert all(item.is_value for item in worked.derivation.items[:5])
    assert texts(items(worked, Example)[0].values) == ["x = -1/2"]


def test_use_maps_symbols_by_object_by_name_and_by_namesake():
    @theorem
    def general():
        show(alpha * t[1] ** 2 + x**2 >= 0)

    @theorem
    def special():
        use(general, {t: lambda j: 2 * j, "alpha": 3})
        show(sc.positive("x") > 0)

    (used,) = items(special, Use)
    mapping = {symbol.name: value for symbol, value in used.mapping}
    assert used.theorem is general.derivation
    assert (str(mapping["t"].body), str(mapping[r"\alpha"])) == ("2*j", "3")
    assert mapping["x"].domain == "positive"


def test_a_rate_varies_its_parameter_over_positive_reals():
    @theorem
    def rated():
        k = size("k")
        show(sc.rate(1 / k + k / m, k, m, m ** (-1 / 2)))

    order = rated.derivation.steps[0].links[0].statement
    assert (order.op, order.body.op) == ("order", "asymp")
    assert order.body.args[0].variables[0].domain == "positive"


def test_a_formula_made_elsewhere_keeps_its_index_range():
    outside = sc.delta(j, 1)

    @theorem
    def inside():
        assume(outside >= 0)
        show(x == x)

    assert texts(inside.derivation.hypotheses) == ["delta(j, 1) ≥ 0 for j = 1..m"]


def test_a_proved_result_comes_back_in_the_authors_symbols():
    a = sympy.Symbol("a")

    @theorem
    def square():
        show((a + 1) * (a - 1) == a**2 - 1, name="difference")
        show((a + 1) ** 2 == a**2 + 2 * a + 1)

    assert square.verdict == "proved"
    assert (square["difference"], square.result) == (a**2 - 1, a**2 + 2 * a + 1)
    assert square.symbols == {"a": a}
    with pytest.raises(KeyError, match="difference"):
        square["other"]


def test_an_unproved_result_is_withheld():
    @theorem
    def false():
        show((x + 1) ** 2 == x**2 + 1)

    with pytest.raises(sc.NotProved, match=r"false is (refuted|open).*test_steps.py:\d+"):
        _ = false.result


def test_a_notebook_shows_a_theorem_with_its_failing_step():
    @theorem
    def false():
        show(x + 1 == x)

    page = false._repr_html_()
    assert f"test_steps.py:{false.place.line + 1}" in page
    assert "<math" in page
