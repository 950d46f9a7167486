"""Mark wrong answers that the search has never been tuned on, and print how many are fixed."""

import re
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook
from m269_grader.authoring.build import build
from m269_grader.authoring.exercises import Material, built_in, in_folder
from m269_grader.checks.result import CheckResult, result_in
from m269_grader.course.assignment import Assignment
from m269_grader.demo.students import Simulator
from m269_grader.opening import open_assignment
from m269_grader.pipeline.mark import mark
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.running import Restored
from m269_grader.scoring.scheme import Scheme

TARGET = 0.6
TEXTBOOK = Path(__file__).with_name("textbook")


class Answer(NamedTuple):
    """A student's cell for one function, and how many faults it is labelled with."""

    exercise: str
    function: str
    faults: int
    cell: str


def answers(folder: Path) -> Iterator[Answer]:
    """Yield the answers in a folder's files."""
    for file in sorted(folder.glob("answers/*.txt")):
        exercise, function = file.stem.split(".")
        parts = re.split(r"(?m)^=== faults: (\d).*\n", file.read_text("utf-8"))
        for faults, cell in zip(parts[1::2], parts[2::2]):
            yield Answer(exercise, function, int(faults), cell.rstrip())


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


def row(name: str, results: Sequence[CheckResult]) -> float:
    """Print a line of the table, and return the share that is fixed."""
    fixed = sum(bool(each.fix) for each in results)
    either = sum(bool(each.fix or each.findings) for each in results)
    shares = (f"{count} ({count / len(results):.0%})" for count in (fixed, either))
    print(f"| {name} | {len(results)} | {' | '.join(shares)} |")
    return fixed / len(results)


def main() -> None:
    """Print the table. Fail if too few are fixed."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", type=Path, default=TEXTBOOK)
    folder = parser.parse_args().folder
    every, theirs = [*answers(folder)], in_folder(folder)
    found: list[tuple[Answer, CheckResult]] = []
    seconds = {True: 0.0, False: 0.0}
    with TemporaryDirectory() as home:
        course = build(Path(home), materials := [*built_in(), *theirs])
        for material in materials:
            wrong = [each for each in every if each.exercise == material.name]
            for explains in seconds:
                start = time.perf_counter()
                done = [
                    *marked(
                        open_assignment(course, material.name), material, wrong, explains=explains
                    )
                ]
                seconds[explains] += time.perf_counter() - start
                found += done if explains else []
    names = {each.name for each in theirs}
    print("| answers | number | fixed | named or fixed |\n|---|---|---|---|")
    row("to our exercises", [r for answer, r in found if answer.exercise not in names])
    row("to textbook ones, with no known mistakes", [r for a, r in found if a.exercise in names])
    for faults in (1, 2, 3):
        title = "with 1 fault" if faults == 1 else f"with {faults} faults"
        row(title, [r for a, r in found if a.faults == faults])
    share = row("all", [result for _, result in found])
    each, bare = (seconds[explains] / len(found) for explains in (True, False))
    print(f"\nAn answer takes {each:.2f} s, which is {each / bare:.1f} times its marks alone.")
    print(f"{sum(result.right for _, result in found)} got full marks, and count as not fixed.")
    if share < TARGET:
        sys.exit(f"Fewer than {TARGET:.0%} were fixed.")


if __name__ == "__main__":
    main()
