"""What each system's marks file says about a cell, in any language."""

import pytest

from m269_grader.lms.columns import Column
from tests.grader.lms.term import MOODLE, blackboard, brightspace, canvas, moodle

ONE = [(1, "Simulated One")]
GERMAN = "Nachname,Vorname,Benutzername"


def test_excused_students_are_left_and_listed(term):
    term.grade({"ones_1_900_lab.ipynb": 10, "twos_2_901_lab.ipynb": 20})
    sheet = canvas([*ONE, (2, "Simulated Two")]).replace("s1,A,", "s1,A,EX")
    done, marks = term.export(sheet)
    assert marks == ["EX", "20"] and "excused (1):\n  One, Simulated (1)" in done.text
    split = "LastName,FirstName,ID,PS1 (5)\n    Points Possible,,,50.00\nOne,Simulated,1,\n"
    assert term.export(split)[1] == ["5"]
    assert term.export(split.replace("PS1", "PS12") + "T,S,2,3")[0].status == 2


def test_blackboard_gets_points_only_in_a_column_of_points(term):
    term.grade({"PS1_u1_attempt_2026-10-01-09-00-00_lab.ipynb": 10})
    assert term.export(blackboard(ONE, "Gesamtpunktzahl: 30 Punktzahl", GERMAN))[1] == ["3"]
    for kind in ("Percentage", "Letter", "Complete/Incomplete", "Prozentsatz"):
        done, marks = term.export(blackboard(ONE, f"Total Pts: 30 {kind}"), "--column", "9")
        assert marks is None and f"as {kind}" in done.text and "display to Score" in done.text
    unknown = blackboard(ONE, "Pisteet: 30 Tulos", "Sukunimi,Etunimi,Tunnus")
    assert "If that word means points" in term.export(unknown)[0].text
    assert term.export(unknown, "--column", "PS1")[1] == ["3"]


def test_brightspaces_item_is_told_by_its_own_name_and_kind(term):
    term.grade({"5-77 - Simulated One - Oct 10, 2025 1022 AM/lab.ipynb": 10})
    assert term.export(brightspace(ONE, "PS1 Points Grade <Numeric MaxPoints:5>"))[1] == ["0.5"]
    done, marks = term.export(brightspace(ONE, "PS1 Points Grade"))
    assert marks == ["10"] and "gives no maximum" in done.text
    done, marks = term.export(brightspace(ONE, "PS1 Points Grade <PassFail MaxPoints:5>"))
    assert marks is None and "a PassFail item" in done.text
    other = "Essay Points Grade <Numeric MaxPoints:5 Category:PS1>"
    assert "--column" in term.export(brightspace(ONE, other).replace(",,#", ",4,#"))[0].text


def test_a_brightspace_export_without_whole_names_is_told_which_to_tick(term):
    term.grade({"5-77 - Simulated One - Oct 10, 2025 1022 AM/lab.ipynb": 10})

    def export(titles, cells):
        sheet = brightspace(ONE).replace("Last Name,First Name,", titles)
        return term.export(sheet.replace("One,Simulated,", cells))

    for titles, cells in (("", ""), ("Last Name,", "One,"), ("First Name,", "Simulated,")):
        done, marks = export(titles, cells)
        assert marks is None and "with Last Name and First Name ticked" in done.text
    assert export("Name,", "Simulated One,")[1] == ["10"]


@pytest.mark.parametrize(
    ("language", "draft", "late"),
    [
        ("en", "Draft (not submitted)", "2 days 3 hours late"),
        ("de", "Entwurf (nicht abgegeben)", "2 Tage später"),
        ("fi", "Luonnos (ei palautettu)", "2 päivää myöhässä"),
    ],
)
def test_moodles_drafts_lateness_and_order_of_upload_are_told(term, language, draft, late):
    term.grade({f"Simulated {n}_{n}_assignsubmission_file/lab.ipynb": n for n in (1, 2, 3)})
    status = {1: draft, 2: f"In - {late}", 3: "In - Until: 9 October 2026, 10:22"}
    sheet = moodle([(n, f"Simulated {n}") for n in (1, 2, 3)], language, status)
    done, marks = term.export(sheet.replace("Yes", "No", 1))
    assert marks == ["1", "2", "3"] and term.filled.count("[Marks for ps1: ") == 3
    assert f"submitted (1):\n  Simulated 1 (1): {draft}" in done.text
    assert f"says Moodle (1):\n  Simulated 2 (2): {late}" in done.text
    assert ("can't be changed (1)" in done.text) == (language == "en")
    assert "worksheet first" in done.text and "download a new worksheet" in done.text
    without = "\n".join(line.rpartition(",")[0] for line in sheet.splitlines())
    assert "no column for comments" in term.export(without)[0].text


def test_a_translated_worksheet_is_told_whatever_its_other_cells_hold(term):
    term.grade({"Simulated One_1_assignsubmission_file/lab.ipynb": 10})
    sheet = moodle(ONE, "de").replace("E-Mail-Adresse", "Username")
    assert term.export(sheet.replace(",-,", ",-,am 12.10.2026 um 10:30"))[1] == ["10"]
    assert "10:30 [Marks for ps1" in term.filled


@pytest.mark.parametrize(
    ("name", "title", "is_named"),
    [
        ("ps1", "Week 3: PS 1 (5)", True),
        ("ps01", "MyPs1 (5)", True),
        ("lab_1", "Lab1 (5)", True),
        ("ps1", "Loops 1 (5)", False),
        ("ps1", "PS 12 (1)", False),
        ("lab_1", "Syllabus 1 (5)", False),
    ],
)
def test_a_title_names_an_assignment_by_whole_numbers_and_the_starts_of_words(
    name, title, is_named
):
    assert Column(1, title, True).names(name) == is_named


def test_canvas_files_that_cannot_take_the_marks_are_refused_with_the_cause(term):
    term.grade({"anon_aB3x9_900_lab.ipynb": 10})
    assert "is anonymous" in term.export(sheet := canvas(ONE))[0].text
    assert "as Points" in term.export(sheet.replace("s1,A,", "s1,A,complete"))[0].text
    assert "--column" in term.export(sheet.replace("PS1", "PS10"))[0].text


@pytest.mark.parametrize("language", MOODLE)
def test_moodles_row_is_left_blank_if_its_work_is_not_what_was_graded(term, language):
    name = "Simulated {0}_{0}_assignsubmission_file/lab.ipynb".format
    term.grade({name(1): 1}, day=2)  # a week before the worksheet's time
    term.grade({name(2): 2}, day=8)  # 25 hours before, as time zones can be
    term.grade({name(3): 3, name(4): 4})
    sheet = moodle([(n, f"Simulated {n}") for n in (1, 2, 3, 4)], language, {4: None})
    done, marks = term.export(sheet)
    assert marks == ["", "2", "3", ""] and "other work than was graded" in done.text
    assert "Simulated 1 (1): Moodle's is from" in done.text and "(4): Moodle says" in done.text
    assert len(term.pages()) == 2
