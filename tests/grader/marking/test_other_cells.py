"""A marker sees the parts of a written answer that are outside its cell, and marks them alone."""

import json

import pytest

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import grade_id, new_cell
from m269_grader.course import files
from m269_grader.gradebook import state
from m269_grader.gradebook.ledger import ManualMark
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.questions import questions
from m269_grader.gradebook.regrading import Regrading
from m269_grader.intake.restoring.naming import cells_at_top
from m269_grader.marking.other_cells import other_cells
from tests.grader.deriving.courses import labelled
from tests.helpers import folder_of


def hand_in(course, student, code, *at_the_end, answer=""):
    """Grade work with this code below its algorithm."""
    mine = json.loads(course.notebook(algorithm=answer, own="def own():\n    return 6"))
    place = [*map(grade_id, mine["cells"])].index("algorithm")
    mine["cells"].insert(place + 1, new_cell("code", code))
    mine["cells"] += [new_cell("markdown", text) for text in at_the_end]
    assert (
        course.grade_from(folder_of(course.root, {student: json.dumps(mine).encode()})).status == 0
    )


def test_each_is_shown_with_its_own_cells_and_takes_no_other_students_mark(course):
    hand_in(course, "first", "print('Filter, then ' + 'sort.')")
    course.tab().do("mark", "first", score=4)
    hand_in(course, "late", "O(1)", "No idea.")
    answers = course.tab().answers()
    first, late = answers["first"]["html"], answers["late"]["html"]
    marks = course.refreshed()
    assert (marks["first"], marks["late"]) == ("4", "")
    assert "Filter, then sort." in first and "O(1)" not in first
    assert late.index("O(1)") < late.index("Elsewhere") < late.index("No idea.")
    page = (course.root / "feedback/late" / course.name / "lab.html").read_text("utf-8")
    assert "passed to your marker" in page and "Look for it" not in page


@pytest.mark.parametrize(
    ("answer", "first", "late"),
    [
        ("O(n)", ["# It scans once."], ["# It halves."]),
        ("Same as above.", ["", "It scans once."], ["", "It halves."]),
        ("See the end.", ["", "It scans once."], ["", "It halves."]),
    ],
)
def test_an_answer_that_goes_on_in_other_cells_is_shown_whole(course, answer, first, late):
    hand_in(course, "first", *first, answer=answer)
    course.tab().do("mark", "first", score=4)
    hand_in(course, "late", *late, answer=answer)
    assert "It halves." in course.tab().answers()["late"]["html"]
    assert course.refreshed()["late"] == ""
    hand_in(course, "first", *late, answer=answer)
    assert course.tab().data["state"]["flags"] == ["first"]


def test_the_same_files_are_the_same_work_though_a_release_restores_them_differently(course):
    hand_in(course, "first", "O(n)")
    work = state.autograded(course.assignment, "first")
    [answer] = filter(notebook.is_written, work["lab"]["cells"])
    answer["source"] = "YOUR ANSWER HERE"
    files.write(
        course.assignment.file("autograded", "first", stem="lab"), notebook.dumps(work["lab"])
    )
    course.assignment.folder("marking").joinpath("events.jsonl").unlink()
    course.tab().do("mark", "first", score=3)
    for _ in range(2):
        assert course.grade_from(force=True).status == 0
        row = course.rows()["first"]
        assert row["algorithm"] == "3" and "work" not in row["notes"]
        assert not course.tab().data["state"]["flags"]
    hand_in(course, "first", "O(1)")
    assert "given for other work" in course.rows()["first"]["notes"]


def test_a_kept_fingerprint_outlasts_new_work_with_the_same_answer(course):
    hand_in(course, "first", "", answer="It scans.")
    work = state.autograded(course.assignment, "first")
    work["lab"]["metadata"][notebook.KEY]["fingerprints"] = {"algorithm": "kept"}
    path = course.assignment.file("autograded", "first", stem="lab")
    files.write(path, notebook.dumps(work["lab"]))
    hand_in(course, "first", "", "Thanks!", answer="It scans.")
    assert course.tab().answers()["first"]["work"] == "kept"
    hand_in(course, "first", "", "Thanks!", answer="It sorts.")
    assert course.tab().answers()["first"]["work"] != "kept"


def test_an_answer_in_the_comments_of_their_code_is_shown(course):
    work = course.notebook(own="# Q1: it scans\ndef own():\n    return 6")
    course.grade_from(folder_of(course.root, {"first": work}))
    assert "Q1: it scans" in course.tab().answers()["first"]["html"]


def test_an_empty_cell_is_no_change_to_the_work(course):
    course.hand_in({"first": "It scans."})
    course.tab().do("mark", "first", score=4)
    hand_in(course, "first", "", answer="It scans.")
    assert not course.tab().data["state"]["flags"]


