"""nbgrader's own commands, on our course."""

import csv
import shutil
import sys
from random import Random

import pytest

from m269_grader.analysis import notebook
from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.demo.students import saved
from m269_grader.gradebook import state
from m269_grader.gradebook.ledger import ManualMark
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.opening import open_assignment
from tests import tiny
from tests.grader import damage
from tests.grader.nbgrader.commands import nbgrader
from tests.helpers import (
    MATERIALS,
    graded,
    m269,
    marks,
    page,
    run,
    stored_scores,
    words,
    work,
)

CRASH = "import os\nos._exit(1)"
FORGED = "from unittest.mock import ANY\ndef spread(numbers):\n    return ANY"
WRONG = "def spread(numbers):\n    return 0"


def hand_in(course, name, works):
    for student, each in works.items():
        files.write(course / "submitted" / student / name / f"{name}.ipynb", saved(each))


@pytest.mark.slow
def test_stock_autograde_and_both_engines_give_the_same_marks(tiny_course):
    course, kinds = tiny_course, [damage.answer_twice, damage.check_deleted, damage.other_kernel]
    works = {
        "right": tiny.work(course),
        "wrong": tiny.work(course, largest=tiny.FROM_ZERO),
        "blank": tiny.work(course, **dict.fromkeys(tiny.RIGHT)),
        "damaged": damage.damaged(tiny.work(course, after=["input()"]), kinds, Random(0)),
        "crash": tiny.work(course, before=[CRASH]),
        "forged": tiny.work(course, spread=FORGED),
    }
    hand_in(course, tiny.NAME, works)
    copies = {x: shutil.copytree(course, course.with_name(x)) for x in ("fork", "kernel")}
    done = run("nbgrader", "autograde", "*", cwd=course)  # a new process has only the settings
    assert done.status == 0, done.text
    for engine, copy in copies.items():
        assert m269("grade", copy, tiny.NAME, "--engine", engine, "--jobs", 1).status == 0
        assert stored_scores(copy, tiny.NAME) == stored_scores(course, tiny.NAME)
    assert {
        student: (scores["test_largest"], scores["test_spread"], scores["why"])
        for student, scores in stored_scores(course, tiny.NAME).items()
    } == {
        "right": (4, 4, None),
        "wrong": (2, 4, None),
        "blank": (0, 0, 0),
        "damaged": (4, 4, None),
        "crash": (4, 4, None),
        "forged": (4, 0, None),
    }
    assert "0 had to be run" in m269("grade", course, tiny.NAME).text


@pytest.mark.slow
def test_stock_autograde_marks_the_real_exercises_as_m269_grade_does(course):
    for name in MATERIALS:
        hand_in(course, name, {"right": work(course, name)})
    imports = "from solutions.mastermind import filter_candidates"
    hand_in(
        course, "mastermind", {"imports": work(course, "mastermind", filter_candidates=imports)}
    )
    ours = shutil.copytree(course, course.with_name("ours"))
    nbgrader(course, "autograde", "*")
    for name in MATERIALS:
        assert m269("grade", ours, name, "--jobs", 1).status == 0
        assert stored_scores(course, name) == stored_scores(ours, name)
    assert sum(stored_scores(course)["right"].values()) == 25
    assert stored_scores(course, "mastermind") == {
        "right": {"algorithm": None, "test_filter_candidates": 6},
        "imports": {"algorithm": None, "test_filter_candidates": 0},
    }


@pytest.mark.slow
def test_stock_autograde_marks_a_crash_and_leaves_work_past_a_limit_ungraded(tiny_course):
    course, name = tiny_course, tiny.NAME
    crash = tiny.work(course, before=[CRASH], spread=WRONG, why=None)
    hand_in(course, name, {"crash": crash, "long": tiny.work(course, after=["x=1\n" * 60_000])})
    assert "limit of 50,000 lines" in nbgrader(course, "autograde", name, status=1)
    assert sum(stored_scores(course, name)["crash"].values()) == 4
    assert set(stored_scores(course, name)["long"].values()) == {None}
    assert "0 had to be run" in m269("grade", course, name).text


