"""A report from the cache is the report that a fresh run gives."""

import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner

from symcheck.cache.store import Store
from symcheck.cache.theorems import cached_report
from symcheck.cli.main import main
from symcheck.documents.checker import Checker
from symcheck.documents.claims import Claim, Ruling, Span
from symcheck.prover.theorems import TheoremProver
from symcheck.values import timeouts

# Each file is made of slots, and an edit fills one slot in another way.
DOCUMENTS = {
    "symcheck.toml": [
        ["", 'ignore = ["wrong-number"]', "algebra = false"],
        ['macros = ["site.sty"]', ""],
    ],
    "site.sty": [[r"\newcommand{\two}{2}", r"\newcommand{\two}{3}"]],
    "main.tex": [
        [r"\documentclass{article}\newif\ifdraft"],
        [r"\drafttrue", r"\draftfalse"],
        [r"\input{macros}", r"\input{missing}"],
        [r"\begin{document} \input{chapter} $\late + 1 = 8$ \end{document}"],
    ],
    "macros.tex": [[r"\newcommand{\half}{0.5}", r"\newcommand{\half}{0.6}"]],
    "chapter.tex": [
        ["", "\n", "% symcheck: nonsense"],
        [r"\def\late{7}", r"\def\late{6}"],
        ["\\ifdraft\n% symcheck: ignore\n\\fi"],
        [r"$\half \times 4 = 2$", r"$\two + 2 = 4$"],
        [r"\[ f = (x+1)^2 = x^2 + 2x + 1 \]", r"\[ f = (x+1)^2 = x^2 - 2x + 1 \]"],
    ],
    "book.ipynb": [
        ['{"cells": [{"cell_type": "markdown", "source": "$1 + 1 = 2$"},'],
        ["", '{"cell_type": "code", "source": ""},'],
        ['{"cell_type": "markdown", "source": "$\\\\two + 3 = 5$"}]}'],
    ],
}
DERIVATIONS = {
    "factor.txt": [["2", "3"]],
    "chapter.py": [
        ["from pathlib import Path\nfrom symcheck import *"],
        ["x = real('x')", "x = positive('x')"],
        ["", "\n# a remark"],
        ["@theorem\ndef double():"],
        ["    show(x + x == int(Path(__file__).with_name('factor.txt').read_text()) * x)"],
        ["@theorem\ndef square():\n    show((x + 1) ** 2 - x**2 == ...)"],
        ["@theorem\ndef later():"],
        ["    use(double)", "    assume(x > 1)", ""],
        ["    show(x / x == 1)", "    show(\n        x * x >= 0)"],
    ],
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, cache_folder):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


@pytest.fixture
def hits(tmp_path, monkeypatch):
    """How many entries were found so far, workers included."""
    log, get = tmp_path / "hits", Store.get
    log.touch()

    def counted(*arguments):
        found = get(*arguments)
        with log.open("a") as lines:
            lines.write("x" * (found is not None))
        return found

    monkeypatch.setattr(Store, "get", counted)
    return lambda: len(log.read_text())


def report(*arguments):
    result = CliRunner().invoke(main, [*arguments, "--format", "json"], catch_exceptions=False)
    whole = json.loads(result.stdout)
    for theorem in whole.get("theorems", ()):
        del theorem["seconds"]
    return result.exit_code, whole, result.stderr


def edits(files, count):
    chance = random.Random(1)
    chosen = {name: [slot[0] for slot in slots] for name, slots in files.items()}
    open_slots = [(n, k) for n, slots in files.items() for k, s in enumerate(slots) if len(s) > 1]
    for _ in range(count):
        for name, lines in chosen.items():
            Path(name).write_text("\n".join(lines) + "\n")
        yield
        name, slot = chance.choice(open_slots)
        chosen[name][slot] = chance.choice(
            [way for way in files[name][slot] if way != chosen[name][slot]]
        )


@pytest.mark.parametrize(
    ("command", "files", "count"), [("check", DOCUMENTS, 40), ("prove", DERIVATIONS, 10)]
)
def test_cached_and_fresh_reports_agree_under_random_edits(command, files, count, hits):
    seen = set()
    for _ in edits(files, count):
        fresh = report(command, ".", "--no-cache")
        assert report(command, ".") == fresh
        seen.add(str(fresh))
    assert command == "check" or all("'derived': " in each for each in seen)
    assert len(seen) > count / 3 and hits() > count / 3


def test_no_cache_touches_no_folder_and_the_project_is_left_as_it_was(cache_folder):
    Path("a.md").write_text("$1 + 1 = 2$")
    report("check", ".", "--no-cache")
    assert not cache_folder.exists()
    report("check", ".")
    assert cache_folder.exists() and list(Path().iterdir()) == [Path("a.md")]


def time_out():
    with timeouts.watched(0):
        pass


@pytest.mark.parametrize(
    ("code", "is_late", "is_kept"),
    [("open", False, True), ("open", True, False), ("internal-error", False, False)],
)
def test_a_file_is_not_kept_after_a_timeout_or_a_crash(code, is_late, is_kept, hits, monkeypatch):
    def results_in(self, parts, *_):
        if is_late:
            time_out()
        yield parts[0].source, Claim(Span(0, 1), "symbolic", Ruling(code, ""), 0)

    monkeypatch.setattr(timeouts, "_count", 0)
    monkeypatch.setattr(Checker, "results_in", results_in)
    Path("a.md").write_text("$x = y$")
    assert report("check", ".") == report("check", ".")
    assert hits() == is_kept


def test_a_theorem_is_not_kept_after_a_timeout(hits, cache_folder, monkeypatch):
    from symcheck import real, show, theorem

    @theorem
    def doubled():
        x = real("x")
        show(x + x == 2 * x)

    store, prove = Store(cache_folder / "results"), TheoremProver.prove
    monkeypatch.setattr(timeouts, "_count", 0)
    with monkeypatch.context() as patch:
        patch.setattr(TheoremProver, "prove", lambda *given: time_out() or prove(*given))
        late = cached_report(doubled, store)
    again = cached_report(doubled, store)
    assert again is not late and hits() == 0
    assert cached_report(doubled, store) == again and hits() == 1


def test_a_theorem_is_kept_with_the_means_that_it_takes_to_be_finite(hits, cache_folder):
    from symcheck import E, P, conclude, real, show, theorem
    from symcheck import random as random_value

    @theorem
    def spread():
        X = random_value(real("X"))
        show(E(X**2 / 3) >= 0)
        conclude(P(X > 0) <= 1)

    store = Store(cache_folder / "results")
    fresh = cached_report(spread, store)
    assert fresh.steps[0].finite
    assert cached_report(spread, store) == fresh and hits() == 1