def test_correcting_one_blank_answers_0_leaves_other_blanks_alone(course):
    codes = {"first": "# It scans.\ndef own(): ...", "late": "def own(): ..."}
    handed = {student: course.notebook(own=code) for student, code in codes.items()}
    course.grade_from(folder_of(course.root, handed))
    answers = course.tab().answers()
    assert [course.written()[student] for student in ("first", "late")] == ["0", "0"]
    assert "It scans." in answers["first"]["html"]
    assert answers["first"]["group"] != answers["late"]["group"]


def test_a_cell_with_the_students_name_is_not_shown_and_splits_no_group(course):
    hand_in(course, "first", "# Student name: Simulated One", answer="It scans.")
    hand_in(course, "third", "", "My name: Simulated Three\n\nQ1: It halves.")
    third = course.tab().answers()["third"]["html"]
    assert "It halves." in third and "Simulated" not in third
    hand_in(course, "late", "", answer="It scans.")
    first, late = map(course.tab().answers().get, ["first", "late"])
    assert "Simulated" not in first["html"] and first["group"] == late["group"]


def test_a_name_is_the_students_above_the_first_question_and_an_answer_below_it():
    question = new_cell("markdown", "Which sort is it?")
    answer = labelled("sort", "It is O(n log n).", 1, "markdown", grade=True, solution=True)
    name, rest = (new_cell("markdown", f"Name: {x}") for x in ("Simulated One", "merge sort"))
    cells, own = [name, question, rest, answer], [name, rest, answer]
    assert other_cells([answer], cells, own, [question], is_blank=False).near == [rest]


def test_a_mark_with_only_the_first_part_of_a_fingerprint_notices_a_change_nearby(course):
    hand_in(course, "first", "# It scans.", answer="O(n)")
    first_part = course.tab().answers()["first"]["work"].partition(".")[0]
    with ManualMarks(course.assignment).opened() as manual:
        manual.give_mark("algorithm", "first", ManualMark(score=4), by="North", work=first_part)
    assert not course.tab().data["state"]["flags"]
    hand_in(course, "first", "# It halves.", answer="O(n)")
    assert "given for other work" in course.rows()["first"]["notes"]


def test_new_text_near_an_answer_flags_a_marked_student(course):
    work = json.loads(course.notebook(algorithm="O(n)"))
    course.grade_from(folder_of(course.root, {"first": json.dumps(work).encode()}))
    graded = state.autograded(course.assignment, "first")
    graded["lab"]["cells"].insert(0, new_cell("markdown", "It halves."))
    graded["lab"]["metadata"][notebook.KEY]["work"] = "other files"
    regrading = Regrading(course.assignment, questions(course.assignment))
    assert regrading.carry_over("first", graded)[1]


def test_answers_that_come_with_different_documents_share_no_mark(course):
    work = course.notebook(algorithm="Handwritten", own="import helper\nopen('data.csv')")
    used = {"helper.py": b"x = 1", "data.csv": b"1", "~$a.docx": b"lock", "untitled.txt": b""}
    beside = {"a": {"scans.zip": files.zipped({"1.jpg": b"1"})}, "b": {"mine": b"It scans."}}
    handed = {
        f"{student}/{name}": content
        for student, others in (beside | {"c": used, "d": {}}).items()
        for name, content in ({"lab.ipynb": work} | others).items()
    }
    for path, content in handed.items():
        files.write(course.home / "handed" / path, content)
    course.grade_from(course.home / "handed")
    a, b, c, d = map(course.tab().answers().get, "abcd")
    assert len({a["group"], b["group"], c["group"]}) == 3 and c["group"] == d["group"]
    assert ["other files" in each["html"] for each in (a, b, c)] == [True, True, False]


def test_a_late_mark_with_only_a_first_part_is_for_the_first_work_that_had_it(course):
    hand_in(course, "first", "# It scans.", answer="O(n)")
    first_part = course.tab().answers()["first"]["work"].partition(".")[0]
    hand_in(course, "first", "# It halves.", answer="O(n)")
    with ManualMarks(course.assignment).opened() as manual:
        manual.give_mark("algorithm", "first", ManualMark(score=4), by="North", work=first_part)
    assert course.tab().data["state"]["flags"] == ["first"]


def test_a_name_above_a_first_answer_in_code_is_at_the_top():
    title, name = new_cell("markdown", "# Lab"), new_cell("markdown", "Name: Simulated One")
    code = labelled("code", "x = 1", 1, grade=True, solution=True)
    assert name in cells_at_top([title, name, code], own=[name, code])


def test_a_spare_copy_that_has_the_answer_sends_the_blank_to_a_marker(course):
    copies = {"same": course.notebook(), "more": course.notebook(algorithm="It scans.")}
    copies["comment"] = course.notebook(own="def own():\n    return 6  # It scans them")
    work = course.notebook(own="def own():\n    return 6")
    for student, copy in copies.items():
        files.write(course.home / "handed" / student / "lab.ipynb", work)
        files.write(course.home / "handed" / student / "lab-Copy1.ipynb", copy)
    course.grade_from(course.home / "handed")
    assert [course.written()[student] for student in copies] == ["0", "", ""]
