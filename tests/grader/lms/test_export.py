"""From each system's zip to its marks file."""

import csv
import io
import json
import zipfile
from random import Random

import pytest

from m269_grader.demo.students import saved
from m269_grader.intake.receipt import Sender
from m269_grader.report.results import Mark
from tests.grader import damage
from tests.grader.gradebook.tiny import RIGHT
from tests.grader.lms.term import CUT, PaperTerm
from tests.helpers import exported, words, zip_of

STAMP = "attempt_2026-03-01-09-30-00"
SIZE = 20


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
            "Student,ID,Section,Quiz (4),Digits (5),Current Score",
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


def read_cells(data):
    """Return a notebook with each cell's source as one string."""
    work = json.loads(data)
    for cell in work["cells"]:
        cell["source"] = "".join(cell["source"])
    return work


def a_class(digits):
    """Yield each student's file, and the marks out of 100 that it must get."""
    wrong = RIGHT | {"square": "def square(number):\n    return 0"}
    for number in range(SIZE):
        random = Random(number)
        answers, expected = (wrong, "60") if number % 3 == 1 else (RIGHT, "100")
        mine = read_cells(digits.notebook("digits", **answers))
        if number < 13:
            kind = [*damage.REPAIRED, *damage.GRADED][number]
            file = [*damage.SAVINGS][number % len(damage.SAVINGS)]
            yield file, damage.SAVINGS[file](damage.damaged(mine, [kind], random)), expected
        elif number < 15:
            yield "digits.ipynb", [b"%PDF-1.4", saved(mine)[:500]][number - 13], ""
        elif number == 15:
            yield "digits.ipynb", digits.notebook("digits"), "0"
        else:
            yield "digits.ipynb", saved(mine), expected


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_damaged_class_goes_from_zip_to_marks_file_in_two_commands(digits, system):
    naming, head, row, (encoding, separator), column = SYSTEMS[system]
    contents, expected = {}, []
    for number, (file, data, mark) in enumerate(a_class(digits), start=100):
        contents |= {name: other or data for name, other in naming(number, file).items()}
        expected.append(mark)
    done = digits.run("grade", zip_of(digits.root, contents))
    assert done.status == 1 and f"Collected {SIZE} from {system}" in done.text
    text = "\r\n".join([*head, *(row.format(number) for number in range(100, 101 + SIZE)), ""])
    done, filled = exported(digits.root, text, name="digits", encoding=encoding)
    before, after = (
        [*csv.reader(io.StringIO(each), delimiter=separator)] for each in (text, filled)
    )
    assert done.status == 0 and "handed in nothing (1)" in done.text and "ungraded (2)" in done.text
    assert [cells[column] for cells in after[len(head) :]] == [*expected, ""]
    assert [cells[:column] for cells in after] == [cells[:column] for cells in before]
    with zipfile.ZipFile(digits.home / "out-feedback.zip") as pages:
        first = {
            "Moodle": "Simulated 学生 100_100_assignsubmission_file_/",
            "Canvas": "simulated_100_9100_",
            "Blackboard": "s_100_",
        }[system]
        assert len(pages.namelist()) == SIZE
        (name,) = (each for each in pages.namelist() if each.startswith(f"{first}digits-feedback."))
        assert "5 out of 5" in words(pages.read(name).decode())


@pytest.fixture
def one(tmp_path):
    """A class in which student 7 has 15 of 25 for iocane, and student 8 is ungraded."""
    paper = PaperTerm(tmp_path, "iocane", out_of=25, others=["iocane_rematch", "mastermind"])
    paper.hand_in({"7.ipynb": 15, "8.ipynb": CUT})
    return paper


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
    done, filled = one.fill(start + before + end, encoding=encoding)
    assert filled == start + after + end, done.text


TWO = "Student,ID,Iocane (41),Iocane resit (57)\nPoints Possible,,25,50\nx,7,,\n"
TRANSLATED = "ID,Name,Status,Bewertung,Bestwertung,Notiz,Raum\nTeilnehmer/in7,x,y,,10,,3\n"


@pytest.mark.parametrize(
    ("text", "column", "row"),
    [(TWO, "Iocane resit", "x,7,,30"), (TWO, "41", "x,7,15,"), (TRANSLATED, "bewertung", "y,6,10")],
)
def test_where_the_column_is_unclear_it_must_be_chosen(one, text, column, row):
    done, filled = one.fill(text)
    assert done.status == 2 and "Choose one with --column" in done.text and filled is None
    assert row in one.fill(text, column=column)[1]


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
        ("Student,ID,Section\nx,7,A", "has no column for marks"),
        ("Identifier,Grade,grade,Maximum Grade\nParticipant 7,,,1", 'two columns called "Grade"'),
        ("Identifier,Full name,Grade,Maximum Grade\nParticipant 99,Zo?,,10", "names are garbled"),
        ("Student,ID,Iocane (1)\nx,7,", "no Points Possible"),
        ("Student,ID,Iocane rematch (1)\nPoints Possible,,5\nx,7,", 'no column for "iocane"'),
    ],
)
def test_a_marks_file_that_cannot_be_used_is_refused_with_its_cause(one, text, cause):
    done, filled = one.fill(text)
    assert (done.status, filled) == (2, None) and cause in done.text


def test_who_is_in_only_one_of_the_two_is_listed(one):
    done, _ = one.fill("Username,Iocane |1\n7,3\n9,\n")
    assert "handed in nothing (1):\n  (9)" in done.text
    assert "not in the marks file (1):\n  (8)" in done.text and 'which had "3"' in done.text


def test_our_comment_follows_the_markers_own_and_is_replaced_by_the_next_export(paper):
    text = "Identifier,Grade,Maximum Grade,Feedback comments\nParticipant 7,,10,Mine.\n"
    paper.give(Sender("7"), None)
    done, filled = paper.fill(text)
    assert filled == text and "awaits its marker (1)" in done.text and not paper.pages()
    why = Mark("why", "why", 40, score=30, automatic=None, check=None, is_written=True)
    paper.give(Sender("7"), 30, marks=[why], comments={"why": "Say that a < b."}, penalty=10)
    filled = paper.fill(text)[1]
    assert ",2,10,Mine. [Marks for ps1: why 30/40. A late penalty of 10" in filled
    assert "a &lt; b" in filled
    again = paper.fill(filled.replace("]", "] See me."))[1]
    assert again == filled.replace("Mine.", "Mine. See me.")


def test_extra_credit_stops_at_moodles_maximum(paper):
    paper.give(Sender("7"), 110)
    done, marks = paper.export("Identifier,Grade,Maximum Grade\nParticipant 7,,10\n")
    assert marks == ["10"] and "refuses their extra credit (1):\n  (7), who has 110" in done.text
