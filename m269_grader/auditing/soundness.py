"""The tests that the model answer fails, and those that the blank release passes."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.auditing.remark import Remark, Test
from m269_grader.checks.result import CheckResult
from m269_grader.scoring.cell_scores import RanCell, errors_behind, failed_above
from m269_grader.scoring.running import NotebookRun, SubmissionRun
from m269_grader.scoring.sandbox_limits import could_hide_a_lack
from m269_grader.scoring.score import limits_for

NOT_FOUND = re.compile(r"No such file.*?: '([^']+)'|^(\S+) not found")
LOOKS_FOR = re.compile(r"\b(exists|is_?file|is_?dir|listdir|i?glob)\(")
FILE_NAME = re.compile(r"""['"]([^'"\s]+\.[A-Za-z]\w{0,5})['"]""")
ASKS_FOR = re.compile(
    r"(?i)\b(upload|submit|hand(ed)? in|attach|your own|(create|write|save) (a|the|it|your))\b"
)


class Failures(NamedTuple):
    """The tests at which the model answer doesn't get full marks.

    Attributes:
        failed: Those that are at fault, or show the model answer to be.
        excused: Those that need a student's own file, or that score rather than pass or fail.
    """

    failed: list[Remark]
    excused: list[Remark]


def results_of(submission: SubmissionRun) -> Iterator[tuple[NotebookRun, str, CheckResult]]:
    """Yield each check's notebook, name and result, but for students' own tables."""
    for run in submission.notebooks.values():
        for name, at in run.program.places.items():
            if not run.program.check(name).table:
                yield run, name, run.scheme.judge(run.program.parts[at], run.results[at]).result


def of_the_model(model: SubmissionRun) -> Failures:
    """Return the tests that the model answer's run has failed."""
    found = Failures([], [])
    for run, name, result in results_of(model):
        test = Test.of(run, name)
        if result.right:
            continue
        if not run.program.check(name).is_test_cell:
            found.failed.append(Remark(test, f"{_marks(result)} Build the course again."))
            continue
        ran = run.cells_down_to(name)
        if file := _students_file(run, ran):
            text = f"It needs {file}, which isn't in the source. Each student must hand that in."
            found.excused.append(Remark(test, text))
        elif result.score and not could_hide_a_lack(ran):
            found.excused.append(Remark(test, _marks(result)))
        else:
            found.failed.append(Remark(test, limits_for(run.scheme, model).why_it_fails(ran)))
    return found


def of_the_blank(blank: SubmissionRun) -> Iterator[Remark]:
    """Yield each test that gives marks to the release, just as it is handed out."""
    for run, name, result in results_of(blank):
        if result.score:
            yield Remark(Test.of(run, name), _marks(result))


def _marks(result: CheckResult) -> str:
    """Say how many marks a check gave."""
    return f"It gives {result.score:g} of {result.out_of:g} marks."


def _students_file(run: NotebookRun, ran: list[RanCell]) -> str:
    """Return the file that students are to supply, if the last cell fails for want of it.

    It is theirs if the test itself looks for it, or the notebook asks them for it. Any other file
    that is missing has probably been left out of the source by mistake.
    """
    cells = [cell for each in run.scheme.templates.values() for cell in each["cells"]]
    text = "\n\n".join(cell["source"] for cell in cells if not notebook.is_check(cell))
    asked = "\n".join(filter(ASKS_FOR.search, text.split("\n\n")))
    origin = [*failed_above(ran), ran[-1]][0]
    for error in errors_behind(ran)[:1]:
        lines = [place.code for place in error.places]
        is_in_a_test = notebook.is_check(origin.cell) and all(
            line in origin.cell["source"] for line in lines
        )
        for module in re.findall(r"^No module named '(\w+)'", error.text):
            return f"{module}.py" if f"{module}.py" in text else ""
        names = ["".join(each) for each in NOT_FOUND.findall(error.text)]
        if error.name == "AssertionError" and LOOKS_FOR.search("".join(lines)):
            names = FILE_NAME.findall("".join(lines)) or FILE_NAME.findall(origin.cell["source"])
        for name in names:
            is_beside = not (PureWindowsPath(name).anchor or name.startswith(("..", "~")))
            if is_beside and name not in run.scheme.support and (is_in_a_test or name in asked):
                return name
    return ""
