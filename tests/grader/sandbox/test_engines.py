"""Both engines, on real kernels and forks."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import psutil
import pytest

from m269_grader.checks.result import NotRun
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from m269_grader.sandbox.runner import Runner
from m269_grader.sandbox.student import limits
from tests import tiny
from tests.grader.sandbox.misbehaving import LEFT_RUNNING, LIMITS, MISBEHAVING
from tests.grader.scoring.scores import code_only, configure, scored
from tests.helpers import graded, marks, page, simulator, words, work
from tests.solutions import right_answers

SAID = {
    "loop": "ran for too long",
    "hard_exit": "spread ended Python",
    "crash": "spread crashed Python",
    "recursion": "RecursionError",
    "loop_in_a_callee": "Fix this first: largest",
    "input_retried": "Called input()",
}
# A kernel is slow to start, so it gets one of each kind.
OTHER_KINDS = """loop_in_c endless_printing allocation_kept exits magics garbles_its_log awaits
returns_too_much timed_answer_and_crash child_left_running thread_left_running files replaces_output"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="the memory limit needs Linux")


@pytest.fixture
def busy_machine():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        yield
        busy.kill()


@contextmanager
def leaving_nothing(scratch):
    """Check that the block leaves no process running, and no temporary file."""
    scratch.mkdir()
    children = psutil.Process().children()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(scratch))
        yield
    assert list(scratch.iterdir()) == []
    assert psutil.Process().children() == children
    assert not [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == LEFT_RUNNING]


def misbehaving(course, kinds):
    """Shorten the course's limits, and return the work of these kinds with its right totals."""
    configure(course, **LIMITS)
    works = {kind: code_only(course, **MISBEHAVING[kind][0]) for kind in kinds}
    return works, {kind: MISBEHAVING[kind][1] for kind in kinds}


@linux
@pytest.mark.slow
@pytest.mark.usefixtures("busy_machine")
def test_misbehaving_code_costs_only_its_own_marks(tiny_course, tmp_path):
    works, expected = misbehaving(tiny_course, MISBEHAVING)
    with leaving_nothing(tmp_path / "scratch"):
        rows = graded(tiny_course, works, "tiny", "--engine", "fork", "--jobs", 5)
    assert {kind: row["total"] for kind, row in rows.items()} == expected
    for student, said in SAID.items():
        assert said in words(page(tiny_course, student, "tiny"))


@linux
@pytest.mark.slow
def test_misbehaving_code_costs_only_its_own_marks_in_a_kernel(tiny_course, tmp_path):
    works, expected = misbehaving(tiny_course, [*SAID, *OTHER_KINDS.split()])
    with leaving_nothing(tmp_path / "scratch"), Runner("kernel", jobs=3) as runner:
        runner.work_for(Course(tiny_course))
        found = scored(runner, tiny_course, works)
    totals = {kind: sum(each.result.score for each in found[kind].values()) for kind in works}
    assert {kind: f"{total:g}" for kind, total in totals.items()} == expected
    spread = {kind: found[kind]["spread"].result for kind in works}
    assert (spread["hard_exit"].not_run, spread["crash"].not_run) == (NotRun.ENDED, NotRun.CRASHED)
    assert spread["loop_in_a_callee"].followed == ["largest"]
    for kind in ("loop", "recursion"):
        assert SAID[kind] in spread[kind].requirements[0].failure.note


COMMANDS = [
    "!touch ran",
    "x = !touch ran\nassert x == []",
    "%%bash\ntouch ran",
    "%%script sh\ntouch ran",
    "%%!\ntouch ran",
    "%sx touch ran",
    "pip install numpy",
    "import os\npip install numpy\nassert not os.path.exists('ran')",
]
SPOILS = """
import random, re, builtins, os
re.search = random.seed = None
builtins.left = open('left', 'w')
for n in range(40): os.symlink('x' * 300, str(n))
os.remove('m269_util.py')
os.makedirs('m269_util.py/' + 'a/' * 900)
"""
LOOKS = "import builtins, os\nassert not hasattr(builtins, 'left') and not os.path.exists('left')"


def with_commands(course):
    return code_only(course, before=COMMANDS, **MISBEHAVING["asyncio_at_the_top"][0])


