"""Writing every page, and the tables."""

from os.path import relpath
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.intake.submitted import submission
from m269_grader.report import pages, spreadsheet, summary, workbook
from m269_grader.report.diagnosis import Diagnosis, diagnose, first_to_fix
from m269_grader.report.results import Result, load


def write_all(assignment: Assignment, results: list[Result]) -> workbook.Tables:
    """Write every page and the tables."""
    diagnosed = [(result, each) for result in results for each in _write_page(assignment, result)]
    folder = assignment.folder("reports")
    tables = workbook.write_marks(assignment, results)
    with workbook.noting_if_locked(path := folder / "findings.csv", tables):
        files.write(path, spreadsheet.findings_csv(diagnosed))
    paths = {each.student: assignment.file("feedback", each.student, ".html") for each in results}
    links = {who: Path(relpath(path, folder.resolve())).as_posix() for who, path in paths.items()}
    facts = {"results": results, "diagnosed": diagnosed, "share": assignment.slip_credit}
    page = _page("report.html", assignment, addresses=links, summary=summary, **facts)
    files.write(folder / "index.html", page)
    return tables


def write_one_page(assignment: Assignment, student: str) -> None:
    """Write one student's feedback page."""
    _write_page(assignment, *load(assignment, [submission(assignment, student)]))


def _write_page(assignment: Assignment, result: Result) -> list[Diagnosis]:
    first = first_to_fix(diagnoses := diagnose(result))
    page = _page("feedback.html", assignment, result=result, diagnoses=diagnoses, first=first)
    for stem in {assignment.name, *assignment.stems}:  # the exchange returns one for each notebook
        files.write(assignment.file("feedback", result.student, ".html", stem), page)
    assignment.pass_on(result.student, "feedback")
    return diagnoses


def _page(template: str, assignment: Assignment, **facts: object) -> str:
    out_of = sum(assignment.points.values())
    return pages.render(
        template, assignment=assignment.name, out_of=out_of, stems=assignment.stems, **facts
    )
