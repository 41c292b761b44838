"""`symcheck prove`, run as a user runs it."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from symcheck.cli.theorem_runner import prove_paths
from symcheck.cli.verdict_report import answers, as_json
from symcheck.cli.workers import Crash, run_all
from symcheck.verdicts import Outcome

COMMAND = [sys.executable, "-c", "from symcheck.cli.main import main; main()", "prove"]
HEADER = "import os, time\nfrom symcheck import *\nx = real('x')\n"
TRUE, FALSE = "show(x + x == 2 * x)", "show(x + x == x)"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "derivations").mkdir()

    def write(**bodies):
        theorems = (f"@theorem\ndef {name}():\n    {body}\n" for name, body in bodies.items())
        (tmp_path / "derivations" / "d.py").write_text(HEADER + "".join(theorems))

    return write


def prove(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=120)


def verdicts(run):
    return {theorem["name"]: theorem["verdict"] for theorem in json.loads(run.stdout)["theorems"]}


def test_all_is_well(write):
    write(doubling=TRUE)
    run = prove()
    assert (run.returncode, run.stdout, run.stderr) == (0, "1 theorem: 1 proved\n", "")


def test_json_follows_the_contract_whatever_the_author_prints(write):
    write(noisy=f"print('hello'); os.write(1, b'raw'); {TRUE}", wrong=FALSE, broken="{}[0]")
    run = prove("--format", "json")
    report = json.loads(run.stdout)
    wrong = report["theorems"][1]
    assert (run.returncode, report["version"]) == (1, 1)
    assert verdicts(run) == {"noisy": "proved", "wrong": "refuted", "broken": "error"}
    assert (wrong["path"], wrong["line"], wrong["steps"][0]["line"]) == ("derivations/d.py", 8, 9)
    assert {"seconds", "trusts"} <= set(wrong)
    assert "hello" in run.stderr


def test_a_failure_is_shown_at_its_line(write):
    write(wrong=FALSE)
    run = prove()
    assert run.stdout.startswith("derivations/d.py:6: refuted  wrong: ")
    assert f"6 |     {FALSE}" in run.stdout


def test_an_admitted_step_fails_only_when_strict(write):
    write(trusting="admit(Phi(x) * Phi(-x) <= 1 / (4 + x**2), cite='A book')")
    lenient, strict = prove("--format", "github"), prove("--format", "github", "--strict")
    assert (lenient.returncode, lenient.stdout.split()[0]) == (0, "::warning")
    assert (strict.returncode, strict.stdout.split()[0]) == (1, "::error")


def test_selection_by_name(write):
    write(doubling=TRUE, wrong=FALSE)
    assert verdicts(prove("-k", "DOUB", "--format", "json")) == {"doubling": "proved"}
    nothing = prove("-k", "absent")
    assert nothing.returncode == 2
    assert "no theorem's name matches absent" in nothing.stderr


def test_a_missing_path_could_not_run_and_hides_nothing(write):
    write(doubling=TRUE)
    run = prove("absent", "derivations", "--format", "json")
    assert run.returncode == 2
    assert verdicts(run) == {"<module>": "error", "doubling": "proved"}


def test_a_worker_that_dies_costs_only_its_theorem(write):
    write(before=TRUE, dies="os._exit(3)", after=TRUE)
    (chapter,) = prove_paths([])
    assert [result.verdict for _, result in chapter.theorems] == ["proved", "error", "proved"]
    assert "exit status 3" in chapter.theorems[1][0].fault.message


def test_long_work_is_shared_up_to_the_limit():
    def slow(number):
        time.sleep(0.3)
        return os.getpid()

    answers = dict(run_all(slow, 3, 2))
    assert sorted(answers) == [0, 1, 2]
    assert len(set(answers.values()) - {os.getpid()}) == 2
    assert len({pid for _, pid in run_all(lambda _: os.getpid(), 3, 1)}) == 1


def test_a_killed_worker_is_named_by_its_signal():
    ((_, answer),) = run_all(lambda _: os.kill(os.getpid(), signal.SIGKILL), 1, 1)
    assert answer == Crash(signal.strsignal(signal.SIGKILL))


def test_an_interrupt_stops_at_once_without_a_traceback(write):
    write(slow="print(os.getpid(), flush=True); time.sleep(100)")
    with subprocess.Popen(
        COMMAND,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts background jobs with interrupts ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        worker = int(process.stderr.readline())
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=10)[1] == "Interrupted.\n"
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_job_may_start_processes_of_its_own():
    def job(_):
        with multiprocessing.Pool(1) as pool:
            return pool.map(abs, [-2])

    assert dict(run_all(job, 1, 1)) == {0: [2]}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_no_process_outlives_the_command(write, number, status):
    child = "__import__('subprocess').Popen(['sleep', '100']).pid"
    write(loops=f"print(os.getpid(), {child}, flush=True)\n    while True: pass")
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True) as process:
        started = list(map(int, process.stderr.readline().split()))
        process.send_signal(number)
        assert process.communicate(timeout=20)[1] == ""
    assert (process.returncode, len(started)) == (status, 2)
    deadline = time.monotonic() + 5
    while any(map(is_running, started)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_change_of_working_folder_holds_only_for_its_own_file_or_theorem(write):
    write(moves=f"os.chdir('/'); {FALSE}", stays=f"os.stat('derivations'); {TRUE}")
    Path("derivations/c.py").write_text(
        f"{HEADER}os.chdir('derivations')\n@theorem\ndef reads():\n    os.stat('d.py'); {TRUE}"
    )
    theorems = [result for chapter in prove_paths([], jobs=1) for result in chapter.results]
    assert [(t.verdict, t.place.path, t.steps[-1].place.path) for t in theorems] == [
        ("proved", "derivations/c.py", "derivations/c.py"),
        ("refuted", "derivations/d.py", "derivations/d.py"),
        ("proved", "derivations/d.py", "derivations/d.py"),
    ]
    assert Path("derivations").is_dir()


@pytest.fixture
def without_fork(monkeypatch):
    monkeypatch.delattr(os, "fork")


def test_without_fork_theorems_are_still_proved_in_other_processes(write, without_fork):
    write(before=TRUE, wrong=FALSE, dies="os._exit(3)")
    (chapter,) = prove_paths([], jobs=1)
    assert [result.verdict for result in chapter.results] == ["proved", "refuted", "error"]


def test_without_fork_the_time_limit_holds(without_fork):
    forever = partial(subprocess.call, ["sleep", "100"])
    assert dict(run_all(forever, 1, 1, 0.5)) == {0: Crash("it took more than 0.5 s", is_late=True)}


@pytest.mark.parametrize(("verdict", "count"), [("proved", 1), ("conditional", 1), ("open", 0)])
def test_an_answer_is_called_derived_only_if_its_step_stands(write, verdict, count):
    write(doubling="show(x + x == ...)")
    (chapter,) = prove_paths(["derivations"], jobs=1)
    (theorem,) = chapter.results
    steps = tuple(replace(step, outcome=Outcome(verdict, "")) for step in theorem.steps)
    chapters = [SimpleNamespace(results=[replace(theorem, steps=steps)], faults=[])]
    assert list(answers(chapters)) == ["derivations/d.py:6: derived  doubling: 2*x"] * count
    assert json.dumps(as_json(chapters)).count('"derived"') == count


def test_a_failing_theorem_is_reported_before_the_line_that_needs_its_result(write):
    write(doubling=FALSE + "\ndoubling.result")
    refuted, error, _ = prove("--format", "concise").stdout.splitlines()
    assert " refuted " in refuted
    assert "NotProved" in error
