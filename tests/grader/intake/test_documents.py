"""A written answer may be in a document that is handed in beside the notebook."""

import zipfile

import pytest

from m269_grader.analysis.notebook import new_cell, new_notebook
from m269_grader.course import files
from m269_grader.gradebook.ledger import ManualMark
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.sandbox.runner import Runner
from tests import tiny
from tests.grader.gradebook.tiny import TinyCourse
from tests.helpers import zip_of

WITH_DOCUMENTS = ["readme", "second", "photo", "word", "page", "open", "rich"]


@pytest.fixture
def course(tiny_course, tmp_path):
    with Runner(jobs=1) as runner:
        yield TinyCourse(tiny_course, tmp_path / "copy", runner, tiny.NAME)


def word_file(text):
    parts = {"[Content_Types].xml": b"<Types/>", "word/document.xml": text.encode()}
    return {"answers.docx": files.zipped(parts)}


def hand_in(course, beside, second=0):
    """Grade each student's blank answer with their other files, as Blackboard gives them."""
    contents = {}
    for student, others in beside.items():
        start = f"Lab_{student}_attempt_2026-10-01-12-00-{second:02}"
        work = {"tiny.ipynb": tiny.work(course.root, why=None)} | others
        contents |= {f"{start}_{name}": content for name, content in work.items()}
        contents[f"{start}.txt"] = f"Name: Simulated Student ({student})\n".encode()
    assert course.grade_from(zip_of(course.root, contents)).status == 0
    return course.rows()


def test_a_blank_answer_waits_for_a_marker_only_if_there_is_a_document(course):
    readme = zipfile.Path(course.assignment.handout, "README.md").read_bytes()
    rows = hand_in(
        course,
        {
            "alone": {"Untitled.ipynb": new_notebook([new_cell("code", "")], {})},
            "handout": {"README.md": readme.replace(b"\n", b"\r\n"), "timestamp.txt": b"1"},
            "readme": {"README.md": readme + b"It scans."},
            "second": {"Question1.ipynb": new_notebook([new_cell("markdown", "It scans.")], {})},
            "page": {"tiny.html": b"<p>It scans."},
            "open": {"a.odt": files.zipped({"META-INF/manifest.xml": b"<a/>", "b.xml": b"<b/>"})},
            "rich": {"a.rtf": rb"{\rtf1 It scans.}"},
            "photo": {"IMG_1.JPG": b"\xff\xd8"},
            "word": word_file("It scans."),
        },
    )
    marks = {student: row["why"] for student, row in rows.items()}
    assert marks == {"alone": "0", "handout": "0"} | dict.fromkeys(WITH_DOCUMENTS, "")
    assert "may be answered in a.odt;" in rows["open"]["notes"]
    assert "a.rtf is a rich text document" in rows["rich"]["notes"]


def test_a_later_document_counts_though_the_notebook_is_the_same(course):
    assert hand_in(course, {"s1": {}})["s1"]["why"] == "0"
    assert hand_in(course, {"s1": word_file("It scans.")}, second=1)["s1"]["why"] == ""
    with ManualMarks(course.assignment).opened() as manual:
        manual.give_mark("why", "s1", ManualMark(score=1), by="North")
    assert "other work" not in course.grade_from(force=True).text
    row = hand_in(course, {"s1": word_file("It halves.")}, second=2)["s1"]
    assert row["why"] == "1" and "given for other work" in row["notes"]
