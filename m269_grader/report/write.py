"""Writing every page, and the tables."""

import marshal
from collections.abc import Callable
from contextlib import suppress
from os.path import relpath
from pathlib import Path

import msgspec

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.intake.receipt import RELEASE
from m269_grader.intake.submitted import submission
from m269_grader.report import pages, spreadsheet, summary, workbook
from m269_grader.report.diagnosis import Diagnosis, diagnose, first_to_fix
from m269_grader.report.results import Result, load

PAGES_MEMO = ".pages"


def write_all(
    assignment: Assignment, results: list[Result], advance: Callable[[], object] = lambda: None
) -> workbook.Tables:
    """Write every feedback page, the tables and the class report. `advance` follows each page."""
    diagnosed = _write_feedback_pages(assignment, results, advance)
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
    [result] = load(assignment, [submission(assignment, student)])
    _write_feedback_page(assignment, result, diagnose(result))


def _write_feedback_pages(
    assignment: Assignment, results: list[Result], advance: Callable[[], object]
) -> summary.Diagnosed:
    """Write each feedback page that would change, and return every student's diagnoses.

    Filling in a page is slow. So a memo has a fingerprint for each, of the page and of all that it
    was made from, and a page that still matches it is left alone.
    """
    memo, known = assignment.folder("reports") / PAGES_MEMO, set[str]()
    with suppress(FileNotFoundError):
        known = set(memo.read_text("ascii", "replace").split())
    for_everyone = RELEASE, pages.template_texts(), assignment.name, assignment.stems
    version = files.digest(ascii([*for_everyone, assignment.points]).encode())
    diagnosed, fingerprints = [], []
    for result in results:
        diagnoses = diagnose(result)
        diagnosed += [(result, diagnosis) for diagnosis in diagnoses]
        fingerprint = _page_fingerprint(assignment, result, version)
        if fingerprint in known:
            assignment.pass_on(result.student, "feedback")
        else:
            _write_feedback_page(assignment, result, diagnoses)
            fingerprint = _page_fingerprint(assignment, result, version)
        fingerprints.append(fingerprint)
        advance()
    files.write(memo, "\n".join(fingerprints))
    return diagnosed


def _page_fingerprint(assignment: Assignment, result: Result, version: str) -> str:
    """Return a digest of a student's result and their feedback pages, as those are on disk.

    While it stays the same, the pages needn't be written again.
    """
    # Version 2 of marshal is quick, takes any text, and gives equal values equal bytes.
    parts = [version.encode(), marshal.dumps(msgspec.to_builtins(result), 2)]
    for path in _page_paths(assignment, result.student):
        with suppress(FileNotFoundError):
            parts.append(path.read_bytes())
    return files.digest(*parts)


def _page_paths(assignment: Assignment, student: str) -> list[Path]:
    """Return where a student's page goes. nbgrader's exchange returns a copy for each notebook."""
    folder = assignment.folder("feedback", student)
    return [folder / f"{stem}.html" for stem in sorted({assignment.name, *assignment.stems})]


def _write_feedback_page(
    assignment: Assignment, result: Result, diagnoses: list[Diagnosis]
) -> None:
    """Fill in a student's feedback page, and write it."""
    first = first_to_fix(diagnoses)
    page = _render_page(
        "feedback.html", assignment, result=result, diagnoses=diagnoses, first=first
    )
    for path in _page_paths(assignment, result.student):
        files.write(path, page)
    assignment.pass_on(result.student, "feedback")


def _render_page(template: str, assignment: Assignment, **facts: object) -> str:
    """Return a template filled in with the facts and the assignment's name, total and notebooks."""
    out_of = sum(assignment.points.values())
    return pages.render(
        template, assignment=assignment.name, out_of=out_of, stems=assignment.stems, **facts
    )
