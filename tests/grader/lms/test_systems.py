import io

import pytest

from m269_grader.course import archive
from m269_grader.course.files import zipped
from m269_grader.lms.attempts import attempts_in

STAMP = "attempt_2026-03-01-09-30-00"


def senders(*names, zip_name="class.zip", **receipts):
    contents = dict.fromkeys(names, b"") | {
        f"{k}_{STAMP}.txt": v.encode() for k, v in receipts.items()
    }
    found = archive.in_zip(io.BytesIO(zipped(contents)), 1000)
    attempts, _ = attempts_in(found, "iocane", zip_name)
    return [
        (a.sender.system, a.sender.id, a.sender.name, *(f.name for f in a.files)) for a in attempts
    ]


@pytest.mark.parametrize("outer", ["", "Course-Iocane-12/", "a/b/"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("学生 一_12_assignsubmission_file/a.ipynb", ("Moodle", "12", "学生 一", "a.ipynb")),
        ("S T_12_assignsubmission_file_/a_1_2_b.py", ("Moodle", "12", "S T", "a_1_2_b.py")),
        ("S T_12_assignsubmission_file_a_b.ipynb", ("Moodle", "12", "S T", "a_b.ipynb")),
        ("st_12_900_a_1_2_b.ipynb", ("Canvas", "12", "st", "a_1_2_b.ipynb")),
        ("s_t2_LATE_12_900_a.ipynb", ("Canvas", "12", "s_t2", "a.ipynb")),
        ("_12_900_a.ipynb", ("Canvas", "12", "", "a.ipynb")),
        ("st_12_text.html", ("Canvas", "12", "st", "text.html")),
        ("anon_aB3x9_900_a.ipynb", ("Canvas", "anon_aB3x9", "", "a.ipynb")),
        (f"Week 1_s12_{STAMP}_a_b.ipynb", ("Blackboard", "s12", "", "a_b.ipynb")),
    ],
)
def test_a_system_is_told_by_its_names(outer, name, expected):
    assert senders(outer + name, "__MACOSX/._x", ".DS_Store") == [expected]


def test_a_blackboard_receipt_settles_where_the_username_starts():
    names = [f"Lab_1_{user}_{STAMP}_a.ipynb" for user in ("s_1", "s_2")]
    found = senders(*names, Lab_1_s_1="Name: Simulated (One) (s_1)\r\nAssignment: Lab_1")
    assert found == [
        ("Blackboard", "s_1", "Simulated (One)", "a.ipynb"),
        ("Blackboard", "s_2", "", "a.ipynb"),
    ]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            ["a.b.ipynb", "c.IPYNB", "d.ipynb.json", "e/x.ipynb", "README.md", "notes.txt"],
            "a.b c d e",
        ),
        (["wrapper/a.ipynb", "wrapper/b.ipynb"], "a b"),
        (["class/a/x.ipynb"], "a"),
        (["x/iocane_a.ipynb", "x/iocane_b.ipynb"], "iocane_a iocane_b"),
        (["c_26_01_a.ipynb", "c_26_02_b.ipynb"], "c_26_01_a c_26_02_b"),
        (["c_26_1_a/x.ipynb", "c_26_2_b/x.ipynb"], "c_26_1_a c_26_2_b"),
        (["a/iocane.ipynb", "a/iocane (1).ipynb"], "a"),
        (["../../a.ipynb", "/b.ipynb", "c\\x.ipynb"], "a b c"),
    ],
)
def test_plain_files_are_named_after_their_students(names, students):
    assert [each[1] for each in senders(*names)] == students.split()
