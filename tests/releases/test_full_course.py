"""A whole term that 1.1.0 graded and began to mark, with simulated students.

`1.1.0-full.tar.xz` has the five exercises and a plain nbgrader assignment, `ps1`. That and
`mastermind` have ticks, an edited rubric, several attempts, late work and an extension. Beside the
course is a tutor's file that hasn't been taken in.
"""

import shutil
from pathlib import Path

import pytest

from m269_grader.analysis import notebook
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from tests.grader.authoring.courses import source_of
from tests.grader.marking.classes import Tab
from tests.helpers import findings, m269, marks, page, simulator, work
from tests.solutions.scoring import scored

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
    done = m269("grade", course, name, "--jobs", 1)
    assert "marks that changed" not in done.text and "; 0 had to be run" not in done.text
    assert (marks(course, name), named_mistakes(course, name)) == stored


def test_ticks_the_edited_rubric_and_a_tutors_file_outlast_a_new_build(course, tmp_path):
    assert m269("build", course, "--from", source_of(tmp_path / "new", "mastermind")).status == 0
    m269("grade", course, "mastermind", "--jobs", 1)
    assert m269("mark", course, "mastermind", "--from", tmp_path / "North.json").status == 0
    assert {s: row["algorithm"] for s, row in marks(course, "mastermind").items()} == {
        "s1": "3",
        "s2": "2.5",
        "s3": "2",
        "s4": "2.5",
        "s5": "",
        "s6": "1.5",
    }
    for student, text in [
        ("s1", "Is neatly laid out."),
        ("s1", "An item that a marker reworded."),
        ("s1", "Say how it is sorted."),
        ("s2", "From Formgrader"),
        ("s3", "From North"),
    ]:
        assert text in page(course, student, "mastermind")
    assert Tab(course, "mastermind").data["state"]["flags"] == []
    assert "1 (counts)" in m269("attempt", course, "mastermind", "s3").text
    assert [
        marks(course, "mastermind")[each]["notes"].count("late penalty") for each in ("s4", "s5")
    ] == [0, 1]


def test_each_exercise_keeps_the_labelled_cells_without_which_it_cannot_be_built_again(
    course, built
):
    def labelled(root, name):
        cells = open_assignment(Course(root), name).source["cells"]
        return {
            (notebook.grade_id(cell), kind)
            for cell in cells
            for kind in ("grade_id", "grade", "solution", "task")
            if notebook.labels(cell).get(kind)
        }

    for name in NAMES:
        assert labelled(built, name) == labelled(course, name) != set()


def test_a_plain_course_changes_only_the_test_that_its_model_answer_fails(course):
    def without_that_test(rows):
        return {s: row | dict.fromkeys(["never", "total", "notes"]) for s, row in rows.items()}

    stored = marks(course, "ps1")
    done = m269("grade", course, "ps1", "--jobs", 1)
    assert "marks that changed (6)" in done.text and done.text.count("never from 0 to no mark") == 6
    assert without_that_test(marks(course, "ps1")) == without_that_test(stored)
    for text in ("Says that it adds.", "True, but why?"):
        assert text in page(course, "s1", "ps1")
    assert Tab(course, "ps1").data["state"]["flags"] == []


@pytest.mark.parametrize("name", NAMES)
def test_each_fingerprint_of_that_release_still_names_its_mistake(runner, course, name):
    # Mistakes have been added and reworded since, so today's are matched by how they fail.
    mistakes = {f"s{n}": each for n, each in enumerate(simulator(course, name).mistakes())}
    works = {student: work(course, name, **{f: text}) for student, (f, _, text) in mistakes.items()}
    stored, matched = set(), set()
    for student, checks in scored(runner, course, name, works).items():
        function, *_ = mistakes[student]
        known, found = checks[function].handed_in.check.known, checks[function].first
        stored |= {(function, each.name) for each in known if each.name}
        matched |= {(function, k.name) for k in known if k.fingerprints == found.fingerprints}
    assert stored and stored <= matched
