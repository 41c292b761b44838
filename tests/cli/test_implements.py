"""Tested functions through `prove`, `export` and pytest, run as a user runs them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SYMCHECK = ["-c", "from symcheck.cli.main import main; main()"]
PYTEST = ["-m", "pytest", "-q", "-p", "symcheck.pytest_plugin", "-p", "no:cacheprovider"]
NOTES = """from symcheck import implements, plot, real, show, theorem
x = real("x")
@theorem
def doubling():
    show(x + x == {claim})
    plot(x + x, over=(x, 0, 1))
@implements(doubling)
def double(x):
    return {code}
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("derivations").mkdir()
    file = Path("derivations/notes.py")
    return lambda claim="2 * x", code="2 * x": file.write_text(NOTES.format(claim=claim, code=code))


def run(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout, done.stderr


def test_proving_plain_python_and_a_plot_loads_no_numerical_library(write):
    write()
    status, said, imports = run("-X", "importtime", *SYMCHECK, "prove")
    assert (status, said) == (0, "1 theorem: 1 proved; 1 function: 1 tested\n")
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "sympy" in loaded
    assert loaded.isdisjoint(("numpy", "matplotlib", "latexify"))


def test_a_disagreement_fails_at_the_function_and_stops_the_export(write):
    write(code="2 * abs(x)")
    status, said, _ = run(*SYMCHECK, "export")
    assert (status, Path("output").exists()) == (1, False)
    assert "derivations/notes.py:8: disagrees" in said
    assert "x = -1\n" in said


def test_agreeing_with_a_false_formula_is_no_pass(write):
    write(claim="3 * x", code="3 * x")
    status, said, _ = run(*SYMCHECK, "prove", "--format", "json")
    assert (status, json.loads(said)["functions"][0]["verdict"]) == (1, "untested")
    run(*SYMCHECK, "export", "--draft")
    assert "Tested code" not in Path("output/notes.tex").read_text()
    assert "doubling" not in Path("output/formulas.py").read_text()
    assert not Path("output/figures").exists()


def test_export_writes_a_module_that_runs_and_checks_only_text(write):
    write()
    assert run(*SYMCHECK, "export", "--html")[0] == 0
    use = "from output.formulas import doubling; print(doubling(x=4))"
    assert run("-B", "-c", use)[1] == "8.0\n"
    status, _, imports = run("-X", "importtime", *SYMCHECK, "export", "--check")
    assert (status, " matplotlib\n" in imports) == (0, False)
    Path("output/figures/doubling.pdf").unlink()
    assert run(*SYMCHECK, "export", "--check")[0] == 0


def test_pytest_collects_only_when_asked_and_reports_as_prove_does(write):
    write(code="x")
    Path("derivations/script.py").write_text("raise SystemExit('this is never run')")
    assert run(*PYTEST)[0] == pytest.ExitCode.NO_TESTS_COLLECTED
    status, said, _ = run(*PYTEST, "--symcheck")
    assert (status, "1 failed, 1 passed" in said) == (1, True)
    assert run(*SYMCHECK, "prove", "derivations/notes.py")[1].split("\n\n")[0] in said
    assert "1 passed, 1 deselected" in run(*PYTEST, "--symcheck", "-k", "doubling")[1]
    assert run(*PYTEST, "--symcheck", "derivations/notes.py::doubling")[0] == 0


def test_pytest_reports_a_file_that_does_not_load(write):
    write(claim="(")
    status, said, _ = run(*PYTEST, "--symcheck")
    assert (status, "syntax error" in said) == (1, True)


def test_the_plugin_imports_nothing_for_other_projects():
    probe = "import sys, symcheck.pytest_plugin; print([m for m in sys.modules if m[:3] == 'sym'])"
    assert run("-c", probe)[1] == "['symcheck', 'symcheck.pytest_plugin']\n"
