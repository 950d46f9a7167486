"""A whole term that 1.1.0 graded and began to mark, with simulated students.

`1.1.0-full.tar.xz` has the five exercises and a plain nbgrader assignment, `ps1`. That and
`mastermind` have ticks, an edited rubric, several attempts, late work and an extension. Beside the
course is a tutor's file that hasn't been taken in.
"""

import re
import shutil
from pathlib import Path

import pytest

from m269_grader.analysis import notebook
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from m269_grader.sandbox.student.cases import Observer
from m269_grader.scoring.calls import calls_of
from m269_grader.scoring.judge import judge
from tests.grader.marking.classes import Tab, written
from tests.helpers import findings, m269, marks, page, simulator, work

pytestmark = pytest.mark.slow
NAMES = ["mastermind", "iocane", "iocane_rematch", "mastermind_index", "mastermind_solver"]


@pytest.fixture
def course(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("1.1.0-full.tar.xz"), tmp_path)
    return tmp_path / "course"


def named_mistakes(course, name):
    return {key: row["mistake"] for key, row in findings(course, name).items()}


@pytest.mark.parametrize("name", NAMES)
def test_a_regrade_keeps_every_mark_note_and_named_mistake(course, name):
    stored = marks(course, name), named_mistakes(course, name)
    done = m269("grade", course, name)
    assert "marks that changed" not in done.text and "; 0 had to be run" not in done.text
    assert (marks(course, name), named_mistakes(course, name)) == stored


def test_ticks_the_edited_rubric_and_a_tutors_file_outlast_a_new_build(course, tmp_path):
    assert m269("build", course).status == 0
    m269("grade", course, "mastermind")
    assert m269("mark", course, "mastermind", "--from", tmp_path / "North.json").status == 0
    assert written(course) == {
        "s1": "3",
        "s2": "2.5",
        "s3": "2",
        "s4": "2.5",
        "s5": "",
        "s6": "1.5",
    }
    for text in ("Is neatly laid out.", "An item that a marker reworded.", "Say how it is sorted."):
        assert text in page(course, "s1", "mastermind")
    assert Tab(course).data["state"]["flags"] == []
    assert "1 (counts)" in m269("attempt", course, "mastermind", "s3").text
    assert [
        marks(course, "mastermind")[each]["notes"].count("late penalty") for each in ("s4", "s5")
    ] == [0, 1]


def test_a_plain_course_changes_only_the_test_that_its_model_answer_fails(course):
    def without_that_test(rows):
        return {s: row | dict.fromkeys(["never", "total", "notes"]) for s, row in rows.items()}

    stored = marks(course, "ps1")
    done = m269("grade", course, "ps1")
    assert "marks that changed (6)" in done.text and done.text.count("never from 0 to no mark") == 6
    assert without_that_test(marks(course, "ps1")) == without_that_test(stored)
    assert "Says that it adds." in page(course, "s1", "ps1")
    assert Tab(course, "ps1").data["state"]["flags"] == []


@pytest.mark.parametrize("name", NAMES)
def test_each_fingerprint_of_that_release_still_names_its_mistake(course, name):
    mistakes = [
        *{title: (f, title, x) for f, title, x in simulator(course, name).mistakes()}.values()
    ]
    check_of = {
        each.name: each for each in open_assignment(Course(course), name).checks[name].values()
    }
    for function, title, text in mistakes:
        names = {"__name__": "__main__"}
        for cell in filter(notebook.runs, work(course, name, **{function: text})["cells"]):
            if not notebook.is_check(cell):
                exec(re.sub(r"(?m)^%.*", "", cell["source"]), names)
        check, observer = check_of[function], Observer(names)
        found = judge(
            check, observer.observe(calls_of(check), observer.set_up(check.setup), names[function])
        )
        assert title in [
            each.name for each in check.known if each.fingerprints == found.fingerprints
        ]
