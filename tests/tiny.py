"""One tiny exercise, for the tests that need an exercise but none in particular.

`largest` is worth 4, `spread` calls it and is worth 4, and the written answer `why` is worth 2.
"""

from textwrap import dedent

from m269_grader.analysis import notebook
from m269_grader.checks.result import result_in
from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.intake.receipt import Receipt, Sender
from m269_grader.intake.submitted import Submission
from m269_grader.opening import open_assignment
from m269_grader.pipeline.grade import mark_submissions

NAME = "tiny"
RIGHT = {
    "largest": """def largest(numbers):
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = number
    return best""",
    "spread": "def spread(numbers):\n    return largest(numbers) - min(numbers)",
    "why": "It looks at each number once.",
}
FROM_ZERO = RIGHT["largest"].replace("numbers[0]", "0")  # a known mistake, which costs 2
SOLUTIONS = f"""
from solutions import Check, Exercise, Item, Requirement, Written, mistake

{RIGHT["largest"]}

{RIGHT["spread"]}

@mistake(largest, "the search starts from 0", "What if every number is negative?")
{FROM_ZERO.replace("def largest", "def from_zero")}

POSITIVE = [[2], [1, 3], [5, 1], [1, 8, 2], [7, 7, 3], [2, 4, 6, 9]]
NEGATIVE = [[-n for n in numbers] for numbers in POSITIVE]

def check(function):
    kinds = {{"positive numbers": POSITIVE, "negative numbers": NEGATIVE}}
    cases = {{k: [f"{{function.__name__}}({{x}})" for x in xs] for k, xs in kinds.items()}}
    return Check(function, [Requirement(k, each, weight=2) for k, each in cases.items()])

WHY = Written("The loop makes one pass.", [Item("Names the loop."), Item("Says it is linear.")], 2)
EXERCISE = Exercise([check(largest), check(spread)], [from_zero], written={{"why": WHY}})
"""
STUB = "def {}(numbers):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
CHECK = "from m269_util import test\n\ntest({}, [('three numbers', [4, 6, 3], {})])"
WRITTEN = {"grade_id": "why", "grade": True, "solution": True, "points": 2, "schema_version": 3}


def write(folder):
    """Write the exercise as its author would, for `m269 build --from`."""
    labels = {"nbgrader": WRITTEN | {"locked": False, "task": False}}
    cells = [
        notebook.new_cell("markdown", "Write both functions, for a list that isn't empty."),
        notebook.new_cell("code", "EXAMPLE = [4, 6, 3]"),
        notebook.new_cell("code", STUB.format("largest")),
        notebook.new_cell("code", CHECK.format("largest", 6)),
        notebook.new_cell("code", STUB.format("spread")),
        notebook.new_cell("code", CHECK.format("spread", 3)),
        notebook.new_cell("markdown", "How long does `largest` take?"),
        notebook.new_cell("markdown", "YOUR ANSWER HERE", labels),
    ]
    files.write(
        folder / f"notebooks/{NAME}.ipynb", notebook.dumps(notebook.new_notebook(cells, {}))
    )
    files.write(folder / f"solutions/{NAME}/__init__.py", SOLUTIONS)
    return folder


def work(course, *, before=(), after=(), **answers):
    """Return right work, but for these answers, with scratch cells. None leaves the stub."""
    release = notebook.read(course / f"release/{NAME}/{NAME}.ipynb")
    for cell in release["cells"]:
        cell["source"] = dedent((RIGHT | answers).get(notebook.grade_id(cell)) or cell["source"])
    first, last = ([notebook.new_cell("code", dedent(x)) for x in xs] for xs in (before, after))
    return notebook.new_notebook([*first, *release["cells"], *last], release["metadata"])


def results(runner, course, works, name=NAME):
    """Mark notebooks of a built exercise, by student, and write nothing into the course.

    Return each student's `CheckResult`s, by the check's name.
    """
    handed = [
        Submission(who, Receipt(Sender(who)), {f"{name}.ipynb": notebook.dumps(each).encode()})
        for who, each in works.items()
    ]
    found = {}
    for each, done in mark_submissions(runner, open_assignment(Course(course), name), handed):
        stored = (result_in(cell.get("outputs", [])) for cell in done[name]["cells"])
        found[each.student] = {result.name: result for result in stored if result}
    return {who: found[who] for who in works}
