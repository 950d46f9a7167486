"""Both engines, on real kernels and forks."""

import subprocess
import sys
import tempfile

import psutil
import pytest

from tests.grader.student.misbehaving import LEFT_RUNNING, QUICK, SLOW
from tests.helpers import graded, page, simulator, words, work
from tests.solutions import right_answers

CASES = SLOW | QUICK


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit needs Linux")
@pytest.mark.parametrize(
    ("engine", "jobs"), [("fork", 5), pytest.param("kernel", 3, marks=pytest.mark.slow)]
)
def test_misbehaving_code_costs_only_its_own_marks(course, tmp_path, monkeypatch, engine, jobs):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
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


def test_nothing_carries_over_from_one_student_to_the_next(course):
    spoils = "import random, re, builtins\nre.search = random.seed = None\nbuiltins.left = open('left', 'w')"
    looks = (
        "import builtins, os\nassert not hasattr(builtins, 'left') and not os.path.exists('left')"
    )
    works = {"a": work(course, after=[spoils]), "b": work(course, before=[looks])}
    assert graded(course, works, "iocane", "--jobs", 1)["b"]["total"] == "25"
    assert "When the cell above was run" not in page(course, "b")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iocane", "mastermind", "iocane_rematch", "mastermind_solver"])
def test_the_engines_agree_on_every_right_and_wrong_answer(new_course, built, name):
    ways = getattr(right_answers, name.upper(), {})
    works = {way: work(built, name, **changes) for way, changes in ways.items()}
    for number, (function, _, text) in enumerate(simulator(built, name).mistakes()):
        works[f"s{number}"] = work(built, name, **{function: text})
    fork, kernel = (graded(new_course(), works, name, "--engine", e) for e in ("fork", "kernel"))
    assert fork == kernel and len(fork) == len(works)
