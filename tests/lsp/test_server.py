"""`symcheck server`, through its standard input and output."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from symcheck.cli.watching import SYMCHECK
from tests.lsp.client import Editor

DERIVATION = """from symcheck import *
open(__file__ + ".ran", "w").close()
@theorem
def double():
    x = real("x")
    show(x + x == 3 * x)
"""
NEOVIM = """
local function wait(what, is_done) assert(vim.wait(60000, is_done, 20), what) end
wait("a finding", function() return #vim.diagnostic.get(0) == 1 end)
vim.api.nvim_win_set_cursor(0, { 1, vim.diagnostic.get(0)[1].col })
vim.ui.select = function(items, _, choose) choose(items[1]) end
vim.lsp.buf.code_action()
wait("its repair", function() return #vim.diagnostic.get(0) == 0 end)
vim.api.nvim_buf_set_lines(0, 1, 1, false, { "$1 + 1 = 3$" })
wait("a second finding", function() return #vim.diagnostic.get(0) == 1 end)
vim.cmd("wq")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for module in ("multiprocessing", "symcheck"):  # The project's files stand in for no module.
        (folder / f"{module}.py").write_text("raise SystemExit")
    return folder


@pytest.fixture(scope="module")
def editor(folder):
    with Editor(folder) as editor:
        yield editor
        family = psutil.Process(editor.process.pid).children(recursive=True)
        editor.ask("shutdown")
        editor.tell("exit")
        assert editor.process.wait(20) == 0
        wait_until(lambda: not any(map(is_running, family)))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def hover(editor, uri, line, character):
    position = {"line": line, "character": character}
    found = editor.ask("textDocument/hover", textDocument={"uri": uri}, position=position)
    return found and found["contents"]["value"]


def fixed(editor, uri, text, language):
    """The text after each quick fix of its one finding."""
    editor.write(uri, text, language)
    (finding,) = editor.diagnostics(uri, until=bool)
    context = {"textDocument": {"uri": uri}, "context": {"diagnostics": [finding]}}
    lines = [line.encode("utf-16-le") for line in re.split("(?<=\n)", text)]
    for action in editor.ask("textDocument/codeAction", range=finding["range"], **context):
        (edit,) = action["edit"]["changes"][uri]
        start, end = edit["range"]["start"], edit["range"]["end"]
        before = b"".join(lines[: start["line"]]) + lines[start["line"]][: 2 * start["character"]]
        after = lines[end["line"]][2 * end["character"] :] + b"".join(lines[end["line"] + 1 :])
        yield before.decode("utf-16-le") + edit["newText"] + after.decode("utf-16-le")


@pytest.mark.parametrize(
    ("language", "text", "repaired"),
    [
        ("latex", "a\fb\r\n  𝛼 $3 \\times 0.0173 = 0.519$\r\n", "= 0.0519$\r\n"),
        ("latex", r"$1/4 = 35\%$ of all", r"$1/4 = 25\%$ of all"),
        ("latex", r"So 10 of 40 (35\%) agree.", r"(25\%) agree."),
        ("latex", "\\begin{align}\nf &= (x+1)^2 \\\\\n&= x^2 + 3x + 1\n\\end{align}", "+ 2x + 1"),
        ("markdown", "So $2 + 2 = 5$, and\nmore.", "= 4$, and"),
        ("markdown", "So\n\n$$\n2 + 2\n= 5\n$$\n", "= 4\n$$"),
        ("markdown", "So\n\n```math\n2 + 2\n= 5\n```\n", "= 4\n```"),
        (
            "markdown",
            "| a | n |\n|--|--|\n| b | 12 |\n| c | 20 |\n| d | 31 |\n| Total | 73 |\n",
            "| 63 |",
        ),
        ("plaintext", "So $2 + 2 = 5$.", "= 4$."),
    ],
)
def test_each_quick_fix_ends_the_finding_of_an_unsaved_text(editor, language, text, repaired):
    uri = f"untitled:{abs(hash(text))}"
    repair, ignoring = fixed(editor, uri, text, language)
    assert repaired in repair
    assert re.sub(r" *% symcheck.*\n|^<!--.*-->\n| ?<!--.*-->", "", ignoring, flags=re.M) == text
    for number, after in enumerate((repair, ignoring)):
        editor.write(f"{uri}-{number}", after + "\n\n$1 + 1 = 7$", language)
        found = editor.diagnostics(f"{uri}-{number}", lambda all: "not 7" in str(all))
        assert len(found) == 1, after
    for each in (uri, f"{uri}-0", f"{uri}-1"):
        editor.tell("textDocument/didClose", textDocument={"uri": each})
    assert editor.diagnostics(uri, until=lambda found: not found) == []


def test_a_hover_gives_the_verdict_and_the_facts_used(editor):
    editor.write("untitled:facts", "Let $y = x + 1$.\n\\[ y^2 - 1 = x^2 + 2x \\]\n")
    assert editor.diagnostics("untitled:facts") == []
    wait_until(lambda: hover(editor, "untitled:facts", 1, 5))
    assert re.match(r"ok \(proved\).*line 1", hover(editor, "untitled:facts", 1, 5))
    assert hover(editor, "untitled:facts", 0, 1) is None


def test_macros_come_from_the_main_file_even_if_it_is_unsaved(editor, folder):
    main, chapter = folder / "main.tex", folder / "chapter.tex"
    main.write_text(r"\documentclass{book}\def\two{3}\begin{document}\input{chapter}\end{document}")
    chapter.write_text("")
    editor.write(chapter.as_uri(), r"$\two + 2 = 4$")
    assert "is 5" in editor.diagnostics(chapter.as_uri(), until=bool)[0]["message"]
    editor.write(main.as_uri(), main.read_text().replace("3", "2"))
    editor.tell("textDocument/didSave", textDocument={"uri": main.as_uri()})
    assert editor.diagnostics(chapter.as_uri(), until=lambda found: not found) == []


def test_settings_are_heeded_and_bad_ones_named(editor, folder):
    (folder / "own").mkdir()
    uri = (folder / "own" / "new.md").as_uri()
    for settings, expected in (("strict = 1", "true or false"), ('exclude = ["*.md"]', "[]")):
        (folder / "own" / "symcheck.toml").write_text(settings)
        editor.write(uri, "$1 + 1 = 3$")
        assert expected in str(editor.diagnostics(uri))


def test_a_long_check_blocks_nothing_and_is_killed_by_the_next_change(editor):
    step = r"\[ f = (x + {0})^2 = x^2 + 2 \cdot {0} x + {0}^2 \]" + "\n\n"
    editor.write("untitled:long", "$1 + 1 = 3$\n\n" + "".join(map(step.format, range(5000))))
    editor.diagnostics("untitled:long", until=bool)
    assert hover(editor, "untitled:long", 0, 3).startswith("wrong")
    server = psutil.Process(editor.process.pid)
    workers = set(server.children(recursive=True)) - set(server.children())
    editor.write("untitled:long", "$1 + 1 = 2$")
    assert workers and editor.diagnostics("untitled:long") == []
    assert not any(map(is_running, workers))


@pytest.mark.parametrize("slip", ["$2 + 2 = 5$", "$g = (x + 1)^2 = x^2 - 2x + 1$"])
def test_a_slip_is_found_before_the_text_above_it_is_checked(editor, slip):
    uri = f"untitled:far{len(slip)}"
    text = "".join(f"\\[ f = (x + {n})^2 = x^2 + {2 * n} x + {n * n} \\]\n\n" for n in range(5000))
    editor.write(uri, "$1 + 1 = 3$\n\n" + text)
    editor.diagnostics(uri, until=bool)
    editor.write(uri, "$1 + 1 = 3$\n\n" + text + slip)
    found = editor.diagnostics(uri, until=lambda found: len(found) > 1)
    assert [each["range"]["start"]["line"] for each in found] == [0, 10002]
    assert hover(editor, uri, 9000, 20) is None
    editor.tell("textDocument/didClose", textDocument={"uri": uri})


def test_python_is_run_only_if_the_user_asks(editor, folder):
    file, script = folder / "double.py", folder / "script.py"
    file.write_text(DERIVATION)
    script.write_text(DERIVATION.partition("@")[0])
    editor.write(file.as_uri(), DERIVATION, "python")
    editor.tell("textDocument/didSave", textDocument={"uri": file.as_uri()})
    with Editor(folder, "--prove") as trusting:
        trusting.write(script.as_uri(), script.read_text(), "python")
        assert trusting.diagnostics(script.as_uri()) == []
        assert not list(folder.glob("*.ran"))
        trusting.write(file.as_uri(), DERIVATION, "python")
        (finding,) = trusting.diagnostics(file.as_uri())
        trusting.process.terminate()
        trusting.process.wait(20)
    assert (finding["code"], finding["range"]["start"]["line"]) == ("refuted", 5)
    assert hover(editor, file.as_uri(), 5, 5) is None


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim_with_the_manuals_set_up(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "writing.md").read_text("utf-8")
    set_up = re.findall(r"```lua\n(.*?)```", manual, re.DOTALL)[-1]
    command = ", ".join(map(json.dumps, SYMCHECK))
    (tmp_path / "init.lua").write_text(set_up.replace('{ "symcheck"', "{ " + command))
    (tmp_path / "steps.lua").write_text(NEOVIM)
    (tmp_path / "notes.md").write_text("𝛼: $3 \\times 0.0173 = 0.519$\n", "utf-8")
    for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind))
    arguments = ["--headless", "-n", "-u", "init.lua", "notes.md", "+luafile steps.lua", "+cquit"]
    subprocess.run(["nvim", *arguments], cwd=tmp_path, stdin=subprocess.DEVNULL, check=True)
    assert (tmp_path / "notes.md").read_text("utf-8").startswith("𝛼: $3 \\times 0.0173 = 0.0519$")
