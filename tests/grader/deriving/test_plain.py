"""`m269 grade` on courses that nbgrader alone made."""

import shutil
from pathlib import Path

import nbformat
import nbgrader as stock
import pytest

from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.gradebook.database import opened
from tests.grader.authoring.recipes import write
from tests.grader.deriving.courses import (
    CLASS,
    COLUMNS,
    answer,
    check,
    empty_gradebook,
    handed,
    labelled,
    make,
    scores,
    whole_class,
    work,
)
from tests.helpers import folder_of, graded, m269, marks, nbgrader, page, words, zip_of

GUIDE = Path(stock.__file__).parent / "docs/source/user_guide"


@pytest.fixture
def course(stock, tmp_path):
    return shutil.copytree(stock, tmp_path / "course")


def test_each_cell_gets_its_marks_and_no_page_has_a_secret(course):
    done = m269("grade", course, "ps1", zip_of(course, whole_class(course)))
    assert done.status == 0, done.text
    found = {s: [float(row[each]) for each in COLUMNS] for s, row in marks(course, "ps1").items()}
    assert found == {student: expected for student, (_, expected) in CLASS.items()}
    right = marks(course, "ps1")["right"]
    assert [right[each] for each in ("status", "why", "drawing", "total", "max")] == [
        "graded",
        "",
        "",
        "",
        "15",
    ]
    pages = {student: words(page(course, student, "ps1")) for student in CLASS}
    everything = "".join(each.read_text("utf-8") for each in (course / "feedback").rglob("*.html"))
    assert not [each for each in ("SECRET", "7919", "15838") if each in everything]
    assert "assert double(1) == 2 Expected2 Yours1" in pages["squares"]
    assert "A hidden test fails, with IndexError." in pages["small"]
    assert "In double, line 2" in pages["small"]
    assert "with an error, before it has made double. ZeroDivisionError" in pages["stops_early"]
    assert "nbgrader then gives no marks" in pages["warns"] and "not attempted" in pages["blank"]
    assert "0 had to be run" in m269("grade", course, "ps1").text


def submit(course, students):
    for student in students:
        for path, content in handed(student, work(course, **CLASS[student][0]), "ps1/").items():
            files.write(course / "submitted" / path, content)


@pytest.fixture(scope="module")
def stocks_scores(stock, shared):
    def autograde(root):
        submit(shutil.copytree(stock, root), CLASS)
        nbgrader(root, "autograde", "ps1")

    return scores(shared("autograded-by-stock", autograde))


# A kernel is slow to start, so it gets one of each kind of answer.
STUDENTS = {"fork": [*CLASS], "kernel": ["squares", "stops_late", "syntax", "asks", "warns"]}


@pytest.mark.slow
@pytest.mark.parametrize("engine", STUDENTS)
def test_the_gradebook_is_as_stock_leaves_it(course, stocks_scores, engine):
    students = STUDENTS[engine]
    submit(course, students)
    assert m269("grade", course, "ps1", "--engine", engine).status == 0
    expected = {key: grade for key, grade in stocks_scores.items() if key[0] in students}
    assert scores(course) == expected and len(expected) == 7 * len(students)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ps1", "ps1_autotest"])
def test_nbgraders_own_examples_get_stocks_marks(tmp_path, name):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    nbgrader(tmp_path, "quickstart", "ours", *["--autotest"] * (name != "ps1"))
    files.write(ours / "gradebook.db", empty_gradebook())
    nbgrader(ours, "generate_assignment", "ps1")
    shutil.copytree(ours / "release/ps1", ours / "submitted/blank/ps1")
    for path in (ours / "source/ps1").glob("*.ipynb"):
        model = nbformat.read(ours / "release/ps1" / path.name, 4)
        cells = [
            each
            for each in nbformat.read(path, 4).cells
            if each.metadata.get("nbgrader", {}).get("solution")
        ]
        for each in (
            one for one in model.cells if one.metadata.get("nbgrader", {}).get("solution")
        ):
            each.source = cells.pop(0).source
        files.write(ours / "submitted/model/ps1" / path.name, nbformat.writes(model))
    if name == "ps1":
        shutil.copytree(GUIDE / "submitted", ours / "submitted", dirs_exist_ok=True)
    shutil.copytree(ours, theirs)
    nbgrader(theirs, "autograde", "ps1")
    assert m269("grade", ours, "ps1").status == 0
    expected = scores(theirs)
    assert {key: scores(ours)[key] for key in expected if expected[key][0] is not None} == {
        key: value for key, value in expected.items() if value[0] is not None
    }
    assert sum(score or 0 for (who, *_), (score, _) in expected.items() if who == "model") >= 3


