"""A course that nbgrader alone made, with simulated work."""

import copy
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.api import Gradebook

from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.deriving.assignment import PlainAssignment


def labelled(name, source, points=None, kind="code", **flags):
    labels = dict.fromkeys(["grade", "solution", "locked", "task"], False) | {"schema_version": 3}
    labels |= {"grade_id": name, **flags} | ({} if points is None else {"points": points})
    new = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    return new(source, metadata={"nbgrader": labels})


def answer(name, header, body):
    text = f"{header}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return labelled(name, text, solution=True)


def check(name, points, visible, hidden=""):
    hidden = hidden and f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return labelled(name, visible + hidden, points, grade=True, locked=True)


TASK = "Draw it.\n=== BEGIN MARK SCHEME ===\nRUBRIC_SECRET\n=== END MARK SCHEME ==="
ONLY_THE_MODEL = "from collections import Counter\nassert double(Counter('a')) == Counter('aa')"
SOURCES = {
    "first": [
        answer("double", "def double(x):", "return x + x  # MODEL_SECRET"),
        check("visible", 1, "assert double(1) == 2\nassert double(2) == 4"),
        check(
            "hidden", 2, "assert double(0) == 0", "assert double(7919) == 15838, 'HIDDEN_SECRET'"
        ),
        check("partial", 4, "sum(double(n) == 2 * n for n in range(4))"),
        check("counter", 1, f"{ONLY_THE_MODEL}\nassert True"),
        labelled("why", "Because.", 3, "markdown", grade=True, solution=True),
    ],
    "second": [
        labelled("given", "from supplied import FACTOR", locked=True),
        answer("scaled", "def scaled():", "return FACTOR * int(open('data.txt').read())"),
        check("visible", 2, "%time assert scaled() == 42"),
        labelled("drawing", TASK, 2, "markdown", task=True, locked=True),
    ],
}
RIGHT = {
    "double": "def double(x):\n    return 2 * x",
    "scaled": "def scaled():\n    return 6 * int(open('data.txt').read())",
    "why": "It adds.",
}
CLASS = {  # each student's changes, and their marks for the first four checks and the last
    "right": ({}, [1, 2, 4, 0, 2]),
    "squares": ({"double": "def double(x):\n    return x * x"}, [0, 0, 2, 0, 2]),
    "small": ({"double": "def double(x):\n    return [0, 2, 4, 6][x]"}, [1, 0, 4, 0, 2]),
    "stops_early": ({"double": f"1 / 0\n{RIGHT['double']}"}, [0, 0, 0, 0, 2]),
    "stops_late": ({"double": f"{RIGHT['double']}\n1 / 0"}, [1, 2, 4, 0, 2]),
    "syntax": ({"scaled": "def scaled(:"}, [1, 2, 4, 0, 0]),
    "asks": ({"scaled": "def scaled():\n    return int(input())"}, [1, 2, 4, 0, 0]),
    "prints": ({"double": "def double(x):\n    print(x)\n    return 2 * x"}, [1, 2, 4, 0, 2]),
    "warns": (
        {"scaled": "import sys\ndef scaled():\n    print(1, file=sys.stderr)\n    return 42"},
        [1, 2, 4, 0, 0],
    ),
    "quotes": (
        {"double": "def double(x):\n    if x > 9: raise ValueError(x)\n    return 2 * x"},
        [1, 0, 4, 0, 2],
    ),
    "blank": (dict.fromkeys(RIGHT), [0, 0, 0, 0, 0]),
}
COLUMNS = ["first/visible", "hidden", "partial", "counter", "second/visible"]


@cache
def empty_gradebook():
    """Return a new gradebook's bytes. To make one, nbgrader runs alembic, which takes seconds."""
    with TemporaryDirectory() as folder:
        Gradebook(f"sqlite:///{folder}/gradebook.db").close()
        return Path(folder, "gradebook.db").read_bytes()


def make(root, settings="", sources=SOURCES):
    """Write the assignment ps1, and have nbgrader generate it in this process."""
    files.write(root / "nbgrader_config.py", f"c = get_config()\n{settings}\n")
    files.write(root / "source/ps1/data.txt", "7")
    files.write(root / "source/ps1/supplied.py", "FACTOR = 6")
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    for stem, cells in sources.items():
        made = nbformat.v4.new_notebook(cells=copy.deepcopy(cells), metadata=kernel)
        files.write(root / f"source/ps1/{stem}.ipynb", nbformat.writes(made))
    course = Course(root)
    files.write(course.gradebook_file, empty_gradebook())
    PlainAssignment(course, "ps1").generate()
    return root


def work(course, **changes):
    """Return a student's notebooks by name. A change to None leaves the stub."""
    found = {each.stem: nbformat.read(each, 4) for each in course.glob("release/ps1/*.ipynb")}
    for each in (cell for one in found.values() for cell in one.cells):
        each.source = (RIGHT | changes).get(each.metadata.nbgrader.grade_id) or each.source
    return found


def handed(student, notebooks, folder=""):
    return {
        f"{student}/{folder}{k}.ipynb": nbformat.writes(v).encode() for k, v in notebooks.items()
    }


def whole_class(course, folder=""):
    each = (handed(name, work(course, **changes), folder) for name, (changes, _) in CLASS.items())
    return {path: content for one in each for path, content in one.items()}


def scores(course, name="ps1"):
    """Return every grade in the gradebook."""
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        return {
            (done.student.id, each.name, grade.name): (grade.auto_score, grade.needs_manual_grade)
            for done in book.find_assignment(name).submissions
            for each in done.notebooks
            for grade in each.grades
        }
