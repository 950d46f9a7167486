"""What many tests do: run a command, fill in a handout, read the marks."""

import csv
import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from html import unescape
from pathlib import Path
from re import sub
from textwrap import dedent

import pytest

from m269_grader.analysis import notebook
from m269_grader.authoring.exercises import built_in
from m269_grader.cli import commands
from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.demo.students import Simulator, saved
from m269_grader.gradebook.database import opened
from m269_grader.opening import open_assignment

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
MATERIALS = {each.name: each for each in built_in()}
WRONG = "def play_batch(g, n=4):\n    return 0, 0"  # costs 10 marks


def first_quick(values):
    """Return parameters, of which all but the first are slow."""
    return [pytest.param(v, marks=[pytest.mark.slow] * (at > 0)) for at, v in enumerate(values)]


@dataclass
class Done:
    status: int
    text: str


def m269(*arguments):
    """Run the command in this process, which has loaded nbgrader already."""
    text, before = io.StringIO(), sys.argv
    sys.argv = ["m269", *map(str, arguments)]
    try:
        with redirect_stdout(text), redirect_stderr(text):
            commands.main()
    except SystemExit as end:
        return Done(end.code or 0, text.getvalue())
    finally:
        sys.argv = before


def run(program, *arguments, **options):
    """Run one of this environment's programs."""
    command = [BIN / program, *map(str, arguments)]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    return Done(done.returncode, done.stdout)


def nbgrader(course, *arguments, **options):
    done = run("nbgrader", *arguments, cwd=course, **options)
    if "Address already in use" in done.text:  # stock's kernel lost its port to another test
        done = run("nbgrader", *arguments, cwd=course, **options)
    assert done.status == 0, done.text
    return done


@cache
def simulator(course, name="iocane"):
    return Simulator(MATERIALS[name], open_assignment(Course(course), name).release)


def work(course, name="iocane", *, before=(), after=(), **answers):
    """Return right work, but for these answers, with scratch cells before and after."""
    student = simulator(course, name)
    written = {key: each.model for key, each in student.material.exercise.written.items()}
    filled = student.work(student.right() | written | {k: dedent(v) for k, v in answers.items()})
    first, last = ([code(each) for each in cells] for cells in (before, after))
    return notebook.new_notebook([*first, *filled["cells"], *last], filled["metadata"])


def code(source):
    return notebook.new_cell("code", dedent(source))


def cell(work, grade_id):
    return next(each for each in work["cells"] if notebook.grade_id(each) == grade_id)


def as_bytes(content):
    return content if isinstance(content, bytes) else saved(content)


def folder_of(course, contents, name="handed"):
    """Write a folder beside the course. A name with no ending gets .ipynb."""
    for file, content in contents.items():
        files.write(
            course.parent / name / (file if "." in file else f"{file}.ipynb"), as_bytes(content)
        )
    return course.parent / name


def zip_of(course, contents, name="handed.zip"):
    files.write(course.parent / name, files.zipped({k: as_bytes(v) for k, v in contents.items()}))
    return course.parent / name


def marks(course, name="iocane"):
    with (course / "reports" / name / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def findings(course, name="iocane"):
    with (course / "reports" / name / "findings.csv").open(encoding="utf-8", newline="") as file:
        return {(row["student"], row["function"]): row for row in csv.DictReader(file)}


def report(course, name="iocane"):
    return (course / "reports" / name / "index.html").read_text(encoding="utf-8")


def edited(course, function, *changes, name="iocane"):
    """Return the reference answer, with each old text replaced by the one after it."""
    text = simulator(course, name).right()[function]
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


def totals(course, name="iocane"):
    return {student: row["total"] for student, row in marks(course, name).items()}


def graded(course, contents, name="iocane", *options):
    """Grade a plain folder, and return the rows of marks.csv."""
    done = m269("grade", course, name, folder_of(course, contents), *options)
    assert done.status in (0, 1), done.text
    return marks(course, name)


def exported(course, text, *options, name="iocane", encoding="utf-8"):
    """Fill in this marks file, and return what was said and the filled text."""
    given, output = course.parent / "in.csv", course.parent / "out.csv"
    given.write_bytes(text.encode(encoding))
    output.unlink(missing_ok=True)
    done = m269("export", course, name, "--worksheet", given, "--output", output, *options)
    return done, output.read_bytes().decode(encoding) if output.exists() else None


def page(course, student, name="iocane"):
    return (course / "feedback" / student / name / f"{name}.html").read_text(encoding="utf-8")


def words(html):
    """Return a page's text, on one line."""
    return " ".join(unescape(sub(r"(?s)<style.*?</style>|<[^>]*>", "", html)).split())


def mark_by_hand(course, student, grade_id, score, name="mastermind", comment=None, stem=None):
    """Do to the gradebook what Formgrader does."""
    with opened(Course(course)) as gradebook:
        grade = gradebook.find_grade(grade_id, stem or name, name, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            answer = grade_id.removeprefix("test_")
            gradebook.find_comment(answer, stem or name, name, student).manual_comment = comment
        gradebook.db.commit()


def stored_scores(course, name="iocane"):
    """Return each student's scores by grade_id, as nbgrader's own models give them."""
    with opened(Course(course)) as gradebook:
        return {
            each.student.id: {grade.name: grade.auto_score for grade in each.grades}
            for each in gradebook.notebook_submissions(name, name)
        }
