"""Who marks whom: by a file, or by a deal."""

from types import SimpleNamespace

import openpyxl
import pytest

from m269_grader.course.errors import Problem
from m269_grader.intake.receipt import Sender
from m269_grader.marking.allocation import read_allocation
from m269_grader.marking.deal import Deal
from m269_grader.marking.student_rows import StudentFinder
from m269_grader.report.results import Result

NAMES = {"a": "Same Name", "b": "Same Name", "c": "Simulated Three", "007": "", "zoë": ""}
FINDER = StudentFinder([Result(key, Sender(key, name, "Moodle")) for key, name in NAMES.items()])
TUTORS = {"a": "North", "b": "North", "007": "South", "c": "South"}


def allocation(tmp_path, text):
    (tmp_path / "who.csv").write_text(text, "utf-8")
    return read_allocation(tmp_path / "who.csv", FINDER)


@pytest.mark.parametrize(
    "rows",
    [
        "student,tutor\na,North\nb,north \n7,South\nc,South\nghost,South\n",
        "a;North\nb;North\n007;South\nSimulated Three;South\nghost;South\n",
        "Identifier\tGrade\tMarker\na\t\tNorth\nb\t\tNorth\n007\t\tSouth\nc\t\tSouth\nghost\t\t\n",
        "Tutors,\nstudent,tutor_name,Tutor email\na,North,n@\nb,North,n@\n7,South,s@\nc,South,s@\nghost,,\n",
    ],
)
def test_a_file_says_who_marks_whom(tmp_path, rows):
    assert allocation(tmp_path, rows) == (TUTORS, ["ghost"])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("student,name\na,One\nb,Two\nc,Three\n", "doesn't say who marks whom"),
        ("student,Tutor,Marker\na,x,p\nb,x,q\nc,y,q\n", '"Tutor" and "Marker" could each'),
        ("student,tutor\nSame Name,x\nc,y\n", '"Same Name" could be a or b'),
        ("student,tutor\na,x\na,y\n", "gives a to x and to y"),
        ("student,tutor\na,\n", "gives no student a tutor"),
    ],
)
def test_a_file_that_leaves_the_tutors_unclear_is_refused(tmp_path, rows, cause):
    with pytest.raises(Problem, match=cause):
        allocation(tmp_path, rows)


def test_a_workbook_may_have_a_sheet_for_each_tutor(tmp_path):
    book = openpyxl.Workbook()
    for tutor, students in {"North": ["a", "b"], "South": ["c", "007"]}.items():
        sheet = book.create_sheet(tutor)
        for row in [("student", "tutor"), *((student, tutor) for student in students)]:
            sheet.append(row)
    book.save(tmp_path / "who.xlsx")
    assert read_allocation(tmp_path / "who.xlsx", FINDER).tutors == TUTORS


@pytest.mark.parametrize(
    ("text", "students"),
    [("7", {"007"}), ("Participant 007", {"007"}), ("zoÃ«", {"zoë"}), ("A", {"a"}), ("", set())],
)
def test_a_student_is_found_by_an_id_that_a_spreadsheet_has_changed(text, students):
    assert FINDER.by_id(text) == students


def dealt(count, last, **groups):
    """Deal these students, each with the group of their one answer."""
    answers = [
        SimpleNamespace(student=student, group=group, automatic=None)
        for student, group in groups.items()
    ]
    (deal := Deal(count, last)).add({"why": answers}, by_hand=["why"])
    return deal


def test_identical_answers_go_to_one_tutor_and_the_rest_even_out_the_load():
    tutors = dealt(2, {}, a=1, b=1, c=2, d=3).students
    assert tutors["a"] == tutors["b"] != tutors["c"] == tutors["d"]


def test_a_later_deal_keeps_each_tutors_students_and_gives_a_late_twin_to_theirs():
    first = dealt(2, {}, a=1, b=1, c=2)
    second = dealt(2, first.stored, _late=1, a=1, b=1, c=9)
    assert second.students == first.students | {"_late": first.students["a"]}
