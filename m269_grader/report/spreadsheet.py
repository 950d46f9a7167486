"""marks.csv and findings.csv."""

import csv
import io
from collections.abc import Iterable

from m269_grader.checks.result import Failure
from m269_grader.course import files
from m269_grader.report.pages import number
from m269_grader.report.results import Result
from m269_grader.report.summary import Diagnosed

FINDINGS = "student,function,marks,max,call,keys,yours,expected,mistake,lines,mended"


def as_text(text: str) -> str:
    """Return a cell that no spreadsheet will take for a formula."""
    return _guarded(files.one_line(text))


def _guarded(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return the text of a table."""
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def marks_csv(results: list[Result], points: dict[str, float]) -> str:
    """Return the table of marks as text."""
    titles, *rows = marks_rows(results, points)
    cells = ([as_text(x) if isinstance(x, str) else number(x) for x in row] for row in rows)
    return as_csv([titles, *cells])


def marks_rows(results: list[Result], points: dict[str, float]) -> list[list[str | float | None]]:
    """Return the table of marks. Those that nobody has given yet are empty."""
    rows: list[list[str | float | None]] = [
        ["student", "name", "status", *points, "total", "max", "notes"]
    ]
    for each in results:
        scores = {mark.grade_id: mark.score for mark in each.marks}
        marks = [*map(scores.get, points), each.total, sum(points.values())]
        notes = [*each.notes, *(f"{mark.title} awaits its marker" for mark in each.awaiting)]
        who, rounded = [each.student, each.sender.name], [x and round(x, 2) for x in marks]
        rows.append([*map(files.one_line, who), each.status, *rounded, "; ".join(notes)])
    return rows


def findings_csv(diagnosed: Diagnosed) -> str:
    """Return the table of the functions that lost marks, each with its smallest failing call."""
    rows = [FINDINGS.split(",")]
    for result, each in diagnosed:
        if (score := each.mark.score) is None or score >= each.mark.out_of:
            continue
        failure = (each.first and each.first.failure) or Failure()
        yours, expected = failure.reprs
        names = "; ".join(name for name, _ in each.mistakes)
        lines, fixed = (each.fix.lines, each.fix.after) if each.fix else ([], "")
        row = [*map(as_text, [result.student, each.mark.title]), number(score)]
        row += [number(each.mark.out_of), _guarded(failure.code), str(failure.keys or "")]
        row += [*map(as_text, [yours, expected, names]), " ".join(map(str, lines))]
        rows.append([*row, _guarded(fixed)])
    return as_csv(rows)
