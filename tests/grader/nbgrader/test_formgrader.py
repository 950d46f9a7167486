"""Formgrader's buttons, through the API that they call."""

import pytest

from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.demo.students import saved
from m269_grader.gradebook import database
from tests.grader.nbgrader.commands import nbgrader, press
from tests.helpers import graded, m269, mark_by_hand, marks, page, stored_scores, words
from tests.tiny import NAME, work


@pytest.fixture
def course(tiny_course, tmp_path):
    (tmp_path / "exchange").mkdir()
    with (tiny_course / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n")
    return tiny_course


@pytest.mark.slow
def test_autograde_flags_a_resubmission_and_takes_back_the_marks_of_an_unreadable_one(course):
    path = course / f"submitted/s/{NAME}/{NAME}.ipynb"
    files.write(path, saved(work(course)))
    assert press(course, "autograde", NAME, "s")["success"]
    mark_by_hand(course, "s", "why", None, NAME, comment="Only a comment.")
    files.write(path, saved(work(course, why="Another answer.")))
    assert press(course, "autograde", NAME, "s")["success"]
    with database.opened(Course(course)) as book:
        assert book.find_submission_notebook(NAME, NAME, "s").flagged
    files.write(path, b"\0\1")
    assert "The work is ungraded: " in press(course, "autograde", NAME, "s")["error"]
    assert set(stored_scores(course, NAME)["s"].values()) == {None}
    files.write(path, saved(work(course)))
    nbgrader(course, "autograde", NAME, "--force")
    files.write(path, b"\0\1")
    nbgrader(course, "autograde", NAME, "--force", status=1)
    assert set(stored_scores(course, NAME)["s"].values()) == {None}


def test_work_from_a_zip_gets_plain_messages(course):
    folder = "Solo_7_assignsubmission_file"
    graded(
        course,
        {f"{folder}/a.ipynb": work(course), "Cut_8_assignsubmission_file/a.ipynb": b"\0"},
        NAME,
    )
    assert "ungraded" in press(course, "autograde", NAME, "8")["error"]
    assert (
        "7, 8 didn't come through the exchange" in press(course, "release_feedback", NAME)["error"]
    )
    assert "7, 8 didn't come through" in nbgrader(course, "release_feedback", NAME)
    with database.opened(Course(course)) as book:
        assert (book.find_student("7").last_name, book.find_student("7").first_name) == ("Solo", "")
    assert (
        m269("grade", course, NAME).status == 1 and marks(course, NAME)["7"]["status"] == "graded"
    )


@pytest.mark.slow
def test_a_collected_resubmission_still_needs_autograding_after_generate_feedback(course):
    folder = course / f"submitted/s/{NAME}"
    for day, text in [(1, "One answer."), (2, "Another.")]:
        files.write(folder / f"{NAME}.ipynb", saved(work(course, why=text)))
        files.write(folder / "timestamp.txt", f"2026-10-0{day} 09:00:00.000000 UTC")
        assert day == 2 or press(course, "autograde", NAME, "s")["success"]
    assert press(course, "generate_feedback", NAME, "s")["success"]
    assert not press(course, "get_submission", NAME, "s")["autograded"]
    assert "8 out of" not in words(page(course, "s", NAME))


@pytest.mark.slow
def test_the_buttons_take_any_file_as_m269_grade_does(course):
    folder = course / f"submitted/s/{NAME}"
    files.write(folder / f"{NAME} (1).ipynb", saved(work(course)))
    assert press(course, "autograde", NAME, "s")["success"]
    assert press(course, "get_submission", NAME, "s")["score"] == 8
    (folder / f"{NAME} (1).ipynb").unlink()
    files.write(folder / f"{NAME}.ipynb", b"")
    assert "is empty" in press(course, "generate_feedback", NAME, "s")["log"]
    assert set(stored_scores(course, NAME)["s"].values()) == {None}
    assert not press(course, "get_submission", NAME, "s")["autograded"]
    assert "8 out of" not in words(page(course, "s", NAME))
