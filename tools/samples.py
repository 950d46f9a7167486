"""Reading the model-written answers that the measurements use, and marking them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook
from m269_grader.authoring.exercises import Material
from m269_grader.checks.result import CheckResult, result_in
from m269_grader.course.assignment import Assignment
from m269_grader.demo.students import Simulator
from m269_grader.pipeline.mark import mark
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.running import Restored
from m269_grader.scoring.scheme import Scheme

TEXTBOOK, LONG, CAESAR = (Path(__file__).with_name(each) for each in ("textbook", "long", "caesar"))
HEADING = re.compile(r"(?m)^=== faults: (\d)(?:; lines: ([\d ]+))?\n")


class Answer(NamedTuple):
    """A student's cell for one function, with its writer's count of faults, and their lines."""

    exercise: str
    function: str
    faults: int
    cell: str
    lines: frozenset[int] = frozenset()


def answers(folder: Path) -> Iterator[Answer]:
    """Yield the answers in a folder's files."""
    for file in sorted(folder.glob("answers/*.txt")):
        exercise, function = file.stem.split(".")
        parts = HEADING.split(file.read_text("utf-8"))
        for faults, lines, cell in zip(parts[1::3], parts[2::3], parts[3::3]):
            at_fault = frozenset(map(int, (lines or "").split()))
            yield Answer(exercise, function, int(faults), cell.rstrip(), at_fault)


def handed_in(answer: Answer, student: Simulator) -> Notebook:
    """Return work that is right but for this answer."""
    work = student.work(student.right())
    labels = [*map(notebook.grade_id, work["cells"])]
    work["cells"][labels.index(answer.function)]["source"] = answer.cell
    return work


def marked(
    assignment: Assignment, material: Material, wrong: Sequence[Answer], *, explains: bool = True
) -> Iterator[tuple[Answer, CheckResult]]:
    """Yield each answer's result."""
    student = Simulator(material, assignment.templates[material.name])
    works = ((each, Restored({material.name: handed_in(each, student)})) for each in wrong)
    with Runner() as runner:
        for answer, done in mark(runner, replace(Scheme.of(assignment), explains=explains), works):
            cells = done[material.name]["cells"]
            results = filter(None, (result_in(cell.get("outputs", [])) for cell in cells))
            yield answer, next(each for each in results if each.name == answer.function)
