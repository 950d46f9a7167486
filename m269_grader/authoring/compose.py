"""Making the source notebook: the student's, plus answers, hidden cases and rubrics."""

import copy
import inspect
import re
import textwrap

import nbformat
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.nbgraderformat.common import SchemaMismatchError

from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.prepare import prepare
from m269_grader.checks import spec
from m269_grader.course import BadCheck, Cell, Notebook, Problem, notebook
from m269_grader.course.names import names_in, test_call
from m269_grader.course.notebook import grade_id
from m269_grader.grading.runner import Runner
from solutions import Check

Checks = dict[str, Check]
STUB = re.compile(r"^( +)# YOUR CODE HERE\n +raise NotImplementedError(\(\))?$", re.MULTILINE)


def compose(material: Material, runner: Runner) -> Notebook:
    """Return the notebook for nbgrader's `source` folder."""
    source = solved(material)
    facts = {"packages": [*material.exercise.packages], "reveals": [*material.exercise.reveals]}
    source["metadata"][notebook.KEY] = {"format": notebook.FORMAT, **facts}
    checks = {check.function.__name__: check for check in material.exercise.checks}
    for at, cell in enumerate(source["cells"]):
        with material.blaming(cell):
            if notebook.is_check(cell):
                _add_cases(source["cells"][: at + 1], checks, material, runner)
            elif notebook.is_written(cell):
                _add_rubric(cell, source["cells"][:at], material)
    for name in checks:
        raise Problem(f"{material.path} has no check cell that ends in test({name}, ...). Add one.")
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
            _add_answer(cell, material)
    return result


def _add_answer(cell: Cell, material: Material) -> None:
    defined = names_in(cell["source"]).functions
    answers = [c.function for c in material.exercise.checks if c.function.__name__ in defined]
    stubs = list(STUB.finditer(cell["source"]))
    if len(answers) != 1 or len(stubs) != 1:
        ending = "the lines `# YOUR CODE HERE` and `raise NotImplementedError()`"
        raise BadCheck(f"it must hold the stub of one checked function, ending in {ending}")
    text = excerpt(answers[0], material.provided)
    # Helpers go inside the function: nbgrader would leave a `raise` for a region outside it.
    parameters = ", ".join(inspect.signature(answers[0]).parameters)
    used = names_in(f"def f({parameters}):\n{textwrap.indent(text.body, ' ')}").uses
    helpers = list(dict.fromkeys(text.helpers.values())) if used & text.helpers.keys() else []
    region = "\n".join(["### BEGIN SOLUTION", *helpers, text.body, "### END SOLUTION"])
    cell["source"] = STUB.sub(lambda stub: textwrap.indent(region, stub[1]), cell["source"])


def _add_cases(cells: list[Cell], checks: Checks, material: Material, runner: Runner) -> None:
    found = test_call((cell := cells[-1])["source"])
    if not found or found[0] not in checks:
        raise BadCheck("it must end in test(f, table), where f has a Check that no other cell uses")
    name, from_the_end, _ = found
    check = prepare(checks.pop(name), material, cells, runner)
    lines = cell["source"].splitlines(keepends=True)
    lines.insert(-from_the_end, spec.region(check))
    cell["source"] = "".join(lines)


def _add_rubric(cell: Cell, before: list[Cell], material: Material) -> None:
    written = material.exercise.written.get(grade_id(cell))
    if written is None:
        raise BadCheck(f"its Exercise needs written={{{grade_id(cell)!r}: Written(model, rubric)}}")
    if not before or notebook.is_code(before[-1]) or not notebook.is_fixed(before[-1]):
        raise BadCheck("its question must be in a read-only text cell just above it")
    cell["source"] = written.model
    before[-1]["source"] += (
        "\n<!-- BEGIN MARK SCHEME -->\n\n---\n\n"
        f"**Model answer** (students don't see this)\n\n{written.model}\n"
        f"**Rubric**\n\n{written.rubric}\n<!-- END MARK SCHEME -->"
    )
