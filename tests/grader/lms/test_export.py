"""From each system's zip to its marks file."""

import csv
import io
import zipfile
from random import Random

import pytest

from m269_grader.demo.students import saved
from tests.grader import damage
from tests.helpers import (
    WRONG,
    exported,
    first_quick,
    m269,
    mark_by_hand,
    simulator,
    words,
    work,
    zip_of,
)

STAMP = "attempt_2026-03-01-09-30-00"
SIZE = 40


def moodle(number, file):
    return {f"Simulated 学生 {number}_{number}_assignsubmission_file/{file}": None}


def canvas(number, file):
    return {f"simulated{'_LATE' * (number % 7 == 0)}_{number}_9{number}_{file}": None}


def blackboard(number, file):
    start = f"Lab_1_s_{number}_{STAMP}"
    return {f"{start}_{file}": None, f"{start}.txt": f"Name: Simulated (s_{number})\n".encode()}


# How files are named, then the marks file: its first rows, a student's row, its form, its column.
SYSTEMS = {
    "Moodle": (
        moodle,
        ["Identifier,Full name,Grade,Maximum Grade,Feedback comments"],
        "Participant {0},Simulated 学生 {0},,100.00,",
        ("utf-8-sig", ","),
        2,
    ),
    "Canvas": (
        canvas,
        [
            "Student,ID,Section,Quiz (4),Iocane (5),Current Score",
            "    Points Possible,,,5.00,100.00,(read only)",
        ],
        '"Student, Simulated",{0},A,3.00,,60.00',
        ("utf-8", ","),
        4,
    ),
    "Blackboard": (
        blackboard,
        [
            '"Last Name"\t"Username"\t"Total [Total Pts: up to 100 Score] |8"\t"Lab_1 [Total Pts: 100 Score] |9"'
        ],
        '"Simulated"\t"s_{0}"\t""\t""',
        ("utf-16", "\t"),
        3,
    ),
}


def a_class(course):
    """Yield each student's file, and the marks out of 100 that it must get."""
    wrong = {"play_batch": WRONG}
    for number in range(SIZE):
        random = Random(number)
        mine, expected = (work(course, **wrong), "60") if number % 3 == 1 else (work(course), "100")
        if number < 13:
            kind = [*damage.REPAIRED, *damage.GRADED][number]
            file = [*damage.SAVINGS][number % len(damage.SAVINGS)]
            yield file, damage.SAVINGS[file](damage.damaged(mine, [kind], random)), expected
        elif number < 15:
            yield "iocane.ipynb", [b"%PDF-1.4", saved(mine)[:5000]][number - 13], ""
        elif number == 15:
            yield "iocane.ipynb", saved(simulator(course).handout), "0"
        else:
            yield "iocane.ipynb", saved(mine), expected


@pytest.mark.parametrize("system", first_quick(SYSTEMS))
def test_a_damaged_class_of_40_goes_from_zip_to_marks_file_in_two_commands(course, system):
    naming, head, row, (encoding, separator), column = SYSTEMS[system]
    contents, expected = {}, []
    for number, (file, data, mark) in enumerate(a_class(course), start=100):
        contents |= {name: other or data for name, other in naming(number, file).items()}
        expected.append(mark)
    done = m269("grade", course, "iocane", zip_of(course, contents))
    assert done.status == 1 and f"Collected 40 from {system}" in done.text
    text = "\r\n".join([*head, *(row.format(number) for number in range(100, 101 + SIZE)), ""])
    done, filled = exported(course, text, encoding=encoding)
    before, after = (
        [*csv.reader(io.StringIO(each), delimiter=separator)] for each in (text, filled)
    )
    assert done.status == 0 and "handed in nothing (1)" in done.text and "ungraded (2)" in done.text
    assert [cells[column] for cells in after[len(head) :]] == [*expected, ""]
    assert [cells[:column] for cells in after] == [cells[:column] for cells in before]
    with zipfile.ZipFile(course.parent / "out-feedback.zip") as pages:
        first = {
            "Moodle": "Simulated 学生 100_100_assignsubmission_file_/",
            "Canvas": "simulated_100_9100_",
            "Blackboard": "s_100_",
        }[system]
        assert len(pages.namelist()) == SIZE
        (name,) = (each for each in pages.namelist() if each.startswith(f"{first}iocane-feedback."))
        assert "25 out of 25" in words(pages.read(name).decode())


@pytest.fixture(scope="module")
def one(new_course):
    """A course in which student 7 has 15 of 25, and student 8 is ungraded."""
    course = new_course()
    wrong = work(course, play_batch=WRONG)
    m269("grade", course, "iocane", zip_of(course, {"7.ipynb": wrong, "8.ipynb": b""}))
    return course