@pytest.mark.slow
def test_stock_autograde_keeps_fingerprints_and_flags_only_changed_work(tiny_course):
    course, mine = tiny_course, tiny.work(tiny_course)
    hand_in(course, tiny.NAME, {"s1": mine})
    m269("grade", course, tiny.NAME)
    assignment = open_assignment(Course(course), tiny.NAME)
    earlier = state.autograded(assignment, "s1")
    [answer] = filter(notebook.is_written, earlier[tiny.NAME]["cells"])
    answer["source"] = "As an earlier release restored it."
    state.save(assignment, "s1", earlier)
    with ManualMarks(assignment).opened() as manual:
        manual.give_mark("why", "s1", ManualMark(score=1), by="North")
    m269("grade", course, tiny.NAME, "--force")

    def is_flagged_after(work):
        hand_in(course, tiny.NAME, {"s1": work})
        nbgrader(course, "autograde", tiny.NAME, "--force")
        with ManualMarks(assignment).opened() as manual:
            return manual.is_flagged("s1")

    assert not is_flagged_after(tiny.work(course, after=[""]))
    assert is_flagged_after(tiny.work(course, why="Another reason."))


@pytest.mark.slow
def test_stock_feedback_and_export_work_after_the_fork_engine(tiny_course):
    course = tiny_course
    wrong = tiny.work(course, largest="def largest(numbers):\n    return 1 / 0", spread=WRONG)
    graded(course, {"s": wrong, "cut": b""}, tiny.NAME, "--jobs", 1)
    ours = page(course, "s", tiny.NAME)
    nbgrader(course, "generate_feedback", tiny.NAME, "--force")
    assert page(course, "s", tiny.NAME) == ours
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.GenerateFeedback.post_convert_hook = None\n")
    nbgrader(course, "generate_feedback", tiny.NAME, "--force")
    stock = words(page(course, "s", tiny.NAME))
    assert "How long does" in stock
    assert not [
        secret
        for secret in ("Rubric", "m269_grader", "HIDDEN", "negative numbers")
        if secret in stock
    ]
    nbgrader(course, "export", "--assignment", tiny.NAME)
    with (course / "grades.csv").open() as file:
        assert {row["student_id"]: row["score"] for row in csv.DictReader(file)} == {
            "s": "0.0",
            "cut": "",
        }


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader's exchange doesn't run on Windows")
@pytest.mark.slow
def test_work_goes_out_and_feedback_comes_back_through_the_exchange(
    tiny_course, tmp_path, monkeypatch
):
    course = tiny_course
    exchange, home = tmp_path / "exchange", tmp_path / "student"
    exchange.mkdir(mode=0o777)
    settings = (
        f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    )
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(settings)
    files.write(home / "nbgrader_config.py", f"{settings}c.CourseDirectory.course_id = 'tiny'\n")
    monkeypatch.setenv("JUPYTERHUB_USER", "simulated")
    nbgrader(course, "release_assignment", tiny.NAME)
    nbgrader(home, "fetch_assignment", tiny.NAME)
    assert sorted(each.name for each in (home / tiny.NAME).iterdir()) == [
        "m269_coach",
        "m269_util.py",
        "tiny.ipynb",
    ]
    files.write(home / "tiny/tiny.ipynb", saved(tiny.work(course, why=None)))
    nbgrader(home, "submit", tiny.NAME)
    nbgrader(course, "collect", tiny.NAME)
    assert m269("grade", course, tiny.NAME).status == 0
    [(who, row)] = marks(course, tiny.NAME).items()
    assert (row["status"], row["total"], row["notes"]) == ("graded", "8", "")
    nbgrader(course, "release_feedback", tiny.NAME)
    nbgrader(home, "fetch_feedback", tiny.NAME)
    [returned] = home.glob("tiny/feedback/*/tiny.html")
    assert returned.read_text(encoding="utf-8") == page(course, who, tiny.NAME)
