"""A repeated run keeps what it read and wrote before, and that must never show."""

import pytest

from m269_grader.gradebook import extracts
from m269_grader.report import write
from tests.grader.gradebook.tiny import TinyCourse, own_mark, plain_course  # noqa: F401


@pytest.fixture
def course(plain_course, tmp_path, runner):  # noqa: F811
    course = TinyCourse(plain_course("small", lab=own_mark(100)), tmp_path, runner)
    hand_in(course, a=40, b=50)
    return course


def hand_in(course, **marks):
    folder = course.home / "handed"
    folder.mkdir(exist_ok=True)
    for student, mark in marks.items():
        answer = f"def own():\n    return {mark}"
        (folder / f"{student}.ipynb").write_bytes(course.notebook(own=answer))
    assert course.grade_from(folder).status == 0


def page_file(course, student):
    return course.root / f"feedback/{student}/ps1/lab.html"


def test_only_the_pages_that_would_change_are_made_again(course, monkeypatch):
    made, usual = [], write._write_feedback_page

    def spy(assignment, result, diagnoses):
        made.append(result.student)
        usual(assignment, result, diagnoses)

    monkeypatch.setattr(write, "_write_feedback_page", spy)
    course.grade_from()
    assert made == []
    hand_in(course, b=60)
    assert made == ["b"] and "60 out of 100" in course.page("b")
    course.in_formgrader("a", "it", manual_score=45)
    course.grade_from()
    assert made == ["b", "a"] and "45 out of 100" in course.page("a")


def test_a_page_that_is_lost_or_changed_is_put_back(course):
    before = {student: page_file(course, student).read_bytes() for student in "ab"}
    page_file(course, "a").unlink()
    page_file(course, "b").write_text("scribbled on")
    course.grade_from()
    assert {student: page_file(course, student).read_bytes() for student in "ab"} == before


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"made_from": 1}', b"\xff\x00"])
def test_damaged_memos_are_made_again_and_run_nothing(course, damage):
    memos = [
        course.root / "originals/a/ps1" / extracts.EXTRACT,
        course.root / "reports/ps1" / write.PAGES_MEMO,
    ]
    before = [memo.read_bytes() for memo in memos], course.rows()
    for memo in memos:
        memo.write_bytes(damage)
    assert "0 had to be run" in course.grade_from().text
    assert ([memo.read_bytes() for memo in memos], course.rows()) == before


def test_an_extract_never_outlives_the_notebook_or_the_settings_behind_it(course):
    (course.root / "autograded/a/ps1/lab.ipynb").write_text("{}")
    assert "1 had to be run" in course.grade_from().text
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.Execute.timeout = 17\n")
    assert "2 had to be run" in course.grade_from().text
    assert course.totals() == {"a": "40", "b": "50"}


def test_an_extract_that_cannot_be_kept_stops_nothing(course):
    path = course.root / "originals/a/ps1" / extracts.EXTRACT
    path.unlink()
    path.mkdir()
    assert course.grade_from().status == 0 and course.totals() == {"a": "40", "b": "50"}