@pytest.mark.slow
def test_damaged_work_is_repaired_and_unclear_work_has_no_mark(course):
    bare, cheat, swapped = (work(course) for _ in range(3))
    for each in bare["first"].cells:
        each.metadata = {}
    cheat["first"].cells[4].source = "pass"
    del cheat["first"].cells[1]
    contents = (
        handed("bare", bare) | handed("cheat", cheat) | handed("half", {"first": swapped["first"]})
    )
    contents |= handed("renamed", {"Untitled": swapped["second"], "mine (1)": swapped["first"]})
    contents |= handed("cut", swapped) | {"cut/second.ipynb": b"\0\1"}
    contents |= handed("own_data", swapped) | {"own_data/data.txt": b"1"}
    loops = "def scaled():\n    while True: pass"
    contents |= handed("loops", work(course, scaled=loops))
    contents |= handed(
        "lacks", work(course, scaled="import absent_package\ndef scaled(): return 42")
    )
    rows = graded(course, contents, "ps1")
    assert {
        student: "".join(row[each] or "-" for each in COLUMNS) for student, row in rows.items()
    } == {
        **dict.fromkeys(["bare", "cheat", "renamed", "own_data"], "12402"),
        "half": "12400",
        "loops": "12400",
        "lacks": "1240-",
        "cut": "-----",
    }
    assert "second.ipynb wasn't handed in" in rows["half"]["notes"]


@pytest.mark.slow
def test_marks_by_hand_reach_the_worksheet(course, tmp_path):
    folder = "Simulated 1_1_assignsubmission_file"
    m269("grade", course, "ps1", zip_of(course, handed(folder, work(course))))
    (sheet := tmp_path / "in.csv").write_text("Identifier,Grade,Maximum Grade\nParticipant 1,,15\n")
    export = "export", course, "ps1", "--worksheet", sheet, "--output", tmp_path / "out.csv"
    assert "Filled 0" in m269(*export).text
    [student] = marks(course, "ps1")
    with opened(Course(course)) as book:
        for cell, stem in [("why", "first"), ("drawing", "second")]:
            grade = book.find_grade(cell, stem, "ps1", student)
            grade.manual_score, grade.needs_manual_grade = 2, False
        book.db.commit()
    assert "Filled 1" in m269(*export).text
    assert "Participant 1,13" in (tmp_path / "out.csv").read_text()


THEIR_SETTINGS = """
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.converters import Autograde

class Theirs(ExportPlugin):
    def export(self, gradebook):
        open("theirs.txt", "w").write("exported")

class Stamp(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        nb.metadata["stamp"] = "theirs"
        return nb, resources

c.ExportApp.plugin_class = Theirs
c.Autograde.autograde_preprocessors = [*Autograde.autograde_preprocessors.default(), Stamp]
c.ClearSolutions.code_stub = {"python": "# THEIR STUB"}
"""


@pytest.mark.slow
def test_building_into_it_says_what_is_added_and_changes_nothing_of_theirs(tmp_path):
    course, mine = (
        make(tmp_path / "course", THEIR_SETTINGS),
        write(tmp_path / "mine", "An exception"),
    )
    done = m269("build", course, "--from", mine)
    assert (
        done.status == 0
        and "the assignment task" in done.text
        and "nbgrader_config.py" in done.text
    )
    submit(course, ["squares"])
    for step in ("generate_assignment --force", "autograde", "generate_feedback"):
        nbgrader(course, *step.split(), "ps1")
    nbgrader(course, "export")
    assert (course / "theirs.txt").exists()
    assert "THEIR STUB" in (course / "release/ps1/first.ipynb").read_text()
    assert (
        nbformat.read(course / "autograded/squares/ps1/first.ipynb", 4).metadata.stamp == "theirs"
    )
    assert "HIDDEN_SECRET" in (course / "feedback/squares/ps1/first.html").read_text(
        "utf-8"
    )  # as stock has it
    assert scores(course)["squares", "first", "partial"][0] == 2
    right = b"def middle(x):\n if not x: raise ValueError\n return x[len(x) // 2]"
    assert graded(course, {"s.py": right}, "task")["s"]["total"] == "2"


