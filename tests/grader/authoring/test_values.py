"""An exercise whose answers are NumPy's and pandas' values, from its build to its pages."""

import re

import pytest

from m269_grader.analysis import notebook
from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from tests.grader.authoring.courses import with_empty_gradebook
from tests.helpers import graded, m269, marks, page, words
from tools import handout

pytestmark = pytest.mark.slow
NAME = "readings"
IMPORTS = "import numpy as np\nimport pandas as pd"
MODEL = {
    "roots": "np.array([x**0.5 if x >= 0 else np.nan for x in xs])",
    "squares": "pd.DataFrame({'x': xs, 'square': [x * x for x in xs]})",
    "doubles": "pd.Series([2 * x for x in xs], index=[f'n{x}' for x in xs])",
    "lowest": "min([x for x in xs if x > 4], default=float('inf'))",
    "shuffled": "np.array(sorted(xs))",
}
OTHER = {
    "roots": "np.sqrt(np.where(np.array(xs) < 0, np.nan, xs))",
    "squares": "pd.DataFrame({'x': xs}).assign(square=lambda table: table.x**2)",
    "doubles": "2 * pd.Series({f'n{x}': x for x in xs})",
    "lowest": "np.where(np.array(xs) > 4, xs, np.inf).min()",
    "shuffled": "np.array(xs)[::-1]",
}
WRONG = {
    "roots": "np.sqrt(np.abs(xs))",
    "squares": "pd.DataFrame({'x': xs, 'square': [x * abs(x) for x in xs]})",
    "doubles": "pd.Series([2 * abs(x) for x in xs], index=[f'n{x}' for x in xs])",
    "lowest": "min([x for x in xs if x > 4], default=0)",
    "shuffled": "np.abs(xs)",
}
ROWS = {
    "roots": "[4, -9], np.array([2, np.nan])",
    "squares": "[3], pd.DataFrame({'x': [3], 'square': [9]})",
    "doubles": "[3], pd.Series({'n3': 6})",
    "lowest": "[3], float('inf')",
    "shuffled": "[3], np.array([3])",
}
CHECKS = """
from solutions import Check, Exercise, Requirement

def has_the_items(result, xs):
    return np.shape(result) == np.shape(xs) and np.all(np.sort(result) == np.sort(xs))

def check(function, **options):
    cases = [f"{function.__name__}([{n}, {-n}])" for n in range(1, 13)]
    return Check(function, [Requirement("any two numbers", cases, **options)])

EXERCISE = Exercise(
    [*map(check, [roots, squares, doubles, lowest]), check(shuffled, validator=has_the_items)]
)
"""


def definitions(results):
    return {name: f"def {name}(xs):\n    return {result}" for name, result in results.items()}


def write(folder):
    sources = [IMPORTS]
    for name, row in ROWS.items():
        sources.append(f"def {name}(xs):\n    pass")
        sources.append(f"from m269_util import test\ntest({name}, [('an example', {row})])")
    made = notebook.new_notebook([notebook.new_cell("code", each) for each in sources], {})
    files.write(folder / f"notebooks/{NAME}.ipynb", notebook.dumps(made))
    solutions = "\n\n".join([IMPORTS, *definitions(MODEL).values(), CHECKS])
    files.write(folder / f"solutions/{NAME}/__init__.py", solutions)
    return folder


def work(course, results):
    mine, answers = open_assignment(Course(course), NAME).release, definitions(results)
    for cell in mine["cells"]:
        cell["source"] = answers.get(notebook.grade_id(cell), cell["source"])
    return mine


@pytest.fixture(scope="module")
def course(shared, tiny_built):
    def build_and_grade(home):
        home.mkdir()
        root = with_empty_gradebook(home / "course", tiny_built)
        done = m269("build", root, "--from", write(home / "mine"))
        assert done.status == 0, done.text
        assert done.text.count("Warning") == 1 and "as shuffled, a bare `return xs`" in done.text
        works = {"model": MODEL, "other": OTHER, "wrong": WRONG}
        graded(root, {k: work(root, v) for k, v in works.items()}, NAME, "--jobs", 1)

    return shared("values", build_and_grade) / "course"


def test_right_answers_pass_the_handouts_practice_cases(course):
    jobs = [handout.up_to_check(work(course, way), f) for way in (MODEL, OTHER) for f in MODEL]
    for each in handout.run(open_assignment(Course(course), NAME), jobs):
        assert each.has_passed and re.search(r"passes \d+ more practice cases", each.text), (
            each.text
        )


def test_right_answers_get_full_marks_and_wrong_ones_none(course):
    rows = marks(course, NAME)
    assert rows["model"]["total"] == rows["other"]["total"] == rows["model"]["max"] == "5"
    assert rows["wrong"]["total"] == "0"


def test_a_wrong_answers_page_names_the_cell_that_differs(course):
    text = words(page(course, "wrong", NAME))
    assert "At index [1], it has 1.0 instead of nan." in text
    assert "In column 'square', row 1, it has -1 instead of 1." in text
    assert "At the label 'n-1', it has 2 instead of -2." in text
    assert "lowest([1, -1]) Expectedinf Yours0" in text
