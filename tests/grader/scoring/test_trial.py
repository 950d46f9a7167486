"""An experiment can be run on either kind of check."""

from dataclasses import replace

import pytest

from m269_grader.analysis import notebook
from m269_grader.checks.check import Cases, Check, Requirement
from m269_grader.course.assignment import WholeCells
from m269_grader.scoring.running import Restored, run_submission
from m269_grader.scoring.scheme import Scheme
from m269_util import Case, Equals

RIGHT = "def square(n):\n    return n * n\nSIDES = 6"
CUBE = "def surface(n):\n    return SIDES * square(n)"
ASSERTS = "assert surface(1) == 6\nassert surface(3) == 54"
CASES = Cases([Case("surface(1)", Equals(6)), Case("surface(3)", Equals(54))])
KINDS = {
    "hidden cases": (Check("surface", [Requirement("right", 2, CASES, seconds=2)]), "", None),
    "a test cell": (Check.of_test_cell("q", 2, ASSERTS, ["surface"]), ASSERTS, WholeCells(5)),
}


@pytest.fixture(params=KINDS)
def scores(request, runner):
    """Return a function that marks some code, and then each of some changes to its trial."""
    check, test, whole = KINDS[request.param]
    labels = {"nbgrader": {"grade_id": "q", "grade": True, "points": 2, "solution": False}}

    def work(first):
        cells = [notebook.new_cell("code", text) for text in (first, CUBE)]
        return {"lab": notebook.new_notebook([*cells, notebook.new_cell("code", test, labels)], {})}

    scheme = Scheme({"lab": {"q": check}}, {}, model=work(RIGHT), whole_cells=whole)

    def experiment(first, changes):
        run = yield from run_submission(scheme, Restored(work(first)))
        trial, found = run.notebooks["lab"].trial(check.name), []
        for each in [trial, *(change(trial) for change in changes)]:
            found.append((yield from each.run()).result.score)
        return found

    return lambda first, *changes: next(runner.run([experiment(first, changes)], {}))


def stand_in(*names):
    return lambda trial: replace(trial, stand_ins=names)


def test_a_right_helper_stands_in_for_the_students(scores):
    assert scores(RIGHT.replace("n * n", "n + n"), stand_in("square"), stand_in("SIDES")) == [
        0,
        2,
        0,
    ]


def test_a_right_variable_stands_in_even_within_its_own_cell(scores):
    wrong = "SIDES = 5\nFACES = SIDES\ndef square(n):\n    return n * n * FACES / SIDES"
    assert scores(wrong, stand_in("SIDES")) == [0, 2]


def test_a_stand_in_supplies_what_a_broken_cell_never_defined(scores):
    assert scores("def square(n)", stand_in("square"), stand_in("square", "SIDES")) == [0, 0, 2]


def test_a_line_can_be_edited(scores):
    edits = [lambda trial, text=text: trial.edited(0, text) for text in (RIGHT, f"{RIGHT} + 1")]
    assert scores(RIGHT.replace("6", "4"), *edits) == [0, 2, 0]