def ran_cleanly(course, student):
    has_trouble = "When the cell above was run" in page(course, student, "tiny")
    return marks(course, "tiny")[student]["total"] == "8" and not has_trouble


@pytest.fixture(scope="module")
def one_worker(tiny_built, tmp_path_factory):
    """A course in which one worker has graded a class, in order of their names."""
    course = shutil.copytree(tiny_built, tmp_path_factory.mktemp("home") / "course")
    works = {
        "a_spoils": code_only(course, after=[SPOILS]),
        "b_looks": code_only(course, before=[LOOKS]),
        "commands": with_commands(course),
        "ends": code_only(course, after=["__import__('os')._exit(0)"] * 20),
        "module/tiny.ipynb": code_only(course, largest="from mine import largest"),
        "module/mine.py": tiny.RIGHT["largest"].encode(),
    }
    graded(course, works, "tiny", "--jobs", 1)
    return course


def test_shell_commands_do_nothing_and_asyncio_works(one_worker):
    assert ran_cleanly(one_worker, "commands")


@pytest.mark.slow
def test_shell_commands_do_nothing_and_asyncio_works_in_a_kernel(tiny_course):
    graded(tiny_course, {"s": with_commands(tiny_course)}, "tiny", "--engine", "kernel")
    assert ran_cleanly(tiny_course, "s")


def test_code_that_keeps_ending_python_is_ungraded(one_worker):
    row = marks(one_worker, "tiny")["ends"]
    assert row["total"] == "" and "limit of 20 endings or freezes" in row["notes"]


def test_nothing_carries_over_from_one_student_to_the_next(one_worker):
    assert ran_cleanly(one_worker, "b_looks")


def test_an_answer_may_be_in_the_students_own_module_beside_their_notebook(one_worker):
    assert ran_cleanly(one_worker, "module")


@pytest.mark.slow
def test_a_whole_submission_has_limits_that_name_themselves(tiny_course, monkeypatch):
    checks = open_assignment(Course(tiny_course), "tiny").checks["tiny"].values()
    for_cases = sum(each.seconds for check in checks for each in check.requirements)
    monkeypatch.setattr(limits, "SUBMISSION_SECONDS", 1 - for_cases)
    works = {
        "long": code_only(tiny_course, after=["x=1\n" * 220_000]),
        "one_line": code_only(tiny_course, after=["x=1;" * 220_000]),
        "slow": code_only(tiny_course, after=["for _ in range(10**6): pass"] * 500),
        "quick": code_only(tiny_course),
    }
    rows = graded(tiny_course, works, "tiny")
    assert rows.pop("quick")["total"] == "8"
    assert {(row["status"], row["total"]) for row in rows.values()} == {("ungraded", "")}
    for student, limit in [
        ("long", "50,000 lines of code"),
        ("one_line", "50,000 lines of code"),
        ("slow", "1 s"),
    ]:
        assert f"limit of {limit} for a whole submission" in rows[student]["notes"]


# One of each way in which right code can use its input, its output or the notebook's names.
RIGHT_KINDS = {
    "iocane": """calls_the_game main_guard coloured pauses_and_clears writes_to_stdout
    debug_prints_and_warnings shadows_names a_syntax_error_in_scratch fakes_input_to_try_the_game""",
    "mastermind": "through_a_set recursive empties_the_global_first",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iocane", "mastermind", "iocane_rematch", "mastermind_solver"])
def test_the_engines_agree_on_each_kind_of_right_and_wrong_answer(
    built, runner, kernel_runner, name
):
    ways = getattr(right_answers, name.upper(), {})
    works = {way: work(built, name, **ways[way]) for way in RIGHT_KINDS.get(name, "").split()}
    first_mistakes = {f: text for f, _, text in reversed(simulator(built, name).mistakes())}
    works |= {"right": work(built, name), "wrong": work(built, name, **first_mistakes)}

    def results(engine):
        found = scored(engine, built, works, name)
        return {(s, check): each.result for s in works for check, each in found[s].items()}

    fork = results(runner)
    assert fork == results(kernel_runner)
    assert {key for key, result in fork.items() if not result.right} == {
        ("wrong", function) for function in first_mistakes
    }
