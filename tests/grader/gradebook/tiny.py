"""The tiniest courses that will do, and a course's commands with one runner for the session.

The conftest.py of each folder that uses them imports the fixtures.
"""

import copy
import io
import shutil
from contextlib import redirect_stderr, redirect_stdout
from datetime import datetime

import nbformat
import pytest
from nbgrader.api import Gradebook

from m269_grader.cli import grading
from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.gradebook.database import opened
from m269_grader.opening import open_assignment
from m269_grader.sandbox.runner import Runner
from tests.grader.deriving import courses
from tests.helpers import Done, m269, marks, page, report, totals, words

NAME = "ps1"
ZERO = "c.LateSubmissionPlugin.penalty_method = 'zero'"
BERLIN = "c.NbGraderAPI.timezone = 'Europe/Berlin'"
DUE = datetime(2026, 10, 1, 21, 59)  # 23:59 in Berlin
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}


def own_mark(out_of):
    """Return an answer and a check that gives it whatever number it returns."""
    return [
        courses.answer("own", "def own():", f"return {out_of}"),
        courses.check("it", out_of, "own()"),
    ]


@pytest.fixture(scope="session")
def plain_course(shared):
    """Return a function that makes a plain course once, from each notebook's cells."""

    def make_gradebook(folder):  # nbgrader starts a slow program for each new one
        folder.mkdir()
        Gradebook(f"sqlite:///{folder / 'gradebook.db'}").close()

    def once(name, **notebooks):
        def make(root):
            shutil.copytree(blank, root)
            files.write(root / "nbgrader_config.py", "c = get_config()\n")
            for stem, cells in notebooks.items():
                source = nbformat.v4.new_notebook(cells=copy.deepcopy(cells), metadata=KERNEL)
                files.write(root / f"source/{NAME}/{stem}.ipynb", nbformat.writes(source))
            open_assignment(Course(root), NAME).generate()

        blank = shared("blank-gradebook", make_gradebook)
        return shared(f"tiny-{name}", make)

    return once


class TinyCourse:
    """A copy of a course, with what its instructor can do to one assignment."""

    def __init__(self, original, home, runner, name=NAME):
        self.root = shutil.copytree(original, home / "course")
        self.home, self.runner, self.name = home, runner, name

    @property
    def assignment(self):
        return open_assignment(Course(self.root), self.name)

    def run(self, command, *arguments):
        return m269(command, self.root, self.name, *arguments)

    def grade_from(self, source=None, force=False):
        """Do what `m269 grade` does once it has a runner, and return its status and its text."""
        text = io.StringIO()
        try:
            with redirect_stdout(text), redirect_stderr(text):
                results = grading.run(
                    Course(self.root), self.name, source, self.runner, force=force
                )
        except Problem as problem:
            return Done(2, str(problem))
        return Done(1 if any(result.problem for result in results) else 0, text.getvalue())

    def notebook(self, stem="lab", **answers):
        """Return the bytes of the released notebook, with these answers by grade id."""
        work = nbformat.read(self.root / f"release/{self.name}/{stem}.ipynb", 4)
        for cell in work.cells:
            cell.source = answers.get(
                cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source
            )
        return nbformat.writes(work).encode()

    def in_formgrader(self, student, column, comment=None, **grade):
        """Do to the gradebook what Formgrader does, such as setting `manual_score`."""
        with opened(Course(self.root)) as gradebook:
            for field, value in grade.items():
                setattr(gradebook.find_grade(column, "lab", self.name, student), field, value)
            if comment:
                gradebook.find_comment(column, "lab", self.name, student).manual_comment = comment
            gradebook.db.commit()

    def set_deadline(self, *settings, due=DUE):
        with opened(Course(self.root)) as gradebook:
            gradebook.update_or_create_assignment(self.name, duedate=due)
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write("".join(f"{line}\n" for line in settings))

    def rows(self):
        return marks(self.root, self.name)

    def totals(self):
        return totals(self.root, self.name)

    def page(self, student):
        return page(self.root, student, self.name)

    def report(self):
        return words(report(self.root, self.name))


STUB = 'def {}(number):\n    """{}"""\n    # YOUR CODE HERE\n    raise NotImplementedError()'
CHECK = "from m269_util import test\n\n{0}_tests = [('one', 1, 1)]\n\ntest({0}, {0}_tests)"
SOLUTIONS = """
from solutions import Check, Exercise, Requirement, mistake

def {0}(number):
    return max(0, min(number, 9))

def {1}(number):
    return number * number

@mistake({0}, "the lower limit is ignored", "What should a negative number give?")
def no_floor(number):
    return min(number, 9)

LIMITS = [
    Requirement("a digit stays", ["{0}(1)", "{0}(5)"]),
    Requirement("a high number gives 9", ["{0}(10)", "{0}(50)"]),
    Requirement("a negative number gives 0", ["{0}(-1)", "{0}(-7)"]),
]
SQUARES = [Requirement("it squares", ["{1}(2)", "{1}(-3)"], weight=2)]
EXERCISE = Exercise([Check({0}, LIMITS), Check({1}, SQUARES)], mistakes=[no_floor])
"""
EXERCISES = {"digits": ("clamp", "square"), "other": ("limit", "power")}
RIGHT = {
    "clamp": "def clamp(number):\n    return max(0, min(number, 9))",
    "square": "def square(number):\n    return number * number",
}


@pytest.fixture(scope="session")
def built_course(shared):
    """A course that `m269 build` made: two like exercises, each worth 3 and 2 marks."""

    def build(root):
        mine = root.with_name(f"{root.name}-mine")
        for name, functions in EXERCISES.items():
            cells = []
            for function, task in zip(functions, ["Return the nearest digit.", "Square it."]):
                cells += [STUB.format(function, task), CHECK.format(function)]
            source = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
            files.write(mine / f"notebooks/{name}.ipynb", nbformat.writes(source))
            files.write(mine / f"solutions/{name}/__init__.py", SOLUTIONS.format(*functions))
        done = m269("build", root, "--from", mine)
        assert done.status == 0, done.text

    return shared("tiny-built", build)


@pytest.fixture
def digits(built_course, tmp_path):
    """That course's first exercise. Its runner is its own, as a worker warms up for one course."""
    with Runner(jobs=1) as runner:
        yield TinyCourse(built_course, tmp_path, runner, "digits")