@pytest.mark.parametrize(
    "text",
    [
        "Identifier,Grade,Maximum Grade\nParticipant 7,{|1.5},2.50\nParticipant 8,2,2.50",
        'sep=;\r\nIdentifier;"Grade";Maximum grade;x\r\nParticipant 7;{|1,5};2,50;"a;""b""\nc"\r\n;;;\r\n',
        'Identifier,Grade,Maximum Grade\r"Participant 7",{""|"1,5"},"2,50"\r',
        "Marks, café\n\n identifier ; GRADE ; Maximum Grade\nParticipant 7;{9|600};1.000,00\n",
        "Identifier,Grade,Maximum Grade\nParticipant 7,{|60},1.00E+02\nTotal,,\n",
        "Student;ID;Iocane (1)\nPoints Possible;;4\nx;007{|;2,4}\n",
        "Student,ID,Iocane Powder: the rematch (2),Iocane Powder (1)\n,,,Manual Posting\nPoints Possible,,5,25\nx,7.0,1,{|15}",
        "Username\tIocane |12\n7\t{Needs Grading|15}\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_only_the_filled_cell_changes_however_the_file_was_saved(one, text, encoding):
    start, rest = text.split("{")
    before, after, end = rest.replace("}", "|", 1).split("|")
    done, filled = exported(one, start + before + end, encoding=encoding)
    assert filled == start + after + end, done.text


TWO = "Student,ID,Iocane (41),Iocane resit (57)\nPoints Possible,,25,50\nx,7,,\n"
TRANSLATED = "ID,Name,Status,Bewertung,Bestwertung,Notiz,Raum\nTeilnehmer/in7,x,y,,10,,3\n"


@pytest.mark.parametrize(
    ("text", "column", "row"),
    [(TWO, "Iocane resit", "x,7,,30"), (TWO, "41", "x,7,15,"), (TRANSLATED, "bewertung", "y,6,10")],
)
def test_where_the_column_is_unclear_it_must_be_chosen(one, text, column, row):
    done, filled = exported(one, text)
    assert done.status == 2 and "Choose one with --column" in done.text and filled is None
    assert row in exported(one, text, "--column", column)[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "no header row"),
        ("", "no header row"),
        ("PK\3\4", "a workbook"),
        ("Identifier,Grade,Scale\nParticipant 7,,Pass", "no Maximum Grade"),
        ("Identifier,Grade,Maximum Grade\nParticipant 7,,1.000", "could mean two numbers"),
        ("Identifier,Grade,Maximum Grade\nParticipant 7,,0", "above 0"),
        ("Identifier,Grade,Maximum Grade\nParticipant 99,,10", "lists none of the students"),
        ("Student,ID,Midterm (1)\nPoints Possible,,5\nx,7,4", "Choose one with --column"),
        ("Student,ID,Mastermind (1),Essay (2)\nPoints Possible,,5,5\nx,7,,", "Choose one"),
        ("Student,ID,Iocane (1)\nx,7,", "no Points Possible"),
        ("Student,ID,Iocane rematch (1)\nPoints Possible,,5\nx,7,", 'no column for "iocane"'),
    ],
)
def test_a_marks_file_that_cannot_be_used_is_refused_with_its_cause(one, text, cause):
    done, filled = exported(one, text)
    assert (done.status, filled) == (2, None) and cause in done.text


def test_who_is_in_only_one_of_the_two_is_listed(one):
    done, _ = exported(one, "Username,Iocane |1\n7,3\n9,\n")
    assert "handed in nothing (1):\n  (9)" in done.text
    assert "not in the marks file (1):\n  (8)" in done.text and 'which had "3"' in done.text


def test_a_mark_given_by_hand_is_exported_without_grading_again(course):
    m269("grade", course, "mastermind", zip_of(course, {"7.ipynb": work(course, "mastermind")}))
    text = "Identifier,Grade,Maximum Grade,Feedback comments\nParticipant 7,,10,Mine.\n"
    done, filled = exported(course, text, name="mastermind")
    assert filled == text and "awaits its marker (1)" in done.text
    mark_by_hand(course, "7", "algorithm", 3, comment="Say that a < b.")
    filled = exported(course, text, name="mastermind")[1]
    assert ',9,10,"Mine. [Marks for mastermind: algorithm 3/4' in filled and "a &lt; b" in filled
    again = exported(course, filled.replace(']"', '] See me."'), name="mastermind")[1]
    assert again == filled.replace("Mine.", "Mine. See me.")
