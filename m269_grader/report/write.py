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
    """Write every feedback page, the tables of marks and findings, and the class report."""
    diagnosed = [
        (result, diagnosis)
        for result in results
        for diagnosis in _write_feedback_page(assignment, result)
    ]
    folder = assignment.folder("reports")
    tables = workbook.write_marks(assignment, results)
    findings = folder / "findings.csv"
    with workbook.noting_if_locked(findings, tables):
        files.write(findings, spreadsheet.findings_csv(diagnosed))
    report = _render_page(
        "report.html",
        assignment,
        addresses=_feedback_links(assignment, results),
        summary=summary,
        results=results,
        diagnosed=diagnosed,
        share=assignment.slip_credit,
    )
    files.write(folder / "index.html", report)
    return tables


def _feedback_links(assignment: Assignment, results: list[Result]) -> dict[str, str]:
    """Return the relative link from the class report to each student's feedback page."""
    reports = assignment.folder("reports").resolve()
    links = {}
    for result in results:
        page = assignment.file("feedback", result.student, ".html")
        links[result.student] = Path(relpath(page, reports)).as_posix()
    return links


def write_one_page(assignment: Assignment, student: str) -> None:
    """Write one student's feedback page."""
    _write_feedback_page(assignment, *load(assignment, [submission(assignment, student)]))


def _write_feedback_page(assignment: Assignment, result: Result) -> list[Diagnosis]:
    """Write the feedback page for a student's result, and return the diagnoses that it shows."""
    diagnoses = diagnose(result)
    first = first_to_fix(diagnoses)
    page = _render_page(
        "feedback.html", assignment, result=result, diagnoses=diagnoses, first=first
    )
    for stem in {assignment.name, *assignment.stems}:  # the exchange returns one for each notebook
        files.write(assignment.file("feedback", result.student, ".html", stem), page)
    assignment.pass_on(result.student, "feedback")
    return diagnoses


def _render_page(template: str, assignment: Assignment, **facts: object) -> str:
    """Return a template filled in with the facts and the assignment's name, total and notebooks."""
    out_of = sum(assignment.points.values())
    return pages.render(
        template, assignment=assignment.name, out_of=out_of, stems=assignment.stems, **facts
    )
