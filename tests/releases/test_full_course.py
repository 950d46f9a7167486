"""A whole term that 1.1.0 graded and began to mark, with simulated students.

`1.1.0-full.tar.xz` has the five exercises and a plain nbgrader assignment, `ps1`. That and
`mastermind` have ticks, an edited rubric, several attempts, late work and an extension. Beside the
course is a tutor's file that hasn't been taken in.
"""

import shutil
from pathlib import Path

import pytest

from tests.grader.marking.classes import Tab, written
from tests.helpers import findings, m269, marks, page

pytestmark = pytest.mark.slow
NAMES = ["mastermind", "ps1", "iocane", "iocane_rematch", "mastermind_index", "mastermind_solver"]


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
