"""The exported module: it stands alone, never varies, and agrees with `lambdify`."""

from __future__ import annotations

import ast
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import pytest
from numpy.testing import assert_allclose

from symcheck import conclude, lambdify, positive, theorem
from symcheck.numeric import runtime
from symcheck.numeric.layout import tidied
from symcheck.numeric.module import module_source


@pytest.fixture(scope="module")
def source(theorems):
    return module_source(each.derivation for each in theorems.values())


def imported(source, monkeypatch):
    module = ModuleType("formulas")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(source, vars(module))
    return module


@theorem
def doubling():
    """Doubling."""
    a = positive("a")
    conclude(a + a == 2 * a)


def test_needs_only_numpy_and_scipy(source):
    imports = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Import | ast.ImportFrom)]
    packages = {ast.unparse(node).split()[1].split(".")[0] for node in imports}
    assert packages - sys.stdlib_module_names == {"numpy", "scipy"}


def test_functions_compute_and_check(source, theorems, monkeypatch, rng):
    formulas = imported(source, monkeypatch)
    risk = formulas.risk_decomposition_risk(
        lambda_=[1, 0.25], theta=[1, 0.25], s=[0.2, 0.2], alpha=0.184
    )
    assert risk == pytest.approx(0.11701, abs=5e-6)
    assert_allclose(formulas.filtered_mean(lambda_=[1, 3], theta=[2, 4], alpha=1), [1, 3])
    X = rng.normal(size=(9, 3))
    expected = lambdify(["X", "sigma"], theorems["least_squares_risk"])(X, [1, 2])
    assert_allclose(formulas.least_squares_risk(X, [1, 2]), expected)
    with pytest.raises(formulas.HypothesisError):
        formulas.least_squares_risk(X.T, 1)


def test_only_finite_formulas_become_functions(source, monkeypatch):
    names = imported(source, monkeypatch).__all__
    assert "truncation_risk" in names
    assert not [n for n in names if n.startswith(("noise_bias_variance", "smooth_target"))]


def test_is_typed_and_lints_clean(source, tmp_path):
    (tmp_path / "formulas.py").write_text(source, encoding="utf-8")
    for command in ("ruff check --isolated --select F", "mypy --strict --ignore-missing-imports"):
        arguments = [sys.executable, "-m", *command.split(), "formulas.py"]
        run = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr


def test_is_the_same_in_another_process(source):
    script = (
        "import sys; from symcheck.authoring.loading import load;"
        "from symcheck.numeric.module import module_source;"
        "found = [t.derivation for chapter in load(['derivations']) for t in chapter.theorems];"
        "sys.stdout.buffer.write(module_source(found).encode())"
    )
    root, environment = Path(__file__).parents[2], os.environ | {"PYTHONHASHSEED": "7"}
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=root, env=environment, capture_output=True
    )
    assert run.stdout.decode() == source


def test_carries_only_what_it_uses(monkeypatch):
    source = module_source([doubling.derivation])
    assert "scipy" not in source and "Gram" not in source
    assert imported(source, monkeypatch).doubling(4) == 8
    assert imported(module_source([]), monkeypatch).__all__ == []


def test_names_and_titles_stay_inert(monkeypatch):
    title = '"""\nraise SystemExit \\'
    renamed = [replace(doubling.derivation, name=name, title=title) for name in ("sum", "np", "np")]
    formulas = imported(module_source(renamed), monkeypatch)
    assert [getattr(formulas, name)(4) for name in formulas.__all__] == [8, 8, 8]
    assert "raise SystemExit \\" in formulas.sum_.__doc__


def test_no_two_runtime_files_define_the_same_name():
    files = Path(runtime.__file__).parent.glob("*.py")
    nodes = [node for file in files for node in ast.parse(file.read_text("utf-8")).body]
    names = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += [ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign)]
    assert len(names) == len(set(names))


def test_a_step_named_like_its_theorem_does_not_double_the_name():
    @theorem
    def score():
        a = positive("a")
        conclude(a + a == 2 * a, name="score")

    assert "def score(" in module_source([score.derivation])


def test_tidying_a_long_line_prints_it_only_a_few_times(monkeypatch):
    printed, unparse = [], ast.unparse
    monkeypatch.setattr(ast, "unparse", lambda node: printed.append(unparse(node)) or printed[-1])
    names = [f"t{number}" for number in range(1, 301)]
    body = tidied([*(f"{name} = f(x)" for name in names), f"return [{', '.join(names)}]"])
    assert sum(map(len, printed)) < 5 * len(body)


def test_a_starred_symbol_is_named_so():
    @theorem
    def distance():
        x, best = positive("x"), positive("x_*")
        conclude((x - best) * (x + best) == x**2 - best**2)

    assert "x ** 2 - x_star ** 2" in module_source([distance.derivation])
