"""The paths for Windows and macOS."""

import pytest

from tests import tiny
from tests.grader.other_systems import SYSTEMS, environment
from tests.grader.sandbox.misbehaving import LIMITS, MISBEHAVING
from tests.grader.scoring.scores import code_only, configure
from tests.helpers import folder_of, run, totals, work

NESTED_LOOPS = """
def reply(guess, hidden):
    col = pos = 0
    for i in range(4):
        for j in range(4):
            if guess[i] == hidden[j]:
                col += 1
                if i == j:
                    pos += 1
    return col, pos
"""


def grade(course, name, works, system, *options):
    variables = environment(course.parent, SYSTEMS[system])
    return run("m269", "grade", course, name, folder_of(course, works), *options, env=variables)


@pytest.mark.slow
def test_keeping_time_without_an_alarm_costs_the_student_nothing(course):
    name = "mastermind_solver"
    done = grade(course, name, {"s": work(course, name, reply=NESTED_LOOPS)}, "Windows")
    assert "lacks: memory limit, file size limit, no files outside" in done.text
    assert totals(course, name) == {"s": "20"}


def test_the_fork_engine_is_refused_where_there_is_no_fork(tiny_course):
    done = grade(tiny_course, "tiny", {"s": code_only(tiny_course)}, "Windows", "--engine", "fork")
    assert (done.status, done.text) == (2, "error: this system can't fork. Use --engine kernel.\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "engine", "kinds"),
    [
        ("macOS", "fork", "hard_exit crash exits"),
        ("Windows", "kernel", "loop stubborn_loop loop_in_c hard_exit"),
    ],
)
def test_misbehaving_code_costs_only_its_own_marks(tiny_course, system, engine, kinds):
    configure(tiny_course, **LIMITS)
    cases = {kind: MISBEHAVING[kind] for kind in kinds.split()}
    works = {kind: code_only(tiny_course, **changes) for kind, (changes, _) in cases.items()}
    assert grade(tiny_course, "tiny", works, system, "--engine", engine).status == 0
    assert totals(tiny_course, "tiny") == {kind: total for kind, (_, total) in cases.items()}


@pytest.mark.slow
def test_a_course_built_on_windows_is_the_same(tiny_built, tmp_path):
    course, variables = tmp_path / "course", environment(tmp_path, SYSTEMS["Windows"])
    done = run("m269", "build", course, "--from", tiny.write(tmp_path / "mine"), env=variables)
    assert done.status == 0, done.text
    source = "source/tiny/tiny.ipynb"
    assert (course / source).read_bytes() == (tiny_built / source).read_bytes()
