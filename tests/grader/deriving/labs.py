"""Small plain assignments that a test writes for itself, and ways to work in them."""

import json
import subprocess
import sys
import zipfile
from textwrap import dedent, indent

from tests.grader.deriving.courses import check, handed, labelled, make, work
from tests.helpers import findings, graded, m269, page, words
from tools.plain_courses import STUDENT


def solution(name, code):
    """Return an answer cell. All of its code is hidden, but for any `def` line at its start."""
    header, _, body = (code := dedent(code).strip()).partition("\n")
    if not header.startswith("def "):
        return labelled(name, f"### BEGIN SOLUTION\n{code}\n### END SOLUTION", solution=True)
    region = indent(f"### BEGIN SOLUTION\n{dedent(body)}\n### END SOLUTION", "    ")
    return labelled(name, f"{header}\n{region}", solution=True)


def given(name, code):
    return labelled(name, dedent(code).strip(), locked=True)


def text(name, markdown):
    return labelled(name, markdown, kind="markdown", locked=True)


def tests(name, visible, hidden="", points=1):
    return check(name, points, dedent(visible).strip(), dedent(hidden).strip())


tests.__test__ = False


def lab(home, *cells):
    """Return a course whose assignment, ps1, is one notebook of these cells."""
    return make(home / "course", "c.Execute.timeout = 5", {"lab": [*cells]})


def filled(course, answers):
    return work(course, **{name: dedent(code).strip() for name, code in answers.items()})


class Graded:
    """A class's marks, pages and findings. Each student is their answers, by grade id."""

    def __init__(self, course, *options, **students):
        contents = {}
        for student, answers in students.items():
            contents |= handed(student, filled(course, answers))
        self.marks = graded(course, contents, "ps1", *options)
        self.pages = {each: words(page(course, each, "ps1")) for each in students}
        self.findings = findings(course, "ps1")

    def lines(self, student, test):
        return self.findings[student, test]["lines"]


def handout(course, *options):
    """Make the handout, and return the folder in which it is unzipped."""
    done = m269("handout", course, "ps1", *options)
    assert done.status == 0, done.text
    with zipfile.ZipFile(course / "handout/ps1.zip") as made:
        made.extractall(folder := course.with_name("work"))
    return folder


def shown(folder, **answers):
    """Return what a handout shows in IPython, with no front end, when it has these answers."""
    cells = [
        dedent(answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), "")).strip()
        or "".join(cell["source"])
        for cell in json.loads((folder / "lab.ipynb").read_bytes())["cells"]
        if cell["cell_type"] == "code"
    ]
    command = [sys.executable, "-I", "-c", STUDENT, "60"]
    done = subprocess.run(
        command, input=json.dumps(cells), cwd=folder, capture_output=True, text=True, check=True
    )
    assert "coach couldn't finish" not in done.stdout
    return done.stdout


SEARCH = solution(
    "search",
    """
    def search(x, items):
        for place, item in enumerate(items):
            if x <= item:
                return place
        return len(items)
    """,
)
SEARCH_TESTS = tests(
    "test_search",
    """
    assert search(4, [1, 3, 5, 7]) == 2
    assert search(3, [1, 3, 5, 7]) == 1
    """,
    """
    assert search(-2, [0, 6]) == 0
    assert search(7919, [2, 8, 8, 11, 12]) == 5, "HIDDEN_WORDS"
    assert search(6, []) == 0
    """,
)
RIGHT = "def search(x, items):\n    return sum(item < x for item in items)"
STRICT = """
    def search(x, items):
        for i in range(len(items)):
            if x < items[i]:
                return i
        return len(items)
"""
NEEDS_AN_ITEM = """
    def search(x, items):
        if x > items[-1]:
            return len(items)
        for i in range(len(items)):
            if x <= items[i]:
                return i
"""
