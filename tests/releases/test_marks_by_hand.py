"""A course that 1.1.0 graded and began to mark, with simulated students.

`1.1.0.zip` has `mastermind`, built with no coach, and a plain nbgrader assignment. Beside the course
are a tutor's file and a typed workbook, which haven't been taken in.
"""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.grader.authoring.courses import source_of
from tests.grader.marking.classes import Tab
from tests.helpers import graded, m269, marks, nbgrader, page, work

pytestmark = pytest.mark.slow
NAME = "mastermind"


@pytest.fixture
def course(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("1.1.0.zip"), tmp_path)
    return tmp_path / "course"


def written(course):
    return {student: row["algorithm"] for student, row in marks(course, NAME).items()}


def without_notes(course, name):
    return {student: row | {"notes": ""} for student, row in marks(course, name).items()}


@pytest.mark.parametrize(("name", "flags"), [(NAME, ["2"]), ("ps1", [])])
def test_its_marks_stay_and_only_what_it_had_flagged_is_flagged(course, name, flags):
    stored = without_notes(course, name)
    done = m269("grade", course, name, "--jobs", 1)
    assert done.status == 0 and without_notes(course, name) == stored
    assert Tab(course, name).data["state"]["flags"] == flags


def test_its_tutors_file_and_workbook_are_taken(course, tmp_path):
    m269("grade", course, NAME, "--jobs", 1)
    done = m269("mark", course, NAME, "--from", tmp_path / "North.json", tmp_path / "typed.xlsx")
    assert done.status == 0, done.text
    assert written(course) == {"1": "3", "2": "1.5", "3": "2", "4": "2", "5": "4", "6": "0.5"}
    for student, comment in [("1", "Say how it"), ("3", "From Formgrader"), ("4", "From North")]:
        assert comment in page(course, student, NAME)


def test_its_marks_belong_to_the_work_that_it_had_graded(course, tmp_path):
    other = work(course, NAME, algorithm="1. keep each *candidate* that fits")
    rows = graded(course, dict.fromkeys("134", other), NAME, "--jobs", 1)
    assert all("was given for other work" in rows[student]["notes"] for student in "13")
    assert m269("mark", course, NAME, "--from", tmp_path / "North.json").status == 1
    assert [written(course)[student] for student in "45"] == ["", "4"]


def test_a_new_build_leaves_its_coach_off(course, tmp_path):
    assert m269("build", course, "--from", source_of(tmp_path / "new", NAME)).status == 0
    with zipfile.ZipFile(course / f"handout/{NAME}.zip") as handout:
        assert not [each for each in handout.namelist() if "coach" in each]


def test_a_document_that_was_left_aside_is_no_change_to_the_work(course):
    folder = course / "originals/3" / NAME
    known = json.loads((folder / "receipt.json").read_bytes())
    known["history"][0]["names"]["mine.docx"] = "mine.docx"
    (folder / "receipt.json").write_text(json.dumps(known))
    (folder / known["original"] / "mine.docx").write_bytes(b"words")
    said = m269("grade", course, NAME, "--jobs", 1).text
    assert "Simulated 2 (2)" in said and "Simulated 3 (3)" not in said
    assert "other files" in Tab(course, NAME).answers()["3"]["html"]
    assert (folder / "marked.json").exists() and not (folder / "marked.txt").exists()


def test_nbgrader_as_the_first_command_does_not_flag_the_same_files(course):
    memo = course / "originals/1" / NAME / "marked.txt"
    memo.write_text("a digest of the cells as 1.1.0 restored them")
    nbgrader(course, "autograde", NAME, "--force", "--student", "1")
    assert Tab(course, NAME).data["state"]["flags"] == ["2"]
