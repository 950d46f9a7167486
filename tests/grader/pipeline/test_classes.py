"""A class that the grader hasn't met, marked on cases that a random walk makes."""

import nbformat
import pytest

from m269_coach.findings.places import methods_at
from m269_grader.course import files
from tests.helpers import findings, graded, m269
from tests.samples import walks

STUB = """\
class Stack:
    def push(self, item): pass
    def pop(self): pass
    def peek(self): pass
    def size(self): pass"""
CHECK = "from m269_util import *\ntest(Stack, [('new', Script('Stack().size()'), 0)])"
SOLUTIONS = """
{answer}
from solutions import Case, Check, Exercise, Requirement
ERRORS = Requirement("errors", [Case(script, raises=IndexError) for script in {errors}])
EXERCISE = Exercise([Check(Stack, [Requirement("values", {values}, weight=3), ERRORS])])
"""


@pytest.mark.slow
def test_only_wrong_classes_lose_marks_and_each_fix_is_in_the_wrong_method(tmp_path):
    stacks = walks.classes("Stack")
    answer, linked = stacks[0][1], stacks[1][1]
    named = {facts["name"]: code for facts, code in stacks}
    works = {
        "linked": linked,
        "value": named["Stack wrong: peek looks at the bottom"],
        "error": named["Stack wrong: peek returns None when empty"],
    }
    made = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, (STUB, CHECK))])
    files.write(tmp_path / "notebooks/task.ipynb", nbformat.writes(made))
    values, errors = [*dict.fromkeys(walks.walks("Stack"))], [*walks.errors("Stack")]
    solutions = SOLUTIONS.format(answer=answer, values=values, errors=errors)
    files.write(tmp_path / "solutions/task/__init__.py", solutions)
    done = m269("build", course := tmp_path / "course", "--from", tmp_path)
    assert done.status == 0, done.text

    rows = graded(course, {f"{name}.py": code.encode() for name, code in works.items()}, "task")
    assert [student for student, row in rows.items() if row["total"] == "4"] == ["linked"]
    for student in ("value", "error"):
        line = int(findings(course, "task")[student, "Stack"]["lines"].split()[0])
        assert methods_at(works[student], [line]) == ["peek"]