@pytest.mark.slow
def test_an_assignment_of_theirs_is_never_replaced(course, tmp_path):
    (course / "source/ps1").rename(course / "source/task")
    done = m269("build", course, "--from", write(tmp_path / "mine", "An exception"))
    assert done.status == 2 and "wasn't made by m269" in done.text
    assert not (course / "source/task/task.ipynb").exists()


def test_slip_credit_is_refused(course):
    done = m269(
        "grade", course, "ps1", folder_of(course, handed("s", work(course))), "--slip-credit", 1
    )
    assert done.status == 2 and "needs hidden cases" in done.text


LINKED = {
    "a": [
        answer("double", "def double(x):", "return x + x"),
        labelled("saves", "open('left.txt', 'w').write(str(double(2)))", locked=True),
        check(
            "timed", 1, "%%time\nassert double(0) == 0", "assert double(7001) == 14002, 'SECRET'"
        ),
        labelled("saves_too", "open('six.txt', 'w').write(str(double(3)))", locked=True),
        check("shell", 1, "%%bash\ntrue", "echo SECRET; grep -q 6 six.txt"),
        check("adds", 1, "cases = [(0, 0)]", "cases += [(7003, 14006)]"),
        check("loops", 1, "for x, y in cases:\n    assert double(x) == y, x"),
        check("captured", 1, "%%capture\nassert double(3) == 6"),
    ],
    "b": [
        check("reads", 1, "assert open('left.txt').read() == '4'"),
        check("itself", 1, "import json\nassert json.load(open('b.ipynb'))['cells']"),
        check("anew", 1, "assert 'double' not in dir()"),
    ],
}


@pytest.mark.slow
def test_notebooks_share_a_folder_and_no_value_from_a_hidden_test_is_shown(tmp_path):
    course = make(tmp_path / "course", sources=LINKED)
    squares = handed("squares", work(course, **CLASS["squares"][0]))
    rows = graded(course, handed("right", work(course)) | squares, "ps1")
    assert (rows["right"]["total"], rows["squares"]["total"]) == ("8", "4")
    text = words(page(course, "squares", "ps1"))
    assert not [each for each in ("SECRET", "7001", "7003", "14006") if each in text]
    assert "It fails once the hidden tests have run" in text and "assert double(3) == 6" in text


@pytest.mark.slow
def test_of_two_versions_only_a_spare_copy_is_set_aside(course, tmp_path):
    right, wrong = work(course), work(course, **CLASS["squares"][0])
    contents = handed("again", wrong | {"first-1": right["first"]})
    contents |= handed("spare", right | {"first-Copy1": wrong["first"]})
    right["first"].cells += right.pop("second").cells
    rows = graded(course, contents | handed("merged", right), "ps1")
    assert "more than one version of first.ipynb" in rows["again"]["notes"]
    assert (rows["again"]["partial"], rows["spare"]["partial"]) == ("", "4")
    assert "have been merged" in rows["merged"]["notes"]  # since they share a grade id
    other = make(tmp_path / "other", sources={"a": LINKED["a"][:3], "b": LINKED["b"][1:2]})
    both = work(other)
    both["a"].cells += both.pop("b").cells
    assert m269("grade", other, "ps1", zip_of(other, handed("s", both))).status == 0
    assert marks(other, "ps1")["s"]["total"] == "2"


@pytest.mark.slow
def test_settings_are_loaded_from_the_courses_folder(tmp_path):
    files.write(tmp_path / "course/their_plug.py", "from nbgrader.preprocessors import ClearOutput")
    lines = (
        "import os, sys; sys.path.insert(0, os.getcwd())",
        "c.Autograde.sanitize_preprocessors.append('their_plug.ClearOutput')",
    )
    course = make(tmp_path / "course", "\n".join(lines))
    done = m269("build", course, "--from", write(tmp_path / "mine", "An exception"))
    assert done.status == 0, done.text
