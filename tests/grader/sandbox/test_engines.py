"""Both engines, on real kernels and forks."""

import subprocess
import sys
import tempfile

import psutil
import pytest

from m269_grader.sandbox.student import limits
from m269_grader.scoring.scheme import MARKS_ONLY
from tests.grader.sandbox.misbehaving import LEFT_RUNNING, QUICK, SLOW
from tests.helpers import graded, page, simulator, words, work
from tests.solutions import right_answers

CASES = SLOW | QUICK


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit needs Linux")
@pytest.mark.slow
@pytest.mark.parametrize(("engine", "jobs"), [("fork", 5), ("kernel", 3)])
def test_misbehaving_code_costs_only_its_own_marks(course, tmp_path, monkeypatch, engine, jobs):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv(MARKS_ONLY, "1" * (engine == "fork"))  # explaining these takes long
    works = {name: work(course, **changes) for name, (changes, _) in CASES.items()}
    children = psutil.Process().children()
    busy = (
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) if engine == "fork" else None
    )
    try:
        rows = graded(course, works, "iocane", "--engine", engine, "--jobs", jobs)
    finally:
        if busy:
            busy.kill()
            busy.wait()
    assert {name: row["total"] for name, row in rows.items()} == {k: v[1] for k, v in CASES.items()}
    assert list(tmp_path.iterdir()) == []
    assert psutil.Process().children() == children
    assert not [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == LEFT_RUNNING]
    for student, said in [
        ("loop", "ran for too long"),
        ("hard_exit", "play_batch ended Python"),
        ("crash", "play_batch crashed Python"),
        ("recursion", "RecursionError"),
        ("loop_in_a_callee", "Fix this first: next_placement"),
        ("input_retried", "Called input()"),
    ]:
        assert said in words(page(course, student))


@pytest.mark.parametrize("engine", ["fork", "kernel"])
def test_shell_commands_do_nothing_and_asyncio_works(course, engine):
    commands = [
        "!touch ran",
        "x = !touch ran\nassert x == []",
        "%%bash\ntouch ran",
        "%%script sh\ntouch ran",
        "%%!\ntouch ran",
        "%sx touch ran",
        "pip install numpy",
        "import os\npip install numpy\nassert not os.path.exists('ran')",
    ]
    mine = work(course, before=commands, **QUICK["asyncio_at_the_top"][0])
    assert graded(course, {"s": mine}, "iocane", "--engine", engine)["s"]["total"] == "25"
    assert "When the cell above was run" not in page(course, "s")


def test_a_whole_submission_has_limits_that_name_themselves(course, monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION_SECONDS", -44.0)  # the requirements allow 45 more
    works = {
        "long": work(course, after=["x=1\n" * 220_000]),
        "one_line": work(course, after=["x=1;" * 220_000]),
        "slow": work(course, after=["for _ in range(10**6): pass"] * 500),
        "quick": work(course),
    }
    rows = graded(course, works)
    assert rows.pop("quick")["total"] == "25"
    assert {(row["status"], row["total"]) for row in rows.values()} == {("ungraded", "")}
    for student, limit in [
        ("long", "50,000 lines of code"),
        ("one_line", "50,000 lines of code"),
        ("slow", "1 s"),
    ]:
        assert f"limit of {limit} for a whole submission" in rows[student]["notes"]


def test_code_that_keeps_ending_python_is_ungraded(course):
    row = graded(course, {"s": work(course, after=["__import__('os')._exit(0)"] * 20)})["s"]
    assert row["total"] == "" and "limit of 20 endings or freezes" in row["notes"]


def test_nothing_carries_over_from_one_student_to_the_next(course):
    spoils = "import random, re, builtins\nre.search = random.seed = None\nbuiltins.left = open('left', 'w')"
    spoils += "\nimport os\nfor n in range(40): os.symlink('x' * 300, str(n))"
    spoils += "\nos.remove('m269_util.py')\nos.makedirs('m269_util.py/' + 'a/' * 900)"
    looks = (
        "import builtins, os\nassert not hasattr(builtins, 'left') and not os.path.exists('left')"
    )
    works = {"a": work(course, after=[spoils]), "b": work(course, before=[looks])}
    assert graded(course, works, "iocane", "--jobs", 1)["b"]["total"] == "25"
    assert "When the cell above was run" not in page(course, "b")


@pytest.mark.slow
@pytest.mark.usefixtures("marks_only")
@pytest.mark.parametrize("name", ["iocane", "mastermind", "iocane_rematch", "mastermind_solver"])
def test_the_engines_agree_on_every_right_and_wrong_answer(new_course, built, name):
    ways = getattr(right_answers, name.upper(), {})
    works = {way: work(built, name, **changes) for way, changes in ways.items()}
    for number, (function, _, text) in enumerate(simulator(built, name).mistakes()):
        works[f"s{number}"] = work(built, name, **{function: text})
    fork, kernel = (graded(new_course(), works, name, "--engine", e) for e in ("fork", "kernel"))
    assert fork == kernel and len(fork) == len(works)
