"""The files that come with a student's notebooks, and notebooks that aren't answers."""

import gzip
import io
import shutil

import nbformat
import numpy as np
import openpyxl
import pytest

from m269_grader.course import files
from m269_grader.intake import beside
from tests.grader.deriving.courses import answer, check, handed, labelled, make, work
from tests.helpers import first_quick, graded, m269, marks, zip_of

READS = {
    "npz": "import numpy\nassert numpy.load('weights.npz')['w'].sum() == 3",
    "xlsx": "import openpyxl\nassert openpyxl.load_workbook('result.xlsx').active['A1'].value",
    "gz": "import gzip\nassert gzip.open('pred.csv.gz').read() == b'1,2'",
    "zip": "import zipfile\nassert zipfile.ZipFile('pictures.zip').namelist() == ['a.png']",
    "dotfile": "assert open('.gitignore').read() == '*.pyc'",
    "brackets": "assert open('run[1].csv').read() == '1'",
    "module": "import helper\nassert helper.X == 1",
}


def saved_by(write):
    write(content := io.BytesIO())
    return content.getvalue()


def own_files():
    (book := openpyxl.Workbook()).active["A1"] = 1
    return {
        "weights.npz": saved_by(lambda file: np.savez(file, w=[1, 2])),
        "result.xlsx": saved_by(book.save),
        "pred.csv.gz": gzip.compress(b"1,2"),
        "pictures.zip": files.zipped({"a.png": b"\x89PNG"}),
        ".gitignore": b"*.pyc",
        "run[1].csv": b"1",
        "helper.py": b"X = 1",
    }


@pytest.fixture(scope="session")
def reading(shared):
    cells = [answer("double", "def double(x):", "return x + x")]
    cells += [check(name, 1, text) for name, text in READS.items()]
    return shared("reading", lambda root: make(root, sources={"lab": cells}))


@pytest.fixture
def course(reading, tmp_path):
    return shutil.copytree(reading, tmp_path / "course")


def lab(course):
    return nbformat.writes(work(course)["lab"]).encode()


@pytest.fixture(scope="module")
def rows(reading, tmp_path_factory):
    """The marks of a class whose work came with different files."""
    course = shutil.copytree(reading, tmp_path_factory.mktemp("home") / "course")
    everything = own_files() | {"lab.ipynb": lab(course)}
    contents = {f"loose/{name}": content for name, content in everything.items()}
    contents["zipped/work.zip"] = files.zipped({f"mine/{k}": v for k, v in everything.items()})
    contents["two/lab.ipynb"] = lab(course)
    contents |= {"two/helper-1.py": b"X = 1", "two/helper-2.py": b"X = 2"}
    cells = [
        labelled("double", "def twice(text):\n    return text * 2", solution=True),
        *(check(f"q{n}", 1, f"assert twice('{n}') == '{n}{n}'") for n in range(3)),
    ]
    contents["old/lab.ipynb"] = nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode()
    assert m269("grade", course, "ps1", zip_of(course, contents)).status == 1  # for the old one
    return marks(course, "ps1")


def test_files_reach_the_tests_as_they_were_handed_in(rows):
    assert (rows["loose"]["status"], rows["loose"]["total"]) == ("graded", "7")
    assert rows["zipped"]["total"] == "7"


def test_a_module_that_could_be_either_of_two_files_costs_no_mark(rows):
    assert "helper-1.py may have been meant as helper.py" in rows["two"]["notes"]


def test_another_years_notebook_is_ungraded(rows):
    row = rows["old"]
    assert (row["status"], row["total"]) == ("ungraded", "") and "another year's" in row["notes"]


@pytest.mark.parametrize("packing", first_quick(["zipped", "loose"]))
def test_a_tools_folder_comes_along_only_if_the_tests_or_the_answers_name_it(tmp_path, packing):
    cells = [answer("double", "def double(x):", "return x + x")]
    cells += [check("theirs", 1, "assert double(1) == 2")]
    cells += [check("ours", 1, "assert open('.local/n').read() == '2'")]
    course = make(tmp_path / "course", sources={"lab": cells})
    mine = work(course, double="def double(x):\n    return x * int(open('.cache/n').read())")["lab"]
    mine.metadata.kernelspec.display_name = ".venv"
    contents = {f"{each}/n": b"2" for each in (".cache", ".local", ".venv", ".git")}
    contents["lab.ipynb"] = nbformat.writes(mine).encode()
    if packing == "zipped":
        contents = {"work.zip": files.zipped(contents)}
    download = zip_of(course, {f"s/{name}": content for name, content in contents.items()})
    for _ in range(2):
        m269("grade", course, "ps1", download)
        row = marks(course, "ps1")["s"]
        assert (row["status"], row["total"]) == ("graded", "2")
    assert {each.name for each in course.glob("submitted/s/ps1/.*")} == {".cache", ".local"}


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("simulated_12_{n}_", "helper-1.py"),
        ("Lab/Abgaben/Simulated_One_one_12/", "Verspätete Abgabe - helper.py"),
    ],
)
@pytest.mark.slow
def test_a_file_that_the_lms_renamed_has_its_own_name(course, folder, name):
    contents = {folder.format(n=1) + "lab.ipynb": lab(course), folder.format(n=2) + name: b"X = 1"}
    m269("grade", course, "ps1", zip_of(course, contents))
    row = marks(course, "ps1")["12"]
    assert row["module"] == "1" and f"{name} was used as helper.py" in row["notes"]


@pytest.mark.parametrize(
    ("paths", "code", "expected"),
    [
        (["data-2.csv"], "open('data.csv')", {"data-2.csv": "data.csv"}),
        (["pred.csv-1.gz"], "open('pred.csv.gz')", {"pred.csv-1.gz": "pred.csv.gz"}),
        (["data-2.csv"], "open('data-2.csv'); open('data.csv')", {}),
        (["helper.py", "helper-1.py"], "import helper", {}),
        (["helper-1.py", "helper-2.py"], "import helper", {}),
        (["Lab 3 - matplotlib.py"], "import matplotlib", {}),
        (["unused-1.py"], "import helper", {}),
    ],
)
def test_a_file_is_renamed_only_if_the_code_leaves_no_doubt(paths, code, expected):
    assert beside.own_names(paths, code).sure == expected


@pytest.mark.slow
def test_a_helper_notebook_is_supplied_whatever_the_student_does_with_it(tmp_path):
    sources = {
        "lab": [
            labelled("loads", "%run tools.ipynb", locked=True),
            answer("double", "def double(x):", "return x + x"),
            check("it", 1, "assert double(BASE) == 42"),
        ],
        "tools": [labelled("base", "BASE = 21", locked=True)],
    }
    course = make(tmp_path / "course", sources=sources)
    edited = work(course)
    edited["tools"].cells[0].source = "BASE = 0"
    contents = handed("both", work(course)) | handed("edited", edited)
    rows = graded(course, contents | handed("alone", {"lab": work(course)["lab"]}), "ps1")
    assert {(row["status"], row["total"]) for row in rows.values()} == {("graded", "1")}
    assert rows["alone"]["notes"] == ""
