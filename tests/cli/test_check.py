"""`symcheck check` as a user runs it: files, projects, comments, settings and reports."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from symcheck.cli.main import main
from symcheck.documents.claims import CODES

SLIP, DOUBT, FINE = "$2 + 3 = 6$\n", "$2/3 = 0.66$\n", "$2 + 3 = 5$\n"
DOCS = Path(__file__).parents[2] / "docs" / "checking.md"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return root


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, ["check", *arguments], input=stdin, catch_exceptions=False)


def report(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)


def found(*arguments):
    return [(claim["path"], claim["code"]) for claim in report(*arguments)["claims"]]


def test_the_full_report():
    write({"notes.tex": "Three orders,\nwhich makes $3 \\times 0.0173 = 0.519$ or $x = 1$.\n"})
    result = run("notes.tex")
    assert result.exit_code == 1
    assert result.stdout == (
        "notes.tex:2:32: wrong-number  3 × 0.0173 is 0.0519, not 0.519\n"
        "  |\n"
        "2 | which makes $3 \\times 0.0173 = 0.519$ or $x = 1$.\n"
        "  |                                ^^^^^ write 0.0519\n"
        "\n"
        "Checked 1 relation in 1 file: 0 ok, 0 doubtful, 1 wrong; 1 skipped.\n"
    )


def test_json_lists_every_relation_once():
    write({"a/notes.md": "So $x = 1 + 1 = 2$."})
    first, second = report("a", "a/notes.md")["claims"]
    assert (first["kind"], first["verdict"]) == ("symbolic", "skipped")
    assert second == {
        "path": "a/notes.md",
        "cell": None,
        "line": 1,
        "column": 9,
        "end_line": 1,
        "end_column": 18,
        "text": "1 + 1 = 2",
        "kind": "numeric",
        "verdict": "ok",
        "code": "exact",
        "message": "both sides have the same value",
    }


def test_github_and_sarif():
    write({"notes.md": SLIP})
    assert run(".", "--format", "github").stdout.startswith("::error title=symcheck (wrong-number)")
    (result,) = json.loads(run(".", "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["ruleId"] == "wrong-number"


def test_doubt_fails_only_when_strict():
    write({"notes.md": DOUBT})
    assert (run(".").exit_code, run(".", "--strict").exit_code) == (0, 1)
    write({"symcheck.toml": "strict = true"})
    assert (run(".").exit_code, run(".", "--no-strict").exit_code) == (1, 0)


def test_skipped_relations_are_shown_on_request():
    write({"notes.md": "$x = 1$"})
    assert "no known value" not in run(".").stdout
    assert "definition  this gives a name its meaning" in run(".", "--show-skipped").stdout


def test_standard_input():
    assert "<stdin>:1:10: wrong-number" in run("-", stdin=SLIP).stdout
    assert run("-", "--syntax", "latex", stdin=f"Text % {SLIP}").exit_code == 0


def test_folders_are_walked_without_ignored_excluded_or_hidden_files():
    names = ("a.tex", "build/b.md", "c/d.qmd", "c/e.md", "c/f.md", "old/g.md", ".h/i.md", "j.py")
    write(dict.fromkeys(names, FINE))
    write({".gitignore": "build/\n*.md\n", "c/.gitignore": "!e.md\n"})
    write({"old/k.tex": FINE, "pyproject.toml": '[tool.symcheck]\nexclude = ["old"]'})
    assert [path for path, _ in found(".")] == ["a.tex", "c/d.qmd", "c/e.md"]
    assert [path for path, _ in found("c")] == ["c/d.qmd", "c/e.md"]
    assert found("build/b.md") == [("build/b.md", "exact")]


BOOK = {
    "main.tex": r"\documentclass{book}\usepackage{amsmath,mine}\input{counts}\include{parts/one}",
    "mine.sty": r"\newcommand{\half}[1]{\frac{#1}{2}}",
    "counts.tex": r"\def\n{8}",
    "parts/one.tex": r"$\half{\n} = 5$",
}


@pytest.mark.parametrize("path", [".", "parts", "parts/one.tex", "main.tex"])
def test_macros_come_from_parents_packages_and_inputs(path):
    write(BOOK)
    assert found(path) == [("parts/one.tex", "wrong-number")]


def test_a_file_may_name_its_parent():
    write({"top/main.tex": r"\def\n{8}\input{../one}"})
    write({"one.tex": "% !TeX root = top/main.tex\n$\\n + 1 = 9$"})
    assert found("one.tex") == [("one.tex", "exact")]


def test_macros_do_not_leak_between_documents():
    write({"a.tex": r"\def\n{8}", "b.tex": r"$\n + 1 = 2$"})
    assert found(".") == [("b.tex", "symbolic")]


def test_quarto_includes_lend_their_macros():
    write({"_m.qmd": r"$\def\n{8}$", "a.qmd": "{{< include _m.qmd >}}\n\n$\\n + 1 = 9$"})
    assert found("a.qmd") == [("a.qmd", "exact")]


def test_include_cycles_end():
    write({"a.tex": r"\input{b}\input{a}" + FINE, "b.tex": r"\input{a}" + SLIP})
    assert sorted(found(".")) == [("a.tex", "exact"), ("b.tex", "wrong-number")]


def test_nothing_outside_the_project_is_read(project):
    outside = project.parent / "outside.tex"
    outside.write_text(r"\def\n{8}" + SLIP)
    Path("link.tex").symlink_to(outside)
    Path("folder").symlink_to(project.parent)
    inputs = ("../outside", str(outside), "link", "folder/outside")
    write({"a.tex": "".join(f"\\input{{{name}}}\n" for name in inputs) + r"$\n + 1 = 2$"})
    assert found(".") == [("a.tex", "symbolic")]
    assert [problem["code"] for problem in report("a.tex")["problems"]] == ["outside-project"] * 4


def test_an_unreadable_file_is_reported_and_the_rest_are_checked():
    write({"a.ipynb": "{\n,", "b.md": FINE, "c.tex": "\0\1"})
    result = run(".", "--format", "concise")
    assert result.exit_code == 1
    assert "a.ipynb:2: unreadable-file  this notebook is not JSON" in result.stdout
    assert "1 ok" in result.stdout and "Could not read 2 files" in result.stdout
    assert run("a.ipynb").exit_code == 2


@pytest.mark.parametrize(
    ("path", "cause"), [("missing.tex", "does not exist"), (".", "no documents")]
)
def test_nothing_to_check(path, cause):
    result = run(path)
    assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.parametrize(
    ("name", "comment"), [("a.tex", "% {}"), ("a.md", "<!-- {} -->"), ("a.txt", "% {}")]
)
@pytest.mark.parametrize(
    ("text", "wrong_lines"),
    [
        ("@ <ignore>\n@", [2]),
        ("<ignore[wrong-number]>\n@\n@", [3]),
        ("<ignore[truncated, wrong-number] on purpose>\n\n@", []),
        ("<ignore[truncated]>\n@", [2]),
        ("<ignore>\n$$\n1 + 1\n= 3\n$$\n\n@", [7]),
        ("@\n<ignore-start>\n@\n@\n<ignore-end>\n@", [1, 6]),
        ("@\n<ignore-file[wrong-number]>\n@", []),
    ],
)
def test_comments_ignore_a_line_a_range_or_a_file(name, comment, text, wrong_lines):
    opener, closer = comment.split("{}")
    text = text.replace(">", closer).replace("<", opener + "symcheck: ").replace("@", SLIP.strip())
    write({name: text})
    output = report(".")
    assert [c["line"] for c in output["claims"] if c["verdict"] == "wrong"] == wrong_lines
    assert output["problems"] == []


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("ignor", "'ignor' is not one of"),
        ("ignore[wrong]", "'wrong' is not a finding's code"),
        ("ignore-start", "no ignore-end"),
        ("ignore-end", "no ignore-start"),
    ],
)
def test_a_bad_comment_is_reported(comment, cause):
    write({"a.tex": f"\n% symcheck: {comment}\n"})
    assert "a.tex:2: bad-comment" in run(".").stdout and cause in run(".").stdout


def test_the_export_table_is_left_to_export():
    write({"a.md": FINE, "pyproject.toml": "[tool.symcheck.export]"})
    assert run(".").exit_code == 0


def test_settings_ignore_a_code():
    write({"a.md": DOUBT, "symcheck.toml": 'ignore = ["truncated"]'})
    assert found(".") == [("a.md", "ignored")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("strict = ", "line 1|end of document"),
        ("stric = true", "'stric' is not a setting"),
        ("strict = 1", "strict must be true or false"),
        ('exclude = "old"', "exclude must be a list"),
        ('ignore = ["x"]', "'x' in ignore"),
    ],
)
def test_bad_settings_name_the_file_and_the_cause(text, cause):
    write({"a.md": FINE, "symcheck.toml": text})
    result = run(".")
    assert result.exit_code == 2 and "symcheck.toml: " in result.stderr
    assert any(words in result.stderr for words in cause.split("|"))


def test_checking_numbers_loads_no_heavy_library():
    write({"a.md": "```\n```\n" + SLIP + r"$\sqrt{2} \approx 1.41$"})
    script = (
        "import sys; from symcheck.cli.main import main\n"
        "try: main(['check', '.'])\n"
        "finally: print('loaded:', *{'sympy', 'numpy', 'z3'} & sys.modules.keys())"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.endswith("1 wrong; 0 skipped.\nloaded:\n")


def test_every_code_is_documented():
    text = DOCS.read_text("utf-8")
    assert [code for code in CODES if f"| `{code}` |" not in text] == []


def test_explain_shows_the_reading_the_scope_and_the_verdict():
    write({"notes.tex": "Let $f(x) = x^3$.\nThen $f'(x) = 2x^2$.\n"})
    result = run("--explain", "notes.tex:2")
    assert result.exit_code == 1
    assert "right: 2*x^2" in result.stdout
    assert "defined: f(x) = x^3 (line 1)" in result.stdout
    assert "verdict: wrong (wrong-step)" in result.stdout
    assert run("--explain", "notes.tex:9").exit_code == run("--explain", "notes.tex").exit_code == 2


def test_a_comment_on_names_that_cannot_be_obeyed_is_reported():
    write({"notes.tex": "% symcheck: assume nothing\n% symcheck: prove\n$1 = 1$\n"})
    assert [problem["line"] for problem in report(".")["problems"]] == [1, 2]


def test_algebra_is_checked_without_sympy():
    write({"notes.tex": r"$\int_0^t \tan u \, du = -\ln \cos t$ and $\int_0^t 2u \, du = t^2$"})
    script = (
        "import sys; from symcheck.cli.main import main\n"
        "try: main(['check', '.'])\n"
        "finally: print('sympy' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.splitlines()[-2:] == [
        "Checked 1 relation in 1 file: 1 ok, 0 doubtful, 0 wrong; 1 skipped.",
        "False",
    ]


def test_any_number_of_cores_gives_the_same_report():
    filler = "Words.\n\n" * 10_000
    write(
        {
            "main.tex": "\\documentclass{book}\\def\\n{2}\\input{a}\\def\\n{3}\\input{b}" + SLIP,
            "a.tex": filler + "$\\n + 1 = 3$\n% symcheck: nonsense\n",
            "b.tex": filler + "$\\n + 1 = 3$\n",
            "c.md": filler + DOUBT,
            "d.ipynb": "{",
        }
    )
    shared = report(".", "-j", "2")
    assert shared == report(".", "-j", "1")
    assert [(claim["path"], claim["verdict"]) for claim in shared["claims"]] == [
        ("main.tex", "wrong"),
        ("a.tex", "ok"),
        ("b.tex", "wrong"),
        ("c.md", "doubtful"),
    ]
    assert [problem["code"] for problem in shared["problems"]] == ["bad-comment", "unreadable-file"]


def test_algebra_can_be_left_out_but_for_what_must_be_proved():
    slip = "$(a + b)^2 = a^2 - 2ab + b^2$\n"
    write({"a.tex": SLIP + slip + "% symcheck: prove\n\\[ x + x = 3x \\]"})
    assert [code for _, code in found("a.tex", "--no-algebra")] == [
        "wrong-number",
        "symbolic",
        "unproved",
    ]
    write({"symcheck.toml": "algebra = false"})
    assert ("a.tex", "wrong-step") not in found("a.tex")
    assert ("a.tex", "wrong-step") in found("a.tex", "--algebra")


def test_an_interruption_is_not_mistaken_for_findings(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write({"a.tex": FINE})
    monkeypatch.setattr("symcheck.cli.check.results", interrupt)
    assert run("a.tex").exit_code == 130


USE = "$\\half{\\n} = 4$\n"
TEX_MACROS = "\\newcommand{\\n}{8}\n\\newcommand{\\half}[1]{\\frac{#1}{2}}\n"
MATHJAX = r"""window.MathJax = {tex: {macros: {
    // n: "9",
    n: "8", 'half': ["\\frac{#1}{2}", 1],
}}};"""
YAML_MACROS = r"""{'\n': '8', '\half': {macro: '\frac{#1}{2}'}}"""
INDENTED = "    " + TEX_MACROS.replace("\n", "\n    ")


@pytest.mark.parametrize(
    "files",
    [
        {"m.tex": TEX_MACROS, "symcheck.toml": 'macros = ["*.tex"]'},
        {"m.js": MATHJAX, "symcheck.toml": 'macros = ["m.js"]'},
        {"m.tex": TEX_MACROS, "_quarto.yml": "format: {pdf: {include-in-header: [file: m.tex]}}"},
        {"docs/_metadata.yml": f"include-in-header:\n  text: |\n{INDENTED}"},
        {"docs/a.md": f"---\nheader-includes: |\n{INDENTED}\n---\n{USE}"},
        {"m.sty": TEX_MACROS, "docs/a.md": f"---\nheader-includes: \\usepackage{{m}}\n---\n{USE}"},
        {"_m.qmd": f"$${TEX_MACROS}$$", "docs/a.md": f"{{{{< include /_m.qmd >}}}}\n\n{USE}"},
        {"docs/a.md": f"---\nmath: {YAML_MACROS}\n---\n{USE}"},
        {"myst.yml": f"project:\n  math: {YAML_MACROS}"},
        {"_config.yml": "sphinx: {mathjax3_config: {tex: {macros: {n: 8, half: ['#1/2', 1]}}}}"},
        {"conf.py": r'exit(); mathjax = {"macros": {"n": "8", "half": (r"\frac{#1}2", 1)}}'},
        {"mkdocs.yml": "a: !!python/name:b.c\nextra_javascript: [x/m.js]", "x/m.js": MATHJAX},
        {"docs/javascripts/setup.js": MATHJAX},
        {"_layouts/post.html": f"<script>{MATHJAX}</script>"},
        {"_includes/head.html": f"<div hidden>$${TEX_MACROS}$$</div>"},
        {"katex.js": r'render({macros: {"\\n": "8", "\\half": String.raw`\frac{#1}{2}`}})'},
        {"m.tex": TEX_MACROS, "_output.yml": "pdf_book: {includes: {in_header: m.tex}}"},
        {"macros.txt": "\\n:{8}\n\\half:{\\frac{#1}{2}}"},
        {"macros.tex": TEX_MACROS},
        {"_bookdown.yml": "", "index.Rmd": TEX_MACROS},
        {"_bookdown.yml": "rmd_files: [parts/b.Rmd]", "parts/b.Rmd": TEX_MACROS},
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("path", [".", "docs/a.md"])
def test_markdown_gets_the_macros_of_its_site(files, path):
    write({"docs/a.md": USE} | files)
    assert found(path) == [("docs/a.md", "exact")]


def test_a_site_lends_no_macros_to_its_neighbours():
    write({"a/mathjax.js": MATHJAX, "a/a.md": USE, "b/b.md": USE})
    assert [claim["verdict"] for claim in report(".")["claims"]] == ["ok", "skipped"]


@pytest.mark.parametrize("name", ["missing.tex", "../outside.tex", "/", ""])
def test_the_macros_setting_must_name_files_of_the_project(name, project):
    (project.parent / "outside.tex").write_text(TEX_MACROS)
    write({"a.md": FINE, "symcheck.toml": f'macros = ["{name}"]'})
    result = run(".")
    assert result.exit_code == 2 and f"'{name}' in macros" in result.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"main.tex": rf"\documentclass{{book}}{TEX_MACROS}\begin{{document}}\def\n{{9}}"},
        {"main.tex": r"\documentclass{mine}", "mine.cls": TEX_MACROS},
        {"preamble.tex": TEX_MACROS},
        {
            "parts/a.tex": r"\documentclass[../x/y/start]{subfiles}" + USE,
            "x/y/start.tex": r"\documentclass{book}\input{../parts/m.def}",
            "parts/m.def": TEX_MACROS,
        },
        {"parts/b.tex": "", "all.tex": TEX_MACROS + r"\input{parts/b}"},
        {"book/main.tex": rf"\documentclass{{book}}{TEX_MACROS}\input{{../parts/a}}"},
    ],
)
@pytest.mark.parametrize("path", [".", "parts/a.tex"])
def test_a_fragment_gets_the_preamble_of_its_project(files, path):
    write({"parts/a.tex": USE} | files)
    assert found(path) == [("parts/a.tex", "exact")]


def test_a_fragment_gets_no_macro_on_which_preambles_differ():
    write({f"{n}.tex": rf"\documentclass{{book}}\def\n{{{n}}}\def\m{{1}}" for n in (1, 2)})
    write({"a.tex": r"$\n + 1 = 5$ $\m + 1 = 2$"})
    assert [claim["verdict"] for claim in report("a.tex")["claims"]] == ["skipped", "ok"]


def test_the_summary_counts_derivation_steps_and_lists_the_unjustified_on_request():
    write({"notes.tex": r"\begin{align} y &= (a+b) c \\ &= ac + bc \\ &= ac + d c \end{align}"})
    assert "Checked 1 of 2 derivation steps; 1 unjustified" in run(".").stdout
    assert "this needs" not in run(".").stdout
    assert "this needs b = d" in run(".", "--show-unjustified").stdout


def test_commands_that_cost_many_steps_are_named():
    rows = "".join(rf"\\ &= \risk_{k} + x_{k}" for k in range(6))
    write({"notes.tex": rf"\begin{{align}} y &= \risk + z {rows} \end{{align}}"})
    assert r"not defined, most often \risk. Name the files" in run(".").stdout
