"""What each system's marks file says about a cell, in any language."""

import pytest

from m269_grader.lms.columns import Column
from tests.grader.lms.term import MOODLE, blackboard, brightspace, canvas, moodle

ONE = [(1, "Simulated One")]
GERMAN = "Nachname,Vorname,Benutzername"


def test_excused_students_are_left_and_listed(paper):
    paper.hand_in({"ones_1_900_lab.ipynb": 10, "twos_2_901_lab.ipynb": 20})
    sheet = canvas([*ONE, (2, "Simulated Two")]).replace("s1,A,", "s1,A,EX")
    done, marks = paper.export(sheet)
    assert marks == ["EX", "20"] and "excused (1):\n  One, Simulated (1)" in done.text
    split = "LastName,FirstName,ID,PS1 (5)\n    Points Possible,,,50.00\nOne,Simulated,1,\n"
    assert paper.export(split)[1] == ["5"]
    assert paper.export(split.replace("PS1", "PS12") + "T,S,2,3")[0].status == 2


def test_blackboard_gets_points_only_in_a_column_of_points(paper):
    paper.hand_in({"PS1_u1_attempt_2026-10-01-09-00-00_lab.ipynb": 10})
    assert paper.export(blackboard(ONE, "Gesamtpunktzahl: 30 Punktzahl", GERMAN))[1] == ["3"]
    for kind in ("Percentage", "Letter", "Complete/Incomplete", "Prozentsatz"):
        done, marks = paper.export(blackboard(ONE, f"Total Pts: 30 {kind}"), column="9")
        assert marks is None and f"as {kind}" in done.text and "display to Score" in done.text
    unknown = blackboard(ONE, "Pisteet: 30 Tulos", "Sukunimi,Etunimi,Tunnus")
    assert "If that word means points" in paper.export(unknown)[0].text
    assert paper.export(unknown, column="PS1")[1] == ["3"]


def test_brightspaces_item_is_told_by_its_own_name_and_kind(paper):
    paper.hand_in({"5-77 - Simulated One - Oct 10, 2025 1022 AM/lab.ipynb": 10})
    assert paper.export(brightspace(ONE, "PS1 Points Grade <Numeric MaxPoints:5>"))[1] == ["0.5"]
    done, marks = paper.export(brightspace(ONE, "PS1 Points Grade"))
    assert marks == ["10"] and "gives no maximum" in done.text
    done, marks = paper.export(brightspace(ONE, "PS1 Points Grade <PassFail MaxPoints:5>"))
    assert marks is None and "a PassFail item" in done.text
    other = "Essay Points Grade <Numeric MaxPoints:5 Category:PS1>"
    assert "--column" in paper.export(brightspace(ONE, other).replace(",,#", ",4,#"))[0].text


def test_a_brightspace_export_without_whole_names_is_told_which_to_tick(paper):
    paper.hand_in({"5-77 - Simulated One - Oct 10, 2025 1022 AM/lab.ipynb": 10})

    def export(titles, cells):
        sheet = brightspace(ONE).replace("Last Name,First Name,", titles)
        return paper.export(sheet.replace("One,Simulated,", cells))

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
def test_moodles_drafts_lateness_and_order_of_upload_are_told(paper, language, draft, late):
    paper.hand_in({f"Simulated {n}_{n}_assignsubmission_file/lab.ipynb": n for n in (1, 2, 3)})
    status = {1: draft, 2: f"In - {late}", 3: "In - Until: 9 October 2026, 10:22"}
    sheet = moodle([(n, f"Simulated {n}") for n in (1, 2, 3)], language, status)
    done, marks = paper.export(sheet.replace("Yes", "No", 1))
    assert marks == ["1", "2", "3"] and paper.filled.count("[Marks for ps1: ") == 3
    assert f"submitted (1):\n  Simulated 1 (1): {draft}" in done.text
    assert f"says Moodle (1):\n  Simulated 2 (2): {late}" in done.text
    assert ("can't be changed (1)" in done.text) == (language == "en")
    assert "worksheet first" in done.text and "download a new worksheet" in done.text
    without = "\n".join(line.rpartition(",")[0] for line in sheet.splitlines())
    assert "no column for comments" in paper.export(without)[0].text


def test_a_translated_worksheet_is_told_whatever_its_other_cells_hold(paper):
    paper.hand_in({"Simulated One_1_assignsubmission_file/lab.ipynb": 10})
    sheet = moodle(ONE, "de").replace("E-Mail-Adresse", "Username")
    assert paper.export(sheet.replace(",-,", ",-,am 12.10.2026 um 10:30"))[1] == ["10"]
    assert "10:30 [Marks for ps1" in paper.filled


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


def test_canvas_files_that_cannot_take_the_marks_are_refused_with_the_cause(paper):
    paper.hand_in({"anon_aB3x9_900_lab.ipynb": 10})
    assert "is anonymous" in paper.export(sheet := canvas(ONE))[0].text
    assert "as Points" in paper.export(sheet.replace("s1,A,", "s1,A,complete"))[0].text
    assert "--column" in paper.export(sheet.replace("PS1", "PS10"))[0].text


@pytest.mark.parametrize("language", MOODLE)
def test_moodles_row_is_left_blank_if_its_work_is_not_what_was_graded(paper, language):
    name = "Simulated {0}_{0}_assignsubmission_file/lab.ipynb".format
    paper.hand_in({name(1): 1}, day=2)  # a week before the worksheet's time
    paper.hand_in({name(2): 2}, day=8)  # 25 hours before, as time zones can be
    paper.hand_in({name(3): 3, name(4): 4})
    sheet = moodle([(n, f"Simulated {n}") for n in (1, 2, 3, 4)], language, {4: None})
    done, marks = paper.export(sheet)
    assert marks == ["", "2", "3", ""] and "other work than was graded" in done.text
    assert "Simulated 1 (1): Moodle's is from" in done.text and "(4): Moodle says" in done.text
    assert len(paper.pages()) == 2


def test_work_that_is_some_hours_newer_in_moodle_than_the_others_is_listed(paper):
    name = "Simulated {0}_{0}_assignsubmission_file/lab.ipynb".format
    paper.hand_in({name(number): number for number in range(1, 7)})
    sheet = moodle([(number, f"Simulated {number}") for number in range(1, 7)])
    done, marks = paper.export(sheet.replace("10:22 AM", "4:22 PM", 1))
    assert marks[0] == "1" and "Download it again (1):\n  Simulated 1 (1)" in done.text


def test_plain_work_is_filled_in_though_moodle_has_no_submission(paper):
    paper.hand_in({"1.ipynb": 10})
    done, marks = paper.export(moodle(ONE, status={1: None}))
    assert marks == ["10"] and "for work that you supplied (1)" in done.text
