"""Making the source notebook: the student's, plus answers, hidden cases and rubrics."""

import copy

import nbformat
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.nbgraderformat.common import SchemaMismatchError

from m269_grader.analysis import notebook
from m269_grader.analysis.names import test_call
from m269_grader.analysis.notebook import Cell, Notebook, grade_id
from m269_grader.authoring import hidden_region
from m269_grader.authoring.answering import answered
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.prepare import prepare, prepare_table
from m269_grader.course.errors import BadCheck, Problem
from m269_grader.sandbox.runner import Runner
from solutions import Check, OwnTable

Checks = dict[str, Check | OwnTable]


def compose(material: Material, runner: Runner) -> Notebook:
    """Return the notebook for nbgrader's `source` folder."""
    source, exercise = solved(material), material.exercise
    stubs = {grade_id(c): c["source"] for c in material.notebook["cells"] if notebook.is_answer(c)}
    facts = {"packages": [*exercise.packages], "reveals": [*exercise.reveals], "stubs": stubs}
    source["metadata"][notebook.KEY] = {"format": notebook.FORMAT, **facts}
    checks: Checks = {check.function.__name__: check for check in exercise.checks}
    checks |= {table.name: table for table in exercise.tables}
    for at, cell in enumerate(source["cells"]):
        with material.blaming(cell):
            if notebook.is_check(cell):
                _add_cases(source["cells"][: at + 1], checks, material, runner)
            elif notebook.is_by_hand(cell):
                _add_rubric(cell, source["cells"][:at], material)
    for name, each in checks.items():
        call = f"test({each.function.__name__}, {name if isinstance(each, OwnTable) else '...'})"
        raise Problem(f"{material.path} has no check cell that ends in {call}. Add one.")
    for name in exercise.written.keys() - {*map(grade_id, source["cells"])}:
        material.warnings.append(f"no cell has the grade id {name}, so its Written is unused.")
    return source


def solved(material: Material) -> Notebook:
    """Return the student's notebook with the reference answers in it."""
    result = copy.deepcopy(material.notebook)
    try:
        MetadataValidator().validate_nb(nbformat.from_dict(result))
    except (ValidationError, SchemaMismatchError) as error:
        cause = str(error).splitlines()[0]
        raise Problem(f"{material.path} has labels that nbgrader refuses: {cause}") from None
    for cell in filter(notebook.is_answer, result["cells"]):
        with material.blaming(cell):
            cell["source"] = answered(cell, material)
    return result


def _add_cases(cells: list[Cell], checks: Checks, material: Material, runner: Runner) -> None:
    """Store a check's hidden cases in the last of these cells, which must end in `test(f, table)`.

    `checks` has the author's checks that no cell has used yet, and this one is taken out of it.
    """
    call = test_call((cell := cells[-1])["source"])
    if call and isinstance(table := checks.get(call.table), OwnTable):
        check = prepare_table(table, notebook.points(cell) or 0)
    elif call and isinstance(asked := checks.get(call.function), Check):
        earlier = hidden_region.checks_in({"cells": cells})
        check = prepare(asked, material, cells, earlier, runner)
    else:
        raise BadCheck("it must end in test(f, table), where f has a Check that no other cell uses")
    del checks[check.name]
    lines = cell["source"].splitlines(keepends=True)
    lines.insert(-call.from_the_end, hidden_region.region(check))
    cell["source"] = "".join(lines)


def _add_rubric(cell: Cell, before: list[Cell], material: Material) -> None:
    """Put a hand-marked cell's model answer and rubric into its question, as a mark scheme."""
    written = material.exercise.written.get(grade_id(cell))
    if written is None:
        raise BadCheck(f"its Exercise needs written={{{grade_id(cell)!r}: Written(model, rubric)}}")
    if not before or notebook.is_code(before[-1]) or not notebook.is_locked(before[-1]):
        raise BadCheck("its question must be in a text cell just above it")
    model = f"```python\n{cell['source']}\n```\n" if notebook.is_code(cell) else written.model
    if not notebook.is_code(cell):
        cell["source"] = written.model
    before[-1]["source"] += (
        "\n<!-- BEGIN MARK SCHEME -->\n\n---\n\n"
        f"**Model answer** (students don't see this)\n\n{model}\n"
        f"**Rubric**\n\n{written.scheme}\n<!-- END MARK SCHEME -->"
    )
