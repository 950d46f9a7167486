"""The rows of marks.csv and findings.csv, in which a user's text is never a formula."""

import csv
import io
from collections.abc import Iterable

from m269_grader.checks.result import Failure
from m269_grader.course import files
from m269_grader.report.diagnosis import Diagnosis
from m269_grader.report.pages import number
from m269_grader.report.results import Result
from m269_grader.report.summary import Diagnosed

FINDINGS = "student,function,marks,max,call,keys,yours,expected,mistake,lines,mended"


def as_text(text: str) -> str:
    """Return text on one line, in a form that no spreadsheet will take for a formula."""
    return _guarded(files.one_line(text))


def _guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return these rows as the text of a CSV file."""
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def marks_csv(results: list[Result], points: dict[str, float]) -> str:
    """Return the text of marks.csv."""
    titles, *rows = marks_rows(results, points)
    cells = ([as_text(x) if isinstance(x, str) else number(x) for x in row] for row in rows)
    return as_csv([titles, *cells])


def marks_rows(results: list[Result], points: dict[str, float]) -> list[list[str | float | None]]:
    """Return the table of marks. Those that nobody has given yet are empty."""
    rows: list[list[str | float | None]] = [
        ["student", "name", "status", *points, "total", "max", "notes"]
    ]
    for result in results:
        scores = {mark.grade_id: mark.score for mark in result.marks}
        marks = [*map(scores.get, points), result.total, sum(points.values())]
        rounded = [None if mark is None else round(mark, 2) for mark in marks]
        notes = [*result.notes, *(f"{mark.title} awaits its marker" for mark in result.awaiting)]
        who = [files.one_line(result.student), files.one_line(result.sender.name)]
        rows.append([*who, result.status, *rounded, "; ".join(notes)])
    return rows


def findings_csv(diagnosed: Diagnosed) -> str:
    """Return the text of findings.csv, which has a row for each check that lost marks."""
    rows = [
        _findings_row(result.student, diagnosis)
        for result, diagnosis in diagnosed
        if diagnosis.mark.score is not None and diagnosis.mark.score < diagnosis.mark.out_of
    ]
    return as_csv([FINDINGS.split(","), *rows])


def _findings_row(student: str, diagnosis: Diagnosis) -> list[str]:
    """Return a check's row in findings.csv: its marks, simplest failing call, mistakes and fix."""
    mark, fix = diagnosis.mark, diagnosis.fix
    failure = (diagnosis.first and diagnosis.first.failure) or Failure()
    yours, expected = failure.reprs
    return [
        as_text(student),
        as_text(mark.grade_id if diagnosis.check.is_test_cell else mark.title),
        number(mark.score),
        number(mark.out_of),
        _guarded(failure.code),
        str(failure.keys or ""),
        as_text(yours),
        as_text(expected),
        as_text("; ".join(diagnosis.mistakes)),
        " ".join(map(str, diagnosis.marked.lines)) if diagnosis.marked else "",
        _guarded(fix.after) if fix else "",
    ]
