"""The report step: feedback pages, the class report and marks.csv. It runs no student code."""

import os
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.folder import Assignment
from m269_grader.course.submitted import submission
from m269_grader.report import pages, spreadsheet, summary
from m269_grader.report.diagnosis import diagnose, first_to_fix
from m269_grader.report.results import Result, load

__all__ = ["load", "write", "write_one_page"]


def write(assignment: Assignment, results: list[Result]) -> Path:
    """Write every page and the table of marks. Return the class report's path."""
    for result in results:
        _write_page(assignment, result)
    folder, out_of = assignment.folder("reports"), sum(assignment.points.values())
    files.write(folder / "marks.csv", spreadsheet.marks_csv(results, assignment.points))
    functions = summary.functions(results)
    page = pages.render(
        "report.html",
        assignment=assignment.name,
        results=results,
        pages={each.student: _link(assignment, each.student) for each in results},
        out_of=out_of,
        functions=functions,
        commonest=summary.commonest(functions),
        histogram=summary.histogram(results, out_of),
    )
    files.write(folder / "index.html", page)
    return folder / "index.html"


def _link(assignment: Assignment, student: str) -> str:
    page, here = assignment.file("feedback", student, ".html"), assignment.folder("reports")
    return os.path.relpath(page, here.resolve()).replace(os.sep, "/")


def write_one_page(assignment: Assignment, student: str) -> None:
    """Write one student's feedback page."""
    _write_page(assignment, *load(assignment, [submission(assignment, student)]))


def _write_page(assignment: Assignment, result: Result) -> None:
    diagnoses = diagnose(result)
    page = pages.render(
        "feedback.html",
        assignment=assignment.name,
        out_of=sum(assignment.points.values()),
        result=result,
        diagnoses=diagnoses,
        first=first_to_fix(diagnoses),
    )
    files.write(assignment.file("feedback", result.student, ".html"), page)
    assignment.pass_on(result.student, "feedback")
